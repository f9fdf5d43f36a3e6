"""A Gaussian process on a grid: chooses its length scale by the marginal likelihood, and denoises.

    python gaussian_process.py [DEVICE [POINTS_A_SIDE]]

A product kernel on a grid is a Kronecker product. With the noise added, its solve and determinant
need only the eigenpairs of the two small factors: the matrix of all points is never formed.
"""

import sys

import frit
import numpy as np

device = sys.argv[1] if len(sys.argv) > 1 else "auto"
side = int(sys.argv[2]) if len(sys.argv) > 2 else 256
u, v = np.linspace(0, 1, side), np.linspace(0, 2, 2 * side)
truth = (np.sin(7 * u)[:, None] * np.cos(5 * v) + u[:, None] * v / 2).ravel()
noise = 0.3
y = truth + noise * np.random.default_rng(0).standard_normal(truth.size)


def fit(length: float) -> tuple[float, float]:
    """The logarithm of the marginal likelihood, and the error of the posterior mean."""
    factors = (np.exp(-0.5 * ((x[:, None] - x) / length) ** 2) for x in (u, v))
    K = frit.op.kronecker(*factors, device=device)
    A = K + noise**2 * frit.op.identity(y.size, device=device)
    weights = A.solve(y)
    likelihood = -0.5 * (y @ weights + A.slogdet()[1] + y.size * np.log(2 * np.pi))
    return likelihood, np.sqrt(np.mean((K @ weights - truth) ** 2))


fits = {length: fit(length) for length in (0.05, 0.1, 0.2, 0.3, 0.5, 1.0)}
for length, (likelihood, error) in fits.items():
    print(f"length {length:4}: log likelihood {likelihood:11.1f}, error {error:.4f}")
best = max(fits, key=lambda length: fits[length][0])
print(f"{y.size} points: length {best} takes the noise from {noise} to {fits[best][1]:.4f}")
sys.exit(int(fits[best][1] > noise / 4))
