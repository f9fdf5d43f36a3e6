"""The library's operation table."""

import keyword
import weakref
from collections.abc import Callable
from typing import Any, NamedTuple

from . import _core

# What a call is to do. The first two are False and True, as info= is.
RUN, RUN_WITH_INFO, PLAN, TUNE = range(4)

Array = Any  # of whichever framework
Arrays = tuple[Array, ...]  # one for each operand, None for those left out
Shape = tuple[Any, ...]  # under tracing, its batch lengths may be symbolic


class Operand(NamedTuple):
    name: str
    shape: str
    vector_shape: str
    rank: int  # the axes of one item
    optional: bool
    integer: bool
    sides: bool  # right-hand sides, which may be vectors
    repeats: bool  # its first size may be 1, and then stands for all


class Option(NamedTuple):
    name: str
    summary: str
    default: Any
    choices: list[str]
    required: bool
    constant: bool = False  # an input of the row that is compiled into the kernel: a tuple of ints


class Operation(NamedTuple):
    name: str  # of its function, which for a row NAME_full is NAME
    summary: str
    has_fuller_row: bool
    fallible: bool
    keeps_factors: bool  # after a bad pivot, its outputs are written all the same
    inputs: list[Operand]
    outputs: list[Operand]
    options: list[Option]

    # frit.define sets the rest. For frit's own operations, the first two are the row's name.
    key: str  # by which the library knows it, in any process
    operator: str  # its name in torch.ops.frit
    precisions: tuple[str, ...] = ("float32", "float64")
    is_built_in: bool = True
    owner: weakref.ref[Callable[..., Any]] | None = None

    @property
    def function(self) -> Callable[..., Any] | None:
        """The one from frit.define, which must be held for as long as the row is in use."""
        return None if self.owner is None else self.owner()

    @property
    def derivative(self) -> Callable[..., Any] | None:
        return getattr(self.function, "_derivative", None)

    @property
    def is_public(self) -> bool:
        """The rows with constants take a robot's tables, and are reached through frit.Robot."""
        return not any(option.constant for option in self.options)


def _identifier(name: str) -> str:
    return name + "_" * keyword.iskeyword(name)


# An option for the derivative alone. It follows the library's own, which reads no further.
_SUBSPACES = Option(
    name="subspaces",
    summary="for derivatives: the loss uses a repeated value's vectors only as a whole subspace",
    default=False,
    choices=[],
    required=False,
)
_DECOMPOSITIONS = "eigh", "eig3", "svd", "svd3"


def read_row(description: Any) -> Operation:
    key, name, summary, fuller, fallible, keeps, inputs, outputs, options, constants = description
    options = [Option(_identifier(first), *rest) for first, *rest in options]
    options += [
        Option(first, summary="", default=None, choices=[], required=not optional, constant=True)
        for first, optional in constants
    ]
    return Operation(
        name,
        summary,
        fuller,
        fallible,
        keeps,
        [Operand(_identifier(first), *rest) for first, *rest in inputs],
        [Operand(*fields) for fields in outputs],
        options,
        key=key,
        operator=key,
    )


TABLE = [
    row._replace(options=[*row.options, _SUBSPACES]) if row.name in _DECOMPOSITIONS else row
    for row in map(read_row, _core.table())
]

# The rows that are functions of the package, by name. Of NAME and NAME_full that is the second,
# and the library runs the first when a call uses nothing more.
PUBLIC = {row.name: i for i, row in enumerate(TABLE) if row.is_public and not row.has_fuller_row}
