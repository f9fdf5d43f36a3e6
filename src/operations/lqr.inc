/* Vectors arrive with a row for each knot. */

FRIT_FN FN(lq_problem) PRIV(problem_of)(Stack A, Stack B, Stack Q, Stack R, View q, View r, View d)
{
    FN(lq_problem) p = {A, B, Q, R, FN(trans)(q), FN(trans)(r), FN(trans)(d)};
    return p;
}

FRIT_FN Int PRIV(item_lqr)(frit_team t, PRIV(lqr_item) item)
{
    View none = FN(mat)(NULL, 0, 0);
    FN(lq_problem) p = PRIV(problem_of)(item.A, item.B, item.Q, item.R, item.q, item.r, item.d);
    FN(lqr_factors) factors = {item.gains, FN(stack_of)(none, 0, 0), FN(stack_of)(item.P, 1, 0), NULL};
    FN(lqr_solution) solution = {FN(trans)(item.x), FN(trans)(item.u), FN(trans)(item.feedforward), none, none};
    return FN(lqr_full)(t, PRIV(as_full_problem)(p, PRIV(real)(item.rho)), factors, solution, item.work);
}

/* The problem with its cross term, and with the item's own regularization added to rho. */
FRIT_FN FN(lq_full_problem)
    PRIV(full_problem_of)(FN(lq_problem) p, Stack S, View regularization, Scalar rho)
{
    Real own = PRIV(element_or_zero)(regularization, 0, 0);
    FN(lq_full_problem) full = PRIV(as_full_problem)(p, own + rho);
    full.S = S;
    return full;
}

/* Stores the optimal cost of a problem that has been solved, with the given info. */
FRIT_FN Int PRIV(store_lqr_cost)(frit_team t, FN(lq_full_problem) p, FN(lqr_solution) solution,
                                 Int info, View cost)
{
    Real total;
    FN(lqr_cost)(t, p, solution, &total);
    if (frit_rank(t) == 0) FRIT_AT(cost, 0, 0) = total;
    frit_sync(t);
    return PRIV(first_failure)(info, PRIV(is_finite)(total) == 0, FRIT_NOT_FINITE);
}

/* Here and below, an output that is neither wanted nor needed arrives zeroed. */
FRIT_FN Int PRIV(item_lqr_full)(frit_team t, PRIV(lqr_full_item) item)
{
    FN(lq_problem) plain = PRIV(problem_of)(item.A, item.B, item.Q, item.R, item.q, item.r, item.d);
    FN(lq_full_problem) p = PRIV(full_problem_of)(plain, item.S, item.regularization, item.rho);
    Stack P = item.hessians.count ? item.hessians : FN(stack_of)(item.P, item.wants_P, 0);
    FN(lqr_factors) factors = {item.gains, item.cholesky, P, item.stiff};
    FN(lqr_solution)
    solution = {FN(trans)(item.x), FN(trans)(item.u), FN(trans)(item.feedforward),
                FN(trans)(item.slopes), FN(trans)(item.costates)};
    Int info = FN(lqr_full)(t, p, factors, solution, item.work);
    if (item.hessians.count && item.wants_P) FN(copy)(t, item.hessians.first, item.P);
    return item.wants_cost ? PRIV(store_lqr_cost)(t, p, solution, info, item.cost) : info;
}

FRIT_FN Int PRIV(item_lqr_factor)(frit_team t, PRIV(lqr_factor_item) item)
{
    View none = FN(mat)(NULL, 0, 0);
    FN(lq_problem) plain = PRIV(problem_of)(item.A, item.B, item.Q, item.R, none, none, none);
    FN(lq_full_problem) p = PRIV(full_problem_of)(plain, item.S, item.regularization, item.rho);
    FN(lqr_factors) factors = {item.gains, item.cholesky, item.hessians, item.stiff};
    return FN(lqr_factor)(t, p, factors, item.work);
}

FRIT_FN Int PRIV(item_lqr_resolve)(frit_team t, PRIV(lqr_resolve_item) item)
{
    FN(lq_problem) plain = PRIV(problem_of)(item.A, item.B, item.Q, item.R, item.q, item.r, item.d);
    FN(lq_full_problem) p = PRIV(full_problem_of)(plain, item.S, item.regularization, item.rho);
    FN(lqr_factors) factors = {item.gains, item.cholesky, item.hessians, (Int *)item.stiff};
    FN(lqr_solution)
    solution = {FN(trans)(item.x), FN(trans)(item.u), FN(trans)(item.feedforward),
                FN(trans)(item.slopes), FN(trans)(item.costates)};
    Int info = FN(lqr_resolve)(t, p, factors, solution, item.work);
    return item.wants_cost ? PRIV(store_lqr_cost)(t, p, solution, info, item.cost) : info;
}

FRIT_FN Int PRIV(item_kkt_schur)(frit_team t, PRIV(kkt_schur_item) item)
{
    FN(lq_problem) p = PRIV(problem_of)(item.A, item.B, item.Q, item.R, item.q, item.r, item.d);
    return FN(kkt_schur)(t, p, item.diagonal, item.subdiagonal, FN(trans)(item.rhs), item.work);
}

FRIT_FN Int PRIV(item_kkt_recover)(frit_team t, PRIV(kkt_recover_item) item)
{
    FN(lq_problem)
    p = PRIV(problem_of)(item.A, item.B, item.Q, item.R, item.q, item.r, item.multipliers);
    return FN(kkt_recover)(t, p, p.d, FN(trans)(item.x), FN(trans)(item.u), item.work);
}
