/* The product on one core of a CPU, a tile at a time (panel_serial.inc). */

/* The operands of a tile. Strip s of column k is at a + s a_strip + k a_column. */
typedef struct {
    const Real *a, *b;
    ptrdiff_t a_strip, a_column, b_row, b_column;
    int depth;
    bool resume; /* the sums have begun */
    PRIV(strip) sum[FRITI_TILE_COLUMNS][FRITI_TILE_STRIPS];
} PRIV(product_tile);

FRITI_INLINE void PRIV(multiply_tile_of)(PRIV(product_tile) * tile, int strips, int columns)
{
    PRIV(strip) sum[FRITI_TILE_COLUMNS][FRITI_TILE_STRIPS];
    FRITI_STRAIGHT (c, 0, columns)
        FRITI_STRAIGHT (s, 0, strips)
            sum[c][s] = tile->resume ? tile->sum[c][s] : PRIV(spread)(PRIV(real)(0));
    const Real *a = tile->a, *b = tile->b;
    for (int k = tile->depth; k > 0; k--, a += tile->a_column, b += tile->b_row) {
        PRIV(strip) x[FRITI_TILE_STRIPS];
        FRITI_STRAIGHT (s, 0, strips)
            x[s] = PRIV(load)(a + s * tile->a_strip, PRIV(strip_length));
        FRITI_STRAIGHT (c, 0, columns) {
            PRIV(strip) y = PRIV(spread)(b[c * tile->b_column]);
            FRITI_STRAIGHT (s, 0, strips)
                sum[c][s] = PRIV(strip_fma)(x[s], y, sum[c][s]);
        }
    }
    FRITI_STRAIGHT (c, 0, columns)
        FRITI_STRAIGHT (s, 0, strips)
            tile->sum[c][s] = sum[c][s];
}

FRITI_OUTLINED void PRIV(multiply_tile)(PRIV(product_tile) * tile, int strips, int columns)
{
    FRITI_STRAIGHT (s, 1, FRITI_TILE_STRIPS + 1)
        FRITI_STRAIGHT (c, 1, FRITI_TILE_COLUMNS + 1)
            if (s == strips && c == columns) PRIV(multiply_tile_of)(tile, s, c);
}

/* c = alpha sum + beta c, for count elements that lie stride apart. */
FRITI_INLINE void PRIV(accumulate_column)(frit_team t, Scalar alpha, const Real *sum, Scalar beta,
                                          Real *c, ptrdiff_t stride, int count)
{
    if (PRIV(strip_length) > 1 && stride != 1) {
        for (int i = 0; i < count; i++) {
            Real product = FN(mul)(t, PRIV(real)(alpha), sum[i]);
            c[i * stride] =
                beta == 0 ? product : FN(fma)(t, PRIV(real)(beta), c[i * stride], product);
        }
        return;
    }
    FRITI_STRAIGHT (s, 0, FRITI_TILE_STRIPS) {
        int i = s * PRIV(strip_length);
        if (i >= count) break;
        Real *p = c + i * stride;
        PRIV(strip) x = alpha * PRIV(load)(sum + i, count - i);
        if (beta != 0)
            x = PRIV(strip_fma)(PRIV(spread)(PRIV(real)(beta)), PRIV(load)(p, count - i), x);
        PRIV(store)(p, count - i, x);
    }
}

/* The rows of C from i on, as many as a panel has. */
FRITI_INLINE void PRIV(multiply_panel)(frit_team t, Scalar alpha, const View *A, const View *B,
                                       Scalar beta, View C, int i, int rows)
{
    /* A marked B takes panels of its own, of the rows of B'. */
    enum { DEPTH = FRITI_PANEL_COLUMNS / 2, HEIGHT = FRITI_TILE_STRIPS * PRIV(strip_length) };
    PRIV(strip) a[DEPTH * FRITI_TILE_STRIPS], b[DEPTH * FRITI_TILE_STRIPS];
    int width = B->part == FRIT_FULL ? FRITI_TILE_COLUMNS : friti_min(HEIGHT, FRITI_TILE_COLUMNS);
    bool direct = A->part == FRIT_FULL && (PRIV(strip_length) == 1 ||
                                           (A->row_stride == 1 && rows % PRIV(strip_length) == 0));
    int packed = -1; /* the column of A that the panel starts at */
    PRIV(product_tile) tile;
    tile.a_strip = direct ? PRIV(strip_length) * A->row_stride : (ptrdiff_t)PRIV(strip_length);
    tile.a_column = direct ? A->col_stride : (ptrdiff_t)HEIGHT;
    tile.b_row = B->part == FRIT_FULL ? B->row_stride : (ptrdiff_t)HEIGHT;
    tile.b_column = B->part == FRIT_FULL ? B->col_stride : 1;

    int end = C.part == FRIT_LOWER ? friti_min(C.cols, i + rows) : C.cols;
    for (int j = C.part == FRIT_UPPER ? i : 0; j < end; j += width) {
        int columns = friti_min(width, end - j);
        for (int k = 0; k < A->cols; k += DEPTH) {
            tile.depth = friti_min(DEPTH, A->cols - k);
            tile.resume = k > 0;
            tile.a = direct ? &FRIT_AT(*A, i, k) : (Real *)a;
            tile.b = B->part == FRIT_FULL ? &FRIT_AT(*B, k, j) : (Real *)b;
            if (!direct && packed != k && A->part != FRIT_FULL) {
                PRIV(pack_marked)(A, i, k, rows, tile.depth, a);
            } else if (!direct && packed != k) {
                View block = FN(sub)(*A, i, k, rows, tile.depth);
                PRIV(pack)(&block, a);
            }
            packed = k;
            if (B->part != FRIT_FULL) {
                View Bt = FN(trans)(*B);
                PRIV(pack_marked)(&Bt, j, k, columns, tile.depth, b);
            }
            PRIV(multiply_tile)(&tile, friti_ceil_div(rows, PRIV(strip_length)), columns);
        }
        for (int c = 0; c < columns; c++) {
            int first, last = friti_min(PRIV(stored_rows)(C, j + c, &first), i + rows);
            first = friti_max(first, i);
            if (first >= last) continue;
            PRIV(accumulate_column)
            (t, alpha, (Real *)tile.sum[c] + (first - i), beta, &FRIT_AT(C, first, j + c),
             C.row_stride, last - first);
        }
    }
}

#ifndef FRITI_PACKED

/* The inner products of x with count adjacent rows, summed in an order of their own. */
FRITI_INLINE void PRIV(dot_rows)(const Real *a, ptrdiff_t stride, int count, const Real *x, int n,
                                 Real *dot)
{
    PRIV(strip) sum[4] = {{0}};
    int k = 0;
    for (; k + PRIV(strip_length) <= n; k += PRIV(strip_length))
        FRITI_STRAIGHT (r, 0, count)
            sum[r] = PRIV(strip_fma)(PRIV(load)(a + r * stride + k, PRIV(strip_length)),
                                     PRIV(load)(x + k, PRIV(strip_length)), sum[r]);
    if (k < n)
        FRITI_STRAIGHT (r, 0, count)
            sum[r] = PRIV(strip_fma)(PRIV(load)(a + r * stride + k, n - k),
                                     PRIV(load)(x + k, n - k), sum[r]);
    FRITI_STRAIGHT (r, 0, count) {
        PRIV(piece) piece[FRITI_VECTOR_BYTES / 16];
        memcpy(piece, &sum[r], sizeof piece);
        FRITI_STRAIGHT (p, 1, FRITI_VECTOR_BYTES / 16)
            piece[0] += piece[p];
        dot[r] = piece[0][0];
        FRITI_STRAIGHT (l, 1, PRIV(piece_length))
            dot[r] += piece[0][l];
    }
}

/* y = alpha A x + beta y, for a row-major A, which a panel would have to transpose. */
FRITI_INLINE void PRIV(gemv_by_rows)(frit_team t, Scalar alpha, View A, const Real *x, Scalar beta,
                                     View y)
{
    for (int i = 0, count; i < A.rows; i += count) {
        Real dot[4];
        count = A.rows - i >= 4 ? 4 : 1;
        if (count == 4)
            PRIV(dot_rows)(&FRIT_AT(A, i, 0), A.row_stride, 4, x, A.cols, dot);
        else
            PRIV(dot_rows)(&FRIT_AT(A, i, 0), A.row_stride, 1, x, A.cols, dot);
        for (int r = 0; r < count; r++)
            FRIT_AT(y, i + r, 0) = beta == 0 ? FN(mul)(t, alpha, dot[r])
                                             : alpha * dot[r] + beta * FRIT_AT(y, i + r, 0);
    }
}

#endif

FRITI_OUTLINED void PRIV(gemm_tiled)(bool exact, Scalar alpha, const View *A, const View *B,
                                     Scalar beta, const View *C)
{
    frit_team t = frit_thread();
    t.exact = exact;
#ifndef FRITI_PACKED
    if (!exact && C->cols == 1 && A->col_stride == 1 && B->row_stride == 1 &&
        A->cols >= PRIV(strip_length) && (A->part | B->part | C->part) == FRIT_FULL) {
        PRIV(gemv_by_rows)(t, alpha, *A, B->data, beta, *C);
        return;
    }
#endif
    for (int i = 0, rows; i < C->rows; i += rows) {
        rows = PRIV(panel_rows)(C->rows - i);
        PRIV(multiply_panel)(t, alpha, A, B, beta, *C, i, rows);
    }
}

/* C = alpha A B + beta C, unless the product is too small to gain. Returns whether it was done. */
FRITI_INLINE bool PRIV(gemm_serial)(frit_team t, Scalar alpha, View A, View B, Scalar beta, View C)
{
    if (!PRIV(serial_serves)(t) || (long long)C.rows * C.cols * A.cols < (A.fixed ? 128 : 16))
        return false;
    bool across = C.cols > 1 && (C.rows == 1 || (C.col_stride == 1 && C.row_stride != 1));
    View left = across ? FN(trans)(B) : A, right = across ? FN(trans)(A) : B;
    View product = across ? FN(trans)(C) : C;
    PRIV(gemm_tiled)(t.exact, alpha, &left, &right, beta, &product);
    return true;
}
