"""Triangular solves and the Cholesky family, on every kind of team."""

import numpy as np
import pytest
from harness import CPU, EMULATED, GPU, Choice, Routine, parameters
from layouts import (
    MARKED,
    MARKS,
    SIZES,
    laid_out,
    meaning,
    norm,
    only,
    positive_definite,
    random,
    ratio,
)
from numpy.testing import assert_array_equal

NOT_FINITE = 1000000001

POSV = Routine("return frit_posv(t, A, B);", views="A B", ends_on_barrier=True)
POTRF = Routine("return frit_potrf(t, A);", views="A", ends_on_barrier=True)
SOLVE = Choice(
    {
        name: f"return frit_{name}(t, marked(A, mark), B)"
        for name in ("trsm", "trsm_right", "trsv", "potrs", "posv")
    },
    prelude=MARKED,
    views="A B",
    counts="mark",
    ends_on_barrier=True,
)
FAST_MATH = Routine(POSV.body, views="A B", flags="-O1 -ffast-math", gpu_flags="--use_fast_math")


def solve(team, case, mark, A, B):
    return SOLVE(team, case=case, mark=MARKS.index(mark), A=A, B=B)


def assert_solves(A, X, B):
    assert ratio(A @ X - B, norm(A) * norm(X), len(A), X.dtype) < 30


def check_posv(team, dtype, rng, n, sides, condition=100, scale=1):
    M = (scale * positive_definite(rng, n, condition)).astype(dtype).astype(np.float64)
    A, X = laid_out(only(M, "lower"), rng, dtype), random(rng, dtype, n, sides)
    B = X.copy()
    assert POSV(team, A=A, B=X) == 0
    assert_solves(M, X, B)
    L = meaning(A, "lower")
    assert ratio(L @ L.T - M, norm(M), n, dtype) < 30
    assert np.isnan(A[np.triu_indices(n, 1)]).all()


@pytest.mark.sanitize
def test_posv(every_team, dtype, rng):
    for n, sides in (0, 1), (1, 1), (2, 0), (3, 2), (7, 1), (6, 20), (33, 1):
        check_posv(every_team, dtype, rng, n, sides)


@pytest.mark.sanitize
@pytest.mark.parametrize(
    "team", parameters(team.fixed for team in (GPU.tile(4), GPU.warp(), GPU.block(64)))
)
def test_constant_sizes_through_restrict_pointers(team, rng):
    """Only where everything is a constant would a compiler keep a value across a barrier."""
    check_posv(team, np.float32, rng, 7, 1)
    check_posv(team.exact, np.float32, rng, 7, 1)


def test_posv_at_every_size(team, dtype, rng):
    for n in [*SIZES, 65]:
        check_posv(team, dtype, rng, n, 1)


@pytest.mark.full
def test_large_posv(every_team, dtype, rng):
    check_posv(every_team, dtype, rng, 130, 3)


def test_posv_on_ill_conditioned_tiny_and_huge_matrices(team, dtype, rng):
    limits = np.finfo(dtype)
    check_posv(team, dtype, rng, 7, 1, condition=0.01 / limits.eps)
    for scale in limits.tiny / limits.eps, limits.max * limits.eps:
        check_posv(team, dtype, rng, 7, 1, scale=float(scale))


@pytest.mark.parametrize("mark", ["full", "upper"])
def test_a_kept_factor_solves_again(team, dtype, rng, mark):
    for n in 6, 13:
        M = positive_definite(rng, n)
        A = laid_out(only(M, "upper" if mark == "upper" else "lower"), rng, dtype)
        for case in "posv", "potrs":
            X = random(rng, dtype, n, 2)
            B = X.copy()
            assert solve(team, case, mark, A, X) == 0
            assert_solves(M, X, B)


@pytest.mark.parametrize("mark", MARKS[:5])
def test_triangular_solves(team, dtype, rng, mark):
    half = "lower" if mark == "full" else mark
    for n, sides in (0, 2), (1, 1), (2, 0), (6, 3), (33, 2), (3, 40):
        A = laid_out(only(rng.uniform(-1, 1, (n, n)) + 2 * np.eye(n), half), rng, dtype)
        A.flags.writeable = False
        M, B = meaning(A, half), random(rng, dtype, n, sides)
        X, Y, x = laid_out(B, rng), laid_out(B.T, rng), np.ones(n, dtype)
        for case, sought in ("trsm", X), ("trsm_right", Y), ("trsv", x):
            assert solve(team, case, mark, A, sought) == 0
        assert_solves(M, X, B)
        assert_solves(M.T, Y.T, B)
        assert_solves(M, x, 1)


@pytest.mark.parametrize("mark", ["lower", "upper"])
def test_a_triangular_solve_reports_what_it_cannot_do(team, dtype, mark):
    for bad in 0, np.nan, np.inf:
        A = np.diag(np.array([1, 1, bad, 1, bad, 1], dtype))
        assert solve(team, "trsv", mark, A, np.ones(6, dtype)) == 3
    A = np.eye(6, dtype=dtype) / 4
    for bad in np.nan, np.finfo(dtype).max:
        assert solve(team, "trsv", mark, A, np.array([1, 1, 1, bad, 1, 1], dtype)) == NOT_FINITE


@pytest.mark.parametrize(
    ("matrix", "info"),
    [
        ([[1, 2], [2, 1]], 2),
        ([[1, 0], [0, np.nan]], 2),
        ([[1, 0], [np.nan, 1]], 2),
        ([[np.inf, 0], [0, 1]], 1),
        ([[0, 0], [0, -1]], 1),
    ],
)
def test_a_bad_pivot_is_named(team, dtype, matrix, info):
    assert POTRF(team, A=np.array(matrix, dtype)) == info
    assert POSV(team, A=np.array(matrix, dtype), B=np.ones(2, dtype)) == info


def test_definiteness_lost_in_rounding_is_reported(team):
    assert POTRF(team, A=(np.eye(2) + 2**26).astype(np.float32)) == 2


def test_the_other_triangle_is_left_alone(team, dtype):
    A = np.array([[4, np.nan], [2, 10]], dtype)
    assert POTRF(team, A=A) == 0
    np.testing.assert_allclose(A, [[2, np.nan], [1, 3]], rtol=2 * np.finfo(dtype).eps)


def test_a_right_hand_side_that_is_not_finite_is_reported(team, dtype):
    B = np.array([1, 1, np.inf, 1, 1, 1, 1], dtype)
    assert POSV(team, A=np.eye(7, dtype=dtype), B=B) == NOT_FINITE


def test_items_of_a_batch_fail_alone(team, dtype):
    A = np.array([np.eye(2), [[1, 2], [2, 1]], 4 * np.eye(2)] * 5, dtype)
    assert_array_equal(POTRF.map(team, A=A), [0, 2, 0] * 5)
    np.testing.assert_allclose(A[0::3], [np.eye(2)] * 5, rtol=np.finfo(dtype).eps)
    np.testing.assert_allclose(A[2::3], [2 * np.eye(2)] * 5, rtol=np.finfo(dtype).eps)


@pytest.mark.parametrize("team", parameters([CPU, EMULATED.tile(4).fixed, GPU, GPU.tile(4).fixed]))
def test_fast_math_still_sees_a_nan_pivot(team):
    for bad in np.nan, -np.nan, np.inf:
        A = np.diag(np.array([1, 1, bad, 1, 1], np.float32))
        assert FAST_MATH(team, A=A, B=np.ones(5, np.float32)) == 3


def test_exact_teams_give_the_cpus_bits(every_team, dtype, rng):
    for n, sides in (7, 1), (13, 9), (33, 2):
        M, B = positive_definite(rng, n).astype(dtype), random(rng, dtype, n, sides)
        results = []
        for team in every_team.exact, CPU.exact:
            A, X = laid_out(M, rng), laid_out(B, rng)
            assert POSV(team, A=A, B=X) == 0
            results.append(np.hstack([A, X]))
        assert_array_equal(*results)
