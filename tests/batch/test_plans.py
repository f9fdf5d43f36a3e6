"""Plans, streams and recordings."""

import contextlib
import ctypes as c

import numpy as np
import pytest
from library import NOT_PLANNED, UNWRITTEN, Device, Error, Mirror, pack_options
from problems import assert_close, normal, spd


@pytest.fixture
def fresh(device):
    """A context that has no kernels yet."""
    with contextlib.closing(Device(device.library, device.name)) as context:
        yield context


@contextlib.contextmanager
def planned(memory, operation, inputs, outputs, **options):
    """Gives run(count, inputs, outputs) for a plan on these arrays."""
    device, row = memory.device, memory.device.row(operation)
    arrays = memory.describe(row.inputs, inputs), memory.describe(row.outputs, outputs)
    plan = device.create("plan_create", c.byref(row), *arrays, pack_options(row, options))
    workspace = device.alloc(device.library.frit_plan_workspace(plan))

    def run(count, inputs=inputs, outputs=outputs, info=None, stream=None):
        data = memory.addresses(inputs), memory.addresses(outputs), memory.address(info)
        device.call("plan_run", plan, stream, c.c_int64(count), *data, workspace)

    try:
        yield run
    finally:
        device.library.frit_free(device.context, 0, workspace)
        device.library.frit_plan_destroy(plan)


def record_and_replay(memory, stream, calls, before_replay=lambda: None):
    device = memory.device
    device.call("record_begin", device.context, stream)
    try:
        calls()
    finally:
        recording = device.create("record_end", stream)
    before_replay()
    device.call("replay", recording, stream)
    device.wait(stream)
    device.library.frit_recording_destroy(recording)
    memory.download()


def system(rng, *batch, n=4):
    b = normal(rng, np.float64, *batch, n, 1)
    return spd(rng, np.float64, *batch, n), b, np.full_like(b, UNWRITTEN)


@pytest.mark.parametrize("expected, inner", [(0, ()), (1, ()), (50, ()), (1, (3,))])
@pytest.mark.emulate
def test_a_plan_runs_any_count(device, rng, expected, inner):
    A, b, x = system(rng, 70, *inner)
    A = A if expected < 50 else A[:1]
    info = np.full(x.shape[:-2], UNWRITTEN, np.int32)
    with (
        Mirror(device, [A, b, x, info]) as memory,
        planned(memory, "solve_spd", [A[:expected], b[:expected]], [x[:expected]]) as run,
    ):
        for count in 0, 1, 69:
            run(count, [A, b], [x], info)
            memory.download()
            assert_close(x[:count], np.linalg.solve(A, b)[:count])
            assert (x[count:] == UNWRITTEN).all() and (info[count:] == UNWRITTEN).all()
            assert not info[:count].any()


def test_a_plan_refuses_what_it_was_not_made_for(cpu, rng):
    A, b, x = system(rng, 8)
    memory = Mirror(cpu, [A, b, x])
    with planned(memory, "solve_spd", [A, b], [x]) as run:
        with pytest.raises(Error, match="b and x were planned as distinct"):
            run(8, [A, b], [b])
        with pytest.raises(Error, match="the data of b is NULL"):
            run(8, [A, None], [x])
        for count in -1, 2**62:
            with pytest.raises(Error, match=f"not {count}"):
                run(count)
    with planned(memory, "solve_spd", [A, b], [b]) as run:
        with pytest.raises(Error, match="b and x were planned as one array"):
            run(8, [A, b], [x])
    with planned(memory, "solve_spd", [A[0], b[0]], [x[0]]) as run:
        with pytest.raises(Error, match="a count from 0 to 1, not 2"):
            run(2)


@pytest.mark.parametrize(
    "batch, n",
    [pytest.param((20,), 4, marks=pytest.mark.sanitize), ((1,), 4), ((4, 5), 4), ((2,), 200)],
)
@pytest.mark.emulate
def test_planning_makes_a_named_call_recordable(fresh, rng, batch, n):
    A, b, x = system(rng, *batch, n=n)
    y = np.full_like(x, UNWRITTEN)
    with (
        Mirror(fresh, [A, b, x, y]) as memory,
        fresh.stream() as stream,
        planned(memory, "solve_spd", [A, b], [x]) as run,
    ):

        def solve_twice():
            run(batch[0], stream=stream)
            fresh.queue(memory, stream, "solve_spd", [A, x], [y])

        def change_the_data():
            memory.download()
            assert (x == UNWRITTEN).all()
            b[...] = normal(rng, np.float64, *b.shape)
            memory.upload()

        record_and_replay(memory, stream, solve_twice, change_the_data)
    assert_close(y, np.linalg.solve(A, np.linalg.solve(A, b)), n)


@pytest.mark.emulate
def test_a_first_use_cannot_be_recorded_but_another_batch_size_can(fresh, rng):
    A, b, x = system(rng, 70)
    with Mirror(fresh, [A, b, x]) as memory, fresh.stream() as stream:

        def solve(count=70):
            fresh.queue(memory, stream, "solve_spd", [A[:count], b[:count]], [x[:count]])

        def refused():
            with pytest.raises(Error, match="plan first") as error:
                solve()
            assert error.value.status == NOT_PLANNED

        record_and_replay(memory, stream, refused)
        assert (x == UNWRITTEN).all()
        solve(1)
        record_and_replay(memory, stream, solve)
    assert_close(x, np.linalg.solve(A, b))


def test_calls_keep_the_order_of_their_stream(native_device):
    """A slow product fills A with 4I, and the factorisation follows without a wait."""
    G = np.broadcast_to(np.tile(np.eye(4), 256) / 8, (2000, 4, 1024))
    A = np.zeros((2000, 4, 4))
    with Mirror(native_device, [G, A]) as memory, native_device.stream() as stream:
        for _ in range(2):  # the second time, no compilation comes between
            A[...] = 0
            memory.upload()
            native_device.queue(memory, stream, "matmul", [G, G.swapaxes(1, 2)], [A])
            native_device.queue(memory, stream, "cholesky", [A], [A])
            native_device.wait(stream)
            memory.download()
            assert_close(A, np.broadcast_to(2 * np.eye(4), A.shape))


@pytest.mark.emulate
def test_a_replay_cannot_be_recorded(device):
    with device.stream() as stream:
        device.call("record_begin", device.context, stream)
        recording = device.create("record_end", stream)
        device.call("record_begin", device.context, stream)
        with pytest.raises(Error, match="cannot replay on a stream while it is recording"):
            device.call("replay", recording, stream)
        device.library.frit_recording_destroy(device.create("record_end", stream))
        device.library.frit_recording_destroy(recording)
