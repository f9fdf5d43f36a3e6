/* Solving with the factors of an elimination by panels (panels.inc), by the same team. */

/* Column j of the unknowns from k on, given the panel's triangle in the corner. That holds the
 * inverse of its diagonal, and the rest negated. Writes X, and column `slot` of the right. */
FRIT_FN void PRIV(solve_corner)(frit_team t, const PRIV(panels) * p, bool upper, View X, int j,
                                int slot, int k, int count)
{
    Real x[FRITI_WIDEST_PANEL];
    FRITI_UNROLLED (c, 0, p->width)
        x[c] = c < count ? FRIT_AT(X, k + c, j) : 0;
    FRITI_UNROLLED (step, 0, p->width) {
        int c = upper ? p->width - 1 - step : step;
        if (c >= count) continue;
        x[c] *= FRIT_AT(p->corner, c, c);
        FRITI_UNROLLED (r, 0, p->width)
            if (upper ? r < c : r > c && r < count)
                x[r] = FN(fma)(t, FRIT_AT(p->corner, r, c), x[c], x[r]);
    }
    FRITI_UNROLLED (c, 0, p->width) {
        FRIT_AT(p->right, c, slot) = x[c];
        if (c < count) FRIT_AT(X, k + c, j) = x[c];
    }
}

/* X = T^-1 X, for a marked triangle. Each thread gives the inverse of its row's diagonal element,
 * and a column in which that row counts as zero, or -1. Ends on a barrier. */
FRIT_FN void PRIV(substitute_by_panels)(frit_team t, View T, View X, Real inverse, int zero_column)
{
    bool upper = T.part == FRIT_UPPER;
    int n = T.rows, i = t.rank, sides = X.cols <= n ? X.cols : n & -FRIT_WARP_SIZE; /* at a time */
    PRIV(panels) p = PRIV(panels_for)(t, n, n, X.row_major);
    int panels = friti_ceil_div(n, p.width);
    FRITI_ROLLED
    for (int turn = 0; turn < panels * friti_ceil_div(X.cols, sides); turn++) {
        int k = (upper ? panels - 1 - turn % panels : turn % panels) * p.width;
        int count = PRIV(columns_in_panel)(k, p.width, n);
        int first = turn / panels * sides, last = friti_min(first + sides, X.cols);
        if (i < n) {
            Real a[FRITI_WIDEST_PANEL];
            bool in_panel = (unsigned)(i - k) < (unsigned)count;
            bool reaches = in_panel | (upper ? i < k : i > k);
            PRIV(load_panel_row)(&p, FN(full)(T), reaches ? i : k, k, count, a);
            FRITI_UNROLLED (c, 0, p.width) {
                Real minus = k + c == zero_column ? 0 : -a[c];
                if (in_panel) FRIT_AT(p.corner, i - k, c) = i == k + c ? inverse : minus;
                FRIT_AT(p.left, i, c) = (reaches & !in_panel) ? minus : 0;
            }
        }
        frit_sync(t);
        if (first + i < last) PRIV(solve_corner)(t, &p, upper, X, first + i, i, k, count);
        frit_sync(t);
        friti_range rows = {upper ? 0 : k + p.width, upper ? k : n}, cols = {first, last};
        PRIV(update_by_panel)(t, &p, X, rows, cols, first);
        frit_sync(t);
    }
}

/* X = U^-1 X. Declines, with nothing written, if a pivot is out of range. */
FRIT_FN bool PRIV(back_substitute_by_panels)(frit_team t, View U, View X)
{
    int i = friti_min(t.rank, U.rows - 1);
    Real inverse = 1 / FRIT_AT(U, i, i);
    if (!frit_all(t, PRIV(is_finite)(inverse) & (PRIV(abs)(inverse) >= TINY))) return false;
    PRIV(substitute_by_panels)(t, FN(upper)(U), X, inverse, -1);
    return true;
}

/* x = U^-1 x for one column, with a thread to each row. A warp finds some unknowns by shuffles, and
 * then the warps above take them out. Declines, with nothing written, if anything is out of range.
 */
FRIT_FN bool PRIV(back_substitute_by_warps)(frit_team t, View U, View x)
{
    PRIV(panels) p = PRIV(panels_for)(t, U.rows, U.cols, U.row_major);
    int n = U.rows, i = friti_min(t.rank, n - 1), own = friti_uniform(t.rank & -FRIT_WARP_SIZE);
    Real *found = p.left.data;
    Real y = FRIT_AT(x, i, 0), inverse = 1 / FRIT_AT(U, i, i);
    FRITI_ROLLED
    for (int first = (n - 1) & -p.width; first >= 0; first -= p.width) {
        int count = PRIV(columns_in_panel)(first, p.width, n);
        Real u[FRITI_WIDEST_PANEL];
        PRIV(load_panel_row)(&p, U, own <= first ? i : 0, first, count, u);
        if (own == (first & -FRIT_WARP_SIZE)) {
            FRITI_UNROLLED (back, 0, p.width) {
                int c = p.width - 1 - back;
                Real known = PRIV(shuffle)(FRITI_FULL_WARP, y * inverse, first + c, FRIT_WARP_SIZE);
                if (t.rank < first + c && c < count) y = FN(fma)(t, -u[c], known, y);
            }
            if ((t.rank & -p.width) == first) found[t.rank] = t.rank < n ? y * inverse : 0;
        }
        frit_sync(t);
        if (own + FRIT_WARP_SIZE <= first) {
            FRITI_UNROLLED (back, 0, p.width)
                y = FN(fma)(t, -u[p.width - 1 - back], found[first + p.width - 1 - back], y);
        }
    }
    Real unknown = found[i];
    if (!frit_all(t, PRIV(is_finite)(unknown) & (PRIV(abs)(inverse) >= TINY))) return false;
    if (t.rank < n) FRIT_AT(x, i, 0) = unknown;
    return true;
}

/* Whether any of n steps exchanged columns (growth.inc). */
FRIT_FN bool PRIV(columns_have_moved)(frit_team t, const int *pivots, int n)
{
    return frit_any(t, t.rank < n && pivots[t.rank] > (int)FRITI_ROW_MASK);
}
