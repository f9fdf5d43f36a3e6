"""Checks of products, factorisations, solves and spectra."""

import numpy as np
import scipy.linalg
from checks import by_columns, by_diagonal, by_norm, check, condition, invert, norm, solves
from hard_inputs import BUT_ILL, KINDS, Wide, mirrored
from library import RANK_DEFICIENT, REGULARIZED

GROWTH_ORDER = 24  # enough for Wilkinson's matrix to lose all of f32's digits
LONG, TALL = 2**18 + 3, 4096


def product(formula, *inputs):
    """The error of a sum of products is relative to the sum of their magnitudes."""
    return inputs, lambda z, info: [(z - formula(*inputs), formula(*map(abs, inputs)))]


@check("axpy", succeeds=KINDS, options={"alpha": 0.5})
def axpy(draw):
    return product(lambda x, y: x / 2 + y, draw.scaled(draw.terms(9)), draw.terms(9))


@check("clip", succeeds=KINDS)
def clip(draw):
    x, lower, upper = draw.scaled(draw.terms(3, 9))
    return (x, lower, upper), lambda y, info: [(y - np.maximum(lower, np.minimum(x, upper)), 0)]


@check("vecdot", succeeds=KINDS, long=LONG)
def vecdot(draw):
    return product(np.dot, draw.scaled(draw.terms(draw.length)), draw.terms(draw.length))


@check("matvec", succeeds=KINDS, long=TALL)
def matvec(draw):
    return product(np.dot, draw.scaled(draw.terms(draw.n, draw.length)), draw.terms(draw.length))


@check("matmul", succeeds=KINDS, long=TALL)
def matmul(draw):
    return product(np.dot, draw.scaled(draw.terms(draw.n, draw.length)), draw.terms(draw.length, 5))


@check("congruence", succeeds=KINDS)
def congruence(draw):
    return product(lambda X, S: X.T @ S @ X, draw.terms(draw.n, 4), draw.indefinite(draw.n))


@check("bilinear", succeeds=KINDS, long=TALL)
def bilinear(draw):
    X, A, Y = draw.terms(draw.length, 3), draw.terms(draw.length, draw.n), draw.terms(draw.n, 2)
    return product(lambda X, A, Y: X.T @ A @ Y, X, draw.scaled(A), Y)


@check("tensor_contract", succeeds=KINDS, long=TALL)
def tensor_contract(draw):
    S, v = draw.scaled(draw.terms(draw.length, 3, 2)), draw.terms(draw.length)
    return product(lambda S, v: np.tensordot(v, S, 1), S, v)


@check("tensor_bilinear", succeeds=KINDS, long=TALL)
def tensor_bilinear(draw):
    S = draw.scaled(draw.terms(2, draw.length, 3))
    return product(lambda u, S, v: u @ S @ v, draw.terms(draw.length), S, draw.terms(3))


# ---- Positive definite and triangular matrices ----


def factors(A, size):
    return lambda L, info: [(L @ L.T - A, size), (np.triu(L, 1), 0)]


def inverts(A, size):
    def judge(X, info):
        inverse = invert(A)[0]
        return [(X - inverse, abs(inverse) @ size @ abs(X))]

    return judge


def determinant_errors(A, size, sign, logarithm, eps):
    inverse, pivots = invert(A)
    logarithms, sensitivity = np.log(abs(pivots)), (abs(inverse.T) * size).sum()
    if sensitivity * eps > 0.1:  # rounding can make A singular
        return []
    error = logarithm - logarithms.sum()
    return [(error, sensitivity + abs(logarithms).sum()), (sign - np.sign(pivots).prod(), 0)]


@check("cholesky", succeeds=BUT_ILL)
def cholesky(draw):
    A = draw.symmetric(draw.n)
    return (A,), factors(A, by_diagonal(A))


@check("solve_spd", succeeds=BUT_ILL)
def solve_spd(draw):
    A = draw.symmetric(draw.n)
    return (A, b := draw.sides(A)), solves(A, b, by_diagonal(A))


@check("cho_solve", succeeds=BUT_ILL)
def cho_solve(draw):
    L = draw.exact(draw.triangle(draw.n) / np.sqrt(draw.scale))
    return (L, b := draw.sides(L @ L.T)), solves(L @ L.T, b, abs(L) @ abs(L.T))


@check("solve_triangular", succeeds=BUT_ILL, options={"triangle": "lower"})
def solve_triangular(draw):
    L = draw.triangle(draw.n)
    return (L, b := draw.sides(L)), solves(L, b, abs(L))


@check("inv_spd", succeeds=BUT_ILL)
def inv_spd(draw):
    A = draw.symmetric(draw.n)
    return (A,), inverts(A, by_diagonal(A))


@check("logdet", succeeds=BUT_ILL)
def logdet(draw):
    A = draw.symmetric(draw.n)
    return (A,), lambda value, info: determinant_errors(A, by_diagonal(A), 1, value, draw.eps)


@check("cholesky_update", succeeds=KINDS)
def cholesky_update(draw):
    L, x = draw.triangle(draw.n), draw.scaled(draw.terms(draw.n, 2))
    A = L @ L.T + x @ x.T
    return (L, x), factors(A, by_diagonal(A))


@check("cholesky_downdate", succeeds=BUT_ILL)
def cholesky_downdate(draw):
    L, direction = draw.triangle(draw.n), draw.normal(draw.n, 1)
    x = draw.exact(L @ direction / norm(direction) * (1 - 0.5 / draw.extreme("ill")))
    return (L, x), factors(L @ L.T - x @ x.T, by_diagonal(L @ L.T))


SHIFT = {"options": {"rho": 2**-10}, "warning": REGULARIZED, "succeeds": KINDS}
FLOOR = SHIFT | {"options": {"rho": 1, "regularization": "floor"}}


@check("cholesky_regularized", **SHIFT)
def cholesky_shifted(draw):
    A = draw.symmetric(draw.n)
    shifted = A + 2**-10 * np.eye(draw.n)
    return (A,), factors(shifted, by_diagonal(shifted))


@check("solve_spd_regularized", **SHIFT)
def solve_shifted(draw):
    A = draw.symmetric(draw.n)
    shifted = A + 2**-10 * np.eye(draw.n)
    return (A, b := draw.sides(A)), solves(shifted, b, by_diagonal(shifted))


def nearly_definite(draw):
    if draw.kind != "ill":
        return draw.indefinite(draw.n)
    J = draw.normal(2, draw.n)
    return mirrored(draw.exact(np.eye(draw.n) + 100 * draw.extreme("ill", 1.2) * J.T @ J))


@check("cholesky_regularized", **FLOOR)
def cholesky_floored(draw):
    """Only the diagonal changes, and by no more than a multiple of A's size."""
    A = nearly_definite(draw)

    def judge(L, info):
        change = L @ L.T - A
        bounded = change.diagonal() <= 4 * draw.n * (abs(A).max() + 1)
        return [(np.tril(change, -1), by_diagonal(L @ L.T)), condition(bounded)]

    return (A,), judge


@check("solve_spd_regularized", **FLOOR)
def solve_floored(draw):
    A, b = nearly_definite(draw), draw.normal(draw.n, 1)
    return (A, b), lambda x, info: [condition(info == 0 or norm(x) < 10 * norm(b))]


# ---- Square and symmetric matrices ----


def exchanged(A, pivots):
    A = A.copy()
    for k, pivot in enumerate(pivots):
        A[[k, pivot]] = A[[pivot, k]]
    return A


@check("solve", order=GROWTH_ORDER, succeeds=BUT_ILL)
def solve(draw):
    A = draw.general(draw.n, draw.n)
    return (A, b := draw.sides(A)), solves(A, b, draw.n * by_columns(A))


@check("inv", order=GROWTH_ORDER, succeeds=BUT_ILL)
def inv(draw):
    A = draw.general(draw.n, draw.n)
    return (A,), inverts(A, draw.n * by_columns(A))


@check("slogdet", order=GROWTH_ORDER, succeeds=KINDS)
def slogdet(draw):
    A = draw.general(draw.n, draw.n)
    return (A,), lambda sign, log, info: determinant_errors(A, by_columns(A), sign, log, draw.eps)


@check("lu", order=GROWTH_ORDER)
def lu(draw):
    """A solve makes errors of the size of |L| |U|, so that must leave most of the digits."""
    A = draw.general(draw.n, draw.n)

    def judge(LU, pivots, info):
        L, U = np.tril(LU, -1) + np.eye(draw.n), np.triu(LU)
        growth = abs(U).sum(1).max() / abs(A).sum(1).max()
        error = L @ U - exchanged(A, pivots)
        return [(error, abs(L) @ abs(U)), condition(growth < draw.eps**-0.4)]

    return (A,), judge


@check("lu_solve", succeeds=BUT_ILL)
def lu_solve(draw):
    n = draw.n
    LU, pivots = scipy.linalg.lu_factor(draw.general(n, n).astype(float))
    LU = draw.exact(LU)
    L, U, back = np.tril(LU, -1) + np.eye(n), np.triu(LU), exchanged(np.eye(n), pivots).T
    A = back @ L @ U
    return (LU, pivots, b := draw.sides(A)), solves(A, b, back @ abs(L) @ abs(U))


@check("solve_symmetric", succeeds=BUT_ILL)
def solve_symmetric(draw):
    A = draw.indefinite(draw.n)
    return (A, b := draw.sides(A)), solves(A, b, by_columns(A))


def from_ldl(LD, pivots):
    """P' L and D, from the storage of frit_sytrf."""
    n = len(LD)
    L, D, rows, k = np.tril(LD, -1) + np.eye(n), np.diag(LD.diagonal()), list(range(n)), 0
    while k < n:
        if pivots[k] < 0:
            k += 1
            D[k, k - 1], D[k - 1, k], L[k, k - 1] = LD[k, k - 1], LD[k, k - 1], 0
        rows[k] = pivots[k] if pivots[k] >= 0 else -pivots[k] - 1
        k += 1
    return exchanged(np.eye(n), rows).T @ L, D


@check("ldl", succeeds=BUT_ILL)
def ldl(draw):
    A = draw.indefinite(draw.n)

    def judge(LD, pivots, info):
        L, D = from_ldl(LD, pivots)
        return [(L @ D @ L.T - A, by_norm(A))]

    return (A,), judge


@check("ldl_solve", succeeds=BUT_ILL)
def ldl_solve(draw):
    n = draw.n
    LD = np.tril(draw.normal(n, n), -1) / 2 + np.diag(draw.scaled(draw.terms(n)))
    pivots = draw.rng.integers(np.arange(n), n)
    if n > 1:
        LD[1, 0], pivots[:2] = 4 * abs(LD.diagonal()[:2]).max(), -pivots[1] - 1
    L, D = from_ldl(LD, pivots)
    A = L @ D @ L.T
    return (LD, pivots, b := draw.sides(A)), solves(A, b, abs(L) @ abs(D) @ abs(L.T))


@check("inertia", succeeds=KINDS)
def inertia(draw):
    A = draw.indefinite(draw.n)

    def judge(counts, info):
        w = np.linalg.eigvalsh((A / abs(A).max()).astype(float))
        clear = draw.n * draw.eps * abs(w).max()
        least = [(w > clear).sum(), (w < -clear).sum(), 0]
        return [condition(counts >= least), condition(counts.sum() == draw.n)]

    return (A,), judge


# ---- Orthogonal factors ----


def orthonormal_error(Q):
    return Q.T @ Q - np.eye(Q.shape[1]), 1


@check("qr", succeeds=KINDS, long=TALL)
def qr(draw):
    A = draw.general(draw.length, draw.n)
    return (A,), lambda Q, R, info: [(Q @ R - A, norm(A, 0)), orthonormal_error(Q)]


@check("qr_raw", succeeds=KINDS)
def qr_raw(draw):
    A = draw.general(draw.length, draw.n)

    def judge(QR, tau, info):
        product, V = np.triu(QR), np.tril(QR, -1) + np.eye(*A.shape)
        for k in reversed(range(draw.n)):
            product -= tau[k] * np.outer(V[:, k], V[:, k] @ product)
        return [(product - A, norm(A, 0))]

    return (A,), judge


def least_squares(A, b):
    """The residual is never above |b| and, at full rank, is orthogonal to the columns."""

    def judge(x, info):
        r, lengths = A @ x - b, norm(A, 0)
        errors = [(np.maximum(norm(r, 0) - norm(b, 0), 0), norm(b, 0))]
        if info != RANK_DEFICIENT:
            errors.append((A.T @ r, np.outer(lengths, lengths @ abs(x) + norm(b, 0))))
        return errors

    return (A, b), judge


@check("lstsq", succeeds=BUT_ILL, long=TALL)
def tall_least_squares(draw):
    A = draw.general(draw.length, draw.n)
    return least_squares(A, draw.sides(A))


@check("lstsq", succeeds=("ordinary", "far", "tiny", "huge"))
def wide_least_squares(draw):
    A = draw.general(draw.n, draw.length)
    A = draw.exact(A * draw.units(draw.length) ** 2)
    return least_squares(A, draw.sides(A))


@check("eigh", succeeds=KINDS)
def eigh(draw, n=None):
    A = draw.indefinite(n or draw.n)

    def judge(w, V, info):
        return [(V * w @ V.T - A, norm(A)), orthonormal_error(V), condition(np.diff(w) >= 0)]

    return (A,), judge


@check("eigh", succeeds=KINDS)
def definite_eigh(draw):
    """Of a matrix in mixed units, a small eigenvalue keeps most of its own digits."""
    A = draw.symmetric(draw.n)
    graded = 1024  # the spread of the diagonal from which that is promised
    return (A,), lambda w, V, info: [(V * w @ V.T - A, graded * by_diagonal(A))]


@check("svd", succeeds=KINDS, long=TALL)
def svd(draw, shape=None):
    A = draw.general(*shape or (draw.length, draw.n))

    def judge(U, s, Vh, info):
        descends = condition(np.diff(s, append=0) <= 0)
        skewed = orthonormal_error(U)[0], np.sqrt(len(A)) / 3  # where Jacobi's sweeps stop
        return [(U * s @ Vh - A, norm(A)), skewed, orthonormal_error(Vh.T), descends]

    return (A,), judge


check("eig3", succeeds=KINDS)(lambda draw: eigh(draw, 3))
check("svd3", succeeds=KINDS)(lambda draw: svd(draw, (3, 3)))


@check("spectral_gaps", succeeds=KINDS)
def spectral_gaps(draw):
    """An error covers the residual, and only values within their errors' reach are tied."""
    A = draw.general(draw.length, draw.n)
    U, s, Vh = (draw.exact(x) for x in np.linalg.svd(A.astype(float), full_matrices=False))
    middle, rounding = U.T @ A @ Vh.T, abs(U).T @ abs(A) @ abs(Vh.T)

    def judge(inverse_gaps, multiplicities, errors, info):
        tied, gaps = inverse_gaps == 0, s - s[:, None]
        reach, slack = errors + abs(middle), rounding + rounding.T
        excess = np.where(tied, 1, -1) * (abs(gaps) - reach - reach.T)
        divisible = abs(gaps) > np.finfo(draw.dtype).tiny
        return [
            (errors - 2 * abs(middle.diagonal() - s), rounding.diagonal()),
            (np.maximum(excess, 0) * divisible, slack + abs(gaps)),
            (np.where(tied, 0, inverse_gaps * gaps - 1), 1),
            condition(multiplicities == tied.sum(0)),
        ]

    return (A, U, s, Vh.T), judge


def wide_eigh(A):
    """LAPACK's eigenpairs, polished by Jacobi's rotations."""
    V = np.linalg.eigh((A / abs(A).max()).astype(float))[1].astype(Wide)
    V = V @ (3 * np.eye(len(A)) - V.T @ V) / 2
    B = V.T @ A @ V
    for p, q in zip(*np.triu_indices(len(A), 1), strict=True):
        angle = np.arctan(2 * B[p, q] / (B[q, q] - B[p, p])) / 2 if B[p, q] else Wide(0)
        turn = np.array([[np.cos(angle), np.sin(angle)], [-np.sin(angle), np.cos(angle)]])
        for X in V, B, B.T:
            X[:, [p, q]] = X[:, [p, q]] @ turn
    return B.diagonal(), V


def matrix_function(A, function, slope, *others):
    """Errors of the size of A's rounding are carried by the greatest slope on the spectrum."""

    def judge(B, info):
        w, V = wide_eigh(A)
        values = function(w)
        return [(B - V * values @ V.T, norm(values) + norm(A) * abs(slope(w)).max())]

    return (A, *others), judge


@check("eig_clamp", succeeds=KINDS)
def eig_clamp(draw):
    return matrix_function(draw.indefinite(draw.n), lambda w: np.maximum(w, 0), np.ones_like)


@check("expm_symmetric", succeeds=("ordinary", "ill", "tiny"))
def expm(draw):
    return matrix_function(draw.indefinite(draw.n), np.exp, np.exp)


@check("logm_symmetric", succeeds=BUT_ILL)
def logm(draw):
    return matrix_function(draw.symmetric(draw.n), lambda w: np.log(abs(w)), np.reciprocal)


@check("sqrtm_symmetric", succeeds=KINDS)
def sqrtm(draw):
    A = draw.symmetric(draw.n)
    return (A,), lambda B, info: [(B @ B - A, norm(A))]


@check("powm_symmetric", succeeds=BUT_ILL)
def powm(draw):
    A, p = draw.symmetric(draw.n), Wide(draw.rng.choice([-1, -0.5, 0.25]))
    return matrix_function(A, lambda w: abs(w) ** p, lambda w: abs(w) ** (p - 1), p)
