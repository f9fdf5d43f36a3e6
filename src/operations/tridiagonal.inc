/* Vectors arrive with a row for each knot. */

FRIT_FN Int PRIV(item_matvec_block_tridiagonal)(frit_team t,
                                                PRIV(matvec_block_tridiagonal_item) item)
{
    View x = FN(trans)(item.x), y = FN(trans)(item.y);
    PRIV(btmv_symmetric)(t, 1, item.diagonal, item.subdiagonal, x, 0, y);
    return PRIV(integer)(0);
}

FRIT_FN Int PRIV(item_solve_block_tridiagonal)(frit_team t, PRIV(solve_block_tridiagonal_item) item)
{
    Stack D = item.diagonal, C = item.subdiagonal;
    View b = FN(trans)(item.b), x = FN(trans)(item.x);
#ifdef FRITI_CYCLIC
    /* The kernel has lent its block scratch for the fill, and wants no factor. */
    PRIV(subteam) subteam = PRIV(split)(t, D.first, frit_size(t));
    FRITI_TURNS (subteam, k, D.count) {
        PRIV(adopt)(subteam.team, FN(stack_at)(D, k), FN(stack_at)(item.F, k));
        if (k < C.count) PRIV(adopt)(subteam.team, FN(stack_at)(C, k), FN(stack_at)(item.G, k));
    }
    FN(copy)(frit_synced(t), b, x);
    return FN(btsv_cyclic)(t, item.F, item.G, x, (Real *)t.scratch + FRIT_WARP_SIZE);
#else
    return PRIV(btsv_into)(t, D, C, b, item.F, item.G, x);
#endif
}

FRIT_FN Int PRIV(item_cholesky_block_tridiagonal)(frit_team t,
                                                  PRIV(cholesky_block_tridiagonal_item) item)
{
    View none = FN(mat)(NULL, 0, 0);
    return PRIV(btsv_into)(t, item.diagonal, item.subdiagonal, none, item.F, item.G, none);
}

FRIT_FN Int PRIV(item_cho_solve_block_tridiagonal)(frit_team t,
                                                   PRIV(cho_solve_block_tridiagonal_item) item)
{
    return PRIV(bttrs_into)(t, item.F, item.G, FN(trans)(item.b), FN(trans)(item.x));
}

FRIT_FN Int PRIV(item_preconditioner)(frit_team t, PRIV(preconditioner_item) item)
{
    Stack PC = item.P_subdiagonal;
    if (!item.wants_P_subdiagonal) PC.count = 0;
    return FN(stair)(t, item.diagonal, item.subdiagonal, item.P_diagonal, PC, item.work);
}

FRIT_FN Int PRIV(item_pcg)(frit_team t, PRIV(pcg_item) item)
{
    enum { STAIR, JACOBI }; /* as in frit_preconditioner */
    Stack D = item.diagonal, C = item.subdiagonal;
    Stack PD = item.P_diagonal, PC = item.P_subdiagonal;
    View b = FN(trans)(item.b), x = FN(trans)(item.x);
    Real *work = item.work;
    frit_team all = frit_synced(t);
    int d = b.rows, kind = item.preconditioner;

    Int built = PRIV(integer)(0);
    if (PD.count == 0) {
        ptrdiff_t numbers = (ptrdiff_t)D.count * d * d;
        PD = FN(stack_of)(FN(mat_like)(work, d, d, b), kind <= JACOBI ? D.count : 0, d * d);
        PC =
            FN(stack_of)(FN(mat_like)(work + numbers, d, d, b), kind == STAIR ? C.count : 0, d * d);
        work += 2 * numbers;
        if (kind <= JACOBI) built = FN(stair)(all, D, C, PD, PC, work);
    }
    if (item.x0.rows == 0)
        FN(fill)(all, PRIV(real)(0), x);
    else
        PRIV(adopt)(all, FN(trans)(item.x0), x);

    PRIV(pcg_limits) limits;
    limits.rtol = PRIV(real)(item.rtol > 0 ? item.rtol : (Scalar)FRITI_PCG_DEFAULT_RTOL * EPSILON);
    limits.atol = PRIV(real)(item.atol);
    limits.unchecked = false;
    limits.must_converge = item.max_iterations == 0;
    limits.are_defaults = limits.must_converge && item.rtol == 0 && item.atol == 0;
    limits.max_iterations = limits.must_converge ? 10 * D.count * d : item.max_iterations;
    Int iterations, info = PRIV(pcg_within)(all, D, C, PD, PC, b, x, limits, &iterations, work);
    if (frit_rank(t) == 0) *item.iterations = iterations;
    frit_finish(t);
    return PRIV(select_int)(built != 0, built, info);
}
