"""Each entry of docs/conventions.md, against the library that it names."""

import subprocess
from pathlib import Path

import numpy as np
import pytest
from harness import CPU
from robotics_functions import Functions, directions

pytestmark = pytest.mark.full

FRIT = Functions(
    quat_to_rot="4 -> 3x3",
    quat_mul="4 4 -> 4",
    quat_to_wxyz="4 -> 4",
    quat_error="4 4 -> 3",
    quat_retract="4 3 -> 4",
    se3_exp="6 -> 4x4",
    se3_adjoint="4x4 -> 6x6",
    se3_right_jacobian="6 -> 6x6",
    se3_right_jacobian_inv="6 -> 6x6",
    pose_retract="7 6 -> 7",
    pose_difference="7 7 -> 6",
    pose_retract_jacobian_q="6 -> 6x6",
    pose_retract_jacobian_v="6 -> 6x6",
    motion_cross="6 -> 6x6",
    force_cross="6 -> 6x6",
    motion_transform="3x3 3 -> 6x6",
    force_transform="3x3 3 -> 6x6",
    spatial_inertia="10 -> 6x6",
    eig3="3x3 -> 3 3x3 =",
)


def frit(name, *inputs):
    results = FRIT(CPU, np.float64, name, *inputs)
    return results[0][0] if isinstance(results, list) else results[0]


def same(ours, theirs):
    np.testing.assert_allclose(ours, theirs, rtol=0, atol=1e-11)


@pytest.fixture
def poses(rng):
    return np.hstack([directions(rng, 2), directions(rng, 2, 4)])


def test_pinocchio_rigid_motions(rng, poses):
    pin = pytest.importorskip("pinocchio")
    (a, b), xi, model = poses, rng.standard_normal(6), pin.Model()
    model.addJoint(0, pin.JointModelFreeFlyer(), pin.SE3.Identity(), "base")
    same(frit("quat_to_rot", a[3:]), pin.XYZQUATToSE3(a).rotation)
    same(frit("se3_exp", xi), pin.exp6(xi).homogeneous)
    same(frit("se3_adjoint", pin.exp6(xi).homogeneous), pin.exp6(xi).action)
    same(frit("se3_right_jacobian", xi), pin.Jexp6(xi))
    same(frit("se3_right_jacobian_inv", xi / 4), pin.Jlog6(pin.exp6(xi / 4)))
    same(frit("pose_retract", a, xi / 4), pin.integrate(model, a, xi / 4))
    same(frit("pose_difference", a, b), pin.difference(model, a, b))
    same(frit("pose_retract_jacobian_q", xi), pin.dIntegrate(model, a, xi, pin.ARG0))
    same(frit("pose_retract_jacobian_v", xi), pin.dIntegrate(model, a, xi, pin.ARG1))


def test_pinocchio_spatial_algebra(rng, poses):
    pin = pytest.importorskip("pinocchio")
    v, x, aMb = rng.standard_normal(6), rng.standard_normal(6), pin.XYZQUATToSE3(poses[0])
    motion, (as_motion, as_force) = pin.Motion(np.roll(v, 3)), np.roll([x, x], 3, axis=1)
    transform, inertia = (aMb.rotation.T, aMb.translation), pin.Inertia.Random()
    parameters = inertia.toDynamicParameters()[[0, 1, 2, 3, 4, 5, 7, 6, 8, 9]]
    for ours, theirs in [
        (frit("motion_cross", v), motion.cross(pin.Motion(as_motion))),
        (frit("force_cross", v), motion.cross(pin.Force(as_force))),
        (frit("motion_transform", *transform), aMb.actInv(pin.Motion(as_motion))),
        (frit("force_transform", *transform), aMb.actInv(pin.Force(as_force))),
        (frit("spatial_inertia", parameters), inertia * pin.Motion(as_motion)),
    ]:
        same(ours @ x, np.r_[theirs.angular, theirs.linear])


def test_mujoco_rotations(poses):
    mujoco = pytest.importorskip("mujoco")
    a, b = poses[:, 3:]
    wa, wb, R, product, error = frit("quat_to_wxyz", a), np.roll(b, 1), *map(np.zeros, (9, 4, 3))
    mujoco.mju_quat2Mat(R, wa)
    mujoco.mju_mulQuat(product, wa, wb)
    mujoco.mju_subQuat(error, wa, wb)
    same(frit("quat_to_rot", a), R.reshape(3, 3))
    same(frit("quat_mul", a, b), np.roll(product, -1))
    same(frit("quat_error", a, b), error)
    values, A = np.zeros(3), np.diag([2.0, 3, 1])
    mujoco.mju_eig3(values, R, product, A.ravel())
    same(frit("eig3", A), values[::-1])


def test_mujoco_bodies(rng, poses):
    mujoco = pytest.importorskip("mujoco")
    model = mujoco.MjModel.from_xml_string("""
        <mujoco><worldbody><body><freejoint/><geom type="box" size="0.1 0.2 0.3"/>
        <body pos="0.3 0.2 0.1"><geom type="box" size="0.3 0.1 0.2" euler="10 20 30"/></body>
        </body></worldbody></mujoco>""")
    data, pose, v, x = mujoco.MjData(model), poses[0], *rng.standard_normal((2, 6))
    data.qpos, data.qvel = np.r_[pose[:3], np.roll(pose[3:], 1)], v
    mujoco.mj_forward(model, data)

    velocity = np.zeros(6)  # of the first body, in its own frame
    mujoco.mj_objectVelocity(model, data, mujoco.mjtObj.mjOBJ_XBODY, 1, velocity, 1)
    same(np.r_[v[3:], v[:3] @ frit("quat_to_rot", pose[3:])], velocity)

    R, r = data.ximat[2].reshape(3, 3), data.xipos[2] - data.subtree_com[1]
    X = frit("motion_transform", R.T, r)
    central = np.diag([*model.body_inertia[2], *[model.body_mass[2]] * 3])
    same(frit("spatial_inertia", data.cinert[2, [9, 6, 7, 8, 0, 3, 4, 1, 5, 2]]), X.T @ central @ X)
    for is_force, name in enumerate(["motion_transform", "force_transform"]):
        moved = np.zeros(6)
        mujoco.mju_transformSpatial(moved, x, is_force, r, np.zeros(3), R.ravel())
        same(frit(name, R.T, r) @ x, moved)

    mujoco.mj_integratePos(model, data.qpos, v, 1)
    same(pose[:3] + v[:3], data.qpos[:3])
    same(frit("quat_retract", pose[3:], v[3:]), np.roll(data.qpos[3:], -1))


def test_eigen(source_dir, tmp_path):
    found = subprocess.run(["pkg-config", "--cflags", "eigen3"], capture_output=True, text=True)
    if found.returncode:
        pytest.skip("needs Eigen")
    source, program = Path(__file__).parent / "kernels" / "conventions.cpp", tmp_path / "eigen"
    flags = ["-std=c++17", f"-I{source_dir}/include", *found.stdout.split()]
    subprocess.run(["c++", *flags, source, "-o", program], check=True)
    subprocess.run([program], check=True)
