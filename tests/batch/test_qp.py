"""Quadratic programs: awkward small ones, random ones with known answers, and public ones."""

import itertools

import library
import numpy as np
import pytest
from library import INFEASIBLE, NOT_CONVERGED, NOT_FINITE, OUT_OF_DOMAIN, UNBOUNDED
from numpy.testing import assert_allclose, assert_array_equal
from qp_problems import (
    COSTS,
    NAMES,
    SCALINGS,
    SHAPES,
    Problem,
    infeasible,
    rescaled,
    solvable,
    unbounded,
)

INF, I2 = np.inf, np.eye(2)
INPUTS = *NAMES, "x0", "z0", "z_box0"


def solve(device, dtype, max_iterations=0, **given):
    """x, z, y, z_box, the iterations and the info."""
    inputs = [np.array(given[name], dtype) if name in given else None for name in INPUTS]
    return device.run("solve_qp", *inputs, optional=True, max_iterations=max_iterations)


def solve_all(device, dtype, problems, **keywords):
    batch = {name: [getattr(problem, name) for problem in problems] for name in NAMES}
    return solve(device, dtype, **batch, **keywords)


def allowed(dtype):
    return 1e-3 if dtype == np.float32 else 1e-9


# ---- Small and awkward ----

TABLE = {
    "an infinite limit": (dict(P=[[1]], q=[-1], G=[[1]], h=[INF]), [1]),
    "an infinite bound": (dict(P=[[1]], q=[-1], ub=[INF]), [1]),
    "crossed bounds": (dict(P=[[1]], q=[0], lb=[1e-5], ub=[0]), INFEASIBLE),
    "barely crossed rows": (dict(P=[[1]], q=[-1], G=[[-1], [1]], h=[-1e-5, 0]), INFEASIBLE),
    "crossed rows": (dict(P=[[1]], q=[0], G=[[1], [-1]], h=[0, -1]), INFEASIBLE),
    "crossed rows of an LP": (dict(P=[[0]], q=[1], G=[[1], [-1]], h=[0, -1]), INFEASIBLE),
    "unequal sides": (dict(P=I2, q=[0, 0], A=[[1, 1], [1, 1]], b=[1, 2]), INFEASIBLE),
    "a limit of minus infinity": (dict(P=[[1]], q=[0], G=[[1]], h=[-INF]), INFEASIBLE),
    "zeros that exclude 0": (dict(P=[[1]], q=[0], G=[[0], [1]], h=[-1, 1]), INFEASIBLE),
    "crossed beside a large unknown": (
        dict(P=I2, q=[-1e4, 0], G=[[0, 1], [0, -1]], h=[0, -1e-3]),
        INFEASIBLE,
    ),
    "crossed far from the origin": (
        dict(P=1e-18 * I2, q=[-1, -1], G=[[1, -1], [-1, 1]], h=[0, -1]),
        INFEASIBLE,
    ),
    "crossed by a bound, far from the origin": (
        dict(P=np.eye(3), q=[-1e18, -1e18, 0], G=[[1, -1, 1], [-1, 1, 0]], h=[0, 0], lb=[0, 0, 1]),
        INFEASIBLE,
    ),
    "far from the origin": (
        dict(P=1e-9 * I2, q=[-3, -1], G=[[1, -1]], h=[1]),
        [2e9 + 0.5, 2e9 - 0.5],
    ),
    "a ray from a bound": (dict(P=[[0]], q=[-1], lb=[0]), UNBOUNDED),
    "a ray from a row": (dict(P=[[0]], q=[-1], G=[[-1]], h=[0]), UNBOUNDED),
    "a sloping valley": (dict(P=[[1, -1], [-1, 1]], q=[-1, 0]), UNBOUNDED),
    "one point": (dict(P=I2, q=[0, 0], G=[[1, 1]], h=[2], lb=[1, 1]), [1, 1]),
    "equal bounds": (dict(P=I2, q=[0, 0], lb=[1, 1], ub=[1, 1]), [1, 1]),
    "padding": (dict(P=[[2]], q=[-4], G=[[0], [0]], h=[0, 1], A=[[0]], b=[0]), [2]),
    "given three times": (
        dict(P=I2, q=[0, 0], G=[[3, 3]], h=[3], A=[[1, 1], [1, 1]], b=[1, 1]),
        [0.5, 0.5],
    ),
    "semidefinite": (dict(P=[[1, 0], [0, 0]], q=[-1, 0], lb=[0, 0], ub=[2, 2]), [1]),
    "a distant bound": (dict(P=0 * I2, q=[-1, 1], lb=[0, 1], ub=[1e12, 2]), [1e12, 1]),
    "an apex": (dict(P=I2, q=[0.1, 1], G=[[1, -0.7], [-1, -0.7], [0, -1]], h=[0, 0, 0]), [0, 0]),
    "no cost": (dict(P=0 * I2, q=[0, 0], A=[[1, 2], [3, 1]], b=[3, 4]), [1, 1]),
    "a shallow hill": (dict(P=[[-1e-12]], q=[0], lb=[-1], ub=[1]), OUT_OF_DOMAIN),
    "a shallow saddle": (dict(P=[[0, 1e-12], [1e-12, 0]], q=[0, 0]), OUT_OF_DOMAIN),
    "indefinite": (dict(P=[[1, 2], [2, 1]], q=[0, 0], lb=[0, 0], ub=[1, 1]), OUT_OF_DOMAIN),
}


def with_every_scale(problem):
    """A batch of the problem itself, and of it with the objective or one row times 1e-6 or 1e6."""
    rows = [(M, v, i) for M, v in ("Gh", "Ab") if M in problem for i in range(len(problem[v]))]
    changes = [("P", "q", ...), *rows]
    batch = {name: np.array([x] * (1 + 2 * len(changes)), float) for name, x in problem.items()}
    for item, ((M, v, i), factor) in enumerate(itertools.product(changes, (1e-6, 1e6)), 1):
        batch[M][item, i] *= factor
        batch[v][item, i] *= factor
    return batch


@pytest.mark.parametrize("name", TABLE)
def test_awkward_problems_at_every_scale(device, dtype, name):
    problem, expected = TABLE[name]
    x, z, _, z_box, _, info = solve(device, dtype, **with_every_scale(problem))
    if isinstance(expected, int):
        assert_array_equal(info, expected)
        assert np.isnan(x).all()
        return
    assert_array_equal(info, 0)
    assert_allclose(x[:, : len(expected)], [expected] * len(x), rtol=20 * np.finfo(dtype).eps)
    if "infinite" in name:
        assert not z.any() and not z_box.any()


def test_a_faint_saddle_is_no_solution(device, dtype):
    depth = 5e-5 if dtype == np.float32 else 1e-11
    P = [np.diag([1, -depth]), [[1, 1 + depth], [1 + depth, 1]], np.ones((2, 2))]
    box = np.ones((3, 2))
    info = solve(device, dtype, P=P, q=0 * box, lb=-box, ub=box)[-1]
    assert_array_equal(info, [OUT_OF_DOMAIN, OUT_OF_DOMAIN, 0])


def test_the_multipliers_signs(device):
    x, z, y, z_box, *_ = solve(
        device,
        float,
        P=np.eye(4),
        q=[-3, -3, 3, -3],
        G=[[1, 0, 0, 0]],
        h=[1],
        A=[[0, 1, 0, 0]],
        b=[4],
        lb=[-9, -9, -1, -9],
        ub=[9, 9, 9, 2],
    )
    assert_allclose(np.r_[x, z, y, z_box], [1, 4, -1, 2, 2, -1, 0, 0, -2, 1])


@pytest.mark.emulate
def test_nan_fails_its_item_at_once(device, rng):
    problems = [solvable(rng, 3, 4, 1, "definite", "plain", float) for _ in range(2 * len(NAMES))]
    for problem, name in zip(problems[::2], NAMES, strict=True):
        getattr(problem, name).flat[0] = np.nan
    x, *_, iterations, info = solve_all(device, float, problems)
    assert_array_equal(info, [NOT_FINITE, 0] * len(NAMES))
    assert not iterations[::2].any()
    assert_allclose(x[1::2], [problem.x for problem in problems[1::2]])


@pytest.mark.parametrize(
    "given, missing", [("G", "h"), ("h", "G"), ("A", "b"), ("b", "A"), ("z0", "G")]
)
def test_half_a_constraint_is_refused(cpu, given, missing):
    with pytest.raises(library.Error, match=f"{given} is given without {missing}"):
        solve(cpu, float, P=I2, q=[1, 1], **{given: I2 if given in "GA" else [1, 1]})


# ---- Random, around a known answer ----


def error_of(problem, x):
    excess = abs(problem.cost(x) - problem.cost(problem.x)) / (1 + abs(problem.q) @ abs(problem.x))
    return max(problem.violation(x) / max(1, abs(x).max()), excess)


def of_every_kind(rng, dtype, sizes, costs, change=lambda rng, problem: problem):
    """Problems in plain units, the same as they are to be given, and the factors between."""
    kinds = list(itertools.product(costs, SHAPES, SCALINGS))
    plain = [change(rng, solvable(rng, *sizes, cost, shape, dtype)) for cost, shape, _ in kinds]
    given, units = zip(
        *(rescaled(rng, p, kind[2]) for p, kind in zip(plain, kinds, strict=True)), strict=True
    )
    return plain, given, np.array(units)


SIZES = [(1, 2, 0), (3, 7, 1), (6, 4, 7), (12, 24, 3), (20, 5, 0)]
SIZES += [pytest.param(sizes, marks=pytest.mark.full) for sizes in [(64, 128, 8), (90, 150, 20)]]
each_size = pytest.mark.parametrize("sizes", SIZES, ids=str)


@each_size
def test_solvable_problems(native_device, dtype, rng, sizes):
    """Only a cost that the precision can hardly tell from a flatter one may fail."""
    plain, given, units = of_every_kind(rng, dtype, sizes, COSTS)
    x, *_, info = solve_all(native_device, dtype, given)
    assert set(info) <= {0, NOT_CONVERGED} and np.count_nonzero(info) <= (sizes[0] > 32)
    errors = [
        error_of(problem, x) for problem, x, i in zip(plain, x * units, info, strict=True) if i == 0
    ]
    assert max(errors) < allowed(dtype)


@pytest.mark.full
@pytest.mark.emulate
@pytest.mark.parametrize("sizes", [(40, 20, 2), (130, 6, 2)], ids=["two warps", "global memory"])
def test_wide_teams(device, rng, sizes):
    problems = [solvable(rng, *sizes, cost, "plain", float) for cost in ("definite", "low rank")]
    x, *_, info = solve_all(device, float, problems)
    assert not info.any() and max(map(error_of, problems, x)) < allowed(float)


@each_size
@pytest.mark.parametrize("change, status", [(infeasible, INFEASIBLE), (unbounded, UNBOUNDED)])
def test_problems_without_a_solution(native_device, dtype, rng, sizes, change, status):
    costs = "definite", "low rank", "partly linear", "linear"
    *_, info = solve_all(native_device, dtype, of_every_kind(rng, dtype, sizes, costs, change)[1])
    assert set(info) <= {status, NOT_CONVERGED} and np.mean(info == status) > 0.9


def test_a_weak_cost_does_not_hide_the_constraints(native_device, rng):
    """Such a P lets x go so far out that in f32 any constraint seems to hold there."""
    dtype, sizes, costs = np.float32, (8, 6, 1), ["nearly linear"] * 40
    plain, given, units = of_every_kind(rng, dtype, sizes, costs)
    x, *_, info = solve_all(native_device, dtype, given)
    assert set(info) <= {0, NOT_CONVERGED} and np.mean(info == 0) > 0.98
    for problem, found in itertools.compress(zip(plain, x * units, strict=True), info == 0):
        assert max(problem.violation(found), error_of(problem, found)) < allowed(dtype)

    def contradict(rng, problem):
        problem = infeasible(rng, problem)
        problem.q = rng.standard_normal(len(problem.q))
        return problem

    *_, info = solve_all(
        native_device, dtype, of_every_kind(rng, dtype, sizes, costs, contradict)[1]
    )
    assert set(info) <= {INFEASIBLE, NOT_CONVERGED} and np.mean(info == INFEASIBLE) > 0.9


@pytest.mark.full
@pytest.mark.parametrize("cost", ["definite", "low rank", "partly linear", "linear"])
def test_against_clarabel(native_device, rng, cost):
    """q and h are drawn afresh, so there may be no answer."""
    clarabel, sparse = pytest.importorskip("clarabel"), pytest.importorskip("scipy.sparse")
    settings = clarabel.DefaultSettings()
    settings.verbose = False
    problems = [solvable(rng, 10, 12, 2, cost, shape, float) for shape in SHAPES * 100]
    for problem in problems:
        problem.q, problem.h = rng.standard_normal(10), problem.h + rng.uniform(-0.3, 1, 12)
    x, *_, info = solve_all(native_device, float, problems)
    statuses = {"Solved": 0, "PrimalInfeasible": INFEASIBLE, "DualInfeasible": UNBOUNDED}
    compared = 0
    for p, found, status in zip(problems, x, info, strict=True):
        rows, limits = np.vstack([p.A, p.G, np.eye(10), -np.eye(10)]), np.r_[p.b, p.h, p.ub, -p.lb]
        rows, limits = sparse.csc_matrix(rows[limits < INF]), limits[limits < INF]
        cones = [clarabel.ZeroConeT(2), clarabel.NonnegativeConeT(len(limits) - 2)]
        P = sparse.csc_matrix(np.triu(p.P))
        theirs = clarabel.DefaultSolver(P, p.q, rows, limits, cones, settings).solve()
        expected = statuses.get(str(theirs.status))
        if expected is None or (expected, status) == (UNBOUNDED, INFEASIBLE):  # it may be both
            continue
        compared += 1
        assert status == expected
        if status == 0:
            assert p.cost(found) == pytest.approx(theirs.obj_val, rel=1e-6, abs=1e-6)
            assert p.violation(found) < 1e-9
    assert compared > 280 and 0 < np.count_nonzero(info) < 200


# ---- Warm starts and limits ----


@pytest.mark.parametrize("start", ["x0", "z0 z_box0", "x0 z0 z_box0"])
def test_a_right_start_needs_no_iterations(device, dtype, rng, start):
    """Unless more constraints touch x than it has unknowns, which here is seldom."""
    problems = [solvable(rng, 16, 12, 2, "definite", "plain", dtype) for _ in range(20)]
    x, z, _, z_box, cold, _ = solve_all(device, dtype, problems)
    guess = {name: dict(x0=x, z0=z, z_box0=z_box)[name] for name in start.split()}
    again, *_, warm, info = solve_all(device, dtype, problems, **guess)
    assert cold.sum() > 40 and np.count_nonzero(warm) <= 2 and not info.any()
    assert_allclose(again, x, atol=allowed(dtype))


@pytest.mark.parametrize("size", [1, 1e30, INF, np.nan])
@pytest.mark.parametrize("start", ["x0", "z0 z_box0"])
def test_a_wrong_start_does_no_harm(device, dtype, rng, start, size):
    plain, given, units = of_every_kind(rng, dtype, (6, 6, 1), ["definite", "low rank", "linear"])
    guess = {name: size * rng.standard_normal(units.shape) for name in start.split()}
    x, *_, info = solve_all(device, dtype, given, **guess)
    assert not info.any() and max(map(error_of, plain, x * units)) < allowed(dtype)


def test_the_limit_of_iterations_is_a_failure(device):
    problem = dict(P=np.eye(5), q=-np.ones(5), ub=np.zeros(5))
    assert solve(device, float, 4, **problem)[-1] == NOT_CONVERGED
    assert solve(device, float, 5, **problem)[-2:] == (5, 0)


# ---- Public problems ----

MAROS_MESZAROS = """CVXQP1_S CVXQP3_S DUAL1 DUAL3 DUALC1 DUALC5 GENHS28 HS118 HS21 HS268 HS35 HS51
    HS53 LOTSCHD QADLITTL QAFIRO QPCBLEND QPTEST TAME ZECEVIC2"""


@pytest.mark.parametrize("name", MAROS_MESZAROS.split())
def test_maros_and_meszaros(native_device, data_dir, dtype, name):
    """f32 may fail, but is never wrong."""
    data = np.load(data_dir / "qp" / f"{name}.npz")
    problem = Problem(*(data[key] for key in (*NAMES, "x")))
    (x,), *_, (info,) = solve_all(native_device, dtype, [problem])
    if dtype == np.float32 and info == NOT_CONVERGED:
        return
    tolerance = 1e-3 if dtype == np.float32 else 1e-6
    assert info == 0 and problem.violation(x) <= tolerance
    assert problem.cost(x) == pytest.approx(data["objective"], rel=tolerance, abs=tolerance)


def test_a_walking_humanoid(native_device, data_dir, dtype):
    """Some of its rows are zeros, with limits that rounding has left just below 0."""
    data = np.load(data_dir / "qp" / "LIPMWALK.npz")
    P, q, G, h = (data[key] for key in NAMES[:4])
    x, *_, info = solve(native_device, dtype, P=P, q=q, G=G, h=h)
    tolerance = 1e-3 if dtype == np.float32 else 1e-6
    assert not info.any() and (np.matvec(G, x) - h).max() <= tolerance
    assert_allclose(np.vecdot(x, np.matvec(P, x) / 2 + q), data["objective"], rtol=tolerance)
