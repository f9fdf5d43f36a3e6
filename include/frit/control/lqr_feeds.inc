/* Copies of a trajectory into the workspace of lqr_lanes.inc, a knot at a time. Lanes lie side by
 * side in the source, and find their first elements once, so each copy is one instruction. */

typedef struct {
    View from, to;  /* their data are this lane's first elements, at the next knot */
    ptrdiff_t step; /* to the knot after that */
    int top, left;  /* where those elements are */
    int run;        /* the numbers that move as one */
    int across, down;
    bool exists;
} PRIV(knot_feed);

/* The rows of a stack, or at least its marked triangle, from knot k on in a direction of 1 or -1.
 */
FRIT_FN PRIV(knot_feed)
    PRIV(feed_of_rows)(PRIV(lqr_role) copiers, Stack S, int k, int direction, View to, int run)
{
    PRIV(knot_feed) feed;
    feed.exists = S.count > 0;
    feed.run = run;
    feed.across = friti_min(to.cols / run, copiers.lanes);
    feed.down = friti_min(to.rows, copiers.lanes / feed.across);
    int top = (int)((unsigned)copiers.rank / (unsigned)feed.across);
    feed.top = top < feed.down ? top : to.rows;
    feed.left = (int)((unsigned)copiers.rank % (unsigned)feed.across) * run;
    feed.step = direction * S.step;
    feed.from = S.first;
    if (feed.exists)
        feed.from.data += k * S.step + top * S.first.row_stride + feed.left * S.first.col_stride;
    feed.to = to;
    feed.to.data += friti_hide(top * (int)to.row_stride + feed.left * (int)to.col_stride);
    return feed;
}

/* The same for a stack that lies either way, in the widest runs that both sides allow. `to` starts
 * at a multiple of s.side numbers. */
FRIT_FN PRIV(knot_feed)
    PRIV(feed_of_stack)(PRIV(lqr_lanes) s, Stack S, int k, int direction, View to)
{
    if (!S.first.row_major) S = PRIV(transposes)(S), to = FN(trans)(to);
    bool has_runs = S.first.aligned & (S.first.col_stride == 1) & (to.col_stride == 1) &
                    (S.first.part != FRIT_UPPER);
    int offsets = (int)(S.step | S.first.row_stride) | to.cols | s.side | 16 / (int)sizeof(Real);
    return PRIV(feed_of_rows)(s.copiers, S, k, direction, to, has_runs ? offsets & -offsets : 1);
}

/* The same for vectors such as q, which may be zeroed. `to` is a row. */
FRIT_FN PRIV(knot_feed)
    PRIV(feed_of_vectors)(PRIV(lqr_lanes) s, View vectors, int k, int direction, View to)
{
    Stack rows = FN(stack_of)(FN(trans)(vectors), vectors.cols, vectors.col_stride);
    return PRIV(feed_of_rows)(s.vector_copiers, rows, k, direction, to, 1);
}

/* The same for d or the feedforward, down the affine column from the given row on. */
FRIT_FN PRIV(knot_feed)
    PRIV(feed_of_affine)(PRIV(lqr_lanes) s, View vectors, int k, int direction, int row, int length)
{
    View to = FN(trans)(PRIV(work_block)(s, row, s.affine, length, 1));
    return PRIV(feed_of_vectors)(s, vectors, k, direction, to);
}

/* Starts to copy the next knot, to so many numbers past the feed's place. */
FRIT_FN void PRIV(request_next)(PRIV(knot_feed) * feed, int shift)
{
    View from = feed->from, to = feed->to;
    int width = feed->across * feed->run;
    if (!feed->exists) return;
    FRITI_UNROLLED (below, 0, friti_ceil_div(to.rows, feed->down))
        FRITI_UNROLLED (beside, 0, friti_ceil_div(to.cols, width)) {
            int i = below * feed->down, j = beside * width;
            bool has_row = feed->top < to.rows - (i + feed->down > to.rows ? i : 0);
            bool has_column = j + width <= to.cols || feed->left + j < to.cols;
            bool is_stored = friti_in_part(from.part, feed->top + i, feed->left + j);
            friti_start_move_if(has_row & has_column & is_stored, &FRIT_AT(to, i, j) + shift,
                                &FRIT_AT(from, i, j), feed->run * (int)sizeof(Real));
        }
    feed->from.data += feed->step;
}

/* [B A] and d, for the step from each knot. */
typedef struct {
    PRIV(knot_feed) B, A, d;
} PRIV(dynamics_feeds);

/* To the first n rows of the workspace. */
FRIT_FN PRIV(dynamics_feeds)
    PRIV(feed_dynamics)(PRIV(lqr_lanes) s, FN(lq_full_problem) p, int k, int direction)
{
    PRIV(dynamics_feeds) feeds;
    feeds.B = PRIV(feed_of_stack)(s, p.B, k, direction, PRIV(work_block)(s, 0, 0, s.n, s.m));
    feeds.A = PRIV(feed_of_stack)(s, p.A, k, direction, PRIV(work_block)(s, 0, s.state, s.n, s.n));
    feeds.d = PRIV(feed_of_affine)(s, p.d, k + 1, direction, 0, s.n);
    return feeds;
}
