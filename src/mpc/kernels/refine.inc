/* The differences of a solve, in which each element of each knot's Jacobian has its own step.
 *
 * The step of steps.inc, the anchor, is too short for a value that is far from 0 and changes
 * little, and too long near a feature that its two knots did not show. So a solve goes down a
 * ladder through the anchor, a rung at a time, and compares each rung's parabola with that of the
 * rung above. It ends below the anchor, where they agree to rounding. */

/* The function at a step ahead and behind is value + even +- slope * step. */
typedef struct {
    Real slope, even;
} PRIV(mpc_parabola);

/* What is kept of an element from one rung to the next. */
typedef struct {
    PRIV(mpc_parabola) expected; /* at the next rung */
    Real slope;                  /* the best so far */
    Real mismatch;               /* at the last rung */

    /* The relative mismatch under which a shorter step's slope is better. It is negative at the
     * end. */
    Real allowance;
} PRIV(mpc_descent);

/* The relative mismatch over which a rung shows no slope at all. */
FRIT_FN Real PRIV(mpc_fair_mismatch)(void)
{
    return (Scalar)0.125;
}

/* One rung of an element. */
typedef struct {
    PRIV(mpc_parabola) found;
    Real step;
    Real rounding; /* of the value, and of the coordinate as the value feels it */
} PRIV(mpc_trial_rung);

/* How far the values at a rung are from those expected. */
FRIT_FN Real PRIV(mpc_mismatch)(PRIV(mpc_parabola) expected, PRIV(mpc_trial_rung) rung)
{
    return PRIV(abs)(rung.found.slope - expected.slope) * rung.step +
           PRIV(abs)(rung.found.even - expected.even);
}

/* Down to the anchor, a long step's slope stands while each shorter step bears it out, as in
 * Lepski's method of choosing a bandwidth. */
FRIT_FN void PRIV(mpc_descend_to_anchor)(PRIV(mpc_descent) * descent, PRIV(mpc_trial_rung) rung)
{
    if (PRIV(mpc_mismatch)(descent->expected, rung) <= rung.rounding) return;
    descent->expected = rung.found;
    descent->slope = rung.found.slope;
}

/* Whether a rung shows what neither stairs nor noise do: the bend that was expected or, near an
 * inflection, a mismatch that has fallen as the cube of the step. */
FRIT_FN bool PRIV(mpc_is_curve)(PRIV(mpc_trial_rung) rung, Real mismatch, Real last_mismatch)
{
    enum { FALL = FRITI_MPC_RUNG_RATIO * FRITI_MPC_RUNG_RATIO * FRITI_MPC_RUNG_RATIO };
    if (2 * (mismatch + rung.rounding) < PRIV(abs)(rung.found.even)) return true;
    return mismatch > rung.rounding &&
           PRIV(abs)(last_mismatch / (FALL * mismatch) - 1) < (Scalar)0.625;
}

/* Below the anchor, rounding inside the function makes stairs, whose flat treads are not its slope.
 * So once a slope is good, or the mismatch grows again as noise does, only a smooth curve can
 * change it. Returns whether the rung agrees to rounding. */
FRIT_FN bool PRIV(mpc_descend_below_anchor)(PRIV(mpc_descent) * descent, PRIV(mpc_trial_rung) rung,
                                            Real good)
{
    const Scalar rise = 2; /* less than noise grows in a rung, and more than a hinge's mismatch */
    Real mismatch = PRIV(mpc_mismatch)(descent->expected, rung);
    bool agrees = mismatch <= rung.rounding;
    Real relative = agrees ? 0 : mismatch / (PRIV(abs)(rung.found.slope) * rung.step);
    if (PRIV(mpc_is_curve)(rung, mismatch, descent->mismatch) || relative < descent->allowance) {
        descent->slope = descent->expected.slope;
        descent->allowance =
            relative < good ? 0 : PRIV(min)(rise * relative, PRIV(mpc_fair_mismatch)());
    } else if (descent->allowance < PRIV(mpc_fair_mismatch)()) {
        descent->allowance = 0;
    }
    descent->expected = rung.found;
    descent->mismatch = mismatch;
    return agrees;
}

FRIT_FN PRIV(mpc_descent) PRIV(mpc_read_descent)(View descents, int j, int i)
{
    Real numbers[FRITI_DESCENT_NUMBERS];
    PRIV(read_column)(descents, FRITI_DESCENT_NUMBERS * j, i, FRITI_DESCENT_NUMBERS, numbers);
    PRIV(mpc_descent) descent = {{numbers[0], numbers[1]}, numbers[2], numbers[3], numbers[4]};
    return descent;
}

FRIT_FN void PRIV(mpc_write_descent)(PRIV(mpc_descent) descent, View descents, int j, int i)
{
    Real numbers[FRITI_DESCENT_NUMBERS] = {descent.expected.slope, descent.expected.even,
                                           descent.slope, descent.mismatch, descent.allowance};
    FRITI_UNROLLED (e, 0, FRITI_DESCENT_NUMBERS)
        FRIT_AT(descents, FRITI_DESCENT_NUMBERS * j + e, i) = numbers[e];
}

/* The rung of value i in coordinate j, which is at `position`. */
FRIT_FN PRIV(mpc_trial_rung)
    PRIV(mpc_trial_rung_of)(const FN(item) * item, int j, int i, Real position)
{
    Real value = FRIT_AT(FN(input)(item, FRITI_REFINE_VALUES), i, 0);
    Real ahead = FRIT_AT(FN(input)(item, FRITI_REFINE_AHEAD), j, i) - value;
    Real behind = FRIT_AT(FN(input)(item, FRITI_REFINE_BEHIND), j, i) - value;
    PRIV(mpc_trial_rung) rung;
    rung.step = FRIT_AT(FN(input)(item, FRITI_REFINE_RUNG), j, 0);
    rung.found.slope = (ahead - behind) / ((position + rung.step) - (position - rung.step));
    rung.found.even = (ahead + behind) / 2;
    Real size = PRIV(abs)(value) + PRIV(abs)(rung.found.slope) * (PRIV(abs)(position) + rung.step);
    rung.rounding = PRIV(mpc_rounding)(size);
    return rung;
}

/* Takes element (i, j) down a rung. Where there is no derivative, as on a hinge itself, no rungs
 * agree and the anchor's slope stays. */
FRIT_FN PRIV(mpc_descent) PRIV(mpc_descend)(const FN(item) * item, int j, int i, Real position)
{
    enum { GROWTH = FRITI_MPC_RUNG_RATIO * FRITI_MPC_RUNG_RATIO };
    PRIV(mpc_trial_rung) rung = PRIV(mpc_trial_rung_of)(item, j, i, position);
    PRIV(mpc_descent)
    descent = PRIV(mpc_read_descent)(FN(input)(item, FRITI_REFINE_DESCENTS), j, i);
    if (rung.step == FRIT_AT(FN(input)(item, FRITI_REFINE_LONGEST), j, 0)) {
        PRIV(mpc_descent) first = {rung.found, rung.found.slope, 0, PRIV(mpc_fair_mismatch)()};
        descent = first;
    } else if (rung.step >= FRIT_AT(FN(input)(item, FRITI_REFINE_ANCHOR), j, 0)) {
        PRIV(mpc_descend_to_anchor)(&descent, rung);
    } else if (descent.allowance >= 0) {
        /* The weights may hint at a unit so small that the anchor's rounding hides its features. */
        bool is_fine = rung.step <= FRIT_AT(FN(input)(item, FRITI_REFINE_HINTED), j, 0);
        bool is_lost = rung.step < EPSILON * PRIV(abs)(position);
        if (is_lost ||
            (PRIV(mpc_descend_below_anchor)(&descent, rung, FN(option_value)(item, 0)) && is_fine))
            descent.allowance = -1;
    }
    descent.expected.even /= GROWTH;
    return descent;
}

/* One rung at one knot. Writes the Jacobians as they stand, and whether they need another rung. */
FRIT_FN int PRIV(mpc_refine)(frit_team t, const FN(item) * item)
{
    t = frit_synced(t);
    View x = FN(input)(item, FRITI_REFINE_X), u = FN(input)(item, FRITI_REFINE_U);
    View ahead = FN(input)(item, FRITI_REFINE_AHEAD), values = FN(input)(item, FRITI_REFINE_VALUES);
    int n = ahead.rows - u.rows;
    bool goes_on = false;
    FRIT_FOR_2D (t, i, j, ahead.cols, ahead.rows) {
        PRIV(mpc_descent) descent = PRIV(mpc_descend)(item, j, i, PRIV(mpc_position)(x, u, n, j));
        PRIV(mpc_write_descent)(descent, FN(output)(item, FRITI_REFINE_OUT_DESCENTS), j, i);
        if (j < n)
            FRIT_AT(FN(output)(item, FRITI_REFINE_OUT_IN_X), i, j) = descent.slope;
        else
            FRIT_AT(FN(output)(item, FRITI_REFINE_OUT_IN_U), i, j - n) = descent.slope;
        goes_on |= descent.allowance >= 0 && PRIV(is_finite)(FRIT_AT(values, i, 0));
    }
    goes_on = frit_any(t, goes_on);
    if (frit_rank(t) == 0) FN(output_integers)(item, FRITI_REFINE_OUT_GOES_ON)[0] = goes_on;
    frit_sync(t);
    return 0;
}

/* One coordinate's step at the next rung. */
FRIT_FN int PRIV(mpc_next_rung)(frit_team t, const FN(item) * item)
{
    (void)t;
    FRIT_AT(FN(output)(item, 0), 0, 0) = FRIT_AT(FN(input)(item, 0), 0, 0) / FRITI_MPC_RUNG_RATIO;
    return 0;
}
