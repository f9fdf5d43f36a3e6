/* Placements for large eigenpairs and SVDs, which go by divide and conquer. */
#ifndef FRIT_GPU_SELECT_DIVISION_H
#define FRIT_GPU_SELECT_DIVISION_H

#include "gpu/codegen/placement.h"

int friti_division_candidates(const friti_problem *problem, const friti_gpu *gpu,
                              friti_placement candidates[FRITI_MAX_CANDIDATES]);

friti_placement friti_division_placement(const friti_problem *problem, const friti_gpu *gpu);

#endif
