/* Runs serial.inc on single numbers of FRITI_BITS bits, and on vectors of them. */
#include <frit/device.h>

#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

static int below(int n)
{
    return (int)(lrand48() % n);
}

/* Now and then past the depth of a panel. */
static int any_size(void)
{
    return below(150) == 0 ? 120 + below(160) : 1 + below(below(4) ? 17 : 60);
}

#define FRITI_BITS BITS
#define FRITI_BODY "serial.inc"
#include <frit/core/instantiate.inc>
#undef FRITI_BODY

#define FRITI_PACKED
#define FRITI_BODY "serial_packed.inc"
#include <frit/core/instantiate.inc>

int main(void)
{
    bool plain = FRITI_JOIN(friti_check_all_f, BITS)("plain");
    return !(FRITI_JOIN(friti_packed_private_check_all_f, BITS)("packed") && plain);
}
