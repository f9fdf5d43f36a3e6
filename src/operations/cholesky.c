/* Batched triangular and positive definite solvers. Part of frit/frit.h; arguments are as for
 * frit_run. Matrices are (n, n), of which only the half that the option `triangle` names is read.
 * b and x are (n, r). A solution that is not finite fails with FRIT_NOT_FINITE. */
#include "operations.h"

static const char *const triangles[] = {"", "lower", "upper", NULL};

const frit_option friti_option_triangle = {
    .name = "triangle",
    .summary = "the half of the matrix that counts, lower by default",
    .kind = FRIT_OPTION_CHOICE,
    .offset = offsetof(frit_options, triangle),
    .choices = triangles,
};

const frit_option friti_option_keep_other = {
    .name = "keep_other",
    .summary = "leave the other half of the factor alone, not zero",
    .kind = FRIT_OPTION_FLAG,
    .offset = offsetof(frit_options, keep_other),
};

static const frit_option named_triangle = {
    .name = "triangle",
    .summary = "the half of the matrix that counts",
    .kind = FRIT_OPTION_CHOICE,
    .offset = offsetof(frit_options, triangle),
    .choices = triangles,
    .required = true,
};

static const frit_option unit_diagonal = {
    .name = "unit_diagonal",
    .summary = "take the diagonal as ones",
    .kind = FRIT_OPTION_FLAG,
    .offset = offsetof(frit_options, unit_diagonal),
};

/* L with A = L L', or for the upper triangle L'. Option: keep_other. Fails with the index of a
 * pivot that is not positive or not finite. */
const frit_operation friti_operation_cholesky = {
    .size = sizeof(frit_operation),
    .name = "cholesky",
    .summary = "L with A = L L', for symmetric positive definite A",
    .flags = FRIT_OPERATION_LOCKSTEP,
    .inputs = {{"A", "n,n", FRIT_OPERAND_TRIANGLE}},
    .outputs = {{"L", "n,n", FRIT_OPERAND_TRIANGLE, "A"}},
    .options = {&friti_option_triangle, &friti_option_keep_other},
    .hints = FRITI_HINTS(.kind = FRITI_WORK_CHOLESKY, .banded = true, .basic = true,
                         .vendor_routine = "potrf"),
};

/* x = A^-1 b, for symmetric positive definite A. L, unless NULL, gets the factor as from
 * frit_batch_cholesky, whose options and failures apply. */
const frit_operation friti_operation_solve_spd = {
    .size = sizeof(frit_operation),
    .name = "solve_spd",
    .summary = "x with A x = b, for symmetric positive definite A",
    .flags = FRIT_OPERATION_LOCKSTEP,
    .inputs = {{"A", "n,n", FRIT_OPERAND_TRIANGLE}, {"b", "n,r", FRIT_OPERAND_SIDES}},
    .outputs = {{"x", "n,r", FRIT_OPERAND_SIDES, "b"},
                {"L", "n,n", FRIT_OPERAND_TRIANGLE | FRIT_OPERAND_OPTIONAL, "A"}},
    .options = {&friti_option_triangle, &friti_option_keep_other},
    .hints = FRITI_HINTS(.kind = FRITI_WORK_CHOLESKY, .banded = true, .basic = true,
                         .vendor_routine = "posv",
                         .stages = {"solve_spd_factor", "solve_spd_forward", "solve_spd_backward"}),
};

/* x = (L L')^-1 b, given the factor from frit_batch_cholesky. Fails with the index of a diagonal
 * element that is zero or not finite. */
const frit_operation friti_operation_cho_solve = {
    .size = sizeof(frit_operation),
    .name = "cho_solve",
    .summary = "x with L L' x = b, given a Cholesky factor",
    .flags = FRIT_OPERATION_LOCKSTEP,
    .inputs = {{"L", "n,n", FRIT_OPERAND_TRIANGLE}, {"b", "n,r", FRIT_OPERAND_SIDES}},
    .outputs = {{"x", "n,r", FRIT_OPERAND_SIDES, "b"}},
    .options = {&friti_option_triangle},
    .hints = FRITI_HINTS(.kind = FRITI_WORK_SUBSTITUTION, .banded = true, .basic = true,
                         .stages = {"cho_solve_forward", "cho_solve_backward"}),
};

/* x = A^-1 b, for triangular A, whose triangle must be named. Option: unit_diagonal. Fails with the
 * index of a diagonal element that is zero or not finite. */
const frit_operation friti_operation_solve_triangular = {
    .size = sizeof(frit_operation),
    .name = "solve_triangular",
    .summary = "x with A x = b, for triangular A",
    .flags = FRIT_OPERATION_LOCKSTEP,
    .inputs = {{"A", "n,n", FRIT_OPERAND_TRIANGLE}, {"b", "n,r", FRIT_OPERAND_SIDES}},
    .outputs = {{"x", "n,r", FRIT_OPERAND_SIDES, "b"}},
    .options = {&named_triangle, &unit_diagonal},
    .hints = FRITI_HINTS(.kind = FRITI_WORK_SUBSTITUTION, .banded = true, .basic = true),
};
