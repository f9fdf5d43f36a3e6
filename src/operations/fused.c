/* Batched products of three factors, and single steps of control and optimisation.
 * Part of frit/frit.h; arguments are as for frit_run. The products cannot fail, take the options
 * alpha and beta, and read their output only if beta is not 0. */
#include "operations.h"

static const frit_option damping = {
    .name = "damping",
    .summary = "what mu multiplies: the diagonal of J'J, by default, or the identity",
    .kind = FRIT_OPTION_CHOICE,
    .offset = offsetof(frit_options, damping),
    .choices = (const char *const[]){"diagonal", "identity", NULL},
};

static size_t congruence_work(const frit_item_shape *inputs)
{
    return FRIT_CONGRUENCE_WORK((size_t)inputs[0].rows, (size_t)inputs[0].cols);
}

static size_t bilinear_work(const frit_item_shape *inputs)
{
    return FRIT_BILINEAR_WORK((size_t)inputs[1].rows, (size_t)inputs[2].cols);
}

static size_t riccati_work(const frit_item_shape *inputs)
{
    return FRIT_RICCATI_GAIN_WORK((size_t)inputs[2].rows, (size_t)inputs[2].cols);
}

static size_t gauss_newton_work(const frit_item_shape *inputs)
{
    return FRIT_GAUSS_NEWTON_STEP_WORK((size_t)inputs[0].cols);
}

/* C = alpha X' S X + beta C, for X (m, n) and symmetric S (m, m) and C (n, n). Reads their lower
 * triangles, and writes both halves of C. */
const frit_operation friti_operation_congruence = {
    .size = sizeof(frit_operation),
    .name = "congruence",
    .summary = "C = alpha X' S X + beta addend, for symmetric S",
    .flags = FRIT_OPERATION_INFALLIBLE | FRIT_OPERATION_LOCKSTEP,
    .inputs = {{"X", "m,n"}, {"S", "m,m", FRIT_OPERAND_TRIANGLE}, {"addend", "n,n", ADDEND}},
    .outputs = {{"C", "n,n", .over = "addend"}},
    .options = {&friti_option_alpha, &friti_option_beta},
    .work = congruence_work,
    .hints = FRITI_HINTS(.kind = FRITI_WORK_GENERAL),
};

/* C = alpha X' A Y + beta C, for X (m, p), A (m, n), Y (n, q) and C (p, q). */
const frit_operation friti_operation_bilinear = {
    .size = sizeof(frit_operation),
    .name = "bilinear",
    .summary = "C = alpha X' A Y + beta addend",
    .flags = FRIT_OPERATION_INFALLIBLE | FRIT_OPERATION_LOCKSTEP,
    .inputs = {{"X", "m,p"}, {"A", "m,n"}, {"Y", "n,q"}, {"addend", "p,q", ADDEND}},
    .outputs = {{"C", "p,q", .over = "addend"}},
    .options = {&friti_option_alpha, &friti_option_beta},
    .work = bilinear_work,
    .hints = FRITI_HINTS(.kind = FRITI_WORK_GENERAL),
};

/* C = alpha (the sum of v_k S_k) + beta C, for S (K, m, n), v (K, 1) and C (m, n). */
const frit_operation friti_operation_tensor_contract = {
    .size = sizeof(frit_operation),
    .name = "tensor_contract",
    .summary = "C = alpha (the sum of v[k] S[k]) + beta addend",
    .flags = FRIT_OPERATION_INFALLIBLE | FRIT_OPERATION_LOCKSTEP,
    .inputs = {{"S", "K,m,n"}, {"v", "K"}, {"addend", "m,n", ADDEND}},
    .outputs = {{"C", "m,n", .over = "addend"}},
    .options = {&friti_option_alpha, &friti_option_beta},
    .hints =
        FRITI_HINTS(.kind = FRITI_WORK_KNOT_PARALLEL, .interleaving_limit = {.in_a_matrix = 64}),
};

/* y_k = alpha u' S_k v + beta y_k, for u (m, 1), S (K, m, n), v (n, 1) and y (K, 1). */
const frit_operation friti_operation_tensor_bilinear = {
    .size = sizeof(frit_operation),
    .name = "tensor_bilinear",
    .summary = "y[k] = alpha u' S[k] v + beta addend[k]",
    .flags = FRIT_OPERATION_INFALLIBLE | FRIT_OPERATION_LOCKSTEP,
    .inputs = {{"u", "m"}, {"S", "K,m,n"}, {"v", "n"}, {"addend", "K", ADDEND}},
    .outputs = {{"y", "K", .over = "addend"}},
    .options = {&friti_option_alpha, &friti_option_beta},
    .hints = FRITI_HINTS(.kind = FRITI_WORK_GENERAL, .interleaving_limit = {.in_a_matrix = 200}),
};

/* gain (m, n) = (R + B'P B + rho I)^-1 B'P A, for A (n, n), B (n, m) and symmetric P and R.
 * Reads all of P and the lower triangle of R. Option: rho. Fails as frit_batch_solve_spd does, or
 * with FRIT_BREAKDOWN if B'P or B'P A underflows and the gain does not. */
const frit_operation friti_operation_riccati_gain = {
    .size = sizeof(frit_operation),
    .name = "riccati_gain",
    .summary = "gain = (R + B'P B + rho I)^-1 B'P A, for the control u = -gain x",
    .flags = FRIT_OPERATION_LOCKSTEP,
    .inputs = {{"P", "n,n"}, {"A", "n,n"}, {"B", "n,m"}, {"R", "m,m", FRIT_OPERAND_TRIANGLE}},
    .outputs = {{"gain", "m,n"}},
    .options = {&friti_option_rho},
    .work = riccati_work,
    .hints = FRITI_HINTS(.kind = FRITI_WORK_GENERAL, .has_careful_route = true),
};

/* step (n, 1) with (J'J + mu D) step = J'r, for J (m, n), r (m, 1) and mu (1, 1). gradient = J'r
 * and diagonal = diag(J'J) may be NULL. Option: damping, which chooses D. An undamped unknown
 * whose column is zero stays put, with the warning FRIT_REGULARIZED. Fails as
 * frit_gauss_newton_step does. */
const frit_operation friti_operation_gauss_newton_step = {
    .size = sizeof(frit_operation),
    .name = "gauss_newton_step",
    .summary = "step with (J'J + mu D) step = J'r",
    .flags = FRIT_OPERATION_LOCKSTEP,
    .inputs = {{"J", "m,n"}, {"r", "m"}, {"mu", ""}},
    .outputs = {{"step", "n"},
                {"gradient", "n", FRIT_OPERAND_OPTIONAL},
                {"diagonal", "n", FRIT_OPERAND_OPTIONAL}},
    .options = {&damping},
    .work = gauss_newton_work,
    .hints = FRITI_HINTS(.kind = FRITI_WORK_GENERAL, .reduces_rows = true),
};
