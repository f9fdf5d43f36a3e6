/* Work on columns, in which each number is used once or twice. A loop takes whole strips, and then
 * the same step once more for what is left. */

typedef __typeof__((strip){0} < (strip){0}) strip_mask;

/* Columns that go through a loop together, and so share its loads. */
enum { TOGETHER = 4 };

FRITI_INLINE strip magnitudes(strip x)
{
    return (strip)((strip_mask)x & ~(strip_mask)PRIV(spread)(-(Real)0));
}

FRITI_INLINE Real sum_of(strip x)
{
    PRIV(piece) piece[FRITI_VECTOR_BYTES / 16];
    memcpy(piece, &x, sizeof piece);
    FRITI_STRAIGHT (p, 1, FRITI_VECTOR_BYTES / 16)
        piece[0] += piece[p];
    Real sum = piece[0][0];
    FRITI_STRAIGHT (l, 1, PRIV(piece_length))
        sum += piece[0][l];
    return sum;
}

static int greatest(const Real *x, int n)
{
    strip most = PRIV(spread)(PRIV(abs)(x[0]));
    for (int i = 0; i < n; i += STRIP) {
        strip size = magnitudes(PRIV(load)(x + i, n - i));
        strip_mask greater = size > most;
        most = (strip)((greater & (strip_mask)size) | (~greater & (strip_mask)most));
    }
    Real wanted = most[0];
    FRITI_STRAIGHT (l, 1, STRIP)
        wanted = PRIV(max)(wanted, most[l]);
    for (int i = 0; i < n; i++)
        if (PRIV(abs)(x[i]) == wanted) return i;
    return 0;
}

static Real sum_magnitudes(Scalar scale, const Real *x, int n)
{
    strip sum = {0};
    for (int i = 0; i < n; i += STRIP)
        sum += magnitudes(scale * PRIV(load)(x + i, n - i));
    return sum_of(sum);
}

static void add_magnitudes(const Real *x, int n, Real *sums)
{
    for (int i = 0; i < n; i += STRIP) {
        strip sum = PRIV(load)(sums + i, n - i) + magnitudes(PRIV(load)(x + i, n - i));
        PRIV(store)(sums + i, n - i, sum);
    }
}

static void scale(Real *x, int n, Scalar factor, Scalar divisor)
{
    for (int i = 0; i < n; i += STRIP) {
        strip y = PRIV(load)(x + i, n - i) * factor;
        PRIV(store)(x + i, n - i, divisor == 1 ? y : y / divisor);
    }
}

/* ---- y += A x ---- */

FRITI_INLINE void add_strips(const Real *a, ptrdiff_t step, int columns, const strip *x, Real *y,
                             int count)
{
    strip sum = PRIV(load)(y, count);
    FRITI_STRAIGHT (c, 0, columns)
        sum = PRIV(strip_fma)(PRIV(load)(a + c * step, count), x[c], sum);
    PRIV(store)(y, count, sum);
}

FRITI_INLINE void add_some_columns(Scalar alpha, View A, int j, int columns, const Real *x,
                                   ptrdiff_t step, Real *y)
{
    strip factor[TOGETHER];
    FRITI_STRAIGHT (c, 0, columns)
        factor[c] = PRIV(spread)(alpha * x[(j + c) * step]);
    const Real *a = A.data + j * A.col_stride;
    int i = 0;
    for (; i + STRIP <= A.rows; i += STRIP)
        add_strips(a + i, A.col_stride, columns, factor, y + i, STRIP);
    if (i < A.rows) add_strips(a + i, A.col_stride, columns, factor, y + i, A.rows % STRIP);
}

static void add_columns(Scalar alpha, const View *A, const Real *x, ptrdiff_t step, Real *y)
{
    int j = 0;
    for (; j + TOGETHER <= A->cols; j += TOGETHER)
        add_some_columns(alpha, *A, j, TOGETHER, x, step, y);
    for (; j < A->cols; j++)
        add_some_columns(alpha, *A, j, 1, x, step, y);
}

/* `count` rows of A from `top` on, times x. Several sums hide the latency of each addition. */
FRITI_INLINE strip sum_strips(View A, int top, int count, const Real *x, ptrdiff_t step)
{
    strip sum[TOGETHER] = {{0}};
    const Real *a = A.data + top;
    int j = 0;
    for (; j + TOGETHER <= A.cols; j += TOGETHER)
        FRITI_STRAIGHT (c, 0, TOGETHER)
            sum[c] = PRIV(strip_fma)(PRIV(load)(a + (j + c) * A.col_stride, count),
                                     PRIV(spread)(x[(j + c) * step]), sum[c]);
    for (; j < A.cols; j++)
        sum[0] = PRIV(strip_fma)(PRIV(load)(a + j * A.col_stride, count), PRIV(spread)(x[j * step]),
                                 sum[0]);
    FRITI_STRAIGHT (c, 1, TOGETHER)
        sum[0] += sum[c];
    return sum[0];
}

/* Blocks of columns are combined by Kahan's summation. */
static void sum_columns(const View *A, const Real *x, ptrdiff_t step, Real *y)
{
    strip total[SHORT_COLUMN / STRIP] = {{0}}, run[SHORT_COLUMN / STRIP] = {{0}};
    int whole = A->rows / STRIP, rest = A->rows % STRIP, strips = whole + (rest > 0);
    for (int j = 0; j < A->cols; j += BLOCK_DEPTH) {
        View block = FN(sub)(*A, 0, j, A->rows, friti_min(BLOCK_DEPTH, A->cols - j));
        for (int s = 0; s < whole; s++)
            run[s] += sum_strips(block, s * STRIP, STRIP, x + j * step, step);
        if (rest) run[whole] += sum_strips(block, whole * STRIP, rest, x + j * step, step);
        for (int s = 0; s < strips; s++)
            PRIV(carry_strip)(&total[s], &run[s]);
    }
    for (int s = 0; s < strips; s++)
        PRIV(store)(y + s * STRIP, A->rows - s * STRIP, total[s] + run[s]);
}

/* ---- y = A'x ---- */

FRITI_INLINE void dot_strips(const Real *a, ptrdiff_t step, int columns, const Real *x, int count,
                             strip *sum)
{
    FRITI_STRAIGHT (c, 0, columns)
        sum[c] = PRIV(strip_fma)(PRIV(load)(a + c * step, count), PRIV(load)(x, count), sum[c]);
}

/* Runs of a few strips are combined by Kahan's summation, as in PRIV(share_of_dot). */
FRITI_INLINE void dot_some_columns(View A, int j, int columns, const Real *x, Real *y)
{
    enum { RUN = 16 * STRIP };
    const Real *a = A.data + j * A.col_stride;
    strip total[TOGETHER] = {{0}}, run[TOGETHER] = {{0}};
    int i = 0;
    for (; i + RUN <= A.rows; i += RUN) {
        FRITI_STRAIGHT (s, 0, RUN / STRIP)
            dot_strips(a + i + s * STRIP, A.col_stride, columns, x + i + s * STRIP, STRIP, run);
        FRITI_STRAIGHT (c, 0, columns)
            PRIV(carry_strip)(&total[c], &run[c]);
    }
    for (; i + STRIP <= A.rows; i += STRIP)
        dot_strips(a + i, A.col_stride, columns, x + i, STRIP, run);
    if (i < A.rows) dot_strips(a + i, A.col_stride, columns, x + i, A.rows % STRIP, run);
    FRITI_STRAIGHT (c, 0, columns)
        y[j + c] = sum_of(total[c] + run[c]);
}

static void dots(const View *A, const Real *x, Real *y)
{
    int j = 0;
    for (; j + TOGETHER <= A->cols; j += TOGETHER)
        dot_some_columns(*A, j, TOGETHER, x, y);
    for (; j < A->cols; j++)
        dot_some_columns(*A, j, 1, x, y);
}

/* ---- A -= x y' ---- */

FRITI_INLINE void subtract_strips(const Real *x, const strip *y, Real *a, ptrdiff_t step,
                                  int columns, int count)
{
    strip left = PRIV(load)(x, count);
    FRITI_STRAIGHT (c, 0, columns) {
        strip rest = PRIV(strip_fnma)(left, y[c], PRIV(load)(a + c * step, count));
        PRIV(store)(a + c * step, count, rest);
    }
}

FRITI_INLINE void subtract_from_columns(const Real *x, const Real *y, View A, int j, int columns)
{
    strip factor[TOGETHER];
    FRITI_STRAIGHT (c, 0, columns)
        factor[c] = PRIV(spread)(y[j + c]);
    Real *a = A.data + j * A.col_stride;
    int i = 0;
    for (; i + STRIP <= A.rows; i += STRIP)
        subtract_strips(x + i, factor, a + i, A.col_stride, columns, STRIP);
    if (i < A.rows) subtract_strips(x + i, factor, a + i, A.col_stride, columns, A.rows % STRIP);
}

static void subtract_outer(const Real *x, const Real *y, const View *A)
{
    int j = 0;
    for (; j + TOGETHER <= A->cols; j += TOGETHER)
        subtract_from_columns(x, y, *A, j, TOGETHER);
    for (; j < A->cols; j++)
        subtract_from_columns(x, y, *A, j, 1);
}

/* ---- Rotations into a Cholesky factor ---- */

FRITI_INLINE void change_strips(Real *l, Real *x, int count, strip c, strip s, bool down)
{
    strip old = PRIV(load)(l, count), given = PRIV(load)(x, count);
    strip fresh = down ? PRIV(strip_fnma)(s, given, old) / c : PRIV(strip_fma)(s, given, c * old);
    PRIV(store)(l, count, fresh);
    PRIV(store)(x, count, PRIV(strip_fnma)(s, down ? fresh : old, c * given));
}

static void change(Real *l, Real *x, int n, Scalar c, Scalar s, bool down)
{
    int i = 0;
    for (; i + STRIP <= n; i += STRIP)
        change_strips(l + i, x + i, STRIP, PRIV(spread)(c), PRIV(spread)(s), down);
    if (i < n) change_strips(l + i, x + i, n % STRIP, PRIV(spread)(c), PRIV(spread)(s), down);
}
