"""Values that carry a bound on their rounding errors.

Where two formulas are equal but each cancels on some inputs, a rule evaluates both, and takes each
element from the one that has lost less.
"""

from dataclasses import dataclass

from .._table import Array as X
from .algebra import Algebra


@dataclass(frozen=True)
class Rounded:
    """A matrix, with the sum of the magnitudes of each element's terms. The element's error is
    about epsilon times that bound, which has no derivative."""

    m: Algebra
    value: X
    bound: X

    @property
    def mT(self) -> "Rounded":
        return Rounded(self.m, self.value.mT, self.bound.mT)

    def __add__(self, other: "Rounded") -> "Rounded":
        return Rounded(self.m, self.value + other.value, self.bound + other.bound)

    def __sub__(self, other: "Rounded") -> "Rounded":
        return Rounded(self.m, self.value - other.value, self.bound + other.bound)

    def __matmul__(self, other: "Rounded") -> "Rounded":
        limits = self.m.plain.finfo(self.value.dtype)
        underflow = float(limits.tiny / limits.eps)  # even a product of zero may be off by tiny
        return Rounded(self.m, self.value @ other.value, self.bound @ other.bound + underflow)

    def __truediv__(self, divisor: "Divisor") -> "Rounded":
        """This times the inverse, which is itself that of a matrix changed by its rounding."""
        quotient = self @ divisor.inverse
        residual = abs(self.m.constant(quotient.value)) @ divisor.size
        return Rounded(self.m, quotient.value, quotient.bound + residual @ divisor.inverse.bound)

    def where(self, mask: X) -> "Rounded":
        """Zero outside the mask."""
        return Rounded(self.m, self.m.where(mask, self.value), self.m.where(mask, self.bound))

    def or_else(self, other: "Rounded") -> "Rounded":
        """The other's elements where their bounds are less. A bound of NaN is never less."""
        m, is_better = self.m, other.bound < self.bound
        value = m.where(is_better, other.value, self.value)
        return Rounded(m, value, m.where(is_better, other.bound, self.bound))


@dataclass(frozen=True)
class Divisor:
    size: X  # the magnitudes of the matrix's elements
    inverse: Rounded

    @property
    def mT(self) -> "Divisor":
        return Divisor(self.size.mT, self.inverse.mT)


def rounded(m: Algebra, A: X) -> Rounded:
    """A matrix whose elements are each good to about epsilon."""
    return Rounded(m, A, abs(m.constant(A)))


def divisor(m: Algebra, A: X, inverse: X) -> Divisor:
    """If the inverse has failed, its NaNs stay in the bound, where they spoil no derivative."""
    finite = m.where(m.plain.isfinite(inverse), inverse)
    return Divisor(abs(m.constant(A)), Rounded(m, finite, abs(m.constant(inverse))))
