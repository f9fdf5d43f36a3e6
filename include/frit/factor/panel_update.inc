/* The update of a matrix by a panel (panels.inc).
 *
 * C += X Y', where C's columns are contiguous. A warp takes 16 rows by 32 columns, of which lane
 * 4 g + s holds columns 4 g to 4 g + 3, and four rows in runs of 16 bytes. A tile that passes the
 * edge reads junk beyond X and Y, and drops what comes of it. */

FRIT_FN int PRIV(tile_row)(int s, int e)
{
    return FRITI_BITS == 32 ? 4 * s + e : 2 * s + e % 2 + e / 2 * 8;
}

FRIT_FN void PRIV(scalar_panel_terms)(frit_team t, View X, View Y, int row, int col, Real c[4][4])
{
    enum { RUN = 16 / sizeof(Real) };
    int g = t.rank % FRIT_WARP_SIZE / 4, s = t.rank % 4;
    FRITI_UNROLLED (k, 0, X.cols) {
        Real x[4], y[4];
        FRITI_UNROLLED (r, 0, 4 / RUN) {
            PRIV(load_run)(X, row + PRIV(tile_row)(s, r * RUN), k, RUN, x + r * RUN, 1);
            PRIV(load_run)(Y, col + 4 * g + r * RUN, k, RUN, y + r * RUN, 1);
        }
        FRITI_UNROLLED (e, 0, 16)
            c[e / 4][e % 4] = FN(fma)(t, x[e % 4], y[e / 4], c[e / 4][e % 4]);
    }
}

/* The instruction adds a lane's first terms before any second ones, so those lie four apart. */
FRIT_FN void PRIV(tensor_panel_terms)(frit_team t, View X, View Y, int row, int col, Real c[4][4])
{
    int g = t.rank % FRIT_WARP_SIZE / 4, s = t.rank % 4;
    FRITI_UNROLLED (eighth, 0, X.cols / 8) {
        Real x[4], y[8];
        FRITI_UNROLLED (e, 0, 4)
            x[e] = FRIT_AT(X, row + g + e / 2 * 8, 8 * eighth + s + e % 2 * 4);
        FRITI_UNROLLED (e, 0, 8)
            y[e] = FRIT_AT(Y, col + 4 * g + e / 2, 8 * eighth + s + e % 2 * 4);
        FRITI_UNROLLED (f, 0, 4) {
            Real *first = &c[f / 2 * 2][f % 2 * 2], *second = &c[f / 2 * 2 + 1][f % 2 * 2];
            Real sums[2][2] = {{first[0], first[1]}, {second[0], second[1]}};
            PRIV(mma)(FRIT_FULL_PRECISION, sums, y + f / 2 * 4, x + f % 2 * 2);
            FRITI_UNROLLED (w, 0, 2) {
                first[w] = sums[0][w];
                second[w] = sums[1][w];
            }
        }
    }
}

/* Moves a lane's part of the tile at (row, col) out of C, or back. */
FRIT_FN void PRIV(move_tile)(frit_team t, const PRIV(panels) * p, View C, int row, int col,
                             Real c[4][4], bool back)
{
    enum { RUN = 16 / sizeof(Real) };
    int g = t.rank % FRIT_WARP_SIZE / 4, s = t.rank % 4;
    FRITI_UNROLLED (e, 0, 16 / RUN) {
        int i = row + PRIV(tile_row)(s, e * RUN % 4), j = col + 4 * g + e * RUN / 4;
        Real *run = &c[e * RUN / 4][e * RUN % 4];
        bool begins = friti_in_part(C.part, i, j), ends = friti_in_part(C.part, i + RUN - 1, j);
        bool whole = (j < C.cols) & (i + RUN <= C.rows) & begins & ends;
        FRITI_UNROLLED (r, 0, back ? 0 : RUN)
            run[r] = 0;
        View line = PRIV(line_from)(p, FN(full)(C), i, j);
        if (whole && back) PRIV(store_run)(line, 0, 0, RUN, run);
        if (whole && !back) PRIV(load_run)(line, 0, 0, RUN, run, 1);
        FRITI_UNROLLED (r, 0, C.part == FRIT_FULL ? C.rows % RUN : RUN) {
            bool alone = !whole & (j < C.cols) & (i + r < C.rows) & friti_in_part(C.part, i + r, j);
            if (alone && back) FRIT_AT(line, r, 0) = run[r];
            if (alone && !back) run[r] = FRIT_AT(line, r, 0);
        }
    }
}

/* A += left right, in the tiles that cover these rows and columns, which begin at multiples of 8.
 * The right begins at column `shift`. Of a marked matrix, only the triangle is updated. */
FRIT_FN void PRIV(update_by_panel)(frit_team t, const PRIV(panels) * p, View A, friti_range rows,
                                   friti_range cols, int shift)
{
    enum { TALL = 16, WIDE = 32 };
    View C = A.row_major ? FN(trans)(A) : A;
    View X = A.row_major ? FN(trans)(p->right) : p->left;
    View Y = A.row_major ? p->left : FN(trans)(p->right);
    friti_range along = A.row_major ? cols : rows, across = A.row_major ? rows : cols;
    unsigned down = (unsigned)friti_max(along.end - along.first + TALL - 1, 0) / TALL;
    unsigned tiles = down * ((unsigned)friti_max(across.end - across.first + WIDE - 1, 0) / WIDE);
    FRITI_ROLLED
    for (unsigned tile = (unsigned)friti_uniform(t.rank / FRIT_WARP_SIZE); tile < tiles;
         tile += (unsigned)t.lanes / FRIT_WARP_SIZE) {
        int row = along.first + (int)(tile % down) * TALL;
        int col = across.first + (int)(tile / down) * WIDE;
        int x = A.row_major ? row - shift : row, y = A.row_major ? col : col - shift;
        if (C.part == FRIT_LOWER ? row + TALL <= col : C.part == FRIT_UPPER && col + WIDE <= row)
            continue;
        Real c[4][4];
        PRIV(move_tile)(t, p, C, row, col, c, false);
        if (FRITI_BITS == 64 && p->tensor)
            PRIV(tensor_panel_terms)(t, X, Y, x, y, c);
        else
            PRIV(scalar_panel_terms)(t, X, Y, x, y, c);
        PRIV(move_tile)(t, p, C, row, col, c, true);
    }
}
