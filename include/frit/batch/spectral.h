/* Batched eigenvalues and singular values. Part of frit/frit.h; arguments are as for frit_run. An
 * item fails with FRIT_NOT_FINITE if its matrix or one of its values is not finite, and warns with
 * FRIT_ITERATION_LIMIT if 60 sweeps were not enough. */
#ifndef FRIT_BATCH_SPECTRAL_H
#define FRIT_BATCH_SPECTRAL_H

/* Written by tools/operations.py; do not edit. */

/* A = V diag(w) V', for symmetric A (n, n), with w (n, 1) ascending and V (n, n) orthogonal.
 * Option: triangle. */
FRIT_API frit_status frit_batch_eigh(frit_context *context, frit_stream stream, const frit_array *A,
                                     const frit_array *w, const frit_array *V, int32_t *info,
                                     const frit_options *options);

/* A = U diag(s) Vh, for A (m, n) and k = min(m, n), with s (k, 1) descending. The columns of U
 * (m, k) and the rows of Vh (k, n) are orthonormal, whatever the rank. */
FRIT_API frit_status frit_batch_svd(frit_context *context, frit_stream stream, const frit_array *A,
                                    const frit_array *U, const frit_array *s, const frit_array *Vh,
                                    int32_t *info, const frit_options *options);

/* B = V diag(max(w, least_eigenvalue)) V', with both halves written: by default the projection of
 * the symmetric A on the positive semidefinite cone. Options: triangle, least_eigenvalue. */
FRIT_API frit_status frit_batch_eig_clamp(frit_context *context, frit_stream stream,
                                          const frit_array *A, const frit_array *B, int32_t *info,
                                          const frit_options *options);

/* B = the matrix exponential of the symmetric A (n, n), with both halves written.
 * Option: triangle. */
FRIT_API frit_status frit_batch_expm_symmetric(frit_context *context, frit_stream stream,
                                               const frit_array *A, const frit_array *B,
                                               int32_t *info, const frit_options *options);

/* B = the matrix logarithm of the symmetric A (n, n), with both halves written. Fails with
 * FRIT_OUT_OF_DOMAIN unless A is positive definite by more than rounding. Option: triangle. */
FRIT_API frit_status frit_batch_logm_symmetric(frit_context *context, frit_stream stream,
                                               const frit_array *A, const frit_array *B,
                                               int32_t *info, const frit_options *options);

/* The positive semidefinite B with B B = A, for symmetric A (n, n), with both halves written. Fails
 * with FRIT_OUT_OF_DOMAIN if an eigenvalue is negative by more than rounding. Option: triangle. */
FRIT_API frit_status frit_batch_sqrtm_symmetric(frit_context *context, frit_stream stream,
                                                const frit_array *A, const frit_array *B,
                                                int32_t *info, const frit_options *options);

/* B = the symmetric A (n, n) to the power of exponent (1, 1), with both halves written. Fails with
 * FRIT_OUT_OF_DOMAIN if the exponent is negative and A is singular to within rounding, or if it is
 * not whole and A has no square root. Option: triangle. */
FRIT_API frit_status frit_batch_powm_symmetric(frit_context *context, frit_stream stream,
                                               const frit_array *A, const frit_array *exponent,
                                               const frit_array *B, int32_t *info,
                                               const frit_options *options);

/* Which values repeat in a decomposition A = U diag(values) V', for A (m, n), U (m, k), values
 * (k, 1) and V (n, k). For eigenpairs, U is V and A has both its halves. errors (k, 1) estimates
 * how far rounding may have moved each value, and two are tied if their gap is within what both
 * allow. inverse_gaps (k, k) holds 1 / (values_j - values_i) in row i and column j, or 0 where they
 * are tied. multiplicities (k, 1) counts the values that each is tied with, itself included. */
FRIT_API frit_status frit_batch_spectral_gaps(frit_context *context, frit_stream stream,
                                              const frit_array *A, const frit_array *U,
                                              const frit_array *values, const frit_array *V,
                                              const frit_array *inverse_gaps,
                                              const frit_array *multiplicities,
                                              const frit_array *errors, int32_t *info,
                                              const frit_options *options);

#endif
