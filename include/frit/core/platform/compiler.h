/* What differs between compilers: inlining, unrolling and keywords. */
#ifndef FRIT_CORE_PLATFORM_COMPILER_H
#define FRIT_CORE_PLATFORM_COMPILER_H

#ifndef __CUDACC_RTC__
#include <assert.h>
#include <math.h>
#include <stdbool.h>
#include <stddef.h>
#include <string.h>
#endif

/* A build whose sizes are never constants may leave inlining to the compiler: FRITI_KEEP_CALLS. */

/* Declares a function of a team, for host and device. It is always inlined, so that the constants
 * inside teams and views fold away. Builds made for a debugger keep their calls. */
#if defined(__CUDACC_RTC__)
#define FRIT_FN FRITI_PREFIX static __device__ __forceinline__
#elif defined(__CUDACC_DEBUG__)
#define FRIT_FN FRITI_PREFIX static __host__ __device__ inline
#elif defined(__CUDACC__)
#define FRIT_FN FRITI_PREFIX static __host__ __device__ __forceinline__
#elif defined(__OPTIMIZE__) && !defined(FRIT_EMULATE) && !defined(FRIT_DEBUG) &&                   \
    !defined(FRITI_KEEP_CALLS)
#define FRIT_FN static inline __attribute__((always_inline, unused))
#else
#define FRIT_FN static inline __attribute__((unused))
#endif

/* NVIDIA's compilers pass over a template that nothing calls, but analyse every plain function.
 * So around the library's routines FRITI_PREFIX is FRITI_ON_DEMAND. */
#define FRITI_ON_DEMAND template <int = 0>
#define FRITI_PREFIX

/* For a CPU's inner loops: a function that is always inlined, one that never is, and a loop of at
 * most 16 turns, whose count is a constant, that is unrolled. */
#ifndef __CUDACC__
#define FRITI_INLINE static inline __attribute__((always_inline, unused))
#define FRITI_OUTLINED static __attribute__((noinline, unused))
#define FRITI_STRAIGHT(i, from, to) _Pragma("GCC unroll 16") for (int i = (from); i < (to); i++)
#else
#define FRITI_STRAIGHT FRITI_UNROLLED
#endif

/* FRIT_UNROLL before a loop of constant length keeps the arrays it indexes in a GPU's registers. */
#ifdef __CUDA_ARCH__
#define FRIT_UNROLL _Pragma("unroll")
#define FRITI_ROLLED _Pragma("unroll 1")
#define FRITI_IN_PAIRS _Pragma("unroll 2")
#define FRITI_IN_FOURS _Pragma("unroll 4")
#define FRITI_IN_EIGHTS _Pragma("unroll 8")
#else
#define FRIT_UNROLL
#define FRITI_ROLLED
#define FRITI_IN_PAIRS
#define FRITI_IN_FOURS
#define FRITI_IN_EIGHTS
#endif

/* Unrolls a loop of at most 32 turns on a CPU too, so that the constants it looks up fold. */
#if defined(__CUDACC__) || !defined(__OPTIMIZE__)
#define FRITI_ALWAYS_UNROLL FRIT_UNROLL
#else
#define FRITI_ALWAYS_UNROLL _Pragma("GCC unroll 32")
#endif

/* A condition whose code should be laid out of the way. */
#define FRITI_SELDOM(condition) __builtin_expect(condition, 0)

#ifdef __cplusplus
#define FRITI_ALIGNED(bytes) alignas(bytes)
#define FRITI_THREAD_LOCAL thread_local
#else
#define FRITI_ALIGNED(bytes) _Alignas(bytes)
#define FRITI_THREAD_LOCAL _Thread_local
#endif

/* A double that lies in workspace of floats. */
#ifdef __CUDACC__
typedef double friti_wide;
#else
typedef double __attribute__((may_alias)) friti_wide;
#endif

#ifdef __CUDACC_RTC__
#define FRITI_CAN_PUSH_MACROS 0
#else
#define FRITI_CAN_PUSH_MACROS 1
#endif

#define FRITI_JOIN(a, b) FRITI_PASTE(a, b)
#define FRITI_PASTE(a, b) a##b

#endif
