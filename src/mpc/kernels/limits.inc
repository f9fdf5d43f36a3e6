/* The limits of one item, as bounds on the steps of its linear-quadratic problem.
 *
 * Controls are bounded hard. A state's limit has a price for each unit of violation. A price above
 * the limit's multiplier makes it hard wherever it can be met (Fletcher, Practical Methods of
 * Optimization, 1987, section 14.3), and lets it yield elsewhere. */

/* The states or the controls of a plan, with their limits and the cost's expansion in them. */
typedef struct {
    View values, lower, upper, gradients, curvatures;
} PRIV(mpc_variables);

/* The range of coordinate j of a tangent, at knot k. */
FRIT_FN Real PRIV(mpc_range_at)(PRIV(mpc_variables) v, int k, int j)
{
    int at = j + v.values.cols - v.gradients.cols;
    return PRIV(mpc_range)(FRIT_AT(v.lower, at, 0), FRIT_AT(v.upper, at, 0),
                           FRIT_AT(v.values, k, at));
}

/* What the cost could change by, if a coordinate went so far. */
FRIT_FN Real PRIV(mpc_stake_at)(PRIV(mpc_variables) v, int k, int j, Real distance)
{
    return distance *
           (PRIV(abs)(FRIT_AT(v.gradients, k, j)) + distance * FRIT_AT(v.curvatures, k, j));
}

/* The least change of control j that takes some state across its range and its defect in one knot,
 * or 0 if none does. It is the scale of a control that has no limits to tell one. */
FRIT_FN Real PRIV(mpc_reach)(PRIV(mpc_variables) x, Stack B, View defects, int j)
{
    Real effect = 0;
    for (int k = 0; k < B.count; k++)
        for (int i = 0; i < B.first.rows; i++) {
            Real slope = PRIV(abs)(FRIT_AT(FN(stack_at)(B, k), i, j));
            Real way = PRIV(mpc_range_at)(x, k + 1, i) + PRIV(abs)(FRIT_AT(defects, k + 1, i));
            effect = PRIV(max)(effect, slope / way);
        }
    return effect > 0 && PRIV(mpc_is_bounded)(0, 1 / effect) ? 1 / effect : 0;
}

/* What the cost could change by, if each state crossed its whole range. A solve counts all knots. A
 * step counts only the one with most at stake: it has no second try, and where a limit must yield,
 * the higher price would fail its program in f32 about eight times as often. */
FRIT_FN Real PRIV(mpc_states_stake)(frit_team t, PRIV(mpc_variables) x, bool is_solve)
{
    Real of_all = 0, of_one = 0;
    FRIT_FOR (t, k, x.gradients.rows) {
        Real stake = 0;
        for (int j = 0; j < x.gradients.cols; j++)
            stake += PRIV(mpc_stake_at)(x, k, j, PRIV(mpc_range_at)(x, k, j));
        of_all += stake;
        of_one = PRIV(max)(of_one, stake);
    }
    return is_solve ? FN(team_sum)(t, of_all) : FN(team_max)(t, of_one);
}

/* The same for the controls, at all knots. */
FRIT_FN Real PRIV(mpc_controls_stake)(frit_team t, PRIV(mpc_variables) x, PRIV(mpc_variables) u,
                                      Stack B, View defects)
{
    Real stake = 0;
    int undriven = x.values.cols > x.gradients.cols ? PRIV(BASE_COORDINATES) : 0;
    FRIT_FOR (t, j, u.gradients.cols) {
        if (j < undriven) continue;
        bool is_bounded = PRIV(mpc_is_bounded)(FRIT_AT(u.lower, j, 0), FRIT_AT(u.upper, j, 0));
        Real reach = is_bounded ? 0 : PRIV(mpc_reach)(x, B, defects, j);
        for (int k = 0; k < u.gradients.rows; k++)
            stake += PRIV(mpc_stake_at)(u, k, j, PRIV(max)(reach, PRIV(mpc_range_at)(u, k, j)));
    }
    return FN(team_sum)(t, stake);
}

/* The bound on a step from a value to a limit, which is infinite if that stands for none. */
FRIT_FN Real PRIV(mpc_room)(Real value, Real limit)
{
    Real room = limit - value;
    return PRIV(mpc_is_bounded)(0, PRIV(abs)(limit)) ? room : limit * PRIV(infinity)();
}

FRIT_FN int PRIV(mpc_bounds)(frit_team t, const FN(item) * item)
{
    t = frit_synced(t);
    PRIV(mpc_variables) x, u;
    x.values = FN(input)(item, FRITI_BOUNDS_STATES);
    x.lower = FN(input)(item, FRITI_BOUNDS_STATE_LOWER);
    x.upper = FN(input)(item, FRITI_BOUNDS_STATE_UPPER);
    x.gradients = FN(input)(item, FRITI_BOUNDS_STATE_GRADIENTS);
    x.curvatures = FN(input)(item, FRITI_BOUNDS_STATE_CURVATURES);
    u.values = FN(input)(item, FRITI_BOUNDS_CONTROLS);
    u.lower = FN(input)(item, FRITI_BOUNDS_CONTROL_LOWER);
    u.upper = FN(input)(item, FRITI_BOUNDS_CONTROL_UPPER);
    u.gradients = FN(input)(item, FRITI_BOUNDS_CONTROL_GRADIENTS);
    u.curvatures = FN(input)(item, FRITI_BOUNDS_CONTROL_CURVATURES);
    View dx_lower = FN(output)(item, 0), dx_upper = FN(output)(item, 1);
    View prices = FN(output)(item, 2);
    View du_lower = FN(output)(item, 3), du_upper = FN(output)(item, 4);
    Real margin_fraction = FN(option_value)(item, 0), far = PRIV(infinity)();
    int floats = x.values.cols - prices.cols, undriven = floats ? PRIV(BASE_COORDINATES) : 0;

    /* A multiplier times its range is seldom more than the stake, and grows only as a limit becomes
     * impossible to meet. A still higher price would cost f32 its digits. */
    const Scalar price_over_stake = 10;
    bool is_solve = FRIT_AT(FN(input)(item, FRITI_BOUNDS_TOLERANCE), 0, 0) > 0;
    Real stake = PRIV(mpc_states_stake)(t, x, is_solve);
    stake += PRIV(mpc_controls_stake)(t, x, u, FN(input_stack)(item, FRITI_BOUNDS_B),
                                      FN(input)(item, FRITI_BOUNDS_DEFECTS));

    FRIT_FOR_2D (t, j, k, prices.cols, prices.rows) {
        bool is_free = j < undriven || k == 0; /* no step can change the measured state */
        Real lower = is_free ? -far : FRIT_AT(x.lower, j + floats, 0);
        Real upper = is_free ? far : FRIT_AT(x.upper, j + floats, 0);
        Real value = FRIT_AT(x.values, k, j + floats);
        Real margin = PRIV(mpc_margin)(lower, upper, margin_fraction);
        FRIT_AT(dx_lower, k, j) = PRIV(mpc_room)(value, lower + margin);
        FRIT_AT(dx_upper, k, j) = PRIV(mpc_room)(value, upper - margin);
        FRIT_AT(prices, k, j) = price_over_stake * stake / PRIV(mpc_range_at)(x, k, j);
    }
    FRIT_FOR_2D (t, j, k, du_lower.cols, du_lower.rows) {
        bool is_free = j < undriven;
        Real value = FRIT_AT(u.values, k, j);
        FRIT_AT(du_lower, k, j) = is_free ? -far : PRIV(mpc_room)(value, FRIT_AT(u.lower, j, 0));
        FRIT_AT(du_upper, k, j) = is_free ? far : PRIV(mpc_room)(value, FRIT_AT(u.upper, j, 0));
    }
    frit_sync(t);
    return 0;
}
