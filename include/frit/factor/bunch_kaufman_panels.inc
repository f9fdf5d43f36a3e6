/* Bunch and Kaufman's factorisation with its updates put off (ldl_panels.inc). The rule may call
 * for any column, which is then brought up to date too. Only such rows and columns are exchanged,
 * and nothing is pending for them, so the scratch need not follow. */

/* The first live thread whose value is of greatest magnitude, with that magnitude or else 0.
 * Searches take turns at the two sets of keys. Has a barrier. */
FRIT_FN int PRIV(greatest_of_threads)(frit_team t, const PRIV(panels) * p, int turn, bool live,
                                      Real value, Real *greatest)
{
    PRIV(pivot_key) *keys = (PRIV(pivot_key) *)p->keys + turn * p->warps;
    int warp = t.rank / FRIT_WARP_SIZE;
    if (friti_uniform(warp < p->warps)) {
        PRIV(pivot_key) key = PRIV(key_of_candidate)(value, live, t.rank, warp);
        if (PRIV(has_best_key)(friti_own_warp(t), key)) keys[warp] = key;
    }
    frit_sync(t);
    PRIV(pivot_key) best = PRIV(best_key)(keys, p->warps);
    memcpy(greatest, &best.magnitude, sizeof *greatest);
    *greatest = best.magnitude.word[FRITI_BITS / 32 - 1] >> 31 ? -*greatest : 0;
    return PRIV(place_in_key)(best);
}

/* choose_block, which also brings up to date all that the step will read or exchange. *within says
 * whether all that it looked at is below the limit. */
FRIT_FN int PRIV(choose_pending_block)(frit_team t, const PRIV(panels) * p, View A, int k,
                                       int pending, Real limit, bool *within)
{
    const Real alpha = (Real)FRITI_BUNCH_KAUFMAN_ALPHA;
    int i = t.rank, pivot = k, looked_at = k;
    bool below = (i > k) & (i < A.rows);
    Real in_column, in_row, a = (below | (i == k)) ? PRIV(catch_up)(t, p, A, i, k, pending) : 0;
    int q = PRIV(greatest_of_threads)(t, p, 0, below, a, &in_column);
    Real diagonal = PRIV(abs)(FRIT_AT(A, k, k));
    *within = (diagonal < limit) & (in_column < limit);

    if (friti_uniform(*within & (diagonal < alpha * in_column))) {
        looked_at = q;
        if (below) a = PRIV(catch_up)(t, p, A, i, q, pending);
        PRIV(greatest_of_threads)(t, p, 1, below & (i != q), a, &in_row);
        Real other = PRIV(abs)(FRIT_AT(A, q, q));
        *within = (in_row < limit) & (other < limit);
        pivot = PRIV(block_by_rule)(k, q, diagonal, in_column, PRIV(max)(in_column, in_row), other);
        if (pivot < 0 && below && i != q && q != k + 1) PRIV(catch_up)(t, p, A, i, k + 1, pending);
        frit_sync(t);
    }
    if (i == k || i == looked_at || (i == k + 1 && pivot < 0)) PRIV(clear_pending)(p, i, pending);
    return pivot;
}

/* Turns the block's columns into L's, and adds them to those pending. Ends on a barrier. */
FRIT_FN void PRIV(defer_block)(frit_team t, const PRIV(panels) * p, View A, int k, int rows,
                               int pending)
{
    int i = t.rank;
    if (i >= k + rows && i < A.rows) {
        Real w[2] = {FRIT_AT(A, i, k), FRIT_AT(A, i, k + rows - 1)}, l[2] = {w[0], w[1]};
        if (rows == 1)
            l[0] /= PRIV(divisor)(FRIT_AT(A, k, k));
        else
            PRIV(solve_block)(t, A, k, &l[0], &l[1]);
        PRIV(defer)(p, A, i, k, pending, w[0], l[0]);
        if (rows == 2) PRIV(defer)(p, A, i, k + 1, pending + 1, w[1], l[1]);
    }
    frit_sync(t);
}

/* sytrf_into by panels. A step whose columns might have grown too much, or are not finite, is
 * left to sytrf_step. */
FRIT_FN int PRIV(sytrf_by_panels)(frit_team t, View from, View A, int *pivots)
{
    PRIV(adopt_for_panels)(t, from, A);
    Real original = PRIV(size_before_growth)(t, FN(trans)(A));
    Real limit = PRIV(tolerable_growth)(A.rows) * original / (Real)(A.rows + 1); /* of an element */
    PRIV(panels) p = PRIV(nothing_pending)(t, A);
    int info = 0, pending = 0;
    FRITI_ROLLED
    for (int k = 0, rows; k < A.rows; k += rows) {
        bool within;
        int pivot = friti_uniform(PRIV(choose_pending_block)(t, &p, A, k, pending, limit, &within));
        within = friti_uniform(within);
        rows = PRIV(block_rows)(pivot);
        if (within) {
            if (t.rank == 0) pivots[k] = pivots[k + rows - 1] = pivot;
            if (PRIV(block_partner)(pivot) != k + rows - 1) {
                PRIV(exchange_symmetric)(t, A, k + rows - 1, PRIV(block_partner)(pivot));
                frit_sync(t);
            }
            info = PRIV(first_failure)(info, PRIV(bad_block)(A, k, rows), k + 1);
            PRIV(defer_block)(t, &p, A, k, rows, pending);
            pending += rows;
            if (pending + 2 <= p.width) continue;
        }
        frit_sync(t);
        PRIV(settle_pending)(t, &p, A, within ? k + rows : k);
        pending = 0;
        if (within) continue;
        rows = friti_uniform(PRIV(sytrf_step)(t, PRIV(cold)(A), k, pivots, original, &info));
        frit_sync(t);
    }
    return info;
}

/* The row that the exchanges of n pivots bring to place i. */
FRIT_FN int PRIV(origin_of_symmetric_row)(const int *pivots, int n, int i)
{
    bool paired = false; /* row k is the first of a block of two, whose second made the exchange */
    FRITI_IN_EIGHTS
    for (int k = n - 1; k >= 0; k--) {
        int pivot = pivots[k], p = paired ? k : PRIV(block_partner)(pivot);
        i = i == k ? p : i == p ? k : i;
        paired = !paired & (pivot < 0);
    }
    return i;
}

/* sytrs_general by panels. Declines, with nothing written, if check_blocks would fail. */
FRIT_FN bool PRIV(sytrs_by_panels)(frit_team t, View LD, const int *pivots, View B)
{
    int n = LD.rows, i = friti_min(t.rank, n - 1), pivot = pivots[i];
    bool second = false; /* of a block of two */
    FRITI_IN_EIGHTS
    for (int k = 0; k < n - 1; k++)
        second = k < i ? !second & (pivots[k] < 0) : second;
    int rows = PRIV(block_rows)(pivot), last = i + rows - 1;
    bool sound = second || (last < n && pivots[last] == pivot && PRIV(block_partner)(pivot) < n &&
                            !PRIV(bad_block)(LD, i, rows));
    if (!frit_all(t, sound)) return false;

    int origin = PRIV(origin_of_symmetric_row)(pivots, n, i);
    PRIV(move_rows)(t, B, B, origin, i);
    PRIV(substitute_by_panels)(t, LD, B, 1, second ? i - 1 : -1);
    FRITI_ROLLED
    for (int j = 0; j < B.cols && t.rank < n && !second; j++) {
        if (rows == 1)
            FRIT_AT(B, i, j) /= FRIT_AT(LD, i, i);
        else
            PRIV(solve_block)(t, LD, i, &FRIT_AT(B, i, j), &FRIT_AT(B, i + 1, j));
    }
    PRIV(substitute_by_panels)(t, FN(trans)(LD), B, 1, rows == 2 && !second ? i + 1 : -1);
    PRIV(move_rows)(t, B, B, i, origin);
    return true;
}
