"""Eigenvalues and singular values.

Where two values agree to rounding their vectors may turn freely in a plane. That turn, which a
differentiable loss does not notice, is taken as zero.
"""

import frit

from .._table import Array as X
from .algebra import Algebra, rule


def _rounding(m: Algebra, values: X) -> X:
    """How far apart two values may be and still be the same."""
    return abs(values).sum(-2, keepdims=True) * (4 * m.plain.finfo(values.dtype).eps)


@rule("eigh")
@rule("eig3")
def _eigh(m: Algebra, A: X, w: X, V: X, dA: X, triangle: str | None) -> tuple[X, X]:
    P = V.mT @ m.symmetric(m.half(A, triangle), dA) @ V
    return m.diagonal(P, V), V @ (P * m.reciprocal(w.mT - w, _rounding(m, w)))


@rule("eig_clamp")
def _eig_clamp(m: Algebra, A: X, B: X, dA: X, triangle: str | None, least_eigenvalue: float) -> X:
    """By the divided differences of max(w, least), which hold at repeated eigenvalues too."""
    w, V = frit.eigh(A, triangle=triangle)
    w = w[..., None]
    kept = w > least_eigenvalue
    clamped, across = m.where(kept, w, least_eigenvalue), kept != kept.mT
    slopes = m.where(across, (clamped - clamped.mT) / m.where(across, w - w.mT, 1), kept)
    return V @ ((V.mT @ m.symmetric(m.half(A, triangle), dA) @ V) * slopes) @ V.mT


@rule("svd")
@rule("svd3")
def _svd(m: Algebra, A: X, U: X, s: X, Vh: X, dA: X) -> tuple[X, X, X]:
    """The symmetric part of U' dA V turns U and V together, and the skew part turns them apart."""
    V, rounding = Vh.mT, _rounding(m, s)
    P = U.mT @ dA @ V
    together = (P + P.mT) * (m.reciprocal(s.mT - s, rounding) / 2)
    apart = (P - P.mT) * (m.reciprocal(s.mT + s, rounding) / 2)
    dU, dV = U @ (together + apart), V @ (together - apart)
    if A.shape[-2] > A.shape[-1]:
        dU = dU + (dA @ V - U @ P) * m.reciprocal(s.mT, rounding)
    if A.shape[-2] < A.shape[-1]:
        dV = dV + (dA.mT @ U - V @ P.mT) * m.reciprocal(s.mT, rounding)
    return dU, m.diagonal(P, s.mT), dV.mT
