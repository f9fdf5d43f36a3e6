/* Convex quadratic programs. */

#define FRIT_SOLVE_QP_WORK(n, m, p)                                                                \
    ((2 * ((n) | 1) + (((m) + (p)) | 1) + 20) * (n) + 6 * ((m) + (p)))

/* What the rounds of one solve remember. */
typedef struct {
    bool is_stale;        /* the basis must be made afresh */
    bool is_stiff;        /* the basis has a stiff shift or, if it is stale, is to have one */
    bool has_passed;      /* x is as a whole pass of the dual method left it */
    bool searched, moved; /* whether a line search has run, and whether one has moved x */
    bool is_probing;      /* this pass ignores q, and so finds a least x that is feasible */
    int rebuilds, breakdowns, stalls, doubts;
    int last_pass; /* its iterations */
    Real share;    /* for qp_error */
    Real last_error, x_size;
    Real probed_size; /* of that least x, or negative until a probe has found it */
} PRIV(qp_progress);

/* Whether x, whose error is small, is a solution. One whose cost has lost its digits is in doubt,
 * unless it is the constraints that hold it so far out: a line search then finds nothing. */
FRIT_FN bool PRIV(qp_accepts)(frit_team t, PRIV(qp) * s, PRIV(qp_progress) * now)
{
    if (!s->shifted || (now->searched && !now->moved)) return true;
    if (!PRIV(qp_cost_is_lost)(t, s)) return true;
    now->doubts++;
    return false;
}

/* After a round that has gained little. The check becomes more lenient with what should be zero, a
 * line search follows any flat direction, and in the end the basis is made afresh. Fails as the
 * line search does. */
FRIT_FN int PRIV(qp_unstall)(frit_team t, PRIV(qp) * s, PRIV(qp_progress) * now, Real error)
{
    enum { STALLS_TO_REBUILD = 4, MOST_DOUBTS = 2 };
    const Real lenience = 32;
    if (now->doubts > MOST_DOUBTS) return FRIT_NOT_CONVERGED;

    /* The last resort is for dependent equalities, whose rounding errors no step can mend. */
    Real most_share = now->stalls < 4 * STALLS_TO_REBUILD ? 4 : 32;
    bool lenience_may_do = error * now->share <= most_share;
    if (lenience_may_do) now->share = PRIV(min)(lenience * now->share, most_share);
    now->is_stale = ++now->stalls % STALLS_TO_REBUILD == 0;

    /* A working set that keeps changing means that P is too weak to hold x near the constraints. */
    if (now->last_pass > s->n && now->rebuilds < FRITI_QP_FIRST_FOR_ALL) {
        now->rebuilds = FRITI_QP_FIRST_FOR_ALL;
        now->is_stale = true;
    }
    if (now->is_stale) now->is_stiff = false;
    now->searched = s->shifted;
    int info = s->shifted ? PRIV(qp_line_search)(t, s, &now->moved) : 0;
    frit_sync(t);
    return info;
}

/* The verdict on an x that passes the check, but is so far out that the check cannot see the
 * limits. They may contradict each other, so the first time it begins a probe, after which the
 * problem is solved again. If x is adrift, that is by proximal steps, which stop at the first
 * solution. */
FRIT_FN int PRIV(qp_judge_far_point)(frit_team t, PRIV(qp) * s, PRIV(qp_progress) * now)
{
    const Real reach = 8; /* an x within this factor of the least is held out by the constraints */
    bool is_adrift = PRIV(qp_is_adrift)(t, s);
    if (now->probed_size >= 0)
        return is_adrift && now->x_size > reach * now->probed_size ? FRIT_NOT_CONVERGED : 0;

    now->rebuilds =
        is_adrift ? friti_max(now->rebuilds, FRITI_QP_FIRST_FOR_ALL) : now->rebuilds - 1;
    now->is_probing = now->is_stale = now->is_stiff = true;
    now->has_passed = now->searched = now->moved = false;
    now->share = PRIV(sqrt)(EPSILON);
    now->last_error = PRIV(infinity)();
    now->stalls = now->doubts = 0;
    FRITI_ROLLED
    FRIT_FOR (t, c, s->constraints)
        s->side[c] = 0;
    frit_sync(t);
    return 0;
}

/* Goes in rounds of a check, a Newton step and a pass of the dual method, until the check passes.
 * Most problems take one pass, or a second that only refines. */
FRIT_FN int PRIV(qp_iterate)(frit_team t, PRIV(qp) * s, int max_iterations)
{
    const Real least_gain = 8;     /* in the error, of a round that has not stalled */
    enum { MOST_BREAKDOWNS = 16 }; /* enough to try each shift, and a stiff one between */
    int most_rounds = 200 + 8 * s->n;
    int longest_pass = 4 * s->n + s->constraints + 8; /* a longer one may be cycling */
    PRIV(qp_progress) now;
    memset(&now, 0, sizeof now);
    now.is_stale = true;
    now.share = PRIV(sqrt)(EPSILON);
    now.last_error = PRIV(infinity)();
    now.probed_size = -1;
    FRITI_ROLLED
    for (int round = 0; round < most_rounds; round++) {
        int info = now.is_stale ? PRIV(qp_rebuild)(t, s, &now.rebuilds, now.is_stiff) : 0;
        if (info != 0) return info;
        Real error = 0;
        if (now.is_probing || (now.is_stale && !s->shifted))
            PRIV(qp_start_at_origin)(t, s, !now.is_probing);
        else
            error = PRIV(qp_error)(t, s, now.share);

        if (now.has_passed) {
            if (!PRIV(is_finite)(error)) return FRIT_NOT_FINITE;
            if (error <= 1 && PRIV(qp_accepts)(t, s, &now)) {
                if (!PRIV(qp_limits_are_lost)(t, s, now.x_size)) return 0;
                info = PRIV(qp_judge_far_point)(t, s, &now);
                if (now.is_probing) continue;
                return info;
            }
            bool stalled = error <= 1 || error >= now.last_error / least_gain;
            now.last_error = error;
            now.has_passed = false;
            if (stalled && (info = PRIV(qp_unstall)(t, s, &now, error)) != 0) return info;
            if (stalled) continue;
        }

        PRIV(qp_newton_step)(t, s);
        int before = s->iterations;
        info = PRIV(qp_dual_method)(t, s, friti_min(max_iterations, before + longest_pass));
        now.last_pass = s->iterations - before;
        if (info == FRIT_INFEASIBLE) return info;
        if (info != 0 && (now.is_probing || s->iterations >= max_iterations)) break;
        now.has_passed = info == 0 && !now.is_probing;
        now.is_stale = !now.has_passed;
        if (now.is_stale && ++now.breakdowns > MOST_BREAKDOWNS) break;
        if (now.is_stale) now.is_stiff = s->shifted && !now.is_stiff;
        now.x_size = PRIV(qp_flush)(t, s, now.is_probing ? 0 : now.x_size);
        if (now.is_probing) now.probed_size = now.x_size;
        now.is_probing = false;
        PRIV(qp_clip)(t, s);
    }
    return FRIT_NOT_CONVERGED;
}

/* Asserts the shapes of a problem and of a solution to it. */
FRIT_FN void PRIV(qp_share)(frit_team t, FN(qp_problem) problem, FN(qp_solution) solution)
{
    int n = problem.P.rows, m = problem.G.rows, p = problem.A.rows;
    FRITI_ASSERT(problem.P.cols == n && problem.q.rows == n);
    FRITI_ASSERT(problem.h.rows == m && (m == 0 || problem.G.cols == n));
    FRITI_ASSERT(problem.b.rows == p && (p == 0 || problem.A.cols == n));
    FRITI_ASSERT(problem.G.part == FRIT_FULL && problem.A.part == FRIT_FULL);
    FRITI_ASSERT(problem.lb.rows == 0 || problem.lb.rows == n);
    FRITI_ASSERT(problem.ub.rows == 0 || problem.ub.rows == n);
    FRITI_ASSERT(solution.x.rows == 0 || solution.x.rows == n);
    FRITI_ASSERT(solution.z.rows == 0 || solution.z.rows == m);
    FRITI_ASSERT(solution.y.rows == 0 || solution.y.rows == p);
    FRITI_ASSERT(solution.z_box.rows == 0 || solution.z_box.rows == n);
    PRIV(share)(t, problem.P);
    PRIV(share)(t, problem.q);
    if (m > 0) PRIV(share)(t, problem.G), PRIV(share)(t, problem.h);
    if (p > 0) PRIV(share)(t, problem.A), PRIV(share)(t, problem.b);
    if (problem.lb.rows > 0) PRIV(share)(t, problem.lb);
    if (problem.ub.rows > 0) PRIV(share)(t, problem.ub);
    if (solution.x.rows > 0) PRIV(share)(t, solution.x);
    if (solution.z.rows > 0) PRIV(share)(t, solution.z);
    if (solution.y.rows > 0) PRIV(share)(t, solution.y);
    if (solution.z_box.rows > 0) PRIV(share)(t, solution.z_box);
    (void)n;
}

FRIT_FN void PRIV(qp_store)(frit_team t, PRIV(qp) * s, FN(qp_solution) solution, int equalities)
{
    Real *multipliers = s->allowance;
    FRIT_FOR (t, c, s->rows + s->n)
        multipliers[c] = 0;
    frit_sync(t);
    FRIT_FOR (t, j, s->slots)
        multipliers[(int)s->member[j]] = s->scale[j] * s->multiplier[j];
    frit_sync(t);
    FRIT_FOR (t, i, solution.x.rows)
        FRIT_AT(solution.x, i, 0) = s->x[i];
    FRIT_FOR (t, i, solution.y.rows)
        FRIT_AT(solution.y, i, 0) = multipliers[i];
    FRIT_FOR (t, i, solution.z.rows)
        FRIT_AT(solution.z, i, 0) = multipliers[equalities + i];
    FRIT_FOR (t, i, solution.z_box.rows)
        FRIT_AT(solution.z_box, i, 0) = multipliers[s->rows + i];
}

/* Solves the problem, for positive semidefinite P, by a dual active-set method. Writes the views of
 * `solution` that have rows, if it succeeds, and each lane's own *iterations, which counts the
 * changes to the working set. work holds FRIT_SOLVE_QP_WORK(n, m, p) numbers, for n unknowns, m
 * inequalities and p equalities.
 *
 * h, lb and ub may be infinite. Constraints may repeat, depend on each other or be rows of zeros.
 * Success means that x is within its bounds, the multipliers have their signs, and each other
 * condition of optimality holds on the given data to rounding.
 *
 * `start`, which may be zeroed or be `solution`, is a guess. The solver begins with the constraints
 * that have a multiplier in its z and z_box or, if it has neither, with those that its x touches.
 *
 * Fails with FRIT_INFEASIBLE or FRIT_UNBOUNDED; with FRIT_OUT_OF_DOMAIN if P is indefinite; with
 * FRIT_NOT_FINITE; or with FRIT_NOT_CONVERGED if the precision cannot settle the problem, or after
 * max_iterations, for which 0 stands for 100 and 50 for each unknown and constraint. */
FRIT_FN int FN(solve_qp)(frit_team t, FN(qp_problem) problem, FN(qp_solution) start,
                         int max_iterations, FN(qp_solution) solution, int *iterations, Real *work)
{
    PRIV(qp_share)(t, problem, start);
    PRIV(qp_share)(t, problem, solution);
    PRIV(share)(t, FN(vec)(work, 1));
    PRIV(qp) s = PRIV(qp_lay_out)(problem, work);
    frit_team all = frit_synced(t);
    if (max_iterations == 0) max_iterations = 50 * (s.n + s.constraints) + 100;
    int info = PRIV(qp_load)(all, &s, problem);
    if (info == 0 && start.x.rows + start.z.rows + start.z_box.rows > 0)
        PRIV(qp_guess)(all, &s, start, problem.A.rows);
    if (info == 0) info = PRIV(qp_iterate)(all, &s, max_iterations);
    if (info == 0) PRIV(qp_store)(all, &s, solution, problem.A.rows);
    *iterations = s.iterations;
    frit_finish(t);
    return info;
}
