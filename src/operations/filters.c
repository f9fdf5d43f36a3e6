/* The steps of batched Kalman filters, of n states and m readings. Part of frit/frit.h; arguments
 * are as for frit_run. A step may write over its x and its P or L. With the option keep_failed, a
 * filter whose step fails then stays as it was. */
#include "operations.h"

static size_t predict_work(const frit_item_shape *inputs)
{
    return FRIT_KALMAN_PREDICT_WORK((size_t)inputs[0].rows);
}

static size_t predict_sqrt_work(const frit_item_shape *inputs)
{
    return FRIT_KALMAN_PREDICT_SQRT_WORK((size_t)inputs[0].rows, (size_t)inputs[3].cols);
}

static size_t update_work(const frit_item_shape *inputs)
{
    return FRIT_KALMAN_UPDATE_WORK((size_t)inputs[2].cols, (size_t)inputs[2].rows);
}

/* The mean new_x = F x and the covariance new_P = F P F' + Q, after a step of the dynamics with
 * Jacobian F (n, n) and noise of covariance Q (n, n). x is (n, 1). P and Q may be semidefinite.
 * Reads their lower triangles, and writes both halves of new_P. Fails with FRIT_NOT_FINITE, or with
 * FRIT_OUT_OF_DOMAIN if a variance shows that P or Q is clearly indefinite. */
const frit_operation friti_operation_kalman_predict = {
    .size = sizeof(frit_operation),
    .name = "kalman_predict",
    .summary = "a Kalman filter's mean and covariance after a step of the dynamics",
    .flags = FRIT_OPERATION_LOCKSTEP,
    .inputs = {{"x", "n"},
               {"P", "n,n", FRIT_OPERAND_TRIANGLE},
               {"F", "n,n"},
               {"Q", "n,n", FRIT_OPERAND_TRIANGLE}},
    .outputs = {{"new_x", "n", .over = "x"}, {"new_P", "n,n", .over = "P"}},
    .work = predict_work,
    .hints = FRITI_HINTS(.kind = FRITI_WORK_GENERAL),
};

/* The mean x (n, 1) and covariance P (n, n) after a measurement with Jacobian H (m, n) and
 * covariance R (m, m). innovation (m, 1) is the measurement less its prediction. Reads the lower
 * triangles of P and R, and writes both halves of new_P. The formulas, missing readings and
 * failures are those of frit_batch_kalman_update_full. */
const frit_operation friti_operation_kalman_update = {
    .size = sizeof(frit_operation),
    .name = "kalman_update",
    .summary = "a Kalman filter's mean and covariance after a measurement",
    .flags = FRIT_OPERATION_LOCKSTEP,
    .inputs = {{"x", "n"},
               {"P", "n,n", FRIT_OPERAND_TRIANGLE},
               {"H", "m,n"},
               {"R", "m,m", FRIT_OPERAND_TRIANGLE},
               {"innovation", "m"}},
    .outputs = {{"new_x", "n", .over = "x"}, {"new_P", "n,n", .over = "P"}},
    .work = update_work,
    .hints = FRITI_HINTS(.kind = FRITI_WORK_GENERAL, .has_careful_route = true),
};

/* The mean x (n, 1) and covariance P (n, n) after a measurement with Jacobian H (m, n) and
 * covariance R (m, m). innovation (m, 1) is the measurement less its prediction.
 *
 *     S = H P H' + R = S_factor S_factor'
 *     gain = P H' S^-1
 *     new_x = x + gain innovation
 *     new_P = P - gain H P
 *     nis = innovation' S^-1 innovation
 *     log_likelihood = -(nis + log det(2 pi S)) / 2
 *
 * All results but new_x and new_P are optional. P and R may be semidefinite. Reads their lower
 * triangles, and writes both halves of new_P and S.
 *
 * A reading is missing if its variance in R is infinite, or is zero with a zero row of H. Its other
 * numbers are then ignored, and may be NaN. It counts for nothing in nis and log_likelihood, and
 * its rows of S and S_factor hold only that variance.
 *
 * Fails with FRIT_OUT_OF_DOMAIN if P or R is clearly indefinite, with the 1-based index of an exact
 * reading that contradicts what is known exactly, with FRIT_NOT_FINITE, or with FRIT_NOT_CONVERGED
 * if f64 cannot settle it. Warns with FRIT_REGULARIZED if a precise reading falls along a direction
 * too narrow for P to hold. */
const frit_operation friti_operation_kalman_update_full = {
    .size = sizeof(frit_operation),
    .name = "kalman_update_full",
    .summary = "a Kalman filter's mean and covariance after a measurement, and its likelihood",
    .flags = FRIT_OPERATION_LOCKSTEP,
    .inputs = {{"x", "n"},
               {"P", "n,n", FRIT_OPERAND_TRIANGLE},
               {"H", "m,n"},
               {"R", "m,m", FRIT_OPERAND_TRIANGLE},
               {"innovation", "m"}},
    .outputs = {{"new_x", "n", .over = "x"},
                {"new_P", "n,n", .over = "P"},
                {"S", "m,m", FRIT_OPERAND_OPTIONAL},
                {"nis", "", FRIT_OPERAND_OPTIONAL},
                {"log_likelihood", "", FRIT_OPERAND_OPTIONAL},
                {"gain", "n,m", FRIT_OPERAND_OPTIONAL},
                {"S_factor", "m,m", FRIT_OPERAND_OPTIONAL}},
    .work = update_work,
    .hints = FRITI_HINTS(.kind = FRITI_WORK_GENERAL, .has_careful_route = true),
};

/* The square-root form of frit_batch_kalman_predict, which keeps a lower triangle L (n, n) with
 * P = L L'.
 *
 *     new_x = F x
 *     new_L new_L' = F L L' F' + Q_factor Q_factor'
 *
 * L may be singular. Q_factor (n, k) is read in full, and may have any number of columns. new_L has
 * zeros above its diagonal, and no negative number on it. Fails with FRIT_NOT_FINITE. */
const frit_operation friti_operation_kalman_predict_sqrt = {
    .size = sizeof(frit_operation),
    .name = "kalman_predict_sqrt",
    .summary = "a Kalman filter's mean and Cholesky factor after a step of the dynamics",
    .flags = FRIT_OPERATION_LOCKSTEP,
    .inputs = {{"x", "n"}, {"L", "n,n", FRIT_OPERAND_TRIANGLE}, {"F", "n,n"}, {"Q_factor", "n,k"}},
    .outputs = {{"new_x", "n", .over = "x"}, {"new_L", "n,n", .over = "L"}},
    .work = predict_sqrt_work,
    .hints = FRITI_HINTS(.kind = FRITI_WORK_GENERAL),
};

/* The square-root form of frit_batch_kalman_update, for P = L L' and R = R_factor R_factor'. H is
 * (m, n), and innovation (m, 1) is the measurement less its prediction.
 *
 *     S = H P H' + R = S_factor S_factor'
 *     gain = P H' S^-1
 *     new_x = x + gain innovation
 *     new_L new_L' = P - gain H P
 *     nis = innovation' S^-1 innovation
 *     log_likelihood = -(nis + log det(2 pi S)) / 2
 *
 * All results but new_x and new_L are optional. Reads the lower triangles of L (n, n) and R_factor
 * (m, m), which may be singular. new_L has zeros above its diagonal, and no negative number on it.
 *
 * A reading is missing if its diagonal element of R_factor is infinite, or if its rows of R_factor
 * and H are zero. Its rows and its innovation are then ignored, and it counts for nothing in nis
 * and log_likelihood.
 *
 * Fails with the 1-based index of an exact reading that contradicts what is known exactly, with
 * FRIT_NOT_FINITE, or with FRIT_NOT_CONVERGED if f64 cannot settle it. */
const frit_operation friti_operation_kalman_update_sqrt = {
    .size = sizeof(frit_operation),
    .name = "kalman_update_sqrt",
    .summary = "a Kalman filter's mean and Cholesky factor after a measurement",
    .flags = FRIT_OPERATION_LOCKSTEP,
    .inputs = {{"x", "n"},
               {"L", "n,n", FRIT_OPERAND_TRIANGLE},
               {"H", "m,n"},
               {"R_factor", "m,m", FRIT_OPERAND_TRIANGLE},
               {"innovation", "m"}},
    .outputs = {{"new_x", "n", .over = "x"},
                {"new_L", "n,n", .over = "L"},
                {"S", "m,m", FRIT_OPERAND_OPTIONAL},
                {"nis", "", FRIT_OPERAND_OPTIONAL},
                {"log_likelihood", "", FRIT_OPERAND_OPTIONAL},
                {"gain", "n,m", FRIT_OPERAND_OPTIONAL},
                {"S_factor", "m,m", FRIT_OPERAND_OPTIONAL}},
    .work = update_work,
    .hints = FRITI_HINTS(.kind = FRITI_WORK_GENERAL),
};
