/* Fused products, estimation and optimal control. */

#include "forms.inc"
#include "cancellation.inc"
#include "trajectory.inc"
#include "lq_problem.inc"
#include "pcg_state.inc"
#if FRITI_TEAMS
#include "tridiagonal_registers.inc"
#include "pcg_registers.inc"
#endif
#include "tridiagonal.inc"
#include "lqr_vectors.inc"
#ifndef FRITI_PACKED
#include "factored.inc"
#include "lqr_factored.inc"
#include "lqr_careful.inc"
#include "riccati_careful.inc"
#endif
#include "riccati.inc"
#include "kalman_step.inc"
#ifndef FRITI_PACKED
#include "kalman_order.inc"
#include "kalman_readings.inc"
#include "kalman_factored.inc"
#endif
#include "kalman_careful.inc"
#include "kalman.inc"
#include "kalman_predict.inc"
#include "kalman_sqrt.inc"
#include "gauss_newton.inc"
#include "cyclic.inc"
#include "preconditioner.inc"
#include "pcg.inc"
#include "lqr_errors.inc"
#include "lqr_backward.inc"
#include "lqr_lanes.inc"
#if FRITI_TEAMS
#include "lqr_feeds.inc"
#include "lqr_columns.inc"
#include "lqr_tiles.inc"
#include "lqr_streamed.inc"
#endif
#include "lqr.inc"
#include "schur_check.inc"
#include "schur.inc"
