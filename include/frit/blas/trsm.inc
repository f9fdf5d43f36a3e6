/* Triangular solves. Each reads only the triangle of A, and returns 0; or the 1-based index of the
 * first diagonal element that is zero or not finite; or FRIT_NOT_FINITE if the solution is not.
 * After a failure the right-hand sides hold nothing of use. */

/* Forward substitution, in place, with the lanes sharing the elements still to be found. Row k
 * stays undivided until the end, so that one barrier a step is enough. Returns whether this lane
 * saw a solution that is not finite. */
FRIT_FN Mask PRIV(substitute_together)(frit_team t, View L, View B)
{
    int n = L.rows;
    FRITI_ROLLED
    for (int k = 0; k < n - 1; k++) {
        FRITI_ROLLED
        FRIT_FOR (t, e, (n - 1 - k) * B.cols) {
            int i = k + 1 + e / B.cols, j = e % B.cols;
            Real x = FRIT_AT(B, k, j) / FN(get)(L, k, k);
            FRIT_AT(B, i, j) = FN(fma)(t, -FRIT_AT(L, i, k), x, FRIT_AT(B, i, j));
        }
        frit_sync(t);
    }
    Mask bad = PRIV(integer)(0);
    FRITI_ROLLED
    FRIT_FOR (t, e, n * B.cols) {
        int i = e / B.cols, j = e % B.cols;
        FRIT_AT(B, i, j) /= FN(get)(L, i, i);
        bad |= PRIV(is_finite)(FRIT_AT(B, i, j)) == 0;
    }
    return bad;
}

/* The same sums in the same order, with a lane to each right-hand side and no barrier. */
FRIT_FN Mask PRIV(substitute_apart)(frit_team t, View L, View B)
{
    Mask bad = PRIV(integer)(0);
    FRITI_ROLLED
    FRIT_FOR (t, j, B.cols) {
        FRITI_ROLLED
        for (int i = 0; i < L.rows; i++) {
            Real x = FRIT_AT(B, i, j);
            FRITI_IN_PAIRS
            for (int k = 0; k < i; k++)
                x = FN(fma)(t, -FRIT_AT(L, i, k), FRIT_AT(B, k, j), x);
            if (!L.unit) x /= FRIT_AT(L, i, i);
            FRIT_AT(B, i, j) = x;
            bad |= PRIV(is_finite)(x) == 0;
        }
    }
    return bad;
}

/* Reverses the order of the unknowns where that makes the triangle a lower one. */
FRIT_FN View PRIV(forward_matrix)(View A)
{
    return A.part == FRIT_UPPER ? PRIV(reverse)(A) : FN(lower)(A);
}

FRIT_FN View PRIV(forward_sides)(View A, View B)
{
    return A.part == FRIT_UPPER ? PRIV(reverse_rows)(B) : FN(full)(B);
}

FRIT_FN Mask PRIV(substitute)(frit_team t, View L, View B)
{
    bool apart = friti_alone(t) || 2 * B.cols > frit_size(t);
    return apart ? PRIV(substitute_apart)(t, L, B) : PRIV(substitute_together)(t, L, B);
}

/* The info of a solve with A, given whether this lane saw a solution that is not finite. */
FRIT_FN Int PRIV(trsm_info)(frit_team t, View A, Mask bad)
{
    Int info = PRIV(integer)(0);
    FRITI_ROLLED
    for (int k = 0; k < A.rows && !A.unit; k++) {
        Real d = FRIT_AT(A, k, k);
        info = PRIV(first_failure)(info, (d == 0) | (PRIV(is_finite)(d) == 0), k + 1);
    }
    return PRIV(first_failure)(info, PRIV(any)(t, bad), FRIT_NOT_FINITE);
}

FRIT_FN Int PRIV(trsm_general)(frit_team t, View A, View B)
{
    View L = PRIV(forward_matrix)(A);
#if FRITI_SERIAL
    if (PRIV(suits_panels)(t, A))
        return PRIV(trsm_info)(t, A, PRIV(trsm_serial)(L, A.part == FRIT_UPPER, B));
#endif
#ifdef FRITI_BLOCKED
    if (PRIV(suits_blocked_triangle)(t, A)) return PRIV(blocked_trsm)(t.scratch, A, B);
#endif
    return PRIV(trsm_info)(t, A, PRIV(substitute)(t, L, PRIV(forward_sides)(A, B)));
}

#if FRITI_TEAMS
#include "trsm_registers.inc"
#include "trsm_band.inc"

/* X = A^-1 B, in bands unless the diagonal leaves that to the general body. Ends on a barrier. */
FRIT_FN int PRIV(trsm_by_bands)(frit_team t, View A, View B, View X)
{
    if (PRIV(has_ordinary_diagonal)(t, A)) return PRIV(trsm_in_bands)(t, A, B, X);
    return PRIV(trsm_general)(t, PRIV(cold)(A), PRIV(begin_fallback)(t, B, X, NULL));
}
#endif

/* X = A^-1 B, where X is B or does not overlap it. */
FRIT_FN Int PRIV(trsm_into)(frit_team t, View A, View B, View X)
{
    FRITI_ASSERT(A.rows == A.cols && A.rows == B.rows);
    PRIV(share)(t, A);
    PRIV(share)(t, B);
    PRIV(share_unmarked)(t, X);
#if FRITI_TEAMS
    if (FRITI_ONLY_BANDS) return PRIV(trsm_by_bands)(t, A, B, X);
    if (friti_allows_fast_path(t, A.fixed & B.fixed & X.fixed) && PRIV(sides_fit_registers)(t, B))
        return PRIV(trsm_in_registers)(t, A, B, X);
#endif
    PRIV(adopt)(t, B, X);
    Int info = PRIV(trsm_general)(t, A, X);
    frit_finish(t);
    return info;
}

/* B = A^-1 B, for triangular A. Writes B. */
FRIT_FN Int FN(trsm)(frit_team t, View A, View B)
{
    return PRIV(trsm_into)(t, A, B, B);
}

/* B = B A^-1, for triangular A. Writes B. */
FRIT_FN Int FN(trsm_right)(frit_team t, View A, View B)
{
    return FN(trsm)(t, FN(trans)(PRIV(triangle)(A)), FN(trans)(B));
}

/* x = A^-1 x, for triangular A. Writes x. */
FRIT_FN Int FN(trsv)(frit_team t, View A, View x)
{
    FRITI_ASSERT(x.cols == 1);
    return FN(trsm)(t, A, x);
}
