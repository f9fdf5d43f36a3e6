/* The derivatives of inverse and forward dynamics, after Singh, Russell and Wensing, Efficient
 * Analytical Derivatives of Rigid-Body Dynamics using Spatial Vector Algebra (2022).
 *
 * Let S be a joint's twist, with the rates S' = v x S and S'' = a x S + v x S'. Let I, f and B be
 * the inertia, the force and the Coriolis matrix of the subtree of joint i, where B m = v x* (I m)
 * + m x* (I v) - I (v x m). Then for j at or above i, and for j strictly above i,
 *
 *     dtau_i/dq_j = (I S_i) . S_j'' + (B^T S_i) . S_j'
 *     dtau_i/dv_j = (I S_i) . 2 S_j' + (B^T S_i) . S_j
 *
 *     dtau_j/dq_i = S_j . (B S_i' + I S_i'' + S_i x* f)
 *     dtau_j/dv_i = S_j . (B S_i + 2 I S_i')
 *
 * B sees only the angular part w of a motion. With the subtree's momentum (L, P) and the rate J' of
 * its rotational inertia, B w = (J'w + w x L, 2 w x P). */

/* What joint i brings to those formulas, about the origin of the body that has been reached. */
typedef struct {
    Real inertial[6]; /* I S */
    Real coriolis[3]; /* B^T S, which is a pure torque */
    Real by_position[6], by_velocity[6];
} PRIV(sensitivity);

/* force += B motion. */
FRIT_FN void PRIV(add_coriolis)(const PRIV(body) * s, const Real motion[6], Real force[6])
{
    Real turning[3], twice[3];
    PRIV(symmetric_apply)(s->inertia_rate, motion, turning);
    FN(add3)(force, turning, force);
    PRIV(add_cross)(motion, s->momentum, force);
    FN(add3)(motion, motion, twice);
    PRIV(add_cross)(twice, s->momentum + 3, force + 3);
}

/* The half of the sensitivity that makes the joint's own row. */
FRIT_FN void PRIV(start_row)(const PRIV(body) * s, const Real twist[6], PRIV(sensitivity) * d)
{
    Real twice[3];
    PRIV(inertia_apply)(s->inertia, twist, d->inertial);
    PRIV(symmetric_apply)(s->inertia_rate, twist, d->coriolis);
    PRIV(add_cross)(s->momentum, twist, d->coriolis);
    FN(add3)(twist + 3, twist + 3, twice);
    PRIV(add_cross)(s->momentum + 3, twice, d->coriolis);
}

/* The half that makes its column. */
FRIT_FN void PRIV(start_column)(const PRIV(body) * s, const Real twist[6], PRIV(sensitivity) * d)
{
    PRIV(inertia_apply)(s->inertia, s->axis_acceleration, d->by_position);
    PRIV(add_coriolis)(s, s->axis_rate, d->by_position);
    PRIV(add_force_cross)(twist, s->force, d->by_position);

    PRIV(inertia_apply)(s->inertia, s->axis_rate, d->by_velocity);
    PRIV(add_array)(6, d->by_velocity, d->by_velocity);
    PRIV(add_coriolis)(s, twist, d->by_velocity);
}

/* A row's six columns for a floating base. Moving the base changes nothing in its own frame but the
 * direction of gravity. Its twists are fixed in it, so S' counts once in the derivative in v. */
FRIT_FN void PRIV(store_base_columns)(const PRIV(body) * base, const Real lift[3],
                                      const PRIV(sensitivity) * d, int row, View by_q, View by_v)
{
    Real tilt[6], drift[6];
    PRIV(zero_array)(6, tilt);
    FN(cross3)(d->inertial + 3, lift, tilt + 3);
    PRIV(write_column)(tilt, 6, FN(trans)(by_q), row);

    PRIV(zero_array)(6, drift);
    PRIV(add_force_cross)(base->velocity, d->inertial, drift);
    FRITI_STRAIGHT (k, 0, 3) {
        FRIT_AT(by_v, row, k) = -drift[3 + k];
        FRIT_AT(by_v, row, 3 + k) = d->coriolis[k] - drift[k];
    }
}

/* Writes the row of joint i from its own column back, and its column from there up. */
FRIT_FN void PRIV(store_sensitivity)(const PRIV(bodies) * b, int i, const Real lift[3],
                                     PRIV(sensitivity) * d, View by_q, View by_v)
{
    const FN(multibody) *model = b->model;
    int slot = PRIV(slot_of)(model, i), j = i;
    FRITI_ROLLED
    for (; j >= friti_floats(model); j = PRIV(tree_list)(model, FRITI_TREE_PARENT, j)) {
        const PRIV(body) *above = b->all + j;
        int other = PRIV(slot_of)(model, j);
        Real twist[6];
        PRIV(joint_twist)(model, j, above->axis, twist);

        /* On the diagonal these two are written again, with their equals. */
        FRIT_AT(by_q, other, slot) = PRIV(joint_effort)(model, j, above->axis, d->by_position);
        FRIT_AT(by_v, other, slot) = PRIV(joint_effort)(model, j, above->axis, d->by_velocity);
        FRIT_AT(by_q, slot, other) = PRIV(dot6)(d->inertial, above->axis_acceleration) +
                                     FN(dot3)(d->coriolis, above->axis_rate);
        FRIT_AT(by_v, slot, other) =
            2 * PRIV(dot6)(d->inertial, above->axis_rate) + FN(dot3)(d->coriolis, twist);

        PRIV(carry_force_back)(above->offset, d->inertial);
        PRIV(carry_force_back)(above->offset, d->by_position);
        PRIV(carry_force_back)(above->offset, d->by_velocity);
    }
    if (!friti_is_base(model, j)) return;
    PRIV(store_effort)(model, 0, b->all->axis, d->by_position, by_q, slot);
    PRIV(store_effort)(model, 0, b->all->axis, d->by_velocity, by_v, slot);
    PRIV(store_base_columns)(b->all, lift, d, slot, by_q, by_v);
}

/* Sums over the subtrees all that the derivatives need, after PRIV(begin_dynamics). */
FRIT_FN void PRIV(prepare_derivatives)(const PRIV(bodies) * b, View q, View v, View a)
{
    PRIV(load_bodies)(b, q, v, a);
    FRITI_FOR_STATES (b, i) {
        PRIV(body) *s = PRIV(body_at)(b, i);
        Real twist[6];
        PRIV(inertia_rate)(s->inertia, s->velocity, s->inertia_rate);
        PRIV(joint_twist)(b->model, i, s->axis, twist);
        PRIV(zero_array)(6, s->axis_rate);
        PRIV(zero_array)(6, s->axis_acceleration);
        PRIV(add_motion_cross)(s->velocity, twist, s->axis_rate);
        PRIV(add_motion_cross)(s->acceleration, twist, s->axis_acceleration);
        PRIV(add_motion_cross)(s->velocity, s->axis_rate, s->axis_acceleration);
    }
    PRIV(sum_subtrees)(b, FRITI_BODY_FORCE | FRITI_BODY_INERTIA | FRITI_BODY_MOMENTA);
}

/* Writes the derivatives of inverse dynamics, after PRIV(begin_dynamics). by_q and by_v have a row
 * and a column for each slot, and are left with the result in their corners. Returns whether this
 * lane saw a number that is not finite. No last barrier. */
FRIT_FN Mask PRIV(store_derivatives)(const PRIV(bodies) * b, View q, View v, View a, View by_q,
                                     View by_v)
{
    const FN(multibody) *model = b->model;
    Real lift[3], twist[6];
    PRIV(lift_in_base)(b, q, lift);
    PRIV(prepare_derivatives)(b, q, v, a);
    PRIV(clear_matrix)(b->team, by_q);
    PRIV(clear_matrix)(b->team, by_v);
    PRIV(publish)
    (b, FRITI_BODY_AXIS | FRITI_BODY_OFFSET | FRITI_BODY_AXIS_RATES,
     FRITI_BODY_VELOCITY | FRITI_BODY_INERTIA | FRITI_BODY_MOMENTA);

    PRIV(sensitivity) d;
    Mask not_finite = PRIV(integer)(0);
    FRITI_FOR_BODIES (b, i) {
        const PRIV(body) *s = PRIV(body_at)(b, i);
        not_finite |= PRIV(has_not_finite)(6, s->force);
        if (friti_is_base(model, i)) continue;
        PRIV(joint_twist)(model, i, s->axis, twist);
        PRIV(start_row)(s, twist, &d);
        PRIV(start_column)(s, twist, &d);
        PRIV(store_sensitivity)(b, i, lift, &d, by_q, by_v);
        not_finite |= PRIV(has_not_finite)(6, d.by_position);
    }
    FRITI_FOR_BASE (b->team, model, k) {
        PRIV(base_twist)(k, twist);
        PRIV(start_row)(b->all, twist, &d);
        PRIV(store_base_columns)(b->all, lift, &d, k, by_q, by_v);
    }
    PRIV(fold_mimics)(b->team, model, FRITI_JOINT_SQUARE, by_q);
    PRIV(fold_mimics)(b->team, model, FRITI_JOINT_SQUARE, by_v);
    return not_finite | PRIV(add_drives)(b->team, model, FRIT_DRIVE_DAMPING, by_v);
}

#define FRIT_INVERSE_DYNAMICS_DERIVATIVES_WORK(bodies, nv, mimics)                                 \
    (FRITI_BODY_NUMBERS * (bodies) +                                                               \
     FRITI_IF_MIMICS(mimics, 2 * ((nv) + (mimics)) * ((nv) + (mimics))))

/* The derivatives (nv x nv) of frit_inverse_dynamics in q and in v, without external wrenches. That
 * in a is the mass matrix. Writes both. work holds
 * FRIT_INVERSE_DYNAMICS_DERIVATIVES_WORK(bodies, nv, mimics) numbers. */
FRIT_FN Int FN(inverse_dynamics_derivatives)(frit_team t, FN(multibody) model, View q, View v,
                                             View a, View dtau_dq, View dtau_dv, Real *work)
{
    int n = v.rows;
    FRITI_ASSERT(n == model.drives.cols && a.rows == n);
    FRITI_ASSERT(dtau_dq.rows == n && dtau_dq.cols == n && dtau_dv.rows == n && dtau_dv.cols == n);
    PRIV(body) own;
    PRIV(bodies) b = PRIV(bodies_of)(t, &model, &own, work);
    View by_q = PRIV(with_mimics)(&model, FRITI_JOINT_SQUARE, dtau_dq, b.rest);
    View by_v =
        PRIV(with_mimics)(&model, FRITI_JOINT_SQUARE, dtau_dv, b.rest + by_q.rows * by_q.cols);
    PRIV(share_unmarked)(t, dtau_dq);
    PRIV(share_unmarked)(t, dtau_dv);
    PRIV(touched) drives = PRIV(touch)(&b, model.drives);
    PRIV(begin_dynamics)(&b, q, v, a);
    Mask not_finite =
        PRIV(store_derivatives)(&b, q, v, a, by_q, by_v) | PRIV(touched_not_finite)(drives);
    if (friti_has_mimics(&model)) {
        frit_sync(t);
        FN(copy)(frit_nosync(t), FN(sub)(by_q, 0, 0, n, n), dtau_dq);
        FN(copy)(frit_nosync(t), FN(sub)(by_v, 0, 0, n, n), dtau_dv);
    }
    Int info = PRIV(state_info)(t, &model, q, not_finite);
    frit_finish(t);
    return info;
}

/* Y = alpha X, with neighbouring lanes on neighbouring numbers of Y. No barrier. */
FRIT_FN void PRIV(store_scaled)(frit_team t, Scalar alpha, View X, View Y)
{
    if (Y.row_major) {
        X = FN(trans)(X);
        Y = FN(trans)(Y);
    }
    FRIT_FOR_2D (t, i, j, Y.rows, Y.cols)
        FRIT_AT(Y, i, j) = alpha * FRIT_AT(X, i, j);
}

#define FRIT_FORWARD_DYNAMICS_DERIVATIVES_WORK(bodies, nv, mimics)                                 \
    (FRIT_FORWARD_DYNAMICS_WORK(bodies, nv, mimics) + 3 * ((nv) + (mimics)) * ((nv) + (mimics)))

/* frit_forward_dynamics without external wrenches, and its derivatives (nv x nv) in q, v and tau.
 * The last is M^-1, and the others are minus that times the derivatives of inverse dynamics. Writes
 * all four. work holds FRIT_FORWARD_DYNAMICS_DERIVATIVES_WORK(bodies, nv, mimics) numbers. Fails as
 * frit_forward_dynamics does. */
FRIT_FN Int FN(forward_dynamics_derivatives)(frit_team t, FN(multibody) model, View q, View v,
                                             View tau, View a, View da_dq, View da_dv, View da_dtau,
                                             Real *work)
{
    int n = v.rows, slots = PRIV(slot_count)(&model, q, v);
    FRITI_ASSERT(PRIV(is_column)(tau, n) && PRIV(is_column)(a, n));
    FRITI_ASSERT(da_dq.rows == n && da_dq.cols == n && da_dv.rows == n && da_dv.cols == n);
    FRITI_ASSERT(da_dtau.rows == n && da_dtau.cols == n);
    PRIV(body) own;
    PRIV(bodies) b = PRIV(bodies_of)(t, &model, &own, work);
    View E = FN(mat)(b.rest, slots, slots + 1);
    PRIV(share_unmarked)(t, da_dq);
    PRIV(share_unmarked)(t, da_dv);
    PRIV(share_unmarked)(t, da_dtau);
    Int info = PRIV(accelerate)(&b, q, v, tau, NULL, E, a);

    /* One solve takes [dtau/dq, dtau/dv, I]. It lies by rows, as each lane takes a column. */
    View sides = FN(mat_rm)(E.data + slots * (slots + 1), slots, 2 * slots + n);
    View by_q = FN(sub)(sides, 0, 0, slots, slots), by_v = FN(sub)(sides, 0, slots, slots, slots);
    View by_tau = FN(sub)(sides, 0, 2 * slots, n, n);
    PRIV(read_rates)(&b, v, a);
    PRIV(read_inertias)(&b);
    PRIV(store_derivatives)(&b, q, v, a, by_q, by_v);
    FRIT_FOR_2D (t, j, i, n, n)
        FRIT_AT(by_tau, i, j) = PRIV(real)(i == j);
    frit_sync(t);
    Int solved = PRIV(potrs_wide)(b.team, PRIV(fixed_if)(FN(sub)(E, 0, 0, n, n), v.fixed),
                                  PRIV(fixed_if)(FN(sub)(sides, 0, 0, n, sides.cols), v.fixed));

    PRIV(store_scaled)(t, -1, by_q, da_dq);
    PRIV(store_scaled)(t, -1, by_v, da_dv);
    PRIV(store_scaled)(t, 1, by_tau, da_dtau);
    frit_finish(t);
    return PRIV(select_int)(info != 0, info, solved);
}
