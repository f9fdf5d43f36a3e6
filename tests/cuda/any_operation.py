"""Problems for any operation, made from its row alone."""

import ctypes as c
import re

import library
import numpy as np
from problems import spd

SAMPLE = c.CFUNCTYPE(None, c.POINTER(c.c_int), c.POINTER(c.c_void_p))


def operation_names(build):
    """For parametrize, which cannot wait for a fixture."""
    frit, names = library.load(build / "libfrit.so"), []
    while row := frit.frit_operation_at(len(names)):
        names.append(row[0].name.decode())
    return names


def by_columns(array):
    """The same matrices, column-major."""
    return array.swapaxes(-1, -2).copy().swapaxes(-1, -2)


def one_item(row, rng, size):
    """Inputs as a row's `sample` is promised them, and then as it leaves them."""
    operands = [x for x in library.named(row.inputs) if not x.flags & library.OPTIONAL]
    letters = {x: size for o in operands for x in o.sizes if re.fullmatch("[A-Za-z]", x)}
    shapes, items = (c.c_int * 30)(), []
    for i, operand in enumerate(operands):
        shape = operand.evaluate(letters)
        count, rows, cols = shape if len(shape) == 3 else (1, *shape, 1, 1)[:3]
        shapes[3 * i : 3 * i + 3] = count, rows, cols
        if operand.flags & library.INTEGER:
            items.append(np.arange(rows, dtype=float).reshape(1, 1, rows))
        elif rows == cols:
            items.append(spd(rng, float, count, rows) + rows * np.eye(rows))
        else:
            items.append(rng.uniform(-1, 1, (count, cols, rows)))
    if row.sample:
        SAMPLE(row.sample)(shapes, (c.c_void_p * 10)(*(x.ctypes.data for x in items)))
    return [
        (o, x.swapaxes(1, 2).reshape(o.evaluate(letters)))
        for o, x in zip(operands, items, strict=True)
    ]


def problem_for(row, rng, dtype, batch, size):
    """The inputs, with every size the same, and the options that must be named."""
    items = [one_item(row, rng, size) for _ in range(batch)]
    inputs = [
        np.array([item[i][1] for item in items], np.int32 if o.flags & library.INTEGER else dtype)
        for i, (o, _) in enumerate(items[0])
    ]
    return inputs, {o[0].name.decode(): 1 for o in row.options if o and o[0].required}


def candidates(device, operation, inputs, outputs, **options):
    """The placements that the tuner would try on the emulated GPU."""
    row, names = device.row(operation), (c.c_char * 64 * 96)()
    with library.Mirror(device, [*inputs, *outputs]) as memory:
        arrays = memory.describe(row.inputs, inputs), memory.describe(row.outputs, outputs)
        count = device.library.emulated_candidates(
            device.context, c.byref(row), *arrays, library.pack_options(row, options), names
        )
    assert count > 0, device.library.frit_last_error()
    return [name.value.decode() for name in names[:count]]
