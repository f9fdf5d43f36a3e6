"""Running a method on a case, and making its row."""

import hashlib
import time
from collections.abc import Callable
from typing import Any

import frit
import numpy as np
from frit.op import Operator
from frit.op._arrays import Array, Buffer
from frit.op._kinds import make
from frit.op._library import open_device
from record import FIELDS, Row

SEED = 1
CHECKED = 32  # the columns of a result that are compared with the reference
SECONDS = 0.05  # for one row's repeats, of which there are 3 to 25
TOLERANCES = {"f64": 1e-11, "f32": 2e-5, "tf32": 2e-3, "fp16": 2e-3, "bf16": 2e-2}


def type_name(dtype: Any) -> str:
    return f"f{8 * np.dtype(dtype).itemsize}"


def microseconds(work: Callable[[], object]) -> float:
    start = time.perf_counter()
    work()
    return 1e6 * (time.perf_counter() - start)


class Bench:
    """One device, and the rows measured on it."""

    def __init__(self, name: str) -> None:
        self.device = open_device(name)
        self.on_gpu = self.device.name != "cpu"
        self.stream = self.device.make("stream_create", self.device.context)
        self.rows: list[Row] = []

    def start(
        self, suite: str, n: int, q: int, dtype: Any, layout: str = "-", rank: int = 0
    ) -> None:
        """Begins a case. Its source is all that `random` gives from now on."""
        self.case: Row = {"suite": suite, "n": n, "layout": layout, "rank": rank, "q": q}
        self.case |= {"generator": f"PCG64 seed {SEED}", "source_type": type_name(dtype)}
        self.dtype, self.rng, self.hash = dtype, np.random.default_rng(SEED), hashlib.sha256()

    def random(self, *shape: int, scale: float = 1.0) -> Array:
        values = self.rng.standard_normal(shape[::-1], self.dtype) * self.dtype(scale)
        self.hash.update(values.data)
        return values.T

    def expect(self, reference: str, expected: Array) -> None:
        """The first columns of the right answer, and how they were computed."""
        self.case |= {"reference": reference, "source_hash": self.hash.hexdigest()[:16]}
        self.expected = expected

    def wait(self) -> None:
        self.device.call("stream_wait", self.device.context, self.stream)

    def densify(self, A: Operator) -> Operator:
        matrix = Buffer(self.device, A.shape[0] * A.shape[1] * A.dtype.itemsize)
        self.device.call("op_materialize", A._handle, None, matrix.address)
        return make("dense", self.device, A.dtype, *A.shape, matrix.address, 0)

    def time(
        self, method: str, work: Callable[[], object], read: Callable[[], Array], **fields: Any
    ) -> Row:
        """Times work, which does `reuse` uses, until the device has finished it."""

        def finished() -> None:
            work()
            self.wait()

        first, second = microseconds(finished), microseconds(finished)
        repeats = int(np.clip(1e6 * SECONDS / second, 3, 25))
        row: Row = dict.fromkeys(FIELDS, "") | self.case
        row |= {"method": method, "backend": f"frit {frit.__version__}", "reuse": 1}
        row |= {"device": f"{self.device.name}: {self.device.description}", "warmups": 2}
        row |= {"compute_type": type_name(self.dtype), "compile_us": max(first - second, 0.0)}
        row |= {"clock": "wall, synchronised", "scope": "resident", "repeats": repeats} | fields
        times = np.array([microseconds(finished) for _ in range(repeats)]) / row["reuse"]
        row |= zip(
            ("min_us", "median_us", "p95_us"), np.percentile(times, [0, 50, 95]), strict=True
        )

        error = read()[:, : self.expected.shape[1]] - self.expected
        row["relative_error"] = np.linalg.norm(error) / np.linalg.norm(self.expected)
        row["max_error"] = float(np.abs(error).max())
        right = row["relative_error"] <= TOLERANCES[row["compute_type"]]
        row["status"] = "ok" if right else "wrong"
        self.rows.append(row)
        return row

    def time_queued(
        self, method: str, work: Callable[[], object], read: Callable[[], Array], **fields: Any
    ) -> Row:
        """Times work on the stream by itself and, on a GPU, in a graph. Returns the last row."""
        row = self.time(method, work, read, **fields)
        if not self.on_gpu:
            return row
        device, start = self.device, time.perf_counter()
        reuse = int(np.clip(4000 / row["median_us"], 1, 200))
        device.call("record_begin", device.context, self.stream)
        for _ in range(reuse):
            work()
        graph = device.make("record_end", device.context, self.stream)
        fields |= {"capture_us": 1e6 * (time.perf_counter() - start), "reuse": reuse}
        fields |= {"scope": "graph_replay", "compile_us": row["compile_us"]}
        row = self.time(method, lambda: device.call("replay", graph, self.stream), read, **fields)
        device.library.frit_recording_destroy(graph)
        return row

    def time_apply(self, method: str, A: Operator, X: Array, **fields: Any) -> Row:
        n, q = X.shape
        x = Buffer.of(self.device, X.astype(A.dtype, copy=False))
        y = Buffer(self.device, n * q * A.dtype.itemsize)
        arguments = A._handle, self.stream, False, q, 1, x.address, n, 0, y.address, n
        sizes = {"input_bytes": X.size * A.dtype.itemsize, "representation_bytes": A.nbytes}
        sizes |= {"output_bytes": sizes["input_bytes"], "dense_flops": 2 * n * n * q}
        return self.time_queued(
            method,
            lambda: self.device.call("op_apply", *arguments),
            lambda: y.read(self.expected.shape, A.dtype),
            **{"compute_type": type_name(A.dtype), "flops": A.flops * q} | sizes | fields,
            contract="vector" if q == 1 else "explicit_rhs",
        )

    def against_dense(self, A: Operator, X: Array, **fields: Any) -> None:
        self.time_apply("dense", self.densify(A), X)
        method = self.case["suite"]
        self.time_apply(method, A, X, baseline="dense", **{"gain": "representation"} | fields)
