"""The batched spectral operations, against NumPy."""

import mpmath
import numpy as np
import pytest
from library import NOT_FINITE

COUNT = 19  # some whole vectors of problems, and part of one
sanitize = pytest.mark.sanitize


def assert_close(got, expected, dtype, scale=1):
    np.testing.assert_allclose(got, expected, rtol=0, atol=100 * np.finfo(dtype).eps * scale)


def assert_orthonormal(Q):
    assert_close(Q.mT @ Q - np.eye(Q.shape[-1]), 0, Q.dtype)


def mixed(rng, dtype, m, n):
    """Neighbours that need different numbers of sweeps, and differ in rank."""
    A = rng.uniform(-1, 1, (COUNT, m, n)).astype(dtype)
    A[1], A[2], A[5] = 0, 1, np.eye(m, n)
    A[7] *= np.outer(np.logspace(0, -3, m), np.logspace(0, -3, n))
    return A


@pytest.mark.parametrize("n", [1, 3, pytest.param(12, marks=sanitize), 32])
def test_eigh(device, dtype, rng, n):
    A = mixed(rng, dtype, n, n)
    w, V, info = device.run("eigh", A, triangle="upper")
    A = np.triu(A) + np.triu(A, 1).mT
    assert not info.any()
    assert_close(w, np.linalg.eigvalsh(A.astype(float)), dtype, n)
    assert_close(V * w[:, None] @ V.mT, A, dtype, n)
    assert_orthonormal(V)


@pytest.mark.parametrize("m, n", [(3, 3), pytest.param(6, 7, marks=sanitize), (12, 5), (32, 32)])
def test_svd(device, dtype, rng, m, n):
    A = mixed(rng, dtype, m, n)
    U, s, Vh, info = device.run("svd", A)
    assert not info.any()
    assert_close(s, np.linalg.svdvals(A.astype(float)), dtype, n)
    assert_close(U * s[:, None] @ Vh, A, dtype, n)
    assert_orthonormal(U)
    assert_orthonormal(Vh.mT)


def test_eig_clamp_in_place(device, dtype, rng):
    A = mixed(rng, dtype, 6, 6)
    w, V = np.linalg.eigh(A.astype(float))
    _, info = device.run("eig_clamp", A, out=[A], least_eigenvalue=0.25)
    assert not info.any()
    assert_close(A, V * np.maximum(w, 0.25)[:, None] @ V.mT, dtype, 6)


@pytest.mark.parametrize("operation", ["eigh", "svd", "eig_clamp"])
def test_an_item_does_not_depend_on_its_neighbours(device, cpu, dtype, rng, operation):
    A = mixed(rng, dtype, 5, 5)
    A[3, 1, 1], A[4, 1, 1] = np.nan, np.inf
    *outputs, info = device.run(operation, A, exact=True)
    assert list(info) == [NOT_FINITE * (i in (3, 4)) for i in range(COUNT)]
    assert all(np.isnan(output[3:5]).all() for output in outputs)
    for i in range(COUNT):
        for output, alone in zip(outputs, cpu.run(operation, A[i], exact=True), strict=False):
            np.testing.assert_array_equal(output[i], alone)


# ---- Past the sizes that fit in the registers of a warp ----

full = pytest.mark.full


def hard(rng, dtype, m, n):
    """Random, clustered, ill-conditioned, deficient, zero, and in the last place not finite."""
    k = min(m, n)
    U = np.linalg.qr(rng.normal(size=(m, k)))[0]
    V = U if m == n else np.linalg.qr(rng.normal(size=(n, k)))[0]
    spectra = 1 + np.arange(k) % 3, np.geomspace(1, np.finfo(dtype).eps, k), np.arange(k) < 5
    A = [rng.normal(size=(m, n)), *(U * s @ V.T for s in spectra), np.zeros((m, n)), np.eye(m, n)]
    A[-1][-1, 0] = np.inf
    return np.array(A, dtype)


def assert_ratios(A, U, values, Vh):
    """LAPACK's, for which 30 passes."""
    bound, norm = 5 * max(A.shape[1:]) * np.finfo(A.dtype).eps, np.linalg.matrix_norm
    A, U, Vh = (X.astype(float) for X in (A, U, Vh))
    assert (norm(A - U * values[:, None] @ Vh, ord=1) <= bound * norm(A, ord=1)).all()
    for Q in (U, Vh.mT):
        assert (norm(Q.mT @ Q - np.eye(Q.shape[-1]), ord=1) <= bound).all()


@pytest.mark.parametrize(
    "n, dtype",
    [
        pytest.param(33, np.float32, marks=[pytest.mark.emulate, sanitize]),
        *(pytest.param(n, np.float32, marks=full) for n in (64, 128, 250)),
        *(pytest.param(n, np.float64, marks=full) for n in (37, 101, 171, 300)),
    ],
)
def test_large_eigh(device, dtype, rng, n):
    A = np.tril(hard(rng, dtype, n, n))
    w, V, info = device.run("eigh", A)
    assert list(info) == [0] * 5 + [NOT_FINITE] and np.isnan(V[-1]).all()
    A, w, V = A[:-1] + np.tril(A[:-1], -1).mT, w[:-1], V[:-1]
    assert (np.diff(w) >= 0).all() and (V.max(-2) + V.min(-2) >= -1e-6).all()
    assert_ratios(A, V, w, V.mT)


@pytest.mark.parametrize(
    "m, n, dtype",
    [
        pytest.param(9, 260, np.float64, marks=[pytest.mark.emulate, sanitize]),
        *(pytest.param(*s, np.float32, marks=full) for s in [(45, 101), (128, 128), (3001, 17)]),
        *(pytest.param(*s, np.float64, marks=full) for s in [(33, 33), (127, 120), (250, 171)]),
    ],
)
def test_large_svd(device, dtype, rng, m, n):
    A = hard(rng, dtype, m, n)
    U, s, Vh, info = device.run("svd", A)
    assert list(info) == [0] * 5 + [NOT_FINITE] and np.isnan(U[-1]).all()
    assert (np.diff(s[:-1]) <= 0).all() and (s[:-1] >= 0).all()
    assert_ratios(A[:-1], U[:-1], s[:-1], Vh[:-1])


@pytest.mark.parametrize("dtype, least", [(np.float32, 1e-9), (np.float64, 1e-30)])
def test_graded_columns_keep_their_small_singular_values(cpu, rng, dtype, least):
    A = (rng.normal(size=(12, 6)) * np.geomspace(1, 4 * least, 6)).astype(dtype)
    with mpmath.workdps(60):
        values = mpmath.svd_r(mpmath.matrix(A.tolist()), compute_uv=False)
    expected = np.array(values.tolist(), float)[:, 0]
    np.testing.assert_allclose(cpu.run("svd", A)[1], expected, rtol=30 * np.finfo(dtype).eps)


@pytest.mark.parametrize(
    "n", [pytest.param(33, marks=pytest.mark.emulate), pytest.param(90, marks=full)]
)
def test_large_matrices_in_mixed_units_keep_their_small_values(device, rng, n):
    """In f32, so that f64 can judge. The second item is in one unit."""
    units = np.stack([rng.permutation(np.geomspace(1, 1e-4, n)), np.ones(n)])
    G = (rng.normal(size=(2, 2 * n, n)) * units[:, None]).astype(np.float32)
    expected = np.linalg.svdvals(G.astype(float))
    np.testing.assert_allclose(device.run("svd", G)[1], expected, rtol=2e-5)
    by_rows = (np.linalg.qr(G[1, :n])[0] @ (np.eye(n) + 0.5 / n) * units[0, :, None]).astype(
        G.dtype
    )
    values = np.linalg.svdvals(by_rows.astype(float))
    np.testing.assert_allclose(device.run("svd", by_rows)[1], values, rtol=2e-5)
    covariance = (G.astype(float).mT @ G).astype(np.float32)
    w = device.run("eigh", np.stack([*covariance, -covariance[0]]))[0]  # the last has no Cholesky
    np.testing.assert_allclose(w, [*expected[:, ::-1] ** 2, -(expected[0] ** 2)], rtol=5e-5)


@full
@pytest.mark.parametrize("n", [pytest.param(34, marks=pytest.mark.emulate), 120])
def test_a_function_of_a_large_matrix(device, rng, n):
    G = rng.normal(size=(2, n, 2 * n))
    B, info = device.run("sqrtm_symmetric", G @ G.mT)
    assert not info.any()
    assert_close(B @ B, G @ G.mT, float, 2 * n)
