/* Changes of low rank to a Cholesky factor, in O(n^2) for each column of X. Only L's triangle is
 * read or written, and X is destroyed. After a failure L holds nothing of use. */

/* The rotation that takes a diagonal element of L and one of x to `root` and zero. */
typedef struct {
    Real c, s, root;
    Mask failed;
} PRIV(factor_rotation);

FRIT_FN PRIV(factor_rotation) PRIV(rotation_into_factor)(frit_team t, Real l, Real z, bool down)
{
    Real scale = PRIV(unit_scale)(PRIV(max)(PRIV(abs)(l), PRIV(abs)(z)));
    l = FN(mul)(t, l, scale);
    z = FN(mul)(t, z, scale);
    Real pivot = down ? (l - z) * (l + z) : FN(fma)(t, l, l, FN(mul)(t, z, z));
    Real root = PRIV(sqrt)(pivot), hypotenuse = PRIV(divisor)(down ? l : root);

    PRIV(factor_rotation) r;
    r.c = PRIV(select)(root == 0, PRIV(real)(1), (down ? root : l) / hypotenuse);
    r.s = z / hypotenuse;
    r.root = root / scale;
    r.failed = PRIV(is_finite)(pivot) == 0;
    if (down) r.failed |= pivot <= 0;
    return r;
}

/* Rotates x into L, a column at a time. A downdate's rotations are hyperbolic, and are applied in
 * the mixed form, which is the stable one. */
FRIT_FN Int PRIV(rotate_into_factor)(frit_team t, View L, View x, bool down)
{
    Int info = PRIV(integer)(0);
    FRITI_ROLLED
    for (int k = 0; k < L.rows; k++) {
        PRIV(factor_rotation) r;
        r = PRIV(rotation_into_factor)(t, FRIT_AT(L, k, k), FRIT_AT(x, k, 0), down);
        info = PRIV(first_failure)(info, r.failed, k + 1);
        Real c = r.c, s = r.s;
        FRIT_FOR (t, below, L.rows - 1 - k) {
            int i = k + 1 + below;
            Real old = FRIT_AT(L, i, k), xi = FRIT_AT(x, i, 0);
            Real fresh = down ? FN(fma)(t, -s, xi, old) / c : FN(fma)(t, s, xi, FN(mul)(t, c, old));
            FRIT_AT(L, i, k) = fresh;
            FRIT_AT(x, i, 0) = FN(fma)(t, -s, down ? fresh : old, FN(mul)(t, c, xi));
        }
        frit_sync(t);
        if (frit_rank(t) == 0) FRIT_AT(L, k, k) = r.root;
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
