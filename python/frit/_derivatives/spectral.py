"""Eigenvalues and singular values.

The rules first find the derivatives of whole subspaces: the turn of a repeated value's vectors
among themselves is taken as zero. The factor in the middle then stops being diagonal as A moves.
What appears there, the coupling, is zero but its derivative is not, so the rules carry it for the
sake of second derivatives. Then they guard against a loss that needs more (repeated.py).
"""

from collections.abc import Callable

from .._table import Array as X
from .._table import Arrays
from .algebra import Algebra, rule
from .repeated import Ties, Vectors, find_ties, guard_values, guard_vectors


def over(m: Algebra, x: X, left_out: X) -> X:
    """1 / x, or 0 where it is left out, with finite derivatives."""
    x = m.where(left_out, 1, x) if m.is_differentiated else x
    return m.where(left_out, 0, 1 / x)


def over_gaps(m: Algebra, values: X, pairs: X) -> X:
    """1 / (values[j] - values[i]), or 0 for the tied pairs and on the diagonal."""
    return over(m, values.mT - values, pairs | (m.eye(pairs.shape[-1], values) > 0))


def _inverse_gaps(m: Algebra, values: X, ties: Ties) -> X:
    return over_gaps(m, values, ties.pairs) if m.is_differentiated else ties.inverse_gaps


def coupling(m: Algebra, middle: X, pairs: X) -> X:
    return m.where(pairs, middle - m.constant(middle))


def _with_flat_ties(spaces: Callable[..., Arrays]) -> Callable[..., Arrays]:
    """spaces(m, A, ties, ...) as a rule for Algebra.attach, whose arguments are all arrays."""
    count = len(Ties._fields)
    return lambda m, A, *rest: spaces(m, A, Ties(*rest[:count]), *rest[count:])


# ---- Eigenvalues ----


def _eigenspaces(m: Algebra, A: X, ties: Ties, w: X, V: X, dA: X, *_: X) -> tuple[X, X]:
    P, inverse_gaps = m.bilinear(V, dA, V), _inverse_gaps(m, w, ties)
    dw = guard_values(m, m.diagonal(P, V), w, ties.repeated, ties.zero)
    if m.is_differentiated:
        coupled = coupling(m, V.mT @ A @ V, ties.pairs) @ (P * inverse_gaps)
        P = P + coupled + coupled.mT
    return dw, V @ (P * inverse_gaps)


_flat_eigenspaces = _with_flat_ties(_eigenspaces)


def with_eigenspace_derivatives(m: Algebra, A: X, ties: Ties, w: X, V: X) -> tuple[X, X]:
    """The eigenpairs of A, which is given whole, with the derivatives of whole subspaces."""
    w, V = m.attach(_flat_eigenspaces, (A, *ties), (w, V))
    return w, V


@rule("eigh")
@rule("eig3")
def _eigh(
    m: Algebra, A: X, w: X, guarded_V: X, dA: X, triangle: str | None, subspaces: bool
) -> tuple[X, ...]:
    half = m.half(A, triangle)
    A, dA = m.symmetric(half, A), m.symmetric(half, dA)
    ties = find_ties(m, A, guarded_V, w, guarded_V)
    w, V = with_eigenspace_derivatives(m, A, ties, w, guarded_V)
    dw, dV = _eigenspaces(m, A, ties, w, V, dA)
    if subspaces:
        return dw, dV
    return guard_vectors(m, dw, Vectors(dV, ties.repeated.mT, guarded_V - V))


# ---- Singular values ----


def _singular_spaces(
    m: Algebra, A: X, ties: Ties, U: X, s: X, V: X, dA: X, *_: X
) -> tuple[X, X, X]:
    """For A that is not wide. The symmetric part of U' dA V turns U and V together, and the skew
    part turns them apart. In a tall A, U also turns towards what its columns do not span."""
    is_tall, zero = A.shape[-2] > A.shape[-1], ties.zero
    inverse_gaps, inverse_sums = _inverse_gaps(m, s, ties), over(m, s + s.mT, zero & zero.mT)

    def without_coupling(dA: X) -> tuple[X, X, X]:
        P = U.mT @ dA @ V
        together, apart = (P + P.mT) * (inverse_gaps / 2), (P - P.mT) * (inverse_sums / 2)
        dU = U @ (together + apart)
        if is_tall:
            dU = dU + (dA @ V - U @ P) * over(m, s, zero).mT
        return dU, m.diagonal(P, V), V @ (together - apart)

    dU, ds, dV = without_coupling(dA)
    if not m.is_differentiated:
        return dU, ds, dV
    middle = U.mT @ A @ V
    E = coupling(m, middle, ties.pairs)
    rest = dA - dU @ (E @ V.mT) - (U @ E) @ dV.mT
    if is_tall:  # a zero value's v is coupled to what U does not span, too
        outside = coupling(m, A @ V - U @ middle, zero.mT)
        rest = rest - outside @ dV.mT + U @ (dU.mT @ (outside @ V.mT))
    dU, ds, dV = without_coupling(rest)
    repeated = ties.repeated | zero if is_tall else ties.repeated
    return dU, guard_values(m, ds, s, repeated, zero), dV


_flat_singular_spaces = _with_flat_ties(_singular_spaces)


@rule("svd")
@rule("svd3")
def _svd(m: Algebra, A: X, guarded_U: X, s: X, Vh: X, dA: X, subspaces: bool) -> tuple[X, X, X]:
    guarded_V = Vh.mT
    if A.shape[-2] < A.shape[-1]:
        dV, ds, dUh = _svd(m, A.mT, guarded_V, s, guarded_U.mT, dA.mT, subspaces)
        return dUh.mT, ds, dV.mT
    ties = find_ties(m, A, guarded_U, s, guarded_V)
    U, s, V = m.attach(_flat_singular_spaces, (A, *ties), (guarded_U, s, guarded_V))
    dU, ds, dV = _singular_spaces(m, A, ties, U, s, V, dA)
    if not subspaces:
        free_in_V = ties.repeated.mT
        free_in_U = free_in_V | ties.zero.mT if A.shape[-2] > A.shape[-1] else free_in_V
        left, right = Vectors(dU, free_in_U, guarded_U - U), Vectors(dV, free_in_V, guarded_V - V)
        ds, dU, dV = guard_vectors(m, ds, left, right)
    return dU, ds, dV.mT
