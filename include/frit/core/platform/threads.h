/* Threads, and the barriers, votes and shuffles at which they meet.
 *
 * Threads are numbered through their block, whatever its shape, and blocks through their grid.
 * Barrier 0 is the block's; a count of 0 means all of its threads. */
#ifndef FRIT_CORE_PLATFORM_THREADS_H
#define FRIT_CORE_PLATFORM_THREADS_H

#include "compiler.h"

#if defined(__CUDA_ARCH__)

#define FRITI_TEAMS 1
#define FRITI_SHARED_STORAGE __shared__

FRIT_FN int friti_thread_index(void)
{
    return (int)(threadIdx.x + blockDim.x * (threadIdx.y + blockDim.y * threadIdx.z));
}

FRIT_FN int friti_thread_count(void)
{
    return (int)(blockDim.x * blockDim.y * blockDim.z);
}

FRIT_FN long long friti_block_index(void)
{
    return blockIdx.x + gridDim.x * (blockIdx.y + (long long)gridDim.y * blockIdx.z);
}

FRIT_FN void friti_warp_barrier(unsigned mask)
{
    __syncwarp(mask);
}

FRIT_FN unsigned friti_warp_ballot(unsigned mask, bool vote)
{
    return __ballot_sync(mask, vote);
}

/* The word held by lane source % width of this lane's aligned group of width lanes. */
FRIT_FN unsigned friti_warp_shuffle(unsigned mask, unsigned word, int source, int width)
{
    return __shfl_sync(mask, word, source, width);
}

FRIT_FN void friti_block_barrier(int barrier, int count)
{
    if (count == 0)
        __syncthreads();
    else
        asm volatile("barrier.sync %0, %1;" ::"r"(barrier), "r"(count) : "memory");
}

/* A barrier that also tells whether any thread voted true. */
FRIT_FN bool friti_block_vote(int barrier, int count, bool vote)
{
    if (count == 0) return __syncthreads_or(vote);
    int any;
    asm volatile("{ .reg .pred p; setp.ne.s32 p, %3, 0; barrier.red.or.pred p, %1, %2, p;"
                 "  selp.s32 %0, 1, 0, p; }"
                 : "=r"(any)
                 : "r"(barrier), "r"(count), "r"((int)vote)
                 : "memory");
    return any;
}

FRIT_FN bool friti_is_private(const void *p)
{
    return __isLocal(p);
}

/* Lets a pointer escape. A compiler may otherwise take __restrict__ as a promise that a barrier
 * leaves its memory alone, and keep a value that another lane has since replaced. */
FRIT_FN void friti_expose(const void *p)
{
    asm volatile("" ::"l"(p));
}

/* n, which the compiler no longer takes for a constant: code that seldom runs is not unrolled. */
FRIT_FN int friti_hide(int n)
{
    asm volatile("" : "+r"(n));
    return n;
}

FRIT_FN int friti_count_bits(unsigned word)
{
    return __popc(word);
}

/* *p += value, in global or shared memory that other threads are adding to. */
#define friti_atomic_add(p, value) ((void)atomicAdd(p, value))

#elif defined(FRIT_EMULATE)

#define FRITI_TEAMS 1
#define FRITI_SHARED_STORAGE static FRITI_THREAD_LOCAL
#include "../../emulator.h"

#else

#define FRITI_TEAMS 0
#define FRITI_SHARED_STORAGE

#define friti_thread_index() 0
#define friti_thread_count() 1
#define friti_block_index() 0LL
#define friti_warp_barrier(mask) ((void)(mask))
#define friti_warp_ballot(mask, vote) ((void)(mask), (unsigned)(vote))
#define friti_warp_shuffle(mask, word, source, width)                                              \
    ((void)(mask), (void)(source), (void)(width), (word))
#define friti_block_barrier(barrier, count) ((void)(barrier), (void)(count))
#define friti_block_vote(barrier, count, vote) ((void)(barrier), (void)(count), (vote))
#define friti_is_private(p) ((void)(p), false)

#endif

#ifndef __CUDA_ARCH__
#define friti_expose(p) ((void)(p))
#define friti_hide(n) (n)
#define friti_count_bits(word) __builtin_popcount(word)
#define friti_atomic_add(p, value) ((void)(*(p) += (value)))
#endif

/* The greatest of one word from each lane of a whole warp, where that is one instruction. */
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 800
#define FRITI_WARP_MAX 1
#define friti_warp_max(word) __reduce_max_sync(0xffffffffu, word)
#else
#define FRITI_WARP_MAX 0
#define friti_warp_max(word) (word)
#endif

#endif
