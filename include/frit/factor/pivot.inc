/* Row exchanges, and the tests that the factorisations share. Pivots count from 0: step k exchanges
 * rows k and pivots[k]. */

#if FRITI_ONCE

/* If step k exchanged columns k and k + d (growth.inc), pivots[k] holds d above this many bits. */
enum { FRITI_ROW_BITS = 16, FRITI_ROW_MASK = (1 << FRITI_ROW_BITS) - 1 };

#endif

/* Whether a pivot is zero or not finite. */
FRIT_FN Mask PRIV(bad_pivot)(Real pivot)
{
    return (pivot == 0) | (PRIV(is_finite)(pivot) == 0);
}

/* The pivot, or 1 for zero, so that a singular matrix keeps finite factors. */
FRIT_FN Real PRIV(divisor)(Real pivot)
{
    return PRIV(select)(pivot == 0, PRIV(real)(1), pivot);
}

/* The info of two steps in turn: the first one's, unless that is 0. */
FRIT_FN Int PRIV(info_of_both)(Int first, Int second)
{
    return PRIV(select_int)(first != 0, first, second);
}

/* Whether a stored element in this lane's share of A is not finite. */
FRIT_FN Mask PRIV(sees_not_finite)(frit_team t, View A)
{
    Mask bad = PRIV(integer)(0);
    FRIT_FOR_2D (t, i, j, A.rows, A.cols)
        if (FN(stores)(A, i, j)) bad |= PRIV(is_finite)(FRIT_AT(A, i, j)) == 0;
    return bad;
}

/* info, or FRIT_NOT_FINITE if it is 0 and a stored element of A is not finite. */
FRIT_FN Int PRIV(require_finite)(frit_team t, Int info, View A)
{
    return PRIV(first_failure)(info, PRIV(any)(t, PRIV(sees_not_finite)(t, A)), FRIT_NOT_FINITE);
}

/* Right-hand sides for a body that is only to factor. */
FRIT_FN View PRIV(no_columns)(View A)
{
    return FN(mat_like)(NULL, A.rows, 0, A);
}

/* The first index from k on at which |x| is greatest. Each lane finds it for itself. */
FRIT_FN Int PRIV(greatest_from)(View x, int k)
{
    Int best = PRIV(integer)(k);
    Real greatest = PRIV(abs)(FRIT_AT(x, k, 0));
    for (int i = k + 1; i < x.rows; i++) {
        Real magnitude = PRIV(abs)(FRIT_AT(x, i, 0));
        best = PRIV(select_int)(magnitude > greatest, PRIV(integer)(i), best);
        greatest = PRIV(max)(greatest, magnitude);
    }
    return best;
}

FRIT_FN void PRIV(exchange_if)(Mask wanted, Real *a, Real *b)
{
    Real first = *a, second = *b;
    *a = PRIV(select)(wanted, second, first);
    *b = PRIV(select)(wanted, first, second);
}

/* Exchanges rows k and p, unless p lies outside A. A column always falls to the same lane, so a run
 * of exchanges needs no barrier. */
FRIT_FN void PRIV(exchange_rows)(frit_team t, View A, int k, Int p)
{
    if (!PRIV(ever)(p != k)) return;
#ifdef FRITI_PACKED
    /* Each problem has a p of its own. Going through the rows, or the problems if they are fewer,
     * leaves no branch to mispredict. */
    (void)t;
    int problems = (int)(sizeof p / sizeof p[0]);
    p = PRIV(select_int)((p >= 0) & (p < A.rows), p, PRIV(integer)(k));
    Mask waiting = p != k;
    for (int turn = 0; turn < friti_min(problems, A.rows); turn++) {
        int i = problems < A.rows ? (int)p[turn] : turn;
        Mask wanted = waiting & (p == i);
        for (int j = 0; j < A.cols; j++)
            PRIV(exchange_if)(wanted, &FRIT_AT(A, k, j), &FRIT_AT(A, i, j));
        waiting &= ~wanted;
    }
#else
    if (p < 0 || p >= A.rows) return;
    FRITI_ROLLED
    FRIT_FOR (t, j, A.cols)
        PRIV(exchange_if)(true, &FRIT_AT(A, k, j), &FRIT_AT(A, p, j));
#endif
}

/* Step k of partial pivoting: brings the greatest of column k, from the diagonal down, onto it. The
 * columns before first are left alone. Returns the pivot. */
FRIT_FN Int PRIV(pivot_rows)(frit_team t, View A, int k, int first, Int *pivots)
{
    Int p = PRIV(greatest_from)(FN(col)(A, k), k);
    frit_sync(t);
    if (frit_rank(t) == 0) pivots[k] = p;
    PRIV(exchange_rows)(t, FN(sub)(A, 0, first, A.rows, A.cols - first), k, p);
    frit_sync(t);
    return p;
}

#if FRITI_TEAMS
/* The row of B that n exchanges make row i of P B, or of P' B if reverse is set. */
FRIT_FN int PRIV(origin_of_row)(const int *pivots, int n, int i, bool reverse)
{
    FRITI_IN_EIGHTS
    for (int back = n - 1; back >= 0; back--) {
        int k = reverse ? n - 1 - back : back, p = pivots[k] & (int)FRITI_ROW_MASK;
        i = i == k ? p : i == p ? k : i;
    }
    return i;
}
#endif

/* Writes the pivots that exchange nothing. */
FRIT_FN void PRIV(no_pivots)(frit_team t, Int *pivots, int n)
{
    FRIT_FOR (t, k, n)
        pivots[k] = PRIV(integer)(k);
}

/* Exchanges rows k and pivots[k] of A, for k from first up to but not including last. Writes A.
 * A pivot that lies outside A is passed over. */
FRIT_FN void FN(laswp)(frit_team t, View A, const Int *pivots, int first, int last)
{
    FRITI_DEBUG_ASSERT(first >= 0 && last <= A.rows);
    PRIV(share)(t, A);
    FRITI_ROLLED
    for (int k = first; k < last; k++)
        PRIV(exchange_rows)(t, A, k, pivots[k]);
    frit_finish(t);
}

/* Undoes frit_laswp: the same exchanges in reverse order. Writes A. */
FRIT_FN void FN(laswp_reverse)(frit_team t, View A, const Int *pivots, int first, int last)
{
    FRITI_DEBUG_ASSERT(first >= 0 && last <= A.rows);
    PRIV(share)(t, A);
    FRITI_ROLLED
    for (int k = last - 1; k >= first; k--)
        PRIV(exchange_rows)(t, A, k, pivots[k]);
    frit_finish(t);
}
