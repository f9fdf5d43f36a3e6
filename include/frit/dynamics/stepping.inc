/* Moving a configuration, and advancing a state in time. A robot has a floating base exactly if q
 * is longer than v. */

/* moved = q moved by scale dq. It may be q. No barrier. */
FRIT_FN void PRIV(integrate_scaled)(frit_team t, View q, Real scale, View dq, View moved)
{
    int floats = q.rows - dq.rows;
    if (floats && frit_rank(t) == 0) {
        Real pose[7], twist[6];
        PRIV(read_column)(q, 0, 0, 7, pose);
        FRITI_STRAIGHT (k, 0, 6)
            twist[k] = scale * FRIT_AT(dq, k, 0);
        FN(pose_retract)(pose, twist, pose);
        PRIV(write_column)(pose, 7, moved, 0);
    }
    FRIT_FOR (t, joint, dq.rows - 6 * floats) {
        int k = joint + 6 * floats;
        FRIT_AT(moved, k + floats, 0) = FRIT_AT(q, k + floats, 0) + scale * FRIT_AT(dq, k, 0);
    }
}

/* moved = q moved by dq: a sum for the joints, and frit_pose_retract for a floating base. Writes
 * moved, which may be q. */
FRIT_FN Int FN(integrate_configuration)(frit_team t, View q, View dq, View moved)
{
    FRITI_ASSERT(PRIV(is_column)(moved, q.rows) && q.cols == 1 && dq.cols == 1);
    FRITI_ASSERT(q.rows == dq.rows || (q.rows == dq.rows + 1 && q.rows >= 7));
    PRIV(share)(t, moved);
    PRIV(integrate_scaled)(t, q, PRIV(real)(1), dq, moved);
    frit_sync(t);
    Int info = PRIV(require_finite)(t, PRIV(integer)(0), moved);
    frit_finish(t);
    return info;
}

/* The dq by which frit_integrate_configuration takes start to end. Writes dq. */
FRIT_FN Int FN(configuration_difference)(frit_team t, View start, View end, View dq)
{
    int floats = start.rows - dq.rows;
    FRITI_ASSERT(PRIV(is_column)(end, start.rows) && start.cols == 1 && dq.cols == 1);
    FRITI_ASSERT(floats == 0 || (floats == 1 && start.rows >= 7));
    PRIV(share)(t, dq);
    if (floats && frit_rank(t) == 0) {
        Real from[7], to[7], twist[6];
        PRIV(read_column)(start, 0, 0, 7, from);
        PRIV(read_column)(end, 0, 0, 7, to);
        FN(pose_difference)(from, to, twist);
        PRIV(write_column)(twist, 6, dq, 0);
    }
    FRIT_FOR (t, joint, dq.rows - 6 * floats) {
        int k = joint + 6 * floats;
        FRIT_AT(dq, k, 0) = FRIT_AT(end, k + floats, 0) - FRIT_AT(start, k + floats, 0);
    }
    frit_sync(t);
    Int info = PRIV(require_finite)(t, PRIV(integer)(0), dq);
    frit_finish(t);
    return info;
}

/* A floating base that has moved by `moved` and has the twist in `rate` changes the former at
 * J^-1 rate, for the right Jacobian J. That makes Runge-Kutta keep its order (Munthe-Kaas, 1999).
 */
FRIT_FN void PRIV(correct_base_rate)(View moved, View rate)
{
    Real xi[6], twist[6], inverse[36];
    PRIV(read_column)(moved, 0, 0, 6, xi);
    PRIV(read_column)(rate, 0, 0, 6, twist);
    FN(se3_right_jacobian_inv)(xi, inverse);
    FRITI_STRAIGHT (i, 0, 6) {
        Real sum = PRIV(real)(0);
        FRITI_STRAIGHT (j, 0, 6)
            sum += inverse[i + 6 * j] * twist[j];
        FRIT_AT(rate, i, 0) = sum;
    }
}

#define FRIT_STEP_WORK(bodies, nv, mimics)                                                         \
    (FRIT_FORWARD_DYNAMICS_WORK(bodies, nv, mimics) + 6 * (nv) + 1)

/* The state after a time dt, during which tau and the wrenches' numbers stay as they are.
 * Semi-implicit Euler moves q by the new velocity. Writes next_q and next_v, which may be q and v.
 * work holds FRIT_STEP_WORK(bodies, nv, mimics) numbers. Fails as frit_forward_dynamics does. */
FRIT_FN Int FN(step)(frit_team t, FN(multibody) model, View q, View v, View tau,
                     FN(wrenches) wrenches, Real dt, frit_integrator integrator, View next_q,
                     View next_v, Real *work)
{
    int n = v.rows, stages = integrator == FRIT_RK4 ? 4 : 1;
    FRITI_ASSERT(PRIV(is_column)(next_q, q.rows) && PRIV(is_column)(next_v, n));
    frit_team all = frit_synced(t);
    View trial_v = FN(mat_like)(work, n, 1, v), a = FN(mat_like)(work + n, n, 1, v);
    View moved = FN(mat_like)(work + 2 * n, n, 1, v), mean_v = FN(mat_like)(work + 3 * n, n, 1, v);
    View mean_a = FN(mat_like)(work + 4 * n, n, 1, v),
         trial_q = FN(mat_like)(work + 5 * n, q.rows, 1, q);
    PRIV(share)(t, next_q);
    PRIV(share)(t, next_v);
    FN(copy)(frit_nosync(t), q, trial_q);
    FN(copy)(all, v, trial_v);

    Int info = PRIV(integer)(0);
    FRITI_ROLLED
    for (int stage = 0; stage < stages; stage++) {
        Int solved =
            FN(forward_dynamics)(all, model, trial_q, trial_v, tau, wrenches, a, work + 6 * n + 1);
        info = PRIV(select_int)(info != 0, info, solved);
        if (stages == 1) break;
        if (stage > 0 && q.rows > n && frit_rank(t) == 0) PRIV(correct_base_rate)(moved, trial_v);
        frit_sync(t);

        /* The classical weights 1, 2, 2, 1 over 6, at the times 0, 1/2, 1/2, 1. */
        Scalar weight = (Scalar)(stage == 0 || stage == 3 ? 1 : 2) / 6;
        Real ahead = stage < 2 ? dt / 2 : dt;
        FRIT_FOR (t, k, n) {
            Real rate = FRIT_AT(trial_v, k, 0), acceleration = FRIT_AT(a, k, 0),
                 none = PRIV(real)(0);
            FRIT_AT(mean_v, k, 0) = (stage ? FRIT_AT(mean_v, k, 0) : none) + weight * rate;
            FRIT_AT(mean_a, k, 0) = (stage ? FRIT_AT(mean_a, k, 0) : none) + weight * acceleration;
            FRIT_AT(moved, k, 0) = ahead * rate;
            FRIT_AT(trial_v, k, 0) = FRIT_AT(v, k, 0) + ahead * acceleration;
        }
        frit_sync(t);
        PRIV(integrate_scaled)(t, q, PRIV(real)(1), moved, trial_q);
        frit_sync(t);
    }

    FRIT_FOR (t, k, n)
        FRIT_AT(next_v, k, 0) = FRIT_AT(v, k, 0) + dt * FRIT_AT(stages == 1 ? a : mean_a, k, 0);
    frit_sync(t);
    PRIV(integrate_scaled)(t, q, dt, stages == 1 ? next_v : mean_v, next_q);
    frit_sync(t);
    Mask not_finite = PRIV(sees_not_finite)(t, next_q) | PRIV(sees_not_finite)(t, next_v);
    info = PRIV(first_failure)(info, PRIV(any)(t, not_finite), FRIT_NOT_FINITE);
    frit_finish(t);
    return info;
}

/* frit_step from q and v, for each of the K columns of tau in turn. Column k of qs and of vs, which
 * have K + 1, is the state after k steps. Writes qs and vs. work holds
 * FRIT_STEP_WORK(bodies, nv, mimics) numbers. Fails as its first step that fails does. */
FRIT_FN Int FN(rollout)(frit_team t, FN(multibody) model, View q, View v, View tau, Real dt,
                        frit_integrator integrator, View qs, View vs, Real *work)
{
    FRITI_ASSERT(qs.cols == tau.cols + 1 && vs.cols == qs.cols);
    FRITI_ASSERT(qs.rows == q.rows && vs.rows == v.rows && tau.rows == v.rows);
    FN(copy)(frit_nosync(t), q, PRIV(knot)(qs, 0, q));
    FN(copy)(frit_synced(t), v, PRIV(knot)(vs, 0, v));
    Int info = PRIV(state_info)(t, &model, q, PRIV(sees_not_finite)(t, v));
    FRITI_ROLLED
    for (int k = 0; k < tau.cols; k++) {
        Int stepped = FN(step)(frit_synced(t), model, PRIV(knot)(qs, k, q), PRIV(knot)(vs, k, v),
                               PRIV(knot)(tau, k, v), FN(no_wrenches)(), dt, integrator,
                               PRIV(knot)(qs, k + 1, q), PRIV(knot)(vs, k + 1, v), work);
        info = PRIV(select_int)(info != 0, info, stepped);
    }
    frit_finish(t);
    return info;
}
