/* The step of semi-implicit Euler from one knot of a robot, its Jacobians and its defect:
 *
 *     v+ = v + dt a,   q+ = q moved by dt v+,
 *     dv+ = dv + dt (da/dq dq + da/dv dv + da/dtau du),   dq+ = dq + dt dv+.
 *
 * For a floating base, the two terms of dq+ pass through the Jacobians of frit_pose_retract. */

/* Column j of [A B] in the rows of a floating base's pose. */
FRIT_FN void PRIV(mpc_base_column)(View next_v, Real dt, View A_or_B, int j, bool is_of_pose)
{
    Real xi[6], in_pose[36], in_twist[36];
    FRITI_UNROLLED (i, 0, 6)
        xi[i] = dt * FRIT_AT(next_v, i, 0);
    FN(pose_retract_jacobian_q)(xi, in_pose);
    FN(pose_retract_jacobian_v)(xi, in_twist);
    FRITI_UNROLLED (i, 0, 6) {
        Real sum = 0;
        FRITI_UNROLLED (k, 0, 6) {
            sum += in_twist[i + 6 * k] * dt * FRIT_AT(A_or_B, next_v.rows + k, j);
            if (is_of_pose && k == j) sum += in_pose[i + 6 * k];
        }
        FRIT_AT(A_or_B, i, j) = sum;
    }
}

/* work holds a state. */
FRIT_FN int PRIV(mpc_euler)(frit_team t, const FN(item) * item)
{
    t = frit_synced(t);
    View q = FN(input)(item, 0), v = FN(input)(item, 1), a = FN(input)(item, 2);
    View da_dq = FN(input)(item, 3), da_dv = FN(input)(item, 4), da_dtau = FN(input)(item, 5);
    View following = FN(input)(item, 6), disturbance = FN(input)(item, 7);
    View A = FN(output)(item, 0), B = FN(output)(item, 1), defect = FN(output)(item, 2);
    View next = FN(mat_like)(FN(work)(item), following.rows, 1, following);
    Real dt = FN(option_value)(item, 0);
    int nv = v.rows, undriven = q.rows > nv ? PRIV(BASE_COORDINATES) : 0;

    View next_v = PRIV(block)(next, q.rows, 0, nv, 1);
    FRIT_FOR (t, i, nv)
        FRIT_AT(next_v, i, 0) = FRIT_AT(v, i, 0) + dt * FRIT_AT(a, i, 0);
    FRIT_FOR_2D (t, j, i, nv, nv) {
        Real identity = (Real)(i == j);
        Real in_q = dt * FRIT_AT(da_dq, i, j), in_v = identity + dt * FRIT_AT(da_dv, i, j);
        Real in_tau = j < undriven ? 0 : dt * FRIT_AT(da_dtau, i, j);
        FRIT_AT(A, nv + i, j) = in_q;
        FRIT_AT(A, nv + i, nv + j) = in_v;
        FRIT_AT(B, nv + i, j) = in_tau;
        FRIT_AT(A, i, j) = identity + dt * in_q;
        FRIT_AT(A, i, nv + j) = dt * in_v;
        FRIT_AT(B, i, j) = dt * in_tau;
    }
    frit_sync(t);

    PRIV(integrate_scaled)(t, q, dt, next_v, PRIV(block)(next, 0, 0, q.rows, 1));
    if (undriven) {
        FRIT_FOR (t, j, 2 * nv)
            PRIV(mpc_base_column)(next_v, dt, A, j, j < PRIV(BASE_COORDINATES));
        FRIT_FOR (t, j, nv)
            PRIV(mpc_base_column)(next_v, dt, B, j, false);
    }
    frit_sync(t);
    PRIV(mpc_find_defect)(t, following, next, disturbance, defect);
    return 0;
}

/* The defect alone, for a caller's dynamics. */
FRIT_FN int PRIV(mpc_defect)(frit_team t, const FN(item) * item)
{
    View x = FN(input)(item, 0), arrival = FN(input)(item, 1), disturbance = FN(input)(item, 2);
    PRIV(mpc_find_defect)(t, x, arrival, disturbance, FN(output)(item, 0));
    return 0;
}
