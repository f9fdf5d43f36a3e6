#!/usr/bin/env python3
"""Write compat/glass/tuned.inc from the tables in tuning/. With --check, only compare."""

import argparse
import re
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
OUTPUT = ROOT / "compat" / "glass" / "tuned.inc"
HEADER = """\
/* For large batches: sm, operation, f64, n, lanes, threads. Written by tools/advisor.py from
 * tuning/; do not edit. */
/* clang-format off */
"""

# GLASS's name for each operation, in the layout that its forms have.
OPERATIONS = {
    ("vecdot", "vv"): "dot",
    ("matvec", "cv"): "gemv",
    ("matmul", "cc"): "gemm",
    ("cholesky", "c"): "potrf",
    ("solve_triangular", "cv"): "trsv",
    ("solve_spd", "cv"): "posv",
}
BATCH = 8192
ROW = re.compile(r"^(\w+) (f32|f64) ([a-z]+)\S* (\S+) (\d+) lanes(\d+)_t(\d+)(\S*) ", re.MULTILINE)


def rows(table: str) -> list[str]:
    """The square, native rows of one table, at the batch size nearest to BATCH."""
    (sm,) = re.findall(r"^gpu sm_(\d+) ", table, re.MULTILINE)
    found = {}
    by_batch = sorted(ROW.findall(table), key=lambda row: -abs(int(row[4]) - BATCH))
    for name, dtype, layout, shapes, _, lanes, threads, rest in by_batch:
        sizes = set(map(int, re.findall(r"\d+", shapes))) - {1}
        if (name, layout) in OPERATIONS and len(sizes) == 1 and "vendor" not in rest:
            found[OPERATIONS[name, layout], dtype == "f64", sizes.pop()] = f"{lanes}, {threads}"
    return [
        f"{{{sm}0, op::{op}, {str(is_f64).lower()}, {n}, {launch}}},\n"
        for (op, is_f64, n), launch in sorted(found.items())
    ]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--check", action="store_true")
    tables = [path.read_text() for path in sorted(ROOT.glob("tuning/*.txt"))]
    text = HEADER + "".join(row for table in tables for row in rows(table))
    if not parser.parse_args().check:
        OUTPUT.write_text(text)
    elif OUTPUT.read_text() != text:
        sys.exit(f"{OUTPUT.relative_to(ROOT)} is out of date; run tools/advisor.py")


if __name__ == "__main__":
    main()
