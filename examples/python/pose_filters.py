"""A bank of error-state Kalman filters on SE(3), in f32, with missing and broken readings.

Each drone integrates its odometry, and sees some landmarks from its own frame. A filter's estimate
is a pose, and P is the covariance of the twist e with truth = estimate exp(e). The program checks
that the filters are as sure as they should be, and exits with 1 if they are not.
"""

import sys

import frit
import numpy as np
from numpy.typing import NDArray

Array = NDArray[np.float32]

DRONES, STEPS = 1000, 100
LANDMARKS = np.array([[4, 0, 1], [-2, 3, 0], [0, -3, 2]], np.float32)
READINGS = LANDMARKS.size

# Deviations, in metres and radians. A twist is linear first.
START = np.array([0.1, 0.1, 0.1, 0.02, 0.02, 0.02], np.float32)
ODOMETRY = np.array([0.02, 0.02, 0.02, 0.005, 0.005, 0.005], np.float32)
SIGHT = 0.05

HIDDEN, BROKEN = 0.4, 0.002  # the chances that a landmark is not seen, and that a message is NaN

rng = np.random.default_rng(0)


def noise(*shape: int) -> Array:
    return rng.standard_normal((DRONES, *shape), np.float32)


def landmarks_from(poses: Array) -> Array:
    points: Array = frit.pose_apply(frit.pose_inv(poses)[:, None], LANDMARKS)
    return points


def predict(poses: Array, P: Array, twists: Array) -> None:
    """Moves the filters, in place, by the twists that odometry reports."""
    F, G = frit.pose_retract_jacobian_q(twists), frit.pose_retract_jacobian_v(twists) * ODOMETRY
    errors = np.zeros((DRONES, 6), np.float32)
    frit.kalman_predict(errors, P, F, G @ G.swapaxes(-1, -2), out=(errors, P))
    frit.pose_retract(poses, twists, out=poses)


def update(poses: Array, P: Array, sightings: Array, is_seen: NDArray[np.bool_]) -> Array:
    """Corrects the filters in place. Returns each one's nis, or NaN if its update failed."""
    # A landmark that is expected at p is seen at p - e_linear + p x e_angular.
    expected, identity = landmarks_from(poses), np.eye(3, dtype=np.float32)
    turning = np.cross(expected[..., None, :], identity).swapaxes(-1, -2)
    H = np.concatenate([np.broadcast_to(-identity, turning.shape), turning], -1)
    R = np.zeros((DRONES, READINGS, READINGS), np.float32)
    R[:, range(READINGS), range(READINGS)] = np.where(is_seen, SIGHT**2, np.inf).repeat(3, 1)
    innovation = (sightings - expected).reshape(DRONES, READINGS)

    # A filter whose update fails keeps its P and an error of zero, and so goes on from odometry.
    errors, nis = np.zeros((DRONES, 6), np.float32), np.full(DRONES, np.nan, np.float32)
    H = H.reshape(DRONES, READINGS, 6)
    results = errors, P, nis
    frit.kalman_update(errors, P, H, R, innovation, return_nis=True, out=results, keep_failed=True)

    # The error goes into the pose, and P into the frame of the new pose.
    frit.pose_retract(poses, errors, out=poses)
    P[...] = frit.congruence(frit.pose_retract_jacobian_v(errors).swapaxes(-1, -2), P)
    return nis


def is_chi_squared(name: str, total: float, freedoms: int) -> bool:
    """Whether a sum of squares is within four deviations of its mean."""
    ratio, allowed = total / freedoms, 4 * (2 / freedoms) ** 0.5
    print(f"{name} for each degree of freedom: {ratio:.3f}, which should be 1 +- {allowed:.3f}")
    return bool(abs(ratio - 1) < allowed)


def main() -> int:
    poses = np.tile(np.array([0, 0, 0, 0, 0, 0, 1], np.float32), (DRONES, 1))
    P = np.tile(np.diag(START**2), (DRONES, 1, 1))
    truth, twists = frit.pose_retract(poses, START * noise(6)), 0.05 * noise(6)
    total_nis, readings, failures = 0.0, 0, 0

    for _ in range(STEPS):
        truth = frit.pose_retract(truth, twists + ODOMETRY * noise(6))
        sightings = landmarks_from(truth) + SIGHT * noise(*LANDMARKS.shape)
        is_seen = rng.random((DRONES, len(LANDMARKS))) > HIDDEN
        sightings[~is_seen] = np.nan
        sightings[rng.random(DRONES) < BROKEN] = np.nan

        predict(poses, P, twists)
        nis = update(poses, P, sightings, is_seen)
        failed = np.isnan(nis)
        total_nis += float(nis[~failed].sum())
        readings += 3 * int(is_seen[~failed].sum())
        failures += int(failed.sum())

    errors = frit.pose_difference(poses, truth)
    nees = frit.vecdot(errors, frit.solve_spd(P, errors, vector=True))
    print(f"{DRONES} filters took {readings} readings, and skipped {failures} broken messages")
    print(f"position error: {np.sqrt((errors[:, :3] ** 2).sum(1).mean()):.3f} m")
    checks = (
        is_chi_squared("NIS", total_nis, readings),
        is_chi_squared("NEES", nees.sum(), 6 * DRONES),
    )
    return 0 if all(checks) else 1


if __name__ == "__main__":
    sys.exit(main())
