"""What PyTorch and JAX share: a call in the one form that they trace and differentiate.

In that form right-hand sides are matrices, and all inputs have equally many batch axes, so that
vmap only has to put one more in front.
"""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

from . import _core
from ._table import TABLE, Array, Arrays, Operand, Operation, Shape


class Call(NamedTuple):
    """All of a call but its arrays."""

    row: int
    values: tuple[Any, ...]
    wanted: int
    exact: bool
    function: Callable[..., Any] | None  # from frit.define, which keeps its row in the table
    unasked: int = 0  # the outputs that are wanted only for the derivative

    @staticmethod
    def of(row: int, values: Sequence[Any], wanted: int, exact: bool) -> "Call":
        return Call(row, tuple(values), wanted, bool(exact), TABLE[row].function)

    @property
    def operation(self) -> Operation:
        return TABLE[self.row]

    def select(self, outputs: Sequence[Any]) -> list[Any]:
        """The wanted ones, of a list with an entry for each output."""
        return [x for o, x in enumerate(outputs) if self.wanted >> o & 1]

    def narrow(self, wider: "Call", results: Arrays) -> Arrays:
        """This call's results, of those of one that wants more outputs. The info stays last."""
        if wider.wanted == self.wanted:
            return results
        pairs = zip(wider.select(range(len(self.operation.outputs))), results, strict=False)
        return *(x for o, x in pairs if self.wanted >> o & 1), results[-1]


def _split(x: Array, operand: Operand, vector: bool) -> tuple[Shape, Shape]:
    """An array's batch shape and item shape."""
    axes = max(x.ndim - operand.rank + (vector and operand.sides), 0)
    return tuple(x.shape[:axes]), tuple(map(int, x.shape[axes:]))


def infer(
    call: Call, inputs: Sequence[Array], vector: bool, broadcast: Callable[..., Any]
) -> tuple[Shape, list[Shape], bool]:
    """The batch shape, the item shape of each output, and whether right-hand sides are vectors."""
    parts = [
        None if x is None else _split(x, operand, vector)
        for x, operand in zip(inputs, call.operation.inputs, strict=True)
    ]
    try:
        ones = tuple(part and (1,) * len(part[0]) + part[1] for part in parts)
        shapes, found_vector = _core.infer(call.row, ones, call.values, vector)
        batch = tuple(broadcast(*(part[0] for part in parts if part)))
        return batch, [shape[len(batch) :] for shape in shapes], found_vector
    except (ValueError, RuntimeError) as error:
        unexplained = error

    # The library explains, once it is given the batch lengths, which were kept symbolic above.
    whole = tuple(None if x is None else tuple(map(int, x.shape)) for x in inputs)
    _core.infer(call.row, whole, call.values, vector)
    raise unexplained


def count_batch_axes(call: Call, inputs: Sequence[Array]) -> int:
    """Of inputs in the standard form."""
    pairs = zip(inputs, call.operation.inputs, strict=True)
    return next(int(x.ndim) - operand.rank for x, operand in pairs if x is not None)


def standard_form(
    call: Call, inputs: Sequence[Array], vector: bool, broadcast: Callable[..., Any]
) -> tuple[Arrays, bool]:
    """The inputs in that form, and whether right-hand sides were vectors."""
    batch, _, vector = infer(call, inputs, vector, broadcast)

    def standard(x: Array, operand: Operand) -> Array:
        x = x[..., None] if vector and operand.sides else x
        missing = len(batch) + operand.rank - x.ndim
        return x[(None,) * missing] if missing else x

    pairs = zip(inputs, call.operation.inputs, strict=True)
    return tuple(x if x is None else standard(x, operand) for x, operand in pairs), vector


def run(
    call: Call,
    inputs: Sequence[Array],
    vector: bool,
    broadcast: Callable[..., Any],
    apply: Callable[..., Arrays],
) -> Arrays:
    """The wanted outputs and the info, through `apply(call, *inputs)` on the standard form."""
    operation = call.operation
    options = dict(zip((option.name for option in operation.options), call.values, strict=True))
    if options.get("keep_other"):
        raise ValueError(f"{operation.name}: keep_other works only with out=, and not when traced")
    inputs, vector = standard_form(call, inputs, vector, broadcast)
    *outputs, info = apply(call, *inputs)
    pairs = zip(outputs, call.select(operation.outputs), strict=True)
    return *(x[..., 0] if vector and operand.sides else x for x, operand in pairs), info
