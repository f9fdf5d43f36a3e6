"""Products, and operations on single elements."""

from collections.abc import Callable

from .._table import Array as X
from .algebra import Algebra, rule


def _product(*names: str) -> Callable[[Callable[..., X]], None]:
    """Registers alpha f(factors) + beta addend, given f(m, *factors, *their tangents)'s tangent."""

    def register(tangent: Callable[..., X]) -> None:
        def whole(m: Algebra, *arrays: X, alpha: float, beta: float, **_: str) -> X:
            count = len(arrays) // 2 - 1
            factors, (*tangents, daddend) = arrays[:count], arrays[count + 2 :]
            d = tangent(m, *factors, *tangents)
            d = d if alpha == 1 else d * alpha
            return d if daddend is None else d + daddend * beta

        for name in names:
            rule(name)(whole)

    return register


@_product("matmul", "matvec")
def _matmul(m: Algebra, A: X, B: X, dA: X, dB: X) -> X:
    return dA @ B + A @ dB


@_product("vecdot")
def _vecdot(m: Algebra, x: X, y: X, dx: X, dy: X) -> X:
    return m.dot(dx, y) + m.dot(x, dy)


@_product("bilinear")
def _bilinear(m: Algebra, U: X, A: X, V: X, dU: X, dA: X, dV: X) -> X:
    return dU.mT @ (A @ V) + U.mT @ (dA @ V + A @ dV)


@_product("tensor_contract")
def _tensor_contract(m: Algebra, S: X, v: X, dS: X, dv: X) -> X:
    d = (dS * v[..., None] + dv.reshape((*dv.shape, 1)) * S).sum(-3, keepdims=True)
    return d.reshape((*d.shape[:-3], *d.shape[-2:]))


@_product("tensor_bilinear")
def _tensor_bilinear(m: Algebra, u: X, S: X, v: X, du: X, dS: X, dv: X) -> X:
    u, v, du, dv = (x.reshape((*x.shape[:-2], 1, *x.shape[-2:])) for x in (u, v, du, dv))
    d = du.mT @ (S @ v) + u.mT @ (dS @ v + S @ dv)
    return d.reshape(d.shape[:-1])


@rule("congruence")
def _congruence(
    m: Algebra, U: X, S: X, addend: X, C: X, dU: X, dS: X, daddend: X, alpha: float, beta: float
) -> X:
    half = m.half(S, "lower")
    one_side = dU.mT @ (m.symmetric(half, S) @ U)
    dC = (one_side + one_side.mT + U.mT @ m.symmetric(half, dS) @ U) * alpha
    return dC if addend is None else dC + m.symmetric(m.half(C, "lower"), daddend) * beta


@rule("axpy")
def _axpy(m: Algebra, x: X, y: X, z: X, dx: X, dy: X, alpha: float) -> X:
    return dx * alpha + dy


@rule("clip")
def _clip(m: Algebra, x: X, lower: X, upper: X, y: X, dx: X, dlower: X, dupper: X) -> X:
    return m.where((x < lower) | (upper < lower), dlower, m.where(x > upper, dupper, dx))
