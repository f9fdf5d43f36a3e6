/* The adjoint's own kernels, which are in f64 only. */
#ifndef FRIT_MPC_ADJOINT_ROWS_H
#define FRIT_MPC_ADJOINT_ROWS_H

#include <frit/operation.h>

/* A team has one number. A solve in f32 uses these too. */
extern const frit_operation friti_mpc_widen, friti_mpc_narrow;

/* A team has one item. */
extern const frit_operation friti_mpc_lagrangian, friti_mpc_hold, friti_mpc_release, friti_mpc_vary,
    friti_mpc_pull_parameters;

/* A team has one knot. */
extern const frit_operation friti_mpc_pull;

#endif
