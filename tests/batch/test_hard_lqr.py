"""Linear-quadratic problems with barriers, or in mixed units. Hard and easy items share a batch,
and so a vector of the CPU or a warp."""

import high_precision
import numpy as np
import pytest
from control_cases import (
    HEAVY_WEIGHTS,
    assert_trustworthy,
    cart_pole,
    in_mixed_units,
    lq_problem,
    riccati_gain,
    stacked,
)
from library import BREAKDOWN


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
    problems = [cart_pole(weight, target) for weight in HEAVY_WEIGHTS for target in (0, 1)]
    assert assert_optimal(device, dtype, problems) == len(problems)


def test_barriers_at_any_knots(device, dtype, rng):
    problems = []
    for weight in HEAVY_WEIGHTS:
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
    for weight in HEAVY_WEIGHTS * 3:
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
    for weight in HEAVY_WEIGHTS:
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


def greatest(X):
    return abs(X).reshape(len(X), -1).max(1)


def by_lqr(device, problem):
    x, u, gains, *_, info = device.run("lqr", *problem, optional=True)
    return (x, u, gains), info


def by_factors(device, problem):
    *factors, _ = device.run("lqr_factor", *problem[:4])
    x, u, info = device.run("lqr_resolve", *problem, *factors)
    return (x, u, factors[0]), info


def by_lqr_constrained(device, problem):
    x, u, info = device.run("lqr_constrained", *problem)
    return (x, u), info


@pytest.mark.parametrize("solve", [by_lqr, by_factors, by_lqr_constrained])
@pytest.mark.parametrize("knots, n, m", [(2, 3, 2), (3, 2, 3)])
def test_controls_in_mixed_units(native_device, cpu, rng, solve, knots, n, m):
    """No pivot need cancel by much for a light control to inherit the error of a heavy one. The
    reference is f64, on those problems that rounding to f32 hardly moves."""
    problem = in_mixed_units(rng, 3000, knots, n, m)
    expected, _ = by_lqr(cpu, [X.astype(float) for X in problem])
    is_steady = True
    for _ in range(3):
        moved, _ = by_lqr(cpu, [X * (1 + 2**-23 * rng.normal(size=X.shape)) for X in problem])
        for other, wanted in zip(moved, expected, strict=True):
            is_steady &= greatest(other - wanted) < 1e-5 * greatest(wanted)
    found, info = solve(native_device, problem)
    counts = is_steady & (info == 0)
    assert counts.sum() > (0.85 if solve is by_lqr_constrained else 0.99) * is_steady.sum() > 1500
    for got, wanted in zip(found, expected, strict=False):
        assert (greatest(got - wanted) < 0.02 * greatest(wanted))[counts].all()


def test_a_cost_does_not_feel_the_errors_of_the_controls(cpu, rng):
    problem = _, _, Q, R, q, r, _ = in_mixed_units(rng, 3000, 2, 3, 2)
    x, u, *_, cost, _, _, info = cpu.run("lqr_full", *problem, optional=True)
    x, u, _ = cpu.run("lqr", *(X.astype(float) for X in problem))

    def total(Q, R, q, r, x, u):
        of_states, of_controls = (np.matvec(Q, x) / 2 + q) * x, (np.matvec(R, u) / 2 + r) * u
        return of_states.sum((1, 2)) + of_controls.sum((1, 2))

    parts = Q, R, q, r, x, u
    error = abs(cost - total(*parts)) / total(*map(abs, parts))
    assert np.quantile(error[info == 0], 0.99) < 2e-6
