/* The Cholesky factorisation on one core of a CPU. Away from the diagonal it is substitution
 * (blas/trsm_serial.inc). */

/* Records a bad pivot, and returns the root. */
FRITI_INLINE Real PRIV(pivot_root)(Real pivot, int j, Int *info)
{
    Mask bad = (PRIV(is_finite)(pivot) & (pivot > 0)) == 0;
    if (__builtin_expect(PRIV(ever)(bad), 0)) *info = PRIV(first_failure)(*info, bad, j + 1);
    return PRIV(sqrt)(pivot);
}

#ifdef FRITI_PACKED

/* Factors the size x size block on the diagonal at j, in registers, given the columns before it. */
FRITI_INLINE void PRIV(factor_corner)(View L, int j, int size, Real *inverse, Int *info)
{
    Real a[FRITI_TILE_COLUMNS][FRITI_TILE_COLUMNS];
    FRITI_STRAIGHT (c, 0, size)
        FRITI_STRAIGHT (r, c, size)
            a[r][c] = FRIT_AT(L, j + r, j + c);
    for (int k = 0; k < j; k++)
        FRITI_STRAIGHT (c, 0, size)
            FRITI_STRAIGHT (r, c, size)
                a[r][c] = PRIV(strip_fnma)(FRIT_AT(L, j + r, k), FRIT_AT(L, j + c, k), a[r][c]);
    FRITI_STRAIGHT (k, 0, size) {
        FRIT_AT(L, j + k, j + k) = a[k][k] = PRIV(pivot_root)(a[k][k], j + k, info);
        inverse[j + k] = 1 / a[k][k];
        FRITI_STRAIGHT (r, k + 1, size)
            FRIT_AT(L, j + r, j + k) = a[r][k] *= inverse[j + k];
        FRITI_STRAIGHT (c, k + 1, size)
            FRITI_STRAIGHT (r, c, size)
                a[r][c] = PRIV(strip_fnma)(a[r][k], a[c][k], a[r][c]);
    }
}

/* A block of columns at a time, where it lies. Also inverts the diagonal. */
FRITI_OUTLINED Int PRIV(factor_serial)(View L, Real *inverse)
{
    Int info = PRIV(integer)(0);
    PRIV(substitution)
    p = {NULL, L.row_stride, L.col_stride, L.data, L.row_stride, L.col_stride, false, inverse};
    int j = 0;
    for (; j + FRITI_TILE_COLUMNS <= L.rows; j += FRITI_TILE_COLUMNS) {
        PRIV(factor_corner)(L, j, FRITI_TILE_COLUMNS, inverse, &info);
        for (int i = j + FRITI_TILE_COLUMNS, rows; i < L.rows; i += rows) {
            rows = PRIV(panel_rows)(L.rows - i);
            p.x = &FRIT_AT(L, i, 0);
            FRITI_STRAIGHT (s, 1, FRITI_TILE_STRIPS + 1)
                if (s == rows) PRIV(substitute_tile_of)(&p, j, s, FRITI_TILE_COLUMNS);
        }
    }
    FRITI_STRAIGHT (size, 1, FRITI_TILE_COLUMNS)
        if (size == L.rows - j) PRIV(factor_corner)(L, j, size, inverse, &info);
    return info;
}

#else

/* Factors the square on the diagonal that ends a panel, whose first row is row i of L. It leaves
 * the diagonal in `root`, and nothing of use above it. */
FRITI_INLINE void PRIV(factor_square)(PRIV(strip) * panel, int i, int rows, int strips, Real *root,
                                      Real *inverse, int *info)
{
    enum { HEIGHT = FRITI_TILE_STRIPS * PRIV(strip_length) };
    for (int first = 0; first < rows; first += FRITI_TILE_COLUMNS) {
        /* A tile's columns need the same rows of L, and those are in the panel. */
        PRIV(strip) x[FRITI_TILE_COLUMNS][FRITI_TILE_STRIPS];
        PRIV(substitution)
        p = {panel, 1, FRITI_TILE_STRIPS, NULL, 1, HEIGHT, false, NULL};
        PRIV(reduce_tile)(&p, (Real *)panel + first, i + first, strips, FRITI_TILE_COLUMNS, x);
        FRITI_STRAIGHT (c, 0, FRITI_TILE_COLUMNS) {
            int r = first + c, j = i + r;
            if (r == rows) break;
            PRIV(strip) *column = panel + j * FRITI_TILE_STRIPS;
            FRITI_STRAIGHT (s, 0, strips)
                column[s] = x[c][s];
            Real top[FRITI_TILE_COLUMNS];
            FRITI_STRAIGHT (k, c, FRITI_TILE_COLUMNS)
                top[k] = ((Real *)column)[first + k];
            root[r] = PRIV(pivot_root)(top[c], j, info);
            Real scale = inverse[j] = 1 / root[r];
            FRITI_STRAIGHT (s, 0, strips) {
                column[s] = x[c][s] *= scale;
                FRITI_STRAIGHT (k, c + 1, FRITI_TILE_COLUMNS)
                    x[k][s] = PRIV(strip_fnma)(x[c][s], PRIV(spread)(top[k] * scale), x[k][s]);
            }
        }
    }
}

/* A panel of rows at a time, from the top. Also inverts the diagonal. */
FRITI_OUTLINED int PRIV(factor_serial)(View L, Real *inverse)
{
    int info = 0;
    L = FN(lower)(FN(full)(L));
    PRIV(strip) panel[(FRITI_PANEL_COLUMNS + FRITI_TILE_COLUMNS) * FRITI_TILE_STRIPS];
    Real root[FRITI_TILE_STRIPS * PRIV(strip_length)];
    PRIV(substitution)
    p = {panel, 1, FRITI_TILE_STRIPS, L.data, L.row_stride, L.col_stride, false, inverse};
    for (int i = 0, rows; i < L.rows; i += rows) {
        rows = PRIV(panel_rows)(L.rows - i);
        int strips = friti_ceil_div(rows, PRIV(strip_length));
        PRIV(strip) *corner = panel + i * FRITI_TILE_STRIPS;
        if (i > 0) {
            View left = FN(sub)(L, i, 0, rows, i);
            PRIV(pack)(&left, panel);
            PRIV(substitute_columns)(&p, strips, i);
            PRIV(unpack)(panel, &left);
        }
        int columns = friti_ceil_div(rows, FRITI_TILE_COLUMNS) * FRITI_TILE_COLUMNS;
        PRIV(pack_marked)(&L, i, i, rows, columns, corner);
        FRITI_STRAIGHT (s, 1, FRITI_TILE_STRIPS + 1)
            if (s == strips) PRIV(factor_square)(panel, i, rows, s, root, inverse, &info);
        for (int c = 0; c < rows; c++) {
            FRIT_AT(L, i + c, i + c) = root[c];
            for (int r = c + 1; r < rows; r++)
                FRIT_AT(L, i + r, i + c) = ((Real *)(corner + c * FRITI_TILE_STRIPS))[r];
        }
    }
    return info;
}

#endif

FRITI_INLINE Int PRIV(potrf_serial)(View L)
{
    Real inverse[FRITI_PANEL_COLUMNS];
    return PRIV(factor_serial)(L, inverse);
}

/* In place. The solves need not check the diagonal again, nor, unless exact, divide by it. */
FRITI_INLINE Int PRIV(posv_serial)(frit_team t, View L, View B)
{
    Real forward[FRITI_PANEL_COLUMNS], backward[FRITI_PANEL_COLUMNS];
    Int info = PRIV(factor_serial)(L, forward);
    for (int k = 0; k < L.rows; k++)
        backward[k] = forward[L.rows - 1 - k];
    PRIV(sweep)
    sweeps[] = {{L, false, t.exact ? NULL : forward},
                {PRIV(reverse)(FN(trans)(L)), true, t.exact ? NULL : backward}};
    return PRIV(first_failure)(info, PRIV(sweep_sides)(sweeps, 2, B), FRIT_NOT_FINITE);
}
