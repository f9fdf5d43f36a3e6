"""Matrices laid out in awkward ways, with NaN wherever nothing may be read."""

import numpy as np

SIZES = [0, 1, 2, 3, 6, 13, 31, 32, 33]


def laid_out(matrix, rng, dtype=None):
    """A copy in either major order, packed or amid NaN, and perhaps reversed."""
    matrix = np.asarray(matrix, dtype)
    order = rng.choice(["C", "F"])
    if rng.random() < 0.5:
        return matrix.copy(order)
    memory = np.full([2 * n + 1 for n in matrix.shape], np.nan, matrix.dtype, order)
    view = memory[(slice(1, None, 2),) * matrix.ndim]
    if rng.random() < 0.5:
        view = view[::-1]
    view[...] = matrix
    return view


def random(rng, dtype, *shape):
    return laid_out(rng.uniform(-1, 1, shape), rng, dtype)


def whole(rng, dtype, *shape):
    """Small integers, whose sums and products are exact in any order."""
    return laid_out(rng.integers(-9, 10, shape), rng, dtype)


def positive_definite(rng, n, condition=100):
    Q, _ = np.linalg.qr(rng.normal(size=(n, n)))
    A = Q * np.geomspace(1, 1 / condition, n) @ Q.T
    return (A + A.T) / 2


def stored(shape, mark):
    """Where a view with the mark "full", "lower", "upper", "unit_lower" or "unit_upper" stores."""
    i, j = np.indices(shape)
    part = i >= j if "lower" in mark else i <= j if "upper" in mark else i >= 0
    return part & (i != j) if "unit" in mark else part


def only(matrix, mark):
    """NaN in place of what the mark leaves out."""
    return np.where(stored(matrix.shape, mark), matrix, np.nan)


def meaning(matrix, mark):
    """The matrix that a marked view stands for, in double precision."""
    part = np.where(stored(matrix.shape, mark), matrix, 0).astype(np.float64)
    if "symmetric" in mark:
        return part + part.T - np.diag(np.diag(part))
    return part + np.eye(*matrix.shape) if "unit" in mark else part


def ratio(error, scale, n, dtype):
    """LAPACK's measure, which should stay under 30: an error over n epsilons of its scale."""
    tiny = np.finfo(np.float64).tiny
    return np.abs(error).max(initial=0) / max(max(n, 1) * np.finfo(dtype).eps * scale, tiny)


def norm(matrix):
    return np.abs(matrix, dtype=np.float64).sum(axis=0).max(initial=0)


MARKS = ["full", "lower", "upper", "unit_lower", "unit_upper", "symmetric_lower", "symmetric_upper"]

# A prelude: marked(A, k) is A with the mark MARKS[k].
MARKED = """
FRIT_FN view marked(view A, int k)
{
    if (k > 0) A = k % 2 ? frit_lower(A) : frit_upper(A);
    return k > 4 ? frit_symmetric(A) : k > 2 ? frit_unit(A) : A;
}
"""
