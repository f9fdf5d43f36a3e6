"""frit.lqr with its keywords, its kept factors, and their derivatives."""

import runpy

import frit
import numpy as np
import pytest
import scipy.linalg as sl
from differences import check_derivatives
from numpy.testing import assert_allclose
from operation_cases import whole

OPTIONAL = "gains", "feedforward", "P", "costates", "hessians", "slopes", "cost", "cholesky"
RESOLVED = "feedforward", "costates", "slopes", "cost"


def returning(*names):
    return {f"return_{name}": True for name in names}


def problem_of(rng, knots=5, n=3, m=2, batch=()):
    """The upper halves of Q and R hold numbers that must not be read."""

    def any_(*shape):
        return rng.uniform(-1, 1, (*batch, *shape))

    return {
        "A": any_(knots - 1, n, n),
        "B": any_(knots - 1, n, m),
        "Q": any_(knots, n, n) / n + 2 * np.eye(n),
        "R": any_(knots - 1, m, m) / m + 2 * np.eye(m),
        "q": any_(knots, n),
        "r": any_(knots - 1, m),
        "d": any_(knots, n),
        "S": any_(knots - 1, m, n) / (n + m),
        "regularization": 1 + any_(),
    }


def written_out(A, B, Q, R, q, r, d, S, regularization):
    """x, u, the costates and the cost, from the whole KKT system."""
    n, H = A.shape[-1], sl.block_diag(*map(whole, [*Q, *(R + regularization * np.eye(r.shape[1]))]))
    H[q.size :, : q.size - n] = sl.block_diag(*S)
    H, g, E = whole(H), np.r_[q.ravel(), r.ravel()], np.eye(q.size, len(H))
    E[n:, : q.size - n] -= sl.block_diag(*A)
    E[n:, q.size :] -= sl.block_diag(*B)
    both = np.linalg.solve(np.block([[H, -E.T], [E, 0 * E @ E.T]]), np.r_[-g, d.ravel()])
    z, costates = both[: len(H)], both[len(H) :].reshape(q.shape)
    return z[: q.size].reshape(q.shape), z[q.size :].reshape(r.shape), costates, z @ (H @ z / 2 + g)


def factor(p, **options):
    names = "A", "B", "Q", "R", "S", "regularization"
    return frit.lqr_factor(**{name: p[name] for name in names}, **options)


def resolve(p, factors, **options):
    named = dict(zip(("gains", "hessians", "cholesky", "stiff"), factors, strict=True))
    return frit.lqr_resolve(**p, **named, **options)


def test_against_the_problem_written_out(rng):
    p, options = problem_of(rng, batch=(9,)), {"rho": 0.5, **returning("costates", "cost")}
    for results in frit.lqr(**p, **options), resolve(p, factor(p, rho=0.5), **options):
        for i in range(9):
            item = {name: X[i] for name, X in p.items()}
            item["regularization"] += 0.5
            for got, expected in zip(results, written_out(**item), strict=True):
                assert_allclose(got[i], expected, atol=1e-12)


def test_the_cost_to_go_prices_another_start(rng):
    p = problem_of(rng)
    _, _, P, hessians, slopes = frit.lqr(**p, **returning("P", "hessians", "slopes"))
    assert_allclose(P, hessians[0])
    for k in range(3):
        tail = {name: X[k:].copy() if X.ndim else X for name, X in p.items()}
        x, tail["d"][0] = tail["d"][0].copy(), 0
        at_zero = written_out(**tail)[3]
        tail["d"][0] = x
        assert_allclose(written_out(**tail)[3] - at_zero, x @ (hessians[k] @ x / 2 + slopes[k]))


def test_one_knot_stands_for_all_and_none_for_zeros(rng):
    p = problem_of(rng)
    short = p | {name: p[name][:1] for name in "ABQRS"} | {"q": None, "r": None}
    long = p | {name: np.broadcast_to(short[name], p[name].shape) for name in "ABQRS"}
    long |= {name: 0 * p[name] for name in "qr"}
    for got, expected in zip(frit.lqr(**short), written_out(**long), strict=False):
        assert_allclose(got, expected, atol=1e-12)


def test_one_factorisation_serves_a_batch_of_starts(rng):
    p = problem_of(rng) | {"d": rng.normal(size=(11, 5, 3))}
    for got, expected in zip(resolve(p, factor(p)), frit.lqr(**p), strict=True):
        assert_allclose(got, expected, atol=1e-12)


def test_a_failure_names_its_knot(rng):
    p = problem_of(rng, batch=(3,))
    p["R"][1, 2, 1, 1] = -100
    for call in lambda: frit.lqr(**p, check=True), lambda: factor(p, check=True):
        with pytest.raises(frit.LinAlgError, match=r"item 1 .*R \+ B'P B .* knot 2 \(pivot 2\)"):
            call()
    with pytest.raises(frit.LinAlgError, match=r": R is not .* knot 2 \(pivot 2\)"):
        frit.kkt_schur(*list(p.values())[:7], check=True)


def by_multipliers(p):
    problem = [p[name] for name in "ABQRqr"]
    return *frit.kkt_schur(*problem, p["d"]), *frit.kkt_recover(*problem, p["d"])


def with_one_knot(p):
    short = {name: p[name][:, :1] for name in "ABQRSq"}
    return frit.lqr(**(p | short | {"r": None}), return_gains=True)


FUNCTIONS = {
    "trajectory": lambda p: frit.lqr(**p, rho=0.5, **returning("costates", "cost")),
    "everything": lambda p: frit.lqr(**p, **returning(*OPTIONAL)),
    "kept": lambda p: (*(f := factor(p))[:3], *resolve(p, f, **returning(*RESOLVED))),
    "one knot": with_one_knot,
    "multipliers": by_multipliers,
}


@pytest.mark.parametrize("name", FUNCTIONS)
def test_derivatives_against_finite_differences(autodiff, rng, name):
    p = problem_of(rng, knots=4, n=2, m=2, batch=(1,))
    ends = dict(zip(p, np.cumsum([X.size for X in p.values()]), strict=True))

    def loss(flat, put):
        arrays = {
            key: flat[ends[key] - X.size : ends[key]].reshape(X.shape) for key, X in p.items()
        }
        total, fixed = 0, np.random.default_rng(0)
        for y in FUNCTIONS[name](arrays):
            a, b = map(put, fixed.standard_normal((2, *y.shape)))
            total = total + (y * (a + b * y)).sum()
        return total

    check_derivatives(autodiff, loss, np.concatenate([X.ravel() for X in p.values()]), rng)


def test_a_failed_item_spoils_no_shared_gradient(autodiff, rng):
    A, B, Q, R, q, r, d, _, _ = map(autodiff.put, problem_of(rng).values())

    def gradient(shifts):
        def loss(Q):
            shift = autodiff.put(shifts)
            x, _, info = frit.lqr(A, B, Q, R, q, r, d, regularization=shift, info=True)
            return autodiff.xp.where(info == 0, x.sum((-2, -1)), 0).sum()

        return autodiff.get(autodiff.grad(loss)(Q))

    assert_allclose(gradient([0.0, -100.0]), gradient([0.0]))


def test_the_gradient_under_a_barrier_in_f32(autodiff, rng):
    p = problem_of(rng)
    p["Q"][3, 1, 1] += 1e7
    p = {name: X.astype(np.float32) for name, X in p.items()}

    def gradient(dtype):
        A, *rest = (autodiff.put(X.astype(dtype)) for X in list(p.values())[:7])
        return autodiff.get(autodiff.grad(lambda A: (frit.lqr(A, *rest)[1] ** 2).sum())(A))

    expected = gradient(np.float64)
    assert_allclose(gradient(np.float32), expected, atol=1e-3 * abs(expected).max())


def test_the_example_learns_the_experts_weights(with_torch, source_dir):
    try:
        found = runpy.run_path(str(source_dir / "examples/python/learn_costs.py"))
    finally:
        with_torch.xp.set_default_dtype(with_torch.xp.float32)
        with_torch.xp.set_default_device(None)
    assert found["learnt"].tolist() == pytest.approx([8, 2, 0.5, 1.5], rel=0.01)
