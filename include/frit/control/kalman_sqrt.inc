/* The square-root forms of a Kalman filter's steps, which keep a lower triangle L with P = L L'.
 * That cannot be indefinite, and holds a P whose condition number is the square of what P itself
 * could hold. Each step rotates the columns of an array until it is triangular:
 *
 *     [ F L   Q_factor ]  to  [ new L   0 ]
 *
 *     [ R_factor   H L ]      [ S_factor        0     ]
 *     [ 0          L   ]  to  [ gain S_factor   new L ]
 *
 * They are plane rotations, because a reflection would lose a light column beside a heavy one. */

/* The rotations that gather the row w into `head`, from its last element to its first. They follow
 * from running sums of squares, and so do not wait for each other. Row k of `rotations` gets the
 * cosine and the sine for element k. */
FRIT_FN void PRIV(gathering_rotations)(frit_team t, Real head, View w, View rotations)
{
    Real greatest = PRIV(abs)(head);
    for (int k = 0; k < w.rows; k++)
        greatest = PRIV(max)(greatest, PRIV(abs)(FRIT_AT(w, k, 0)));
    Real scale = PRIV(unit_scale)(greatest), length = FN(mul)(t, PRIV(abs)(head), scale);
    Real sum = FN(mul)(t, length, length);
    int summed = w.rows; /* the sum holds the elements from here on */
    length = PRIV(sqrt)(sum);
    FRIT_FOR (t, turn, w.rows) {
        int k = w.rows - 1 - turn;
        if (!friti_alone(t)) { /* catch up with the elements of the other lanes */
            for (int j = summed - 1; j > k; j--) {
                Real other = FN(mul)(t, FRIT_AT(w, j, 0), scale);
                sum = FN(fma)(t, other, other, sum);
            }
            summed = k;
            length = PRIV(sqrt)(sum);
        }
        Real before = length, element = FN(mul)(t, FRIT_AT(w, k, 0), scale);
        sum = FN(fma)(t, element, element, sum);
        length = PRIV(sqrt)(sum);

        /* What is negligible beside the greatest element gives no accurate rotation. */
        Mask negligible = PRIV(is_near_underflow)(sum);
        Real inverse = 1 / length;
        Mask idle = negligible | (element == 0);
        FRIT_AT(rotations, k, 0) = PRIV(select)(idle, PRIV(real)(1), before * inverse);
        FRIT_AT(rotations, k, 1) = PRIV(select)(idle, PRIV(real)(0), element * inverse);
    }
    frit_sync(t);
}

/* Rotates each column of W with the column `pivots`, so that the first row of W counts as zero and
 * the first pivot is not negative. After its first `full` rows W is a lower triangle, beside which
 * the pivots are zero. The order of the rotations keeps it one. */
FRIT_FN void PRIV(gather_first_row)(frit_team t, View pivots, View W, int full, View rotations)
{
    Real sign = PRIV(copysign)(PRIV(real)(1), FRIT_AT(pivots, 0, 0));
    PRIV(gathering_rotations)(t, FRIT_AT(pivots, 0, 0), FN(row)(W, 0), rotations);
    FRIT_FOR (t, i, W.rows) {
        Real pivot = FN(mul)(t, sign, FRIT_AT(pivots, i, 0));
        for (int k = i < full ? W.cols - 1 : i - full; k >= 0; k--) {
            Real c = FRIT_AT(rotations, k, 0), s = FRIT_AT(rotations, k, 1), w = FRIT_AT(W, i, k);
            FRIT_AT(W, i, k) = FN(fma)(t, -s, pivot, FN(mul)(t, c, w));
            pivot = FN(fma)(t, c, pivot, FN(mul)(t, s, w));
        }
        FRIT_AT(pivots, i, 0) = pivot;
    }
    frit_sync(t);
}

/* A view to which a lower factor is written: an upper triangle takes its transpose. */
FRIT_FN View PRIV(factor_output)(View L)
{
    return L.part == FRIT_UPPER ? FN(trans)(L) : L;
}

/* frit_kalman_predict_sqrt, with new_x and new_L either the same as x and L or apart from them. */
FRIT_FN Int PRIV(kalman_predict_sqrt_into)(frit_team t, View x, View L, View F, View Q_factor,
                                           View new_x, View new_L, Real *work)
{
    int n = F.rows, width = n + Q_factor.cols;
    FRITI_ASSERT(F.cols == n && x.rows == n && x.cols == 1);
    FRITI_ASSERT(L.rows == n && L.cols == n && Q_factor.rows == n);
    PRIV(share)(t, x);
    frit_team all = frit_synced(t), unsynced = frit_nosync(t);
    View A = PRIV(fixed_if)(FN(mat)(work, n, width), F.fixed && Q_factor.fixed);
    View factor = PRIV(block)(A, 0, 0, n, n), mean = FN(mat_like)(work + n * width, n, 1, F);
    View rotations = FN(mat)(mean.data + n, width, 2);

    FRIT_FOR (t, i, n)
        FRIT_AT(mean, i, 0) = PRIV(row_product)(t, F, i, x, 0);
    FN(copy)(unsynced, Q_factor, PRIV(block)(A, 0, n, n, Q_factor.cols));
    FN(gemm)(all, 1, F, PRIV(as_lower)(L), 0, factor);
    for (int i = 0; i < n; i++) {
        View rest = FN(sub)(A, i, i + 1, n - i, width - i - 1);
        PRIV(gather_first_row)(all, FN(sub)(A, i, i, n - i, 1), rest, n - i, rotations);
    }

    Mask bad = PRIV(sees_not_finite)(t, FN(lower)(factor)) | PRIV(sees_not_finite)(t, mean);
    FN(copy)(unsynced, mean, new_x);
    FN(copy)(unsynced, FN(lower)(factor), PRIV(factor_output)(new_L));
    Int info = PRIV(first_failure)(PRIV(integer)(0), PRIV(any)(t, bad), FRIT_NOT_FINITE);
    frit_finish(t);
    return info;
}

#define FRIT_KALMAN_PREDICT_SQRT_WORK(states, noises)                                              \
    (((states) + 2) * ((states) + (noises)) + (states))

/* frit_kalman_predict for P = L L' and Q = Q_factor Q_factor'. L may be singular, and Q_factor has
 * any number of columns.
 *
 * Reads L's triangle, of which a marked upper one holds L'. Writes x, that triangle, whose diagonal
 * is then not negative, and zeros in the other half unless L is marked. work holds
 * FRIT_KALMAN_PREDICT_SQRT_WORK(F.rows, Q_factor.cols) numbers. Fails with FRIT_NOT_FINITE. */
FRIT_FN Int FN(kalman_predict_sqrt)(frit_team t, View x, View L, View F, View Q_factor, Real *work)
{
    return PRIV(kalman_predict_sqrt_into)(t, x, L, F, Q_factor, x, L, work);
}

/* The sum of the magnitudes in row i of a lower triangle. Unlike a variance, it has L's range. */
FRIT_FN Real PRIV(row_size)(View L, int i)
{
    Real size = PRIV(real)(0);
    for (int k = 0; k < L.cols; k++)
        if (k <= i) size += PRIV(abs)(FRIT_AT(L, i, k));
    return size;
}

/* Fills the update's array but for H L, with no negative element on L's diagonal. Returns whether
 * this lane saw an unread reading that shares its noise with another, which has no place here. */
FRIT_FN Mask PRIV(load_array)(frit_team t, PRIV(kalman_step) step, View A)
{
    int m = step.H.rows, n = step.H.cols;
    Mask shares = PRIV(integer)(0);
    FRIT_FOR_2D (t, i, j, m + n, m) {
        Real element = PRIV(real)(0);
        if (i < m && j <= i) {
            Mask unread = PRIV(is_unread)(step.R, i);
            element = PRIV(select)(unread, PRIV(real)(i == j), FRIT_AT(step.R, i, j));
            if (j < i) shares |= PRIV(is_unread)(step.R, j) & (element != 0);
        }
        FRIT_AT(A, i, j) = element;
    }
    FRIT_FOR_2D (t, i, j, n, n) {
        Real sign = PRIV(copysign)(PRIV(real)(1), FRIT_AT(step.P, j, j));
        FRIT_AT(A, m + i, m + j) = i < j ? PRIV(real)(0) : sign * FRIT_AT(step.P, i, j);
    }
    frit_sync(t);
    return shares;
}

/* The plain route. It writes the outputs only if it trusts them, and returns FRITI_HARD_CASE
 * otherwise. */
FRIT_FN Int PRIV(kalman_update_sqrt_plainly)(frit_team t, PRIV(kalman_step) step, Real *work)
{
    int m = step.H.rows, n = step.H.cols;
    View A = FN(mat_like)(work, m + n, m + n, step.H);
    View C = PRIV(block)(A, 0, 0, m, m), HL = PRIV(block)(A, 0, m, m, n);
    View gain = PRIV(block)(A, m, 0, n, m), L = PRIV(block)(A, m, m, n, n);
    View z = FN(mat_like)(work + (m + n) * (m + n), m, 1, A), rotations = FN(mat)(z.data + m, n, 2);

    Mask doubt = PRIV(load_innovation)(t, step, z);
    doubt |= PRIV(load_array)(t, step, A);
    FN(gemm)(t, 1, step.H, L, 0, HL);
    if (PRIV(has_unread)(step.R)) PRIV(clear_unread)(t, step.R, HL);
    for (int j = 0; j < m; j++) {
        View pivots = FN(sub)(A, j, j, m + n - j, 1);
        PRIV(gather_first_row)(t, pivots, FN(sub)(A, j, m, m + n - j, n), m - j, rotations);
    }
    doubt |= FN(trsv)(t, C, z) != 0;

    /* A row's errors are in proportion to the size that it had. */
    FRIT_FOR (t, j, m) {
        Real pivot = FRIT_AT(C, j, j), size = PRIV(row_size)(C, j);
        doubt |= PRIV(has_cancelled)(pivot, size) | PRIV(is_near_underflow)(pivot);
        if (PRIV(is_reported)(step.report.gain)) /* which is divided by the pivot twice */
            doubt |= PRIV(has_cancelled)(pivot * (pivot / size), size);
    }
    FRIT_FOR (t, i, n) {
        Real size = PRIV(row_size)(L, i);
        doubt |= PRIV(has_cancelled)(size, PRIV(row_size)(step.P, i));
        doubt |= PRIV(is_finite)(size) == 0;
        if (FRITI_BITS == 32 && m > 0 && PRIV(is_reported)(step.report.gain)) {
            /* The array holds H L, and then the gain times C. The careful route has doubles. */
            Real h = FN(get)(step.H, 0, i), weight = h * size / FRIT_AT(C, 0, 0);
            doubt |= PRIV(product_underflows)(h, size) | PRIV(product_underflows)(weight, size);
        }
    }
    frit_sync(t);
    doubt = PRIV(any)(t, doubt);
    if (!PRIV(ever)(doubt == 0)) return PRIV(integer)(FRITI_HARD_CASE);

    Mask overflowed = PRIV(move_mean)(t, step, gain, z);
    FN(copy)(frit_nosync(t), FN(lower)(L), step.new_P);
    if (PRIV(is_reported)(step.report.gain)) {
        frit_sync(t);
        FN(trsm_right)(PRIV(diverted)(t), C, gain);
    }
    overflowed |= PRIV(report_plainly)(t, step, gain, C, z);
    return PRIV(plain_info)(t, doubt, overflowed);
}

/* frit_kalman_update_sqrt, with new_x and new_L either the same as x and L or apart from them. */
FRIT_FN Int PRIV(kalman_update_sqrt_into)(frit_team t, View x, View L, View H, View R_factor,
                                          View innovation, View new_x, View new_L,
                                          FN(kalman_report) report, Real *work)
{
    L = PRIV(as_lower)(L);
    R_factor = PRIV(as_lower)(R_factor);
    new_L = PRIV(factor_output)(new_L);
    PRIV(kalman_step) step = {x, L, H, R_factor, innovation, new_x, new_L, report, true};
    PRIV(share_kalman_step)(t, step);
    Int info = PRIV(kalman_update_sqrt_plainly)(frit_synced(t), step, work);
    return PRIV(conclude_update)(t, info, step, work);
}

/* frit_kalman_update_full for P = L L' and R = R_factor R_factor', where either triangle may be
 * singular. A reading is missing if its diagonal element of R_factor is infinite, or if its rows of
 * R_factor and H are zero. Its row of R_factor is then ignored, but the rest of its column counts.
 *
 * Reads the triangles, of which a marked upper one holds the transpose. Writes x, L's triangle,
 * whose diagonal is then not negative, zeros in the other half unless L is marked, and what the
 * report asks for. work holds FRIT_KALMAN_UPDATE_WORK(H.cols, H.rows) numbers. Fails with the
 * 1-based index of an exact reading that contradicts what is known exactly, with FRIT_NOT_FINITE,
 * or with FRIT_NOT_CONVERGED if f64 cannot settle it. */
FRIT_FN Int FN(kalman_update_sqrt)(frit_team t, View x, View L, View H, View R_factor,
                                   View innovation, FN(kalman_report) report, Real *work)
{
    return PRIV(kalman_update_sqrt_into)(t, x, L, H, R_factor, innovation, x, L, report, work);
}
