/* Cholesky factorisation with the triangle in the registers of a grid of lanes
 * (grid_layout.inc).
 *
 * Columns stay unscaled until they are stored: with d the pivot, a_ij -= (a_ik / d) a_jk. So the
 * pivot and its column travel at the same time, and the chain from one step to the next is one
 * exchange and one reciprocal. What remains is U' with A = U' D^-1 U, where D is U's diagonal.
 * No root is needed for a solution, so the same steps serve an indefinite matrix without pivoting.
 */

#include "grid_layout.inc"

/* Eliminates matrix column b Q + k. */
FRIT_FN void PRIV(grid_step)(const friti_grid *g, PRIV(grid_share) * s, int b, int k, bool solve)
{
    int top = friti_grid_top(g, b), pivot = friti_grid_corner(g, b) + k;
    bool split = g->wide & g->by_rows; /* a column of lanes spans warps */
    Real *buffer = FRITI_WITH_SCRATCH && g->buffer ? PRIV(grid_buffer)(g, b * g->across + k) : NULL;
    if (FRITI_WITH_SCRATCH && g->buffer) {
        FRITI_UNROLLED (i, top, g->rows)
            if (g->q == k) *PRIV(grid_slot)(g, buffer, g->p, i) = s->a[b][i];
        if (solve && split && g->team.rank == pivot * g->across) buffer[g->buffer - 1] = s->y[top];
        PRIV(grid_sync)(g);
    }
    Real inverse =
        PRIV(quick_reciprocal)(PRIV(grid_fetch)(g, s, b, k, friti_grid_corner(g, b), k, top));
    Real multiplier[FRITI_GRID_ROWS], entry[FRITI_GRID_COLS];
    FRITI_UNROLLED (i, top, g->rows) {
        Real own = g->across == 1 ? s->a[b][i] : PRIV(grid_fetch)(g, s, b, k, 0, g->p, i);
        multiplier[i] = inverse * own;
        if (g->indefinite && (i > top || g->p > pivot))
            s->taken[i] += PRIV(abs)(multiplier[i]) * PRIV(abs)(own);
    }

    int first = !g->turn && k == g->across - 1 ? b + 1 : b;
    FRITI_UNROLLED (j, first, g->cols)
        entry[j] =
            PRIV(grid_fetch)(g, s, b, k, friti_grid_corner(g, j), g->q, friti_grid_top(g, j));
    if (first == b) entry[b] = g->q > k ? entry[b] : 0; /* finished columns stay as they are */
    FRITI_UNROLLED (j, first, g->cols)
        FRITI_UNROLLED (i, friti_grid_top(g, j), g->rows)
            s->a[j][i] -= multiplier[i] * entry[j];
    if (!solve) return;
    Real found = split ? buffer[g->buffer - 1] : PRIV(grid_shuffle_down)(g, s->y[top], pivot);
    multiplier[top] = g->p > pivot ? multiplier[top] : 0;
    FRITI_UNROLLED (i, top, g->rows)
        s->y[i] -= multiplier[i] * found;
}

FRIT_FN void PRIV(grid_eliminate)(const friti_grid *g, PRIV(grid_share) * s, bool solve)
{
    FRITI_UNROLLED (b, 0, g->cols) {
        int steps = friti_min(g->across, g->n - 1 - b * g->across);
        if (g->turn) {
            FRITI_ROLLED
            for (int done = 0; done < steps; done += g->turn)
                FRITI_UNROLLED (u, 0, g->turn)
                    if (steps % g->turn == 0 || done + u < steps)
                        PRIV(grid_step)(g, s, b, done + u, solve);
        } else {
            FRITI_UNROLLED (k, 0, g->across)
                if (k < steps) PRIV(grid_step)(g, s, b, k, solve);
        }
    }
}

/* One equation of a diagonal block of U x = y, with the later blocks' unknowns taken out. */
typedef struct {
    Real row[16], pivot, side;
} PRIV(equation);

/* Gathers equation c of column b's block, within a warp. A column of lanes holds it to begin
 * with, and `known` is this lane's share of what is to be taken out of that. */
FRIT_FN void PRIV(grid_shuffle_equation)(const friti_grid *g, const PRIV(grid_share) * s, int b,
                                         int c, Real known, PRIV(equation) * e)
{
    int top = friti_grid_top(g, b), corner = friti_grid_corner(g, b);
    FRITI_UNROLLED (r, 1, g->across)
        e->row[r] = PRIV(grid_shuffle)(g, s->a[b][top], corner + r, c);
    e->pivot = g->across == 1 ? s->a[b][top] : PRIV(grid_shuffle)(g, s->a[b][top], corner + c, c);
    e->side = g->by_rows ? PRIV(grid_shuffle)(g, s->y[top], corner + c, c) : s->y[top];
    if (b == g->cols - 1) return;
    known = PRIV(butterfly)(g->team, friti_shuffle_mask(g->team), FRITI_SUM, known, g->down,
                            g->by_rows ? g->across : 1);
    e->side -= g->across == 1 || g->by_rows ? known : PRIV(grid_shuffle)(g, known, g->p, c);
}

/* The same across warps. The buffer holds the block, its y, and the sums from each warp. */
FRIT_FN void PRIV(grid_publish_equation)(const friti_grid *g, const PRIV(grid_share) * s, int b,
                                         int c, Real known, PRIV(equation) * e)
{
    int top = friti_grid_top(g, b), across = g->across, r = g->p & (across - 1);
    int together = g->by_rows ? FRIT_WARP_SIZE / across : g->down; /* lanes of a column in a warp */
    Real *block = PRIV(grid_buffer)(g, b), *sides = block + across * across, *sums = sides + across;
    known = PRIV(butterfly)(g->team, FRITI_FULL_WARP, FRITI_SUM, known, together,
                            g->by_rows ? across : 1);
    if (friti_grid_at_diagonal(g, b)) block[across * r + g->q] = s->a[b][top];
    if (friti_grid_at_diagonal(g, b) && g->q == 0) sides[r] = s->y[top];
    if ((g->p & (together - 1)) == 0)
        sums[across * (int)((unsigned)g->p / together) + g->q] = known;
    PRIV(grid_sync)(g);

    FRITI_UNROLLED (i, 1, across)
        e->row[i] = block[across * i + c];
    e->pivot = block[across * c + c];
    e->side = sides[c];
    FRITI_UNROLLED (warp, 0, g->down / together)
        e->side -= sums[across * warp + c];
}

/* Finds the Q unknowns of column b in U x = y, given those after them. Q neighbouring lanes take an
 * equation each, and the unknowns follow at one shuffle apiece. */
FRIT_FN void PRIV(grid_back_substitute)(const friti_grid *g, PRIV(grid_share) * s, int b)
{
    int top = friti_grid_top(g, b), corner = friti_grid_corner(g, b), across = g->across;
    int count = friti_min(across, g->n - b * across);
    int c = g->team.rank & (across - 1); /* the equation that this lane solves */
    int own = g->p & (across - 1);       /* the unknown that it keeps */
    unsigned mask = friti_shuffle_mask(g->team);
    Real known = 0;
    FRITI_UNROLLED (i, 1, g->rows)
        if (g->rows - i > top) known += s->a[b][g->rows - i] * s->y[g->rows - i];
    if (corner + across < g->down && g->p >= corner + across) known += s->a[b][top] * s->y[top];

    PRIV(equation) e;
    if (FRITI_WITH_SCRATCH && g->wide)
        PRIV(grid_publish_equation)(g, s, b, c, known, &e);
    else
        PRIV(grid_shuffle_equation)(g, s, b, c, known, &e);

    Real inverse = PRIV(quick_reciprocal)(e.pivot), x = e.side * inverse;
    FRITI_UNROLLED (back, across - count + 1, across) {
        int r = across - back;
        x -= (c < r ? e.row[r] * inverse : 0) * PRIV(shuffle)(mask, x, r, across);
    }
    if (g->by_rows) x = PRIV(shuffle)(mask, x, own, across);
    if (friti_grid_at_diagonal(g, b) && own < count) s->y[top] = x;
}

/* The diagonal by rows, in the lanes whose q is p mod Q. */
FRIT_FN void PRIV(grid_diagonal)(const friti_grid *g, const PRIV(grid_share) * s, Real *diagonal)
{
    FRITI_UNROLLED (b, 0, g->cols)
        if (friti_grid_corner(g, b) == 0 || friti_grid_at_diagonal(g, b))
            diagonal[friti_grid_top(g, b)] = s->a[b][friti_grid_top(g, b)];
}

/* Turns a diagonal by rows into one by columns, in every lane. */
FRIT_FN void PRIV(grid_by_columns)(const friti_grid *g, const Real *diagonal, Real *column)
{
    if (!FRITI_WITH_SCRATCH || !(g->wide & g->by_rows)) {
        FRITI_UNROLLED (b, 0, g->cols)
            column[b] = PRIV(grid_shuffle_down)(g, diagonal[friti_grid_top(g, b)],
                                                friti_grid_corner(g, b) + g->q);
        return;
    }
    Real *buffer = PRIV(grid_buffer)(g, 0);
    PRIV(grid_sync)(g);
    FRITI_UNROLLED (i, 0, g->rows)
        if (g->q == (g->p & (g->across - 1))) buffer[i * g->down + g->p] = diagonal[i];
    PRIV(grid_sync)(g);
    FRITI_UNROLLED (b, 0, g->cols)
        column[b] = buffer[b * g->across + g->q];
}

/* Stores the columns, scaled. Four lanes of f32 fill half a sector of a row, which costs as much to
 * write as a whole one. So neighbours exchange, and each stores a pair from column b or b + 1. Only
 * a whole warp may: of two tiles in lockstep, one may have declined by now. */
FRIT_FN void PRIV(grid_store)(const friti_grid *g, const PRIV(grid_share) * s, const Real *scale,
                              View L)
{
    bool pairs = (FRITI_BITS == 32) & (g->down == 8) & (g->across == 4) & (g->n > 24) &
                 L.row_major & PRIV(runs_align)(FN(full)(FN(trans)(L)), 2);
    bool odd = g->q & 1;
    Real *to = &FRIT_AT(L, g->p, g->q);
    FRITI_UNROLLED (b, 0, g->cols)
        FRITI_UNROLLED (i, friti_grid_top(g, b), g->rows) {
            Real *at = to + (i * g->down * L.row_stride + b * g->across * L.col_stride);
            Real own = s->a[b][i] * scale[b];
            if (!pairs || i <= friti_grid_top(g, b | 1) || (i + 1) * g->down > g->n) {
                if (friti_grid_has(g, i, b)) *at = own;
            } else if (b % 2 == 0) {
                Real next = s->a[b + 1][i] * scale[b + 1];
                Real other = PRIV(grid_shuffle)(g, odd ? own : next, g->p, g->q ^ 1);
                PRIV(two) pair = {{odd ? other : own, odd ? next : other}};
                *(PRIV(two) *)(at + 3 * odd) = pair;
            }
        }
}

/* Whether a pivot stands clear of rounding and is in range, given its element of A's diagonal. */
FRIT_FN bool PRIV(is_sound_pivot)(Real pivot, Real before)
{
    const Real rounding = 64 * EPSILON; /* a smaller part of a_ii may be all error */
    const Real greatest = VAST / 8;     /* the quick reciprocal of more may count as zero */
    return (pivot > rounding * before + TINY) & (before < greatest) & (before > 0);
}

/* L = the factor of A if keep_factor is set, and x = A^-1 b if solve is. Declines, with nothing
 * written, if a pivot is lost in rounding or anything is out of range: the general body then
 * decides, so that the info does not depend on the team. */
FRIT_FN bool PRIV(cholesky_on_grid)(const friti_grid *g, View A, View b, View L, View x,
                                    bool keep_factor, bool solve)
{
    PRIV(grid_share) s;
    const Real *from = &FRIT_AT(A, g->p, g->q);
    FRITI_UNROLLED (j, 0, g->cols)
        FRITI_UNROLLED (i, friti_grid_top(g, j), g->rows)
            s.a[j][i] = friti_grid_has(g, i, j)
                            ? from[i * g->down * A.row_stride + j * g->across * A.col_stride]
                            : 0;
    FRITI_UNROLLED (i, 0, solve ? g->rows : 0)
        s.y[i] = friti_grid_has_row(g, i) ? FRIT_AT(b, i * g->down + g->p, 0) : 0;
    FRITI_UNROLLED (i, 0, g->indefinite ? g->rows : 0)
        s.taken[i] = 0;

    friti_issue_loads(g->team);

    Real before[FRITI_GRID_ROWS], pivot[FRITI_GRID_ROWS], scale[FRITI_GRID_COLS];
    PRIV(grid_diagonal)(g, &s, before);
    PRIV(grid_eliminate)(g, &s, solve);
    PRIV(grid_diagonal)(g, &s, pivot);
    if (FRITI_WITH_SCRATCH && solve && g->wide) PRIV(grid_sync)(g);
    FRITI_UNROLLED (j, 0, solve ? g->cols : 0)
        PRIV(grid_back_substitute)(g, &s, g->cols - 1 - j);

    bool sound = true, on_diagonal = g->q == (g->p & (g->across - 1));
    FRITI_UNROLLED (i, 0, g->rows) {
        if (g->indefinite) {
            pivot[i] = PRIV(abs)(pivot[i]);
            before[i] = PRIV(abs)(before[i]) + s.taken[i];
        }
        bool good = PRIV(is_sound_pivot)(pivot[i], before[i]);
        if (solve) good &= PRIV(is_finite)(s.y[i]);
        sound &= good | !friti_grid_has_row(g, i);
        pivot[i] = PRIV(quick_rsqrt)(pivot[i]);
    }
    if (keep_factor) PRIV(grid_by_columns)(g, pivot, scale);
    if (!friti_agree(g->team, sound | !on_diagonal)) return false;

    if (keep_factor) PRIV(grid_store)(g, &s, scale, L);
    FRITI_UNROLLED (i, 0, solve ? g->rows : 0)
        if (g->q == 0 && friti_grid_has_row(g, i)) FRIT_AT(x, i * g->down + g->p, 0) = s.y[i];
    return true;
}

/* Whether the team has the lanes, the registers and the scratch for this grid. */
FRIT_FN bool PRIV(fits_grid)(frit_team t, friti_grid g)
{
    int words = friti_grid_elements(g.n, g.down, g.across) * FRITI_BITS / 32;
    return g.n > 0 && t.kind != FRITI_LANES && g.rows <= FRITI_GRID_ROWS &&
           g.cols <= FRITI_GRID_COLS &&
           words <= (t.lanes ? (int)FRITI_REGISTER_BUDGET : (int)FRITI_BLOCK_REGISTERS) &&
           (!g.wide || g.buffer) && t.size >= g.down * g.across;
}

/* cholesky_on_grid by the team's first lanes, if it has enough of them to hold A. All learn whether
 * it was done. An indefinite matrix has no factor to keep. */
FRIT_FN bool PRIV(cholesky_in_registers)(frit_team t, View A, View b, View L, View x,
                                         bool keep_factor, bool solve, bool indefinite)
{
    /* With its unknowns reversed the triangle lies by columns. Only a definite matrix is as stable
     * in any order. */
    if (A.row_major & !keep_factor & !indefinite) {
        A = PRIV(reverse)(FN(trans)(A));
        b = PRIV(reverse_rows)(b);
        x = PRIV(reverse_rows)(x);
    }
    friti_grid g = PRIV(grid_for)(t, A, indefinite);
    int lanes = g.down * g.across;
    if (!PRIV(fits_grid)(t, g)) return false;
    bool done = t.rank < lanes && PRIV(cholesky_on_grid)(&g, A, b, L, x, keep_factor, solve);
    return lanes == t.lanes ? done : frit_any(t, done);
}
