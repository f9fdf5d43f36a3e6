"""Every row of the operation table, on bad numbers in awkward memory."""

import ctypes as c
import itertools
import re
import zlib

import library
import numpy as np
import pytest
from any_operation import NAMES, each_operation, letters_of, problem_for
from bad_items import batch_for
from library import INFALLIBLE, INTEGER, KEEPS_FAILED, NOT_FINITE, TRIANGLE, UNWRITTEN, named
from numpy.testing import assert_array_equal

gpu, full = pytest.mark.gpu, pytest.mark.full

# What the contracts allow that the checks would otherwise refuse.
TAKES_WHAT_IS_NOT_FINITE = {"clip", "softmax", "softmax_dot", "logsumexp"}
MAY_GIVE_INFINITY = {"slogdet", "logsumexp"}
SINGULAR_VECTORS = {b"U", b"V", b"Vh"}  # of either sign, and sensitive where values are close
USES_THE_DEVICES_LIBM = (
    "so3_",
    "se3_",
    "quat_",
    "rot_",
    "pose_",
    "soft",
    "log",
    "slog",
    "expm",
    "powm",
)

# Those whose lanes share much workspace, or take ways that depend on the numbers.
UNDER_COMPUTE_SANITIZER = {"solve_qp", "lqr_full", "lqr_constrained", "kalman_update_full"}

GUARD = 64  # numbers on each side of an array


@pytest.fixture
def rng(operation):
    """The same problems on every device."""
    return np.random.default_rng(zlib.crc32(operation.encode()))


def flat(array):
    return array.reshape(len(array), array[0].size)


def wide(array):
    return array if array.dtype.kind == "i" else array.astype(float)


# ---- Memory ----


def band(array):
    return array.dtype.type(np.nan if array.dtype.kind == "f" else -UNWRITTEN)


def guarded(array, shift=0):
    """A packed copy between guard bands, so many numbers past a multiple of 64 bytes."""
    buffer = np.full(array.size + 3 * GUARD, band(array))
    first = GUARD + -buffer.ctypes.data % 64 // array.itemsize + shift
    view = buffer[first : first + array.size].reshape(array.shape)
    view[...] = array
    return view


def column_major(array, operand, _):
    return guarded(array.mT).mT if len(operand.sizes) > 1 else guarded(array)


def unaligned(array, *_):
    return guarded(array, shift=1)


def scattered(array, operand, rng):
    """With its axes in any order, some reversed and some spaced. Integers must stay adjacent."""
    free = array.ndim - (len(operand.sizes) if operand.flags & INTEGER else 0)
    order = [*rng.permutation(free), *range(free, array.ndim)]
    steps = [*rng.choice([1, -1, 2, -2], free), 1][: array.ndim]
    shape = [array.shape[axis] * abs(step) for axis, step in zip(order, steps, strict=True)]
    room = guarded(np.full(shape, band(array)), shift=1)
    view = room[tuple(slice(None, None, step) for step in steps)].transpose(np.argsort(order))
    view[...] = array
    return view


def run(device, row, inputs, outputs, call=library.Device.queue, **options):
    """Runs on views of guarded buffers, checks that only the outputs and the info have changed,
    and returns copies of them."""
    info = guarded(np.full(inputs[0].shape[: -len(row.inputs[0].sizes)], UNWRITTEN, np.int32), 1)
    arrays, written = [*inputs, *outputs, info], [*outputs, info]
    buffers = [library.owner(array) for array in arrays]
    before, blank = [x.tobytes() for x in buffers], [x.copy() for x in written]
    with library.Mirror(device, arrays) as memory:
        call(device, memory, None, row, inputs, outputs, info, **options)
        device.wait()
        memory.download()
    results = [x.copy() for x in written]
    for array, old in zip(written, blank, strict=True):
        array[...] = old
    assert [i for i, buffer in enumerate(buffers) if buffer.tobytes() != before[i]] == []
    return results


def laid_out(row, inputs, lay, rng, optional=False):
    outputs = library.new_outputs(row, inputs, optional)
    return [
        [lay(x, operand, rng) for x, operand in zip(arrays, operands, strict=False)]
        for arrays, operands in ((inputs, row.inputs), (outputs, row.outputs))
    ]


def one_by_one(device, memory, stream, row, inputs, outputs, info, **options):
    """Like Device.queue, but with a run of a plan for each item."""
    arrays = memory.describe(row.inputs, inputs), memory.describe(row.outputs, outputs)
    plan = device.create("plan_create", c.byref(row), *arrays, library.pack_options(row, options))
    starts = [[(x.ctypes.data, x.strides[0]) for x in xs] for xs in (inputs, outputs, [info])]
    for k in range(len(info)):
        *data, at = (
            (c.c_void_p * library.MAX_OPERANDS)(*(p + k * step for p, step in xs)) for xs in starts
        )
        device.call("plan_run", plan, stream, c.c_int64(1), *data, c.c_void_p(at[0]), None)
    device.library.frit_plan_destroy(plan)


# ---- What must hold ----


def agree(row, found, expected, slack=0):
    """For each item, whether its outputs are those expected, to half the digits."""
    same = True
    for operand, x, y in zip(row.outputs, found, expected, strict=False):
        if operand.name in (b"iterations", b"stiff"):
            continue
        digits = np.finfo(x.dtype) if x.dtype.kind == "f" else np.finfo(float)
        x, y = (flat(abs(a) if operand.name in SINGULAR_VECTORS else a) for a in (x, y))
        share = digits.eps**0.5 * (30 if operand.name in SINGULAR_VECTORS else 1)
        bound = share * abs(y).max(1, initial=0) + digits.tiny / digits.eps + slack
        with np.errstate(all="ignore"):
            same &= ((x == y) | (abs(x - y) <= bound[:, None])).all(1)
    return same


def holds(test, arrays):
    return np.all([flat(test(x)).all(1) for x in arrays], 0)


def is_usable(row, outputs):
    return holds(
        (lambda x: x == x) if row.name.decode() in MAY_GIVE_INFINITY else np.isfinite, outputs
    )


def check(cpu, row, batch, results, kept=None, **options):
    """Good items are right. A bad one fails, or has finite outputs, and what was not finite in it
    did not count. A failed item's outputs are NaN, or those in `kept`."""
    *outputs, info = results
    name, optional = row.name.decode(), len(outputs) == len(named(row.outputs))
    *expected, expected_info = cpu.run(name, *map(wide, batch.clean), optional=optional, **options)
    right, good, failed = agree(row, outputs, expected), batch.faults == "", info > 0
    finite, finite_inputs = holds(np.isfinite, outputs), holds(np.isfinite, batch.inputs)

    usable = is_usable(row, outputs)
    if name.startswith("kalman_update"):  # an infinite variance marks a missing reading, in S too
        missing = np.isposinf(np.einsum("bii->bi", batch.inputs[3])).any(1)
        finite_inputs |= missing
        usable |= missing & is_usable(row, outputs[:2]) & holds(lambda x: x == x, outputs)
    if name == "solve_qp":  # and an infinite limit, one that is absent
        absent = {3: np.inf, 6: -np.inf, 7: np.inf}
        counted = [np.where(x == absent.get(i, 0), 0, x) for i, x in enumerate(batch.inputs)]
        finite_inputs = holds(np.isfinite, counted[:8])
    if name == "lqr_constrained":  # bounds and penalties may be infinite
        finite_inputs = holds(np.isfinite, batch.inputs[:8]) & holds(lambda x: x == x, batch.inputs)

    def none(wrong, complaint):
        assert not wrong.any(), f"{complaint} with {options}: {batch.faults[wrong][:8]}"

    assert (expected_info <= 0).all()
    none(good & ~(right & (info == expected_info)), "a good item is wrong")
    none(info == UNWRITTEN, "no info")
    none(info != 0 if row.flags & INFALLIBLE else ~failed & ~usable, "a wrong info")
    if name not in TAKES_WHAT_IS_NOT_FINITE:
        none(~finite_inputs & ~failed & finite & ~right, "what was not finite is lost")

    invalid = info >= NOT_FINITE if row.flags & KEEPS_FAILED else failed
    for x, old in zip(outputs, kept or [None] * len(outputs), strict=True):
        old = np.full_like(x, 0 if x.dtype.kind == "i" else np.nan) if old is None else old
        none(invalid & ~flat((x == old) | (x != x) & (old != old)).all(1), "a failure is unmarked")


def fit_for(device):
    """The most bad items in a batch: the emulated GPU is slow."""
    return 20 if b"Emulated" in device.library.frit_context_description(device.context) else None


# ---- On every device: three kernels for each operation ----


def devices(emulated=()):
    on = "cpu", pytest.param("emulated", marks=emulated), pytest.param("cuda", marks=gpu)
    return pytest.mark.parametrize("target", on)


@pytest.fixture
def device(target, open_device):
    return open_device(target)


def replayed(device, memory, _, row, inputs, outputs, info, **options):
    """Like Device.queue, but planned and recorded while the arrays hold zeros."""
    arrays = memory.describe(row.inputs, inputs), memory.describe(row.outputs, outputs)
    plan = device.create("plan_create", c.byref(row), *arrays, library.pack_options(row, options))
    data = [x.copy() for x in inputs]
    for x in inputs:
        x[...] = 0
    memory.upload()
    with device.stream() as stream:
        device.call("record_begin", device.context, stream)
        device.queue(memory, stream, row, inputs, outputs, info, **options)
        recording = device.create("record_end", stream)
        memory.download()
        assert (info == UNWRITTEN).all()
        for x, numbers in zip(inputs, data, strict=True):
            x[...] = numbers
        memory.upload()
        device.call("replay", recording, stream)
        device.wait(stream)
    device.library.frit_recording_destroy(recording)
    device.library.frit_plan_destroy(plan)


def with_a_sample_emulated():
    """Each emulated kernel takes a second to compile, so the quick suite has every third."""
    for index, name in enumerate(NAMES):
        real = [gpu, pytest.mark.sanitize] if name in UNDER_COMPUTE_SANITIZER else gpu
        for target, marks in ("cpu", ()), ("emulated", full if index % 3 else ()), ("cuda", real):
            yield pytest.param(target, name, marks=marks)


@pytest.mark.parametrize("target, operation", list(with_a_sample_emulated()))
def test_packed_and_recorded(device, cpu, operation, rng):
    row = device.row(operation)
    batch = batch_for(row, rng, np.float32, (4,), most=fit_for(device))
    arrays = laid_out(row, batch.inputs, column_major, rng)
    check(cpu, row, batch, run(device, row, *arrays, replayed, **batch.options), **batch.options)


@each_operation
@devices(emulated=full)
def test_scattered_with_every_operand(device, cpu, operation, rng):
    """The batch has a second axis, along which the inputs have a stride of zero."""
    row = device.row(operation)
    batch = batch_for(row, rng, np.float64, (3, 5, 2), optional=True, most=fit_for(device))
    inputs, _ = laid_out(row, batch.inputs, scattered, rng)
    inputs = [np.broadcast_to(x, (2, *x.shape)) for x in inputs]
    outputs = library.new_outputs(row, inputs, optional=True)
    outputs = [scattered(x, operand, rng) for x, operand in zip(outputs, row.outputs, strict=False)]
    for results in zip(*run(device, row, inputs, outputs, **batch.options), strict=True):
        check(cpu, row, batch, results, **batch.options)


@each_operation
@devices(emulated=full)
def test_unaligned_in_place_and_exact(device, cpu, operation, rng):
    """Failed items are kept, and even the bad ones have the CPU's bits."""
    row = device.row(operation)
    batch = batch_for(row, rng, np.float32, (5, 3, 2), optional=True, most=fit_for(device))
    inputs, outputs = laid_out(row, batch.inputs, unaligned, rng, optional=True)
    by_name = {operand.name: x for operand, x in zip(row.inputs, inputs, strict=False)}
    outputs = [
        by_name.get(operand.over, x) for operand, x in zip(row.outputs, outputs, strict=False)
    ]
    options = batch.options | {"exact": True, "keep_failed": True}
    results = run(device, row, inputs, outputs, **options)
    check(cpu, row, batch, results, kept=outputs, **options)
    if device is cpu or not operation.startswith(USES_THE_DEVICES_LIBM):
        alone = run(cpu, cpu.row(operation), inputs, outputs, one_by_one, **options)
        names = [x.name for x in row.outputs[: len(results) - 1]] + [b"info"]
        for name, x, y in reversed(list(zip(names, results, alone, strict=True))):
            if device is cpu or name != b"log_likelihood":  # which holds a determinant's logarithm
                assert_array_equal(x, y)


@pytest.mark.parametrize("target, operation", [("emulated", "kkt_recover")])
def test_an_exact_estimate_of_error_does_not_depend_on_the_team(device, cpu, operation, rng):
    """The emulated GPU's usual batch is too small to hold an item for which a sum's order tells."""
    inputs = batch_for(cpu.row(operation), rng, np.float32, (5, 3, 2), optional=True).inputs
    found, expected = (on.run(operation, *inputs, exact=True)[-1] for on in (device, cpu))
    assert_array_equal(found, expected)


@full
@each_operation
@devices()
@pytest.mark.parametrize("sizes", [(1,), (6, 7), (17, 12, 33)], ids=str)
def test_more_sizes(device, cpu, operation, rng, dtype, sizes):
    row = device.row(operation)
    batch = batch_for(row, rng, dtype, sizes, most=fit_for(device) or 150)
    arrays = laid_out(row, batch.inputs, column_major, rng)
    check(cpu, row, batch, run(device, row, *arrays, **batch.options), **batch.options)


@each_operation
@devices()
def test_an_empty_batch_touches_nothing(device, operation, rng):
    row = device.row(operation)
    inputs, options = problem_for(row, rng, np.float32, 1, (3,), optional=True)
    for shape in (0,), (4, 0):
        empty = [np.broadcast_to(x[0], shape + x.shape[1:]) for x in inputs]
        run(device, row, *laid_out(row, empty, unaligned, rng, optional=True), **options)


def zero_strides():
    for k, name in enumerate(NAMES):
        yield "cpu", name
        yield pytest.param("emulated", name, marks=full)
        yield pytest.param("cuda", name, marks=[gpu, full] if k % 4 else gpu)


@pytest.mark.parametrize("target, operation", list(zero_strides()))
def test_strides_of_zero(device, cpu, operation, rng):
    """The first input serves every item. Vectors repeat one number, and stacks one matrix."""
    row = device.row(operation)
    inputs, options = problem_for(row, rng, np.float64, 37, (3, 2))
    for i, x in enumerate(inputs):
        stored = x[:, :1] if x.ndim in (2, 4) and x.dtype.kind == "f" else x
        inputs[i] = np.broadcast_to(guarded(stored[:1] if i == 0 else stored), x.shape)
    *expected, expected_info = cpu.run(operation, *(x.copy() for x in inputs), **options)
    outputs = [guarded(x) for x in library.new_outputs(row, inputs, optional=False)]
    *found, info = run(device, row, inputs, outputs, **options)
    assert (expected_info <= 0).all() and (info == expected_info).all()
    assert agree(row, found, expected).all()


# ---- Wider, on the CPU ----


def variations(row):
    """Each value of each flag and choice. keep_other changes only what is written."""
    for option in (o[0] for o in row.options if o and o[0].name != b"keep_other"):
        if option.kind == library.FLAG:
            yield {option.name.decode(): 1}
        elif option.kind == library.CHOICE:
            count = next(i for i in itertools.count() if option.choices[i] is None)
            yield from ({option.name.decode(): value} for value in range(1, count))


@each_operation
def test_every_option_together_and_alone(cpu, operation, rng, dtype):
    row = cpu.row(operation)
    batch = batch_for(row, rng, dtype, (4, 3, 2))
    arrays = laid_out(row, batch.inputs, column_major, rng)
    for options in (batch.options | varied for varied in ({}, *variations(row))):
        for call in library.Device.queue, one_by_one:
            check(cpu, row, batch, run(cpu, row, *arrays, call, **options), **options)


@each_operation
@np.errstate(invalid="ignore")
def test_a_scale_fails_or_does_no_harm(cpu, operation, rng):
    """Where whole inputs are tiny or huge for f32, f64 knows the answer and its sensitivity."""
    row = cpu.row(operation)
    batch = batch_for(row, rng, np.float32, (4, 3, 2))
    scaled = np.char.find(batch.faults, "*=") >= 0
    if operation == "lqr_resolve":  # whose factors must be those of its matrices
        scaled &= [re.fullmatch(r"([qrd] \*= \S+ )+", fault) is not None for fault in batch.faults]
    inputs = [x[scaled & holds(np.isfinite, batch.inputs)] for x in batch.inputs]
    moved = [
        x * (1 + rng.uniform(-1e-7, 1e-7, x.shape)) if x.dtype.kind == "f" else x for x in inputs
    ]
    *found, info = cpu.run(row, *inputs, **batch.options)
    (*expected, expected_info), (*nearby, _) = (
        cpu.run(row, *map(wide, x), **batch.options) for x in (inputs, moved)
    )
    slack = 1000 * np.max(
        [flat(abs(x - y)).max(1) for x, y in zip(expected, nearby, strict=True)], 0
    )
    if (expected_info == library.OUT_OF_DOMAIN).all():  # as is every scaled rotation
        assert len(info) and (info == library.OUT_OF_DOMAIN).all()
        return
    answered = (info == 0) & (expected_info == 0) & holds(np.isfinite, found)
    assert answered.any() and agree(row, found, expected, slack)[answered].all()


@each_operation
def test_sizes_of_zero_and_one(cpu, operation, rng):
    row = cpu.row(operation)
    for sizes in itertools.product((0, 1, 2), repeat=len(letters_of(row))):
        letters = dict(zip(letters_of(row), sizes, strict=True))
        if all(size >= 0 for x in named(row.inputs) for size in x.evaluate(letters)):
            batch = batch_for(row, rng, np.float32, sizes, optional=True, most=10)
            arrays = laid_out(row, batch.inputs, unaligned, rng, optional=True)
            check(cpu, row, batch, run(cpu, row, *arrays, **batch.options), **batch.options)


@each_operation
def test_any_output_over_any_input(cpu, operation, rng):
    row = cpu.row(operation)
    for count in 1, 19:
        given, options = problem_for(row, rng, np.float64, count, (3,), optional=True)
        expected = cpu.run(row, *given, optional=True, **options)
        for (i, x), (o, y) in itertools.product(enumerate(given), enumerate(expected[:-1])):
            if (x.shape, x.dtype) == (y.shape, y.dtype):
                inputs, outputs = laid_out(row, given, unaligned, rng, optional=True)
                outputs[o] = inputs[i]
                assert agree(row, run(cpu, row, inputs, outputs, **options), expected).all(), (i, o)


@each_operation
def test_the_other_triangle_is_not_read(cpu, operation, rng):
    row = cpu.row(operation)
    inputs, options = problem_for(row, rng, np.float64, 9, (4, 3, 2), optional=True)
    halves = [
        np.where(np.tri(x.shape[-1]), x, np.nan) if operand.flags & TRIANGLE else x
        for x, operand in zip(inputs, row.inputs, strict=False)
    ]
    found, expected = (cpu.run(row, *x, optional=True, **options) for x in (halves, inputs))
    for x, y in zip(found, expected, strict=True):
        assert_array_equal(x, y)


def test_real_options_that_make_no_sense(cpu, dtype):
    for row in (row for row in map(cpu.row, NAMES) if not row.flags & INFALLIBLE):
        inputs, options = problem_for(row, np.random.default_rng(1), dtype, 3, (4, 3, 2), True)
        reals = [o[0].name.decode() for o in row.options if o and o[0].kind == library.REAL]
        for name, value in itertools.product(reals, [np.nan, np.inf, -np.inf, -1, 1e-310, 1e308]):
            try:
                *outputs, info = cpu.run(row, *inputs, **options | {name: value})
            except library.Error as refusal:
                assert f"option {name} must be" in str(refusal) and value != 1e-310
                continue
            assert (is_usable(row, outputs) | (info > 0)).all(), (row.name, name, value)
