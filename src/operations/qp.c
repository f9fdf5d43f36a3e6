/* Batched quadratic programs. Part of frit/frit.h; arguments are as for frit_run. */
#include "batch/problem.h"
#include "batch/row.h"
#include "operations.h"

/* The places of the inputs. */
enum { QP_P, QP_Q, QP_G, QP_H, QP_A, QP_B, QP_LB, QP_UB, QP_X0, QP_Z0, QP_Z_BOX0 };

static const frit_option changes_of_working_set = {
    .name = "max_iterations",
    .summary = "the most iterations; 0 is the default, 100 and 50 for each unknown and constraint",
    .kind = FRIT_OPTION_INTEGER,
    .offset = offsetof(frit_options, max_iterations),
};

/* Some inputs mean nothing without another. */
static frit_status check_pairs(const friti_problem *problem)
{
    static const int needs[][2] = {
        {QP_G, QP_H}, {QP_H, QP_G}, {QP_A, QP_B}, {QP_B, QP_A}, {QP_Z0, QP_G}};
    const frit_operand *inputs = problem->operation->inputs;
    for (size_t i = 0; i < sizeof needs / sizeof needs[0]; i++) {
        int given = needs[i][0], needed = needs[i][1];
        if (problem->operand[given].shape.rows > problem->operand[needed].shape.rows)
            return friti_refuse(problem->operation, "%s is given without %s", inputs[given].name,
                                inputs[needed].name);
    }
    return FRIT_OK;
}

static size_t qp_work(const frit_item_shape *inputs)
{
    return FRIT_SOLVE_QP_WORK((size_t)inputs[QP_P].rows, (size_t)inputs[QP_G].rows,
                              (size_t)inputs[QP_A].rows);
}

/* A lane takes a row of a product with the basis, or with the constraints. */
static friti_lane_range qp_lanes(const friti_problem *problem)
{
    int n = problem->operand[QP_P].shape.rows;
    int rows = problem->operand[QP_G].shape.rows + problem->operand[QP_A].shape.rows;
    if (n > FRIT_WARP_SIZE)
        return (friti_lane_range){.fewest = 2 * FRIT_WARP_SIZE, .most = 4 * FRIT_WARP_SIZE};
    return (friti_lane_range){.fewest = friti_tile_for(n),
                              .most = friti_tile_for(friti_max(n, rows))};
}

/* The origin is feasible, and q pulls x against some of the constraints. */
static void sample_qp(const frit_item_shape *shapes, double *const *inputs)
{
    int n = shapes[QP_P].rows;
    for (int i = 0; i < n; i++)
        inputs[QP_Q][i] *= 2 * n;
    for (int i = 0; i < shapes[QP_H].rows; i++)
        inputs[QP_H][i] = 0.1 + fabs(inputs[QP_H][i]);
    for (int i = 0; i < shapes[QP_B].rows; i++)
        inputs[QP_B][i] = 0;
    for (int i = 0; i < shapes[QP_LB].rows; i++)
        inputs[QP_LB][i] = -0.1 - fabs(inputs[QP_LB][i]);
    for (int i = 0; i < shapes[QP_UB].rows; i++)
        inputs[QP_UB][i] = 0.1 + fabs(inputs[QP_UB][i]);
}

/* The x (n, 1) that minimises x'P x / 2 + q'x subject to G x <= h, A x = b and lb <= x <= ub. P is
 * positive semidefinite, and may be zero; its lower triangle is read. G with h, A with b, lb and ub
 * may each be NULL. h, lb and ub may hold infinities. Constraints may repeat, depend on each other
 * or be rows of zeros.
 *
 * The multipliers z, y and z_box satisfy P x + q + G'z + A'y + z_box = 0. z is not negative, z_box
 * is positive at an upper bound and negative at a lower one, and both are exactly 0 for a
 * constraint that is not active. Success means that x is within its bounds, and that the other
 * conditions of optimality hold on the given data to rounding.
 *
 * The method is a dual active-set one, and iterations counts the constraints that it adds and
 * drops. x0, z0 and z_box0 start it warm: with the constraints that have a multiplier in z0 and
 * z_box0 or, without those, with the ones that x0 touches. A guess that is wrong or not finite only
 * costs time.
 *
 * Options: max_iterations. Fails with FRIT_INFEASIBLE if no x meets the constraints, FRIT_UNBOUNDED
 * if the cost falls without end, FRIT_OUT_OF_DOMAIN if P is indefinite, FRIT_NOT_FINITE, or
 * FRIT_NOT_CONVERGED at the limit of iterations or if the precision cannot settle the problem. */
const frit_operation friti_operation_solve_qp = {
    .size = sizeof(frit_operation),
    .name = "solve_qp",
    .summary = "the minimum of a convex quadratic under linear constraints",
    .inputs = {{"P", "n,n", FRIT_OPERAND_TRIANGLE},
               {"q", "n"},
               {"G", "m,n", FRIT_OPERAND_OPTIONAL | FRIT_OPERAND_ROWS},
               {"h", "m", FRIT_OPERAND_OPTIONAL | FRIT_OPERAND_ROWS},
               {"A", "p,n", FRIT_OPERAND_OPTIONAL | FRIT_OPERAND_ROWS},
               {"b", "p", FRIT_OPERAND_OPTIONAL | FRIT_OPERAND_ROWS},
               {"lb", "n", FRIT_OPERAND_OPTIONAL},
               {"ub", "n", FRIT_OPERAND_OPTIONAL},
               {"x0", "n", FRIT_OPERAND_OPTIONAL},
               {"z0", "m", FRIT_OPERAND_OPTIONAL},
               {"z_box0", "n", FRIT_OPERAND_OPTIONAL}},
    .outputs = {{"x", "n", .over = "x0"},
                {"z", "m", FRIT_OPERAND_OPTIONAL, "z0"},
                {"y", "p", FRIT_OPERAND_OPTIONAL},
                {"z_box", "n", FRIT_OPERAND_OPTIONAL, "z_box0"},
                {"iterations", "", FRIT_OPERAND_INTEGER | FRIT_OPERAND_OPTIONAL}},
    .options = {&changes_of_working_set},
    .work = qp_work,
    .sample = sample_qp,
    .hints = FRITI_HINTS(.kind = FRITI_WORK_SEARCH, .branches = true, .check = check_pairs,
                         .lanes = qp_lanes),
};
