"""What ten times the knots, joints, constraints or controllers costs in time.

scaling_bench does the same for the batch of every operation. Each line of the CSV has the ratio
that the algorithm's arithmetic allows. Everything is in f32, and no item may fail. A time is the
least of several calls: CPU time on one thread, or on a GPU the wall time until it is done.
"""

import argparse
import os
import tempfile
import time
from collections.abc import Callable
from functools import cache, partial
from pathlib import Path
from typing import Any

import frit
import numpy as np

FACTOR = 10
TRIALS = 5
BATCH = {"cpu": 64, "cuda": 16384}  # enough to fill the vectors, or the GPU
STATES, CONTROLS = 6, 3
DT = 0.01

Put = Callable[[Any], Any]  # makes an array of the device, in f32
Call = Callable[[], Any]  # whose last result is the items' infos


@cache
def chain(joints: int) -> frit.Robot:
    """An arm of 1 m and 10 kg, whose axes take turns."""
    inertia = '<inertia ixx="0.01" ixy="0" ixz="0" iyy="0.01" iyz="0" izz="0.01"/>'
    parts = ['<robot name="chain"><link name="0"/>']
    for j in range(joints):
        parts += [
            f'<link name="{j + 1}"><inertial><mass value="{10 / joints}"/>{inertia}</inertial>',
            f'</link><joint name="j{j}" type="revolute"><origin xyz="0 0 {1 / joints}"/>',
            f'<parent link="{j}"/><child link="{j + 1}"/><axis xyz="{j % 2} {1 - j % 2} 0"/>',
            '<limit lower="-2" upper="2" velocity="10" effort="200"/></joint>',
        ]
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "chain.urdf")
        path.write_text("".join(parts) + "</robot>")
        return frit.Robot.from_urdf(path, rotor_inertia=0.1)


def by_joints(method: str, states: int, put: Put, batch: int, joints: int) -> Call:
    inputs = map(put, np.random.default_rng(0).uniform(-1, 1, (states, batch, joints)))
    frame = [str(joints)] if method in ("pose", "jacobian") else []
    return partial(getattr(chain(joints), method), *inputs, *frame, info=True)


def rollout(put: Put, batch: int, knots: int) -> Call:
    q, tau = put(np.full((batch, 6), 0.1)), put(np.zeros((batch, knots, 6)))
    return partial(chain(6).rollout, q, q, tau, 0.1 * DT, info=True)


def lqr(constrained: bool, put: Put, batch: int, knots: int) -> Call:
    """A longer horizon has more active bounds, in proportion."""
    rng = np.random.default_rng(0)
    A, B = 0.9 * np.eye(STATES), rng.normal(size=(STATES, CONTROLS))
    one_knot = A, B, np.eye(STATES), np.eye(CONTROLS), np.zeros(STATES), np.zeros(CONTROLS)
    problem = *(put(x[None]) for x in one_knot), put(rng.normal(size=(batch, knots, STATES)))
    if not constrained:
        return partial(frit.lqr, *problem, info=True)
    limit = put(np.full((1, CONTROLS), 0.5))
    return partial(frit.lqr_constrained, *problem, u_upper=limit, info=True)


def solve_qp(put: Put, batch: int, rows: int) -> Call:
    rng = np.random.default_rng(0)
    q, G = 3 * rng.normal(size=(batch, STATES)), rng.normal(size=(batch, rows, STATES))
    problem = map(put, (np.eye(STATES), q, G, np.ones(rows)))
    return partial(frit.solve_qp, *problem, info=True)


def mpc_step(put: Put, batch: int, knots: int = 16, joints: int = 4) -> Call:
    """From a state that stays the same, near the target."""
    robot, state = chain(joints), put(np.full((batch, 2 * joints), 0.02))
    device = "cpu" if isinstance(state, np.ndarray) else "cuda"
    mpc = frit.MPC(robot, str(joints), dt=DT, knots=knots, batch=batch, device=device)
    mpc.set(position_targets=robot.pose(np.zeros(joints), str(joints))[:3])
    return partial(mpc.step, state, info=True)


# The name, what grows, its smaller size, the power of it in the arithmetic, and the call's maker.
CASES: list[tuple[str, str, int, int, Callable[[Put, int, int], Call]]] = [
    ("lqr", "knots", 32, 1, partial(lqr, False)),
    ("lqr_constrained", "knots", 32, 1, partial(lqr, True)),
    ("rollout", "knots", 32, 1, rollout),
    ("solve_qp", "inequalities", 24, 1, solve_qp),
    ("MPC.step", "knots", 16, 1, lambda put, batch, knots: mpc_step(put, batch // 16, knots)),
    ("MPC.step", "batch", 1, 1, lambda put, batch, more: mpc_step(put, batch // 16 * more)),
    ("MPC.step", "joints", 4, 3, lambda put, batch, n: mpc_step(put, batch // 16, joints=n)),
    ("pose", "joints", 12, 1, partial(by_joints, "pose", 1)),
    ("jacobian", "joints", 12, 1, partial(by_joints, "jacobian", 1)),
    ("inverse_dynamics", "joints", 12, 1, partial(by_joints, "inverse_dynamics", 3)),
    ("mass_matrix", "joints", 12, 2, partial(by_joints, "mass_matrix", 1)),
    *(
        (name, "joints", 12, power, partial(by_joints, name, 3))
        for name, power in [
            ("inverse_dynamics_derivatives", 2),
            ("forward_dynamics", 3),  # which factors the mass matrix
            ("forward_dynamics_derivatives", 3),
        ]
    ),
]


def microseconds(call: Call, device: str) -> float:
    clock = time.process_time if device == "cpu" else time.perf_counter
    times = []
    for _ in range(1 + TRIALS):  # the first compiles
        start = clock()
        worst = int(call()[-1].max())  # which waits for a GPU
        times.append(clock() - start)
        if worst > 0:
            raise RuntimeError(frit.info_message(worst))
    return 1e6 * min(times[1:])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("device", choices=BATCH, help="cuda needs CuPy")
    parser.add_argument("-o", "--output", type=argparse.FileType("w", 1), help="a CSV file")
    arguments = parser.parse_args()
    device, file = arguments.device, arguments.output
    os.environ["FRIT_NUM_THREADS"] = "1"
    xp: Any = np
    if device == "cuda":
        import cupy

        xp = cupy
    put = partial(xp.asarray, dtype="float32")

    print("operation,of,size,us,us_tenfold,time_ratio,arithmetic_ratio", file=file)
    for name, what, size, power, make in CASES:
        small, large = (
            microseconds(make(put, BATCH[device], n), device) for n in (size, FACTOR * size)
        )
        ratios = f"{large / small:.1f},{FACTOR**power}"
        print(f"{name},{what},{size},{small:.1f},{large:.1f},{ratios}", file=file, flush=True)


if __name__ == "__main__":
    main()
