/* The derivatives of a converged plan, by the implicit function theorem.
 *
 * The plan z and its multipliers make the gradient of the Lagrangian L vanish. If a loss has the
 * gradient g in z, let w solve the linear-quadratic problem with L's Hessian, the slopes g, the
 * linearised dynamics and the active limits held. The loss's gradient in any value is then that of
 * w'grad L. Amos, Jimenez, Sacks, Boots and Kolter (2018) do so with a convex approximation.
 *
 * L's Hessian has a block for each knot. So central differences of its gradient move all knots at
 * once, and take 2 (n + m) expansions. They run in turn, in the memory of one. */
#ifndef FRIT_MPC_ADJOINT_H
#define FRIT_MPC_ADJOINT_H

#include "model.h"

/* Numbers that pass between a caller's precision and f64, end to end. */
typedef struct {
    frit_array wide;
    frit_array singles; /* their bits in f32, or left out for a caller in f64 */
    friti_call_list convert;
} friti_mpc_staging;

struct frit_mpc_adjoint {
    /* A controller in f64 that never steps. Its fields hold the saved solution and the gradients,
     * and its iteration makes the Lagrangian's gradient at the plan moved along `direction`. */
    frit_mpc model;
    frit_dtype dtype; /* the caller's */

    double stride; /* of the differences, in the steps of kernels/differences.inc */
    friti_mpc_fitting fit_steps;
    frit_array direction, lagrangian;
    frit_array probes; /* (2, n + m, batch, knots, n + m): that gradient ahead and behind */
    friti_call_list solve;
    bool is_solved;

    frit_array parameter_direction, saved_parameters;
    friti_mpc_fitting fit_parameter_steps;
    friti_call_list vary_parameters, pull_parameters;

    friti_mpc_staging inputs, gradients;
};

/* Whether a field is part of a saved solution. */
bool friti_mpc_is_saved(const friti_mpc_field *field);

/* Whether a plan has a derivative in a field. */
bool friti_mpc_has_gradient(const friti_mpc_field *field);

/* The array for the gradient in a field. */
frit_array friti_mpc_gradient_in(const frit_mpc *model, const friti_mpc_field *field);

#endif
