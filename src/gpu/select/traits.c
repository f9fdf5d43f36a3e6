#include "traits.h"

#include <math.h>

#include "gpu/codegen/reflections.h"
#include "gpu/codegen/storage.h"

/* With matrices of more words than this, staging large outputs measured slower than not. */
enum { MOST_STAGED_OUTPUT_WORDS = 1536 };

static bool is_row_major(const friti_layout *x)
{
    return x->present && friti_is_row_major(x->shape, x->row_stride, x->col_stride);
}

bool friti_is_unpivoted(const friti_problem *problem)
{
    for (int i = 0; i < problem->options; i++)
        if (problem->operation->options[i]->offset == offsetof(frit_options, no_pivoting))
            return problem->constants[i];
    return false;
}

static bool is_set(const friti_problem *problem, const frit_option *flag)
{
    for (int i = 0; i < problem->options; i++)
        if (problem->operation->options[i] == flag) return problem->constants[i];
    return false;
}

/* The narrowest team that has a lane for each of so many things. */
static int team_for(int count)
{
    if (count <= FRIT_WARP_SIZE) return friti_tile_for(count);
    return friti_ceil_div(count, FRIT_WARP_SIZE) * FRIT_WARP_SIZE;
}

/* Whether the grid can take a problem that does not suit whole columns in a warp's lanes. */
static bool suits_qr_grid(const friti_problem *problem)
{
    /* A lane sends its column a number at a time, which a few long columns do not repay. */
    enum { LONGEST_SHORT_COLUMN = 16, WIDE_TEAM = 256 };
    frit_item_shape held = friti_held_on_qr_grid(problem);
    if (friti_item_elements(&problem->operand[0]) == 0) return false;
    bool is_small = held.rows <= FRIT_WARP_SIZE && held.cols <= FRIT_WARP_SIZE;
    bool is_thin = held.rows > LONGEST_SHORT_COLUMN && held.rows >= 2 * held.cols;
    if (is_small && !is_thin && !friti_is_wide_system(problem)) return false;
    return friti_qr_shape_for(problem, WIDE_TEAM, 0).fits;
}

static bool do_inputs_crowd(const friti_problem *problem, const friti_gpu *gpu)
{
    /* With less, a multiprocessor holds enough teams either way. */
    const double large_workspace_bytes = 2048;
    const double usable_share = 0.9; /* the rest goes to padding, and to each block's own */
    double inputs = 0, work = (double)problem->work;
    double bytes = (double)friti_dtype_bytes(problem->dtype);
    for (int i = 0; i < problem->inputs; i++)
        inputs += (double)friti_item_elements(&problem->operand[i]);
    double together = ceil(exp2(problem->batch_log2) / gpu->multiprocessors);
    return friti_hints_of(problem->operation)->has_careful_route && work > inputs &&
           work * bytes > large_workspace_bytes &&
           together * (work + inputs) * bytes > usable_share * gpu->shared_per_block;
}

static friti_family family_of(const friti_problem *problem, const friti_traits *traits)
{
    const friti_hints *hints = friti_hints_of(problem->operation);
    if (hints->kind == FRITI_WORK_SEARCH) return FRITI_SEARCH;
    if (hints->kind == FRITI_WORK_LOOPS) return FRITI_LOOPS;
    if (problem->exact || (hints->kind_needs && !is_set(problem, hints->kind_needs)))
        return FRITI_OTHER;
    if (friti_divided_order(problem)) return FRITI_DIVIDE_CONQUER;
    if (hints->kind == FRITI_WORK_TREE) return FRITI_TREE;
    if (friti_runs_riccati(hints)) {
        frit_item_shape B = problem->operand[1].shape;
        bool suits = friti_lqr_suits_lanes(B.rows, B.cols, traits->words, FRITI_MAX_TILE_THREADS);
        return suits ? FRITI_RICCATI : FRITI_OTHER;
    }
    if (hints->kind == FRITI_WORK_PRODUCT) return traits->n == 1 ? FRITI_MATVEC : FRITI_MATMUL;
    if (hints->kind == FRITI_WORK_REFLECTIONS)
        return suits_qr_grid(problem) ? FRITI_REFLECTIONS : FRITI_OTHER;

    bool has_many_sides = problem->inputs > 1 && problem->operand[1].shape.cols != 1;
    if (has_many_sides) return FRITI_OTHER;
    if (hints->kind == FRITI_WORK_CHOLESKY) return FRITI_CHOLESKY;
    return hints->kind == FRITI_WORK_SUBSTITUTION ? FRITI_SUBSTITUTION : FRITI_OTHER;
}

bool friti_is_reflected_by_a_warp(const friti_problem *problem)
{
    enum { LEAST_ORDER = 65, MOST_ORDER = 80, FULL_BATCH_LOG2 = 10 };
    frit_item_shape A = problem->operand[0].shape;
    bool only_factors = problem->inputs == 1 && problem->work == 0;
    return only_factors && problem->dtype == FRIT_F64 && problem->batch_log2 >= FULL_BATCH_LOG2 &&
           A.rows == A.cols && A.rows >= LEAST_ORDER && A.rows <= MOST_ORDER;
}

friti_traits friti_traits_of(const friti_problem *problem, const friti_gpu *gpu)
{
    const friti_layout *C = &problem->operand[problem->inputs];
    bool f64 = problem->dtype == FRIT_F64;
    friti_traits traits = {
        .words = f64 ? 2 : 1,
        .m = is_row_major(C) ? C->shape.cols : C->shape.rows,
        .n = is_row_major(C) ? C->shape.rows : C->shape.cols,
        .k = problem->operand[1].shape.rows,
        .transposed = is_row_major(C),
        .side = 1,
        .matrix = 1,
        .tensor_cores =
            gpu->arch >= 80 && (f64 ? gpu->fast_f64 : problem->precision != FRIT_FULL_PRECISION),
    };
    int count = 1;
    for (int i = 0; i < problem->inputs + problem->outputs; i++) {
        const friti_layout *x = &problem->operand[i];
        frit_item_shape s = x->shape;
        if ((int64_t)s.rows * s.cols > traits.matrix) traits.matrix = (int64_t)s.rows * s.cols;
        if (s.rows > 1 && s.cols > 1)
            traits.side = friti_max(traits.side, friti_max(s.rows, s.cols));
        count = friti_max(count, s.count);
        traits.row_major |= s.rows > 1 && is_row_major(x);
        traits.clears |=
            i >= problem->inputs && x->present && x->part != FRIT_FULL && !problem->keep_other;
    }
    traits.all = traits.matrix * count;
    traits.inputs_crowd = do_inputs_crowd(problem, gpu);
    traits.outputs_crowd = friti_hints_of(problem->operation)->large_outputs &&
                           traits.side <= FRITI_LARGEST_SMALL_SIDE &&
                           traits.matrix * traits.words > MOST_STAGED_OUTPUT_WORDS;
    frit_item_shape second = problem->operand[1].shape;
    traits.lanes_for_bodies = team_for(friti_max(2, second.cols));
    traits.robot_suits_a_lane = problem->operand[1].shape.cols * traits.words <=
                                friti_hints_of(problem->operation)->most_bodies_for_a_lane;
    traits.family = family_of(problem, &traits);
    return traits;
}
