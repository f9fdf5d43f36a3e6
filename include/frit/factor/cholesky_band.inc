/* Cholesky factorisation in bands (blas/band_layout.inc), at any order.
 *
 * It is left-looking. With X = L', a band of X is the solution of a triangular system whose
 * right-hand sides are that band of A. Only the block on the diagonal is new: the first strips
 * leave their sums in the panel, where one warp factors them before the others substitute. */

/* Leaves this lane's part of the band's diagonal block in the panel, as a lower triangle. */
FRIT_FN void PRIV(publish_diagonal_block)(const friti_bands *b, const PRIV(band_block) * c, int top,
                                          int left)
{
    FRITI_UNROLLED (h, 0, b->sides) {
        int j = friti_band_column(b, left, h);
        if (j >= top + b->height) continue;
        FRITI_UNROLLED (block, 0, b->blocks) {
            int i = top + 8 * block + 2 * b->s;
            PRIV(two) pair = {{c[block].e[h][0], c[block].e[h][1]}};
            FRITI_UNROLLED (w, 0, 2)
                if (b->origin < 0 && j < 0 && j == i + w) pair.e[w] = 1;
            *(PRIV(two) *)PRIV(panel_at)(b, j - top, i) = pair;
        }
    }
}

/* The band's diagonal block, as it lies in the panel. */
FRIT_FN View PRIV(diagonal_block)(const friti_bands *b, int top)
{
    View D = FN(strided)(PRIV(panel_at)(b, 0, top), b->height, b->height, b->pitch, 1);
    D.row_major = true;
    return FN(lower)(PRIV(fixed)(D));
}

/* One warp factors the diagonal block where it lies. Returns whether this lane found the pivots
 * sound, by the test of cholesky_on_grid against A's own diagonal. */
FRIT_FN bool PRIV(factor_diagonal_block)(const friti_bands *b, View A, int top)
{
    enum { MOST_ROUNDS = (8 * FRITI_MOST_BAND_BLOCKS + FRIT_WARP_SIZE - 1) / FRIT_WARP_SIZE };
    int rounds = friti_ceil_div(b->height, FRIT_WARP_SIZE);
    frit_team warp = friti_own_warp(b->team);
    warp.scratch = PRIV(panel_at)(b, b->height, b->origin);
    warp.scratch_bytes = FRITI_BAND_EXCHANGE * (int)sizeof(Real);

    Real before[MOST_ROUNDS];
    FRITI_UNROLLED (r, 0, rounds) {
        int i = top + friti_min(r * FRIT_WARP_SIZE + warp.rank, b->height - 1);
        before[r] = i >= 0 ? FRIT_AT(A, i, i) : 1;
    }
    View D = PRIV(diagonal_block)(b, top);
    bool sound = PRIV(cholesky_in_registers)(warp, D, D, D, D, true, false, false);
    frit_sync(warp);
    FRITI_UNROLLED (r, 0, rounds) {
        int i = friti_min(r * FRIT_WARP_SIZE + warp.rank, b->height - 1);
        sound &= PRIV(is_sound_pivot)(FRIT_AT(D, i, i) * FRIT_AT(D, i, i), before[r]);
    }
    return sound;
}

FRIT_FN void PRIV(store_diagonal_block)(const friti_bands *b, View L, int top)
{
    View D = PRIV(diagonal_block)(b, top);
    unsigned height = (unsigned)b->height;
    FRITI_IN_PAIRS
    for (unsigned e = (unsigned)b->team.rank; e < height * height; e += (unsigned)b->team.lanes) {
        int i = (int)(L.row_major ? e / height : e % height);
        int j = (int)(L.row_major ? e % height : e / height);
        if (j <= i && top + j >= 0) FRIT_AT(L, top + i, top + j) = FRIT_AT(D, i, j);
    }
}

/* L = the factor of A, as far as the band in which a pivot is lost in rounding or out of range.
 * Returns the number of columns that it has written, and ends on a barrier. */
FRIT_FN int PRIV(cholesky_in_bands)(frit_team t, View A, View L)
{
    View B = FN(full)(FN(trans)(A)), X = FN(full)(FN(trans)(L));
    friti_bands b = PRIV(bands_for)(t, X, true);
    FRITI_ROLLED
    for (int top = b.origin; top < L.rows; top += b.height) {
        PRIV(fetch_panel)(&b, L, top, b.origin, top);
        FRITI_ROLLED
        for (int done = top; done < X.cols; done += b.warps * b.width) {
            int left = done + b.warp * b.width;
            PRIV(band_block) c[FRITI_MOST_BAND_BLOCKS];
            PRIV(load_strip)(&b, B, top, left, c);
            if (done == top) PRIV(await_panel)(&b);
            if (left < X.cols) PRIV(subtract_known)(&b, X, left, 0, top, c);
            if (done == top) {
                PRIV(publish_diagonal_block)(&b, c, top, left);
                frit_sync(t);
                bool sound = b.warp > 0 || PRIV(factor_diagonal_block)(&b, A, top);
                if (!friti_all_warps(t, sound)) return friti_max(top, 0);
            }
            if (left >= X.cols || left + b.width <= top + b.height) continue;
            PRIV(substitute_strip)(&b, false, c, X, top, left, top + b.height);
        }
        PRIV(store_diagonal_block)(&b, L, top);
        frit_sync(t);
    }
    return L.rows;
}
