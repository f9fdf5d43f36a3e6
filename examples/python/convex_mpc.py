"""Convex MPC of a trotting quadruped, for a batch of robots that have each been pushed.

The model is the single rigid body of Di Carlo, Wensing, Katz, Bledt and Kim, "Dynamic locomotion in
the MIT Cheetah 3 through convex model-predictive control". The state is the body's angles,
position, angular velocity and velocity, and the controls are the forces at its four feet. A foot on
the ground pushes within a friction pyramid, and one in the air not at all. The plant is the
nonlinear body.
"""

import frit
import numpy as np
from numpy.typing import NDArray

Array = NDArray[np.float64]

ROBOTS, KNOTS, DT, STEPS = 8, 11, 0.03, 60
MASS, INERTIA, GRAVITY = 12.0, np.array([0.1, 0.25, 0.3]), np.array([0, 0, -9.81])
HIPS = np.array([[0.19, 0.13, 0], [0.19, -0.13, 0], [-0.19, 0.13, 0], [-0.19, -0.13, 0]])
HEIGHT, SPEED, FRICTION, GREATEST_FORCE, STANCE_STEPS = 0.28, 0.5, 0.4, 150.0, 5
WEIGHTS = np.array([25, 25, 10, 0, 0, 100, 0.1, 0.1, 0.3, 2, 2, 1])
GOAL = np.array([0, 0, 0, 0, 0, HEIGHT, 0, 0, 0, SPEED, 0, 0])

# |f_x| and |f_y| are at most FRICTION f_z, for each foot.
PYRAMIDS = np.kron(np.eye(4), np.c_[[[1, 0], [-1, 0], [0, 1], [0, -1]], np.full(4, -FRICTION)])


def on_the_ground(step: int) -> NDArray[np.bool_]:
    """For each knot with a control, and each foot. Diagonal pairs take turns."""
    phases = (step + np.arange(KNOTS - 1))[:, None] // STANCE_STEPS
    return np.asarray((phases + np.array([0, 1, 1, 0])) % 2 == 0)


def plan(state: Array, feet: Array, step: int, warm: dict[str, Array]) -> tuple[Array, ...]:
    """The forces, the multipliers of their bounds and pyramids, and the iterations. In f32."""
    arms = feet - state[:, None, 3:6]
    torques = np.cross(np.eye(3), arms[..., None, :]) / INERTIA[:, None]
    per_foot = np.concatenate([torques, np.broadcast_to(np.eye(3) / MASS, torques.shape)], -2)
    accelerations = per_foot.transpose(0, 2, 1, 3).reshape(ROBOTS, 1, 6, 12)
    d = np.zeros((ROBOTS, KNOTS, 12))
    d[:, 0], d[:, 1:, 3:6], d[:, 1:, 9:] = state, DT**2 / 2 * GRAVITY, DT * GRAVITY
    reach = np.where(on_the_ground(step)[..., None], [np.inf, np.inf, GREATEST_FORCE], 0)
    problem = {
        "A": (np.eye(12) + DT * np.eye(12, k=6))[None],
        "B": np.concatenate([DT**2 / 2 * accelerations, DT * accelerations], -2),
        "Q": np.diag(WEIGHTS)[None],
        "R": 1e-5 * np.eye(12)[None],
        "q": (-WEIGHTS * GOAL)[None],
        "r": np.zeros((1, 12)),
        "d": d,
        "u_lower": np.where([True, True, False], -reach, 0).reshape(-1, 12),
        "u_upper": reach.reshape(-1, 12),
        "D": PYRAMIDS[None],
        "e": np.zeros((1, 16)),
    }
    single = {name: x.astype(np.float32) for name, x in (problem | warm).items()}
    _, *results = frit.lqr_constrained(
        **single, return_u_multipliers=True, return_z=True, return_iterations=True, check=True
    )
    return tuple(results)


def move(state: Array, feet: Array, forces: Array, substeps: int = 10) -> Array:
    """The rigid body after DT, with its rotation as a rotation vector."""
    h = DT / substeps
    R, (p, omega, v) = frit.so3_exp(state[:, :3]), np.split(state[:, 3:], 3, axis=1)
    for _ in range(substeps):
        torque = np.cross(feet - p[:, None], forces).sum(1)
        inertia = R * INERTIA @ R.swapaxes(-1, -2)
        omega = omega + h * frit.solve_spd(
            inertia, torque - np.cross(omega, frit.matvec(inertia, omega)), vector=True
        )
        v = v + h * (forces.sum(1) / MASS + GRAVITY)
        R, p = frit.so3_exp(h * omega) @ R, p + h * v
    return np.hstack([frit.so3_log(R), p, omega, v])


def main() -> None:
    rng = np.random.default_rng(0)
    state = np.tile(GOAL, (ROBOTS, 1))
    state[:, 6:] = rng.uniform(-1, 1, (ROBOTS, 6)) * [1, 1, 1, 0.6, 0.6, 0.3]
    feet = HIPS + state[:, None, 3:6] * [1, 1, 0]
    warm: dict[str, Array] = {}
    iterations, at_the_edge = [], 0
    for step in range(STEPS):
        # A foot in the air stays over where it would land: half a stance ahead of its hip.
        ahead = state[:, 3:6] + state[:, 9:] * STANCE_STEPS * DT / 2
        standing = on_the_ground(step)[0]
        lands = ~(standing & on_the_ground(step - 1)[0])
        feet = np.where(lands[:, None], HIPS + ahead[:, None] * [1, 1, 0], feet)

        u, u_multipliers, z, count = plan(state, feet, step, warm)
        forces = u[:, 0].reshape(ROBOTS, 4, 3)
        assert (u @ PYRAMIDS.T).max() < 1e-3 and not forces[:, ~standing].any()
        assert forces[..., 2].min() >= 0 and forces[..., 2].max() <= GREATEST_FORCE
        at_the_edge += int(z[:, 0].reshape(ROBOTS, 4, 4)[:, standing].any(-1).sum())
        iterations.append(count)

        # The gait repeats over the horizon, so the first knot's multipliers suit the new last one.
        warm = {"u_multipliers0": np.roll(u_multipliers, -1, 1), "z0": np.roll(z, -1, 1)}
        state = move(state, feet, forces)

    error = abs(state - GOAL).max(0)
    print(f"{at_the_edge} forces were at the edge of their pyramids")
    print(f"iterations: {np.mean(iterations[0]):.1f} cold, {np.mean(iterations[1:]):.1f} warm")
    angle, height, speed = error[:3].max(), error[5], error[9:11].max()
    print(f"errors at the end: {angle:.3f} rad, {height:.3f} m and {speed:.3f} m/s")
    assert at_the_edge > 0 and angle < 0.05 and height < 0.02 and speed < 0.15


if __name__ == "__main__":
    main()
