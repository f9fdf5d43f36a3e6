"""JAX, as the derivative rules see it."""

import functools
from collections.abc import Callable, Sequence
from typing import Any

import jax
import jax.numpy as jnp
from jax.extend.core import Primitive
from jax.interpreters import ad, batching, mlir

from .._derivatives import Algebra
from .._table import Array, Arrays
from .sharding import vary_like

Rule = Callable[..., Arrays]


class JaxAlgebra(Algebra):
    """JAX transposes all but `guard` by itself."""

    plain = jnp

    def eye(self, n: int, like: Array) -> Array:
        return jnp.eye(n, dtype=like.dtype)

    def lower(self, n: int, like: Array) -> Array:
        return jnp.tri(n, dtype=bool)

    def where(self, mask: Array, x: Array, otherwise: Array = 0) -> Array:
        return jnp.where(mask, x, otherwise)

    def join(self, parts: Sequence[Array], axis: int) -> Array:
        return jnp.concatenate(parts, axis)

    def take(self, x: Array, indices: Array, axis: int) -> Array:
        return jnp.take_along_axis(x, indices, axis)

    def cross(self, a: Array, b: Array) -> Array:
        return jnp.cross(a, b, axis=-2)

    def solve(
        self,
        b: Array,
        product: Callable[[Array], Array],
        solve: Callable[[Array], Array],
        transposed: Callable[[Array], Array],
    ) -> Array:
        return jax.lax.custom_linear_solve(
            product, b, lambda _, b: solve(b), lambda _, b: transposed(b)
        )

    def constant(self, x: Array) -> Array:
        return jax.lax.stop_gradient(x)

    def attach(self, rule: Rule, inputs: Arrays, values: Arrays) -> Arrays:
        results: Arrays = _attach(rule, inputs, vary_like(self.constant(values), inputs))
        return results

    def linear(self, function: Rule, tangents: Sequence[Array], like: Sequence[Array]) -> Arrays:
        """A linear function is its own derivative, and JAX can transpose any derivative."""
        zeros = vary_like([jnp.zeros_like(x) for x in like], like)
        return tuple(jax.jvp(function, zeros, tuple(tangents))[1])

    def guard(self, forward: Rule, backward: Rule, values: Arrays, tangents: Arrays) -> Arrays:
        arrays = *values, *tangents
        return tuple(_guard.bind(*arrays, forward=forward, backward=backward, values=len(values)))


# ---- attach ----


@functools.partial(jax.custom_jvp, nondiff_argnums=(0,))
def _attach(rule: Rule, inputs: Arrays, values: Arrays) -> Arrays:
    return values


@_attach.defjvp
def _differentiate(rule: Rule, arguments: Any, tangents: Any) -> tuple[Arrays, Arrays]:
    results = _attach(rule, *arguments)
    with jax.default_matmul_precision("highest"):
        return results, tuple(rule(JaxAlgebra(), *arguments[0], *results, *tangents[0]))


# ---- guard: a primitive, whose arguments are `values` values and then the tangents ----


def _forward(*arrays: Array, forward: Rule, backward: Rule, values: int) -> list[Array]:
    return list(vary_like(forward(JaxAlgebra(), *arrays), arrays))


def _types(*types: Any, forward: Rule, backward: Rule, values: int) -> Any:
    return types[values:]


def _jvp(arrays: Arrays, tangents: Arrays, **parameters: Any) -> Any:
    function = functools.partial(_forward, **parameters)
    return jax.jvp(function, tuple(arrays), tuple(map(ad.instantiate_zeros, tangents)))


def _transpose(
    cotangents: Arrays, *arrays: Array, forward: Rule, backward: Rule, values: int
) -> list[Array]:
    given = [None if isinstance(x, ad.Zero) else x for x in cotangents]
    if any(x is not None for x in given):
        given = list(vary_like(backward(JaxAlgebra(), *arrays[:values], *given), given))
    pairs = zip(given, arrays[values:], strict=True)
    return [None] * values + [x if ad.is_undefined_primal(of) else None for x, of in pairs]


def _vmap(mapped: Any, arrays: Arrays, axes: Sequence[int | None], **parameters: Any) -> Any:
    if all(axis is None for axis in axes):
        results = _guard.bind(*arrays, **parameters)
        return results, [None] * len(results)
    in_front = [
        batching.bdim_at_front(x, axis, mapped.size, mapped.explicit_mesh_axis)
        for x, axis in zip(arrays, axes, strict=True)
    ]
    results = _guard.bind(*in_front, **parameters)
    return results, [0] * len(results)


_guard = Primitive("frit_guard")
_guard.multiple_results = True
_guard.def_impl(_forward)
_guard.def_abstract_eval(_types)
mlir.register_lowering(_guard, mlir.lower_fun(_forward))
ad.primitive_jvps[_guard] = _jvp
ad.primitive_transposes[_guard] = _transpose
batching.fancy_primitive_batchers[_guard] = _vmap
