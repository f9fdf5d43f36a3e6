/* The loops that use a processor's vectors. A pointer is to adjacent numbers. */

enum {
    /* A product takes a block of A of this size at a time, which fills about half of a 512 KiB
     * cache, and as deep a block of B. The depth is that of a block of a long sum (core/sum.inc).
     */
    BLOCK_ROWS = 2304 / sizeof(Real),
    BLOCK_DEPTH = FRITI_SUM_BLOCK,
    BLOCK_COLUMNS = 1024,

    /* A multiple of the height and the width of a tile, in every instruction set. */
    WHOLE_TILES = 192 / sizeof(Real),

    /* Columns of up to this length are summed in registers. It is less than WHOLE_TILES, so that
     * sharing a product among threads does not change the way of its sums. */
    SHORT_COLUMN = 16
};

/* C = alpha A B + beta C, in the part that C's marks store. A and B have no marks. */
typedef struct {
    Scalar alpha, beta;
    View A, B, C;

    /* For alpha = -1 and beta = 1: takes the terms from C one by one, as substitution does. A row
     * that equals a pivot's row then cancels exactly, as it does in the general bodies. */
    bool in_order;
} product;

/* Columns x and y become c x + s y and c y - s x. */
typedef struct {
    Real c, s;
} rotation;

/* The rotations of columns j and j + 1, for `count` values of j from `first` up. */
typedef struct {
    int first, count;
} sweep;

/* A step of tridiagonalisation: A -= u w' + w u', and then y += A v, for symmetric A. */
typedef struct {
    View A; /* the lower triangle, with adjacent columns */
    const Real *u, *w, *v;
    Real *y;
} symmetric_step;

typedef struct {
    /* The product, which has at least one term. scratch holds a block of A and one of B. */
    void (*multiply)(const product *p, Real *scratch);

    /* PRIV(copy_serial), PRIV(trsm_serial) and PRIV(potrf_serial). */
    void (*copy)(const View *X, const View *Y);
    void (*substitute)(const View *L, bool reversed, const View *B);
    int (*cholesky)(const View *L);

    /* In the rest, the numbers of a matrix's columns are adjacent. */

    /* P A = L U, for a few columns and no fewer rows. Without pivots it exchanges none. */
    void (*lu)(const View *A, int *pivots);

    /* y += alpha A x, a column after another. The elements of x are `step` apart. */
    void (*add_columns)(Scalar alpha, const View *A, const Real *x, ptrdiff_t step, Real *y);

    /* y = A x, for short columns, to within a few roundings however many they are. */
    void (*sum_columns)(const View *A, const Real *x, ptrdiff_t step, Real *y);

    /* y = A'x, each to within a few roundings at any length. */
    void (*dots)(const View *A, const Real *x, Real *y);

    /* A -= x y'. */
    void (*subtract_outer)(const Real *x, const Real *y, const View *A);

    /* The share of the step that falls to `count` columns, from `first` on. */
    void (*step_symmetric)(const symmetric_step *step, int first, int count);

    /* Applies sweeps to the columns of A. scratch holds WHOLE_TILES rows of A. */
    void (*rotate)(const sweep *sweeps, int count, const rotation *rotations, const View *A,
                   Real *scratch);

    /* x and y become c x - s y and s x + c y, given s and s / (1 + c). */
    void (*turn)(Real *x, Real *y, int n, Scalar sine, Scalar half_tangent);

    /* A step of PRIV(rotate_into_factor), on the n numbers below the diagonal. */
    void (*change)(Real *l, Real *x, int n, Scalar c, Scalar s, bool down);

    /* The first index at which |x| is greatest, as PRIV(greatest_from) finds it. */
    int (*greatest)(const Real *x, int n);

    /* The sum of |scale x|, and sums += |x|. */
    Real (*sum_magnitudes)(Scalar scale, const Real *x, int n);
    void (*add_magnitudes)(const Real *x, int n, Real *sums);

    /* x = x factor / divisor. */
    void (*scale)(Real *x, int n, Scalar factor, Scalar divisor);
} kernels;
