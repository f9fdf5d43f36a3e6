/* The backward pass of the Riccati recursion with each column of a knot in a lane's registers
 * (lqr_columns.inc). With Z = [B A d], a knot is three sums of multiples of rows:
 *
 *     W = P Z + [0 0 p]      a row of the value, times the lane's element of Z;
 *     H = cost + [B A]'W     a row of Z, times the lane's element of W;
 *     elimination            a control's row of H, times the lane's multiplier.
 *
 * What the elimination leaves of the states' rows is the next value. Only it needs barriers. The
 * tests for cancellation are those of lqr_backward.inc. */

/* A lane's share of the recursion. Element i of the column in a slot is H[slot (m + n) + i]. */
typedef struct {
    Real H[FRITI_LQR_MOST_WORDS];
    Real own_cost[FRITI_LQR_MOST_SLOTS];   /* the column's diagonal element of R or Q */
    Real eliminated[FRITI_LQR_MOST_SLOTS]; /* what the controls took from that of H */
    Real peak[FRITI_LQR_MOST_SLOTS];       /* the greatest that it has been, without Q */
    Real lost;                             /* as for carried_size */
    bool doubt;
} PRIV(lane_columns);

/* ---- Products ---- */

/* Adds row[i] factors[slot] to element i of each slot's column, for i from `first` to length - 1.
 */
FRIT_FN void PRIV(add_multiples)(PRIV(lqr_lanes) s, const Real *row, int first, int length,
                                 const Real *factors, Real *columns)
{
    enum { run = 16 / sizeof(Real) };
    FRITI_UNROLLED (r, first / run, friti_ceil_div(length, run)) {
        Real loaded[4];
        PRIV(load_aligned)(row + r * run, loaded);
        FRITI_UNROLLED (e, 0, run)
            FRITI_UNROLLED (slot, 0, s.slots) {
                int i = r * run + e;
                if (i < first || i >= length) continue;
                Real *sum = &columns[slot * length + i];
                *sum = FN(fma)(s.team, loaded[e], factors[slot], *sum);
            }
    }
}

/* How many rows of a product are unrolled together: enough to hide the latency of their loads, but
 * few enough that a knot's code stays in the instruction cache. */
FRIT_FN int PRIV(rows_together)(int n)
{
    enum { MOST_UNROLLED = 16, CHUNK = 4 };
    return (n <= MOST_UNROLLED) * n + (n > MOST_UNROLLED) * CHUNK;
}

/* W = P Z + [0 0 p], in registers. terms[slot] is the sum over i of Z_i^2 times what P_ii carries.
 */
FRIT_FN void PRIV(multiply_value)(PRIV(lqr_lanes) s, View value, int dynamics, Real *W, Real *terms)
{
    int n = s.n, together = PRIV(rows_together)(n);
    Real factors[FRITI_LQR_MOST_SLOTS];
    FRITI_UNROLLED (slot, 0, s.slots) {
        factors[slot] = PRIV(own_column)(s, slot) == s.m + n;
        terms[slot] = 0;
        FRITI_UNROLLED (i, 0, n)
            W[slot * n + i] = 0;
    }
    PRIV(add_multiples)(s, &FRIT_AT(value, 0, n), 0, n, factors, W);
    FRITI_ROLLED
    for (int base = 0; base < n; base += together)
        FRITI_UNROLLED (offset, 0, together) {
            int i = base + offset;
            if (n % together != 0 && i >= n) continue;
            FRITI_UNROLLED (slot, 0, s.slots) {
                Real z = PRIV(work_row)(s, dynamics + i)[PRIV(own_column)(s, slot)];
                factors[slot] = z;
                terms[slot] = FN(fma)(s.team, z * PRIV(abs)(FRIT_AT(value, n, i)), z, terms[slot]);
            }
            PRIV(add_multiples)(s, &FRIT_AT(value, 0, i), 0, n, factors, W);
        }
}

/* H = the cost. W goes to its place, if a rolled loop will need it. Writes the controls' terms. */
FRIT_FN void PRIV(exchange_cost)(PRIV(lqr_lanes) s, Real rho, const Real *W, const Real *terms,
                                 PRIV(lane_columns) * own)
{
    PRIV(register_space) at = PRIV(lay_out_registers)(s);
    int n = s.n, m = s.m;
    FRITI_UNROLLED (slot, 0, s.slots) {
        int c = PRIV(own_column)(s, slot);
        Real *diagonal = PRIV(work_row)(s, at.cost + friti_min(c, m + n - 1)) + c;
        own->own_cost[slot] = *diagonal;
        if (c < m) {
            *diagonal += rho;
            PRIV(work_row)(s, at.terms)[c] = terms[slot] + PRIV(abs)(own->own_cost[slot]);
        }
        FRITI_UNROLLED (i, 0, m + n) {
            Real *place = PRIV(work_row)(s, at.cost + i) + c;
            own->H[slot * (m + n) + i] = *place;
            if (PRIV(rows_together)(n) < n && i >= m && c <= m + n)
                *place = W[slot * n + friti_max(i - m, 0)];
        }
    }
}

/* H += [B A]'W. */
FRIT_FN void PRIV(multiply_dynamics)(PRIV(lqr_lanes) s, int dynamics, const Real *W,
                                     PRIV(lane_columns) * own)
{
    int n = s.n, stored = PRIV(lay_out_registers)(s).cost + s.m, together = PRIV(rows_together)(n);
    FRITI_ROLLED
    for (int base = 0; base < n; base += together)
        FRITI_UNROLLED (offset, 0, together) {
            int i = base + offset;
            if (n % together != 0 && i >= n) continue;
            Real factors[FRITI_LQR_MOST_SLOTS];
            FRITI_UNROLLED (slot, 0, s.slots)
                factors[slot] = together < n
                                    ? PRIV(work_row)(s, stored + i)[PRIV(own_column)(s, slot)]
                                    : W[slot * n + offset];
            PRIV(add_multiples)(s, PRIV(work_row)(s, dynamics + i), 0, s.m + n, factors, own->H);
        }
}

/* H for knot k, whose dynamics have arrived. Its cost may still be on the way. */
FRIT_FN void PRIV(form_hessian)(PRIV(lqr_lanes) s, Real rho, int k, PRIV(lane_columns) * own)
{
    PRIV(register_space) at = PRIV(lay_out_registers)(s);
    int dynamics = at.dynamics + (k & 1) * s.n;
    Real W[FRITI_LQR_MOST_WORDS], terms[FRITI_LQR_MOST_SLOTS];
    PRIV(multiply_value)(s, at.value, dynamics, W, terms);
    friti_await_moves_but_one_group();
    PRIV(exchange_cost)(s, rho, W, terms, own);
    PRIV(multiply_dynamics)(s, dynamics, W, own);
}

/* ---- Elimination ---- */

/* H is symmetric, so row j, which the lanes put together, is also the column that eliminates. */
FRIT_FN void PRIV(eliminate_controls)(PRIV(lqr_lanes) s, PRIV(lane_columns) * own)
{
    PRIV(register_space) at = PRIV(lay_out_registers)(s);
    int order = s.m + s.n;
    Real carried[FRITI_LQR_MOST_SLOTS], factors[FRITI_LQR_MOST_SLOTS];
    FRITI_UNROLLED (slot, 0, s.slots)
        own->eliminated[slot] = carried[slot] = 0;
    FRITI_UNROLLED (j, 0, s.m) {
        Real *row = PRIV(work_row)(s, at.eliminated + j);
        FRITI_UNROLLED (slot, 0, s.slots)
            if (PRIV(own_column)(s, slot) <= order)
                row[PRIV(own_column)(s, slot)] = own->H[slot * order + j];
        frit_sync(s.team);
        Real inverse = PRIV(quick_reciprocal)(row[j]);
        FRITI_UNROLLED (slot, 0, s.slots) {
            Real element = own->H[slot * order + j], multiplier = element * inverse;
            factors[slot] = -multiplier;
            own->eliminated[slot] = FN(fma)(s.team, element, multiplier, own->eliminated[slot]);
            if (slot * s.team.lanes >= s.m) continue;
            Real terms = multiplier * PRIV(work_row)(s, at.terms)[j] * multiplier;
            carried[slot] = MATH(fmax)(carried[slot], j <= PRIV(own_column)(s, slot) ? terms : 0);
        }
        PRIV(add_multiples)(s, row, j + 1, order, factors, own->H);
    }
    FRITI_UNROLLED (slot, 0, friti_ceil_div(s.m, friti_max(1, s.team.lanes))) {
        int c = PRIV(own_column)(s, slot), j = friti_min(c, s.m - 1);
        Real pivot = PRIV(work_row)(s, at.eliminated + j)[j];
        bool is_in_range = !PRIV(is_near_underflow)(pivot) & (pivot < VAST * EPSILON);
        bool has_cancelled = PRIV(has_pivot_cancelled)(pivot, carried[slot], s.m);
        bool is_good = is_in_range & !has_cancelled;
        own->doubt |= (c < s.m) & !is_good;
    }
}

/* The value is what is left of H. Its lower triangle is mirrored, to make it exactly symmetric. */
FRIT_FN void PRIV(publish_value)(PRIV(lqr_lanes) s, View value, PRIV(lane_columns) * own)
{
    enum { run = 16 / sizeof(Real) };
    int n = s.n, m = s.m;
    FRITI_UNROLLED (slot, 0, s.slots) {
        int j = PRIV(own_column)(s, slot) - m;
        if (j < 0 || j > n) continue;
        FRITI_UNROLLED (r, 0, friti_ceil_div(n, run)) {
            Real part[4];
            FRITI_UNROLLED (e, 0, run)
                part[e] = own->H[slot * (m + n) + m + friti_min(r * run + e, n - 1)];
            View place = FN(aligned)(FN(vec)(&FRIT_AT(value, r * run, j), run));
            PRIV(store_run)(place, 0, 0, run, part);
        }
    }
    frit_sync(s.team);
    FRITI_UNROLLED (slot, 0, s.slots) {
        int j = PRIV(own_column)(s, slot) - m;
        if (j < 0 || j >= n) continue;
        Real diagonal = FRIT_AT(value, j, j), after = diagonal - own->own_cost[slot];
        FRITI_UNROLLED (i, 0, n) /* what is above the diagonal passes through it, to save a test */
            FRIT_AT(value, j, friti_max(i, j)) = own->H[slot * (m + n) + m + i];
        Real size = PRIV(max)(PRIV(abs)(after), PRIV(abs)(after + own->eliminated[slot]));
        own->peak[slot] = PRIV(max)(own->peak[slot], size);
        Real lost = 0;
        FRIT_AT(value, n, j) = PRIV(carried_size)(diagonal, own->peak[slot], &lost);
        own->lost = MATH(fmax)(own->lost, lost);
    }
}

/* After the last step, whether this lane's share of the value has cancelled. */
FRIT_FN bool PRIV(has_own_value_cancelled)(PRIV(lqr_lanes) s, View value, PRIV(lane_columns) * own)
{
    FRITI_UNROLLED (slot, 0, s.slots) {
        int j = PRIV(own_column)(s, slot) - s.m;
        if (j >= 0 && j < s.n)
            FRIT_AT(value, s.n, j) = PRIV(min)(PRIV(abs)(FRIT_AT(value, j, j)), own->peak[slot]);
    }
    frit_sync(s.team);
    Real lasting = 0;
    for (int j = 0; j < s.n; j++)
        lasting = MATH(fmax)(lasting, FRIT_AT(value, s.n, j));
    return PRIV(is_felt)(own->lost, lasting);
}

/* ---- The pass ---- */

/* lqr_back_plainly, but it returns only whether this lane has a doubt. */
FRIT_FN bool PRIV(lqr_back_in_registers)(PRIV(lqr_lanes) s, FN(lq_full_problem) p,
                                         FN(lqr_factors) f, FN(lqr_solution) out)
{
    PRIV(register_space) at = PRIV(lay_out_registers)(s);
    int steps = p.B.count;
    PRIV(lane_columns) own;
    own.doubt = false;
    own.lost = 0;
    FRITI_UNROLLED (slot, 0, s.slots)
        own.peak[slot] = own.own_cost[slot] = 0;
    PRIV(clear_columns)(s, FRITI_LQR_REGISTERS_WORK(s.n, s.m));
    if (s.copies) PRIV(request_last_value)(s, p, at.value);

    /* A turn stores the results of knot k + 1, works on knot k, and asks for knot k - 1. */
    FRITI_ROLLED
    for (int k = steps;; k--) {
        if (s.is_split) friti_await_moves();
        friti_await_moves_but_one_group(); /* the dynamics */
        frit_sync(s.all);
        if (s.copies) {
            PRIV(request_dynamics)(s, p, k - 1);
            if (k < steps) PRIV(store_own_value)(s, at.value, k + 1, f.P, out);
            if (k + 1 < steps) PRIV(store_own_law)(s, k + 1, f, out.feedforward);
        }
        if (k < 0) break;

        bool has_step = s.computes && k < steps;
        FRITI_UNROLLED (e, 0, s.slots * (s.m + s.n))
            own.H[e] = 0; /* so that it holds no registers from turn to turn */
        if (has_step) PRIV(form_hessian)(s, p.rho, k, &own);
        frit_sync(s.all);
        if (s.copies) PRIV(request_cost)(s, p, k - 1);
        if (!has_step) continue;
        PRIV(eliminate_controls)(s, &own);
        PRIV(publish_value)(s, at.value, &own);
    }
    if (s.computes) own.doubt |= PRIV(has_own_value_cancelled)(s, at.value, &own);
    return own.doubt | PRIV(sees_not_finite)(s.all, at.value);
}
