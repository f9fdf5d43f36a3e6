"""Solves, inverses and factorisations."""

import functools
from collections.abc import Callable
from typing import Any

import frit

from .._table import Array as X
from .algebra import Algebra, rule

PIVOT_MISMATCH = 0.01  # two factorisations that differ by more have not found the same factor

# ---- Solves: from A x = b, A dx = db - dA x ----


def divide_lower(m: Algebra, L: X, b: X) -> X:
    """L^-1 b for a tangent b, where L is zero above its diagonal."""
    solve = functools.partial(frit.solve_triangular, L, triangle="lower")
    transposed = functools.partial(frit.solve_triangular, L.mT, triangle="upper")
    return m.solve(b, lambda x: L @ x, solve, transposed)


def divide_upper(m: Algebra, U: X, b: X) -> X:
    """U^-1 b likewise."""
    solve = functools.partial(frit.solve_triangular, U, triangle="upper")
    transposed = functools.partial(frit.solve_triangular, U.mT, triangle="lower")
    return m.solve(b, lambda x: U @ x, solve, transposed)


def _lower_factor(m: Algebra, L: X, dL: X, triangle: str | None) -> tuple[X, X]:
    """A Cholesky factor and its tangent, as lower triangles with zeros above."""
    if triangle == "upper":
        L, dL = L.mT, dL.mT
    half = m.half(L, "lower")
    return m.where(half, L), m.where(half, dL)


@rule("solve_triangular")
def _solve_triangular(
    m: Algebra, A: X, b: X, x: X, dA: X, db: X, triangle: str, unit_diagonal: bool
) -> X:
    half = m.half(A, triangle)
    read = ~half.mT if unit_diagonal else half
    A = m.where(read, A, m.eye(A.shape[-1], A))
    divide = divide_upper if triangle == "upper" else divide_lower
    return divide(m, A, db - m.where(read, dA) @ x)


@rule("cho_solve")
def _cho_solve(m: Algebra, L: X, b: X, x: X, dL: X, db: X, triangle: str | None) -> X:
    L, dL = _lower_factor(m, L, dL, triangle)
    solve = functools.partial(frit.cho_solve, L)
    return m.solve(db - dL @ (L.mT @ x) - L @ (dL.mT @ x), lambda y: L @ (L.mT @ y), solve, solve)


@rule("solve_spd")
def _solve_spd(
    m: Algebra, A: X, b: X, x: X, L: X, dA: X, db: X, triangle: str | None, keep_other: bool
) -> tuple[X, X]:
    half = m.half(A, triangle)
    whole, dwhole = m.symmetric(half, A), m.symmetric(half, dA)
    solve = functools.partial(frit.solve_spd, whole)
    dx = m.solve(db - dwhole @ x, lambda y: whole @ y, solve, solve)
    return dx, None if L is None else factor_tangent(m, L, dwhole, triangle)


@rule("solve_symmetric")
def _solve_symmetric(
    m: Algebra, A: X, b: X, x: X, dA: X, db: X, triangle: str | None, no_pivoting: bool
) -> X:
    half = m.half(A, triangle)
    whole = m.symmetric(half, A)
    solve = functools.partial(frit.solve_symmetric, whole, no_pivoting=no_pivoting)
    return m.solve(db - m.symmetric(half, dA) @ x, lambda y: whole @ y, solve, solve)


@rule("solve")
def _solve(
    m: Algebra, A: X, b: X, x: X, LU: X, pivots: X, dA: X, db: X, no_pivoting: bool
) -> tuple[X, X, None]:
    solve, transposed = functools.partial(frit.solve, A), functools.partial(frit.solve, A.mT)
    dx = m.solve(db - dA @ x, lambda y: A @ y, solve, transposed)
    if LU is not None and pivots is None:
        pivots = frit.lu(A, no_pivoting=no_pivoting)[1]
    return dx, None if LU is None else _lu(m, A, LU, pivots, dA, no_pivoting)[0], None


def _unpack_lu(m: Algebra, LU: X, pivots: X) -> tuple[X, X, X]:
    """P, L and U. With the identity for factors, a solve only exchanges rows."""
    upper, identity = m.half(LU, "upper"), m.eye(LU.shape[-1], LU)
    P = frit.lu_solve(identity, pivots, identity)
    return P, m.where(upper, identity, LU), m.where(upper, LU)


@rule("lu_solve")
def _lu_solve(
    m: Algebra, LU: X, pivots: X, b: X, x: X, dLU: X, dpivots: X, db: X, transpose: bool
) -> X:
    P, L, U = _unpack_lu(m, LU, pivots)
    upper = m.half(LU, "upper")
    A, dA = P.mT @ L @ U, P.mT @ (m.where(~upper, dLU) @ U + L @ m.where(upper, dLU))
    if transpose:
        A, dA = A.mT, dA.mT
    solve = functools.partial(frit.lu_solve, LU, pivots, transpose=transpose)
    transposed = functools.partial(frit.lu_solve, LU, pivots, transpose=not transpose)
    return m.solve(db - dA @ x, lambda y: A @ y, solve, transposed)


@rule("lstsq")
def _lstsq(m: Algebra, A: X, b: X, x: X, rank: X, dA: X, db: X, rcond: float) -> tuple[X, None]:
    """Golub and Pereyra's derivative of the pseudo-inverse P, which holds while the rank does."""
    rows, cols = A.shape[-2:]
    if rows <= cols:
        P = frit.lstsq(A, m.eye(rows, A), rcond=rcond)
    else:  # through the square factor, so that nothing has rows x rows elements
        Q, R = frit.qr(A)
        P = frit.lstsq(R, m.eye(cols, A), rcond=rcond) @ Q.mT
    free = dA.mT @ (P.mT @ x)
    return P @ (db - dA @ x + P.mT @ (dA.mT @ (b - A @ x)) - A @ free) + free, None


# ---- Inverses and determinants ----


@rule("inv")
def _inv(m: Algebra, A: X, inverse: X, dA: X) -> X:
    return -(inverse @ dA @ inverse)


@rule("inv_spd")
def _inv_spd(m: Algebra, A: X, inverse: X, dA: X, triangle: str | None) -> X:
    return -(inverse @ m.symmetric(m.half(A, triangle), dA) @ inverse)


@rule("logdet")
def _logdet(m: Algebra, A: X, logdet: X, dA: X, triangle: str | None) -> X:
    return m.total(m.symmetric(m.half(A, triangle), dA) * frit.inv_spd(A, triangle=triangle))


@rule("slogdet")
def _slogdet(m: Algebra, A: X, sign: X, logabsdet: X, dA: X) -> tuple[X, X]:
    """At a singular matrix the inverse fails, and so the derivative is NaN."""
    return m.plain.zeros_like(sign), m.total(dA * frit.inv(A).mT)


# ---- Factorisations ----


def unwhiten(m: Algebra, L: X, whitened: X) -> X:
    """dL, given L^-1 d(L L') L'^-1. That is F + F', for the lower triangle F = L^-1 dL."""
    return L @ (whitened * m.where(m.half(L, "lower"), 1 - m.eye(L.shape[-1], L) / 2))


def rotated_tangent(m: Algebra, L: X, B: X, divide: Callable[[X], X]) -> X:
    """dL, given that d(L L') = B L' + L B', and a function that multiplies by L^-1.

    B's lower triangle passes as it is. Whitening it would cancel, if L's rows differ in size.
    """
    lower = m.half(L, "lower")
    one_side = divide(m.where(~lower, B))
    return m.where(lower, B) + unwhiten(m, L, one_side + one_side.mT)


def factor_tangent(m: Algebra, L: X, dA: X, triangle: str | None) -> X:
    """The tangent of A's Cholesky factor."""
    L = L.mT if triangle == "upper" else L
    dL = unwhiten(m, L, divide_lower(m, L, divide_lower(m, L, dA).mT))
    return dL.mT if triangle == "upper" else dL


@rule("cholesky")
def _cholesky(m: Algebra, A: X, L: X, dA: X, triangle: str | None, keep_other: bool) -> X:
    return factor_tangent(m, L, m.symmetric(m.half(A, triangle), dA), triangle)


def _regularized(m: Algebra, A: X, like: X, regularization: str, rho: float) -> X:
    """The part of the regularised matrix that is linear in A."""
    if regularization == "floor":
        raise NotImplementedError("frit has no derivative for regularization='floor'")
    return A * (1 + rho * m.eye(A.shape[-1], like)) if regularization == "diagonal" else A


@rule("cholesky_regularized")
def _cholesky_regularized(
    m: Algebra, A: X, L: X, dA: X, regularization: str, rho: float, **options: Any
) -> X:
    return _cholesky(m, A, L, _regularized(m, dA, A, regularization, rho), **options)


@rule("solve_spd_regularized")
def _solve_spd_regularized(
    m: Algebra,
    A: X,
    b: X,
    x: X,
    L: X,
    dA: X,
    db: X,
    regularization: str,
    rho: float,
    **options: Any,
) -> tuple[X, X]:
    dA = _regularized(m, dA, A, regularization, rho)
    A = _regularized(m, A, A, regularization, rho)
    if regularization == "identity":
        A = A + rho * m.eye(A.shape[-1], A)
    return _solve_spd(m, A, b, x, L, dA, db, **options)


def _rotation_to_factor(m: Algebra, A: X, L: X) -> X:
    """The Q with orthonormal columns for which A Q is the Cholesky factor L of A A'.

    It is (L^-1 A)', but that solve cancels where some columns of A are far longer than the rest.
    Householder's QR keeps the small elements of Q if the long columns come first. It drops a column
    whose squares underflow beside them, so one that is negligible beside every pivot
    is solved for. If it has dropped one that a pivot needs, the result is NaN.
    """
    lengths = m.constant(abs(A).sum(-2, keepdims=True))
    order = m.plain.argsort(-lengths, -1)
    Q, R = frit.qr(m.take(A, order, -1).mT)
    pivots = m.diagonal(m.constant(L), L)
    ratios = m.diagonal(m.constant(R), L) / pivots
    signs = m.where(abs(abs(ratios) - 1) < PIVOT_MISMATCH, m.plain.sign(ratios), m.plain.nan)
    reflected = signs * m.take(Q.mT, m.plain.argsort(order, -1), -1)
    is_short = (lengths < m.plain.finfo(L.dtype).eps * pivots).all(-2, keepdims=True)
    solved = frit.solve_triangular(L, m.where(is_short, A), triangle="lower")
    return m.where(is_short, solved, reflected).mT


@rule("cholesky_update")
def _update(
    m: Algebra, L: X, x: X, new: X, dL: X, dx: X, triangle: str | None, keep_other: bool
) -> X:
    L, dL = _lower_factor(m, L, dL, triangle)
    new = new.mT if triangle == "upper" else new
    rotation = _rotation_to_factor(m, m.join([L, x], -1), new)
    rotated = m.join([dL, dx], -1) @ rotation
    dnew = rotated_tangent(m, new, rotated, functools.partial(divide_lower, m, new))
    return dnew.mT if triangle == "upper" else dnew


@rule("cholesky_downdate")
def _downdate(
    m: Algebra, L: X, x: X, new: X, dL: X, dx: X, triangle: str | None, keep_other: bool
) -> X:
    L, dL = _lower_factor(m, L, dL, triangle)
    half_of_dA = dL @ L.mT - dx @ x.mT
    return factor_tangent(m, new, half_of_dA + half_of_dA.mT, triangle)


@rule("lu")
def _lu(m: Algebra, A: X, LU: X, pivots: X, dA: X, no_pivoting: bool) -> tuple[X, None]:
    """L^-1 P dA U^-1 = L^-1 dL + dU U^-1, of which one is below the diagonal and the other not."""
    if A.shape[-2] != A.shape[-1]:
        raise NotImplementedError("frit.lu has no derivative for a matrix that is not square")
    P, L, U = _unpack_lu(m, LU, pivots)
    both = divide_lower(m, U.mT, divide_lower(m, L, P @ dA).mT).mT
    upper = m.half(A, "upper")
    return L @ m.where(~upper, both) + m.where(upper, both) @ U, None


@rule("qr")
def qr_tangent(m: Algebra, A: X, Q: X, R: X, dA: X) -> tuple[X, X]:
    """On the leading columns Q' dA R^-1 = Q' dQ + dR R^-1, a skew matrix and an upper triangle."""
    k = R.shape[-2]
    C = divide_lower(m, R[..., :k].mT, dA[..., :k].mT).mT
    B = Q.mT @ C
    below = m.where(~m.lower(k, A).mT, B)
    skew = below - below.mT
    dR = Q.mT @ dA - skew @ R
    return C - Q @ (B - skew), m.where(m.lower(R.shape[-1], A).mT[:k], dR)
