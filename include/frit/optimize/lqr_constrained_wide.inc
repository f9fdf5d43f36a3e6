/* One step of a Riccati recursion in doubles that holds rows exactly, for frit_lqr_constrained.
 *
 * The *held rows* W y = 0, in y = (u, x), stay apart from the cost y'H y / 2, so no weight can
 * swamp it. A control that moves a held row is spent on that row, and the others minimise the cost.
 * What no control can hold is passed to the knot before, as in Laine and Tomlin's recursion. Each
 * row is scaled by its compliance, so rows that conflict meet by least squares in any units. */

/* Matrices lie by rows. All but `passed` have a column for each element of y. */
typedef struct {
    int m, n, order;
    friti_wide *H;      /* its lower triangle. After a step, the part in x is P */
    friti_wide *law;    /* m rows: u in terms of the unknowns that remain */
    friti_wide *W;      /* follows the law, and takes the same substitutions */
    friti_wide *passed; /* rows in x alone, for the knot before */
    friti_wide *peak;   /* n: the greatest that each diagonal element of P has been */
    friti_wide *terms;  /* the size of the terms of each diagonal element of H */
    friti_wide *length; /* the square of that of each column of W, at first */
    friti_wide *scale;  /* of an unknown that remains: its compliance, or 1. Otherwise 0 */
    friti_wide *a, *h;  /* of a substitution */
} PRIV(lq_wide);

FRIT_FN PRIV(lq_wide) PRIV(lq_wide_of)(const PRIV(lq_space) * s)
{
    int m = s->m, n = s->n, order = m + n;
    PRIV(lq_wide) w;
    w.m = m, w.n = n, w.order = order;
    w.H = (friti_wide *)(void *)(s->sides + (size_t)s->sides % sizeof(double) / sizeof(Real));
    w.law = w.H + order * order;
    w.W = w.law + m * order;
    w.passed = w.W + (2 * n + s->c) * order;
    w.peak = w.passed + n * n;
    w.terms = w.peak + n;
    w.length = w.terms + order;
    w.scale = w.length + order;
    w.a = w.scale + order;
    w.h = w.a + order;
    return w;
}

FRIT_FN double PRIV(wide_hessian)(PRIV(lq_wide) w, int i, int j)
{
    return w.H[friti_max(i, j) * w.order + friti_min(i, j)];
}

/* Row `row` of n doubles, times a column of [B A]. */
FRIT_FN double PRIV(times_dynamics)(const friti_wide *row, View column, double start)
{
    for (int i = 0; i < column.rows; i++)
        start = fma(row[i], (double)FRIT_AT(column, i, 0), start);
    return start;
}

/* Replaces P by H at knot k. Each diagonal element gains the share `own_slack` of the knot's own,
 * and `slack` of all of its terms. */
FRIT_FN void PRIV(wide_cost)(frit_team t, const PRIV(lq_space) * s, PRIV(lq_wide) w, int k,
                             double own_slack, double slack)
{
    int m = w.m, n = w.n;
    friti_wide *product = w.W; /* [B A]'P */
    FRITI_ROLLED
    FRIT_FOR_2D (t, i, j, n, w.order) {
        View column = PRIV(dynamics_column)(s->p, k, j);
        double sum = 0;
        for (int l = 0; l < n; l++)
            sum = fma(w.H[(m + l) * w.order + m + i], (double)FRIT_AT(column, l, 0), sum);
        product[j * n + i] = sum;
    }
    frit_sync(t);
    FRITI_ROLLED
    FRIT_FOR_2D (t, j, i, w.order, w.order) {
        if (j > i) continue;
        double own = PRIV(knot_hessian_at)(s->p, k, j, i);
        View column = PRIV(dynamics_column)(s->p, k, i);
        w.H[i * w.order + j] = PRIV(times_dynamics)(product + j * n, column, own);
    }
    frit_sync(t);
    FRITI_ROLLED
    FRIT_FOR (t, j, w.order) {
        View column = PRIV(dynamics_column)(s->p, k, j);
        double own = fabs(PRIV(knot_hessian_at)(s->p, k, j, j)), terms = own;
        for (int i = 0; i < n; i++)
            terms = fma(FRIT_AT(column, i, 0) * w.peak[i], (double)FRIT_AT(column, i, 0), terms);
        w.terms[j] = terms;
        w.H[j * w.order + j] += fma(own_slack, own, slack * terms);
    }
    frit_sync(t);
}

/* The product of columns i and j of the first `count` rows of W. */
FRIT_FN double PRIV(held_product)(PRIV(lq_wide) w, int count, int i, int j)
{
    double sum = 0;
    FRITI_ROLLED
    for (int l = 0; l < count; l++)
        sum = fma(w.W[l * w.order + i], w.W[l * w.order + j], sum);
    return sum;
}

/* Writes W at knot k: the rows that were passed, the active states of the next knot, and the active
 * general rows. Returns how many there are. */
FRIT_FN int PRIV(gather_held_rows)(frit_team t, const PRIV(lq_space) * s, PRIV(lq_wide) w, int k,
                                   int passed)
{
    int m = w.m, n = w.n, count = passed;
    FRITI_ROLLED
    FRIT_FOR_2D (t, j, l, w.order, passed)
        w.W[l * w.order + j] =
            PRIV(times_dynamics)(w.passed + l * n, PRIV(dynamics_column)(s->p, k, j), 0);
    FRITI_ROLLED
    for (int i = m; i < s->rows; i++) {
        int knot = i < m + n ? k + 1 : k;
        if (!PRIV(is_at_bound)(FRIT_AT(s->state, i, knot))) continue;
        double weight = 1 / sqrt((double)FRIT_AT(s->compliance, i, knot));
        FRITI_ROLLED
        FRIT_FOR (t, j, w.order) {
            View general = PRIV(matrix_or_none)(j < m ? s->D : s->C, k);
            Real element = i < m + n ? FRIT_AT(PRIV(dynamics_column)(s->p, k, j), i - m, 0)
                                     : PRIV(element_or)(general, i - m - n, j < m ? j : j - m, 0);
            w.W[count * w.order + j] = weight * element;
        }
        count++;
    }
    frit_sync(t);
    return count;
}

/* Puts y_j = -a'y into H, the law and `count` rows of W. The coefficients a bring those rows as
 * near to 0 as y_j can if `holds` is set, and otherwise minimise the cost. */
FRIT_FN void PRIV(eliminate_wide)(frit_team t, PRIV(lq_wide) w, int j, int count, bool holds)
{
    double own = PRIV(wide_hessian)(w, j, j);
    double pivot = holds ? PRIV(held_product)(w, count, j, j) : own;
    FRITI_ROLLED
    FRIT_FOR (t, i, w.order) {
        double coupling = PRIV(wide_hessian)(w, i, j), a = 0;
        bool remains = i != j && w.scale[i] != 0;
        if (remains) a = (holds ? PRIV(held_product)(w, count, i, j) : coupling) / pivot;
        w.a[i] = a;
        w.h[i] = remains ? fma(-a, own / 2, coupling) : 0;
    }
    frit_sync(t);
    if (frit_rank(t) == 0) w.scale[j] = 0;
    bool is_control = j < w.m;
    if (is_control) {
        FRITI_ROLLED
        FRIT_FOR_2D (t, l, i, w.order, w.order)
            if (l <= i) w.H[i * w.order + l] -= fma(w.a[i], w.h[l], w.h[i] * w.a[l]);
    }
    friti_wide *rows = is_control ? w.law : w.W;
    FRITI_ROLLED
    FRIT_FOR_2D (t, i, l, w.order, (is_control ? w.m : 0) + (holds ? count : 0)) {
        friti_wide *row = rows + l * w.order;
        if (i != j && row[j] != 0) row[i] = fma(-row[j], w.a[i], row[i]);
    }
    frit_sync(t);
}

/* The control that moves the held rows most for its cost, or -1 if none moves them by more than
 * `least`, which is squared. */
FRIT_FN int PRIV(strongest_control)(frit_team t, PRIV(lq_wide) w, int count, double least)
{
    FRITI_ROLLED
    FRIT_FOR (t, j, w.m)
        w.a[j] = w.scale[j] * PRIV(held_product)(w, count, j, j);
    frit_sync(t);
    int strongest = -1;
    FRITI_ROLLED
    for (int j = 0; j < w.m; j++)
        if (w.a[j] > least) strongest = j, least = w.a[j];
    frit_sync(t);
    return strongest;
}

/* Spends controls on `count` held rows, and compresses what is left of those into at most n rows in
 * x, by Gram and Schmidt's method. Returns how many are passed on so. */
FRIT_FN int PRIV(hold_rows)(frit_team t, PRIV(lq_wide) w, int count)
{
    /* All controls together move a row by about 1. Any that moves it by less than this is taken
     * not to, in both precisions, since rows that were rounded to f32 look so. */
    const double least_reach = 1e-5;
    const double rounding = FRITI_BITS == 32 ? 4e-6 : 1e-12;
    FRITI_ROLLED
    FRIT_FOR (t, j, w.order)
        w.length[j] = PRIV(held_product)(w, count, j, j);
    frit_sync(t);
    double reach = 1;
    FRITI_ROLLED
    for (int j = 0; j < w.m; j++)
        reach = fmax(reach, w.scale[j] * w.length[j]);

    int rank = 0, passed = 0, state = w.m;
    FRITI_ROLLED
    while (rank < count && state < w.order) {
        int j = -1;
        if (state == w.m)
            j = PRIV(strongest_control)(t, w, count, least_reach * least_reach * reach);
        if (j < 0) j = state++;
        double square = PRIV(held_product)(w, count, j, j);
        if (j >= w.m && square <= rounding * rounding * w.length[j]) continue;
        PRIV(eliminate_wide)(t, w, j, count, true);
        rank++;
        if (j < w.m) continue;
        FRITI_ROLLED
        FRIT_FOR (t, i, w.n)
            w.passed[passed * w.n + i] =
                w.m + i < j ? 0 : sqrt(square) * (w.m + i == j ? 1 : w.a[w.m + i]);
        passed++;
        frit_sync(t);
    }
    frit_sync(t);
    FRIT_FOR (t, i, w.n)
        w.scale[w.m + i] = 1;
    frit_sync(t);
    return passed;
}
