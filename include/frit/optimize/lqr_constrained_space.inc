/* The data and the workspace of frit_lqr_constrained (lqr_constrained.inc).
 *
 * Inside, every constraint is a *row*: a number with a lower bound, an upper bound and a penalty.
 * A knot has m + n + c rows, which are u, then x, then C x + D u. The arrays over rows have a
 * column for each knot. Rows that do not exist, such as the last knot's controls, have no bounds.
 */

/* A vector for each row of each knot, as its columns: u (m x K - 1), x (n x K) and e (c x K - 1),
 * the last for the rows C x + D u. Any may be zeroed, and is then left out. */
typedef struct {
    View u, x, e;
} FN(lq_rows);

/* lower <= (u, x, C x + D u) <= upper, except for x at knot 0. C is c x n and D is c x m, at K - 1
 * knots, and either may be zeroed. A row with a finite penalty may pass its bounds, and costs that
 * much for each unit by which it does. Bounds and penalties that are left out are infinite. */
typedef struct {
    FN(lq_rows) lower, upper, penalty;
    Stack C, D;
} FN(lq_constraints);

#if FRITI_ONCE
/* Where a row stands. Its multiplier is 0 if it is inactive, and its penalty if it is violated.
 * These are stored among real numbers, with which C++20 would not compare an enumeration. */
typedef int friti_row_state;
#define FRITI_ROW_BELOW (-2)
#define FRITI_ROW_AT_LOWER (-1)
#define FRITI_ROW_INACTIVE 0
#define FRITI_ROW_AT_UPPER 1
#define FRITI_ROW_ABOVE 2

/* The arrays over rows: those below, and those of the interior-point method for each side. */
#define FRITI_LQ_ROW_ARRAYS 16
#define FRITI_LQ_SIDE_ARRAYS 7
#endif

typedef struct {
    FN(lq_full_problem) p;
    Stack C, D;
    int n, m, c, rows, knots;
    Real rtol;

    /* The constraints and the iterate, over rows. */
    View lower, upper, penalty, value, multiplier;
    View remainder; /* what rounding has taken from the multiplier, which may be huge */
    View state;     /* a friti_row_state */
    View estimate;  /* of the multiplier, for the next step of the active-set method */

    /* A Newton step changes each multiplier by force + weight * step. */
    View force, weight, step;
    View stiffness;  /* the greatest weight that a row may have; 0 if no control can move it */
    View compliance; /* which the stiffness starts from (lqr_constrained_scales.inc) */

    View residual;  /* the gradient of the Lagrangian, in the rows of u and x */
    View gradient;  /* that and the forces: q and r of the step */
    View tolerance; /* of each row's violation */
    View costates, costate_step, defects; /* n x K */
    View slack_of_multipliers; /* m + n x K: how far below 0 one may be, within the tolerance */

    /* One column each. */
    View ridge; /* m: added to R where the problem is only semidefinite */
    View size;  /* m + 2 n: the greatest magnitude of each control, state and costate at any knot */
    View peak;  /* the greatest that each size has been with the present active set */

    FN(lqr_factors) factors; /* which overwrite the weighted Q, R and S */
    Real *sides, *lqr_work;
} PRIV(lq_space);

/* The scratch with which frit_lqr_constrained is fast even if its workspace is in global memory. */
#define FRIT_LQR_CONSTRAINED_SCRATCH_BYTES(type, n, m)                                             \
    (FRIT_REDUCE_SCRATCH_BYTES(type) + FRIT_LQR_WORK(n, m) * sizeof(type))

/* The next rows x cols numbers of a workspace. */
FRIT_FN View PRIV(lq_take)(Real **work, int rows, int cols, View like)
{
    View A = FN(mat_like)(*work, rows, cols, like);
    *work += rows * cols;
    return A;
}

FRIT_FN Stack PRIV(lq_take_stack)(Real **work, int count, int rows, int cols, View like)
{
    Stack S = FN(stack_of)(FN(mat_like)(*work, rows, cols, like), count, rows * cols);
    *work += count * rows * cols;
    return S;
}

FRIT_FN PRIV(lq_space)
    PRIV(lq_lay_out)(frit_team t, FN(lq_full_problem) p, FN(lq_constraints) limits, Real *work)
{
    View like = p.B.first;
    int n = like.rows, m = like.cols, knots = p.Q.count;
    int c = friti_max(limits.C.first.rows, limits.D.first.rows);
    c = friti_max(c, friti_max(limits.lower.e.rows, limits.upper.e.rows));
    PRIV(lq_space) s;
    s.p = p;
    s.C = limits.C;
    s.D = limits.D;
    s.n = n, s.m = m, s.c = c, s.rows = m + n + c, s.knots = knots;
    bool has_room = t.scratch_bytes >= (int)FRIT_LQR_CONSTRAINED_SCRATCH_BYTES(Real, n, m);
    s.lqr_work = has_room ? (Real *)t.scratch + FRIT_REDUCE_SCRATCH_BYTES(char) : work;
    work += FRIT_LQR_WORK(n, m);
    s.factors.P = PRIV(lq_take_stack)(&work, knots, n, n, like);
    s.factors.gains = PRIV(lq_take_stack)(&work, knots - 1, m, n, like);
    s.factors.cholesky = PRIV(lq_take_stack)(&work, knots - 1, m, m, like);
    s.factors.stiff = NULL;
    s.lower = PRIV(lq_take)(&work, s.rows, knots, like);
    s.upper = PRIV(lq_take)(&work, s.rows, knots, like);
    s.penalty = PRIV(lq_take)(&work, s.rows, knots, like);
    s.value = PRIV(lq_take)(&work, s.rows, knots, like);
    s.multiplier = PRIV(lq_take)(&work, s.rows, knots, like);
    s.remainder = PRIV(lq_take)(&work, s.rows, knots, like);
    s.state = PRIV(lq_take)(&work, s.rows, knots, like);
    s.estimate = PRIV(lq_take)(&work, s.rows, knots, like);
    s.force = PRIV(lq_take)(&work, s.rows, knots, like);
    s.weight = PRIV(lq_take)(&work, s.rows, knots, like);
    s.step = PRIV(lq_take)(&work, s.rows, knots, like);
    s.stiffness = PRIV(lq_take)(&work, s.rows, knots, like);
    s.compliance = PRIV(lq_take)(&work, s.rows, knots, like);
    s.residual = PRIV(lq_take)(&work, s.rows, knots, like);
    s.gradient = PRIV(lq_take)(&work, s.rows, knots, like);
    s.tolerance = PRIV(lq_take)(&work, s.rows, knots, like);
    s.costates = PRIV(lq_take)(&work, n, knots, like);
    s.costate_step = PRIV(lq_take)(&work, n, knots, like);
    s.defects = PRIV(lq_take)(&work, n, knots, like);
    s.slack_of_multipliers = PRIV(lq_take)(&work, m + n, knots, like);
    s.ridge = PRIV(lq_take)(&work, m, 1, like);
    s.size = PRIV(lq_take)(&work, m + 2 * n, 1, like);
    s.peak = PRIV(lq_take)(&work, m + 2 * n, 1, like);
    s.sides = work;
    return s;
}

/* Shares the rows of all knots among the lanes, by their index in the data of any array over rows.
 */
#define FRITI_FOR_ROWS(t, s, e)                                                                    \
    FRITI_ROLLED                                                                                   \
    FRIT_FOR (t, e, (s)->rows * (s)->knots)

FRIT_FN bool PRIV(is_at_bound)(Real state)
{
    return PRIV(abs)(state) == FRITI_ROW_AT_UPPER;
}

/* The parts of an array over rows. */
FRIT_FN View PRIV(lq_controls)(const PRIV(lq_space) * s, View rows)
{
    return PRIV(block)(rows, 0, 0, s->m, s->knots - 1);
}

FRIT_FN View PRIV(lq_states)(const PRIV(lq_space) * s, View rows)
{
    return PRIV(block)(rows, s->m, 0, s->n, s->knots);
}

FRIT_FN View PRIV(lq_general)(const PRIV(lq_space) * s, View rows)
{
    return PRIV(block)(rows, s->m + s->n, 0, s->c, s->knots - 1);
}

/* Whether the problem has row i of knot k. */
FRIT_FN bool PRIV(lq_has_row)(const PRIV(lq_space) * s, int i, int k)
{
    return i >= s->m && i < s->m + s->n ? k > 0 : k < s->knots - 1;
}

FRIT_FN Real PRIV(element_or)(View A, int i, int k, Real absent)
{
    return A.cols ? FRIT_AT(A, i, k) : absent;
}

/* The caller's number for row i of knot k. Every kind is read, so that no load waits for a branch.
 */
FRIT_FN Real PRIV(lq_given)(const PRIV(lq_space) * s, FN(lq_rows) given, int i, int k, Real absent)
{
    int state = i - s->m, general = state - s->n, step = friti_min(k, s->knots - 2);
    Real number = absent;
    if (given.u.rows && given.u.cols) {
        Real u = FRIT_AT(given.u, friti_min(i, s->m - 1), step);
        number = state < 0 ? u : number;
    }
    if (given.x.rows && given.x.cols) {
        Real x = FRIT_AT(given.x, friti_max(0, friti_min(state, s->n - 1)), k);
        number = state >= 0 && general < 0 ? x : number;
    }
    if (given.e.rows && given.e.cols) {
        Real e = FRIT_AT(given.e, friti_max(0, general), step);
        number = general >= 0 ? e : number;
    }
    return PRIV(lq_has_row)(s, i, k) ? number : absent;
}

FRIT_FN void PRIV(share_rows)(frit_team t, const PRIV(lq_space) * s, FN(lq_rows) rows)
{
    FRITI_ASSERT(friti_is_absent_or(rows.u, s->m, s->knots - 1));
    FRITI_ASSERT(friti_is_absent_or(rows.x, s->n, s->knots));
    FRITI_ASSERT(friti_is_absent_or(rows.e, s->c, s->knots - 1));
    (void)s;
    if (rows.u.cols) PRIV(share)(t, rows.u);
    if (rows.x.cols) PRIV(share)(t, rows.x);
    if (rows.e.cols) PRIV(share)(t, rows.e);
}

/* The state that a row's multiplier from an earlier solution suggests. */
FRIT_FN friti_row_state PRIV(state_of_multiplier)(Real multiplier, Real lower, Real upper,
                                                  Real penalty)
{
    if (multiplier > 0 && PRIV(is_finite)(upper))
        return multiplier >= penalty ? FRITI_ROW_ABOVE : FRITI_ROW_AT_UPPER;
    if (multiplier < 0 && PRIV(is_finite)(lower))
        return -multiplier >= penalty ? FRITI_ROW_BELOW : FRITI_ROW_AT_LOWER;
    return FRITI_ROW_INACTIVE;
}

/* Reads the bounds, and starts from the origin with no multipliers. Returns the failure, if the
 * bounds or the warm start are not valid, and tells whether any warm multiplier is not 0. */
FRIT_FN int PRIV(lq_load)(frit_team t, const PRIV(lq_space) * s, FN(lq_constraints) limits,
                          FN(lq_rows) warm, bool *is_warm)
{
    const Real infinity = PRIV(infinity)();
    bool has_nan = false, is_negative = false, is_empty = false, has_multiplier = false;
    FRITI_ROLLED
    FRIT_FOR_2D (t, i, k, s->rows, s->knots) {
        Real lower = PRIV(lq_given)(s, limits.lower, i, k, -infinity);
        Real upper = PRIV(lq_given)(s, limits.upper, i, k, infinity);
        Real penalty = PRIV(lq_given)(s, limits.penalty, i, k, infinity);
        Real multiplier = PRIV(lq_given)(s, warm, i, k, 0);
        has_nan |= PRIV(is_nan)(lower) || PRIV(is_nan)(upper) || PRIV(is_nan)(penalty);
        has_nan |= !PRIV(is_finite)(multiplier);
        is_negative |= penalty < 0;
        is_empty |= lower > upper || lower > VAST || upper < -VAST;
        if (penalty == 0) lower = -infinity, upper = infinity;
        friti_row_state state = PRIV(state_of_multiplier)(multiplier, lower, upper, penalty);
        has_multiplier |= state != FRITI_ROW_INACTIVE;
        FRIT_AT(s->lower, i, k) = lower;
        FRIT_AT(s->upper, i, k) = upper;
        FRIT_AT(s->penalty, i, k) = penalty;
        FRIT_AT(s->state, i, k) = (Real)state;
        FRIT_AT(s->estimate, i, k) = multiplier;
    }
    FRITI_FOR_ROWS (t, s, e) {
        s->value.data[e] = s->multiplier.data[e] = s->residual.data[e] = s->tolerance.data[e] = 0;
        s->remainder.data[e] = s->force.data[e] = s->weight.data[e] = s->step.data[e] = 0;
        s->stiffness.data[e] = 1;
    }
    FRIT_FOR (t, j, s->m)
        FRIT_AT(s->ridge, j, 0) = 0;
    frit_sync(t);
    FRITI_ROLLED
    FRIT_FOR_2D (t, i, k, s->m + s->n, s->knots) {
        FRIT_AT(s->slack_of_multipliers, i, k) = 0;
        if (i < s->m) {
            if (k < s->knots - 1) FRIT_AT(s->residual, i, k) = PRIV(element_or_zero)(s->p.r, i, k);
            continue;
        }
        FRIT_AT(s->residual, i, k) = PRIV(element_or_zero)(s->p.q, i - s->m, k);
        FRIT_AT(s->defects, i - s->m, k) = PRIV(element_or_zero)(s->p.d, i - s->m, k);
        FRIT_AT(s->costates, i - s->m, k) = 0;
    }
    frit_sync(t);
    *is_warm = frit_any(t, has_multiplier);
    if (frit_any(t, has_nan)) return FRIT_NOT_FINITE;
    if (frit_any(t, is_negative)) return FRIT_OUT_OF_DOMAIN;
    return frit_any(t, is_empty) ? FRIT_INFEASIBLE : 0;
}
