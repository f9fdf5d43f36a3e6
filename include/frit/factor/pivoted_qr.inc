/* The parts of the careful route of least squares: QR with pivoting on columns, the test of the
 * rank that it shows, and the complete orthogonal factorisation that gives the solution of least
 * norm. */

/* The distance of column j from the span of the first k, which are reduced already. For k = 0 it
 * sets *length. A column whose distance is mere rounding is put into the span, lest its errors be
 * taken for a shorter column's worth of information. */
FRIT_FN Real PRIV(distance_from_span)(frit_team lane, View A, int k, int j, Real *length,
                                      Scalar tolerance)
{
    /* The residual feels what is dropped in proportion to the last pivot. */
    const Scalar least_gap = 256;
    View rest = FN(sub)(A, k, j, A.rows - k, 1);
    Real zero = PRIV(real)(0);
    Real size = k > 0 ? *length : PRIV(max)(PRIV(share_of_amax)(lane, rest), PRIV(real)(TINY));
    Real distance = size * PRIV(sqrt)(PRIV(share_of_dot)(lane, zero, 1 / size, rest, rest, true));
    if (k == 0) {
        *length = PRIV(max)(distance, PRIV(real)(TINY));
        return distance;
    }
    Mask negligible = (distance <= tolerance * *length) &
                      (least_gap * distance <= PRIV(abs)(FRIT_AT(A, k - 1, k - 1)));
    if (!PRIV(ever)(negligible)) return distance;
    FRITI_ROLLED
    for (int i = 0; i < rest.rows; i++)
        FRIT_AT(rest, i, 0) = PRIV(select)(negligible, zero, FRIT_AT(rest, i, 0));
    return PRIV(select)(negligible, zero, distance);
}

/* FRIT_FOR_2D over a view, in the shortest code. What follows uses it, and ends on no barrier. */
#define FRITI_FOR_ROLLED(t, i, j, A)                                                               \
    FRITI_ROLLED                                                                                   \
    for (int j = 0; j < (A).cols; j++)                                                             \
        FRITI_ROLLED                                                                               \
    FRIT_FOR (t, i, (A).rows)

FRIT_FN void PRIV(scale_rolled)(frit_team t, Real factor, View A)
{
    FRITI_FOR_ROLLED (t, i, j, A)
        FRIT_AT(A, i, j) *= factor;
}

FRIT_FN void PRIV(copy_rolled)(frit_team t, View X, View Y)
{
    FRITI_FOR_ROLLED (t, i, j, Y)
        FRIT_AT(Y, i, j) = FRIT_AT(X, i, j);
}

FRIT_FN Mask PRIV(sees_not_finite_rolled)(frit_team t, View A)
{
    Mask bad = PRIV(integer)(0);
    FRITI_FOR_ROLLED (t, i, j, A)
        bad |= PRIV(is_finite)(FRIT_AT(A, i, j)) == 0;
    return bad;
}

/* Reflections lose digits among denormal numbers. So where every column is that short, both sides
 * are scaled up, which leaves the solution as it is. */
FRIT_FN void PRIV(lift_denormals)(frit_team t, View A, View B, View lengths, View distances)
{
    Mask is_short = PRIV(share_of_amax)(frit_lane(t), distances) < TINY;
    if (!PRIV(ever)(is_short)) return;
    Real factor = PRIV(select)(is_short, PRIV(real)(1 / (EPSILON * EPSILON)), PRIV(real)(1));
    frit_sync(t);
    PRIV(scale_rolled)(t, factor, A);
    PRIV(scale_rolled)(t, factor, B);
    FRITI_ROLLED
    FRIT_FOR (t, j, A.cols) {
        Real distance = FRIT_AT(distances, j, 0) *= factor;
        FRIT_AT(lengths, j, 0) = PRIV(max)(distance, PRIV(real)(TINY));
    }
    frit_sync(t);
}

/* A P = Q R and B = Q' B, where each step takes the column furthest from the span of those before
 * it. Returns the number of rows of R that are not zero. lengths gets those of the columns of A P,
 * and distances is workspace of as many numbers. */
FRIT_FN Int PRIV(pivoted_qr)(frit_team t, View A, View B, Scalar tolerance, Int *pivots,
                             View lengths, View distances)
{
    frit_team lane = frit_lane(t);
    Int rank = PRIV(integer)(0);
    FRITI_ROLLED
    for (int k = 0; k < friti_min(A.rows, A.cols); k++) {
        FRITI_ROLLED
        FRIT_FOR (t, right, A.cols - k) {
            int j = k + right;
            FRIT_AT(distances, j, 0) =
                PRIV(distance_from_span)(lane, A, k, j, &FRIT_AT(lengths, j, 0), tolerance);
        }
        frit_sync(t);
        if (k == 0) PRIV(lift_denormals)(t, A, B, lengths, distances);
        Int p = PRIV(greatest_from)(distances, k);
        if (frit_rank(t) == 0) pivots[k] = p;
        PRIV(exchange_rows)(t, FN(trans)(A), k, p);
        PRIV(exchange_rows)(t, lengths, k, p);
        frit_sync(t);
        View v = PRIV(reflection)(A, k);
        Real tau = PRIV(make_reflection)(t, v, true);
        FRITI_ROLLED
        for (int part = 0; part < 2; part++) { /* a loop, so that its body is compiled once */
            View C = part == 0 ? PRIV(corner)(A, k, k + 1) : PRIV(corner)(B, k, 0);
            PRIV(reflect)(t, v, tau, C, true);
        }
        rank = PRIV(select_int)(FRIT_AT(A, k, k) != 0, PRIV(integer)(k + 1), rank);
    }
    return rank;
}

/* The greatest of the errors that columns outside the triangle bring in, as the solution of least
 * norm shares the work of column k with them. They are in units of the tolerance. */
FRIT_FN Real PRIV(errors_of_dependent)(View R, Int rank, int k, Real inverse_pivot, View lengths,
                                       View sums)
{
    Real greatest = PRIV(real)(0);
    FRITI_ROLLED
    for (int j = R.cols - 1; j > k && PRIV(ever)(rank <= j); j--) {
        Real error = FRIT_AT(lengths, j, 0) + PRIV(abs)(FRIT_AT(sums, j, 0));
        Real share =
            PRIV(select)(rank <= j, PRIV(abs)(FRIT_AT(R, k, j) * inverse_pivot), PRIV(real)(0));
        greatest = PRIV(max)(greatest, error * share);
    }
    return greatest;
}

/* Whether the rows of R might be dependent, given errors in each column of tolerance times its
 * length. As in LINPACK, it solves R'y = d with the signs in d that make y grow; here |d| is the
 * columns' lengths. sums is workspace, with a number for each column. */
FRIT_FN Mask PRIV(rank_is_doubtful)(frit_team t, View R, Int rank, View lengths, Scalar tolerance,
                                    View sums)
{
    FRITI_ROLLED
    FRIT_FOR (t, j, R.cols)
        FRIT_AT(sums, j, 0) = PRIV(real)(0);
    frit_sync(t);
    Mask doubt = PRIV(integer)(0);
    FRITI_ROLLED
    for (int k = 0; k < R.rows; k++) {
        Real inverse = 1 / PRIV(divisor)(FRIT_AT(R, k, k));
        Real shared = PRIV(errors_of_dependent)(R, rank, k, inverse, lengths, sums);
        Real sum = FRIT_AT(sums, k, 0), d = PRIV(max)(FRIT_AT(lengths, k, 0), shared);
        Real y = -(PRIV(copysign)(d, sum) + sum) * inverse;
        Mask sound = tolerance * PRIV(abs)(y) < 1;
        frit_sync(t);
        FRITI_ROLLED
        FRIT_FOR (t, right, R.cols - 1 - k) {
            int j = k + 1 + right;
            Real term = FN(mul)(t, FRIT_AT(R, k, j), y);
            FRIT_AT(sums, j, 0) += term;
            if (j < R.rows) /* a term counts even if later ones cancel it */
                sound &= (rank <= j) | (tolerance * PRIV(abs)(term) < PRIV(abs)(FRIT_AT(R, j, j)));
        }
        doubt |= (rank > k) & (sound == 0);
        frit_sync(t);
    }
    return PRIV(any)(t, doubt);
}

/* Gathers into v, and returns, row k of R from the diagonal on, with zeros in the independent
 * columns after it, which its reflection must leave alone. */
FRIT_FN View PRIV(gather_dependent)(frit_team t, View R, int k, Int rank, View v)
{
    FRITI_ROLLED
    FRIT_FOR (t, right, R.cols - k) {
        int j = k + right;
        Real r = FRIT_AT(R, k, j);
        FRIT_AT(v, j, 0) = j == k ? r : PRIV(select)(rank <= j, r, PRIV(real)(0));
    }
    frit_sync(t);
    return PRIV(corner)(v, k, 0);
}

/* R = [T 0] Z: folds the dependent columns into the triangle by reflections from the right, which
 * are kept in those columns and in tau. The negligible rows become those of the identity. */
FRIT_FN void PRIV(fold_dependent)(frit_team t, View R, Int rank, View tau, View work, bool precise)
{
    FRITI_FOR_ROLLED (t, i, j, R)
        FRIT_AT(R, i, j) = PRIV(select)(rank <= i, PRIV(real)(i == j), FRIT_AT(R, i, j));
    frit_sync(t);
    FRITI_ROLLED
    for (int k = R.rows - 1; k >= 0; k--) {
        View v = PRIV(gather_dependent)(t, R, k, rank, work);
        Real factor = PRIV(make_reflection)(t, v, precise);
        if (frit_rank(t) == 0) FRIT_AT(tau, k, 0) = factor;
        FRITI_ROLLED
        FRIT_FOR (t, right, v.rows) {
            Real *r = &FRIT_AT(R, k, k + right), kept = FRIT_AT(v, right, 0);
            *r = right == 0 ? kept : PRIV(select)(rank <= k + right, kept, *r);
        }
        PRIV(reflect_apart)(t, v, factor, FN(trans)(FN(sub)(R, 0, k, k, v.rows)), precise);
    }
}

/* X = the solution of least norm of R X = C, where R has a clear rank and C is the top of X. Writes
 * R too. tau and work are workspace, with a number for each column. */
FRIT_FN void PRIV(solve_trapezoid)(frit_team t, View R, Int rank, View X, View tau, View work,
                                   bool precise)
{
    /* X = Z' [T^-1 C; 0]. */
    bool folded = PRIV(ever)(rank < R.cols);
    if (folded) {
        FRITI_ROLLED
        FRIT_FOR (t, i, X.rows) {
            FRITI_ROLLED
            for (int j = 0; j < X.cols; j++)
                FRIT_AT(X, i, j) = i < R.rows
                                       ? PRIV(select)(rank > i, FRIT_AT(X, i, j), PRIV(real)(0))
                                       : PRIV(real)(0);
        }
        PRIV(fold_dependent)(t, R, rank, tau, work, precise);
    }
    View triangle = FN(upper)(FN(sub)(R, 0, 0, R.rows, R.rows));
    PRIV(trsm_general)(t, triangle, FN(sub)(X, 0, 0, R.rows, X.cols));
    frit_sync(t);
    FRITI_ROLLED
    for (int k = 0; folded && k < R.rows; k++) {
        View v = PRIV(gather_dependent)(t, R, k, rank, work);
        PRIV(reflect_apart)(t, v, FRIT_AT(tau, k, 0), PRIV(corner)(X, k, 0), precise);
    }
}
