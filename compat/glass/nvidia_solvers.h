/* glass::nvidia's solvers, for a block and for a thread, and the queries about them. */
#pragma once

#include "calls.h"
#include "nvidia_route.h"

/* One solver. The lists in brackets are the vendor's sizes, GLASS's template parameters, its
 * arguments, the operands, and what the vendor's routine takes after those. An array cannot be
 * empty, so the scratch is never given as 0. */
#define FRITI_UNWRAP(...) __VA_ARGS__
#define FRITI_SOLVER(name, vendor, sizes, parameters, arguments, operands, numbers, tail, native)  \
    namespace block                                                                                \
    {                                                                                              \
    template <typename T, FRITI_UNWRAP parameters, FRITI_OPTIONS>                                  \
    FRITI_BLOCK_FN void name(FRITI_UNWRAP arguments, char *scratch)                                \
    {                                                                                              \
        frit_team team = frit_block();                                                             \
        friti::dispatch<T, vendor<T, FRITI_UNWRAP sizes>, BLOCK_THREADS>(                          \
            friti::ending(team, TRAILING_SYNC), scratch,                                           \
            [](auto routine, [[maybe_unused]] int *info, auto... p) {                              \
                routine.call(p... FRITI_UNWRAP tail);                                              \
            },                                                                                     \
            [](frit_team t, auto... views) { native(t, views...); }, FRITI_UNWRAP operands);       \
    }                                                                                              \
    template <typename T, FRITI_UNWRAP parameters, FRITI_OPTIONS>                                  \
    FRIT_FN constexpr size_t name##_scratch_bytes()                                                \
    {                                                                                              \
        using way = friti::route<T, vendor<T, FRITI_UNWRAP sizes>, BLOCK_THREADS, numbers>;        \
        return way::is_vendor ? way::bytes : sizeof(T);                                            \
    }                                                                                              \
    template <typename T, FRITI_UNWRAP parameters, FRITI_OPTIONS>                                  \
    FRIT_FN constexpr unsigned name##_threads()                                                    \
    {                                                                                              \
        return friti::route<T, vendor<T, FRITI_UNWRAP sizes>, BLOCK_THREADS, numbers>::threads;    \
    }                                                                                              \
    }                                                                                              \
    namespace thread                                                                               \
    {                                                                                              \
    template <typename T, FRITI_UNWRAP parameters, unsigned SM = SMS>                              \
    FRITI_BLOCK_FN void name(FRITI_UNWRAP arguments)                                               \
    {                                                                                              \
        frit_team team = frit_thread();                                                            \
        friti::dispatch<T, void, 0>(                                                               \
            team, nullptr, nullptr, [](frit_team t, auto... views) { native(t, views...); },       \
            FRITI_UNWRAP operands);                                                                \
    }                                                                                              \
    }

#define FRITI_OPTIONS unsigned BLOCK_THREADS = 0, unsigned SM = SMS, bool TRAILING_SYNC = true
#define FRITI_IN(p, m, n) friti::in(FRIT_MAT(p, m, n))
#define FRITI_IN_OUT(p, m, n) friti::in_out(FRIT_MAT(p, m, n))
#define FRITI_LOWER(use, p) friti::use(frit_lower(FRIT_MAT(p, n, n)))

namespace glass::friti
{
template <typename V> FRIT_FN void getrs_nopiv(frit_team t, V LU, V B)
{
    frit_getrs(t, LU, nullptr, B);
}

/* The vendor's trsm has no alpha. */
template <typename T, typename V> FRIT_FN staged<V> scaled(frit_team t, T alpha, V B)
{
    if (alpha != 1) frit_scal(t, alpha, B);
    return in_out(B);
}
} // namespace glass::friti

namespace glass::nvidia
{
/* clang-format off */
FRITI_SOLVER(potrf, frit_vendor_potrf, (n), (unsigned n), (T *A),
             (FRITI_LOWER(in_out, A)), n * n, (, info), frit_potrf)
FRITI_SOLVER(posv, frit_vendor_posv, (n, r), (unsigned n, unsigned r), (T *A, T *B),
             (FRITI_LOWER(in_out, A), FRITI_IN_OUT(B, n, r)), n * (n + r), (, info), friti::posv)
FRITI_SOLVER(potrs, frit_vendor_potrs, (n, r), (unsigned n, unsigned r), (const T *L, T *B),
             (FRITI_LOWER(in, L), FRITI_IN_OUT(B, n, r)), n * (n + r), (), frit_potrs)
FRITI_SOLVER(trsm, frit_vendor_trsm, (n, r), (unsigned n, unsigned r), (T alpha, const T *L, T *B),
             (FRITI_LOWER(in, L), friti::scaled(team, alpha, FRIT_MAT(B, n, r))), n * (n + r), (),
             frit_trsm)
FRITI_SOLVER(getrf_no_pivot, frit_vendor_getrf, (n), (unsigned n), (T *A),
             (FRITI_IN_OUT(A, n, n)), n * n, (, info), frit_getrf_nopiv)
FRITI_SOLVER(getrs_no_pivot, frit_vendor_getrs, (n, r), (unsigned n, unsigned r),
             (const T *LU, T *B), (FRITI_IN(LU, n, n), FRITI_IN_OUT(B, n, r)), n * (n + r), (),
             friti::getrs_nopiv)
FRITI_SOLVER(gesv_no_pivot, frit_vendor_gesv, (n, r), (unsigned n, unsigned r), (T *A, T *B),
             (FRITI_IN_OUT(A, n, n), FRITI_IN_OUT(B, n, r)), n * (n + r), (, info), frit_gesv_nopiv)
FRITI_SOLVER(geqrf, frit_vendor_geqrf, (m, n), (unsigned m, unsigned n), (T *A, T *tau),
             (FRITI_IN_OUT(A, m, n), friti::in_out(FRIT_VEC(tau, m < n ? m : n), false)),
             m * n + n, (), frit_geqrf)
FRITI_SOLVER(gels, frit_vendor_gels, (m, n, r), (unsigned m, unsigned n, unsigned r),
             (T *A, T *tau, T *B),
             (FRITI_IN_OUT(A, m, n), friti::in_out(FRIT_VEC(tau, m < n ? m : n), false),
              FRITI_IN_OUT(B, m < n ? n : m, r)),
             m * (n + r) + n, (), frit_gels)
/* clang-format on */
} // namespace glass::nvidia

#undef FRITI_UNWRAP
#undef FRITI_SOLVER
#undef FRITI_OPTIONS
#undef FRITI_IN
#undef FRITI_IN_OUT
#undef FRITI_LOWER
