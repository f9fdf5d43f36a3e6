/* The candidates for a problem, and the choice among them that needs no measurement. */
#include "placement.h"

#include "cuda/generate.h"
#include "cuda/storage.h"
#include "ops/ops.h"

typedef struct {
    const friti_problem *problem;
    const friti_gpu *gpu;
    friti_placement *placements;
    int count;
} list;

typedef enum { DIRECT = 0, STAGE_IN = 1, STAGE_OUT = 2, STAGE_BOTH = 3 } staging;

static int words_per_number(const friti_problem *problem)
{
    return problem->dtype == FRIT_F64 ? 2 : 1;
}

static friti_placement make(int lanes, int variant, staging stage)
{
    return (friti_placement){
        .lanes = lanes,
        .threads = lanes > FRIT_WARP_SIZE ? lanes : 128,
        .variant = variant,
        .row_parts = 1,
        .col_parts = 1,
        .scratch = lanes > FRIT_WARP_SIZE,
        .stage_inputs = stage & STAGE_IN,
        .stage_outputs = stage & STAGE_OUT,
    };
}

/* Whether a placement runs with all that it asks for in shared memory. */
static bool fits(const friti_problem *problem, const friti_placement *p, const friti_gpu *gpu)
{
    friti_storage s;
    if (friti_arrange(problem, p, gpu, &s) != FRIT_OK || s.crew_workspace) return false;
    for (int i = 0; i < problem->inputs + problem->outputs; i++) {
        bool staged = i < problem->inputs ? p->stage_inputs : p->stage_outputs;
        if (staged && s.operand[i].home == FRITI_IN_ARRAY &&
            friti_item_elements(&problem->operand[i]))
            return false;
    }
    return true;
}

static void append(list *l, friti_placement p)
{
    if (l->count < FRITI_MAX_CANDIDATES && fits(l->problem, &p, l->gpu))
        l->placements[l->count++] = p;
}

/* Small blocks spread a small batch over the multiprocessors; large ones are quicker to launch.
 * All sizes of block share one kernel. */
static void add(list *l, friti_placement p)
{
    if (p.lanes > FRIT_WARP_SIZE) {
        append(l, p);
        return;
    }
    for (p.threads = 32; p.threads <= FRITI_MAX_TILE_THREADS; p.threads *= p.threads == 32 ? 4 : 2)
        append(l, p);
}

/* Whether every operand is a vector, or lies by columns with no gaps. */
static bool is_column_major(const friti_problem *problem)
{
    for (int i = 0; i < problem->inputs + problem->outputs; i++) {
        const friti_layout *x = &problem->operand[i];
        if (x->present && x->shape.rows > 1 && x->row_stride != 1) return false;
    }
    return true;
}

static bool is_product(const frit_operation *operation)
{
    return operation == &friti_operation_matmul || operation == &friti_operation_matvec ||
           operation == &friti_operation_vecdot;
}

/* The sizes of a product as its body sees them, which transposes a row-major one. */
typedef struct {
    int m, n, k;
} product_sizes;

static product_sizes sizes_of_product(const friti_problem *problem)
{
    const friti_layout *C = &problem->operand[problem->inputs];
    int k = problem->operand[1].shape.rows;
    if (friti_is_row_major(C->shape, C->row_stride, C->col_stride))
        return (product_sizes){C->shape.cols, C->shape.rows, k};
    return (product_sizes){C->shape.rows, C->shape.cols, k};
}

/* Products with one column: each number is used once, so all that counts is loads in flight. */
static void add_matvecs(list *l, product_sizes s)
{
    int words = words_per_number(l->problem), run = 4 / words;
    while (s.m % run)
        run /= 2;
    if (friti_is_row_major(l->problem->operand[0].shape, l->problem->operand[0].row_stride,
                           l->problem->operand[0].col_stride))
        run = 1;
    for (int lanes = 1; lanes <= 1024; lanes *= 2) {
        int64_t share = (int64_t)s.m * s.k * words / lanes;
        if ((share < (s.m == 1 ? 1 : 2) && lanes > 1) || share > (lanes == 1 ? 40 : 160)) continue;
        if (s.m == 1 && lanes > FRIT_WARP_SIZE) break;
        add(l, make(lanes, 0, DIRECT));
        for (int split = 0; split <= 5 && s.m > 1; split++) {
            int tiles = s.m / run << split;
            if (tiles <= lanes && 2 * tiles > lanes && 1 << split <= s.k)
                add(l, make(lanes, FRITI_GEMM_TILED(run, split), DIRECT));
        }
    }
}

static void add_cut(list *l, friti_placement p, int down, int across)
{
    p.row_parts = down;
    p.col_parts = across;
    p.scratch = false;
    add(l, p);

    /* A long contraction may stream instead. */
    int k = l->problem->operand[1].shape.rows;
    if (!p.stage_inputs || p.stage_outputs || p.lanes <= FRIT_WARP_SIZE || k < 64 ||
        k % FRITI_PANEL)
        return;
    p.stage_inputs = false;
    p.scratch = true;
    add(l, p);
    p.registers = 128;
    if (p.lanes == 256) add(l, p);
}

/* Register tiles for a product that is cut into down x across parts. */
static void add_tiled_products(list *l, product_sizes s, int down, int across)
{
    int words = words_per_number(l->problem);
    int64_t outputs = (int64_t)s.m * s.n / (down * across);
    int least = outputs <= 64 ? 1 : outputs <= 576 ? 4 : outputs <= 2304 ? 8 : 16;
    for (int lanes = 2; lanes <= 512; lanes *= 2) {
        int64_t share = (outputs + lanes - 1) / lanes;
        bool thin = s.k >= 4 * outputs && lanes <= FRIT_WARP_SIZE;
        if (share * words > (outputs <= 256 ? 32 : 80) ||
            ((share < least || lanes > 2 * outputs) && !thin))
            continue;
        if (outputs <= 1024) add_cut(l, make(lanes, 0, DIRECT), down, across);
        if (outputs >= 36 || thin) add_cut(l, make(lanes, 0, STAGE_IN), down, across);
        if (s.m % (4 / words) && outputs <= 2304)
            add_cut(l, make(lanes, 0, STAGE_BOTH), down, across);
    }
}

static void add_tensor_products(list *l, product_sizes s, int down, int across)
{
    static const int tiles[][2] = {{1, 1}, {1, 2}, {1, 3}, {2, 2}, {2, 3}, {1, 4}, {2, 4}, {3, 3}};
    int tall = friti_ceil_div(s.m / down, 16), wide = friti_ceil_div(s.n / across, 8);
    for (size_t i = 0; i < sizeof tiles / sizeof tiles[0]; i++) {
        int a = tiles[i][0], b = tiles[i][1];
        int warps = friti_ceil_div(tall, a) * friti_ceil_div(wide, b);
        if (tall % a || (wide % b && (b != 2 || wide < 5)) || warps > 16 ||
            (a * b == 1 && warps > 8))
            continue;
        for (staging stage = DIRECT; stage <= STAGE_IN; stage++)
            add_cut(l, make(FRIT_WARP_SIZE * warps, FRITI_GEMM_TENSOR(a, b), stage), down, across);
    }
}

static bool has_tensor_cores(const friti_problem *problem, const friti_gpu *gpu)
{
    if (problem->exact || gpu->arch < 80) return false;
    return problem->dtype == FRIT_F64 ? gpu->fast_f64 : problem->precision != FRIT_FULL_PRECISION;
}

static void add_products(list *l)
{
    product_sizes s = sizes_of_product(l->problem);
    if (s.n == 1) {
        add_matvecs(l, s);
        return;
    }
    int size = friti_min(s.m, s.n);
    bool tensor = has_tensor_cores(l->problem, l->gpu) && size >= 8;
    for (int parts = 1; parts <= (size >= 64 ? 4 : size >= 48 ? 2 : 1); parts *= 2) {
        int down = parts == 4 ? 2 : 1, across = parts / down;
        if (tensor) add_tensor_products(l, s, down, across);
        if (!tensor || size < 24) add_tiled_products(l, s, down, across);
    }
}

static bool is_cholesky(const friti_problem *problem)
{
    return problem->operation == &friti_operation_cholesky ||
           (problem->operation == &friti_operation_solve_spd &&
            problem->operand[1].shape.cols == 1);
}

static bool is_substitution(const friti_problem *problem)
{
    return (problem->operation == &friti_operation_solve_triangular ||
            problem->operation == &friti_operation_cho_solve) &&
           problem->operand[1].shape.cols == 1;
}

/* Grids of lanes from the squarest to those with whole sectors down each column. */
static void add_choleskys(list *l)
{
    int n = l->problem->operand[0].shape.rows, words = words_per_number(l->problem);
    bool stores_factor = l->problem->operand[l->problem->inputs + l->problem->outputs - 1].present;
    bool stage =
        n <= 64 && (!is_column_major(l->problem) || (stores_factor && !l->problem->keep_other));
    for (int lanes = 1, log2 = 0; lanes <= 512; lanes *= 2, log2++) {
        if (lanes > (n <= 8 ? 16 : n <= 16 ? 32 : n <= 32 ? 64 : n <= 64 ? 256 : 512)) break;
        for (int shift = log2 / 2; shift >= 0 && shift >= log2 / 2 - (lanes <= FRIT_WARP_SIZE);
             shift--) {
            int held = friti_grid_elements(n, lanes >> shift, 1 << shift) * words;
            if (held > (n <= 16 ? 64 : FRITI_REGISTER_BUDGET) || lanes >> shift > 2 * n - 1)
                continue;
            friti_placement p = make(lanes, FRITI_CHOLESKY_GRID(shift, n > 48), DIRECT);
            if (n <= 48 || lanes > FRIT_WARP_SIZE) add(l, p);
            if (n >= 16 && shift == log2 / 2 && (n <= 32 || lanes > FRIT_WARP_SIZE)) {
                friti_placement roomy = p;
                roomy.registers = held > 48 ? 255 : 128;
                add(l, roomy);
            }
            if (stage && shift == log2 / 2) add(l, make(lanes, p.variant, STAGE_BOTH));
            p.scratch = true;
            if (lanes >= 8 && lanes <= FRIT_WARP_SIZE && n >= 12) add(l, p);
            p.variant = FRITI_CHOLESKY_GRID(shift, n <= 48);
            if (lanes >= 16 && n >= 24 && n <= 64 && shift == log2 / 2) add(l, p);
        }
    }
}

/* The numbers in the largest matrix of a problem, and in the whole of it. */
static int64_t largest_matrix(const friti_problem *problem)
{
    int64_t most = 1;
    for (int i = 0; i < problem->inputs + problem->outputs; i++) {
        frit_item_shape s = problem->operand[i].shape;
        if ((int64_t)s.rows * s.cols > most) most = (int64_t)s.rows * s.cols;
    }
    return most;
}

static int longest_stack(const friti_problem *problem)
{
    int most = 1;
    for (int i = 0; i < problem->inputs; i++)
        most = friti_max(most, problem->operand[i].shape.count);
    return most;
}

/* Any operation: every team that leaves each lane a sensible share of the largest matrix. */
static void add_any(list *l)
{
    const friti_problem *problem = l->problem;
    int64_t matrix = largest_matrix(problem), all = matrix * longest_stack(problem);
    bool callers_own = friti_operation_index(problem->operation) < 0;
    bool one_warp_works = is_substitution(problem);
    for (int lanes = 1; lanes <= 512; lanes *= 2) {
        if (lanes > FRIT_WARP_SIZE && lanes * 4 > all && !callers_own) break;
        if (lanes > 1 && lanes > all && !callers_own) break;
        if (matrix * words_per_number(problem) > 320 * lanes && lanes != FRIT_WARP_SIZE &&
            lanes < 256)
            continue;
        friti_placement direct = make(lanes, 0, DIRECT);
        if (lanes <= FRIT_WARP_SIZE || !one_warp_works) add(l, direct);
        add(l, make(lanes, 0, STAGE_BOTH));
        /* Left to itself, the compiler saves registers by putting loads off. */
        int64_t share = matrix * words_per_number(problem) / lanes;
        direct.registers = share > 128 ? 255 : 128;
        if (share >= 32 && lanes <= FRIT_WARP_SIZE) add(l, direct);
        direct.registers = 96;
        if (share > 128 && lanes <= FRIT_WARP_SIZE) add(l, direct);
    }
}

/* A placement that serves any problem. */
static friti_placement last_resort(const friti_problem *problem)
{
    if (problem->operation->flags & FRIT_OPERATION_ONE_THREAD) return make(1, 0, DIRECT);
    return make(largest_matrix(problem) > 4096 ? 256 : 64, 0, STAGE_BOTH);
}

int friti_candidates(const friti_problem *problem, const friti_gpu *gpu,
                     friti_placement candidates[FRITI_MAX_CANDIDATES])
{
    list l = {problem, gpu, candidates, 0};
    if (!problem->exact && is_product(problem->operation)) add_products(&l);
    if (!problem->exact && is_cholesky(problem)) add_choleskys(&l);
    if (l.count == 0) add_any(&l);
    if (l.count == 0) candidates[l.count++] = last_resort(problem);
    return l.count;
}

friti_placement friti_model_placement(const friti_problem *problem, const friti_gpu *gpu)
{
    friti_placement candidates[FRITI_MAX_CANDIDATES];
    int count = friti_candidates(problem, gpu, candidates);
    return candidates[count / 2];
}
