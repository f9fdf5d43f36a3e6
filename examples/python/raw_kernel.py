"""The device library inside a CuPy RawKernel: a damped least-squares step for each of many arms."""

from pathlib import Path

import cupy
import frit
import numpy as np

source = Path(__file__).with_suffix(".cu").read_text()
step = cupy.RawKernel(source, "step", options=("-std=c++17", f"-I{frit.include_dir()}"))

count, damping = 1000, np.float32(0.1)
rng = np.random.default_rng(0)
J, e = rng.standard_normal((count, 6, 7), "f4"), rng.standard_normal((count, 6), "f4")
dq, info = cupy.empty((count, 7), "f4"), cupy.empty(count, "i4")
blocks = (count + 31) // 32
step((blocks,), (4 * 32,), (cupy.array(J), cupy.array(e), damping, dq, info, np.int32(count)))

Jt = J.swapaxes(-1, -2)
expected = np.linalg.solve(Jt @ J + damping * np.eye(7), Jt @ e[..., None])[..., 0]
np.testing.assert_allclose(dq.get(), expected, atol=1e-3)
assert not info.any()
print(f"stepped {count} arms")
