"""A problem in other units has the same answer, though its Jacobians are taken by differences."""

import functools
from pathlib import Path

import frit
import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

# The parameters are the units of the state, of the control and of gravity, the angle's offset, and
# gravity. Each item of a batch has its own.
PARTS = """
    frit_view x = frit_input(item, 0), p = frit_input(item, 2), out = frit_output(item, 0);
    frit_real unit = FRIT_AT(p, 0, 0), angle = (FRIT_AT(x, 0, 0) - FRIT_AT(p, 3, 0)) / unit;
"""
PENDULUM = """
    frit_real dt = 0.05, push = tanh(FRIT_AT(frit_input(item, 1), 0, 0) / FRIT_AT(p, 1, 0) / 4);
    frit_real root = FRIT_AT(p, 4, 0) / FRIT_AT(p, 2, 0), g = 9.81 * sqrt(root);
    frit_real rate = FRIT_AT(x, 1, 0) / unit + dt * (4 * push - g * sin(angle));
    FRIT_AT(out, 0, 0) = FRIT_AT(x, 0, 0) + unit * dt * rate;
    FRIT_AT(out, 1, 0) = unit * rate;
"""
CLIPPED = PENDULUM.replace("tanh(", "fmax(-1, fmin(1, ").replace("/ 4);", "/ 4));")
WALL = "FRIT_AT(out, 0, 0) = angle > 0.2 ? 3 * (angle - 0.2) * (angle - 0.2) : 0;"

# Upright, where the state is far smaller than the numbers that are added to it.
UPRIGHT = """
    frit_real dt = 0.05, pi = 3.14159265358979, push = FRIT_AT(frit_input(item, 1), 0, 0);
    FRIT_AT(out, 1, 0) = FRIT_AT(x, 1, 0) + dt * (push - (frit_real)9.81 * sin(angle + pi));
    FRIT_AT(out, 0, 0) = angle + dt * FRIT_AT(out, 1, 0);
"""
KNOTS, DT, TARGET, WEIGHTS = 20, 0.05, 0.6, np.array([1, 0.02, 0.01])

SCALES = [1, 1e-2, 1e-3, 1e-6, 1e3, 1e6]
UNITS = np.array([(s, s, 0) for s in SCALES] + [(1e-4, 1e4, 0), (1e4, 1e-4, 0), (1, 1, 100)])


@functools.cache
def function(name, body, size):
    source = f"FRIT_FN int {name}(frit_team t, const frit_item *item) {{{PARTS}{body} return 0;}}"
    inputs = {"x": "2", "u": "1", "p": "5"}
    return frit.define(name, source, inputs=inputs, outputs={"out": size}, one_thread=True)


def problem(
    dtype, angle, units=UNITS, are_weights_in_units=True, wall=False, device="cpu", clips=False
):
    """A controller, its state and its parameters. The cost's own unit is free too."""
    of_x, of_u, offset = units.T
    residuals = function("wall", WALL, "1") if wall else None
    settings = dict(knots=KNOTS, batch=len(units), dtype=dtype, device=device)
    dynamics = function("clipped", CLIPPED, "2") if clips else function("scaled", PENDULUM, "2")
    mpc = frit.MPC(dynamics, residuals=residuals, **settings)
    cost = 1 if are_weights_in_units else of_x**2
    weights = WEIGHTS * np.stack([cost / of_x**2, cost / of_x**2, cost / of_u**2], axis=1)
    parameters = np.stack([of_x, of_u, of_x, offset, of_x], axis=1)
    mpc.set(state_weights=weights[:, :2], control_weights=weights[:, 2:], parameters=parameters)
    mpc.set(state_targets=np.stack([TARGET * of_x + offset, 0 * of_x], axis=1))
    if wall:
        mpc.set(residual_weights=(cost * np.ones(len(units)))[:, None])
    return mpc, np.stack([angle * of_x + offset, 0 * of_x], axis=1).astype(dtype), parameters


def exact_gain(angle):
    """Of the first knot, for a plan that stands still, by the Riccati recursion."""
    k = -DT * 9.81 * np.cos(angle)
    A, B = np.array([[1 + DT * k, DT], [k, 1]]), np.array([[DT * DT], [DT]])
    P = Q = np.diag(WEIGHTS[:2])
    for _ in range(KNOTS - 1):
        gain = B.T @ P @ A / (WEIGHTS[2] + B.T @ P @ B)
        P = Q + A.T @ P @ (A - B @ gain)
    return gain[0]


def check_gains(dtype, angle, are_weights_in_units=True, **settings):
    mpc, x, _ = problem(dtype, angle, UNITS, are_weights_in_units, **settings)
    assert not mpc.step(x, info=True)[1].any()
    gains = mpc.gains[:, 0, 0] * (UNITS[:, 0] / UNITS[:, 1])[:, None]
    errors = abs(gains - exact_gain(angle)).max(axis=1) / abs(exact_gain(angle)).max()
    tolerances = np.where(UNITS[:, 2], 3e-2, 1e-2) if dtype == np.float32 else 1e-7
    assert (errors < tolerances).all(), errors


@pytest.mark.parametrize("dtype", [np.float32, np.float64])
@pytest.mark.parametrize("angle", [0, -0.3], ids=["at_rest", "raised"])
@pytest.mark.parametrize("are_weights_in_units", [True, False])
def test_the_first_step_has_the_gain_of_exact_jacobians(dtype, angle, are_weights_in_units):
    check_gains(dtype, angle, are_weights_in_units)


@pytest.mark.full
@pytest.mark.parametrize("angle", [0, -0.3], ids=["at_rest", "raised"])
@pytest.mark.parametrize("are_weights_in_units", [True, False])
def test_a_step_stays_between_the_ends_of_a_saturation(dtype, angle, are_weights_in_units):
    check_gains(dtype, angle, are_weights_in_units, clips=True)


@pytest.mark.parametrize("dtype, tolerance", [(np.float32, 5e-3), (np.float64, 5e-5)])
@pytest.mark.parametrize("wall", [False, pytest.param(True, marks=pytest.mark.full)])
def test_a_plan_is_the_same_in_all_units(dtype, tolerance, wall):
    mpc, x, _ = problem(dtype, -0.3, wall=wall)
    _, controls, status = mpc.solve(x, info=True, tolerance=tolerance / 50)
    assert not status.any()
    controls = controls[..., 0] / UNITS[:, 1:2]
    assert abs(controls - controls[0]).max() < tolerance * abs(controls[0]).max()


@pytest.mark.full
def test_great_weights_at_an_equilibrium_are_not_taken_for_small_units(dtype):
    upright, costs = function("upright", UPRIGHT, "2"), np.array([[1], [1e4], [1e8]])
    mpc = frit.MPC(upright, knots=KNOTS, batch=3, dtype=dtype, device="cpu")
    p, x = np.array([1, 1, 1, 0, 1], dtype), np.full((3, 2), 0.1, dtype)
    mpc.set(parameters=p, state_weights=costs * WEIGHTS[:2], control_weights=costs * WEIGHTS[2:])
    for _ in range(200):
        x = upright(x, mpc.step(x, check=True), p)
        if abs(x).max() < 1e-3:
            assert_allclose(mpc.gains[:, 0, 0], [exact_gain(np.pi)] * 3, rtol=2e-3)
    assert abs(x).max() < 1e-5


@pytest.mark.full
def test_a_solve_converges_at_an_equilibrium_near_the_origin(dtype, rng):
    """Its motion is less than the rounding of the numbers that the dynamics adds."""
    angles = rng.uniform(0.01, 0.03, (16, 1))
    upright = function("upright", UPRIGHT, "2")
    mpc = frit.MPC(upright, knots=KNOTS, batch=16, dtype=dtype, device="cpu")
    mpc.set(parameters=[1, 1, 1, 0, 1], state_weights=WEIGHTS[:2], control_weights=WEIGHTS[2:])
    mpc.set(state_targets=angles * [1, 0], control_targets=-9.81 * np.sin(angles))
    nudges = rng.normal(0, 10 * np.finfo(dtype).eps, (16, 2))
    states, _ = mpc.solve(angles * [1, 0] + nudges, check=True)
    assert_allclose(states[:, -1], angles * [1, 0], atol=100 * np.finfo(dtype).eps)


def test_an_items_steps_are_its_own():
    together, x, _ = problem(np.float32, -0.3)
    alone, its_x, _ = problem(np.float32, -0.3, UNITS[3:4])
    x[2] = np.nan
    assert_array_equal(together.step(x)[3], alone.step(its_x)[0])


@pytest.mark.full
@pytest.mark.parametrize("autodiff", ["torch-cpu"], indirect=True)
def test_gradients_are_the_same_in_all_units(autodiff):
    mpc, x, parameters = problem(np.float64, -0.3)
    per_unit = autodiff.put(1 / UNITS[:, 1, None, None])

    def loss(values):
        return (mpc.solve(values["x"], parameters=values["p"])[1] * per_unit).sum()

    found = autodiff.grad(loss)({"x": autodiff.put(x), "p": autodiff.put(parameters)})
    gradients = np.column_stack([autodiff.get(found["x"]), autodiff.get(found["p"])[:, 4]])
    gradients *= UNITS[:, :1]
    assert_allclose(gradients, np.broadcast_to(gradients[0], gradients.shape), rtol=1e-4)


@pytest.mark.full
def test_the_emulated_gpu_finds_the_units_too(emulated, python):
    python(Path(__file__))


if __name__ == "__main__":
    check_gains(np.float32, -0.3, device="cuda")
