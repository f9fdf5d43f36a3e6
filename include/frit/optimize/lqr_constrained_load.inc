/* Reading the bounds and the warm start of frit_lqr_constrained into its arrays over rows. */

/* The caller's number for row i of knot k. Every kind is read, so that no load waits for a branch.
 */
FRIT_FN Real PRIV(lq_given)(const PRIV(lq_space) * s, FN(lq_rows) given, int i, int k, Real absent)
{
    int state = i - s->m, general = state - s->n, step = friti_min(k, s->knots - 2);
    Real number = absent;
    if (given.u.rows && given.u.cols) {
        Real u = FRIT_AT(given.u, friti_min(i, s->m - 1), step);
        number = state < 0 ? u : number;
    }
    if (given.x.rows && given.x.cols) {
        Real x = FRIT_AT(given.x, friti_max(0, friti_min(state, s->n - 1)), k);
        number = state >= 0 && general < 0 ? x : number;
    }
    if (given.e.rows && given.e.cols) {
        Real e = FRIT_AT(given.e, friti_max(0, general), step);
        number = general >= 0 ? e : number;
    }
    return PRIV(lq_has_row)(s, i, k) ? number : absent;
}

FRIT_FN void PRIV(share_rows)(frit_team t, const PRIV(lq_space) * s, FN(lq_rows) rows)
{
    FRITI_ASSERT(friti_is_absent_or(rows.u, s->m, s->knots - 1));
    FRITI_ASSERT(friti_is_absent_or(rows.x, s->n, s->knots));
    FRITI_ASSERT(friti_is_absent_or(rows.e, s->c, s->knots - 1));
    (void)s;
    if (rows.u.cols) PRIV(share)(t, rows.u);
    if (rows.x.cols) PRIV(share)(t, rows.x);
    if (rows.e.cols) PRIV(share)(t, rows.e);
}

/* The state that a row's multiplier from an earlier solution suggests. */
FRIT_FN friti_row_state PRIV(state_of_multiplier)(Real multiplier, Real lower, Real upper,
                                                  Real penalty)
{
    if (multiplier > 0 && PRIV(is_finite)(upper))
        return multiplier >= penalty ? FRITI_ROW_ABOVE : FRITI_ROW_AT_UPPER;
    if (multiplier < 0 && PRIV(is_finite)(lower))
        return -multiplier >= penalty ? FRITI_ROW_BELOW : FRITI_ROW_AT_LOWER;
    return FRITI_ROW_INACTIVE;
}

/* Reads the bounds, and starts from the origin with no multipliers. Returns the failure, if the
 * bounds or the warm start are not valid, and tells whether any warm multiplier is not 0. */
FRIT_FN int PRIV(lq_load)(frit_team t, const PRIV(lq_space) * s, FN(lq_constraints) limits,
                          FN(lq_rows) warm, bool *is_warm)
{
    const Real infinity = PRIV(infinity)();
    bool has_nan = false, is_negative = false, is_empty = false, has_multiplier = false;
    FRITI_ROLLED
    FRIT_FOR_2D (t, i, k, s->rows, s->knots) {
        Real lower = PRIV(lq_given)(s, limits.lower, i, k, -infinity);
        Real upper = PRIV(lq_given)(s, limits.upper, i, k, infinity);
        Real penalty = PRIV(lq_given)(s, limits.penalty, i, k, infinity);
        Real multiplier = PRIV(lq_given)(s, warm, i, k, 0);
        has_nan |= PRIV(is_nan)(lower) || PRIV(is_nan)(upper) || PRIV(is_nan)(penalty);
        has_nan |= !PRIV(is_finite)(multiplier);
        is_negative |= penalty < 0;
        is_empty |= lower > upper || lower > VAST || upper < -VAST;
        if (penalty == 0) lower = -infinity, upper = infinity;
        friti_row_state state = PRIV(state_of_multiplier)(multiplier, lower, upper, penalty);
        has_multiplier |= state != FRITI_ROW_INACTIVE;
        FRIT_AT(s->lower, i, k) = lower;
        FRIT_AT(s->upper, i, k) = upper;
        if (s->has_penalties) FRIT_AT(s->penalty, i, k) = penalty;
        FRIT_AT(s->state, i, k) = (Real)state;
        FRIT_AT(s->estimate, i, k) = multiplier;
    }
    FRITI_FOR_ROWS (t, s, e) {
        s->value.data[e] = s->multiplier.data[e] = s->residual.data[e] = s->tolerance.data[e] = 0;
        s->remainder.data[e] = s->force.data[e] = s->weight.data[e] = s->step.data[e] = 0;
        s->stiffness.data[e] = 1;
    }
    FRIT_FOR (t, j, s->m)
        FRIT_AT(s->ridge, j, 0) = 0;
    frit_sync(t);
    FRITI_ROLLED
    FRIT_FOR_2D (t, i, k, s->m + s->n, s->knots) {
        FRIT_AT(s->slack_of_multipliers, i, k) = 0;
        if (i < s->m) {
            if (k < s->knots - 1) FRIT_AT(s->residual, i, k) = PRIV(element_or_zero)(s->p.r, i, k);
            continue;
        }
        FRIT_AT(s->residual, i, k) = PRIV(element_or_zero)(s->p.q, i - s->m, k);
        FRIT_AT(s->defects, i - s->m, k) = PRIV(element_or_zero)(s->p.d, i - s->m, k);
        FRIT_AT(s->costates, i - s->m, k) = 0;
    }
    frit_sync(t);
    *is_warm = frit_any(t, has_multiplier);
    if (frit_any(t, has_nan)) return FRIT_NOT_FINITE;
    if (frit_any(t, is_negative)) return FRIT_OUT_OF_DOMAIN;
    return frit_any(t, is_empty) ? FRIT_INFEASIBLE : 0;
}
