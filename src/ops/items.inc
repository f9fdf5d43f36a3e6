/* The function behind each of frit's own operations, for one number type. Operation NAME's is
 * PRIV(item_NAME). Kernels include this too, so it is device code. */

#include "elementwise.inc"
#include "products.inc"
#include "cholesky.inc"
#include "factor.inc"
#include "spectral.inc"
#include "fused.inc"
#include "tridiagonal.inc"
#include "lqr.inc"
