"""A solve under PyTorch's autograd and torch.func."""

from typing import Any

import torch

from .._table import Array, Arrays
from ..op._torch import LIBRARY, in_turn
from .traced import GUESSES, NO_FORWARD_MODE, NO_SECOND_DERIVATIVE, Solve, evaluate


class _Solve(torch.autograd.Function):
    @staticmethod
    def forward(*inputs: Any) -> Arrays:
        solve, *arrays = inputs
        return evaluate(LIBRARY, solve, tuple(arrays))

    @staticmethod
    def setup_context(ctx: Any, inputs: tuple[Any, ...], output: Arrays) -> None:
        ctx.solve = inputs[0]
        ctx.save_for_backward(output[-1], output[0])

    @staticmethod
    def jvp(ctx: Any, *tangents: Any) -> Arrays:
        raise NotImplementedError(NO_FORWARD_MODE)

    @staticmethod
    def backward(ctx: Any, *cotangents: Array) -> Arrays:
        pull = ctx.solve.pull(ctx.needs_input_grad[1:])
        saved, states = ctx.saved_tensors
        return None, *pull.for_each_input(_Pull.apply(pull, states, saved, *cotangents[:2]))

    @staticmethod
    def vmap(info: Any, in_dims: tuple[Any, ...], *inputs: Any) -> tuple[Arrays, Any]:
        return in_turn(_Solve, info, in_dims, inputs)


class _Pull(torch.autograd.Function):
    """It takes the states only so that a second derivative reaches it, even of a linear loss."""

    @staticmethod
    def forward(*inputs: Any) -> Arrays:
        pull, _, *arrays = inputs
        return evaluate(LIBRARY, pull, tuple(arrays))

    @staticmethod
    def setup_context(ctx: Any, inputs: tuple[Any, ...], output: Arrays) -> None:
        pass

    @staticmethod
    def jvp(ctx: Any, *tangents: Any) -> Arrays:
        raise NotImplementedError(NO_SECOND_DERIVATIVE)

    @staticmethod
    def backward(ctx: Any, *cotangents: Array) -> Arrays:
        raise NotImplementedError(NO_SECOND_DERIVATIVE)

    @staticmethod
    def vmap(info: Any, in_dims: tuple[Any, ...], *inputs: Any) -> tuple[Arrays, Any]:
        return in_turn(_Pull, info, in_dims, inputs)


def bind(solve: Solve, *arrays: Array) -> Arrays:
    pairs = zip(solve.names, arrays, strict=True)
    results: Arrays = _Solve.apply(solve, *(x.detach() if n in GUESSES else x for n, x in pairs))
    return results
