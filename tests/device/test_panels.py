"""Eliminations by panels, which must give the general body's factors and infos."""

import factor_cases as cases
import numpy as np
import pytest
import test_factor as general
from factor_cases import LIMIT
from harness import EMULATED, GPU
from numpy.testing import assert_array_equal
from test_factor import integers

SCRATCH = 6000  # more than FRIT_LU_SCRATCH_BYTES for the orders here
NARROW, SPILLED, TENSOR = 401, 402, 410
F32, F64 = np.float32, np.float64


def case(target, threads, variant, n, dtype, order, *marks):
    scratch = 2600 if variant == SPILLED else SCRATCH  # which then holds about half of the lines
    team = target.block_of(threads).with_scratch(scratch).with_variant(variant).fixed
    return pytest.param(team, n, dtype, order, marks=marks, id=f"{team}-{n}-{order}")


each_team = pytest.mark.parametrize(
    ("team", "n", "dtype", "order"),
    [
        case(EMULATED, 64, 0, 35, F32, "C"),
        case(EMULATED, 64, SPILLED, 37, F32, "F"),
        case(EMULATED, 64, SPILLED, 40, F64, "C", pytest.mark.full),
        case(EMULATED, 64, NARROW, 42, F64, "F", pytest.mark.full),
        case(EMULATED, 96, TENSOR, 48, F64, "C", pytest.mark.full),
        case(EMULATED, 160, NARROW, 97, F32, "F", pytest.mark.full),
        case(GPU, 128, 0, 77, F64, "C", pytest.mark.gpu),
        case(GPU, 128, NARROW, 128, F32, "F", pytest.mark.gpu, pytest.mark.full),
    ],
)


def plain(team):
    """A team that takes the general body, with the same arithmetic."""
    return (EMULATED if team.target == "emulated" else GPU).tile(1)


def assert_same_factors(routine, team, A, order, name):
    results = []
    for each in team, plain(team):
        factors, pivots = A.copy(order), integers(min(A.shape))
        results.append((routine(each, A=factors, p=pivots), factors, pivots))
    (info, *ours), (expected, *theirs) = results
    assert info == expected, name
    if np.isfinite(A).all() and name != "subnormal":
        assert_array_equal(ours[0], theirs[0], name)
        assert_array_equal(ours[1], theirs[1], name)


SYTRF = general.routine("frit_sytrf(t, A, p)", "A", integers="p")
SYTRF_NOPIV = general.routine("frit_sytrf_nopiv(t, A)", "A", integers="p")
GETRF_NOPIV = general.routine("frit_getrf_nopiv(t, A)", "A", integers="p")


@each_team
def test_lu_is_the_general_one(team, n, dtype, order, rng):
    for name, A in cases.awkward(rng, n, n, dtype).items():
        assert_same_factors(general.GETRF, team, A, order, name)


@each_team
@pytest.mark.parametrize("wide", [False, True])
def test_rectangles(team, n, dtype, order, rng, wide):
    matrices = cases.awkward(rng, *((n - 11, n) if wide else (n, n - 11)), dtype)
    for name in "ordinary", "hollow", "nan":
        assert_same_factors(general.GETRF, team, matrices[name], order, name)


@each_team
def test_ldl_is_the_general_one(team, n, dtype, order, rng):
    for name, A in cases.awkward(rng, n, n, dtype).items():
        assert_same_factors(SYTRF, team, A, order, name)


@each_team
@pytest.mark.parametrize("routine", [GETRF_NOPIV, SYTRF_NOPIV], ids=["lu", "ldl"])
def test_without_pivoting(team, n, dtype, order, rng, routine):
    matrices = cases.awkward(rng, n, n, dtype)
    for name in "ordinary", "hollow", "nan":
        assert_same_factors(routine, team, matrices[name], order, name)


@each_team
def test_inverses(team, n, dtype, order, rng):
    for name, A in cases.awkward(rng, n, n, dtype).items():
        X = A.copy(order)
        info = general.INV(team, A=X, p=integers(n))
        assert info == general.INV(plain(team), A=A.copy(), p=integers(n)), name
        assert (info != 0) == (name in ("subnormal", "twins", "hollow", "nan", "infinite")), name
        assert info or cases.inverse_ratio(A, X) < LIMIT, name


@each_team
@pytest.mark.parametrize("routine", [general.GESV, general.SYSV], ids=["gesv", "sysv"])
@pytest.mark.parametrize("many", [False, True])
def test_solutions(team, n, dtype, order, rng, routine, many):
    matrices = cases.awkward(rng, n, n, dtype)
    for name in "ordinary", "subnormal", "hollow":
        A = cases.mirrored(matrices[name]) if routine is general.SYSV else matrices[name]
        B = cases.sides(rng, A, n + 3 if many else 1)
        X = B.copy("C")
        info = routine(team, A=A.copy(order), p=integers(n), B=X)
        assert (info != 0) == (name == "hollow") or name == "subnormal"
        assert info == routine(plain(team), A=A.copy(), p=integers(n), B=B.copy()), name
        assert info or cases.solve_ratio(A, X, B) < LIMIT, name
