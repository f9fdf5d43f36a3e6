/* frit's own operations, in the order that they are listed to users. Define OPERATION(name, cpu)
 * and include this. cpu is PACKED if the item function also compiles for vectors whose lanes hold
 * different problems (frit/core/instantiate.inc), and otherwise PLAIN. */

OPERATION(vecdot, PACKED)
OPERATION(matvec, PACKED)
OPERATION(matmul, PACKED)

OPERATION(cholesky, PACKED)
OPERATION(solve_spd, PACKED)
OPERATION(cho_solve, PACKED)
OPERATION(solve_triangular, PACKED)

OPERATION(eigh, PACKED)
OPERATION(svd, PACKED)
OPERATION(eig_clamp, PACKED)

#undef OPERATION
