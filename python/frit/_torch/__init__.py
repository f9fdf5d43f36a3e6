"""PyTorch's tensors: straight to the library when nothing watches, and otherwise as an operator."""

from typing import Any

import torch
from torch._C import _are_functorch_transforms_active, _is_tracing, _len_torch_dispatch_stack
from torch.autograd import forward_ad
from torch.compiler import is_compiling

from .. import _core, _eager, _traced
from .._table import PLAN, RUN, TABLE, Array, Arrays
from .._traced import Call
from .autograd import apply
from .operators import TORCH, convert

_PLAIN_TYPES = (torch.Tensor, torch.nn.Parameter)


def _is_traced() -> Any:
    return (
        is_compiling()
        or _are_functorch_transforms_active()
        or _len_torch_dispatch_stack()
        or _is_tracing()
    )


def _is_watched(inputs: Arrays) -> bool:
    """Whether autograd, a tracer or a subclass has to see the call."""
    if _is_traced() or forward_ad._current_level >= 0:
        return True
    for x in inputs:
        if x is not None and (
            type(x) not in _PLAIN_TYPES
            or (x.requires_grad and torch.is_grad_enabled())
            or x.is_neg()
        ):
            return True
    return False


# Dynamo puts this in its graph unread, and the later stages trace through it.
@torch.compiler.allow_in_graph
def _run_operator(
    index: int, inputs: Arrays, values: tuple[Any, ...], vector: bool, wanted: int, exact: bool
) -> Arrays:
    call = Call(index, tuple(values), wanted, bool(exact))
    tensors = convert(call.operation, inputs, False)
    return _traced.run(call, tensors, bool(vector), torch.broadcast_shapes, apply)


def _copy_to(out: Arrays, results: Arrays, name: str) -> Arrays:
    if len(out) != len(results):
        raise ValueError(f"{name}: out must hold {len(results)} tensors")
    for to, x in zip(out, results, strict=True):
        if to is not None and (to.shape, to.dtype, to.device) != (x.shape, x.dtype, x.device):
            raise ValueError(f"{name}: out must be of {x.shape} and {x.dtype}, on {x.device}")
    return tuple(x if to is None else to.copy_(x) for to, x in zip(out, results, strict=True))


def run(
    index: int,
    inputs: Arrays,
    values: tuple[Any, ...],
    vector: bool,
    wanted: int,
    exact: bool,
    out: Any,
    mode: int,
) -> Arrays:
    if out is None and mode != PLAN:
        if not _is_watched(inputs):
            try:
                return _core.run(TORCH, index, inputs, values, vector, wanted, exact, out, mode)
            except (TypeError, BufferError, RuntimeError):
                pass  # the operator converts what needs it, or fails in the same way
        results: Arrays = _run_operator(index, inputs, values, vector, wanted, exact)
        return results[:-1] if mode == RUN else results

    out = tuple(out) if isinstance(out, tuple | list) else out if out is None else (out,)
    tensors = tuple(x for x in inputs + (out or ()) if isinstance(x, torch.Tensor))
    if mode == PLAN or not _is_watched(tensors):
        results = _eager.run(TORCH, index, inputs, values, vector, wanted, exact, out, mode)
        for x in results if mode != PLAN else ():
            torch.autograd.graph.increment_version(x)
        return results
    *outputs, info = _run_operator(index, inputs, values, vector, wanted, exact)
    results = _copy_to(out, tuple(outputs), TABLE[index].name)
    return results if mode == RUN else (*results, info)


def fetch(info: Array) -> Any:
    if _is_traced() or (info.is_cuda and torch.cuda.is_current_stream_capturing()):
        return None
    return info.cpu().numpy()
