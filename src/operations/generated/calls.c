/* Written by tools/operations.py; do not edit. */
#include "operations/operations.h"

frit_status frit_batch_axpy(frit_context *context, frit_stream stream, const frit_array *x,
                            const frit_array *y, const frit_array *z, const frit_options *options)
{
    const frit_array *const inputs[] = {x, y};
    const frit_array *const outputs[] = {z};
    return frit_run(context, stream, &friti_operation_axpy, inputs, outputs, NULL, options);
}

frit_status frit_batch_clip(frit_context *context, frit_stream stream, const frit_array *x,
                            const frit_array *lower, const frit_array *upper, const frit_array *y,
                            const frit_options *options)
{
    const frit_array *const inputs[] = {x, lower, upper};
    const frit_array *const outputs[] = {y};
    return frit_run(context, stream, &friti_operation_clip, inputs, outputs, NULL, options);
}

frit_status frit_batch_vecdot(frit_context *context, frit_stream stream, const frit_array *x,
                              const frit_array *y, const frit_array *z, const frit_options *options)
{
    const frit_array *const inputs[] = {x, y, z};
    const frit_array *const outputs[] = {z};
    return frit_run(context, stream, &friti_operation_vecdot, inputs, outputs, NULL, options);
}

frit_status frit_batch_matvec(frit_context *context, frit_stream stream, const frit_array *A,
                              const frit_array *x, const frit_array *y, const frit_options *options)
{
    const frit_array *const inputs[] = {A, x, y};
    const frit_array *const outputs[] = {y};
    return frit_run(context, stream, &friti_operation_matvec, inputs, outputs, NULL, options);
}

frit_status frit_batch_matmul(frit_context *context, frit_stream stream, const frit_array *A,
                              const frit_array *B, const frit_array *C, const frit_options *options)
{
    const frit_array *const inputs[] = {A, B, C};
    const frit_array *const outputs[] = {C};
    return frit_run(context, stream, &friti_operation_matmul, inputs, outputs, NULL, options);
}

frit_status frit_batch_cholesky(frit_context *context, frit_stream stream, const frit_array *A,
                                const frit_array *L, int32_t *info, const frit_options *options)
{
    const frit_array *const inputs[] = {A};
    const frit_array *const outputs[] = {L};
    return frit_run(context, stream, &friti_operation_cholesky, inputs, outputs, info, options);
}

frit_status frit_batch_solve_spd(frit_context *context, frit_stream stream, const frit_array *A,
                                 const frit_array *b, const frit_array *x, const frit_array *L,
                                 int32_t *info, const frit_options *options)
{
    const frit_array *const inputs[] = {A, b};
    const frit_array *const outputs[] = {x, L};
    return frit_run(context, stream, &friti_operation_solve_spd, inputs, outputs, info, options);
}

frit_status frit_batch_cho_solve(frit_context *context, frit_stream stream, const frit_array *L,
                                 const frit_array *b, const frit_array *x, int32_t *info,
                                 const frit_options *options)
{
    const frit_array *const inputs[] = {L, b};
    const frit_array *const outputs[] = {x};
    return frit_run(context, stream, &friti_operation_cho_solve, inputs, outputs, info, options);
}

frit_status frit_batch_solve_triangular(frit_context *context, frit_stream stream,
                                        const frit_array *A, const frit_array *b,
                                        const frit_array *x, int32_t *info,
                                        const frit_options *options)
{
    const frit_array *const inputs[] = {A, b};
    const frit_array *const outputs[] = {x};
    return frit_run(context, stream, &friti_operation_solve_triangular, inputs, outputs, info,
                    options);
}

frit_status frit_batch_solve(frit_context *context, frit_stream stream, const frit_array *A,
                             const frit_array *b, const frit_array *x, const frit_array *LU,
                             const frit_array *pivots, int32_t *info, const frit_options *options)
{
    const frit_array *const inputs[] = {A, b};
    const frit_array *const outputs[] = {x, LU, pivots};
    return frit_run(context, stream, &friti_operation_solve, inputs, outputs, info, options);
}

frit_status frit_batch_lu(frit_context *context, frit_stream stream, const frit_array *A,
                          const frit_array *LU, const frit_array *pivots, int32_t *info,
                          const frit_options *options)
{
    const frit_array *const inputs[] = {A};
    const frit_array *const outputs[] = {LU, pivots};
    return frit_run(context, stream, &friti_operation_lu, inputs, outputs, info, options);
}

frit_status frit_batch_lu_solve(frit_context *context, frit_stream stream, const frit_array *LU,
                                const frit_array *pivots, const frit_array *b, const frit_array *x,
                                int32_t *info, const frit_options *options)
{
    const frit_array *const inputs[] = {LU, pivots, b};
    const frit_array *const outputs[] = {x};
    return frit_run(context, stream, &friti_operation_lu_solve, inputs, outputs, info, options);
}

frit_status frit_batch_inv(frit_context *context, frit_stream stream, const frit_array *A,
                           const frit_array *inverse, int32_t *info, const frit_options *options)
{
    const frit_array *const inputs[] = {A};
    const frit_array *const outputs[] = {inverse};
    return frit_run(context, stream, &friti_operation_inv, inputs, outputs, info, options);
}

frit_status frit_batch_slogdet(frit_context *context, frit_stream stream, const frit_array *A,
                               const frit_array *sign, const frit_array *logabsdet, int32_t *info,
                               const frit_options *options)
{
    const frit_array *const inputs[] = {A};
    const frit_array *const outputs[] = {sign, logabsdet};
    return frit_run(context, stream, &friti_operation_slogdet, inputs, outputs, info, options);
}

frit_status frit_batch_solve_symmetric(frit_context *context, frit_stream stream,
                                       const frit_array *A, const frit_array *b,
                                       const frit_array *x, int32_t *info,
                                       const frit_options *options)
{
    const frit_array *const inputs[] = {A, b};
    const frit_array *const outputs[] = {x};
    return frit_run(context, stream, &friti_operation_solve_symmetric, inputs, outputs, info,
                    options);
}

frit_status frit_batch_ldl(frit_context *context, frit_stream stream, const frit_array *A,
                           const frit_array *LD, const frit_array *pivots, int32_t *info,
                           const frit_options *options)
{
    const frit_array *const inputs[] = {A};
    const frit_array *const outputs[] = {LD, pivots};
    return frit_run(context, stream, &friti_operation_ldl, inputs, outputs, info, options);
}

frit_status frit_batch_ldl_solve(frit_context *context, frit_stream stream, const frit_array *LD,
                                 const frit_array *pivots, const frit_array *b, const frit_array *x,
                                 int32_t *info, const frit_options *options)
{
    const frit_array *const inputs[] = {LD, pivots, b};
    const frit_array *const outputs[] = {x};
    return frit_run(context, stream, &friti_operation_ldl_solve, inputs, outputs, info, options);
}

frit_status frit_batch_inertia(frit_context *context, frit_stream stream, const frit_array *A,
                               const frit_array *counts, int32_t *info, const frit_options *options)
{
    const frit_array *const inputs[] = {A};
    const frit_array *const outputs[] = {counts};
    return frit_run(context, stream, &friti_operation_inertia, inputs, outputs, info, options);
}

frit_status frit_batch_inv_spd(frit_context *context, frit_stream stream, const frit_array *A,
                               const frit_array *inverse, int32_t *info,
                               const frit_options *options)
{
    const frit_array *const inputs[] = {A};
    const frit_array *const outputs[] = {inverse};
    return frit_run(context, stream, &friti_operation_inv_spd, inputs, outputs, info, options);
}

frit_status frit_batch_logdet(frit_context *context, frit_stream stream, const frit_array *A,
                              const frit_array *logdet, int32_t *info, const frit_options *options)
{
    const frit_array *const inputs[] = {A};
    const frit_array *const outputs[] = {logdet};
    return frit_run(context, stream, &friti_operation_logdet, inputs, outputs, info, options);
}

frit_status frit_batch_cholesky_update(frit_context *context, frit_stream stream,
                                       const frit_array *L, const frit_array *x,
                                       const frit_array *updated, int32_t *info,
                                       const frit_options *options)
{
    const frit_array *const inputs[] = {L, x};
    const frit_array *const outputs[] = {updated};
    return frit_run(context, stream, &friti_operation_cholesky_update, inputs, outputs, info,
                    options);
}

frit_status frit_batch_cholesky_downdate(frit_context *context, frit_stream stream,
                                         const frit_array *L, const frit_array *x,
                                         const frit_array *downdated, int32_t *info,
                                         const frit_options *options)
{
    const frit_array *const inputs[] = {L, x};
    const frit_array *const outputs[] = {downdated};
    return frit_run(context, stream, &friti_operation_cholesky_downdate, inputs, outputs, info,
                    options);
}

frit_status frit_batch_cholesky_regularized(frit_context *context, frit_stream stream,
                                            const frit_array *A, const frit_array *L, int32_t *info,
                                            const frit_options *options)
{
    const frit_array *const inputs[] = {A};
    const frit_array *const outputs[] = {L};
    return frit_run(context, stream, &friti_operation_cholesky_regularized, inputs, outputs, info,
                    options);
}

frit_status frit_batch_solve_spd_regularized(frit_context *context, frit_stream stream,
                                             const frit_array *A, const frit_array *b,
                                             const frit_array *x, const frit_array *L,
                                             int32_t *info, const frit_options *options)
{
    const frit_array *const inputs[] = {A, b};
    const frit_array *const outputs[] = {x, L};
    return frit_run(context, stream, &friti_operation_solve_spd_regularized, inputs, outputs, info,
                    options);
}

frit_status frit_batch_qr(frit_context *context, frit_stream stream, const frit_array *A,
                          const frit_array *Q, const frit_array *R, int32_t *info,
                          const frit_options *options)
{
    const frit_array *const inputs[] = {A};
    const frit_array *const outputs[] = {Q, R};
    return frit_run(context, stream, &friti_operation_qr, inputs, outputs, info, options);
}

frit_status frit_batch_qr_raw(frit_context *context, frit_stream stream, const frit_array *A,
                              const frit_array *QR, const frit_array *tau, int32_t *info,
                              const frit_options *options)
{
    const frit_array *const inputs[] = {A};
    const frit_array *const outputs[] = {QR, tau};
    return frit_run(context, stream, &friti_operation_qr_raw, inputs, outputs, info, options);
}

frit_status frit_batch_lstsq(frit_context *context, frit_stream stream, const frit_array *A,
                             const frit_array *b, const frit_array *x, const frit_array *rank,
                             int32_t *info, const frit_options *options)
{
    const frit_array *const inputs[] = {A, b};
    const frit_array *const outputs[] = {x, rank};
    return frit_run(context, stream, &friti_operation_lstsq, inputs, outputs, info, options);
}

frit_status frit_batch_eigh(frit_context *context, frit_stream stream, const frit_array *A,
                            const frit_array *w, const frit_array *V, int32_t *info,
                            const frit_options *options)
{
    const frit_array *const inputs[] = {A};
    const frit_array *const outputs[] = {w, V};
    return frit_run(context, stream, &friti_operation_eigh, inputs, outputs, info, options);
}

frit_status frit_batch_svd(frit_context *context, frit_stream stream, const frit_array *A,
                           const frit_array *U, const frit_array *s, const frit_array *Vh,
                           int32_t *info, const frit_options *options)
{
    const frit_array *const inputs[] = {A};
    const frit_array *const outputs[] = {U, s, Vh};
    return frit_run(context, stream, &friti_operation_svd, inputs, outputs, info, options);
}

frit_status frit_batch_eig_clamp(frit_context *context, frit_stream stream, const frit_array *A,
                                 const frit_array *B, int32_t *info, const frit_options *options)
{
    const frit_array *const inputs[] = {A};
    const frit_array *const outputs[] = {B};
    return frit_run(context, stream, &friti_operation_eig_clamp, inputs, outputs, info, options);
}

frit_status frit_batch_expm_symmetric(frit_context *context, frit_stream stream,
                                      const frit_array *A, const frit_array *B, int32_t *info,
                                      const frit_options *options)
{
    const frit_array *const inputs[] = {A};
    const frit_array *const outputs[] = {B};
    return frit_run(context, stream, &friti_operation_expm_symmetric, inputs, outputs, info,
                    options);
}

frit_status frit_batch_logm_symmetric(frit_context *context, frit_stream stream,
                                      const frit_array *A, const frit_array *B, int32_t *info,
                                      const frit_options *options)
{
    const frit_array *const inputs[] = {A};
    const frit_array *const outputs[] = {B};
    return frit_run(context, stream, &friti_operation_logm_symmetric, inputs, outputs, info,
                    options);
}

frit_status frit_batch_sqrtm_symmetric(frit_context *context, frit_stream stream,
                                       const frit_array *A, const frit_array *B, int32_t *info,
                                       const frit_options *options)
{
    const frit_array *const inputs[] = {A};
    const frit_array *const outputs[] = {B};
    return frit_run(context, stream, &friti_operation_sqrtm_symmetric, inputs, outputs, info,
                    options);
}

frit_status frit_batch_powm_symmetric(frit_context *context, frit_stream stream,
                                      const frit_array *A, const frit_array *exponent,
                                      const frit_array *B, int32_t *info,
                                      const frit_options *options)
{
    const frit_array *const inputs[] = {A, exponent};
    const frit_array *const outputs[] = {B};
    return frit_run(context, stream, &friti_operation_powm_symmetric, inputs, outputs, info,
                    options);
}

frit_status frit_batch_spectral_gaps(frit_context *context, frit_stream stream, const frit_array *A,
                                     const frit_array *U, const frit_array *values,
                                     const frit_array *V, const frit_array *inverse_gaps,
                                     const frit_array *multiplicities, const frit_array *errors,
                                     int32_t *info, const frit_options *options)
{
    const frit_array *const inputs[] = {A, U, values, V};
    const frit_array *const outputs[] = {inverse_gaps, multiplicities, errors};
    return frit_run(context, stream, &friti_operation_spectral_gaps, inputs, outputs, info,
                    options);
}

frit_status frit_batch_congruence(frit_context *context, frit_stream stream, const frit_array *X,
                                  const frit_array *S, const frit_array *C,
                                  const frit_options *options)
{
    const frit_array *const inputs[] = {X, S, C};
    const frit_array *const outputs[] = {C};
    return frit_run(context, stream, &friti_operation_congruence, inputs, outputs, NULL, options);
}

frit_status frit_batch_bilinear(frit_context *context, frit_stream stream, const frit_array *X,
                                const frit_array *A, const frit_array *Y, const frit_array *C,
                                const frit_options *options)
{
    const frit_array *const inputs[] = {X, A, Y, C};
    const frit_array *const outputs[] = {C};
    return frit_run(context, stream, &friti_operation_bilinear, inputs, outputs, NULL, options);
}

frit_status frit_batch_tensor_contract(frit_context *context, frit_stream stream,
                                       const frit_array *S, const frit_array *v,
                                       const frit_array *C, const frit_options *options)
{
    const frit_array *const inputs[] = {S, v, C};
    const frit_array *const outputs[] = {C};
    return frit_run(context, stream, &friti_operation_tensor_contract, inputs, outputs, NULL,
                    options);
}

frit_status frit_batch_tensor_bilinear(frit_context *context, frit_stream stream,
                                       const frit_array *u, const frit_array *S,
                                       const frit_array *v, const frit_array *y,
                                       const frit_options *options)
{
    const frit_array *const inputs[] = {u, S, v, y};
    const frit_array *const outputs[] = {y};
    return frit_run(context, stream, &friti_operation_tensor_bilinear, inputs, outputs, NULL,
                    options);
}

frit_status frit_batch_riccati_gain(frit_context *context, frit_stream stream, const frit_array *P,
                                    const frit_array *A, const frit_array *B, const frit_array *R,
                                    const frit_array *gain, int32_t *info,
                                    const frit_options *options)
{
    const frit_array *const inputs[] = {P, A, B, R};
    const frit_array *const outputs[] = {gain};
    return frit_run(context, stream, &friti_operation_riccati_gain, inputs, outputs, info, options);
}

frit_status frit_batch_gauss_newton_step(frit_context *context, frit_stream stream,
                                         const frit_array *J, const frit_array *r,
                                         const frit_array *mu, const frit_array *step,
                                         const frit_array *gradient, const frit_array *diagonal,
                                         int32_t *info, const frit_options *options)
{
    const frit_array *const inputs[] = {J, r, mu};
    const frit_array *const outputs[] = {step, gradient, diagonal};
    return frit_run(context, stream, &friti_operation_gauss_newton_step, inputs, outputs, info,
                    options);
}

frit_status frit_batch_kalman_predict(frit_context *context, frit_stream stream,
                                      const frit_array *x, const frit_array *P, const frit_array *F,
                                      const frit_array *Q, const frit_array *new_x,
                                      const frit_array *new_P, int32_t *info,
                                      const frit_options *options)
{
    const frit_array *const inputs[] = {x, P, F, Q};
    const frit_array *const outputs[] = {new_x, new_P};
    return frit_run(context, stream, &friti_operation_kalman_predict, inputs, outputs, info,
                    options);
}

frit_status frit_batch_kalman_update(frit_context *context, frit_stream stream, const frit_array *x,
                                     const frit_array *P, const frit_array *H, const frit_array *R,
                                     const frit_array *innovation, const frit_array *new_x,
                                     const frit_array *new_P, int32_t *info,
                                     const frit_options *options)
{
    const frit_array *const inputs[] = {x, P, H, R, innovation};
    const frit_array *const outputs[] = {new_x, new_P};
    return frit_run(context, stream, &friti_operation_kalman_update, inputs, outputs, info,
                    options);
}

frit_status frit_batch_kalman_update_full(frit_context *context, frit_stream stream,
                                          const frit_array *x, const frit_array *P,
                                          const frit_array *H, const frit_array *R,
                                          const frit_array *innovation, const frit_array *new_x,
                                          const frit_array *new_P, const frit_array *S,
                                          const frit_array *nis, const frit_array *log_likelihood,
                                          const frit_array *gain, const frit_array *S_factor,
                                          int32_t *info, const frit_options *options)
{
    const frit_array *const inputs[] = {x, P, H, R, innovation};
    const frit_array *const outputs[] = {new_x, new_P, S, nis, log_likelihood, gain, S_factor};
    return frit_run(context, stream, &friti_operation_kalman_update_full, inputs, outputs, info,
                    options);
}

frit_status frit_batch_kalman_predict_sqrt(frit_context *context, frit_stream stream,
                                           const frit_array *x, const frit_array *L,
                                           const frit_array *F, const frit_array *Q_factor,
                                           const frit_array *new_x, const frit_array *new_L,
                                           int32_t *info, const frit_options *options)
{
    const frit_array *const inputs[] = {x, L, F, Q_factor};
    const frit_array *const outputs[] = {new_x, new_L};
    return frit_run(context, stream, &friti_operation_kalman_predict_sqrt, inputs, outputs, info,
                    options);
}

frit_status frit_batch_kalman_update_sqrt(frit_context *context, frit_stream stream,
                                          const frit_array *x, const frit_array *L,
                                          const frit_array *H, const frit_array *R_factor,
                                          const frit_array *innovation, const frit_array *new_x,
                                          const frit_array *new_L, const frit_array *S,
                                          const frit_array *nis, const frit_array *log_likelihood,
                                          const frit_array *gain, const frit_array *S_factor,
                                          int32_t *info, const frit_options *options)
{
    const frit_array *const inputs[] = {x, L, H, R_factor, innovation};
    const frit_array *const outputs[] = {new_x, new_L, S, nis, log_likelihood, gain, S_factor};
    return frit_run(context, stream, &friti_operation_kalman_update_sqrt, inputs, outputs, info,
                    options);
}

frit_status frit_batch_matvec_block_tridiagonal(frit_context *context, frit_stream stream,
                                                const frit_array *diagonal,
                                                const frit_array *subdiagonal, const frit_array *x,
                                                const frit_array *y, const frit_options *options)
{
    const frit_array *const inputs[] = {diagonal, subdiagonal, x};
    const frit_array *const outputs[] = {y};
    return frit_run(context, stream, &friti_operation_matvec_block_tridiagonal, inputs, outputs,
                    NULL, options);
}

frit_status frit_batch_solve_block_tridiagonal(frit_context *context, frit_stream stream,
                                               const frit_array *diagonal,
                                               const frit_array *subdiagonal, const frit_array *b,
                                               const frit_array *x, const frit_array *F,
                                               const frit_array *G, int32_t *info,
                                               const frit_options *options)
{
    const frit_array *const inputs[] = {diagonal, subdiagonal, b};
    const frit_array *const outputs[] = {x, F, G};
    return frit_run(context, stream, &friti_operation_solve_block_tridiagonal, inputs, outputs,
                    info, options);
}

frit_status frit_batch_cholesky_block_tridiagonal(frit_context *context, frit_stream stream,
                                                  const frit_array *diagonal,
                                                  const frit_array *subdiagonal,
                                                  const frit_array *F, const frit_array *G,
                                                  int32_t *info, const frit_options *options)
{
    const frit_array *const inputs[] = {diagonal, subdiagonal};
    const frit_array *const outputs[] = {F, G};
    return frit_run(context, stream, &friti_operation_cholesky_block_tridiagonal, inputs, outputs,
                    info, options);
}

frit_status frit_batch_cho_solve_block_tridiagonal(frit_context *context, frit_stream stream,
                                                   const frit_array *F, const frit_array *G,
                                                   const frit_array *b, const frit_array *x,
                                                   int32_t *info, const frit_options *options)
{
    const frit_array *const inputs[] = {F, G, b};
    const frit_array *const outputs[] = {x};
    return frit_run(context, stream, &friti_operation_cho_solve_block_tridiagonal, inputs, outputs,
                    info, options);
}

frit_status frit_batch_preconditioner(frit_context *context, frit_stream stream,
                                      const frit_array *diagonal, const frit_array *subdiagonal,
                                      const frit_array *P_diagonal, const frit_array *P_subdiagonal,
                                      int32_t *info, const frit_options *options)
{
    const frit_array *const inputs[] = {diagonal, subdiagonal};
    const frit_array *const outputs[] = {P_diagonal, P_subdiagonal};
    return frit_run(context, stream, &friti_operation_preconditioner, inputs, outputs, info,
                    options);
}

frit_status frit_batch_pcg(frit_context *context, frit_stream stream, const frit_array *diagonal,
                           const frit_array *subdiagonal, const frit_array *b, const frit_array *x0,
                           const frit_array *P_diagonal, const frit_array *P_subdiagonal,
                           const frit_array *x, const frit_array *iterations, int32_t *info,
                           const frit_options *options)
{
    const frit_array *const inputs[] = {diagonal, subdiagonal, b, x0, P_diagonal, P_subdiagonal};
    const frit_array *const outputs[] = {x, iterations};
    return frit_run(context, stream, &friti_operation_pcg, inputs, outputs, info, options);
}

frit_status frit_batch_lqr(frit_context *context, frit_stream stream, const frit_array *A,
                           const frit_array *B, const frit_array *Q, const frit_array *R,
                           const frit_array *q, const frit_array *r, const frit_array *d,
                           const frit_array *x, const frit_array *u, const frit_array *gains,
                           const frit_array *feedforward, const frit_array *P, int32_t *info,
                           const frit_options *options)
{
    const frit_array *const inputs[] = {A, B, Q, R, q, r, d};
    const frit_array *const outputs[] = {x, u, gains, feedforward, P};
    return frit_run(context, stream, &friti_operation_lqr, inputs, outputs, info, options);
}

frit_status frit_batch_lqr_full(frit_context *context, frit_stream stream, const frit_array *A,
                                const frit_array *B, const frit_array *Q, const frit_array *R,
                                const frit_array *q, const frit_array *r, const frit_array *d,
                                const frit_array *S, const frit_array *regularization,
                                const frit_array *x, const frit_array *u, const frit_array *gains,
                                const frit_array *feedforward, const frit_array *P,
                                const frit_array *costates, const frit_array *hessians,
                                const frit_array *slopes, const frit_array *cost,
                                const frit_array *cholesky, const frit_array *stiff, int32_t *info,
                                const frit_options *options)
{
    const frit_array *const inputs[] = {A, B, Q, R, q, r, d, S, regularization};
    const frit_array *const outputs[] = {x,        u,      gains, feedforward, P,    costates,
                                         hessians, slopes, cost,  cholesky,    stiff};
    return frit_run(context, stream, &friti_operation_lqr_full, inputs, outputs, info, options);
}

frit_status frit_batch_lqr_factor(frit_context *context, frit_stream stream, const frit_array *A,
                                  const frit_array *B, const frit_array *Q, const frit_array *R,
                                  const frit_array *S, const frit_array *regularization,
                                  const frit_array *gains, const frit_array *hessians,
                                  const frit_array *cholesky, const frit_array *stiff,
                                  int32_t *info, const frit_options *options)
{
    const frit_array *const inputs[] = {A, B, Q, R, S, regularization};
    const frit_array *const outputs[] = {gains, hessians, cholesky, stiff};
    return frit_run(context, stream, &friti_operation_lqr_factor, inputs, outputs, info, options);
}

frit_status frit_batch_lqr_resolve(frit_context *context, frit_stream stream, const frit_array *A,
                                   const frit_array *B, const frit_array *Q, const frit_array *R,
                                   const frit_array *q, const frit_array *r, const frit_array *d,
                                   const frit_array *gains, const frit_array *hessians,
                                   const frit_array *cholesky, const frit_array *stiff,
                                   const frit_array *S, const frit_array *regularization,
                                   const frit_array *x, const frit_array *u,
                                   const frit_array *feedforward, const frit_array *costates,
                                   const frit_array *slopes, const frit_array *cost, int32_t *info,
                                   const frit_options *options)
{
    const frit_array *const inputs[] = {
        A, B, Q, R, q, r, d, gains, hessians, cholesky, stiff, S, regularization};
    const frit_array *const outputs[] = {x, u, feedforward, costates, slopes, cost};
    return frit_run(context, stream, &friti_operation_lqr_resolve, inputs, outputs, info, options);
}

frit_status frit_batch_kkt_schur(frit_context *context, frit_stream stream, const frit_array *A,
                                 const frit_array *B, const frit_array *Q, const frit_array *R,
                                 const frit_array *q, const frit_array *r, const frit_array *d,
                                 const frit_array *diagonal, const frit_array *subdiagonal,
                                 const frit_array *rhs, int32_t *info, const frit_options *options)
{
    const frit_array *const inputs[] = {A, B, Q, R, q, r, d};
    const frit_array *const outputs[] = {diagonal, subdiagonal, rhs};
    return frit_run(context, stream, &friti_operation_kkt_schur, inputs, outputs, info, options);
}

frit_status frit_batch_kkt_recover(frit_context *context, frit_stream stream, const frit_array *A,
                                   const frit_array *B, const frit_array *Q, const frit_array *R,
                                   const frit_array *q, const frit_array *r,
                                   const frit_array *multipliers, const frit_array *x,
                                   const frit_array *u, int32_t *info, const frit_options *options)
{
    const frit_array *const inputs[] = {A, B, Q, R, q, r, multipliers};
    const frit_array *const outputs[] = {x, u};
    return frit_run(context, stream, &friti_operation_kkt_recover, inputs, outputs, info, options);
}

frit_status frit_batch_lqr_constrained(
    frit_context *context, frit_stream stream, const frit_array *A, const frit_array *B,
    const frit_array *Q, const frit_array *R, const frit_array *q, const frit_array *r,
    const frit_array *d, const frit_array *S, const frit_array *u_lower, const frit_array *u_upper,
    const frit_array *x_lower, const frit_array *x_upper, const frit_array *C, const frit_array *D,
    const frit_array *e, const frit_array *x_penalty, const frit_array *u_penalty,
    const frit_array *e_penalty, const frit_array *u_multipliers0, const frit_array *x_multipliers0,
    const frit_array *z0, const frit_array *e_lower, const frit_array *x, const frit_array *u,
    const frit_array *costates, const frit_array *u_multipliers, const frit_array *x_multipliers,
    const frit_array *z, const frit_array *gains, const frit_array *iterations, int32_t *info,
    const frit_options *options)
{
    const frit_array *const inputs[] = {
        A,       B,       Q, R, q, r,         d,         S,         u_lower,        u_upper,
        x_lower, x_upper, C, D, e, x_penalty, u_penalty, e_penalty, u_multipliers0, x_multipliers0,
        z0,      e_lower};
    const frit_array *const outputs[] = {x, u,     costates,  u_multipliers, x_multipliers,
                                         z, gains, iterations};
    return frit_run(context, stream, &friti_operation_lqr_constrained, inputs, outputs, info,
                    options);
}

frit_status frit_batch_solve_qp(frit_context *context, frit_stream stream, const frit_array *P,
                                const frit_array *q, const frit_array *G, const frit_array *h,
                                const frit_array *A, const frit_array *b, const frit_array *lb,
                                const frit_array *ub, const frit_array *x0, const frit_array *z0,
                                const frit_array *z_box0, const frit_array *x, const frit_array *z,
                                const frit_array *y, const frit_array *z_box,
                                const frit_array *iterations, int32_t *info,
                                const frit_options *options)
{
    const frit_array *const inputs[] = {P, q, G, h, A, b, lb, ub, x0, z0, z_box0};
    const frit_array *const outputs[] = {x, z, y, z_box, iterations};
    return frit_run(context, stream, &friti_operation_solve_qp, inputs, outputs, info, options);
}

frit_status frit_batch_so3_exp(frit_context *context, frit_stream stream, const frit_array *phi,
                               const frit_array *R, int32_t *info, const frit_options *options)
{
    const frit_array *const inputs[] = {phi};
    const frit_array *const outputs[] = {R};
    return frit_run(context, stream, &friti_operation_so3_exp, inputs, outputs, info, options);
}

frit_status frit_batch_so3_log(frit_context *context, frit_stream stream, const frit_array *R,
                               const frit_array *phi, int32_t *info, const frit_options *options)
{
    const frit_array *const inputs[] = {R};
    const frit_array *const outputs[] = {phi};
    return frit_run(context, stream, &friti_operation_so3_log, inputs, outputs, info, options);
}

frit_status frit_batch_so3_right_jacobian(frit_context *context, frit_stream stream,
                                          const frit_array *phi, const frit_array *J, int32_t *info,
                                          const frit_options *options)
{
    const frit_array *const inputs[] = {phi};
    const frit_array *const outputs[] = {J};
    return frit_run(context, stream, &friti_operation_so3_right_jacobian, inputs, outputs, info,
                    options);
}

frit_status frit_batch_so3_right_jacobian_inv(frit_context *context, frit_stream stream,
                                              const frit_array *phi, const frit_array *J,
                                              int32_t *info, const frit_options *options)
{
    const frit_array *const inputs[] = {phi};
    const frit_array *const outputs[] = {J};
    return frit_run(context, stream, &friti_operation_so3_right_jacobian_inv, inputs, outputs, info,
                    options);
}

frit_status frit_batch_quat_exp(frit_context *context, frit_stream stream, const frit_array *phi,
                                const frit_array *q, int32_t *info, const frit_options *options)
{
    const frit_array *const inputs[] = {phi};
    const frit_array *const outputs[] = {q};
    return frit_run(context, stream, &friti_operation_quat_exp, inputs, outputs, info, options);
}

frit_status frit_batch_quat_log(frit_context *context, frit_stream stream, const frit_array *q,
                                const frit_array *phi, int32_t *info, const frit_options *options)
{
    const frit_array *const inputs[] = {q};
    const frit_array *const outputs[] = {phi};
    return frit_run(context, stream, &friti_operation_quat_log, inputs, outputs, info, options);
}

frit_status frit_batch_quat_to_rot(frit_context *context, frit_stream stream, const frit_array *q,
                                   const frit_array *R, int32_t *info, const frit_options *options)
{
    const frit_array *const inputs[] = {q};
    const frit_array *const outputs[] = {R};
    return frit_run(context, stream, &friti_operation_quat_to_rot, inputs, outputs, info, options);
}

frit_status frit_batch_rot_to_quat(frit_context *context, frit_stream stream, const frit_array *R,
                                   const frit_array *q, int32_t *info, const frit_options *options)
{
    const frit_array *const inputs[] = {R};
    const frit_array *const outputs[] = {q};
    return frit_run(context, stream, &friti_operation_rot_to_quat, inputs, outputs, info, options);
}

frit_status frit_batch_quat_mul(frit_context *context, frit_stream stream, const frit_array *a,
                                const frit_array *b, const frit_array *c, int32_t *info,
                                const frit_options *options)
{
    const frit_array *const inputs[] = {a, b};
    const frit_array *const outputs[] = {c};
    return frit_run(context, stream, &friti_operation_quat_mul, inputs, outputs, info, options);
}

frit_status frit_batch_quat_conj(frit_context *context, frit_stream stream, const frit_array *q,
                                 const frit_array *conjugate, int32_t *info,
                                 const frit_options *options)
{
    const frit_array *const inputs[] = {q};
    const frit_array *const outputs[] = {conjugate};
    return frit_run(context, stream, &friti_operation_quat_conj, inputs, outputs, info, options);
}

frit_status frit_batch_quat_rotate(frit_context *context, frit_stream stream, const frit_array *q,
                                   const frit_array *x, const frit_array *y, int32_t *info,
                                   const frit_options *options)
{
    const frit_array *const inputs[] = {q, x};
    const frit_array *const outputs[] = {y};
    return frit_run(context, stream, &friti_operation_quat_rotate, inputs, outputs, info, options);
}

frit_status frit_batch_quat_slerp(frit_context *context, frit_stream stream, const frit_array *a,
                                  const frit_array *b, const frit_array *fraction,
                                  const frit_array *q, int32_t *info, const frit_options *options)
{
    const frit_array *const inputs[] = {a, b, fraction};
    const frit_array *const outputs[] = {q};
    return frit_run(context, stream, &friti_operation_quat_slerp, inputs, outputs, info, options);
}

frit_status frit_batch_closest_rotation(frit_context *context, frit_stream stream,
                                        const frit_array *A, const frit_array *R, int32_t *info,
                                        const frit_options *options)
{
    const frit_array *const inputs[] = {A};
    const frit_array *const outputs[] = {R};
    return frit_run(context, stream, &friti_operation_closest_rotation, inputs, outputs, info,
                    options);
}

frit_status frit_batch_eig3(frit_context *context, frit_stream stream, const frit_array *A,
                            const frit_array *w, const frit_array *V, int32_t *info,
                            const frit_options *options)
{
    const frit_array *const inputs[] = {A};
    const frit_array *const outputs[] = {w, V};
    return frit_run(context, stream, &friti_operation_eig3, inputs, outputs, info, options);
}

frit_status frit_batch_svd3(frit_context *context, frit_stream stream, const frit_array *A,
                            const frit_array *U, const frit_array *s, const frit_array *Vh,
                            int32_t *info, const frit_options *options)
{
    const frit_array *const inputs[] = {A};
    const frit_array *const outputs[] = {U, s, Vh};
    return frit_run(context, stream, &friti_operation_svd3, inputs, outputs, info, options);
}

frit_status frit_batch_se3_exp(frit_context *context, frit_stream stream, const frit_array *xi,
                               const frit_array *X, int32_t *info, const frit_options *options)
{
    const frit_array *const inputs[] = {xi};
    const frit_array *const outputs[] = {X};
    return frit_run(context, stream, &friti_operation_se3_exp, inputs, outputs, info, options);
}

frit_status frit_batch_se3_log(frit_context *context, frit_stream stream, const frit_array *X,
                               const frit_array *xi, int32_t *info, const frit_options *options)
{
    const frit_array *const inputs[] = {X};
    const frit_array *const outputs[] = {xi};
    return frit_run(context, stream, &friti_operation_se3_log, inputs, outputs, info, options);
}

frit_status frit_batch_se3_right_jacobian(frit_context *context, frit_stream stream,
                                          const frit_array *xi, const frit_array *J, int32_t *info,
                                          const frit_options *options)
{
    const frit_array *const inputs[] = {xi};
    const frit_array *const outputs[] = {J};
    return frit_run(context, stream, &friti_operation_se3_right_jacobian, inputs, outputs, info,
                    options);
}

frit_status frit_batch_se3_right_jacobian_inv(frit_context *context, frit_stream stream,
                                              const frit_array *xi, const frit_array *J,
                                              int32_t *info, const frit_options *options)
{
    const frit_array *const inputs[] = {xi};
    const frit_array *const outputs[] = {J};
    return frit_run(context, stream, &friti_operation_se3_right_jacobian_inv, inputs, outputs, info,
                    options);
}

frit_status frit_batch_se3_adjoint(frit_context *context, frit_stream stream, const frit_array *X,
                                   const frit_array *Ad, int32_t *info, const frit_options *options)
{
    const frit_array *const inputs[] = {X};
    const frit_array *const outputs[] = {Ad};
    return frit_run(context, stream, &friti_operation_se3_adjoint, inputs, outputs, info, options);
}

frit_status frit_batch_pose_to_se3(frit_context *context, frit_stream stream,
                                   const frit_array *pose, const frit_array *X, int32_t *info,
                                   const frit_options *options)
{
    const frit_array *const inputs[] = {pose};
    const frit_array *const outputs[] = {X};
    return frit_run(context, stream, &friti_operation_pose_to_se3, inputs, outputs, info, options);
}

frit_status frit_batch_se3_to_pose(frit_context *context, frit_stream stream, const frit_array *X,
                                   const frit_array *pose, int32_t *info,
                                   const frit_options *options)
{
    const frit_array *const inputs[] = {X};
    const frit_array *const outputs[] = {pose};
    return frit_run(context, stream, &friti_operation_se3_to_pose, inputs, outputs, info, options);
}

frit_status frit_batch_pose_mul(frit_context *context, frit_stream stream, const frit_array *a,
                                const frit_array *b, const frit_array *c, int32_t *info,
                                const frit_options *options)
{
    const frit_array *const inputs[] = {a, b};
    const frit_array *const outputs[] = {c};
    return frit_run(context, stream, &friti_operation_pose_mul, inputs, outputs, info, options);
}

frit_status frit_batch_pose_inv(frit_context *context, frit_stream stream, const frit_array *pose,
                                const frit_array *inverse, int32_t *info,
                                const frit_options *options)
{
    const frit_array *const inputs[] = {pose};
    const frit_array *const outputs[] = {inverse};
    return frit_run(context, stream, &friti_operation_pose_inv, inputs, outputs, info, options);
}

frit_status frit_batch_pose_apply(frit_context *context, frit_stream stream, const frit_array *pose,
                                  const frit_array *x, const frit_array *y, int32_t *info,
                                  const frit_options *options)
{
    const frit_array *const inputs[] = {pose, x};
    const frit_array *const outputs[] = {y};
    return frit_run(context, stream, &friti_operation_pose_apply, inputs, outputs, info, options);
}

frit_status frit_batch_pose_retract(frit_context *context, frit_stream stream,
                                    const frit_array *pose, const frit_array *xi,
                                    const frit_array *moved, int32_t *info,
                                    const frit_options *options)
{
    const frit_array *const inputs[] = {pose, xi};
    const frit_array *const outputs[] = {moved};
    return frit_run(context, stream, &friti_operation_pose_retract, inputs, outputs, info, options);
}

frit_status frit_batch_pose_difference(frit_context *context, frit_stream stream,
                                       const frit_array *start, const frit_array *end,
                                       const frit_array *xi, int32_t *info,
                                       const frit_options *options)
{
    const frit_array *const inputs[] = {start, end};
    const frit_array *const outputs[] = {xi};
    return frit_run(context, stream, &friti_operation_pose_difference, inputs, outputs, info,
                    options);
}

frit_status frit_batch_pose_retract_jacobian_q(frit_context *context, frit_stream stream,
                                               const frit_array *xi, const frit_array *J,
                                               int32_t *info, const frit_options *options)
{
    const frit_array *const inputs[] = {xi};
    const frit_array *const outputs[] = {J};
    return frit_run(context, stream, &friti_operation_pose_retract_jacobian_q, inputs, outputs,
                    info, options);
}

frit_status frit_batch_pose_retract_jacobian_v(frit_context *context, frit_stream stream,
                                               const frit_array *xi, const frit_array *J,
                                               int32_t *info, const frit_options *options)
{
    const frit_array *const inputs[] = {xi};
    const frit_array *const outputs[] = {J};
    return frit_run(context, stream, &friti_operation_pose_retract_jacobian_v, inputs, outputs,
                    info, options);
}

frit_status frit_batch_softmax(frit_context *context, frit_stream stream, const frit_array *x,
                               const frit_array *y, int32_t *info, const frit_options *options)
{
    const frit_array *const inputs[] = {x};
    const frit_array *const outputs[] = {y};
    return frit_run(context, stream, &friti_operation_softmax, inputs, outputs, info, options);
}

frit_status frit_batch_softmax_dot(frit_context *context, frit_stream stream, const frit_array *x,
                                   const frit_array *v, const frit_array *mean, int32_t *info,
                                   const frit_options *options)
{
    const frit_array *const inputs[] = {x, v};
    const frit_array *const outputs[] = {mean};
    return frit_run(context, stream, &friti_operation_softmax_dot, inputs, outputs, info, options);
}

frit_status frit_batch_logsumexp(frit_context *context, frit_stream stream, const frit_array *x,
                                 const frit_array *y, int32_t *info, const frit_options *options)
{
    const frit_array *const inputs[] = {x};
    const frit_array *const outputs[] = {y};
    return frit_run(context, stream, &friti_operation_logsumexp, inputs, outputs, info, options);
}

frit_status frit_batch_soc_project(frit_context *context, frit_stream stream, const frit_array *x,
                                   const frit_array *mu, const frit_array *y, int32_t *info,
                                   const frit_options *options)
{
    const frit_array *const inputs[] = {x, mu};
    const frit_array *const outputs[] = {y};
    return frit_run(context, stream, &friti_operation_soc_project, inputs, outputs, info, options);
}

frit_status frit_batch_soc_project_dual(frit_context *context, frit_stream stream,
                                        const frit_array *x, const frit_array *mu,
                                        const frit_array *y, int32_t *info,
                                        const frit_options *options)
{
    const frit_array *const inputs[] = {x, mu};
    const frit_array *const outputs[] = {y};
    return frit_run(context, stream, &friti_operation_soc_project_dual, inputs, outputs, info,
                    options);
}

frit_status frit_batch_robot_pose(frit_context *context, frit_stream stream, const frit_array *tree,
                                  const frit_array *joints, const frit_array *inertias,
                                  const frit_array *drives, const frit_array *gravity,
                                  const frit_array *q, const frit_array *frame_bodies,
                                  const frit_array *frames, const frit_array *poses, int32_t *info,
                                  const frit_options *options)
{
    const frit_array *const inputs[] = {tree,    joints, inertias,     drives,
                                        gravity, q,      frame_bodies, frames};
    const frit_array *const outputs[] = {poses};
    return frit_run(context, stream, &friti_operation_robot_pose, inputs, outputs, info, options);
}

frit_status frit_batch_robot_jacobian(frit_context *context, frit_stream stream,
                                      const frit_array *tree, const frit_array *joints,
                                      const frit_array *inertias, const frit_array *drives,
                                      const frit_array *gravity, const frit_array *q,
                                      const frit_array *frame_bodies, const frit_array *frames,
                                      const frit_array *J, int32_t *info,
                                      const frit_options *options)
{
    const frit_array *const inputs[] = {tree,    joints, inertias,     drives,
                                        gravity, q,      frame_bodies, frames};
    const frit_array *const outputs[] = {J};
    return frit_run(context, stream, &friti_operation_robot_jacobian, inputs, outputs, info,
                    options);
}

frit_status frit_batch_robot_frame_motion(
    frit_context *context, frit_stream stream, const frit_array *tree, const frit_array *joints,
    const frit_array *inertias, const frit_array *drives, const frit_array *gravity,
    const frit_array *q, const frit_array *v, const frit_array *frame_bodies,
    const frit_array *frames, const frit_array *a, const frit_array *velocities,
    const frit_array *accelerations, int32_t *info, const frit_options *options)
{
    const frit_array *const inputs[] = {tree, joints, inertias,     drives, gravity,
                                        q,    v,      frame_bodies, frames, a};
    const frit_array *const outputs[] = {velocities, accelerations};
    return frit_run(context, stream, &friti_operation_robot_frame_motion, inputs, outputs, info,
                    options);
}

frit_status frit_batch_robot_center_of_mass(frit_context *context, frit_stream stream,
                                            const frit_array *tree, const frit_array *joints,
                                            const frit_array *inertias, const frit_array *drives,
                                            const frit_array *gravity, const frit_array *q,
                                            const frit_array *center, const frit_array *J,
                                            int32_t *info, const frit_options *options)
{
    const frit_array *const inputs[] = {tree, joints, inertias, drives, gravity, q};
    const frit_array *const outputs[] = {center, J};
    return frit_run(context, stream, &friti_operation_robot_center_of_mass, inputs, outputs, info,
                    options);
}

frit_status frit_batch_robot_inverse_dynamics(
    frit_context *context, frit_stream stream, const frit_array *tree, const frit_array *joints,
    const frit_array *inertias, const frit_array *drives, const frit_array *gravity,
    const frit_array *q, const frit_array *v, const frit_array *a, const frit_array *frame_bodies,
    const frit_array *frames, const frit_array *forces, const frit_array *tau, int32_t *info,
    const frit_options *options)
{
    const frit_array *const inputs[] = {tree, joints, inertias,     drives, gravity, q,
                                        v,    a,      frame_bodies, frames, forces};
    const frit_array *const outputs[] = {tau};
    return frit_run(context, stream, &friti_operation_robot_inverse_dynamics, inputs, outputs, info,
                    options);
}

frit_status frit_batch_robot_mass_matrix(frit_context *context, frit_stream stream,
                                         const frit_array *tree, const frit_array *joints,
                                         const frit_array *inertias, const frit_array *drives,
                                         const frit_array *gravity, const frit_array *q,
                                         const frit_array *M, int32_t *info,
                                         const frit_options *options)
{
    const frit_array *const inputs[] = {tree, joints, inertias, drives, gravity, q};
    const frit_array *const outputs[] = {M};
    return frit_run(context, stream, &friti_operation_robot_mass_matrix, inputs, outputs, info,
                    options);
}

frit_status frit_batch_robot_forward_dynamics(
    frit_context *context, frit_stream stream, const frit_array *tree, const frit_array *joints,
    const frit_array *inertias, const frit_array *drives, const frit_array *gravity,
    const frit_array *q, const frit_array *v, const frit_array *tau, const frit_array *frame_bodies,
    const frit_array *frames, const frit_array *forces, const frit_array *a, int32_t *info,
    const frit_options *options)
{
    const frit_array *const inputs[] = {tree, joints, inertias,     drives, gravity, q,
                                        v,    tau,    frame_bodies, frames, forces};
    const frit_array *const outputs[] = {a};
    return frit_run(context, stream, &friti_operation_robot_forward_dynamics, inputs, outputs, info,
                    options);
}

frit_status frit_batch_robot_inverse_dynamics_derivatives(
    frit_context *context, frit_stream stream, const frit_array *tree, const frit_array *joints,
    const frit_array *inertias, const frit_array *drives, const frit_array *gravity,
    const frit_array *q, const frit_array *v, const frit_array *a, const frit_array *dtau_dq,
    const frit_array *dtau_dv, int32_t *info, const frit_options *options)
{
    const frit_array *const inputs[] = {tree, joints, inertias, drives, gravity, q, v, a};
    const frit_array *const outputs[] = {dtau_dq, dtau_dv};
    return frit_run(context, stream, &friti_operation_robot_inverse_dynamics_derivatives, inputs,
                    outputs, info, options);
}

frit_status frit_batch_robot_forward_dynamics_derivatives(
    frit_context *context, frit_stream stream, const frit_array *tree, const frit_array *joints,
    const frit_array *inertias, const frit_array *drives, const frit_array *gravity,
    const frit_array *q, const frit_array *v, const frit_array *tau, const frit_array *da_dq,
    const frit_array *da_dv, const frit_array *da_dtau, const frit_array *a, int32_t *info,
    const frit_options *options)
{
    const frit_array *const inputs[] = {tree, joints, inertias, drives, gravity, q, v, tau};
    const frit_array *const outputs[] = {da_dq, da_dv, da_dtau, a};
    return frit_run(context, stream, &friti_operation_robot_forward_dynamics_derivatives, inputs,
                    outputs, info, options);
}

frit_status frit_batch_robot_inertia_regressor(frit_context *context, frit_stream stream,
                                               const frit_array *tree, const frit_array *joints,
                                               const frit_array *inertias, const frit_array *drives,
                                               const frit_array *gravity, const frit_array *q,
                                               const frit_array *v, const frit_array *a,
                                               const frit_array *Y, int32_t *info,
                                               const frit_options *options)
{
    const frit_array *const inputs[] = {tree, joints, inertias, drives, gravity, q, v, a};
    const frit_array *const outputs[] = {Y};
    return frit_run(context, stream, &friti_operation_robot_inertia_regressor, inputs, outputs,
                    info, options);
}

frit_status frit_batch_robot_integrate(frit_context *context, frit_stream stream,
                                       const frit_array *tree, const frit_array *joints,
                                       const frit_array *inertias, const frit_array *drives,
                                       const frit_array *gravity, const frit_array *q,
                                       const frit_array *dq, const frit_array *moved, int32_t *info,
                                       const frit_options *options)
{
    const frit_array *const inputs[] = {tree, joints, inertias, drives, gravity, q, dq};
    const frit_array *const outputs[] = {moved};
    return frit_run(context, stream, &friti_operation_robot_integrate, inputs, outputs, info,
                    options);
}

frit_status frit_batch_robot_difference(frit_context *context, frit_stream stream,
                                        const frit_array *tree, const frit_array *joints,
                                        const frit_array *inertias, const frit_array *drives,
                                        const frit_array *gravity, const frit_array *q,
                                        const frit_array *end, const frit_array *dq, int32_t *info,
                                        const frit_options *options)
{
    const frit_array *const inputs[] = {tree, joints, inertias, drives, gravity, q, end};
    const frit_array *const outputs[] = {dq};
    return frit_run(context, stream, &friti_operation_robot_difference, inputs, outputs, info,
                    options);
}

frit_status frit_batch_robot_step(frit_context *context, frit_stream stream, const frit_array *tree,
                                  const frit_array *joints, const frit_array *inertias,
                                  const frit_array *drives, const frit_array *gravity,
                                  const frit_array *q, const frit_array *v, const frit_array *tau,
                                  const frit_array *frame_bodies, const frit_array *frames,
                                  const frit_array *forces, const frit_array *next_q,
                                  const frit_array *next_v, int32_t *info,
                                  const frit_options *options)
{
    const frit_array *const inputs[] = {tree, joints, inertias,     drives, gravity, q,
                                        v,    tau,    frame_bodies, frames, forces};
    const frit_array *const outputs[] = {next_q, next_v};
    return frit_run(context, stream, &friti_operation_robot_step, inputs, outputs, info, options);
}

frit_status frit_batch_robot_rollout(frit_context *context, frit_stream stream,
                                     const frit_array *tree, const frit_array *joints,
                                     const frit_array *inertias, const frit_array *drives,
                                     const frit_array *gravity, const frit_array *q,
                                     const frit_array *v, const frit_array *tau,
                                     const frit_array *qs, const frit_array *vs, int32_t *info,
                                     const frit_options *options)
{
    const frit_array *const inputs[] = {tree, joints, inertias, drives, gravity, q, v, tau};
    const frit_array *const outputs[] = {qs, vs};
    return frit_run(context, stream, &friti_operation_robot_rollout, inputs, outputs, info,
                    options);
}

frit_status frit_batch_robot_inverse_kinematics(
    frit_context *context, frit_stream stream, const frit_array *tree, const frit_array *joints,
    const frit_array *inertias, const frit_array *drives, const frit_array *gravity,
    const frit_array *limits, const frit_array *frame_bodies, const frit_array *frames,
    const frit_array *targets, const frit_array *weights, const frit_array *q0, const frit_array *q,
    int32_t *info, const frit_options *options)
{
    const frit_array *const inputs[] = {tree,         joints, inertias, drives,  gravity, limits,
                                        frame_bodies, frames, targets,  weights, q0};
    const frit_array *const outputs[] = {q};
    return frit_run(context, stream, &friti_operation_robot_inverse_kinematics, inputs, outputs,
                    info, options);
}
