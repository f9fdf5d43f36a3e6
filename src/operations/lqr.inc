/* Vectors arrive with a row for each knot. */

FRIT_FN FN(lq_problem) PRIV(problem_of)(Stack A, Stack B, Stack Q, Stack R, View q, View r, View d)
{
    FN(lq_problem) p = {A, B, Q, R, FN(trans)(q), FN(trans)(r), FN(trans)(d)};
    return p;
}

FRIT_FN PRIV(lqr_task) PRIV(lqr_context)(frit_team *t, PRIV(lqr_item) item)
{
    (void)t;
    View none = FN(mat)(NULL, 0, 0);
    FN(lq_problem) plain = PRIV(problem_of)(item.A, item.B, item.Q, item.R, item.q, item.r, item.d);
    FN(lq_full_problem) p = PRIV(as_full_problem)(plain, PRIV(real)(item.rho));
    Stack P = FN(stack_of)(item.P, 1, 0);
    FN(lqr_factors) factors = {item.gains, FN(stack_of)(none, 0, 0), P, NULL};
    FN(lqr_solution)
    solution = {FN(trans)(item.x), FN(trans)(item.u), FN(trans)(item.feedforward), none, none};
    PRIV(lqr_task) task = {p, factors, solution, true, item.work, item.addresses};
    return task;
}

FRIT_FN Int PRIV(item_lqr)(frit_team t, PRIV(lqr_item) item)
{
    PRIV(lqr_task) task = PRIV(lqr_context)(&t, item);
    return PRIV(lqr_factor_and_solve)(t, &task);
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
FRIT_FN Int PRIV(store_lqr_cost)(frit_team t, const PRIV(lqr_task) * task, Int info, View cost)
{
    Real total;
    FN(lqr_cost)(t, task->problem, task->out, &total);
    if (frit_rank(t) == 0) FRIT_AT(cost, 0, 0) = total;
    frit_sync(t);
    return PRIV(first_failure)(info, PRIV(is_finite)(total) == 0, FRIT_NOT_FINITE);
}

/* Here and below, an output that is neither wanted nor needed arrives zeroed. */
FRIT_FN PRIV(lqr_task) PRIV(lqr_full_context)(frit_team *t, PRIV(lqr_full_item) item)
{
    (void)t;
    FN(lq_problem) plain = PRIV(problem_of)(item.A, item.B, item.Q, item.R, item.q, item.r, item.d);
    FN(lq_full_problem) p = PRIV(full_problem_of)(plain, item.S, item.regularization, item.rho);
    Stack P = item.hessians.count ? item.hessians : FN(stack_of)(item.P, item.wants_P, 0);
    FN(lqr_factors) factors = {item.gains, item.cholesky, P, item.stiff};
    FN(lqr_solution)
    solution = {FN(trans)(item.x), FN(trans)(item.u), FN(trans)(item.feedforward),
                FN(trans)(item.slopes), FN(trans)(item.costates)};
    PRIV(lqr_task) task = {p, factors, solution, true, item.work, item.addresses};
    return task;
}

FRIT_FN Int PRIV(item_lqr_full)(frit_team t, PRIV(lqr_full_item) item)
{
    PRIV(lqr_task) task = PRIV(lqr_full_context)(&t, item);
    Int info = PRIV(lqr_factor_and_solve)(t, &task);
    if (item.hessians.count && item.wants_P) FN(copy)(t, item.hessians.first, item.P);
    return item.wants_cost ? PRIV(store_lqr_cost)(t, &task, info, item.cost) : info;
}

FRIT_FN PRIV(lqr_task) PRIV(lqr_factor_context)(frit_team *t, PRIV(lqr_factor_item) item)
{
    (void)t;
    View none = FN(mat)(NULL, 0, 0);
    FN(lq_problem) plain = PRIV(problem_of)(item.A, item.B, item.Q, item.R, none, none, none);
    FN(lq_full_problem) p = PRIV(full_problem_of)(plain, item.S, item.regularization, item.rho);
    FN(lqr_factors) factors = {item.gains, item.cholesky, item.hessians, item.stiff};
    FN(lqr_solution) solution = {none, none, none, none, none};
    PRIV(lqr_task) task = {p, factors, solution, true, item.work, item.addresses};
    return task;
}

FRIT_FN Int PRIV(item_lqr_factor)(frit_team t, PRIV(lqr_factor_item) item)
{
    PRIV(lqr_task) task = PRIV(lqr_factor_context)(&t, item);
    return PRIV(lqr_factor_and_solve)(t, &task);
}

FRIT_FN PRIV(lqr_task) PRIV(lqr_resolve_context)(frit_team *t, PRIV(lqr_resolve_item) item)
{
    (void)t;
    FN(lq_problem) plain = PRIV(problem_of)(item.A, item.B, item.Q, item.R, item.q, item.r, item.d);
    FN(lq_full_problem) p = PRIV(full_problem_of)(plain, item.S, item.regularization, item.rho);
    FN(lqr_factors) factors = {item.gains, item.cholesky, item.hessians, (Int *)item.stiff};
    FN(lqr_solution)
    solution = {FN(trans)(item.x), FN(trans)(item.u), FN(trans)(item.feedforward),
                FN(trans)(item.slopes), FN(trans)(item.costates)};
    PRIV(lqr_task) task = {p, factors, solution, false, item.work, item.addresses};
    return task;
}

FRIT_FN Int PRIV(item_lqr_resolve)(frit_team t, PRIV(lqr_resolve_item) item)
{
    PRIV(lqr_task) task = PRIV(lqr_resolve_context)(&t, item);
    Int info = PRIV(lqr_solve_by_factors)(t, &task);
    return item.wants_cost ? PRIV(store_lqr_cost)(t, &task, info, item.cost) : info;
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
