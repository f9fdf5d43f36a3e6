/* How a problem of the kind FRITI_WORK_REFLECTIONS lies on a grid of lanes
 * (frit/factor/qr_shape.h). */
#ifndef FRIT_GPU_CODEGEN_REFLECTIONS_H
#define FRIT_GPU_CODEGEN_REFLECTIONS_H

#include <frit/factor/qr_shape.h>

#include "placement.h"

/* Whether a placement asks for the grid. */
bool friti_is_on_qr_grid(const friti_problem *problem, const friti_placement *placement);

/* Whether the problem has right-hand sides, and fewer equations than unknowns. */
bool friti_is_wide_system(const friti_problem *problem);

/* The rows and columns that the grid holds, and the shape that a team gives them. */
frit_item_shape friti_held_on_qr_grid(const friti_problem *problem);
friti_qr_shape friti_qr_shape_for(const friti_problem *problem, int lanes, int variant);

#endif
