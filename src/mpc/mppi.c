/* One iteration of MPPI: draw inputs around the plan's, roll them out, average them by their costs,
 * and roll that mean out as the new plan.
 *
 * The inputs are the controls, but for a robot with a fixed base. Efforts that stir its shoulder
 * would send its wrist spinning, and a plan of efforts alone is unstable. So its inputs are its
 * accelerations, and the efforts follow by inverse dynamics, at all knots at once. */
#include "model.h"
#include "rows.h"
#include "trials.h"

static bool draws_accelerations(const frit_mpc *mpc)
{
    return mpc->settings.robot && !friti_mpc_floats(mpc);
}

static frit_array limit_of_inputs(const frit_mpc *mpc, const char *of_controls)
{
    return draws_accelerations(mpc) ? (frit_array){0} : friti_mpc_get(mpc, of_controls);
}

static friti_mpc_trials new_rollouts(frit_mpc *mpc, int count)
{
    friti_mpc_trials r = friti_mpc_new_trials(mpc, count);
    r.arrivals = r.x;
    return r;
}

/* From their inputs and their first states. */
static void add_evaluation(frit_mpc *mpc, frit_array inputs, const friti_mpc_trials *r)
{
    frit_array start = friti_pick(friti_mpc_get(mpc, "states"), 1, 0);
    friti_mpc_constraints constraints = {0};
    if (draws_accelerations(mpc)) {
        int stages = mpc->settings.knots - 1;
        frit_array a = friti_slice(inputs, -2, 0, stages);
        frit_options options = friti_mpc_parameters(mpc->settings.dt, 0, 0);
        const friti_binding *bindings =
            FRITI_BIND({"start", start}, {"a", a}, {"later", friti_slice(r->x, -2, 1, stages)});
        friti_mpc_add(mpc, &mpc->iterate,
                      (friti_mpc_call){&friti_mpc_accelerate, bindings, .options = &options});
        friti_mpc_add_efforts(mpc, &mpc->iterate, friti_slice(r->x, -2, 0, stages), a,
                              friti_slice(r->u, -2, 0, stages));
        constraints.unclipped = r->u;
    } else {
        friti_mpc_add_rollout(mpc, start, r->x, r->u);
    }
    friti_mpc_add_trial_costs(mpc, r);
    friti_mpc_add_infeasibilities(mpc, r, constraints);
}

static frit_array new_integers(frit_mpc *mpc, const int32_t *values, int count)
{
    frit_array array = friti_mpc_integers(mpc, FRITI_SHAPE(count));
    if (mpc->status == FRIT_OK)
        mpc->status =
            frit_memcpy(mpc->context, mpc->stream, array.data, values, friti_mpc_bytes(&array));
    return array;
}

/* 0, 1, ... count - 1. */
static frit_array new_indices(frit_mpc *mpc, int count)
{
    int32_t *indices =
        mpc->status == FRIT_OK ? friti_arena_array(&mpc->memory, count, sizeof *indices) : NULL;
    if (mpc->status == FRIT_OK) mpc->status = friti_arena_status(&mpc->memory);
    for (int i = 0; indices && i < count; i++)
        indices[i] = i;
    return new_integers(mpc, indices, count);
}

static void add_sampling(frit_mpc *mpc, frit_array nominal, frit_array inputs,
                         const friti_mpc_trials *samples)
{
    const frit_mpc_settings *settings = &mpc->settings;
    const int32_t seed[] = {(int32_t)(uint32_t)settings->seed,
                            (int32_t)(uint32_t)(settings->seed >> 32)};
    frit_array sample_indices = friti_with_axis(new_indices(mpc, settings->samples), 1);
    const friti_binding *bindings = FRITI_BIND(
        {"nominal", nominal}, {"lower", limit_of_inputs(mpc, "control_lower")},
        {"upper", limit_of_inputs(mpc, "control_upper")}, {"seed", new_integers(mpc, seed, 2)},
        {"item_index", new_indices(mpc, settings->batch)}, {"sample_index", sample_indices},
        {"sample", inputs}, {"start", friti_pick(samples->x, -2, 0)});
    frit_options options =
        friti_mpc_parameters(settings->noise_correlation, friti_mpc_floats(mpc), 0);
    friti_mpc_add(mpc, &mpc->iterate,
                  (friti_mpc_call){&friti_mpc_sample, bindings, .options = &options});
}

static void add_average(frit_mpc *mpc, frit_array inputs, const friti_mpc_trials *samples,
                        frit_array mean, frit_array start)
{
    frit_array costs = friti_pick(samples->merits, -1, FRITI_MPC_COST);
    frit_array breaches = friti_pick(samples->merits, -1, FRITI_MPC_PENALTY);
    const friti_binding *bindings = FRITI_BIND(
        {"samples", friti_move_first_axis(inputs, 1)}, {"costs", friti_move_first_axis(costs, 1)},
        {"breaches", friti_move_first_axis(breaches, 1)}, {"mean", mean}, {"start", start});
    frit_options options = friti_mpc_parameters(mpc->settings.temperature, 0, 0);
    friti_mpc_add(mpc, &mpc->iterate,
                  (friti_mpc_call){&friti_mpc_average, bindings, .options = &options});
}

void friti_mpc_add_mppi(frit_mpc *mpc)
{
    friti_mpc_trials samples = new_rollouts(mpc, mpc->settings.samples),
                     plan = new_rollouts(mpc, 1);
    frit_array nominal = friti_mpc_get(mpc, "controls"), inputs = samples.u,
               mean = friti_pick(plan.u, 0, 0);
    if (draws_accelerations(mpc)) {
        nominal = mean = friti_mpc_get(mpc, "warm_start");
        inputs = friti_mpc_reals(mpc, samples.u.axes, samples.u.shape);
    }
    add_sampling(mpc, nominal, inputs, &samples);
    add_evaluation(mpc, inputs, &samples);
    add_average(mpc, inputs, &samples, mean, friti_pick(friti_pick(plan.x, 0, 0), -2, 0));
    add_evaluation(mpc, friti_with_axis(mean, 0), &plan);
    friti_mpc_add_acceptance(mpc, &plan, &(friti_mpc_step){0});
}
