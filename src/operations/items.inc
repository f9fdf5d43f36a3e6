/* The function behind each of frit's own operations, for one number type. Kernels include this too,
 * so it is device code.
 *
 * Operation NAME's function is PRIV(item_NAME), in FAMILY.inc. It takes a PRIV(NAME_item), which
 * has a field for each operand and option of the row, wants_X for each optional output X, and work.
 * The back ends make one by PRIV(NAME_item_of). tools/operations.py writes the type and that. */

/* Whether the right-hand sides are one column. A kernel defines this as a literal, which lets the
 * compiler drop a branch before it has spent time on it. */
#ifndef FRITI_IS_COLUMN
#define FRITI_IS_COLUMN(sides) ((sides).cols == 1)
#endif

#include "generated/elementwise.inc"
#include "generated/products.inc"
#include "generated/cholesky.inc"
#include "generated/factor.inc"
#include "generated/spectral.inc"
#include "generated/fused.inc"
#include "generated/filters.inc"
#include "generated/tridiagonal.inc"
#include "generated/lqr.inc"
#include "generated/lqr_constrained.inc"
#include "generated/qp.inc"
#include "generated/rotations.inc"
#include "generated/poses.inc"
#include "generated/weights_and_cones.inc"
#include "generated/robots.inc"
#include "generated/inverse_kinematics.inc"
