"""lqr_constrained against independent solvers, and against its own conditions of optimality."""

import frit
import numpy as np
import pytest
from constrained_problems import (
    BOUNDS,
    RTOL,
    by_least_distance,
    completed,
    feasible_problem,
    in_units,
    optimality,
    roll_out,
    split,
    written_out,
)
from numpy.testing import assert_allclose, assert_array_equal
from scipy import linalg, sparse
from scipy.optimize import linprog

RESULTS = "x", "u", "costates", "u_multipliers", "x_multipliers", "z", "gains", "iterations"
CLOSE = {np.float32: 1e-3, np.float64: 1e-7}  # of a solution, beside its greatest element


def solve(problem, dtype=np.float64, **options):
    wanted = {f"return_{name}": True for name in RESULTS[2:]}
    inputs = {name: np.asarray(x, dtype) for name, x in problem.items()}
    found = frit.lqr_constrained(**inputs, **wanted, **options, info=True)
    return dict(zip((*RESULTS, "info"), found, strict=True))


def solved(problem, dtype):
    """The results, once they have been held to the contract."""
    found = solve(problem, dtype)
    assert found["info"] == 0
    rounded = {name: np.asarray(x, dtype).astype(float) for name, x in problem.items()}
    for error, size in optimality(rounded, *(found[name].astype(float) for name in RESULTS[:6])):
        assert (abs(error) <= 1.1 * RTOL[dtype] * size).all()
    return found


def assert_near(found, expected, dtype):
    for name, wanted in zip("xu", expected, strict=True):
        assert_allclose(found[name], wanted, atol=CLOSE[dtype] * abs(wanted).max(initial=0))


def warm(found):
    return {f"{name}0": found[name] for name in RESULTS[3:6]}


def in_f32(problem):
    return {name: x.astype(np.float32) for name, x in problem.items()}


def batched(problems):
    return {name: np.array([p[name] for p in problems]) for name in problems[0]}


def softened(rng, problem, price):
    """With soft bounds on the states and the general rows, which no trajectory meets."""
    for lower, upper, penalty in BOUNDS[1:]:
        middle = rng.normal(size=problem[lower].shape)
        problem |= {lower: middle - 0.3, upper: middle + 0.3}
        problem[penalty] = price * rng.uniform(1, 3, middle.shape)
    return problem


@pytest.mark.parametrize(
    "sizes", [(1, 2, 1, 1), (2, 3, 2, 1), (9, 4, 2, 3), (5, 2, 5, 0), (6, 14, 7, 2)], ids=str
)
@pytest.mark.parametrize("room", [0.02, 0.5, 100])
def test_against_least_distance(dtype, rng, sizes, room):
    problem = feasible_problem(rng, *sizes, room)
    found = solved(problem, dtype)
    assert_near(found, by_least_distance(problem), dtype)
    assert found["iterations"] == 1 or room < 100


def test_infinite_equal_and_repeated_bounds(dtype, rng):
    problem = feasible_problem(rng, 8, 4, 3, 2, room=1)
    x, u = by_least_distance(problem | {"q": -problem["q"]})
    for (lower, upper, _), inside in zip(BOUNDS, (u, x), strict=False):
        draw = rng.random(inside.shape)
        problem[lower] = np.select(
            [draw < 0.1, draw < 0.4], [inside, -np.inf], problem[lower] - 0.1
        )
        problem[upper] = np.select([draw < 0.1, draw > 0.7], [inside, np.inf], problem[upper] + 0.1)
    problem |= {"e": problem["e"] + 0.1, "e_lower": problem["e_lower"] - 0.1}
    problem["x_lower"][0] = np.nan  # which does not bind
    expected = by_least_distance(problem | {n: problem[n] + 1e-11 for n in ("u_upper", "x_upper")})
    for name in "C", "D", "e", "e_lower":  # each row again, and rows of zeros
        problem[name] = np.concatenate([problem[name], 3 * problem[name], 0 * problem[name]], 1)
    assert_near(solved(problem, dtype), expected, dtype)


def test_units_change_nothing(dtype, rng):
    problem = feasible_problem(rng, 8, 4, 2, 2)
    plain = solve(problem, dtype)
    units = [2.0 ** rng.integers(-20, 20, size) for size in (4, 2, 2, None)]
    scaled = solve(in_units(problem, *units), dtype)
    assert scaled["iterations"] == plain["iterations"] > 2
    assert_near(
        {"x": scaled["x"] / units[0], "u": scaled["u"] / units[1]}, (plain["x"], plain["u"]), dtype
    )


@pytest.mark.parametrize("curvature", [0, 1e-9])
def test_a_linear_programme(dtype, rng, curvature):
    problem = feasible_problem(rng, 6, 3, 2, 2)
    problem |= {name: curvature * problem[name] for name in "QRS"}
    _, f, E, d, G, lower, upper, _ = written_out(problem)
    w = linprog(f, np.vstack([G, -G]), np.r_[upper, -lower], E, d, (None, None)).x
    assert_near(solved(problem, dtype), split(problem, w), dtype)


def test_a_penalty_above_the_multipliers_is_exact(dtype, rng):
    problem = feasible_problem(rng, 8, 4, 2, 2)
    soft = problem | {
        penalty: np.full_like(problem[lower][:1], 100) for lower, _, penalty in BOUNDS
    }
    assert_near(solved(soft, dtype), by_least_distance(problem), dtype)


@pytest.mark.parametrize("size", [1e4, 1e6, 1e8])
@pytest.mark.parametrize("bound", [np.inf, 1e12])
def test_a_weak_control_that_must_grow_large_is_not_infeasible(dtype, size, bound):
    """u[0] + u[1] / size <= -2, of which u[0] can give only half."""
    eye, d = np.eye(2, dtype=dtype)[None], np.ones((10, 2), dtype)
    rows = {"C": [[[0, 0]]], "D": [[[1, 1 / size]]], "e": [[-2]], "u_lower": [[-1, -bound]]}
    rows = {name: np.array(value, dtype) for name, value in rows.items()}
    B = np.diag([1, 1 / size]).astype(dtype)[None]
    _, u = frit.lqr_constrained(eye, B, eye, eye, None, None, d, **rows, check=True)
    assert_allclose(u, np.tile([-1, -size], (9, 1)), rtol=1e-4)


@pytest.mark.parametrize("price", [0, 1, 1e3])
def test_soft_bounds_yield(dtype, rng, price):
    problem = softened(rng, feasible_problem(rng, 8, 4, 2, 2), price)
    problem["B"][0, 0] = 0  # so that no control reaches this state
    problem["x_lower"][1, 0], problem["x_upper"][1, 0] = 5, 6
    found = solved(problem, dtype)
    assert found["x_multipliers"][1, 0] == -dtype(problem["x_penalty"][1, 0])
    del problem["x_penalty"]
    assert solve(problem, dtype)["info"] == frit.INFEASIBLE


def test_warm_starts(dtype, rng):
    problem = feasible_problem(rng, 12, 4, 2, 2)
    cold = solved(problem, dtype)
    assert solved(problem | warm(cold), dtype)["iterations"] == 2 < cold["iterations"]
    problem["q"] += 0.01 * rng.normal(size=problem["q"].shape)
    assert solved(problem | warm(cold), dtype)["iterations"] <= 4
    wild = {name: 10 * rng.normal(size=y.shape) for name, y in warm(cold).items()}
    assert_near(solved(problem | wild, dtype), by_least_distance(problem), dtype)


def test_the_gains_predict_the_controls(dtype, rng):
    problem = feasible_problem(rng, 6, 3, 3, 1, room=1)
    found, before = solve(problem, dtype), solve(problem)
    problem["d"][0] += 1e-5 * rng.normal(size=3)
    after = solve(problem)
    assert found["u_multipliers"].any() and found["z"].any()
    predicted = -np.matvec(found["gains"], (after["x"] - before["x"])[:-1])
    assert_allclose(
        predicted, after["u"] - before["u"], atol=1e-9 if dtype == np.float32 else 1e-12
    )


def exact_feedback(problem, found, k):
    """A basis of the changes of x_k after which every active row can stay on its bound, and the
    change of u_k for each, by dense null spaces."""
    tail = {name: x[k:].astype(float) for name, x in completed(problem).items()}
    H, _, E, _, G, _, _, penalty = written_out(tail)
    y = [found["u_multipliers"][k:], found["x_multipliers"][k + 1 :], found["z"][k:]]
    y, n = np.concatenate(y, None), tail["d"].shape[1]
    Z = linalg.null_space(np.vstack([E[n:], G[(y != 0) & (abs(y) < penalty)]]), 1e-10)
    dx, values, Vh = np.linalg.svd(Z[:n])
    rank = (values > 1e-9).sum()
    w, Z = Z @ Vh[:rank].T / values[:rank], Z @ Vh[rank:].T
    w -= Z @ np.linalg.solve(Z.T @ H @ Z, Z.T @ H @ w)
    return dx[:, :rank], w[tail["d"].size :][: tail["r"].shape[1]]


def assert_exact_gains(problem, found, knots, share):
    for k in knots:
        (dx, du), gain = exact_feedback(problem, found, k), found["gains"][k]
        assert_allclose(-gain @ dx, du, rtol=0, atol=share * abs(gain).max() + 1e-9)


@pytest.mark.parametrize("room", [0.02, 0.3, 1])
@pytest.mark.parametrize("bounded", ["u", "ux", "uxe"])
def test_the_gains_hold_active_rows_exactly(rng, bounded, room):
    """With little room there are more active rows than controls at many knots. Their compromise
    must not depend on the precision, the start or the units."""
    problem = feasible_problem(rng, 8, 4, 2, 2, room)
    for kind, (lower, upper, _) in zip("uxe", BOUNDS, strict=True):
        if kind not in bounded:
            problem |= {lower: problem[lower] - np.inf, upper: problem[upper] + np.inf}
    problem = in_f32(problem)
    single, double = solved(problem, np.float32), solved(problem, np.float64)
    assert_exact_gains(problem, double, range(7), 1e-10)
    x, u, rows = (2.0 ** rng.integers(-9, 9, size) for size in (4, 2, 2))
    scaled = solved(in_units(problem | warm(single), x, u, rows), np.float32)
    for gains in single["gains"], scaled["gains"] * x / u[:, None]:
        assert_allclose(gains, double["gains"], atol=1e-5 * abs(double["gains"]).max())


def test_the_gains_after_a_heavy_last_cost(rng):
    problem = feasible_problem(rng, 8, 4, 2, 0, room=1e3)
    problem["Q"][-1] = 1e6 * np.eye(4)
    problem = in_f32(problem)
    assert_exact_gains(problem, solved(problem, np.float32), range(7), 1e-5)


@pytest.mark.parametrize("beside", ["another control", "the next cost", "a barrier"])
def test_a_saddle_is_no_solution(dtype, beside):
    """The origin is stationary, and the cost falls from it along the last controls (1, -1)."""
    for depth in 1e-3, 200 * np.finfo(dtype).eps * (1 if dtype == np.float32 else 10), 0:
        p = {"A": np.ones((2, 1, 1)), "B": np.ones((2, 1, 2)), "Q": np.ones((3, 1, 1))}
        p |= {"R": np.array([np.eye(2), [[1, 1 + depth], [1 + depth, 1]]]), "r": np.zeros((2, 2))}
        p |= {"q": np.zeros((3, 1)), "d": np.zeros((3, 1)), "u_upper": np.ones((2, 2))}
        if beside == "the next cost":
            p["R"][1] = -depth * np.eye(2)
        if beside == "a barrier":
            p["R"][0] *= 1e8
        assert solve(p | {"u_lower": -p["u_upper"]}, dtype)["info"] == (4 if depth else 0)


def test_a_rounded_semidefinite_cost_is_convex(dtype, rng):
    for _ in range(20):
        problem = feasible_problem(rng, 6, 3, 5, 0)
        root = rng.normal(size=(6, rng.integers(1, 4), 8)).astype(dtype)
        H = root.mT @ root
        problem |= {"Q": H[:, 5:, 5:], "R": H[:-1, :5, :5], "S": H[:-1, :5, 5:]}
        solved(problem, dtype)


def test_an_unfinished_iterate_is_usable_or_fails(dtype, rng):
    hard = feasible_problem(rng, 12, 4, 2, 2, room=0.1)
    soft = softened(rng, dict(hard), 10)
    for limit in 1, 2, 3, 4:
        found = solve(soft, dtype, max_iterations=limit)
        assert (found["info"], found["iterations"]) == (frit.ITERATION_LIMIT, limit)
        assert_array_equal(
            found["u"], np.clip(found["u"], *(dtype(soft[n]) for n in BOUNDS[0][:2]))
        )
        rolled_out = roll_out(soft["A"], soft["B"], soft["d"], found["u"])
        assert_allclose(found["x"], rolled_out, atol=RTOL[dtype])
    assert solve(hard, dtype, max_iterations=1)["info"] == frit.NOT_CONVERGED


def test_each_failure_is_named_and_alone(dtype, rng):
    good = completed(feasible_problem(rng, 5, 3, 2, 2, room=2))
    free = {upper: good[upper] + np.inf for _, upper, _ in BOUNDS}
    free |= {lower: -free[upper] for lower, upper, _ in BOUNDS}

    def changed(base, **edits):
        problem = {name: x.copy() for name, x in (good | base).items()}
        for name, (index, value) in edits.items():
            problem[name][index] = value
        return problem

    contrary = {name: ((1, 1), -2 * good[name][1, 0]) for name in "CD"}
    flat = free | {name: 0 * good[name] for name in "QRS"}
    cases = [
        (good, 0),
        (changed({}, u_lower=((0, 0), 1e-5), u_upper=((0, 0), 0)), frit.INFEASIBLE),
        (changed({}, x_lower=((3, 0), 50), x_upper=((3, 0), 51)), frit.INFEASIBLE),
        (changed(free, **contrary, e=(1, -1)), frit.INFEASIBLE),
        (changed(flat), frit.UNBOUNDED),
        (changed(flat, u_lower=(..., 0), r=(..., -50)), frit.UNBOUNDED),
        (changed(flat, u_lower=(..., 0), r=(..., 50)), 0),
        (changed({}, x_penalty=((2, 0), -1)), frit.OUT_OF_DOMAIN),
        (changed({}, R=((2, 1, 1), -100)), 2 * 2 + 2),
    ]
    for name, x in good.items():
        cases.append((changed({}, **{name: ((-1,) * x.ndim, np.nan)}), frit.NOT_FINITE))
    found = solve(batched([problem for problem, _ in cases]), dtype)
    assert_array_equal(found["info"], [info for _, info in cases])
    assert np.isnan(found["u"][found["info"] > 0]).all()
    assert_array_equal(found["u"][0], solve(good, dtype)["u"])


def test_rows_need_a_matrix_and_a_bound(rng):
    problem = feasible_problem(rng, 3, 2, 2, 1)
    for absent, complaint in (("C", "D"), "e needs C or D"), (("e", "e_lower"), "needs a bound"):
        with pytest.raises(ValueError, match=complaint):
            solve({name: x for name, x in problem.items() if name not in absent})


def reaching_arm(rng, robot, speed):
    """One step of SQP for a Panda whose hand is far from its goal, in the changes of a plan. Two
    joints start near their limits, at this share of their greatest speed."""
    K, dt, eye = 32, 0.01, np.eye(7)
    q = robot.lower + (robot.upper - robot.lower) * rng.uniform(0.15, 0.85, 7)
    v, fast = robot.velocity_limit * rng.uniform(-0.3, 0.3, 7), rng.choice(7, 2, replace=False)
    q[fast], v[fast] = robot.upper[fast] - 0.03, speed * robot.velocity_limit[fast]
    tau = robot.inverse_dynamics(q, 0 * v, 0 * v)
    by_q, by_v, by_tau = robot.forward_dynamics_derivatives(q, v, tau)
    of_v = np.hstack([dt * by_q, eye + dt * by_v])
    J = np.hstack([robot.jacobian(q, "panda_hand")[:3], np.zeros((3, 7))])
    weight, d = rng.uniform(2, 50), np.zeros((K, 14))
    d[0, 7:] = v
    p = {
        "A": np.vstack([np.eye(7, 14) + dt * of_v, of_v]),
        "B": np.vstack([dt * by_tau, by_tau]) * dt,
    }
    p |= {"Q": weight * J.T @ J + np.diag([0] * 7 + [0.01] * 7), "R": 2e-6 * eye}
    p |= {"q": weight * J.T @ rng.normal(size=3) / 4, "r": 2e-6 * tau}
    p |= {"u_lower": -robot.effort_limit - tau, "u_upper": robot.effort_limit - tau}
    p |= {"x_lower": np.r_[robot.lower - q, -robot.velocity_limit], "x_penalty": np.full(14, 1e3)}
    p |= {"x_upper": np.r_[robot.upper - q, robot.velocity_limit]}
    return {name: x[None] for name, x in p.items()} | {"d": d}


@pytest.fixture
def panda(source_dir):
    return frit.Robot.from_urdf(source_dir / "data/panda.urdf", locked={"panda_finger_joint1": 0})


@pytest.mark.parametrize("speed", [0.1, 1.3])
def test_an_arm_in_f32(panda, rng, speed):
    extra_iterations = []
    for _ in range(4):
        problem = in_f32(reaching_arm(rng, panda, speed))
        single, double = solved(problem, np.float32), solved(problem, np.float64)
        assert single["x_multipliers"].any()
        assert_allclose(single["u"], double["u"], atol=2e-4 * abs(double["u"]).max())
        errors = abs(single["gains"] - double["gains"]).max((1, 2))
        assert (errors <= 1e-4 * abs(double["gains"]).max((1, 2))).all()
        extra_iterations.append(single["iterations"] - double["iterations"])

    # An arm that cannot stop may take three times as many, since pivots then cancel in f32.
    assert sorted(extra_iterations)[-1 if speed < 1 else -2] <= 5


@pytest.mark.parametrize("penalty, most_failures", [(1e3, 0), (1e6, 2), (1e8, 4)])
def test_a_large_penalty_does_not_hide_the_cost(panda, rng, penalty, most_failures):
    """Many of these arms cannot stop in time, so their costates are as large as the penalty."""
    arms = batched([reaching_arm(rng, panda, 2.5) for _ in range(8)])
    arms = in_f32(arms | {"x_penalty": np.full_like(arms["x_penalty"], penalty)})
    single, double = solve(arms, np.float32), solve(arms)
    good = single["info"] == 0
    assert not double["info"].any() and (~good).sum() <= most_failures
    assert (abs(single["x_multipliers"][good]) == penalty).any()
    errors = abs(single["u"] - double["u"]).max((1, 2)) / abs(double["u"]).max((1, 2))
    assert errors[good].max() < 1e-3


def by_clarabel(problem):
    """With one more unknown for each soft row, which bounds its violation."""
    import qpsolvers

    H, f, E, d, G, lower, upper, penalty = written_out(problem)
    soft = np.isfinite(penalty)
    slacks, extra = np.eye(len(G))[:, soft], soft.sum()
    rows = np.block([[G, -slacks], [-G, -slacks], [np.zeros((extra, len(H))), -np.eye(extra)]])
    h = np.r_[upper, -lower, np.zeros(extra)]
    H, rows, E = np.pad(H, (0, extra)), rows[np.isfinite(h)], np.pad(E, ((0, 0), (0, extra)))
    H, rows, E = map(sparse.csc_matrix, (H, rows, E))
    tight = dict.fromkeys(("tol_gap_abs", "tol_gap_rel", "tol_feas"), 1e-11)
    w = qpsolvers.solve_qp(
        H, np.r_[f, penalty[soft]], rows, h[np.isfinite(h)], E, d, solver="clarabel", **tight
    )
    return split(problem, w[: len(f)])


def on_active_set(problem, found):
    """x and u by one dense solve, with the rows in the states that the multipliers name."""
    H, f, E, d, G, lower, upper, penalty = written_out(problem)
    y = np.concatenate([found["u_multipliers"], found["x_multipliers"][1:], found["z"]], None)
    active = (y != 0) & (abs(y) < penalty)
    E, d = np.vstack([E, G[active]]), np.r_[d, np.where(y > 0, upper, lower)[active]]
    kkt = np.block([[H, E.T], [E, np.zeros((len(E), len(E)))]])
    return split(problem, np.linalg.solve(kkt, np.r_[-f - y[~active] @ G[~active], d])[: len(f)])


@pytest.mark.full
@pytest.mark.parametrize("kind", ["hard", "soft", "semidefinite", "arm"])
def test_against_clarabel(panda, rng, kind):
    for _ in range(3 if kind == "arm" else 20):
        problem = feasible_problem(rng, *rng.integers([2, 1, 1, 1], [16, 7, 5, 4]))
        if kind == "soft":
            problem = softened(rng, problem, 10 ** rng.uniform(-1, 2))
        if kind == "semidefinite":
            root = problem["Q"][:, :1]
            problem |= {"Q": root.mT @ root, "R": 0 * problem["R"], "S": 0 * problem["S"]}
        if kind == "arm":
            problem = reaching_arm(rng, panda, rng.uniform(0, 1.3))
        expected = by_clarabel(in_units(problem, cost=1e3 if kind == "arm" else 1))
        for dtype, share in (np.float32, 1e-3), (np.float64, 1e-4 if kind == "arm" else 1e-5):
            found = solved(problem, dtype)
            for name, wanted in zip("xu", expected, strict=True):
                assert_allclose(found[name], wanted, atol=share * abs(wanted).max())
        if kind == "arm":  # whose controls are so cheap that Clarabel has only four digits of them
            assert_near(found, on_active_set(problem, found), np.float64)
