/* The Newton step of frit_lqr_constrained. It minimises the change of the Lagrangian plus, for each
 * row, force * step + weight * step^2 / 2: a linear-quadratic problem with no constraints.
 *
 * Every step is taken in full, so the iterate obeys the dynamics and is stationary for its
 * multipliers, but for rounding. lq_evaluate finds what rounding has left, and the next step
 * removes it. So the plain Riccati recursion serves, even where its factors have few digits. */

/* The sum over the general rows of a_li weight_l b_lj, plus start. */
FRIT_FN Real PRIV(weighted_product)(frit_team t, View a, int i, View weight, View b, int j,
                                    Real start)
{
    for (int l = 0; l < friti_min(a.rows, b.rows); l++)
        start = FN(fma)(t, FRIT_AT(a, l, i) * FRIT_AT(weight, l, 0), FRIT_AT(b, l, j), start);
    return start;
}

/* The lower triangles of H + G' diag(general) G, at each knot. No barrier. */
FRIT_FN void PRIV(weigh_hessians)(frit_team t, Stack H, Stack G, View general, Stack weighted)
{
    int order = H.first.rows;
    FRITI_ROLLED
    FRIT_FOR_2D (t, i, k, order, H.count) {
        View from = PRIV(as_lower)(FN(stack_at)(H, k)), to = FN(stack_at)(weighted, k);
        for (int j = 0; j <= i; j++)
            FRIT_AT(to, i, j) = FRIT_AT(from, i, j);
        if (k >= G.count) continue;
        View rows = FN(stack_at)(G, k);
        FRITI_ROLLED
        for (int l = 0; l < rows.rows; l++) {
            Real pull = FRIT_AT(general, l, k) * FRIT_AT(rows, l, i);
            if (pull == 0) continue;
            for (int j = 0; j <= i; j++)
                FRIT_AT(to, i, j) = FN(fma)(t, pull, FRIT_AT(rows, l, j), FRIT_AT(to, i, j));
        }
    }
}

/* Whether the general rows add to S. */
FRIT_FN bool PRIV(lq_has_cross_term)(const PRIV(lq_space) * s)
{
    return s->C.count > 0 && s->D.count > 0;
}

/* Writes those of Q, R and S that the general rows add to, where their factors will go. No barrier.
 */
FRIT_FN void PRIV(lq_weigh)(frit_team t, const PRIV(lq_space) * s)
{
    View general = PRIV(lq_general)(s, s->weight);
    if (s->C.count) PRIV(weigh_hessians)(t, s->p.Q, s->C, general, s->factors.P);
    if (s->D.count) PRIV(weigh_hessians)(t, s->p.R, s->D, general, s->factors.cholesky);
    if (!PRIV(lq_has_cross_term)(s)) return;
    FRITI_ROLLED
    FRIT_FOR_2D (t, i, k, s->m, s->knots - 1) {
        View C = PRIV(matrix_or_none)(s->C, k), D = PRIV(matrix_or_none)(s->D, k);
        FRITI_ROLLED
        for (int j = 0; j < s->n; j++) {
            Real own = PRIV(element_or)(PRIV(matrix_or_none)(s->p.S, k), i, j, 0);
            FRIT_AT(FN(stack_at)(s->factors.gains, k), i, j) =
                PRIV(weighted_product)(t, D, i, FN(col)(general, k), C, j, own);
        }
    }
}

/* The problem whose solution is the step, but for the weights of the controls and states. */
FRIT_FN FN(lq_full_problem) PRIV(lq_step_problem)(const PRIV(lq_space) * s)
{
    FN(lq_full_problem) p = s->p;
    if (s->C.count) p.Q = s->factors.P;
    if (s->D.count) p.R = s->factors.cholesky;
    if (PRIV(lq_has_cross_term)(s)) p.S = s->factors.gains;
    p.q = PRIV(lq_states)(s, s->gradient);
    p.r = PRIV(lq_controls)(s, s->gradient);
    p.d = s->defects;
    return p;
}

FRIT_FN FN(lqr_solution) PRIV(lq_step_solution)(const PRIV(lq_space) * s)
{
    View u = PRIV(lq_controls)(s, s->step);
    FN(lqr_solution)
    solution = {PRIV(lq_states)(s, s->step), u, u, FN(mat)(NULL, 0, 0), s->costate_step};
    return solution;
}

/* The failure of the factors, as frit_lqr names it. A pivot that is only rounding counts as bad. */
FRIT_FN int PRIV(lq_check_factors)(frit_team t, const PRIV(lq_space) * s)
{
    const Scalar rounding = 4 * EPSILON;
    Real worst = 0; /* counts the knots up and the pivots down, so the first to fail is greatest */
    FRITI_ROLLED
    FRIT_FOR_2D (t, j, k, s->m, s->knots - 1) {
        View L = FN(stack_at)(s->factors.cholesky, k);
        Real root = FRIT_AT(L, j, j), terms = PRIV(diagonal_of_product)(t, L, j);
        bool is_good = PRIV(is_finite)(terms) && root > 0 && root * root > rounding * terms;
        if (!is_good) worst = PRIV(max)(worst, (Real)(k * s->m + s->m - j));
    }
    int rank = (int)FN(team_max)(t, worst) - 1;
    return rank < 0 ? 0 : rank / s->m * s->m + s->m - rank % s->m;
}

/* Writes q and r of the step. If it will have new factors, the step's place gets what is added to
 * the diagonals of R and Q. */
FRIT_FN void PRIV(lq_pose_step)(frit_team t, const PRIV(lq_space) * s, bool refactors)
{
    if (refactors) PRIV(lq_weigh)(t, s);
    FRITI_ROLLED
    FRIT_FOR_2D (t, i, k, s->m + s->n, s->knots) {
        Real gradient = FRIT_AT(s->residual, i, k) + PRIV(lq_pull)(t, s, s->force, i, k);
        Real diagonal = FRIT_AT(s->weight, i, k) + (i < s->m ? FRIT_AT(s->ridge, i, 0) : 0);
        FRIT_AT(s->gradient, i, k) = gradient;
        if (refactors && (i >= s->m || k < s->knots - 1)) FRIT_AT(s->step, i, k) = diagonal;
    }
    frit_sync(t);
}

/* The backward pass with new factors. Returns their failure. If `watches` is set, writes the
 * estimate, and tells whether they have cancelled. */
FRIT_FN int PRIV(lq_factor_step)(frit_team t, const PRIV(lq_space) * s, bool watches,
                                 PRIV(lqr_estimate) * estimate, bool *has_cancelled)
{
    View diagonals = PRIV(lq_part)(s->step, 0, s->m + s->n, s->knots);
    *has_cancelled = PRIV(lqr_backward)(t, PRIV(lq_step_problem)(s), diagonals, s->factors,
                                        PRIV(lq_step_solution)(s), watches, estimate, s->lqr_work);
    if (watches) *has_cancelled |= PRIV(complete_estimate)(t, estimate) != 0;
    return PRIV(lq_check_factors)(t, s);
}

/* The same with the last factors. Only a check leaves defects. */
FRIT_FN void PRIV(lq_resolve_step)(frit_team t, const PRIV(lq_space) * s, bool has_defects)
{
    FN(lq_full_problem) p = PRIV(lq_step_problem)(s);
    p.d.cols *= has_defects;
    PRIV(lqr_backward_again)(t, p, s->factors, PRIV(lq_step_solution)(s), s->lqr_work);
}

/* The forward pass, and the move of the iterate. Leaves the change of each multiplier in its
 * force's place. If `watches` is set, sets *is_doubtful where the estimate finds the step lost.
 * Returns whether the iterate is still finite. */
FRIT_FN bool PRIV(lq_step_forward)(frit_team t, const PRIV(lq_space) * s, bool watches,
                                   PRIV(lqr_estimate) estimate, bool *is_doubtful)
{
    FN(lq_full_problem) p = PRIV(lq_step_problem)(s);
    FN(lqr_solution) step = PRIV(lq_step_solution)(s);
    PRIV(trajectory_sizes)
    own = PRIV(lqr_forward)(t, p, s->factors.gains, step, estimate.peaks, s->lqr_work);
    PRIV(lqr_complete)(t, p, s->factors.P, step, own, false);
    if (watches) *is_doubtful |= PRIV(is_trajectory_lost)(t, estimate.sensitivity, own) != 0;
    if (s->c > 0) {
        FRITI_ROLLED
        FRIT_FOR_2D (t, i, k, s->c, s->knots - 1)
            FRIT_AT(s->step, s->m + s->n + i, k) = PRIV(lq_general_row)(t, s, s->step, i, k);
        frit_sync(t);
    }
    bool is_finite = true;
    FRITI_FOR_ROWS (t, s, e) {
        s->value.data[e] += s->step.data[e];
        s->force.data[e] = FN(fma)(t, s->weight.data[e], s->step.data[e], s->force.data[e]);
        double multiplier = (double)s->multiplier.data[e] + s->remainder.data[e] + s->force.data[e];
        s->multiplier.data[e] = (Real)multiplier;
        s->remainder.data[e] = (Real)(multiplier - s->multiplier.data[e]);
        is_finite &= PRIV(is_finite)(s->multiplier.data[e]) & PRIV(is_finite)(s->value.data[e]);
    }
    FRITI_ROLLED
    FRIT_FOR_2D (t, j, k, s->m, s->knots - 1)
        FRIT_AT(s->residual, j, k) = -FRIT_AT(s->ridge, j, 0) * FRIT_AT(s->step, j, k);
    FRITI_ROLLED
    FRIT_FOR_2D (t, i, k, s->n, s->knots) {
        FRIT_AT(s->costates, i, k) += FRIT_AT(s->costate_step, i, k);
        FRIT_AT(s->residual, s->m + i, k) = FRIT_AT(s->defects, i, k) = 0;
    }
    frit_sync(t);
    return frit_all(t, is_finite);
}
