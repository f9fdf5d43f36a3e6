/* The calls that improve a solve's differences, as kernels/refine.inc describes.
 *
 * Differences keep two thirds of the digits that rounding leaves of a value's motion, which in f32
 * is too few far from the origin. So they are taken in f64 if the functions have that precision. */
#include "refinement.h"

#include "adjoint_rows.h"
#include "batch/definition.h"
#include "rows.h"

/* ---- Between the precisions ---- */

/* A source that names only f32 types or routines might not compile in f64. */
static bool has_f64(const frit_operation *row)
{
    if (row->definition) return row->definition->only_dtype != FRIT_F32;
    bool is_source_f32 = row->source && strstr(row->source, "_f32") && !strstr(row->source, "_f64");
    return row->f64 && !is_source_f32;
}

static frit_dtype dtype_for(const frit_mpc_settings *settings)
{
    const frit_mpc_function functions[] = {settings->dynamics, settings->residuals};
    for (int i = 0; i < 2; i++)
        if (friti_mpc_lacks_jacobians(functions[i]) && !has_f64(functions[i].operation))
            return settings->dtype;
    return FRIT_F64;
}

static bool is_widened(const frit_mpc *mpc)
{
    return mpc->refinement.dtype != mpc->settings.dtype;
}

static frit_array flat(frit_array packed)
{
    return friti_merge_axes(packed, packed.axes);
}

/* Numbers in f32, as a row in f64 takes them. */
static frit_array bits_of(frit_array singles)
{
    singles.dtype = FRIT_I32;
    return flat(singles);
}

/* An input of the refinement in its own precision. */
static frit_array add_input(frit_mpc *mpc, frit_array array)
{
    if (!is_widened(mpc) || !array.data) return array;
    frit_array wide = friti_mpc_array(mpc, FRIT_F64, array.axes, array.shape);
    frit_array like = friti_mpc_array(mpc, FRIT_F64, FRITI_SHAPE(1));
    const friti_binding *bindings =
        FRITI_BIND({"single", bits_of(array)}, {"wide", flat(wide)}, {"like", like});
    friti_mpc_add(mpc, &mpc->refinement.start, (friti_mpc_call){&friti_mpc_widen, bindings});
    return wide;
}

/* Likewise an output. */
static frit_array add_output(frit_mpc *mpc, frit_array array)
{
    if (!is_widened(mpc)) return array;
    frit_array wide = friti_mpc_array(mpc, FRIT_F64, array.axes, array.shape);
    const friti_binding *bindings = FRITI_BIND({"wide", flat(wide)}, {"single", bits_of(array)});
    friti_mpc_add(mpc, &mpc->refinement.end, (friti_mpc_call){&friti_mpc_narrow, bindings});
    return wide;
}

/* ---- Building ---- */

/* Steps (batch, 1, coordinates), without the axis for the knots and then with it again. */
static frit_array add_steps(frit_mpc *mpc, frit_array steps)
{
    return friti_with_axis(add_input(mpc, friti_pick(steps, 1, 0)), 1);
}

void friti_mpc_open_refinement(frit_mpc *mpc)
{
    const frit_mpc_settings *settings = &mpc->settings;
    friti_mpc_refinement *r = &mpc->refinement;
    int functions = friti_mpc_lacks_jacobians(settings->dynamics) +
                    friti_mpc_lacks_jacobians(settings->residuals);
    r->goes_on = friti_mpc_integers(mpc, FRITI_SHAPE(functions, settings->batch, settings->knots));
    if (!r->goes_on.data) return;
    r->on_host = friti_arena_array(&mpc->memory, 1, friti_mpc_bytes(&r->goes_on));
    if (mpc->status == FRIT_OK) mpc->status = friti_arena_status(&mpc->memory);

    r->dtype = dtype_for(settings);
    r->x = add_input(mpc, friti_mpc_get(mpc, "states"));
    r->u = add_input(mpc, friti_mpc_get(mpc, "controls"));
    r->parameters = add_input(mpc, friti_mpc_get(mpc, "parameters"));
    r->steps.chosen = add_steps(mpc, mpc->steps.chosen);
    r->steps.hinted = add_steps(mpc, mpc->steps.hinted);

    /* A step that suits f32 is long enough for f64. */
    r->steps.longest = is_widened(mpc) ? r->steps.chosen : mpc->steps.longest;
    r->rung = friti_mpc_array(mpc, r->dtype, r->steps.chosen.axes, r->steps.chosen.shape);
}

/* The same function at the same knots, in f64. */
static friti_mpc_stencil add_wide_stencil(frit_mpc *mpc, const friti_mpc_stencil *s)
{
    friti_mpc_refinement *r = &mpc->refinement;
    int64_t knots = s->values.shape[1];
    friti_mpc_knots at = {.x = friti_slice(r->x, FRITI_KNOTS, 0, knots),
                          .u = friti_slice(r->u, FRITI_KNOTS, 0, knots),
                          .parameters = friti_slice(r->parameters, FRITI_KNOTS, 0, knots)};
    frit_array values = friti_mpc_array(mpc, FRIT_F64, s->values.axes, s->values.shape);
    friti_mpc_add_values(mpc, &r->start, s->function, at, values);
    friti_mpc_jacobians J = {add_output(mpc, s->J.in_x), add_output(mpc, s->J.in_u)};
    return friti_mpc_new_stencil(mpc, s->function, at, values, J);
}

void friti_mpc_add_refinement(frit_mpc *mpc, const friti_mpc_stencil *stencil)
{
    friti_mpc_refinement *r = &mpc->refinement;
    if (!r->goes_on.data || mpc->status != FRIT_OK) return;
    friti_mpc_stencil s = is_widened(mpc) ? add_wide_stencil(mpc, stencil) : *stencil;
    int64_t knots = s.values.shape[1], size = s.values.shape[2];
    int64_t columns = mpc->tangents + mpc->controls;
    frit_array descents =
        friti_mpc_reals_like(mpc, s.values, FRITI_SHAPE(FRITI_DESCENT_NUMBERS * columns, size));
    frit_array goes_on = friti_slice(friti_pick(r->goes_on, 0, r->functions++), 1, 0, knots);
    friti_mpc_add_values_around(mpc, &r->descend, &s, r->rung);
    const friti_binding *bindings = FRITI_BIND(
        {"x", s.points.at.x}, {"u", s.points.at.u}, {"values", s.values}, {"ahead", s.ahead},
        {"behind", s.behind}, {"rung", r->rung}, {"longest", r->steps.longest},
        {"anchor", r->steps.chosen}, {"hinted", r->steps.hinted}, {"descents", descents},
        {"in_x", s.J.in_x}, {"in_u", s.J.in_u}, {"goes_on", goes_on});

    /* The relative error of a slope that is good enough: a few roots of the plan's epsilon. */
    frit_options options =
        friti_mpc_parameters(mpc->settings.dtype == FRIT_F32 ? 1e-3 : 1e-7, 0, 0);
    friti_mpc_add(
        mpc, &r->descend,
        (friti_mpc_call){&friti_mpc_refine, bindings, .is_by_knot = true, .options = &options});
}

void friti_mpc_close_refinement(frit_mpc *mpc)
{
    friti_mpc_refinement *r = &mpc->refinement;
    if (r->functions == 0) return;
    friti_mpc_add(mpc, &r->descend,
                  (friti_mpc_call){&friti_mpc_next_rung, FRITI_BIND({"rung", flat(r->rung)})});
}

/* ---- Running ---- */

/* Takes one rung, and finds whether any knot needs another. */
static frit_status descend(const frit_mpc *mpc, frit_stream stream, bool *goes_on)
{
    const friti_mpc_refinement *r = &mpc->refinement;
    FRITI_TRY(friti_mpc_queue(mpc, &r->descend, stream));
    FRITI_TRY(frit_memcpy(mpc->context, stream, r->on_host, r->goes_on.data,
                          friti_mpc_bytes(&r->goes_on)));
    FRITI_TRY(frit_stream_wait(mpc->context, stream));
    *goes_on = false;
    for (int64_t i = 0, count = friti_mpc_count(r->goes_on); i < count; i++)
        *goes_on |= r->on_host[i] != 0;
    return FRIT_OK;
}

frit_status friti_mpc_run_refinement(const frit_mpc *mpc, frit_stream stream)
{
    enum { MOST_RUNGS = 24 }; /* which span a factor of 7e13 */
    const friti_mpc_refinement *r = &mpc->refinement;
    if (r->functions == 0) return FRIT_OK;
    FRITI_TRY(friti_mpc_queue(mpc, &r->start, stream));
    FRITI_TRY(frit_memcpy(mpc->context, stream, r->rung.data, r->steps.longest.data,
                          friti_mpc_bytes(&r->rung)));
    bool goes_on = true;
    for (int rung = 0; rung < MOST_RUNGS && goes_on; rung++)
        FRITI_TRY(descend(mpc, stream, &goes_on));
    return friti_mpc_queue(mpc, &r->end, stream);
}
