/* Eigenpairs on one core of a CPU: Householder reflections to a tridiagonal matrix, and then the
 * implicit QL iteration with Wilkinson's shift. Matrices are scaled as for Jacobi. */

/* What counts as zero beside the largest element. Its square is still far from underflow. */
FRIT_FN Scalar PRIV(ql_floor)(void)
{
    return EPSILON * EPSILON * FRITI_JACOBI_SIZE;
}

/* tau of the reflection I - tau v v' that took a column to beta e_0, where v_0 is `head`. */
FRIT_FN Real PRIV(reflection_weight)(Real beta, Real head)
{
    return PRIV(select)(head != 0, -1 / (beta * head), PRIV(real)(0));
}

/* Reduces the symmetric W, held in full. Leaves the result on and just above the diagonal, and the
 * reflections below it. p is a temporary. */
FRIT_FN void PRIV(tridiagonalize)(frit_team t, View W, Real *p)
{
    int n = W.rows;
    for (int k = 0; k < n - 2; k++) {
        Real *v = &FRIT_AT(W, 0, k), tail = PRIV(real)(0), head = v[k + 1];
        for (int i = k + 2; i < n; i++)
            tail = FN(fma)(t, v[i], v[i], tail);
        Mask reflects = tail > PRIV(ql_floor)() * PRIV(ql_floor)();
        Real length = PRIV(copysign)(PRIV(sqrt)(FN(fma)(t, head, head, tail)), head);
        FRIT_AT(W, k, k + 1) = PRIV(select)(reflects, -length, head);
        v[k + 1] = PRIV(select)(reflects, head + length, PRIV(real)(0));
        Real tau = PRIV(reflection_weight)(FRIT_AT(W, k, k + 1), v[k + 1]), along = PRIV(real)(0);

        /* W = W - v p' - p v', where p = tau W v - (tau^2 v'W v / 2) v. */
        for (int j = k + 1; j < n; j++) {
            Real sum = PRIV(real)(0);
            for (int i = k + 1; i < n; i++)
                sum = FN(fma)(t, FRIT_AT(W, i, j), v[i], sum);
            p[j] = tau * sum;
            along = FN(fma)(t, p[j], v[j], along);
        }
        for (int j = k + 1; j < n; j++)
            p[j] -= tau * along / 2 * v[j];
        for (int j = k + 1; j < n; j++) {
            Real vj = v[j], pj = p[j];
            for (int i = k + 1; i < n; i++)
                FRIT_AT(W, i, j) -= v[i] * pj + p[i] * vj;
        }
    }
}

/* Q = the product of the reflections that tridiagonalize left in W. */
FRIT_FN void PRIV(gather_reflections)(frit_team t, View W, View Q)
{
    int n = W.rows;
    FN(set_identity)(t, Q);
    for (int k = n - 3; k >= 0; k--) {
        const Real *v = &FRIT_AT(W, 0, k);
        Real tau = PRIV(reflection_weight)(FRIT_AT(W, k, k + 1), v[k + 1]);
        for (int j = k + 1; j < n; j++) {
            Real sum = PRIV(real)(0);
            for (int i = k + 1; i < n; i++)
                sum = FN(fma)(t, v[i], FRIT_AT(Q, i, j), sum);
            sum *= -tau;
            for (int i = k + 1; i < n; i++)
                FRIT_AT(Q, i, j) = FN(fma)(t, sum, v[i], FRIT_AT(Q, i, j));
        }
    }
}

/* One QL step on the rows from `top` to the first whose e is negligible, which differs between
 * problems. e_i joins rows i and i + 1, and the last is 0. Returns which problems needed it. */
FRIT_FN Mask PRIV(ql_step)(frit_team t, Real *d, View e, int top, View W)
{
    int n = W.rows;
    Real zero = PRIV(real)(0), one = PRIV(real)(1), last = d[n - 1];
    Int bottom = PRIV(integer)(n - 1);
    for (int i = n - 2; i >= top; i--) {
        Real bound = EPSILON / 2 * (PRIV(abs)(d[i]) + PRIV(abs)(d[i + 1])) + PRIV(ql_floor)();
        Mask splits = PRIV(abs)(FRIT_AT(e, i, 0)) <= bound;
        FRIT_AT(e, i, 0) = PRIV(select)(splits, zero, FRIT_AT(e, i, 0));
        bottom = PRIV(select_int)(splits, PRIV(integer)(i), bottom);
        last = PRIV(select)(splits, d[i], last);
    }
    Mask active = bottom > top;
    if (!PRIV(ever)(active)) return active;

    Real gap = (d[top + 1] - d[top]) / 2, square = FRIT_AT(e, top, 0) * FRIT_AT(e, top, 0);
    Real root = PRIV(copysign)(PRIV(sqrt)(FN(fma)(t, gap, gap, square)), gap);
    Real g = last - d[top] + square / (gap + root), c = one, s = one, moved = zero;
    for (int i = n - 2; i >= top; i--) {
        Mask inside = bottom > i;
        Real bulge = s * FRIT_AT(e, i, 0), b = c * FRIT_AT(e, i, 0);
        Real squared = FN(fma)(t, g, g, bulge * bulge), length = PRIV(sqrt)(squared);
        Mask turns = inside & (squared > TINY / EPSILON);
        c = PRIV(select)(turns, g / length, one);
        Real sine = PRIV(select)(turns, bulge / length, zero);
        FRIT_AT(e, i + 1, 0) = PRIV(select)(bottom > i + 1, length, FRIT_AT(e, i + 1, 0));
        Real below = d[i + 1] - moved, r = FN(fma)(t, d[i] - below, sine, c * (2 * b));
        moved = sine * r;
        d[i + 1] = below + moved;
        g = PRIV(select)(inside, FN(fma)(t, c, r, -b), g);
        s = PRIV(select)(inside, sine, one);
        PRIV(rotate_columns)(t, c, sine, W, i, i + 1);
    }
    d[top] -= moved;
    FRIT_AT(e, top, 0) = PRIV(select)(active, g, zero);
    return active;
}

/* Leaves eigenvectors of A's lower triangle in W, which is packed by columns, and eigenvalues in d:
 * NaN if A is not finite. e and Q are temporaries, and Q may lie over A. Returns whether the steps
 * ran out. */
FRIT_FN Mask PRIV(diagonalize_by_ql)(View A, View W, Real *d, View e, View Q)
{
    int n = A.rows;
    frit_team t = frit_thread();
    Real greatest = FN(amax)(t, A), scale = PRIV(unit_scale)(greatest), zero = PRIV(real)(0);
    Mask finite = PRIV(is_finite)(greatest), ran_out = PRIV(integer)(0);
    for (int j = 0; j < n; j++)
        for (int i = j; i < n; i++)
            FRIT_AT(W, j, i) = FRIT_AT(W, i, j) =
                PRIV(select)(finite, scale * FRIT_AT(A, i, j) * FRITI_JACOBI_SIZE, zero);
    PRIV(tridiagonalize)(t, W, d);
    PRIV(gather_reflections)(t, W, FN(full)(Q));
    for (int i = 0; i < n; i++) {
        d[i] = FRIT_AT(W, i, i);
        FRIT_AT(e, i, 0) = i + 1 < n ? FRIT_AT(W, i, i + 1) : zero;
    }
    FN(copy)(t, FN(full)(Q), W);

    for (int top = 0; top < n - 1; top++) {
        Mask active = PRIV(ql_step)(t, d, e, top, W);
        for (int step = 1; step < FRITI_JACOBI_SWEEPS && PRIV(ever)(active); step++)
            active = PRIV(ql_step)(t, d, e, top, W);
        ran_out |= active;
    }
    Real unscale = PRIV(select)(finite, 1 / scale, PRIV(nan)());
    for (int i = 0; i < n; i++)
        d[i] = d[i] / FRITI_JACOBI_SIZE * unscale;
    return ran_out;
}
