/* Exponential weights of a vector. Exponents are measured from the greatest, so none overflows. */

/* The finite x_i with the greatest alpha x_i, by the lanes of r; an infinity if there is none. */
FRIT_FN Real PRIV(softmax_peak)(frit_team r, Real alpha, View x)
{
    Real sign = alpha < 0 ? -1 : 1, greatest = -PRIV(infinity)();
    FRIT_FOR (r, i, x.rows) {
        Real value = FRIT_AT(x, i, 0);
        greatest = PRIV(is_finite)(value) ? PRIV(max)(greatest, sign * value) : greatest;
    }
    return sign * FN(team_max)(r, greatest);
}

/* exp(alpha (x - peak)), or 0 if x is not finite. Zero times infinity counts as zero. */
FRIT_FN Real PRIV(softmax_term)(Real alpha, Real x, Real peak)
{
    Real term = MATH(exp)(x == peak || alpha == 0 ? 0 : alpha * (x - peak));
    return PRIV(is_finite)(x) ? term : 0;
}

FRIT_FN Real PRIV(softmax_total)(frit_team r, Real alpha, View x, Real peak)
{
    Real total = 0;
    FRIT_FOR (r, i, x.rows)
        total += PRIV(softmax_term)(alpha, FRIT_AT(x, i, 0), peak);
    return FN(team_sum)(r, total);
}

/* y_i = exp(alpha x_i) / sum of exp(alpha x_j). y may be x. MPPI's weights are those of its costs
 * for alpha = -1 / temperature.
 *
 * An x_i that is infinite or NaN gets no weight. If all are, the weights are equal and the info is
 * FRIT_FALLBACK. If alpha is NaN, it is FRIT_NOT_FINITE. */
FRIT_FN int FN(softmax)(frit_team t, Real alpha, View x, View y)
{
    FRITI_ASSERT(x.cols == 1 && y.cols == 1 && x.rows == y.rows);
    PRIV(share)(t, x);
    PRIV(share)(t, y);
    frit_team r = PRIV(reducers)(t);
    Real peak = PRIV(softmax_peak)(r, alpha, x);
    bool any = PRIV(is_finite)(peak);
    Real share = 1 / (any ? PRIV(softmax_total)(r, alpha, x, peak) : (Real)x.rows);
    frit_sync(t);
    FRIT_FOR (t, i, x.rows)
        FRIT_AT(y, i, 0) = any ? share * PRIV(softmax_term)(alpha, FRIT_AT(x, i, 0), peak) : share;
    frit_finish(t);
    return alpha != alpha ? FRIT_NOT_FINITE : any || x.rows == 0 ? 0 : FRIT_FALLBACK;
}

/* log(sum of exp(alpha x_i)), not divided by alpha, told to every lane. It is -infinity if x is
 * empty, and NaN if any alpha x_i is. */
FRIT_FN Real FN(logsumexp)(frit_team t, Real alpha, View x)
{
    FRITI_ASSERT(x.cols == 1);
    PRIV(share)(t, x);
    frit_team r = PRIV(reducers)(t);
    Real sign = alpha < 0 ? -1 : 1, greatest = -PRIV(infinity)();
    FRIT_FOR (r, i, x.rows) {
        Real value = FRIT_AT(x, i, 0);
        greatest = PRIV(combine)(FRITI_MAX, greatest, alpha == 0 ? 0 * value : sign * value);
    }
    Real peak = sign * FN(team_max)(r, greatest);
    Real total = PRIV(softmax_total)(r, alpha, x, peak);
    frit_finish(t);
    if (x.rows == 0) return -PRIV(infinity)();
    return PRIV(is_finite)(peak) ? FN(fma)(t, alpha, peak, MATH(log)(total)) : alpha * peak;
}
