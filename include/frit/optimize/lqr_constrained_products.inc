/* Products of one row of a knot's matrix with a vector, for frit_lqr_constrained. Each is the work
 * of one lane, so that a team takes the rows of all knots at once. */

/* A sum, and the sum of the magnitudes of its terms. The first is a double, since a penalty may
 * make terms that are millions of times the cost's, and that cancel. */
typedef struct {
    double sum;
    Real terms;
} PRIV(tally);

FRIT_FN PRIV(tally) PRIV(tally_of)(Real first)
{
    PRIV(tally) tally = {first, PRIV(abs)(first)};
    return tally;
}

/* Adds a b, whose size counts as |a| magnitude. */
FRIT_FN void PRIV(tally_add)(frit_team t, PRIV(tally) * tally, Real a, Real b, Real magnitude)
{
    if (FRITI_BITS == 32)
        tally->sum += (double)a * b; /* the product is exact, whether it is fused or not */
    else
        tally->sum = FN(fma)(t, a, b, (Real)tally->sum);
    tally->terms = FN(fma)(t, PRIV(abs)(a), magnitude, tally->terms);
}

/* a / b, for numbers that only steer the iteration. A GPU's exact quotient has a branch, which
 * keeps the next from starting. */
FRIT_FN Real PRIV(rough_ratio)(frit_team t, Real a, Real b)
{
    return FRITI_BITS == 32 && !t.exact ? friti_quick_quotient_f32((float)a, (float)b) : a / b;
}

/* Vectors with a column for each knot, and the magnitudes that their elements count as. */
typedef struct {
    View value, magnitude;
} PRIV(sized);

/* Adds row i of A times the vector of knot k. */
FRIT_FN void PRIV(tally_row)(frit_team t, PRIV(tally) * tally, View A, int i, PRIV(sized) x, int k)
{
    for (int j = 0; j < A.cols; j++) {
        Real element = FRIT_AT(A, i, j);
        PRIV(tally_add)(t, tally, element, FRIT_AT(x.value, j, k), FRIT_AT(x.magnitude, j, k));
    }
}

/* The same for a symmetric matrix, of which the triangle is read. */
FRIT_FN void PRIV(tally_symmetric_row)(frit_team t, PRIV(tally) * tally, View A, int i,
                                       PRIV(sized) x, int k)
{
    View L = PRIV(as_lower)(A);
    for (int j = 0; j < A.cols; j++) {
        Real element = FRIT_AT(L, friti_max(i, j), friti_min(i, j));
        PRIV(tally_add)(t, tally, element, FRIT_AT(x.value, j, k), FRIT_AT(x.magnitude, j, k));
    }
}

/* The sum of a_i b_i over a row of A and the vector of knot k, plus start. */
FRIT_FN Real PRIV(row_times_knot)(frit_team t, View A, int i, View x, int k, Real start)
{
    for (int j = 0; j < A.cols; j++)
        start = FN(fma)(t, FRIT_AT(A, i, j), FRIT_AT(x, j, k), start);
    return start;
}

/* Matrix k of C, D or S, which is empty if the stack was left out. */
FRIT_FN View PRIV(matrix_or_none)(Stack S, int k)
{
    return S.count ? FN(stack_at)(S, k) : FN(mat)(NULL, 0, 0);
}

/* Row i of C x + D u at knot k, for the x and u in an array over rows. */
FRIT_FN Real PRIV(lq_general_row)(frit_team t, const PRIV(lq_space) * s, View rows, int i, int k)
{
    Real sum =
        PRIV(row_times_knot)(t, PRIV(matrix_or_none)(s->C, k), i, PRIV(lq_states)(s, rows), k, 0);
    return PRIV(row_times_knot)(t, PRIV(matrix_or_none)(s->D, k), i, PRIV(lq_controls)(s, rows), k,
                                sum);
}

/* The gradient in control or state i of knot k of the rows, each times its number in y. */
FRIT_FN Real PRIV(lq_pull)(frit_team t, const PRIV(lq_space) * s, View y, int i, int k)
{
    Real own = FRIT_AT(y, i, k);
    if (s->c == 0 || k == s->knots - 1) return own;
    View general = PRIV(lq_general)(s, y);
    if (i < s->m)
        return PRIV(row_times_knot)(t, FN(trans)(PRIV(matrix_or_none)(s->D, k)), i, general, k,
                                    own);
    return PRIV(row_times_knot)(t, FN(trans)(PRIV(matrix_or_none)(s->C, k)), i - s->m, general, k,
                                own);
}
