/* Triangular solves in bands, for many right-hand sides. */

#include "band_layout.inc"
#include "band_products.inc"

/* forward_sides, keeping the promise of alignment where the last row shares it. */
FRIT_FN View PRIV(aligned_sides)(View A, View B)
{
    View sides = PRIV(forward_sides)(A, B);
    sides.aligned |= B.aligned & (B.row_stride * (int)sizeof(Real) % 16 == 0);
    return sides;
}

/* Whether the quick reciprocal serves for all of A's diagonal, told to all. */
FRIT_FN bool PRIV(has_ordinary_diagonal)(frit_team t, View A)
{
    if (A.unit) return true;
    bool sound = true;
    FRITI_ROLLED
    for (int first = 0; first < A.rows; first += t.lanes) {
        int i = friti_min(first + t.rank, A.rows - 1);
        Real size = PRIV(abs)(FRIT_AT(A, i, i));
        sound &= PRIV(is_finite)(size) & (size >= TINY) & (size < VAST / 8);
    }
    return friti_all_warps(t, sound);
}

/* X = A^-1 B, where A has an ordinary diagonal, and X is B or does not overlap it. Ends on a
 * barrier. */
FRIT_FN int PRIV(trsm_in_bands)(frit_team t, View A, View B, View X)
{
    View L = PRIV(forward_matrix)(A);
    B = PRIV(aligned_sides)(A, B);
    X = PRIV(aligned_sides)(A, X);
    friti_bands b = PRIV(bands_for)(t, X, false);
    bool bad = false;
    FRITI_ROLLED
    for (int top = b.origin; top < L.rows; top += b.height) {
        if (top > b.origin) frit_sync(t);
        PRIV(fetch_panel)(&b, L, top, b.origin, top + b.height);
        FRITI_ROLLED
        for (int done = 0; done < X.cols; done += b.warps * b.width) {
            int left = done + b.warp * b.width;
            PRIV(band_block) c[FRITI_MOST_BAND_BLOCKS];
            PRIV(load_strip)(&b, B, top, left, c);
            if (done == 0) PRIV(await_panel)(&b);
            if (left >= X.cols) break;
            PRIV(subtract_known)(&b, X, left, 0, top, c);
            bad |= PRIV(substitute_strip)(&b, L.unit, c, X, top, left, 0);
        }
    }
    return friti_all_warps(t, !bad) ? 0 : FRIT_NOT_FINITE;
}
