/* Products on tensor cores.
 *
 * A whole warp adds a 16 x 8 matrix times an 8 x 8 one to a 16 x 8 one. Lane 4 g + s holds, for
 * h and w of 0 and 1, a[2 h + w] = A(2 g + h, 2 s + w), b[w] = B(2 s + w, g) and c[h][w] = C(2 g +
 * h, 2 s + w). The hardware numbers rows and the contraction otherwise, which changes no product;
 * this order makes a lane's numbers neighbours in memory. */
#ifndef FRIT_CORE_PLATFORM_TENSOR_CORES_H
#define FRIT_CORE_PLATFORM_TENSOR_CORES_H

#include "../info.h"
#include "compiler.h"

#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 800

#define FRITI_TENSOR_CORES 1
#define FRITI_FAST_TENSOR_F64                                                                      \
    (__CUDA_ARCH__ == 800 || __CUDA_ARCH__ == 900 || __CUDA_ARCH__ == 1000)

FRIT_FN void friti_mma_f64(int precision, double c[2][2], const double a[4], const double b[2])
{
    (void)precision;
#if __CUDA_ARCH__ >= 900
    asm volatile("mma.sync.aligned.m16n8k8.row.col.f64.f64.f64.f64 {%0, %1, %2, %3}, "
                 "{%4, %5, %6, %7}, {%8, %9}, {%0, %1, %2, %3};"
                 : "+d"(c[0][0]), "+d"(c[0][1]), "+d"(c[1][0]), "+d"(c[1][1])
                 : "d"(a[0]), "d"(a[2]), "d"(a[1]), "d"(a[3]), "d"(b[0]), "d"(b[1]));
#else
    FRIT_UNROLL
    for (int i = 0; i < 4; i++)
        asm volatile(
            "mma.sync.aligned.m8n8k4.row.col.f64.f64.f64.f64 {%0, %1}, {%2}, {%3}, {%0, %1};"
            : "+d"(c[i % 2][0]), "+d"(c[i % 2][1])
            : "d"(a[i % 2 * 2 + i / 2]), "d"(b[i / 2]));
#endif
}

FRIT_FN unsigned friti_round_tf32(float x)
{
    unsigned rounded;
    asm("cvt.rna.tf32.f32 %0, %1;" : "=r"(rounded) : "f"(x));
    return rounded;
}

FRIT_FN unsigned friti_round_pair(int precision, const float x[2])
{
    unsigned pair;
    if (precision == FRIT_FP16)
        asm("cvt.rn.f16x2.f32 %0, %1, %2;" : "=r"(pair) : "f"(x[1]), "f"(x[0]));
    else
        asm("cvt.rn.bf16x2.f32 %0, %1, %2;" : "=r"(pair) : "f"(x[1]), "f"(x[0]));
    return pair;
}

FRIT_FN void friti_mma_f32(int precision, float c[2][2], const float a[4], const float b[2])
{
    if (precision == FRIT_TF32) {
        asm volatile("mma.sync.aligned.m16n8k8.row.col.f32.tf32.tf32.f32 {%0, %1, %2, %3}, "
                     "{%4, %5, %6, %7}, {%8, %9}, {%0, %1, %2, %3};"
                     : "+f"(c[0][0]), "+f"(c[0][1]), "+f"(c[1][0]), "+f"(c[1][1])
                     : "r"(friti_round_tf32(a[0])), "r"(friti_round_tf32(a[2])),
                       "r"(friti_round_tf32(a[1])), "r"(friti_round_tf32(a[3])),
                       "r"(friti_round_tf32(b[0])), "r"(friti_round_tf32(b[1])));
        return;
    }
    unsigned a0 = friti_round_pair(precision, a), a1 = friti_round_pair(precision, a + 2);
    unsigned b0 = friti_round_pair(precision, b);
    if (precision == FRIT_FP16)
        asm volatile("mma.sync.aligned.m16n8k8.row.col.f32.f16.f16.f32 {%0, %1, %2, %3}, "
                     "{%4, %5}, {%6}, {%0, %1, %2, %3};"
                     : "+f"(c[0][0]), "+f"(c[0][1]), "+f"(c[1][0]), "+f"(c[1][1])
                     : "r"(a0), "r"(a1), "r"(b0));
    else
        asm volatile("mma.sync.aligned.m16n8k8.row.col.f32.bf16.bf16.f32 {%0, %1, %2, %3}, "
                     "{%4, %5}, {%6}, {%0, %1, %2, %3};"
                     : "+f"(c[0][0]), "+f"(c[0][1]), "+f"(c[1][0]), "+f"(c[1][1])
                     : "r"(a0), "r"(a1), "r"(b0));
}

#else

#define FRITI_TENSOR_CORES 0
#define FRITI_FAST_TENSOR_F64 0

#endif

/* For a body that has no variant by which a test could ask for tensor cores. */
#if defined(FRIT_EMULATE) && !defined(FRITI_EMULATE_SLOW_F64)
#define FRITI_TAKES_TENSOR_F64 1
#else
#define FRITI_TAKES_TENSOR_F64 FRITI_FAST_TENSOR_F64
#endif

#endif
