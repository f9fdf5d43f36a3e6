"""The steps of Kalman filters, on every kind of team."""

import numpy as np
import precise_filters
import pytest
from control_cases import assert_near, blank, definite, lower_only
from harness import CPU, TEAMS, Routine, parameters

UPDATE = Routine(
    """FRITI_JOIN(frit_kalman_report_f, BITS) report = {S, nis, log_likelihood, gain, S_factor};
       if (form == 0) return frit_kalman_update_full(t, x, P, H, R, y, report, work);
       if (form == 2) P = frit_upper(frit_trans(P)), R = frit_upper(frit_trans(R));
       return frit_kalman_update_sqrt(t, x, P, H, R, y, report, work);""",
    views="x P H R y S nis log_likelihood gain S_factor",
    counts="form",
    pointers="work",
    ends_on_barrier=True,
)
PREDICT = Routine(
    """if (form == 0) return frit_kalman_predict(t, x, P, F, Q, work);
       if (form == 2) P = frit_upper(frit_trans(P));
       return frit_kalman_predict_sqrt(t, x, P, F, Q, work);""",
    views="x P F Q",
    counts="form",
    pointers="work",
    ends_on_barrier=True,
)
COVARIANCE, FACTOR, MARKED_UPPER = range(3)
forms = pytest.mark.parametrize("form", [COVARIANCE, FACTOR], ids=["covariance", "sqrt"])


@pytest.fixture(params=[np.float32, pytest.param(np.float64, marks=pytest.mark.full)])
def dtype(request):
    """Each precision is a compilation."""
    return request.param


@pytest.fixture(
    params=[
        pytest.param(CPU, id=str(CPU), marks=pytest.mark.full),
        *parameters(team for team in TEAMS if team != CPU),
    ]
)
def team(request):
    """So is the CPU, whose quick tests are in tests/batch/test_filters.py."""
    return request.param


def spread(rng, dtype, form, n):
    P = definite(rng, dtype, n)
    return P if form == COVARIANCE else np.linalg.cholesky(P)


def measurement(rng, dtype, form, n, m, width=1):
    x, H, y = (rng.normal(size=shape).astype(dtype) for shape in (n, (m, n), m))
    return x, width * spread(rng, dtype, form, n), H, spread(rng, dtype, form, m), y


def motion(rng, dtype, form, n):
    x, F, G = (rng.normal(size=shape).astype(dtype) for shape in (n, (n, n), (n, n // 2)))
    return x, spread(rng, dtype, form, n), F, G @ G.T if form == COVARIANCE else G


def update(team, form, x, P, H, R, y):
    m, n = H.shape
    shapes = {"S": (m, m), "nis": (1,), "log_likelihood": (1,), "gain": (n, m), "S_factor": (m, m)}
    results = {"x": x.copy(), "P": lower_only(P)}
    results |= {name: blank(x.dtype, *shape) for name, shape in shapes.items()}
    work = blank(x.dtype, (n + m) * (n + m + 6) + n * (n + 3) + 2)
    assert UPDATE(team, H=H, R=lower_only(R), y=y, form=form, work=work, **results) == 0
    return list(results.values())


def predict(team, form, x, P, F, Q):
    n, k = Q.shape
    numbers = 2 * n * (n + 4) + 2 if form == COVARIANCE else (n + 2) * (n + k) + n
    x, P, Q = x.copy(), lower_only(P), lower_only(Q) if form == COVARIANCE else Q
    assert PREDICT(team, x=x, P=P, F=F, Q=Q, form=form, work=blank(x.dtype, numbers)) == 0
    return [x, P]


def cancelling(rng, dtype):
    """A prediction that takes the careful route."""
    x, P, F, Q = motion(rng, dtype, COVARIANCE, 3)
    P[:2, :2] += 1e6
    F[0, :2] = 1, -1
    return x, P, F, Q + np.eye(3, dtype=dtype)


def assert_all_near(got, expected):
    for result, wanted in zip(got, expected, strict=True):
        assert_near(result, wanted, 1000)


@forms
@pytest.mark.parametrize(
    "n, m, width", [(0, 0, 1), (1, 1, 1), (9, 4, 1), (2, 3, 100), (2, 3, 1e9), (3, 5, 1e9)]
)
def test_update(team, dtype, rng, form, n, m, width):
    problem = measurement(rng, dtype, form, n, m, width)
    reference = precise_filters.update_sqrt if form else precise_filters.update
    assert_all_near(update(team, form, *problem), reference(*problem) if n else [np.zeros(())] * 7)


@forms
def test_an_update_that_reorders_the_states(team, dtype, rng, form):
    x, P, H, R, y = measurement(rng, dtype, form, 4, 2)
    deviations = dtype([1, 2**20, 1, 2**50])
    problem = x, P * np.outer(deviations, dtype(1) if form else deviations), H, R, y
    reference = precise_filters.update_sqrt if form else precise_filters.update
    assert_all_near(update(team, form, *problem), reference(*problem))


@forms
def test_an_update_that_reorders_the_readings(team, dtype, rng, form):
    x, P, H, R, y = measurement(rng, dtype, form, 4, 3)
    deviations = dtype([1, 2**30, 1, 2**55])
    H[:2, 3] *= dtype([2**-40, 2**-20])
    H[0, 1] *= 2**-25
    problem = x, P * np.outer(deviations, dtype(1) if form else deviations), H, R, y
    reference = precise_filters.update_sqrt if form else precise_filters.update
    assert_all_near(update(team, form, *problem), reference(*problem))


@forms
def test_update_without_one_reading(team, dtype, rng, form):
    x, P, H, R, y = measurement(rng, dtype, form, 4, 3)
    reference = precise_filters.update_sqrt if form else precise_filters.update
    expected = reference(x, P, H[:2], R[:2, :2], y[:2])
    H[2], R[2, 2], y[2] = np.nan, np.inf, np.nan
    x, P, S, nis, log_likelihood, gain, S_factor = update(team, form, x, P, H, R, y)
    assert_all_near([x, P, S[:2, :2], nis, log_likelihood, gain[:, :2], S_factor[:2, :2]], expected)


@forms
@pytest.mark.parametrize("n", [0, 1, 9])
def test_predict(team, dtype, rng, form, n):
    problem = motion(rng, dtype, form, n)
    reference = precise_filters.predict_sqrt if form else precise_filters.predict
    assert_all_near(predict(team, form, *problem), reference(*problem))


def test_a_prediction_that_cancels(team, dtype, rng):
    problem = cancelling(rng, dtype)
    P = predict(team, COVARIANCE, *problem)[1]
    expected = precise_filters.predict(*problem)[1]
    assert_near(P, expected)
    assert P[0, 0] == pytest.approx(expected[0, 0], rel=1e-6)


@pytest.mark.parametrize("width", [1, 1e9])
def test_an_upper_triangle_holds_the_transpose(team, rng, width):
    for step, problem in (
        (update, measurement(rng, np.float32, FACTOR, 3, 3, width)),
        (predict, motion(rng, np.float32, FACTOR, 3)),
    ):
        L = step(team, MARKED_UPPER, *problem)[1]
        assert np.isnan(L[np.triu_indices(3, 1)]).all()
        assert_near(np.tril(L), step(team, FACTOR, *problem)[1])


@pytest.mark.full
def test_exact_bits_do_not_depend_on_the_team(every_team, dtype, rng):
    cases = [(predict, COVARIANCE, cancelling(rng, dtype))]
    for form in COVARIANCE, FACTOR:
        cases.append((predict, form, motion(rng, dtype, form, 5)))
        cases += [(update, form, measurement(rng, dtype, form, 3, 3, w)) for w in (1, 1e9)]
    for step, form, problem in cases:
        got, expected = (step(team.exact, form, *problem) for team in (every_team, CPU))
        if step is update:  # a logarithm is the processor's own
            assert_near(got.pop(4), expected.pop(4), 8)
        for result, wanted in zip(got, expected, strict=True):
            np.testing.assert_array_equal(result, wanted)
