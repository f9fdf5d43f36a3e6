/* Each routine's bare name, for either precision. Written by tools/names.py; do not edit. */
/* clang-format off */

/* This is read after common.inc, and again after specialized.inc. */
#undef FRITI_PREFIX
#define FRITI_PREFIX FRITI_ON_DEMAND

#ifndef FRITI_COMMON_NAMES
#define FRITI_COMMON_NAMES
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
FRIT_FN int frit_gauss_newton_step(frit_team t, frit_view_f32 J, frit_view_f32 r, float mu, frit_damping damping, frit_view_f32 step, frit_view_f32 gradient, frit_view_f32 diagonal, float *work) { return frit_gauss_newton_step_f32(t, J, r, mu, damping, step, gradient, diagonal, work); }
FRIT_FN int frit_gauss_newton_step(frit_team t, frit_view_f64 J, frit_view_f64 r, double mu, frit_damping damping, frit_view_f64 step, frit_view_f64 gradient, frit_view_f64 diagonal, double *work) { return frit_gauss_newton_step_f64(t, J, r, mu, damping, step, gradient, diagonal, work); }
FRIT_FN int frit_kalman_update(frit_team t, frit_view_f32 x, frit_view_f32 P, frit_view_f32 H, frit_view_f32 R, frit_view_f32 innovation, float *work) { return frit_kalman_update_f32(t, x, P, H, R, innovation, work); }
FRIT_FN int frit_kalman_update(frit_team t, frit_view_f64 x, frit_view_f64 P, frit_view_f64 H, frit_view_f64 R, frit_view_f64 innovation, double *work) { return frit_kalman_update_f64(t, x, P, H, R, innovation, work); }
FRIT_FN int frit_kalman_update_full(frit_team t, frit_view_f32 x, frit_view_f32 P, frit_view_f32 H, frit_view_f32 R, frit_view_f32 innovation, frit_kalman_report_f32 report, float *work) { return frit_kalman_update_full_f32(t, x, P, H, R, innovation, report, work); }
FRIT_FN int frit_kalman_update_full(frit_team t, frit_view_f64 x, frit_view_f64 P, frit_view_f64 H, frit_view_f64 R, frit_view_f64 innovation, frit_kalman_report_f64 report, double *work) { return frit_kalman_update_full_f64(t, x, P, H, R, innovation, report, work); }
FRIT_FN int frit_kalman_predict(frit_team t, frit_view_f32 x, frit_view_f32 P, frit_view_f32 F, frit_view_f32 Q, float *work) { return frit_kalman_predict_f32(t, x, P, F, Q, work); }
FRIT_FN int frit_kalman_predict(frit_team t, frit_view_f64 x, frit_view_f64 P, frit_view_f64 F, frit_view_f64 Q, double *work) { return frit_kalman_predict_f64(t, x, P, F, Q, work); }
FRIT_FN int frit_kalman_predict_sqrt(frit_team t, frit_view_f32 x, frit_view_f32 L, frit_view_f32 F, frit_view_f32 Q_factor, float *work) { return frit_kalman_predict_sqrt_f32(t, x, L, F, Q_factor, work); }
FRIT_FN int frit_kalman_predict_sqrt(frit_team t, frit_view_f64 x, frit_view_f64 L, frit_view_f64 F, frit_view_f64 Q_factor, double *work) { return frit_kalman_predict_sqrt_f64(t, x, L, F, Q_factor, work); }
FRIT_FN int frit_kalman_update_sqrt(frit_team t, frit_view_f32 x, frit_view_f32 L, frit_view_f32 H, frit_view_f32 R_factor, frit_view_f32 innovation, frit_kalman_report_f32 report, float *work) { return frit_kalman_update_sqrt_f32(t, x, L, H, R_factor, innovation, report, work); }
FRIT_FN int frit_kalman_update_sqrt(frit_team t, frit_view_f64 x, frit_view_f64 L, frit_view_f64 H, frit_view_f64 R_factor, frit_view_f64 innovation, frit_kalman_report_f64 report, double *work) { return frit_kalman_update_sqrt_f64(t, x, L, H, R_factor, innovation, report, work); }
FRIT_FN int frit_lqr_full(frit_team t, frit_lq_full_problem_f32 p, frit_lqr_factors_f32 factors, frit_lqr_solution_f32 solution, float *work) { return frit_lqr_full_f32(t, p, factors, solution, work); }
FRIT_FN int frit_lqr_full(frit_team t, frit_lq_full_problem_f64 p, frit_lqr_factors_f64 factors, frit_lqr_solution_f64 solution, double *work) { return frit_lqr_full_f64(t, p, factors, solution, work); }
FRIT_FN int frit_lqr(frit_team t, frit_lq_problem_f32 p, float rho, frit_stack_f32 gains, frit_view_f32 feedforward, frit_view_f32 P, frit_view_f32 x, frit_view_f32 u, float *work) { return frit_lqr_f32(t, p, rho, gains, feedforward, P, x, u, work); }
FRIT_FN int frit_lqr(frit_team t, frit_lq_problem_f64 p, double rho, frit_stack_f64 gains, frit_view_f64 feedforward, frit_view_f64 P, frit_view_f64 x, frit_view_f64 u, double *work) { return frit_lqr_f64(t, p, rho, gains, feedforward, P, x, u, work); }
FRIT_FN int frit_lqr_factor(frit_team t, frit_lq_full_problem_f32 p, frit_lqr_factors_f32 factors, float *work) { return frit_lqr_factor_f32(t, p, factors, work); }
FRIT_FN int frit_lqr_factor(frit_team t, frit_lq_full_problem_f64 p, frit_lqr_factors_f64 factors, double *work) { return frit_lqr_factor_f64(t, p, factors, work); }
FRIT_FN int frit_lqr_resolve(frit_team t, frit_lq_full_problem_f32 p, frit_lqr_factors_f32 factors, frit_lqr_solution_f32 solution, float *work) { return frit_lqr_resolve_f32(t, p, factors, solution, work); }
FRIT_FN int frit_lqr_resolve(frit_team t, frit_lq_full_problem_f64 p, frit_lqr_factors_f64 factors, frit_lqr_solution_f64 solution, double *work) { return frit_lqr_resolve_f64(t, p, factors, solution, work); }
FRIT_FN void frit_lqr_cost(frit_team t, frit_lq_full_problem_f32 p, frit_lqr_solution_f32 solution, float *cost) { return frit_lqr_cost_f32(t, p, solution, cost); }
FRIT_FN void frit_lqr_cost(frit_team t, frit_lq_full_problem_f64 p, frit_lqr_solution_f64 solution, double *cost) { return frit_lqr_cost_f64(t, p, solution, cost); }
FRIT_FN int frit_pcg(frit_team t, frit_stack_f32 D, frit_stack_f32 C, frit_stack_f32 PD, frit_stack_f32 PC, frit_view_f32 b, frit_view_f32 x, float rtol, float atol, int max_iterations, int *iterations, float *work) { return frit_pcg_f32(t, D, C, PD, PC, b, x, rtol, atol, max_iterations, iterations, work); }
FRIT_FN int frit_pcg(frit_team t, frit_stack_f64 D, frit_stack_f64 C, frit_stack_f64 PD, frit_stack_f64 PC, frit_view_f64 b, frit_view_f64 x, double rtol, double atol, int max_iterations, int *iterations, double *work) { return frit_pcg_f64(t, D, C, PD, PC, b, x, rtol, atol, max_iterations, iterations, work); }
FRIT_FN int frit_block_jacobi(frit_team t, frit_stack_f32 D, frit_stack_f32 PD, float *work) { return frit_block_jacobi_f32(t, D, PD, work); }
FRIT_FN int frit_block_jacobi(frit_team t, frit_stack_f64 D, frit_stack_f64 PD, double *work) { return frit_block_jacobi_f64(t, D, PD, work); }
FRIT_FN int frit_stair(frit_team t, frit_stack_f32 D, frit_stack_f32 C, frit_stack_f32 PD, frit_stack_f32 PC, float *work) { return frit_stair_f32(t, D, C, PD, PC, work); }
FRIT_FN int frit_stair(frit_team t, frit_stack_f64 D, frit_stack_f64 C, frit_stack_f64 PD, frit_stack_f64 PC, double *work) { return frit_stair_f64(t, D, C, PD, PC, work); }
FRIT_FN int frit_riccati_gain(frit_team t, frit_view_f32 P, frit_view_f32 A, frit_view_f32 B, frit_view_f32 R, float rho, frit_view_f32 gain, float *work) { return frit_riccati_gain_f32(t, P, A, B, R, rho, gain, work); }
FRIT_FN int frit_riccati_gain(frit_team t, frit_view_f64 P, frit_view_f64 A, frit_view_f64 B, frit_view_f64 R, double rho, frit_view_f64 gain, double *work) { return frit_riccati_gain_f64(t, P, A, B, R, rho, gain, work); }
FRIT_FN int frit_kkt_schur(frit_team t, frit_lq_problem_f32 p, frit_stack_f32 D, frit_stack_f32 C, frit_view_f32 rhs, float *work) { return frit_kkt_schur_f32(t, p, D, C, rhs, work); }
FRIT_FN int frit_kkt_schur(frit_team t, frit_lq_problem_f64 p, frit_stack_f64 D, frit_stack_f64 C, frit_view_f64 rhs, double *work) { return frit_kkt_schur_f64(t, p, D, C, rhs, work); }
FRIT_FN int frit_kkt_recover(frit_team t, frit_lq_problem_f32 p, frit_view_f32 multipliers, frit_view_f32 x, frit_view_f32 u, float *work) { return frit_kkt_recover_f32(t, p, multipliers, x, u, work); }
FRIT_FN int frit_kkt_recover(frit_team t, frit_lq_problem_f64 p, frit_view_f64 multipliers, frit_view_f64 x, frit_view_f64 u, double *work) { return frit_kkt_recover_f64(t, p, multipliers, x, u, work); }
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
FRIT_FN frit_team frit_item_team(const frit_item_f32 * item) { return frit_item_team_f32(item); }
FRIT_FN frit_team frit_item_team(const frit_item_f64 * item) { return frit_item_team_f64(item); }
FRIT_FN frit_stack_f32 frit_input_stack(const frit_item_f32 * item, int i) { return frit_input_stack_f32(item, i); }
FRIT_FN frit_stack_f64 frit_input_stack(const frit_item_f64 * item, int i) { return frit_input_stack_f64(item, i); }
FRIT_FN frit_stack_f32 frit_output_stack(const frit_item_f32 * item, int i) { return frit_output_stack_f32(item, i); }
FRIT_FN frit_stack_f64 frit_output_stack(const frit_item_f64 * item, int i) { return frit_output_stack_f64(item, i); }
FRIT_FN frit_view_f32 frit_input(const frit_item_f32 * item, int i) { return frit_input_f32(item, i); }
FRIT_FN frit_view_f64 frit_input(const frit_item_f64 * item, int i) { return frit_input_f64(item, i); }
FRIT_FN frit_view_f32 frit_output(const frit_item_f32 * item, int i) { return frit_output_f32(item, i); }
FRIT_FN frit_view_f64 frit_output(const frit_item_f64 * item, int i) { return frit_output_f64(item, i); }
FRIT_FN const int * frit_input_integers(const frit_item_f32 * item, int i) { return frit_input_integers_f32(item, i); }
FRIT_FN const int * frit_input_integers(const frit_item_f64 * item, int i) { return frit_input_integers_f64(item, i); }
FRIT_FN const int * frit_input_constants(const frit_item_f32 * item, int i) { return frit_input_constants_f32(item, i); }
FRIT_FN const int * frit_input_constants(const frit_item_f64 * item, int i) { return frit_input_constants_f64(item, i); }
FRIT_FN int * frit_output_integers(const frit_item_f32 * item, int i) { return frit_output_integers_f32(item, i); }
FRIT_FN int * frit_output_integers(const frit_item_f64 * item, int i) { return frit_output_integers_f64(item, i); }
FRIT_FN bool frit_is_wanted(const frit_item_f32 * item, int i) { return frit_is_wanted_f32(item, i); }
FRIT_FN bool frit_is_wanted(const frit_item_f64 * item, int i) { return frit_is_wanted_f64(item, i); }
FRIT_FN float frit_option_value(const frit_item_f32 * item, int i) { return frit_option_value_f32(item, i); }
FRIT_FN double frit_option_value(const frit_item_f64 * item, int i) { return frit_option_value_f64(item, i); }
FRIT_FN int frit_option_integer(const frit_item_f32 * item, int i) { return frit_option_integer_f32(item, i); }
FRIT_FN int frit_option_integer(const frit_item_f64 * item, int i) { return frit_option_integer_f64(item, i); }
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
FRIT_FN frit_view_f32 friti_fixed_sub(frit_view_f32 A, int i, int j, int m, int n, bool constant_i, bool constant_j) { return friti_fixed_sub_f32(A, i, j, m, n, constant_i, constant_j); }
FRIT_FN frit_view_f64 friti_fixed_sub(frit_view_f64 A, int i, int j, int m, int n, bool constant_i, bool constant_j) { return friti_fixed_sub_f64(A, i, j, m, n, constant_i, constant_j); }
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
FRIT_FN int frit_trsm_blocked(frit_team t, frit_view_f32 A, frit_view_f32 B) { return frit_trsm_blocked_f32(t, A, B); }
FRIT_FN int frit_trsm_blocked(frit_team t, frit_view_f64 A, frit_view_f64 B) { return frit_trsm_blocked_f64(t, A, B); }
FRIT_FN int frit_potrf_blocked(frit_team t, frit_view_f32 A) { return frit_potrf_blocked_f32(t, A); }
FRIT_FN int frit_potrf_blocked(frit_team t, frit_view_f64 A) { return frit_potrf_blocked_f64(t, A); }
FRIT_FN int frit_potrs_blocked(frit_team t, frit_view_f32 L, frit_view_f32 B) { return frit_potrs_blocked_f32(t, L, B); }
FRIT_FN int frit_potrs_blocked(frit_team t, frit_view_f64 L, frit_view_f64 B) { return frit_potrs_blocked_f64(t, L, B); }
FRIT_FN int frit_inv_spd_blocked(frit_team t, frit_view_f32 A) { return frit_inv_spd_blocked_f32(t, A); }
FRIT_FN int frit_inv_spd_blocked(frit_team t, frit_view_f64 A) { return frit_inv_spd_blocked_f64(t, A); }
FRIT_FN int frit_sytrf(frit_team t, frit_view_f32 A, int *pivots) { return frit_sytrf_f32(t, A, pivots); }
FRIT_FN int frit_sytrf(frit_team t, frit_view_f64 A, int *pivots) { return frit_sytrf_f64(t, A, pivots); }
FRIT_FN int frit_sytrs(frit_team t, frit_view_f32 LD, const int *pivots, frit_view_f32 B) { return frit_sytrs_f32(t, LD, pivots, B); }
FRIT_FN int frit_sytrs(frit_team t, frit_view_f64 LD, const int *pivots, frit_view_f64 B) { return frit_sytrs_f64(t, LD, pivots, B); }
FRIT_FN int frit_sysv(frit_team t, frit_view_f32 A, int *pivots, frit_view_f32 B) { return frit_sysv_f32(t, A, pivots, B); }
FRIT_FN int frit_sysv(frit_team t, frit_view_f64 A, int *pivots, frit_view_f64 B) { return frit_sysv_f64(t, A, pivots, B); }
FRIT_FN int frit_sytrf_inertia(frit_team t, frit_view_f32 LD, const int *pivots, int *counts) { return frit_sytrf_inertia_f32(t, LD, pivots, counts); }
FRIT_FN int frit_sytrf_inertia(frit_team t, frit_view_f64 LD, const int *pivots, int *counts) { return frit_sytrf_inertia_f64(t, LD, pivots, counts); }
FRIT_FN int frit_potrf(frit_team t, frit_view_f32 A) { return frit_potrf_f32(t, A); }
FRIT_FN int frit_potrf(frit_team t, frit_view_f64 A) { return frit_potrf_f64(t, A); }
FRIT_FN int frit_potrs(frit_team t, frit_view_f32 L, frit_view_f32 B) { return frit_potrs_f32(t, L, B); }
FRIT_FN int frit_potrs(frit_team t, frit_view_f64 L, frit_view_f64 B) { return frit_potrs_f64(t, L, B); }
FRIT_FN int frit_posv(frit_team t, frit_view_f32 A, frit_view_f32 B) { return frit_posv_f32(t, A, B); }
FRIT_FN int frit_posv(frit_team t, frit_view_f64 A, frit_view_f64 B) { return frit_posv_f64(t, A, B); }
FRIT_FN int friti_posv_column(frit_team t, frit_view_f32 A, frit_view_f32 x) { return friti_posv_column_f32(t, A, x); }
FRIT_FN int friti_posv_column(frit_team t, frit_view_f64 A, frit_view_f64 x) { return friti_posv_column_f64(t, A, x); }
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
FRIT_FN int frit_gelsy(frit_team t, frit_view_f32 A, frit_view_f32 B, float rcond, int *rank, int *pivots, float *work) { return frit_gelsy_f32(t, A, B, rcond, rank, pivots, work); }
FRIT_FN int frit_gelsy(frit_team t, frit_view_f64 A, frit_view_f64 B, double rcond, int *rank, int *pivots, double *work) { return frit_gelsy_f64(t, A, B, rcond, rank, pivots, work); }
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
FRIT_FN int frit_potrf_regularized(frit_team t, frit_view_f32 A, float rho, frit_regularization how) { return frit_potrf_regularized_f32(t, A, rho, how); }
FRIT_FN int frit_potrf_regularized(frit_team t, frit_view_f64 A, double rho, frit_regularization how) { return frit_potrf_regularized_f64(t, A, rho, how); }
FRIT_FN int frit_posv_regularized(frit_team t, frit_view_f32 A, frit_view_f32 B, float rho, frit_regularization how) { return frit_posv_regularized_f32(t, A, B, rho, how); }
FRIT_FN int frit_posv_regularized(frit_team t, frit_view_f64 A, frit_view_f64 B, double rho, frit_regularization how) { return frit_posv_regularized_f64(t, A, B, rho, how); }
FRIT_FN int frit_potrf_update(frit_team t, frit_view_f32 L, frit_view_f32 X) { return frit_potrf_update_f32(t, L, X); }
FRIT_FN int frit_potrf_update(frit_team t, frit_view_f64 L, frit_view_f64 X) { return frit_potrf_update_f64(t, L, X); }
FRIT_FN int frit_potrf_downdate(frit_team t, frit_view_f32 L, frit_view_f32 X) { return frit_potrf_downdate_f32(t, L, X); }
FRIT_FN int frit_potrf_downdate(frit_team t, frit_view_f64 L, frit_view_f64 X) { return frit_potrf_downdate_f64(t, L, X); }
FRIT_FN float frit_angle_wrap(float angle) { return frit_angle_wrap_f32(angle); }
FRIT_FN double frit_angle_wrap(double angle) { return frit_angle_wrap_f64(angle); }
FRIT_FN float frit_angle_diff(float a, float b) { return frit_angle_diff_f32(a, b); }
FRIT_FN double frit_angle_diff(double a, double b) { return frit_angle_diff_f64(a, b); }
FRIT_FN float frit_angle_lerp(float a, float b, float fraction) { return frit_angle_lerp_f32(a, b, fraction); }
FRIT_FN double frit_angle_lerp(double a, double b, double fraction) { return frit_angle_lerp_f64(a, b, fraction); }
FRIT_FN float frit_clamp_unit(float x) { return frit_clamp_unit_f32(x); }
FRIT_FN double frit_clamp_unit(double x) { return frit_clamp_unit_f64(x); }
FRIT_FN float frit_soc_tail_norm(frit_team t, frit_view_f32 x) { return frit_soc_tail_norm_f32(t, x); }
FRIT_FN double frit_soc_tail_norm(frit_team t, frit_view_f64 x) { return frit_soc_tail_norm_f64(t, x); }
FRIT_FN float frit_soc_violation(frit_team t, frit_view_f32 x, float mu) { return frit_soc_violation_f32(t, x, mu); }
FRIT_FN double frit_soc_violation(frit_team t, frit_view_f64 x, double mu) { return frit_soc_violation_f64(t, x, mu); }
FRIT_FN int frit_soc_project(frit_team t, frit_view_f32 x, float mu, frit_view_f32 y) { return frit_soc_project_f32(t, x, mu, y); }
FRIT_FN int frit_soc_project(frit_team t, frit_view_f64 x, double mu, frit_view_f64 y) { return frit_soc_project_f64(t, x, mu, y); }
FRIT_FN int frit_soc_project_dual(frit_team t, frit_view_f32 x, float mu, frit_view_f32 y) { return frit_soc_project_dual_f32(t, x, mu, y); }
FRIT_FN int frit_soc_project_dual(frit_team t, frit_view_f64 x, double mu, frit_view_f64 y) { return frit_soc_project_dual_f64(t, x, mu, y); }
FRIT_FN float frit_al_soc_value(frit_team t, frit_view_f32 g, frit_view_f32 lambda, float rho) { return frit_al_soc_value_f32(t, g, lambda, rho); }
FRIT_FN double frit_al_soc_value(frit_team t, frit_view_f64 g, frit_view_f64 lambda, double rho) { return frit_al_soc_value_f64(t, g, lambda, rho); }
FRIT_FN float frit_sphere_sphere_distance(const float a[4], const float b[4], float *gradient) { return frit_sphere_sphere_distance_f32(a, b, gradient); }
FRIT_FN double frit_sphere_sphere_distance(const double a[4], const double b[4], double *gradient) { return frit_sphere_sphere_distance_f64(a, b, gradient); }
FRIT_FN float frit_sphere_box_distance(const float sphere[4], const float half[3], float *gradient) { return frit_sphere_box_distance_f32(sphere, half, gradient); }
FRIT_FN double frit_sphere_box_distance(const double sphere[4], const double half[3], double *gradient) { return frit_sphere_box_distance_f64(sphere, half, gradient); }
FRIT_FN void frit_pose_apply_sphere(const float pose[7], const float sphere[4], float moved[4]) { return frit_pose_apply_sphere_f32(pose, sphere, moved); }
FRIT_FN void frit_pose_apply_sphere(const double pose[7], const double sphere[4], double moved[4]) { return frit_pose_apply_sphere_f64(pose, sphere, moved); }
FRIT_FN void frit_frame_from_vector(const float normal[3], float tangent[3], float bitangent[3]) { return frit_frame_from_vector_f32(normal, tangent, bitangent); }
FRIT_FN void frit_frame_from_vector(const double normal[3], double tangent[3], double bitangent[3]) { return frit_frame_from_vector_f64(normal, tangent, bitangent); }
FRIT_FN float frit_segment_segment_closest(const float a0[3], const float a1[3], const float b0[3], const float b1[3], float fractions[2], float on_a[3], float on_b[3]) { return frit_segment_segment_closest_f32(a0, a1, b0, b1, fractions, on_a, on_b); }
FRIT_FN double frit_segment_segment_closest(const double a0[3], const double a1[3], const double b0[3], const double b1[3], double fractions[2], double on_a[3], double on_b[3]) { return frit_segment_segment_closest_f64(a0, a1, b0, b1, fractions, on_a, on_b); }
FRIT_FN float frit_capsule_capsule_distance(const float a[7], const float b[7], float *gradient) { return frit_capsule_capsule_distance_f32(a, b, gradient); }
FRIT_FN double frit_capsule_capsule_distance(const double a[7], const double b[7], double *gradient) { return frit_capsule_capsule_distance_f64(a, b, gradient); }
FRIT_FN float frit_sphere_capsule_distance(const float sphere[4], const float capsule[7], float *gradient) { return frit_sphere_capsule_distance_f32(sphere, capsule, gradient); }
FRIT_FN double frit_sphere_capsule_distance(const double sphere[4], const double capsule[7], double *gradient) { return frit_sphere_capsule_distance_f64(sphere, capsule, gradient); }
FRIT_FN float frit_interval_violation(float g, float lower, float upper) { return frit_interval_violation_f32(g, lower, upper); }
FRIT_FN double frit_interval_violation(double g, double lower, double upper) { return frit_interval_violation_f64(g, lower, upper); }
FRIT_FN bool frit_al_is_equality(float lower, float upper) { return frit_al_is_equality_f32(lower, upper); }
FRIT_FN bool frit_al_is_equality(double lower, double upper) { return frit_al_is_equality_f64(lower, upper); }
FRIT_FN frit_penalty_f32 frit_al_equality(float c, float lambda, float rho, float sigma) { return frit_al_equality_f32(c, lambda, rho, sigma); }
FRIT_FN frit_penalty_f64 frit_al_equality(double c, double lambda, double rho, double sigma) { return frit_al_equality_f64(c, lambda, rho, sigma); }
FRIT_FN frit_penalty_f32 frit_al_hinge(float c, float lambda, float rho, float sigma) { return frit_al_hinge_f32(c, lambda, rho, sigma); }
FRIT_FN frit_penalty_f64 frit_al_hinge(double c, double lambda, double rho, double sigma) { return frit_al_hinge_f64(c, lambda, rho, sigma); }
FRIT_FN frit_penalty_f32 frit_al_interval(float g, float lower, float upper, float lambda_lower, float lambda_upper, float rho, float sigma) { return frit_al_interval_f32(g, lower, upper, lambda_lower, lambda_upper, rho, sigma); }
FRIT_FN frit_penalty_f64 frit_al_interval(double g, double lower, double upper, double lambda_lower, double lambda_upper, double rho, double sigma) { return frit_al_interval_f64(g, lower, upper, lambda_lower, lambda_upper, rho, sigma); }
FRIT_FN frit_penalty_f32 frit_relaxed_barrier(float d, float mu, float delta) { return frit_relaxed_barrier_f32(d, mu, delta); }
FRIT_FN frit_penalty_f64 frit_relaxed_barrier(double d, double mu, double delta) { return frit_relaxed_barrier_f64(d, mu, delta); }
FRIT_FN frit_penalty_f32 frit_relaxed_barrier_interval(float g, float lower, float upper, float mu, float delta) { return frit_relaxed_barrier_interval_f32(g, lower, upper, mu, delta); }
FRIT_FN frit_penalty_f64 frit_relaxed_barrier_interval(double g, double lower, double upper, double mu, double delta) { return frit_relaxed_barrier_interval_f64(g, lower, upper, mu, delta); }
FRIT_FN frit_penalty_f32 frit_smooth_hinge(float d, float eta) { return frit_smooth_hinge_f32(d, eta); }
FRIT_FN frit_penalty_f64 frit_smooth_hinge(double d, double eta) { return frit_smooth_hinge_f64(d, eta); }
FRIT_FN frit_penalty_f32 frit_log_cosh(float x) { return frit_log_cosh_f32(x); }
FRIT_FN frit_penalty_f64 frit_log_cosh(double x) { return frit_log_cosh_f64(x); }
FRIT_FN float frit_huber_weight(float residual, float delta) { return frit_huber_weight_f32(residual, delta); }
FRIT_FN double frit_huber_weight(double residual, double delta) { return frit_huber_weight_f64(residual, delta); }
FRIT_FN float frit_cauchy_weight(float residual, float scale) { return frit_cauchy_weight_f32(residual, scale); }
FRIT_FN double frit_cauchy_weight(double residual, double scale) { return frit_cauchy_weight_f64(residual, scale); }
FRIT_FN void frit_se3_apply_points(frit_team t, const float transform[16], frit_view_f32 X, frit_view_f32 Y) { return frit_se3_apply_points_f32(t, transform, X, Y); }
FRIT_FN void frit_se3_apply_points(frit_team t, const double transform[16], frit_view_f64 X, frit_view_f64 Y) { return frit_se3_apply_points_f64(t, transform, X, Y); }
FRIT_FN void frit_se3_apply_points_indexed(frit_team t, const float *transforms, const int *index, frit_view_f32 X, frit_view_f32 Y) { return frit_se3_apply_points_indexed_f32(t, transforms, index, X, Y); }
FRIT_FN void frit_se3_apply_points_indexed(frit_team t, const double *transforms, const int *index, frit_view_f64 X, frit_view_f64 Y) { return frit_se3_apply_points_indexed_f64(t, transforms, index, X, Y); }
FRIT_FN void frit_pose_to_se3(const float pose[7], float X[16]) { return frit_pose_to_se3_f32(pose, X); }
FRIT_FN void frit_pose_to_se3(const double pose[7], double X[16]) { return frit_pose_to_se3_f64(pose, X); }
FRIT_FN void frit_se3_to_pose(const float X[16], float pose[7]) { return frit_se3_to_pose_f32(X, pose); }
FRIT_FN void frit_se3_to_pose(const double X[16], double pose[7]) { return frit_se3_to_pose_f64(X, pose); }
FRIT_FN void frit_pose_apply(const float pose[7], const float x[3], float y[3]) { return frit_pose_apply_f32(pose, x, y); }
FRIT_FN void frit_pose_apply(const double pose[7], const double x[3], double y[3]) { return frit_pose_apply_f64(pose, x, y); }
FRIT_FN void frit_pose_mul(const float a[7], const float b[7], float c[7]) { return frit_pose_mul_f32(a, b, c); }
FRIT_FN void frit_pose_mul(const double a[7], const double b[7], double c[7]) { return frit_pose_mul_f64(a, b, c); }
FRIT_FN void frit_pose_inv(const float pose[7], float inverse[7]) { return frit_pose_inv_f32(pose, inverse); }
FRIT_FN void frit_pose_inv(const double pose[7], double inverse[7]) { return frit_pose_inv_f64(pose, inverse); }
FRIT_FN void frit_pose_retract(const float pose[7], const float xi[6], float moved[7]) { return frit_pose_retract_f32(pose, xi, moved); }
FRIT_FN void frit_pose_retract(const double pose[7], const double xi[6], double moved[7]) { return frit_pose_retract_f64(pose, xi, moved); }
FRIT_FN void frit_pose_difference(const float start[7], const float end[7], float xi[6]) { return frit_pose_difference_f32(start, end, xi); }
FRIT_FN void frit_pose_difference(const double start[7], const double end[7], double xi[6]) { return frit_pose_difference_f64(start, end, xi); }
FRIT_FN void frit_pose_error(const float pose[7], const float desired[7], float error[6]) { return frit_pose_error_f32(pose, desired, error); }
FRIT_FN void frit_pose_error(const double pose[7], const double desired[7], double error[6]) { return frit_pose_error_f64(pose, desired, error); }
FRIT_FN void frit_pose_error_world(const float pose[7], const float desired[7], float error[6]) { return frit_pose_error_world_f32(pose, desired, error); }
FRIT_FN void frit_pose_error_world(const double pose[7], const double desired[7], double error[6]) { return frit_pose_error_world_f64(pose, desired, error); }
FRIT_FN void frit_pose_retract_jacobian_q(const float xi[6], float J[36]) { return frit_pose_retract_jacobian_q_f32(xi, J); }
FRIT_FN void frit_pose_retract_jacobian_q(const double xi[6], double J[36]) { return frit_pose_retract_jacobian_q_f64(xi, J); }
FRIT_FN void frit_pose_retract_jacobian_v(const float xi[6], float J[36]) { return frit_pose_retract_jacobian_v_f32(xi, J); }
FRIT_FN void frit_pose_retract_jacobian_v(const double xi[6], double J[36]) { return frit_pose_retract_jacobian_v_f64(xi, J); }
FRIT_FN void frit_pose_retract_hessian_q(const float xi[6], float H[216]) { return frit_pose_retract_hessian_q_f32(xi, H); }
FRIT_FN void frit_pose_retract_hessian_q(const double xi[6], double H[216]) { return frit_pose_retract_hessian_q_f64(xi, H); }
FRIT_FN void frit_pose_retract_hessian_v(const float xi[6], float H[216]) { return frit_pose_retract_hessian_v_f32(xi, H); }
FRIT_FN void frit_pose_retract_hessian_v(const double xi[6], double H[216]) { return frit_pose_retract_hessian_v_f64(xi, H); }
FRIT_FN void frit_quat_from_wxyz(const float wxyz[4], float q[4]) { return frit_quat_from_wxyz_f32(wxyz, q); }
FRIT_FN void frit_quat_from_wxyz(const double wxyz[4], double q[4]) { return frit_quat_from_wxyz_f64(wxyz, q); }
FRIT_FN void frit_quat_to_wxyz(const float q[4], float wxyz[4]) { return frit_quat_to_wxyz_f32(q, wxyz); }
FRIT_FN void frit_quat_to_wxyz(const double q[4], double wxyz[4]) { return frit_quat_to_wxyz_f64(q, wxyz); }
FRIT_FN void frit_quat_mul(const float a[4], const float b[4], float c[4]) { return frit_quat_mul_f32(a, b, c); }
FRIT_FN void frit_quat_mul(const double a[4], const double b[4], double c[4]) { return frit_quat_mul_f64(a, b, c); }
FRIT_FN void frit_quat_conj(const float q[4], float conjugate[4]) { return frit_quat_conj_f32(q, conjugate); }
FRIT_FN void frit_quat_conj(const double q[4], double conjugate[4]) { return frit_quat_conj_f64(q, conjugate); }
FRIT_FN void frit_quat_normalize(const float q[4], float unit[4]) { return frit_quat_normalize_f32(q, unit); }
FRIT_FN void frit_quat_normalize(const double q[4], double unit[4]) { return frit_quat_normalize_f64(q, unit); }
FRIT_FN void frit_quat_canonical(const float q[4], float canonical[4]) { return frit_quat_canonical_f32(q, canonical); }
FRIT_FN void frit_quat_canonical(const double q[4], double canonical[4]) { return frit_quat_canonical_f64(q, canonical); }
FRIT_FN void frit_quat_rotate(const float q[4], const float x[3], float y[3]) { return frit_quat_rotate_f32(q, x, y); }
FRIT_FN void frit_quat_rotate(const double q[4], const double x[3], double y[3]) { return frit_quat_rotate_f64(q, x, y); }
FRIT_FN void frit_quat_exp(const float phi[3], float q[4]) { return frit_quat_exp_f32(phi, q); }
FRIT_FN void frit_quat_exp(const double phi[3], double q[4]) { return frit_quat_exp_f64(phi, q); }
FRIT_FN void frit_quat_log(const float q[4], float phi[3]) { return frit_quat_log_f32(q, phi); }
FRIT_FN void frit_quat_log(const double q[4], double phi[3]) { return frit_quat_log_f64(q, phi); }
FRIT_FN void frit_quat_to_rot(const float q[4], float R[9]) { return frit_quat_to_rot_f32(q, R); }
FRIT_FN void frit_quat_to_rot(const double q[4], double R[9]) { return frit_quat_to_rot_f64(q, R); }
FRIT_FN void frit_quat_to_basis(const float q[4], float x[3], float y[3], float z[3]) { return frit_quat_to_basis_f32(q, x, y, z); }
FRIT_FN void frit_quat_to_basis(const double q[4], double x[3], double y[3], double z[3]) { return frit_quat_to_basis_f64(q, x, y, z); }
FRIT_FN void frit_rot_to_quat(const float R[9], float q[4]) { return frit_rot_to_quat_f32(R, q); }
FRIT_FN void frit_rot_to_quat(const double R[9], double q[4]) { return frit_rot_to_quat_f64(R, q); }
FRIT_FN void frit_quat_retract(const float q[4], const float phi[3], float moved[4]) { return frit_quat_retract_f32(q, phi, moved); }
FRIT_FN void frit_quat_retract(const double q[4], const double phi[3], double moved[4]) { return frit_quat_retract_f64(q, phi, moved); }
FRIT_FN void frit_quat_error(const float q[4], const float desired[4], float phi[3]) { return frit_quat_error_f32(q, desired, phi); }
FRIT_FN void frit_quat_error(const double q[4], const double desired[4], double phi[3]) { return frit_quat_error_f64(q, desired, phi); }
FRIT_FN void frit_quat_error_world(const float q[4], const float desired[4], float phi[3]) { return frit_quat_error_world_f32(q, desired, phi); }
FRIT_FN void frit_quat_error_world(const double q[4], const double desired[4], double phi[3]) { return frit_quat_error_world_f64(q, desired, phi); }
FRIT_FN float frit_quat_angle(const float a[4], const float b[4]) { return frit_quat_angle_f32(a, b); }
FRIT_FN double frit_quat_angle(const double a[4], const double b[4]) { return frit_quat_angle_f64(a, b); }
FRIT_FN void frit_quat_slerp(const float a[4], const float b[4], float fraction, float q[4]) { return frit_quat_slerp_f32(a, b, fraction, q); }
FRIT_FN void frit_quat_slerp(const double a[4], const double b[4], double fraction, double q[4]) { return frit_quat_slerp_f64(a, b, fraction, q); }
FRIT_FN void frit_se3_apply(const float X[16], const float x[3], float y[3]) { return frit_se3_apply_f32(X, x, y); }
FRIT_FN void frit_se3_apply(const double X[16], const double x[3], double y[3]) { return frit_se3_apply_f64(X, x, y); }
FRIT_FN void frit_se3_mul(const float A[16], const float B[16], float C[16]) { return frit_se3_mul_f32(A, B, C); }
FRIT_FN void frit_se3_mul(const double A[16], const double B[16], double C[16]) { return frit_se3_mul_f64(A, B, C); }
FRIT_FN void frit_se3_inv(const float X[16], float inverse[16]) { return frit_se3_inv_f32(X, inverse); }
FRIT_FN void frit_se3_inv(const double X[16], double inverse[16]) { return frit_se3_inv_f64(X, inverse); }
FRIT_FN void frit_se3_adjoint(const float X[16], float Ad[36]) { return frit_se3_adjoint_f32(X, Ad); }
FRIT_FN void frit_se3_adjoint(const double X[16], double Ad[36]) { return frit_se3_adjoint_f64(X, Ad); }
FRIT_FN void frit_se3_exp(const float xi[6], float X[16]) { return frit_se3_exp_f32(xi, X); }
FRIT_FN void frit_se3_exp(const double xi[6], double X[16]) { return frit_se3_exp_f64(xi, X); }
FRIT_FN void frit_se3_log(const float X[16], float xi[6]) { return frit_se3_log_f32(X, xi); }
FRIT_FN void frit_se3_log(const double X[16], double xi[6]) { return frit_se3_log_f64(X, xi); }
FRIT_FN void frit_se3_right_jacobian(const float xi[6], float J[36]) { return frit_se3_right_jacobian_f32(xi, J); }
FRIT_FN void frit_se3_right_jacobian(const double xi[6], double J[36]) { return frit_se3_right_jacobian_f64(xi, J); }
FRIT_FN void frit_se3_left_jacobian(const float xi[6], float J[36]) { return frit_se3_left_jacobian_f32(xi, J); }
FRIT_FN void frit_se3_left_jacobian(const double xi[6], double J[36]) { return frit_se3_left_jacobian_f64(xi, J); }
FRIT_FN void frit_se3_right_jacobian_inv(const float xi[6], float J[36]) { return frit_se3_right_jacobian_inv_f32(xi, J); }
FRIT_FN void frit_se3_right_jacobian_inv(const double xi[6], double J[36]) { return frit_se3_right_jacobian_inv_f64(xi, J); }
FRIT_FN void frit_se3_left_jacobian_inv(const float xi[6], float J[36]) { return frit_se3_left_jacobian_inv_f32(xi, J); }
FRIT_FN void frit_se3_left_jacobian_inv(const double xi[6], double J[36]) { return frit_se3_left_jacobian_inv_f64(xi, J); }
FRIT_FN void frit_so3_exp(const float phi[3], float R[9]) { return frit_so3_exp_f32(phi, R); }
FRIT_FN void frit_so3_exp(const double phi[3], double R[9]) { return frit_so3_exp_f64(phi, R); }
FRIT_FN void frit_so3_log(const float R[9], float phi[3]) { return frit_so3_log_f32(R, phi); }
FRIT_FN void frit_so3_log(const double R[9], double phi[3]) { return frit_so3_log_f64(R, phi); }
FRIT_FN void frit_so3_right_jacobian(const float phi[3], float J[9]) { return frit_so3_right_jacobian_f32(phi, J); }
FRIT_FN void frit_so3_right_jacobian(const double phi[3], double J[9]) { return frit_so3_right_jacobian_f64(phi, J); }
FRIT_FN void frit_so3_left_jacobian(const float phi[3], float J[9]) { return frit_so3_left_jacobian_f32(phi, J); }
FRIT_FN void frit_so3_left_jacobian(const double phi[3], double J[9]) { return frit_so3_left_jacobian_f64(phi, J); }
FRIT_FN void frit_so3_right_jacobian_inv(const float phi[3], float J[9]) { return frit_so3_right_jacobian_inv_f32(phi, J); }
FRIT_FN void frit_so3_right_jacobian_inv(const double phi[3], double J[9]) { return frit_so3_right_jacobian_inv_f64(phi, J); }
FRIT_FN void frit_so3_left_jacobian_inv(const float phi[3], float J[9]) { return frit_so3_left_jacobian_inv_f32(phi, J); }
FRIT_FN void frit_so3_left_jacobian_inv(const double phi[3], double J[9]) { return frit_so3_left_jacobian_inv_f64(phi, J); }
FRIT_FN int frit_softmax(frit_team t, float alpha, frit_view_f32 x, frit_view_f32 y) { return frit_softmax_f32(t, alpha, x, y); }
FRIT_FN int frit_softmax(frit_team t, double alpha, frit_view_f64 x, frit_view_f64 y) { return frit_softmax_f64(t, alpha, x, y); }
FRIT_FN int frit_softmax_dot(frit_team t, float alpha, frit_view_f32 x, frit_view_f32 v, float *mean) { return frit_softmax_dot_f32(t, alpha, x, v, mean); }
FRIT_FN int frit_softmax_dot(frit_team t, double alpha, frit_view_f64 x, frit_view_f64 v, double *mean) { return frit_softmax_dot_f64(t, alpha, x, v, mean); }
FRIT_FN float frit_logsumexp(frit_team t, float alpha, frit_view_f32 x) { return frit_logsumexp_f32(t, alpha, x); }
FRIT_FN double frit_logsumexp(frit_team t, double alpha, frit_view_f64 x) { return frit_logsumexp_f64(t, alpha, x); }
FRIT_FN void frit_motion_cross(const float motion[6], float X[36]) { return frit_motion_cross_f32(motion, X); }
FRIT_FN void frit_motion_cross(const double motion[6], double X[36]) { return frit_motion_cross_f64(motion, X); }
FRIT_FN void frit_motion_cross_apply(float alpha, const float motion[6], const float x[6], float beta, float y[6]) { return frit_motion_cross_apply_f32(alpha, motion, x, beta, y); }
FRIT_FN void frit_motion_cross_apply(double alpha, const double motion[6], const double x[6], double beta, double y[6]) { return frit_motion_cross_apply_f64(alpha, motion, x, beta, y); }
FRIT_FN void frit_motion_cross_axis(float alpha, const float motion[6], int axis, float beta, float y[6]) { return frit_motion_cross_axis_f32(alpha, motion, axis, beta, y); }
FRIT_FN void frit_motion_cross_axis(double alpha, const double motion[6], int axis, double beta, double y[6]) { return frit_motion_cross_axis_f64(alpha, motion, axis, beta, y); }
FRIT_FN void frit_force_cross(const float motion[6], float X[36]) { return frit_force_cross_f32(motion, X); }
FRIT_FN void frit_force_cross(const double motion[6], double X[36]) { return frit_force_cross_f64(motion, X); }
FRIT_FN void frit_force_cross_apply(float alpha, const float motion[6], const float x[6], float beta, float y[6]) { return frit_force_cross_apply_f32(alpha, motion, x, beta, y); }
FRIT_FN void frit_force_cross_apply(double alpha, const double motion[6], const double x[6], double beta, double y[6]) { return frit_force_cross_apply_f64(alpha, motion, x, beta, y); }
FRIT_FN void frit_force_cross_dual(const float force[6], float X[36]) { return frit_force_cross_dual_f32(force, X); }
FRIT_FN void frit_force_cross_dual(const double force[6], double X[36]) { return frit_force_cross_dual_f64(force, X); }
FRIT_FN void frit_motion_transform(const float E[9], const float r[3], float X[36]) { return frit_motion_transform_f32(E, r, X); }
FRIT_FN void frit_motion_transform(const double E[9], const double r[3], double X[36]) { return frit_motion_transform_f64(E, r, X); }
FRIT_FN void frit_motion_transform_apply(float alpha, const float E[9], const float r[3], const float x[6], float beta, float y[6]) { return frit_motion_transform_apply_f32(alpha, E, r, x, beta, y); }
FRIT_FN void frit_motion_transform_apply(double alpha, const double E[9], const double r[3], const double x[6], double beta, double y[6]) { return frit_motion_transform_apply_f64(alpha, E, r, x, beta, y); }
FRIT_FN void frit_motion_transform_inv_apply(float alpha, const float E[9], const float r[3], const float x[6], float beta, float y[6]) { return frit_motion_transform_inv_apply_f32(alpha, E, r, x, beta, y); }
FRIT_FN void frit_motion_transform_inv_apply(double alpha, const double E[9], const double r[3], const double x[6], double beta, double y[6]) { return frit_motion_transform_inv_apply_f64(alpha, E, r, x, beta, y); }
FRIT_FN void frit_force_transform(const float E[9], const float r[3], float X[36]) { return frit_force_transform_f32(E, r, X); }
FRIT_FN void frit_force_transform(const double E[9], const double r[3], double X[36]) { return frit_force_transform_f64(E, r, X); }
FRIT_FN void frit_force_transform_apply(float alpha, const float E[9], const float r[3], const float x[6], float beta, float y[6]) { return frit_force_transform_apply_f32(alpha, E, r, x, beta, y); }
FRIT_FN void frit_force_transform_apply(double alpha, const double E[9], const double r[3], const double x[6], double beta, double y[6]) { return frit_force_transform_apply_f64(alpha, E, r, x, beta, y); }
FRIT_FN void frit_force_transform_inv_apply(float alpha, const float E[9], const float r[3], const float x[6], float beta, float y[6]) { return frit_force_transform_inv_apply_f32(alpha, E, r, x, beta, y); }
FRIT_FN void frit_force_transform_inv_apply(double alpha, const double E[9], const double r[3], const double x[6], double beta, double y[6]) { return frit_force_transform_inv_apply_f64(alpha, E, r, x, beta, y); }
FRIT_FN void frit_spatial_inertia(const float inertia[10], float X[36]) { return frit_spatial_inertia_f32(inertia, X); }
FRIT_FN void frit_spatial_inertia(const double inertia[10], double X[36]) { return frit_spatial_inertia_f64(inertia, X); }
FRIT_FN void frit_spatial_inertia_apply(float alpha, const float inertia[10], const float x[6], float beta, float y[6]) { return frit_spatial_inertia_apply_f32(alpha, inertia, x, beta, y); }
FRIT_FN void frit_spatial_inertia_apply(double alpha, const double inertia[10], const double x[6], double beta, double y[6]) { return frit_spatial_inertia_apply_f64(alpha, inertia, x, beta, y); }
FRIT_FN int frit_eig3(const float A[9], float w[3], float V[9]) { return frit_eig3_f32(A, w, V); }
FRIT_FN int frit_eig3(const double A[9], double w[3], double V[9]) { return frit_eig3_f64(A, w, V); }
FRIT_FN int frit_svd3(const float A[9], float U[9], float s[3], float V[9]) { return frit_svd3_f32(A, U, s, V); }
FRIT_FN int frit_svd3(const double A[9], double U[9], double s[3], double V[9]) { return frit_svd3_f64(A, U, s, V); }
FRIT_FN int frit_closest_rotation(const float A[9], float R[9]) { return frit_closest_rotation_f32(A, R); }
FRIT_FN int frit_closest_rotation(const double A[9], double R[9]) { return frit_closest_rotation_f64(A, R); }
FRIT_FN float frit_dot3(const float a[3], const float b[3]) { return frit_dot3_f32(a, b); }
FRIT_FN double frit_dot3(const double a[3], const double b[3]) { return frit_dot3_f64(a, b); }
FRIT_FN float frit_norm3(const float a[3]) { return frit_norm3_f32(a); }
FRIT_FN double frit_norm3(const double a[3]) { return frit_norm3_f64(a); }
FRIT_FN void frit_cross3(const float a[3], const float b[3], float c[3]) { return frit_cross3_f32(a, b, c); }
FRIT_FN void frit_cross3(const double a[3], const double b[3], double c[3]) { return frit_cross3_f64(a, b, c); }
FRIT_FN void frit_add3(const float a[3], const float b[3], float c[3]) { return frit_add3_f32(a, b, c); }
FRIT_FN void frit_add3(const double a[3], const double b[3], double c[3]) { return frit_add3_f64(a, b, c); }
FRIT_FN void frit_sub3(const float a[3], const float b[3], float c[3]) { return frit_sub3_f32(a, b, c); }
FRIT_FN void frit_sub3(const double a[3], const double b[3], double c[3]) { return frit_sub3_f64(a, b, c); }
FRIT_FN void frit_scale3(float alpha, const float a[3], float b[3]) { return frit_scale3_f32(alpha, a, b); }
FRIT_FN void frit_scale3(double alpha, const double a[3], double b[3]) { return frit_scale3_f64(alpha, a, b); }
FRIT_FN void frit_axpy3(float alpha, const float a[3], const float b[3], float c[3]) { return frit_axpy3_f32(alpha, a, b, c); }
FRIT_FN void frit_axpy3(double alpha, const double a[3], const double b[3], double c[3]) { return frit_axpy3_f64(alpha, a, b, c); }
FRIT_FN float frit_normalize3(const float a[3], float unit[3]) { return frit_normalize3_f32(a, unit); }
FRIT_FN double frit_normalize3(const double a[3], double unit[3]) { return frit_normalize3_f64(a, unit); }
FRIT_FN void frit_skew(const float a[3], float S[9]) { return frit_skew_f32(a, S); }
FRIT_FN void frit_skew(const double a[3], double S[9]) { return frit_skew_f64(a, S); }
FRIT_FN void frit_mat3_apply(const float A[9], const float x[3], float y[3]) { return frit_mat3_apply_f32(A, x, y); }
FRIT_FN void frit_mat3_apply(const double A[9], const double x[3], double y[3]) { return frit_mat3_apply_f64(A, x, y); }
FRIT_FN void frit_mat3_apply_trans(const float A[9], const float x[3], float y[3]) { return frit_mat3_apply_trans_f32(A, x, y); }
FRIT_FN void frit_mat3_apply_trans(const double A[9], const double x[3], double y[3]) { return frit_mat3_apply_trans_f64(A, x, y); }
FRIT_FN void frit_mat3_mul(const float A[9], const float B[9], float C[9]) { return frit_mat3_mul_f32(A, B, C); }
FRIT_FN void frit_mat3_mul(const double A[9], const double B[9], double C[9]) { return frit_mat3_mul_f64(A, B, C); }
FRIT_FN void frit_mat3_transpose(const float A[9], float B[9]) { return frit_mat3_transpose_f32(A, B); }
FRIT_FN void frit_mat3_transpose(const double A[9], double B[9]) { return frit_mat3_transpose_f64(A, B); }
FRIT_FN int frit_eig_clamp(frit_team t, frit_view_f32 A, float least_eigenvalue, float *work) { return frit_eig_clamp_f32(t, A, least_eigenvalue, work); }
FRIT_FN int frit_eig_clamp(frit_team t, frit_view_f64 A, double least_eigenvalue, double *work) { return frit_eig_clamp_f64(t, A, least_eigenvalue, work); }
FRIT_FN int frit_expm_symmetric(frit_team t, frit_view_f32 A, float *work) { return frit_expm_symmetric_f32(t, A, work); }
FRIT_FN int frit_expm_symmetric(frit_team t, frit_view_f64 A, double *work) { return frit_expm_symmetric_f64(t, A, work); }
FRIT_FN int frit_logm_symmetric(frit_team t, frit_view_f32 A, float *work) { return frit_logm_symmetric_f32(t, A, work); }
FRIT_FN int frit_logm_symmetric(frit_team t, frit_view_f64 A, double *work) { return frit_logm_symmetric_f64(t, A, work); }
FRIT_FN int frit_sqrtm_symmetric(frit_team t, frit_view_f32 A, float *work) { return frit_sqrtm_symmetric_f32(t, A, work); }
FRIT_FN int frit_sqrtm_symmetric(frit_team t, frit_view_f64 A, double *work) { return frit_sqrtm_symmetric_f64(t, A, work); }
FRIT_FN int frit_powm_symmetric(frit_team t, frit_view_f32 A, float exponent, float *work) { return frit_powm_symmetric_f32(t, A, exponent, work); }
FRIT_FN int frit_powm_symmetric(frit_team t, frit_view_f64 A, double exponent, double *work) { return frit_powm_symmetric_f64(t, A, exponent, work); }
FRIT_FN int frit_gesvd(frit_team t, frit_view_f32 A, frit_view_f32 U, frit_view_f32 s, frit_view_f32 V, float *work) { return frit_gesvd_f32(t, A, U, s, V, work); }
FRIT_FN int frit_gesvd(frit_team t, frit_view_f64 A, frit_view_f64 U, frit_view_f64 s, frit_view_f64 V, double *work) { return frit_gesvd_f64(t, A, U, s, V, work); }
FRIT_FN int frit_syev(frit_team t, frit_view_f32 A, frit_view_f32 w, frit_view_f32 V, float *work) { return frit_syev_f32(t, A, w, V, work); }
FRIT_FN int frit_syev(frit_team t, frit_view_f64 A, frit_view_f64 w, frit_view_f64 V, double *work) { return frit_syev_f64(t, A, w, V, work); }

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
#define frit_gauss_newton_step(t, J, ...) FRITI_BY_VIEW(frit_gauss_newton_step, J)(t, J, __VA_ARGS__)
#define frit_kalman_update(t, x, ...) FRITI_BY_VIEW(frit_kalman_update, x)(t, x, __VA_ARGS__)
#define frit_kalman_update_full(t, x, ...) FRITI_BY_VIEW(frit_kalman_update_full, x)(t, x, __VA_ARGS__)
#define frit_kalman_predict(t, x, ...) FRITI_BY_VIEW(frit_kalman_predict, x)(t, x, __VA_ARGS__)
#define frit_kalman_predict_sqrt(t, x, ...) FRITI_BY_VIEW(frit_kalman_predict_sqrt, x)(t, x, __VA_ARGS__)
#define frit_kalman_update_sqrt(t, x, ...) FRITI_BY_VIEW(frit_kalman_update_sqrt, x)(t, x, __VA_ARGS__)
#define frit_lqr_full(t, p, factors, solution, work) FRITI_BY_POINTER(frit_lqr_full, work)(t, p, factors, solution, work)
#define frit_lqr(t, p, rho, gains, feedforward, ...) FRITI_BY_VIEW(frit_lqr, feedforward)(t, p, rho, gains, feedforward, __VA_ARGS__)
#define frit_lqr_factor(t, p, factors, work) FRITI_BY_POINTER(frit_lqr_factor, work)(t, p, factors, work)
#define frit_lqr_resolve(t, p, factors, solution, work) FRITI_BY_POINTER(frit_lqr_resolve, work)(t, p, factors, solution, work)
#define frit_lqr_cost(t, p, solution, cost) FRITI_BY_POINTER(frit_lqr_cost, cost)(t, p, solution, cost)
#define frit_pcg(t, D, C, PD, PC, b, ...) FRITI_BY_VIEW(frit_pcg, b)(t, D, C, PD, PC, b, __VA_ARGS__)
#define frit_block_jacobi(t, D, ...) FRITI_BY_STACK(frit_block_jacobi, D)(t, D, __VA_ARGS__)
#define frit_stair(t, D, ...) FRITI_BY_STACK(frit_stair, D)(t, D, __VA_ARGS__)
#define frit_riccati_gain(t, P, ...) FRITI_BY_VIEW(frit_riccati_gain, P)(t, P, __VA_ARGS__)
#define frit_kkt_schur(t, p, D, C, rhs, ...) FRITI_BY_VIEW(frit_kkt_schur, rhs)(t, p, D, C, rhs, __VA_ARGS__)
#define frit_kkt_recover(t, p, multipliers, ...) FRITI_BY_VIEW(frit_kkt_recover, multipliers)(t, p, multipliers, __VA_ARGS__)
#define frit_btmv(t, alpha, below, D, above, x, ...) FRITI_BY_VIEW(frit_btmv, x)(t, alpha, below, D, above, x, __VA_ARGS__)
#define frit_bttrf(t, D, ...) FRITI_BY_STACK(frit_bttrf, D)(t, D, __VA_ARGS__)
#define frit_bttrs(t, F, G, x) FRITI_BY_VIEW(frit_bttrs, x)(t, F, G, x)
#define frit_btsv(t, D, C, x) FRITI_BY_VIEW(frit_btsv, x)(t, D, C, x)
#define frit_broadcast(t, value, ...) FRITI_BY_NUMBER(frit_broadcast, value)(t, value, __VA_ARGS__)
#define frit_team_sum(t, value) FRITI_BY_NUMBER(frit_team_sum, value)(t, value)
#define frit_team_max(t, value) FRITI_BY_NUMBER(frit_team_max, value)(t, value)
#define frit_team_min(t, value) FRITI_BY_NUMBER(frit_team_min, value)(t, value)
#define frit_item_team(item) FRITI_BY_ITEM(frit_item_team, item)(item)
#define frit_input_stack(item, ...) FRITI_BY_ITEM(frit_input_stack, item)(item, __VA_ARGS__)
#define frit_output_stack(item, ...) FRITI_BY_ITEM(frit_output_stack, item)(item, __VA_ARGS__)
#define frit_input(item, ...) FRITI_BY_ITEM(frit_input, item)(item, __VA_ARGS__)
#define frit_output(item, ...) FRITI_BY_ITEM(frit_output, item)(item, __VA_ARGS__)
#define frit_input_integers(item, ...) FRITI_BY_ITEM(frit_input_integers, item)(item, __VA_ARGS__)
#define frit_input_constants(item, ...) FRITI_BY_ITEM(frit_input_constants, item)(item, __VA_ARGS__)
#define frit_output_integers(item, ...) FRITI_BY_ITEM(frit_output_integers, item)(item, __VA_ARGS__)
#define frit_is_wanted(item, ...) FRITI_BY_ITEM(frit_is_wanted, item)(item, __VA_ARGS__)
#define frit_option_value(item, ...) FRITI_BY_ITEM(frit_option_value, item)(item, __VA_ARGS__)
#define frit_option_integer(item, ...) FRITI_BY_ITEM(frit_option_integer, item)(item, __VA_ARGS__)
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
#define friti_fixed_sub(A, ...) FRITI_BY_VIEW(friti_fixed_sub, A)(A, __VA_ARGS__)
#define frit_col(A, ...) FRITI_BY_VIEW(frit_col, A)(A, __VA_ARGS__)
#define frit_row(A, ...) FRITI_BY_VIEW(frit_row, A)(A, __VA_ARGS__)
#define frit_diag(A) FRITI_BY_VIEW(frit_diag, A)(A)
#define frit_stores(A, ...) FRITI_BY_VIEW(frit_stores, A)(A, __VA_ARGS__)
#define frit_get(A, ...) FRITI_BY_VIEW(frit_get, A)(A, __VA_ARGS__)
#define frit_stack_of(first, ...) FRITI_BY_VIEW(frit_stack_of, first)(first, __VA_ARGS__)
#define frit_stack_at(s, ...) FRITI_BY_STACK(frit_stack_at, s)(s, __VA_ARGS__)
#define frit_trsm_blocked(t, A, ...) FRITI_BY_VIEW(frit_trsm_blocked, A)(t, A, __VA_ARGS__)
#define frit_potrf_blocked(t, A) FRITI_BY_VIEW(frit_potrf_blocked, A)(t, A)
#define frit_potrs_blocked(t, L, ...) FRITI_BY_VIEW(frit_potrs_blocked, L)(t, L, __VA_ARGS__)
#define frit_inv_spd_blocked(t, A) FRITI_BY_VIEW(frit_inv_spd_blocked, A)(t, A)
#define frit_sytrf(t, A, ...) FRITI_BY_VIEW(frit_sytrf, A)(t, A, __VA_ARGS__)
#define frit_sytrs(t, LD, ...) FRITI_BY_VIEW(frit_sytrs, LD)(t, LD, __VA_ARGS__)
#define frit_sysv(t, A, ...) FRITI_BY_VIEW(frit_sysv, A)(t, A, __VA_ARGS__)
#define frit_sytrf_inertia(t, LD, ...) FRITI_BY_VIEW(frit_sytrf_inertia, LD)(t, LD, __VA_ARGS__)
#define frit_potrf(t, A) FRITI_BY_VIEW(frit_potrf, A)(t, A)
#define frit_potrs(t, L, ...) FRITI_BY_VIEW(frit_potrs, L)(t, L, __VA_ARGS__)
#define frit_posv(t, A, ...) FRITI_BY_VIEW(frit_posv, A)(t, A, __VA_ARGS__)
#define friti_posv_column(t, A, ...) FRITI_BY_VIEW(friti_posv_column, A)(t, A, __VA_ARGS__)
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
#define frit_angle_wrap(angle) FRITI_BY_NUMBER(frit_angle_wrap, angle)(angle)
#define frit_angle_diff(a, ...) FRITI_BY_NUMBER(frit_angle_diff, a)(a, __VA_ARGS__)
#define frit_angle_lerp(a, ...) FRITI_BY_NUMBER(frit_angle_lerp, a)(a, __VA_ARGS__)
#define frit_clamp_unit(x) FRITI_BY_NUMBER(frit_clamp_unit, x)(x)
#define frit_soc_tail_norm(t, x) FRITI_BY_VIEW(frit_soc_tail_norm, x)(t, x)
#define frit_soc_violation(t, x, ...) FRITI_BY_VIEW(frit_soc_violation, x)(t, x, __VA_ARGS__)
#define frit_soc_project(t, x, ...) FRITI_BY_VIEW(frit_soc_project, x)(t, x, __VA_ARGS__)
#define frit_soc_project_dual(t, x, ...) FRITI_BY_VIEW(frit_soc_project_dual, x)(t, x, __VA_ARGS__)
#define frit_al_soc_value(t, g, ...) FRITI_BY_VIEW(frit_al_soc_value, g)(t, g, __VA_ARGS__)
#define frit_sphere_sphere_distance(a, ...) FRITI_BY_POINTER(frit_sphere_sphere_distance, a)(a, __VA_ARGS__)
#define frit_sphere_box_distance(sphere, ...) FRITI_BY_POINTER(frit_sphere_box_distance, sphere)(sphere, __VA_ARGS__)
#define frit_pose_apply_sphere(pose, ...) FRITI_BY_POINTER(frit_pose_apply_sphere, pose)(pose, __VA_ARGS__)
#define frit_frame_from_vector(normal, ...) FRITI_BY_POINTER(frit_frame_from_vector, normal)(normal, __VA_ARGS__)
#define frit_segment_segment_closest(a0, ...) FRITI_BY_POINTER(frit_segment_segment_closest, a0)(a0, __VA_ARGS__)
#define frit_capsule_capsule_distance(a, ...) FRITI_BY_POINTER(frit_capsule_capsule_distance, a)(a, __VA_ARGS__)
#define frit_sphere_capsule_distance(sphere, ...) FRITI_BY_POINTER(frit_sphere_capsule_distance, sphere)(sphere, __VA_ARGS__)
#define frit_interval_violation(g, ...) FRITI_BY_NUMBER(frit_interval_violation, g)(g, __VA_ARGS__)
#define frit_al_is_equality(lower, ...) FRITI_BY_NUMBER(frit_al_is_equality, lower)(lower, __VA_ARGS__)
#define frit_al_equality(c, ...) FRITI_BY_NUMBER(frit_al_equality, c)(c, __VA_ARGS__)
#define frit_al_hinge(c, ...) FRITI_BY_NUMBER(frit_al_hinge, c)(c, __VA_ARGS__)
#define frit_al_interval(g, ...) FRITI_BY_NUMBER(frit_al_interval, g)(g, __VA_ARGS__)
#define frit_relaxed_barrier(d, ...) FRITI_BY_NUMBER(frit_relaxed_barrier, d)(d, __VA_ARGS__)
#define frit_relaxed_barrier_interval(g, ...) FRITI_BY_NUMBER(frit_relaxed_barrier_interval, g)(g, __VA_ARGS__)
#define frit_smooth_hinge(d, ...) FRITI_BY_NUMBER(frit_smooth_hinge, d)(d, __VA_ARGS__)
#define frit_log_cosh(x) FRITI_BY_NUMBER(frit_log_cosh, x)(x)
#define frit_huber_weight(residual, ...) FRITI_BY_NUMBER(frit_huber_weight, residual)(residual, __VA_ARGS__)
#define frit_cauchy_weight(residual, ...) FRITI_BY_NUMBER(frit_cauchy_weight, residual)(residual, __VA_ARGS__)
#define frit_se3_apply_points(t, transform, X, ...) FRITI_BY_VIEW(frit_se3_apply_points, X)(t, transform, X, __VA_ARGS__)
#define frit_se3_apply_points_indexed(t, transforms, index, X, ...) FRITI_BY_VIEW(frit_se3_apply_points_indexed, X)(t, transforms, index, X, __VA_ARGS__)
#define frit_pose_to_se3(pose, ...) FRITI_BY_POINTER(frit_pose_to_se3, pose)(pose, __VA_ARGS__)
#define frit_se3_to_pose(X, ...) FRITI_BY_POINTER(frit_se3_to_pose, X)(X, __VA_ARGS__)
#define frit_pose_apply(pose, ...) FRITI_BY_POINTER(frit_pose_apply, pose)(pose, __VA_ARGS__)
#define frit_pose_mul(a, ...) FRITI_BY_POINTER(frit_pose_mul, a)(a, __VA_ARGS__)
#define frit_pose_inv(pose, ...) FRITI_BY_POINTER(frit_pose_inv, pose)(pose, __VA_ARGS__)
#define frit_pose_retract(pose, ...) FRITI_BY_POINTER(frit_pose_retract, pose)(pose, __VA_ARGS__)
#define frit_pose_difference(start, ...) FRITI_BY_POINTER(frit_pose_difference, start)(start, __VA_ARGS__)
#define frit_pose_error(pose, ...) FRITI_BY_POINTER(frit_pose_error, pose)(pose, __VA_ARGS__)
#define frit_pose_error_world(pose, ...) FRITI_BY_POINTER(frit_pose_error_world, pose)(pose, __VA_ARGS__)
#define frit_pose_retract_jacobian_q(xi, ...) FRITI_BY_POINTER(frit_pose_retract_jacobian_q, xi)(xi, __VA_ARGS__)
#define frit_pose_retract_jacobian_v(xi, ...) FRITI_BY_POINTER(frit_pose_retract_jacobian_v, xi)(xi, __VA_ARGS__)
#define frit_pose_retract_hessian_q(xi, ...) FRITI_BY_POINTER(frit_pose_retract_hessian_q, xi)(xi, __VA_ARGS__)
#define frit_pose_retract_hessian_v(xi, ...) FRITI_BY_POINTER(frit_pose_retract_hessian_v, xi)(xi, __VA_ARGS__)
#define frit_quat_from_wxyz(wxyz, ...) FRITI_BY_POINTER(frit_quat_from_wxyz, wxyz)(wxyz, __VA_ARGS__)
#define frit_quat_to_wxyz(q, ...) FRITI_BY_POINTER(frit_quat_to_wxyz, q)(q, __VA_ARGS__)
#define frit_quat_mul(a, ...) FRITI_BY_POINTER(frit_quat_mul, a)(a, __VA_ARGS__)
#define frit_quat_conj(q, ...) FRITI_BY_POINTER(frit_quat_conj, q)(q, __VA_ARGS__)
#define frit_quat_normalize(q, ...) FRITI_BY_POINTER(frit_quat_normalize, q)(q, __VA_ARGS__)
#define frit_quat_canonical(q, ...) FRITI_BY_POINTER(frit_quat_canonical, q)(q, __VA_ARGS__)
#define frit_quat_rotate(q, ...) FRITI_BY_POINTER(frit_quat_rotate, q)(q, __VA_ARGS__)
#define frit_quat_exp(phi, ...) FRITI_BY_POINTER(frit_quat_exp, phi)(phi, __VA_ARGS__)
#define frit_quat_log(q, ...) FRITI_BY_POINTER(frit_quat_log, q)(q, __VA_ARGS__)
#define frit_quat_to_rot(q, ...) FRITI_BY_POINTER(frit_quat_to_rot, q)(q, __VA_ARGS__)
#define frit_quat_to_basis(q, ...) FRITI_BY_POINTER(frit_quat_to_basis, q)(q, __VA_ARGS__)
#define frit_rot_to_quat(R, ...) FRITI_BY_POINTER(frit_rot_to_quat, R)(R, __VA_ARGS__)
#define frit_quat_retract(q, ...) FRITI_BY_POINTER(frit_quat_retract, q)(q, __VA_ARGS__)
#define frit_quat_error(q, ...) FRITI_BY_POINTER(frit_quat_error, q)(q, __VA_ARGS__)
#define frit_quat_error_world(q, ...) FRITI_BY_POINTER(frit_quat_error_world, q)(q, __VA_ARGS__)
#define frit_quat_angle(a, ...) FRITI_BY_POINTER(frit_quat_angle, a)(a, __VA_ARGS__)
#define frit_quat_slerp(a, ...) FRITI_BY_POINTER(frit_quat_slerp, a)(a, __VA_ARGS__)
#define frit_se3_apply(X, ...) FRITI_BY_POINTER(frit_se3_apply, X)(X, __VA_ARGS__)
#define frit_se3_mul(A, ...) FRITI_BY_POINTER(frit_se3_mul, A)(A, __VA_ARGS__)
#define frit_se3_inv(X, ...) FRITI_BY_POINTER(frit_se3_inv, X)(X, __VA_ARGS__)
#define frit_se3_adjoint(X, ...) FRITI_BY_POINTER(frit_se3_adjoint, X)(X, __VA_ARGS__)
#define frit_se3_exp(xi, ...) FRITI_BY_POINTER(frit_se3_exp, xi)(xi, __VA_ARGS__)
#define frit_se3_log(X, ...) FRITI_BY_POINTER(frit_se3_log, X)(X, __VA_ARGS__)
#define frit_se3_right_jacobian(xi, ...) FRITI_BY_POINTER(frit_se3_right_jacobian, xi)(xi, __VA_ARGS__)
#define frit_se3_left_jacobian(xi, ...) FRITI_BY_POINTER(frit_se3_left_jacobian, xi)(xi, __VA_ARGS__)
#define frit_se3_right_jacobian_inv(xi, ...) FRITI_BY_POINTER(frit_se3_right_jacobian_inv, xi)(xi, __VA_ARGS__)
#define frit_se3_left_jacobian_inv(xi, ...) FRITI_BY_POINTER(frit_se3_left_jacobian_inv, xi)(xi, __VA_ARGS__)
#define frit_so3_exp(phi, ...) FRITI_BY_POINTER(frit_so3_exp, phi)(phi, __VA_ARGS__)
#define frit_so3_log(R, ...) FRITI_BY_POINTER(frit_so3_log, R)(R, __VA_ARGS__)
#define frit_so3_right_jacobian(phi, ...) FRITI_BY_POINTER(frit_so3_right_jacobian, phi)(phi, __VA_ARGS__)
#define frit_so3_left_jacobian(phi, ...) FRITI_BY_POINTER(frit_so3_left_jacobian, phi)(phi, __VA_ARGS__)
#define frit_so3_right_jacobian_inv(phi, ...) FRITI_BY_POINTER(frit_so3_right_jacobian_inv, phi)(phi, __VA_ARGS__)
#define frit_so3_left_jacobian_inv(phi, ...) FRITI_BY_POINTER(frit_so3_left_jacobian_inv, phi)(phi, __VA_ARGS__)
#define frit_softmax(t, alpha, x, ...) FRITI_BY_VIEW(frit_softmax, x)(t, alpha, x, __VA_ARGS__)
#define frit_softmax_dot(t, alpha, x, ...) FRITI_BY_VIEW(frit_softmax_dot, x)(t, alpha, x, __VA_ARGS__)
#define frit_logsumexp(t, alpha, x) FRITI_BY_VIEW(frit_logsumexp, x)(t, alpha, x)
#define frit_motion_cross(motion, ...) FRITI_BY_POINTER(frit_motion_cross, motion)(motion, __VA_ARGS__)
#define frit_motion_cross_apply(alpha, motion, ...) FRITI_BY_POINTER(frit_motion_cross_apply, motion)(alpha, motion, __VA_ARGS__)
#define frit_motion_cross_axis(alpha, motion, ...) FRITI_BY_POINTER(frit_motion_cross_axis, motion)(alpha, motion, __VA_ARGS__)
#define frit_force_cross(motion, ...) FRITI_BY_POINTER(frit_force_cross, motion)(motion, __VA_ARGS__)
#define frit_force_cross_apply(alpha, motion, ...) FRITI_BY_POINTER(frit_force_cross_apply, motion)(alpha, motion, __VA_ARGS__)
#define frit_force_cross_dual(force, ...) FRITI_BY_POINTER(frit_force_cross_dual, force)(force, __VA_ARGS__)
#define frit_motion_transform(E, ...) FRITI_BY_POINTER(frit_motion_transform, E)(E, __VA_ARGS__)
#define frit_motion_transform_apply(alpha, E, ...) FRITI_BY_POINTER(frit_motion_transform_apply, E)(alpha, E, __VA_ARGS__)
#define frit_motion_transform_inv_apply(alpha, E, ...) FRITI_BY_POINTER(frit_motion_transform_inv_apply, E)(alpha, E, __VA_ARGS__)
#define frit_force_transform(E, ...) FRITI_BY_POINTER(frit_force_transform, E)(E, __VA_ARGS__)
#define frit_force_transform_apply(alpha, E, ...) FRITI_BY_POINTER(frit_force_transform_apply, E)(alpha, E, __VA_ARGS__)
#define frit_force_transform_inv_apply(alpha, E, ...) FRITI_BY_POINTER(frit_force_transform_inv_apply, E)(alpha, E, __VA_ARGS__)
#define frit_spatial_inertia(inertia, ...) FRITI_BY_POINTER(frit_spatial_inertia, inertia)(inertia, __VA_ARGS__)
#define frit_spatial_inertia_apply(alpha, inertia, ...) FRITI_BY_POINTER(frit_spatial_inertia_apply, inertia)(alpha, inertia, __VA_ARGS__)
#define frit_eig3(A, ...) FRITI_BY_POINTER(frit_eig3, A)(A, __VA_ARGS__)
#define frit_svd3(A, ...) FRITI_BY_POINTER(frit_svd3, A)(A, __VA_ARGS__)
#define frit_closest_rotation(A, ...) FRITI_BY_POINTER(frit_closest_rotation, A)(A, __VA_ARGS__)
#define frit_dot3(a, ...) FRITI_BY_POINTER(frit_dot3, a)(a, __VA_ARGS__)
#define frit_norm3(a) FRITI_BY_POINTER(frit_norm3, a)(a)
#define frit_cross3(a, ...) FRITI_BY_POINTER(frit_cross3, a)(a, __VA_ARGS__)
#define frit_add3(a, ...) FRITI_BY_POINTER(frit_add3, a)(a, __VA_ARGS__)
#define frit_sub3(a, ...) FRITI_BY_POINTER(frit_sub3, a)(a, __VA_ARGS__)
#define frit_scale3(alpha, a, ...) FRITI_BY_POINTER(frit_scale3, a)(alpha, a, __VA_ARGS__)
#define frit_axpy3(alpha, a, ...) FRITI_BY_POINTER(frit_axpy3, a)(alpha, a, __VA_ARGS__)
#define frit_normalize3(a, ...) FRITI_BY_POINTER(frit_normalize3, a)(a, __VA_ARGS__)
#define frit_skew(a, ...) FRITI_BY_POINTER(frit_skew, a)(a, __VA_ARGS__)
#define frit_mat3_apply(A, ...) FRITI_BY_POINTER(frit_mat3_apply, A)(A, __VA_ARGS__)
#define frit_mat3_apply_trans(A, ...) FRITI_BY_POINTER(frit_mat3_apply_trans, A)(A, __VA_ARGS__)
#define frit_mat3_mul(A, ...) FRITI_BY_POINTER(frit_mat3_mul, A)(A, __VA_ARGS__)
#define frit_mat3_transpose(A, ...) FRITI_BY_POINTER(frit_mat3_transpose, A)(A, __VA_ARGS__)
#define frit_eig_clamp(t, A, ...) FRITI_BY_VIEW(frit_eig_clamp, A)(t, A, __VA_ARGS__)
#define frit_expm_symmetric(t, A, ...) FRITI_BY_VIEW(frit_expm_symmetric, A)(t, A, __VA_ARGS__)
#define frit_logm_symmetric(t, A, ...) FRITI_BY_VIEW(frit_logm_symmetric, A)(t, A, __VA_ARGS__)
#define frit_sqrtm_symmetric(t, A, ...) FRITI_BY_VIEW(frit_sqrtm_symmetric, A)(t, A, __VA_ARGS__)
#define frit_powm_symmetric(t, A, ...) FRITI_BY_VIEW(frit_powm_symmetric, A)(t, A, __VA_ARGS__)
#define frit_gesvd(t, A, ...) FRITI_BY_VIEW(frit_gesvd, A)(t, A, __VA_ARGS__)
#define frit_syev(t, A, ...) FRITI_BY_VIEW(frit_syev, A)(t, A, __VA_ARGS__)

#endif
#endif

#if defined(FRITI_HAS_SPECIALIZED) && !defined(FRITI_SPECIALIZED_NAMES)
#define FRITI_SPECIALIZED_NAMES
#ifdef __cplusplus

FRIT_FN int frit_inverse_dynamics_derivatives(frit_team t, frit_multibody_f32 model, frit_view_f32 q, frit_view_f32 v, frit_view_f32 a, frit_view_f32 dtau_dq, frit_view_f32 dtau_dv, float *work) { return frit_inverse_dynamics_derivatives_f32(t, model, q, v, a, dtau_dq, dtau_dv, work); }
FRIT_FN int frit_inverse_dynamics_derivatives(frit_team t, frit_multibody_f64 model, frit_view_f64 q, frit_view_f64 v, frit_view_f64 a, frit_view_f64 dtau_dq, frit_view_f64 dtau_dv, double *work) { return frit_inverse_dynamics_derivatives_f64(t, model, q, v, a, dtau_dq, dtau_dv, work); }
FRIT_FN int frit_forward_dynamics_derivatives(frit_team t, frit_multibody_f32 model, frit_view_f32 q, frit_view_f32 v, frit_view_f32 tau, frit_view_f32 a, frit_view_f32 da_dq, frit_view_f32 da_dv, frit_view_f32 da_dtau, float *work) { return frit_forward_dynamics_derivatives_f32(t, model, q, v, tau, a, da_dq, da_dv, da_dtau, work); }
FRIT_FN int frit_forward_dynamics_derivatives(frit_team t, frit_multibody_f64 model, frit_view_f64 q, frit_view_f64 v, frit_view_f64 tau, frit_view_f64 a, frit_view_f64 da_dq, frit_view_f64 da_dv, frit_view_f64 da_dtau, double *work) { return frit_forward_dynamics_derivatives_f64(t, model, q, v, tau, a, da_dq, da_dv, da_dtau, work); }
FRIT_FN int frit_inverse_dynamics(frit_team t, frit_multibody_f32 model, frit_view_f32 q, frit_view_f32 v, frit_view_f32 a, frit_wrenches_f32 wrenches, frit_view_f32 tau, float *work) { return frit_inverse_dynamics_f32(t, model, q, v, a, wrenches, tau, work); }
FRIT_FN int frit_inverse_dynamics(frit_team t, frit_multibody_f64 model, frit_view_f64 q, frit_view_f64 v, frit_view_f64 a, frit_wrenches_f64 wrenches, frit_view_f64 tau, double *work) { return frit_inverse_dynamics_f64(t, model, q, v, a, wrenches, tau, work); }
FRIT_FN int frit_mass_matrix(frit_team t, frit_multibody_f32 model, frit_view_f32 q, frit_view_f32 mass, float *work) { return frit_mass_matrix_f32(t, model, q, mass, work); }
FRIT_FN int frit_mass_matrix(frit_team t, frit_multibody_f64 model, frit_view_f64 q, frit_view_f64 mass, double *work) { return frit_mass_matrix_f64(t, model, q, mass, work); }
FRIT_FN int frit_forward_dynamics(frit_team t, frit_multibody_f32 model, frit_view_f32 q, frit_view_f32 v, frit_view_f32 tau, frit_wrenches_f32 wrenches, frit_view_f32 a, float *work) { return frit_forward_dynamics_f32(t, model, q, v, tau, wrenches, a, work); }
FRIT_FN int frit_forward_dynamics(frit_team t, frit_multibody_f64 model, frit_view_f64 q, frit_view_f64 v, frit_view_f64 tau, frit_wrenches_f64 wrenches, frit_view_f64 a, double *work) { return frit_forward_dynamics_f64(t, model, q, v, tau, wrenches, a, work); }
FRIT_FN int frit_inverse_kinematics(frit_team t, frit_multibody_f32 model, frit_view_f32 limits, frit_targets_f32 targets, frit_view_f32 q0, frit_search_options options, frit_view_f32 q, float *work) { return frit_inverse_kinematics_f32(t, model, limits, targets, q0, options, q, work); }
FRIT_FN int frit_inverse_kinematics(frit_team t, frit_multibody_f64 model, frit_view_f64 limits, frit_targets_f64 targets, frit_view_f64 q0, frit_search_options options, frit_view_f64 q, double *work) { return frit_inverse_kinematics_f64(t, model, limits, targets, q0, options, q, work); }
FRIT_FN int frit_frame_poses(frit_team t, frit_multibody_f32 model, frit_frames_f32 frames, frit_view_f32 q, frit_view_f32 poses, float *work) { return frit_frame_poses_f32(t, model, frames, q, poses, work); }
FRIT_FN int frit_frame_poses(frit_team t, frit_multibody_f64 model, frit_frames_f64 frames, frit_view_f64 q, frit_view_f64 poses, double *work) { return frit_frame_poses_f64(t, model, frames, q, poses, work); }
FRIT_FN int frit_frame_jacobians(frit_team t, frit_multibody_f32 model, frit_frames_f32 frames, frit_view_f32 q, frit_reference reference, frit_stack_f32 J, float *work) { return frit_frame_jacobians_f32(t, model, frames, q, reference, J, work); }
FRIT_FN int frit_frame_jacobians(frit_team t, frit_multibody_f64 model, frit_frames_f64 frames, frit_view_f64 q, frit_reference reference, frit_stack_f64 J, double *work) { return frit_frame_jacobians_f64(t, model, frames, q, reference, J, work); }
FRIT_FN int frit_frame_motions(frit_team t, frit_multibody_f32 model, frit_frames_f32 frames, frit_view_f32 q, frit_view_f32 v, frit_view_f32 a, frit_reference reference, frit_view_f32 velocities, frit_view_f32 accelerations, float *work) { return frit_frame_motions_f32(t, model, frames, q, v, a, reference, velocities, accelerations, work); }
FRIT_FN int frit_frame_motions(frit_team t, frit_multibody_f64 model, frit_frames_f64 frames, frit_view_f64 q, frit_view_f64 v, frit_view_f64 a, frit_reference reference, frit_view_f64 velocities, frit_view_f64 accelerations, double *work) { return frit_frame_motions_f64(t, model, frames, q, v, a, reference, velocities, accelerations, work); }
FRIT_FN int frit_center_of_mass(frit_team t, frit_multibody_f32 model, frit_view_f32 q, frit_view_f32 center, frit_view_f32 J, float *work) { return frit_center_of_mass_f32(t, model, q, center, J, work); }
FRIT_FN int frit_center_of_mass(frit_team t, frit_multibody_f64 model, frit_view_f64 q, frit_view_f64 center, frit_view_f64 J, double *work) { return frit_center_of_mass_f64(t, model, q, center, J, work); }
FRIT_FN int frit_inertia_regressor(frit_team t, frit_multibody_f32 model, frit_view_f32 q, frit_view_f32 v, frit_view_f32 a, frit_view_f32 Y, float *work) { return frit_inertia_regressor_f32(t, model, q, v, a, Y, work); }
FRIT_FN int frit_inertia_regressor(frit_team t, frit_multibody_f64 model, frit_view_f64 q, frit_view_f64 v, frit_view_f64 a, frit_view_f64 Y, double *work) { return frit_inertia_regressor_f64(t, model, q, v, a, Y, work); }
FRIT_FN int frit_integrate_configuration(frit_team t, frit_view_f32 q, frit_view_f32 dq, frit_view_f32 moved) { return frit_integrate_configuration_f32(t, q, dq, moved); }
FRIT_FN int frit_integrate_configuration(frit_team t, frit_view_f64 q, frit_view_f64 dq, frit_view_f64 moved) { return frit_integrate_configuration_f64(t, q, dq, moved); }
FRIT_FN int frit_configuration_difference(frit_team t, frit_view_f32 start, frit_view_f32 end, frit_view_f32 dq) { return frit_configuration_difference_f32(t, start, end, dq); }
FRIT_FN int frit_configuration_difference(frit_team t, frit_view_f64 start, frit_view_f64 end, frit_view_f64 dq) { return frit_configuration_difference_f64(t, start, end, dq); }
FRIT_FN int frit_step(frit_team t, frit_multibody_f32 model, frit_view_f32 q, frit_view_f32 v, frit_view_f32 tau, frit_wrenches_f32 wrenches, float dt, frit_integrator integrator, frit_view_f32 next_q, frit_view_f32 next_v, float *work) { return frit_step_f32(t, model, q, v, tau, wrenches, dt, integrator, next_q, next_v, work); }
FRIT_FN int frit_step(frit_team t, frit_multibody_f64 model, frit_view_f64 q, frit_view_f64 v, frit_view_f64 tau, frit_wrenches_f64 wrenches, double dt, frit_integrator integrator, frit_view_f64 next_q, frit_view_f64 next_v, double *work) { return frit_step_f64(t, model, q, v, tau, wrenches, dt, integrator, next_q, next_v, work); }
FRIT_FN int frit_rollout(frit_team t, frit_multibody_f32 model, frit_view_f32 q, frit_view_f32 v, frit_view_f32 tau, float dt, frit_integrator integrator, frit_view_f32 qs, frit_view_f32 vs, float *work) { return frit_rollout_f32(t, model, q, v, tau, dt, integrator, qs, vs, work); }
FRIT_FN int frit_rollout(frit_team t, frit_multibody_f64 model, frit_view_f64 q, frit_view_f64 v, frit_view_f64 tau, double dt, frit_integrator integrator, frit_view_f64 qs, frit_view_f64 vs, double *work) { return frit_rollout_f64(t, model, q, v, tau, dt, integrator, qs, vs, work); }
FRIT_FN int frit_lqr_constrained(frit_team t, frit_lq_full_problem_f32 p, frit_lq_constraints_f32 constraints, frit_lq_rows_f32 warm, float rtol, int max_iterations, frit_lqr_constrained_solution_f32 solution, int *iterations, float *work) { return frit_lqr_constrained_f32(t, p, constraints, warm, rtol, max_iterations, solution, iterations, work); }
FRIT_FN int frit_lqr_constrained(frit_team t, frit_lq_full_problem_f64 p, frit_lq_constraints_f64 constraints, frit_lq_rows_f64 warm, double rtol, int max_iterations, frit_lqr_constrained_solution_f64 solution, int *iterations, double *work) { return frit_lqr_constrained_f64(t, p, constraints, warm, rtol, max_iterations, solution, iterations, work); }
FRIT_FN int frit_solve_qp(frit_team t, frit_qp_problem_f32 problem, frit_qp_solution_f32 start, int max_iterations, frit_qp_solution_f32 solution, int *iterations, float *work) { return frit_solve_qp_f32(t, problem, start, max_iterations, solution, iterations, work); }
FRIT_FN int frit_solve_qp(frit_team t, frit_qp_problem_f64 problem, frit_qp_solution_f64 start, int max_iterations, frit_qp_solution_f64 solution, int *iterations, double *work) { return frit_solve_qp_f64(t, problem, start, max_iterations, solution, iterations, work); }

#else

#define frit_inverse_dynamics_derivatives(t, model, q, ...) FRITI_BY_VIEW(frit_inverse_dynamics_derivatives, q)(t, model, q, __VA_ARGS__)
#define frit_forward_dynamics_derivatives(t, model, q, ...) FRITI_BY_VIEW(frit_forward_dynamics_derivatives, q)(t, model, q, __VA_ARGS__)
#define frit_inverse_dynamics(t, model, q, ...) FRITI_BY_VIEW(frit_inverse_dynamics, q)(t, model, q, __VA_ARGS__)
#define frit_mass_matrix(t, model, q, ...) FRITI_BY_VIEW(frit_mass_matrix, q)(t, model, q, __VA_ARGS__)
#define frit_forward_dynamics(t, model, q, ...) FRITI_BY_VIEW(frit_forward_dynamics, q)(t, model, q, __VA_ARGS__)
#define frit_inverse_kinematics(t, model, limits, ...) FRITI_BY_VIEW(frit_inverse_kinematics, limits)(t, model, limits, __VA_ARGS__)
#define frit_frame_poses(t, model, frames, q, ...) FRITI_BY_VIEW(frit_frame_poses, q)(t, model, frames, q, __VA_ARGS__)
#define frit_frame_jacobians(t, model, frames, q, ...) FRITI_BY_VIEW(frit_frame_jacobians, q)(t, model, frames, q, __VA_ARGS__)
#define frit_frame_motions(t, model, frames, q, ...) FRITI_BY_VIEW(frit_frame_motions, q)(t, model, frames, q, __VA_ARGS__)
#define frit_center_of_mass(t, model, q, ...) FRITI_BY_VIEW(frit_center_of_mass, q)(t, model, q, __VA_ARGS__)
#define frit_inertia_regressor(t, model, q, ...) FRITI_BY_VIEW(frit_inertia_regressor, q)(t, model, q, __VA_ARGS__)
#define frit_integrate_configuration(t, q, ...) FRITI_BY_VIEW(frit_integrate_configuration, q)(t, q, __VA_ARGS__)
#define frit_configuration_difference(t, start, ...) FRITI_BY_VIEW(frit_configuration_difference, start)(t, start, __VA_ARGS__)
#define frit_step(t, model, q, ...) FRITI_BY_VIEW(frit_step, q)(t, model, q, __VA_ARGS__)
#define frit_rollout(t, model, q, ...) FRITI_BY_VIEW(frit_rollout, q)(t, model, q, __VA_ARGS__)
#define frit_lqr_constrained(t, p, constraints, warm, rtol, max_iterations, solution, iterations, work) FRITI_BY_POINTER(frit_lqr_constrained, work)(t, p, constraints, warm, rtol, max_iterations, solution, iterations, work)
#define frit_solve_qp(t, problem, start, max_iterations, solution, iterations, work) FRITI_BY_POINTER(frit_solve_qp, work)(t, problem, start, max_iterations, solution, iterations, work)

#endif
#endif

#undef FRITI_PREFIX
#define FRITI_PREFIX
