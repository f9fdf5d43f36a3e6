/* Making a controller, and running its lists of calls. */
#include "controller.h"

#include <stdlib.h>

#include "batch/backend.h"
#include "refinement.h"
#include "rows.h"

bool friti_mpc_is_recording(const frit_mpc *mpc, frit_stream stream)
{
    friti_device *device = friti_context_device(mpc->context);
    return device->backend->is_recording(device, stream);
}

/* All of a step but its start. */
static frit_status queue_step(const frit_mpc *mpc, frit_stream stream, frit_stream side)
{
    for (int i = 0; i < mpc->settings.iterations; i++) {
        FRITI_TRY(friti_mpc_queue_branches(mpc, &mpc->differentiate, stream, side));
        FRITI_TRY(friti_mpc_queue_branches(mpc, &mpc->iterate, stream, side));
    }
    return friti_mpc_queue_branches(mpc, &mpc->finish, stream, side);
}

/* ---- Making one ---- */

/* The call that starts from a new state, `shift` knots after the last. */
static void add_start(frit_mpc *mpc, friti_call_list *list, double shift, double gain)
{
    frit_options options = friti_mpc_parameters(shift, gain, mpc->settings.dt);
    friti_mpc_add(mpc, list, (friti_mpc_call){&friti_mpc_begin, .options = &options});
}

static frit_status record_branches(frit_mpc *mpc, frit_stream side)
{
    FRITI_TRY(frit_record_begin(mpc->context, mpc->stream));
    frit_status queued = queue_step(mpc, mpc->stream, side);
    frit_status ended = frit_record_end(mpc->context, mpc->stream, &mpc->recorded_step);
    return queued != FRIT_OK ? queued : ended;
}

/* A graph costs the host one launch in place of a dozen. The CPU gains nothing by one. */
static frit_status record_step(frit_mpc *mpc)
{
    if (!friti_context_device(mpc->context)->backend->stream_follow) return FRIT_OK;
    frit_stream side;
    FRITI_TRY(frit_stream_create(mpc->context, &side));
    frit_status status = record_branches(mpc, side);
    frit_stream_destroy(mpc->context, side);
    return status;
}

frit_status friti_mpc_open(frit_mpc *mpc)
{
    const frit_mpc_settings *settings = &mpc->settings;
    FRITI_TRY(frit_stream_create(mpc->context, &mpc->stream));
    if (settings->robot) {
        mpc->robot.model = *settings->robot;
        friti_frame_list frames = {settings->frame_count, settings->frames};
        FRITI_TRY(friti_robot_tables(&mpc->robot, mpc->context, mpc->stream, settings->dtype,
                                     frames, &mpc->tables));
    }
    friti_mpc_add_fields(mpc);
    return mpc->status;
}

static frit_status build(frit_mpc *mpc)
{
    const frit_mpc_settings *settings = &mpc->settings;
    FRITI_TRY(friti_mpc_open(mpc));

    double shift = settings->period > 0 ? settings->period / settings->dt : 1;
    add_start(mpc, &mpc->advance, shift, settings->disturbance_gain);
    if (settings->method == FRIT_MPC_SQP) {
        add_start(mpc, &mpc->restart, 0, 0);
        friti_mpc_add_sqp(mpc);
        mpc->host_progress =
            friti_arena_array(&mpc->memory, settings->batch, sizeof(int32_t[FRITI_MPC_PROGRESS]));
        FRITI_TRY(friti_arena_status(&mpc->memory));
    } else {
        friti_mpc_add_mppi(mpc);
    }
    if (settings->robot && !settings->robot->floating_base && !settings->no_limits)
        friti_mpc_add_guard(mpc, shift);
    FRITI_TRY(mpc->status);

    FRITI_TRY(friti_mpc_plan(mpc));
    FRITI_TRY(frit_stream_wait(mpc->context, mpc->stream));
    return record_step(mpc);
}

frit_status frit_mpc_create(frit_context *context, const frit_mpc_settings *settings,
                            frit_mpc **mpc)
{
    FRITI_REQUIRE(mpc);
    *mpc = NULL;
    FRITI_REQUIRE(context);
    FRITI_REQUIRE(settings);
    frit_mpc *made = calloc(1, sizeof *made);
    if (!made) return friti_fail(FRIT_ERROR_MEMORY, "out of memory for a controller");
    made->context = context;
    frit_status status = friti_mpc_read_settings(settings, made);
    if (status == FRIT_OK) status = build(made);
    if (status == FRIT_OK)
        *mpc = made;
    else
        frit_mpc_destroy(made);
    return status;
}

void friti_mpc_close(frit_mpc *mpc)
{
    frit_recording_destroy(mpc->recorded_step);
    friti_mpc_destroy_plans(mpc);
    for (friti_mpc_allocation *a = mpc->allocations; a; a = a->next)
        frit_free(mpc->context, FRIT_MEMORY_DEVICE, a->data);
    friti_free_residents(&mpc->robot);
    frit_stream_destroy(mpc->context, mpc->stream);
    friti_arena_free(&mpc->memory);
}

void frit_mpc_destroy(frit_mpc *mpc)
{
    if (!mpc) return;
    friti_mpc_close(mpc);
    free(mpc);
}

/* ---- Running it ---- */

/* Queues `advance` or `restart`. A GPU reads the state where it lies if it can: a copy would take
 * the host as long as a launch, and this kernel runs while the host launches the rest. */
static frit_status start(const frit_mpc *mpc, const friti_call_list *list, frit_stream stream,
                         const void *state)
{
    friti_device *device = friti_context_device(mpc->context);
    bool is_readable =
        state && device->backend->can_read && device->backend->can_read(device, state);
    if (is_readable && friti_mpc_queue_from(list, stream, FRITI_BEGIN_STATE, state) == FRIT_OK)
        return FRIT_OK;

    frit_array measured = friti_mpc_get(mpc, "measured");
    if (!state) state = friti_mpc_get(mpc, "state").data;
    FRITI_TRY(frit_memcpy(mpc->context, stream, measured.data, state, friti_mpc_bytes(&measured)));
    return friti_mpc_queue(mpc, list, stream);
}

static frit_status give(const frit_mpc *mpc, frit_stream stream, const char *name, void *to)
{
    if (!to) return FRIT_OK;
    frit_array own = friti_mpc_get(mpc, name);
    return frit_memcpy(mpc->context, stream, to, own.data, friti_mpc_bytes(&own));
}

frit_status frit_mpc_step(frit_mpc *mpc, frit_stream stream, const void *state, void *control,
                          int32_t *status)
{
    FRITI_REQUIRE(mpc);
    FRITI_TRY(start(mpc, &mpc->advance, stream, state));
    bool replays = mpc->recorded_step && !friti_mpc_is_recording(mpc, stream);
    FRITI_TRY(replays ? frit_replay(mpc->recorded_step, stream) : queue_step(mpc, stream, stream));
    FRITI_TRY(give(mpc, stream, "control", control));
    return give(mpc, stream, "status", status);
}

static frit_status iterate_until_finished(frit_mpc *mpc, frit_stream stream, int max_iterations)
{
    for (int iteration = 0; iteration < max_iterations; iteration++) {
        FRITI_TRY(friti_mpc_queue(mpc, &mpc->differentiate, stream));
        FRITI_TRY(friti_mpc_run_refinement(mpc, stream));
        FRITI_TRY(friti_mpc_queue(mpc, &mpc->iterate, stream));
        FRITI_TRY(give(mpc, stream, "progress", mpc->host_progress));
        FRITI_TRY(frit_stream_wait(mpc->context, stream));
        bool are_finished = true;
        for (ptrdiff_t item = 0; item < mpc->settings.batch; item++)
            are_finished &=
                mpc->host_progress[item * FRITI_MPC_PROGRESS + FRITI_MPC_IS_FINISHED] != 0;
        if (are_finished) break;
    }
    return FRIT_OK;
}

frit_status frit_mpc_solve(frit_mpc *mpc, frit_stream stream, const void *state, double tolerance,
                           int max_iterations, void *control, int32_t *status)
{
    enum { DEFAULT_ITERATIONS = 200 };
    FRITI_REQUIRE(mpc);
    if (mpc->settings.method != FRIT_MPC_SQP)
        return friti_fail(FRIT_ERROR_ARGUMENT, "MPC: only SQP converges; take steps of MPPI");
    if (!(tolerance >= 0 && tolerance < 1) || max_iterations < 0)
        return friti_fail(FRIT_ERROR_ARGUMENT,
                          "MPC: the tolerance must be from 0 to under 1 and max_iterations not "
                          "negative, but they are %g and %d",
                          tolerance, max_iterations);
    if (friti_mpc_is_recording(mpc, stream))
        return friti_fail(FRIT_ERROR_ARGUMENT,
                          "MPC: a solve waits for its stream, so it cannot be recorded");
    if (tolerance == 0) tolerance = mpc->settings.dtype == FRIT_F32 ? 1e-4 : 1e-9;

    /* The kernels take a tolerance of 0 for a step, so none may round to that. */
    const double least_tolerance = 1e-30;
    frit_array wanted = friti_mpc_get(mpc, "tolerance");
    FRITI_TRY(start(mpc, &mpc->restart, stream, state));
    FRITI_TRY(friti_mpc_fill(mpc, stream, wanted,
                             tolerance > least_tolerance ? tolerance : least_tolerance));
    frit_status iterated =
        iterate_until_finished(mpc, stream, max_iterations ? max_iterations : DEFAULT_ITERATIONS);
    FRITI_TRY(friti_mpc_fill(mpc, stream, wanted, 0));
    FRITI_TRY(iterated);
    FRITI_TRY(give(mpc, stream, "control", control));
    FRITI_TRY(give(mpc, stream, "status", status));
    return frit_stream_wait(mpc->context, stream);
}
