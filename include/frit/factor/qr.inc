/* Householder QR, stored as in LAPACK. R replaces the upper triangle of A, and Q is the product
 * H_0 H_1 ... of the reflections H_k = I - tau_k v v', where v is zero above row k, 1 at it, and
 * column k of A below it. */

/* The instructions that an unrolled step spends on a number, for friti_can_hold. */
#define FRITI_COST_OF_GEQRF 3
#define FRITI_COST_OF_GELSY 4
#define FRITI_COST_OF_QR 6

/* The rows of A from k on, and of those the columns from j on. */
FRIT_FN View PRIV(corner)(View A, int k, int j)
{
    return FN(sub)(A, k, j, A.rows - k, A.cols - j);
}

/* PRIV(reduce) in the shortest code, for a team that PRIV(reducers) gave. The careful route of
 * least squares has a dozen of these, and all of their code is compiled before any is folded away.
 */
FRIT_FN Real PRIV(reduce_rolled)(frit_team r, friti_reduction how, Real value)
{
    if (friti_alone(r)) return value;
    int width = friti_spans_warps(r) ? FRIT_WARP_SIZE : r.lanes;
    int lane = r.rank & (width - 1), present = friti_count_bits(r.mask);
    FRITI_ROLLED
    for (int distance = width / 2; distance > 0; distance /= 2) {
        bool has_partner = (lane ^ distance) < present;
        Real other = PRIV(shuffle)(r.mask, value, has_partner ? lane ^ distance : lane, width);
        if (has_partner) value = PRIV(combine)(how, value, other);
    }
    if (!friti_spans_warps(r)) return value;

    Real *of_warp = (Real *)r.scratch;
    if (lane == 0) of_warp[(unsigned)r.rank / FRIT_WARP_SIZE] = value;
    frit_sync(r);
    value = of_warp[0];
    FRITI_ROLLED
    for (int warp = 1; warp * FRIT_WARP_SIZE < r.size; warp++)
        value = PRIV(combine)(how, value, of_warp[warp]);
    frit_sync(r);
    return value;
}

/* start, plus this lane's share of the sum of (scale x_i)(scale y_i) for two columns.
 *
 * With `precise` the sum is compensated every few terms (core/sum.inc). Its error is then about one
 * rounding at any length, even where the terms are equal and all round the same way. Callers decide
 * by the whole matrix's height, which may be a constant where a column's is not. */
FRIT_FN Real PRIV(share_of_dot)(frit_team t, Real start, Real scale, View x, View y, bool precise)
{
    enum { RUN = 8 };
    Real total = PRIV(real)(0), part = start;
    int i = frit_rank(t), step = frit_size(t);
    FRITI_ROLLED
    for (; precise && i + (RUN - 1) * step < x.rows; i += RUN * step) {
        Real run = PRIV(real)(0);
        FRITI_STRAIGHT (k, 0, RUN)
            run = FN(fma)(t, scale * FRIT_AT(x, i + k * step, 0),
                          scale * FRIT_AT(y, i + k * step, 0), run);
        part += run;
        PRIV(carry)(&total, &part);
    }
    FRITI_IN_PAIRS
    for (; i < x.rows; i += step)
        part = FN(fma)(t, scale * FRIT_AT(x, i, 0), scale * FRIT_AT(y, i, 0), part);
    return precise ? total + part : part;
}

/* This lane's share of frit_amax for a column, in the shortest code. */
FRIT_FN Real PRIV(share_of_amax)(frit_team t, View x)
{
    Real greatest = PRIV(real)(0);
    FRITI_ROLLED
    FRIT_FOR (t, i, x.rows)
        greatest = PRIV(combine)(FRITI_MAX, greatest, PRIV(abs)(FRIT_AT(x, i, 0)));
    return greatest;
}

/* Finds the reflection that takes the column x to (beta, 0, ...). Replaces x by beta and the rest
 * of v, and returns tau: 0 if there is nothing to clear. */
FRIT_FN Real PRIV(make_reflection)(frit_team t, View x, bool precise)
{
    frit_team r = PRIV(reducers)(t);
    View tail = PRIV(corner)(x, 1, 0);
    Real head = FRIT_AT(x, 0, 0);
    Real scale = PRIV(unit_scale)(PRIV(reduce_rolled)(r, FRITI_MAX, PRIV(share_of_amax)(r, x)));
    Real alpha = FN(mul)(t, head, scale);
    Real squares = PRIV(reduce_rolled)(
        r, FRITI_SUM, PRIV(share_of_dot)(r, PRIV(real)(0), scale, tail, tail, precise));
    Real beta = -PRIV(copysign)(PRIV(sqrt)(FN(fma)(t, alpha, alpha, squares)), alpha);
    Mask clear = squares == 0;
    Real inverse = PRIV(select)(clear, PRIV(real)(0), 1 / (alpha - beta));
    frit_sync(t);
    FRITI_ROLLED
    FRIT_FOR (t, i, tail.rows)
        FRIT_AT(tail, i, 0) = FN(mul)(t, FRIT_AT(tail, i, 0) * scale, inverse);
    if (frit_rank(t) == 0) FRIT_AT(x, 0, 0) = PRIV(select)(clear, head, beta / scale);
    frit_sync(t);
    return PRIV(select)(clear, PRIV(real)(0), (beta - alpha) / beta);
}

/* c = (I - tau v v') c for one column. Each lane writes the elements that it has read. */
FRIT_FN void PRIV(reflect_column)(frit_team t, View v, Real tau, View c, bool precise)
{
    View v_tail = PRIV(corner)(v, 1, 0), c_tail = PRIV(corner)(c, 1, 0);
    Real head = frit_rank(t) == 0 ? FRIT_AT(c, 0, 0) : PRIV(real)(0);
    Real sum = PRIV(share_of_dot)(t, head, PRIV(real)(1), v_tail, c_tail, precise);
    Real w = FN(mul)(t, tau, PRIV(reduce_rolled)(t, FRITI_SUM, sum));
    if (frit_rank(t) == 0) FRIT_AT(c, 0, 0) -= w;
    FRITI_IN_PAIRS
    FRIT_FOR (t, i, c_tail.rows)
        FRIT_AT(c_tail, i, 0) = FN(fma)(t, -w, FRIT_AT(v_tail, i, 0), FRIT_AT(c_tail, i, 0));
}

/* C = (I - tau v v') C, taking v's first element as 1, with a lane to each column. */
FRIT_FN void PRIV(reflect_apart)(frit_team t, View v, Real tau, View C, bool precise)
{
    FRITI_ROLLED
    FRIT_FOR (t, j, C.cols)
        PRIV(reflect_column)(frit_lane(t), v, tau, FN(col)(C, j), precise);
    frit_sync(t);
}

/* The same, but the lanes share each column if there are few and they are long. */
FRIT_FN void PRIV(reflect)(frit_team t, View v, Real tau, View C, bool precise)
{
    if (!friti_alone(t) && !t.exact && PRIV(reduces_quickly)(t) && C.rows > 4 * C.cols &&
        2 * C.cols <= frit_size(t)) {
        FRITI_ROLLED
        for (int j = 0; j < C.cols; j++)
            PRIV(reflect_column)(t, v, tau, FN(col)(C, j), precise);
        frit_sync(t);
    } else {
        PRIV(reflect_apart)(t, v, tau, C, precise);
    }
}

/* Column k of A from the diagonal down: where reflection k is made and kept. */
FRIT_FN View PRIV(reflection)(View A, int k)
{
    return FN(sub)(A, k, k, A.rows - k, 1);
}

/* The first `done` columns are factored already, and the others are as they were given. */
FRIT_FN Int PRIV(geqrf_general)(frit_team t, View A, View tau, int done, bool precise)
{
    FRITI_ROLLED
    for (int k = 0; k < tau.rows; k++) {
        View v = PRIV(reflection)(A, k);
        Real factor = k < done ? FRIT_AT(tau, k, 0) : PRIV(make_reflection)(t, v, precise);
        PRIV(reflect)(t, v, factor, PRIV(corner)(A, k, friti_max(k + 1, done)), precise);
        if (frit_rank(t) == 0) FRIT_AT(tau, k, 0) = factor;
    }
    return PRIV(require_finite)(t, PRIV(integer)(0), A);
}

/* QR = the factors of A, where QR is A or does not overlap it. */
FRIT_FN Int PRIV(geqrf_into)(frit_team t, View A, View QR, View tau)
{
    FRITI_ASSERT(friti_has_shape(tau, friti_min(A.rows, A.cols), 1));
    PRIV(share)(t, A);
    PRIV(share_unmarked)(t, QR);
    PRIV(share)(t, tau);
    bool precise = friti_is_long_sum(A.rows);
    int factored = 0; /* columns */
#if FRITI_TEAMS
    bool fixed = A.fixed && QR.fixed && tau.fixed;
    bool in_lanes = PRIV(can_hold_columns)(t, fixed, A, A.cols, FRITI_COST_OF_GEQRF);
    bool on_grid = !in_lanes && PRIV(suits_qr_grid)(t, fixed, A.rows, A.cols);
    if (FRITI_WITH_QR_COLUMNS && in_lanes) {
        bool done = friti_is_holder(t) && PRIV(geqrf_in_registers)(friti_holders(t), A, QR, tau);
        if (friti_conclude(t, done)) return 0;
    }
    if (FRITI_WITH_QR_GRID && on_grid) {
        factored = PRIV(geqrf_on_grid)(t, A, QR, tau);
        if (factored == A.cols) return 0;
    }
    if (in_lanes | on_grid) {
        A = PRIV(cold)(A);
        QR = PRIV(cold)(QR);
        tau = PRIV(cold)(tau);
    }
#endif
    PRIV(adopt)
    (t, PRIV(block)(A, 0, factored, A.rows, A.cols - factored),
     PRIV(block)(QR, 0, factored, A.rows, A.cols - factored));
    Int info = PRIV(geqrf_general)(t, QR, tau, factored, precise);
    frit_finish(t);
    return info;
}

/* A = Q R, for A of any shape and rank. Writes A, and the vector tau of min(rows, cols) elements.
 * Fails with FRIT_NOT_FINITE if the factors are not finite. */
FRIT_FN Int FN(geqrf)(frit_team t, View A, View tau)
{
    return PRIV(geqrf_into)(t, A, A, tau);
}

/* C = Q C or Q' C. */
FRIT_FN void PRIV(apply_q)(frit_team t, View QR, View tau, bool transposed, View C)
{
    FRITI_ASSERT(QR.rows == C.rows && tau.rows <= friti_min(QR.rows, QR.cols) && tau.cols == 1);
    PRIV(share)(t, QR);
    PRIV(share)(t, tau);
    PRIV(share_unmarked)(t, C);
#if FRITI_TEAMS
    if (FRITI_WITH_QR_GRID && PRIV(suits_qr_grid)(t, C.fixed && tau.fixed, C.rows, C.cols)) {
        PRIV(ormqr_on_grid)(t, QR, tau, transposed, C);
        return;
    }
#endif
    bool precise = friti_is_long_sum(C.rows);
    FRITI_ROLLED
    for (int step = 0; step < tau.rows; step++) {
        int k = transposed ? step : tau.rows - 1 - step;
        View v = PRIV(reflection)(QR, k);
        PRIV(reflect)(t, v, FRIT_AT(tau, k, 0), PRIV(corner)(C, k, 0), precise);
    }
    frit_finish(t);
}

/* C = Q C, given the factors from frit_geqrf. Writes C. For C Q', pass frit_trans(C). */
FRIT_FN void FN(ormqr)(frit_team t, View QR, View tau, View C)
{
    PRIV(apply_q)(t, QR, tau, false, C);
}

/* C = Q' C, given the factors from frit_geqrf. Writes C. For C Q, pass frit_trans(C). */
FRIT_FN void FN(ormqr_trans)(frit_team t, View QR, View tau, View C)
{
    PRIV(apply_q)(t, QR, tau, true, C);
}

/* A = the first A.cols columns of Q, where A starts with the tau.rows columns from frit_geqrf, and
 * tau.rows <= A.cols <= A.rows. Writes A. */
FRIT_FN void FN(orgqr)(frit_team t, View A, View tau)
{
    FRITI_ASSERT(tau.rows <= A.cols && A.cols <= A.rows && tau.cols == 1);
    PRIV(share_unmarked)(t, A);
    PRIV(share)(t, tau);
#if FRITI_TEAMS
    if (FRITI_WITH_QR_GRID && PRIV(suits_qr_grid)(t, A.fixed && tau.fixed, A.rows, A.cols)) {
        PRIV(orgqr_on_grid)(t, A, tau);
        return;
    }
#endif
    FRITI_ROLLED
    for (int k = A.cols - 1; k >= 0; k--) {
        bool reflects = k < tau.rows;
        Real factor = reflects ? FRIT_AT(tau, k, 0) : PRIV(real)(0);
        View v = PRIV(reflection)(A, k), rest = PRIV(corner)(A, k, k + 1);
        if (reflects) PRIV(reflect)(t, v, factor, rest, friti_is_long_sum(A.rows));
        FRIT_FOR (t, i, A.rows) { /* column k of H_k */
            Real below = reflects && i > k ? FN(mul)(t, -factor, FRIT_AT(A, i, k)) : PRIV(real)(0);
            FRIT_AT(A, i, k) = i == k ? 1 - factor : below;
        }
        frit_sync(t);
    }
    frit_finish(t);
}

/* The thin factors of A, each in full. tau is workspace. */
FRIT_FN Int PRIV(qr_into)(frit_team t, View A, View Q, View R, View tau)
{
    PRIV(share)(t, Q);
    PRIV(share)(t, R);
    PRIV(share)(t, tau);
    bool wide = A.rows < A.cols;
#if FRITI_TEAMS
    if (FRITI_WITH_QR_COLUMNS &&
        PRIV(can_hold_columns)(t, A.fixed && Q.fixed && R.fixed, A, A.cols, FRITI_COST_OF_QR)) {
        bool done = friti_is_holder(t) && PRIV(qr_in_registers)(friti_holders(t), A, Q, R);
        if (friti_conclude(t, done)) return 0;
        A = PRIV(cold)(A);
        Q = PRIV(cold)(Q);
        R = PRIV(cold)(R);
        tau = PRIV(cold)(tau);
    }
#endif
    View QR = wide ? R : Q;
    Int info = PRIV(geqrf_into)(frit_synced(t), A, QR, tau);
    FRIT_FOR_2D (t, along, line, R.row_major ? R.cols : R.rows, R.row_major ? R.rows : R.cols) {
        int i = R.row_major ? line : along, j = R.row_major ? along : line;
        Real a = FRIT_AT(QR, i, j);
        if (i > j) FRIT_AT(Q, i, j) = a;
        FRIT_AT(R, i, j) = i > j ? PRIV(real)(0) : a;
    }
    frit_sync(t);
    FN(orgqr)(t, Q, tau);
    return info;
}
