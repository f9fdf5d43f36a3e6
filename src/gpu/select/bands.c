#include "bands.h"

#include "gpu/codegen/storage.h"

enum {
    FEWEST_WARPS = 2,
    MOST_WARPS = 8,
    REGISTERS = 128,             /* to a thread, so that a multiprocessor takes 16 warps */
    LARGEST_ORDER_FOR_GRID = 192 /* beyond it, an f64 triangle overflows a block's registers */
};

static friti_placement in_bands(int warps, int blocks, int registers)
{
    return (friti_placement){
        .lanes = warps * FRIT_WARP_SIZE,
        .threads = warps * FRIT_WARP_SIZE,
        .variant = FRITI_BANDS(blocks, 0),
        .registers = registers,
        .row_parts = 1,
        .col_parts = 1,
        .scratch = true,
    };
}

static bool fits(const friti_problem *problem, const friti_gpu *gpu, friti_placement p)
{
    int bytes = (int)friti_dtype_bytes(problem->dtype);
    int numbers = friti_band_scratch(problem->operand[0].shape.rows,
                                     friti_most_band_blocks(p.variant), 8 * bytes);
    return (numbers + 8) * bytes <= gpu->shared_per_block;
}

/* The right-hand sides, or 0 if the operation takes none. */
static int sides_of(const friti_problem *problem)
{
    for (int i = 0; i < problem->inputs; i++)
        if (problem->operation->inputs[i].flags & FRIT_OPERAND_SIDES)
            return problem->operand[i].shape.cols;
    return 0;
}

bool friti_prefers_bands(const friti_problem *problem, const friti_gpu *gpu)
{
    const friti_hints *hints = friti_hints_of(problem->operation);
    int n = problem->operand[0].shape.rows;
    if (!hints->banded || problem->exact || n < FRITI_LEAST_BANDED_ORDER) return false;
    if (!fits(problem, gpu, in_bands(FEWEST_WARPS, FRITI_USUAL_BAND_BLOCKS, 0))) return false;
    return sides_of(problem) > 1 || n > LARGEST_ORDER_FOR_GRID;
}

int friti_band_candidates(const friti_problem *problem, const friti_gpu *gpu,
                          friti_placement candidates[FRITI_MAX_CANDIDATES])
{
    (void)gpu;
    int columns = friti_max(sides_of(problem), problem->operand[0].shape.rows);
    int strip = problem->dtype == FRIT_F32 ? 32 : 16;
    int warps = friti_max(FEWEST_WARPS, friti_min(friti_ceil_div(columns, strip), MOST_WARPS));
    candidates[0] = in_bands(warps, FRITI_USUAL_BAND_BLOCKS, REGISTERS);
    return 1;
}
