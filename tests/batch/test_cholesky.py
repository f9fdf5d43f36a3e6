import numpy as np
import pytest
import scipy.linalg
from library import NOT_FINITE, UNWRITTEN
from numpy.testing import assert_array_equal
from problems import assert_close, normal, only, spd, wide

sanitize = pytest.mark.sanitize


@pytest.mark.parametrize("n", [1, pytest.param(7, marks=sanitize), 33, 200])
def test_solve_spd(device, dtype, rng, n):
    count = 35 if n < 100 else 2
    A, b = spd(rng, dtype, count, n), normal(rng, dtype, count, n, 1)
    given = only("lower", A)
    x, info = device.run("solve_spd", given, b)
    assert_close(x, np.linalg.solve(wide(A), wide(b)), n)
    assert not info.any()
    assert_array_equal(given, only("lower", A))


@pytest.mark.parametrize("triangle, n", [("lower", 16), ("upper", 5), ("lower", 129)])
def test_cholesky(device, dtype, rng, triangle, n):
    A = spd(rng, dtype, 17, n)
    L, info = device.run("cholesky", only(triangle, A), triangle=triangle)
    expected = np.linalg.cholesky(wide(A))
    assert_close(L, expected if triangle == "lower" else expected.swapaxes(1, 2), n)
    assert not (np.triu(L, 1) if triangle == "lower" else np.tril(L, -1)).any()
    assert not info.any()


@pytest.mark.parametrize("triangle", ["lower", "upper"])
def test_factor_from_solve_spd_serves_cho_solve(device, dtype, rng, triangle):
    A, B = spd(rng, dtype, 19, 6), normal(rng, dtype, 19, 6, 3)
    X, L, _ = device.run("solve_spd", only(triangle, A), B, optional=True, triangle=triangle)
    again, info = device.run("cho_solve", only(triangle, L), B, triangle=triangle)
    assert_close(X, np.linalg.solve(wide(A), wide(B)))
    assert_close(again, np.linalg.solve(wide(A), wide(B)))
    assert not info.any()


@pytest.mark.parametrize("triangle, unit", [("lower", False), ("upper", False), ("upper", True)])
def test_solve_triangular(device, dtype, rng, triangle, unit):
    A, B = spd(rng, dtype, 18, 9), normal(rng, dtype, 18, 9, 2)
    expected = [
        scipy.linalg.solve_triangular(a, b, lower=triangle == "lower", unit_diagonal=unit)
        for a, b in zip(wide(A), wide(B), strict=True)
    ]
    if unit:
        A[:, range(9), range(9)] = np.nan
    options = {"triangle": triangle, "unit_diagonal": unit}
    X, info = device.run("solve_triangular", only(triangle, A), B, **options)
    assert_close(X, expected)
    assert not info.any()


@pytest.mark.parametrize("robot", ["panda", "go1", "talos"])
def test_mass_matrices(device, dtype, data, robot):
    M, tau, qdd = (data(f"{robot}_{name}") for name in ("M", "tau", "qdd"))
    x, info = device.run("solve_spd", M.astype(dtype), tau.astype(dtype)[..., None])
    error = np.abs(x[..., 0] - qdd).max(1) / np.abs(qdd).max(1)
    assert error.max() < (1e-4 if dtype == np.float32 else 1e-12)
    assert not info.any()


@sanitize
@pytest.mark.parametrize("keep_other", [False, True])
@pytest.mark.emulate
def test_in_place(device, rng, keep_other):
    A, b = spd(rng, np.float32, 70, 12), normal(rng, np.float32, 70, 12, 1)
    L, x = A.copy(), b.copy()
    device.run("solve_spd", L, x, out=[x, L], keep_other=keep_other)
    assert_close(x, np.linalg.solve(wide(A), wide(b)))
    assert_close(np.tril(L), np.linalg.cholesky(wide(A)))
    assert_array_equal(np.triu(L, 1), np.triu(A, 1) * keep_other)


@pytest.mark.emulate
def test_one_item_that_is_not_definite(device, dtype):
    A = np.array([np.eye(2), [[1, 2], [2, 1]], 4 * np.eye(2)], dtype)
    L, info = device.run("cholesky", A)
    assert info.tolist() == [0, 2, 0]
    assert_array_equal(L, [np.eye(2), np.full((2, 2), np.nan), 2 * np.eye(2)])


def test_pivots_that_are_nan_infinite_or_lost_in_rounding(device):
    A = [[[1, 0], [0, np.nan]], [[np.inf, 0], [0, 1]], np.eye(2) + 2**26]
    _, info = device.run("cholesky", np.array(A, np.float32))
    assert info.tolist() == [2, 1, 2]


def test_unused_triangle_is_not_read(device):
    L, info = device.run("cholesky", np.array([[4, np.nan], [2, 10]]))
    assert_array_equal(L, [[2, 0], [1, 3]])
    assert info == 0


def test_singular_triangle_and_nan_on_the_right(device):
    A, b = np.array([np.eye(2), np.diag([1, 0]), np.eye(2)]), np.ones((3, 2, 1))
    b[2, 0] = np.nan
    x, info = device.run("solve_triangular", A, b, triangle="lower")
    assert info.tolist() == [0, 2, NOT_FINITE]
    assert_array_equal(x[..., 0], [[1, 1], [np.nan] * 2, [np.nan] * 2])


@pytest.mark.parametrize("in_place", [False, pytest.param(True, marks=sanitize)])
@pytest.mark.emulate
def test_keep_failed(device, rng, in_place):
    A, b = spd(rng, np.float64, 20, 4), normal(rng, np.float64, 20, 4, 1)
    bad = np.arange(20) % 7 == 3
    expected = np.linalg.solve(A, b), np.linalg.cholesky(A)
    A[bad, 2, 2] = -1
    outputs = [b, A] if in_place else [np.full_like(b, UNWRITTEN), np.full_like(A, UNWRITTEN)]
    before = [output.copy() for output in outputs]
    *_, info = device.run("solve_spd", A, b, out=outputs, keep_failed=True)
    assert_array_equal(info, 3 * bad)
    for output, old, new in zip(outputs, before, expected, strict=True):
        assert_array_equal(output[bad], old[bad])
        assert_close(output[~bad], new[~bad])
