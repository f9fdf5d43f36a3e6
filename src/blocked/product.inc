/* Products of any size and layout. */

enum {
    /* Past so many terms, the sums of the blocks are themselves a long sum (core/sum.inc). */
    LONG_DEPTH = 32 * BLOCK_DEPTH,
    LONG_TILE = 96 /* the rows and columns of C that are then summed at a time */
};

/* The scratch of a thread, for matrices of up to so many rows or columns. */
static size_t scratch_for(int longest)
{
    int padded = longest + WHOLE_TILES, depth = friti_min(longest, BLOCK_DEPTH);
    size_t blocks = room(friti_min(padded, BLOCK_ROWS) + friti_min(padded, BLOCK_COLUMNS), depth);
    return greater(blocks, (size_t)WHOLE_TILES * (size_t)friti_min(longest, FRIT_MAX_SIZE));
}

static product transposed(product p)
{
    View left = FN(trans)(p.B);
    p.B = FN(trans)(p.A);
    p.A = left;
    p.C = FN(trans)(p.C);
    return p;
}

/* c = alpha sum + beta c. */
static void accumulate(const product *p, Real sum, Real *c)
{
    *c = p->beta == 0 ? p->alpha * sum : p->alpha * sum + p->beta * *c;
}

/* Rows of up to this length leave a vector's lanes too empty to pay for adding them up. */
enum { SHORT_ROW = 4 };

/* A product with one column, and a constant number of terms. */
FRITI_INLINE void multiply_short_rows(product p, int terms)
{
    Real x[SHORT_ROW];
    FRITI_STRAIGHT (k, 0, terms)
        x[k] = FRIT_AT(p.B, k, 0);
    for (int i = 0; i < p.A.rows; i++) {
        const Real *row = &FRIT_AT(p.A, i, 0);
        Real sum = row[0] * x[0];
        FRITI_STRAIGHT (k, 1, terms)
            sum += row[k] * x[k];
        accumulate(&p, sum, &FRIT_AT(p.C, i, 0));
    }
}

/* A product with one column uses each element of A once, so it reads A where it lies. Returns
 * whether the layouts allowed that. */
static bool multiply_column(worker w, const product *p)
{
    View A = p->A, x = p->B, y = p->C;
    if (A.col_stride == 1 && A.cols > 1 && A.cols <= SHORT_ROW && !p->in_order) {
        if (A.cols == 2) multiply_short_rows(*p, 2);
        if (A.cols == 3) multiply_short_rows(*p, 3);
        if (A.cols == 4) multiply_short_rows(*p, 4);
        return true;
    }
    if (A.col_stride == 1 && x.row_stride == 1) {
        enum { ROWS = 64 };
        for (int i = 0; i < A.rows; i += ROWS) {
            Real sums[ROWS];
            View rows = FN(trans)(rows_of(A, i, friti_min(ROWS, A.rows - i)));
            kernels_of(w)->dots(&rows, x.data, sums);
            for (int r = 0; r < rows.cols; r++)
                accumulate(p, sums[r], &FRIT_AT(y, i + r, 0));
        }
        return true;
    }
    if (A.row_stride == 1 && A.rows <= SHORT_COLUMN && !p->in_order) {
        Real sums[SHORT_COLUMN];
        kernels_of(w)->sum_columns(&A, x.data, x.row_stride, sums);
        for (int i = 0; i < A.rows; i++)
            accumulate(p, sums[i], &FRIT_AT(y, i, 0));
        return true;
    }
    if (A.row_stride != 1 || A.cols > LONG_DEPTH) return false;
    bool one_block = p->beta == 0 && A.cols <= BLOCK_DEPTH;
    if ((p->in_order || one_block) && y.row_stride == 1) {
        if (one_block) set_zero(y);
        kernels_of(w)->add_columns(p->alpha, &A, x.data, x.row_stride, y.data);
        return true;
    }
    for (int i = 0; i < A.rows; i += FRIT_MAX_SIZE) {
        int rows = friti_min(FRIT_MAX_SIZE, A.rows - i);
        View sums = FN(mat)(w->scratch, rows, 2);
        Real *total = column_at(sums, 0), *part = column_at(sums, 1);
        set_zero(sums);
        for (int k = 0; k < A.cols; k += BLOCK_DEPTH) {
            View block = FN(sub)(A, i, k, rows, friti_min(BLOCK_DEPTH, A.cols - k));
            kernels_of(w)->add_columns(1, &block, &FRIT_AT(x, k, 0), x.row_stride, part);
            add_multiple(w, 1, part, total, rows);
            set_zero(FN(col)(sums, 1));
        }
        for (int r = 0; r < rows; r++)
            accumulate(p, total[r], &FRIT_AT(y, i + r, 0));
    }
    return true;
}

/* The tile of C at (top, left), by Kahan's summation of products that are not long. */
static void multiply_long_tile(worker w, const product *p, int top, int left)
{
    enum { RUN = LONG_DEPTH / 4 };
    int m = friti_min(LONG_TILE, p->C.rows - top), n = friti_min(LONG_TILE, p->C.cols - left);
    Real *scratch = w->scratch;
    View total = take(&scratch, m, n), part = take(&scratch, m, n);
    set_zero(total);
    set_zero(part);
    for (int k = 0; k < p->A.cols; k += RUN) {
        int depth = friti_min(RUN, p->A.cols - k);
        product run = {.alpha = 1,
                       .A = FN(sub)(p->A, top, k, m, depth),
                       .B = FN(sub)(p->B, k, left, depth, n),
                       .beta = 1,
                       .C = part};
        kernels_of(w)->multiply(&run, scratch);
        for (int j = 0; j < n; j++)
            for (int i = 0; i < m; i++)
                PRIV(carry)(&FRIT_AT(total, i, j), &FRIT_AT(part, i, j));
    }
    for (int j = 0; j < n; j++)
        for (int i = 0; i < m; i++)
            if (FN(stores)(p->C, top + i, left + j))
                accumulate(p, FRIT_AT(total, i, j), &FRIT_AT(p->C, top + i, left + j));
}

static void multiply_alone(worker w, product p)
{
    if (p.C.rows == 1) p = transposed(p);
    if (p.C.cols == 1 && p.C.part == FRIT_FULL && multiply_column(w, &p)) return;
    if (p.C.row_stride != 1 && p.C.col_stride == 1) p = transposed(p);
    if (p.A.cols <= LONG_DEPTH) {
        kernels_of(w)->multiply(&p, w->scratch);
        return;
    }
    for (int left = 0; left < p.C.cols; left += LONG_TILE)
        for (int top = 0; top < p.C.rows; top += LONG_TILE)
            multiply_long_tile(w, &p, top, left);
}

/* Some columns of a product whose C is full or lower. */
static void multiply_columns(worker w, const void *argument, int first, int count)
{
    product p = *(const product *)argument;
    int part = p.C.part, top = part == FRIT_LOWER ? first : 0;
    p.A = rows_of(p.A, top, p.A.rows - top);
    p.B = columns_of(p.B, first, count);
    p.C = FN(sub)(p.C, top, first, p.A.rows, count);
    p.C.part = (unsigned char)part;
    multiply_alone(w, p);
}

static void multiply_shared(worker w, product p)
{
    if (p.C.rows == 0 || p.C.cols == 0 || p.A.cols == 0) return;
    if (p.C.part == FRIT_UPPER || (p.C.part == FRIT_FULL && p.C.rows > p.C.cols)) p = transposed(p);
    double products = (double)p.C.rows * p.C.cols * p.A.cols;
    share(w, multiply_columns, &p, sizeof p, p.C.cols, WHOLE_TILES, products);
}

/* C = alpha A B + beta C, in the part that C stores. A and B have no marks. A has a column or more,
 * unless beta is 1. */
static void multiply(worker w, Scalar alpha, View A, View B, Scalar beta, View C)
{
    multiply_shared(w, (product){.alpha = alpha, .A = A, .B = B, .beta = beta, .C = C});
}

/* C -= A B, likewise, and term by term. */
static void subtract_product(worker w, View A, View B, View C)
{
    multiply_shared(w, (product){.alpha = -1, .A = A, .B = B, .beta = 1, .C = C, .in_order = true});
}
