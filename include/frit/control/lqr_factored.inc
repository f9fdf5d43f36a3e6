/* One step of the careful Riccati recursion (lqr_careful.inc), which keeps the cost to go as sums
 * of squares (factored.inc). A barrier's weight then cannot swamp the costs that remain once the
 * controls have satisfied it. So that Q and R may be indefinite, a cost is one sum less another.
 * The two meet only in the pivots of the controls, by hyperbolic rotations, as in Bojanczyk, Higham
 * and Patel's method for indefinite least squares. */

/* plus - minus + slope'y. */
typedef struct {
    PRIV(squares) plus, minus;
    Real *slope;
} PRIV(factored_cost);

/* The workspace. `added` and value.plus lie in the place of cost.minus, which is not begun until
 * value.plus is spent and `added` has moved to `term`. */
typedef struct {
    PRIV(factored_cost) cost;  /* from a knot on, in (u, x) */
    PRIV(factored_cost) value; /* from the next knot on, in x */
    Real *added;               /* to the diagonal of a knot's own cost, so that it has a factor */
    Real *defect, *term;       /* of the dynamics; a square on its way into the cost */
} PRIV(factored_space);

FRIT_FN PRIV(factored_space) PRIV(factored_space_in)(Real *work, int n, int m)
{
    PRIV(factored_space) s;
    s.cost.plus = PRIV(squares_in)(work, m + n);
    s.cost.slope = PRIV(past_squares)(s.cost.plus);
    s.value.slope = s.cost.slope + 2 * (m + n);
    s.defect = s.value.slope + 2 * n;
    s.term = s.defect + 2 * n;
    s.value.minus = PRIV(squares_in)(s.term + 2 * (m + n + 1), n);
    s.added = PRIV(past_squares)(s.value.minus);
    s.value.plus = PRIV(squares_in)(s.added + 2 * (m + n), n);
    s.cost.minus = PRIV(squares_in)(s.added, m + n);
    return s;
}

/* The trajectory from which the states and controls are measured. A zeroed view stands for zeros.
 */
typedef struct {
    View x, u;
} PRIV(lqr_origin);

/* Element (j, c) of [R + rho I, S; S', Q] at knot k, for j <= c. The last knot has no controls, and
 * takes the identity for R. */
FRIT_FN double PRIV(knot_hessian_at)(FN(lq_full_problem) p, int k, int j, int c)
{
    int m = p.B.first.cols;
    if (j >= m) return FRIT_AT(PRIV(as_lower)(FN(stack_at)(p.Q, k)), c - m, j - m);
    if (k == p.R.count) return j == c;
    if (c >= m) return p.S.count ? FRIT_AT(FN(stack_at)(p.S, k), j, c - m) : 0;
    return (double)FRIT_AT(PRIV(as_lower)(FN(stack_at)(p.R, k)), c, j) + (j == c ? p.rho : 0);
}

/* Element c of (u, x) at knot k. */
FRIT_FN double PRIV(origin_at)(PRIV(lqr_origin) origin, int m, int k, int c)
{
    if (c >= m) return PRIV(element_or_zero)(origin.x, c - m, k);
    return k < origin.u.cols ? FRIT_AT(origin.u, c, k) : 0;
}

/* Element j of the gradient of knot k's cost at the origin. */
FRIT_FN double PRIV(knot_gradient_at)(FN(lq_full_problem) p, PRIV(lqr_origin) origin, int k, int j)
{
    int n = p.B.first.rows, m = p.B.first.cols;
    PRIV(lqr_origin) linear = {p.q, p.r};
    double sum = PRIV(origin_at)(linear, m, k, j);
    FRITI_ROLLED
    for (int c = 0; c < m + n && origin.x.cols; c++) {
        double element = PRIV(knot_hessian_at)(p, k, friti_min(j, c), friti_max(j, c));
        sum = fma(element, PRIV(origin_at)(origin, m, k, c), sum);
    }
    return sum;
}

/* Sets cost.plus and cost.slope to knot k's own cost, in (u, x), with `added` on its diagonal.
 * Returns whether its data are finite. */
FRIT_FN bool PRIV(factor_knot_cost)(frit_team t, FN(lq_full_problem) p, PRIV(lqr_origin) origin,
                                    int k, PRIV(factored_cost) cost, Real *added)
{
    int order = cost.plus.order;
    bool is_finite = true;
    FRITI_ROLLED
    FRIT_FOR (t, c, order + 1) {
        FRITI_ROLLED
        for (int j = 0; j <= c && j < order; j++) {
            double element = c < order ? PRIV(knot_hessian_at)(p, k, j, c)
                                       : PRIV(knot_gradient_at)(p, origin, k, j);
            PRIV(set_square)(cost.plus, j, c, element);
            is_finite &= friti_is_finite_wide(element);
        }
    }
    frit_sync(t);
    PRIV(factor_squares)(t, cost.plus, added);
    FRITI_ROLLED
    FRIT_FOR (t, j, order) {
        bool is_flat = PRIV(squares_at)(cost.plus, j, j) == 0;
        PRIV(set_wide)(cost.slope, j, is_flat ? PRIV(squares_at)(cost.plus, j, order) : 0);
        if (is_flat) PRIV(set_square)(cost.plus, j, order, 0);
    }
    frit_sync(t);
    return frit_all(t, is_finite);
}

/* Sets cost.minus to take away what was added. */
FRIT_FN void PRIV(start_subtracting)(frit_team t, PRIV(factored_space) s)
{
    int order = s.cost.minus.order;
    FRITI_ROLLED
    FRIT_FOR (t, j, order)
        PRIV(set_wide)(s.term, j, PRIV(wide_at)(s.added, j));
    frit_sync(t);
    PRIV(clear_squares)(t, s.cost.minus);
    FRITI_ROLLED
    FRIT_FOR (t, j, order)
        PRIV(set_square)(s.cost.minus, j, j, PRIV(wide_at)(s.term, j));
    frit_sync(t);
}

/* Column c of [B A] for the step from knot k. */
FRIT_FN View PRIV(dynamics_column)(FN(lq_full_problem) p, int k, int c)
{
    int m = p.B.first.cols;
    return c < m ? FN(col)(FN(stack_at)(p.B, k), c) : FN(col)(FN(stack_at)(p.A, k), c - m);
}

/* Element i of what the dynamics lead to at knot k from the origin, less the origin there. This is
 * d, for the deviations from it. */
FRIT_FN double PRIV(defect_at)(FN(lq_full_problem) p, PRIV(lqr_origin) origin, int k, int i)
{
    int n = p.B.first.rows, m = p.B.first.cols;
    double sum = (double)PRIV(element_or_zero)(p.d, i, k) - PRIV(element_or_zero)(origin.x, i, k);
    FRITI_ROLLED
    for (int c = 0; c < m + n && k > 0 && origin.x.cols; c++) {
        double element = FRIT_AT(PRIV(dynamics_column)(p, k - 1, c), i, 0);
        sum = fma(element, PRIV(origin_at)(origin, m, k - 1, c), sum);
    }
    return sum;
}

/* The sum over i >= first of a_i column_i, plus start. */
FRIT_FN double PRIV(wide_dot)(const Real *a, View column, int first, double start)
{
    FRITI_ROLLED
    for (int i = first; i < column.rows; i++)
        start = fma(PRIV(wide_at)(a, i), (double)FRIT_AT(column, i, 0), start);
    return start;
}

/* Adds to `cost` squares of the value at knot k + 1, with B u + A x + defect in the place of its
 * state. */
FRIT_FN void PRIV(add_next_squares)(frit_team t, FN(lq_full_problem) p, int k, PRIV(squares) value,
                                    PRIV(squares) cost, const Real *defect, Real *term)
{
    int n = value.order, order = cost.order;
    FRITI_ROLLED
    for (int j = 0; j < n; j++) {
        const Real *row = PRIV(squares_row)(value, j);
        double weight = PRIV(wide_at)(row, j);
        if (weight == 0) continue;
        FRITI_ROLLED
        FRIT_FOR (t, c, order) {
            View column = PRIV(dynamics_column)(p, k, c);
            PRIV(set_wide)(term, c, PRIV(wide_dot)(row, column, j + 1, FRIT_AT(column, j, 0)));
        }
        if (frit_rank(t) == frit_size(t) - 1) {
            double offset = PRIV(wide_at)(defect, j);
            FRITI_ROLLED
            for (int i = j + 1; i < n; i++)
                offset = fma(PRIV(wide_at)(row, i), PRIV(wide_at)(defect, i), offset);
            PRIV(set_wide)(term, order, offset + PRIV(wide_at)(row, n));
        }
        frit_sync(t);
        PRIV(add_square)(t, cost, weight, term, 0);
    }
}

/* Completes the cost that factor_knot_cost has begun, with the value at the next knot if there is
 * one. */
FRIT_FN void PRIV(complete_cost)(frit_team t, FN(lq_full_problem) p, int k, PRIV(factored_space) s)
{
    bool has_next = k < p.R.count;
    FRITI_ROLLED
    for (int subtracts = 0; subtracts < 2; subtracts++) {
        PRIV(squares) value = s.value.plus, cost = s.cost.plus;
        if (subtracts) {
            PRIV(start_subtracting)(t, s);
            value = s.value.minus, cost = s.cost.minus;
        }
        if (has_next) PRIV(add_next_squares)(t, p, k, value, cost, s.defect, s.term);
    }
    FRITI_ROLLED
    FRIT_FOR (t, c, has_next ? s.cost.plus.order : 0) {
        double own = PRIV(wide_at)(s.cost.slope, c);
        View column = PRIV(dynamics_column)(p, k, c);
        PRIV(set_wide)(s.cost.slope, c, PRIV(wide_dot)(s.value.slope, column, 0, own));
    }
    frit_sync(t);
}

/* Gathers all that depends on control j into row j of cost.plus. With a and b the two rows,
 *
 *     d a^2 - e b^2 = (d - e) (a + (a - b) e / (d - e))^2 - (a - b)^2 d e / (d - e),
 *
 * where a - b is free of the control. Returns whether the pivot d - e is positive. */
FRIT_FN bool PRIV(isolate_control)(frit_team t, PRIV(factored_cost) cost, int j, Real *term)
{
    int order = cost.plus.order;
    Real *row = PRIV(squares_row)(cost.plus, j);
    double d = PRIV(wide_at)(row, j), e = PRIV(squares_at)(cost.minus, j, j);
    double pivot = friti_difference(d, 1, e), slope = PRIV(wide_at)(cost.slope, j);
    if (!friti_is_finite_wide(pivot) || pivot <= 0) return false;

    double ratio = e / pivot;
    FRITI_ROLLED
    FRIT_FOR (t, after, order - j) {
        int c = j + 1 + after;
        double a = PRIV(wide_at)(row, c);
        double gap = friti_difference(a, 1, PRIV(squares_at)(cost.minus, j, c));
        double merged = fma(ratio, gap, a);
        PRIV(set_wide)(term, c, gap);
        PRIV(set_wide)(row, c, c < order ? merged : merged + slope / pivot);
        if (c < order)
            PRIV(set_wide)(cost.slope, c, fma(-slope, merged, PRIV(wide_at)(cost.slope, c)));
    }
    frit_sync(t);
    PRIV(add_square)(t, cost.minus, d * ratio, term, j + 1);
    return true;
}

/* value = what remains of `cost` once the controls are eliminated. */
FRIT_FN void PRIV(keep_value)(frit_team t, PRIV(factored_cost) cost, PRIV(factored_cost) value)
{
    int n = value.plus.order, m = cost.plus.order - n;
    FRITI_ROLLED
    FRIT_FOR (t, e, FRITI_SQUARES_WORK(n))
        value.minus.data[e] = PRIV(trailing_squares)(cost.minus, m).data[e];
    frit_sync(t); /* value.plus lies over cost.minus */
    FRITI_ROLLED
    FRIT_FOR (t, e, FRITI_SQUARES_WORK(n)) {
        value.plus.data[e] = PRIV(trailing_squares)(cost.plus, m).data[e];
        if (e < 2 * n) value.slope[e] = cost.slope[2 * m + e];
    }
    frit_sync(t);
}
