/* Blocked forms of the triangular and positive definite solvers, for orders from 33 to several
 * hundred. They keep their updates in registers, or in f64 on tensor cores, and their operands may
 * lie in global memory.
 *
 * They need constant sizes, and a team of 64 threads or more whose size is a constant, with
 * FRIT_TRSM_SCRATCH_BYTES of scratch. Otherwise, and for an exact team, each is the routine of the
 * plain name. Those are the faster for one right-hand side, and compile sooner. */

/* frit_trsm, for several right-hand sides. */
FRIT_FN Int FN(trsm_blocked)(frit_team t, View A, View B)
{
#if FRITI_TEAMS
    if (friti_allows_fast_path(t, A.fixed & B.fixed & PRIV(suits_bands)(t, A.rows))) {
        FRITI_ASSERT(A.rows == A.cols && A.rows == B.rows);
        PRIV(share)(t, A);
        PRIV(share_unmarked)(t, B);
        return PRIV(trsm_by_bands)(t, A, B, B);
    }
#endif
    return FN(trsm)(t, A, B);
}

/* frit_potrf. It is the faster past n = 128 in f64, and past 256 in f32. */
FRIT_FN Int FN(potrf_blocked)(frit_team t, View A)
{
#if FRITI_TEAMS
    if (friti_allows_fast_path(t, A.fixed & PRIV(suits_bands)(t, A.rows))) {
        FRITI_ASSERT(A.rows == A.cols);
        PRIV(share)(t, A);
        return PRIV(potrf_by_bands)(t, PRIV(as_lower)(A), PRIV(as_lower)(A));
    }
#endif
    return FN(potrf)(t, A);
}

/* frit_potrs, for several right-hand sides. */
FRIT_FN Int FN(potrs_blocked)(frit_team t, View L, View B)
{
    L = PRIV(as_lower)(L);
    Int forward = FN(trsm_blocked)(frit_synced(t), L, B);
    return PRIV(info_of_both)(forward, FN(trsm_blocked)(t, FN(trans)(L), B));
}

/* frit_inv_spd. */
FRIT_FN Int FN(inv_spd_blocked)(frit_team t, View A)
{
#if FRITI_TEAMS
    if (friti_allows_fast_path(t, A.fixed & PRIV(suits_bands)(t, A.rows))) {
        FRITI_ASSERT(A.rows == A.cols);
        PRIV(share)(t, A);
        View S = PRIV(as_lower)(A);
        return PRIV(inv_spd_in_bands)(t, S, S, A.part == FRIT_FULL);
    }
#endif
    return FN(inv_spd)(t, A);
}
