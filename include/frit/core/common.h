/* The device library without specialized.inc, which is a third of its text. nvcc reads a file
 * three times, so that is much of the time of a file that needs none of it. device.h adds it. */
#ifndef FRIT_CORE_COMMON_H
#define FRIT_CORE_COMMON_H

#include "base.h"

#define FRITI_BODY "../common.inc"
#include "both_precisions.inc"

#include "../names.h"

#endif
