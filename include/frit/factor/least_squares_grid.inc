/* Least squares of full rank on the grid of qr_grid.inc, for A that is not wide. The grid holds
 * [A z B].
 *
 * The probe z starts as zeros. Back substitution adds to each of its elements the sign that makes
 * it grow. As in LINPACK, |D z| then estimates the norm of (R D^-1)^-1, where D holds the lengths
 * of the columns.
 *
 * A matrix that is too tall passes through in blocks of rows. R stays in the top rows, and each
 * block is reduced into it. */

/* Whether errors of the tolerance are clearly too small to make a matrix singular, given the square
 * of a probe's estimate of its condition. */
FRIT_FN bool PRIV(is_clearly_regular)(Real growth, Scalar tolerance)
{
    const Real margin = (Real)1 / 32; /* as the estimate may fall short of the norm */
    return growth * tolerance * tolerance < margin * margin;
}

/* The first slot that can hold z or a column of B, which begin at column n. */
FRIT_FN int PRIV(qr_first_side_slot)(const friti_qr_grid *g, int n)
{
    int in_last_panel = n - (g->shape.panels - 1) * g->shape.width;
    return friti_max(in_last_panel, 0) / g->shape.across;
}

/* Finds unknown k, given its column of R in scratch. It lies in one of a lane's rows from the
 * constant `top` to before `end`. Returns this lane's share of the square of that element of D z.
 */
FRIT_FN Real PRIV(qr_find_unknown)(const friti_qr_grid *g, PRIV(qr_panel) * h, int first, int n,
                                   int k, int top, int end, const Real *buffer)
{
    Real inverse = PRIV(quick_reciprocal)(buffer[friti_qr_place(g, k)]);
    Real r[FRITI_QR_MOST_ROWS], squares = 0, growth = 0;
    PRIV(qr_fetch_rows)(g, buffer, 0, end, r);
    FRITI_UNROLLED (i, 0, g->shape.rows) {
        if (i >= end) continue;
        if (i >= top && friti_qr_row(g, i) > k) r[i] = 0;
        squares += r[i] * r[i];
    }

    FRITI_UNROLLED (s, PRIV(qr_first_side_slot)(g, n), g->shape.slots) {
        int j = friti_qr_column(g, first, s);
        Real y = h->a[s][top];
        FRITI_UNROLLED (i, top + 1, g->shape.rows)
            if (i < end) y = PRIV(select)(friti_qr_row(g, i) == k, h->a[s][i], y);
        y = PRIV(shuffle)(friti_shuffle_mask(g->team), y, k, g->shape.down);
        Real x = j >= n ? (y + PRIV(copysign)((Real)(j == n), y)) * inverse : 0;
        FRITI_UNROLLED (i, 0, g->shape.rows) {
            bool is_found = (i >= top) & (friti_qr_row(g, i) == k) & (j >= n);
            if (i < end) h->a[s][i] = PRIV(select)(is_found, x, h->a[s][i] - r[i] * x);
        }
        if (j == n) growth = x * squares * x;
    }
    return growth;
}

/* Solves with R for z and the columns of B in this panel, which end before column `end`. R is in
 * the panel if there is only one, and otherwise in QR. Returns |D z|^2 to the lanes of z, and 0 to
 * the others. */
FRIT_FN Real PRIV(qr_back_substitute)(const friti_qr_grid *g, PRIV(qr_panel) * h, View QR,
                                      int first, int end)
{
    int n = QR.cols, rows = friti_ceil_div(n, g->shape.down);

    /* With few sides, most warps only pass their columns on. */
    bool has_side = false;
    FRITI_UNROLLED (s, PRIV(qr_first_side_slot)(g, n), g->shape.slots) {
        bool is_unknown = friti_qr_has_column(g, first, s, n);
        has_side |= !is_unknown & friti_qr_has_column(g, first, s, end);
    }
    bool solves = !friti_spans_warps(g->team) || friti_warp_ballot(FRITI_FULL_WARP, has_side) != 0;

    Real growth = 0;
    FRITI_ROLLED
    for (int low = (n - 1) / g->staged * g->staged; low >= 0; low -= g->staged) {
        int count = friti_min(g->staged, n - low);
        friti_qr_sync(g);
        if (g->shape.panels > 1) PRIV(qr_stage_factor)(g, QR, low, count, false);
        FRITI_UNROLLED (s, 0, g->shape.panels > 1 ? 0 : friti_ceil_div(n, g->shape.across)) {
            int c = friti_qr_column(g, 0, s) - low;
            int in_triangle =
                friti_ceil_div(friti_min((s + 1) * g->shape.across, n), g->shape.down);
            if ((c >= 0) & (c < count))
                PRIV(qr_publish_rows)(g, h->a[s], 0, in_triangle, PRIV(qr_buffer)(g, c));
        }
        friti_qr_sync(g);

        FRITI_UNROLLED (part, 0, friti_ceil_div(rows, FRITI_QR_PART_ROWS)) {
            int top = part * FRITI_QR_PART_ROWS, bottom = friti_min(top + FRITI_QR_PART_ROWS, rows);
            if (!solves || low / (FRITI_QR_PART_ROWS * g->shape.down) != part) continue;
            FRITI_ROLLED
            for (int c = count - 1; c >= 0; c--)
                growth += PRIV(qr_find_unknown)(g, h, first, n, low + c, top, bottom,
                                                PRIV(qr_buffer)(g, c));
        }
    }
    return PRIV(qr_sum_down)(g, growth);
}

/* Reduces the panel of [A z B] that starts at column `first`, a block of rows at a time. */
FRIT_FN void PRIV(qr_reduce_rows)(const friti_qr_grid *g, PRIV(qr_panel) * h, View A, View B,
                                  View QR, View tau, int first)
{
    int n = A.cols, height = g->shape.rows * g->shape.down;
    int kept = A.rows > height ? friti_ceil_div(n, g->shape.down) : 0; /* a lane's rows of R */
    int blocks = friti_ceil_div(A.rows, height - kept * g->shape.down);
    PRIV(qr_clear_panel)(g, h, 0);
    FRITI_ROLLED
    for (int block = 0; block < blocks; block++) {
        int row = blocks > 1 ? block * (height - kept * g->shape.down) : 0;
        PRIV(qr_load_panel)(g, h, FN(sub)(A, row, 0, A.rows - row, n), first, kept);
        PRIV(qr_load_panel)(g, h, FN(sub)(B, row, 0, B.rows - row, B.cols), first - n - 1, kept);
        PRIV(qr_reduce_panel)(g, h, QR, tau, first);
        if (blocks == 1) return;
        PRIV(qr_clear_panel)(g, h, kept);
        friti_qr_sync(g);
    }
}

/* Whether the team suits that, for m x n A and so many sides. More than one panel needs memory. */
FRIT_FN bool PRIV(suits_least_squares_grid)(frit_team t, bool fixed, int m, int n, int sides,
                                            bool has_memory)
{
    int held = friti_qr_rows_held(m, n), columns = n + 1 + sides;
    bool is_one_panel = PRIV(qr_grid_for)(t, held, columns).shape.panels == 1;
    return PRIV(suits_qr_grid)(t, fixed & (m >= n) & (n > 0), held, columns) &
           (is_one_panel | (has_memory & (held == m)));
}

/* The solution, unless the rank is in doubt. With one panel, nothing else is written, and nothing
 * at all if it declines. With more, QR and tau get the factors, and neither they nor X may overlap
 * A or B. */
FRIT_FN bool PRIV(least_squares_on_grid)(frit_team t, View A, View B, View X, View QR, View tau,
                                         Scalar tolerance)
{
    int n = A.cols, end = n + 1 + B.cols;
    friti_qr_grid g = PRIV(qr_grid_for)(t, friti_qr_rows_held(A.rows, n), end);
    FRITI_ROLLED
    for (int panel = 0; panel < g.shape.panels; panel++) {
        int first = g.shape.panels > 1 ? panel * g.shape.width : 0;
        PRIV(qr_panel) h;
        h.sound = true;
        PRIV(qr_reduce_rows)(&g, &h, A, B, QR, tau, first);
        if (g.shape.panels > 1) {
            if (!friti_agree(t, h.sound)) return false;
            PRIV(qr_store_reduced)(&g, &h, QR, tau, first);
            if (first + g.shape.width <= n) continue;
        }

        Real growth = PRIV(qr_back_substitute)(&g, &h, QR, first, end);
        h.sound &= PRIV(is_clearly_regular)(growth, tolerance);
        FRITI_UNROLLED (s, PRIV(qr_first_side_slot)(&g, n), g.shape.slots)
            FRITI_UNROLLED (i, 0, friti_ceil_div(n, g.shape.down))
                h.sound &= PRIV(is_finite)(h.a[s][i]);
        if (!friti_agree(t, h.sound)) return false;
        PRIV(qr_store_panel)(&g, &h, X, first - n - 1);
    }
    frit_finish(t);
    return true;
}
