/* GLASS's enums, and what turns its arguments into frit's and frit's results into its own. */
#pragma once

#include <frit/core/common.h>

#ifndef __CUDACC_RTC__
#include <stdint.h>
#endif

#ifdef __CUDACC_RTC__
#define FRITI_METHOD __device__ __forceinline__
#elif defined(__CUDACC__)
#define FRITI_METHOD __host__ __device__ __forceinline__
#else
#define FRITI_METHOD
#endif

/* What is both glass::NAME and glass::block::NAME. */
namespace glass::common
{
enum class FillMode { Lower, Upper, Full };
enum class Diag { NonUnit, Unit };
enum class TensorAxis { K, A, B };
enum class BandSlot { LEFT, MAIN, RIGHT };
enum class QuatLayout { xyzw, wxyz };
enum class ErrorFrame { LOCAL, WORLD };
} // namespace glass::common

namespace glass::friti
{
using namespace common;

/* ---- Views ---- */

template <bool FIXED_SIZES, typename T>
FRIT_FN auto mat(const T *p, int m, int n, bool row_major = false)
{
    auto A = row_major ? frit_mat_rm(p, m, n) : frit_mat(p, m, n);
    A.fixed = FIXED_SIZES;
    return A;
}

/* A matrix of constant sizes whose columns, or else rows, lie `pitch` apart. */
template <typename T> FRIT_FN auto pitched(const T *p, int m, int n, int pitch, bool rows = false)
{
    auto A = mat<true>(p, m, n, rows);
    (rows ? A.row_stride : A.col_stride) = pitch;
    return A;
}

template <typename V> FRIT_FN V trans_if(bool transpose, V A)
{
    return transpose ? frit_trans(A) : A;
}

template <typename V> FRIT_FN V part(V A, FillMode fill)
{
    return fill == FillMode::Full ? A : fill == FillMode::Upper ? frit_upper(A) : frit_lower(A);
}

template <typename V> FRIT_FN V triangle(V A, FillMode fill, Diag diag, bool transpose)
{
    A = fill == FillMode::Upper ? frit_upper(A) : frit_lower(A);
    return trans_if(transpose, diag == Diag::Unit ? frit_unit(A) : A);
}

/* ---- Teams ---- */

FRIT_FN frit_team ending(frit_team t, bool on_barrier)
{
    return on_barrier ? t : frit_nosync(t);
}

/* The team for a product. Kernels add several products into one matrix with no barrier between,
 * trusting that an element stays with its thread. Only the exact body sees to that. */
FRIT_FN frit_team for_product(frit_team t)
{
    return t.exact ? t : frit_synced(t);
}

/* Lends a number for each warp, which serves sums alone, and for them need not be aligned. */
template <typename T> FRIT_FN frit_team summing(frit_team t, T *scratch)
{
    friti_expose(scratch);
    t.scratch = scratch;
    t.scratch_bytes = friti_ceil_div(t.size, FRIT_WARP_SIZE) * (int)sizeof(T);
    return t;
}

/* work(warp, p) for p below count, by the whole warps of a block side by side. */
template <typename Work> FRIT_FN void by_warps(frit_team t, int count, Work work)
{
    int warps = t.size / FRIT_WARP_SIZE, mine = t.rank / FRIT_WARP_SIZE;
    if (warps == 0) {
        for (int p = 0; p < count; p++)
            work(frit_synced(t), p);
    } else if (mine < warps) {
        for (int p = mine; p < count; p += warps)
            work(friti_own_warp(t), p);
    }
    frit_finish(t);
}

/* work(subteam, p) for p below count, by runs of `width` threads of a block side by side. A subteam
 * narrower than the block has no barrier, so it serves only routines that need none. */
template <typename Work> FRIT_FN void by_subteams(frit_team t, int count, int width, Work work)
{
    frit_team subteam = frit_nosync(t);
    subteam.size = friti_min(width, t.size);
    subteam.rank = t.rank % subteam.size;
    int subteams = t.size / subteam.size, own = t.rank / subteam.size;
    for (int p = own; p < count && own < subteams; p += subteams)
        work(subteam, p);
    frit_finish(t);
}

/* work() by the first lane, whose outputs the others then see, __restrict__ or not. */
template <typename Work, typename... Outputs>
FRIT_FN void once(frit_team t, Work work, Outputs *...outputs)
{
    if (!friti_alone(t)) (friti_expose(outputs), ...);
    if (frit_rank(t) == 0) work();
    frit_finish(t);
}

/* Integers that the lanes share, such as pivots, as frit takes them. __restrict__ would otherwise
 * let a lane keep one that another has replaced. */
FRIT_FN int *integers(frit_team t, const void *p)
{
    if (!friti_alone(t)) friti_expose(p);
    return (int *)p;
}

/* ---- Results ---- */

/* *out = value, which every lane knows. out is the team's, or else each lane's own variable. */
template <typename T> FRIT_FN void put(frit_team t, T value, T *out)
{
    if (!friti_alone(t)) friti_expose(out);
    if (frit_rank(t) == 0 || friti_is_private(out)) *out = value;
    frit_finish(t);
}

/* Sets or clears the flag of a checked form. */
FRIT_FN void report(frit_team t, bool check, int info, int *fail)
{
    if (check && fail) put(t, (int)(info > 0), fail);
}

/* A caller that takes no flag can see a failure only as NaN in the answer. */
template <typename V> FRIT_FN void invalidate_on_failure(frit_team t, int info, V answer)
{
    if (info <= 0) return;
    frit_sync(t);
    frit_fill(t, friti_nan_f32(), answer);
}

/* Both of those. */
template <typename V> FRIT_FN void report(frit_team t, bool check, int info, int *fail, V answer)
{
    invalidate_on_failure(t, info, answer);
    report(t, check, info, fail);
}

/* A scalar output, passed by reference or by address. */
template <typename T> struct scalar_output {
    struct type {
        T &value;

        FRITI_METHOD type(T &variable) : value(variable)
        {
        }

        FRITI_METHOD type(T *address) : value(*address)
        {
        }
    };
};

template <typename T> using result = typename scalar_output<T>::type;

/* ---- Small arrays ---- */

template <typename T, int count> struct numbers {
    T at[count];

    FRITI_METHOD operator T *()
    {
        return at;
    }
};

/* The first m numbers of a, and then n of b. */
template <int m, int n, typename T> FRIT_FN numbers<T, m + n> join(const T *a, const T *b)
{
    numbers<T, m + n> both;
    FRITI_UNROLLED (i, 0, m + n)
        both.at[i] = i < m ? a[i] : b[i - m];
    return both;
}

template <int count, typename T> FRIT_FN void store(const T *from, T *to)
{
    FRITI_UNROLLED (i, 0, count)
        to[i] = from[i];
}

/* A quaternion in frit's order, after `before` other numbers: 3 for a pose. */
template <QuatLayout LAYOUT, int before = 0, typename T>
FRIT_FN numbers<T, before + 4> input(const T *from)
{
    auto own = join<before + 4, 0>(from, from);
    if (LAYOUT == QuatLayout::wxyz) frit_quat_from_wxyz(own.at + before, own.at + before);
    return own;
}

/* Room for the same, which reaches `to` in the caller's order at the end of the statement. */
template <typename T, QuatLayout LAYOUT, int before = 0> struct output : numbers<T, before + 4> {
    T *to;

    FRITI_METHOD explicit output(T *destination) : to(destination)
    {
    }

    FRITI_METHOD ~output()
    {
        if (LAYOUT == QuatLayout::wxyz) frit_quat_to_wxyz(this->at + before, this->at + before);
        store<before + 4>(this->at, to);
    }
};

/* x[i] of 6 numbers, or X(i, j) of 6 x 6, without indexing, which would take them to memory. */
template <typename T> FRIT_FN T entry(const T *x, int i)
{
    T chosen = x[0];
    FRITI_UNROLLED (e, 1, 6)
        chosen = i == e ? x[e] : chosen;
    return chosen;
}

template <typename T> FRIT_FN T entry(const T *X, int i, int j)
{
    T row[6];
    FRITI_UNROLLED (e, 0, 6)
        row[e] = entry(X + 6 * e, i);
    return entry(row, j);
}
} // namespace glass::friti
