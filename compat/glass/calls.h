/* Calls that several forms share, or that take more than one of frit's. */
#pragma once

#include "bodies.h"

namespace glass::friti
{
/* ---- Lists of products ---- */

/* The subteam for a product of so many elements. An exact team takes overlapping outputs in turn.
 */
FRIT_FN int subteam_width(frit_team t, bool atomic, int elements)
{
    return atomic && t.exact ? t.size : elements;
}

/* A product by a subteam. The exact body needs no barrier. An atomic product ignores beta, and its
 * additions are atomic even for an exact team, since other blocks may be adding too. */
template <typename T, typename V>
FRIT_FN void subteam_gemm(frit_team subteam, bool atomic, T alpha, V A, V B, T beta, V C)
{
    if (!atomic) return general_bodies::gemm(frit_exact(subteam), alpha, A, B, beta, C);
    bool in_turn = subteam.exact;
    subteam.exact = false;
    frit_gemm_scatter(subteam, 1, alpha, frit_stack_of(A, 1, 0), nullptr, frit_stack_of(B, 1, 0),
                      nullptr, frit_stack_of(C, 1, 0), nullptr);
    if (in_turn) frit_sync(subteam);
}

/* ---- Symmetric products ---- */

/* Whether a symmetric product plus beta C is symmetric. */
template <typename T, typename V> FRIT_FN bool sum_is_symmetric(frit_team t, T beta, V C)
{
    if (beta == 0) return true;
    if (!friti_alone(t)) friti_expose(C.data);
    frit_sync(t); /* an earlier product may have left out its barrier */
    bool differs = false;
    FRIT_FOR_2D (t, i, j, C.rows, C.cols)
        differs |= i > j && FRIT_AT(C, i, j) != FRIT_AT(C, j, i);
    frit_sync(t);
    return !frit_any(t, differs);
}

/* C = alpha X' S X + beta C, for any C. Rounding differs between the halves, so a sum that should
 * be symmetric is then made so. */
template <typename Bodies, typename T, typename V>
FRIT_FN void congruence(frit_team t, T alpha, V X, V S, T beta, V C, T *scratch)
{
    bool symmetric = sum_is_symmetric(t, beta, C);
    Bodies::bilinear(frit_synced(t), alpha, X, frit_symmetric(S), X, beta, C, scratch);
    if (symmetric) frit_symmetrize(t, frit_lower(C));
}

/* ---- Searches ---- */

/* The index that comes with a warp's greatest key, and that key. The index UINT32_MAX abstains.
 * frit's indices have 31 bits, so the last bit is settled by a vote among the winners. */
template <typename T> FRIT_FN unsigned argmax_pair(frit_team t, T key, unsigned index, T &best)
{
    best = key;
    int half = frit_team_argmax(t, &best, index == ~0u ? -1 : (int)(index / 2));
    if (half < 0) return ~0u;
    unsigned even = 2 * (unsigned)half;
    return frit_any(t, key == best && index == even) ? even : even + 1;
}

/* ---- Inverses ---- */

/* The right half of [A, I] becomes the inverse. The scratch holds the pivots. */
template <bool FIXED_SIZES, typename T> FRIT_FN void inv(frit_team t, int n, T *AI, T *scratch)
{
    auto inverse = mat<FIXED_SIZES>(AI + n * n, n, n);
    frit_copy(frit_synced(t), mat<FIXED_SIZES>(AI, n, n), inverse);
    invalidate_on_failure(t, frit_inv(t, inverse, integers(t, scratch)), inverse);
}

/* ---- Least squares ---- */

/* ---- Block-tridiagonal matrices, whose block rows are row-major strips [L, D, R] ---- */

/* The blocks in one slot. The first L and the last R lie outside the matrix. */
template <int knots, int d, typename T> FRIT_FN auto band(const T *S, BandSlot slot)
{
    int first = (slot == BandSlot::LEFT) * 3 * d * d + (int)slot * d;
    return frit_stack_of(pitched(S + first, d, d, 3 * d, true), knots - (slot != BandSlot::MAIN),
                         3 * d * d);
}

/* The vector between two blocks of zeros. */
template <int knots, int d, typename T> FRIT_FN auto unpadded(const T *x)
{
    return mat<true>(x + d, d, knots);
}

/* GLASS's tolerances are on r'z, where frit's are on its root, and the relative one counts from the
 * first residual. A caller learns of trouble by a count that has reached its limit, so a breakdown
 * reports that. Any other failure, or one with no count to show it, leaves NaN. */
template <typename T, typename S, typename V>
FRIT_FN void pcg(frit_team t, S D, S C, S PD, S PC, V b, V x, T relative, T absolute, unsigned most,
                 unsigned *iterations, T *work)
{
    int info, taken, limit = most > 0x7fffffffu ? 0x7fffffff : (int)most;
    frit_team inner = frit_synced(t);
    if constexpr (sizeof(T) == 4)
        info = friti_pcg_within_f32(inner, D, C, PD, PC, b, x,
                                    {sqrtf(relative), sqrtf(absolute), limit, true, false, false},
                                    &taken, work);
    else
        info = friti_pcg_within_f64(inner, D, C, PD, PC, b, x,
                                    {sqrt(relative), sqrt(absolute), limit, true, false, false},
                                    &taken, work);
    if (iterations) put(t, info > 0 ? most : (unsigned)taken, iterations);
    if (!iterations || info == FRIT_NOT_FINITE) invalidate_on_failure(t, info, x);
}
} // namespace glass::friti
