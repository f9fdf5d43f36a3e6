#!/usr/bin/env python3
"""The CPU time of `nvcc -c` on products_and_solves.cu, with the headers of one or more checkouts.
Needs nvcc, and no GPU. Each median is also given as a fraction of the first checkout's."""

import argparse
import csv
import resource
import subprocess
import tempfile
from pathlib import Path
from statistics import median

HERE = Path(__file__).resolve().parent


def children_seconds() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def cpu_seconds(source: Path, checkout: Path, architecture: str) -> float:
    includes = [f"-I{checkout / folder}" for folder in ("include", "compat")]
    with tempfile.TemporaryDirectory() as folder:
        command = ["nvcc", "-std=c++17", f"-arch={architecture}", *includes, "-c", str(source)]
        before = children_seconds()
        subprocess.run([*command, "-o", f"{folder}/kernels.o"], check=True)
        return children_seconds() - before


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("checkouts", nargs="*", type=Path, default=[HERE.parents[1]])
    parser.add_argument("--source", type=Path, default=HERE / "products_and_solves.cu")
    parser.add_argument("--arch", default="sm_90")
    parser.add_argument("--repeats", type=int, default=5)
    parser.add_argument("--csv", type=Path, help="also write the figures to this file")
    arguments = parser.parse_args()

    times: dict[Path, list[float]] = {checkout: [] for checkout in arguments.checkouts}
    for _ in range(arguments.repeats):  # in turns, so that a change of load weighs on all alike
        for checkout, found in times.items():
            found.append(cpu_seconds(arguments.source, checkout, arguments.arch))

    first = median(times[arguments.checkouts[0]])
    rows = [["checkout", "median_s", "least_s", "greatest_s", "fraction_of_first"]]
    for checkout, found in times.items():
        middle = median(found)
        figures = [f"{x:.2f}" for x in (middle, min(found), max(found), middle / first)]
        rows.append([checkout.resolve().name, *figures])
        print("{}: median {} s, from {} to {}; {} of the first".format(checkout, *figures))
    if arguments.csv:
        with arguments.csv.open("w", newline="") as file:
            csv.writer(file, lineterminator="\n").writerows(rows)


if __name__ == "__main__":
    main()
