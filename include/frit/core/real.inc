/* Arithmetic on one number. */

/* With FRITI_PACKED the includer has defined these for its vectors. */
#ifndef FRITI_PACKED

/* A constant as a Real, and as an Int. */
FRIT_FN Real PRIV(real)(Scalar value)
{
    return value;
}

FRIT_FN Int PRIV(integer)(int value)
{
    return value;
}

/* mask ? a : b. Masks come from comparisons, and combine by &, | and == 0. */
FRIT_FN Real PRIV(select)(Mask mask, Real a, Real b)
{
    return mask ? a : b;
}

FRIT_FN Int PRIV(select_int)(Mask mask, Int a, Int b)
{
    return mask ? a : b;
}

/* Whether the mask holds for any of the problems in the vector. */
FRIT_FN bool PRIV(ever)(Mask mask)
{
    return mask != 0;
}

/* a b + c, rounded once if the team is exact, and otherwise as the processor does it fastest. */
FRIT_FN Real FN(fma)(frit_team t, Real a, Real b, Real c)
{
    return FRITI_FAST_FMA || t.exact ? MATH(fma)(a, b, c) : a * b + c;
}

/* a b. If the team is exact, the compiler cannot fuse it with an addition that follows. */
FRIT_FN Real FN(mul)(frit_team t, Real a, Real b)
{
    if (!t.exact) return a * b;
    Real product;
    FRITI_PRODUCT(product, a, b);
    return product;
}

FRIT_FN Real PRIV(sqrt)(Real x)
{
    return MATH(sqrt)(x);
}

FRIT_FN Real PRIV(abs)(Real x)
{
    return MATH(fabs)(x);
}

FRIT_FN Real PRIV(copysign)(Real magnitude, Real sign)
{
    return MATH(copysign)(magnitude, sign);
}

/* The word of x that holds its sign and exponent, and the number with that word and zeros. Tests
 * on these survive -ffast-math, which assumes that NaN does not exist. */
FRIT_FN unsigned PRIV(top_word)(Real x)
{
#if FRITI_BITS == 32
    unsigned bits;
#else
    unsigned long long bits;
#endif
    memcpy(&bits, &x, sizeof x);
    return (unsigned)(bits >> (FRITI_BITS - 32));
}

FRIT_FN Real PRIV(from_top_word)(unsigned word)
{
#if FRITI_BITS == 32
    unsigned bits = word;
#else
    unsigned long long bits = (unsigned long long)word << 32;
#endif
    Real x;
    memcpy(&x, &bits, sizeof x);
    return x;
}

FRIT_FN unsigned PRIV(exponent_field)(void)
{
    return FRITI_BITS == 32 ? 0x7f800000u : 0x7ff00000u;
}

FRIT_FN Mask PRIV(is_finite)(Real x)
{
    return (PRIV(top_word)(x) & PRIV(exponent_field)()) != PRIV(exponent_field)();
}

FRIT_FN Mask PRIV(is_nan)(Real x)
{
    /* Arithmetic sets the first bit of a NaN's fraction, so the top word is enough. */
    return (PRIV(top_word)(x) & 0x7fffffffu) > PRIV(exponent_field)();
}

/* |x| rounded down to a power of two: 0 for a subnormal, infinity for NaN. */
FRIT_FN Real PRIV(binade)(Real x)
{
    return PRIV(from_top_word)(PRIV(top_word)(x) & PRIV(exponent_field)());
}

FRIT_FN Real PRIV(infinity)(void)
{
    return PRIV(from_top_word)(PRIV(exponent_field)());
}

FRIT_FN Real PRIV(nan)(void)
{
    return PRIV(from_top_word)(PRIV(exponent_field)() | PRIV(exponent_field)() >> 1);
}

#endif

/* The greater and the lesser of two numbers; a if either is NaN. */
FRIT_FN Real PRIV(max)(Real a, Real b)
{
    return PRIV(select)(b > a, b, a);
}

FRIT_FN Real PRIV(min)(Real a, Real b)
{
    return PRIV(select)(b < a, b, a);
}

/* x / divisor, given its inverse. One correction makes the product as good as a quotient, and exact
 * wherever that is. */
FRIT_FN Real PRIV(quotient)(frit_team t, Real x, Real divisor, Real inverse)
{
    Real rough = x * inverse;
    return FN(fma)(t, FN(fma)(t, -rough, divisor, x), inverse, rough);
}

/* A power of two that brings a number of this magnitude near 1. Scaling by it is exact. */
FRIT_FN Real PRIV(unit_scale)(Real magnitude)
{
    Real power = PRIV(max)(PRIV(binade)(magnitude), PRIV(real)(TINY));
    return 1 / PRIV(min)(power, PRIV(real)(1 / TINY));
}

/* info, or code if info is still 0 and the mask holds: the first failure is the one reported. */
FRIT_FN Int PRIV(first_failure)(Int info, Mask failed, int code)
{
    return PRIV(select_int)((info == 0) & failed, PRIV(integer)(code), info);
}
