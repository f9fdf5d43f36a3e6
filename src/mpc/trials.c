#include "trials.h"

#include "model.h"
#include "rows.h"

friti_mpc_trials friti_mpc_new_trials(frit_mpc *mpc, int count)
{
    int batch = mpc->settings.batch, knots = mpc->settings.knots;
    friti_mpc_trials trials = {0};
    trials.x = friti_mpc_reals(mpc, FRITI_SHAPE(count, batch, knots, mpc->states));
    trials.u = friti_mpc_reals_like(mpc, trials.x, FRITI_SHAPE(mpc->controls));
    trials.merits = friti_mpc_reals_like(mpc, trials.x, FRITI_SHAPE(FRITI_MPC_MERIT_NUMBERS));
    return trials;
}

void friti_mpc_add_trial_costs(frit_mpc *mpc, const friti_mpc_trials *trials)
{
    friti_mpc_add_costs(mpc, trials->x, trials->u,
                        friti_slice(trials->merits, -1, 0, FRITI_MPC_COST_NUMBERS));
}

void friti_mpc_add_infeasibilities(frit_mpc *mpc, const friti_mpc_trials *trials,
                                   friti_mpc_constraints constraints)
{
    frit_array numbers = friti_slice(trials->merits, -1, FRITI_MPC_COST_NUMBERS,
                                     FRITI_MPC_MERIT_NUMBERS - FRITI_MPC_COST_NUMBERS);
    frit_array lower = {0}, upper = {0};
    if (!mpc->settings.no_limits) {
        lower = friti_with_axis(friti_mpc_get(mpc, "state_lower"), 1);
        upper = friti_with_axis(friti_mpc_get(mpc, "state_upper"), 1);
    }
    friti_mpc_steps steps = mpc->settings.robot ? (friti_mpc_steps){0} : mpc->steps;
    const friti_binding *bindings = FRITI_BIND(
        {"x", trials->x}, {"lower", lower}, {"upper", upper}, {"arrival", constraints.arrivals},
        {"multipliers", constraints.multipliers}, {"prices", constraints.prices},
        {"step_info", constraints.step_infos}, {"unclipped", constraints.unclipped},
        {"steps", friti_slice(steps.chosen, -1, 0, mpc->tangents)},
        {"hinted_steps", friti_slice(steps.hinted, -1, 0, mpc->tangents)},
        {"infeasibilities", numbers});
    frit_options options = friti_mpc_parameters(mpc->settings.limit_margin, 0, 0);
    friti_mpc_add_by_knot(mpc, &friti_mpc_infeasibility, bindings, &options);
}

void friti_mpc_add_acceptance(frit_mpc *mpc, const friti_mpc_trials *trials,
                              const friti_mpc_step *step)
{
    const friti_binding *bindings =
        FRITI_BIND({"trial_states", friti_move_first_axis(trials->x, 1)},
                   {"trial_controls", friti_move_first_axis(trials->u, 1)},
                   {"trial_merits", friti_move_first_axis(trials->merits, 1)},
                   {"trial_predictions",
                    friti_move_first_axis(friti_pick(trials->arrivals, FRITI_KNOTS, 1), 1)},
                   {"step_info", step->infos}, {"state_steps", step->dx},
                   {"control_steps", step->du}, {"state_curvatures", friti_diagonals(step->Q)},
                   {"control_curvatures", friti_diagonals(step->R)});
    bool has_noisy_slopes = mpc->refinement.functions > 0 && mpc->settings.dtype == FRIT_F64;
    frit_options options = friti_mpc_parameters(friti_mpc_floats(mpc), has_noisy_slopes, 0);
    friti_mpc_add(mpc, &mpc->iterate,
                  (friti_mpc_call){&friti_mpc_accept, bindings, .options = &options});
}
