/* Normalising and sorting the columns that a decomposition leaves. */

/* The inner product of column j of A with column j of B, by one lane. */
FRIT_FN Real PRIV(column_dot)(frit_team t, View A, View B, int j)
{
    PRIV(running_sum) sum = PRIV(begin_sum)(frit_lane(t), A.rows);
    for (int i = 0; i < A.rows; i++)
        PRIV(add_product)(t, &sum, FRIT_AT(A, i, j), FRIT_AT(B, i, j));
    return PRIV(sum_so_far)(sum);
}

/* The sign of the first element of column j that is greatest in magnitude, by one lane. */
FRIT_FN Real PRIV(leading_sign)(View A, int j)
{
    Real leading = PRIV(real)(0);
    for (int i = 0; i < A.rows; i++) {
        Real x = FRIT_AT(A, i, j);
        leading = PRIV(select)(PRIV(abs)(x) > PRIV(abs)(leading), x, leading);
    }
    return PRIV(copysign)(PRIV(real)(1), leading);
}

/* Divides column j, unless it is zero, by sign times its length, by one lane. Returns that. */
FRIT_FN Real PRIV(normalize_column)(frit_team t, View A, int j, Real sign)
{
    Real length = sign * PRIV(sqrt)(PRIV(column_dot)(t, A, A, j));
    Real inverse = PRIV(select)(length != 0, 1 / length, PRIV(real)(0));
    for (int i = 0; i < A.rows; i++)
        FRIT_AT(A, i, j) = PRIV(quotient)(t, FRIT_AT(A, i, j), length, inverse);
    return length;
}

/* Where key j comes among n in a stable sort. No key may be NaN. */
FRIT_FN Int PRIV(sorted_place)(const Real *keys, int n, int j, bool descending)
{
    Int place = PRIV(integer)(0);
    for (int k = 0; k < n; k++) {
        Real a = keys[descending ? j : k], b = keys[descending ? k : j];
        Mask tied = PRIV(select_int)(a == b, PRIV(integer)(k < j), PRIV(integer)(0));
        place += PRIV(select_int)(a < b, PRIV(integer)(1), tied);
    }
    return place;
}

/* Copies column j of A to column `place` of B, by one lane. */
FRIT_FN void PRIV(place_column)(View A, int j, View B, Int place)
{
#ifdef FRITI_PACKED
    for (int k = 0; k < B.cols; k++) {
        if (!PRIV(ever)(place == k)) continue;
        for (int i = 0; i < A.rows; i++)
            FRIT_AT(B, i, k) = PRIV(select)(place == k, FRIT_AT(A, i, j), FRIT_AT(B, i, k));
    }
#else
    for (int i = 0; i < A.rows; i++)
        FRIT_AT(B, i, place) = FRIT_AT(A, i, j);
#endif
}
