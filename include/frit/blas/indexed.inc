/* Many small products by one team, whose operands are picked from stacks by lists of indices: the
 * joints of a kinematic tree, the blocks of a sparse matrix. A list that is NULL counts up from 0.
 * In a stack with a step of 1 an index is an offset in elements, and with a step of 0 every product
 * shares one matrix. No output may overlap an input. */

#ifndef FRITI_PACKED

FRIT_FN View PRIV(pick)(Stack s, const int *list, int p)
{
    return FN(stack_at)(s, list ? list[p] : p);
}

FRIT_FN void PRIV(share_factors)(frit_team t, Stack A, Stack B, Stack C)
{
    FRITI_ASSERT(A.first.rows == C.first.rows && A.first.cols == B.first.rows &&
                 B.first.cols == C.first.cols);
    PRIV(share)(t, A.first);
    PRIV(share)(t, B.first);
    PRIV(share)(t, C.first);
}

/* Element (i, j) of A B. */
FRIT_FN Real PRIV(row_by_column)(frit_team t, View A, View B, int i, int j)
{
    Real sum = 0;
    for (int k = 0; k < A.cols; k++)
        sum = FN(fma)(t, FN(get)(A, i, k), FN(get)(B, k, j), sum);
    return sum;
}

/* C[c_p] = alpha A[a_p] B[b_p] + beta C[c_p] for p below count. Writes those C, which may not
 * overlap each other, and does not read them when beta is 0. */
FRIT_FN void FN(gemm_indexed)(frit_team t, int count, Scalar alpha, Stack A, const int *a, Stack B,
                              const int *b, Scalar beta, Stack C, const int *c)
{
    PRIV(share_factors)(t, A, B, C);
    int rows = C.first.rows;
    FRIT_FOR_2D (t, element, p, rows * C.first.cols, count) {
        int i = element % rows, j = element / rows;
        if (!FN(stores)(C.first, i, j)) continue;
        View Cp = PRIV(pick)(C, c, p);
        Real sum = PRIV(row_by_column)(t, PRIV(pick)(A, a, p), PRIV(pick)(B, b, p), i, j);
        PRIV(accumulate)(t, alpha, sum, beta, &FRIT_AT(Cp, i, j));
    }
    frit_finish(t);
}

/* C[c_p] += alpha A[a_p] B[b_p] for p below count. Writes those C, which may repeat or overlap. The
 * additions are atomic and come in any order; an exact team makes them in order, a product at a
 * time. */
FRIT_FN void FN(gemm_scatter)(frit_team t, int count, Scalar alpha, Stack A, const int *a, Stack B,
                              const int *b, Stack C, const int *c)
{
    PRIV(share_factors)(t, A, B, C);
    if (t.exact || friti_alone(t)) {
        for (int p = 0; p < count; p++) {
            View Ap = PRIV(pick)(A, a, p), Bp = PRIV(pick)(B, b, p);
            FN(gemm)(frit_synced(t), alpha, Ap, Bp, 1, PRIV(pick)(C, c, p));
        }
    } else {
        int rows = C.first.rows;
        FRIT_FOR_2D (t, element, p, rows * C.first.cols, count) {
            int i = element % rows, j = element / rows;
            if (!FN(stores)(C.first, i, j)) continue;
            View Cp = PRIV(pick)(C, c, p);
            Real sum = PRIV(row_by_column)(t, PRIV(pick)(A, a, p), PRIV(pick)(B, b, p), i, j);
            friti_atomic_add(&FRIT_AT(Cp, i, j), alpha * sum);
        }
    }
    frit_finish(t);
}

#endif
