"""Eigenvalues and singular values.

Where two values agree to rounding their vectors may turn freely in a plane. That turn, which a
differentiable loss does not notice, is taken as zero. The factor in the middle then stops being
diagonal as A moves. What appears there, the coupling, is zero but its derivative is not, so the
rules carry it for the sake of second derivatives.
"""

import frit

from .._table import Array as X
from .algebra import Algebra, rule


def _rounding(m: Algebra, values: X) -> X:
    """Twice as far as rounding is seen to part equal values."""
    if values.shape[-2] == 0:  # amax refuses these
        return m.total(values)
    factor = 16 * values.shape[-2] ** 0.5 * m.plain.finfo(values.dtype).eps
    return m.plain.amax(abs(values), -2, keepdims=True) * factor


def _coupling(m: Algebra, middle: X, values: X, rounding: X) -> X:
    repeated = (abs(values.mT - values) <= rounding) & (m.eye(middle.shape[-1], middle) == 0)
    return m.where(repeated, middle)


def _in_eigenvectors(m: Algebra, A: X, w: X, V: X, dA: X, triangle: str | None) -> tuple[X, X, X]:
    """V' dA V, the coupling, and 1 / (w[j] - w[i]) for values that differ."""
    half, rounding = m.half(A, triangle), _rounding(m, w)
    E = _coupling(m, V.mT @ m.symmetric(half, A) @ V, w, rounding)
    return V.mT @ m.symmetric(half, dA) @ V, E, m.reciprocal(w.mT - w, rounding)


@rule("eigh")
@rule("eig3")
def _eigh(m: Algebra, A: X, w: X, V: X, dA: X, triangle: str | None) -> tuple[X, X]:
    P, E, over_gaps = _in_eigenvectors(m, A, w, V, dA, triangle)
    coupled = E @ (P * over_gaps)
    return m.diagonal(P, V), V @ ((P + coupled + coupled.mT) * over_gaps)


@rule("eig_clamp")
def _eig_clamp(m: Algebra, A: X, B: X, dA: X, triangle: str | None, least_eigenvalue: float) -> X:
    """Daleckii and Krein's, by the first and second divided differences of max(w, least)."""
    w, V = frit.eigh(A, triangle=triangle)
    w = w[..., None]
    P, E, over_gaps = _in_eigenvectors(m, A, w, V, dA, triangle)
    kept = w > least_eigenvalue
    clamped, across = m.where(kept, w, least_eigenvalue), kept != kept.mT
    slopes = m.where(across, (clamped - clamped.mT) / m.where(across, w - w.mT, 1), kept)
    coupled = (E @ P) * (m.where(kept, slopes - 1, slopes) * over_gaps)
    return V @ (P * slopes + coupled + coupled.mT) @ V.mT


@rule("svd")
@rule("svd3")
def _svd(m: Algebra, A: X, U: X, s: X, Vh: X, dA: X) -> tuple[X, X, X]:
    """The symmetric part of U' dA V turns U and V together, and the skew part turns them apart."""
    V, rounding = Vh.mT, _rounding(m, s)
    over_gaps, over_sums = (m.reciprocal(x, rounding) / 2 for x in (s.mT - s, s.mT + s))

    def without_coupling(dA: X) -> tuple[X, X, X]:
        P = U.mT @ dA @ V
        together, apart = (P + P.mT) * over_gaps, (P - P.mT) * over_sums
        dU, dV = U @ (together + apart), V @ (together - apart)
        if A.shape[-2] > A.shape[-1]:
            dU = dU + (dA @ V - U @ P) * m.reciprocal(s.mT, rounding)
        if A.shape[-2] < A.shape[-1]:
            dV = dV + (dA.mT @ U - V @ P.mT) * m.reciprocal(s.mT, rounding)
        return dU, m.diagonal(P, s.mT), dV.mT

    dU, _, dVh = without_coupling(dA)
    E = _coupling(m, U.mT @ A @ V, s, rounding)
    return without_coupling(dA - dU @ (E @ Vh) - (U @ E) @ dVh)
