#include <stdio.h>

#include <frit/device.h>
#ifdef FRIT_EMULATE
#include <frit/emulator.h>
#endif

static double a[] = {4, 2, 2, 10}, b[] = {8, 22};

static void solve(void *unused)
{
    (void)unused;
    frit_posv(frit_block(), FRIT_MAT(a, 2, 2), FRIT_VEC(b, 2));
}

int main(void)
{
#ifdef FRIT_EMULATE
    frit_emulate(solve, NULL, 1, 5, 0, 0);
#else
    solve(NULL);
#endif
    printf("%g %g\n", b[0], b[1]);
    return 0;
}
