"""Seeded inputs of each kind that makes numerical code go wrong."""

import numpy as np
from control_cases import definite
from factor_cases import growing, orthonormal

Wide = np.longdouble  # at least 11 more bits than f64, and a range in which no square is lost

KINDS = (
    "ordinary",
    "graded",  # in mixed units
    "far",  # far from the origin, from the start, or from the prior
    "ill",  # ill-conditioned, up to and beyond 1 / epsilon
    "growing",  # elements grow under partial pivoting
    "tiny",  # squares underflow
    "huge",  # squares overflow
)
BUT_ILL = tuple(kind for kind in KINDS if kind != "ill")


def mirrored(A):
    """The symmetric matrices with these lower triangles."""
    return np.tril(A) + np.tril(A, -1).mT


class Draw:
    """Makes the inputs of one item. They are wide numbers that the precision holds exactly.

    n is the order of its matrices, and length the count of its terms, rows or knots.
    """

    def __init__(self, rng, dtype, kind, n, length):
        self.rng, self.dtype, self.kind, self.n, self.length = rng, dtype, kind, n, length
        self.eps = float(np.finfo(dtype).eps)
        small = float(np.finfo(dtype).tiny) ** rng.uniform(0.45, 0.65)
        self.scale = {"tiny": small, "huge": 1 / small}.get(kind, 1.0)
        self.may_break_down = False  # as an item past a limit that the manual states

    def exact(self, array):
        return np.asarray(array).astype(self.dtype).astype(Wide)

    def normal(self, *shape):
        return self.exact(self.rng.standard_normal(shape))

    def extreme(self, kind, most=1.0):
        """For that kind, a number up to epsilon to the power of -most. For the others, 1."""
        return self.eps ** -self.rng.uniform(most / 4, most) if self.kind == kind else 1.0

    def units(self, *shape):
        return self.extreme("graded", 0.5) ** self.rng.uniform(-1, 1, shape)

    def spectrum(self, count):
        return np.geomspace(1, 0.2 / self.extreme("ill", 1.2), count)

    def terms(self, *shape):
        """For sums. Those that are far are all equal, and so all round the same way."""
        if self.kind == "far":
            return self.exact(np.full(shape, self.rng.uniform(0.1, 1)))
        return self.exact(self.normal(*shape) * self.units(*shape))

    def scaled(self, array):
        return self.exact(array * self.scale)

    def general(self, m, n):
        k, rng = min(m, n), self.rng
        A = orthonormal(rng, m, k) * self.spectrum(k) @ orthonormal(rng, n, k).T
        if self.kind == "growing" and m == n:
            A = growing(rng, n)
        if self.kind == "far":
            A = A + 300 / np.sqrt(m * n) * rng.uniform(1, 2, n)
        return self.scaled(A * self.units(n))

    def symmetric(self, n, signs=1):
        """Positive definite, unless signs are given for its eigenvalues."""
        Q, units = orthonormal(self.rng, n, n), self.units(n)
        A = Q * (signs * self.spectrum(n)) @ Q.T + 100 / n * (self.kind == "far")
        return mirrored(self.scaled(A * units * units[:, None]))

    def indefinite(self, n):
        return self.symmetric(n, (-1) ** np.arange(n))

    def plain_definite(self, *shape):
        return mirrored(self.exact(definite(self.rng, float, *shape)))

    def triangle(self, n):
        """The Cholesky factor of a positive definite matrix of this kind."""
        R = np.linalg.qr((self.general(n + 1, n) / self.scale).astype(float))[1]
        return self.scaled(R.T * np.where(R.diagonal() < 0, -1, 1))

    def sides(self, A):
        """Two right-hand sides: one with a moderate solution, and one at random."""
        moderate = A @ self.normal(A.shape[1])
        return self.exact(np.stack([moderate, self.scale * self.normal(len(A))], axis=1))
