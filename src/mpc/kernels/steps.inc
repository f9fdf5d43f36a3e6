/* The steps of the differences, for one item, in whatever units its functions have.
 *
 * At two knots of the plan, the functions are differenced over a ladder of steps in each
 * coordinate. The slopes show how short a step rounding allows, and how long a one the third
 * derivative does. A step of the usual length is changed only on such evidence. Nothing is kept
 * from one iteration to the next. */

FRIT_FN Real PRIV(mpc_power_of_two_near)(Real value)
{
    return MATH(exp2)(MATH(floor)(MATH(log2)(value) + (Scalar)0.5));
}

/* ---- Before the ladder ---- */

/* The knot whose values, from column `first` on, differ most from those of the first knot. A term
 * that acts on only a part of the plan, as an obstacle's does, is seen at one of the two. */
FRIT_FN int PRIV(mpc_most_different_knot)(View values, View sizes, int first)
{
    int found = 0;
    Real greatest = 0;
    for (int k = 1; k < values.rows; k++) {
        Real sum = 0;
        for (int i = first; i < values.cols; i++)
            sum += PRIV(abs)(FRIT_AT(values, k, i) - FRIT_AT(values, 0, i)) /
                   PRIV(max)(FRIT_AT(sizes, i, 0), TINY);
        if (sum > greatest) found = k;
        greatest = PRIV(max)(greatest, sum);
    }
    return found;
}

/* The error that costs 1/2 where column j has its least weight, or 0 if it has none. */
FRIT_FN Real PRIV(mpc_weighted_unit)(View weights, int j)
{
    Real least = PRIV(infinity)();
    for (int k = 0; k < weights.rows; k++)
        if (FRIT_AT(weights, k, j) > 0) least = PRIV(min)(least, FRIT_AT(weights, k, j));
    return 1 / MATH(sqrt)(least);
}

/* What the problem itself says of a coordinate. */
typedef struct {
    Real size;  /* its greatest in the plan */
    Real hint;  /* of its unit, or 0 */
    Real range; /* between its limits */
} PRIV(mpc_extent);

/* Of column i of a group's trajectory. */
FRIT_FN PRIV(mpc_extent) PRIV(mpc_extent_of)(const FN(item) * item, int group, int i)
{
    const Scalar weighted_units = 3; /* so that weights of up to 10 say nothing */
    int input = group * FRITI_SURVEY_GROUP;
    Real lower = FRIT_AT(FN(input)(item, input + 2), i, 0);
    Real upper = FRIT_AT(FN(input)(item, input + 3), i, 0);
    PRIV(mpc_extent) extent;
    extent.size = PRIV(greatest_in_column)(FN(input)(item, input), i);
    extent.hint = weighted_units * PRIV(mpc_weighted_unit)(FN(input)(item, input + 1), i);
    extent.range = upper > lower ? upper - lower : PRIV(infinity)();
    return extent;
}

/* Writes row j of what is `known`. A narrow range shows a small unit, and great weights only hint
 * at one. The ladder reaches a small part of the greatest unit that the coordinate may have, since
 * a function may be safe only near the plan. */
FRIT_FN void PRIV(mpc_enter_coordinate)(PRIV(mpc_extent) extent, Real greatest_value, View known,
                                        int j)
{
    const Scalar part_of_range = (Scalar)0.03;  /* by which the ladder may pass a limit */
    const Scalar part_of_unit = (Scalar)0.0625; /* two rungs over the usual step in f32 */
    const Scalar most_units = 1e8;              /* which keeps its foot under the usual step */
    Real length = PRIV(max)(extent.hint, extent.size);
    Real unit = PRIV(min)(1, extent.range);
    Real hinted_unit = extent.hint > 0 ? PRIV(min)(unit, length) : unit;
    Real greatest_unit = PRIV(max)(PRIV(max)(1, length), greatest_value);
    greatest_unit = PRIV(min)(greatest_unit, most_units * hinted_unit);
    Real reach = PRIV(min)(part_of_unit * greatest_unit, part_of_range * extent.range);
    FRIT_AT(known, j, FRITI_COORDINATE_SIZE) = extent.size;
    FRIT_AT(known, j, FRITI_COORDINATE_USUAL_STEP) = unit * PRIV(mpc_usual_step)(extent.size);
    FRIT_AT(known, j, FRITI_COORDINATE_HINTED_STEP) =
        hinted_unit * PRIV(mpc_usual_step)(extent.size);
    FRIT_AT(known, j, FRITI_COORDINATE_TOP_RUNG) = PRIV(mpc_power_of_two_near)(reach);
}

/* The coordinates are the state's tangent, the control and, if there are more, the parameters. */
FRIT_FN void PRIV(mpc_enter_coordinates)(const FN(item) * item, Real greatest_value, View known)
{
    View parameters = FN(input)(item, FRITI_SURVEY_PARAMETERS * FRITI_SURVEY_GROUP);
    int n = FN(input)(item, FRITI_SURVEY_TANGENT).rows, m = FN(output)(item, FRITI_SURVEY_U).cols;
    int floats = FN(output)(item, FRITI_SURVEY_X).cols - n;
    for (int j = 0; j < known.rows; j++) {
        PRIV(mpc_extent) extent = {1, 0, PRIV(infinity)()}; /* of a base's pose */
        if (j >= n + m) {
            extent.size = PRIV(greatest_in_column)(parameters, j - n - m);
            extent.hint = extent.size; /* as a mass or an inertia acts over its own size */
        } else if (j >= n) {
            extent = PRIV(mpc_extent_of)(item, FRITI_SURVEY_U, j - n);
        } else if (!floats || j >= PRIV(BASE_COORDINATES)) {
            extent = PRIV(mpc_extent_of)(item, FRITI_SURVEY_X, j + floats);
        }
        PRIV(mpc_enter_coordinate)(extent, greatest_value, known, j);
    }
}

/* Writes the two knots for the ladder, the sizes of the values, and what is known of each
 * coordinate. The option is the column of the values at which the last function's begin. */
FRIT_FN int PRIV(mpc_survey)(frit_team t, const FN(item) * item)
{
    (void)t;
    View values = FN(input)(item, FRITI_SURVEY_VALUES);
    View sizes = FN(output)(item, FRITI_SURVEY_OUT_SIZES);
    Real greatest = 0;
    for (int i = 0; i < values.cols; i++) {
        FRIT_AT(sizes, i, 0) = PRIV(greatest_in_column)(values, i);
        greatest = PRIV(max)(greatest, FRIT_AT(sizes, i, 0));
    }

    int other = PRIV(mpc_most_different_knot)(values, sizes, (int)FN(option_value)(item, 0));
    FRITI_UNROLLED (which, FRITI_SURVEY_X, FRITI_SURVEY_PARAMETERS + 1) {
        View all = FN(input)(item, which * FRITI_SURVEY_GROUP), two = FN(output)(item, which);
        for (int i = 0; i < all.cols && all.rows > 0; i++) {
            FRIT_AT(two, 0, i) = FRIT_AT(all, 0, i);
            FRIT_AT(two, 1, i) = FRIT_AT(all, other, i);
        }
    }

    PRIV(mpc_enter_coordinates)(item, greatest, FN(output)(item, FRITI_SURVEY_OUT_COORDINATES));
    return 0;
}

/* ---- After it ---- */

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

/* The step in one coordinate. It is long enough for the value that changes most clearly, and within
 * bounds for the others, whose slopes may be too small to matter. It is a power of two, so that it
 * stays the same while a plan converges. */
FRIT_FN int PRIV(mpc_choose_step)(frit_team t, const FN(item) * item)
{
    (void)t;
    const Scalar slack = 16; /* each allowance for rounding, over the least that can be had */
    Stack ahead = FN(input_stack)(item, 0), behind = FN(input_stack)(item, 1);
    View sizes = FN(input)(item, 2), known = FN(input)(item, 3);
    Real size = FRIT_AT(known, FRITI_COORDINATE_SIZE, 0);
    Real top = FRIT_AT(known, FRITI_COORDINATE_TOP_RUNG, 0), foot = top;
    for (int index = 1; index < ahead.first.rows; index++)
        foot /= FRITI_MPC_RUNG_RATIO;

    Real least_lost = PRIV(infinity)(), most_lost = 0, straight = top, longest = PRIV(infinity)();
    Real kink = PRIV(infinity)();
    for (int knot = 0; knot < ahead.count; knot++)
        for (int i = 0; i < sizes.rows; i++) {
            PRIV(mpc_ladder)
            ladder = {FN(col)(FN(stack_at)(ahead, knot), i), FN(col)(FN(stack_at)(behind, knot), i),
                      foot, FRIT_AT(sizes, i, 0), size};
            PRIV(mpc_evidence) found = PRIV(mpc_climb)(ladder);
            if (found.lost > 0) least_lost = PRIV(min)(least_lost, found.lost);
            most_lost = PRIV(max)(most_lost, found.lost);
            straight = PRIV(min)(straight, found.straight);
            longest = PRIV(min)(longest, found.longest);
            kink = PRIV(min)(kink, found.kink);
        }

    /* A hinge has no length of its own. So where one is near, the hint is taken. */
    Real usual = FRIT_AT(known, FRITI_COORDINATE_USUAL_STEP, 0);
    if (kink <= usual) usual = FRIT_AT(known, FRITI_COORDINATE_HINTED_STEP, 0);

    Real accuracy = slack * PRIV(mpc_usual_step)(1) * PRIV(mpc_usual_step)(1);
    Real for_one = most_lost > 0 ? PRIV(max)(usual, least_lost / accuracy) : usual;
    Real for_all = PRIV(mpc_clip)(for_one, slack * for_one, most_lost / (slack * accuracy));
    Real step = PRIV(min)(longest, PRIV(max)(usual, PRIV(min)(for_all, straight)));
    step = PRIV(max)(step, slack * EPSILON * size);
    step = PRIV(mpc_power_of_two_near)(step);
    FRIT_AT(FN(output)(item, 0), 0, 0) = step;
    FRIT_AT(FN(output)(item, 1), 0, 0) = PRIV(mpc_first_rung)(step, top);
    return 0;
}
