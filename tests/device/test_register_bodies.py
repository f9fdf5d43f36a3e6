"""The bodies for constant sizes, over every variant, against residuals in long double."""

import numpy as np
import pytest
from harness import EMULATED, GPU, Routine, parameters

NOT_FINITE = 1000000001

GEMM = Routine(
    "frit_gemm(t, alpha, A, B, beta, C); return 0;",
    views="A B C",
    scalars="alpha beta",
    ends_on_barrier=True,
)
SYRK = Routine("frit_syrk(t, 1, A, 0, C); return 0;", views="A C", ends_on_barrier=True)
POTRF = Routine("return frit_potrf(t, A);", views="A", ends_on_barrier=True)
POSV = Routine("return frit_posv(t, A, B);", views="A B", ends_on_barrier=True)
LOWER = Routine("return frit_trsm(t, A, B);", views="A B", ends_on_barrier=True)
UPPER = Routine("return frit_trsm(t, frit_upper(A), B);", views="A B", ends_on_barrier=True)

E = EMULATED.fixed
G = GPU.fixed

pytestmark = pytest.mark.sanitize


def teams(*listed):
    return pytest.mark.parametrize("lanes", parameters(listed))


def sizes(team, emulated, real):
    """A GPU compiles for each size, and so gets few."""
    return real if team.target == "gpu" else emulated


def norm(A):
    return np.abs(A).sum(axis=0).max(initial=0)


def wide(A):
    return A.astype(np.longdouble)


def laid_out(rng, A):
    return np.array(A, order=rng.choice(["C", "F"]))


def spd(rng, n, dtype):
    Q = np.linalg.qr(rng.standard_normal((n, n)))[0]
    return (Q * np.logspace(0, -3, n) @ Q.T).astype(dtype)


def half(A):
    return np.where(np.tri(len(A), dtype=bool), A, np.nan).astype(A.dtype)


def assert_solves(A, X, B):
    bound = 8 * len(A) * np.finfo(A.dtype).eps
    assert norm(wide(A) @ wide(X) - B) <= bound * norm(A) * norm(X)


def check_gemm(team, rng, m, k, n, dtype, eps):
    A, B, C = (laid_out(rng, rng.uniform(-1, 1, s).astype(dtype)) for s in ((m, k), (k, n), (m, n)))
    beta = rng.choice([0, 0.5])
    expected = 2 * wide(A) @ wide(B) + beta * wide(C)
    if beta == 0:
        C[...] = np.nan
    GEMM(team, alpha=2, A=A, B=B, beta=beta, C=C)
    assert np.abs(C - expected).max() <= 4 * k * eps, (m, k, n)


@teams(
    E,
    E.tile(2),
    E.tile(8).lockstep,
    E.warp(),
    E.lanes(0x00F0F00E),
    E.block(33),
    E.block_of(96),
    *(E.tile(16).with_variant(v) for v in (110, 122, 134, 141, 180)),
    E.block_of(128).with_variant(143),
    G.tile(4),
    G.block(33),
)
def test_tiled_products(lanes, dtype):
    rng = np.random.default_rng(1)
    shapes = [(1, 1, 1), (1, 48, 1), (3, 64, 3), (36, 12, 36), (24, 70, 1), (16, 16, 16)]
    shapes += rng.integers(1, 20, (12, 3)).tolist()
    for m, k, n in sizes(lanes, shapes, [(14, 7, 14), (3, 64, 3)]):
        check_gemm(lanes, rng, m, k, n, dtype, np.finfo(dtype).eps)


@teams(
    E.warp().with_variant(211),
    E.block(70).with_variant(222),
    E.block_of(96).with_variant(213),
    G.warp(),
    G.block(70),
)
def test_tensor_products(lanes):
    rng = np.random.default_rng(2)
    shapes = [(16, 8, 8), (17, 9, 7), (18, 18, 18), (32, 40, 24), (2, 3, 2)]
    for m, k, n in sizes(lanes, shapes, [(23, 19, 13), (38, 38, 38)]):
        check_gemm(lanes, rng, m, k, n, np.float64, 2.0**-52)


@teams(
    E.block_of(64).with_scratch(8000).with_variant(140),
    E.block_of(128).with_scratch(8000).with_variant(212),
)
def test_streamed_products(lanes, dtype):
    rng = np.random.default_rng(7)
    for m, k, n in [(32, 48, 32), (28, 80, 24), (32, 64, 32), (32, 64, 32)]:
        check_gemm(lanes, rng, m, k, n, dtype, np.finfo(dtype).eps)


@pytest.mark.gpu
@pytest.mark.parametrize(("precision", "bits"), [("tf32", 10), ("fp16", 10), ("bf16", 7)])
def test_reduced_precision_rounds_the_factors(precision, bits):
    team = G.warp().with_precision(precision)
    check_gemm(team, np.random.default_rng(3), 32, 32, 32, np.float32, 2.0 ** -(bits + 2))
    A, C = np.float32(1 + 2.0**-12) * np.eye(32, dtype=np.float32), np.zeros((32, 32), np.float32)
    GEMM(team, alpha=1, A=A, B=np.eye(32, dtype=np.float32), beta=0, C=C)
    assert (C == np.eye(32)).all()


@teams(E.tile(4), E.warp().with_variant(211))
def test_a_product_writes_only_its_triangle(lanes, dtype):
    rng = np.random.default_rng(4)
    for n in (5, 12, 18):
        A, C = rng.uniform(-1, 1, (n, 9)).astype(dtype), laid_out(rng, np.full((n, n), 7, dtype))
        SYRK(lanes, A=A, C=C)
        expected = np.where(np.tri(n, dtype=bool), wide(A) @ wide(A).T, 7)
        assert np.abs(C - expected).max() <= 18 * np.finfo(dtype).eps


GRIDS = [
    E,
    E.tile(2),
    E.tile(4).with_variant(300),
    E.tile(8).lockstep,
    E.tile(16).with_scratch(),
    E.warp().with_variant(311),
    E.warp().with_scratch().with_variant(312),
    E.warp().with_scratch().with_variant(322),
    E.block(40),
    E.block(300).with_scratch(),
    E.block_of(96).with_scratch(),
    E.block_of(128).with_scratch().with_variant(303),
    E.warps(64).with_scratch(),
    G.tile(16),
    G.block(300).with_scratch(),
]


@teams(*GRIDS)
def test_cholesky_on_a_grid(lanes, dtype):
    rng = np.random.default_rng(5)
    for n in sizes(lanes, [1, 2, 3, 7, 12, 18, 33] + [57] * (lanes.size > 32), [7, 45]):
        A, b = spd(rng, n, dtype), rng.standard_normal((n, 1)).astype(dtype)
        L, M, x = laid_out(rng, half(A)), laid_out(rng, half(A)), b.copy()
        assert POSV(lanes, A=L, B=x) == 0
        assert POTRF(lanes, A=M) == 0
        assert_solves(A, x, b)
        for F in (L, M):
            assert np.isnan(F[np.triu_indices(n, 1)]).all()
            F = wide(np.tril(F))
            assert norm(F @ F.T - A) <= 4 * n * np.finfo(dtype).eps * norm(A)


@teams(
    E.warp().with_variant(302),
    E.warp().with_scratch().with_variant(322),
    E.block_of(64).with_scratch().with_variant(323),
    G.warp().with_scratch().with_variant(322),
)
def test_cholesky_of_long_rows(lanes, dtype):
    """The grid turns to lie along them in f64, and stores pairs in f32."""
    rng = np.random.default_rng(8)
    for n in sizes(lanes, [42, 48, 57], [46]):
        A, b = spd(rng, n, dtype), rng.standard_normal((n, 1)).astype(dtype)
        L, x = half(A), b.copy()
        assert POSV(lanes, A=L, B=x) == 0
        assert_solves(A, x, b)
        assert np.isnan(L[np.triu_indices(n, 1)]).all()
        L = wide(np.tril(L))
        assert norm(L @ L.T - A) <= 4 * n * np.finfo(dtype).eps * norm(A)


@teams(E, E.tile(8).lockstep, E.block(40), E.block_of(64).with_scratch(), G.tile(16))
def test_doubtful_matrices_get_the_general_bodys_verdict(lanes, dtype):
    limits = np.finfo(dtype)
    for n in sizes(lanes, [7, 26], [7]):
        for corner, info in [
            ([[9, 3], [3, 1]], n),
            ([[1, 2], [2, 1]], n),
            ([[-1, 0], [0, 1]], n - 1),
            ([[np.inf, 0], [0, 1]], n - 1),
            ([[1, np.nan], [np.nan, 1]], n),
            ([[1, 1], [1, 1 + 4 * limits.eps]], 0),
            ([[limits.max / 2, 0], [0, limits.tiny / 4]], 0),
        ]:
            A = np.eye(n, dtype=dtype)
            A[-2:, -2:] = corner
            b = np.zeros((n, 1), dtype)
            b[-2:] = np.nan_to_num(A[-2:, -2:-1])
            x = b.copy()
            assert POSV(lanes, A=A.copy(), B=x) == info
            if info == 0:
                assert np.allclose(x[:, 0], np.eye(n)[-2], atol=4 * limits.eps)
        assert POSV(lanes, A=np.eye(n, dtype=dtype), B=np.full((n, 1), np.nan, dtype)) == NOT_FINITE


@teams(
    E, E.tile(2), E.tile(16).lockstep, E.warp(), E.block(7), E.block(70), E.block_of(64), G.tile(8)
)
def test_substitution_in_registers(lanes, dtype):
    rng = np.random.default_rng(6)
    shapes = [(1, 1), (2, 3), (7, 1), (7, 7), (14, 40), (33, 1), (38, 2), (100, 1)]
    for n, r in sizes(lanes, shapes, [(14, 14), (38, 1)]):
        L = np.linalg.cholesky(spd(rng, n, np.float64)).astype(dtype)
        B = rng.standard_normal((n, r)).astype(dtype)
        X, Y = laid_out(rng, B), laid_out(rng, B)
        assert LOWER(lanes, A=laid_out(rng, half(L)), B=X) == 0
        assert UPPER(lanes, A=laid_out(rng, half(L).T), B=Y) == 0
        assert_solves(L, X, B)
        assert_solves(L.T, Y, B)


@teams(E.warp(), E.block_of(64), G.warp())
def test_substitution_along_rows(lanes, dtype):
    rng = np.random.default_rng(9)
    for n in sizes(lanes, [65, 96, 99], [68]):
        L = np.linalg.cholesky(spd(rng, n, np.float64)).astype(dtype)
        b = rng.standard_normal((n, 1)).astype(dtype)
        x = b.copy()
        assert LOWER(lanes, A=half(L), B=x) == 0
        assert_solves(L, x, b)


@teams(E, E.tile(4).lockstep, E.block(70))
@pytest.mark.parametrize("sides", [1, 5])
def test_substitution_reports_and_survives_extremes(lanes, sides, dtype):
    huge = np.finfo(dtype).max / 2
    for solve in (LOWER, UPPER):
        for value, info in [(0, 3), (np.nan, 3), (np.inf, 3), (huge, 0)]:
            X = np.full((6, sides), huge, dtype)
            assert solve(lanes, A=np.diag(np.array([1, 1, value, 1, 1, 1], dtype)), B=X) == info
        assert (X[2] == 1).all()
        X = np.ones((6, sides), dtype)
        X[3, -1] = np.inf
        assert solve(lanes, A=np.eye(6, dtype=dtype), B=X) == NOT_FINITE


ON_GRID = Routine(
    "return FRITI_JOIN(friti_cholesky_in_registers_f, BITS)("
    "t, frit_lower(A), b, A, b, false, true, true);",
    views="A b",
)
UNPIVOTED = Routine(
    "return FRITI_JOIN(friti_solve_symmetric_f, BITS)(t, A, b, F, NULL, b, false);",
    views="A b F",
    ends_on_barrier=True,
)


@teams(
    E,
    E.tile(4).with_variant(300),
    E.tile(16).lockstep.with_variant(312),
    E.warp().with_scratch(8000),
    E.block_of(64).with_scratch(8000).with_variant(303),
    E.warps(512).with_scratch(),
    G.tile(8),
)
@pytest.mark.parametrize("order", "CF")
def test_indefinite_systems_without_pivoting(lanes, order):
    """A saddle point, which has a zero pivot if taken backwards or with a constraint twice."""
    rng = np.random.default_rng(8)
    J = rng.standard_normal((4, 7))
    A = np.block([[spd(rng, 7, float) / 1000, J.T], [J, np.zeros((4, 4))]])
    b, F = rng.standard_normal((11, 1)), np.empty((11, 11))
    x, y = b.copy(), b.copy()
    assert ON_GRID(lanes, A=np.array(half(A), order=order), b=x)
    assert UNPIVOTED(lanes, A=np.array(half(A), order=order), b=y, F=F) == 0
    np.testing.assert_allclose(x, np.linalg.solve(A, b), rtol=1e-7)
    assert (x == y).all()

    A[10], A[:, 10] = A[9], A[9]
    A[10, 10] = 0
    assert UNPIVOTED(lanes, A=np.array(half(A), order=order), b=b, F=F) == 11
