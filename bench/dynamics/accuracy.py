"""The error of forward dynamics in f32, on random states. Prints a CSV.

Joints are uniform within their limits and 3, velocities within 1, and accelerations within 5. An
error is that of an item's accelerations, beside the largest. `rounding` is the error of f64 on the
same rounded inputs. `residual` is that of the efforts which would cause the accelerations found.
"""

import argparse
from pathlib import Path
from typing import Any

import numpy as np
from robots import NAMES, load

STATES = 100_000
QUANTILES = 0.5, 0.99, 1


def errors(found: Any, expected: Any) -> Any:
    return np.abs(found - expected).max(axis=1) / np.abs(expected).max(axis=1)


def measure(folder: Path, name: str) -> list[float]:
    robot, rng = load(folder, name), np.random.default_rng(0)
    q = rng.uniform(robot.lower.clip(min=-3), robot.upper.clip(max=3), (STATES, robot.nq))
    if robot.floating_base:
        q[:, 3:7] /= np.linalg.norm(q[:, 3:7], axis=1, keepdims=True)
    v, a = (rng.uniform(-most, most, (STATES, robot.nv)) for most in (1, 5))
    tau = robot.inverse_dynamics(q, v, a, check=True)

    rounded = [x.astype(np.float32) for x in (q, v, tau)]
    found = robot.forward_dynamics(*rounded, check=True).astype(float)
    best = robot.forward_dynamics(*(x.astype(float) for x in rounded), check=True)
    residuals = errors(robot.inverse_dynamics(q, v, found), tau)
    return [*np.quantile(errors(found, a), QUANTILES), errors(best, a).max(), residuals.max()]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="which holds iiwa14.urdf, go1.urdf and g1.urdf")
    given = parser.parse_args()
    print("robot,median,percentile_99,worst,worst_rounding,worst_residual")
    for name in NAMES:
        print(name, *(f"{x:.1e}" for x in measure(given.folder, name)), sep=",", flush=True)


if __name__ == "__main__":
    main()
