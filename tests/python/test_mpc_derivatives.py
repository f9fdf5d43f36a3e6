"""Gradients of converged plans, against finite differences of other converged plans."""

import functools
from pathlib import Path

import frit
import numpy as np
import pytest
from frameworks import open_framework
from mpc_cases import HAND, cart_pole, power, slider, three_joints
from numpy.testing import assert_allclose, assert_array_equal

TIGHT = dict(tolerance=1e-10)  # about the least that Jacobians by differences allow
FAR = 100.0  # a limit that is never reached


@pytest.fixture(params=[pytest.param(f"{x}-cpu", marks=pytest.mark.full) for x in ("torch", "jax")])
def autodiff(request):
    """The controllers here are on the CPU, but for those of test_on_a_gpu."""
    return open_framework(request.param)


def solve(mpc, values, **options):
    return mpc.solve(values["x"], **{k: v for k, v in values.items() if k != "x"}, **options)


def loss_of(plan, put=np.array):
    """A fixed random function of the states and the controls, which is not linear."""
    rng, total = np.random.default_rng(1), 0
    for part in plan[:2]:
        a, b = (put(rng.normal(size=part.shape).astype(np.float32)) for _ in range(2))
        total = total + (part * (a + 0.1 * b * part)).sum()
    return total


def gradients_of(autodiff, loss, values):
    found = autodiff.grad(loss)({name: autodiff.put(x) for name, x in values.items()})
    return {name: autodiff.get(gradient) for name, gradient in found.items()}


def gradients_of_plan(autodiff, mpc, values, **options):
    return gradients_of(autodiff, lambda v: loss_of(solve(mpc, v, **options), autodiff.put), values)


def slope_along(mpc, values, name, direction):
    """By differences, over a length in which no limit becomes active or free."""
    for h in 5e-4, 1e-4, 2e-5:
        losses, active = [], set()
        for step in h * np.array([-2, -1, 1, 2]):
            moved = values | {name: values[name] + step * direction}
            losses.append(loss_of(solve(mpc, moved, check=True, **TIGHT)))
            multipliers = mpc.get("state_multipliers"), mpc.get("control_multipliers")
            active.add(b"".join((m != 0).tobytes() for m in multipliers))
        if len(active) == 1:
            break
    return np.dot(losses, [1, -8, 8, -1]) / (12 * h)


def check_against_differences(autodiff, mpc, values, rng, rtol):
    """Along a random direction in each value. Returns the gradients.

    The plans' own errors leave the differences about rtol of noise, even where they should be 0.
    """
    assert not solve(mpc, values, info=True, **TIGHT)[2].any()
    gradients = gradients_of_plan(autodiff, mpc, values, **TIGHT)
    for name, value in values.items():
        direction = rng.normal(size=value.shape) * (value if "weights" in name else 1)
        terms = gradients[name] * direction
        slope, size = slope_along(mpc, values, name, direction), abs(terms).sum()
        assert_allclose(terms.sum(), slope, rtol=0, atol=rtol * (size + 1), err_msg=name)
    return gradients


# ---- A caller's functions ----


def cart(**settings):
    """A cart-pole that is too weak and too slow to reach its target."""
    settings = dict(knots=10, batch=2, dtype=np.float64, device="cpu") | settings
    mpc = frit.MPC(functools.partial(cart_pole(), dt=0.05), residuals=power(), **settings)
    values = dict(
        x=[[0, 2.8, 0, 0], [0.1, 2.75, 0.2, 0.3]],
        parameters=np.linspace(0.25, 0.35, 20).reshape(2, 10, 1),
        state_targets=[0.3, np.pi, 0, 0],
        state_weights=[[2, 10, 0.1, 0.1], [3, 8, 0.2, 0.1]],
        control_targets=np.linspace(-1, 1, 9).reshape(1, 9, 1),
        control_weights=0.01,
        residual_targets=[0, 0.1],
        residual_weights=[0.01, 1],
        control_lower=-5.7,
        control_upper=5.7,
        state_lower=[-FAR, -FAR, -1.1, -FAR],
        state_upper=[FAR, FAR, 1.1, FAR],
    )
    return mpc, {name: np.array(value, float) for name, value in values.items()}


def test_a_cart_pole_with_active_limits(autodiff, rng):
    mpc, values = cart()
    gradients = check_against_differences(autodiff, mpc, values, rng, 1e-4)
    assert mpc.get("state_multipliers").any() and mpc.get("control_multipliers").any()
    assert gradients["state_lower"][2] and gradients["state_upper"][2]  # through the margin
    assert gradients["control_lower"] or gradients["control_upper"]


def test_a_limit_that_stands_for_none_has_no_margin(autodiff, rng):
    values = dict(x=np.array([-3.0, 0]), state_lower=np.full(2, -1e30), state_upper=np.ones(2))
    gradients = check_against_differences(autodiff, sliding(), values, rng, 1e-6)
    assert gradients["state_upper"][1] and not gradients["state_lower"].any()


def test_float32_has_the_gradients_of_float64(autodiff):
    """As nearly as its plan, whose last controls are off by 1%."""
    (exact, values), (single, _) = cart(), cart(dtype=np.float32)
    expected = gradients_of_plan(autodiff, exact, values)
    values = {name: value.astype(np.float32) for name, value in values.items()}
    found = gradients_of_plan(autodiff, single, values, tolerance=1e-5)
    for name, gradient in expected.items():
        assert found[name].dtype == np.float32
        assert_allclose(found[name], gradient, atol=0.02 * abs(gradient).max(), err_msg=name)


# ---- Robots ----


def arm(floating_base, rng, **settings):
    """Every term, with targets that contradict each other by about a radian."""
    robot, knots, frames = three_joints(floating_base), 5, [HAND, "panda_link4"]
    q = np.array([0.1, 0.2, 0.3, 0.9, 0, 0, 1.2][: 7 * floating_base] + [0.3, -0.4, -1.5])
    poses = robot.pose(robot.integrate(q, rng.normal(0, 0.5, (knots, robot.nv))), frames)
    values = dict(
        x=np.concatenate([q, rng.normal(0, 0.5, robot.nv)]),
        pose_targets=poses * [1, 1, 1, 1.3, 1.3, 1.3, 1.3],
        position_weights=rng.uniform(5, 20, (knots, 2, 3)),
        orientation_weights=rng.uniform(1, 4, (knots, 2, 3)),
        joint_targets=q[-3:] + rng.normal(0, 0.3, (knots, 3)),
        joint_weights=rng.uniform(0.5, 2, 3),
        velocity_targets=rng.normal(size=(knots, robot.nv)),
        velocity_weights=rng.uniform(0.05, 0.2, robot.nv),
        control_targets=rng.normal(size=robot.nv),
        control_weights=rng.uniform(5e-4, 2e-3, (knots - 1, robot.nv)),
    )
    settings = dict(knots=knots, dt=0.05, dtype=np.float64, device="cpu") | settings
    return frit.MPC(robot, frames, **settings), values


@pytest.mark.parametrize("floating_base", [False, True])
@pytest.mark.parametrize("limits", [False, True])
def test_a_robot_with_every_term(autodiff, floating_base, limits, rng):
    mpc, values = arm(floating_base, rng, limits=limits, residuals=None if limits else power())
    if limits:
        fastest = np.full(len(values["x"]), FAR)
        fastest[: 7 * floating_base] = np.inf  # a base's pose has no limits
        fastest[-3:], strongest = 1.5, np.array(2.0 if floating_base else 8.0)
        values |= dict(state_lower=-fastest, state_upper=fastest)
        values |= dict(control_lower=-strongest, control_upper=strongest)
    else:
        values |= dict(residual_targets=rng.normal(size=(5, 2)), residual_weights=np.array(1e-3))
    check_against_differences(autodiff, mpc, values, rng, 1e-5)
    if limits:
        assert mpc.get("control_multipliers").any()


def test_gauss_newton_would_be_wrong(autodiff, rng):
    """Its derivative of the first control in the state is minus the gain."""
    mpc, values = arm(False, rng, limits=False)
    gradients = gradients_of(autodiff, lambda v: solve(mpc, v, **TIGHT)[1][0, 0], values)
    gain, step = autodiff.get(mpc.gains)[0, 0], 1e-4 * np.eye(6)
    firsts = [
        [solve(mpc, values | {"x": values["x"] + s}, **TIGHT)[1][0, 0] for s in (h, -h)]
        for h in step
    ]
    exact = np.array(firsts) @ [1, -1] / 2e-4
    assert_allclose(gradients["x"], exact, rtol=1e-5)
    assert abs(exact + gain).max() > 0.05 * abs(exact).max()


# ---- Graphs ----


def test_solves_in_a_row_outlast_later_use(autodiff, rng):
    mpc = frit.MPC(cart_pole(), knots=6, dtype=np.float64, device="cpu")
    mpc.set(parameters=0.3, state_targets=[0.3, np.pi, 0, 0])

    def closed_loop(weights, put=autodiff.put):
        x = put([0, 2.8, 0, 0.0])
        for scale in 1, 2, 3:
            x = mpc.solve(x, state_weights=scale * weights, control_weights=0.01, **TIGHT)[0][1]
        return loss_of([x], put)

    def then_disturbed(weights):
        loss = closed_loop(weights)
        mpc.set(state_weights=5, control_weights=1)
        mpc.step(np.ones(4))
        return loss

    weights, direction = np.array([2, 10, 0.1, 0.1]), 1e-4 * rng.normal(size=4)
    ahead, behind = (closed_loop(weights + d, np.array) for d in (direction, -direction))
    for gradient in autodiff.grad(then_disturbed), autodiff.jit(autodiff.grad(closed_loop)):
        found = autodiff.get(gradient(autodiff.put(weights)))
        assert_allclose(2 * found @ direction, ahead - behind, rtol=1e-4)


def sliding(**settings):
    mpc = frit.MPC(slider(), **dict(knots=8, dtype=np.float64, device="cpu") | settings)
    mpc.set(state_weights=[3, 0.5], control_weights=0.2)
    return mpc


def test_jacobians_and_maps(autodiff):
    mpc, xs = sliding(), autodiff.put([[1.0, -2.0], [0.5, 0.0]])
    jacrev = (autodiff.jax if autodiff.name == "jax" else autodiff.xp.func).jacrev
    jacobians = autodiff.vmap(jacrev(lambda x: mpc.solve(x)[1][0]))(xs)
    gain = autodiff.get(mpc.gains)[0]  # which is exact for a linear system
    assert_allclose(autodiff.get(jacobians), [-gain, -gain], rtol=1e-8)


def test_backward_trains_a_weight(with_torch):
    torch, mpc, x = with_torch.xp, sliding(device=with_torch.device), np.array([1.0, -2.0])
    shown = with_torch.put(mpc.solve(x, control_weights=0.05)[1])
    logarithm = with_torch.put(-1.0).requires_grad_()
    optimizer = torch.optim.LBFGS([logarithm], line_search_fn="strong_wolfe")

    def loss():
        optimizer.zero_grad()
        error = ((mpc.solve(x, control_weights=logarithm.exp(), check=True)[1] - shown) ** 2).sum()
        error.backward()
        return error

    optimizer.step(loss)
    assert_allclose(with_torch.get(logarithm.exp()), 0.05, rtol=1e-4)


def test_a_program_runs_before_the_next_call(with_jax):
    mpc, x = sliding(device=with_jax.device), with_jax.put([1.0, -2.0])
    plan = with_jax.jit(lambda x: mpc.solve(x, control_weights=0.05, controls=np.ones((7, 1))))
    for _ in range(20):
        states, controls = plan(x)
        mpc.set(control_weights=1, state_targets=0 * states)
        assert_array_equal(mpc.get("control_weights"), 1)
    assert_allclose(controls, mpc.solve(x, control_weights=0.05)[1], rtol=1e-9)


# ---- Where there is no derivative ----


def test_bad_items_give_no_plausible_gradient(autodiff):
    """Good, failed, beyond a limit, and forced into the limit's margin."""
    mpc = sliding(batch=4, limit_margin=0.1)
    mpc.set(state_lower=[-FAR, -1], state_upper=[FAR, 1], control_lower=-1, control_upper=1)
    x = np.array([[0.2, 0], [np.nan, 0], [0, 2], [0, 0.95]])
    values = dict(x=x, state_targets=np.zeros((4, 2)), control_weights=np.array(0.2))
    statuses = [0, frit.NOT_FINITE, frit.LIMITS_YIELDED, frit.LIMITS_YIELDED]
    assert list(solve(mpc, values, info=True)[2]) == statuses

    def of_items(items, **options):
        return gradients_of(autodiff, lambda v: solve(mpc, v, **options)[1][items].sum(), values)

    whole, good = of_items(slice(None)), of_items(slice(1))
    for name in "x", "state_targets":
        assert good[name][0].all() and not good[name][1:].any()
        assert_allclose(whole[name][:2], good[name][:2], rtol=1e-8)
        assert np.isnan(whole[name][2:]).all()
    assert np.isnan(whole["control_weights"])
    assert_allclose(of_items(slice(2))["control_weights"], good["control_weights"], rtol=1e-8)
    mpc.reset()
    assert np.isnan(of_items(slice(1), max_iterations=1)["x"][0]).all()


def test_a_saddle_has_no_gradient(autodiff):
    """A pole that hangs still, and would gain by swinging to either side."""
    mpc = frit.MPC(cart_pole(), residuals=power(), knots=4, dtype=np.float64, device="cpu")
    mpc.set(parameters=0.3, residual_targets=[1, 0], residual_weights=[1, 0])
    assert mpc.solve(np.zeros(4), info=True)[2] == 0
    assert np.isnan(gradients_of_plan(autodiff, mpc, dict(x=np.zeros(4)))["x"]).all()


def test_a_weakly_active_limit_counts_as_absent(autodiff):
    free, limited, values = sliding(), sliding(), dict(x=np.zeros(2))
    limited.set(control_upper=0)
    expected, found = (gradients_of_plan(autodiff, mpc, values)["x"] for mpc in (free, limited))
    assert_allclose(found, expected, rtol=1e-9)


def test_what_is_missing_is_refused(autodiff, rng):
    mpc, x = sliding(), autodiff.put([1.0, -2.0])

    def linear(x):
        return mpc.solve(x)[1].sum()

    with pytest.raises((NotImplementedError, TypeError), match="reverse mode|forward-mode"):
        autodiff.jvp(linear, x, x)
    with pytest.raises(NotImplementedError, match="only first derivatives"):
        autodiff.grad(lambda x: autodiff.grad(linear)(x).sum())(x)
    with pytest.raises(TypeError, match="MPC.step has no derivative"):
        autodiff.grad(lambda x: mpc.step(x).sum())(x)
    with pytest.raises(TypeError, match="MPC.set has no derivative"):
        autodiff.grad(lambda x: mpc.set(state_targets=x))(x)
    with pytest.raises(ValueError, match="has no state_target;"):
        autodiff.grad(lambda x: mpc.solve(x, state_target=x))(x)
    with pytest.raises(ValueError, match="must not be negative"):
        autodiff.grad(lambda x: mpc.solve(x, state_weights=-1))(x)
    with pytest.raises(RuntimeError, match="no status to look at"):
        autodiff.vmap(lambda x: mpc.solve(x, check=True))(x[None])
    with pytest.raises(ValueError, match="no derivatives with a disturbance_gain"):
        gradients_of_plan(autodiff, *arm(True, rng, disturbance_gain=0.5))


def test_solve_sets_its_keywords():
    (direct, values), (staged, _) = cart(), cart()
    staged.set(**{name: value for name, value in values.items() if name != "x"})
    assert_array_equal(solve(direct, values)[1], staged.solve(values["x"])[1])
    assert_array_equal(direct.get("state_weights"), staged.get("state_weights"))


def test_the_adjoint_in_c(dtype):
    """Through its functions, which need no framework."""
    mpc, x = sliding(dtype=dtype), np.array([1.0, -2.0])
    controller = mpc._controller
    saved, found = np.empty(controller.saved_size(), np.uint8), np.empty(2, dtype)
    in_states, in_controls = np.zeros((8, 2), dtype), np.eye(8, 1, dtype=dtype)

    def gradient(name="state"):
        controller.save(None, saved.ctypes.data)
        controller.solve_adjoint(None, *(a.ctypes.data for a in (saved, in_states, in_controls)))
        controller.gradient(None, name, found.ctypes.data)
        return found

    controller.make_adjoint()
    with pytest.raises(ValueError, match="no gradients before its solve"):
        controller.gradient(None, "state", found.ctypes.data)
    mpc.step(x, check=True)
    assert np.isnan(gradient()).all()
    mpc.solve(x, check=True)
    assert_allclose(gradient(), -mpc.gains[0, 0], rtol=1e-5)
    for name in "controls", "cost", "parameters":
        with pytest.raises(ValueError, match=f"no gradient in {name}"):
            gradient(name)


# ---- GPUs ----


@pytest.mark.gpu
@pytest.mark.parametrize("autodiff", ["torch-cuda", "jax-cuda"], indirect=True)
def test_on_a_gpu(autodiff, rng):
    check_against_differences(autodiff, *cart(device="cuda"), rng, 1e-4)
    mpc, values = arm(True, rng, device="cuda")
    loss = autodiff.jit(lambda v: loss_of(solve(mpc, v, **TIGHT), autodiff.put))
    expected = check_against_differences(autodiff, mpc, values, rng, 1e-5)
    for name, gradient in gradients_of(autodiff, loss, values).items():
        assert_allclose(gradient, expected[name], atol=1e-7 * abs(gradient).max(), err_msg=name)


@pytest.mark.full
@pytest.mark.parametrize("case", ["cart", "floating"])
def test_the_emulated_gpu_agrees_with_the_cpu(emulated, python, case):
    pytest.importorskip("torch")
    python(Path(__file__).with_name("emulated_adjoints.py"), case)
