"""torch.ops.frit: an operator for each row of the table, which is what a compiled graph holds.

Each returns all the outputs, of which those that are not wanted are empty, and then the info.
"""

import functools
from typing import Any

import torch
from torch.utils.dlpack import to_dlpack

from .. import _eager, _traced
from .._table import RUN_WITH_INFO, TABLE, Array, Arrays, Operation
from .._traced import Call

_INT32 = 3  # as a frit_dtype
_LIBRARY = torch.library.Library("frit", "DEF")


def _empty(like: Array, shape: tuple[int, ...], dtype: int) -> Array:
    if dtype == _INT32:
        return like.new_empty(shape, dtype=torch.int32)
    return like.new_empty(*shape) if shape else like.new_empty(())  # parsed faster than a tuple


def convert(operation: Operation, inputs: Arrays, copy: bool) -> Arrays:
    device = next(x.device for x in inputs if isinstance(x, torch.Tensor))
    tensors = _eager.adopt(
        operation,
        inputs,
        torch.Tensor,
        device.type != "cpu",
        lambda x: torch.from_numpy(x).to(device),
    )
    for operand, x in zip(operation.inputs, tensors, strict=True):
        if x is not None and x.device != device:
            raise ValueError(
                f"{operation.name}: expected tensors on one device, but {operand.name} is on "
                f"{x.device} and another on {device}"
            )
        if x is not None and x.layout != torch.strided:
            raise TypeError(f"{operation.name}: {operand.name} must be dense, not {x.layout}")

    def usable(x: Array, dtype: str) -> Array:
        x = x.to(getattr(torch, dtype), copy=copy)
        return x.contiguous() if dtype == "int32" else x

    typed = _eager.with_types(operation, tensors)
    return tuple(x if x is None else usable(x, dtype) for x, dtype in typed)


def _stream(device: int) -> Any:
    return torch._C._cuda_getCurrentRawStream(device)  # current_stream takes microseconds


TORCH = _eager.Kind(torch.Tensor, to_dlpack, _empty, _stream, convert)


def _unpack(index: int, arguments: tuple[Any, ...]) -> tuple[Call, Arrays]:
    count = len(TABLE[index].inputs)
    *values, wanted, exact = arguments[count:]
    return Call(index, tuple(values), wanted, exact), arguments[:count]


def _pad(call: Call, results: Arrays) -> Arrays:
    *outputs, info = results
    count = len(call.operation.outputs)
    padded = [outputs.pop(0) if call.wanted >> o & 1 else info.new_empty(0) for o in range(count)]
    return *padded, info


def _compute(index: int, *arguments: Any) -> Arrays:
    call, inputs = _unpack(index, arguments)
    settings = call.values, False, call.wanted, call.exact, None, RUN_WITH_INFO
    return _pad(call, _eager.run(TORCH, index, inputs, *settings))


def _fake(index: int, *arguments: Any) -> Arrays:
    call, inputs = _unpack(index, arguments)
    batch, items, _ = _traced.infer(call, inputs, False, torch.broadcast_shapes)
    like = inputs[0]
    outputs = [
        like.new_empty(batch + item, dtype=torch.int32 if operand.integer else like.dtype)
        for operand, item in zip(call.operation.outputs, items, strict=True)
    ]
    return _pad(call, (*call.select(outputs), like.new_empty(batch, dtype=torch.int32)))


def _define(index: int, operation: Operation) -> Any:
    arguments = [f"Tensor{'?' * x.optional} {x.name}" for x in operation.inputs]
    for option in operation.options:
        kind = "str?" if option.choices else type(option.default).__name__
        arguments.append(f"{kind} {option.name}")
    results = ", ".join(["Tensor"] * (len(operation.outputs) + 1))
    name = operation.name
    _LIBRARY.define(f"{name}({', '.join(arguments)}, int wanted, bool exact) -> ({results})")
    _LIBRARY.impl(name, functools.partial(_compute, index), "CompositeExplicitAutograd")
    torch.library.register_fake(f"frit::{name}", functools.partial(_fake, index), lib=_LIBRARY)
    return getattr(torch.ops.frit, name).default


_OPERATORS = [_define(index, operation) for index, operation in enumerate(TABLE)]


def apply(call: Call, *inputs: Array) -> Arrays:
    """The wanted outputs and the info."""
    *outputs, info = _OPERATORS[call.row](*inputs, *call.values, call.wanted, call.exact)
    return *call.select(outputs), info
