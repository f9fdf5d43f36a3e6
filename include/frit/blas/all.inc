/* Levels 1 to 3. */

#include "elementwise.inc"
#include "dot.inc"
#include "gemm.inc"
#include "trsm.inc"
