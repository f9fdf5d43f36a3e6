"""Moving numbers between a caller's arrays, of any library, and a controller's."""

import importlib
import math
from collections.abc import Callable
from typing import Any

import numpy as np

from .._table import Array
from ..op._arrays import NUMPY, ArrayLibrary, Pointer, as_array, library_of, no_derivative, on_host
from . import traced
from .library import Controller
from .shapes import Layout


class Transfers:
    """Results are of the same kind as the last state, and work is queued on its stream."""

    __slots__ = "_controller", "_kind", "_layout", "_nq", "_queued", "_shortcut"

    def __init__(self, controller: Controller, layout: Layout, nq: int | None) -> None:
        self._controller, self._layout, self._nq = controller, layout, nq
        self._kind: tuple[ArrayLibrary, str] = NUMPY, "cpu"  # of the last state, and its place
        self._queued: tuple[ArrayLibrary, str] | None = None  # of work that nothing waited for
        self._shortcut: Callable[[Array], Array | None] | None = None  # for states of that kind

    # ---- Streams ----

    def stream(self) -> int | None:
        return self._stream_of(*self._kind)

    def _stream_of(self, library: ArrayLibrary, place: str) -> int | None:
        """Arrays that have no stream must first wait for what was queued on another's."""
        stream, queued = library.stream(place), self._queued
        if stream is None and queued is not None:
            self._controller.device.wait(queued[0].stream(queued[1]))
        self._queued = None if stream is None else (library, place)
        return stream

    def finish(self, stream: int | None) -> None:
        """Waits, unless the caller's arrays are ordered by their stream."""
        if stream is None and self._controller.device.name != "cpu":
            self._controller.device.wait(None)

    # ---- Inwards ----

    def place_of(self, library: ArrayLibrary, x: Array) -> str:
        place, own = library.place_of(x), self._controller.device.name
        if place not in ("cpu", own):
            raise ValueError(f"MPC: an array is on {place}, and the controller on {own}")
        return place

    def join_state(self, name: str, state: Array, v: Array) -> tuple[ArrayLibrary, Array]:
        library, state = as_array(state)
        size = self._controller.field("state").shape[1]
        if v is not None:
            if self._nq is None:
                raise TypeError(f"MPC.{name}: only a robot's state is given as q and v")
            other, v = as_array(v)
            if other is not library:
                raise TypeError(f"MPC.{name}: q and v must be arrays of one kind")
            self._layout.check_state("q", state.shape, self._nq)
            self._layout.check_state("v", v.shape, size - self._nq)
            state = library.xp.concatenate([state, v], axis=-1)
        self._layout.check_state("the state", state.shape, size)
        return library, state

    def take_state(self, name: str, state: Array, v: Array) -> Pointer:
        library, state = self.join_state(name, state, v)
        if library.is_traced(state):
            raise no_derivative(f"MPC.{name}")
        place = self.place_of(library, state)
        packed = _pack(library, state, self._controller.field("state").dtype, place)
        self.adopt_kind(library, place)
        return packed

    def adopt_kind(self, library: ArrayLibrary, place: str) -> None:
        self._kind, self._shortcut = (library, place), None

    def arranged(self, name: str, values: Array) -> Array:
        """The values with every axis. Raises whatever writing them would, and changes nothing."""
        library, values = as_array(values)
        field = self._controller.field(name)
        if not self._layout.may_stay_on_device(name) and name not in traced.GUESSES:
            raise ValueError(f"MPC: this controller has no {name} to set: that is a result")
        if library.is_traced(values):
            raise no_derivative("MPC.set")
        place = self.place_of(library, values)
        values = self._layout.arrange(name, library.xp, values, field.shape)
        if place == "cpu":
            self._controller.check_values(name, on_host(values, "MPC.set"))
        return values

    def write(self, name: str, arranged: Array) -> None:
        library, field = library_of(arranged), self._controller.field(name)
        place = library.place_of(arranged)

        # The library notes a new plan, which it can do for the host's values.
        if place == "cpu" or not self._layout.may_stay_on_device(name):
            stream = self.stream()
            self._controller.set(stream, name, on_host(arranged, "MPC.set"))
        else:
            stream = self._stream_of(library, place)
            whole = library.xp.broadcast_to(arranged, field.shape)
            packed = _pack(library, whole, field.dtype, place)
            self._controller.copy(stream, field.address, packed, field)
        self.finish(stream)

    # ---- Outwards ----

    def read(self, name: str) -> Array:
        field, stream = self._controller.field(name), self.stream()
        library, place = self._kind
        room = library.empty((math.prod(field.shape),), field.dtype, place)
        self._controller.copy(stream, room, field.address, field)
        self.finish(stream)
        return self.shaped(name, library.result(room, self._controller.device, place))

    def shaped(self, name: str, numbers: Array) -> Array:
        return self._layout.present(name, numbers.reshape(self._controller.field(name).shape))

    # ---- Both ----

    def step(self, state: Array, v: Array) -> Array:
        """Queues a step, and gives its control, whose room is made while the device works."""
        if self._shortcut and v is None and (control := self._shortcut(state)) is not None:
            self._queued = None if self._kind[1] == "cpu" else self._kind
            return control
        packed = self.take_state("step", state, v)
        self._controller.step(self.stream(), packed)
        control = self.read("control")

        library, place = self._kind
        is_at_home = library.xp.__name__ == "torch" and place == self._controller.device.name
        if is_at_home and v is None and state.dtype == control.dtype:
            shortcut = importlib.import_module(".shortcut", __package__).Shortcut
            self._shortcut = shortcut(self._controller, state, control.shape).step
        return control


def _pack(library: ArrayLibrary, x: Array, dtype: np.dtype[Any], place: str) -> Pointer:
    return library.pack(library.convert(x, dtype, place).reshape(-1), place)
