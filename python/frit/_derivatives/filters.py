"""The steps of Kalman filters.

The rules take the gain and the factor of S from the step itself, which has them right where
H P H' + R cannot be formed.

An update's tangents are sums of terms U dP V' and U dR V', where U and V map the prior's error or
the noise to a result. Each map is found both directly and from its covariance (spreads.py):

    result                 U of the prior    U P       U of the noise    U R
    the new error          I - K H           new P     K                 new P H'
    Y' S^-1 innovation     Y' S^-1 H         (K Y)'    Y' S^-1           (Y - H K Y)'
"""

from collections.abc import Callable
from typing import NamedTuple

import frit

from .._table import Array as X
from .algebra import Algebra, rule
from .dense import rotated_tangent
from .rounded import Rounded, rounded
from .spreads import Covariance, Factor, Map

NEEDS = ("gain", "S_factor")
ROUNDINGS = 16  # a pivot within so many epsilons of its row is what rounding leaves of zero


def _inverse_factor(m: Algebra, L: X) -> X:
    """L^-1. A singular factor has no derivative, and gives NaN."""
    pivots, rows = m.diagonal(L, L), abs(L).sum(-1, keepdims=True)
    is_regular = pivots > ROUNDINGS * m.plain.finfo(L.dtype).eps * rows
    inverse = frit.solve_triangular(L, m.eye(L.shape[-1], L), triangle="lower")
    return inverse * m.where(is_regular, m.plain.ones_like(pivots), m.plain.nan * m.constant(rows))


@rule("kalman_predict")
def _predict(
    m: Algebra, x: X, P: X, F: X, Q: X, new_x: X, new_P: X, dx: X, dP: X, dF: X, dQ: X
) -> tuple[X, X]:
    P, dP, dQ = (m.symmetric(m.half(F, "lower"), A) for A in (P, dP, dQ))
    one_side = dF @ (P @ F.mT)
    return dF @ x + F @ dx, one_side + one_side.mT + F @ dP @ F.mT + dQ


@rule("kalman_predict_sqrt")
def _predict_sqrt(
    m: Algebra, x: X, L: X, F: X, G: X, new_x: X, new_L: X, dx: X, dL: X, dF: X, dG: X
) -> tuple[X, X]:
    L, dL = (m.where(m.half(F, "lower"), A) for A in (L, dL))

    # The rows of new_L^-1 [F L, G] would be orthonormal, but for the rounding of F L, which a small
    # pivot magnifies. Here F is divided first, and a second factorisation removes what is left.
    inverse = _inverse_factor(m, new_L)
    rows = m.join([inverse @ F @ L, inverse @ G], -1)
    excess = frit.cholesky(rows @ rows.mT)
    correction = frit.solve_triangular(excess, m.eye(L.shape[-1], L), triangle="lower")
    rotated = m.join([dF @ L + F @ dL, dG], -1) @ (correction @ rows).mT
    dnew_L = rotated_tangent(m, new_L @ excess, rotated, lambda B: correction @ (inverse @ B))
    return dF @ x + F @ dx, dnew_L


class _Maps(NamedTuple):
    """How a result depends on the prior's error and on the noise."""

    prior: Map
    noise: Map


def _is_read(m: Algebra, H: X, S_factor: X) -> X:
    """False for a missing reading."""
    pivots = m.diagonal(S_factor, S_factor)
    return m.plain.isfinite(pivots) & ((pivots > 0) | (abs(H).sum(-1, keepdims=True) > 0))


def _unit(m: Algebra, A: X, axis: int) -> X:
    """The sum of the magnitudes along an axis, or 1 in place of zero. It has no derivative."""
    size = abs(m.constant(A)).sum(axis, keepdims=True)
    return m.where(size > 0, size, 1)


class _Update:
    """The tangents of an update, where S = C C' and W = C^-1.

    A missing reading is cut out of everything. One that repeats an exact reading counts only in its
    rows of S and S_factor.
    """

    def __init__(
        self,
        m: Algebra,
        prior: Covariance | Factor,
        noise: Covariance | Factor,
        H: X,
        dH: X,
        gain: X,
        S_factor: X,
    ) -> None:
        self.m, self.prior, self.noise = m, prior, noise
        is_read, identity = _is_read(m, H, S_factor), m.eye(H.shape[-2], H)
        self.counts = is_read & (m.diagonal(S_factor, S_factor) > 0)
        self.repeats = is_read & ~self.counts
        H, self.dH, self.S_factor = (m.where(is_read, A) for A in (H, dH, S_factor))
        self.C = m.where(self.counts & self.counts.mT, S_factor, identity)
        W = m.where(self.counts, frit.solve_triangular(self.C, identity, triangle="lower"))
        self.H, self.K, self.W = (rounded(m, A) for A in (H, gain, W))
        self.kept = rounded(m, m.eye(H.shape[-1], H)) - self.K @ self.H

    def error(self, new_P: Rounded, M: Rounded | None = None) -> _Maps:
        """The maps to the new error. With M, those to M times it, and new_P is then M new_P."""
        kept, K = (self.kept, self.K) if M is None else (M @ self.kept, M @ self.K)
        return _Maps(self.prior.map(kept, new_P), self.noise.map(K, new_P @ self.H.mT))

    def _weighed(self, U: Rounded, Y: Rounded) -> tuple[_Maps, X]:
        """The maps to U times the innovation, where U = Y' S^-1, and K Y."""
        UH = U @ self.H
        KY = (self.K @ Y).or_else(self.prior.times(UH.mT))
        maps = _Maps(self.prior.map(UH, KY.mT), self.noise.map(U, (Y - self.H @ KY).mT))
        return maps, KY.value

    def _solved(self, Y: X) -> tuple[_Maps, X]:
        """The same from Y alone. W Y should be near 1, since S^-1 itself may be out of range."""
        given = rounded(self.m, Y)
        return self._weighed((self.W @ given).mT @ self.W, given)

    def one_side(self, left: _Maps, right: _Maps) -> X:
        """For constant maps, the tangent of a covariance is this plus its transpose."""
        of_prior = self.prior.one_side(left.prior, right.prior)
        return of_prior + self.noise.one_side(left.noise, right.noise)

    def _gain(self, error: _Maps, times_new_P: Callable[[X], X], solved: _Maps, KY: X) -> X:
        """dK Y."""
        return (
            self.prior.tangent(error.prior, solved.prior)
            - self.noise.tangent(error.noise, solved.noise)
            + times_new_P((solved.noise.U @ self.dH).mT)
            - self.K.value @ (self.dH @ KY)
        )

    def others(self, error: _Maps, times_new_P: Callable[[X], X], y: X, dy: X) -> tuple[X, ...]:
        """The tangents of the change in x, and of S, nis, log_likelihood, gain and S_factor."""
        m, K, W, dH = self.m, self.K.value, self.W.value, self.dH
        y, dy = m.where(self.counts, y), m.where(self.counts, dy)
        surprise = _unit(m, W @ y, -2)
        score, Ky = self._solved(y / surprise)
        change = K @ dy + self._gain(error, times_new_P, score, Ky) * surprise
        of_S = score.noise.U @ (dH @ Ky) + self.one_side(score, score)
        half_dnis = (score.noise.U @ dy - of_S * surprise) * surprise

        units = _unit(m, W, -2)
        columns = self._solved(m.where(self.counts, m.eye(W.shape[-1], W) / units))
        dK = self._gain(error, times_new_P, *columns) * units
        dS, half_dlogdet, dS_factor = self._of_S()
        return change, dS, 2 * half_dnis, -half_dnis - half_dlogdet, dK, dS_factor

    def _of_S(self) -> tuple[X, X, X]:
        """The tangents of S, of half its log determinant, and of its factor."""
        m, W, dH = self.m, self.W.value, self.dH
        identity = rounded(m, m.eye(W.shape[-1], W))
        innovation = _Maps(self.prior.map(self.H), self.noise.map(identity))
        one_side = self.one_side(innovation, innovation) + dH @ self.prior.times(self.H.mT).value
        dS = one_side + one_side.mT

        white, KC = self._weighed(self.W, rounded(m, self.S_factor))
        trace = m.total(m.diagonal(self.one_side(white, white), W)) + m.total(dH * self.K.value.mT)
        rotated = m.where(self.counts, self.one_side(innovation, white) + dH @ KC)
        dC = rotated_tangent(m, self.C, rotated, lambda B: W @ B)
        of_repeats = (dS - self.S_factor @ dC.mT) @ W.mT  # from S_factor C' = S
        return dS, trace, m.where(self.repeats & m.half(W, "lower"), of_repeats, dC)


@rule("kalman_update_full", needs=NEEDS)
def _update(m: Algebra, x: X, P: X, H: X, R: X, y: X, *rest: X) -> tuple[X, ...]:
    _, new_P, _, _, _, gain, S_factor, dx, dP, dH, dR, dy = rest
    is_read = _is_read(m, H, S_factor)
    prior = (m.symmetric(m.half(P, "lower"), A) for A in (P, dP))
    noise = (m.where(is_read & is_read.mT, m.symmetric(m.half(R, "lower"), A)) for A in (R, dR))
    step = _Update(m, Covariance(m, *prior), Covariance(m, *noise), H, dH, gain, S_factor)

    error = step.error(rounded(m, new_P))
    change, *report = step.others(error, lambda A: new_P @ A, y, dy)
    # The gain is optimal, and so its own change does not count.
    one_side = step.one_side(error, error) - gain @ step.dH @ new_P
    return dx + change, one_side + one_side.mT, *report


@rule("kalman_update_sqrt", needs=NEEDS)
def _update_sqrt(m: Algebra, x: X, L: X, H: X, R_factor: X, y: X, *rest: X) -> tuple[X, ...]:
    _, new_L, _, _, _, gain, S_factor, dx, dL, dH, dR_factor, dy = rest
    states, readings = m.half(L, "lower"), m.half(R_factor, "lower") & _is_read(m, H, S_factor)
    prior = (m.where(states, A) for A in (L, dL))
    noise = (m.where(readings, A) for A in (R_factor, dR_factor))
    step = _Update(m, Factor(m, *prior), Factor(m, *noise), H, dH, gain, S_factor)

    # The errors in a row of the new L are in proportion to that row's size.
    root = Rounded(m, new_L, m.where(states, _unit(m, new_L, -1)))
    error = step.error(root @ root.mT)
    change, *report = step.others(error, lambda A: new_L @ (new_L.mT @ A), y, dy)
    inverse = _inverse_factor(m, new_L)
    white = step.error(root.mT, rounded(m, inverse))
    rotated = step.one_side(error, white) - gain @ step.dH @ new_L
    return dx + change, rotated_tangent(m, new_L, rotated, lambda B: inverse @ B), *report
