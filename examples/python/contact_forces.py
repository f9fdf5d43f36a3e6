"""Contact forces for a batch of trotting quadrupeds, each a quadratic program of 12 unknowns.

Each robot wants a force and a torque on its body. The feet on the ground share them, within their
friction pyramids, and the feet in the air get none. Exits with 1 if a check fails.
"""

import sys
from typing import Any

import frit
import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]

ROBOTS, WEIGHT, MOST_FORCE = 1000, 120.0, 150.0  # newtons
FEET = np.array([[0.2, 0.13, -0.3], [0.2, -0.13, -0.3], [-0.2, 0.13, -0.3], [-0.2, -0.13, -0.3]])
STANCES = np.array([[1, 1, 1, 1], [1, 0, 0, 1], [0, 1, 1, 0]], bool)
IMPORTANCE = np.array([1, 1, 1, 20, 20, 20])  # of errors in the force, and in the torque
EFFORT = 1e-3  # the price of force, which picks one of the many ways to share it


def wrench_matrix(feet: Array) -> Array:
    """(6, 12): from the feet's forces to the force and the torque about the centre of mass."""
    torques = np.cross(feet[..., None, :], np.eye(3)).reshape(-1, 12, 3).swapaxes(-1, -2)
    return np.concatenate([np.broadcast_to(np.tile(np.eye(3), 4), torques.shape), torques], axis=1)


def pyramids(friction: Array) -> Array:
    """(16, 12): G f <= 0 says that |fx| and |fy| are at most friction times fz, for each foot."""
    faces = np.array([[1, 0, 0], [-1, 0, 0], [0, 1, 0], [0, -1, 0]])
    normal = np.array([[0, 0, 1]] * 4)
    G: Array = np.kron(np.eye(4), faces) - friction[:, None, None] * np.kron(np.eye(4), normal)
    return G


def program(feet: Array, stance: Array, friction: Array, wanted: Array) -> dict[str, Array]:
    """Minimise the weighted square of W f - wanted, and a little of the square of f."""
    W = wrench_matrix(feet)
    weighted = W.swapaxes(-1, -2) * IMPORTANCE
    ub = np.full((len(feet), 4, 3), np.inf)
    ub[..., 2] = MOST_FORCE * stance
    return {
        "P": weighted @ W + EFFORT * np.eye(12),
        "q": -frit.matvec(weighted, wanted),
        "G": pyramids(friction),
        "h": np.zeros(16),
        "ub": ub.reshape(-1, 12),
    }


def main() -> int:
    rng = np.random.default_rng(0)
    feet = FEET + rng.uniform(-0.03, 0.03, (ROBOTS, 4, 3))
    stance, friction = STANCES[rng.integers(3, size=ROBOTS)], rng.uniform(0.3, 0.9, ROBOTS)
    wanted = [0, 0, WEIGHT, 0, 0, 0] + rng.standard_normal((ROBOTS, 6)) * [30, 30, 20, 3, 3, 3]
    results = {"return_z": True, "return_z_box": True, "return_iterations": True, "check": True}
    _, z, z_box, cold = frit.solve_qp(**program(feet, stance, friction, wanted), **results)

    # A moment later the robots want a little more, and start from the last multipliers.
    qp = program(feet, stance, friction, wanted + 0.2 * rng.standard_normal((ROBOTS, 6)))
    f, z, z_box, warm = frit.solve_qp(**qp, z0=z, z_box0=z_box, **results)

    forces, excess = f.reshape(-1, 4, 3), frit.matvec(qp["G"], f)
    gradient = frit.matvec(qp["P"], f) + qp["q"] + (z[..., None] * qp["G"]).sum(-2) + z_box
    errors = {
        "force on a foot in the air": abs(forces[~stance]).max(),
        "force beyond the friction": (
            abs(forces[..., :2]).max(-1) - friction[:, None] * forces[..., 2]
        ).max(),
        "distance from optimality": max(abs(gradient).max(), abs(z * excess).max(), -z.min()),
    }
    slipping = (z.reshape(-1, 4, 4).any(-1) & stance).any(-1)
    print(f"{slipping.sum()} of {ROBOTS} robots have a foot at the limit of its friction")
    print(f"iterations: {cold.mean():.1f} from nothing, and {warm.mean():.1f} from the last step")
    for name, error in errors.items():
        print(f"{name}: {error:.0e}")
    return int(not all(error < 1e-8 for error in errors.values()) or warm.mean() > cold.mean() / 2)


if __name__ == "__main__":
    sys.exit(main())
