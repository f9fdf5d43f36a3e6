"""Exponential weights, and projections on cones."""

import functools

import frit

from .._table import Array as X
from .algebra import Algebra, rule


@rule("softmax")
def _softmax(m: Algebra, x: X, y: X, dx: X, alpha: float) -> X:
    dx = m.where(m.plain.isfinite(x), dx)
    return (dx - m.dot(y, dx)) * (alpha * y)


@rule("softmax_dot")
def _softmax_dot(m: Algebra, x: X, v: X, mean: X, dx: X, dv: X, alpha: float) -> X:
    weights = frit.softmax(x[..., 0], alpha=alpha)[..., None]
    slope = alpha * weights * m.plain.where(weights > 0, v - mean, 0)
    return m.dot(weights, dv) + m.dot(slope, m.where(m.plain.isfinite(x), dx))


@rule("logsumexp")
def _logsumexp(m: Algebra, x: X, y: X, dx: X, alpha: float) -> X:
    weights = frit.softmax(x[..., 0], alpha=alpha)[..., None]
    return m.dot(alpha * weights, m.where(m.plain.isfinite(x), dx))


def _project(dual: bool, m: Algebra, x: X, mu: X, y: X, dx: X, dmu: X) -> X:
    """In the plane of (head, |tail|) the cone's edge runs along (run, rise). A point inside stays,
    one behind goes to the apex, and any other goes to `along` times that direction."""
    head, tail, dhead, dtail = x[..., :1, :], x[..., 1:, :], dx[..., :1, :], dx[..., 1:, :]
    none = dhead * 0
    if mu is None:
        mu, dmu = 1, none
    run, rise, drun, drise = (mu, 1, dmu, none) if dual else (1, mu, none, dmu)

    square = m.dot(tail, tail)
    divisor = m.plain.sqrt(m.where(square > 0, square, 1))
    radius, direction = m.where(square > 0, divisor), tail / divisor
    dradius = m.dot(direction, dtail)

    length = run * run + rise * rise
    along = (run * head + rise * radius) / length
    dalong = drun * (head - 2 * along * run) + drise * (radius - 2 * along * rise)
    dalong = (dalong + dhead * run + dradius * rise) / length
    shrink = (run * head / divisor + rise) * rise / length
    outward = dalong * rise + drise * along - dradius * shrink
    on_edge = m.join([dalong * run + drun * along, dtail * shrink + outward * direction], -2)
    return m.where(run * radius < rise * head, dx, m.where(along >= 0, on_edge))


rule("soc_project")(functools.partial(_project, False))
rule("soc_project_dual")(functools.partial(_project, True))
