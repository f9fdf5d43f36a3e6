/* Defines CODE: the packed loop and the item functions that can serve it, for vectors of numbers of
 * BITS bits. */

#include "cursor.h"
#include "kernel.h"

#if defined(__x86_64__)
#include <immintrin.h>
#elif defined(__aarch64__)
#include <arm_neon.h>
#endif

#define FRITI_PACKED
#define FRITI_BITS BITS
#define FRITI_BODY "cpu/packed.inc"
#include <frit/core/instantiate.inc>
