/* frit's own operations, in the order that they are listed to users. Define OPERATION(name, cpu)
 * and include this. cpu is PACKED if the item function also compiles for vectors whose lanes hold
 * different problems (frit/core/instantiate.inc), and otherwise PLAIN. */

OPERATION(axpy, PLAIN)
OPERATION(clip, PLAIN)

OPERATION(vecdot, PACKED)
OPERATION(matvec, PACKED)
OPERATION(matmul, PACKED)

OPERATION(cholesky, PACKED)
OPERATION(solve_spd, PACKED)
OPERATION(cho_solve, PACKED)
OPERATION(solve_triangular, PACKED)

OPERATION(solve, PACKED)
OPERATION(lu, PACKED)
OPERATION(lu_solve, PACKED)
OPERATION(inv, PACKED)
OPERATION(slogdet, PACKED)
OPERATION(solve_symmetric, PACKED)
OPERATION(ldl, PLAIN)
OPERATION(ldl_solve, PLAIN)
OPERATION(inertia, PLAIN)
OPERATION(inv_spd, PACKED)
OPERATION(logdet, PACKED)
OPERATION(cholesky_update, PACKED)
OPERATION(cholesky_downdate, PACKED)
OPERATION(cholesky_regularized, PACKED)
OPERATION(solve_spd_regularized, PACKED)
OPERATION(qr, PACKED)
OPERATION(qr_raw, PACKED)
OPERATION(lstsq, PACKED)

OPERATION(eigh, PACKED)
OPERATION(svd, PACKED)
OPERATION(eig_clamp, PACKED)

OPERATION(congruence, PACKED)
OPERATION(bilinear, PACKED)
OPERATION(tensor_contract, PACKED)
OPERATION(tensor_bilinear, PACKED)
OPERATION(riccati_gain, PACKED)
OPERATION(kalman_update, PACKED)
OPERATION(gauss_newton_step, PACKED)

OPERATION(matvec_block_tridiagonal, PACKED)
OPERATION(solve_block_tridiagonal, PACKED)
OPERATION(cholesky_block_tridiagonal, PACKED)
OPERATION(cho_solve_block_tridiagonal, PACKED)
OPERATION(preconditioner, PACKED)
OPERATION(pcg, PACKED)
OPERATION(lqr, PACKED)
OPERATION(kkt_schur, PACKED)
OPERATION(kkt_recover, PACKED)

#undef OPERATION
