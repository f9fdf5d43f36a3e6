"""Derivatives of the single steps of filters, control and optimisation, on awkward problems."""

import decimal

import frit
import high_precision
import numpy as np
import precise_filters
import pytest
from control_cases import definite
from differences import check_derivatives
from filter_cases import REPORT
from numpy.testing import assert_allclose, assert_array_equal


@pytest.mark.parametrize("name", ["kalman_update", "kalman_update_sqrt"])
def test_a_missing_reading_gets_no_gradient(autodiff, rng, name):
    def gradients(*inputs):
        def loss(*inputs):
            x, P, log_likelihood = getattr(frit, name)(*inputs, return_log_likelihood=True)
            return (x**2).sum() + P.sum() + log_likelihood

        return map(autodiff.get, autodiff.grad(loss, (0, 1, 2, 3, 4))(*map(autodiff.put, inputs)))

    x, H, y = rng.normal(size=3), rng.normal(size=(3, 3)), rng.normal(size=3)
    P, R = definite(rng, float, 3), definite(rng, float, 3)
    H[2], R[2, 2], y[2] = np.nan, np.inf, np.nan
    without = gradients(x, P, H[:2], R[:2, :2], y[:2])
    for got, expected in zip(gradients(x, P, H, R, y), without, strict=True):
        assert_allclose(got, np.pad(expected, [(0, 3 - n) for n in expected.shape]), atol=1e-13)


@pytest.mark.parametrize("name", ["kalman_update", "kalman_update_sqrt"])
def test_a_repeated_exact_reading_has_its_gradient_in_s(autodiff, name):
    x, R, y = map(autodiff.put, (np.zeros(2), np.zeros((2, 2)), np.array([1.0, 2])))

    def loss(P, H):
        *_, S, S_factor = getattr(frit, name)(x, P, H, R, y, return_S=True, return_S_factor=True)
        return S[1, 1] + S[0, 1] + S_factor[1, 0]

    def written_out(P, H):
        L = P * autodiff.put(np.tri(2))
        P = L @ L.T if "sqrt" in name else L + L.T * autodiff.put(1 - np.eye(2))
        S = H @ P @ H.T
        return S[1, 1] + S[0, 1] + S[1, 0] / S[0, 0] ** 0.5

    inputs = [autodiff.put(np.array(A)) for A in ([[2, 0], [0.5, 1]], [[1.0, 2], [2, 4]])]
    got, expected = (autodiff.grad(f, (0, 1))(*inputs) for f in (loss, written_out))
    for gradient, wanted in zip(got, expected, strict=True):
        assert_allclose(autodiff.get(gradient), autodiff.get(wanted), atol=1e-12)


def test_a_singular_covariance_has_a_derivative_and_its_factor_none(autodiff):
    x, one, known = map(autodiff.put, (np.zeros(2), np.eye(2), np.diag([1.0, 0])))
    gradient = autodiff.grad(lambda R: frit.kalman_update(x, known, one, R, x)[1].sum())(one)
    assert_allclose(autodiff.get(gradient), np.diag([0.25, 0]))
    gradient = autodiff.grad(lambda F: frit.kalman_predict_sqrt(x, known, F, known)[1].sum())(one)
    assert np.isnan(autodiff.get(gradient)).any()


def assert_tangents(autodiff, rng, function, reference, inputs, scales, symmetric=()):
    """Along one direction, against a difference in 120 digits. scales has one for each input."""
    directions = [s * rng.normal(size=np.shape(x)) for x, s in zip(inputs, scales, strict=True)]
    directions = [(d + d.T) / 2 if i in symmetric else d for i, d in enumerate(directions)]

    @high_precision.precisely
    def difference(*arrays):
        h, given, along = decimal.Decimal("1e-40"), arrays[: len(inputs)], arrays[len(inputs) :]
        moved = reference(*(x + h * d for x, d in zip(given, along, strict=True)))
        return [(a - b) / h for a, b in zip(moved, reference(*given), strict=True)]

    def along(t, i):
        pairs = zip(map(autodiff.put, inputs), map(autodiff.put, directions), strict=True)
        return function(*(x + t * d for x, d in pairs))[i]

    for i, expected in enumerate(difference(*inputs, *directions)):
        got = autodiff.jvp(lambda t, i=i: along(t, i), autodiff.put(0.0), autodiff.put(1.0))
        assert_allclose(autodiff.get(got), expected, rtol=0, atol=1e-6 * abs(expected).max())


def test_redundant_readings_of_a_wide_prior(autodiff, rng):
    """H P H' + R is singular in f64."""
    P, R = 1e18 * definite(rng, float, 2), definite(rng, float, 3)
    inputs = rng.normal(size=2), P, rng.normal(size=(3, 2)), R, rng.normal(size=3)

    def update(*inputs):
        return frit.kalman_update(*inputs, return_nis=True)

    def reference(*inputs):
        x, P, _, nis, *_ = precise_filters.update.__wrapped__(*inputs)
        return x, P, nis

    assert_tangents(autodiff, rng, update, reference, inputs, (1, 1e18, 1, 1, 1), symmetric=(1, 3))


@pytest.mark.parametrize("name", ["kalman_update", "kalman_update_sqrt"])
def test_the_tiny_gradient_in_a_wide_prior(autodiff, rng, name):
    """Against the information form, in which nothing cancels."""
    P, H, y = 1e18 * definite(rng, float, 2), rng.normal(size=(3, 2)), rng.normal(size=3)
    c, L, new_P = rng.normal(size=2), np.linalg.cholesky(P), np.linalg.inv(H.T @ H)
    is_root = "sqrt" in name

    def loss(prior):
        others = map(autodiff.put, (H, np.eye(3), y))
        x, new = getattr(frit, name)(autodiff.put(np.zeros(2)), prior, *others)
        return (x * autodiff.put(c)).sum() + (
            new**2 if is_root else new * autodiff.put(np.eye(2))
        ).sum()

    kept = new_P @ np.linalg.inv(P)
    in_P = np.outer(kept.T @ c, kept.T @ H.T @ y) + kept.T @ kept
    both = in_P + in_P.T
    expected = np.tril(both @ L if is_root else both - np.diag(np.diag(in_P)))
    gradient = autodiff.get(autodiff.grad(loss)(autodiff.put(L if is_root else P)))
    assert_allclose(gradient, expected, rtol=0, atol=1e-8 * abs(expected).max())


def precise_gradients(reference, inputs, weights, symmetric=()):
    """For each result, those of its weighted sum in each input, by differences in 120 digits."""

    @high_precision.precisely
    def slopes(*arrays):
        h, given, along = decimal.Decimal("1e-40"), arrays[: len(inputs)], arrays[len(inputs) :]
        moved = reference(*(x + h * d for x, d in zip(given, along, strict=True)))
        return [(a - b) / h for a, b in zip(moved, reference(*given), strict=True)]

    gradients = [[np.zeros(x.shape) for x in inputs] for _ in weights]
    for i, x in enumerate(inputs):
        for index in zip(*np.nonzero(np.tril(x) if i in symmetric else x), strict=True):
            along = [np.zeros(x.shape) for x in inputs]
            along[i][index] = along[i][index[::-1] if i in symmetric else index] = 1
            for of_result, w, slope in zip(
                gradients, weights, slopes(*inputs, *along), strict=True
            ):
                of_result[i][index] = (w * slope).sum()
    return gradients


def assert_gradients_in_f32(autodiff, rng, function, reference, problems, symmetric=()):
    """Those of each result in each input, to 1e-3 of their greatest, beyond 100 times what the last
    bits of the inputs decide. Elements of zero are not inputs."""
    batch = [np.float32(arrays) for arrays in zip(*problems, strict=True)]
    given = [autodiff.put(x) for x in batch]
    weights = [np.float32(rng.normal(size=y.shape[1:])) for y in function(*given)]

    def gradients(o):
        def loss(*inputs):
            return (function(*inputs)[o] * autodiff.put(weights[o])).sum()

        return autodiff.grad(loss, tuple(range(len(given))))(*given)

    found = [list(map(autodiff.get, gradients(o))) for o in range(len(weights))]
    for k, problem in enumerate(zip(*(x.astype(float) for x in batch), strict=True)):
        nudged = [x * (1 + 2.0**-23 * rng.normal(size=x.shape)) for x in problem]
        nudged = [(x + x.T) / 2 if i in symmetric else x for i, x in enumerate(nudged)]
        exact, near = (
            precise_gradients(reference, p, weights, symmetric) for p in (problem, nudged)
        )
        for o, i in np.ndindex(len(weights), len(given)):
            allowed = 1e-3 * abs(exact[o][i]).max() + 100 * abs(near[o][i] - exact[o][i]).max()
            error = abs(found[o][i][k] * (problem[i] != 0) - exact[o][i]).max()
            assert error <= allowed + 1e-35, f"result {o} in input {i} of problem {k}"


def graded_factor(rng, n, decades):
    units = rng.permutation(np.logspace(-decades, decades, n))
    return units[:, None] * np.linalg.cholesky(definite(rng, float, n))


@pytest.mark.parametrize("name", ["kalman_update", "kalman_update_sqrt"])
@pytest.mark.parametrize("n, m", [(4, 2), (2, 3)])
def test_wide_and_narrow_states_in_one_filter(autodiff, rng, name, n, m):
    is_root = "sqrt" in name

    def problem():
        L, R_factor = graded_factor(rng, n, 2.5), graded_factor(rng, m, 0.5)
        P, R = (A if is_root else A @ A.T for A in (L, R_factor))
        return rng.normal(size=n), P, rng.normal(size=(m, n)), R, rng.normal(size=m)

    def update(*inputs):
        return getattr(frit, name)(*inputs, **REPORT)

    reference = (precise_filters.update_sqrt if is_root else precise_filters.update).__wrapped__
    problems = [problem() for _ in range(6)]
    assert_gradients_in_f32(autodiff, rng, update, reference, problems, () if is_root else (1, 3))


def test_a_prediction_whose_rows_one_wide_state_makes_parallel(autodiff, rng):
    def problem(noise):
        L, F = graded_factor(rng, 3, 2.25), rng.normal(size=(3, 3))
        return rng.normal(size=3), L, F, noise * rng.normal(size=(3, 2))

    problems = [problem(noise) for noise in (1e-2, 1e-2, 1e-2, 1e-2, 1e-25, 1e-25)]
    reference = precise_filters.predict_sqrt.__wrapped__
    assert_gradients_in_f32(autodiff, rng, frit.kalman_predict_sqrt, reference, problems)


def test_a_factor_that_gains_a_short_column(autodiff, rng):
    def update(L, G):
        return [frit.cholesky_update(L, G)]

    def reference(L, G):
        return [precise_filters.cholesky(L @ L.T + G @ G.T)]

    sizes = 1e-3, 1e-3, 1e-25, 1e-25
    problems = [(graded_factor(rng, 3, 1), size * rng.normal(size=(3, 1))) for size in sizes]
    assert_gradients_in_f32(autodiff, rng, update, reference, problems)


@pytest.mark.parametrize("name", ["cholesky_update", "kalman_predict_sqrt"])
def test_a_factor_that_gains_a_long_column(autodiff, rng, name):
    """The new factor's condition number is 1e13, but its derivative in that column is benign."""
    L, G = np.linalg.cholesky(definite(rng, float, 3)), 1e13 * rng.normal(size=(3, 1))

    def factor(L, G):
        if name == "cholesky_update":
            return frit.cholesky_update(L, G)
        return frit.kalman_predict_sqrt(autodiff.put(np.zeros(3)), L, autodiff.put(np.eye(3)), G)[1]

    def reference(L, G):
        A, new = L @ L.T + G @ G.T, np.zeros((3, 3), object)
        for j in range(3):
            new[j:, j] = A[j:, j] / A[j, j].sqrt()
            A = A - np.outer(new[:, j], new[:, j])
        return [new[:, 1:]]

    assert_tangents(autodiff, rng, lambda *x: [factor(*x)[:, 1:]], reference, (L, G), (0, 1e13))


def test_a_gain_with_a_heavy_weight(autodiff, rng):
    P, R = definite(rng, float, 4), definite(rng, float, 3)
    P[2, 2] = 1e18
    inputs = P, rng.normal(size=(4, 4)), rng.normal(size=(4, 3)), R
    reference = high_precision.riccati_gain.__wrapped__
    assert_tangents(
        autodiff, rng, lambda *x: [frit.riccati_gain(*x)], reference, inputs, [1] * 4, (0, 3)
    )


def test_a_tiny_gain_of_strong_controls(autodiff, rng):
    P, R = (np.float32(definite(rng, float, n)) for n in (3, 2))
    A, B = np.float32(1e-11 * rng.normal(size=(3, 3))), np.float32(1e12 * rng.normal(size=(3, 2)))
    weights = np.float32(rng.normal(size=(2, 3)))

    def gradient(A, B, R):
        def loss(P):
            return (
                frit.riccati_gain(P, *map(autodiff.put, (A, B, R))) * autodiff.put(weights)
            ).sum()

        return autodiff.get(autodiff.grad(loss)(autodiff.put(P)))

    # The same problem in other units, which are exact.
    expected = gradient(A * 2.0**36, B / 2.0**40, R / 2.0**80) / 2.0**76
    assert_allclose(gradient(A, B, R), expected, atol=1e-3 * abs(expected).max())


@pytest.mark.parametrize(
    "rows, of_J, of_r, mu", [(6, 1e12, 1e-11, 0.1), (3, 1e12, 1e-11, 0.1), (3, 1, 1, 1e-13)]
)
def test_the_gradient_in_the_damping_in_f32(autodiff, rng, rows, of_J, of_r, mu):
    J, r = np.float32(of_J * rng.normal(size=(rows, 5))), np.float32(of_r * rng.normal(size=rows))

    def step(mu):
        return frit.gauss_newton_step(autodiff.put(J), autodiff.put(r), mu)

    @high_precision.precisely
    def slope(J, r, mu):
        h, solve = decimal.Decimal("1e-40"), high_precision.gauss_newton_step.__wrapped__
        moved, here = (solve(J, r, x * (J * J).sum(0))[0] for x in (mu + h, mu))
        return [(moved - here) / h]

    (expected,) = slope(J.astype(float), r.astype(float), np.full(1, mu))
    got = [
        autodiff.grad(lambda mu, i=i: step(mu)[i])(autodiff.put(np.float32(mu))) for i in range(5)
    ]
    assert_allclose(list(map(autodiff.get, got)), expected, atol=1e-3 * abs(expected).max())


def test_a_step_does_not_square_the_condition_number(autodiff, rng):
    U, V = (np.linalg.qr(rng.normal(size=(m, 3)))[0] for m in (6, 3))
    inputs = U * [1, 1e-4, 1e-8] @ V, rng.normal(size=6)

    def step(J, r):
        return [frit.gauss_newton_step(J, r, autodiff.put(0.0))]

    def reference(J, r):
        return high_precision.gauss_newton_step.__wrapped__(J, r, np.zeros(3, object))

    assert_tangents(autodiff, rng, step, reference, inputs, (1, 1))


@pytest.mark.parametrize("mu", [1e-12, 1e-16])
def test_a_lightly_damped_step_of_a_redundant_arm(autodiff, rng, mu):
    """The residual is of the order of mu, and the derivative divides it by mu."""
    J, r, c = rng.normal(size=(3, 5)), rng.normal(size=3), rng.normal(size=5)

    def loss(x):
        step = frit.gauss_newton_step(
            x[1:].reshape(3, 5), autodiff.put(r), x[0], damping="identity"
        )
        return (step * autodiff.put(c)).sum()

    y, z = np.linalg.solve(J @ J.T + mu * np.eye(3), np.stack([r, J @ c], 1)).T
    expected = np.r_[-y @ z, (np.outer(y, c - J.T @ z) - np.outer(z, J.T @ y)).ravel()]
    gradient = autodiff.grad(loss)(autodiff.put(np.r_[mu, J.ravel()]))
    assert_allclose(autodiff.get(gradient), expected, atol=1e-8 * abs(expected).max())


@pytest.mark.parametrize("damping", ["diagonal", "identity"])
@pytest.mark.parametrize("rows", [4, 2])
def test_every_result_of_a_step(autodiff, rng, damping, rows):
    def loss(x, put):
        J, r, mu = x[:8].reshape(rows, -1), x[8 : 8 + rows], x[12] ** 2 / (1 if rows == 4 else 16)
        options = {"damping": damping, "return_gradient": True, "return_diagonal": True}
        step, gradient, diagonal = frit.gauss_newton_step(J, r, mu, **options)
        return (step**2 + gradient * diagonal).sum()

    check_derivatives(autodiff, loss, rng.normal(size=13), rng)


def test_an_unknown_that_stays_put_gets_no_gradient(autodiff):
    r, mu = autodiff.put([4.0, 1]), autodiff.put(0.0)
    J = autodiff.put([[2.0, 0], [0, 0]])
    gradient = autodiff.grad(lambda J: frit.gauss_newton_step(J, r, mu).sum())(J)
    assert_array_equal(autodiff.get(gradient), [[-1, 0], [0.25, 0]])
