/* Batched linear-quadratic control. Part of frit/frit.h; arguments are as for frit_run. Over K
 * knots of n states and m controls, the problem is to
 *
 *     minimise    the sum of x_k'Q_k x_k / 2 + q_k'x_k + u_k'R_k u_k / 2 + r_k'u_k
 *     subject to  x_0 = d_0  and  x_k+1 = A_k x_k + B_k u_k + d_k+1.
 *
 * A is (K - 1, n, n), B (K - 1, n, m), Q (K, n, n) and R (K - 1, m, m); of Q and R the lower
 * triangles are read. q, d and x are (K, n), and r and u (K - 1, m). A result that is not finite
 * fails with FRIT_NOT_FINITE. */
#include "operations.h"

static const friti_subroutines riccati_subroutines = {
    .context = "lqr_task",
    .names = {"lqr_start_over"},
    .registers = 96,
};

static size_t lqr_work(const frit_item_shape *inputs)
{
    return FRIT_LQR_FULL_WORK((size_t)inputs[1].rows, (size_t)inputs[1].cols);
}

static size_t kkt_schur_work(const frit_item_shape *inputs)
{
    return FRIT_KKT_SCHUR_WORK((size_t)inputs[2].count, (size_t)inputs[1].rows,
                               (size_t)inputs[1].cols);
}

static size_t kkt_recover_work(const frit_item_shape *inputs)
{
    return FRIT_KKT_RECOVER_WORK((size_t)inputs[2].count, (size_t)inputs[1].rows,
                                 (size_t)inputs[1].cols);
}

/* Makes the dynamics stable, so that a long horizon stays in range. */
static void sample_dynamics(const frit_item_shape *shapes, double *const *inputs)
{
    frit_item_shape shape = shapes[0];
    for (size_t e = 0; e < (size_t)shape.count * shape.rows * shape.cols; e++)
        inputs[0][e] /= 2 * shape.rows + 1;
}

/* The optimal x and u, by the Riccati recursion. gains (K - 1, m, n), feedforward (K - 1, m) and
 * P (n, n) may be NULL: the control is u_k = -gains_k x_k - feedforward_k, and P is the Hessian
 * of the cost in x_0. Option: rho, which is added to the diagonal of every R. Fails with k m + j
 * if pivot j of R + B'P B at knot k is bad, counting knots from 0 and pivots from 1. */
const frit_operation friti_operation_lqr = {
    .size = sizeof(frit_operation),
    .name = "lqr",
    .summary = "the optimal trajectory and feedback of a linear-quadratic problem",
    .flags = FRIT_OPERATION_LOCKSTEP,
    .inputs = {{"A", "K-1,n,n"},
               {"B", "K-1,n,m"},
               {"Q", "K,n,n", FRIT_OPERAND_TRIANGLE},
               {"R", "K-1,m,m", FRIT_OPERAND_TRIANGLE},
               {"q", "K,n"},
               {"r", "K-1,m"},
               {"d", "K,n"}},
    .outputs = {{"x", "K,n"},
                {"u", "K-1,m"},
                {"gains", "K-1,m,n", FRIT_OPERAND_OPTIONAL},
                {"feedforward", "K-1,m", FRIT_OPERAND_OPTIONAL},
                {"P", "n,n", FRIT_OPERAND_OPTIONAL}},
    .options = {&friti_option_rho},
    .work = lqr_work,
    .sample = sample_dynamics,
    .hints = FRITI_HINTS(.kind = FRITI_WORK_KNOT_COLUMNS, .subroutines = &riccati_subroutines),
};

/* An unwanted P at every knot would take more memory than all the rest. */
static unsigned unused_by_lqr_full(unsigned wanted)
{
    enum {
        COSTATES = 1 << 5,
        HESSIANS = 1 << 6,
        SLOPES = 1 << 7,
        COST = 1 << 8,
        CHOLESKY = 1 << 9
    };
    return SLOPES | CHOLESKY | (wanted & (COSTATES | COST) ? 0 : COSTATES | HESSIANS);
}

/* As frit_batch_lqr, with u_k'S_k x_k added to the cost, for S (K - 1, m, n), and with each item's
 * own regularization (1, 1) added to rho. Both may be NULL, as may q and r, and then stand for
 * zeros. A, B, Q, R, S, q and r may have one knot, which stands for all. Q and R may be indefinite,
 * as long as every R + rho I + B'P B is positive definite.
 *
 * The added outputs may be NULL. The cost to go from knot k is x'hessians_k x / 2 + slopes_k'x and
 * a constant, for hessians (K, n, n) and slopes (K, n). Its gradients along the trajectory are the
 * costates (K, n), which are also those of the optimal cost (1, 1) in d. That cost includes rho u'u
 * / 2. The costates and the cost fail with FRIT_BREAKDOWN if the weights are too far apart for
 * them, which takes a ratio of about 1e10 in f32, or 1e20 in f64. cholesky and stiff are as from
 * frit_batch_lqr_factor. */
const frit_operation friti_operation_lqr_full = {
    .size = sizeof(frit_operation),
    .name = "lqr_full",
    .summary = "the optimal trajectory and feedback of a linear-quadratic problem",
    .flags = FRIT_OPERATION_LOCKSTEP,
    .inputs = {{"A", "K-1,n,n", FRIT_OPERAND_REPEATS},
               {"B", "K-1,n,m", FRIT_OPERAND_REPEATS},
               {"Q", "K,n,n", FRIT_OPERAND_TRIANGLE | FRIT_OPERAND_REPEATS},
               {"R", "K-1,m,m", FRIT_OPERAND_TRIANGLE | FRIT_OPERAND_REPEATS},
               {"q", "K,n", FRIT_OPERAND_OPTIONAL | FRIT_OPERAND_REPEATS},
               {"r", "K-1,m", FRIT_OPERAND_OPTIONAL | FRIT_OPERAND_REPEATS},
               {"d", "K,n"},
               {"S", "K-1,m,n", FRIT_OPERAND_OPTIONAL | FRIT_OPERAND_REPEATS},
               {"regularization", "", FRIT_OPERAND_OPTIONAL}},
    .outputs = {{"x", "K,n"},
                {"u", "K-1,m"},
                {"gains", "K-1,m,n", FRIT_OPERAND_OPTIONAL},
                {"feedforward", "K-1,m", FRIT_OPERAND_OPTIONAL},
                {"P", "n,n", FRIT_OPERAND_OPTIONAL},
                {"costates", "K,n", FRIT_OPERAND_OPTIONAL},
                {"hessians", "K,n,n", FRIT_OPERAND_OPTIONAL},
                {"slopes", "K,n", FRIT_OPERAND_OPTIONAL},
                {"cost", "", FRIT_OPERAND_OPTIONAL},
                {"cholesky", "K-1,m,m", FRIT_OPERAND_OPTIONAL},
                {"stiff", "", FRIT_OPERAND_OPTIONAL | FRIT_OPERAND_INTEGER}},
    .options = {&friti_option_rho},
    .work = lqr_work,
    .sample = sample_dynamics,
    .hints = FRITI_HINTS(.kind = FRITI_WORK_KNOT_COLUMNS, .subroutines = &riccati_subroutines,
                         .unused_outputs = unused_by_lqr_full),
};

/* The Riccati recursion on the matrices alone, for frit_batch_lqr_resolve. The inputs and rho are
 * as for frit_batch_lqr_full, but Q must have all K knots. gains is (K - 1, m, n), hessians (K, n,
 * n) holds the Hessian P of the cost to go at each knot, and cholesky (K - 1, m, m) the lower
 * factor of R + rho I + B'P B. The integer stiff (1, 1) is 1 if they needed the careful route, as
 * they do after a barrier's weight. Fails as frit_batch_lqr does. */
const frit_operation friti_operation_lqr_factor = {
    .size = sizeof(frit_operation),
    .name = "lqr_factor",
    .summary = "the factors of a linear-quadratic problem, to solve it for many q, r and d",
    .flags = FRIT_OPERATION_LOCKSTEP,
    .inputs = {{"A", "K-1,n,n", FRIT_OPERAND_REPEATS},
               {"B", "K-1,n,m", FRIT_OPERAND_REPEATS},
               {"Q", "K,n,n", FRIT_OPERAND_TRIANGLE},
               {"R", "K-1,m,m", FRIT_OPERAND_TRIANGLE | FRIT_OPERAND_REPEATS},
               {"S", "K-1,m,n", FRIT_OPERAND_OPTIONAL | FRIT_OPERAND_REPEATS},
               {"regularization", "", FRIT_OPERAND_OPTIONAL}},
    .outputs = {{"gains", "K-1,m,n"},
                {"hessians", "K,n,n"},
                {"cholesky", "K-1,m,m"},
                {"stiff", "", FRIT_OPERAND_INTEGER}},
    .options = {&friti_option_rho},
    .work = lqr_work,
    .sample = sample_dynamics,
    .hints = FRITI_HINTS(.kind = FRITI_WORK_KNOT_COLUMNS, .subroutines = &riccati_subroutines),
};

static unsigned unused_by_lqr_resolve(unsigned wanted)
{
    enum { COSTATES = 1 << 3, SLOPES = 1 << 4, COST = 1 << 5 };
    return SLOPES | (wanted & COST ? 0 : COSTATES);
}

/* Stable dynamics, and gains that leave them so. */
static void sample_factors(const frit_item_shape *shapes, double *const *inputs)
{
    enum { GAINS = 7 };
    frit_item_shape shape = shapes[GAINS];
    sample_dynamics(shapes, inputs);
    for (size_t e = 0; e < (size_t)shape.count * shape.rows * shape.cols; e++)
        inputs[GAINS][e] /= 4 * shape.rows * shape.cols;
}

/* What frit_batch_lqr_full gives, for other q, r and d, by products with vectors only. gains,
 * hessians, cholesky and stiff are what frit_batch_lqr_factor made of the same A, B, Q, R, S,
 * regularization and rho. Rounded factors cannot solve a stiff item accurately, so that is solved
 * anew, as is one whose own controls are too sensitive. feedforward, costates, slopes and cost may
 * be NULL. */
const frit_operation friti_operation_lqr_resolve = {
    .size = sizeof(frit_operation),
    .name = "lqr_resolve",
    .summary = "the optimal trajectory of a linear-quadratic problem, from its factors",
    .flags = FRIT_OPERATION_LOCKSTEP,
    .inputs = {{"A", "K-1,n,n", FRIT_OPERAND_REPEATS},
               {"B", "K-1,n,m", FRIT_OPERAND_REPEATS},
               {"Q", "K,n,n", FRIT_OPERAND_TRIANGLE | FRIT_OPERAND_REPEATS},
               {"R", "K-1,m,m", FRIT_OPERAND_TRIANGLE | FRIT_OPERAND_REPEATS},
               {"q", "K,n", FRIT_OPERAND_OPTIONAL | FRIT_OPERAND_REPEATS},
               {"r", "K-1,m", FRIT_OPERAND_OPTIONAL | FRIT_OPERAND_REPEATS},
               {"d", "K,n"},
               {"gains", "K-1,m,n"},
               {"hessians", "K,n,n"},
               {"cholesky", "K-1,m,m"},
               {"stiff", "", FRIT_OPERAND_INTEGER},
               {"S", "K-1,m,n", FRIT_OPERAND_OPTIONAL | FRIT_OPERAND_REPEATS},
               {"regularization", "", FRIT_OPERAND_OPTIONAL}},
    .outputs = {{"x", "K,n"},
                {"u", "K-1,m"},
                {"feedforward", "K-1,m", FRIT_OPERAND_OPTIONAL},
                {"costates", "K,n", FRIT_OPERAND_OPTIONAL},
                {"slopes", "K,n", FRIT_OPERAND_OPTIONAL},
                {"cost", "", FRIT_OPERAND_OPTIONAL}},
    .options = {&friti_option_rho},
    .work = lqr_work,
    .sample = sample_factors,
    .hints = FRITI_HINTS(.kind = FRITI_WORK_KNOT_COLUMNS, .subroutines = &riccati_subroutines,
                         .unused_outputs = unused_by_lqr_resolve),
};

/* The positive definite system for the multipliers, as frit_batch_solve_block_tridiagonal and
 * frit_batch_pcg take it. Fails with k (n + m) + j if pivot j of Q_k is bad, and n more for R_k. */
const frit_operation friti_operation_kkt_schur = {
    .size = sizeof(frit_operation),
    .name = "kkt_schur",
    .summary = "the block-tridiagonal system for the multipliers of a linear-quadratic problem",
    .flags = FRIT_OPERATION_LOCKSTEP,
    .inputs = {{"A", "K-1,n,n"},
               {"B", "K-1,n,m"},
               {"Q", "K,n,n", FRIT_OPERAND_TRIANGLE},
               {"R", "K-1,m,m", FRIT_OPERAND_TRIANGLE},
               {"q", "K,n"},
               {"r", "K-1,m"},
               {"d", "K,n"}},
    .outputs = {{"diagonal", "K,n,n"}, {"subdiagonal", "K-1,n,n"}, {"rhs", "K,n"}},
    .work = kkt_schur_work,
    .sample = sample_dynamics,
    .hints = FRITI_HINTS(.kind = FRITI_WORK_KNOT_PARALLEL),
};

/* x and u, given the solution (K, n) of that system. Fails as frit_batch_kkt_schur does, or with
 * FRIT_BREAKDOWN if the weights are so far apart that the rounding of that solution swamps x or u.
 */
const frit_operation friti_operation_kkt_recover = {
    .size = sizeof(frit_operation),
    .name = "kkt_recover",
    .summary = "the trajectory of a linear-quadratic problem, from its multipliers",
    .flags = FRIT_OPERATION_LOCKSTEP,
    .inputs = {{"A", "K-1,n,n"},
               {"B", "K-1,n,m"},
               {"Q", "K,n,n", FRIT_OPERAND_TRIANGLE},
               {"R", "K-1,m,m", FRIT_OPERAND_TRIANGLE},
               {"q", "K,n"},
               {"r", "K-1,m"},
               {"multipliers", "K,n"}},
    .outputs = {{"x", "K,n"}, {"u", "K-1,m"}},
    .work = kkt_recover_work,
    .sample = sample_dynamics,
    .hints = FRITI_HINTS(.kind = FRITI_WORK_KNOT_PARALLEL),
};
