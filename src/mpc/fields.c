/* A controller's named arrays, and what they start as. */
#include <math.h>

#include "controller.h"
#include "kernels/operands.h"

/* ---- Making them ---- */

/* Starts each vector of an array as these values, or each element as the one value. */
static void start_as(frit_mpc *mpc, frit_array array, const double *values, int count)
{
    frit_array given = frit_packed(values, FRIT_F64, FRITI_SHAPE(count));
    if (mpc->status == FRIT_OK && array.data)
        mpc->status = friti_mpc_write(mpc, mpc->stream, &array, &given);
}

/* An array with no elements makes no field. */
static frit_array add(frit_mpc *mpc, friti_mpc_field field)
{
    friti_mpc_field **end = &mpc->fields;
    while (*end)
        end = &(*end)->next;
    if (!field.operand) field.operand = field.name;
    if (field.array.data) *end = friti_arena_array(&mpc->memory, 1, sizeof field);
    if (*end) **end = field;
    if (mpc->status == FRIT_OK) mpc->status = friti_arena_status(&mpc->memory);
    return field.array;
}

static frit_array add_for_item(frit_mpc *mpc, const char *name, friti_field_kind kind,
                               frit_array array)
{
    return add(mpc, (friti_mpc_field){.name = name, .kind = kind, .array = array});
}

static frit_array add_vector(frit_mpc *mpc, const char *name, friti_field_kind kind, int size)
{
    return add_for_item(mpc, name, kind,
                        friti_mpc_reals(mpc, FRITI_SHAPE(mpc->settings.batch, size)));
}

/* An array of this shape for each knot. */
static frit_array add_for_knots(frit_mpc *mpc, friti_mpc_field field, int axes,
                                const int64_t *shape)
{
    frit_array knots = {.dtype = mpc->settings.dtype,
                        .axes = 3,
                        .shape = {mpc->settings.batch, mpc->settings.knots, 1}};
    field.array = friti_mpc_reals_like(mpc, knots, axes, shape);
    field.has_knots = true;
    return add(mpc, field);
}

#define VALUES(...) ((friti_mpc_field){.kind = FRITI_FIELD_VALUES, .name = __VA_ARGS__})
#define WEIGHTS(...) ((friti_mpc_field){.kind = FRITI_FIELD_WEIGHTS, .name = __VA_ARGS__})
#define RESULT(...) ((friti_mpc_field){.kind = FRITI_FIELD_RESULT, .name = __VA_ARGS__})

static void add_robot_terms(frit_mpc *mpc)
{
    const frit_robot_model *robot = mpc->settings.robot;
    int frames = mpc->settings.frame_count;
    add_for_knots(mpc, VALUES("position_targets"), FRITI_SHAPE(frames, 3));
    add_for_knots(mpc, WEIGHTS("position_weights"), FRITI_SHAPE(frames, 3));
    frit_array orientations =
        add_for_knots(mpc, VALUES("orientation_targets"), FRITI_SHAPE(frames, 4));
    start_as(mpc, orientations, (const double[]){0, 0, 0, 1}, 4);
    add_for_knots(mpc, WEIGHTS("orientation_weights"), FRITI_SHAPE(frames, 3));
    add_for_knots(mpc, VALUES("joint_targets"), FRITI_SHAPE(robot->joint_count));
    add_for_knots(mpc, WEIGHTS("joint_weights"), FRITI_SHAPE(robot->joint_count));
    add_for_knots(mpc, VALUES("velocity_targets", .operand = "state_targets"),
                  FRITI_SHAPE(robot->nv));
    frit_array weights = add_for_knots(mpc, WEIGHTS("velocity_weights", .operand = "state_weights"),
                                       FRITI_SHAPE(robot->nv));

    /* Beside a weight of 1 on a joint, it settles in a few tenths of a second. */
    const double velocity_weight = 0.005;
    start_as(mpc, weights, &velocity_weight, 1);
}

/* The default weights of the controls make the problem definite, and hardly move its answer. Beside
 * a weight of 1 on a hand's position, an arm sags by under a millimetre. */
static void start_control_weights(frit_mpc *mpc, frit_array weights, double *values)
{
    const double of_a_limit = 1e-3, without_a_limit = 1e-6;
    const frit_robot_model *robot = mpc->settings.robot;
    for (int j = 0; j < mpc->controls; j++) {
        double limit = robot ? robot->effort_limit[j] : INFINITY;
        values[j] = limit > 0 && limit < FRITI_MPC_NO_LIMIT ? of_a_limit / (limit * limit)
                                                            : without_a_limit;
    }
    start_as(mpc, weights, values, mpc->controls);
}

static void add_terms(frit_mpc *mpc, double *values)
{
    if (mpc->settings.robot) {
        add_robot_terms(mpc);
    } else {
        add_for_knots(mpc, VALUES("state_targets"), FRITI_SHAPE(mpc->states));
        add_for_knots(mpc, WEIGHTS("state_weights"), FRITI_SHAPE(mpc->states));
    }
    add_for_knots(mpc, VALUES("control_targets"), FRITI_SHAPE(mpc->controls));
    frit_array weights = add_for_knots(mpc, WEIGHTS("control_weights"), FRITI_SHAPE(mpc->controls));
    start_control_weights(mpc, weights, values);

    int residuals = mpc->settings.residual_size;
    add_for_knots(mpc, VALUES("residual_targets"), FRITI_SHAPE(residuals));
    weights = add_for_knots(mpc, WEIGHTS("residual_weights"), FRITI_SHAPE(residuals));
    start_as(mpc, weights, (const double[]){1}, 1);
    add_for_knots(mpc, VALUES("parameters"), FRITI_SHAPE(mpc->settings.parameter_size));
}

/* Exporters write a velocity of 0, and Gazebo's files -1, for a limit that is not known. An effort
 * of 0 is a joint without a motor. */
static double speed_limit(const frit_robot_model *robot, int j)
{
    return robot->velocity_limit[j] > 0 ? robot->velocity_limit[j] : INFINITY;
}

static double effort_limit(const frit_robot_model *robot, int j)
{
    return robot->effort_limit[j] >= 0 ? robot->effort_limit[j] : INFINITY;
}

/* The lower limits if sign is -1, and the upper if it is 1. A controller without limits has
 * infinite ones, which the caller cannot reach. */
static void add_limits(frit_mpc *mpc, const char *of_states, const char *of_controls, double sign,
                       double *values)
{
    const frit_robot_model *robot = mpc->settings.no_limits ? NULL : mpc->settings.robot;
    friti_field_kind kind = mpc->settings.no_limits ? FRITI_FIELD_PRIVATE : FRITI_FIELD_VALUES;
    for (int i = 0; i < mpc->states; i++) {
        if (!robot)
            values[i] = sign * INFINITY;
        else if (i < robot->nq)
            values[i] = sign < 0 ? robot->lower[i] : robot->upper[i];
        else
            values[i] = sign * speed_limit(robot, i - robot->nq);
    }
    start_as(mpc, add_vector(mpc, of_states, kind, mpc->states), values, mpc->states);
    for (int j = 0; j < mpc->controls; j++)
        values[j] = sign * (robot ? effort_limit(robot, j) : INFINITY);
    start_as(mpc, add_vector(mpc, of_controls, kind, mpc->controls), values, mpc->controls);
}

static void add_plan(frit_mpc *mpc)
{
    int batch = mpc->settings.batch, n = mpc->tangents, m = mpc->controls;
    add_vector(mpc, "state", FRITI_FIELD_VALUES, mpc->states);
    add_vector(mpc, "measured", FRITI_FIELD_PRIVATE, mpc->states); /* on its way to the "state" */
    add_vector(mpc, "control", FRITI_FIELD_RESULT, m);
    add_for_knots(mpc, VALUES("states"), FRITI_SHAPE(mpc->states));
    add_for_knots(mpc, VALUES("controls"), FRITI_SHAPE(m));
    add_for_knots(mpc, RESULT("state_multipliers"), FRITI_SHAPE(n));
    add_vector(mpc, "disturbance", FRITI_FIELD_RESULT, n);
    add_vector(mpc, "uncertainty", FRITI_FIELD_PRIVATE, n);
    add_vector(mpc, "prediction", FRITI_FIELD_PRIVATE, mpc->states);
    if (mpc->settings.method == FRIT_MPC_SQP) {
        add_for_knots(mpc, RESULT("control_multipliers", .operand = "warm_start"), FRITI_SHAPE(m));
        add_for_knots(mpc, RESULT("gains"), FRITI_SHAPE(m, n));
        add_for_knots(mpc, RESULT("costates"), FRITI_SHAPE(n));
    } else {
        add_for_knots(mpc, (friti_mpc_field){.name = "warm_start"}, FRITI_SHAPE(m));
        start_as(mpc, add_vector(mpc, "noise", FRITI_FIELD_WEIGHTS, m), &mpc->settings.noise, 1);
    }

    add_for_item(mpc, "cost", FRITI_FIELD_RESULT, friti_mpc_reals(mpc, FRITI_SHAPE(batch)));
    add_for_item(mpc, "defect", FRITI_FIELD_RESULT, friti_mpc_reals(mpc, FRITI_SHAPE(batch)));
    add_for_item(mpc, "violation", FRITI_FIELD_RESULT, friti_mpc_reals(mpc, FRITI_SHAPE(batch)));
    frit_array search = add_vector(mpc, "search", FRITI_FIELD_PRIVATE, FRITI_MPC_SEARCH);
    add_for_item(mpc, "damping", FRITI_FIELD_PRIVATE, friti_pick(search, 1, FRITI_MPC_DAMPING));
    add_for_item(mpc, "tolerance", FRITI_FIELD_PRIVATE, friti_mpc_reals(mpc, FRITI_SHAPE(1)));

    add_for_item(mpc, "status", FRITI_FIELD_RESULT, friti_mpc_integers(mpc, FRITI_SHAPE(batch)));
    add_for_item(mpc, "iterations", FRITI_FIELD_RESULT,
                 friti_mpc_integers(mpc, FRITI_SHAPE(batch)));
    if (mpc->settings.method == FRIT_MPC_SQP && !mpc->settings.no_limits)
        add_for_item(mpc, "qp_iterations", FRITI_FIELD_RESULT,
                     friti_mpc_integers(mpc, FRITI_SHAPE(batch)));
    add_for_item(mpc, "known", FRITI_FIELD_PRIVATE, friti_mpc_integers(mpc, FRITI_SHAPE(batch)));
    add_for_item(mpc, "failures", FRITI_FIELD_PRIVATE, friti_mpc_integers(mpc, FRITI_SHAPE(batch)));
    add_for_item(mpc, "progress", FRITI_FIELD_PRIVATE,
                 friti_mpc_integers(mpc, FRITI_SHAPE(batch, FRITI_MPC_PROGRESS)));
}

/* Tells each knot whether it is the first or the last. All items share it. */
static void add_ends(frit_mpc *mpc)
{
    int knots = mpc->settings.knots;
    frit_array ends = friti_mpc_reals(mpc, FRITI_SHAPE(1, knots, FRITI_MPC_ENDS));
    add(mpc, (friti_mpc_field){.name = "ends", .has_knots = true, .array = ends});
    start_as(mpc, friti_slice(ends, 1, 0, 1),
             (const double[FRITI_MPC_ENDS]){[FRITI_MPC_IS_FIRST] = 1}, FRITI_MPC_ENDS);
    start_as(mpc, friti_slice(ends, 1, knots - 1, 1),
             (const double[FRITI_MPC_ENDS]){[FRITI_MPC_IS_LAST] = 1}, FRITI_MPC_ENDS);
}

void friti_mpc_add_fields(frit_mpc *mpc)
{
    double *values = friti_arena_array(&mpc->memory, mpc->states + mpc->controls, sizeof *values);
    if (!values) {
        mpc->status = friti_arena_status(&mpc->memory);
        return;
    }
    add_terms(mpc, values);
    add_limits(mpc, "state_lower", "control_lower", -1, values);
    add_limits(mpc, "state_upper", "control_upper", 1, values);
    add_plan(mpc);
    add_ends(mpc);
}

/* ---- Finding them ---- */

const friti_mpc_field *friti_mpc_field_for(const frit_mpc *mpc, const char *operand)
{
    const friti_mpc_field *field = mpc->fields;
    while (field && strcmp(field->operand, operand) != 0)
        field = field->next;
    return field;
}

frit_array friti_mpc_get(const frit_mpc *mpc, const char *operand)
{
    const friti_mpc_field *field = friti_mpc_field_for(mpc, operand);
    return field ? field->array : (frit_array){0};
}
