/* Batched products of three factors, and single steps of control and optimisation.
 * Part of frit/frit.h; arguments are as for frit_run. The products cannot fail, take the options
 * alpha and beta, and read their output only if beta is not 0. */
#ifndef FRIT_BATCH_FUSED_H
#define FRIT_BATCH_FUSED_H

/* Written by tools/operations.py; do not edit. */

/* C = alpha X' S X + beta C, for X (m, n) and symmetric S (m, m) and C (n, n). Reads their lower
 * triangles, and writes both halves of C. */
FRIT_API frit_status frit_batch_congruence(frit_context *context, frit_stream stream,
                                           const frit_array *X, const frit_array *S,
                                           const frit_array *C, const frit_options *options);

/* C = alpha X' A Y + beta C, for X (m, p), A (m, n), Y (n, q) and C (p, q). */
FRIT_API frit_status frit_batch_bilinear(frit_context *context, frit_stream stream,
                                         const frit_array *X, const frit_array *A,
                                         const frit_array *Y, const frit_array *C,
                                         const frit_options *options);

/* C = alpha (the sum of v_k S_k) + beta C, for S (K, m, n), v (K, 1) and C (m, n). */
FRIT_API frit_status frit_batch_tensor_contract(frit_context *context, frit_stream stream,
                                                const frit_array *S, const frit_array *v,
                                                const frit_array *C, const frit_options *options);

/* y_k = alpha u' S_k v + beta y_k, for u (m, 1), S (K, m, n), v (n, 1) and y (K, 1). */
FRIT_API frit_status frit_batch_tensor_bilinear(frit_context *context, frit_stream stream,
                                                const frit_array *u, const frit_array *S,
                                                const frit_array *v, const frit_array *y,
                                                const frit_options *options);

/* gain (m, n) = (R + B'P B + rho I)^-1 B'P A, for A (n, n), B (n, m) and symmetric P and R.
 * Reads all of P and the lower triangle of R. Option: rho. Fails as frit_batch_solve_spd does, or
 * with FRIT_BREAKDOWN if B'P or B'P A underflows and the gain does not. */
FRIT_API frit_status frit_batch_riccati_gain(frit_context *context, frit_stream stream,
                                             const frit_array *P, const frit_array *A,
                                             const frit_array *B, const frit_array *R,
                                             const frit_array *gain, int32_t *info,
                                             const frit_options *options);

/* step (n, 1) with (J'J + mu D) step = J'r, for J (m, n), r (m, 1) and mu (1, 1). gradient = J'r
 * and diagonal = diag(J'J) may be NULL. Option: damping, which chooses D. An undamped unknown
 * whose column is zero stays put, with the warning FRIT_REGULARIZED. Fails as
 * frit_gauss_newton_step does. */
FRIT_API frit_status frit_batch_gauss_newton_step(frit_context *context, frit_stream stream,
                                                  const frit_array *J, const frit_array *r,
                                                  const frit_array *mu, const frit_array *step,
                                                  const frit_array *gradient,
                                                  const frit_array *diagonal, int32_t *info,
                                                  const frit_options *options);

#endif
