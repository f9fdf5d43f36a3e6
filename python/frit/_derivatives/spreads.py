"""The spread of an error, as a covariance P or as a lower triangle L with P = L L'.

A result that is U times the error has a covariance of U P with it. So U can be found directly, or
as (U P) P^-1. In a Kalman update the first way cancels for a state that the readings outweigh, and
the second for one that they do not. A filter may have both, so the choice is made by element.

Where P or L has a zero on its diagonal, it is inverted with a one there: for the diagonal E of
those ones, U = (U P + U E) (P + E)^-1. If it is singular even so, only the first way is left.
"""

from typing import NamedTuple

import frit

from .._table import Array as X
from .algebra import Algebra
from .rounded import Rounded, divisor, rounded


class Map(NamedTuple):
    U: X
    UL: X = None  # U L, where there is a factor


class Covariance:
    def __init__(self, m: Algebra, P: X, dP: X) -> None:
        self.P, self.dP = rounded(m, P), dP
        self.is_zero = m.diagonal(P, P).mT == 0
        filled = P + m.where(self.is_zero, m.eye(P.shape[-1], P))
        self.divisor = divisor(m, filled, frit.inv_spd(filled))

    def times(self, A: Rounded) -> Rounded:
        """P A."""
        return self.P @ A

    def map(self, U: Rounded, UP: Rounded | None = None) -> Map:
        """The best of what was found directly, and of what U P gives."""
        if UP is not None:
            U = U.or_else((UP + U.where(self.is_zero)) / self.divisor)
        return Map(U.value)

    def tangent(self, left: Map, right: Map) -> X:
        """U dP V', for the maps U and V."""
        return left.U @ self.dP @ right.U.mT

    def one_side(self, left: Map, right: Map) -> X:
        """What gives the tangent with one_side(right, left)'."""
        return self.tangent(left, right) * 0.5


class Factor:
    """As Covariance. L and dL are zero above their diagonals."""

    def __init__(self, m: Algebra, L: X, dL: X) -> None:
        self.L, self.dL = rounded(m, L), dL
        self.is_zero, identity = m.diagonal(L, L).mT == 0, m.eye(L.shape[-1], L)
        filled = L + m.where(self.is_zero, identity)
        self.divisor = divisor(m, filled, frit.solve_triangular(filled, identity, triangle="lower"))

    def times(self, A: Rounded) -> Rounded:
        return self.L @ (self.L.mT @ A)

    def map(self, U: Rounded, UP: Rounded | None = None) -> Map:
        UL = U @ self.L
        if UP is not None:
            UL = UL.or_else((UP + UL.where(self.is_zero)) / self.divisor.mT)
            U = U.or_else((UL + U.where(self.is_zero)) / self.divisor)
        return Map(U.value, UL.value)

    def tangent(self, left: Map, right: Map) -> X:
        return self.one_side(left, right) + self.one_side(right, left).mT

    def one_side(self, left: Map, right: Map) -> X:
        return (left.U @ self.dL) @ right.UL.mT
