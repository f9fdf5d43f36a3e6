/* The values of frit_with_variant, and the limits of the fast bodies, which the tuner shares. Each
 * family has its own hundred, and ignores the others. */
#ifndef FRIT_CORE_VARIANTS_H
#define FRIT_CORE_VARIANTS_H

#include "team.h"

/* A product in register tiles of so many rows, with 2^split lanes sharing each contraction. */
#define FRITI_GEMM_TILED(rows, split) (100 + 10 * (rows) + (split))

/* A product on tensor cores, each warp taking 16 tall by 8 wide numbers at a time. */
#define FRITI_GEMM_TENSOR(tall, wide) (200 + 10 * (tall) + (wide))

/* A Cholesky factorisation on a grid of lanes 2^shift wide, with its inner loop rolled or not. */
#define FRITI_CHOLESKY_GRID(shift, rolled) (300 + 10 * (rolled) + (shift))

/* The 32-bit registers that a lane may fill with a matrix. */
enum { FRITI_REGISTER_BUDGET = 160 };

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

#endif
