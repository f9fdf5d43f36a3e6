"""Riccati gains under heavy weights, and of controls that differ greatly in strength."""

import itertools

import high_precision
import numpy as np
import pytest
from control_cases import (
    HEAVY_WEIGHTS,
    assert_trustworthy,
    definite,
    riccati_gain,
    stacked,
)
from library import BREAKDOWN


@pytest.mark.parametrize("n, m", [(6, 6), (4, 8)])
def test_gains_of_many_cheap_controls(native_device, rng, n, m):
    count = 3000
    turn = np.linalg.qr(rng.normal(size=(count, n, n)))[0]
    P = turn * 10 ** rng.uniform(0, rng.uniform(0, 6, (count, 1, 1)), (count, 1, n)) @ turn.mT
    R = np.eye(m) * 10 ** rng.uniform(-5, 0, (count, 1, 1))
    problem = (P + P.mT) / 2, rng.normal(size=(count, n, n)), rng.normal(size=(count, n, m)), R
    problem = [X.astype(np.float32) for X in problem]
    gain, info = native_device.run("riccati_gain", *problem)
    expected = riccati_gain(*problem)
    assert not info.any()
    assert (np.abs(gain - expected).max((1, 2)) < 2e-3 * np.abs(expected).max((1, 2))).all()


def test_gains_under_heavy_weights(device, dtype, rng):
    problems = []
    for weight in HEAVY_WEIGHTS:
        for heavy in [1, weight, 1, 1], [weight**0.5, 1, weight, 1], [weight, 1, -1e-3, 0]:
            P, R = np.diag(heavy) + definite(rng, float, 4) / 100, definite(rng, float, 3)
            problems.append((P, rng.normal(size=(4, 4)), rng.normal(size=(4, 3)), R))
    operands = stacked(problems, dtype)
    gains, info = device.run("riccati_gain", *operands)
    assert not info.any()
    for gain, *problem in zip(gains, *operands, strict=True):
        assert_trustworthy(gain, *high_precision.riccati_gain(*problem))


def test_gains_of_a_strong_control_beside_a_weak_one(device):
    """No pivot cancels by much, but the weak control's right-hand side does."""
    rng, problems = np.random.default_rng(0), []
    for weak in [0.5, 3, 10] * 4:
        A, B = rng.normal(size=(4, 4)), rng.normal(size=(4, 3)) / 10
        A[0] *= 1e6
        B[0] = 1e6, weak, 0
        problems.append((np.eye(4), A, B, np.eye(3)))
    operands = stacked(problems, np.float32)
    gains, info = device.run("riccati_gain", *operands)
    assert not info.any()
    for gain, *problem in zip(gains, *operands, strict=True):
        assert_trustworthy(gain, *high_precision.riccati_gain(*problem))


def test_gains_of_graded_controls_in_any_order(device):
    """With these seeds a weak control's gain is what is left of the terms of stronger ones."""
    problems = []
    for rng in map(np.random.default_rng, [4986, 9331, 11182, 28960]):
        A, B = rng.normal(size=(4, 4)), rng.normal(size=(4, 3))
        for X in A, B:
            X *= 10 ** rng.uniform(-3, 3, (4, 1)) * 10 ** rng.uniform(-3, 3, X.shape[1])
        P, R = definite(rng, float, 4), definite(rng, float, 3)
        for order in map(list, itertools.permutations(range(3))):
            problems.append((P, A, B[:, order], R[order][:, order]))
    operands = stacked(problems, np.float32)
    gains, info = device.run("riccati_gain", *operands)
    assert not info.any()
    for gain, *problem in zip(gains, *operands, strict=True):
        assert_trustworthy(gain, *high_precision.riccati_gain(*problem))


@pytest.mark.parametrize("m", [1, 3])
def test_a_gain_that_is_lost_to_underflow_fails(device, rng, m):
    """But not for one tiny element, nor where the gain itself is too small to hold."""
    P, R = definite(rng, float, 4), definite(rng, float, m)
    A, B = rng.normal(size=(4, 4)), rng.normal(size=(4, m))
    stray = B.copy()
    stray[0, 0] = 1e-30
    problems = [
        (P * 1e-25, A, B * 1e-25, R * 1e-30),
        (P * 1e-25, A * 1e-25, B, R * 1e-25),
        (P * 1e-10, A, stray, R * 1e-10),
        (P * 1e-25, A, B * 1e-25, R),
    ]
    operands = stacked(problems, np.float32)
    gains, info = device.run("riccati_gain", *operands)
    assert info.tolist() == [BREAKDOWN, BREAKDOWN, 0, 0]
    assert_trustworthy(gains[2], *high_precision.riccati_gain(*(X[2] for X in operands)))
    assert not gains[3].any()


def test_a_control_that_nothing_determines_fails(device, dtype, rng):
    P, A, B = definite(rng, dtype, 40, 4), *rng.normal(size=(2, 40, 4, 4)).astype(dtype)
    B = np.concatenate([B[..., :2], B[..., :1] + B[..., 1:2]], axis=-1)
    assert (device.run("riccati_gain", P, A, B, np.zeros((3, 3), dtype))[1] == 3).all()
