"""Reverse mode from the forward rules.

A rule is linear in its tangents. Run on unknowns, it computes nothing with them and leaves a list
of linear steps. Their transposes, in reverse order, take cotangents to gradients. They are ordinary
tensor operations, so PyTorch can differentiate, batch and compile them in turn.
"""

import contextlib
import functools
import threading
from collections.abc import Callable, Iterator, Sequence
from typing import Any

import torch

import frit

from .._derivatives import Algebra
from .._table import Array, Arrays
from .recording import NotRecordable, suit_frit
from .tensors import broadcast_shapes

Transpose = Callable[[Array], Array]

# Autograd moves a backward pass that is 60 deep to a new thread, so Python's own limit on recursion
# would never end it.
_DEEPEST = 16
_nesting = threading.local()  # `depth`: how many of the caller's rules are being transposed


@contextlib.contextmanager
def _nested() -> Iterator[None]:
    depth = getattr(_nesting, "depth", 0)
    if depth == _DEEPEST:
        raise RecursionError("a derivative given to frit.define applies its function to a tangent")
    _nesting.depth = depth + 1
    try:
        yield
    finally:
        _nesting.depth = depth


class Tape:
    def __init__(self) -> None:
        self.steps: list[Linear | _Joint] = []

    def zero(self, like: Array) -> "Linear":
        return Linear(self, like.shape, [])

    def unknown(self, like: Array) -> "Linear":
        unknown = self.zero(like)
        unknown.needed = True
        return unknown

    def pull(self, results: Arrays, cotangents: Arrays, unknowns: Arrays) -> list[Array]:
        """The gradient for each unknown, or None."""
        for result, cotangent in zip(results, cotangents, strict=True):
            if isinstance(result, Linear) and cotangent is not None:
                result.add(cotangent)
        while self.steps:
            self.steps.pop().pull()
        return [x if x is None else x.gradient for x in unknowns]


def pull(
    rule: Callable[..., Arrays], inputs: Arrays, needed: Sequence[bool], cotangents: Arrays
) -> list[Array]:
    """The gradients of the needed inputs, given rule(tangents, zero), which is as push's end."""
    tape = Tape()
    pairs = zip(inputs, needed, strict=True)
    unknowns = tuple(tape.unknown(x) if is_needed else None for x, is_needed in pairs)
    return tape.pull(rule(unknowns, tape.zero), cotangents, unknowns)


class Linear:
    """A tensor that is a linear function of the unknowns."""

    def __init__(self, tape: Tape, shape: Sequence[int], sources: list[tuple[Any, Transpose]]):
        self.tape, self.shape = tape, tuple(shape)
        self.sources = [(x, f) for x, f in sources if isinstance(x, Linear) and x.needed]
        self.needed: bool = bool(self.sources)
        self.gradient: Array = None
        tape.steps.append(self)

    def add(self, gradient: Array) -> None:
        gradient = gradient.sum_to_size(self.shape)
        self.gradient = gradient if self.gradient is None else self.gradient + gradient

    def pull(self) -> None:
        for source, transpose in self.sources if self.gradient is not None else ():
            source.add(transpose(self.gradient))

    def step(self, shape: Sequence[int], transpose: Transpose) -> "Linear":
        return Linear(self.tape, shape, [(self, transpose)])

    def __add__(self, other: Any) -> "Linear":
        return Linear(self.tape, _broadcast(self, other), [(self, _same), (other, _same)])

    def __sub__(self, other: Any) -> "Linear":
        return Linear(self.tape, _broadcast(self, other), [(self, _same), (other, torch.neg)])

    def __neg__(self) -> "Linear":
        return self.step(self.shape, torch.neg)

    def __mul__(self, factor: Any) -> "Linear":
        return self.step(_broadcast(self, factor), lambda g: g * factor)

    __rmul__ = __mul__

    def __truediv__(self, divisor: Any) -> "Linear":
        return self.step(_broadcast(self, divisor), lambda g: g / divisor)

    def __matmul__(self, B: Array) -> "Linear":
        return self.step(_product_shape(self, B), lambda g: g @ B.mT)

    def __rmatmul__(self, A: Array) -> "Linear":
        return self.step(_product_shape(A, self), lambda g: A.mT @ g)

    @property
    def mT(self) -> "Linear":
        return self.step((*self.shape[:-2], self.shape[-1], self.shape[-2]), lambda g: g.mT)

    def reshape(self, shape: Sequence[int]) -> "Linear":
        return self.step(shape, lambda g: g.reshape(self.shape))

    def sum(self, axis: int, keepdims: bool) -> "Linear":
        assert keepdims
        return self.step(_resized(self.shape, axis, 1), lambda g: g.expand(self.shape))

    def __getitem__(self, index: tuple[Any, ...]) -> "Linear":
        """x[..., a:b, c:d], with any number of slices."""
        shape, padding = self.shape, []
        for axis in range(-1, -len(index), -1):
            start, stop, _ = index[axis].indices(int(shape[axis]))
            padding += [start, shape[axis] - stop]
            shape = _resized(shape, axis, stop - start)
        return self.step(shape, lambda g: torch.nn.functional.pad(g, padding))


class _Joint:
    """A step from several Linears to several, whose transpose sees all their gradients."""

    def __init__(
        self, tape: Tape, sources: Sequence[Any], like: Arrays, transpose: Callable[..., Arrays]
    ):
        self.sources, self.transpose = sources, transpose
        tape.steps.append(self)
        self.results = tuple(tape.unknown(x) for x in like)

    def pull(self) -> None:
        gradients = [x.gradient for x in self.results]
        if any(gradient is not None for gradient in gradients):
            for source, gradient in zip(self.sources, self.transpose(*gradients), strict=True):
                if gradient is not None:
                    source.add(gradient)


def _same(gradient: Array) -> Array:
    return gradient


def _broadcast(*operands: Any) -> Any:
    return broadcast_shapes(*(getattr(x, "shape", ()) for x in operands))


def _resized(shape: Sequence[int], axis: int, length: int) -> tuple[int, ...]:
    return (*shape[:axis], length, *shape[axis:][1:])


def _product_shape(A: Any, B: Any) -> tuple[int, ...]:
    return (*broadcast_shapes(A.shape[:-2], B.shape[:-2]), A.shape[-2], B.shape[-1])


def _cross(a: Array, b: Array) -> Array:
    return torch.linalg.cross(*torch.broadcast_tensors(a, b), dim=-2)


def _tape_of(*operands: Any) -> Tape | None:
    return next((x.tape for x in operands if isinstance(x, Linear)), None)


class TorchAlgebra(Algebra):
    """For tensors and for Linears. Constants are made on the device, for CUDA graphs' sake."""

    plain = torch

    def eye(self, n: int, like: Array) -> Array:
        return torch.eye(n, dtype=like.dtype, device=like.device)

    def lower(self, n: int, like: Array) -> Array:
        index = torch.arange(n, device=like.device)
        return index[:, None] >= index

    def where(self, mask: Array, x: Array, otherwise: Array = 0) -> Array:
        if not (tape := _tape_of(x, otherwise)):
            return torch.where(mask, x, otherwise)
        sources: list[tuple[Any, Transpose]] = [
            (x, lambda g: torch.where(mask, g, 0)),
            (otherwise, lambda g: torch.where(mask, 0, g)),
        ]
        return Linear(tape, _broadcast(mask, x, otherwise), sources)

    def symmetric(self, half: Array, A: Array) -> Array:
        """Its transpose takes one step fewer than that of `where` would."""
        if not isinstance(A, Linear):
            return super().symmetric(half, A)

        def fold(g: Array) -> Array:
            mirrored = (~half.mT).to(g.dtype)
            return torch.where(half, torch.addcmul(g, g.mT, mirrored), 0)

        return A.step(_broadcast(half, A), fold)

    def join(self, parts: Sequence[Array], axis: int) -> Array:
        if not (tape := _tape_of(*parts)):
            return torch.cat(list(parts), axis)

        def narrowing(start: int, length: int) -> Transpose:
            return lambda g: g.narrow(axis, start, length)

        sources, length = [], 0
        for part in parts:
            sources.append((part, narrowing(length, part.shape[axis])))
            length += part.shape[axis]
        return Linear(tape, _resized(parts[0].shape, axis, length), sources)

    def take(self, x: Array, indices: Array, axis: int) -> Array:
        return x.gather(axis, indices.expand(x.shape))

    def cross(self, a: Array, b: Array) -> Array:
        if not (tape := _tape_of(a, b)):
            return _cross(a, b)
        return Linear(
            tape, _broadcast(a, b), [(a, lambda g: _cross(b, g)), (b, lambda g: _cross(g, a))]
        )

    def solve(self, b: Array, product: Transpose, solve: Transpose, transposed: Transpose) -> Array:
        return b.step(b.shape, transposed) if isinstance(b, Linear) else solve(b)

    def constant(self, x: Array) -> Array:
        return x.detach()

    def attach(self, rule: Callable[..., Arrays], inputs: Arrays, values: Arrays) -> Arrays:
        from .autograd import attach  # which in turn runs rules on this class

        return attach(rule, inputs, values)

    def guard(
        self,
        forward: Callable[..., Arrays],
        backward: Callable[..., Arrays],
        values: Arrays,
        tangents: Arrays,
    ) -> Arrays:
        if not (tape := _tape_of(*tangents)):
            return forward(self, *values, *tangents)
        return _Joint(tape, tangents, tangents, functools.partial(backward, self, *values)).results

    def linear(
        self, function: Callable[..., Arrays], tangents: Sequence[Array], like: Sequence[Array]
    ) -> Arrays:
        if not (tape := _tape_of(*tangents)):
            return function(*tangents)
        zeros, transposed = torch.func.vjp(function, *map(torch.zeros_like, like))

        def transpose(*gradients: Array) -> Arrays:
            pairs = zip(gradients, zeros, strict=True)
            with _nested():
                return tuple(
                    transposed(tuple(torch.zeros_like(y) if g is None else g for g, y in pairs))
                )

        return _Joint(tape, tangents, zeros, transpose).results


class FirstOrderAlgebra(TorchAlgebra):
    """For a backward pass that is recorded, and that nothing differentiates or traces."""

    is_differentiated = False

    def constant(self, x: Array) -> Array:
        return x

    def attach(self, rule: Callable[..., Arrays], inputs: Arrays, values: Arrays) -> Arrays:
        return values

    def bilinear(self, X: Array, A: Array, Y: Array) -> Array:
        """Its transpose is one launch."""
        if not isinstance(A, Linear) or not suit_frit(X, Y):
            return super().bilinear(X, A, Y)
        batch = broadcast_shapes(X.shape[:-2], A.shape[:-2], Y.shape[:-2])
        return A.step((*batch, X.shape[-1], Y.shape[-1]), lambda g: frit.bilinear(X.mT, g, Y.mT))

    def linear(
        self, function: Callable[..., Arrays], tangents: Sequence[Array], like: Sequence[Array]
    ) -> Arrays:
        raise NotRecordable("torch.func would hide its steps")
