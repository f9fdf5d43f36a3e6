/* The inverse of L L' in bands (blas/band_layout.inc), in the place of L: first W = L^-1, and then
 * W'W, as in LAPACK's potri. A band of either can overwrite that band of its operand, since the
 * panel holds all of it that the other strips need. */

/* L = L^-1, for a Cholesky factor. Ends on a barrier. */
FRIT_FN void PRIV(invert_factor_in_bands)(const friti_bands *b, View L)
{
    FRITI_ROLLED
    for (int top = b->origin; top < L.rows; top += b->height) {
        PRIV(fetch_panel)(b, L, top, b->origin, top + b->height);
        PRIV(await_panel)(b);
        FRITI_ROLLED
        for (int left = b->warp * b->width; left < top + b->height; left += b->warps * b->width) {
            PRIV(band_block) c[FRITI_MOST_BAND_BLOCKS];
            FRITI_UNROLLED (i, 0, b->blocks)
                FRITI_UNROLLED (h, 0, b->sides)
                    FRITI_UNROLLED (w, 0, 2)
                        c[i].e[h][w] = top + 8 * i + 2 * b->s + w == friti_band_column(b, left, h);
            PRIV(subtract_known)(b, L, left, left, top, c);
            PRIV(substitute_strip)(b, false, c, L, top, left, 0);
        }
        frit_sync(b->team);
    }
}

/* Stores what a strip has below the diagonal in the places of its mirror image. */
FRIT_FN void PRIV(mirror_strip)(const friti_bands *b, const PRIV(band_block) * c, View S, int top,
                                int left)
{
    FRITI_UNROLLED (h, 0, b->sides)
        FRITI_UNROLLED (block, 0, b->blocks)
            FRITI_UNROLLED (w, 0, 2) {
                int i = top + 8 * block + 2 * b->s + w, j = friti_band_column(b, left, h);
                if (j < i) FRIT_AT(S, j, i) = c[block].e[h][w];
            }
}

/* W = the lower half of W'W, or both. Returns whether this lane saw a number that is not finite. */
FRIT_FN bool PRIV(square_triangle_in_bands)(const friti_bands *b, View W, bool both_halves)
{
    bool bad = false;
    FRITI_ROLLED
    for (int top = b->origin; top < W.rows; top += b->height) {
        PRIV(fetch_panel)(b, FN(trans)(W), top, top, W.rows);
        PRIV(await_panel)(b);
        FRITI_ROLLED
        for (int left = b->warp * b->width; left < top + b->height; left += b->warps * b->width) {
            PRIV(band_block) c[FRITI_MOST_BAND_BLOCKS];
            FRITI_UNROLLED (i, 0, b->blocks)
                FRITI_UNROLLED (h, 0, b->sides)
                    c[i].e[h][0] = c[i].e[h][1] = 0;
            PRIV(subtract_known)(b, W, left, top, W.rows, c);
            FRITI_UNROLLED (i, 0, b->blocks) {
                FRITI_UNROLLED (h, 0, b->sides)
                    FRITI_UNROLLED (w, 0, 2)
                        c[i].e[h][w] = 0 - c[i].e[h][w];
                bad |= PRIV(store_block)(b, &c[i], W, top + 8 * i, left, 0);
            }
            if (both_halves) PRIV(mirror_strip)(b, c, W, top, left);
        }
        frit_sync(b->team);
    }
    return bad;
}

/* S = A^-1, for lower triangles that are the same or do not overlap. Ends on a barrier. */
FRIT_FN int PRIV(inv_spd_in_bands)(frit_team t, View A, View S, bool both_halves)
{
    int info = friti_uniform(PRIV(potrf_by_bands)(t, A, S));
    if (info != 0) return info;
    friti_bands b = PRIV(bands_for)(t, S, false);
    PRIV(invert_factor_in_bands)(&b, S);
    bool bad = PRIV(square_triangle_in_bands)(&b, S, both_halves);
    return frit_any(t, bad) ? FRIT_NOT_FINITE : 0;
}
