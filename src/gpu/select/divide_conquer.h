/* Placements for large eigenpairs and SVDs, which go by divide and conquer. */
#ifndef FRIT_GPU_SELECT_DIVIDE_CONQUER_H
#define FRIT_GPU_SELECT_DIVIDE_CONQUER_H

#include "gpu/codegen/placement.h"

int friti_divide_conquer_candidates(const friti_problem *problem, const friti_gpu *gpu,
                                    friti_placement candidates[FRITI_MAX_CANDIDATES]);

friti_placement friti_divide_conquer_placement(const friti_problem *problem, const friti_gpu *gpu);

#endif
