"""LU, inverses and LDL' by panels, as a plan takes them, in shared memory and beyond it."""

import factor_cases as cases
import numpy as np
import pytest
from factor_cases import LIMIT
from numpy.testing import assert_allclose, assert_array_equal
from problems import only

F32, F64 = np.float32, np.float64


def sizes(quick):
    """Of the rest, the largest lie in global memory."""
    rest = [(F64, 64, "F"), (F32, 127, "C"), (F64, 181, "C"), (F32, 256, "F")]
    full = [pytest.param(*case, marks=pytest.mark.full) for case in rest]
    first = pytest.param(F32, 51, "C", marks=[] if quick else [pytest.mark.full])
    return pytest.mark.parametrize(("dtype", "n", "layout"), [first, *full])


def batch(rng, n, dtype, layout):
    A = np.array(list(cases.awkward(rng, n, n, dtype).values()))
    return A if layout == "C" else A.mT.copy().mT


def run_beside_exact(gpu, open_device, operation, *inputs, **options):
    """The outputs, and the items that succeeded, which are those of the general body."""
    *outputs, info = gpu.run(operation, *inputs, **options)
    assert_array_equal(info, open_device("cpu").run(operation, *inputs, exact=True, **options)[-1])
    assert info[0] == 0
    return *outputs, np.flatnonzero(info == 0)


@pytest.mark.parametrize("sides", [1, pytest.param(70, marks=pytest.mark.full)])
@sizes(quick=True)
def test_solve(gpu, open_device, rng, dtype, n, layout, sides):
    A = batch(rng, n, dtype, layout)
    B = np.array([cases.sides(rng, np.nan_to_num(item, posinf=0), sides) for item in A])
    X, good = run_beside_exact(gpu, open_device, "solve", A, B)
    assert good[-1] == len(A) - 1  # the one whose elements grow
    assert max(cases.solve_ratio(A[i], X[i], B[i]) for i in good) < LIMIT


@sizes(quick=False)
def test_inv(gpu, open_device, rng, dtype, n, layout):
    A = batch(rng, n, dtype, layout)
    X, good = run_beside_exact(gpu, open_device, "inv", A)
    assert max(cases.inverse_ratio(A[i], X[i]) for i in good) < LIMIT


@sizes(quick=False)
def test_lu_and_determinants(gpu, open_device, rng, dtype, n, layout):
    A = batch(rng, n, dtype, layout)
    LU, pivots, good = run_beside_exact(gpu, open_device, "lu", A)
    assert max(cases.lu_ratio(A[i], LU[i], pivots[i]) for i in good if i != len(A) - 1) < LIMIT
    sign, logarithm, good = run_beside_exact(gpu, open_device, "slogdet", A)
    regular = [0, 1, 2, 3, 4, 6]
    expected = np.linalg.slogdet(A[regular].astype(float))
    assert_array_equal(sign[regular], expected.sign)
    assert_allclose(logarithm[regular], expected.logabsdet, rtol=1e4 * np.finfo(dtype).eps)
    assert_array_equal(sign[7:9], 0)


@pytest.mark.parametrize("triangle", ["lower", "upper"])
@sizes(quick=False)
def test_symmetric(gpu, gpu_name, open_device, rng, dtype, n, layout, triangle):
    if gpu_name == "emulated" and n > 128:
        pytest.skip("too slow on the emulator")
    S = cases.mirrored(batch(rng, n, dtype, "C"))
    A = only(triangle, S) if layout == "C" else only(triangle, S).mT.copy().mT
    b = np.array([cases.sides(rng, np.nan_to_num(item, posinf=0), 1) for item in S])
    LD, pivots, _ = run_beside_exact(gpu, open_device, "ldl", A, triangle=triangle)
    for operation, inputs in ("ldl_solve", (LD, pivots)), ("solve_symmetric", (A,)):
        x, good = run_beside_exact(gpu, open_device, operation, *inputs, b, triangle=triangle)
        assert max(cases.solve_ratio(S[i], x[i], b[i]) for i in good) < LIMIT
    counts, _ = run_beside_exact(gpu, open_device, "inertia", A, triangle=triangle)
    positive = np.count_nonzero(np.linalg.eigvalsh(S[0]) > 0)
    assert_array_equal(counts[0], [positive, n - positive, 0])
