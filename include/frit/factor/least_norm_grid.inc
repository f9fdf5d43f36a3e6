/* The solution of least norm for wide A of full rank, on the grid of qr_grid.inc. With A' = Q R, it
 * is X = Q R'^-1 B. A probe z goes beside B, as in least_squares_grid.inc, and estimates |R^-1|. */

/* Solves with R' for the panel of [z B] that starts at column `first`. Returns |z|^2 to its lanes,
 * and 0 to the others. */
FRIT_FN Real PRIV(qr_forward_substitute)(const friti_qr_grid *g, PRIV(qr_panel) * h, View QR,
                                         int first)
{
    int rows = friti_ceil_div(QR.cols, g->shape.down);
    Real growth = 0;
    FRITI_ROLLED
    for (int k = 0; k < QR.cols; k++) {
        if (k % g->staged == 0) {
            friti_qr_sync(g);
            PRIV(qr_stage_factor)(g, QR, k, friti_min(g->staged, QR.cols - k), false);
            friti_qr_sync(g);
        }
        const Real *buffer = PRIV(qr_buffer)(g, k % g->staged);
        Real r[FRITI_QR_MOST_ROWS];
        Real pivot = buffer[friti_qr_place(g, k)];
        PRIV(qr_fetch_rows)(g, buffer, 0, rows, r);
        FRITI_UNROLLED (s, 0, g->shape.slots) {
            bool is_probe = friti_qr_column(g, first, s) == 0;
            Real y = 0;
            FRITI_UNROLLED (i, 0, rows)
                y += PRIV(select)(friti_qr_row(g, i) == k, 1, -r[i]) * h->a[s][i];
            y = PRIV(qr_sum_down)(g, y);
            Real x = (y + PRIV(copysign)((Real)is_probe, y)) * PRIV(quick_reciprocal)(pivot);
            FRITI_UNROLLED (i, 0, rows)
                h->a[s][i] = PRIV(select)(friti_qr_row(g, i) == k, x, h->a[s][i]);
            if (is_probe) growth += x * x;
        }
    }
    return growth;
}

/* The greatest squared length of a column of A, and the least that is not of a column of zeros. */
typedef struct {
    Real longest, shortest;
} PRIV(squared_lengths);

FRIT_FN PRIV(squared_lengths) PRIV(extreme_columns)(frit_team t, View A)
{
    PRIV(squared_lengths) found = {0, VAST};
    FRITI_ROLLED
    FRIT_FOR (t, j, A.cols) {
        Real squares = 0;
        bool is_zero = true;
        FRITI_IN_EIGHTS
        for (int i = 0; i < A.rows; i++) {
            squares += FRIT_AT(A, i, j) * FRIT_AT(A, i, j);
            is_zero &= FRIT_AT(A, i, j) == 0;
        }
        found.longest = PRIV(max)(found.longest, squares);
        if (!is_zero) found.shortest = PRIV(min)(found.shortest, squares);
    }
    found.longest = PRIV(reduce_rolled)(t, FRITI_MAX, found.longest);
    found.shortest = PRIV(reduce_rolled)(t, FRITI_MIN, found.shortest);
    return found;
}

FRIT_FN bool PRIV(suits_least_norm_grid)(frit_team t, bool fixed, int m, int n, int sides)
{
    bool suits_matrix = PRIV(suits_qr_grid)(t, fixed & (m < n), n, m);
    return suits_matrix & PRIV(suits_qr_grid)(t, fixed, n, 1 + sides);
}

/* The solution, unless the rank is in doubt. QR and tau get the factors of A', and neither they nor
 * X may overlap A or B. */
FRIT_FN bool PRIV(least_norm_on_grid)(frit_team t, View A, View B, View X, View QR, View tau,
                                      Scalar tolerance)
{
    /* The errors here go by the longest column, and the careful route's by each column's own
     * length. That loses the lesser of the lengths' spread and the condition, and may lose this
     * much. */
    const Real loss = 16;
    t.lockstep = false; /* a tile may decline half way */
    PRIV(squared_lengths) lengths = PRIV(extreme_columns)(t, A);
    bool is_even = lengths.longest <= loss * loss * lengths.shortest;
    if (PRIV(geqrf_on_grid)(t, FN(trans)(A), QR, tau) < A.rows) return false;

    friti_qr_grid g = PRIV(qr_grid_for)(t, A.cols, 1 + B.cols);
    FRITI_ROLLED
    for (int panel = 0; panel < g.shape.panels; panel++) {
        int first = g.shape.panels > 1 ? panel * g.shape.width : 0;
        PRIV(qr_panel) h;
        h.sound = true;
        PRIV(qr_clear_panel)(&g, &h, 0);
        PRIV(qr_load_panel)(&g, &h, B, first - 1, 0);
        PRIV(qr_check_panel)(&g, &h);
        Real growth = PRIV(qr_forward_substitute)(&g, &h, QR, first) * lengths.longest;
        h.sound &= PRIV(is_clearly_regular)(growth, tolerance);
        h.sound &= is_even | (growth <= loss * loss * (Real)A.rows);
        PRIV(qr_apply_to_panel)(&g, &h, QR, tau, tau.rows, false, false);
        FRITI_UNROLLED (s, 0, g.shape.slots)
            FRITI_UNROLLED (i, 0, g.shape.rows)
                h.sound &= PRIV(is_finite)(h.a[s][i]);
        if (!friti_agree(t, h.sound)) return false;
        PRIV(qr_store_panel)(&g, &h, X, first - 1);
    }
    frit_finish(t);
    return true;
}
