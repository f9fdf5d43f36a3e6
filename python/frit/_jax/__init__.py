"""JAX's arrays: a custom call through XLA's FFI, with a derivative rule."""

import functools
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np
from jax.custom_derivatives import SymbolicZero

from .. import _array_api, _core, _derivatives, _eager, _numpy, _traced
from .._table import RUN, TABLE, TUNE, Array, Arrays
from .._traced import Call
from .algebra import JaxAlgebra
from .primitive import custom_call
from .sharding import on_shards, vary_like


def _zero_tangent(x: Array) -> Array:
    return SymbolicZero(jax.typeof(x).to_tangent_aval())


_apply = jax.custom_jvp(custom_call, nondiff_argnums=(0,))


@functools.partial(_apply.defjvp, symbolic_zeros=True)
def _differentiate(call: Call, inputs: Arrays, tangents: Arrays) -> tuple[Arrays, Arrays]:
    wider = _derivatives.with_needed_outputs(call)
    results = _apply(wider, *inputs)
    tangents = tuple(None if isinstance(d, SymbolicZero) else d for d in tangents)
    with jax.default_matmul_precision("highest"):
        derived = _derivatives.push(JaxAlgebra(), wider, inputs, results, tangents, jnp.zeros_like)
    results = call.narrow(wider, results)
    pairs = zip(results, call.narrow(wider, derived), strict=True)
    return results, tuple(_zero_tangent(x) if d is None else d for x, d in pairs)


def _apply_to_shards(call: Call, *inputs: Array) -> Arrays:
    def apply(*shards: Array) -> Arrays:
        results: Arrays = _apply(call, *vary_like(shards, shards))
        return results

    return on_shards(apply, inputs, _traced.count_batch_axes(call, inputs))


@functools.partial(jax.jit, static_argnums=(0, 1))
def _run(call: Call, vector: bool, *inputs: Array) -> Arrays:
    return _traced.run(call, inputs, vector, jnp.broadcast_shapes, _apply_to_shards)


def _cast(x: Array, dtype: str) -> Array:
    dtype = jax.dtypes.canonicalize_dtype(dtype)
    if dtype == jnp.int32 and x.dtype != dtype and isinstance(x, jax.Array):
        x = x.astype(float).clip(*_eager.INTEGER_LIMITS)
    return x if x.dtype == dtype else x.astype(dtype)


def _is_readable(x: Array) -> bool:
    """Whether x is one of JAX's arrays, of another type than int32, in the host's memory."""
    if not isinstance(x, jax.Array) or isinstance(x, jax.core.Tracer) or x.dtype == jnp.int32:
        return False
    return x.is_fully_addressable and all(device.platform == "cpu" for device in x.devices())


def run(
    index: int,
    inputs: Arrays,
    values: tuple[Any, ...],
    vector: bool,
    wanted: int,
    exact: bool,
    out: Any,
    keep_failed: bool,
    mode: int,
) -> Arrays:
    operation = TABLE[index]
    if out is not None:
        raise TypeError(f"{operation.name}: out= is not for JAX, whose arrays are immutable")
    if keep_failed:
        raise TypeError(
            f"{operation.name}: keep_failed is not for JAX, which has no out=: pass info=True, and "
            "choose with jnp.where"
        )
    _core.pack_options(index, values, exact)  # refuses a traced option before jit has to hash it
    for operand, x in zip(operation.inputs, inputs, strict=True):
        if operand.integer and _is_readable(x):
            _eager.check_integers(f"{operation.name}: {operand.name}", np.asarray(x))
    arrays = _eager.convert(operation, inputs, jax.Array, False, _cast)
    if mode == TUNE:  # through DLPack, as the tuner needs only shapes and strides
        kind = _array_api.kind_of(next(x for x in arrays if isinstance(x, jax.Array)))
        return _eager.run(kind, index, arrays, values, vector, wanted, exact, None, False, TUNE)
    results: Arrays = _run(Call.of(index, values, wanted, exact), bool(vector), *arrays)
    return results[:-1] if mode == RUN else results


def fetch(info: Array) -> Any:
    return None if isinstance(info, jax.core.Tracer) else np.asarray(info)


def place(tables: Any, frames: Any, precision: str, arrays: Arrays) -> Any:
    """In a traced or sharded call the tables are NumPy's, and so constants that JAX places."""
    ours = [x for x in arrays if isinstance(x, jax.Array)]
    if any(isinstance(x, jax.core.Tracer) or not _is_on_one_device(x) for x in ours):
        return _numpy.place(tables, frames, precision, arrays)
    like = next((x for x in ours if x.committed), ours[0])
    dtype = jax.dtypes.canonicalize_dtype(precision)

    def put(x: Array) -> Array:
        with jax.ensure_compile_time_eval():
            return jax.device_put(x.astype(dtype), like.sharding)

    return tables.get(frames, dtype, like.sharding, put)


def _is_on_one_device(x: Array) -> bool:
    return isinstance(x.sharding, jax.sharding.SingleDeviceSharding)
