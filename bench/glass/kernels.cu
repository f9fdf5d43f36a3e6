/* Kernels as a user of GLASS writes them: one problem a thread, a warp or a block. run.py defines
 * REAL, SIZE and one of GEMM, POTRF and POSV. The operands that an operation lacks are null. */
#include <glass.cuh>

using T = REAL;
constexpr unsigned N = SIZE, AREA = N * N;

#if defined(GEMM)
#define SOLVE(scope, p) scope::gemm<T, N, N, N>(1, A + (p)*AREA, B + (p)*AREA, 0, C + (p)*AREA)
#elif defined(POTRF)
#define SOLVE(scope, p) scope::potrf<T, N>(A + (p)*AREA)
#else
#define SOLVE(scope, p) scope::posv<T, N>(A + (p)*AREA, B + (p)*N)
#endif

#define KERNEL(name)                                                                               \
    extern "C" __global__ void __launch_bounds__(256)                                              \
        name(T *__restrict__ A, T *__restrict__ B, T *__restrict__ C, unsigned count)

#if SIZE <= 8
KERNEL(thread)
{
    size_t p = blockIdx.x * blockDim.x + threadIdx.x;
    if (p < count) SOLVE(glass::thread, p);
}
#endif

KERNEL(warp)
{
    size_t p = (blockIdx.x * blockDim.x + threadIdx.x) / 32;
    if (p < count) SOLVE(glass::warp, p);
}

/* A solver's block would leave the problem to its first warp. */
#ifdef GEMM
KERNEL(block)
{
    SOLVE(glass, (size_t)blockIdx.x);
}

KERNEL(staged_block)
{
    extern __shared__ __align__(16) T shared[];
    size_t first = (size_t)blockIdx.x * AREA;
    glass::copy<T, AREA, false>(A + first, shared);
    glass::copy<T, AREA>(B + first, shared + AREA);
    glass::gemm<T, N, N, N>(1, shared, shared + AREA, 0, C + first);
}
#endif

/* Fills `to` with repeats of `from`. */
extern "C" __global__ void repeat(const T *from, unsigned period, T *to, unsigned count)
{
    for (unsigned i = blockIdx.x * blockDim.x + threadIdx.x; i < count; i += gridDim.x * blockDim.x)
        to[i] = from[i % period];
}

/* Empties L2 by reading zeros. */
extern "C" __global__ void flush(int4 *zeros)
{
    int4 *own = zeros + blockIdx.x * blockDim.x + threadIdx.x, x = *own;
    if (x.x | x.y | x.z | x.w) own->x = 0;
}
