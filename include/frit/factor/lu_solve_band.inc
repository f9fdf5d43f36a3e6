/* Solves with LU factors in bands (blas/band_layout.inc), for right-hand sides in global memory.
 * There, n exchanges one after another would take longer than the substitutions. */

/* permute_into through the scratch, which holds the rows' origins and as many columns as fit. */
FRIT_FN void PRIV(permute_through_scratch)(frit_team t, View B, const int *pivots, View X,
                                           bool reverse)
{
    int n = X.rows, room = t.scratch_bytes / (int)sizeof(Real) / friti_max(n, 1) - 1;
    unsigned width = (unsigned)friti_max(1, friti_min(X.cols, room >= 8 ? room & -8 : room));
    unsigned count = (unsigned)n * width;
    Real *columns = (Real *)t.scratch;
    int *origins = (int *)(columns + count);
    FRIT_FOR (t, i, n)
        origins[i] = PRIV(origin_of_row)(pivots, n, i, reverse);
    frit_sync(t);

    FRITI_ROLLED
    for (int left = 0; left < X.cols; left += (int)width) {
        FRITI_UNROLLED (storing, 0, 2) {
            FRITI_IN_PAIRS
            for (unsigned e = (unsigned)t.rank; e < count; e += (unsigned)t.lanes) {
                int i = (int)(X.row_major ? e / width : e % (unsigned)n);
                int j = left + (int)(X.row_major ? e % width : e / (unsigned)n);
                if (j >= X.cols) continue;
                if (storing)
                    FRIT_AT(X, i, j) = columns[e];
                else
                    friti_start_move(columns + e, &FRIT_AT(B, origins[i], j), sizeof(Real));
            }
            friti_await_moves();
            frit_sync(t);
        }
    }
}

/* getrs_into, or getrs_trans_into if transpose is set, for a team that suits bands. */
FRIT_FN int PRIV(getrs_by_bands)(frit_team t, View LU, const int *pivots, View B, View X,
                                 bool transpose)
{
    bool named = true;
    FRIT_FOR (t, k, LU.rows)
        named &= (unsigned)pivots[k] < (unsigned)LU.rows;
    if (!friti_all_warps(t, named)) return PRIV(check_pivots)(pivots, friti_hide(LU.rows));

    View L = FN(unit)(FN(lower)(LU)), U = FN(upper)(LU);
    if (transpose) {
        int info = PRIV(trsm_by_bands)(t, FN(trans)(U), B, X);
        info = PRIV(info_of_both)(info, PRIV(trsm_in_bands)(t, FN(trans)(L), X, X));
        PRIV(permute_through_scratch)(t, X, pivots, X, true);
        return info;
    }
    PRIV(permute_through_scratch)(t, B, pivots, X, false);
    PRIV(trsm_in_bands)(t, L, X, X); /* the last solve sees any failure */
    return PRIV(trsm_by_bands)(t, U, X, X);
}
