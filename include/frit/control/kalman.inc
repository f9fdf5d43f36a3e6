/* The measurement update of a Kalman filter. */

/* Gives unread readings the rows and columns of the identity, in the lower triangle of S. */
FRIT_FN void PRIV(decouple_unread)(frit_team t, View R, View S)
{
    FRIT_FOR_2D (t, i, j, S.rows, S.rows) {
        if (i < j) continue;
        Mask unread = PRIV(is_unread)(R, i) | PRIV(is_unread)(R, j);
        FRIT_AT(S, i, j) = PRIV(select)(unread, PRIV(real)(i == j), FRIT_AT(S, i, j));
    }
    frit_sync(t);
}

/* W = C^-T W, for a factor that has passed potrf_or_doubt. Returns whether this lane doubts it. A
 * lane takes a short column in its registers, which compiles far sooner than frit_trsm. */
FRIT_FN Mask PRIV(solve_for_gain)(frit_team t, View C, View W)
{
#if FRITI_TEAMS
    enum { LONGEST = 24 };
    if (friti_allows_fast_path(t, W.fixed) && W.rows <= LONGEST) {
        FRITI_ROLLED
        FRIT_FOR (t, i, W.cols) {
            Real x[LONGEST];
            FRITI_UNROLLED (done, 0, W.rows) {
                int j = W.rows - 1 - done;
                x[j] = FRIT_AT(W, j, i);
                FRITI_UNROLLED (k, j + 1, W.rows)
                    x[j] -= FRIT_AT(C, k, j) * x[k];
                x[j] *= PRIV(quick_reciprocal)(FRIT_AT(C, j, j));
            }
            FRITI_UNROLLED (j, 0, W.rows)
                FRIT_AT(W, j, i) = x[j];
        }
        return false;
    }
#endif
    return PRIV(trsm_general)(t, FN(trans)(FN(lower)(C)), W) != 0;
}

/* Where `wanted` holds, turns next = P - K H P into Joseph's form (I - K H) P (I - K H)' + K R K'.
 * That is next - (next H' - K R) K', where the bracket would be zero but for rounding. E is a
 * temporary of the shape of Kt. */
FRIT_FN void PRIV(take_josephs_form)(frit_team t, PRIV(kalman_step) step, Mask wanted, View Kt,
                                     View E, View next)
{
    FN(gemm)(t, 1, step.H, FN(trans)(next), 0, E);
    FN(gemm)(t, -1, step.R, Kt, 1, E);
    FRIT_FOR_2D (t, j, i, E.rows, E.cols) {
        Mask counts = wanted & (PRIV(is_unread)(step.R, j) == 0);
        FRIT_AT(E, j, i) = PRIV(select)(counts, FRIT_AT(E, j, i), PRIV(real)(0));
    }
    frit_sync(t);
    FN(gemm)(t, -1, FN(trans)(E), Kt, 1, next);
    FRIT_FOR_2D (t, i, j, next.rows, next.rows)
        if (i > j)
            FRIT_AT(next, i, j) = FRIT_AT(next, j, i) =
                (FRIT_AT(next, i, j) + FRIT_AT(next, j, i)) / 2;
    frit_sync(t);
}

/* The plain route. With S = C C' and W = C^-1 H P, the new P is P - W'W. It writes the outputs only
 * if it trusts them, and returns FRITI_HARD_CASE otherwise.
 *
 * The joint covariance of the readings and the states is congruent to diag(R, P). So if S and the
 * new P are definite, so are R and the old P, and neither needs a test of its own. */
FRIT_FN Int PRIV(kalman_update_plainly)(frit_team t, PRIV(kalman_step) step, Real *work)
{
    /* The difference loses the factor by which a variance shrinks, times that of a pivot of S. If
     * either is more than modest it takes Joseph's form, which loses about the root of the first.
     */
    const Scalar modest_loss = 16, greatest_shrinkage = 16 * PRIV(tolerable_loss)();
    View H = step.H;
    int m = H.rows, n = H.cols;
    frit_team unsynced = frit_nosync(t);
    View next = FN(mat_like)(work, n, n, H), sides = FN(mat_like)(work + n * n, m, n + 1, H);
    View W = PRIV(block)(sides, 0, 0, m, n), z = PRIV(block)(sides, 0, n, m, 1);
    View C = FN(mat_like)(sides.data + m * (n + 1), m, m, H);
    View E = FN(mat_like)(C.data + m * m, m, n, H), mean = FN(mat_like)(E.data + m * n, n, 1, H);
    View variances = FN(mat_like)(mean.data + n, n, 1, H);

    Mask doubt = PRIV(load_innovation)(t, step, z);
    FN(copy)(unsynced, step.R, C);
    FN(copy)(t, step.P, next);
    FN(gemm)(t, 1, H, next, 0, W);
    FN(gemm)(t, 1, W, FN(trans)(H), 1, C);
    if (PRIV(has_unread)(step.R)) {
        PRIV(clear_unread)(unsynced, step.R, W);
        PRIV(decouple_unread)(t, step.R, C);
    }
    doubt |= PRIV(potrf_or_doubt)(t, C, true);
    doubt |= FN(trsm)(t, FN(lower)(C), sides) != 0;
    FN(gemm)(t, -1, FN(trans)(W), W, 1, next);

    Mask has_lost = PRIV(sees_poor_pivot)(t, C, modest_loss), overflowed = PRIV(integer)(0);
    FRIT_FOR (t, i, n) {
        FRIT_AT(mean, i, 0) = FRIT_AT(step.x, i, 0) + PRIV(row_product)(t, FN(trans)(W), i, z, 0);
        overflowed |= PRIV(is_finite)(FRIT_AT(mean, i, 0)) == 0;
        has_lost |= FRIT_AT(step.P, i, i) > modest_loss * FRIT_AT(next, i, i);
        if (FRITI_BITS == 32 && m > 0) /* the careful route's doubles have the range for H P */
            doubt |= PRIV(product_underflows)(FN(get)(H, 0, i), FRIT_AT(step.P, i, i));
    }
    has_lost = PRIV(any_lane)(t, has_lost);
    if (PRIV(ever)(has_lost) || PRIV(is_reported)(step.report.gain)) { /* W becomes K' */
        doubt |= PRIV(solve_for_gain)(PRIV(diverted)(t), C, W);
        frit_sync(t);
    }
    if (PRIV(ever)(has_lost)) {
        doubt |= PRIV(sees_poor_pivot)(t, C, PRIV(tolerable_loss)());
        PRIV(take_josephs_form)(PRIV(diverted)(t), step, has_lost, W, E, next);
    }

    /* The upper half of the new P is kept, while the lower is factored. That must succeed by a
     * margin, lest rounding have decided its smallest direction; only a variance of zero is let
     * pass. */
    Real within_margin = PRIV(real)(1 - PRIV(tolerable_loss)() * EPSILON);
    FRIT_FOR (t, i, n) {
        Real variance = FRIT_AT(variances, i, 0) = FRIT_AT(next, i, i);
        doubt |= (variance < 0) | (FRIT_AT(step.P, i, i) > greatest_shrinkage * variance);
        FRIT_AT(next, i, i) = FN(fma)(t, variance, within_margin, PRIV(real)(2 * TINY));
    }
    frit_sync(t);
    doubt = PRIV(any_lane)(t, doubt | PRIV(potrf_or_doubt)(t, next, false));
    if (!PRIV(ever)(doubt == 0)) return PRIV(integer)(FRITI_HARD_CASE);

    FRIT_FOR (t, i, n) {
        FRIT_AT(next, i, i) = FRIT_AT(variances, i, 0);
        FRIT_AT(step.new_x, i, 0) = FRIT_AT(mean, i, 0);
    }
    frit_sync(t);
    FN(copy)(unsynced, FN(symmetric)(FN(upper)(next)), step.new_P);
    if (FRITI_WITH_OPTIONAL_OUTPUTS && PRIV(wants_report)(step.report))
        overflowed |= PRIV(report_plainly)(t, step, FN(trans)(W), C, z);
    return PRIV(plain_info)(t, doubt, overflowed);
}

/* frit_kalman_update_full, with new_x and new_P either the same as x and P or apart from them. */
FRIT_FN Int PRIV(kalman_update_into)(frit_team t, View x, View P, View H, View R, View innovation,
                                     View new_x, View new_P, FN(kalman_report) report, Real *work)
{
    PRIV(kalman_step)
    step = {x, FN(symmetric)(P), H, FN(symmetric)(R), innovation, new_x, new_P, report, false};
    PRIV(share_kalman_step)(t, step);
    Int info = PRIV(kalman_update_plainly)(frit_synced(t), step, work);
    return PRIV(conclude_update)(t, info, step, work);
}

#define FRIT_KALMAN_UPDATE_WORK(states, measurements)                                              \
    (((states) + (measurements)) * ((states) + (measurements) + 6) + (states) * ((states) + 3) + 2)

/* The measurement update of a Kalman filter, where the innovation is the measurement less its
 * prediction. With K = P H'(H P H' + R)^-1, x becomes x + K innovation and P becomes P - K H P.
 * Wide priors, and precise or redundant readings, take a factored form. No variance comes out
 * negative.
 *
 * P and R may be semidefinite, or indefinite by rounding. A reading is missing if its variance is
 * infinite, or is zero with a zero row of H; the rest of its numbers are then ignored.
 *
 * Reads the triangles of P and R. Writes x, P's triangle, and its other half too unless P is
 * marked. work holds FRIT_KALMAN_UPDATE_WORK(H.cols, H.rows) numbers. Fails with FRIT_OUT_OF_DOMAIN
 * if P or R is clearly indefinite, with the 1-based index of an exact reading that contradicts what
 * is known exactly, with FRIT_NOT_FINITE, or with FRIT_NOT_CONVERGED if f64 cannot settle it.
 * Warns with FRIT_REGULARIZED if a precise reading falls along a direction too narrow for P to
 * hold. */
FRIT_FN Int FN(kalman_update)(frit_team t, View x, View P, View H, View R, View innovation,
                              Real *work)
{
    return PRIV(kalman_update_into)(t, x, P, H, R, innovation, x, P, PRIV(no_report)(), work);
}

/* frit_kalman_update, which also writes what the report asks for. */
FRIT_FN Int FN(kalman_update_full)(frit_team t, View x, View P, View H, View R, View innovation,
                                   FN(kalman_report) report, Real *work)
{
    return PRIV(kalman_update_into)(t, x, P, H, R, innovation, x, P, report, work);
}
