"""Operators with PyTorch's tensors, under autograd and torch.func."""

import contextlib
from collections.abc import Callable, Hashable
from typing import Any

import numpy as np
import torch
from torch.autograd import forward_ad

from . import _determinant
from ._arrays import FLOAT32, FLOAT64, Array, Dtype, Pointer
from ._library import Device
from ._rules import NO_SECOND_DERIVATIVE, Call, Family, Framework, pull, push
from ._terms import Arrays

_DTYPES = {FLOAT32: torch.float32, FLOAT64: torch.float64, np.dtype(np.int32): torch.int32}
_is_wrapped = torch._C._functorch.is_functorch_wrapped_tensor


def _has_tangent(x: Array) -> bool:
    return forward_ad._current_level >= 0 and forward_ad.unpack_dual(x).tangent is not None


def _is_making_a_graph() -> bool:
    """These tracers would record an empty result, and not the call that fills it."""
    proxies = torch._C._get_dispatch_mode(torch._C._TorchDispatchModeKey.PROXY)
    return proxies is not None or bool(torch._C._is_tracing())


class _Torch(Framework):
    xp = torch

    def place_of(self, x: Array) -> str:
        return f"cuda:{x.get_device()}" if x.is_cuda else str(x.device)

    def is_traced(self, x: Array) -> bool:
        return (x.requires_grad and torch.is_grad_enabled()) or _is_wrapped(x) or _has_tangent(x)

    def untraced(self) -> contextlib.AbstractContextManager[Any]:
        guard: contextlib.AbstractContextManager[Any] = torch._C._DisableFuncTorch()
        return guard

    def is_float32(self, x: Array) -> bool:
        return x.dtype is torch.float32

    def is_row_major(self, x: Array) -> bool:
        return bool(x.is_contiguous())

    def check(self, x: Array) -> None:
        if x.is_complex() or x.is_quantized:
            raise TypeError(f"expected real numbers, not {x.dtype}")
        if x.layout is not torch.strided or x.is_nested:
            raise TypeError(f"operators take dense tensors, not {x.layout}")
        if type(x).__torch_dispatch__ is not torch.Tensor.__torch_dispatch__:
            raise TypeError(f"operators take plain tensors, and a {type(x).__name__} is more")
        if _is_making_a_graph():
            raise TypeError("a graph that PyTorch traces cannot hold an operator's work")

    def is_ready(self, x: Array) -> bool:
        """Whether nothing follows a plain tensor, and its memory holds its numbers in C order."""
        if x.layout is not torch.strided or x.is_nested or x.is_neg() or x._is_zerotensor():
            return False
        return bool(x.is_contiguous()) and not self.is_traced(x) and not _is_making_a_graph()

    def to_numpy(self, x: Array) -> Array:
        numpy_lacks_type = x.is_floating_point() and x.dtype.itemsize < 4
        return (x.double() if numpy_lacks_type else x).numpy(force=True)

    def convert(self, x: Array, dtype: Dtype, place: str) -> Array:
        if isinstance(x, np.ndarray):
            x = torch.from_numpy(np.array(x, dtype, order="C"))
        if x.dtype is _DTYPES[dtype] and self.place_of(x) == place:
            return x
        return x.to(place, _DTYPES[dtype])

    def pack(self, x: Array, place: str) -> Pointer:
        x = x.mT if x.ndim > 1 else x

        # The memory of these two does not hold their numbers.
        if x.is_neg() or x._is_zerotensor():
            x = x.clone(memory_format=torch.contiguous_format)
        x = x.contiguous()
        return Pointer(x.data_ptr(), x)

    def empty(self, shape: tuple[int, ...], dtype: Dtype, place: str) -> Pointer:
        strides = (1, shape[0])[: len(shape)]
        y = torch.empty_strided(shape, strides, dtype=_DTYPES[dtype], device=place)
        return Pointer(y.data_ptr(), y)

    def stream(self, place: str) -> int | None:
        if place == "cpu":
            return None
        return int(torch._C._cuda_getCurrentRawStream(int(place.removeprefix("cuda:"))))

    def bind(self, call: Call, x: Array, arrays: Arrays) -> Array:
        return _Use.apply(call, x, *arrays)

    def bind_determinant_gradient(self, family: Family, arrays: Arrays) -> Arrays:
        gradients: Arrays = _DeterminantGradient.apply(family, *arrays)
        return gradients

    def place_for(self, device: Device) -> str:
        return device.name if device.name != "cpu" and torch.cuda.is_available() else "cpu"

    def snapshot(self, x: Array) -> Array:
        return x.clone()

    def detach(self, x: Array) -> Array:
        return x.detach()

    def fingerprint(self, x: Array) -> Hashable:
        return x.data_ptr(), x.shape, x.stride()

    def arange(self, n: int, like: Array) -> Array:
        return torch.arange(n, device=like.device)

    def cast(self, x: Array, like: Array) -> Array:
        return x.to(like.dtype)

    def solve(self, A: Array, B: Array) -> Array:
        X, info = torch.linalg.solve_ex(A, B)
        return torch.where(info[..., None, None] == 0, X, torch.nan)

    def put(self, x: Array, indices: Array, values: Array) -> Array:
        x[indices] = values
        return x


LIBRARY = _Torch()


def _full_precision() -> Any:
    """Autocast would round the products in the derivatives."""
    return torch._C._DisableAutocast()


def _for_each_item(
    function: Callable[..., Any], count: int, inputs: Arrays, axes: tuple[int | None, ...]
) -> list[Any]:
    pairs = list(zip(inputs, axes, strict=True))
    return [
        function(*(x if axis is None else x.select(axis, i) for x, axis in pairs))
        for i in range(count)
    ]


def in_turn(function: Any, info: Any, axes: tuple[Any, ...], inputs: Arrays) -> tuple[Arrays, Any]:
    """The rule for vmap of an autograd.Function of several results, as a loop over the items."""
    items = _for_each_item(function.apply, info.batch_size, inputs, axes)
    results = tuple(torch.stack(column) for column in zip(*items, strict=True))
    return results, (0,) * len(results)


class _Use(torch.autograd.Function):
    """An apply, a solve or a determinant. Its inputs are the Call, x, and the operator's arrays."""

    @staticmethod
    def forward(*inputs: Any) -> Array:
        call, x, *arrays = inputs
        return call.evaluate(LIBRARY, x, tuple(array.detach() for array in arrays))

    @staticmethod
    def setup_context(ctx: Any, inputs: tuple[Any, ...], output: Array) -> None:
        call, x, *arrays = inputs
        ctx.call = call
        ctx.set_materialize_grads(False)

        # Only what the rules read is kept, so that the rest may be changed in place.
        x = x if arrays and call.action == "apply" else None
        y = output if arrays and call.action != "apply" else None
        ctx.save_for_backward(x, y, *arrays)
        ctx.save_for_forward(x, y, *arrays)

    @staticmethod
    def jvp(ctx: Any, *tangents: Any) -> Array:
        # PyTorch turns forward mode off in here, and an outer jvp would silently see zero. So it
        # is turned on again, for values that are stripped of this level's tangents.
        with forward_ad._set_fwd_grad_enabled(True), _full_precision():
            x, y, *arrays = (
                x if x is None else forward_ad.unpack_dual(x).primal for x in ctx.saved_tensors
            )
            return push(LIBRARY, ctx.call, x, y, tuple(arrays), tangents[1], tangents[2:])

    @staticmethod
    def backward(ctx: Any, *cotangents: Array) -> Arrays:
        (dy,), needed = cotangents, ctx.needs_input_grad
        if dy is None:
            return (None,) * len(needed)
        x, y, *arrays = ctx.saved_tensors
        with _full_precision():
            return None, *pull(LIBRARY, ctx.call, x, y, tuple(arrays), dy, needed[1:])

    @staticmethod
    def vmap(info: Any, in_dims: tuple[Any, ...], *inputs: Any) -> tuple[Array, int]:
        call, x, *arrays = inputs
        if any(axis is not None for axis in in_dims[2:]):
            return torch.stack(_for_each_item(_Use.apply, info.batch_size, inputs, in_dims)), 0

        # One operator takes the whole batch as more columns.
        x = x.movedim(in_dims[1], 2)
        return _Use.apply(call, x.flatten(1), *arrays).unflatten(1, x.shape[1:]), 2


class _DeterminantGradient(torch.autograd.Function):
    @staticmethod
    def forward(*inputs: Any) -> Arrays:
        family, *arrays = inputs
        with _full_precision():
            gradients = _determinant.gradient(LIBRARY, family, tuple(x.detach() for x in arrays))
        return tuple(g.clone() for g in gradients)  # terms may share one, and outputs may not

    @staticmethod
    def setup_context(ctx: Any, inputs: tuple[Any, ...], output: Arrays) -> None:
        pass

    @staticmethod
    def jvp(ctx: Any, *tangents: Any) -> Arrays:
        raise NotImplementedError(NO_SECOND_DERIVATIVE)

    @staticmethod
    def backward(ctx: Any, *cotangents: Array) -> Arrays:
        raise NotImplementedError(NO_SECOND_DERIVATIVE)

    @staticmethod
    def vmap(info: Any, in_dims: tuple[Any, ...], *inputs: Any) -> tuple[Arrays, tuple[int, ...]]:
        return in_turn(_DeterminantGradient, info, in_dims, inputs)
