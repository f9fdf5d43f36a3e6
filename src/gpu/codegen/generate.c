/* Writes the kernel around an item function. The kernel finds its item, fills the copies that
 * storage.c arranged, calls the function, and tidies and stores the outputs. Only numbers, and the
 * checked name and the source of a caller's own operation, enter the text.
 *
 * For y = f(x) on vectors of 6, with 8 lanes to an item and both operands staged, it is in outline:
 *
 *     (write_preamble.c: switches, headers and the source of f)
 *     typedef struct { long long first, parts; float *data0, *data1; int *info; } friti_argument;
 *     FRITI_KERNEL(256) frit_kernel(const friti_argument argument)
 *     {
 *         frit_team t = friti_tile_at(FRITI_THREAD_X, 8);           (write_item.c)
 *         frit_team group = friti_tile_at(FRITI_THREAD_X, 32);      four teams copy together
 *         long long slot = argument.first + FRITI_BLOCK_X * teams + team;
 *         do {
 *             float *array0 = base0 + index0 * 6;                   this team's x
 *             char *copy0 = group_copy0 + member * 24;              and its place in shared memory
 *             friti_transfer_all(group, ..., group_array0, group_copy0);    (write_transfer.c)
 *             const frit_stack_f32 operands[] = {friti_operand_f32(copy0, 1, 6, 1, ...), ...};
 *             const int info = f_f32(t, &item);                     (write_item.c)
 *             if (info < 1) { ... } else friti_invalidate_f32(t, operands[1], ...);
 *             friti_transfer_all(group, ..., group_array1, group_copy1);
 *         } while (0);                  or, if blocks share a workspace, until the batch is done
 *     }
 */
#include "writer.h"

#include <stdlib.h>

#include "batch/row.h"
#include "gpu/runtime/module.h"
#include "stages.h"

/* friti_pack_argument fills the fields in this order. What the first loads need comes first, in one
 * line of the constant cache. */
static void write_argument_type(const friti_writer *w)
{
    FRITI_LINE(w, "typedef struct {\n    long long first, parts;");
    for (int axis = 1; axis < w->problem->batch_axes; axis++)
        FRITI_LINE(w, "    long long extent%d;", axis);
    for (int i = 0; i < w->operands; i++) {
        const friti_layout *x = &w->problem->operand[i];
        if (x->present) FRITI_LINE(w, "    %s *data%d;", x->integer ? "int" : w->real, i);
        for (int axis = 0; w->shape.strides_passed >> i & 1 && axis < w->problem->batch_axes;
             axis++)
            FRITI_LINE(w, "    long long stride%d_%d;", i, axis);
    }
    FRITI_LINE(w, "    int *info;");
    if (w->shape.max_blocks) FRITI_LINE(w, "    char *workspace;\n    long long blocks;");
    for (int i = 0; i < w->problem->options; i++)
        FRITI_LINE(w, "    double option%d;", i);
    FRITI_LINE(w, "} friti_argument;");
}

/* Declares the group, the team's place in its block and in its group, and their memory. */
static void write_group(const friti_writer *w)
{
    int lanes = w->placement->lanes;
    if (lanes > FRIT_WARP_SIZE) {
        FRITI_LINE(w, "    frit_team group = friti_block_at(FRITI_THREAD_X, %d);", lanes);
        FRITI_LINE(w, "    const int team = 0, teams = 1;");
    } else {
        FRITI_LINE(w, "    frit_team group = friti_tile_at(FRITI_THREAD_X, %d);",
                   lanes * w->storage.group_teams);
        FRITI_LINE(
            w, "    const int team = (unsigned)FRITI_THREAD_X / %d, teams = FRITI_THREADS_X / %d;",
            lanes, lanes);
    }
    FRITI_LINE(w, "    const int member = (unsigned)team %% %d;", w->storage.group_teams);
    bool pins = friti_runs_riccati(friti_hints_of(w->problem->operation));
    FRITI_LINE(w, "    char *shared = %s + (unsigned)team / %d * %" PRId64 ";",
               pins ? "friti_pinned_shared()" : "friti_dynamic_shared", w->storage.group_teams,
               w->storage.group_shared);
    if (w->shape.max_blocks)
        FRITI_LINE(
            w,
            "    char *workspace = argument.workspace + (FRITI_BLOCK_X * teams + team) * %" PRId64
            ";",
            w->storage.group_workspace);
}

/* Declares group_NAME, the first of a group's copies, and NAME, the team's own. */
static void write_copy_pointers(const friti_writer *w, const friti_store *store, const char *name,
                                int index)
{
    FRITI_LINE(w, "    char *group_%s%d = (char *)__builtin_assume_aligned(%s + %" PRId64 ", 16);",
               name, index, store->home == FRITI_IN_SHARED ? "shared" : "workspace", store->offset);
    FRITI_LINE(w, "    char *%s%d = group_%s%d + member * %" PRId64 ";", name, index, name, index,
               store->pitch * store->element_bytes);
}

/* Declares arrayI, the team's item or part of operand i, and group_arrayI, its group's first. */
static void write_array_pointers(const friti_writer *w, int i)
{
    const friti_layout *x = &w->problem->operand[i];
    const char *type = x->integer ? "int" : w->real;
    char stride[FRITI_STRIDE_TEXT];
    if (x->in_place) {
        FRITI_LINE(w, "    %s *array%d = array%d, *group_array%d = group_array%d;", type, i,
                   x->over, i, x->over);
        return;
    }
    FRITI_LINE(w, "    %s *base%d = (%s *)__builtin_assume_aligned(argument.data%d, %d);", type, i,
               type, i, x->aligned ? 16 : 4);
    fprintf(w->text, "    %s *array%d = base%d", type, i, i);
    for (int axis = 0; axis < w->problem->batch_axes; axis++)
        fprintf(w->text, " + index%d * %s", axis, friti_batch_stride(w, i, axis, stride));
    FRITI_LINE(w, " + part %% %d * %" PRId64 " + part / %d * %" PRId64 ";", w->placement->row_parts,
               w->storage.part_stride[i][0], w->placement->row_parts, w->storage.part_stride[i][1]);
    if (x->regular)
        FRITI_LINE(w, "    array%d = (%s *)__builtin_assume_aligned(array%d, 16);", i, type, i);
    if (w->storage.group_teams > 1)
        FRITI_LINE(w, "    %s *group_array%d = base%d + first * %s;", type, i, i,
                   friti_batch_stride(w, i, 0, stride));
    else
        FRITI_LINE(w, "    %s *group_array%d = array%d;", type, i, i);
}

/* Teams past the end of the batch stay while their group needs them, and repeat the last item. */
static void write_item_search(const friti_writer *w)
{
    int group_teams = w->storage.group_teams;
    FRITI_LINE(
        w, "    const long long first = slot - member;\n    if (first >= argument.parts) return;");
    FRITI_LINE(
        w,
        "    const int live = %d == 1 || argument.parts - first >= %d ? %d : (int)(argument.parts "
        "- first);",
        group_teams, group_teams, group_teams);
    FRITI_LINE(w, "    const unsigned long long mine = first + friti_min(member, live - 1);");
    FRITI_LINE(w, "    const long long number = mine / %d, part = mine %% %d;", w->shape.parts,
               w->shape.parts);
    FRITI_LINE(w, "    long long index0 = number;");
    for (int axis = w->problem->batch_axes - 1; axis > 0; axis--)
        FRITI_LINE(w,
                   "    long long index%d = index0 %% argument.extent%d;\n    index0 /= "
                   "argument.extent%d;",
                   axis, axis, axis);
    for (int i = 0; i < w->operands; i++) {
        if (w->problem->operand[i].present) write_array_pointers(w, i);
        if (friti_has_copy(&w->storage.operand[i]))
            write_copy_pointers(w, &w->storage.operand[i], "copy", i);
    }
    if (friti_has_copy(&w->storage.scratch))
        write_copy_pointers(w, &w->storage.scratch, "scratch", 0);
    if (friti_has_copy(&w->storage.work)) write_copy_pointers(w, &w->storage.work, "work", 0);
    if (w->storage.work.home == FRITI_IN_REGISTERS)
        FRITI_LINE(w, "    %s work0[%" PRId64 "];", w->real, w->storage.work.pitch);
}

static void write_loads(const friti_writer *w)
{
    bool any = false;
    for (int i = 0; i < w->problem->inputs; i++) {
        if (!friti_has_copy(&w->storage.operand[i])) continue;
        friti_write_transfer(w, i, true);
        any = true;
    }
    if (any) FRITI_LINE(w, "    friti_await_moves();\n    frit_sync(group);");
    if (!w->storage.group_stores) FRITI_LINE(w, "    if (member >= live) return;");
}

static void write_stores(const friti_writer *w)
{
    const friti_problem *problem = w->problem;
    bool keeps = problem->operation->flags & FRIT_OPERATION_KEEPS_FAILED, copies = false;
    FRITI_LINE(w, "    if (info < %s) {", keeps ? "FRIT_NOT_FINITE" : "1");
    for (int i = problem->inputs; i < w->operands; i++) {
        const friti_layout *x = &problem->operand[i];
        copies |= x->present && friti_has_copy(&w->storage.operand[i]);
        if (x->present && x->part != FRIT_FULL && !problem->keep_other)
            FRITI_LINE(w, "        friti_clear_other_halves_f%d(t, operands[%d]);", w->bits, i);
    }
    FRITI_LINE(w, "    } else {");
    for (int i = problem->inputs; i < w->operands && !problem->keep_failed; i++)
        if (problem->operand[i].present && friti_item_elements(&problem->operand[i]))
            FRITI_LINE(w, "        friti_invalidate_f%d(t, operands[%d], %d, %d);", w->bits, i,
                       problem->operand[i].integer, !problem->keep_other);
    if (problem->keep_failed) FRITI_LINE(w, "        continue;");
    FRITI_LINE(w, "    }");

    if (copies) FRITI_LINE(w, "    frit_sync(%s);", w->storage.group_stores ? "group" : "t");
    for (int i = problem->inputs; i < w->operands; i++)
        if (problem->operand[i].present && friti_has_copy(&w->storage.operand[i]))
            friti_write_transfer(w, i, w->storage.group_stores);
    if (w->shape.max_blocks) FRITI_LINE(w, "    frit_sync(t);");
}

/* Hides the rank anew for each item. Otherwise the compiler hoists all that depends on it out of
 * the loop, and must keep that across the calls, which preserve only half of the registers. */
static void write_fresh_rank(const friti_writer *w)
{
    FRITI_LINE(w, "    t.rank = (int)((unsigned)friti_hide(t.rank) %% %du);", w->placement->lanes);
}

static void write_kernel(const friti_writer *w)
{
    friti_launch_bounds bounds = friti_bounds_of(&w->storage.problem, w->placement);
    friti_write_preamble(w);
    write_argument_type(w);
    fprintf(w->text, "FRITI_KERNEL(%d", bounds.threads);
    if (bounds.blocks) fprintf(w->text, ", %d", bounds.blocks);
    FRITI_LINE(w, ") " FRITI_KERNEL_NAME "(const friti_argument argument)\n{");
    friti_write_team(w);
    write_group(w);
    FRITI_LINE(w, "    long long slot = argument.first + FRITI_BLOCK_X * teams + team;\n    do {");
    if (w->subroutines) write_fresh_rank(w);
    write_item_search(w);
    write_loads(w);
    friti_write_call(w);
    FRITI_LINE(w, "    if (argument.info && t.rank == 0 && member < live && part == 0) "
                  "argument.info[number] = info;");
    write_stores(w);
    FRITI_LINE(w, "    } while (%s);\n}",
               w->shape.max_blocks ? "(slot += argument.blocks * teams) > 0" : "0");
    FRITI_LINE(w, "#ifdef FRIT_EMULATE\nvoid " FRITI_KERNEL_NAME
                  "_entry(void *argument)\n{\n    " FRITI_KERNEL_NAME
                  "(*(const friti_argument *)argument);\n}\n#endif");
}

static bool is_in_stages(const friti_problem *problem)
{
    /* Up to here a solve compiles in a second or two, and is short enough for a call to show. */
    enum { LARGEST_INLINED_ORDER = 40 };
    const frit_operation *operation = problem->operation;
    if (operation->source) return friti_has_stages(operation->source);
    return friti_hints_of(operation)->stages[0] && !problem->exact &&
           !friti_has_one_side(problem) && problem->operand[0].shape.rows > LARGEST_INLINED_ORDER;
}

frit_status friti_generate_native(const friti_problem *problem, const friti_placement *placement,
                                  const friti_gpu *gpu, char **source)
{
    const frit_operation *operation = problem->operation;
    friti_writer w = {
        .whole = problem,
        .problem = &w.storage.problem,
        .placement = placement,
        .bits = problem->dtype == FRIT_F32 ? 32 : 64,
        .real = problem->dtype == FRIT_F32 ? "float" : "double",
        .operands = problem->inputs + problem->outputs,
        .has_stages = is_in_stages(problem) && !friti_is_banded(problem, placement),
        .subroutines = problem->exact ? NULL : friti_hints_of(operation)->subroutines,
    };
    FRITI_TRY(friti_arrange(problem, placement, gpu, &w.storage));
    FRITI_TRY(friti_shape_native_launch(problem, placement, gpu, &w.shape));
    if (!friti_is_built_in(operation) && !operation->source)
        return friti_fail(FRIT_ERROR_ARGUMENT, "%s has no source, so it cannot run on a GPU",
                          operation->name);

    size_t size;
    w.text = open_memstream(source, &size);
    if (w.text) {
        write_kernel(&w);
        if (fclose(w.text) == 0) return FRIT_OK;
        free(*source);
    }
    return friti_fail(FRIT_ERROR_MEMORY, "out of memory while writing a kernel");
}
