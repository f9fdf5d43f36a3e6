/* LU factorisation and Gauss-Jordan inversion a panel at a time (panels.inc).
 *
 * A thread holds a row of the panel in registers, and rows do not move until the panel is done. In
 * each step every warp offers a candidate row through scratch, so that one barrier both finds the
 * pivot and sends its row to all. Then a thread to each column finds its part of the pivots' rows.
 *
 * Up to there the matrix has only been read. A panel in which anything is out of range, or has
 * grown, is declined, and the general body takes those steps. */

#if FRITI_ONCE
typedef struct {
    bool pivoting;
    bool inverting;  /* rows above the pivot are cleared too, and the inverse takes their place */
    bool keeps_left; /* the finished columns follow the exchanges */
} friti_elimination;

/* A candidate is a row of the panel, and then these, padded to keep the next one aligned. */
enum { FRITI_CANDIDATE_SIDE, FRITI_CANDIDATE_INVERSE, FRITI_CANDIDATE_EXTRAS = 4 };
#endif

typedef struct {
    Real a[FRITI_WIDEST_PANEL]; /* a column that is cleared holds minus its multiplier */
    Real side;                  /* of the right-hand side */
    Real inverse;               /* of the row's pivot, once it is chosen */
    int place;                  /* where the exchanges so far would have put it; -1 for no row */
} PRIV(panel_row);

/* ---- The panel ---- */

/* Offers this warp's best row as the pivot of column c, which is step k. A warp that has none left
 * offers a key that loses. */
FRIT_FN void PRIV(offer_candidate)(frit_team t, View candidates, PRIV(pivot_key) * keys,
                                   PRIV(panel_row) * r, int k, int c, bool pivoting)
{
    enum { RUN = 16 / sizeof(Real) };
    int width = candidates.rows - FRITI_CANDIDATE_EXTRAS, warp = t.rank / FRIT_WARP_SIZE;
    frit_team own = friti_own_warp(t);
    bool live = r->place >= k, leads = r->place == k;
    Real inverse = PRIV(quick_reciprocal)(r->a[c]);
    if (FRITI_BITS == 32) /* Newton's step, after which a quotient is rounded as by a division */
        inverse = MATH(fma)(MATH(fma)(-r->a[c], inverse, (Real)1), inverse, inverse);
    r->inverse = live ? inverse : r->inverse;

    PRIV(pivot_key) key = PRIV(key_of_candidate)(r->a[c], live, live ? r->place : own.rank, warp);
    if (pivoting) leads = PRIV(has_best_key)(own, key);
    if (!leads) return;
    Real extras[] = {r->side, r->inverse};
    if (pivoting) keys[warp] = key;
    PRIV(store_run)(candidates, width, warp, 2, extras);
    FRITI_UNROLLED (run, c / RUN, width / RUN)
        PRIV(store_run)(candidates, run * RUN, warp, RUN, r->a + run * RUN);
}

/* Step k, in column c of the panel. Writes its pivot, and its row of U in the corner. A warp that
 * has no rows only comes to the barrier. */
FRIT_FN void PRIV(panel_step)(frit_team t, const PRIV(panels) * p, friti_elimination how,
                              bool has_rows, PRIV(panel_row) * r, int k, int c, int *pivots)
{
    enum { RUN = 16 / sizeof(Real) };
    int length = p->width + FRITI_CANDIDATE_EXTRAS;
    View candidates = FN(mat)(p->candidates + c % 2 * length * p->warps, length, p->warps);
    candidates.aligned = true;
    PRIV(pivot_key) *keys = (PRIV(pivot_key) *)p->keys + c % 2 * p->warps;
    if (has_rows) PRIV(offer_candidate)(t, candidates, keys, r, k, c, how.pivoting);
    frit_sync(t);
    if (!has_rows) return;

    PRIV(pivot_key) key = PRIV(key_of_candidate)(0, true, k, 0);
    if (how.pivoting) key = PRIV(best_key)(keys, p->warps);
    int best = (int)(key.order % FRIT_WARP_SIZE), from = PRIV(place_in_key)(key);
    Real u[FRITI_WIDEST_PANEL + FRITI_CANDIDATE_EXTRAS], *extras = u + p->width;
    FRITI_UNROLLED (run, c / RUN, p->width / RUN)
        PRIV(load_run)(candidates, run * RUN, best, RUN, u + run * RUN, 1);
    PRIV(load_run)(candidates, p->width, best, 2, extras, 1);
    bool chosen = r->place == from, cleared = (how.inverting | (r->place >= k)) & !chosen;
    Real multiplier = PRIV(quotient)(frit_exact(t), cleared ? -r->a[c] : 0, u[c],
                                     extras[FRITI_CANDIDATE_INVERSE]);
    FRITI_UNROLLED (j, c + 1, p->width)
        r->a[j] = FN(fma)(t, multiplier, u[j], r->a[j]);
    r->side = FN(fma)(t, multiplier, extras[FRITI_CANDIDATE_SIDE], r->side);
    r->a[c] = multiplier;

    r->place = chosen ? k : r->place == k ? from : r->place;
    if (t.rank >= c && t.rank < p->width)
        FRIT_AT(p->corner, c, t.rank) = FRIT_AT(candidates, t.rank, best);
    if (t.rank == 0 && how.pivoting) pivots[k] = from;
}

/* Hands a finished row, which began as row i, to the scratch. The corner gets the factors of the
 * pivots' rows, but with L negated. Returns whether the row is in range. */
FRIT_FN bool PRIV(publish_row)(const PRIV(panels) * p, friti_elimination how, PRIV(panel_row) * r,
                               int i, int k, int count)
{
    /* The correction of a quotient by a smaller pivot would underflow. */
    const Real least_pivot = TINY / EPSILON;
    int step = r->place - k;
    bool chosen = (unsigned)step < (unsigned)count;
    if ((unsigned)(i - k) < (unsigned)count) p->rows[p->width + i - k] = r->place;
    if (chosen) p->rows[step] = i;

    Real size = 0, inverse = PRIV(abs)(r->inverse);
    FRITI_UNROLLED (c, 0, p->width) {
        Real a = r->a[c];
        if (chosen && c < step) FRIT_AT(p->corner, step, c) = a;
        if (how.inverting && chosen) a = c < step ? 0 : c == step ? r->inverse : a * r->inverse;
        FRIT_AT(p->left, r->place, c) = a;
        size += PRIV(abs)(a);
    }
    bool in_range = (inverse >= TINY) & (inverse <= 1 / least_pivot);
    return PRIV(is_finite)(size) & (in_range | !chosen);
}

/* Eliminates count columns from k on, into the scratch and r. Returns whether this thread's row is
 * in range. */
FRIT_FN bool PRIV(factor_panel)(frit_team t, const PRIV(panels) * p, friti_elimination how, View A,
                                View b, int k, int count, int *pivots, PRIV(panel_row) * r)
{
    int top = how.inverting ? 0 : k, i = top + t.rank, row = friti_min(i, A.rows - 1);
    int warps = (int)((unsigned)(A.rows - top + FRIT_WARP_SIZE - 1) / FRIT_WARP_SIZE);
    r->place = i < A.rows ? i : -1;
    r->side = r->inverse = 0;
    bool has_rows = friti_uniform(t.rank / FRIT_WARP_SIZE < warps);

    /* The warps that have run out of rows offer no more candidates. */
    PRIV(pivot_key) none = PRIV(key_of_candidate)(0, false, 0, 0);
    PRIV(pivot_key) *keys = (PRIV(pivot_key) *)p->keys;
    if (t.rank >= warps && t.rank < p->warps) keys[t.rank] = keys[p->warps + t.rank] = none;

    if (has_rows && b.cols) r->side = FRIT_AT(b, row, 0);
    if (has_rows) PRIV(load_panel_row)(p, A, row, k, count, r->a);
    FRITI_UNROLLED (c, 0, p->width)
        if (c < count) PRIV(panel_step)(t, p, how, has_rows, r, k + c, c, pivots);
    return r->place < 0 || PRIV(publish_row)(p, how, r, i, k, count);
}

/* ---- The other columns ---- */

/* Column j of the pivots' rows, each as it was when it was chosen. An inverse has columns of the
 * identity in the panel's place. Returns whether all its magnitudes are below the bound. */
FRIT_FN bool PRIV(find_pivot_rows)(frit_team t, const PRIV(panels) * p, friti_elimination how,
                                   View A, int j, int k, int count, Real bound)
{
    bool in_panel = (unsigned)(j - k) < (unsigned)count;
    Real u[FRITI_WIDEST_PANEL];
    FRITI_UNROLLED (c, 0, p->width) {
        u[c] = c < count ? *PRIV(element)(p, A, p->rows[c], j) : 0;
        if (how.inverting && in_panel) u[c] = j - k == c;
    }
    if (how.inverting | (j >= k)) {
        FRITI_UNROLLED (c, 0, p->width)
            FRITI_UNROLLED (below, c + 1, p->width)
                if (below < count)
                    u[below] = FN(fma)(t, FRIT_AT(p->corner, below, c), u[c], u[below]);
    }
    bool below_bound = true;
    FRITI_UNROLLED (c, 0, p->width) {
        FRIT_AT(p->right, c, j) = u[c];
        below_bound &= PRIV(abs)(u[c]) < bound;
    }
    return below_bound;
}

/* The 1-norm of row c of U within the corner. */
FRIT_FN Real PRIV(size_in_corner)(const PRIV(panels) * p, int c, int count)
{
    Real size = 0;
    FRITI_UNROLLED (j, 0, p->width)
        if (j >= c && j < count) size += PRIV(abs)(FRIT_AT(p->corner, c, j));
    return size;
}

/* Whether the pivot's row that this thread helps to sum has a 1-norm below the limit. */
FRIT_FN bool PRIV(pivot_row_is_within)(frit_team t, const PRIV(panels) * p, int k, int count,
                                       Real limit)
{
    int together = friti_min(friti_floor_pow2(t.lanes / p->width), FRIT_WARP_SIZE);
    int c = friti_min(t.rank / together, count - 1), part = t.rank % together;
    Real size = part == 0 ? PRIV(size_in_corner)(p, c, count) : 0;
    FRITI_IN_PAIRS
    for (int j = k + count + part; j < p->right.cols; j += together)
        size += PRIV(abs)(FRIT_AT(p->right, c, j));
    return PRIV(butterfly)(t, FRITI_FULL_WARP, FRITI_SUM, size, together, 1) < limit;
}

/* Makes the panel's exchanges in column j, which lies outside it, and writes the pivots' rows. In
 * an inverse, the update adds those to zeros. */
FRIT_FN void PRIV(commit_column)(const PRIV(panels) * p, friti_elimination how, View A, int j,
                                 int k, int count)
{
    Real displaced[FRITI_WIDEST_PANEL], u[FRITI_WIDEST_PANEL];
    int to[FRITI_WIDEST_PANEL];
    FRITI_UNROLLED (c, 0, p->width) {
        to[c] = c < count ? p->rows[p->width + c] : 0;
        displaced[c] = to[c] >= k + count ? *PRIV(element)(p, A, k + c, j) : 0;
    }
    FRITI_UNROLLED (c, 0, p->width)
        if (to[c] >= k + count) *PRIV(element)(p, A, to[c], j) = displaced[c];
    FRITI_UNROLLED (c, 0, p->width)
        u[c] = how.inverting ? 0 : FRIT_AT(p->right, c, j);
    FRITI_UNROLLED (c, 0, p->width)
        if (c < count) *PRIV(element)(p, A, k + c, j) = u[c];
}

/* Writes row i of the panel: its factors, or in an inverse zeros. */
FRIT_FN void PRIV(commit_row)(const PRIV(panels) * p, friti_elimination how, View A, int i, int k,
                              int count)
{
    enum { RUN = 16 / sizeof(Real) };
    Real a[FRITI_WIDEST_PANEL];
    FRITI_UNROLLED (c, 0, p->width) {
        bool in_U = (i - k <= c) & (c < count);
        a[c] = how.inverting ? 0 : in_U ? FRIT_AT(p->corner, i - k, c) : -FRIT_AT(p->left, i, c);
    }
    FRITI_UNROLLED (run, 0, p->width / RUN) {
        int c = run * RUN;
        if (A.row_major && c + RUN <= count)
            PRIV(store_run)(FN(trans)(PRIV(line_from)(p, A, i, k + c)), 0, 0, RUN, a + c);
        else
            FRITI_UNROLLED (e, 0, RUN)
                if (c + e < count) *PRIV(element)(p, A, i, k + c + e) = a[c + e];
    }
}

/* Eliminates the panel at k of A and at most one right-hand side b. Declines unless it is in range,
 * and its pivots' rows have 1-norms below the limit. Ends on a barrier. */
FRIT_FN bool PRIV(eliminate_panel)(frit_team t, friti_elimination how, View A, View b, int k,
                                   int *pivots, Real limit)
{
    const Real margin = (Real)0.999; /* the general body sums the norms in another order */
    PRIV(panels) p = PRIV(panels_around)(t, A);
    int count = PRIV(columns_in_panel)(k, p.width, friti_min(A.rows, A.cols)), j = t.rank;
    bool in_panel = (unsigned)(j - k) < (unsigned)count;
    bool moves = (j < A.cols) & !in_panel & (how.keeps_left | (j >= k));

    PRIV(panel_row) r;
    bool sound = PRIV(factor_panel)(t, &p, how, A, b, k, count, pivots, &r);
    frit_sync(t);

    /* The norms are summed only if some part of them is over its share of the limit. */
    const Real corner_share = (Real)0.25, other_share = (Real)0.7;
    Real bound = other_share * limit * PRIV(quick_reciprocal)((Real)(A.cols - k));
    bool modest = true;
    if (moves | (how.inverting & in_panel))
        modest = PRIV(find_pivot_rows)(t, &p, how, A, j, k, count, bound) | (j < k + count);
    if (how.pivoting & in_panel)
        modest = PRIV(size_in_corner)(&p, j - k, count) < corner_share * limit;
    if (!friti_uniform(frit_all(t, sound & (modest | !how.pivoting)))) {
        if (how.pivoting) sound &= PRIV(pivot_row_is_within)(t, &p, k, count, margin * limit);
        if (!friti_uniform(frit_all(t, sound))) return false;
    }

    if (moves) PRIV(commit_column)(&p, how, A, j, k, count);
    if (r.place >= 0) PRIV(commit_row)(&p, how, A, (how.inverting ? 0 : k) + t.rank, k, count);
    if (r.place >= 0 && b.cols) FRIT_AT(b, r.place, 0) = r.side;
    frit_sync(t);
    int first = how.inverting ? 0 : k + p.width;
    friti_range rows = {first, A.rows}, cols = {first, A.cols};
    PRIV(update_by_panel)(t, &p, A, rows, cols, 0);
    frit_sync(t);
    return true;
}

/* Takes the steps of an elimination from k on, if k begins a panel, until one is declined. Returns
 * the step that is next. */
FRIT_FN int PRIV(eliminate_panels)(frit_team t, friti_elimination how, View A, View b, int k,
                                   int *pivots, Real limit)
{
    int width = friti_panel_width(t.variant), steps = friti_min(A.rows, A.cols);
    if (k % width) return k;
    k = friti_uniform(k) & -width; /* which tells the compiler how it is aligned */
    PRIV(move_cached_lines)(t, A, false);
    FRITI_ROLLED
    while (k < steps && PRIV(eliminate_panel)(t, how, A, b, k, pivots, limit))
        k += width;
    PRIV(move_cached_lines)(t, A, true);
    return k;
}
