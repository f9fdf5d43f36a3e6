/* Inverse kinematics of a seven-joint arm, by Levenberg-Marquardt within the joints' limits. Each
 * lane descends from a start of its own, in registers, and the first start that arrives wins.
 *
 * Column j of `arm` is joint j's pose in the link before, then its lower and upper limits. Joints
 * turn about their z axes. The last column is the flange. */
#include <frit/device.h>

enum { JOINTS = 7, LOWER = 7, UPPER = 8, STARTS = 64, ITERATIONS = 24 };

/* Moves q towards the target, and returns the squared error, or 0 once that is small enough. */
FRIT_FN float descend(frit_view_f32 arm, const float target[7], float q[JOINTS])
{
    for (int iteration = 0;; iteration++) {
        float pose[7] = {0, 0, 0, 0, 0, 0, 1}, J[JOINTS][6], e[6], H[6 * 6];
        FRIT_UNROLL
        for (int j = 0; j <= JOINTS; j++) { /* column j of J begins as the joint's place and axis */
            float link[7], z[3] = {0, 0, 1}, turn[3] = {0, 0, j < JOINTS ? q[j] : 0}, spin[4];
            frit_copy(frit_thread(), FRIT_SUB(arm, 0, j, 7, 1), FRIT_VEC(link, 7));
            frit_pose_mul(pose, link, pose);
            if (j == JOINTS) break;
            frit_scale3(1.0f, pose, J[j]);
            frit_quat_rotate(pose + 3, z, J[j] + 3);
            frit_quat_exp(turn, spin);
            frit_quat_mul(pose + 3, spin, pose + 3);
        }
        frit_pose_error_world(target, pose, e);
        float error = frit_dot3(e, e) + frit_dot3(e + 3, e + 3);
        if (error < 1e-8f || iteration == ITERATIONS) return error < 1e-8f ? 0 : error;

        FRIT_UNROLL
        for (int j = 0; j < JOINTS; j++) { /* a joint that is pressed against a limit drops out */
            frit_sub3(J[j], pose, J[j]);
            frit_cross3(J[j], J[j] + 3, J[j]);
            float pull = frit_dot3(J[j], e) + frit_dot3(J[j] + 3, e + 3);
            bool held = pull < 0 ? q[j] <= FRIT_AT(arm, LOWER, j) : q[j] >= FRIT_AT(arm, UPPER, j);
            frit_scal(frit_thread(), held ? 0.0f : 1.0f, FRIT_VEC(J[j], 6));
        }
        /* q += J'(J J' + lambda I)^-1 e, where the damping falls with the error. */
        frit_view_f32 jacobian = FRIT_MAT(J[0], 6, JOINTS), normal = frit_lower(FRIT_MAT(H, 6, 6));
        frit_view_f32 y = FRIT_VEC(e, 6), angles = FRIT_VEC(q, JOINTS);
        frit_syrk(frit_thread(), 1.0f, jacobian, 0.0f, normal);
        frit_add_identity(frit_thread(), 0.05f * error + 1e-5f, normal);
        if (frit_posv(frit_thread(), normal, y)) return error;
        frit_gemv(frit_thread(), 1.0f, frit_trans(jacobian), y, 1.0f, angles);
        FRIT_UNROLL
        for (int j = 0; j < JOINTS; j++)
            q[j] = fminf(fmaxf(q[j], FRIT_AT(arm, LOWER, j)), FRIT_AT(arm, UPPER, j));
    }
}

/* Angles that put the flange at a target pose or, with FRIT_ITERATION_LIMIT, the best found. */
FRIT_FN int ik_f32(frit_team t, const frit_item_f32 *item)
{
    frit_view_f32 arm = frit_input_f32(item, 0);
    float target[7], best[JOINTS] = {0}, least = 1e30f;
    int best_start = -1;
    frit_copy(frit_thread(), frit_input_f32(item, 1), FRIT_VEC(target, 7));

    for (int first = 0; first < STARTS && frit_all(t, least > 0); first += frit_size(t)) {
        int start = first + frit_rank(t);
        if (start >= STARTS) continue;
        float q[JOINTS]; /* a point of a lattice, of which start 0 is the middle of each range */
        FRIT_UNROLL
        for (int j = 0, step = 1; j < JOINTS; j++, step = step * 19 % 67) {
            float low = FRIT_AT(arm, LOWER, j), high = FRIT_AT(arm, UPPER, j);
            q[j] = low + (high - low) * ((float)((start * step * 29 + 33) % 67) + 0.5f) / 67;
        }
        float error = descend(arm, target, q);
        if (error < least) {
            least = error, best_start = start;
            frit_copy(frit_thread(), FRIT_VEC(q, JOINTS), FRIT_VEC(best, JOINTS));
        }
    }
    int winner = frit_team_argmin(t, &least, best_start);
    if (winner >= 0 && winner == best_start)
        frit_copy(frit_thread(), FRIT_VEC(best, JOINTS), frit_output_f32(item, 0));
    frit_sync(t);
    return winner < 0 ? FRIT_NOT_FINITE : least > 0 ? FRIT_ITERATION_LIMIT : 0;
}
