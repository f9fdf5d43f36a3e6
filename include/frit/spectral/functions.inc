/* Functions of a symmetric matrix: f(A) = V diag(f(w)) V', where A = V diag(w) V'.
 *
 * Each reads A's triangle, and writes it, and the other half too unless A is marked. Each fails
 * with FRIT_NOT_FINITE if A or the result is not finite, and warns as frit_syev does. */

/* B = V diag(values) V'. Returns info, or if that is no failure and B is not finite, that. */
FRIT_FN Int PRIV(from_eigenpairs)(frit_team t, View values, View V, View B, Int info)
{
    int n = V.rows;
    PRIV(share)(t, B);
    Mask bad = PRIV(integer)(0);
    FRIT_FOR_2D (t, i, j, n, n) {
        if (i < j) continue;
        PRIV(running_sum) products = PRIV(begin_sum)(frit_lane(t), n);
        for (int k = 0; k < n; k++) {
            Real weighted = FRIT_AT(values, k, 0) * FRIT_AT(V, i, k);
            PRIV(add_product)(t, &products, weighted, FRIT_AT(V, j, k));
        }
        Real sum = PRIV(sum_so_far)(products);
        bad |= PRIV(is_finite)(sum) == 0;
        if (FN(stores)(B, i, j)) FRIT_AT(B, i, j) = sum;
        if (FN(stores)(B, j, i)) FRIT_AT(B, j, i) = sum;
    }
    bad = PRIV(any)(t, bad);
    frit_finish(t);
    return PRIV(select_int)(bad & (info <= 0), PRIV(integer)(FRIT_NOT_FINITE), info);
}

/* How far rounding, in A or in frit_syev, can move eigenvalue j, by one lane. In a graded matrix
 * only the rows that its vector touches count. */
FRIT_FN Real PRIV(eigenvalue_rounding)(frit_team t, View A, Mask graded, View w, View V, int j)
{
    int n = A.rows;
    Real largest = PRIV(max)(PRIV(abs)(FRIT_AT(w, 0, 0)), PRIV(abs)(FRIT_AT(w, n - 1, 0)));
    Real touched = PRIV(real)(0);
    FRITI_ROLLED
    for (int i = 0; i < n && PRIV(ever)(graded); i++) {
        Real size = PRIV(sqrt)(PRIV(abs)(FRIT_AT(A, i, i)));
        touched = FN(fma)(t, PRIV(abs)(FRIT_AT(V, i, j)), size, touched);
    }
    return PRIV(select)(graded, EPSILON * touched * touched, EPSILON * largest);
}

#if FRITI_ONCE
typedef enum {
    FRITI_MATRIX_CLAMP,
    FRITI_MATRIX_EXP,
    FRITI_MATRIX_LOG,
    FRITI_MATRIX_SQRT,
    FRITI_MATRIX_POWER
} friti_matrix_function;
#endif

/* f(x), where `parameter` is the bound of a clamp or the exponent of a power. */
FRIT_FN Real PRIV(scalar_function)(friti_matrix_function f, Real x, Real parameter)
{
    if (f == FRITI_MATRIX_CLAMP) return PRIV(combine)(FRITI_MAX, x, parameter);
    if (f == FRITI_MATRIX_SQRT) return PRIV(sqrt)(x);
    enum { LANES = sizeof(Real) / sizeof(Scalar) };
    Scalar lanes[LANES], exponents[LANES];
    memcpy(lanes, &x, sizeof x);
    memcpy(exponents, &parameter, sizeof parameter);
    for (int l = 0; l < LANES; l++)
        lanes[l] = f == FRITI_MATRIX_EXP   ? MATH(exp)(lanes[l])
                   : f == FRITI_MATRIX_LOG ? MATH(log)(lanes[l])
                                           : MATH(pow)(lanes[l], exponents[l]);
    memcpy(&x, lanes, sizeof x);
    return x;
}

FRIT_FN Mask PRIV(is_whole)(Real x)
{
    /* Every number from 1 / EPSILON up is whole, so adding that rounds a smaller one. */
    Real size = PRIV(abs)(x);
    return (size >= 1 / EPSILON) | ((size + 1 / EPSILON) - 1 / EPSILON == size);
}

/* Puts f of each eigenvalue w of A in `values`. Returns whether any is outside f's domain. */
FRIT_FN Mask PRIV(map_eigenvalues)(frit_team t, friti_matrix_function f, Real parameter, View A,
                                   View w, View V, View values)
{
    Mask never = PRIV(integer)(0), always = never == 0, is_power = never;
    if (f == FRITI_MATRIX_POWER) is_power = always;
    Mask no_negatives = f == FRITI_MATRIX_LOG || f == FRITI_MATRIX_SQRT
                            ? always
                            : is_power & (PRIV(is_whole)(parameter) == 0);
    Mask no_zeros = f == FRITI_MATRIX_LOG ? always : is_power & (parameter < 0);
    bool has_domain = f != FRITI_MATRIX_CLAMP && f != FRITI_MATRIX_EXP;
    Mask graded = has_domain ? PRIV(is_graded)(t, A) : never, outside = never;

    /* Rounding errors in a zero eigenvalue. They are seldom over 2, but a semidefinite matrix that
     * was summed from many terms must not be refused for the few that are. */
    Scalar usual_errors = 2, most_errors = (Scalar)(A.rows + 16);
    FRIT_FOR (t, j, A.rows) {
        Real x = FRIT_AT(w, j, 0);
        if (has_domain) {
            Real error = PRIV(eigenvalue_rounding)(t, A, graded, w, V, j);
            outside |= no_negatives & (x < -most_errors * error);
            x = PRIV(select)(no_negatives & (x < 0), PRIV(real)(0), x);
            outside |= no_zeros & (PRIV(abs)(x) <= usual_errors * error);
        }
        FRIT_AT(values, j, 0) = PRIV(scalar_function)(f, x, parameter);
    }
    return PRIV(any)(t, outside);
}

/* The workspace of each of these functions. */
#define FRIT_MATRIX_FUNCTION_WORK(n) ((n) * ((n) + 1) + FRIT_SYEV_WORK(n))

/* B = f(A). B is A or does not overlap it. */
FRIT_FN Int PRIV(matrix_function)(frit_team t, friti_matrix_function f, Real parameter, View A,
                                  View B, Real *work)
{
    int n = A.rows;
    Real *rest = work + n * n + n;
    View V = FN(mat_like)(work, n, n, A), w = FN(mat_like)(work + n * n, n, 1, A);
    View values = FN(mat_like)(rest, n, 1, A);
    frit_team all = frit_synced(t);
    Int info = FN(syev)(all, A, w, V, rest);
    Mask outside = PRIV(map_eigenvalues)(all, f, parameter, FN(symmetric)(A), w, V, values);
    info = PRIV(select_int)(outside & (info <= 0), PRIV(integer)(FRIT_OUT_OF_DOMAIN), info);
    if (f == FRITI_MATRIX_POWER)
        info = PRIV(select_int)(PRIV(is_finite)(parameter), info, PRIV(integer)(FRIT_NOT_FINITE));
    frit_sync(t);
    return PRIV(from_eigenpairs)(t, values, V, B, info);
}

#define FRIT_EIG_CLAMP_WORK(n) FRIT_MATRIX_FUNCTION_WORK(n)

/* Raises every eigenvalue of A that is below least_eigenvalue to it: with 0, the projection on the
 * positive semidefinite cone. work holds FRIT_EIG_CLAMP_WORK(n) numbers. */
FRIT_FN Int FN(eig_clamp)(frit_team t, View A, Real least_eigenvalue, Real *work)
{
    return PRIV(matrix_function)(t, FRITI_MATRIX_CLAMP, least_eigenvalue, A, A, work);
}

/* A = the matrix exponential of A. work holds FRIT_MATRIX_FUNCTION_WORK(n) numbers. */
FRIT_FN Int FN(expm_symmetric)(frit_team t, View A, Real *work)
{
    return PRIV(matrix_function)(t, FRITI_MATRIX_EXP, PRIV(real)(0), A, A, work);
}

/* A = the matrix logarithm of A. work holds FRIT_MATRIX_FUNCTION_WORK(n) numbers. Fails with
 * FRIT_OUT_OF_DOMAIN unless every eigenvalue is positive by more than its rounding error. */
FRIT_FN Int FN(logm_symmetric)(frit_team t, View A, Real *work)
{
    return PRIV(matrix_function)(t, FRITI_MATRIX_LOG, PRIV(real)(0), A, A, work);
}

/* A = the positive semidefinite square root of A. work holds FRIT_MATRIX_FUNCTION_WORK(n) numbers.
 * An eigenvalue that is negative by no more than rounding counts as zero. One that is further below
 * fails with FRIT_OUT_OF_DOMAIN. */
FRIT_FN Int FN(sqrtm_symmetric)(frit_team t, View A, Real *work)
{
    return PRIV(matrix_function)(t, FRITI_MATRIX_SQRT, PRIV(real)(0), A, A, work);
}

/* A = A to the power of the exponent. work holds FRIT_MATRIX_FUNCTION_WORK(n) numbers. Fails with
 * FRIT_OUT_OF_DOMAIN if the exponent is negative and an eigenvalue is zero to within rounding, or
 * if the exponent is not whole and A has no square root. */
FRIT_FN Int FN(powm_symmetric)(frit_team t, View A, Real exponent, Real *work)
{
    return PRIV(matrix_function)(t, FRITI_MATRIX_POWER, exponent, A, A, work);
}
