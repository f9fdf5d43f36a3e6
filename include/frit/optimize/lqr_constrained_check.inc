/* The optimality conditions of frit_lqr_constrained, on the original data.
 *
 * Each equation must hold to rtol times the sum of the magnitudes of its own terms, so that a large
 * number elsewhere excuses nothing. Where a variable passes through 0 that would ask too much, so
 * each counts as at least a small share of its greatest magnitude at any knot. */

/* The greatest residuals, as multiples of their tolerances. */
typedef struct {
    Real dynamics;
    Real equations; /* of those and of stationarity */
    Real bounds;    /* of the active rows */
    Real step;      /* of the last refinement; vast before the first */
} PRIV(lq_errors);

/* Where active rows nearly depend on each other, a residual just within the tolerance hides a much
 * greater error. A refinement is cheap, so the first few aim this many times lower. */
FRIT_FN Scalar PRIV(lq_margin)(void)
{
    return FRITI_BITS == 32 ? 8 : 1024;
}

/* The iterate, with the magnitudes that it counts as. */
typedef struct {
    PRIV(sized) u, x, costates, z;
} PRIV(lq_point);

/* Writes the sizes, and the magnitudes in the places of the steps and the gradient. Doubtful
 * factors are blind in some direction of the controls, in which a large costate at another knot
 * would excuse any error. So with those a costate's share is no more than rounding. */
FRIT_FN PRIV(lq_point)
    PRIV(lq_measure)(frit_team t, const PRIV(lq_space) * s, bool is_new_set, bool is_doubtful)
{
    const Scalar least_share = (Scalar)1 / 128;
    Real costates_share = is_doubtful ? EPSILON : least_share;
    FRITI_ROLLED
    FRIT_FOR (t, i, s->m + 2 * s->n) {
        bool is_costate = i >= s->m + s->n;
        Real size = 0;
        for (int k = 0; k < s->knots; k++)
            size = PRIV(max)(size, PRIV(abs)(is_costate ? FRIT_AT(s->costates, i - s->m - s->n, k)
                                                        : FRIT_AT(s->value, i, k)));
        /* A variable that is 0 at every knot is reached only to within the rounding of the way. */
        Real peak = is_new_set ? size : PRIV(max)(size, FRIT_AT(s->peak, i, 0));
        FRIT_AT(s->peak, i, 0) = peak;
        FRIT_AT(s->size, i, 0) = PRIV(max)(size, peak * (EPSILON / least_share));
    }
    frit_sync(t);
    FRITI_ROLLED
    FRIT_FOR_2D (t, i, k, s->rows, s->knots)
        FRIT_AT(s->gradient, i, k) = i < s->m + s->n
                                         ? FN(fma)(t, least_share, FRIT_AT(s->size, i, 0),
                                                   PRIV(abs)(FRIT_AT(s->value, i, k)))
                                         : PRIV(abs)(FRIT_AT(s->multiplier, i, k));
    FRITI_ROLLED
    FRIT_FOR_2D (t, i, k, s->n, s->knots)
        FRIT_AT(s->costate_step, i, k) =
            FN(fma)(t, costates_share, FRIT_AT(s->size, s->m + s->n + i, 0),
                    PRIV(abs)(FRIT_AT(s->costates, i, k)));
    frit_sync(t);
    PRIV(lq_point)
    point = {{PRIV(lq_controls)(s, s->value), PRIV(lq_controls)(s, s->gradient)},
             {PRIV(lq_states)(s, s->value), PRIV(lq_states)(s, s->gradient)},
             {s->costates, s->costate_step},
             {PRIV(lq_general)(s, s->multiplier), PRIV(lq_general)(s, s->gradient)}};
    return point;
}

/* Adds element j of R u + S x, and element i of Q x + S'u, at knot k. */
FRIT_FN void PRIV(tally_control_cost)(frit_team t, PRIV(tally) * sum, const PRIV(lq_space) * s,
                                      const PRIV(lq_point) * at, int j, int k)
{
    PRIV(tally_symmetric_row)(t, sum, FN(stack_at)(s->p.R, k), j, at->u, k);
    PRIV(tally_add)(t, sum, s->p.rho, FRIT_AT(at->u.value, j, k), FRIT_AT(at->u.magnitude, j, k));
    PRIV(tally_row)(t, sum, PRIV(matrix_or_none)(s->p.S, k), j, at->x, k);
}

FRIT_FN void PRIV(tally_state_cost)(frit_team t, PRIV(tally) * sum, const PRIV(lq_space) * s,
                                    const PRIV(lq_point) * at, int i, int k)
{
    PRIV(tally_symmetric_row)(t, sum, FN(stack_at)(s->p.Q, k), i, at->x, k);
    if (k < s->p.S.count) PRIV(tally_row)(t, sum, FN(trans)(FN(stack_at)(s->p.S, k)), i, at->u, k);
}

/* The gradient of the cost in control or state i of knot k: r + R u + S x, or q + Q x + S'u. */
FRIT_FN PRIV(tally) PRIV(lq_cost_gradient)(frit_team t, const PRIV(lq_space) * s,
                                           const PRIV(lq_point) * at, bool is_control, int i, int k)
{
    PRIV(tally)
    sum = PRIV(tally_of)(is_control ? PRIV(element_or_zero)(s->p.r, i, k)
                                    : PRIV(element_or_zero)(s->p.q, i - s->m, k));
    if (is_control)
        PRIV(tally_control_cost)(t, &sum, s, at, i, k);
    else
        PRIV(tally_state_cost)(t, &sum, s, at, i - s->m, k);
    return sum;
}

/* Adds that of the constraints: the row's own multiplier, and for a control B'costate_k+1 + D'z, or
 * for a state A'costate_k+1 + C'z - costate_k. */
FRIT_FN void PRIV(tally_constraints)(frit_team t, PRIV(tally) * sum, const PRIV(lq_space) * s,
                                     const PRIV(lq_point) * at, bool is_control, int i, int k)
{
    int j = is_control ? i : i - s->m;
    Real own = FRIT_AT(s->multiplier, i, k);
    PRIV(tally_add)(t, sum, 1, own, PRIV(abs)(own));
    sum->sum += PRIV(lq_pull)(t, s, s->remainder, i, k);
    if (!is_control) PRIV(tally_add)
    (t, sum, -1, FRIT_AT(s->costates, j, k), FRIT_AT(at->costates.magnitude, j, k));
    if (k == s->knots - 1) return;
    if (is_control) {
        PRIV(tally_row)(t, sum, FN(trans)(FN(stack_at)(s->p.B, k)), j, at->costates, k + 1);
        PRIV(tally_row)(t, sum, FN(trans)(PRIV(matrix_or_none)(s->D, k)), j, at->z, k);
    } else {
        PRIV(tally_row)(t, sum, FN(trans)(FN(stack_at)(s->p.A, k)), j, at->costates, k + 1);
        PRIV(tally_row)(t, sum, FN(trans)(PRIV(matrix_or_none)(s->C, k)), j, at->z, k);
    }
}

/* A x + B u + d - x_k, from the knot before. */
FRIT_FN PRIV(tally)
    PRIV(lq_defect)(frit_team t, const PRIV(lq_space) * s, const PRIV(lq_point) * at, int i, int k)
{
    PRIV(tally) sum = PRIV(tally_of)(PRIV(element_or_zero)(s->p.d, i, k));
    PRIV(tally_add)(t, &sum, -1, FRIT_AT(at->x.value, i, k), FRIT_AT(at->x.magnitude, i, k));
    if (k == 0) return sum;
    PRIV(tally_row)(t, &sum, FN(stack_at)(s->p.A, k - 1), i, at->x, k - 1);
    PRIV(tally_row)(t, &sum, FN(stack_at)(s->p.B, k - 1), i, at->u, k - 1);
    return sum;
}

/* C x + D u. */
FRIT_FN PRIV(tally) PRIV(lq_general_tally)(frit_team t, const PRIV(lq_space) * s,
                                           const PRIV(lq_point) * at, int i, int k)
{
    PRIV(tally) sum = PRIV(tally_of)(0);
    PRIV(tally_row)(t, &sum, PRIV(matrix_or_none)(s->C, k), i, at->x, k);
    PRIV(tally_row)(t, &sum, PRIV(matrix_or_none)(s->D, k), i, at->u, k);
    return sum;
}

/* Raises *error to |residual| / tolerance, or to infinity if either is not finite. */
FRIT_FN void PRIV(note_error)(Real *error, Real residual, Real tolerance)
{
    if (!PRIV(is_finite)(residual) || !PRIV(is_finite)(tolerance))
        *error = PRIV(infinity)();
    else if (PRIV(abs)(residual) > *error * (tolerance + TINY))
        *error = PRIV(min)(VAST, PRIV(abs)(residual) / (tolerance + TINY));
}

/* Notes an equation's error, and returns what the next step should correct: nothing, if the sum is
 * only the rounding of terms of the given size. Such noise would keep the active rows from settling
 * on their bounds. */
FRIT_FN Real PRIV(lq_significant)(const PRIV(lq_space) * s, PRIV(tally) residual, Real size,
                                  Real *error)
{
    const Scalar rounding = 2 * EPSILON;
    Real sum = (Real)residual.sum;
    PRIV(note_error)(error, sum, s->rtol * residual.terms);
    return PRIV(abs)(sum) <= rounding * size ? 0 : sum;
}

/* Writes the residual of stationarity in control or state i of knot k, and the slack of its
 * multiplier. Both are judged beside the cost's own terms, as far as a double can tell those from
 * the constraints'. Returns the product of the cost's terms with their variable. */
FRIT_FN Real PRIV(lq_evaluate_gradient)(frit_team t, const PRIV(lq_space) * s,
                                        const PRIV(lq_point) * at, bool is_control, int i, int k,
                                        Real *error)
{
    const Scalar slack = (Scalar)0.125; /* the share of the tolerance that a wrong sign may take */
    const Scalar resolution = FRITI_BITS == 32 ? 1e-5f : 1;
    PRIV(tally) residual = PRIV(lq_cost_gradient)(t, s, at, is_control, i, k);
    Real own = residual.terms;
    PRIV(tally_constraints)(t, &residual, s, at, is_control, i, k);
    Real size = PRIV(max)(own, resolution * residual.terms);
    FRIT_AT(s->residual, i, k) = PRIV(lq_significant)(s, residual, size, error);
    FRIT_AT(s->slack_of_multipliers, i, k) = slack * s->rtol * size;
    return own * FRIT_AT(s->gradient, i, k);
}

/* The same for all, the controls apart from the states so that a warp does not diverge. Returns
 * this lane's greatest product, which is a scale of the cost. */
FRIT_FN Real PRIV(lq_evaluate_gradients)(frit_team t, const PRIV(lq_space) * s,
                                         const PRIV(lq_point) * at, Real *error)
{
    Real cost = 0;
    FRITI_ROLLED
    FRIT_FOR_2D (t, j, k, s->m, s->knots - 1)
        cost = PRIV(max)(cost, PRIV(lq_evaluate_gradient)(t, s, at, true, j, k, error));
    FRITI_ROLLED
    FRIT_FOR_2D (t, i, k, s->n, s->knots)
        cost = PRIV(max)(cost, PRIV(lq_evaluate_gradient)(t, s, at, false, s->m + i, k, error));
    return cost;
}

/* The greatest change of a control by the last step, as a multiple of its tolerance. Large
 * multipliers hide the cost in the residuals, so only this shows how accurate the controls are. A
 * control that is 0 at every knot is judged by the change that would cost as much as `cost`. */
FRIT_FN Real PRIV(lq_step_error)(frit_team t, const PRIV(lq_space) * s, Real cost)
{
    Real error = 0, share = PRIV(sqrt)(s->rtol);
    FRITI_ROLLED
    FRIT_FOR_2D (t, j, k, s->m, s->knots - 1) {
        if (PRIV(is_at_bound)(FRIT_AT(s->state, j, k))) continue;
        Real compliance = PRIV(lq_relative_stiffness)() / FRIT_AT(s->stiffness, j, k);
        Real least = share * PRIV(sqrt)(cost) * PRIV(sqrt)(compliance);
        Real size = PRIV(min)(VAST, PRIV(max)(FRIT_AT(s->peak, j, 0), least));
        PRIV(note_error)(&error, FRIT_AT(s->step, j, k), share * size);
    }
    return FN(team_max)(t, error);
}

/* The distance of an active row from its bound, and otherwise 0. */
FRIT_FN Real PRIV(lq_gap)(const PRIV(lq_space) * s, int e)
{
    if (s->state.data[e] == FRITI_ROW_AT_UPPER) return s->value.data[e] - s->upper.data[e];
    return s->state.data[e] == FRITI_ROW_AT_LOWER ? s->value.data[e] - s->lower.data[e] : 0;
}

/* Computes the residuals, the defects, the general rows and the tolerances afresh. Leaves the
 * magnitudes in the gradient's place. */
FRIT_FN PRIV(lq_errors)
    PRIV(lq_evaluate)(frit_team t, const PRIV(lq_space) * s, bool is_new_set, bool is_doubtful)
{
    PRIV(lq_point) point = PRIV(lq_measure)(t, s, is_new_set, is_doubtful);
    Real dynamics = 0, equations = 0, bounds = 0, half_rtol = s->rtol / 2;
    Real cost = PRIV(lq_evaluate_gradients)(t, s, &point, &equations);
    FRITI_ROLLED
    FRIT_FOR_2D (t, i, k, s->n, s->knots) {
        PRIV(tally) defect = PRIV(lq_defect)(t, s, &point, i, k);
        FRIT_AT(s->defects, i, k) = PRIV(lq_significant)(s, defect, defect.terms, &dynamics);
        FRIT_AT(s->tolerance, s->m + i, k) = half_rtol * defect.terms;
    }
    FRITI_ROLLED
    FRIT_FOR_2D (t, i, k, s->c, s->knots - 1) {
        PRIV(tally) row = PRIV(lq_general_tally)(t, s, &point, i, k);
        FRIT_AT(s->value, s->m + s->n + i, k) = (Real)row.sum;
        FRIT_AT(s->tolerance, s->m + s->n + i, k) = s->rtol * row.terms;
    }
    frit_sync(t);
    FRITI_FOR_ROWS (t, s, e)
        PRIV(note_error)(&bounds, PRIV(lq_gap)(s, e), s->tolerance.data[e]);
    frit_sync(t);
    PRIV(lq_errors) errors;
    errors.dynamics = FN(team_max)(t, dynamics);
    errors.equations = FN(team_max)(t, PRIV(max)(equations, dynamics));
    errors.bounds = FN(team_max)(t, bounds);
    errors.step = is_new_set ? VAST : PRIV(lq_step_error)(t, s, FN(team_max)(t, cost));
    return errors;
}
