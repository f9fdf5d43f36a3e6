/* Inverse and forward dynamics, M(q) a + bias(q, v) = tau, by the recursive Newton-Euler and the
 * composite rigid body algorithms (Featherstone, Rigid Body Dynamics Algorithms, 2008). */

/* Writes what body i's joint bears of a force about its origin, in column j of E. */
FRIT_FN void PRIV(store_effort)(const FN(multibody) * model, int i, const Real axis[3],
                                const Real force[6], View E, int j)
{
    if (friti_is_base(model, i)) {
        Real wrench[6];
        PRIV(swap_halves)(force, wrench);
        PRIV(write_column)(wrench, 6, E, j);
    } else {
        FRIT_AT(E, PRIV(slot_of)(model, i), j) = PRIV(joint_effort)(model, i, axis, force);
    }
}

/* Writes the efforts that bear the subtrees' forces, with a row for each slot. */
FRIT_FN void PRIV(store_efforts)(const PRIV(bodies) * b, View E)
{
    FRITI_FOR_BODIES (b, i) {
        const PRIV(body) *s = PRIV(body_at)(b, i);
        PRIV(store_effort)(b->model, i, s->axis, s->force, E, 0);
    }
}

/* One step of PRIV(store_efforts_above), which leaves the force about the parent's origin. */
FRIT_FN void PRIV(pass_force_up)(const PRIV(bodies) * b, int i, Real force[6], View E, int j,
                                 bool mirrored)
{
    PRIV(store_effort)(b->model, i, b->all[i].axis, force, E, j);
    if (mirrored) PRIV(store_effort)(b->model, i, b->all[i].axis, force, FN(trans)(E), j);
    PRIV(carry_force_back)(b->all[i].offset, force);
}

/* Writes in column j of E the efforts by which body i's joint and those above it bear a force about
 * its origin. With `mirrored`, writes row j likewise. The axes and offsets must be published. */
FRIT_FN void PRIV(store_efforts_above)(const PRIV(bodies) * b, int i, Real force[6], View E, int j,
                                       bool mirrored)
{
    if (FRITI_TEAMS && friti_alone(b->team)) {
        /* The compiler cannot count the turns of a walk, so it could not unroll one. */
        FRIT_UNROLL
        for (int k = b->count - 1; k >= 0; k--)
            if (k <= i && i < PRIV(tree_list)(b->model, FRITI_TREE_END, k))
                PRIV(pass_force_up)(b, k, force, E, j, mirrored);
        return;
    }
    FRITI_ROLLED
    for (; i >= 0; i = PRIV(tree_list)(b->model, FRITI_TREE_PARENT, i))
        PRIV(pass_force_up)(b, i, force, E, j, mirrored);
}

#define FRIT_INVERSE_DYNAMICS_WORK(bodies, nv, mimics)                                             \
    (FRITI_BODY_NUMBERS * (bodies) + FRITI_IF_MIMICS(mimics, (nv) + (mimics)))

/* tau = M a + bias - J'w: the efforts that give the acceleration a at q and v, with the help of the
 * external wrenches w. An empty a stands for 0. Writes tau. work holds
 * FRIT_INVERSE_DYNAMICS_WORK(bodies, nv, mimics) numbers. */
FRIT_FN Int FN(inverse_dynamics)(frit_team t, FN(multibody) model, View q, View v, View a,
                                 FN(wrenches) wrenches, View tau, Real *work)
{
    FRITI_ASSERT(PRIV(is_column)(tau, v.rows));
    PRIV(body) own;
    PRIV(bodies) b = PRIV(bodies_of)(t, &model, &own, work);
    View E = PRIV(with_mimics)(&model, FRITI_JOINT_ROWS, tau, b.rest);
    PRIV(share)(t, tau);
    PRIV(touched) drives = PRIV(touch)(&b, model.drives);
    PRIV(begin_dynamics)(&b, q, v, a);
    PRIV(load_bodies)(&b, q, v, a);
    PRIV(apply_wrenches)(&b, q, wrenches);
    PRIV(sum_subtrees)(&b, FRITI_BODY_FORCE);
    PRIV(store_efforts)(&b, E);
    PRIV(fold_mimics)(t, &model, FRITI_JOINT_ROWS, E);

    Mask not_finite = PRIV(touched_not_finite)(drives);
    FRIT_FOR (t, k, tau.rows) {
        Real effort =
            FRIT_AT(E, k, 0) + FRIT_AT(model.drives, FRIT_DRIVE_DAMPING, k) * FRIT_AT(v, k, 0);
        if (a.rows > 0)
            effort += FRIT_AT(model.drives, FRIT_DRIVE_ROTOR_INERTIA, k) * FRIT_AT(a, k, 0);
        FRIT_AT(tau, k, 0) = effort;
        not_finite |= PRIV(is_finite)(effort) == 0;
    }
    Int info = PRIV(state_info)(t, &model, q, not_finite);
    frit_finish(t);
    return info;
}

/* Zeroes a matrix, with neighbouring lanes on neighbouring numbers. No barrier. */
FRIT_FN void PRIV(clear_matrix)(frit_team t, View E)
{
    FN(fill)(frit_nosync(t), PRIV(real)(0), E.row_major ? FN(trans)(E) : E);
}

/* Writes the bodies' mass matrix, with a row and a column for each slot, once the subtrees'
 * inertias are summed. Returns whether this lane saw an inertia that is not finite. */
FRIT_FN Mask PRIV(store_mass_matrix)(const PRIV(bodies) * b, View E)
{
    const FN(multibody) *model = b->model;
    PRIV(clear_matrix)(b->team, E);
    PRIV(publish)(b, FRITI_BODY_AXIS | FRITI_BODY_OFFSET, FRITI_BODY_INERTIA);

    Real twist[6], force[6];
    Mask not_finite = PRIV(integer)(0);
    FRITI_FOR_BODIES (b, i) {
        const PRIV(body) *s = PRIV(body_at)(b, i);
        not_finite |= PRIV(has_not_finite)(10, s->inertia);
        if (friti_is_base(model, i)) continue;
        PRIV(joint_twist)(model, i, s->axis, twist);
        PRIV(inertia_apply)(s->inertia, twist, force);
        PRIV(store_efforts_above)(b, i, force, E, PRIV(slot_of)(model, i), true);
    }
    FRITI_FOR_BASE (b->team, model, k) {
        PRIV(base_twist)(k, twist);
        PRIV(inertia_apply)(b->all->inertia, twist, force);
        PRIV(store_effort)(model, 0, b->all->axis, force, E, k);
    }
    return not_finite;
}

/* Adds a row of the drives to the diagonal of A. Returns whether this lane's sums are not finite.
 */
FRIT_FN Mask PRIV(add_drives)(frit_team t, const FN(multibody) * model, int row, View A)
{
    Mask not_finite = PRIV(integer)(0);
    FRIT_FOR (t, k, model->drives.cols) {
        FRIT_AT(A, k, k) += FRIT_AT(model->drives, row, k);
        not_finite |= PRIV(is_finite)(FRIT_AT(A, k, k)) == 0;
    }
    return not_finite;
}

#define FRIT_MASS_MATRIX_WORK(bodies, nv, mimics)                                                  \
    (FRITI_BODY_NUMBERS * (bodies) + FRITI_IF_MIMICS(mimics, ((nv) + (mimics)) * ((nv) + (mimics))))

/* mass (nv x nv) = the mass matrix at q, with the rotors' inertias. Writes both halves of mass.
 * work holds FRIT_MASS_MATRIX_WORK(bodies, nv, mimics) numbers. */
FRIT_FN Int FN(mass_matrix)(frit_team t, FN(multibody) model, View q, View mass, Real *work)
{
    FRITI_ASSERT(mass.rows == model.drives.cols && mass.cols == mass.rows);
    PRIV(body) own;
    PRIV(bodies) b = PRIV(bodies_of)(t, &model, &own, work);
    View E = PRIV(with_mimics)(&model, FRITI_JOINT_SQUARE, mass, b.rest);
    PRIV(share_unmarked)(t, mass);
    PRIV(touched) drives = PRIV(touch)(&b, model.drives);
    PRIV(read_inertias)(&b);
    PRIV(place_bodies)(&b, q, false);
    PRIV(turn_offsets)(&b);
    PRIV(weigh_bodies)(&b);
    PRIV(sum_subtrees)(&b, FRITI_BODY_INERTIA);
    Mask not_finite = PRIV(store_mass_matrix)(&b, E) | PRIV(touched_not_finite)(drives);

    /* Folding sums the two halves in different orders, so only one is kept. */
    PRIV(fold_mimics)(t, &model, FRITI_JOINT_SQUARE, E);
    if (friti_has_mimics(&model))
        FN(copy)(b.team, FN(symmetric)(FN(sub)(E, 0, 0, mass.rows, mass.cols)), mass);
    not_finite |= PRIV(add_drives)(t, &model, FRIT_DRIVE_ROTOR_INERTIA, mass);
    Int info = PRIV(state_info)(t, &model, q, not_finite);
    frit_finish(t);
    return info;
}

/* The number of slots (tree.h), as arithmetic on sizes, since loop lengths depend on it. */
FRIT_FN int PRIV(slot_count)(const FN(multibody) * model, View q, View v)
{
    return model->joints.cols + 5 * (q.rows - v.rows);
}

/* frit_forward_dynamics, which leaves the bodies placed. E has a row for each slot, and a column
 * for each and one more. Its corner is left with the Cholesky factor of M. A literal NULL for the
 * wrenches spares the compiler their code. */
FRIT_FN Int PRIV(accelerate)(const PRIV(bodies) * b, View q, View v, View tau,
                             const FN(wrenches) * wrenches, View E, View a)
{
    const FN(multibody) *model = b->model;
    frit_team t = b->team;
    int n = v.rows, slots = E.rows;
    View expanded = FN(sub)(E, 0, 0, slots, slots), bias = FN(col)(E, slots);
    PRIV(touched) drives = PRIV(touch)(b, model->drives), efforts = PRIV(touch)(b, FN(trans)(tau));
    PRIV(begin_dynamics)(b, q, v, FN(vec)(NULL, 0));
    PRIV(load_bodies)(b, q, v, FN(vec)(NULL, 0));
    if (wrenches) PRIV(apply_wrenches)(b, q, *wrenches);
    PRIV(sum_subtrees)(b, FRITI_BODY_FORCE | FRITI_BODY_INERTIA);
    PRIV(store_efforts)(b, bias);
    Mask not_finite = PRIV(store_mass_matrix)(b, expanded);
    not_finite |= PRIV(touched_not_finite)(drives) | PRIV(touched_not_finite)(efforts);
    PRIV(fold_mimics)(t, model, FRITI_JOINT_ROWS, bias);
    PRIV(fold_mimics)(t, model, FRITI_JOINT_SQUARE, expanded);

    View mass = PRIV(fixed_if)(FN(sub)(E, 0, 0, n, n), v.fixed);
    View rest = PRIV(fixed_if)(FN(sub)(bias, 0, 0, n, 1), v.fixed);
    not_finite |= PRIV(add_drives)(t, model, FRIT_DRIVE_ROTOR_INERTIA, mass);
    FRIT_FOR (t, k, n) {
        Real friction = FRIT_AT(model->drives, FRIT_DRIVE_DAMPING, k) * FRIT_AT(v, k, 0);
        FRIT_AT(rest, k, 0) = FRIT_AT(tau, k, 0) - friction - FRIT_AT(rest, k, 0);
    }
    frit_sync(t);
    Int solved = PRIV(posv_sides)(t, mass, rest, mass, a, true, true);
    solved = PRIV(select_int)(solved != 0, solved, PRIV(first_lost_pivot)(b, mass));
    Int info = PRIV(state_info)(t, model, q, not_finite);
    return PRIV(select_int)(info != 0, info, solved);
}

#define FRIT_FORWARD_DYNAMICS_WORK(bodies, nv, mimics)                                             \
    (FRITI_BODY_NUMBERS * (bodies) + ((nv) + (mimics)) * ((nv) + (mimics) + 1))

/* a = M^-1 (tau - bias + J'w): the acceleration at q and v under the efforts tau and the external
 * wrenches w. Writes a. work holds FRIT_FORWARD_DYNAMICS_WORK(bodies, nv, mimics) numbers. Fails
 * with the 1-based index of a coordinate that moves no mass, to within rounding, while those before
 * it are free. */
FRIT_FN Int FN(forward_dynamics)(frit_team t, FN(multibody) model, View q, View v, View tau,
                                 FN(wrenches) wrenches, View a, Real *work)
{
    FRITI_ASSERT(PRIV(is_column)(tau, v.rows) && PRIV(is_column)(a, v.rows));
    PRIV(body) own;
    PRIV(bodies) b = PRIV(bodies_of)(t, &model, &own, work);
    int slots = PRIV(slot_count)(&model, q, v);
    Int info = PRIV(accelerate)(&b, q, v, tau, &wrenches, FN(mat)(b.rest, slots, slots + 1), a);
    frit_finish(t);
    return info;
}
