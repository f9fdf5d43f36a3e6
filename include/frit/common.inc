/* Linear algebra, robotics mathematics and control, for one number type. */

#include "core/real.inc"
#include "core/view.inc"
#include "core/shuffle.inc"
#include "core/collective.inc"
#include "core/sum.inc"
#include "core/item.inc"
#if FRITI_TEAMS
#include "core/fallback.inc"
#include "core/runs.inc"
#endif

#if FRITI_SERIAL
#include "core/strip.inc"
#include "blas/panel_serial.inc"
#include "blas/elementwise_serial.inc"
#include "blas/gemv_serial.inc"
#include "blas/gemm_serial.inc"
#include "blas/trsm_serial.inc"
#include "factor/cholesky_serial.inc"
#endif
#ifdef FRITI_BLOCKED
#include "blas/blocked.inc"
#endif

#include "blas/all.inc"
#include "factor/all.inc"
#include "spectral/all.inc"
#include "robotics/all.inc"
#include "control/all.inc"

#undef FRITI_ONCE
#define FRITI_ONCE 0
