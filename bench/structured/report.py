"""Prints a table's figures as Markdown: the applies, the solves and the losses."""

import argparse
import csv
from pathlib import Path

from record import Row

MARK = "<!-- report.py -->\n"

# The cases that the tables show: a suite, its order, and how it is called.
APPLIES = (
    ("block_diagonal", 8192, "Block diagonal, n 8192, b 64, q 32"),
    ("bdlr", 8192, "BDLR, the same with rank 8"),
    ("banded", 4096, "Block banded, n 4096, w 2, q 32"),
    ("sparse_low_rank", 4096, "Sparse plus low rank, n 4096, q 32"),
    ("circulant", 4096, "Circulant, n 4096, f64, q 1"),
    ("toeplitz", 4096, "Toeplitz, n 4096, f64, q 1"),
    ("kronecker", 12**3, "Kronecker, 12 x 12 x 12, f64, q 1"),
    ("hodlr", 2048, "HODLR, n 2048, q 16"),
)
SOLVES = (
    ("low_rank_solve", 100_000, "Diagonal plus rank 20, n 100,000"),
    ("low_rank_solve", 20_000, "Diagonal plus rank 200, n 20,000"),
    ("kronecker_solve", 512**2, "Kronecker, 512 x 512, plus noise"),
)


def table(head: str, lines: list[str]) -> str:
    rule = "|---" * (head.count("|") + 1) + "|"
    return "\n".join([f"| {head} |", rule, *(f"| {line} |" for line in lines), ""])


def against_baseline(row: Row, unit: float, digits: int) -> str:
    """A row's time and its baseline's, in units of so many microseconds, and the gain."""
    time, ratio = float(row["median_us"]) / unit, float(row["ratio"])
    return f"{time:.{digits}f} | {time * ratio:.{digits}f} | {ratio:.2f}x"


def applies(rows: list[Row]) -> str:
    replayed = {
        (row["method"], int(row["n"])): row
        for row in rows
        if row["scope"] == "graph_replay" and row["method"] == row["suite"]
    }
    gains, floors = [], []
    for suite, n, case in APPLIES:
        if (row := replayed.get((suite, n))) and row["ratio"]:
            gains.append(f"{case} | {against_baseline(row, 1, 1)}")
        else:
            gains.append(f"{case} | | | not measured")
    for (_, n), row in replayed.items():
        if row["of_floor"]:
            us, excess = float(row["median_us"]), float(row["of_floor"])
            floors.append(f"{n} | {us:.1f} | {us / excess:.1f} | {excess:.2f}")
    return "\n".join(
        [
            table("Case | frit, µs | Dense, µs | Gain", gains),
            table("Hadamard length | frit, µs | Copy, µs | Times the copy", floors),
        ]
    )


def device_name(device: str) -> str:
    """CPU, or the model in a device such as "cuda:0: NVIDIA H200, sm_90"."""
    return "CPU" if device.startswith("cpu") else device.split()[2].rstrip(",")


def solves(rows: list[Row]) -> str:
    lines = [
        f"{case} | {device} | {against_baseline(row, 1000, 2)}"
        for device in sorted({device_name(row["device"]) for row in rows}, reverse=True)
        for suite, n, case in SOLVES
        for row in rows
        if (row["method"], int(row["n"]), device_name(row["device"])) == (suite, n, device)
        and row["ratio"]
    ]
    return table(
        "Set-up, solve and determinant | Device | frit, ms | linear_operator, ms | Gain", lines
    )


def losses(rows: list[Row]) -> str:
    """Each method that loses at some size, under graph replay where it has that scope."""
    scopes = {(row["device"], row["suite"], row["method"]): row["scope"] for row in rows}
    worst: dict[tuple[str, ...], Row] = {}
    for row in sorted((row for row in rows if row["ratio"]), key=lambda row: float(row["ratio"])):
        key = row["device"], row["suite"], row["method"]
        if float(row["ratio"]) <= 1 and row["scope"] == scopes[key]:
            worst.setdefault(key, row)
    lines = []
    for (device, suite, method), row in sorted(worst.items()):
        name = suite if method == suite else f"{suite}: {method}"
        lines.append(
            f"{device_name(device)} | {name} | {row['baseline']} | "
            f"{float(row['ratio']):.2f}x at {row['n']} | {row['crossover_n']}"
        )
    return table("Device | Method | Against | Worst | Wins from n", lines)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("table", type=Path)
    parser.add_argument("--into", type=Path, help="a page, whose marked figures these replace")
    arguments = parser.parse_args()
    rows = list(csv.DictReader(arguments.table.read_text().splitlines()))
    figures = f"{applies(rows)}\n{solves(rows)}\n{losses(rows)}"
    print(figures, end="")
    if page := arguments.into:
        before, _, after = page.read_text().split(MARK)
        page.write_text(f"{before}{MARK}\n{figures}\n{MARK}{after}")


if __name__ == "__main__":
    main()
