#include "panels.h"

#include "gpu/codegen/storage.h"
#include "traits.h"

enum {
    WIDEST_TEAM = 256,                  /* beyond it, further warps only wait for the panel */
    LEAST_COLUMNS = FRITI_WIDEST_PANEL, /* with fewer, there is nothing for a panel to update */
    LEAST_ORDER_FOR_WIDE_PANELS = 48,   /* below it, too much of the last one is padding */
    FEW_REGISTERS = 80                  /* with which a multiprocessor holds 8 teams of 3 warps */
};

/* The sizes that lu_registers.inc and symmetric_registers.inc hold, as far as they are faster. */
bool friti_is_eliminated_by_a_warp(const friti_problem *problem)
{
    enum {
        /* Orders. From 33 a lane holds two rows, and past these the panels are faster. */
        LARGEST_F32_INVERSE = 46,
        LARGEST_F64_INVERSE = 40,

        /* Numbers, with the right-hand sides. More would overflow a warp's registers. */
        MOST_F32_NUMBERS = 46 * 47,
        MOST_F64_NUMBERS = 39 * 39
    };
    friti_panel_kind kind = friti_hints_of(problem->operation)->panels;
    frit_item_shape A = problem->operand[0].shape;
    bool f32 = problem->dtype == FRIT_F32;
    if (kind == FRITI_NO_PANELS || problem->exact || A.rows != A.cols) return false;
    if (kind == FRITI_PANELS_OF_INVERSE)
        return A.rows <= (f32 ? LARGEST_F32_INVERSE : LARGEST_F64_INVERSE);
    if (kind != FRITI_PANELS_OF_LU && !friti_is_unpivoted(problem)) return false;
    int64_t columns = A.cols + (problem->inputs > 1 ? problem->operand[1].shape.cols : 0);
    return A.rows * columns <= (f32 ? MOST_F32_NUMBERS : MOST_F64_NUMBERS);
}

/* A matrix that is eliminated in an output is staged there. Any other is copied by the body. */
static bool is_eliminated_in_an_output(const friti_problem *problem)
{
    for (int o = problem->inputs; o < problem->inputs + problem->outputs; o++)
        if (problem->operand[o].over == 0) return true;
    return false;
}

static friti_placement by_panels(const friti_problem *problem, const friti_gpu *gpu, int lanes,
                                 int flags)
{
    return (friti_placement){
        .lanes = lanes,
        .threads = lanes,
        .variant = FRITI_PANELS(flags, problem->dtype == FRIT_F64 && gpu->fast_f64),
        .registers = FRITI_CAPPED_REGISTERS,
        .row_parts = 1,
        .col_parts = 1,
        .scratch = true,
        .stage_inputs = is_eliminated_in_an_output(problem),
        .stage_outputs = true,
    };
}

/* The problems that a multiprocessor's shared memory holds. A matrix that is to be eliminated
 * there, and any scratch, must fit. */
static int problems_in_shared(const friti_problem *problem, const friti_gpu *gpu, friti_placement p)
{
    enum { RESERVED_BYTES = 1024 }; /* by the driver, for each block */
    friti_storage s;
    if (friti_arrange(problem, &p, gpu, &s) != FRIT_OK || s.scratch.home != FRITI_IN_SHARED)
        return 0;
    bool has_room =
        p.stage_inputs ? s.operand[0].home == FRITI_IN_SHARED : s.work.home != FRITI_IN_WORKSPACE;
    if (!has_room && !friti_panels_spill(p.variant)) return 0;
    return (int)((gpu->shared_per_block + RESERVED_BYTES) / (s.group_shared + RESERVED_BYTES));
}

/* One block to a multiprocessor keeps what spills within the L2 cache. But LDL' spends its time
 * waiting for single columns, and so gains by several narrow blocks. */
static int add_spilled(const friti_problem *problem, const friti_gpu *gpu, int fewest_lanes,
                       friti_placement candidates[FRITI_MAX_CANDIDATES])
{
    bool is_ldl = friti_hints_of(problem->operation)->panels == FRITI_PANELS_OF_LDL;
    int lanes = is_ldl ? fewest_lanes : FRITI_CAPPED_THREADS, count = 0;
    for (int narrow = 0; narrow <= FRITI_NARROW_PANELS; narrow++) {
        candidates[count] = by_panels(problem, gpu, lanes, FRITI_SPILLED_PANELS | narrow);
        candidates[count].stage_inputs = false;
        count += problems_in_shared(problem, gpu, candidates[count]) > 0;
    }
    return count;
}

/* The rows past 64 call for a third warp, so a multiprocessor holds fewer problems than at 64. For
 * the first few, narrow panels and fewer registers win some of those back. */
static bool is_just_past_two_warps(int side)
{
    int extra_rows = side - 2 * FRIT_WARP_SIZE;
    return extra_rows > 0 && extra_rows <= FRITI_WIDEST_PANEL / 2;
}

int friti_panel_candidates(const friti_problem *problem, const friti_gpu *gpu,
                           friti_placement candidates[FRITI_MAX_CANDIDATES])
{
    frit_item_shape A = problem->operand[0].shape;
    int side = friti_max(A.rows, A.cols);
    if (!friti_hints_of(problem->operation)->panels || problem->exact || side <= FRIT_WARP_SIZE ||
        friti_is_eliminated_by_a_warp(problem) || side > FRITI_MOST_PANEL_ROWS ||
        friti_min(A.rows, A.cols) < LEAST_COLUMNS ||
        friti_traits_of(problem, gpu).family != FRITI_OTHER)
        return 0;

    int fewest = friti_ceil_div(side, FRIT_WARP_SIZE) * FRIT_WARP_SIZE;
    int resident = problems_in_shared(problem, gpu, by_panels(problem, gpu, fewest, 0)), flags = 0;
    friti_placement narrow = by_panels(problem, gpu, fewest, FRITI_NARROW_PANELS);
    int narrow_resident = problems_in_shared(problem, gpu, narrow);
    if (narrow_resident == 0) return add_spilled(problem, gpu, fewest, candidates);

    int64_t batch = (int64_t)1 << problem->batch_log2;
    int64_t arriving = (batch + gpu->multiprocessors - 1) / gpu->multiprocessors;
    bool is_squeezed = is_just_past_two_warps(side) && arriving > FRITI_CAPPED_THREADS / fewest;

    /* Narrow panels double the passes over the matrix, but need half the scratch, and pad a small
     * one less. */
    if (side < LEAST_ORDER_FOR_WIDE_PANELS || is_squeezed ||
        (resident <= 1 && narrow_resident > resident)) {
        resident = narrow_resident;
        flags = FRITI_NARROW_PANELS;
    }

    /* Where few problems share a multiprocessor, further warps help with their updates. */
    resident = friti_max(1, arriving < resident ? (int)arriving : resident);
    int spare =
        friti_min(FRITI_CAPPED_THREADS / resident, WIDEST_TEAM) / FRIT_WARP_SIZE * FRIT_WARP_SIZE;
    int lanes = friti_max(fewest, spare), count = 0;

    if (is_squeezed && problem->dtype == FRIT_F32) {
        narrow.registers = FEW_REGISTERS;
        candidates[count++] = narrow;
    }
    candidates[count++] = by_panels(problem, gpu, lanes, flags);
    if (!flags) candidates[count++] = by_panels(problem, gpu, lanes, FRITI_NARROW_PANELS);
    if (2 * lanes <= FRITI_CAPPED_THREADS)
        candidates[count++] = by_panels(problem, gpu, 2 * lanes, flags);
    if (lanes > fewest) candidates[count++] = by_panels(problem, gpu, fewest, flags);
    return count;
}
