/* What the ladders of steps.inc start from: their knots, and what the problem says of each
 * coordinate. */

FRIT_FN Real PRIV(mpc_power_of_two_near)(Real value)
{
    return MATH(exp2)(MATH(floor)(MATH(log2)(value) + (Scalar)0.5));
}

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

    FRIT_AT(known, j, FRITI_COORDINATE_LEAST_LOST) = PRIV(infinity)();
    FRIT_AT(known, j, FRITI_COORDINATE_MOST_LOST) = 0;
    FRIT_AT(known, j, FRITI_COORDINATE_STRAIGHT) = FRIT_AT(known, j, FRITI_COORDINATE_TOP_RUNG);
    FRIT_AT(known, j, FRITI_COORDINATE_LONGEST) = PRIV(infinity)();
    FRIT_AT(known, j, FRITI_COORDINATE_KINK) = PRIV(infinity)();
}

/* The coordinates are the state's tangent, the control and, if there are more, the parameters. */
FRIT_FN void PRIV(mpc_enter_coordinates)(const FN(item) * item, Real greatest_value, View known)
{
    View parameters = FN(input)(item, FRITI_SURVEY_PARAMETERS * FRITI_SURVEY_GROUP);
    int n = FN(input)(item, FRITI_SURVEY_TANGENT).rows;
    int m = FN(input)(item, FRITI_SURVEY_U * FRITI_SURVEY_GROUP).cols;
    int floats = FN(input)(item, FRITI_SURVEY_X * FRITI_SURVEY_GROUP).cols - n;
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

/* Writes the indices of two knots for the ladder, the sizes of the values, and what is known of
 * each coordinate. The option is the column of the values at which the last function's begin. */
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

    int *knots = FN(output_integers)(item, FRITI_SURVEY_OUT_KNOTS);
    knots[0] = 0;
    knots[1] = PRIV(mpc_most_different_knot)(values, sizes, (int)FN(option_value)(item, 0));

    PRIV(mpc_enter_coordinates)(item, greatest, FN(output)(item, FRITI_SURVEY_OUT_COORDINATES));
    return 0;
}

/* Copies the states, the controls and the parameters of two knots. */
FRIT_FN int PRIV(mpc_pick_knots)(frit_team t, const FN(item) * item)
{
    (void)t;
    enum { TRAJECTORIES = 3 };
    const int *knots = FN(input_integers)(item, TRAJECTORIES);
    FRITI_UNROLLED (which, 0, TRAJECTORIES) {
        View all = FN(input)(item, which), two = FN(output)(item, which);
        for (int i = 0; i < all.cols && all.rows > 0; i++) {
            FRIT_AT(two, 0, i) = FRIT_AT(all, knots[0], i);
            FRIT_AT(two, 1, i) = FRIT_AT(all, knots[1], i);
        }
    }
    return 0;
}
