/* A panel of columns in the registers of a team, laid out as qr_shape.h says, and its traffic with
 * memory and scratch. */

#if FRITI_ONCE

typedef struct {
    frit_team team;
    friti_qr_shape shape;
    int p, q;   /* this lane's place down and across */
    int staged; /* the columns that scratch holds at a time */
} friti_qr_grid;

FRIT_FN void friti_qr_sync(const friti_qr_grid *g)
{
    if (friti_spans_warps(g->team))
        frit_sync(g->team);
    else
        friti_warp_barrier(friti_shuffle_mask(g->team));
}

/* The column in this lane's slot s, of the panel that starts at column `first`. */
FRIT_FN int friti_qr_column(const friti_qr_grid *g, int first, int s)
{
    return first + s * g->shape.across + g->q;
}

/* Whether that column is below n. For most slots, constants tell. */
FRIT_FN bool friti_qr_has_column(const friti_qr_grid *g, int first, int s, int n)
{
    int start = first + s * g->shape.across;
    return (start < n) & ((start + g->shape.across <= n) | (start + g->q < n));
}

/* The same for this lane's row i. */
FRIT_FN int friti_qr_row(const friti_qr_grid *g, int i)
{
    return i * g->shape.down + g->p;
}

FRIT_FN bool friti_qr_has_row(const friti_qr_grid *g, int i, int m)
{
    int start = i * g->shape.down;
    return (start < m) & ((start + g->shape.down <= m) | (start + g->p < m));
}

/* Where a row lies in a column of scratch. Each lane's rows come in runs of 16 bytes. */
FRIT_FN int friti_qr_place(const friti_qr_grid *g, int row)
{
    unsigned run = (unsigned)g->shape.run, down = (unsigned)g->shape.down;
    unsigned i = (unsigned)row / down, p = (unsigned)row % down;
    return (int)((i / run * down + p) * run + i % run);
}

#endif

typedef struct {
    Real a[FRITI_QR_MOST_SLOTS][FRITI_QR_MOST_ROWS];
    bool sound;
} PRIV(qr_panel);

/* The grid on which a team would hold m x n numbers. */
FRIT_FN friti_qr_grid PRIV(qr_grid_for)(frit_team t, int m, int n)
{
    friti_qr_grid g;
    g.team = t;
    g.shape = friti_qr_shape_of(m, n, FRITI_BITS / 32, t.lanes, t.variant);
    g.p = (int)((unsigned)t.rank % (unsigned)g.shape.down);
    g.q = (int)((unsigned)t.rank / (unsigned)g.shape.down);
    int room = t.scratch_bytes / (int)sizeof(Real) / g.shape.pitch;
    int most = friti_min(FRITI_QR_MOST_STAGED, FRITI_QR_PART_ROWS * g.shape.down);
    g.staged = friti_floor_pow2(friti_max(1, friti_min(room, most)));
    return g;
}

/* Whether it has the registers and the scratch for that. */
FRIT_FN bool PRIV(suits_qr_grid)(frit_team t, bool fixed, int m, int n)
{
    friti_qr_shape s = friti_qr_shape_of(m, n, FRITI_BITS / 32, t.lanes, t.variant);
    return friti_allows_fast_path(t, fixed) & (m > 0) & (n > 0) & s.fits &
           (t.scratch_bytes >= friti_qr_least_scratch(s, n) * (int)sizeof(Real));
}

/* The sum of a number from each lane of a column, told to all of them. */
FRIT_FN Real PRIV(qr_sum_down)(const friti_qr_grid *g, Real value)
{
    FRITI_UNROLLED (level, 0, 5)
        if (1 << level < g->shape.down)
            value +=
                PRIV(shuffle)(friti_shuffle_mask(g->team), value, g->p ^ 1 << level, g->shape.down);
    return value;
}

/* ---- Memory ---- */

/* Zeros this lane's rows from `top` on. */
FRIT_FN void PRIV(qr_clear_panel)(const friti_qr_grid *g, PRIV(qr_panel) * h, int top)
{
    FRITI_UNROLLED (s, 0, g->shape.slots)
        FRITI_UNROLLED (i, top, g->shape.rows)
            h->a[s][i] = 0;
}

/* Loads the columns of A from `first` on, into this lane's rows from `top` on. If `first` is
 * negative, A starts inside the panel. */
FRIT_FN void PRIV(qr_load_panel)(const friti_qr_grid *g, PRIV(qr_panel) * h, View A, int first,
                                 int top)
{
    FRITI_UNROLLED (s, 0, g->shape.slots) {
        bool is_before = friti_qr_has_column(g, first, s, 0);
        if (is_before | !friti_qr_has_column(g, first, s, A.cols)) continue;
        const Real *from = &FRIT_AT(A, g->p, friti_qr_column(g, first, s));
        FRITI_UNROLLED (i, top, g->shape.rows)
            if (friti_qr_has_row(g, i - top, A.rows))
                h->a[s][i] = from[(i - top) * g->shape.down * A.row_stride];
    }
}

FRIT_FN void PRIV(qr_store_panel)(const friti_qr_grid *g, const PRIV(qr_panel) * h, View A,
                                  int first)
{
    FRITI_UNROLLED (s, 0, g->shape.slots) {
        bool is_before = friti_qr_has_column(g, first, s, 0);
        if (is_before | !friti_qr_has_column(g, first, s, A.cols)) continue;
        Real *to = &FRIT_AT(A, g->p, friti_qr_column(g, first, s));
        FRITI_UNROLLED (i, 0, g->shape.rows)
            if (friti_qr_has_row(g, i, A.rows)) to[i * g->shape.down * A.row_stride] = h->a[s][i];
    }
}

/* ---- Scratch ---- */

typedef struct {
    FRITI_ALIGNED(16) Real e[16 / sizeof(Real)];
} PRIV(qr_run);

/* Column c of scratch. Its last run is spare, and keeps neighbouring columns in different banks. */
FRIT_FN Real *PRIV(qr_buffer)(const friti_qr_grid *g, int c)
{
    return (Real *)g->team.scratch + c * g->shape.pitch;
}

/* Writes the runs that hold this lane's rows from `top` to before `end`. */
FRIT_FN void PRIV(qr_publish_rows)(const friti_qr_grid *g, const Real *x, int top, int end,
                                   Real *buffer)
{
    enum { RUN = 16 / sizeof(Real) };
    FRITI_UNROLLED (r, top / RUN, friti_ceil_div(g->shape.rows, RUN)) {
        if (r * RUN >= end) continue;
        PRIV(qr_run) run;
        FRITI_UNROLLED (e, 0, RUN)
            run.e[e] = x[friti_min(r * RUN + e, g->shape.rows - 1)];
        ((PRIV(qr_run) *)buffer)[r * g->shape.down + g->p] = run;
    }
}

FRIT_FN void PRIV(qr_fetch_rows)(const friti_qr_grid *g, const Real *buffer, int top, int end,
                                 Real *x)
{
    enum { RUN = 16 / sizeof(Real) };
    FRITI_UNROLLED (r, top / RUN, friti_ceil_div(g->shape.rows, RUN)) {
        if (r * RUN >= end) continue;
        PRIV(qr_run) run = ((const PRIV(qr_run) *)buffer)[r * g->shape.down + g->p];
        FRITI_UNROLLED (e, 0, RUN)
            x[r * RUN + e] = run.e[e];
    }
}

/* Copies `count` columns of QR from column `first` on into scratch: either the reflections in them,
 * with their ones and zeros, or R. */
FRIT_FN void PRIV(qr_stage_factor)(const friti_qr_grid *g, View QR, int first, int count,
                                   bool reflections)
{
    int most = g->staged;
    unsigned height = (unsigned)(g->shape.rows * g->shape.down);
    FRITI_IN_EIGHTS
    for (int done = 0; done < most * (int)height; done += g->team.lanes) {
        unsigned e = (unsigned)(done + g->team.rank);
        unsigned c = QR.row_major ? e % (unsigned)most : e / height;
        unsigned i = QR.row_major ? e / (unsigned)most : e % height;
        int row = (int)i, k = first + (int)c;
        bool is_wanted = ((int)c < count) & (i < height);
        bool is_stored = reflections ? (row > k) & (row < QR.rows) : row <= k;
        Real value = (is_wanted & is_stored) ? FRIT_AT(QR, row, k) : (Real)(row == k);
        if (is_wanted) PRIV(qr_buffer)(g, (int)c)[friti_qr_place(g, row)] = value;
    }
}
