/* Y = alpha (op(A) X + U V'X) + beta Y, for A made of small blocks and V'X from project.inc.
 * A block of 4 TILE threads takes a strip of up to TILE rows and WIDE columns of Y. Each piece of
 * the strip passes through shared memory while the next is on its way to registers. */

enum {
    PITCH = TILE + 4,
    DOWN = WIDE >= 16 ? 4 : 1,  /* the rows of Y that a thread holds */
    ACROSS = WIDE / (4 * DOWN), /* and its columns */
    A_LOADS = TILE / 4,
    X_LOADS = WIDE / 4
};

/* Neighbours, which shared memory gives in one access. */
typedef struct {
    FRITI_ALIGNED(DOWN == 4 ? 16 : sizeof(real)) real at[DOWN];
} rows_of_a;

typedef struct {
    FRITI_ALIGNED(16) real at[4];
} four;

/* A thread's share of a (rows, cols) matrix, which is zero beyond its edges. */
FRIT_FN void fetch(real *share, int count, const real *from, long long ld, int rows, int cols)
{
    int i = friti_thread_index() % TILE, j = friti_thread_index() / TILE;
    from += i + j * ld;
    UNROLLED (u, count)
        share[u] = i < rows && j + 4 * u < cols ? from[4 * u * ld] : 0;
}

FRIT_FN void stash(const real *share, int count, real *tile, bool transpose)
{
    int i = friti_thread_index() % TILE, j = friti_thread_index() / TILE;
    real *to = tile + (transpose ? j + i * PITCH : i + j * PITCH);
    UNROLLED (u, count)
        to[4 * u * (transpose ? 1 : PITCH)] = share[u];
}

FRIT_FN void accumulate(real sum[ACROSS][DOWN], const real *A, const real *X, int depth)
{
    A += friti_thread_index() % (TILE / DOWN) * DOWN;
    X += friti_thread_index() / (TILE / DOWN) * ACROSS * PITCH;
    FRITI_IN_PAIRS
    for (int k = 0; k < depth; k += 4) {
        four x[ACROSS];
        UNROLLED (c, ACROSS)
            x[c] = *(const four *)(X + k + c * PITCH);
        UNROLLED (u, 4) {
            rows_of_a column = *(const rows_of_a *)(A + (k + u) * PITCH);
            UNROLLED (c, ACROSS)
                UNROLLED (r, DOWN)
                    sum[c][r] += column.at[r] * x[c].at[u];
        }
    }
}

/* Element (k, j) of V'X, as the strip that starts at row `top` needs it. */
FRIT_FN real projection(const friti_tiles_argument *a, int top, int k, long long j)
{
    const friti_thin_term *t = &a->thin;
    int first = 0, last = t->spans, ranks = t->rank * t->levels;
    if (t->nested) {
        int level = k / t->rank;
        first = ((top / t->span >> level) ^ 1) << level;
        if (first + (1 << level) < last) last = first + (1 << level);
    }
    const real *partial = (const real *)t->partial + k + ranks * j;
    long long step = ranks * a->o.cols;
    real sum = 0;
    for (; first < last; first += 16) {
        real terms[16];
        UNROLLED (u, 16)
            terms[u] = first + u < last ? partial[(first + u) * step] : 0;
        UNROLLED (u, 16)
            sum += terms[u];
    }
    return sum;
}

KERNEL(THREADS, friti_tiles_argument)
{
    int thread = friti_thread_index(), block = (int)friti_block_index();
    const friti_strip strip = a.strips[block % a.strip_count];
    long long left = (long long)(block / a.strip_count) * WIDE;
    int cols = a.o.cols - left < WIDE ? (int)(a.o.cols - left) : WIDE;
    real *A = SHARED, *X = A + TILE * PITCH;
    real a_share[A_LOADS], x_share[X_LOADS], sum[ACROSS][DOWN] = {{0}};

    int depth = 0; /* of the piece in shared memory */
    FRITI_ROLLED
    for (int p = strip.first; p <= strip.last; p++) {
        friti_piece piece = {0, 0, 0, 0};
        if (p < strip.last) {
            piece = a.pieces[p];
            fetch(a_share, A_LOADS, (const real *)a.values + piece.offset, piece.ld,
                  a.o.transpose ? piece.width : strip.height,
                  a.o.transpose ? strip.height : piece.width);
            fetch(x_share, X_LOADS, (const real *)a.o.x + piece.left + left * a.o.ldx, a.o.ldx,
                  piece.width, cols);
        }
        accumulate(sum, A, X, depth);
        if (p == strip.last) break;
        sync_block();
        stash(a_share, A_LOADS, A, a.o.transpose);
        stash(x_share, X_LOADS, X, false);
        sync_block();
        depth = piece.width;
    }

    int ranks = a.thin.rank * a.thin.levels;
    FRITI_ROLLED
    for (int first = 0; first < ranks; first += TILE) {
        depth = ranks - first < TILE ? ranks - first : TILE;
        int padded = (depth + 3) / 4 * 4;
        fetch(a_share, A_LOADS, (const real *)a.thin.u + strip.top + first * a.o.rows, a.o.rows,
              strip.height, depth);
        sync_block();
        FRITI_ROLLED
        for (int e = thread; e < padded * WIDE; e += THREADS) {
            int k = e % padded, j = e / padded;
            X[k + j * PITCH] =
                k < depth && j < cols ? projection(&a, strip.top, first + k, left + j) : 0;
        }
        stash(a_share, A_LOADS, A, false);
        sync_block();
        accumulate(sum, A, X, depth);
    }

    int i = thread % (TILE / DOWN) * DOWN, j = thread / (TILE / DOWN) * ACROSS;
    UNROLLED (c, ACROSS)
        UNROLLED (r, DOWN)
            if (i + r < strip.height && j + c < cols)
                put(&a.o, strip.top + i + r, left + j + c, sum[c][r]);
}
