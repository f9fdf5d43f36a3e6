"""The Riccati recursion with a cross term, and factors that are kept, on every team."""

import high_precision
import numpy as np
import pytest
from control_cases import (
    BREAKDOWN,
    assert_near,
    assert_trustworthy,
    blank,
    cart_pole,
    in_mixed_units,
    lower_only,
    lq_problem,
    lqr_full_work,
)
from harness import CPU, EMULATED, GPU, TEAMS, Routine, parameters

PROBLEM = """
    FRITI_JOIN(frit_lq_full_problem_f, BITS) p = {A, B, Q, R, q, r, d, S, rho};
    FRITI_JOIN(frit_lqr_factors_f, BITS) factors = {gains, cholesky, P, stiff};
    FRITI_JOIN(frit_lqr_solution_f, BITS) solution = {x, u, feedforward, slopes, costates};
"""
OPERANDS = {
    "stacks": "A B Q R S gains cholesky P",
    "views": "q r d x u feedforward slopes costates",
    "scalars": "rho",
    "integers": "stiff",
    "pointers": "work",
    "ends_on_barrier": True,
}
ROUTES = {
    "at once": Routine(
        PROBLEM + "return frit_lqr_full(t, p, factors, solution, work);",
        **OPERANDS,
    ),
    "kept": Routine(
        PROBLEM
        + """int info = frit_lqr_factor(frit_synced(t), p, factors, work);
             return info ? info : frit_lqr_resolve(t, p, factors, solution, work);""",
        **OPERANDS,
    ),
}
any_route = pytest.mark.parametrize("route", ROUTES)

# The columns, the copies, the tests for cancellation and the law all have warps of their own.
SPLIT = [target.block_of(160).fixed for target in (EMULATED, GPU)]
any_team = pytest.mark.parametrize("team", parameters([*TEAMS, *SPLIT]))


# Two cooperative tiles with the barriers that frit_group gives them. The second solves.
IN_A_WIDE_TILE = Routine(
    PROBLEM
    + """frit_team tile = friti_warps(128);
         int is_second = frit_rank(t) / 128, info = 0;
         tile.barrier = 2 + 4 * is_second;
         if (is_second) info = frit_lqr_full(tile, p, factors, solution, work);
         for (int i = 0; i < 50; i++) frit_sync(tile);
         return frit_any(t, info != 0);""",
    **OPERANDS,
)


def solve(team, route, problem, rho=0.0, absent=""):
    """The info, and the results by name."""
    A, B, Q, R, q, r, d, S = problem
    (n, m), dtype = B.shape[1:], B.dtype
    stacks = {"gains": S * np.nan, "cholesky": R * np.nan, "P": Q * np.nan}
    vectors = {"x": q, "u": r, "feedforward": r, "slopes": q, "costates": q}
    vectors = {name: X * np.nan for name, X in vectors.items()}
    given = {"A": A, "B": B, "Q": lower_only(Q), "R": lower_only(R), "S": S}
    given |= {"q": q.T, "r": r.T, "d": d.T}
    given |= {name: given[name][:0] if name == "S" else blank(dtype, 0, 0) for name in absent}
    stiff, work = np.full(1, -1, np.int32), blank(dtype, lqr_full_work(n, m))
    columns = {name: X.T for name, X in vectors.items()}
    routine = ROUTES.get(route, route)
    info = routine(team, **given, **stacks, **columns, rho=rho, stiff=stiff, work=work)
    return info, stacks | vectors | {"stiff": stiff[0]}


def assert_solves(found, problem, assert_close):
    x, u, gains, feedforward, _, costates, P, slopes, _ = high_precision.lqr_full(*problem)
    B, R = problem[1].astype(float), problem[3].astype(float)
    expected = {"x": x, "u": u, "gains": gains, "costates": costates, "P": P}
    expected |= {"feedforward": feedforward, "slopes": slopes}
    for name, wanted in expected.items():
        assert_close(found[name], wanted.reshape(found[name].shape))
    assert_close(found["cholesky"] @ found["cholesky"].mT, R + B.mT @ P[1:] @ B)


def crossed_problem(rng, dtype, knots, n, m):
    S = rng.normal(size=(knots - 1, m, n)) / (4 * (n + m) ** 0.5)
    return [*lq_problem(rng, dtype, knots, n, m), S.astype(dtype)]


@any_route
@pytest.mark.parametrize("knots, n, m", [(1, 2, 1), (3, 2, 0), (9, 5, 2), (3, 4, 6)])
@any_team
def test_a_cross_term_and_rho(team, route, dtype, rng, knots, n, m):
    problem = crossed_problem(rng, dtype, knots, n, m)
    info, found = solve(team, route, problem, rho=0.25)
    assert (info, found["stiff"]) == (0, 0)
    problem[3] = problem[3] + np.eye(m) / 4
    assert_solves(found, problem, assert_near)


@any_route
@any_team
def test_controls_in_mixed_units(team, route):
    """With these seeds the pivots pass, but the plain gains or states are 2% to 20% off."""
    for seed in 5523, 13096, 13452, 19932:
        problem = [X[0] for X in in_mixed_units(np.random.default_rng(seed), 1, 3, 4, 6)]
        problem.append(np.zeros((2, 6, 4), np.float32))
        info, found = solve(team, route, problem)
        expected = high_precision.lqr_full(*problem)
        assert info == 0
        for name, wanted in zip(("x", "u", "gains"), expected, strict=False):
            np.testing.assert_allclose(found[name], wanted, atol=0.01 * abs(wanted).max())


def test_the_cost_reads_the_half_that_a_view_marks(rng):
    body = """
    p.Q.first = frit_upper(frit_trans(Q.first));
    p.R.first = frit_upper(frit_trans(R.first));
    int info = frit_lqr_full(t, p, factors, solution, work);
    frit_lqr_cost(t, p, solution, feedforward.data);
    return info;
    """
    problem = crossed_problem(rng, np.float64, 3, 4, 6)
    info, found = solve(TEAMS[0], Routine(PROBLEM + body, **OPERANDS), problem)
    assert info == 0
    assert_near(found["feedforward"][0, 0], high_precision.lqr_full(*problem)[-1])


@any_route
@pytest.mark.parametrize("weight", [1, 1e8])
@pytest.mark.parametrize("absent", ["", "Sqr", "d"])
@any_team
def test_barriers_and_absent_terms(team, route, dtype, rng, weight, absent):
    problem = _, _, Q, R, q, _, _, _ = crossed_problem(rng, dtype, 6, 5, 2)
    Q[[2, 5], [1, 3], [1, 3]] += weight
    q[2, 1] += weight
    R[3, 0, 0] += weight
    for name in absent:
        problem["ABQRqrdS".index(name)][:] = 0
    info, found = solve(team, route, problem, absent=absent)
    assert (info, found["stiff"]) == (0, weight > 1)
    assert_solves(found, problem, assert_trustworthy)


@any_route
@pytest.mark.parametrize(
    "team",
    parameters(
        [t for target in (EMULATED, GPU) for t in (target.warp().fixed, target.block_of(64).fixed)]
    ),
)
@pytest.mark.parametrize("n, m", [(17, 3), (21, 12), pytest.param(5, 19, marks=pytest.mark.full)])
def test_rolled_products_and_several_blocks_of_controls(team, route, rng, n, m):
    problem = crossed_problem(rng, np.float32, 3, n, m)
    info, found = solve(team, route, problem)
    assert (info, found["stiff"]) == (0, 0)
    assert_solves(found, problem, assert_near)


@pytest.mark.parametrize("team", parameters([t.block_of(256).fixed for t in (EMULATED, GPU)]))
@pytest.mark.parametrize("n, m", [(3, 2), pytest.param(30, 3, marks=pytest.mark.full)])
def test_a_wide_tile_keeps_to_its_own_barrier(team, rng, n, m):
    problem = crossed_problem(rng, np.float32, 3, n, m)
    info, found = solve(team, IN_A_WIDE_TILE, problem)
    assert info == 0
    assert_solves(found, problem, assert_near)


@any_team
def test_a_penalty_on_controls_and_states_together(team, rng):
    """The controls satisfy it, so its weight cancels out of Q."""
    problem = _, _, Q, R, _, _, _, S = crossed_problem(rng, np.float32, 4, 3, 1)
    Q[1, 2, 2] += 2**20
    S[1, 0, 2] += 2**20
    R[1, 0, 0] += 2**20
    info, found = solve(team, "at once", problem)
    assert (info, found["stiff"]) == (0, 1)
    assert_solves(found, problem, assert_trustworthy)


@any_route
@pytest.mark.parametrize("target", [0, 1])
def test_costates_are_right_or_fail(route, dtype, target):
    for weight in 10.0 ** np.arange(0, 31, 3):
        problem = [X.astype(dtype) for X in cart_pole(weight, target, knots=40)]
        problem.append(np.zeros_like(problem[1]).mT)
        info, found = solve(CPU, route, problem)
        assert info == 0 or (info == BREAKDOWN and weight > (1e10 if dtype == np.float32 else 1e20))
        if info == 0:
            costates = high_precision.lqr_full(*problem)[5]
            tolerance = 3e-3 if dtype == np.float32 else 3e-9
            assert np.abs(found["costates"] - costates).max() < tolerance * np.abs(costates).max()


@any_route
def test_a_failure_names_its_knot(team, route, rng):
    problem = crossed_problem(rng, np.float64, 5, 5, 2)
    problem[3][2, 1, 1] = -100
    assert solve(team, route, problem)[0] == 2 * 2 + 2
