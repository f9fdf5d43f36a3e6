// The floor, and the arrays of pointers that the vendor's batched calls take.
#include "bench.h"

#include <algorithm>

namespace
{

constexpr int threads = 256;

// A thread has all its loads in flight before it stores.
template <int depth>
__global__ void stream_words(const uint4 *__restrict__ in, size_t reads, uint4 *__restrict__ out,
                             size_t writes)
{
    size_t first = size_t(blockIdx.x) * threads + threadIdx.x, step = size_t(gridDim.x) * threads;
    uint4 word[depth] = {}, sum = {};
    for (int k = 0; k < depth; k++)
        if (first + k * step < reads) word[k] = in[first + k * step];
    for (const uint4 &w : word)
        sum = {sum.x ^ w.x, sum.y ^ w.y, sum.z ^ w.z, sum.w ^ w.w};
    for (int k = 0; k < depth; k++)
        if (first + k * step < writes) out[first + k * step] = sum;

    // The buffers hold no such word, but the compiler cannot know, and so keeps every load.
    if (sum.x == 1 && sum.y == 2 && sum.z == 3 && sum.w == 4) out[0] = sum;
}

__global__ void point_at(void **pointers, char *data, size_t item_bytes, int64_t items)
{
    int64_t i = int64_t(blockIdx.x) * threads + threadIdx.x;
    if (i < items) pointers[i] = data + i * item_bytes;
}

unsigned blocks_for(size_t count, size_t each)
{
    return unsigned(std::max<size_t>(1, (count + each - 1) / each));
}

} // namespace

void bench_stream(cudaStream_t stream, const void *in, size_t read, void *out, size_t written,
                  int depth)
{
    size_t reads = (read + 15) / 16, writes = (written + 15) / 16;
    unsigned blocks = blocks_for(std::max(reads, writes), threads * depth);
    auto kernel = depth == 1 ? stream_words<1> : stream_words<4>;
    kernel<<<blocks, threads, 0, stream>>>((const uint4 *)in, reads, (uint4 *)out, writes);
    bench_cuda(cudaGetLastError());
}

void bench_point_at(cudaStream_t stream, void **pointers, void *data, size_t item_bytes,
                    int64_t items)
{
    point_at<<<blocks_for(items, threads), threads, 0, stream>>>(pointers, (char *)data, item_bytes,
                                                                 items);
    bench_cuda(cudaGetLastError());
}
