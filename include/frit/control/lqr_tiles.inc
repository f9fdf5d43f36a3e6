/* The backward pass of the Riccati recursion by square tiles, each in a lane's registers. A knot
 * takes four steps in the workspace of lqr_columns.inc, with a barrier after each:
 *
 *          the tiles                the columns           the others
 *     1    W = P Z + [0 0 p]        store and watch P
 *     2    H = cost + Z'W           size the controls
 *     3                             eliminate controls    store the last law; ask for more knots
 *     4    update the rest of H
 *
 * Steps 3 and 4 are repeated if there are more controls than a block holds. What they leave of H is
 * the next [P p]. In a narrow team the same lanes do all of a step's work, one part after another.
 */

/* ---- Tiles ---- */

typedef struct {
    int top, left;
} PRIV(tile_corner);

/* The side of the squares of tiles that neighbouring lanes take. Shared memory serves a warp in
 * half the time if pairs of lanes read the same, so it is 2, unless the tiles that this adds at the
 * edges need another round. Given the counts of tiles alone and in such squares. */
FRIT_FN int PRIV(group_side)(PRIV(lqr_lanes) s, int alone, int in_squares)
{
    int lanes = s.tiles.lanes;
    return 1 + (friti_ceil_div(in_squares, lanes) == friti_ceil_div(alone, lanes));
}

/* The tiles of the upper triangle of H from the given row on, in whole groups of the given side. */
FRIT_FN int PRIV(tiles_from)(PRIV(lqr_lanes) s, int row, int group)
{
    int order = friti_ceil_div(s.affine / s.side + 1 - row / s.side, group);
    return order * (order + 1) / 2 * group * group;
}

FRIT_FN int PRIV(triangle_group)(PRIV(lqr_lanes) s)
{
    return PRIV(group_side)(s, PRIV(tiles_from)(s, 0, 1), PRIV(tiles_from)(s, 0, 2));
}

/* Tile e of that triangle. Its groups are counted from the last row up, so that those that remain
 * after some controls are eliminated are always the first. A tile outside it has a negative top. */
FRIT_FN PRIV(tile_corner) PRIV(corner_in_triangle)(PRIV(lqr_lanes) s, int e)
{
    int group = PRIV(triangle_group)(s), index = e / (group * group), last = s.affine / s.side;
    float square = (float)(8 * index + 5); /* between those of 2 up + 1 and 2 up + 3 */
    int up = (int)(square * friti_quick_rsqrt_f32(square) - 1) >> 1;
    int row = last - up * group - e / group % group;
    int column = last - (index - up * (up + 1) / 2) * group - e % group;
    PRIV(tile_corner) at = {row <= column ? row * s.side : -1, column * s.side};
    return at;
}

/* The same, given this lane's first, which is found once for all knots. */
FRIT_FN PRIV(tile_corner) PRIV(own_corner)(PRIV(lqr_lanes) s, int e, PRIV(tile_corner) first)
{
    if (e == s.tiles.rank) return first;
    return PRIV(corner_in_triangle)(s, e);
}

/* Adds to a tile, or subtracts from it, the outer products of `depth` rows of the workspace from
 * `left` on with as many from `right` on. */
FRIT_FN void PRIV(add_outer_products)(PRIV(lqr_lanes) s, const Real *left, const Real *right,
                                      int depth, bool subtracts, Real *tile)
{
    enum { MOST_UNROLLED = 16 }; /* which keeps a knot's code in the instruction cache */
    int together = friti_ceil_div(depth, friti_max(1, friti_ceil_div(depth, MOST_UNROLLED)));
    FRITI_ROLLED
    for (int base = 0; base < depth;
         base += together, left += together * s.pitch, right += together * s.pitch)
        FRITI_UNROLLED (offset, 0, together) {
            if (offset >= depth - (depth - 1) / together * together && base + offset >= depth)
                continue;
            Real a[4], b[4];
            PRIV(load_adjacent)(left + offset * s.pitch, s.side, a);
            PRIV(load_adjacent)(right + offset * s.pitch, s.side, b);
            FRITI_UNROLLED (i, 0, s.side)
                FRITI_UNROLLED (j, 0, s.side)
                    tile[4 * i + j] =
                        FN(fma)(s.team, subtracts ? -a[i] : a[i], b[j], tile[4 * i + j]);
        }
}

FRIT_FN void PRIV(load_knot_tile)(PRIV(lqr_lanes) s, const Real *from, Real *tile)
{
    FRITI_UNROLLED (i, 0, s.side)
        PRIV(load_adjacent)(from + i * s.pitch, s.side, tile + 4 * i);
}

FRIT_FN void PRIV(store_knot_tile)(PRIV(lqr_lanes) s, Real *to, const Real *tile, bool transposes)
{
    FRITI_UNROLLED (i, 0, s.side)
        PRIV(store_adjacent)
    (to + i * s.pitch, s.side, tile + (transposes ? i : 4 * i), transposes ? 4 : 1);
}

/* ---- The steps ---- */

/* Where Z of knot k is, in numbers from the start of the workspace. */
FRIT_FN int PRIV(dynamics_shift)(PRIV(lqr_lanes) s, int k)
{
    return friti_hide((k & 1) * s.n * s.pitch);
}

/* W = P Z + [0 0 p]. */
FRIT_FN void PRIV(multiply_value)(PRIV(lqr_lanes) s, const Real *Z)
{
    const Real *P = PRIV(value_in_tiles)(s).data;
    int down = friti_ceil_div(s.n, s.side), across = s.affine / s.side + 1;
    int group = PRIV(group_side)(s, down * across, (down + down % 2) * (across + across % 2));
    int groups_across = friti_ceil_div(across, group), size = group * group;
    FRITI_FOR_ROLE (s.tiles, e, friti_ceil_div(down, group) * groups_across * size) {
        int top = (e / size / groups_across * group + e / group % group) * s.side;
        int left = (e / size % groups_across * group + e % group) * s.side;
        if ((down % group && top >= s.n) || (across % group && left > s.affine)) continue;
        Real tile[16], p[4];
        PRIV(load_adjacent)(P + s.n * s.pitch + top, s.side, p);
        FRITI_UNROLLED (i, 0, s.side)
            FRITI_UNROLLED (j, 0, s.side)
                tile[4 * i + j] = j == s.affine % s.side && left + j == s.affine ? p[i] : 0;
        PRIV(add_outer_products)(s, P + top, Z + left, s.n, false, tile);
        Real *W = PRIV(work_row)(s, PRIV(lay_out_tiles)(s).product + top) + left;
        PRIV(store_knot_tile)(s, W, tile, false);
    }
}

/* H = cost + Z'W, with the row `added` on its diagonal if `adds` is set. */
FRIT_FN void PRIV(multiply_dynamics)(PRIV(lqr_lanes) s, const Real *Z, bool adds,
                                     PRIV(tile_corner) first_tile)
{
    PRIV(tile_space) at = PRIV(lay_out_tiles)(s);
    FRITI_FOR_ROLE (s.tiles, e, PRIV(tiles_from)(s, 0, PRIV(triangle_group)(s))) {
        PRIV(tile_corner) corner = PRIV(own_corner)(s, e, first_tile);
        if (corner.top < 0) continue;
        const Real *W = PRIV(work_row)(s, at.product) + corner.left;
        Real tile[16]; /* transposed, as the cost is */
        PRIV(load_knot_tile)(s, PRIV(work_row)(s, at.cost + corner.left) + corner.top, tile);
        if (adds) {
            Real added[4];
            PRIV(load_adjacent)(PRIV(work_row)(s, at.added) + corner.top, s.side, added);
            FRITI_UNROLLED (i, 0, s.side)
                tile[5 * i] += corner.top == corner.left ? added[i] : 0;
        }
        PRIV(add_outer_products)(s, W, Z + corner.top, s.n, false, tile);
        Real *H = PRIV(work_row)(s, at.hessian + corner.top) + corner.left;
        PRIV(store_knot_tile)(s, H, tile, true);
    }
}

/* Eliminates a constant count of controls from H. After the last, mirrors its upper triangle, which
 * makes P exactly symmetric. No barrier at the end. */
FRIT_FN void PRIV(eliminate_controls)(PRIV(lqr_lanes) s, Real rho, int first, int count,
                                      bool is_last, Real *multipliers, PRIV(tile_corner) first_tile)
{
    PRIV(tile_space) at = PRIV(lay_out_tiles)(s);
    PRIV(eliminate_in_columns)(s, rho, first, count, multipliers);
    frit_sync(s.team);
    int rest = is_last ? s.state : first + count;
    FRITI_FOR_ROLE (s.tiles, e, PRIV(tiles_from)(s, rest, PRIV(triangle_group)(s))) {
        PRIV(tile_corner) corner = PRIV(own_corner)(s, e, first_tile);
        if (corner.top < rest) continue;
        const Real *left = multipliers + first * s.pitch + corner.top;
        const Real *rows = PRIV(work_row)(s, at.hessian + first) + corner.left;
        Real tile[16], *H = PRIV(work_row)(s, at.hessian + corner.top) + corner.left;
        PRIV(load_knot_tile)(s, H, tile);
        PRIV(add_outer_products)(s, left, rows, count, true, tile);
        FRITI_UNROLLED (j, 0, s.side)
            FRITI_UNROLLED (i, j + 1, s.side)
                if (is_last && corner.top == corner.left) tile[4 * i + j] = tile[4 * j + i];
        PRIV(store_knot_tile)(s, H, tile, false);
        Real *mirror = PRIV(work_row)(s, at.hessian + corner.left) + corner.top;
        if (is_last) PRIV(store_knot_tile)(s, mirror, tile, true);
    }
}

/* ---- The pass ---- */

typedef struct {
    PRIV(knot_feed) Q, q, R, r, S, on_Q, on_R;
} PRIV(cost_feeds);

/* From the last knot back. That has only Q and q. */
FRIT_FN PRIV(cost_feeds) PRIV(feed_cost)(PRIV(lqr_lanes) s, FN(lq_full_problem) p, View diagonals)
{
    int cost = PRIV(lay_out_tiles)(s).cost, n = s.n, m = s.m, state = s.state, k = p.R.count;
    View Q = PRIV(work_block)(s, cost + state, state, n, n), R = PRIV(work_block)(s, cost, 0, m, m);
    View S = FN(trans)(PRIV(work_block)(s, cost + state, 0, n, m));
    View q = PRIV(work_block)(s, cost + s.affine, state, 1, n);
    View r = PRIV(work_block)(s, cost + s.affine, 0, 1, m);
    PRIV(cost_feeds) feeds;
    feeds.Q = PRIV(feed_of_stack)(s, PRIV(lower_halves)(p.Q), k, -1, Q);
    feeds.q = PRIV(feed_of_vectors)(s, p.q, k, -1, q);
    feeds.R = PRIV(feed_of_stack)(s, PRIV(lower_halves)(p.R), k - 1, -1, R);
    feeds.r = PRIV(feed_of_vectors)(s, p.r, k - 1, -1, r);
    feeds.S = PRIV(feed_of_stack)(s, p.S, k - 1, -1, S);

    int added = PRIV(lay_out_tiles)(s).added;
    feeds.on_R =
        PRIV(feed_of_vectors)(s, diagonals, k - 1, -1, PRIV(work_block)(s, added, 0, 1, m));
    if (diagonals.cols) diagonals.data += m * diagonals.row_stride;
    feeds.on_Q =
        PRIV(feed_of_vectors)(s, diagonals, k, -1, PRIV(work_block)(s, added, state, 1, n));
    return feeds;
}

/* Starts to copy the cost of knot k and Z of the knot before, as far as they exist. */
FRIT_FN void PRIV(request_earlier)(PRIV(lqr_lanes) s, PRIV(cost_feeds) * cost,
                                   PRIV(dynamics_feeds) * dynamics, int k, bool is_last)
{
    if (k < 0) return;
    int shift = PRIV(dynamics_shift)(s, k - 1);
    if (PRIV(has_role)(s.copiers)) {
        PRIV(request_next)(&cost->Q, 0);
        if (!is_last) PRIV(request_next)(&cost->R, 0);
        if (!is_last) PRIV(request_next)(&cost->S, 0);
        if (k > 0) PRIV(request_next)(&dynamics->B, shift);
        if (k > 0) PRIV(request_next)(&dynamics->A, shift);
    }
    if (PRIV(has_role)(s.vector_copiers)) {
        PRIV(request_next)(&cost->q, 0);
        PRIV(request_next)(&cost->on_Q, 0);
        if (!is_last) PRIV(request_next)(&cost->r, 0);
        if (!is_last) PRIV(request_next)(&cost->on_R, 0);
        if (k > 0) PRIV(request_next)(&dynamics->d, shift);
    }
}

/* The value at the last knot is that knot's cost. */
FRIT_FN void PRIV(take_last_value)(PRIV(lqr_lanes) s)
{
    View value = PRIV(value_in_tiles)(s);
    const Real *cost = PRIV(work_row)(s, PRIV(lay_out_tiles)(s).cost + s.state) + s.state;
    const Real *added = PRIV(work_row)(s, PRIV(lay_out_tiles)(s).added) + s.state;
    FRIT_FOR (s.team, e, (s.n + 1) * (s.n + 1)) {
        int i = e / (s.n + 1), j = e % (s.n + 1);
        Real own = cost[friti_max(i, j) * s.pitch + friti_min(i, j)];
        value.data[i * s.pitch + j] = i == j ? own + added[i] : own;
    }
}

/* Stores the law and the factor of knot k. Returns whether this lane doubts a pivot, and raises its
 * *lost. */
FRIT_FN bool PRIV(finish_knot)(PRIV(lqr_lanes) s, int k, FN(lqr_factors) f, View feedforward,
                               bool watches, Real *lost, PRIV(lqr_extremes) * seen)
{
    const Real *multipliers = PRIV(multipliers_of)(s, k);
    PRIV(store_own_law)(s, multipliers, k, f.gains, feedforward, seen);
    if (f.cholesky.count) PRIV(store_own_factor)(s, multipliers, FN(stack_at)(f.cholesky, k));
    return watches && PRIV(watch_own_pivots)(s, multipliers, lost, seen);
}

/* lqr_back_plainly, but it returns only whether this lane has a doubt. */
FRIT_FN bool PRIV(lqr_back_in_tiles)(PRIV(lqr_lanes) s, FN(lq_full_problem) p, View diagonals,
                                     FN(lqr_factors) f, FN(lqr_solution) out, bool watches,
                                     PRIV(lqr_estimate) * estimate)
{
    PRIV(tile_space) at = PRIV(lay_out_tiles)(s);
    int steps = p.B.count;
    PRIV(cost_feeds) cost = PRIV(feed_cost)(s, p, diagonals);
    PRIV(dynamics_feeds) ahead = PRIV(feed_dynamics)(s, p, steps - 1, -1);
    PRIV(tile_corner) first_tile = PRIV(corner_in_triangle)(s, s.tiles.rank);
    first_tile.top = friti_hide(first_tile.top), first_tile.left = friti_hide(first_tile.left);
    bool doubt = false;
    Real lost = 0;
    View control_peak = FN(trans)(PRIV(work_block)(s, at.peak, 0, 1, s.m));
    View state_peak = FN(trans)(PRIV(work_block)(s, at.peak, s.state, 1, s.n));
    *estimate = PRIV(new_lqr_estimate)(control_peak, state_peak, at.peak * s.pitch);
    PRIV(clear_lqr_work)(s, (at.carried + 1) * s.pitch);
    PRIV(request_earlier)(s, &cost, &ahead, steps, true);
    friti_await_moves();
    frit_sync(s.team);
    PRIV(take_last_value)(s);
    frit_sync(s.team);
    PRIV(request_earlier)(s, &cost, &ahead, steps - 1, false);

    FRITI_ROLLED
    for (int k = steps - 1;; k--) {
        const Real *Z = s.work + PRIV(dynamics_shift)(s, k);
        Real *multipliers = PRIV(multipliers_of)(s, k);
        if (k >= 0) PRIV(multiply_value)(s, Z);
        if (PRIV(has_role)(s.columns)) {
            if (watches) PRIV(watch_own_value)(s, k + 1, k + 1 == steps, &lost);
            PRIV(store_own_value)(s, k + 1, f.P, out);
        }
        friti_await_moves();
        frit_sync(s.team);

        if (k >= 0) PRIV(multiply_dynamics)(s, Z, diagonals.cols > 0, first_tile);
        if (k >= 0 && watches) PRIV(size_own_controls)(s, Z, p.rho, multipliers, &estimate->own);
        frit_sync(s.team);

        if (PRIV(has_role)(s.others)) {
            PRIV(request_earlier)(s, &cost, &ahead, k - 1, false);
            if (k + 1 < steps)
                doubt |=
                    PRIV(finish_knot)(s, k + 1, f, out.feedforward, watches, &lost, &estimate->own);
            if (k >= 0 && watches) PRIV(raise_own_peak)(s);
        }
        if (k < 0) break;
        int last_block = (s.m - 1) / FRITI_LQR_BLOCK * FRITI_LQR_BLOCK;
        FRITI_ROLLED
        for (int first = 0; first < last_block; first += FRITI_LQR_BLOCK) {
            PRIV(eliminate_controls)
            (s, p.rho, first, FRITI_LQR_BLOCK, false, multipliers, first_tile);
            frit_sync(s.team);
        }
        PRIV(eliminate_controls)
        (s, p.rho, last_block, s.m - last_block, true, multipliers, first_tile);
        frit_sync(s.team);
    }
    if (!watches) return false;
    View value = PRIV(value_in_tiles)(s);
    Real lasting = PRIV(lasting_value)(value, state_peak);
    return doubt | PRIV(is_felt)(lost, lasting) | PRIV(sees_not_finite)(s.team, value);
}
