/* The linear-quadratic problem (lq_problem.inc) by its multipliers. Written as the least z'G z / 2
 * + g'z with E z = d, where E has +I on each x_k, they solve the block-tridiagonal system E G^-1 E'
 * lambda = -d - E G^-1 g, and then z = -G^-1 (g + E' lambda).
 *
 * Every Q and R must be positive definite. A bad pivot j fails with its place in z, which is
 * (x_0, u_0, x_1, ...): k (n + m) + j in Q_k, and n more in R_k. Otherwise a result that is not
 * finite fails with FRIT_NOT_FINITE. */

/* What knot k's own state contributes: D_k = Q^-1, rhs_k = -d - Q^-1 q, and C_k = -A Q^-1. */
FRIT_FN Int PRIV(schur_state)(frit_team t, FN(lq_problem) p, int k, Stack D, Stack C, View rhs,
                              Real *work)
{
    View Q = FN(stack_at)(p.Q, k), inverse = FN(stack_at)(D, k), here = PRIV(knot)(rhs, k, Q);
    FN(copy)(frit_nosync(t), PRIV(knot)(p.d, k, Q), here);
    Int info =
        PRIV(invert_definite)(t, PRIV(real)(1), Q, inverse, FN(mat_like)(work, Q.rows, Q.rows, Q));
    if (k < C.count)
        FN(gemm)(frit_nosync(t), -1, FN(stack_at)(p.A, k), inverse, 0, FN(stack_at)(C, k));
    PRIV(knot_gemv)(t, -1, inverse, PRIV(knot)(p.q, k, Q), -1, here);
    return info;
}

/* What the step from knot k adds to knot k + 1: A Q^-1 [A' q] + B R^-1 [B' r]. */
FRIT_FN Int PRIV(schur_step)(frit_team t, FN(lq_problem) p, int k, Stack D, Stack C, View rhs,
                             Real *work)
{
    View B = FN(stack_at)(p.B, k), next = FN(stack_at)(D, k + 1), there = PRIV(knot)(rhs, k + 1, B);
    int n = B.rows, m = B.cols;
    View L = FN(mat_like)(work, m, m, B), sides = FN(mat_like)(work + m * m, m, n + 1, B);
    View of_b = PRIV(block)(sides, 0, 0, m, n), of_r = PRIV(block)(sides, 0, n, m, 1);
    frit_team unsynced = frit_nosync(t);
    FN(gemm)(unsynced, -1, FN(stack_at)(C, k), FN(trans)(FN(stack_at)(p.A, k)), 1, next);
    PRIV(knot_gemv)(unsynced, -1, FN(stack_at)(C, k), PRIV(knot)(p.q, k, B), 1, there);
    FN(copy)(unsynced, FN(trans)(B), of_b);
    FN(copy)(t, PRIV(knot)(p.r, k, B), of_r);
    Int info = PRIV(posv_many)(t, FN(stack_at)(p.R, k), sides, L, sides);
    FN(gemm)(unsynced, 1, B, of_b, 1, next);
    PRIV(knot_gemv)(t, 1, B, of_r, 1, there);
    return info;
}

#define FRIT_KKT_SCHUR_WORK(knots, n, m)                                                           \
    (FRITI_SUBTEAMS(knots) * ((n) * (n) + (m) * ((m) + (n) + 1)))

/* The system for the multipliers, as frit_btsv and frit_pcg take it. Writes both halves of D, C and
 * rhs. work holds FRIT_KKT_SCHUR_WORK(K, n, m) numbers. */
FRIT_FN Int FN(kkt_schur)(frit_team t, FN(lq_problem) p, Stack D, Stack C, View rhs, Real *work)
{
    int n = p.B.first.rows, m = p.B.first.cols;
    FRITI_ASSERT(friti_has_shape(p.d, n, p.Q.count) && friti_has_shape(rhs, n, p.Q.count));
    PRIV(share_problem)(t, p);
    PRIV(share_tridiagonal)(t, D, C, rhs);
    PRIV(subteam) subteam = PRIV(split)(t, p.Q.first, FRITI_SUBTEAMS(D.count));
    Real *own = work + friti_min(subteam.index, subteam.count - 1) * FRIT_KKT_SCHUR_WORK(1, n, m);
    D.first = FN(full)(D.first);
    Int info = PRIV(integer)(0);
    FRITI_TURNS (subteam, k, D.count)
        info = PRIV(gather_info)(info, PRIV(schur_state)(subteam.team, p, k, D, C, rhs, own),
                                 k * (n + m));
    frit_sync(t);
    FRITI_TURNS (subteam, k, D.count) {
        if (k > 0) {
            Int stepped = PRIV(schur_step)(subteam.team, p, k - 1, D, C, rhs, own);
            info = PRIV(gather_info)(info, stepped, k * (n + m) - m);
        }
        PRIV(complete_symmetric)(subteam.team, FN(stack_at)(D, k));
        info = PRIV(check_finite)(subteam.team, info, FN(stack_at)(D, k));
        info = PRIV(check_finite)(subteam.team, info, FN(col)(rhs, k));
    }
    frit_finish(t);
    return PRIV(team_info)(t, info);
}

#define FRIT_KKT_RECOVER_WORK(knots, n, m) FRIT_KKT_SCHUR_WORK(knots, n, m)

/* The states and controls, given the multipliers: x_k = -Q^-1 (q + lambda_k - A'lambda_k+1) and
 * u_k = -R^-1 (r - B'lambda_k+1). Does not read p.d. Writes x and u, which may not overlap the
 * multipliers. work holds FRIT_KKT_RECOVER_WORK(K, n, m) numbers. Fails with FRIT_BREAKDOWN if the
 * weights are so far apart that the rounding of the multipliers swamps the trajectory. Does not
 * judge whether the multipliers solve their system. */
FRIT_FN Int FN(kkt_recover)(frit_team t, FN(lq_problem) p, View multipliers, View x, View u,
                            Real *work)
{
    View like = p.B.first;
    int n = like.rows, m = like.cols;
    FRITI_ASSERT(friti_has_shape(multipliers, n, p.Q.count) && friti_has_shape(x, n, p.Q.count));
    FRITI_ASSERT(friti_has_shape(u, m, p.R.count));
    PRIV(share_problem)(t, p);
    PRIV(share)(t, multipliers);
    PRIV(share)(t, x);
    PRIV(share)(t, u);
    Real greatest = PRIV(real)(0);
    FRIT_FOR_2D (t, i, k, n, x.cols) {
        greatest = PRIV(max)(greatest, PRIV(abs)(FRIT_AT(multipliers, i, k)));
        FRIT_AT(x, i, k) = -(FRIT_AT(p.q, i, k) + FRIT_AT(multipliers, i, k));
    }
    frit_team reducers = PRIV(with_work_to_reduce)(t, work, FRIT_KKT_RECOVER_WORK(x.cols, n, m));
    PRIV(kkt_errors) errors = PRIV(no_kkt_errors)(FN(team_max)(reducers, greatest));
    FN(copy)(frit_synced(t), p.r, u);

    /* An exact team sums the errors knot by knot, as one thread does. */
    PRIV(subteam) subteam = PRIV(split)(t, p.Q.first, t.exact ? 1 : FRITI_SUBTEAMS(x.cols));
    Real *own = work + friti_min(subteam.index, subteam.count - 1) * FRIT_KKT_RECOVER_WORK(1, n, m);
    View of_R = FN(mat_like)(own, m, m, like), of_Q = FN(mat_like)(own, n, n, like);
    Int info = PRIV(integer)(0);
    FRITI_TURNS (subteam, k, u.cols) {
        View A = FN(stack_at)(p.A, k), B = FN(stack_at)(p.B, k);
        View next = PRIV(knot)(multipliers, k + 1, like), control = PRIV(knot)(u, k, like);
        PRIV(knot_gemv)
        (frit_nosync(subteam.team), 1, FN(trans)(A), next, 1, PRIV(knot)(x, k, like));
        PRIV(knot_gemv)(subteam.team, 1, FN(trans)(B), next, -1, control);
        Int solved = PRIV(posv_sides)(subteam.team, FN(stack_at)(p.R, k), control, of_R, control,
                                      true, true);
        info = PRIV(gather_info)(info, solved, k * (n + m) + n);
        PRIV(note_kkt_errors)(subteam.team, p, multipliers, k, false, control, of_R, &errors);
        frit_sync(subteam.team);
    }
    FRITI_TURNS (subteam, k, x.cols) { /* each knot falls to the same subteam as before */
        View state = PRIV(knot)(x, k, like), Q = FN(stack_at)(p.Q, k);
        Int solved = PRIV(posv_sides)(subteam.team, Q, state, of_Q, state, true, true);
        info = PRIV(gather_info)(info, solved, k * (n + m));
        PRIV(note_kkt_errors)(subteam.team, p, multipliers, k, true, state, of_Q, &errors);
        frit_sync(subteam.team);
    }
    frit_sync(t);
    info = PRIV(team_info)(t, info);
    Mask is_lost = PRIV(has_lost_trajectory)(reducers, errors, x.cols);
    return PRIV(first_failure)(info, is_lost, FRIT_BREAKDOWN);
}
