"""Block-tridiagonal systems and linear-quadratic control, against dense solves."""

import high_precision
import numpy as np
import pytest
from control_cases import (
    BREAKDOWN,
    ITERATION_LIMIT,
    NOT_FINITE,
    OUT_OF_DOMAIN,
    assert_near,
    assert_trustworthy,
    blank,
    cart_pole,
    dense,
    dense_solve,
    kkt_solution,
    lower_only,
    lq_problem,
    lqr_full_work,
    lqr_work,
    reference_problem,
    tridiagonal,
)
from harness import CPU, EMULATED, GPU, TEAMS, Routine, parameters

SYSTEM = {"stacks": "D C", "views": "x", "pointers": "work", "ends_on_barrier": True}
SOLVERS = {
    "btsv": Routine("(void)work; return frit_btsv(t, D, C, x);", **SYSTEM),
    "cyclic": Routine("return frit_btsv_cyclic(t, D, C, x, work);", **SYSTEM),
    "bttrs": Routine(
        """(void)work;
           int info = frit_bttrf(frit_synced(t), D, C);
           return info ? info : frit_bttrs(t, D, C, x);""",
        **SYSTEM,
    ),
}
BTMV = Routine(
    "frit_btmv(t, 2, below, D, above, x, 0, y); return 0;",
    stacks="below D above",
    views="x y",
    ends_on_barrier=True,
)
PCG = Routine(
    """int taken, info = 0;
       if (PC.count) info = frit_stair(frit_synced(t), D, C, PD, PC, work);
       else if (PD.count) info = frit_block_jacobi(frit_synced(t), D, PD, work);
       if (info) return info;
       info = frit_pcg(t, D, C, PD, PC, b, x, relative, 0, most, &taken, work);
       if (frit_rank(t) == 0) *iterations = taken;
       return info;""",
    stacks="D C PD PC",
    views="b x",
    scalars="relative",
    counts="most",
    integers="iterations",
    pointers="work",
)
PROBLEM = """#ifndef PROBLEM
#define PROBLEM FRITI_JOIN(frit_lq_problem_f, BITS) p = {A, B, Q, R, q, r, d}
#endif"""
LQR = Routine(
    "PROBLEM; return frit_lqr(t, p, rho, gains, feedforward, P, x, u, work);",
    prelude=PROBLEM,
    stacks="A B Q R gains",
    views="q r d feedforward P x u",
    scalars="rho",
    pointers="work",
    ends_on_barrier=True,
)
LQR_WORK = Routine(
    "(void)t; return full ? FRIT_LQR_FULL_WORK(n, m) : FRIT_LQR_WORK(n, m);", counts="n m full"
)
KKT = Routine(
    """PROBLEM;
       int info = frit_kkt_schur(frit_synced(t), p, D, C, dual, work);
       if (info || !solve) return info;
       info = frit_btsv(frit_synced(t), D, C, dual);
       return info ? info : frit_kkt_recover(t, p, dual, x, u, work);""",
    prelude=PROBLEM,
    stacks="A B Q R D C",
    views="q r d dual x u",
    counts="solve",
    pointers="work",
)

# These split into subteams, and have a lane for each row.
WIDE = [target.block_of(64).with_scratch().fixed for target in (EMULATED, GPU)]
any_team = pytest.mark.parametrize("team", parameters([*TEAMS, *WIDE]))
any_solver = pytest.mark.parametrize("solver", SOLVERS)


def solve(team, solver, D, C, b):
    D, C, x = lower_only(D), C.copy(), b.copy()
    info = SOLVERS[solver](team, D=D, C=C, x=x.T, work=blank(D.dtype, D.size))
    assert np.isnan(D[:, ~np.tri(D.shape[1], dtype=bool)]).all()
    return info, x


def pcg(team, D, C, b, kind="stair", x=None, relative=1e-7, most=200):
    x, iterations = np.zeros_like(b) if x is None else x.copy(), np.zeros(1, np.int32)
    PD, PC = D[: len(D) * (kind != "none")] * np.nan, C[: len(C) * (kind == "stair")] * np.nan
    operands = {"D": lower_only(D), "C": C, "PD": PD, "PC": PC, "b": b.T, "x": x.T}
    work = blank(D.dtype, max(D.size, 3 * b.size))
    info = PCG(team, **operands, relative=relative, most=most, iterations=iterations, work=work)
    return info, x, iterations[0]


def by_name(A, B, Q, R, q, r, d):
    return {"A": A, "B": B, "Q": lower_only(Q), "R": lower_only(R), "q": q.T, "r": r.T, "d": d.T}


def lqr(team, problem, rho=0.0):
    _, B, Q, _, q, r, _ = problem
    x, u, feedforward, gains, P = (X * np.nan for X in (q, r, r, B.mT, Q[0]))
    n, m = B.shape[1:]
    work = blank(B.dtype, lqr_work(n, m))
    outputs = {"x": x.T, "u": u.T, "feedforward": feedforward.T, "gains": gains, "P": P}
    return (
        LQR(team, **by_name(*problem), **outputs, rho=rho, work=work),
        x,
        u,
        gains,
        feedforward,
        P,
    )


def kkt(team, problem, solve=1):
    A, B, Q, _, q, r, _ = problem
    x, u, dual, D, C = (X * np.nan for X in (q, r, q, Q, A))
    n, m = B.shape[1:]
    work = blank(B.dtype, min(len(Q), 16) * (n * n + m * (m + n + 1)))
    outputs = {"x": x.T, "u": u.T, "dual": dual.T, "D": D, "C": C}
    return KKT(team, **by_name(*problem), **outputs, solve=solve, work=work), x, u, dual, D, C


def test_product_of_row_major_strips(team, dtype, rng):
    strips, x = rng.normal(size=(5, 3, 9)).astype(dtype), rng.normal(size=(5, 3)).astype(dtype)
    y, padded = x * np.nan, np.pad(x, ((1, 1), (0, 0)))
    blocks = {"below": strips[1:, :, :3], "D": strips[:, :, 3:6], "above": strips[:-1, :, 6:]}
    BTMV(team, **blocks, x=x.T, y=y.T)
    assert_near(y, [2 * strips[k] @ padded[k : k + 3].ravel() for k in range(5)])


@any_team
@any_solver
@pytest.mark.parametrize("knots, d", [(0, 2), (2, 0), (1, 1), (2, 3), (7, 4), (5, 14)])
def test_solve(team, dtype, rng, solver, knots, d):
    D, C, b = tridiagonal(rng, dtype, knots, d)
    info, x = solve(team, solver, D, C, b)
    assert info == 0
    assert_near(x, dense_solve(D, C, b))


@pytest.mark.parametrize(
    "team",
    [
        *parameters([CPU, GPU.block(96)]),
        pytest.param(EMULATED.warp().fixed, marks=pytest.mark.full, id="emulated"),
    ],
)
@any_solver
@pytest.mark.parametrize("knots, d", [(33, 2), (3, 33), (2, 128)])
@pytest.mark.parametrize("exponent", [-0.7, 0, 0.7])
def test_residual_of_large_tiny_and_huge_systems(team, dtype, rng, solver, knots, d, exponent):
    scale = np.finfo(dtype).max ** dtype(exponent)
    D, C, b = (X * scale for X in tridiagonal(rng, dtype, knots, d))
    info, x = solve(team, solver, D, C, b)
    S = dense(D, C)
    bound = 30 * np.finfo(dtype).eps * np.linalg.norm(S, 1) * np.abs(x).sum()
    assert info == 0 and np.abs(S @ x.ravel() - b.ravel()).sum() < bound


def test_the_factor_is_choleskys(team, rng):
    D, C, b = tridiagonal(rng, np.float64, 4, 3)
    expected = np.linalg.cholesky(dense(D, C))
    assert SOLVERS["btsv"](team, D=D, C=C, x=b.T, work=None) == 0
    assert_near(np.tril(dense(D, C)), expected)


@any_team
@any_solver
def test_blocks_are_not_transposed(team, solver):
    D, C = np.stack([4 * np.eye(2)] * 3), np.array([[[1.0, 2], [0, 1]]] * 2)
    info, x = solve(team, solver, D, C, np.array([[5.0, 7], [8, 8], [7, 5]]))
    assert info == 0
    assert_near(x, np.ones((3, 2)))


@any_team
@any_solver
def test_solve_reports_failure(team, dtype, rng, solver):
    D, C, b = tridiagonal(rng, dtype, 7, 4)
    assert solve(team, solver, D, C, b * np.inf)[0] == NOT_FINITE
    for bad in (-1, np.nan, np.inf):
        D[3, 1, 1] = bad
        assert solve(team, solver, D, C, b)[0] == 3 * 4 + 2


@any_team
@pytest.mark.parametrize("sign", [1, -1])
def test_pcg_with_each_preconditioner(team, dtype, rng, sign):
    D, C, b = (sign * X for X in tridiagonal(rng, dtype, 7, 4))
    taken = []
    for kind in ("stair", "jacobi", "none"):
        info, x, iterations = pcg(team, D, C, b, kind, relative=1e-5)
        assert info == 0
        np.testing.assert_allclose(x, dense_solve(D, C, b), atol=3e-4)
        taken.append(iterations)
    assert taken[0] < taken[1] < taken[2]


@any_team
def test_pcg_starts_warm_and_stops_at_its_limit(team, rng):
    D, C, b = tridiagonal(rng, np.float64, 7, 4)
    info, rough, iterations = pcg(team, D, C, b, most=3)
    assert (info, iterations) == (ITERATION_LIMIT, 3)
    info, x, iterations = pcg(team, D, C, b, x=rough)
    assert info == 0 and iterations < pcg(team, D, C, b)[2]
    assert pcg(team, D, C, b, x=x, relative=1e-6)[::2] == (0, 0)


@any_team
@pytest.mark.parametrize("kind", ["stair", "none"])
def test_pcg_at_any_scale(team, rng, kind):
    given = tridiagonal(rng, np.float32, 7, 4)
    for of_matrix, of_b in (1, 1e-30), (1, 1e30), (1e-25, 1), (1e30, 1e30), (1e-30, 1e-30):
        D, C, b = given[0] * of_matrix, given[1] * of_matrix, given[2] * of_b
        info, x, _ = pcg(team, D, C, b, kind)
        assert info == 0
        assert_near(x, dense_solve(D, C, b))


@any_team
@pytest.mark.parametrize("kind", ["stair", "none"])
def test_pcg_past_convergence(team, dtype, kind):
    D, C = np.full((2, 1, 1), 2, dtype), np.zeros((1, 1, 1), dtype)
    for b in np.array([[[2], [4]], [[0], [0]]], dtype):
        info, x, _ = pcg(team, D, C, b, kind, relative=0.0, most=10)
        assert info == 0
        assert_near(x, b / 2)


@any_team
@pytest.mark.parametrize("distance", [100, 1e10])
def test_pcg_from_far_away(team, dtype, rng, distance):
    D, C, b = tridiagonal(rng, dtype, 7, 4)
    start = (distance * rng.normal(size=b.shape)).astype(dtype)
    info, x, _ = pcg(team, D, C, b, x=start, relative=float(np.finfo(dtype).eps))
    assert info == 0
    assert_near(x, dense_solve(D, C, b), 20)


@any_team
def test_pcg_tells_breakdown_from_bad_input(team, dtype, rng):
    D, C, b = tridiagonal(rng, dtype, 7, 4)
    assert pcg(team, D, 3 * C, b, "jacobi")[0] == BREAKDOWN
    assert pcg(team, D, C, b * np.nan)[0] == NOT_FINITE
    assert pcg(team, D, C, b, relative=np.nan)[0] == NOT_FINITE
    assert pcg(team, D, C, b, relative=-1.0)[0] == OUT_OF_DOMAIN
    D[2] *= -1
    assert pcg(team, D, C, b, "none")[0] == BREAKDOWN
    assert pcg(team, D, C, b)[0] == 2 * 4 + 1


@any_team
@pytest.mark.parametrize("knots, n, m", [(1, 2, 1), (2, 1, 1), (3, 2, 0), (19, 3, 2), (3, 4, 6)])
def test_both_routes_solve_the_kkt_system(team, dtype, rng, knots, n, m):
    problem = lq_problem(rng, dtype, knots, n, m)
    expected = kkt_solution(*problem)
    info, x, u, gains, feedforward, _ = lqr(team, problem)
    assert info == 0
    assert_near(x, expected[0])
    assert_near(u, expected[1])
    assert_near(u, -np.einsum("kij,kj->ki", gains, x[:-1]) - feedforward)
    info, *results = kkt(team, problem)
    assert info == 0
    for got, wanted in zip(results, expected, strict=False):
        assert_near(got, wanted, 1000)


@any_team
def test_lqr_after_a_barrier(team, dtype, rng):
    indefinite = _, _, Q, R, _, _, _ = lq_problem(rng, np.float64, 4, 3, 3)
    Q[-1], Q[0], R[-1] = 1e12 * np.eye(3), [[0, 1, 0], [1, 0, 0], [0, 0, 0]], -1e-4 * np.eye(3)
    indefinite[1] = np.eye(3) + indefinite[1] / 4
    for problem in indefinite, cart_pole(1e14, target=1, knots=12):
        problem = [X.astype(dtype) for X in problem]
        info, *results = lqr(team, problem)
        assert info == 0
        for got, expected in zip(results, high_precision.lqr(*problem), strict=True):
            assert_trustworthy(got, expected)


@pytest.mark.parametrize("n, m", [(12, 4), (14, 7), (36, 12), (46, 14), (54, 1), (30, 25)])
def test_lqr_needs_no_more_workspace_than_in_the_first_release(n, m):
    """Or a kernel with a static array near 48 KB, as most of these make, would not compile."""
    work, full = (LQR_WORK(CPU, n=n, m=m, full=full, dtype=np.float32) for full in (0, 1))
    assert (work, full) == (lqr_work(n, m), lqr_full_work(n, m))
    assert work <= (n + m + 1) * (3 * n + m + 1) + (n + m) * (n + 1)


@pytest.mark.parametrize("team", parameters([CPU, EMULATED.tile(4)]))
@pytest.mark.parametrize("n, m", [(1, 7), (3, 0), (3, 1), (13, 1)])
def test_lqr_keeps_within_its_workspace(team, rng, n, m):
    """Each size makes another array the last. The barrier calls for the careful route too."""
    problem = lq_problem(rng, np.float32, 4, n, m)
    problem[2][-1, 0, 0] += 1e8
    info, x, *_ = lqr(team, problem)
    assert info == 0
    assert_trustworthy(x, high_precision.lqr(*problem)[0])


def test_riccati_indexing(team):
    for knots, gain, value in ((2, 0.5, 1.5), (20, 0.618034, 1.618034)):
        one, zero = np.ones((knots, 1, 1)), np.zeros((knots, 1))
        info, _, _, gains, _, P = lqr(team, [one[1:], one[1:], one, one[1:], zero, zero[1:], zero])
        assert (info, gains[0, 0, 0], P[0, 0]) == pytest.approx((0, gain, value))


@any_team
def test_control_reports_failure(team, rng):
    problem = _, _, Q, R, _, _, d = lq_problem(rng, np.float64, 4, 3, 2)
    d[3, 1] = np.nan
    assert lqr(team, problem)[0] == kkt(team, problem)[0] == NOT_FINITE
    d[3, 1], R[2, 1, 1] = 0, -100
    assert lqr(team, problem)[0] == 2 * 2 + 2
    assert lqr(team, problem, rho=200.0)[0] == 0
    assert kkt(team, problem)[0] == 2 * 5 + 3 + 2
    Q[1, 2, 2] = -1
    assert kkt(team, problem)[0] == 1 * 5 + 3


@pytest.mark.parametrize("team", parameters([CPU, EMULATED.tile(16).fixed, GPU.warp()]))
def test_the_pandas_reach(team, data):
    def assert_matches(got, name):
        assert np.abs(got - data(name)).max() < 1e-9 * np.abs(data(name)).max()

    problem = reference_problem(data)
    info, _, _, gains, _, P = lqr(team, problem)
    assert info == 0
    assert_matches(gains, "lqr_K")
    assert_matches(P, "lqr_P0")
    info, _, _, rhs, D, C = kkt(team, problem, solve=0)
    assert info == 0
    for got, name in ((D, "diag"), (C, "sub"), (rhs, "rhs")):
        assert_matches(got, f"schur_{name}")
    for solver in ("btsv", "cyclic"):
        assert_matches(solve(team, solver, D, C, rhs)[1], "schur_x")


def test_exact_bits_do_not_depend_on_the_team(every_team, dtype, rng):
    system, problem = tridiagonal(rng, dtype, 5, 3), lq_problem(rng, dtype, 4, 3, 2)
    for routine, *operands in (
        (solve, "btsv", *system),
        (solve, "cyclic", *system),
        (pcg, *system),
        (lqr, problem),
        (lqr, [X.astype(dtype) for X in cart_pole(1e14, target=1, knots=8)]),
        (kkt, problem),
    ):
        results = routine(every_team.exact, *operands), routine(CPU.exact, *operands)
        for got, expected in zip(*results, strict=True):
            np.testing.assert_array_equal(got, expected)
