/* frit's device library: small dense linear algebra and robotics mathematics for one thread, a few
 * lanes, a warp, a block or a CPU core. Header-only; C11, C++17, nvcc and NVRTC.
 *
 * A routine takes a team (core/team.h), which says who cooperates, and views (core/view.inc),
 * which say where the numbers lie. Each exists as NAME_f32, NAME_f64, and NAME for either.
 * Names that start with friti_ or FRITI_ are private. */
#ifndef FRIT_DEVICE_H
#define FRIT_DEVICE_H

#include "core/common.h"

#define FRITI_BODY "../specialized.inc"
#include "core/both_precisions.inc"

#include "names.h"

#endif
