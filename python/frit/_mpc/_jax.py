"""A solve under JAX's transformations. In a compiled program it is a call back on XLA's buffers."""

import functools
from typing import Any

import jax
from jax.experimental.buffer_callback import buffer_callback

from .._table import Array, Arrays
from ..op._jax import LIBRARY, pointer_to
from .traced import GUESSES, NO_SECOND_DERIVATIVE, Job, Solve, evaluate


def _run_on_buffers(job: Job, context: Any, outputs: Any, *inputs: Any) -> None:
    kind, index = outputs[0].__dlpack_device__()
    on_gpu, device = kind != 1, job.controller.device.name  # DLPack's kDLCPU is 1
    if on_gpu and device != f"cuda:{index}":
        raise ValueError(f"MPC: a controller on {device} cannot run in a program on cuda:{index}")

    pointer = functools.partial(pointer_to, on_gpu=on_gpu)
    stream = context.stream if on_gpu else None
    job.run(stream, [pointer(x) for x in inputs], [pointer(y) for y in outputs])


@functools.partial(jax.custom_jvp, nondiff_argnums=(0,))
def _run(job: Job, *arrays: Array) -> Arrays:
    if not any(map(LIBRARY.is_traced, arrays)):
        with LIBRARY.untraced():
            return evaluate(LIBRARY, job, arrays)

    # A solve changes the controller, so whoever uses that next must wait for the program.
    job.turns.wait_for_programs = jax.effects_barrier
    results = tuple(jax.ShapeDtypeStruct((size,), dtype) for size, dtype in job.results())
    call = buffer_callback(
        functools.partial(_run_on_buffers, job),
        results,
        has_side_effect=True,
        vmap_method="sequential",
    )
    return tuple(call(*arrays))


@_run.defjvp
def _refuse(job: Job, arrays: Arrays, tangents: Arrays) -> tuple[Arrays, Arrays]:
    raise NotImplementedError(NO_SECOND_DERIVATIVE)


@functools.partial(jax.custom_vjp, nondiff_argnums=(0,))
def _solve(solve: Solve, *arrays: Array) -> Arrays:
    return tuple(_run(solve, *arrays))


def _forward(solve: Solve, *inputs: Any) -> tuple[Arrays, Any]:
    """Which inputs need a gradient is kept in the keys of a dict, where JAX leaves it static."""
    results = _run(solve, *(x.value for x in inputs))
    needed = {name: None for name, x in zip(solve.names, inputs, strict=True) if x.perturbed}
    return results, (results[-1], needed)


def _backward(solve: Solve, kept: Any, cotangents: Arrays) -> Arrays:
    saved, needed = kept
    pull = solve.pull([name in needed for name in solve.names])
    plan = (
        jax.numpy.zeros(g.shape, g.dtype)
        if isinstance(g, jax.custom_derivatives.SymbolicZero)
        else g
        for g in cotangents[:2]
    )
    return pull.for_each_input(_run(pull, saved, *plan))


_solve.defvjp(_forward, _backward, symbolic_zeros=True)


def bind(solve: Solve, *arrays: Array) -> Arrays:
    pairs = zip(solve.names, arrays, strict=True)
    return tuple(_solve(solve, *(LIBRARY.detach(x) if n in GUESSES else x for n, x in pairs)))
