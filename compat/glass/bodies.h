/* frit's products, Cholesky solvers and what is built of them, without the bodies that a call
 * cannot take.
 *
 * NVIDIA's compiler inlines a routine's every body before it learns which one the constants choose,
 * and its time goes by what it inlined. In GLASS's spelling the scope and the sizes are template
 * arguments, so they can choose sooner. The library's own files are read once more here, as the
 * members of a class template whose parameter holds the switches of core/platform/switches.h. A
 * member calls the other members, and the library for all else. So outside FRITI_ONCE these files
 * may define only functions and types, and declare nothing ahead. */
#pragma once

#include "translate.h"

namespace glass::friti
{
/* A bit for each switch that some form needs. */
enum : unsigned {
    with_fast_bodies = 1 << 0,
    with_general_products = 1 << 1,
    with_groups = 1 << 2, /* always kept, so that a warp and a block share their compiled bodies */
    with_tensor_cores = 1 << 3,
    with_long_sums = 1 << 4,
    with_marked_runs = 1 << 5,
    with_local_arrays = 1 << 6,

    /* GLASS's forms lend these routines no scratch, promise no alignment, and make all of a call's
     * views from one set of sizes. */
    with_scratch = 0,
    with_streams = 0,
    with_aligned_views = 0,
    with_shape_checks = 0
};

#undef FRITI_KEEPS
#define FRITI_KEEPS(what) (((FRITI_KEPT | with_groups) & with_##what) != 0)

namespace
{
template <unsigned FRITI_KEPT> struct bodies {
    static constexpr unsigned switches = FRITI_KEPT;

#include "overloads.inc"
#if FRITI_TEAMS
#define FRITI_BODY "fallback.inc"
#include <frit/core/both_precisions.inc>
#define FRITI_BODY "runs.inc"
#include <frit/core/both_precisions.inc>
#endif
#define FRITI_BODY "../blas/gemm.inc"
#include <frit/core/both_precisions.inc>
#define FRITI_BODY "../blas/trsm.inc"
#include <frit/core/both_precisions.inc>
#define FRITI_BODY "../factor/cholesky.inc"
#include <frit/core/both_precisions.inc>
#define FRITI_BODY "../factor/regularize.inc"
#include <frit/core/both_precisions.inc>
#define FRITI_BODY "../control/forms.inc"
#include <frit/core/both_precisions.inc>
#define FRITI_BODY "../control/cancellation.inc"
#include <frit/core/both_precisions.inc>
#define FRITI_BODY "../control/tridiagonal.inc"
#include <frit/core/both_precisions.inc>
#define FRITI_BODY "../control/riccati.inc"
#include <frit/core/both_precisions.inc>
#define FRITI_BODY "../control/gauss_newton.inc"
#include <frit/core/both_precisions.inc>
#include "overloads.inc"
};
} // namespace

#undef FRITI_KEEPS
#define FRITI_KEEPS(what) 1

/* For exact teams, and for sizes that are not constants. */
constexpr unsigned general_switches = with_general_products | with_long_sums;

using general_bodies = bodies<general_switches>;

/* For an m x k times k x n product of constant sizes, which may be done as its transpose. */
template <typename T>
FRIT_FN constexpr unsigned product_switches(bool alone, bool marked, int m, int n, int k)
{
    int longer = m > n ? m : n, shorter = m > n ? n : m;
    if (shorter == 0 || k == 0) return general_switches;

    bool fills_fragments = longer >= FRITI_TENSOR_LEAST_ROWS &&
                           shorter >= FRITI_TENSOR_LEAST_COLS && k >= FRITI_TENSOR_LEAST_TERMS;
    unsigned switches = with_fast_bodies;
    if (sizeof(T) == 8 && FRITI_FAST_TENSOR_F64 && !alone && fills_fragments)
        switches |= with_tensor_cores;
    if (friti_is_long_sum(k)) switches |= with_long_sums;
    if (marked) switches |= with_marked_runs;
    return switches;
}

template <typename T, bool FAST, bool ALONE, bool MARKED, int m, int n, int k>
using product_bodies =
    bodies<FAST ? product_switches<T>(ALONE, MARKED, m, n, k) : general_switches>;

/* For a solver of constant sizes. Only a lone thread may be given its own arrays. */
FRIT_FN constexpr unsigned solver_switches(bool alone)
{
    unsigned switches = general_switches | with_fast_bodies | with_marked_runs;
    return alone ? switches | with_local_arrays : switches;
}

template <bool FAST, bool ALONE>
using solver_bodies = bodies<FAST ? solver_switches(ALONE) : general_switches>;
} // namespace glass::friti
