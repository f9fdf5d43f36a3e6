/* Eigenpairs of a large graded matrix that is positive definite, by whole warps.
 *
 * With A = L L', they are the left singular vectors of L and the squares of its singular values.
 * The grading is in the rows of L, which rotations of columns do not mix, so each value comes to
 * its own precision. Pivoting leaves the columns nearly orthogonal, and the sweeps are few (Veselic
 * and Hari, "A note on a one-sided Jacobi algorithm", 1989). */

/* The first of the greatest of n numbers, and that in *greatest. Each warp finds it for itself. */
FRIT_FN int PRIV(first_greatest)(frit_team t, const Real *x, int n, Real *greatest)
{
    int lane = (unsigned)t.rank % FRIT_WARP_SIZE, best = lane;
    for (int i = lane + FRIT_WARP_SIZE; i < n; i += FRIT_WARP_SIZE)
        best = x[i] > x[best] ? i : best;
    *greatest = PRIV(butterfly)(t, FRITI_FULL_WARP, FRITI_MAX, x[best], FRIT_WARP_SIZE, 1);
    unsigned holders = friti_warp_ballot(FRITI_FULL_WARP, x[best] == *greatest);
    int first = friti_count_bits(~holders & (holders - 1));
    return (int)friti_warp_shuffle(FRITI_FULL_WARP, (unsigned)best, first, FRIT_WARP_SIZE);
}

/* Replaces the symmetric W by an L with L L' = W, by Cholesky's elimination of the greatest
 * diagonal element each time. Nothing is swapped, so L is not triangular. Returns false unless
 * every pivot is above `least`. `diagonal` and l are padded temporaries. Ends on a barrier. */
FRIT_FN bool PRIV(factor_with_pivoting)(frit_team t, View W, Real least, Real *diagonal, Real *l)
{
    int n = W.cols, runs = PRIV(runs_in)(n);
    FRIT_FOR (t, i, runs * FRITI_RUN_LENGTH) {
        diagonal[i] = i < n ? FRIT_AT(W, i, i) : 0;
        l[i] = 0;
    }
    frit_sync(t);
    FRITI_ROLLED
    for (int step = 0; step < n; step++) {
        Real pivot;
        int p = PRIV(first_greatest)(t, diagonal, n, &pivot);
        if (!friti_agree(t, pivot > least)) return false;

        /* A row that has been eliminated is marked by -VAST, and has zeros from then on. */
        Real root = PRIV(sqrt)(pivot), inverse = PRIV(quick_reciprocal)(root);
        FRITI_ROLLED
        FRIT_FOR (t, i, n) {
            bool remains = i != p && diagonal[i] != -VAST;
            l[i] = remains ? PRIV(quotient)(t, FRIT_AT(W, i, p), root, inverse) : 0;
            FRIT_AT(W, i, p) = i == p ? root : l[i];
            diagonal[i] = remains ? FN(fma)(t, -l[i], l[i], diagonal[i]) : -VAST;
        }
        frit_sync(t);
        FRITI_ROLLED
        FRIT_FOR (t, index, n * runs) {
            int j = (unsigned)index / runs, r = (unsigned)index % runs;
            PRIV(run) *column = PRIV(runs_of_column)(W, j);
            if (l[j] != 0) column[r] = PRIV(run_axpy)(t, -l[j], ((PRIV(run) *)l)[r], column[r]);
        }
    }
    frit_sync(t);
    return true;
}

/* Replaces s.W, as load_padded leaves it, by multiples of its eigenvectors, and leaves their values
 * in s.d. Returns false if it is not definite, or spans too much for Jacobi. Ends on a barrier. */
FRIT_FN bool PRIV(diagonalize_definite)(frit_team t, PRIV(merge_space) s)
{
    /* So the squared lengths of the columns are in Jacobi's range. */
    const Scalar size = (Scalar)FRITI_JACOBI_SIZE * FRITI_JACOBI_SIZE;
    const Scalar least = 4 * PRIV(jacobi_floor)();
    int n = s.W.cols;
    PRIV(scale_padded)(t, 1, size, s.W);
    if (!PRIV(factor_with_pivoting)(t, s.W, least, s.d, s.z)) return false;
    if (PRIV(orthogonalize_padded)(t, s.W, FN(sub)(s.W, 0, 0, 0, n), s.counts)) return false;
    PRIV(measure_columns)(t, s.W, s.z);
    bool in_range = true;
    FRIT_FOR (t, j, n) {
        in_range &= s.z[j] * s.z[j] > least;
        s.d[j] = s.z[j] * s.z[j] / size;
    }
    frit_sync(t);
    return frit_all(t, in_range);
}
