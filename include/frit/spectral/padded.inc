/* The matrices that whole warps decompose, from FRITI_LEAST_LARGE_ORDER columns on.
 *
 * They are column-major, and are moved in runs of 16 bytes. A column takes an odd number of runs,
 * so lanes that go down neighbouring columns meet no bank conflict. Rows that only fill a run hold
 * zeros. */

#define FRITI_RUN_LENGTH (16 / (FRITI_BITS / 8))

/* The runs of each of its two columns that a lane of a product in place may hold. The last lanes
 * read that far past the end of a column, and drop what comes of it. */
#define FRITI_PRODUCT_RUNS 9

typedef struct {
    FRITI_ALIGNED(16) Real e[FRITI_RUN_LENGTH];
} PRIV(run);

FRIT_FN int PRIV(runs_in)(int rows)
{
    return friti_ceil_div(rows, FRITI_RUN_LENGTH);
}

/* The numbers from one column to the next: at most 7 more than the rows. */
FRIT_FN int PRIV(padded_stride)(int rows)
{
    return (PRIV(runs_in)(rows) | 1) * FRITI_RUN_LENGTH;
}

/* The first multiple of 16 bytes from p on. */
FRIT_FN Real *PRIV(next_run)(Real *p)
{
    return p + (0 - (size_t)p) % 16 / sizeof(Real);
}

FRIT_FN PRIV(run) * PRIV(runs_of_column)(View W, int j)
{
    return (PRIV(run) *)(W.data + j * (int)W.col_stride);
}

FRIT_FN PRIV(run) PRIV(zero_run)(void)
{
    PRIV(run) zero = {{0}};
    return zero;
}

/* y + a x. */
FRIT_FN PRIV(run) PRIV(run_axpy)(frit_team t, Real a, PRIV(run) x, PRIV(run) y)
{
    FRITI_UNROLLED (e, 0, FRITI_RUN_LENGTH)
        y.e[e] = FN(fma)(t, a, x.e[e], y.e[e]);
    return y;
}

/* sums + x y, element by element. */
FRIT_FN PRIV(run) PRIV(run_fma)(frit_team t, PRIV(run) x, PRIV(run) y, PRIV(run) sums)
{
    FRITI_UNROLLED (e, 0, FRITI_RUN_LENGTH)
        sums.e[e] = FN(fma)(t, x.e[e], y.e[e], sums.e[e]);
    return sums;
}

/* Adds x'y to a sum that may be long. */
FRIT_FN void PRIV(add_run_product)(frit_team t, PRIV(running_sum) * sum, PRIV(run) x, PRIV(run) y)
{
    FRITI_UNROLLED (e, 0, FRITI_RUN_LENGTH)
        sum->part = FN(fma)(t, x.e[e], y.e[e], sum->part);
    sum->terms += FRITI_RUN_LENGTH - 1;
    PRIV(count_term)(sum);
}

FRIT_FN PRIV(run) PRIV(run_scale)(Real a, PRIV(run) x)
{
    FRITI_UNROLLED (e, 0, FRITI_RUN_LENGTH)
        x.e[e] *= a;
    return x;
}

/* The sum of the runs of so many lanes, which are spread evenly over a warp, told to all of them.
 */
FRIT_FN Real PRIV(sum_of_runs)(frit_team t, PRIV(run) x, int sharers)
{
    Real sum = x.e[0];
    FRITI_UNROLLED (e, 1, FRITI_RUN_LENGTH)
        sum += x.e[e];
    return PRIV(butterfly)(t, FRITI_FULL_WARP, FRITI_SUM, sum, sharers, FRIT_WARP_SIZE / sharers);
}

/* frit_team_max, through a temporary with a number for each warp. Ends on a barrier. */
FRIT_FN Real PRIV(max_of_warps)(frit_team t, Real value, Real *partial)
{
    value = PRIV(butterfly)(t, FRITI_FULL_WARP, FRITI_MAX, value, FRIT_WARP_SIZE, 1);
    if (t.rank % FRIT_WARP_SIZE == 0) partial[t.rank / FRIT_WARP_SIZE] = value;
    frit_sync(t);
    for (int warp = 0; warp < t.lanes / FRIT_WARP_SIZE; warp++)
        value = PRIV(combine)(FRITI_MAX, value, partial[warp]);
    frit_sync(t);
    return value;
}

FRIT_FN void PRIV(clear_padding)(frit_team t, View W)
{
    FRIT_FOR (t, j, W.cols)
        for (int i = W.rows; i < (int)W.col_stride; i++)
            FRIT_AT(W, i, j) = 0;
}

/* W = size (scale W), since the product of the two may be out of range. Ends on a barrier. */
FRIT_FN void PRIV(scale_padded)(frit_team t, Real scale, Real size, View W)
{
    PRIV(run) *runs = PRIV(runs_of_column)(W, 0);
    FRITI_ROLLED
    FRIT_FOR (t, r, W.cols * (int)W.col_stride / FRITI_RUN_LENGTH)
        runs[r] = PRIV(run_scale)(size, PRIV(run_scale)(scale, runs[r]));
    frit_sync(t);
}

/* W = size scale A, where the power of two `scale` brings A's greatest element near 1. Returns
 * that, or 0 if A is not finite. Ends on a barrier. */
FRIT_FN Real PRIV(load_padded)(frit_team t, View A, Scalar size, View W, Real *partial)
{
    enum { IN_FLIGHT = 8 };
    int length = A.row_major ? A.cols : A.rows, total = A.rows * A.cols;
    int stride = (int)W.col_stride;
    Real greatest = 0;
    FRITI_ROLLED
    for (int first = t.rank; first < total; first += IN_FLIGHT * t.lanes) {
        Real a[IN_FLIGHT];
        FRITI_UNROLLED (storing, 0, 2)
            FRITI_UNROLLED (u, 0, IN_FLIGHT) {
                unsigned index = first + u * t.lanes;
                int along = index % length, line = index / length;
                int i = A.row_major ? line : along, j = A.row_major ? along : line;
                bool is_read = (int)index < total && (!A.symmetric || friti_in_part(A.part, i, j));
                if (!storing) a[u] = is_read ? FN(get)(A, i, j) : 0;
                if (!storing || !is_read) continue;
                W.data[i + j * stride] = a[u];
                if (A.symmetric) W.data[j + i * stride] = a[u];
                greatest = PRIV(combine)(FRITI_MAX, greatest, PRIV(abs)(a[u]));
            }
    }
    PRIV(clear_padding)(t, W);
    greatest = PRIV(max_of_warps)(t, greatest, partial);

    Real scale = PRIV(unit_scale)(greatest);
    PRIV(scale_padded)(t, scale, size, W);
    return PRIV(is_finite)(greatest) ? scale : 0;
}

/* The length of each column, with the sign of its element that is greatest in magnitude. Ends on a
 * barrier. */
FRIT_FN void PRIV(measure_columns)(frit_team t, View W, Real *lengths)
{
    int sharers = friti_min(friti_floor_pow2(friti_max(1, t.lanes / W.cols)), FRIT_WARP_SIZE);
    int across = FRIT_WARP_SIZE / sharers, lane = (unsigned)t.rank % FRIT_WARP_SIZE;
    FRITI_ROLLED
    for (int first = (t.rank - lane) / sharers; first < W.cols; first += t.lanes / sharers) {
        int j = first + (lane & (across - 1));
        PRIV(running_sum) squares = PRIV(begin_sum)(frit_thread(), W.rows / sharers);
        Real high = 0, low = 0;
        FRITI_IN_PAIRS
        for (int r = lane / across; r < PRIV(runs_in)(W.rows) && j < W.cols; r += sharers) {
            PRIV(run) x = PRIV(runs_of_column)(W, j)[r];
            PRIV(add_run_product)(t, &squares, x, x);
            FRITI_UNROLLED (e, 0, FRITI_RUN_LENGTH) {
                high = PRIV(max)(high, x.e[e]);
                low = PRIV(min)(low, x.e[e]);
            }
        }
        Real square = PRIV(sum_so_far)(squares);
        Real length =
            PRIV(sqrt)(PRIV(butterfly)(t, FRITI_FULL_WARP, FRITI_SUM, square, sharers, across));
        high = PRIV(butterfly)(t, FRITI_FULL_WARP, FRITI_MAX, high, sharers, across);
        low = PRIV(butterfly)(t, FRITI_FULL_WARP, FRITI_MIN, low, sharers, across);
        if (lane < across && j < W.cols) lengths[j] = high < -low ? -length : length;
    }
    frit_sync(t);
}

/* order = the indices of n keys, of which none is NaN, as a stable sort leaves them. Ends on a
 * barrier. */
FRIT_FN void PRIV(order_by_key)(frit_team t, const Real *keys, int n, bool descending, int *order)
{
    FRITI_ROLLED
    FRIT_FOR (t, j, n)
        order[PRIV(sorted_place)(keys, friti_hide(n), j, descending)] = j;
    frit_sync(t);
}

/* Column j of B = column order_j of W, over that column's entry in `lengths` unless it is zero. */
FRIT_FN void PRIV(store_padded)(frit_team t, View W, const int *order, const Real *lengths, View B)
{
    int along = B.row_major ? B.cols : B.rows;
    FRITI_IN_PAIRS
    for (unsigned index = t.rank; index < (unsigned)(B.rows * B.cols); index += t.lanes) {
        int i = B.row_major ? index / along : index % along;
        int j = B.row_major ? index % along : index / along;
        Real length = lengths[order[j]], inverse = length != 0 ? PRIV(quick_reciprocal)(length) : 0;
        FRIT_AT(B, i, j) = PRIV(quotient)(t, FRIT_AT(W, i, order[j]), length, inverse);
    }
}

/* Whether n values are all finite once they are multiplied by `unscale`. */
FRIT_FN bool PRIV(stay_finite)(frit_team t, const Real *values, int n, Real unscale)
{
    bool finite = true;
    FRIT_FOR (t, j, n)
        finite &= PRIV(is_finite)(values[j] * unscale);
    return frit_all(t, finite);
}

FRIT_FN int PRIV(fail_not_finite)(frit_team t, View values)
{
    FRIT_FOR (t, j, values.rows)
        FRIT_AT(values, j, 0) = PRIV(nan)();
    frit_finish(t);
    return FRIT_NOT_FINITE;
}
