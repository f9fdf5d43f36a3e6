/* What the list of candidates and the model both need to know of a problem. */
#ifndef FRIT_GPU_SELECT_TRAITS_H
#define FRIT_GPU_SELECT_TRAITS_H

#include "gpu/codegen/placement.h"

/* Up to this side, LU, QR and the spectral routines keep a problem in the registers of a warp. */
enum { FRITI_LARGEST_SMALL_SIDE = 40 };

/* From so many terms, a product does better to stream them than to stage them whole. */
enum { FRITI_LONG_CONTRACTION = 96 };

/* The usual cap on a thread's registers, and the threads that a multiprocessor then holds. */
enum { FRITI_CAPPED_REGISTERS = 128, FRITI_CAPPED_THREADS = 512 };

/* Which fast body does most of the work. */
typedef enum {
    FRITI_MATVEC,         /* a product with one column */
    FRITI_MATMUL,         /* any other */
    FRITI_CHOLESKY,       /* with one right-hand side or none */
    FRITI_SUBSTITUTION,   /* with one right-hand side */
    FRITI_TREE,           /* a lane to each body of a robot */
    FRITI_SEARCH,         /* its row says which teams it can use */
    FRITI_LOOPS,          /* likewise, and whether to stage */
    FRITI_RICCATI,        /* a lane to one or two columns of a knot */
    FRITI_DIVIDE_CONQUER, /* large eigenpairs and SVDs, by divide and conquer */
    FRITI_REFLECTIONS,    /* a grid of lanes to a panel of columns */
    FRITI_OTHER
} friti_family;

typedef struct {
    friti_family family;
    int words;               /* 32-bit registers to a number */
    int m, n, k;             /* of a product as its body sees it */
    bool transposed;         /* the body sees the transpose, as the result is row-major */
    int side;                /* the longest of any matrix that is not a vector */
    int64_t matrix, all;     /* numbers in the largest matrix, and in the longest stack of such */
    int lanes_for_bodies;    /* the narrowest team that has a lane for each body of a tree */
    bool robot_suits_a_lane; /* one lane has the registers for all of them */
    bool row_major;          /* some matrix is */
    bool clears;             /* half of an output is to be zeroed */
    bool tensor_cores;       /* are fast for this type, and allowed */

    /* Staged outputs would leave a multiprocessor too few warps to hide latency. */
    bool outputs_crowd;

    /* A careful route's workspace is so large that staged inputs would keep a part of the batch
     * waiting for shared memory. */
    bool inputs_crowd;
} friti_traits;

friti_traits friti_traits_of(const friti_problem *problem, const friti_gpu *gpu);

/* Whether a warp should take a QR factorisation in three panels, though a block could take it in
 * one. In a batch that fills the GPU, that is a third faster for f64 matrices of order 65 to 80. */
bool friti_is_reflected_by_a_warp(const friti_problem *problem);

/* Whether the option no_pivoting is set, which makes it another algorithm. */
bool friti_is_unpivoted(const friti_problem *problem);

#endif
