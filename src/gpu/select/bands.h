/* Placing triangular solves and Cholesky factorisations in bands (frit/blas/band_layout.inc). */
#ifndef FRIT_GPU_SELECT_BANDS_H
#define FRIT_GPU_SELECT_BANDS_H

#include "gpu/codegen/placement.h"

/* Whether bands are the fastest body for the problem, and fit in the GPU's shared memory. */
bool friti_prefers_bands(const friti_problem *problem, const friti_gpu *gpu);

/* The team with which a solve that is just too large for a warp's tile should do without bands, or
 * else 0. */
int friti_lanes_instead_of_a_band(const friti_problem *problem);

/* The placements worth timing for such a problem, with the model's choice first. */
int friti_band_candidates(const friti_problem *problem, const friti_gpu *gpu,
                          friti_placement candidates[FRITI_MAX_CANDIDATES]);

#endif
