/* The cost of one knot, which is a sum of weighted squares, and its expansion for an SQP step. */

/* The sum of weight (value - target)^2 / 2 over three vectors. A term may be empty. */
typedef struct {
    View values, targets, weights;
} PRIV(mpc_term);

typedef struct {
    PRIV(mpc_term) joints, state, controls, residuals;
    bool is_last;

    /* Six rows for each frame: the errors of its position and its orientation, in the world's axes.
     */
    View frame_errors, frame_weights;
} PRIV(mpc_terms);

/* The term whose targets are this input, over the numbers of `values` that come before its last
 * `after`. */
FRIT_FN PRIV(mpc_term) PRIV(mpc_term_of)(const FN(item) * item, int input, View values, int after)
{
    PRIV(mpc_term) term = {values, FN(input)(item, input), FN(input)(item, input + 1)};
    int count = term.targets.rows;
    if (count > 0) term.values = PRIV(block)(values, values.rows - after - count, 0, count, 1);
    return term;
}

/* Reads a knot's terms. The first 12 numbers of the workspace for each frame are taken. */
FRIT_FN PRIV(mpc_terms) PRIV(mpc_terms_of)(frit_team t, const FN(item) * item)
{
    View x = FN(input)(item, FRITI_KNOT_X), poses = FN(input)(item, FRITI_KNOT_POSES);
    PRIV(mpc_terms) terms;
    terms.state = PRIV(mpc_term_of)(item, FRITI_KNOT_STATE_TARGETS, x, 0);
    terms.joints = PRIV(mpc_term_of)(item, FRITI_KNOT_JOINT_TARGETS, x, terms.state.targets.rows);
    terms.controls =
        PRIV(mpc_term_of)(item, FRITI_KNOT_CONTROL_TARGETS, FN(input)(item, FRITI_KNOT_U), 0);
    terms.residuals = PRIV(mpc_term_of)(item, FRITI_KNOT_RESIDUAL_TARGETS,
                                        FN(input)(item, FRITI_KNOT_RESIDUALS), 0);
    terms.is_last = FRIT_AT(FN(input)(item, FRITI_KNOT_ENDS), FRITI_MPC_IS_LAST, 0) != 0;
    terms.frame_errors = FN(mat_like)(FN(work)(item), 6 * poses.rows, 1, x);
    terms.frame_weights = FN(mat_like)(FN(work)(item) + 6 * poses.rows, 6 * poses.rows, 1, x);

    View positions = FN(input)(item, FRITI_KNOT_POSITION_TARGETS);
    View orientations = FN(input)(item, FRITI_KNOT_ORIENTATION_TARGETS);
    FRIT_FOR (t, f, poses.rows) {
        Real pose[7], target[7], error[6];
        PRIV(read_column)(FN(trans)(poses), 0, f, 7, pose);
        PRIV(read_column)(FN(trans)(positions), 0, f, 3, target);
        PRIV(read_column)(FN(trans)(orientations), 0, f, 4, target + 3);
        FN(pose_error_world)(pose, target, error);
        FRITI_UNROLLED (i, 0, 6) {
            int targets = i < 3 ? FRITI_KNOT_POSITION_TARGETS : FRITI_KNOT_ORIENTATION_TARGETS;
            FRIT_AT(terms.frame_errors, 6 * f + i, 0) = error[i];
            FRIT_AT(terms.frame_weights, 6 * f + i, 0) =
                PRIV(mpc_weight)(FN(input)(item, targets + 1), f, i % 3);
        }
    }
    frit_sync(t);
    return terms;
}

FRIT_FN Real PRIV(mpc_error)(PRIV(mpc_term) term, int i)
{
    return FRIT_AT(term.values, i, 0) - FRIT_AT(term.targets, i, 0);
}

/* ---- The cost ---- */

/* Adds one square to a lane's sums. The error was taken from a number of this size. */
FRIT_FN void PRIV(mpc_add_square)(Real weight, Real error, Real size,
                                  Real sums[FRITI_MPC_COST_NUMBERS])
{
    sums[FRITI_MPC_COST] += weight * error * error / 2;
    sums[FRITI_MPC_COST_SIZE] += weight * PRIV(abs)(error) * (PRIV(abs)(error) + size);
}

FRIT_FN void PRIV(mpc_add_term)(frit_team t, PRIV(mpc_term) term, Real sums[FRITI_MPC_COST_NUMBERS])
{
    FRIT_FOR (t, i, term.targets.rows) {
        Real weight = PRIV(mpc_weight)(term.weights, i, 0);
        Real size = PRIV(abs)(FRIT_AT(term.values, i, 0));
        PRIV(mpc_add_square)(weight, PRIV(mpc_error)(term, i), size, sums);
    }
}

FRIT_FN int PRIV(mpc_cost)(frit_team t, const FN(item) * item)
{
    t = frit_synced(t);
    PRIV(mpc_terms) terms = PRIV(mpc_terms_of)(t, item);
    Real sums[FRITI_MPC_COST_NUMBERS] = {0, 0};
    PRIV(mpc_add_term)(t, terms.joints, sums);
    PRIV(mpc_add_term)(t, terms.state, sums);
    PRIV(mpc_add_term)(t, terms.residuals, sums);
    if (!terms.is_last) PRIV(mpc_add_term)(t, terms.controls, sums);

    /* Kinematics rounds like numbers of a metre or a radian, or like the position if that is more.
     */
    View poses = FN(input)(item, FRITI_KNOT_POSES);
    FRIT_FOR (t, row, terms.frame_errors.rows) {
        Real weight = FRIT_AT(terms.frame_weights, row, 0);
        Real size = 1 + PRIV(abs)(FRIT_AT(poses, row / 6, row % 6));
        PRIV(mpc_add_square)(weight, FRIT_AT(terms.frame_errors, row, 0), size, sums);
    }

    FRITI_UNROLLED (i, 0, FRITI_MPC_COST_NUMBERS) {
        Real sum = PRIV(mpc_reduce)(t, FRITI_SUM, sums[i]);
        if (frit_rank(t) == 0) FRIT_AT(FN(output)(item, 0), i, 0) = sum;
    }
    frit_sync(t);
    return 0;
}

/* ---- Its expansion ---- */

/* J = the Jacobian of the frames' errors in q. An orientation's error e changes by the inverse left
 * Jacobian of e times the frame's angular velocity. */
FRIT_FN void PRIV(mpc_frame_jacobian)(frit_team t, Stack frame_jacobians, View errors, View J)
{
    FRIT_FOR_2D (t, j, f, J.cols, J.rows / 6) {
        Real twist[6], error[3], inverse[9];
        PRIV(read_column)(FN(stack_at)(frame_jacobians, f), 0, j, 6, twist);
        PRIV(read_column)(errors, 6 * f + 3, 0, 3, error);
        FN(so3_left_jacobian_inv)(error, inverse);
        FRITI_UNROLLED (i, 0, 3) {
            FRIT_AT(J, 6 * f + i, j) = twist[i];
            FRIT_AT(J, 6 * f + 3 + i, j) =
                inverse[i] * twist[3] + inverse[i + 3] * twist[4] + inverse[i + 6] * twist[5];
        }
    }
    frit_sync(t);
}

/* Column i of X, times the weights, times column j of Y. */
FRIT_FN Real PRIV(mpc_weighted_dot)(View X, int i, View weights, View Y, int j)
{
    Real sum = 0;
    for (int row = 0; row < weights.rows; row++)
        sum += FRIT_AT(X, row, i) * PRIV(mpc_weight)(weights, row, 0) * FRIT_AT(Y, row, j);
    return sum;
}

/* Adds a term on some coordinates themselves to their Hessian and gradient. They are the last but
 * for `after`. No barrier. */
FRIT_FN void PRIV(mpc_expand_term)(frit_team t, PRIV(mpc_term) term, int after, View hessian,
                                   View gradient)
{
    int count = term.targets.rows, first = gradient.rows - after - count;
    FRIT_FOR (t, i, count) {
        Real weight = PRIV(mpc_weight)(term.weights, i, 0);
        FRIT_AT(hessian, first + i, first + i) += weight;
        FRIT_AT(gradient, first + i, 0) += weight * PRIV(mpc_error)(term, i);
    }
}

/* Levenberg's damping of the positions, or of all of a state that has none, in proportion to their
 * greatest curvature. No barrier. */
FRIT_FN void PRIV(mpc_damp)(frit_team t, Real damping, int coordinates, View Q)
{
    Real greatest = 0;
    FRIT_FOR (t, i, coordinates)
        greatest = PRIV(max)(greatest, FRIT_AT(Q, i, i));
    greatest = PRIV(mpc_reduce)(t, FRITI_MAX, greatest);
    FRIT_FOR (t, i, coordinates)
        FRIT_AT(Q, i, i) += damping * greatest;
}

/* The Gauss-Newton model of a knot, in the steps of its state and its control: the Hessian J'W J
 * in Q, R and S, and the gradient in q and r. The workspace holds the frames' errors
 * and weights, their Jacobian, and the errors of the residuals. */
FRIT_FN int PRIV(mpc_expand)(frit_team t, const FN(item) * item)
{
    t = frit_synced(t);
    View Q = FN(output)(item, 0), R = FN(output)(item, 1), S = FN(output)(item, 2);
    View q = FN(output)(item, 3), r = FN(output)(item, 4);
    View x = FN(input)(item, FRITI_KNOT_X);
    PRIV(mpc_terms) terms = PRIV(mpc_terms_of)(t, item);
    int n = q.rows, m = r.rows, frame_rows = terms.frame_errors.rows;

    Stack frame_jacobians = FN(input_stack)(item, FRITI_EXPAND_FRAME_JACOBIANS);
    View J =
        FN(mat_like)(FN(work)(item) + 2 * frame_rows, frame_rows, frame_jacobians.first.cols, x);
    View errors = FN(mat_like)(J.data + J.rows * J.cols, terms.residuals.targets.rows, 1, x);
    FRIT_FOR (t, i, errors.rows)
        FRIT_AT(errors, i, 0) = PRIV(mpc_error)(terms.residuals, i);
    PRIV(mpc_frame_jacobian)(t, frame_jacobians, terms.frame_errors, J);

    View Jx = FN(input)(item, FRITI_EXPAND_RESIDUALS_DX);
    View Ju = FN(input)(item, FRITI_EXPAND_RESIDUALS_DU), weights = terms.residuals.weights;
    FRIT_FOR_2D (t, j, i, n, n) {
        if (j > i) continue;
        Real sum = PRIV(mpc_weighted_dot)(Jx, i, weights, Jx, j);
        if (i < J.cols) sum += PRIV(mpc_weighted_dot)(J, i, terms.frame_weights, J, j);
        FRIT_AT(Q, j, i) = FRIT_AT(Q, i, j) = sum;
    }
    FRIT_FOR (t, i, n) {
        Real sum = PRIV(mpc_weighted_dot)(Jx, i, weights, errors, 0);
        if (i < J.cols)
            sum += PRIV(mpc_weighted_dot)(J, i, terms.frame_weights, terms.frame_errors, 0);
        FRIT_AT(q, i, 0) = sum;
    }

    /* Nothing drives a floating base. Its controls get a unit Hessian and nothing else. */
    int undriven = x.rows > n ? PRIV(BASE_COORDINATES) : 0;
    FRIT_FOR_2D (t, j, i, m, m)
        FRIT_AT(R, i, j) = i < undriven || j < undriven
                               ? (Real)(i == j)
                               : PRIV(mpc_weighted_dot)(Ju, i, weights, Ju, j);
    FRIT_FOR (t, i, m)
        FRIT_AT(r, i, 0) = i < undriven ? 0 : PRIV(mpc_weighted_dot)(Ju, i, weights, errors, 0);
    if (FN(is_wanted)(item, 2)) {
        FRIT_FOR_2D (t, j, i, n, m)
            FRIT_AT(S, i, j) = i < undriven ? 0 : PRIV(mpc_weighted_dot)(Ju, i, weights, Jx, j);
    }
    frit_sync(t);

    PRIV(mpc_expand_term)(t, terms.joints, terms.state.targets.rows, Q, q);
    PRIV(mpc_expand_term)(t, terms.state, 0, Q, q);
    PRIV(mpc_expand_term)(t, terms.controls, 0, R, r);
    frit_sync(t);
    FRIT_FOR (t, i, undriven)
        FRIT_AT(r, i, 0) = 0;

    int positions = n - terms.state.targets.rows;
    Real damping = FRIT_AT(FN(input)(item, FRITI_EXPAND_DAMPING), 0, 0);
    PRIV(mpc_damp)(t, damping, positions > 0 ? positions : n, Q);
    frit_sync(t);
    return 0;
}
