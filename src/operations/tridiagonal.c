/* Batched symmetric block-tridiagonal matrices. Part of frit/frit.h; arguments are as for
 * frit_run. diagonal is (K, d, d), of which the lower triangles are read, and subdiagonal is (K
 * - 1, d, d), whose matrix k is block (k + 1, k). A vector is (K, d). A bad pivot fails with its
 * 1-based row in the whole matrix, and a solution that is not finite with FRIT_NOT_FINITE. */
#include "operations.h"

static const frit_option preconditioner = {
    .name = "preconditioner",
    .summary = "the one to build where none is given, stair by default",
    .kind = FRIT_OPTION_CHOICE,
    .offset = offsetof(frit_options, preconditioner),
    .choices = (const char *const[]){"stair", "jacobi", "none", NULL},
};

static const frit_option rtol = {
    .name = "rtol",
    .summary = "the residual at which to stop, relative to b; 0 is the default, 16 epsilon",
    .kind = FRIT_OPTION_REAL,
    .offset = offsetof(frit_options, rtol),
    .range = FRIT_RANGE_NONNEGATIVE,
};

static const frit_option atol_option = {
    .name = "atol",
    .summary = "the residual at which to stop, 0 by default",
    .kind = FRIT_OPTION_REAL,
    .offset = offsetof(frit_options, atol),
    .range = FRIT_RANGE_NONNEGATIVE,
};

static const frit_option max_iterations = {
    .name = "max_iterations",
    .summary = "the most iterations; 0 is the default, ten for each unknown",
    .kind = FRIT_OPTION_INTEGER,
    .offset = offsetof(frit_options, max_iterations),
};

static size_t preconditioner_work(const frit_item_shape *inputs)
{
    return FRIT_STAIR_WORK((size_t)inputs[0].count, (size_t)inputs[0].rows);
}

/* The preconditioner, if none is given, and then what building it and iterating need in turn. */
static size_t pcg_work(const frit_item_shape *inputs)
{
    size_t knots = (size_t)inputs[0].count, d = (size_t)inputs[0].rows;
    size_t iterating = FRIT_PCG_WORK(knots, d), building = preconditioner_work(inputs);
    if (inputs[4].count > 0) return iterating;
    return 2 * knots * d * d + (iterating > building ? iterating : building);
}

/* Scales the subdiagonal of the matrix at inputs[first] until the diagonal dominates. */
static void weaken(const frit_item_shape *shapes, double *const *inputs, int first)
{
    frit_item_shape shape = shapes[first + 1];
    for (size_t e = 0; e < (size_t)shape.count * shape.rows * shape.cols; e++)
        inputs[first + 1][e] /= 4 * shape.rows + 4;
}

static void sample_definite(const frit_item_shape *shapes, double *const *inputs)
{
    weaken(shapes, inputs, 0);
}

static void sample_pcg(const frit_item_shape *shapes, double *const *inputs)
{
    weaken(shapes, inputs, 0);
    weaken(shapes, inputs, 4);
}

/* y = S x. */
const frit_operation friti_operation_matvec_block_tridiagonal = {
    .size = sizeof(frit_operation),
    .name = "matvec_block_tridiagonal",
    .summary = "y = S x, for symmetric block-tridiagonal S",
    .flags = FRIT_OPERATION_INFALLIBLE | FRIT_OPERATION_LOCKSTEP,
    .inputs = {{"diagonal", "K,d,d", FRIT_OPERAND_TRIANGLE},
               {"subdiagonal", "K-1,d,d"},
               {"x", "K,d"}},
    .outputs = {{"y", "K,d"}},
    .hints = FRITI_HINTS(.kind = FRITI_WORK_KNOT_PARALLEL),
};

/* x = S^-1 b, for positive definite S. F and G, unless NULL, get the factor as from
 * frit_batch_cholesky_block_tridiagonal. Without them a GPU may use cyclic reduction, which
 * takes the pivots in another order. */
const frit_operation friti_operation_solve_block_tridiagonal = {
    .size = sizeof(frit_operation),
    .name = "solve_block_tridiagonal",
    .summary = "x with S x = b, for positive definite block-tridiagonal S",
    .flags = FRIT_OPERATION_LOCKSTEP,
    .inputs = {{"diagonal", "K,d,d", FRIT_OPERAND_TRIANGLE},
               {"subdiagonal", "K-1,d,d"},
               {"b", "K,d"}},
    .outputs = {{"x", "K,d", .over = "b"},
                {"F", "K,d,d", FRIT_OPERAND_TRIANGLE | FRIT_OPERAND_OPTIONAL, "diagonal"},
                {"G", "K-1,d,d", FRIT_OPERAND_OPTIONAL, "subdiagonal"}},
    .sample = sample_definite,
    .hints = FRITI_HINTS(.kind = FRITI_WORK_KNOT_SWEEP, .cyclic = true),
};

/* The Cholesky factor of S: lower triangles F (K, d, d) on its diagonal and G (K - 1, d, d)
 * below. */
const frit_operation friti_operation_cholesky_block_tridiagonal = {
    .size = sizeof(frit_operation),
    .name = "cholesky_block_tridiagonal",
    .summary = "the block-bidiagonal Cholesky factor of a block-tridiagonal matrix",
    .flags = FRIT_OPERATION_LOCKSTEP,
    .inputs = {{"diagonal", "K,d,d", FRIT_OPERAND_TRIANGLE}, {"subdiagonal", "K-1,d,d"}},
    .outputs = {{"F", "K,d,d", FRIT_OPERAND_TRIANGLE, "diagonal"},
                {"G", "K-1,d,d", 0, "subdiagonal"}},
    .sample = sample_definite,
    .hints = FRITI_HINTS(.kind = FRITI_WORK_KNOT_SWEEP),
};

/* x = S^-1 b, given the factor of S. */
const frit_operation friti_operation_cho_solve_block_tridiagonal = {
    .size = sizeof(frit_operation),
    .name = "cho_solve_block_tridiagonal",
    .summary = "x with L L' x = b, given a block-bidiagonal Cholesky factor",
    .flags = FRIT_OPERATION_LOCKSTEP,
    .inputs = {{"F", "K,d,d", FRIT_OPERAND_TRIANGLE}, {"G", "K-1,d,d"}, {"b", "K,d"}},
    .outputs = {{"x", "K,d", .over = "b"}},
    .sample = sample_definite,
    .hints = FRITI_HINTS(.kind = FRITI_WORK_KNOT_SWEEP),
};

/* An approximate inverse of the positive or negative definite S, in the same form: the symmetric
 * stair or, if P_subdiagonal is NULL, block-Jacobi. */
const frit_operation friti_operation_preconditioner = {
    .size = sizeof(frit_operation),
    .name = "preconditioner",
    .summary = "the stair preconditioner of a block-tridiagonal matrix, or block-Jacobi",
    .flags = FRIT_OPERATION_LOCKSTEP,
    .inputs = {{"diagonal", "K,d,d", FRIT_OPERAND_TRIANGLE}, {"subdiagonal", "K-1,d,d"}},
    .outputs = {{"P_diagonal", "K,d,d"}, {"P_subdiagonal", "K-1,d,d", FRIT_OPERAND_OPTIONAL}},
    .work = preconditioner_work,
    .sample = sample_definite,
    .hints = FRITI_HINTS(.kind = FRITI_WORK_KNOT_PARALLEL),
};

/* x = S^-1 b by conjugate gradients, for positive or negative definite S, starting from x0 or,
 * if that is NULL, from zero. The preconditioner P is built as the option says, unless
 * P_diagonal is given, with or without P_subdiagonal. Stops by frit_pcg's test of the true
 * residual. iterations (1, 1) is of int32, or NULL. Options: preconditioner, rtol, atol,
 * max_iterations. If none of the last three is set, a solve that is still going after 32 iterations
 * aims at an rtol of one epsilon. Warns with FRIT_ITERATION_LIMIT at a limit that the caller has
 * set, and fails with FRIT_NOT_CONVERGED at the default one. Fails with FRIT_BREAKDOWN if S or P
 * proves not to be definite. */
const frit_operation friti_operation_pcg = {
    .size = sizeof(frit_operation),
    .name = "pcg",
    .summary = "x with S x = b by conjugate gradients, for definite block-tridiagonal S",
    .inputs = {{"diagonal", "K,d,d", FRIT_OPERAND_TRIANGLE},
               {"subdiagonal", "K-1,d,d"},
               {"b", "K,d"},
               {"x0", "K,d", FRIT_OPERAND_OPTIONAL},
               {"P_diagonal", "K,d,d", FRIT_OPERAND_TRIANGLE | FRIT_OPERAND_OPTIONAL},
               {"P_subdiagonal", "K-1,d,d", FRIT_OPERAND_OPTIONAL}},
    .outputs = {{"x", "K,d", .over = "x0"},
                {"iterations", "", FRIT_OPERAND_INTEGER | FRIT_OPERAND_OPTIONAL}},
    .options = {&preconditioner, &rtol, &atol_option, &max_iterations},
    .work = pcg_work,
    .sample = sample_pcg,
    .hints = FRITI_HINTS(.kind = FRITI_WORK_KNOT_ITERATION, .fills_registers = true),
};
