/* The SVD of a matrix whose columns or rows differ widely in size, as they do in mixed units. The
 * QR iteration would swamp its small singular values.
 *
 * With the longest columns first, the R' of its QR factorisation has the grading in its rows, which
 * rotations of columns do not mix, and its columns are nearly orthogonal already. So one-sided
 * Jacobi finds each value to its own precision, and in few sweeps (Drmac and Veselic, "New fast and
 * accurate Jacobi SVD algorithm", 2008). */

/* order = the indices of the n sizes, from the greatest down. */
static void order_by_size(const Real *sizes, int n, int *order)
{
    for (int j = 0; j < n; j++)
        order[PRIV(sorted_place)(sizes, n, j, true)] = j;
}

/* Moves row i of A to row order[i]. spare has room for a column. */
static void restore_order(View A, const int *order, Real *spare)
{
    for (int j = 0; j < A.cols; j++) {
        memcpy(spare, column_at(A, j), (size_t)A.rows * sizeof(Real));
        for (int i = 0; i < A.rows; i++)
            FRIT_AT(A, order[i], j) = spare[i];
    }
}

typedef struct {
    double tangent, sine, half_tangent;
} jacobi_angle;

/* The angle of at most 45 degrees whose double has the tangent off / gap. */
static jacobi_angle find_angle(double gap, double off)
{
    double unit = fabs(gap) > fabs(off) ? fabs(gap) : fabs(off);
    double run = gap / unit, rise = off / unit;
    double tangent = rise / (run + copysign(sqrt(run * run + rise * rise), run));
    double secant = sqrt(1 + tangent * tangent);
    return (jacobi_angle){tangent, tangent / secant, tangent / (1 + secant)};
}

static void turn_columns(worker w, View A, int p, int q, jacobi_angle a)
{
    kernels_of(w)->turn(column_at(A, p), column_at(A, q), A.rows, (Real)a.sine,
                        (Real)a.half_tangent);
}

/* Makes columns p and q of W orthogonal, and turns those of Z alike. Keeps their squared lengths.
 * Returns whether that may have disturbed other pairs, as in PRIV(jacobi_rotation). */
static bool orthogonalize_pair(worker w, View W, View Z, double *squares, int p, int q)
{
    double xy = dot(w, column_at(W, p), column_at(W, q), W.rows);
    double cosine = xy / squares[p] * (xy / squares[q]); /* squared */
    if (!(cosine > 4.0 * EPSILON * EPSILON)) return false;

    jacobi_angle a = find_angle((squares[q] - squares[p]) / 2, xy);
    turn_columns(w, W, p, q, a);
    turn_columns(w, Z, p, q, a);

    int shorter = a.tangent * xy > 0 ? p : q;
    double before = squares[shorter];
    squares[p] -= a.tangent * xy;
    squares[q] += a.tangent * xy;
    if (squares[shorter] < before / 4) /* it has cancelled */
        squares[shorter] = dot(w, column_at(W, shorter), column_at(W, shorter), W.rows);
    return cosine > EPSILON || a.sine * a.sine > EPSILON;
}

/* Makes the columns of W orthogonal, and turns those of Z alike. Leaves their squared
 * lengths. Returns false if one is too short for that, or if the sweeps run out. */
static bool orthogonalize(worker w, View W, View Z, double *squares)
{
    enum { TOGETHER = 8 }; /* columns that stay in the cache while the later ones pass */
    int n = W.cols;
    bool disturbed = true;
    for (int sweep = 0; sweep < FRITI_JACOBI_SWEEPS; sweep++) {
        for (int j = 0; j < n; j++) {
            squares[j] = dot(w, column_at(W, j), column_at(W, j), W.rows);
            if (!(squares[j] > TINY / (EPSILON * EPSILON))) return false;
        }
        if (!disturbed) return true;
        disturbed = false;
        for (int first = 0; first < n; first += TOGETHER)
            for (int q = first + 1; q < n; q++)
                for (int p = first; p < friti_min(q, first + TOGETHER); p++)
                    disturbed |= orthogonalize_pair(w, W, Z, squares, p, q);
    }
    return false;
}

static bool is_zero_column(worker w, View A, int j, int rows)
{
    return kernels_of(w)->sum_magnitudes(1, column_at(A, j), rows) == 0;
}

/* Whether the lengths of A's columns, zeros aside, differ as widely as a graded matrix's diagonal
 * does. If so, puts the columns in the order of their lengths. spare is shaped like A. */
static bool sort_if_graded(worker w, View A, int *order, View spare, Real *squares)
{
    Real least = VAST, greatest = 0;
    for (int j = 0; j < A.cols; j++) {
        squares[j] = dot(w, column_at(A, j), column_at(A, j), A.rows);
        if (!is_zero_column(w, A, j, A.rows)) least = PRIV(min)(least, squares[j]);
        greatest = PRIV(max)(greatest, squares[j]);
    }
    if (greatest / (FRITI_GRADED_DIAGONAL * FRITI_GRADED_DIAGONAL) <= least) return false;
    order_by_size(squares, A.cols, order);
    copy(w, A, spare);
    for (int j = 0; j < A.cols; j++)
        copy(w, columns_of(spare, order[j], 1), columns_of(A, j, 1));
    return true;
}

/* The same question of the rows' greatest elements. `sizes` is a temporary for a column. */
static bool has_graded_rows(View A, Real *sizes)
{
    memset(sizes, 0, (size_t)A.rows * sizeof(Real));
    for (int j = 0; j < A.cols; j++) {
        const Real *x = column_at(A, j);
        for (int i = 0; i < A.rows; i++)
            sizes[i] = PRIV(max)(sizes[i], PRIV(abs)(x[i]));
    }
    Real least = VAST, greatest = 0;
    for (int i = 0; i < A.rows; i++) {
        if (sizes[i] > 0) least = PRIV(min)(least, sizes[i]);
        greatest = PRIV(max)(greatest, sizes[i]);
    }
    return greatest / FRITI_GRADED_DIAGONAL > least;
}

/* The QR factorisation with the greatest element that remains as each pivot. Then no row's errors
 * exceed its own size, as Powell and Reid showed. Step k exchanges rows k and pivots[k], and
 * column j ends as the one that was order[j]. */
static void factor_with_pivots(worker w, View A, Real *tau, int *pivots, int *order)
{
    for (int j = 0; j < A.cols; j++)
        order[j] = j;
    for (int k = 0; k < A.cols; k++) {
        int row = k, column = k;
        for (int j = k; j < A.cols; j++) {
            int i = k + kernels_of(w)->greatest(&FRIT_AT(A, k, j), A.rows - k);
            if (PRIV(abs)(FRIT_AT(A, i, j)) > PRIV(abs)(FRIT_AT(A, row, column)))
                row = i, column = j;
        }
        int displaced = order[k];
        order[k] = order[column];
        order[column] = displaced;
        pivots[k] = row;
        swap_columns(A, k, column);
        PRIV(exchange_rows)(frit_thread(), A, k, row);
        tau[k] = reduce_column(w, A, k);
    }
}

/* R = U diag(d) V', for an upper triangle, but for the lengths of the columns of U and V.
 * Columns of zeros at the end stay out of it. Returns false as `orthogonalize` does. */
static bool decompose_graded(worker w, View R, View U, double *d, View V)
{
    int n = V.cols;
    while (n > 0 && is_zero_column(w, R, n - 1, n))
        d[--n] = 0;
    set_identity(U);
    set_identity(V);
    View W = diagonal_block(V, 0, n);
    copy(w, FN(trans)(diagonal_block(R, 0, n)), FN(lower)(W));
    for (int j = 0; j < n; j++) /* which keeps the squares of shorter columns in range */
        kernels_of(w)->scale(column_at(W, j), n, FRITI_JACOBI_SIZE, 1);
    if (!orthogonalize(w, W, diagonal_block(U, 0, n), d)) return false;
    for (int j = 0; j < n; j++)
        d[j] = sqrt(d[j]) / FRITI_JACOBI_SIZE;
    return true;
}
