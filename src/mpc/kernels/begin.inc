/* The start of a step: one item's plan is moved on in time, and starts from the measured state. */

/* The plan as the last step left it, and room for the rest, all in the workspace. */
typedef struct {
    View states, controls, state_multipliers, warm_start;
    View holding; /* the efforts that keep a robot's velocity */
    Real *rest;
} PRIV(mpc_last_plan);

/* A copy of a trajectory at *next, which is moved past it. No barrier. */
FRIT_FN View PRIV(mpc_set_aside)(frit_team t, View trajectory, Real **next)
{
    View copy = FN(trans)(FN(mat_like)(*next, trajectory.cols, trajectory.rows, trajectory));
    *next += trajectory.rows * trajectory.cols;
    PRIV(mpc_copy_knots)(t, trajectory, copy);
    return copy;
}

/* No barrier. */
FRIT_FN PRIV(mpc_last_plan) PRIV(mpc_last_plan_of)(frit_team t, const FN(item) * item)
{
    PRIV(mpc_last_plan) last;
    Real *next = FN(work)(item);
    last.states = PRIV(mpc_set_aside)(t, FN(input)(item, FRITI_MPC_STATES), &next);
    last.controls = PRIV(mpc_set_aside)(t, FN(input)(item, FRITI_MPC_CONTROLS), &next);
    last.state_multipliers =
        PRIV(mpc_set_aside)(t, FN(input)(item, FRITI_BEGIN_STATE_MULTIPLIERS), &next);
    last.warm_start = PRIV(mpc_set_aside)(t, FN(input)(item, FRITI_BEGIN_WARM_START), &next);
    last.holding = FN(mat_like)(next, FN(input)(item, FRITI_BEGIN_DRIVES).cols, 1, last.states);
    last.rest = next + last.holding.rows;
    return last;
}

/* Column j of a trajectory, `shift` knots after knot k, by linear interpolation. The last of its
 * knots stands for all after it. */
FRIT_FN Real PRIV(mpc_later)(View trajectory, int knots, Real shift, int k, int j)
{
    int whole = (int)shift;
    Real before = FRIT_AT(trajectory, friti_min(k + whole, knots - 1), j);
    Real after = FRIT_AT(trajectory, friti_min(k + whole + 1, knots - 1), j);
    return before + (shift - (Real)whole) * (after - before);
}

/* The first `knots` of the next multipliers are the last, moved on, if those are of use. All others
 * are 0. No barrier. */
FRIT_FN void PRIV(mpc_start_multipliers)(frit_team t, View last, int knots, Real shift,
                                         bool are_of_use, View next)
{
    FRIT_FOR_2D (t, j, k, next.cols, next.rows)
        FRIT_AT(next, k, j) =
            are_of_use && k < knots ? PRIV(mpc_later)(last, knots, shift, k, j) : 0;
}

/* Interpolation shortens a base's quaternions. No barrier. */
FRIT_FN void PRIV(mpc_normalize_bases)(frit_team t, View states)
{
    FRIT_FOR (t, k, states.rows) {
        Real quaternion[4];
        FRITI_UNROLLED (i, 0, 4)
            quaternion[i] = FRIT_AT(states, k, 3 + i);
        FN(quat_normalize)(quaternion, quaternion);
        FRITI_UNROLLED (i, 0, 4)
            FRIT_AT(states, k, 3 + i) = quaternion[i];
    }
}

/* Adds a part of the last step's error of prediction to the disturbance, which is a change of the
 * state from one knot to the next. That step started from `start`, and lasted `shift` knots. A
 * robot is disturbed in its velocities, and semi-implicit Euler passes dt times that to its
 * positions. work holds two tangents. */
FRIT_FN void PRIV(mpc_estimate)(frit_team t, const FN(item) * item, View start, View disturbance,
                                Real *work)
{
    int n = disturbance.rows;
    Real shift = FN(option_value)(item, FRITI_BEGIN_SHIFT);
    Real gain = FN(option_value)(item, FRITI_BEGIN_GAIN);
    Real dt = FN(option_value)(item, FRITI_BEGIN_DT);
    View measured = FN(mat_like)(work, n, 1, disturbance);
    View predicted = FN(mat_like)(work + n, n, 1, disturbance);
    FN(configuration_difference)(t, start, FN(input)(item, FRITI_BEGIN_STATE), measured);
    FN(configuration_difference)(t, start, FN(input)(item, FRITI_BEGIN_PREDICTION), predicted);

    const Scalar forgetting = (Scalar)0.05; /* in a knot, so an error counts for one fling */
    View uncertainty = FN(output)(item, FRITI_BEGIN_UNCERTAINTY);
    int positions = FN(input)(item, FRITI_BEGIN_DRIVES).cols;
    FRIT_FOR (t, j, n - positions) {
        int i = positions + j;
        Real seen = FRIT_AT(measured, i, 0) / shift - FRIT_AT(predicted, i, 0);
        Real error = seen - FRIT_AT(disturbance, i, 0);
        FRIT_AT(disturbance, i, 0) += gain * error;
        FRIT_AT(uncertainty, i, 0) =
            PRIV(max)(PRIV(abs)(error), (1 - shift * forgetting) * FRIT_AT(uncertainty, i, 0));
        if (positions) FRIT_AT(disturbance, j, 0) = dt * FRIT_AT(disturbance, i, 0);
    }
    frit_sync(t);
}

FRIT_FN bool PRIV(mpc_sees_no_room)(frit_team t, View lower, View upper)
{
    bool is_empty = false;
    FRIT_FOR (t, i, lower.rows)
        is_empty |= !(FRIT_AT(lower, i, 0) <= FRIT_AT(upper, i, 0)) ||
                    FRIT_AT(lower, i, 0) > VAST || FRIT_AT(upper, i, 0) < -VAST;
    return is_empty;
}

/* A plan could not keep to limits on a base's pose, which are not bounds on its tangent. */
FRIT_FN bool PRIV(mpc_limits_base)(View lower, View upper)
{
    bool is_limited = false;
    for (int i = 0; i <= PRIV(BASE_COORDINATES); i++)
        is_limited |= PRIV(mpc_is_bounded)(0, PRIV(abs)(FRIT_AT(lower, i, 0))) ||
                      PRIV(mpc_is_bounded)(0, PRIV(abs)(FRIT_AT(upper, i, 0)));
    return is_limited;
}

/* Why the item cannot take this step, or 0. */
FRIT_FN int PRIV(mpc_fault)(frit_team t, const FN(item) * item, bool floats)
{
    View state = FN(input)(item, FRITI_BEGIN_STATE);
    View lower = FN(input)(item, FRITI_BEGIN_STATE_LOWER);
    View upper = FN(input)(item, FRITI_BEGIN_STATE_UPPER);
    if (frit_any(t, PRIV(sees_not_finite)(t, state))) return FRIT_NOT_FINITE;
    if (floats) {
        Real quaternion[4];
        PRIV(read_column)(state, 3, 0, 4, quaternion);
        FN(quat_normalize)(quaternion, quaternion);
        if (!PRIV(is_finite)(quaternion[0])) return FRIT_OUT_OF_DOMAIN;
        if (PRIV(mpc_limits_base)(lower, upper)) return FRIT_OUT_OF_DOMAIN;
    }
    bool is_empty = PRIV(mpc_sees_no_room)(t, lower, upper) ||
                    PRIV(mpc_sees_no_room)(t, FN(input)(item, FRITI_BEGIN_CONTROL_LOWER),
                                           FN(input)(item, FRITI_BEGIN_CONTROL_UPPER));
    return frit_any(t, is_empty) ? FRIT_INFEASIBLE : 0;
}

/* Writes the efforts that keep a robot's velocity at the measured state. */
FRIT_FN void PRIV(mpc_find_holding)(frit_team t, const FN(item) * item, View holding, Real *work)
{
    FN(multibody)
    model = {FN(input_constants)(item, FRITI_BEGIN_TREE), FN(input)(item, FRITI_BEGIN_JOINTS),
             FN(input)(item, FRITI_BEGIN_INERTIAS), FN(input)(item, FRITI_BEGIN_DRIVES),
             FN(input)(item, FRITI_BEGIN_GRAVITY)};
    View state = FN(input)(item, FRITI_BEGIN_STATE), no_acceleration = FN(mat)(NULL, 0, 0);
    int nv = holding.rows, nq = state.rows - nv;
    View q = PRIV(block)(state, 0, 0, nq, 1), v = PRIV(block)(state, nq, 0, nv, 1);
    FN(inverse_dynamics)(t, model, q, v, no_acceleration, FN(no_wrenches)(), holding, work);
}

/* Moves the controls on, brings them within their limits, and gives the first. Without a plan, they
 * are those that hold a robot's velocity, or else zeros. No barrier. */
FRIT_FN void PRIV(mpc_start_controls)(frit_team t, const FN(item) * item, PRIV(mpc_last_plan) last,
                                      bool has_controls)
{
    View controls = FN(output)(item, FRITI_MPC_CONTROLS);
    bool is_robot = last.holding.rows > 0, floats = last.states.cols > last.state_multipliers.cols;
    int stages = controls.rows - 1;
    Real shift = FN(option_value)(item, FRITI_BEGIN_SHIFT);
    if (is_robot && FRITI_SELDOM(!has_controls))
        PRIV(mpc_find_holding)(t, item, last.holding, last.rest);
    FRIT_FOR_2D (t, j, k, controls.cols, controls.rows) {
        Real lower = FRIT_AT(FN(input)(item, FRITI_BEGIN_CONTROL_LOWER), j, 0);
        Real upper = FRIT_AT(FN(input)(item, FRITI_BEGIN_CONTROL_UPPER), j, 0);
        bool is_driven = k < stages && (!floats || j >= PRIV(BASE_COORDINATES));
        Real u = has_controls ? PRIV(mpc_later)(last.controls, stages, shift, k, j)
                 : is_robot   ? FRIT_AT(last.holding, j, 0)
                              : 0;
        u = PRIV(mpc_clip)(lower, upper, PRIV(is_finite)(u) ? u : 0);
        if (!is_driven || !PRIV(is_finite)(u)) u = 0;
        FRIT_AT(controls, k, j) = u;
        if (k == 0) FRIT_AT(FN(output)(item, FRITI_BEGIN_OUT_CONTROL), j, 0) = u;
    }
}

/* How much of a plan is still of use after some failures in a row, `shift` knots apart. The plan
 * may itself be their cause, by having diverged or left a function's domain. So its states soon
 * give way to the measured one. Its controls are what the item follows, and last until they are
 * used up. */
FRIT_FN int PRIV(mpc_still_known)(int known, int failures, Real shift, int knots)
{
    enum { PATIENCE = 2 }; /* a single failure is more likely the measurement's fault */
    if (failures < PATIENCE) return known;
    bool is_used_up = (Real)failures * shift >= (Real)(knots - 1);
    return is_used_up ? FRITI_MPC_KNOWS_NOTHING : FRITI_MPC_KNOWS_CONTROLS;
}

/* work holds the last plan, a control, and what a robot's inverse dynamics or two tangents need. */
FRIT_FN int PRIV(mpc_begin)(frit_team t, const FN(item) * item)
{
    t = frit_synced(t);
    PRIV(mpc_last_plan) last = PRIV(mpc_last_plan_of)(t, item);
    View states = FN(output)(item, FRITI_MPC_STATES);
    View disturbance = PRIV(mpc_kept)(t, item, FRITI_BEGIN_DISTURBANCE);
    View uncertainty = PRIV(mpc_kept)(t, item, FRITI_BEGIN_UNCERTAINTY);
    View damping = PRIV(mpc_kept)(t, item, FRITI_BEGIN_DAMPING);
    View state = FN(input)(item, FRITI_BEGIN_STATE);
    bool floats = state.rows > disturbance.rows;
    int knots = states.rows, fault = PRIV(mpc_fault)(t, item, floats);
    Real shift = FN(option_value)(item, FRITI_BEGIN_SHIFT);

    int draws = FN(input_integers)(item, FRITI_MPC_ITEM_PROGRESS)[FRITI_MPC_DRAWS];
    int known = FN(input_integers)(item, FRITI_BEGIN_KNOWN)[0];
    bool is_own_plan = known >= FRITI_MPC_KNOWS_PLAN;
    bool has_failed = is_own_plan && FN(input_integers)(item, FRITI_MPC_STATUS)[0] > 0;
    const int most_failures = 1 << 30; /* short of overflow */
    int failures = FN(input_integers)(item, FRITI_BEGIN_FAILURES)[0];
    failures = has_failed ? friti_min(failures + 1, most_failures) : 0;
    int usable = fault ? known : PRIV(mpc_still_known)(known, failures, shift, knots);
    bool has_states = usable >= FRITI_MPC_KNOWS_STATES;
    frit_sync(t);

    /* A wild measurement may be what made the item fail, and must not outlast that step. */
    bool is_warm = is_own_plan && !has_failed;
    bool estimates =
        FN(option_value)(item, FRITI_BEGIN_GAIN) > 0 && known == FRITI_MPC_KNOWS_MOTION;
    if (!is_warm) {
        FN(fill)(frit_nosync(t), 0, disturbance);
        FN(fill)(frit_nosync(t), 0, uncertainty);
    } else if (estimates && !fault) {
        PRIV(mpc_estimate)(t, item, FN(row)(last.states, 0), disturbance, last.rest);
    }
    if (!is_own_plan) FN(fill)(frit_nosync(t), 0, damping);
    PRIV(mpc_start_multipliers)
    (t, last.state_multipliers, knots, shift, is_warm,
     FN(output)(item, FRITI_BEGIN_STATE_MULTIPLIERS));
    PRIV(mpc_start_multipliers)
    (t, last.warm_start, knots - 1, shift, is_warm, FN(output)(item, FRITI_BEGIN_WARM_START));

    FN(copy)(frit_nosync(t), state, FN(output)(item, FRITI_BEGIN_OUT_STATE));
    PRIV(mpc_start_controls)(t, item, last, usable >= FRITI_MPC_KNOWS_CONTROLS);
    FRIT_FOR_2D (t, i, k, state.rows, knots) {
        bool is_measured = !fault && (k == 0 || !has_states);
        FRIT_AT(states, k, i) =
            is_measured ? FRIT_AT(state, i, 0) : PRIV(mpc_later)(last.states, knots, shift, k, i);
    }
    if (floats && (has_states || !fault)) {
        frit_sync(t);
        PRIV(mpc_normalize_bases)(t, states);
    }

    /* A caller's guess becomes the plan once it has states, and a prediction serves once. */
    if (has_states || (!fault && known > FRITI_MPC_KNOWS_NOTHING)) known = FRITI_MPC_KNOWS_PLAN;
    if (frit_rank(t) == 0) {
        FN(output_integers)(item, FRITI_BEGIN_KNOWN)[0] = known;
        FN(output_integers)(item, FRITI_BEGIN_FAILURES)[0] = failures;
        FN(output_integers)(item, FRITI_MPC_STATUS)[0] = fault;
        FN(output_integers)(item, FRITI_MPC_ITERATIONS)[0] = 0;
        FN(output_integers)(item, FRITI_MPC_ITEM_PROGRESS)[FRITI_MPC_IS_FINISHED] = fault != 0;
        FN(output_integers)(item, FRITI_MPC_ITEM_PROGRESS)[FRITI_MPC_DRAWS] = draws;
    }
    frit_sync(t);
    return 0;
}
