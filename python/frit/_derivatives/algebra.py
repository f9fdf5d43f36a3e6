"""What a derivative rule may use, and the register of rules."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from typing import Any, TypeVar

from .._table import Array

Rule = TypeVar("Rule", bound=Callable[..., Any])
RULES: dict[str, tuple[Callable[..., Any], tuple[str, ...]]] = {}


def rule(name: str, constant: tuple[str, ...] = ()) -> Callable[[Rule], Rule]:
    """Registers f(m, *inputs, *outputs, *tangents, **options), which gives the outputs' tangents.

    `m` is an Algebra. A vector arrives as a matrix of one column, and a number as one of 1 x 1.
    An operand that was left out is None, and so is its tangent. There is no derivative with respect
    to the inputs named in `constant`.
    """

    def register(function: Rule) -> Rule:
        RULES[name] = function, constant
        return function

    return register


class Algebra(ABC):
    """A framework, as the rules see it.

    On values a rule may use frit's operations and `plain`. On tangents it must stay linear: the
    methods here, + and -, * / and @ with a value, .mT, .reshape(shape), .sum(axis, keepdims=True)
    and [..., a:b, c:d].
    """

    plain: Any  # the framework's module, for what all spell as NumPy does

    @abstractmethod
    def eye(self, n: int, like: Array) -> Array: ...

    @abstractmethod
    def lower(self, n: int, like: Array) -> Array:
        """True on and below the diagonal."""

    @abstractmethod
    def where(self, mask: Array, x: Array, otherwise: Array = 0) -> Array: ...

    @abstractmethod
    def join(self, parts: Sequence[Array], axis: int) -> Array: ...

    @abstractmethod
    def cross(self, a: Array, b: Array) -> Array:
        """The cross products of columns, which broadcast."""

    @abstractmethod
    def solve(
        self,
        b: Array,
        product: Callable[[Array], Array],
        solve: Callable[[Array], Array],
        transposed: Callable[[Array], Array],
    ) -> Array:
        """solve(b), which inverts the linear map `product`. `transposed` inverts its transpose."""

    def half(self, like: Array, triangle: str | None) -> Array:
        """True in the half of a square matrix that counts."""
        lower = self.lower(like.shape[-1], like)
        return lower.mT if triangle == "upper" else lower

    def symmetric(self, half: Array, A: Array) -> Array:
        """The matrix that one half stands for. The other may hold anything, even NaN."""
        return self.where(half, A, A.mT)

    def diagonal(self, A: Array, like: Array) -> Array:
        return self.where(self.eye(like.shape[-1], like) > 0, A).sum(-1, keepdims=True)

    def zeros(self, shape: Sequence[int], like: Array) -> Array:
        return self.plain.broadcast_to(0 * self.eye(1, like), shape)

    def dot(self, a: Array, b: Array) -> Array:
        return (a * b).sum(-2, keepdims=True)

    def total(self, A: Array) -> Array:
        return A.sum(-1, keepdims=True).sum(-2, keepdims=True)

    def reciprocal(self, x: Array, least: Array) -> Array:
        """1 / x, or 0 where |x| is no more than `least`, with finite derivatives."""
        usable = abs(x) > least
        return self.where(usable, 1 / self.where(usable, x, 1))
