"""The operators under autograd and torch.func."""

import inspect
from dataclasses import dataclass
from typing import Any

import torch
from torch.autograd import forward_ad

from .._derivatives import push
from .._table import Array, Arrays
from .._traced import Call
from .transpose import Tape, TorchAlgebra


@dataclass
class _Opaque:
    """Keeps torch.func from taking a Call, which is a tuple, apart."""

    call: Call


def apply(call: Call, *inputs: Array) -> Arrays:
    results: Arrays = _Function.apply(_Opaque(call), *inputs)
    return results


def _split(ctx: Any, saved: Arrays) -> tuple[Arrays, Arrays]:
    count = len(ctx.call.operation.inputs)
    return saved[:count], saved[count:]


def _full_precision() -> Any:
    """Autocast leaves the operators alone, but would round the products in their derivatives."""
    return torch._C._DisableAutocast()


class _Function(torch.autograd.Function):
    @staticmethod
    def forward(*arguments: Any) -> Arrays:
        call, inputs = arguments[0].call, arguments[1:]
        operator = getattr(torch.ops.frit, call.operation.name).default
        *outputs, info = operator(*inputs, *call.values, call.wanted, call.exact)
        return *call.select(outputs), info

    @staticmethod
    def setup_context(ctx: Any, inputs: tuple[Any, ...], output: Arrays) -> None:
        ctx.call = inputs[0].call
        ctx.set_materialize_grads(False)
        ctx.mark_non_differentiable(*(x for x in output if not x.is_floating_point()))
        ctx.save_for_backward(*inputs[1:], *output)
        ctx.save_for_forward(*inputs[1:], *output)

    @staticmethod
    def jvp(ctx: Any, *tangents: Any) -> Arrays:
        # PyTorch turns forward mode off in here, and an outer jvp would silently see zero. So it
        # is turned on again, for values that are stripped of this level's tangents.
        with forward_ad._set_fwd_grad_enabled(True), _full_precision():
            saved = [
                x if x is None else forward_ad.unpack_dual(x).primal for x in ctx.saved_tensors
            ]
            inputs, results = _split(ctx, tuple(saved))
            return push(TorchAlgebra(), ctx.call, inputs, results, tangents[1:], torch.zeros_like)

    @staticmethod
    def backward(ctx: Any, *cotangents: Array) -> Arrays:
        inputs, results = _split(ctx, ctx.saved_tensors)
        tape = Tape()
        tangents = tuple(
            tape.unknown(x) if needed else None
            for x, needed in zip(inputs, ctx.needs_input_grad[1:], strict=True)
        )
        with _full_precision():
            derived = push(TorchAlgebra(), ctx.call, inputs, results, tangents, tape.zero)
            return None, *tape.pull(derived, cotangents, tangents)

    @staticmethod
    def vmap(
        info: Any, in_dims: tuple[Any, ...], *arguments: Any
    ) -> tuple[Arrays, tuple[int, ...]]:
        inputs = [
            x if x is None else x[None] if axis is None else x.movedim(axis, 0)
            for x, axis in zip(arguments[1:], in_dims[1:], strict=True)
        ]
        results = apply(arguments[0].call, *inputs)
        return results, (0,) * len(results)


# PyTorch asks for this on every call, which would otherwise spend a fifth of its time on it.
vars(_Function.forward)["__signature__"] = inspect.signature(_Function.forward)
