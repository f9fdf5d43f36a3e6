/* Eigenpairs of a graded matrix, whose rows differ widely in size, as those of a covariance in
 * mixed units do. The faster methods make errors of the size of epsilon times the largest element,
 * which may swamp the small eigenvalues. Two-sided Jacobi finds each of a definite matrix to its
 * own precision (Demmel and Veselic, "Jacobi's method is more accurate than QR", 1992). */

/* A row is small when its diagonal element is this many times below the largest, so that the faster
 * methods would lose three digits of its eigenvalue. */
#define FRITI_GRADED_DIAGONAL 1024

/* Its other elements must be small too, as they are if the matrix is definite. That passes over a
 * diagonal element that is near zero by chance. */
#define FRITI_GRADED_ROW 16

/* Whether the symmetric A has a small row. */
FRIT_FN Mask PRIV(is_graded)(frit_team t, View A)
{
    Real largest = PRIV(real)(0);
    for (int j = 0; j < A.rows; j++)
        largest = PRIV(max)(largest, PRIV(abs)(FRIT_AT(A, j, j)));
    Mask graded = PRIV(integer)(0);
    FRIT_FOR (t, i, A.rows) {
        Mask small = PRIV(abs)(FRIT_AT(A, i, i)) * FRITI_GRADED_DIAGONAL < largest;
        FRITI_ROLLED
        for (int j = 0; j < A.rows && PRIV(ever)(small); j++)
            small &= PRIV(abs)(FN(get)(A, i, j)) * FRITI_GRADED_ROW < largest;
        graded |= small;
    }
    return PRIV(any)(t, graded);
}

/* By one lane: finds the rotation that zeroes b_pq, unless that is negligible beside b_pp and b_qq.
 * Applies it to both sides of the 2x2 block of p and q. */
FRIT_FN PRIV(rotation) PRIV(annihilate)(frit_team t, View B, int p, int q)
{
    Real first = FRIT_AT(B, p, p), second = FRIT_AT(B, q, q), off = FRIT_AT(B, p, q);
    Real negligible = EPSILON / 2 * PRIV(sqrt)(PRIV(abs)(first)) * PRIV(sqrt)(PRIV(abs)(second));
    Real zero = PRIV(real)(0), one = PRIV(real)(1), half = PRIV(real)((Scalar)0.5);
    PRIV(rotation) r = {one, zero, PRIV(abs)(off) > negligible, PRIV(integer)(0)};
    if (!PRIV(ever)(r.turns)) return r;

    /* As in jacobi_rotation, but scaled for each pair, since the squares may be out of range. */
    Real gap = FN(mul)(t, second, half) - FN(mul)(t, first, half);
    Real scale = PRIV(unit_scale)(PRIV(max)(PRIV(abs)(gap), PRIV(abs)(off)));
    Real run = FN(mul)(t, PRIV(abs)(gap), scale), rise = PRIV(select)(gap < 0, -off, off) * scale;
    Real along = run + PRIV(sqrt)(FN(fma)(t, run, run, FN(mul)(t, rise, rise)));
    Real tangent = PRIV(select)(r.turns, rise / along, zero);
    r.c = 1 / PRIV(sqrt)(FN(fma)(t, tangent, tangent, one));
    r.s = tangent * r.c;

    FRIT_AT(B, p, p) = FN(fma)(t, -tangent, off, first);
    FRIT_AT(B, q, q) = FN(fma)(t, tangent, off, second);
    FRIT_AT(B, p, q) = PRIV(select)(r.turns, zero, FRIT_AT(B, p, q));
    FRIT_AT(B, q, p) = PRIV(select)(r.turns, zero, FRIT_AT(B, q, p));
    return r;
}

/* A = A J, for the rotations J of one round, but for their own 2x2 blocks if those are done.
 * Neighbouring lanes take neighbours in memory: the same row of several pairs, or else several rows
 * of one. */
FRIT_FN void PRIV(apply_round)(frit_team t, View A, int round, const Real *cosines,
                               const Real *sines, bool blocks_are_done)
{
    enum { IN_FLIGHT = FRITI_TEAMS ? 4 : 1 }; /* rows, as a large matrix may be in slow memory */
    int n = A.rows, pairs = (n - 1 + round % 2) / 2, p, q;
    int together = A.fixed && n >= FRITI_LEAST_LARGE_ORDER ? IN_FLIGHT : 1;
    int sharers = friti_max(1, A.row_major ? friti_size(t) / friti_max(1, n / 2)
                                           : friti_min(friti_size(t), FRIT_WARP_SIZE));
    FRITI_ROLLED
    FRIT_FOR (t, task, pairs * sharers) {
        int k = A.row_major && sharers > 1 ? task % pairs : task / sharers;
        int sharer = A.row_major && sharers > 1 ? task / pairs : task % sharers;
        Real c = cosines[k], s = sines[k];
        if (!PRIV(ever)(s != 0)) continue;
        PRIV(pair_of_round)(n, round, k, &p, &q);
        FRITI_ROLLED
        for (int first = sharer; first < n; first += together * sharers) {
            Real x[IN_FLIGHT], y[IN_FLIGHT];
            FRITI_UNROLLED (u, 0, together) {
                int i = first + u * sharers;
                x[u] = FRIT_AT(A, i < n ? i : first, p);
                y[u] = FRIT_AT(A, i < n ? i : first, q);
            }
            FRITI_UNROLLED (u, 0, together) {
                int i = first + u * sharers;
                if (i >= n || (blocks_are_done && (i == p || i == q))) continue;
                PRIV(rotate_pair)(t, c, s, &x[u], &y[u]);
                FRIT_AT(A, i, p) = x[u];
                FRIT_AT(A, i, q) = y[u];
            }
        }
    }
}

/* B = J'B J and W = W J, for the rotations J of one round. `angles` is a temporary of n numbers.
 * Returns whether any of this lane's pairs turned. Ends on a barrier. */
FRIT_FN Mask PRIV(two_sided_round)(frit_team t, View B, View W, int round, Real *angles)
{
    int n = B.rows, pairs = (n - 1 + round % 2) / 2, p, q;
    Real *cosines = angles, *sines = angles + pairs;
    Mask turned = PRIV(integer)(0);
    FRITI_ROLLED
    FRIT_FOR (t, k, pairs) {
        PRIV(pair_of_round)(n, round, k, &p, &q);
        PRIV(rotation) r = PRIV(annihilate)(t, B, p, q);
        cosines[k] = r.c;
        sines[k] = r.s;
        turned |= r.turns;
    }
    frit_sync(t);
    PRIV(apply_round)(t, W, round, cosines, sines, false);
    PRIV(apply_round)(t, B, round, cosines, sines, true);
    frit_sync(t);
    PRIV(apply_round)(t, FN(trans)(B), round, cosines, sines, true);
    frit_sync(t);
    return turned;
}

/* Leaves eigenvectors of the symmetric A in W, and eigenvalues in d: NaN if A is not finite. B is a
 * temporary, which may lie over A. Returns whether the sweeps ran out. Ends on a barrier. */
FRIT_FN Mask PRIV(diagonalize_graded)(frit_team t, View A, View W, Real *d, View B)
{
    int n = A.rows;
    Mask not_finite = PRIV(integer)(0);
    FRITI_ROLLED
    FRIT_FOR (t, e, n * n) {
        Real a = FN(get)(A, e / n, e % n);
        not_finite |= PRIV(is_finite)(a) == 0;
        FRIT_AT(W, e / n, e % n) = a;
    }
    not_finite = PRIV(any)(t, not_finite);
    frit_sync(t);
    FRITI_ROLLED
    FRIT_FOR (t, e, n * n) {
        int i = e / n, j = e % n;
        FRIT_AT(B, i, j) = PRIV(select)(not_finite, PRIV(nan)(), FRIT_AT(W, i, j));
        FRIT_AT(W, i, j) = PRIV(real)(i == j);
    }
    frit_sync(t);

    Mask active = PRIV(integer)(0) == 0;
    FRITI_ROLLED
    for (int sweep = 0; sweep < FRITI_JACOBI_SWEEPS && PRIV(ever)(active); sweep++) {
        Mask turned = PRIV(integer)(0);
        FRITI_ROLLED
        for (int round = 0; round < n; round++)
            turned |= PRIV(two_sided_round)(t, B, W, round, d);
        active = PRIV(any)(t, turned);
    }
    FRIT_FOR (t, j, n)
        d[j] = FRIT_AT(B, j, j);
    frit_sync(t);
    return active;
}
