/* The gain of one step of the Riccati recursion. */

/* Whether this lane sees a diagonal element of L that is far from the first. */
FRIT_FN Mask PRIV(sees_grading)(frit_team t, View L)
{
    const Scalar far = 32; /* so that no two are further apart than about the tolerable loss */
    Mask graded = PRIV(integer)(0);
    FRIT_FOR (t, j, L.rows) {
        Real own = FRIT_AT(L, j, j), first = FRIT_AT(L, 0, 0);
        graded |= (own > far * first) | (first > far * own);
    }
    return graded;
}

/* Whether the elimination has carried the rounding errors of a strong control into the gain of a
 * weak one, where they outweigh the greatest gain. `diagonal` holds that of L L', and `sizes` is a
 * temporary of as many numbers. */
FRIT_FN Mask PRIV(is_gain_swamped)(frit_team t, View L, View gain, View diagonal, View sizes)
{
    FRIT_FOR (t, j, gain.rows) {
        Real size = PRIV(real)(0);
        for (int c = 0; c < gain.cols; c++)
            size = PRIV(max)(size, PRIV(abs)(FRIT_AT(gain, j, c)));
        FRIT_AT(sizes, j, 0) = size;
    }
    frit_sync(t);
    Real greatest = PRIV(real)(0), terms = PRIV(real)(0);
    for (int j = 0; j < L.rows; j++)
        greatest = PRIV(max)(greatest, FRIT_AT(sizes, j, 0));
    FRIT_FOR (t, j, L.rows) {
        Real inverse_pivot = 1 / (FRIT_AT(L, j, j) * FRIT_AT(L, j, j));
        Real own = FRIT_AT(diagonal, j, 0) * inverse_pivot * FRIT_AT(sizes, j, 0);
        for (int k = 0; k < L.cols; k++) {
            if (k >= j) continue;
            Real element = PRIV(abs)(FRIT_AT(L, j, k)), root = FRIT_AT(L, k, k);
            Real from_earlier = element * root * inverse_pivot * FRIT_AT(sizes, k, 0);
            Real to_earlier = element / root * own;
            terms = PRIV(max)(terms, PRIV(max)(from_earlier, to_earlier));
        }
    }
    return PRIV(any)(t, PRIV(has_cancelled)(greatest, terms));
}

/* Whether the gain from the factor L of R + B'P B is too inaccurate. `spare` has a row for each
 * control, and a column for each state. With one state there is no room to tell, so it is. */
FRIT_FN Mask PRIV(gain_is_doubtful)(frit_team t, View L, View gain, View spare)
{
    if (spare.cols < 2) return PRIV(integer)(0) == 0;
    Mask poor = PRIV(any)(t, PRIV(sees_poor_pivot)(t, L, PRIV(tolerable_loss)()));
    View diagonal = PRIV(block)(spare, 0, 0, L.rows, 1), sums = PRIV(block)(spare, 0, 1, L.rows, 1);
    FRIT_FOR (t, j, L.rows)
        FRIT_AT(diagonal, j, 0) = PRIV(diagonal_of_product)(t, L, j);
    frit_sync(t);
    poor |= PRIV(is_ill_conditioned)(t, L, diagonal, sums);
    frit_sync(t);
    poor |= PRIV(is_gain_swamped)(t, L, gain, diagonal, sums);
    frit_sync(t);
    return poor;
}

/* Whether this lane sees a term of the first row of B'P or B'P A underflow. */
FRIT_FN Mask PRIV(sees_gain_underflow)(frit_team t, View P, View A, View B)
{
    Mask underflows = PRIV(integer)(0);
    FRIT_FOR (t, i, B.cols ? B.rows : 0) {
        Real b = FN(get)(B, i, 0), p = FRIT_AT(P, i, i);
        underflows |=
            PRIV(product_underflows)(b, p) | PRIV(product_underflows)(b * p, FN(get)(A, i, i));
    }
    return underflows;
}

#ifndef FRITI_PACKED

/* Whether all of B'P or B'P A has lost its digits to underflow, although the gain may be in range.
 * L is the factor of R + B'P B. */
FRIT_FN bool PRIV(has_gain_underflowed)(frit_team t, View P, View A, View B, View L)
{
    const double least = (double)TINY / PRIV(tolerable_loss)();
    double p = FN(amax)(t, P), a = FN(amax)(t, A);
    double b = FN(amax)(t, B), root = FRIT_AT(L, 0, 0);
    bool is_in_range = p / root * (b / root) * a >= TINY;
    return is_in_range && (p * b < least || p * b * a < least);
}

#endif

/* frit_riccati_gain, with P read as it is marked. */
FRIT_FN Int PRIV(riccati_gain_of)(frit_team t, View P, View A, View B, View R, Real rho, View gain,
                                  Real *work)
{
    int n = B.rows, m = B.cols;
    FRITI_ASSERT(P.rows == n && P.cols == n && A.rows == n && A.cols == n);
    FRITI_ASSERT(R.rows == m && R.cols == m && gain.rows == m && gain.cols == n);
    frit_team all = frit_synced(t), unsynced = frit_nosync(t);
    View PB = FN(mat_like)(work, n, m, B), H = FN(mat_like)(work + n * m, m, m, B);
    PRIV(share)(t, R);
    R = PRIV(as_lower)(R);
    FRIT_FOR_2D (t, i, j, m, m)
        FRIT_AT(H, i, j) =
            i < j ? PRIV(real)(0) : FRIT_AT(R, i, j) + (i == j ? rho : PRIV(real)(0));
    FN(gemm)(all, 1, P, B, 0, PB);
    FN(gemm)(unsynced, 1, FN(trans)(PB), A, 0, gain);
    FN(gemm)(all, 1, FN(trans)(PB), B, 1, H);
    Int info = PRIV(posv_many)(all, H, gain, H, gain);
    Mask underflows = PRIV(sees_gain_underflow)(t, P, A, B), suspect = PRIV(integer)(0);

    /* The losses of several pivots multiply, so even a modest one calls for a closer look. */
    const Scalar modest_loss = 16;
    if (m > 1)
        suspect = (info != 0) | PRIV(sees_poor_pivot)(t, H, modest_loss) | PRIV(sees_grading)(t, H);
    View spare = FN(mat_like)(work, m, n, B);
#ifdef FRITI_PACKED
    Mask doubt = underflows;
    if (PRIV(ever)(suspect))
        doubt |= suspect & ((info != 0) | PRIV(gain_is_doubtful)(t, H, gain, spare));
    return PRIV(select_int)(doubt, PRIV(integer)(FRITI_HARD_CASE), info);
#else
    if (!FRITI_SELDOM(PRIV(any_doubt)(t, suspect | underflows))) return info;
    frit_team diverted = PRIV(diverted)(t);
    if (info == 0 && frit_any(diverted, underflows)) {
        bool is_lost = PRIV(has_gain_underflowed)(diverted, P, A, B, H);
        frit_sync(diverted);
        if (is_lost) return FRIT_BREAKDOWN;
    }
    if (m < 2 || n == 0 || !frit_any(diverted, suspect)) return info;
    if (info == 0 && !PRIV(gain_is_doubtful)(diverted, H, gain, spare)) return 0;
    Real array[FRITI_CAREFUL_SPARE];
    PRIV(spares) spares = PRIV(spares_for)(t, B, 2 * n * n + 3 * n * m + 2 * m * m, array);
    P = PRIV(careful_input)(&spares, P);
    A = PRIV(careful_input)(&spares, A);
    B = PRIV(careful_input)(&spares, B);
    R = PRIV(careful_input)(&spares, FN(symmetric)(R));
    View result = PRIV(careful_output)(&spares, gain);
    int failure = PRIV(riccati_gain_carefully)(diverted, P, A, B, R, rho, result,
                                               PRIV(careful_work)(spares, work));
    PRIV(copy_spare)(spares, result, gain, gain);
    frit_finish(t);
    return failure && info ? info : failure; /* a pivot keeps its place in the first order */
#endif
}

#define FRIT_RICCATI_GAIN_WORK(states, controls) ((controls) * ((states) + (controls)))

/* gain = (R + B'P B + rho I)^-1 B'P A, for symmetric P and R, of which the triangles are read. The
 * control law is u = -gain x. Where a heavy weight in P would swamp the rest of that sum, the sum
 * is not formed. Writes gain. work holds FRIT_RICCATI_GAIN_WORK(B.rows, B.cols) numbers. Fails as
 * frit_posv does on the sum, or with FRIT_BREAKDOWN if B'P or B'P A underflows and the gain does
 * not. */
FRIT_FN Int FN(riccati_gain)(frit_team t, View P, View A, View B, View R, Real rho, View gain,
                             Real *work)
{
    return PRIV(riccati_gain_of)(t, FN(symmetric)(P), A, B, R, rho, gain, work);
}
