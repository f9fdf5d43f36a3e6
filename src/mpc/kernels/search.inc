/* The trials of a line search, a knot at a time. All step lengths are tried side by side. */

/* Without limits, lqr leaves two things to be done at all knots at once, which it would do one
 * after another. The costates are the gradients of the cost to go. The new gains are kept unless
 * the item has failed. No barrier. */
FRIT_FN void PRIV(mpc_finish_lqr)(frit_team t, const FN(item) * item)
{
    View hessian = FN(input)(item, FRITI_TRIAL_HESSIAN), dx = FN(input)(item, FRITI_TRIAL_DX);
    FRIT_FOR (t, i, dx.rows) {
        Real costate = FRIT_AT(FN(input)(item, FRITI_TRIAL_SLOPE), i, 0);
        for (int j = 0; j < dx.rows; j++)
            costate += FRIT_AT(hessian, j, i) * FRIT_AT(dx, j, 0);
        FRIT_AT(FN(output)(item, FRITI_TRIAL_OUT_COSTATE), i, 0) = costate;
    }

    bool has_failed = FN(input_integers)(item, FRITI_TRIAL_STEP_INFO)[0] > 0;
    View kept = FN(input)(item, FRITI_TRIAL_GAIN), found = FN(input)(item, FRITI_TRIAL_NEW_GAIN);
    View gain = FN(output)(item, FRITI_TRIAL_OUT_GAIN);
    FRIT_FOR (t, j, gain.cols) {
        /* A store might change what is read next, so the loads are grouped by hand. */
        enum { GROUP = 8 };
        for (int first = 0; first < gain.rows; first += GROUP) {
            Real numbers[GROUP];
            FRITI_UNROLLED (e, 0, GROUP) {
                int i = friti_min(first + e, gain.rows - 1);
                numbers[e] = has_failed ? FRIT_AT(kept, i, j) : FRIT_AT(found, i, j);
            }
            FRITI_UNROLLED (e, 0, GROUP)
                if (first + e < gain.rows) FRIT_AT(gain, first + e, j) = numbers[e];
        }
    }
}

/* A knot's state and control, moved by each fraction of their steps. The controls stay within their
 * limits in spite of rounding. */
FRIT_FN int PRIV(mpc_trial)(frit_team t, const FN(item) * item)
{
    t = frit_synced(t);
    View x = FN(input)(item, FRITI_TRIAL_X), dx = FN(input)(item, FRITI_TRIAL_DX);
    View u = FN(input)(item, FRITI_TRIAL_U), du = FN(input)(item, FRITI_TRIAL_DU);
    View lower = FN(input)(item, FRITI_TRIAL_CONTROL_LOWER);
    View upper = FN(input)(item, FRITI_TRIAL_CONTROL_UPPER);
    View lengths = FN(input)(item, FRITI_TRIAL_LENGTHS);
    View states = FN(output)(item, FRITI_TRIAL_OUT_X),
         controls = FN(output)(item, FRITI_TRIAL_OUT_U);
    bool is_last = FRIT_AT(FN(input)(item, FRITI_TRIAL_ENDS), FRITI_MPC_IS_LAST, 0) != 0;
    int undriven = x.rows > dx.rows ? PRIV(BASE_COORDINATES) : 0;

    for (int trial = 0; trial < lengths.rows; trial++)
        PRIV(integrate_scaled)
    (t, x, FRIT_AT(lengths, trial, 0), dx, FN(col)(FN(trans)(states), trial));
    FRIT_FOR_2D (t, j, trial, u.rows, lengths.rows) {
        Real moved = FRIT_AT(u, j, 0) + FRIT_AT(lengths, trial, 0) * FRIT_AT(du, j, 0);
        moved = PRIV(mpc_clip)(FRIT_AT(lower, j, 0), FRIT_AT(upper, j, 0), moved);
        FRIT_AT(controls, trial, j) = is_last || j < undriven ? 0 : moved;
    }
    if (FN(is_wanted)(item, FRITI_TRIAL_OUT_COSTATE)) PRIV(mpc_finish_lqr)(t, item);
    frit_sync(t);
    return 0;
}

/* The size of the numbers that the dynamics may add to coordinate i on the way. It is 1 unless the
 * steps of the differences show a smaller unit. A coordinate in which the dynamics is linear shows
 * none, so its hint counts as far as another's step bears it out. */
FRIT_FN Real PRIV(mpc_inner_size)(const FN(item) * item, int i)
{
    View steps = FN(input)(item, FRITI_INFEASIBILITY_STEPS);
    if (steps.rows == 0) return 1;
    Real hinted = FRIT_AT(FN(input)(item, FRITI_INFEASIBILITY_HINTED_STEPS), i, 0);
    Real step = FRIT_AT(steps, i, 0);
    for (int j = 0; j < steps.rows; j++)
        step = PRIV(min)(step, PRIV(max)(hinted, FRIT_AT(steps, j, 0)));
    return PRIV(min)(1, step / PRIV(mpc_usual_step)(1));
}

/* How far a knot is from feasible. Its penalty is that of the exact merit function, with a weight
 * for each constraint (Powell, A fast algorithm for nonlinearly constrained optimization
 * calculations, 1978). A rollout has no defects and no multipliers, and its penalty is the sum of
 * its violations over their ranges. work holds a tangent. */
FRIT_FN int PRIV(mpc_infeasibility)(frit_team t, const FN(item) * item)
{
    t = frit_synced(t);
    View x = FN(input)(item, FRITI_INFEASIBILITY_X),
         ends = FN(input)(item, FRITI_INFEASIBILITY_ENDS),
         disturbance = FN(input)(item, FRITI_INFEASIBILITY_DISTURBANCE);
    View state_lower = FN(input)(item, FRITI_INFEASIBILITY_STATE_LOWER),
         state_upper = FN(input)(item, FRITI_INFEASIBILITY_STATE_UPPER);
    View arrival = FN(input)(item, FRITI_INFEASIBILITY_ARRIVAL),
         costate = FN(input)(item, FRITI_INFEASIBILITY_COSTATE);
    View multipliers = FN(input)(item, FRITI_INFEASIBILITY_MULTIPLIERS),
         prices = FN(input)(item, FRITI_INFEASIBILITY_PRICES);
    int n = disturbance.rows, floats = x.rows - n;
    bool is_first = FRIT_AT(ends, FRITI_MPC_IS_FIRST, 0) != 0, is_rollout = arrival.rows == 0;
    bool has_limits = state_lower.rows > 0;
    View defect = FN(mat_like)(FN(work)(item), n, 1, x);
    if (!is_rollout) PRIV(mpc_find_defect)(t, x, arrival, disturbance, defect);

    /* The step descends if each weight is at least its multiplier. */
    const Scalar weight_over_multiplier = 2;

    /* A program that was cut short has not found them, and its step may pass any limit. */
    bool has_multipliers =
        multipliers.rows && FN(input_integers)(item, FRITI_INFEASIBILITY_STEP_INFO)[0] == 0;
    Real penalty = 0, size = 0, worst_defect = 0, worst_violation = 0, worst_intrusion = 0;
    Real worst_real_defect = 0;
    FRIT_FOR (t, i, n) {
        bool is_of_base = floats && i < PRIV(BASE_COORDINATES);
        Real value = FRIT_AT(x, is_of_base ? i : i + floats, 0), magnitude = PRIV(abs)(value);
        if (is_first) continue;
        Real start =
            FRIT_AT(FN(input)(item, FRITI_INFEASIBILITY_START), is_of_base ? i : i + floats, 0);
        Real motion = PRIV(abs)(value - start), rounding = PRIV(mpc_rounding)(magnitude);
        if (!is_rollout) {
            Real weight = weight_over_multiplier * PRIV(abs)(FRIT_AT(costate, i, 0));
            Real gap = PRIV(abs)(FRIT_AT(defect, i, 0));
            penalty += weight * gap;
            size += weight * (PRIV(mpc_inner_size)(item, i) + magnitude);
            worst_defect = PRIV(max)(worst_defect, gap / (1 + magnitude));
            worst_real_defect = PRIV(max)(worst_real_defect, (gap - rounding) / (1 + motion));
        }
        if (is_of_base || !has_limits) continue;

        Real lower = FRIT_AT(state_lower, i + floats, 0),
             upper = FRIT_AT(state_upper, i + floats, 0);
        Real range = PRIV(mpc_range)(lower, upper, value);
        Real margin = PRIV(mpc_margin)(lower, upper, FN(option_value)(item, 0));
        Real weight = is_rollout ? 1 / range : 0;
        if (multipliers.rows) weight = FRIT_AT(prices, i, 0);
        if (has_multipliers) {
            Real multiplier = PRIV(abs)(FRIT_AT(multipliers, i, 0));
            weight = PRIV(min)(weight, weight_over_multiplier * multiplier);
        }
        Real intrusion = PRIV(mpc_violation)(lower + margin, upper - margin, value);
        penalty += weight * intrusion;
        Real width = PRIV(mpc_range)(lower, upper, motion);
        worst_intrusion = PRIV(max)(worst_intrusion, (intrusion - rounding) / width);
        if (has_multipliers || is_rollout) size += weight * magnitude;
    }

    /* The measured state counts here too. */
    FRIT_FOR (t, i, state_lower.rows) {
        Real lower = FRIT_AT(state_lower, i, 0), upper = FRIT_AT(state_upper, i, 0);
        Real excess = PRIV(mpc_violation)(lower, upper, FRIT_AT(x, i, 0));
        worst_violation =
            PRIV(max)(worst_violation, excess / PRIV(mpc_range)(lower, upper, FRIT_AT(x, i, 0)));
    }

    /* Efforts that follow from accelerations may pass their limits. */
    View efforts = FN(input)(item, FRITI_INFEASIBILITY_UNCLIPPED);
    FRIT_FOR (t, j, efforts.rows) {
        Real lower = FRIT_AT(FN(input)(item, FRITI_INFEASIBILITY_CONTROL_LOWER), j, 0),
             upper = FRIT_AT(FN(input)(item, FRITI_INFEASIBILITY_CONTROL_UPPER), j, 0);
        Real effort = FRIT_AT(efforts, j, 0);
        Real excess =
            PRIV(mpc_violation)(lower, upper, effort) / PRIV(mpc_range)(lower, upper, effort);
        if (FRIT_AT(ends, FRITI_MPC_IS_LAST, 0) != 0) continue;
        penalty += excess;
        worst_violation = PRIV(max)(worst_violation, excess);
    }
    if (PRIV(sees_not_finite)(t, x)) penalty = PRIV(nan)();

    penalty = PRIV(mpc_reduce)(t, FRITI_SUM, penalty);
    size = PRIV(mpc_reduce)(t, FRITI_SUM, size);
    worst_defect = PRIV(mpc_reduce)(t, FRITI_MAX, worst_defect);
    worst_real_defect = PRIV(mpc_reduce)(t, FRITI_MAX, worst_real_defect);
    worst_violation = PRIV(mpc_reduce)(t, FRITI_MAX, worst_violation);
    worst_intrusion = PRIV(mpc_reduce)(t, FRITI_MAX, worst_intrusion);
    if (frit_rank(t) == 0) {
        View numbers = FN(output)(item, 0); /* those of the merit that follow the cost's */
        FRIT_AT(numbers, FRITI_MPC_PENALTY - FRITI_MPC_COST_NUMBERS, 0) = penalty;
        FRIT_AT(numbers, FRITI_MPC_PENALTY_SIZE - FRITI_MPC_COST_NUMBERS, 0) = size;
        FRIT_AT(numbers, FRITI_MPC_DEFECT - FRITI_MPC_COST_NUMBERS, 0) = worst_defect;
        FRIT_AT(numbers, FRITI_MPC_REAL_DEFECT - FRITI_MPC_COST_NUMBERS, 0) = worst_real_defect;
        FRIT_AT(numbers, FRITI_MPC_VIOLATION - FRITI_MPC_COST_NUMBERS, 0) = worst_violation;
        FRIT_AT(numbers, FRITI_MPC_INTRUSION - FRITI_MPC_COST_NUMBERS, 0) = worst_intrusion;
    }
    frit_sync(t);
    return 0;
}
