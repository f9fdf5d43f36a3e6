/* Eigenvalues and singular values. */

#include "rotation.inc"
#if FRITI_TEAMS
#include "jacobi_registers.inc"
#endif
#include "jacobi.inc"
#include "columns.inc"
#include "ql_serial.inc"
#include "graded.inc"
#if FRITI_TEAMS
#include "padded.inc"
#include "reduction.inc"
#include "secular.inc"
#include "divide.inc"
#include "gram_start.inc"
#include "jacobi_padded.inc"
#include "definite.inc"
#endif
#include "syev.inc"
#include "functions.inc"
#include "gesvd.inc"
#include "gaps.inc"
