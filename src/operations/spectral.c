/* Batched eigenvalues and singular values. Part of frit/frit.h; arguments are as for frit_run. An
 * item fails with FRIT_NOT_FINITE if its matrix or one of its values is not finite, and warns with
 * FRIT_ITERATION_LIMIT if 60 sweeps were not enough. */
#include "operations.h"

static const frit_option least_eigenvalue = {
    .name = "least_eigenvalue",
    .summary = "what smaller eigenvalues are raised to, 0 by default",
    .kind = FRIT_OPTION_REAL,
    .offset = offsetof(frit_options, least_eigenvalue),
    .range = FRIT_RANGE_FINITE,
};

/* These workspaces are those of the variant FRITI_PADDED_WORK. */
static size_t eigh_work(const frit_item_shape *inputs)
{
    size_t n = (size_t)inputs[0].rows;
    return n >= FRITI_LEAST_LARGE_ORDER ? FRITI_DIVIDE_CONQUER_WORK(n) : FRIT_SYEV_WORK(n);
}

static size_t svd_work(const frit_item_shape *inputs)
{
    enum { MOST_PADDING = 7, MOST_WORDS = 2 }; /* to a column; to a number */
    int longer = friti_max(inputs[0].rows, inputs[0].cols);
    int shorter = friti_min(inputs[0].rows, inputs[0].cols);
    size_t m = (size_t)longer, n = (size_t)shorter;
    if (!friti_is_large_svd(longer, shorter, MOST_WORDS)) return FRIT_GESVD_WORK(m, n);
    return (m + MOST_PADDING) * n + FRITI_DIVIDE_CONQUER_WORK(n);
}

static size_t matrix_function_work(const frit_item_shape *inputs)
{
    size_t n = (size_t)inputs[0].rows;
    return FRIT_MATRIX_FUNCTION_WORK(n) - FRIT_SYEV_WORK(n) + eigh_work(inputs);
}

/* A = V diag(w) V', for symmetric A (n, n), with w (n, 1) ascending and V (n, n) orthogonal.
 * Option: triangle. */
const frit_operation friti_operation_eigh = {
    .size = sizeof(frit_operation),
    .name = "eigh",
    .summary = "w ascending and V with A = V diag(w) V', for symmetric A",
    .flags = FRIT_OPERATION_LOCKSTEP,
    .inputs = {{"A", "n,n", FRIT_OPERAND_TRIANGLE}},
    .outputs = {{"w", "n"}, {"V", "n,n", .over = "A"}},
    .options = {&friti_option_triangle},
    .work = eigh_work,
    .hints = FRITI_HINTS(.kind = FRITI_WORK_EIGENPAIRS),
};

/* A = U diag(s) Vh, for A (m, n) and k = min(m, n), with s (k, 1) descending. The columns of U
 * (m, k) and the rows of Vh (k, n) are orthonormal, whatever the rank. */
const frit_operation friti_operation_svd = {
    .size = sizeof(frit_operation),
    .name = "svd",
    .summary = "U, s descending and Vh with A = U diag(s) Vh, thin",
    .flags = FRIT_OPERATION_LOCKSTEP,
    .inputs = {{"A", "m,n"}},
    .outputs = {{"U", "m,min(m,n)"}, {"s", "min(m,n)"}, {"Vh", "min(m,n),n"}},
    .work = svd_work,
    .hints = FRITI_HINTS(.kind = FRITI_WORK_SINGULAR_VALUES, .large_outputs = true),
};

/* B = V diag(max(w, least_eigenvalue)) V', with both halves written: by default the projection of
 * the symmetric A on the positive semidefinite cone. Options: triangle, least_eigenvalue. */
const frit_operation friti_operation_eig_clamp = {
    .size = sizeof(frit_operation),
    .name = "eig_clamp",
    .summary = "the nearest matrix to the symmetric A with no eigenvalue below a bound",
    .flags = FRIT_OPERATION_LOCKSTEP,
    .inputs = {{"A", "n,n", FRIT_OPERAND_TRIANGLE}},
    .outputs = {{"B", "n,n", .over = "A"}},
    .options = {&friti_option_triangle, &least_eigenvalue},
    .work = matrix_function_work,
    .hints = FRITI_HINTS(.kind = FRITI_WORK_EIGENPAIRS),
};

/* B = the matrix exponential of the symmetric A (n, n), with both halves written.
 * Option: triangle. */
const frit_operation friti_operation_expm_symmetric = {
    .size = sizeof(frit_operation),
    .name = "expm_symmetric",
    .summary = "the matrix exponential of the symmetric A",
    .flags = FRIT_OPERATION_LOCKSTEP,
    .inputs = {{"A", "n,n", FRIT_OPERAND_TRIANGLE}},
    .outputs = {{"B", "n,n", .over = "A"}},
    .options = {&friti_option_triangle},
    .work = matrix_function_work,
    .hints = FRITI_HINTS(.kind = FRITI_WORK_EIGENPAIRS),
};

/* B = the matrix logarithm of the symmetric A (n, n), with both halves written. Fails with
 * FRIT_OUT_OF_DOMAIN unless A is positive definite by more than rounding. Option: triangle. */
const frit_operation friti_operation_logm_symmetric = {
    .size = sizeof(frit_operation),
    .name = "logm_symmetric",
    .summary = "the matrix logarithm of the symmetric positive definite A",
    .flags = FRIT_OPERATION_LOCKSTEP,
    .inputs = {{"A", "n,n", FRIT_OPERAND_TRIANGLE}},
    .outputs = {{"B", "n,n", .over = "A"}},
    .options = {&friti_option_triangle},
    .work = matrix_function_work,
    .hints = FRITI_HINTS(.kind = FRITI_WORK_EIGENPAIRS),
};

/* The positive semidefinite B with B B = A, for symmetric A (n, n), with both halves written. Fails
 * with FRIT_OUT_OF_DOMAIN if an eigenvalue is negative by more than rounding. Option: triangle. */
const frit_operation friti_operation_sqrtm_symmetric = {
    .size = sizeof(frit_operation),
    .name = "sqrtm_symmetric",
    .summary = "the matrix square root of the symmetric positive semidefinite A",
    .flags = FRIT_OPERATION_LOCKSTEP,
    .inputs = {{"A", "n,n", FRIT_OPERAND_TRIANGLE}},
    .outputs = {{"B", "n,n", .over = "A"}},
    .options = {&friti_option_triangle},
    .work = matrix_function_work,
    .hints = FRITI_HINTS(.kind = FRITI_WORK_EIGENPAIRS),
};

/* B = the symmetric A (n, n) to the power of exponent (1, 1), with both halves written. Fails with
 * FRIT_OUT_OF_DOMAIN if the exponent is negative and A is singular to within rounding, or if it is
 * not whole and A has no square root. Option: triangle. */
const frit_operation friti_operation_powm_symmetric = {
    .size = sizeof(frit_operation),
    .name = "powm_symmetric",
    .summary = "the symmetric A to a real power",
    .flags = FRIT_OPERATION_LOCKSTEP,
    .inputs = {{"A", "n,n", FRIT_OPERAND_TRIANGLE}, {"exponent", ""}},
    .outputs = {{"B", "n,n", .over = "A"}},
    .options = {&friti_option_triangle},
    .work = matrix_function_work,
    .hints = FRITI_HINTS(.kind = FRITI_WORK_EIGENPAIRS),
};

static size_t spectral_gaps_work(const frit_item_shape *inputs)
{
    size_t m = (size_t)inputs[0].rows, n = (size_t)inputs[0].cols;
    return FRITI_GAPS_WORK(m, n, (size_t)inputs[2].rows);
}

/* Which values repeat in a decomposition A = U diag(values) V', for A (m, n), U (m, k), values
 * (k, 1) and V (n, k). For eigenpairs, U is V and A has both its halves. errors (k, 1) estimates
 * how far rounding may have moved each value, and two are tied if their gap is within what both
 * allow. inverse_gaps (k, k) holds 1 / (values_j - values_i) in row i and column j, or 0 where they
 * are tied. multiplicities (k, 1) counts the values that each is tied with, itself included. */
const frit_operation friti_operation_spectral_gaps = {
    .size = sizeof(frit_operation),
    .name = "spectral_gaps",
    .summary = "which eigenvalues or singular values repeat, and the inverses of the other gaps",
    .flags = FRIT_OPERATION_LOCKSTEP,
    .inputs = {{"A", "m,n"}, {"U", "m,k"}, {"values", "k"}, {"V", "n,k"}},
    .outputs = {{"inverse_gaps", "k,k"},
                {"multiplicities", "k", FRIT_OPERAND_INTEGER},
                {"errors", "k"}},
    .work = spectral_gaps_work,
    .hints = FRITI_HINTS(.kind = FRITI_WORK_GENERAL),
};
