"""The cost of a call on NumPy arrays, and frit against numpy.linalg on one thread at batch 8192."""

import functools
import os
import timeit
from collections.abc import Callable
from statistics import geometric_mean

os.environ.update(FRIT_NUM_THREADS="1", OPENBLAS_NUM_THREADS="1", OMP_NUM_THREADS="1")

import frit  # noqa: E402
import numpy as np  # noqa: E402

SIZES, BATCH = (3, 6, 12), 8192
COMPARED = {"eigh": 0, "svd": 1}  # the result that is unique, of those that have several


def microseconds(function: Callable[[], object], calls: int = 1, runs: int = 5) -> float:
    return min(timeit.repeat(function, number=calls, repeat=runs)) / calls * 1e6


def call_costs() -> None:
    A, b = np.eye(3), np.ones(3)
    print("one 3x3 problem     frit us")
    for name, inputs in (("cholesky", [A]), ("solve_spd", [A, b]), ("matmul", [A, A])):
        cost = microseconds(functools.partial(getattr(frit, name), *inputs), 100, 200)
        print(f"{name:18} {cost:8.2f}")


def speedup(name: str, dtype: str, n: int) -> float:
    rng = np.random.default_rng(n)
    A = rng.uniform(-1, 1, (BATCH, n, n)).astype(dtype)
    A = (A + A.mT) / 2 + (n + 1) * np.eye(n, dtype=dtype)
    inputs = [A, rng.uniform(-1, 1, (BATCH, n, 1)).astype(dtype)] if name == "solve" else [A]
    ours, theirs = (functools.partial(getattr(m, name), *inputs) for m in (frit, np.linalg))

    part = COMPARED.get(name, ...)
    np.testing.assert_allclose(ours()[part], theirs()[part], atol=1000 * np.finfo(dtype).eps)
    return microseconds(theirs) / microseconds(ours)


def main() -> None:
    call_costs()
    print("\ntimes NumPy's speed " + "".join(f"n={n}".rjust(8) for n in SIZES) + "    mean")
    for name in ("cholesky", "solve", "inv", "eigh", "svd"):
        for dtype in ("float32", "float64"):
            ratios = [speedup(name, dtype, n) for n in SIZES]
            cells = "".join(f"{ratio:8.1f}" for ratio in [*ratios, geometric_mean(ratios)])
            print(f"{name:10} {dtype:8} {cells}", flush=True)


if __name__ == "__main__":
    main()
