"""The time of lqr_constrained as a multiple of lqr's on the same problems, in f32. Prints a CSV.

Each problem has 14 states, 7 controls and 32 knots. Its bounds on the controls and on the states
are a share of the greatest that its free solution reaches, so that both kinds are active. A warm
start takes the multipliers of a problem whose q and r differ by 1%. On the CPU a time is the least
CPU time of several calls, with one thread. On a GPU it is the least of several replays of a CUDA
graph.
"""

import argparse
import functools
import os
import time
from collections.abc import Callable
from typing import Any

import frit
import numpy as np

KNOTS, STATES, CONTROLS, RUNS = 32, 14, 7, 9
Problem = dict[str, Any]


def random_problems(rng: np.random.Generator, count: int) -> Problem:
    def normal(*shape: int) -> Any:
        return rng.normal(size=(count, *shape))

    def definite(knots: int, n: int) -> Any:
        root = normal(knots, n, n)
        return root @ root.mT / n + np.eye(n) / 10

    n, m, steps = STATES, CONTROLS, KNOTS - 1
    p = {"A": np.eye(n) + normal(steps, n, n) * 0.2 / n**0.5, "B": 0.3 * normal(steps, n, m)}
    p |= {"Q": definite(KNOTS, n), "R": definite(steps, m)}
    return p | {"q": normal(KNOTS, n), "r": normal(steps, m), "d": np.zeros((count, KNOTS, n))}


def bounds_for(problem: Problem, share: float) -> Problem:
    bounds: Problem = {}
    for name, free in zip("xu", frit.lqr(**problem), strict=True):
        reach = share * abs(free).max((1, 2), keepdims=True) * np.ones(free.shape[-1])
        bounds |= {f"{name}_lower": -reach, f"{name}_upper": reach}
    return bounds


def seconds_on_the_cpu(calls: list[Callable[[], Any]]) -> float:
    def once() -> float:
        start = time.process_time()
        for call in calls:
            call()
        return time.process_time() - start

    return min(once() for _ in range(RUNS)) / len(calls)


def seconds_on_a_gpu(calls: list[Callable[[], Any]]) -> float:
    import torch

    calls[0]()
    graph, times = torch.cuda.CUDAGraph(), []
    with torch.cuda.graph(graph):
        for call in calls:
            call()
    for _ in range(RUNS):
        start, stop = (torch.Event("cuda", enable_timing=True) for _ in range(2))
        start.record()
        graph.replay()
        stop.record()
        stop.synchronize()
        times.append(start.elapsed_time(stop) / 1000)
    return float(min(times)) / len(calls)


def microseconds(device: str, function: Callable[..., Any], problem: Problem, batch: int) -> float:
    """For one call, as the mean over all the batches into which the problems divide."""

    def copied(x: Any) -> Any:
        """A slice might be aligned otherwise than the first, and need a kernel of its own."""
        if device == "cpu":
            return x.astype(np.float32)
        import torch

        return torch.as_tensor(x.astype(np.float32), device="cuda")

    calls: list[Callable[[], Any]] = [
        functools.partial(
            function, **{name: copied(x[i : i + batch]) for name, x in problem.items()}
        )
        for i in range(0, len(problem["d"]), batch)
    ]
    return 1e6 * (seconds_on_a_gpu if device == "cuda" else seconds_on_the_cpu)(calls)


def solution(problem: Problem) -> list[Any]:
    """The multipliers of u and x, and the iterations. Every item must be solved."""
    single = {name: x.astype(np.float32) for name, x in problem.items()}
    wanted = {f"return_{name}": True for name in ("u_multipliers", "x_multipliers", "iterations")}
    return list(frit.lqr_constrained(**single, **wanted, check=True)[2:])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("device", choices=["cpu", "cuda"])
    device = parser.parse_args().device
    if device == "cpu":
        os.environ["FRIT_NUM_THREADS"] = "1"
    rng = np.random.default_rng(0)
    print("batch,share,start,active_controls,active_states,iterations,lqr_us,constrained_us,ratio")
    for batch in 1, 1024 if device == "cuda" else 32:
        free = random_problems(rng, max(batch, 16))
        plain = microseconds(device, frit.lqr, free, batch)
        for share in 2, 0.5, 0.2:
            cold = free | bounds_for(free, share)
            nearby = {name: cold[name] + 0.01 * rng.normal(size=cold[name].shape) for name in "qr"}
            of_u, of_x, _ = solution(cold | nearby)
            starts = {"cold": cold, "warm": cold | {"u_multipliers0": of_u, "x_multipliers0": of_x}}
            for start, problem in list(starts.items())[: 1 if share > 1 else 2]:
                *multipliers, iterations = solution(problem)
                active = [f"{np.count_nonzero(y) / len(y):.0f}" for y in multipliers]
                taken = microseconds(device, frit.lqr_constrained, problem, batch)
                figures = (f"{x:.1f}" for x in (iterations.mean(), plain, taken, taken / plain))
                print(batch, share, start, *active, *figures, sep=",", flush=True)


if __name__ == "__main__":
    main()
