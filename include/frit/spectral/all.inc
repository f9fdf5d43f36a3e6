/* Eigenvalues and singular values. */

#include "rotation.inc"
#include "jacobi_registers.inc"
#include "jacobi.inc"
#include "ql_serial.inc"
#include "syev.inc"
#include "gesvd.inc"
