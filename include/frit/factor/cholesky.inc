/* Cholesky factorisation of a symmetric positive definite matrix. Only A's triangle is read or
 * written: the lower holds L with A = L L', and a marked upper one holds L'.
 *
 * A pivot fails if it is not positive or not finite, and the info is then its 1-based index. After
 * a failure the outputs hold nothing of use. */

/* a_ij less the inner product of rows i and j of the first j columns. */
FRIT_FN Real PRIV(cholesky_remainder)(frit_team t, View L, int i, int j)
{
    Real a = FRIT_AT(L, i, j);
    FRITI_IN_PAIRS
    for (int k = 0; k < j; k++)
        a = FN(fma)(t, -FRIT_AT(L, i, k), FRIT_AT(L, j, k), a);
    return a;
}

/* Column j of L, given its pivot. The diagonal element is not valid until a barrier. */
FRIT_FN void PRIV(cholesky_column)(frit_team t, View L, int j, Real pivot)
{
    Real root = PRIV(sqrt)(pivot), inverse = 1 / root;
    FRITI_ROLLED
    FRIT_FOR (t, below, L.rows - 1 - j) {
        int i = j + 1 + below;
        FRIT_AT(L, i, j) = FN(mul)(t, PRIV(cholesky_remainder)(t, L, i, j), inverse);
    }
    frit_sync(t);
    if (frit_rank(t) == 0) FRIT_AT(L, j, j) = root;
}

/* Left-looking, from column `first` on. Every lane works out the pivot for itself, so a column
 * takes one barrier. */
FRIT_FN Int PRIV(cholesky_columns)(frit_team t, View L, int first)
{
    Int info = PRIV(integer)(0);
    FRITI_ROLLED
    for (int j = first; j < L.rows; j++) {
        Real pivot = PRIV(cholesky_remainder)(t, L, j, j);
        info = PRIV(first_failure)(info, (PRIV(is_finite)(pivot) & (pivot > 0)) == 0, j + 1);
        PRIV(cholesky_column)(t, L, j, pivot);
    }
    return info;
}

FRIT_FN Int PRIV(potrf_general)(frit_team t, View L)
{
#if FRITI_SERIAL
    if (PRIV(suits_panels)(t, L)) return PRIV(potrf_serial)(L);
#endif
#ifdef FRITI_BLOCKED
    if (PRIV(suits_blocked_triangle)(t, L)) return PRIV(blocked_potrf)(t.scratch, L);
#endif
    return PRIV(cholesky_columns)(t, L, 0);
}

#if FRITI_TEAMS
#include "cholesky_grid.inc"
#include "cholesky_band.inc"

/* L = the factor of A, in bands. Where those stop, the general body starts again, or goes on if A
 * has been overwritten. Ends on a barrier. */
FRIT_FN int PRIV(potrf_by_bands)(frit_team t, View A, View L)
{
    int done = PRIV(cholesky_in_bands)(t, A, L);
    if (done == L.rows) return 0;
    int first = PRIV(coincide)(A, L) ? done : 0;
    int info = PRIV(cholesky_columns)(t, PRIV(begin_fallback)(t, A, L, NULL), first);
    frit_sync(t);
    return info;
}

/* The same, and then X = A^-1 B. A factor's diagonal holds roots, and so is always ordinary. */
FRIT_FN int PRIV(posv_by_bands)(frit_team t, View A, View B, View L, View X)
{
    PRIV(share)(t, A);
    PRIV(share)(t, B);
    PRIV(share)(t, L);
    PRIV(share_unmarked)(t, X);
    int info = friti_uniform(PRIV(potrf_by_bands)(t, A, L));
    if (info != 0) return info;
    PRIV(trsm_in_bands)(t, L, B, X); /* the last solve sees any failure */
    return PRIV(trsm_in_bands)(t, FN(trans)(L), X, X);
}

/* potrs_into for such a team. The diagonal is judged once for both solves: a branch between them
 * would make the second spill its registers. */
FRIT_FN int PRIV(potrs_by_bands)(frit_team t, View L, View B, View X)
{
    PRIV(share)(t, L);
    PRIV(share)(t, B);
    PRIV(share_unmarked)(t, X);
    if (PRIV(has_ordinary_diagonal)(t, L)) {
        PRIV(trsm_in_bands)(t, L, B, X); /* the last solve sees any failure */
        return PRIV(trsm_in_bands)(t, FN(trans)(L), X, X);
    }
    L = PRIV(cold)(L);
    X = PRIV(begin_fallback)(t, B, X, NULL);
    int forward = PRIV(trsm_general)(t, L, X);
    frit_sync(t);
    int backward = PRIV(trsm_general)(t, FN(trans)(L), X);
    return forward != 0 ? forward : backward;
}

/* L = the factor of A and, if solve is set, x = A^-1 b for one right-hand side: in registers if
 * that can be, and else, or if that declines, by the general bodies. */
FRIT_FN int PRIV(cholesky_by_team)(frit_team t, View A, View b, View L, View x, bool keep_factor,
                                   bool solve)
{
    PRIV(share)(t, A);
    PRIV(share)(t, L);
    if (solve) PRIV(share)(t, b);
    if (solve) PRIV(share_unmarked)(t, x);
    if (FRITI_ONLY_BANDS) return PRIV(potrf_by_bands)(t, A, L);
    if (friti_allows_fast_path(t, A.fixed & L.fixed) &&
        PRIV(cholesky_in_registers)(t, A, b, L, x, keep_factor, solve, false)) {
        frit_finish(t);
        return 0;
    }

    Real spare[2][FRITI_SPARE];
    View factor = PRIV(begin_fallback)(t, A, L, spare[0]);
    int info = PRIV(potrf_general)(t, factor);
    PRIV(end_fallback)(t, factor, L);
    if (solve && info == 0) {
        View y = PRIV(begin_fallback)(t, b, x, spare[1]);
        bool bad = false;
        FRITI_ROLLED
        for (int pass = 0; pass < 2; pass++) { /* the second is with both reversed: L' */
            frit_sync(t);
            bad = friti_alone(t) ? PRIV(substitute_apart)(t, factor, y)
                                 : PRIV(substitute_together)(t, factor, y);
            factor = PRIV(reverse)(FN(trans)(factor));
            y = PRIV(reverse_rows)(y);
        }
        PRIV(end_fallback)(t, y, x);
        info = frit_any(t, bad) ? FRIT_NOT_FINITE : 0;
    }
    frit_finish(t);
    return info;
}
#endif

/* L = the factor of A, where L is A or does not overlap it. */
FRIT_FN Int PRIV(potrf_into)(frit_team t, View A, View L)
{
    FRITI_ASSERT(A.rows == A.cols);
    A = PRIV(as_lower)(A);
    L = PRIV(as_lower)(L);
#if FRITI_TEAMS
    return PRIV(cholesky_by_team)(t, A, A, L, L, true, false);
#else
    PRIV(adopt)(t, A, L);
    return PRIV(potrf_general)(t, L);
#endif
}

/* X = (L L')^-1 B, where X is B or does not overlap it. */
FRIT_FN Int PRIV(potrs_into)(frit_team t, View L, View B, View X)
{
    L = PRIV(as_lower)(L);
#if FRITI_TEAMS
    if (FRITI_ONLY_BANDS) return PRIV(potrs_by_bands)(t, L, B, X);
#endif
    Int forward = PRIV(trsm_into)(frit_synced(t), L, B, X);
    Int backward = PRIV(trsm_into)(t, FN(trans)(L), X, X);
    return PRIV(select_int)(forward != 0, forward, backward);
}

/* posv_into, told apart whether B has one column: a literal there spares the compiler one branch.
 */
FRIT_FN Int PRIV(posv_sides)(frit_team t, View A, View B, View L, View X, bool keep_factor,
                             bool one_side)
{
    FRITI_ASSERT(A.rows == A.cols && A.rows == B.rows);
#if FRITI_TEAMS
    if (FRITI_ONLY_BANDS) return PRIV(posv_by_bands)(t, PRIV(as_lower)(A), B, PRIV(as_lower)(L), X);
    if (one_side)
        return PRIV(cholesky_by_team)(t, PRIV(as_lower)(A), B, PRIV(as_lower)(L), X, keep_factor,
                                      true);
#else
    (void)keep_factor, (void)one_side;
#endif
#if FRITI_SERIAL
    if (PRIV(suits_panels)(t, L)) {
        PRIV(adopt)(t, PRIV(as_lower)(A), PRIV(as_lower)(L));
        PRIV(adopt)(t, B, X);
        return PRIV(posv_serial)(t, PRIV(as_lower)(L), X);
    }
#endif
    Int factored = PRIV(potrf_into)(frit_synced(t), A, L);
    Int solved = PRIV(potrs_into)(t, L, B, X);
    return PRIV(select_int)(factored != 0, factored, solved);
}

/* potrf_into and potrs_into together. Unless keep_factor is set, L may be left as it was. */
FRIT_FN Int PRIV(posv_into)(frit_team t, View A, View B, View L, View X, bool keep_factor)
{
    return PRIV(posv_sides)(t, A, B, L, X, keep_factor, B.cols == 1);
}

/* A = L, where A = L L'. Writes A's triangle. Fails on a bad pivot. */
FRIT_FN Int FN(potrf)(frit_team t, View A)
{
    return PRIV(potrf_into)(t, A, A);
}

/* B = (L L')^-1 B, given the factor from frit_potrf. Writes B. Fails as frit_trsm does. */
FRIT_FN Int FN(potrs)(frit_team t, View L, View B)
{
    return PRIV(potrs_into)(t, L, B, B);
}

/* B = A^-1 B and A = L, where A = L L'. Writes A's triangle and B. Fails on a bad pivot, or with
 * FRIT_NOT_FINITE if the solution is not finite. */
FRIT_FN Int FN(posv)(frit_team t, View A, View B)
{
    return PRIV(posv_into)(t, A, B, A, B, true);
}

/* frit_posv where x is known to be one column. It compiles in a quarter of the time. */
FRIT_FN Int PRIV(posv_column)(frit_team t, View A, View x)
{
#if FRITI_TEAMS
    return PRIV(cholesky_by_team)(t, PRIV(as_lower)(A), x, PRIV(as_lower)(A), x, true, true);
#else
    return FN(posv)(t, A, x);
#endif
}
