/* Noticing a mass matrix that is singular but for rounding. */

/* A pivot of M's factorisation is the inertia that a coordinate meets while those before it are
 * free. It is a difference of numbers as large as `terms`. Within a few roundings of those it
 * may as well be 0, and the acceleration would have no digit right. */
FRIT_FN Mask PRIV(pivot_is_lost)(Real pivot, Real terms)
{
    return pivot < 4 * EPSILON * terms;
}

FRIT_FN Real PRIV(sum_of_moments)(const Real inertia[10])
{
    return inertia[4] + inertia[7] + inertia[9];
}

/* The size of the numbers that the pivot of body i's joint is formed from. */
FRIT_FN Real PRIV(pivot_terms)(const FN(multibody) * model, int i, const PRIV(body) * s, Real pivot)
{
    Real gear = PRIV(real)(1), moment[3];
    if (friti_has_mimics(model)) gear = FRIT_AT(model->joints, FRIT_JOINT_MULTIPLIER, i);
    if (PRIV(is_prismatic)(model, i)) return gear * gear * s->inertia[0];

    /* Where the joints above take up nearly all of this one's motion, their rounding counts too,
     * and they hold the subtree's mass on a lever. */
    PRIV(symmetric_apply)(s->inertia + 4, s->axis, moment);
    Mask is_taken_up = 16 * pivot < gear * gear * FN(dot3)(s->axis, moment);
    Real lever = PRIV(select)(is_taken_up, FN(dot3)(s->pose, s->pose), PRIV(real)(0));
    return gear * gear * (PRIV(sum_of_moments)(s->inertia) + s->inertia[0] * lever);
}

/* The 1-based index of the first coordinate whose pivot is lost in the Cholesky factor L of M, or
 * 0. Rounding leaves such a pivot positive half of the time: that of a point mass on its joint's
 * axis, or of a joint on a floating base that has no mass. The subtrees' inertias must be summed.
 */
FRIT_FN Int PRIV(first_lost_pivot)(const PRIV(bodies) * b, View L)
{
    Real none = PRIV(real)((Scalar)L.rows), first = none;
    FRITI_FOR_BODIES (b, i) {
        const PRIV(body) *s = PRIV(body_at)(b, i);
        if (friti_is_base(b->model, i)) continue;
        int k = PRIV(place_in_v)(b->model, FRITI_TREE_COORDINATE, i);
        Real pivot = FRIT_AT(L, k, k) * FRIT_AT(L, k, k), index = PRIV(real)((Scalar)k);
        Mask is_lost = PRIV(pivot_is_lost)(pivot, PRIV(pivot_terms)(b->model, i, s, pivot));
        first = PRIV(select)(is_lost & (index < first), index, first);
    }

    /* A base's first three pivots are its mass, from which nothing is subtracted. */
    FRIT_FOR (b->team, axis, 3 * friti_floats(b->model)) {
        int k = 3 + axis;
        Real pivot = FRIT_AT(L, k, k) * FRIT_AT(L, k, k), index = PRIV(real)((Scalar)k);
        Mask is_lost = PRIV(pivot_is_lost)(pivot, PRIV(sum_of_moments)(b->all->inertia));
        first = PRIV(select)(is_lost & (index < first), index, first);
    }
    if (friti_floats(b->model)) frit_sync(b->team); /* before that inertia is published again */

    Int info = PRIV(integer)(0);
    if (!PRIV(ever)(PRIV(any)(b->team, first < none))) return info;
    first = FN(team_min)(b->team, first);
    FRITI_ROLLED
    for (int k = 0; k < L.rows; k++)
        info = PRIV(first_failure)(info, first == PRIV(real)((Scalar)k), k + 1);
    return info;
}
