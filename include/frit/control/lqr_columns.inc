/* The workspace of lqr_tiles.inc, and the parts of a knot that take a lane to a column: eliminating
 * the controls, storing the results, and the tests for cancellation of lqr_backward.inc. */

/* The workspace starts with Z = [B A d]: n rows for even knots, and n for odd ones. These are the
 * first rows of its other parts. All have the columns of lqr_lanes.inc. */
typedef struct {
    int product; /* W = P Z + [0 0 p] */
    int cost;    /* the knot's own, as a lower triangle whose last row is [r' q'] */

    /* H = cost + Z'W, as an upper triangle. Elimination leaves each control's row as it was when
     * its turn came, and [P p] in the states' rows, with both halves. */
    int hessian;

    /* Those rows over their pivots, with the pivots on the diagonal, and then a row for the
     * control_terms of lqr_space and the diagonal of the P that they led to: for even knots, and
     * again for odd ones. */
    int multipliers;

    /* One row each. */
    int added; /* to the diagonal of the cost */
    int own;   /* the diagonal of the cost, while the next is on its way */
    int peak,
        carried; /* as in lqr_space; the first has the controls' too, and outlasts a rollout */
} PRIV(tile_space);

FRIT_FN PRIV(tile_space) PRIV(lay_out_tiles)(PRIV(lqr_lanes) s)
{
    int width = friti_ceil_div(s.affine + 1, s.side) * s.side;
    PRIV(tile_space) at;
    at.product = 2 * s.n;
    at.cost = at.product + friti_ceil_div(s.n, s.side) * s.side;
    at.hessian = at.cost + width;
    at.multipliers = at.hessian + width;
    at.added = at.multipliers + 2 * (s.m + 1);
    at.own = at.added + 1;
    at.peak = friti_max(at.own + 1, FRITI_LQR_RING_ROWS(s.n, s.m));
    at.carried = at.peak + 1;
    return at;
}

FRIT_FN Real *PRIV(multipliers_of)(PRIV(lqr_lanes) s, int k)
{
    int shift = friti_hide((k & 1) * (s.m + 1) * s.pitch);
    return PRIV(work_row)(s, PRIV(lay_out_tiles)(s).multipliers) + shift;
}

/* [P p]. */
FRIT_FN View PRIV(value_in_tiles)(PRIV(lqr_lanes) s)
{
    return PRIV(work_block)(s, PRIV(lay_out_tiles)(s).hessian + s.state, s.state, s.n, s.n + 1);
}

/* out[i] = row[i], for i from first to end - 1, which are constants. It goes in runs, which may
 * pass both ends, but do not straddle the first state. */
FRIT_FN void PRIV(load_from_row)(PRIV(lqr_lanes) s, const Real *row, int first, int end, Real *out)
{
    int offsets = s.state | 16 / (int)sizeof(Real), run = offsets & -offsets;
    FRITI_UNROLLED (r, first / run, friti_ceil_div(end, run))
        PRIV(load_adjacent)(row + r * run, run, out + r * run);
}

/* ---- Elimination ---- */

/* Eliminates within the block of `count` controls at H, into U, whose rows are FRITI_LQR_BLOCK
 * apart. Writes the inverses of the pivots. */
FRIT_FN void PRIV(factor_controls)(PRIV(lqr_lanes) s, const Real *H, Real rho, int count, Real *U,
                                   Real *inverse)
{
    enum { most = FRITI_LQR_BLOCK };
    FRITI_UNROLLED (j, 0, count) {
        PRIV(load_from_row)(s, H + j * s.pitch, j, count, U + j * most);
        U[j * most + j] += rho;
    }
    FRITI_UNROLLED (j, 0, count) {
        inverse[j] = PRIV(quick_reciprocal)(U[j * most + j]);
        FRITI_UNROLLED (i, j + 1, count) {
            Real multiplier = U[j * most + i] * inverse[j];
            FRITI_UNROLLED (l, i, count)
                U[i * most + l] = FN(fma)(s.team, -multiplier, U[j * most + l], U[i * most + l]);
        }
    }
}

/* Eliminates `count` controls from their own rows of H. Every lane factors their diagonal block for
 * itself, which takes half as long as passing each pivot around. */
FRIT_FN void PRIV(eliminate_in_columns)(PRIV(lqr_lanes) s, Real rho, int first, int count,
                                        Real *multipliers)
{
    enum { most = FRITI_LQR_BLOCK };
    PRIV(tile_space) at = PRIV(lay_out_tiles)(s);
    Real *rows = PRIV(work_row)(s, at.hessian + first) + first;
    multipliers += first * s.pitch + first;
    FRITI_FOR_ROLE (s.columns, c, s.affine + 1 - first) {
        Real U[most * most], inverse[most];
        PRIV(factor_controls)(s, rows, rho, count, U, inverse);
        Real column[most];
        FRITI_UNROLLED (j, 0, count)
            column[j] = rows[j * s.pitch + c];
        FRITI_UNROLLED (j, 0, count) {
            Real multiplier = column[j] * inverse[j];
            FRITI_UNROLLED (i, j + 1, count)
                column[i] = FN(fma)(s.team, -multiplier, U[j * most + i], column[i]);
            multipliers[j * s.pitch + c] = c == j ? U[j * most + j] : multiplier;
            if (j > 0 && c >= friti_min(most, s.state - first)) rows[j * s.pitch + c] = column[j];
        }
    }
}

/* ---- Results ---- */

/* Stores the law of knot k, by back substitution, and notes its gains. */
FRIT_FN void PRIV(store_own_law)(PRIV(lqr_lanes) s, const Real *multipliers, int k, Stack gains,
                                 View feedforward, PRIV(lqr_extremes) * seen)
{
    FRITI_FOR_ROLE (s.writers, c, s.n + (feedforward.cols > 0)) {
        Real law[FRITI_LQR_MOST_ORDER], row[FRITI_LQR_MOST_ORDER];
        FRITI_UNROLLED (back, 0, s.m) {
            int j = s.m - 1 - back;
            PRIV(load_from_row)(s, multipliers + j * s.pitch, j + 1, s.m, row);
            law[j] = (multipliers + c)[j * s.pitch + s.state];
            FRITI_UNROLLED (later, 0, s.m) {
                int i = s.m - 1 - later; /* so the newest comes last */
                if (i > j) law[j] = FN(fma)(s.team, -row[i], law[i], law[j]);
            }
        }
        FRITI_UNROLLED (j, 0, s.m)
            if (c < s.n) FRIT_AT(FN(stack_at)(gains, k), j, c) = law[j];
        FRITI_UNROLLED (j, 0, s.m)
            if (c == s.n) FRIT_AT(feedforward, j, k) = law[j];
        Real greatest = seen->gain;
        FRITI_UNROLLED (j, 0, s.m)
            greatest = MATH(fmax)(greatest, PRIV(abs)(law[j]));
        if (c < s.n) seen->gain = greatest;
    }
}

FRIT_FN void PRIV(store_own_factor)(PRIV(lqr_lanes) s, const Real *multipliers, View L)
{
    FRITI_FOR_ROLE (s.watchers, j, s.m) {
        Real row[FRITI_LQR_MOST_ORDER], pivot = multipliers[j * s.pitch + j];
        PRIV(load_from_row)(s, multipliers + j * s.pitch, 0, s.m, row);
        Real root = pivot * PRIV(quick_rsqrt)(pivot);
        FRITI_UNROLLED (i, 0, s.m)
            FRIT_AT(L, i, j) = i < j ? 0 : i == j ? root : root * row[i];
    }
}

/* Stores the value at knot k, as far as it is wanted. */
FRIT_FN void PRIV(store_own_value)(PRIV(lqr_lanes) s, int k, Stack P, FN(lqr_solution) out)
{
    enum { together = 16 }; /* loads in flight */
    View value = PRIV(value_in_tiles)(s);
    if (!P.first.row_major) P = PRIV(transposes)(P); /* so that lanes write side by side */
    FRITI_FOR_ROLE (s.columns, j, s.n) {
        PRIV(keep_slope)(out, j, k, FRIT_AT(value, j, s.n));
        if (k >= P.count) continue;
        View to = FN(stack_at)(P, k);
        FRITI_UNROLLED (part, 0, friti_ceil_div(s.n, together)) {
            Real column[together];
            int top = part * together;
            FRITI_UNROLLED (i, 0, together)
                if (top + i < s.n) column[i] = FRIT_AT(value, top + i, j);
            FRITI_UNROLLED (i, 0, together)
                if (top + i < s.n && FN(stores)(to, top + i, j))
                    FRIT_AT(to, top + i, j) = column[i];
        }
    }
}

/* ---- Cancellation, in the order of a knot ---- */

/* Given the value at knot k, writes its diagonal and what each element of that carries, and raises
 * this lane's *lost. The last knot's is its own cost, and so no peak. */
FRIT_FN void PRIV(watch_own_value)(PRIV(lqr_lanes) s, int k, bool is_last, Real *lost)
{
    PRIV(tile_space) at = PRIV(lay_out_tiles)(s);
    FRITI_FOR_ROLE (s.columns, j, s.n) {
        Real *peak = PRIV(work_row)(s, at.peak) + s.state + j, own_lost = 0;
        Real diagonal = FRIT_AT(PRIV(value_in_tiles)(s), j, j);
        Real added = is_last ? 0 : diagonal - PRIV(work_row)(s, at.own)[s.state + j];
        *peak = MATH(fmax)(*peak, PRIV(abs)(added));
        PRIV(work_row)(s, at.carried)[j] = PRIV(carried_size)(diagonal, *peak, &own_lost);
        *lost = MATH(fmax)(*lost, own_lost);
        PRIV(multipliers_of)(s, k)[s.m * s.pitch + s.state + j] = diagonal;
    }
}

/* Writes the diagonal of the cost and the controls' terms, and raises their peak. */
FRIT_FN void PRIV(size_own_controls)(PRIV(lqr_lanes) s, const Real *Z, Real rho, Real *multipliers,
                                     PRIV(lqr_extremes) * seen)
{
    PRIV(tile_space) at = PRIV(lay_out_tiles)(s);
    const Real *carried = PRIV(work_row)(s, at.carried);
    FRITI_FOR_ROLE (s.columns, c, s.affine) {
        Real own = PRIV(work_row)(s, at.cost + c)[c], sum = PRIV(abs)(own), run[4];
        Real greatest_b = 0;
        FRITI_UNROLLED (i, 0, s.n) {
            Real b = (Z + c)[i * s.pitch];
            if (i % 4 == 0) PRIV(load_adjacent)(carried + i, 4, run);
            sum = FN(fma)(s.team, b * run[i % 4], b, sum);
            greatest_b = MATH(fmax)(greatest_b, PRIV(abs)(b));
        }
        PRIV(work_row)(s, at.own)[c] = own;
        if (c < s.m) {
            Real *peak = PRIV(work_row)(s, at.peak) + c;
            sum += PRIV(abs)(rho);
            *peak = MATH(fmax)(*peak, sum);
            PRIV(note_control)(s.team, sum, greatest_b, seen);
        }
        multipliers[s.m * s.pitch + c] = sum;
    }
}

/* Before the elimination, the peak takes in Hxx. */
FRIT_FN void PRIV(raise_own_peak)(PRIV(lqr_lanes) s)
{
    PRIV(tile_space) at = PRIV(lay_out_tiles)(s);
    FRITI_FOR_ROLE (s.watchers, j, s.n) {
        Real *peak = PRIV(work_row)(s, at.peak) + s.state + j;
        Real own = PRIV(work_row)(s, at.own)[s.state + j];
        *peak = MATH(fmax)(*peak, PRIV(abs)(FRIT_AT(PRIV(value_in_tiles)(s), j, j) - own));
    }
}

/* After it, whether this lane sees a pivot that is bad or has cancelled. The states take their turn
 * as in watch_states, and raise *lost. */
FRIT_FN bool PRIV(watch_own_pivots)(PRIV(lqr_lanes) s, const Real *multipliers, Real *lost,
                                    PRIV(lqr_extremes) * seen)
{
    bool is_good = true;
    PRIV(lqr_role) role = s.affine <= s.watchers.lanes ? s.watchers : s.others;
    FRITI_FOR_ROLE (role, c, s.affine) {
        Real terms[FRITI_LQR_MOST_ORDER];
        PRIV(load_from_row)(s, multipliers + s.m * s.pitch, 0, s.m, terms);
        const Real *column = multipliers + c;
        Real carried = column[s.m * s.pitch], pivot = column[friti_min(c, s.m) * s.pitch];
        FRITI_UNROLLED (j, 0, s.m) {
            /* Later rows hold anything. A choice would put off the loads; fmin drops a NaN. */
            Real multiplier = MATH(fmin)(PRIV(abs)(column[j * s.pitch]), (Real)(j < c) * VAST);
            carried = FN(fma)(s.team, multiplier * terms[j], multiplier, carried);
        }
        bool has_cancelled = PRIV(has_pivot_cancelled)(pivot, carried, s.m);
        bool is_in_range = (pivot >= PRIV(underflow_bound)()) & (pivot < VAST * EPSILON);
        is_good &= (c >= s.m) | (is_in_range & !has_cancelled);
        *lost = MATH(fmax)(*lost, has_cancelled ? carried : 0);
        if (c < s.m) PRIV(note_pivot)(s.team, carried, pivot, seen);
    }
    return !is_good;
}
