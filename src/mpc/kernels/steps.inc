/* The steps of the differences, for one item, in whatever units its functions have.
 *
 * At two knots of the plan, the functions are differenced over a ladder of steps in each
 * coordinate. The slopes show how short a step rounding allows, and how long a one the third
 * derivative does. A step of the usual length is changed only on such evidence. Nothing is kept
 * from one iteration to the next. The adjoint gathers the evidence of every knot, two at a time. */

/* One value at one knot, along the ladder of one coordinate. The rungs go upwards. */
typedef struct {
    View ahead, behind;
    Real foot; /* the step of rung 0 */
    Real value_size, coordinate_size;
} PRIV(mpc_ladder);

typedef struct {
    Real step, slope;
    Real sum;      /* of the values ahead and behind */
    Real rounding; /* of the value */
} PRIV(mpc_rung);

FRIT_FN PRIV(mpc_rung) PRIV(mpc_rung_at)(PRIV(mpc_ladder) ladder, int index, Real step)
{
    Real ahead = FRIT_AT(ladder.ahead, index, 0), behind = FRIT_AT(ladder.behind, index, 0);
    PRIV(mpc_rung) rung = {step, (ahead - behind) / (2 * step), ahead + behind, 0};
    Real size = PRIV(max)(ladder.value_size, PRIV(max)(PRIV(abs)(ahead), PRIV(abs)(behind)));
    rung.rounding = EPSILON / 2 * (size + ladder.coordinate_size * PRIV(abs)(rung.slope));
    return rung;
}

/* What a ladder shows. */
typedef struct {
    Real lost;     /* the step that changes the value by its rounding, or 0 if it has no slope */
    Real straight; /* a step over which it has about that slope */
    Real longest;  /* the step that its third derivative or its saturation allows */
    Real kink;     /* the least step over which the slope changes in some other way */
} PRIV(mpc_evidence);

/* The longest step for a slope of which this part is due to the third derivative. Both lengths are
 * in the rung's steps: that over which the function bends, and that of the least error. */
FRIT_FN Real PRIV(mpc_longest_step)(PRIV(mpc_rung) rung, Real cubic_part)
{
    const Scalar leeway = 4; /* over the usual step, for a sine */
    Real length = MATH(sqrt)(PRIV(abs)(rung.slope) / (6 * cubic_part));
    Real balanced = MATH(cbrt)(rung.rounding / (2 * cubic_part * rung.step));
    return rung.step * PRIV(max)(leeway * PRIV(mpc_usual_step)(1) * length, balanced);
}

/* Whether a change is more than the rounding of numbers of the usual size, such as pi or g, which a
 * function may add and take away again. */
FRIT_FN bool PRIV(mpc_is_real_change)(Real change)
{
    const Scalar roundings = 32;
    return PRIV(abs)(change) > roundings * EPSILON;
}

/* Past a hinge the sum of the two values grows as the step, and not as its square. */
FRIT_FN bool PRIV(mpc_straddles_hinge)(Real rise, Real next_rise, Real rounding)
{
    return PRIV(mpc_is_real_change)(rise) && PRIV(abs)(rise) > rounding &&
           PRIV(abs)(next_rise / rise - FRITI_MPC_RUNG_RATIO) < 1;
}

/* Whether a value that had this slope changes no more between two rungs. Rounding inside a function
 * makes flat stairs too, but a difference across one of those is steeper than the slope. */
FRIT_FN bool PRIV(mpc_is_saturated)(Real slope, PRIV(mpc_rung) rung, PRIV(mpc_rung) higher)
{
    Real change = rung.slope * rung.step, further = higher.slope * higher.step - change;
    return PRIV(abs)(rung.slope) < PRIV(abs)(slope) / 2 &&
           PRIV(abs)(further) < PRIV(abs)(change) / 16;
}

/* The error of a smooth function's slope grows as the step squared. Hinges, jumps and rounding
 * inside the function change the slope in other ways, and are not taken for a bend. The climb ends
 * at a bend, at a saturation, or where the function fails. */
FRIT_FN PRIV(mpc_evidence) PRIV(mpc_climb)(PRIV(mpc_ladder) ladder)
{
    enum { RATIO = FRITI_MPC_RUNG_RATIO, GROWTH = RATIO * RATIO };
    const Scalar clear = 4;                    /* times the noise */
    const Scalar part_of_width = (Scalar)0.03; /* between the ends of a saturation */
    PRIV(mpc_evidence) found = {0, PRIV(infinity)(), PRIV(infinity)(), PRIV(infinity)()};
    Real step = ladder.foot / RATIO, slope = 0, noise = 0;
    bool has_changed = false;
    for (int index = 0; index + 2 < ladder.ahead.rows; index++) {
        step *= RATIO;
        if (step < clear * EPSILON * ladder.coordinate_size) continue;
        PRIV(mpc_rung) rung = PRIV(mpc_rung_at)(ladder, index, step);
        PRIV(mpc_rung) next = PRIV(mpc_rung_at)(ladder, index + 1, RATIO * step);
        PRIV(mpc_rung) last = PRIV(mpc_rung_at)(ladder, index + 2, GROWTH * step);
        Real gap = PRIV(abs)(next.slope - rung.slope), size = PRIV(abs)(rung.slope);
        if (!PRIV(is_finite)(gap)) {
            found.straight = PRIV(min)(found.straight, step / RATIO);
            break;
        }

        /* The first change that stands out is a slope only if the next rung has it too. */
        bool is_steady = gap < size / 2;
        if (!has_changed && size * step > 2 * clear * rung.rounding) {
            has_changed = true;
            slope = is_steady ? rung.slope : 0;
            found.lost = is_steady ? rung.rounding / size : 0;
        }
        if (slope != 0 && PRIV(abs)(next.slope - slope) > PRIV(abs)(slope) / 2)
            found.straight = PRIV(min)(found.straight, step / RATIO);
        if (PRIV(mpc_straddles_hinge)(next.sum - rung.sum, last.sum - next.sum,
                                      2 * clear * next.rounding))
            found.kink = PRIV(min)(found.kink, step);
        if (PRIV(mpc_is_saturated)(slope, rung, last)) {
            found.longest = part_of_width * 2 * step * size / PRIV(abs)(slope);
            break;
        }

        noise = PRIV(max)(noise, rung.rounding);
        if (gap * step <= clear * noise) continue;
        Real growth = (last.slope - next.slope) / (next.slope - rung.slope);
        if (is_steady && 2 * growth > GROWTH && growth < GROWTH + RATIO) {
            found.longest = PRIV(mpc_longest_step)(rung, gap / (GROWTH - 1));
            break;
        }
        noise = gap * step;
        if (PRIV(mpc_is_real_change)(noise)) found.kink = PRIV(min)(found.kink, step);
    }
    return found;
}

/* The longest step of a solve, which is a whole number of rungs over the one that was chosen. */
FRIT_FN Real PRIV(mpc_first_rung)(Real step, Real top)
{
    enum { MOST_RUNGS_ABOVE = 4 }; /* each costs as much as the differences of a step */
    for (int rung = 0; rung < MOST_RUNGS_ABOVE && FRITI_MPC_RUNG_RATIO * step <= top; rung++)
        step *= FRITI_MPC_RUNG_RATIO;
    return step;
}

FRIT_FN void PRIV(mpc_lower)(Real *least, Real value)
{
    *least = PRIV(min)(*least, value);
}

/* Adds what the ladders of two knots show to what is `known` of their coordinate. */
FRIT_FN void PRIV(mpc_gather_evidence)(const FN(item) * item, Real known[FRITI_COORDINATE_NUMBERS])
{
    Stack ahead = FN(input_stack)(item, 0), behind = FN(input_stack)(item, 1);
    View sizes = FN(input)(item, 2);
    Real foot = known[FRITI_COORDINATE_TOP_RUNG];
    for (int index = 1; index < ahead.first.rows; index++)
        foot /= FRITI_MPC_RUNG_RATIO;

    for (int knot = 0; knot < ahead.count; knot++)
        for (int i = 0; i < sizes.rows; i++) {
            PRIV(mpc_ladder)
            ladder = {FN(col)(FN(stack_at)(ahead, knot), i), FN(col)(FN(stack_at)(behind, knot), i),
                      foot, FRIT_AT(sizes, i, 0), known[FRITI_COORDINATE_SIZE]};
            PRIV(mpc_evidence) found = PRIV(mpc_climb)(ladder);
            if (found.lost > 0) PRIV(mpc_lower)(&known[FRITI_COORDINATE_LEAST_LOST], found.lost);
            known[FRITI_COORDINATE_MOST_LOST] =
                PRIV(max)(known[FRITI_COORDINATE_MOST_LOST], found.lost);
            PRIV(mpc_lower)(&known[FRITI_COORDINATE_STRAIGHT], found.straight);
            PRIV(mpc_lower)(&known[FRITI_COORDINATE_LONGEST], found.longest);
            PRIV(mpc_lower)(&known[FRITI_COORDINATE_KINK], found.kink);
        }
}

/* A step that is long enough for the value that changes most clearly, and within bounds for the
 * others, whose slopes may be too small to matter. */
FRIT_FN Real PRIV(mpc_fitted_step)(const Real known[FRITI_COORDINATE_NUMBERS])
{
    const Scalar slack = 16; /* each allowance for rounding, over the least that can be had */

    /* A hinge has no length of its own. So where one is near, the hint is taken. */
    Real usual = known[FRITI_COORDINATE_USUAL_STEP];
    if (known[FRITI_COORDINATE_KINK] <= usual) usual = known[FRITI_COORDINATE_HINTED_STEP];

    Real least_lost = known[FRITI_COORDINATE_LEAST_LOST];
    Real most_lost = known[FRITI_COORDINATE_MOST_LOST];
    Real accuracy = slack * PRIV(mpc_usual_step)(1) * PRIV(mpc_usual_step)(1);
    Real for_one = most_lost > 0 ? PRIV(max)(usual, least_lost / accuracy) : usual;
    Real for_all = PRIV(mpc_clip)(for_one, slack * for_one, most_lost / (slack * accuracy));
    Real step = PRIV(max)(usual, PRIV(min)(for_all, known[FRITI_COORDINATE_STRAIGHT]));
    step = PRIV(min)(step, known[FRITI_COORDINATE_LONGEST]);
    return PRIV(max)(step, slack * EPSILON * known[FRITI_COORDINATE_SIZE]);
}

/* A Hessian that is differenced across a hinge is that of neither side, and a stiff wall holds its
 * knots just past one. So its differences, which go `stride` steps and then one more, stop short of
 * the hinge. A knot that is too near for that lies on the hinge, where there is no Hessian. */
FRIT_FN Real PRIV(mpc_short_of_hinge)(Real step, Real kink, Real stride)
{
    const Scalar most_shortening = 256; /* which leaves a second difference about three digits */
    Real clear = kink / (stride + 1);
    while (step > clear && step <= most_shortening * clear)
        step /= 2;
    return step;
}

/* The step in one coordinate. It is a power of two, so that it stays the same while a plan
 * converges. The option is the stride of a Hessian's differences, or 0 for a Jacobian's. */
FRIT_FN int PRIV(mpc_choose_step)(frit_team t, const FN(item) * item)
{
    (void)t;
    Real known[FRITI_COORDINATE_NUMBERS];
    PRIV(read_column)(FN(input)(item, 3), 0, 0, FRITI_COORDINATE_NUMBERS, known);
    PRIV(mpc_gather_evidence)(item, known);
    FRITI_UNROLLED (i, 0, FRITI_COORDINATE_NUMBERS)
        FRIT_AT(FN(output)(item, 2), i, 0) = known[i];

    Real step = PRIV(mpc_power_of_two_near)(PRIV(mpc_fitted_step)(known));
    Real stride = FN(option_value)(item, 0);
    if (stride > 0) step = PRIV(mpc_short_of_hinge)(step, known[FRITI_COORDINATE_KINK], stride);
    FRIT_AT(FN(output)(item, 0), 0, 0) = step;
    FRIT_AT(FN(output)(item, 1), 0, 0) =
        PRIV(mpc_first_rung)(step, known[FRITI_COORDINATE_TOP_RUNG]);
    return 0;
}
