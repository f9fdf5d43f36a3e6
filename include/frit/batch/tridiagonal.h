/* Batched symmetric block-tridiagonal matrices. Part of frit/frit.h; arguments are as for
 * frit_run. diagonal is (K, d, d), of which the lower triangles are read, and subdiagonal is (K
 * - 1, d, d), whose matrix k is block (k + 1, k). A vector is (K, d). A bad pivot fails with its
 * 1-based row in the whole matrix, and a solution that is not finite with FRIT_NOT_FINITE. */
#ifndef FRIT_BATCH_TRIDIAGONAL_H
#define FRIT_BATCH_TRIDIAGONAL_H

/* Written by tools/operations.py; do not edit. */

/* y = S x. */
FRIT_API frit_status frit_batch_matvec_block_tridiagonal(frit_context *context, frit_stream stream,
                                                         const frit_array *diagonal,
                                                         const frit_array *subdiagonal,
                                                         const frit_array *x, const frit_array *y,
                                                         const frit_options *options);

/* x = S^-1 b, for positive definite S. F and G, unless NULL, get the factor as from
 * frit_batch_cholesky_block_tridiagonal. Without them a GPU may use cyclic reduction, which
 * takes the pivots in another order. */
FRIT_API frit_status frit_batch_solve_block_tridiagonal(frit_context *context, frit_stream stream,
                                                        const frit_array *diagonal,
                                                        const frit_array *subdiagonal,
                                                        const frit_array *b, const frit_array *x,
                                                        const frit_array *F, const frit_array *G,
                                                        int32_t *info, const frit_options *options);

/* The Cholesky factor of S: lower triangles F (K, d, d) on its diagonal and G (K - 1, d, d)
 * below. */
FRIT_API frit_status frit_batch_cholesky_block_tridiagonal(
    frit_context *context, frit_stream stream, const frit_array *diagonal,
    const frit_array *subdiagonal, const frit_array *F, const frit_array *G, int32_t *info,
    const frit_options *options);

/* x = S^-1 b, given the factor of S. */
FRIT_API frit_status frit_batch_cho_solve_block_tridiagonal(
    frit_context *context, frit_stream stream, const frit_array *F, const frit_array *G,
    const frit_array *b, const frit_array *x, int32_t *info, const frit_options *options);

/* An approximate inverse of the positive or negative definite S, in the same form: the symmetric
 * stair or, if P_subdiagonal is NULL, block-Jacobi. */
FRIT_API frit_status frit_batch_preconditioner(frit_context *context, frit_stream stream,
                                               const frit_array *diagonal,
                                               const frit_array *subdiagonal,
                                               const frit_array *P_diagonal,
                                               const frit_array *P_subdiagonal, int32_t *info,
                                               const frit_options *options);

/* x = S^-1 b by conjugate gradients, for positive or negative definite S, starting from x0 or,
 * if that is NULL, from zero. The preconditioner P is built as the option says, unless
 * P_diagonal is given, with or without P_subdiagonal. Stops by frit_pcg's test of the true
 * residual. iterations (1, 1) is of int32, or NULL. Options: preconditioner, rtol, atol,
 * max_iterations. If none of the last three is set, a solve that is still going after 32 iterations
 * aims at an rtol of one epsilon. Warns with FRIT_ITERATION_LIMIT at a limit that the caller has
 * set, and fails with FRIT_NOT_CONVERGED at the default one. Fails with FRIT_BREAKDOWN if S or P
 * proves not to be definite. */
FRIT_API frit_status frit_batch_pcg(frit_context *context, frit_stream stream,
                                    const frit_array *diagonal, const frit_array *subdiagonal,
                                    const frit_array *b, const frit_array *x0,
                                    const frit_array *P_diagonal, const frit_array *P_subdiagonal,
                                    const frit_array *x, const frit_array *iterations,
                                    int32_t *info, const frit_options *options);

#endif
