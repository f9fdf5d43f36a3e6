/* Householder QR with whole columns in the lanes' registers (registers.inc).
 *
 * For least squares with three columns a, one right-hand side b and the condition estimate's probe
 * z, a tile of four holds
 *
 *     lane     0    1    2    3
 *     slot 0   a_0  a_1  a_2  b        each a whole column, h.a[slot][row]
 *     slot 1   z    -    -    -
 *
 * The lane of column k sends it to the others as it is. Each takes its inner product with their
 * own, which for the sender is the square of its norm, so no sum crosses lanes. Nothing is scaled
 * against overflow; a column whose squares could leave the range is declined. */

typedef struct {
    Real a[FRITI_MAX_SLOTS][FRITI_MAX_HELD];
    Real size[FRITI_MAX_SLOTS]; /* the 1-norm that each column began with */
    Real tau[FRITI_MAX_SLOTS];
    Real scale[FRITI_MAX_SLOTS]; /* turns what lies below the diagonal into v */
    bool sound;
} PRIV(held_columns);

/* The least magnitude whose square, with its rounding errors, is a normal number. */
FRIT_FN Real PRIV(least_squarable)(void)
{
    return FRITI_BITS == 32 ? (Real)1e-12 : (Real)1e-138;
}

/* Whether the inner products of a column with this 1-norm are well within range. */
FRIT_FN bool PRIV(is_squarable)(Real size)
{
    /* Below this, twice a column's squared length is in range. */
    const Real greatest = FRITI_BITS == 32 ? (Real)1e18 : (Real)1e153;
    return (size < greatest) & ((size >= PRIV(least_squarable)()) | (size == 0));
}

/* Loads the columns of A, then those of B, then zeros. */
FRIT_FN void PRIV(load_columns)(frit_team t, PRIV(held_columns) * h, int slots, View A, View B)
{
    h->sound = true;
    FRITI_UNROLLED (s, 0, slots) {
        int j = friti_in_slot(t, s);
        bool in_A = friti_slot_is_used(t, s, A.cols);
        bool in_B = !in_A && B.cols > 0 && j < A.cols + B.cols;
        h->size[s] = h->tau[s] = h->scale[s] = 0;
        FRITI_UNROLLED (i, 0, A.rows) {
            h->a[s][i] = 0;
            if (in_A) h->a[s][i] = FRIT_AT(A, i, j);
            if (in_B) h->a[s][i] = FRIT_AT(B, i, j - A.cols);
            h->size[s] += PRIV(abs)(h->a[s][i]);
        }
        h->a[0][0] = PRIV(after)(h->size[s], h->a[0][0]);
        h->sound &= PRIV(is_squarable)(h->size[s]);
    }
}

/* x = column k below the diagonal, and its inner product with each column from k's slot on. */
FRIT_FN void PRIV(send_column)(frit_team t, const PRIV(held_columns) * h, int slots, int rows,
                               int k, Real *x, Real *product)
{
    FRITI_UNROLLED (i, k + 1, rows)
        x[i] = PRIV(of_lane)(t, h->a[k / t.lanes][i], k);
    FRITI_UNROLLED (s, k / t.lanes, slots) {
        Real sum[2] = {0, 0}; /* two chains, for half the latency */
        FRITI_UNROLLED (i, k + 1, rows)
            sum[i % 2] += x[i] * h->a[s][i];
        product[s] = sum[0] + sum[1];
    }
}

/* Clears the first count columns below the diagonal, as frit_geqrf does. */
FRIT_FN void PRIV(reflect_columns)(frit_team t, PRIV(held_columns) * h, int slots, int rows,
                                   int count)
{
    FRITI_UNROLLED (k, 0, friti_min(count, rows - 1)) {
        int own = k / t.lanes;
        Real x[FRITI_MAX_HELD], product[FRITI_MAX_SLOTS];
        Real alpha = PRIV(of_lane)(t, h->a[own][k], k);
        PRIV(send_column)(t, h, slots, rows, k, x, product);
        Real squares = PRIV(of_lane)(t, product[own], k), total = alpha * alpha + squares;
        Real inverse_norm = PRIV(quick_rsqrt)(total);
        Real beta = -PRIV(copysign)(total * inverse_norm, alpha), head = alpha - beta;
        Real scale = PRIV(quick_reciprocal)(head);
        inverse_norm = PRIV(select)(squares == 0, 0, inverse_norm);
        h->sound &= total >= PRIV(least_squarable)() * PRIV(least_squarable)();

        FRITI_UNROLLED (s, own, slots) {
            Real w = (product[s] + head * h->a[s][k]) * inverse_norm * PRIV(abs)(scale);
            w = PRIV(select)(s > own || t.rank > k % t.lanes, w, 0);
            h->a[s][k] -= w * head;
            FRITI_UNROLLED (i, k + 1, rows)
                h->a[s][i] -= w * x[i];
        }
        bool sender = t.rank == k % t.lanes, reflected = sender & (squares != 0);
        h->a[own][k] = PRIV(select)(reflected, beta, h->a[own][k]);
        h->tau[own] = PRIV(select)(sender, PRIV(abs)(head) * inverse_norm, h->tau[own]);
        h->scale[own] = PRIV(select)(reflected, scale, h->scale[own]);
    }
}

/* Turns the first count reflections into as many columns of Q, as frit_orgqr does. */
FRIT_FN void PRIV(form_columns)(frit_team t, PRIV(held_columns) * h, int slots, int rows, int count)
{
    FRITI_UNROLLED (s, 0, slots)
        FRITI_UNROLLED (i, 0, rows)
            h->a[s][i] *= h->scale[s];
    FRITI_UNROLLED (back, 0, count) {
        int k = count - 1 - back, own = k / t.lanes;
        Real v[FRITI_MAX_HELD], product[FRITI_MAX_SLOTS], tau = PRIV(of_lane)(t, h->tau[own], k);
        PRIV(send_column)(t, h, slots, rows, k, v, product);
        FRITI_UNROLLED (s, own, slots) {
            bool after = s > own || t.rank > k % t.lanes, sender = t.rank == k % t.lanes;
            Real w = PRIV(select)(after, tau * product[s], PRIV(select)(sender, 1 + tau, 0));
            h->a[s][k] = PRIV(select)(after, -w, PRIV(select)(sender, 1 - tau, h->a[s][k]));
            FRITI_UNROLLED (i, k + 1, rows)
                h->a[s][i] -= w * v[i];
        }
    }
}

/* QR and tau as from frit_geqrf. */
FRIT_FN bool PRIV(geqrf_in_registers)(frit_team t, View A, View QR, View tau)
{
    int slots = friti_slots(t, A.cols);
    PRIV(held_columns) h;
    PRIV(load_columns)(t, &h, slots, A, PRIV(no_columns)(A));
    PRIV(reflect_columns)(t, &h, slots, A.rows, tau.rows);
    if (!friti_agree(t, h.sound)) return false;
    FRITI_UNROLLED (s, 0, slots) {
        int j = friti_in_slot(t, s);
        if (friti_slot_is_used(t, s, tau.rows)) FRIT_AT(tau, j, 0) = h.tau[s];
        FRITI_UNROLLED (i, 0, A.rows)
            if (friti_slot_is_used(t, s, A.cols))
                FRIT_AT(QR, i, j) = PRIV(select)(i > j, h.a[s][i] * h.scale[s], h.a[s][i]);
    }
    return true;
}

/* The thin factors, each in full. */
FRIT_FN bool PRIV(qr_in_registers)(frit_team t, View A, View Q, View R)
{
    int slots = friti_slots(t, A.cols);
    PRIV(held_columns) h;
    PRIV(load_columns)(t, &h, slots, A, PRIV(no_columns)(A));
    PRIV(reflect_columns)(t, &h, slots, A.rows, R.rows);
    /* A tile that declines still takes part in the shuffles. */
    bool sound = friti_agree(t, h.sound);
    FRITI_UNROLLED (s, 0, slots)
        FRITI_UNROLLED (i, 0, R.rows)
            if (sound && friti_slot_is_used(t, s, R.cols))
                FRIT_AT(R, i, friti_in_slot(t, s)) =
                    PRIV(select)(i > friti_in_slot(t, s), 0, h.a[s][i]);
    PRIV(form_columns)(t, &h, slots, A.rows, Q.cols);
    FRITI_UNROLLED (s, 0, friti_slots(t, Q.cols))
        FRITI_UNROLLED (i, 0, Q.rows)
            if (sound && friti_slot_is_used(t, s, Q.cols))
                FRIT_AT(Q, i, friti_in_slot(t, s)) = h.a[s][i];
    return sound;
}

/* The least-squares solution for A that is not wide, unless its rank is in doubt. The columns of B
 * follow those of A. One more solves for signs chosen to make it grow, which as in LINPACK
 * estimates the norm of R^-1 once A's columns are of one size. */
FRIT_FN bool PRIV(least_squares_in_registers)(frit_team t, View A, View B, View X, Scalar tolerance)
{
    int n = A.cols, probe = n + B.cols, slots = friti_slots(t, probe + 1);
    PRIV(held_columns) h;
    PRIV(load_columns)(t, &h, slots, A, B);
    PRIV(reflect_columns)(t, &h, slots, A.rows, n);

    Real growth = 0;
    FRITI_UNROLLED (back, 0, n) {
        int k = n - 1 - back, own = k / t.lanes;
        Real inverse = PRIV(quick_reciprocal)(PRIV(of_lane)(t, h.a[own][k], k));
        Real size = PRIV(of_lane)(t, h.size[own], k), x[FRITI_MAX_SLOTS];
        FRITI_UNROLLED (s, n / t.lanes, slots) {
            Real y = h.a[s][k];
            if (s == probe / t.lanes)
                y += PRIV(copysign)(PRIV(select)(friti_in_slot(t, s) == probe, 1, 0), y);
            x[s] = h.a[s][k] = PRIV(select)(friti_in_slot(t, s) >= n, y * inverse, 0);
        }
        growth += PRIV(abs)(x[probe / t.lanes]) * size;
        FRITI_UNROLLED (above, back + 1, n) {
            int i = n - 1 - above;
            Real r = PRIV(of_lane)(t, h.a[own][i], k);
            FRITI_UNROLLED (s, n / t.lanes, slots)
                h.a[s][i] -= r * x[s];
        }
    }

    const Real margin = (Real)0.125; /* as the estimate may fall short of the norm */
    h.sound &= (growth * tolerance < margin) | (t.rank != probe % t.lanes);
    FRITI_UNROLLED (s, n / t.lanes, slots)
        FRITI_UNROLLED (i, 0, n)
            h.sound &= PRIV(is_finite)(h.a[s][i]);
    if (!friti_agree(t, h.sound)) return false;
    FRITI_UNROLLED (s, n / t.lanes, slots) {
        int j = friti_in_slot(t, s) - n;
        FRITI_UNROLLED (i, 0, n)
            if (j >= 0 && j < B.cols) FRIT_AT(X, i, j) = h.a[s][i];
    }
    return true;
}

/* Whether the team can hold count columns as long as A's, and one more that is being sent.
 * A variant may ask for the grid of qr_grid.inc instead. */
FRIT_FN bool PRIV(can_hold_columns)(frit_team t, bool fixed, View A, int count, int cost)
{
    fixed &= (A.cols > 0) & !friti_variant_is(t, FRITI_QR_GRID(0, 0));
    return PRIV(can_hold)(t, fixed, count, A.rows, A.rows * FRITI_BITS / 32, cost);
}
