/* The placements worth timing. Each is one that wins, or nearly, at some size and batch. The
 * thresholds are fitted to an H100 (docs/results/h100-candidates.csv). */
#include "gpu/codegen/placement.h"

#include "bands.h"
#include "divide_conquer.h"
#include "gpu/codegen/reflections.h"
#include "gpu/codegen/storage.h"
#include "panels.h"
#include "traits.h"

typedef struct {
    const friti_problem *problem;
    const friti_gpu *gpu;
    friti_traits is;
    friti_placement *placements;
    int count;
} list;

enum {
    USUAL_BLOCK = 128, /* threads */
    LARGEST_TEAM = 1024,
    ALL_REGISTERS = 255,   /* that a thread can have */
    WORDS_IN_A_LOAD = 4,   /* of 32 bits, in the widest */
    MOST_LANES_PER_ROW = 4 /* of a triangle; more would idle */
};

typedef enum { DIRECT = 0, STAGE_IN = 1, STAGE_OUT = 2, STAGE_BOTH = 3 } staging;

static friti_placement make(int lanes, int variant, staging stage)
{
    return (friti_placement){
        .lanes = lanes,
        .threads = lanes > FRIT_WARP_SIZE ? lanes : USUAL_BLOCK,
        .variant = variant,
        .row_parts = 1,
        .col_parts = 1,
        .scratch = lanes > FRIT_WARP_SIZE,
        .stage_inputs = stage & STAGE_IN,
        .stage_outputs = stage & STAGE_OUT,
    };
}

/* Whether a placement runs with all that it asks for in shared memory. */
static bool fits(const list *l, const friti_placement *p)
{
    const friti_problem *problem = l->problem;
    friti_storage s;
    if (friti_arrange(problem, p, l->gpu, &s) != FRIT_OK) return false;
    if (l->is.family == FRITI_RICCATI && !p->stage_outputs) {
        bool iterates = friti_hints_of(problem->operation)->has_riccati;
        return (iterates ? s.scratch : s.work).home == FRITI_IN_SHARED;
    }
    if (s.group_workspace) return false;
    for (int i = 0; i < problem->inputs + problem->outputs; i++) {
        bool staged = i < problem->inputs ? p->stage_inputs : p->stage_outputs;
        if (staged && s.operand[i].home == FRITI_IN_ARRAY &&
            friti_item_elements(&problem->operand[i]))
            return false;
    }
    return !p->scratch || s.scratch.home == FRITI_IN_SHARED;
}

static void append(list *l, friti_placement p)
{
    if (l->count < FRITI_MAX_CANDIDATES && fits(l, &p)) l->placements[l->count++] = p;
}

/* Small blocks spread a small batch over the multiprocessors; large ones are quicker to launch.
 * All sizes of block share one kernel. */
static void add(list *l, friti_placement p)
{
    if (p.lanes > FRIT_WARP_SIZE) {
        append(l, p);
        return;
    }
    p.threads = FRIT_WARP_SIZE;
    append(l, p);
    for (p.threads = USUAL_BLOCK; p.threads <= FRITI_MAX_TILE_THREADS; p.threads *= 2)
        append(l, p);
}

/* Left to itself, the compiler saves registers by putting loads off. */
static void add_with_registers(list *l, friti_placement p, int registers)
{
    p.registers = registers;
    add(l, p);
}

/* ---- Matrix times vector ---- */

/* The rows that a lane loads at once. */
static int matvec_run(const list *l)
{
    int run = l->is.row_major ? 1 : WORDS_IN_A_LOAD / l->is.words;
    while (l->is.m % run)
        run /= 2;
    return run;
}

/* Rows in runs of a wide load, and the contraction split among 2^split lanes. */
static void add_tiled_matvecs(list *l, int lanes, int64_t words_per_lane)
{
    enum { MOST_SPLIT = 5, WIDE_TEAM = 256, REGISTERS = 64 };
    int m = l->is.m, k = l->is.k, run = matvec_run(l);
    for (int split = 0; split <= MOST_SPLIT; split++) {
        int tiles = m / run << split;
        bool fills_team = tiles <= lanes && 2 * tiles > lanes;
        if (!fills_team || 1 << split > k) continue;

        friti_placement p = make(lanes, FRITI_GEMM_TILED(run, split), DIRECT);
        add(l, p);
        if (k < FRITI_LONG_CONTRACTION || lanes < WIDE_TEAM) continue;
        if (words_per_lane >= REGISTERS) add_with_registers(l, p, REGISTERS);

        /* Two multiprocessors to a problem. */
        p.lanes = p.threads = lanes / 2;
        p.row_parts = 2;
        if (words_per_lane <= REGISTERS / 2) add_with_registers(l, p, REGISTERS);
    }
}

/* Each number is used once, so all that counts is loads in flight. */
static void add_matvecs(list *l)
{
    /* Words of the matrix to a lane. */
    enum { MOST_PLAIN = 16, MOST_TILED = 32, MOST_TILED_IF_LONG = 128, LEAST_STAGED = 8 };
    bool is_dot = l->is.m == 1, is_long = l->is.k >= FRITI_LONG_CONTRACTION;
    int most = is_dot ? MOST_PLAIN : is_long ? MOST_TILED_IF_LONG : MOST_TILED;

    for (int lanes = 1; lanes <= (is_dot ? FRIT_WARP_SIZE : LARGEST_TEAM); lanes *= 2) {
        int64_t share = (int64_t)l->is.m * l->is.k * l->is.words / lanes;
        bool is_tile = lanes <= FRIT_WARP_SIZE;
        int least = lanes == 1 ? 0 : is_tile ? 1 : WORDS_IN_A_LOAD;
        if (share < least || share > most) continue;

        if (share <= MOST_PLAIN) add(l, make(lanes, 0, DIRECT));
        if (is_dot) continue;
        if (share >= WORDS_IN_A_LOAD) add_tiled_matvecs(l, lanes, share);
        if (matvec_run(l) == 1 && share >= LEAST_STAGED && is_tile)
            add(l, make(lanes, 0, STAGE_IN));
    }
}

/* ---- Matrix products ---- */

static bool can_stream(const list *l)
{
    return l->is.k >= FRITI_LONG_CONTRACTION && l->is.k % FRITI_PANEL == 0;
}

/* A product that is cut into down x across parts. */
static void add_product(list *l, friti_placement p, int down, int across)
{
    enum {
        LEAST_STREAMING_TEAM = 128,
        ALWAYS_STREAMED = 128, /* terms; whole factors would crowd out a second block */
        CAPPED_TEAM = 256      /* two of these share a multiprocessor only with capped registers */
    };
    p.row_parts = l->is.transposed ? across : down;
    p.col_parts = l->is.transposed ? down : across;
    p.scratch = false;
    bool streams = p.stage_inputs && p.lanes >= LEAST_STREAMING_TEAM && can_stream(l);
    if (!streams || l->is.k < ALWAYS_STREAMED) add(l, p);
    if (!streams) return;

    p.stage_inputs = p.stage_outputs = false;
    p.scratch = true;
    add_with_registers(l, p, p.lanes == CAPPED_TEAM ? FRITI_CAPPED_REGISTERS : 0);
}

/* The outputs that a lane should keep. A larger product needs more reuse of what a lane loads. */
typedef struct {
    int64_t up_to_outputs;
    int least_numbers, most_words;
} lane_share;

static lane_share share_of_product(int64_t outputs)
{
    static const lane_share shares[] = {
        {.up_to_outputs = 64, .least_numbers = 1, .most_words = 16},
        {.up_to_outputs = 256, .least_numbers = 2, .most_words = 16},
        {.up_to_outputs = 576, .least_numbers = 4, .most_words = 32},
        {.up_to_outputs = 1600, .least_numbers = 8, .most_words = 32},
        {.up_to_outputs = 4096, .least_numbers = 8, .most_words = 80},
        {.up_to_outputs = INT64_MAX, .least_numbers = 16, .most_words = 80},
    };
    const lane_share *share = shares;
    while (outputs > share->up_to_outputs)
        share++;
    return *share;
}

static void add_tiled_products(list *l, int down, int across)
{
    enum {
        MOST_DIRECT = 256, /* outputs; beyond it, the factors are read too often to stay in L1 */
        LEAST_STAGED = 25, /* below it, staging costs more than the product */
        THIN_TERMS = 4     /* to an output; spare lanes then split the contraction */
    };
    int64_t whole = (int64_t)l->is.m * l->is.n, outputs = whole / (down * across);
    lane_share wanted = share_of_product(whole);
    bool has_ragged_columns = l->is.m % (WORDS_IN_A_LOAD / l->is.words) != 0;

    for (int lanes = 2; lanes <= LARGEST_TEAM / 2; lanes *= 2) {
        int64_t share = (outputs + lanes - 1) / lanes;
        bool thin = l->is.k >= THIN_TERMS * outputs && lanes <= FRIT_WARP_SIZE;
        bool too_many = share < wanted.least_numbers || lanes > 2 * outputs;
        if (share * l->is.words > wanted.most_words || (too_many && !thin)) continue;

        if (whole <= MOST_DIRECT) add_product(l, make(lanes, 0, DIRECT), down, across);
        if (whole >= LEAST_STAGED || thin) add_product(l, make(lanes, 0, STAGE_IN), down, across);
        if (has_ragged_columns && whole >= LEAST_STAGED && down * across == 1)
            add_product(l, make(lanes, 0, STAGE_BOTH), down, across);
    }
}

/* A warp keeps a x b fragments of the output. */
static void add_tensor_products(list *l, int down, int across)
{
    enum {
        FRAGMENT_ROWS = 16,
        FRAGMENT_COLUMNS = 8,
        MOST_WARPS = 16,
        FRAGMENTS_PER_IDLE_ONE = 5, /* at least; and a streamed product may have none idle */
        MOST_ALWAYS_DIRECT = 16,    /* terms; so few are loaded as quickly as they are staged */
        MOST_DIRECT = 32
    };
    static const int tiles[][2] = {{1, 1}, {1, 2}, {1, 3}, {2, 2}, {2, 4}, {3, 3}};
    int tall = friti_ceil_div(l->is.m / down, FRAGMENT_ROWS);
    int wide = friti_ceil_div(l->is.n / across, FRAGMENT_COLUMNS);

    for (size_t i = 0; i < sizeof tiles / sizeof tiles[0]; i++) {
        int a = tiles[i][0], b = tiles[i][1], fragments = a * b;
        int warps = friti_ceil_div(tall, a) * friti_ceil_div(wide, b);
        int idle = warps * fragments - tall * wide;
        if ((idle && can_stream(l)) || FRAGMENTS_PER_IDLE_ONE * idle > tall * wide) continue;
        if (warps > (fragments == 1 ? MOST_WARPS / 2 : MOST_WARPS)) continue;
        if (warps == 1 && fragments > 2) continue;

        friti_placement p = make(FRIT_WARP_SIZE * warps, FRITI_GEMM_TENSOR(a, b), STAGE_IN);
        if (l->is.k > MOST_ALWAYS_DIRECT) add_product(l, p, down, across);
        p.stage_inputs = false;
        if (l->is.k <= MOST_DIRECT || (fragments == 4 && down > 1)) add_product(l, p, down, across);
    }
}

/* Parts let a small batch use more multiprocessors, and a large product fit in shared memory. */
static void add_products(list *l)
{
    /* Below these, most of a fragment is padding. */
    enum { LEAST_TENSOR_SIDE = 7, LEAST_TENSOR_TERMS = 4, TENSOR_ALWAYS_WINS = 12 };
    static const struct {
        int down, across, least_side;
    } cuts[] = {{1, 1, 0}, {1, 2, 48}, {2, 1, 128}, {2, 2, 64}};

    int side = friti_min(l->is.m, l->is.n);
    bool tensor = l->is.tensor_cores && side >= LEAST_TENSOR_SIDE && l->is.k >= LEAST_TENSOR_TERMS;
    for (size_t i = 0; i < sizeof cuts / sizeof cuts[0]; i++) {
        if (side < cuts[i].least_side) continue;
        if (tensor) add_tensor_products(l, cuts[i].down, cuts[i].across);
        if (!tensor || side < TENSOR_ALWAYS_WINS)
            add_tiled_products(l, cuts[i].down, cuts[i].across);
    }
}

/* ---- Triangles ---- */

/* One lane has the registers for a triangle up to some order. Two lanes gain less than their
 * shuffles cost, and a tile wants a lane for every three rows. */
static bool are_too_few(int lanes, int n, int largest_order_alone)
{
    enum { MOST_ROWS_PER_LANE = 3 };
    if (lanes == 1) return n > largest_order_alone;
    return lanes == 2 || (lanes < FRIT_WARP_SIZE && MOST_ROWS_PER_LANE * lanes <= n);
}

/* Beyond so many lanes, a step's barrier costs more than its arithmetic. */
static int most_lanes_for_cholesky(int n)
{
    enum { LARGEST_FOR_A_WARP = 20, LARGEST_FOR_TWO = 40 };
    if (n <= LARGEST_FOR_A_WARP) return friti_min(MOST_LANES_PER_ROW * n, FRIT_WARP_SIZE);
    return FRIT_WARP_SIZE * (n <= LARGEST_FOR_TWO ? 2 : 4);
}

/* The squarest grid of each size of team. */
static void add_choleskys(list *l)
{
    enum {
        LARGEST_GRID = 256,
        LARGEST_ALONE = 6,
        LEAST_WITH_SCRATCH = 16, /* order and lanes; with fewer, shuffles are always faster */
        LARGEST_WITHOUT_SCRATCH = 32,
        LARGEST_STAGED = 64,  /* beyond it, shared memory holds too few problems */
        LEAST_IN_PAIRS = 48,  /* from it, steps that are rolled in pairs may win, by shorter code */
        LARGEST_UNROLLED = 64 /* beyond it, the unrolled steps overflow the instruction cache */
    };
    int n = l->is.side;
    for (int lanes = 1, log2 = 0; lanes <= LARGEST_GRID; lanes *= 2, log2++) {
        int shift = log2 / 2;
        int held = friti_grid_elements(n, lanes >> shift, 1 << shift) * l->is.words;
        if (are_too_few(lanes, n, LARGEST_ALONE) || held > FRITI_REGISTER_BUDGET) continue;
        if (lanes > most_lanes_for_cholesky(n) && l->count > 0) break;

        bool is_tile = lanes <= FRIT_WARP_SIZE;
        friti_placement p = make(lanes, FRITI_CHOLESKY_GRID(shift, n > LARGEST_UNROLLED), DIRECT);
        if (n <= LARGEST_WITHOUT_SCRATCH || !is_tile) add(l, p);
        p.scratch = n >= LEAST_WITH_SCRATCH && lanes >= LEAST_WITH_SCRATCH;
        if (p.scratch && is_tile) add(l, p);

        friti_placement in_pairs = p;
        in_pairs.variant = FRITI_CHOLESKY_GRID(shift, 2);
        if (n >= LEAST_IN_PAIRS && lanes >= FRIT_WARP_SIZE) add(l, in_pairs);

        p.stage_inputs = p.stage_outputs = true;
        if ((l->is.row_major || l->is.clears) && n <= LARGEST_STAGED) add(l, p);
    }
}

/* Enough for a lane to have its part of the triangle in flight. 0 leaves it to the compiler. */
static int registers_for_loads(int words_of_square)
{
    enum { FEW_WORDS = 32, MANY_WORDS = 256 };
    if (words_of_square > MANY_WORDS) return ALL_REGISTERS;
    return words_of_square >= FEW_WORDS ? FRITI_CAPPED_REGISTERS : 0;
}

static void add_substitutions(list *l)
{
    enum {
        LARGEST_ALONE = 8,
        LEAST_STAGED = 16,                /* below it, columns are read as quickly in place */
        LONG_COLUMN = 2 * FRIT_WARP_SIZE, /* beyond it, even one warp gains by staging */
        WIDEST_TEAM = 4 * FRIT_WARP_SIZE
    };
    int n = l->is.side;
    bool stages_number_by_number = n > LEAST_STAGED && n * l->is.words % WORDS_IN_A_LOAD != 0;
    for (int lanes = 1; lanes <= WIDEST_TEAM; lanes *= 2) {
        bool is_tile = lanes <= FRIT_WARP_SIZE;
        bool too_many = lanes > MOST_LANES_PER_ROW * n || (!is_tile && n <= FRIT_WARP_SIZE);
        if (too_many || are_too_few(lanes, n, LARGEST_ALONE)) continue;

        int registers = registers_for_loads(n * n * l->is.words / lanes);
        if (is_tile) add_with_registers(l, make(lanes, 0, DIRECT), registers);
        if (stages_number_by_number) continue;
        if (lanes >= n / 2 && (n >= LEAST_STAGED || l->is.row_major))
            add(l, make(lanes, 0, STAGE_BOTH));
        if (lanes == FRIT_WARP_SIZE && n > LONG_COLUMN) add(l, make(lanes, 0, STAGE_BOTH));
    }
}

/* ---- Reflections ---- */

/* A large workspace may lie in global memory, since a panel passes through it only once. */
static void add_reflections(list *l)
{
    enum { NARROWEST = 4, WIDEST = 256, MOST_PANELS = 2, LEAST_NUMBERS = 8 /* to a lane */ };
    for (int lanes = NARROWEST; lanes <= WIDEST; lanes *= 2) {
        friti_qr_shape shape = friti_qr_shape_for(l->problem, lanes, 0);
        bool takes_many = lanes >= WIDEST / 2 ||
                          (lanes == FRIT_WARP_SIZE && friti_is_reflected_by_a_warp(l->problem));
        if (!shape.fits || (shape.panels > MOST_PANELS && !takes_many)) continue;
        if (l->count > 0 && lanes * LEAST_NUMBERS > l->is.matrix) break;

        friti_placement p = make(lanes, FRITI_QR_GRID(0, 0), DIRECT);
        p.scratch = true;
        int before = l->count;
        add(l, p);
        if (l->count == before && lanes > FRIT_WARP_SIZE) l->placements[l->count++] = p;
        p.stage_inputs = p.stage_outputs = true;
        add(l, p);
    }
}

/* ---- The other families ---- */

/* The model is the same for all items, so inputs are read where they lie. Lanes beyond the bodies
 * help only with the matrices. */
static void add_trees(list *l)
{
    int least = l->is.lanes_for_bodies,
        most = friti_max(least, friti_min(2 * least, FRIT_WARP_SIZE));
    for (int lanes = least; lanes <= most; lanes *= 2) {
        add(l, make(lanes, 0, DIRECT));
        add(l, make(lanes, 0, STAGE_OUT));
    }
    if (!l->is.robot_suits_a_lane) return;
    add(l, make(1, 0, DIRECT));
    add(l, make(1, 0, STAGE_OUT));
}

static void add_searches(list *l)
{
    friti_lane_range range = friti_hints_of(l->problem->operation)->lanes(l->problem);
    for (int lanes = range.fewest; lanes <= range.most; lanes *= 2)
        add(l, make(lanes, 0, DIRECT));
}

static void add_loops(list *l)
{
    friti_lane_range range = friti_hints_of(l->problem->operation)->lanes(l->problem);
    for (int lanes = range.fewest; lanes <= range.most; lanes *= 2)
        for (staging stage = DIRECT; stage <= STAGE_BOTH; stage++)
            add(l, make(lanes, 0, stage));
}

/* Left all the registers, the recursion takes so many that a multiprocessor holds 8 warps. If the
 * batch needs more, a warp with one f32 tile to a lane is better off with fewer registers. */
static bool is_crowded_riccati(const list *l, int lanes)
{
    enum { UNCAPPED_WARPS = 8 };
    frit_item_shape B = l->problem->operand[1].shape;
    int64_t batch = INT64_C(1) << l->problem->batch_log2;
    return lanes == FRIT_WARP_SIZE && l->is.words == 1 &&
           friti_lqr_tiles(B.rows, B.cols, 4) <= lanes &&
           batch > (int64_t)UNCAPPED_WARPS * l->gpu->multiprocessors;
}

/* The body streams its inputs, so none is staged. The gains are either staged with the other
 * outputs, or else go to the workspace if they are not wanted. */
static void add_riccatis(list *l)
{
    enum { WIDEST = 256, SOME_REGISTERS = 168 /* with which a multiprocessor holds 12 warps */ };
    frit_item_shape B = l->problem->operand[1].shape;
    bool iterates = friti_hints_of(l->problem->operation)->has_riccati;
    for (int lanes = 2; lanes <= WIDEST; lanes *= 2) {
        if (!friti_lqr_suits_lanes(B.rows, B.cols, l->is.words, lanes)) continue;
        add_with_registers(l, make(lanes, 0, STAGE_OUT), ALL_REGISTERS);
        friti_placement direct = make(lanes, 0, DIRECT);
        direct.scratch |= iterates;
        int cap = iterates ? SOME_REGISTERS : FRITI_CAPPED_REGISTERS;
        bool is_capped = lanes > FRIT_WARP_SIZE || (!iterates && is_crowded_riccati(l, lanes));
        add_with_registers(l, direct, is_capped ? cap : ALL_REGISTERS);
    }
}

/* Every team that leaves each lane a sensible share of the largest matrix. Nothing is known of the
 * work in a caller's own function, so it gets them all. */
static void add_any(list *l)
{
    enum {
        LEAST_NUMBERS_IN_A_BLOCK = 8, /* to a lane, to pay for the barriers */
        MOST_WORDS = 128,             /* to a lane, which its registers can hold */
        WIDE_TEAM = 256               /* this and a warp are worth a try whatever their share */
    };
    bool known = friti_hints_of(l->problem->operation)->kind != FRITI_WORK_UNKNOWN;
    int widest = known && l->is.side == 1 ? LARGEST_TEAM : LARGEST_TEAM / 2;
    for (int lanes = 1; lanes <= widest; lanes *= 2) {
        int least_numbers = lanes > FRIT_WARP_SIZE ? LEAST_NUMBERS_IN_A_BLOCK : 1;
        bool too_many = lanes > 1 && lanes * least_numbers > l->is.all;
        bool too_few = l->is.matrix * l->is.words > MOST_WORDS * lanes && lanes != FRIT_WARP_SIZE &&
                       lanes < WIDE_TEAM;
        if (known && too_many) break;
        if (known && too_few) continue;
        add(l, make(lanes, 0, DIRECT));
        add(l, make(lanes, 0, STAGE_BOTH));
        if (l->is.outputs_crowd) add(l, make(lanes, 0, STAGE_IN));
        if (l->is.inputs_crowd) add(l, make(lanes, 0, STAGE_OUT));
    }
}

/* A factor that is not wanted fills shared memory after a few problems. In a large block it goes to
 * the workspace instead, which lets a multiprocessor take many. */
static void add_crowded_sweep(list *l)
{
    friti_placement p = make(friti_tile_for(l->problem->operand[0].shape.rows), 0, DIRECT);
    p.threads = FRITI_MAX_TILE_THREADS;
    if (!fits(l, &p) && l->count > 0 && l->count < FRITI_MAX_CANDIDATES)
        l->placements[l->count++] = p;
}

/* Placements that serve any problem, with a workspace if need be. */
static void add_last_resort(list *l)
{
    bool alone = l->problem->operation->flags & FRIT_OPERATION_ONE_THREAD;
    enum { LARGE_MATRIX = 64 * 64 };
    int warps = l->is.matrix > LARGE_MATRIX ? 8 : 2;
    int lanes = alone ? 1 : warps * FRIT_WARP_SIZE;
    l->placements[l->count++] = make(lanes, 0, alone ? DIRECT : STAGE_BOTH);
}

int friti_candidates(const friti_problem *problem, const friti_gpu *gpu,
                     friti_placement candidates[FRITI_MAX_CANDIDATES])
{
    if (friti_prefers_bands(problem, gpu)) return friti_band_candidates(problem, gpu, candidates);
    list l = {problem, gpu, friti_traits_of(problem, gpu), candidates, 0};
    l.count = friti_panel_candidates(problem, gpu, candidates);
    if (l.is.family == FRITI_MATVEC) add_matvecs(&l);
    if (l.is.family == FRITI_MATMUL) add_products(&l);
    if (l.is.family == FRITI_CHOLESKY) add_choleskys(&l);
    if (l.is.family == FRITI_SUBSTITUTION) add_substitutions(&l);
    if (l.is.family == FRITI_TREE) add_trees(&l);
    if (l.is.family == FRITI_SEARCH) add_searches(&l);
    if (l.is.family == FRITI_LOOPS) add_loops(&l);
    if (l.is.family == FRITI_RICCATI) add_riccatis(&l);
    if (l.is.family == FRITI_DIVIDE_CONQUER)
        l.count = friti_divide_conquer_candidates(problem, gpu, candidates);
    if (l.is.family == FRITI_REFLECTIONS) add_reflections(&l);
    if (l.count == 0) add_any(&l);
    if (friti_hints_of(problem->operation)->cyclic) add_crowded_sweep(&l);
    if (l.count == 0) add_last_resort(&l);
    return l.count;
}
