"""Single steps of control and optimisation. As in the steps, no normal matrix is relied on."""

import frit

from .._table import Array as X
from .algebra import Algebra, rule


def _gain_and_inverse(m: Algebra, P: X, B: X, R: X, rho: float) -> tuple[X, X]:
    """G^-1 B'P and G^-1, for G = R + B'P B + rho I.

    Both are the gain of a greater problem with the same G, and so take its careful route:

        P = [P 0 0]    B = [B]    A = I
            [0 0 I]        [I]
            [0 I 0]        [0]
    """
    n, k = B.shape[-2:]
    identity = m.eye(n + 2 * k, B)
    states, first, second = identity[:, :n], identity[:, n : n + k], identity[:, n + k :]
    greater_P = states @ P @ states.mT + first @ second.mT + second @ first.mT
    both = frit.riccati_gain(greater_P, identity, states @ B + first, R, rho=rho)
    return both[..., :n], both[..., n + k :]


@rule("riccati_gain")
def _riccati_gain(
    m: Algebra, P: X, A: X, B: X, R: X, K: X, dP: X, dA: X, dB: X, dR: X, rho: float
) -> X:
    """From R K = B'P (A - B K).

    The step reads all of P, as its transpose, and the lower triangle of R + B'P B. What that leaves
    out of an unsymmetric P counts here as a part of R.
    """
    M, inverse = _gain_and_inverse(m, P, B, R, rho)
    P, dP, lower = P.mT, dP.mT, m.half(R, "lower")
    skew = P - P.mT
    R = m.symmetric(lower, R) + rho * m.eye(R.shape[-1], R) - m.where(~lower, B.mT @ skew @ B)

    # That part's tangent is in units that give B columns of size 1, lest its cotangent underflow.
    sizes = abs(m.constant(B)).sum(-2, keepdims=True)
    sizes = m.where(sizes > 0, sizes, 1)
    U, dU = B / sizes, dB / sizes
    dskew = dU.mT @ (skew @ U) + U.mT @ (dP - dP.mT) @ U + (U.mT @ skew) @ dU
    of_skew = (inverse * sizes) @ m.where(~lower, dskew) @ (sizes.mT * K)

    # A heavy weight magnifies the rounding of A - B K. One refinement takes that out again.
    closed = A - B @ K
    slope = P @ closed
    slope = slope + M.mT @ (R @ K - B.mT @ slope)
    dslope = dB.mT @ slope - m.symmetric(lower, dR) @ K
    return M @ (dA - dB @ K) + inverse @ dslope + (inverse @ B.mT) @ dP @ closed + of_skew


@rule("gauss_newton_step")
def _gauss_newton_step(
    m: Algebra, J: X, r: X, mu: X, step: X, *rest: X, damping: str
) -> tuple[X, ...]:
    """From J'(r - J step) = mu D step, in a basis T that makes the normal matrix the identity."""
    _, _, dJ, dr, dmu = rest
    identity = m.eye(J.shape[-1], J)
    diagonal, ddiagonal = m.dot(J, J).mT, 2 * m.dot(J, dJ).mT
    weights = mu * (m.plain.ones_like(diagonal) if damping == "identity" else diagonal)

    # An unknown that nothing determines stays put.
    is_free = (abs(J).sum(-2, keepdims=True).mT == 0) & (weights == 0)
    weights = m.where(is_free, m.plain.ones_like(weights), weights)

    stacked = m.join([m.constant(J), m.plain.sqrt(m.constant(weights)) * identity], -2)
    Q, R = frit.qr(stacked)
    T = frit.solve_triangular(R, identity, triangle="upper")
    JT = Q[..., : J.shape[-2], :] + (J - m.constant(J)) @ T  # J @ T would cancel
    back = T @ frit.inv_spd(JT.mT @ JT + T.mT @ (weights * T))

    # A wide J leaves a residual of the order of mu, whose rounding would be divided by mu.
    residual, pull = r - J @ step, weights * step
    for _ in range(2):  # each refinement gains a factor of epsilon
        residual = residual - m.constant(JT @ (JT.mT @ residual - T.mT @ pull))
    dresidual = dr - dJ @ step
    if J.shape[-2] < J.shape[-1]:  # so would the step's, unless D step is taken as J'residual / mu
        is_fitted = m.dot(residual, residual) < m.dot(step, pull)
        rate = m.where(is_fitted, dmu) / m.where(is_fitted, mu, m.plain.ones_like(mu))
        dresidual, dmu = dresidual - rate * residual, m.where(~is_fitted, dmu)

    # The other terms are divided by the sizes of the columns, lest their cotangents underflow.
    sizes = abs(stacked).sum(-2, keepdims=True)
    if damping == "identity":
        dpull = dmu * (step / sizes.mT)
    else:
        dpull = dmu * (diagonal / sizes.mT * step) + m.dot(J / sizes, dJ).mT * (2 * mu * step)
    others = m.where(~is_free, (dJ / sizes).mT @ residual - dpull)
    dstep = back @ (JT.mT @ dresidual + (T.mT * sizes) @ others)
    return dstep, dJ.mT @ r + J.mT @ dr, ddiagonal
