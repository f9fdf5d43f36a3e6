/* Inverse dynamics is linear in the inertias. This is its matrix, as identification needs it. */

#define FRIT_INERTIA_REGRESSOR_WORK(bodies, nv, mimics)                                            \
    (FRITI_BODY_NUMBERS * (bodies) + FRITI_IF_MIMICS(mimics, 10 * (bodies) * ((nv) + (mimics))))

/* Y (nv x 10 bodies) = the derivative of frit_inverse_dynamics in the inertias, whose number k of
 * body i has column 10 i + k. But for the drives and any wrenches, tau is Y times the inertias.
 * Writes Y. work holds FRIT_INERTIA_REGRESSOR_WORK(bodies, nv, mimics) numbers. */
FRIT_FN Int FN(inertia_regressor)(frit_team t, FN(multibody) model, View q, View v, View a, View Y,
                                  Real *work)
{
    FRITI_ASSERT(Y.rows == v.rows && Y.cols == 10 * model.joints.cols && a.rows == v.rows);
    PRIV(body) own;
    PRIV(bodies) b = PRIV(bodies_of)(t, &model, &own, work);
    View E = PRIV(with_mimics)(&model, FRITI_JOINT_ROWS, Y, b.rest);
    Real lift[3];
    PRIV(read_rates)(&b, v, a);
    PRIV(place_bodies)(&b, q, false);
    PRIV(turn_offsets)(&b);
    PRIV(lift_in_base)(&b, q, lift);
    PRIV(move_bodies)(&b, v, a, lift, false);
    PRIV(clear_matrix)(t, E);
    PRIV(publish)(&b, FRITI_BODY_AXIS | FRITI_BODY_OFFSET, 0);

    Mask not_finite = PRIV(integer)(0);
    FRITI_FOR_BODIES (&b, i) {
        const PRIV(body) *s = PRIV(body_at)(&b, i);
        Real R[9], inertia[10], momentum[6], force[6];
        FN(quat_to_rot)(s->pose + 3, R);
        FRITI_ROLLED
        for (int k = 0; k < 10; k++) {
            FRITI_STRAIGHT (e, 0, 10)
                inertia[e] = PRIV(real)(e == k);
            PRIV(rotate_inertia)(R, inertia);
            PRIV(inertial_force)(inertia, s->velocity, s->acceleration, momentum, force);
            PRIV(store_efforts_above)(&b, i, force, E, 10 * i + k, false);
            not_finite |= PRIV(has_not_finite)(6, force);
        }
    }
    PRIV(finish_mimics)(t, &model, FRITI_JOINT_ROWS, E, Y);
    Int info = PRIV(state_info)(t, &model, q, not_finite);
    frit_finish(t);
    return info;
}
