"""Linear-quadratic problems with barriers, and conjugate gradients whose recurrence misleads. Hard
and easy items share a batch, and so a vector of the CPU or a warp."""

import functools
import itertools

import high_precision
import kkt_problems
import numpy as np
import pytest
from control_cases import (
    assert_near,
    assert_trustworthy,
    cart_pole,
    definite,
    dense,
    dense_solve,
    kkt_solution,
    lq_problem,
    riccati_gain,
    stacked,
    tridiagonal,
)
from library import BREAKDOWN, ITERATION_LIMIT, NOT_CONVERGED

WEIGHTS = [1, 1e2, 1e4, 1e6, 1e8, 1e12, 1e20]


def assert_optimal(device, dtype, problems):
    """Or, just where some R + B'P B is not definite, failed. Returns how many were."""
    operands = stacked(problems, dtype)
    *results, info = device.run("lqr", *operands, optional=True)
    for i, problem in enumerate(zip(*operands, strict=True)):
        try:
            expected = high_precision.lqr(*problem)
        except np.linalg.LinAlgError:
            assert 0 < info[i] <= problem[5].size
            continue
        assert info[i] == 0
        for got, wanted in zip(results, expected, strict=True):
            assert_trustworthy(got[i], wanted)
    return np.count_nonzero(info == 0)


def test_a_heavy_last_state(device, dtype):
    problems = [cart_pole(weight, target) for weight in WEIGHTS for target in (0, 1)]
    assert assert_optimal(device, dtype, problems) == len(problems)


def test_barriers_at_any_knots(device, dtype, rng):
    problems = []
    for weight in WEIGHTS:
        one, some, controls, few, unstable = (lq_problem(rng, float, 12, 4, 2) for _ in range(5))
        one[2][:, 1, 1] += weight
        one[4][:, 1] += weight
        some[2] += np.eye(4) * weight * (rng.random((12, 4, 1)) < 0.2)
        controls[3] += np.eye(2) * weight * (rng.random((11, 2, 1)) < 0.3)
        few[2][:] = 0
        few[2][-1, 0, 0] = few[2][5, :2, :2] = weight
        unstable[0] *= 2
        unstable[2][-1] *= weight
        problems += one, some, controls, few, unstable
    assert assert_optimal(device, dtype, problems) == len(problems)


def test_controls_whose_rounding_a_huge_b_magnifies(device):
    """The controls nearly cancel in the first state, where an ulp of either outweighs x."""
    rng = np.random.default_rng(0)
    problems = [lq_problem(rng, float, 12, 4, 2) for _ in range(8)]
    for _, B, *_ in problems:
        B[:, 0] *= 1e6
    assert assert_optimal(device, np.float32, problems) == len(problems)


def in_changing_units(rng):
    problem = _, B, Q, *_ = lq_problem(rng, float, 12, 4, 2)
    B *= 10 ** rng.uniform(-2, 2, (11, 4, 1)) * 10 ** rng.uniform(-2, 2, (11, 1, 2))
    units = 10 ** rng.uniform(-1, 1, (12, 4, 1))
    Q *= units * units.mT
    return problem


def test_a_cost_to_go_that_inherits_the_errors_of_the_pivots(device):
    """With these seeds no one sum cancels very much, but the plain formulas are 1% or 2% off."""
    seeds = 2518, 3447, 8258, 9837, 12140, 17073
    problems = [in_changing_units(np.random.default_rng(seed)) for seed in seeds]
    assert assert_optimal(device, np.float32, problems) == len(problems)


def at_scales(rng, *powers):
    """B, Q, R and d have these powers of ten, and the costs no linear terms."""
    problem = _, B, Q, R, q, r, d = lq_problem(rng, float, 12, 4, 2)
    for X, power in zip((B, Q, R, d), powers, strict=True):
        X *= 10.0**power
    q[:], r[:] = 0, 0
    return problem


def test_the_trajectory_survives_gains_that_underflow(device, rng):
    """Or whose B'P does, over a small pivot."""
    scales = (-16, -27, 8, 25), (-28, -20, -14, 26), (-20, -27, -30, 0)
    operands = stacked([at_scales(rng, *powers) for powers in scales], np.float32)
    x, u, *_, info = device.run("lqr", *operands, optional=True)
    assert not info.any()
    for i, problem in enumerate(zip(*operands, strict=True)):
        expected = high_precision.lqr(*problem)
        assert_trustworthy(x[i], expected[0])
        assert_trustworthy(u[i], expected[1])


def test_a_trajectory_that_is_lost_to_underflow_fails(device, dtype, rng):
    """In f32 the controls underflow, and in f64 the gains. Controls that are truly zero pass."""
    lost = [(27, 3, 0, -19), (17, -10, 24, -27)] if dtype == np.float32 else [(-130, -200, 0, 200)]
    problems = [at_scales(rng, *powers) for powers in [(-np.inf, 0, 0, 0), *lost]]
    _, u, *_, info = device.run("lqr", *stacked(problems, dtype), optional=True)
    assert info.tolist() == [0] + [BREAKDOWN] * len(lost)
    assert not u[0].any()


def test_barriers_among_indefinite_costs(device, dtype, rng):
    problems = []
    for weight in WEIGHTS * 3:
        problem = _, _, Q, R, _, _, _ = lq_problem(rng, float, 12, 4, 2)
        Q[::3, :2], Q[::3, :, :2] = 0, 0
        Q[::3, :2, :2] = [[0, 0.1], [0.1, 0]]
        Q[-1], R[-1] = weight * np.eye(4), -0.02 * np.eye(2)
        Q[6] -= 0.3 * np.ones((4, 4))
        problems.append(problem)
    assert assert_optimal(device, dtype, problems) > len(problems) / 2


def with_idle_state(rng, noise):
    """Nothing depends on state 0, but for errors of the given size in A."""
    problem = A, _, Q, _, q, _, _ = lq_problem(rng, float, 12, 4, 2)
    A[:, :, 0] = noise * rng.normal(size=(11, 4)) * 100.0 ** -rng.integers(3, size=(11, 1))
    Q[:, 0], Q[:, :, 0], q[:, 0] = 0, 0, 0
    return problem


def test_a_state_whose_cost_is_noise_is_not_stiff(device, dtype, rng):
    problems = [with_idle_state(rng, np.finfo(dtype).eps) for _ in range(8)]
    assert assert_optimal(device, dtype, problems) == len(problems)
    *_, stiff, info = device.run("lqr_factor", *stacked(problems, dtype)[:4])
    assert not stiff.any() and not info.any()


def test_barriers_in_a_part_whose_costs_are_tiny(device, dtype, rng):
    """The other part has states and controls of its own, and hides the loss from any norm."""
    problems = []
    for weight in WEIGHTS:
        parts = cart_pole(weight, knots=40), cart_pole(1, knots=40)
        for X in parts[1][2:6]:
            X *= 1e10 * weight**0.5
        matrices = [
            np.block([[X, 0 * X], [0 * Y, Y]]) for X, Y in list(zip(*parts, strict=True))[:4]
        ]
        problems.append(matrices + [np.hstack(pair) for pair in list(zip(*parts, strict=True))[4:]])
    assert assert_optimal(device, dtype, problems) == len(problems)


def test_moderate_losses_that_multiply(native_device, rng):
    """Masses on springs with cheap controls, in which no one sum cancels very much."""
    count, knots, m = 3000, 12, 4
    h, stiffness, reach, last, price = (
        10 ** rng.uniform(*powers, (count, 1, 1, 1))
        for powers in [(-2.3, -1), (0, 1.5), (0, 2), (0, 4), (-4, 0)]
    )
    coupling, drive = rng.normal(size=(2, count, 1, m, m))
    steps, zero = np.ones((knots - 1, 1, 1)), np.zeros_like(drive)
    A = np.eye(2 * m) + h * np.block([[zero, zero + np.eye(m)], [stiffness * coupling, zero]])
    B, R = h * reach * np.block([[zero], [drive]]), h * price * np.eye(m)
    Q = np.concatenate([h * steps, last], axis=1) * np.eye(2 * m)
    d = rng.normal(size=(count, knots, 2 * m)) * (np.arange(knots) == 0)[:, None]
    problem = A * steps, B * steps, Q, R * steps, 0 * d, 0 * d[:, 1:, :m], d
    A, B, Q, R, *_ = problem = [X.astype(np.float32) for X in problem]
    _, u, info = native_device.run("lqr", *problem)

    P, gains, x, expected = Q[:, -1].astype(float), [], problem[-1][:, 0], []
    A, B, R = A[:, 0], B[:, 0], R[:, 0]
    for _ in range(knots - 1):
        gains.insert(0, gain := riccati_gain(P, A, B, R))
        closed = A - B @ gain
        P = Q[:, 0] + gain.mT @ R @ gain + closed.mT @ P @ closed
    for gain in gains:
        expected.append(-np.matvec(gain, x))
        x = np.matvec(A, x) + np.matvec(B, expected[-1])
    expected = np.stack(expected, axis=1)
    assert not info.any()
    assert (np.abs(u - expected).max((1, 2)) < 0.01 * np.abs(expected).max((1, 2))).all()


@pytest.mark.parametrize("n, m", [(6, 6), (4, 8)])
def test_gains_of_many_cheap_controls(native_device, rng, n, m):
    count = 3000
    turn = np.linalg.qr(rng.normal(size=(count, n, n)))[0]
    P = turn * 10 ** rng.uniform(0, rng.uniform(0, 6, (count, 1, 1)), (count, 1, n)) @ turn.mT
    R = np.eye(m) * 10 ** rng.uniform(-5, 0, (count, 1, 1))
    problem = (P + P.mT) / 2, rng.normal(size=(count, n, n)), rng.normal(size=(count, n, m)), R
    problem = [X.astype(np.float32) for X in problem]
    gain, info = native_device.run("riccati_gain", *problem)
    expected = riccati_gain(*problem)
    assert not info.any()
    assert (np.abs(gain - expected).max((1, 2)) < 2e-3 * np.abs(expected).max((1, 2))).all()


def test_gains_under_heavy_weights(device, dtype, rng):
    problems = []
    for weight in WEIGHTS:
        for heavy in [1, weight, 1, 1], [weight**0.5, 1, weight, 1], [weight, 1, -1e-3, 0]:
            P, R = np.diag(heavy) + definite(rng, float, 4) / 100, definite(rng, float, 3)
            problems.append((P, rng.normal(size=(4, 4)), rng.normal(size=(4, 3)), R))
    operands = stacked(problems, dtype)
    gains, info = device.run("riccati_gain", *operands)
    assert not info.any()
    for gain, *problem in zip(gains, *operands, strict=True):
        assert_trustworthy(gain, *high_precision.riccati_gain(*problem))


def test_gains_of_a_strong_control_beside_a_weak_one(device):
    """No pivot cancels by much, but the weak control's right-hand side does."""
    rng, problems = np.random.default_rng(0), []
    for weak in [0.5, 3, 10] * 4:
        A, B = rng.normal(size=(4, 4)), rng.normal(size=(4, 3)) / 10
        A[0] *= 1e6
        B[0] = 1e6, weak, 0
        problems.append((np.eye(4), A, B, np.eye(3)))
    operands = stacked(problems, np.float32)
    gains, info = device.run("riccati_gain", *operands)
    assert not info.any()
    for gain, *problem in zip(gains, *operands, strict=True):
        assert_trustworthy(gain, *high_precision.riccati_gain(*problem))


def test_gains_of_graded_controls_in_any_order(device):
    """With these seeds a weak control's gain is what is left of the terms of stronger ones."""
    problems = []
    for rng in map(np.random.default_rng, [4986, 9331, 11182, 28960]):
        A, B = rng.normal(size=(4, 4)), rng.normal(size=(4, 3))
        for X in A, B:
            X *= 10 ** rng.uniform(-3, 3, (4, 1)) * 10 ** rng.uniform(-3, 3, X.shape[1])
        P, R = definite(rng, float, 4), definite(rng, float, 3)
        for order in map(list, itertools.permutations(range(3))):
            problems.append((P, A, B[:, order], R[order][:, order]))
    operands = stacked(problems, np.float32)
    gains, info = device.run("riccati_gain", *operands)
    assert not info.any()
    for gain, *problem in zip(gains, *operands, strict=True):
        assert_trustworthy(gain, *high_precision.riccati_gain(*problem))


@pytest.mark.parametrize("m", [1, 3])
def test_a_gain_that_is_lost_to_underflow_fails(device, rng, m):
    """But not for one tiny element, nor where the gain itself is too small to hold."""
    P, R = definite(rng, float, 4), definite(rng, float, m)
    A, B = rng.normal(size=(4, 4)), rng.normal(size=(4, m))
    stray = B.copy()
    stray[0, 0] = 1e-30
    problems = [
        (P * 1e-25, A, B * 1e-25, R * 1e-30),
        (P * 1e-25, A * 1e-25, B, R * 1e-25),
        (P * 1e-10, A, stray, R * 1e-10),
        (P * 1e-25, A, B * 1e-25, R),
    ]
    operands = stacked(problems, np.float32)
    gains, info = device.run("riccati_gain", *operands)
    assert info.tolist() == [BREAKDOWN, BREAKDOWN, 0, 0]
    assert_trustworthy(gains[2], *high_precision.riccati_gain(*(X[2] for X in operands)))
    assert not gains[3].any()


def test_a_control_that_nothing_determines_fails(device, dtype, rng):
    P, A, B = definite(rng, dtype, 40, 4), *rng.normal(size=(2, 40, 4, 4)).astype(dtype)
    B = np.concatenate([B[..., :2], B[..., :1] + B[..., 1:2]], axis=-1)
    assert (device.run("riccati_gain", P, A, B, np.zeros((3, 3), dtype))[1] == 3).all()


def test_the_multipliers_route_under_barriers(device, dtype, rng):
    problems = [lq_problem(rng, float, 8, 4, 2) for _ in WEIGHTS]
    for problem, weight in zip(problems, WEIGHTS, strict=True):
        problem[2][[3, 7], [1, 2], [1, 2]] += weight
        problem[3][5, 0, 0] += weight
    operands = stacked(problems, dtype)
    *system, _ = device.run("kkt_schur", *operands)
    for solver in "solve_block_tridiagonal", "pcg":
        x, u, info = device.run("kkt_recover", *operands[:-1], device.run(solver, *system)[0])
        assert not info.any()
        for i, problem in enumerate(zip(*operands, strict=True)):
            expected = high_precision.lqr(*problem)
            assert_trustworthy(x[i], expected[0])
            assert_trustworthy(u[i], expected[1])


def by_multipliers(device, operands, **options):
    *system, _ = device.run("kkt_schur", *operands, **options)
    multipliers = device.run("solve_block_tridiagonal", *system, **options)[0]
    return device.run("kkt_recover", *operands[:-1], multipliers, **options)


@pytest.mark.emulate
@pytest.mark.parametrize("light", ["Q", "R", "one knot", "one direction"])
def test_the_multipliers_route_is_right_or_fails_under_light_weights(device, rng, light):
    problems = []
    for weight in 1, 1e-2, 1e-4, 1e-5, 1e-6, 1e-8:
        A, B, Q, R, q, r, d = lq_problem(rng, float, 8, 4, 2)
        if light == "one direction":
            Q = Q[:, 1:].mT @ Q[:, 1:] + weight * np.eye(4)
        else:
            {"Q": Q, "R": R, "one knot": Q[3]}[light][...] *= weight
        problems.append((A, B, Q, R, q, r, d))
    operands = stacked(problems, np.float32)
    *found, info = by_multipliers(device, operands)
    assert not info[:2].any() and info[-1] > 0
    for i in np.flatnonzero(info == 0):
        expected = high_precision.lqr(*(operand[i] for operand in operands))
        for got, wanted in zip(found, expected, strict=False):
            np.testing.assert_allclose(got[i], wanted, atol=0.02 * abs(wanted).max())


def test_the_multipliers_route_is_right_or_fails_under_a_heavy_last_cost(device):
    """So few knots can hardly reach the target, which makes the system ill-conditioned."""
    operands = stacked([cart_pole(weight, 1, 10) for weight in (0.01, 1, 1e4, 1e6)], np.float32)
    _, u, info = by_multipliers(device, operands)
    assert list(info[:3]) == [0, 0, BREAKDOWN] and info[3] > 0  # its solve may fail first
    for i in 0, 1:
        assert_trustworthy(u[i], high_precision.lqr(*(operand[i] for operand in operands))[1])


def relative_errors(found, expected):
    """Of the states and of the controls, for each problem."""
    pairs = zip(found, expected, strict=True)
    return np.array([abs(got - z).max((1, 2)) / abs(z).max((1, 2)) for got, z in pairs])


def recover_unchecked(A, B, Q, R, q, r, multipliers):
    following, of_states = multipliers[:, 1:], -q - multipliers
    of_states[:, :-1] += np.matvec(A.mT, following)
    sides = of_states, np.matvec(B.mT, following) - r
    return [np.linalg.solve(W, b[..., None])[..., 0] for W, b in zip((Q, R), sides, strict=True)]


@pytest.mark.parametrize(
    "solver, knots, n, m",
    [("solve_block_tridiagonal", 8, 4, 2), ("solve_block_tridiagonal", 32, 6, 1), ("pcg", 8, 4, 2)],
)
def test_the_multipliers_route_refuses_what_is_wrong_and_little_else(cpu, rng, solver, knots, n, m):
    """An error is forgiven if it is within what rounding the problem would make. The calls are
    exact, so that every CPU draws the same rounding errors."""
    run, good, refused = functools.partial(cpu.run, exact=True), 0, 0
    for family in kkt_problems.FAMILIES:
        operands = [X.astype(np.float32) for X in family(rng, 60, knots, n, m)]
        expected = run("lqr", *(X.astype(float) for X in operands))[:2]
        rounded = run("lqr", *(X * (1 + 2**-23 * rng.normal(size=X.shape)) for X in operands))[:2]
        multipliers = run(solver, *run("kkt_schur", *operands)[:-1])[0]
        *found, info = run("kkt_recover", *operands[:-1], multipliers)
        least = 0.02 if solver == "pcg" else 0.01  # its residual is a few times greater
        allowed = np.maximum(least, 500 * relative_errors(rounded, expected))
        assert (relative_errors(found, expected) < allowed)[:, info == 0].all(), family.__name__
        errors = relative_errors(recover_unchecked(*operands[:-1], multipliers), expected)
        is_good = (errors < 1e-3).all(0)
        good, refused = good + is_good.sum(), refused + (info[is_good] > 0).sum()
        assert (info[is_good] > 0).mean() < 0.3, family.__name__
    assert refused < 0.04 * good


def test_the_multipliers_route_sees_a_light_direction_that_the_last_pivot_hides(device, rng):
    """That direction is mostly the first state, so several pivots share its cancellation."""
    problems = []
    for weight in np.geomspace(1e-2, 1e-5, 60):
        A, B, _, R, q, r, d = lq_problem(rng, float, 24, 6, 1)
        heavy = np.eye(6)[1:] + 0.2 * rng.normal(size=(24, 5, 6))
        problems.append((A, B, 4 * heavy.mT @ heavy + weight * np.eye(6), R, q, r, d))
    operands = stacked(problems, np.float32)
    *found, info = by_multipliers(device, operands)
    assert info[0] == 0
    for i in np.flatnonzero(info == 0):
        expected = kkt_solution(*(operand[i].astype(float) for operand in operands))
        for got, wanted in zip(found, expected, strict=False):
            np.testing.assert_allclose(got[i], wanted, atol=0.03 * abs(wanted).max())


@pytest.mark.emulate
def test_the_multipliers_route_starts_from_rest(device):
    """At 500 Hz the velocity stays far below the position, and is all noise on the target."""
    h, knots = 0.002, 8
    A, B, R = ([X] * (knots - 1) for X in ([[1, h], [0, 1]], [[h * h / 2], [h]], [[1]]))
    Q, q, r = [np.diag([3, 1])] * knots, [[-3 * 0.7, 0]] * knots, [[0]] * (knots - 1)
    starts = [[[position, 0]] + [[0, 0]] * (knots - 1) for position in (-1, 0.3, 2, 0.7)]
    operands = stacked([(A, B, Q, R, q, r, d) for d in starts], np.float32)
    x, u, info = by_multipliers(device, operands)
    assert not info.any()
    for i in range(len(starts)):
        expected = high_precision.lqr(*(operand[i] for operand in operands))
        np.testing.assert_allclose(x[i], expected[0], atol=1e-5)
        np.testing.assert_allclose(u[i], expected[1], rtol=1e-3, atol=1e-8)


def test_the_multipliers_route_takes_a_step_of_zero(device, dtype, rng):
    """As SQP does at its end, where the gradients are the multipliers' and all else cancels."""
    A, B, Q, R, q, r, d = problem = lq_problem(rng, float, 8, 4, 2)
    x, u = high_precision.lqr(*problem)[:2]
    steps = [
        (A, B, Q, R, q + np.matvec(Q, x) * done, r + np.matvec(R, u) * done, d * (1 - done))
        for done in (0, 0.999, 0.999999, 1)
    ]
    dx, _, info = by_multipliers(device, stacked(steps, dtype))
    assert not info.any()
    assert_trustworthy(dx[-1], 0 * x, 1)


def test_the_multipliers_route_is_right_or_fails_over_a_long_horizon(cpu, rng):
    """The cart-pole is unstable, and its multipliers cancel in B'lambda though r is zero."""
    operands = [X.astype(np.float32) for X in kkt_problems.cart_poles(rng, 600, 128, 4, 1)]
    *found, info = by_multipliers(cpu, operands, exact=True)
    expected = cpu.run("lqr", *(X.astype(float) for X in operands))[:2]
    assert (info == 0).mean() > 0.15
    assert relative_errors(found, expected)[:, info == 0].max() < 0.01


def test_controls_that_underflow_do_not_excuse_the_states(cpu, rng):
    """They are zero, but not because the gradient has cancelled."""
    A, B, Q, R, q, r, d = lq_problem(rng, float, 8, 4, 2)
    problems = [(A, B, Q * weight, R * 1e30, q * 1e-20, r * 0, d) for weight in (1e-20, 1e-27)]
    assert by_multipliers(cpu, stacked(problems, np.float32))[-1].tolist() == [0, BREAKDOWN]


def test_a_light_control_is_judged_beside_a_large_state_that_it_does_not_move(cpu, rng):
    """That state hides the control's loss from the dynamics, and from lambda'S lambda."""
    problems = []
    for weight in np.geomspace(1, 1e-7, 29):
        A, B, Q, R, q, r, d = lq_problem(rng, float, 8, 3, 1)
        A[:, 0, 1:] = A[:, 1:, 0] = B[:, 0] = Q[:, 0, 1:] = Q[:, 1:, 0] = 0
        d[0, 0] = 1e4
        problems.append((A, B, Q, R * weight, q, r * weight, d))
    operands = stacked(problems, np.float32)
    *found, info = by_multipliers(cpu, operands)
    expected = cpu.run("lqr", *(X.astype(float) for X in operands))[:2]
    assert not info[:12].any()
    assert relative_errors(found, expected)[:, info == 0].max() < 0.01


@pytest.mark.parametrize("iterations", [1, 2, 5])
def test_the_multipliers_of_a_pcg_that_was_stopped_early_are_accepted(cpu, rng, iterations):
    """After one iteration the controls of a mass at rest cancel to nothing."""
    A, B, Q, R, q, r, d = kkt_problems.from_rest(rng, 40, 16, 2, 1)
    *problem, d = (X.astype(np.float32) for X in (A, B, Q, R + 0.01, q, r, d))
    system = cpu.run("kkt_schur", *problem, d)[:-1]
    multipliers, stopped = cpu.run("pcg", *system, max_iterations=iterations)
    x, u, info = cpu.run("kkt_recover", *problem, multipliers)
    assert (stopped == ITERATION_LIMIT).all() and not info.any()
    expected = recover_unchecked(*problem, multipliers.astype(float))
    for got, wanted in zip((x, u), expected, strict=True):
        np.testing.assert_allclose(got, wanted, rtol=1e-4, atol=1e-4)


def test_a_long_pcg_is_about_as_accurate_as_a_direct_solve(cpu, rng):
    problem = kkt_problems.generic(rng, 50, 64, 4, 2)
    problem[2] = kkt_problems.weights(rng, 30, 50, 64, 4)
    operands = [X.astype(np.float32) for X in problem]
    *system, _ = cpu.run("kkt_schur", *operands)
    D, C, b = (X.astype(float) for X in system)

    def residual(solver):
        x = cpu.run(solver, *system)[0].astype(float)
        return np.median(abs(b - cpu.run("matvec_block_tridiagonal", D, C, x)[0]).max((1, 2)))

    assert residual("pcg") < 6 * residual("solve_block_tridiagonal")


def in_units(D, C, units):
    return D * units[:, :, None] * units[:, None], C * units[1:, :, None] * units[:-1, None]


def test_pcg_from_far_away(device):
    problem = [[[4, 1], [1, 3]]], np.empty((0, 2, 2)), [[5e-7, 4e-7]], [[1, 1]]
    x, info = device.run("pcg", *stacked([problem], np.float32))
    assert info == 0
    np.testing.assert_allclose(x, 1e-7, rtol=1e-6)


@pytest.mark.parametrize("preconditioner", [0, 2])
def test_pcg_from_any_start_to_any_size(device, dtype, rng, preconditioner):
    problems = []
    for size in 0, 1e-36, 1e-20, 1, 1e30:
        for start in 0, 300 * size, 1e6 * size, 1, 1e30:
            D, C, b = tridiagonal(rng, float, 9, 3)
            problems.append((D, C, size * b, start * rng.normal(size=b.shape)))
    operands = stacked(problems, dtype)
    x, info = device.run("pcg", *operands, preconditioner=preconditioner)
    assert not info.any()
    for got, *system in zip(x, *operands[:3], strict=True):
        assert_near(got, dense_solve(*system))


@pytest.mark.parametrize("preconditioner", [0, 2])
def test_pcg_on_graded_systems(device, dtype, rng, preconditioner):
    problems = []
    for spread in 1, 1e2, 1e4, 1e8:
        for units in np.geomspace(1, spread, 27), spread ** rng.random(27):
            D, C, b = tridiagonal(rng, float, 9, 3)
            D, C = in_units(D, C, units.reshape(9, 3))
            problems += (D, C, b), (D, C, (dense(D, C) @ b.ravel()).reshape(9, 3))
    D, C, b = stacked(problems, dtype)
    x, info = device.run("pcg", D, C, b, preconditioner=preconditioner)
    assert set(info) <= {0, NOT_CONVERGED} and np.isnan(x[info != 0]).all()
    assert not info[: 4 if preconditioner else None].any()
    for i in np.flatnonzero(info == 0):
        S = dense(D[i], C[i])
        (expected,) = high_precision.solve(S, b[i].ravel())
        sensitivity = (np.abs(np.linalg.inv(S)) @ np.abs(S) @ np.abs(expected)).max()
        assert np.abs(x[i].ravel() - expected).max() < 300 * np.finfo(dtype).eps * sensitivity


def test_pcg_does_not_trust_its_preconditioner(device, dtype, rng):
    D, C, b = tridiagonal(rng, dtype, 9, 3)
    P = np.array([[np.diag([1, 1, blind])] * 9 for blind in (1, 1e-3, 1e-12, 1e-30, 0)], dtype)
    x, info = device.run("pcg", D, C, b, None, P)
    assert list(info[:2]) == [0, 0] and info[-1] > 0 and (info >= 0).all()
    assert_near(x[info == 0], np.broadcast_to(dense_solve(D, C, b), x[info == 0].shape), 1000)


def test_pcg_succeeds_at_the_limit_of_rounding(device, dtype, rng):
    D, C = np.full((100, 1, 1), 2, dtype), np.full((99, 1, 1), -1, dtype)
    b = rng.uniform(1, 2, (9, 100, 1)).astype(dtype)
    expected = [dense_solve(D, C, side) for side in b]
    for options in {}, {"rtol": 1e-30}:
        x, info = device.run("pcg", D, C, b, **options)
        assert not info.any()
        assert_near(x, expected, 4000)  # the condition number
    assert not device.run("pcg", D, C, b, np.array(expected, dtype), max_iterations=3)[1].any()
    x, info = device.run("pcg", D, C, b, max_iterations=3)
    assert (info == ITERATION_LIMIT).all() and np.isfinite(x).all()
    D[0] = D[-1] = 1
    assert set(device.run("pcg", D, C, b)[1]) <= {BREAKDOWN, NOT_CONVERGED}
