/* The product on tensor cores. Each warp keeps a tile of C in registers, made of 16 x 8 fragments,
 * and loads the fragments of A and B straight from wherever they lie. */

#if !FRITI_TENSOR_CORES
/* What the instruction does (core/platform/tensor_cores.h), for the emulator. */
FRIT_FN void PRIV(mma)(int precision, Real c[2][2], const Real a[4], const Real b[2])
{
    (void)precision;
    int lane = friti_thread_index() % FRIT_WARP_SIZE;
    for (int turn = 0; turn < 8; turn++) {
        int k = turn % 4 * 2 + turn / 4; /* the hardware's order */
        Real left[2], right[2];
        for (int i = 0; i < 2; i++) {
            left[i] = PRIV(shuffle)(FRITI_FULL_WARP, a[2 * i + k % 2], k / 2, 4);
            right[i] = PRIV(shuffle)(FRITI_FULL_WARP, b[k % 2], 4 * (2 * (lane % 4) + i) + k / 2,
                                     FRIT_WARP_SIZE);
        }
        for (int i = 0; i < 4; i++)
            c[i / 2][i % 2] = FN(fma)(frit_thread(), left[i / 2], right[i % 2], c[i / 2][i % 2]);
    }
}
#endif

/* Whether tensor cores may be used, and are asked for or worth it. */
FRIT_FN bool PRIV(suits_tensor_cores)(frit_team t, View A, View C)
{
    if (!friti_spans_warps(t) && t.lanes != FRIT_WARP_SIZE) return false;
    if (FRITI_BITS == 32 && t.precision == FRIT_FULL_PRECISION) return false;
    if (friti_variant_is(t, FRITI_GEMM_TENSOR(0, 0))) return true;
    if (friti_variant_is(t, FRITI_GEMM_TILED(0, 0))) return false;
    bool fast = FRITI_BITS == 32 ? FRITI_TENSOR_CORES : FRITI_FAST_TENSOR_F64;
    return fast && C.rows >= FRITI_TENSOR_LEAST_ROWS && C.cols >= FRITI_TENSOR_LEAST_COLS &&
           A.cols >= FRITI_TENSOR_LEAST_TERMS;
}

/* Loads rows i to i + count - 1 of X in columns k and k + gap, for a count of 1 or 2. Columns past
 * the end are zeros; rows past it repeat others, and their sums are dropped. */
FRIT_FN void PRIV(load_fragment)(View X, int i, int count, bool rows_exist, int k, int gap,
                                 bool cols_exist, Real *out)
{
    int down = X.rows % 2 || X.row_major ? 1 : count; /* the numbers in one load, each way */
    int across = 1 + (X.row_major & (X.cols % 2 == 0) & (gap == 1));
    FRITI_UNROLLED (e, 0, 2 * count)
        out[e] = 0;
    FRITI_UNROLLED (h, 0, count / down) {
        int row = rows_exist || i + h < X.rows ? i + h : 0;
        FRITI_UNROLLED (w, 0, 2 / across) {
            if (!cols_exist && k + w * gap >= X.cols) continue;
            if (X.row_major)
                PRIV(load_run)(FN(trans)(X), k + w * gap, row, across, out + 2 * h + w, 1);
            else
                PRIV(load_run)(X, row, k + w * gap, down, out + 2 * h + w, 2);
        }
    }
}

/* Adds eight terms from k on to the tile at (row, col). Unless whole, some are past the end. */
FRIT_FN void PRIV(tensor_terms)(frit_team t, View A, View B, int row, int col, int k, bool whole,
                                int tall, int wide, Real c[4][4][2][2])
{
    Real a[4][4], b[4][2];
    /* A lane's two terms are neighbours, to be loaded as one. But where f64 columns are padded by a
     * sector, only terms four apart meet no bank conflicts. */
    int gap = 1 + 3 * ((FRITI_BITS == 64) & (A.rows % 8 == 0) & (A.col_stride % 8 == 4));
    int g = (t.rank & 31) >> 2, first = k + (gap == 1 ? 2 : 1) * (t.rank & 3);
    bool all_rows = A.rows % (16 * tall) == 0, all_cols = B.cols % (8 * wide) == 0;
    FRITI_UNROLLED (i, 0, tall)
        PRIV(load_fragment)(A, row + 16 * i + 2 * g, 2, all_rows, first, gap, whole, a[i]);
    FRITI_UNROLLED (j, 0, wide)
        PRIV(load_fragment)
    (FN(trans)(B), col + 8 * j + g, 1, all_cols, first, gap, whole, b[j]);
    FRITI_UNROLLED (i, 0, tall)
        FRITI_UNROLLED (j, 0, wide)
            PRIV(mma)(t.precision, c[i][j], a[i], b[j]);
}

/* Whether a contraction is summed in blocks (core/sum.inc). Factors that were rounded on request
 * are far less exact than any sum.
 */
FRIT_FN bool PRIV(is_long_for_tensor_cores)(View A)
{
    /* Blocks double the registers of a tile, and f64 has the digits to spare for so many terms. */
    enum { MOST_PLAIN_TERMS = 1024 };
    return FRITI_BITS == 64 && A.cols > MOST_PLAIN_TERMS;
}

/* Ends a block of a long contraction, if so many terms complete one. */
FRIT_FN void PRIV(carry_fragments)(int terms, int tall, int wide, Real total[4][4][2][2],
                                   Real c[4][4][2][2])
{
    if ((unsigned)terms % FRITI_SUM_BLOCK != 0) return;
    FRITI_UNROLLED (e, 0, 4 * tall * wide) {
        int i = e / 4 / wide, j = e / 4 % wide, h = e / 2 % 2, w = e % 2;
        PRIV(carry)(&total[i][j][h][w], &c[i][j][h][w]);
    }
}

/* Adds the whole contraction to the tile at (row, col). Only a long one uses total. */
FRIT_FN void PRIV(tensor_sums)(frit_team t, View A, View B, int row, int col, int tall, int wide,
                               Real total[4][4][2][2], Real c[4][4][2][2])
{
    enum { UNROLLED_LOADS = 32 }; /* a contraction with more is unrolled a few steps at a time */
    int steps = A.cols / 8, few = steps % 4 || tall * wide > 4 ? 2 : 4;
    int group = steps * (2 * tall + wide) <= UNROLLED_LOADS ? steps : few;
    int grouped = steps / friti_max(group, 1) * group;
    FRITI_ROLLED
    for (int done = 0; done < grouped; done += group) {
        FRITI_UNROLLED (s, 0, group)
            PRIV(tensor_terms)(t, A, B, row, col, 8 * (done + s), true, tall, wide, c);
        if (FRITI_WITH_LONG_SUMS && PRIV(is_long_for_tensor_cores)(A))
            PRIV(carry_fragments)(8 * (done + group), tall, wide, total, c);
    }
    FRITI_UNROLLED (s, grouped, friti_ceil_div(A.cols, 8))
        PRIV(tensor_terms)(t, A, B, row, col, 8 * s, s < steps, tall, wide, c);
}

FRIT_FN void PRIV(tensor_tile)(frit_team t, Scalar alpha, View A, View B, Scalar beta, View C,
                               int row, int col, int tall, int wide, bool streamed)
{
    Real c[4][4][2][2], total[4][4][2][2];
    FRITI_UNROLLED (e, 0, 4 * tall * wide) {
        int i = e / 4 / wide, j = e / 4 % wide, h = e / 2 % 2, w = e % 2;
        c[i][j][h][w] = total[i][j][h][w] = 0;
    }

    if (streamed) {
        PRIV(stream) s = PRIV(start_stream)(t, A, B);
        FRITI_ROLLED
        for (int k = 0; k < s.panels; k++) {
            PRIV(advance_stream)(t, &s, k);
            View left = PRIV(panel)(&s.left, k), right = FN(trans)(PRIV(panel)(&s.right, k));
            PRIV(tensor_sums)(t, left, right, row, col, tall, wide, total, c);
            if (FRITI_WITH_LONG_SUMS && PRIV(is_long_for_tensor_cores)(A))
                PRIV(carry_fragments)((k + 1) * FRITI_PANEL, tall, wide, total, c);
        }
        frit_sync(t);
    } else {
        PRIV(tensor_sums)(t, A, B, row, col, tall, wide, total, c);
    }

    FRITI_UNROLLED (e, 0, 2 * tall * wide) {
        int i = e % tall, w = e / tall % 2, j = e / tall / 2, run = C.rows % 2 ? 1 : 2;
        int top = row + 16 * i + 2 * ((t.rank & 31) >> 2), at = col + 8 * j + 2 * (t.rank & 3) + w;
        Real pair[2] = {c[i][j][0][w], c[i][j][1][w]};
        if (FRITI_WITH_LONG_SUMS && PRIV(is_long_for_tensor_cores)(A)) {
            pair[0] += total[i][j][0][w];
            pair[1] += total[i][j][1][w];
        }
        FRITI_UNROLLED (h, 0, 2 / run)
            if ((C.rows % (16 * tall) == 0 || top + h < C.rows) &&
                (C.cols % (8 * wide) == 0 || at < C.cols))
                PRIV(store_sums)(t, alpha, pair + h, run, beta, C, top + h, at);
    }
}

/* The team has at least one whole warp. */
FRIT_FN void PRIV(gemm_tensor)(frit_team t, Scalar alpha, View A, View B, Scalar beta, View C)
{
    int down = friti_ceil_div(C.rows, 16), across = friti_ceil_div(C.cols, 8);
    int share =
        down * across / (t.lanes ? t.lanes / FRIT_WARP_SIZE : FRITI_LIKELY_BLOCK / FRIT_WARP_SIZE);
    int tall = share >= 4 && down % 2 == 0 ? 2 : 1;
    int wide = friti_ceil_div(
        across, friti_ceil_div(across, friti_max(1, friti_min(share / tall, t.lanes ? 4 : 2))));
    if (friti_variant_is(t, FRITI_GEMM_TENSOR(0, 0))) {
        tall = friti_max(1, friti_min(friti_variant_tens(t), 4));
        wide = friti_max(1, friti_min(friti_variant_units(t), 4));
    }

    unsigned tiles_down = friti_ceil_div(down, tall),
             tiles = tiles_down * friti_ceil_div(across, wide);
    unsigned warps = (unsigned)t.size / FRIT_WARP_SIZE, warp = (unsigned)t.rank / FRIT_WARP_SIZE;
    if (!t.lanes && warp >= warps) return;
    bool streamed = FRITI_WITH_STREAMS && tiles == warps && PRIV(can_stream)(t, A, B);
    FRITI_ROLLED
    for (unsigned first = 0; first < tiles; first += warps) {
        unsigned tile = first + warp;
        if (tiles % warps && tile >= tiles) return;
        int row = (int)(tile % tiles_down) * 16 * tall, col = (int)(tile / tiles_down) * 8 * wide;
        PRIV(tensor_tile)(t, alpha, A, B, beta, C, row, col, tall, wide, streamed);
    }
}
