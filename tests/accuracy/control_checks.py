"""Checks of estimation, control and block-tridiagonal systems."""

import high_precision
import numpy as np
from checks import by_diagonal, check, invert, norm
from control_cases import cart_pole, lq_problem, tridiagonal
from hard_inputs import BUT_ILL, KINDS, mirrored


def greatest_elements(*results):
    return [abs(X).max() for X in results]


def agrees(draw, reference, inputs, size=greatest_elements):
    """A judge against a reference of 120 digits. It allows what a plain formula may lose, and what
    rounding the inputs once more does to the answer."""
    loss = 200 if draw.dtype == np.float32 else 1e5  # for errors of 1e-3 and 1e-9

    tries = 4 if draw.kind in ("ill", "growing") and draw.length < 100 else 1

    def nudged(X):
        Y = X * (1 + draw.eps * draw.rng.normal(size=X.shape))
        is_symmetric = X.ndim > 1 and X.shape[-1] == X.shape[-2] and (X == X.mT).all()
        return mirrored(Y) if is_symmetric else Y

    def judge(*outputs):
        try:
            expected = reference(*inputs)
            moved = zip(*(reference(*map(nudged, inputs)) for _ in range(tries)), strict=True)
        except np.linalg.LinAlgError:  # rounding decides whether there is an answer
            assert draw.kind == "ill"
            return []
        # Each pair is allowed some tens of roundings, and a few random tries miss the worst.
        return [
            (got - wanted, loss * scale + 2 * abs(np.array(other) - wanted).max() / draw.eps)
            for got, wanted, other, scale in zip(
                outputs[:-1], expected, moved, size(*expected), strict=False
            )
        ]

    return judge


@check("riccati_gain", order=4)
def riccati_gain(draw):
    n, m = draw.n, draw.n // 2 + 1
    P = draw.symmetric(n)
    P[0, 0] = draw.exact(P[0, 0] * draw.extreme("far", 1.5))
    inputs = P, draw.normal(n, n), draw.normal(n, m), draw.scaled(draw.plain_definite(m))
    return inputs, agrees(draw, high_precision.riccati_gain, inputs)


@check("gauss_newton_step", order=4, long=600, options={"damping": "identity"})
def gauss_newton_step(draw):
    J = draw.general(draw.length, draw.n)
    r = draw.sides(J)[:, draw.rng.integers(2)]
    mu = draw.exact(draw.rng.choice([0, 1e-3]) * (draw.scale == 1))

    def reference(J, r):
        return high_precision.gauss_newton_step(J, r, np.full(draw.n, mu))

    def size(step):
        """In each unknown's own units."""
        lengths = np.sqrt(norm(J, 0) ** 2 + mu)
        return [(lengths * abs(step)).max() / lengths]

    return (J, r, mu), agrees(draw, reference, (J, r), size)


def control_problem(draw, n, m):
    A, B, Q, R, q, r, d = lq_problem(draw.rng, float, draw.length, n, m)
    Q[-1] *= draw.extreme("far", 1.5)
    Q[::3, 0, 0] *= draw.extreme("ill", 1.5)  # a barrier
    A *= 2 if draw.kind == "growing" else 1
    units = draw.units(n)
    A, B, d = A * units / units[:, None], B / units[:, None], d / units
    Q, q = Q * units * units[:, None], q * units
    Q, R = mirrored(draw.scaled(Q)), mirrored(draw.scaled(R))
    return draw.exact(A), draw.exact(B), Q, R, draw.scaled(q), draw.scaled(r), draw.exact(d)


@check("lqr", order=4, succeeds=KINDS)
def lqr(draw):
    inputs = control_problem(draw, draw.n, draw.n // 2)
    return inputs, agrees(draw, high_precision.lqr, inputs)


def crossed_problem(draw):
    """With a cross term that leaves the cost definite, whatever its units."""
    inputs = _, _, Q, R, _, _, _ = control_problem(draw, draw.n, draw.n // 2)
    left, right = (np.sqrt(X.diagonal(0, -2, -1)) for X in (R, Q[:-1]))
    S = draw.rng.normal(size=inputs[1].mT.shape) / (8 * draw.n) * left[..., None] * right[:, None]
    return *inputs, draw.exact(S)


def problem_with_costates(draw):
    inputs = crossed_problem(draw)
    widest = 1e10 if draw.dtype == np.float32 else 1e20  # the weights that costates can span
    draw.may_break_down = draw.kind == "far" and abs(inputs[2][-1]).max() > widest
    return inputs


def with_factor(A, B, Q, R, q, r, d, S):
    *results, hessians, slopes, cost = high_precision.lqr_full(A, B, Q, R, q, r, d, S)
    return *results, hessians, slopes, cost, R + B.mT @ hessians[1:] @ B


def squared(judge):
    """For outputs that end with a Cholesky factor, stiff and the info."""
    return lambda *outputs: judge(*outputs[:-3], outputs[-3] @ outputs[-3].mT, outputs[-1])


@check("lqr_full", options={"optional": True}, order=4)
def lqr_full(draw):
    inputs = problem_with_costates(draw)
    return inputs, squared(agrees(draw, with_factor, inputs))


@check("lqr_factor", order=4)
def lqr_factor(draw):
    A, B, Q, R, q, r, d, S = crossed_problem(draw)

    def reference(A, B, Q, R, S):
        results = with_factor(A, B, Q, R, q, r, d, S)
        return results[2], results[6], results[9]

    return (A, B, Q, R, S), squared(agrees(draw, reference, (A, B, Q, R, S)))


@check("lqr_resolve", options={"optional": True}, order=4)
def lqr_resolve(draw):
    """From exact factors, rounded. They count as stiff wherever lqr_factor might find them so."""
    inputs = problem_with_costates(draw)
    _, _, gains, _, _, _, hessians, _, _, H = with_factor(*inputs)
    stiff = np.int32(draw.kind in ("far", "ill", "growing"))
    cholesky = np.linalg.cholesky(np.where(stiff, np.eye(H.shape[-1]), H).astype(float))

    def reference(*inputs):
        x, u, _, feedforward, _, costates, _, slopes, cost = high_precision.lqr_full(*inputs)
        return x, u, feedforward, costates, slopes, cost

    factors = *map(draw.exact, (gains, hessians, cholesky)), stiff
    return (*inputs[:7], *factors, inputs[7]), agrees(draw, reference, inputs)


@check("lqr", order=4, long=200, succeeds=KINDS)
def unstable_lqr(draw):
    problem = cart_pole(10 ** draw.rng.uniform(0, 12), draw.rng.integers(2), draw.length)
    inputs = [draw.exact(X) for X in problem]

    def size(*results):
        """The recursion lets its pivots lose more than a single step does: the bound is 1% in f32,
        and 1e-8 in f64."""
        return [10 * size for size in greatest_elements(*results)]

    return inputs, agrees(draw, high_precision.lqr, inputs, size)


def cost_inverses(S):
    """The inverses, and the sizes of their rounding errors."""
    inverses = np.array([invert(X)[0] for X in S])
    return inverses, abs(inverses) @ np.array([by_diagonal(X) for X in S]) @ abs(inverses)


def schur_system(A, B, Q_inverse, R_inverse, q, r, d):
    """The diagonal, and the negatives of the subdiagonal and of the right-hand side. With -A and -B
    for A and B, all of its terms are added."""
    D, rhs, C = Q_inverse.copy(), d + np.matvec(Q_inverse, q), -A @ Q_inverse[:-1]
    D[1:] += A @ Q_inverse[:-1] @ A.mT + B @ R_inverse @ B.mT
    rhs[1:] += np.matvec(C, q[:-1]) - np.matvec(B @ R_inverse, r)
    return D, -C, rhs


@check("kkt_schur", order=4, succeeds=KINDS)
def kkt_schur(draw):
    A, B, Q, R, q, r, d = inputs = control_problem(draw, draw.n, draw.n // 2)

    def judge(D, C, rhs, info):
        (Q_inverse, Q_size), (R_inverse, R_size) = cost_inverses(Q), cost_inverses(R)
        expected = schur_system(A, B, Q_inverse, R_inverse, q, r, d)
        sizes = schur_system(-abs(A), -abs(B), Q_size, R_size, abs(q), abs(r), abs(d))
        pairs = zip((D, -C, -rhs), expected, sizes, strict=True)
        return [(got - wanted, abs(size)) for got, wanted, size in pairs]

    return inputs, judge


@check("kkt_recover", order=4, succeeds=KINDS)
def kkt_recover(draw):
    """The Lagrangian is stationary."""
    A, B, Q, R, q, r, _ = control_problem(draw, draw.n, draw.n // 2)
    y = draw.scaled(draw.terms(*q.shape))

    def stationary(S, z, own, M):
        """S z + own = M' y, where y is the next knot's."""
        error = np.matvec(S, z) + sum(own)
        size = np.matvec(np.array([by_diagonal(X) for X in S]), abs(z)) + sum(map(abs, own))
        error[: len(M)] -= np.matvec(M.mT, y[1:])
        size[: len(M)] += np.matvec(abs(M.mT), abs(y[1:]))
        return error, size

    def judge(x, u, info):
        return [stationary(Q, x, (q, y), A), stationary(R, u, (r,), B)]

    return (A, B, Q, R, q, r, y), judge


# ---- Block-tridiagonal matrices ----


def block_system(draw):
    D, C, b = tridiagonal(draw.rng, float, draw.length, draw.n)
    D -= np.eye(draw.n) / 2 * (1 - 1 / draw.extreme("ill", 1.2))
    units = draw.units(*b.shape)
    D, C = D * units[:, :, None] * units[:, None], C * units[1:, :, None] * units[:-1, None]
    return mirrored(draw.scaled(D)), draw.scaled(C), draw.scaled(b)


def multiply(D, C, x):
    y = np.matvec(D, x)
    y[1:] += np.matvec(C, x[:-1])
    y[:-1] += np.matvec(C.mT, x[1:])
    return y


def block_sizes(D):
    """by_diagonal, for the blocks on and below the diagonal."""
    root = np.sqrt(np.linalg.diagonal(D))
    return root[:, :, None] * root[:, None], root[1:, :, None] * root[:-1, None]


def solves_blocks(D, C, b):
    return lambda x, info: [(multiply(D, C, x) - b, multiply(*block_sizes(D), abs(x)) + abs(b))]


def from_factor(F, G):
    D = F @ F.mT
    D[1:] += G @ G.mT
    return D, G @ F[:-1].mT


@check("matvec_block_tridiagonal", order=3, succeeds=KINDS)
def block_product(draw):
    (D, C, _), x = block_system(draw), draw.terms(draw.length, draw.n)
    return (D, C, x), lambda y, info: [(y - multiply(D, C, x), multiply(abs(D), abs(C), abs(x)))]


@check("solve_block_tridiagonal", order=3, long=500, succeeds=BUT_ILL)
def block_solve(draw):
    system = block_system(draw)
    return system, solves_blocks(*system)


@check("cholesky_block_tridiagonal", order=3, succeeds=BUT_ILL)
def block_cholesky(draw):
    D, C, _ = block_system(draw)

    def judge(F, G, info):
        triples = zip(from_factor(F, G), (D, C), block_sizes(D), strict=True)
        return [(got - wanted, size) for got, wanted, size in triples]

    return (D, C), judge


@check("cho_solve_block_tridiagonal", order=3, succeeds=BUT_ILL)
def block_substitution(draw):
    F = draw.exact([draw.triangle(draw.n) / np.sqrt(draw.scale) for _ in range(draw.length)])
    G = draw.exact(F[1:] @ draw.normal(draw.length - 1, draw.n, draw.n) / draw.n)
    b = draw.scaled(draw.normal(draw.length, draw.n))
    return (F, G, b), solves_blocks(*from_factor(F, G), b)


@check("preconditioner", order=3, succeeds=BUT_ILL)
def preconditioner(draw):
    D, C, _ = block_system(draw)

    def judge(P, info):
        inverses, sizes = cost_inverses(D)
        return [(P - inverses, sizes)]

    return (D, C), judge


@check("pcg", order=3, long=300, succeeds=("ordinary", "far", "tiny", "huge"))
def pcg(draw):
    """The residual is small beside b or, in its rows' own units, beside the terms of S x."""
    D, C, b = block_system(draw)
    start = draw.exact(draw.normal(*b.shape) * draw.extreme("far", 2))

    def judge(x, info):
        root = np.sqrt(np.linalg.diagonal(D))
        ((error, size),) = solves_blocks(D, C, b)(x, info)
        return [(norm(error / root), norm(size / root))]

    return (D, C, b, start), judge
