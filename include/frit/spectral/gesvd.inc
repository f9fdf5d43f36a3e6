/* The singular value decomposition, by one-sided Jacobi on the matrix itself: rotations Z make the
 * columns of W = A Z orthogonal, and their lengths are the singular values. A large
 * matrix gets a head start (gram_start.inc). */

/* Jacobi leaves a column of no more than this length as it is, so its direction means nothing. */
FRIT_FN Real PRIV(shortest_column)(void)
{
    return 2 * PRIV(sqrt)(PRIV(real)(PRIV(jacobi_floor)()));
}

/* Where the mask holds, makes column j of U a unit vector orthogonal to those before it. It starts
 * from the axis that they cover least, and is orthogonalised twice. u and c are temporaries. */
FRIT_FN void PRIV(complete_basis)(frit_team t, View U, int j, Mask mask, Real *u, Real *c)
{
    int m = U.rows;
    View before = FN(sub)(U, 0, 0, m, j), rows = FN(trans)(before);
    FRITI_ROLLED
    FRIT_FOR (t, i, m)
        u[i] = PRIV(column_dot)(t, rows, rows, i);
    frit_sync(t);
    Real least = u[0];
    Int axis = PRIV(integer)(0);
    for (int i = 1; i < m; i++) {
        axis = PRIV(select_int)(u[i] < least, PRIV(integer)(i), axis);
        least = PRIV(min)(least, u[i]);
    }
    frit_sync(t);
    FRITI_ROLLED
    FRIT_FOR (t, i, m)
        u[i] = PRIV(select)(axis == i, PRIV(real)(1), PRIV(real)(0));
    frit_sync(t);

    /* u -= before c, where c = before' u. These views have the vector in every column. */
    View all_u = FN(strided)(u, m, j, 1, 0), all_c = FN(strided)(c, j, m, 1, 0);
    FRITI_ROLLED
    for (int pass = 0; pass < 2; pass++) {
        FRITI_ROLLED
        FRIT_FOR (t, k, j)
            c[k] = PRIV(column_dot)(t, before, all_u, k);
        frit_sync(t);
        FRITI_ROLLED
        FRIT_FOR (t, i, m)
            u[i] -= PRIV(column_dot)(t, rows, all_c, i);
        frit_sync(t);
    }
    Real length = PRIV(sqrt)(PRIV(column_dot)(t, FN(vec)(u, m), FN(vec)(u, m), 0));
    FRITI_ROLLED
    FRIT_FOR (t, i, m)
        FRIT_AT(U, i, j) = PRIV(select)(mask, u[i] / length, FRIT_AT(U, i, j));
    frit_sync(t);
}

#if FRITI_TEAMS
FRIT_FN bool PRIV(is_large_gesvd)(frit_team t, View A)
{
    int m = A.rows, n = A.cols;
    int padding = (PRIV(padded_stride)(m) - m) * n + FRITI_RUN_LENGTH - 1;
    bool has_room = PRIV(fits_scratch)(t, n) && padding <= FRIT_SYEV_WORK(n);
    return friti_allows_fast_path(t, A.fixed) && friti_is_large_svd(m, n, FRITI_BITS / 32) &&
           friti_can_divide(n, t.lanes) && (t.variant == FRITI_PADDED_WORK || has_room);
}

FRIT_FN Int PRIV(gesvd_large)(frit_team t, View A, View U, View s, View V, Real *work)
{
    int m = A.rows, n = A.cols;
    View W = FN(strided)(PRIV(next_run)(work), m, n, 1, PRIV(padded_stride)(m));
    PRIV(merge_space) space = PRIV(lay_out_merges)(t, n, W.data + n * W.col_stride);
    View Z = space.W;
    Real *values = space.d, *of_w = space.e, *of_z = space.z;
    int *order = space.columns;
    Real scale = PRIV(load_padded)(t, A, FRITI_JACOBI_SIZE, W, values);
    if (scale == 0) return PRIV(fail_not_finite)(t, s);
    PRIV(start_from_gram)(t, W, space);
    bool ran_out = PRIV(orthogonalize_padded)(t, W, Z, order);

    /* Rounding in the rotations stretches a column of W and of Z alike. */
    PRIV(measure_columns)(t, W, of_w);
    PRIV(measure_columns)(t, Z, of_z);
    FRIT_FOR (t, j, n) {
        of_w[j] = PRIV(copysign)(of_w[j], of_z[j]);
        values[j] = of_w[j] / of_z[j] / FRITI_JACOBI_SIZE;
    }
    if (!PRIV(stay_finite)(t, values, n, 1 / scale)) return PRIV(fail_not_finite)(t, s);
    frit_sync(t);
    PRIV(order_by_key)(t, values, n, true, order);
    FRIT_FOR (t, j, n)
        FRIT_AT(s, j, 0) = values[order[j]] * (1 / scale);
    PRIV(store_padded)(t, W, order, of_w, U);
    PRIV(store_padded)(t, Z, order, of_z, V);

    int rank = n;
    while (rank > 0 && PRIV(abs)(of_w[order[rank - 1]]) <= PRIV(shortest_column)())
        rank--;
    frit_sync(t); /* even at full rank, since the next routine may write the scratch */
    U.rows = friti_hide(m);
    FRITI_ROLLED
    for (int j = rank; j < n; j++)
        PRIV(complete_basis)(t, U, j, true, W.data, Z.data);
    return PRIV(jacobi_info)(false, ran_out);
}
#endif

/* frit_gesvd, for m >= n and without the last barrier. */
FRIT_FN Int PRIV(gesvd_tall)(frit_team t, View A, View U, View s, View V, Real *work)
{
    int m = A.rows, n = A.cols;
    View W = PRIV(jacobi_matrix)(work, m, n, A.fixed);
    View Z = PRIV(jacobi_matrix)(work + m * n, n, n, A.fixed);
    Real *lengths = work + m * n + n * n, zero = PRIV(real)(0);
    PRIV(share)(t, W);
#if FRITI_TEAMS
    if (FRITI_WITH_DIVIDE_CONQUER && (PRIV(is_large_gesvd)(t, A) || !FRITI_WITH_PLAIN_JACOBI))
        return PRIV(gesvd_large)(t, A, U, s, V, work);
#endif

    Real greatest = FN(amax)(frit_nosync(t), A), scale = PRIV(unit_scale)(greatest);
    Mask finite = PRIV(is_finite)(greatest);
    FRIT_FOR_2D (t, j, i, n, m) {
        FRIT_AT(W, i, j) = PRIV(select)(finite, scale * FN(get)(A, i, j) * FRITI_JACOBI_SIZE, zero);
        if (i < n) FRIT_AT(Z, i, j) = PRIV(real)(i == j);
    }
    frit_sync(t);
    Mask ran_out = PRIV(orthogonalize)(t, W, Z);

    /* Rounding in the rotations stretches a column of W and of Z alike. */
    FRIT_FOR (t, j, n) {
        Real sign = PRIV(leading_sign)(Z, j), length = PRIV(normalize_column)(t, W, j, sign);
        lengths[j] = length / PRIV(normalize_column)(t, Z, j, sign);
    }
    frit_sync(t);
    Real longest = zero, shortest = PRIV(shortest_column)();
    Int rank = PRIV(integer)(0);
    for (int j = 0; j < n; j++) {
        longest = PRIV(max)(longest, lengths[j]);
        rank += PRIV(select_int)(lengths[j] > shortest, PRIV(integer)(1), PRIV(integer)(0));
    }
    Real unscale = 1 / scale;
    finite &= PRIV(is_finite)(longest / FRITI_JACOBI_SIZE * unscale);
    FRIT_FOR (t, j, n) {
        Int place = PRIV(sorted_place)(lengths, n, j, true);
        Real value = PRIV(select)(finite, lengths[j] / FRITI_JACOBI_SIZE * unscale, PRIV(nan)());
        PRIV(place_column)(FN(vec)(&value, 1), 0, FN(trans)(s), place);
        PRIV(place_column)(W, j, U, place);
        PRIV(place_column)(Z, j, V, place);
    }

    if (PRIV(ever)(finite & (rank < n))) {
        t.lockstep = false;
        frit_sync(t);
        FRITI_ROLLED
        for (int j = 0; j < n; j++)
            if (PRIV(ever)(rank <= j)) PRIV(complete_basis)(t, U, j, rank <= j, W.data, Z.data);
    }
    return PRIV(jacobi_info)(finite == 0, ran_out);
}

#define FRIT_GESVD_WORK(m, n) ((m) * (n) + FRIT_SYEV_WORK(FRITI_LESSER(m, n)))

/* A = U diag(s) V', for A of m x n and k = min(m, n). s is descending and not negative. U (m x k)
 * and V (n x k) have orthonormal columns, whatever the rank. In each column of V, or of U if m < n,
 * the largest element is positive. Writes U, s and V, any of which may lie over A. work holds
 * FRIT_GESVD_WORK(m, n) numbers. Fails with FRIT_NOT_FINITE if A or a singular value is not finite,
 * and s then holds NaN. Warns with FRIT_ITERATION_LIMIT if the sweeps run out. */
FRIT_FN Int FN(gesvd)(frit_team t, View A, View U, View s, View V, Real *work)
{
    FRITI_ASSERT(s.rows == friti_min(A.rows, A.cols) && U.cols == s.rows && V.cols == s.rows);
    FRITI_ASSERT(U.rows == A.rows && V.rows == A.cols && s.cols == 1);
    PRIV(share)(t, A);
    PRIV(share)(t, U);
    PRIV(share)(t, s);
    PRIV(share)(t, V);
    bool wide = A.rows < A.cols;
    Int info = PRIV(gesvd_tall)(frit_synced(t), wide ? FN(trans)(A) : A, wide ? V : U, s,
                                wide ? U : V, work);
    frit_finish(t);
    return info;
}
