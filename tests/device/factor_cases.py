"""Test matrices for the factorisations, and LAPACK's ratios of error to what rounding explains."""

import numpy as np

LIMIT = 30
KINDS = ["well", "ill", "tiny", "huge"]
NOT_FINITE, BREAKDOWN, REGULARIZED, RANK_DEFICIENT = 1000000001, 1000000002, -1, -2
NIST_DIGITS = {  # what dgels gets right
    "norris": 12.6,
    "pontius": 12.4,
    "noint1": 14.7,
    "noint2": 15.0,
    "filip": 7.9,
    "longley": 10.9,
    "wampler1": 9.5,
    "wampler2": 13.1,
    "wampler3": 8.9,
    "wampler4": 7.7,
    "wampler5": 5.7,
}


def scale(kind, dtype):
    small = 4 * float(np.finfo(dtype).tiny) / float(np.finfo(dtype).eps)
    return {"tiny": small, "huge": 1 / small}.get(kind, 1.0)


def spectrum(count, kind, dtype):
    condition = 0.01 / np.finfo(dtype).eps if kind == "ill" else 10
    return np.geomspace(1, 1 / condition, count) * scale(kind, dtype)


def orthonormal(rng, m, n):
    return np.linalg.qr(rng.standard_normal((m, n)))[0]


def general(rng, m, n, kind, dtype):
    k = min(m, n)
    A = orthonormal(rng, m, k) * spectrum(k, kind, dtype) @ orthonormal(rng, n, k).T
    return A.astype(dtype)


def symmetric(rng, n, kind, dtype, definite=True):
    Q, signs = orthonormal(rng, n, n), 1 if definite else (-1) ** np.arange(n)
    A = np.tril(Q * (signs * spectrum(n, kind, dtype)) @ Q.T)
    return (A + np.tril(A, -1).T).astype(dtype)


def dominant(rng, n, kind, dtype):
    """Symmetric, indefinite, and in no need of pivoting."""
    A = np.tril(rng.uniform(-1, 1, (n, n))) / (n + 1)
    return ((A + A.T + np.diag(2.0 * (-1) ** np.arange(n))) * scale(kind, dtype)).astype(dtype)


def growing(rng, n):
    """Wilkinson's, or one like it: the columns that grow may be several, and need not be last."""
    A = np.eye(n) - np.tril(rng.uniform(rng.choice([0.8, 1]), 1, (n, n)), -1)
    last = n - rng.integers(3) if n > 8 else n
    count = rng.integers(1, 3)
    A[last:, :last] = 0
    A[:last, last - count : last] = rng.uniform(0.5, 1, (last, count)) * rng.choice([-1, 1], count)
    return A


def sides(rng, A, count):
    return (A @ rng.uniform(-1, 1, (A.shape[1], count))).astype(A.dtype)


def lower_only(A):
    """A copy with NaN in the half that must not be read."""
    return np.where(np.tri(len(A), dtype=bool), A, np.nan).astype(A.dtype)


def wide(A):
    return A.astype(np.longdouble)


def norm(A):
    return np.abs(wide(A)).sum(0).max(initial=0)


def ratio(error, size, like):
    """|error| / (n size epsilon), where `like` gives n and the precision."""
    return norm(error) and norm(error) / size / (max(like.shape) * np.finfo(like.dtype).eps)


def factor_ratio(A, *factors):
    return ratio(wide(A) - np.linalg.multi_dot([wide(F) for F in factors]), norm(A), A)


def solve_ratio(A, X, B):
    return len(A) * ratio(wide(A) @ wide(X) - wide(B), norm(A) * norm(X), A)


def inverse_ratio(A, X):
    return ratio(wide(X) @ wide(A) - np.eye(len(A)), norm(A) * norm(X), A)


def orthogonality_ratio(Q):
    return ratio(wide(Q).T @ wide(Q) - np.eye(Q.shape[1]), 1, Q)


def lu_ratio(A, LU, pivots=()):
    k, order = min(A.shape), np.arange(len(A))
    for i, p in enumerate(pivots):
        order[[i, p]] = order[[p, i]]
    return factor_ratio(A[order], np.tril(LU[:, :k], -1) + np.eye(len(A), k), np.triu(LU[:k]))


def ldl_ratio(A, LD, pivots=()):
    n, k = len(A), 0
    L, D, order = np.tril(LD, -1) + np.eye(n), np.diag(np.diag(LD)), np.arange(n)
    while k < len(pivots):
        p = pivots[k]
        if p < 0:
            assert pivots[k + 1] == p
            D[k + 1, k] = D[k, k + 1] = L[k + 1, k]
            L[k + 1, k], k, p = 0, k + 1, -p - 1
        order[[k, p]] = order[[p, k]]
        k += 1
    return factor_ratio(A[np.ix_(order, order)], L, D, L.T)


def digits(x, certified):
    return -np.log10(max(np.abs(x.ravel() / certified - 1).max(), 1e-15))


def awkward(rng, m, n, dtype):
    """By name, matrices that take an elimination off its usual path, most of them partway."""
    limits, k = np.finfo(dtype), min(m, n)
    names = "ordinary integers tenths graded tiny subnormal huge twins hollow nan infinite grows"
    A = {name: rng.standard_normal((m, n)) for name in names.split()}
    A["integers"] = np.round(A["integers"])  # pivots tie
    A["tenths"] = np.round(A["tenths"] * 3) / 10 * (A["ordinary"] > 1) + np.eye(m, n)  # nearly
    A["graded"] *= np.outer(np.logspace(-6, 6, m), rng.permutation(np.logspace(-6, 6, n)))
    A["tiny"] *= limits.tiny**0.7
    A["subnormal"][:, k // 2] *= limits.tiny / 64
    A["huge"] *= limits.max**0.9
    A["twins"][m // 3] = A["twins"][m // 2] * 2
    A["hollow"][:, k - 5] = A["hollow"][k - 5] = 0
    A["nan"][m - 2, k // 2] = np.nan
    A["infinite"][k - 3, 20] = np.inf
    A["grows"][:k, :k] = growing(rng, k)
    return {name: matrix.astype(dtype) for name, matrix in A.items()}


def mirrored(A):
    """The symmetric matrix of which A has the lower triangle."""
    return np.tril(A) + np.tril(A, -1).mT
