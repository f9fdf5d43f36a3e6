/* Vectors arrive with a row for each knot. */

#ifndef FRITI_PACKED

FRIT_FN FN(lq_rows) PRIV(lq_rows_of)(View u, View x, View e)
{
    FN(lq_rows) rows = {FN(trans)(u), FN(trans)(x), FN(trans)(e)};
    return rows;
}

FRIT_FN FN(lq_constraints) PRIV(lq_constraints_of)(const PRIV(lqr_constrained_item) * item)
{
    FN(lq_constraints) constraints;
    constraints.lower = PRIV(lq_rows_of)(item->u_lower, item->x_lower, item->e_lower);
    constraints.upper = PRIV(lq_rows_of)(item->u_upper, item->x_upper, item->e);
    constraints.penalty = PRIV(lq_rows_of)(item->u_penalty, item->x_penalty, item->e_penalty);
    constraints.C = item->C, constraints.D = item->D;
    return constraints;
}

FRIT_FN PRIV(lq_space) PRIV(lqr_constrained_context)(frit_team *t, PRIV(lqr_constrained_item) item)
{
    FN(lq_full_problem) p;
    p.A = item.A, p.B = item.B, p.Q = item.Q, p.R = item.R, p.S = item.S;
    p.q = FN(trans)(item.q), p.r = FN(trans)(item.r), p.d = FN(trans)(item.d);
    p.rho = 0;
    PRIV(lq_space)
    space = PRIV(lq_prepare)(t, p, PRIV(lq_constraints_of)(&item), item.rtol, item.work);
    space.addresses = item.addresses;
    return space;
}

FRIT_FN Int PRIV(item_lqr_constrained)(frit_team t, PRIV(lqr_constrained_item) item)
{
    frit_team all = t;
    PRIV(lq_space) space = PRIV(lqr_constrained_context)(&all, item);
    FN(lq_rows) warm = PRIV(lq_rows_of)(item.u_multipliers0, item.x_multipliers0, item.z0);

    FN(lqr_constrained_solution) out;
    out.x = FN(trans)(item.x), out.u = FN(trans)(item.u), out.costates = FN(trans)(item.costates);
    out.multipliers = PRIV(lq_rows_of)(item.u_multipliers, item.x_multipliers, item.z);
    out.gains = item.gains;
    out.gains.count *= item.wants_gains;

    int iterations;
    int info = PRIV(lq_solve)(all, &space, PRIV(lq_constraints_of)(&item), warm,
                              item.max_iterations, out, &iterations);
    if (frit_rank(t) == 0) *item.iterations = iterations;
    frit_finish(t);
    return info;
}

#endif
