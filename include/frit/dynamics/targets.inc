/* Inverse kinematics: the problem, and its residual and Jacobian. */

/* Where some frames of a robot should be. */
typedef struct {
    FN(frames) frames;
    View poses;               /* 7 x frames, or 3 x frames for positions alone */
    View weights;             /* 6 x frames, linear then angular, or empty for all ones */
    frit_reference reference; /* the axes of the weights: the world's, or each target's own */
} FN(targets);

#if FRITI_ONCE
/* The most joints of a chain. One with more would not fit in a thread's registers. */
enum { FRITI_LONGEST_CHAIN = 12 };

/* Whether one frame hangs from the world by a chain: a few joints, of which none floats or follows
 * another. */
FRIT_FN bool friti_is_chain(const int *tree, int bodies, int frames, const int *frame_bodies)
{
    if (frames != 1 || tree[FRITI_TREE_FLOATS]) return false;
    const int *lists = tree + FRITI_TREE_HEADER;
    int body = frame_bodies[0];
    bool has_mimic = false;
    FRITI_UNROLLED (k, 0, FRITI_LONGEST_CHAIN) {
        if (body < 0) continue;
        has_mimic |=
            lists[FRITI_TREE_SLOT * bodies + body] != lists[FRITI_TREE_COORDINATE * bodies + body];
        body = lists[FRITI_TREE_PARENT * bodies + body];
    }
    return body < 0 && !has_mimic;
}
#endif

/* The state of a descent from one start. It has one of two forms.
 *
 *                  a chain                           any other problem
 *     team         one lane                          all the lanes
 *     arrays       in registers                      in the workspace
 *     unknowns     its joints, from the frame up     the nv coordinates
 *
 * The six unknowns of a floating base are its position, and a rotation vector that turns it from
 * its first orientation. So a step is a plain sum.
 *
 * Lengths are measured in the robot's reach, which makes the descent the same at any scale. */
typedef struct {
    frit_team team;
    const FN(multibody) * model;
    const FN(targets) * targets;
    View limits, q0;
    Real position_tolerance, rotation_tolerance;

    bool is_chain;
    const int *chain;       /* its bodies */
    int unknowns, capacity; /* capacity is at least unknowns, and constant for a chain */
    int rows;               /* six for each frame */
    Real reach, weight_scale;

    /* A number for each unknown. */
    Real *x, *accepted, *best, *step;
    Real *lower, *upper; /* its limits in this descent */
    Real *unit; /* what turns a joint by a radian or slides it by the reach; 0 if it is no help */
    Real *leverage; /* the most, up to 1, that a radian can do to the error; 0 if it only slides */

    Real *residual, *multipliers; /* a number for each row */
    Real *jacobian;               /* rows x unknowns, in the unknowns' units */
    Real *normal;                 /* rows x rows */
} PRIV(descent);

/* The unknowns that this lane looks after. */
#define FRITI_FOR_UNKNOWNS(d, k)                                                                   \
    FRIT_UNROLL                                                                                    \
    FRIT_FOR ((d)->team, k, (d)->capacity)                                                         \
        if (k >= (d)->unknowns) {                                                                  \
        } else

/* All the unknowns. */
#define FRITI_FOR_ALL_UNKNOWNS(d, k)                                                               \
    FRITI_UNROLLED (k, 0, (d)->capacity)                                                           \
        if (k >= (d)->unknowns) {                                                                  \
        } else

FRIT_FN int PRIV(parent_of)(const FN(multibody) * model, int body)
{
    return PRIV(tree_list)(model, FRITI_TREE_PARENT, body);
}

FRIT_FN int PRIV(coordinate_of)(const FN(multibody) * model, int body)
{
    return PRIV(tree_list)(model, FRITI_TREE_COORDINATE, body);
}

/* Whether a body exists and has a joint of one coordinate. */
FRIT_FN bool PRIV(has_joint)(const FN(multibody) * model, int body)
{
    return body >= friti_floats(model);
}

FRIT_FN Real PRIV(multiplier_of)(const PRIV(descent) * d, int body)
{
    if (d->is_chain || !friti_has_mimics(d->model)) return 1;
    return FRIT_AT(d->model->joints, FRIT_JOINT_MULTIPLIER, body);
}

/* The weight of a component of frame f's error, as a fraction of the greatest. */
FRIT_FN Real PRIV(target_weight)(const PRIV(descent) * d, int component, int f)
{
    const Real least = (Real)1e-3; /* a lighter one would be lost in the others' rounding errors */
    if (component >= 3 && d->targets->poses.rows == 3) return 0;
    if (d->targets->weights.rows == 0) return 1;
    Real weight = FRIT_AT(d->targets->weights, component, f);
    return weight > 0 ? PRIV(max)(weight / d->weight_scale, least) : 0;
}

/* The orientation of a floating base at the unknowns x. */
FRIT_FN void PRIV(base_orientation)(const PRIV(descent) * d, const Real *x, Real turn[4])
{
    FN(quat_exp)(x + 3, turn);
    if (d->q0.rows == 0) return;
    Real first[7];
    PRIV(base_pose)(d->model, d->q0, first);
    FN(quat_mul)(turn, first + 3, turn);
}

/* A walk from a frame to the root. */
typedef struct {
    Real pose[7]; /* of the frame, in the body that the walk has come to */
    Real position_rounding, rotation_rounding; /* the errors of that, in units of EPSILON */
} PRIV(walk);

/* Counts a rounding error of this angle, about the body that the walk has come to, and one of this
 * fraction of the frame's position. */
FRIT_FN void PRIV(count_rounding)(PRIV(walk) * walk, Real angle, Real fraction)
{
    const Real *p = walk->pose;
    Real lever = PRIV(abs)(p[0]) + PRIV(abs)(p[1]) + PRIV(abs)(p[2]);
    walk->position_rounding += (angle + fraction) * lever;
    walk->rotation_rounding += angle;
}

/* Adds the twist that unknown k gives frame f, in that frame's axes, to the Jacobian. The twist is
 * along or about an axis through the origin of the body that the walk has come to. */
FRIT_FN void PRIV(add_twist)(const PRIV(descent) * d, const PRIV(walk) * walk, const Real axis[3],
                             bool slides, int f, int k)
{
    Real back[4], twist[6], *column = d->jacobian + k * d->rows + 6 * f;
    FN(quat_conj)(walk->pose + 3, back);
    FN(cross3)(axis, walk->pose, twist);
    if (slides) PRIV(copy_array)(3, axis, twist);
    FN(quat_rotate)(back, twist, twist);
    FN(quat_rotate)(back, axis, twist + 3);
    FRITI_STRAIGHT (i, 0, 6) {
        Real rate = slides && i >= 3 ? 0 : twist[i];
        column[i] = d->is_chain ? rate : column[i] + rate;
    }
}

/* Takes the walk from a body, whose joint unknown k moves, to its parent. */
FRIT_FN void PRIV(pass_joint)(const PRIV(descent) * d, PRIV(walk) * walk, int body, int f, int k)
{
    bool slides = PRIV(is_prismatic)(d->model, body);
    Real axis[3], joint[7], multiplier = PRIV(multiplier_of)(d, body);
    PRIV(read_column)(d->model->joints, FRIT_JOINT_AXIS, body, 3, axis);
    FN(scale3)(multiplier * d->unit[k], axis, axis);
    PRIV(add_twist)(d, walk, axis, slides, f, k);

    PRIV(joint_pose)(d->model, body, d->x[k], joint);
    PRIV(count_rounding)(walk, slides ? 1 : 1 + PRIV(abs)(multiplier * d->x[k]), 1);
    FN(pose_mul)(joint, walk->pose, walk->pose);
}

/* Takes the walk from a floating base to the world's axes. Its position is left out. */
FRIT_FN void PRIV(pass_base)(const PRIV(descent) * d, PRIV(walk) * walk, int f)
{
    Real turn[4], axes[9];
    PRIV(base_orientation)(d, d->x, turn);
    FN(quat_rotate)(turn, walk->pose, walk->pose);
    FN(quat_mul)(turn, walk->pose + 3, walk->pose + 3);
    PRIV(count_rounding)(walk, 3, 1);

    FN(so3_left_jacobian)(d->x + 3, axes);
    FRITI_STRAIGHT (k, 0, 3) {
        Real direction[3] = {0, 0, 0};
        direction[k] = d->unit[k];
        PRIV(add_twist)(d, walk, direction, true, f, k);
        PRIV(add_twist)(d, walk, axes + 3 * k, false, f, 3 + k);
    }
}

/* Walks from frame f to the root, and leaves its Jacobian, in its own axes, in its six rows. */
FRIT_FN PRIV(walk) PRIV(walk_to_root)(const PRIV(descent) * d, int f)
{
    PRIV(walk) walk;
    PRIV(read_column)(d->targets->frames.placements, 0, f, 7, walk.pose);
    walk.position_rounding = 0;
    walk.rotation_rounding = 2; /* of the target and of the frame */
    if (d->is_chain) {
        FRITI_UNROLLED (k, 0, FRITI_LONGEST_CHAIN)
            if (k < d->unknowns) PRIV(pass_joint)(d, &walk, d->chain[k], f, k);
        return walk;
    }
    FRITI_ROLLED
    for (int k = 0; k < d->unknowns; k++)
        PRIV(zero_array)(6, d->jacobian + k * d->rows + 6 * f);
    int body = d->targets->frames.bodies[f];
    FRITI_ROLLED
    for (; PRIV(has_joint)(d->model, body); body = PRIV(parent_of)(d->model, body))
        PRIV(pass_joint)(d, &walk, body, f, PRIV(coordinate_of)(d->model, body));
    if (body == 0) PRIV(pass_base)(d, &walk, f);
    return walk;
}

/* The error of frame f at the end of its walk, in the axes of its weights. The two matrices take
 * the halves of a twist in the frame's own axes to the rates at which the error's halves fall. */
FRIT_FN void PRIV(target_error)(const PRIV(descent) * d, const PRIV(walk) * walk, int f,
                                Real error[6], Real linear[9], Real angular[9])
{
    const FN(targets) *targets = d->targets;
    Real target[7] = {0, 0, 0, 0, 0, 0, 1}, turn[4];
    PRIV(read_column)(targets->poses, 0, f, 3, target);
    if (targets->poses.rows == 7) PRIV(read_column)(targets->poses, 3, f, 4, target + 3);
    FN(quat_normalize)(target + 3, target + 3);

    /* Taken in this order, the difference is as accurate far from the origin as near it. */
    if (!d->is_chain && friti_floats(d->model) && targets->frames.bodies[f] >= 0)
        FN(sub3)(target, d->x, target);
    FN(pose_error_world)(target, walk->pose, error);

    PRIV(copy_array)(4, walk->pose + 3, turn);
    if (targets->reference == FRIT_REFERENCE_LOCAL) {
        FN(quat_conj)(target + 3, target + 3);
        PRIV(rotate_halves)(target + 3, error);
        FN(quat_mul)(target + 3, turn, turn);
    }
    FN(quat_to_rot)(turn, linear);
    PRIV(copy_array)(9, linear, angular);

    /* The logarithm's derivative changes a step only where the weights differ. */
    if (targets->weights.rows == 0) return;
    Real derivative[9];
    FN(so3_right_jacobian_inv)(error + 3, derivative);
    FRITI_STRAIGHT (j, 0, 3)
        FN(mat3_apply)(derivative, linear + 3 * j, angular + 3 * j);
}

/* Writes frame f's rows of the residual and of the Jacobian. Returns whether it is within the
 * tolerances by more than the rounding errors of the walk. */
FRIT_FN bool PRIV(linearize_frame)(const PRIV(descent) * d, int f)
{
    PRIV(walk) walk = PRIV(walk_to_root)(d, f);
    Real error[6], linear[9], angular[9], scale[6];
    PRIV(target_error)(d, &walk, f, error, linear, angular);

    bool has_position = false, has_rotation = false;
    FRITI_STRAIGHT (i, 0, 6) {
        Real weight = PRIV(target_weight)(d, i, f);
        scale[i] = i < 3 ? weight / d->reach : weight;
        d->residual[6 * f + i] = scale[i] * error[i];
        if (weight == 0) error[i] = 0;
        has_position |= i < 3 && weight > 0;
        has_rotation |= i >= 3 && weight > 0;
    }
    FRITI_FOR_ALL_UNKNOWNS (d, k) {
        Real *column = d->jacobian + k * d->rows + 6 * f, rates[6];
        FN(mat3_apply)(linear, column, rates);
        FN(mat3_apply)(angular, column + 3, rates + 3);
        FRITI_STRAIGHT (i, 0, 6)
            column[i] = scale[i] * rates[i];
    }

    PRIV(count_rounding)(&walk, 0, 2);
    Real distance = d->position_tolerance - EPSILON * walk.position_rounding;
    Real angle = d->rotation_tolerance - EPSILON * walk.rotation_rounding;
    bool is_near = distance >= 0 && FN(dot3)(error, error) <= distance * distance;
    bool is_aligned = angle >= 0 && FN(dot3)(error + 3, error + 3) <= angle * angle;
    return (is_near || !has_position) && (is_aligned || !has_rotation);
}

/* Forms the residual and the Jacobian at x, a lane to a frame. Returns whether every frame has
 * arrived. Ends on a barrier. */
FRIT_FN bool PRIV(linearize_targets)(const PRIV(descent) * d)
{
    bool has_arrived = true;
    FRIT_FOR (d->team, f, d->rows / 6)
        has_arrived &= PRIV(linearize_frame)(d, f);
    frit_sync(d->team);
    return frit_all(d->team, has_arrived);
}
