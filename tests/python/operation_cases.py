"""For each operation: inputs for one item, and what NumPy or SciPy makes of them."""

from collections.abc import Callable
from dataclasses import dataclass, field

import numpy as np
import scipy.linalg as sl


@dataclass
class Case:
    name: str
    inputs: Callable  # (Maker) -> the inputs
    reference: Callable  # (*inputs) -> the results, after `canonical`
    options: dict = field(default_factory=dict)
    canonical: Callable = lambda *results: results  # removes what is arbitrary, such as signs
    differentiable: bool = True

    def __str__(self):
        return "-".join([self.name, *(k if v is True else str(v) for k, v in self.options.items())])


class Maker:
    """Well-conditioned operands of the sizes m, n and r."""

    def __init__(self, rng, m, n, r):
        self.rng, self.m, self.n, self.r = rng, m, n, r

    def any(self, *shape):
        return self.rng.uniform(-1, 1, shape)

    def matrix(self, m, n):
        U, _, Vh = np.linalg.svd(self.any(m, n), full_matrices=False)
        return U * np.linspace(1, 3, min(m, n)) @ Vh

    def square(self):
        return self.matrix(self.n, self.n)

    def rectangle(self):
        return self.matrix(self.m, self.n)

    def half(self, least=1):
        """A symmetric matrix below the diagonal, and numbers that must not be read above it."""
        Q = np.linalg.qr(self.any(self.n, self.n)).Q
        return Q * np.linspace(least, 3, self.n) @ Q.T + np.triu(self.any(self.n, self.n), 1)

    def indefinite(self):
        return self.half(least=-2.3)

    def triangle(self):
        return self.any(self.n, self.n) / self.n + 2 * np.eye(self.n)

    def sides(self):
        return self.any(self.n, self.r)


def whole(A):
    return np.tril(A) + np.tril(A, -1).T


def gram(L):
    return np.tril(L) @ np.tril(L).T


def signed(rows):
    """1 or -1 for each row, which makes its sum positive."""
    total = rows.sum(-1)[..., None]
    return (total > 0) * 2 - 1


def canonical_eigh(w, V):
    return w, V * signed(V.mT).mT


def canonical_svd(U, s, Vh):
    return U * signed(Vh).mT, s, Vh * signed(Vh)


def canonical_qr(Q, R):
    return Q * signed(R).mT, R * signed(R)


def clamped(A):
    w, V = np.linalg.eigh(A)
    return V * np.maximum(w, 0.25) @ V.T


def inertia(A):
    w = np.linalg.eigvalsh(A)
    return [(w > 0).sum(), (w < 0).sum(), 0]


def rough_svd(make):
    """Its last two values, if it has two, differ by less than their errors."""
    U, s, Vh = np.linalg.svd(make.rectangle(), full_matrices=False)
    s[-2:] = s[-1]
    return U * s @ Vh, U, s + np.linspace(0.01, 0.02, len(s)), Vh.T


def spectral_gaps(A, U, values, V):
    exact = np.diag(U.T @ A @ V)
    tied = abs(exact - exact[:, None]) < 0.01
    return 1 / np.where(tied, np.inf, values - values[:, None]), tied.sum(0), 2 * (values - exact)


def raw_qr(A):
    return sl.qr(A, mode="raw")[0]


solve, cholesky = np.linalg.solve, np.linalg.cholesky
UPPER, SCALED = {"triangle": "upper"}, {"alpha": -2.0, "beta": 0.5}

DENSE = [
    Case("vecdot", lambda s: (s.any(s.n), s.any(s.n)), np.vecdot),
    Case(
        "vecdot",
        lambda s: (s.any(s.n), s.any(s.n), s.any()),
        lambda x, y, z: z / 2 - 2 * x @ y,
        SCALED,
    ),
    Case("matvec", lambda s: (s.rectangle(), s.any(s.n)), np.matmul),
    Case("matmul", lambda s: (s.rectangle(), s.sides()), np.matmul),
    Case(
        "matmul",
        lambda s: (s.rectangle(), s.sides(), s.any(s.m, s.r)),
        lambda A, B, C: C / 2 - 2 * A @ B,
        SCALED,
    ),
    Case("axpy", lambda s: s.any(2, s.n), lambda x, y: 3 * x + y, {"alpha": 3}),
    Case("clip", lambda s: s.any(3, s.n) + [[0], [-1], [1]], np.clip),
    Case("cholesky", lambda s: [s.half()], cholesky),
    Case("cholesky", lambda s: [s.half().T], sl.cholesky, UPPER),
    Case("solve_spd", lambda s: (s.half(), s.sides()), lambda A, b: solve(whole(A), b)),
    Case(
        "solve_spd",
        lambda s: (s.half().T, s.sides()),
        lambda A, b: (solve(whole(A.T), b), sl.cholesky(A)),
        {**UPPER, "return_L": True},
    ),
    Case("cho_solve", lambda s: (s.triangle(), s.sides()), lambda L, b: sl.cho_solve((L, True), b)),
    Case(
        "cho_solve",
        lambda s: (s.triangle(), s.sides()),
        lambda U, b: sl.cho_solve((U, False), b),
        UPPER,
    ),
    Case("solve_triangular", lambda s: (s.triangle(), s.sides()), sl.solve_triangular, UPPER),
    Case(
        "solve_triangular",
        lambda s: (s.triangle(), s.sides()),
        lambda A, b: sl.solve_triangular(A, b, lower=True, unit_diagonal=True),
        {"triangle": "lower", "unit_diagonal": True},
    ),
    Case("solve", lambda s: (s.square(), s.sides()), solve),
    Case(
        "solve",
        lambda s: (s.square(), s.sides()),
        lambda A, b: (solve(A, b), sl.lu_factor(A)[0]),
        {"return_LU": True},
    ),
    Case("lu", lambda s: [s.square()], sl.lu_factor),
    Case(
        "lu_solve",
        lambda s: (*sl.lu_factor(s.square()), s.sides()),
        lambda LU, pivots, b: sl.lu_solve((LU, pivots), b),
    ),
    Case(
        "lu_solve",
        lambda s: (*sl.lu_factor(s.square()), s.sides()),
        lambda LU, pivots, b: sl.lu_solve((LU, pivots), b, trans=1),
        {"transpose": True},
    ),
    Case("solve_symmetric", lambda s: (s.indefinite(), s.sides()), lambda A, b: solve(whole(A), b)),
    Case("inertia", lambda s: [s.indefinite()], inertia, differentiable=False),
    Case("inv", lambda s: [s.square()], np.linalg.inv),
    Case("inv_spd", lambda s: [s.half()], lambda A: np.linalg.inv(whole(A))),
    Case("logdet", lambda s: [s.half()], lambda A: np.linalg.slogdet(whole(A)).logabsdet),
    Case("slogdet", lambda s: [s.square()], np.linalg.slogdet),
    Case(
        "cholesky_update",
        lambda s: (s.triangle(), s.sides()),
        lambda L, x: cholesky(gram(L) + x @ x.T),
    ),
    Case(
        "cholesky_downdate",
        lambda s: (s.triangle().T, s.sides() / 10),
        lambda U, x: cholesky(gram(U.T) - x @ x.T).T,
        UPPER,
    ),
    Case(
        "cholesky_regularized",
        lambda s: [s.half()],
        lambda A: cholesky(A + np.eye(len(A)) / 2),
        {"rho": 0.5},
    ),
    Case(
        "solve_spd_regularized",
        lambda s: (s.half(), s.sides()),
        lambda A, b: solve(whole(A) + np.diag(np.diag(A)) / 2, b),
        {"rho": 0.5, "regularization": "diagonal"},
    ),
    Case("qr", lambda s: [s.rectangle()], np.linalg.qr, canonical=canonical_qr),
    Case("qr_raw", lambda s: [s.rectangle()], raw_qr),
    Case("lstsq", lambda s: (s.rectangle(), s.any(s.m, s.r)), lambda A, b: sl.lstsq(A, b)[0]),
    Case("eigh", lambda s: [s.indefinite()], np.linalg.eigh, canonical=canonical_eigh),
    Case("spectral_gaps", rough_svd, spectral_gaps, differentiable=False),
    Case("eig_clamp", lambda s: [s.indefinite()], clamped, {"least_eigenvalue": 0.25}),
    Case("expm_symmetric", lambda s: [s.indefinite()], lambda A: sl.expm(whole(A))),
    Case("logm_symmetric", lambda s: [s.half()], lambda A: sl.logm(whole(A))),
    Case("sqrtm_symmetric", lambda s: [s.half().T], lambda A: sl.sqrtm(whole(A.T)), UPPER),
    Case(
        "powm_symmetric",
        lambda s: (s.half(), s.any()),
        lambda A, p: sl.expm(p * sl.logm(whole(A))),
    ),
    Case(
        "svd",
        lambda s: [s.rectangle()],
        lambda A: np.linalg.svd(A, full_matrices=False),
        canonical=canonical_svd,
    ),
]


def as_tuple(results):
    return tuple(results) if isinstance(results, tuple) else (results,)


def batch_of(case, rng, shape, m, n, r):
    """The case's inputs, for a batch of this shape."""
    items = [case.inputs(Maker(rng, m, n, r)) for _ in range(np.prod(shape, dtype=int))]
    return [np.reshape(x, shape + np.shape(x[0])) for x in zip(*items, strict=True)]
