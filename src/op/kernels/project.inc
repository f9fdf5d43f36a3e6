/* The partial sums of V'X. A block takes one span of rows and eight columns of V, and each of its
 * eight warps one column of X. */

KERNEL(THREADS, friti_tiles_argument)
{
    const friti_thin_term t = a.thin;
    int ranks = t.rank * t.levels, groups = (ranks + 7) / 8, lane = friti_thread_index() % 32;
    int block = (int)friti_block_index(), span = block % t.spans;
    int first = block / t.spans % groups * 8;
    long long j = block / t.spans / groups * 8 + friti_thread_index() / 32;
    if (j >= a.o.cols) return;

    const real *x = (const real *)a.o.x + j * a.o.ldx, *v[8];
    real sum[8];
    UNROLLED (k, 8) {
        v[k] = (const real *)t.v + (long long)(first + k < ranks ? first + k : first) * t.length;
        sum[k] = 0;
    }
    int end = (span + 1) * t.span < t.length ? (span + 1) * t.span : t.length;
    for (int top = span * t.span + lane; top < end; top += 4 * 32) {
        real xs[4], vs[4][8]; /* loaded together, so that their latencies overlap */
        UNROLLED (u, 4) {
            int i = top + 32 * u < end ? top + 32 * u : top; /* no branch between the loads */
            xs[u] = x[i];
            UNROLLED (k, 8)
                vs[u][k] = v[k][i];
        }
        UNROLLED (u, 4)
            UNROLLED (k, 8)
                sum[k] += vs[u][k] * (top + 32 * u < end ? xs[u] : 0);
    }
    real mine = 0;
    UNROLLED (k, 8) {
        real total = sum_lanes(sum[k]);
        if (lane == k) mine = total;
    }
    if (lane < 8 && first + lane < ranks)
        ((real *)t.partial)[first + lane + ranks * (j + a.o.cols * span)] = mine;
}
