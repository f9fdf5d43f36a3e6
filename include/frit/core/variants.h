/* The values of frit_with_variant, and the limits of the fast bodies, which the tuner shares. Each
 * family has its own hundred, and ignores the others. */
#ifndef FRIT_CORE_VARIANTS_H
#define FRIT_CORE_VARIANTS_H

#include "team.h"

/* A product in register tiles of so many rows, with 2^split lanes sharing each contraction. */
#define FRITI_GEMM_TILED(rows, split) (100 + 10 * (rows) + (split))

/* A product on tensor cores, each warp taking 16 tall by 8 wide numbers at a time. */
#define FRITI_GEMM_TENSOR(tall, wide) (200 + 10 * (tall) + (wide))

/* A Cholesky factorisation on a grid of lanes 2^shift wide, whose inner loop does 1 or 2 steps a
 * turn, or for 0 is unrolled. */
#define FRITI_CHOLESKY_GRID(shift, turn) (300 + 10 * (turn) + (shift))

/* Triangular solves and Cholesky factorisations in bands of at most so many blocks, with so many
 * right-hand sides to a lane, or for 0 as many as spread them over the team. */
#define FRITI_BANDS(blocks, sides) (600 + 10 * (blocks) + (sides))

/* Householder reflections with 2^shift lanes to a column, and at most so many columns to a lane. A
 * 0 leaves either to the routine. */
#define FRITI_QR_GRID(shift, slots) (500 + 10 * (slots) + (shift))

/* An elimination by panels (factor/panels.inc), whose f64 updates run on tensor cores or not. The
 * flags say that the panels are narrow, and that the matrix spills from shared to global memory. */
#define FRITI_PANELS(flags, tensor) (400 + 10 * (tensor) + (flags))

enum { FRITI_NARROW_PANELS = 1, FRITI_SPILLED_PANELS = 2 };

enum {
    /* The 32-bit registers that a lane may fill with a matrix. */
    FRITI_REGISTER_BUDGET = 160,

    /* Those for it and its temporaries together: a thread's 255, less addresses and counters. */
    FRITI_USABLE_REGISTERS = 228,

    /* The same in a block of unknown size, which may have 1024 threads of 64 registers each. */
    FRITI_BLOCK_REGISTERS = 48
};

/* The threads that a body plans for in a block of unknown size. */
enum { FRITI_LIKELY_BLOCK = 128 };

/* The least product that tensor cores take unasked. An instruction does 16 x 8 x 8, and pays if
 * about three quarters of each side is used. */
enum { FRITI_TENSOR_LEAST_ROWS = 12, FRITI_TENSOR_LEAST_COLS = 8, FRITI_TENSOR_LEAST_TERMS = 6 };

/* A streamed product holds a ring of so many panels, each of so many terms. */
enum { FRITI_RING = 3, FRITI_PANEL = 16 };

/* The scratch, in shared memory, through which a frit_block_of team streams the aligned factors of
 * an m x n product. It pays from about 64 x 64 x 64, for factors in global memory. */
#define FRIT_GEMM_SCRATCH_BYTES(type, m, n)                                                        \
    (FRITI_RING * (FRITI_PANEL + 4) * sizeof(type) * ((m) + (n) + 32))

/* The columns of such a panel, unless it is narrow, and the numbers of scratch that it needs. */
enum { FRITI_WIDEST_PANEL = 16, FRITI_MOST_PANEL_ROWS = 512 };

#define FRITI_PANEL_SCRATCH(n, width)                                                              \
    ((width) * (((n) + 7) / 8 * 16 + (width) + 10) + ((n) + 31) / 32 * 2 * ((width) + 6))

FRIT_FN bool friti_has_panel_flag(int variant, int flag)
{
    return (variant / 100 == FRITI_PANELS(0, 0) / 100) & ((variant % 10 & flag) != 0);
}

FRIT_FN int friti_panel_width(int variant)
{
    return FRITI_WIDEST_PANEL >> friti_has_panel_flag(variant, FRITI_NARROW_PANELS);
}

FRIT_FN bool friti_panels_spill(int variant)
{
    return friti_has_panel_flag(variant, FRITI_SPILLED_PANELS);
}

/* The distance between the lines of a copy that is eliminated by panels. In global memory they
 * should be whole cache lines. In shared, an odd multiple of 16 bytes spreads a tile over the
 * banks.
 */
FRIT_FN int friti_panel_pitch(int length, int element_bytes, bool in_global)
{
    int unit = (in_global ? 128 : 16) / element_bytes;
    return (friti_ceil_div(length, unit) | !in_global) * unit;
}

/* The scratch, in shared memory, with which a frit_block_of team of at least n threads factors or
 * inverts a matrix of up to n rows and columns by blocks. It pays from about n = 40. */
#define FRIT_LU_SCRATCH_BYTES(type, n) (FRITI_PANEL_SCRATCH(n, FRITI_WIDEST_PANEL) * sizeof(type))

FRIT_FN bool friti_variant_is(frit_team t, int first)
{
    return t.variant / 100 == first / 100;
}

FRIT_FN int friti_variant_tens(frit_team t)
{
    return t.variant / 10 % 10;
}

FRIT_FN int friti_variant_units(frit_team t)
{
    return t.variant % 10;
}

/* The numbers of a triangle of order n that each lane holds, in a grid of down x across lanes. */
FRIT_FN int friti_grid_elements(int n, int down, int across)
{
    int rows = friti_ceil_div(n, down), cols = friti_ceil_div(n, across);
    return rows * (rows - 1) / 2 * (down / across) + cols;
}

/* The unknowns of a substitution, in f32, that a lane's registers hold beside the columns. */
enum { FRITI_MOST_UNKNOWNS = 48 };

FRIT_FN bool friti_fits_a_lane(int unknowns, int bits)
{
    return unknowns * (bits / 32) <= FRITI_MOST_UNKNOWNS;
}

/* The limits of blas/band_layout.inc. */
enum {
    FRITI_USUAL_BAND_BLOCKS = 4,
    FRITI_MOST_BAND_BLOCKS = 6,
    FRITI_MOST_BAND_SIDES = 4,
    FRITI_BAND_EXCHANGE = 128 /* numbers, through which a warp factors a diagonal block */
};

/* The scratch, in shared memory, that frit_trsm_blocked and the other blocked solvers need for a
 * matrix of order n. */
#define FRIT_TRSM_SCRATCH_BYTES(type, n) (32 * ((n) + 44) * sizeof(type))

/* The most blocks of 8 rows that a variant puts in a band. */
FRIT_FN int friti_most_band_blocks(int variant)
{
    int told = friti_max(1, friti_min(variant / 10 % 10, FRITI_MOST_BAND_BLOCKS));
    return variant / 100 == FRITI_BANDS(0, 0) / 100 ? told : (int)FRITI_USUAL_BAND_BLOCKS;
}

/* The blocks of 8 rows in each of the fewest bands that cover n rows. */
FRIT_FN int friti_band_blocks(int n, int most_blocks)
{
    int blocks = friti_ceil_div(n, 8);
    return friti_ceil_div(blocks, friti_max(1, friti_ceil_div(blocks, most_blocks)));
}

/* The pitch at which a panel's rows, of a multiple of 8 numbers, meet no bank conflicts. */
FRIT_FN int friti_band_pitch(int length, int bits)
{
    return bits == 32 ? length + 4 : length | 8;
}

/* The numbers of scratch that such bands need. */
FRIT_FN int friti_band_scratch(int n, int most_blocks, int bits)
{
    int height = 8 * friti_max(1, friti_band_blocks(n, most_blocks));
    int length = friti_ceil_div(n, height) * height;
    return height * friti_band_pitch(length, bits) + FRITI_BAND_EXCHANGE;
}

/* For the sizes of workspaces, which frit.define turns into minima and maxima. */
#define FRITI_GREATER(a, b) ((a) > (b) ? (a) : (b))
#define FRITI_LESSER(a, b) ((a) < (b) ? (a) : (b))

/* The workspace of a large eigh or SVD is longer than its FRIT_ macro says, and holds what the
 * team's scratch otherwise would. */
#define FRITI_PADDED_WORK 700

/* The orders whose eigenpairs come by divide and conquer. It needs a padded matrix and 9 vectors.
 */
#define FRITI_LEAST_LARGE_ORDER 33
#define FRITI_MOST_LARGE_ORDER 512
#define FRITI_DIVIDE_CONQUER_VECTORS(n) (9 * ((n) + 6))
#define FRITI_DIVIDE_CONQUER_WORK(n) (((n) + 10) * ((n) + 10))

/* The scratch with which whole warps take the fast bodies of a large frit_syev of order n, and of a
 * large frit_gesvd whose shorter side is n. */
#define FRIT_SYEV_SCRATCH_BYTES(type, n) (FRITI_DIVIDE_CONQUER_WORK(n) * sizeof(type))

/* They take whole warps, with a lane for every two columns. */
FRIT_FN bool friti_can_divide(int n, int lanes)
{
    return (n <= FRITI_MOST_LARGE_ORDER) & (lanes % FRIT_WARP_SIZE == 0) & (2 * lanes >= n);
}

/* The registers that a lane of Jacobi may give to each of its two columns, and the same in a large
 * block. */
#define FRITI_JACOBI_WORDS 64
#define FRITI_JACOBI_BLOCK_WORDS 16

/* Whether the SVD of an m x n matrix with m >= n starts from such eigenvectors, as it is too large
 * for Jacobi in the registers of a warp. */
FRIT_FN bool friti_is_large_svd(int m, int n, int words)
{
    int width = friti_ceil_pow2(friti_max(2, friti_min(n, FRIT_WARP_SIZE))) / 2;
    int sharers = FRIT_WARP_SIZE / width; /* of a pair of columns */
    int held = friti_ceil_div(m, sharers) + friti_ceil_div(n, sharers);
    return (n >= FRITI_LEAST_LARGE_ORDER) | ((n > 1) & (held * words > FRITI_JACOBI_WORDS));
}

/* The fast bodies of the Riccati recursion, for n states and m controls. */
enum {
    FRITI_LQR_MOST_ORDER = 100, /* n + m in f32, whose workspace fills a block's shared memory */
    FRITI_LQR_MOST_SLOTS = 4,   /* columns of a knot to a lane */
    FRITI_LQR_BLOCK = 8         /* the controls that are eliminated together */
};

/* Whether so many lanes can take a problem whose numbers have `words` words each. */
FRIT_FN bool friti_lqr_suits_lanes(int n, int m, int words, int lanes)
{
    enum { PADDING = 3, MOST_WORDS = 160 }; /* of a knot's matrices, to a lane */
    int size = (n + m) * (n + m) * words;
    return (lanes > 1) & (n > 0) & (m > 0) & (n + m + PADDING <= FRITI_LQR_MOST_SLOTS * lanes) &
           (size <= MOST_WORDS * lanes) & (size <= FRITI_LQR_MOST_ORDER * FRITI_LQR_MOST_ORDER);
}

/* The square tiles of the larger of a knot's two products. */
FRIT_FN int friti_lqr_tiles(int n, int m, int side)
{
    int across = friti_ceil_div(m, side) + n / side + 1;
    return friti_max(friti_ceil_div(n, side) * across, across * (across + 1) / 2);
}

/* The side of those tiles, 1, 2 or 4, with which so many lanes finish first. Smaller tiles load
 * more for each product, and all warps take turns at shared memory, so only a few warps can use
 * them. */
FRIT_FN int friti_lqr_tile_side(int n, int m, int lanes)
{
    bool needs_two = friti_lqr_tiles(n, m, 1) > friti_min(lanes, 2 * FRIT_WARP_SIZE);
    int rounds = 1 + (lanes < FRIT_WARP_SIZE); /* a small knot gains little by large tiles */
    bool needs_four = friti_lqr_tiles(n, m, 2) > friti_min(rounds * lanes, 8 * FRIT_WARP_SIZE);
    return 1 + needs_two + 2 * needs_four;
}

#endif
