"""NumPy's arrays, and whatever NumPy can make an array of."""

import functools
from typing import Any

import numpy as np

from . import _eager
from ._table import Array, Arrays, Operation

_DTYPES = {code: np.dtype(name) for code, name in _eager.DTYPES.items()}


def _export(x: Array) -> Any:
    return x.__dlpack__(max_version=(1, 0))


def _empty(like: Array, shape: tuple[int, ...], dtype: int) -> Array:
    return np.empty(shape, _DTYPES[dtype])


def _usable(x: Array, dtype: str, copy: bool) -> Array:
    in_elements = x.flags.aligned and all(stride % x.itemsize == 0 for stride in x.strides)
    keep = x.dtype == dtype and in_elements and dtype != "int32" and not copy
    return x if keep else x.astype(dtype, order="C")


def _convert(operation: Operation, inputs: Arrays, copy: bool) -> Arrays:
    arrays = [x if x is None else np.asarray(x) for x in inputs]
    typed = _eager.with_types(operation, arrays)
    return tuple(x if x is None else _usable(x, dtype, copy) for x, dtype in typed)


NUMPY = _eager.Kind(np.ndarray, _export, _empty, None, _convert)
run = functools.partial(_eager.run, NUMPY)
fetch = np.asarray
