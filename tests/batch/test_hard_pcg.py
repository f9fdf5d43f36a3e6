"""Conjugate gradients whose recurrence misleads."""

import high_precision
import kkt_problems
import numpy as np
import pytest
from control_cases import (
    assert_near,
    dense,
    dense_solve,
    stacked,
    tridiagonal,
)
from library import BREAKDOWN, ITERATION_LIMIT, NOT_CONVERGED


def test_a_long_pcg_is_about_as_accurate_as_a_direct_solve(cpu, rng):
    problem = kkt_problems.generic(rng, 50, 64, 4, 2)
    problem[2] = kkt_problems.weights(rng, 30, 50, 64, 4)
    operands = [X.astype(np.float32) for X in problem]
    *system, _ = cpu.run("kkt_schur", *operands)
    D, C, b = (X.astype(float) for X in system)

    def residual(solver):
        x = cpu.run(solver, *system)[0].astype(float)
        return np.median(abs(b - cpu.run("matvec_block_tridiagonal", D, C, x)[0]).max((1, 2)))

    assert residual("pcg") < 6 * residual("solve_block_tridiagonal")


def in_units(D, C, units):
    return D * units[:, :, None] * units[:, None], C * units[1:, :, None] * units[:-1, None]


def test_pcg_from_far_away(device):
    problem = [[[4, 1], [1, 3]]], np.empty((0, 2, 2)), [[5e-7, 4e-7]], [[1, 1]]
    x, info = device.run("pcg", *stacked([problem], np.float32))
    assert info == 0
    np.testing.assert_allclose(x, 1e-7, rtol=1e-6)


@pytest.mark.parametrize("preconditioner", [0, 2])
def test_pcg_from_any_start_to_any_size(device, dtype, rng, preconditioner):
    problems = []
    for size in 0, 1e-36, 1e-20, 1, 1e30:
        for start in 0, 300 * size, 1e6 * size, 1, 1e30:
            D, C, b = tridiagonal(rng, float, 9, 3)
            problems.append((D, C, size * b, start * rng.normal(size=b.shape)))
    operands = stacked(problems, dtype)
    x, info = device.run("pcg", *operands, preconditioner=preconditioner)
    assert not info.any()
    for got, *system in zip(x, *operands[:3], strict=True):
        assert_near(got, dense_solve(*system))


@pytest.mark.parametrize("preconditioner", [0, 2])
def test_pcg_on_graded_systems(device, dtype, rng, preconditioner):
    problems = []
    for spread in 1, 1e2, 1e4, 1e8:
        for units in np.geomspace(1, spread, 27), spread ** rng.random(27):
            D, C, b = tridiagonal(rng, float, 9, 3)
            D, C = in_units(D, C, units.reshape(9, 3))
            problems += (D, C, b), (D, C, (dense(D, C) @ b.ravel()).reshape(9, 3))
    D, C, b = stacked(problems, dtype)
    x, info = device.run("pcg", D, C, b, preconditioner=preconditioner)
    assert set(info) <= {0, NOT_CONVERGED} and np.isnan(x[info != 0]).all()
    assert not info[: 4 if preconditioner else None].any()
    for i in np.flatnonzero(info == 0):
        S = dense(D[i], C[i])
        (expected,) = high_precision.solve(S, b[i].ravel())
        sensitivity = (np.abs(np.linalg.inv(S)) @ np.abs(S) @ np.abs(expected)).max()
        assert np.abs(x[i].ravel() - expected).max() < 300 * np.finfo(dtype).eps * sensitivity


def test_pcg_does_not_trust_its_preconditioner(device, dtype, rng):
    D, C, b = tridiagonal(rng, dtype, 9, 3)
    P = np.array([[np.diag([1, 1, blind])] * 9 for blind in (1, 1e-3, 1e-12, 1e-30, 0)], dtype)
    x, info = device.run("pcg", D, C, b, None, P)
    assert list(info[:2]) == [0, 0] and info[-1] > 0 and (info >= 0).all()
    assert_near(x[info == 0], np.broadcast_to(dense_solve(D, C, b), x[info == 0].shape), 1000)


def test_pcg_succeeds_at_the_limit_of_rounding(device, dtype, rng):
    D, C = np.full((100, 1, 1), 2, dtype), np.full((99, 1, 1), -1, dtype)
    b = rng.uniform(1, 2, (9, 100, 1)).astype(dtype)
    expected = [dense_solve(D, C, side) for side in b]
    for options in {}, {"rtol": 1e-30}:
        x, info = device.run("pcg", D, C, b, **options)
        assert not info.any()
        assert_near(x, expected, 4000)  # the condition number
    assert not device.run("pcg", D, C, b, np.array(expected, dtype), max_iterations=3)[1].any()
    x, info = device.run("pcg", D, C, b, max_iterations=3)
    assert (info == ITERATION_LIMIT).all() and np.isfinite(x).all()
    D[0] = D[-1] = 1
    assert set(device.run("pcg", D, C, b)[1]) <= {BREAKDOWN, NOT_CONVERGED}
