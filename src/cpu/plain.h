/* Defines CODE: the plain loop and every item function, for numbers of BITS bits. */

#include "cursor.h"
#include "kernel.h"

#define FRITI_BITS BITS
#define FRITI_BODY "cpu/plain.inc"
#include <frit/core/instantiate.inc>
