"""Where eigenvalues or singular values repeat, and what cannot be known there.

The vectors of a repeated value may turn freely within their subspace, so they have no derivative,
and the values have no second one. A loss may have both all the same, as V f(w) V' does, but they
depend on the slope of f, which no rule for the decomposition can see. The guards here put NaN in
each derivative that needs what is missing, and leave the others alone. In reverse mode they learn
what a loss needs from its cotangents.
"""

import math
from typing import NamedTuple

import frit

from .._table import Array as X
from .._table import Arrays
from .algebra import Algebra


class Ties(NamedTuple):
    """What rounding cannot tell apart. None of these has a derivative."""

    pairs: X  # (n, n): true where two different values are as good as equal
    repeated: X  # (n, 1): true where a value is in such a pair
    zero: X  # (n, 1): true where a value is as good as zero
    inverse_gaps: X  # (n, n): 1 / (values[j] - values[i]), or 0 in the pairs and on the diagonal


def find_ties(m: Algebra, A: X, U: X, values: X, V: X) -> Ties:
    """For A = U diag(values) V'."""
    A, U, values, V = map(m.constant, (A, U, values, V))
    inverse_gaps, multiplicities, errors = frit.spectral_gaps(A, U, values[..., 0], V)
    pairs = (inverse_gaps == 0) & (m.eye(values.shape[-2], values) == 0)
    return Ties(
        pairs, multiplicities[..., None] > 1, abs(values) <= errors[..., None], inverse_gaps
    )


def any_of(mask: X, axis: int) -> X:
    """Whether any element along the axis is true, or not zero."""
    return mask.any(axis, keepdims=True)


def _nan_where(m: Algebra, mask: X, like: X) -> X:
    return m.where(mask, math.nan, m.plain.zeros_like(like))


def _spread_nan(m: Algebra, mask: X, x: X) -> X:
    """x, with NaN under the mask, and in its derivatives there."""
    return x * (1 + _nan_where(m, mask, x)) if m.is_differentiated else m.where(mask, math.nan, x)


# ---- The second derivatives of values ----


def guard_values(m: Algebra, tangent: X, values: X, repeated: X, zero: X) -> X:
    """The tangent of the values, whose own derivative is NaN where they are `repeated`."""
    if not m.is_differentiated:
        return tangent

    def kink_rule(
        m: Algebra, values: X, repeated: X, zero: X, kink: X, dvalues: X, *_: X
    ) -> Arrays:
        return m.guard(_kink_forward, _kink_backward, (repeated, zero), (dvalues,))

    (kink,) = m.attach(kink_rule, (values, repeated, zero), (m.plain.zeros_like(values),))
    return m.guard(_values_forward, _values_backward, (values, kink, repeated, zero), (tangent,))[0]


def _needs_curvature(repeated: X, zero: X, cotangent: X) -> X:
    """A loss may be curved in a value in which it has no slope. That is usual at zero, as for a sum
    of squares, and at the loss's minimum, where it has no slope in any value."""
    has_slope = cotangent != 0
    return repeated & (has_slope | zero | ~any_of(has_slope, -2))


def _kink_forward(m: Algebra, repeated: X, zero: X, tangent: X) -> Arrays:
    return (_nan_where(m, repeated, tangent),)


def _kink_backward(m: Algebra, repeated: X, zero: X, cotangent: X) -> Arrays:
    return (_nan_where(m, _needs_curvature(repeated, zero, cotangent), cotangent),)


def _values_forward(m: Algebra, values: X, kink: X, repeated: X, zero: X, tangent: X) -> Arrays:
    return (tangent + kink,)


def _values_backward(m: Algebra, values: X, kink: X, repeated: X, zero: X, cotangent: X) -> Arrays:
    # The root of a square is zero at zero, and both frameworks give it a derivative of NaN there.
    needed = _needs_curvature(repeated, zero, cotangent)
    offset = m.where(needed, values - m.constant(values), 1)
    return (cotangent + m.where(needed, m.plain.sqrt(offset * offset)),)


# ---- The derivatives of vectors ----


class Vectors(NamedTuple):
    """The columns of one factor of a decomposition."""

    tangent: X
    free: X  # (1, n): true for a column that the matrix does not determine
    kink: X  # zeros, whose derivative is NaN in those columns


def guard_vectors(m: Algebra, dvalues: X, *factors: Vectors) -> Arrays:
    """The tangents of the values and of each factor, with NaN for the free columns."""
    values = (*(x.free for x in factors), *(x.kink for x in factors))
    tangents = (dvalues, *(x.tangent for x in factors))
    return m.guard(_vectors_forward, _vectors_backward, values, tangents)


def _by_factor(arrays: Arrays) -> tuple[X, list[Arrays]]:
    """Sorts guard_vectors's arrays into the values' tangent, and (free, kink, tangent) triples."""
    count = len(arrays) // 3
    free, kinks, tangents = arrays[:count], arrays[count : 2 * count], arrays[2 * count :]
    return tangents[0], list(zip(free, kinks, tangents[1:], strict=True))


def _vectors_forward(m: Algebra, *arrays: X) -> Arrays:
    dvalues, factors = _by_factor(arrays)
    return dvalues, *(d + kink + _nan_where(m, free, d) for free, kink, d in factors)


def _vectors_backward(m: Algebra, *arrays: X) -> Arrays:
    """In V f(w) V', a column has no cotangent where f is zero, yet its turn counts, times the slope
    of f. Every cotangent can then equal that of a loss which leaves the column out. So a loss that
    uses the values at all is taken to use every column of the factors that it uses."""
    of_values, factors = _by_factor(arrays)
    cotangents = [of_values]
    for free, _, cotangent in factors:
        if cotangent is not None:
            used = free if of_values is not None else free & any_of(cotangent, -2)
            cotangent = _spread_nan(m, used, cotangent)
        cotangents.append(cotangent)
    return tuple(cotangents)
