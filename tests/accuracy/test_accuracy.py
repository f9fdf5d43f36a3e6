"""No operation of the table reports a wrong answer as right, or fails an ordinary problem.

Items of every kind (hard_inputs.py) share a batch. Each that does not fail is judged in wider
arithmetic, by a residual, a condition of optimality or a reference.
"""

import zlib

import constrained_checks  # noqa: F401 (each of these registers its checks)
import control_checks  # noqa: F401
import dense_checks  # noqa: F401
import filter_checks  # noqa: F401
import geometry_checks  # noqa: F401
import library
import numpy as np
import pytest
import qp_checks  # noqa: F401
from any_operation import NAMES
from checks import CHECKS
from hard_inputs import KINDS, Draw, Wide

ROUNDINGS = 40  # what an error may be, in epsilons of its size, at any order or length


def cases():
    """The operation, its check, the order, the length, and the items of each kind."""
    for operation in NAMES:
        for index, check in enumerate(CHECKS.get(operation, [])):
            name, n = f"{operation}-{index}", check.order
            yield pytest.param(operation, check, n, n + 3, 4, id=f"{name}-quick")
            if check.long:
                yield pytest.param(operation, check, n, check.long, 1, id=f"{name}-long")
            for order, count in (2, 40), (n, 60), (2 * n + 3, 8):
                sizes = order, order + 3, count
                label = f"{name}-n{order}"
                yield pytest.param(operation, check, *sizes, id=label, marks=pytest.mark.full)


def roundings(pairs, dtype):
    """The greatest error, in epsilons of its size. A subnormal's last bit is always allowed."""
    limits = np.finfo(dtype)
    ratios = [abs(error) / (Wide(limits.eps) * (size + Wide(limits.tiny))) for error, size in pairs]
    return np.max([np.max(ratio, initial=0) for ratio in ratios], initial=0)


def test_every_operation_has_a_check(cpu):
    """The rows that take a constant tree are held to a reference in tests/robots."""
    rows = list(cpu.rows())
    with_trees = {row.name.decode() for row in rows if library.has_constants(row)}
    assert all(name.startswith("robot_") for name in with_trees)
    assert {row.name.decode() for row in rows} - with_trees == set(CHECKS)


def find_faults(device, dtype, operation, check, n, length, count, alone=False):
    rng = np.random.default_rng(zlib.crc32(f"{operation} {n} {length}".encode()))
    kinds = KINDS * count
    fresh = (Draw(rng, dtype, kind, n, length) for kind in kinds)
    draws, items, judges = zip(*((draw, *check.draw(draw)) for draw in fresh), strict=True)
    inputs = [np.array(operand) for operand in zip(*items, strict=True)]
    inputs = [x.astype(np.int32 if x.dtype.kind == "i" else dtype) for x in inputs]
    if alone:
        results = (
            device.run(operation, *item, **check.options) for item in zip(*inputs, strict=True)
        )
        *outputs, infos = map(np.array, zip(*results, strict=True))
    else:
        *outputs, infos = device.run(operation, *inputs, **check.options)

    faults = []
    for i, (kind, judge, info) in enumerate(zip(kinds, judges, infos, strict=True)):
        if draws[i].may_break_down and info == library.BREAKDOWN:
            continue
        if kind in check.succeeds and info not in (0, check.warning):
            faults.append(f"item {i}, {kind}, has the info {info}")
        elif info <= 0:
            results = [x[i] if x.dtype.kind == "i" else x[i].astype(Wide) for x in outputs]
            error = roundings(judge(*results, info), dtype)
            if not error <= ROUNDINGS:
                faults.append(f"item {i}, {kind}, is off by {error:.3g} roundings")
    return "; ".join(faults[:8])


@pytest.mark.parametrize("operation, check, n, length, count", list(cases()))
def test_answers_are_right_or_fail(native_device, dtype, operation, check, n, length, count):
    assert not find_faults(native_device, dtype, operation, check, n, length, count)
