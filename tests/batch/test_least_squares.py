"""lstsq of graded, deficient and ill-conditioned matrices, against LAPACK."""

import numpy as np
import pytest
import scipy.linalg
from factor_cases import RANK_DEFICIENT, orthonormal

BATCH = 45


def lstsq(device, A, b, **options):
    x, rank, info = device.run("lstsq", A, b[..., None], optional=True, **options)
    np.testing.assert_array_equal(info, RANK_DEFICIENT * (rank < min(A.shape[-2:])))
    return x[..., 0], rank


def residual(A, x, b):
    return float(np.linalg.norm(A.astype(np.longdouble) @ x - b) / np.linalg.norm(b))


def without_gap(rng, m, n, eps):
    k = min(m, n)
    values = np.geomspace(1, eps ** rng.uniform(0.5, 2), k)
    return orthonormal(rng, m, k) * values @ orthonormal(rng, n, k).T


def cancelling(rng, m, n, eps):
    """A short column is the difference of two long ones."""
    A = rng.integers(-9, 10, (m, n)).astype(float)
    A[:, 0] = np.round(rng.uniform(-1, 1, m) * eps**-0.7)
    A[:, 1] = A[:, 0] + A[:, 2]
    return A[:, rng.permutation(n)]


KINDS = [
    lambda rng, m, n, eps: rng.standard_normal((m, n)),
    lambda rng, m, n, eps: rng.standard_normal((m, 2)) @ rng.standard_normal((2, n)),
    lambda rng, m, n, eps: rng.standard_normal((m, n))[:, rng.integers(0, n, n)],
    without_gap,
    cancelling,
]


def hard_batch(rng, m, n, dtype):
    """Each kind as it is, with graded columns and with graded rows."""
    eps, items = np.finfo(dtype).eps, []
    reach = np.finfo(dtype).nmant
    for i in range(BATCH):
        shape = [(1, 1), (1, n), (m, 1)][i % 3]
        items.append(KINDS[i % 5](rng, m, n, eps) * 2.0 ** rng.integers(-reach, reach, shape))
    return np.array(items, dtype), rng.standard_normal((BATCH, m)).astype(dtype)


@pytest.mark.parametrize("shape", [(3, 7), (6, 6), (12, 5), (70, 20)])
def test_residuals_are_lapacks_or_the_rank_is_lower(device, rng, dtype, shape):
    A, b = hard_batch(rng, *shape, dtype)
    x, rank = lstsq(device, A, b)
    eps = np.finfo(dtype).eps
    for i in range(BATCH):
        lapack, _, lapack_rank, _ = scipy.linalg.lstsq(A[i], b[i], cond=eps * max(shape))
        rounding = eps * np.abs(x[i]) @ np.linalg.norm(A[i].astype(float), axis=0)
        rounding /= np.linalg.norm(b[i])
        found = residual(A[i], x[i], b[i])
        assert found <= 1 + 10 * eps and rounding < 0.5, i
        assert rank[i] >= lapack_rank - 1, i
        if rank[i] > lapack_rank or rank[i] == min(shape):
            assert found <= residual(A[i], lapack, b[i]) + 10 * (rounding + eps), i


def test_wide_matrix_that_needs_its_short_columns(device):
    A, b = np.array([[1e-8, 2e-8, 2], [2e-8, 3e-8, 3]], np.float32), np.array([1, 0], np.float32)
    x, rank = lstsq(device, A, b)
    assert rank == 2 and residual(A, x, b) < 1e-5


@pytest.mark.emulate
def test_equations_in_mixed_units_keep_the_least_norm(device, rng):
    """Among them are even rows, and in the last item a repeated one, whose units do matter."""
    A = rng.normal(size=(20, 3, 7)) * 10 ** rng.uniform(-1.5, 0, (20, 1, 7))
    A[-1, 2] = A[-1, 1]
    b = np.matvec(A, rng.normal(size=(20, 7)))
    units = 2.0 ** (
        rng.permuted(np.tile([0, 9, 18], (20, 1)), axis=1) * (np.arange(20) % 3)[:, None]
    )
    units[-1], b[-1, 2] = [32, 1, 32], 1
    A, b = A.astype(np.float32), b.astype(np.float32)
    scaled = (A * units[..., None]).astype(np.float32), (b * units).astype(np.float32)
    x, rank = lstsq(device, *scaled)
    assert list(rank) == [3] * 19 + [2]
    A[-1], b[-1] = scaled[0][-1], scaled[1][-1]
    expected = np.matvec(np.linalg.pinv(A.astype(float), 1e-10), b)
    assert (abs(x - expected).max(1) < 1e-3 * abs(expected).max(1)).all()


def test_a_repeated_long_column_does_not_hide_a_short_one(device, rng):
    long, short = rng.standard_normal((2, 12)).astype(np.float32)
    A = np.stack([long * 1e9, short, long * 1e9, 0 * short, long * 2e9], axis=1)
    x, rank = lstsq(device, A, long + short)
    assert rank == 2
    np.testing.assert_allclose(x, [1e-9 / 6, 1, 1e-9 / 6, 0, 1e-9 / 3], rtol=1e-5)


@pytest.mark.parametrize("m", [12, 250, 4096])
def test_height_has_no_bearing_on_the_rank(device, rng, m):
    t = np.array([np.linspace(2020, 2020 + years, m) for years in (2, 0.1)], np.float32)
    x, rank = lstsq(device, np.stack([t, t**0], axis=-1), 3 * (t - 2020) + 1)
    assert list(rank) == [2, 2]
    assert (np.abs(x[:, 0] - 3) < [1e-3, 3e-2]).all()

    # Equal terms all round the same way, so constant columns have the greatest errors.
    constant = np.ones((BATCH, m, 2), np.float32) * rng.uniform(0.1, 1, (BATCH, 1, 2))
    assert (lstsq(device, constant.astype(np.float32), t[0])[1] == 1).all()


@pytest.mark.parametrize("dependent", [False, True])
def test_a_hundred_thousand_rows(device, dtype, rng, dependent):
    A = rng.normal(size=(100_000, 3)).astype(dtype)
    A[:, 0] = 0.1
    if dependent:
        A[:, 2] = 0.7
    b = (A @ [1, 2, 3] + rng.normal(size=len(A))).astype(dtype)
    x, rank = lstsq(device, A, b)
    wide = A.T.astype(np.longdouble)  # LAPACK's own sums of equal terms are off by far more
    expected = np.linalg.lstsq((wide @ A).astype(float), (wide @ b).astype(float), rcond=1e-9)[0]
    assert rank == 3 - dependent
    np.testing.assert_allclose(x, expected, rtol=100 * np.finfo(dtype).eps)


@pytest.mark.emulate
def test_hard_items_among_ordinary_ones_have_the_bits_of_single_items(device, cpu, rng):
    A, b = (array[:20] for array in hard_batch(rng, 6, 6, np.float32))
    for sides in b, b[0]:
        x, rank = lstsq(device, A, sides, exact=True)
        for i, side in enumerate(np.broadcast_to(sides, b.shape)):
            alone = lstsq(cpu, A[i], side, exact=True)
            assert (x[i].tobytes(), rank[i]) == (alone[0].tobytes(), alone[1]), i
