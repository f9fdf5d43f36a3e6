"""Generated kernels against the CPU, and against NumPy in every placement."""

import re

import library
import numpy as np
import pytest
from any_operation import by_columns, candidates, problem_for
from problems import spd


def assert_near(found, expected):
    scale = max(1, np.abs(expected).max(initial=0))
    tolerance = 1e-4 if found.dtype == np.float32 else 1e-12
    np.testing.assert_allclose(found, expected, rtol=0, atol=tolerance * scale, equal_nan=False)


def check_against_the_cpu(gpu, cpu, operation, rng, dtype, size):
    inputs, options = problem_for(cpu.row(operation), rng, dtype, batch=11, size=size)
    *expected, expected_info = cpu.run(operation, *inputs, exact=True, **options)
    *found, info = gpu.run(operation, *inputs, exact=True, **options)
    assert (expected_info <= 0).all()
    assert (info == expected_info).all()
    for a, b in zip(found, expected, strict=True):
        assert_near(a, b)


def test_every_operation(gpu, cpu, operation, rng):
    check_against_the_cpu(gpu, cpu, operation, rng, np.float64, size=3)


@pytest.mark.full
@pytest.mark.parametrize("size", [1, 6, 17])
def test_every_operation_at_more_sizes(gpu, cpu, operation, rng, dtype, size):
    check_against_the_cpu(gpu, cpu, operation, rng, dtype, size)


def case(name, rng, n, dtype):
    """Inputs, options and NumPy's outputs. The batch fills no whole block."""
    A = spd(rng, dtype, 37 if n <= 16 else 5, n)
    B = rng.uniform(-1, 1, A.shape).astype(dtype)
    b, exact = B[..., :1].copy(), A.astype(float)
    L = np.linalg.cholesky(exact)
    return {
        "vecdot": ([A[:, 0].copy(), b[..., 0]], {}, [(exact[:, 0] * b[..., 0]).sum(1)]),
        "matvec": ([B, b[..., 0]], {}, [(B @ b.astype(float))[..., 0]]),
        "matmul": ([B, A], {}, [B @ exact]),
        "cholesky": ([A], {}, [L]),
        "solve_triangular": ([A, b], {"triangle": "lower"}, [np.linalg.solve(np.tril(exact), b)]),
        "solve_spd": ([A, b], {}, [np.linalg.solve(exact, b), L]),
    }[name]


def check_placements(build_dir, gpu_name, monkeypatch, name, problem, layout, every):
    inputs, options, expected = problem
    inputs = [layout(x) if x.ndim == 3 else x for x in inputs]

    def fresh_outputs():
        outputs = [np.full(x.shape, np.nan, inputs[0].dtype) for x in expected]
        return [layout(x) if x.ndim == 3 else x for x in outputs]

    lister = library.open_device(build_dir, "emulated")
    placements = candidates(lister, name, inputs, fresh_outputs(), **options)
    lister.close()
    one_of_each_kernel = list({re.sub(r"_t\d+", "", p): p for p in placements}.values())
    for placement in placements if every else one_of_each_kernel[::3]:
        print(placement)  # shown if it fails
        monkeypatch.setenv("FRIT_PLACEMENT", placement)
        gpu = library.open_device(build_dir, gpu_name)
        *found, info = gpu.run(name, *inputs, out=fresh_outputs(), **options)
        gpu.close()
        assert not info.any()
        for a, b in zip(found, expected, strict=True):
            assert_near(a, b)


TUNED = ["vecdot", "matvec", "matmul", "cholesky", "solve_triangular", "solve_spd"]


@pytest.mark.parametrize("name", TUNED)
def test_some_placements(build_dir, gpu_name, monkeypatch, rng, name):
    problem = case(name, rng, 8, np.float32)
    check_placements(build_dir, gpu_name, monkeypatch, name, problem, by_columns, every=False)


@pytest.mark.full
@pytest.mark.parametrize("layout", [by_columns, np.copy], ids=["columns", "rows"])
@pytest.mark.parametrize("n", [4, 7, 24, 64])
@pytest.mark.parametrize("name", TUNED)
def test_every_placement(build_dir, gpu_name, monkeypatch, rng, name, n, layout, dtype):
    problem = case(name, rng, n, dtype)
    check_placements(build_dir, gpu_name, monkeypatch, name, problem, layout, every=True)


@pytest.mark.parametrize("n", [100, 180], ids=["opt-in shared memory", "workspace"])
def test_large_problems(gpu, rng, n):
    A, b = spd(rng, float, 2, n), rng.uniform(-1, 1, (2, n, 1))
    x, info = gpu.run("solve_spd", A, b, exact=True)
    assert not info.any()
    assert_near(x, np.linalg.solve(A, b))
