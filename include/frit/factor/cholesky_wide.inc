/* frit_potrs with a lane to each right-hand side. Both substitutions are then one pass through a
 * lane's registers, with no barrier between them. */

#if FRITI_TEAMS
/* x = (L L')^-1 x, by one lane. Returns whether x is finite. */
FRIT_FN bool PRIV(potrs_in_lane)(View L, const Real *inverse_diagonal, View x)
{
    int n = L.rows;
    Real y[FRITI_MOST_UNKNOWNS];
    FRITI_UNROLLED (i, 0, n) {
        y[i] = FRIT_AT(x, i, 0);
        FRITI_UNROLLED (k, 0, n)
            if (k < i) y[i] -= FRIT_AT(L, i, k) * y[k];
        y[i] *= inverse_diagonal[i];
    }
    bool finite = true;
    FRITI_UNROLLED (done, 0, n) {
        int k = n - 1 - done;
        y[k] *= inverse_diagonal[k];
        FRITI_UNROLLED (i, 0, n)
            if (i < k) y[i] -= FRIT_AT(L, k, i) * y[k];
        FRIT_AT(x, k, 0) = y[k];
        finite &= PRIV(is_finite)(y[k]);
    }
    return finite;
}

/* Ends on a barrier. */
FRIT_FN int PRIV(potrs_in_lanes)(frit_team t, View L, View B)
{
    Real inverse_diagonal[FRITI_MOST_UNKNOWNS];
    FRITI_UNROLLED (i, 0, L.rows)
        inverse_diagonal[i] = PRIV(quick_reciprocal)(FRIT_AT(L, i, i));
    bool finite = true;
    FRITI_ROLLED
    FRIT_FOR (t, j, B.cols)
        finite &= PRIV(potrs_in_lane)(L, inverse_diagonal, FN(col)(B, j));
    frit_sync(t);
    return frit_all(t, finite) ? 0 : FRIT_NOT_FINITE;
}
#endif

/* frit_potrs for a lower factor that frit_potrf has just made, and a column of B for most lanes. It
 * is apart from potrs_into, every caller of which would otherwise have to compile it. */
FRIT_FN Int PRIV(potrs_wide)(frit_team t, View L, View B)
{
#if FRITI_TEAMS
    if (!FRITI_WITH_GENERAL_WIDE_SOLVES) return PRIV(potrs_in_lanes)(t, L, B);
    if (friti_allows_fast_path(t, L.fixed & B.fixed) & friti_fits_a_lane(L.rows, FRITI_BITS))
        return PRIV(potrs_in_lanes)(t, L, B);
#endif
    return FN(potrs)(t, L, B);
}
