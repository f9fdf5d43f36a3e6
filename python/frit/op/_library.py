"""frit/op.h through ctypes, and the devices that it runs on."""

import ctypes as c
import functools
import operator
import signal
from pathlib import Path
from typing import Any, NoReturn

import numpy as np

from .. import _core

DTYPES: dict[np.dtype[Any], int] = {np.dtype(np.float32): 1, np.dtype(np.float64): 2}
PRECISIONS = ("full", "tf32", "fp16", "bf16")
METHODS = ("auto", "cg", "gmres", "mixed", "direct")

# By frit_status.
_ERRORS = {1: ValueError, 2: ValueError, 3: MemoryError, 9: np.linalg.LinAlgError}


class SolveOptions(c.Structure):
    _fields_ = (
        ("size", c.c_size_t),
        ("method", c.c_int),
        ("max_iterations", c.c_int),
        ("restart", c.c_int),
        ("rtol", c.c_double),
        ("preconditioner", c.c_void_p),
    )


class SolutionFields(c.Structure):
    _fields_ = (
        ("route", c.c_char * 96),
        ("residual", c.c_double),
        ("iterations", c.c_int),
        ("info", c.c_int32),
    )


class Description(c.Structure):
    _fields_ = (
        ("kind", c.c_char_p),
        ("dtype", c.c_int),
        ("rows", c.c_int64),
        ("cols", c.c_int64),
        ("bytes", c.c_int64),
        ("flops", c.c_double),
        ("error", c.c_double),
        ("scalar", c.c_double),
        ("part_count", c.c_int64),
        ("integer_counts", c.c_int64 * 3),
        ("number_counts", c.c_int64 * 3),
        ("parts", c.POINTER(c.c_void_p)),
        ("integers", c.POINTER(c.c_int64) * 3),
        ("numbers", c.c_void_p * 3),
    )


class Usage(c.Structure):
    _fields_ = (
        ("size", c.c_size_t),
        ("applies", c.c_int64),
        ("solves", c.c_int64),
        ("columns", c.c_int64),
        ("determinant", c.c_bool),
    )


class ChoiceFields(c.Structure):
    _fields_ = (
        ("representation", c.c_char * 160),
        ("error", c.c_double),
        ("setup", c.c_double),
        ("dense_apply", c.c_double),
        ("apply", c.c_double),
        ("break_even", c.c_int64),
    )


class TreeChoiceFields(c.Structure):
    _fields_ = (
        ("error", c.c_double),
        ("cost", c.c_double),
        ("blocks", c.c_int),
        ("examined", c.c_int),
    )


# Parameters: p is a pointer, i an int, l an int64_t or a size, d a double and b a bool.
_TYPES = {"p": c.c_void_p, "i": c.c_int, "l": c.c_int64, "d": c.c_double, "b": c.c_bool}
_FUNCTIONS = {
    "context_create": "pp",
    "stream_create": "pp",
    "stream_destroy": "pp",
    "stream_wait": "pp",
    "alloc": "pilp",
    "free": "pip",
    "memcpy": "ppppl",
    "record_begin": "pp",
    "record_end": "ppp",
    "replay": "pp",
    "recording_destroy": "p",
    "context_device": "p",
    "context_description": "p",
    "op_destroy": "p",
    "op_dense": "pillpip",
    "op_identity": "pilp",
    "op_permutation": "pilpp",
    "op_block_diagonal": "pilppp",
    "op_diagonal": "pilpp",
    "op_banded": "pilllpp",
    "op_sparse": "pilllpppp",
    "op_low_rank": "pilllppp",
    "op_low_rank_row_major": "pilllppp",
    "op_circulant": "pilpp",
    "op_toeplitz": "pillpp",
    "op_kronecker": "pilppp",
    "op_kronecker_of": "lpp",
    "op_hadamard": "pilp",
    "op_hodlr": "pilllpppp",
    "op_mosaic": "lllpppp",
    "op_sum": "ppp",
    "op_product": "ppp",
    "op_scale": "pdp",
    "op_adjoint": "pp",
    "op_cast": "pip",
    "op_inverse": "pp",
    "op_strassen": "pip",
    "op_declare_error": "pd",
    "op_apply": "ppbldpldpl",
    "op_apply_host": "pblppl",
    "op_materialize": "ppp",
    "op_solve": "pplplplpp",
    "op_slogdet": "ppp",
    "op_describe": "pp",
    "op_memory": "ppp",
    "op_recompress": "pdlp",
    "op_randomized": "pllp",
    "op_compress_hodlr": "pilpldp",
    "op_compress_hodlr_points": "pilplpldp",
    "op_find_blocks": "pilpdp",
    "op_choose_for": "pilpdppp",
    "op_break_even": "ddd",
    "op_allot_error": "lpppdp",
    "op_tree_create": "pillpllp",
    "op_tree_destroy": "p",
    "op_tree_update": "pllllp",
    "op_tree_within": "pdpp",
    "op_tree_priced": "pdpp",
}


def integer(value: Any, bits: int) -> int:
    """ctypes would drop the high bits in silence."""
    if not -(1 << bits - 1) <= (number := operator.index(value)) < 1 << bits - 1:
        raise ValueError(f"{number} is too large: it must fit in {bits} bits")
    return number


def _word(letter: str, value: Any) -> Any:
    if letter == "p":
        return value.ctypes.data if isinstance(value, np.ndarray) else value
    return float(value) if letter in "db" else integer(value, 32 if letter == "i" else 64)


@functools.cache
def load(path: Path) -> c.CDLL:
    library = c.CDLL(str(path))
    for name, parameters in _FUNCTIONS.items():
        getattr(library, f"frit_{name}").argtypes = [_TYPES[letter] for letter in parameters]
    for name in ("last_error", "context_device", "context_description", "info_message"):
        getattr(library, f"frit_{name}").restype = c.c_char_p
    library.frit_op_break_even.restype = c.c_int64
    return library


def raise_error(library: c.CDLL, status: int) -> NoReturn:
    raise _ERRORS.get(status, RuntimeError)(library.frit_last_error().decode(errors="replace"))


# Watching for Ctrl-C takes microseconds, which these would notice.
_BRIEF = {"op_apply", "op_apply_host", "op_describe", "alloc", "memcpy", "stream_wait"}


class Device:
    """A context. It lasts as long as the process."""

    def __init__(self, name: str, path: Path = Path(_core.__file__)) -> None:
        self.library = load(path)
        self.context = self.make("context_create", name.encode())
        self.name: str = self.library.frit_context_device(self.context).decode()
        self.description: str = self.library.frit_context_description(self.context).decode()

    def call(self, name: str, *arguments: Any) -> None:
        """Calls frit_NAME, with a NumPy array standing for its data, and raises its error."""
        words = map(_word, _FUNCTIONS[name], arguments)
        function = getattr(self.library, f"frit_{name}")
        if name not in _BRIEF and signal.getsignal(signal.SIGINT) is signal.default_int_handler:
            status = _core.until_sigint(function, tuple(words))
        else:
            status = function(*words)
        if status:
            raise_error(self.library, status)

    def make(self, name: str, *arguments: Any) -> c.c_void_p:
        """Calls a function whose last argument receives a pointer."""
        made = c.c_void_p()
        self.call(name, *arguments, c.byref(made))
        return made

    def memory(self) -> tuple[int, int]:
        """The bytes that its operators hold, and their peak since the last call."""
        held, peak = c.c_int64(), c.c_int64()
        self.call("op_memory", self.context, c.byref(held), c.byref(peak))
        return held.value, peak.value

    def copy(self, to: Any, source: Any, size: int) -> None:
        self.call("memcpy", self.context, None, to, source, size)
        self.wait(None)

    def wait(self, stream: int | None) -> None:
        self.call("stream_wait", self.context, stream)


_devices: dict[str, Device] = {}


def _open(name: str) -> Device:
    """Threads that open a device at once get the same one. functools.cache would not ensure it."""
    return _devices.get(name) or _devices.setdefault(name, Device(name))


@functools.cache
def open_device(name: str) -> Device:
    """The one Device for each of "cpu" and "cuda:N", under any name."""
    if name == "auto":
        name = _open(name).name
    return _open("cuda:0" if name == "cuda" else name)
