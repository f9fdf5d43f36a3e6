"""The batched element-wise operations."""

import numpy as np
import pytest
from numpy.testing import assert_array_equal


@pytest.mark.parametrize("n", [1, 7, 300])
def test_axpy(device, dtype, rng, n):
    x, y = rng.integers(-9, 10, (2, 37, n)).astype(dtype)
    z, info = device.run("axpy", x[0], y, alpha=-2.5)
    assert_array_equal(z, y - 2.5 * x[0])
    assert not info.any()
    device.run("axpy", x, z, out=[z])
    assert_array_equal(z, y - 2.5 * x[0] + x)


@pytest.mark.parametrize("n", [1, 7, 300])
def test_clip(device, dtype, rng, n):
    x, lower = rng.normal(size=(37, n)).astype(dtype), rng.normal(size=n).astype(dtype)
    upper = np.broadcast_to(np.array([0.5], dtype), n)  # some of the bounds cross
    x[3, 0] = np.nan
    expected = np.maximum(lower, np.minimum(x, upper))
    assert_array_equal(device.run("clip", x, lower, upper)[0], expected)
    device.run("clip", x, lower, upper, out=[x])
    assert_array_equal(x, expected)
