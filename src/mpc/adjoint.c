/* Saving a solution, and running an adjoint's lists of calls on it. */
#include "adjoint.h"

#include "batch/shapes.h"

/* ---- A saved solution is some fields, end to end ---- */

bool friti_mpc_is_saved(const friti_mpc_field *field)
{
    static const char *const results[] = {
        "costates", "state_multipliers", "control_multipliers", "disturbance",
        "status",   "progress"};
    for (size_t i = 0; i < sizeof results / sizeof *results; i++)
        if (strcmp(field->name, results[i]) == 0) return true;
    return field->kind >= FRITI_FIELD_VALUES;
}

/* The bytes of an array if its reals were of this type. */
static size_t bytes_as(frit_array array, frit_dtype dtype)
{
    if (array.dtype != FRIT_I32) array.dtype = dtype;
    return friti_mpc_bytes(&array);
}

static size_t saved_size_as(const frit_mpc *mpc, frit_dtype dtype)
{
    size_t size = 0;
    for (const friti_mpc_field *field = mpc->fields; field; field = field->next)
        if (friti_mpc_is_saved(field)) size += bytes_as(field->array, dtype);
    return size;
}

size_t frit_mpc_saved_size(const frit_mpc *mpc)
{
    return mpc ? saved_size_as(mpc, mpc->settings.dtype) : 0;
}

frit_status frit_mpc_save(const frit_mpc *mpc, frit_stream stream, void *saved)
{
    FRITI_REQUIRE(mpc);
    FRITI_REQUIRE(saved);
    char *next = saved;
    for (const friti_mpc_field *field = mpc->fields; field; field = field->next) {
        if (!friti_mpc_is_saved(field)) continue;
        size_t bytes = friti_mpc_bytes(&field->array);
        FRITI_TRY(frit_memcpy(mpc->context, stream, next, field->array.data, bytes));
        next += bytes;
    }
    return FRIT_OK;
}

/* ---- Loading one ---- */

static frit_status copy_into(const frit_mpc *model, frit_stream stream, frit_array to,
                             const void *from)
{
    return frit_memcpy(model->context, stream, to.data, from, friti_mpc_bytes(&to));
}

/* Where the next array of the inputs lies. Numbers in f32 are read from their widened copy. */
typedef struct {
    const char *given;
    const double *widened;
} cursor;

static frit_status load_next(const frit_mpc_adjoint *adjoint, frit_stream stream, cursor *at,
                             frit_array to)
{
    bool is_widened = at->widened && to.dtype != FRIT_I32;
    const void *from = is_widened ? (const void *)at->widened : at->given;
    size_t bytes = bytes_as(to, adjoint->dtype);
    at->given += bytes;
    if (at->widened) at->widened += bytes / sizeof(float);
    return copy_into(&adjoint->model, stream, to, from);
}

/* The saved solution, and the loss's gradients in the states and in the controls. */
enum { SAVED, IN_STATES, IN_CONTROLS, INPUTS };

static frit_status load(const frit_mpc_adjoint *adjoint, frit_stream stream,
                        const void *const inputs[INPUTS])
{
    const frit_mpc *model = &adjoint->model;
    frit_array in_states = friti_mpc_get(model, "in_states");
    frit_array in_controls = friti_mpc_get(model, "in_controls");
    if (adjoint->dtype == FRIT_F32) {
        const size_t bytes[INPUTS] = {saved_size_as(model, FRIT_F32), bytes_as(in_states, FRIT_F32),
                                      bytes_as(in_controls, FRIT_F32)};
        char *next = adjoint->inputs.singles.data;
        for (int i = 0; i < INPUTS; next += bytes[i++])
            FRITI_TRY(frit_memcpy(model->context, stream, next, inputs[i], bytes[i]));
        FRITI_TRY(friti_mpc_queue(model, &adjoint->inputs.convert, stream));
    }

    cursor at = {inputs[SAVED], adjoint->inputs.wide.data};
    for (const friti_mpc_field *field = model->fields; field; field = field->next)
        if (friti_mpc_is_saved(field)) FRITI_TRY(load_next(adjoint, stream, &at, field->array));
    at.given = inputs[IN_STATES];
    FRITI_TRY(load_next(adjoint, stream, &at, in_states));
    at.given = inputs[IN_CONTROLS];
    FRITI_TRY(load_next(adjoint, stream, &at, in_controls));

    frit_array parameters = friti_mpc_get(model, "parameters");
    if (!parameters.data) return FRIT_OK;
    return copy_into(model, stream, adjoint->saved_parameters, parameters.data);
}

/* ---- The differences ---- */

enum { AHEAD, BEHIND, SIDES };

/* Makes a direction 0 but for element j, which is the stride to this side. */
static frit_status point(frit_mpc_adjoint *adjoint, frit_stream stream, frit_array direction, int j,
                         int side)
{
    if (side == AHEAD) FRITI_TRY(friti_mpc_fill(&adjoint->model, stream, direction, 0));
    return friti_mpc_fill(&adjoint->model, stream, friti_slice(direction, 0, j, 1),
                          side == AHEAD ? adjoint->stride : -adjoint->stride);
}

static frit_status expand(const frit_mpc *model, frit_stream stream)
{
    FRITI_TRY(friti_mpc_queue(model, &model->differentiate, stream));
    return friti_mpc_queue(model, &model->iterate, stream);
}

/* Fills the probes, and leaves the expansion at the plan itself. */
static frit_status probe(frit_mpc_adjoint *adjoint, frit_stream stream)
{
    frit_mpc *model = &adjoint->model;
    FRITI_TRY(friti_mpc_queue_fitting(model, &adjoint->fit_steps, stream));
    for (int j = 0; j < model->tangents + model->controls; j++)
        for (int side = AHEAD; side < SIDES; side++) {
            frit_array place = friti_pick(friti_pick(adjoint->probes, 0, side), 0, j);
            FRITI_TRY(point(adjoint, stream, adjoint->direction, j, side));
            FRITI_TRY(expand(model, stream));
            FRITI_TRY(copy_into(model, stream, place, adjoint->lagrangian.data));
        }
    FRITI_TRY(friti_mpc_fill(model, stream, adjoint->direction, 0));
    return expand(model, stream);
}

/* It takes two more expansions for each parameter, so it waits until it is asked for. */
static frit_status pull_parameters(frit_mpc_adjoint *adjoint, frit_stream stream)
{
    frit_mpc *model = &adjoint->model;
    FRITI_TRY(copy_into(model, stream, friti_mpc_get(model, "parameters"),
                        adjoint->saved_parameters.data));
    FRITI_TRY(friti_mpc_queue_fitting(model, &adjoint->fit_parameter_steps, stream));
    for (int j = 0; j < model->settings.parameter_size; j++)
        for (int side = AHEAD; side < SIDES; side++) {
            FRITI_TRY(point(adjoint, stream, adjoint->parameter_direction, j, side));
            FRITI_TRY(friti_mpc_queue(model, &adjoint->vary_parameters, stream));
            FRITI_TRY(expand(model, stream));
            FRITI_TRY(friti_mpc_queue(model, &adjoint->pull_parameters, stream));
        }
    return friti_mpc_queue(model, &adjoint->gradients.convert, stream);
}

/* ---- The calls ---- */

static frit_status refuse_recording(const frit_mpc_adjoint *adjoint, frit_stream stream)
{
    if (!friti_mpc_is_recording(&adjoint->model, stream)) return FRIT_OK;
    return friti_fail(FRIT_ERROR_ARGUMENT, "MPC: an adjoint's work cannot be recorded");
}

frit_status frit_mpc_adjoint_solve(frit_mpc_adjoint *adjoint, frit_stream stream, const void *saved,
                                   size_t saved_size, const void *states_gradient,
                                   const void *controls_gradient)
{
    FRITI_REQUIRE(adjoint);
    FRITI_REQUIRE(saved);
    FRITI_REQUIRE(states_gradient);
    FRITI_REQUIRE(controls_gradient);
    FRITI_TRY(refuse_recording(adjoint, stream));
    size_t expected = saved_size_as(&adjoint->model, adjoint->dtype);
    if (saved_size != expected)
        return friti_fail(FRIT_ERROR_ARGUMENT,
                          "MPC: a solution of %zu bytes was saved with other settings than the "
                          "adjoint's, whose solutions have %zu",
                          saved_size, expected);

    adjoint->is_solved = false;
    FRITI_TRY(load(adjoint, stream, (const void *[]){saved, states_gradient, controls_gradient}));
    FRITI_TRY(probe(adjoint, stream));
    FRITI_TRY(friti_mpc_queue(&adjoint->model, &adjoint->solve, stream));
    FRITI_TRY(friti_mpc_queue(&adjoint->model, &adjoint->gradients.convert, stream));
    adjoint->is_solved = true;
    return FRIT_OK;
}

frit_status frit_mpc_adjoint_gradient(frit_mpc_adjoint *adjoint, frit_stream stream,
                                      const char *name, void *gradient)
{
    FRITI_REQUIRE(adjoint);
    FRITI_REQUIRE(name);
    FRITI_REQUIRE(gradient);
    FRITI_TRY(refuse_recording(adjoint, stream));
    if (!adjoint->is_solved)
        return friti_fail(FRIT_ERROR_ARGUMENT, "MPC: an adjoint has no gradients before its solve");
    const frit_mpc *model = &adjoint->model;
    const friti_mpc_field *field = model->fields;
    while (field && strcmp(field->name, name) != 0)
        field = field->next;
    if (!field || !friti_mpc_has_gradient(field))
        return friti_fail(
            FRIT_ERROR_ARGUMENT,
            "MPC: there is no gradient in %.80s, but only in this controller's state, "
            "parameters, targets, weights and limits",
            name);
    if (strcmp(name, "parameters") == 0) FRITI_TRY(pull_parameters(adjoint, stream));

    frit_array wide = friti_mpc_gradient_in(model, field);
    const friti_mpc_staging *all = &adjoint->gradients;
    ptrdiff_t first = (double *)wide.data - (double *)all->wide.data;
    const void *from = all->singles.data ? (int32_t *)all->singles.data + first : wide.data;
    return frit_memcpy(model->context, stream, gradient, from, bytes_as(wide, adjoint->dtype));
}
