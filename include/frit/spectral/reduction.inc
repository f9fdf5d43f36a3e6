/* Householder's reduction of a symmetric matrix to a tridiagonal one, by whole warps: W = Q T Q'.
 *
 * W is padded, holds both halves, and has a greatest element near 1. Step k reflects by I - v v',
 * which takes v w' + w v' from the columns after k. That is put off until step k + 1 multiplies
 * them by its own column x, so a step passes over the matrix once. The product does not wait for
 * the length of x either: v differs from a multiple of x in one element, which is made up for
 * after. */

/* The padded vectors that the steps hand on. */
typedef struct {
    Real *w; /* of the step before */
    Real *x; /* the column that this step reflects, with zeros down to the diagonal */
    Real *y; /* W x */
} PRIV(reduction_vectors);

/* In the rows and columns after k, W -= v w' + w v', and then y = W x. A lane takes two columns,
 * which halves the loads of the vectors, and up to four lanes share them. */
FRIT_FN void PRIV(update_and_multiply)(frit_team t, View W, int k, const Real *v,
                                       PRIV(reduction_vectors) s)
{
    int n = W.cols, sharers = friti_min(4, friti_floor_pow2(friti_max(1, 4 * t.lanes / n)));
    int across = FRIT_WARP_SIZE / sharers, lane = (unsigned)t.rank % FRIT_WARP_SIZE;
    int warp = (unsigned)t.rank / FRIT_WARP_SIZE, sharer = (unsigned)lane / across;
    FRITI_ROLLED
    for (int first = k + 1 + 2 * across * warp; first < n; first += 2 * t.lanes / sharers) {
        int j[2];
        Real vj[2], wj[2];
        PRIV(run) sums[2];
        FRITI_UNROLLED (c, 0, 2) {
            j[c] = first + c * across + (lane & (across - 1));
            vj[c] = j[c] < n ? v[j[c]] : 0;
            wj[c] = j[c] < n ? s.w[j[c]] : 0;
            sums[c] = PRIV(zero_run)();
        }
        FRITI_ROLLED
        for (int r = (unsigned)(k + 1) / FRITI_RUN_LENGTH + sharer; r < PRIV(runs_in)(n);
             r += sharers) {
            PRIV(run) vi = ((const PRIV(run) *)v)[r], wi = ((const PRIV(run) *)s.w)[r];
            PRIV(run) xi = ((const PRIV(run) *)s.x)[r], a[2];
            FRITI_UNROLLED (c, 0, 2)
                a[c] = j[c] < n ? PRIV(runs_of_column)(W, j[c])[r] : xi;
            FRITI_UNROLLED (c, 0, 2) {
                a[c] = PRIV(run_axpy)(t, -vj[c], wi, PRIV(run_axpy)(t, -wj[c], vi, a[c]));
                sums[c] = PRIV(run_fma)(t, a[c], xi, sums[c]);
                if (j[c] < n) PRIV(runs_of_column)(W, j[c])[r] = a[c];
            }
        }
        FRITI_UNROLLED (c, 0, 2) {
            Real sum = PRIV(sum_of_runs)(t, sums[c], sharers);
            if (sharer == 0 && j[c] < n) s.y[j[c]] = sum;
        }
    }
}

/* By the first warp: finds v and w of step k, and the next x. v replaces column k of W. */
FRIT_FN void PRIV(find_reflection)(frit_team t, View W, int k, PRIV(reduction_vectors) s, Real *d,
                                   Real *e)
{
    enum { MOST_HELD = FRITI_MOST_LARGE_ORDER / FRIT_WARP_SIZE };
    const Scalar negligible = EPSILON / 256;
    int n = W.cols, held = friti_ceil_div(n, FRIT_WARP_SIZE);
    Real *column = W.data + k * (int)W.col_stride, *next = column + (int)W.col_stride;
    Real x[MOST_HELD], y[MOST_HELD], a[MOST_HELD], tail = 0, xy = 0;
    Real x0 = s.x[k + 1], y0 = s.y[k + 1], a0 = next[k + 1];
    FRITI_UNROLLED (h, 0, held) {
        int i = t.rank + h * FRIT_WARP_SIZE;
        bool below = i > k + 1 && i < n;
        x[h] = below ? s.x[i] : 0;
        y[h] = below ? s.y[i] : 0;
        a[h] = below ? next[i] : 0;
        tail = FN(fma)(t, x[h], x[h], tail);
        xy = FN(fma)(t, x[h], y[h], xy);
    }
    tail = PRIV(butterfly)(t, FRITI_FULL_WARP, FRITI_SUM, tail, FRIT_WARP_SIZE, 1);
    xy = PRIV(butterfly)(t, FRITI_FULL_WARP, FRITI_SUM, xy, FRIT_WARP_SIZE, 1);
    friti_warp_barrier(FRITI_FULL_WARP);

    /* v = scale (x + length e_0), p = W v, and w = p - (v'p / 2) v. */
    bool reflects = tail > negligible * negligible;
    Real square = FN(fma)(t, x0, x0, tail);
    Real length = reflects ? PRIV(copysign)(PRIV(sqrt)(square), x0) : 0;
    Real scale = reflects ? PRIV(quick_rsqrt)(FN(fma)(t, length, x0, square)) : 0;
    Real v0 = scale * (x0 + length), p0 = scale * FN(fma)(t, length, a0, y0);
    Real vp = scale * (scale * (xy + x0 * y0 + length * y0) + length * p0);
    Real w0 = p0 - vp / 2 * v0;
    FRITI_UNROLLED (h, 0, held) {
        int i = t.rank + h * FRIT_WARP_SIZE;
        Real v = scale * x[h], w = scale * FN(fma)(t, length, a[h], y[h]) - vp / 2 * v;
        if (i >= n) continue;
        column[i] = i == k + 1 ? v0 : v;
        s.w[i] = i == k + 1 ? w0 : w;
        s.x[i] = a[h] - v * w0 - w * v0;
    }
    if (t.rank != 0) return;
    d[k + 1] = a0 - 2 * v0 * w0;
    e[k] = reflects ? -length : x0;
}

/* Leaves T's diagonal in d, what joins its rows i and i + 1 in e_i, and the reflections in the
 * columns of W. Ends on a barrier. */
FRIT_FN void PRIV(reduce_to_tridiagonal)(frit_team t, View W, Real *d, Real *e,
                                         PRIV(reduction_vectors) s)
{
    int n = W.cols;
    FRIT_FOR (t, i, PRIV(runs_in)(n) * FRITI_RUN_LENGTH) {
        s.w[i] = e[i] = 0;
        s.x[i] = i > 0 ? W.data[i] : 0;
        if (i == 0) d[0] = W.data[0];
    }
    frit_sync(t);
    FRITI_ROLLED
    for (int k = 0; k < n - 1; k++) {
        /* At first w is zero, and its own column serves for v. */
        PRIV(update_and_multiply)(t, W, k, W.data + friti_max(k - 1, 0) * (int)W.col_stride, s);
        frit_sync(t);
        if (t.rank < FRIT_WARP_SIZE) PRIV(find_reflection)(t, W, k, s, d, e);
        frit_sync(t);
    }
}

/* Replaces the reflections in W by their product Q. A column of Q stays in the registers of a few
 * lanes while all the reflections before it pass, so the last columns are done first. Ends on a
 * barrier. */
FRIT_FN void PRIV(multiply_reflections)(frit_team t, View W)
{
    enum { MOST_HELD = 8 }; /* runs */
    int n = W.cols, runs = PRIV(runs_in)(n);
    int sharers = friti_ceil_pow2(friti_ceil_div(runs, MOST_HELD));
    int held = friti_ceil_div(runs, sharers), across = FRIT_WARP_SIZE / sharers;
    int lane = (unsigned)t.rank % FRIT_WARP_SIZE, sharer = (unsigned)lane / across;
    FRITI_ROLLED
    for (int end = n; end > 0; end -= t.lanes / sharers) {
        int last = end - 1 - (int)((unsigned)t.rank / FRIT_WARP_SIZE) * across;
        int j = last - (lane & (across - 1));
        PRIV(run) q[MOST_HELD], v[MOST_HELD];
        FRITI_UNROLLED (h, 0, held)
            FRITI_UNROLLED (e, 0, FRITI_RUN_LENGTH)
                q[h].e[e] = (h * sharers + sharer) * FRITI_RUN_LENGTH + e == j;
        FRITI_ROLLED
        for (int k = last - 1; k >= 0; k--) {
            PRIV(run) sums = PRIV(zero_run)();
            FRITI_UNROLLED (h, 0, held) {
                int r = h * sharers + sharer;
                bool exists = (h + 1) * sharers <= runs || r < runs;
                v[h] = exists ? PRIV(runs_of_column)(W, k)[r] : PRIV(zero_run)();
                sums = PRIV(run_fma)(t, v[h], q[h], sums);
            }
            Real along = PRIV(sum_of_runs)(t, sums, sharers);
            FRITI_UNROLLED (h, 0, held)
                q[h] = PRIV(run_axpy)(t, -along, v[h], q[h]);
        }
        frit_sync(t);
        FRITI_UNROLLED (h, 0, held)
            if (j >= 0 && h * sharers + sharer < runs)
                PRIV(runs_of_column)(W, j)[h * sharers + sharer] = q[h];
    }
    frit_sync(t);
}
