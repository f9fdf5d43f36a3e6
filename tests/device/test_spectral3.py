"""eig3, svd3 and the closest rotation, by their residuals and against LAPACK."""

import itertools

import numpy as np
import pytest
from library import NOT_FINITE
from numpy.testing import assert_allclose
from robotics_functions import Functions, assert_close, rounded
from scipy.spatial.transform import Rotation

CALL = Functions(eig3="3x3 -> 3 3x3 =", svd3="3x3 -> 3x3 3 3x3 =", closest_rotation="3x3 -> 3x3 =")


def matrices(rng, dtype, symmetric=False):
    """Of every rank, with close and graded values, graded rows and columns, and exact zeros."""
    eps = float(np.finfo(dtype).eps)
    sizes = [1, 1 - 4 * eps, 1 - eps**0.5, 0.3, eps**0.5, eps, eps**2, 0]
    values = np.array([[1, *pair] for pair in itertools.product(sizes, repeat=2)] * 8)
    U, V = (Rotation.random(len(values), rng).as_matrix() for _ in range(2))
    signed = values * rng.choice([-1, 1], values.shape)
    graded = rng.standard_normal(U.shape) * rng.permuted(values, axis=1)[:, None]
    A = np.concatenate(
        [
            U * signed[:, None] @ (U if symmetric else V).mT,
            graded,
            graded.mT,
            rng.integers(-1, 2, (1000, 3, 3)),
            [np.zeros((3, 3)), np.ones((3, 3)), np.eye(3)],
        ]
    )
    return rounded(dtype, np.tril(A) + np.tril(A, -1).mT if symmetric else A)


@pytest.fixture(params=[-0.8, 0, 0.97])
def scale(request, dtype):
    return 2.0 ** int(request.param * np.finfo(dtype).maxexp)


def test_svd3(thread, dtype, rng, scale):
    A = matrices(rng, dtype)
    U, s, V, info = CALL(thread, dtype, "svd3", scale * A)
    s /= scale
    assert not info.any() and (s >= 0).all() and (np.diff(s) <= 0).all()
    assert_close(s, np.linalg.svdvals(A), dtype, 32)
    assert_close(U * s[:, None] @ V.mT, A, dtype, 32)
    assert_close(U.mT @ U, np.eye(3), dtype, 32)
    assert_close(V.mT @ V, np.eye(3), dtype, 32)


def test_eig3(thread, dtype, rng, scale):
    A = matrices(rng, dtype, symmetric=True)
    w, V, info = CALL(thread, dtype, "eig3", np.where(np.tri(3), scale * A, np.nan))
    w /= scale
    assert not info.any() and (np.diff(w) >= 0).all()
    assert_close(w, np.linalg.eigvalsh(A), dtype, 32)
    assert_close(V * w[:, None] @ V.mT, A, dtype, 32)
    assert_close(V.mT @ V, np.eye(3), dtype, 32)
    assert (np.linalg.det(V) > 0).all()


def test_closest_rotation(thread, dtype, rng):
    A = matrices(rng, dtype)
    R, info = CALL(thread, dtype, "closest_rotation", A, alias=0)
    assert not info.any() and (np.linalg.det(R) > 0).all()
    assert_close(R.mT @ R, np.eye(3), dtype, 40)
    U, s, Vh = np.linalg.svd(A)
    best = s[:, 0] + s[:, 1] + np.linalg.det(U @ Vh) * s[:, 2]
    assert_close((R * A).sum(axis=(1, 2)), best, dtype, 40)
    assert_close(R.mT @ A, A.mT @ R, dtype, 64)


def test_hard_cases(thread):
    def values(A, dtype=np.float64):
        return CALL(thread, dtype, "svd3", np.array(A))[1][0]

    assert_allclose(
        values([[1, 1, 0], [0, 1e-9, 0], [0, 0, 1]]), [2**0.5, 1, 0.5**0.5 * 1e-9], 1e-14
    )
    expected = [1.0000050000125, 1, 0.9999950000125]
    assert_allclose(values([[1, 1e-5, 0], [0, 1, 0], [0, 0, 1]]), expected, 1e-15)
    for s in 1e-25, 1e25:
        A = s * np.array([[3, 0, 0], [4, 5, 0], [0, 0, 0]])
        assert_allclose(values(A, np.float32) / s, [6.708204, 2.236068, 0], 1e-6)
    assert_allclose(values(np.diag([3, 2, -1])), [3, 2, 1], 1e-15)
    R, _ = CALL(thread, np.float64, "closest_rotation", np.diag([3, 2, -1]))
    assert_allclose(R[0], np.eye(3), 1e-15)


@pytest.mark.parametrize("name", CALL.signatures)
def test_what_is_not_finite_is_reported(thread, dtype, name):
    A = np.tile(np.diag([1.0, 2, 3]), (13, 1, 1))
    for k, (i, j) in enumerate(zip(*np.tril_indices(3), strict=True)):
        A[k, i, j], A[6 + k, i, j] = np.nan, np.inf
    info = CALL(thread, dtype, name, A)[-1]
    assert list(info) == [float(dtype(NOT_FINITE))] * 12 + [0]
