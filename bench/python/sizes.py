"""How the dense operations' speed depends on the size.

numpy  Each beside NumPy or SciPy on one core, for one problem and a batch, from n = 64 up.
sweep  Each at every size from 2 to 256, and the steps between neighbouring sizes. A GPU needs a
       kernel for each size, so it takes nine operations, on both sides of each multiple of 16
       and of each size at which the placement changes.
plot   Draws a sweep from its file, as a PNG of the same name.
gpu    Eight operations at batch 1024, from n = 24 to 256.

On a CPU a time is the process's CPU time, the least of several runs. On a GPU it is the wall time
of each call over a run that ends in one synchronisation.
"""

import argparse
import csv
import functools
import itertools
import os
import time
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

os.environ.update(FRIT_NUM_THREADS="1", OPENBLAS_NUM_THREADS="1", OMP_NUM_THREADS="1")

import frit  # noqa: E402
import numpy as np  # noqa: E402
from size_cases import CASES, GpuOperands, Operands  # noqa: E402
from size_kernels import Cell, compile_all, telling_sizes  # noqa: E402

DTYPES = {"f32": "float32", "f64": "float64"}
GPU_CASES = "cholesky", "solve_spd_n", "solve", "inv", "qr_raw", "lstsq", "eigh", "svd"
GPU_SWEEP_CASES = *GPU_CASES, "ldl"
GPU_BATCH = 1024
SIZES = {
    "numpy": [64, 96, 128, 192, 256, 257, 384, 512, 1024, 2048, 4096],
    "sweep": list(range(2, 257)),
    "gpu": [24, 48, 64, 96, 128, 192, 256],
}
CHECKED_APART = 512  # up to this size the check of the infos would show in a time
MOST_RATIO, MOST_STEP = 3, 2  # beyond these a cell is reported

Row = dict[str, Any]
Call = Callable[[], object]


def clock(device: str) -> float:
    if device == "cpu":
        return time.process_time()
    import torch

    torch.cuda.synchronize(device)
    return time.perf_counter()


def microseconds(calls: list[Call], device: str, runs: int) -> list[float]:
    """The least time of each call. They take turns, so that a disturbance falls on all alike."""

    def run(call: Call, count: int) -> float:
        start = clock(device)
        for _ in range(count):
            call()
        return (clock(device) - start) / count

    first = [run(call, 1) for call in calls]
    if device == "cpu" and max(first) > 0.5:  # too long for a cold start to show
        return [1e6 * seconds for seconds in first]
    if device != "cpu":  # the first call may have waited for memory
        first = [run(call, 1) for call in calls]
    counts = [max(1, int(5e-4 / seconds)) for seconds in first]
    times = [first, *(list(map(run, calls, counts)) for _ in range(runs))]
    return [1e6 * min(column) for column in zip(*times, strict=True)]


def frit_call(name: str, operands: Operands, device: str) -> Call:
    case = CASES[name]
    inputs = case.inputs(operands)
    call = functools.partial(getattr(frit, case.operation or name), *inputs, **case.options)
    if device != "cpu" or operands.n <= CHECKED_APART or case.power < 3:
        call(check=True)  # a failed item might be a quick one
        return call
    return functools.partial(call, check=True)


def beside_numpy(names: list[str], sizes: list[int], dtypes: list[str], runs: int) -> Iterator[Row]:
    """A batch has 16 items, which fill the widest vector, or 4 from n = 384 to 512."""
    for n, dtype in itertools.product(sizes, dtypes):
        for batch in (1, 16) if n < 384 else (1, 4) if n <= 512 else (1,):
            operands = Operands(batch, n, DTYPES[dtype])
            for name in names:
                case = CASES[name]
                peer = functools.partial(case.peer, *(case.peer_inputs or case.inputs)(operands))
                ours, theirs = microseconds([frit_call(name, operands, "cpu"), peer], "cpu", runs)
                times = {"frit_us": round(ours, 2), "numpy_us": round(theirs, 2)}
                cell = {"op": name, "n": n, "dtype": dtype, "batch": batch}
                yield cell | times | {"ratio": round(ours / theirs, 2)}


def cells_of(names: list[str], dtype: str, options: Any) -> list[Cell]:
    """In order of size, so that those which share their operands are together."""

    def sizes(name: str) -> list[int]:
        if options.suite == "sweep" and options.device != "cpu" and not options.sizes:
            return telling_sizes(name, dtype, options.batch, options.arch)
        return options.sizes or SIZES[options.suite]

    cells = [Cell(name, n, dtype, options.batch) for name in names for n in sizes(name)]
    return sorted(cells, key=lambda cell: cell.n)


def operands_on(device: str, batch: int, n: int, dtype: str) -> Operands:
    if device == "cpu":
        return Operands(batch, n, DTYPES[dtype])
    import torch

    torch.cuda.empty_cache()  # no block of a smaller size is of use again
    return GpuOperands(batch, n, DTYPES[dtype], device)


def alone(names: list[str], done: list[Row], options: Any) -> Iterator[Row]:
    """A precision's kernels are all compiled first, so that the host is quiet while it times."""
    known = {Cell(row["op"], row["n"], row["dtype"], row["batch"]) for row in done}
    for dtype in options.dtypes:
        cells = [cell for cell in cells_of(names, dtype, options) if cell not in known]
        if options.device != "cpu":
            compile_all(cells, options.arch)
        for n, of_one_size in itertools.groupby(cells, lambda cell: cell.n):
            operands = operands_on(options.device, options.batch, n, dtype)
            for cell in of_one_size:
                call = frit_call(cell.name, operands, options.device)
                (us,) = microseconds([call], options.device, options.runs)
                row = {"op": cell.name, "n": n, "dtype": dtype, "batch": options.batch}
                yield row | {"frit_us": round(us, 2)}


def read(path: Path) -> list[Row]:
    with path.open() as file:
        return [
            row | {"n": int(row["n"]), "batch": int(row["batch"]), "frit_us": float(row["frit_us"])}
            for row in csv.DictReader(file)
        ]


def record(timed: Iterator[Row], path: Path, rows: list[Row]) -> None:
    """Adds each row to the list and the file as it comes, so that an interrupt loses none."""
    with path.open("a" if rows else "w", buffering=1) as file:
        writer = csv.writer(file, lineterminator="\n")
        for row in timed:
            writer.writerows([row.values()] if rows else [row.keys(), row.values()])
            rows.append(row)


def curves(rows: list[Row]) -> dict[tuple[str, str], tuple[Any, Any]]:
    """The sizes and times of each operation and precision."""
    points: dict[tuple[str, str], list[tuple[int, float]]] = {}
    for row in rows:
        points.setdefault((row["op"], row["dtype"]), []).append((row["n"], row["frit_us"]))
    return {key: tuple(np.array(sorted(pairs)).T) for key, pairs in points.items()}


def report_steps(rows: list[Row]) -> None:
    """A rise counts beyond the growth of the arithmetic, and a fall counts in full."""
    worst = 1.0
    for (name, dtype), (n, us) in curves(rows).items():
        rise = us[1:] / us[:-1]
        steps = np.maximum(rise / (n[1:] / n[:-1]) ** CASES[name].power, 1 / rise)
        worst = max(worst, steps.max(initial=1))
        for i in np.flatnonzero(steps > MOST_STEP):
            print(f"{name} {dtype}: {us[i]} us at n = {n[i]:.0f}, {us[i + 1]} at {n[i + 1]:.0f}")
    print(f"the greatest step is a factor of {worst:.2f}")


def plot(rows: list[Row], path: Path) -> None:
    from matplotlib.figure import Figure

    names = list(dict.fromkeys(row["op"] for row in rows))
    columns = 6 if len(names) > len(GPU_SWEEP_CASES) else 3
    figure = Figure(figsize=(2.7 * columns, 2.2 * -(-len(names) // columns)), layout="constrained")
    panels = figure.subplots(-(-len(names) // columns), columns, squeeze=False).ravel()
    for (name, dtype), (n, us) in curves(rows).items():
        panels[names.index(name)].loglog(n, us / rows[0]["batch"], linewidth=1, label=dtype)
        panels[names.index(name)].set_title(name, fontsize=10)
    for panel in panels[len(names) :]:
        panel.set_visible(False)
    panels[0].legend()
    figure.supxlabel("n")
    figure.supylabel(f"microseconds for each problem, at batch {rows[0]['batch']}")
    figure.savefig(path, dpi=80)


def architecture(device: str) -> str:
    import torch

    return "sm_{}{}".format(*torch.cuda.get_device_capability(device))


def parse() -> Any:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    parser.add_argument("suite", choices=[*SIZES, "plot"])
    parser.add_argument("csv", type=Path, nargs="?")
    parser.add_argument("--device", help="cpu or cuda; by default cuda for the suite gpu only")
    parser.add_argument("--ops", nargs="+", choices=CASES, metavar="OP")
    parser.add_argument("--sizes", nargs="+", type=int)
    parser.add_argument("--dtypes", nargs="+", choices=DTYPES, default=list(DTYPES))
    parser.add_argument("--batch", type=int, help=f"by default 8 on a CPU, {GPU_BATCH} on a GPU")
    parser.add_argument("--runs", type=int, default=5)
    parser.add_argument("--resume", action="store_true", help="time only what the file lacks")
    parser.add_argument("--compile-for", metavar="sm_NN", help="only fill the cache, with no GPU")
    options = parser.parse_args()
    is_for_a_gpu = options.suite == "gpu" or options.compile_for
    options.device = options.device or ("cuda" if is_for_a_gpu else "cpu")
    on_cpu = options.device == "cpu"
    if options.suite == "numpy" and (not on_cpu or options.resume):
        parser.error("the suite numpy is for the CPU, and cannot be resumed")
    if not options.csv and (options.suite == "plot" or not options.compile_for):
        parser.error("the CSV file is missing")
    options.batch = options.batch or (8 if on_cpu else GPU_BATCH)
    options.arch = options.compile_for or (None if on_cpu else architecture(options.device))
    usual = GPU_CASES if options.suite == "gpu" else CASES if on_cpu else GPU_SWEEP_CASES
    options.ops = options.ops or list(usual)
    return options


def main() -> None:
    options = parse()
    names = options.ops
    if options.suite == "plot":
        rows = read(options.csv)
        report_steps(rows)
        plot(rows, options.csv.with_suffix(".png"))
    elif options.compile_for:
        for dtype in options.dtypes:
            compile_all(cells_of(names, dtype, options), options.arch)
    elif options.suite == "numpy":
        rows, sizes = [], options.sizes or SIZES["numpy"]
        record(beside_numpy(names, sizes, options.dtypes, options.runs), options.csv, rows)
        for row in rows:
            if row["ratio"] > MOST_RATIO:
                print(*row.values())
        print(f"the greatest ratio is {max(row['ratio'] for row in rows)}")
    else:
        rows = read(options.csv) if options.resume and options.csv.exists() else []
        record(alone(names, rows.copy(), options), options.csv, rows)
        if options.suite == "sweep":
            report_steps(rows)


if __name__ == "__main__":
    main()
