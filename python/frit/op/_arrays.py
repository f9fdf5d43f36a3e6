"""Callers' arrays, of any library, as the packed column-major matrices that operators take."""

import contextlib
import functools
import importlib
import sys
import weakref
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from ._library import Device

Array = Any
Dtype = np.dtype[Any]

FLOAT32, FLOAT64 = np.dtype(np.float32), np.dtype(np.float64)


class Pointer:
    """An address that keeps its array alive. ctypes takes it for a void *."""

    __slots__ = ("_as_parameter_", "array")

    def __init__(self, address: int, array: Array) -> None:
        self._as_parameter_, self.array = address, array


class ArrayLibrary:
    """What operators ask of a library of arrays. This one is NumPy, and the others override it.

    A place is "cpu" or "cuda:N".
    """

    xp: Any = np
    moves_itself = False  # whether its users expect an array to be fetched from a GPU as needed

    def place_of(self, x: Array) -> str:
        return "cpu"

    def is_traced(self, x: Array) -> bool:
        """Whether a derivative or a transformation follows x, so that its numbers are not all."""
        return False

    def untraced(self) -> contextlib.AbstractContextManager[Any]:
        """Within it, work on arrays that are not traced gives arrays that have memory."""
        return contextlib.nullcontext()

    def holds(self, dtype: Dtype) -> bool:
        return True

    def is_float32(self, x: Array) -> bool:
        return bool(x.dtype == FLOAT32)

    def is_row_major(self, x: Array) -> bool:
        """Whether x.T is packed as it lies."""
        return bool(x.flags.c_contiguous)

    def check(self, x: Array) -> None:
        """Refuses an array that is anything but real numbers."""
        if x.dtype.kind not in "fiubV" or x.dtype.names:  # JAX's bfloat16 is of the kind V
            raise TypeError(f"expected real numbers, not {x.dtype}")

    def to_numpy(self, x: Array) -> Array:
        return np.asarray(x)

    def convert(self, x: Array, dtype: Dtype, place: str) -> Array:
        """One of this library's arrays or of NumPy's, as the former."""
        return x.astype(dtype, copy=False)

    def pack(self, x: Array, place: str) -> Pointer:
        """The numbers of x at its own place or the host, with the last two axes column-major."""
        x = np.require(x.swapaxes(-1, -2) if x.ndim > 1 else x, requirements=["C", "A"])
        return Pointer(x.ctypes.data, x)

    def empty(self, shape: tuple[int, ...], dtype: Dtype, place: str) -> Pointer:
        """Room for a vector or a column-major matrix."""
        y = np.empty(shape, dtype, order="F")
        return Pointer(y.ctypes.data, y)

    def result(self, room: Pointer, device: Device, place: str) -> Array:
        """What `empty` gave, once the work that fills it has been queued."""
        return room.array

    def stream(self, place: str) -> int | None:
        """The stream on which this library's work at that place is queued."""
        return None


class _CuPy(ArrayLibrary):
    def __init__(self) -> None:
        self.xp = sys.modules["cupy"]

    def _on(self, place: str) -> Any:
        return self.xp.cuda.Device(int(place.removeprefix("cuda:")))

    def place_of(self, x: Array) -> str:
        return f"cuda:{x.device.id}"

    def to_numpy(self, x: Array) -> Array:
        return x.get()

    def convert(self, x: Array, dtype: Dtype, place: str) -> Array:
        with self._on(place):
            return self.xp.asarray(x, dtype)

    def pack(self, x: Array, place: str) -> Pointer:
        with x.device:
            x = self.xp.ascontiguousarray(x.swapaxes(-1, -2) if x.ndim > 1 else x)
        return Pointer(x.data.ptr, x)

    def empty(self, shape: tuple[int, ...], dtype: Dtype, place: str) -> Pointer:
        with self._on(place):
            y = self.xp.empty(shape, dtype, order="F")
        return Pointer(y.data.ptr, y)

    def stream(self, place: str) -> int | None:
        with self._on(place):
            return int(self.xp.cuda.get_current_stream().ptr)


NUMPY = ArrayLibrary()


@functools.cache
def _open_library(name: str) -> ArrayLibrary:
    return _CuPy() if name == "cupy" else importlib.import_module(f"._{name}", __package__).LIBRARY


def library_of(x: Array) -> ArrayLibrary:
    """NumPy's, for whatever is not PyTorch's, CuPy's or JAX's."""
    if type(x) is not np.ndarray:
        for name, kind in (("torch", "Tensor"), ("cupy", "ndarray"), ("jax", "Array")):
            if isinstance(x, getattr(sys.modules.get(name), kind, ())):
                return _open_library(name)
    return NUMPY


def no_derivative(what: str) -> TypeError:
    return TypeError(
        f"{what} has no derivative, and cannot be traced. If its inputs are constants, detach "
        "them, or call it outside the transformation"
    )


def _refuse_what_numpy_would_drop(x: Array) -> None:
    """NumPy would take the numbers, and leave a mask or a tangent behind."""
    if isinstance(x, list | tuple):
        for item in x:
            if type(item) not in (float, int):
                _refuse_what_numpy_would_drop(item)
    elif "numpy.ma" in sys.modules and np.ma.is_masked(x):
        raise TypeError("an array has masked elements: fill them, as with its method `filled`")
    elif library_of(x).is_traced(x):
        raise TypeError("a list that holds traced arrays cannot stand for one array: stack them")


def as_array(x: Array) -> tuple[ArrayLibrary, Array]:
    """The library of x, and x as one of its real arrays."""
    library = library_of(x)
    if library is NUMPY and type(x) is not np.ndarray:
        _refuse_what_numpy_would_drop(x)
        x = np.asarray(x)
    library.check(x)
    return library, x


def on_host(x: Array, name: str = "this function") -> Array:
    """A NumPy array."""
    library, x = as_array(x)
    if library.is_traced(x):
        raise no_derivative(name)
    with library.untraced():
        return library.to_numpy(x)


def integers(x: Array, name: str) -> Array:
    x = on_host(x, name)
    if x.ndim != 1 or (x.dtype.kind not in "iu" and x.size):
        raise ValueError(f"{name} must be a list of integers")
    return np.ascontiguousarray(x, np.int64)


def pack_for_constructor(
    library: ArrayLibrary, arrays: Sequence[Array], device: Device
) -> list[Pointer]:
    """Packs arrays of the host or the device. One that is given twice is packed once."""
    if not arrays:
        return []
    place = device.name if library.place_of(arrays[0]) == device.name else "cpu"
    distinct = {id(x): x for x in arrays}
    packed = {key: library.pack(x, place) for key, x in distinct.items()}

    # Constructors work on the default stream, which does not wait for the others.
    if stream := library.stream(place):
        device.wait(stream)
    return [packed[id(x)] for x in arrays]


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

    def read(self, shape: tuple[int, ...], dtype: Dtype) -> Array:
        x = np.empty(shape, dtype, order="F")
        self.device.copy(x, self.address, x.nbytes)
        return x


class Operands(NamedTuple):
    """The packed columns that an operator reads, and the room for those that it writes."""

    x: Pointer
    y: Pointer
    columns: int
    place: str
    stream: int | None
