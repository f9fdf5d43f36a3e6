/* What improves the differences of a solve, after `differentiate` has chosen their steps. */
#ifndef FRIT_MPC_REFINEMENT_H
#define FRIT_MPC_REFINEMENT_H

#include "model.h"

/* A controller opens it once it has its steps, adds each function that has no Jacobians, and closes
 * it. An adjoint never opens it, and adding then does nothing. */
void friti_mpc_open_refinement(frit_mpc *mpc);
void friti_mpc_add_refinement(frit_mpc *mpc, const friti_mpc_stencil *stencil);
void friti_mpc_close_refinement(frit_mpc *mpc);

/* Writes those functions' Jacobians again. It waits for the stream after each rung. */
frit_status friti_mpc_run_refinement(const frit_mpc *mpc, frit_stream stream);

#endif
