"""The steps of Kalman filters.

The rules take the gain and the factor of S from the step itself, which has them right where
H P H' + R cannot be formed.
"""

import functools
from collections.abc import Callable

import frit

from .._table import Array as X
from .algebra import Algebra, rule
from .dense import rotation_to_factor, unwhiten

# (U, V) -> U dP V', for the tangent of a covariance P in whichever form that is kept.
Sandwich = Callable[[X, X], X]

NEEDS = ("gain", "S_factor")
ROUNDINGS = 16  # a pivot within so many epsilons of its row is what rounding leaves of zero
WIDE_PRIOR = 0.01  # if an update keeps less of the variances, I - K H loses two digits


def _of_covariance(dP: X, U: X, V: X) -> X:
    return U @ dP @ V.mT


def _of_factor(L: X, dL: X, U: X, V: X) -> X:
    return (U @ dL) @ (V @ L).mT + (U @ L) @ (V @ dL).mT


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
    rotation = rotation_to_factor(m, m.join([F @ L, G], -1))
    one_side = _inverse_factor(m, new_L) @ (m.join([dF @ L + F @ dL, dG], -1) @ rotation)
    return dF @ x + F @ dx, unwhiten(m, new_L, one_side + one_side.mT)


class _Update:
    """The tangents of an update, given those of the prior and the noise as sandwiches.

    A missing reading is cut out of everything. One that repeats an exact reading counts only in its
    rows of S and S_factor.
    """

    def __init__(self, m: Algebra, H: X, y: X, gain: X, S_factor: X, dH: X, dy: X) -> None:
        pivots, identity = m.diagonal(S_factor, S_factor), m.eye(H.shape[-2], H)
        self.m, self.K = m, gain
        counts = m.plain.isfinite(pivots) & (pivots > 0)
        self.repeats = (pivots == 0) & (abs(H).sum(-1, keepdims=True) > 0)
        self.is_read = counts | self.repeats
        self.H, self.dH, self.S_factor = (m.where(self.is_read, A) for A in (H, dH, S_factor))
        self.dy = m.where(counts, dy)
        self.C = m.where(counts & counts.mT, S_factor, identity)
        self.W = m.where(counts, frit.solve_triangular(self.C, identity, triangle="lower"))
        self.V, self.z = self.W @ self.H, self.W @ m.where(counts, y)
        self.kept = m.eye(H.shape[-1], H) - gain @ self.H

    def mind_wide_prior(self, inverse_P: X, new_P: X) -> None:
        """Where the readings far outweigh the prior in every direction, I - K H cancels, and so
        does W H if they are redundant. These equal new_P P^-1 and (K C)' P^-1, which do not.

        The inverse of a singular P is NaN, which does not count as wide.
        """
        m = self.m
        is_wide = m.total(m.diagonal(new_P * inverse_P, new_P)) < WIDE_PRIOR
        inverse_P = m.where(is_wide, inverse_P)
        self.kept = m.where(is_wide, new_P @ inverse_P, self.kept)
        self.V = m.where(is_wide, (self.K @ self.C).mT @ inverse_P, self.V)

    def covariance(self, prior: Sandwich, noise: Sandwich, M: X, new_P_Mt: X) -> X:
        """M d(new P) M'. The gain is optimal, and so its own change does not count."""
        kept, K = M @ self.kept, M @ self.K
        one_side = K @ self.dH @ new_P_Mt
        return prior(kept, kept) + noise(K, K) - one_side - one_side.mT

    def others(self, prior: Sandwich, noise: Sandwich, new_P: X) -> tuple[X, ...]:
        """The tangents of the change in x, and of S, nis, log_likelihood, gain and S_factor."""
        m, K, C, W, V, z = self.m, self.K, self.C, self.W, self.V, self.z
        moved = self.dH @ (K @ C)  # dH P H' W'
        dK_C = prior(self.kept, V) - noise(K, W) + new_P @ (W @ self.dH).mT - K @ moved
        one_side = W @ moved
        whitened = one_side + one_side.mT + prior(V, V) + noise(W, W)  # W dS W'
        dnis = m.dot(z, 2 * (W @ self.dy) - whitened @ z)
        dlogdet = m.total(m.diagonal(whitened, C))
        dS, dC = self._of_S(prior, noise), unwhiten(m, C, whitened)
        of_repeats = (dS - self.S_factor @ dC.mT) @ W.mT  # from S_factor C' = S
        return (
            K @ self.dy + dK_C @ z,
            dS,
            dnis,
            (dnis + dlogdet) * -0.5,
            dK_C @ W,
            m.where(self.repeats & m.half(C, "lower"), of_repeats, dC),
        )

    def _of_S(self, prior: Sandwich, noise: Sandwich) -> X:
        identity = self.m.eye(self.C.shape[-1], self.C)
        one_side = self.dH @ (self.K @ self.C) @ self.S_factor.mT  # dH P H'
        return one_side + one_side.mT + prior(self.H, self.H) + noise(identity, identity)


@rule("kalman_update_full", needs=NEEDS)
def _update(m: Algebra, x: X, P: X, H: X, R: X, y: X, *rest: X) -> tuple[X, ...]:
    _, new_P, _, _, _, gain, S_factor, dx, dP, dH, dR, dy = rest
    step = _Update(m, H, y, gain, S_factor, dH, dy)
    step.mind_wide_prior(frit.inv_spd(P), new_P)
    dP, dR = m.symmetric(m.half(P, "lower"), dP), m.symmetric(m.half(R, "lower"), dR)
    prior = functools.partial(_of_covariance, dP)
    noise = functools.partial(_of_covariance, m.where(step.is_read & step.is_read.mT, dR))
    change, *report = step.others(prior, noise, new_P)
    return dx + change, step.covariance(prior, noise, m.eye(P.shape[-1], P), new_P), *report


@rule("kalman_update_sqrt", needs=NEEDS)
def _update_sqrt(m: Algebra, x: X, L: X, H: X, R_factor: X, y: X, *rest: X) -> tuple[X, ...]:
    _, new_L, _, _, _, gain, S_factor, dx, dL, dH, dR_factor, dy = rest
    step = _Update(m, H, y, gain, S_factor, dH, dy)
    new_P = new_L @ new_L.mT
    step.mind_wide_prior(frit.cho_solve(L, m.eye(L.shape[-1], L)), new_P)
    states, readings = m.half(L, "lower"), m.half(R_factor, "lower") & step.is_read
    prior = functools.partial(_of_factor, m.where(states, L), m.where(states, dL))
    noise = functools.partial(_of_factor, m.where(readings, R_factor), m.where(readings, dR_factor))
    change, *report = step.others(prior, noise, new_P)
    whitened = step.covariance(prior, noise, _inverse_factor(m, new_L), new_L)
    return dx + change, unwhiten(m, new_L, whitened), *report
