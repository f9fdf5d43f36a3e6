/* (J'J + lambda I) dq = J'e, with four lanes to an arm, for raw_kernel.py and torch_extension.py.
 */
#include <frit/device.h>

extern "C" __global__ void step(const float *J, const float *e, float lambda, float *dq, int *info,
                                int count)
{
    frit_team t = frit_tile(4);
    FRIT_SHARED(t, float, h, 7 * 7, 32);
    long long p = frit_team_index(t);
    if (p >= count) return;

    frit_view_f32 Jt = frit_trans(FRIT_MAT_RM(J + 42 * p, 6, 7));
    frit_view_f32 H = frit_lower(FRIT_MAT(h, 7, 7)), x = FRIT_VEC(dq + 7 * p, 7);
    frit_syrk(t, 1.0f, Jt, 0.0f, H);
    frit_add_identity(t, lambda, H);
    frit_gemv(t, 1.0f, Jt, FRIT_VEC(e + 6 * p, 6), 0.0f, x);
    info[p] = frit_posv(t, H, x);
}
