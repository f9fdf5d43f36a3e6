/* The proofs that a problem of frit_lqr_constrained has no solution. Proximal steps tend to them,
 * as in Banjac, Goulart, Stellato and Boyd's detection of infeasibility for ADMM. */

/* How far control i is first supposed to go. */
FRIT_FN Real PRIV(lq_far)(const PRIV(lq_space) * s, int i)
{
    const Scalar far = FRITI_BITS == 32 ? 100 : 100000;
    return far * FRIT_AT(s->size, i, 0);
}

/* How far control i of knot k can go down a slope before it meets a hard bound. */
FRIT_FN Real PRIV(lq_room)(const PRIV(lq_space) * s, int i, int k, Real slope)
{
    if (PRIV(is_finite)(PRIV(lq_penalty)(s, k * s->rows + i))) return PRIV(infinity)();
    Real value = FRIT_AT(s->value, i, k);
    return slope > 0 ? value - FRIT_AT(s->lower, i, k) : FRIT_AT(s->upper, i, k) - value;
}

/* start + |column i of A|' |column k of x| */
FRIT_FN Real PRIV(lq_add_magnitudes)(View A, int i, View x, int k, Real start)
{
    FRITI_ROLLED
    for (int j = 0; j < A.rows; j++)
        start += PRIV(abs)(FRIT_AT(A, j, i) * FRIT_AT(x, j, k));
    return start;
}

/* The slope in control i of knot k of the sum that y weights, given its adjoint. */
FRIT_FN Real PRIV(lq_control_slope)(frit_team t, const PRIV(lq_space) * s, View y, View adjoint,
                                    int i, int k)
{
    View Bt = FN(trans)(FN(stack_at)(s->p.B, k));
    return PRIV(row_times_knot)(t, Bt, i, adjoint, k + 1, PRIV(lq_pull)(t, s, y, i, k));
}

/* Whether the sum that y weights stays positive however far the controls go, if it has `spare`
 * within lq_far. A slope towards no bound must then be what is left of terms that cancel. One
 * that is merely small belongs to a weak control, which can meet the rows by growing large.
 * Overwrites the gradient. */
FRIT_FN bool PRIV(lq_is_beyond_reach)(frit_team t, const PRIV(lq_space) * s, View y, View adjoint,
                                      Real spare)
{
    const Scalar cancelled = (Scalar)(FRITI_BITS == 32 ? 1e-5 : 1e-10);
    View general = PRIV(lq_general)(s, y), magnitudes = PRIV(lq_states)(s, s->gradient);
    frit_sync(t);
    FRITI_ROLLED
    for (int k = s->knots - 1; k > 0; k--) {
        FRITI_ROLLED
        FRIT_FOR (t, i, s->n) {
            Real sum = PRIV(abs)(FRIT_AT(y, s->m + i, k));
            if (k < s->knots - 1) {
                sum = PRIV(lq_add_magnitudes)(PRIV(matrix_or_none)(s->C, k), i, general, k, sum);
                sum = PRIV(lq_add_magnitudes)(FN(stack_at)(s->p.A, k), i, magnitudes, k + 1, sum);
            }
            FRIT_AT(magnitudes, i, k) = sum;
        }
        frit_sync(t);
    }
    Real gain = 0; /* by the controls, beyond what the proof has allowed them */
    FRITI_ROLLED
    FRIT_FOR (t, i, s->m) {
        Real greatest = 0;
        FRITI_ROLLED
        for (int k = 0; k < s->knots - 1; k++) {
            Real sum = PRIV(lq_add_magnitudes)(PRIV(matrix_or_none)(s->D, k), i, general, k, 0);
            sum = PRIV(lq_add_magnitudes)(FN(stack_at)(s->p.B, k), i, magnitudes, k + 1, sum);
            greatest = PRIV(max)(greatest, sum);
        }
        FRITI_ROLLED
        for (int k = 0; k < s->knots - 1; k++) {
            Real slope = PRIV(lq_control_slope)(t, s, y, adjoint, i, k);
            if (PRIV(abs)(slope) <= cancelled * greatest) continue;
            Real room = PRIV(lq_room)(s, i, k, slope), allowed = PRIV(lq_far)(s, i);
            if (room > allowed) gain += PRIV(abs)(slope) * (room - allowed);
        }
    }
    frit_sync(t);
    return FN(team_sum)(t, gain) < spare;
}

/* Whether a candidate y, which is an array over rows, proves that the hard rows cannot all hold,
 * after lq_evaluate. Overwrites the step with those y that have the sign of a hard bound, so that
 * the sum of y (row - bound) is not positive at a feasible point. The dynamics make that sum linear
 * in the controls, and it is a proof if it is positive wherever they may go. */
FRIT_FN bool PRIV(lq_proves_infeasible)(frit_team t, const PRIV(lq_space) * s,
                                        const Real *candidate)
{
    const Scalar rounding = 8 * EPSILON;
    View y = s->step, adjoint = s->costate_step, terms = s->gradient;
    bool has_any = false;
    FRITI_FOR_ROWS (t, s, e) {
        Real own = candidate[e], bound = own > 0 ? s->upper.data[e] : s->lower.data[e];
        bool is_hard = PRIV(is_finite)(bound) && !PRIV(is_finite)(PRIV(lq_penalty)(s, e));
        y.data[e] = is_hard && e % s->rows >= s->m ? own : 0;
        has_any |= y.data[e] != 0;
    }
    frit_sync(t);
    if (!frit_any(t, has_any)) return false;
    FRITI_ROLLED
    for (int k = s->knots - 1; k >= 0; k--) {
        FRITI_ROLLED
        FRIT_FOR (t, i, s->n) {
            Real sum = PRIV(lq_pull)(t, s, y, s->m + i, k);
            if (k < s->knots - 1)
                sum = PRIV(row_times_knot)(t, FN(trans)(FN(stack_at)(s->p.A, k)), i, adjoint, k + 1,
                                           sum);
            FRIT_AT(adjoint, i, k) = sum;
        }
        frit_sync(t);
    }
    FRITI_ROLLED
    FRIT_FOR_2D (t, i, k, s->rows, s->knots) {
        Real value = FRIT_AT(s->value, i, k), own = FRIT_AT(y, i, k), term = 0;
        Real lower = FRIT_AT(s->lower, i, k), upper = FRIT_AT(s->upper, i, k);
        if (i >= s->m && own != 0) {
            Real margin = PRIV(abs)(own) * FRIT_AT(s->tolerance, i, k);
            term = FN(fma)(t, own, value - (own > 0 ? upper : lower), -margin);
        } else if (i < s->m && k < s->knots - 1) {
            Real slope = PRIV(lq_control_slope)(t, s, y, adjoint, i, k);
            term = -PRIV(abs)(slope) * PRIV(min)(PRIV(lq_far)(s, i), PRIV(lq_room)(s, i, k, slope));
        }
        if (i >= s->m && i < s->m + s->n) {
            Real slope = FRIT_AT(adjoint, i - s->m, k);
            Real noise = FRIT_AT(s->tolerance, i, k) * (rounding / s->rtol);
            term += slope * FRIT_AT(s->defects, i - s->m, k) - PRIV(abs)(slope) * noise;
        }
        FRIT_AT(terms, i, k) = term;
    }
    frit_sync(t);
    Real least = FN(sum)(t, terms);
    return PRIV(is_finite)(least) && least > 0 && PRIV(lq_is_beyond_reach)(t, s, y, adjoint, least);
}

#if FRITI_ONCE
typedef enum {
    FRITI_NO_RAY,       /* the cost curves up along the step, or does not fall */
    FRITI_POSSIBLE_RAY, /* it may fall in a straight line, at least as far as a bound */
    FRITI_ENDLESS_RAY
} friti_ray;
#endif

/* What the cost does along the last step, which can be told if it began on the dynamics. Overwrites
 * the residuals, the estimates and the gradient. */
FRIT_FN friti_ray PRIV(lq_follow_step)(frit_team t, const PRIV(lq_space) * s,
                                       bool began_on_dynamics)
{
    const Scalar rounding = 8 * EPSILON;
    const Scalar least_share = (Scalar)1e-3; /* the steps along a ray are most of the iterate */
    View magnitude = s->gradient, curvature = s->residual, slope = s->estimate;
    FRITI_FOR_ROWS (t, s, e)
        magnitude.data[e] = PRIV(abs)(s->step.data[e]);
    frit_sync(t);
    PRIV(sized) u = {PRIV(lq_controls)(s, s->step), PRIV(lq_controls)(s, magnitude)};
    PRIV(sized) x = {PRIV(lq_states)(s, s->step), PRIV(lq_states)(s, magnitude)};
    PRIV(lq_point) along = {u, x, x, x};
    Real longest = FN(amax)(t, magnitude), negligible = s->rtol * longest;
    if (longest <= least_share * FN(amax)(t, s->value)) return FRITI_NO_RAY;
    if (!began_on_dynamics) return FRITI_POSSIBLE_RAY;
    bool is_blocked = false;
    FRITI_ROLLED
    FRIT_FOR_2D (t, i, k, s->rows, s->knots) {
        Real step = FRIT_AT(s->step, i, k), length = PRIV(abs)(step), linear = 0, flat = 0;
        PRIV(tally) bend = PRIV(tally_of)(0);
        if (i < s->m && k < s->knots - 1) {
            PRIV(tally_control_cost)(t, &bend, s, &along, i, k);
            linear = PRIV(element_or_zero)(s->p.r, i, k);
            flat = FRIT_AT(s->ridge, i, 0) * length;
        } else if (i >= s->m && i < s->m + s->n) {
            PRIV(tally_state_cost)(t, &bend, s, &along, i - s->m, k);
            linear = PRIV(element_or_zero)(s->p.q, i - s->m, k);
        }
        Real state = FRIT_AT(s->state, i, k), price = FRIT_AT(s->multiplier, i, k);
        bool is_violated = PRIV(abs)(state) == FRITI_ROW_ABOVE, moves_out = state * step > 0;
        if (!is_violated && price * step < 0) price = 0; /* leaving a bound earns nothing */
        Real ahead = step > 0 ? FRIT_AT(s->upper, i, k) : FRIT_AT(s->lower, i, k);

        is_blocked |= length > negligible && (is_violated ? !moves_out : PRIV(is_finite)(ahead));
        FRIT_AT(curvature, i, k) =
            FN(fma)(t, step, (Real)bend.sum, -rounding * length * (bend.terms + flat));
        Real doubt = s->rtol * length * (PRIV(abs)(linear) + PRIV(abs)(price));
        FRIT_AT(slope, i, k) = FN(fma)(t, step, linear + price, doubt);
    }
    frit_sync(t);
    bool is_straight = FN(sum)(t, curvature) <= 0, falls = FN(sum)(t, slope) < 0;
    if (!is_straight || !falls) return FRITI_NO_RAY;
    return frit_any(t, is_blocked) ? FRITI_POSSIBLE_RAY : FRITI_ENDLESS_RAY;
}
