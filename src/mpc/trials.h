/* The trajectories from which each item takes its next plan. */
#ifndef FRIT_MPC_TRIALS_H
#define FRIT_MPC_TRIALS_H

#include "controller.h"

/* Each is (trials, batch, knots, ...). */
typedef struct {
    frit_array x, u;
    frit_array arrivals; /* which for a rollout are x */
    frit_array merits;   /* the FRITI_MPC_MERIT_NUMBERS that each knot adds */
} friti_mpc_trials;

/* With room for all but the arrivals. */
friti_mpc_trials friti_mpc_new_trials(frit_mpc *mpc, int count);

/* What the merit of a trial needs beside the costates. Each may be left out. */
typedef struct {
    frit_array arrivals;
    frit_array multipliers, prices; /* of the states' limits, if there are any */
    frit_array step_infos;          /* (batch, 1), which tell whether the multipliers are right */
    frit_array unclipped;           /* controls that may pass their limits */
} friti_mpc_constraints;

/* These two write a part of the merits each. */
void friti_mpc_add_trial_costs(frit_mpc *mpc, const friti_mpc_trials *trials);
void friti_mpc_add_infeasibilities(frit_mpc *mpc, const friti_mpc_trials *trials,
                                   friti_mpc_constraints constraints);

/* SQP's step, by which convergence is judged. */
typedef struct {
    frit_array infos, dx, du, Q, R;
} friti_mpc_step;

/* Ends an iteration. MPPI's step is all zeros. */
void friti_mpc_add_acceptance(frit_mpc *mpc, const friti_mpc_trials *trials,
                              const friti_mpc_step *step);

#endif
