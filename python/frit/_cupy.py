"""CuPy's arrays."""

import functools
from typing import Any

import cupy

from . import _eager
from ._table import Array, Arrays, Operation


def _export(x: Array) -> Any:
    return x.__dlpack__(stream=-1)  # frit runs on CuPy's own stream, so nothing has to wait


def _empty(like: Array, shape: tuple[int, ...], dtype: int) -> Array:
    with like.device:
        return cupy.empty(shape, _eager.DTYPES[dtype])


def _stream(device: int) -> Any:
    return cupy.cuda.get_current_stream(device).ptr


def _convert(operation: Operation, inputs: Arrays, copy: bool) -> Arrays:
    def usable(x: Array, dtype: str) -> Array:
        with x.device:
            return x.astype(dtype, order="C" if dtype == "int32" else "K", copy=copy)

    with next(x for x in inputs if isinstance(x, cupy.ndarray)).device:
        arrays = _eager.adopt(operation, inputs, cupy.ndarray, True, cupy.asarray)
    typed = _eager.with_types(operation, arrays)
    return tuple(x if x is None else usable(x, dtype) for x, dtype in typed)


run = functools.partial(_eager.run, _eager.Kind(cupy.ndarray, _export, _empty, _stream, _convert))


def fetch(info: Array) -> Any:
    return None if cupy.cuda.get_current_stream().is_capturing() else info.get()
