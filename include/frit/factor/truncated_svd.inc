/* Least squares where the rank is unclear, which seldom happens, so this code is short and slow.
 *
 * Jacobi's rotations make the rows of R orthogonal, and are applied to the right-hand sides too.
 * Row i is then s_i v_i' of the singular value decomposition, and neither U nor V needs memory.
 * Rotations of rows disturb each column only in proportion to its own length. The solution is
 * orthogonal to the rows that are dropped, so dropping them cannot take the residual above |b|. */

#ifndef FRITI_PACKED

/* A row as a column, with the power of two that brings its greatest element near 1. */
typedef struct {
    View x;
    Real scale;
} PRIV(scaled_row);

/* Row i of R, by the lanes of r. */
FRIT_FN PRIV(scaled_row) PRIV(scale_row)(frit_team r, View R, int i)
{
    Real greatest = 0;
    FRITI_ROLLED
    FRIT_FOR (r, j, R.cols)
        greatest = PRIV(max)(greatest, PRIV(abs)(FRIT_AT(R, i, j)));
    PRIV(scaled_row)
    row = {FN(row)(R, i), PRIV(unit_scale)(PRIV(reduce_rolled)(r, FRITI_MAX, greatest))};
    return row;
}

/* The inner product of two scaled rows, by the lanes of r. */
FRIT_FN Real PRIV(dot_of_rows)(frit_team r, PRIV(scaled_row) a, PRIV(scaled_row) b)
{
    PRIV(running_sum) sum = PRIV(begin_sum)(r, a.x.rows);
    FRITI_ROLLED
    FRIT_FOR (r, j, a.x.rows)
        PRIV(add_product)(r, &sum, a.scale * FRIT_AT(a.x, j, 0), b.scale * FRIT_AT(b.x, j, 0));
    return PRIV(reduce_rolled)(r, FRITI_SUM, PRIV(sum_so_far)(sum));
}

/* Rows p and q become c p - s q and s p + c q, by one lane. Each is written as a change to itself,
 * as Rutishauser advises, so that many small rotations do not stretch it. */
FRIT_FN void PRIV(rotate_rows)(frit_team t, Real c, Real s, View A, int p, int q)
{
    Real half_tangent = s / (1 + c);
    FRITI_ROLLED
    for (int j = 0; j < A.cols; j++) {
        Real x = FRIT_AT(A, p, j), y = FRIT_AT(A, q, j);
        FRIT_AT(A, p, j) = FN(fma)(t, -s, FN(fma)(t, half_tangent, x, y), x);
        FRIT_AT(A, q, j) = FN(fma)(t, s, FN(fma)(t, -half_tangent, y, x), y);
    }
}

/* Makes rows p and q of R orthogonal, and turns those of C alike, by one lane. Returns whether they
 * were not so already. */
FRIT_FN bool PRIV(orthogonalize_two_rows)(frit_team t, View R, View C, int p, int q)
{
    PRIV(scaled_row) x = PRIV(scale_row)(t, R, p), y = PRIV(scale_row)(t, R, q);
    Real xx = PRIV(dot_of_rows)(t, x, x), yy = PRIV(dot_of_rows)(t, y, y);
    Real xy = PRIV(dot_of_rows)(t, x, y);
    Real rounding = (Scalar)(R.cols + 4) * EPSILON * EPSILON;
    if (!(xy * xy > rounding * xx * yy)) return false;

    /* tan 2a = xy / gap, in the units of the longer row. */
    Real common = PRIV(min)(x.scale, y.scale), of_x = common / x.scale, of_y = common / y.scale;
    Real gap = FN(fma)(t, yy * of_y, of_y, -FN(mul)(t, xx * of_x, of_x)) / 2;
    xy *= of_x * of_y;
    Real hypotenuse = PRIV(sqrt)(FN(fma)(t, gap, gap, FN(mul)(t, xy, xy)));
    Real tangent = xy / PRIV(copysign)(PRIV(abs)(gap) + hypotenuse, gap);
    Real c = 1 / PRIV(sqrt)(FN(fma)(t, tangent, tangent, 1)), s = c * tangent;
    PRIV(rotate_rows)(t, c, s, R, p, q);
    PRIV(rotate_rows)(t, c, s, C, p, q);
    return PRIV(abs)(tangent) >= TINY;
}

/* Makes the rows of R orthogonal. Round k pairs the rows whose indices add up to k, modulo their
 * number. After QR with pivoting, a handful of sweeps is enough. */
FRIT_FN void PRIV(orthogonalize_rows)(frit_team t, View R, View C)
{
    enum { MOST_SWEEPS = 30 };
    bool turned = true;
    FRITI_ROLLED
    for (int sweep = 0; sweep < MOST_SWEEPS && frit_any(t, turned); sweep++) {
        turned = false;
        FRITI_ROLLED
        for (int round = 0; round < R.rows; round++) {
            FRITI_ROLLED
            FRIT_FOR (t, p, R.rows) {
                int q = round >= p ? round - p : round - p + R.rows;
                if (p < q) turned |= PRIV(orthogonalize_two_rows)(frit_lane(t), R, C, p, q);
            }
            frit_sync(t);
        }
    }
}

/* Moves x along row i of R until its product with that row, or with the scaled row, is the goal. */
FRIT_FN void PRIV(project_on_row)(frit_team t, View R, int i, Real goal, bool scaled, View x)
{
    frit_team r = PRIV(reducers)(t);
    PRIV(scaled_row) row = PRIV(scale_row)(r, R, i), point = {x, 1};
    Real miss = FN(fma)(t, scaled ? 1 : row.scale, goal, -PRIV(dot_of_rows)(r, row, point));
    Real step = miss / PRIV(divisor)(PRIV(dot_of_rows)(r, row, row));
    frit_sync(t);
    FRITI_ROLLED
    FRIT_FOR (t, j, x.rows)
        FRIT_AT(x, j, 0) = FN(fma)(t, step, row.scale * FRIT_AT(R, i, j), FRIT_AT(x, j, 0));
    frit_sync(t);
}

/* Whether meeting the equation of row k is worth more than the errors that it brings in, which are
 * tolerance times the length of each column that it uses. x is workspace. */
FRIT_FN bool PRIV(row_counts)(frit_team t, View R, int k, View lengths, Scalar tolerance, View x)
{
    FRITI_ROLLED
    FRIT_FOR (t, j, x.rows)
        FRIT_AT(x, j, 0) = 0;
    frit_sync(t);
    FRITI_ROLLED
    for (int i = k; i >= 0; i--)
        PRIV(project_on_row)(t, R, i, (Real)(i == k), true, x);

    Real scale = PRIV(scale_row)(frit_lane(t), R, k).scale, errors = 0;
    FRITI_ROLLED
    for (int j = 0; j < x.rows; j++) {
        Real error = FRIT_AT(x, j, 0) * FRIT_AT(lengths, j, 0) * scale * tolerance;
        errors = FN(fma)(t, error, error, errors);
    }
    frit_sync(t);
    return errors > 0 && errors < 1;
}

/* X = the solution of least norm of R X = C, in the directions that rounding has not made up. Only
 * the upper triangle of R's first rows counts, and C is the top of X. Writes R too, and returns the
 * rank. lengths has those of R's columns, and work is a vector of as many numbers. */
FRIT_FN int PRIV(solve_by_truncated_svd)(frit_team t, View R, int rows, View X, View lengths,
                                         Scalar tolerance, View work)
{
    R = FN(sub)(R, 0, 0, rows, R.cols);
    FRITI_ROLLED
    FRIT_FOR (t, i, rows) {
        FRITI_ROLLED
        for (int j = 0; j < i; j++)
            FRIT_AT(R, i, j) = 0;
    }
    frit_sync(t);
    PRIV(orthogonalize_rows)(t, R, X);

    int rank = 0;
    FRITI_ROLLED
    for (int i = 0; i < rows; i++) {
        bool counts = PRIV(row_counts)(t, R, i, lengths, tolerance, work);
        rank += counts;
        FRITI_ROLLED
        FRIT_FOR (t, side, counts ? 0 : X.cols)
            FRIT_AT(X, i, side) = 0;
    }
    frit_sync(t);

    /* A long row is orthogonal to a short one only to within its own rounding. So x is projected
     * on each equation in turn, as by Kaczmarz, from the shortest up. A second pass polishes it. */
    FRITI_ROLLED
    for (int side = 0; side < X.cols; side++) {
        View x = FN(col)(X, side);
        FRITI_ROLLED
        FRIT_FOR (t, i, x.rows) {
            if (i < rows) FRIT_AT(work, i, 0) = FRIT_AT(x, i, 0);
            FRIT_AT(x, i, 0) = 0;
        }
        frit_sync(t);
        FRITI_ROLLED
        for (int step = 2 * rows - 1; step >= 0; step--)
            PRIV(project_on_row)(t, R, step % rows, FRIT_AT(work, step % rows, 0), false, x);
    }
    return rank;
}

#endif
