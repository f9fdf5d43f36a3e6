from collections.abc import Callable
from types import ModuleType
from typing import Any

from ._eager import Kind

version: str
NOT_FINITE: int
BREAKDOWN: int
NOT_CONVERGED: int
OUT_OF_DOMAIN: int
INFEASIBLE: int
UNBOUNDED: int
LIMITS_YIELDED: int
REGULARIZED: int
RANK_DEFICIENT: int
ITERATION_LIMIT: int
FALLBACK: int

def info_message(info: int, /) -> str:
    """What an item's status means, in a phrase."""

def table() -> list[Any]: ...
def define(
    index: int,
    name: str,
    key: str,
    summary: str,
    source: str,
    /,
    *rest: Any,
) -> Any:
    """Adds row `index` to the table, and describes it as table() does.

    The rest are the inputs, the outputs, the options, the workspace, whether it is for one thread,
    the address of its sample function or 0, a function from (instruction set, bits, staging) to
    the address of its code for the CPU, and the bits of its precisions.
    """

def undefine(index: int, /) -> None:
    """Frees a row that `define` added. Its index may then be given to another."""

def cache_load(key: str, /) -> bytes | None:
    """What the cache of kernels holds under this very text."""

def cache_store(key: str, code: bytes, /) -> None: ...
def run(
    kind: Kind,
    index: int,
    inputs: tuple[Any, ...],
    values: tuple[Any, ...],
    vector: bool,
    wanted: int,
    exact: bool,
    out: Any,
    keep_failed: bool,
    mode: int,
    /,
) -> tuple[Any, ...]:
    """Runs row `index` of the table, with None for an input left out.

    `values` are those of its options, and then for each constant input a tuple of ints or None.

    Returns the outputs whose bits are set in `wanted`, then the info if the mode asks for it.
    Raises TypeError or BufferError, before any work, for inputs that it cannot use as they are.
    """

def shortcut(general: Callable[..., Any], numpy: Kind, /, *arguments: Any) -> Any:
    """general(*arguments), which is _call.general_call, but quicker for plain arrays."""

def adopt_torch(tensors: ModuleType, run_under_autograd: Callable[..., Any], /) -> None: ...
def watcher(inputs: tuple[Any, ...], out: Any, /) -> int:
    """Who has to see a call: 0 for nobody, 1 for PyTorch's autograd in reverse mode alone, and 2
    for others, such as a tracer or a subclass."""

def infer(
    index: int,
    shapes: tuple[tuple[int, ...] | None, ...],
    values: tuple[Any, ...],
    vector: bool,
    /,
) -> tuple[tuple[tuple[int, ...], ...], bool]:
    """The shapes of all outputs, and whether right-hand sides are vectors."""

def row_address(index: int, /) -> int: ...
def pack_options(index: int, values: tuple[Any, ...], exact: bool, /) -> bytes: ...
def xla_handlers(restore: Callable[[str], Any], /) -> tuple[object, object]:
    """For the CPU and for CUDA. They call `restore` with the key of a row that they do not find."""

def until_sigint(function: Callable[..., int], arguments: tuple[Any, ...], /) -> int:
    """Calls a function of the operators, which Ctrl-C then stops between its steps."""
