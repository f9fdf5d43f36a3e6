import numpy as np
import pytest
from numpy.testing import assert_array_equal
from problems import assert_close, normal, wide


@pytest.mark.parametrize(
    "m, k, n",
    [
        (1, 1, 1),
        pytest.param(7, 6, 5, marks=pytest.mark.sanitize),
        (32, 32, 32),
        pytest.param(128, 128, 128, marks=pytest.mark.sanitize),
        (130, 9, 131),
    ],
)
def test_matmul(device, dtype, rng, m, k, n):
    count = 37 if m < 32 else 3
    A, B = normal(rng, dtype, count, m, k), normal(rng, dtype, count, k, n)
    C, info = device.run("matmul", A, B, alpha=0.5)
    assert_close(C, 0.5 * wide(A) @ wide(B), k)
    assert not info.any()


@pytest.mark.parametrize("in_place", [False, True])
@pytest.mark.emulate
def test_addend(device, rng, in_place):
    A, B, C = (normal(rng, np.float32, 19, *shape) for shape in [(3, 4), (4, 5), (3, 5)])
    expected = 2 * wide(A) @ wide(B) - 3 * wide(C)
    result, _ = device.run("matmul", A, B, C, alpha=2, beta=-3, out=[C] if in_place else None)
    assert_close(result, expected)


@pytest.mark.parametrize("m, n", [(6, 7), (33, 140)])
def test_matvec(device, dtype, rng, m, n):
    A, x, y = normal(rng, dtype, 18, m, n), normal(rng, dtype, 18, n), normal(rng, dtype, 18, m)
    result, _ = device.run("matvec", A, x, y, beta=2)
    assert_close(result, np.einsum("bij,bj->bi", wide(A), wide(x)) + 2 * wide(y), n)


@pytest.mark.parametrize("n", [3, 5000])
def test_vecdot(device, dtype, rng, n):
    x, y = rng.random((2, 21, n)).astype(dtype)
    z, _ = device.run("vecdot", x, y)
    assert_close(z, (wide(x) * wide(y)).sum(-1), np.sqrt(n))


def test_beta_of_zero_reads_no_addend(device):
    identity, C = np.eye(3), np.full((3, 3), np.nan)
    device.run("matmul", identity, identity, C, alpha=2.5, out=[C])
    assert_array_equal(C, 2.5 * identity)


@pytest.mark.emulate
def test_no_inner_dimension_scales_the_addend(device):
    C = np.arange(12.0).reshape(2, 2, 3)
    result, _ = device.run("matmul", np.empty((2, 2, 0)), np.empty((2, 0, 3)), C, beta=2)
    assert_array_equal(result, 2 * C)
    result, _ = device.run("matmul", np.empty((2, 2, 0)), np.empty((2, 0, 3)))
    assert_array_equal(result, 0 * C)


@pytest.mark.emulate
def test_output_over_both_factors(device):
    A = np.tile([[1.0, 2], [3, 4]], (20, 1, 1))
    device.run("matmul", A, A, out=[A])
    assert_array_equal(A, np.tile([[7, 10], [15, 22]], (20, 1, 1)))


def test_f32_is_not_rounded_to_tf32(device):
    identity = np.eye(32, dtype=np.float32)
    C, _ = device.run("matmul", np.float32(1 + 2**-12) * identity, identity)
    assert_array_equal(C, 1.000244140625 * identity)
