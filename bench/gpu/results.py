"""The benchmark's results and the tuner's logs, as score.py and plots.py read them."""

import csv
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

OPS = ("dot", "gemv", "gemm", "potrf", "trsv", "posv")
DTYPES = ("f32", "f64")
SIZES = (4, 6, 8, 12, 16, 24, 32, 48, 64, 96, 128)
BATCHES = (64, 1024, 8192)
PEERS = {
    "glass_us": "GLASS",
    "vendor_us": "cuBLAS, cuSOLVER",
    "cub_warp_us": "CUB, warp",
    "cub_block_us": "CUB, block",
    "mathdx_us": "cuBLASDx, cuSOLVERDx",
}

Row = dict[str, str]


class Cell(NamedTuple):
    op: str
    dtype: str
    n: int
    batch: int


def read(path: Path) -> list[Row]:
    with path.open(newline="") as file:
        return list(csv.DictReader(file))


def write(path: Path, rows: list[Row], columns: Iterable[str]) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open("w", newline="") as file:
        writer = csv.DictWriter(file, list(columns), extrasaction="ignore", lineterminator="\n")
        writer.writeheader()
        writer.writerows(rows)


def cell_of(row: Row) -> Cell:
    return Cell(row["op"], row["dtype"], int(row["n"]), int(row["batch"]))


def is_square(row: Row) -> bool:
    """Whether every size is n, but for a single right-hand side."""
    sizes = dict(size.split("=") for size in row.get("sizes", "").split())
    return sizes.pop("r", "1") == "1" and set(sizes.values()) <= {row["n"]}


def is_row_major(row: Row) -> bool:
    return row.get("layout", "").startswith("row-major")


def in_sweep(row: Row) -> bool:
    op, _, n, batch = cell_of(row)
    return (
        op in OPS and n in SIZES and batch in BATCHES and is_square(row) and not is_row_major(row)
    )


def sweep(rows: list[Row]) -> dict[Cell, Row]:
    """The cells of the standard sweep that frit has a time for. Other suites time some of them
    again, without the peers, so the first row of each counts."""
    cells: dict[Cell, Row] = {}
    for row in rows:
        if in_sweep(row) and row["frit_us"]:
            cells.setdefault(cell_of(row), row)
    return cells


def ratio(row: Row, column: str) -> float:
    """A column's time over frit's."""
    return float(row[column]) / float(row["frit_us"])


def placement_of(row: Row) -> str:
    return row["placement"].split()[0]


def candidates(log: list[Row]) -> dict[Cell, dict[str, float]]:
    """From a tuner's log: the time of each placement that was timed, in each cell of the sweep."""
    times: dict[Cell, dict[str, float]] = {}
    for row in log:
        if in_sweep(row) and row["us"]:
            times.setdefault(cell_of(row), {})[row["placement"]] = float(row["us"])
    return times
