/* LDL' factorisation with its updates put off, and made a panel at a time (panels.inc). A thread to
 * each row brings a column up to date, in place, when its turn comes. The columns of the scratch
 * that hold no pending update are zeros. */

/* Brings element (i, q) of the symmetric matrix up to date, given so many columns that are pending,
 * and returns it. */
FRIT_FN Real PRIV(catch_up)(frit_team t, const PRIV(panels) * p, View A, int i, int q, int pending)
{
    enum { TOGETHER = 4 };
    int row = friti_max(i, q), col = friti_min(i, q);
    Real a = FRIT_AT(A, row, col);
    FRITI_ROLLED
    for (int first = 0; first < pending; first += TOGETHER)
        FRITI_UNROLLED (c, 0, TOGETHER) /* the columns after them are zeros */
            a = FN(fma)(t, FRIT_AT(p->left, row, first + c), FRIT_AT(p->right, first + c, col), a);
    FRIT_AT(A, row, col) = a;
    return a;
}

/* Clears the first count columns of what is pending for row and column i. */
FRIT_FN void PRIV(clear_pending)(const PRIV(panels) * p, int i, int count)
{
    FRITI_UNROLLED (c, 0, p->width)
        if (c < count) FRIT_AT(p->left, i, c) = FRIT_AT(p->right, c, i) = 0;
}

/* Makes the pending updates of the rows and columns from k on. Ends on a barrier. */
FRIT_FN void PRIV(settle_pending)(frit_team t, const PRIV(panels) * p, View A, int k)
{
    friti_range rest = {k & -8, A.rows};
    PRIV(update_by_panel)(t, p, A, rest, rest, 0);
    frit_sync(t);
    if (t.rank < A.rows) PRIV(clear_pending)(p, t.rank, p->width);
    frit_sync(t);
}

FRIT_FN PRIV(panels) PRIV(nothing_pending)(frit_team t, View A)
{
    PRIV(panels) p = PRIV(panels_for)(t, A.rows, A.cols, A.row_major);
    if (t.rank < A.rows) PRIV(clear_pending)(&p, t.rank, p.width);
    frit_sync(t);
    return p;
}

/* Element (i, k) becomes l, and so much of column k, which held w there, is pending in slot c. */
FRIT_FN void PRIV(defer)(const PRIV(panels) * p, View A, int i, int k, int c, Real w, Real l)
{
    FRIT_AT(A, i, k) = l;
    FRIT_AT(p->left, i, c) = -l;
    FRIT_AT(p->right, c, i) = w;
}

/* sytrf_nopiv_into by panels. */
FRIT_FN int PRIV(sytrf_nopiv_by_panels)(frit_team t, View from, View A)
{
    PRIV(adopt_for_panels)(t, from, A);
    PRIV(panels) p = PRIV(nothing_pending)(t, A);
    int info = 0;
    FRITI_ROLLED
    for (int k = 0; k < A.rows; k++) {
        int pending = k & (p.width - 1);
        if (pending == 0 && k > 0) PRIV(settle_pending)(t, &p, A, k);
        bool has_row = (t.rank >= k) & (t.rank < A.rows);
        Real w = has_row ? PRIV(catch_up)(t, &p, A, t.rank, k, pending) : 0;
        frit_sync(t);
        Real d = FRIT_AT(A, k, k);
        info = PRIV(first_failure)(info, PRIV(bad_pivot)(d), k + 1);
        if (has_row && t.rank > k) PRIV(defer)(&p, A, t.rank, k, pending, w, w / PRIV(divisor)(d));
        frit_sync(t);
    }
    return info;
}
