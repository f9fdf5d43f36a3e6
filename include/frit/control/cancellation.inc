/* Noticing that a plain formula has lost too many digits, and that its problem needs the careful
 * route. A loss is the ratio of the terms of a sum to the sum itself. */

#if FRITI_ONCE
/* The numbers of workspace for a sum of squares (factored.inc), and for that and a term. */
#define FRITI_SQUARES_WORK(order) ((order) * ((order) + 3))
#define FRITI_SQUARES_AND_TERM(order) (FRITI_SQUARES_WORK(order) + 2 * ((order) + 1))

/* Enough for the Gauss-Newton step of an arm of seven joints. It is stack, so no more. */
enum { FRITI_CAREFUL_SPARE = 144 };
#endif

/* The greatest loss that is let pass. It leaves about four digits in f32, and eleven in f64. */
FRIT_FN Scalar PRIV(tolerable_loss)(void)
{
    return FRITI_BITS == 32 ? 512 : 65536;
}

/* Whether a result of this size, made from terms of that size, has lost more than is tolerable. */
FRIT_FN Mask PRIV(has_cancelled)(Real result, Real terms)
{
    return terms > PRIV(abs)(result) * PRIV(tolerable_loss)();
}

/* Diagonal element j of L L'. */
FRIT_FN Real PRIV(diagonal_of_product)(frit_team t, View L, int j)
{
    Real sum = PRIV(real)(0);
    for (int k = 0; k < L.cols; k++)
        if (k <= j) sum = FN(fma)(t, FRIT_AT(L, j, k), FRIT_AT(L, j, k), sum);
    return sum;
}

/* Whether a sum is so small that its terms may have underflowed. */
FRIT_FN Mask PRIV(is_near_underflow)(Real sum)
{
    return sum < TINY / EPSILON;
}

/* Whether a product underflows, other than by being exactly zero. */
FRIT_FN Mask PRIV(product_underflows)(Real a, Real b)
{
    return (PRIV(abs)(a * b) < TINY) & (a != 0) & (b != 0);
}

/* Whether a pivot in this lane's share of the Cholesky factor L has underflowed, or is more than
 * `loss` times below the diagonal element that it came from. */
FRIT_FN Mask PRIV(sees_poor_pivot)(frit_team t, View L, Scalar loss)
{
    Mask poor = PRIV(integer)(0);
    FRIT_FOR (t, j, L.rows) {
        Real pivot = FRIT_AT(L, j, j) * FRIT_AT(L, j, j);
        poor |= PRIV(diagonal_of_product)(t, L, j) > pivot * loss;
        poor |= PRIV(is_near_underflow)(pivot);
    }
    return poor;
}

/* Whether the matrix L L', scaled to a unit diagonal, is too ill-conditioned for its solves to be
 * trusted. `diagonal` holds its diagonal, and `sums` is a temporary of as many numbers.
 *
 * Its least eigenvalue is at least its determinant over e, which settles most cases. Otherwise,
 * as in LINPACK's estimate, a forward substitution chooses the signs of its right-hand side so that
 * the solution grows. The pivots alone would miss a matrix such as that of second differences. */
FRIT_FN Mask PRIV(is_ill_conditioned)(frit_team t, View L, View diagonal, View sums)
{
    int n = L.rows;
    Real determinant = PRIV(real)(1);
    for (int j = 0; j < n; j++) {
        Real pivot = FRIT_AT(L, j, j) * FRIT_AT(L, j, j), whole = FRIT_AT(diagonal, j, 0);
        bool is_quick = FRITI_TEAMS && !t.exact; /* a GPU's division is a dozen instructions */
        determinant *= is_quick ? pivot * PRIV(quick_reciprocal)(whole) : pivot / whole;
    }
    Mask suspect = PRIV(has_cancelled)(determinant, PRIV(real)(1));
    if (!PRIV(ever)(suspect)) return suspect;

    FRIT_FOR (t, i, n)
        FRIT_AT(sums, i, 0) = PRIV(real)(0);
    Real growth = PRIV(real)(0);
    for (int j = 0; j < n; j++) {
        frit_sync(t);
        Real sum = FRIT_AT(sums, j, 0), side = PRIV(sqrt)(FRIT_AT(diagonal, j, 0));
        Real y = (sum + PRIV(copysign)(side, sum)) / FRIT_AT(L, j, j);
        growth = FN(fma)(t, y, y, growth);
        FRIT_FOR (t, i, n)
            if (i > j) FRIT_AT(sums, i, 0) = FN(fma)(t, -y, FRIT_AT(L, i, j), FRIT_AT(sums, i, 0));
    }
    /* The identity has a growth of n, and the choice of signs overstates any other's. */
    const Scalar overstatement = 2, of_each_row = 8;
    return suspect & (growth > PRIV(tolerable_loss)() * overstatement + of_each_row * (Scalar)n);
}

#ifndef FRITI_PACKED
/* A barrier and frit_any, in one step where the team allows. */
FRIT_FN bool PRIV(any_doubt)(frit_team t, bool doubt)
{
    if (t.kind == FRITI_LANES) frit_sync(t);
    return !friti_agree(t, !doubt);
}
#endif

/* any_doubt for a mask. */
FRIT_FN Mask PRIV(any_lane)(frit_team t, Mask mask)
{
#ifdef FRITI_PACKED
    (void)t;
    return mask;
#else
    return PRIV(any_doubt)(t, mask);
#endif
}

/* frit_potrf for a caller that has a careful route. What the fast body declines is then in doubt,
 * and no general body is compiled beside it. Unless keep_factor is set, A may be left as it was. */
FRIT_FN Mask PRIV(potrf_or_doubt)(frit_team t, View A, bool keep_factor)
{
    A = PRIV(as_lower)(A);
#if FRITI_TEAMS
    PRIV(share)(t, A);
    if (friti_allows_fast_path(t, A.fixed) && PRIV(fits_grid)(t, PRIV(grid_for)(t, A, false))) {
        bool is_done = PRIV(cholesky_in_registers)(t, A, A, A, A, keep_factor, false, false);
        frit_sync(t);
        return !is_done;
    }
#endif
    (void)keep_factor;
    Mask doubt = PRIV(potrf_general)(t, A) != 0;
    frit_sync(t);
    return doubt;
}

/* The team for a careful route, which its neighbours in a warp need not take. */
FRIT_FN frit_team PRIV(diverted)(frit_team t)
{
    t.lockstep = false;
    return frit_synced(t);
}

#ifndef FRITI_PACKED

/* A thread's operands may be its own arrays, which stay in registers only as long as no rolled loop
 * indexes them. So a careful route takes a small problem in spare copies, as in fallback.inc. */
typedef struct {
    Real *next; /* what is left of an array of FRITI_CAREFUL_SPARE numbers */
    bool in_use;
} PRIV(spares);

/* For operands and workspace of so many numbers in all, of sizes that are constants if like's are.
 */
FRIT_FN PRIV(spares) PRIV(spares_for)(frit_team t, View like, int numbers, Real *array)
{
    bool is_small = like.fixed & (numbers <= FRITI_CAREFUL_SPARE);
    bool in_use = FRITI_TEAMS && FRITI_WITH_LOCAL_ARRAYS && (friti_alone(t) & is_small);
    PRIV(spares) spares = {array, in_use};
    return spares;
}

/* An output for a careful route, of sizes that the compiler does not unroll loops over. */
FRIT_FN View PRIV(careful_output)(PRIV(spares) * spares, View A)
{
    if (FRITI_WITH_LOCAL_ARRAYS && spares->in_use) {
        A.data = spares->next;
        A.aligned = false;
        A.row_stride = 1;
        A.col_stride = A.rows;
        spares->next += A.rows * A.cols;
    }
#if FRITI_TEAMS
    A = PRIV(cold)(A);
#endif
    return A;
}

/* Copies an operand to its spare or back, if it has one. `shape` is the operand. */
FRIT_FN void PRIV(copy_spare)(PRIV(spares) spares, View from, View to, View shape)
{
    if (FRITI_WITH_LOCAL_ARRAYS && spares.in_use) {
        FRITI_UNROLLED (j, 0, shape.cols)
            FRITI_UNROLLED (i, 0, shape.rows)
                if (FN(stores)(shape, i, j)) FRIT_AT(to, i, j) = FRIT_AT(from, i, j);
    }
}

FRIT_FN View PRIV(careful_input)(PRIV(spares) * spares, View A)
{
    View copy = PRIV(careful_output)(spares, A);
    PRIV(copy_spare)(*spares, A, copy, A);
    return copy;
}

/* The workspace, which follows the operands. */
FRIT_FN Real *PRIV(careful_work)(PRIV(spares) spares, Real *work)
{
    return spares.in_use ? spares.next : work;
}

#endif

/* X = A^-1 B, leaving the factor of A in L, by the body for many right-hand sides alone. */
FRIT_FN Int PRIV(posv_many)(frit_team t, View A, View B, View L, View X)
{
    return PRIV(posv_sides)(t, A, B, L, X, true, false);
}
