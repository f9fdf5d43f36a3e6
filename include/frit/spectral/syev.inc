/* Eigenpairs of a symmetric matrix.
 *
 * Shifted until it is positive definite and well conditioned, a matrix has its eigenvectors for
 * left singular vectors. One-sided Jacobi leaves those in its columns, with no rotations to
 * accumulate. The eigenvalues are then Rayleigh quotients of the matrix as it was given.
 * Unless the team is exact, a CPU takes another way (ql_serial.inc), and so do whole warps with a
 * large matrix (divide.inc). A matrix whose rows differ widely in size takes a slower one that
 * keeps its small eigenvalues accurate (graded.inc, definite.inc). */

/* W = a multiple of A plus a multiple of I, with a condition number of at most 9 by Gershgorin's
 * circles; or a multiple of I alone if A is not finite. Returns whether A's diagonal is uneven
 * enough for it to be graded, which costs next to nothing here. */
FRIT_FN Mask PRIV(shift_to_definite)(frit_team t, View A, View W, Real *radius)
{
    int n = A.rows;
    Real greatest = FN(amax)(frit_nosync(t), PRIV(as_lower)(A)), zero = PRIV(real)(0);
    Real scale = PRIV(unit_scale)(greatest), size = PRIV(real)(FRITI_JACOBI_SIZE);
    Mask finite = PRIV(is_finite)(greatest);
    FRIT_FOR (t, j, n) {
        Real sum = zero;
        for (int i = 0; i < n; i++) {
            Real a = PRIV(select)(finite, FN(mul)(t, scale * FN(get)(A, i, j), size), zero);
            FRIT_AT(W, i, j) = a;
            sum += i == j ? zero : PRIV(abs)(a);
        }
        radius[j] = sum;
    }
    frit_sync(t);
    Real low = PRIV(real)(VAST), high = -low, least = low, most = zero;
    for (int j = 0; j < n; j++) {
        low = PRIV(min)(low, FRIT_AT(W, j, j) - radius[j]);
        high = PRIV(max)(high, FRIT_AT(W, j, j) + radius[j]);
        least = PRIV(min)(least, PRIV(abs)(FRIT_AT(W, j, j)));
        most = PRIV(max)(most, PRIV(abs)(FRIT_AT(W, j, j)));
    }
    Real margin = FN(fma)(t, high - low, PRIV(real)((Scalar)0.125), 8 * EPSILON * size);
    frit_sync(t);
    FRIT_FOR (t, j, n)
        FRIT_AT(W, j, j) = FRIT_AT(W, j, j) - low + margin;
    frit_sync(t);
    return least * FRITI_GRADED_DIAGONAL < most;
}

/* v'A v, from the lower triangle, by one lane. */
FRIT_FN Real PRIV(rayleigh_quotient)(frit_team t, View A, View v)
{
    Real diagonal = PRIV(real)(0), below = PRIV(real)(0);
    int together = FRITI_TEAMS && A.fixed && A.rows <= 32 ? A.rows : 1;
    FRITI_ROLLED
    for (int first = 0; first < A.rows; first += together) {
        FRITI_UNROLLED (u, 0, together) {
            int i = first + u;
            Real x = FRIT_AT(v, i, 0), row = PRIV(real)(0);
            FRIT_UNROLL
            for (int k = 0; k < i; k++)
                row = FN(fma)(t, FRIT_AT(A, i, k), FRIT_AT(v, k, 0), row);
            below = FN(fma)(t, row, x, below);
            diagonal = FN(fma)(t, FRIT_AT(A, i, i) * x, x, diagonal);
        }
    }
    return FN(fma)(t, PRIV(real)(2), below, diagonal);
}

#if FRITI_TEAMS
FRIT_FN bool PRIV(is_large_syev)(frit_team t, View A)
{
    bool has_room = t.variant == FRITI_PADDED_WORK || PRIV(fits_scratch)(t, A.rows);
    return friti_allows_fast_path(t, A.fixed) && A.rows >= FRITI_LEAST_LARGE_ORDER &&
           friti_can_divide(A.rows, t.lanes) && has_room;
}

/* frit_syev, or else FRITI_HARD_CASE with w and V untouched, if A needs two-sided Jacobi. */
FRIT_FN Int PRIV(syev_large)(frit_team t, View A, View w, View V, Real *work)
{
    int n = A.rows;
    PRIV(merge_space) s = PRIV(lay_out_merges)(t, n, work);
    Real scale = PRIV(load_padded)(t, A, 1, s.W, s.d), *lengths = s.z;
    if (scale == 0) return PRIV(fail_not_finite)(t, w);
    bool ran_out = false;
    if (!PRIV(is_graded)(t, FN(symmetric)(s.W)))
        ran_out = PRIV(divide_and_conquer)(t, s);
    else if (!PRIV(diagonalize_definite)(t, s))
        return FRITI_HARD_CASE;
    if (!PRIV(stay_finite)(t, s.d, n, 1 / scale)) return PRIV(fail_not_finite)(t, w);

    PRIV(clear_padding)(t, s.W);
    PRIV(order_by_key)(t, s.d, n, false, s.columns);
    PRIV(measure_columns)(t, s.W, lengths);
    FRIT_FOR (t, j, n)
        FRIT_AT(w, j, 0) = s.d[s.columns[j]] * (1 / scale);
    PRIV(store_padded)(t, s.W, s.columns, lengths, V);
    frit_sync(t); /* even under frit_nosync, since the next routine may write the scratch */
    return PRIV(jacobi_info)(false, ran_out);
}
#endif

#define FRIT_SYEV_WORK(n) ((n) * ((n) + 1))

/* A = V diag(w) V', for symmetric A, with w ascending and V orthogonal. The largest element of each
 * vector is positive. Reads A's triangle; writes w and V, which may lie over A. work holds
 * FRIT_SYEV_WORK(n) numbers. Fails with FRIT_NOT_FINITE if A or an eigenvalue is not finite, and w
 * then holds NaN. Warns with FRIT_ITERATION_LIMIT if the sweeps run out. */
FRIT_FN Int FN(syev)(frit_team t, View A, View w, View V, Real *work)
{
    int n = A.rows;
    FRITI_ASSERT(A.cols == n && friti_has_shape(w, n, 1) && friti_has_shape(V, n, n));
    View W = PRIV(jacobi_matrix)(work, n, n, A.fixed);
    Real *values = work + n * n;
    PRIV(share)(t, A);
    PRIV(share)(t, w);
    PRIV(share)(t, V);
    PRIV(share)(t, W);
    frit_team all = frit_synced(t);
    A = FN(symmetric)(A);

    /* A lone core gains nothing from Jacobi's independent rotations, and QL needs far fewer. */
    bool by_ql = !FRITI_TEAMS && !t.exact;
    Mask graded = PRIV(integer)(0), ran_out = PRIV(integer)(0);
    if (by_ql) {
        graded = PRIV(is_graded)(all, A); /* first, as QL may write over A */
        if (PRIV(ever)(graded == 0))
            ran_out = PRIV(diagonalize_by_ql)(PRIV(as_lower)(A), W, values, w, V);
#if FRITI_TEAMS
    } else if (FRITI_WITH_DIVIDE_CONQUER && PRIV(is_large_syev)(t, A)) {
        Int info = PRIV(syev_large)(t, A, w, V, work);
        graded = info == FRITI_HARD_CASE;
        if (!graded) return info;
#endif
    } else if (FRITI_WITH_PLAIN_JACOBI) {
        /* Tiles in lockstep must all make the same calls, so a graded one makes these in vain. */
        Mask uneven = PRIV(shift_to_definite)(all, A, W, values);
        ran_out = PRIV(orthogonalize)(all, W, FN(mat)(work, 0, n));
        if (FRITI_SELDOM(PRIV(ever)(uneven))) graded = PRIV(is_graded)(all, A);
    }
    bool by_two_sides = !PRIV(ever)(graded == 0);
    if (FRITI_SELDOM(by_two_sides)) {
        all.lockstep = false;
        frit_sync(all);
        ran_out = PRIV(diagonalize_graded)(all, A, W, values, FN(full)(V));
    }
    if (!FRITI_WITH_PLAIN_JACOBI) n = W.rows = friti_hide(n); /* only hard cases come here */
    Mask bad = PRIV(integer)(0);
    FRIT_FOR (t, j, n) {
        PRIV(normalize_column)(t, W, j, PRIV(leading_sign)(W, j));
        Real value = by_ql || by_two_sides || !FRITI_WITH_PLAIN_JACOBI
                         ? values[j]
                         : PRIV(rayleigh_quotient)(t, PRIV(as_lower)(A), FN(col)(W, j));
        bad |= PRIV(is_finite)(value) == 0;
        values[j] = PRIV(select)(PRIV(is_finite)(value), value, PRIV(real)(0));
    }
    bad = PRIV(any)(t, bad);
    frit_sync(t);
    FRIT_FOR (t, j, n) {
        Int place = PRIV(sorted_place)(values, n, j, false);
        Real value = PRIV(select)(bad, PRIV(nan)(), values[j]);
        PRIV(place_column)(FN(vec)(&value, 1), 0, FN(trans)(w), place);
        PRIV(place_column)(W, j, V, place);
    }
    frit_finish(t);

    /* In a vector of problems of which only some are graded, those are done again alone. */
    Int info = PRIV(jacobi_info)(bad, ran_out);
    return by_two_sides ? info : PRIV(select_int)(graded, PRIV(integer)(FRITI_HARD_CASE), info);
}
