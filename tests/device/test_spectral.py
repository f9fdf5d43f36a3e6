"""Eigenpairs and singular values, by residual and orthogonality."""

import itertools

import numpy as np
import pytest
from harness import CPU, EMULATED, GPU, Routine, parameters

NOT_FINITE = 1000000001
PADDED_WORK = 700  # the variant of the batched calls

SYEV = Routine(
    "return frit_syev(t, A, w, V, work);", views="A w V", pointers="work", ends_on_barrier=True
)
SYEV_UPPER = Routine(
    "return frit_syev(t, frit_upper(A), w, V, work);", views="A w V", pointers="work"
)
GESVD = Routine(
    "return frit_gesvd(t, A, U, s, V, work);",
    views="A U s V",
    pointers="work",
    ends_on_barrier=True,
)
CLAMP = Routine(
    "return frit_eig_clamp(t, A, least, work);",
    views="A",
    scalars="least",
    pointers="work",
    ends_on_barrier=True,
)


def blank(dtype, *shape):
    return np.full(shape, np.nan, dtype)


def work(A, copies, variant=0):
    """As FRIT_SYEV_WORK for no copies of A, and as FRIT_GESVD_WORK for one."""
    k = min(A.shape)
    size = (k + 10) ** 2 + 7 * k * copies if variant == PADDED_WORK else k * (k + 1)
    return blank(A.dtype, size + copies * A.size)


def syev(team, A):
    n = len(A)
    w, V = blank(A.dtype, n), blank(A.dtype, n, n)
    half = np.where(np.tri(n, dtype=bool), A, np.nan).astype(A.dtype)
    return SYEV(team, A=half, w=w, V=V, work=work(A, 0, team.variant)), w, V


def gesvd(team, A):
    (m, n), k = A.shape, min(A.shape)
    U, s, V = blank(A.dtype, m, k), blank(A.dtype, k), blank(A.dtype, n, k)
    return GESVD(team, A=A, U=U, s=s, V=V, work=work(A, 1, team.variant)), U, s, V


def norm(A):
    return np.abs(A).sum(axis=0).max(initial=0)


def assert_decomposes(A, U, values, V):
    """LAPACK's ratios, worked out in long double."""
    bound = 30 * max(A.shape) * np.longdouble(np.finfo(A.dtype).eps)
    A, U, V = (X.astype(np.longdouble) for X in (A, U, V))
    assert norm(A - U * values @ V.T) <= bound * norm(A)
    for X in (U, V):
        assert norm(X.T @ X - np.eye(len(values))) <= bound


def check_syev(team, A):
    info, w, V = syev(team, A)
    assert info == 0 and (np.diff(w) >= 0).all()
    assert_decomposes(A, V, w, V)
    return w


def check_gesvd(team, A):
    info, U, s, V = gesvd(team, A)
    assert info == 0 and (np.diff(s) <= 0).all() and (s >= 0).all()
    assert_decomposes(A, U, s, V)
    return s


def matrices(m, n, dtype, symmetric):
    """Random, ill-conditioned, clustered, deficient, graded, tiny and huge."""
    rng = np.random.default_rng(100 * m + n)
    k, limits = min(m, n), np.finfo(dtype)
    U = np.linalg.qr(rng.normal(size=(m, k)))[0]
    V = U * rng.choice([-1, 1], k) if symmetric else np.linalg.qr(rng.normal(size=(n, k)))[0]
    random = rng.normal(size=(m, n))
    for A in (
        random,
        U * np.geomspace(1, float(limits.eps), k) @ V.T,
        U * (1 + np.arange(k) % 2) @ V.T,
        np.ones((m, n)),
        random * np.geomspace(1, 1e-12, m)[:, None],
        random * float(limits.tiny / limits.eps),
        random * float(limits.max / 4096),
    ):
        yield (np.tril(A) + np.tril(A, -1).T if symmetric else A).astype(dtype)


@pytest.mark.parametrize("n", [0, 1, 2, 3, 6])
def test_syev(team, dtype, n):
    for A in matrices(n, n, dtype, symmetric=True):
        check_syev(team, A)


@pytest.mark.parametrize("shape", [(0, 3), (3, 0), (1, 1), (1, 4), (2, 2), (3, 3), (7, 4), (5, 6)])
def test_gesvd(team, dtype, shape):
    for A in matrices(*shape, dtype, symmetric=False):
        check_gesvd(team, A)


@pytest.mark.parametrize(
    "team",
    [
        *parameters([CPU, GPU.block(96)]),
        pytest.param(EMULATED.warp().fixed, marks=pytest.mark.full, id="emulated"),
    ],
)
@pytest.mark.parametrize("n", [31, 32, 33, pytest.param(128, marks=pytest.mark.full)])
def test_large(team, dtype, n):
    for A in matrices(n, n, dtype, symmetric=True):
        check_syev(team, A)
    for shape in ((n, n), (n // 2, n)):
        for A in matrices(*shape, dtype, symmetric=False):
            check_gesvd(team, A)


def tridiagonals(n, dtype):
    """Close pairs; copies that are barely joined; nothing to merge; and ordinary gaps."""
    middle, tiny = np.abs(np.arange(n) % 11 - 5), np.finfo(dtype).eps ** 0.5
    for diagonal, beside in (
        (np.abs(np.arange(n) - n // 2), np.ones(n - 1)),
        (1 + middle, np.where(np.arange(1, n) % 11, 1, tiny)),
        (1 + middle, np.zeros(n - 1)),
        (np.full(n, 2), -np.ones(n - 1)),
    ):
        yield (np.diag(diagonal) + np.diag(beside, 1) + np.diag(beside, -1)).astype(dtype)


# With scratch for nothing, for the vectors only, and for the matrix too.
WHOLE_WARPS = [
    EMULATED.warp().with_variant(PADDED_WORK).fixed,
    EMULATED.warps(64).with_scratch(400).with_variant(PADDED_WORK).fixed,
    EMULATED.block_of(160).with_scratch(2100).fixed,
    GPU.block_of(96).with_variant(PADDED_WORK).fixed,
]


@pytest.mark.parametrize("team", parameters(WHOLE_WARPS))
def test_syev_by_divide_and_conquer(team, dtype):
    for A in (*matrices(35, 35, dtype, symmetric=True), *tridiagonals(35, dtype)):
        check_syev(team, A)
    mixed = np.random.default_rng(1).normal(size=(35, 70)) * np.geomspace(1e-4, 1, 35)[:, None]
    check_syev(team, (mixed @ mixed.T).astype(dtype))
    diagonal = np.linspace(3, 1, 35, dtype=dtype)
    np.testing.assert_array_equal(check_syev(team, np.diag(diagonal)), diagonal[::-1])


@pytest.mark.parametrize("team", parameters(WHOLE_WARPS))
def test_gesvd_from_the_eigenvectors_of_the_gram_matrix(team, dtype):
    for A in itertools.islice(matrices(33, 38, dtype, symmetric=False), 4):
        check_gesvd(team, A)


def test_too_little_scratch_keeps_to_the_workspace(rng):
    G = rng.normal(size=(33, 33)).astype(np.float32)
    team = EMULATED.warp().with_scratch(400).fixed
    check_syev(team, G + G.T)
    check_gesvd(team, G)


@pytest.mark.parametrize("first", ["syev", "gesvd"])
def test_the_scratch_is_free_even_without_the_last_barrier(rng, first):
    """The second call shares nothing with the first but the team and its input."""
    left = "U, " * (first == "gesvd")
    routine = Routine(
        f"int info = frit_{first}(frit_nosync(t), A, {left}s, V, work);"
        "return info | frit_syev(t, A, w, Q, more);",
        views="A U s V w Q",
        pointers="work more",
    )
    G = rng.normal(size=(35, 35)).astype(np.float32)
    A = G + G.T
    (U, V, Q), (s, w) = blank(A.dtype, 3, 35, 35), blank(A.dtype, 2, 35)
    team = EMULATED.block_of(64).with_scratch(2100).fixed
    assert routine(team, A=A, U=U, s=s, V=V, w=w, Q=Q, work=work(A, 1), more=work(A, 0)) == 0
    assert_decomposes(A, U if left else V, s, V)
    assert_decomposes(A, Q, w, Q)


@pytest.mark.parametrize("target", parameters([EMULATED, GPU]))
@pytest.mark.parametrize("lanes, n", [(2, 3), (8, 12), (32, 11), (16, 17)])
def test_tiles_of_a_warp_converge_at_different_times(target, dtype, lanes, n):
    A = np.stack([np.eye(n, dtype=dtype), *matrices(n, n, dtype, symmetric=True)][:4])
    U, s, V = blank(dtype, 4, n, n), blank(dtype, 4, n), blank(dtype, 4, n, n)
    space = blank(dtype, 4, 2 * n * n + n)
    team = target.tile(lanes).fixed.lockstep
    assert not GESVD.map(team, A=A, U=U, s=s, V=V, work=space).any()
    for i in range(4):
        assert_decomposes(A[i], U[i], s[i], V[i])
    assert not SYEV.map(team, A=A, w=s, V=V, work=space).any()
    for i in range(4):
        assert_decomposes(A[i], V[i], s[i], V[i])


def test_exact_bits_do_not_depend_on_the_team(every_team, dtype):
    A = next(matrices(5, 5, dtype, symmetric=True))
    deficient = np.hstack([A[:, :3], np.zeros((5, 1), dtype)])
    for routine, X in ((syev, A), (gesvd, deficient)):
        for got, expected in zip(routine(every_team.exact, X), routine(CPU.exact, X), strict=True):
            np.testing.assert_array_equal(got, expected)


def test_syev_reads_a_marked_upper_triangle(team):
    w, V = np.zeros(2), np.zeros((2, 2))
    assert SYEV_UPPER(team, A=np.array([[2, 1], [np.nan, 2]]), w=w, V=V, work=np.zeros(6)) == 0
    np.testing.assert_allclose(w, [1, 3], rtol=1e-15)


@pytest.mark.parametrize("bad", [np.nan, np.inf])
def test_what_is_not_finite_is_flagged(team, dtype, bad):
    A = np.diag([1, bad, 3]).astype(dtype)
    info, w, _ = syev(team, A)
    assert info == NOT_FINITE and np.isnan(w).all()
    info, _, s, _ = gesvd(team, A)
    assert info == NOT_FINITE and np.isnan(s).all()
    assert CLAMP(team, A=A, least=0.0, work=blank(dtype, 24)) == NOT_FINITE


def test_values_that_overflow_are_flagged(team, dtype):
    A = np.full((3, 3), np.finfo(dtype).max / 2, dtype)
    assert syev(team, A)[0] == gesvd(team, A)[0] == NOT_FINITE


@pytest.mark.parametrize(
    "A, expected",
    [
        (np.ones((3, 3)) + np.eye(3), [1, 1, 4]),
        (np.eye(3), [1, 1, 1]),
        (np.zeros((3, 3)), [0, 0, 0]),
        (np.diag([1, 1e-30, -2]), [-2, 1e-30, 1]),
    ],
)
def test_hard_eigenvalues(team, A, expected):
    np.testing.assert_allclose(check_syev(team, A), expected, rtol=2e-15)


@pytest.mark.parametrize(
    "A, expected, tolerance",
    [
        (np.array([[0.0, -3], [3, 0]]), [3, 3], 1e-15),
        (np.zeros((3, 3)), [0, 0, 0], 0),
        (np.float32([[3e-25, 0], [4e-25, 5e-25]]), [6.708204e-25, 2.236068e-25], 1e-6),
        (np.float32([[3e25, 0], [4e25, 5e25]]), [6.708204e25, 2.236068e25], 1e-6),
        (np.array([[1, 1, 0], [0, 1e-9, 0], [0, 0, 1]]), [1.41421356, 1, 7.07107e-10], 1e-6),
        (np.eye(3) + np.diag([1e-5, 0], 1), [1.0000050000125, 1, 0.9999950000125], 1e-15),
        (np.diag([3.0, 2, -1]), [3, 2, 1], 0),
    ],
)
def test_hard_singular_values(team, A, expected, tolerance):
    np.testing.assert_allclose(check_gesvd(team, A), expected, rtol=tolerance)


@pytest.mark.parametrize("least", [0.0, 0.5])
def test_eig_clamp(team, dtype, least):
    A = next(matrices(6, 6, dtype, symmetric=True))
    w, V = np.linalg.eigh(A.astype(float))
    assert CLAMP(team, A=A, least=least, work=blank(dtype, 84)) == 0
    np.testing.assert_array_equal(A, A.T)
    np.testing.assert_allclose(A, V * np.maximum(w, least) @ V.T, atol=100 * np.finfo(dtype).eps)
