/* Plane rotations. */

/* The rotation [c, s; -s, c] that takes (a, b) to (r, 0), and r. r has the sign of the larger of a
 * and b, of b on a tie; (0, 0) gives c = 1, s = 0. Nothing overflows or underflows unless r does.
 * A per-thread function, whose bits are the same everywhere. */
FRIT_FN Real FN(rotg)(Real a, Real b, Real *c, Real *s)
{
    frit_team t = frit_exact(frit_thread());
    Real larger = PRIV(select)(PRIV(abs)(a) > PRIV(abs)(b), a, b), scale = PRIV(unit_scale)(larger);
    Mask zero = (a == 0) & (b == 0);
    a = FN(mul)(t, scale, a);
    b = FN(mul)(t, scale, b);
    Real r = PRIV(copysign)(PRIV(sqrt)(FN(fma)(t, a, a, FN(mul)(t, b, b))), larger);
    *c = PRIV(select)(zero, PRIV(real)(1), a / r);
    *s = PRIV(select)(zero, PRIV(real)(0), b / r);
    return r / scale;
}

/* (X, Y) = (c X + s Y, c Y - s X), for views of equal shape and marks. Writes both. */
FRIT_FN void FN(rot)(frit_team t, View X, View Y, Real c, Real s)
{
    PRIV(share_alike)(t, X, Y);
    FRIT_FOR_2D (t, i, j, X.rows, X.cols) {
        if (!FN(stores)(X, i, j)) continue;
        Real x = FRIT_AT(X, i, j), y = FRIT_AT(Y, i, j);
        FRIT_AT(X, i, j) = FN(fma)(t, c, x, FN(mul)(t, s, y));
        FRIT_AT(Y, i, j) = FN(fma)(t, c, y, FN(mul)(t, -s, x));
    }
    frit_finish(t);
}
