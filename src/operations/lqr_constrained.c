/* Batched linear-quadratic control with constraints. Part of frit/frit.h; arguments are as for
 * frit_run. */
#include "batch/row.h"
#include "operations.h"

/* The places of some inputs. */
enum { A, B, Q, D = 13, E, X_PENALTY, U_PENALTY, E_PENALTY, Z0 = 20, E_LOWER };
enum { U_LOWER = 8, U_UPPER, X_LOWER, X_UPPER, C };

enum { MAY_REPEAT = FRIT_OPERAND_OPTIONAL | FRIT_OPERAND_REPEATS };

static const frit_option max_iterations = {
    .name = "max_iterations",
    .summary = "the most factorisations by the Riccati recursion; 0 is the default, 100",
    .kind = FRIT_OPTION_INTEGER,
    .offset = offsetof(frit_options, max_iterations),
};

static const frit_option rtol = {
    .name = "rtol",
    .summary = "each residual over its terms; 0 is the default, 1e-5 in f32 and 1e-10 in f64",
    .kind = FRIT_OPTION_REAL,
    .offset = offsetof(frit_options, rtol),
    .range = FRIT_RANGE_NONNEGATIVE,
};

/* The sweeps along the knots stay in the kernel: they run so often that their calls would cost a
 * twentieth of its time. */
static const friti_subroutines subroutines = {
    .context = "lq_space",
    .names = {"lq_check", "lq_wide_pass", "lq_find_stiffness", "lq_try_ridge", "lq_make_usable"},
};

static size_t lqr_constrained_work(const frit_item_shape *inputs)
{
    size_t rows = (size_t)friti_max(inputs[C].rows, inputs[D].rows);
    return FRIT_LQR_CONSTRAINED_WORK((size_t)inputs[Q].count, (size_t)inputs[B].rows,
                                     (size_t)inputs[B].cols, rows);
}

/* The rows C x + D u need a matrix and a bound. */
static frit_status check_rows(const friti_problem *problem)
{
    const friti_layout *given = problem->operand;
    bool has_matrix = given[C].present || given[D].present;
    if (has_matrix && !given[E].present && !given[E_LOWER].present)
        return friti_refuse(problem->operation, "C x + D u needs a bound: %s", "e or e_lower");
    const int of_rows[] = {E, E_LOWER, E_PENALTY, Z0};
    for (size_t i = 0; i < sizeof of_rows / sizeof *of_rows; i++)
        if (given[of_rows[i]].present && !has_matrix)
            return friti_refuse(problem->operation, "%s needs C or D",
                                problem->operation->inputs[of_rows[i]].name);
    return FRIT_OK;
}

/* Moves an input's numbers from [-1, 1) to [centre - radius, centre + radius). */
static void move_sample(const frit_item_shape *shapes, double *const *inputs, int i, double centre,
                        double radius)
{
    size_t count = (size_t)shapes[i].count * shapes[i].rows * shapes[i].cols;
    for (size_t e = 0; e < count; e++)
        inputs[i][e] = centre + radius * fmax(-1, fmin(1, inputs[i][e]));
}

/* Stable dynamics, a convex cost, and limits of which some bind. Without controls the states and
 * the rows C x stay below 0.4, and so within any limits that are hard. */
static void sample_constrained(const frit_item_shape *shapes, double *const *inputs)
{
    const int r = 5, d = 6, S = 7;
    const int lower[] = {U_LOWER, X_LOWER, E_LOWER}, upper[] = {U_UPPER, X_UPPER, E};
    move_sample(shapes, inputs, A, 0, 0.5 / fmax(1, shapes[A].rows));
    move_sample(shapes, inputs, d, 0, 0.2);
    move_sample(shapes, inputs, C, 0, 1 / fmax(1, shapes[C].cols));
    move_sample(shapes, inputs, r, 0, 0.5 * shapes[B].cols);
    move_sample(shapes, inputs, S, 0, 0.25 / fmax(1, shapes[S].rows + shapes[S].cols));
    for (int kind = 0; kind < 3; kind++) {
        double reach = kind == 0 ? 0.3 : 1;
        move_sample(shapes, inputs, lower[kind], -reach, reach / 2);
        move_sample(shapes, inputs, upper[kind], reach, reach / 2);
        move_sample(shapes, inputs, X_PENALTY + kind, 2, 1);
    }
}

/* Over K knots, minimises the sum of x'Q x / 2 + q'x + u'R u / 2 + r'u + u'S x subject to
 *
 *     x_0 = d_0,   x_k+1 = A_k x_k + B_k u_k + d_k+1,
 *     u_lower_k <= u_k <= u_upper_k,   x_lower_k <= x_k <= x_upper_k for k > 0,
 *     e_lower_k <= C_k x_k + D_k u_k <= e_k for k < K - 1.
 *
 * A is (K - 1, n, n), B (K - 1, n, m), Q (K, n, n), R (K - 1, m, m), S (K - 1, m, n), C (K - 1, c,
 * n) and D (K - 1, c, m); of Q and R the lower triangles are read. Vectors that belong to x are (K,
 * n), to u (K - 1, m), and to e (K - 1, c). Any input but d and the warm start may have one knot,
 * which stands for all. The cost must be convex, but may be semidefinite. Bounds may be infinite or
 * equal. One that is left out is infinite, and q, r, S, C or D is then zero.
 *
 * x_penalty, u_penalty and e_penalty make bounds soft: a row may pass its bounds, and adds its
 * penalty to the cost for each unit by which it does. An infinite one, or none, leaves them hard.
 *
 * The multipliers u_multipliers, x_multipliers and z are positive at an upper bound, negative at a
 * lower one, and otherwise 0. With them and the costates, which are the cost's gradient in d,
 *
 *     R u_k + S x_k + r + B'costates_k+1 + D'z_k + u_multipliers_k = 0,
 *     Q x_k + S'u_k + q + A'costates_k+1 + C'z_k + x_multipliers_k = costates_k.
 *
 * Those of a similar problem are a warm start, as u_multipliers0, x_multipliers0 and z0. gains (K -
 * 1, m, n) is the feedback while the same bounds stay active: a change dx of x_k changes u_k by
 * -gains_k dx. Active rows that no control can keep on their bounds stay as near as they can, by
 * least squares. iterations (1, 1), of int32, counts the factorisations by the Riccati recursion.
 *
 * Success means that every one of these conditions holds to rtol times the size of its terms. If
 * any bound acts, a last refinement has also moved no control by more than sqrt(rtol) times its
 * size. u never passes a hard bound. Options: max_iterations, rtol. At a limit that the caller has
 * set, warns with FRIT_ITERATION_LIMIT if the last iterate obeys the dynamics, and the other hard
 * bounds to sqrt(rtol). Fails with FRIT_INFEASIBLE, FRIT_UNBOUNDED, FRIT_NOT_FINITE or
 * FRIT_NOT_CONVERGED, with FRIT_OUT_OF_DOMAIN for a negative penalty, and with k m + j if pivot j
 * of R + B'P B at knot k shows that the cost is not convex, or with FRIT_BREAKDOWN if it is too
 * ill-conditioned to factor. */
const frit_operation friti_operation_lqr_constrained = {
    .size = sizeof(frit_operation),
    .name = "lqr_constrained",
    .summary = "the optimal trajectory of a linear-quadratic problem with bounds and inequalities",
    .inputs = {{"A", "K-1,n,n", FRIT_OPERAND_REPEATS},
               {"B", "K-1,n,m", FRIT_OPERAND_REPEATS},
               {"Q", "K,n,n", FRIT_OPERAND_TRIANGLE | FRIT_OPERAND_REPEATS},
               {"R", "K-1,m,m", FRIT_OPERAND_TRIANGLE | FRIT_OPERAND_REPEATS},
               {"q", "K,n", MAY_REPEAT},
               {"r", "K-1,m", MAY_REPEAT},
               {"d", "K,n"},
               {"S", "K-1,m,n", MAY_REPEAT},
               {"u_lower", "K-1,m", MAY_REPEAT},
               {"u_upper", "K-1,m", MAY_REPEAT},
               {"x_lower", "K,n", MAY_REPEAT},
               {"x_upper", "K,n", MAY_REPEAT},
               {"C", "K-1,c,n", MAY_REPEAT},
               {"D", "K-1,c,m", MAY_REPEAT},
               {"e", "K-1,c", MAY_REPEAT},
               {"x_penalty", "K,n", MAY_REPEAT},
               {"u_penalty", "K-1,m", MAY_REPEAT},
               {"e_penalty", "K-1,c", MAY_REPEAT},
               {"u_multipliers0", "K-1,m", FRIT_OPERAND_OPTIONAL},
               {"x_multipliers0", "K,n", FRIT_OPERAND_OPTIONAL},
               {"z0", "K-1,c", FRIT_OPERAND_OPTIONAL},
               {"e_lower", "K-1,c", MAY_REPEAT}},
    .outputs = {{"x", "K,n"},
                {"u", "K-1,m"},
                {"costates", "K,n", FRIT_OPERAND_OPTIONAL},
                {"u_multipliers", "K-1,m", FRIT_OPERAND_OPTIONAL, .over = "u_multipliers0"},
                {"x_multipliers", "K,n", FRIT_OPERAND_OPTIONAL, .over = "x_multipliers0"},
                {"z", "K-1,c", FRIT_OPERAND_OPTIONAL, .over = "z0"},
                {"gains", "K-1,m,n", FRIT_OPERAND_OPTIONAL},
                {"iterations", "", FRIT_OPERAND_INTEGER | FRIT_OPERAND_OPTIONAL}},
    .options = {&max_iterations, &rtol},
    .work = lqr_constrained_work,
    .sample = sample_constrained,
    .hints = FRITI_HINTS(.kind = FRITI_WORK_KNOT_PRODUCTS, .branches = true, .has_riccati = true,
                         .check = check_rows, .subroutines = &subroutines),
};
