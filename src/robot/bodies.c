/* Merging a robot's links into rigid bodies. */
#include <frit/device.h>

#include <math.h>
#include <string.h>

#include "draft.h"

typedef double pose[7];

static const pose identity = {0, 0, 0, 0, 0, 0, 1};

/* ---- Geometry ---- */

/* unit = x / |x|, for any finite x but 0. */
static void normalize(int count, const double *x, double *unit)
{
    double largest = 0, square = 0;
    for (int i = 0; i < count; i++)
        largest = fmax(largest, fabs(x[i]));
    for (int i = 0; i < count; i++)
        square += x[i] / largest * (x[i] / largest);
    for (int i = 0; i < count; i++)
        unit[i] = x[i] / largest / sqrt(square);
}

/* result = frame origin, where the origin's quaternion may have any length. */
static void compose(const pose frame, const pose origin, pose result)
{
    pose unit = {origin[0], origin[1], origin[2]};
    normalize(4, origin + 3, unit + 3);
    frit_pose_mul_f64(frame, unit, result);
}

/* The motion of a joint that is held at a value. */
static void joint_motion(const frit_robot_joint *joint, double value, pose motion)
{
    memcpy(motion, identity, sizeof identity);
    if (!friti_has_axis(joint)) return;
    double axis[3];
    normalize(3, joint->axis, axis);
    frit_scale3_f64(value, axis, axis);
    if (joint->type == FRIT_JOINT_PRISMATIC)
        memcpy(motion, axis, sizeof axis);
    else
        frit_quat_exp_f64(axis, motion + 3);
}

/* A link's ten numbers in a frame in which it has this pose. With c and R the pose of its centre of
 * mass there, its rotational inertia is R I R' + mass (c'c 1 - c c'). */
static void link_inertia(const frit_robot_link *link, const pose placement, double inertia[10])
{
    static const int packed[3][3] = {{0, 1, 2}, {1, 3, 4}, {2, 4, 5}};
    pose center;
    double axes[3][3]; /* the columns of R */
    compose(placement, link->inertial_origin, center);
    frit_quat_to_basis_f64(center + 3, axes[0], axes[1], axes[2]);

    inertia[0] = link->mass;
    frit_scale3_f64(link->mass, center, inertia + 1);
    for (int i = 0; i < 3; i++) {
        for (int j = i; j < 3; j++) {
            double next = center[(i + 1) % 3], last = center[(i + 2) % 3];
            double sum = link->mass * (i == j ? next * next + last * last : -center[i] * center[j]);
            for (int k = 0; k < 3; k++)
                for (int l = 0; l < 3; l++)
                    sum += axes[k][i] * link->inertia[packed[k][l]] * axes[l][j];
            inertia[4 + packed[i][j]] = sum;
        }
    }
}

/* ---- Bodies ---- */

/* Makes a link the first of the next body, whose joint has these numbers. */
static void add_body(friti_draft *d, int link, friti_joint shape,
                     const double numbers[FRIT_JOINT_NUMBERS])
{
    int body = d->bodies++;
    d->shape[body] = shape;
    d->body_names[body] = d->frame_names[link];
    for (int i = 0; i < FRIT_JOINT_NUMBERS; i++)
        friti_table_row(d->joints, i, d->assembly->bodies)[body] = numbers[i];
    d->frame_bodies[link] = body;
    memcpy(d->frames[link], identity, sizeof identity);
}

static void add_floating_base(friti_draft *d)
{
    const double numbers[FRIT_JOINT_NUMBERS] = {
        [FRIT_JOINT_PLACEMENT + 6] = 1, [FRIT_JOINT_AXIS + 2] = 1, [FRIT_JOINT_MULTIPLIER] = 1};
    add_body(d, d->assembly->base, (friti_joint){.parent = -1}, numbers);
}

/* Places a joint's child, in a new body or in its parent's. Returns whether that stayed finite. */
static bool place_child(friti_draft *d, int j)
{
    const frit_robot_joint *joint = &d->assembly->description->joints[j];
    const friti_joint_place *place = &d->assembly->joints[j];
    double numbers[FRIT_JOINT_NUMBERS] = {
        [FRIT_JOINT_MULTIPLIER] = place->multiplier, [FRIT_JOINT_OFFSET] = place->offset};
    compose(d->frames[place->parent], joint->origin, numbers + FRIT_JOINT_PLACEMENT);

    if (place->leader < 0) {
        pose motion;
        joint_motion(joint, place->offset, motion);
        frit_pose_mul_f64(numbers + FRIT_JOINT_PLACEMENT, motion, d->frames[place->child]);
        d->frame_bodies[place->child] = d->frame_bodies[place->parent];
        return friti_are_finite(7, d->frames[place->child]);
    }
    if (joint->type == FRIT_JOINT_FLOATING) {
        add_floating_base(d);
        return true;
    }
    friti_joint shape = {.parent = d->frame_bodies[place->parent],
                         .coordinate = d->assembly->joints[place->leader].coordinate,
                         .is_prismatic = joint->type == FRIT_JOINT_PRISMATIC,
                         .is_mimic = place->leader != j};
    normalize(3, joint->axis, numbers + FRIT_JOINT_AXIS);
    add_body(d, place->child, shape, numbers);
    return friti_are_finite(FRIT_JOINT_NUMBERS, numbers);
}

static frit_status place_frames(friti_draft *d)
{
    const friti_assembly *assembly = d->assembly;
    const frit_robot_description *given = assembly->description;
    d->frame_bodies[assembly->root] = -1;
    memcpy(d->frames[assembly->root], identity, sizeof identity);
    if (assembly->base == assembly->root) add_floating_base(d);
    for (int k = 0; k < given->joint_count; k++) {
        const frit_robot_joint *joint = &given->joints[assembly->depth_first[k]];
        if (!place_child(d, assembly->depth_first[k]))
            return friti_fault(assembly, joint->line,
                               "the numbers of joint " FRITI_NAME " overflow", joint->name);
    }
    for (int f = 0; f < given->frame_count; f++) {
        int link = friti_find_link(assembly, given->frames[f].link);
        d->frame_bodies[given->link_count + f] = d->frame_bodies[link];
        compose(d->frames[link], given->frames[f].origin, d->frames[given->link_count + f]);
    }
    return FRIT_OK;
}

static frit_status sum_inertias(friti_draft *d)
{
    const frit_robot_description *given = d->assembly->description;
    for (int i = 0; i < given->link_count; i++) {
        const frit_robot_link *link = &given->links[i];
        int body = d->frame_bodies[i];
        if (body < 0 || (link->mass == 0 && friti_are_zero(6, link->inertia))) continue;
        double inertia[10];
        link_inertia(link, d->frames[i], inertia);
        for (int k = 0; k < 10; k++) {
            double *sum = &friti_table_row(d->inertias, k, d->bodies)[body];
            *sum += inertia[k];
            if (!isfinite(*sum))
                return friti_fault(d->assembly, link->line,
                                   "the inertia of link " FRITI_NAME " overflows", link->name);
        }
    }
    return FRIT_OK;
}

frit_status friti_merge_links(friti_draft *d)
{
    FRITI_TRY(place_frames(d));
    return sum_inertias(d);
}
