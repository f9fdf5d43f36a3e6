"""Eager forward and backward through frit and through PyTorch's own functions, on 12x12 matrices.

A step is one call and torch.autograd.grad of all its results in all its inputs, for cotangents that
are made beforehand. A time is that of each step, over a run of steps that ends in one
synchronisation; it is the least of several runs, in which the two libraries take turns. On the CPU
it is the time of the one thread. PyTorch gets its _ex functions, which do not wait for a status.

At a batch of 1 the time is the host's. `kernels` counts the launches of one step on a GPU. On the
CPU it counts the calls of frit and of those operators of PyTorch that compute, which a GPU would
launch. frit's gradients are checked against PyTorch's.
"""

import argparse
import csv
import itertools
import os
import sys
import time
from collections.abc import Callable
from typing import Any

os.environ.update(FRIT_NUM_THREADS="1", MKL_NUM_THREADS="1", OMP_NUM_THREADS="1")

import frit  # noqa: E402
import torch  # noqa: E402

N, BATCHES, RUNS, SECONDS_A_RUN = 12, (1, 64, 8192), 7, 0.02
DTYPES = {"f32": torch.float32, "f64": torch.float64}

Step = Callable[[], Any]

PEERS: dict[str, Callable[..., Any]] = {
    "solve": lambda A, b: torch.linalg.solve_ex(A, b).result,
    "solve_spd": lambda A, b: torch.cholesky_solve(b, torch.linalg.cholesky_ex(A).L),
    "cholesky": lambda A: torch.linalg.cholesky_ex(A).L,
    "inv": lambda A: torch.linalg.inv_ex(A).inverse,
    "eigh": torch.linalg.eigh,
}


def inputs_of(name: str, dtype: Any, batch: int, device: str) -> list[Any]:
    """Symmetric matrices whose eigenvalues are well apart, and right-hand sides."""
    A = torch.rand(batch, N, N, dtype=dtype, device=device) / N
    A = A + A.mT + torch.diag(torch.arange(2, N + 2, dtype=dtype, device=device))
    b = torch.rand(batch, N, 1, dtype=dtype, device=device)
    return [x.requires_grad_() for x in ([A, b] if "solve" in name else [A])]


def step_of(function: Callable[..., Any], inputs: list[Any]) -> Step:
    """Its loss is a weighted sum of squares, which the signs of eigenvectors do not change."""
    torch.manual_seed(0)
    results = function(*inputs)
    results = results if isinstance(results, tuple) else (results,)
    weights = [torch.rand(y.shape, dtype=y.dtype, device=y.device) for y in results]
    cotangents = [w * y.detach() for w, y in zip(weights, results, strict=True)]
    return lambda: torch.autograd.grad(function(*inputs), inputs, cotangents)


def check(ours: Step, theirs: Step) -> None:
    """The libraries share a symmetric matrix's gradient differently between its halves."""
    (dA, *db), (peer_dA, *peer_db) = ours(), theirs()
    for x, y in zip([dA + dA.mT, *db], [peer_dA + peer_dA.mT, *peer_db], strict=True):
        tolerance = 1000 * torch.finfo(x.dtype).eps * float(y.abs().max())
        torch.testing.assert_close(x, y, rtol=0, atol=tolerance)


def microseconds(steps: list[Step], on_gpu: bool) -> list[float]:
    clock = time.perf_counter if on_gpu else time.process_time

    def run(step: Step, count: int) -> float:
        start = clock()
        for _ in range(count):
            step()
        if on_gpu:
            torch.cuda.synchronize()
        return (clock() - start) / count

    counts = [1 + int(SECONDS_A_RUN / min(run(step, 1) for _ in range(3))) for step in steps]
    runs = [list(map(run, steps, counts)) for _ in range(RUNS)]
    return [1e6 * min(times) for times in zip(*runs, strict=True)]


def is_computing(event: Any) -> bool:
    """Whether a profiled operator does more than make a view or an empty tensor."""
    if not event.name.startswith("aten::") or "empty" in event.name or "resize" in event.name:
        return False
    packet = getattr(torch.ops.aten, event.name.removeprefix("aten::"))
    overload = getattr(packet, packet.overloads()[0])
    return not overload.is_view and event.name not in ("aten::_unsafe_view", "aten::result_type")


def count_computing(event: Any) -> int:
    """An operator that only calls others counts as they do, and any other as one."""
    inner = sum(map(count_computing, event.cpu_children))
    return inner or int(is_computing(event))


def count_kernels(step: Step, on_gpu: bool) -> int:
    activity = getattr(torch.profiler.ProfilerActivity, "CUDA" if on_gpu else "CPU")
    frit_calls = 0

    def note(frame: Any, event: str, function: Any) -> None:
        nonlocal frit_calls
        frit_calls += event == "c_return" and function is frit._core.run

    with torch.profiler.profile(activities=[activity]) as profiled:
        sys.setprofile(note)
        step()
        sys.setprofile(None)
        if on_gpu:
            torch.cuda.synchronize()
    if on_gpu:
        return sum(x.device_type == torch.autograd.DeviceType.CUDA for x in profiled.events())
    return frit_calls + sum(count_computing(x) for x in profiled.events() if not x.cpu_parent)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--device", default="cuda" if torch.cuda.is_available() else "cpu")
    parser.add_argument("--operations", nargs="+", default=list(PEERS), choices=list(PEERS))
    parser.add_argument("--dtypes", nargs="+", default=list(DTYPES), choices=list(DTYPES))
    parser.add_argument("--batches", nargs="+", default=BATCHES, type=int)
    parser.add_argument("-o", "--output", type=argparse.FileType("w", 1), help="a CSV file")
    arguments = parser.parse_args()
    on_gpu = torch.device(arguments.device).type == "cuda"
    if on_gpu:
        torch.cuda.set_device(torch.device(arguments.device).index or 0)

    table = csv.writer(arguments.output or sys.stdout, lineterminator="\n")
    table.writerow("op dtype batch frit_us torch_us speedup frit_kernels torch_kernels".split())
    cells = itertools.product(arguments.operations, arguments.dtypes, arguments.batches)
    for name, dtype, batch in cells:
        inputs = inputs_of(name, DTYPES[dtype], batch, arguments.device)
        steps = [step_of(function, inputs) for function in (getattr(frit, name), PEERS[name])]
        ours, theirs = microseconds(steps, on_gpu)
        check(*steps)
        kernels = [count_kernels(step, on_gpu) if batch == 1 or on_gpu else "" for step in steps]
        times = f"{ours:.0f}", f"{theirs:.0f}", f"{theirs / ours:.2f}"
        table.writerow([name, dtype, batch, *times, *kernels])
        sys.stdout.flush()


if __name__ == "__main__":
    main()
