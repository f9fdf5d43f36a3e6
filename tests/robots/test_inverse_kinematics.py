"""Inverse kinematics, checked by separate forward kinematics in doubles."""

import library
import numpy as np
import pytest
from arms import PARAMETERS, arm, frame_poses, pose_errors
from library import ITERATION_LIMIT, NOT_CONVERGED, NOT_FINITE, OUT_OF_DOMAIN, Error
from numpy.testing import assert_allclose, assert_array_equal
from reference_robot import Robot, random_poses
from scipy.optimize import least_squares
from scipy.spatial.transform import Rotation

TREES = {
    "slides": ({"parents": [-1, 0, 1, 2, 3, 4, 5, 2], "prismatic": [0, 3], "shuffled": True}, [6]),
    "short": ({"parents": [-1, 0, 1]}, [2]),
    "snake": ({"parents": list(range(-1, 15))}, [15]),
    "linkage": ({"parents": list(range(-1, 7)), "prismatic": [4], "mimics": [3, 6]}, [7]),
    "two arms": ({"parents": [-1, *range(7), 0, *range(8, 14), 0]}, [7, 14]),
    "walker": ({"parents": [-1, 0, 1, 2, 0, 4, 5, 0], "floats": True}, [3, 6, 0]),
    "free body": ({"parents": [-1], "floats": True}, [0]),
}


def tree(kind):
    shape, bodies = TREES[kind]
    rng = np.random.default_rng(len(kind))
    robot = Robot.random(rng, **shape)
    robot.frame_bodies, robot.frames = np.int32(bodies), random_poses(rng, len(bodies))
    limits = np.sort(rng.uniform([-2.5, 0.5], [-0.5, 2.5], (robot.nv + robot.floats, 2)))
    limits[: 7 * robot.floats] = -np.inf, np.inf
    return robot, limits


def random_q(rng, robot, limits, count):
    q = rng.uniform(*np.clip(limits, -7, 7).T, (count, len(limits)))
    if robot.floats:
        q[:, :7] = random_poses(rng, count)
    return q


def solve(device, dtype, robot, limits, targets, weights=None, q0=None, **options):
    numbers = [None if x is None else np.asarray(x, dtype) for x in (targets, weights, q0)]
    frames = robot.frame_bodies, robot.frames.astype(dtype)
    tables = *robot.tables(dtype), limits.astype(dtype), *frames
    return device.run("robot_inverse_kinematics", *tables, *numbers, **options)


def assert_arrived(robot, limits, q, targets, held=1, local=False, distance=1e-4, angle=1e-3):
    errors = pose_errors(robot, q, targets, local) * held
    assert np.linalg.norm(errors[..., :3], axis=-1).max() <= distance
    assert np.linalg.norm(errors[..., 3:], axis=-1).max() <= angle
    assert (q >= limits[:, 0]).all() and (q <= limits[:, 1]).all()


@pytest.mark.parametrize("name", PARAMETERS)
def test_arms_reach_random_poses(native_device, dtype, rng, name):
    robot, limits = arm(name)
    targets = frame_poses(robot, random_q(rng, robot, limits, 3000))
    q, info = solve(native_device, dtype, robot, limits, targets)
    assert np.count_nonzero(info) <= 3
    assert_arrived(robot, limits, q[info == 0], targets[info == 0])


@pytest.mark.parametrize("kind", TREES)
def test_any_tree_reaches_its_targets(device, dtype, rng, kind):
    robot, limits = tree(kind)
    targets = frame_poses(robot, random_q(rng, robot, limits, 20))
    q, info = solve(device, dtype, robot, limits, targets)
    assert not info.any()
    assert_arrived(robot, limits, q, targets)


@pytest.mark.parametrize("scale", [1e-3, 100])
def test_robots_of_any_size(cpu, dtype, rng, scale):
    robot, limits = arm("panda", scale)
    targets = frame_poses(robot, random_q(rng, robot, limits, 200))
    q, info = solve(cpu, dtype, robot, limits, targets, position_tolerance=1e-4 * scale)
    assert not info.any()
    assert_arrived(robot, limits, q, targets, distance=1e-4 * scale)


@pytest.mark.parametrize("kind", ["slides", "walker"])
def test_targets_far_from_the_origin(cpu, dtype, rng, kind):
    robot, limits = tree(kind)
    far = random_q(rng, robot, limits, 20)
    place, distance = (0, 1000) if robot.floats else (robot.coordinates[0], 50)
    far[:, place] += distance
    limits[place] = -np.inf, np.inf
    targets = frame_poses(robot, far).astype(dtype)
    q, info = solve(cpu, dtype, robot, limits, targets)
    assert not info.any()
    assert_arrived(robot, limits, q, targets)


@pytest.mark.parametrize("tolerance", [1e-5, 3e-6, 1e-7, 1e-12])
def test_success_is_within_the_tolerance_however_tight(cpu, dtype, rng, tolerance):
    robot, limits = arm("panda")
    targets = frame_poses(robot, random_q(rng, robot, limits, 100))
    options = {"position_tolerance": tolerance, "rotation_tolerance": tolerance, "starts": 40}
    q, info = solve(cpu, dtype, robot, limits, targets, **options)
    reached = info == 0
    assert reached.mean() > 0.95 or tolerance < 50 * np.finfo(dtype).eps
    assert (info[~reached] == NOT_CONVERGED).all()
    if reached.any():
        found = q[reached], targets[reached]
        assert_arrived(robot, limits, *found, distance=tolerance, angle=tolerance)


def test_positions_alone(device, rng):
    robot, limits = tree("short")
    targets = frame_poses(robot, random_q(rng, robot, limits, 20))
    q, info = solve(device, np.float32, robot, limits, targets[..., :3])
    assert not info.any()
    assert_arrived(robot, limits, q, targets, held=[1, 1, 1, 0, 0, 0])


@pytest.mark.parametrize("reference", ["world", "local"])
@pytest.mark.parametrize("size", [1e-20, 1e20])
def test_a_zero_weight_frees_its_component(device, rng, reference, size):
    """Three joints cannot make up for a slide along z and any turn about it."""
    robot, limits = tree("short")
    poses = frame_poses(robot, random_q(rng, robot, limits, 20))
    turn, offset = Rotation.from_rotvec(np.outer(rng.uniform(-3, 3, 20), [0, 0, 1])), [0, 0, 0.3]
    from_target = Rotation.from_quat(poses[:, 0, 3:])
    if reference == "local":
        turn, offset = from_target * turn, from_target.apply(offset)
    else:
        turn = turn * from_target
    targets = np.c_[poses[:, 0, :3] + offset, turn.as_quat()][:, None]
    weights = size * np.array([[1, 1e-6, 0, 0.1, 2, 0]])
    q, info = solve(device, np.float32, robot, limits, targets, weights, reference=reference)
    assert not info.any()
    assert_arrived(robot, limits, q, targets, held=weights > 0, local=reference == "local")


@pytest.mark.parametrize("kind, idle", [("slides", [7]), ("two arms", range(8, 16))])
def test_joints_that_move_no_target_stay(cpu, rng, kind, idle):
    robot, limits = tree(kind)
    idle = robot.coordinates[list(idle)]
    limits[idle[-1]] = 0.25, 2
    weights = np.ones((len(robot.frames), 6))
    weights[1:] = 0
    targets = frame_poses(robot, random_q(rng, robot, limits, 20))
    q0 = random_q(rng, robot, limits, 20)
    q, _ = solve(cpu, float, robot, limits, targets, weights, q0, starts=100)
    assert_array_equal(q[:, idle], q0[:, idle])
    q, _ = solve(cpu, float, robot, limits, targets, weights)
    assert (q[:, idle] == np.clip(0, *limits[idle].T)).all()


def smooth_paths(rng, limits, count, steps, width=0.6):
    """Paths (steps, count, nq) in this part of the limits, with at most width / 20 to a step."""
    middle, half = limits.mean(axis=1), np.minimum(np.ptp(limits, axis=1) / 2, np.pi)
    phases, rates = rng.uniform(0, [[[7]], [[0.015]]], (2, count, len(limits)))
    return middle + width * half * np.sin(phases + rates * np.arange(steps)[:, None, None])


@pytest.mark.parametrize("name", PARAMETERS)
def test_a_smooth_path_is_followed_without_a_jump(native_device, rng, name):
    """On one branch, halfway between two answers is about halfway to the later one's target."""
    robot, limits = arm(name)
    path = smooth_paths(rng, limits, 40, 100)
    targets = frame_poses(robot, path.reshape(4000, -1)).reshape(100, 40, 1, 7)
    q, alive = path[0], np.ones(40, bool)
    for target in targets:
        found, info = solve(native_device, np.float32, robot, limits, target, q0=q)
        alive &= info == 0
        before, halfway = (
            np.linalg.norm(pose_errors(robot, x[alive], target[alive]), axis=-1)
            for x in (q, (q + found) / 2)
        )
        assert (halfway < 0.6 * np.maximum(before, 2e-3)).all()
        assert np.abs(found - q)[alive].max() < 0.3
        q = np.where(alive[:, None], found, q)
    assert alive.mean() >= 0.9
    assert_arrived(robot, limits, q[alive], targets[-1, alive])


@pytest.mark.parametrize("name", ["panda", "iiwa"])
def test_a_path_into_the_limits_fails_and_does_not_jump(cpu, rng, name):
    """A joint at its limit makes the others move fast, but the hand stays by the path meanwhile."""
    robot, limits = arm(name)
    path = smooth_paths(rng, limits, 60, 120, width=0.95)[::2]
    q, alive, jumps = path[0], np.arange(60), 0

    def strays(start, end, target):
        before, halfway = (
            np.linalg.norm(pose_errors(robot, x, target), axis=(1, 2))
            for x in (start, (start + end) / 2)
        )
        return halfway > 1.5 * np.maximum(before, 2e-3)

    for targets in frame_poses(robot, path.reshape(3600, -1)).reshape(60, 60, 1, 7):
        target = targets[alive]
        found, info = solve(cpu, np.float32, robot, limits, target, q0=q)
        good = info == 0
        assert not strays(q[good], found[good], target[good]).any()
        if not good.all():
            assert (info[~good] == NOT_CONVERGED).all() and np.isnan(found[~good]).all()
            other, _ = solve(cpu, np.float32, robot, limits, target[~good], q0=q[~good], starts=500)
            reached = np.isfinite(other).all(axis=1)
            if reached.any():
                jumps += strays(q[~good][reached], other[reached], target[~good][reached]).sum()
        q, alive = found[good], alive[good]
    assert jumps > 0 and len(alive) >= 30  # so other branches were there to be taken


def planar_arm(limits):
    robot = Robot.random(np.random.default_rng(0), [-1, 0])
    robot.joints[:10] = np.transpose([[x, 0, 0, 0, 0, 0, 1, 0, 0, 1] for x in (0, 1)])
    robot.frame_bodies, robot.frames = np.int32([1]), np.array([[1.0, 0, 0, 0, 0, 0, 1]])
    return robot, np.array(limits, float)


def test_another_branch_is_taken_only_on_request(device):
    robot, limits = planar_arm([[-3, 3], [-3, 3]])
    q0, beyond_the_limit = [2.9, 1], np.array([[3.4, 1]])
    targets = frame_poses(robot, beyond_the_limit)
    _, info = solve(device, float, robot, limits, targets, q0=q0)
    assert info == NOT_CONVERGED
    q, info = solve(device, float, robot, limits, targets, q0=q0, starts=20)
    assert_allclose(q, [[3.4 - 2 * np.pi, 1]], atol=1e-3)


def test_a_small_move_does_not_swing_round_a_singularity(device):
    """The folded arm's hand passes close by its shoulder, which would have to turn by 2 rad."""
    robot, limits = planar_arm([[-3, 3], [0, 3.14]])
    q0, swung = [0, 3.13], np.array([[2, 3.13]])
    targets = frame_poses(robot, swung)[..., :3]
    _, info = solve(device, float, robot, limits, targets, q0=q0)
    assert info == NOT_CONVERGED
    q, _ = solve(device, float, robot, limits, targets, q0=q0, starts=20)
    assert_allclose(q, swung, atol=0.02)


def test_many_limbs_arrive_together(cpu, rng):
    robot = Robot.random(rng, [-1 if i % 5 == 0 else i - 1 for i in range(30)])
    robot.frame_bodies, robot.frames = np.int32(range(4, 30, 5)), random_poses(rng, 6)
    limits = np.tile([-2.8, 2.8], (30, 1))
    targets = frame_poses(robot, random_q(rng, robot, limits, 10))
    q, info = solve(cpu, np.float32, robot, limits, targets)
    assert not info.any()
    assert_arrived(robot, limits, q, targets)


def test_a_continuous_joint_keeps_its_turns(cpu, dtype):
    robot, limits = planar_arm([[-np.inf, np.inf]] * 2)
    wanted = np.array([[20 * np.pi + 3.2, -3.2], [-3.2, 4 * np.pi + 1]])
    q, _ = solve(cpu, dtype, robot, limits, frame_poses(robot, wanted), q0=0.995 * wanted)
    assert_allclose(q, wanted, atol=2e-3)


@pytest.mark.parametrize("elbow", [(-3, 3), (0, 3), (-3, 0)])
def test_a_straight_arm_bends(cpu, dtype, elbow):
    robot, limits = planar_arm([[-3, 3], elbow])
    distances = np.array([1.999, 1.9, 1.5, 1])
    q, _ = solve(cpu, dtype, robot, limits, np.outer(distances, [1, 0, 0])[:, None], q0=[0, 0])
    assert_allclose(2 * np.cos(q[:, 1] / 2), distances, atol=1e-4)


def test_q0_outside_the_limits_starts_at_them(cpu, dtype):
    robot, limits = planar_arm([[-3.14, 3.14], [0.1, 2.8973]])
    wanted = np.array([[3.1, 2.8973], [-3.14, 0.1]])
    targets = frame_poses(robot, wanted)
    q, _ = solve(cpu, dtype, robot, limits, targets, q0=[[3.3, 5], [-100, -1]])
    assert_allclose(q, wanted, atol=2e-3)
    assert_arrived(robot, limits, q, targets)


@pytest.mark.emulate
def test_an_unreachable_target_fails_or_gets_the_best_attempt(device):
    robot, limits = planar_arm([[-3, 3], [-3, 3]])
    targets = np.array([[[3, 4, 0]], [[1, 1, 0]], [[0, -300, 1]]])
    q, info = solve(device, np.float32, robot, limits, targets, starts=8)
    assert info.tolist() == [NOT_CONVERGED, 0, NOT_CONVERGED] and np.isnan(q[::2]).all()
    best, info = solve(device, np.float32, robot, limits, targets, starts=8, best_attempt=True)
    assert info.tolist() == [ITERATION_LIMIT, 0, ITERATION_LIMIT]
    assert_array_equal(best[1], q[1])
    assert_allclose(frame_poses(robot, best)[::2, 0, :2], [[1.2, 1.6], [0, -2]], atol=0.02)


def test_the_best_attempt_minimises_the_weighted_error(cpu, rng):
    robot, limits = arm("panda")
    targets = random_poses(rng, 4)[:, None]
    targets[..., 0] += 1.4
    weights = np.array([[1, 2, 3, 0, 0, 0]])
    best, _ = solve(cpu, float, robot, limits, targets, weights, best_attempt=True)
    for q, target in zip(best, targets, strict=True):

        def residual(q, target=target):
            return (weights * pose_errors(robot, q[None], target)).ravel()

        closer = least_squares(residual, q, bounds=limits.T, max_nfev=10)
        assert np.linalg.norm(residual(q)) < 1.002 * np.linalg.norm(closer.fun)


@pytest.mark.parametrize("kind", ["slides", "walker"])
def test_a_bad_item_fails_alone(device, dtype, rng, kind):
    robot, limits = tree(kind)
    q0 = random_q(rng, robot, limits, 9)
    targets, weights = frame_poses(robot, q0), np.ones((9, len(robot.frames), 6))
    limits = np.tile(limits, (9, 1, 1))
    targets[1, -1, 2], weights[2, -1, 5], q0[3, -1], limits[4, -1, 0] = (
        np.nan,
        np.inf,
        np.nan,
        np.nan,
    )
    targets[5, -1, 3:], weights[6, 0, 0], limits[7, -1] = 0, -1, (1, 0)
    q, info = solve(device, dtype, robot, limits, targets, weights, q0)
    assert info.tolist() == [0, *[NOT_FINITE] * 4, *[OUT_OF_DOMAIN] * 3, 0]
    assert np.isnan(q[1:8]).all()
    assert_allclose(q[::8], q0[::8], atol=1e-6)


@pytest.mark.parametrize(
    "name",
    ["emulated", pytest.param("cuda", marks=pytest.mark.gpu)],
)
@pytest.mark.parametrize("kind", ["slides", "walker"])
def test_the_answer_is_the_same_in_any_team(build_dir, monkeypatch, rng, name, kind):
    robot, limits = tree(kind)
    targets = frame_poses(robot, random_q(rng, robot, limits, 500 if name == "cuda" else 3))
    answers = []
    for lanes in 1, 32:
        monkeypatch.setenv("FRIT_PLACEMENT", f"lanes{lanes}_t32")
        device = library.open_device(build_dir, name)
        answers.append(solve(device, np.float32, robot, limits, targets)[0])
        assert_array_equal(
            solve(device, np.float32, robot, limits, targets[1:3])[0], answers[-1][1:3]
        )
        device.close()
    assert_array_equal(*answers)
    reached = np.isfinite(answers[0]).all(axis=1)
    assert reached.mean() > 0.99
    assert_arrived(robot, limits, answers[0][reached], targets[reached])


def test_shapes_that_do_not_fit_are_refused(cpu):
    robot, limits = tree("short")
    with pytest.raises(Error, match="a pose of 7 numbers or a position of 3, not 6"):
        solve(cpu, float, robot, limits, np.ones((1, 6)))
    with pytest.raises(Error, match="limits must have the robot's 3 rows, not 2"):
        solve(cpu, float, robot, limits[:2], np.ones((1, 7)))
