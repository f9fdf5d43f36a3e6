/* What the fast bodies of the Riccati recursion (lqr.inc) share. The workspace holds a knot by
 * rows, which lanes can read 16 bytes at a time:
 *
 *                  controls  padding  states   affine
 *     dynamics  [     B         0        A        d    ]
 *     law       [                      gain  feedforward ]
 *
 * Knots are copied there before they are needed, so no load from the problem's own memory lies on
 * the path from knot to knot. */

#if FRITI_ONCE
/* The most columns that a knot has, and the distance from one row to the next. That is an odd
 * number of runs, so that neighbouring rows start in different banks. */
#define FRITI_LQR_WIDTH(n, m) (((m) + 3) / 4 * 4 + ((n) + 4) / 4 * 4)
#define FRITI_LQR_PITCH(n, m) (FRITI_LQR_WIDTH(n, m) / 8 * 8 + 4)

/* The workspaces of lqr_tiles.inc and lqr_streamed.inc, once aligned. The first is two rows
 * longer at least, so that its peaks outlast a rollout. */
#define FRITI_LQR_TILES_WORK(n, m)                                                                 \
    ((3 * (n) + 2 * (m) + 2 * FRITI_LQR_WIDTH(n, m) + 9) * FRITI_LQR_PITCH(n, m))
#define FRITI_LQR_RING_ROWS(n, m) (4 * ((n) + (m) + 2) + 2)
#define FRITI_LQR_RING_WORK(n, m) (FRITI_LQR_RING_ROWS(n, m) * FRITI_LQR_PITCH(n, m))

enum { FRITI_LQR_NO_RANK = 1 << 16 };
#endif

#if FRITI_TEAMS

/* Some of a team's lanes, which may have other work than the rest. Those have a rank past any work.
 */
typedef struct {
    int rank, lanes;
} PRIV(lqr_role);

FRIT_FN PRIV(lqr_role) PRIV(role_of)(frit_team t, int first, int lanes)
{
    /* The remainder tells the compiler the rank's range. */
    unsigned rank = (unsigned)t.rank % (unsigned)friti_max(1, t.lanes) - (unsigned)first;
    PRIV(lqr_role) role = {rank < (unsigned)lanes ? (int)rank : FRITI_LQR_NO_RANK, lanes};
    return role;
}

FRIT_FN bool PRIV(has_role)(PRIV(lqr_role) role)
{
    return role.rank < role.lanes;
}

/* Any lane may have tiles. The last warps of a team take the columns, or the rows, of a knot. What
 * is not on the path from knot to knot is done meanwhile by the others, if there are any. */
typedef struct {
    frit_team team;
    PRIV(lqr_role) tiles, columns, others;
    PRIV(lqr_role) copiers, vector_copiers, watchers, writers; /* among the others */
    int n, m;
    int side;          /* of a tile in lqr_tiles.inc */
    int state, affine; /* the column of the first state, and that of d */
    int pitch;
    Real *work; /* at a multiple of 16 bytes */
} PRIV(lqr_lanes);

FRIT_FN PRIV(lqr_lanes) PRIV(lqr_lanes_of)(frit_team t, View B, Real *work)
{
    int run = 16 / (int)sizeof(Real), lanes = friti_max(1, t.lanes);
    PRIV(lqr_lanes) s;
    s.team = frit_synced(t);
    s.team.mask = friti_shuffle_mask(t);
    s.n = B.rows;
    s.m = B.cols;
    s.side = friti_lqr_tile_side(s.n, s.m, lanes);
    s.state = friti_ceil_div(s.m, s.side) * s.side;
    s.affine = s.state + s.n;
    s.pitch = FRITI_LQR_PITCH(s.n, s.m);
    s.work = work + (0 - (size_t)work / sizeof(Real)) % (size_t)run;

    int with_columns = friti_min(lanes, (s.affine / FRIT_WARP_SIZE + 1) * FRIT_WARP_SIZE);
    int others = lanes - with_columns + (lanes == with_columns) * lanes;
    int warp = friti_min(others, FRIT_WARP_SIZE), spare = others - 2 * warp;
    s.tiles = PRIV(role_of)(t, 0, lanes);
    s.columns = PRIV(role_of)(t, lanes - with_columns, with_columns);
    s.others = PRIV(role_of)(t, 0, others);
    bool is_wide = spare > 2 * warp;
    int copiers = spare > warp ? spare - is_wide * warp : others;
    s.copiers = PRIV(role_of)(t, 0, copiers);
    s.vector_copiers = PRIV(role_of)(t, is_wide * copiers, is_wide ? warp : copiers);
    s.watchers = PRIV(role_of)(t, friti_max(0, spare), warp);
    s.writers = PRIV(role_of)(t, others - warp, warp);
    return s;
}

FRIT_FN bool PRIV(suits_lqr_lanes)(frit_team t, FN(lq_full_problem) p)
{
    View B = p.B.first;
    bool is_unmarked = (p.A.first.part == FRIT_FULL) & (B.part == FRIT_FULL);
    return friti_allows_fast_path(t, B.fixed) & is_unmarked &
           friti_lqr_suits_lanes(B.rows, B.cols, FRITI_BITS / 32, t.lanes);
}

/* Shares the indices 0 to count - 1, a constant, among the lanes of a role. */
#define FRITI_FOR_ROLE(role, i, count)                                                             \
    FRITI_ROLLED                                                                                   \
    for (int i = (role).rank, friti_turn = 0;                                                      \
         friti_turn < friti_ceil_div(count, (role).lanes) && i < (count);                          \
         i += (role).lanes, friti_turn++)

FRIT_FN Real *PRIV(work_row)(PRIV(lqr_lanes) s, int i)
{
    return s.work + i * s.pitch;
}

/* The rows x cols numbers of the workspace from row i and column j on. */
FRIT_FN View PRIV(work_block)(PRIV(lqr_lanes) s, int i, int j, int rows, int cols)
{
    return PRIV(fixed)(FN(strided)(PRIV(work_row)(s, i) + j, rows, cols, s.pitch, 1));
}

/* out = the 1, 2 or 4 numbers at p, which is a multiple of as many or of 16 bytes. */
FRIT_FN void PRIV(load_adjacent)(const Real *p, int length, Real *out)
{
    if (length == 4) {
        PRIV(four) run = *(const PRIV(four) *)p;
        out[0] = run.e[0], out[1] = run.e[1], out[2] = run.e[2], out[3] = run.e[3];
    } else if (length == 2) {
        PRIV(two) run = *(const PRIV(two) *)p;
        out[0] = run.e[0], out[1] = run.e[1];
    } else {
        out[0] = *p;
    }
}

/* The reverse, from numbers that lie `stride` apart. */
FRIT_FN void PRIV(store_adjacent)(Real *p, int length, const Real *in, int stride)
{
    if (length == 4) {
        PRIV(four) run = {{in[0], in[stride], in[2 * stride], in[3 * stride]}};
        *(PRIV(four) *)p = run;
    } else if (length == 2) {
        PRIV(two) run = {{in[0], in[stride]}};
        *(PRIV(two) *)p = run;
    } else {
        *p = in[0];
    }
}

/* Zeroes the workspace, for its padding and for operands that are left out. */
FRIT_FN void PRIV(clear_lqr_work)(PRIV(lqr_lanes) s, int numbers)
{
    const Real zero = 0;
    int run = 16 / (int)sizeof(Real);
    FRIT_FOR (s.team, e, numbers / run)
        PRIV(store_adjacent)(s.work + e * run, run, &zero, 0);
    frit_sync(s.team);
}

#endif
