/* Stages: the units in which a large kernel is compiled. */
#ifndef FRIT_CORE_STAGE_H
#define FRIT_CORE_STAGE_H

#include "platform.h"

/* Declares a stage: a function that is not inlined, and so is compiled once however often it is
 * called. It takes only pointers and numbers, and makes its team and views again inside, since the
 * constants in them would not survive the call. Every lane of the team calls it. In the source of
 * an operation, a stage may take the item, and frit compiles the stages side by side and caches
 * each by itself (docs/kernels.md). */
#if defined(FRITI_LINKED_STAGES)
#define FRIT_STAGE extern "C" __device__ __noinline__
#elif defined(__CUDACC_RTC__)
#define FRIT_STAGE static __device__ __noinline__
#elif defined(__CUDACC__)
#define FRIT_STAGE static __host__ __device__ __noinline__
#else
#define FRIT_STAGE static __attribute__((noinline, unused))
#endif

/* A kernel with stages defines this as the bits of its numbers (item.inc). */
#ifndef FRITI_STAGED_BITS
#define FRITI_STAGED_BITS 0
#endif

/* A long routine of the library may be cut into *subroutines*, each of the form
 *
 *     FRIT_FN int PRIV(name)(frit_team t, const CONTEXT *context, void *state);
 *
 * Ordinarily a subroutine is inlined like any function. The kernel of a built-in operation instead
 * calls it as a stage, which builds the team and the context again from the item's addresses, with
 * all their constants (src/batch/hints.h). So a subroutine changes only memory and *state. */
#ifdef FRITI_SUBROUTINES_ARE_STAGES
#define FRITI_DECLARE_SUBROUTINE(subroutine)                                                       \
    FRIT_STAGE int FRITI_JOIN(subroutine, _stage)(const void *, void *)
#define FRITI_CALL_SUBROUTINE(subroutine, t, context, state)                                       \
    FRITI_JOIN(subroutine, _stage)((context)->addresses, state)
#else
#define FRITI_DECLARE_SUBROUTINE(subroutine) struct friti_no_stage
#define FRITI_CALL_SUBROUTINE(subroutine, t, context, state) subroutine(t, context, state)
#endif

/* FRIT_FN without its prefix, for a declaration in the library of what a kernel defines. */
#ifdef __CUDACC_RTC__
#define FRITI_PLAIN_FN static __device__ __forceinline__
#else
#define FRITI_PLAIN_FN FRIT_FN
#endif

#endif
