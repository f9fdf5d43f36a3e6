/* The adjoint's kernels, which are in f64. */

#include "knot.inc"
#include "cost.inc"
#include "adjoint_problem.inc"
#include "adjoint_results.inc"
#include "adjoint_terms.inc"
