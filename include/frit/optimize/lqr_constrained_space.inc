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

/* The arrays over rows: those below, and those of the interior-point method for each side, of which
 * the last serve only soft rows. */
#define FRITI_LQ_ROW_ARRAYS 17
#define FRITI_LQ_SIDE_ARRAYS 4
#define FRITI_LQ_SOFT_ARRAYS 3

/* The doubles of lqr_constrained_wide.inc, in the sides' place, where order is m + n. */
#define FRITI_LQ_WIDE_DOUBLES(n, m, c, order)                                                      \
    ((order) * ((order) + 2 * (n) + (m) + (c) + 5) + (n) * ((n) + 1))
#define FRITI_LQ_WIDE_WORK(n, m, c) (2 * FRITI_LQ_WIDE_DOUBLES(n, m, c, (m) + (n)) + 1)
#endif

typedef struct {
    FN(lq_full_problem) p;
    Stack C, D;
    int n, m, c, rows, knots;
    bool has_penalties;
    Real rtol;

    /* The constraints and the iterate, over rows. */
    View lower, upper, penalty, value, multiplier;
    View remainder; /* what rounding has taken from the multiplier, which may be huge */
    View state;     /* a friti_row_state */
    View estimate;  /* of the multiplier, for the next step of the active-set method */
    View start;     /* the same, for a start of the interior-point method */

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
    Real *sides, *soft_sides, *lqr_work;
    const void *addresses; /* for its subroutines (core/stage.h) */
} PRIV(lq_space);

/* The least scratch with which frit_lqr_constrained is fast even if its workspace is in global
 * memory. Any more takes the arrays that are used most. */
#define FRIT_LQR_CONSTRAINED_SCRATCH_BYTES(type, n, m)                                             \
    (FRIT_REDUCE_SCRATCH_BYTES(type) + FRIT_LQR_FULL_WORK(n, m) * sizeof(type))

/* What is left of the team's scratch and of the workspace. */
typedef struct {
    Real *scratch, *work;
    int room; /* in the scratch */
    View like;
} PRIV(lq_memory);

/* So many numbers, from the scratch if they fit. */
FRIT_FN Real *PRIV(lq_take_numbers)(PRIV(lq_memory) * memory, int count)
{
    bool fits = count > 0 && count <= memory->room;
    Real *numbers = fits ? memory->scratch : memory->work;
    memory->scratch += fits * count;
    memory->room -= fits * count;
    memory->work += !fits * count;
    return numbers;
}

FRIT_FN View PRIV(lq_take)(PRIV(lq_memory) * memory, int rows, int cols)
{
    return FN(mat_like)(PRIV(lq_take_numbers)(memory, rows * cols), rows, cols, memory->like);
}

/* By rows, as the Riccati recursion reads them. */
FRIT_FN Stack PRIV(lq_take_stack)(PRIV(lq_memory) * memory, int count, int rows, int cols)
{
    View all = PRIV(lq_take)(memory, cols, rows * count);
    return FN(stack_of)(FN(trans)(FN(mat_like)(all.data, cols, rows, all)), count, rows * cols);
}

/* The arrays that are used most come first. */
FRIT_FN PRIV(lq_space)
    PRIV(lq_lay_out)(frit_team t, FN(lq_full_problem) p, FN(lq_constraints) limits, Real *work)
{
    int n = p.B.first.rows, m = p.B.first.cols, knots = p.Q.count;
    int c = friti_max(limits.C.first.rows, limits.D.first.rows);
    c = friti_max(c, friti_max(limits.lower.e.rows, limits.upper.e.rows));
    int rows = m + n + c, sides = 2 * rows * knots;
    PRIV(lq_space) s;
    s.p = p;
    s.C = limits.C;
    s.D = limits.D;
    s.n = n, s.m = m, s.c = c, s.rows = rows, s.knots = knots;
    s.has_penalties = (limits.penalty.u.cols | limits.penalty.x.cols | limits.penalty.e.cols) != 0;

    int reserved = (int)FRIT_REDUCE_SCRATCH_BYTES(char);
    PRIV(lq_memory)
    memory = {work, work, t.scratch_bytes / (int)sizeof(Real) - reserved, p.B.first};
    if (memory.room > 0) memory.scratch = (Real *)t.scratch + reserved;
    s.lqr_work = PRIV(lq_take_numbers)(&memory, FRIT_LQR_FULL_WORK(n, m));
    s.ridge = PRIV(lq_take)(&memory, m, 1);
    s.size = PRIV(lq_take)(&memory, m + 2 * n, 1);
    s.peak = PRIV(lq_take)(&memory, m + 2 * n, 1);
    s.value = PRIV(lq_take)(&memory, rows, knots);
    s.step = PRIV(lq_take)(&memory, rows, knots);
    s.force = PRIV(lq_take)(&memory, rows, knots);
    s.gradient = PRIV(lq_take)(&memory, rows, knots);
    s.weight = PRIV(lq_take)(&memory, rows, knots);
    s.stiffness = PRIV(lq_take)(&memory, rows, knots);
    s.multiplier = PRIV(lq_take)(&memory, rows, knots);
    s.lower = PRIV(lq_take)(&memory, rows, knots);
    s.upper = PRIV(lq_take)(&memory, rows, knots);
    int side_numbers = friti_max(FRITI_LQ_SIDE_ARRAYS * sides, FRITI_LQ_WIDE_WORK(n, m, c));
    s.sides = PRIV(lq_take_numbers)(&memory, side_numbers);
    s.soft_sides = PRIV(lq_take_numbers)(&memory, s.has_penalties * FRITI_LQ_SOFT_ARRAYS * sides);
    s.costate_step = PRIV(lq_take)(&memory, n, knots);
    s.costates = PRIV(lq_take)(&memory, n, knots);
    s.residual = PRIV(lq_take)(&memory, rows, knots);
    s.remainder = PRIV(lq_take)(&memory, rows, knots);
    s.state = PRIV(lq_take)(&memory, rows, knots);
    s.tolerance = PRIV(lq_take)(&memory, rows, knots);
    s.defects = PRIV(lq_take)(&memory, n, knots);
    s.penalty = PRIV(lq_take)(&memory, rows, s.has_penalties * knots);
    s.estimate = PRIV(lq_take)(&memory, rows, knots);
    s.factors.cholesky = PRIV(lq_take_stack)(&memory, knots - 1, m, m);
    s.slack_of_multipliers = PRIV(lq_take)(&memory, m + n, knots);
    s.start = PRIV(lq_take)(&memory, rows, knots);
    s.compliance = PRIV(lq_take)(&memory, rows, knots);
    s.factors.gains = PRIV(lq_take_stack)(&memory, knots - 1, m, n);
    s.factors.P = PRIV(lq_take_stack)(&memory, knots, n, n);
    s.factors.stiff = NULL;
    s.addresses = NULL;
    return s;
}

/* Shares the rows of all knots among the lanes, by their index in the data of any array over rows.
 */
#define FRITI_FOR_ROWS(t, s, e)                                                                    \
    FRITI_ROLLED                                                                                   \
    FRIT_FOR (t, e, (s)->rows * (s)->knots)

FRIT_FN Real PRIV(lq_penalty)(const PRIV(lq_space) * s, int e)
{
    return s->has_penalties ? s->penalty.data[e] : PRIV(infinity)();
}

FRIT_FN bool PRIV(is_at_bound)(Real state)
{
    return PRIV(abs)(state) == FRITI_ROW_AT_UPPER;
}

/* So many rows of an array, from row i on, at so many knots. frit_sub would test for NULL, after
 * which the compiler no longer knows which memory the array is in. */
FRIT_FN View PRIV(lq_part)(View rows, int i, int count, int knots)
{
    rows.data += i;
    rows.rows = count;
    rows.cols = knots;
    return rows;
}

/* The parts of an array over rows. */
FRIT_FN View PRIV(lq_controls)(const PRIV(lq_space) * s, View rows)
{
    return PRIV(lq_part)(rows, 0, s->m, s->knots - 1);
}

FRIT_FN View PRIV(lq_states)(const PRIV(lq_space) * s, View rows)
{
    return PRIV(lq_part)(rows, s->m, s->n, s->knots);
}

FRIT_FN View PRIV(lq_general)(const PRIV(lq_space) * s, View rows)
{
    return PRIV(lq_part)(rows, s->m + s->n, s->c, s->knots - 1);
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
