"""Linear-quadratic problems with constraints. A trajectory's vectors are the rows of a matrix.

While the same bounds stay active, the solution meets linear conditions: those of the problem in
which the active rows are equalities, and the others are absent. So its tangent solves that problem
for other q, r, d and bounds. The conditions are symmetric, and so does its adjoint.

A bound that is touched with a multiplier of 0 counts as inactive, unless it equals the other bound.
"""

import itertools
import math
from typing import Any, NamedTuple

import frit

from .._table import Array as X
from .algebra import Algebra, rule

INPUTS = (
    *("A", "B", "Q", "R", "q", "r", "d", "S"),
    *("u_lower", "u_upper", "x_lower", "x_upper", "C", "D", "e"),
    *("x_penalty", "u_penalty", "e_penalty", "u_multipliers0", "x_multipliers0", "z0", "e_lower"),
)


class Kind(NamedTuple):
    """The names of the inputs that belong to one kind of row."""

    lower: str
    upper: str
    penalty: str
    warm: str


KINDS = (
    Kind("x_lower", "x_upper", "x_penalty", "x_multipliers0"),
    Kind("u_lower", "u_upper", "u_penalty", "u_multipliers0"),
    Kind("e_lower", "e", "e_penalty", "z0"),
)

# A warm multiplier that makes its row active, and is lost beside any other number.
_FAINT = 1e-30

Problem = dict[str, X]


def _times(M: X, v: X) -> X:
    product = M @ v.reshape((*v.shape, 1))
    return product.reshape(product.shape[:-1])


def _whole(m: Algebra, given: Problem, like: Problem) -> Problem:
    return given | {name: m.symmetric(m.half(like[name], "lower"), given[name]) for name in "QR"}


def _terms(m: Algebra, p: Problem, x: X, u: X, costates: X, z: X, like: X) -> list[X]:
    """What the matrices add to the conditions on x and on u, to the dynamics and to C x + D u."""
    here, following = x[..., :-1, :], costates[..., 1:, :]
    of_x = _times(p["A"].mT, following)
    of_u = _times(p["R"], u) + _times(p["B"].mT, following)
    rows = None
    if p["S"] is not None:
        of_x, of_u = of_x + _times(p["S"].mT, u), of_u + _times(p["S"], here)
    if p["C"] is not None:
        of_x, rows = of_x + _times(p["C"].mT, z), _times(p["C"], here)
    if p["D"] is not None:
        of_u = of_u + _times(p["D"].mT, z)
        rows = _times(p["D"], u) if rows is None else rows + _times(p["D"], u)
    pushed = _times(p["A"], here) + _times(p["B"], u)
    zeros = m.zeros((*of_x.shape[:-2], 1, x.shape[-1]), like)
    return [_times(p["Q"], x) + m.join([of_x, zeros], -2), of_u, m.join([zeros, pushed], -2), rows]


def _active_rows(m: Algebra, p: Problem, kind: Kind, y: X) -> X:
    active = y != 0
    if p[kind.lower] is not None and p[kind.upper] is not None:
        active = active | (p[kind.lower] == p[kind.upper])
    if p[kind.penalty] is not None:
        active = active & (abs(y) < p[kind.penalty])
    if kind is KINDS[0]:  # which do not bind knot 0
        active = m.join([active[..., :1, :] & ~active[..., :1, :], active[..., 1:, :]], -2)
    return active


def _solve(m: Algebra, p: Problem, active: list[X], sides: list[X], rtol: float) -> list[X]:
    """x, u, the costates and the multipliers, for q, r, d and the values of the active rows. They
    pass through the solve as one array. The multiplier of any other row is its side, negated."""
    shapes = [side.shape[-2:] for side in sides]
    ends = list(itertools.accumulate(rows * cols for rows, cols in shapes))

    def joined(parts: list[X]) -> X:
        return m.join([v.reshape((*v.shape[:-2], math.prod(v.shape[-2:]), 1)) for v in parts], -2)

    def parted(w: X) -> list[X]:
        pieces = zip([0, *ends], ends, shapes, strict=False)
        return [w[..., a:b, :].reshape((*w.shape[:-2], *shape)) for a, b, shape in pieces]

    def product(w: X) -> X:
        x, u, costates, *ys = parted(w)
        held = [m.where(mask, y) for mask, y in zip(active, ys, strict=True)]
        of_x, of_u, pushed, general = _terms(m, p, x, u, costates, held[-1], p["Q"])
        rows = [-m.where(*each) for each in zip(active, (x, u, general), ys, strict=False)]
        return joined([costates - of_x - held[0], -of_u - held[1], x - pushed, *rows])

    def solve(b: X) -> X:
        q, r, d, *values = parted(b)
        limits = {name: p[name] for name in "SCD"}
        for kind, mask, value in zip(KINDS, active, values, strict=False):
            limits[kind.lower] = m.where(mask, -value, -math.inf)
            limits[kind.upper] = m.where(mask, -value, math.inf)
            limits[kind.warm] = m.where(mask, m.zeros(mask.shape, p["Q"]) + _FAINT)
        wanted = ("costates", "u_multipliers", "x_multipliers", "z")
        limits |= {f"return_{name}": True for name in wanted}
        found = frit.lqr_constrained(*(p[name] for name in "ABQR"), q, r, d, **limits, rtol=rtol)
        x, u, costates, of_u, of_x, z = found
        multipliers = zip(active, (of_x, of_u, z), values, strict=False)
        return joined([x, u, costates, *(m.where(mask, y, -v) for mask, y, v in multipliers)])

    return parted(m.solve(joined(sides), product, solve, solve))


@rule("lqr_constrained", needs=("costates", "u_multipliers", "x_multipliers", "z"))
def _lqr_constrained(m: Algebra, *arrays: X, rtol: float, **options: Any) -> tuple[X, ...]:
    """Of the solution, which depends on no warm start."""
    count = len(INPUTS)
    given = dict(zip(INPUTS, arrays[:count], strict=True))
    x, u, costates, u_multipliers, x_multipliers, z, gains, _ = arrays[count:-count]
    if gains is not None:
        raise NotImplementedError(
            "lqr_constrained has no derivative of its gains: ask for them in a call whose inputs "
            "are detached"
        )
    p, dp = (_whole(m, v, given) for v in (given, dict(zip(INPUTS, arrays[-count:], strict=True))))
    has_general = p["C"] is not None or p["D"] is not None
    multipliers = [x_multipliers, u_multipliers, z][: 3 if has_general else 2]
    of_x, of_u, pushed, general = _terms(m, dp, x, u, costates, z, p["Q"])

    # An active row follows its bound, and the multiplier of a violated one its penalty.
    active, values, prices = [], [], []
    for kind, y, term in zip(KINDS, multipliers, (of_x, of_u, general), strict=False):
        mask = _active_rows(m, p, kind, y)
        price = term * 0
        value = m.where(mask, term) if term is general else price
        for name, side in (kind.lower, y < 0), (kind.upper, y >= 0):
            if dp[name] is not None:
                value = value - m.where(mask & side, dp[name])
        if dp[kind.penalty] is not None:
            price = m.where(~mask, dp[kind.penalty]) * m.plain.sign(m.constant(y))
        active.append(mask)
        values.append(value)
        prices.append(price)

    dq, dr = of_x + prices[0], of_u + prices[1]
    if dp["q"] is not None:
        dq = dq + dp["q"]
    if dp["r"] is not None:
        dr = dr + dp["r"]
    if dp["e_penalty"] is not None and p["C"] is not None:
        last = m.zeros((*x.shape[:-2], 1, x.shape[-1]), p["Q"])
        dq = dq + m.join([_times(p["C"].mT, prices[2]), last], -2)
    if dp["e_penalty"] is not None and p["D"] is not None:
        dr = dr + _times(p["D"].mT, prices[2])
    dx, du, dcostates, *dys = _solve(m, p, active, [dq, dr, pushed + dp["d"], *values], rtol)
    dys = [dy + price for dy, price in zip(dys, prices, strict=True)]
    return dx, du, dcostates, dys[1], dys[0], dys[2] if has_general else du[..., :, :0], None, None
