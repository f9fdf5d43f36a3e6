/* The primal-dual active-set method of frit_lqr_constrained, after Hintermueller, Ito and Kunisch.
 * A step holds the active rows on their bounds, and then every row that is in the wrong state
 * changes it at once. That ends quickly from a good guess, and may cycle from a poor one.
 *
 * A row is held by an augmented Lagrangian. So active rows may repeat or contradict each other, and
 * each further step with the same factors brings them closer to their bounds. */

/* The multiplier of a row that is not at a bound. */
FRIT_FN Real PRIV(fixed_multiplier)(Real state, Real penalty)
{
    return state == FRITI_ROW_INACTIVE ? 0 : PRIV(copysign)(penalty, state);
}

/* Writes the weights and forces of a step. The same active set keeps its weights. Returns whether
 * they are new. */
FRIT_FN bool PRIV(lq_hold_active)(frit_team t, const PRIV(lq_space) * s, bool is_same_set)
{
    bool is_new = false;
    FRITI_FOR_ROWS (t, s, e) {
        Real state = s->state.data[e], weight = 0;
        Real change = PRIV(fixed_multiplier)(state, PRIV(lq_penalty)(s, e)) - s->multiplier.data[e];
        change -= s->remainder.data[e];
        if (PRIV(is_at_bound)(state)) {
            weight = is_same_set ? s->weight.data[e] : s->stiffness.data[e];
            change = s->estimate.data[e] - s->multiplier.data[e];
        }
        is_new |= weight != s->weight.data[e];
        s->weight.data[e] = weight;
        s->force.data[e] = FN(fma)(t, weight, PRIV(lq_gap)(s, e), change);
    }
    frit_sync(t);
    return frit_any(t, is_new);
}

/* The state that row e should have next. A multiplier may be wrong by `slack`. */
FRIT_FN Real PRIV(lq_next_state)(const PRIV(lq_space) * s, int e, Real slack)
{
    Real state = s->state.data[e], value = s->value.data[e], tolerance = s->tolerance.data[e];
    Real lower = s->lower.data[e], upper = s->upper.data[e];
    if (state == FRITI_ROW_INACTIVE) {
        if (value - upper > tolerance) return FRITI_ROW_AT_UPPER;
        return lower - value > tolerance ? FRITI_ROW_AT_LOWER : FRITI_ROW_INACTIVE;
    }
    if (state == FRITI_ROW_ABOVE && upper - value > tolerance) return FRITI_ROW_AT_UPPER;
    if (state == FRITI_ROW_BELOW && value - lower > tolerance) return FRITI_ROW_AT_LOWER;
    if (!PRIV(is_at_bound)(state)) return state;
    Real multiplier = s->multiplier.data[e];
    double size = fabs((double)multiplier + s->remainder.data[e]);
    if (size - PRIV(lq_penalty)(s, e) > slack && (lower == upper || state * multiplier > 0))
        return multiplier > 0 ? FRITI_ROW_ABOVE : FRITI_ROW_BELOW;
    if (lower < upper && state * multiplier < -slack) return FRITI_ROW_INACTIVE;
    return state;
}

/* The nearest multiplier that suits the state of row e. */
FRIT_FN Real PRIV(lq_admissible)(const PRIV(lq_space) * s, int e, Real multiplier)
{
    Real state = s->state.data[e], penalty = PRIV(lq_penalty)(s, e);
    if (!PRIV(is_at_bound)(state)) return PRIV(fixed_multiplier)(state, penalty);
    if (s->lower.data[e] < s->upper.data[e] && state * multiplier < 0) return 0;
    return PRIV(copysign)(PRIV(min)(PRIV(abs)(multiplier), penalty), multiplier);
}

/* Moves each row that the controls can reach to its next state. Returns how many changed. */
FRIT_FN int PRIV(lq_review)(frit_team t, const PRIV(lq_space) * s)
{
    int changes = 0;
    FRITI_ROLLED
    FRIT_FOR_2D (t, i, k, s->rows, s->knots) {
        int e = k * s->rows + i;
        if (s->stiffness.data[e] == 0) continue;
        Real slack = i < s->m + s->n ? FRIT_AT(s->slack_of_multipliers, i, k) : 0;
        Real state = PRIV(lq_next_state)(s, e, slack);
        changes += state != s->state.data[e];
        s->state.data[e] = state;
        s->estimate.data[e] = s->multiplier.data[e];
    }
    frit_sync(t);
    return (int)FN(team_sum)(t, (Real)changes);
}

/* Makes the iterate fit to return: active controls are exactly on their bounds, and multipliers
 * have their signs. lq_evaluate must follow, and finds what that has done to the equations. */
FRIT_FN void PRIV(lq_settle)(frit_team t, const PRIV(lq_space) * s)
{
    FRITI_FOR_ROWS (t, s, e) {
        Real multiplier = PRIV(lq_admissible)(s, e, s->multiplier.data[e]);
        if (multiplier != s->multiplier.data[e] || !PRIV(is_at_bound)(s->state.data[e]))
            s->remainder.data[e] = 0;
        s->estimate.data[e] = s->multiplier.data[e] = multiplier;
    }
    FRITI_ROLLED
    FRIT_FOR_2D (t, j, k, s->m, s->knots - 1) {
        Real state = FRIT_AT(s->state, j, k);
        if (PRIV(is_at_bound)(state))
            FRIT_AT(s->value, j, k) = state > 0 ? FRIT_AT(s->upper, j, k) : FRIT_AT(s->lower, j, k);
    }
    frit_sync(t);
}

/* The rows that no control can move, once their values are accurate. A soft one that is violated
 * takes its penalty. Returns FRIT_INFEASIBLE for a hard one, and tells whether any state changed.
 */
FRIT_FN int PRIV(lq_review_unreachable)(frit_team t, const PRIV(lq_space) * s, bool *changed)
{
    bool is_infeasible = false, is_new = false;
    FRITI_FOR_ROWS (t, s, e) {
        if (s->stiffness.data[e] != 0 || s->state.data[e] != FRITI_ROW_INACTIVE) continue;
        Real side = PRIV(lq_next_state)(s, e, 0);
        if (side == FRITI_ROW_INACTIVE) continue;
        is_infeasible |= !PRIV(is_finite)(PRIV(lq_penalty)(s, e));
        s->state.data[e] = side > 0 ? FRITI_ROW_ABOVE : FRITI_ROW_BELOW;
        is_new = true;
    }
    frit_sync(t);
    *changed = frit_any(t, is_new);
    return frit_any(t, is_infeasible) ? FRIT_INFEASIBLE : 0;
}

/* Active rows that depend on each other are less compliant together than alone, and approach their
 * bounds slowly. Raises the weights of those that are not there yet, and of the active controls.
 */
FRIT_FN void PRIV(lq_stiffen)(frit_team t, const PRIV(lq_space) * s)
{
    const Scalar stiffening = 16;
    FRITI_FOR_ROWS (t, s, e) {
        bool is_control = e % s->rows < s->m && PRIV(is_at_bound)(s->state.data[e]);
        if (is_control || PRIV(abs)(PRIV(lq_gap)(s, e)) > s->tolerance.data[e])
            s->weight.data[e] *= stiffening;
    }
    frit_sync(t);
}

/* After a refinement, the change of an active row's multiplier is its weight times its distance
 * from its bound, even where lq_settle has closed that. Writes those changes in the step's place.
 * Returns the greatest distance, squared and in units of work, and tells whether all are
 * negligible. */
FRIT_FN Real PRIV(lq_note_growth)(frit_team t, const PRIV(lq_space) * s, bool *is_held)
{
    Real greatest = 0;
    bool is_near = true;
    FRITI_FOR_ROWS (t, s, e) {
        s->step.data[e] = 0;
        if (s->weight.data[e] == 0) continue;
        Real distance = PRIV(abs)(s->force.data[e]) / s->weight.data[e];
        if (e % s->rows < s->m)
            is_near &= PRIV(lq_margin)() * distance <= s->rtol * s->gradient.data[e];
        else
            is_near &= PRIV(lq_margin)() * PRIV(abs)(PRIV(lq_gap)(s, e)) <= s->tolerance.data[e];
        greatest = PRIV(max)(greatest, distance * s->stiffness.data[e] * distance);
        s->step.data[e] = s->force.data[e];
    }
    frit_sync(t);
    *is_held = frit_all(t, is_near);
    return FN(team_max)(t, greatest);
}
