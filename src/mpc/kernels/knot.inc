/* What the kernels share about a state and its limits. A floating base's pose is the first seven
 * numbers of a state and the first six of a tangent. A plan neither limits it nor weighs it. */

enum { PRIV(BASE_COORDINATES) = 6 };

FRIT_FN bool PRIV(mpc_is_bounded)(Real lower, Real upper)
{
    return upper - lower < (Scalar)FRITI_MPC_NO_LIMIT;
}

/* The width by which a coordinate's violations are judged. If it is not bounded on both sides, or
 * has no room, that is its size or 1. */
FRIT_FN Real PRIV(mpc_range)(Real lower, Real upper, Real value)
{
    bool has_width = PRIV(mpc_is_bounded)(lower, upper) && upper > lower;
    return has_width ? upper - lower : PRIV(max)(1, PRIV(abs)(value));
}

/* How far inside each limit a plan is to stay. */
FRIT_FN Real PRIV(mpc_margin)(Real lower, Real upper, Real fraction)
{
    return PRIV(mpc_is_bounded)(lower, upper) ? fraction * (upper - lower) : 0;
}

FRIT_FN Real PRIV(mpc_violation)(Real lower, Real upper, Real value)
{
    return PRIV(max)(0, PRIV(max)(lower - value, value - upper));
}

/* How much of a plan's step or defect may be due to the rounding of a number of this size. */
FRIT_FN Real PRIV(mpc_rounding)(Real size)
{
    const Scalar roundings = 2;
    return roundings * EPSILON * size;
}

/* A weight that is negative is no weight, and fails the item. */
FRIT_FN Real PRIV(mpc_weight)(View weights, int i, int j)
{
    Real weight = FRIT_AT(weights, i, j);
    return weight < 0 ? PRIV(nan)() : weight;
}

/* The nearest number within the limits. NaN stays. */
FRIT_FN Real PRIV(mpc_clip)(Real lower, Real upper, Real value)
{
    return value < lower ? lower : value > upper ? upper : value;
}

/* frit_team_sum or frit_team_max, for a knot's kernel, all of whose teams make the call. Tiles that
 * named only their own lanes would take turns. */
FRIT_FN Real PRIV(mpc_reduce)(frit_team t, friti_reduction how, Real value)
{
    if (friti_alone(t) || !friti_is_thread_or_tile(t)) return PRIV(reduce)(t, how, value);
    return PRIV(butterfly)(t, friti_shuffle_mask(t), how, value, t.lanes, 1);
}

/* defect = the tangent from a knot's state x to where the dynamics and the disturbance take the
 * knot before. A state that is not finite makes it NaN. */
FRIT_FN void PRIV(mpc_find_defect)(frit_team t, View x, View arrival, View disturbance, View defect)
{
    /* Only a base needs the routine, whose vote makes a warp's tiles take turns from then on. */
    bool floats = x.rows > defect.rows;
    if (floats) FN(configuration_difference)(frit_synced(t), x, arrival, defect);
    FRIT_FOR (t, i, defect.rows) {
        Real gap = floats ? FRIT_AT(defect, i, 0) : FRIT_AT(arrival, i, 0) - FRIT_AT(x, i, 0);
        FRIT_AT(defect, i, 0) = gap + FRIT_AT(disturbance, i, 0);
    }
    frit_sync(t);
}

/* Starts output i of a kernel that updates an array in place. Unless just one of the two is staged,
 * it is its input already. */
FRIT_FN View PRIV(mpc_kept)(frit_team t, const FN(item) * item, int i)
{
    View output = FN(output)(item, i);
    PRIV(adopt)(t, FN(input)(item, i), output);
    return output;
}

/* Y = X, for trajectories, which have a row for each knot. No barrier. */
FRIT_FN void PRIV(mpc_copy_knots)(frit_team t, View X, View Y)
{
    FN(copy)(frit_nosync(t), FN(trans)(X), FN(trans)(Y));
}
