/* The controller's own kernels. They are rows like a caller's, and are not in the table. */
#ifndef FRIT_MPC_ROWS_H
#define FRIT_MPC_ROWS_H

#include <frit/operation.h>

#include "kernels/operands.h"

/* A team has one item, or one rollout. */
extern const frit_operation friti_mpc_begin, friti_mpc_bounds, friti_mpc_accept, friti_mpc_guard,
    friti_mpc_sample, friti_mpc_accelerate, friti_mpc_average;

/* A team has one knot. */
extern const frit_operation friti_mpc_cost, friti_mpc_expand, friti_mpc_euler, friti_mpc_defect,
    friti_mpc_perturb, friti_mpc_slopes, friti_mpc_refine, friti_mpc_trial, friti_mpc_infeasibility;

/* A thread has one item, and then one of its coordinates. */
extern const frit_operation friti_mpc_survey, friti_mpc_pick_knots, friti_mpc_choose_step,
    friti_mpc_next_rung;

#endif
