/* The passes of the Riccati recursion (lqr.inc) that only multiply vectors. */

/* y = the vector of knot k of q, r or d. No barrier. */
FRIT_FN void PRIV(copy_or_clear)(frit_team t, View vectors, int k, View y)
{
    FRIT_FOR (t, i, y.rows)
        FRIT_AT(y, i, 0) = PRIV(element_or_zero)(vectors, i, k);
}

/* u_k = (L_k L_k')^-1 u_k, with a lane to a knot. */
FRIT_FN void PRIV(solve_at_each_knot)(frit_team t, Stack factors, View u)
{
    int m = u.rows;
    FRITI_ROLLED
    FRIT_FOR (t, k, u.cols) {
        View L = FN(stack_at)(factors, k);
        for (int i = 0; i < m; i++) {
            Real sum = FRIT_AT(u, i, k);
            for (int j = 0; j < m; j++)
                if (j < i) sum = FN(fma)(t, -FRIT_AT(L, i, j), FRIT_AT(u, j, k), sum);
            FRIT_AT(u, i, k) = sum / FRIT_AT(L, i, i);
        }
        for (int i = m - 1; i >= 0; i--) {
            Real sum = FRIT_AT(u, i, k);
            for (int j = 0; j < m; j++)
                if (j > i) sum = FN(fma)(t, -FRIT_AT(L, j, i), FRIT_AT(u, j, k), sum);
            Real root = FRIT_AT(L, i, i); /* an infinite one must not pass for a zero control */
            FRIT_AT(u, i, k) = PRIV(select)(PRIV(is_finite)(root), sum / root, root);
        }
    }
    frit_sync(t);
}

/* The costates' place holds the slopes until x is known. */
FRIT_FN void PRIV(keep_slope)(FN(lqr_solution) out, int i, int k, Real slope)
{
    if (out.slopes.cols) FRIT_AT(out.slopes, i, k) = slope;
    if (out.costates.cols) FRIT_AT(out.costates, i, k) = slope;
}

/* y_k = P_k x_k, which is added to y_k if `adds` is set. P is symmetric, so neighbouring lanes can
 * always read neighbouring numbers. */
FRIT_FN void PRIV(multiply_at_each_knot)(frit_team t, Stack P, View x, bool adds, View y)
{
    if (P.first.row_major && !t.exact) P = PRIV(transposes)(P);
    FRIT_FOR_2D (t, i, k, x.rows, x.cols) {
        Real sum = adds ? FRIT_AT(y, i, k) : PRIV(real)(0);
        for (int j = 0; j < x.rows; j++)
            sum = FN(fma)(t, FRIT_AT(FN(stack_at)(P, k), i, j), FRIT_AT(x, j, k), sum);
        FRIT_AT(y, i, k) = sum;
    }
    frit_sync(t);
}

/* The vectors' share of the backward pass. With h = P d + slope at the next knot and g = r + B'h,
 * the slope is q + A'h - gain'g. If there is a d, x holds P d. Writes the slopes, and g in the
 * feedforward's place. */
FRIT_FN void PRIV(lqr_sweep_back)(frit_team t, FN(lq_full_problem) p, Stack gains,
                                  FN(lqr_solution) out, Real *work)
{
    View like = p.B.first;
    int n = like.rows, m = like.cols;
    View h = FN(mat_like)(work, n, 1, like), slope = FN(mat_like)(work + n, n, 1, like);
    View g = FN(mat_like)(work + 2 * n, m, 1, like);
    FRITI_ROLLED
    for (int k = p.Q.count - 1; k >= 0; k--) {
        PRIV(copy_or_clear)(t, p.q, k, slope);
        if (k < p.B.count) {
            PRIV(copy_or_clear)(t, p.r, k, g);
            frit_sync(t);
            PRIV(knot_gemv)(frit_nosync(t), 1, FN(trans)(FN(stack_at)(p.A, k)), h, 1, slope);
            PRIV(knot_gemv)(t, 1, FN(trans)(FN(stack_at)(p.B, k)), h, 1, g);
            PRIV(knot_gemv)(t, -1, FN(trans)(FN(stack_at)(gains, k)), g, 1, slope);
            FRIT_FOR (t, j, m)
                FRIT_AT(out.feedforward, j, k) = FRIT_AT(g, j, 0);
        }
        FRIT_FOR (t, i, n) {
            Real own = FRIT_AT(slope, i, 0);
            PRIV(keep_slope)(out, i, k, own);
            FRIT_AT(h, i, 0) = p.d.cols ? own + FRIT_AT(out.x, i, k) : own;
        }
    }
}

/* The greatest magnitudes in a lane's share of a trajectory. One of them is not finite if that
 * share is not. */
typedef struct {
    Real state, control;
    Real scaled; /* of either, times the root of its peak; 0 without peaks */
} PRIV(trajectory_sizes);

/* The greatest that each variable's diagonal element of H has been, in the size of its terms
 * (lqr_errors.inc). They may be zeroed. */
typedef struct {
    View controls, states;
} PRIV(lqr_peaks);

/* The greatest variable in this lane's share of the states or the controls z, times the root of its
 * peak. */
FRIT_FN Real PRIV(greatest_scaled)(frit_team t, View peaks, View z)
{
    Real greatest = PRIV(real)(0);
    FRIT_FOR (t, i, peaks.rows) {
        Real size = PRIV(greatest_in_row)(z, i);
        greatest = PRIV(max)(greatest, PRIV(sqrt)(FRIT_AT(peaks, i, 0)) * size);
    }
    return greatest;
}

/* The least pivot, and the least ratio of the controls to the states, for the plain formulas. Each
 * magnifies what underflow takes from the gains, so this is the root of TINY / tolerable_loss. */
FRIT_FN Scalar PRIV(underflow_bound)(void)
{
    return (Scalar)(FRITI_BITS == 32 ? 5e-21 : 6e-157);
}

/* The info of a rollout: FRIT_NOT_FINITE, or FRITI_HARD_CASE if `watches` is set and the gains or
 * the controls may have underflowed. */
FRIT_FN Int PRIV(judge_trajectory)(frit_team t, PRIV(trajectory_sizes) own, View u, bool watches)
{
    Mask is_finite = PRIV(is_finite)(own.state) & PRIV(is_finite)(own.control);
    Int info =
        PRIV(first_failure)(PRIV(integer)(0), PRIV(any_lane)(t, is_finite == 0), FRIT_NOT_FINITE);
    if (!watches || u.rows == 0 || u.cols == 0) return info;

    /* Two votes clear most problems, and cost a block far less than two reductions. */
    const Scalar ordinary = (Scalar)1e10; /* whose square the bound allows */
    Mask has_control = PRIV(any)(t, ordinary * own.control >= 1);
    Mask has_vast_state = PRIV(any)(t, own.state > ordinary);
    if (!PRIV(ever)((has_control == 0) | has_vast_state)) return info;

    Real state = FN(team_max)(t, own.state), control = FN(team_max)(t, own.control);
    Mask is_hard = control < state * PRIV(underflow_bound)();
    is_hard |= (control < TINY) & (PRIV(is_near_underflow)(state) == 0);
    return PRIV(first_failure)(info, is_hard, FRITI_HARD_CASE);
}

/* Writes x and u. */
FRIT_FN PRIV(trajectory_sizes) PRIV(lqr_roll_out)(frit_team t, FN(lq_full_problem) p, Stack gains,
                                                  FN(lqr_solution) out, PRIV(lqr_peaks) peaks)
{
    View like = p.B.first, x = out.x, u = out.u;
    frit_team unsynced = frit_nosync(t);
    FRIT_FOR_2D (t, i, k, x.rows, x.cols)
        FRIT_AT(x, i, k) = PRIV(element_or_zero)(p.d, i, k);
    FN(copy)(t, out.feedforward, u);
    FRITI_ROLLED
    for (int k = 0; k < gains.count; k++) {
        View here = PRIV(knot)(x, k, like), next = PRIV(knot)(x, k + 1, like);
        PRIV(knot_gemv)(unsynced, -1, FN(stack_at)(gains, k), here, -1, PRIV(knot)(u, k, like));
        PRIV(knot_gemv)(t, 1, FN(stack_at)(p.A, k), here, 1, next);
        PRIV(knot_gemv)(t, 1, FN(stack_at)(p.B, k), PRIV(knot)(u, k, like), 1, next);
    }
    PRIV(trajectory_sizes) sizes;
    sizes.state = PRIV(greatest_in_share)(t, x);
    sizes.control = PRIV(greatest_in_share)(t, u);
    sizes.scaled = PRIV(max)(PRIV(greatest_scaled)(t, peaks.states, x),
                             PRIV(greatest_scaled)(t, peaks.controls, u));
    return sizes;
}

/* The size of the terms that were added up to give element i of x_k. */
FRIT_FN Real PRIV(state_terms)(frit_team t, FN(lq_full_problem) p, FN(lqr_solution) out, int i,
                               int k)
{
    Real sum = PRIV(abs)(FRIT_AT(out.x, i, k));
    if (k == 0) return sum;
    View A = FN(stack_at)(p.A, k - 1), B = FN(stack_at)(p.B, k - 1);
    for (int j = 0; j < A.cols; j++)
        sum = FN(fma)(t, PRIV(abs)(FRIT_AT(A, i, j)), PRIV(abs)(FRIT_AT(out.x, j, k - 1)), sum);
    for (int j = 0; j < B.cols; j++)
        sum = FN(fma)(t, PRIV(abs)(FRIT_AT(B, i, j)), PRIV(abs)(FRIT_AT(out.u, j, k - 1)), sum);
    return sum;
}

/* A costate carries the rounding errors of its state, times P. */
typedef struct {
    Real terms; /* the greatest such product, for a relative error of 1 */
    Real size;  /* the greatest costate, or the least such product where the costates vanish */
} PRIV(costate_sizes);

FRIT_FN PRIV(costate_sizes)
    PRIV(size_costates)(frit_team t, FN(lq_full_problem) p, Stack P, FN(lqr_solution) out)
{
    Real heaviest = PRIV(real)(0), lightest = PRIV(real)(VAST), greatest = PRIV(real)(0);
    FRIT_FOR_2D (t, i, k, out.x.rows, out.x.cols) {
        Real weight = PRIV(abs)(FRIT_AT(FN(stack_at)(P, k), i, i));
        Real terms = weight * PRIV(state_terms)(t, p, out, i, k);
        heaviest = PRIV(max)(heaviest, terms);
        lightest = PRIV(select)(terms > 0, PRIV(min)(lightest, terms), lightest);
        greatest = PRIV(max)(greatest, PRIV(abs)(FRIT_AT(out.costates, i, k)));
    }
    PRIV(costate_sizes) sizes;
    sizes.terms = FN(team_max)(t, heaviest);
    sizes.size = PRIV(max)(FN(team_max)(t, greatest), FN(team_min)(t, lightest));
    return sizes;
}
