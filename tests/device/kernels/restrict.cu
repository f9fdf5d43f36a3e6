/* Each kernel returns what a routine added to an integer behind a __restrict__ pointer. Only one
 * lane writes it, so the others must load it again. */
#include <frit/device.h>

#define KERNEL(name, call)                                                                         \
    extern "C" __global__ void name(float *a, int *__restrict__ p, int *other, int *change)        \
    {                                                                                              \
        frit_team t = frit_exact(frit_warp());                                                     \
        frit_view_f32 A = FRIT_MAT(a, 1, 1);                                                       \
        int before = p[7];                                                                         \
        frit_sync(t);                                                                              \
        call;                                                                                      \
        change[threadIdx.x] = p[7] - before;                                                       \
    }

KERNEL(getrf, frit_getrf(t, A, p + 7))
KERNEL(gesv, frit_gesv(t, A, p + 7, FRIT_VEC(a + 1, 1)))
KERNEL(inv, frit_inv(t, A, p + 7))
KERNEL(sytrf, frit_sytrf(t, A, p + 7))
KERNEL(inertia, frit_sytrf_inertia(t, A, other, p + 7))
KERNEL(rank, frit_gelsy(t, A, FRIT_VEC(a + 1, 1), 0.0f, p + 7, other, a + 2))
