#include "calls.h"

#include <stdio.h>

#include "batch/backend.h"
#include "batch/jobs.h"
#include "batch/row.h"
#include "batch/shapes.h"
#include "controller.h"

enum { INPUTS, OUTPUTS, SIDES };

typedef struct friti_mpc_planned_call {
    struct friti_mpc_planned_call *next;  /* in its list */
    struct friti_mpc_planned_call *older; /* among all of the controller's */
    friti_branch branch;
    const frit_operation *row;
    const frit_array *arrays[SIDES][FRIT_MAX_OPERANDS];
    void *data[SIDES][FRIT_MAX_OPERANDS];
    int32_t *infos;
    int64_t count;
    frit_options options;

    frit_context *context;
    frit_plan *plan;
    void *workspace;
    frit_status status;
    char error[4096]; /* which was raised on another thread */
} planned_call;

frit_options friti_mpc_parameters(double first, double second, double third)
{
    frit_options options = FRIT_OPTIONS_INIT;
    options.parameters[0] = first;
    options.parameters[1] = second;
    options.parameters[2] = third;
    return options;
}

/* ---- Binding ---- */

/* The batch library takes a number or a vector as a matrix. */
static frit_array as_operand(frit_array array, const frit_operand *operand)
{
    for (int axes = friti_operand_rank(operand); array.data && axes < 2; axes++)
        array = friti_with_axis(array, -1);
    return array;
}

static frit_array find_array(const frit_mpc *mpc, const friti_mpc_call *call,
                             const frit_operand *operand)
{
    for (const friti_binding *b = call->bindings; b && b->name; b++)
        if (strcmp(b->name, operand->name) == 0) return as_operand(b->array, operand);

    const friti_mpc_field *field = friti_mpc_field_for(mpc, operand->name);
    if (field) {
        bool lacks_knots = call->is_by_knot && !field->has_knots;
        return as_operand(lacks_knots ? friti_with_axis(field->array, 1) : field->array, operand);
    }

    /* Optional frames are those of forces from outside, of which there are none. */
    friti_table_kind table = friti_table_named(operand->name);
    bool has_table =
        mpc->tables && table != FRITI_TABLES && friti_takes_table(operand, (friti_frame_list){0});
    return has_table ? mpc->tables[table] : (frit_array){0};
}

static frit_status bind(frit_mpc *mpc, const friti_mpc_call *call, planned_call *planned)
{
    const frit_options *options = call->options;
    frit_options space;
    FRITI_TRY(friti_complete_options(&options, &space));
    planned->options = *options;
    planned->row = call->row;
    planned->context = mpc->context;
    planned->infos = call->infos.data;

    const friti_binding *next = call->bindings;
    for (int side = INPUTS; side < SIDES; side++) {
        const frit_operand *operands = side == INPUTS ? call->row->inputs : call->row->outputs;
        for (int i = 0; i < friti_count_operands(operands); i++) {
            frit_array array = call->is_by_position ? as_operand(next++->array, &operands[i])
                                                    : find_array(mpc, call, &operands[i]);
            if (!array.data) continue;
            frit_array *kept = friti_arena_array(&mpc->memory, 1, sizeof *kept);
            FRITI_TRY(friti_arena_status(&mpc->memory));
            *kept = array;
            planned->arrays[side][i] = kept;
            planned->data[side][i] = array.data;
            if (side == OUTPUTS) planned->count = array.shape[0];
        }
    }
    return FRIT_OK;
}

void friti_mpc_add(frit_mpc *mpc, friti_call_list *list, friti_mpc_call call)
{
    if (mpc->status != FRIT_OK) return;
    planned_call *planned = friti_arena_array(&mpc->memory, 1, sizeof *planned);
    mpc->status = planned ? bind(mpc, &call, planned) : friti_arena_status(&mpc->memory);
    if (!planned) return;
    planned->branch = list->branch;
    planned->older = mpc->newest_call;
    mpc->newest_call = planned;
    *(list->last ? &list->last->next : &list->first) = planned;
    list->last = planned;
}

void friti_mpc_add_by_knot(frit_mpc *mpc, const frit_operation *row, const friti_binding *bindings,
                           const frit_options *options)
{
    friti_mpc_add(mpc, &mpc->iterate,
                  (friti_mpc_call){row, bindings, .is_by_knot = true, .options = options});
}

/* ---- Planning and running ---- */

/* Plans a call, and all the older ones of its row. Those often share a kernel, which is then
 * compiled once. */
static void plan_row(int i, void *newest_calls)
{
    planned_call *newest = ((planned_call **)newest_calls)[i];
    for (planned_call *call = newest; call; call = call->older) {
        if (call->row != newest->row) continue;
        newest->status = frit_plan_create(call->context, call->row, call->arrays[INPUTS],
                                          call->arrays[OUTPUTS], &call->options, &call->plan);
        if (newest->status == FRIT_OK) continue;
        snprintf(newest->error, sizeof newest->error, "%s", frit_last_error());
        return;
    }
}

/* Lists the newest call of each row, and returns their number. */
static int list_rows(const frit_mpc *mpc, planned_call **newest_calls)
{
    int rows = 0;
    for (planned_call *call = mpc->newest_call; call; call = call->older) {
        int i = 0;
        while (i < rows && newest_calls[i]->row != call->row)
            i++;
        if (i == rows) newest_calls[rows++] = call;
    }
    return rows;
}

/* Calls that run one after another share it. */
static void give_workspace(frit_mpc *mpc, bool is_aside)
{
    size_t bytes = 0;
    for (planned_call *call = mpc->newest_call; call; call = call->older) {
        size_t needed = frit_plan_workspace(call->plan);
        if ((call->branch == FRITI_SIDE_BRANCH) == is_aside && needed > bytes) bytes = needed;
    }
    int64_t words = (int64_t)((bytes + sizeof(int32_t) - 1) / sizeof(int32_t));
    void *workspace = friti_mpc_integers(mpc, FRITI_SHAPE(words)).data;
    for (planned_call *call = mpc->newest_call; call; call = call->older)
        if ((call->branch == FRITI_SIDE_BRANCH) == is_aside) call->workspace = workspace;
}

frit_status friti_mpc_plan(frit_mpc *mpc)
{
    int count = 0;
    for (planned_call *call = mpc->newest_call; call; call = call->older)
        count++;
    planned_call **calls = friti_arena_array(&mpc->memory, count, sizeof(planned_call *));
    FRITI_TRY(friti_arena_status(&mpc->memory));
    int rows = list_rows(mpc, calls);

    /* The oldest row's error is the one to report, since the later ones may follow from it. */
    friti_jobs *jobs;
    FRITI_TRY(friti_jobs_start(rows, 0, plan_row, (void *)calls, &jobs));
    const planned_call *failed = NULL;
    for (int i = 0; i < rows; i++) {
        friti_jobs_wait(jobs, i);
        if (calls[i]->status != FRIT_OK) failed = calls[i];
    }
    friti_jobs_stop(jobs);
    if (failed) return friti_fail(failed->status, "%s", failed->error);

    give_workspace(mpc, false);
    give_workspace(mpc, true);
    return mpc->status;
}

void friti_mpc_destroy_plans(frit_mpc *mpc)
{
    for (planned_call *call = mpc->newest_call; call; call = call->older)
        frit_plan_destroy(call->plan);
}

static frit_status follow(const frit_mpc *mpc, frit_stream stream, frit_stream leader)
{
    friti_device *device = friti_context_device(mpc->context);
    return stream == leader ? FRIT_OK : device->backend->stream_follow(device, stream, leader);
}

frit_status friti_mpc_queue_branches(const frit_mpc *mpc, const friti_call_list *list,
                                     frit_stream stream, frit_stream side)
{
    bool has_forked = false;
    for (const planned_call *call = list->first; call; call = call->next) {
        bool is_on_branch = call->branch != FRITI_TRUNK;
        if (is_on_branch && !has_forked) FRITI_TRY(follow(mpc, side, stream));
        if (!is_on_branch && has_forked) FRITI_TRY(follow(mpc, stream, side));
        has_forked = is_on_branch;
        FRITI_TRY(frit_plan_run(call->plan, call->branch == FRITI_SIDE_BRANCH ? side : stream,
                                call->count, (const void *const *)call->data[INPUTS],
                                call->data[OUTPUTS], call->infos, call->workspace));
    }
    return has_forked ? follow(mpc, stream, side) : FRIT_OK;
}

frit_status friti_mpc_queue(const frit_mpc *mpc, const friti_call_list *list, frit_stream stream)
{
    return friti_mpc_queue_branches(mpc, list, stream, stream);
}

frit_status friti_mpc_queue_from(const friti_call_list *list, frit_stream stream, int input,
                                 const void *data)
{
    const planned_call *call = list->first;
    const void *inputs[FRIT_MAX_OPERANDS];
    memcpy((void *)inputs, (const void *)call->data[INPUTS], sizeof inputs);
    inputs[input] = data;
    return frit_plan_run(call->plan, stream, call->count, inputs, call->data[OUTPUTS], call->infos,
                         call->workspace);
}
