"""The custom call, through XLA's FFI, as a primitive of JAX.

jax.ffi's own primitive forgets how its results are sharded. This one keeps their batch sharded as
the inputs' is, also along an axis that vmap adds, and is lowered to a call on each shard.
"""

import functools
from collections.abc import Sequence
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np
from jax.extend.core import Primitive
from jax.interpreters import batching, mlir

from .. import _core, _traced
from .._define import registry
from .._table import Array, Arrays
from .._traced import Call
from .sharding import on_shards, result_type, vary_like

TARGET = "frit"
for _platform, _handler in zip(("cpu", "CUDA"), _core.xla_handlers(registry.restore), strict=True):
    jax.ffi.register_ffi_target(TARGET, _handler, platform=_platform)


def custom_call(call: Call, *inputs: Array) -> Arrays:
    """The wanted outputs and the info, of inputs in the standard form."""
    present = sum(1 << i for i, x in enumerate(inputs) if x is not None)
    return tuple(_primitive.bind(*(x for x in inputs if x is not None), call=call, present=present))


def _with_absent(given: Sequence[Array], call: Call, present: int) -> Arrays:
    rest = iter(given)
    return tuple(
        next(rest) if present >> i & 1 else None for i in range(len(call.operation.inputs))
    )


def _types(*given: Any, call: Call, present: int) -> list[Any]:
    inputs = _with_absent(given, call, present)
    batch, items, _ = _traced.infer(call, inputs, False, jnp.broadcast_shapes)
    real = next(x.dtype for x in given if x.dtype != jnp.int32)
    outputs = call.select(list(zip(call.operation.outputs, items, strict=True)))
    results = [(item, jnp.int32 if operand.integer else real) for operand, item in outputs]
    return [result_type(given, batch, item, dtype) for item, dtype in [*results, ((), jnp.int32)]]


def _constants(call: Call) -> dict[str, bytes]:
    """The attribute that holds a call's constant inputs, if its row has any."""
    integers: list[int] = []
    for option, value in zip(call.operation.options, call.values, strict=True):
        if option.constant:
            integers += [-1] if value is None else [len(value), *value]
    return {"constants": np.array(integers, np.int32).tobytes()} if integers else {}


def _call_library(*given: Array, call: Call, present: int) -> Arrays:
    if call.function:
        registry.keep_for_programs(call.function)
    types = _types(*map(jax.typeof, given), call=call, present=present)
    outputs = jax.ffi.ffi_call(TARGET, [jax.ShapeDtypeStruct(x.shape, x.dtype) for x in types])(
        *vary_like(given, given),
        operands=f"{call.operation.key} {present} {call.wanted}",
        options=_core.pack_options(call.row, call.values, call.exact),
        **_constants(call),
    )
    return vary_like(outputs, given)


def _compute(*given: Array, call: Call, present: int) -> list[Array]:
    batch_axes = _traced.count_batch_axes(call, _with_absent(given, call, present))
    on_one_shard = functools.partial(_call_library, call=call, present=present)
    return list(on_shards(on_one_shard, given, batch_axes))


def _vmap(given: Arrays, axes: Sequence[int | None], **parameters: Any) -> Any:
    pairs = zip(given, axes, strict=True)
    in_front = [x[None] if axis is None else jnp.moveaxis(x, axis, 0) for x, axis in pairs]
    results = _primitive.bind(*in_front, **parameters)
    return results, [0] * len(results)


_primitive = Primitive("frit")
_primitive.multiple_results = True
_primitive.def_impl(_compute)
_primitive.def_abstract_eval(_types)
mlir.register_lowering(_primitive, mlir.lower_fun(_compute))
batching.primitive_batchers[_primitive] = _vmap
