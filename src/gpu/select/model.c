/* Choosing a placement without measuring.
 *
 * A batch that fills the GPU wants few lanes to a problem, since lanes repeat some work and spend
 * instructions on talking. One that does not wants many, to shorten the one problem's path. The
 * model names both ends for each family, takes as many lanes between them as the batch leaves idle,
 * and picks the nearest candidate; candidates already respect shared memory and registers.
 *
 * The numbers are fitted to the tuner's candidates on an H100 (docs/results/h100-candidates.csv).
 */
#include "gpu/codegen/placement.h"

#include <math.h>

#include "bands.h"
#include "divide_conquer.h"
#include "gpu/codegen/reflections.h"
#include "gpu/codegen/storage.h"
#include "panels.h"
#include "traits.h"

enum {
    SMALL_BATCH_LOG2 = 7,       /* about one problem to a multiprocessor */
    LONE_ROBOT_BATCH_LOG2 = 14, /* about four warps of lone lanes to a multiprocessor */
    BUSY_LANES = 256,           /* that keep a multiprocessor at work */
    USUAL_BLOCK = 128,          /* threads */
    WIDEST_USEFUL_TEAM = 256,   /* beyond it, barriers cost more than the lanes gain */
    WIDEST_TRAJECTORY_TEAM = 512,
    LARGEST_BLOCK = 1024,
    LONG_VECTOR = 2048, /* numbers; it is read in order, and staging adds nothing */
    LEAST_ORDER_FOR_SCRATCH =
        28, /* from it, Cholesky's columns go faster by memory than by shuffles */
    LARGEST_ORDER_FOR_A_WARP = 96 /* beyond it, Cholesky's triangle overflows a warp's registers */
};

typedef struct {
    double busy_lanes; /* to a problem, over all its parts, when the batch fills the GPU */
    double idle_lanes; /* the same when there are lanes to spare */
    bool stage_inputs, stage_outputs, scratch;
} preference;

static preference staged_if(bool staged, double busy_lanes, double idle_lanes)
{
    return (preference){
        .busy_lanes = busy_lanes,
        .idle_lanes = idle_lanes,
        .stage_inputs = staged,
        .stage_outputs = staged,
    };
}

/* ---- What each family prefers ---- */

static preference for_matvec(const friti_traits *is)
{
    double words = (double)is->m * is->k * is->words;
    double most_words_per_lane = is->m == 1 ? 4 : 16, least_words_per_lane = 4;
    double lanes_for_rows = fmin(is->m, 8);
    return staged_if(false, fmax(words / most_words_per_lane, lanes_for_rows),
                     words / least_words_per_lane);
}

static preference for_matmul(const friti_traits *is)
{
    double outputs = (double)is->m * is->n;
    double side_per_share = is->tensor_cores ? 4 : 3;
    double outputs_per_lane = fmin(32, fmax(2, sqrt(outputs) / side_per_share));
    int most_terms_unstaged = is->tensor_cores ? 24 : 8;
    bool streamed = is->k >= FRITI_LONG_CONTRACTION && is->k % FRITI_PANEL == 0;
    return (preference){
        .busy_lanes = outputs / outputs_per_lane,
        .idle_lanes = outputs / fmax(1, outputs_per_lane / 2),
        .stage_inputs = is->k > most_terms_unstaged && !streamed,
        .scratch = streamed,
    };
}

/* Staging pays only for writing the other half's zeros in whole sectors. */
static preference for_cholesky(const friti_traits *is)
{
    double n = is->side, warps = n > LARGEST_ORDER_FOR_A_WARP ? 4 : 1;
    bool staged = is->clears && n <= FRITI_LARGEST_SMALL_SIDE;
    preference p = staged_if(staged, fmin(n, FRIT_WARP_SIZE) * warps, fmin(2.2 * n, USUAL_BLOCK));
    p.scratch = n >= LEAST_ORDER_FOR_SCRATCH;
    return p;
}

static preference for_substitution(const friti_traits *is)
{
    double n = is->side;
    return staged_if(n >= FRIT_WARP_SIZE, fmin(0.7 * n, FRIT_WARP_SIZE), fmin(2 * n, USUAL_BLOCK));
}

/* The fewest lanes whose registers hold the whole matrix. A step is mostly latency, which only
 * other problems can hide. So a tile leaves half of its registers free, and two blocks that take a
 * matrix in two panels beat one that fills the multiprocessor, if both workspaces fit. */
static preference for_reflections(const friti_problem *problem, const friti_traits *is,
                                  const friti_gpu *gpu)
{
    enum { NARROWEST = 4, MOST_WORDS_IN_A_TILE = 84 };
    bool two_fit =
        2 * problem->work * friti_dtype_bytes(problem->dtype) < (size_t)gpu->shared_per_block;
    int lanes = NARROWEST;
    for (; lanes < WIDEST_USEFUL_TEAM; lanes *= 2) {
        if (lanes == FRIT_WARP_SIZE && friti_is_reflected_by_a_warp(problem)) break;
        friti_qr_shape shape = friti_qr_shape_for(problem, lanes, 0);
        int most_panels = lanes == WIDEST_USEFUL_TEAM / 2 && two_fit ? 2 * is->words : 1;
        bool is_roomy = shape.rows * shape.slots * is->words <= MOST_WORDS_IN_A_TILE;
        if (shape.fits && shape.panels <= most_panels && (is_roomy || lanes >= FRIT_WARP_SIZE))
            break;
    }
    preference p = staged_if(false, lanes, fmax(2 * lanes, FRIT_WARP_SIZE));
    p.scratch = true;
    return p;
}

/* Sweeps along the knots have work for one tile; the other operations on trajectories for many. */
static preference for_trajectory(const friti_problem *problem)
{
    const friti_hints *hints = friti_hints_of(problem->operation);
    frit_item_shape blocks = problem->operand[0].shape;
    double tile = friti_tile_for(blocks.rows);
    double all_knots = fmin(WIDEST_TRAJECTORY_TEAM, tile * blocks.count);
    bool small_batch = problem->batch_log2 <= SMALL_BATCH_LOG2;

    if (hints->cyclic && small_batch && !problem->exact) {
        double odd_knots = fmin(all_knots / 2, WIDEST_USEFUL_TEAM);
        return staged_if(true, odd_knots, odd_knots);
    }
    switch (hints->kind) {
    case FRITI_WORK_KNOT_SWEEP:
        return staged_if(false, tile, tile);
    case FRITI_WORK_KNOT_PRODUCTS:
    case FRITI_WORK_KNOT_COLUMNS:
        return staged_if(small_batch, tile, tile * tile / 2);
    case FRITI_WORK_KNOT_ITERATION:
        return staged_if(true, all_knots, all_knots);
    default:
        return staged_if(false, all_knots / 4, all_knots);
    }
}

/* A lane to a body has the shorter path, and a lane to a robot does the less work. A matrix that is
 * written a number at a time is gathered in shared memory first. */
static preference for_tree(const friti_problem *problem, const friti_traits *is)
{
    bool is_alone = is->robot_suits_a_lane && problem->batch_log2 >= LONE_ROBOT_BATCH_LOG2;
    int lanes = is_alone ? 1 : is->lanes_for_bodies;
    return (preference){
        .busy_lanes = lanes,
        .idle_lanes = lanes,
        .stage_outputs = is_alone || friti_hints_of(problem->operation)->large_outputs,
    };
}

/* Tiles of 4 x 4 do the least work. Those of 2 x 2 have the shorter path, with warps beside them
 * for the rest of a knot. An iteration around the recursion also needs lanes for its passes over
 * all the knots. Outputs are staged as long as the whole batch is in shared memory at once. */
static preference for_riccati(const friti_problem *problem, const friti_gpu *gpu)
{
    frit_item_shape B = problem->operand[1].shape;
    double together = ceil(exp2(problem->batch_log2) / gpu->multiprocessors);
    enum { ROWS_TO_A_LANE = 6, WIDEST_BUSY_TEAM = 128 };
    int busy = friti_lqr_tiles(B.rows, B.cols, 4);
    if (friti_hints_of(problem->operation)->has_riccati) {
        double rows = (double)B.count * (B.rows + B.cols);
        busy = friti_max(busy, (int)fmin(rows / ROWS_TO_A_LANE, WIDEST_BUSY_TEAM));
    }

    double numbers = (double)problem->work;
    for (int o = problem->inputs; o < problem->inputs + problem->outputs; o++)
        numbers += (double)friti_item_elements(&problem->operand[o]);
    double bytes = numbers * (double)friti_dtype_bytes(problem->dtype);
    return (preference){
        .busy_lanes = friti_ceil_pow2(busy),
        .idle_lanes = friti_ceil_pow2(friti_lqr_tiles(B.rows, B.cols, 2) + 4 * FRIT_WARP_SIZE),
        .stage_outputs = together * bytes <= gpu->shared_per_block,
    };
}

static preference for_search(const friti_problem *problem)
{
    friti_lane_range range = friti_hints_of(problem->operation)->lanes(problem);
    return staged_if(false, range.fewest, range.most);
}

static preference for_loops(const friti_problem *problem)
{
    const friti_hints *hints = friti_hints_of(problem->operation);
    friti_lane_range range = hints->lanes(problem);
    return (preference){
        .busy_lanes = range.fewest,
        .idle_lanes = range.most,
        .stage_inputs = hints->stages_inputs,
        .stage_outputs = hints->large_outputs,
    };
}

static preference for_general(const friti_problem *problem, const friti_traits *is)
{
    double numbers = (double)is->matrix;
    bool is_vector = is->side == 1;
    bool is_small = is->side <= FRITI_LARGEST_SMALL_SIDE || friti_is_eliminated_by_a_warp(problem);
    if (is_vector && numbers > LONG_VECTOR)
        return staged_if(false, fmin(numbers / 32, LARGEST_BLOCK),
                         fmin(numbers / 8, LARGEST_BLOCK));

    /* About a lane to a row, or to four numbers of a vector. */
    double rows = is_vector ? fmax(1, numbers / 4) : is->side;
    return (preference){
        .busy_lanes = is_small ? 0.9 * rows : fmin(2 * rows, WIDEST_USEFUL_TEAM),
        .idle_lanes = is_small ? fmin(2 * rows, FRIT_WARP_SIZE) : WIDEST_USEFUL_TEAM,
        .stage_inputs = !is->inputs_crowd,
        .stage_outputs = !is->outputs_crowd,
    };
}

/* A long matrix that does not go by divide and conquer is thin enough for the registers of one
 * warp. Any more would only wait for that one. */
static bool is_thin_svd(const friti_problem *problem, const friti_traits *is)
{
    frit_item_shape A = problem->operand[0].shape;
    return friti_hints_of(problem->operation)->kind == FRITI_WORK_SINGULAR_VALUES &&
           !problem->exact && is->side > FRITI_LARGEST_SMALL_SIDE &&
           friti_min(A.rows, A.cols) < FRITI_LEAST_LARGE_ORDER;
}

/* A lane to a column, or as many as leave each a fair share of the staged matrix. */
static preference for_reduced_rows(const friti_problem *problem, const friti_traits *is)
{
    enum { MOST_WORDS_PER_LANE = 64 };
    int columns = problem->operand[0].shape.cols;
    double words = (double)is->matrix * is->words;
    preference p = for_general(problem, is);
    if (columns > FRIT_WARP_SIZE) return p;
    p.busy_lanes = fmin(p.busy_lanes, fmax(friti_tile_for(columns), words / MOST_WORDS_PER_LANE));
    return p;
}

static preference preference_of(const friti_problem *problem, const friti_traits *is,
                                const friti_gpu *gpu)
{
    if (is->family == FRITI_MATVEC) return for_matvec(is);
    if (is->family == FRITI_MATMUL) return for_matmul(is);
    if (is->family == FRITI_TREE) return for_tree(problem, is);
    if (is->family == FRITI_SEARCH) return for_search(problem);
    if (is->family == FRITI_LOOPS) return for_loops(problem);
    if (is->family == FRITI_REFLECTIONS) return for_reflections(problem, is, gpu);
    if (is->family == FRITI_RICCATI) return for_riccati(problem, gpu);
    if (is->family == FRITI_CHOLESKY) return for_cholesky(is);
    if (is->family == FRITI_SUBSTITUTION) return for_substitution(is);
    int unbanded = friti_lanes_instead_of_a_band(problem);
    if (unbanded) return staged_if(true, unbanded, unbanded);
    if (is_thin_svd(problem, is)) return staged_if(false, FRIT_WARP_SIZE, FRIT_WARP_SIZE);
    if (problem->operation->flags & FRIT_OPERATION_ONE_THREAD) return staged_if(true, 1, 1);
    bool on_knots = friti_hints_of(problem->operation)->kind >= FRITI_WORK_KNOT_SWEEP;
    if (on_knots && problem->operand[0].shape.count > 1) return for_trajectory(problem);
    if (friti_hints_of(problem->operation)->reduces_rows) return for_reduced_rows(problem, is);
    return for_general(problem, is);
}

/* ---- The nearest candidate ---- */

/* How far a candidate is from what is preferred. A team of twice or half the lanes counts 1. */
static double misfit(const friti_placement *p, preference preferred, double lanes, int threads)
{
    const double other_inputs = 0.6, other_outputs = 0.2, other_scratch = 0.3;
    const double other_block = 0.05, in_parts = 0.1, too_wide = 0.3;
    int parts = p->row_parts * p->col_parts;
    bool is_tile = p->lanes <= FRIT_WARP_SIZE; /* any wider team has scratch anyway */

    double cost = fabs(log2(p->lanes * parts / lanes));
    if (p->stage_inputs != preferred.stage_inputs) cost += other_inputs;
    if (p->stage_outputs != preferred.stage_outputs) cost += other_outputs;
    if (p->scratch != preferred.scratch && (is_tile || preferred.scratch)) cost += other_scratch;
    if (is_tile) cost += other_block * fabs(log2((double)p->threads / threads));
    if (parts > 1) cost += in_parts;
    if (p->lanes > WIDEST_USEFUL_TEAM) cost += too_wide;
    return cost;
}

/* Blocks of one warp spread large items best. With items of a few numbers, they would keep too few
 * loads in flight. */
static int preferred_block(const friti_problem *problem, const friti_traits *is, double lanes,
                           double spare_lanes)
{
    /* A robot's tables are not its item, and a short kernel would wait for its blocks to start. */
    enum { LARGE_WORKSPACE = 4096 };
    if (is->family == FRITI_TREE)
        return problem->work > LARGE_WORKSPACE ? FRIT_WARP_SIZE : USUAL_BLOCK;

    /* A block keeps its registers until its longest search has ended. */
    if (is->family == FRITI_SEARCH) return FRIT_WARP_SIZE;

    /* Such a kernel is short too. */
    if (is->family == FRITI_LOOPS) return USUAL_BLOCK;

    /* Blocks that share a workspace are few, so they must be large to fill a multiprocessor. */
    if (is->family == FRITI_RICCATI) return spare_lanes < 2 * lanes ? USUAL_BLOCK : FRIT_WARP_SIZE;

    bool large_items = (double)(is->matrix * is->words) > 8 * lanes &&
                       !(problem->operation->flags & FRIT_OPERATION_ONE_THREAD);
    bool large_batch = spare_lanes < 16;
    return large_items && large_batch ? FRIT_WARP_SIZE : USUAL_BLOCK;
}

friti_placement friti_model_placement(const friti_problem *problem, const friti_gpu *gpu)
{
    friti_traits is = friti_traits_of(problem, gpu);
    if (is.family == FRITI_DIVIDE_CONQUER) return friti_divide_conquer_placement(problem, gpu);
    preference preferred = preference_of(problem, &is, gpu);
    double spare_lanes = (double)BUSY_LANES * gpu->multiprocessors / exp2(problem->batch_log2);

    /* Where f64 runs at a small fraction of f32's rate, repeated arithmetic is all that matters. */
    if (problem->dtype == FRIT_F64 && !gpu->fast_f64) {
        spare_lanes /= 8;
        if (is.family != FRITI_MATVEC && is.family != FRITI_MATMUL && is.family != FRITI_TREE)
            preferred.busy_lanes /= 2;
    }

    /* Most searches end early and leave their lanes to the longest, which sets the time. */
    const double longest_to_usual_search = 8;
    if (is.family == FRITI_SEARCH) spare_lanes *= longest_to_usual_search;
    double lanes = fmax(1, fmax(preferred.busy_lanes, fmin(preferred.idle_lanes, spare_lanes)));
    int threads = preferred_block(problem, &is, lanes, spare_lanes);

    friti_placement candidates[FRITI_MAX_CANDIDATES];
    int count = friti_candidates(problem, gpu, candidates), best = 0;
    if (friti_prefers_bands(problem, gpu)) return candidates[0];
    if (friti_has_panels(&candidates[0])) return candidates[0];
    for (int i = 1; i < count; i++)
        if (misfit(&candidates[i], preferred, lanes, threads) <
            misfit(&candidates[best], preferred, lanes, threads))
            best = i;
    return candidates[best];
}
