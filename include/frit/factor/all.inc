/* Factorisations and the solvers built on them. */

#include "cholesky.inc"
