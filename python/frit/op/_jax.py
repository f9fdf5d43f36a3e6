"""Operators with JAX's arrays: a primitive, which compiles to a call back on XLA's own buffers."""

import contextlib
import functools
from collections.abc import Callable
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np
from jax.experimental.buffer_callback import buffer_callback
from jax.extend.core import Primitive
from jax.interpreters import ad, batching, mlir

from . import _determinant
from ._arrays import NUMPY, Array, Dtype, Operands, Pointer
from ._library import Device
from ._rules import NO_SECOND_DERIVATIVE, Call, Family, Framework, push
from ._terms import Arrays


def _is_tracer(x: Array) -> bool:
    return isinstance(x, jax.core.Tracer)


def _column_major(x: Array) -> Array:
    """An array whose row-major memory is that of x in column-major order."""
    return x.swapaxes(-1, -2) if x.ndim > 1 else x


def _gpu(place: str) -> Any:
    index = int(place.removeprefix("cuda:"))
    return next(gpu for gpu in jax.local_devices() if gpu.local_hardware_id == index)


def _has_gpus() -> bool:
    return bool(jax.default_backend() == "gpu")


class _Jax(Framework):
    xp = jnp
    moves_itself = True

    def place_of(self, x: Array) -> str:
        """A tracer that has no numbers yet is taken to be on JAX's default device."""
        x = self.detach(x) if _is_tracer(x) else x
        if _is_tracer(x):
            devices = {jax.config.jax_default_device or jax.local_devices()[0]}
        else:
            devices = x.devices()
        device, *others = devices
        if isinstance(device, str):
            device = jax.local_devices(backend=device)[0]
        return (
            f"cuda:{device.local_hardware_id}" if device.platform == "gpu" and not others else "cpu"
        )

    def is_traced(self, x: Array) -> bool:
        return _is_tracer(x)

    def untraced(self) -> contextlib.AbstractContextManager[Any]:
        guard: contextlib.AbstractContextManager[Any] = jax.core.eval_context()
        return guard

    def holds(self, dtype: Dtype) -> bool:
        return bool(jax.dtypes.canonicalize_dtype(dtype) == dtype)

    def is_row_major(self, x: Array) -> bool:
        return False  # JAX's transposes are copies

    def convert(self, x: Array, dtype: Dtype, place: str) -> Array:
        if not self.holds(dtype):
            raise TypeError(
                "a float64 operator cannot be traced without jax_enable_x64: turn that on, or give "
                "the operator and its parts the type float32"
            )
        return jnp.asarray(x, dtype)  # JAX moves it by itself, unless its owner has committed it

    def pack(self, x: Array, place: str) -> Pointer:
        if place == "cpu":
            return NUMPY.pack(np.asarray(x), place)
        if self.place_of(x) != place:
            x = jax.device_put(x, _gpu(place))
        x = _column_major(x).block_until_ready()
        return Pointer(x.unsafe_buffer_pointer(), x)

    def empty(self, shape: tuple[int, ...], dtype: Dtype, place: str) -> Pointer:
        if place == "cpu":
            return NUMPY.empty(shape, dtype, place)

        # Nothing else has seen this array, so it may still be written.
        with jax.default_device(_gpu(place)):
            y = jnp.zeros(shape[::-1], dtype).block_until_ready()
        return Pointer(y.unsafe_buffer_pointer(), y)

    def result(self, room: Pointer, device: Device, place: str) -> Array:
        if place == "cpu":
            return jnp.asarray(room.array)
        device.wait(None)
        return _column_major(room.array)

    def bind(self, call: Call, x: Array, arrays: Arrays) -> Array:
        # A determinant has no x, and a primitive has no optional operands.
        return _use.bind(
            jnp.zeros((0, 0), call.family.dtype) if x is None else x, *arrays, call=call
        )

    def bind_determinant_gradient(self, family: Family, arrays: Arrays) -> Arrays:
        gradients: Arrays = _determinant_gradient(family, *arrays)
        return gradients

    def place_for(self, device: Device) -> str:
        return device.name if _has_gpus() else "cpu"

    def detach(self, x: Array) -> Array:
        return jax.lax.stop_gradient(x)

    def arange(self, n: int, like: Array) -> Array:
        return jnp.arange(n)

    def cast(self, x: Array, like: Array) -> Array:
        return x.astype(like.dtype)

    def solve(self, A: Array, B: Array) -> Array:
        return jnp.linalg.solve(A, B)

    def put(self, x: Array, indices: Array, values: Array) -> Array:
        return x.at[indices].set(values)

    def repeat(self, count: Array, step: Callable[[Any, Any], Any], state: Any) -> Any:
        if not _is_tracer(jnp.asarray(count) + 0):
            return super().repeat(count, step, state)

        # Without the condition, XLA would move a step's solves out of a loop that never runs.
        def loop(state: Any) -> Any:
            return jax.lax.fori_loop(0, count, step, state)

        return jax.lax.cond(count > 0, loop, lambda state: state, state)


LIBRARY = _Jax()


# ---- An apply, a solve or a determinant, of x and the operator's arrays ----

_use = Primitive("frit_operator")


@_use.def_impl
def _evaluate(x: Array, *arrays: Array, call: Call) -> Array:
    x, *given = (y if isinstance(y, jax.Array) else jnp.asarray(y) for y in (x, *arrays))
    return call.evaluate(LIBRARY, x, tuple(given))


@_use.def_abstract_eval
def _infer(x: Any, *arrays: Any, call: Call) -> Any:
    return jax.core.ShapedArray(call.result_shape(x), call.family.dtype)


def pointer_to(buffer: Any, on_gpu: bool) -> Pointer:
    """Of one of the buffers that XLA gives to a call back."""
    if on_gpu:
        return Pointer(buffer.__cuda_array_interface__["data"][0], buffer)
    return Pointer(np.asarray(buffer).ctypes.data, buffer)


def _run_on_buffers(call: Call, on_gpu: bool, context: Any, y: Any, x: Any, *arrays: Any) -> None:
    """Runs inside the compiled program. The matrices have been transposed, to be column-major."""
    pointer = functools.partial(pointer_to, on_gpu=on_gpu)
    device = call.family.device
    place, stream = (device.name, context.stream) if on_gpu else ("cpu", None)
    if on_gpu and (index := y.__dlpack_device__()[1]) != int(place.removeprefix("cuda:")):
        raise ValueError(f"an operator on {place} cannot run in a program on cuda:{index}")
    if on_gpu and arrays:
        device.wait(stream)
    A = call.family.build([pointer(buffer) for buffer in arrays])
    call.run(A, Operands(pointer(x), pointer(y), x.shape[0], place, stream))
    if on_gpu:
        device.wait(stream)  # the workspace may be freed, or be used next on another stream


def _run_on_host(call: Call, result: Any, *inputs: Array) -> Array:
    y = np.empty(result.shape, result.dtype)
    _run_on_buffers(call, False, None, y, *(np.require(x, requirements="C") for x in inputs))
    return y


def _compiled(x: Array, *arrays: Array, call: Call, on_gpu: bool) -> Array:
    result = jax.ShapeDtypeStruct(call.result_shape(x)[::-1], call.family.dtype)
    inputs = map(_column_major, (x, *arrays))
    if on_gpu and call.family.device.name == "cpu":
        y = jax.pure_callback(functools.partial(_run_on_host, call, result), result, *inputs)
    else:
        y = buffer_callback(functools.partial(_run_on_buffers, call, on_gpu), result)(*inputs)
    return _column_major(y)


for _platform in ("cpu", "cuda"):
    _function = functools.partial(_compiled, on_gpu=_platform == "cuda")
    mlir.register_lowering(_use, mlir.lower_fun(_function, multiple_results=False), _platform)


def _differentiate(inputs: Arrays, tangents: Arrays, *, call: Call) -> tuple[Array, Array]:
    y = _use.bind(*inputs, call=call)
    dx, *others = (None if isinstance(d, ad.Zero) else d for d in tangents)
    with jax.default_matmul_precision("highest"):
        dy = push(LIBRARY, call, inputs[0], y, tuple(inputs[1:]), dx, tuple(others))
    return y, jnp.zeros_like(y) if dy is None else dy


def _transpose(dy: Array, x: Array, *arrays: Array, call: Call) -> list[Array]:
    """The rules make a call linear in x alone."""
    if any(map(ad.is_undefined_primal, arrays)):
        raise NotImplementedError("an operator can be transposed in x, and not in its own arrays")
    dx = _use.bind(ad.instantiate_zeros(dy), *arrays, call=call.for_derivative(transpose=True))
    return [dx, *[None] * len(arrays)]


def _batch(inputs: Arrays, axes: tuple[int | None, ...], *, call: Call) -> tuple[Array, int]:
    if all(axis is None for axis in axes[1:]):
        # One operator takes the whole batch as more columns.
        x = jnp.moveaxis(inputs[0], axes[0], 2)
        y = _use.bind(x.reshape(len(x), x.shape[1] * x.shape[2]), *inputs[1:], call=call)
        return y.reshape(len(y), *x.shape[1:]), 2

    def one_item(items: Arrays) -> Array:
        pairs = zip(inputs, items, strict=True)
        return _use.bind(*(shared if own is None else own for shared, own in pairs), call=call)

    pairs = zip(inputs, axes, strict=True)
    batched = tuple(None if axis is None else jnp.moveaxis(x, axis, 0) for x, axis in pairs)
    return jax.lax.map(one_item, batched), 0


ad.primitive_jvps[_use] = _differentiate
ad.primitive_transposes[_use] = _transpose
batching.primitive_batchers[_use] = _batch


@functools.partial(jax.custom_jvp, nondiff_argnums=(0,))
def _determinant_gradient(family: Family, *arrays: Array) -> Arrays:
    def of_one_operator(*arrays: Array) -> Arrays:
        with jax.default_matmul_precision("highest"):
            return _determinant.gradient(LIBRARY, family, arrays)

    if any(map(_is_tracer, arrays)):
        of_one_operator = jax.custom_batching.sequential_vmap(of_one_operator)
    return of_one_operator(*arrays)


@_determinant_gradient.defjvp
def _refuse(family: Family, arrays: Arrays, tangents: Arrays) -> tuple[Arrays, Arrays]:
    raise NotImplementedError(NO_SECOND_DERIVATIVE)
