"""Random problems, and how close an answer must be."""

import numpy as np


def normal(rng, dtype, *shape):
    return rng.standard_normal(shape).astype(dtype)


def spd(rng, dtype, *shape):
    """Matrices of shape[-1] rows, whose condition number is below about 5."""
    n = shape[-1]
    G = rng.standard_normal((*shape, n))
    A = G @ G.swapaxes(-1, -2) / max(n, 1) + np.eye(n)
    return ((A + A.swapaxes(-1, -2)) / 2).astype(dtype)


def only(triangle, A):
    """A with NaN in the half that must not be read."""
    lower = np.tri(A.shape[-1], dtype=bool)
    return np.where(lower if triangle == "lower" else lower.T, A, A.dtype.type("nan"))


def wide(array):
    return array.astype(np.float64)


def assert_close(actual, expected, terms=8):
    """Within the rounding of sums of so many terms, in the precision of `actual`."""
    expected = np.asarray(expected)
    assert actual.shape == expected.shape
    bound = 8 * (terms + 2) * np.finfo(actual.dtype).eps * np.abs(expected).max(initial=0)
    np.testing.assert_allclose(actual, expected, rtol=0, atol=bound, equal_nan=False)
