"""The rows of the functions that frit.define makes, and how long they last.

A row lasts as long as its function, so whatever may run the row later holds the function: a traced
call, a controller, or an operator of PyTorch's. Two things cannot:

- A CUDA graph needs only its kernels, which the library keeps once they have been captured.
- A program that XLA has compiled names the row by its key. If the row has gone, `restore` makes it
  again.

Rows are freed by the next definition and not by the garbage collector, which may run at any time.
"""

import collections
import ctypes
import weakref
from collections.abc import Callable
from typing import Any, NamedTuple

from .. import _call, _core, _locks, _table, _tuning
from .._table import TABLE
from .compiler import Code
from .source import Source, for_gpu

# The latest definitions are kept though nothing refers to them, so that a program that repeats a
# definition before each call does not compile it each time.
KEPT_UNUSED = 32


class Definition(NamedTuple):
    key: str
    text: Source
    row: tuple[Any, ...]  # the inputs, the outputs, the options, the workspace and one_thread
    summary: str
    sample: Callable[..., None] | None
    derivative: Callable[..., Any] | None

    @property
    def identity(self) -> tuple[Any, ...]:
        return self.key, self.summary, self.sample, self.derivative


def _definition_of(function: Callable[..., Any]) -> Definition:
    definition: Definition = vars(function)["_definition"]
    return definition


_lock = _locks.new_lock()
_taken: set[int] = set()  # places in TABLE whose rows the library has
_vacant: list[int] = []
_recent: collections.deque[Callable[..., Any]] = collections.deque(maxlen=KEPT_UNUSED)
_code: weakref.WeakValueDictionary[str, Code] = weakref.WeakValueDictionary()  # by key
_in_programs: dict[str, Definition] = {}  # by key


def _free_unreachable() -> None:
    for index in [index for index in _taken if TABLE[index].function is None]:
        _taken.remove(index)
        _core.undefine(index)
        _vacant.append(index)


def _add_row(definition: Definition, is_repeat: bool) -> Callable[..., Any]:
    """A repeat has the key of a row that is in use, and shares its code for the CPU."""
    key, text, row, summary, sample, derivative = definition
    index = _vacant[-1] if _vacant else len(TABLE)
    sampler = None if sample is None else _tuning.sampler(index, sample)
    address = 0 if sampler is None else ctypes.cast(sampler, ctypes.c_void_p).value
    code = _code.setdefault(key, Code(text))
    description = _core.define(
        index, text.name, key, summary, for_gpu(text), *row, address, code.address, text.precisions
    )
    operation = _table.read_row(description)
    options = zip(operation.options, row[2], strict=True)
    operation = operation._replace(
        key=key,
        operator=f"{key}_{index}" if is_repeat else key,
        options=[option._replace(default=given.default) for option, given in options],
        precisions=tuple(f"float{bits}" for bits in text.precisions),
        is_built_in=False,
    )
    TABLE[index : index + 1] = [operation]
    del _vacant[-1:]
    _taken.add(index)

    # The function owns the caller's callbacks, which often refer to it in turn.
    function = _call.function_of(index)
    vars(function).update(_definition=definition, _derivative=derivative, _sampler=sampler)
    TABLE[index] = operation._replace(owner=weakref.ref(function))
    return function


def function_for(definition: Definition, module: str) -> Callable[..., Any]:
    """The function of an equal definition if there is one, and otherwise a new one in `module`."""
    with _lock:
        _free_unreachable()
        alike = [TABLE[index].function for index in _taken if TABLE[index].key == definition.key]
        equal = (f for f in alike if f and _definition_of(f).identity == definition.identity)
        function = next(equal, None)
        if function is None:
            function = _add_row(definition, is_repeat=bool(alike))
            function.__module__ = module  # where pickle looks for it, under its own name
        elif function in _recent:
            _recent.remove(function)
        _recent.append(function)
        return function


def keep_for_programs(function: Callable[..., Any]) -> None:
    """Keeps the text and the shapes of a function that XLA is compiling a call of."""
    definition = _definition_of(function)
    _in_programs[definition.key] = definition._replace(sample=None, derivative=None)


def restore(key: str) -> Callable[..., Any]:
    return function_for(_in_programs[key], "frit")
