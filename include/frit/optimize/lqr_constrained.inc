/* The linear-quadratic problem (lq_problem.inc) with bounds on its controls, on its states and on
 * rows C x + D u, in time proportional to the number of knots.
 *
 * The Riccati recursion first runs without the bounds. That shows that the problem is convex, gives
 * each row its scale, and ends the work if no bound is passed. An active-set method then starts
 * from the warm multipliers. If it has no good guess, an interior-point method goes on until it has
 * one. Only the active-set method ends with success, so inactive multipliers are exactly 0. */

#include "lqr_constrained_space.inc"
#include "lqr_constrained_load.inc"
#include "lqr_constrained_products.inc"
#include "lqr_constrained_step.inc"
#include "lqr_constrained_scales.inc"
#include "lqr_constrained_check.inc"
#include "lqr_constrained_proofs.inc"
#include "lqr_constrained_active.inc"
#include "lqr_constrained_interior.inc"
#include "lqr_constrained_start.inc"
#include "lqr_constrained_control.inc"
#include "lqr_constrained_wide.inc"
#include "lqr_constrained_gains.inc"

/* The results of frit_lqr_constrained. All but x and u may be zeroed, and are then left out. */
typedef struct {
    View x, u, costates;
    FN(lq_rows) multipliers; /* positive at an upper bound, and negative at a lower one */
    Stack gains;             /* m x n: a change dx of x_k changes u_k by -gains_k dx */
} FN(lqr_constrained_solution);

/* Makes an unfinished iterate obey the dynamics and the hard bounds on the controls, by rolling it
 * out under its own feedback. Returns whether it is finite and nearly meets the other hard rows.
 * It is a subroutine (core/stage.h) without a state. */
FRITI_DECLARE_SUBROUTINE(PRIV(lq_make_usable));
FRIT_FN int PRIV(lq_make_usable)(frit_team t, const PRIV(lq_space) * s, void *state)
{
    (void)state;
    View x = PRIV(lq_states)(s, s->value), u = PRIV(lq_controls)(s, s->value), drift = s->defects;
    FRITI_ROLLED
    for (int k = 0; k < s->knots; k++) {
        FRITI_ROLLED
        FRIT_FOR (t, i, s->n) {
            Real next = PRIV(element_or_zero)(s->p.d, i, k);
            if (k > 0)
                next = PRIV(row_times_knot)(t, FN(stack_at)(s->p.A, k - 1), i, x, k - 1, next);
            if (k > 0)
                next = PRIV(row_times_knot)(t, FN(stack_at)(s->p.B, k - 1), i, u, k - 1, next);
            FRIT_AT(drift, i, k) = FRIT_AT(x, i, k) - next;
            FRIT_AT(x, i, k) = next;
        }
        frit_sync(t);
        FRITI_ROLLED
        FRIT_FOR (t, j, k < s->knots - 1 ? s->m : 0) {
            View gain = FN(stack_at)(s->factors.gains, k);
            Real control = PRIV(row_times_knot)(t, gain, j, drift, k, FRIT_AT(u, j, k));
            if (!PRIV(is_finite)(PRIV(lq_penalty)(s, k * s->rows + j)))
                control =
                    PRIV(min)(PRIV(max)(control, FRIT_AT(s->lower, j, k)), FRIT_AT(s->upper, j, k));
            FRIT_AT(u, j, k) = control;
        }
        frit_sync(t);
    }
    PRIV(lq_point) point = PRIV(lq_measure)(t, s, true, false);
    bool is_usable = true;
    FRITI_ROLLED
    FRIT_FOR_2D (t, i, k, s->rows, s->knots) {
        int e = k * s->rows + i, general = i - s->m - s->n;
        PRIV(tally) row = {s->value.data[e], s->gradient.data[e]};
        if (general >= 0 && k < s->knots - 1)
            row = PRIV(lq_general_tally)(t, s, &point, general, k);
        Real value = (Real)row.sum, allowed = PRIV(sqrt)(s->rtol) * row.terms;
        Real violation = PRIV(max)(value - s->upper.data[e], s->lower.data[e] - value);
        is_usable &= PRIV(is_finite)(value);
        is_usable &= PRIV(is_finite)(PRIV(lq_penalty)(s, e)) || violation <= allowed;
        s->multiplier.data[e] = PRIV(lq_admissible)(s, e, s->estimate.data[e]);
    }
    frit_sync(t);
    return frit_all(t, is_usable);
}

/* to = from, if it is wanted. No barrier. */
FRIT_FN void PRIV(lq_store)(frit_team t, View from, View to)
{
    FRITI_ASSERT(friti_is_absent_or(to, from.rows, from.cols));
    FRITI_ROLLED
    FRIT_FOR_2D (t, i, k, to.rows, to.cols)
        FRIT_AT(to, i, k) = FRIT_AT(from, i, k);
}

FRIT_FN void PRIV(lq_store_solution)(frit_team t, const PRIV(lq_space) * s,
                                     FN(lqr_constrained_solution) out)
{
    PRIV(lq_store)(t, PRIV(lq_states)(s, s->value), out.x);
    PRIV(lq_store)(t, PRIV(lq_controls)(s, s->value), out.u);
    PRIV(lq_store)(t, s->costates, out.costates);
    PRIV(lq_store)(t, PRIV(lq_controls)(s, s->multiplier), out.multipliers.u);
    PRIV(lq_store)(t, PRIV(lq_states)(s, s->multiplier), out.multipliers.x);
    PRIV(lq_store)(t, PRIV(lq_general)(s, s->multiplier), out.multipliers.e);
    FRITI_ROLLED
    FRIT_FOR_2D (t, j, k, s->m, out.gains.count) {
        bool is_held = PRIV(is_at_bound)(FRIT_AT(s->state, j, k));
        for (int i = 0; i < s->n; i++)
            FRIT_AT(FN(stack_at)(out.gains, k), j, i) =
                is_held ? 0 : FRIT_AT(FN(stack_at)(s->factors.gains, k), j, i);
    }
}

/* Lays out the workspace, and makes *t the team for all that follows. */
FRIT_FN PRIV(lq_space) PRIV(lq_prepare)(frit_team *t, FN(lq_full_problem) p,
                                        FN(lq_constraints) constraints, Real rtol, Real *work)
{
    const Scalar usual_rtol = FRITI_BITS == 32 ? 1e-5f : (Scalar)1e-10, least_rtol = 8 * EPSILON;
    *t = PRIV(diverted)(*t);
    PRIV(lq_space) space = PRIV(lq_lay_out)(*t, p, constraints, work);
    space.rtol = rtol > 0 ? PRIV(max)(rtol, least_rtol) : usual_rtol;

    /* The rest of the scratch now holds arrays, which Cholesky or a product would overwrite. */
    t->scratch_bytes = friti_min(t->scratch_bytes, (int)FRIT_REDUCE_SCRATCH_BYTES(Real));
    return space;
}

/* frit_lqr_constrained, after that. */
FRIT_FN int PRIV(lq_solve)(frit_team t, const PRIV(lq_space) * s, FN(lq_constraints) constraints,
                           FN(lq_rows) warm, int max_iterations,
                           FN(lqr_constrained_solution) solution, int *iterations)
{
    const int usual_iterations = 100;
    FRITI_ASSERT(s->C.count == 0 || friti_is_stack_of(s->C, s->knots - 1, s->c, s->n));
    FRITI_ASSERT(s->D.count == 0 || friti_is_stack_of(s->D, s->knots - 1, s->c, s->m));
    FRITI_ASSERT(solution.gains.count == 0 ||
                 friti_is_stack_of(solution.gains, s->knots - 1, s->m, s->n));
    PRIV(share_full_problem)(t, s->p);
    PRIV(share_rows)(t, s, constraints.lower);
    PRIV(share_rows)(t, s, constraints.upper);
    PRIV(share_rows)(t, s, constraints.penalty);
    PRIV(share_rows)(t, s, warm);

    bool is_warm;
    int info = PRIV(lq_load)(t, s, constraints, warm, &is_warm);
    int most = max_iterations > 0 ? max_iterations : usual_iterations;
    PRIV(lq_progress) progress = PRIV(lq_no_progress)(is_warm);
    if (info == 0) info = PRIV(lq_iterate)(t, s, &progress, most);
    *iterations = progress.iterations;
    if (info == FRIT_ITERATION_LIMIT &&
        !(max_iterations > 0 && FRITI_CALL_SUBROUTINE(PRIV(lq_make_usable), t, s, NULL)))
        info = FRIT_NOT_CONVERGED;
    info = PRIV(lq_confirm)(t, s, &progress, info, solution.gains.count > 0);
    if (info <= 0) PRIV(lq_store_solution)(t, s, solution);
    frit_sync(t); /* even under frit_nosync, since the next routine may write the scratch */
    return info;
}

#define FRIT_LQR_CONSTRAINED_WORK(K, n, m, c)                                                      \
    (FRIT_LQR_FULL_WORK(n, m) + (K) * ((n) * (n) + (m) * (n) + (m) * (m) + 4 * (n) + (m)) +        \
     (K) * ((m) + (n) + (c)) * (FRITI_LQ_ROW_ARRAYS + 2 * FRITI_LQ_SOFT_ARRAYS) + 5 * (m) +        \
     4 * (n) +                                                                                     \
     FRITI_GREATER((K) * ((m) + (n) + (c)) * 2 * FRITI_LQ_SIDE_ARRAYS,                             \
                   FRITI_LQ_WIDE_WORK(n, m, c)))

/* Minimises the problem's cost, plus the penalties of the soft rows, subject to its dynamics and
 * the hard rows. The cost must be convex in the controls once the states are eliminated, but need
 * not be strictly so. `warm` holds the multipliers of a similar problem, or is zeroed. It may be
 * the solution's own.
 *
 * Success means that each condition of optimality holds to rtol times the size of its terms, and
 * that no control passes a hard bound at all. If any bound acts, or the problem is stiff, a last
 * refinement has also moved no control by more than sqrt(rtol) times its size. An iteration is one
 * factorisation by the Riccati recursion. An rtol of 0 is 1e-5 in f32 and 1e-10 in f64, and a
 * max_iterations of 0 is 100.
 *
 * Writes the solution, and each lane's own *iterations. work holds FRIT_LQR_CONSTRAINED_WORK(K, n,
 * m, c) numbers. At a limit that the caller has set, warns with FRIT_ITERATION_LIMIT if the last
 * iterate obeys the dynamics, the hard bounds on u, and the other hard rows to sqrt(rtol). Fails
 * with FRIT_INFEASIBLE, FRIT_UNBOUNDED, FRIT_NOT_FINITE or FRIT_NOT_CONVERGED, with
 * FRIT_OUT_OF_DOMAIN for a negative penalty, as frit_lqr does if the cost is not convex, and with
 * FRIT_BREAKDOWN if it is too ill-conditioned to factor. */
FRIT_FN int FN(lqr_constrained)(frit_team t, FN(lq_full_problem) p, FN(lq_constraints) constraints,
                                FN(lq_rows) warm, Real rtol, int max_iterations,
                                FN(lqr_constrained_solution) solution, int *iterations, Real *work)
{
    PRIV(lq_space) space = PRIV(lq_prepare)(&t, p, constraints, rtol, work);
    return PRIV(lq_solve)(t, &space, constraints, warm, max_iterations, solution, iterations);
}
