"""QR and least squares at the sizes that a GPU spreads over a grid of lanes."""

import factor_cases as cases
import numpy as np
import pytest
from factor_cases import LIMIT, NOT_FINITE, RANK_DEFICIENT


def shapes(*quick):
    """One panel and several, tall and wide."""
    slow = [(49, 49), (128, 128), (256, 200), (700, 9)]
    return [*quick, *(pytest.param(shape, marks=pytest.mark.full) for shape in slow)]


def laid_out(A, by_columns):
    return np.ascontiguousarray(A.mT).mT if by_columns else A


@pytest.mark.parametrize("shape", shapes((97, 41), (35, 67)), ids=str)
def test_qr_of_hard_matrices(device, rng, dtype, shape):
    kinds = ["well", "ill", "tiny", "huge", "well", "well", "well", "well"]
    A = np.array([cases.general(rng, *shape, kind, dtype) for kind in kinds])
    A[4, :, 3::4] = 0
    A[5] *= 2.0 ** rng.integers(-30, 30, shape[1])
    A[6, :, -2] *= cases.scale("tiny", dtype)
    A[7, -1, -1] = np.nan
    A = laid_out(A, by_columns=shape[0] < shape[1])
    Q, R, info = device.run("qr", A)
    QR, _, raw_info = device.run("qr_raw", A)
    assert list(info) == list(raw_info) == [0] * 7 + [NOT_FINITE]
    for i in range(7):
        sizes = np.abs(cases.wide(A[i])).sum(0) + np.finfo(dtype).tiny
        assert cases.ratio((cases.wide(Q[i]) @ R[i] - A[i]) / sizes, 1, A[i]) < LIMIT, i
        gram = np.triu(QR[i] / sizes).T @ np.triu(QR[i] / sizes)
        assert (
            cases.ratio(gram - (A[i] / sizes).T @ (A[i] / sizes), cases.norm(gram), A[i]) < LIMIT
        ), i
        assert cases.orthogonality_ratio(Q[i]) < LIMIT, i
        assert not np.tril(R[i], -1).any()


@pytest.mark.parametrize("shape", shapes((97, 41), (19, 45), (1500, 5)), ids=str)
@pytest.mark.parametrize("sides", [1, pytest.param(37, marks=pytest.mark.full)])
def test_lstsq_of_hard_matrices(device, rng, dtype, shape, sides):
    (m, n), k = shape, min(shape)
    A = np.array([cases.general(rng, m, n, "well", float) for _ in range(7)])
    A[1] = cases.general(rng, m, k - 2, "well", float) @ cases.general(rng, k - 2, n, "well", float)
    B = rng.standard_normal((7, m, sides))
    expected = np.linalg.pinv(A, 1e-6) @ B
    units = np.ones((7, 1, n))
    units[2], units[3] = 2.0**-70, 2.0**70
    if m >= n:
        units[4] = 2.0 ** rng.integers(-30, 30, n)
    A, B = (A * units).astype(dtype), B.astype(dtype)
    B[5, -1, -1] = np.inf

    X, rank, info = device.run("lstsq", laid_out(A, by_columns=sides > 1), B, optional=True)
    assert list(info) == [0, RANK_DEFICIENT, 0, 0, 0, NOT_FINITE, 0]
    for i in 0, 1, 2, 3, 4, 6:
        assert rank[i] == k - 2 * (i == 1)
        error = X[i] * units[i].T - expected[i]
        assert cases.ratio(error, 10 * cases.norm(expected[i]), A[i]) < LIMIT, i


@pytest.mark.parametrize(
    "shape", [pytest.param((40, 12), marks=pytest.mark.emulate), (12, 40), (90, 45)], ids=str
)
def test_a_deficient_matrix_never_passes_for_a_full_one(device, cpu, rng, shape):
    """The least singular value goes from clear of the tolerance to far below it."""
    k, A = min(shape), []
    for least in np.geomspace(1e-2, 1e-8, 24):
        values = np.append(np.ones(k - 1), least)
        A.append(
            cases.orthonormal(rng, shape[0], k) * values @ cases.orthonormal(rng, shape[1], k).T
        )
    A, b = np.array(A, np.float32), rng.standard_normal((24, shape[0], 1)).astype(np.float32)
    info, exact_info = device.run("lstsq", A, b)[-1], cpu.run("lstsq", A, b, exact=True)[-1]
    assert exact_info[0] == 0 and exact_info[-1] == RANK_DEFICIENT
    on_the_edge = np.flatnonzero(exact_info)[0] + np.arange(-1, 1)
    np.testing.assert_array_equal(np.delete(info, on_the_edge), np.delete(exact_info, on_the_edge))
