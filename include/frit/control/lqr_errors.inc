/* A first-order estimate of what the plain Riccati recursion leaves wrong in its results.
 *
 * Let T be the size of the terms of a diagonal element of H (lqr_backward.inc). The pivots show how
 * far the elimination magnifies rounding, its `loss`, where each variable is measured in units of
 * 1 / sqrt(T). So the errors in those units are epsilon times the loss times the greatest variable.
 * That may be far more than a control of small T can bear, if another variable is great in its own
 * units: the pivots alone do not show it. Such a problem takes the careful route. */

/* What a lane has seen of the controls, at any knot. */
typedef struct {
    Real loss;          /* the terms of a pivot over the pivot */
    Real inverse_terms; /* 1 / T */
    Real reach;         /* the square of an element of B, over T */
    Real gain;          /* the magnitude of a gain */
} PRIV(lqr_extremes);

FRIT_FN PRIV(lqr_extremes) PRIV(no_extremes)(void)
{
    Real zero = PRIV(real)(0);
    PRIV(lqr_extremes) seen = {zero, zero, zero, zero};
    return seen;
}

/* A GPU's division is a dozen instructions, and an estimate does not need its last bits. */
FRIT_FN Real PRIV(rough_reciprocal)(frit_team t, Real x)
{
    return t.exact ? 1 / x : PRIV(quick_reciprocal)(x);
}

/* Notes a control's T, and the greatest magnitude in its column of B. */
FRIT_FN void PRIV(note_control)(frit_team t, Real terms, Real greatest_b, PRIV(lqr_extremes) * seen)
{
    Real inverse_terms = PRIV(rough_reciprocal)(t, terms);
    seen->inverse_terms = PRIV(max)(seen->inverse_terms, inverse_terms);
    seen->reach = PRIV(max)(seen->reach, greatest_b * inverse_terms * greatest_b);
}

FRIT_FN void PRIV(note_pivot)(frit_team t, Real terms, Real pivot, PRIV(lqr_extremes) * seen)
{
    seen->loss = PRIV(max)(seen->loss, terms * PRIV(rough_reciprocal)(t, pivot));
}

/* The errors of the controls and of the states, in epsilons, where the greatest variable is 1 in
 * its own units. */
typedef struct {
    Real of_controls, of_states;
} PRIV(lqr_sensitivity);

FRIT_FN PRIV(lqr_sensitivity) PRIV(sensitivity_of)(frit_team t, PRIV(lqr_extremes) own)
{
    Real loss = FN(team_max)(t, own.loss);
    PRIV(lqr_sensitivity) sensitivity;
    sensitivity.of_controls = loss * PRIV(sqrt)(FN(team_max)(t, own.inverse_terms));
    sensitivity.of_states = loss * PRIV(sqrt)(FN(team_max)(t, own.reach));
    return sensitivity;
}

/* Whether an error of so many epsilons is too great for a result, given the greatest magnitude in
 * this lane's share of it. The estimate lies far above the usual error. The limit leaves at worst
 * about 1% in f32 and 1e-8 in f64, and an arm of seven joints stays a few times under it. */
FRIT_FN Mask PRIV(swamps)(frit_team t, Real error, Real own_size)
{
    const Scalar overstatement = 64;
    Mask is_tolerable = PRIV(has_cancelled)(own_size * overstatement, error) == 0;
    return PRIV(any)(t, is_tolerable) == 0;
}

/* What a backward pass has seen. The peaks lie in the workspace, past all that a rollout uses. */
typedef struct {
    PRIV(lqr_extremes) own;
    PRIV(lqr_peaks) peaks;
    int idle; /* so many numbers at the start of the workspace are free */
    PRIV(lqr_sensitivity) sensitivity;
} PRIV(lqr_estimate);

FRIT_FN PRIV(lqr_estimate) PRIV(new_lqr_estimate)(View control_peaks, View state_peaks, int idle)
{
    Real zero = PRIV(real)(0);
    PRIV(lqr_estimate)
    estimate = {PRIV(no_extremes)(), {control_peaks, state_peaks}, idle, {zero, zero}};
    return estimate;
}

/* Adds its sensitivity to an estimate. Returns whether the gains are lost. A column of them is the
 * control for a unit state. */
FRIT_FN Mask PRIV(complete_estimate)(frit_team t, PRIV(lqr_estimate) * estimate)
{
    estimate->sensitivity = PRIV(sensitivity_of)(t, estimate->own);
    Real greatest = PRIV(sqrt)(FN(team_max)(t, PRIV(greatest_in_share)(t, estimate->peaks.states)));
    return PRIV(swamps)(t, estimate->sensitivity.of_controls * greatest, estimate->own.gain);
}

/* Given the sizes that this lane has seen of it. */
FRIT_FN Mask PRIV(is_trajectory_lost)(frit_team t, PRIV(lqr_sensitivity) sensitivity,
                                      PRIV(trajectory_sizes) own)
{
    Real greatest = FN(team_max)(t, own.scaled);
    Mask is_lost = PRIV(swamps)(t, sensitivity.of_controls * greatest, own.control);
    return is_lost | PRIV(swamps)(t, sensitivity.of_states * greatest, own.state);
}

/* The same from all the factors, with a lane to each control of each knot. */
FRIT_FN Mask PRIV(is_resolved_trajectory_lost)(frit_team t, FN(lq_full_problem) p,
                                               FN(lqr_factors) f, FN(lqr_solution) out,
                                               PRIV(trajectory_sizes) own)
{
    const Scalar inherited = 2; /* a pivot's terms over its own T, after a control much like it */
    View P = f.P.first;
    View diagonals = FN(strided)(P.data, P.rows, f.P.count, P.row_stride + P.col_stride, f.P.step);
    own.scaled = PRIV(real)(0);
    FRIT_FOR_2D (t, i, k, P.rows, out.u.cols) {
        Real before = PRIV(abs)(FRIT_AT(out.x, i, k)), after = PRIV(abs)(FRIT_AT(out.x, i, k + 1));
        Real root = PRIV(sqrt)(PRIV(abs)(FRIT_AT(diagonals, i, k + 1)));
        own.scaled = PRIV(max)(own.scaled, root * PRIV(max)(before, after));
    }
    PRIV(lqr_extremes) seen = PRIV(no_extremes)();
    FRITI_ROLLED
    FRIT_FOR_2D (t, j, k, out.u.rows, out.u.cols) {
        Real terms = PRIV(abs)(FRIT_AT(FN(stack_at)(p.R, k), j, j)) + PRIV(abs)(p.rho);
        Real greatest_b = PRIV(real)(0), root = FRIT_AT(FN(stack_at)(f.cholesky, k), j, j);
        for (int i = 0; i < P.rows; i++) {
            Real b = FRIT_AT(FN(stack_at)(p.B, k), i, j);
            terms = FN(fma)(t, b * PRIV(abs)(FRIT_AT(diagonals, i, k + 1)), b, terms);
            greatest_b = PRIV(max)(greatest_b, PRIV(abs)(b));
        }
        PRIV(note_control)(t, terms, greatest_b, &seen);
        PRIV(note_pivot)(t, inherited * terms, root * root, &seen);
        Real scaled = PRIV(sqrt)(terms) * PRIV(abs)(FRIT_AT(out.u, j, k));
        own.scaled = PRIV(max)(own.scaled, scaled);
    }
    return PRIV(is_trajectory_lost)(t, PRIV(sensitivity_of)(t, seen), own);
}
