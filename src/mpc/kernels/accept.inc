/* The end of an iteration: one item takes a trial as its plan, or keeps the one that it has.
 *
 * SQP's trials go from the full step down to none at all. MPPI has one, which it takes if it is
 * finite. */

/* totals (trials x FRITI_MPC_MERIT_NUMBERS) = the sums over the knots, or from the defect on
 * the greatest. */
FRIT_FN void PRIV(mpc_sum_knots)(frit_team t, Stack merits, View totals)
{
    FRIT_FOR_2D (t, which, trial, totals.cols, totals.rows) {
        Real sum = 0, greatest = 0;
        for (int k = 0; k < merits.first.rows; k++) {
            Real number = FRIT_AT(FN(stack_at)(merits, trial), k, which);
            sum += number;
            greatest = PRIV(max)(greatest, number);
        }
        FRIT_AT(totals, trial, which) = which < FRITI_MPC_DEFECT ? sum : greatest;
    }
    frit_sync(t);
}

/* Infinite for a trial that failed, or that has left the region where the linearisation holds.
 * Where the controls cannot hold an unstable system, the linear model's plan grows without bound,
 * and the merit would follow it (compare the bound of Waechter and Biegler's filter, 2006). */
FRIT_FN Real PRIV(mpc_merit)(View totals, int trial)
{
    Real merit = FRIT_AT(totals, trial, FRITI_MPC_COST) + FRIT_AT(totals, trial, FRITI_MPC_PENALTY);
    const Scalar trusted_defect = 2; /* the error of linearising is then as large as the state */
    Real defect = FRIT_AT(totals, trial, FRITI_MPC_DEFECT);
    Real present = FRIT_AT(totals, totals.rows - 1, FRITI_MPC_DEFECT);
    bool is_trusted = defect <= PRIV(max)(trusted_defect, present);
    return PRIV(is_finite)(merit) && is_trusted ? merit : PRIV(infinity)();
}

/* What the merits of the trials say. */
typedef struct {
    int trial; /* to take: the last if no step gains, and -1 if that is not finite either */
    Real damping_ratio; /* of the next iteration's damping to this one's */
} PRIV(mpc_verdict);

/* Takes the longest step that gains a fair part of what the best gains, to within rounding.
 *
 * Gauss-Newton steps are too long where errors stay large, as when a target is out of reach. So the
 * damping rises if half the step is better than the whole, and falls if it is worse. Near the
 * optimum rounding hides which, and the damping that led there stays. */
FRIT_FN PRIV(mpc_verdict) PRIV(mpc_judge)(View totals)
{
    const Scalar fair_part = (Scalar)0.1; /* small, since only a full step closes the defects */
    const Scalar roundings = 8;           /* of each number on its way into the merit */
    const Scalar rise = 3, fall = (Scalar)0.5;
    int last = totals.rows - 1;
    Real present = PRIV(mpc_merit)(totals, last), best = present;
    PRIV(mpc_verdict) verdict = {PRIV(is_finite)(present) ? 0 : -1, 1};
    if (verdict.trial < 0 || last == 0) return verdict;
    for (int trial = 0; trial < last; trial++)
        best = PRIV(min)(best, PRIV(mpc_merit)(totals, trial));

    Real noise = roundings * EPSILON *
                 (FRIT_AT(totals, last, FRITI_MPC_COST_SIZE) +
                  FRIT_AT(totals, last, FRITI_MPC_PENALTY_SIZE));
    Real enough = present - fair_part * (present - best) + noise;
    while (verdict.trial < last && PRIV(mpc_merit)(totals, verdict.trial) > enough)
        verdict.trial++;

    Real whole = PRIV(mpc_merit)(totals, 0);
    Real half = PRIV(mpc_merit)(totals, 1);
    if (verdict.trial > 0 || whole > half + noise / roundings)
        verdict.damping_ratio = rise * (Real)friti_max(1, verdict.trial);
    else if (whole < half - noise)
        verdict.damping_ratio = fall;
    return verdict;
}

/* Squared lengths of a plan, weighted by the cost's curvatures, which makes them independent of
 * units. */
typedef struct {
    Real step;
    Real motion;   /* from the first knot */
    Real rounding; /* of the values */
    Real noise;    /* that rounding may cause in a step */
} PRIV(mpc_lengths);

/* The noise in the step of a value of this size. The roundings of the knots add up. The model may
 * also add numbers of about 1 to a small value, as kinematics does. That counts only within the
 * tolerance of the value, and unless the curvature shows a small unit. */
FRIT_FN Real PRIV(mpc_noise)(Real size, Real curvature, Real tolerance)
{
    const Scalar along_the_plan = 4;
    const Scalar usual_curvature = 1e3; /* the greatest in units such as metres and radians */
    Real unit = MATH(sqrt)(usual_curvature / PRIV(max)(usual_curvature, curvature));
    Real hidden = PRIV(min)(along_the_plan * PRIV(mpc_rounding)(unit), tolerance * size);
    return PRIV(max)(along_the_plan * PRIV(mpc_rounding)(size), hidden);
}

/* Adds this lane's part for one trajectory. */
FRIT_FN void PRIV(mpc_add_lengths)(frit_team t, View values, View steps, View curvatures,
                                   Real tolerance, PRIV(mpc_lengths) * sums)
{
    int floats = values.cols - steps.cols;
    FRIT_FOR_2D (t, j, k, steps.cols, steps.rows) {
        /* A base turns its steps, so any of them may feel the rounding of its whole position. */
        bool is_of_position = floats && j < 3;
        int column = is_of_position ? j : j + floats;
        Real step = FRIT_AT(steps, k, j), value = FRIT_AT(values, k, column);
        Real size = PRIV(abs)(value);
        for (int axis = 0; is_of_position && axis < 3; axis++)
            size = PRIV(max)(size, PRIV(abs)(FRIT_AT(values, k, axis)));
        Real motion = value - FRIT_AT(values, 0, column), rounding = PRIV(mpc_rounding)(size);
        Real curvature = FRIT_AT(curvatures, k, j);
        sums->step += curvature * step * step;
        sums->motion += curvature * motion * motion;
        sums->rounding += curvature * rounding * rounding;
        Real noise = PRIV(mpc_noise)(size, curvature, tolerance);
        sums->noise += curvature * noise * noise;
    }
}

/* Whether a solve's steps have ceased to shrink. Keeps the least of them, and when it came. */
FRIT_FN bool PRIV(mpc_has_stalled)(frit_team t, const FN(item) * item, Real step)
{
    const Scalar patience = 4; /* iterations, since steps grow for a time while the damping rises */
    View search = FN(output)(item, FRITI_ACCEPT_SEARCH);
    Real now = (Real)FN(input_integers)(item, FRITI_MPC_ITERATIONS)[0];
    bool is_least = step < FRIT_AT(search, FRITI_MPC_LEAST_STEP, 0);
    Real waited = now - FRIT_AT(search, FRITI_MPC_WHEN_LEAST, 0);
    frit_sync(t);
    if (is_least && frit_rank(t) == 0) {
        FRIT_AT(search, FRITI_MPC_LEAST_STEP, 0) = step;
        FRIT_AT(search, FRITI_MPC_WHEN_LEAST, 0) = now;
    }
    return !is_least && waited >= patience;
}

/* Whether the step is within the tolerance of the plan's motion and its errors, or has stalled at
 * the size of the noise. Only the noise depends on where the origin lies. */
FRIT_FN bool PRIV(mpc_step_is_small)(frit_team t, const FN(item) * item, Real cost, Real tolerance)
{
    PRIV(mpc_lengths) sums = {0, 0, 0, 0};
    View x = FN(output)(item, FRITI_MPC_STATES), dx = FN(input)(item, FRITI_ACCEPT_STATE_STEPS);
    View u = FN(output)(item, FRITI_MPC_CONTROLS), du = FN(input)(item, FRITI_ACCEPT_CONTROL_STEPS);
    PRIV(mpc_add_lengths)
    (t, x, dx, FN(input)(item, FRITI_ACCEPT_STATE_CURVATURES), tolerance, &sums);
    PRIV(mpc_add_lengths)
    (t, u, du, FN(input)(item, FRITI_ACCEPT_CONTROL_CURVATURES), tolerance, &sums);
    Real step = MATH(sqrt)(FN(team_sum)(t, sums.step));
    Real scale = MATH(sqrt)(FN(team_sum)(t, sums.motion) + 2 * cost);
    Real rounding = MATH(sqrt)(FN(team_sum)(t, sums.rounding));

    /* Damping shortens a step. */
    step *= 1 + FRIT_AT(FN(output)(item, FRITI_ACCEPT_SEARCH), FRITI_MPC_DAMPING, 0);

    /* Differences in f64 keep two thirds of the digits that rounding leaves of the motion. */
    Real noise = MATH(sqrt)(FN(team_sum)(t, sums.noise));
    if (FN(option_value)(item, FRITI_ACCEPT_HAS_NOISY_SLOPES) != 0)
        noise += MATH(cbrt)(rounding) * MATH(cbrt)(rounding * scale);
    bool is_noise = PRIV(mpc_has_stalled)(t, item, step) && step <= noise;

    /* A plan at rest at its target, or one that shrinks to nothing, has no relative accuracy. */
    bool is_lost = step <= rounding / 2 || step * step < TINY;
    return step <= tolerance * scale || is_noise || is_lost;
}

FRIT_FN Real PRIV(mpc_next_damping)(Real damping, Real ratio)
{
    const Scalar least = (Scalar)1e-3, most = 1e3; /* of the cost's greatest curvature */
    if (damping * ratio < least) return ratio > 1 ? least : 0;
    return PRIV(min)(most, damping * ratio);
}

/* No control passes its limit, whatever the trial. Those of a floating base stay zero. */
FRIT_FN void PRIV(mpc_adopt_controls)(frit_team t, const FN(item) * item, int trial)
{
    View tried = FN(stack_at)(FN(input_stack)(item, FRITI_ACCEPT_TRIAL_CONTROLS), trial);
    View lower = FN(input)(item, FRITI_ACCEPT_CONTROL_LOWER),
         upper = FN(input)(item, FRITI_ACCEPT_CONTROL_UPPER);
    int undriven = FN(option_value)(item, FRITI_ACCEPT_FLOATS) != 0 ? PRIV(BASE_COORDINATES) : 0;
    FRIT_FOR_2D (t, j, k, tried.cols, tried.rows - 1) {
        if (j < undriven) continue;
        Real u = PRIV(mpc_clip)(FRIT_AT(lower, j, 0), FRIT_AT(upper, j, 0), FRIT_AT(tried, k, j));
        FRIT_AT(FN(output)(item, FRITI_MPC_CONTROLS), k, j) = u;
        if (k == 0) FRIT_AT(FN(output)(item, FRITI_ACCEPT_CONTROL), j, 0) = u;
    }
    frit_sync(t);
}

/* Makes a trial the plan. Returns its status, and sets *has_converged. */
FRIT_FN int PRIV(mpc_adopt)(frit_team t, const FN(item) * item, View totals, int trial,
                            int step_info, bool *has_converged)
{
    Real cost = FRIT_AT(totals, trial, FRITI_MPC_COST);
    Real defect = FRIT_AT(totals, trial, FRITI_MPC_DEFECT);
    Real violation = FRIT_AT(totals, trial, FRITI_MPC_VIOLATION);
    if (frit_rank(t) == 0) {
        FRIT_AT(FN(output)(item, FRITI_ACCEPT_COST), 0, 0) = cost;
        FRIT_AT(FN(output)(item, FRITI_ACCEPT_DEFECT), 0, 0) = defect;
        FRIT_AT(FN(output)(item, FRITI_ACCEPT_VIOLATION), 0, 0) = violation;
    }
    View states = FN(stack_at)(FN(input_stack)(item, FRITI_ACCEPT_TRIAL_STATES), trial);
    View prediction = FN(row)(FN(input)(item, FRITI_ACCEPT_TRIAL_PREDICTIONS), trial);
    PRIV(mpc_copy_knots)(t, states, FN(output)(item, FRITI_MPC_STATES));
    FN(copy)(frit_nosync(t), prediction, FN(output)(item, FRITI_ACCEPT_PREDICTION));
    PRIV(mpc_adopt_controls)(t, item, trial);

    /* A step that only has to improve the plan has no tolerance. */
    Real tolerance = FRIT_AT(FN(input)(item, FRITI_ACCEPT_TOLERANCE), 0, 0);
    *has_converged = tolerance > 0 && step_info == 0 &&
                     PRIV(mpc_step_is_small)(t, item, cost, tolerance) &&
                     FRIT_AT(totals, trial, FRITI_MPC_REAL_DEFECT) <= tolerance;
    if (tolerance > 0 && !*has_converged) return FRIT_ITERATION_LIMIT;

    /* A step may use a margin, which is what that is for. But a solution that has been forced into
     * one is held by a price, and so is not that of the problem as it was set. */
    const Scalar negligible_intrusion = (Scalar)(FRITI_BITS == 32 ? 1e-4 : 1e-7);
    if (tolerance > 0 && FRIT_AT(totals, trial, FRITI_MPC_INTRUSION) > negligible_intrusion)
        return FRIT_LIMITS_YIELDED;

    const Scalar negligible_violation = (Scalar)1e-4; /* of a range; rounding in f32 is less */
    return violation > negligible_violation ? FRIT_LIMITS_YIELDED : step_info;
}

/* work holds the totals of the trials. */
FRIT_FN int PRIV(mpc_accept)(frit_team t, const FN(item) * item)
{
    t = frit_synced(t);
    PRIV(mpc_kept)(t, item, FRITI_MPC_STATES);
    PRIV(mpc_kept)(t, item, FRITI_MPC_CONTROLS);
    FRITI_UNROLLED (i, FRITI_ACCEPT_CONTROL, FRITI_ACCEPT_SEARCH + 1)
        PRIV(mpc_kept)(t, item, i);
    const int *progress = FN(input_integers)(item, FRITI_MPC_ITEM_PROGRESS);
    bool is_finished = progress[FRITI_MPC_IS_FINISHED];
    unsigned draws = (unsigned)progress[FRITI_MPC_DRAWS] + 1;
    int status = FN(input_integers)(item, FRITI_MPC_STATUS)[0];
    int iterations = FN(input_integers)(item, FRITI_MPC_ITERATIONS)[0] + !is_finished;
    int known = FN(input_integers)(item, FRITI_ACCEPT_KNOWN)[0];
    View search = FN(output)(item, FRITI_ACCEPT_SEARCH);
    Real damping = FRIT_AT(search, FRITI_MPC_DAMPING, 0);

    Stack merits = FN(input_stack)(item, FRITI_ACCEPT_TRIAL_MERITS);
    bool is_sqp = merits.count > 1;
    int step_info = is_sqp ? FN(input_integers)(item, FRITI_ACCEPT_STEP_INFO)[0] : 0;
    View totals = FN(mat_like)(FN(work)(item), merits.count, merits.first.cols, merits.first);
    PRIV(mpc_sum_knots)(t, merits, totals);
    if (!is_finished) {
        PRIV(mpc_verdict) verdict = PRIV(mpc_judge)(totals);
        int trial = verdict.trial;
        if (step_info > 0) {
            /* A bad pivot means that some control has no effect on the cost. */
            status = step_info < FRIT_NOT_FINITE ? FRIT_BREAKDOWN : step_info;
            is_finished = true;
        } else if (trial < 0) {
            status = FRIT_NOT_FINITE;
            is_finished = true;
        } else if (is_sqp && trial == merits.count - 1) {
            status = FRIT_NOT_CONVERGED;
        } else {
            status = PRIV(mpc_adopt)(t, item, totals, trial, step_info, &is_finished);
            bool is_solve = FRIT_AT(FN(input)(item, FRITI_ACCEPT_TOLERANCE), 0, 0) > 0;
            known = is_solve ? FRITI_MPC_KNOWS_PLAN : FRITI_MPC_KNOWS_MOTION;
        }

        /* Damping also helps a program that was too ill conditioned to be solved. */
        const Scalar rise = 3;
        Real ratio = trial < 0 || step_info > 0 ? 0 : verdict.damping_ratio;
        damping = PRIV(mpc_next_damping)(damping, step_info == FRIT_NOT_CONVERGED ? rise : ratio);
    }
    frit_sync(t);

    if (frit_rank(t) == 0) {
        FRIT_AT(search, FRITI_MPC_DAMPING, 0) = damping;
        if (iterations <= 1) FRIT_AT(search, FRITI_MPC_LEAST_STEP, 0) = PRIV(infinity)();
        FN(output_integers)(item, FRITI_MPC_STATUS)[0] = status;
        FN(output_integers)(item, FRITI_MPC_ITERATIONS)[0] = iterations;
        FN(output_integers)(item, FRITI_MPC_ITEM_PROGRESS)[FRITI_MPC_IS_FINISHED] = is_finished;
        FN(output_integers)(item, FRITI_MPC_ITEM_PROGRESS)[FRITI_MPC_DRAWS] = (int)draws;
        FN(output_integers)(item, FRITI_ACCEPT_KNOWN)[0] = known;
    }
    frit_sync(t);
    return 0;
}
