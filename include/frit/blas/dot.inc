/* Sums, inner products and norms. They take matrices as well as vectors, write nothing, and return
 * the result to every lane. The error of a sum does not grow with its length. */

/* The sum of (scale x_ij)(scale y_ij), by the lanes of r. */
FRIT_FN Real PRIV(scaled_dot)(frit_team r, Real scale, View X, View Y)
{
    PRIV(running_sum) sum = PRIV(begin_sum)(r, (ptrdiff_t)X.rows * X.cols);
    FRIT_FOR_2D (r, i, j, X.rows, X.cols)
        PRIV(add_product)(r, &sum, scale * FN(get)(X, i, j), scale * FN(get)(Y, i, j));
    return FN(team_sum)(r, PRIV(sum_so_far)(sum));
}

/* The sum of x_ij y_ij, for views of equal shape. */
FRIT_FN Real FN(dot)(frit_team t, View X, View Y)
{
    FRITI_ASSERT(X.rows == Y.rows && X.cols == Y.cols);
    PRIV(share)(t, X);
    PRIV(share)(t, Y);
    Real sum = PRIV(scaled_dot)(PRIV(reducers)(t), PRIV(real)(1), X, Y);
    frit_finish(t);
    return sum;
}

/* The sum of x_ij. */
FRIT_FN Real FN(sum)(frit_team t, View X)
{
    PRIV(share)(t, X);
    frit_team r = PRIV(reducers)(t);
    PRIV(running_sum) sum = PRIV(begin_sum)(r, (ptrdiff_t)X.rows * X.cols);
    FRIT_FOR_2D (r, i, j, X.rows, X.cols)
        PRIV(add_term)(&sum, FN(get)(X, i, j));
    Real total = FN(team_sum)(r, PRIV(sum_so_far)(sum));
    frit_finish(t);
    return total;
}

/* The sum of |x_ij|. */
FRIT_FN Real FN(asum)(frit_team t, View X)
{
    PRIV(share)(t, X);
    frit_team r = PRIV(reducers)(t);
    PRIV(running_sum) sum = PRIV(begin_sum)(r, (ptrdiff_t)X.rows * X.cols);
    FRIT_FOR_2D (r, i, j, X.rows, X.cols)
        PRIV(add_term)(&sum, PRIV(abs)(FN(get)(X, i, j)));
    Real total = FN(team_sum)(r, PRIV(sum_so_far)(sum));
    frit_finish(t);
    return total;
}

/* The sum of |x_ij - y_ij|, for views of equal shape. */
FRIT_FN Real FN(asum_diff)(frit_team t, View X, View Y)
{
    PRIV(share_alike)(t, X, Y);
    frit_team r = PRIV(reducers)(t);
    PRIV(running_sum) sum = PRIV(begin_sum)(r, (ptrdiff_t)X.rows * X.cols);
    FRIT_FOR_2D (r, i, j, X.rows, X.cols)
        PRIV(add_term)(&sum, PRIV(abs)(FN(get)(X, i, j) - FN(get)(Y, i, j)));
    Real total = FN(team_sum)(r, PRIV(sum_so_far)(sum));
    frit_finish(t);
    return total;
}

/* The greatest magnitude in this lane's share of X, or NaN. */
FRIT_FN Real PRIV(greatest_in_share)(frit_team t, View X)
{
    Real greatest = PRIV(real)(0);
    FRIT_FOR_2D (t, i, j, X.rows, X.cols)
        greatest = PRIV(combine)(FRITI_MAX, greatest, PRIV(abs)(FN(get)(X, i, j)));
    return greatest;
}

/* The greatest |x_ij|: 0 if X is empty, NaN if any element is. */
FRIT_FN Real FN(amax)(frit_team t, View X)
{
    PRIV(share)(t, X);
    frit_team r = PRIV(reducers)(t);
    Real greatest = FN(team_max)(r, PRIV(greatest_in_share)(r, X));
    frit_finish(t);
    return greatest;
}

/* The greatest magnitude in row i. Each lane finds it for itself. */
FRIT_FN Real PRIV(greatest_in_row)(View A, int i)
{
    Real greatest = PRIV(real)(0);
    FRITI_ROLLED
    for (int j = 0; j < A.cols; j++)
        greatest = PRIV(max)(greatest, PRIV(abs)(FRIT_AT(A, i, j)));
    return greatest;
}

FRIT_FN Real PRIV(greatest_in_column)(View A, int j)
{
    return PRIV(greatest_in_row)(FN(trans)(A), j);
}

/* The square root of the sum of x_ij^2. It overflows or underflows only if the result does. */
FRIT_FN Real FN(nrm2)(frit_team t, View X)
{
    Real sum = FN(dot)(frit_nosync(t), X, X), norm = PRIV(sqrt)(sum);
    Mask out_of_range = (PRIV(is_finite)(sum) & (sum >= TINY / EPSILON)) == 0;
    if (PRIV(ever)(out_of_range)) {
        Real scale = PRIV(unit_scale)(FN(amax)(frit_nosync(t), X));
        sum = PRIV(scaled_dot)(PRIV(reducers)(t), scale, X, X);
        norm = PRIV(select)(out_of_range, PRIV(sqrt)(sum) / scale, norm);
    }
    frit_finish(t);
    return norm;
}
