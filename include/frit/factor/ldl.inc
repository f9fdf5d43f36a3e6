/* LDL' factorisation of a symmetric matrix, without pivoting. Only A's triangle is read or written:
 * D lies on the diagonal and the unit triangle L below it, or L' in a marked upper one.
 *
 * A pivot fails if it is zero or not finite, and the info is then its 1-based index. A solution
 * that is not finite fails with FRIT_NOT_FINITE. */

/* Eliminates column k by its diagonal element. The column of L is not valid until a barrier, but
 * the rest of the matrix is. */
FRIT_FN void PRIV(ldl_step)(frit_team t, View A, int k)
{
    Real d = PRIV(divisor)(FRIT_AT(A, k, k));
    FRIT_FOR (t, below, A.rows - 1 - k) {
        int i = k + 1 + below;
        Real l = FRIT_AT(A, i, k) / d;
        for (int j = k + 1; j <= i; j++)
            FRIT_AT(A, i, j) = FN(fma)(t, -l, FRIT_AT(A, j, k), FRIT_AT(A, i, j));
    }
    frit_sync(t);
    FRIT_FOR (t, below, A.rows - 1 - k)
        FRIT_AT(A, k + 1 + below, k) /= d;
}

FRIT_FN Int PRIV(sytrf_nopiv_general)(frit_team t, View LD)
{
    Int info = PRIV(integer)(0);
    FRITI_ROLLED
    for (int k = 0; k < LD.rows; k++) {
        info = PRIV(first_failure)(info, PRIV(bad_pivot)(FRIT_AT(LD, k, k)), k + 1);
        PRIV(ldl_step)(t, LD, k);
    }
    return info;
}

/* LD = the factors of A, where LD is A or does not overlap it. */
FRIT_FN Int PRIV(sytrf_nopiv_into)(frit_team t, View A, View LD)
{
    FRITI_ASSERT(A.rows == A.cols);
    PRIV(share)(t, A);
    PRIV(share)(t, LD);
    A = PRIV(as_lower)(A);
    LD = PRIV(as_lower)(LD);
#if FRITI_TEAMS
    if (FRITI_WITH_PANELS && PRIV(suits_blocking)(t, LD))
        return PRIV(sytrf_nopiv_by_panels)(t, A, LD);
    if (PRIV(can_hold)(t, A.fixed && LD.fixed, A.rows, A.cols, 0, 2)) {
        bool done = friti_is_holder(t) && PRIV(ldl_in_registers)(friti_holders(t), A, LD);
        if (friti_conclude(t, done)) return 0;
        A = PRIV(cold)(A);
        LD = PRIV(cold)(LD);
    }
#endif
    PRIV(adopt)(t, A, LD);
    Int info = PRIV(sytrf_nopiv_general)(t, LD);
    frit_finish(t);
    return info;
}

/* X = (L D L')^-1 B, where X is B or does not overlap it. */
FRIT_FN Int PRIV(sytrs_nopiv_into)(frit_team t, View LD, View B, View X)
{
    LD = PRIV(as_lower)(LD);
    Int info = PRIV(integer)(0);
    for (int k = 0; k < LD.rows; k++)
        info = PRIV(first_failure)(info, PRIV(bad_pivot)(FRIT_AT(LD, k, k)), k + 1);
    PRIV(trsm_into)(frit_synced(t), FN(unit)(LD), B, X); /* the last solve sees any failure */
    FRIT_FOR_2D (t, i, j, X.rows, X.cols)
        FRIT_AT(X, i, j) /= FRIT_AT(LD, i, i);
    frit_sync(t);
    return PRIV(info_of_both)(info, FN(trsm)(t, FN(trans)(FN(unit)(LD)), X));
}

/* X = A^-1 B, with no factor kept, where X is B or does not overlap it. The full matrix F and the
 * pivots are workspace. LU then serves as well as LDL': on a GPU the other half makes the back
 * substitution short, and on a CPU, unlike Bunch-Kaufman, it packs. */
FRIT_FN Int PRIV(solve_symmetric)(frit_team t, View A, View B, View F, Int *pivots, View X,
                                  bool pivoting)
{
#if FRITI_TEAMS
    if (friti_allows_fast_path(t, A.fixed & B.fixed & !pivoting & (B.cols == 1))) {
        PRIV(share)(t, A);
        PRIV(share)(t, B);
        PRIV(share)(t, X);
        if (PRIV(cholesky_in_registers)(t, PRIV(as_lower)(A), B, F, X, false, true, true)) {
            frit_finish(t);
            return 0;
        }
        A = PRIV(cold)(A);
        B = PRIV(cold)(B);
        F = PRIV(cold)(F);
        X = PRIV(cold)(X);
    }
#endif
    return PRIV(gesv_into)(t, FN(symmetric)(A), B, F, pivots, X, pivoting, false);
}

/* A = L D L' without pivoting, which suits definite and quasi-definite A. Writes A's triangle. */
FRIT_FN Int FN(sytrf_nopiv)(frit_team t, View A)
{
    return PRIV(sytrf_nopiv_into)(t, A, A);
}

/* B = A^-1 B, given the factors from frit_sytrf_nopiv. Writes B. */
FRIT_FN Int FN(sytrs_nopiv)(frit_team t, View LD, View B)
{
    return PRIV(sytrs_nopiv_into)(t, LD, B, B);
}

/* B = A^-1 B and A = its factors, as by frit_sytrf_nopiv. Writes A's triangle and B. */
FRIT_FN Int FN(sysv_nopiv)(frit_team t, View A, View B)
{
    Int factored = FN(sytrf_nopiv)(frit_synced(t), A);
    return PRIV(info_of_both)(factored, FN(sytrs_nopiv)(t, A, B));
}
