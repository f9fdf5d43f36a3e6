/* The parts from which whole warps make a blocked triangular solve with many right-hand sides, a
 * Cholesky factorisation and its inverse.
 *
 * The rows are cut into bands of about 32, and the right-hand sides into strips, one to a warp.
 * The team copies a band of the triangle to its scratch, as the panel. Each warp then holds its
 * strip of that band in registers, subtracts the panel times the rows that are known, and
 * substitutes. Only the panel is in shared memory, so a multiprocessor takes several problems.
 *
 *           L                      X
 *     | .           |     | k k | k k | k k |     k  known, and read again from memory
 *     | . .         |     | k k | k k | k k |     P  the panel
 *     | P P P       |     | 0 0 | 1 1 | 2 2 |     0  in the registers of warp 0
 *     | P P P P     |     | 0 0 | 1 1 | 2 2 |
 *     | . . . . .   |     | . . | . . | . . |
 *
 * A band is made of blocks of 8 rows. Lane (g, s) of a warp's 8 x 4 holds rows 2 s and 2 s + 1 of
 * each block, in the g-th of every 8 columns or runs of columns. Transposed, that is how tensor
 * cores hold both a sum and a left factor, so solved rows enter the next product as they lie.
 *
 * The first band starts before row 0 if that makes the last end at row n. The rows and columns
 * before 0 are those of an identity. */

#if FRITI_ONCE

typedef struct {
    frit_team team;
    int blocks, height; /* of a band: blocks, and rows */
    int origin;         /* the first row of the first band, 0 or less */
    int sides, width;   /* columns of a lane, and of a strip */
    int run;            /* of a lane's columns, so many are neighbours */
    int pitch;          /* between the panel's rows */
    bool tensor;        /* products are on tensor cores */
    int g, s;           /* this lane */
    int warp, warps;
} friti_bands;

/* frit_all, as a number that friti_uniform would give. */
FRIT_FN bool friti_all_warps(frit_team t, bool vote)
{
    return friti_warp_ballot(FRITI_FULL_WARP, frit_any(t, !vote)) == 0;
}

/* Column h of this lane, in the strip that starts at column `left`. */
FRIT_FN int friti_band_column(const friti_bands *b, int left, int h)
{
    return left + b->g * b->run + (h / b->run * 8 * b->run + h % b->run);
}

#endif

/* A lane's part of one block: e[h][w] is in its column h and row 2 s + w. */
typedef struct {
    Real e[FRITI_MOST_BAND_SIDES][2];
} PRIV(band_block);

/* Whether a team has the warps and the scratch to take a triangle of order n in bands. */
FRIT_FN bool PRIV(suits_bands)(frit_team t, int n)
{
    int numbers = friti_band_scratch(n, friti_most_band_blocks(t.variant), FRITI_BITS);
    return (t.lanes >= 2 * FRIT_WARP_SIZE) & (n > 0) &
           (t.scratch_bytes >= numbers * (int)sizeof(Real));
}

/* How a team shares out X, whose rows go with those of the triangle. To factor, its warps must
 * together hold a block on the diagonal. */
FRIT_FN friti_bands PRIV(bands_for)(frit_team t, View X, bool to_factor)
{
    friti_bands b;
    b.team = frit_synced(t);
    b.blocks = friti_band_blocks(friti_max(1, X.rows), friti_most_band_blocks(t.variant));
    b.height = 8 * b.blocks;
    b.origin = X.rows - friti_ceil_div(X.rows, b.height) * b.height;
    b.pitch = friti_band_pitch(X.rows - b.origin, FRITI_BITS);
    b.tensor = (FRITI_BITS == 64) & FRITI_TAKES_TENSOR_F64;
    b.warps = friti_max(1, t.lanes / FRIT_WARP_SIZE);
    b.warp = friti_uniform((int)((unsigned)t.rank / FRIT_WARP_SIZE));

    /* Tensor cores take 16 columns at a time. Otherwise a small X is spread over all the warps. */
    int vector = 16 / (int)sizeof(Real);
    int spread = friti_min(friti_ceil_div(X.cols, 8 * b.warps), vector);
    int told = friti_variant_is(t, FRITI_BANDS(0, 0)) * friti_variant_units(t);
    int least = to_factor ? friti_ceil_div(b.blocks, b.warps) : 1;
    int sides = friti_min(friti_max(least, told ? told : spread), FRITI_MOST_BAND_SIDES);
    b.sides = sides + (b.tensor & (sides % 2));
    b.width = 8 * b.sides;

    int run = friti_min(b.sides & -b.sides, vector);
    bool in_runs = PRIV(runs_align)(FN(full)(FN(trans)(X)), run) & (X.cols % run == 0);
    b.run = (in_runs & !b.tensor) ? run : 1; /* a fragment's registers lie in another order */

    /* Without tensor cores, neighbours read the same numbers of the panel, which is faster. */
    int lane = t.rank & (FRIT_WARP_SIZE - 1);
    b.g = b.tensor ? lane >> 2 : lane & 7;
    b.s = b.tensor ? lane & 3 : lane >> 3;
    return b;
}

/* ---- The panel ---- */

/* Row i of the band, in column k of the triangle. */
FRIT_FN Real *PRIV(panel_at)(const friti_bands *b, int i, int k)
{
    Real *panel = (Real *)__builtin_assume_aligned(b->team.scratch, 16);
    return panel + i * b->pitch + (k - b->origin);
}

/* Columns k and k + 1 of it, for an even distance from the origin. */
FRIT_FN PRIV(two) PRIV(panel_pair)(const friti_bands *b, int i, int k)
{
    return *(const PRIV(two) *)PRIV(panel_at)(b, i, k);
}

/* Starts to copy columns `from` to `to` - 1 of the band at row `top` of the marked triangle T. What
 * T does not store becomes zero. A warp reads whole sectors, in either layout. */
FRIT_FN void PRIV(fetch_panel)(const friti_bands *b, View T, int top, int from, int to)
{
    bool down_columns = (FRITI_BITS == 32) & !T.row_major;
    int tall = down_columns ? 8 : 4, wide = FRIT_WARP_SIZE / tall;
    unsigned lane = (unsigned)b->team.rank % FRIT_WARP_SIZE;
    int first_row = (int)(down_columns ? lane % 8 : lane / 8);
    int j = (int)(down_columns ? lane / 8 : lane % 8);
    bool in_background = friti_is_global_to_shared(b->team.scratch, T.data);

    FRITI_ROLLED
    for (int left = from + wide * b->warp; left < to; left += wide * b->warps) {
        /* Hidden, so that no address is worked out ahead and kept in registers. */
        int i = friti_hide(first_row), k = left + j;
        const Real *source = &FRIT_AT(T, top + i, k);
        Real *copy = PRIV(panel_at)(b, i, k), value[2 * FRITI_MOST_BAND_BLOCKS];
        FRITI_UNROLLED (u, 0, b->height / tall) {
            int row = top + i + tall * u;
            bool stored = (b->origin == 0 || (row | k) >= 0) & FN(stores)(T, row, k);
            const Real *number = source + tall * u * T.row_stride;
            if (in_background)
                friti_stream_number(copy + tall * u * b->pitch, number, sizeof(Real), !stored);
            value[u] = stored && !in_background ? *number : 0;
        }
        FRITI_UNROLLED (u, 0, b->height / tall)
            if (!in_background) copy[tall * u * b->pitch] = value[u];
    }
}

FRIT_FN void PRIV(await_panel)(const friti_bands *b)
{
    friti_await_moves();
    frit_sync(b->team);
}

/* ---- Between memory and registers ---- */

/* The rows that a lane moves at once. */
FRIT_FN int PRIV(rows_in_a_run)(const friti_bands *b, View V)
{
    return 1 + ((b->run == 1) & (b->origin % 2 == 0) & PRIV(runs_align)(FN(full)(V), 2));
}

/* The block of V whose corner is (top, left), with zeros for what V does not store. */
FRIT_FN void PRIV(load_block)(const friti_bands *b, View V, int top, int left, PRIV(band_block) * x)
{
    int down = PRIV(rows_in_a_run)(b, V);
    FRITI_UNROLLED (w, 0, 2 / down)
        FRITI_UNROLLED (r, 0, b->sides / b->run) {
            int i = top + 2 * b->s + w, j = friti_band_column(b, left, r * b->run);
            Real run[4] = {0, 0, 0, 0};
            if ((b->origin == 0 || i >= 0) && (unsigned)j < (unsigned)V.cols) {
                if (down == 2)
                    PRIV(load_run)(FN(full)(V), i, j, 2, run, 1);
                else
                    PRIV(load_run)(FN(full)(FN(trans)(V)), j, i, b->run, run, 1);
            }
            FRITI_UNROLLED (e, 0, down * b->run) {
                int below = down == 2 ? e : 0, right = e - below;
                bool stored = friti_in_part(V.part, i + below, j + right);
                x->e[r * b->run + right][w + below] = stored ? run[e] : 0;
            }
        }
}

FRIT_FN void PRIV(load_strip)(const friti_bands *b, View V, int top, int left, PRIV(band_block) * c)
{
    FRITI_UNROLLED (i, 0, b->blocks)
        PRIV(load_block)(b, V, top + 8 * i, left, &c[i]);
}

/* Stores what V has of such a block, in the columns from `least` on. Returns whether any of this
 * lane's numbers in it is not finite. */
FRIT_FN bool PRIV(store_block)(const friti_bands *b, const PRIV(band_block) * x, View V, int top,
                               int left, int least)
{
    int down = PRIV(rows_in_a_run)(b, V);
    bool bad = false;
    FRITI_UNROLLED (w, 0, 2 / down)
        FRITI_UNROLLED (r, 0, b->sides / b->run) {
            int i = top + 2 * b->s + w, j = friti_band_column(b, left, r * b->run);
            Real run[4];
            FRITI_UNROLLED (e, 0, down * b->run) {
                run[e] = down == 2 ? x->e[r][e] : x->e[r * b->run + e][w];
                bad |= !PRIV(is_finite)(run[e]);
            }
            if ((b->origin < 0 && i < 0) || j < least || j >= V.cols) continue;
            if (V.part == FRIT_FULL && down * b->run > 1)
                PRIV(store_whole)(&FRIT_AT(V, i, j), run, down * b->run);
            else if (down == 2)
                PRIV(store_run)(V, i, j, 2, run);
            else
                PRIV(store_run)(FN(trans)(V), j, i, b->run, run);
        }
    return bad;
}
