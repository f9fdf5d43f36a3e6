/* Placing eliminations by panels (frit/factor/panels.inc). */
#ifndef FRIT_GPU_SELECT_PANELS_H
#define FRIT_GPU_SELECT_PANELS_H

#include "gpu/codegen/placement.h"

/* Whether a matrix that could go by panels is small enough for the registers of a warp. */
bool friti_is_eliminated_by_a_warp(const friti_problem *problem);

/* The placements worth timing, with the model's choice first. There are none unless panels are the
 * fastest body for the problem, and their scratch fits in the GPU's shared memory. */
int friti_panel_candidates(const friti_problem *problem, const friti_gpu *gpu,
                           friti_placement candidates[FRITI_MAX_CANDIDATES]);

#endif
