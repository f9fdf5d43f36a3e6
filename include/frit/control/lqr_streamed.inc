/* The passes of lqr_vectors.inc, with the knots streamed through a ring of four places in the
 * workspace (lqr_lanes.inc). A place has n rows of dynamics, m of the law, and two of vectors.
 * After the ring come a row for the states' vector and one for the controls', in their own columns.
 */

#if FRITI_ONCE
enum { FRITI_LQR_AHEAD = 3 }; /* the knots on their way, whose latency a turn's work cannot hide */
enum { FRITI_LQR_MOST_SOLVED = 16 }; /* controls whose triangular solves are unrolled */
#endif

/* Where knot k is, in numbers from the start of the workspace. */
FRIT_FN int PRIV(ring_place)(PRIV(lqr_lanes) s, int k)
{
    return friti_hide((int)((unsigned)k % (FRITI_LQR_AHEAD + 1)) * (s.n + s.m + 2) * s.pitch);
}

FRIT_FN Real *PRIV(row_after_ring)(PRIV(lqr_lanes) s, int i)
{
    return PRIV(work_row)(s, (FRITI_LQR_AHEAD + 1) * (s.n + s.m + 2) + i);
}

/* Starts to copy the next [B A] and gain to their place. */
FRIT_FN void PRIV(request_matrices)(PRIV(lqr_lanes) s, PRIV(dynamics_feeds) * dynamics,
                                    PRIV(knot_feed) * gain, int place)
{
    if (!PRIV(has_role)(s.copiers)) return;
    PRIV(request_next)(&dynamics->B, place);
    PRIV(request_next)(&dynamics->A, place);
    PRIV(request_next)(gain, place);
}

/* The lanes that must meet within a knot: those with columns, if they are one warp. */
FRIT_FN bool PRIV(has_lone_warp)(PRIV(lqr_lanes) s)
{
    return (s.columns.lanes == FRIT_WARP_SIZE) & (s.team.lanes > FRIT_WARP_SIZE);
}

FRIT_FN bool PRIV(meets_columns)(PRIV(lqr_lanes) s)
{
    bool is_apart = PRIV(has_lone_warp)(s);
    return !is_apart | PRIV(has_role)(s.columns);
}

FRIT_FN void PRIV(sync_columns)(PRIV(lqr_lanes) s)
{
    frit_sync(PRIV(has_lone_warp)(s) ? friti_own_warp(s.team) : s.team);
}

/* Index `slot` of this lane, as far as there are `count`, and otherwise the last. */
FRIT_FN int PRIV(own_index)(PRIV(lqr_lanes) s, int slot, int count)
{
    return friti_min(s.columns.rank + slot * s.columns.lanes, count - 1);
}

FRIT_FN bool PRIV(owns_index)(PRIV(lqr_lanes) s, int slot, int first, int end)
{
    int i = s.columns.rank + slot * s.columns.lanes;
    return (i >= first) & (i < end);
}

/* start plus the sum of a[i] b[i], for i from first to end - 1, which are constants. b is a row of
 * the workspace. */
FRIT_FN Real PRIV(dot_with_row)(frit_team t, const Real *a, const Real *b, int first, int end,
                                Real start)
{
    enum { run = 16 / sizeof(Real) };
    Real sums[4] = {start, 0, 0, 0};
    int chains = end - first > 8 ? 4 : 2;
    FRITI_UNROLLED (r, first / run, friti_ceil_div(end, run)) {
        Real right[4];
        PRIV(load_adjacent)(b + r * run, run, right);
        FRITI_UNROLLED (e, 0, run) {
            int i = r * run + e;
            if (i >= first && i < end)
                sums[i % chains] = FN(fma)(t, a[i], right[e], sums[i % chains]);
        }
    }
    return chains == 2 ? sums[0] + sums[1] : (sums[0] + sums[1]) + (sums[2] + sums[3]);
}

/* The sizes of a trajectory, given the greatest magnitude of each of this lane's rows. */
FRIT_FN PRIV(trajectory_sizes)
    PRIV(own_sizes)(PRIV(lqr_lanes) s, const Real *greatest, int slots, PRIV(lqr_peaks) peaks)
{
    PRIV(trajectory_sizes) sizes = {0, 0, 0};
    FRITI_UNROLLED (slot, 0, slots) {
        if (!PRIV(owns_index)(s, slot, 0, s.n + s.m)) continue;
        int i = PRIV(own_index)(s, slot, s.n + s.m);
        bool is_state = i < s.n;
        sizes.state = MATH(fmax)(sizes.state, is_state ? greatest[slot] : 0);
        sizes.control = MATH(fmax)(sizes.control, is_state ? 0 : greatest[slot]);
        if (peaks.states.cols == 0) continue;
        Real peak = is_state ? FRIT_AT(peaks.states, i, 0) : FRIT_AT(peaks.controls, i - s.n, 0);
        sizes.scaled = MATH(fmax)(sizes.scaled, PRIV(sqrt)(peak) * greatest[slot]);
    }
    return sizes;
}

/* lqr_roll_out, with a lane to each row of the dynamics and of the law. */
FRIT_FN PRIV(trajectory_sizes)
    PRIV(roll_out_streamed)(PRIV(lqr_lanes) s, FN(lq_full_problem) p, Stack gains,
                            FN(lqr_solution) out, PRIV(lqr_peaks) peaks)
{
    int n = s.n, m = s.m, slots = friti_ceil_div(n + m, s.columns.lanes);
    Real *state = PRIV(row_after_ring)(s, 0), *control = PRIV(row_after_ring)(s, 1);
    PRIV(dynamics_feeds) dynamics = PRIV(feed_dynamics)(s, p, 0, 1);
    PRIV(knot_feed)
    gain = PRIV(feed_of_stack)(s, gains, 0, 1, PRIV(work_block)(s, n, s.state, m, n));
    PRIV(knot_feed) feedforward = PRIV(feed_of_affine)(s, out.feedforward, 0, 1, n, m);
    Real zero = 0; /* or NaN, once it has been multiplied by what is not finite */
    Real greatest[FRITI_LQR_MOST_SLOTS];
    PRIV(clear_lqr_work)(s, FRITI_LQR_RING_WORK(n, m));
    FRITI_UNROLLED (slot, 0, slots) {
        greatest[slot] = 0;
        if (!PRIV(owns_index)(s, slot, 0, n)) continue;
        int i = PRIV(own_index)(s, slot, n + m);
        Real start = PRIV(element_or_zero)(p.d, i, 0);
        FRIT_AT(out.x, i, 0) = state[s.state + i] = start;
        zero *= start;
        greatest[slot] = PRIV(abs)(start);
    }
    FRITI_ROLLED
    for (int k = -FRITI_LQR_AHEAD; k < gains.count; k++) {
        friti_await_moves_but_two_groups();
        frit_sync(s.team);
        int ahead = k + FRITI_LQR_AHEAD;
        if (PRIV(has_role)(s.others) && ahead < gains.count) {
            int place = PRIV(ring_place)(s, ahead);
            PRIV(request_matrices)(s, &dynamics, &gain, place);
            if (PRIV(has_role)(s.vector_copiers)) {
                PRIV(request_next)(&dynamics.d, place);
                PRIV(request_next)(&feedforward, place);
            }
        }
        friti_group_moves();
        if (k < 0 || !PRIV(meets_columns)(s)) continue;

        Real rows[FRITI_LQR_MOST_SLOTS][FRITI_LQR_MOST_ORDER + 8], sums[FRITI_LQR_MOST_SLOTS];
        FRITI_UNROLLED (slot, 0, slots) {
            if (!PRIV(has_role)(s.columns)) continue;
            int i = PRIV(own_index)(s, slot, n + m);
            Real *row = rows[slot];
            PRIV(load_from_row)
            (s, PRIV(work_row)(s, i) + PRIV(ring_place)(s, k), 0, s.affine + 1, row);
            sums[slot] = PRIV(dot_with_row)(s.team, row, state, s.state, s.affine, row[s.affine]);
            zero *= sums[slot];
            if (!PRIV(owns_index)(s, slot, n, n + m)) continue;
            FRIT_AT(out.u, i - n, k) = control[i - n] = -sums[slot];
            greatest[slot] = MATH(fmax)(greatest[slot], PRIV(abs)(sums[slot]));
        }
        PRIV(sync_columns)(s);
        FRITI_UNROLLED (slot, 0, slots) {
            if (!PRIV(has_role)(s.columns)) continue;
            int i = PRIV(own_index)(s, slot, n + m);
            Real next = PRIV(dot_with_row)(s.team, rows[slot], control, 0, m, sums[slot]);
            zero *= next;
            if (!PRIV(owns_index)(s, slot, 0, n)) continue;
            FRIT_AT(out.x, i, k + 1) = state[s.state + i] = next;
            greatest[slot] = MATH(fmax)(greatest[slot], PRIV(abs)(next));
        }
    }
    PRIV(trajectory_sizes) sizes = PRIV(own_sizes)(s, greatest, slots, peaks);
    sizes.state += zero;
    return sizes;
}

/* lqr_sweep_back, with a lane to each column. */
FRIT_FN void PRIV(sweep_back_streamed)(PRIV(lqr_lanes) s, FN(lq_full_problem) p, Stack gains,
                                       FN(lqr_solution) out)
{
    int n = s.n, m = s.m, steps = gains.count, slots = friti_ceil_div(s.affine, s.columns.lanes);
    Real *h = PRIV(row_after_ring)(s, 0), *g = PRIV(row_after_ring)(s, 1);
    int last = steps - 1, linear = n + m; /* the row for [r q]; the next is for P d */
    PRIV(dynamics_feeds) dynamics = PRIV(feed_dynamics)(s, p, last, -1);
    PRIV(knot_feed) gain, r, q, pushed;
    gain = PRIV(feed_of_stack)(s, gains, last, -1, PRIV(work_block)(s, n, s.state, m, n));
    r = PRIV(feed_of_vectors)(s, p.r, last, -1, PRIV(work_block)(s, linear, 0, 1, m));
    q = PRIV(feed_of_vectors)(s, p.q, last, -1, PRIV(work_block)(s, linear, s.state, 1, n));
    pushed =
        PRIV(feed_of_vectors)(s, out.x, last, -1, PRIV(work_block)(s, linear + 1, s.state, 1, n));
    PRIV(clear_lqr_work)(s, FRITI_LQR_RING_WORK(n, m));
    FRIT_FOR (s.team, i, n) {
        Real slope = PRIV(element_or_zero)(p.q, i, steps);
        PRIV(keep_slope)(out, i, steps, slope);
        h[i] = p.d.cols ? slope + FRIT_AT(out.x, i, steps) : slope;
    }
    FRITI_ROLLED
    for (int k = last + FRITI_LQR_AHEAD; k >= 0; k--) {
        friti_await_moves_but_two_groups();
        frit_sync(s.team);
        int ahead = k - FRITI_LQR_AHEAD;
        if (PRIV(has_role)(s.others) && ahead >= 0) {
            int place = PRIV(ring_place)(s, ahead);
            PRIV(request_matrices)(s, &dynamics, &gain, place);
            if (PRIV(has_role)(s.vector_copiers)) {
                PRIV(request_next)(&r, place);
                PRIV(request_next)(&q, place);
                if (p.d.cols) PRIV(request_next)(&pushed, place);
            }
        }
        friti_group_moves();
        if (k >= steps || !PRIV(meets_columns)(s)) continue;

        Real columns[FRITI_LQR_MOST_SLOTS][FRITI_LQR_MOST_ORDER + 2], sums[FRITI_LQR_MOST_SLOTS];
        FRITI_UNROLLED (slot, 0, slots) {
            if (!PRIV(has_role)(s.columns)) continue;
            int c = PRIV(own_index)(s, slot, s.affine);
            Real *column = columns[slot];
            const Real *top = s.work + c + PRIV(ring_place)(s, k);
            FRITI_UNROLLED (i, 0, n + m + 2)
                column[i] = top[i * s.pitch];
            sums[slot] = PRIV(dot_with_row)(s.team, column, h, 0, n, column[linear]);
            if (PRIV(owns_index)(s, slot, 0, m))
                g[c] = -(FRIT_AT(out.feedforward, c, k) = sums[slot]);
        }
        PRIV(sync_columns)(s);
        FRITI_UNROLLED (slot, 0, slots) {
            if (!PRIV(owns_index)(s, slot, s.state, s.affine)) continue;
            int i = PRIV(own_index)(s, slot, s.affine) - s.state;
            Real slope = PRIV(dot_with_row)(s.team, columns[slot] + n, g, 0, m, sums[slot]);
            h[i] = slope + columns[slot][linear + 1];
            PRIV(keep_slope)(out, i, k, slope);
        }
    }
}

/* solve_at_each_knot, with a knot's vector in registers. */
FRIT_FN void PRIV(solve_knots_in_registers)(PRIV(lqr_lanes) s, Stack factors, View u)
{
    FRITI_ROLLED
    FRIT_FOR (s.team, k, u.cols) {
        View L = FN(stack_at)(factors, k);
        Real y[FRITI_LQR_MOST_SOLVED], inverse[FRITI_LQR_MOST_SOLVED];
        FRITI_UNROLLED (i, 0, s.m) {
            Real root = FRIT_AT(L, i, i); /* an infinite one must not pass for a zero control */
            inverse[i] = PRIV(is_finite)(root) ? PRIV(quick_reciprocal)(root) : root;
            y[i] = FRIT_AT(u, i, k);
            FRITI_UNROLLED (j, 0, s.m)
                if (j < i) y[i] = FN(fma)(s.team, -FRIT_AT(L, i, j), y[j], y[i]);
            y[i] *= inverse[i];
        }
        FRITI_UNROLLED (back, 0, s.m) {
            int i = s.m - 1 - back;
            y[i] *= inverse[i];
            FRITI_UNROLLED (j, 0, s.m)
                if (j < i) y[j] = FN(fma)(s.team, -FRIT_AT(L, i, j), y[i], y[j]);
        }
        FRITI_UNROLLED (i, 0, s.m)
            FRIT_AT(u, i, k) = y[i];
    }
    frit_sync(s.team);
}
