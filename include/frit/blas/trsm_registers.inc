/* Forward substitution with the unknowns in registers. Unknown i belongs to lane i mod L, and each
 * one found costs one shuffle. The columns of the triangle are fetched well ahead of their use.
 * These lanes hold a system of 6 unknowns, in a tile of L = 4:
 *
 *     .              y_0   lane 0     | block 0
 *     1 .            y_1   lane 1     |
 *     2 2 .          y_2   lane 2     |
 *     3 3 3 .        y_3   lane 3     |
 *     0 0 0 0 .      y_4   lane 0     | block 1
 *     1 1 1 1 1 .    y_5   lane 1     |
 *
 * At step k, the lane of y_k sends x_k to all, and each takes it times its own part of column k
 * from its own y. */

#if FRITI_ONCE
enum {
    FRITI_MOST_EQUATIONS = 256, /* beyond which a warp's unrolled code is too long */
    FRITI_MOST_ELEMENTS = 2048  /* of the square, to a lane, for the same reason */
};
#endif

/* Whether a warp should read along the rows, side by side. Then only the blocks on the diagonal go
 * a column at a time. */
FRIT_FN bool PRIV(reads_along_rows)(int lanes, View L)
{
    return L.row_major & (lanes == FRIT_WARP_SIZE) & (L.rows > 2 * lanes) & (L.rows <= 6 * lanes);
}

/* Fetches this lane's part of count columns from k on. From the diagonal up that is zeros, or junk
 * if L is row-major. count is a power of two that divides k. */
FRIT_FN void PRIV(fetch_columns)(frit_team t, int lanes, View L, int k, int count, Real *columns)
{
    int rows = friti_ceil_div(L.rows, lanes), run = friti_min(count, 16 / (int)sizeof(Real));
    View Lt = FN(full)(FN(trans)(L));
    FRITI_UNROLLED (i, k / lanes, rows) {
        int row = i * lanes + t.rank;
        bool inside = (i + 1) * lanes <= L.rows || row < L.rows;
        if (i > k / lanes && PRIV(reads_along_rows)(lanes, L)) break;
        FRITI_UNROLLED (c, 0, count)
            columns[c * rows + i] = 0;
        if (L.row_major && k + count <= L.rows) {
            FRITI_UNROLLED (r, 0, count / run)
                if (inside && (i * lanes > k + r * run || row > k + r * run))
                    PRIV(load_run)(Lt, k + r * run, row, run, columns + r * run * rows + i, rows);
        } else {
            FRITI_UNROLLED (c, 0, count)
                if (inside && (i * lanes > k + c || row > k + c))
                    columns[c * rows + i] = FRIT_AT(L, row, k + c);
        }
    }
}

/* What the unknowns before a block take from this lane's row of it. A lane forms its own columns'
 * part for every row. */
FRIT_FN Real PRIV(known_terms)(frit_team t, View L, int block, const Real *y, const Real *inverse)
{
    enum { SIDE = FRIT_WARP_SIZE };
    Real sum[SIDE];
    FRITI_UNROLLED (r, 0, SIDE)
        sum[r] = 0;
    FRITI_UNROLLED (j, 0, friti_ceil_div(L.rows, SIDE) - 1)
        FRITI_UNROLLED (r, 0, SIDE)
            if (j < block && SIDE * block + r < L.rows)
                sum[r] += FRIT_AT(L, SIDE * block + r, SIDE * j + t.rank) * (y[j] * inverse[j]);
    return PRIV(sum_and_scatter)(t.rank, sum);
}

/* x = L^-1 b, by a tile or a thread. Declines, with nothing written, if anything is out of range.
 */
FRIT_FN bool PRIV(substitute_in_registers)(frit_team t, int lanes, View L, View b, View x)
{
    int n = L.rows, rows = friti_ceil_div(n, lanes);
    Real y[FRITI_MOST_UNKNOWNS], inverse[FRITI_MOST_UNKNOWNS];
    FRITI_UNROLLED (i, 0, rows) {
        int row = i * lanes + t.rank;
        bool inside = (i + 1) * lanes <= n || row < n;
        y[i] = inside ? FRIT_AT(b, row, 0) : 0;
        inverse[i] = inside && !L.unit ? FRIT_AT(L, row, row) : 1;
    }

    /* A ring of columns, refilled a few at a time so that a row-major lane can load vectors. */
    enum { RING_BYTES = 256 }; /* in flight, unless two chunks or a block of columns take more */
    Real ring[6 * FRIT_WARP_SIZE]; /* the most is a block of columns, for the six rows of `along` */
    bool along = PRIV(reads_along_rows)(lanes, L);
    int chunk = rows <= 16 ? 4 : 1;
    int window = along ? FRIT_WARP_SIZE
                       : friti_max(2, RING_BYTES / (int)sizeof(Real) / rows / chunk) * chunk;
    FRITI_UNROLLED (c, 0, friti_ceil_div(friti_min(window, n - 1), chunk))
        PRIV(fetch_columns)(t, lanes, L, c * chunk, chunk, ring + c * chunk * rows);

    friti_issue_loads(t);

    bool sound = true;
    FRITI_UNROLLED (i, 0, L.unit ? 0 : rows) {
        sound &= PRIV(abs)(inverse[i]) < VAST / 8;
        inverse[i] = PRIV(quick_reciprocal)(inverse[i]);
    }
    FRITI_UNROLLED (block, 0, rows) {
        if (along && block > 0) y[block] -= PRIV(known_terms)(t, L, block, y, inverse);
        FRITI_UNROLLED (lane, 0, lanes) {
            int k = block * lanes + lane, next = k + 1 - chunk + window;
            if (k >= n - 1) continue;
            Real found = y[block] * inverse[block];
            if (lanes > 1) found = PRIV(shuffle)(friti_shuffle_mask(t), found, lane, lanes);
            FRITI_UNROLLED (i, (k + 1) / lanes, rows)
                if (i == block ? !L.row_major || t.rank > lane : !along)
                    y[i] -= ring[k % window * rows + i] * found;
            if (next % chunk || next >= n - 1) continue;
            PRIV(fetch_columns)(t, lanes, L, next, chunk, ring + next % window * rows);
            friti_issue_loads(t);
        }
    }

    FRITI_UNROLLED (i, 0, rows) {
        y[i] *= inverse[i];
        sound &= PRIV(is_finite)(y[i]);
    }
    if (!friti_agree(t, sound)) return false;
    FRITI_UNROLLED (i, 0, rows)
        if ((i + 1) * lanes <= n || i * lanes + t.rank < n)
            FRIT_AT(x, i * lanes + t.rank, 0) = y[i];
    return true;
}

/* The most lanes that can take one right-hand side, and the fewest that keep the registers and the
 * unrolled code within bounds. */
FRIT_FN int PRIV(most_lanes_per_side)(frit_team t, View B)
{
    int useful = ((t.kind == FRITI_TILE) & (B.cols == 1)) ? FRIT_WARP_SIZE : friti_tile_for(B.rows);
    return friti_min(t.lanes ? t.lanes : FRIT_WARP_SIZE, useful);
}

FRIT_FN int PRIV(fewest_lanes_per_side)(View B)
{
    int by_code = friti_ceil_div(B.rows * B.rows, FRITI_MOST_ELEMENTS);
    int by_registers = friti_ceil_div(B.rows, FRITI_MOST_UNKNOWNS * 32 / FRITI_BITS);
    return friti_ceil_pow2(friti_max(by_code, by_registers));
}

FRIT_FN bool PRIV(sides_fit_registers)(frit_team t, View B)
{
    int most = PRIV(most_lanes_per_side)(t, B);
    return t.kind != FRITI_LANES && B.rows > 0 && B.rows <= FRITI_MOST_EQUATIONS && B.cols > 0 &&
           t.size >= most && PRIV(fewest_lanes_per_side)(B) <= most;
}

/* X = A^-1 B, with tiles taking the columns in turn. A column that is declined goes to the general
 * body. */
FRIT_FN int PRIV(trsm_in_registers)(frit_team t, View A, View B, View X)
{
    int spare_lanes =
        friti_floor_pow2(friti_max(1, (t.lanes ? t.lanes : FRITI_LIKELY_BLOCK) / B.cols));
    int lanes = friti_max(PRIV(fewest_lanes_per_side)(B),
                          friti_min(PRIV(most_lanes_per_side)(t, B), spare_lanes));
    frit_team tile = friti_own_tile(t, lanes);
    int tiles = t.size / lanes, mine = t.rank / lanes;
    int together = PRIV(wants_spare)(t, B) ? B.cols : 1;
    View L = PRIV(forward_matrix)(A);
    B = PRIV(forward_sides)(A, B);
    X = PRIV(forward_sides)(A, X);

    Real spare[2][FRITI_SPARE];
    bool declined = false, bad = false;
    FRITI_ROLLED
    for (int first = 0; first < B.cols && mine < tiles; first += together * tiles) {
        FRITI_UNROLLED (u, 0, together) {
            int j = first + u + mine;
            if (j >= B.cols ||
                PRIV(substitute_in_registers)(tile, lanes, L, FN(col)(B, j), FN(col)(X, j)))
                continue;
            View x = PRIV(begin_fallback)(tile, FN(col)(B, j), FN(col)(X, j), spare[0]);
            bad |= PRIV(substitute)(tile, PRIV(begin_fallback)(t, L, L, spare[1]), x);
            PRIV(end_fallback)(tile, x, FN(col)(X, j));
            declined = true;
        }
    }
    if (lanes != t.lanes) declined = frit_any(t, declined);
    int info = declined ? PRIV(trsm_info)(t, PRIV(begin_fallback)(t, A, A, spare[1]), bad) : 0;
    frit_finish(t);
    return info;
}
