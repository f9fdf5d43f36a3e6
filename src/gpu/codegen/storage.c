#include "storage.h"

#include <frit/device.h>
#include <stdlib.h>

#include "batch/error.h"
#include "reflections.h"

enum {
    VECTOR_BYTES = 16, /* the widest load */
    CACHE_LINE_BYTES = 128,
    LARGEST_ORDER_WITH_SCRATCH = 256 /* no body that takes scratch goes further */
};

/* The bytes of shared memory up to which a factor that is not wanted stays there beside the panel
 * of a banded kernel. More would leave a multiprocessor under four problems. */
enum { BANDED_ROOM = 56 << 10 };

static int64_t round_up(int64_t n, int64_t unit)
{
    return (n + unit - 1) / unit * unit;
}

/* The least odd multiple of unit that holds n. Such a stride spreads lanes over the banks. */
static int64_t odd_multiple(int64_t n, int64_t unit)
{
    return (round_up(n, unit) / unit | 1) * unit;
}

bool friti_is_row_major(frit_item_shape shape, int64_t row_stride, int64_t col_stride)
{
    return shape.cols > 1 && (shape.rows <= 1 || llabs(col_stride) < llabs(row_stride));
}

bool friti_is_compact(const friti_layout *layout)
{
    frit_item_shape s = layout->shape;
    bool by_rows = friti_is_row_major(s, layout->row_stride, layout->col_stride);
    int64_t length = by_rows ? s.cols : s.rows, lines = by_rows ? s.rows : s.cols;
    return (length <= 1 || (by_rows ? layout->col_stride : layout->row_stride) == 1) &&
           (lines <= 1 || (by_rows ? layout->row_stride : layout->col_stride) == length) &&
           (s.count <= 1 || layout->step == length * lines);
}

/* Cuts a product into parts of C, each with its rows of A and its columns of B. */
static frit_status cut(friti_storage *s, const friti_placement *placement)
{
    friti_problem *problem = &s->problem;
    int down = placement->row_parts, across = placement->col_parts;
    if (down * across == 1) return FRIT_OK;

    const friti_layout *C = &problem->operand[problem->inputs];
    if (!friti_hints_of(problem->operation)->divisible || C->deferred || C->shape.rows % down ||
        C->shape.cols % across)
        return friti_fail(FRIT_ERROR_ARGUMENT, "this problem cannot be cut into %d x %d parts",
                          down, across);

    for (int i = 0; i <= problem->inputs; i++) {
        friti_layout *x = &problem->operand[i];
        if (i != 1 && down > 1) s->part_stride[i][0] = (x->shape.rows /= down) * x->row_stride;
        if (i != 0 && across > 1) s->part_stride[i][1] = (x->shape.cols /= across) * x->col_stride;
        int64_t run = VECTOR_BYTES / (int64_t)friti_dtype_bytes(problem->dtype);
        if (s->part_stride[i][0] % run || s->part_stride[i][1] % run) x->regular = false;
    }
    return FRIT_OK;
}

/* An output that lies over an input needs all of its matrices. */
static bool is_one_matrix_repeated(const friti_problem *problem, int i)
{
    const friti_layout *x = &problem->operand[i];
    for (int o = problem->inputs; o < problem->inputs + problem->outputs; o++)
        if (problem->operand[o].over == i) return false;
    return i < problem->inputs && x->present && x->shape.count > 1 && x->step == 0;
}

/* Whether operand i is the matrix that panels eliminate, or an output that may lie over it. */
static bool is_eliminated(const friti_problem *problem, int i)
{
    return i == 0 || (i >= problem->inputs && problem->operand[i].over == 0);
}

/* Lays out a copy in the array's own order. Its strides are padded against bank conflicts, as far
 * as that leaves it able to be moved 16 bytes at a time. */
static friti_store shape_copy(const friti_problem *problem, int i, int group_teams,
                              const friti_placement *placement)
{
    const friti_layout *x = &problem->operand[i];
    friti_store store = {.element_bytes = x->integer ? 4 : (int)friti_dtype_bytes(problem->dtype)};
    int64_t run = VECTOR_BYTES / store.element_bytes;
    bool by_rows = x->present && friti_is_row_major(x->shape, x->row_stride, x->col_stride);
    if (!x->present && friti_hints_of(problem->operation)->kind == FRITI_WORK_KNOT_COLUMNS)
        by_rows = x->shape.cols > 1; /* as the Riccati recursion writes and reads them */
    int64_t length = by_rows ? x->shape.cols : x->shape.rows;
    int64_t lines = by_rows ? x->shape.rows : x->shape.cols;

    int64_t line = length % run == 0 && lines > 4 ? odd_multiple(length, run) : length;
    if (friti_has_panels(placement) && lines > 4)
        line =
            friti_panel_pitch((int)length, store.element_bytes,
                              friti_panels_spill(placement->variant) && is_eliminated(problem, i));
    bool for_tensor_cores = placement->variant / 100 == FRITI_GEMM_TENSOR(0, 0) / 100;
    if (for_tensor_cores && store.element_bytes == 8 && length % 8 == 0)
        line = length + 4; /* whole sectors, as gemm_tensor.inc likes them */
    store.row_stride = by_rows ? line : 1;
    store.col_stride = by_rows ? 1 : line;
    store.step = line * lines;
    store.pitch = store.step * x->shape.count;
    if (is_one_matrix_repeated(problem, i)) {
        store.pitch = store.step;
        store.step = 0;
    }
    if (group_teams > 1 && store.pitch % run == 0) store.pitch = odd_multiple(store.pitch, run);
    return store;
}

/* Plain memory for each team, at a multiple of 16 bytes. */
static friti_store shape_buffer(const friti_problem *problem, int64_t elements)
{
    friti_store store = {.element_bytes = (int)friti_dtype_bytes(problem->dtype)};
    store.pitch = elements ? odd_multiple(elements, VECTOR_BYTES / store.element_bytes) : 0;
    return store;
}

bool friti_is_streamed(const friti_problem *problem, const friti_placement *placement)
{
    return friti_hints_of(problem->operation)->streams && problem->operand[1].shape.cols > 1 &&
           placement->scratch && !placement->stage_inputs;
}

bool friti_is_banded(const friti_problem *problem, const friti_placement *placement)
{
    return friti_hints_of(problem->operation)->banded && !problem->exact &&
           problem->operand[0].shape.rows > 0 && placement->scratch &&
           placement->lanes > FRIT_WARP_SIZE && placement->variant / 100 == FRITI_BANDS(0, 0) / 100;
}

bool friti_has_panels(const friti_placement *placement)
{
    return placement->variant / 100 == FRITI_PANELS(0, 0) / 100;
}

bool friti_is_cyclic(const friti_problem *problem, const friti_placement *placement)
{
    if (!friti_hints_of(problem->operation)->cyclic || problem->exact) return false;
    for (int o = 0; o < problem->outputs; o++) {
        bool optional = problem->operation->outputs[o].flags & FRIT_OPERAND_OPTIONAL;
        if (optional && problem->operand[problem->inputs + o].present) return false;
    }
    return placement->scratch && placement->lanes > FRIT_WARP_SIZE;
}

int friti_divided_order(const friti_problem *problem)
{
    friti_work_kind kind = friti_hints_of(problem->operation)->kind;
    frit_item_shape A = problem->operand[0].shape;
    int m = friti_max(A.rows, A.cols), n = friti_min(A.rows, A.cols);
    int words = problem->dtype == FRIT_F64 ? 2 : 1;
    bool is_large = (kind == FRITI_WORK_EIGENPAIRS && n >= FRITI_LEAST_LARGE_ORDER) ||
                    (kind == FRITI_WORK_SINGULAR_VALUES && friti_is_large_svd(m, n, words));
    return is_large && !problem->exact && n <= FRITI_MOST_LARGE_ORDER ? n : 0;
}

/* A matrix that spills fills the shared memory that a few vectors leave. LDL' has no such use for
 * it, and leaves it to the cache. */
static int64_t panel_scratch(const friti_problem *problem, int variant, int64_t room)
{
    enum { VECTORS = 3 };
    frit_item_shape A = problem->operand[0].shape;
    int side = friti_max(A.rows, A.cols),
        least = FRITI_PANEL_SCRATCH(side, friti_panel_width(variant));
    if (!friti_panels_spill(variant) ||
        friti_hints_of(problem->operation)->panels >= FRITI_PANELS_OF_LDL)
        return least;
    int spare = (int)(room / (int64_t)friti_dtype_bytes(problem->dtype)) - VECTORS * (side + 8);
    return friti_max(least, spare);
}

/* An iteration around the Riccati recursion has a workspace that would leave a multiprocessor room
 * for one problem. Unless its outputs are staged, that stays in global memory, and the iteration
 * moves what it uses most to scratch. Each block gets as much as lets the registers limit the
 * blocks. */
static int64_t riccati_scratch(const friti_problem *problem, const friti_placement *placement,
                               int64_t room)
{
    enum { REGISTERS = 65536, RESERVED_BYTES = 1024 }; /* of a multiprocessor; for each block */
    int64_t least = FRIT_REDUCE_SCRATCH_BYTES(char), bytes = friti_dtype_bytes(problem->dtype);
    if (placement->stage_outputs) return least;
    int registers = placement->threads * friti_max(1, placement->registers);
    int blocks = placement->registers ? friti_max(1, REGISTERS / registers) : 1;
    int64_t share = (room / blocks - RESERVED_BYTES - VECTOR_BYTES) / bytes;
    frit_item_shape B = problem->operand[1].shape;
    int64_t recursion = FRIT_LQR_CONSTRAINED_SCRATCH_BYTES(char, (int64_t)B.rows, (int64_t)B.cols);
    if ((recursion + VECTOR_BYTES) * bytes <= room) least = recursion;
    return FRITI_GREATER(least, FRITI_LESSER(share, least + (int64_t)problem->work));
}

static int64_t scratch_elements(const friti_problem *problem, const friti_placement *placement,
                                int64_t room)
{
    /* Divide and conquer keeps as much in scratch as it can. */
    int order = friti_divided_order(problem);
    if (order) {
        int64_t all = FRITI_DIVIDE_CONQUER_WORK(order);
        bool all_fit = (all + VECTOR_BYTES) * (int64_t)friti_dtype_bytes(problem->dtype) <= room;
        return all_fit ? all : FRITI_DIVIDE_CONQUER_VECTORS(order);
    }
    if (friti_is_banded(problem, placement))
        return friti_band_scratch(problem->operand[0].shape.rows,
                                  friti_most_band_blocks(placement->variant),
                                  8 * (int)friti_dtype_bytes(problem->dtype));
    if (friti_is_on_qr_grid(problem, placement)) {
        friti_qr_shape shape = friti_qr_shape_for(problem, placement->lanes, placement->variant);
        if (shape.fits) return friti_qr_ample_scratch(shape, friti_held_on_qr_grid(problem).cols);
    }
    if (friti_is_cyclic(problem, placement))
        return friti_item_elements(&problem->operand[0]) + FRIT_WARP_SIZE;
    if (friti_is_streamed(problem, placement)) {
        int m = problem->operand[0].shape.rows, n = problem->operand[1].shape.cols;
        return (int64_t)(problem->dtype == FRIT_F32
                             ? FRIT_GEMM_SCRATCH_BYTES(float, m, n) / sizeof(float)
                             : FRIT_GEMM_SCRATCH_BYTES(double, m, n) / sizeof(double));
    }
    if (friti_has_panels(placement)) return panel_scratch(problem, placement->variant, room);
    if (friti_hints_of(problem->operation)->has_riccati)
        return riccati_scratch(problem, placement, room);
    int n = 0, lanes = placement->lanes;
    for (int i = 0; i < problem->inputs + problem->outputs; i++) {
        frit_item_shape shape = problem->operand[i].shape;
        if (shape.cols > 1 && shape.rows > n) n = shape.rows;
        if (shape.rows > 1 && shape.cols > n) n = shape.cols;
    }
    n = friti_min(n, LARGEST_ORDER_WITH_SCRATCH);
    if (lanes > FRIT_WARP_SIZE) return (int64_t)FRIT_SCRATCH_BYTES(char, n);
    return 2 * round_up(n, 4 * (lanes < 16 ? lanes : 16));
}

/* Gives a store its place in shared memory, if the group's room allows. */
static bool settle_in_shared(friti_storage *s, friti_store *store, int64_t room)
{
    int64_t bytes = round_up(store->pitch * store->element_bytes * s->group_teams, VECTOR_BYTES);
    if (s->group_shared + bytes > room) return false;
    store->home = FRITI_IN_SHARED;
    store->offset = s->group_shared;
    s->group_shared += bytes;
    return true;
}

static void settle_anywhere(friti_storage *s, friti_store *store, int64_t room)
{
    if (settle_in_shared(s, store, room)) return;
    store->home = FRITI_IN_WORKSPACE;
    store->offset = s->group_workspace;
    s->group_workspace +=
        round_up(store->pitch * store->element_bytes * s->group_teams, VECTOR_BYTES);
}

/* Whether output i must have a copy. */
static bool needs_copy(const friti_layout *x)
{
    return !x->present || x->deferred;
}

/* Panels pass over a matrix many times, so one that stays in global memory is worth a copy there
 * unless its lines are whole cache lines. */
static bool needs_aligned_copy(const friti_problem *problem, const friti_placement *placement,
                               int i)
{
    const friti_layout *x = &problem->operand[i];
    if (!friti_panels_spill(placement->variant) || !is_eliminated(problem, i)) return false;
    bool by_rows = friti_is_row_major(x->shape, x->row_stride, x->col_stride);
    int64_t line = by_rows ? x->row_stride : x->col_stride;
    return !x->regular || (by_rows ? x->col_stride : x->row_stride) != 1 ||
           line * (int64_t)friti_dtype_bytes(problem->dtype) % CACHE_LINE_BYTES != 0;
}

/* Stages an input, and lets the first output that may lie over it do so. */
static void stage_input(friti_storage *s, const friti_placement *placement, int input, int64_t room)
{
    const friti_problem *problem = &s->problem;
    if (!settle_in_shared(s, &s->operand[input], room)) return;
    for (int i = problem->inputs; i < problem->inputs + problem->outputs; i++) {
        const friti_layout *x = &problem->operand[i];
        if (x->over == input && (placement->stage_outputs || needs_copy(x))) {
            s->operand[i] = s->operand[input];
            return;
        }
    }
}

/* See riccati_scratch. */
static bool keeps_work_out(const friti_problem *problem, const friti_placement *placement)
{
    return friti_hints_of(problem->operation)->has_riccati && placement->scratch &&
           !placement->stage_outputs;
}

/* Settles everything for a group of so many teams. Returns whether all that asked for shared memory
 * got it. */
static bool settle(friti_storage *s, const friti_placement *placement, const friti_gpu *gpu,
                   int group_teams)
{
    const friti_problem *problem = &s->problem;
    int operands = problem->inputs + problem->outputs;
    int64_t room = gpu->shared_per_block / (placement->threads / placement->lanes / group_teams);
    s->group_teams = group_teams;
    s->group_shared = s->group_workspace = 0;
    for (int i = 0; i < operands; i++) {
        s->operand[i] = shape_copy(problem, i, group_teams, placement);
        s->operand[i].home = problem->operand[i].present ? FRITI_IN_ARRAY : FRITI_NOWHERE;
    }

    s->scratch =
        shape_buffer(problem, placement->scratch ? scratch_elements(problem, placement, room) : 0);
    bool fits = !s->scratch.pitch || settle_in_shared(s, &s->scratch, room);
    if (friti_is_banded(problem, placement) && !placement->stage_inputs && room > BANDED_ROOM)
        room = BANDED_ROOM;
    s->work = shape_buffer(problem, (int64_t)problem->work);
    if (s->work.pitch && placement->lanes == 1 &&
        friti_hints_of(problem->operation)->most_bodies_for_a_lane)
        s->work.home = FRITI_IN_REGISTERS;
    else if (s->work.pitch)
        settle_anywhere(s, &s->work, keeps_work_out(problem, placement) ? 0 : room);

    for (int i = 0; i < problem->inputs && placement->stage_inputs; i++) {
        if (!problem->operand[i].present || friti_item_elements(&problem->operand[i]) == 0)
            continue;
        stage_input(s, placement, i, room);
        fits &= s->operand[i].home == FRITI_IN_SHARED;
    }

    /* The Riccati recursion streams its gains back in, and a long trajectory's would leave a
     * multiprocessor room for few problems. */
    const friti_hints *hints = friti_hints_of(problem->operation);
    bool has_riccati = friti_runs_riccati(hints);
    bool streams_outputs = has_riccati && !placement->stage_outputs;
    for (int i = problem->inputs; i < operands; i++) {
        if (s->operand[i].home == FRITI_IN_SHARED) continue;
        if (needs_copy(&problem->operand[i]) || needs_aligned_copy(problem, placement, i))
            settle_anywhere(s, &s->operand[i], streams_outputs ? 0 : room);
        else if (placement->stage_outputs)
            fits &= settle_in_shared(s, &s->operand[i], room);
    }
    if (friti_has_panels(placement))
        s->group_workspace = round_up(s->group_workspace, CACHE_LINE_BYTES);
    return fits && s->group_workspace == 0;
}

static bool is_well_formed(const friti_problem *problem, const friti_placement *p)
{
    if (p->lanes < 1 || p->threads < p->lanes || p->threads % FRIT_WARP_SIZE || p->row_parts < 1 ||
        p->col_parts < 1)
        return false;
    if (problem->operation->flags & FRIT_OPERATION_ONE_THREAD && p->lanes > 1) return false;
    if (p->lanes > FRIT_WARP_SIZE) return p->threads == p->lanes && p->threads <= 1024;
    return FRIT_WARP_SIZE % p->lanes == 0 && p->threads <= FRITI_MAX_TILE_THREADS;
}

frit_status friti_arrange(const friti_problem *problem, const friti_placement *placement,
                          const friti_gpu *gpu, friti_storage *s)
{
    if (!is_well_formed(problem, placement))
        return friti_fail(FRIT_ERROR_ARGUMENT, "%s cannot run with %d lanes in blocks of %d",
                          problem->operation->name, placement->lanes, placement->threads);
    *s = (friti_storage){.problem = *problem};
    FRITI_TRY(cut(s, placement));

    bool neighbours = problem->batch_axes == 1 && placement->row_parts * placement->col_parts == 1;
    bool staged = placement->stage_inputs || placement->stage_outputs;
    if (staged && neighbours && placement->lanes < FRIT_WARP_SIZE &&
        settle(s, placement, gpu, FRIT_WARP_SIZE / placement->lanes)) {
        s->group_stores = placement->stage_outputs && !problem->keep_failed;
        return FRIT_OK;
    }
    settle(s, placement, gpu, 1);
    if (friti_is_banded(problem, placement) && s->scratch.home != FRITI_IN_SHARED)
        return friti_fail(FRIT_ERROR_LIMIT, "%s: a band of order %d does not fit in shared memory",
                          problem->operation->name, problem->operand[0].shape.rows);
    return FRIT_OK;
}
