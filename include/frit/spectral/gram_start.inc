/* A start for one-sided Jacobi on a large matrix W, by whole warps: the eigenvectors Z of W'W.
 *
 * The columns of W Z are orthogonal but for the digits that squaring lost, which matter to the
 * short ones only. Jacobi then needs a sweep or two in place of ten, and few of its pairs turn. Z
 * is orthogonal in any case, so the result is as good as Jacobi's own unless the columns of W
 * differ widely in length. Such a matrix starts from the identity. */

/* G = factor W'W, with its padding. A lane makes 4 x 4 elements. Ends on a barrier. */
FRIT_FN void PRIV(gram_matrix)(frit_team t, View W, Real factor, View G)
{
    enum { TILE = 4 };
    int n = W.cols, tiles = friti_ceil_div(n, TILE);
    FRITI_ROLLED
    FRIT_FOR (t, tile, tiles * tiles) {
        int top = (unsigned)tile % tiles, left = (unsigned)tile / tiles;
        Real sums[TILE][TILE] = {{0}};
        FRITI_ROLLED
        for (int r = 0; r < PRIV(runs_in)(W.rows); r++) {
            PRIV(run) x[TILE];
            FRITI_UNROLLED (a, 0, TILE)
                x[a] = PRIV(runs_of_column)(W, friti_min(top + a * tiles, n - 1))[r];
            FRITI_UNROLLED (b, 0, TILE) {
                PRIV(run) y = PRIV(runs_of_column)(W, friti_min(left + b * tiles, n - 1))[r];
                FRITI_UNROLLED (e, 0, FRITI_RUN_LENGTH)
                    FRITI_UNROLLED (a, 0, TILE)
                        sums[a][b] = FN(fma)(t, x[a].e[e], y.e[e], sums[a][b]);
            }
        }
        FRITI_UNROLLED (b, 0, TILE)
            FRITI_UNROLLED (a, 0, TILE)
                if (top + a * tiles < n && left + b * tiles < n)
                    FRIT_AT(G, top + a * tiles, left + b * tiles) = factor * sums[a][b];
    }
    PRIV(clear_padding)(t, G);
    frit_sync(t);
}

/* Whether the squared lengths on G's diagonal differ as widely as the squares of a graded matrix's
 * diagonal do. */
FRIT_FN bool PRIV(has_graded_columns)(frit_team t, View G, Real *partial)
{
    Real least = VAST, greatest = 0;
    FRIT_FOR (t, j, G.cols) {
        least = PRIV(min)(least, FRIT_AT(G, j, j));
        greatest = PRIV(max)(greatest, FRIT_AT(G, j, j));
    }
    greatest = PRIV(max_of_warps)(t, greatest, partial);
    return frit_any(t, least <= greatest / (FRITI_GRADED_DIAGONAL * FRITI_GRADED_DIAGONAL));
}

/* W = W Z. A lane makes a few runs of two columns, and the team makes whole rows before it stores
 * them. Ends on a barrier. */
FRIT_FN void PRIV(multiply_in_place)(frit_team t, View W, View Z)
{
    int n = W.cols, pairs = friti_ceil_div(n, 2), runs = PRIV(runs_in)(W.rows);
    int groups = friti_max(1, t.lanes / pairs);
    int passes = friti_ceil_div(runs, groups * FRITI_PRODUCT_RUNS);
    int held = friti_ceil_div(runs, groups * passes);
    int group = (unsigned)t.rank / pairs, j = t.rank - group * pairs;
    FRITI_ROLLED
    for (int pass = 0; pass < passes; pass++) {
        int top = (pass * groups + group) * held;
        bool works = group < groups && top < runs;
        PRIV(run) sums[2][FRITI_PRODUCT_RUNS];
        FRITI_UNROLLED (h, 0, held)
            sums[0][h] = sums[1][h] = PRIV(zero_run)();
        FRITI_ROLLED
        for (int r = 0; r < (works ? PRIV(runs_in)(n) : 0); r++) {
            PRIV(run) z[2];
            FRITI_UNROLLED (c, 0, 2)
                z[c] = PRIV(runs_of_column)(Z, friti_min(j + c * pairs, n - 1))[r];
            FRITI_UNROLLED (e, 0, FRITI_RUN_LENGTH) {
                int k = friti_min(r * FRITI_RUN_LENGTH + e, n - 1); /* Z's padding is zero */
                FRITI_UNROLLED (h, 0, held) {
                    PRIV(run) x = PRIV(runs_of_column)(W, k)[top + h];
                    FRITI_UNROLLED (c, 0, 2)
                        sums[c][h] = PRIV(run_axpy)(t, z[c].e[e], x, sums[c][h]);
                }
            }
        }
        frit_sync(t);
        FRITI_UNROLLED (c, 0, 2)
            FRITI_UNROLLED (h, 0, held)
                if (works && j + c * pairs < n && top + h < runs)
                    PRIV(runs_of_column)(W, j + c * pairs)[top + h] = sums[c][h];
        frit_sync(t);
    }
}

/* Leaves an orthogonal Z in s.W, and replaces W, which is scaled for Jacobi, by W Z. Ends on a
 * barrier. */
FRIT_FN void PRIV(start_from_gram)(frit_team t, View W, PRIV(merge_space) s)
{
    View Z = s.W;
    PRIV(gram_matrix)(t, W, 1 / ((Scalar)FRITI_JACOBI_SIZE * FRITI_JACOBI_SIZE), Z);
    if (PRIV(has_graded_columns)(t, Z, s.d) || PRIV(divide_and_conquer)(t, s)) {
        FRITI_ROLLED
        FRIT_FOR (t, e, Z.cols * (int)Z.col_stride)
            Z.data[e] = e % (int)Z.col_stride == e / (int)Z.col_stride;
        frit_sync(t);
        return;
    }
    PRIV(clear_padding)(t, Z);
    frit_sync(t);
    PRIV(multiply_in_place)(t, W, Z);
}
