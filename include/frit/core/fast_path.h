/* What the fast bodies need of a team, beyond what users have. */
#ifndef FRIT_CORE_FAST_PATH_H
#define FRIT_CORE_FAST_PATH_H

#include "team.h"

/* A loop that is unrolled on a GPU. NVIDIA's compiler works from the inside out, and never returns
 * to a loop whose length it did not know. So `to` must be a constant in itself, whereas `from` may
 * depend on the unrolled loops around this one. This sum over a triangle goes wrong:
 *
 *     FRIT_UNROLL
 *     for (int j = 0; j < n; j++)
 *         FRIT_UNROLL
 *         for (int i = j; i < n; i++)
 *             sum += a[i][j];
 *
 * The inner loop is looked at first, when j, and so its length, is still unknown. It can stay a
 * loop, and then a[i][j] has a run-time index, which silently moves all of a from registers to the
 * stack. FRITI_UNROLLED(i, j, n) makes n turns, whatever j is, and skips the first j. Those tests
 * fold away once the outer loop is unrolled. */
#define FRITI_UNROLLED(i, from, to)                                                                \
    FRIT_UNROLL                                                                                    \
    for (int i = 0; i < (to); i++)                                                                 \
        if (i < (from)) {                                                                          \
        } else

/* Whether a fast body may serve this team, given that the sizes are constants.
 *
 * The compiler folds only a few layers of branches before it unrolls. So what a fast body's loop
 * lengths depend on should be plain arithmetic, and never pass through the test that admits it. */
#define friti_allows_fast_path(t, fixed)                                                           \
    (FRITI_TEAMS && FRITI_WITH_FAST_BODIES && ((fixed) & !(t).exact))

/* The mask for shuffles that no data can divert. A constant mask saves a convergence check. */
#define friti_shuffle_mask(t) ((t).lockstep ? FRITI_FULL_WARP : (t).mask)

/* Whether the team's first warp is whole and could take a small problem by itself. */
FRIT_FN bool friti_has_warp(frit_team t)
{
    return friti_spans_warps(t) && t.size >= FRIT_WARP_SIZE;
}

/* The narrowest tile that has a lane for each of count things, or else a warp. */
FRIT_FN int friti_tile_for(int count)
{
    return friti_ceil_pow2(friti_max(1, friti_min(count, FRIT_WARP_SIZE)));
}

/* Keeps the loads before it from being put off until they are needed. It does not wait for them. */
FRIT_FN void friti_issue_loads(frit_team t)
{
    if (!friti_alone(t)) friti_warp_barrier(friti_shuffle_mask(t));
}

/* A number that is the same throughout a warp, in a form in which the compiler knows that. After a
 * branch that might divide a warp, it writes every shuffle twice. */
FRIT_FN int friti_uniform(int number)
{
    return (int)friti_warp_shuffle(FRITI_FULL_WARP, (unsigned)number, 0, FRIT_WARP_SIZE);
}

/* A barrier and frit_all, where no data can have diverted a tile. */
FRIT_FN bool friti_agree(frit_team t, bool vote)
{
    if (t.kind != FRITI_TILE) return frit_all(t, vote);
    friti_warp_barrier(friti_shuffle_mask(t));
    return (friti_warp_ballot(friti_shuffle_mask(t), !vote) & t.mask) == 0;
}

/* The calling thread's tile within a team that is made of whole tiles of this many lanes. */
FRIT_FN frit_team friti_own_tile(frit_team t, int lanes)
{
    if (lanes == t.lanes && t.kind == FRITI_TILE) return t;
    frit_team tile = friti_tile_at(t.kind == FRITI_TILE ? friti_thread_index() : t.rank, lanes);
    tile.exact = t.exact;
    tile.precision = t.precision;
    return tile;
}

/* The calling thread's warp within a wider team; it must be whole. */
FRIT_FN frit_team friti_own_warp(frit_team t)
{
    return friti_own_tile(t, FRIT_WARP_SIZE);
}

/* The first whole warps of a team, as a team for their use only. Several meet at barrier 1, or at
 * barrier 2 in the second of a block's two widest cooperative tiles. */
FRIT_FN frit_team friti_leaders(frit_team t, int lanes)
{
    if (lanes == t.lanes) return t;
    t.barrier = t.kind == FRITI_WARPS ? 1 + frit_team_in_block(t) : 1;
    t.kind = lanes == FRIT_WARP_SIZE ? FRITI_TILE : FRITI_WARPS;
    t.size = t.lanes = lanes;
    t.mask = FRITI_FULL_WARP;
    return t;
}

#endif
