"""A call that autograd alone watches, as in an eager training loop.

The forward pass goes straight to the library. The backward pass runs the operation's rule and its
transpose once for each signature, and later replays the few steps that this came to. One that is
itself differentiated or traced runs the rule as autograd.py does.
"""

import functools
from collections.abc import Callable
from typing import Any

import torch
from torch.compiler import is_dynamo_compiling

from .. import _core, _traced
from .._derivatives import Algebra, push, with_needed_outputs
from .._table import RUN, RUN_WITH_INFO, Array, Arrays
from .._traced import Call
from .recording import Recording, constant_bytes, record
from .replay import as_function
from .tensors import TORCH, broadcast_shapes, full_precision
from .transpose import FirstOrderAlgebra, TorchAlgebra, pull

_below_autograd = torch._C._AutoDispatchBelowADInplaceOrView  # which spares each step its checks

# Past either limit all passes are forgotten, so that ever new shapes take no more memory. A pass
# has constants of the size of an item, such as an identity matrix.
_MOST_SIGNATURES = 1024
_MOST_CONSTANT_BYTES = 64 << 20

# A signature has a recording after its first backward pass, and a function after its second.
_passes: dict[Any, Recording | Callable[..., Arrays]] = {}
_constant_bytes: list[int] = []  # of each pass
_captured: set[Callable[..., Arrays]] = set()  # whose constants a CUDA graph may read at any time


def _gradients(
    m: Algebra, call: Call, vector: bool, needed: tuple[bool, ...], *arrays: Array
) -> Arrays:
    """The arrays are the inputs as they were given, the results, and the results' cotangents."""
    given, rest = arrays[: len(needed)], arrays[len(needed) :]
    inputs, vector = _traced.standard_form(call, given, vector, broadcast_shapes)
    is_column = [vector and x.sides for x in call.select(call.operation.outputs)] + [False]
    pairs = zip(rest, is_column * 2, strict=True)
    rest = tuple(x[..., None] if x is not None and column else x for x, column in pairs)
    results, cotangents = rest[: len(is_column)], rest[len(is_column) :]

    rule = functools.partial(push, m, call, inputs, results)
    gradients = zip(pull(rule, inputs, needed, cotangents), given, strict=True)
    return tuple(g if g is None else g.reshape(x.shape) for g, x in gradients)


def _keep(signature: Any, recording: Recording) -> None:
    added = constant_bytes(recording)
    if len(_passes) >= _MOST_SIGNATURES or sum(_constant_bytes) + added > _MOST_CONSTANT_BYTES:
        _passes.clear()
        _constant_bytes.clear()
    _passes[signature] = recording
    _constant_bytes.append(added)


def _first_order(call: Call, vector: bool, needed: tuple[bool, ...], arrays: Arrays) -> Arrays:
    like = arrays[needed.index(True)]
    shapes = tuple([x if x is None else x.shape for x in arrays])
    signature = call, vector, needed, shapes, like.dtype, like.device
    is_capturing = like.is_cuda and torch.cuda.is_current_stream_capturing()
    known = _passes.get(signature)

    # What is made during a capture holds no numbers until the graph runs, and so is not kept.
    if known is None or (is_capturing and isinstance(known, Recording)):
        function = functools.partial(_gradients, FirstOrderAlgebra(), call, vector, needed)
        recording, gradients = record(function, arrays)
        if not is_capturing:
            _keep(signature, recording)
        return gradients

    if isinstance(known, Recording):
        known = as_function(known)
        if like.is_cuda:
            torch.cuda.synchronize(like.device)  # any stream may read its constants from now on
        _passes[signature] = known
    if is_capturing:
        _captured.add(known)
    with _below_autograd():
        return known(*arrays)


class _Direct(torch.autograd.Function):
    """Its arguments are a Call, `vector` and the inputs. Without setup_context it is quicker to
    apply, but not for torch.func."""

    @staticmethod
    def forward(ctx: Any, call: Call, vector: bool, *inputs: Array) -> Arrays:
        row, values, wanted, exact = call[:4]
        settings = values, vector, wanted, exact, None, False, RUN_WITH_INFO
        results = _core.run(TORCH, row, inputs, *settings)
        ctx.call, ctx.vector = call, vector
        ctx.set_materialize_grads(False)
        ctx.save_for_backward(*inputs, *results)
        return results

    @staticmethod
    def backward(ctx: Any, *cotangents: Array) -> Arrays:
        call, vector, needed = ctx.call, ctx.vector, ctx.needs_input_grad[2:]
        arrays = ctx.saved_tensors + cotangents
        with full_precision():
            # A derivative that was given to frit.define need not be pure.
            is_recordable = call.operation.is_built_in and not is_dynamo_compiling()
            if is_recordable and not _core.watcher(arrays, None):
                try:
                    return None, None, *_first_order(call, vector, needed, arrays)
                except (BufferError, RuntimeError):
                    pass  # such as a cotangent without memory, which the operators serve
            return None, None, *_gradients(TorchAlgebra(), call, vector, needed, *arrays)


def run(
    index: int,
    inputs: Arrays,
    values: tuple[Any, ...],
    vector: bool,
    wanted: int,
    exact: bool,
    mode: int,
) -> Arrays:
    """As _core.run, it raises TypeError or BufferError for inputs that have to be converted."""
    call = Call.of(index, values, wanted, exact)
    wider = with_needed_outputs(call)
    results = call.narrow(wider, _Direct.apply(wider, bool(vector), *inputs))
    return results[:-1] if mode == RUN else results
