/* After the adjoint's solve: whether an item has a derivative, and its gradients in the measured
 * state and the limits. */

/* A gradient times its item's factor, of which 0 prevails over NaN. */
FRIT_FN Real PRIV(mpc_scaled)(Real factor, Real gradient)
{
    return factor == 0 ? 0 : factor * gradient;
}

FRIT_FN bool PRIV(mpc_sees_nonzero)(frit_team t, View values, int rows)
{
    bool found = false;
    FRIT_FOR_2D (t, j, k, values.cols, rows)
        found |= FRIT_AT(values, k, j) != 0;
    return found;
}

/* What the item's gradients are multiplied by: 0 if it failed or the loss ignores it, NaN if its
 * plan is no strict minimum within the limits, and otherwise 1. */
FRIT_FN Real PRIV(mpc_factor)(frit_team t, const FN(item) * item, View sides)
{
    View of_states = FN(input)(item, FRITI_ADJOINT_STATES_GRADIENT);
    View of_controls = FN(input)(item, FRITI_ADJOINT_CONTROLS_GRADIENT);
    bool matters = frit_any(t, PRIV(mpc_sees_nonzero)(t, of_states, sides.rows) ||
                                   PRIV(mpc_sees_nonzero)(t, of_controls, sides.rows - 1));
    int status = FN(input_integers)(item, FRITI_RELEASE_STATUS)[0];
    if (status > 0 || !matters) return 0;

    /* A step also ends with a status of 0, but is not finished. */
    bool has_converged =
        status == 0 && FN(input_integers)(item, FRITI_RELEASE_PROGRESS)[FRITI_MPC_IS_FINISHED];
    bool is_solved = FN(input_integers)(item, FRITI_RELEASE_INFO)[0] == 0;
    return has_converged && is_solved ? 1 : PRIV(nan)();
}

/* The gradient in the value at which coordinate j of knot k is held: what is left of its equation.
 */
FRIT_FN Real PRIV(mpc_reaction)(const FN(item) * item, int k, int j)
{
    View dx = FN(input)(item, FRITI_RELEASE_DX), du = FN(input)(item, FRITI_RELEASE_DU);
    View dcostates = FN(input)(item, FRITI_RELEASE_DCOSTATES);
    Real sum = PRIV(mpc_coordinate)(FN(input)(item, FRITI_RELEASE_STATE_SLOPES),
                                    FN(input)(item, FRITI_ADJOINT_CONTROLS_GRADIENT), k, j);
    for (int i = 0; i < dx.cols + du.cols; i++)
        sum += PRIV(mpc_curvature)(item, k, j, i) * PRIV(mpc_coordinate)(dx, du, k, i);
    sum += PRIV(mpc_costate_term)(FN(input_stack)(item, FRITI_RELEASE_A),
                                  FN(input_stack)(item, FRITI_ADJOINT_B), dcostates, k, j);
    return j < dx.cols ? sum - FRIT_AT(dcostates, k, j) : sum;
}

/* Writes the gradients in the limits of the states or of the controls. A margin is a part of the
 * range, so it passes that part of a gradient to the opposite limit. No barrier. */
FRIT_FN void PRIV(mpc_pull_limits)(frit_team t, const FN(item) * item, Real factor, bool of_states)
{
    View sides = FN(input)(item, FRITI_RELEASE_SIDES);
    View lower = FN(input)(item, FRITI_ADJOINT_STATE_LOWER);
    View upper = FN(input)(item, FRITI_ADJOINT_STATE_UPPER);
    int n = FN(input)(item, FRITI_RELEASE_DX).cols;
    int floats = FN(input)(item, FRITI_ADJOINT_STATES).cols - n;
    int output = of_states ? FRITI_RELEASE_OUT_STATE_LIMITS : FRITI_RELEASE_OUT_CONTROL_LIMITS;
    int unlimited = floats ? PRIV(BASE_COORDINATES) + of_states : 0;
    FRIT_FOR (t, i, FN(output)(item, output).rows) {
        int j = of_states ? i - floats : n + i;
        Real at_lower = 0, at_upper = 0, part = 0;
        for (int k = 0; k < sides.rows - !of_states && i >= unlimited; k++) {
            if (FRIT_AT(sides, k, j) == 0) continue;
            Real reaction = PRIV(mpc_reaction)(item, k, j);
            at_lower += FRIT_AT(sides, k, j) < 0 ? reaction : 0;
            at_upper += FRIT_AT(sides, k, j) > 0 ? reaction : 0;
        }
        if (of_states && PRIV(mpc_is_bounded)(FRIT_AT(lower, i, 0), FRIT_AT(upper, i, 0)))
            part = FN(option_value)(item, FRITI_ADJOINT_MARGIN);
        Real passed = part * (at_upper - at_lower);
        FRIT_AT(FN(output)(item, output), i, 0) = PRIV(mpc_scaled)(factor, at_lower + passed);
        FRIT_AT(FN(output)(item, output + 1), i, 0) = PRIV(mpc_scaled)(factor, at_upper - passed);
    }
}

/* The gradient in the measured state is the first costate. A base's quaternion was normalised, so
 * its gradient is across it and falls with its length. No barrier. */
FRIT_FN void PRIV(mpc_pull_state)(frit_team t, View state, View costate, Real factor, View gradient)
{
    int floats = state.rows - costate.rows;
    FRIT_FOR (t, i, costate.rows)
        if (!floats || i >= PRIV(BASE_COORDINATES))
            FRIT_AT(gradient, i + floats, 0) = PRIV(mpc_scaled)(factor, FRIT_AT(costate, i, 0));
    if (!floats || frit_rank(t) != 0) return;

    Real given[4], unit[4], pose[7], length = 0;
    PRIV(read_column)(state, 3, 0, 4, given);
    PRIV(read_column)(costate, 0, 0, 6, pose);
    pose[6] = 0;
    FN(quat_normalize)(given, unit);
    FRITI_UNROLLED (i, 0, 4)
        length += given[i] * unit[i];
    FN(quat_rotate)(unit, pose, pose);
    FN(quat_mul)(unit, pose + 3, pose + 3);
    FRITI_UNROLLED (i, 0, 7)
        FRIT_AT(gradient, i, 0) = PRIV(mpc_scaled)(factor, i < 3 ? pose[i] : 2 * pose[i] / length);
}

FRIT_FN int PRIV(mpc_release)(frit_team t, const FN(item) * item)
{
    t = frit_synced(t);
    View dcostates = FN(input)(item, FRITI_RELEASE_DCOSTATES);
    Real factor = PRIV(mpc_factor)(t, item, FN(input)(item, FRITI_RELEASE_SIDES));
    if (frit_rank(t) == 0) FRIT_AT(FN(output)(item, FRITI_RELEASE_OUT_FACTOR), 0, 0) = factor;
    View state = FN(input)(item, FRITI_RELEASE_STATE);
    View gradient = FN(output)(item, FRITI_RELEASE_OUT_STATE);
    PRIV(mpc_pull_state)(t, state, FN(row)(dcostates, 0), factor, gradient);
    PRIV(mpc_pull_limits)(t, item, factor, true);
    PRIV(mpc_pull_limits)(t, item, factor, false);
    frit_sync(t);
    return 0;
}
