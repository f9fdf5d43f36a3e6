/* A whole Kronecker product on one column, in a block's shared memory. The column has LENGTH
 * numbers and the factors NUMBERS. MODES is MODE(order, inner, offset) for each factor, where inner
 * is the product of the later orders and offset is where the factor's numbers start. */

/* Multiplies every fibre along one axis by the factor. A thread makes four numbers of a fibre. */
FRIT_FN void mode(const real *factor, int transpose, int order, int inner, const real *from,
                  real *to)
{
    int fibres = LENGTH / order, down = transpose ? order : 1, across = transpose ? 1 : order;
    for (int e = friti_thread_index(); e < fibres * ((order + 3) / 4); e += THREADS) {
        int fibre = e % fibres, first = e / fibres * 4;
        int start = fibre / inner * inner * order + fibre % inner;
        real sum[4] = {0};
#pragma unroll 4
        for (int k = 0; k < order; k++) {
            real x = from[start + k * inner];
            UNROLLED (u, 4)
                if (order % 4 == 0 || first + u < order)
                    sum[u] += factor[(first + u) * down + k * across] * x;
        }
        UNROLLED (u, 4)
            if (first + u < order) to[start + (first + u) * inner] = sum[u];
    }
    sync_block();
}

KERNEL(THREADS, friti_kronecker_argument)
{
    long long column = friti_block_index();
    const real *x = (const real *)a.o.x + column * a.o.ldx;
    real *from = SHARED, *factors = from + LENGTH, *to = factors + NUMBERS, *spare;

    enum { LOADS = (LENGTH + NUMBERS + THREADS - 1) / THREADS };
    real share[LOADS];
    UNROLLED (u, LOADS) {
        int e = friti_thread_index() + u * THREADS;
        share[u] = e < LENGTH             ? x[e]
                   : e < LENGTH + NUMBERS ? ((const real *)a.factors)[e - LENGTH]
                                          : 0;
    }
    UNROLLED (u, LOADS) {
        int e = friti_thread_index() + u * THREADS;
        if (e < LENGTH + NUMBERS) from[e] = share[u];
    }
    sync_block();

#define MODE(order, inner, offset)                                                                 \
    mode(factors + offset, a.o.transpose, order, inner, from, to);                                 \
    spare = from, from = to, to = spare;
    MODES

    for (int i = friti_thread_index(); i < LENGTH; i += THREADS)
        put(&a.o, i, column, from[i]);
}
