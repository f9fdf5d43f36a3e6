// Dot products by CUB's reductions.
#include "bench.h"

#include <cub/block/block_reduce.cuh>
#include <cub/warp/warp_reduce.cuh>

namespace
{

constexpr int warps = 8;

template <typename Real>
__device__ Real partial_dot(const Real *x, const Real *y, int n, size_t item, int lane, int lanes)
{
    Real sum = 0;
    for (int i = lane; i < n; i += lanes)
        sum += x[item * n + i] * y[item * n + i];
    return sum;
}

template <typename Real>
__global__ void warp_dot(const Real *x, const Real *y, Real *z, int n, int items)
{
    using Reduce = cub::WarpReduce<Real>;
    __shared__ typename Reduce::TempStorage storage[warps];
    int warp = threadIdx.x / 32, lane = threadIdx.x % 32, item = blockIdx.x * warps + warp;
    if (item >= items) return;
    Real sum = Reduce(storage[warp]).Sum(partial_dot(x, y, n, item, lane, 32));
    if (lane == 0) z[item] = sum;
}

template <typename Real, int threads>
__global__ void block_dot(const Real *x, const Real *y, Real *z, int n)
{
    using Reduce = cub::BlockReduce<Real, threads>;
    __shared__ typename Reduce::TempStorage storage;
    Real sum = Reduce(storage).Sum(partial_dot(x, y, n, blockIdx.x, threadIdx.x, threads));
    if (threadIdx.x == 0) z[blockIdx.x] = sum;
}

template <typename Real>
void dot(cudaStream_t stream, bool block, int n, const Real *x, const Real *y, Real *z, int items)
{
    if (!block)
        warp_dot<<<(items + warps - 1) / warps, 32 * warps, 0, stream>>>(x, y, z, n, items);
    else if (n <= 64)
        block_dot<Real, 32><<<items, 32, 0, stream>>>(x, y, z, n);
    else
        block_dot<Real, 64><<<items, 64, 0, stream>>>(x, y, z, n);
    bench_cuda(cudaGetLastError());
}

} // namespace

void bench_cub_dot(cudaStream_t stream, bool block, frit_dtype dtype, int n, const void *x,
                   const void *y, void *z, int items)
{
    if (dtype == FRIT_F64)
        dot(stream, block, n, (const double *)x, (const double *)y, (double *)z, items);
    else
        dot(stream, block, n, (const float *)x, (const float *)y, (float *)z, items);
}
