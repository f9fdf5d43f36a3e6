/* What the blocked factorisations share. The matrix stays where it lies, in shared or global
 * memory, and a block of threads eliminates a panel of its columns at a time. The panel's
 * multipliers and the pivots' rows are gathered in scratch, and their product updates the rest:
 *
 *            k
 *        +---+---+-------+
 *        |   |   |       |
 *      k +---+---+-------+
 *        |   |   | right |
 *        +---+---+-------+
 *        |   | l |       |
 *        |   | e | rest  |      rest += left right
 *        |   | f |       |
 *        |   | t |       |
 *        +---+---+-------+
 *
 * Every element takes its terms one by one and in order, on tensor cores too. So it gets the
 * roundings of the general body, and what cancels exactly there does so here. */

#if FRITI_ONCE
typedef struct {
    int first, end;
} friti_range;
#endif

typedef struct {
    int width;        /* the columns of a panel */
    bool tensor;      /* the update runs on tensor cores */
    View left;        /* rows of the matrix x width */
    View right;       /* width x columns of the matrix */
    View corner;      /* width x width, the panel's block on the diagonal */
    int warps;        /* that have rows */
    Real *candidates; /* for the pivot: two alternating sets of width + 4 numbers a warp */
    Real *keys;       /* likewise, of two numbers */
    int *rows;        /* twice width numbers of rows */

    /* If it spills, the matrix is in global memory but for its lines from `first_cached` on. */
    bool spills;
    int first_cached;
    View cached; /* those lines, as columns */
} PRIV(panels);

/* Whether the team has a thread for each row and each column of A, and the scratch. */
FRIT_FN bool PRIV(suits_blocking)(frit_team t, View A)
{
    int side = friti_max(A.rows, A.cols);
    int bytes = FRITI_PANEL_SCRATCH(side, friti_panel_width(t.variant)) * (int)sizeof(Real);
    return friti_allows_fast_path(t, A.fixed) & (t.kind == FRITI_BLOCK) & (t.lanes >= side) &
           (side > FRIT_WARP_SIZE) & (A.rows <= FRITI_MOST_PANEL_ROWS) & (t.scratch_bytes >= bytes);
}

/* width lines of so many numbers, from *next on. Their pitch spreads the loads of
 * tensor_panel_terms over the banks; otherwise it only keeps them aligned. */
FRIT_FN View PRIV(take_lines)(Real **next, int length, int width, bool odd_pitch)
{
    int pitch = friti_ceil_div(length, 8) * 8 + (odd_pitch ? 1 : 4);
    View lines = FN(strided)(*next, length, width, 1, pitch);
    lines.aligned = true;
    *next += pitch * width;
    return lines;
}

/* The scratch, laid out to update a matrix of this shape and order. */
FRIT_FN PRIV(panels) PRIV(panels_for)(frit_team t, int rows, int cols, bool row_major)
{
    Real *next = (Real *)__builtin_assume_aligned(t.scratch, 16);
    PRIV(panels) p;
    p.width = friti_panel_width(t.variant);
    bool told = friti_variant_is(t, FRITI_PANELS(0, 0));
    p.tensor = (FRITI_BITS == 64) & (told ? friti_variant_tens(t) == 1 : FRITI_FAST_TENSOR_F64);
    p.left = PRIV(take_lines)(&next, rows, p.width, p.tensor & row_major);
    p.right = FN(trans)(PRIV(take_lines)(&next, cols, p.width, p.tensor & !row_major));
    p.corner = FN(mat)(next, p.width, p.width);
    p.corner.aligned = true;
    p.candidates = next + p.width * p.width;
    p.warps = friti_ceil_div(rows, FRIT_WARP_SIZE);
    p.keys = p.candidates + 2 * p.warps * (p.width + 4);
    p.rows = (int *)(p.keys + 4 * p.warps);
    p.spills = false;
    p.first_cached = 0;
    p.cached = p.corner;
    return p;
}

/* panels_for A itself. If that is too large for shared memory, the rest of the scratch is to hold
 * as many of its lines as it can: the last, which LU updates most. */
FRIT_FN PRIV(panels) PRIV(panels_around)(frit_team t, View A)
{
    enum { RUN = 16 / sizeof(Real) };
    PRIV(panels) p = PRIV(panels_for)(t, A.rows, A.cols, A.row_major);
    View C = A.row_major ? FN(trans)(A) : A;
    int used = friti_ceil_div(FRITI_PANEL_SCRATCH(friti_max(A.rows, A.cols), p.width), RUN) * RUN;
    int pitch = friti_panel_pitch(C.rows, (int)sizeof(Real), false);
    int lines = friti_min((t.scratch_bytes / (int)sizeof(Real) - used) / pitch, C.cols);
    p.spills = friti_panels_spill(t.variant) & (C.row_stride == 1) & (lines > 0);
    p.first_cached = C.cols - lines;
    p.cached = FN(strided)(p.left.data + used, C.rows, lines, 1, pitch);
    return p;
}

/* A from element (i, j) on along its line, wherever that lies. */
FRIT_FN View PRIV(line_from)(const PRIV(panels) * p, View A, int i, int j)
{
    int line = (A.row_major ? i : j) - p->first_cached, along = A.row_major ? j : i;
    A.data = p->spills && line >= 0 ? &FRIT_AT(p->cached, along, line) : &FRIT_AT(A, i, j);
    return A;
}

FRIT_FN Real *PRIV(element)(const PRIV(panels) * p, View A, int i, int j)
{
    return PRIV(line_from)(p, A, i, j).data;
}

/* a = count numbers of row i from column k on, and then zeros to the end of the panel. */
FRIT_FN void PRIV(load_panel_row)(const PRIV(panels) * p, View A, int i, int k, int count, Real *a)
{
    enum { RUN = 16 / sizeof(Real) };
    FRITI_UNROLLED (run, 0, p->width / RUN) {
        int c = run * RUN;
        if (A.row_major && c + RUN <= count)
            PRIV(load_run)(FN(trans)(PRIV(line_from)(p, A, i, k + c)), 0, 0, RUN, a + c, 1);
        else
            FRITI_UNROLLED (e, 0, RUN)
                a[c + e] = c + e < count ? *PRIV(element)(p, A, i, k + c + e) : 0;
    }
}

/* The columns that the panel at k has, of so many in all. */
FRIT_FN int PRIV(columns_in_panel)(int k, int width, int all)
{
    return k + width <= all || all % width == 0 ? width : all % width;
}

/* ---- Passes over the whole matrix ---- */

/* A thread to each column moves column `from` of A to column `to` of X, which may be A. Returns
 * whether its numbers were finite. Ends on a barrier. */
FRIT_FN bool PRIV(move_columns)(frit_team t, View A, View X, int from, int to)
{
    enum { IN_FLIGHT = 16 };
    int together = friti_min(IN_FLIGHT, A.rows);
    bool finite = true, has_column = t.rank < A.cols;
    FRITI_ROLLED
    for (int first = 0; first < A.rows; first += IN_FLIGHT) {
        Real a[IN_FLIGHT];
        FRITI_UNROLLED (i, 0, together)
            a[i] = has_column && first + i < A.rows ? FN(get)(A, first + i, from) : 0;
        frit_sync(t);
        FRITI_UNROLLED (i, 0, together) {
            if (has_column && first + i < A.rows && FN(stores)(X, first + i, to))
                FRIT_AT(X, first + i, to) = a[i];
            finite &= PRIV(is_finite)(a[i]);
        }
    }
    frit_sync(t);
    return finite;
}

/* Likewise, with a thread to each row. */
FRIT_FN bool PRIV(move_rows)(frit_team t, View B, View X, int from, int to)
{
    return PRIV(move_columns)(t, FN(trans)(B), FN(trans)(X), from, to);
}

/* Brings into the scratch the lines that it holds of a matrix that spills, or puts them back. Ends
 * on a barrier if there are any. */
FRIT_FN void PRIV(move_cached_lines)(frit_team t, View A, bool back)
{
    PRIV(panels) p = PRIV(panels_around)(t, A);
    if (!p.spills) return;
    View cached = FN(trans)(p.cached), global = A.row_major ? A : FN(trans)(A);
    global = FN(sub)(global, p.first_cached, 0, cached.rows, cached.cols);
    PRIV(move_columns)(t, back ? cached : global, back ? global : cached, t.rank, t.rank);
}

/* Square workspace, turned if need be to lie as A does. */
FRIT_FN View PRIV(laid_like)(View work, View A)
{
    return work.row_major == A.row_major ? work : FN(trans)(work);
}

/* adopt, with many loads in flight. */
FRIT_FN void PRIV(adopt_for_panels)(frit_team t, View A, View X)
{
    if (PRIV(coincide)(A, X)) return;
    PRIV(move_columns)
    (t, A.row_major ? A : FN(trans)(A), A.row_major ? X : FN(trans)(X), t.rank, t.rank);
}

/* size_before_growth for a full matrix, with neighbouring lanes on neighbouring numbers. */
FRIT_FN Real PRIV(greatest_row_size)(frit_team t, View A)
{
    int together = A.row_major ? 8 : 1; /* lanes to a row */
    Real greatest = 0;
    FRITI_ROLLED
    for (int first = 0; first < A.rows; first += t.lanes / together) {
        int i = friti_min(first + t.rank / together, A.rows - 1);
        Real size = 0;
        FRITI_IN_EIGHTS
        for (int turn = 0; turn < friti_ceil_div(A.cols, together); turn++) {
            int j = turn * together + t.rank % together;
            if (A.cols % together == 0 || j < A.cols) size += PRIV(abs)(FRIT_AT(A, i, j));
        }
        size = PRIV(butterfly)(t, FRITI_FULL_WARP, FRITI_SUM, size, together, 1);
        greatest = PRIV(max)(greatest, size);
    }
    greatest = FN(team_max)(t, greatest);
    frit_sync(t);
    return greatest;
}
