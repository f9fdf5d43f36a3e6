/* Batched linear-quadratic control with constraints. Part of frit/frit.h; arguments are as for
 * frit_run. */
#ifndef FRIT_BATCH_LQR_CONSTRAINED_H
#define FRIT_BATCH_LQR_CONSTRAINED_H

/* Written by tools/operations.py; do not edit. */

/* Over K knots, minimises the sum of x'Q x / 2 + q'x + u'R u / 2 + r'u + u'S x subject to
 *
 *     x_0 = d_0,   x_k+1 = A_k x_k + B_k u_k + d_k+1,
 *     u_lower_k <= u_k <= u_upper_k,   x_lower_k <= x_k <= x_upper_k for k > 0,
 *     e_lower_k <= C_k x_k + D_k u_k <= e_k for k < K - 1.
 *
 * A is (K - 1, n, n), B (K - 1, n, m), Q (K, n, n), R (K - 1, m, m), S (K - 1, m, n), C (K - 1, c,
 * n) and D (K - 1, c, m); of Q and R the lower triangles are read. Vectors that belong to x are (K,
 * n), to u (K - 1, m), and to e (K - 1, c). Any input but d and the warm start may have one knot,
 * which stands for all. The cost must be convex, but may be semidefinite. Bounds may be infinite or
 * equal. One that is left out is infinite, and q, r, S, C or D is then zero.
 *
 * x_penalty, u_penalty and e_penalty make bounds soft: a row may pass its bounds, and adds its
 * penalty to the cost for each unit by which it does. An infinite one, or none, leaves them hard.
 *
 * The multipliers u_multipliers, x_multipliers and z are positive at an upper bound, negative at a
 * lower one, and otherwise 0. With them and the costates, which are the cost's gradient in d,
 *
 *     R u_k + S x_k + r + B'costates_k+1 + D'z_k + u_multipliers_k = 0,
 *     Q x_k + S'u_k + q + A'costates_k+1 + C'z_k + x_multipliers_k = costates_k.
 *
 * Those of a similar problem are a warm start, as u_multipliers0, x_multipliers0 and z0. gains (K -
 * 1, m, n) is the feedback while the same bounds stay active: a change dx of x_k changes u_k by
 * -gains_k dx. Active rows that no control can keep on their bounds stay as near as they can, by
 * least squares. iterations (1, 1), of int32, counts the factorisations by the Riccati recursion.
 *
 * Success means that every one of these conditions holds to rtol times the size of its terms. If
 * any bound acts, a last refinement has also moved no control by more than sqrt(rtol) times its
 * size. u never passes a hard bound. Options: max_iterations, rtol. At a limit that the caller has
 * set, warns with FRIT_ITERATION_LIMIT if the last iterate obeys the dynamics, and the other hard
 * bounds to sqrt(rtol). Fails with FRIT_INFEASIBLE, FRIT_UNBOUNDED, FRIT_NOT_FINITE or
 * FRIT_NOT_CONVERGED, with FRIT_OUT_OF_DOMAIN for a negative penalty, and with k m + j if pivot j
 * of R + B'P B at knot k shows that the cost is not convex, or with FRIT_BREAKDOWN if it is too
 * ill-conditioned to factor. */
FRIT_API frit_status frit_batch_lqr_constrained(
    frit_context *context, frit_stream stream, const frit_array *A, const frit_array *B,
    const frit_array *Q, const frit_array *R, const frit_array *q, const frit_array *r,
    const frit_array *d, const frit_array *S, const frit_array *u_lower, const frit_array *u_upper,
    const frit_array *x_lower, const frit_array *x_upper, const frit_array *C, const frit_array *D,
    const frit_array *e, const frit_array *x_penalty, const frit_array *u_penalty,
    const frit_array *e_penalty, const frit_array *u_multipliers0, const frit_array *x_multipliers0,
    const frit_array *z0, const frit_array *e_lower, const frit_array *x, const frit_array *u,
    const frit_array *costates, const frit_array *u_multipliers, const frit_array *x_multipliers,
    const frit_array *z, const frit_array *gains, const frit_array *iterations, int32_t *info,
    const frit_options *options);

#endif
