"""Every instruction set, in both loops: a batch is packed into vectors, and one item is not."""

import platform

import library
import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

SETS = ["baseline", "avx2", "avx512"] if platform.machine() == "x86_64" else ["baseline"]
SIZES = [1, 2, 3, 4, 5, 7, 8, 9, 14, 16, 21, 32, 45]
COUNT = 19  # leaves a ragged group at every width


@pytest.fixture(params=SETS)
def cpu(request, open_cpu):
    return open_cpu(request.param)


def spd(rng, shape, dtype):
    G = rng.uniform(-1, 1, shape)
    return (G @ G.swapaxes(-1, -2) / shape[-1] + np.eye(shape[-1])).astype(dtype)


def laid_out(array, layout):
    """The same numbers, elsewhere in memory."""
    if layout == "columns":
        return array.swapaxes(-1, -2).copy().swapaxes(-1, -2)
    if layout == "interleaved":
        return array.copy("F")
    if layout == "reversed":
        return array[::-1, ::-1, ::-1].copy()[::-1, ::-1, ::-1]
    if layout == "sparse":
        return array.repeat(2, axis=-1)[..., ::2]
    return array.copy()


def close(actual, expected):
    assert_allclose(actual, expected, rtol=0, atol=300 * np.finfo(actual.dtype).eps)


@pytest.mark.parametrize("layout", ["rows", "columns", "interleaved", "reversed", "sparse"])
@pytest.mark.parametrize("count", [1, COUNT])
def test_layouts_against_numpy(cpu, dtype, rng, layout, count):
    for n in SIZES:
        sides = int(rng.choice([1, 2, 5, 11]))
        A, B = spd(rng, (count, n, n), dtype), rng.uniform(-1, 1, (count, n, sides)).astype(dtype)
        half = laid_out(np.where(np.tri(n), A, np.nan), layout)
        out = [laid_out(np.full_like(a, np.inf), layout) for a in (B, A)]
        X, L, info = cpu.run("solve_spd", half, laid_out(B, layout), out=out)
        close(X, np.linalg.solve(A.astype(float), B))
        close(L, np.linalg.cholesky(A.astype(float)))
        assert not info.any()

        G = rng.uniform(-1, 1, (count, n + 1, n)).astype(dtype)
        C = rng.uniform(-1, 1, (count, n + 1, sides)).astype(dtype)
        G_, B_, C_ = (laid_out(a, layout) for a in (G, B, C))
        cpu.run("matmul", G_, B_, C_, out=[C_], alpha=0.5, beta=-2)
        close(C_, 0.5 * G.astype(float) @ B - 2 * C)


@pytest.mark.parametrize("keep_other", [False, True])
@pytest.mark.parametrize("keep_failed", [False, True])
@pytest.mark.parametrize("count", [1, COUNT])
def test_a_failed_lane_leaves_its_neighbours(cpu, dtype, rng, count, keep_failed, keep_other):
    A = spd(rng, (count, 6, 6), dtype)
    expected = np.linalg.cholesky(A.astype(float))
    bad = np.isin(np.arange(count), [0, 5, 16, 17, 18])
    A[bad, 3, 3] = -1
    expected[bad] = A[bad] if keep_failed else np.nan
    if keep_other:
        expected = np.where(np.tri(6), expected, A)
    _, info = cpu.run("cholesky", A, out=[A], keep_failed=keep_failed, keep_other=keep_other)
    close(A, expected)
    assert_array_equal(info, 4 * bad)


def test_groups_cross_the_axes_of_a_broadcast_batch(cpu, dtype, rng):
    A, B = spd(rng, (5, 1, 1, 4, 4), dtype), rng.uniform(-1, 1, (3, 11, 4, 2)).astype(dtype)
    close(cpu.run("solve_spd", A, B)[0], np.linalg.solve(A.astype(float), B))


def test_one_matrix_serves_every_group(cpu, dtype, rng):
    """A product leaves its staged copy alone, and a solve overwrites it with the factor."""
    A, B = spd(rng, (4, 4), dtype), rng.uniform(-1, 1, (COUNT, 4, 2)).astype(dtype)
    close(cpu.run("matmul", A, B)[0], A.astype(float) @ B)
    close(cpu.run("solve_spd", A, B)[0], np.linalg.solve(A.astype(float), B))


@pytest.mark.parametrize("n", [*SIZES, 70])
def test_exact_gives_one_set_of_bits(cpu, open_cpu, dtype, rng, n):
    reference = open_cpu("baseline")
    A = spd(rng, (COUNT, n, n), dtype)
    for sides in 1, 3, 17:
        B = rng.uniform(-1, 1, (COUNT, n, sides)).astype(dtype)
        for name, options in [
            ("solve_spd", {"optional": True}),
            ("solve_triangular", {"triangle": "upper"}),
            ("matmul", {"alpha": 0.3}),
        ]:
            expected = reference.run(name, A[-1], B[-1], exact=True, **options)
            for layout in "rows", "columns":
                A_, B_ = laid_out(A, layout), laid_out(B, layout)
                batch = cpu.run(name, A_, B_, exact=True, **options)
                alone = cpu.run(name, A_[-1], B_[-1], exact=True, **options)
                for packed, plain, bits in zip(batch, alone, expected, strict=True):
                    assert packed[-1].tobytes() == plain.tobytes() == bits.tobytes(), name


def test_an_unknown_set_is_refused(open_cpu):
    with pytest.raises(library.Error, match='FRIT_CPU_ISA is "mmx", and must be baseline'):
        open_cpu("mmx")
