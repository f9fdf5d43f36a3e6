"""frit.Robot against Pinocchio and MuJoCo, and against values that Pinocchio gave."""

import frit
import numpy as np
import pytest
from numpy.testing import assert_allclose
from robot_cases import random_state, urdf

RECORDED = ["iiwa14", "go1", "go1_floating", "g1", "g1_floating"]
F64_TOLERANCE = 1e-10

# Its mass matrices have conditions of 1e7 and more, so the rounding of tau alone moves an
# acceleration by 1e-9. frit's is then held to a multiple of Pinocchio's own miss.
ILL_CONDITIONED = {"icub.urdf"}


def relative_error(found, expected):
    """Of the worst item, beside its largest element."""
    axes = tuple(range(1, np.ndim(expected)))
    scale = np.maximum(np.abs(expected).max(axes, initial=0), 1e-3)
    return (np.abs(found - expected).max(axes, initial=0) / scale).max()


def with_sign_of(poses, expected):
    sign = np.sign((poses[..., 3:] * expected[..., 3:]).sum(-1, keepdims=True))
    return np.concatenate([poses[..., :3], sign * poses[..., 3:]], -1)


# ---- Recorded values, which need no Pinocchio ----


def recorded(data_dir, name):
    path = data_dir / "robots" / f"{name.removesuffix('_floating')}.urdf"
    robot = frit.Robot.from_urdf(path, floating_base=name.endswith("_floating"))
    return robot, np.load(data_dir / "robots" / f"{name}.npz")


@pytest.mark.parametrize("name", RECORDED)
def test_recorded_values(data_dir, name):
    robot, expected = recorded(data_dir, name)
    q, v, a, tau = (expected[key] for key in ("q", "v", "a", "tau"))
    frame = str(expected["frame"])
    found = {
        "tau": robot.inverse_dynamics(q, v, a),
        "a": robot.forward_dynamics(q, v, tau),
        "M": robot.mass_matrix(q),
        "pose": with_sign_of(robot.pose(q, frame), expected["pose"]),
        "jacobian": robot.jacobian(q, frame),
    }
    found["dtau_dq"], found["dtau_dv"] = robot.inverse_dynamics_derivatives(q, v, a)
    found["da_dq"], found["da_dv"], _ = robot.forward_dynamics_derivatives(q, v, tau)
    assert robot.joint_names == expected["joints"].tolist()[-len(robot.joint_names) :]
    for key, x in found.items():
        assert relative_error(x, expected[key]) <= F64_TOLERANCE, key


@pytest.mark.parametrize("name", RECORDED)
@pytest.mark.parametrize(
    "framework", ["numpy-cpu", pytest.param("cupy-cuda", marks=pytest.mark.gpu)], indirect=True
)
def test_forward_dynamics_in_f32(framework, data_dir, name):
    robot, expected = recorded(data_dir, name)
    for distance in (0, 1000) if robot.floating_base else (0,):
        q = expected["q"].copy()
        q[:, :3] += distance / 3**0.5
        state = (framework.put(np.float32(x)) for x in (q, expected["v"], expected["tau"]))
        a = framework.get(robot.forward_dynamics(*state))
        assert relative_error(a, expected["a"]) <= (3e-4 if name.startswith("g1") else 3e-5)


@pytest.mark.parametrize("name", RECORDED)
def test_forward_dynamics_in_f32_on_random_states(data_dir, name, rng):
    """A state that magnifies rounding may pass the bound, but its efforts are still right."""
    robot, count = recorded(data_dir, name)[0], 2000
    q, v, a = random_state(robot, rng, count)
    joints = slice(7 * robot.floating_base, None)
    q[:, joints] = rng.uniform(robot.lower[joints], robot.upper[joints], q[:, joints].shape)
    tau = robot.inverse_dynamics(q, v, 5 * a)
    found = robot.forward_dynamics(*map(np.float32, (q, v, tau))).astype(float)
    errors = np.abs(found / 5 - a).max(axis=1) / np.abs(a).max(axis=1)
    assert np.quantile(errors, 0.97) <= (3e-4 if name.startswith("g1") else 3e-5)
    assert relative_error(robot.inverse_dynamics(q, v, found), tau) <= 2e-5


# ---- Pinocchio ----


@pytest.fixture
def pin():
    return pytest.importorskip("pinocchio")


def configuration_for(model, q):
    """Pinocchio has a cosine and a sine for the angle of a continuous joint."""
    parts, extra = [], 0
    for joint in list(model.joints)[1:]:
        x = q[joint.idx_v + extra :]
        is_continuous = (joint.nq, joint.nv) == (2, 1)
        parts.append([np.cos(x[0]), np.sin(x[0])] if is_continuous else x[: joint.nq])
        extra += joint.nq == 7
    return np.concatenate(parts)


def pinocchio_values(pin, model, frames, q, v, a):
    data, q, world = model.createData(), configuration_for(model, q), pin.LOCAL_WORLD_ALIGNED
    tau = pin.rnea(model, data, q, v, a).copy()
    values = {"tau": tau, "M": pin.crba(model, data, q).copy()}
    values["dtau"] = np.array(pin.computeRNEADerivatives(model, data, q, v, a)[:2])
    values["a"] = pin.aba(model, data, q, v, tau).copy()
    values["da"] = np.array(pin.computeABADerivatives(model, data, q, v, tau))
    values["center_J"] = pin.jacobianCenterOfMass(model, data, q).reshape(3, -1).copy()
    values["center"] = data.com[0].copy()
    pin.computeJointJacobians(model, data, q)
    pin.forwardKinematics(model, data, q, v, a)
    pin.updateFramePlacements(model, data)
    each = {
        "pose": lambda f: pin.SE3ToXYZQUAT(data.oMf[f]),
        "J": lambda f: pin.getFrameJacobian(model, data, f, world).reshape(6, -1),
        "local_J": lambda f: pin.getFrameJacobian(model, data, f, pin.LOCAL).reshape(6, -1),
        "velocity": lambda f: pin.getFrameVelocity(model, data, f, world).vector,
        "acceleration": lambda f: pin.getFrameClassicalAcceleration(model, data, f, world).vector,
    }
    indices = [model.getFrameId(name, pin.BODY) for name in frames]
    return values | {key: np.array([of(f) for f in indices]) for key, of in each.items()}


def compare_with_pinocchio(pin, robot, model, rng, is_ill_conditioned=False):
    assert robot.joint_names == list(model.names)[1 + robot.floating_base :]
    frames = [frame.name for frame in model.frames if frame.type == pin.BODY][-100:]
    q, v, a = random_state(robot, rng, 3)
    items = [pinocchio_values(pin, model, frames, *state) for state in zip(q, v, a, strict=True)]
    expected = {key: np.array([item[key] for item in items]) for key in items[0]}
    found = {
        "tau": robot.inverse_dynamics(q, v, a),
        "M": robot.mass_matrix(q),
        "dtau": np.stack(robot.inverse_dynamics_derivatives(q, v, a), 1),
        "pose": with_sign_of(robot.pose(q, frames), expected["pose"]),
        "J": robot.jacobian(q, frames),
        "local_J": robot.jacobian(q, frames, reference="local"),
    }
    found["velocity"], found["acceleration"] = robot.frame_motion(q, v, frames, a)
    if robot.inertias[:, 0].any():
        found["center"], found["center_J"] = robot.center_of_mass(q, return_jacobian=True)
    for key, x in found.items():
        assert relative_error(x, expected[key]) <= F64_TOLERANCE, key

    found = {"a": robot.forward_dynamics(q, v, expected["tau"])}
    if not robot.moves_mass.all():
        assert np.isnan(found["a"]).all()
        return
    states = zip(q, v, found["a"], strict=True)
    efforts = [
        pin.rnea(model, model.createData(), configuration_for(model, x), *y) for x, *y in states
    ]
    assert relative_error(np.array(efforts), expected["tau"]) <= F64_TOLERANCE / 100

    found["da"] = np.stack(robot.forward_dynamics_derivatives(q, v, expected["tau"]), 1)
    tolerance = 100 * relative_error(expected["a"], a) if is_ill_conditioned else F64_TOLERANCE
    for key, x in found.items():
        assert relative_error(x, expected[key]) <= tolerance, key


def compare_file(pin, path, floating_base, rng):
    model = pin.buildModelFromUrdf(str(path), *[pin.JointModelFreeFlyer()] * floating_base)
    robot = frit.Robot.from_urdf(path, floating_base, mimic=False)
    compare_with_pinocchio(pin, robot, model, rng, path.name in ILL_CONDITIONED)


@pytest.mark.parametrize("floating_base", [False, True])
@pytest.mark.parametrize("name", ["iiwa14", "panda", "go1", "g1"])
def test_the_shared_robots(pin, data_dir, name, floating_base, rng):
    compare_file(pin, data_dir / "robots" / f"{name}.urdf", floating_base, rng)


@pytest.mark.full
def test_every_robot_of_example_robot_data(pin, wheels, rng):
    folder = wheels("example-robot-data", "example-robot-data==6.0.0")
    compared, failures = 0, []
    for path in sorted(folder.rglob("*.urdf")):
        try:
            model = pin.buildModelFromUrdf(str(path))
        except ValueError:
            continue
        has_base = model.njoints > 1 and model.joints[1].nv == 6
        for floating_base in [False] * (model.nv > 0) + [True] * (not has_base):
            compared += 1
            try:
                compare_file(pin, path, floating_base, rng)
            except (AssertionError, ValueError) as error:
                failures.append(f"{path.name}, {floating_base=}: {str(error)[:100]}")
    assert compared > 100 and not failures, "\n".join(failures)


@pytest.mark.parametrize("floating_base", [False, True])
def test_from_pinocchio(pin, floating_base, rng):
    model = pin.buildModelFromXML(urdf(), *[pin.JointModelFreeFlyer()] * floating_base)
    model.armature[-2:] = 0.3
    model.gravity.linear = np.array([1.0, -2, -9])
    robot = frit.Robot.from_pinocchio(model)
    compare_with_pinocchio(pin, robot, model, rng)
    assert robot.upper[-3:].tolist() == [np.inf, 2.5, 2.5] and "waist" in robot.frame_names


@pytest.mark.parametrize("name", ["panda", "go1"])
def test_from_pinocchio_with_aligned_axes(pin, data_dir, name, rng):
    model = pin.buildModelFromUrdf(str(data_dir / "robots" / f"{name}.urdf"))
    compare_with_pinocchio(pin, frit.Robot.from_pinocchio(model), model, rng)


def test_from_pinocchio_names_a_joint_that_it_lacks(pin):
    model = pin.Model()
    model.addJoint(0, pin.JointModelSpherical(), pin.SE3.Identity(), "socket")
    with pytest.raises(ValueError, match="'socket' is a JointModelSpherical"):
        frit.Robot.from_pinocchio(model)


def test_integrate_and_difference(pin, data_dir, rng):
    path = data_dir / "robots/go1.urdf"
    model = pin.buildModelFromUrdf(str(path), pin.JointModelFreeFlyer())
    robot = frit.Robot.from_urdf(path, floating_base=True)
    (q, end), (v, _), _ = random_state(robot, rng, 2)
    assert_allclose(robot.integrate(q, v), pin.integrate(model, q, v), atol=1e-13)
    assert_allclose(robot.difference(q, end), pin.difference(model, q, end), atol=1e-13)


# ---- MuJoCo ----

MJCF = """<mujoco model="toy"><compiler angle="radian"/><option gravity="1 0 -9"/>
<default><geom type="box" size=".1 .05 .2" pos=".1 .2 0" euler="1 2 3" contype="0"/></default>
<worldbody><body name="trunk" pos="0 1 2" euler=".3 .2 .1">{base}<geom/>
  <body name="zeta" pos=".2 0 .1" quat=".5 .1 -.7 .2"><geom/>
    <joint name="roll" axis="1 2 0" pos=".1 0 .2" ref=".4" armature=".05" damping=".3"/>
    <joint name="lift" type="slide" axis="0 1 1" ref="-.2" range="-1 2"/>
    <body pos="0 .3 0"><geom/><joint axis="0 0 1" pos="0 .1 0" {extra}/>
      <body name="tool" pos=".1 0 0"><geom/><site name="tip" pos="0 .1 .2" euler="1 0 2"/></body>
    </body></body>
  <body name="alpha" pos="-.2 0 0"><geom/><joint name="hip" axis="0 1 0" ref="-.3"/></body>
</body></worldbody>{more}</mujoco>"""


def mujoco_model(base="", extra="", more=""):
    mujoco = pytest.importorskip("mujoco")
    return mujoco, mujoco.MjModel.from_xml_string(MJCF.format(base=base, extra=extra, more=more))


def mujoco_state(mujoco, model, q, v, tau):
    data = mujoco.MjData(model)
    data.qpos, data.qvel, data.qfrc_applied = q, v, tau
    if model.nq > model.nv:
        data.qpos[3:7] = np.roll(q[3:7], 1)
        data.qvel[:3] = frit.quat_rotate(q[3:7], v[:3])
        data.qfrc_applied[:3] = frit.quat_rotate(q[3:7], tau[:3])
    mujoco.mj_forward(model, data)
    return data


@pytest.mark.parametrize("base", ["", "<freejoint/>"])
def test_from_mujoco(base, rng):
    mujoco, model = mujoco_model(base)
    robot = frit.Robot.from_mujoco(model)
    assert robot.joint_names[:2] == ["roll", "lift"] and robot.upper[-3:-1].tolist() == [2, np.inf]
    q, v, tau = random_state(robot, rng)
    data, a = mujoco_state(mujoco, model, q, v, tau), robot.forward_dynamics(q, v, tau)
    if base:
        a[:3] = frit.quat_rotate(q[3:7], a[:3] + np.cross(v[3:6], v[:3]))
    assert relative_error(a[None], data.qacc_smooth[None]) <= F64_TOLERANCE
    tip, zeta = robot.pose(q, ["tip", "zeta"])
    assert_allclose([tip[:3], zeta[:3]], [data.site("tip").xpos, data.body("zeta").xpos])
    assert_allclose(frit.quat_to_rot(tip[3:]).ravel(), data.site("tip").xmat, atol=1e-13)


def test_an_equality_of_joints_is_a_mimic(rng):
    equality = '<equality><joint joint1="hip" joint2="roll" polycoef=".1 2 0 0 0"/></equality>'
    mujoco, model = mujoco_model(more=equality)
    robot = frit.Robot.from_mujoco(model)
    q = random_state(robot, rng)[0]
    data = mujoco_state(mujoco, model, np.r_[q, -0.3 + 0.1 + 2 * (q[0] - 0.4)], 0, 0)
    assert abs(data.efc_pos[0]) < 1e-14
    assert_allclose(frit.quat_to_rot(robot.pose(q, "alpha")[3:]).ravel(), data.body("alpha").xmat)
    assert frit.Robot.from_mujoco(model, mimic=False).nv == robot.nv + 1


@pytest.mark.parametrize(
    "change, message",
    [
        ({"extra": 'type="ball" name="socket"'}, "the ball joint 'socket'"),
        ({"extra": 'stiffness="2"'}, "a joint's stiffness"),
        ({"base": '<joint type="free" damping="1"/>'}, "damping of the free joint"),
        ({"more": '<equality><weld name="glue" body1="tool"/></equality>'}, "constraint 'glue'"),
        ({"more": '<option density="1.2"/>'}, "a fluid"),
    ],
)
def test_from_mujoco_names_what_it_lacks(change, message):
    with pytest.raises(ValueError, match=message):
        frit.Robot.from_mujoco(mujoco_model(**change)[1])
