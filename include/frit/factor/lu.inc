/* LU factorisation, P A = L U. The unit lower triangle L and the upper triangle U replace A.
 *
 * A pivot fails if it is zero or not finite, and the info is then its 1-based index. With pivoting,
 * a singular matrix still gets its factors, and factors whose elements grow so much that they are
 * inaccurate fail with FRIT_BREAKDOWN. A solution that is not finite fails with FRIT_NOT_FINITE. */

/* a_ij += sign a_ik a_kj, for i and j from first on but for k, where sign is 1 or -1. */
FRIT_FN void PRIV(add_pivot_row)(frit_team t, View A, int k, int first, Scalar sign)
{
    if (!friti_alone(t)) {
        FRIT_FOR_2D (t, below, right, A.rows - first, A.cols - first) {
            int i = first + below, j = first + right;
            if (i != k && j != k)
                FRIT_AT(A, i, j) =
                    FN(fma)(t, FRIT_AT(A, i, k), sign * FRIT_AT(A, k, j), FRIT_AT(A, i, j));
        }
        frit_sync(t);
        return;
    }
    /* Alone: two columns at a time, and no test in the inner loop. Row k is put back afterwards,
     * and an odd column out is paired with itself. */
    for (int j = first + (first == k), next; j < A.cols; j = next + 1 + (next + 1 == k)) {
        next = j + 1 + (j + 1 == k);
        int other = next < A.cols ? next : j;
        Real u = FRIT_AT(A, k, j), v = FRIT_AT(A, k, other);
        for (int i = first; i < A.rows; i++) {
            Real l = FRIT_AT(A, i, k), a = FRIT_AT(A, i, j), b = FRIT_AT(A, i, other);
            FRIT_AT(A, i, j) = FN(fma)(t, l, sign * u, a);
            FRIT_AT(A, i, other) = FN(fma)(t, l, sign * v, b);
        }
        FRIT_AT(A, k, j) = u;
        FRIT_AT(A, k, other) = v;
    }
}

/* Step k, right-looking. Dividing by the pivot, where LAPACK multiplies by its reciprocal, makes
 * equal rows cancel exactly and lets the pivot be subnormal. B becomes L^-1 P B on the way, so L's
 * rows are exchanged only if keeps_left is set. Unless the factors are to be kept, columns may move
 * too (growth.inc). Returns the info so far. */
FRIT_FN Int PRIV(getrf_step)(frit_team t, View A, View B, int k, Int *pivots, bool pivoting,
                             bool keep_factor, bool keeps_left, Real original, Int info)
{
    if (pivoting) {
        PRIV(exchange_rows)(t, B, k, PRIV(pivot_rows)(t, A, k, keeps_left ? 0 : k, pivots));
        info = PRIV(watch_growth)(t, A, k, original, pivots, !keep_factor, info);
    }
    Real pivot = FRIT_AT(A, k, k);
    FRIT_FOR (t, below, A.rows - 1 - k)
        FRIT_AT(A, k + 1 + below, k) /= PRIV(divisor)(pivot);
    frit_sync(t);
    FRIT_FOR_2D (t, below, j, A.rows - 1 - k, B.cols) {
        int i = k + 1 + below;
        FRIT_AT(B, i, j) = FN(fma)(t, -FRIT_AT(A, i, k), FRIT_AT(B, k, j), FRIT_AT(B, i, j));
    }
    PRIV(add_pivot_row)(t, A, k, k + 1, -1);
    return PRIV(first_failure)(info, PRIV(bad_pivot)(pivot), k + 1);
}

FRIT_FN Int PRIV(getrf_general)(frit_team t, View A, View B, Int *pivots, bool pivoting,
                                bool keep_factor)
{
    Int info = PRIV(integer)(0);
    Real original = pivoting ? PRIV(size_before_growth)(t, A) : PRIV(real)(0);
    FRITI_ROLLED
    for (int k = 0; k < friti_min(A.rows, A.cols); k++)
        info = PRIV(getrf_step)(t, A, B, k, pivots, pivoting, keep_factor, keep_factor, original,
                                info);
    /* In a square matrix, whatever is not finite reaches a pivot. */
    return A.rows == A.cols ? info : PRIV(require_finite)(t, info, A);
}

#if FRITI_TEAMS
/* getrf_general by panels, for LU = A and at most one right-hand side. With none, L is whole even
 * if columns may move. */
FRIT_FN int PRIV(getrf_by_panels)(frit_team t, View A, View LU, View b, int *pivots, bool pivoting,
                                  bool keep_factor)
{
    PRIV(adopt_for_panels)(t, A, LU);
    friti_elimination how = {pivoting, false, keep_factor || b.cols == 0};
    Real original = pivoting ? PRIV(greatest_row_size)(t, LU) : 0;
    Real growth = keep_factor ? PRIV(tolerable_growth)(A.rows) : PRIV(usual_growth)(A.rows);
    int info = 0;
    FRITI_ROLLED
    for (int k = 0; k < friti_min(A.rows, A.cols); k++) {
        k = PRIV(eliminate_panels)(t, how, LU, b, k, pivots, growth * original);
        if (k < friti_min(A.rows, A.cols))
            info = PRIV(getrf_step)(t, PRIV(cold)(LU), PRIV(cold)(b), k, pivots, pivoting,
                                    keep_factor, how.keeps_left, original, info);
    }
    return A.rows == A.cols ? info : PRIV(require_finite)(t, info, LU);
}
#endif

/* LU = the factors of A, where LU is A or does not overlap it. Without pivoting, pivots is unused.
 * Unless keep_factor is set, they serve only frit_getrf_logdet. */
FRIT_FN Int PRIV(getrf_into)(frit_team t, View A, View LU, Int *pivots, bool pivoting,
                             bool keep_factor)
{
    PRIV(share)(t, A);
    PRIV(share_unmarked)(t, LU);
#if FRITI_TEAMS
    if (FRITI_WITH_PANELS && PRIV(suits_blocking)(t, LU))
        return PRIV(getrf_by_panels)(t, A, LU, PRIV(no_columns)(LU), pivots, pivoting, keep_factor);
    if (A.rows == A.cols && PRIV(can_hold)(t, A.fixed && LU.fixed, A.rows, A.cols, 0, 2)) {
        View none = PRIV(no_columns)(A);
        bool done = friti_is_holder(t) && PRIV(gesv_in_registers)(friti_holders(t), A, none, LU,
                                                                  pivots, none, pivoting, true);
        if (friti_conclude(t, done)) return 0;
        A = PRIV(cold)(A);
        LU = PRIV(cold)(LU);
    }
#endif
    PRIV(adopt)(t, A, LU);
    Int info = PRIV(getrf_general)(t, LU, PRIV(no_columns)(LU), pivots, pivoting, keep_factor);
    frit_finish(t);
    return info;
}

/* The 1-based index of the first of n pivots that names no row, or 0. */
FRIT_FN Int PRIV(check_pivots)(const Int *pivots, int n)
{
    Int info = PRIV(integer)(0);
    for (int k = 0; pivots && k < n; k++)
        info = PRIV(first_failure)(info, (pivots[k] < 0) | (pivots[k] >= n), k + 1);
    return info;
}

/* X = P B, or P' B if reverse is set, where X is B or does not overlap it. Ends on a barrier. */
FRIT_FN void PRIV(permute_into)(frit_team t, View B, const Int *pivots, View X, bool reverse)
{
    PRIV(share)(t, B);
    PRIV(share)(t, X);
    t = frit_synced(t);
#if FRITI_TEAMS
    if (pivots && !friti_spans_warps(t) &&
        PRIV(can_hold)(t, B.fixed && X.fixed, B.rows, B.cols, B.rows, 0)) {
        PRIV(laswp_in_registers)(t, B, pivots, X, reverse);
        return;
    }
#endif
    PRIV(adopt)(t, B, X);
    if (pivots && reverse) FN(laswp_reverse)(t, X, pivots, 0, X.rows);
    if (pivots && !reverse) FN(laswp)(t, X, pivots, 0, X.rows);
}

/* The two halves of X = A^-1 B, where X is B or does not overlap it. The second sees any failure of
 * the first's solve. */
FRIT_FN Int PRIV(getrs_forward)(frit_team t, View LU, const Int *pivots, View B, View X)
{
    Int info = PRIV(check_pivots)(pivots, LU.rows);
    PRIV(permute_into)(t, B, pivots, X, false);
    FN(trsm)(frit_synced(t), FN(unit)(FN(lower)(LU)), X);
    return info;
}

FRIT_FN Int PRIV(getrs_backward)(frit_team t, View LU, View X, Int info)
{
    return PRIV(info_of_both)(info, FN(trsm)(t, FN(upper)(LU), X));
}

FRIT_FN Int PRIV(getrs_into)(frit_team t, View LU, const Int *pivots, View B, View X)
{
    return PRIV(getrs_backward)(t, LU, X, PRIV(getrs_forward)(t, LU, pivots, B, X));
}

/* Likewise for X = A'^-1 B. */
FRIT_FN Int PRIV(getrs_trans_forward)(frit_team t, View LU, const Int *pivots, View B, View X)
{
    Int info = PRIV(check_pivots)(pivots, LU.rows);
    return PRIV(info_of_both)(info,
                              PRIV(trsm_into)(frit_synced(t), FN(trans)(FN(upper)(LU)), B, X));
}

FRIT_FN Int PRIV(getrs_trans_backward)(frit_team t, View LU, const Int *pivots, View X, Int info)
{
    info =
        PRIV(info_of_both)(info, FN(trsm)(frit_synced(t), FN(trans)(FN(unit)(FN(lower)(LU))), X));
    PRIV(permute_into)(t, X, pivots, X, true);
    return info;
}

FRIT_FN Int PRIV(getrs_trans_into)(frit_team t, View LU, const Int *pivots, View B, View X)
{
    return PRIV(getrs_trans_backward)(t, LU, pivots, X,
                                      PRIV(getrs_trans_forward)(t, LU, pivots, B, X));
}

/* The end of gesv_into: X = U^-1 X, with the unknowns in their order. */
FRIT_FN Int PRIV(gesv_backward)(frit_team t, View LU, const Int *pivots, View X,
                                bool columns_may_move, Int info)
{
    Mask bad = PRIV(substitute)(t, PRIV(reverse)(FN(upper)(LU)), PRIV(reverse_rows)(X));
    info = PRIV(first_failure)(info, PRIV(any)(t, bad), FRIT_NOT_FINITE);
    if (columns_may_move && PRIV(can_grow)(X.rows)) {
        frit_sync(t);
        PRIV(restore_unknowns)(t, X, pivots);
    }
    frit_finish(t);
    return info;
}

#if FRITI_TEAMS
/* gesv_into by panels. One right-hand side is eliminated with the matrix, and several after it. */
FRIT_FN int PRIV(gesv_by_panels)(frit_team t, View A, View B, View LU, int *pivots, View X,
                                 bool pivoting, bool keep_factor)
{
    int n = A.rows;
    const bool one_side = !FRITI_WITH_SEVERAL_SIDES || X.cols == 1;
    bool columns_may_move = pivoting && !keep_factor;
    if (!keep_factor) LU = PRIV(laid_like)(LU, A);
    if (one_side) PRIV(adopt)(t, B, X);
    int info = PRIV(getrf_by_panels)(t, A, LU, one_side ? X : PRIV(no_columns)(X), pivots, pivoting,
                                     keep_factor);
    if (!one_side) {
        int origin = pivoting ? PRIV(origin_of_row)(pivots, n, t.rank, false) : t.rank;
        PRIV(move_rows)(t, B, X, origin, t.rank);
        PRIV(substitute_by_panels)(t, FN(lower)(LU), X, 1, -1);
    }
    bool moved = columns_may_move && PRIV(columns_have_moved)(t, pivots, n);
    bool done = !moved && (one_side ? PRIV(back_substitute_by_warps)(t, LU, X)
                                    : PRIV(back_substitute_by_panels)(t, LU, X));
    if (!done)
        return PRIV(gesv_backward)(t, PRIV(cold)(LU), pivots, PRIV(cold)(X), columns_may_move,
                                   info);
    if (!one_side) return PRIV(require_finite)(t, info, X.row_major ? FN(trans)(X) : X);
    frit_finish(t);
    return info;
}
#endif

/* getrf_into and getrs_into together. Unless keep_factor is set, LU and pivots are only
 * workspace. */
FRIT_FN Int PRIV(gesv_into)(frit_team t, View A, View B, View LU, Int *pivots, View X,
                            bool pivoting, bool keep_factor)
{
    FRITI_ASSERT(A.rows == A.cols && A.rows == B.rows);
    PRIV(share)(t, A);
    PRIV(share)(t, B);
    PRIV(share_unmarked)(t, LU);
    PRIV(share_unmarked)(t, X);
    bool factored = false;
#if FRITI_TEAMS
    if (FRITI_WITH_PANELS && (PRIV(suits_blocking)(t, LU) & X.fixed & (X.cols > 0)))
        return PRIV(gesv_by_panels)(t, A, B, LU, pivots, X, pivoting, keep_factor);
    bool fixed = A.fixed && B.fixed && LU.fixed && X.fixed;
    if (PRIV(can_hold)(t, fixed, A.rows, A.cols, 0, 2)) {
        /* Right-hand sides go along if there is room for them. */
        bool fused =
            PRIV(can_hold)(t, fixed, A.rows, A.cols + B.cols, A.rows + B.cols * FRITI_BITS / 16, 2);
        View sides = B;
        sides.cols = fused ? B.cols : 0;
        factored =
            friti_is_holder(t) && PRIV(gesv_in_registers)(friti_holders(t), A, sides, LU, pivots, X,
                                                          pivoting, keep_factor || !fused);
        factored = friti_conclude(fused ? t : frit_synced(t), factored);
        if (factored && fused) return 0;
        A = PRIV(cold)(A);
        B = PRIV(cold)(B);
        LU = PRIV(cold)(LU);
        X = PRIV(cold)(X);
    }
#endif
    Int info = PRIV(integer)(0);
    PRIV(adopt)(t, B, X);
    if (factored) {
        if (pivoting) FN(laswp)(frit_synced(t), X, pivots, 0, X.rows);
        PRIV(substitute)(t, FN(unit)(LU), X);
        frit_sync(t);
    } else {
        PRIV(adopt)(t, A, LU);
        info = PRIV(getrf_general)(t, LU, X, pivots, pivoting, keep_factor);
    }
    return PRIV(gesv_backward)(t, LU, pivots, X, pivoting && !keep_factor, info);
}

/* P A = L U, for A of any shape, with partial pivoting. Writes A and min(rows, cols) pivots. The
 * first row of greatest magnitude is the pivot; with constant sizes and without frit_exact, one
 * within a part in 2^14 of it may be. */
FRIT_FN Int FN(getrf)(frit_team t, View A, Int *pivots)
{
    friti_share_integers(t, pivots);
    return PRIV(getrf_into)(t, A, A, pivots, true, true);
}

/* A = L U without pivoting, which is stable if A is diagonally dominant. Writes A. */
FRIT_FN Int FN(getrf_nopiv)(frit_team t, View A)
{
    return PRIV(getrf_into)(t, A, A, NULL, false, true);
}

/* B = A^-1 B, given A's factors; pivots is NULL after frit_getrf_nopiv. Writes B. Fails too with
 * the index of a pivot that names no row. */
FRIT_FN Int FN(getrs)(frit_team t, View LU, const Int *pivots, View B)
{
    return PRIV(getrs_into)(t, LU, pivots, B, B);
}

/* B = A'^-1 B, and otherwise as frit_getrs. */
FRIT_FN Int FN(getrs_trans)(frit_team t, View LU, const Int *pivots, View B)
{
    return PRIV(getrs_trans_into)(t, LU, pivots, B, B);
}

/* B = A^-1 B and A = its factors, as by frit_getrf. Writes A, pivots and B. */
FRIT_FN Int FN(gesv)(frit_team t, View A, Int *pivots, View B)
{
    friti_share_integers(t, pivots);
    return PRIV(gesv_into)(t, A, B, A, pivots, B, true, true);
}

/* B = A^-1 B and A = its factors, as by frit_getrf_nopiv. Writes A and B. */
FRIT_FN Int FN(gesv_nopiv)(frit_team t, View A, View B)
{
    return PRIV(gesv_into)(t, A, B, A, NULL, B, false, true);
}
