"""Callers' arrays as the column-major matrices that operators take."""

import sys
import weakref
from typing import Any, NamedTuple

import numpy as np

from ._library import Device

Array = Any


def framework(x: Array) -> Any:
    """The torch or cupy module if x is theirs, and otherwise None."""
    for name, kind in (("torch", "Tensor"), ("cupy", "ndarray")):
        if isinstance(x, getattr(sys.modules.get(name), kind, ())):
            return sys.modules[name]
    return None


def device_of(x: Array) -> str:
    xp = framework(x)
    if xp is None:
        return "cpu"
    return str(x.device) if xp.__name__ == "torch" else f"cuda:{x.device.id}"


def on_host(x: Array) -> Array:
    if xp := framework(x):
        x = x.detach().cpu().numpy() if xp.__name__ == "torch" else x.get()
    x = np.asarray(x)
    if x.dtype.kind not in "fiub":
        raise TypeError(f"operators hold real numbers, not {x.dtype}")
    return x


def integers(x: Array, name: str) -> Array:
    x = on_host(x)
    if x.ndim != 1 or (x.dtype.kind not in "iu" and x.size):
        raise ValueError(f"{name} must be a list of integers")
    return np.ascontiguousarray(x, np.int64)


class Buffer:
    """Room in a device's memory for a column-major NumPy array."""

    def __init__(self, device: Device, size: int, kind: int = 0) -> None:
        self.device = device
        self.address = device.make("alloc", device.context, kind, max(size, 1))
        weakref.finalize(self, device.library.frit_free, device.context, kind, self.address)

    @classmethod
    def of(cls, device: Device, x: Array) -> "Buffer":
        buffer = cls(device, x.nbytes)
        device.copy(buffer.address, np.asfortranarray(x), x.nbytes)
        return buffer

    def read(self, shape: tuple[int, ...], dtype: np.dtype[Any]) -> Array:
        x = np.empty(shape, dtype, order="F")
        self.device.copy(x, self.address, x.nbytes)
        return x


class Operands(NamedTuple):
    """A packed input, room for the result, their addresses, and the stream to use them on."""

    x: Array
    y: Array
    addresses: tuple[int, int]
    stream: int | None


def operands(x: Array, rows: int, dtype: np.dtype[Any]) -> Operands:
    """Of the kind of x, which has one axis or two, and where it is."""
    xp, shape = framework(x), (rows, *x.shape[1:])
    if xp and xp.__name__ == "torch":
        if x.is_complex() or (x.requires_grad and xp.is_grad_enabled()):
            raise TypeError("operators take real tensors, and have no derivatives: detach it")
        x = x.to(getattr(xp, dtype.name)).t().contiguous()
        y = x.new_empty(shape[::-1]).t()
        stream = xp.cuda.current_stream(x.device).cuda_stream if x.is_cuda else None
        return Operands(x, y, (x.data_ptr(), y.data_ptr()), stream)
    if xp:
        with x.device:
            if x.dtype.kind == "c":
                raise TypeError(f"operators hold real numbers, not {x.dtype}")
            x, y = xp.asfortranarray(x, dtype), xp.empty(shape, dtype, order="F")
            return Operands(x, y, (x.data.ptr, y.data.ptr), xp.cuda.get_current_stream().ptr)
    x, y = np.require(x, dtype, ["F", "A"]), np.empty(shape, dtype, order="F")
    return Operands(x, y, (x.ctypes.data, y.ctypes.data), None)
