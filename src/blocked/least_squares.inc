/* Least squares, with the contract of frit_gelsy.
 *
 * Pivoting on columns cannot be done in blocks, and serves only to reveal the rank. So this factors
 * without it, and proves from R^-1 that the rank is full. Failing that it truncates the SVD. */

/* A problem of least squares, with `tall` standing for A or A', whichever has no fewer rows. */
typedef struct {
    View A, tall, B, X;
    bool wide;
    Scalar tolerance;
    Real *lengths;          /* of A's columns */
    Real shortest, longest; /* of those that are not zero */
} least_squares;

/* Sets the lengths. Returns whether they and B lie so far inside the range that no square is lost.
 */
static bool measure_columns(worker w, least_squares *p, View A, View B)
{
    const Real least = PRIV(sqrt)(TINY) / EPSILON;
    p->shortest = VAST;
    for (int j = 0; j < A.cols; j++) {
        const Real *x = &FRIT_AT(A, 0, j);
        Real length = p->lengths[j] =
            A.row_stride == 1 ? column_length(w, A, j) : FN(nrm2)(frit_thread(), FN(col)(A, j));
        if (length == 0 && (A.row_stride != 1 || x[kernels_of(w)->greatest(x, A.rows)] == 0))
            continue;
        if (!(length > least && length < 1 / least)) return false;
        p->shortest = PRIV(min)(p->shortest, length);
        p->longest = PRIV(max)(p->longest, length);
    }
    for (int j = 0; j < B.cols; j++) {
        Real size = kernels_of(w)->sum_magnitudes(1, column_at(B, j), B.rows);
        if (size != 0 && !(size > TINY / EPSILON && size < VAST * EPSILON)) return false;
    }
    return true;
}

/* The Frobenius norm of R^-1, where the length of each column of A is its unit. A wide A has the
 * longest for the unit of all. */
static double inverse_norm(worker w, const least_squares *p, View R, Real *work)
{
    View inverse = take(&work, R.rows, R.rows);
    set_identity(inverse);
    invert_lower(w, FN(trans)(R), inverse);
    double squares = 0;
    for (int j = 0; j < R.rows; j++) {
        double size = (double)column_length(w, inverse, j) * (p->wide ? p->longest : p->lengths[j]);
        squares += size * size;
    }
    return sqrt(squares);
}

/* Whether no errors of the tolerance times each column's length could make A lose rank. That is so
 * if they are below the least singular value, which that norm bounds. */
static bool is_clearly_full(const least_squares *p, double norm)
{
    /* The blocked products may themselves be off by this much (core/sum.inc), and then a margin. */
    Scalar errors = 2 * PRIV(max)(p->tolerance, FRITI_SUM_BLOCK / 2 * EPSILON);
    return errors * norm < 1;
}

/* For a wide A the errors here go by the longest column, and the careful route's by each column's
 * own length. That loses the lesser of the lengths' spread and the condition. */
static bool loses_short_columns(const least_squares *p, double norm)
{
    const Real tolerable_loss = 16;
    bool is_uneven = p->wide && p->longest > tolerable_loss * p->shortest;
    return is_uneven && norm > tolerable_loss * sqrt(p->A.rows);
}

static size_t by_qr_work(int m, int n, int sides)
{
    size_t stages = greater(reflections_work(m, n, friti_max(n, sides)), room(n, n));
    return room(m, n) + room(m, sides) + room(n, 1) + stages;
}

/* Writes the X that is right if the rank is full. Returns 0 if it clearly is, FRIT_RANK_DEFICIENT
 * if it may not be, or FRITI_HARD_CASE. */
static int solve_by_qr(worker w, least_squares *p, Real *work)
{
    int m = p->tall.rows, n = p->tall.cols;
    View QR = take(&work, m, n), sides = take(&work, m, p->B.cols);
    View R = FN(upper)(rows_of(QR, 0, n)), top = rows_of(sides, 0, n);
    Real *tau = take_vector(&work, n);
    copy(w, p->tall, QR);
    if (p->wide) set_zero(sides);
    copy(w, p->B, p->wide ? top : sides);
    if (!measure_columns(w, p, p->wide ? FN(trans)(QR) : QR, sides)) return FRITI_HARD_CASE;

    geqrf(w, QR, tau, work);
    if (p->wide) solve_triangle(w, FN(trans)(R), top);
    ormqr(w, QR, tau, !p->wide, sides, work);
    if (!p->wide) solve_triangle(w, R, top);
    copy(w, p->wide ? sides : top, p->X);
    double norm = inverse_norm(w, p, R, work);
    if (loses_short_columns(p, norm)) return FRITI_HARD_CASE;
    return is_clearly_full(p, norm) ? 0 : FRIT_RANK_DEFICIENT;
}

static size_t by_svd_work(int m, int n, int sides)
{
    return room(m, n) + room(n, n) + room(n, 1) + greater(gesvd_work(m, n), room(n, sides));
}

/* Whether a direction v, which A stretches by s, is more than errors in the columns could make up.
 */
static bool direction_counts(const least_squares *p, const Real *v, Real s)
{
    double squares = 0;
    for (int j = 0; j < p->A.cols; j++) {
        double error = (double)v[j] * PRIV(max)(p->lengths[j], p->shortest);
        squares += error * error;
    }
    return s > p->tolerance * sqrt(squares);
}

/* Returns the rank, or -1 if the SVD fails. If that is not full, it writes X. */
static int solve_by_svd(worker w, const least_squares *p, Real *work)
{
    int m = p->tall.rows, n = p->tall.cols, rank = 0;
    View U = take(&work, m, n), V = take(&work, n, n), values = take(&work, n, 1);
    if (gesvd(w, p->tall, U, values, V, work) != 0) return -1;
    View left = p->wide ? V : U, right = p->wide ? U : V, along = take(&work, n, p->B.cols);
    for (int k = 0; k < n; k++) {
        bool counts = direction_counts(p, column_at(right, k), values.data[k]);
        values.data[k] = counts ? 1 / values.data[k] : 0;
        rank += counts;
    }
    if (rank == n) return rank;
    multiply(w, 1, FN(trans)(left), p->B, 0, along);
    scale_rows(values.data, along);
    multiply(w, 1, right, along, 0, p->X);
    return rank;
}

static size_t gelsy_work(int rows, int cols, int sides)
{
    int m = friti_max(rows, cols), n = friti_min(rows, cols);
    return room(cols, 1) + greater(by_qr_work(m, n, sides), by_svd_work(m, n, sides));
}

static int gelsy(worker w, View A, View B, View X, Scalar rcond, int *rank, Real *work)
{
    /* The SVD's errors go by the longest column. They stay below the tolerance of the shortest if
     * the lengths are within this factor, and the tolerance is at least this many roundings. */
    enum { MOST_SPREAD = 8, LEAST_ROUNDINGS = 48 };
    least_squares p = {.A = A, .B = B, .X = X, .wide = A.rows < A.cols};
    p.tall = p.wide ? FN(trans)(A) : A;
    p.tolerance = rcond > 0 ? rcond : PRIV(rank_tolerance)(A.cols, 0);
    p.lengths = take_vector(&work, A.cols);

    int info = solve_by_qr(w, &p, work);
    *rank = p.tall.cols;
    if (info == FRIT_RANK_DEFICIENT) {
        if (p.longest > MOST_SPREAD * p.shortest || p.tolerance < LEAST_ROUNDINGS * EPSILON)
            return FRITI_HARD_CASE;
        *rank = solve_by_svd(w, &p, work);
        if (*rank == p.tall.cols) info = 0;
    }
    return info == FRITI_HARD_CASE || *rank < 0 || !all_finite(w, X) ? FRITI_HARD_CASE : info;
}
