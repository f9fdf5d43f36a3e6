/* The careful route of riccati.inc changes the basis of the controls, to one that is orthogonal
 * under H = R + rho I + B'P B, and never forms H. A heavy weight in P then falls on one direction,
 * and leaves the others alone. It needs no factor of P or R, and so no more workspace.
 *
 * The controls are taken from the strongest to the weakest. A weak one that came first would enter
 * the later directions with a great coefficient, and its gain would be what is left of such terms.
 */

typedef struct {
    View P, B, R;
    Real rho;
    View U;     /* above the diagonal, the unit triangle of directions; from it down, G */
    View W;     /* B times the directions */
    View Pw;    /* P times the column of W that is being worked on */
    View order; /* from element 1 on, the control that each direction starts from */
    int first;  /* element 0, whose place Pw has */
} PRIV(control_basis);

/* The size of the terms of diagonal element c of H. */
FRIT_FN double PRIV(control_strength)(PRIV(control_basis) basis, int c)
{
    double sum = fabs((double)FRIT_AT(basis.R, c, c) + basis.rho);
    FRITI_ROLLED
    for (int i = 0; i < basis.B.rows; i++) {
        double b = FRIT_AT(basis.B, i, c);
        sum = fma(fabs((double)FRIT_AT(basis.P, i, i)) * b, b, sum);
    }
    return friti_is_finite_wide(sum) ? sum : 0; /* so that they have an order */
}

/* The direction that starts from control c. */
FRIT_FN int PRIV(direction_of)(PRIV(control_basis) basis, int c)
{
    double own = PRIV(control_strength)(basis, c);
    int ahead = 0;
    FRITI_ROLLED
    for (int other = 0; other < basis.B.cols; other++) {
        double strength = PRIV(control_strength)(basis, other);
        ahead += other != c && (strength > own || (strength == own && other < c));
    }
    return ahead;
}

/* The reverse, once the order is written. */
FRIT_FN int PRIV(control_of)(PRIV(control_basis) basis, int j)
{
    return j ? (int)FRIT_AT(basis.order, j, 0) : basis.first;
}

/* The order of the least leading block of H that spans so many directions. */
FRIT_FN int PRIV(order_of_minor)(PRIV(control_basis) basis, int directions)
{
    int last = 0;
    FRITI_ROLLED
    for (int j = 0; j < directions; j++)
        last = friti_max(last, PRIV(control_of)(basis, j));
    return last + 1;
}

/* Writes basis.order, and returns the first control. */
FRIT_FN int PRIV(order_controls)(frit_team t, PRIV(control_basis) basis)
{
    Real first = 0;
    FRITI_ROLLED
    FRIT_FOR (t, c, basis.B.cols) {
        int j = PRIV(direction_of)(basis, c);
        if (j == 0) first = (Real)c;
        FRIT_AT(basis.order, j, 0) = (Real)c;
    }
    frit_sync(t);
    return (int)FN(team_max)(t, first);
}

FRIT_FN Real PRIV(direction_at)(View U, int i, int j)
{
    return i == j ? 1 : FRIT_AT(U, i, j);
}

/* Row i of A times column j of B, summed in f64. In f32 the sums with an ill-conditioned P cancel.
 */
FRIT_FN Real PRIV(wide_product)(View A, int i, View B, int j)
{
    double sum = 0;
    FRITI_ROLLED
    for (int k = 0; k < A.cols; k++)
        sum = fma((double)FN(get)(A, i, k), (double)FRIT_AT(B, k, j), sum);
    return (Real)sum;
}

FRIT_FN void PRIV(weigh_direction)(frit_team t, PRIV(control_basis) basis, int j)
{
    FRITI_ROLLED
    FRIT_FOR (t, i, basis.W.rows)
        FRIT_AT(basis.Pw, i, 0) = PRIV(wide_product)(basis.P, i, basis.W, j);
    frit_sync(t);
}

/* The inner product under H of directions i and j, after weigh_direction of j. */
FRIT_FN Real PRIV(inner_product)(frit_team t, PRIV(control_basis) basis, int i, int j)
{
    Real sum = PRIV(wide_product)(FN(trans)(basis.W), i, basis.Pw, 0);
    FRITI_ROLLED
    for (int k = 0; k <= i; k++) {
        Real Rt = k <= j ? FN(mul)(t, basis.rho, PRIV(direction_at)(basis.U, k, j)) : 0;
        FRITI_ROLLED
        for (int l = 0; l <= j; l++) {
            Real cost = FN(get)(basis.R, PRIV(control_of)(basis, k), PRIV(control_of)(basis, l));
            Rt = FN(fma)(t, cost, PRIV(direction_at)(basis.U, l, j), Rt);
        }
        sum = FN(fma)(t, PRIV(direction_at)(basis.U, k, i), Rt, sum);
    }
    return sum;
}

/* Gram-Schmidt for direction j, repeated for as long as it helps: a pass takes a factor of epsilon
 * off what a heavy weight sees of the direction. Row j of U holds the inner products. */
FRIT_FN void PRIV(orthogonalize_direction)(frit_team t, PRIV(control_basis) basis, int j)
{
    const Real least_progress = 16; /* of a pass that is worth another */
    View U = basis.U, W = basis.W;
    Real last_overlap = PRIV(infinity)();
    FRITI_ROLLED
    for (;;) {
        PRIV(weigh_direction)(t, basis, j);
        FRITI_ROLLED
        FRIT_FOR (t, i, j + 1)
            FRIT_AT(U, j, i) = PRIV(inner_product)(t, basis, i, j);
        frit_sync(t);
        Real overlap = 0;
        FRITI_ROLLED
        for (int i = 0; i < j; i++)
            overlap += PRIV(abs)(FRIT_AT(U, j, i));
        if (!(overlap > 0 && overlap < last_overlap / least_progress)) return;
        last_overlap = overlap;

        FRITI_ROLLED
        FRIT_FOR (t, e, W.rows + j) { /* the elements of W's column, and then of U's */
            int k = e - W.rows;
            Real *element = k < 0 ? &FRIT_AT(W, e, j) : &FRIT_AT(U, k, j);
            FRITI_ROLLED
            for (int i = friti_max(0, k); i < j; i++) {
                Real earlier = k < 0 ? FRIT_AT(W, e, i) : PRIV(direction_at)(U, k, i);
                *element = FN(fma)(t, -FRIT_AT(U, j, i) / FRIT_AT(U, i, i), earlier, *element);
            }
        }
        frit_sync(t);
    }
}

/* The squared length that direction j could owe to rounding alone. */
FRIT_FN Real PRIV(length_of_rounding)(frit_team t, PRIV(control_basis) basis, int j)
{
    const Real rounding = 4 * EPSILON;
    Real terms = 0, of_residue = 0;
    FRITI_ROLLED
    for (int k = 0; k <= j; k++) {
        Real element = PRIV(direction_at)(basis.U, k, j);
        int c = PRIV(control_of)(basis, k);
        terms = FN(fma)(t, PRIV(abs)(FRIT_AT(basis.R, c, c) * element), PRIV(abs)(element), terms);
    }
    FRITI_ROLLED
    for (int i = 0; i < basis.W.rows; i++) {
        Real weight = PRIV(abs)(FRIT_AT(basis.P, i, i)), w = PRIV(abs)(FRIT_AT(basis.W, i, j));
        Real reach = 0;
        FRITI_ROLLED
        for (int k = 0; k <= j; k++) {
            Real element = PRIV(abs)(PRIV(direction_at)(basis.U, k, j));
            Real b = FRIT_AT(basis.B, i, PRIV(control_of)(basis, k));
            reach = FN(fma)(t, PRIV(abs)(b), element, reach);
        }
        Real residue = PRIV(min)(w, rounding * reach);
        terms = FN(fma)(t, weight * w, w, terms);
        of_residue = FN(fma)(t, weight * residue, residue, of_residue);
    }
    return FN(fma)(t, rounding, terms, FN(mul)(t, (Real)(2 * basis.W.rows), of_residue));
}

/* gain = U G^-1 W'P A, where G holds the directions' inner products. Rounding leaves them not quite
 * orthogonal, but G is well-conditioned once its diagonal is scaled to 1. */
FRIT_FN int PRIV(riccati_gain_carefully)(frit_team t, View P, View A, View B, View R, Real rho,
                                         View gain, Real *work)
{
    int n = B.rows, m = B.cols;
    View U = FN(mat)(work + n * m, m, m), W = FN(mat)(work, n, m);
    PRIV(control_basis) basis = {P, B, R, rho, U, W, FN(row)(gain, 0), FN(col)(gain, 0), 0};
    basis.first = PRIV(order_controls)(t, basis);
    FRITI_ROLLED
    for (int j = 0; j < m; j++) {
        int c = PRIV(control_of)(basis, j);
        FRITI_ROLLED
        FRIT_FOR (t, e, n + j)
            *(e < n ? &FRIT_AT(W, e, j) : &FRIT_AT(U, e - n, j)) = e < n ? FRIT_AT(B, e, c) : 0;
        frit_sync(t);
        PRIV(orthogonalize_direction)(t, basis, j);
        Real length = FRIT_AT(U, j, j), least = PRIV(length_of_rounding)(t, basis, j);
        if (!PRIV(is_finite)(length) || !(length > least && length >= TINY))
            return PRIV(order_of_minor)(basis, j + 1);
    }
    FRITI_ROLLED
    for (int j = 0; j < m; j++) {
        PRIV(weigh_direction)(t, basis, j);
        FRITI_ROLLED
        FRIT_FOR (t, i, n)
            FRIT_AT(W, i, j) = FRIT_AT(basis.Pw, i, 0);
        frit_sync(t);
    }
    View G = FN(lower)(U);
    int info = PRIV(potrf_general)(t, G);
    if (info) return PRIV(order_of_minor)(basis, info);
    frit_sync(t);
    bool overflowed = false;
    FRITI_ROLLED
    FRIT_FOR (t, c, gain.cols) {
        FRITI_ROLLED
        for (int j = 0; j < m; j++)
            FRIT_AT(gain, j, c) = PRIV(wide_product)(FN(trans)(W), j, A, c);
        PRIV(trsm_general)(frit_lane(t), G, FN(col)(gain, c));
        PRIV(trsm_general)(frit_lane(t), FN(trans)(G), FN(col)(gain, c));
        FRITI_ROLLED
        for (int i = 0; i < m; i++) {
            Real sum = FRIT_AT(gain, i, c);
            FRITI_ROLLED
            for (int j = i + 1; j < m; j++)
                sum = FN(fma)(t, FRIT_AT(U, i, j), FRIT_AT(gain, j, c), sum);
            FRIT_AT(gain, i, c) = sum;
            overflowed |= !PRIV(is_finite)(sum);
        }
    }
    frit_sync(t);
    FRITI_ROLLED
    FRIT_FOR (t, e, n * m) /* W is spent, and takes the rows on their way to the controls' order */
        FRIT_AT(W, e % n, e / n) = FRIT_AT(gain, e / n, e % n);
    frit_sync(t);
    FRITI_ROLLED
    FRIT_FOR (t, c, m) {
        int j = PRIV(direction_of)(basis, c);
        FRITI_ROLLED
        for (int i = 0; i < n; i++)
            FRIT_AT(gain, c, i) = FRIT_AT(W, i, j);
    }
    frit_sync(t);
    return frit_any(t, overflowed) ? FRIT_NOT_FINITE : 0;
}
