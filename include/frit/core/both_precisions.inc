/* Includes the file FRITI_BODY for float and again for double. */

#define FRITI_BITS 32
#include "instantiate.inc"
#undef FRITI_BITS

#define FRITI_BITS 64
#include "instantiate.inc"
#undef FRITI_BITS

#undef FRITI_BODY
