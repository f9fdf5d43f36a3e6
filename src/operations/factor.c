/* Batched factorisations other than Cholesky's, and what is built on factors. Part of frit/frit.h;
 * arguments are as for frit_run. Unless stated, matrices are (n, n), b and x are (n, r), and pivots
 * are int32. Of a symmetric or triangular matrix only the half that the option `triangle` names is
 * read. A result that is not finite fails with FRIT_NOT_FINITE. */
#include "operations.h"

#include <math.h>

static const frit_option no_pivoting = {
    .name = "no_pivoting",
    .summary = "exchange no rows: faster, and safe only for matrices that need none",
    .kind = FRIT_OPTION_FLAG,
    .offset = offsetof(frit_options, no_pivoting),
};

static const frit_option transpose = {
    .name = "transpose",
    .summary = "solve with the transpose of A",
    .kind = FRIT_OPTION_FLAG,
    .offset = offsetof(frit_options, transpose),
};

static const char *const regularizations[] = {"identity", "diagonal", "floor", NULL};

static const frit_option regularization = {
    .name = "regularization",
    .summary = "add rho I (the default), add rho diag A, or raise each pivot to at least rho",
    .kind = FRIT_OPTION_CHOICE,
    .offset = offsetof(frit_options, regularization),
    .choices = regularizations,
};

const frit_option friti_option_rho = {
    .name = "rho",
    .summary = "the size of the regularisation",
    .kind = FRIT_OPTION_REAL,
    .offset = offsetof(frit_options, rho),
    .range = FRIT_RANGE_NONNEGATIVE,
};

static const frit_option rcond = {
    .name = "rcond",
    .summary = "the relative distance from the others at which a column is dependent; 0 is "
               "(8 + n) epsilon",
    .kind = FRIT_OPTION_REAL,
    .offset = offsetof(frit_options, rcond),
    .range = FRIT_RANGE_NONNEGATIVE,
};

static size_t elements(frit_item_shape shape)
{
    return (size_t)shape.rows * (size_t)shape.cols;
}

/* A pivot or a tau for each column. */
static size_t vector_work(const frit_item_shape *inputs)
{
    return (size_t)inputs[0].cols;
}

static size_t factor_work(const frit_item_shape *inputs)
{
    return elements(inputs[0]) + vector_work(inputs);
}

/* The same for a square matrix, with room to pad its lines if it is large enough for panels. */
static size_t square_work(const frit_item_shape *inputs)
{
    int n = inputs[0].rows;
    if (n <= FRIT_WARP_SIZE) return factor_work(inputs);
    int pitch = friti_max(friti_panel_pitch(n, sizeof(float), false),
                          friti_panel_pitch(n, sizeof(float), true));
    pitch = friti_max(pitch, friti_panel_pitch(n, sizeof(double), false));
    return (size_t)(pitch + 1) * (size_t)n;
}

static size_t change_work(const frit_item_shape *inputs)
{
    return elements(inputs[1]);
}

static size_t lstsq_work(const frit_item_shape *inputs)
{
    size_t sides = (size_t)friti_max(inputs[0].rows, inputs[0].cols) * (size_t)inputs[1].cols;
    size_t padding = (size_t)inputs[0].cols;
    return factor_work(inputs) + padding + sides + FRIT_GELSY_WORK((size_t)inputs[0].cols);
}

/* Makes x small enough to leave L L' - x x' definite. */
static void sample_downdate(const frit_item_shape *shapes, double *const *inputs)
{
    for (size_t e = 0; e < elements(shapes[1]); e++)
        inputs[1][e] /= (1 + fabs(inputs[1][e])) * (shapes[1].rows + shapes[1].cols);
}

/* x = A^-1 b. LU and pivots, unless NULL, get the factors as from frit_batch_lu, whose option and
 * failures apply. Without them, growth of the elements is stopped by exchanging columns. */
const frit_operation friti_operation_solve = {
    .size = sizeof(frit_operation),
    .name = "solve",
    .summary = "x with A x = b",
    .flags = FRIT_OPERATION_LOCKSTEP,
    .inputs = {{"A", "n,n"}, {"b", "n,r", FRIT_OPERAND_SIDES}},
    .outputs = {{"x", "n,r", FRIT_OPERAND_SIDES, "b"},
                {"LU", "n,n", FRIT_OPERAND_OPTIONAL, "A"},
                {"pivots", "n", FRIT_OPERAND_INTEGER | FRIT_OPERAND_OPTIONAL}},
    .options = {&no_pivoting},
    .hints = FRITI_HINTS(.kind = FRITI_WORK_GENERAL, .panels = FRITI_PANELS_OF_LU),
};

/* P A = L U, for (m, n) A. LU gets U and, below it, the unit triangle L. Step k exchanged rows k
 * and pivots[k], counting from 0. Option: no_pivoting. Fails with the index of a pivot that is zero
 * or not finite, or with FRIT_BREAKDOWN if the elements grow so much that the factors are
 * inaccurate, and then keeps the factors. */
const frit_operation friti_operation_lu = {
    .size = sizeof(frit_operation),
    .name = "lu",
    .summary = "L and U in one matrix, and the row exchanges P, with P A = L U",
    .flags = FRIT_OPERATION_LOCKSTEP | FRIT_OPERATION_KEEPS_FAILED,
    .inputs = {{"A", "m,n"}},
    .outputs = {{"LU", "m,n", 0, "A"}, {"pivots", "min(m,n)", FRIT_OPERAND_INTEGER}},
    .options = {&no_pivoting},
    .hints = FRITI_HINTS(.kind = FRITI_WORK_GENERAL, .panels = FRITI_PANELS_OF_LU),
};

/* x = A^-1 b, given the factors from frit_batch_lu. Option: transpose, for A'^-1 b. Fails with the
 * index of a pivot that is zero, not finite, or names no row. */
const frit_operation friti_operation_lu_solve = {
    .size = sizeof(frit_operation),
    .name = "lu_solve",
    .summary = "x with A x = b, given the outputs of lu",
    .flags = FRIT_OPERATION_LOCKSTEP,
    .inputs = {{"LU", "n,n"},
               {"pivots", "n", FRIT_OPERAND_INTEGER},
               {"b", "n,r", FRIT_OPERAND_SIDES}},
    .outputs = {{"x", "n,r", FRIT_OPERAND_SIDES, "b"}},
    .options = {&transpose},
    .hints = FRITI_HINTS(.kind = FRITI_WORK_GENERAL, .banded = true,
                         .stages = {"lu_solve_forward", "lu_solve_backward"}),
};

/* A^-1, with partial pivoting. Fails with the index of a pivot that is zero or not finite. */
const frit_operation friti_operation_inv = {
    .size = sizeof(frit_operation),
    .name = "inv",
    .summary = "the inverse of A",
    .flags = FRIT_OPERATION_LOCKSTEP,
    .inputs = {{"A", "n,n"}},
    .outputs = {{"inverse", "n,n", 0, "A"}},
    .work = vector_work,
    .hints = FRITI_HINTS(.kind = FRITI_WORK_GENERAL, .panels = FRITI_PANELS_OF_INVERSE),
};

/* The sign of det A, and log |det A|. A singular matrix gives 0 and minus infinity, and does not
 * fail. */
const frit_operation friti_operation_slogdet = {
    .size = sizeof(frit_operation),
    .name = "slogdet",
    .summary = "the sign of det A, and the logarithm of its magnitude",
    .flags = FRIT_OPERATION_LOCKSTEP,
    .inputs = {{"A", "n,n"}},
    .outputs = {{"sign", ""}, {"logabsdet", ""}},
    .work = square_work,
    .hints = FRITI_HINTS(.kind = FRITI_WORK_GENERAL, .panels = FRITI_PANELS_OF_LU),
};

/* x = A^-1 b, for symmetric A. Option: no_pivoting, which suits definite and quasi-definite A.
 * Fails with the index of a pivot that is zero or not finite. */
const frit_operation friti_operation_solve_symmetric = {
    .size = sizeof(frit_operation),
    .name = "solve_symmetric",
    .summary = "x with A x = b, for symmetric A, definite or not",
    .flags = FRIT_OPERATION_LOCKSTEP,
    .inputs = {{"A", "n,n", FRIT_OPERAND_TRIANGLE}, {"b", "n,r", FRIT_OPERAND_SIDES}},
    .outputs = {{"x", "n,r", FRIT_OPERAND_SIDES, "b"}},
    .options = {&friti_option_triangle, &no_pivoting},
    .work = square_work,
    .hints = FRITI_HINTS(.kind = FRITI_WORK_CHOLESKY, .kind_needs = &no_pivoting,
                         .panels = FRITI_PANELS_OF_LU),
};

/* P A P' = L D L', for symmetric A, stored as by frit_sytrf. Options: keep_other, no_pivoting.
 * Fails with the index of a pivot that is zero or not finite. */
const frit_operation friti_operation_ldl = {
    .size = sizeof(frit_operation),
    .name = "ldl",
    .summary = "L and D in one triangle, and the exchanges P, with P A P' = L D L'",
    .flags = FRIT_OPERATION_LOCKSTEP,
    .inputs = {{"A", "n,n", FRIT_OPERAND_TRIANGLE}},
    .outputs = {{"LD", "n,n", FRIT_OPERAND_TRIANGLE, "A"}, {"pivots", "n", FRIT_OPERAND_INTEGER}},
    .options = {&friti_option_triangle, &friti_option_keep_other, &no_pivoting},
    .hints =
        FRITI_HINTS(.kind = FRITI_WORK_GENERAL, .branches = true, .panels = FRITI_PANELS_OF_LDL),
};

/* x = A^-1 b, given the factors from frit_batch_ldl. Fails with the index of a pivot that is zero
 * or not finite, or that frit_batch_ldl cannot have made. */
const frit_operation friti_operation_ldl_solve = {
    .size = sizeof(frit_operation),
    .name = "ldl_solve",
    .summary = "x with A x = b, given the outputs of ldl",
    .inputs = {{"LD", "n,n", FRIT_OPERAND_TRIANGLE},
               {"pivots", "n", FRIT_OPERAND_INTEGER},
               {"b", "n,r", FRIT_OPERAND_SIDES}},
    .outputs = {{"x", "n,r", FRIT_OPERAND_SIDES, "b"}},
    .options = {&friti_option_triangle},
    .hints = FRITI_HINTS(.kind = FRITI_WORK_GENERAL, .panels = FRITI_PANELS_OF_LDL_SOLVE),
};

/* The numbers of positive, negative and zero eigenvalues of symmetric A, read from its LDL'
 * factors. A pivot is zero only if it is exactly so. */
const frit_operation friti_operation_inertia = {
    .size = sizeof(frit_operation),
    .name = "inertia",
    .summary = "how many eigenvalues of symmetric A are positive, negative and zero",
    .inputs = {{"A", "n,n", FRIT_OPERAND_TRIANGLE}},
    .outputs = {{"counts", "3", FRIT_OPERAND_INTEGER}},
    .options = {&friti_option_triangle},
    .work = square_work,
    .hints =
        FRITI_HINTS(.kind = FRITI_WORK_GENERAL, .branches = true, .panels = FRITI_PANELS_OF_LDL),
};

/* A^-1 in full and exactly symmetric, for symmetric positive definite A. Fails as
 * frit_batch_cholesky does. */
const frit_operation friti_operation_inv_spd = {
    .size = sizeof(frit_operation),
    .name = "inv_spd",
    .summary = "the inverse of symmetric positive definite A",
    .flags = FRIT_OPERATION_LOCKSTEP,
    .inputs = {{"A", "n,n", FRIT_OPERAND_TRIANGLE}},
    .outputs = {{"inverse", "n,n", 0, "A"}},
    .options = {&friti_option_triangle},
    .hints = FRITI_HINTS(.kind = FRITI_WORK_GENERAL, .banded = true),
};

/* log det A, for symmetric positive definite A. Fails as frit_batch_cholesky does. */
const frit_operation friti_operation_logdet = {
    .size = sizeof(frit_operation),
    .name = "logdet",
    .summary = "log det A, for symmetric positive definite A",
    .flags = FRIT_OPERATION_LOCKSTEP,
    .inputs = {{"A", "n,n", FRIT_OPERAND_TRIANGLE}},
    .outputs = {{"logdet", ""}},
    .options = {&friti_option_triangle},
    .work = factor_work,
    .hints = FRITI_HINTS(.kind = FRITI_WORK_GENERAL, .banded = true),
};

/* The Cholesky factor of L L' + x x', for (n, r) x. Option: keep_other. Fails with the index of a
 * pivot that is not finite. */
const frit_operation friti_operation_cholesky_update = {
    .size = sizeof(frit_operation),
    .name = "cholesky_update",
    .summary = "the Cholesky factor of L L' + x x'",
    .inputs = {{"L", "n,n", FRIT_OPERAND_TRIANGLE}, {"x", "n,r", FRIT_OPERAND_SIDES}},
    .outputs = {{"updated", "n,n", FRIT_OPERAND_TRIANGLE, "L"}},
    .options = {&friti_option_triangle, &friti_option_keep_other},
    .work = change_work,
    .hints = FRITI_HINTS(.kind = FRITI_WORK_GENERAL),
};

/* The Cholesky factor of L L' - x x', for (n, r) x. Option: keep_other. Fails with the index of a
 * pivot that is not positive or not finite. */
const frit_operation friti_operation_cholesky_downdate = {
    .size = sizeof(frit_operation),
    .name = "cholesky_downdate",
    .summary = "the Cholesky factor of L L' - x x'",
    .inputs = {{"L", "n,n", FRIT_OPERAND_TRIANGLE}, {"x", "n,r", FRIT_OPERAND_SIDES}},
    .outputs = {{"downdated", "n,n", FRIT_OPERAND_TRIANGLE, "L"}},
    .options = {&friti_option_triangle, &friti_option_keep_other},
    .work = change_work,
    .sample = sample_downdate,
    .hints = FRITI_HINTS(.kind = FRITI_WORK_GENERAL),
};

/* frit_batch_cholesky of A made more definite. Options: regularization, rho. Warns FRIT_REGULARIZED
 * if A was changed. */
const frit_operation friti_operation_cholesky_regularized = {
    .size = sizeof(frit_operation),
    .name = "cholesky_regularized",
    .summary = "the Cholesky factor of A, made more definite by rho",
    .flags = FRIT_OPERATION_LOCKSTEP,
    .inputs = {{"A", "n,n", FRIT_OPERAND_TRIANGLE}},
    .outputs = {{"L", "n,n", FRIT_OPERAND_TRIANGLE, "A"}},
    .options = {&friti_option_triangle, &friti_option_keep_other, &regularization,
                &friti_option_rho},
    .hints = FRITI_HINTS(.kind = FRITI_WORK_GENERAL, .banded = true),
};

/* frit_batch_solve_spd, with the factor, options and warning of frit_batch_cholesky_regularized. */
const frit_operation friti_operation_solve_spd_regularized = {
    .size = sizeof(frit_operation),
    .name = "solve_spd_regularized",
    .summary = "x with A x = b, for symmetric A made more definite by rho",
    .flags = FRIT_OPERATION_LOCKSTEP,
    .inputs = {{"A", "n,n", FRIT_OPERAND_TRIANGLE}, {"b", "n,r", FRIT_OPERAND_SIDES}},
    .outputs = {{"x", "n,r", FRIT_OPERAND_SIDES, "b"},
                {"L", "n,n", FRIT_OPERAND_TRIANGLE | FRIT_OPERAND_OPTIONAL, "A"}},
    .options = {&friti_option_triangle, &friti_option_keep_other, &regularization,
                &friti_option_rho},
    .hints = FRITI_HINTS(.kind = FRITI_WORK_GENERAL, .banded = true,
                         .stages = {"solve_spd_regularized_factor", "solve_spd_regularized_forward",
                                    "solve_spd_regularized_backward"}),
};

/* A = Q R, for (m, n) A of any rank. Q is (m, k) and R is (k, n), where k = min(m, n). */
const frit_operation friti_operation_qr = {
    .size = sizeof(frit_operation),
    .name = "qr",
    .summary = "thin Q with orthonormal columns and upper triangular R, with A = Q R",
    .flags = FRIT_OPERATION_LOCKSTEP,
    .inputs = {{"A", "m,n"}},
    .outputs = {{"Q", "m,min(m,n)"}, {"R", "min(m,n),n"}},
    .work = vector_work,
    .hints = FRITI_HINTS(.kind = FRITI_WORK_REFLECTIONS),
};

/* A = Q R without forming Q: QR and tau are as from frit_geqrf. */
const frit_operation friti_operation_qr_raw = {
    .size = sizeof(frit_operation),
    .name = "qr_raw",
    .summary = "R and the reflections that make Q, stored as by LAPACK's geqrf",
    .flags = FRIT_OPERATION_LOCKSTEP,
    .inputs = {{"A", "m,n"}},
    .outputs = {{"QR", "m,n", 0, "A"}, {"tau", "min(m,n)"}},
    .hints = FRITI_HINTS(.kind = FRITI_WORK_REFLECTIONS),
};

/* The x of least norm that minimises |A x - b|, for (m, n) A and (m, r) b. rank, unless NULL, gets
 * the rank that was found. Option: rcond, as in frit_gelsy. Warns FRIT_RANK_DEFICIENT if the rank
 * is below min(m, n). */
const frit_operation friti_operation_lstsq = {
    .size = sizeof(frit_operation),
    .name = "lstsq",
    .summary = "x of least norm among those that minimise |A x - b|",
    .flags = FRIT_OPERATION_LOCKSTEP,
    .inputs = {{"A", "m,n"}, {"b", "m,r", FRIT_OPERAND_SIDES}},
    .outputs = {{"x", "n,r", FRIT_OPERAND_SIDES},
                {"rank", "", FRIT_OPERAND_INTEGER | FRIT_OPERAND_OPTIONAL}},
    .options = {&rcond},
    .work = lstsq_work,
    .hints = FRITI_HINTS(.kind = FRITI_WORK_REFLECTIONS),
};
