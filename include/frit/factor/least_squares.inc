/* Least squares: the X of least norm among those that minimise |A X - B|, for m x n A. As in
 * LAPACK, B has max(m, n) rows; the first m hold the right-hand sides, and the first n get X.
 *
 * A column counts as dependent when its distance from the span of the others is negligible beside
 * its own length, so the scale of a column has no bearing on the rank. Input or a solution that is
 * not finite fails with FRIT_NOT_FINITE. */

/* The relative distance that rounding alone can put between a column and the span that holds it. */
FRIT_FN Scalar PRIV(rank_tolerance)(View A)
{
    return EPSILON * (Scalar)(8 + friti_max(A.rows, A.cols));
}

/* The first count rows of A, where count is a constant if A's sizes are. */
FRIT_FN View PRIV(top_rows)(View A, int count)
{
    return PRIV(block)(A, 0, 0, count, A.cols);
}

/* B = X, for A of full rank, by the QR factorisation of A, or of A' if A is wide. Writes that over
 * A and the min(m, n) elements of tau, and writes B. Fails with the index of a column (if A is
 * wide, a row) that depends on those before it; frit_gelsy's test is the surer one. */
FRIT_FN Int FN(gels)(frit_team t, View A, View tau, View B)
{
    FRITI_ASSERT(B.rows == friti_max(A.rows, A.cols));
    frit_team inner = frit_synced(t);
    bool wide = A.rows < A.cols;
    View QR = wide ? FN(trans)(A) : A, R = FN(upper)(PRIV(top_rows)(QR, QR.cols));
    View top = PRIV(fixed_if)(PRIV(top_rows)(B, QR.cols), B.fixed && A.fixed);

    Int info = FN(geqrf)(inner, QR, tau);
    FRITI_ROLLED
    for (int k = 0; k < R.cols; k++) {
        Real length = FN(nrm2)(frit_lane(t), FN(sub)(R, 0, k, k + 1, 1));
        Mask dependent = PRIV(abs)(FRIT_AT(R, k, k)) <= PRIV(rank_tolerance)(A) * length;
        info = PRIV(first_failure)(info, dependent, k + 1);
    }
    if (wide) {
        FN(fill)(inner, PRIV(real)(0), PRIV(corner)(B, A.rows, 0));
        FN(trsm)(inner, FN(trans)(R), top);
        FN(ormqr)(inner, QR, tau, B);
    } else {
        FN(ormqr_trans)(inner, QR, tau, B);
        FN(trsm)(inner, R, top);
    }
    info = PRIV(require_finite)(t, info, B);
    frit_finish(t);
    return info;
}

/* A P = Q R and B = Q' B, where each step takes the column that keeps most of its own length.
 * Returns the rank. scales and kept are vectors of workspace, with an element for each column. */
FRIT_FN Int PRIV(reveal_rank)(frit_team t, View A, View B, Scalar tolerance, Int *pivots,
                              View scales, View kept)
{
    frit_team lane = frit_lane(t);
    FRIT_FOR (t, j, A.cols)
        FRIT_AT(scales, j, 0) = 1 / PRIV(max)(FN(nrm2)(lane, FN(col)(A, j)), PRIV(real)(TINY));
    frit_sync(t);

    Int rank = PRIV(integer)(0);
    FRITI_ROLLED
    for (int k = 0; k < friti_min(A.rows, A.cols); k++) {
        FRIT_FOR (t, right, A.cols - k) {
            int j = k + right;
            View rest = FN(sub)(A, k, j, A.rows - k, 1);
            FRIT_AT(kept, j, 0) = PRIV(scaled_dot)(lane, FRIT_AT(scales, j, 0), rest, rest);
        }
        frit_sync(t);
        Int p = PRIV(greatest_from)(kept, k);
        Mask independent = PRIV(integer)(0);
        for (int j = k; j < A.cols; j++)
            independent |= FRIT_AT(kept, j, 0) > tolerance * tolerance;
        rank = PRIV(select_int)(independent & (rank == k), PRIV(integer)(k + 1), rank);

        if (frit_rank(t) == 0) pivots[k] = p;
        PRIV(exchange_rows)(t, FN(trans)(A), k, p);
        PRIV(exchange_rows)(t, scales, k, p);
        frit_sync(t);
        Real tau = PRIV(qr_step)(t, A, k);
        PRIV(reflect)(t, PRIV(reflection)(A, k), tau, PRIV(corner)(B, k, 0));
    }
    return rank;
}

/* Gathers into v, and returns, row k of R from the diagonal on, with zeros in the independent
 * columns after it, which its reflection must leave alone. */
FRIT_FN View PRIV(gather_dependent)(frit_team t, View R, int k, Int rank, View v)
{
    FRIT_FOR (t, right, R.cols - k) {
        int j = k + right;
        Real r = FRIT_AT(R, k, j);
        FRIT_AT(v, j, 0) = j == k ? r : PRIV(select)(rank <= j, r, PRIV(real)(0));
    }
    frit_sync(t);
    return PRIV(corner)(v, k, 0);
}

/* R = [T 0] Z: folds the dependent columns into the triangle by reflections from the right, which
 * are kept in those columns and in tau. The negligible rows become those of the identity. */
FRIT_FN void PRIV(fold_dependent)(frit_team t, View R, Int rank, View tau, View work)
{
    FRIT_FOR_2D (t, i, j, R.rows, R.cols)
        FRIT_AT(R, i, j) = PRIV(select)(rank <= i, PRIV(real)(i == j), FRIT_AT(R, i, j));
    frit_sync(t);
    FRITI_ROLLED
    for (int k = R.rows - 1; k >= 0; k--) {
        View v = PRIV(gather_dependent)(t, R, k, rank, work);
        Real factor = PRIV(make_reflection)(t, v);
        if (frit_rank(t) == 0) FRIT_AT(tau, k, 0) = factor;
        FRIT_FOR (t, right, v.rows) {
            Real *r = &FRIT_AT(R, k, k + right), kept = FRIT_AT(v, right, 0);
            *r = right == 0 ? kept : PRIV(select)(rank <= k + right, kept, *r);
        }
        PRIV(reflect)(t, v, factor, FN(trans)(FN(sub)(R, 0, k, k, v.rows)));
    }
}

FRIT_FN Int PRIV(gelsy_general)(frit_team t, View A, View B, Scalar tolerance, Int *rank,
                                Int *pivots, Real *work)
{
    frit_team inner = frit_synced(t);
    int n = A.cols, steps = friti_min(A.rows, n);
    View first = FN(vec)(work, n), second = FN(vec)(work + n, n);
    View sides = FN(sub)(B, 0, 0, A.rows, B.cols), X = FN(sub)(B, 0, 0, n, B.cols);
    View R = FN(sub)(A, 0, 0, steps, n);
    PRIV(share)(t, first);

    Int found = PRIV(reveal_rank)(t, A, sides, tolerance, pivots, first, second);
    Int info = PRIV(require_finite)(t, PRIV(require_finite)(t, PRIV(integer)(0), A), sides);
    if (rank && frit_rank(t) == 0) *rank = found;
    frit_sync(t);

    /* X = P Z' [T^-1 (Q' B); 0]. */
    bool folded = PRIV(ever)(found < n);
    if (folded) {
        FRIT_FOR_2D (t, i, j, n, X.cols)
            FRIT_AT(X, i, j) = i < steps ? PRIV(select)(found > i, FRIT_AT(X, i, j), PRIV(real)(0))
                                         : PRIV(real)(0);
        PRIV(fold_dependent)(t, R, found, first, second);
    }
    View triangle = FN(upper)(FN(sub)(R, 0, 0, steps, steps));
    PRIV(trsm_general)(t, triangle, FN(sub)(X, 0, 0, steps, X.cols));
    frit_sync(t);
    FRITI_ROLLED
    for (int k = 0; folded && k < steps; k++) {
        View v = PRIV(gather_dependent)(t, R, k, found, second);
        PRIV(reflect)(t, v, FRIT_AT(first, k, 0), PRIV(corner)(X, k, 0));
    }
    FN(laswp_reverse)(inner, X, pivots, 0, steps);

    info = PRIV(require_finite)(t, info, X);
    frit_sync(t);
    return PRIV(first_failure)(info, found < steps, FRIT_RANK_DEFICIENT);
}

/* frit_gelsy with m rows in B and n in X. The general body works in F, which is shaped like A, and
 * in S, which has max(m, n) rows. F may be A, and B and X may be the top of S. */
FRIT_FN Int PRIV(gelsy_into)(frit_team t, View A, View B, View X, View F, View S, Scalar rcond,
                             Int *rank, Int *pivots, Real *work)
{
    PRIV(share_unmarked)(t, F);
    PRIV(share_unmarked)(t, S);
    Scalar tolerance = rcond > 0 ? rcond : PRIV(rank_tolerance)(A);
#if FRITI_TEAMS
    bool fixed = A.fixed && B.fixed && X.fixed;
    if (A.rows >= A.cols && PRIV(can_hold_columns)(t, fixed, A, A.cols + B.cols + 1, 4)) {
        if (rank && frit_rank(t) == 0) *rank = A.cols;
        bool done = friti_is_holder(t) &&
                    PRIV(least_squares_in_registers)(friti_holders(t), A, B, X, tolerance);
        if (friti_conclude(t, done)) return 0;
        A = PRIV(cold)(A);
        B = PRIV(cold)(B);
        X = PRIV(cold)(X);
        F = PRIV(cold)(F);
        S = PRIV(cold)(S);
    }
#endif
    PRIV(adopt)(t, A, F);
    PRIV(adopt)(t, B, PRIV(top_rows)(S, A.rows));
    Int info = PRIV(gelsy_general)(t, F, S, tolerance, rank, pivots, work);
    PRIV(adopt)(t, PRIV(top_rows)(S, A.cols), X);
    return info;
}

#define FRIT_GELSY_WORK(n) (2 * (n))

/* B = X, for A of any shape and rank, by a complete orthogonal factorisation. A column within the
 * relative distance rcond of the others' span is dependent; 0 asks for (8 + max(m, n)) epsilon.
 * Writes B and, unless it is NULL, *rank, which all lanes share. A, min(m, n) pivots and
 * FRIT_GELSY_WORK(n) numbers of work are its workspace. Warns FRIT_RANK_DEFICIENT if the rank is
 * below min(m, n). */
FRIT_FN Int FN(gelsy)(frit_team t, View A, View B, Scalar rcond, Int *rank, Int *pivots, Real *work)
{
    FRITI_ASSERT(B.rows == friti_max(A.rows, A.cols));
    friti_share_integers(t, rank);
    friti_share_integers(t, pivots);
    return PRIV(gelsy_into)(t, A, PRIV(top_rows)(B, A.rows), PRIV(top_rows)(B, A.cols), A, B, rcond,
                            rank, pivots, work);
}
