/* Preconditioned conjugate gradients on a symmetric block-tridiagonal matrix. */

/* z = P r. */
FRIT_FN void PRIV(precondition)(frit_team t, PRIV(pcg_system) system, View r, View z)
{
    if (system.PD.count > 0) {
        PRIV(btmv_symmetric)(t, 1, system.PD, system.PC, r, 0, z);
        return;
    }
    FRIT_FOR_2D (t, i, k, r.rows, r.cols)
        FRIT_AT(z, i, k) = FN(mul)(t, system.unit, FRIT_AT(r, i, k));
    frit_sync(t);
}

/* Without a preconditioner, S p would be of the size of S times b, which may be out of range. A
 * power of four near 1 / |S| takes the place of P, and changes no iterate. This is its root. */
FRIT_FN Real PRIV(pcg_root_of_unit)(frit_team t, Stack D)
{
    frit_team reducers = PRIV(reducers)(t);
    Real size = PRIV(real)(0);
    FRIT_FOR_2D (reducers, i, k, D.first.rows, D.count)
        size = PRIV(max)(size, PRIV(abs)(FRIT_AT(FN(stack_at)(D, k), i, i)));
    size = FN(team_max)(reducers, size);
    return PRIV(unit_scale)(PRIV(sqrt)(PRIV(select)(size < TINY, PRIV(real)(1), size)));
}

/* The greatest term_size of the inner product of x and y. */
FRIT_FN Real PRIV(greatest_term)(frit_team reducers, View x, View y)
{
    Real size = PRIV(real)(0);
    FRIT_FOR_2D (reducers, i, k, x.rows, x.cols)
        size = PRIV(max)(size, PRIV(term_size)(FRIT_AT(x, i, k), FRIT_AT(y, i, k)));
    return FN(team_max)(reducers, size);
}

FRIT_FN Mask PRIV(has_nonzero)(frit_team t, View x)
{
    Mask found = PRIV(integer)(0);
    FRIT_FOR_2D (t, i, k, x.rows, x.cols)
        found |= FRIT_AT(x, i, k) != 0;
    return PRIV(any)(t, found);
}

/* The product of row i of |A| with the rounded_size of column k of x. */
FRIT_FN Real PRIV(row_magnitude)(frit_team t, View A, int i, View x, int k)
{
    Real sum = PRIV(real)(0);
    FRITI_ROLLED
    for (int j = 0; j < A.cols; j++)
        sum = FN(fma)(t, PRIV(abs)(FN(get)(A, i, j)), PRIV(rounded_size)(FRIT_AT(x, j, k)), sum);
    return sum;
}

/* Measures the true residual r, and sets its rows that are only rounding error to zero. */
FRIT_FN PRIV(pcg_findings) PRIV(pcg_examine)(frit_team t, PRIV(pcg_system) system, View b, View x,
                                             View r, Real rtol, Real first_scale, int pass)
{
    Stack D = system.D, C = system.C;
    PRIV(pcg_findings) found = {PRIV(real)(0), PRIV(real)(0), PRIV(real)(0)};
    FRIT_FOR_2D (t, i, k, x.rows, x.cols) {
        Real magnitude = PRIV(rounded_size)(FRIT_AT(b, i, k));
        magnitude += PRIV(row_magnitude)(t, FN(symmetric)(FN(stack_at)(D, k)), i, x, k);
        if (k > 0) magnitude += PRIV(row_magnitude)(t, FN(stack_at)(C, k - 1), i, x, k - 1);
        if (k < C.count)
            magnitude += PRIV(row_magnitude)(t, FN(trans)(FN(stack_at)(C, k)), i, x, k + 1);
        Real over = PRIV(pcg_drop_rounding)(&FRIT_AT(r, i, k), PRIV(pcg_rounding)(magnitude, pass));
        found.over_rounding = PRIV(max)(found.over_rounding, over);
    }
    found.over_rounding = FN(team_max)(t, found.over_rounding);
    frit_sync(t);

    frit_team reducers = PRIV(reducers)(t);
    Real greatest_b = PRIV(real)(0), greatest_x = PRIV(real)(0);
    FRIT_FOR_2D (reducers, i, k, x.rows, x.cols) {
        greatest_b = PRIV(max)(greatest_b, PRIV(abs)(FRIT_AT(b, i, k)));
        greatest_x = PRIV(max)(greatest_x, PRIV(abs)(FRIT_AT(x, i, k)));
    }
    greatest_b = FN(team_max)(reducers, greatest_b);
    greatest_x = FN(team_max)(reducers, greatest_x);
    FRIT_FOR_2D (reducers, i, k, x.rows, x.cols) {
        Real diagonal = FRIT_AT(FN(stack_at)(D, k), i, i), own_b = FRIT_AT(b, i, k);
        Real over = PRIV(pcg_over_tolerance)(t, rtol, FRIT_AT(r, i, k), own_b, diagonal, greatest_b,
                                             greatest_x);
        found.over_tolerance = PRIV(max)(found.over_tolerance, over);
        found.energy += PRIV(pcg_energy)(t, first_scale, FRIT_AT(x, i, k), own_b, diagonal);
    }
    found.over_tolerance = FN(team_max)(reducers, found.over_tolerance);
    found.energy = FN(team_sum)(reducers, found.energy);
    return found;
}

/* One pass: adds to x the solution for the scaled residual r. On entry p is P r, and z is a
 * temporary. */
FRIT_FN void PRIV(pcg_iterate)(frit_team t, PRIV(pcg_system) system, PRIV(pcg_limits) limits,
                               PRIV(pcg_state) * s, View r, View p, View z, View x)
{
    frit_team reducers = PRIV(reducers)(t);
    Real one = PRIV(real)(1), unscale = 1 / s->scale;
    View Sp = z;
    FRITI_ROLLED
    while (PRIV(ever)(s->active)) {
        PRIV(btmv_symmetric)(t, 1, system.D, system.C, p, 0, Sp);
        Real curvature = PRIV(scaled_dot)(reducers, one, p, Sp), step = s->q / curvature;
        Mask is_stuck = s->active & (PRIV(pcg_can_step)(*s, curvature) == 0);
        PRIV(pcg_stop_at_curvature)(s, is_stuck, curvature);
        s->curvature = PRIV(select)(s->active, curvature, s->curvature);
        s->iterations += PRIV(select_int)(s->active, PRIV(integer)(1), PRIV(integer)(0));
        FRIT_FOR_2D (t, i, k, r.rows, r.cols) {
            Real moved = FN(fma)(t, unscale, FN(mul)(t, step, FRIT_AT(p, i, k)), FRIT_AT(x, i, k));
            FRIT_AT(x, i, k) = PRIV(select)(s->active, moved, FRIT_AT(x, i, k));
            moved = FN(fma)(t, -step, FRIT_AT(Sp, i, k), FRIT_AT(r, i, k));
            FRIT_AT(r, i, k) = PRIV(select)(s->active, moved, PRIV(real)(0));
        }
        frit_sync(t);
        PRIV(precondition)(t, system, r, z);
        Real q = PRIV(scaled_dot)(reducers, one, r, z), beta = q / s->q;
        PRIV(pcg_stop_at_residual)(s, s->active & (PRIV(pcg_goes_on)(*s, limits, q) == 0), q);
        s->q = PRIV(select)(s->active, q, s->q);
        FRIT_FOR_2D (t, i, k, r.rows, r.cols)
            FRIT_AT(p, i, k) = FN(fma)(t, beta, FRIT_AT(p, i, k), FRIT_AT(z, i, k));
        frit_sync(t);
    }
}

/* The passes from the given one on, until every solve is settled. */
FRIT_FN PRIV(pcg_state)
    PRIV(pcg_general)(frit_team t, PRIV(pcg_system) system, View b, View x, PRIV(pcg_limits) limits,
                      PRIV(pcg_state) s, int first_pass, Real *work)
{
    int d = x.rows, knots = x.cols;
    frit_team reducers = PRIV(reducers)(t);
    View r = FN(mat)(work, d, knots), p = FN(mat)(r.data + d * knots, d, knots);
    View z = FN(mat)(p.data + d * knots, d, knots);
    PRIV(pcg_findings) found = {PRIV(real)(0), PRIV(real)(0), PRIV(real)(0)};

    FRITI_ROLLED
    for (int pass = first_pass; PRIV(ever)(s.unsettled); pass++) {
        bool is_first = first_pass == 0 && pass == 0;
        bool r_is_b = is_first && !PRIV(ever)(PRIV(has_nonzero)(t, x)); /* saves two products */
        FN(copy)(t, b, r);
        if (!r_is_b) PRIV(btmv_symmetric)(t, -1, system.D, system.C, x, 1, r);
        if (!is_first)
            found = PRIV(pcg_examine)(t, system, b, x, r, limits.rtol, s.first_scale, pass);
        PRIV(precondition)(t, system, r, p);
        Real size = PRIV(greatest_term)(reducers, r, p);
        Mask is_far = PRIV(integer)(0);
        if (is_first) {
            if (r_is_b)
                FN(copy)(t, p, z);
            else
                PRIV(precondition)(t, system, b, z);
            Real size_of_b = r_is_b ? size : PRIV(greatest_term)(reducers, b, z);
            if (!limits.unchecked) is_far = size > size_of_b * (Scalar)FRITI_PCG_FAR_START;
            size = limits.unchecked ? PRIV(max)(size, size_of_b) : size_of_b;
        }
        s.scale = PRIV(pcg_scale)(size);
        frit_sync(t);
        FRIT_FOR_2D (t, i, k, d, knots) {
            FRIT_AT(x, i, k) = PRIV(select)(is_far, PRIV(real)(0), FRIT_AT(x, i, k));
            FRIT_AT(r, i, k) = s.scale * PRIV(select)(is_far, FRIT_AT(b, i, k), FRIT_AT(r, i, k));
            FRIT_AT(p, i, k) = s.scale * PRIV(select)(is_far, FRIT_AT(z, i, k), FRIT_AT(p, i, k));
        }
        frit_sync(t);
        Real q = PRIV(scaled_dot)(reducers, PRIV(real)(1), r, p);
        if (is_first)
            PRIV(pcg_begin)(t, &s, limits, q, PRIV(scaled_dot)(reducers, s.scale, b, z));
        else
            PRIV(pcg_check)(&s, limits, q, found);
        frit_sync(t);
        if (!PRIV(ever)(s.unsettled)) break;

        PRIV(pcg_iterate)(t, system, limits, &s, r, p, z, x);
        PRIV(pcg_end_pass)(&s, limits, PRIV(any)(t, PRIV(sees_not_finite)(t, x)));
    }
    return s;
}

/* frit_pcg, with its limits in full. */
FRIT_FN Int PRIV(pcg_within)(frit_team t, Stack D, Stack C, Stack PD, Stack PC, View b, View x,
                             PRIV(pcg_limits) limits, Int *iterations, Real *work)
{
    FRITI_ASSERT((PD.count == 0 || PD.count == D.count) && (PC.count == 0 || PC.count == C.count));
    FRITI_ASSERT(friti_all_have_shape(PD, x.rows, x.rows) &&
                 friti_all_have_shape(PC, x.rows, x.rows));
    FRITI_ASSERT(b.rows == x.rows && b.cols == x.cols);
    PRIV(share_tridiagonal)(t, D, C, x);
    PRIV(share)(t, PD.first);
    PRIV(share)(t, PC.first);
    PRIV(share)(t, b);
    PRIV(share)(t, FN(vec)(work, 0));
    frit_team all = frit_synced(t);
    all.lockstep = false;
    Real root = PD.count > 0 ? PRIV(real)(1) : PRIV(pcg_root_of_unit)(all, D);
    PRIV(pcg_system) system = {D, C, PD, PC, root * root};
    limits.atol *= root;
    PRIV(pcg_state) s = PRIV(pcg_new_state)(limits);
    int first_pass = 0;
#if FRITI_TEAMS
    if (PRIV(pcg_strips_held)(t, D, x)) {
        PRIV(pcg_in_registers)(all, system, b, x, limits, &s, work);
        first_pass = 1;
        system = PRIV(cold_system)(system);
        b = PRIV(cold)(b);
        x = PRIV(cold)(x);
    }
#endif
    if (PRIV(ever)(s.unsettled))
        s = PRIV(pcg_general)(all, system, b, x, limits, s, first_pass, work);
    *iterations = s.iterations;
    frit_finish(t);
    return s.info;
}

#define FRIT_PCG_WORK(knots, d) (3 * (knots) * (d))

/* Improves x as a solution of S x = b, where S is given by D's triangles and C. The preconditioner
 * P is given likewise by PD and PC, as from frit_stair; PC may have no matrices, as for
 * frit_block_jacobi, and so may both, for none. S and P are each positive or negative definite.
 *
 * The test is of the true residual r = b - S x, in which a row that is only rounding error counts
 * as zero. Returns 0 once |r'P r| <= atol^2, or once |r'P r| <= atol^2 + rtol^2 |b'P b| and each
 * |r_i| is within 16 rtol times the lesser of max |b| and |S_ii| max |x| + |b_i|. A start that is
 * far worse than zero is replaced by zero.
 *
 * Warns with FRIT_ITERATION_LIMIT after max_iterations. Fails with FRIT_BREAKDOWN if S or P proves
 * not to be definite, with FRIT_OUT_OF_DOMAIN if a limit is negative, or with FRIT_NOT_FINITE.
 * Writes x, and each lane's own *iterations unless that is NULL. work holds FRIT_PCG_WORK(K, d)
 * numbers. */
FRIT_FN Int FN(pcg)(frit_team t, Stack D, Stack C, Stack PD, Stack PC, View b, View x, Real rtol,
                    Real atol, int max_iterations, Int *iterations, Real *work)
{
    PRIV(pcg_limits) limits = {rtol, atol, max_iterations, false, false, false};
    Int taken, info = PRIV(pcg_within)(t, D, C, PD, PC, b, x, limits, &taken, work);
    if (iterations) *iterations = taken;
    return info;
}
