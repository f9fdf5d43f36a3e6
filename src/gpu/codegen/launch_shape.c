/* The half of generate.h that runs at every launch, or decides how one will go. */
#include "generate.h"

#include <math.h>
#include <string.h>

#include "batch/error.h"
#include "storage.h"

/* Blocks that share a workspace take turns at the batch, and so bound its size. */
enum { WORKSPACE_BLOCKS_PER_MULTIPROCESSOR = 4, WORKSPACE_TARGET_BYTES = 256 << 20 };

/* Of every GPU that frit serves. */
enum {
    REGISTERS_PER_MULTIPROCESSOR = 65536,
    MOST_REGISTERS_PER_THREAD = 255,
    REGISTER_GRANULE = 8,              /* a thread's registers come in multiples of this */
    THREADS_PER_MULTIPROCESSOR = 1024, /* on the smallest */
    MOST_ARGUMENT_WORDS = 4096 / 8
};

/* The most threads whose inputs and workspace any multiprocessor has the shared memory for, as
 * far as that leaves each the registers of a plain route. Those grow with the numbers' width, and a
 * team of several warps has larger tiles. */
static int resident_threads(const friti_problem *problem, int lanes)
{
    const double greatest_shared_memory = 228 << 10;
    double numbers = (double)problem->work;
    for (int i = 0; i < problem->inputs; i++)
        numbers += (double)friti_item_elements(&problem->operand[i]);
    double bytes = numbers * (double)friti_dtype_bytes(problem->dtype);
    int registers = 64 * (problem->dtype == FRIT_F64 ? 2 : 1) * (lanes > FRIT_WARP_SIZE ? 2 : 1);
    int by_registers = REGISTERS_PER_MULTIPROCESSOR / registers;
    return (int)fmin(lanes * greatest_shared_memory / (bytes + 1), by_registers);
}

/* The registers that a thread is to have, or 0 to leave that to the compiler. In a block it gives
 * Jacobi 128, with which a warp that holds wide f64 columns has none to spare for its shuffles. */
static int registers_for(const friti_problem *problem, const friti_placement *placement)
{
    enum { WIDE_COLUMNS = 17, JACOBI_REGISTERS = 168, MOST_JACOBI_LANES = 256 };
    int n = problem->operand[0].shape.rows, lanes = placement->lanes;
    bool is_wide_jacobi = friti_hints_of(problem->operation)->kind == FRITI_WORK_EIGENPAIRS &&
                          problem->dtype == FRIT_F64 && !problem->exact && n >= WIDE_COLUMNS &&
                          n <= FRIT_WARP_SIZE && lanes > FRIT_WARP_SIZE &&
                          lanes <= MOST_JACOBI_LANES;
    return !placement->registers && is_wide_jacobi ? JACOBI_REGISTERS : placement->registers;
}

friti_launch_bounds friti_bounds_of(const friti_problem *problem, const friti_placement *placement)
{
    /* The size of a block of tiles is left to the launch, so that one kernel serves all. */
    friti_launch_bounds bounds = {
        .threads = placement->lanes > FRIT_WARP_SIZE ? placement->lanes : FRITI_MAX_TILE_THREADS,
    };
    int registers = registers_for(problem, placement);
    if (registers) {
        int resident =
            friti_min(REGISTERS_PER_MULTIPROCESSOR / registers, THREADS_PER_MULTIPROCESSOR);
        bounds.blocks = friti_max(1, resident / bounds.threads);
    } else if (friti_hints_of(problem->operation)->has_careful_route) {
        int resident = resident_threads(problem, placement->lanes);
        bounds.blocks = friti_max(1, resident / bounds.threads);
    } else if (friti_hints_of(problem->operation)->fills_registers &&
               bounds.threads * MOST_REGISTERS_PER_THREAD > REGISTERS_PER_MULTIPROCESSOR &&
               placement->lanes > FRIT_WARP_SIZE) {
        bounds.blocks = 1;
    }

    /* The register file is in four quarters, each of which holds whole warps. */
    int warps = bounds.threads / FRIT_WARP_SIZE * friti_max(1, bounds.blocks);
    int share = REGISTERS_PER_MULTIPROCESSOR / (4 * friti_ceil_div(warps, 4) * FRIT_WARP_SIZE);
    bounds.registers = friti_min(share - share % REGISTER_GRANULE, MOST_REGISTERS_PER_THREAD);
    return bounds;
}

/* At least as many as friti_pack_argument writes. */
static int argument_words(const friti_problem *problem, const friti_launch_shape *shape)
{
    return 5 + problem->options + problem->batch_axes + problem->inputs + problem->outputs +
           __builtin_popcountll(shape->strides_passed) * problem->batch_axes;
}

frit_status friti_shape_native_launch(const friti_problem *problem,
                                      const friti_placement *placement, const friti_gpu *gpu,
                                      friti_launch_shape *shape)
{
    friti_storage s;
    FRITI_TRY(friti_arrange(problem, placement, gpu, &s));
    int teams = placement->threads / placement->lanes, groups = teams / s.group_teams;
    *shape = (friti_launch_shape){
        .threads = placement->threads,
        .shared_bytes = (int)(groups * s.group_shared),
        .teams = teams,
        .parts = placement->row_parts * placement->col_parts,
    };
    if (s.group_workspace) {
        int64_t block_bytes = groups * s.group_workspace,
                blocks = WORKSPACE_TARGET_BYTES / block_bytes;
        int64_t most = (int64_t)WORKSPACE_BLOCKS_PER_MULTIPROCESSOR * gpu->multiprocessors;

        /* Long items would queue behind those that are resident, in a last round of their own. */
        int resident = friti_bounds_of(problem, placement).blocks;
        if (friti_has_panels(placement) && resident)
            most = (int64_t)resident * gpu->multiprocessors;

        /* The Riccati recursion's blocks are small, or take unequal times. */
        const friti_hints *hints = friti_hints_of(problem->operation);
        if (friti_runs_riccati(hints)) most *= 2;
        shape->max_blocks = (int)(blocks < 1 ? 1 : blocks > most ? most : blocks);
        shape->workspace_bytes = (size_t)(shape->max_blocks * block_bytes);
    }
    for (int i = 0; i < problem->inputs + problem->outputs; i++) {
        const friti_layout *x = &problem->operand[i];
        if (x->present && (problem->batch_axes > 1 || x->pitch == FRITI_PITCH_ANY))
            shape->strides_passed |= UINT64_C(1) << i;
    }
    if (argument_words(problem, shape) > MOST_ARGUMENT_WORDS)
        return friti_fail(FRIT_ERROR_LIMIT,
                          "%s: a kernel cannot take so many operands with %d batch axes",
                          problem->operation->name, problem->batch_axes);
    return FRIT_OK;
}

/* generate.c declares the fields in this order. */
int64_t friti_pack_argument(const friti_problem *problem, const friti_launch_shape *shape,
                            const friti_call *call, uint64_t words[FRITI_MAX_ARGUMENT_WORDS])
{
    int64_t parts = call->items * shape->parts, blocks = (parts + shape->teams - 1) / shape->teams;
    if (shape->max_blocks && blocks > shape->max_blocks) blocks = shape->max_blocks;

    uint64_t *word = words;
    *word++ = 0;
    *word++ = (uint64_t)parts;
    for (int axis = 1; axis < problem->batch_axes; axis++)
        *word++ = (uint64_t)call->extent[axis];
    for (int i = 0; i < problem->inputs + problem->outputs; i++) {
        if (problem->operand[i].present) *word++ = (uintptr_t)call->operand[i].data;
        for (int axis = 0; shape->strides_passed >> i & 1 && axis < problem->batch_axes; axis++)
            *word++ = (uint64_t)call->operand[i].stride[axis];
    }
    *word++ = (uintptr_t)call->info;
    if (shape->max_blocks) {
        *word++ = (uintptr_t)call->workspace;
        *word++ = (uint64_t)blocks;
    }
    for (int i = 0; i < problem->options; i++)
        memcpy(word++, &call->option[i], sizeof *word);
    return blocks;
}
