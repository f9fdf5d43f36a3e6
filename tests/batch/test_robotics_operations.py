"""The batched rotations, 3x3 decompositions, weights and cones, against SciPy."""

import numpy as np
import pytest
from library import FALLBACK, NOT_FINITE, OUT_OF_DOMAIN
from numpy.testing import assert_array_equal
from problems import assert_close
from scipy.linalg import expm
from scipy.spatial.transform import Rotation
from scipy.special import logsumexp, softmax

COUNT = 37  # some whole vectors and warps of problems, and part of one


def cases(rng):
    xi, x = rng.uniform(-1.7, 1.7, (COUNT, 6)), rng.standard_normal((COUNT, 3))
    phi, zero = xi[:, 3:], np.zeros((COUNT, 3, 3))
    S, U = (np.cross(np.eye(3), v[:, None]) for v in (phi, xi[:, :3]))
    X = expm(np.block([[S, xi[:, :3, None]], [np.zeros((COUNT, 1, 4))]]))
    ad = np.block([[S, U], [zero, S]])
    J = expm(np.block([[-ad, np.eye(6) + 0 * ad], [0 * ad, 0 * ad]]))[:, :6, 6:]
    turn, other = Rotation.from_rotvec(phi), Rotation.random(COUNT, rng)
    R, q, pose = turn.as_matrix(), turn.as_quat(), np.hstack([x, other.as_quat()])
    moved = np.hstack([x + other.apply(X[:, :3, 3]), (other * turn).as_quat()])
    far = phi * rng.choice([1, 3], (COUNT, 1))
    placed, fraction = np.hstack([X[:, :3, 3], q]), rng.uniform(-0.5, 1.5, COUNT)
    between = other * Rotation.from_rotvec(fraction[:, None] * phi)
    return {
        "so3_exp": (far, Rotation.from_rotvec(far).as_matrix()),
        "so3_log": (R, phi),
        "so3_right_jacobian": (phi, J[:, :3, :3]),
        "so3_right_jacobian_inv": (phi, np.linalg.inv(J[:, :3, :3])),
        "se3_exp": (xi, X),
        "se3_log": (X, xi),
        "se3_right_jacobian": (xi, J),
        "se3_right_jacobian_inv": (xi, np.linalg.inv(J)),
        "quat_exp": (phi, q),
        "quat_log": (q, phi),
        "quat_to_rot": (q, R),
        "rot_to_quat": (R, q),
        "quat_mul": (other.as_quat(), q, moved[:, 3:]),
        "quat_rotate": (q, x, turn.apply(x)),
        "quat_conj": (q, turn.inv().as_quat()),
        "quat_slerp": (other.as_quat(), -moved[:, 3:], fraction, between.as_quat()),
        "se3_adjoint": (X, expm(ad)),
        "pose_to_se3": (placed, X),
        "se3_to_pose": (X, placed),
        "pose_mul": (pose, placed, moved),
        "pose_inv": (placed, np.hstack([np.linalg.inv(X)[:, :3, 3], turn.inv().as_quat()])),
        "pose_apply": (pose, X[:, :3, 3], moved[:, :3]),
        "pose_retract_jacobian_q": (xi, expm(-ad)),
        "pose_retract_jacobian_v": (xi, J),
        "pose_retract": (pose, xi, moved),
        "pose_difference": (pose, moved, xi),
        "closest_rotation": (R * [3, 2, -1], R),
    }


CASES = cases(np.random.default_rng(5))


@pytest.mark.parametrize("name", CASES)
def test_maps_and_their_bad_items(device, dtype, name):
    *inputs, expected = (array.astype(dtype) for array in CASES[name])
    inputs[-1].reshape(COUNT, -1)[3, -1], inputs[0][4].flat[0] = np.nan, np.inf
    got, info = device.run(name, *inputs)
    good = ~np.isin(np.arange(COUNT), (3, 4))
    assert_array_equal(info, NOT_FINITE * ~good)
    assert np.isnan(got[~good]).all()
    assert_close(got[good], expected[good], terms=2)


@pytest.mark.parametrize("name", ["eig3", "svd3", "closest_rotation"])
def test_exact_decompositions_have_the_bits_of_single_items(device, cpu, rng, name):
    A = rng.standard_normal((COUNT, 3, 3))
    A[1], A[2], A[3] = 0, 1, np.eye(3)
    together = device.run(name, A, exact=True)
    for i in range(COUNT):
        for whole, alone in zip(together, cpu.run(name, A[i], exact=True), strict=True):
            assert_array_equal(whole[i], alone)


def test_eig3_and_svd3(device, dtype, rng):
    A = rng.standard_normal((COUNT, 3, 3)).astype(dtype)
    U, s, Vh, _ = device.run("svd3", A)
    assert_close(s, np.linalg.svdvals(A.astype(float)), terms=1)
    assert_close(U * s[:, None] @ Vh, A, terms=1)
    w, V, _ = device.run("eig3", np.where(np.tri(3).T, A, np.nan), triangle="upper")
    assert_close(V * w[:, None] @ V.mT, np.triu(A) + np.triu(A, 1).mT, terms=1)


@pytest.mark.parametrize("n", [5, 2000])
def test_weights(device, dtype, rng, n):
    x, v = rng.standard_normal((2, 3, n)).astype(dtype)
    assert_close(device.run("logsumexp", x, alpha=-2)[0], logsumexp(-2 * x.astype(float), axis=1))
    x[0, 1], x[2] = np.inf, np.nan
    weights = np.vstack([softmax(-2 * x[:2].astype(float), axis=1), np.full(n, 1 / n)])
    assert_close(device.run("softmax_dot", x[0], v + 9, alpha=-2)[0], (v + 9) @ weights[0])
    _, info = device.run("softmax", x, out=[x], alpha=-2)
    assert_close(x, weights)
    assert list(info) == [0, 0, FALLBACK]


def test_cones(device, dtype):
    x, mu = np.array([1, 3, 4], dtype), np.array([1, 0, -1], dtype)
    assert_close(device.run("soc_project", x)[0], [3, 1.8, 2.4])
    for name, flat in ("soc_project", [1, 0, 0]), ("soc_project_dual", x):
        y, info = device.run(name, x, mu)
        assert_close(y[:2], [[3, 1.8, 2.4], flat])
        assert list(info) == [0, 0, NOT_FINITE]


def test_infinite_exponents(device, dtype):
    inf, nan = np.inf, np.nan
    x = np.array([[1, inf, 2], [inf, 0, inf], [-inf, 3, 3], [nan, inf, 1], [-inf] * 3], dtype)
    weights = np.array([[0, 1, 0], [0.5, 0, 0.5], [0, 0.5, 0.5], [0, 1, 0], [1 / 3] * 3])
    infos, v = [0, FALLBACK, 0, FALLBACK, FALLBACK], np.array([1, 2, 6], dtype)
    for alpha in 2, -2:
        y, info = device.run("softmax", np.copysign(1, alpha, dtype=dtype) * x, alpha=alpha)
        assert_close(y, weights)
        assert list(info) == infos
    mean, info = device.run("softmax_dot", x, v)
    assert_close(mean, weights @ v)
    assert list(info) == infos
    assert_close(device.run("softmax", x[0], alpha=0)[0], [0.5, 0, 0.5])


def test_logsumexp_near_zero(device):
    x = np.array([0, -20, -21], np.float32)
    np.testing.assert_allclose(device.run("logsumexp", x)[0], np.exp(-20) + np.exp(-21), 1e-6)


def as_motions(R):
    X = np.tile(np.eye(4, dtype=R.dtype), (len(R), 1, 1))
    X[:, :3, :3], X[:, :3, 3] = R, 1
    return X


def test_what_is_no_rotation_fails(device, dtype, rng):
    R = Rotation.random(COUNT, rng).as_matrix()
    faults = [np.diag(d) for d in ([1, 1, -1], [-1] * 3, [0] * 3, [1, 1, 0], [2, 0.5, 1])]
    faults += [s * np.eye(3) for s in (1e-20, 0.97, 1.03, 1e30)]
    faults += [np.eye(3) + 0.05 * np.eye(3, k=k) for k in (-2, 1, 2)]
    R[: len(faults)] = R[: len(faults)] @ np.array(faults)
    R[-1] = faults[0]
    bad = np.isin(np.arange(COUNT), [*range(len(faults)), COUNT - 1])
    R = R.astype(dtype)
    of_motions = "se3_log", "se3_to_pose", "se3_adjoint"
    for name in "so3_log", "rot_to_quat", *of_motions:
        y, info = device.run(name, as_motions(R) if name in of_motions else R)
        assert_array_equal(info, OUT_OF_DOMAIN * bad)
        assert_array_equal(np.isnan(y).reshape(COUNT, -1).all(1), bad)
    for name in of_motions:
        assert (device.run(name, as_motions(R).mT.copy())[1] == OUT_OF_DOMAIN).all()


def test_rotations_that_have_drifted_are_taken(device, dtype, rng):
    turns = Rotation.random(COUNT, rng)
    R = turns.as_matrix()
    for drifted in R.round(3), R.astype(np.float16), R * 1.002:
        phi, info = device.run("so3_log", drifted.astype(dtype))
        assert not info.any()
        assert (Rotation.from_rotvec(phi).inv() * turns).magnitude().max() < 3e-3


QUATERNIONS = [(f"quat_{name}", 0) for name in ("log", "to_rot", "rotate")]
QUATERNIONS += [(f"pose_{name}", 0) for name in ("retract", "to_se3", "inv", "apply")]
QUATERNIONS += [(name, i) for name in ("quat_slerp", "pose_mul", "pose_difference") for i in (0, 1)]


@pytest.mark.parametrize("name, operand", QUATERNIONS)
def test_a_quaternion_of_any_length_is_right_or_fails(device, dtype, name, operand):
    *inputs, expected = (array.astype(dtype) for array in CASES[name])
    lengths = np.geomspace(1e-15, 1e15, COUNT)
    limits = np.finfo(dtype)
    lengths[:4] = 0, limits.tiny**0.55, 0.9 * np.sqrt(limits.max), limits.max / 2
    inputs[operand][:, -4:] *= lengths[:, None]
    got, info = device.run(name, *inputs)
    assert_array_equal(info, NOT_FINITE * (np.arange(COUNT) < 4))
    assert_close(got[4:], expected[4:], terms=2)


def test_weights_of_costs_whose_difference_overflows(device):
    x = np.float32([[2.0**127, -(2.0**127)]])
    y, info = device.run("softmax", x, alpha=2.0**-126)
    np.testing.assert_allclose(y, [softmax([2, -2])], rtol=1e-6)
    assert not info.any()


def test_a_long_quaternion_turns_a_tiny_vector(device, dtype, rng):
    turn, x = Rotation.random(COUNT, rng), rng.standard_normal((COUNT, 3))
    length, size = (1e18, 1e-30) if dtype == np.float32 else (1e150, 1e-250)
    operands = turn.as_quat() * length, x * size
    y, info = device.run("quat_rotate", *(X.astype(dtype) for X in operands))
    assert not info.any()
    assert_close((y.reshape(x.shape) / size).astype(dtype), turn.apply(x))
