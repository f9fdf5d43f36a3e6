/* Levels 1 to 3. */

#include "elementwise.inc"
#include "gemm.inc"
#include "trsm.inc"
#include "dot.inc"
#include "argmax.inc"
#include "cumsum.inc"
#include "givens.inc"
#include "structured.inc"
#include "indexed.inc"
