/* The calls that fit the steps of the differences to a caller's functions, as kernels/steps.inc
 * describes. The functions share their steps, so their values lie side by side. */
#include "model.h"
#include "rows.h"

enum {
    RUNGS = 20,      /* which span a factor of 3e11 */
    LADDER_KNOTS = 2 /* that are climbed at once */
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

/* What the steps are for. */
typedef struct {
    value_counts counts;
    int parameters; /* that are varied */
    double stride;  /* of second differences, or 0 */
} purpose;

/* What a ladder starts from. */
typedef struct {
    frit_array rungs, knots, sizes, coordinates;
} survey;

static survey add_survey(frit_mpc *mpc, friti_call_list *list, purpose p)
{
    const frit_mpc_settings *settings = &mpc->settings;
    int batch = settings->batch, columns = mpc->tangents + mpc->controls + p.parameters;
    friti_mpc_knots plan = {at_stages(mpc, "states"), at_stages(mpc, "controls")};
    frit_array values = add_values(mpc, list, plan, p.counts);
    survey s;
    s.rungs = new_rungs(mpc, columns);
    s.knots = friti_mpc_integers(mpc, FRITI_SHAPE(batch, LADDER_KNOTS));
    s.sizes = friti_mpc_reals(mpc, FRITI_SHAPE(batch, p.counts.dynamics + p.counts.residuals));
    s.coordinates = friti_mpc_reals(mpc, FRITI_SHAPE(batch, columns, FRITI_COORDINATE_NUMBERS));

    /* A robot's state is in SI units, and its weights lie in two fields. */
    frit_array state_weights = settings->robot ? (frit_array){0} : at_stages(mpc, "state_weights");
    const friti_binding *bindings = FRITI_BIND(
        {"states", plan.x}, {"controls", plan.u}, {"parameters", at_stages(mpc, "parameters")},
        {"state_weights", state_weights}, {"control_weights", at_stages(mpc, "control_weights")},
        {"values", values}, {"direction", friti_pick(friti_merge_axes(s.rungs, 3), 0, 0)},
        {"knots", s.knots}, {"sizes", s.sizes}, {"coordinates", s.coordinates});
    frit_options options = friti_mpc_parameters(p.counts.residuals ? p.counts.dynamics : 0, 0, 0);
    friti_mpc_add(mpc, list, (friti_mpc_call){&friti_mpc_survey, bindings, .options = &options});
    return s;
}

static frit_array parameters_in(const frit_mpc *mpc, frit_array u_and_parameters)
{
    int count = mpc->settings.parameter_size;
    return count ? friti_slice(u_and_parameters, -1, mpc->controls, count) : (frit_array){0};
}

/* The values at every rung of the two knots' ladders. A knot's parameters follow its control, so
 * that they can be moved as if they were a part of it. */
static frit_array add_ladders(frit_mpc *mpc, friti_call_list *list, purpose p, const survey *s)
{
    const frit_mpc_settings *settings = &mpc->settings;
    frit_array x = friti_mpc_reals(mpc, FRITI_SHAPE(settings->batch, LADDER_KNOTS, mpc->states));
    frit_array u_and_parameters =
        friti_mpc_reals_like(mpc, x, FRITI_SHAPE(mpc->controls + settings->parameter_size));
    const friti_binding *bindings = FRITI_BIND(
        {"knots", s->knots}, {"x", x}, {"u", friti_slice(u_and_parameters, -1, 0, mpc->controls)},
        {"their_parameters", parameters_in(mpc, u_and_parameters)});
    friti_mpc_add(mpc, list, (friti_mpc_call){&friti_mpc_pick_knots, bindings});

    frit_array tops = friti_with_axis(friti_pick(s->coordinates, -1, FRITI_COORDINATE_TOP_RUNG), 1);
    friti_mpc_knots at = {x, friti_slice(u_and_parameters, -1, 0, mpc->controls + p.parameters)};
    friti_mpc_points points = friti_mpc_new_points(mpc, at, s->rungs);
    friti_mpc_add_points(mpc, list, &points, tops);
    friti_mpc_knots moved = points.moved;
    moved.parameters = parameters_in(mpc, p.parameters ? moved.u : u_and_parameters);
    moved.u = friti_slice(moved.u, -1, 0, mpc->controls);
    return add_values(mpc, list, moved, p.counts);
}

static friti_mpc_steps add_climb(frit_mpc *mpc, friti_call_list *list, purpose p, const survey *s)
{
    frit_array ladders = add_ladders(mpc, list, p, s);
    frit_array steps = friti_mpc_reals(mpc, 2, s->coordinates.shape);
    frit_array longest = friti_mpc_reals(mpc, steps.axes, steps.shape);
    const friti_binding *bindings = FRITI_BIND(
        {"ahead", side_of(ladders, 0)}, {"behind", side_of(ladders, 1)}, {"sizes", s->sizes},
        {"coordinate", friti_move_first_axis(s->coordinates, 1)},
        {"step", friti_move_first_axis(steps, 1)}, {"longest", friti_move_first_axis(longest, 1)});
    frit_options options = friti_mpc_parameters(p.stride, 0, 0);
    friti_mpc_add(mpc, list,
                  (friti_mpc_call){&friti_mpc_choose_step, bindings, .options = &options});
    frit_array hinted = friti_pick(s->coordinates, -1, FRITI_COORDINATE_HINTED_STEP);
    return (friti_mpc_steps){friti_with_axis(steps, 1), friti_with_axis(hinted, 1),
                             friti_with_axis(longest, 1)};
}

friti_mpc_steps friti_mpc_add_steps(frit_mpc *mpc, friti_call_list *list)
{
    const frit_mpc_settings *settings = &mpc->settings;
    purpose p = {0};
    if (friti_mpc_lacks_jacobians(settings->dynamics)) p.counts.dynamics = mpc->states;
    if (friti_mpc_lacks_jacobians(settings->residuals))
        p.counts.residuals = settings->residual_size;
    if (p.counts.dynamics + p.counts.residuals == 0) return (friti_mpc_steps){0};
    survey s = add_survey(mpc, list, p);
    return add_climb(mpc, list, p, &s);
}

friti_mpc_steps friti_mpc_add_fitting(frit_mpc *mpc, friti_mpc_fitting *fitting, double stride,
                                      bool has_parameters)
{
    const frit_mpc_settings *settings = &mpc->settings;
    purpose p = {.parameters = has_parameters ? settings->parameter_size : 0, .stride = stride};
    if (settings->dynamics.operation) p.counts.dynamics = mpc->states;
    if (settings->residuals.operation) p.counts.residuals = settings->residual_size;
    if (p.counts.dynamics + p.counts.residuals == 0) return (friti_mpc_steps){0};
    survey s = add_survey(mpc, &fitting->survey, p);
    fitting->knots = s.knots;
    return add_climb(mpc, &fitting->climb, p, &s);
}

frit_status friti_mpc_queue_fitting(frit_mpc *mpc, const friti_mpc_fitting *fitting,
                                    frit_stream stream)
{
    if (!fitting->knots.data) return FRIT_OK;
    FRITI_TRY(friti_mpc_queue(mpc, &fitting->survey, stream));
    for (int first = 0, last = mpc->settings.knots - 1; first <= last; first++, last--) {
        double both[LADDER_KNOTS] = {first, last};
        frit_array knots = frit_packed(both, FRIT_F64, FRITI_SHAPE(LADDER_KNOTS));
        FRITI_TRY(friti_mpc_write(mpc, stream, &fitting->knots, &knots));
        FRITI_TRY(friti_mpc_queue(mpc, &fitting->climb, stream));
    }
    return FRIT_OK;
}
