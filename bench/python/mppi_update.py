"""MPPI's weighting and update, by frit and by PyTorch, each captured in a CUDA graph. Prints a CSV.

The step gives diverged rollouts no weight, and averages the sampled controls by softmax(-cost /
temperature). A graph holds 50 steps on the same operands, which stay in L2 as they would after the
rollouts. A time is the median of nine replays, for one step.
"""

import argparse
import math
from collections.abc import Callable
from statistics import median

import frit
import torch

CONTROLS, TEMPERATURE, STEPS = 40, 2.0, 50


def by_frit(cost: torch.Tensor, samples: torch.Tensor) -> torch.Tensor:
    mean: torch.Tensor = frit.softmax_dot(cost, samples, alpha=-1 / TEMPERATURE)
    return mean


def by_torch(cost: torch.Tensor, samples: torch.Tensor) -> torch.Tensor:
    cost = cost.nan_to_num(math.inf, math.inf, math.inf)
    return torch.mv(samples, torch.softmax(cost * (-1 / TEMPERATURE), 0))


def microseconds(step: Callable[..., torch.Tensor], *operands: torch.Tensor) -> float:
    """Times a step, and checks what the graph computed against doubles on the CPU."""
    step(*operands)
    graph, times = torch.cuda.CUDAGraph(), []
    with torch.cuda.graph(graph):
        results = [step(*operands) for _ in range(STEPS)]
    for _ in range(9):
        start, stop = (torch.Event("cuda", enable_timing=True) for _ in range(2))
        start.record()
        graph.replay()
        stop.record()
        stop.synchronize()
        times.append(1000 * start.elapsed_time(stop) / STEPS)
    expected = by_torch(*(x.cpu().double() for x in operands))
    torch.testing.assert_close(results[-1].cpu().double(), expected, rtol=0, atol=1e-5)
    return float(median(times))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("-o", "--output", type=argparse.FileType("w", 1), help="a CSV file")
    file = parser.parse_args().output
    torch.manual_seed(0)
    print("rollouts,controls,frit_us,torch_us,ratio", file=file)
    for rollouts in 128, 512, 1024, 2048, 8192:
        cost = 100 + 10 * torch.rand(rollouts, device="cuda")
        cost[::17], cost[::29] = math.inf, math.nan
        samples = torch.randn(CONTROLS, rollouts, device="cuda")
        ours, theirs = (microseconds(step, cost, samples) for step in (by_frit, by_torch))
        print(f"{rollouts},{CONTROLS},{ours:.2f},{theirs:.2f},{theirs / ours:.2f}", file=file)


if __name__ == "__main__":
    main()
