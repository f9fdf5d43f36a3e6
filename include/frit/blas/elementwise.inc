/* Routines that treat each element on its own. They take matrices as well as vectors, of equal
 * shapes. An output may be the same view as an input, but may not overlap one in any other way. */

/* Y = X. Writes Y. */
FRIT_FN void FN(copy)(frit_team t, View X, View Y)
{
    FRITI_ASSERT(X.rows == Y.rows && X.cols == Y.cols);
    PRIV(share)(t, X);
    PRIV(share)(t, Y);
    FRIT_FOR_2D (t, i, j, Y.rows, Y.cols)
        if (FN(stores)(Y, i, j)) FRIT_AT(Y, i, j) = FN(get)(X, i, j);
    frit_finish(t);
}

/* Starts an output as a copy of an input, unless it is that input already. */
FRIT_FN void PRIV(adopt)(frit_team t, View X, View Y)
{
    if (!PRIV(coincide)(X, Y)) FN(copy)(frit_synced(t), X, Y);
}

/* Every element of X becomes value. Writes X, and does not read it. */
FRIT_FN void FN(fill)(frit_team t, Real value, View X)
{
    PRIV(share)(t, X);
    FRIT_FOR_2D (t, i, j, X.rows, X.cols)
        if (FN(stores)(X, i, j)) FRIT_AT(X, i, j) = value;
    frit_finish(t);
}

/* X = alpha X. Writes X. */
FRIT_FN void FN(scal)(frit_team t, Real alpha, View X)
{
    PRIV(share)(t, X);
    FRIT_FOR_2D (t, i, j, X.rows, X.cols)
        if (FN(stores)(X, i, j)) FRIT_AT(X, i, j) = FN(mul)(t, alpha, FRIT_AT(X, i, j));
    frit_finish(t);
}

/* Y = alpha X + Y. Writes Y. */
FRIT_FN void FN(axpy)(frit_team t, Real alpha, View X, View Y)
{
    FRITI_ASSERT(X.rows == Y.rows && X.cols == Y.cols);
    PRIV(share)(t, X);
    PRIV(share)(t, Y);
    FRIT_FOR_2D (t, i, j, Y.rows, Y.cols)
        if (FN(stores)(Y, i, j))
            FRIT_AT(Y, i, j) = FN(fma)(t, alpha, FN(get)(X, i, j), FRIT_AT(Y, i, j));
    frit_finish(t);
}

/* A = A + alpha I. Writes A's diagonal. */
FRIT_FN void FN(add_identity)(frit_team t, Real alpha, View A)
{
    PRIV(share)(t, A);
    FRIT_FOR (t, i, friti_min(A.rows, A.cols))
        FRIT_AT(A, i, i) += alpha;
    frit_finish(t);
}
