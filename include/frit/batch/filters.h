/* The steps of batched Kalman filters, of n states and m readings. Part of frit/frit.h; arguments
 * are as for frit_run. A step may write over its x and its P or L. With the option keep_failed, a
 * filter whose step fails then stays as it was. */
#ifndef FRIT_BATCH_FILTERS_H
#define FRIT_BATCH_FILTERS_H

/* Written by tools/operations.py; do not edit. */

/* The mean new_x = F x and the covariance new_P = F P F' + Q, after a step of the dynamics with
 * Jacobian F (n, n) and noise of covariance Q (n, n). x is (n, 1). P and Q may be semidefinite.
 * Reads their lower triangles, and writes both halves of new_P. Fails with FRIT_NOT_FINITE, or with
 * FRIT_OUT_OF_DOMAIN if a variance shows that P or Q is clearly indefinite. */
FRIT_API frit_status frit_batch_kalman_predict(frit_context *context, frit_stream stream,
                                               const frit_array *x, const frit_array *P,
                                               const frit_array *F, const frit_array *Q,
                                               const frit_array *new_x, const frit_array *new_P,
                                               int32_t *info, const frit_options *options);

/* The mean x (n, 1) and covariance P (n, n) after a measurement with Jacobian H (m, n) and
 * covariance R (m, m). innovation (m, 1) is the measurement less its prediction. Reads the lower
 * triangles of P and R, and writes both halves of new_P. The formulas, missing readings and
 * failures are those of frit_batch_kalman_update_full. */
FRIT_API frit_status frit_batch_kalman_update(frit_context *context, frit_stream stream,
                                              const frit_array *x, const frit_array *P,
                                              const frit_array *H, const frit_array *R,
                                              const frit_array *innovation, const frit_array *new_x,
                                              const frit_array *new_P, int32_t *info,
                                              const frit_options *options);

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
FRIT_API frit_status frit_batch_kalman_update_full(
    frit_context *context, frit_stream stream, const frit_array *x, const frit_array *P,
    const frit_array *H, const frit_array *R, const frit_array *innovation, const frit_array *new_x,
    const frit_array *new_P, const frit_array *S, const frit_array *nis,
    const frit_array *log_likelihood, const frit_array *gain, const frit_array *S_factor,
    int32_t *info, const frit_options *options);

/* The square-root form of frit_batch_kalman_predict, which keeps a lower triangle L (n, n) with
 * P = L L'.
 *
 *     new_x = F x
 *     new_L new_L' = F L L' F' + Q_factor Q_factor'
 *
 * L may be singular. Q_factor (n, k) is read in full, and may have any number of columns. new_L has
 * zeros above its diagonal, and no negative number on it. Fails with FRIT_NOT_FINITE. */
FRIT_API frit_status frit_batch_kalman_predict_sqrt(frit_context *context, frit_stream stream,
                                                    const frit_array *x, const frit_array *L,
                                                    const frit_array *F, const frit_array *Q_factor,
                                                    const frit_array *new_x,
                                                    const frit_array *new_L, int32_t *info,
                                                    const frit_options *options);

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
FRIT_API frit_status frit_batch_kalman_update_sqrt(
    frit_context *context, frit_stream stream, const frit_array *x, const frit_array *L,
    const frit_array *H, const frit_array *R_factor, const frit_array *innovation,
    const frit_array *new_x, const frit_array *new_L, const frit_array *S, const frit_array *nis,
    const frit_array *log_likelihood, const frit_array *gain, const frit_array *S_factor,
    int32_t *info, const frit_options *options);

#endif
