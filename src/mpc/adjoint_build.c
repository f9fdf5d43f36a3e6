/* Making an adjoint's arrays and its lists of calls. */
#include <stdio.h>
#include <stdlib.h>

#include "adjoint.h"
#include "adjoint_rows.h"
#include "batch/shapes.h"
#include "model.h"
#include "rows.h"

#define GRADIENT_NAME "in_%s"
enum { LONGEST_NAME = 64 };

/* ---- The gradients ---- */

static bool ends_with(const char *name, const char *end)
{
    const char *last = strrchr(name, '_');
    return last && strcmp(last, end) == 0;
}

/* The plan to start from can be set too, but the solution does not depend on it. */
bool friti_mpc_has_gradient(const friti_mpc_field *field)
{
    return field->kind >= FRITI_FIELD_VALUES && strcmp(field->name, "states") != 0 &&
           strcmp(field->name, "controls") != 0;
}

frit_array friti_mpc_gradient_in(const frit_mpc *model, const friti_mpc_field *field)
{
    char name[LONGEST_NAME];
    snprintf(name, sizeof name, GRADIENT_NAME, field->operand);
    return friti_mpc_get(model, name);
}

/* Without limits a caller cannot reach them, but the kernel still writes their gradients. */
static bool needs_gradient(const friti_mpc_field *field)
{
    return field->kind >= FRITI_FIELD_VALUES || ends_with(field->name, "_lower") ||
           ends_with(field->name, "_upper");
}

/* Gives each such field a private one for its gradient, which the kernels find by its name. They
 * lie end to end in the array that is returned. */
static frit_array add_gradients(frit_mpc *model)
{
    int64_t count = 0;
    for (const friti_mpc_field *field = model->fields; field; field = field->next)
        if (needs_gradient(field)) count += friti_mpc_count(field->array);
    frit_array all = friti_mpc_reals(model, FRITI_SHAPE(count));

    double *next = all.data;
    for (const friti_mpc_field *field = model->fields; field && next; field = field->next) {
        if (!needs_gradient(field)) continue;
        friti_mpc_field *gradient = friti_arena_array(&model->memory, 1, sizeof *gradient);
        char *name = friti_arena_array(&model->memory, LONGEST_NAME, 1);
        model->status = friti_arena_status(&model->memory);
        if (model->status != FRIT_OK) break;
        snprintf(name, LONGEST_NAME, GRADIENT_NAME, field->operand);
        *gradient = (friti_mpc_field){.next = model->fields,
                                      .name = name,
                                      .operand = name,
                                      .has_knots = field->has_knots,
                                      .array = field->array};
        gradient->array.data = next;
        next += friti_mpc_count(field->array);
        model->fields = gradient;
    }
    return all;
}

/* For a caller in f32. The inputs are a saved solution and a loss's two gradients. */
static void add_conversions(frit_mpc_adjoint *adjoint)
{
    frit_mpc *model = &adjoint->model;
    int64_t count = friti_mpc_count(friti_mpc_get(model, "states")) +
                    friti_mpc_count(friti_mpc_get(model, "controls"));
    for (const friti_mpc_field *field = model->fields; field; field = field->next)
        if (friti_mpc_is_saved(field)) count += friti_mpc_count(field->array);

    friti_mpc_staging *in = &adjoint->inputs, *out = &adjoint->gradients;
    in->wide = friti_mpc_reals(model, FRITI_SHAPE(count));
    in->singles = friti_mpc_integers(model, FRITI_SHAPE(count));
    out->singles = friti_mpc_integers(model, out->wide.axes, out->wide.shape);
    const friti_binding *inward = FRITI_BIND({"single", in->singles}, {"wide", in->wide},
                                             {"like", friti_mpc_get(model, "tolerance")});
    const friti_binding *outward = FRITI_BIND({"wide", out->wide}, {"single", out->singles});
    friti_mpc_add(model, &in->convert, (friti_mpc_call){&friti_mpc_widen, inward});
    friti_mpc_add(model, &out->convert, (friti_mpc_call){&friti_mpc_narrow, outward});
}

/* ---- The calls ---- */

/* Jacobians that are differences themselves are good to eps^(2/3), and so their own differences
 * are best with steps of about eps^(2/9), in place of eps^(1/3). */
static double stride_for(const frit_mpc_settings *settings)
{
    const double of_differences = 64;
    bool is_nested = friti_mpc_lacks_jacobians(settings->dynamics) ||
                     friti_mpc_lacks_jacobians(settings->residuals);
    return is_nested ? of_differences : 1;
}

static friti_mpc_expansion add_probe(frit_mpc_adjoint *adjoint)
{
    frit_mpc *model = &adjoint->model;
    frit_array states = friti_mpc_get(model, "states"), controls = friti_mpc_get(model, "controls");
    frit_array x = friti_mpc_reals(model, states.axes, states.shape);
    frit_array u = friti_mpc_reals(model, controls.axes, controls.shape);
    int columns = model->tangents + model->controls;
    adjoint->direction = friti_mpc_reals(model, FRITI_SHAPE(columns));
    adjoint->lagrangian = friti_mpc_reals_like(model, states, FRITI_SHAPE(columns));
    adjoint->probes =
        friti_mpc_reals(model, FRITI_SHAPE(2, columns, x.shape[0], x.shape[1], columns));

    const friti_binding *of_point =
        FRITI_BIND({"x", states}, {"u", controls}, {"direction", adjoint->direction},
                   {"steps", model->steps.chosen}, {"moved_x", x}, {"moved_u", u});
    friti_mpc_add(model, &model->differentiate, (friti_mpc_call){&friti_mpc_perturb, of_point});
    friti_mpc_expansion lq = friti_mpc_add_expansion(model, x, u);
    const friti_binding *of_gradient = FRITI_BIND({"A", lq.A}, {"B", lq.B}, {"q", lq.q},
                                                  {"r", lq.r}, {"lagrangian", adjoint->lagrangian});
    friti_mpc_add(model, &model->iterate, (friti_mpc_call){&friti_mpc_lagrangian, of_gradient});
    return lq;
}

/* The differences of the probes, (batch, knots, n + m, n + m). */
static frit_array add_differences(frit_mpc_adjoint *adjoint)
{
    frit_mpc *model = &adjoint->model;
    int n = model->tangents, m = model->controls;
    frit_array differences =
        friti_mpc_reals_like(model, adjoint->lagrangian, FRITI_SHAPE(n + m, n + m));
    const friti_binding *bindings =
        FRITI_BIND({"x", friti_mpc_get(model, "states")}, {"u", friti_mpc_get(model, "controls")},
                   {"ahead", friti_move_first_axis(friti_pick(adjoint->probes, 0, 0), -2)},
                   {"behind", friti_move_first_axis(friti_pick(adjoint->probes, 0, 1), -2)},
                   {"steps", model->steps.chosen}, {"in_x", friti_slice(differences, -1, 0, n)},
                   {"in_u", friti_slice(differences, -1, n, m)});
    friti_mpc_add(model, &adjoint->solve, (friti_mpc_call){&friti_mpc_slopes, bindings});
    return differences;
}

/* The adjoint's solution, and what each item's gradients are multiplied by. */
typedef struct {
    frit_array dx, du, dcostates, factor;
} solution;

/* The exact problem takes the place of the Gauss-Newton one, in the same Q, R, q and r. */
static solution add_solve(frit_mpc_adjoint *adjoint, const friti_mpc_expansion *lq)
{
    frit_mpc *model = &adjoint->model;
    int batch = model->settings.batch, knots = model->settings.knots;
    int n = model->tangents, m = model->controls;
    frit_array differences = add_differences(adjoint);
    frit_array free_B = friti_mpc_reals(model, FRITI_SHAPE(batch, knots - 1, n, m));
    frit_array S = friti_mpc_reals(model, FRITI_SHAPE(batch, knots - 1, m, n));
    frit_array lower = friti_mpc_reals(model, FRITI_SHAPE(batch, knots, n));
    frit_array upper = friti_mpc_reals(model, FRITI_SHAPE(batch, knots, n));
    frit_array sides = friti_mpc_reals(model, FRITI_SHAPE(batch, knots, n + m));
    frit_array infos = friti_mpc_integers(model, FRITI_SHAPE(batch));
    solution w = {.dx = friti_mpc_reals(model, FRITI_SHAPE(batch, knots, n)),
                  .du = friti_mpc_reals(model, FRITI_SHAPE(batch, knots, m)),
                  .dcostates = friti_mpc_reals(model, FRITI_SHAPE(batch, knots, n)),
                  .factor = friti_mpc_reals(model, FRITI_SHAPE(batch))};

    const friti_binding *around = FRITI_BIND(
        {"differences", differences}, {"A", lq->A}, {"B", lq->B}, {"free_B", free_B}, {"Q", lq->Q},
        {"R", lq->R}, {"S", S}, {"q", lq->q}, {"r", lq->r}, {"x_lower", lower}, {"x_upper", upper},
        {"sides", sides}, {"dx", w.dx}, {"du", w.du}, {"dcostates", w.dcostates},
        {"solve_info", infos}, {"factor", w.factor});
    const friti_binding *of_solve = FRITI_BIND(
        {"A", lq->A}, {"B", free_B}, {"Q", lq->Q}, {"R", lq->R}, {"S", S}, {"q", lq->q},
        {"r", lq->r}, {"d", friti_mpc_reals(model, FRITI_SHAPE(knots, n))}, {"x_lower", lower},
        {"x_upper", upper}, {"x", w.dx}, {"u", friti_slice(w.du, 1, 0, knots - 1)},
        {"costates", w.dcostates}, {"gains", {0}}, {"iterations", {0}}, {"cost", {0}});

    frit_options holding = friti_mpc_parameters(adjoint->stride, 0, 0);
    frit_options releasing = friti_mpc_parameters(adjoint->stride, model->settings.limit_margin, 0);
    friti_mpc_add(model, &adjoint->solve,
                  (friti_mpc_call){&friti_mpc_hold, around, .options = &holding});
    friti_mpc_add(
        model, &adjoint->solve,
        (friti_mpc_call){frit_operation_find("lqr_constrained"), of_solve, .infos = infos});
    friti_mpc_add(model, &adjoint->solve,
                  (friti_mpc_call){&friti_mpc_release, around, .options = &releasing});
    return w;
}

static void add_terms(frit_mpc_adjoint *adjoint, const friti_mpc_expansion *lq, const solution *w)
{
    frit_mpc *model = &adjoint->model;
    const friti_binding *bindings =
        FRITI_BIND({"x", friti_mpc_get(model, "states")}, {"u", friti_mpc_get(model, "controls")},
                   {"poses", lq->poses}, {"frame_jacobians", lq->frame_jacobians},
                   {"residuals", lq->residuals}, {"residuals_dx", lq->residuals_dx},
                   {"residuals_du", lq->residuals_du}, {"dx", w->dx}, {"du", w->du},
                   {"factor", friti_with_axis(w->factor, 1)});
    friti_mpc_add(model, &adjoint->solve,
                  (friti_mpc_call){&friti_mpc_pull, bindings, .is_by_knot = true});
}

static void add_parameters(frit_mpc_adjoint *adjoint, const friti_mpc_expansion *lq,
                           const solution *w)
{
    frit_mpc *model = &adjoint->model;
    frit_array parameters = friti_mpc_get(model, "parameters");
    adjoint->saved_parameters = friti_mpc_reals(model, parameters.axes, parameters.shape);
    adjoint->parameter_direction =
        friti_mpc_reals(model, FRITI_SHAPE(model->settings.parameter_size));
    frit_array steps =
        friti_mpc_add_fitting(model, &adjoint->fit_parameter_steps, adjoint->stride, true).chosen;
    if (!steps.data) return; /* no function reads them, and their gradient stays 0 */
    steps = friti_slice(friti_pick(steps, 1, 0), -1, model->tangents + model->controls,
                        model->settings.parameter_size);
    const friti_binding *bindings =
        FRITI_BIND({"saved_parameters", adjoint->saved_parameters}, {"steps", steps},
                   {"direction", adjoint->parameter_direction}, {"lagrangian", adjoint->lagrangian},
                   {"d", lq->d}, {"dx", w->dx}, {"du", w->du}, {"dcostates", w->dcostates},
                   {"factor", w->factor});
    friti_mpc_add(model, &adjoint->vary_parameters, (friti_mpc_call){&friti_mpc_vary, bindings});
    friti_mpc_add(model, &adjoint->pull_parameters,
                  (friti_mpc_call){&friti_mpc_pull_parameters, bindings});
}

/* ---- The whole ---- */

static frit_status build(frit_mpc_adjoint *adjoint)
{
    frit_mpc *model = &adjoint->model;
    if (model->settings.method != FRIT_MPC_SQP)
        return friti_fail(FRIT_ERROR_ARGUMENT, "MPC: only SQP's solutions have derivatives");
    if (friti_mpc_floats(model) && model->settings.disturbance_gain > 0)
        return friti_fail(FRIT_ERROR_ARGUMENT,
                          "MPC: a floating base has no derivatives with a disturbance_gain, since "
                          "its Jacobians leave out how the disturbance turns it");
    adjoint->dtype = model->settings.dtype;
    adjoint->stride = stride_for(&model->settings);
    model->settings.dtype = FRIT_F64;
    FRITI_TRY(friti_mpc_open(model));

    adjoint->gradients.wide = add_gradients(model);
    if (adjoint->dtype == FRIT_F32) add_conversions(adjoint);

    /* Steps are chosen once, at the plan, so that all the probes have the same. */
    model->steps = friti_mpc_add_fitting(model, &adjoint->fit_steps, adjoint->stride, false);
    friti_mpc_expansion lq = add_probe(adjoint);
    solution w = add_solve(adjoint, &lq);
    add_terms(adjoint, &lq, &w);
    if (model->settings.parameter_size > 0) add_parameters(adjoint, &lq, &w);
    FRITI_TRY(model->status);
    FRITI_TRY(friti_mpc_plan(model));
    return frit_stream_wait(model->context, model->stream);
}

frit_status frit_mpc_adjoint_create(frit_context *context, const frit_mpc_settings *settings,
                                    frit_mpc_adjoint **adjoint)
{
    FRITI_REQUIRE(adjoint);
    *adjoint = NULL;
    FRITI_REQUIRE(context);
    FRITI_REQUIRE(settings);
    frit_mpc_adjoint *made = calloc(1, sizeof *made);
    if (!made) return friti_fail(FRIT_ERROR_MEMORY, "out of memory for a controller's adjoint");
    made->model.context = context;
    frit_status status = friti_mpc_read_settings(settings, &made->model);
    if (status == FRIT_OK) status = build(made);
    if (status == FRIT_OK)
        *adjoint = made;
    else
        frit_mpc_adjoint_destroy(made);
    return status;
}

void frit_mpc_adjoint_destroy(frit_mpc_adjoint *adjoint)
{
    if (!adjoint) return;
    friti_mpc_close(&adjoint->model);
    free(adjoint);
}
