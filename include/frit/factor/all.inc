/* Factorisations and the solvers built on them. */

#include "cholesky.inc"
#include "cholesky_wide.inc"
#include "pivot.inc"
#include "growth.inc"
#if FRITI_TEAMS
#include "registers.inc"
#include "lu_registers.inc"
#include "panels.inc"
#include "panel_update.inc"
#include "pivot_keys.inc"
#include "lu_panels.inc"
#include "ldl_panels.inc"
#include "substitute_panels.inc"
#include "symmetric_registers.inc"
#include "inverse_spd_band.inc"
#include "qr_registers.inc"
#include "qr_grid.inc"
#endif
#include "lu.inc"
#if FRITI_TEAMS
#include "lu_solve_band.inc"
#endif
#include "inverse.inc"
#include "blocked.inc"
#include "ldl.inc"
#include "bunch_kaufman.inc"
#include "qr.inc"
#include "truncated_svd.inc"
#include "least_squares.inc"
#include "determinant.inc"
#include "update.inc"
#include "regularize.inc"
