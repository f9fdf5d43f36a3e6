/* Noticing that elements grow in an elimination. Partial pivoting lets them double at every step,
 * as they do in Wilkinson's matrix and in multiple shooting, and rounding errors grow with them.
 * Growth is the 1-norm of a pivot's row over the greatest 1-norm of a row of A.
 *
 * Where no factors are kept, a row that has grown takes its greatest element as the pivot, as in
 * Neal and Poole's rook pivoting. That eliminates the column that was growing. Factors that are
 * kept have no place for an exchange of columns, so they fail if they grow too much. */

#if FRITI_ONCE
enum { FRITI_ELEMENT_GROWTH = 3 }; /* the most that is usual in a single element */
#endif

/* Whether n rows can grow enough to be worth watching. Each but the first can double, so a smaller
 * matrix loses at the very worst two of f32's digits, or three of f64's. */
FRIT_FN bool PRIV(can_grow)(int n)
{
    return n > (FRITI_BITS == 32 ? 8 : 12);
}

/* At this growth a residual can come near LAPACK's bound. Random, orthogonal and Hadamard
 * matrices of n rows reach about sqrt(n) / 2, and a few small ones 7. */
FRIT_FN Scalar PRIV(usual_growth)(int n)
{
    return 10 + (Scalar)n / 100;
}

/* The greatest growth that is let pass. It leaves about four digits in f32, and eleven in f64. */
FRIT_FN Scalar PRIV(tolerable_growth)(int n)
{
    return (8 + (Scalar)n / 8) * (FRITI_BITS == 32 ? 32 : 8192);
}

/* The 1-norm of row i from column `first` on. Each lane finds it for itself. */
FRIT_FN Real PRIV(size_of_row)(View A, int i, int first)
{
    Real size = PRIV(real)(0);
    int j = first;
    FRITI_ROLLED
    for (; j + 2 < A.cols; j += 3) { /* three at a time, so that the additions overlap */
        Real pair = PRIV(abs)(FRIT_AT(A, i, j)) + PRIV(abs)(FRIT_AT(A, i, j + 1));
        size += pair + PRIV(abs)(FRIT_AT(A, i, j + 2));
    }
    FRITI_ROLLED
    for (; j < A.cols; j++)
        size += PRIV(abs)(FRIT_AT(A, i, j));
    return size;
}

/* What growth is measured against: the greatest 1-norm of a row of A, which is full or marked
 * upper. Ends on a barrier. */
FRIT_FN Real PRIV(size_before_growth)(frit_team t, View A)
{
    if (!PRIV(can_grow)(A.rows)) return PRIV(real)(VAST);
    frit_team r = PRIV(reducers)(t);
    Real greatest = PRIV(real)(0);
    FRITI_ROLLED
    FRIT_FOR (r, i, A.rows)
        greatest = PRIV(max)(greatest, PRIV(size_of_row)(A, i, A.part == FRIT_UPPER ? i : 0));
    greatest = FN(team_max)(r, greatest);
    frit_sync(t);
    return greatest;
}

/* info, or FRIT_BREAKDOWN if it is 0 and a row of this size has grown too much. A row that is not
 * finite is left to the tests of the pivots. */
FRIT_FN Int PRIV(refuse_growth)(Int info, int n, Real size, Real original)
{
    Mask grown = (size > PRIV(tolerable_growth)(n) * original) & PRIV(is_finite)(size);
    return PRIV(first_failure)(info, grown, FRIT_BREAKDOWN);
}

/* Whether row k, of this size, has grown unusually, as a whole or in one element. Random growth is
 * spread along the row. A column that doubles shows in one element first, and is best stopped
 * early, since the next column may do the same and their errors add up. */
FRIT_FN Mask PRIV(has_grown)(View A, int k, Real size, Real original)
{
    Real greatest = PRIV(greatest_in_row)(FN(sub)(A, k, k, 1, A.cols - k), 0);
    return (size > PRIV(usual_growth)(A.rows) * original) |
           (greatest > (Scalar)FRITI_ELEMENT_GROWTH * original);
}

/* Looks at the pivot's row, once step k has exchanged rows. If it has grown and columns may move,
 * brings its greatest element onto the diagonal, and adds that to pivots[k]. Returns the info. */
FRIT_FN Int PRIV(watch_growth)(frit_team t, View A, int k, Real original, Int *pivots,
                               bool moves_columns, Int info)
{
    if (!PRIV(can_grow)(A.rows)) return info;
    Real size = PRIV(size_of_row)(A, k, k);
    if (!PRIV(ever)(size > (Scalar)FRITI_ELEMENT_GROWTH * original)) return info;
    Mask grown = moves_columns ? PRIV(has_grown)(A, k, size, original) : PRIV(integer)(0);
    if (PRIV(ever)(grown)) {
#ifdef FRITI_PACKED
        (void)t, (void)pivots;
        return PRIV(select_int)(grown, PRIV(integer)(FRITI_HARD_CASE), info);
#else
        int column = PRIV(greatest_from)(FN(row)(A, k), k);
        frit_sync(t);
        if (frit_rank(t) == 0) pivots[k] |= (column - k) << FRITI_ROW_BITS;
        PRIV(exchange_rows)(t, FN(trans)(A), k, column);
        frit_sync(t);
#endif
    }
    return PRIV(refuse_growth)(info, A.rows, size, original);
}

/* Puts back in order the unknowns, X's rows, that exchanges of columns have moved. X must be
 * visible to all lanes, and is not again until a barrier. */
FRIT_FN void PRIV(restore_unknowns)(frit_team t, View X, const Int *pivots)
{
    FRITI_ROLLED
    for (int k = X.rows - 1; k >= 0; k--)
        PRIV(exchange_rows)(t, X, k, k + (pivots[k] >> (int)FRITI_ROW_BITS));
}
