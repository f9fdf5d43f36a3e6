"""The blocked algorithms (src/blocked), which large problems take on a CPU."""

import platform

import dense_checks
import mpmath
import numpy as np
import pytest
import scipy.linalg
from checks import CHECKS
from dense_checks import from_ldl
from factor_cases import growing
from library import BREAKDOWN, NOT_FINITE, RANK_DEFICIENT, REGULARIZED
from numpy.testing import assert_allclose, assert_array_equal
from test_accuracy import find_faults
from test_instruction_sets import laid_out, spd

SETS = ["baseline", "avx2", "avx512"] if platform.machine() == "x86_64" else ["baseline"]
LAYOUTS = ["rows", "columns", "reversed", "sparse"]


@pytest.fixture(params=SETS)
def cpu(request, open_cpu):
    return open_cpu(request.param)


def placed(array, layout):
    return laid_out(array[None], layout)[0]


def norm(A):
    return np.abs(A).sum(0).max()


def assert_small(error, size, dtype):
    """LAPACK's ratio, which its tests hold under 30."""
    assert norm(error) <= 3 * max(error.shape) * np.finfo(dtype).eps * size


def assert_solves(A, x, b):
    assert_small(A.astype(float) @ x - b, norm(A) * norm(x), x.dtype)


def assert_orthonormal(Q):
    assert_small(Q.T.astype(float) @ Q - np.eye(Q.shape[1]), len(Q) / Q.shape[1], Q.dtype)


def succeed(cpu, operation, *inputs, info=0, **options):
    *outputs, found = cpu.run(operation, *inputs, **options)
    assert found == info
    return outputs[0] if len(outputs) == 1 else outputs


def half(A, triangle):
    """One triangle, with NaN in what must not be read."""
    lower = np.tri(len(A), dtype=bool)
    return np.where(lower if triangle == "lower" else lower.T, A, np.nan)


def symmetric(rng, n, dtype):
    G = rng.normal(size=(n, n))
    return (G + G.T).astype(dtype)


@pytest.mark.parametrize("layout", LAYOUTS)
def test_products(cpu, dtype, rng, layout):
    shapes = (67, 70, 73), (601, 131, 9), (5, 129, 1030), (300, 900, 1), (1, 700, 500), (9, 9000, 7)
    thin = (1, 1031, 3), (1, 300, 13), (300, 2, 1), (301, 3, 1), (302, 4, 1), (9, 259, 1)
    for m, k, n in shapes + thin:
        A, B, C = (rng.normal(size=shape).astype(dtype) for shape in ((m, k), (k, n), (m, n)))
        exact, size = A.astype(float) @ B, 8 * np.finfo(dtype).eps * (abs(A) @ abs(B) + abs(C))
        out = placed(np.full_like(C, np.nan), layout)
        cpu.run("matmul", placed(A, layout), B, out=[out])
        assert np.all(abs(out - exact) <= size)
        out = placed(C, layout)
        cpu.run("matmul", A, placed(B, layout), out, out=[out], alpha=0.5, beta=-2)
        assert np.all(abs(out - (exact / 2 - 2 * C)) <= size)


@pytest.mark.parametrize("m, k, n", [(70, 4096, 70), (5, 300_000, 3), (40, 4096, 1),
    (1, 300_000, 3)])  # fmt: skip
@pytest.mark.parametrize("order", "CF")
def test_long_sums_of_equal_terms(cpu, dtype, m, k, n, order):
    A = np.full((m, k), 0.1, dtype, order)
    found = succeed(cpu, "matmul", A, np.ones((k, n), dtype))
    assert_allclose(found, float(np.longdouble(A[0, 0]) * k), rtol=20 * np.finfo(dtype).eps)


@pytest.mark.parametrize("triangle", ["lower", "upper"])
@pytest.mark.parametrize("n, sides, layout", [(131, 1, "rows"), (257, 1, "columns"),
    (200, 53, "rows"), (140, 3, "sparse"), (133, 70, "reversed")])  # fmt: skip
def test_symmetric_and_triangular(cpu, dtype, rng, n, sides, layout, triangle):
    def run(operation, A, *others, **options):
        A = placed(half(A, triangle), layout)
        return succeed(cpu, operation, A, *others, triangle=triangle, **options)

    A, b = spd(rng, (n, n), dtype), placed(rng.normal(size=(n, sides)).astype(dtype), layout)
    T = run("cholesky", A)
    L = (T if triangle == "lower" else T.T).astype(float)
    assert_small(L @ L.T - A, norm(A), dtype)
    assert_solves(T, run("solve_triangular", T, b), b)
    unit = T - np.diag(T.diagonal() - 1)
    assert_solves(unit, run("solve_triangular", T, b, unit_diagonal=True), b)
    assert_solves(A, run("cho_solve", T, b), b)
    assert_solves(A, run("solve_spd", A, b), b)
    assert_solves(A + np.eye(n), run("solve_spd_regularized", A, b, rho=1, info=REGULARIZED), b)
    assert_allclose(run("logdet", A), np.linalg.slogdet(A.astype(float))[1], rtol=1e-5)
    inverse = run("inv_spd", A)
    assert_solves(A, inverse, np.eye(n))
    assert_array_equal(inverse, inverse.T)

    S = symmetric(rng, n, dtype)
    LD, pivots = run("ldl", S)
    L, D = from_ldl((LD if triangle == "lower" else LD.T).astype(float), pivots)
    assert (pivots < 0).any()
    assert_small(L @ D @ L.T - S, norm(S), dtype)
    assert_solves(S, run("ldl_solve", LD, pivots, b), b)
    assert_solves(S, run("solve_symmetric", S, b), b)
    w, V = run("eigh", S)
    assert_small(V.astype(float) * w @ V.T - S, norm(S), dtype)
    assert_orthonormal(V)
    assert_array_equal(run("inertia", S), [(w > 0).sum(), (w < 0).sum(), 0])
    root = run("sqrtm_symmetric", A).astype(float)
    assert_small(root @ root - A, norm(A), dtype)


@pytest.mark.parametrize("n, rank, layout, triangle", [(33, 1, "rows", "lower"),
    (100, 3, "columns", "lower"), (75, 2, "sparse", "upper")])  # fmt: skip
def test_changes_to_a_factor(cpu, dtype, rng, n, rank, layout, triangle):
    def run(operation, L, x, info=0):
        T = placed(half(L if triangle == "lower" else L.T, triangle), layout)
        T = succeed(cpu, operation, T, x, triangle=triangle, info=info)
        return T if triangle == "lower" else T.T

    A, x = spd(rng, (n, n), dtype), rng.normal(size=(n, rank)).astype(dtype)
    L = np.linalg.cholesky(A)
    more = run("cholesky_update", L, x)
    assert_small(more.astype(float) @ more.T - A - x @ x.T, norm(A + x @ x.T), dtype)
    less = run("cholesky_downdate", more, x)
    assert_small(less.astype(float) @ less.T - A, norm(A + x @ x.T), dtype)

    # The first column of x to fail is reported, though a later one fails at an earlier pivot.
    x = np.zeros((n, 2), dtype)
    x[n - 2, 0] = x[3, 1] = 1000
    run("cholesky_downdate", L, x, info=n - 1)
    L[n - 1, 1] = np.inf
    run("cholesky_update", L, x, info=n)


@pytest.mark.parametrize("n, sides, layout", [(17, 1, "rows"), (100, 1, "columns"),
    (211, 60, "rows"), (90, 2, "reversed")])  # fmt: skip
def test_general_systems(cpu, dtype, rng, n, sides, layout):
    A, b = (placed(rng.normal(size=(n, k)).astype(dtype), layout) for k in (n, sides))
    assert_solves(A, succeed(cpu, "solve", A, b), b)
    assert_solves(A, succeed(cpu, "inv", A), np.eye(n))
    x, LU, pivots = succeed(cpu, "solve", A, b, optional=True)
    assert_solves(A, x, b)
    assert_solves(A, succeed(cpu, "lu_solve", placed(LU, layout), pivots, b), b)
    assert_solves(A.T, succeed(cpu, "lu_solve", placed(LU, layout), pivots, b, transpose=True), b)
    assert_allclose(succeed(cpu, "slogdet", A), np.linalg.slogdet(A.astype(float)), rtol=1e-4)
    A = A + n * np.eye(n, dtype=dtype)
    assert_solves(A, succeed(cpu, "solve", A, b, no_pivoting=True), b)


@pytest.mark.parametrize("m, n", [(50, 50), (130, 61), (61, 130), (3000, 3), (2, 900), (270, 260)])
def test_rectangles(cpu, dtype, rng, m, n):
    A, b = rng.normal(size=(m, n)).astype(dtype), rng.normal(size=(m, 13)).astype(dtype)
    k = min(m, n)
    LU, pivots = succeed(cpu, "lu", A)
    L, U = np.tril(LU[:, :k], -1) + np.eye(m, k), np.triu(LU[:k])
    assert_small(L @ U - dense_checks.exchanged(A, pivots), norm(A), dtype)
    assert abs(L).max() == 1

    Q, R = succeed(cpu, "qr", A)
    assert_small(Q.astype(float) @ R - A, norm(A), dtype)
    assert_orthonormal(Q)
    assert_array_equal(R, np.triu(R))
    for ours, lapack in zip(
        succeed(cpu, "qr_raw", A), scipy.linalg.qr(A, mode="raw")[0], strict=True
    ):
        assert_small(np.c_[ours - lapack], 10 * norm(np.c_[lapack]), dtype)

    U, s, Vh = succeed(cpu, "svd", A)
    assert_small(U.astype(float) * s @ Vh - A, norm(A), dtype)
    assert_orthonormal(U)
    assert_orthonormal(Vh.T)
    signed = Vh.T if m >= n else U
    assert np.all(np.diff(s) <= 0) and np.all(signed.max(0) >= -signed.min(0))

    x, rank = succeed(cpu, "lstsq", A, b, optional=True)
    expected = np.linalg.lstsq(A.astype(float), b.astype(float))[0]
    assert_small(x - expected, s[0] / s[-1] * norm(expected), dtype)
    assert rank == k


@pytest.mark.parametrize("m, n", [(200, 90), (70, 70), (60, 150)])
@pytest.mark.parametrize("units", [1, 1e3])
def test_least_squares_of_low_rank(cpu, dtype, rng, m, n, units):
    A = rng.integers(-3, 4, (m, 40)) @ rng.integers(-3, 4, (40, n)).astype(dtype)
    A[:, 3], A[:, 5] = 0, A[:, 5] * units
    A, b = A.astype(dtype), rng.normal(size=(m, 2)).astype(dtype)
    x, rank = succeed(cpu, "lstsq", A, b, optional=True, info=RANK_DEFICIENT)
    expected = np.linalg.lstsq(A.astype(float), b.astype(float), rcond=1e-10)[0]
    assert rank == 40
    assert_small(x - expected, 10 * units * norm(expected), dtype)


def special_matrices(rng, n):
    Q = np.linalg.qr(rng.normal(size=(n, n)))[0]
    wilkinson = np.diag(abs(np.arange(n) - n // 2)) + np.eye(n, k=1) + np.eye(n, k=-1)
    clustered = Q * np.repeat([1, 1e-9, -1], n // 3) @ Q.T
    decaying = Q * np.geomspace(1, 1e-30, n) @ Q.T
    holes = np.diag(np.arange(n) % 3) + np.eye(n, k=1)
    return np.zeros((n, n)), np.eye(n), np.ones((n, n)), wilkinson, clustered, decaying, holes


def test_spectra_that_are_hard_to_iterate_on(cpu, dtype, rng):
    for A in special_matrices(rng, 60):
        A = A.astype(dtype)
        U, s, Vh = succeed(cpu, "svd", A)
        assert_small(U.astype(float) * s @ Vh - A, norm(A), dtype)
        w, V = succeed(cpu, "eigh", S := A + A.T)
        assert_small(V.astype(float) * w @ V.T - S, norm(S), dtype)
        for vectors in U, Vh, V:
            assert_orthonormal(vectors)


def test_graded_matrices_keep_their_small_values(cpu, dtype, rng):
    """`exact` takes the general Jacobi, which tests/device holds to high precision."""
    n = 50
    units = rng.permutation(np.geomspace(1, 1e-5, n))
    precision = 100 * np.finfo(dtype).eps
    for shift in 0, np.diag(4 * (np.arange(n) % 2)):  # definite, and not
        A = ((spd(rng, (n, n), float) - shift) * units * units[:, None]).astype(dtype)
        w, V = succeed(cpu, "eigh", A)
        assert_allclose(w, succeed(cpu, "eigh", A, exact=True)[0], rtol=precision)
        assert_small((V.astype(float) * w @ V.T - A) / units / units[:, None], 3, dtype)
        assert_orthonormal(V)

    A = (rng.normal(size=(2 * n, n)) * units).astype(dtype)
    U, s, Vh = succeed(cpu, "svd", A)
    assert_allclose(s, succeed(cpu, "svd", A, exact=True)[1], rtol=precision)
    assert_small((U.astype(float) * s @ Vh - A) / units, norm(A / units), dtype)
    assert_orthonormal(U)
    assert_orthonormal(Vh.T)
    A[:, 7] = 0
    U, s, Vh = succeed(cpu, "svd", A)
    assert_small(U.astype(float) * s @ Vh - A, norm(A), dtype)
    assert_orthonormal(Vh.T)


@pytest.mark.parametrize("shape", [(14, 14), (20, 13), (13, 20)], ids=str)
@pytest.mark.parametrize("graded", ["rows", "both", "a few heavy rows"])
def test_graded_rows_keep_their_small_singular_values(cpu, dtype, rng, shape, graded):
    rows, columns = (rng.permutation(np.geomspace(1, 1e-9, size)) for size in shape)
    if graded == "a few heavy rows":
        rows = np.where(rows > 0.01, 1, 1e-9)
    A = (rng.normal(size=shape) * rows[:, None] * columns ** (0.5 * (graded == "both"))).astype(
        dtype
    )
    A[rows.argmax(), 0] = 0
    U, s, Vh = succeed(cpu, "svd", A)
    with mpmath.workdps(40):
        expected = np.array(
            mpmath.svd_r(mpmath.matrix(A.tolist()), compute_uv=False).tolist(), float
        )
    ungraded = A / rows[:, None] / columns ** (0.5 * (graded == "both"))
    loss = max(300, np.linalg.cond(ungraded))  # which is Demmel and Veselic's bound
    assert_allclose(s, expected[:, 0], rtol=loss * np.finfo(dtype).eps)
    assert_small((U.astype(float) * s @ Vh - A) / rows[:, None], norm(A / rows[:, None]), dtype)
    assert_orthonormal(U)
    assert_orthonormal(Vh.T)


@pytest.mark.parametrize("case", ["a zero column", "past the squares", "one vanishing square"])
def test_small_singular_values_are_not_flushed(cpu, dtype, rng, case):
    """Columns that are orthogonal have their lengths for singular values."""
    n, eps, tiny = 24, float(np.finfo(dtype).eps), float(np.finfo(dtype).tiny)
    lengths = {
        "a zero column": np.r_[np.geomspace(1, eps / 1000, n - 2), 0, 0],
        "past the squares": np.geomspace(1, tiny**0.5 * 1e4, n),
        "one vanishing square": np.r_[np.ones(n - 1), tiny**0.5 / 1e4],
    }[case]
    A = (np.linalg.qr(rng.normal(size=(2 * n, n))).Q * rng.permutation(lengths)).astype(dtype)
    U, s, Vh = succeed(cpu, "svd", A)
    assert_allclose(s, lengths, rtol=100 * eps)
    assert_small(U.astype(float) * s @ Vh - A, norm(A), dtype)
    assert_orthonormal(U)
    assert_orthonormal(Vh.T)


def test_large_parts_of_other_operations(cpu, dtype, rng):
    n = 261
    P, R = spd(rng, (2, n, n), dtype)
    A, B = (rng.normal(size=(2, n, n)) / n**0.5).astype(dtype)
    C = succeed(cpu, "congruence", B, half(P, "lower"))
    PB = P.astype(float) @ B
    assert_small(C - B.T @ PB, norm(C), dtype)
    gain = succeed(cpu, "riccati_gain", P, A, B, R)
    assert_solves(R + B.T @ PB, gain, PB.T @ A)


@pytest.mark.parametrize("layout", LAYOUTS)
@pytest.mark.parametrize("shape", [(5, 19, 23), (100, 101, 102)])
def test_large_tensors(cpu, dtype, rng, shape, layout):
    S = laid_out(rng.normal(size=shape).astype(dtype), layout)
    w, u, v = (rng.normal(size=size).astype(dtype) for size in shape)
    C = S[0].copy("K")
    cpu.run("tensor_contract", S, w, C, out=[C], alpha=2, beta=-1)
    assert_small(C - 2 * np.tensordot(w, S.astype(float), 1) + S[0], norm(C), dtype)
    y = succeed(cpu, "tensor_bilinear", u, S, v)
    assert_small(np.c_[y - S.astype(float) @ v @ u], norm(np.c_[y]), dtype)


def test_failures_are_those_of_the_general_bodies(cpu, dtype, rng):
    """`exact` takes those. A row that equals another must cancel exactly, as it does there."""
    n = 140
    definite, b = spd(rng, (n, n), dtype), np.ones((n, 1), dtype)
    indefinite, hollow, twins, poisoned = (definite.copy() for _ in range(4))
    indefinite[111, 111] = -1
    hollow[77], hollow[:, 77] = 0, 0
    twins[120] = twins[30]
    poisoned[99, 50] = poisoned[50, 99] = np.nan
    for A in indefinite, hollow, poisoned:
        for name in "cholesky", "inv_spd", "ldl", "inertia", "lu", "inv", "slogdet", "qr":
            assert cpu.run(name, A)[-1] == cpu.run(name, A, exact=True)[-1], name
        for name in "solve_spd", "solve", "solve_symmetric", "cho_solve":
            assert cpu.run(name, A, b)[-1] == cpu.run(name, A, b, exact=True)[-1], name
    for name in "eigh", "svd", "sqrtm_symmetric":
        assert cpu.run(name, poisoned)[-1] == NOT_FINITE
    assert cpu.run("lstsq", poisoned, b)[-1] == NOT_FINITE
    assert cpu.run("solve", twins, b)[-1] == n


def test_growth_is_stopped_or_refused(cpu, dtype, rng):
    A, b = growing(rng, 70).astype(dtype), rng.normal(size=(70, 1)).astype(dtype)
    assert cpu.run("lu", A)[-1] == BREAKDOWN
    x = b.copy()
    assert cpu.run("solve", A, x, out=[x, None, None])[-1] == 0
    assert_solves(A, x, b)


ORDERS = {"solve_triangular": 50, "cho_solve": 50, "lu_solve": 50, "cholesky": 100, "solve_spd": 70}
ORDERS |= dict.fromkeys("inv_spd solve inv slogdet lu solve_symmetric ldl ldl_solve inertia qr "
    "qr_raw lstsq eigh svd eig_clamp logm_symmetric sqrtm_symmetric".split(), 35)  # fmt: skip


@pytest.mark.parametrize("operation", ORDERS)
def test_hard_inputs(open_cpu, dtype, operation):
    """The checks of tests/accuracy, an item at a time so that none is interleaved."""
    cpu, n = open_cpu(), ORDERS[operation]
    for check in CHECKS[operation]:
        assert not find_faults(cpu, dtype, operation, check, n, n + 3, 1, alone=True)


def test_wide_systems_whose_short_columns_matter(open_cpu, dtype):
    """A fifth of the graded ones lose up to eleven digits if they are solved by the QR of A'."""
    _, wide = CHECKS["lstsq"]
    assert not find_faults(open_cpu(), dtype, "lstsq", wide, 17, 20, 20, alone=True)


@pytest.mark.parametrize("count", [1, 2])
def test_helpers_change_no_bit(open_cpu, dtype, rng, count):
    alone, helped = open_cpu(threads=1), open_cpu(threads=5)
    A, B = spd(rng, (count, 300, 300), dtype), rng.normal(size=(count, 300, 300)).astype(dtype)
    calls = [
        ("matmul", A, B),
        ("solve_spd", A, B),
        ("solve", B, A),
        ("lstsq", B, A),
        ("congruence", B, A),
    ]
    calls += [(name, A) for name in ("inv_spd", "ldl", "qr", "eigh", "svd")]
    for call in calls:
        for ours, expected in zip(helped.run(*call), alone.run(*call), strict=True):
            assert_array_equal(ours, expected, call[0])


@pytest.mark.parametrize("seed", [0, *(pytest.param(s, marks=pytest.mark.full) for s in (1, 2, 3))])
def test_odd_shapes_agree_with_the_general_bodies(open_cpu, seed):
    cpu, rng = open_cpu(threads=3), np.random.default_rng(seed)
    for _ in range(12):
        short, sides = (int(rng.choice([1, 2, 5, 13, 25, 49])) for _ in range(2))
        m, n = rng.permutation([short, int(rng.integers(3000, 30_000) / short**1.5) + short + 9])
        A, b, x = (rng.normal(size=shape) for shape in ((m, n), (m, sides), (n, sides)))
        A, b, x = (placed(array, rng.choice(LAYOUTS)) for array in (A, b, x))
        for call in ("lu", A), ("qr", A), ("svd", A), ("lstsq", A, b), ("matmul", A, x):
            for ours, general in zip(cpu.run(*call), cpu.run(*call, exact=True), strict=True):
                assert_allclose(ours, general, atol=1e-9, err_msg=f"{call[0]} {m} {n} {sides}")
