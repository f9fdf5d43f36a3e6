"""Triangular solves, Cholesky and its inverse in bands, as a plan takes them past n = 32."""

import numpy as np
import pytest
import scipy.linalg
from numpy.testing import assert_array_equal
from problems import normal, only, spd, wide

NOT_FINITE = 1000000001
F32, F64 = np.float32, np.float64


def cases(quick, full):
    return [*quick, *(pytest.param(*case, marks=pytest.mark.full) for case in full)]


@pytest.fixture
def place(monkeypatch):
    """place(lanes, variant) forces bands; 0 lanes leave the choice to the model."""

    def force(lanes, variant=640):
        if lanes:
            monkeypatch.setenv("FRIT_PLACEMENT", f"lanes{lanes}_t{lanes}_v{variant}_scratch")

    return force


def lying(layout, array):
    """A copy whose matrices are row-major for "C", and column-major for "F"."""
    return array.copy() if layout == "C" else array.mT.copy().mT


def assert_product(A, X, B, eps):
    """A X = B, in every element to the rounding of its own terms, which no scaling changes."""
    A, X, B = (M.astype(np.longdouble) for M in (A, X, B))
    assert (np.abs(A @ X - B) <= A.shape[-1] * eps * (np.abs(A) @ np.abs(X))).all()


def assert_solves(A, X, B):
    """LAPACK's residual ratio, for each right-hand side."""
    residual = np.abs(wide(A) @ X - B).sum(-2)
    size = np.linalg.matrix_norm(A, ord=1)[..., None] * np.abs(X).sum(-2)
    assert (residual < 30 * np.finfo(X.dtype).eps * size).all()


def hard_triangles(rng, dtype, n):
    """Lower triangles: ordinary, ill-conditioned in every block, and graded both ways."""
    plain = np.linalg.cholesky(spd(rng, F64, n))
    ill = np.tril(rng.normal(size=(n, n))) * 0.1 + np.eye(n)
    ill[range(3, n, 40), range(3, n, 40)] = 1e-4
    ill[range(1, n), range(n - 1)] = -1.1
    grades = np.logspace(-8, 8, n)
    return np.array([plain, ill, grades[:, None] * plain, plain * rng.permutation(grades)], dtype)


@pytest.mark.parametrize(
    ("dtype", "n", "sides", "layouts", "triangle", "lanes", "variant"),
    cases(
        [(F32, 43, 36, "CC", "upper", 64, 644), (F64, 34, 35, "CF", "lower", 64, 640)],
        [
            (F32, 64, 64, "FF", "lower", 64, 640),
            (F32, 97, 131, "FC", "upper", 96, 660),
            (F32, 50, 2, "CF", "upper", 0, 0),
            (F32, 129, 30, "CC", "lower", 0, 0),
            (F64, 64, 66, "FC", "upper", 64, 644),
            (F64, 101, 7, "FF", "upper", 0, 0),
            (F64, 255, 17, "CC", "lower", 0, 0),
        ],
    ),
)
def test_triangular_solves(gpu, place, rng, dtype, n, sides, layouts, triangle, lanes, variant):
    place(lanes, variant)
    limits = np.finfo(dtype)
    T = hard_triangles(rng, dtype, n)[[0, 1, 2, 3, 0, 0, 0]]
    T = T if triangle == "lower" else T[:, ::-1, ::-1].copy()
    B = normal(rng, dtype, len(T), n, sides)
    T[4] *= limits.tiny / 4  # the reciprocals would overflow
    B[4] *= limits.tiny**0.5
    T[5, n - 3, n - 3] = 0
    B[6, n // 2, -1] = np.inf

    X = lying(layouts[1], B)
    A = lying(layouts[0], only(triangle, T))
    _, info = gpu.run("solve_triangular", A, X, out=[X], triangle=triangle)
    assert_array_equal(info, [0, 0, 0, 0, 0, n - 2, NOT_FINITE])
    assert_product(T[:5], X[:5], B[:5], limits.eps)


@pytest.mark.parametrize("in_place", [False, True])
@pytest.mark.parametrize(
    ("dtype", "n", "layout", "lanes"),
    cases(
        [(F32, 67, "C", 64)],
        [(F32, 128, "F", 128), (F64, 40, "C", 64), (F64, 90, "F", 96), (F64, 201, "C", 0)],
    ),
)
def test_cholesky(gpu, place, rng, dtype, n, layout, lanes, in_place):
    place(lanes)
    eps = np.finfo(dtype).eps
    M = spd(rng, dtype, 5, n)
    M[1] *= np.outer(*[2.0 ** rng.integers(-20, 20, n)] * 2)
    M[2, -2, :] = M[2, :, -2] = M[2, 0]  # a pivot of 30 eps, which the general body must judge
    M[2, -2, -2] = M[2, -2, 0] = M[2, 0, -2] = M[2, 0, 0]
    M[2, -2, -2] *= 1 + 30 * eps
    M[3, n - 5, n - 5] = -1
    M[4, n - 1, 2] = np.nan

    A = lying(layout, only("lower", M))
    L = A if in_place else lying(layout, np.full_like(M, np.nan))
    _, info = gpu.run("cholesky", A, out=[L])
    assert_array_equal(info, [0, 0, 0, n - 4, n])
    assert_array_equal(np.triu(L[:3], 1), 0)
    assert_product(L[:3], L[:3].mT, M[:3], eps)


@pytest.mark.parametrize(
    ("dtype", "n", "sides", "layout", "triangle", "lanes"),
    cases(
        [(F64, 37, 5, "C", "upper", 64)],
        [
            (F32, 48, 48, "C", "lower", 0),
            (F32, 111, 111, "F", "lower", 0),
            (F64, 72, 72, "F", "upper", 0),
            (F64, 200, 1, "C", "lower", 0),
        ],
    ),
)
def test_solve_spd(gpu, place, rng, dtype, n, sides, layout, triangle, lanes):
    place(lanes)
    M, B = spd(rng, dtype, 3, n), normal(rng, dtype, 3, n, sides)
    Q = np.linalg.qr(rng.normal(size=(n, n)))[0]
    M[1] = Q * np.logspace(0, np.log10(1000 * np.finfo(dtype).eps), n) @ Q.T
    M[2, 20, 20] = 0
    A = lying(layout, only(triangle, M))
    X, info = gpu.run("solve_spd", A, lying(layout, B), triangle=triangle)
    assert_array_equal(info, [0, 0, 21])
    assert_solves(M[:2], X[:2], B[:2])


@pytest.mark.parametrize(
    ("dtype", "n", "layout", "triangle", "lanes"),
    cases(
        [(F32, 44, "C", "lower", 64)],
        [
            (F32, 99, "F", "upper", 0),
            (F32, 128, "C", "upper", 0),
            (F64, 57, "C", "lower", 0),
            (F64, 70, "F", "lower", 64),
        ],
    ),
)
def test_inv_spd(gpu, place, rng, dtype, n, layout, triangle, lanes):
    place(lanes)
    M = spd(rng, dtype, 3, n)
    M[1, 35, 35] = 0
    M[2] *= np.finfo(dtype).tiny / 64
    X = lying(layout, only(triangle, M))
    _, info = gpu.run("inv_spd", X, out=[X], triangle=triangle)
    assert_array_equal(info, [0, 36, NOT_FINITE])
    assert_array_equal(X[0], X[0].T)
    assert_solves(M[0], X[0], np.eye(n))


@pytest.mark.parametrize(
    ("dtype", "n", "sides", "layout", "transpose", "lanes"),
    cases(
        [(F32, 35, 40, "C", True, 64)],
        [(F32, 96, 96, "C", False, 0), (F64, 61, 9, "F", False, 0), (F64, 48, 50, "F", True, 0)],
    ),
)
def test_lu_solve(gpu, place, rng, dtype, n, sides, layout, transpose, lanes):
    place(lanes)
    M, B = normal(rng, dtype, 2, n, n), normal(rng, dtype, 2, n, sides)
    LU, pivots = map(np.array, zip(*map(scipy.linalg.lu_factor, M), strict=True))
    pivots[1, 7] = n
    X = lying(layout, B)
    _, info = gpu.run("lu_solve", lying(layout, LU), pivots, X, out=[X], transpose=transpose)
    assert_array_equal(info, [0, 8])
    assert_solves(M[0].T if transpose else M[0], X[0], B[0])


@pytest.mark.full
@pytest.mark.parametrize("dtype", [F32, F64])
def test_cho_solve_leaves_an_odd_diagonal_to_the_general_body(gpu, cpu, rng, dtype):
    L, B = np.linalg.cholesky(spd(rng, dtype, 5, 43)), normal(rng, dtype, 5, 43, 20)
    L[1, 7, 7], L[2, 30, 30], B[3, 9, 2] = 0, np.finfo(dtype).max / 4, np.nan
    (X, info), (expected, expected_info) = (d.run("cho_solve", L, B) for d in (gpu, cpu))
    assert list(info) == list(expected_info) and list(info > 0) == [0, 1, 0, 1, 0]
    assert abs(X - expected)[::2].max() < 300 * np.finfo(dtype).eps * abs(expected[::2]).max()


@pytest.mark.full
@pytest.mark.parametrize(
    ("operation", "n", "sides", "options"),
    [
        ("cho_solve", 45, 6, {"triangle": "upper"}),
        ("solve_spd", 39, 3, {"optional": True, "keep_failed": True}),
        ("solve_spd", 100, 3, {"optional": True, "triangle": "upper"}),
        ("solve_spd_regularized", 41, 4, {"rho": 0.5}),
        ("solve_spd_regularized", 41, 4, {"rho": 2.0, "regularization": "floor"}),
        ("cholesky_regularized", 195, 0, {"rho": 0.5}),
        ("logdet", 195, 0, {}),
    ],
)
def test_the_other_operations_agree_with_the_cpu(gpu, cpu, rng, operation, n, sides, options):
    """The matrix is strided, and serves the whole batch if there are right-hand sides."""
    A = np.repeat(spd(rng, F64, 1, n), 2, axis=-1)[..., ::2]
    inputs = [A, normal(rng, F64, 2, n, sides)[:, ::-1]] if sides else [A]
    results = (device.run(operation, *inputs, **options) for device in (gpu, cpu))
    for ours, expected in zip(*results, strict=True):
        np.testing.assert_allclose(ours, expected, rtol=1e-9, atol=1e-12)
