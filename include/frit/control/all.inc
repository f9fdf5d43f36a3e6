/* Fused products, estimation and optimal control. */

#include "forms.inc"
#include "steps.inc"
#include "trajectory.inc"
#include "tridiagonal_registers.inc"
#include "tridiagonal.inc"
#include "cyclic.inc"
#include "preconditioner.inc"
#include "pcg_state.inc"
#include "pcg_registers.inc"
#include "pcg.inc"
#include "lqr.inc"
#include "schur.inc"
