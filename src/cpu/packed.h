/* Defines CODE: the packed loop and the item functions that can serve it, for vectors of numbers of
 * BITS bits. */

#include <frit/device.h>

#include "cursor.h"
#include "kernel.h"

#define FRITI_PACKED
#define FRITI_BITS BITS
#define FRITI_BODY "cpu/packed.inc"
#include <frit/core/instantiate.inc>
