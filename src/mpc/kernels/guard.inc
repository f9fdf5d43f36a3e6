/* The last word on a robot's efforts, before they are applied for one period.
 *
 * A plan takes the acceleration to be constant from knot to knot. When an arm is flung about it is
 * not, and in 10 ms a light wrist can pass its velocity limit by a tenth. So the period is
 * simulated by Runge-Kutta, and the efforts lose what would take a joint past its margin. */

/* By how much a velocity is to change, if it would go from `now` to `reached`. It may go the part
 * `approach` of the way to a margin. One that is beyond its margin already may return as slowly as
 * a plan does, over a whole knot. */
FRIT_FN Real PRIV(mpc_correction)(Real lower, Real upper, Real approach, Real shift, Real now,
                                  Real reached)
{
    Real least = now + (now < lower ? shift : approach) * (lower - now);
    Real most = now + (now > upper ? shift : approach) * (upper - now);
    return PRIV(mpc_clip)(least, most, reached) - reached;
}

/* The part of each velocity's range to keep free, with room for the next error of prediction. The
 * estimate of a disturbance lags, and does not learn a payload's inertia, so that error is taken
 * from the recent ones. The worst joint speaks for all, since the error moves among them. */
FRIT_FN Real PRIV(mpc_widened)(frit_team t, const FN(item) * item, Real margin_fraction, Real shift)
{
    const Scalar safety_factor = (Scalar)1.5; /* with less, loaded arms passed their limits */
    const Scalar widest = (Scalar)0.3;        /* which leaves a joint two fifths of its speed */
    View uncertainty = FN(input)(item, FRITI_GUARD_UNCERTAINTY);
    int nv = uncertainty.rows / 2;
    Real worst = 0;
    FRIT_FOR (t, j, nv) {
        Real lower = FRIT_AT(FN(input)(item, FRITI_GUARD_STATE_LOWER), nv + j, 0);
        Real upper = FRIT_AT(FN(input)(item, FRITI_GUARD_STATE_UPPER), nv + j, 0);
        if (PRIV(mpc_is_bounded)(lower, upper) && upper > lower)
            worst = PRIV(max)(worst, FRIT_AT(uncertainty, nv + j, 0) / (upper - lower));
    }
    Real widened = margin_fraction + safety_factor * shift * FN(team_max)(t, worst);
    return PRIV(max)(margin_fraction, PRIV(min)(widest, widened));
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
    Real margin_fraction = FN(option_value)(item, 0), shift = FN(option_value)(item, 1);
    Real dt = FN(option_value)(item, 2);
    int nv = control.rows;

    /* A wrong inertia shows only once the arm accelerates, and in proportion to that. So a model
     * that is in doubt takes several steps to come up to a limit. */
    const Scalar careful_approach = (Scalar)0.4;
    Real approach = FN(option_value)(item, 3) != 0 ? careful_approach : 1;
    frit_sync(t);
    if (FN(input_integers)(item, FRITI_GUARD_STATUS)[0] == FRIT_INFEASIBLE) return 0;

    margin_fraction = PRIV(mpc_widened)(t, item, margin_fraction, shift);
    View changes = FN(mat_like)(FN(work)(item), nv, 1, control);
    View efforts = FN(mat_like)(FN(work)(item) + nv, nv, 1, control);
    FRIT_FOR (t, j, nv) {
        Real lower = FRIT_AT(FN(input)(item, FRITI_GUARD_STATE_LOWER), nv + j, 0);
        Real upper = FRIT_AT(FN(input)(item, FRITI_GUARD_STATE_UPPER), nv + j, 0);
        Real margin = PRIV(mpc_margin)(lower, upper, margin_fraction);
        Real now = FRIT_AT(state, nv + j, 0);
        Real reached = FRIT_AT(simulated, j, 0) + shift * FRIT_AT(disturbance, nv + j, 0);
        FRIT_AT(changes, j, 0) =
            PRIV(mpc_correction)(lower + margin, upper - margin, approach, shift, now, reached);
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
