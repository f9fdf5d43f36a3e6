"""The functions that make operators from arrays."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from . import _arrays
from ._arrays import Array
from ._library import PRECISIONS, Device, open_device
from ._operator import Operator, dtype_code

Where = str | Device | None


def resolve(device: Where, *arrays: Array) -> Device:
    """The device that was named, or else that of the first array."""
    if isinstance(device, Device):
        return device
    return open_device(device or (_arrays.device_of(arrays[0]) if arrays else "cpu"))


def make(kind: str, device: Device, dtype: Any, *arguments: Any) -> Operator:
    return Operator(
        device, device.make(f"op_{kind}", device.context, dtype_code(dtype), *arguments)
    )


def as_numbers(*arrays: Array) -> list[Array]:
    """On the host, in float32 if all are and otherwise in float64."""
    found = [_arrays.on_host(x) for x in arrays]
    dtype = np.float32 if all(x.dtype == np.float32 for x in found) else np.float64
    return [x.astype(dtype, copy=False) for x in found]


def as_matrix(A: Array, name: str, square: bool = False) -> Array:
    if A.ndim != 2 or (square and A.shape[0] != A.shape[1]):
        raise ValueError(f"{name} must be a {'square ' * square}matrix, not {A.shape}")
    return np.require(A, requirements=["F", "A"])


def as_vector(x: Array, name: str) -> Array:
    if x.ndim != 1:
        raise ValueError(f"{name} must be a vector, not {x.shape}")
    return np.require(x, requirements=["C", "A"])


def _stack(blocks: Array) -> Array:
    """Each block column-major, one after another."""
    return np.ascontiguousarray(blocks.swapaxes(1, 2))


def _squares(matrices: Sequence[Array], name: str) -> tuple[Array, Array]:
    """The orders of square matrices, and their numbers."""
    if len(matrices) == 0:
        raise ValueError(f"there must be a {name}")
    if getattr(matrices, "ndim", None) == 3 and len(set(np.shape(matrices)[1:])) == 1:
        (stack,) = as_numbers(matrices)
        return np.full(len(stack), stack.shape[1], np.int64), _stack(stack)
    found = [as_matrix(A, f"each {name}", True) for A in as_numbers(*matrices)]
    return np.array([len(A) for A in found], np.int64), np.concatenate([A.T.ravel() for A in found])


def dense(A: Array, precision: str = "full", *, device: Where = None) -> Operator:
    """A itself. In float32, "tf32", "fp16" or "bf16" rounds both factors of every product."""
    if precision not in PRECISIONS:
        raise ValueError(f"the precision is one of {', '.join(PRECISIONS)}, not {precision!r}")
    M = as_matrix(as_numbers(A)[0], "A")
    return make("dense", resolve(device, A), M.dtype, *M.shape, M, PRECISIONS.index(precision))


def identity(n: int, dtype: Any = np.float64, *, device: Where = None) -> Operator:
    return make("identity", resolve(device), dtype, n)


def permutation(order: Array, dtype: Any = np.float64, *, device: Where = None) -> Operator:
    """P @ x is x[order]."""
    indices = _arrays.integers(order, "the order")
    return make("permutation", resolve(device, order), dtype, len(indices), indices)


def block_diagonal(blocks: Sequence[Array], *, device: Where = None) -> Operator:
    """From a (count, b, b) array, or a list of square matrices of any sizes."""
    sizes, values = _squares(blocks, "block")
    return make(
        "block_diagonal", resolve(device, blocks[0]), values.dtype, len(sizes), sizes, values
    )


def diagonal(d: Array, *, device: Where = None) -> Operator:
    return block_diagonal(
        as_vector(as_numbers(d)[0], "d")[:, None, None], device=resolve(device, d)
    )


def banded(diagonals: Sequence[Array], n: int | None = None, *, device: Where = None) -> Operator:
    """From 2 w + 1 diagonals of blocks, the lowest first.

    The one d places from the main diagonal has the shape (p - d, b, b). n, which is p b by default,
    may cut the last blocks short.
    """
    found, w = as_numbers(*diagonals), len(diagonals) // 2
    p, b = found[w].shape[:2] if len(found) % 2 and found[w].ndim == 3 else (0, 0)
    if not b or [x.shape for x in found] != [(p - abs(d), b, b) for d in range(-w, w + 1)]:
        shapes = ", ".join(str(x.shape) for x in found)
        raise ValueError(f"the diagonals must be (p - |d|, b, b) for d from -w to w, not {shapes}")
    n = p * b if n is None else n
    if not (p - 1) * b < n <= p * b:
        raise ValueError(f"{p} rows of blocks of {b} cannot have {n} rows")
    values = _stack(np.concatenate(found))
    return make("banded", resolve(device, diagonals[0]), values.dtype, n, b, w, values)


def sparse(S: Any, *, device: Where = None) -> Operator:
    """From a SciPy sparse matrix. One in BSR format with square blocks keeps them."""
    if not hasattr(S, "tocsr") or len(S.shape) != 2:
        raise TypeError(f"S must be a SciPy sparse matrix, not {type(S)}")
    has_blocks = S.format == "bsr" and S.blocksize[0] == S.blocksize[1]
    S = S.copy() if has_blocks else S.tocsr(copy=True)
    S.check_format()
    S.sum_duplicates()
    block = S.blocksize[0] if has_blocks else 1
    values = _stack(as_numbers(S.data)[0].reshape(-1, block, block))
    pattern = _arrays.integers(S.indptr, "indptr"), _arrays.integers(S.indices, "indices")
    return make("sparse", resolve(device), values.dtype, *S.shape, block, *pattern, values)


def low_rank(U: Array, V: Array, *, device: Where = None) -> Operator:
    """U V'. Add it to a block-diagonal operator for BDLR, or to any other."""
    u, v = (as_matrix(x, "U and V each") for x in as_numbers(U, V))
    if u.shape[1] != v.shape[1]:
        raise ValueError(f"U and V must have as many columns, but are {u.shape} and {v.shape}")
    return make("low_rank", resolve(device, U), u.dtype, len(u), len(v), u.shape[1], u, v)


def circulant(column: Array, *, device: Where = None) -> Operator:
    """From its first column, as scipy.linalg.circulant."""
    values = as_vector(as_numbers(column)[0], "the column")
    return make("circulant", resolve(device, column), values.dtype, len(values), values)


def toeplitz(column: Array, row: Array = None, *, device: Where = None) -> Operator:
    """As scipy.linalg.toeplitz: symmetric without a row, whose first element is not read."""
    down, across = as_numbers(column, column if row is None else row)
    t = np.concatenate([as_vector(across, "the row")[:0:-1], as_vector(down, "the column")])
    return make("toeplitz", resolve(device, column), t.dtype, len(down), len(across), t)


def kronecker(*factors: Array, device: Where = None) -> Operator:
    """The product of square factors, in the order of numpy.kron."""
    orders, values = _squares(factors, "factor")
    return make("kronecker", resolve(device, *factors), values.dtype, len(orders), orders, values)


def hadamard(n: int, dtype: Any = np.float64, *, device: Where = None) -> Operator:
    """As scipy.linalg.hadamard."""
    return make("hadamard", resolve(device), dtype, n)


def hodlr(leaves: Sequence[Array], U: Array, V: Array, *, device: Where = None) -> Operator:
    """Equal diagonal blocks, the last perhaps smaller, and U and V of shape (levels, n, rank).

    Level l cuts the rows into segments of 2^l leaves, and has U[l][s] V[l][s ^ 1]' where segments s
    and s ^ 1 cross.
    """
    sizes, values = _squares(leaves, "leaf")
    if np.any(sizes[:-1] != sizes[0]) or sizes[-1] > sizes[0]:
        raise ValueError("the leaves must be of one size, but for a smaller last one")
    values, u, v = as_numbers(values, U, V)
    n, levels = int(sizes.sum()), (len(sizes) - 1).bit_length()
    if u.ndim != 3 or u.shape != v.shape or u.shape[:2] != (levels, n):
        raise ValueError(f"U and V must be ({levels}, {n}, rank), not {u.shape} and {v.shape}")
    arrays = values, _stack(u), _stack(v)
    return make("hodlr", resolve(device, U), u.dtype, n, int(sizes[0]), u.shape[2], *arrays)


def mosaic(shape: tuple[int, int], parts: Sequence[tuple[int, int, Operator]]) -> Operator:
    """The sum of operators, each given as (top, left, operator), within a matrix of zeros."""
    if not parts:
        raise ValueError("there must be a part")
    tops, lefts, operators = zip(*parts, strict=True)
    handles = np.array([A._handle.value for A in operators], np.uintp)
    places = _arrays.integers(tops, "the tops"), _arrays.integers(lefts, "the lefts")
    first: Operator = operators[0]
    return first._derive("op_mosaic", *shape, len(parts), handles, *places)


def compress_hodlr(A: Array, tolerance: float, leaf: int = 64, *, device: Where = None) -> Operator:
    """A HODLR operator within tolerance |A| of A, in the Frobenius norm."""
    M = as_matrix(as_numbers(A)[0], "A", True)
    return make(
        "compress_hodlr", resolve(device, A), M.dtype, len(M), M, min(leaf, len(M)), tolerance
    )


def find_blocks(A: Array, threshold: float = 0.0, *, device: Where = None) -> Operator:
    """A as permuted diagonal blocks, which its elements above the threshold tie together."""
    M = as_matrix(as_numbers(A)[0], "A", True)
    return make("find_blocks", resolve(device, A), M.dtype, len(M), M, threshold)
