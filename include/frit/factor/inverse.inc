/* Inverses, in place. An inverse that is not finite fails with FRIT_NOT_FINITE. After a failure the
 * matrix holds nothing of use. */

/* Step k of Gauss-Jordan clears column k, whose place a column of the inverse then takes. Row k is
 * not valid until a barrier. Returns the info so far. */
FRIT_FN Int PRIV(inv_step)(frit_team t, View A, int k, Int *pivots, Real original, Int info)
{
    PRIV(pivot_rows)(t, A, k, 0, pivots);
    info = PRIV(watch_growth)(t, A, k, original, pivots, true, info);
    Real pivot = FRIT_AT(A, k, k), inverse = 1 / pivot;
    FRIT_FOR (t, i, A.rows)
        if (i != k) FRIT_AT(A, i, k) /= -pivot;
    frit_sync(t);
    PRIV(add_pivot_row)(t, A, k, 0, 1);
    FRIT_FOR (t, j, A.rows)
        FRIT_AT(A, k, j) = j == k ? inverse : FN(mul)(t, FRIT_AT(A, k, j), inverse);
    return PRIV(first_failure)(info, PRIV(bad_pivot)(pivot), k + 1);
}

FRIT_FN Int PRIV(inv_general)(frit_team t, View A, Int *pivots)
{
    int n = A.rows;
    Int info = PRIV(integer)(0);
    Real original = PRIV(size_before_growth)(t, A);
    FRITI_ROLLED
    for (int k = 0; k < n; k++) /* the next search reads only the rows below */
        info = PRIV(inv_step)(t, A, k, pivots, original, info);
    frit_sync(t);
    FRITI_ROLLED
    for (int k = n - 1; k >= 0; k--)
        PRIV(exchange_rows)(t, FN(trans)(A), k, pivots[k] & (int)FRITI_ROW_MASK);
    frit_sync(t);
    if (PRIV(can_grow)(n)) {
        PRIV(restore_unknowns)(t, A, pivots);
        frit_sync(t);
    }
    return PRIV(require_finite)(t, info, A);
}

#if FRITI_TEAMS
/* inv_general by panels, for X = A^-1. */
FRIT_FN int PRIV(inv_by_panels)(frit_team t, View A, View X, int *pivots)
{
    int n = A.rows, info = 0;
    PRIV(adopt_for_panels)(t, A, X);
    friti_elimination how = {true, true, true};
    Real original = PRIV(greatest_row_size)(t, X), limit = PRIV(usual_growth)(n) * original;
    FRITI_ROLLED
    for (int k = 0; k < n; k++) {
        k = PRIV(eliminate_panels)(t, how, X, PRIV(no_columns)(X), k, pivots, limit);
        if (k >= n) break;
        info = PRIV(inv_step)(t, PRIV(cold)(X), k, pivots, original, info);
        frit_sync(t);
    }
    /* Column j belongs where row j came from. */
    int origin = PRIV(origin_of_row)(pivots, n, t.rank, false);
    bool finite = PRIV(move_columns)(t, X, X, t.rank, origin);
    if (PRIV(columns_have_moved)(t, pivots, n)) PRIV(restore_unknowns)(t, PRIV(cold)(X), pivots);
    return PRIV(first_failure)(info, frit_any(t, !finite), FRIT_NOT_FINITE);
}
#endif

/* X = A^-1, where X is A or does not overlap it. */
FRIT_FN Int PRIV(inv_into)(frit_team t, View A, View X, Int *work)
{
    FRITI_ASSERT(A.rows == A.cols);
    PRIV(share)(t, A);
    PRIV(share_unmarked)(t, X);
#if FRITI_TEAMS
    if (FRITI_WITH_PANELS && PRIV(suits_blocking)(t, X)) return PRIV(inv_by_panels)(t, A, X, work);
    if (PRIV(can_hold)(t, A.fixed && X.fixed, A.rows, A.cols, A.rows, 0)) {
        bool done = friti_is_holder(t) && PRIV(inv_in_registers)(friti_holders(t), A, X);
        if (friti_conclude(t, done)) return 0;
        A = PRIV(cold)(A);
        X = PRIV(cold)(X);
    }
#endif
    PRIV(adopt)(t, A, X);
    Int info = PRIV(inv_general)(t, X, work);
    frit_finish(t);
    return info;
}

#define FRIT_INV_WORK(n) (n)

/* A = A^-1, with partial pivoting. Writes A, and FRIT_INV_WORK(n) integers of work. Fails with the
 * index of a pivot that is zero or not finite. Where elements grow, it exchanges columns too. */
FRIT_FN Int FN(inv)(frit_team t, View A, Int *work)
{
    friti_share_integers(t, work);
    return PRIV(inv_into)(t, A, A, work);
}

/* Element (i, j) of a symmetric matrix whose lower triangle is stored. */
FRIT_FN Real *PRIV(lower_element)(View A, int i, int j)
{
    return &FRIT_AT(A, friti_max(i, j), friti_min(i, j));
}

/* The sweep operator, which leaves -A^-1. It makes the sums of a Cholesky factorisation, of L^-1
 * and of L'^-1 L^-1 in one pass: below the diagonal c is column k of L, and above it, row k of
 * L^-1.
 */
FRIT_FN Int PRIV(sweep_general)(frit_team t, View A)
{
    int n = A.rows;
    Int info = PRIV(integer)(0);
    FRITI_ROLLED
    for (int k = 0; k < n; k++) {
        Real pivot = FRIT_AT(A, k, k), scale = 1 / PRIV(sqrt)(pivot);
        info = PRIV(first_failure)(info, (PRIV(is_finite)(pivot) & (pivot > 0)) == 0, k + 1);
        FRIT_FOR (t, i, n) {
            Real *c = PRIV(lower_element)(A, i, k);
            if (i != k) *c = FN(mul)(t, *c, scale);
        }
        frit_sync(t);
        FRIT_FOR (t, i, n) {
            if (i == k) continue;
            Real c = *PRIV(lower_element)(A, i, k);
            for (int j = 0; j <= i; j++)
                if (j != k)
                    FRIT_AT(A, i, j) =
                        FN(fma)(t, -c, *PRIV(lower_element)(A, j, k), FRIT_AT(A, i, j));
        }
        frit_sync(t);
        FRIT_FOR (t, i, n) {
            Real *c = PRIV(lower_element)(A, i, k);
            *c = FN(mul)(t, i == k ? -scale : *c, scale);
        }
        frit_sync(t);
    }
    return info;
}

/* X = A^-1, where X is A or does not overlap it. */
FRIT_FN Int PRIV(inv_spd_into)(frit_team t, View A, View X)
{
    FRITI_ASSERT(A.rows == A.cols);
    PRIV(share)(t, A);
    PRIV(share)(t, X);
    bool both_halves = X.part == FRIT_FULL;
    /* In place, the half that is read is the one to work in. */
    View S = PRIV(as_lower)(both_halves && A.part == FRIT_UPPER ? FN(upper)(X) : X);
    A = PRIV(as_lower)(A);
#if FRITI_TEAMS
    if (FRITI_ONLY_BANDS) return PRIV(inv_spd_in_bands)(t, A, S, both_halves);
    if (PRIV(can_hold)(t, A.fixed && S.fixed, A.rows, A.cols, 0, 3)) {
        bool done =
            friti_is_holder(t) && PRIV(inv_spd_in_registers)(friti_holders(t), A, S, both_halves);
        if (friti_conclude(t, done)) return 0;
        A = PRIV(cold)(A);
        S = PRIV(cold)(S);
    }
#endif
    PRIV(adopt)(t, A, S);
    Int info = PRIV(require_finite)(t, PRIV(sweep_general)(t, S), S);
    FRIT_FOR_2D (t, i, j, S.rows, S.cols) {
        if (i < j) continue;
        FRIT_AT(S, i, j) = -FRIT_AT(S, i, j);
        if (both_halves) FRIT_AT(S, j, i) = FRIT_AT(S, i, j);
    }
    frit_finish(t);
    return info;
}

/* A = A^-1, for symmetric positive definite A. Reads A's triangle. Writes it too, or all of A if
 * none is marked. Fails with the index of a pivot that is not positive or not finite. */
FRIT_FN Int FN(inv_spd)(frit_team t, View A)
{
    return PRIV(inv_spd_into)(t, A, A);
}
