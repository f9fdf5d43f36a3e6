/* Where the state of each body is kept, and how it passes between bodies.
 *
 * With a lane to a body, each lane keeps its own in registers, and fetches another's by shuffles
 * or, in a team of several warps, through the workspace. Otherwise one lane keeps all of them in
 * the workspace. The algorithms are written once for both, as loops over FRITI_FOR_BODIES and the
 * two recursions below.
 *
 * All vectors are in one set of axes, which spares the recursions any rotation. But each body's
 * moments are about its own origin: about a far point, a light wrist's inertia would be lost in
 * rounding. */

typedef struct {
    Real pose[7];        /* with the base at the origin */
    Real offset[3];      /* from the parent's origin to this body's */
    Real axis[3];        /* of the joint */
    Real speed, speedup; /* the joint's own velocity and acceleration */
    Real velocity[6], acceleration[6];
    Real axis_rate[6], axis_acceleration[6]; /* the time derivatives of the joint's twist */

    /* Of the body, and after PRIV(sum_subtrees) of all that it carries. */
    Real force[6], inertia[10], momentum[6], inertia_rate[6];

    /* In a recursion by lanes: the next body to take in, and the vector to its origin. */
    Real link[1], reach[3];
} PRIV(body);

#if FRITI_ONCE
/* The fields of a body, as a set. */
enum {
    FRITI_BODY_POSITION = 1 << 0,
    FRITI_BODY_ROTATION = 1 << 1,
    FRITI_BODY_OFFSET = 1 << 2,
    FRITI_BODY_AXIS = 1 << 3,
    FRITI_BODY_VELOCITY = 1 << 4,
    FRITI_BODY_ACCELERATION = 1 << 5,
    FRITI_BODY_AXIS_RATES = 1 << 6,
    FRITI_BODY_FORCE = 1 << 7,
    FRITI_BODY_INERTIA = 1 << 8,
    FRITI_BODY_MOMENTA = 1 << 9, /* momentum and inertia_rate */
    FRITI_BODY_LINK = 1 << 10,
    FRITI_BODY_REACH = 1 << 11,
    FRITI_BODY_POSE = FRITI_BODY_POSITION | FRITI_BODY_ROTATION
};
#endif

/* The numbers in a PRIV(body). It is odd, so neighbours lie in different banks of shared memory. */
#define FRITI_BODY_NUMBERS 71

typedef struct {
    frit_team team;
    const FN(multibody) * model;
    int count;
    bool in_lanes;
    int first; /* of this lane's bodies */

    /* In lanes: this lane's body or else the last, and its place in the tree. */
    int nearest, parent, end;

    /* An array would hide the counts until too late to unroll. */
    Real gravity_x, gravity_y, gravity_z;

    PRIV(body) * own; /* in registers */
    PRIV(body) * all; /* in the workspace */
    Real *rest;       /* of the workspace */
} PRIV(bodies);

/* Whether each body has a lane of its own. A macro, so that the switch is seen before inlining. */
#define friti_in_lanes(b) (!FRITI_WITH_SERIAL_RECURSIONS || (b)->in_lanes)

/* Unrolled, such a loop lets a lone lane keep its workspace in registers. */
#define FRITI_FOR_BODIES_FROM(b, i, start)                                                         \
    FRIT_UNROLL                                                                                    \
    for (int turn_##i = 0, i = (start); turn_##i < (friti_in_lanes(b) ? 1 : (b)->count);           \
         turn_##i++, i++)                                                                          \
        if (i >= (b)->count) {                                                                     \
        } else

/* The bodies that this lane looks after, parents before children. */
#define FRITI_FOR_BODIES(b, i) FRITI_FOR_BODIES_FROM(b, i, (b)->first)

/* The same for work that stores only in the bodies' states. A lane without a body then repeats the
 * last, which spares a branch. */
#define FRITI_FOR_STATES(b, i) FRITI_FOR_BODIES_FROM(b, i, (b)->nearest)

FRIT_FN PRIV(bodies)
    PRIV(bodies_of)(frit_team t, const FN(multibody) * model, PRIV(body) * own, Real *work)
{
    PRIV(bodies) b;
    b.team = frit_synced(t);
    b.model = model;
    b.count = model->joints.cols;
    b.in_lanes = friti_allows_fast_path(t, t.lanes > 1) & (t.lanes >= b.count) & (b.count > 0);
    b.first = friti_in_lanes(&b) || frit_rank(t) == 0 ? frit_rank(t) : b.count;
    b.nearest = friti_in_lanes(&b) ? friti_min(b.first, b.count - 1) : b.first;
    b.parent = friti_in_lanes(&b) ? PRIV(tree_list)(model, FRITI_TREE_PARENT, b.nearest) : -1;
    b.end = friti_in_lanes(&b) ? PRIV(tree_list)(model, FRITI_TREE_END, b.nearest) : 0;
    b.gravity_x = FRIT_AT(model->gravity, 0, 0);
    b.gravity_y = FRIT_AT(model->gravity, 1, 0);
    b.gravity_z = FRIT_AT(model->gravity, 2, 0);
    b.own = own;
    b.all = (PRIV(body) *)work;
    b.rest = work + FRITI_BODY_NUMBERS * b.count;
    PRIV(share)(t, FN(vec)(work, FRITI_BODY_NUMBERS * b.count));
    return b;
}

/* One of this lane's bodies. */
FRIT_FN PRIV(body) * PRIV(body_at)(const PRIV(bodies) * b, int i)
{
    return friti_in_lanes(b) ? b->own : b->all + i;
}

/* A load from global memory takes as long as a whole recursion, and the compiler moves none across
 * a shuffle. So a routine first reads what it will need of each body, and touches its other tables
 * to bring them into the cache. */
typedef struct {
    Real first, last;
} PRIV(touched);

FRIT_FN PRIV(touched) PRIV(touch)(const PRIV(bodies) * b, View table)
{
    PRIV(touched) x = {PRIV(real)(0), PRIV(real)(0)};
    if (!friti_in_lanes(b) || table.rows == 0 || table.cols == 0) return x;
    int j = friti_min(b->first, table.cols - 1);
    x.first = FRIT_AT(table, 0, j);
    x.last = FRIT_AT(table, table.rows - 1, j);
    return x;
}

/* Gives those loads a use. Such a number fails the item in any case. */
FRIT_FN Mask PRIV(touched_not_finite)(PRIV(touched) x)
{
    return (PRIV(is_finite)(x.first) & PRIV(is_finite)(x.last)) == 0;
}

/* Copies a field that is in the set. A source of -1 is the caller, and any other a lane of t. */
FRIT_FN void PRIV(move_field)(frit_team t, int source, unsigned in_set, int count, const Real *from,
                              Real *to)
{
    FRITI_STRAIGHT (i, 0, count)
        if (in_set)
            to[i] = source < 0 ? from[i]
                               : PRIV(shuffle)(friti_shuffle_mask(t), from[i], source, t.lanes);
}

FRIT_FN void PRIV(move_fields)(frit_team t, int source, unsigned set, const PRIV(body) * from,
                               PRIV(body) * to)
{
    PRIV(move_field)(t, source, set & FRITI_BODY_POSITION, 3, from->pose, to->pose);
    PRIV(move_field)(t, source, set & FRITI_BODY_ROTATION, 4, from->pose + 3, to->pose + 3);
    PRIV(move_field)(t, source, set & FRITI_BODY_OFFSET, 3, from->offset, to->offset);
    PRIV(move_field)(t, source, set & FRITI_BODY_AXIS, 3, from->axis, to->axis);
    PRIV(move_field)(t, source, set & FRITI_BODY_VELOCITY, 6, from->velocity, to->velocity);
    PRIV(move_field)
    (t, source, set & FRITI_BODY_ACCELERATION, 6, from->acceleration, to->acceleration);
    PRIV(move_field)(t, source, set & FRITI_BODY_AXIS_RATES, 6, from->axis_rate, to->axis_rate);
    PRIV(move_field)
    (t, source, set & FRITI_BODY_AXIS_RATES, 6, from->axis_acceleration, to->axis_acceleration);
    PRIV(move_field)(t, source, set & FRITI_BODY_FORCE, 6, from->force, to->force);
    PRIV(move_field)(t, source, set & FRITI_BODY_INERTIA, 10, from->inertia, to->inertia);
    PRIV(move_field)(t, source, set & FRITI_BODY_MOMENTA, 6, from->momentum, to->momentum);
    PRIV(move_field)(t, source, set & FRITI_BODY_MOMENTA, 6, from->inertia_rate, to->inertia_rate);
    PRIV(move_field)(t, source, set & FRITI_BODY_LINK, 1, from->link, to->link);
    PRIV(move_field)(t, source, set & FRITI_BODY_REACH, 3, from->reach, to->reach);
}

/* Lets every lane read these fields of every body in b->all, and those of `of_base` of a floating
 * base. Ends on a barrier. */
FRIT_FN void PRIV(publish)(const PRIV(bodies) * b, unsigned set, unsigned of_base)
{
    if (friti_in_lanes(b) && b->first < b->count)
        PRIV(move_fields)(b->team, -1, set, b->own, b->all + b->first);
    if (friti_in_lanes(b) && friti_is_base(b->model, b->first))
        PRIV(move_fields)(b->team, -1, of_base, b->own, b->all);
    frit_sync(b->team);
}

/* With a lane to a body: these fields of the body `source`. Every lane makes the call. */
FRIT_FN void PRIV(fetch)(const PRIV(bodies) * b, int source, unsigned set, PRIV(body) * other)
{
    if (friti_is_thread_or_tile(b->team)) {
        PRIV(move_fields)(b->team, source & (FRIT_WARP_SIZE - 1), set, b->own, other);
        return;
    }
    PRIV(publish)(b, set, 0);
    PRIV(move_fields)(b->team, -1, set, b->all + source, other);
    frit_sync(b->team);
}

/* ---- From the root outwards ---- */

FRIT_FN void PRIV(inherit)(unsigned field, const PRIV(body) * above, PRIV(body) * s)
{
    if (field == FRITI_BODY_POSE) PRIV(unit_pose_mul)(above->pose, s->pose);
    if (field == FRITI_BODY_VELOCITY) PRIV(add_array)(6, above->velocity, s->velocity);
    if (field == FRITI_BODY_ACCELERATION) PRIV(add_array)(6, above->acceleration, s->acceleration);
}

/* Turns each body's own pose, velocity or acceleration into the product or sum over its ancestors.
 * Lanes do that by pointer jumping, and so double what they have in each round:
 *
 *     body      0     1       2          3
 *     at first  [0]   [1]     [2]        [3]
 *     round 1   [0]   [0 1]   [1 2]      [2 3]
 *     round 2   [0]   [0 1]   [0 1 2]    [0 1 2 3]
 */
FRIT_FN void PRIV(sum_ancestors)(const PRIV(bodies) * b, unsigned field)
{
    FRITI_FOR_BODIES (b, i) {
        if (friti_in_lanes(b)) continue;
        int parent = PRIV(tree_list)(b->model, FRITI_TREE_PARENT, i);
        if (parent >= 0) PRIV(inherit)(field, b->all + parent, b->all + i);
    }
#if FRITI_TEAMS
    int link = b->parent;
    FRITI_ROLLED
    for (int round = 0; friti_in_lanes(b) && round < b->model->tree[FRITI_TREE_ANCESTOR_ROUNDS];
         round++) {
        PRIV(body) above;
        b->own->link[0] = (Real)link;
        PRIV(fetch)(b, friti_max(link, 0), field | FRITI_BODY_LINK, &above);
        if (link < 0) continue;
        PRIV(inherit)(field, &above, b->own);
        link = (int)above.link[0];
    }
#endif
}

/* ---- From the leaves inwards ---- */

/* Adds the moments of a body whose origin is d further on. */
FRIT_FN void PRIV(absorb)(unsigned set, const Real d[3], const PRIV(body) * below, PRIV(body) * s)
{
    if (set & FRITI_BODY_FORCE) {
        PRIV(add_array)(6, below->force, s->force);
        PRIV(add_cross)(d, below->force + 3, s->force);
    }
    if (set & FRITI_BODY_INERTIA) {
        Real inertia[10];
        PRIV(copy_array)(10, below->inertia, inertia);
        PRIV(carry_inertia_back)(d, inertia);
        PRIV(add_array)(10, inertia, s->inertia);
    }
    if (set & FRITI_BODY_MOMENTA) {
        PRIV(add_array)(6, below->momentum, s->momentum);
        PRIV(add_cross)(d, below->momentum + 3, s->momentum);
        PRIV(add_array)(6, below->inertia_rate, s->inertia_rate);
        PRIV(add_moment_term)(d, below->momentum + 3, s->inertia_rate);
    }
}

#if FRITI_TEAMS
/* A lane has the sum of the bodies from its own up to its link. While the link lies in its subtree,
 * it takes in all that the link has, and that body's link. The rounds double along a chain, and
 * each further child takes one more. */
FRIT_FN void PRIV(sum_subtrees_in_lanes)(const PRIV(bodies) * b, unsigned set)
{
    PRIV(body) *s = b->own, below;
    int link = b->nearest + 1, last = b->count - 1, end = b->end;

    /* A child's offset is more accurate than the difference of two positions. */
    PRIV(fetch)(b, friti_min(link, last), FRITI_BODY_POSITION | FRITI_BODY_OFFSET, &below);
    FRITI_STRAIGHT (k, 0, 3)
        s->reach[k] = link < end ? below.offset[k] : below.pose[k] - s->pose[k];

    FRITI_ROLLED
    for (int round = 0; round < b->model->tree[FRITI_TREE_SUBTREE_ROUNDS]; round++) {
        s->link[0] = (Real)link;
        PRIV(fetch)(b, friti_min(link, last), set | FRITI_BODY_LINK | FRITI_BODY_REACH, &below);
        if (link >= end) continue;
        PRIV(absorb)(set, s->reach, &below, s);
        FN(add3)(s->reach, below.reach, s->reach);
        link = (int)below.link[0];
    }
}
#endif

/* Turns each body's force, inertia or momenta into the sum over its subtree. */
FRIT_FN void PRIV(sum_subtrees)(const PRIV(bodies) * b, unsigned set)
{
#if FRITI_TEAMS
    if (friti_in_lanes(b)) {
        if (b->count > 1) PRIV(sum_subtrees_in_lanes)(b, set);
        return;
    }
#endif
    FRIT_UNROLL
    for (int i = b->count - 1; i >= b->first; i--) {
        int parent = PRIV(tree_list)(b->model, FRITI_TREE_PARENT, i);
        if (parent >= 0) PRIV(absorb)(set, b->all[i].offset, b->all + i, b->all + parent);
    }
}
