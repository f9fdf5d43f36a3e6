"""The steps of Kalman filters, in both forms. Hard and easy items share a batch."""

import numpy as np
import precise_filters
import pytest
from control_cases import assert_near, assert_trustworthy, definite, stacked
from library import NOT_CONVERGED, NOT_FINITE, OUT_OF_DOMAIN, REGULARIZED
from scipy.stats import multivariate_normal

forms = pytest.mark.parametrize("is_factor", [False, True], ids=["covariance", "sqrt"])


def update(device, dtype, is_factor, *problems):
    name = "kalman_update_sqrt" if is_factor else "kalman_update_full"
    return device.run(name, *stacked(problems, dtype), optional=True)


def spread(is_factor, covariance):
    return np.linalg.cholesky(covariance) if is_factor else covariance


def measurement(rng, is_factor, n, m, ratio=1.0):
    """The prior's variances are `ratio` times the readings'."""
    P, R = definite(rng, float, n) * ratio**0.5, definite(rng, float, m) / ratio**0.5
    H, y = rng.normal(size=(m, n)), rng.normal(size=m) / ratio**0.25
    return [np.zeros(n), spread(is_factor, P), H, spread(is_factor, R), y]


def sensitivity_of_factor(reference, is_factor, x, P, H, R, y):
    """How far a row of S_factor moves, relative to its length, if each term of each reading moves
    by the last bit of that reading's deviation."""
    factor = reference(x, P, H, R, y)[-1]
    readings = np.linalg.norm(factor, axis=1, keepdims=True)
    states = np.linalg.norm(P, axis=1) if is_factor else np.sqrt(P.diagonal())
    signs = np.random.default_rng(0).choice([-1, 1], (4, *H.shape))
    moved = [reference(x, P, G, R, y)[-1] for G in H + signs * 2**-52 * readings / states]
    return (abs(moved - factor) / readings).max()


def assert_updates(device, dtype, is_factor, problems):
    *results, info = update(device, dtype, is_factor, *problems)
    assert not info.any()
    reference = precise_filters.update_sqrt if is_factor else precise_filters.update
    for i, problem in enumerate(zip(*stacked(problems, dtype), strict=True)):
        expected = reference(*problem)
        sizes = precise_filters.update_sizes(*expected, is_factor=is_factor)
        for got, wanted, size in zip(results[:-1], expected, sizes, strict=False):
            assert_trustworthy(got[i], wanted, size)
        error = abs(results[-1][i] - expected[-1]) / sizes[-1]
        if dtype == np.float32 or error.max() < 1e-9:
            assert_trustworthy(results[-1][i], expected[-1], sizes[-1])
        else:
            assert error.max() < 16 * sensitivity_of_factor(reference, is_factor, *problem)


@forms
def test_a_gain_in_range_whose_products_underflow(device, rng, is_factor):
    x, P, H, R, y = measurement(rng, False, 5, 2)
    problem = x, spread(is_factor, P * 1e-30), H * 1e-28, spread(is_factor, R * 1e-28), y * 1e-14
    *_, gain, _, info = update(device, np.float32, is_factor, problem)
    assert not info.any()
    assert_trustworthy(gain[0], P @ H.T @ np.linalg.inv(R) * 1e-30)


@forms
@pytest.mark.parametrize("n, m", [(2, 1), (5, 2), (4, 4)])
def test_wide_states_that_are_correlated_with_narrow_ones(device, dtype, rng, is_factor, n, m):
    """The wide ones come last, which is the worst order for the careful route."""
    problems = []
    for width in 1e4, 1e8, 1e12, 1e16, 1e18:
        x, P, H, R, y = measurement(rng, False, n, m)
        deviations = np.r_[np.ones(n - m), np.geomspace(width, width**0.5, m)[::-1]]
        P = spread(is_factor, P) * np.outer(deviations, 1 if is_factor else deviations)
        problems.append([x, P, H, spread(is_factor, R), y])
    assert_updates(device, dtype, is_factor, problems)


@forms
@pytest.mark.parametrize("noise_decades", [0, 6])
def test_readings_that_barely_see_wide_states(device, dtype, rng, is_factor, noise_decades):
    problems = []
    for _ in range(40):
        x, P, H, R, y = measurement(rng, is_factor, 5, 4)
        prior, noise = 10 ** rng.uniform(0, 14, 5), 10 ** rng.uniform(-noise_decades, 0, 4)
        P = P * np.outer(prior, 1 if is_factor else prior)
        R = R * np.outer(noise, 1 if is_factor else noise)
        H *= 10 ** rng.uniform(-6, 0, H.shape) * (rng.random(H.shape) < 0.7)
        problems.append((x, P, H, R, y * noise))
    assert_updates(device, dtype, is_factor, problems)


@forms
def test_reordered_readings_are_reported_in_the_callers_order(device, dtype, is_factor):
    """The first is faint, the second is missing, and the last repeats the exact third."""
    prior, R = spread(is_factor, np.diag([2.0**100, 1])), np.diag([1, np.inf, 0, 0])
    H = [[2.0**-40, 1], [np.nan, np.nan], [3, 0], [3, 0]]
    problems = [([0, 0], prior, H, R, [0.7, np.nan, 1, last]) for last in (1, 1e6)]
    x, _, _, nis, _, gain, S_factor, info = update(device, dtype, is_factor, *problems)
    assert list(info) == [0, 4]
    assert_near(x[0], [1 / 3, (0.7 - 2.0**-40 / 3) / 2])
    assert_near(nis[0], (0.7 - 2.0**-40 / 3) ** 2 / 2)
    assert_near(gain[0], [[0, 0, 1 / 3, 0], [1 / 2, 0, -(2.0**-40) / 6, 0]])
    assert_near(S_factor[0, 0, 0], np.sqrt(2**20 + 2))
    assert S_factor[0, 1, 1] == np.inf and S_factor[0, 3, 3] == 0

    problem = [0, 0], prior, H[:3], R[:3, :3], [0.7, np.nan, 1]
    without_repeat = update(device, dtype, is_factor, problem)[6]
    np.testing.assert_allclose(without_repeat[0], S_factor[0, :3, :3], rtol=1e-6)


@forms
def test_the_likelihood_is_scipys(device, rng, is_factor):
    problems = [measurement(rng, is_factor, 4, 2, ratio) for ratio in (1, 1e12)]
    _, _, S, nis, log_likelihood, *_ = update(device, float, is_factor, *problems)
    for i, (_, P, H, R, y) in enumerate(problems):
        expected = H @ P @ P.T @ H.T + R @ R.T if is_factor else H @ P @ H.T + R
        assert_near(S[i], expected)
        assert_near(nis[i], y @ np.linalg.solve(expected, y))
        assert_near(log_likelihood[i], multivariate_normal(cov=expected).logpdf(y))


@forms
@pytest.mark.parametrize("n, m", [(4, 2), (3, 5)])
def test_every_result_for_priors_of_any_width(device, dtype, rng, is_factor, n, m):
    problems = []
    for ratio in 1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e8, 1e12, 1e16, 1e24:
        x, P, H, R, y = measurement(rng, is_factor, n, m, ratio)
        problems += [(x, P, H, R, y), (x, P, np.eye(n)[np.arange(1, m + 1) % n], R, y)]
        if ratio <= 1e6:  # the last bit of H moves the gain by epsilon times this ratio
            problems.append((x, P, H[[0] * m], R, y))
    assert_updates(device, dtype, is_factor, problems)


@forms
@pytest.mark.parametrize("ratio", [1, 1e12])
def test_a_missing_reading_is_left_out_of_every_result(device, dtype, rng, is_factor, ratio):
    problems, expected = [], []
    for j, is_correlated, mark in np.ndindex(3, 2, 3):
        x, P, H, R, y = measurement(rng, is_factor, 4, 3, ratio)
        R = R if is_correlated else np.diag(R.diagonal())
        kept = np.arange(3) != j
        noise = (R @ R.T if is_factor else R)[np.ix_(kept, kept)]
        rest = x, P, H[kept], spread(is_factor, noise), y[kept]
        expected.append(
            (precise_filters.update_sqrt if is_factor else precise_filters.update)(*rest)
        )
        y[j] = np.nan
        if mark == 0:
            H[j], R[j] = 0, 0
        else:
            H[j], R[j, j] = np.nan, np.inf
            R[j, :j] = np.nan if mark == 2 else R[j, :j]
        problems.append((x, P, H, R, y))

    *results, info = update(device, dtype, is_factor, *problems)
    assert not info.any()
    for i, (j, _, _) in enumerate(np.ndindex(3, 2, 3)):
        x, P, S, nis, log_likelihood, gain, S_factor = (result[i] for result in results)
        kept, alone = np.arange(3) != j, np.where(np.arange(3) == j, problems[i][3][j, j], 0)
        for square in S, S.T, S_factor, S_factor.T:
            np.testing.assert_array_equal(square[j], alone)
        assert not gain[:, j].any()
        got = x, P, S[kept][:, kept], nis, log_likelihood, gain[:, kept], S_factor[kept][:, kept]
        for result, wanted in zip(got, expected[i], strict=True):
            assert_trustworthy(result, wanted)


@forms
def test_an_exact_reading_counts_once(device, dtype, is_factor):
    prior, twice = spread(is_factor, np.diag([4.0, 1])), [[1, 0], [1, 0]]
    problems = [([0, 0], prior, twice, np.zeros((2, 2)), y) for y in ([3, 3], [3, 4])]
    x, P, S, nis, log_likelihood, gain, S_factor, info = update(device, dtype, is_factor, *problems)
    assert list(info) == [0, 2]
    assert_near(x[0], [3, 0])
    assert_near(P[0], np.diag([0, 1]))
    assert_near(S[0], np.full((2, 2), 4))
    assert_near(S_factor[0], [[2, 0], [2, 0]])
    assert_near(gain[0], np.diag([1, 0]))
    assert_near(nis[0], 9 / 4)
    assert_near(log_likelihood[0], multivariate_normal(cov=4).logpdf(3))


def test_factors_may_be_singular_and_of_either_sign(device, dtype, rng):
    x, F, Q_factor = rng.normal(size=4), rng.normal(size=(4, 4)), rng.normal(size=(4, 1))
    H, R_factor, y = rng.normal(size=(2, 4)), np.array([[-1, 0], [2, 0.5]]), rng.normal(size=2)
    L = np.tril(rng.normal(size=(5, 4, 4)))
    L[1], L[2, :, 1:], L[3, 1, 1], L[4, 2] = 0, 0, 0, 0
    inputs = stacked([(x, factor, F, Q_factor, H, R_factor, y) for factor in L], dtype)
    _, predicted, first = device.run("kalman_predict_sqrt", *inputs[:4])
    mean, updated, second = device.run("kalman_update_sqrt", *inputs[:2], *inputs[4:])
    assert not first.any() and not second.any()
    for i, P in enumerate(L @ L.mT):
        assert_near(predicted[i] @ predicted[i].T, F @ P @ F.T + Q_factor @ Q_factor.T)
        expected = precise_filters.update(x, P, H, R_factor @ R_factor.T, y)
        assert_near(mean[i], expected[0])
        assert_near(updated[i] @ updated[i].T, expected[1])
    for factor in predicted, updated:
        assert (np.einsum("bii->bi", factor) >= 0).all() and not np.triu(factor, 1).any()


def test_a_prediction_keeps_a_light_column_beside_a_heavy_one(device, dtype):
    """A position that is known, and a velocity that is not, end up knowing each other."""
    widths = [1, 1e4, 1e8, 1e12]
    problems = [([0, 0], np.diag([1e-2, w]), [[1, 1], [0, 1]], [[0], [1e-3]]) for w in widths]
    _, L, info = device.run("kalman_predict_sqrt", *stacked(problems, dtype))
    assert not info.any()
    for got, problem in zip(L, zip(*stacked(problems, dtype), strict=True), strict=True):
        expected = precise_filters.predict_sqrt(*problem)[1]
        np.testing.assert_allclose(got, expected, rtol=8 * np.finfo(dtype).eps)


def test_a_predicted_variance_that_cancels_is_not_negative(device, dtype, rng):
    """P has rank one but for rounding, and F takes the difference that it knows exactly."""
    g = rng.uniform(1, 2, (100, 2)).astype(dtype)
    P, F = g[:, :, None] * g[:, None], np.stack([g[:, ::-1] * [1, -1], g], 1).astype(dtype)
    assert ((F @ P @ F.mT)[:, 0, 0] < 0).any()
    x, P, info = device.run("kalman_predict", g, P, F, np.zeros((2, 2), dtype))
    assert not info.any() and (P[:, 0, 0] >= 0).all()
    assert_near(P, np.vecdot(g, g)[:, None, None] ** 2 * np.diag([0, 1]))
    one = np.eye(2, dtype=dtype)
    assert not device.run("kalman_update", x, P, one, one, x)[-1].any()


def test_steps_that_must_fail(device, dtype):
    x, one, nan, vast = [1, 1], np.eye(2), np.nan, np.finfo(dtype).max
    not_finite = [
        ([1, nan], one, one, one),
        (x, [[1, 0], [nan, 1]], one, one),
        (x, one, [[1, np.inf], [0, 1]], one),
        (x, one, one, np.diag([1, np.inf])),
        (x, 2 * one, vast * one, one),
    ]
    for name in "kalman_predict", "kalman_predict_sqrt":
        info = device.run(name, *stacked([(x, one, one, one), *not_finite], dtype))[-1]
        assert list(info) == [0] + [NOT_FINITE] * 5
    indefinite = [
        (x, np.diag([1, -1e-3]), one, one),
        (x, one, one, np.diag([1, -1e-3])),
        (x, [[1, 2], [2, 1]], [[1, -1], [0, 1]], one),
    ]
    assert (device.run("kalman_predict", *stacked(indefinite, dtype))[-1] == OUT_OF_DOMAIN).all()
    readings = [(*problem, x) for problem in not_finite[:3]]
    readings += [(x, one, one, np.diag([1, -np.inf]), x), (x, one, one, one, [1, nan])]
    readings += [(x, one, one, one, [1, vast])]  # nis overflows
    for is_factor in False, True:
        assert (update(device, dtype, is_factor, *readings)[-1] == NOT_FINITE).all()


def test_a_reading_of_a_direction_too_narrow_to_hold_is_right_for_the_given_p(device, rng):
    problems = []
    for narrow in np.geomspace(1e-3, 1e-6, 20):
        H = rng.normal(size=(2, 4))
        across = np.eye(4) - np.outer(H[0], H[0]) / (H[0] @ H[0])
        P = across @ definite(rng, float, 4) @ across
        P += np.diag(P.diagonal()) * 2**-21  # as a step would leave it
        problems.append((np.zeros(4), P, H, np.diag([narrow**2, 1]), [narrow, 1]))
    x, P, *_, info = update(device, np.float32, False, *problems)
    assert (info <= 0).all() and (info == REGULARIZED).any()
    for i, problem in enumerate(zip(*stacked(problems, np.float32), strict=True)):
        expected = precise_filters.update(*problem)
        sizes = precise_filters.update_sizes(*expected, is_factor=False)
        assert_trustworthy(x[i], expected[0], sizes[0])
        assert_trustworthy(P[i], expected[1], sizes[1])


def test_deviations_whose_squares_underflow_are_right_or_fail(device):
    sizes = np.array([1e-140, 1e-155, 1e-160, 1e-200])
    problems = [([0, 0], np.diag([s, 1]), [[1, 0]], [[s * 1e-6]], [0]) for s in sizes]
    _, L, *_, info = update(device, float, True, *problems)
    assert list(info) == [0] + [NOT_CONVERGED] * 3
    np.testing.assert_allclose(L[0], np.diag([1e-146, 1]), rtol=1e-9)


def run_filter(device, is_factor, P, F, Q, H, R, readings):
    """The last mean, covariance and info of each filter of a bank."""
    predict, update = ("kalman_predict_sqrt", "kalman_update_sqrt")
    if not is_factor:
        predict, update = "kalman_predict", "kalman_update_full"
    x = np.zeros((readings.shape[1], len(F)), F.dtype)
    for z in readings:
        x, P, info = device.run(predict, x, P, F, Q)
        assert not info.any()
        x, P, *_, info = device.run(update, x, P, H, R, z - x @ H.T)
        assert (info <= 0).all()
    P = P.astype(float)
    return x, P @ P.mT if is_factor else P, info


@pytest.mark.parametrize(
    "is_factor, coupling", [(False, 1e-1), (False, 1e-3), (False, 1e-4), (True, 1e-1), (True, 1e-4)]
)
@pytest.mark.parametrize("steps", [300, pytest.param(5000, marks=pytest.mark.full)])
def test_a_long_run_in_f32_agrees_with_higher_precision(cpu, rng, is_factor, coupling, steps):
    """The sum of two states is read precisely, and they differ only in how fast they forget. The
    condition number of P is about 1 / coupling^2, so the narrowest direction is judged too."""
    F = np.float32([[0.99, 0, 0.1], [0, 0.98, -0.1], [0, 0, 0.9]])
    F[:2, :2] += np.float32([[0, 0.02], [0.01, 0]])  # the sum is constant, but for its own noise
    G = np.float32([[1, coupling, 0], [-1, 0, 0], [0, 0, 1]]) / 8
    H, C = np.float32([[1, 1, 0], [1, 0, 0]]), np.float32([[coupling, 0], [0, 1]])
    L = 1024 * np.eye(3, dtype=np.float32)
    readings = (rng.normal(size=(steps, 4, 2)) @ C.T).astype(np.float32)
    P, Q, R = (X if is_factor else X @ X.T for X in (L, G, C))
    x, P, info = run_filter(cpu, is_factor, P, F, Q, H, R, readings)

    L, F, G, H, C = (X.astype(np.longdouble) for X in (L, F, G, H, C))
    mean, covariance = np.zeros((4, 3), np.longdouble), L @ L.T
    for z in readings:
        mean, covariance = mean @ F.T, F @ covariance @ F.T + G @ G.T
        for h, deviation, reading in zip(H, C.diagonal(), z.T, strict=True):
            gain = covariance @ h / (h @ covariance @ h + deviation**2)
            mean += np.outer(reading - mean @ h, gain)
            kept = np.eye(3) - np.outer(gain, h)
            covariance = kept @ covariance @ kept.T + np.outer(gain, gain) * deviation**2
    assert np.linalg.cond(covariance.astype(float)) > coupling**-2
    whiten = np.linalg.inv(np.linalg.cholesky(covariance.astype(float)))
    if not is_factor and coupling < 1e-2:  # P cannot hold the sum, and must not claim to
        assert (info == REGULARIZED).all()
        assert (np.linalg.eigvalsh(whiten @ P @ whiten.T) > 0.99).all()
        assert (abs(x - mean) < 0.01 * np.sqrt(covariance.diagonal())).all()
        return
    assert not info.any()
    assert abs(whiten @ P @ whiten.T - np.eye(3)).max() < 0.01
    assert abs((x - mean) @ whiten.T).max() < 0.05
