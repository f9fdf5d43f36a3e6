"""Operators on several streams, in several graphs, and beside other people's captures."""

import concurrent.futures
import contextlib
import ctypes
import gc
import os
import subprocess
import sys

import numpy as np
import pytest
import scipy.linalg as sl
import scipy.sparse as sp
from frit import op
from frit.op._arrays import Buffer
from op_cases import ALL, Cases, assert_close

PER_THREAD_STREAM = ctypes.c_void_p(2)


class Use:
    """An apply to columns of its own."""

    def __init__(self, A, M, rng, columns=2):
        self.A, self.device, self.columns = A, A._device, columns
        X = rng.standard_normal((A.shape[1], columns)).astype(A.dtype)
        self.expected = M @ X
        self.x, self.y = Buffer.of(self.device, X), Buffer.of(self.device, 0 * self.expected)

    def queue(self, stream):
        m, n = self.A.shape
        operands = self.x.address, n, 0, self.y.address, m
        self.device.call("op_apply", self.A._handle, stream, False, self.columns, 1, *operands)

    def record(self, stream):
        self.device.call("record_begin", self.device.context, stream)
        self.queue(stream)
        return self.device.make("record_end", self.device.context, stream)

    def check(self, stream):
        self.device.call("stream_wait", self.device.context, stream)
        assert_close(self.y.read(self.expected.shape, self.A.dtype), self.expected, self.A.dtype)


@contextlib.contextmanager
def streams(device, count):
    made = [device.make("stream_create", device.context) for _ in range(count)]
    yield made
    for stream in made:
        device.library.frit_stream_destroy(device.context, stream)


def lazy_product(device, rng, n=50):
    """It keeps the intermediate columns in workspace."""
    d, order = rng.uniform(1, 2, n), rng.permutation(n)
    A = op.permutation(order, device=device) @ op.diagonal(d, device=device)
    return A, sp.eye_array(n, format="csr")[order] * d


def test_workspace_is_bounded_however_many_streams_come_and_go(any_gpu, rng):
    use = Use(*lazy_product(any_gpu, rng), rng)
    held = []
    for _ in range(2):
        for _ in range(12):
            with streams(any_gpu, 1) as (stream,):
                use.queue(stream)
                use.check(stream)
        held.append(any_gpu.memory()[0])
    assert held[1] == held[0]


def test_each_graph_has_workspace_of_its_own_which_a_later_one_inherits(any_gpu, rng):
    A, M = lazy_product(any_gpu, rng)
    uses = [Use(A, M, rng) for _ in range(2)]
    uses[0].queue(None)
    gc.collect()
    with streams(any_gpu, 1) as (stream,):
        before = any_gpu.memory()[0]
        recordings = [use.record(stream) for use in uses]
        each = (any_gpu.memory()[0] - before) // 2
        assert each == uses[0].expected.nbytes
        for use, recording in zip(uses, recordings, strict=True):
            any_gpu.call("replay", recording, stream)
            use.check(stream)
            any_gpu.library.frit_recording_destroy(recording)
        for _ in range(50):  # a driver may report a graph's end a little late
            any_gpu.library.frit_recording_destroy(uses[0].record(stream))
            any_gpu.call("stream_wait", any_gpu.context, stream)
        assert any_gpu.memory()[0] - before < 25 * each


def test_an_operator_may_be_dropped_while_its_work_is_queued(any_gpu, rng):
    """The next operator would otherwise be given its memory."""
    with streams(any_gpu, 1) as (stream,):
        use = Use(*lazy_product(any_gpu, rng), rng)
        use.queue(stream)
        any_gpu.copy(use.y.address, np.zeros_like(use.expected), use.expected.nbytes)
        use.queue(stream)
        use.A = op.identity(50, device=any_gpu)
        lazy_product(any_gpu, rng)
        use.check(stream)


# ---- What only a real GPU can show ----


@pytest.fixture
def torch():
    return pytest.importorskip("torch")


def hold_up(torch, *handles):
    """Keeps streams busy for some milliseconds, so that what is queued behind starts together."""
    torch.cuda.synchronize()
    with torch.cuda.stream(gate := torch.cuda.Stream()):
        torch.cuda._sleep(20_000_000)
    for handle in handles:
        torch.cuda.ExternalStream(handle.value).wait_stream(gate)


class Circulant:
    def __init__(self, column):
        self.spectrum = np.fft.rfft(column)[:, None]

    def __matmul__(self, X):
        return np.fft.irfft(self.spectrum * np.fft.rfft(X, axis=0), len(X), axis=0)


def needs_workspace(name, rng):
    """Operators that fill only part of a GPU, so that two applies run side by side."""
    if name == "dense":  # cuBLAS splits so long a sum, and keeps the parts in its workspace
        M = rng.standard_normal((32, 100_000))
        return op.dense(M, device="cuda"), M
    if name.endswith("circulant"):
        column = rng.standard_normal(10007 if "prime" in name else 2**17)
        return op.circulant(column, device="cuda"), Circulant(column)
    if name == "sparse":
        M = sp.random_array((300, 20_000), density=0.02, rng=rng, format="csr")
        return op.sparse(M, device="cuda"), M
    if name == "inverse":
        M = rng.standard_normal((700, 700)) / 100 + np.eye(700)
        return op.dense(M, device="cuda").inverse(), sl.inv(M)
    return lazy_product("cuda", rng, 5000)


KINDS = ["dense", "circulant", "prime circulant", "sparse", "inverse", "product"]


@pytest.mark.gpu
@pytest.mark.parametrize("name", KINDS)
@pytest.mark.parametrize("shared", [False, True], ids=["two operators", "one operator"])
def test_graphs_captured_on_one_stream_replay_on_two(torch, rng, name, shared):
    first = needs_workspace(name, rng)
    uses = [Use(*case, rng, 8) for case in (first, first if shared else needs_workspace(name, rng))]
    device = uses[0].device
    with streams(device, 2) as pair:
        for use in uses:
            use.queue(pair[0])
        recordings = [use.record(pair[0]) for use in uses]
        for _ in range(10):
            hold_up(torch, *pair)
            for _ in range(5):
                for recording, stream in zip(recordings, pair, strict=True):
                    device.call("replay", recording, stream)
            for use, stream in zip(uses, pair, strict=True):
                use.check(stream)
        for recording in recordings:
            device.library.frit_recording_destroy(recording)


@pytest.mark.gpu
@pytest.mark.parametrize("name", KINDS)
def test_one_operator_on_many_streams_at_once(torch, rng, name):
    """More streams than get workspace to themselves."""
    A, M = needs_workspace(name, rng)
    uses = [Use(A, M, rng, 8) for _ in range(12)]
    with streams(A._device, len(uses)) as many:
        for _ in range(4):
            hold_up(torch, *many)
            for use, stream in zip(uses, many, strict=True):
                use.queue(stream)
            for use, stream in zip(uses, many, strict=True):
                use.check(stream)


@pytest.mark.gpu
@pytest.mark.parametrize("name", KINDS)
def test_the_per_thread_stream_of_two_threads(rng, name):
    def keep_applying(use):
        for _ in range(30):
            for _ in range(20):
                use.queue(PER_THREAD_STREAM)
            use.check(PER_THREAD_STREAM)

    uses = [Use(*needs_workspace(name, rng), rng, 8) for _ in range(2)]
    with concurrent.futures.ThreadPoolExecutor(2) as threads:
        list(threads.map(keep_applying, uses))


@pytest.mark.gpu
def test_memory_is_not_reused_under_work_that_is_held_up(torch, rng):
    use = Use(*needs_workspace("dense", rng), rng)
    other = rng.standard_normal(use.A.shape)
    with streams(use.device, 1) as (stream,):
        use.queue(stream)
        torch.cuda.synchronize()
        with torch.cuda.stream(torch.cuda.ExternalStream(stream.value)):
            torch.cuda._sleep(500_000_000)
        use.queue(stream)
        use.A = None
        use.A = op.dense(other, device="cuda")
        use.check(stream)


def capture_beside_operators(name):
    """An operator is dropped on the capturing thread, and another is made, applied and dropped on
    a second."""
    import torch

    rng = np.random.default_rng(0)
    dropped = Use(*needs_workspace(name, rng), rng)
    dropped.queue(None)

    def whole_life():
        use = Use(*needs_workspace(name, rng), rng, 3)
        use.queue(None)
        use.check(None)

    x, graph = torch.ones(4, device="cuda"), torch.cuda.CUDAGraph()
    with torch.cuda.graph(graph):
        y = x + 1
        del dropped
        with concurrent.futures.ThreadPoolExecutor() as elsewhere:
            elsewhere.submit(whole_life).result()
        y = y * 2
    graph.replay()
    assert y.tolist() == [4.0] * 4


@pytest.mark.gpu
@pytest.mark.usefixtures("torch")
@pytest.mark.parametrize("name", KINDS)
def test_another_librarys_capture_survives(name):
    """In a new process: in one that has used JAX, a capture that lasts several seconds fails."""
    program = f"import test_op_streams; test_op_streams.capture_beside_operators({name!r})"
    environment = {**os.environ, "PYTHONPATH": os.pathsep.join(sys.path)}
    subprocess.run([sys.executable, "-c", program], env=environment, check=True)


@pytest.mark.gpu
@pytest.mark.parametrize("name", ALL)
def test_more_columns_than_a_grid_has_rows(rng, name):
    A, M = getattr(Cases(rng, np.float32, "cuda"), name)()
    check_many_columns(A, M, 70_000 if len(M) < 100 else 300, rng)


@pytest.mark.gpu
@pytest.mark.parametrize("name", ["sparse", "dense", "inverse", "circulant", "kronecker", "banded"])
def test_millions_of_columns(rng, name):
    cases = Cases(rng, np.float32, "cuda")
    sizes = {"sparse": (4, 4), "kronecker": ((2, 2),), "banded": (4, 2, 1)}.get(name, (4,))
    A, M = getattr(cases, name.replace("inverse", "dense"))(*sizes)
    if name == "inverse":
        A, M = A.inverse(), sl.inv(M)
    check_many_columns(A, M, 3_000_000, rng)


def check_many_columns(A, M, columns, rng):
    use = Use(A, M.astype(np.float32), rng, columns)
    use.queue(None)
    use.check(None)


@pytest.mark.gpu
@pytest.mark.parametrize("dtype", [np.float32, np.float64])
@pytest.mark.parametrize("n", [131, 2 * 131, 127 * 3, 1009, 3 * 10007])
def test_circulants_whose_order_has_a_large_prime_factor(rng, n, dtype):
    column = (rng.standard_normal(n) / n).astype(dtype)
    column[0] = 1
    A, X = op.circulant(column, device="cuda"), rng.standard_normal((n, 3)).astype(dtype)
    transposed = np.roll(column[::-1], 1)
    for B, exact in (
        (A, Circulant(column.astype(float))),
        (A.T, Circulant(transposed.astype(float))),
    ):
        assert_close(B @ X, exact @ X, dtype)
        assert_close(exact @ (B.inverse() @ X), X, dtype)


@pytest.mark.gpu
def test_fourier_plans_are_bounded_and_counted(torch, rng):
    n = 2**18
    A = op.circulant(rng.standard_normal(n), device="cuda")
    X, Y = torch.ones((2, 47, n), dtype=torch.float64, device="cuda")
    held = A._device.memory()[0]
    for columns in range(1, 48):
        operands = X.data_ptr(), n, 0, Y.data_ptr(), n
        A._device.call("op_apply", A._handle, None, False, columns, 1, *operands)
    assert 3 * X.nbytes < A._device.memory()[0] - held < 5 * X.nbytes
