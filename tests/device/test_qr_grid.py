"""QR and least squares with panels of columns in the registers of a whole team."""

import factor_cases as cases
import numpy as np
import pytest
import scipy.linalg
import test_factor as general
from factor_cases import LIMIT, NOT_FINITE, RANK_DEFICIENT
from harness import CPU, EMULATED, GPU, Routine, parameters


def grid(shift=0, slots=0):
    """FRITI_QR_GRID."""
    return 500 + 10 * slots + shift


def teams(target):
    """Teams and sizes with one panel and with several, with ample scratch and with the least."""
    return [
        (target.tile(8).lockstep.with_scratch().with_variant(grid()), 11, 7),
        (target.warp().with_scratch().with_variant(grid(2, 1)), 21, 19),
        (target.warp().with_scratch(152).with_variant(grid(3, 2)), 37, 10),
        (target.block_of(64).with_scratch().with_variant(grid(3)).nosync, 35, 13),
        (target.block_of(96).with_scratch().with_variant(grid(4, 1)), 18, 14),
    ]


def case(team, m, n):
    marks = [pytest.mark.gpu] * (team.target == "gpu")
    return pytest.param(team.fixed, m, n, id=f"{team}-{m}x{n}", marks=marks)


SHAPES = pytest.mark.parametrize(
    ("team", "m", "n"), [case(*each) for each in teams(EMULATED) + teams(GPU)[1:4:2]]
)

# The columns that the grid factors by itself, and whether it solves a problem by itself.
FACTORED = Routine(
    "return FRITI_JOIN(friti_geqrf_on_grid_f, BITS)(t, A, QR, tau);", views="A QR tau"
)
SOLVED = Routine(
    "return FRITI_JOIN(friti_least_squares_on_grid_f, BITS)(t, A, B, X, QR, tau, (real)1e-5);",
    views="A B X QR tau",
)


def blank(shape, dtype):
    return np.full(shape, np.nan, dtype)


@SHAPES
@pytest.mark.parametrize("wide", [False, True])
def test_factors_are_lapacks(team, m, n, wide, rng, dtype):
    if wide:
        m, n = n, m
    A = rng.standard_normal((m, n)).astype(dtype)
    A[:, 2] = 0
    QR, tau = np.asfortranarray(blank((m, n), dtype)), blank(min(m, n), dtype)
    assert FACTORED(team, A=A, QR=QR, tau=tau) == n
    (expected, expected_tau), _ = scipy.linalg.qr(A.astype(float), mode="raw")
    np.testing.assert_allclose(QR, expected, atol=300 * np.finfo(dtype).eps)
    np.testing.assert_allclose(tau, expected_tau, atol=300 * np.finfo(dtype).eps)


@SHAPES
def test_forming_and_applying_q(team, m, n, rng, dtype):
    (QR, tau), _ = scipy.linalg.qr(rng.standard_normal((m, n - 2)).astype(dtype), mode="raw")
    Q = blank((m, m), dtype)
    Q[:, : n - 2] = QR
    thin = Q[:, :n].copy()
    general.ORGQR(CPU, A=Q, tau=tau)
    general.ORGQR(team, A=thin, tau=tau)
    assert cases.ratio(thin - Q[:, :n], 1, Q) < LIMIT
    for routine, matrix in (general.ORMQR, Q), (general.ORMQR_TRANS, Q.T):
        C = rng.standard_normal((m, n)).astype(dtype)
        product = C.copy()
        routine(team, A=QR, tau=tau, C=product)
        assert cases.factor_ratio(product, matrix, C) < LIMIT


@SHAPES
@pytest.mark.parametrize("size", ["tiny", "huge", "faint tail"])
def test_the_general_body_goes_on_from_a_column_out_of_range(team, m, n, size, rng):
    A = rng.standard_normal((m, n)).astype(np.float32)
    if size == "faint tail":
        A[n - 2 :, : n - 2] = 0
        A[n - 2 :, n - 2 :] *= 1e-25
    else:
        A[:, -2] *= cases.scale(size, np.float32)
    QR, tau = A.copy(), blank(n, np.float32)
    assert FACTORED(team, A=A, QR=A.copy(), tau=tau.copy()) <= n - 2
    assert general.GEQRF(team, A=QR, tau=tau) == 0
    expected, expected_tau = A.astype(float), np.zeros(n)
    general.GEQRF(CPU, A=expected, tau=expected_tau)
    np.testing.assert_allclose(np.diag(QR), np.diag(expected), rtol=1e-4)
    np.testing.assert_allclose(np.tril(QR, -1), np.tril(expected, -1), atol=1e-4)
    np.testing.assert_allclose(tau, expected_tau, atol=1e-4)
    A[m - 1, n - 1] = np.inf
    assert general.GEQRF(team, A=A, tau=tau) == NOT_FINITE


@SHAPES
@pytest.mark.parametrize("sides", [1, 9])
def test_least_squares_in_mixed_units(team, m, n, sides, rng, dtype):
    units = 2.0 ** rng.integers(-20, 20, n)
    A, B = cases.general(rng, m, n, "well", dtype), rng.standard_normal((m, sides)).astype(dtype)
    X, work = blank((n, sides), dtype), {"QR": blank((m, n), dtype), "tau": blank(n, dtype)}
    assert SOLVED(team, A=(A * units).astype(dtype), B=B, X=X, **work)
    expected = np.linalg.lstsq(A.astype(float), B.astype(float))[0]
    assert cases.ratio(X * units[:, None] - expected, cases.norm(expected), A) < LIMIT


@SHAPES
def test_a_dependent_column_is_left_to_the_careful_route(team, m, n, rng):
    A, B = (rng.standard_normal((m, cols)).astype(np.float32) for cols in (n, 1))
    A[:, 1] = A[:, 2:] @ rng.standard_normal(n - 2)
    X, info, rank = general.least_squares(team, A, B, True)
    assert (info, rank) == (RANK_DEFICIENT, n - 1)
    np.testing.assert_allclose(X, np.linalg.pinv(A.astype(float), 1e-5) @ B, atol=1e-4)
    assert not SOLVED(team, A=A, B=B, X=X, QR=A.copy(), tau=blank(n, np.float32))


LEAST_NORM = Routine(
    "return FRITI_JOIN(friti_least_norm_on_grid_f, BITS)(t, A, B, X, QR, tau, (real)1e-5);",
    views="A B X QR tau",
)


@SHAPES
def test_least_norm_unless_the_rank_or_the_units_need_care(team, m, n, rng, dtype):
    A, B = cases.general(rng, n, m, "well", dtype), rng.standard_normal((n, 2)).astype(dtype)
    A[:, 3] = 0
    X, work = blank((m, 2), dtype), {"QR": blank((m, n), dtype), "tau": blank(n, dtype)}
    team = team.with_scratch()
    assert LEAST_NORM(team, A=A, B=B, X=X, **work)
    expected = np.linalg.pinv(A.astype(float)) @ B
    assert cases.ratio(X - expected, cases.norm(expected), A) < LIMIT

    graded = A.copy()
    graded[:, 0] *= 200
    A[1] = A[0] + A[2]
    assert not LEAST_NORM(team, A=A, B=B, X=X, **work)
    assert not LEAST_NORM(team, A=graded, B=B, X=X, **work)


@pytest.mark.parametrize("team", parameters([teams(EMULATED)[0][0].fixed, teams(GPU)[0][0].fixed]))
def test_a_tile_that_declines_leaves_its_neighbours_alone(team, rng):
    A, B = rng.standard_normal((8, 11, 5)), rng.standard_normal((8, 11, 1))
    A[2] *= 1e-200
    A[5, :, 4] = A[5, :, 0]
    QR, tau, X = A.copy(), blank((8, 5), float), blank((8, 5, 1), float)
    assert list(SOLVED.map(team, A=A, B=B, X=X, QR=QR, tau=tau)) == [1, 1, 0, 1, 1, 0, 1, 1]
    assert not general.GEQRF.map(team, A=QR, tau=tau).any()
    for i in {0, 1, 3, 4, 6, 7}:
        np.testing.assert_allclose(X[i], np.linalg.lstsq(A[i], B[i])[0])
    for i in {0, 1, 2, 3, 4, 6, 7}:
        np.testing.assert_allclose(QR[i], scipy.linalg.qr(A[i], mode="raw")[0][0])


@pytest.mark.parametrize(
    "team", parameters(t.block_of(64).with_scratch(2200).fixed for t in (EMULATED, GPU))
)
def test_a_tall_matrix_passes_through_in_blocks(team, rng):
    A, B = (rng.standard_normal((1100, cols)).astype(np.float32) for cols in (3, 1))
    A[:600, 1] = 0
    X, work = blank((3, 1), np.float32), {"QR": A.copy(), "tau": blank(3, np.float32)}
    assert SOLVED(team, A=A, B=B, X=X, **work)
    np.testing.assert_allclose(X, np.linalg.lstsq(A.astype(float), B)[0], atol=1e-7)
    A[1099, 2] = np.nan
    assert not SOLVED(team, A=A, B=B, X=X, **work)
