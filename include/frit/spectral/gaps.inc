/* Which values of a decomposition A = U diag(values) V' rounding cannot tell apart.
 *
 * Each value has an error of its own, so that a large one does not blur the rest. It comes from
 * rounding the elements of A that its vectors touch, and from what U'A V shows the decomposition to
 * have left. */

/* The rounding errors, in units of epsilon |u|' |A| |v|, that may be in one value of a matrix that
 * was itself computed. */
#define FRITI_VALUE_ROUNDINGS 4

#define FRITI_GAPS_WORK(m, n, k) ((m) * (n) + ((m) + (n)) * (k))

/* B = scale |A|, element by element. */
FRIT_FN void PRIV(magnitudes)(frit_team t, Scalar scale, View A, View B)
{
    FRITI_ROLLED
    FRIT_FOR_2D (t, i, j, A.rows, A.cols)
        FRIT_AT(B, i, j) = scale * PRIV(abs)(FRIT_AT(A, i, j));
}

/* middle = U'A V, and the error of each value. Returns whether any that this lane found is not
 * finite. Ends on a barrier. */
FRIT_FN Mask PRIV(value_errors)(frit_team t, View A, View U, View values, View V, View middle,
                                View errors, Real *work)
{
    int m = A.rows, n = A.cols, k = values.rows;
    View product = FN(mat_like)(work, m, k, A);
    View abs_A = FN(mat_like)(work + m * k, m, n, A);
    View abs_V = FN(mat_like)(work + m * k + m * n, n, k, A);
    PRIV(share)(t, abs_A);
    PRIV(magnitudes)(t, FRITI_VALUE_ROUNDINGS * EPSILON, A, abs_A);
    PRIV(magnitudes)(t, 1, V, abs_V);
    FN(gemm)(t, 1, A, V, 0, product);
    FN(gemm)(t, 1, FN(trans)(U), product, 0, middle);
    FN(gemm)(t, 1, abs_A, abs_V, 0, product);
    Mask bad = PRIV(integer)(0);
    FRIT_FOR (t, j, k) {
        Real error = 2 * PRIV(abs)(FRIT_AT(middle, j, j) - FRIT_AT(values, j, 0));
        for (int i = 0; i < m; i++)
            error = FN(fma)(t, PRIV(abs)(FRIT_AT(U, i, j)), FRIT_AT(product, i, j), error);
        FRIT_AT(errors, j, 0) = error;
        bad |= PRIV(is_finite)(error) == 0;
    }
    frit_sync(t);
    return bad;
}

/* As frit_batch_spectral_gaps. work holds FRITI_GAPS_WORK(m, n, k) numbers. */
FRIT_FN Int PRIV(spectral_gaps)(frit_team t, View A, View U, View values, View V, View inverse_gaps,
                                Int *multiplicities, View errors, Real *work)
{
    int k = values.rows;
    Real zero = PRIV(real)(0), half = PRIV(real)((Scalar)0.5);
    View middle = inverse_gaps;
    PRIV(share)(t, A);
    PRIV(share)(t, values);
    PRIV(share)(t, V);
    PRIV(share)(t, errors);
    Mask bad = PRIV(value_errors)(frit_synced(t), A, U, values, V, middle, errors, work);
    FRITI_ROLLED
    FRIT_FOR_2D (t, i, j, k, k) {
        if (j < i) continue;
        Real coupling = PRIV(abs)(FRIT_AT(middle, i, j)) + PRIV(abs)(FRIT_AT(middle, j, i));
        Real reach = coupling + FRIT_AT(errors, i, 0) + FRIT_AT(errors, j, 0);

        /* The whole gap may overflow. One too small to divide by counts as none. */
        Real half_gap =
            FN(mul)(t, half, FRIT_AT(values, j, 0)) - FN(mul)(t, half, FRIT_AT(values, i, 0));
        Real inverse = half / half_gap;
        Mask distinct = (PRIV(abs)(half_gap) > half * reach) & PRIV(is_finite)(inverse);
        FRIT_AT(inverse_gaps, i, j) = PRIV(select)(distinct, inverse, zero);
        FRIT_AT(inverse_gaps, j, i) = PRIV(select)(distinct, -inverse, zero);
    }
    frit_sync(t);
    FRIT_FOR (t, j, k) {
        Int count = PRIV(integer)(0);
        for (int i = 0; i < k; i++) {
            Mask is_tied = FRIT_AT(inverse_gaps, i, j) == 0;
            count += PRIV(select_int)(is_tied, PRIV(integer)(1), PRIV(integer)(0));
        }
        multiplicities[j] = count;
    }
    bad = PRIV(any)(t, bad);
    frit_finish(t);
    return PRIV(first_failure)(PRIV(integer)(0), bad, FRIT_NOT_FINITE);
}
