"""Controllers in closed loop with MuJoCo, which reads the same URDF.

`pytest -s` shows the figures, and `pytest -o figures=FILE.csv` writes them.
"""

from pathlib import Path

import frit
import numpy as np
import pytest
from mpc_cases import HAND, PANDA, READY, swing_up

pytestmark = pytest.mark.full
both_devices = pytest.mark.parametrize(
    "device", ["cpu", pytest.param("cuda", marks=pytest.mark.gpu)]
)
DT = 0.01


@pytest.fixture
def plant():
    pytest.importorskip("mujoco")
    import mujoco_plant

    return mujoco_plant


@pytest.fixture(scope="module")
def table(pytestconfig):
    lines = ["task,figure,value"]
    yield lines
    if path := pytestconfig.getini("figures"):
        Path(path).write_text("\n".join(lines) + "\n")


@pytest.fixture
def report(table, request):
    def add(**figures):
        task = request.node.name.removeprefix("test_")
        lines = [f"{task},{name},{value:.6g}" for name, value in figures.items()]
        table.extend(lines)
        print(*lines, sep="\n")

    return add


def panda():
    return frit.Robot.from_urdf(PANDA, locked={"panda_finger_joint1": 0}, apply_damping=True)


def controller(robot, frame, is_loaded, **settings):
    """A controller and its period. They are the defaults, unless there is an unknown payload.

    The estimate of that lags, and meanwhile a wrist runs past the speed that was planned. So steps
    are twice as frequent, and plans keep to a part of each velocity limit.
    """
    if not is_loaded:
        return frit.MPC(robot, frame, dt=DT, **settings), DT
    mpc = frit.MPC(robot, frame, dt=DT, period=DT / 2, disturbance_gain=1, **settings)
    speeds = 0.6 * robot.velocity_limit
    mpc.set(state_lower=np.r_[robot.lower, -speeds], state_upper=np.r_[robot.upper, speeds])
    return mpc, DT / 2


def at_rest(q):
    return np.atleast_2d(np.concatenate([q, np.zeros_like(q)], axis=-1))


def excesses(robot, run):
    """For each item, the most by which q, v and tau pass a limit, as parts of their ranges."""
    lower = np.concatenate([robot.lower, -robot.velocity_limit, -robot.effort_limit])
    upper = np.concatenate([robot.upper, robot.velocity_limit, robot.effort_limit])
    least = np.concatenate([run.least, run.controls], axis=-1).min(axis=0)
    greatest = np.concatenate([run.greatest, run.controls], axis=-1).max(axis=0)
    excess = np.maximum(greatest - upper, lower - least) / (upper - lower)
    return excess.reshape(-1, 3, robot.nv).max(axis=-1).T


def assert_within_limits(robot, run, report):
    q, v, tau = excesses(robot, run).max(axis=1)
    report(excess_of_q=q, excess_of_v=v, excess_of_tau=tau)
    assert q <= 1e-3 and v <= 1e-3 and tau <= 0


def figure_of_eight(seconds):
    t = 2 * np.pi * seconds / 6
    a = 0.4 * np.sin(t)
    return np.stack([(a - 0.5) / 2**0.5, (a + 0.5) / 2**0.5, 0.8 + 0.2 * np.sin(2 * t)], axis=-1)


@both_devices
@pytest.mark.parametrize("payload", [0, 5])
def test_an_iiwa_follows_a_figure_of_eight(plant, report, data_dir, device, payload):
    urdf, tip = data_dir / "robots/iiwa14.urdf", "iiwa_link_7"
    robot, model = frit.Robot.from_urdf(urdf), plant.arm(urdf, tip, payload)
    mpc = frit.MPC(robot, tip, dt=DT, batch=1, disturbance_gain=float(payload > 0), device=device)
    mpc.set(position_weights=50, velocity_weights=0.01, control_weights=2e-6)
    start = at_rest([2.356, 0.3, 0, -1.1, 0, 0.8, 0])
    origin = plant.poses(model, start[:, :7], tip)[:, :3]

    def move_targets(time):
        """The arm starts at rest and 9 cm off the path, and is led onto it in the first second."""
        times = time + DT * np.arange(32)
        blend = np.sin(np.pi / 2 * np.minimum(times, 1))[:, None] ** 2
        mpc.set(position_targets=(origin + blend * (figure_of_eight(times) - origin))[None])

    run = plant.close_loop(mpc, model, start, DT, 7, move_targets)
    times = DT * np.arange(1, len(run.states) + 1)
    reached = plant.poses(model, run.states[:, 0, :7], tip)[:, :3]
    errors = np.linalg.norm(reached - figure_of_eight(times), axis=1)
    lap = errors[times > 1]
    report(mean_error_mm=1e3 * lap.mean(), greatest_error_mm=1e3 * lap.max())
    assert_within_limits(robot, run, report)
    assert lap.max() < 0.01 and run.statuses.max() <= 0


@both_devices
@pytest.mark.parametrize("payload", [0, 1])
def test_a_panda_reaches_poses(plant, report, device, payload):
    robot, model, batch = panda(), plant.arm(PANDA, HAND, payload), 4
    offsets = np.random.default_rng(0).uniform(-0.8, 0.8, (batch, 7))
    goals = plant.poses(model, READY + offsets, HAND)
    mpc, period = controller(robot, HAND, payload > 0, batch=batch, device=device)
    mpc.set(pose_targets=goals, position_weights=5)
    run = plant.close_loop(mpc, model, at_rest(np.tile(READY, (batch, 1))), period, 2)
    miss = frit.pose_difference(plant.poses(model, run.states[-1, :, :7], HAND), goals)
    distance, angle = np.linalg.norm(miss.reshape(batch, 2, 3), axis=-1).max(axis=0)
    report(greatest_miss_mm=1e3 * distance, greatest_miss_mrad=1e3 * angle)
    assert_within_limits(robot, run, report)
    assert distance < 2e-3 and angle < 5e-3 and run.statuses.max() <= 0


@both_devices
@pytest.mark.parametrize("mass", [0.1, 0.13], ids=["exact", "heavier"])
@pytest.mark.parametrize("method", ["sqp", "mppi"])
def test_a_cart_pole_swings_up(plant, report, device, method, mass):
    settings = dict(noise=1, noise_correlation=0.5) if method == "mppi" else {}
    mpc, track = swing_up(method, batch=1, device=device, **settings), 1.5
    room = np.array([track, np.inf, np.inf, np.inf])
    mpc.set(state_lower=-room, state_upper=room)
    run = plant.close_loop(mpc, plant.cart_pole(mass), np.zeros((1, 4)), 0.04, 8)
    lean = abs(run.states[-50:, 0, 1] - np.pi).max()
    travel = max(run.greatest[..., 0].max(), -run.least[..., 0].min())
    report(lean_rad=lean, travel_m=travel)
    assert lean < (0.01 if method == "sqp" else 0.2)
    assert travel <= track and abs(run.controls).max() <= 10 and run.statuses.max() <= 0


def reach_at_random(plant, count, payload, **settings):
    """Each arm starts anywhere, and is sent towards any pose that it can take, for 0.6 s."""
    robot, model = panda(), plant.arm(PANDA, HAND, payload)
    parts = np.random.default_rng(0).uniform(0.05, 0.95, (count, 2, 7))
    starts, goals = (robot.lower + parts * (robot.upper - robot.lower)).transpose(1, 0, 2)
    mpc, period = controller(robot, HAND, payload > 0, batch=count, **settings)
    mpc.set(pose_targets=plant.poses(model, goals, HAND)[:, None])
    return robot, plant.close_loop(mpc, model, at_rest(starts), period, 0.6)


@both_devices
@pytest.mark.parametrize(
    "payload, settings", [(0, {}), (1, dict(knots=16, limit_margin=0.04))], ids=["exact", "1kg"]
)
def test_a_thousand_reaches_keep_their_limits(plant, report, device, payload, settings):
    robot, run = reach_at_random(plant, 1000, payload, device=device, **settings)
    q, _, tau = excess = excesses(robot, run)
    report(steps=run.statuses.size, failed_steps=(run.statuses > 0).sum())
    print(f"tasks that pass a limit: {np.flatnonzero(excess.max(axis=0) > 1e-3)}")
    at_the_margin = q > -settings.get("limit_margin", 0.01) - 0.005
    assert at_the_margin.mean() > 0.1 and (tau > -0.015).mean() > 0.1, "the tasks are too easy"
    assert q.max() <= 1e-3 and tau.max() <= 0
    assert_within_limits(robot, run, report)
