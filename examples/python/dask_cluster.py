"""A batch split over a Dask cluster: `dask_cluster.py [SCHEDULER]`, by default a local one.

frit's functions are generalised ufuncs in all but name, so Dask only needs their shapes. Each
worker needs frit installed, and FRIT_NUM_THREADS=1 leaves the cores to Dask's own threads.
"""

import sys

import dask.array as da
import frit
import numpy as np
from distributed import Client, LocalCluster


def main() -> None:
    G = da.random.default_rng(0).standard_normal((20_000, 7, 7), chunks=(2500, 7, 7))
    M = da.map_blocks(lambda G: frit.matmul(G, G.swapaxes(-1, -2)) + np.eye(7), G)
    tau = G[:, 0]
    qdd, info = da.apply_gufunc(
        frit.solve_spd,
        "(n,n),(n)->(n),()",
        M,
        tau,
        vector=True,
        info=True,
        output_dtypes=("f8", "i4"),
    )
    residual = abs((M * qdd[:, None]).sum(-1) - tau).max()

    worst, failed = da.compute(residual, (info > 0).sum())
    assert worst < 1e-12 and failed == 0
    print(f"solved {len(M)} systems; the worst residual is {worst:.1e}")


if __name__ == "__main__":
    local = {"n_workers": 2, "threads_per_worker": 1, "dashboard_address": "127.0.0.1:0"}
    with Client(sys.argv[1] if len(sys.argv) > 1 else LocalCluster(host="127.0.0.1", **local)):
        main()
