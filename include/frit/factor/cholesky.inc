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

/* Left-looking. Every lane works out the pivot for itself, so a column takes one barrier. */
FRIT_FN Int PRIV(potrf_general)(frit_team t, View L)
{
#if FRITI_SERIAL
    if (PRIV(suits_panels)(t, L)) return PRIV(potrf_serial)(L);
#endif
    Int info = PRIV(integer)(0);
    FRITI_ROLLED
    for (int j = 0; j < L.rows; j++) {
        Real pivot = PRIV(cholesky_remainder)(t, L, j, j);
        info = PRIV(first_failure)(info, (PRIV(is_finite)(pivot) & (pivot > 0)) == 0, j + 1);
        Real root = PRIV(sqrt)(pivot), inverse = 1 / root;
        FRITI_ROLLED
        FRIT_FOR (t, below, L.rows - 1 - j) {
            int i = j + 1 + below;
            FRIT_AT(L, i, j) = FN(mul)(t, PRIV(cholesky_remainder)(t, L, i, j), inverse);
        }
        frit_sync(t);
        if (frit_rank(t) == 0) FRIT_AT(L, j, j) = root;
    }
    return info;
}

#if FRITI_TEAMS
#include "cholesky_grid.inc"
#endif

/* L = the factor of A, where L is A or does not overlap it. */
FRIT_FN Int PRIV(potrf_into)(frit_team t, View A, View L)
{
    FRITI_ASSERT(A.rows == A.cols);
    PRIV(share)(t, A);
    PRIV(share)(t, L);
    A = PRIV(as_lower)(A);
    L = PRIV(as_lower)(L);
#if FRITI_TEAMS
    if (friti_may_hurry(t, A.fixed & L.fixed) && PRIV(grid_fits)(t, A.rows))
        return PRIV(cholesky_in_registers)(t, A, A, L, L, true, false);
#endif
    PRIV(adopt)(t, A, L);
    Int info = PRIV(potrf_general)(t, L);
    frit_finish(t);
    return info;
}

/* X = (L L')^-1 B, where X is B or does not overlap it. */
FRIT_FN Int PRIV(potrs_into)(frit_team t, View L, View B, View X)
{
    L = PRIV(as_lower)(L);
    Int forward = PRIV(trsm_into)(frit_synced(t), L, B, X);
    Int backward = FN(trsm)(t, FN(trans)(L), X);
    return PRIV(select_int)(forward != 0, forward, backward);
}

/* potrf_into and potrs_into together. Unless keep_factor is set, L may be left as it was. */
FRIT_FN Int PRIV(posv_into)(frit_team t, View A, View B, View L, View X, bool keep_factor)
{
    FRITI_ASSERT(A.rows == A.cols && A.rows == B.rows);
    PRIV(share)(t, A);
    PRIV(share)(t, B);
    PRIV(share)(t, L);
    PRIV(share)(t, X);
    A = PRIV(as_lower)(A);
    L = PRIV(as_lower)(L);
#if FRITI_TEAMS
    if (friti_may_hurry(t, A.fixed & B.fixed & L.fixed & X.fixed) && B.cols == 1 &&
        PRIV(grid_fits)(t, A.rows))
        return PRIV(cholesky_in_registers)(t, A, B, L, X, keep_factor, true);
#else
    (void)keep_factor;
#endif
#if FRITI_SERIAL
    if (PRIV(suits_panels)(t, L)) {
        PRIV(adopt)(t, A, L);
        PRIV(adopt)(t, B, X);
        return PRIV(posv_serial)(t, L, X);
    }
#endif
    Int factored = PRIV(potrf_into)(frit_synced(t), A, L);
    Int solved = PRIV(potrs_into)(t, L, B, X);
    return PRIV(select_int)(factored != 0, factored, solved);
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
