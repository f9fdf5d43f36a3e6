/* The outward half of the recursive Newton-Euler algorithm: poses, motions and forces. */

/* The twist of a joint at unit speed, at its body's origin. */
FRIT_FN void PRIV(joint_twist)(const FN(multibody) * model, int i, const Real axis[3],
                               Real twist[6])
{
    bool slides = PRIV(is_prismatic)(model, i);
    FRITI_STRAIGHT (k, 0, 3) {
        twist[k] = slides ? PRIV(real)(0) : axis[k];
        twist[3 + k] = slides ? axis[k] : PRIV(real)(0);
    }
}

/* The part of a force, about its body's origin, that a joint bears. */
FRIT_FN Real PRIV(joint_effort)(const FN(multibody) * model, int i, const Real axis[3],
                                const Real force[6])
{
    return PRIV(is_prismatic)(model, i) ? FN(dot3)(axis, force + 3) : FN(dot3)(axis, force);
}

/* The twist of coordinate k of a floating base, in its own frame. */
FRIT_FN void PRIV(base_twist)(int k, Real twist[6])
{
    FRITI_STRAIGHT (e, 0, 6)
        twist[e] = PRIV(real)(k == (e + 3) % 6);
}

/* Reads each joint's own rates. An empty a stands for 0. */
FRIT_FN void PRIV(read_rates)(const PRIV(bodies) * b, View v, View a)
{
    FRITI_ASSERT(PRIV(is_column)(v, b->model->drives.cols));
    FRITI_ASSERT(a.rows == 0 || PRIV(is_column)(a, v.rows));
    FRITI_FOR_STATES (b, i) {
        PRIV(body_at)(b, i)->speed = PRIV(joint_rate)(b->model, i, v);
        PRIV(body_at)(b, i)->speedup = PRIV(joint_rate)(b->model, i, a);
    }
}

/* Reads each body's inertia, in its own axes. */
FRIT_FN void PRIV(read_inertias)(const PRIV(bodies) * b)
{
    FRITI_ASSERT(b->model->inertias.rows == b->count && b->model->inertias.cols == 10);
    FRITI_FOR_STATES (b, i)
        PRIV(read_column)(FN(trans)(b->model->inertias), 0, i, 10, PRIV(body_at)(b, i)->inertia);
}

/* Sets each body's pose and axis, in the world's axes or else in the base's. Its offset is left in
 * its parent's axes. */
FRIT_FN void PRIV(place_bodies)(const PRIV(bodies) * b, View q, bool in_world)
{
    const FN(multibody) *model = b->model;
    FRITI_ASSERT(PRIV(is_column)(q, model->drives.cols + friti_floats(model)));
    FRITI_FOR_STATES (b, i) {
        PRIV(body) *s = PRIV(body_at)(b, i);
        int coordinate = PRIV(place_in_v)(model, FRITI_TREE_COORDINATE, i);
        PRIV(read_column)(model->joints, FRIT_JOINT_AXIS, i, 3, s->axis);

        /* A copy from one field of a body to another would keep all of them out of registers. */
        Real pose[7];
        PRIV(joint_pose)(model, i, FRIT_AT(q, coordinate + friti_floats(model), 0), pose);
        if (friti_is_base(model, i)) { /* which has no joint to speak of */
            PRIV(base_pose)(model, q, pose);
            PRIV(zero_array)(in_world ? 3 : 6, pose);
            if (!in_world) pose[6] = PRIV(real)(1);
        }
        PRIV(copy_array)(7, pose, s->pose);
        PRIV(copy_array)(3, pose, s->offset);
    }
    PRIV(sum_ancestors)(b, FRITI_BODY_POSE);
    FRITI_FOR_STATES (b, i) {
        PRIV(body) *s = PRIV(body_at)(b, i);
        Real R[9];
        FN(quat_to_rot)(s->pose + 3, R);
        FN(mat3_apply)(R, s->axis, s->axis);
    }
}

/* Turns the offsets into the common axes, once the bodies are placed. That of a root has no use.
 *
 * A link often lies along its parent's axis, where its weight has no moment. Turned by the very
 * matrix that turned that axis, it stays along it to one rounding. */
FRIT_FN void PRIV(turn_offsets)(const PRIV(bodies) * b)
{
    PRIV(body) fetched;
    if (friti_in_lanes(b)) PRIV(fetch)(b, friti_max(b->parent, 0), FRITI_BODY_ROTATION, &fetched);
    FRITI_FOR_STATES (b, i) {
        int parent = friti_max(PRIV(tree_list)(b->model, FRITI_TREE_PARENT, i), 0);
        const PRIV(body) *above = friti_in_lanes(b) ? &fetched : b->all + parent;
        Real R[9], *offset = PRIV(body_at)(b, i)->offset;
        FN(quat_to_rot)(above->pose + 3, R);
        FN(mat3_apply)(R, offset, offset);
    }
}

/* The motion that a body's own joint gives it at its rate, as seen from the base's origin. A
 * floating base has its rates in x. */
FRIT_FN void PRIV(own_motion)(const FN(multibody) * model, int i, const PRIV(body) * s, Real rate,
                              View x, bool in_world, Real motion[6])
{
    if (friti_is_base(model, i) && x.rows > 0) {
        PRIV(read_column)(x, 0, 0, 6, motion);
        PRIV(swap_halves)(motion, motion);
        if (in_world) PRIV(rotate_halves)(s->pose + 3, motion);
        return;
    }
    Real along[3];
    FN(scale3)(rate, s->axis, along);
    PRIV(joint_twist)(model, i, along, motion);
    PRIV(add_cross)(s->pose, motion, motion + 3);
}

/* Sets each body's velocity and acceleration, once they are placed and their rates read. An empty a
 * stands for 0. The world accelerates by `lift`, in the same axes: minus gravity, which gives the
 * bodies their weight.
 */
FRIT_FN void PRIV(move_bodies)(const PRIV(bodies) * b, View v, View a, const Real lift[3],
                               bool in_world)
{
    FRITI_FOR_STATES (b, i) {
        PRIV(body) *s = PRIV(body_at)(b, i);
        PRIV(own_motion)(b->model, i, s, s->speed, v, in_world, s->velocity);
        PRIV(copy_array)(6, s->velocity, s->axis_rate); /* kept there for a moment */
    }
    PRIV(sum_ancestors)(b, FRITI_BODY_VELOCITY);
    FRITI_FOR_STATES (b, i) {
        PRIV(body) *s = PRIV(body_at)(b, i);
        PRIV(own_motion)(b->model, i, s, s->speedup, a, in_world, s->acceleration);
        PRIV(add_motion_cross)(s->velocity, s->axis_rate, s->acceleration);
    }
    PRIV(sum_ancestors)(b, FRITI_BODY_ACCELERATION);
    FRITI_FOR_STATES (b, i) {
        PRIV(body) *s = PRIV(body_at)(b, i);
        PRIV(carry_motion)(s->pose, s->velocity);
        PRIV(carry_motion)(s->pose, s->acceleration);
        FN(add3)(s->acceleration + 3, lift, s->acceleration + 3);
    }
}

/* Minus gravity, in the base's axes. */
FRIT_FN void PRIV(lift_in_base)(const PRIV(bodies) * b, View q, Real lift[3])
{
    lift[0] = -b->gravity_x;
    lift[1] = -b->gravity_y;
    lift[2] = -b->gravity_z;
    if (!friti_floats(b->model)) return;
    Real back[4];
    PRIV(read_column)(q, 3, 0, 4, back);
    FN(quat_conj)(back, back);
    FN(quat_rotate)(back, lift, lift);
}

/* Turns the inertias that were read into the common axes, once the bodies are placed. */
FRIT_FN void PRIV(weigh_bodies)(const PRIV(bodies) * b)
{
    FRITI_FOR_STATES (b, i) {
        PRIV(body) *s = PRIV(body_at)(b, i);
        Real R[9];
        FN(quat_to_rot)(s->pose + 3, R);
        PRIV(rotate_inertia)(R, s->inertia);
    }
}

/* Sets all of each body's own state at v and a, under gravity, once they are placed in the base's
 * axes and their rates and inertias read. */
FRIT_FN void PRIV(load_bodies)(const PRIV(bodies) * b, View q, View v, View a)
{
    Real lift[3];
    PRIV(lift_in_base)(b, q, lift);
    PRIV(move_bodies)(b, v, a, lift, false);
    PRIV(weigh_bodies)(b);
    FRITI_FOR_STATES (b, i) {
        PRIV(body) *s = PRIV(body_at)(b, i);
        PRIV(inertial_force)(s->inertia, s->velocity, s->acceleration, s->momentum, s->force);
    }
}

/* All that comes before PRIV(load_bodies). */
FRIT_FN void PRIV(begin_dynamics)(const PRIV(bodies) * b, View q, View v, View a)
{
    PRIV(read_rates)(b, v, a);
    PRIV(read_inertias)(b);
    PRIV(place_bodies)(b, q, false);
    PRIV(turn_offsets)(b);
}
