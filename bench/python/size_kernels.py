"""The GPU kernels of sizes.py: which sizes are worth one, and compiling them side by side."""

import itertools
import os
import re
import subprocess
import tempfile
from collections.abc import Iterable
from concurrent.futures import ThreadPoolExecutor
from typing import NamedTuple

from frit._files import COMMAND
from size_cases import CASES

SMALLEST, LARGEST = 2, 256
GRID = 16  # panels, bands and teams all change at multiples of it


class Cell(NamedTuple):
    name: str
    n: int
    dtype: str
    batch: int

    def workload(self) -> str:
        """The case as the command `frit` names it."""
        case = CASES[self.name]
        sizes = case.sizes.format(n=self.n, half=(self.n + 1) // 2)
        options = (f"{option}={value}" for option, value in case.options.items())
        fields = sizes, *options, self.dtype, f"batch={self.batch}"
        return ":".join((case.operation or self.name, *fields))


def command(*words: str) -> str:
    return subprocess.run([COMMAND, *words], stdout=subprocess.PIPE, text=True, check=True).stdout


def telling_sizes(name: str, dtype: str, batch: int, arch: str) -> list[int]:
    """Both sides of each multiple of the grid, and of each size at which a step is to be feared.

    That is where the plan takes another team, body or staging, or gives up some shared memory.
    """
    every = range(SMALLEST, LARGEST + 1)
    workloads = (Cell(name, n, dtype, batch).workload() for n in every)
    advice = re.findall(
        r"(\d+)  (lanes\d+)_t\d+(\S*)", command("advise", "--arch", arch, *workloads)
    )
    sizes = {SMALLEST, LARGEST}
    for n, (here, above) in zip(every[:-1], itertools.pairwise(advice), strict=True):
        if n % GRID == 0 or here[1:] != above[1:] or 2 * int(above[0]) < int(here[0]):
            sizes |= {n, n + 1}
    return sorted(sizes)


def compile_all(cells: Iterable[Cell], arch: str) -> None:
    """Fills frit's cache, with a process on each core. It needs no GPU."""

    def compile_one(cell: Cell) -> None:
        with tempfile.TemporaryDirectory() as folder:
            command("compile", "--arch", arch, cell.workload(), "-o", f"{folder}/unused")

    with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        list(pool.map(compile_one, cells))
