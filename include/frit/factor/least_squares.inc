/* Least squares: the X of least norm among those that minimise |A X - B|, for m x n A. As in
 * LAPACK, B has max(m, n) rows; the first m hold the right-hand sides, and the first n get X.
 *
 * A column counts as dependent when its distance from the span of the others is negligible beside
 * its own length. So the number of rows has no bearing on whether the columns are independent, and
 * neither have their scales. Input or a solution that is not finite fails with FRIT_NOT_FINITE. */

#include "balance_rows.inc"
#include "pivoted_qr.inc"
#if FRITI_TEAMS
#include "least_squares_grid.inc"
#include "least_norm_grid.inc"
#endif

/* The relative distance that rounding alone can put between a column and the span that holds it,
 * after a factorisation whose sums had the errors of so many terms. */
FRIT_FN Scalar PRIV(rank_tolerance)(int columns, int terms)
{
    return EPSILON * (Scalar)(8 + friti_max(columns, terms));
}

/* The first count rows of A, where count is a constant if A's sizes are. */
FRIT_FN View PRIV(top_rows)(View A, int count)
{
    return PRIV(block)(A, 0, 0, count, A.cols);
}

/* The index, from 1, of a column of R that nearly depends on those before it, or 0. It looks at
 * each pair of columns, so it misses a dependence that builds up over many. */
FRIT_FN Int PRIV(dependent_by_pairs)(frit_team lane, View R, Scalar tolerance)
{
    Int info = PRIV(integer)(0);
    FRITI_ROLLED
    for (int k = 0; k < R.cols; k++) {
        /* Column k's rounding errors turn the span by so much, which moves the later columns. */
        Real length = FN(nrm2)(lane, FN(sub)(R, 0, k, k + 1, 1));
        Real turn = tolerance * length / PRIV(abs)(FRIT_AT(R, k, k));
        info = PRIV(first_failure)(info, (turn < 1) == 0, k + 1);
        FRITI_ROLLED
        for (int j = k + 1; j < R.cols; j++) {
            Mask dependent = PRIV(abs)(FRIT_AT(R, j, j)) <= turn * PRIV(abs)(FRIT_AT(R, k, j));
            info = PRIV(first_failure)(info, dependent, j + 1);
        }
    }
    return info;
}

/* The index, from 1, of a column of R that the solution x shows to be dependent, or 0. It does if
 * R x, or if A is wide R'x, is no more than the rounding errors of its own terms. The columns are
 * taken at unit length. Each lane finds it for itself. */
FRIT_FN Int PRIV(dependent_by_solution)(frit_team lane, View R, View x, bool wide, Scalar tolerance)
{
    Real greatest_term = PRIV(real)(0), greatest_sum = PRIV(real)(0);
    Int culprit = PRIV(integer)(0);
    View solved = wide ? FN(trans)(R) : R;
    FRITI_ROLLED
    for (int k = 0; k < R.cols; k++) {
        Real length = FN(nrm2)(lane, FN(sub)(R, 0, k, k + 1, 1)), sum = PRIV(real)(0);
        FRITI_ROLLED
        for (int j = wide ? 0 : k; j < (wide ? k + 1 : R.cols); j++)
            sum = FN(fma)(lane, FRIT_AT(solved, k, j), FRIT_AT(x, j, 0), sum);
        Real term = PRIV(abs)(wide ? FRIT_AT(x, k, 0) : FRIT_AT(x, k, 0) * length);
        culprit = PRIV(select_int)(term > greatest_term, PRIV(integer)(k + 1), culprit);
        greatest_term = PRIV(max)(greatest_term, term);
        greatest_sum = PRIV(max)(greatest_sum, PRIV(abs)(wide ? sum / length : sum));
    }
    Mask dependent = (greatest_sum < tolerance * greatest_term) & PRIV(is_finite)(greatest_term);
    return PRIV(select_int)(dependent, culprit, PRIV(integer)(0));
}

/* B = X, for A of full rank, by the QR factorisation of A, or of A' if A is wide. Writes that over
 * A and the min(m, n) elements of tau, and writes B. Fails with the index of a column (if A is
 * wide, a row) that depends on the others to within rounding. frit_gelsy takes any rank. */
FRIT_FN Int FN(gels)(frit_team t, View A, View tau, View B)
{
    FRITI_ASSERT(B.rows == friti_max(A.rows, A.cols));
    frit_team inner = frit_synced(t), lane = frit_lane(t);
    bool wide = A.rows < A.cols;
    View QR = wide ? FN(trans)(A) : A, R = FN(upper)(PRIV(top_rows)(QR, QR.cols));
    View top = PRIV(fixed_if)(PRIV(top_rows)(B, QR.cols), B.fixed && A.fixed);

    Int info = FN(geqrf)(inner, QR, tau);
    Scalar tolerance = PRIV(rank_tolerance)(R.cols, friti_min(QR.rows, 2 * FRITI_SUM_BLOCK));
    info = PRIV(info_of_both)(info, PRIV(dependent_by_pairs)(lane, R, tolerance));
    if (wide)
        FN(fill)(inner, PRIV(real)(0), PRIV(corner)(B, A.rows, 0));
    else
        FN(ormqr_trans)(inner, QR, tau, B);
    FN(trsm)(inner, wide ? FN(trans)(R) : R, top);
    FRITI_ROLLED
    for (int j = 0; j < B.cols; j++) {
        Int culprit = PRIV(dependent_by_solution)(lane, R, FN(col)(top, j), wide, tolerance);
        info = PRIV(info_of_both)(info, culprit);
    }
    if (wide) {
        frit_sync(t);
        FN(ormqr)(inner, QR, tau, B);
    }
    info = PRIV(require_finite)(t, info, B);
    frit_finish(t);
    return info;
}

/* frit_gelsy's problem, with m rows in B and n in X. The general body works in F, which is shaped
 * like A, and in S, which has max(m, n) rows. */
typedef struct {
    View A, B, X, F, S;
    bool in_place; /* F is A, and B and X are the top of S; otherwise none overlaps another */
    Scalar rcond;
    Int *rank, *pivots;
    Real *work;
} PRIV(gelsy_problem);

/* Solves a problem whose rank is clearly full, if a fast body suits it. Otherwise the problem is
 * for PRIV(gelsy_general). Callers make both calls themselves, since NVIDIA's compiler optimises
 * that long body again in each function that it is inlined through. */
FRIT_FN bool PRIV(gelsy_quickly)(frit_team t, PRIV(gelsy_problem) * p)
{
    PRIV(share_unmarked)(t, p->F);
    PRIV(share_unmarked)(t, p->S);
#if FRITI_TEAMS
    int m = p->A.rows, n = p->A.cols, sides = p->B.cols;
    bool fixed = p->A.fixed & p->B.fixed & p->X.fixed;
    bool in_lanes =
        PRIV(can_hold_columns)(t, fixed & (m >= n), p->A, n + sides + 1, FRITI_COST_OF_GELSY);
    bool tall = !in_lanes & PRIV(suits_least_squares_grid)(t, fixed, m, n, sides, !p->in_place);
    bool wide = !p->in_place & PRIV(suits_least_norm_grid)(t, fixed, m, n, sides);
    if (!(in_lanes | tall | wide)) return false;

    if (p->rank && frit_rank(t) == 0) *p->rank = friti_min(m, n);
    int terms = in_lanes ? m : friti_qr_most_roundings(m, n);
    Scalar wary = PRIV(max)(p->rcond, PRIV(rank_tolerance)(n, terms));
    View tau = FN(mat_like)(p->work, friti_min(m, n), 1, p->A);
    if (FRITI_WITH_QR_COLUMNS && in_lanes) {
        bool done = friti_is_holder(t) &&
                    PRIV(least_squares_in_registers)(friti_holders(t), p->A, p->B, p->X, wary);
        if (friti_conclude(t, done)) return true;
    }
    if (FRITI_WITH_QR_GRID && FRITI_WITH_TALL_SYSTEMS && tall)
        if (PRIV(least_squares_on_grid)(t, p->A, p->B, p->X, p->F, tau, wary)) return true;
    if (FRITI_WITH_QR_GRID && FRITI_WITH_WIDE_SYSTEMS && wide)
        if (PRIV(least_norm_on_grid)(t, p->A, p->B, p->X, FN(trans)(p->F), tau, wary)) return true;
    p->A = PRIV(cold)(p->A);
    p->B = PRIV(cold)(p->B);
    p->X = PRIV(cold)(p->X);
    p->F = PRIV(cold)(p->F);
    p->S = PRIV(cold)(p->S);
#endif
    return false;
}

/* The careful route, for any shape and rank. */
FRIT_FN Int PRIV(gelsy_general)(frit_team t, const PRIV(gelsy_problem) * p, bool long_rows)
{
    int m = p->A.rows, n = p->A.cols, steps = friti_min(m, n);
    Scalar tolerance = p->rcond > 0 ? p->rcond : PRIV(rank_tolerance)(n, 0);
    View lengths = FN(vec)(p->work, n), spare = FN(vec)(p->work + n, n);
    View sides = PRIV(top_rows)(p->S, m), X = FN(sub)(p->S, 0, 0, n, p->S.cols);
    View R = FN(sub)(p->F, 0, 0, steps, n);
    PRIV(share)(t, lengths);

    /* A wide system is tried with balanced rows if it can be read again, should that fail. */
    Mask balances = PRIV(integer)(0);
    if (m < n && !p->in_place && p->rcond == 0) balances = PRIV(has_uneven_rows)(t, p->A);
    Int found, info;
    bool refines = false; /* the solution that is in p->X */
    FRITI_ROLLED
    for (;;) {
        if (!p->in_place) {
            PRIV(copy_rolled)(t, p->A, p->F);
            PRIV(copy_rolled)(t, p->B, sides);
            frit_sync(t);
        }
        if (refines) PRIV(write_residuals)(t, p->A, p->X, p->B, sides);
        if (PRIV(ever)(balances)) PRIV(balance_rows)(t, balances, p->F, sides);

        found = PRIV(pivoted_qr)(t, p->F, sides, tolerance, p->pivots, lengths, spare);
        Mask bad = PRIV(sees_not_finite_rolled)(t, R);
        if (steps > 0) bad |= PRIV(sees_not_finite_rolled)(t, lengths);
        bad = PRIV(any)(t, bad | PRIV(sees_not_finite_rolled)(t, sides));
        info = PRIV(first_failure)(PRIV(integer)(0), bad, FRIT_NOT_FINITE);
        Mask doubtful =
            PRIV(rank_is_doubtful)(t, R, found, lengths, tolerance, spare) & (info == 0);
#ifdef FRITI_PACKED
        info = PRIV(first_failure)(info, doubtful, FRITI_HARD_CASE);
        PRIV(solve_trapezoid)(t, R, found, X, lengths, spare, long_rows);
#else
        if (doubtful)
            found = PRIV(solve_by_truncated_svd)(t, R, found, X, lengths, tolerance, spare);
        else
            PRIV(solve_trapezoid)(t, R, found, X, lengths, spare, long_rows);
#endif
        if (p->rank && frit_rank(t) == 0) *p->rank = found;
        FN(laswp_reverse)(frit_synced(t), X, p->pivots, 0, steps);
        if (refines) PRIV(add_rolled)(t, p->X, X);

        bad = PRIV(any)(t, PRIV(sees_not_finite_rolled)(t, X));
        info = PRIV(first_failure)(info, bad, FRIT_NOT_FINITE);
        if (!PRIV(ever)(balances)) break;

        PRIV(fit) fit = PRIV(fit_of)(t, p->A, X, p->B);
        Mask is_unsolved = fit.misses | (info != 0) | (found < steps);
#ifdef FRITI_PACKED
        info = PRIV(select_int)(balances & (is_unsolved | fit.is_rough),
                                PRIV(integer)(FRITI_HARD_CASE), info);
        break;
#else
        if (!is_unsolved && (refines || !fit.is_rough)) break;
        balances = refines = !is_unsolved;
        if (refines) PRIV(copy_rolled)(t, X, p->X);
        frit_sync(t);
#endif
    }
    if (!p->in_place) PRIV(copy_rolled)(t, X, p->X);
    frit_sync(t);
    return PRIV(first_failure)(info, found < steps, FRIT_RANK_DEFICIENT);
}

#define FRIT_GELSY_WORK(n) (2 * (n))

/* B = X, for A of any shape and rank, by a complete orthogonal factorisation or, where the rank is
 * unclear, a truncated singular value decomposition. A column within the relative distance rcond of
 * the others' span is dependent; 0 asks for (8 + n) epsilon. If A is wide or deficient, so is a
 * direction that errors of that size in longer columns could stand in for. Writes B and, unless it
 * is NULL, *rank, which all lanes share. A, min(m, n) pivots and FRIT_GELSY_WORK(n) numbers of work
 * are its workspace. Warns FRIT_RANK_DEFICIENT if the rank is below min(m, n). */
FRIT_FN Int FN(gelsy)(frit_team t, View A, View B, Scalar rcond, Int *rank, Int *pivots, Real *work)
{
    FRITI_ASSERT(B.rows == friti_max(A.rows, A.cols));
    friti_share_integers(t, rank);
    friti_share_integers(t, pivots);
    View sides = PRIV(top_rows)(B, A.rows), X = PRIV(top_rows)(B, A.cols);
    PRIV(gelsy_problem) p = {A, sides, X, A, B, true, rcond, rank, pivots, work};
    if (PRIV(gelsy_quickly)(t, &p)) return PRIV(integer)(0);
    return PRIV(gelsy_general)(t, &p, friti_is_long_sum(A.cols));
}
