"""One call of a routine, in the form that harness.h reads."""

import ctypes
import functools
import hashlib
import os
import struct
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from numpy.lib.array_utils import byte_bounds

from .teams import KINDS, PRECISIONS, Team

HERE = Path(__file__).resolve().parent
ROOT = HERE.parents[2]
CACHE = Path(os.environ.get("FRIT_TEST_CACHE", ROOT / "build" / "device-tests"))

# For each kind of operand: its C type, and the function of harness.h that makes it.
C_TYPES = {
    "views": ("view", "as_view"),
    "stacks": ("stack", "as_stack"),
    "pointers": ("real *", "as_pointer"),
    "integers": ("int *", "as_integers"),
    "scalars": ("real", "as_scalar"),
    "counts": ("int", "as_count"),
}


class Failure(AssertionError):
    """A routine did not compile, crashed, or broke a rule that holds for all of them."""


@functools.cache
def sources_digest() -> bytes:
    paths = [*ROOT.glob("include/**/*.*"), *ROOT.glob("src/emulator/*"), *HERE.glob("*.[ch]")]
    return hashlib.sha256(b"".join(path.read_bytes() for path in sorted(paths))).digest()


def cache_path(*key: object) -> Path:
    """Where to keep what was made from the key and today's headers."""
    CACHE.mkdir(parents=True, exist_ok=True)
    return CACHE / hashlib.sha256(sources_digest() + repr(key).encode()).hexdigest()[:24]


def preamble(dtype: np.dtype) -> str:
    return f'#define BITS {8 * dtype.itemsize}\n#include "harness.h"\n'


@dataclass
class Buffer:
    """The memory under some overlapping arrays, gaps included."""

    start: int
    end: int
    writable: bool

    @property
    def padding(self) -> bytes:
        """What goes before a copy, so that it is no better aligned than the original."""
        return b"\xff" * (self.start % 16)

    def read(self) -> bytes:
        return self.padding + ctypes.string_at(self.start, self.end - self.start)

    def write(self, content: bytes) -> None:
        if content == self.read():
            return
        if not self.writable:
            raise Failure("the routine wrote to a read-only array")
        if not content.startswith(self.padding):
            raise Failure("the routine wrote outside an array")
        ctypes.memmove(self.start, content[len(self.padding) :], self.end - self.start)


@dataclass
class Operand:
    buffer: int = -1
    offset: int = 0
    step: int = 0  # bytes from one problem to the next
    layout: tuple[int, ...] = (0,) * 7  # as in harness.h
    value: float = 0.0

    def pack(self, buffer: int, step: int) -> bytes:
        return struct.pack("10qd", buffer, self.offset, step, *self.layout, self.value)


def layout(kind: str, name: str, item: np.ndarray) -> tuple[int, ...]:
    if kind in ("pointers", "integers"):
        if not (item.flags.c_contiguous or item.flags.f_contiguous):
            raise ValueError(f"{name} must be contiguous")
        return (0,) * 7
    axes = [(n, s // item.itemsize) for n, s in zip(item.shape, item.strides, strict=True)]
    count, step = axes.pop(0) if kind == "stacks" else (1, 0)
    if len(axes) > 2:
        raise ValueError(f"{name} has too many axes")
    rows, row_stride = axes[0] if axes else (1, 1)
    cols, col_stride = axes[1] if len(axes) == 2 else (1, rows * row_stride)
    return rows, cols, row_stride, col_stride, count, step, int(col_stride == 1 and cols > 1)


class Call:
    """The operands and buffers of a call. rows is None for one problem, else their number."""

    def __init__(self, kinds: dict[str, str], values: dict[str, Any], mapped: bool) -> None:
        dtype = values.pop("dtype", None)
        if values.keys() != kinds.keys():
            raise TypeError(f"expected the operands {list(kinds)}, not {list(values)}")
        arrays = {
            name: values[name]
            for name, kind in kinds.items()
            if kind not in ("scalars", "counts") and values[name] is not None
        }
        reals = [array.dtype for name, array in arrays.items() if kinds[name] != "integers"]
        self.dtype = np.dtype(dtype or (reals[0] if reals else np.float64))
        if self.dtype not in (np.float32, np.float64):
            raise TypeError(f"there are no routines for {self.dtype}")
        for name, array in arrays.items():
            wanted = np.dtype(np.int32) if kinds[name] == "integers" else self.dtype
            if array.dtype != wanted:
                raise TypeError(f"{name} is {array.dtype}, not {wanted}")
        self.rows = None
        if mapped:
            (self.rows,) = {len(array) for array in arrays.values()}

        self.buffers: list[Buffer] = []
        operands = {name: Operand() for name in kinds}
        for name, array in sorted(arrays.items(), key=lambda pair: byte_bounds(pair[1])):
            operands[name] = self.place(array)
            operands[name].layout = layout(kinds[name], name, array[0, ...] if mapped else array)
        for name, kind in kinds.items():
            if kind in ("scalars", "counts"):
                operands[name].value = float(values[name])
        self.operands = list(operands.values())
        self.aliased = len(self.buffers) < len(arrays)

    def place(self, array: np.ndarray) -> Operand:
        """Finds an array its buffer, given arrays in order of address."""
        start, end = byte_bounds(array) if array.size else (0, 0)
        if not self.buffers or start >= self.buffers[-1].end:
            self.buffers.append(Buffer(start, end, False))
        buffer = self.buffers[-1]
        buffer.end = max(buffer.end, end)
        buffer.writable |= array.flags.writeable
        offset = array.ctypes.data - buffer.start + len(buffer.padding) if array.size else 0
        step = array.strides[0] if self.rows is not None and array.size else 0
        return Operand(len(self.buffers) - 1, offset, step)

    def finish(self, team: Team, copies: list[list[bytes]], infos: np.ndarray) -> np.ndarray:
        """Checks that lanes and copies agree, stores the results, and gives each problem's info."""
        infos = infos.reshape(-1, team.size if self.rows is not None else infos.size)
        if (infos != infos[:, :1]).any():
            raise Failure(f"lanes of {team} got different infos: {np.unique(infos)}")
        if any(copy != copies[0] for copy in copies):
            raise Failure(f"teams like {team} got different results from one problem: a race")
        for buffer, content in zip(self.buffers, copies[0], strict=True):
            buffer.write(content)
        return infos[:, 0].copy()


@dataclass
class Launch:
    """How a call is spread over blocks."""

    team: Team
    dtype: np.dtype
    teams_per_block: int
    problems: int

    @property
    def threads(self) -> int:
        return self.teams_per_block * (32 if self.team.kind == "lanes" else self.team.size)

    @property
    def blocks(self) -> int:
        return -(-self.problems // self.teams_per_block)

    @property
    def scratch_bytes(self) -> int:
        return self.team.scratch * self.dtype.itemsize

    @property
    def shared_bytes(self) -> int:
        padding = -self.scratch_bytes % 16
        return self.teams_per_block * (self.scratch_bytes + padding) - padding

    def team_fields(self) -> list[int]:
        """A team_spec of harness.h."""
        t = self.team
        choices = [t.variant, PRECISIONS.index(t.precision)]
        flags = [int(flag) for flag in (t.is_exact, t.is_nosync, t.is_lockstep)]
        return [KINDS.index(t.kind), t.size, t.mask, self.scratch_bytes, *choices, *flags]
