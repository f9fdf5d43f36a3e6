/* The last word on a robot's efforts, before they are applied for one period.
 *
 * A plan takes the acceleration to be constant from knot to knot. When an arm is flung about it is
 * not, and in 10 ms a light wrist can pass its velocity limit by a tenth. So the period is
 * simulated by Runge-Kutta, and the efforts lose what would take a joint past its margin. */

/* The most that a velocity may become in `shift` knots, from `now`. One that is beyond its `edge`,
 * where the margin begins, may return as slowly as a plan does, over a whole knot.
 *
 * The estimate of a disturbance lags, and does not learn a payload's inertia. So a model that is in
 * doubt takes several steps to come up to the edge, and leaves room for its recent errors. It gains
 * that room gently, since hard braking by a wrong model throws the other joints off. */
FRIT_FN Real PRIV(mpc_fastest)(Real edge, Real room, bool is_in_doubt, Real shift, Real now)
{
    const Scalar careful = (Scalar)0.4, gentle = (Scalar)0.5; /* parts of the way */
    Real aim = edge - room;
    if (now <= aim) return is_in_doubt ? now + careful * (aim - now) : aim;
    Real kept = PRIV(min)(now, edge);
    return now - shift * (now - kept + gentle * (kept - aim));
}

/* The room for a velocity's next error of prediction, given the greatest of the recent ones. */
FRIT_FN Real PRIV(mpc_room_for_errors)(Real lower, Real upper, Real recent)
{
    const Scalar safety_factor =
        2; /* an error may grow; more slowed loaded arms, and gained little */
    const Scalar most = (Scalar)0.3; /* of the range, which leaves the joint able to move */
    return PRIV(min)(safety_factor * recent, PRIV(mpc_margin)(lower, upper, most));
}

/* Brings efforts within their limits along the line to those that hold the velocities, which slows
 * every joint alike. Clipping one effort would throw the other joints off. Returns the part of the
 * accelerations that is left. */
FRIT_FN Real PRIV(mpc_restrain)(frit_team t, View holding, View lower, View upper, View efforts)
{
    Real part = 1;
    FRIT_FOR (t, i, efforts.rows) {
        Real effort = FRIT_AT(efforts, i, 0), base = FRIT_AT(holding, i, 0);
        Real allowed = PRIV(mpc_clip)(FRIT_AT(lower, i, 0), FRIT_AT(upper, i, 0), effort);
        bool can_hold = PRIV(mpc_violation)(FRIT_AT(lower, i, 0), FRIT_AT(upper, i, 0), base) == 0;
        if (allowed != effort && can_hold)
            part = PRIV(min)(part, (allowed - base) / (effort - base));
    }
    part = FN(team_min)(t, part);
    FRIT_FOR (t, i, efforts.rows) {
        Real effort = FRIT_AT(efforts, i, 0), base = FRIT_AT(holding, i, 0);
        if (part < 1) effort = base + part * (effort - base);
        FRIT_AT(efforts, i, 0) = PRIV(mpc_clip)(FRIT_AT(lower, i, 0), FRIT_AT(upper, i, 0), effort);
    }
    return part;
}

/* Corrects the control, and predicts the next knot's velocities from the simulation. If that is not
 * finite, the plan's control stands. An item that has failed needs this most, since its plan is
 * old. work holds two velocities. */
FRIT_FN int PRIV(mpc_guard)(frit_team t, const FN(item) * item)
{
    t = frit_synced(t);
    View control = PRIV(mpc_kept)(t, item, FRITI_GUARD_CONTROL);
    View prediction = PRIV(mpc_kept)(t, item, FRITI_GUARD_PREDICTION);
    View state = FN(input)(item, FRITI_GUARD_STATE), mass = FN(input)(item, FRITI_GUARD_MASS);
    View simulated = FN(input)(item, FRITI_GUARD_SIMULATED);
    View disturbance = FN(input)(item, FRITI_GUARD_DISTURBANCE);
    View uncertainty = FN(input)(item, FRITI_GUARD_UNCERTAINTY);
    Real shift = FN(option_value)(item, 1), dt = FN(option_value)(item, 2);
    int nv = control.rows;
    bool is_in_doubt = FN(option_value)(item, 3) != 0;
    frit_sync(t);
    if (FN(input_integers)(item, FRITI_GUARD_STATUS)[0] == FRIT_INFEASIBLE) return 0;

    View changes = FN(mat_like)(FN(work)(item), nv, 1, control);
    View efforts = FN(mat_like)(FN(work)(item) + nv, nv, 1, control);
    FRIT_FOR (t, j, nv) {
        Real lower = FRIT_AT(FN(input)(item, FRITI_GUARD_STATE_LOWER), nv + j, 0);
        Real upper = FRIT_AT(FN(input)(item, FRITI_GUARD_STATE_UPPER), nv + j, 0);
        Real now = FRIT_AT(state, nv + j, 0);
        Real reached = FRIT_AT(simulated, j, 0) + shift * FRIT_AT(disturbance, nv + j, 0);
        Real margin = PRIV(mpc_margin)(lower, upper, FN(option_value)(item, 0));
        Real room =
            PRIV(mpc_room_for_errors)(lower, upper, shift * FRIT_AT(uncertainty, nv + j, 0));
        Real least = -PRIV(mpc_fastest)(-lower - margin, room, is_in_doubt, shift, -now);
        Real most = PRIV(mpc_fastest)(upper - margin, room, is_in_doubt, shift, now);
        FRIT_AT(changes, j, 0) = PRIV(mpc_clip)(least, most, reached) - reached;
    }
    frit_sync(t);
    bool is_unknown = false;
    FRIT_FOR (t, i, nv) {
        Real impulse = 0;
        for (int j = 0; j < nv; j++)
            impulse += FRIT_AT(mass, i, j) * FRIT_AT(changes, j, 0);
        FRIT_AT(efforts, i, 0) = FRIT_AT(control, i, 0) + impulse / (shift * dt);
        is_unknown |= !PRIV(is_finite)(FRIT_AT(efforts, i, 0));
    }
    if (!frit_any(t, is_unknown)) {
        Real part = PRIV(mpc_restrain)(t, FN(input)(item, FRITI_GUARD_HOLDING_CONTROL),
                                       FN(input)(item, FRITI_GUARD_CONTROL_LOWER),
                                       FN(input)(item, FRITI_GUARD_CONTROL_UPPER), efforts);
        FRIT_FOR (t, j, nv) {
            Real now = FRIT_AT(state, nv + j, 0);
            Real reached = FRIT_AT(simulated, j, 0) + FRIT_AT(changes, j, 0);
            FRIT_AT(prediction, nv + j, 0) = now + part * (reached - now) / shift;
            FRIT_AT(control, j, 0) = FRIT_AT(efforts, j, 0);
        }
    }
    frit_sync(t);
    return 0;
}
