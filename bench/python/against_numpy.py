"""frit against numpy.linalg on small matrices, on one thread at batch 8192. Prints a CSV.

A time is the least of five calls, whose results are first compared.
"""

import argparse
import functools
import itertools
import os
import timeit
from collections.abc import Callable

os.environ.update(FRIT_NUM_THREADS="1", OPENBLAS_NUM_THREADS="1", OMP_NUM_THREADS="1")

import frit  # noqa: E402
import numpy as np  # noqa: E402

OPERATIONS = "cholesky", "solve", "inv", "eigh", "svd"
SIZES, BATCH = (3, 6, 12), 8192
COMPARED = {"eigh": 0, "svd": 1}  # the result that is unique, of those that have several


def microseconds(function: Callable[[], object]) -> float:
    return min(timeit.repeat(function, number=1, repeat=5)) * 1e6


def measure(name: str, dtype: str, n: int) -> tuple[float, float]:
    rng = np.random.default_rng(n)
    A = rng.uniform(-1, 1, (BATCH, n, n)).astype(dtype)
    A = (A + A.mT) / 2 + (n + 1) * np.eye(n, dtype=dtype)
    inputs = [A, rng.uniform(-1, 1, (BATCH, n, 1)).astype(dtype)] if name == "solve" else [A]
    ours, theirs = (functools.partial(getattr(m, name), *inputs) for m in (frit, np.linalg))

    part = COMPARED.get(name, ...)
    np.testing.assert_allclose(ours()[part], theirs()[part], atol=1000 * np.finfo(dtype).eps)
    return microseconds(ours), microseconds(theirs)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("-o", "--output", type=argparse.FileType("w", 1), help="a CSV file")
    file = parser.parse_args().output
    print("op,dtype,n,batch,frit_us,numpy_us,speedup", file=file)
    for name, bits, n in itertools.product(OPERATIONS, (32, 64), SIZES):
        ours, theirs = measure(name, f"float{bits}", n)
        print(f"{name},f{bits},{n},{BATCH},{ours:.1f},{theirs:.1f},{theirs / ours:.2f}", file=file)


if __name__ == "__main__":
    main()
