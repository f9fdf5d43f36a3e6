"""torch.ops.frit: an operator for each row of the table, which is what a compiled graph holds.

Each returns all the outputs, of which those that are not wanted are empty, and then the info.
"""

import functools
from typing import Any, NoReturn

import torch
from torch.autograd import forward_ad

from .. import _eager, _locks, _traced
from .._table import RUN_WITH_INFO, TABLE, Arrays, Operation
from .._traced import Call
from . import autograd
from .tensors import TORCH, broadcast_shapes

_LIBRARY = torch.library.Library("frit", "DEF")
_registered: dict[int, Any] = {}  # by row, its function from frit.define
_lock = _locks.new_lock()


def _unpack(index: int, arguments: tuple[Any, ...]) -> tuple[Call, Arrays]:
    count = len(TABLE[index].inputs)
    *values, wanted, exact = arguments[count:]
    return Call.of(index, values, wanted, exact), arguments[:count]


def _pad(call: Call, results: Arrays) -> Arrays:
    *outputs, info = results
    count = len(call.operation.outputs)
    padded = [outputs.pop(0) if call.wanted >> o & 1 else info.new_empty(0) for o in range(count)]
    return *padded, info


def _compute(index: int, *arguments: Any) -> Arrays:
    call, inputs = _unpack(index, arguments)
    settings = call.values, False, call.wanted, call.exact, None, False, RUN_WITH_INFO
    return _pad(call, _eager.run(TORCH, index, inputs, *settings))


def _differentiable(index: int, *arguments: Any) -> Arrays:
    """For those who call an operator itself, as an exported program does."""
    backward = torch.is_grad_enabled() and torch._C._any_requires_grad(*arguments)
    if backward or (forward_ad._current_level >= 0 and forward_ad._is_fwd_grad_enabled()):
        call, inputs = _unpack(index, arguments)
        return _pad(call, autograd.apply(call, *inputs))
    with torch._C._AutoDispatchBelowAutograd():
        results: Arrays = getattr(torch.ops.frit, TABLE[index].operator).default(*arguments)
    return results


def _fake(index: int, *arguments: Any) -> Arrays:
    call, inputs = _unpack(index, arguments)
    batch, items, _ = _traced.infer(call, inputs, False, broadcast_shapes)
    like = next(x for x in inputs if x is not None and x.is_floating_point())
    outputs = [
        like.new_empty(batch + item, dtype=torch.int32 if operand.integer else like.dtype)
        for operand, item in zip(call.operation.outputs, items, strict=True)
    ]
    return _pad(call, (*call.select(outputs), like.new_empty(batch, dtype=torch.int32)))


def _define(index: int, operation: Operation) -> None:
    arguments = [f"Tensor{'?' * x.optional} {x.name}" for x in operation.inputs]
    for option in operation.options:
        kind = "str?" if option.choices else type(option.default).__name__
        arguments.append(f"{'int[]?' if option.constant else kind} {option.name}")
    results = ", ".join(["Tensor"] * (len(operation.outputs) + 1))
    name = operation.operator
    _LIBRARY.define(f"{name}({', '.join(arguments)}, int wanted, bool exact) -> ({results})")
    _LIBRARY.impl(name, functools.partial(_compute, index), "CompositeExplicitAutograd")
    _LIBRARY.impl(name, functools.partial(_differentiable, index), "Autograd")
    torch.library.register_fake(f"frit::{name}", functools.partial(_fake, index), lib=_LIBRARY)


def register(index: int) -> None:
    """PyTorch does not tell when the last graph that holds an operator has gone. So a function from
    frit.define gets one only when it is first traced or looked up, and is then kept."""
    with _lock:
        if index not in _registered:
            _registered[index] = TABLE[index].function  # first, as PyTorch may look the name up
            _define(index, TABLE[index])


def _register_by_name(name: str) -> NoReturn:
    """torch.export.load looks up operators that this process may never have traced. As a module's
    __getattr__, this runs before PyTorch's own search, which the error leaves to find them."""
    for index, operation in enumerate(TABLE):
        # Holding the function keeps the row at its index.
        if operation.operator == name and (_held := operation.function):
            register(index)
    raise AttributeError(name)


for _index, _operation in enumerate(TABLE):
    if _operation.is_built_in:
        register(_index)
vars(torch.ops.frit)["__getattr__"] = _register_by_name
