/* The model of a robot, and what is looked up in it. */

/* A robot with b moving bodies, each carried by a joint of its own. frit/robot.h makes these tables
 * from a URDF, and `frit robot --header` writes them as C. A kernel is fastest where the tree and
 * all sizes are constants, and the tables lie with neighbouring bodies adjacent. */
typedef struct {
    const int *tree; /* its shape, in a private layout */
    View joints;     /* FRIT_JOINT_NUMBERS x b */
    View inertias;   /* b x 10, each in its body's frame, in the order of frit_spatial_inertia */
    View drives;     /* FRIT_DRIVE_NUMBERS x nv */
    View gravity;    /* 3, in the world's frame */
} FN(multibody);

/* Frames that are fixed to a robot's bodies. */
typedef struct {
    const int *bodies; /* the body of each, or -1 for the world */
    View placements; /* 7 x frames: the pose of each in its body's frame, with a unit quaternion */
} FN(frames);

FRIT_FN int PRIV(tree_list)(const FN(multibody) * model, int list, int body)
{
    return model->tree[FRITI_TREE_HEADER + list * model->joints.cols + body];
}

/* As a function, this lets a walk to the root predicate its stores. Written in place, it makes
 * branches, which slow a humanoid's mass matrix by a fifth. */
FRIT_FN bool PRIV(is_base)(const FN(multibody) * model, int body)
{
    return model->tree[FRITI_TREE_FLOATS] && body == 0;
}

/* These are macros, so that a switch drops what they guard before it is inlined. */
#define friti_floats(model) (FRITI_WITH_FLOATING_BASES && (model)->tree[FRITI_TREE_FLOATS])
#define friti_is_base(model, body) (FRITI_WITH_FLOATING_BASES && PRIV(is_base)(model, body))
#define friti_has_mimics(model) (FRITI_WITH_MIMICS && (model)->tree[FRITI_TREE_MIMICS] > 0)

/* The coordinates of a floating base, which this lane looks after. */
#define FRITI_FOR_BASE(t, model, k)                                                                \
    if (!friti_floats(model)) {                                                                    \
    } else                                                                                         \
        FRIT_FOR (t, k, 6)

FRIT_FN bool PRIV(is_prismatic)(const FN(multibody) * model, int body)
{
    return model->tree[FRITI_TREE_HAS_PRISMATIC] &&
           PRIV(tree_list)(model, FRITI_TREE_PRISMATIC, body);
}

/* A body's coordinate or its slot. A floating base is one body, and has six of each. */
FRIT_FN int PRIV(place_in_v)(const FN(multibody) * model, int list, int body)
{
    if (model->tree[FRITI_TREE_IS_IN_ORDER]) return body + 5 * friti_floats(model);
    return PRIV(tree_list)(model, list, body);
}

FRIT_FN int PRIV(slot_of)(const FN(multibody) * model, int body)
{
    return PRIV(place_in_v)(model, FRITI_TREE_SLOT, body);
}

FRIT_FN bool PRIV(is_column)(View x, int length)
{
    return x.rows == length && x.cols == 1;
}

FRIT_FN void PRIV(read_column)(View A, int first_row, int j, int count, Real *array)
{
    FRITI_STRAIGHT (i, 0, count)
        array[i] = FRIT_AT(A, first_row + i, j);
}

FRIT_FN void PRIV(write_column)(const Real *array, int count, View A, int j)
{
    FRITI_STRAIGHT (i, 0, count)
        FRIT_AT(A, i, j) = array[i];
}

/* A joint's own speed or acceleration, given those of the coordinates. An empty x stands for 0. */
FRIT_FN Real PRIV(joint_rate)(const FN(multibody) * model, int body, View x)
{
    if (x.rows == 0) return PRIV(real)(0);
    Real rate = FRIT_AT(x, PRIV(place_in_v)(model, FRITI_TREE_COORDINATE, body), 0);
    if (!friti_has_mimics(model)) return rate;
    return FRIT_AT(model->joints, FRIT_JOINT_MULTIPLIER, body) * rate;
}

/* The pose of a body other than a floating base in its parent's frame, with the coordinate of its
 * joint at this value. */
FRIT_FN void PRIV(joint_pose)(const FN(multibody) * model, int body, Real coordinate, Real pose[7])
{
    Real value = coordinate, axis[3];
    if (friti_has_mimics(model))
        value = FRIT_AT(model->joints, FRIT_JOINT_MULTIPLIER, body) * coordinate +
                FRIT_AT(model->joints, FRIT_JOINT_OFFSET, body);
    PRIV(read_column)(model->joints, FRIT_JOINT_PLACEMENT, body, 7, pose);
    PRIV(read_column)(model->joints, FRIT_JOINT_AXIS, body, 3, axis);
    FN(scale3)(value, axis, axis);
    if (PRIV(is_prismatic)(model, body)) {
        FN(pose_apply)(pose, axis, pose);
    } else {
        Real turn[4];
        FN(quat_exp)(axis, turn);
        FN(quat_mul)(pose + 3, turn, pose + 3);
    }
}

/* The base's pose in the world. That of a fixed base is the identity. */
FRIT_FN void PRIV(base_pose)(const FN(multibody) * model, View q, Real pose[7])
{
    FRITI_STRAIGHT (i, 0, 7)
        pose[i] = friti_floats(model) ? FRIT_AT(q, i, 0) : PRIV(real)(i == 6);
    if (friti_floats(model)) FN(quat_normalize)(pose + 3, pose + 3);
}

/* The info of a routine at q, given whether this lane saw some other number that is not finite. */
FRIT_FN Int PRIV(state_info)(frit_team t, const FN(multibody) * model, View q, Mask not_finite)
{
    Int info = PRIV(integer)(0);
    if (friti_floats(model)) {
        Real turn[4];
        PRIV(read_column)(q, 3, 0, 4, turn);
        Mask is_zero = FN(dot3)(turn, turn) + turn[3] * turn[3] < TINY;
        info = PRIV(first_failure)(info, is_zero, FRIT_OUT_OF_DOMAIN);
    }
    not_finite |= PRIV(sees_not_finite)(t, q);
    return PRIV(first_failure)(info, PRIV(any)(t, not_finite), FRIT_NOT_FINITE);
}

/* Whether any of a few numbers is not finite. */
FRIT_FN Mask PRIV(has_not_finite)(int count, const Real *array)
{
    Mask found = PRIV(integer)(0);
    FRITI_STRAIGHT (i, 0, count)
        found |= PRIV(is_finite)(array[i]) == 0;
    return found;
}
