/* The linear-quadratic problem (lq_problem.inc) by the Riccati recursion. Q and R may be
 * indefinite, as long as every R + rho I + B'P B is positive definite. If the cost to go cancels,
 * as it does after a barrier's weight, the problem is stiff, and is done again in a factored form.
 *
 * Each routine fails with k m + j if pivot j of
 * R + rho I + B'P B at knot k is bad, for the last such knot, or with FRIT_NOT_FINITE. Costates
 * fail with FRIT_BREAKDOWN if they cannot be trusted, which takes weights about 1e10 apart in f32,
 * or 1e20 in f64. So does a stiff trajectory that refinement cannot settle, and one that depends on
 * controls that underflow, or in f64 on such gains. */

/* The workspaces of lqr_backward.inc and lqr_factored.inc. Where 2 m > n^2 the plain pass needs
 * 2 m - n^2 more than this says, which the careful one's size always covers. */
#define FRITI_LQR_PLAIN_WORK(n, m) (4 * (n) * ((n) + (m)) + (m) * (m) + 6 * (n) + 3 * (m) + 1)
#define FRITI_LQR_CAREFUL_WORK(n, m)                                                               \
    (2 * FRITI_SQUARES_WORK((n) + (m)) + FRITI_SQUARES_WORK(n) + 8 * (n) + 4 * (m) + 2 +           \
     ((m) < 1 ? 2 * (n) : 0))

/* The fast bodies take up to 3 numbers to reach a multiple of 16 bytes. */
#define FRITI_LQR_FAST_WORK(n, m) (FRITI_LQR_TILES_WORK(n, m) + 3)

FRIT_FN void PRIV(share_lqr)(frit_team t, FN(lq_full_problem) p, FN(lqr_factors) f,
                             FN(lqr_solution) out)
{
    int n = p.B.first.rows, m = p.B.first.cols, steps = p.B.count, knots = steps + 1;
    FRITI_ASSERT(f.gains.count == steps && friti_has_shape(f.gains.first, m, n));
    FRITI_ASSERT(f.cholesky.count == 0 || friti_is_stack_of(f.cholesky, steps, m, m));
    FRITI_ASSERT(f.P.count <= knots && friti_all_have_shape(f.P, n, n));
    FRITI_ASSERT(friti_is_absent_or(out.feedforward, m, steps));
    FRITI_ASSERT(friti_is_absent_or(out.slopes, n, knots) && friti_is_absent_or(p.d, n, knots));
    FRITI_ASSERT(out.x.cols == 0 || friti_has_shape(out.x, n, knots));
    FRITI_ASSERT(out.x.cols == 0 || friti_has_shape(out.u, m, steps));
    FRITI_ASSERT(out.x.cols == 0 || out.feedforward.cols == steps);
    FRITI_ASSERT(out.costates.cols == 0 || (friti_has_shape(out.costates, n, knots) &&
                                            out.x.cols == knots && f.P.count == knots));
    (void)n, (void)m, (void)knots;
    PRIV(share_full_problem)(t, p);
}

/* ---- The passes, each by its fast body if that suits ---- */

/* Returns whether the factors are in doubt. That and the estimate mean nothing unless `watches` is
 * set. `diagonals` is zeroed, or has a column for each knot, which is added to the diagonals of R
 * and then Q. Each knot is read before it is written, so P, the Cholesky factors and the gains may
 * take the places of Q, R and S, and the feedforward that of the diagonals. */
FRIT_FN Mask PRIV(lqr_backward)(frit_team t, FN(lq_full_problem) p, View diagonals,
                                FN(lqr_factors) f, FN(lqr_solution) out, bool watches,
                                PRIV(lqr_estimate) * estimate, Real *work)
{
    (void)watches;
#if FRITI_TEAMS
    FRITI_TRAP_UNLESS(FRITI_WITH_GENERAL_RICCATI || PRIV(suits_lqr_lanes)(t, p));
    if (!FRITI_WITH_GENERAL_RICCATI || PRIV(suits_lqr_lanes)(t, p)) {
        PRIV(lqr_lanes) lanes = PRIV(lqr_lanes_of)(t, p.B.first, work);
        return PRIV(any_doubt)(
            t, PRIV(lqr_back_in_tiles)(lanes, p, diagonals, f, out, watches, estimate));
    }
#endif
    return PRIV(lqr_back_plainly)(t, p, diagonals, f, out, estimate, work);
}

/* The feedforward and the slopes, given the factors. Overwrites x. */
FRIT_FN void PRIV(lqr_backward_again)(frit_team t, FN(lq_full_problem) p, FN(lqr_factors) f,
                                      FN(lqr_solution) out, Real *work)
{
    if (p.d.cols) PRIV(multiply_at_each_knot)(t, f.P, p.d, false, out.x);
#if FRITI_TEAMS
    if (!FRITI_WITH_GENERAL_RICCATI || PRIV(suits_lqr_lanes)(t, p)) {
        PRIV(lqr_lanes) lanes = PRIV(lqr_lanes_of)(t, p.B.first, work);
        PRIV(sweep_back_streamed)(lanes, p, f.gains, out);
        frit_sync(t);
        if (lanes.m <= FRITI_LQR_MOST_SOLVED)
            PRIV(solve_knots_in_registers)(lanes, f.cholesky, out.feedforward);
        else
            PRIV(solve_at_each_knot)(t, f.cholesky, out.feedforward);
        return;
    }
#endif
    PRIV(lqr_sweep_back)(t, p, f.gains, out, work);
    frit_sync(t);
    PRIV(solve_at_each_knot)(t, f.cholesky, out.feedforward);
}

/* The rollout. Returns the sizes that this lane has seen. No barrier at the end. */
FRIT_FN PRIV(trajectory_sizes)
    PRIV(lqr_forward)(frit_team t, FN(lq_full_problem) p, Stack gains, FN(lqr_solution) out,
                      PRIV(lqr_peaks) peaks, Real *work)
{
    (void)work;
#if FRITI_TEAMS
    if (!FRITI_WITH_GENERAL_RICCATI || PRIV(suits_lqr_lanes)(t, p))
        return PRIV(roll_out_streamed)(PRIV(lqr_lanes_of)(t, p.B.first, work), p, gains, out,
                                       peaks);
#endif
    return PRIV(lqr_roll_out)(t, p, gains, out, peaks);
}

/* What follows a rollout: its info, and the costates. Fails with FRIT_NOT_FINITE or, if `watches`
 * is set and the law underflowed or the costates cancelled, with FRITI_HARD_CASE. */
FRIT_FN Int PRIV(lqr_complete)(frit_team t, FN(lq_full_problem) p, Stack P, FN(lqr_solution) out,
                               PRIV(trajectory_sizes) own, bool watches)
{
    Int info = PRIV(judge_trajectory)(t, own, out.u, watches);
    if (out.costates.cols) PRIV(multiply_at_each_knot)(t, P, out.x, true, out.costates);
    if (!out.costates.cols || !watches) return info;
    PRIV(costate_sizes) sizes = PRIV(size_costates)(t, p, P, out);
    return PRIV(first_failure)(info, PRIV(has_cancelled)(sizes.size, sizes.terms), FRITI_HARD_CASE);
}

/* Given the info of the forward pass, does a hard problem again by the careful route, and checks
 * the rest of the solution. */
FRIT_FN Int PRIV(lqr_conclude)(frit_team t, const PRIV(lqr_task) * task, Mask is_stiff, Int info)
{
    info = PRIV(select_int)(is_stiff, PRIV(integer)(FRITI_HARD_CASE), info);
#ifndef FRITI_PACKED
    if (FRITI_SELDOM(info == FRITI_HARD_CASE))
        info = FRITI_CALL_SUBROUTINE(PRIV(lqr_start_over), t, task, NULL);
#endif
    if (task->out.slopes.cols) info = PRIV(require_finite)(t, info, task->out.slopes);
    if (task->out.costates.cols) info = PRIV(require_finite)(t, info, task->out.costates);
    frit_finish(t);
    return info;
}

/* All that follows a backward pass, which has left an estimate and may have found the problem
 * stiff. Only with `may_stream` does the workspace have room for a streamed rollout. */
FRIT_FN Int PRIV(lqr_after_backward)(frit_team t, const PRIV(lqr_task) * task,
                                     PRIV(lqr_estimate) estimate, Mask is_stiff, bool may_stream)
{
    FN(lq_full_problem) p = task->problem;
    FN(lqr_factors) f = task->factors;
    FN(lqr_solution) out = task->out;
    frit_team all = frit_synced(t);
    frit_team reducers = PRIV(with_work_to_reduce)(all, task->work, estimate.idle);
    is_stiff |= PRIV(complete_estimate)(reducers, &estimate);
    if (f.stiff && frit_rank(t) == 0) *f.stiff = (is_stiff != 0) & 1;

    Int info = PRIV(integer)(0);
    if (out.x.cols) {
        PRIV(trajectory_sizes)
        own = may_stream ? PRIV(lqr_forward)(all, p, f.gains, out, estimate.peaks, task->work)
                         : PRIV(lqr_roll_out)(all, p, f.gains, out, estimate.peaks);
        info = PRIV(lqr_complete)(all, p, f.P, out, own, true);
        Mask is_lost = PRIV(is_trajectory_lost)(reducers, estimate.sensitivity, own);
        info = PRIV(first_failure)(info, is_lost, FRITI_HARD_CASE);
    }
    return PRIV(lqr_conclude)(t, task, is_stiff, info);
}

/* frit_lqr_full. */
FRIT_FN Int PRIV(lqr_factor_and_solve)(frit_team t, const PRIV(lqr_task) * task)
{
    FN(lq_full_problem) p = task->problem;
    PRIV(share_lqr)(t, p, task->factors, task->out);
    View none = FN(mat)(NULL, 0, 0);
    PRIV(lqr_estimate) estimate;
    Mask is_stiff = PRIV(lqr_backward)(frit_synced(t), p, none, task->factors, task->out, true,
                                       &estimate, task->work);
    return PRIV(lqr_after_backward)(t, task, estimate, is_stiff, true);
}

/* frit_lqr_resolve. */
FRIT_FN Int PRIV(lqr_solve_by_factors)(frit_team t, const PRIV(lqr_task) * task)
{
    FN(lq_full_problem) p = task->problem;
    FN(lqr_factors) f = task->factors;
    FN(lqr_solution) out = task->out;
    FRITI_ASSERT(out.x.cols == p.Q.count && f.P.count == p.Q.count);
    FRITI_ASSERT(f.cholesky.count == p.R.count);
    PRIV(share_lqr)(t, p, f, out);
    PRIV(lqr_backward_again)(frit_synced(t), p, f, out, task->work);
    bool watches = f.stiff != NULL;
    PRIV(lqr_peaks) none = {FN(mat)(NULL, 0, 0), FN(mat)(NULL, 0, 0)};
    PRIV(trajectory_sizes)
    own = PRIV(lqr_forward)(frit_synced(t), p, f.gains, out, none, task->work);
    Int info = PRIV(lqr_complete)(frit_synced(t), p, f.P, out, own, watches);
    if (watches) {
        int idle = FRITI_LQR_PLAIN_WORK(out.x.rows, out.u.rows);
        frit_team reducers = PRIV(with_work_to_reduce)(frit_synced(t), task->work, idle);
        Mask is_lost = PRIV(is_resolved_trajectory_lost)(reducers, p, f, out, own);
        info = PRIV(first_failure)(info, is_lost, FRITI_HARD_CASE);
    }
    Mask is_stiff = watches ? *f.stiff != 0 : PRIV(integer)(0);
    return PRIV(lqr_conclude)(t, task, is_stiff, info);
}

#define FRIT_LQR_FULL_WORK(n, m) FRITI_GREATER(FRIT_LQR_WORK(n, m), FRITI_LQR_FAST_WORK(n, m))

/* The Riccati recursion and the rollout. Writes the factors and the solution, of which all but the
 * gains may be zeroed, and are then left out. P may also hold only the first knots. x needs u and
 * the feedforward, which may be u itself. The costates need x and all of P, and those of a stiff
 * problem a feedforward of its own. work holds FRIT_LQR_FULL_WORK(n, m) numbers, as it does for
 * frit_lqr_factor and frit_lqr_resolve. */
FRIT_FN Int FN(lqr_full)(frit_team t, FN(lq_full_problem) p, FN(lqr_factors) factors,
                         FN(lqr_solution) solution, Real *work)
{
    PRIV(lqr_task) task = {p, factors, solution, true, work, NULL};
    return PRIV(lqr_factor_and_solve)(t, &task);
}

#define FRIT_LQR_WORK(n, m) FRITI_GREATER(FRITI_LQR_PLAIN_WORK(n, m), FRITI_LQR_CAREFUL_WORK(n, m))

/* frit_lqr_full with no S, and with rho I added to every R. The optimal control is u_k = -gains_k
 * x_k - feedforward_k, and P (n x n) is the Hessian of the cost in x_0.
 *
 * Writes gains (m x n), feedforward, P, x and u; feedforward may be u itself. With no columns in x
 * there is no rollout. work holds FRIT_LQR_WORK(n, m) numbers. That has no room to fetch knots
 * ahead, so frit_lqr_full is faster for a team of several lanes. */
FRIT_FN Int FN(lqr)(frit_team t, FN(lq_problem) p, Real rho, Stack gains, View feedforward, View P,
                    View x, View u, Real *work)
{
    FRITI_ASSERT(p.q.cols == p.Q.count && p.r.cols == p.R.count && p.d.cols == p.Q.count);
    FRITI_ASSERT(feedforward.cols == p.R.count);
    View none = FN(mat)(NULL, 0, 0);
    FN(lq_full_problem) full = PRIV(as_full_problem)(p, rho);
    FN(lqr_factors) factors = {gains, FN(stack_of)(none, 0, 0), FN(stack_of)(P, 1, 0), NULL};
    FN(lqr_solution) solution = {x, u, feedforward, none, none};
    PRIV(share_lqr)(t, full, factors, solution);
    PRIV(lqr_estimate) estimate;
    Mask is_stiff =
        PRIV(lqr_back_plainly)(frit_synced(t), full, none, factors, solution, &estimate, work);
    PRIV(lqr_task) task = {full, factors, solution, true, work, NULL};
    return PRIV(lqr_after_backward)(t, &task, estimate, is_stiff, false);
}

/* The Riccati recursion on the matrices alone: q, r and d are not read. Writes the factors, with
 * zeros above the diagonal of each Cholesky factor. */
FRIT_FN Int FN(lqr_factor)(frit_team t, FN(lq_full_problem) p, FN(lqr_factors) factors, Real *work)
{
    View none = FN(mat)(NULL, 0, 0);
    FN(lqr_solution) nothing = {none, none, none, none, none};
    p.q = p.r = p.d = none;
    return FN(lqr_full)(t, p, factors, nothing, work);
}

/* The solution for the problem's q, r and d, given all the factors of its matrices, by products
 * with vectors only. Writes the solution as frit_lqr_full does, but x and u are needed. None of it
 * may overlap q, r or d.
 *
 * Rounded factors cannot solve a stiff problem accurately, so that is solved anew by the careful
 * route. So is one whose own controls are too sensitive. If factors.stiff is NULL none is, which
 * suits a caller that checks its own residuals.
 */
FRIT_FN Int FN(lqr_resolve)(frit_team t, FN(lq_full_problem) p, FN(lqr_factors) factors,
                            FN(lqr_solution) solution, Real *work)
{
    PRIV(lqr_task) task = {p, factors, solution, false, work, NULL};
    return PRIV(lqr_solve_by_factors)(t, &task);
}

/* Element i of W z_k, for a symmetric W of which one triangle is read. */
FRIT_FN Real PRIV(symmetric_row_times)(frit_team t, View W, int i, View z, int k)
{
    Real sum = PRIV(real)(0);
    W = PRIV(as_lower)(W);
    for (int j = 0; j < W.cols; j++)
        sum = FN(fma)(t, FRIT_AT(W, friti_max(i, j), friti_min(i, j)), FRIT_AT(z, j, k), sum);
    return sum;
}

/* Writes each lane's own *cost: that of the solution's x and u, with the term in rho. The cost is
 * stationary at the optimum, so it hardly feels the errors of the controls. The solution must have
 * its costates, for whose sake a stiff problem's x is refined. */
FRIT_FN void FN(lqr_cost)(frit_team t, FN(lq_full_problem) p, FN(lqr_solution) solution, Real *cost)
{
    View x = solution.x, u = solution.u;
    FRITI_ASSERT(friti_has_shape(solution.costates, x.rows, x.cols));
    frit_team reducers = PRIV(reducers)(t);
    Real twice = PRIV(real)(0);
    FRITI_ROLLED
    FRIT_FOR_2D (reducers, i, k, x.rows, x.cols) {
        Real pull = PRIV(symmetric_row_times)(t, FN(stack_at)(p.Q, k), i, x, k);
        pull = FN(fma)(t, PRIV(real)(2), PRIV(element_or_zero)(p.q, i, k), pull);
        twice = FN(fma)(t, pull, FRIT_AT(x, i, k), twice);
    }
    FRITI_ROLLED
    FRIT_FOR_2D (reducers, j, k, u.rows, u.cols) {
        Real linear = PRIV(element_or_zero)(p.r, j, k);
        for (int i = 0; i < x.rows && p.S.count; i++)
            linear = FN(fma)(t, FRIT_AT(FN(stack_at)(p.S, k), j, i), FRIT_AT(x, i, k), linear);
        Real pull = PRIV(symmetric_row_times)(t, FN(stack_at)(p.R, k), j, u, k);
        pull = FN(fma)(t, p.rho, FRIT_AT(u, j, k), FN(fma)(t, PRIV(real)(2), linear, pull));
        twice = FN(fma)(t, pull, FRIT_AT(u, j, k), twice);
    }
    *cost = FN(team_sum)(reducers, twice) / 2;
    frit_finish(t);
}
