"""A solve that PyTorch or JAX follows, and its backward pass, as jobs on flat arrays.

The framework itself spreads each value over the controller's array, and so sums its gradient.
"""

import importlib
import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import NamedTuple, Protocol

import numpy as np

from .. import _call, _locks
from .._table import Array, Arrays
from ..op._arrays import ArrayLibrary, Dtype, Pointer, library_of, on_host
from .library import Controller, Field

NO_FORWARD_MODE = "MPC.solve has derivatives in reverse mode only, so use grad, vjp or jacrev"
NO_SECOND_DERIVATIVE = "MPC.solve has only first derivatives, in reverse mode"

GUESSES = "controls", "states"  # on which a solution does not depend

_WORD = np.dtype(np.int32)  # of a saved solution, which no framework then differentiates


class Result(NamedTuple):
    size: int
    dtype: Dtype


def _like(field: Field) -> Result:
    return Result(math.prod(field.shape), field.dtype)


class Job(Protocol):
    @property
    def controller(self) -> Controller: ...

    @property
    def turns(self) -> "Turns": ...

    def results(self) -> list[Result]: ...

    def run(
        self, stream: int | None, inputs: Sequence[Pointer], outputs: Sequence[Pointer]
    ) -> None:
        """Waits for the stream at its end, so that the next job may be on another."""


class Turns:
    """A controller's lock. A compiled program takes only `inner`, while it runs. Anyone else first
    waits for such programs, and so comes after them and never holds the lock against them."""

    def __init__(self) -> None:
        self.inner = _locks.new_lock()
        self.wait_for_programs: Callable[[], None] | None = None

    def __enter__(self) -> None:
        if self.wait_for_programs:
            self.wait_for_programs()
        self.inner.acquire()

    def __exit__(self, *error: object) -> None:
        self.inner.release()


@dataclass(frozen=True)
class Solve:
    """From the named arrays to the states, the controls, the status and the saved solution."""

    controller: Controller
    turns: Turns
    names: tuple[str, ...]
    tolerance: float
    max_iterations: int

    RESULTS = "states", "controls", "status"

    def results(self) -> list[Result]:
        saved = Result(self.controller.saved_size() // _WORD.itemsize, _WORD)
        return [*(_like(self.controller.field(name)) for name in self.RESULTS), saved]

    def _set(self, stream: int | None, name: str, values: Pointer) -> None:
        field = self.controller.field(name)
        if name in GUESSES:  # the library notes a new plan only when it comes from the host
            guess = np.empty(field.shape, field.dtype)
            self.controller.copy(stream, guess.ctypes.data, values, field)
            self.controller.device.wait(stream)
            self.controller.set(stream, name, guess)
        else:
            self.controller.copy(stream, field.address, values, field)

    def run(
        self, stream: int | None, inputs: Sequence[Pointer], outputs: Sequence[Pointer]
    ) -> None:
        with self.turns.inner:
            for name, values in zip(self.names, inputs, strict=True):
                self._set(stream, name, values)
            self.controller.solve(stream, None, self.tolerance, self.max_iterations)
            for name, room in zip(self.RESULTS, outputs, strict=False):
                field = self.controller.field(name)
                self.controller.copy(stream, room, field.address, field)
            self.controller.save(stream, outputs[-1])
            self.controller.device.wait(stream)

    def pull(self, needed: Sequence[bool]) -> "Pull":
        """The backward pass, for the inputs that need a gradient."""
        with self.turns.inner:
            self.controller.make_adjoint()
        pairs = zip(self.names, needed, strict=True)
        return Pull(self, tuple(name for name, is_needed in pairs if is_needed))


@dataclass(frozen=True)
class Pull:
    """From a saved solution, and a loss's gradients in its states and controls, to those in the
    named arrays."""

    solve: Solve
    names: tuple[str, ...]

    @property
    def controller(self) -> Controller:
        return self.solve.controller

    @property
    def turns(self) -> Turns:
        return self.solve.turns

    def results(self) -> list[Result]:
        return [_like(self.controller.field(name)) for name in self.names]

    def run(
        self, stream: int | None, inputs: Sequence[Pointer], outputs: Sequence[Pointer]
    ) -> None:
        with self.turns.inner:
            self.controller.solve_adjoint(stream, *inputs)
            for name, room in zip(self.names, outputs, strict=True):
                self.controller.gradient(stream, name, room)
            self.controller.device.wait(stream)

    def for_each_input(self, gradients: Arrays) -> Arrays:
        """With None for the solve's other inputs."""
        return tuple(map(dict(zip(self.names, gradients, strict=True)).get, self.solve.names))


def evaluate(library: ArrayLibrary, job: Job, arrays: Arrays) -> Arrays:
    """Runs a job on arrays that have memory."""
    place = library.place_of(arrays[0])
    rooms = [library.empty((size,), dtype, place) for size, dtype in job.results()]
    job.run(library.stream(place), [library.pack(x, place) for x in arrays], rooms)
    return tuple(library.result(room, job.controller.device, place) for room in rooms)


def bind(library: ArrayLibrary, solve: Solve, arrays: Sequence[Array]) -> Arrays:
    """The states, the controls and the status, with their derivative."""
    framework = importlib.import_module("._" + library.xp.__name__.partition(".")[0], __package__)
    results: Arrays = framework.bind(solve, *arrays)
    return results[:3]


def check(status: Array) -> None:
    if library_of(status).is_traced(status):
        raise RuntimeError(
            "MPC.solve: check=True has no status to look at under jit, vmap or torch.func: ask for "
            "info=True"
        )
    _call.raise_if_failed("MPC.solve", on_host(status))
