/* Batched linear-quadratic control. Part of frit/frit.h; arguments are as for frit_run. Over K
 * knots of n states and m controls, the problem is to
 *
 *     minimise    the sum of x_k'Q_k x_k / 2 + q_k'x_k + u_k'R_k u_k / 2 + r_k'u_k
 *     subject to  x_0 = d_0  and  x_k+1 = A_k x_k + B_k u_k + d_k+1.
 *
 * A is (K - 1, n, n), B (K - 1, n, m), Q (K, n, n) and R (K - 1, m, m); of Q and R the lower
 * triangles are read. q, d and x are (K, n), and r and u (K - 1, m). A result that is not finite
 * fails with FRIT_NOT_FINITE. */
#ifndef FRIT_BATCH_LQR_H
#define FRIT_BATCH_LQR_H

/* Written by tools/operations.py; do not edit. */

/* The optimal x and u, by the Riccati recursion. gains (K - 1, m, n), feedforward (K - 1, m) and
 * P (n, n) may be NULL: the control is u_k = -gains_k x_k - feedforward_k, and P is the Hessian
 * of the cost in x_0. Option: rho, which is added to the diagonal of every R. Fails with k m + j
 * if pivot j of R + B'P B at knot k is bad, counting knots from 0 and pivots from 1. */
FRIT_API frit_status frit_batch_lqr(frit_context *context, frit_stream stream, const frit_array *A,
                                    const frit_array *B, const frit_array *Q, const frit_array *R,
                                    const frit_array *q, const frit_array *r, const frit_array *d,
                                    const frit_array *x, const frit_array *u,
                                    const frit_array *gains, const frit_array *feedforward,
                                    const frit_array *P, int32_t *info,
                                    const frit_options *options);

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
FRIT_API frit_status frit_batch_lqr_full(
    frit_context *context, frit_stream stream, const frit_array *A, const frit_array *B,
    const frit_array *Q, const frit_array *R, const frit_array *q, const frit_array *r,
    const frit_array *d, const frit_array *S, const frit_array *regularization, const frit_array *x,
    const frit_array *u, const frit_array *gains, const frit_array *feedforward,
    const frit_array *P, const frit_array *costates, const frit_array *hessians,
    const frit_array *slopes, const frit_array *cost, const frit_array *cholesky,
    const frit_array *stiff, int32_t *info, const frit_options *options);

/* The Riccati recursion on the matrices alone, for frit_batch_lqr_resolve. The inputs and rho are
 * as for frit_batch_lqr_full, but Q must have all K knots. gains is (K - 1, m, n), hessians (K, n,
 * n) holds the Hessian P of the cost to go at each knot, and cholesky (K - 1, m, m) the lower
 * factor of R + rho I + B'P B. The integer stiff (1, 1) is 1 if they needed the careful route, as
 * they do after a barrier's weight. Fails as frit_batch_lqr does. */
FRIT_API frit_status frit_batch_lqr_factor(frit_context *context, frit_stream stream,
                                           const frit_array *A, const frit_array *B,
                                           const frit_array *Q, const frit_array *R,
                                           const frit_array *S, const frit_array *regularization,
                                           const frit_array *gains, const frit_array *hessians,
                                           const frit_array *cholesky, const frit_array *stiff,
                                           int32_t *info, const frit_options *options);

/* What frit_batch_lqr_full gives, for other q, r and d, by products with vectors only. gains,
 * hessians, cholesky and stiff are what frit_batch_lqr_factor made of the same A, B, Q, R, S,
 * regularization and rho. Rounded factors cannot solve a stiff item accurately, so that is solved
 * anew, as is one whose own controls are too sensitive. feedforward, costates, slopes and cost may
 * be NULL. */
FRIT_API frit_status frit_batch_lqr_resolve(
    frit_context *context, frit_stream stream, const frit_array *A, const frit_array *B,
    const frit_array *Q, const frit_array *R, const frit_array *q, const frit_array *r,
    const frit_array *d, const frit_array *gains, const frit_array *hessians,
    const frit_array *cholesky, const frit_array *stiff, const frit_array *S,
    const frit_array *regularization, const frit_array *x, const frit_array *u,
    const frit_array *feedforward, const frit_array *costates, const frit_array *slopes,
    const frit_array *cost, int32_t *info, const frit_options *options);

/* The positive definite system for the multipliers, as frit_batch_solve_block_tridiagonal and
 * frit_batch_pcg take it. Fails with k (n + m) + j if pivot j of Q_k is bad, and n more for R_k. */
FRIT_API frit_status frit_batch_kkt_schur(frit_context *context, frit_stream stream,
                                          const frit_array *A, const frit_array *B,
                                          const frit_array *Q, const frit_array *R,
                                          const frit_array *q, const frit_array *r,
                                          const frit_array *d, const frit_array *diagonal,
                                          const frit_array *subdiagonal, const frit_array *rhs,
                                          int32_t *info, const frit_options *options);

/* x and u, given the solution (K, n) of that system. Fails as frit_batch_kkt_schur does, or with
 * FRIT_BREAKDOWN if the weights are so far apart that the rounding of that solution swamps x or u.
 */
FRIT_API frit_status frit_batch_kkt_recover(frit_context *context, frit_stream stream,
                                            const frit_array *A, const frit_array *B,
                                            const frit_array *Q, const frit_array *R,
                                            const frit_array *q, const frit_array *r,
                                            const frit_array *multipliers, const frit_array *x,
                                            const frit_array *u, int32_t *info,
                                            const frit_options *options);

#endif
