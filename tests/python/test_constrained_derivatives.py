"""The derivatives of lqr_constrained in every input, against finite differences."""

import frit
import numpy as np
import pytest
from constrained_problems import BOUNDS, feasible_problem
from differences import check_derivatives
from numpy.testing import assert_allclose

EVERY_RESULT = {f"return_{x}": True for x in ("costates", "u_multipliers", "x_multipliers", "z")}


def with_soft_rows(rng):
    """A problem in which each kind of row is somewhere active and somewhere violated."""
    while True:
        p = feasible_problem(rng, 4, 3, 3, 2)
        p |= {penalty: rng.uniform(0.1, 1, p[lower].shape) for lower, _, penalty in BOUNDS}
        multipliers = frit.lqr_constrained(**p, **EVERY_RESULT)[3:]
        shares = [abs(y) / p[names[2]] for y, names in zip(multipliers, BOUNDS, strict=True)]
        if all((s == 1).any() and ((s > 0) & (s < 1)).any() for s in shares):
            return p


def with_one_knot_for_all(rng):
    p = feasible_problem(rng, 4, 3, 2, 2)
    p = {name: p[name][:1] for name in ("A", "B", "Q", "R", "q", "r", "D")} | {"d": p["d"]}
    return p | {"u_upper": np.full((1, 2), 0.1), "e": np.full((1, 2), 0.2)}


def test_q_and_r_may_be_left_out(rng):
    p = with_one_knot_for_all(rng)
    expected = frit.lqr_constrained(**p | {"q": 0 * p["q"], "r": 0 * p["r"]}, check=True)
    for x, y in zip(frit.lqr_constrained(**p | {"q": None, "r": None}), expected, strict=True):
        assert_allclose(x, y, atol=1e-12)


def test_the_derivative_without_q_and_r(autodiff, rng):
    p = with_one_knot_for_all(rng)

    def loss(flat, put):
        inputs = {name: put(x) for name, x in p.items()}
        inputs |= {"q": None, "r": None, "d": flat.reshape(p["d"].shape)}
        return (frit.lqr_constrained(**inputs)[1] ** 3).sum()

    check_derivatives(autodiff, loss, p["d"].ravel(), rng)


@pytest.mark.parametrize("make", [with_soft_rows, with_one_knot_for_all])
def test_every_input_and_every_result(autodiff, make, rng):
    p = make(rng)
    ends = np.cumsum([x.size for x in p.values()])

    def loss(flat, put):
        pieces = zip(p.items(), ends, strict=True)
        inputs = {name: flat[end - x.size : end].reshape(x.shape) for (name, x), end in pieces}
        results = frit.lqr_constrained(**inputs, **EVERY_RESULT)
        weights = [np.random.default_rng(0).standard_normal((2, *y.shape)) for y in results]
        return sum((y * (put(a) + put(b) * y)).sum() for y, (a, b) in zip(results, weights))  # noqa: B905

    check_derivatives(autodiff, loss, np.concatenate([x.ravel() for x in p.values()]), rng)


def one_control(autodiff, target, lower, upper, **options):
    """The u within its bounds that is nearest to the target, for a batch."""
    one, zero = autodiff.put(np.ones((1, 1, 1))), autodiff.put(np.zeros((2, 1)))
    r, lower, upper = (v.reshape((-1, 1, 1)) for v in (-target, lower, upper))
    limits = {"u_lower": lower, "u_upper": upper}
    return frit.lqr_constrained(one, one, 0 * one, one, zero, r, zero, **limits, **options)


def test_weak_equal_infinite_and_infeasible_bounds(autodiff):
    def total(*inputs):
        _, u, info = one_control(autodiff, *inputs, info=True)
        return autodiff.xp.where(info == 0, u[:, 0, 0], 0).sum()

    inputs = [0.0, 1, 3, 0], [0.0, 1, -np.inf, 1], [np.inf, 1, 2, -1]
    gradients = autodiff.grad(total, (0, 1, 2))(*map(autodiff.put, inputs))
    expected = [1, 0, 0, 0], [0, 0, 0, 0], [0, 1, 1, 0]
    assert_allclose([autodiff.get(g) for g in gradients], expected, atol=1e-9)


def test_the_gains_have_no_derivative(autodiff):
    def total(target):
        return one_control(autodiff, target, 0 * target, 2 * target, return_gains=True)[2].sum()

    with pytest.raises(NotImplementedError, match="no derivative of its gains"):
        autodiff.grad(total)(autodiff.put([1.0]))
