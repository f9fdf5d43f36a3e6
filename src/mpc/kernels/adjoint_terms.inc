/* The gradients in targets, weights and parameters. Each is the derivative, in that value, of the
 * Lagrangian's slope along the adjoint's solution. A square w e^2 / 2 has the slope w e de. */

/* The output for the input of a knot's targets or weights. */
FRIT_FN View PRIV(mpc_gradient_in)(const FN(item) * item, int input)
{
    return FN(output)(item, input - FRITI_KNOT_JOINT_TARGETS);
}

/* For the term whose targets are this input, and whose values change by the last of `changes` but
 * for `after`. No barrier. */
FRIT_FN void PRIV(mpc_pull_term)(frit_team t, const FN(item) * item, int input, PRIV(mpc_term) term,
                                 View changes, int after)
{
    Real factor = FRIT_AT(FN(input)(item, FRITI_PULL_FACTOR), 0, 0);
    int count = term.targets.rows, first = changes.rows - after - count;
    FRIT_FOR (t, i, count) {
        Real change = FRIT_AT(changes, first + i, 0);
        FRIT_AT(PRIV(mpc_gradient_in)(item, input), i, 0) =
            PRIV(mpc_scaled)(factor, -FRIT_AT(term.weights, i, 0) * change);
        FRIT_AT(PRIV(mpc_gradient_in)(item, input + 1), i, 0) =
            PRIV(mpc_scaled)(factor, PRIV(mpc_error)(term, i) * change);
    }
}

/* The gradient of an orientation's cost in a turn of its target about the world's axes, at the
 * error e + step de. It is -inverse(J) W e, for the left Jacobian J of that error. */
FRIT_FN void PRIV(mpc_turn_gradient)(const Real e[3], const Real de[3], Real step,
                                     const Real weights[3], Real gradient[3])
{
    Real error[3], inverse[9];
    FRITI_UNROLLED (i, 0, 3)
        error[i] = e[i] + step * de[i];
    FN(so3_left_jacobian_inv)(error, inverse);
    FRITI_UNROLLED (i, 0, 3) {
        gradient[i] = 0;
        FRITI_UNROLLED (j, 0, 3)
            gradient[i] -= inverse[i + 3 * j] * weights[j] * error[j];
    }
}

/* The gradient in a target quaternion, whose length does not matter. */
FRIT_FN void PRIV(mpc_pull_quaternion)(const Real target[4], const Real e[3], const Real de[3],
                                       const Real weights[3], Real gradient[4])
{
    const Scalar angle = 6.1e-6; /* of the central difference: the cube root of the spacing */
    Real size = PRIV(abs)(de[0]) + PRIV(abs)(de[1]) + PRIV(abs)(de[2]);
    Real step = angle / PRIV(max)(size, TINY), ahead[3], behind[3], squared_length = 0;
    PRIV(mpc_turn_gradient)(e, de, step, weights, ahead);
    PRIV(mpc_turn_gradient)(e, de, -step, weights, behind);
    FRITI_UNROLLED (i, 0, 4)
        squared_length += target[i] * target[i];

    /* A turn moves the quaternion by half its angle, which cancels the difference's 2. */
    FRITI_UNROLLED (i, 0, 3)
        gradient[i] = (ahead[i] - behind[i]) / step / squared_length;
    gradient[3] = 0;
    FN(quat_mul)(gradient, target, gradient);
}

/* No barrier. */
FRIT_FN void PRIV(mpc_pull_frames)(frit_team t, const FN(item) * item, View errors, View weights,
                                   View changes)
{
    enum { POSITION = FRITI_KNOT_POSITION_TARGETS, ORIENTATION = FRITI_KNOT_ORIENTATION_TARGETS };
    Real factor = FRIT_AT(FN(input)(item, FRITI_PULL_FACTOR), 0, 0);
    FRIT_FOR (t, f, errors.rows / 6) {
        Real e[6], de[6], w[6], target[4], gradient[4];
        PRIV(read_column)(errors, 6 * f, 0, 6, e);
        PRIV(read_column)(changes, 6 * f, 0, 6, de);
        PRIV(read_column)(weights, 6 * f, 0, 6, w);
        PRIV(read_column)(FN(trans)(FN(input)(item, ORIENTATION)), 0, f, 4, target);
        PRIV(mpc_pull_quaternion)(target, e + 3, de + 3, w + 3, gradient);
        FRITI_UNROLLED (i, 0, 3) {
            FRIT_AT(PRIV(mpc_gradient_in)(item, POSITION), f, i) =
                PRIV(mpc_scaled)(factor, -w[i] * de[i]);
            FRIT_AT(PRIV(mpc_gradient_in)(item, POSITION + 1), f, i) =
                PRIV(mpc_scaled)(factor, e[i] * de[i]);
            FRIT_AT(PRIV(mpc_gradient_in)(item, ORIENTATION + 1), f, i) =
                PRIV(mpc_scaled)(factor, e[3 + i] * de[3 + i]);
        }
        FRITI_UNROLLED (i, 0, 4)
            FRIT_AT(PRIV(mpc_gradient_in)(item, ORIENTATION), f, i) =
                PRIV(mpc_scaled)(factor, gradient[i]);
    }
}

/* Row i of a Jacobian times the first numbers of a step. */
FRIT_FN Real PRIV(mpc_change)(View J, int i, View step)
{
    Real sum = 0;
    for (int j = 0; j < J.cols; j++)
        sum += FRIT_AT(J, i, j) * FRIT_AT(step, j, 0);
    return sum;
}

/* The gradients in one knot's targets and weights. The workspace holds the frames' errors and
 * weights, their Jacobian and their changes, and the changes of the residuals. */
FRIT_FN int PRIV(mpc_pull)(frit_team t, const FN(item) * item)
{
    t = frit_synced(t);
    View dx = FN(input)(item, FRITI_PULL_DX), du = FN(input)(item, FRITI_PULL_DU);
    PRIV(mpc_terms) terms = PRIV(mpc_terms_of)(t, item);
    int frame_rows = terms.frame_errors.rows, velocities = terms.state.targets.rows;

    Stack frame_jacobians = FN(input_stack)(item, FRITI_PULL_FRAME_JACOBIANS);
    View J =
        FN(mat_like)(FN(work)(item) + 2 * frame_rows, frame_rows, frame_jacobians.first.cols, dx);
    View of_frames = FN(mat_like)(J.data + J.rows * J.cols, frame_rows, 1, dx);
    View of_residuals =
        FN(mat_like)(of_frames.data + frame_rows, terms.residuals.targets.rows, 1, dx);
    PRIV(mpc_frame_jacobian)(t, frame_jacobians, terms.frame_errors, J);
    FRIT_FOR (t, i, frame_rows)
        FRIT_AT(of_frames, i, 0) = PRIV(mpc_change)(J, i, dx);
    FRIT_FOR (t, i, of_residuals.rows)
        FRIT_AT(of_residuals, i, 0) =
            PRIV(mpc_change)(FN(input)(item, FRITI_PULL_RESIDUALS_DX), i, dx) +
            PRIV(mpc_change)(FN(input)(item, FRITI_PULL_RESIDUALS_DU), i, du);
    frit_sync(t);

    PRIV(mpc_pull_term)(t, item, FRITI_KNOT_JOINT_TARGETS, terms.joints, dx, velocities);
    PRIV(mpc_pull_term)(t, item, FRITI_KNOT_STATE_TARGETS, terms.state, dx, 0);
    PRIV(mpc_pull_term)(t, item, FRITI_KNOT_CONTROL_TARGETS, terms.controls, du, 0);
    PRIV(mpc_pull_term)(t, item, FRITI_KNOT_RESIDUAL_TARGETS, terms.residuals, of_residuals, 0);
    PRIV(mpc_pull_frames)(t, item, terms.frame_errors, terms.frame_weights, of_frames);
    frit_sync(t);
    return 0;
}

/* ---- Parameters, by central differences ---- */

/* An item's parameters, moved at every knot. `direction` has one element, a signed stride. */
FRIT_FN int PRIV(mpc_vary)(frit_team t, const FN(item) * item)
{
    View parameters = FN(input)(item, 0), direction = FN(input)(item, 1);
    View steps = FN(input)(item, 2);
    FRIT_FOR_2D (t, j, k, parameters.cols, parameters.rows) {
        Real value = FRIT_AT(parameters, k, j);
        FRIT_AT(FN(output)(item, 0), k, j) =
            value + FRIT_AT(direction, j, 0) * FRIT_AT(steps, j, 0);
    }
    frit_sync(t);
    return 0;
}

/* Enters the Lagrangian's slope at those parameters in their gradient. The point ahead starts a
 * difference, and the point behind ends it. */
FRIT_FN int PRIV(mpc_pull_parameters)(frit_team t, const FN(item) * item)
{
    t = frit_synced(t);
    View gradient = PRIV(mpc_kept)(t, item, 0);
    View steps = FN(input)(item, 1), direction = FN(input)(item, 2);
    View lagrangian = FN(input)(item, 3), defects = FN(input)(item, 4);
    View dx = FN(input)(item, 5), du = FN(input)(item, 6), dcostates = FN(input)(item, 7);
    Real factor = FRIT_AT(FN(input)(item, 8), 0, 0);
    frit_sync(t);
    FRIT_FOR_2D (t, k, j, gradient.rows, gradient.cols) {
        Real stride = FRIT_AT(direction, j, 0), slope = 0;
        if (stride == 0) continue;
        for (int i = 0; i < lagrangian.cols; i++)
            slope += FRIT_AT(lagrangian, k, i) * PRIV(mpc_coordinate)(dx, du, k, i);
        for (int i = 0; i < defects.cols && k + 1 < defects.rows; i++)
            slope += FRIT_AT(defects, k + 1, i) * FRIT_AT(dcostates, k + 1, i);
        Real part = slope / (2 * stride * FRIT_AT(steps, j, 0));
        FRIT_AT(gradient, k, j) =
            PRIV(mpc_scaled)(factor, stride > 0 ? part : FRIT_AT(gradient, k, j) + part);
    }
    frit_sync(t);
    return 0;
}
