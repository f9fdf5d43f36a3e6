/* The calls that fit the steps of the differences to a caller's functions, as kernels/steps.inc
 * describes. The functions share their steps, so their values lie side by side. */
#include "model.h"
#include "rows.h"

enum {
    RUNGS = 20,      /* which span a factor of 3e11 */
    LADDER_KNOTS = 2 /* as kernels/steps.inc picks them */
};

/* The numbers that each function adds to the values, which are none if it is left out. */
typedef struct {
    int dynamics, residuals;
} value_counts;

static frit_array add_values(frit_mpc *mpc, friti_call_list *list, friti_mpc_knots at,
                             value_counts counts)
{
    frit_array values =
        friti_mpc_reals_like(mpc, at.x, FRITI_SHAPE(counts.dynamics + counts.residuals));
    if (counts.dynamics)
        friti_mpc_add_values(mpc, list, mpc->settings.dynamics, at,
                             friti_slice(values, -1, 0, counts.dynamics));
    if (counts.residuals)
        friti_mpc_add_values(mpc, list, mpc->settings.residuals, at,
                             friti_slice(values, -1, counts.dynamics, counts.residuals));
    return values;
}

/* The directions of a ladder's points, in units of its top rung. The first axis runs over the two
 * sides, the coordinates and the rungs. */
static frit_array new_rungs(frit_mpc *mpc, int columns)
{
    int points = 2 * columns * RUNGS;
    frit_array rungs = friti_mpc_reals(mpc, FRITI_SHAPE(points, 1, 1, columns));
    double *numbers = friti_arena_array(&mpc->memory, points, columns * sizeof *numbers);
    if (mpc->status == FRIT_OK) mpc->status = friti_arena_status(&mpc->memory);
    if (mpc->status != FRIT_OK) return rungs;
    for (ptrdiff_t ladder = 0; ladder < 2 * (ptrdiff_t)columns; ladder++) {
        double length = ladder < columns ? 1 : -1;
        for (int rung = RUNGS - 1; rung >= 0; rung--) {
            numbers[(ladder * RUNGS + rung) * columns + ladder % columns] = length;
            length /= FRITI_MPC_RUNG_RATIO;
        }
    }
    frit_array given = frit_packed(numbers, FRIT_F64, rungs.axes, rungs.shape);
    mpc->status = friti_mpc_write(mpc, mpc->stream, &rungs, &given);
    return rungs;
}

/* One side of the values at those points, as (coordinates, batch, knots, rungs, values). */
static frit_array side_of(frit_array values, int side)
{
    int64_t points = values.shape[0] / 2;
    values = friti_with_axis(friti_slice(values, 0, side * points, points), 1);
    values.shape[0] = RUNGS;
    values.shape[1] = points / RUNGS;
    values.strides[1] = RUNGS * values.strides[0];
    return friti_move_first_axis(values, -2);
}

/* A field at the knots that have a control. */
static frit_array at_stages(const frit_mpc *mpc, const char *name)
{
    return friti_slice(friti_mpc_get(mpc, name), FRITI_KNOTS, 0, mpc->settings.knots - 1);
}

static bool is_included(frit_mpc_function function, friti_mpc_purpose purpose)
{
    return purpose == FRITI_FOR_JACOBIANS ? friti_mpc_lacks_jacobians(function)
                                          : function.operation != NULL;
}

/* What a ladder starts from. A knot's parameters follow its control, so that they can be moved as
 * if they were a part of it. */
typedef struct {
    frit_array x, u_and_parameters;
    frit_array sizes, coordinates;
} survey;

static frit_array parameters_in(const frit_mpc *mpc, frit_array u_and_parameters)
{
    int count = mpc->settings.parameter_size;
    return count ? friti_slice(u_and_parameters, -1, mpc->controls, count) : (frit_array){0};
}

static survey add_survey(frit_mpc *mpc, friti_call_list *list, value_counts counts,
                         frit_array rungs)
{
    const frit_mpc_settings *settings = &mpc->settings;
    int batch = settings->batch;
    friti_mpc_knots plan = {at_stages(mpc, "states"), at_stages(mpc, "controls")};
    frit_array values = add_values(mpc, list, plan, counts);
    survey s;
    s.x = friti_mpc_reals(mpc, FRITI_SHAPE(batch, LADDER_KNOTS, mpc->states));
    s.u_and_parameters =
        friti_mpc_reals_like(mpc, s.x, FRITI_SHAPE(mpc->controls + settings->parameter_size));
    s.sizes = friti_mpc_reals(mpc, FRITI_SHAPE(batch, counts.dynamics + counts.residuals));
    s.coordinates = friti_mpc_reals(
        mpc, FRITI_SHAPE(batch, rungs.shape[rungs.axes - 1], FRITI_COORDINATE_NUMBERS));

    /* A robot's state is in SI units, and its weights lie in two fields. */
    frit_array state_weights = settings->robot ? (frit_array){0} : at_stages(mpc, "state_weights");
    const friti_binding *bindings = FRITI_BIND(
        {"states", plan.x}, {"controls", plan.u}, {"parameters", at_stages(mpc, "parameters")},
        {"state_weights", state_weights}, {"control_weights", at_stages(mpc, "control_weights")},
        {"values", values}, {"direction", friti_pick(friti_merge_axes(rungs, 3), 0, 0)}, {"x", s.x},
        {"u", friti_slice(s.u_and_parameters, -1, 0, mpc->controls)},
        {"their_parameters", parameters_in(mpc, s.u_and_parameters)}, {"sizes", s.sizes},
        {"coordinates", s.coordinates});
    frit_options options = friti_mpc_parameters(counts.residuals ? counts.dynamics : 0, 0, 0);
    friti_mpc_add(mpc, list, (friti_mpc_call){&friti_mpc_survey, bindings, .options = &options});
    return s;
}

friti_mpc_steps friti_mpc_add_steps(frit_mpc *mpc, friti_call_list *list, friti_mpc_purpose purpose)
{
    const frit_mpc_settings *settings = &mpc->settings;
    value_counts counts = {is_included(settings->dynamics, purpose) ? mpc->states : 0,
                           is_included(settings->residuals, purpose) ? settings->residual_size : 0};
    if (counts.dynamics + counts.residuals == 0) return (friti_mpc_steps){0};
    int varied = purpose == FRITI_FOR_PARAMETERS ? settings->parameter_size : 0;
    int columns = mpc->tangents + mpc->controls + varied;
    frit_array rungs = new_rungs(mpc, columns);
    survey s = add_survey(mpc, list, counts, rungs);

    frit_array tops = friti_with_axis(friti_pick(s.coordinates, -1, FRITI_COORDINATE_TOP_RUNG), 1);
    friti_mpc_knots at = {s.x, friti_slice(s.u_and_parameters, -1, 0, mpc->controls + varied)};
    friti_mpc_points points = friti_mpc_new_points(mpc, at, rungs);
    friti_mpc_add_points(mpc, list, &points, tops);
    friti_mpc_knots moved = points.moved;
    moved.parameters = parameters_in(mpc, varied ? moved.u : s.u_and_parameters);
    moved.u = friti_slice(moved.u, -1, 0, mpc->controls);
    frit_array ladders = add_values(mpc, list, moved, counts);

    frit_array steps = friti_mpc_reals(mpc, FRITI_SHAPE(settings->batch, columns));
    frit_array longest = friti_mpc_reals(mpc, steps.axes, steps.shape);
    const friti_binding *bindings = FRITI_BIND(
        {"ahead", side_of(ladders, 0)}, {"behind", side_of(ladders, 1)}, {"sizes", s.sizes},
        {"coordinate", friti_move_first_axis(s.coordinates, 1)},
        {"step", friti_move_first_axis(steps, 1)}, {"longest", friti_move_first_axis(longest, 1)});
    friti_mpc_add(mpc, list, (friti_mpc_call){&friti_mpc_choose_step, bindings});
    frit_array hinted = friti_pick(s.coordinates, -1, FRITI_COORDINATE_HINTED_STEP);
    return (friti_mpc_steps){friti_with_axis(steps, 1), friti_with_axis(hinted, 1),
                             friti_with_axis(longest, 1)};
}
