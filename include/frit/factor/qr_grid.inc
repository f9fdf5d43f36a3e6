/* Householder QR with a panel of columns in the registers of the whole team (qr_panel.inc).
 *
 * In step k, the lanes of column k put it in scratch as it is. After the step's one barrier, every
 * lane takes its rows of that, and makes the reflection for itself while it sums the products with
 * its own columns. Those never leave the registers.
 *
 * A register must be named by a constant. So the steps are a rolled loop only within a segment,
 * whose pivots all lie in one slot and in one or two rows, and each segment skips what is finished.
 *
 * Panels look left: each is loaded once, takes all the earlier reflections, is factored, and is
 * stored. Applying and forming Q are that second part alone. */

#include "qr_panel.inc"

/* c -= factor v (v'c), for the rows from `top` and the slots from `left` on. Slot `left` has a
 * factor of its own. The top of v is used last, since it is the last to be known. */
FRIT_FN void PRIV(qr_reflect_panel)(const friti_qr_grid *g, PRIV(qr_panel) * h, const Real *v,
                                    int top, int left, Real left_factor, Real factor)
{
    int rows = g->shape.rows;
    Real w[FRITI_QR_MOST_SLOTS];
    FRITI_UNROLLED (s, left, g->shape.slots) {
        w[s] = 0;
        FRITI_UNROLLED (up, 0, rows)
            if (up < rows - top) w[s] += v[rows - 1 - up] * h->a[s][rows - 1 - up];
    }
    FRITI_UNROLLED (s, left, g->shape.slots)
        w[s] = PRIV(qr_sum_down)(g, w[s]) * (s == left ? left_factor : factor);
    FRITI_UNROLLED (s, left, g->shape.slots)
        FRITI_UNROLLED (i, top, rows)
            h->a[s][i] -= w[s] * v[i];
}

/* Applies the first count reflections of QR: the first of them first if `transposed`, and otherwise
 * last. With `identity`, the panel began as the first columns of I, which a reflection leaves alone
 * up to its own. Ends on no barrier. */
FRIT_FN void PRIV(qr_apply_to_panel)(const friti_qr_grid *g, PRIV(qr_panel) * h, View QR, View tau,
                                     int count, bool transposed, bool identity)
{
    enum { PARTS = 4 }; /* of the rows; each has its own code, which skips those above it */
    int part_rows = friti_ceil_div(g->shape.rows, PARTS), part_height = part_rows * g->shape.down;
    int turns = friti_ceil_div(count, g->staged), spare = g->shape.pitch - 1;
    FRITI_ROLLED
    for (int turn = 0; turn < turns; turn++) {
        int first = (transposed ? turn : turns - 1 - turn) * g->staged;
        int staged = friti_min(g->staged, count - first);
        friti_qr_sync(g);
        FRITI_ROLLED
        for (int c = g->team.rank; c < staged; c += g->team.lanes)
            PRIV(qr_buffer)(g, c)[spare] = FRIT_AT(tau, first + c, 0);
        PRIV(qr_stage_factor)(g, QR, first, staged, true);
        friti_qr_sync(g);

        FRITI_UNROLLED (part, 0, PARTS) {
            int top = part * part_rows, left = identity ? part * part_height / g->shape.across : 0;
            if (part * part_height >= tau.rows || first / part_height != part) continue;
            FRITI_ROLLED
            for (int c = 0; c < staged; c++) {
                const Real *buffer = PRIV(qr_buffer)(g, transposed ? c : staged - 1 - c);
                Real v[FRITI_QR_MOST_ROWS], factor = buffer[spare];
                PRIV(qr_fetch_rows)(g, buffer, top, g->shape.rows, v);
                PRIV(qr_reflect_panel)(g, h, v, top, left, factor, factor);
            }
        }
    }
}

/* Nothing is scaled against overflow, so a column whose squares could leave the range is unsound.
 */
FRIT_FN void PRIV(qr_check_panel)(const friti_qr_grid *g, PRIV(qr_panel) * h)
{
    FRITI_UNROLLED (s, 0, g->shape.slots) {
        Real size = 0;
        FRITI_UNROLLED (i, 0, g->shape.rows)
            size += PRIV(abs)(h->a[s][i]);
        h->sound &= PRIV(is_squarable)(PRIV(qr_sum_down)(g, size));
    }
}

/* For each column of the panel: tau, and then what turns the part below the diagonal into v. */
FRIT_FN Real *PRIV(reflection_scalars)(const friti_qr_grid *g, int column)
{
    return PRIV(qr_buffer)(g, 2) + 2 * column;
}

/* Clears column start + u below the diagonal, where the constant `start` begins a segment. */
FRIT_FN void PRIV(qr_panel_step)(const friti_qr_grid *g, PRIV(qr_panel) * h, int start, int u)
{
    int k = start + u, rows = g->shape.rows, top = start / g->shape.down;
    int pivot_rows = friti_ceil_div(g->shape.segment, g->shape.down);
    int column = start % g->shape.width, own = column / g->shape.across;
    int sender = column % g->shape.across + u;
    Real *buffer = PRIV(qr_buffer)(g, k & 1);
    if (g->q == sender) PRIV(qr_publish_rows)(g, h->a[own], top, rows, buffer);
    friti_qr_sync(g);

    Real v[FRITI_QR_MOST_ROWS], alpha = buffer[friti_qr_place(g, k)];
    PRIV(qr_fetch_rows)(g, buffer, top, rows, v);
    FRITI_UNROLLED (i, 0, pivot_rows)
        if (top + i < rows && friti_qr_row(g, top + i) <= k) v[top + i] = 0;
    Real sum[2] = {0, 0}; /* two chains, for half the latency */
    FRITI_UNROLLED (i, top, rows)
        sum[i % 2] += v[i] * v[i];
    Real squares = PRIV(qr_sum_down)(g, sum[0] + sum[1]), total = alpha * alpha + squares;
    bool reflects = squares != 0;
    Real inverse_norm = PRIV(select)(reflects, PRIV(quick_rsqrt)(total), 0);
    Real beta = -PRIV(copysign)(total * inverse_norm, alpha), head = alpha - beta;
    Real scale = PRIV(select)(reflects, PRIV(quick_reciprocal)(head), 0);
    Real factor = inverse_norm * PRIV(abs)(scale);

    FRITI_UNROLLED (i, 0, pivot_rows) {
        if (top + i >= rows) continue;
        bool is_pivot = friti_qr_row(g, top + i) == k;
        v[top + i] = PRIV(select)(is_pivot, head, v[top + i]);
    }
    PRIV(qr_reflect_panel)(g, h, v, top, own, g->q > sender ? factor : 0, factor);
    FRITI_UNROLLED (i, 0, pivot_rows) {
        if (top + i >= rows) continue;
        bool is_changed = reflects & (g->q == sender) & (friti_qr_row(g, top + i) == k);
        h->a[own][top + i] = PRIV(select)(is_changed, beta, h->a[own][top + i]);
    }
    if (g->team.rank == 0) {
        PRIV(reflection_scalars)(g, column + u)[0] = PRIV(abs)(head) * inverse_norm;
        PRIV(reflection_scalars)(g, column + u)[1] = scale;
    }

    /* So short a column is sound only if there was nothing to clear. */
    if (total >= PRIV(least_squarable)() * PRIV(least_squarable)()) return;
    FRITI_ROLLED
    for (int row = k + 1 + g->p; row < rows * g->shape.down; row += g->shape.down)
        h->sound &= buffer[friti_qr_place(g, row)] == 0;
}

/* Takes the panel that starts at column `first` through as many of the first tau.rows reflections
 * as reach it. Those of earlier panels are in QR and tau. */
FRIT_FN void PRIV(qr_reduce_panel)(const friti_qr_grid *g, PRIV(qr_panel) * h, View QR, View tau,
                                   int first)
{
    int segment = g->shape.segment, width = g->shape.width;
    friti_issue_loads(g->team);
    PRIV(qr_check_panel)(g, h);
    if (g->shape.panels > 1) {
        PRIV(qr_apply_to_panel)(g, h, QR, tau, friti_min(first, tau.rows), true, false);
        friti_qr_sync(g);
    }
    FRITI_UNROLLED (b, 0, friti_ceil_div(tau.rows, segment)) {
        int start = b * segment;
        if (g->shape.panels > 1 && start / width * width != first) continue;
        FRITI_ROLLED
        for (int u = 0; u < friti_min(segment, tau.rows - start); u++)
            PRIV(qr_panel_step)(g, h, start, u);
    }
}

/* Stores a reduced panel as frit_geqrf does, which changes what lies below its diagonal. There must
 * have been a barrier since its last step. */
FRIT_FN void PRIV(qr_store_reduced)(const friti_qr_grid *g, PRIV(qr_panel) * h, View QR, View tau,
                                    int first)
{
    FRITI_UNROLLED (s, 0, g->shape.slots) {
        if (!friti_qr_has_column(g, first, s, tau.rows)) continue;
        int j = friti_qr_column(g, first, s);
        const Real *scalars = PRIV(reflection_scalars)(g, j - first);
        Real scale = scalars[1];
        if (g->p == 0) FRIT_AT(tau, j, 0) = scalars[0];
        FRITI_UNROLLED (i, s * g->shape.across / g->shape.down, g->shape.rows)
            if (friti_qr_row(g, i) > j) h->a[s][i] *= scale;
    }
    PRIV(qr_store_panel)(g, h, QR, first);
    frit_sync(g->team); /* of the tiles in lockstep, some may have declined */
}

/* QR and tau as from frit_geqrf. Returns the number of columns that are done, and leaves the rest
 * unwritten: it stops at the first panel that is not well within range. */
FRIT_FN int PRIV(geqrf_on_grid)(frit_team t, View A, View QR, View tau)
{
    friti_qr_grid g = PRIV(qr_grid_for)(t, A.rows, A.cols);
    FRITI_ROLLED
    for (int panel = 0; panel < g.shape.panels; panel++) {
        int first = g.shape.panels > 1 ? panel * g.shape.width : 0;
        PRIV(qr_panel) h;
        h.sound = true;
        PRIV(qr_clear_panel)(&g, &h, 0);
        PRIV(qr_load_panel)(&g, &h, A, first, 0);
        PRIV(qr_reduce_panel)(&g, &h, QR, tau, first);
        if (!friti_agree(t, h.sound)) return friti_min(first, A.cols);
        PRIV(qr_store_reduced)(&g, &h, QR, tau, first);
    }
    return A.cols;
}

/* C = Q C or Q' C. */
FRIT_FN void PRIV(ormqr_on_grid)(frit_team t, View QR, View tau, bool transposed, View C)
{
    friti_qr_grid g = PRIV(qr_grid_for)(t, C.rows, C.cols);
    FRITI_ROLLED
    for (int panel = 0; panel < g.shape.panels; panel++) {
        int first = g.shape.panels > 1 ? panel * g.shape.width : 0;
        PRIV(qr_panel) h;
        PRIV(qr_clear_panel)(&g, &h, 0);
        PRIV(qr_load_panel)(&g, &h, C, first, 0);
        PRIV(qr_apply_to_panel)(&g, &h, QR, tau, tau.rows, transposed, false);
        PRIV(qr_store_panel)(&g, &h, C, first);
    }
    friti_qr_sync(&g);
}

/* frit_orgqr. A panel needs no later reflections than its own, so the last goes first. */
FRIT_FN void PRIV(orgqr_on_grid)(frit_team t, View A, View tau)
{
    friti_qr_grid g = PRIV(qr_grid_for)(t, A.rows, A.cols);
    FRITI_ROLLED
    for (int panel = g.shape.panels - 1; panel >= 0; panel--) {
        int first = g.shape.panels > 1 ? panel * g.shape.width : 0;
        int count = friti_min(first + g.shape.width, tau.rows);
        PRIV(qr_panel) h;
        FRITI_UNROLLED (s, 0, g.shape.slots)
            FRITI_UNROLLED (i, 0, g.shape.rows)
                h.a[s][i] = (Real)(friti_qr_row(&g, i) == friti_qr_column(&g, first, s));
        PRIV(qr_apply_to_panel)(&g, &h, A, tau, count, false, g.shape.panels == 1);
        PRIV(qr_store_panel)(&g, &h, A, first);
    }
    friti_qr_sync(&g);
}
