"""A step of frit.MPC, called from Python: the iiwa's tip follows a figure of eight. Prints CSVs.

The problem has 32 knots of 0.01 s, in f32, with one iteration of SQP a step. The loop is closed by
Runge-Kutta in f64 on the CPU. Every item is the same arm, so one simulation serves them all.

batches     has no limits. It times one lap at each batch.
latency     has one arm with its limits, and times 17 laps, for the 99.9th percentile.
first-call  is the time from the URDF's path to the first torques, with limits, in this process and
            with an empty kernel cache. That includes frit's opening of the device.

Suites that are named together share their start-up and their kernels, and first-call runs first.

A time runs from the call of `step` until the device is done, with the state and the targets already
there. A GPU takes PyTorch's tensors. The first lap is not timed: the tip must stay within 1 mm of
where the same controller in f64 on the CPU takes it. In every lap no item may fail or differ from
the first, the tip must follow its path, and no limit that is on may be passed by 0.1% of its range.
"""

import argparse
import itertools
import os
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any
from unittest import mock

import frit
import numpy as np
from numpy.typing import NDArray

TIP, DT, KNOTS, LAP = "iiwa_link_7", 0.01, 32, 600
START = np.array([2.356, 0.3, 0, -1.1, 0, 0.8, 0, *np.zeros(7)])
APPROACH = 100  # the steps in which the arm, from rest, joins the path
GREATEST_LAG = 0.06  # m; these weights favour slow motion, and their optimum lags by up to 5 cm
LATENCY_LAPS = 17  # which leaves ten steps beyond the percentile

Array = NDArray[Any]


def figure_of_eight(steps: Array) -> Array:
    t = 2 * np.pi * steps / LAP
    a = 0.4 * np.sin(t)
    return np.stack([(a - 0.5) / 2**0.5, (a + 0.5) / 2**0.5, 0.8 + 0.2 * np.sin(2 * t)], axis=-1)


def transfers(device: str) -> tuple[Callable[..., Any], Callable[..., Any], Callable[[], None]]:
    """The functions that move an array to the device and back, and that wait for it."""
    if device == "cpu":
        return np.asarray, np.asarray, lambda: None
    import torch

    return lambda x: torch.from_numpy(x).cuda(), lambda x: x.cpu().numpy(), torch.cuda.synchronize


def require(holds: Any, fault: str) -> None:
    if not holds:
        sys.exit(f"mpc_step: {fault}")


def controller(robot: frit.Robot, **settings: Any) -> frit.MPC:
    mpc = frit.MPC(robot, TIP, dt=DT, knots=KNOTS, **settings)
    weights = np.reshape([2.0] * (KNOTS - 1) + [50.0], (1, KNOTS, 1))
    mpc.set(position_weights=weights, velocity_weights=0.01, control_weights=2e-6)
    return mpc


def window(step: int) -> Array:
    return figure_of_eight(step + np.arange(KNOTS))[None]


def check_limits(robot: frit.Robot, states: Array, torques: Array) -> None:
    lower, upper = (
        np.r_[robot.lower, -robot.velocity_limit],
        np.r_[robot.upper, robot.velocity_limit],
    )
    excess = np.maximum(states - upper, lower - states) / (upper - lower)
    require(excess.max() <= 1e-3, "a position or a velocity is past its limit")
    require((abs(torques) <= robot.effort_limit).all(), "a torque is past its limit")


def errors_of(tips: Array) -> Array:
    """The distances from the path after each step of some whole laps."""
    distances: Array = np.linalg.norm(tips - figure_of_eight(1 + np.arange(len(tips))), axis=1)
    return distances


def laps(
    robot: frit.Robot, clock: Callable[[], float], batch: int, **settings: Any
) -> Iterator[tuple[Array, Array]]:
    """For each lap, once it is checked: its steps' seconds, and the tip's positions after them."""
    to_device, to_host, wait = transfers(settings["device"])
    mpc, state, approach = controller(robot, batch=batch, **settings), START, APPROACH
    while True:
        seconds, states, torques = np.empty(LAP), np.empty((LAP, 14)), np.empty((LAP, 7))
        for step in range(LAP):
            mpc.set(position_targets=window(step))
            measured = to_device(np.tile(state.astype(settings["dtype"]), (batch, 1)))
            wait()
            start = clock()
            controls = mpc.step(measured)
            wait()
            seconds[step] = clock() - start

            controls = to_host(controls)
            require(to_host(mpc.status).max() <= 0, "an item has failed")
            require(np.allclose(controls, controls[0], atol=1e-2), "the items differ")
            torques[step] = controls[0]
            state = np.hstack(robot.step(state[:7], state[7:], torques[step], DT, integrator="rk4"))
            states[step] = state

        tips = robot.pose(states[:, :7], TIP)[:, :3]
        require(errors_of(tips)[approach:].max() < GREATEST_LAG, "the tip has left its path")
        if settings["limits"]:
            check_limits(robot, states, torques)
        yield seconds, tips
        approach = 0


def measure(given: argparse.Namespace, limits: bool) -> Iterator[str]:
    robot = frit.Robot.from_urdf(given.urdf)
    clock = time.process_time if given.cpu_time else time.perf_counter
    _, expected = next(laps(robot, clock, 1, limits=limits, device="cpu", dtype=np.float64))
    yield "batch,limits,steps,frit_us,tail_us,mean_error_mm,greatest_error_mm"
    for batch in [1] if limits else given.batches:
        run = laps(robot, clock, batch, limits=limits, device=given.device, dtype=np.float32)
        _, found = next(run)
        require(np.linalg.norm(found - expected, axis=1).max() < 1e-3, "f64 on the CPU disagrees")

        timed = itertools.islice(run, LATENCY_LAPS if limits else 1)
        seconds, tips = map(np.concatenate, zip(*timed, strict=True))
        tail = f"{1e6 * np.percentile(seconds, 99.9):.1f}" if limits else ""
        times, errors = f"{1e6 * np.median(seconds):.1f},{tail}", 1e3 * errors_of(tips)
        yield f"{batch},{int(limits)},{len(seconds)},{times},{errors.mean():.1f},{errors.max():.1f}"


def first_call(given: argparse.Namespace) -> Iterator[str]:
    def first_torques(device: str) -> Array:
        mpc = controller(frit.Robot.from_urdf(given.urdf), batch=1, device=device)
        mpc.set(position_targets=window(0))
        return np.asarray(mpc.step(START[None], check=True))

    with tempfile.TemporaryDirectory() as cache, mock.patch.dict(os.environ):
        os.environ["FRIT_CACHE_DIR"] = cache
        os.environ["CUDA_CACHE_DISABLE"] = "1"  # NVRTC has a cache of its own
        os.environ.pop("FRIT_BUNDLE", None)
        start, cpu_start = time.perf_counter(), time.process_time()
        torques = first_torques(given.device)
        seconds, cpu_seconds = time.perf_counter() - start, time.process_time() - cpu_start
    require(np.allclose(torques, first_torques("cpu"), rtol=1e-2, atol=0.5), "the CPU disagrees")
    yield "seconds,cpu_seconds,cores"
    yield f"{seconds:.3f},{cpu_seconds:.3f},{len(os.sched_getaffinity(0))}"


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("suites", nargs="+", choices=["batches", "latency", "first-call"])
    parser.add_argument("device", choices=["cpu", "cuda"])
    parser.add_argument("urdf", type=Path, help="the KUKA iiwa 14's")
    parser.add_argument("--batches", type=int, nargs="+", default=[1, 16, 128, 1024])
    parser.add_argument("--cpu-time", action="store_true", help="for a CPU that is busy")
    parser.add_argument(
        "--prefix", help="also write PREFIX.csv, PREFIX-latency.csv and PREFIX-first-call.csv"
    )
    given = parser.parse_args()
    if given.cpu_time and given.device != "cpu":
        parser.error("--cpu-time is only for the CPU")
    suites = {
        "first-call": first_call(given),
        "batches": measure(given, limits=False),
        "latency": measure(given, limits=True),
    }
    for suite, lines in suites.items():
        if suite not in given.suites:
            continue
        text = "".join(f"{line}\n" for line in lines)
        print(text, end="", flush=True)
        if given.prefix:
            Path(given.prefix + ("" if suite == "batches" else f"-{suite}") + ".csv").write_text(
                text
            )


if __name__ == "__main__":
    main()
