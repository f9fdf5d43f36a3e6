/* Frames and the centre of mass. Twists here are linear first. */

#define FRIT_KINEMATICS_WORK(bodies, nv, mimics)                                                   \
    (FRITI_BODY_NUMBERS * (bodies) + FRITI_IF_MIMICS(mimics, 6 * ((nv) + (mimics))))

/* The pose of frame f, which is on this body, with the base at the origin, once the bodies' poses
 * are published. */
FRIT_FN void PRIV(frame_pose)(const PRIV(bodies) * b, FN(frames) frames, int f, int body,
                              Real pose[7])
{
    PRIV(read_column)(frames.placements, 0, f, 7, pose);
    if (body >= 0) PRIV(unit_pose_mul)(b->all[body].pose, pose);
}

/* Turns a twist from the world's axes into those that `reference` names, and puts it linear first.
 */
FRIT_FN void PRIV(express_twist)(frit_reference reference, const Real pose[7], Real twist[6])
{
    if (reference == FRIT_REFERENCE_LOCAL) {
        Real back[4];
        FN(quat_conj)(pose + 3, back);
        PRIV(rotate_halves)(back, twist);
    }
    PRIV(swap_halves)(twist, twist);
}

/* Column f of poses (7 x frames) = the pose of frame f in the world at q. Writes poses. work holds
 * FRIT_KINEMATICS_WORK(bodies, nv, mimics) numbers. */
FRIT_FN Int FN(frame_poses)(frit_team t, FN(multibody) model, FN(frames) frames, View q, View poses,
                            Real *work)
{
    FRITI_ASSERT(poses.rows == 7 && poses.cols == frames.placements.cols);
    PRIV(body) own;
    PRIV(bodies) b = PRIV(bodies_of)(t, &model, &own, work);
    PRIV(share)(t, poses);
    int first_body = poses.cols > 0 ? frames.bodies[friti_min(frit_rank(t), poses.cols - 1)] : -1;
    PRIV(touched) placements = PRIV(touch)(&b, frames.placements);
    PRIV(place_bodies)(&b, q, true);
    PRIV(publish)(&b, FRITI_BODY_POSE, 0);

    Mask not_finite = PRIV(touched_not_finite)(placements);
    FRIT_FOR (t, f, poses.cols) {
        Real pose[7], base[7];
        int body = f == frit_rank(t) ? first_body : frames.bodies[f];
        PRIV(frame_pose)(&b, frames, f, body, pose);
        PRIV(base_pose)(&model, q, base);
        if (body >= 0) FN(add3)(pose, base, pose);
        FN(quat_normalize)(pose + 3, pose + 3);
        PRIV(write_column)(pose, 7, poses, f);
        not_finite |= PRIV(has_not_finite)(7, pose);
    }
    Int info = PRIV(state_info)(t, &model, q, not_finite);
    frit_finish(t);
    return info;
}

/* Writes a column of a frame's Jacobian, given a joint's twist at `origin`. Returns whether it is
 * not finite. */
FRIT_FN Mask PRIV(jacobian_column)(Real twist[6], const Real origin[3], bool moves_frame,
                                   const Real pose[7], frit_reference reference, View J, int slot)
{
    Real lever[3];
    FN(sub3)(pose, origin, lever);
    PRIV(carry_motion)(lever, twist);
    PRIV(express_twist)(reference, pose, twist);
    if (!moves_frame) PRIV(zero_array)(6, twist);
    PRIV(write_column)(twist, 6, J, slot);
    return PRIV(has_not_finite)(6, twist);
}

/* Writes the Jacobian of frame f. Returns whether this lane's part is not finite. */
FRIT_FN Mask PRIV(store_jacobian)(const PRIV(bodies) * b, FN(frames) frames, int f,
                                  frit_reference reference, View J)
{
    const FN(multibody) *model = b->model;
    View E = PRIV(with_mimics)(model, FRITI_JOINT_COLUMNS, J, b->rest);
    int body = frames.bodies[f];
    Real pose[7], twist[6];
    Mask not_finite = PRIV(integer)(0);
    PRIV(frame_pose)(b, frames, f, body, pose);
    FRITI_FOR_BODIES (b, i) {
        if (friti_is_base(model, i)) continue;
        const PRIV(body) *s = PRIV(body_at)(b, i);
        int end = friti_in_lanes(b) ? b->end : PRIV(tree_list)(model, FRITI_TREE_END, i);
        PRIV(joint_twist)(model, i, s->axis, twist);
        not_finite |= PRIV(jacobian_column)(twist, s->pose, i <= body && body < end, pose,
                                            reference, E, PRIV(slot_of)(model, i));
    }
    FRITI_FOR_BASE (b->team, model, k) {
        PRIV(base_twist)(k, twist);
        PRIV(rotate_halves)(b->all->pose + 3, twist);
        not_finite |= PRIV(jacobian_column)(twist, b->all->pose, body >= 0, pose, reference, E, k);
    }
    if (friti_has_mimics(model)) PRIV(finish_mimics)(b->team, model, FRITI_JOINT_COLUMNS, E, J);
    return not_finite;
}

/* Matrix f of J (6 x nv) = the Jacobian of frame f at q, whose product with v is the frame's twist.
 * Writes J. work holds FRIT_KINEMATICS_WORK(bodies, nv, mimics) numbers. */
FRIT_FN Int FN(frame_jacobians)(frit_team t, FN(multibody) model, FN(frames) frames, View q,
                                frit_reference reference, Stack J, Real *work)
{
    FRITI_ASSERT(J.count == frames.placements.cols && J.first.rows == 6);
    FRITI_ASSERT(J.first.cols == model.drives.cols);
    PRIV(body) own;
    PRIV(bodies) b = PRIV(bodies_of)(t, &model, &own, work);
    PRIV(share)(t, J.first);
    PRIV(touched) placements = PRIV(touch)(&b, frames.placements);
    PRIV(place_bodies)(&b, q, true);
    PRIV(publish)(&b, FRITI_BODY_POSE, 0);

    Mask not_finite = PRIV(touched_not_finite)(placements);

    /* A few frames, such as a robot's feet, are done side by side. */
    enum { FEW_FRAMES = 4 };
    int together = J.count <= FEW_FRAMES ? J.count : 1;
    FRITI_ROLLED
    for (int first = 0; first < J.count; first += together) {
        FRITI_UNROLLED (k, 0, FEW_FRAMES)
            if (k < together)
                not_finite |= PRIV(store_jacobian)(&b, frames, first + k, reference,
                                                   FN(stack_at)(J, first + k));
    }
    Int info = PRIV(state_info)(t, &model, q, not_finite);
    frit_finish(t);
    return info;
}

/* Column f of velocities and of accelerations (6 x frames) = J v and J a + (dJ/dt) v, for the
 * Jacobian J of frame f. An empty a stands for 0, which gives the bias acceleration. Gravity plays
 * no part. Writes both. work holds FRIT_KINEMATICS_WORK(bodies, nv, mimics) numbers. */
FRIT_FN Int FN(frame_motions)(frit_team t, FN(multibody) model, FN(frames) frames, View q, View v,
                              View a, frit_reference reference, View velocities, View accelerations,
                              Real *work)
{
    FRITI_ASSERT(velocities.rows == 6 && velocities.cols == frames.placements.cols);
    FRITI_ASSERT(accelerations.rows == 6 && accelerations.cols == velocities.cols);
    PRIV(body) own;
    PRIV(bodies) b = PRIV(bodies_of)(t, &model, &own, work);
    Real no_lift[3];
    PRIV(share)(t, velocities);
    PRIV(share)(t, accelerations);
    PRIV(zero_array)(3, no_lift);
    PRIV(read_rates)(&b, v, a);
    PRIV(place_bodies)(&b, q, true);
    PRIV(move_bodies)(&b, v, a, no_lift, true);
    PRIV(publish)(&b, FRITI_BODY_POSE | FRITI_BODY_VELOCITY | FRITI_BODY_ACCELERATION, 0);

    Mask not_finite = PRIV(sees_not_finite)(t, v) | PRIV(sees_not_finite)(t, a);
    FRIT_FOR (t, f, velocities.cols) {
        Real pose[7], lever[3], velocity[6], acceleration[6];
        PRIV(zero_array)(6, velocity);
        PRIV(zero_array)(6, acceleration);
        if (frames.bodies[f] >= 0) {
            const PRIV(body) *s = b.all + frames.bodies[f];
            PRIV(read_column)(frames.placements, 0, f, 3, lever);
            FN(quat_rotate)(s->pose + 3, lever, lever);
            PRIV(copy_array)(6, s->velocity, velocity);
            PRIV(copy_array)(6, s->acceleration, acceleration);
            PRIV(carry_motion)(lever, velocity);
            PRIV(carry_motion)(lever, acceleration);
        }

        /* In axes that do not turn with the frame, its origin's velocity turns. */
        if (reference == FRIT_REFERENCE_WORLD)
            PRIV(add_cross)(velocity, velocity + 3, acceleration + 3);
        PRIV(frame_pose)(&b, frames, f, frames.bodies[f], pose);
        PRIV(express_twist)(reference, pose, velocity);
        PRIV(express_twist)(reference, pose, acceleration);
        PRIV(write_column)(velocity, 6, velocities, f);
        PRIV(write_column)(acceleration, 6, accelerations, f);
        not_finite |= PRIV(has_not_finite)(6, velocity) | PRIV(has_not_finite)(6, acceleration);
    }
    Int info = PRIV(state_info)(t, &model, q, not_finite);
    frit_finish(t);
    return info;
}

/* The mass of all the bodies, and their first moment about the base, once their subtrees' inertias
 * and their positions are published. */
FRIT_FN Real PRIV(total_mass)(const PRIV(bodies) * b, Real moment[3])
{
    Real mass = PRIV(real)(0);
    PRIV(zero_array)(3, moment);
    FRITI_ROLLED
    for (int root = 0; root < b->count; root = PRIV(tree_list)(b->model, FRITI_TREE_END, root)) {
        const PRIV(body) *s = b->all + root;
        mass += s->inertia[0];
        FN(add3)(moment, s->inertia + 1, moment);
        FN(axpy3)(s->inertia[0], s->pose, moment, moment);
    }
    return mass;
}

/* A column of the Jacobian of the centre of mass: the momentum of a subtree, over the whole mass.
 */
FRIT_FN void PRIV(center_column)(const PRIV(body) * s, const Real twist[6], Real mass, View J,
                                 int slot)
{
    Real momentum[6];
    PRIV(inertia_apply)(s->inertia, twist, momentum);
    FN(scale3)(1 / mass, momentum + 3, momentum + 3);
    PRIV(write_column)(momentum + 3, 3, J, slot);
}

/* The centre of mass of the moving bodies in the world at q, and its Jacobian J (3 x nv), which may
 * be empty. Writes both. work holds FRIT_KINEMATICS_WORK(bodies, nv, mimics) numbers. Fails with
 * FRIT_OUT_OF_DOMAIN if they have no mass. */
FRIT_FN Int FN(center_of_mass)(frit_team t, FN(multibody) model, View q, View center, View J,
                               Real *work)
{
    FRITI_ASSERT(PRIV(is_column)(center, 3));
    FRITI_ASSERT(J.rows == 0 || (J.rows == 3 && J.cols == model.drives.cols));
    PRIV(body) own;
    PRIV(bodies) b = PRIV(bodies_of)(t, &model, &own, work);
    PRIV(share)(t, center);
    PRIV(share)(t, J);
    PRIV(read_inertias)(&b);
    PRIV(place_bodies)(&b, q, true);
    PRIV(turn_offsets)(&b);
    PRIV(weigh_bodies)(&b);
    PRIV(sum_subtrees)(&b, FRITI_BODY_INERTIA);
    PRIV(publish)(&b, FRITI_BODY_POSE | FRITI_BODY_INERTIA, 0);

    Real position[3], base[7], twist[6], mass = PRIV(total_mass)(&b, position);
    PRIV(base_pose)(&model, q, base);
    FN(axpy3)(1 / mass, position, base, position);
    if (frit_rank(t) == 0) PRIV(write_column)(position, 3, center, 0);

    if (J.rows > 0) {
        View E = PRIV(with_mimics)(&model, FRITI_JOINT_COLUMNS, J, b.rest);
        FRITI_FOR_BODIES (&b, i) {
            if (friti_is_base(&model, i)) continue;
            PRIV(joint_twist)(&model, i, PRIV(body_at)(&b, i)->axis, twist);
            PRIV(center_column)(PRIV(body_at)(&b, i), twist, mass, E, PRIV(slot_of)(&model, i));
        }
        FRITI_FOR_BASE (t, &model, k) {
            PRIV(base_twist)(k, twist);
            PRIV(rotate_halves)(base + 3, twist);
            PRIV(center_column)(b.all, twist, mass, E, k);
        }
        PRIV(finish_mimics)(t, &model, FRITI_JOINT_COLUMNS, E, J);
    }
    Mask not_finite = PRIV(has_not_finite)(3, position) | PRIV(sees_not_finite)(t, J);
    Int info = PRIV(state_info)(t, &model, q, not_finite);
    frit_finish(t);
    return PRIV(select_int)(mass <= 0, PRIV(integer)(FRIT_OUT_OF_DOMAIN), info);
}
