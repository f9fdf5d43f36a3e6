"""Large `eigh` beside cuSOLVER's XsyevBatched, on the same random matrices, in the same run.

A time is that of the GPU, between two events around one call, and the least of several. cuSOLVER
works in place, so its input is restored before each call, outside the events. An error is the
greater of LAPACK's residual and orthogonality ratios, over the whole batch.
"""

import argparse
import csv
import ctypes
import itertools
import statistics
from collections.abc import Callable
from pathlib import Path
from typing import Any

import frit

DTYPES = {"f32": "float32", "f64": "float64"}
WITH_VECTORS, LOWER = 1, 0  # cusolverEigMode_t and cublasFillMode_t


class XsyevBatched:
    """The call for one batch. A column-major V is the transpose of a row-major one."""

    def __init__(self, A: Any):
        import torch

        self.library = ctypes.CDLL("libcusolver.so.12")
        handle, parameters = ctypes.c_void_p(), ctypes.c_void_p()
        self.call("Create", ctypes.byref(handle))
        self.call("CreateParams", ctypes.byref(parameters))

        self.A, self.V, self.w = A, A.clone().mT, A.new_empty(A.shape[:2])
        self.info = A.new_zeros(len(A), dtype=torch.int32)
        batch, n = map(ctypes.c_int64, A.shape[:2])
        real = int(A.dtype == torch.float64)  # cudaDataType
        problem = handle, parameters, WITH_VECTORS, LOWER, n, real, self.V, n, real, self.w, real
        on_device, on_host = ctypes.c_size_t(), ctypes.c_size_t()
        sizes = ctypes.byref(on_device), ctypes.byref(on_host)
        self.call("XsyevBatched_bufferSize", *problem, *sizes, batch)
        work = A.new_empty(on_device.value, dtype=torch.uint8)
        host_work = ctypes.create_string_buffer(on_host.value + 1)
        self.arguments = *problem, work, on_device, host_work, on_host, self.info, batch

    def call(self, name: str, *arguments: Any) -> None:
        plain = [ctypes.c_void_p(x.data_ptr()) if hasattr(x, "data_ptr") else x for x in arguments]
        if status := getattr(self.library, "cusolverDn" + name)(*plain):
            raise RuntimeError(f"cusolverDn{name} returned {status}")

    def restore(self) -> None:
        self.V.copy_(self.A)

    def run(self) -> None:
        self.call("XsyevBatched", *self.arguments)


def microseconds(run: Callable[[], object], before: Callable[[], object], runs: int) -> float:
    import torch

    times: list[float] = []
    for _ in range(runs + 1):
        start, end = (torch.cuda.Event(enable_timing=True) for _ in range(2))
        before()
        start.record()
        run()
        end.record()
        end.synchronize()
        times.append(1e3 * start.elapsed_time(end))
    return round(min(times), 1)


def error(A: Any, w: Any, V: Any) -> float:
    import torch

    def norm(X: Any) -> Any:
        return X.abs().sum(-2).amax(-1)

    n = A.shape[-1]
    unit = n * torch.finfo(A.dtype).eps
    A, w, V = A.double(), w.double(), V.double()
    residual = norm(A - V * w[:, None] @ V.mT) / norm(A)
    orthogonality = norm(V.mT @ V - torch.eye(n, device=A.device))
    return round(float(torch.maximum(residual, orthogonality).max() / unit), 2)


def compare(n: int, dtype: str, batch: int, runs: int) -> dict[str, Any]:
    import torch

    torch.manual_seed(n)
    G = torch.randn(batch, n, n, dtype=getattr(torch, DTYPES[dtype]), device="cuda")
    A = (G + G.mT).contiguous()
    w, V = frit.eigh(A, check=True)
    vendor = XsyevBatched(A)
    frit_us = microseconds(lambda: frit.eigh(A), vendor.restore, runs)
    vendor_us = microseconds(vendor.run, vendor.restore, runs)
    if vendor.info.any():
        raise RuntimeError("XsyevBatched did not converge")
    return {
        "n": n,
        "dtype": dtype,
        "batch": batch,
        "frit_us": frit_us,
        "cusolver_us": vendor_us,
        "frit_error": error(A, w, V),
        "cusolver_error": error(A, vendor.w, vendor.V),
        "gpu": torch.cuda.get_device_name(),
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("csv", type=Path)
    parser.add_argument("--sizes", nargs="+", type=int, default=[48, 64, 96, 128])
    parser.add_argument("--batch", type=int, default=1024)
    parser.add_argument("--runs", type=int, default=5)
    options = parser.parse_args()

    rows = []
    for n, dtype in itertools.product(options.sizes, DTYPES):
        rows.append(compare(n, dtype, options.batch, options.runs))
        print(*rows[-1].values())
    with options.csv.open("w") as file:
        writer = csv.DictWriter(file, rows[0], lineterminator="\n")
        writer.writeheader()
        writer.writerows(rows)
    gains = [row["cusolver_us"] / row["frit_us"] for row in rows]
    print(f"speed-up: {statistics.geometric_mean(gains):.2f}, and at least {min(gains):.2f}")


if __name__ == "__main__":
    main()
