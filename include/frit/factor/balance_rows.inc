/* Equations in mixed units. If a wide A has full rank, scaling its rows does not change the X of
 * least norm. But a factorisation by columns sees a light row only as the rounding of the heavy
 * ones, so such a system is first tried with its rows at one size. */

/* Whether A's rows differ much in size, and none is zero. Told to all. */
FRIT_FN Mask PRIV(has_uneven_rows)(frit_team t, View A)
{
    const Scalar harmless_spread = 16;
    Real least = PRIV(real)(VAST), greatest = PRIV(real)(0);
    FRITI_ROLLED
    FRIT_FOR (t, i, A.rows) {
        Real size = PRIV(greatest_in_row)(A, i);
        least = PRIV(min)(least, size);
        greatest = PRIV(max)(greatest, size);
    }
    least = FN(team_min)(t, least);
    return (least > 0) & (FN(team_max)(t, greatest) > harmless_spread * least);
}

/* Where `wanted` holds, scales each row of A, and of B with it, by a power of two. */
FRIT_FN void PRIV(balance_rows)(frit_team t, Mask wanted, View A, View B)
{
    FRITI_ROLLED
    FRIT_FOR (t, i, A.rows) {
        Real scale = PRIV(unit_scale)(PRIV(greatest_in_row)(A, i));
        scale = PRIV(select)(wanted, scale, PRIV(real)(1));
        FRITI_ROLLED
        for (int j = 0; j < A.cols; j++)
            FRIT_AT(A, i, j) *= scale;
        FRITI_ROLLED
        for (int j = 0; j < B.cols; j++)
            FRIT_AT(B, i, j) *= scale;
    }
    frit_sync(t);
}

/* Element (i, c) of B - A X. Writes the size of its products to *terms. */
FRIT_FN Real PRIV(residual_at)(frit_team t, View A, View X, View B, int i, int c, Real *terms)
{
    Real residual = FRIT_AT(B, i, c);
    *terms = PRIV(real)(0);
    FRITI_ROLLED
    for (int j = 0; j < A.cols; j++) {
        Real term = FN(mul)(t, FRIT_AT(A, i, j), FRIT_AT(X, j, c));
        residual -= term;
        *terms += PRIV(abs)(term);
    }
    return residual;
}

/* How well X meets its equations. */
typedef struct {
    /* A column of A X - B, with its rounding errors, is not clearly smaller than that of B. A light
     * row can ask for so large an X that its rounding spoils the heavy ones. */
    Mask misses;

    /* An equation is off by more than its own rounding. A heavy row inherits errors from the
     * columns that only light rows make long, and a step of refinement removes them. */
    Mask is_rough;
} PRIV(fit);

/* Told to all. */
FRIT_FN PRIV(fit) PRIV(fit_of)(frit_team t, View A, View X, View B)
{
    const Scalar rounding = 16 * EPSILON;
    Mask misses = PRIV(integer)(0), is_rough = PRIV(integer)(0);
    FRITI_ROLLED
    FRIT_FOR (t, c, B.cols) {
        Real total = PRIV(real)(0);
        FRITI_ROLLED
        for (int i = 0; i < A.rows; i++) {
            Real terms, error = PRIV(abs)(PRIV(residual_at)(t, A, X, B, i, c, &terms));
            total += FN(fma)(t, PRIV(real)(EPSILON), terms, error);
            is_rough |= error > rounding * terms;
        }
        misses |= (2 * total <= PRIV(greatest_in_column)(B, c)) == 0;
    }
    PRIV(fit) fit = {PRIV(any)(t, misses), PRIV(any)(t, is_rough)};
    return fit;
}

/* R = B - A X. */
FRIT_FN void PRIV(write_residuals)(frit_team t, View A, View X, View B, View R)
{
    FRITI_ROLLED
    FRIT_FOR_2D (t, i, c, B.rows, B.cols) {
        Real terms;
        FRIT_AT(R, i, c) = PRIV(residual_at)(t, A, X, B, i, c, &terms);
    }
    frit_sync(t);
}

/* Y += X. */
FRIT_FN void PRIV(add_rolled)(frit_team t, View X, View Y)
{
    FRITI_ROLLED
    FRIT_FOR_2D (t, i, j, X.rows, X.cols)
        FRIT_AT(Y, i, j) += FRIT_AT(X, i, j);
    frit_sync(t);
}
