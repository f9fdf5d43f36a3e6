"""Matrices whose elements grow under partial pivoting, and a dependence that QR's pivots hide."""

import factor_cases as cases
import numpy as np
import pytest
import test_factor as general
from factor_cases import BREAKDOWN, LIMIT
from harness import CPU, EMULATED, GPU, parameters

TEAMS = [CPU, EMULATED.tile(32).fixed.lockstep, EMULATED.block(40), GPU.tile(32).fixed]
each_team = pytest.mark.parametrize("team", parameters(TEAMS))
ORDER = 30


@each_team
def test_an_inverse_is_right_and_factors_fail(team, rng):
    for _ in range(6):
        A = cases.growing(rng, 20).astype(np.float32)
        inverse, pivots = A.copy(), general.integers(20)
        assert general.INV(team, A=inverse, p=pivots) == 0
        assert cases.inverse_ratio(A, inverse) < LIMIT
        assert general.GESV(team, A=A.copy(), p=pivots, B=A[:, :1].copy()) == BREAKDOWN


@pytest.mark.emulate
def test_solutions_and_determinants_among_ordinary_items(device, rng, dtype):
    A = np.array([cases.growing(rng, ORDER) for _ in range(11)], dtype)
    A[::3] = cases.general(rng, ORDER, ORDER, "well", dtype)
    b = rng.standard_normal((11, ORDER, 1)).astype(dtype)
    x, info = device.run("solve", A, b)
    assert not info.any()
    assert max(cases.solve_ratio(*item) for item in zip(A, x, b, strict=True)) < LIMIT
    sign, logarithm, info = device.run("slogdet", A)
    assert not info.any()
    R = np.linalg.qr(A.astype(float))[1]
    error = np.abs(logarithm - np.linalg.slogdet(R)[1])
    assert (error < 2 * LIMIT * np.finfo(dtype).eps * np.linalg.cond(R)).all()
    np.testing.assert_array_equal(sign, np.linalg.slogdet(A.astype(float))[0])


def test_symmetric_growth(device, dtype):
    n = 60
    W = np.eye(n) - np.tri(n, k=-1)
    W[:, -1] = 1
    A = np.block([[0 * W, W.T], [W, 0 * W]]).astype(dtype)
    b = (A @ np.cos(np.arange(2 * n))[:, None]).astype(dtype)
    x, info = device.run("solve_symmetric", A, b)
    assert info == 0 and cases.solve_ratio(A, x, b) < LIMIT
    assert device.run("ldl", A)[-1] == device.run("inertia", A)[-1] == BREAKDOWN


@pytest.mark.parametrize("wide", [False, True])
@pytest.mark.parametrize("team", parameters([CPU, EMULATED.block(40), GPU.block(40)]))
def test_gels_finds_a_dependence_that_no_pair_of_columns_shows(team, rng, dtype, wide):
    for n, is_dependent in (8, False), (70, True):
        A = cases.orthonormal(rng, n + 2, n) @ (np.eye(n) - np.triu(np.ones((n, n)), 1))
        A = (A.T if wide else A).astype(dtype)
        b = rng.standard_normal((len(A), 2)).astype(dtype)
        _, info, _ = general.least_squares(team, A, b, revealing=False)
        assert (0 < info <= n) == is_dependent and info >= 0
