/* A team says who cooperates on one problem. On a CPU every team is one thread.
 *
 * Every lane of a team makes each call, with the same arguments, on memory that all of them can
 * see; a lane's local array serves frit_thread() only. No routine opens with a barrier, and each
 * ends on one. */
#ifndef FRIT_CORE_TEAM_H
#define FRIT_CORE_TEAM_H

#include "platform.h"
#include "info.h"

enum { FRIT_WARP_SIZE = 32 };

#define FRITI_FULL_WARP 0xffffffffu

typedef enum {
    FRITI_THREAD, /* one thread */
    FRITI_TILE,   /* an aligned run of lanes of one warp */
    FRITI_LANES,  /* any lanes of one warp */
    FRITI_WARPS,  /* whole warps of a block, which meet at a numbered barrier */
    FRITI_BLOCK
} friti_team_kind;

/* The fields are private. All but rank, size, mask and scratch are constants once inlined. */
typedef struct {
    void *scratch;
    int scratch_bytes;
    int rank, size;
    int lanes;     /* the size where it is a constant, otherwise 0 */
    unsigned mask; /* the team's lanes in this thread's warp */
    int barrier;
    int variant;
    unsigned char kind, precision;
    bool nosync, exact;
    bool lockstep; /* all tiles of the warp make this call together, or have exited */
} frit_team;

FRIT_FN int friti_min(int a, int b)
{
    return a < b ? a : b;
}

FRIT_FN int friti_max(int a, int b)
{
    return a > b ? a : b;
}

FRIT_FN int friti_ceil_div(int a, int b)
{
    return (a + b - 1) / b;
}

/* The greatest power of two up to n, and the least from n on, for n from 1 to 65535. */
FRIT_FN int friti_floor_pow2(int n)
{
    n |= n >> 1;
    n |= n >> 2;
    n |= n >> 4;
    n |= n >> 8;
    return n - (n >> 1);
}

FRIT_FN int friti_ceil_pow2(int n)
{
    return friti_floor_pow2(2 * n - 1);
}

/* A mask of the count lowest lanes, for a count of 1 or more. */
FRIT_FN unsigned friti_low_lanes(int count)
{
    return count >= FRIT_WARP_SIZE ? FRITI_FULL_WARP : (1u << count) - 1;
}

FRIT_FN frit_team friti_team(friti_team_kind kind, int rank, int size, int lanes, unsigned mask)
{
    frit_team t = {
        NULL,  0,     rank, size, lanes, mask, 0, 0, (unsigned char)kind, FRIT_FULL_PRECISION,
        false, false, false};
    return t;
}

/* ---- Making a team ---- */

/* The calling thread alone. */
FRIT_FN frit_team frit_thread(void)
{
    return friti_team(FRITI_THREAD, 0, 1, 1, 0);
}

/* The tile of a thread, given its index in the block. */
FRIT_FN frit_team friti_tile_at(int thread, int lanes)
{
    if (!FRITI_TEAMS || lanes == 1) return frit_thread();
    unsigned mask = friti_low_lanes(lanes) << (thread & (FRIT_WARP_SIZE - lanes));
    return friti_team(FRITI_TILE, thread & (lanes - 1), lanes, lanes, mask);
}

/* A run of consecutive threads. lanes is a constant power of two from 1 to 32 that divides the
 * block's size. The tiles of one warp may diverge. */
#define frit_tile(lanes)                                                                           \
    (FRITI_STATIC_CHECK((lanes) >= 1 && (lanes) <= 32 && !((lanes) & ((lanes)-1)),                 \
                        "a tile has a constant 1, 2, 4, 8, 16 or 32 lanes"),                       \
     friti_tile_at(friti_thread_index(), (int)(lanes)))

/* The calling thread's warp, all 32 lanes of it. */
FRIT_FN frit_team frit_warp(void)
{
    return frit_tile(FRIT_WARP_SIZE);
}

/* The whole block, of any shape and size. */
FRIT_FN frit_team frit_block(void)
{
    if (!FRITI_TEAMS) return frit_thread();
    int rank = friti_thread_index(), size = friti_thread_count();
    return friti_team(FRITI_BLOCK, rank, size, 0, friti_low_lanes(size - (rank & -FRIT_WARP_SIZE)));
}

FRIT_FN frit_team friti_block_at(int thread, int threads)
{
    if (!FRITI_TEAMS) return frit_thread();
    FRITI_DEBUG_ASSERT(threads == friti_thread_count());
    return friti_team(FRITI_BLOCK, thread, threads, threads, FRITI_FULL_WARP);
}

/* The whole block, promised to have this many threads: a constant multiple of 32. Knowing the
 * count lets a routine spread a problem over the registers of all of them. */
#define frit_block_of(threads)                                                                     \
    (FRITI_STATIC_CHECK((threads) > 0 && (threads) <= 1024 && (threads) % 32 == 0,                 \
                        "frit_block_of takes a constant multiple of 32 up to 1024"),               \
     friti_block_at(friti_thread_index(), (int)(threads)))

/* The lanes of the calling thread's warp that mask names. */
FRIT_FN frit_team friti_lanes(unsigned mask)
{
    unsigned below = (1u << friti_thread_index() % FRIT_WARP_SIZE) - 1;
    return friti_team(FRITI_LANES, friti_count_bits(mask & below), friti_count_bits(mask), 0, mask);
}

/* A run of whole warps. A block may hold up to 15, which take barriers 15, 14 and so on down. */
FRIT_FN frit_team friti_warps(int threads)
{
    int thread = friti_thread_index();
    frit_team t = friti_team(FRITI_WARPS, thread % threads, threads, threads, FRITI_FULL_WARP);
    t.barrier = 15 - thread / threads;
    FRITI_DEBUG_ASSERT(t.barrier > 0);
    return t;
}

/* ---- Changing how a team works ---- */

/* Drops a routine's last barrier: its outputs are valid only after the caller's own. */
FRIT_FN frit_team frit_nosync(frit_team t)
{
    t.nosync = true;
    return t;
}

/* Undoes frit_nosync, for the calls that a team function makes before its last. */
FRIT_FN frit_team frit_synced(frit_team t)
{
    t.nosync = false;
    return t;
}

/* Asks for the same bits from every team and, where a routine needs only + - * / and square roots,
 * the same bits as on a CPU. Fast-math builds are outside this promise. */
FRIT_FN frit_team frit_exact(frit_team t)
{
    t.exact = true;
    return t;
}

/* Enough scratch for the routines on matrices of up to n rows and columns of the given type. Large
 * products, eliminations and spectra gain by more: FRIT_GEMM_SCRATCH_BYTES, FRIT_LU_SCRATCH_BYTES
 * and FRIT_SYEV_SCRATCH_BYTES. */
#define FRIT_SCRATCH_BYTES(type, n) ((2 * (n) + 800) * sizeof(type))

/* Enough scratch for frit_team_sum, frit_broadcast and the reductions. */
#define FRIT_REDUCE_SCRATCH_BYTES(type) (32 * sizeof(type))

/* Lends the team memory of its own, best shared, that routines may overwrite. It unlocks the faster
 * bodies of teams wider than a warp, and speeds up Cholesky from 16 lanes; without it, or with too
 * little, a routine is still right. bytes should be a constant, and p a multiple of 16. */
FRIT_FN frit_team frit_with_scratch(frit_team t, void *p, size_t bytes)
{
    FRITI_DEBUG_ASSERT((size_t)p % 16 == 0);
    if (t.kind != FRITI_THREAD) friti_expose(p);
    t.scratch = p;
    t.scratch_bytes = (int)bytes;
    return t;
}

/* Lets f32 products round their factors to TF32, FP16 or BF16 and run on tensor cores, where the
 * team is a warp or more, the sizes are constants and the GPU has them. frit_exact overrides it. */
FRIT_FN frit_team frit_with_precision(frit_team t, frit_precision precision)
{
    t.precision = (unsigned char)precision;
    return t;
}

/* Picks among a routine's fast bodies by the constant that `frit advise` gives for it. 0 leaves the
 * choice to the routine. Any value gives a right answer. */
FRIT_FN frit_team frit_with_variant(frit_team t, int variant)
{
    t.variant = variant;
    return t;
}

/* ---- Parts for writing team functions ---- */

/* The questions that routines ask most often are macros. A function would copy the whole team at
 * each call, and the compiler would spend much of its time on taking those copies apart. */
#define friti_rank(t) (FRITI_TEAMS ? (t).rank : 0)
#define friti_size(t) (FRITI_TEAMS ? (t).size : 1)
#define friti_alone(t) (!FRITI_TEAMS | ((t).kind == FRITI_THREAD))
#define friti_is_thread_or_tile(t) (!FRITI_WITH_GROUPS || (t).kind <= FRITI_TILE)
#define friti_spans_warps(t)                                                                       \
    (FRITI_TEAMS && FRITI_WITH_GROUPS && (t).kind >= FRITI_WARPS) /* or a block */

/* This lane's place in the team, from 0. */
FRIT_FN int frit_rank(frit_team t)
{
    return friti_rank(t);
}

/* The number of lanes in the team. */
FRIT_FN int frit_size(frit_team t)
{
    return friti_size(t);
}

/* Tells the emulator that this lane has come to a routine with the operand of m x n numbers at p,
 * so that it can name the lanes of the team that do not. */
#if defined(FRIT_EMULATE) && !defined(__CUDA_ARCH__)
#define friti_note_call(t, p, m, n)                                                                \
    friti_emulator_note_call((t).rank, (t).size, (t).kind == FRITI_LANES ? (t).mask : 0, p, m, n)
#else
#define friti_note_call(t, p, m, n) ((void)0)
#endif

/* A routine says this of integers that one lane writes for all, before the first barrier. */
FRIT_FN void friti_share_integers(frit_team t, const void *p)
{
    if (friti_alone(t)) return;
    FRITI_DEBUG_ASSERT(!friti_is_private(p)); /* a local array serves frit_thread() only */
    friti_note_call(t, p, 0, 0);
    friti_expose(p);
}

/* The threads from one team of a block to the next. A coalesced group counts as its warp. */
FRIT_FN unsigned friti_team_pitch(frit_team t)
{
    return t.kind == FRITI_LANES ? (unsigned)FRIT_WARP_SIZE : (unsigned)t.size;
}

/* The team's place among those of its block. */
FRIT_FN int frit_team_in_block(frit_team t)
{
    return t.kind == FRITI_BLOCK ? 0 : (int)((unsigned)friti_thread_index() / friti_team_pitch(t));
}

/* The team's place among those of the whole launch: the problem it should take. 0 on a CPU. */
FRIT_FN long long frit_team_index(frit_team t)
{
    unsigned pitch = friti_team_pitch(t), threads = (unsigned)friti_thread_count();
    int teams = t.kind == FRITI_BLOCK ? 1 : (int)((threads + pitch - 1) / pitch);
    return friti_block_index() * teams + frit_team_in_block(t);
}

/* A barrier: what any lane wrote before it, every lane sees after it. */
FRIT_FN void frit_sync(frit_team t)
{
    if (friti_spans_warps(t))
        friti_block_barrier(t.barrier, t.kind == FRITI_BLOCK ? 0 : t.size);
    else if (!friti_alone(t))
        friti_warp_barrier(t.mask);
}

/* The barrier that ends a team function, unless the caller asked for frit_nosync. */
FRIT_FN void frit_finish(frit_team t)
{
    if (!t.nosync) frit_sync(t);
}

/* Whether the vote of any lane is true, told to all. */
FRIT_FN bool frit_any(frit_team t, bool vote)
{
    if (friti_alone(t)) return vote;
    if (friti_spans_warps(t))
        return friti_block_vote(t.barrier, t.kind == FRITI_BLOCK ? 0 : t.size, vote);
    return friti_warp_ballot(t.mask, vote) != 0;
}

/* Whether the vote of every lane is true, told to all. */
FRIT_FN bool frit_all(frit_team t, bool vote)
{
    return !frit_any(t, !vote);
}

/* One lane of the team on its own, with the team's exactness: for work that lanes divide. */
FRIT_FN frit_team frit_lane(frit_team t)
{
    frit_team lane = frit_thread();
    lane.exact = t.exact;
    return lane;
}

/* Shares the indices 0 to n - 1 among the lanes. */
#define FRIT_FOR(t, i, n) for (int i = friti_rank(t); i < (n); i += friti_size(t))

/* How many lanes FRIT_FOR_2D lays along the rows, and a lane's first column. */
#define friti_lanes_down(t, rows) (friti_alone(t) ? 1 : friti_max(1, friti_min((t).size, rows)))

FRIT_FN int friti_first_column(int rank, int size, int down, int cols)
{
    int column = rank / down;
    return column < size / down ? column : cols;
}

/* Shares the index pairs of a rows x cols matrix among the lanes. */
#define FRIT_FOR_2D(t, i, j, rows, cols)                                                           \
    for (int j =                                                                                   \
             friti_first_column(friti_rank(t), friti_size(t), friti_lanes_down(t, rows), cols);    \
         j < (cols); j += friti_size(t) / friti_lanes_down(t, rows))                               \
        for (int i = friti_rank(t) % friti_lanes_down(t, rows); i < (rows);                        \
             i += friti_lanes_down(t, rows))

/* Declares `type *name`: count elements for this team, in shared memory on a GPU and on the stack
 * on a CPU. A block may hold up to max_teams teams. name is a multiple of 16 if the bytes are. */
#define FRIT_SHARED(t, type, name, count, max_teams)                                               \
    FRITI_ALIGNED(16)                                                                              \
    FRITI_SHARED_STORAGE type friti_shared_##name[(count) * (FRITI_TEAMS ? (max_teams) : 1)];      \
    FRITI_DEBUG_ASSERT(frit_team_in_block(t) < (max_teams));                                       \
    type *const name = friti_shared_##name + frit_team_in_block(t) * (count)

#endif
