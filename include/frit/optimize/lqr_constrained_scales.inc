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

/* L = L^-1 at each knot, with a lane to a column. The inverse is stored transposed, above the
 * diagonal, and its own diagonal is left out. */
FRIT_FN void PRIV(invert_factors)(frit_team t, Stack factors)
{
    int m = factors.first.rows;
    FRITI_ROLLED
    FRIT_FOR_2D (t, j, k, m, factors.count) {
        View L = FN(stack_at)(factors, k);
        Real first = PRIV(rough_ratio)(t, 1, FRIT_AT(L, j, j));
        FRITI_ROLLED
        for (int i = j + 1; i < m; i++) {
            Real sum = FRIT_AT(L, i, j) * first;
            for (int l = 0; l < m; l++)
                if (l > j && l < i) sum = FN(fma)(t, FRIT_AT(L, i, l), FRIT_AT(L, j, l), sum);
            FRIT_AT(L, j, i) = PRIV(rough_ratio)(t, -sum, FRIT_AT(L, i, i));
        }
    }
    frit_sync(t);
}

/* |L^-1 a|^2, given that, for row i of A, or of the identity if A is empty. */
FRIT_FN Real PRIV(square_of_row)(frit_team t, View L, View A, int i)
{
    Real square = 0;
    for (int j = 0; j < L.rows; j++) {
        Real sum =
            PRIV(rough_ratio)(t, PRIV(element_or)(A, i, j, (Real)(i == j)), FRIT_AT(L, j, j));
        for (int l = 0; l < L.rows; l++)
            if (l < j)
                sum = FN(fma)(t, FRIT_AT(L, l, j), PRIV(element_or)(A, i, l, (Real)(i == l)), sum);
        square = FN(fma)(t, sum, sum, square);
    }
    return square;
}

/* Writes the compliance of each row to the last control that acts on it. Destroys the factors. */
FRIT_FN void PRIV(lq_direct_compliance)(frit_team t, const PRIV(lq_space) * s, View direct)
{
    FN(fill)(frit_nosync(t), 0, direct);
    PRIV(invert_factors)(t, s->factors.cholesky);
    View none = FN(mat)(NULL, 0, 0);
    FRITI_ROLLED
    FRIT_FOR_2D (t, j, k, s->m, s->knots - 1)
        FRIT_AT(direct, j, k) =
            PRIV(square_of_row)(t, FN(stack_at)(s->factors.cholesky, k), none, j);
    FRITI_ROLLED
    FRIT_FOR_2D (t, i, k, s->n, s->knots - 1)
        FRIT_AT(direct, s->m + i, k + 1) = PRIV(square_of_row)(
            t, FN(stack_at)(s->factors.cholesky, k), FN(stack_at)(s->p.B, k), i);
    FRITI_ROLLED
    FRIT_FOR_2D (t, i, k, s->c, s->D.count)
        FRIT_AT(direct, s->m + s->n + i, k) =
            PRIV(square_of_row)(t, FN(stack_at)(s->factors.cholesky, k), FN(stack_at)(s->D, k), i);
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
 * state also yields to the control before the last, or else to the nearest that reaches it. It
 * is a subroutine (core/stage.h) without a state, and returns 0. */
FRITI_DECLARE_SUBROUTINE(PRIV(lq_find_stiffness));
FRIT_FN int PRIV(lq_find_stiffness)(frit_team t, const PRIV(lq_space) * s, void *state)
{
    (void)state;
    View compliance = s->compliance, nearest = s->costate_step;
    View of_states = PRIV(lq_states)(s, compliance), general = PRIV(lq_general)(s, compliance);
    PRIV(lq_direct_compliance)(t, s, compliance);
    bool is_indirect = false;
    FRITI_ROLLED
    FRIT_FOR_2D (t, i, k, s->n, s->knots) {
        FRIT_AT(nearest, i, k) = FRIT_AT(of_states, i, k);
        is_indirect |= k > 0 && !(FRIT_AT(of_states, i, k) > 0);
    }
    frit_sync(t);

    /* Only a state that no control moves directly makes a knot wait for the one before. */
    int together = frit_any(t, is_indirect) ? 1 : s->knots - 1;
    FRITI_ROLLED
    for (int first = 1; first < s->knots; first += together) {
        FRITI_ROLLED
        FRIT_FOR_2D (t, i, after, s->n, together) {
            int k = first + after;
            View A = FN(stack_at)(s->p.A, k - 1);
            Real direct = FRIT_AT(of_states, i, k);
            FRIT_AT(of_states, i, k) = PRIV(passed_compliance)(t, A, i, nearest, k - 1, direct);
            if (!(direct > 0)) FRIT_AT(nearest, i, k) = FRIT_AT(of_states, i, k);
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
    return 0;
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
