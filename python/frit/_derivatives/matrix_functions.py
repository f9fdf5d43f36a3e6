"""Functions of a symmetric matrix, by Daleckii and Krein's formula.

The derivative of V f(w) V' is V (F * V' dA V) V', where F[i, j] is the divided difference
(f(w[i]) - f(w[j])) / (w[i] - w[j]), or the slope of f where the two are equal. Each F is computed
without cancellation, by a series where the two are near. See Higham, "Functions of Matrices", 2008.
"""

import math
from collections.abc import Callable, Sequence
from typing import NamedTuple

import frit

from .._table import Array as X
from .algebra import Algebra, rule
from .repeated import any_of, find_ties
from .spectral import coupling, over_gaps, with_eigenspace_derivatives

# A series serves where its argument is below this, and its terms then reach float64's precision.
_NEAR, _TERMS = 0.1, 9


class _Function(NamedTuple):
    """What the rule needs of f. Each takes the eigenvalues, as a column."""

    differences: Callable[[X], X]  # F
    curvature: Callable[[X], X]  # f''
    reach: Callable[[X], X]  # the distance over which f'' changes little


def _derivative(m: Algebra, f: _Function, A: X, dA: X, triangle: str | None) -> X:
    half = m.half(A, triangle)
    A, dA = m.symmetric(half, A), m.symmetric(half, dA)
    w, V = frit.eigh(m.constant(A))
    w = w[..., None]
    if not m.is_differentiated:
        return V @ ((V.mT @ dA @ V) * f.differences(w)) @ V.mT

    # Only second derivatives depend on which values are tied. Taking two as equal costs their gap,
    # and taking them as distinct costs epsilon over it, so the line is drawn at its root.
    ties, reach = find_ties(m, A, V, w, V), f.reach(w)
    near = abs(w - w.mT) <= m.plain.finfo(w.dtype).eps ** 0.5 * m.plain.minimum(reach, reach.mT)
    pairs = ties.pairs | (near & (m.eye(A.shape[-1], A) == 0))
    ties = ties._replace(pairs=pairs, repeated=any_of(pairs, -1))
    w, V = with_eigenspace_derivatives(m, A, ties, w, V)

    # The coupling enters through the second differences f[w[i], w[i], w[j]]. It is zero, so one
    # that overflows is left out, lest it make the first derivative NaN.
    F, P = f.differences(w), V.mT @ dA @ V
    tied = pairs | (m.eye(A.shape[-1], A) > 0)
    second = m.where(tied, f.curvature(w) / 2, (F - m.diagonal(F, A)) * over_gaps(m, w, pairs))
    second = m.constant(m.where(m.plain.isfinite(second), second))
    coupled = (coupling(m, V.mT @ A @ V, pairs) @ P) * second
    return V @ (P * F + coupled + coupled.mT) @ V.mT


def _even_series(coefficients: Sequence[X], x: X) -> X:
    total, square = coefficients[-1], x * x
    for coefficient in reversed(coefficients[:-1]):
        total = coefficient + square * total
    return total


def _relative_gaps(m: Algebra, w: X, limit: X) -> tuple[X, X, X]:
    """Which pairs are near; and for those (w[i] - w[j]) / (w[i] + w[j]), and the mean."""
    half_gap, mean = w / 2 - w.mT / 2, w / 2 + w.mT / 2
    near = abs(half_gap) <= limit * abs(mean)
    mean = m.where(near, mean, 1)
    return near, m.where(near, half_gap) / m.where(mean == 0, 1, mean), mean


@rule("eig_clamp")
def _eig_clamp(m: Algebra, A: X, B: X, dA: X, triangle: str | None, least_eigenvalue: float) -> X:
    def differences(w: X) -> X:
        kept = w > least_eigenvalue
        excess, across = m.where(kept, w - least_eigenvalue), kept != kept.mT
        return m.where(across, (excess - excess.mT) / m.where(across, w - w.mT, 1), kept)

    f = _Function(differences, m.plain.zeros_like, lambda w: abs(w - least_eigenvalue))
    return _derivative(m, f, A, dA, triangle)


@rule("expm_symmetric")
def _expm(m: Algebra, A: X, B: X, dA: X, triangle: str | None) -> X:
    def differences(w: X) -> X:
        half_gap, values = (w - w.mT) / 2, m.plain.exp(w)
        near = abs(half_gap) < _NEAR
        sinh_ratio = [1 / math.factorial(2 * k + 1) for k in range(_TERMS)]
        series = m.plain.exp((w + w.mT) / 2) * _even_series(sinh_ratio, m.where(near, half_gap))
        return m.where(near, series, (values - values.mT) / m.where(near, 1, w - w.mT))

    return _derivative(m, _Function(differences, m.plain.exp, m.plain.ones_like), A, dA, triangle)


@rule("logm_symmetric")
def _logm(m: Algebra, A: X, B: X, dA: X, triangle: str | None) -> X:
    def differences(w: X) -> X:
        near, gap, mean = _relative_gaps(m, w, _NEAR)
        series = _even_series([1 / (2 * k + 1) for k in range(_TERMS)], gap) / mean
        root = m.plain.sqrt(w)  # the ratio of two values may be out of range
        far = 2 * m.plain.log(root / root.mT) / m.where(near, 1, w - w.mT)
        return m.where(near, series, far)

    return _derivative(m, _Function(differences, lambda w: -1 / (w * w), abs), A, dA, triangle)


@rule("sqrtm_symmetric")
def _sqrtm(m: Algebra, A: X, B: X, dA: X, triangle: str | None) -> X:
    def differences(w: X) -> X:
        root = m.plain.sqrt(w)
        return 1 / (root + root.mT)

    return _derivative(m, _Function(differences, lambda w: -(w**-1.5) / 4, abs), A, dA, triangle)


def _power(m: Algebra, x: X, p: X) -> X:
    """x ** p, without the NaN that a framework may give its derivatives at x = 0."""
    at_zero = m.where(p < 0, math.inf, x * (p == 1) + (p == 0))
    return m.where(x == 0, at_zero, m.where(x == 0, 1, x) ** p)


@rule("powm_symmetric", may_be_none=("exponent",))
def _powm(m: Algebra, A: X, p: X, B: X, dA: X, dp: X, triangle: str | None) -> X:
    steepness = m.where(abs(p) > 1, abs(p), 1)
    is_whole = p == m.plain.floor(p)

    def in_domain(w: X) -> X:
        return m.where(is_whole | (w > 0), w)

    def differences(w: X) -> X:
        w = m.where((p == 0) | (p == 1), m.constant(w), in_domain(w))  # for which F is constant
        near, gap, mean = _relative_gaps(m, w, _NEAR / steepness)
        binomials = [p]  # of p over 1, 3, 5 and so on, for a gap that is multiplied by steepness
        for k in range(1, 2 * _TERMS - 1, 2):
            factor = (p - k) / steepness * ((p - k - 1) / steepness) / ((k + 1) * (k + 2))
            binomials.append(binomials[-1] * factor)
        series = _power(m, mean, m.where((p == 0) & (mean == 0), 0, p - 1))
        series = series * _even_series(binomials, gap * steepness)

        # Under a small exponent, the powers of values that are far apart are still near.
        values, same_sign = _power(m, w, p), ((w > 0) & (w.mT > 0)) | ((w < 0) & (w.mT < 0))
        growth = p * m.plain.log(m.where(same_sign, w, 1) / m.where(same_sign, w.mT, 1))
        cancels = same_sign & (abs(growth) < 1)
        rise = m.where(
            cancels, values.mT * m.plain.expm1(m.where(cancels, growth)), values - values.mT
        )
        return m.where(near, series, rise / m.where(near, 1, w - w.mT))

    def reach(w: X) -> X:
        """From the square up, f'' is bounded near zero, and small values need no more care."""
        largest = m.plain.amax(abs(w), -2, keepdims=True) if w.shape[-2] else w
        return m.where((p >= 2) | (p == 1), largest, abs(w)) / steepness

    f = _Function(differences, lambda w: p * (p - 1) * in_domain(w) ** (p - 2), reach)
    dB = _derivative(m, f, A, dA, triangle)
    return dB if dp is None else dB + dp * (B @ frit.logm_symmetric(A, triangle=triangle))
