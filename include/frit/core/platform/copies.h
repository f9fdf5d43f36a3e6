/* Copies of 4, 8 or 16 bytes, between addresses that are multiples of as many. One that is only
 * started may go on in the background, until its thread awaits it. */
#ifndef FRIT_CORE_PLATFORM_COPIES_H
#define FRIT_CORE_PLATFORM_COPIES_H

#include "assertions.h"

FRIT_FN void friti_move(void *to, const void *from, int bytes)
{
#ifdef __CUDA_ARCH__
    if (bytes == 4) *(unsigned *)to = *(const unsigned *)from;
    if (bytes == 8) *(uint2 *)to = *(const uint2 *)from;
    if (bytes == 16) *(uint4 *)to = *(const uint4 *)from;
#else
    FRITI_DEBUG_ASSERT(((size_t)to | (size_t)from) % (size_t)bytes == 0);
    memcpy(to, from, (size_t)bytes);
#endif
}

/* Stores 2 or 4 numbers, of at most 16 bytes, by one instruction. NVIDIA's compiler takes a wide
 * assignment apart, and inside a loop it does not always put it together again. */
#ifdef __CUDA_ARCH__

FRIT_FN void friti_store_whole_f32(float *to, const float *x, int count)
{
    size_t global = __cvta_generic_to_global(to);
    if (!__isGlobal(to) && count == 2)
        *(float2 *)to = make_float2(x[0], x[1]);
    else if (!__isGlobal(to))
        *(float4 *)to = make_float4(x[0], x[1], x[2], x[3]);
    else if (count == 2)
        asm volatile("st.global.v2.f32 [%0], {%1, %2};" ::"l"(global), "f"(x[0]), "f"(x[1])
                     : "memory");
    else
        asm volatile("st.global.v4.f32 [%0], {%1, %2, %3, %4};" ::"l"(global), "f"(x[0]), "f"(x[1]),
                     "f"(x[2]), "f"(x[3])
                     : "memory");
}

FRIT_FN void friti_store_whole_f64(double *to, const double *x, int count)
{
    (void)count;
    size_t global = __cvta_generic_to_global(to);
    if (!__isGlobal(to))
        *(double2 *)to = make_double2(x[0], x[1]);
    else
        asm volatile("st.global.v2.f64 [%0], {%1, %2};" ::"l"(global), "d"(x[0]), "d"(x[1])
                     : "memory");
}

#else

#define friti_store_whole_f32(to, x, count) friti_store_whole(to, x, (count) * sizeof(float))
#define friti_store_whole_f64(to, x, count) friti_store_whole(to, x, (count) * sizeof(double))

FRIT_FN void friti_store_whole(void *to, const void *from, size_t bytes)
{
    FRITI_DEBUG_ASSERT((size_t)to % bytes == 0);
    memcpy(to, from, bytes);
}

#endif

#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 800

FRIT_FN void friti_start_move(void *to, const void *from, int bytes)
{
    unsigned shared = (unsigned)__cvta_generic_to_shared(to);
    if (!__isShared(to) || !__isGlobal(from))
        friti_move(to, from, bytes);
    else if (bytes == 4)
        asm volatile("cp.async.ca.shared.global [%0], [%1], 4;" ::"r"(shared), "l"(from)
                     : "memory");
    else if (bytes == 8)
        asm volatile("cp.async.ca.shared.global [%0], [%1], 8;" ::"r"(shared), "l"(from)
                     : "memory");
    else
        asm volatile("cp.async.cg.shared.global [%0], [%1], 16;" ::"r"(shared), "l"(from)
                     : "memory");
}

#define FRITI_MOVE_IF(is_wanted, shared, global, cache, bytes)                                     \
    asm volatile("{ .reg .pred p; setp.ne.b32 p, %2, 0;"                                           \
                 "@p cp.async." cache ".shared.global [%0], [%1], " #bytes "; }" ::"r"(shared),    \
                 "l"(global), "r"((int)(is_wanted))                                                \
                 : "memory")

/* friti_start_move if `is_wanted`, without the branch that the compiler would put around it. */
FRIT_FN void friti_start_move_if(bool is_wanted, void *to, const void *from, int bytes)
{
    unsigned shared = (unsigned)__cvta_generic_to_shared(to);
    if (!__isShared(to) || !__isGlobal(from)) {
        if (is_wanted) friti_move(to, from, bytes);
    } else if (bytes == 4) {
        FRITI_MOVE_IF(is_wanted, shared, from, "ca", 4);
    } else if (bytes == 8) {
        FRITI_MOVE_IF(is_wanted, shared, from, "ca", 8);
    } else {
        FRITI_MOVE_IF(is_wanted, shared, from, "cg", 16);
    }
}

/* For many moves of 4 or 8 bytes, where friti_start_move's tests would cost more than the moves:
 * whether they go from global to shared memory, and one that does. It may write zeros instead. */
#define friti_is_global_to_shared(to, from) (__isShared(to) && __isGlobal(from))

FRIT_FN void friti_stream_number(void *to, const void *from, int bytes, bool is_zero)
{
    unsigned shared = (unsigned)__cvta_generic_to_shared(to);
    size_t global = __cvta_generic_to_global(from);
    if (bytes == 4)
        asm volatile("{ .reg .pred zero; setp.ne.b32 zero, %2, 0;"
                     "cp.async.ca.shared.global [%0], [%1], 4, zero; }" ::"r"(shared),
                     "l"(global), "r"((int)is_zero)
                     : "memory");
    else
        asm volatile("{ .reg .pred zero; setp.ne.b32 zero, %2, 0;"
                     "cp.async.ca.shared.global [%0], [%1], 8, zero; }" ::"r"(shared),
                     "l"(global), "r"((int)is_zero)
                     : "memory");
}

#define friti_group_moves() asm volatile("cp.async.commit_group;" ::: "memory")
#define friti_await_moves() asm volatile("cp.async.wait_all;" ::: "memory")
#define friti_await_moves_but_one_group() asm volatile("cp.async.wait_group 1;" ::: "memory")
#define friti_await_moves_but_two_groups() asm volatile("cp.async.wait_group 2;" ::: "memory")

#else

#define friti_start_move friti_move
#define friti_start_move_if(is_wanted, to, from, bytes)                                            \
    ((is_wanted) ? friti_move(to, from, bytes) : (void)0)
#define friti_is_global_to_shared(to, from) false
#define friti_stream_number(to, from, bytes, is_zero) ((void)0)
#define friti_group_moves() ((void)0)
#define friti_await_moves() ((void)0)
#define friti_await_moves_but_one_group() ((void)0)
#define friti_await_moves_but_two_groups() ((void)0)

#endif

#endif
