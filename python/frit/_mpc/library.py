"""frit/mpc.h through ctypes."""

import ctypes as c
import functools
import math
import weakref
from typing import Any, NamedTuple

import numpy as np

from .. import _core
from ..op._library import DTYPES, Device, raise_error

_MAX_AXES = 12  # FRIT_MAX_AXES
_TYPES = {code: dtype for dtype, code in DTYPES.items()} | {3: np.dtype(np.int32)}


class Function(c.Structure):
    _fields_ = (("operation", c.c_void_p), ("options", c.c_char_p))


class Settings(c.Structure):
    _fields_ = (
        ("size", c.c_size_t),
        ("dtype", c.c_int),
        ("batch", c.c_int),
        ("knots", c.c_int),
        ("robot", c.c_void_p),
        ("frame_count", c.c_int),
        ("frames", c.POINTER(c.c_int)),
        ("dynamics", Function),
        ("state_size", c.c_int),
        ("control_size", c.c_int),
        ("residuals", Function),
        ("residual_size", c.c_int),
        ("parameter_size", c.c_int),
        ("dt", c.c_double),
        ("period", c.c_double),
        ("method", c.c_int),
        ("iterations", c.c_int),
        ("max_qp_iterations", c.c_int),
        ("no_limits", c.c_bool),
        ("limit_margin", c.c_double),
        ("disturbance_gain", c.c_double),
        ("samples", c.c_int),
        ("noise", c.c_double),
        ("noise_correlation", c.c_double),
        ("temperature", c.c_double),
        ("seed", c.c_uint64),
    )


class _Array(c.Structure):
    _fields_ = (
        ("data", c.c_void_p),
        ("dtype", c.c_int),
        ("axes", c.c_int),
        ("shape", c.c_int64 * _MAX_AXES),
        ("strides", c.c_int64 * _MAX_AXES),
    )


def _lend(values: np.ndarray[Any, Any]) -> Any:
    """A pointer to the values as a frit_array, which keeps any copy of them alive."""
    values = np.require(values, None if values.dtype in DTYPES else np.float64, "A")
    strides = tuple(stride // values.itemsize for stride in values.strides)
    array = _Array(values.ctypes.data, DTYPES[values.dtype], values.ndim, values.shape, strides)
    array.owner = values
    return c.byref(array)


class Field(NamedTuple):
    """One of a controller's arrays, which is packed."""

    address: int
    dtype: np.dtype[Any]
    shape: tuple[int, ...]
    bytes: int


@functools.cache
def _library() -> c.CDLL:
    library, p = c.CDLL(_core.__file__), c.c_void_p
    library.frit_memcpy.argtypes = p, p, p, p, c.c_size_t
    library.frit_mpc_create.argtypes = p, p, p
    library.frit_mpc_destroy.argtypes = (p,)
    library.frit_mpc_array.argtypes = p, c.c_char_p, p
    library.frit_mpc_check_values.argtypes = p, c.c_char_p, p
    library.frit_mpc_set.argtypes = p, p, c.c_char_p, p
    library.frit_mpc_step.argtypes = p, p, p, p, p
    library.frit_mpc_solve.argtypes = p, p, p, c.c_double, c.c_int, p, p
    library.frit_mpc_reset.argtypes = p, p, c.c_int, p
    library.frit_mpc_saved_size.argtypes = (p,)
    library.frit_mpc_saved_size.restype = c.c_size_t
    library.frit_mpc_save.argtypes = p, p, p
    library.frit_mpc_adjoint_create.argtypes = p, p, p
    library.frit_mpc_adjoint_destroy.argtypes = (p,)
    library.frit_mpc_adjoint_solve.argtypes = p, p, p, c.c_size_t, p, p
    library.frit_mpc_adjoint_gradient.argtypes = p, p, c.c_char_p, p
    return library


class Controller:
    """A frit_mpc, and in time its adjoint. The methods are the C functions, and raise errors."""

    def __init__(self, device: Device, settings: Settings, pointed_to: Any) -> None:
        self.device, self._library, self._handle = device, _library(), c.c_void_p()
        self._fields: dict[str, Field] = {}
        self._settings, self._pointed_to, self._adjoint = settings, pointed_to, c.c_void_p()
        settings.size = c.sizeof(Settings)
        self._check(
            self._library.frit_mpc_create(device.context, c.byref(settings), c.byref(self._handle))
        )
        # CUDA's free waits for the work that is still queued.
        weakref.finalize(self, self._library.frit_mpc_destroy, self._handle).atexit = False

    def _check(self, status: int) -> None:
        if status:
            raise_error(self.device.library, status)

    def field(self, name: str) -> Field:
        if name not in self._fields:
            array = _Array()
            self._check(self._library.frit_mpc_array(self._handle, name.encode(), c.byref(array)))
            shape = tuple(array.shape[: array.axes])
            dtype = _TYPES[array.dtype]
            self._fields[name] = Field(array.data, dtype, shape, math.prod(shape) * dtype.itemsize)
        return self._fields[name]

    def copy(self, stream: int | None, to: Any, source: Any, field: Field) -> None:
        """Queues a copy of as many bytes as the field has."""
        self._check(self._library.frit_memcpy(self.device.context, stream, to, source, field.bytes))

    def check_values(self, name: str, values: np.ndarray[Any, Any]) -> None:
        self._check(self._library.frit_mpc_check_values(self._handle, name.encode(), _lend(values)))

    def set(self, stream: int | None, name: str, values: np.ndarray[Any, Any]) -> None:
        self._check(self._library.frit_mpc_set(self._handle, stream, name.encode(), _lend(values)))

    def step(self, stream: int | None, state: Any) -> None:
        self._check(self._library.frit_mpc_step(self._handle, stream, state, None, None))

    def solve(self, stream: int | None, state: Any, tolerance: float, max_iterations: int) -> None:
        arguments = self._handle, stream, state, tolerance, max_iterations, None, None
        self._check(self._library.frit_mpc_solve(*arguments))

    def reset(self, stream: int | None, items: np.ndarray[Any, Any] | None) -> None:
        count, address = (0, None) if items is None else (len(items), items.ctypes.data)
        self._check(self._library.frit_mpc_reset(self._handle, stream, count, address))

    def saved_size(self) -> int:
        return int(self._library.frit_mpc_saved_size(self._handle))

    def save(self, stream: int | None, saved: Any) -> None:
        self._check(self._library.frit_mpc_save(self._handle, stream, saved))

    def make_adjoint(self) -> None:
        if not self._adjoint:
            arguments = self.device.context, c.byref(self._settings), c.byref(self._adjoint)
            self._check(self._library.frit_mpc_adjoint_create(*arguments))
            destroy = self._library.frit_mpc_adjoint_destroy
            weakref.finalize(self, destroy, self._adjoint).atexit = False

    def solve_adjoint(self, stream: int | None, saved: Any, *gradients: Any) -> None:
        arguments = self._adjoint, stream, saved, self.saved_size(), *gradients
        self._check(self._library.frit_mpc_adjoint_solve(*arguments))

    def gradient(self, stream: int | None, name: str, room: Any) -> None:
        arguments = self._adjoint, stream, name.encode(), room
        self._check(self._library.frit_mpc_adjoint_gradient(*arguments))
