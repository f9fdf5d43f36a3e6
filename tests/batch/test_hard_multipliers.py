"""Linear-quadratic problems by their multipliers, whose system may be far worse conditioned."""

import functools

import high_precision
import kkt_problems
import numpy as np
import pytest
from control_cases import (
    HEAVY_WEIGHTS,
    assert_trustworthy,
    cart_pole,
    kkt_solution,
    lq_problem,
    stacked,
)
from library import BREAKDOWN, ITERATION_LIMIT, NOT_FINITE


def test_the_multipliers_route_under_barriers(device, dtype, rng):
    problems = [lq_problem(rng, float, 8, 4, 2) for _ in HEAVY_WEIGHTS]
    for problem, weight in zip(problems, HEAVY_WEIGHTS, strict=True):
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
    assert list(info[:3]) == [0, 0, BREAKDOWN]
    assert info[3] in (BREAKDOWN, NOT_FINITE)  # the second if its solve has failed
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
