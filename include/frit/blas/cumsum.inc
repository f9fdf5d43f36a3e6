/* Running sums down each column, of any length. Y has no marks. It may be X, but may not overlap it
 * in any other way. */

/* A lane to each column, adding in order. */
FRIT_FN void PRIV(scan_apart)(frit_team t, View X, View Y, bool inclusive)
{
    FRIT_FOR (t, j, X.cols) {
        PRIV(running_sum) sum = PRIV(begin_sum)(frit_lane(t), X.rows);
        for (int i = 0; i < X.rows; i++) {
            Real before = PRIV(sum_so_far)(sum);
            PRIV(add_term)(&sum, FN(get)(X, i, j));
            FRIT_AT(Y, i, j) = inclusive ? PRIV(sum_so_far)(sum) : before;
        }
    }
}

/* A tile takes a row a lane at a time, and sums these by doubling (Hillis and Steele). */
FRIT_FN void PRIV(scan_together)(frit_team t, View X, View Y, bool inclusive)
{
    for (int j = 0; j < X.cols; j++) {
        PRIV(running_sum) above = PRIV(begin_sum)(t, X.rows); /* of the rows that are done */
        for (int i = t.rank; (i - t.rank) < X.rows; i += t.lanes) {
            Real sum = i < X.rows ? FN(get)(X, i, j) : PRIV(real)(0);
            FRITI_UNROLLED (level, 0, 5) {
                if (1 << level >= t.lanes) break;
                Real earlier = PRIV(shuffle)(t.mask, sum, t.rank - (1 << level), t.lanes);
                if (t.rank >= 1 << level) sum += earlier;
            }
            sum += above.part;
            Real before = inclusive ? sum : PRIV(shuffle)(t.mask, sum, t.rank - 1, t.lanes);
            PRIV(running_sum) own = above;
            if (inclusive || t.rank > 0) own.part = before;
            if (i < X.rows) FRIT_AT(Y, i, j) = PRIV(sum_so_far)(own);
            above.part = PRIV(shuffle)(t.mask, sum, t.lanes - 1, t.lanes);
            PRIV(count_term)(&above);
        }
    }
}

FRIT_FN void PRIV(scan)(frit_team t, View X, View Y, bool inclusive)
{
    PRIV(share_alike)(t, X, Y);
    bool apart = t.exact || friti_alone(t) || 4 * X.cols > friti_min(t.size, FRIT_WARP_SIZE);
    if (apart || (t.kind != FRITI_TILE && !friti_has_warp(t)))
        PRIV(scan_apart)(t, X, Y, inclusive);
    else if (t.rank < FRIT_WARP_SIZE)
        PRIV(scan_together)(t.kind == FRITI_TILE ? t : friti_own_warp(t), X, Y, inclusive);
    frit_finish(t);
}

/* y_i = x_0 + ... + x_i. Writes Y. */
FRIT_FN void FN(cumsum)(frit_team t, View X, View Y)
{
    PRIV(scan)(t, X, Y, true);
}

/* y_i = x_0 + ... + x_(i-1), so y_0 = 0. Writes Y. */
FRIT_FN void FN(cumsum_exclusive)(frit_team t, View X, View Y)
{
    PRIV(scan)(t, X, Y, false);
}
