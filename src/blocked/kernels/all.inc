#include <frit/core/real.inc>
#include <frit/core/view.inc>
#include <frit/core/sum.inc>
#include <frit/core/strip.inc>
#include <frit/blas/panel_serial.inc>
#include <frit/blas/trsm_serial.inc>
#include <frit/factor/cholesky_serial.inc>

#include "../kernels.inc"

typedef PRIV(strip) strip;

enum {
    STRIP = PRIV(strip_length),
    STRIPS = FRITI_TILE_STRIPS,
    TILE_ROWS = STRIPS * STRIP,
    TILE_COLUMNS = FRITI_TILE_COLUMNS
};

#include "product.inc"
#include "vectors.inc"
#include "spectral.inc"

static void copy(const View *X, const View *Y)
{
    PRIV(copy_serial)(*X, *Y);
}

static void substitute(const View *L, bool reversed, const View *B)
{
    PRIV(trsm_serial)(*L, reversed, *B);
}

static int cholesky(const View *L)
{
    return PRIV(potrf_serial)(*L);
}

/* Crout's order: step k finishes column k and then row k. Each element meets its terms in the order
 * of PRIV(getrf_general), and is divided as it is there. */
static void lu(const View *panel, int *pivots)
{
    View A = *panel;
    for (int k = 0; k < A.cols; k++) {
        Real *column = &FRIT_AT(A, k, k);
        View done = FN(sub)(A, k, 0, A.rows - k, k);
        add_columns(-1, &done, &FRIT_AT(A, 0, k), 1, column);
        if (pivots) pivots[k] = k + greatest(column, done.rows);
        for (int j = 0; pivots && j < A.cols; j++) {
            Real displaced = FRIT_AT(A, k, j);
            FRIT_AT(A, k, j) = FRIT_AT(A, pivots[k], j);
            FRIT_AT(A, pivots[k], j) = displaced;
        }
        if (*column != 0) scale(column + 1, done.rows - 1, 1, *column);
        for (int j = k + 1; j < A.cols; j++) {
            Real u = FRIT_AT(A, k, j);
            for (int i = 0; i < k; i++)
                u = FN(fma)(frit_thread(), -FRIT_AT(A, k, i), FRIT_AT(A, i, j), u);
            FRIT_AT(A, k, j) = u;
        }
    }
}

static const kernels table = {
    .multiply = multiply,
    .copy = copy,
    .substitute = substitute,
    .cholesky = cholesky,
    .lu = lu,
    .add_columns = add_columns,
    .sum_columns = sum_columns,
    .dots = dots,
    .subtract_outer = subtract_outer,
    .step_symmetric = step_symmetric,
    .rotate = rotate,
    .turn = turn,
    .change = change,
    .greatest = greatest,
    .sum_magnitudes = sum_magnitudes,
    .add_magnitudes = add_magnitudes,
    .scale = scale,
};

const void *const KERNELS = &table;
