/* Optimisation under constraints and robots' dynamics, for one number type, after common.inc. */

#ifndef FRITI_HAS_SPECIALIZED
#define FRITI_HAS_SPECIALIZED
#undef FRITI_ONCE
#define FRITI_ONCE 1
#endif

#include "optimize/all.inc"
#include "dynamics/all.inc"

#undef FRITI_ONCE
#define FRITI_ONCE 0
