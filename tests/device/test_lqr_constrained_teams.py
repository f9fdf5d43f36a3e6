"""frit_lqr_constrained on every team."""

import numpy as np
import pytest
from constrained_problems import by_least_distance, feasible_problem
from control_cases import blank, lower_only
from harness import EMULATED, GPU, TEAMS, Routine, parameters

INFEASIBLE, UNBOUNDED, ITERATION_LIMIT = 1000000005, 1000000006, -3

PROBLEM = """
    FRITI_JOIN(frit_lq_full_problem_f, BITS) p = {A, B, Q, R, q, r, d, S, 0};
    FRITI_JOIN(frit_lq_rows_f, BITS) lower = {u_lower, x_lower, e_lower}, none = {0};
    FRITI_JOIN(frit_lq_rows_f, BITS) upper = {u_upper, x_upper, e}, y = {y_u, y_x, z};
    FRITI_JOIN(frit_lq_constraints_f, BITS) limits = {lower, upper, none, C, D};
    FRITI_JOIN(frit_lqr_constrained_solution_f, BITS) solution = {x, u, none.x, y, gains};
    int iterations;
    limits.penalty.x = x_penalty;
"""
OPERANDS = {
    "stacks": "A B Q R S C D gains",
    "views": "q r d u_lower x_lower e_lower u_upper x_upper e x_penalty y_u y_x z x u",
    "scalars": "most",
    "pointers": "work",
}
ROUTINE = Routine(
    PROBLEM
    + "return frit_lqr_constrained(t, p, limits, y, 0, (int)most, solution, &iterations, work);",
    **OPERANDS,
    ends_on_barrier=True,
)


def solve(team, dtype, problem, most=0, by=ROUTINE):
    """The info, x, u and the gains. The multipliers are both the warm start and a result."""
    p = {name: x.astype(dtype) for name, x in problem.items()}
    p = {"x_penalty": np.full_like(p["q"], np.inf), "x": p["q"] * np.nan, "u": p["r"] * np.nan} | p
    p = {"y_u": 0 * p["r"], "y_x": 0 * p["q"], "z": np.zeros_like(p["e"]), "gains": 0 * p["S"]} | p
    p |= {name: lower_only(p[name]) for name in "QR"}
    columns = {name: x.T if x.ndim == 2 else x for name, x in p.items()}
    return by(team, **columns, most=most, work=blank(dtype, 4000)), p["x"], p["u"], p["gains"]


# The Riccati recursion overwrites its own inputs here, so each of its bodies is needed. In a block
# of 64, one warp eliminates while the other loads and stores, and the scratch takes some arrays.
@pytest.mark.full
@pytest.mark.parametrize(
    "team", parameters([*TEAMS, *(t.block_of(64).with_scratch(900).fixed for t in (EMULATED, GPU))])
)
def test_every_route(team, dtype, rng):
    problem = feasible_problem(rng, 5, 4, 2, 2, room=0.2)
    expected, tolerance = by_least_distance(problem), 1e-4 if dtype == np.float32 else 1e-8
    soft, wild = {"x_penalty": 0 * problem["q"] + 100}, {"y_u": rng.normal(size=(4, 2))}
    gains = solve(TEAMS[0], np.float64, problem)[-1]
    for more in {}, soft, wild:
        info, *found = solve(team, dtype, problem | more)
        assert info == 0
        np.testing.assert_allclose(found[0], expected[0], atol=tolerance)
        np.testing.assert_allclose(found[1], expected[1], atol=tolerance)
        np.testing.assert_allclose(found[2], gains, atol=tolerance * abs(gains).max())

    far = {name: problem[name] + 50 for name in ("x_lower", "x_upper")}
    assert solve(team, dtype, problem | far)[0] == INFEASIBLE
    saddle = {"R": problem["R"] * 0 - 1e-3 * np.eye(2), "S": 0 * problem["S"]}
    assert solve(team, dtype, problem | saddle | {"B": np.ones((4, 4, 2))})[0] == 3 * 2 + 2
    loose = {"e": problem["e"] + np.inf, "e_lower": problem["e"] - np.inf}
    assert solve(team, dtype, problem | far | soft | loose, most=2)[0] == ITERATION_LIMIT
    flat = {name: 0 * problem[name] for name in "QRS"} | {"x_penalty": 0 * problem["q"]}
    flat |= {"u_upper": problem["r"] + np.inf, "r": problem["r"] - 50}
    assert solve(team, dtype, problem | flat | loose)[0] == UNBOUNDED


@pytest.mark.full
@pytest.mark.parametrize(
    "team", parameters([t.block_of(32).with_scratch(200).fixed for t in (EMULATED, GPU)])
)
def test_nothing_else_writes_the_scratch_while_it_holds_arrays(team, rng):
    """A marked A takes the general recursion, whose Cholesky uses any scratch that it is lent. And
    the next routine may use that at once, even under frit_nosync."""
    body = """
    p.A.first = frit_upper(A.first);
    frit_team unsynced = frit_nosync(t);
    int info = frit_lqr_constrained(unsynced, p, limits, y, 0, 0, solution, &iterations, work);
    FRIT_FOR (t, i, t.scratch_bytes / (int)sizeof(int))
        ((int *)t.scratch)[i] = -1;
    frit_sync(t);
    return info;
    """
    problem = feasible_problem(rng, 5, 4, 3, 2, room=0.2)
    problem["A"] = np.triu(problem["A"])
    problem["x_penalty"] = 0 * problem["q"] + 100
    problem["e_lower"], problem["e"] = problem["e_lower"] - 9, problem["e"] + 9
    _, *expected = solve(TEAMS[0], np.float64, problem)
    info, *found = solve(team, np.float32, problem, by=Routine(PROBLEM + body, **OPERANDS))
    assert info == 0
    for got, wanted in zip(found, expected, strict=True):
        np.testing.assert_allclose(got, wanted, atol=1e-4 * abs(wanted).max())
