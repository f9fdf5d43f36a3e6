"""frit.define: a C function of a team, as a Python function like frit's own."""

import hashlib
import keyword
import re
import sys
from collections.abc import Callable, Mapping, Sequence
from typing import Any, NamedTuple

from .. import _source
from . import compiler
from .registry import Definition, function_for
from .source import Source
from .workspace import as_size

__all__ = ["Operand", "define"]

Default = bool | int | float | Sequence[str]

# What every function has for a keyword, and what its body or its operator in PyTorch refers to.
_RESERVED = {
    *(word.name for word in _source.COMMON),
    "keep_failed",
    "keep_other",
    "wanted",
    "modules",
}


class Operand(NamedTuple):
    """An input or output that needs more than a shape."""

    shape: str
    optional: bool = False  # an input defaults to None, and an output needs return_NAME=True
    integer: bool = False  # a number or a vector, of int32


class _Option(NamedTuple):
    name: str
    default: Any
    choices: tuple[str, ...]
    is_size: bool


def _check_names(function: str, names: list[str], reserved: set[str]) -> None:
    for name in names:
        if not isinstance(name, str) or not re.fullmatch(r"[A-Za-z][A-Za-z0-9_]*", name):
            raise ValueError(
                f"{function}: {name!r} must be an identifier that starts with a letter"
            )
        if name in reserved or names.count(name) > 1:
            raise ValueError(f"{function}: the name {name} is taken")


def _operands(function: str, given: Mapping[str, str | Operand]) -> tuple[tuple[Any, ...], ...]:
    operands = []
    for name, value in given.items():
        operand = value if isinstance(value, Operand) else Operand(value)
        if not isinstance(operand.shape, str):
            raise TypeError(f'{function}: the shape of {name} must be text such as "m,n"')
        operands.append((name, operand.shape.replace(" ", ""), operand.optional, operand.integer))
    return tuple(operands)


def _option(function: str, name: str, default: Default, letters: set[str]) -> _Option:
    for kind in (bool, int, float):
        if isinstance(default, kind):
            return _Option(name, kind(default), (), name in letters)
    choices = tuple(default) if isinstance(default, (list, tuple)) else ()
    if not choices or not all(
        isinstance(word, str) and word.isascii() and word for word in choices
    ):
        raise TypeError(f"{function}: option {name} must be a bool, int, float or list of words")
    return _Option(name, choices[0], choices, name in letters)


def _key(name: str, *description: Any) -> str:
    """The same in every process, and within the 63 characters that a tuning table allows."""
    return f"{name[:40]}_{hashlib.sha256(ascii((name, description)).encode()).hexdigest()[:20]}"


def define(
    name: str,
    source: str,
    *,
    inputs: Mapping[str, str | Operand],
    outputs: Mapping[str, str | Operand],
    workspace: str | int = 0,
    options: Mapping[str, Default] | None = None,
    sample: Callable[..., None] | None = None,
    derivative: Callable[..., Any] | None = None,
    one_thread: bool = False,
    summary: str = "A function from frit.define",
) -> Callable[..., Any]:
    """Makes a C function of one problem into a function of batches, on any arrays and device.

    Parameters
    ----------
    name, source
        The source defines `FRIT_FN int NAME_f32(frit_team t, const frit_item_f32 *item)`, NAME_f64
        or both. Or it defines NAME once, in frit_real, frit_view, frit_stack and frit_item.
    inputs, outputs
        Their names and the shapes of one item, such as "", "n", "m,n" or "K-1,n,n", in order.
    workspace
        The numbers that frit_work gives to each problem, such as "n*n + FRIT_SYEV_WORK(n)".
    options
        Their names and defaults, in order. A list of words is a choice, whose default is the first.
        An integer option that is named by a letter may be used in shapes and in the workspace.
    sample
        sample(*inputs) changes one item's random NumPy inputs, in place, into ones fit to tune on.
    derivative
        derivative(*inputs, *outputs, *tangents of the inputs, **options) gives the tangents of the
        outputs. It must be linear in the tangents, and serves PyTorch and JAX, in both modes.
    one_thread
        The function is written for a team of one thread only.
    summary
        The first line of the function's help.

    Raises RuntimeError, with the compiler's message, if the source does not compile.
    """
    _check_names("frit.define", [name], set(keyword.kwlist))
    if not isinstance(source, str):
        raise TypeError(f"{name}: the source must be text, not {type(source)}")
    options, work = options or {}, as_size(workspace)
    returns = {f"return_{output}" for output in outputs}
    _check_names(name, [*inputs, *options], _RESERVED | returns)
    _check_names(name, [*outputs], set())
    operands = _operands(name, inputs), _operands(name, outputs)
    if all(optional for _, _, optional, _ in operands[1]):
        raise ValueError(f"{name}: an operation needs an output that is not optional")
    sizes = ",".join([work, *(shape for part in operands for _, shape, _, _ in part)])
    letters = set(re.findall(r"\b[A-Za-z]\b", sizes))
    settings = tuple(_option(name, *option, letters) for option in options.items())

    text = Source(name, source)
    if not text.precisions:
        raise ValueError(f"the source defines none of {name}, {name}_f32 and {name}_f64")
    if line := text.other_include():
        raise ValueError(
            f"{name}: edits to the file in `{line}` would go unseen: "
            "read it, and put its text in the source"
        )
    compiler.check(text)

    row = *operands, settings, work, bool(one_thread)
    definition = Definition(_key(name, source, *row), text, row, summary, sample, derivative)
    return function_for(definition, sys._getframe(1).f_globals.get("__name__", "__main__"))
