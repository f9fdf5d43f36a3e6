/* Each routine's bare name, for either precision. Written by tools/names.py; do not edit. */
/* clang-format off */
#ifndef FRIT_NAMES_H
#define FRIT_NAMES_H

#ifdef __cplusplus

FRIT_FN int frit_team_argmax(frit_team t, float *key, int index) { return frit_team_argmax_f32(t, key, index); }
FRIT_FN int frit_team_argmax(frit_team t, double *key, int index) { return frit_team_argmax_f64(t, key, index); }
FRIT_FN int frit_team_argmin(frit_team t, float *key, int index) { return frit_team_argmin_f32(t, key, index); }
FRIT_FN int frit_team_argmin(frit_team t, double *key, int index) { return frit_team_argmin_f64(t, key, index); }
FRIT_FN int frit_argmax(frit_team t, frit_view_f32 x) { return frit_argmax_f32(t, x); }
FRIT_FN int frit_argmax(frit_team t, frit_view_f64 x) { return frit_argmax_f64(t, x); }
FRIT_FN int frit_argmin(frit_team t, frit_view_f32 x) { return frit_argmin_f32(t, x); }
FRIT_FN int frit_argmin(frit_team t, frit_view_f64 x) { return frit_argmin_f64(t, x); }
FRIT_FN int frit_iamax(frit_team t, frit_view_f32 x) { return frit_iamax_f32(t, x); }
FRIT_FN int frit_iamax(frit_team t, frit_view_f64 x) { return frit_iamax_f64(t, x); }
FRIT_FN void frit_cumsum(frit_team t, frit_view_f32 X, frit_view_f32 Y) { return frit_cumsum_f32(t, X, Y); }
FRIT_FN void frit_cumsum(frit_team t, frit_view_f64 X, frit_view_f64 Y) { return frit_cumsum_f64(t, X, Y); }
FRIT_FN void frit_cumsum_exclusive(frit_team t, frit_view_f32 X, frit_view_f32 Y) { return frit_cumsum_exclusive_f32(t, X, Y); }
FRIT_FN void frit_cumsum_exclusive(frit_team t, frit_view_f64 X, frit_view_f64 Y) { return frit_cumsum_exclusive_f64(t, X, Y); }
FRIT_FN float frit_dot(frit_team t, frit_view_f32 X, frit_view_f32 Y) { return frit_dot_f32(t, X, Y); }
FRIT_FN double frit_dot(frit_team t, frit_view_f64 X, frit_view_f64 Y) { return frit_dot_f64(t, X, Y); }
FRIT_FN float frit_sum(frit_team t, frit_view_f32 X) { return frit_sum_f32(t, X); }
FRIT_FN double frit_sum(frit_team t, frit_view_f64 X) { return frit_sum_f64(t, X); }
FRIT_FN float frit_asum(frit_team t, frit_view_f32 X) { return frit_asum_f32(t, X); }
FRIT_FN double frit_asum(frit_team t, frit_view_f64 X) { return frit_asum_f64(t, X); }
FRIT_FN float frit_asum_diff(frit_team t, frit_view_f32 X, frit_view_f32 Y) { return frit_asum_diff_f32(t, X, Y); }
FRIT_FN double frit_asum_diff(frit_team t, frit_view_f64 X, frit_view_f64 Y) { return frit_asum_diff_f64(t, X, Y); }
FRIT_FN float frit_amax(frit_team t, frit_view_f32 X) { return frit_amax_f32(t, X); }
FRIT_FN double frit_amax(frit_team t, frit_view_f64 X) { return frit_amax_f64(t, X); }
FRIT_FN float frit_nrm2(frit_team t, frit_view_f32 X) { return frit_nrm2_f32(t, X); }
FRIT_FN double frit_nrm2(frit_team t, frit_view_f64 X) { return frit_nrm2_f64(t, X); }
FRIT_FN void frit_copy(frit_team t, frit_view_f32 X, frit_view_f32 Y) { return frit_copy_f32(t, X, Y); }
FRIT_FN void frit_copy(frit_team t, frit_view_f64 X, frit_view_f64 Y) { return frit_copy_f64(t, X, Y); }
FRIT_FN void frit_fill(frit_team t, float value, frit_view_f32 X) { return frit_fill_f32(t, value, X); }
FRIT_FN void frit_fill(frit_team t, double value, frit_view_f64 X) { return frit_fill_f64(t, value, X); }
FRIT_FN void frit_scal(frit_team t, float alpha, frit_view_f32 X) { return frit_scal_f32(t, alpha, X); }
FRIT_FN void frit_scal(frit_team t, double alpha, frit_view_f64 X) { return frit_scal_f64(t, alpha, X); }
FRIT_FN void frit_axpy(frit_team t, float alpha, frit_view_f32 X, frit_view_f32 Y) { return frit_axpy_f32(t, alpha, X, Y); }
FRIT_FN void frit_axpy(frit_team t, double alpha, frit_view_f64 X, frit_view_f64 Y) { return frit_axpy_f64(t, alpha, X, Y); }
FRIT_FN void frit_geam(frit_team t, float alpha, frit_view_f32 X, float beta, frit_view_f32 Y, frit_view_f32 Z) { return frit_geam_f32(t, alpha, X, beta, Y, Z); }
FRIT_FN void frit_geam(frit_team t, double alpha, frit_view_f64 X, double beta, frit_view_f64 Y, frit_view_f64 Z) { return frit_geam_f64(t, alpha, X, beta, Y, Z); }
FRIT_FN void frit_axpby(frit_team t, float alpha, frit_view_f32 X, float beta, frit_view_f32 Y) { return frit_axpby_f32(t, alpha, X, beta, Y); }
FRIT_FN void frit_axpby(frit_team t, double alpha, frit_view_f64 X, double beta, frit_view_f64 Y) { return frit_axpby_f64(t, alpha, X, beta, Y); }
FRIT_FN void frit_swap(frit_team t, frit_view_f32 X, frit_view_f32 Y) { return frit_swap_f32(t, X, Y); }
FRIT_FN void frit_swap(frit_team t, frit_view_f64 X, frit_view_f64 Y) { return frit_swap_f64(t, X, Y); }
FRIT_FN void frit_clip(frit_team t, frit_view_f32 X, frit_view_f32 lower, frit_view_f32 upper, frit_view_f32 Y) { return frit_clip_f32(t, X, lower, upper, Y); }
FRIT_FN void frit_clip(frit_team t, frit_view_f64 X, frit_view_f64 lower, frit_view_f64 upper, frit_view_f64 Y) { return frit_clip_f64(t, X, lower, upper, Y); }
FRIT_FN void frit_abs(frit_team t, frit_view_f32 X, frit_view_f32 Y) { return frit_abs_f32(t, X, Y); }
FRIT_FN void frit_abs(frit_team t, frit_view_f64 X, frit_view_f64 Y) { return frit_abs_f64(t, X, Y); }
FRIT_FN void frit_elementwise(frit_team t, frit_binary op, frit_view_f32 X, frit_view_f32 Y, frit_view_f32 Z) { return frit_elementwise_f32(t, op, X, Y, Z); }
FRIT_FN void frit_elementwise(frit_team t, frit_binary op, frit_view_f64 X, frit_view_f64 Y, frit_view_f64 Z) { return frit_elementwise_f64(t, op, X, Y, Z); }
FRIT_FN void frit_elementwise_scalar(frit_team t, frit_binary op, frit_view_f32 X, float y, frit_view_f32 Z) { return frit_elementwise_scalar_f32(t, op, X, y, Z); }
FRIT_FN void frit_elementwise_scalar(frit_team t, frit_binary op, frit_view_f64 X, double y, frit_view_f64 Z) { return frit_elementwise_scalar_f64(t, op, X, y, Z); }
FRIT_FN void frit_set_identity(frit_team t, frit_view_f32 A) { return frit_set_identity_f32(t, A); }
FRIT_FN void frit_set_identity(frit_team t, frit_view_f64 A) { return frit_set_identity_f64(t, A); }
FRIT_FN void frit_add_identity(frit_team t, float alpha, frit_view_f32 A) { return frit_add_identity_f32(t, alpha, A); }
FRIT_FN void frit_add_identity(frit_team t, double alpha, frit_view_f64 A) { return frit_add_identity_f64(t, alpha, A); }
FRIT_FN void frit_transpose(frit_team t, frit_view_f32 A) { return frit_transpose_f32(t, A); }
FRIT_FN void frit_transpose(frit_team t, frit_view_f64 A) { return frit_transpose_f64(t, A); }
FRIT_FN void frit_symmetrize(frit_team t, frit_view_f32 A) { return frit_symmetrize_f32(t, A); }
FRIT_FN void frit_symmetrize(frit_team t, frit_view_f64 A) { return frit_symmetrize_f64(t, A); }
FRIT_FN void frit_gemm(frit_team t, float alpha, frit_view_f32 A, frit_view_f32 B, float beta, frit_view_f32 C) { return frit_gemm_f32(t, alpha, A, B, beta, C); }
FRIT_FN void frit_gemm(frit_team t, double alpha, frit_view_f64 A, frit_view_f64 B, double beta, frit_view_f64 C) { return frit_gemm_f64(t, alpha, A, B, beta, C); }
FRIT_FN void frit_gemv(frit_team t, float alpha, frit_view_f32 A, frit_view_f32 x, float beta, frit_view_f32 y) { return frit_gemv_f32(t, alpha, A, x, beta, y); }
FRIT_FN void frit_gemv(frit_team t, double alpha, frit_view_f64 A, frit_view_f64 x, double beta, frit_view_f64 y) { return frit_gemv_f64(t, alpha, A, x, beta, y); }
FRIT_FN void frit_syrk(frit_team t, float alpha, frit_view_f32 A, float beta, frit_view_f32 C) { return frit_syrk_f32(t, alpha, A, beta, C); }
FRIT_FN void frit_syrk(frit_team t, double alpha, frit_view_f64 A, double beta, frit_view_f64 C) { return frit_syrk_f64(t, alpha, A, beta, C); }
FRIT_FN float frit_rotg(float a, float b, float *c, float *s) { return frit_rotg_f32(a, b, c, s); }
FRIT_FN double frit_rotg(double a, double b, double *c, double *s) { return frit_rotg_f64(a, b, c, s); }
FRIT_FN void frit_rot(frit_team t, frit_view_f32 X, frit_view_f32 Y, float c, float s) { return frit_rot_f32(t, X, Y, c, s); }
FRIT_FN void frit_rot(frit_team t, frit_view_f64 X, frit_view_f64 Y, double c, double s) { return frit_rot_f64(t, X, Y, c, s); }
FRIT_FN void frit_gemm_indexed(frit_team t, int count, float alpha, frit_stack_f32 A, const int *a, frit_stack_f32 B, const int *b, float beta, frit_stack_f32 C, const int *c) { return frit_gemm_indexed_f32(t, count, alpha, A, a, B, b, beta, C, c); }
FRIT_FN void frit_gemm_indexed(frit_team t, int count, double alpha, frit_stack_f64 A, const int *a, frit_stack_f64 B, const int *b, double beta, frit_stack_f64 C, const int *c) { return frit_gemm_indexed_f64(t, count, alpha, A, a, B, b, beta, C, c); }
FRIT_FN void frit_gemm_scatter(frit_team t, int count, float alpha, frit_stack_f32 A, const int *a, frit_stack_f32 B, const int *b, frit_stack_f32 C, const int *c) { return frit_gemm_scatter_f32(t, count, alpha, A, a, B, b, C, c); }
FRIT_FN void frit_gemm_scatter(frit_team t, int count, double alpha, frit_stack_f64 A, const int *a, frit_stack_f64 B, const int *b, frit_stack_f64 C, const int *c) { return frit_gemm_scatter_f64(t, count, alpha, A, a, B, b, C, c); }
FRIT_FN void frit_ger(frit_team t, float alpha, frit_view_f32 x, frit_view_f32 y, frit_view_f32 A) { return frit_ger_f32(t, alpha, x, y, A); }
FRIT_FN void frit_ger(frit_team t, double alpha, frit_view_f64 x, frit_view_f64 y, frit_view_f64 A) { return frit_ger_f64(t, alpha, x, y, A); }
FRIT_FN void frit_syr2k(frit_team t, float alpha, frit_view_f32 A, frit_view_f32 B, float beta, frit_view_f32 C) { return frit_syr2k_f32(t, alpha, A, B, beta, C); }
FRIT_FN void frit_syr2k(frit_team t, double alpha, frit_view_f64 A, frit_view_f64 B, double beta, frit_view_f64 C) { return frit_syr2k_f64(t, alpha, A, B, beta, C); }
FRIT_FN void frit_symm(frit_team t, float alpha, frit_view_f32 A, frit_view_f32 B, float beta, frit_view_f32 C) { return frit_symm_f32(t, alpha, A, B, beta, C); }
FRIT_FN void frit_symm(frit_team t, double alpha, frit_view_f64 A, frit_view_f64 B, double beta, frit_view_f64 C) { return frit_symm_f64(t, alpha, A, B, beta, C); }
FRIT_FN void frit_symv(frit_team t, float alpha, frit_view_f32 A, frit_view_f32 x, float beta, frit_view_f32 y) { return frit_symv_f32(t, alpha, A, x, beta, y); }
FRIT_FN void frit_symv(frit_team t, double alpha, frit_view_f64 A, frit_view_f64 x, double beta, frit_view_f64 y) { return frit_symv_f64(t, alpha, A, x, beta, y); }
FRIT_FN void frit_trmm(frit_team t, float alpha, frit_view_f32 A, frit_view_f32 B) { return frit_trmm_f32(t, alpha, A, B); }
FRIT_FN void frit_trmm(frit_team t, double alpha, frit_view_f64 A, frit_view_f64 B) { return frit_trmm_f64(t, alpha, A, B); }
FRIT_FN void frit_trmv(frit_team t, frit_view_f32 A, frit_view_f32 x) { return frit_trmv_f32(t, A, x); }
FRIT_FN void frit_trmv(frit_team t, frit_view_f64 A, frit_view_f64 x) { return frit_trmv_f64(t, A, x); }
FRIT_FN void frit_dgmm(frit_team t, float alpha, frit_view_f32 d, frit_view_f32 B, frit_view_f32 C) { return frit_dgmm_f32(t, alpha, d, B, C); }
FRIT_FN void frit_dgmm(frit_team t, double alpha, frit_view_f64 d, frit_view_f64 B, frit_view_f64 C) { return frit_dgmm_f64(t, alpha, d, B, C); }
FRIT_FN int frit_trsm(frit_team t, frit_view_f32 A, frit_view_f32 B) { return frit_trsm_f32(t, A, B); }
FRIT_FN int frit_trsm(frit_team t, frit_view_f64 A, frit_view_f64 B) { return frit_trsm_f64(t, A, B); }
FRIT_FN int frit_trsm_right(frit_team t, frit_view_f32 A, frit_view_f32 B) { return frit_trsm_right_f32(t, A, B); }
FRIT_FN int frit_trsm_right(frit_team t, frit_view_f64 A, frit_view_f64 B) { return frit_trsm_right_f64(t, A, B); }
FRIT_FN int frit_trsv(frit_team t, frit_view_f32 A, frit_view_f32 x) { return frit_trsv_f32(t, A, x); }
FRIT_FN int frit_trsv(frit_team t, frit_view_f64 A, frit_view_f64 x) { return frit_trsv_f64(t, A, x); }
FRIT_FN int frit_btsv_cyclic(frit_team t, frit_stack_f32 D, frit_stack_f32 C, frit_view_f32 x, float *work) { return frit_btsv_cyclic_f32(t, D, C, x, work); }
FRIT_FN int frit_btsv_cyclic(frit_team t, frit_stack_f64 D, frit_stack_f64 C, frit_view_f64 x, double *work) { return frit_btsv_cyclic_f64(t, D, C, x, work); }
FRIT_FN void frit_bilinear(frit_team t, float alpha, frit_view_f32 X, frit_view_f32 A, frit_view_f32 Y, float beta, frit_view_f32 C, float *work) { return frit_bilinear_f32(t, alpha, X, A, Y, beta, C, work); }
FRIT_FN void frit_bilinear(frit_team t, double alpha, frit_view_f64 X, frit_view_f64 A, frit_view_f64 Y, double beta, frit_view_f64 C, double *work) { return frit_bilinear_f64(t, alpha, X, A, Y, beta, C, work); }
FRIT_FN void frit_congruence(frit_team t, float alpha, frit_view_f32 X, frit_view_f32 S, float beta, frit_view_f32 C, float *work) { return frit_congruence_f32(t, alpha, X, S, beta, C, work); }
FRIT_FN void frit_congruence(frit_team t, double alpha, frit_view_f64 X, frit_view_f64 S, double beta, frit_view_f64 C, double *work) { return frit_congruence_f64(t, alpha, X, S, beta, C, work); }
FRIT_FN void frit_tensor_contract(frit_team t, float alpha, frit_stack_f32 S, frit_view_f32 v, float beta, frit_view_f32 C) { return frit_tensor_contract_f32(t, alpha, S, v, beta, C); }
FRIT_FN void frit_tensor_contract(frit_team t, double alpha, frit_stack_f64 S, frit_view_f64 v, double beta, frit_view_f64 C) { return frit_tensor_contract_f64(t, alpha, S, v, beta, C); }
FRIT_FN void frit_tensor_bilinear(frit_team t, float alpha, frit_view_f32 u, frit_stack_f32 S, frit_view_f32 v, float beta, frit_view_f32 y) { return frit_tensor_bilinear_f32(t, alpha, u, S, v, beta, y); }
FRIT_FN void frit_tensor_bilinear(frit_team t, double alpha, frit_view_f64 u, frit_stack_f64 S, frit_view_f64 v, double beta, frit_view_f64 y) { return frit_tensor_bilinear_f64(t, alpha, u, S, v, beta, y); }
FRIT_FN int frit_lqr(frit_team t, frit_lq_problem_f32 p, float rho, frit_stack_f32 gains, frit_view_f32 feedforward, frit_view_f32 P, frit_view_f32 x, frit_view_f32 u, float *work) { return frit_lqr_f32(t, p, rho, gains, feedforward, P, x, u, work); }
FRIT_FN int frit_lqr(frit_team t, frit_lq_problem_f64 p, double rho, frit_stack_f64 gains, frit_view_f64 feedforward, frit_view_f64 P, frit_view_f64 x, frit_view_f64 u, double *work) { return frit_lqr_f64(t, p, rho, gains, feedforward, P, x, u, work); }
FRIT_FN int frit_pcg(frit_team t, frit_stack_f32 D, frit_stack_f32 C, frit_stack_f32 PD, frit_stack_f32 PC, frit_view_f32 b, frit_view_f32 x, float relative, float absolute, int most_iterations, int *iterations, float *work) { return frit_pcg_f32(t, D, C, PD, PC, b, x, relative, absolute, most_iterations, iterations, work); }
FRIT_FN int frit_pcg(frit_team t, frit_stack_f64 D, frit_stack_f64 C, frit_stack_f64 PD, frit_stack_f64 PC, frit_view_f64 b, frit_view_f64 x, double relative, double absolute, int most_iterations, int *iterations, double *work) { return frit_pcg_f64(t, D, C, PD, PC, b, x, relative, absolute, most_iterations, iterations, work); }
FRIT_FN int frit_block_jacobi(frit_team t, frit_stack_f32 D, frit_stack_f32 PD, float *work) { return frit_block_jacobi_f32(t, D, PD, work); }
FRIT_FN int frit_block_jacobi(frit_team t, frit_stack_f64 D, frit_stack_f64 PD, double *work) { return frit_block_jacobi_f64(t, D, PD, work); }
FRIT_FN int frit_stair(frit_team t, frit_stack_f32 D, frit_stack_f32 C, frit_stack_f32 PD, frit_stack_f32 PC, float *work) { return frit_stair_f32(t, D, C, PD, PC, work); }
FRIT_FN int frit_stair(frit_team t, frit_stack_f64 D, frit_stack_f64 C, frit_stack_f64 PD, frit_stack_f64 PC, double *work) { return frit_stair_f64(t, D, C, PD, PC, work); }
FRIT_FN int frit_kkt_schur(frit_team t, frit_lq_problem_f32 p, frit_stack_f32 D, frit_stack_f32 C, frit_view_f32 rhs, float *work) { return frit_kkt_schur_f32(t, p, D, C, rhs, work); }
FRIT_FN int frit_kkt_schur(frit_team t, frit_lq_problem_f64 p, frit_stack_f64 D, frit_stack_f64 C, frit_view_f64 rhs, double *work) { return frit_kkt_schur_f64(t, p, D, C, rhs, work); }
FRIT_FN int frit_kkt_recover(frit_team t, frit_lq_problem_f32 p, frit_view_f32 lambda, frit_view_f32 x, frit_view_f32 u, float *work) { return frit_kkt_recover_f32(t, p, lambda, x, u, work); }
FRIT_FN int frit_kkt_recover(frit_team t, frit_lq_problem_f64 p, frit_view_f64 lambda, frit_view_f64 x, frit_view_f64 u, double *work) { return frit_kkt_recover_f64(t, p, lambda, x, u, work); }
FRIT_FN int frit_riccati_gain(frit_team t, frit_view_f32 P, frit_view_f32 A, frit_view_f32 B, frit_view_f32 R, float rho, frit_view_f32 gain, float *work) { return frit_riccati_gain_f32(t, P, A, B, R, rho, gain, work); }
FRIT_FN int frit_riccati_gain(frit_team t, frit_view_f64 P, frit_view_f64 A, frit_view_f64 B, frit_view_f64 R, double rho, frit_view_f64 gain, double *work) { return frit_riccati_gain_f64(t, P, A, B, R, rho, gain, work); }
FRIT_FN int frit_kalman_update(frit_team t, frit_view_f32 x, frit_view_f32 P, frit_view_f32 H, frit_view_f32 R, frit_view_f32 innovation, float *work) { return frit_kalman_update_f32(t, x, P, H, R, innovation, work); }
FRIT_FN int frit_kalman_update(frit_team t, frit_view_f64 x, frit_view_f64 P, frit_view_f64 H, frit_view_f64 R, frit_view_f64 innovation, double *work) { return frit_kalman_update_f64(t, x, P, H, R, innovation, work); }
FRIT_FN int frit_gauss_newton_step(frit_team t, frit_view_f32 J, frit_view_f32 r, float lambda, frit_damping damping, frit_view_f32 step, frit_view_f32 gradient, frit_view_f32 diagonal, float *work) { return frit_gauss_newton_step_f32(t, J, r, lambda, damping, step, gradient, diagonal, work); }
FRIT_FN int frit_gauss_newton_step(frit_team t, frit_view_f64 J, frit_view_f64 r, double lambda, frit_damping damping, frit_view_f64 step, frit_view_f64 gradient, frit_view_f64 diagonal, double *work) { return frit_gauss_newton_step_f64(t, J, r, lambda, damping, step, gradient, diagonal, work); }
FRIT_FN void frit_btmv(frit_team t, float alpha, frit_stack_f32 below, frit_stack_f32 D, frit_stack_f32 above, frit_view_f32 x, float beta, frit_view_f32 y) { return frit_btmv_f32(t, alpha, below, D, above, x, beta, y); }
FRIT_FN void frit_btmv(frit_team t, double alpha, frit_stack_f64 below, frit_stack_f64 D, frit_stack_f64 above, frit_view_f64 x, double beta, frit_view_f64 y) { return frit_btmv_f64(t, alpha, below, D, above, x, beta, y); }
FRIT_FN int frit_bttrf(frit_team t, frit_stack_f32 D, frit_stack_f32 C) { return frit_bttrf_f32(t, D, C); }
FRIT_FN int frit_bttrf(frit_team t, frit_stack_f64 D, frit_stack_f64 C) { return frit_bttrf_f64(t, D, C); }
FRIT_FN int frit_bttrs(frit_team t, frit_stack_f32 F, frit_stack_f32 G, frit_view_f32 x) { return frit_bttrs_f32(t, F, G, x); }
FRIT_FN int frit_bttrs(frit_team t, frit_stack_f64 F, frit_stack_f64 G, frit_view_f64 x) { return frit_bttrs_f64(t, F, G, x); }
FRIT_FN int frit_btsv(frit_team t, frit_stack_f32 D, frit_stack_f32 C, frit_view_f32 x) { return frit_btsv_f32(t, D, C, x); }
FRIT_FN int frit_btsv(frit_team t, frit_stack_f64 D, frit_stack_f64 C, frit_view_f64 x) { return frit_btsv_f64(t, D, C, x); }
FRIT_FN float frit_broadcast(frit_team t, float value, int source) { return frit_broadcast_f32(t, value, source); }
FRIT_FN double frit_broadcast(frit_team t, double value, int source) { return frit_broadcast_f64(t, value, source); }
FRIT_FN float frit_team_sum(frit_team t, float value) { return frit_team_sum_f32(t, value); }
FRIT_FN double frit_team_sum(frit_team t, double value) { return frit_team_sum_f64(t, value); }
FRIT_FN float frit_team_max(frit_team t, float value) { return frit_team_max_f32(t, value); }
FRIT_FN double frit_team_max(frit_team t, double value) { return frit_team_max_f64(t, value); }
FRIT_FN float frit_team_min(frit_team t, float value) { return frit_team_min_f32(t, value); }
FRIT_FN double frit_team_min(frit_team t, double value) { return frit_team_min_f64(t, value); }
FRIT_FN frit_view_f32 frit_input(const frit_item_f32 * item, int i) { return frit_input_f32(item, i); }
FRIT_FN frit_view_f64 frit_input(const frit_item_f64 * item, int i) { return frit_input_f64(item, i); }
FRIT_FN frit_view_f32 frit_output(const frit_item_f32 * item, int i) { return frit_output_f32(item, i); }
FRIT_FN frit_view_f64 frit_output(const frit_item_f64 * item, int i) { return frit_output_f64(item, i); }
FRIT_FN frit_stack_f32 frit_input_stack(const frit_item_f32 * item, int i) { return frit_input_stack_f32(item, i); }
FRIT_FN frit_stack_f64 frit_input_stack(const frit_item_f64 * item, int i) { return frit_input_stack_f64(item, i); }
FRIT_FN frit_stack_f32 frit_output_stack(const frit_item_f32 * item, int i) { return frit_output_stack_f32(item, i); }
FRIT_FN frit_stack_f64 frit_output_stack(const frit_item_f64 * item, int i) { return frit_output_stack_f64(item, i); }
FRIT_FN const int * frit_input_integers(const frit_item_f32 * item, int i) { return frit_input_integers_f32(item, i); }
FRIT_FN const int * frit_input_integers(const frit_item_f64 * item, int i) { return frit_input_integers_f64(item, i); }
FRIT_FN int * frit_output_integers(const frit_item_f32 * item, int i) { return frit_output_integers_f32(item, i); }
FRIT_FN int * frit_output_integers(const frit_item_f64 * item, int i) { return frit_output_integers_f64(item, i); }
FRIT_FN bool frit_is_wanted(const frit_item_f32 * item, int i) { return frit_is_wanted_f32(item, i); }
FRIT_FN bool frit_is_wanted(const frit_item_f64 * item, int i) { return frit_is_wanted_f64(item, i); }
FRIT_FN float frit_option(const frit_item_f32 * item, int i) { return frit_option_f32(item, i); }
FRIT_FN double frit_option(const frit_item_f64 * item, int i) { return frit_option_f64(item, i); }
FRIT_FN float * frit_work(const frit_item_f32 * item) { return frit_work_f32(item); }
FRIT_FN double * frit_work(const frit_item_f64 * item) { return frit_work_f64(item); }
FRIT_FN float frit_fma(frit_team t, float a, float b, float c) { return frit_fma_f32(t, a, b, c); }
FRIT_FN double frit_fma(frit_team t, double a, double b, double c) { return frit_fma_f64(t, a, b, c); }
FRIT_FN float frit_mul(frit_team t, float a, float b) { return frit_mul_f32(t, a, b); }
FRIT_FN double frit_mul(frit_team t, double a, double b) { return frit_mul_f64(t, a, b); }
FRIT_FN frit_view_f32 frit_strided(const float *p, int m, int n, ptrdiff_t row_stride, ptrdiff_t col_stride) { return frit_strided_f32(p, m, n, row_stride, col_stride); }
FRIT_FN frit_view_f64 frit_strided(const double *p, int m, int n, ptrdiff_t row_stride, ptrdiff_t col_stride) { return frit_strided_f64(p, m, n, row_stride, col_stride); }
FRIT_FN frit_view_f32 frit_mat(const float *p, int m, int n) { return frit_mat_f32(p, m, n); }
FRIT_FN frit_view_f64 frit_mat(const double *p, int m, int n) { return frit_mat_f64(p, m, n); }
FRIT_FN frit_view_f32 frit_mat_rm(const float *p, int m, int n) { return frit_mat_rm_f32(p, m, n); }
FRIT_FN frit_view_f64 frit_mat_rm(const double *p, int m, int n) { return frit_mat_rm_f64(p, m, n); }
FRIT_FN frit_view_f32 frit_vec(const float *p, int n) { return frit_vec_f32(p, n); }
FRIT_FN frit_view_f64 frit_vec(const double *p, int n) { return frit_vec_f64(p, n); }
FRIT_FN frit_view_f32 friti_fixed(frit_view_f32 A) { return friti_fixed_f32(A); }
FRIT_FN frit_view_f64 friti_fixed(frit_view_f64 A) { return friti_fixed_f64(A); }
FRIT_FN frit_view_f32 frit_mat_like(const float *p, int m, int n, frit_view_f32 like) { return frit_mat_like_f32(p, m, n, like); }
FRIT_FN frit_view_f64 frit_mat_like(const double *p, int m, int n, frit_view_f64 like) { return frit_mat_like_f64(p, m, n, like); }
FRIT_FN frit_view_f32 frit_aligned(frit_view_f32 A) { return frit_aligned_f32(A); }
FRIT_FN frit_view_f64 frit_aligned(frit_view_f64 A) { return frit_aligned_f64(A); }
FRIT_FN frit_view_f32 frit_full(frit_view_f32 A) { return frit_full_f32(A); }
FRIT_FN frit_view_f64 frit_full(frit_view_f64 A) { return frit_full_f64(A); }
FRIT_FN frit_view_f32 frit_lower(frit_view_f32 A) { return frit_lower_f32(A); }
FRIT_FN frit_view_f64 frit_lower(frit_view_f64 A) { return frit_lower_f64(A); }
FRIT_FN frit_view_f32 frit_upper(frit_view_f32 A) { return frit_upper_f32(A); }
FRIT_FN frit_view_f64 frit_upper(frit_view_f64 A) { return frit_upper_f64(A); }
FRIT_FN frit_view_f32 frit_unit(frit_view_f32 A) { return frit_unit_f32(A); }
FRIT_FN frit_view_f64 frit_unit(frit_view_f64 A) { return frit_unit_f64(A); }
FRIT_FN frit_view_f32 frit_symmetric(frit_view_f32 A) { return frit_symmetric_f32(A); }
FRIT_FN frit_view_f64 frit_symmetric(frit_view_f64 A) { return frit_symmetric_f64(A); }
FRIT_FN frit_view_f32 frit_trans(frit_view_f32 A) { return frit_trans_f32(A); }
FRIT_FN frit_view_f64 frit_trans(frit_view_f64 A) { return frit_trans_f64(A); }
FRIT_FN frit_view_f32 frit_sub(frit_view_f32 A, int i, int j, int m, int n) { return frit_sub_f32(A, i, j, m, n); }
FRIT_FN frit_view_f64 frit_sub(frit_view_f64 A, int i, int j, int m, int n) { return frit_sub_f64(A, i, j, m, n); }
FRIT_FN frit_view_f32 frit_col(frit_view_f32 A, int j) { return frit_col_f32(A, j); }
FRIT_FN frit_view_f64 frit_col(frit_view_f64 A, int j) { return frit_col_f64(A, j); }
FRIT_FN frit_view_f32 frit_row(frit_view_f32 A, int i) { return frit_row_f32(A, i); }
FRIT_FN frit_view_f64 frit_row(frit_view_f64 A, int i) { return frit_row_f64(A, i); }
FRIT_FN frit_view_f32 frit_diag(frit_view_f32 A) { return frit_diag_f32(A); }
FRIT_FN frit_view_f64 frit_diag(frit_view_f64 A) { return frit_diag_f64(A); }
FRIT_FN bool frit_stores(frit_view_f32 A, int i, int j) { return frit_stores_f32(A, i, j); }
FRIT_FN bool frit_stores(frit_view_f64 A, int i, int j) { return frit_stores_f64(A, i, j); }
FRIT_FN float frit_get(frit_view_f32 A, int i, int j) { return frit_get_f32(A, i, j); }
FRIT_FN double frit_get(frit_view_f64 A, int i, int j) { return frit_get_f64(A, i, j); }
FRIT_FN frit_stack_f32 frit_stack_of(frit_view_f32 first, int count, ptrdiff_t step) { return frit_stack_of_f32(first, count, step); }
FRIT_FN frit_stack_f64 frit_stack_of(frit_view_f64 first, int count, ptrdiff_t step) { return frit_stack_of_f64(first, count, step); }
FRIT_FN frit_view_f32 frit_stack_at(frit_stack_f32 s, int k) { return frit_stack_at_f32(s, k); }
FRIT_FN frit_view_f64 frit_stack_at(frit_stack_f64 s, int k) { return frit_stack_at_f64(s, k); }
FRIT_FN int frit_sytrf(frit_team t, frit_view_f32 A, int *pivots) { return frit_sytrf_f32(t, A, pivots); }
FRIT_FN int frit_sytrf(frit_team t, frit_view_f64 A, int *pivots) { return frit_sytrf_f64(t, A, pivots); }
FRIT_FN int frit_sytrs(frit_team t, frit_view_f32 LD, const int *pivots, frit_view_f32 B) { return frit_sytrs_f32(t, LD, pivots, B); }
FRIT_FN int frit_sytrs(frit_team t, frit_view_f64 LD, const int *pivots, frit_view_f64 B) { return frit_sytrs_f64(t, LD, pivots, B); }
FRIT_FN int frit_sysv(frit_team t, frit_view_f32 A, int *pivots, frit_view_f32 B) { return frit_sysv_f32(t, A, pivots, B); }
FRIT_FN int frit_sysv(frit_team t, frit_view_f64 A, int *pivots, frit_view_f64 B) { return frit_sysv_f64(t, A, pivots, B); }
FRIT_FN int frit_inertia(frit_team t, frit_view_f32 LD, const int *pivots, int *counts) { return frit_inertia_f32(t, LD, pivots, counts); }
FRIT_FN int frit_inertia(frit_team t, frit_view_f64 LD, const int *pivots, int *counts) { return frit_inertia_f64(t, LD, pivots, counts); }
FRIT_FN int frit_potrf(frit_team t, frit_view_f32 A) { return frit_potrf_f32(t, A); }
FRIT_FN int frit_potrf(frit_team t, frit_view_f64 A) { return frit_potrf_f64(t, A); }
FRIT_FN int frit_potrs(frit_team t, frit_view_f32 L, frit_view_f32 B) { return frit_potrs_f32(t, L, B); }
FRIT_FN int frit_potrs(frit_team t, frit_view_f64 L, frit_view_f64 B) { return frit_potrs_f64(t, L, B); }
FRIT_FN int frit_posv(frit_team t, frit_view_f32 A, frit_view_f32 B) { return frit_posv_f32(t, A, B); }
FRIT_FN int frit_posv(frit_team t, frit_view_f64 A, frit_view_f64 B) { return frit_posv_f64(t, A, B); }
FRIT_FN float frit_potrf_logdet(frit_team t, frit_view_f32 L) { return frit_potrf_logdet_f32(t, L); }
FRIT_FN double frit_potrf_logdet(frit_team t, frit_view_f64 L) { return frit_potrf_logdet_f64(t, L); }
FRIT_FN float frit_getrf_logdet(frit_team t, frit_view_f32 LU, const int *pivots, float *sign) { return frit_getrf_logdet_f32(t, LU, pivots, sign); }
FRIT_FN double frit_getrf_logdet(frit_team t, frit_view_f64 LU, const int *pivots, double *sign) { return frit_getrf_logdet_f64(t, LU, pivots, sign); }
FRIT_FN int frit_inv(frit_team t, frit_view_f32 A, int *work) { return frit_inv_f32(t, A, work); }
FRIT_FN int frit_inv(frit_team t, frit_view_f64 A, int *work) { return frit_inv_f64(t, A, work); }
FRIT_FN int frit_inv_spd(frit_team t, frit_view_f32 A) { return frit_inv_spd_f32(t, A); }
FRIT_FN int frit_inv_spd(frit_team t, frit_view_f64 A) { return frit_inv_spd_f64(t, A); }
FRIT_FN int frit_sytrf_nopiv(frit_team t, frit_view_f32 A) { return frit_sytrf_nopiv_f32(t, A); }
FRIT_FN int frit_sytrf_nopiv(frit_team t, frit_view_f64 A) { return frit_sytrf_nopiv_f64(t, A); }
FRIT_FN int frit_sytrs_nopiv(frit_team t, frit_view_f32 LD, frit_view_f32 B) { return frit_sytrs_nopiv_f32(t, LD, B); }
FRIT_FN int frit_sytrs_nopiv(frit_team t, frit_view_f64 LD, frit_view_f64 B) { return frit_sytrs_nopiv_f64(t, LD, B); }
FRIT_FN int frit_sysv_nopiv(frit_team t, frit_view_f32 A, frit_view_f32 B) { return frit_sysv_nopiv_f32(t, A, B); }
FRIT_FN int frit_sysv_nopiv(frit_team t, frit_view_f64 A, frit_view_f64 B) { return frit_sysv_nopiv_f64(t, A, B); }
FRIT_FN int frit_gels(frit_team t, frit_view_f32 A, frit_view_f32 tau, frit_view_f32 B) { return frit_gels_f32(t, A, tau, B); }
FRIT_FN int frit_gels(frit_team t, frit_view_f64 A, frit_view_f64 tau, frit_view_f64 B) { return frit_gels_f64(t, A, tau, B); }
FRIT_FN int frit_gelsy(frit_team t, frit_view_f32 A, frit_view_f32 B, float rcond, int *pivots, int *rank, float *work) { return frit_gelsy_f32(t, A, B, rcond, pivots, rank, work); }
FRIT_FN int frit_gelsy(frit_team t, frit_view_f64 A, frit_view_f64 B, double rcond, int *pivots, int *rank, double *work) { return frit_gelsy_f64(t, A, B, rcond, pivots, rank, work); }
FRIT_FN int frit_getrf(frit_team t, frit_view_f32 A, int *pivots) { return frit_getrf_f32(t, A, pivots); }
FRIT_FN int frit_getrf(frit_team t, frit_view_f64 A, int *pivots) { return frit_getrf_f64(t, A, pivots); }
FRIT_FN int frit_getrf_nopiv(frit_team t, frit_view_f32 A) { return frit_getrf_nopiv_f32(t, A); }
FRIT_FN int frit_getrf_nopiv(frit_team t, frit_view_f64 A) { return frit_getrf_nopiv_f64(t, A); }
FRIT_FN int frit_getrs(frit_team t, frit_view_f32 LU, const int *pivots, frit_view_f32 B) { return frit_getrs_f32(t, LU, pivots, B); }
FRIT_FN int frit_getrs(frit_team t, frit_view_f64 LU, const int *pivots, frit_view_f64 B) { return frit_getrs_f64(t, LU, pivots, B); }
FRIT_FN int frit_getrs_trans(frit_team t, frit_view_f32 LU, const int *pivots, frit_view_f32 B) { return frit_getrs_trans_f32(t, LU, pivots, B); }
FRIT_FN int frit_getrs_trans(frit_team t, frit_view_f64 LU, const int *pivots, frit_view_f64 B) { return frit_getrs_trans_f64(t, LU, pivots, B); }
FRIT_FN int frit_gesv(frit_team t, frit_view_f32 A, int *pivots, frit_view_f32 B) { return frit_gesv_f32(t, A, pivots, B); }
FRIT_FN int frit_gesv(frit_team t, frit_view_f64 A, int *pivots, frit_view_f64 B) { return frit_gesv_f64(t, A, pivots, B); }
FRIT_FN int frit_gesv_nopiv(frit_team t, frit_view_f32 A, frit_view_f32 B) { return frit_gesv_nopiv_f32(t, A, B); }
FRIT_FN int frit_gesv_nopiv(frit_team t, frit_view_f64 A, frit_view_f64 B) { return frit_gesv_nopiv_f64(t, A, B); }
FRIT_FN void frit_laswp(frit_team t, frit_view_f32 A, const int *pivots, int first, int last) { return frit_laswp_f32(t, A, pivots, first, last); }
FRIT_FN void frit_laswp(frit_team t, frit_view_f64 A, const int *pivots, int first, int last) { return frit_laswp_f64(t, A, pivots, first, last); }
FRIT_FN void frit_laswp_reverse(frit_team t, frit_view_f32 A, const int *pivots, int first, int last) { return frit_laswp_reverse_f32(t, A, pivots, first, last); }
FRIT_FN void frit_laswp_reverse(frit_team t, frit_view_f64 A, const int *pivots, int first, int last) { return frit_laswp_reverse_f64(t, A, pivots, first, last); }
FRIT_FN int frit_geqrf(frit_team t, frit_view_f32 A, frit_view_f32 tau) { return frit_geqrf_f32(t, A, tau); }
FRIT_FN int frit_geqrf(frit_team t, frit_view_f64 A, frit_view_f64 tau) { return frit_geqrf_f64(t, A, tau); }
FRIT_FN void frit_ormqr(frit_team t, frit_view_f32 QR, frit_view_f32 tau, frit_view_f32 C) { return frit_ormqr_f32(t, QR, tau, C); }
FRIT_FN void frit_ormqr(frit_team t, frit_view_f64 QR, frit_view_f64 tau, frit_view_f64 C) { return frit_ormqr_f64(t, QR, tau, C); }
FRIT_FN void frit_ormqr_trans(frit_team t, frit_view_f32 QR, frit_view_f32 tau, frit_view_f32 C) { return frit_ormqr_trans_f32(t, QR, tau, C); }
FRIT_FN void frit_ormqr_trans(frit_team t, frit_view_f64 QR, frit_view_f64 tau, frit_view_f64 C) { return frit_ormqr_trans_f64(t, QR, tau, C); }
FRIT_FN void frit_orgqr(frit_team t, frit_view_f32 A, frit_view_f32 tau) { return frit_orgqr_f32(t, A, tau); }
FRIT_FN void frit_orgqr(frit_team t, frit_view_f64 A, frit_view_f64 tau) { return frit_orgqr_f64(t, A, tau); }
FRIT_FN int frit_potrf_regularized(frit_team t, frit_view_f32 A, frit_regularization how, float rho) { return frit_potrf_regularized_f32(t, A, how, rho); }
FRIT_FN int frit_potrf_regularized(frit_team t, frit_view_f64 A, frit_regularization how, double rho) { return frit_potrf_regularized_f64(t, A, how, rho); }
FRIT_FN int frit_posv_regularized(frit_team t, frit_view_f32 A, frit_view_f32 B, frit_regularization how, float rho) { return frit_posv_regularized_f32(t, A, B, how, rho); }
FRIT_FN int frit_posv_regularized(frit_team t, frit_view_f64 A, frit_view_f64 B, frit_regularization how, double rho) { return frit_posv_regularized_f64(t, A, B, how, rho); }
FRIT_FN int frit_potrf_update(frit_team t, frit_view_f32 L, frit_view_f32 X) { return frit_potrf_update_f32(t, L, X); }
FRIT_FN int frit_potrf_update(frit_team t, frit_view_f64 L, frit_view_f64 X) { return frit_potrf_update_f64(t, L, X); }
FRIT_FN int frit_potrf_downdate(frit_team t, frit_view_f32 L, frit_view_f32 X) { return frit_potrf_downdate_f32(t, L, X); }
FRIT_FN int frit_potrf_downdate(frit_team t, frit_view_f64 L, frit_view_f64 X) { return frit_potrf_downdate_f64(t, L, X); }
FRIT_FN int frit_gesvd(frit_team t, frit_view_f32 A, frit_view_f32 U, frit_view_f32 s, frit_view_f32 V, float *work) { return frit_gesvd_f32(t, A, U, s, V, work); }
FRIT_FN int frit_gesvd(frit_team t, frit_view_f64 A, frit_view_f64 U, frit_view_f64 s, frit_view_f64 V, double *work) { return frit_gesvd_f64(t, A, U, s, V, work); }
FRIT_FN int frit_syev(frit_team t, frit_view_f32 A, frit_view_f32 w, frit_view_f32 V, float *work) { return frit_syev_f32(t, A, w, V, work); }
FRIT_FN int frit_syev(frit_team t, frit_view_f64 A, frit_view_f64 w, frit_view_f64 V, double *work) { return frit_syev_f64(t, A, w, V, work); }
FRIT_FN int frit_eig_clamp(frit_team t, frit_view_f32 A, float least, float *work) { return frit_eig_clamp_f32(t, A, least, work); }
FRIT_FN int frit_eig_clamp(frit_team t, frit_view_f64 A, double least, double *work) { return frit_eig_clamp_f64(t, A, least, work); }

#else

#define FRITI_BY_VIEW(f, key) _Generic((key), frit_view_f32: f##_f32, frit_view_f64: f##_f64)
#define FRITI_BY_STACK(f, key) _Generic((key), frit_stack_f32: f##_f32, frit_stack_f64: f##_f64)
#define FRITI_BY_ITEM(f, key) _Generic((key), frit_item_f32 *: f##_f32, const frit_item_f32 *: f##_f32, frit_item_f64 *: f##_f64, const frit_item_f64 *: f##_f64)
#define FRITI_BY_POINTER(f, key) _Generic((key), float *: f##_f32, const float *: f##_f32, double *: f##_f64, const double *: f##_f64)
#define FRITI_BY_NUMBER(f, key) _Generic((key), float: f##_f32, double: f##_f64)

#define frit_team_argmax(t, key, ...) FRITI_BY_POINTER(frit_team_argmax, key)(t, key, __VA_ARGS__)
#define frit_team_argmin(t, key, ...) FRITI_BY_POINTER(frit_team_argmin, key)(t, key, __VA_ARGS__)
#define frit_argmax(t, x) FRITI_BY_VIEW(frit_argmax, x)(t, x)
#define frit_argmin(t, x) FRITI_BY_VIEW(frit_argmin, x)(t, x)
#define frit_iamax(t, x) FRITI_BY_VIEW(frit_iamax, x)(t, x)
#define frit_cumsum(t, X, ...) FRITI_BY_VIEW(frit_cumsum, X)(t, X, __VA_ARGS__)
#define frit_cumsum_exclusive(t, X, ...) FRITI_BY_VIEW(frit_cumsum_exclusive, X)(t, X, __VA_ARGS__)
#define frit_dot(t, X, ...) FRITI_BY_VIEW(frit_dot, X)(t, X, __VA_ARGS__)
#define frit_sum(t, X) FRITI_BY_VIEW(frit_sum, X)(t, X)
#define frit_asum(t, X) FRITI_BY_VIEW(frit_asum, X)(t, X)
#define frit_asum_diff(t, X, ...) FRITI_BY_VIEW(frit_asum_diff, X)(t, X, __VA_ARGS__)
#define frit_amax(t, X) FRITI_BY_VIEW(frit_amax, X)(t, X)
#define frit_nrm2(t, X) FRITI_BY_VIEW(frit_nrm2, X)(t, X)
#define frit_copy(t, X, ...) FRITI_BY_VIEW(frit_copy, X)(t, X, __VA_ARGS__)
#define frit_fill(t, value, X) FRITI_BY_VIEW(frit_fill, X)(t, value, X)
#define frit_scal(t, alpha, X) FRITI_BY_VIEW(frit_scal, X)(t, alpha, X)
#define frit_axpy(t, alpha, X, ...) FRITI_BY_VIEW(frit_axpy, X)(t, alpha, X, __VA_ARGS__)
#define frit_geam(t, alpha, X, ...) FRITI_BY_VIEW(frit_geam, X)(t, alpha, X, __VA_ARGS__)
#define frit_axpby(t, alpha, X, ...) FRITI_BY_VIEW(frit_axpby, X)(t, alpha, X, __VA_ARGS__)
#define frit_swap(t, X, ...) FRITI_BY_VIEW(frit_swap, X)(t, X, __VA_ARGS__)
#define frit_clip(t, X, ...) FRITI_BY_VIEW(frit_clip, X)(t, X, __VA_ARGS__)
#define frit_abs(t, X, ...) FRITI_BY_VIEW(frit_abs, X)(t, X, __VA_ARGS__)
#define frit_elementwise(t, op, X, ...) FRITI_BY_VIEW(frit_elementwise, X)(t, op, X, __VA_ARGS__)
#define frit_elementwise_scalar(t, op, X, ...) FRITI_BY_VIEW(frit_elementwise_scalar, X)(t, op, X, __VA_ARGS__)
#define frit_set_identity(t, A) FRITI_BY_VIEW(frit_set_identity, A)(t, A)
#define frit_add_identity(t, alpha, A) FRITI_BY_VIEW(frit_add_identity, A)(t, alpha, A)
#define frit_transpose(t, A) FRITI_BY_VIEW(frit_transpose, A)(t, A)
#define frit_symmetrize(t, A) FRITI_BY_VIEW(frit_symmetrize, A)(t, A)
#define frit_gemm(t, alpha, A, ...) FRITI_BY_VIEW(frit_gemm, A)(t, alpha, A, __VA_ARGS__)
#define frit_gemv(t, alpha, A, ...) FRITI_BY_VIEW(frit_gemv, A)(t, alpha, A, __VA_ARGS__)
#define frit_syrk(t, alpha, A, ...) FRITI_BY_VIEW(frit_syrk, A)(t, alpha, A, __VA_ARGS__)
#define frit_rotg(a, b, c, ...) FRITI_BY_POINTER(frit_rotg, c)(a, b, c, __VA_ARGS__)
#define frit_rot(t, X, ...) FRITI_BY_VIEW(frit_rot, X)(t, X, __VA_ARGS__)
#define frit_gemm_indexed(t, count, alpha, A, ...) FRITI_BY_STACK(frit_gemm_indexed, A)(t, count, alpha, A, __VA_ARGS__)
#define frit_gemm_scatter(t, count, alpha, A, ...) FRITI_BY_STACK(frit_gemm_scatter, A)(t, count, alpha, A, __VA_ARGS__)
#define frit_ger(t, alpha, x, ...) FRITI_BY_VIEW(frit_ger, x)(t, alpha, x, __VA_ARGS__)
#define frit_syr2k(t, alpha, A, ...) FRITI_BY_VIEW(frit_syr2k, A)(t, alpha, A, __VA_ARGS__)
#define frit_symm(t, alpha, A, ...) FRITI_BY_VIEW(frit_symm, A)(t, alpha, A, __VA_ARGS__)
#define frit_symv(t, alpha, A, ...) FRITI_BY_VIEW(frit_symv, A)(t, alpha, A, __VA_ARGS__)
#define frit_trmm(t, alpha, A, ...) FRITI_BY_VIEW(frit_trmm, A)(t, alpha, A, __VA_ARGS__)
#define frit_trmv(t, A, ...) FRITI_BY_VIEW(frit_trmv, A)(t, A, __VA_ARGS__)
#define frit_dgmm(t, alpha, d, ...) FRITI_BY_VIEW(frit_dgmm, d)(t, alpha, d, __VA_ARGS__)
#define frit_trsm(t, A, ...) FRITI_BY_VIEW(frit_trsm, A)(t, A, __VA_ARGS__)
#define frit_trsm_right(t, A, ...) FRITI_BY_VIEW(frit_trsm_right, A)(t, A, __VA_ARGS__)
#define frit_trsv(t, A, ...) FRITI_BY_VIEW(frit_trsv, A)(t, A, __VA_ARGS__)
#define frit_btsv_cyclic(t, D, C, x, ...) FRITI_BY_VIEW(frit_btsv_cyclic, x)(t, D, C, x, __VA_ARGS__)
#define frit_bilinear(t, alpha, X, ...) FRITI_BY_VIEW(frit_bilinear, X)(t, alpha, X, __VA_ARGS__)
#define frit_congruence(t, alpha, X, ...) FRITI_BY_VIEW(frit_congruence, X)(t, alpha, X, __VA_ARGS__)
#define frit_tensor_contract(t, alpha, S, v, ...) FRITI_BY_VIEW(frit_tensor_contract, v)(t, alpha, S, v, __VA_ARGS__)
#define frit_tensor_bilinear(t, alpha, u, ...) FRITI_BY_VIEW(frit_tensor_bilinear, u)(t, alpha, u, __VA_ARGS__)
#define frit_lqr(t, p, rho, gains, feedforward, ...) FRITI_BY_VIEW(frit_lqr, feedforward)(t, p, rho, gains, feedforward, __VA_ARGS__)
#define frit_pcg(t, D, C, PD, PC, b, ...) FRITI_BY_VIEW(frit_pcg, b)(t, D, C, PD, PC, b, __VA_ARGS__)
#define frit_block_jacobi(t, D, ...) FRITI_BY_STACK(frit_block_jacobi, D)(t, D, __VA_ARGS__)
#define frit_stair(t, D, ...) FRITI_BY_STACK(frit_stair, D)(t, D, __VA_ARGS__)
#define frit_kkt_schur(t, p, D, C, rhs, ...) FRITI_BY_VIEW(frit_kkt_schur, rhs)(t, p, D, C, rhs, __VA_ARGS__)
#define frit_kkt_recover(t, p, lambda, ...) FRITI_BY_VIEW(frit_kkt_recover, lambda)(t, p, lambda, __VA_ARGS__)
#define frit_riccati_gain(t, P, ...) FRITI_BY_VIEW(frit_riccati_gain, P)(t, P, __VA_ARGS__)
#define frit_kalman_update(t, x, ...) FRITI_BY_VIEW(frit_kalman_update, x)(t, x, __VA_ARGS__)
#define frit_gauss_newton_step(t, J, ...) FRITI_BY_VIEW(frit_gauss_newton_step, J)(t, J, __VA_ARGS__)
#define frit_btmv(t, alpha, below, D, above, x, ...) FRITI_BY_VIEW(frit_btmv, x)(t, alpha, below, D, above, x, __VA_ARGS__)
#define frit_bttrf(t, D, ...) FRITI_BY_STACK(frit_bttrf, D)(t, D, __VA_ARGS__)
#define frit_bttrs(t, F, G, x) FRITI_BY_VIEW(frit_bttrs, x)(t, F, G, x)
#define frit_btsv(t, D, C, x) FRITI_BY_VIEW(frit_btsv, x)(t, D, C, x)
#define frit_broadcast(t, value, ...) FRITI_BY_NUMBER(frit_broadcast, value)(t, value, __VA_ARGS__)
#define frit_team_sum(t, value) FRITI_BY_NUMBER(frit_team_sum, value)(t, value)
#define frit_team_max(t, value) FRITI_BY_NUMBER(frit_team_max, value)(t, value)
#define frit_team_min(t, value) FRITI_BY_NUMBER(frit_team_min, value)(t, value)
#define frit_input(item, ...) FRITI_BY_ITEM(frit_input, item)(item, __VA_ARGS__)
#define frit_output(item, ...) FRITI_BY_ITEM(frit_output, item)(item, __VA_ARGS__)
#define frit_input_stack(item, ...) FRITI_BY_ITEM(frit_input_stack, item)(item, __VA_ARGS__)
#define frit_output_stack(item, ...) FRITI_BY_ITEM(frit_output_stack, item)(item, __VA_ARGS__)
#define frit_input_integers(item, ...) FRITI_BY_ITEM(frit_input_integers, item)(item, __VA_ARGS__)
#define frit_output_integers(item, ...) FRITI_BY_ITEM(frit_output_integers, item)(item, __VA_ARGS__)
#define frit_is_wanted(item, ...) FRITI_BY_ITEM(frit_is_wanted, item)(item, __VA_ARGS__)
#define frit_option(item, ...) FRITI_BY_ITEM(frit_option, item)(item, __VA_ARGS__)
#define frit_work(item) FRITI_BY_ITEM(frit_work, item)(item)
#define frit_fma(t, a, ...) FRITI_BY_NUMBER(frit_fma, a)(t, a, __VA_ARGS__)
#define frit_mul(t, a, ...) FRITI_BY_NUMBER(frit_mul, a)(t, a, __VA_ARGS__)
#define frit_strided(p, ...) FRITI_BY_POINTER(frit_strided, p)(p, __VA_ARGS__)
#define frit_mat(p, ...) FRITI_BY_POINTER(frit_mat, p)(p, __VA_ARGS__)
#define frit_mat_rm(p, ...) FRITI_BY_POINTER(frit_mat_rm, p)(p, __VA_ARGS__)
#define frit_vec(p, ...) FRITI_BY_POINTER(frit_vec, p)(p, __VA_ARGS__)
#define friti_fixed(A) FRITI_BY_VIEW(friti_fixed, A)(A)
#define frit_mat_like(p, m, n, like) FRITI_BY_VIEW(frit_mat_like, like)(p, m, n, like)
#define frit_aligned(A) FRITI_BY_VIEW(frit_aligned, A)(A)
#define frit_full(A) FRITI_BY_VIEW(frit_full, A)(A)
#define frit_lower(A) FRITI_BY_VIEW(frit_lower, A)(A)
#define frit_upper(A) FRITI_BY_VIEW(frit_upper, A)(A)
#define frit_unit(A) FRITI_BY_VIEW(frit_unit, A)(A)
#define frit_symmetric(A) FRITI_BY_VIEW(frit_symmetric, A)(A)
#define frit_trans(A) FRITI_BY_VIEW(frit_trans, A)(A)
#define frit_sub(A, ...) FRITI_BY_VIEW(frit_sub, A)(A, __VA_ARGS__)
#define frit_col(A, ...) FRITI_BY_VIEW(frit_col, A)(A, __VA_ARGS__)
#define frit_row(A, ...) FRITI_BY_VIEW(frit_row, A)(A, __VA_ARGS__)
#define frit_diag(A) FRITI_BY_VIEW(frit_diag, A)(A)
#define frit_stores(A, ...) FRITI_BY_VIEW(frit_stores, A)(A, __VA_ARGS__)
#define frit_get(A, ...) FRITI_BY_VIEW(frit_get, A)(A, __VA_ARGS__)
#define frit_stack_of(first, ...) FRITI_BY_VIEW(frit_stack_of, first)(first, __VA_ARGS__)
#define frit_stack_at(s, ...) FRITI_BY_STACK(frit_stack_at, s)(s, __VA_ARGS__)
#define frit_sytrf(t, A, ...) FRITI_BY_VIEW(frit_sytrf, A)(t, A, __VA_ARGS__)
#define frit_sytrs(t, LD, ...) FRITI_BY_VIEW(frit_sytrs, LD)(t, LD, __VA_ARGS__)
#define frit_sysv(t, A, ...) FRITI_BY_VIEW(frit_sysv, A)(t, A, __VA_ARGS__)
#define frit_inertia(t, LD, ...) FRITI_BY_VIEW(frit_inertia, LD)(t, LD, __VA_ARGS__)
#define frit_potrf(t, A) FRITI_BY_VIEW(frit_potrf, A)(t, A)
#define frit_potrs(t, L, ...) FRITI_BY_VIEW(frit_potrs, L)(t, L, __VA_ARGS__)
#define frit_posv(t, A, ...) FRITI_BY_VIEW(frit_posv, A)(t, A, __VA_ARGS__)
#define frit_potrf_logdet(t, L) FRITI_BY_VIEW(frit_potrf_logdet, L)(t, L)
#define frit_getrf_logdet(t, LU, ...) FRITI_BY_VIEW(frit_getrf_logdet, LU)(t, LU, __VA_ARGS__)
#define frit_inv(t, A, ...) FRITI_BY_VIEW(frit_inv, A)(t, A, __VA_ARGS__)
#define frit_inv_spd(t, A) FRITI_BY_VIEW(frit_inv_spd, A)(t, A)
#define frit_sytrf_nopiv(t, A) FRITI_BY_VIEW(frit_sytrf_nopiv, A)(t, A)
#define frit_sytrs_nopiv(t, LD, ...) FRITI_BY_VIEW(frit_sytrs_nopiv, LD)(t, LD, __VA_ARGS__)
#define frit_sysv_nopiv(t, A, ...) FRITI_BY_VIEW(frit_sysv_nopiv, A)(t, A, __VA_ARGS__)
#define frit_gels(t, A, ...) FRITI_BY_VIEW(frit_gels, A)(t, A, __VA_ARGS__)
#define frit_gelsy(t, A, ...) FRITI_BY_VIEW(frit_gelsy, A)(t, A, __VA_ARGS__)
#define frit_getrf(t, A, ...) FRITI_BY_VIEW(frit_getrf, A)(t, A, __VA_ARGS__)
#define frit_getrf_nopiv(t, A) FRITI_BY_VIEW(frit_getrf_nopiv, A)(t, A)
#define frit_getrs(t, LU, ...) FRITI_BY_VIEW(frit_getrs, LU)(t, LU, __VA_ARGS__)
#define frit_getrs_trans(t, LU, ...) FRITI_BY_VIEW(frit_getrs_trans, LU)(t, LU, __VA_ARGS__)
#define frit_gesv(t, A, ...) FRITI_BY_VIEW(frit_gesv, A)(t, A, __VA_ARGS__)
#define frit_gesv_nopiv(t, A, ...) FRITI_BY_VIEW(frit_gesv_nopiv, A)(t, A, __VA_ARGS__)
#define frit_laswp(t, A, ...) FRITI_BY_VIEW(frit_laswp, A)(t, A, __VA_ARGS__)
#define frit_laswp_reverse(t, A, ...) FRITI_BY_VIEW(frit_laswp_reverse, A)(t, A, __VA_ARGS__)
#define frit_geqrf(t, A, ...) FRITI_BY_VIEW(frit_geqrf, A)(t, A, __VA_ARGS__)
#define frit_ormqr(t, QR, ...) FRITI_BY_VIEW(frit_ormqr, QR)(t, QR, __VA_ARGS__)
#define frit_ormqr_trans(t, QR, ...) FRITI_BY_VIEW(frit_ormqr_trans, QR)(t, QR, __VA_ARGS__)
#define frit_orgqr(t, A, ...) FRITI_BY_VIEW(frit_orgqr, A)(t, A, __VA_ARGS__)
#define frit_potrf_regularized(t, A, ...) FRITI_BY_VIEW(frit_potrf_regularized, A)(t, A, __VA_ARGS__)
#define frit_posv_regularized(t, A, ...) FRITI_BY_VIEW(frit_posv_regularized, A)(t, A, __VA_ARGS__)
#define frit_potrf_update(t, L, ...) FRITI_BY_VIEW(frit_potrf_update, L)(t, L, __VA_ARGS__)
#define frit_potrf_downdate(t, L, ...) FRITI_BY_VIEW(frit_potrf_downdate, L)(t, L, __VA_ARGS__)
#define frit_gesvd(t, A, ...) FRITI_BY_VIEW(frit_gesvd, A)(t, A, __VA_ARGS__)
#define frit_syev(t, A, ...) FRITI_BY_VIEW(frit_syev, A)(t, A, __VA_ARGS__)
#define frit_eig_clamp(t, A, ...) FRITI_BY_VIEW(frit_eig_clamp, A)(t, A, __VA_ARGS__)

#endif
#endif
