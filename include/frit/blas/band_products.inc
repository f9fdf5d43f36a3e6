/* The arithmetic on a strip of a band (band_layout.inc): on tensor cores where f64 is fast there,
 * and otherwise in tiles of registers, with the known rows passed by shuffles. */

/* This lane's two equations in the diagonal block i of the band at row `top`. */
typedef struct {
    Real inverse[2], coupling;
} PRIV(two_equations);

FRIT_FN PRIV(two_equations) PRIV(own_equations)(const friti_bands *b, int top, int i, bool unit)
{
    int row = 8 * i + 2 * b->s;
    PRIV(two) second = PRIV(panel_pair)(b, row + 1, top + row);
    PRIV(two_equations) own = {{*PRIV(panel_at)(b, row, top + row), second.e[1]}, second.e[0]};
    FRITI_UNROLLED (w, 0, 2) {
        bool is_one = unit || (b->origin < 0 && top + row + w < 0);
        own.inverse[w] = is_one ? 1 : PRIV(quick_reciprocal)(own.inverse[w]);
    }
    return own;
}

/* x solves them, once all earlier unknowns have been taken from c. */
FRIT_FN void PRIV(solve_two)(const friti_bands *b, PRIV(two_equations) own,
                             const PRIV(band_block) * c, PRIV(band_block) * x)
{
    FRITI_UNROLLED (h, 0, b->sides) {
        x->e[h][0] = c->e[h][0] * own.inverse[0];
        x->e[h][1] = (c->e[h][1] - own.coupling * x->e[h][0]) * own.inverse[1];
    }
}

/* On tensor cores: c -= a block of the panel, of which this lane has l, times the rows of x in the
 * lanes that are `ready`. */
FRIT_FN void PRIV(subtract_fragment)(const friti_bands *b, PRIV(two) l, const PRIV(band_block) * x,
                                     bool ready, PRIV(band_block) * c)
{
    FRITI_UNROLLED (m, 0, b->sides / 2) {
        Real known[4], negated[2] = {-l.e[0], -l.e[1]};
        FRITI_UNROLLED (e, 0, 4)
            known[e] = ready ? x->e[2 * m + e / 2][e % 2] : 0;
        PRIV(mma)(FRIT_FULL_PRECISION, c->e + 2 * m, known, negated);
    }
}

/* This lane's part of the panel's block i, in columns k to k + 7. */
FRIT_FN PRIV(two) PRIV(panel_fragment)(const friti_bands *b, int i, int k)
{
    return PRIV(panel_pair)(b, 8 * i + b->g, k + 2 * b->s);
}

/* A block's products are done long before the next could be loaded, so a band is loaded at once. */
FRIT_FN void PRIV(subtract_on_tensor_cores)(const friti_bands *b, View X, int left, int from,
                                            int to, PRIV(band_block) * c)
{
    FRITI_ROLLED
    for (int k = from; k < to; k += b->height) {
        PRIV(band_block) known[FRITI_MOST_BAND_BLOCKS];
        PRIV(load_strip)(b, X, k, left, known);
        FRITI_UNROLLED (j, 0, b->blocks)
            FRITI_UNROLLED (i, 0, b->blocks) {
                PRIV(two) l = PRIV(panel_fragment)(b, i, k + 8 * j);
                PRIV(subtract_fragment)(b, l, &known[j], true, &c[i]);
            }
    }
}

/* Within a block too, a product carries each lane's two unknowns to the later lanes. That is mostly
 * zeros, but it costs less than shuffles and the loads that go with them. */
FRIT_FN bool PRIV(substitute_on_tensor_cores)(const friti_bands *b, bool unit, PRIV(band_block) * c,
                                              View X, int top, int left, int least)
{
    bool bad = false;
    FRITI_UNROLLED (j, 0, b->blocks) {
        PRIV(two_equations) own = PRIV(own_equations)(b, top, j, unit);
        PRIV(two) below = PRIV(panel_fragment)(b, j, top + 8 * j);
        if (b->g / 2 <= b->s) below.e[0] = below.e[1] = 0;
        PRIV(band_block) x;
        FRITI_UNROLLED (s, 0, 4) {
            PRIV(solve_two)(b, own, &c[j], &x);
            if (s < 3) PRIV(subtract_fragment)(b, below, &x, b->s == s, &c[j]);
        }
        FRITI_UNROLLED (i, j + 1, b->blocks)
            PRIV(subtract_fragment)(b, PRIV(panel_fragment)(b, i, top + 8 * j), &x, true, &c[i]);
        bad |= PRIV(store_block)(b, &x, X, top + 8 * j, left, least);
    }
    return bad;
}

/* Without them: what lane (g, s) holds, told to the four lanes of this g. */
FRIT_FN void PRIV(share_block)(const friti_bands *b, const PRIV(band_block) * own, int s,
                               PRIV(band_block) * told)
{
    int lane = b->g + 8 * s;
    FRITI_UNROLLED (h, 0, b->sides)
        FRITI_UNROLLED (w, 0, 2)
            told->e[h][w] = PRIV(shuffle)(FRITI_FULL_WARP, own->e[h][w], lane, FRIT_WARP_SIZE);
}

/* c -= columns k and k + 1 of the panel's block i, times the two rows x, unless this lane is done.
 */
FRIT_FN void PRIV(subtract_pair)(const friti_bands *b, int i, int k, const PRIV(band_block) * x,
                                 bool done, PRIV(band_block) * c)
{
    FRITI_UNROLLED (w, 0, 2) {
        PRIV(two) l = PRIV(panel_pair)(b, 8 * i + 2 * b->s + w, k);
        if (done) l.e[0] = l.e[1] = 0;
        FRITI_UNROLLED (h, 0, b->sides)
            c->e[h][w] = c->e[h][w] - l.e[0] * x->e[h][0] - l.e[1] * x->e[h][1];
    }
}

FRIT_FN void PRIV(subtract_by_shuffles)(const friti_bands *b, View X, int left, int from, int to,
                                        PRIV(band_block) * c)
{
    PRIV(band_block) next, known[4];
    PRIV(load_block)(b, X, from, left, &next);
    FRITI_ROLLED
    for (int k = from; k < to; k += 8) {
        FRITI_UNROLLED (s, 0, 4)
            PRIV(share_block)(b, &next, s, &known[s]);
        PRIV(load_block)(b, X, friti_min(k + 8, to - 8), left, &next);
        FRITI_UNROLLED (i, 0, b->blocks)
            FRITI_UNROLLED (s, 0, 4)
                PRIV(subtract_pair)(b, i, k + 2 * s, &known[s], false, &c[i]);
    }
}

/* The loop is rolled, for the sake of the compile time. So the blocks move up as they are updated,
 * and the next to be solved is always c[0]. */
FRIT_FN bool PRIV(substitute_by_shuffles)(const friti_bands *b, bool unit, PRIV(band_block) * c,
                                          View X, int top, int left, int least)
{
    bool bad = false;
    FRITI_ROLLED
    for (int j = 0; j < b->blocks; j++) {
        PRIV(two_equations) own = PRIV(own_equations)(b, top, j, unit);
        PRIV(band_block) x, known[4];
        int k = top + 8 * j;
        FRITI_UNROLLED (s, 0, 4) {
            PRIV(solve_two)(b, own, &c[0], &x);
            PRIV(share_block)(b, &x, s, &known[s]);
            if (s < 3) PRIV(subtract_pair)(b, j, k + 2 * s, &known[s], b->s <= s, &c[0]);
        }
        bad |= PRIV(store_block)(b, &x, X, k, left, least);
        FRITI_UNROLLED (i, 1, b->blocks) {
            if (j + i >= b->blocks) continue;
            c[i - 1] = c[i];
            FRITI_UNROLLED (s, 0, 4)
                PRIV(subtract_pair)(b, j + i, k + 2 * s, &known[s], false, &c[i - 1]);
        }
    }
    return bad;
}

/* c -= the panel's columns from `from` to a band's edge `to`, times those rows of X. It may start
 * as early as the edge before `from`, so the strip of X must be zero up to there. */
FRIT_FN void PRIV(subtract_known)(const friti_bands *b, View X, int left, int from, int to,
                                  PRIV(band_block) * c)
{
    if (from >= to) return;
    from -= (int)((unsigned)(from - b->origin) % (b->tensor ? (unsigned)b->height : 8));
    if (FRITI_BITS == 64 && FRITI_TAKES_TENSOR_F64)
        PRIV(subtract_on_tensor_cores)(b, X, left, from, to, c);
    else
        PRIV(subtract_by_shuffles)(b, X, left, from, to, c);
}

/* Stores D^-1 c in X as store_block does, for the triangle D on the diagonal of the band. This is
 * plain substitution, two rows at a time, and so is as stable as the general body's. */
FRIT_FN bool PRIV(substitute_strip)(const friti_bands *b, bool unit, PRIV(band_block) * c, View X,
                                    int top, int left, int least)
{
    if (FRITI_BITS == 64 && FRITI_TAKES_TENSOR_F64)
        return PRIV(substitute_on_tensor_cores)(b, unit, c, X, top, left, least);
    return PRIV(substitute_by_shuffles)(b, unit, c, X, top, left, least);
}
