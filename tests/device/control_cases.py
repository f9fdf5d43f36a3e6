"""Problems of estimation and control, and dense answers to them in double precision."""

import numpy as np

NOT_FINITE, BREAKDOWN, NOT_CONVERGED, OUT_OF_DOMAIN = range(1000000001, 1000000005)
REGULARIZED, ITERATION_LIMIT = -1, -3

HEAVY_WEIGHTS = [1, 1e2, 1e4, 1e6, 1e8, 1e12, 1e20]


def blank(dtype, *shape):
    return np.full(shape, np.nan, dtype)


def lower_only(A):
    """NaN in the half that must not be read."""
    return np.where(np.tri(A.shape[-1], dtype=bool), A, np.nan).astype(A.dtype)


def assert_near(got, expected, epsilons=100):
    bound = epsilons * np.finfo(got.dtype).eps * np.abs(expected).max(initial=0)
    np.testing.assert_allclose(got, expected, rtol=0, atol=bound, equal_nan=False)


def assert_trustworthy(got, expected, scale=None):
    """Within what a plain formula may lose before the careful route takes over."""
    scale = np.abs(expected).max(initial=0) if scale is None else scale
    tolerance = 1e-3 if got.dtype == np.float32 else 1e-9
    np.testing.assert_array_less(np.abs(got - expected) / (scale + 1e-300), tolerance)


def stacked(problems, dtype):
    """The operands of a batch, from those of each item."""
    return [np.array(operand, dtype) for operand in zip(*problems, strict=True)]


def definite(rng, dtype, *shape):
    X = rng.normal(size=(*shape, 2 * shape[-1]))
    return (X @ X.mT / max(1, X.shape[-1]) + np.eye(shape[-1]) / 2).astype(dtype)


def tridiagonal(rng, dtype, knots, d):
    """The blocks of L L' + I / 2, for a block-bidiagonal L, and a right-hand side."""
    F, G = rng.normal(size=(2, knots, d, d)) / max(1, d) ** 0.5
    D, C = F @ F.mT + np.eye(d) / 2, (G @ F.mT)[:-1]
    D[1:] += (G @ G.mT)[:-1]
    return D.astype(dtype), C.astype(dtype), rng.normal(size=(knots, d)).astype(dtype)


def dense(D, C):
    knots, d, _ = D.shape
    S = np.zeros((knots, d, knots, d))
    for k in range(knots):
        S[k, :, k] = D[k]
    for k in range(len(C)):
        S[k + 1, :, k], S[k, :, k + 1] = C[k], C[k].T
    return S.reshape(knots * d, knots * d)


def dense_solve(D, C, b):
    return np.linalg.solve(dense(D, C), b.ravel()).reshape(b.shape)


def lq_problem(rng, dtype, knots, n, m):
    """A, B, Q, R, q, r and d."""
    A = np.eye(n) + rng.normal(size=(knots - 1, n, n)) / (4 * n)
    B, r = rng.normal(size=(knots - 1, n, m)) / n**0.5, rng.normal(size=(knots - 1, m))
    Q, R = definite(rng, dtype, knots, n), definite(rng, dtype, knots - 1, m)
    q, d = rng.normal(size=(2, knots, n))
    return [X.astype(dtype) for X in (A, B, Q, R, q, r, d)]


def lqr_work(n, m):
    """FRIT_LQR_WORK, to the number, so that the sanitizers see any excess."""
    plain = 4 * n * (n + m) + m * m + 6 * n + 3 * m + 1
    careful = 2 * (n + m) ** 2 + n * n + 17 * n + 10 * m + 2 + (0 if m else 2 * n)
    return max(plain, careful)


def lqr_full_work(n, m):
    """The same for FRIT_LQR_FULL_WORK."""
    width = 4 * ((m + 3) // 4 + (n + 4) // 4)
    rows = 3 * n + 2 * m + 2 * width + 9
    return max(lqr_work(n, m), rows * (width | 4) + 3)


def in_mixed_units(rng, count, knots, n, m):
    """Every row and column of every matrix has a unit of its own, the same at each knot."""

    def units(*shape, decades=3):
        return 10 ** rng.uniform(-decades, decades, (count, 1, *shape))

    def weights(order, length):
        X = rng.normal(size=(count, 1, order, order + 2)) * units(order, 1, decades=1.5)
        return np.repeat(X @ X.mT, length, axis=1)

    def vectors(length, size):
        shape = count, length, size
        return rng.normal(size=shape) * 10 ** rng.uniform(-3, 3, shape)

    A = np.eye(n) + 0.3 * rng.normal(size=(count, 1, n, n))
    B = rng.normal(size=(count, 1, n, m)) * units(n, 1) * units(1, m)
    A, B = (np.repeat(X, knots - 1, axis=1) for X in (A, B))
    costs = weights(n, knots), weights(m, knots - 1), vectors(knots, n), vectors(knots - 1, m)
    return [X.astype(np.float32) for X in (A, B, *costs, vectors(knots, n))]


def cart_pole(last_weight, target=0, knots=200):
    """An unstable plant with a heavy cost on its last state, whose first element has a target."""
    h = 0.01
    A = np.eye(4) + h * np.array([[0, 1, 0, 0], [0, 0, -1, 0], [0, 0, 0, 1], [0, 0, 20, 0]])
    B, R = h * np.array([[0], [1], [0], [-2]]), np.array([[0.1 * h]])
    Q, q, d = np.array([h * np.eye(4)] * knots), np.zeros((knots, 4)), np.zeros((knots, 4))
    Q[-1], q[-1, 0], d[0] = last_weight * np.eye(4), -last_weight * target, 1
    A, B, R = (np.array([X] * (knots - 1)) for X in (A, B, R))
    return [A, B, Q, R, q, np.zeros((knots - 1, 1)), d]


def reference_problem(data):
    return [data(f"lqr_{name}") for name in ("A", "B", "Q", "R", "gx", "gu", "d")]


def kkt_solution(A, B, Q, R, q, r, d):
    """x, u and the multipliers, from the whole KKT matrix."""
    (knots, n), m = q.shape, r.shape[1]
    x = np.arange(knots * n).reshape(knots, n)
    u, dual = x.size + np.arange(r.size).reshape(knots - 1, m), x + x.size + r.size
    KKT = np.zeros((2 * x.size + r.size,) * 2)
    for k in range(knots):
        KKT[np.ix_(x[k], x[k])], KKT[dual[k], x[k]] = Q[k], 1
    for k in range(knots - 1):
        KKT[np.ix_(u[k], u[k])] = R[k]
        KKT[np.ix_(dual[k + 1], x[k])], KKT[np.ix_(dual[k + 1], u[k])] = -A[k], -B[k]
    KKT = np.tril(KKT) + np.tril(KKT, -1).T
    z = np.linalg.solve(KKT, np.concatenate([-q.ravel(), -r.ravel(), d.ravel()]))
    return z[x], z[u], z[dual]


def riccati_gain(P, A, B, R):
    P, A, B, R = (X.astype(float) for X in (P, A, B, R))
    return np.linalg.solve(R + B.mT @ P @ B, B.mT @ P @ A)


def kalman_update(x, P, H, R, innovation):
    """By the information form."""
    P, H, R = (X.astype(float) for X in (P, H, R))
    weighted = np.linalg.solve(R, H).mT
    P = np.linalg.inv(np.linalg.inv(P) + weighted @ H)
    return x + (P @ weighted @ innovation[..., None])[..., 0], P
