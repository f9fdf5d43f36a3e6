#include "bands.h"

#include "gpu/codegen/storage.h"
#include "traits.h"

enum {
    FEWEST_WARPS = 2,
    MOST_WARPS = 8,
    LONE_BAND = 5,     /* blocks of 8 rows */
    FEW_REGISTERS = 96 /* so that a multiprocessor takes 20 warps, at the price of some spills */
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

/* Whether output 0 is a whole square that no right-hand side gave. */
static bool inverts(const friti_problem *problem)
{
    const friti_layout *result = &problem->operand[problem->inputs];
    return problem->inputs == 1 && result->part == FRIT_FULL && result->shape.cols > 1;
}

/* Whether input 0 holds factors already. */
static bool only_substitutes(const friti_problem *problem)
{
    bool has_pivots = problem->operand[1].integer;
    return has_pivots || friti_hints_of(problem->operation)->kind == FRITI_WORK_SUBSTITUTION;
}

/* Five blocks make one band, since two would have a block of padding and wait for memory twice. */
static bool is_a_lone_band(int n)
{
    return friti_ceil_div(n, 8) == LONE_BAND;
}

/* Up to this order, another body is the faster. */
static int largest_unbanded_order(const friti_problem *problem)
{
    enum {
        IN_A_WARP = 32,        /* whose registers hold the whole triangle */
        BY_EXCHANGES = 48,     /* past it, gathering rows beats exchanging them one by one */
        BY_SUBSTITUTION = 256, /* the most that blas/trsm_registers.inc takes */
        F32_ON_A_GRID = 256,   /* the most that factor/cholesky_grid.inc takes */
        F64_ON_A_GRID = 192,   /* likewise */
        F64_FACTOR_ALONE =
            128 /* past it tensor cores win, unless a grid has a free solve to offer */
    };
    int sides = sides_of(problem);
    if (sides > 1 || inverts(problem)) return IN_A_WARP;
    if (problem->operand[1].integer) return BY_EXCHANGES;
    if (only_substitutes(problem)) return BY_SUBSTITUTION;
    if (problem->dtype == FRIT_F32) return F32_ON_A_GRID;
    bool only_factors =
        friti_hints_of(problem->operation)->kind == FRITI_WORK_CHOLESKY && sides == 0;
    return only_factors ? F64_FACTOR_ALONE : F64_ON_A_GRID;
}

/* A lone band is mostly latency. That is repaid by one triangular solve, but with more steps it is
 * quicker to keep the unknowns in registers, as far as one round of the team holds them. */
int friti_lanes_instead_of_a_band(const friti_problem *problem)
{
    enum { MOST_F64_SIDES = 8, MOST_F32_SIDES = 2 * FRIT_WARP_SIZE };
    const friti_hints *hints = friti_hints_of(problem->operation);
    if (!hints->banded || problem->exact) return 0;
    int n = problem->operand[0].shape.rows, sides = sides_of(problem);
    int most_sides = problem->dtype == FRIT_F32 ? MOST_F32_SIDES : MOST_F64_SIDES;
    bool has_several_steps = hints->stages[0] != NULL; /* whether or not they are cut apart */
    if (!is_a_lone_band(n) || !has_several_steps || sides < 2 || sides > most_sides) return 0;
    return friti_ceil_div(sides, FRIT_WARP_SIZE) * FRIT_WARP_SIZE;
}

bool friti_prefers_bands(const friti_problem *problem, const friti_gpu *gpu)
{
    return friti_hints_of(problem->operation)->banded && !problem->exact &&
           problem->operand[0].shape.rows > largest_unbanded_order(problem) &&
           !friti_lanes_instead_of_a_band(problem) &&
           fits(problem, gpu, in_bands(FEWEST_WARPS, FRITI_USUAL_BAND_BLOCKS, 0));
}

/* A warp to each strip, in as few equal rounds as can be. A factorisation has strips too, but
 * fewer with each band. */
static int warps_for(const friti_problem *problem)
{
    int n = problem->operand[0].shape.rows, width = problem->dtype == FRIT_F32 ? 32 : 16;
    int strips = friti_max(1, friti_ceil_div(sides_of(problem), width));
    int warps = friti_ceil_div(strips, friti_ceil_div(strips, MOST_WARPS));
    if (!only_substitutes(problem))
        warps = friti_max(warps, friti_min(friti_ceil_div(n, width), MOST_WARPS / 2));
    return friti_max(warps, FEWEST_WARPS);
}

int friti_band_candidates(const friti_problem *problem, const friti_gpu *gpu,
                          friti_placement candidates[FRITI_MAX_CANDIDATES])
{
    int n = problem->operand[0].shape.rows, count = 0;
    int warps = warps_for(problem),
        blocks = is_a_lone_band(n) ? LONE_BAND : FRITI_USUAL_BAND_BLOCKS;
    candidates[count++] = in_bands(warps, blocks, FRITI_CAPPED_REGISTERS);
    candidates[count++] = in_bands(warps, blocks, FEW_REGISTERS);
    if (warps > FEWEST_WARPS)
        candidates[count++] = in_bands((warps + 1) / 2, blocks, FRITI_CAPPED_REGISTERS);
    if (warps < MOST_WARPS)
        candidates[count++] = in_bands(2 * warps, blocks, FRITI_CAPPED_REGISTERS);

    friti_placement taller = in_bands(warps, FRITI_MOST_BAND_BLOCKS, FRITI_CAPPED_REGISTERS);
    if (friti_band_blocks(n, FRITI_MOST_BAND_BLOCKS) > blocks && fits(problem, gpu, taller))
        candidates[count++] = taller;
    return count;
}
