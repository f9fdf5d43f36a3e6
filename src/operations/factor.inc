/* The triangular operands arrive marked. */

/* The next m x n numbers of an item's workspace, as a matrix whose sizes are constants if A's are.
 */
FRIT_FN View PRIV(take_work)(Real **work, int m, int n, View A)
{
    View taken = FN(mat_like)(*work, m, n, A);
    *work += (ptrdiff_t)m * n;
    return taken;
}

/* Workspace for the factors of square A. For panels it is padded, as a staged operand is. */
FRIT_FN View PRIV(take_square)(frit_team t, Real **work, View A)
{
#if FRITI_TEAMS
    if (FRITI_WITH_PANELS && PRIV(suits_blocking)(t, A)) {
        int pitch = friti_panel_pitch(A.rows, (int)sizeof(Real), friti_panels_spill(t.variant));
        View padded = PRIV(take_work)(work, pitch, A.cols, A);
        padded.rows = A.rows;
        return PRIV(laid_like)(FN(aligned)(padded), A);
    }
#endif
    (void)t;
    return PRIV(take_work)(work, A.rows, A.cols, A);
}

/* ---- LU ---- */

FRIT_FN Int PRIV(item_solve)(frit_team t, PRIV(solve_item) item)
{
    bool pivoting = !item.no_pivoting;
    Int *pivots = item.pivots;
    if (!pivoting && item.wants_pivots) PRIV(no_pivots)(t, pivots, item.A.rows);
    return PRIV(gesv_into)(t, item.A, item.b, item.LU, pivots, item.x, pivoting,
                           item.wants_LU || item.wants_pivots);
}

FRIT_FN Int PRIV(item_lu)(frit_team t, PRIV(lu_item) item)
{
    bool pivoting = !item.no_pivoting;
    Int *pivots = item.pivots;
    if (!pivoting) PRIV(no_pivots)(t, pivots, friti_min(item.A.rows, item.A.cols));
    return PRIV(getrf_into)(t, item.A, item.LU, pivots, pivoting, true);
}

FRIT_FN Int PRIV(item_lu_solve)(frit_team t, PRIV(lu_solve_item) item)
{
    const Int *pivots = item.pivots;
#if FRITI_ONLY_BANDS
    return PRIV(getrs_by_bands)(t, item.LU, pivots, item.b, item.x, item.transpose);
#endif
    return item.transpose ? PRIV(getrs_trans_into)(t, item.LU, pivots, item.b, item.x)
                          : PRIV(getrs_into)(t, item.LU, pivots, item.b, item.x);
}

FRIT_FN Int PRIV(item_inv)(frit_team t, PRIV(inv_item) item)
{
    return PRIV(inv_into)(t, item.A, item.inverse, (Int *)item.work);
}

/* info, or 0 if it is the index of a pivot. */
FRIT_FN Int PRIV(unless_pivot)(Int info)
{
    return PRIV(select_int)(info < (int)FRIT_NOT_FINITE, PRIV(integer)(0), info);
}

/* A singular matrix has a determinant too, so a zero pivot is no failure. */
FRIT_FN Int PRIV(item_slogdet)(frit_team t, PRIV(slogdet_item) item)
{
    Real *work = item.work, sign;
    View LU = PRIV(take_square)(t, &work, item.A);
    Int info = PRIV(getrf_into)(frit_synced(t), item.A, LU, (Int *)work, true, false);
    if (PRIV(ever)(info != 0)) info = PRIV(require_finite)(t, PRIV(unless_pivot)(info), LU);
    Real logarithm = FN(getrf_logdet)(frit_nosync(t), LU, (Int *)work, &sign);
    if (frit_rank(t) == 0) {
        FRIT_AT(item.sign, 0, 0) = sign;
        FRIT_AT(item.logabsdet, 0, 0) = logarithm;
    }
    frit_finish(t);
    return info;
}

/* ---- Symmetric ---- */

FRIT_FN Int PRIV(item_solve_symmetric)(frit_team t, PRIV(solve_symmetric_item) item)
{
    Real *work = item.work;
    View factor = PRIV(take_square)(t, &work, item.A);
    return PRIV(solve_symmetric)(t, item.A, item.b, factor, (Int *)work, item.x, !item.no_pivoting);
}

FRIT_FN Int PRIV(item_ldl_solve)(frit_team t, PRIV(ldl_solve_item) item)
{
    PRIV(adopt)(t, item.b, item.x);
#ifdef FRITI_PACKED
    return PRIV(sytrs_packed)(t, item.LD, item.pivots, item.x);
#else
    return FN(sytrs)(t, item.LD, item.pivots, item.x);
#endif
}

#ifndef FRITI_PACKED

FRIT_FN int PRIV(item_ldl)(frit_team t, PRIV(ldl_item) item)
{
    int *pivots = item.pivots;
    if (item.no_pivoting) {
        PRIV(no_pivots)(t, pivots, item.A.rows);
        return PRIV(sytrf_nopiv_into)(t, item.A, item.LD);
    }
    return PRIV(sytrf_into)(t, item.A, item.LD, pivots);
}

FRIT_FN int PRIV(item_inertia)(frit_team t, PRIV(inertia_item) item)
{
    Real *work = item.work;
    View A = PRIV(as_lower)(item.A), LD = FN(lower)(PRIV(take_square)(t, &work, A));
    /* A zero pivot is part of the answer. */
    int info = PRIV(unless_pivot)(PRIV(sytrf_into)(frit_synced(t), A, LD, (int *)work));
    return PRIV(info_of_both)(info, FN(sytrf_inertia)(t, LD, (int *)work, item.counts));
}

#endif

/* ---- Positive definite ---- */

FRIT_FN Int PRIV(item_inv_spd)(frit_team t, PRIV(inv_spd_item) item)
{
    return PRIV(inv_spd_into)(t, item.A, item.inverse);
}

FRIT_FN Int PRIV(item_logdet)(frit_team t, PRIV(logdet_item) item)
{
    View L = FN(mat_like)(item.work, item.A.rows, item.A.cols, item.A);
    Int info = PRIV(potrf_into)(frit_synced(t), item.A, L);
    Real logarithm = FN(potrf_logdet)(frit_nosync(t), L);
    if (frit_rank(t) == 0) FRIT_AT(item.logdet, 0, 0) = logarithm;
    frit_finish(t);
    return info;
}

FRIT_FN Int PRIV(change_factor_into)(frit_team t, View L, View x, bool down, View changed,
                                     Real *work)
{
    View spent = FN(mat_like)(work, x.rows, x.cols, x);
    FN(copy)(frit_synced(t), x, spent);
    PRIV(adopt)(t, L, changed);
    return PRIV(change_factor)(t, changed, spent, down);
}

FRIT_FN Int PRIV(item_cholesky_update)(frit_team t, PRIV(cholesky_update_item) item)
{
    return PRIV(change_factor_into)(t, item.L, item.x, false, item.updated, item.work);
}

FRIT_FN Int PRIV(item_cholesky_downdate)(frit_team t, PRIV(cholesky_downdate_item) item)
{
    return PRIV(change_factor_into)(t, item.L, item.x, true, item.downdated, item.work);
}

FRIT_FN Int PRIV(item_cholesky_regularized)(frit_team t, PRIV(cholesky_regularized_item) item)
{
    PRIV(adopt)(t, item.A, item.L);
    return FN(potrf_regularized)(t, item.L, item.rho, (frit_regularization)item.regularization);
}

FRIT_FN Int PRIV(item_solve_spd_regularized)(frit_team t, PRIV(solve_spd_regularized_item) item)
{
    PRIV(adopt)(t, item.A, item.L);
    PRIV(adopt)(t, item.b, item.x);
    return FN(posv_regularized)(t, item.L, item.x, item.rho,
                                (frit_regularization)item.regularization);
}

/* ---- Orthogonal ---- */

FRIT_FN Int PRIV(item_qr)(frit_team t, PRIV(qr_item) item)
{
    return PRIV(qr_into)(t, item.A, item.Q, item.R,
                         FN(mat_like)(item.work, item.Q.cols, 1, item.Q));
}

FRIT_FN Int PRIV(item_qr_raw)(frit_team t, PRIV(qr_raw_item) item)
{
    return PRIV(geqrf_into)(t, item.A, item.QR, item.tau);
}

FRIT_FN Int PRIV(item_lstsq)(frit_team t, PRIV(lstsq_item) item)
{
    int m = item.A.rows, n = item.A.cols;
    Real *work = item.work;
    PRIV(gelsy_problem) p;
    p.A = item.A;
    p.B = item.b;
    p.X = item.x;
    /* A GPU's careful route gives a lane to each column, and an odd pitch spreads them over the
     * banks. */
    p.F = PRIV(top_rows)(PRIV(take_work)(&work, FRITI_TEAMS ? m | 1 : m, n, item.A), m);
    p.S = PRIV(take_work)(&work, friti_max(m, n), item.b.cols, item.A);
    p.in_place = false;
    p.rcond = item.rcond;
    p.rank = item.rank;
    p.pivots = (Int *)work;
    p.work = work + n;
    if (PRIV(gelsy_quickly)(t, &p)) return PRIV(integer)(0);
    return PRIV(gelsy_general)(t, &p, friti_is_long_sum(n));
}

/* ---- Stages ---- */

FRIT_FN Int PRIV(stage_lu_solve_forward)(frit_team t, PRIV(lu_solve_item) item, Int info)
{
    (void)info;
    return item.transpose ? PRIV(getrs_trans_forward)(t, item.LU, item.pivots, item.b, item.x)
                          : PRIV(getrs_forward)(t, item.LU, item.pivots, item.b, item.x);
}

FRIT_FN Int PRIV(stage_lu_solve_backward)(frit_team t, PRIV(lu_solve_item) item, Int info)
{
    return item.transpose ? PRIV(getrs_trans_backward)(t, item.LU, item.pivots, item.x, info)
                          : PRIV(getrs_backward)(t, item.LU, item.x, info);
}

FRIT_FN Int PRIV(stage_solve_spd_regularized_factor)(frit_team t,
                                                     PRIV(solve_spd_regularized_item) item,
                                                     Int info)
{
    (void)info;
    PRIV(adopt)(t, item.A, item.L);
    return FN(potrf_regularized)(t, item.L, item.rho, (frit_regularization)item.regularization);
}

FRIT_FN Int PRIV(stage_solve_spd_regularized_forward)(frit_team t,
                                                      PRIV(solve_spd_regularized_item) item,
                                                      Int info)
{
    return PRIV(solve_forward)(t, item.L, item.b, item.x, info);
}

FRIT_FN Int PRIV(stage_solve_spd_regularized_backward)(frit_team t,
                                                       PRIV(solve_spd_regularized_item) item,
                                                       Int info)
{
    return PRIV(solve_backward)(t, item.L, item.x, info);
}
