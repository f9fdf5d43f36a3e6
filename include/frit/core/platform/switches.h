/* Switches that leave code out of a compilation.
 *
 * Everything is inlined before anything is folded, and compile time goes by what was inlined. A
 * kernel that cannot reach some of the code compiles sooner by defining one of these as 0.
 * compat/glass/bodies.h makes them template parameters through FRITI_KEEPS, so they are tested by
 * `if`, and never by `#if`. */
#ifndef FRIT_CORE_PLATFORM_SWITCHES_H
#define FRIT_CORE_PLATFORM_SWITCHES_H

#define FRITI_KEEPS(what) 1

/* The bodies for constant sizes. */
#ifndef FRITI_WITH_FAST_BODIES
#define FRITI_WITH_FAST_BODIES FRITI_KEEPS(fast_bodies)
#endif

/* The general body of a product. Without it, every product must suit a fast one. */
#ifndef FRITI_WITH_GENERAL_PRODUCTS
#define FRITI_WITH_GENERAL_PRODUCTS FRITI_KEEPS(general_products)
#endif

/* Teams other than threads and tiles. */
#ifndef FRITI_WITH_GROUPS
#define FRITI_WITH_GROUPS FRITI_KEEPS(groups)
#endif

/* Cholesky factorisations that pass numbers through scratch. */
#ifndef FRITI_WITH_SCRATCH
#define FRITI_WITH_SCRATCH FRITI_KEEPS(scratch)
#endif

/* Eliminations by panels. */
#ifndef FRITI_WITH_PANELS
#define FRITI_WITH_PANELS 1
#endif

/* Solves by panels that have several right-hand sides. Without them, each must have one. */
#ifndef FRITI_WITH_SEVERAL_SIDES
#define FRITI_WITH_SEVERAL_SIDES 1
#endif

/* Products on tensor cores. */
#ifndef FRITI_WITH_TENSOR_CORES
#define FRITI_WITH_TENSOR_CORES FRITI_KEEPS(tensor_cores)
#endif

/* Products that stream their factors through scratch. */
#ifndef FRITI_WITH_STREAMS
#define FRITI_WITH_STREAMS FRITI_KEEPS(streams)
#endif

/* If this is 1, every triangular solve and Cholesky factorisation goes in bands, and must suit
 * them. Otherwise only those that are asked for by name do (factor/blocked.inc). */
#ifndef FRITI_ONLY_BANDS
#define FRITI_ONLY_BANDS 0
#endif

/* Sums that are long enough to be taken in blocks. */
#ifndef FRITI_WITH_LONG_SUMS
#define FRITI_WITH_LONG_SUMS FRITI_KEEPS(long_sums)
#endif

/* Wide loads and stores, for views that are promised to be aligned. */
#ifndef FRITI_WITH_ALIGNED_VIEWS
#define FRITI_WITH_ALIGNED_VIEWS FRITI_KEEPS(aligned_views)
#endif

/* Marks on what the fast bodies move in runs (core/runs.inc). */
#ifndef FRITI_WITH_MARKED_RUNS
#define FRITI_WITH_MARKED_RUNS FRITI_KEEPS(marked_runs)
#endif

/* A lone thread's own arrays as operands. */
#ifndef FRITI_WITH_LOCAL_ARRAYS
#define FRITI_WITH_LOCAL_ARRAYS FRITI_KEEPS(local_arrays)
#endif

/* The general bodies of the Riccati recursion. Without them, the problem must suit the fast ones.
 */
#ifndef FRITI_WITH_GENERAL_RICCATI
#define FRITI_WITH_GENERAL_RICCATI 1
#endif

/* Robots with a floating base, and with mimic joints. */
#ifndef FRITI_WITH_FLOATING_BASES
#define FRITI_WITH_FLOATING_BASES 1
#endif

#ifndef FRITI_WITH_MIMICS
#define FRITI_WITH_MIMICS 1
#endif

/* A robot's recursions by one lane. Without them, the team must be a tile with a lane to a body. */
#ifndef FRITI_WITH_SERIAL_RECURSIONS
#define FRITI_WITH_SERIAL_RECURSIONS 1
#endif

/* The general body of factor/cholesky_wide.inc. Without it, the unknowns must fit a lane. */
#ifndef FRITI_WITH_GENERAL_WIDE_SOLVES
#define FRITI_WITH_GENERAL_WIDE_SOLVES 1
#endif

/* The code for optional results, in a routine that has much of it. */
#ifndef FRITI_WITH_OPTIONAL_OUTPUTS
#define FRITI_WITH_OPTIONAL_OUTPUTS 1
#endif

/* The bodies of large eigenpairs and SVDs, which divide and conquer; and those of all others. */
#ifndef FRITI_WITH_DIVIDE_CONQUER
#define FRITI_WITH_DIVIDE_CONQUER 1
#endif
#ifndef FRITI_WITH_PLAIN_JACOBI
#define FRITI_WITH_PLAIN_JACOBI 1
#endif

/* Householder reflections with whole columns in lanes, and on a grid of lanes. */
#ifndef FRITI_WITH_QR_COLUMNS
#define FRITI_WITH_QR_COLUMNS FRITI_WITH_FAST_BODIES
#endif

#ifndef FRITI_WITH_QR_GRID
#define FRITI_WITH_QR_GRID (FRITI_WITH_FAST_BODIES && FRITI_WITH_SCRATCH)
#endif

/* Least squares on that grid, with at least as many equations as unknowns, and with fewer. */
#ifndef FRITI_WITH_TALL_SYSTEMS
#define FRITI_WITH_TALL_SYSTEMS 1
#endif

#ifndef FRITI_WITH_WIDE_SYSTEMS
#define FRITI_WITH_WIDE_SYSTEMS 1
#endif

/* FRITI_ASSERT. The batch library checks the shapes before its own operations run. */
#ifndef FRITI_WITH_SHAPE_CHECKS
#define FRITI_WITH_SHAPE_CHECKS FRITI_KEEPS(shape_checks)
#endif

#endif
