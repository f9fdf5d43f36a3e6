"""From an operation's function to the framework of its arrays, and back.

A framework's module has three functions: `run`, which takes the arguments of _core.run but the
first; `fetch`, which brings an info to NumPy; and `place`, which gives a robot's tables in a
precision, on the device of some arrays. torch.compile traces the code here.
"""

import functools
import weakref
from collections.abc import Callable
from sys import modules
from types import FunctionType, ModuleType
from typing import Any, Literal

import numpy as np

from . import _core, _numpy, _source
from ._table import PLAN, PUBLIC, RUN, RUN_WITH_INFO, TABLE, TUNE, Arrays, Operation

_BY_KNOTS = ("lqr", "lqr_factor", "lqr_resolve", "lqr_constrained", "kkt_schur", "kkt_recover")


class LinAlgError(np.linalg.LinAlgError):
    """An item failed under check=True. `index` is its place in the batch, and `info` its status."""

    __module__ = "frit"
    index: tuple[int, ...]
    info: int


def _cause(name: str, inputs: Arrays, info: int) -> str:
    """The pivots of a trajectory are counted through all of its knots."""
    if not 0 < info < _core.NOT_FINITE or name not in _BY_KNOTS:
        return _core.info_message(info)
    n, m = np.shape(inputs[1])[-2:]
    matrices = [("Q", n), ("R", m)] if name.startswith("kkt") else [("R + B'P B", m)]
    pivots = [(matrix, j + 1) for matrix, order in matrices for j in range(order)]
    knot, place = divmod(info - 1, len(pivots))
    matrix, pivot = pivots[place]
    return f"{matrix} is not positive definite, or not finite, at knot {knot} (pivot {pivot})"


def raise_if_failed(name: str, info: np.ndarray[Any, Any], inputs: Arrays = ()) -> None:
    failed = np.argwhere((info > 0) | (info == _core.ITERATION_LIMIT))
    if len(failed):
        index = tuple(failed[0].tolist())
        item = f"item {index[0] if len(index) == 1 else index}" if index else "the item"
        count = f"; {len(failed)} of {info.size} items failed" if index else ""
        error = LinAlgError(
            f"{name}: {item} failed: {_cause(name, inputs, int(info[index]))}{count}"
        )
        error.index, error.info = index, int(info[index])
        raise error


def framework_of(inputs: Arrays) -> ModuleType:
    """A framework's module is imported only when one of its arrays turns up."""
    for x in inputs:
        if "torch" in modules and isinstance(x, modules["torch"].Tensor):
            import frit._torch as for_torch

            return for_torch
        if "jax" in modules and isinstance(x, modules["jax"].Array):
            import frit._jax as for_jax

            return for_jax
        if "cupy" in modules and isinstance(x, modules["cupy"].ndarray):
            import frit._cupy as for_cupy

            return for_cupy
        if hasattr(x, "__dlpack__") and not isinstance(x, np.ndarray):
            import frit._array_api as for_others

            return for_others
    return _numpy


def has_masked_elements(x: Any) -> bool:
    """Of one of NumPy's masked arrays or the like, or of any in a list."""
    if isinstance(x, (list, tuple)):
        return any(has_masked_elements(y) for y in x if type(y) not in (int, float))
    is_subclass = isinstance(x, np.ndarray) and type(x) is not np.ndarray
    return is_subclass and bool(np.any(getattr(x, "mask", False)))


def _refuse_masks(operation: Operation, inputs: Arrays, out: Any) -> None:
    for name, x in zip([*(x.name for x in operation.inputs), "out"], [*inputs, out], strict=True):
        if has_masked_elements(x):
            raise TypeError(
                f"{operation.name}: {name} has masked elements, and frit cannot keep a mask: pass "
                "its .filled(np.nan), or another array without one"
            )


def general_call(
    index: int,
    inputs: Arrays,
    values: tuple[Any, ...],
    vector: bool,
    wanted: int,
    exact: bool,
    out: Any,
    keep_failed: bool,
    info: bool,
    check: bool,
) -> Any:
    mode = RUN_WITH_INFO if info or check else RUN
    _refuse_masks(TABLE[index], inputs, out)
    framework = framework_of(inputs)
    results = framework.run(index, inputs, values, vector, wanted, exact, out, keep_failed, mode)
    if check:
        status = framework.fetch(results[-1])
        if status is None:
            raise RuntimeError(
                "check=True needs the items' status now, which is not known under tracing or graph "
                "capture: use info=True"
            )
        raise_if_failed(TABLE[index].name, status, inputs)
        results = results if info else results[:-1]
    return results if len(results) > 1 else results[0]


_shortcut = functools.partial(_core.shortcut, general_call, _numpy.NUMPY)

# What an operation's function calls. torch.compile cannot look into the shortcut.
_CALL = """(
    general_call
    if "torch" in modules and modules["torch"].compiler.is_dynamo_compiling()
    else _shortcut
)"""


def _rehearse(mode: int, index: int, inputs: Arrays, *arguments: Any) -> None:
    *settings, _info, _check = arguments
    framework_of(inputs).run(index, inputs, *settings, mode)


_plan, _tune = functools.partial(_rehearse, PLAN), functools.partial(_rehearse, TUNE)


def _define(index: int, call: str) -> Any:
    """An operation's function, with this module's globals, where torch.compile looks for them."""
    operation, source = TABLE[index], _source.function(index, call)
    scope: dict[str, Any] = {"Literal": Literal}
    exec(compile(source, f"<frit.{operation.name}>", "exec"), globals(), scope)
    function = scope[operation.name]
    function.__module__, function.__doc__ = "frit", _source.docstring(operation)
    return function


_rows: weakref.WeakKeyDictionary[Callable[..., Any], int] = weakref.WeakKeyDictionary()


def row_of(function: Any) -> int | None:
    """The index of the row of one of the functions that function_of made."""
    return _rows.get(function) if isinstance(function, FunctionType) else None


def function_of(index: int) -> Callable[..., Any]:
    function: Callable[..., Any] = _define(index, _CALL)
    _rows[function] = index
    return function


FUNCTIONS = {name: function_of(index) for name, index in PUBLIC.items()}


def rehearse(mode: int, operation: Any, inputs: Arrays, options: dict[str, Any]) -> None:
    """Goes through a call of an operation, or of the one so named, to PLAN or to TUNE it."""
    owner: Any = getattr(operation, "__self__", None)
    if hasattr(type(owner), "_rehearsing"):  # a method of a robot
        operation.__func__(owner._rehearsing(_plan if mode == PLAN else _tune), *inputs, **options)
        return
    index = PUBLIC.get(operation) if isinstance(operation, str) else row_of(operation)
    if index is None:
        raise ValueError(f"expected one of frit's operations, or its name, not {operation!r}")
    _define(index, "_plan" if mode == PLAN else "_tune")(*inputs, **options)


def prepare(operation: Callable[..., Any] | str, /, *inputs: Any, **options: Any) -> None:
    """Compiles what `operation(*inputs, **options)` needs, without running it.

    Calls on arrays of the same types, item shapes and strides can then be captured in a CUDA graph.
    The operation may be a method of a robot. Several threads may prepare at once.
    """
    rehearse(PLAN, operation, inputs, options)
