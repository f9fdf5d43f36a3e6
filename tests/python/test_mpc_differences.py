"""A solve without Jacobians, far from the origin or past a narrow feature, against SciPy."""

import functools
from pathlib import Path

import frit
import numpy as np
import pytest
from scipy import optimize

pytestmark = pytest.mark.full

KNOTS, DT, TARGET, WEIGHTS, CONTROL_WEIGHT = 24, 0.1, np.array([1, 0]), np.array([1, 0.1]), 0.05

# A cart on a hillside with a bump, and a cost with an obstacle and a wall. The parameters are the
# unit, the origin, and the place, width and three heights of those features. The smooth residuals
# draw the knots at which the steps are fitted away from them.
PARTS = """
    frit_view x = frit_input(item, 0), u = frit_input(item, 1), out = frit_output(item, 0);
    frit_real p[7];
    for (int i = 0; i < 7; i++) p[i] = FRIT_AT(frit_input(item, 2), i, 0);
    frit_real z = (FRIT_AT(x, 0, 0) - p[1]) / p[0], c = (z - p[2]) / p[3];
"""
CART = """
    frit_real a = FRIT_AT(u, 0, 0) + p[0] * (p[4] * exp(-c * c) - sin(z));
    FRIT_AT(out, 1, 0) = FRIT_AT(x, 1, 0) + a / 10;
    FRIT_AT(out, 0, 0) = FRIT_AT(x, 0, 0) + FRIT_AT(out, 1, 0) / 10;
"""
COST = """
    FRIT_AT(out, 0, 0) = p[5] * exp(-c * c) + (c > 0 ? p[6] * c : 0);
    for (int i = 1; i < 5; i++) FRIT_AT(out, i, 0) = z * z / 8;
"""

# Functions that round more coarsely than their values show.
COARSE_CART = CART.replace("sin(z)", "(float)sin((float)(z + 6.283185307179586))")


@functools.cache
def function(name, body, size, only_f32=False):
    source = f"FRIT_FN int {name}(frit_team t, const frit_item *item) {{{PARTS}{body} return 0;}}"
    if only_f32:
        source = source.replace(f"{name}(", f"{name}_f32(").replace("frit_real", "float")
        source = source.replace("frit_item", "frit_item_f32").replace("frit_view", "frit_view_f32")
    inputs = {"x": "2", "u": "1", "p": "7"}
    return frit.define(name, source, inputs=inputs, outputs={"out": size}, one_thread=True)


def roll_out(controls, place=0, width=1, bump=0, obstacle=0, wall=0):
    """The positions and the weighted errors, for controls that may be complex."""
    z = v = 0 * controls[0]
    positions, errors = [], list(controls * CONTROL_WEIGHT**0.5)
    for u in [*controls, 0]:
        c = (z - place) / width
        positions.append(z)
        errors += [WEIGHTS[0] ** 0.5 * (z - TARGET[0]), WEIGHTS[1] ** 0.5 * v, z * z / 4]
        errors.append(obstacle * np.exp(-c * c) + wall * c * (c.real > 0))
        v = v + DT * (u + bump * np.exp(-c * c) - np.sin(z))
        z = z + DT * v
    return np.array(positions), np.array(errors)


def optimum(guess, *feature):
    """The nearest, with Jacobians by complex steps."""
    return optimize.least_squares(
        lambda u: roll_out(u, *feature)[1],
        guess.astype(float),
        lambda u: roll_out(u[:, None] + 1e-30j * np.eye(len(u)), *feature)[1].imag * 1e30,
        ftol=None,
        xtol=1e-14,
        gtol=1e-13,
    ).x


@functools.cache
def features():
    """The narrow ones have a knot of the plain plan on their flank."""
    place, last = roll_out(optimum(np.zeros(KNOTS - 1)))[0][[8, -1]] + 0.002
    return {
        "none": (0, 1, 0, 0, 0),
        "bump": (place, 0.004, 0.02, 0, 0),
        "obstacle": (place, 0.004, 0, 0.02, 0),
        "last obstacle": (last, 0.004, 0, 0.02, 0),
        "wall": (0.7, 1, 0, 0, 10),
        "stiff wall": (0.7, 1, 0, 0, 60),  # which a knot passes by 1e-4
    }


def controller(cases, dtype, device="cpu", cart=CART, only_f32=False):
    """For items of (feature, unit, origin). Also returns their states and parameters."""
    parameters = np.array([(unit, origin, *features()[name]) for name, unit, origin in cases])
    unit, start = parameters[:, :1], parameters[:, 1:2] * [1, 0]
    dynamics, residuals = function("cart", cart, "2", only_f32), function("cost", COST, "5")
    mpc = frit.MPC(
        dynamics, residuals=residuals, knots=KNOTS, batch=len(cases), dtype=dtype, device=device
    )
    mpc.set(parameters=parameters, state_targets=start + unit * TARGET)
    mpc.set(state_weights=WEIGHTS / unit**2, control_weights=CONTROL_WEIGHT / unit**2)
    return mpc, start.astype(dtype), parameters


def solve(cases, dtype, **settings):
    """Each item's status, and the relative error of its controls."""
    mpc, start, parameters = controller(cases, dtype, **settings)
    _, controls, status = mpc.solve(start, info=True, max_iterations=60)
    found = controls[..., 0] / parameters[:, :1]
    best = np.array([optimum(u, *p[2:]) for u, p in zip(found, parameters, strict=True)])
    return status, abs(found - best).max(axis=1) / abs(best).max(axis=1)


def check(cases, dtype, tolerance, **settings):
    status, errors = solve(cases, dtype, **settings)
    assert not status.any(), status
    assert (errors < tolerance).all(), errors


NARROW = [(name, unit, 0) for name in ("bump", "obstacle", "wall") for unit in (1, 1e-3, 1e-6)]


def test_a_narrow_feature_is_seen_at_any_knot_and_in_any_units(dtype):
    check(NARROW, dtype, 5e-4 if dtype == np.float32 else 1e-7)


def test_a_gradient_sees_a_narrow_feature_at_any_knot(with_torch):
    """Against differences of whole solves."""
    torch, device = with_torch.xp, with_torch.device
    names = "bump", "obstacle", "last obstacle", "stiff wall"
    cases = [(name, unit, 0) for name in names for unit in (1, 1e-3, 1e-6)]
    mpc, start, parameters = controller(cases, np.float64, device)
    weights = np.random.default_rng(0).normal(size=KNOTS - 1)
    state = torch.tensor(start, device=device, requires_grad=True)
    controls = mpc.solve(state, max_iterations=300, check=True)[1]
    (controls[..., 0] @ state.new_tensor(weights)).sum().backward()

    def loss(x):
        return mpc.solve(x, tolerance=1e-11, info=True)[1][..., 0] @ weights

    step = 2e-6 * parameters[:, :1]
    changes = [loss(start + step * e) - loss(start - step * e) for e in np.eye(2)]
    expected = np.stack(changes, axis=1) / (2 * step)
    np.testing.assert_allclose(state.grad.cpu().numpy(), expected, rtol=2e-4)


def test_a_far_plan_is_as_good_as_its_states_or_says_so():
    origins = 10.0 ** np.arange(1, 7)
    status, errors = solve([("none", 1, origin) for origin in origins], np.float32)
    assert not status[:3].any()
    assert ((status != 0) | (errors < 1e-4 + 4 * np.spacing(origins.astype("f")))).all(), errors


def test_float64_converges_in_map_coordinates():
    check([("none", 1, origin) for origin in (1e2, 1e4, 5e6)], np.float64, [1e-7, 1e-6, 2e-5])


def test_the_stairs_of_rounding_inside_a_function_are_not_its_slope():
    cases = [("none", unit, 0) for unit in np.geomspace(1e-3, 1e3, 16)]
    check(cases, np.float32, 1e-3, cart=COARSE_CART)


def test_a_function_without_float64_is_refined_in_float32():
    check([("none", 1, 10), ("obstacle", 1e-3, 0)], np.float32, 5e-4, only_f32=True)


def test_a_gpu_refines_its_differences_too(any_gpu, python):
    python(Path(__file__))


if __name__ == "__main__":
    check([("none", 1, 1000), ("bump", 1e-3, 0)], np.float32, 5e-4, device="cuda")
