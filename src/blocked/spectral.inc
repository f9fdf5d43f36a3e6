/* Eigenpairs and the SVD, with the contracts of frit_syev and frit_gesvd. */

static double *take_doubles(Real **work, int n)
{
    return (double *)take_vector(work, 2 * n);
}

/* Scales A, which is full or lower, by the power of two that brings its greatest element near 1.
 * Returns that, or 0 if A is not finite. */
static Real scale_to_unit(worker w, View A)
{
    const kernels *k = kernels_of(w);
    Real greatest = 0;
    for (int j = 0; j < A.cols; j++) {
        int top = A.part == FRIT_LOWER ? j : 0;
        const Real *x = &FRIT_AT(A, top, j);
        if (k->sum_magnitudes(0, x, A.rows - top) != 0) return 0;
        greatest = PRIV(max)(greatest, PRIV(abs)(x[k->greatest(x, A.rows - top)]));
    }
    Real scale = PRIV(unit_scale)(greatest);
    for (int j = 0; j < A.cols; j++) {
        int top = A.part == FRIT_LOWER ? j : 0;
        k->scale(&FRIT_AT(A, top, j), A.rows - top, scale, 1);
    }
    return scale;
}

/* Sorts sign d into ascending order, and the columns of U and V with it. U may have no rows. */
static void sort_columns(double *d, double sign, View U, View V)
{
    for (int j = 0; j < V.cols; j++) {
        int least = j;
        for (int k = j + 1; k < V.cols; k++)
            if (sign * d[k] < sign * d[least]) least = k;
        double displaced = d[j];
        d[j] = d[least];
        d[least] = displaced;
        swap_columns(U, j, least);
        swap_columns(V, j, least);
    }
}

/* The sign of the first element of column j that is greatest in magnitude. */
static Real leading_sign(worker w, View A, int j)
{
    const Real *x = column_at(A, j);
    return PRIV(copysign)(1, x[kernels_of(w)->greatest(x, A.rows)]);
}

static Real column_length(worker w, View A, int j)
{
    return PRIV(sqrt)(dot(w, column_at(A, j), column_at(A, j), A.rows));
}

static void normalize_column(worker w, View A, int j, Real sign)
{
    kernels_of(w)->scale(column_at(A, j), A.rows, sign, column_length(w, A, j));
}

/* values = d / scale. Returns the info. */
static int store_values(const double *d, Real scale, View values)
{
    for (int j = 0; j < values.rows; j++)
        FRIT_AT(values, j, 0) = (Real)(d[j] / scale);
    return PRIV(require_finite)(frit_thread(), 0, values);
}

/* ---- Eigenpairs ---- */

static size_t syev_work(int n)
{
    size_t stages = greater(greater(condense_work(n), reflections_work(n, n, n)), backlog_work(n));
    return 3 * room(2 * n, 1) + greater(stages, graded_work(n));
}

/* The eigenpairs of the symmetric A, with the vectors in V, which lies in the workspace. */
static int syev(worker w, View A, View values, View V, Real *work)
{
    int n = A.rows;
    double *d = take_doubles(&work, n), *e = take_doubles(&work, n);
    Real *tau = take_vector(&work, n);
    View none = {0};
    copy(w, PRIV(as_lower)(A), FN(lower)(V));
    Real scale = scale_to_unit(w, FN(lower)(V));
    if (scale == 0) return FRIT_NOT_FINITE;
    if (PRIV(is_graded)(frit_thread(), FN(symmetric)(A))) {
        scale = 1; /* scaling could take the small rows out of range */
        if (!diagonalize_graded(w, FN(symmetric)(A), d, V, work)) return FRITI_HARD_CASE;
    } else {
        tridiagonalize(w, V, d, e, tau, work);
        orgqr_below(w, V, tau, work);
        if (!iterate(w, d, e, none, V, work)) return FRITI_HARD_CASE;
    }
    sort_columns(d, 1, none, V);
    for (int j = 0; j < n; j++)
        normalize_column(w, V, j, leading_sign(w, V, j));
    return store_values(d, scale, values);
}

static size_t matrix_function_work(int n)
{
    return room(n, n) + 2 * room(n, 1) + greater(syev_work(n), 2 * room(n, n));
}

/* As PRIV(matrix_function). */
static int matrix_function(worker w, friti_matrix_function f, Real parameter, View A, View B,
                           Real *work)
{
    int n = A.rows;
    if (f == FRITI_MATRIX_POWER && !PRIV(is_finite)(parameter)) return FRIT_NOT_FINITE;
    View V = take(&work, n, n), values = take(&work, n, 1), mapped = take(&work, n, 1);
    int info = syev(w, A, values, V, work);
    if (info > 0) return info;
    if (PRIV(map_eigenvalues)(frit_thread(), f, parameter, FN(symmetric)(A), values, V, mapped))
        return FRIT_OUT_OF_DOMAIN;

    View weighted = take(&work, n, n), S = FN(lower)(take(&work, n, n));
    copy(w, V, weighted);
    for (int j = 0; j < n; j++)
        kernels_of(w)->scale(column_at(weighted, j), n, mapped.data[j], 1);
    multiply(w, 1, weighted, FN(trans)(V), 0, S);
    copy_symmetric(w, S, B);
    return require_finite(w, 0, B);
}

/* ---- Singular values ---- */

static size_t gesvd_work(int m, int n)
{
    size_t stages = greater(condense_work(n), reflections_work(m, n, n));
    return room(m, n) + 7 * room(2 * n, 1) + greater(stages, 2 * backlog_work(n));
}

/* A = U diag(d) V', where the square A lies in U. The signs in d are arbitrary. */
static bool decompose_square(worker w, View U, double *d, View V, Real *work)
{
    double *e = take_doubles(&work, V.cols);
    Real *tau_u = take_vector(&work, V.cols), *tau_v = take_vector(&work, V.cols);
    bidiagonalize(w, U, d, e, tau_u, V, tau_v, work);
    orgqr(w, U, tau_u, work);
    orgqr_below(w, V, tau_v, work);
    return iterate(w, d, e, U, V, work);
}

/* The SVD of A, which has no more columns than rows. U and V lie in the workspace. A tall or graded
 * matrix is first reduced to the triangle of its QR factorisation. */
static int gesvd(worker w, View A, View U, View values, View V, Real *work)
{
    int m = A.rows, n = A.cols, *order = (int *)take_vector(&work, n);
    double *d = take_doubles(&work, n);
    int *pivots = (int *)take_vector(&work, n);
    Real *tau = take_vector(&work, n);
    View QR = take(&work, m, n), R = rows_of(QR, 0, n), square = rows_of(U, 0, n);
    copy(w, A, QR);
    Real scale = scale_to_unit(w, QR);
    if (scale == 0) return FRIT_NOT_FINITE;
    bool by_rows = has_graded_rows(QR, U.data);
    bool graded = by_rows || sort_if_graded(w, QR, order, U, work), reduces = graded || m > n;
    if (by_rows)
        factor_with_pivots(w, QR, tau, pivots, order);
    else if (reduces)
        geqrf(w, QR, tau, work);

    set_zero(U);
    if (graded) {
        if (!decompose_graded(w, R, square, d, V)) return FRITI_HARD_CASE;
        restore_order(V, order, work);
    } else {
        copy(w, R, reduces ? FN(upper)(square) : square);
        if (!decompose_square(w, square, d, V, work)) return FRITI_HARD_CASE;
    }
    for (int j = 0; j < n; j++) {
        Real sign = leading_sign(w, V, j);
        normalize_column(w, V, j, sign);
        normalize_column(w, square, j, d[j] < 0 ? -sign : sign);
        d[j] = fabs(d[j]);
    }
    sort_columns(d, -1, square, V);
    if (reduces) ormqr(w, QR, tau, false, U, work);
    if (by_rows) exchange_rows(U, pivots, n, true);
    return store_values(d, scale, values);
}
