/* P A P' = L D L' for any symmetric matrix, where D has blocks of one or two rows. Storage and
 * failures are as in ldl.inc. A block of two at k keeps its off-diagonal element at (k + 1, k),
 * where L is zero.
 *
 * pivots[k] = p >= 0 marks a block of one, after exchanging k and p. pivots[k] = pivots[k + 1] =
 * -(p + 1) marks a block of two, after exchanging k + 1 and p. Exchanges move the finished columns
 * too, so that L is a plain triangle; in LAPACK's sytrf they do not. */

#define FRITI_BUNCH_KAUFMAN_ALPHA 0.6403882032022076 /* (1 + sqrt 17) / 8, for the least growth */

/* (x, y) = D^-1 (x, y) for the block of two at k. Its off-diagonal element dominates its
 * determinant, so dividing through by that avoids overflow. */
FRIT_FN void PRIV(solve_block)(frit_team t, View A, int k, Real *x, Real *y)
{
    Real off = FRIT_AT(A, k + 1, k), a = FRIT_AT(A, k, k) / off, c = FRIT_AT(A, k + 1, k + 1) / off;
    Real u = *x / off, v = *y / off, determinant = FN(fma)(t, a, c, PRIV(real)(-1));
    *x = FN(fma)(t, c, u, -v) / determinant;
    *y = FN(fma)(t, a, v, -u) / determinant;
}

#ifdef FRITI_PACKED
#include "bunch_kaufman_packed.inc"
#else

FRIT_FN int PRIV(block_rows)(int pivot)
{
    return pivot < 0 ? 2 : 1;
}

/* The row that was exchanged with the block's last. */
FRIT_FN int PRIV(block_partner)(int pivot)
{
    return pivot < 0 ? -(pivot + 1) : pivot;
}

/* The end of Bunch and Kaufman's rule, where the diagonal is small beside the greatest of its
 * column, which is in row p. in_row is the greatest off the diagonal of that row, and other is on
 * it.
 */
FRIT_FN int PRIV(block_by_rule)(int k, int p, Real diagonal, Real in_column, Real in_row,
                                Real other)
{
    const Real alpha = (Real)FRITI_BUNCH_KAUFMAN_ALPHA;
    if (diagonal > 0 && diagonal >= alpha * in_column * (in_column / in_row)) return k;
    return other >= alpha * in_row ? p : -(p + 1);
}

/* The pivot of step k, by Bunch and Kaufman's rule. Each lane finds it for itself. */
FRIT_FN int PRIV(choose_block)(View A, int k)
{
    const Real alpha = (Real)FRITI_BUNCH_KAUFMAN_ALPHA;
    if (k == A.rows - 1) return k;
    int p = PRIV(greatest_from)(FN(col)(A, k), k + 1);
    Real diagonal = PRIV(abs)(FRIT_AT(A, k, k)), in_column = PRIV(abs)(FRIT_AT(A, p, k));
    if (!(diagonal < alpha * in_column)) return k;

    Real in_row = in_column;
    for (int j = k + 1; j < A.rows; j++)
        if (j != p) in_row = PRIV(max)(in_row, PRIV(abs)(*PRIV(lower_element)(A, p, j)));
    return PRIV(block_by_rule)(k, p, diagonal, in_column, in_row, PRIV(abs)(FRIT_AT(A, p, p)));
}

/* Exchanges rows k and p and columns k and p. Element (p, k) stays. */
FRIT_FN void PRIV(exchange_symmetric)(frit_team t, View A, int k, int p)
{
    if (p == k) return;
    FRIT_FOR (t, j, A.rows) {
        Real *other = PRIV(lower_element)(A, p, j == k ? p : j);
        if (j != p) PRIV(exchange_if)(true, PRIV(lower_element)(A, k, j), other);
    }
}

/* ldl_step for a block of two. */
FRIT_FN void PRIV(ldl_double_step)(frit_team t, View A, int k)
{
    FRIT_FOR (t, below, A.rows - 2 - k) {
        int i = k + 2 + below;
        Real first = FRIT_AT(A, i, k), second = FRIT_AT(A, i, k + 1);
        PRIV(solve_block)(t, A, k, &first, &second);
        for (int j = k + 2; j <= i; j++)
            FRIT_AT(A, i, j) = FN(fma)(t, -second, FRIT_AT(A, j, k + 1),
                                       FN(fma)(t, -first, FRIT_AT(A, j, k), FRIT_AT(A, i, j)));
    }
    frit_sync(t);
    FRIT_FOR (t, below, A.rows - 2 - k) {
        int i = k + 2 + below;
        PRIV(solve_block)(t, A, k, &FRIT_AT(A, i, k), &FRIT_AT(A, i, k + 1));
    }
}

FRIT_FN bool PRIV(bad_block)(View A, int k, int rows)
{
    int last = k + rows - 1;
    return PRIV(bad_pivot)(FRIT_AT(A, last, k)) || !PRIV(is_finite)(FRIT_AT(A, k, k)) ||
           !PRIV(is_finite)(FRIT_AT(A, last, last));
}

/* The step at k. Returns the rows of its block, and brings *info up to date. */
FRIT_FN int PRIV(sytrf_step)(frit_team t, View A, int k, int *pivots, Real original, int *info)
{
    int pivot = PRIV(choose_block)(A, k), rows = PRIV(block_rows)(pivot);
    frit_sync(t);
    if (frit_rank(t) == 0) pivots[k] = pivots[k + rows - 1] = pivot;
    PRIV(exchange_symmetric)(t, A, k + rows - 1, PRIV(block_partner)(pivot));
    frit_sync(t);
    *info = PRIV(first_failure)(*info, PRIV(bad_block)(A, k, rows), k + 1);
    for (int j = k; j < k + rows; j++)
        *info = PRIV(refuse_growth)(*info, A.rows, PRIV(size_of_row)(FN(trans)(A), j, j), original);
    if (rows == 1)
        PRIV(ldl_step)(t, A, k);
    else
        PRIV(ldl_double_step)(t, A, k);
    return rows;
}

#if FRITI_TEAMS
#include "bunch_kaufman_panels.inc"
#endif

/* LD = the factors of A, where LD is A or does not overlap it. */
FRIT_FN int PRIV(sytrf_into)(frit_team t, View A, View LD, int *pivots)
{
    FRITI_ASSERT(A.rows == A.cols);
    PRIV(share)(t, A);
    PRIV(share)(t, LD);
    A = PRIV(as_lower)(A);
    LD = PRIV(as_lower)(LD);
#if FRITI_TEAMS
    if (FRITI_WITH_PANELS && PRIV(suits_blocking)(t, LD))
        return PRIV(sytrf_by_panels)(t, A, LD, pivots);
#endif
    PRIV(adopt)(t, A, LD);
    int info = 0;
    Real original = PRIV(size_before_growth)(t, FN(trans)(LD));
    for (int k = 0; k < LD.rows;)
        k += PRIV(sytrf_step)(t, LD, k, pivots, original, &info);
    frit_finish(t);
    return info;
}

/* P A P' = L D L'. Writes A's triangle and n pivots. A singular matrix fails, but still gets its
 * factors. Fails with FRIT_BREAKDOWN if the elements grow so much that they are inaccurate. */
FRIT_FN int FN(sytrf)(frit_team t, View A, int *pivots)
{
    friti_share_integers(t, pivots);
    return PRIV(sytrf_into)(t, A, A, pivots);
}

/* The 1-based index of the first block that is singular, or that frit_sytrf cannot have made. */
FRIT_FN int PRIV(check_blocks)(View LD, const int *pivots)
{
    for (int k = 0, rows; k < LD.rows; k += rows) {
        rows = PRIV(block_rows)(pivots[k]);
        if (k + rows > LD.rows || pivots[k + rows - 1] != pivots[k] ||
            PRIV(block_partner)(pivots[k]) >= LD.rows || PRIV(bad_block)(LD, k, rows))
            return k + 1;
    }
    return 0;
}

/* Takes from rows [from, to) of B the product of L's columns [k, k + rows) and those rows of B. */
FRIT_FN void PRIV(substitute_block)(frit_team t, View L, View B, int k, int rows, int from, int to)
{
    FRIT_FOR_2D (t, offset, j, to - from, B.cols) {
        int i = from + offset;
        for (int c = k; c < k + rows; c++)
            FRIT_AT(B, i, j) = FN(fma)(t, -FRIT_AT(L, i, c), FRIT_AT(B, c, j), FRIT_AT(B, i, j));
    }
    frit_sync(t);
}

FRIT_FN void PRIV(sytrs_general)(frit_team t, View LD, const int *pivots, View B)
{
    int n = LD.rows, rows;
    for (int k = 0; k < n; k += rows) {
        rows = PRIV(block_rows)(pivots[k]);
        PRIV(exchange_rows)(t, B, k + rows - 1, PRIV(block_partner)(pivots[k]));
    }
    frit_sync(t);
    for (int k = 0; k < n; k += rows) {
        rows = PRIV(block_rows)(pivots[k]);
        PRIV(substitute_block)(t, LD, B, k, rows, k + rows, n);
        FRIT_FOR (t, j, B.cols) {
            if (rows == 1)
                FRIT_AT(B, k, j) /= FRIT_AT(LD, k, k);
            else
                PRIV(solve_block)(t, LD, k, &FRIT_AT(B, k, j), &FRIT_AT(B, k + 1, j));
        }
    }
    frit_sync(t);
    for (int end = n; end > 0; end -= rows) {
        rows = PRIV(block_rows)(pivots[end - 1]);
        PRIV(substitute_block)(t, FN(trans)(LD), B, end - rows, rows, 0, end - rows);
    }
    for (int end = n; end > 0; end -= rows) {
        rows = PRIV(block_rows)(pivots[end - 1]);
        PRIV(exchange_rows)(t, B, end - 1, PRIV(block_partner)(pivots[end - 1]));
    }
    frit_sync(t);
}

/* B = A^-1 B, given the factors from frit_sytrf. Writes B. Fails too with the index of a pivot that
 * frit_sytrf cannot have made. */
FRIT_FN int FN(sytrs)(frit_team t, View LD, const int *pivots, View B)
{
    FRITI_ASSERT(LD.rows == LD.cols && LD.rows == B.rows);
    PRIV(share)(t, LD);
    PRIV(share_unmarked)(t, B);
    LD = PRIV(as_lower)(LD);
#if FRITI_TEAMS
    if (FRITI_WITH_PANELS && (PRIV(suits_blocking)(t, LD) & B.fixed & (B.cols > 0))) {
        if (PRIV(sytrs_by_panels)(t, LD, pivots, B))
            return PRIV(require_finite)(t, 0, B.row_major ? FN(trans)(B) : B);
        LD = PRIV(cold)(LD);
        B = PRIV(cold)(B);
    }
#endif
    int info = PRIV(check_blocks)(LD, pivots);
    if (info == 0) {
        PRIV(sytrs_general)(t, LD, pivots, B);
        info = PRIV(require_finite)(t, 0, B);
    }
    frit_finish(t);
    return info;
}

/* B = A^-1 B and A = its factors, as by frit_sytrf. Writes A's triangle, pivots and B. */
FRIT_FN int FN(sysv)(frit_team t, View A, int *pivots, View B)
{
    int factored = FN(sytrf)(frit_synced(t), A, pivots);
    return PRIV(info_of_both)(factored, FN(sytrs)(t, A, pivots, B));
}

/* Counts the positive, negative and zero eigenvalues of A, given its factors; pivots is NULL after
 * frit_sytrf_nopiv. Writes the three counts, which all lanes share. A pivot is zero only if it is
 * exactly so. Fails with FRIT_NOT_FINITE if the factors are not finite. */
FRIT_FN int FN(sytrf_inertia)(frit_team t, View LD, const int *pivots, int *counts)
{
    FRITI_ASSERT(LD.rows == LD.cols);
    PRIV(share)(t, LD);
    friti_share_integers(t, counts);
    if (frit_rank(t) == 0) {
        int positive = 0, negative = 0;
        for (int k = 0, rows; k < LD.rows; k += rows) {
            rows = pivots ? PRIV(block_rows)(pivots[k]) : 1;
            positive += rows == 2 || FRIT_AT(LD, k, k) > 0; /* a block of two is indefinite */
            negative += rows == 2 || FRIT_AT(LD, k, k) < 0;
        }
        counts[0] = positive;
        counts[1] = negative;
        counts[2] = LD.rows - positive - negative;
    }
    int info = PRIV(require_finite)(t, 0, PRIV(as_lower)(LD));
    frit_finish(t);
    return info;
}

#endif
