/* One-sided Jacobi in registers. Each lane holds two neighbouring columns; lanes to spare divide
 * the rows. The ordering is odd-even: a pair changes places as it is rotated, and then one of the
 * two moves a lane, to the left and to the right in turn. So a round costs one shuffle a row, every
 * round is the same code, and a sweep leaves the columns in reverse order. Six columns pass
 * through three lanes so, where brackets mark the pairs that are rotated:
 *
 *     round 0   [0 1] [2 3] [4 5]
 *     round 1   1 [0 3] [2 5] 4       the two ends share the last lane, and rest
 *     round 2   [1 3] [0 5] [2 4]
 *     round 3   3 [1 5] [0 4] 2       and so on, until after round 5 they are 5 4 3 2 1 0 */

/* The lanes that hold different columns: a power of two. */
FRIT_FN int PRIV(jacobi_width)(int cols)
{
    return friti_tile_for(friti_ceil_div(cols, 2));
}

/* Whether this many lanes can hold W and Z, with no more than `words` registers to a column. */
FRIT_FN bool PRIV(jacobi_fits)(int lanes, View W, View Z, int words)
{
    if (W.cols < 2 || W.cols > 2 * lanes) return false;
    int groups = lanes / PRIV(jacobi_width)(W.cols);
    int held = friti_ceil_div(W.rows, groups) + friti_ceil_div(Z.rows, groups);
    return held * (FRITI_BITS / 32) <= words;
}

/* For a tile. Returns whether the sweeps ran out. */
FRIT_FN bool PRIV(jacobi_in_registers)(frit_team t, View W, View Z)
{
    int n = W.cols, pairs = friti_ceil_div(n, 2), width = PRIV(jacobi_width)(n);
    int groups = t.lanes / width, pair = t.rank & (width - 1), group = (unsigned)t.rank / width;
    int of_w = friti_ceil_div(W.rows, groups), held = of_w + friti_ceil_div(Z.rows, groups);
    unsigned mask = friti_shuffle_mask(t);

    Real x[FRITI_JACOBI_WORDS], y[FRITI_JACOBI_WORDS];
    FRITI_UNROLLED (k, 0, held) {
        View from = k < of_w ? W : Z;
        int i = (k < of_w ? k : k - of_w) * groups + group;
        x[k] = i < from.rows && 2 * pair < n ? FRIT_AT(from, i, 2 * pair) : 0;
        y[k] = i < from.rows && 2 * pair + 1 < n ? FRIT_AT(from, i, 2 * pair + 1) : 0;
    }

    bool last = pair == pairs - 1, active = true, reversed = false;
    int right = last ? t.rank - pair : t.rank + (pair < pairs);
    int left = pair == 0 ? t.rank + pairs - 1 : t.rank - (pair < pairs);
    FRITI_ROLLED
    for (int sweep = 0; sweep < FRITI_JACOBI_SWEEPS; sweep++) {
        bool disturbed = false;
        FRITI_ROLLED
        for (int round = 0; round < 2 * pairs; round++) {
            PRIV(gram) g = {0, 0, 0};
            FRITI_UNROLLED (k, 0, of_w)
                g = PRIV(gram_add)(t, g, x[k], y[k]);
            g.xx = PRIV(butterfly)(t, mask, FRITI_SUM, g.xx, groups, width);
            g.yy = PRIV(butterfly)(t, mask, FRITI_SUM, g.yy, groups, width);
            g.xy = PRIV(butterfly)(t, mask, FRITI_SUM, g.xy, groups, width);
            PRIV(rotation) r = PRIV(jacobi_rotation)(t, g, W.rows);

            /* In odd rounds the last lane holds the two ends of the row of columns, which rest. So
             * does a tile that waits for the others of its warp. Changing places is a further
             * quarter turn, and flips a sign that does not matter. */
            bool rests = !active || (last && (round & 1));
            Real c = rests ? 1 : r.s, s = rests ? 0 : -r.c;
            disturbed |= r.disturbs && !rests;
            FRITI_UNROLLED (k, 0, held) {
                PRIV(rotate_pair)(t, c, s, &x[k], &y[k]);
                x[k] = PRIV(shuffle)(mask, x[k], round & 1 ? left : right, t.lanes);
            }
        }
        reversed ^= active;
        unsigned going = friti_warp_ballot(mask, disturbed);
        active = (going & t.mask) != 0;
        if (going == 0) break;
    }

    friti_warp_barrier(mask); /* a lane stores columns that another loaded */
    int x_col = reversed ? 2 * (pairs - pair) - 1 : 2 * pair, y_col = x_col ^ 1;
    FRITI_UNROLLED (k, 0, held) {
        View to = k < of_w ? W : Z;
        int i = (k < of_w ? k : k - of_w) * groups + group;
        if (i < to.rows && pair < pairs && x_col < n) FRIT_AT(to, i, x_col) = x[k];
        if (i < to.rows && pair < pairs && y_col < n) FRIT_AT(to, i, y_col) = y[k];
    }
    return active;
}
