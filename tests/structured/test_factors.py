"""The factors of block-diagonal, low-rank, Kronecker and HODLR operators, against dense LAPACK."""

import functools

import numpy as np
import pytest
import scipy.linalg as sl
from frit import op
from op_cases import Cases, assert_close, check_general_apply


def check_factors(A, M, rng, route, units=50):
    """A direct solve, the inverse and the determinant, each to what M's condition allows."""
    M = M.astype(float)
    allowed = units * np.finfo(A.dtype).eps * np.linalg.cond(M / abs(M).max())
    assert allowed < 0.1
    B = rng.standard_normal((len(M), 2)).astype(A.dtype)
    X, solution = A.solve(B, report=True)
    assert (solution.route, solution.info) == (route, 0)
    inverse = np.linalg.inv(M)
    for found, expected in [
        (X, inverse @ B),
        (A.T.solve(B), inverse.T @ B),
        (A.inverse().materialize(), inverse),
    ]:
        size = abs(expected).max()
        assert sl.norm((found - expected) / size) <= allowed * sl.norm(expected / size)
    (sign, log), expected = A.slogdet(), np.linalg.slogdet(M)
    assert sign == expected.sign
    assert log == pytest.approx(expected.logabsdet, abs=allowed * len(M) ** 0.5, rel=1e-13)


@pytest.mark.parametrize(
    "sizes", [(3,) * 90 + (2,), (5, 1, 17, 2, 32), (40,) * 3, (20, 3, 260, 9), (33,)]
)
def test_blocks_of_every_size(where, rng, dtype, sizes):
    blocks = [Cases(rng, dtype, where).square(n) for n in sizes]
    A, M = op.block_diagonal(blocks, device=where), sl.block_diag(*blocks)
    check_factors(A, M, rng, "each block's inverse")
    d = rng.uniform(0, 1, len(M)).astype(dtype)
    S = A + op.diagonal(d, device=where) + 3 * op.identity(len(M), dtype, device=where)
    check_factors(S, M + np.diag(d + 3), rng, "each block's inverse")
    assert A.inverse().kind == "block_diagonal"


@pytest.mark.sanitize
@pytest.mark.parametrize(
    "sizes",
    [
        (5, 1, 17),
        pytest.param((3, 3, 2), marks=pytest.mark.full),
        pytest.param((40, 2), marks=pytest.mark.full),
    ],
)
def test_block_kernels(any_gpu, rng, sizes):
    A, M = Cases(rng, np.float64, any_gpu).block_diagonal(sizes)
    assert A.slogdet() == pytest.approx(np.linalg.slogdet(M))
    b = rng.standard_normal(len(M))
    assert_close(A.T.solve(b, method="direct"), np.linalg.solve(M.T, b), float)
    assert_close(A.inverse() @ b, np.linalg.solve(M, b), float)


def test_blocks_solve_with_a_small_residual_at_once(where, rng):
    """A product with the inverse of such a block leaves a residual near 1e-5."""
    blocks = [sl.hilbert(9), sl.hilbert(10)]
    M = sl.block_diag(*blocks)
    b = M @ rng.standard_normal(19)
    options = {"method": "direct", "max_iterations": 1, "report": True}
    x, _ = op.block_diagonal(blocks, device=where).solve(b, **options)
    assert sl.norm(M @ x - b) < 1e-14 * sl.norm(b)


# ---- Woodbury ----


def test_a_small_entry_in_f32(where, rng):
    d, U = np.float32([1e-8, 1]), np.float32([[1, 1], [0, 1]])
    A = op.diagonal(d, device=where) + op.low_rank(U, U, device=where)
    np.testing.assert_allclose(A.solve(np.float32([3, 3])), [1, 1], rtol=1e-6)
    check_factors(A, np.diag(d) + U @ U.T, rng, "Woodbury")


@pytest.mark.parametrize("symmetric", [True, False])
@pytest.mark.parametrize(
    "small", [[0], [1e-7], [1e-15, -1e-9], [0, 0, 1e-30], [1e-3, 1e-6, 1e-12, 0]]
)
def test_small_diagonal_entries(where, rng, dtype, small, symmetric):
    n = 60
    d, places = rng.uniform(1, 2, n).astype(dtype), rng.permutation(n)[: len(small)]
    U, V = 0.2 * rng.standard_normal((2, n, 4)).astype(dtype)
    d[places] = small
    U[places] += np.eye(len(small), 4)
    V[places] += np.eye(len(small), 4)[::-1]
    units = dtype([1e6, 1, 1e-6, 1])  # of the columns, which do not change the matrix
    U, V = (U, U) if symmetric else (U * units, V / units)
    A = op.diagonal(d, device=where) + op.low_rank(U, V, device=where)
    check_factors(A, np.diag(d) + U.astype(float) @ V.T, rng, "Woodbury")
    assert A.inverse().kind == "bdlr"


@pytest.mark.parametrize("small", [0, 1e-12, 1e-6])
@pytest.mark.parametrize("size", [2, 7, 40])
def test_nearly_singular_blocks(where, rng, dtype, size, small):
    blocks, n = [Cases(rng, dtype, where).square(size) for _ in range(5)], 5 * size
    P, Q = (sl.qr(rng.standard_normal((size, size)))[0] for _ in "PQ")
    blocks[1] = (P * np.r_[small, small, np.ones(size - 2)] @ Q).astype(dtype)
    blocks[3] = (np.eye(size, k=1) + small * np.eye(size)).astype(dtype)  # all its pivots are small
    D = sl.block_diag(*blocks)
    left, _, right = sl.svd(D)
    noise = 0.1 * rng.standard_normal((2, n, 3)) / n**0.5
    U, V = (left[:, -3:] + noise[0]).astype(dtype), (right[-3:].T + noise[1]).astype(dtype)
    A = op.block_diagonal(blocks, device=where) + op.low_rank(U, V, device=where)
    check_factors(A, D + U.astype(float) @ V.T, rng, "Woodbury")


@pytest.mark.parametrize("shift", [None, 0, 1e-12])
def test_a_term_of_full_rank_needs_no_diagonal(where, rng, dtype, shift):
    cases = Cases(rng, dtype, where)
    U, V = cases.square(6), cases.square(6)
    A = op.low_rank(U, V, device=where)
    if shift is not None:
        A = A + shift * op.identity(6, dtype, device=where)
    check_factors(A, U.astype(float) @ V.T + (shift or 0) * np.eye(6), rng, "Woodbury")


@pytest.mark.parametrize("constant", [False, True])
@pytest.mark.parametrize("units", [1e7, 2e4], ids=["refined", "too low to refine"])
def test_the_inverse_of_low_noise_plus_a_smooth_term(where, rng, dtype, constant, units):
    """The solution for b = A x is small beside that for a random b."""
    t, noise = np.linspace(0, 1, 300), units * float(np.finfo(dtype).eps)
    U = np.exp(-5 * (t[:, None] - t[::20]) ** 2).astype(dtype)
    d = (noise * rng.uniform(1, 1 if constant else 2, 300)).astype(dtype)
    D = noise * op.identity(300, dtype, device=where) if constant else op.diagonal(d, device=where)
    M, x = U.astype(float) @ U.T + np.diag(d), rng.standard_normal(300)
    inverse = (D + op.low_rank(U, U, device=where)).inverse()
    for found in (inverse @ (M @ x), (M @ x) @ inverse):
        assert sl.norm(found - x) <= 10 * np.finfo(dtype).eps * np.linalg.cond(M) * sl.norm(x)


def test_woodbury_refines_over_an_ill_conditioned_base(where, rng):
    t = np.linspace(0, 1, 256)
    K = np.exp(-50 * (t[:, None] - t) ** 2) + 1e-9 * np.eye(256)
    U = rng.standard_normal((256, 3))
    V = 2 * U
    A = op.dense(K, device=where) + op.low_rank(U, V, device=where)
    M, b = K + U @ V.T, rng.standard_normal(256)
    x, solution = A.solve(b, report=True)
    assert (solution.route, solution.info) == ("Woodbury", 0)
    for found in (x, b @ A.inverse()):
        assert_close(found, np.linalg.solve(M, b), float, np.linalg.cond(M))


def test_too_many_zeros_are_singular(where, rng):
    U = rng.standard_normal((9, 2))
    A = op.diagonal([0, 0, 0, 1, 1, 1, 1, 1, 1], device=where) + op.low_rank(U, U, device=where)
    with pytest.raises(np.linalg.LinAlgError, match="singular"):
        A.slogdet()


def test_graded_rows_keep_their_digits(where, rng):
    """In S (I + u u') S no entry of the diagonal is small for its row."""
    s, u = np.geomspace(1, 1e-12, 30), rng.standard_normal((30, 2))
    A = op.diagonal(s * s, device=where) + op.low_rank(s[:, None] * u, s[:, None] * u, device=where)
    expected = 2 * np.log(s).sum() + np.linalg.slogdet(np.eye(2) + u.T @ u).logabsdet
    assert A.slogdet() == pytest.approx((1, expected), abs=1e-11)


@pytest.mark.parametrize("factor", [2.5, -0.01, -3])
def test_a_symmetric_term_need_not_be_definite(where, rng, dtype, factor):
    U = (0.2 * rng.standard_normal((700, 40))).astype(dtype)
    L = op.low_rank(U, U.copy(), device=where)
    assert L.nbytes == U.nbytes
    A = factor * L + op.identity(700, dtype, device=where)
    check_factors(A, factor * U.astype(float) @ U.T + np.eye(700), rng, "Woodbury")


# ---- Kronecker products ----

EIGENPAIRS = "the Kronecker factors' eigenpairs"


def kernel(n, dtype=np.float64):
    return sl.toeplitz(np.exp(-((np.arange(n) / 3) ** 2) / 2)).astype(dtype)


def test_shifts_of_a_kronecker_product_add_up(where, rng):
    K, unit = op.kronecker(kernel(9), kernel(7), device=where), op.identity(63, device=where)
    M = np.kron(kernel(9), kernel(7))
    for A, multiple, shift in [
        (K + 0.01 * unit + 1e-6 * unit, 1, 0.010001),
        (0.5 * unit + (unit + K) - 0.25 * unit, 1, 1.25),
        (3 * (K + 0.01 * unit) + unit, 3, 1.03),
        ((K + unit).T - 2 * unit, 1, -1),
    ]:
        check_factors(A, multiple * M + shift * np.eye(63), rng, EIGENPAIRS)


@pytest.mark.parametrize("form", [np.asarray, op.dense])
def test_a_shifted_product_of_factors_in_mixed_units(where, rng, dtype, form):
    """In f32 their small eigenvalues lie below the rounding of the greatest."""
    units = [rng.permutation(np.logspace(-2, 2, n)) for n in (6, 8)]
    F, G = ((np.outer(u, u) * (np.eye(len(u)) + 0.5)).astype(dtype) for u in units)
    shift = float(dtype(1e-6))
    factors = [F, G] if form is np.asarray else [form(X, device=where) for X in (F, G)]
    A = op.kronecker(*factors, device=where) + shift * op.identity(48, dtype, device=where)
    M, b = np.kron(F.astype(float), G) + shift * np.eye(48), rng.standard_normal(48).astype(dtype)
    L = sl.cho_factor(M)
    x, tolerance = sl.cho_solve(L, b), np.finfo(dtype).eps ** 0.5
    assert abs(A.slogdet()[1] - 2 * np.log(L[0].diagonal()).sum()) < 10 * tolerance
    assert abs(A.inverse() @ b - x).max() < tolerance * abs(x).max()


def test_a_factor_may_be_asymmetric_by_rounding(where, rng, dtype):
    F = kernel(12, dtype) + (2 * np.finfo(dtype).eps * rng.standard_normal((12, 12))).astype(dtype)
    assert not np.array_equal(F, F.T)
    G = kernel(5, dtype)
    A = op.kronecker(F, G, device=where) + 0.1 * op.identity(60, dtype, device=where)
    check_factors(A, np.kron(F.astype(float), G) + 0.1 * np.eye(60), rng, EIGENPAIRS)


def test_a_factor_that_is_not_symmetric_is_not_taken_for_one(where, rng):
    F, b = kernel(6) + 1e-6 * np.eye(6, k=1), rng.standard_normal(36)
    A = op.kronecker(F, F, device=where) + op.identity(36, device=where)
    x, solution = A.solve(b, report=True)
    assert EIGENPAIRS not in solution.route
    assert_close(x, np.linalg.solve(np.kron(F, F) + np.eye(36), b), float)


def test_large_factors_are_solved_by_substitution(where, rng, dtype):
    F, G = (Cases(rng, dtype, where).square(n) for n in (40, 3))
    A = op.kronecker(F, G, device=where)
    check_factors(A, np.kron(F.astype(float), G), rng, "each factor's inverse")
    assert A.inverse().kind == "kronecker"


def test_factors_may_be_operators(where, rng, dtype, tmp_path):
    cases = Cases(rng, dtype, where)
    parts = [cases.circulant(5), cases.diagonal(3), cases.dense(4), cases.identity(2)]
    A = op.kronecker(*(F for F, _ in parts))
    M = functools.reduce(np.kron, (F.astype(float) for _, F in parts))
    check_general_apply(A, M, 3, rng)
    check_factors(A, M, rng, "each factor's inverse")
    for B, N in [(A, M), (-3 * A @ A, -3 * M @ M), (A.inverse(), np.linalg.inv(M))]:
        op.save(tmp_path / "A.npz", B)
        loaded = op.load(tmp_path / "A.npz", device=where)
        assert loaded.kind == B.kind
        assert_close(loaded.materialize(), N, dtype)


def test_a_shifted_product_of_operators(where, rng, dtype):
    t, d, F = kernel(12, dtype)[0], rng.uniform(1, 2, 3).astype(dtype), kernel(2, dtype)
    inner = op.kronecker(F, F, device=where)
    K = op.kronecker(op.toeplitz(t, device=where), op.diagonal(d, device=where), inner)
    M = np.kron(np.kron(sl.toeplitz(t).astype(float), np.diag(d)), np.kron(F, F))
    A = 2 * K + 0.5 * op.identity(len(M), dtype, device=where)
    check_factors(A, 2 * M + 0.5 * np.eye(len(M)), rng, EIGENPAIRS)


def test_toeplitz_factors_give_a_determinant(where, rng):
    (S, M), (T, N) = (Cases(rng, np.float64, where).toeplitz(n, n) for n in (6, 9))
    A, b = op.kronecker(S, T), rng.standard_normal(54)
    assert_close(A.solve(b), np.linalg.solve(np.kron(M, N), b), float, 1000)
    assert A.slogdet() == pytest.approx(np.linalg.slogdet(np.kron(M, N)))


def test_a_product_carries_the_errors_of_its_factors(where, rng):
    cases = Cases(rng, np.float64, where)
    (L, M), (D, N) = cases.low_rank(9, 9), cases.dense(4)
    A = op.kronecker(L.recompress(rank=1), D)
    error = np.linalg.norm(A.materialize() - np.kron(M, N), 2)
    assert error <= A.error < 1.3 * error


def test_factors_must_fit_together():
    for other, words in [
        (op.dense(np.ones((2, 3))), "factor 1 must be square"),
        (op.identity(2**28), "the rows must be from 1"),
    ]:
        with pytest.raises(ValueError, match=words):
            op.kronecker(op.identity(4), other)


# ---- HODLR ----


def gaussian_kernel(n, length, jitter):
    s = np.linspace(0, 1, n)
    return np.exp(-(((s[:, None] - s) / length) ** 2) / 2) + jitter * np.eye(n)


def test_the_determinant_of_a_smooth_kernel(where):
    H = op.compress_hodlr(gaussian_kernel(1024, 0.1, 1e-8), 1e-13, device=where)
    assert H.slogdet() == pytest.approx((1, -18451.80), abs=0.01)


@pytest.mark.parametrize("length", [0.02, 0.1, 0.5])
def test_small_jitters_cost_no_more_digits_than_a_dense_lu(where, rng, dtype, length):
    n, eps = 450, np.finfo(dtype).eps
    K = gaussian_kernel(n, length, 0).astype(dtype)
    H = op.compress_hodlr(K, 64 * eps, leaf=32, device=where)
    b = np.c_[rng.standard_normal(n), np.sin(np.arange(n) / 90)].astype(dtype)
    for jitter in eps * np.array([1e4, 1e5, 1e6]):
        A = H + jitter * op.identity(n, dtype, device=where)
        assert (A.error, A.nbytes) == (H.error, H.nbytes)
        M = A.materialize().astype(float)
        norm, expected = sl.norm(M, 2), np.linalg.slogdet(M)
        assert A.slogdet() == pytest.approx(tuple(expected), abs=eps * norm / jitter * n**0.5)
        for inverse, matrix in [(A.inverse(), M), (A.inverse().T, M.T)]:
            x = (inverse @ b).astype(float)  # not refined
            assert all(sl.norm(matrix @ x - b, axis=0) < 4 * eps * norm * sl.norm(x, axis=0))
        assert A.solve(b, report=True)[1].route == "HODLR factors"


@pytest.mark.parametrize(
    ("n", "leaf", "rank"),
    [
        (2, 1, 1),
        (5, 5, 2),
        (7, 1, 1),
        (33, 8, 1),
        (41, 3, 4),
        (70, 8, 3),
        (90, 40, 45),
        (193, 64, 5),
    ],
)
def test_hodlr_of_every_shape(where, rng, dtype, n, leaf, rank):
    A, M = Cases(rng, dtype, where).hodlr(n, leaf, rank)
    check_factors(A, M, rng, "HODLR factors")
    d = rng.uniform(8, 9, n).astype(dtype)
    S = -2 * A + op.diagonal(d, device=where)
    check_factors(S, np.diag(d) - 2 * M, rng, "HODLR factors")


def test_rows_and_columns_of_any_size(where, rng, dtype):
    n, cases = 48, Cases(rng, dtype, where)
    leaves = np.array([cases.square(8) for _ in range(6)])
    U, V = cases.random(2, 3, n, 2, scale=0.1)
    M = op.hodlr(leaves, U, V).materialize().astype(float)
    left, right = 2 ** rng.integers(-20, 20, (2, n, 1)).astype(dtype)
    scaled = left.reshape(6, 8, 1) * leaves * right.reshape(6, 1, 8)
    A = op.hodlr(scaled, left * U, right * V, device=where)
    sign, log = np.linalg.slogdet(M)
    log += np.log(left.astype(float) * right).sum()
    assert A.slogdet() == pytest.approx((sign, log), abs=1e3 * float(np.finfo(dtype).eps))


def test_no_leaf_need_have_an_inverse(where, rng, dtype):
    cases = Cases(rng, dtype, where)
    U, V = (np.vstack([cases.square(6), cases.square(6)])[None] for _ in "UV")
    A = op.hodlr(np.zeros((2, 6, 6), dtype), U, V, device=where)
    check_factors(A, A.materialize(), rng, "HODLR factors")
    with pytest.raises(np.linalg.LinAlgError, match="singular"):
        (0 * A).slogdet()


@pytest.mark.gpu
@pytest.mark.sanitize
def test_hodlr_kernels(rng, dtype):
    A, M = Cases(rng, dtype, "cuda").hodlr(70, 16, 3)
    check_general_apply(A.inverse(), np.linalg.inv(M), 3, rng)


# ---- Range ----


@pytest.mark.parametrize("power", [-1, 1])
def test_far_scales(where, rng, dtype, power):
    scale, on = (1e200 if dtype == np.float64 else 1e30) ** power, {"device": where}
    cases, root, unit = Cases(rng, dtype, where), dtype(scale**0.5), op.identity(35, dtype, **on)
    d, U = (
        np.r_[0, rng.uniform(1, 2, 34)].astype(dtype),
        cases.random(35, 3, scale=0.2) + np.eye(35, 3, dtype=dtype),
    )
    F, G = kernel(7, dtype), kernel(5, dtype)
    shifted = np.kron(F.astype(float), G) + np.eye(35)
    for A, M, route in [
        (*cases.dense(), "LU"),
        (*cases.block_diagonal((3, 20, 40)), "each block's inverse"),
        (*cases.bdlr(), "Woodbury"),
        (*cases.hodlr(), "HODLR factors"),
        (*cases.kronecker(), "each factor's inverse"),
        (op.kronecker(F, G, **on) + unit, shifted, EIGENPAIRS),
    ]:
        check_factors(scale * A, scale * M.astype(float), rng, route)
    A = scale * op.diagonal(d, **on) + op.low_rank(root * U, root * U, **on)
    check_factors(A, scale * (np.diag(d) + U.astype(float) @ U.T), rng, "Woodbury")
    for first, second in [(root, root), (dtype(scale), 1)]:
        A = op.kronecker(first * F, second * G, **on) + scale * unit
        check_factors(A, scale * shifted, rng, EIGENPAIRS)
