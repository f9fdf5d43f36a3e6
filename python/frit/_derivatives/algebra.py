"""What a derivative rule may use, and the register of rules."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple, TypeVar

from .._table import Array, Arrays

Rule = TypeVar("Rule", bound=Callable[..., Any])


class Registered(NamedTuple):
    function: Callable[..., Any]
    constant: tuple[str, ...] = ()
    may_be_none: tuple[str, ...] = ()
    passed_on: tuple[str, ...] = ()
    needs: tuple[str, ...] = ()
    told_unasked: bool = False


RULES: dict[str, Registered] = {}  # by the operation's key


def rule(
    name: str,
    constant: tuple[str, ...] = (),
    may_be_none: tuple[str, ...] = (),
    passed_on: tuple[str, ...] = (),
    needs: tuple[str, ...] = (),
    told_unasked: bool = False,
) -> Callable[[Rule], Rule]:
    """Registers f(m, *inputs, *outputs, *tangents, **options), which gives the outputs' tangents.

    `m` is an Algebra. A vector arrives as a matrix of one column, and a number as one of 1 x 1.
    An operand that was left out is None, and so is its tangent. There is no derivative with respect
    to the inputs named in `constant`. An input that is held fixed has a tangent of zeros, or of
    None if it is named in `may_be_none`. One in `passed_on` arrives as it was given, without
    being spread over the batch, and may only be handed on to frit's operations. An
    optional output that is named in `needs` is computed even if the caller has not asked for it.
    With `told_unasked`, the keyword `unasked` names those, whose tangents may then be None.

    `name` is the row's. Where there are rows NAME and NAME_full, only the second has a rule.
    """

    def register(function: Rule) -> Rule:
        RULES[name] = Registered(function, constant, may_be_none, passed_on, needs, told_unasked)
        return function

    return register


class Algebra(ABC):
    """A framework, as the rules see it.

    On values a rule may use frit's operations and `plain`. On tangents it must stay linear: the
    methods here, + and -, * / and @ with a value, .mT, .reshape(shape), .sum(axis, keepdims=True)
    and [..., a:b, c:d].
    """

    plain: Any  # the framework's module, for what all spell as NumPy does

    # If not, a rule may leave out the terms that serve only derivatives of higher order.
    is_differentiated = True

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
    def take(self, x: Array, indices: Array, axis: int) -> Array:
        """A value, permuted along an axis by indices that broadcast to its shape."""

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

    @abstractmethod
    def constant(self, x: Array) -> Array:
        """A value, without its derivative."""

    @abstractmethod
    def attach(self, rule: Callable[..., Arrays], inputs: Arrays, values: Arrays) -> Arrays:
        """The values, with the derivatives that rule(m, *inputs, *values, *tangents) gives them.

        All have equally many batch axes. An input may be a mask, whose tangent is to be ignored.
        """

    @abstractmethod
    def guard(
        self,
        forward: Callable[..., Arrays],
        backward: Callable[..., Arrays],
        values: Arrays,
        tangents: Arrays,
    ) -> Arrays:
        """forward(m, *values, *tangents), which need not be linear, and keeps the tangents' shapes.

        Reverse mode takes backward(m, *values, *cotangents) for its transpose, where None stands
        for the cotangent of what the loss does not use. Both are differentiated as written.
        """

    @abstractmethod
    def linear(
        self, function: Callable[..., Arrays], tangents: Sequence[Array], like: Sequence[Array]
    ) -> Arrays:
        """function(*tangents), for any linear function that the framework can differentiate.

        `like` holds values of the tangents' shapes.
        """

    def half(self, like: Array, triangle: str | None) -> Array:
        """True in the half of a square matrix that counts."""
        lower = self.lower(like.shape[-1], like)
        return lower.mT if triangle == "upper" else lower

    def symmetric(self, half: Array, A: Array) -> Array:
        """The matrix that one half stands for. The other may hold anything, even NaN."""
        return self.where(half, A, A.mT)

    def bilinear(self, X: Array, A: Array, Y: Array) -> Array:
        """X'A Y, for values X and Y."""
        return X.mT @ A @ Y

    def diagonal(self, A: Array, like: Array) -> Array:
        return self.where(self.eye(like.shape[-1], like) > 0, A).sum(-1, keepdims=True)

    def zeros(self, shape: Sequence[int], like: Array) -> Array:
        return self.plain.broadcast_to(0 * self.eye(1, like), shape)

    def dot(self, a: Array, b: Array) -> Array:
        return (a * b).sum(-2, keepdims=True)

    def total(self, A: Array) -> Array:
        return A.sum(-1, keepdims=True).sum(-2, keepdims=True)
