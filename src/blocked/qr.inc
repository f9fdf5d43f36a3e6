/* Householder QR, stored as in factor/qr.inc. All matrices here have adjacent columns. */

/* As PRIV(make_reflection), for n adjacent numbers. */
static Real make_reflection(worker w, Real *x, int n)
{
    const kernels *k = kernels_of(w);
    Real *tail = x + 1, alpha = x[0], scale = 1, squares = dot(w, tail, tail, n - 1);
    Real all = alpha * alpha + squares;
    if (!(all > TINY / (EPSILON * EPSILON) && all < VAST)) {
        scale = PRIV(unit_scale)(x[k->greatest(x, n)]);
        k->scale(tail, n - 1, scale, 1);
        alpha *= scale;
        squares = dot(w, tail, tail, n - 1);
    }
    if (squares == 0) {
        set_zero(FN(vec)(tail, n - 1));
        return 0;
    }
    Real beta = -PRIV(copysign)(PRIV(sqrt)(alpha * alpha + squares), alpha);
    k->scale(tail, n - 1, 1 / (alpha - beta), 1);
    x[0] = beta / scale;
    return (beta - alpha) / beta;
}

/* The columns that go through several loops together, few enough to stay in the cache. */
enum { GROUP = 8 };

/* C = (I - tau v v') C. */
static void reflect(worker w, const Real *v, Real tau, View C)
{
    for (int j = 0; j < C.cols; j += GROUP) {
        View group = columns_of(C, j, friti_min(GROUP, C.cols - j));
        Real along[GROUP];
        kernels_of(w)->dots(&group, v, along);
        for (int c = 0; c < group.cols; c++)
            along[c] *= tau;
        kernels_of(w)->subtract_outer(v, along, &group);
    }
}

/* ---- Blocks of reflections ---- */

/* How many of n reflections are applied together. More make better products, but more work. */
static int block_width(int n)
{
    return n < 256 ? 24 : n < 1536 ? 48 : 96;
}

/* The workspace for n reflections of m rows, which are applied to up to so many columns. */
static size_t reflections_work(int m, int n, int columns)
{
    int width = friti_min(n, block_width(n));
    return room(m, width) + room(width, width) + room(width, columns);
}

/* Reflections in turn take C to C - V Y, where y_k = tau_k (v_k'C - the sum of v_k'v_j y_j over the
 * reflections j before k). That is a triangular system for Y, of the matrix T. */
typedef struct {
    View V, T, Y, C;
    const Real *tau;
} reflections;

static void scale_rows(const Real *factors, View A)
{
    for (int j = 0; j < A.cols; j++)
        for (int i = 0; i < A.rows; i++)
            column_at(A, j)[i] *= factors[i];
}

static void reflect_columns(worker w, const void *argument, int first, int count)
{
    const reflections *r = argument;
    View C = columns_of(r->C, first, count), Y = columns_of(r->Y, first, count);
    multiply(w, 1, FN(trans)(r->V), C, 0, Y);
    scale_rows(r->tau, Y);
    solve_triangle(w, r->T, Y);
    multiply(w, -1, r->V, Y, 1, C);
}

/* Writes out the vectors of a block of reflections, with their ones and zeros. */
static View take_reflections(worker w, View block, Real **work)
{
    View V = take(work, block.rows, block.cols);
    copy(w, block, V);
    for (int k = 0; k < V.cols; k++) {
        set_zero(FN(sub)(V, 0, k, k, 1));
        FRIT_AT(V, k, k) = 1;
    }
    return V;
}

/* C = Q C or Q'C, where Q is the product of the reflections in V. */
static void reflect_block(worker w, View V, const Real *tau, bool transpose, View C, Real *work)
{
    enum { FEW = 12 }; /* columns, or reflections, that do not pay for the products */
    int width = V.cols;
    if (C.cols < FEW || width < FEW / 2) {
        for (int step = 0; step < width; step++) {
            int k = transpose ? step : width - 1 - step;
            reflect(w, &FRIT_AT(V, k, k), tau[k], PRIV(corner)(C, k, 0));
        }
        return;
    }
    View T = take(&work, width, width);
    multiply(w, 1, FN(trans)(V), V, 0, T);
    scale_rows(tau, T);
    reflections r = {.V = V,
                     .T = FN(unit)(transpose ? FN(lower)(T) : FN(upper)(T)),
                     .Y = take(&work, width, C.cols),
                     .C = C,
                     .tau = tau};
    share(w, reflect_columns, &r, sizeof r, C.cols, WHOLE_TILES, 2.0 * C.rows * C.cols * width);
}

/* The vectors of up to `width` reflections from k on, of `count` in all. */
static View block_at(View QR, int k, int width, int count)
{
    return FN(sub)(QR, k, k, QR.rows - k, friti_min(width, count - k));
}

/* ---- Factoring ---- */

/* Step k of the factorisation. Returns its tau. */
static Real reduce_column(worker w, View A, int k)
{
    Real *v = &FRIT_AT(A, k, k), tau = make_reflection(w, v, A.rows - k), beta = v[0];
    v[0] = 1;
    reflect(w, v, tau, PRIV(corner)(A, k, k + 1));
    v[0] = beta;
    return tau;
}

static void factor_qr_directly(worker w, View A, Real *tau)
{
    for (int k = 0; k < A.cols; k++)
        tau[k] = reduce_column(w, A, k);
}

/* A wide block is itself factored in blocks, a quarter as wide. */
static void factor_qr_in_blocks(worker w, View A, int width, Real *tau, Real *work)
{
    enum { DIRECTLY = 48 };
    int steps = friti_min(A.rows, A.cols);
    for (int k = 0; k < steps; k += width) {
        View block = block_at(A, k, width, steps), rest = PRIV(corner)(A, k, k + block.cols);
        if (block.cols <= DIRECTLY)
            factor_qr_directly(w, block, tau + k);
        else
            factor_qr_in_blocks(w, block, width / 4, tau + k, work);
        if (rest.cols == 0) break;
        Real *spare = work;
        View V = take_reflections(w, block, &spare);
        reflect_block(w, V, tau + k, true, rest, spare);
    }
}

/* As frit_geqrf, but it checks nothing. This and the next two take reflections_work. */
static void geqrf(worker w, View A, Real *tau, Real *work)
{
    factor_qr_in_blocks(w, A, block_width(friti_min(A.rows, A.cols)), tau, work);
}

/* As frit_ormqr or frit_ormqr_trans, with a reflection for each column of QR. */
static void ormqr(worker w, View QR, const Real *tau, bool transpose, View C, Real *work)
{
    int width = block_width(QR.cols), blocks = friti_ceil_div(QR.cols, width);
    for (int step = 0; step < blocks; step++) {
        int k = width * (transpose ? step : blocks - 1 - step);
        Real *spare = work;
        View V = take_reflections(w, block_at(QR, k, width, QR.cols), &spare);
        reflect_block(w, V, tau + k, transpose, PRIV(corner)(C, k, 0), spare);
    }
}

/* As frit_orgqr, with a reflection for each column. */
static void orgqr(worker w, View A, const Real *tau, Real *work)
{
    int width = block_width(A.cols);
    for (int k = (friti_ceil_div(A.cols, width) - 1) * width; k >= 0; k -= width) {
        Real *spare = work;
        View block = block_at(A, k, width, A.cols), V = take_reflections(w, block, &spare);
        set_zero(FN(sub)(A, 0, k, k, block.cols));
        set_identity(block);
        reflect_block(w, V, tau + k, false, PRIV(corner)(A, k, k), spare);
    }
}

/* The same for a square A whose reflections start one row below the diagonal, and so leave the
 * first row and column alone. */
static void orgqr_below(worker w, View A, const Real *tau, Real *work)
{
    int n = A.rows;
    for (int j = n - 1; j > 0; j--) {
        memcpy(&FRIT_AT(A, j, j), &FRIT_AT(A, j, j - 1), (size_t)(n - j) * sizeof(Real));
        FRIT_AT(A, 0, j) = 0;
    }
    set_identity(columns_of(A, 0, 1));
    orgqr(w, PRIV(corner)(A, 1, 1), tau, work);
}
