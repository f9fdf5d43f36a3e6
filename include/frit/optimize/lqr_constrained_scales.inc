/* The weights of frit_lqr_constrained, in the problem's own units.
 *
 * A row's *compliance* is how far a unit multiplier moves it, when only the nearest controls
 * answer. A weight w leaves 1 / (1 + w compliance) of a violation, and cancels in the Riccati
 * recursion by the inverse of that. So the weight of an active row, its stiffness, is one number
 * over its compliance. Scaling a state, a control, a row or the cost then changes no step. */

/* Stiffness times compliance, at first. A step gains about as many digits as the factors keep. */
FRIT_FN Scalar PRIV(lq_relative_stiffness)(void)
{
    return FRITI_BITS == 32 ? 2048 : (Scalar)1e7;
}

/* L = L^-1, by one lane. */
FRIT_FN void PRIV(invert_lower)(frit_team t, View L)
{
    FRITI_ROLLED
    for (int i = 0; i < L.rows; i++) {
        Real inverse = 1 / FRIT_AT(L, i, i);
        FRITI_ROLLED
        for (int j = 0; j < i; j++) {
            Real sum = 0;
            for (int l = j; l < i; l++)
                sum = FN(fma)(t, FRIT_AT(L, i, l), FRIT_AT(L, l, j), sum);
            FRIT_AT(L, i, j) = -sum * inverse;
        }
        FRIT_AT(L, i, i) = inverse;
    }
}

/* |W a|^2, for lower triangular W and row i of A. */
FRIT_FN Real PRIV(square_of_row)(frit_team t, View W, View A, int i)
{
    Real square = 0;
    FRITI_ROLLED
    for (int j = 0; j < A.cols; j++) {
        Real sum = 0;
        for (int l = 0; l <= j; l++)
            sum = FN(fma)(t, FRIT_AT(W, j, l), FRIT_AT(A, i, l), sum);
        square = FN(fma)(t, sum, sum, square);
    }
    return square;
}

/* Writes the compliance of each row to the last control that acts on it. Destroys the factors. */
FRIT_FN void PRIV(lq_direct_compliance)(frit_team t, const PRIV(lq_space) * s, View direct)
{
    FRITI_ROLLED
    FRIT_FOR (t, k, s->knots - 1)
        PRIV(invert_lower)(t, FN(stack_at)(s->factors.cholesky, k));
    frit_sync(t);
    FRITI_ROLLED
    FRIT_FOR_2D (t, i, k, s->rows, s->knots) {
        Real compliance = 0;
        if (PRIV(lq_has_row)(s, i, k)) {
            bool is_state = i >= s->m && i < s->m + s->n;
            View W = FN(stack_at)(s->factors.cholesky, k - is_state);
            if (is_state)
                compliance = PRIV(square_of_row)(t, W, FN(stack_at)(s->p.B, k - 1), i - s->m);
            else if (i >= s->m)
                compliance =
                    PRIV(square_of_row)(t, W, PRIV(matrix_or_none)(s->D, k), i - s->m - s->n);
            else
                for (int j = i; j < s->m; j++)
                    compliance = FN(fma)(t, FRIT_AT(W, j, i), FRIT_AT(W, j, i), compliance);
        }
        FRIT_AT(direct, i, k) = compliance;
    }
    frit_sync(t);
}

/* start, plus the compliance that row i of A takes from the states of knot k. */
FRIT_FN Real PRIV(passed_compliance)(frit_team t, View A, int i, View of_states, int k, Real start)
{
    for (int j = 0; j < A.cols; j++)
        start = FN(fma)(t, FRIT_AT(A, i, j) * FRIT_AT(of_states, j, k), FRIT_AT(A, i, j), start);
    return start;
}

/* Writes the stiffnesses, given the factors of the problem without weights, which it destroys. A
 * state also yields to the control before the last, or else to the nearest that reaches it. */
FRIT_FN void PRIV(lq_find_stiffness)(frit_team t, const PRIV(lq_space) * s)
{
    View compliance = s->compliance, nearest = s->costate_step;
    View of_states = PRIV(lq_states)(s, compliance), general = PRIV(lq_general)(s, compliance);
    PRIV(lq_direct_compliance)(t, s, compliance);
    FRITI_ROLLED
    for (int k = 0; k < s->knots; k++) {
        FRIT_FOR (t, i, s->n) {
            Real direct = FRIT_AT(of_states, i, k), total = direct;
            if (k > 0)
                total = PRIV(passed_compliance)(t, FN(stack_at)(s->p.A, k - 1), i, nearest, k - 1,
                                                direct);
            FRIT_AT(nearest, i, k) = direct > 0 ? direct : total;
            FRIT_AT(of_states, i, k) = total;
        }
        frit_sync(t);
    }
    FRITI_ROLLED
    FRIT_FOR_2D (t, i, k, s->c, s->C.count)
        FRIT_AT(general, i, k) = PRIV(passed_compliance)(t, FN(stack_at)(s->C, k), i, of_states, k,
                                                         FRIT_AT(general, i, k));
    frit_sync(t);
    FRITI_FOR_ROWS (t, s, e) {
        Real stiffness = PRIV(lq_relative_stiffness)() / compliance.data[e];
        s->stiffness.data[e] = PRIV(is_finite)(stiffness) ? stiffness : 0;
        if (s->stiffness.data[e] == 0) s->state.data[e] = FRITI_ROW_INACTIVE;
    }
    frit_sync(t);
}

/* After weights have cancelled so far that a pivot failed, or that refinement does. */
FRIT_FN void PRIV(lq_soften)(frit_team t, const PRIV(lq_space) * s)
{
    const Scalar softening = 16;
    FRITI_FOR_ROWS (t, s, e) {
        bool is_control = e % s->rows < s->m; /* whose weight only adds to a pivot */
        bool is_heavy = s->weight.data[e] * softening > s->stiffness.data[e] ||
                        PRIV(is_at_bound)(s->state.data[e]);
        if (!is_heavy || is_control) continue;
        s->weight.data[e] /= softening;
        s->stiffness.data[e] = PRIV(min)(s->stiffness.data[e], s->weight.data[e]);
    }
    frit_sync(t);
}

/* The curvature of the cost in control j, roughly. Without any, its slope over its bounds. */
FRIT_FN Real PRIV(lq_control_curvature)(frit_team t, const PRIV(lq_space) * s, int j)
{
    Real curvature = 0, slope = 0, reach = 0;
    FRITI_ROLLED
    for (int k = 0; k < s->knots - 1; k++) {
        View B = FN(stack_at)(s->p.B, k), Q = FN(stack_at)(s->p.Q, k + 1);
        Real second = PRIV(abs)(FRIT_AT(FN(stack_at)(s->p.R, k), j, j));
        Real first = PRIV(abs)(PRIV(element_or_zero)(s->p.r, j, k));
        FRITI_ROLLED
        for (int i = 0; i < s->n; i++) {
            Real b = PRIV(abs)(FRIT_AT(B, i, j));
            second = FN(fma)(t, b * PRIV(abs)(FRIT_AT(Q, i, i)), b, second);
            first = FN(fma)(t, b, PRIV(abs)(PRIV(element_or_zero)(s->p.q, i, k + 1)), first);
        }
        curvature = PRIV(max)(curvature, second);
        slope = PRIV(max)(slope, first);
        Real lower = FRIT_AT(s->lower, j, k), upper = FRIT_AT(s->upper, j, k);
        if (PRIV(is_finite)(lower)) reach = PRIV(max)(reach, PRIV(abs)(lower));
        if (PRIV(is_finite)(upper)) reach = PRIV(max)(reach, PRIV(abs)(upper));
    }
    if (curvature > 0) return curvature;
    return (slope > 0 ? slope : 1) / (reach > 0 ? reach : 1);
}

#if FRITI_ONCE
enum { FRITI_LQ_RIDGES = 3 };
#endif

/* The first ridge, as a share of a control's curvature. */
FRIT_FN Scalar PRIV(lq_first_ridge)(void)
{
    return FRITI_BITS == 32 ? 1e-5f : (Scalar)1e-10;
}

/* Where R + B'P B is singular, a ridge makes each step a proximal one. It does not move the
 * solution. The greatest of the attempts covers what rounding can do to a semidefinite matrix.
 * It covers some negative curvature too, which lq_confirm finds. */
FRIT_FN void PRIV(lq_raise_ridge)(frit_team t, const PRIV(lq_space) * s, int attempt)
{
    const Scalar first = PRIV(lq_first_ridge)(), growth = 32;
    FRITI_ROLLED
    FRIT_FOR (t, j, s->m)
        FRIT_AT(s->ridge, j, 0) = attempt == 0 ? first * PRIV(lq_control_curvature)(t, s, j)
                                               : growth * FRIT_AT(s->ridge, j, 0);
    frit_sync(t);
}

/* Whether a stored element in this lane's share of a stack is not finite. */
FRIT_FN Mask PRIV(stack_is_not_finite)(frit_team t, Stack S)
{
    Mask is_bad = 0;
    FRITI_ROLLED
    FRIT_FOR_2D (t, i, k, S.first.rows, S.count) {
        View A = FN(stack_at)(S, k);
        FRITI_ROLLED
        for (int j = 0; j < A.cols; j++)
            is_bad |= FN(stores)(A, i, j) && !PRIV(is_finite)(FRIT_AT(A, i, j));
    }
    return is_bad;
}

/* Whether a failed pivot is the cost's fault, and not that of a NaN or an infinity. It is asked
 * before the first step, while the residuals are q, r and d. */
FRIT_FN bool PRIV(lq_has_finite_data)(frit_team t, const PRIV(lq_space) * s)
{
    bool is_bad = !PRIV(is_finite)(s->p.rho);
    is_bad |= PRIV(sees_not_finite)(t, s->residual) | PRIV(sees_not_finite)(t, s->defects);
    is_bad |= PRIV(stack_is_not_finite)(t, PRIV(lower_halves)(s->p.Q));
    is_bad |= PRIV(stack_is_not_finite)(t, PRIV(lower_halves)(s->p.R));
    is_bad |= PRIV(stack_is_not_finite)(t, s->p.A) | PRIV(stack_is_not_finite)(t, s->p.B);
    is_bad |= PRIV(stack_is_not_finite)(t, s->p.S);
    is_bad |= PRIV(stack_is_not_finite)(t, s->C) | PRIV(stack_is_not_finite)(t, s->D);
    return !frit_any(t, is_bad);
}
