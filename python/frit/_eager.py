"""Running at once, on arrays whose memory can be borrowed."""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import numpy as np

from . import _core
from ._table import TABLE, Array, Arrays, Operand, Operation

DTYPES = {1: "float32", 2: "float64", 3: "int32"}  # by frit_dtype


class Kind(NamedTuple):
    """How to work with one kind of array. _core reads the first four fields."""

    type: type
    export: Callable[[Array], object]  # a DLPack capsule
    empty: Callable[[Array, tuple[int, ...], int], Array]  # like an input, of a shape and a dtype
    stream: Callable[[int], int] | None  # a GPU's current one; None: use the default, and wait
    convert: Callable[[Operation, Arrays, bool], Arrays]  # to one kind and type; always copy?


def run(kind: Kind, index: int, inputs: Arrays, *settings: Any) -> Arrays:
    """_core.run, after converting the inputs if they need it."""
    try:
        return _core.run(kind, index, inputs, *settings)
    except (TypeError, BufferError):
        pass
    *_, out, _mode = settings
    inputs = kind.convert(TABLE[index], inputs, out is not None)  # they may overlap `out`
    return _core.run(kind, index, inputs, *settings)


def _check_type(operation: Operation, operand: Operand, name: str) -> None:
    whole = name.startswith(("int", "uint"))
    if not whole and (operand.integer or name not in ("float32", "float64", "bool")):
        expected = "integers" if operand.integer else "float32, float64 or integers"
        raise TypeError(f"{operation.name}: {operand.name} must hold {expected}, not {name}")


def adopt(
    operation: Operation, inputs: Arrays, ours: type, on_gpu: bool, move: Callable[[Array], Array]
) -> list[Array]:
    """Brings lists, numbers and NumPy's arrays to the kind of the others. Devices do not mix."""
    adopted = []
    for operand, x in zip(operation.inputs, inputs, strict=True):
        if x is not None and not isinstance(x, ours):
            if isinstance(x, np.ndarray) and on_gpu:
                raise ValueError(
                    f"{operation.name}: expected arrays on one device, but {operand.name} is a "
                    "NumPy array and the others are on a GPU"
                )
            if hasattr(x, "__dlpack__") and not isinstance(x, np.ndarray):
                raise TypeError(
                    f"{operation.name}: expected arrays of one kind, but {operand.name} is of "
                    f"{type(x)} and another of {ours}"
                )
            x = np.asarray(x)
            _check_type(operation, operand, x.dtype.name)
            x = move(x.astype(x.dtype.name))
        adopted.append(x)
    return adopted


def with_types(operation: Operation, inputs: Sequence[Array]) -> list[tuple[Array, str]]:
    """Each input with the name of the type that it is to have, as in numpy.linalg."""
    real = "float32"
    for operand, x in zip(operation.inputs, inputs, strict=True):
        if x is not None:
            name = getattr(x.dtype, "name", None) or str(x.dtype).rpartition(".")[2]
            _check_type(operation, operand, name)
            real = real if operand.integer or name == "float32" else "float64"
    pairs = zip(operation.inputs, inputs, strict=True)
    return [(x, "int32" if operand.integer else real) for operand, x in pairs]
