"""The device library in a PyTorch extension: a damped least-squares step for each of many arms.

The first run compiles torch_extension.cu, which needs nvcc and ninja.
"""

from pathlib import Path

import frit
import torch
from torch.utils import cpp_extension

cpp_extension.load(
    "arms",
    [str(Path(__file__).with_suffix(".cu"))],
    extra_include_paths=[frit.include_dir()],
    is_python_module=False,
)

count, damping = 1000, 0.1
torch.manual_seed(0)
J, e = torch.randn(count, 6, 7), torch.randn(count, 6)
dq, info = torch.ops.arms.step(J.cuda(), e.cuda(), damping)

expected = torch.linalg.solve(J.mT @ J + damping * torch.eye(7), J.mT @ e[..., None])[..., 0]
torch.testing.assert_close(dq.cpu(), expected, atol=1e-3, rtol=0)
assert not info.any()
print(f"stepped {count} arms")
