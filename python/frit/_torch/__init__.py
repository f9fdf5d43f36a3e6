"""PyTorch's tensors: straight to the library when nothing watches, and otherwise as an operator."""

from typing import Any

import torch
from torch.compiler import is_dynamo_compiling

from .. import _core, _eager, _traced
from .._table import PLAN, RUN, TABLE, TUNE, Array, Arrays, Operation
from .._traced import Call
from . import direct, operators, tensors
from .autograd import apply
from .recording import recorder_of, run_frit
from .robots import place as place
from .tensors import AUTOGRAD, NOBODY, OTHERS, broadcast_shapes, convert

_core.adopt_torch(tensors, direct.run)
_eager.SHORTCUT_TYPES.update(tensors.PLAIN_TYPES)


# Dynamo puts this in its graph unread, and the later stages trace through it.
@torch.compiler.allow_in_graph
def _run_operator(
    index: int, inputs: Arrays, values: tuple[Any, ...], vector: bool, wanted: int, exact: bool
) -> Arrays:
    call = Call.of(index, values, wanted, exact)
    operators.register(index)
    inputs = convert(call.operation, inputs, False)
    return _traced.run(call, inputs, bool(vector), broadcast_shapes, apply)


def _check_out(out: Arrays, results: Arrays, name: str) -> None:
    if len(out) != len(results):
        raise ValueError(f"{name}: out must hold {len(results)} tensors")
    for to, x in zip(out, results, strict=True):
        if to is not None and not isinstance(to, torch.Tensor):
            raise TypeError(f"{name}: out must hold tensors, not {type(to)}")
        if to is not None and (to.shape, to.dtype, to.device) != (x.shape, x.dtype, x.device):
            raise ValueError(f"{name}: out must be of {x.shape} and {x.dtype}, on {x.device}")
        if to is not None and not is_dynamo_compiling() and tensors.is_frozen(to):
            raise RuntimeError(
                f"{name}: out is an inference tensor, which may be written only in inference mode"
            )


def _keep_failed(
    operation: Operation, wanted: int, out: Arrays, results: Arrays, info: Array
) -> Arrays:
    """The results, with what `out` holds now for the items that failed."""
    failed = info >= (_core.NOT_FINITE if operation.keeps_factors else 1)
    names = [x.name for o, x in enumerate(operation.outputs) if wanted >> o & 1]
    kept = []
    for name, old, x in zip(names, out, results, strict=True):
        if old is None:
            raise ValueError(f"{operation.name}: keep_failed needs an array for {name} in out")
        kept.append(torch.where(failed[(..., *(None,) * (x.ndim - info.ndim))], old, x))
    return tuple(kept)


def run(
    index: int,
    inputs: Arrays,
    values: tuple[Any, ...],
    vector: bool,
    wanted: int,
    exact: bool,
    out: Any,
    keep_failed: bool,
    mode: int,
) -> Arrays:
    rehearsal = mode in (PLAN, TUNE)
    watcher = OTHERS if is_dynamo_compiling() else _core.watcher(inputs, out)
    settings = values, vector, wanted, exact, out, keep_failed, mode
    try:
        if rehearsal or watcher == NOBODY:
            return run_frit(index, inputs, *settings)
        if watcher == AUTOGRAD and out is None and not keep_failed:
            converted = convert(TABLE[index], inputs, False)
            return direct.run(index, converted, values, vector, wanted, exact, mode)
    except (BufferError, RuntimeError):  # the operator serves tensors without memory too
        if rehearsal:
            raise
    if recorder := recorder_of(inputs):
        return tuple(recorder.call(run_frit, (index, inputs, *settings), {}))

    *outputs, info = _run_operator(index, inputs, values, vector, wanted, exact)
    results = tuple(outputs)
    if out is not None or keep_failed:
        outs = out if isinstance(out, tuple) else (out,) * (len(results) if out is None else 1)
        _check_out(outs, results, TABLE[index].name)
        if keep_failed:
            results = _keep_failed(TABLE[index], wanted, outs, results, info)
        pairs = zip(outs, results, strict=True)
        results = tuple(x if to is None else to.copy_(x) for to, x in pairs)
    return results if mode == RUN else (*results, info)


def fetch(info: Array) -> Any:
    is_traced = is_dynamo_compiling() or any(tracer() for tracer in tensors.TRACERS)
    if is_traced or (info.is_cuda and torch.cuda.is_current_stream_capturing()):
        return None
    return info.cpu().numpy()
