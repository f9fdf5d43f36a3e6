/* Clouds of points, which a team shares. */

/* Row i of Y is R x + p for row i of X. X and Y are n x 3, and may be the same view. The team
 * shares the points; the 4x4 transform is the same for all lanes. Writes Y. */
FRIT_FN void FN(se3_apply_points)(frit_team t, const Real transform[16], View X, View Y)
{
    FRITI_ASSERT(X.cols == 3 && Y.cols == 3 && X.rows == Y.rows);
    PRIV(share)(t, X);
    PRIV(share)(t, Y);
    FRIT_FOR (t, i, X.rows) {
        Real x = FRIT_AT(X, i, 0), y = FRIT_AT(X, i, 1), z = FRIT_AT(X, i, 2);
        FRITI_STRAIGHT (k, 0, 3) {
            Real sum = FN(fma)(t, transform[k], x, transform[12 + k]);
            FRIT_AT(Y, i, k) =
                FN(fma)(t, transform[8 + k], z, FN(fma)(t, transform[4 + k], y, sum));
        }
    }
    frit_finish(t);
}

/* As frit_se3_apply_points, where point i takes the transform at transforms + 16 index[i]. */
FRIT_FN void FN(se3_apply_points_indexed)(frit_team t, const Real *transforms, const int *index,
                                          View X, View Y)
{
    FRITI_ASSERT(X.cols == 3 && Y.cols == 3 && X.rows == Y.rows);
    PRIV(share)(t, X);
    PRIV(share)(t, Y);
    FRIT_FOR (t, i, X.rows) {
        View x = FN(sub)(X, i, 0, 1, 3), y = FN(sub)(Y, i, 0, 1, 3);
        FN(se3_apply_points)(frit_lane(t), transforms + 16 * (ptrdiff_t)index[i], x, y);
    }
    frit_finish(t);
}
