"""frit.tune, and the samples that it asks a function from frit.define for."""

import ctypes
import threading
from collections.abc import Callable
from typing import Any

import numpy as np

from . import _call
from ._table import TABLE, TUNE

_SAMPLE = ctypes.CFUNCTYPE(
    None, ctypes.POINTER(ctypes.c_int * 3), ctypes.POINTER(ctypes.POINTER(ctypes.c_double))
)
_raised = threading.local()  # `error`: what a sample raised, which cannot pass through the library


def sampler(index: int, sample: Callable[..., None]) -> Any:
    """The `sample` of a row (frit/operation.h), from a function of one item's NumPy inputs."""

    def as_array(shape: Any, data: Any, rank: int) -> Any:
        count, rows, cols = shape
        stack = np.ctypeslib.as_array(data, (count, cols, rows)).swapaxes(1, 2)  # by columns
        return (stack[0, 0, 0, ...], stack[0, :, 0], stack[0], stack)[rank] if stack.size else None

    def fill(shapes: Any, inputs: Any) -> None:
        try:
            sample(
                *(
                    as_array(shapes[i], inputs[i], operand.rank) if inputs[i] else None
                    for i, operand in enumerate(TABLE[index].inputs)
                )
            )
        except BaseException as error:
            _raised.error = error

    return _SAMPLE(fill)


def tune(operation: Callable[..., Any] | str, /, *inputs: Any, **options: Any) -> None:
    """Finds the fastest way to lay `operation(*inputs, **options)` on the inputs' GPU.

    It times every candidate on scratch data, and saves the winner in the user's tuning table, where
    later calls and later processes find it. On the CPU there is nothing to tune.
    """
    try:
        _call.rehearse(TUNE, operation, inputs, options)
    finally:
        if error := vars(_raised).pop("error", None):
            raise error
