"""Controllers in closed loop: limits, failures, settings and arrays."""

import functools
import pickle
from pathlib import Path

import frit
import numpy as np
import pytest
from mpc_cases import (
    HAND,
    READY,
    SLIDER_A,
    SLIDER_B,
    cart_pole,
    cart_pole_in_numpy,
    close_loop,
    panda,
    power,
    slider,
    swing_up,
    three_joints,
)
from numpy.testing import assert_allclose, assert_array_equal

both_devices = pytest.mark.parametrize(
    "device", ["cpu", pytest.param("cuda", marks=pytest.mark.gpu)]
)
TARGET, REST = np.array([0.5, 0.3, 0.3]), np.zeros(7)


def reaching(device="cpu", **settings):
    mpc = frit.MPC(panda(), HAND, **{"dt": 0.01, "knots": 16, "device": device} | settings)
    mpc.set(position_targets=TARGET)
    return mpc


def excess(values, lower, upper):
    return (np.maximum(values - upper, lower - values) / (upper - lower)).max()


# ---- Closed loop ----


@both_devices
def test_an_arm_reaches_poses_within_its_limits(device, dtype, rng):
    robot, batch = panda(), 4
    goals = robot.pose(READY + rng.uniform(-0.7, 0.7, (batch, 7)), HAND)
    mpc = frit.MPC(robot, HAND, dt=0.01, knots=24, batch=batch, dtype=dtype, device=device)
    mpc.set(pose_targets=goals, position_weights=5)
    q, v, tau, status = close_loop(mpc, robot, np.tile(READY, (batch, 1)), 200, 0.01)
    assert not status.any()
    assert_allclose(frit.pose_difference(robot.pose(q[-1], HAND), goals), 0, atol=3e-3)
    assert -0.02 < excess(v, -robot.velocity_limit, robot.velocity_limit) <= 0
    assert excess(q, robot.lower, robot.upper) <= 0
    assert excess(tau, -robot.effort_limit, robot.effort_limit) <= 0


def test_a_target_beyond_a_joints_limit_stops_it_at_the_margin():
    robot = panda()
    mpc = frit.MPC(robot, dt=0.01, period=0.005, knots=16, device="cpu")
    mpc.set(joint_targets=READY + [0, 0, 0, 3, 0, 0, 0], joint_weights=10)
    q, _, _, status = close_loop(mpc, robot, READY, 300, 0.005)
    assert not status.any() and q[:, 3].max() < robot.upper[3]
    assert_allclose(q[-1, 3], robot.upper[3] - 0.01 * (robot.upper - robot.lower)[3], atol=1e-4)


def test_an_arm_settles_when_its_target_is_out_of_reach():
    mpc = reaching()
    mpc.set(position_targets=5 * TARGET)
    _, _, tau, status = close_loop(mpc, panda(), READY, 250, 0.01)
    assert not status.any()
    assert abs(np.diff(tau[-20:], axis=0)).max() < 0.05  # undamped, they chatter by 5 N m


def test_state_limits_yield_and_say_so():
    robot, mpc = panda(), reaching()
    start = READY.copy()
    start[3] = robot.upper[3] + 0.2
    q, v, tau, status = close_loop(mpc, robot, start, 40, 0.01)
    assert status[0] == frit.LIMITS_YIELDED and status[-1] == 0 and q[-1, 3] < robot.upper[3]
    assert excess(tau, -robot.effort_limit, robot.effort_limit) <= 0
    assert excess(v, -robot.velocity_limit, robot.velocity_limit) <= 1e-3


@pytest.mark.parametrize("settings", [{}, dict(method="mppi", samples=16, noise=1, knots=6)])
def test_a_blow_past_a_velocity_limit_is_flagged_at_once_and_undone(settings):
    robot, mpc = panda(), reaching(batch=3, **settings)
    q, v = np.tile(READY, (3, 1)), np.zeros((3, 7))
    assert not mpc.step(q, v, info=True)[1].any()
    v[1:, 4] = robot.velocity_limit[4] * np.array([1.001, -1.5])
    for step in range(10):
        is_past = abs(v[:, 4]) > robot.velocity_limit[4]
        tau, status = mpc.step(q, v, info=True)
        assert (status[is_past] == frit.LIMITS_YIELDED).all() and status[0] == 0
        if step == 0:
            assert_allclose(mpc.violation[::2], [0, 0.25], atol=1e-5)
        q, v = robot.step(q, v, tau, 0.01, integrator="rk4")
    assert not status.any() and (abs(v) < robot.velocity_limit).all()


def test_a_solution_in_a_margin_has_a_warning_and_a_step_has_none():
    mpc = frit.MPC(slider(), knots=6, limit_margin=0.1, dtype=np.float64, device="cpu")
    mpc.set(state_lower=[-np.inf, -1], state_upper=[np.inf, 1], control_lower=-1, control_upper=1)
    mpc.set(state_targets=[5, 0])
    assert mpc.solve([0, 0.85], info=True)[2] == 0  # one knot takes it out of the margin
    assert mpc.solve([0, 0.95], info=True)[2] == frit.LIMITS_YIELDED and mpc.violation == 0
    assert mpc.step([0, 0.95], info=True)[1] == 0


@pytest.mark.parametrize("speed", [0.5, 50, 5000])
def test_a_limit_holds_whatever_control_that_takes(speed):
    mpc = frit.MPC(slider(), knots=10, dtype=np.float64, device="cpu")
    mpc.set(state_upper=[speed / 50, np.inf])
    u, status = mpc.step([0, speed], info=True)
    assert status == 0
    assert_allclose(u, -16 * speed, rtol=1e-3)  # which stops it at the limit in one knot


@pytest.mark.parametrize("most", [2, 5])
def test_limits_hold_when_the_quadratic_program_is_cut_short(most):
    robot, mpc = panda(), reaching(max_qp_iterations=most)
    mpc.set(position_targets=[-0.3, -0.5, 0.2], position_weights=100)
    q, v, _, status = close_loop(mpc, robot, READY, 40, 0.01)
    assert frit.ITERATION_LIMIT in status and frit.LIMITS_YIELDED not in status
    assert -0.02 < excess(v, -robot.velocity_limit, robot.velocity_limit) <= 0
    assert excess(q, robot.lower, robot.upper) <= 0


def test_an_item_that_has_failed_still_keeps_to_its_speed():
    robot, mpc = panda(), reaching()
    mpc.set(position_weights=100)
    mpc.step(READY, REST, check=True)
    mpc.set(position_targets=np.nan)
    _, v, _, status = close_loop(mpc, robot, READY, 10, 0.01)
    assert (status == frit.NOT_FINITE).all()
    assert excess(v, -robot.velocity_limit, robot.velocity_limit) <= 0


@pytest.mark.full
def test_great_weights_seldom_fail_in_float32():
    robot, batch, rng = panda(), 8, np.random.default_rng(0)
    goals, starts = rng.uniform(robot.lower + 0.02, robot.upper - 0.02, (2, batch, 7))
    mpc = reaching(batch=batch)
    mpc.set(position_targets=robot.pose(goals, HAND)[:, :3], position_weights=1e4)
    _, v, _, status = close_loop(mpc, robot, starts, 80, 0.01)
    assert (status > 0).mean() < 0.025
    assert excess(v, -robot.velocity_limit, robot.velocity_limit) <= 1e-3


def test_a_huge_limit_is_none():
    def control(far):
        mpc = reaching(knots=6)
        for name in "state_upper", "control_upper":
            mpc.set(**{name: np.where(np.arange(len(mpc.get(name))) == 0, far, mpc.get(name))})
        return mpc.step(READY, REST, check=True)

    assert_array_equal(control(1e30), control(np.inf))


def test_a_limit_on_a_floating_bases_pose_is_refused():
    mpc = frit.MPC(three_joints(True), dt=0.05, knots=6, device="cpu")
    state, lower = [0, 0, 0, 0, 0, 0, 1, 0.3, -0.4, -1.5] + [0] * 9, mpc.get("state_lower")
    mpc.set(state_lower=lower)
    mpc.step(state, check=True)
    lower[2] = -0.01
    in_c = mpc._controller
    with pytest.raises(ValueError, match="first 7 numbers of state_lower must be infinite"):
        mpc.set(joint_targets=1, state_lower=lower)
    assert not mpc.get("joint_targets").any()
    with pytest.raises(ValueError, match="first 7 numbers of state_lower must be infinite"):
        in_c.set(None, "state_lower", lower)

    # As an array on a GPU is written, unseen by the host.
    in_c.copy(None, in_c.field("state_lower").address, lower.ctypes.data, in_c.field("state_lower"))
    assert mpc.step(state, info=True)[1] == frit.OUT_OF_DOMAIN


def one_joint(folder, kind, limit):
    inertia = '<inertia ixx=".1" iyy=".1" izz=".1" ixy="0" ixz="0" iyz="0"/>'
    (folder / "one.urdf").write_text(
        f"""<robot name="one"><link name="base"/>
        <link name="tip">
        <inertial><origin xyz="0 .2 0"/><mass value="1"/>{inertia}</inertial></link>
        <joint name="j" type="{kind}"><parent link="base"/><child link="tip"/>{limit}</joint>
        </robot>"""
    )
    return frit.Robot.from_urdf(folder / "one.urdf")


@pytest.mark.parametrize(
    "kind, limit",
    [
        ("continuous", ""),
        ("prismatic", '<limit lower="-5" upper="5" velocity="0" effort="50"/>'),
        ("revolute", '<limit lower="-1e16" upper="1e16" velocity="-1" effort="-1"/>'),
    ],
)
def test_one_joint_with_limits_that_stand_for_none(tmp_path, kind, limit):
    robot = one_joint(tmp_path, kind, limit)
    mpc = frit.MPC(robot, dt=0.02, knots=20, device="cpu")
    mpc.set(joint_targets=4)
    q, _, _, status = close_loop(mpc, robot, np.zeros(1), 80, 0.02)
    assert not status.any() and abs(q[-1, 0] - 4) < 0.01


def test_a_robot_without_a_motor_is_refused(tmp_path):
    robot = one_joint(tmp_path, "continuous", '<limit velocity="0" effort="0"/>')
    with pytest.raises(ValueError, match="every joint's effort limit is 0"):
        frit.MPC(robot, dt=0.02)


def test_a_period_that_rounds_to_nothing_gives_the_plans_control():
    mpc = reaching(knots=2, period=1e-50)
    assert_array_equal(mpc.step(READY, REST, check=True), mpc.controls[0])


def test_the_estimate_of_a_disturbance_carries_a_payload():
    robot = panda()
    loaded = robot.inertias.copy()
    loaded[-1, 0] += 2

    def miss(gain):
        mpc = reaching(disturbance_gain=gain, period=0.005)
        mpc.set(position_weights=5)
        q, *_ = close_loop(mpc, robot, READY, 400, 0.005, inertias=loaded)
        return np.linalg.norm(robot.pose(q[-1], HAND)[:3] - TARGET)

    assert miss(0.5) < min(1e-3, miss(0) / 10)


@pytest.mark.parametrize("payload, gain, fastest", [(1, 1, 1.002), (5, 1, 1.1), (5, 0, np.inf)])
def test_a_loaded_arm_that_is_flung_keeps_to_its_speed_or_says_so(payload, gain, fastest):
    robot, batch, lever = panda(), 6, 0.1
    loaded = robot.inertias.copy()
    loaded[-1, [0, 3, 4, 7]] += payload * np.array([1, lever, lever**2, lever**2])
    goals = robot.pose(READY + np.random.default_rng(0).uniform(-1, 1, (batch, 7)), HAND)
    mpc = reaching(knots=12, batch=batch, disturbance_gain=gain)
    mpc.set(pose_targets=goals, position_weights=5)
    _, v, _, status = close_loop(mpc, robot, np.tile(READY, (batch, 1)), 40, 0.01, inertias=loaded)
    speeds = (abs(v) / robot.velocity_limit).max(axis=-1)
    assert 0.8 < speeds.max() <= fastest
    is_past = speeds[:-1] > 1.001
    assert (status[1:][is_past] == frit.LIMITS_YIELDED).all() and (gain or is_past.any())


def test_a_wild_estimate_does_not_fail_an_item_for_good():
    mpc, x = swing_up("sqp", batch=3, disturbance_gain=1, device="cpu"), np.zeros((3, 4), "f")
    glitches, statuses = np.float32([[10], [1e3], [1e8]]), []
    for step in range(70):
        u, status = mpc.step(x + glitches * (step == 10), info=True)
        x = cart_pole()(x, u, np.float32([0.13]))
        statuses.append(status)
    assert np.any(statuses[10:13], axis=0).all() and np.max(statuses[55:]) <= 0


@both_devices
@pytest.mark.parametrize(
    "method, settings", [("sqp", {}), ("mppi", dict(samples=256, noise=1, noise_correlation=0.5))]
)
def test_a_cart_pole_swings_up(device, method, settings):
    mpc, states = swing_up(method, device=device, **settings), [np.zeros(4)]
    for _ in range(120):
        u = mpc.step(states[-1], check=True)
        assert abs(u) <= 10
        states.append(cart_pole_in_numpy(states[-1], u))
    assert abs(np.array(states)[-20:, 1] - np.pi).max() < (0.01 if method == "sqp" else 0.2)
    assert abs(np.array(states)[:, 0]).max() <= 1


def test_a_pole_that_cannot_be_caught_swings_round_within_its_track():
    mpc, x = swing_up("sqp", batch=2, device="cpu"), np.float32([[0, 2.3, 0, 0], [0, 2.5, 0, 0]])
    for _ in range(120):
        x = cart_pole()(x, mpc.step(x), np.float32([0.1]))
        assert abs(x[:, 0]).max() <= 1
    assert_allclose(x[:, 1], np.pi, atol=0.01)


@both_devices
def test_mppi_brings_an_arm_to_a_target(device):
    robot = panda()
    mpc = reaching(device, method="mppi", dt=0.02, knots=12, samples=128, noise=2)
    q, v, tau, status = close_loop(mpc, robot, READY, 120, 0.02)
    assert not status.any() and np.linalg.norm(robot.pose(q[-1], HAND)[:3] - TARGET) < 0.03
    assert excess(v, -robot.velocity_limit, robot.velocity_limit) <= 0
    assert_allclose(mpc.states[1], np.hstack(robot.step(q[-2], v[-2], tau[-1], 0.02)), atol=1e-4)


# ---- MPPI's formula ----


def philox(counter, key):
    counter, key = list(counter), list(key)
    for _ in range(10):
        (high0, low0) = divmod(0xD2511F53 * counter[0], 2**32)
        (high1, low1) = divmod(0xCD9E8D57 * counter[2], 2**32)
        counter = [high1 ^ counter[1] ^ key[0], low1, high0 ^ counter[3] ^ key[1], low0]
        key = [(key[0] + 0x9E3779B9) % 2**32, (key[1] + 0xBB67AE85) % 2**32]
    return counter


@both_devices
def test_mppi_is_the_weighted_mean_of_philoxs_samples(device):
    assert philox([0] * 4, [0] * 2) == [0x6627E8D5, 0xE169C58D, 0xBC57AC4C, 0x9B00DBD8]  # Random123
    samples, seed, x = 16, 5 + 2**63, np.array([[1.0, 0], [0, 1]])
    settings = dict(samples=samples, noise=1.5, temperature=0.3, seed=seed, dtype=np.float64)
    mpc = frit.MPC(slider(), knots=5, batch=2, method="mppi", device=device, **settings)
    mpc.set(state_weights=[1, 0.5], control_weights=0.1)
    plans = np.zeros((2, 4))
    for draw in range(2):
        mpc.step(x)
        for item in range(2):
            words = np.array([philox([0, s, item, draw], [5, 2**31]) for s in range(samples)]) >> 8
            radius, angle = (words[:, ::2] + 1) / 2**24, words[:, 1::2] / 2**24 * 2 * np.pi
            normals = (np.sqrt(-2 * np.log(radius)) * np.exp(1j * angle)).view(float)
            normals[0] = 0
            u = plans[item, [1, 2, 3, 3]] + 1.5 * normals
            costs, states = 0.05 * np.sum(u**2, axis=1), np.tile(x[item], (samples, 1))
            for k in range(4):
                states = states @ SLIDER_A.T + u[:, k, None] @ SLIDER_B.T
                costs += states**2 @ [0.5, 0.25]
            plans[item] = np.average(u, axis=0, weights=np.exp(-costs / 0.3))
        assert_allclose(mpc.controls[..., 0], plans, rtol=1e-10)


# ---- Failures ----


@both_devices
@pytest.mark.parametrize("settings", [{}, dict(method="mppi", samples=16, noise=2)], ids=str)
@pytest.mark.parametrize("bad", [np.nan, np.inf, 1e30])
@pytest.mark.sanitize
def test_a_bad_item_follows_its_last_plan_and_leaves_the_rest(device, settings, bad):
    clean, spoilt = (reaching(device, batch=3, **settings) for _ in range(2))
    q, v = np.tile(READY, (3, 1)), np.zeros((3, 7))
    for mpc in clean, spoilt:
        mpc.step(q, v)
    plan, wild = spoilt.controls[1], v.copy()
    wild[1, 2] = bad
    for k in 1, 2:
        tau, status = spoilt.step(q, wild, info=True)
        assert_array_equal(tau[::2], clean.step(q, v)[::2])
        assert status[1] > 0 and not status[::2].any()
        assert_array_equal(tau[1], plan[k])
    with pytest.raises(frit.LinAlgError, match="MPC.step: item 1 failed"):
        spoilt.step(q, wild, check=True)
    assert spoilt.step(q, v, info=True)[1].max() <= 0


@pytest.mark.parametrize("guess", [dict(states=np.nan), dict(states=1e30), dict(controls=1e30)])
def test_an_item_gets_over_a_plan_that_makes_it_fail(guess):
    mpc = reaching(knots=6, limits=False)
    mpc.set(**guess)
    failed = [mpc.step(READY, REST, info=True)[1] > 0 for _ in range(8)]
    failures = 2 if "states" in guess else 5
    assert failed == [True] * failures + [False] * (8 - failures)


def test_nothing_outlasts_a_reset_or_a_guess():
    settings = dict(knots=6, batch=5, disturbance_gain=0.5)
    used, new = reaching(**settings), reaching(**settings)
    x = np.tile([*READY, *REST], (5, 1))
    used.set(position_targets=5 * TARGET)
    for state in x, x + 0.1, x, np.nan * x, np.nan * x, np.nan * x:
        used.step(state)
    used.reset([0, 1, 3])
    for mpc in used, new:
        mpc.set(position_targets=TARGET, states=x)
    assert list((used.step(x) == new.step(x)).all(axis=1)) == [True, True, False, True, False]


def test_only_a_step_predicts_a_motion():
    mpc = reaching(knots=6, disturbance_gain=1)
    states, _ = mpc.solve(READY, REST)
    mpc.step(READY, REST)
    assert not mpc.disturbance.any()
    mpc.set(states=states + 0.1)
    mpc.step(READY, REST)
    assert not mpc.disturbance.any()
    mpc.step(READY, REST)
    assert mpc.disturbance.any()


def test_bad_values_fail_their_own_items():
    mpc, q, v = reaching(batch=4), np.tile(READY, (4, 1)), np.zeros((4, 7))
    lower = np.tile(-panda().effort_limit, (4, 1))
    lower[1, 0] = 1000
    mpc.set(position_targets=[TARGET, TARGET, [0, np.nan, 0], TARGET], control_lower=lower)
    only_last = np.arange(4)[:, None] == 3
    mpc.set(position_weights=1.0 - only_last, velocity_weights=1.0 - only_last)
    mpc.set(control_weights=1e-6 * ~only_last)
    tau, status = mpc.step(q, v, info=True)
    assert list(status[:3]) == [0, frit.INFEASIBLE, frit.NOT_FINITE] and np.isfinite(tau).all()
    assert status[3] in (0, frit.BREAKDOWN)  # every plan is optimal
    assert_allclose(tau[2], panda().inverse_dynamics(READY, REST, REST), atol=1e-4)


@both_devices
@pytest.mark.sanitize
def test_an_item_is_reset_by_itself(device):
    used, untouched, new = (reaching(device, batch=3) for _ in range(3))
    q, v = np.tile(READY, (3, 1)), np.zeros((3, 7))
    for mpc in used, untouched:
        for _ in range(3):
            mpc.step(q, v + 1)
    used.reset([False, True, False])
    tau, old, first = (mpc.step(q, v) for mpc in (used, untouched, new))
    assert_array_equal(tau, [old[0], first[1], old[2]])
    assert not np.array_equal(old[1], first[1])
    used.reset()
    assert_array_equal(used.step(q, v), first)
    with pytest.raises(IndexError):
        used.reset([3])


@pytest.mark.parametrize(
    "settings, error, cause",
    [
        (dict(dt=None), ValueError, "a robot needs a positive dt"),
        (dict(dt=np.nan), ValueError, "a robot needs a positive dt"),
        (dict(period=0), ValueError, "must be positive"),
        (dict(period=1), ValueError, "within the horizon of 0.15"),
        (dict(knots=1), ValueError, "knots must be from 2"),
        (dict(knots=2**40), ValueError, "too large"),
        (dict(batch=0), ValueError, "batch must be from 1"),
        (dict(batch=2**31 - 1, knots=4096), ValueError, "would need an array"),
        (dict(iterations=0), ValueError, "iterations must be from 1"),
        (dict(limit_margin=0.5), ValueError, "limit_margin"),
        (dict(disturbance_gain=2), ValueError, "from 0 to 1"),
        (dict(period=0.02), ValueError, "limits need a period of at most dt"),
        (dict(disturbance_gain=1, period=0.02, limits=False), ValueError, "gain needs SQP, and a"),
        (dict(method="ilqr"), ValueError, '"sqp" or "mppi"'),
        (dict(method="mppi"), ValueError, "MPPI needs the noise"),
        (dict(method="mppi", noise=[1, -1] + [1] * 5), ValueError, "noise must not be negative"),
        (dict(method="mppi", noise=1, temperature=-1), ValueError, "temperature"),
        (dict(noise=1), ValueError, "only the method"),
        (dict(dtype=np.float16), TypeError, "float32 or float64"),
        (dict(residuals=np.sin), TypeError, "from frit.define"),
    ],
)
def test_bad_settings_are_refused(settings, error, cause):
    with pytest.raises(error, match=cause):
        reaching(**settings)


def test_bad_models_are_refused():
    with pytest.raises(ValueError, match="did you mean 'panda_hand'"):
        frit.MPC(panda(), "panda_hnad", dt=0.01)
    with pytest.raises(ValueError, match="only a robot has frames"):
        frit.MPC(cart_pole(), HAND)
    with pytest.raises(ValueError, match="whose length is a number"):
        frit.MPC(power())
    with pytest.raises(TypeError, match="has no option mass"):
        frit.MPC(functools.partial(cart_pole(), mass=1))
    with pytest.raises(ValueError, match="cart_pole.*(4|14)"):
        frit.MPC(panda(), dt=0.01, residuals=cart_pole(), device="cpu")
    with pytest.raises(TypeError, match="cannot be copied"):
        pickle.dumps(reaching())


# ---- Arrays ----


def test_values_may_differ_by_item_and_by_knot(rng):
    mpc = reaching(batch=3, dtype=np.float64)
    for shape, whole in [((3, 3), (3, 1, 3)), ((1, 16, 3), None), ((3, 16, 3), None), ((), None)]:
        values = rng.normal(size=shape)
        mpc.set(position_targets=values)
        expected = np.broadcast_to(values.reshape(whole or shape), (3, 16, 3))
        assert_array_equal(mpc.get("position_targets"), expected)
    weights = rng.uniform(size=(7, 15, 3)).T[:, ::-1]
    mpc.set(control_weights=weights, joint_weights=0.5, joint_targets=READY)
    assert_array_equal(mpc.get("control_weights"), weights)
    assert np.all(mpc.get("joint_weights") == 0.5) and np.all(mpc.get("position_weights") == 1)
    assert not mpc.get("orientation_weights").any()


@pytest.mark.parametrize(
    "values, cause",
    [
        (dict(position_target=TARGET), "has no position_target.*position_targets"),
        (dict(state_targets=0), "has no state_targets"),
        (dict(cost=0), "has no cost to set"),
        (dict(position_targets=np.zeros(4)), r"has the shape \(16, 16, 3\)"),
        (dict(position_targets=np.zeros((16, 3))), "the batch or the knots"),
        (dict(control_weights=np.zeros((1, 16, 7))), r"has the shape \(16, 15, 7\)"),
        (dict(velocity_weights=-1), "must not be negative"),
        (dict(disturbance=np.zeros(14)), "has no disturbance to set"),
        (dict(pose_targets=READY, position_targets=TARGET), "pose_targets gives the position"),
        (dict(pose_targets=TARGET), "a pose has 7 numbers"),
    ],
)
def test_bad_values_are_refused(values, cause):
    mpc = reaching(batch=16)
    with pytest.raises(ValueError, match=cause):
        mpc.set(control_targets=1, **values)
    assert not mpc.get("control_targets").any()


def test_a_plan_can_be_given():
    # In float32 the noise of the differences is near the tolerance, and decides the iterations.
    solved, other = (swing_up("sqp", device="cpu", dtype=np.float64) for _ in range(2))
    start = np.array([0, 2.9, 0, 0])
    states, controls = solved.solve(start, check=True)
    other.set(states=states, controls=controls)
    other.solve(start, tolerance=1e-8, check=True)
    assert other.iterations == 1 < solved.iterations


def test_any_framework_gets_its_own_arrays(framework):
    q, v = np.tile(READY, (2, 1)).astype(np.float32), np.zeros((2, 7), np.float32)
    targets = np.array([TARGET, TARGET / 2], np.float32)
    expected, mpc = reaching(batch=2), reaching(framework.device, batch=2)
    expected.set(position_targets=targets)
    mpc.set(position_targets=framework.put(targets))
    tau, status = mpc.step(framework.put(q), framework.put(v), info=True)
    assert type(tau) is type(status) is type(mpc.states) is type(framework.put(q))
    assert_allclose(framework.get(tau), expected.step(q, v), atol=0.1)
    assert not framework.get(status).any()
    with pytest.raises(ValueError, match=r"v must have the shape \(2, 7\)"):
        mpc.step(framework.put(q), framework.put(v[0]))


@pytest.mark.full
@both_devices
def test_a_step_looks_at_each_tensor_afresh(device):
    """After the first, plain tensors take a shorter route, which no other may."""
    torch = pytest.importorskip("torch")
    expected, mpc = (reaching(device, knots=4, batch=2) for _ in range(2))
    x = torch.tensor(np.float32([[*READY, *REST], [*READY, *REST + 0.5]])).to(device)
    for state in x.T.contiguous().T, x.double(), torch._neg_view(-x), x.cpu(), x.cpu().numpy():
        for given in x, x, state:
            control = mpc.step(given)
            assert type(control) is type(mpc.status) is type(given)
            assert_array_equal(torch.as_tensor(control).cpu(), expected.step(x.cpu().numpy()))
    mpc.step(x)
    with pytest.raises(ValueError, match="must have the shape"):
        mpc.step(x[:1])
    with pytest.raises(TypeError, match="has no derivative"):
        mpc.step(x.clone().requires_grad_())
    with pytest.raises(TypeError, match="dense"):
        mpc.step(x.to_sparse())


@pytest.mark.gpu
def test_the_hosts_arrays_wait_for_values_from_a_stream():
    torch = pytest.importorskip("torch")
    mpc, targets = reaching("cuda"), torch.zeros(3).cuda()
    torch.cuda.synchronize()
    with torch.cuda.stream(torch.cuda.Stream()):
        torch.cuda._sleep(10**8)
        mpc.set(position_targets=targets)
        assert not mpc.get("position_targets").any()


@pytest.mark.gpu
def test_a_step_is_captured_in_a_graph():
    torch = pytest.importorskip("torch")
    eager, captured = reaching("cuda"), reaching("cuda")
    state, graph = torch.tensor([*READY, *REST], dtype=torch.float32).cuda(), torch.cuda.CUDAGraph()
    with torch.cuda.graph(graph):
        tau = captured.step(state)
    for _ in range(3):
        state[7:] += 0.1
        graph.replay()
        assert torch.equal(tau, eager.step(state))


@pytest.mark.full
@pytest.mark.parametrize("case", ["arm", "floating", "cart_pole", "arm_mppi", "cart_pole_mppi"])
def test_the_emulated_gpu_agrees_with_the_cpu(emulated, python, case):
    python(Path(__file__).with_name("emulated_controllers.py"), case)
