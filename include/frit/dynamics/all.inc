/* Kinematics and dynamics. A robot is a tree of rigid bodies, described by a frit_multibody, with a
 * state in Pinocchio's conventions (docs/robots.md). q has nq numbers, and v, a and tau have nv. A
 * floating base comes first: a position and a quaternion in q, and linear then angular in the
 * base's frame in the others. Derivatives in q are along the tangent space.
 *
 * A team is fastest with a lane for each body: a tile for up to 32 bodies, or else frit_block_of.
 * In any other team, and under frit_exact, one lane goes through the bodies. A routine fails with
 * FRIT_NOT_FINITE if its state or its result is not finite, and with FRIT_OUT_OF_DOMAIN if the
 * base's quaternion is zero. Outputs may not overlap inputs unless a contract says so.
 *
 * The sizes of workspace are in terms of the bodies, nv, and the mimic joints. */

#include "multibody.inc"
#include "moments.inc"
#include "bodies.inc"
#include "recursions.inc"
#include "mimics.inc"
#include "kinematics.inc"
#include "pivots.inc"
#include "wrenches.inc"
#include "dynamics.inc"
#include "regressor.inc"
#include "derivatives.inc"
#include "stepping.inc"

#ifndef FRITI_PACKED
#include "targets.inc"
#include "descent.inc"
#include "starts.inc"
#include "inverse_kinematics.inc"
#endif
