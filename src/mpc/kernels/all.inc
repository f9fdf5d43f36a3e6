/* The controller's kernels, for one number type. */

#include "knot.inc"
#include "accept.inc"
#include "begin.inc"
#include "cost.inc"
#include "differences.inc"
#include "euler.inc"
#include "guard.inc"
#include "limits.inc"
#include "mppi.inc"
#include "refine.inc"
#include "search.inc"
#include "steps.inc"
