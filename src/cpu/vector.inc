/* frit/core/real.inc for vectors whose lanes belong to different problems. Each function gives, in
 * each lane, the bits that its scalar twin gives. */

#if defined(__AVX512F__)
#define VECTOR_BYTES 64
#define NATIVE(name) FRITI_JOIN(_mm512_##name, SUFFIX)
#elif defined(__AVX2__)
#define VECTOR_BYTES 32
#define NATIVE(name) FRITI_JOIN(_mm256_##name, SUFFIX)
#else
#define VECTOR_BYTES 16
#define NATIVE(name) FRITI_JOIN(_mm_##name, SUFFIX)
#endif

#if FRITI_BITS == 32
#define SUFFIX _ps
typedef int32_t lane_integer;
#else
#define SUFFIX _pd
typedef int64_t lane_integer;
#endif

typedef Scalar Real __attribute__((vector_size(VECTOR_BYTES)));
typedef lane_integer Int __attribute__((vector_size(VECTOR_BYTES)));

enum { VECTOR_LANES = VECTOR_BYTES / sizeof(Scalar) };

FRITI_INLINE Real PRIV(real)(Scalar value)
{
    return value - (Real){0}; /* a sum would lose the sign of -0 */
}

FRITI_INLINE Int PRIV(integer)(int value)
{
    return value + (Int){0};
}

FRITI_INLINE Int PRIV(select_int)(Mask mask, Int a, Int b)
{
    Mask clear = mask == 0;
    return (a & ~clear) | (b & clear);
}

FRITI_INLINE Real PRIV(select)(Mask mask, Real a, Real b)
{
    return (Real)PRIV(select_int)(mask, (Int)a, (Int)b);
}

FRITI_INLINE bool PRIV(ever)(Mask mask)
{
#if defined(__AVX512F__)
    return _mm512_test_epi32_mask((__m512i)mask, (__m512i)mask) != 0;
#elif defined(__AVX2__)
    return !_mm256_testz_si256((__m256i)mask, (__m256i)mask);
#else
    uint64_t half[2];
    memcpy(half, &mask, sizeof mask);
    return (half[0] | half[1]) != 0;
#endif
}

#if defined(__x86_64__) && defined(__FMA__)

FRITI_INLINE Real PRIV(fused)(Real a, Real b, Real c)
{
    return NATIVE(fmadd)(a, b, c);
}

#elif defined(__aarch64__)

FRITI_INLINE Real PRIV(fused)(Real a, Real b, Real c)
{
    return FRITI_JOIN(vfmaq_f, FRITI_BITS)(c, a, b);
}

#else

FRITI_OUTLINED Real PRIV(fused)(Real a, Real b, Real c)
{
    for (int l = 0; l < VECTOR_LANES; l++)
        c[l] = MATH(fma)(a[l], b[l], c[l]);
    return c;
}

#endif

FRITI_INLINE Real FN(fma)(frit_team t, Real a, Real b, Real c)
{
    return FRITI_FAST_FMA || __builtin_expect(t.exact, 0) ? PRIV(fused)(a, b, c) : a * b + c;
}

FRITI_INLINE Real FN(mul)(frit_team t, Real a, Real b)
{
    (void)t;
    return a * b;
}

FRITI_INLINE Real PRIV(sqrt)(Real x)
{
#if defined(__x86_64__)
    return NATIVE(sqrt)(x);
#elif defined(__aarch64__)
    return FRITI_JOIN(vsqrtq_f, FRITI_BITS)(x);
#else
    for (int l = 0; l < VECTOR_LANES; l++)
        x[l] = MATH(sqrt)(x[l]);
    return x;
#endif
}

FRITI_INLINE Real PRIV(quick_reciprocal)(Real x)
{
    return 1 / x;
}

FRITI_INLINE Real PRIV(quick_rsqrt)(Real x)
{
    return 1 / PRIV(sqrt)(x);
}

FRITI_INLINE Real PRIV(abs)(Real x)
{
    return (Real)((Int)x & ~(Int)PRIV(real)(-0.0f));
}

FRITI_INLINE Real PRIV(copysign)(Real magnitude, Real sign)
{
    return (Real)((Int)PRIV(abs)(magnitude) | ((Int)sign & (Int)PRIV(real)(-0.0f)));
}

FRITI_INLINE Real PRIV(infinity)(void)
{
    return PRIV(real)(INFINITY);
}

FRITI_INLINE Real PRIV(nan)(void)
{
    return PRIV(real)(NAN);
}

FRITI_INLINE Mask PRIV(is_finite)(Real x)
{
    return PRIV(abs)(x) < PRIV(infinity)();
}

FRITI_INLINE Real PRIV(binade)(Real x)
{
    return (Real)((Int)x & (Int)PRIV(infinity)());
}
