/* Jacobians of a caller's function by central differences. The function runs on a batch of points
 * around each knot, so each column has lanes of its own. Of 2 (n + m) points, point 2 j is ahead in
 * coordinate j of the state and the control, and point 2 j + 1 is behind. */

/* The step for a function that bends over lengths of about 1, at a value of this size. The cube
 * root of the spacing of the numbers balances the error of rounding against that of the third
 * derivative. */
FRIT_FN Real PRIV(mpc_usual_step)(Real size)
{
    const Scalar relative_step = (Scalar)(FRITI_BITS == 32 ? 4.9e-3 : 6.1e-6);

    /* A large angle must not get a large step, so the step grows only as rounding needs it to. */
    return relative_step * MATH(cbrt)(PRIV(max)(1, size));
}

/* Coordinate j of the state's tangent and the control. A base's pose is the origin of its own. */
FRIT_FN Real PRIV(mpc_position)(View x, View u, int n, int j)
{
    int floats = x.rows - n;
    if (floats && j < PRIV(BASE_COORDINATES)) return 0;
    return j < n ? FRIT_AT(x, j + floats, 0) : FRIT_AT(u, j - n, 0);
}

/* The step in coordinate j. `steps` are those of steps.inc. A robot by itself has none. */
FRIT_FN Real PRIV(mpc_difference_step)(View x, View u, View steps, int n, int j)
{
    if (steps.rows) return FRIT_AT(steps, j, 0);
    return PRIV(mpc_usual_step)(PRIV(abs)(PRIV(mpc_position)(x, u, n, j)));
}

/* One point. `direction` is a multiple of a unit vector over the state's tangent and the control.
 * work holds a tangent. */
FRIT_FN int PRIV(mpc_perturb)(frit_team t, const FN(item) * item)
{
    t = frit_synced(t);
    View x = FN(input)(item, 0), u = FN(input)(item, 1), direction = FN(input)(item, 2);
    View steps = FN(input)(item, 3);
    int n = direction.rows - u.rows;
    View dx = FN(mat_like)(FN(work)(item), n, 1, x);
    FRIT_FOR (t, j, direction.rows) {
        Real sign = FRIT_AT(direction, j, 0);
        Real step = sign == 0 ? 0 : sign * PRIV(mpc_difference_step)(x, u, steps, n, j);
        if (j < n)
            FRIT_AT(dx, j, 0) = step;
        else
            FRIT_AT(FN(output)(item, 1), j - n, 0) = FRIT_AT(u, j - n, 0) + step;
    }
    frit_sync(t);
    FN(integrate_configuration)(t, x, dx, FN(output)(item, 0));
    return 0;
}

/* The Jacobians in x and in u, from the values ahead and behind, which have a row for each
 * coordinate. A step is taken as it was rounded. */
FRIT_FN int PRIV(mpc_slopes)(frit_team t, const FN(item) * item)
{
    View x = FN(input)(item, 0), u = FN(input)(item, 1);
    View ahead = FN(input)(item, 2), behind = FN(input)(item, 3), steps = FN(input)(item, 4);
    int n = ahead.rows - u.rows;
    FRIT_FOR (t, j, ahead.rows) {
        Real value = PRIV(mpc_position)(x, u, n, j);
        Real step = PRIV(mpc_difference_step)(x, u, steps, n, j);
        Real width = (value + step) - (value - step);
        for (int i = 0; i < ahead.cols; i++) {
            Real slope = (FRIT_AT(ahead, j, i) - FRIT_AT(behind, j, i)) / width;
            if (j < n)
                FRIT_AT(FN(output)(item, 0), i, j) = slope;
            else
                FRIT_AT(FN(output)(item, 1), i, j - n) = slope;
        }
    }
    frit_sync(t);
    return 0;
}
