/* What frit_lqr_constrained cannot take from its own factors, which have few digits and hold rows
 * by finite weights: whether a cost that seems semidefinite is convex, and the gains. Each is a
 * pass of the recursion in doubles (lqr_constrained_wide.inc), which other problems never run. */

/* Makes P exactly symmetric, and raises its peak. */
FRIT_FN void PRIV(finish_wide_value)(frit_team t, PRIV(lq_wide) w)
{
    FRITI_ROLLED
    FRIT_FOR_2D (t, j, i, w.n, w.n) {
        double element = PRIV(wide_hessian)(w, w.m + i, w.m + j);
        if (j > i) w.H[(w.m + i) * w.order + w.m + j] = element;
        if (j == i) w.peak[i] = fmax(w.peak[i], fabs(element));
    }
    frit_sync(t);
}

/* Starts a step: no control is eliminated, but for those that are held at their bounds. */
FRIT_FN void PRIV(start_wide_law)(frit_team t, const PRIV(lq_space) * s, PRIV(lq_wide) w, int k,
                                  bool holds)
{
    FRITI_ROLLED
    FRIT_FOR (t, j, w.order) {
        double scale = 1;
        if (holds && j < w.m)
            scale = PRIV(is_at_bound)(FRIT_AT(s->state, j, k)) ? 0 : FRIT_AT(s->compliance, j, k);
        if (j >= w.m) w.peak[j - w.m] = fmax(w.peak[j - w.m], fabs(PRIV(wide_hessian)(w, j, j)));
        w.scale[j] = scale;
        for (int i = 0; i < w.m; i++)
            w.law[i * w.order + j] = i == j;
    }
    frit_sync(t);
}

/* Eliminates the controls that remain. Returns 0, or 1 + the first whose pivot is not positive, or
 * if `for_gains` has lost nearly all of its digits. */
FRIT_FN int PRIV(minimise_wide)(frit_team t, const PRIV(lq_space) * s, PRIV(lq_wide) w,
                                bool for_gains)
{
    const double greatest_loss = 1e12;
    FRITI_ROLLED
    for (int j = 0; j < w.m; j++) {
        if (w.scale[j] == 0) continue;
        double pivot = PRIV(wide_hessian)(w, j, j);
        double curvature = FRIT_AT(s->ridge, j, 0) / PRIV(lq_first_ridge)();
        bool is_lost = for_gains && w.terms[j] > greatest_loss * fmax(pivot, curvature);
        if (is_lost || !friti_is_finite_wide(pivot) || pivot <= 0) return j + 1;
        PRIV(eliminate_wide)(t, w, j, 0, false);
    }
    return 0;
}

typedef struct {
    int last;       /* the knot to start from, whose P is Q or else in the factors */
    bool for_gains; /* writes the factors' gains */
    bool holds;     /* the active rows stay on their bounds */
    bool has_slack; /* the cost gains as much curvature as rounding can take from it */
} PRIV(lq_wide_settings);

/* The recursion, as a subroutine (core/stage.h) whose state is those settings. Fails as frit_lqr
 * does. */
FRITI_DECLARE_SUBROUTINE(PRIV(lq_wide_pass));
FRIT_FN int PRIV(lq_wide_pass)(frit_team t, const PRIV(lq_space) * s, void *state)
{
    const PRIV(lq_wide_settings) *pass = (const PRIV(lq_wide_settings) *)state;
    int last = pass->last;
    bool for_gains = pass->for_gains, holds = pass->holds, has_slack = pass->has_slack;
    PRIV(lq_wide) w = PRIV(lq_wide_of)(s);
    int m = w.m, n = w.n, passed = 0;
    double own_slack = has_slack ? (8 + w.order) * (double)EPSILON : 0;
    double slack = has_slack ? w.order * FRITI_WIDE_ROUNDING : 0;
    View P = PRIV(as_lower)(FN(stack_at)(last == s->knots - 1 ? s->p.Q : s->factors.P, last));
    frit_sync(t);
    FRITI_ROLLED
    FRIT_FOR_2D (t, j, i, n, n) {
        if (j > i) continue;
        double element = FRIT_AT(P, i, j);
        if (j == i) element = fma(own_slack, fabs(element), element), w.peak[i] = 0;
        w.H[(m + i) * w.order + m + j] = element;
    }
    frit_sync(t);
    FRITI_ROLLED
    for (int k = last - 1; k >= 0; k--) {
        PRIV(finish_wide_value)(t, w);
        PRIV(wide_cost)(t, s, w, k, own_slack, slack);
        FRIT_FOR (t, j, m) /* for a control that has no cost and no effect */
            w.H[j * w.order + j] +=
                slack * FRIT_AT(s->ridge, j, 0) / PRIV(lq_first_ridge)() * EPSILON;
        PRIV(start_wide_law)(t, s, w, k, holds);
        int count = holds ? PRIV(gather_held_rows)(t, s, w, k, passed) : 0;
        if (count) passed = PRIV(hold_rows)(t, w, count);
        int pivot = PRIV(minimise_wide)(t, s, w, for_gains);
        if (pivot) return k * m + pivot;
        FRITI_ROLLED
        FRIT_FOR_2D (t, j, i, for_gains ? m : 0, n)
            FRIT_AT(FN(stack_at)(s->factors.gains, k), j, i) = (Real)-w.law[j * w.order + m + i];
    }
    frit_sync(t);
    return 0;
}

/* The first knot whose P owes nothing to an active row. It is 0 only if there is none. */
FRIT_FN int PRIV(lq_first_free_knot)(frit_team t, const PRIV(lq_space) * s)
{
    Real first = 0;
    FRITI_ROLLED
    FRIT_FOR_2D (t, i, k, s->rows, s->knots)
        if (PRIV(is_at_bound)(FRIT_AT(s->state, i, k)))
            first = PRIV(max)(first, (Real)friti_min(k + 1, s->knots - 1));
    return (int)FN(team_max)(t, first);
}

/* Returns the info of the whole problem, given that of its iteration. If the factors of the problem
 * without bounds were in doubt, the cost must prove convex. Then a solution gets its gains. */
FRIT_FN int PRIV(lq_confirm)(frit_team t, const PRIV(lq_space) * s, const PRIV(lq_progress) * at,
                             int info, bool wants_gains)
{
    bool is_doubtful = at->is_doubtful && info != FRIT_NOT_FINITE;
    int gains_from = 0;
    if (info == 0 && wants_gains)
        gains_from = is_doubtful ? s->knots - 1 : PRIV(lq_first_free_knot)(t, s);
    FRITI_ROLLED
    for (int for_gains = !is_doubtful; for_gains <= (gains_from > 0); for_gains++) {
        PRIV(lq_wide_settings)
        pass = {for_gains ? gains_from : s->knots - 1, for_gains != 0,
                for_gains && at->has_stiffness, !for_gains || at->ridges};
        int pivot = FRITI_CALL_SUBROUTINE(PRIV(lq_wide_pass), t, s, &pass);
        if (pivot) return for_gains ? FRIT_BREAKDOWN : pivot;
    }
    if (gains_from && frit_any(t, PRIV(stack_is_not_finite)(t, s->factors.gains)))
        return FRIT_NOT_FINITE;
    return info;
}
