/* Instructions on one number.
 *
 * FRITI_FAST_FMA says that fma is one instruction. FRITI_PRODUCT is a multiplication that is never
 * fused with a later addition; a build with -ffp-contract=off may say so by FRITI_NO_CONTRACT. */
#ifndef FRIT_CORE_PLATFORM_ARITHMETIC_H
#define FRIT_CORE_PLATFORM_ARITHMETIC_H

#include "compiler.h"

#if defined(__CUDA_ARCH__) || defined(__FMA__) || defined(__ARM_FEATURE_FMA)
#define FRITI_FAST_FMA 1
#else
#define FRITI_FAST_FMA 0
#endif

#if defined(__CUDA_ARCH__)
#define FRITI_PRODUCT(result, a, b)                                                                \
    ((result) = sizeof(a) == 4 ? __fmul_rn((float)(a), (float)(b)) : __dmul_rn(a, b))
#elif defined(FRITI_NO_CONTRACT)
#define FRITI_PRODUCT(result, a, b) ((result) = (a) * (b))
#else
#define FRITI_PRODUCT(result, a, b)                                                                \
    do {                                                                                           \
        (result) = (a) * (b);                                                                      \
        __asm__("" : "+m"(result));                                                                \
    } while (0)
#endif

/* 1/x and 1/sqrt(x) to about a unit of rounding, without a branch. Subnormal arguments and results
 * may count as zero. */
#ifdef __CUDA_ARCH__

FRIT_FN float friti_quick_reciprocal_f32(float x)
{
    float r;
    asm("rcp.approx.ftz.f32 %0, %1;" : "=f"(r) : "f"(x));
    return r;
}

FRIT_FN double friti_quick_reciprocal_f64(double x)
{
    double r;
    asm("rcp.approx.ftz.f64 %0, %1;" : "=d"(r) : "d"(x));
    double e = fma(-x, r, 1.0); /* one cubic step takes 20 bits to 60 */
    return fma(r, fma(e, e, e), r);
}

/* a / b to two units of rounding, over the whole range. */
FRIT_FN float friti_quick_quotient_f32(float a, float b)
{
    float q;
    asm("div.full.f32 %0, %1, %2;" : "=f"(q) : "f"(a), "f"(b));
    return q;
}

FRIT_FN float friti_quick_rsqrt_f32(float x)
{
    float r;
    asm("rsqrt.approx.ftz.f32 %0, %1;" : "=f"(r) : "f"(x));
    return fmaf(0.5f * r, fmaf(-x * r, r, 1.0f), r);
}

FRIT_FN double friti_quick_rsqrt_f64(double x)
{
    double r;
    asm("rsqrt.approx.ftz.f64 %0, %1;" : "=d"(r) : "d"(x));
    double e = fma(-x * r, r, 1.0);
    return fma(r * e, fma(0.375, e, 0.5), r);
}

#else

#define friti_quick_reciprocal_f32(x) (1.0f / (x))
#define friti_quick_reciprocal_f64(x) (1.0 / (x))
#define friti_quick_quotient_f32(a, b) ((a) / (b))
#define friti_quick_rsqrt_f32(x) (1.0f / sqrtf(x))
#define friti_quick_rsqrt_f64(x) (1.0 / sqrt(x))

#endif

#endif
