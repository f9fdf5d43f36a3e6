/* Changes of low rank to a Cholesky factor, in O(n^2) for each column of X. Only L's triangle is
 * read or written, and X is destroyed. After a failure L holds nothing of use. */

/* Rotates x into L, a column at a time. A downdate's rotations are hyperbolic, and are applied in
 * the mixed form, which is the stable one. */
FRIT_FN Int PRIV(rotate_into_factor)(frit_team t, View L, View x, bool down)
{
    Int info = PRIV(integer)(0);
    FRITI_ROLLED
    for (int k = 0; k < L.rows; k++) {
        Real l = FRIT_AT(L, k, k), z = FRIT_AT(x, k, 0);
        Real scale = PRIV(unit_scale)(PRIV(max)(PRIV(abs)(l), PRIV(abs)(z)));
        l = FN(mul)(t, l, scale);
        z = FN(mul)(t, z, scale);
        Real pivot = down ? (l - z) * (l + z) : FN(fma)(t, l, l, FN(mul)(t, z, z));
        info = PRIV(first_failure)(info, PRIV(is_finite)(pivot) == 0, k + 1);
        if (down) info = PRIV(first_failure)(info, pivot <= 0, k + 1);

        Real root = PRIV(sqrt)(pivot), hypotenuse = PRIV(divisor)(down ? l : root);
        Real c = PRIV(select)(root == 0, PRIV(real)(1), (down ? root : l) / hypotenuse);
        Real s = z / hypotenuse;
        FRIT_FOR (t, below, L.rows - 1 - k) {
            int i = k + 1 + below;
            Real old = FRIT_AT(L, i, k), xi = FRIT_AT(x, i, 0);
            Real fresh = down ? FN(fma)(t, -s, xi, old) / c : FN(fma)(t, s, xi, FN(mul)(t, c, old));
            FRIT_AT(L, i, k) = fresh;
            FRIT_AT(x, i, 0) = FN(fma)(t, -s, down ? fresh : old, FN(mul)(t, c, xi));
        }
        frit_sync(t);
        if (frit_rank(t) == 0) FRIT_AT(L, k, k) = root / scale;
    }
    frit_sync(t);
    return info;
}

FRIT_FN Int PRIV(change_factor)(frit_team t, View L, View X, bool down)
{
    FRITI_ASSERT(L.rows == L.cols && L.rows == X.rows);
    PRIV(share)(t, L);
    PRIV(share)(t, X);
    L = PRIV(as_lower)(L);
    Int info = PRIV(integer)(0);
    FRITI_ROLLED
    for (int j = 0; j < X.cols; j++)
        info = PRIV(info_of_both)(info, PRIV(rotate_into_factor)(t, L, FN(col)(X, j), down));
    info = PRIV(require_finite)(t, info, L);
    frit_finish(t);
    return info;
}

/* L = the factor of L L' + X X'. L may be singular, or zero. Writes L's triangle and X. Fails with
 * the index of a pivot that is not finite, or with FRIT_NOT_FINITE. */
FRIT_FN Int FN(potrf_update)(frit_team t, View L, View X)
{
    return PRIV(change_factor)(t, L, X, false);
}

/* L = the factor of L L' - X X'. Writes L's triangle and X. Fails as frit_potrf_update does, and
 * with the index of a pivot that is no longer positive. */
FRIT_FN Int FN(potrf_downdate)(frit_team t, View L, View X)
{
    return PRIV(change_factor)(t, L, X, true);
}
