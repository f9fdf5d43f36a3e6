"""A batch split over all of JAX's devices, with no communication.

The mesh's axis is automatic, so outside shard_map XLA would gather the whole batch on every device.
To try this without GPUs, set JAX_NUM_CPU_DEVICES=4.
"""

import frit
import jax
import numpy as np
from jax.sharding import NamedSharding, PartitionSpec

mesh = jax.sharding.Mesh(jax.devices(), "items")
split, shared = PartitionSpec("items"), PartitionSpec()


def energies(M: jax.Array, tau: jax.Array) -> jax.Array:
    """tau' M^-1 tau for each M, and one tau."""
    result: jax.Array = frit.vecdot(tau, frit.solve_spd(M, tau))
    return result


sharded = jax.jit(jax.shard_map(energies, mesh=mesh, in_specs=(split, shared), out_specs=split))

G = np.random.default_rng(0).standard_normal((256 * mesh.size, 7, 7), dtype=np.float32)
host_M, tau = G @ G.swapaxes(-1, -2) + np.eye(7, dtype=np.float32), np.ones(7, np.float32)
M = jax.device_put(host_M, NamedSharding(mesh, split))

qdd = np.linalg.solve(host_M, tau[None, :, None])[..., 0]
np.testing.assert_allclose(sharded(M, tau), qdd @ tau, rtol=1e-4)
gradient = jax.grad(lambda tau: sharded(M, tau).sum())(tau)
np.testing.assert_allclose(gradient, 2 * qdd.sum(0), rtol=1e-4)
assert "all-gather" not in sharded.lower(M, tau).compile().as_text()
print(f"solved {len(M)} systems on {mesh.size} devices")
