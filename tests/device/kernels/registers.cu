/* Kernels whose matrices must all end up in registers. */
#include <frit/device.h>

/* A function of a team within another, as users write them. */
template <class T, int n> static __device__ __forceinline__ int chain(frit_team t, T *p, T *work)
{
    p += frit_team_index(t) * 3 * n * n;
    auto A = FRIT_MAT_RM(p, n, n), B = FRIT_MAT(p + n * n, n, n), H = FRIT_MAT(work, n, n);
    auto x = FRIT_VEC(p + 2 * n * n, n);
    frit_gemm(t, T(1), A, B, T(0), H);
    return frit_posv(t, H, x) | frit_trsv(t, frit_upper(A), x);
}

extern "C" __global__ void tile(float *p, int *info)
{
    FRIT_SHARED(frit_tile(16), float, work, 14 * 14, 8);
    *info = chain<float, 14>(frit_tile(16), p, work);
}

extern "C" __global__ void block(float *p, int *info)
{
    FRIT_SHARED(frit_block(), float, work, 45 * 45, 1);
    FRIT_SHARED(frit_block(), char, scratch, FRIT_SCRATCH_BYTES(float, 45), 1);
    frit_team t = frit_with_scratch(frit_block(), scratch, FRIT_SCRATCH_BYTES(float, 45));
    *info = chain<float, 45>(t, p, work);
}

extern "C" __global__ void thread(float *p, int *info)
{
    float work[6 * 6];
    *info = chain<float, 6>(frit_thread(), p, work);
}
