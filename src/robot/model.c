/* The tables of a robot whose tree and coordinates are settled. */
#include <math.h>
#include <string.h>

#include "draft.h"

static int base_coordinates(const friti_assembly *assembly)
{
    return assembly->base >= 0 ? 6 : 0;
}

/* ---- Coordinates ---- */

static void describe_coordinates(friti_draft *d)
{
    const friti_assembly *assembly = d->assembly;
    int first = base_coordinates(assembly), extra_in_q = assembly->base >= 0;
    for (int i = 0; i < first + extra_in_q; i++) {
        d->lower[i] = -INFINITY;
        d->upper[i] = INFINITY;
    }
    for (int k = 0; k < first; k++)
        d->velocity_limit[k] = d->effort_limit[k] = INFINITY;

    for (int j = 0; j < assembly->description->joint_count; j++) {
        const frit_robot_joint *joint = &assembly->description->joints[j];
        int k = assembly->joints[j].coordinate;
        if (k < 0) continue;
        d->joint_names[k - first] = friti_arena_string(d->memory, joint->name);
        d->lower[k + extra_in_q] = joint->lower;
        d->upper[k + extra_in_q] = joint->upper;
        d->velocity_limit[k] = joint->velocity_limit;
        d->effort_limit[k] = joint->effort_limit;
        d->damping[k] = joint->damping;
        d->friction[k] = joint->friction;
    }
}

/* A leader may go only where its mimic joints are within their own limits. Limits that would leave
 * it no room are passed over: real files have them empty, or with the leader's sign. */
static void narrow_leaders_limits(friti_draft *d)
{
    const friti_assembly *assembly = d->assembly;
    for (int j = 0; j < assembly->description->joint_count; j++) {
        const frit_robot_joint *joint = &assembly->description->joints[j];
        const friti_joint_place *place = &assembly->joints[j];
        if (place->leader < 0 || place->leader == j || place->multiplier == 0) continue;
        int i = assembly->joints[place->leader].coordinate + (assembly->base >= 0);
        double at_lower = (joint->lower - place->offset) / place->multiplier;
        double at_upper = (joint->upper - place->offset) / place->multiplier;
        double lower = fmax(d->lower[i], fmin(at_lower, at_upper));
        double upper = fmin(d->upper[i], fmax(at_lower, at_upper));
        if (lower >= upper) continue;
        d->lower[i] = lower;
        d->upper[i] = upper;
    }
}

/* Puts the caller's numbers, if there are any, in a row of the drives. */
static frit_status replace_drives(const friti_assembly *assembly, const char *name, int count,
                                  const double *numbers, double *drives)
{
    int first = base_coordinates(assembly), joints = assembly->nv - first;
    if (count > 1 && count != joints)
        return friti_bad_option(assembly,
                                "%s must have one number, or one for each of the %d joints, not %d",
                                name, joints, count);
    for (int k = 0; k < joints && count > 0; k++)
        drives[first + k] = numbers[count == 1 ? 0 : k];
    return FRIT_OK;
}

/* A mimic joint's rotor and damper act on its leader through the gear ratio, squared. */
static frit_status fill_drives(friti_draft *d)
{
    const friti_assembly *assembly = d->assembly;
    const frit_robot_options *options = assembly->options;
    double *rotor_inertia = friti_table_row(d->drives, FRIT_DRIVE_ROTOR_INERTIA, assembly->nv);
    double *damping = friti_table_row(d->drives, FRIT_DRIVE_DAMPING, assembly->nv);
    for (int j = 0; j < assembly->description->joint_count; j++) {
        const frit_robot_joint *joint = &assembly->description->joints[j];
        const friti_joint_place *place = &assembly->joints[j];
        if (place->leader < 0 || !friti_has_axis(joint)) continue;
        int k = assembly->joints[place->leader].coordinate;
        double ratio = place->multiplier;
        rotor_inertia[k] += ratio * (ratio * joint->rotor_inertia);
        if (options->apply_damping) damping[k] += ratio * (ratio * joint->damping);
    }
    FRITI_TRY(replace_drives(assembly, "rotor_inertia", options->rotor_inertia_count,
                             options->rotor_inertia, rotor_inertia));
    return replace_drives(assembly, "damping", options->damping_count, options->damping, damping);
}

/* A joint that slides needs mass in its subtree, and one that turns needs mass or inertia. */
static void find_moved_masses(friti_draft *d)
{
    bool has_mass[FRIT_ROBOT_MAX_BODIES] = {false}, has_inertia[FRIT_ROBOT_MAX_BODIES] = {false};
    for (int k = 0; k < d->assembly->nv; k++)
        d->moves_mass[k] =
            friti_table_row(d->drives, FRIT_DRIVE_ROTOR_INERTIA, d->assembly->nv)[k] > 0;
    for (int body = d->bodies - 1; body >= 0; body--) {
        friti_joint joint = d->shape[body];
        has_mass[body] |= friti_table_row(d->inertias, 0, d->bodies)[body] > 0;
        for (int i = 0; i < 10; i++)
            has_inertia[body] |= friti_table_row(d->inertias, i, d->bodies)[body] != 0;
        if (joint.parent >= 0) {
            has_mass[joint.parent] |= has_mass[body];
            has_inertia[joint.parent] |= has_inertia[body];
        }
        if (friti_table_row(d->joints, FRIT_JOINT_MULTIPLIER, d->bodies)[body] != 0)
            d->moves_mass[joint.coordinate] |= (joint.is_prismatic ? has_mass : has_inertia)[body];
    }
    for (int k = 0; k < base_coordinates(d->assembly); k++)
        d->moves_mass[k] = k < 3 ? has_mass[0] : has_inertia[0];
}

/* ---- The whole ---- */

static frit_status allocate(friti_draft *d, int nq, int frames)
{
    int bodies = d->assembly->bodies, nv = d->assembly->nv;
    d->joint_names = friti_arena_array(d->memory, nv, sizeof(char *));
    d->body_names = friti_arena_array(d->memory, bodies, sizeof(char *));
    d->frame_names = friti_arena_array(d->memory, frames, sizeof(char *));
    d->lower = friti_arena_array(d->memory, nq, sizeof(double));
    d->upper = friti_arena_array(d->memory, nq, sizeof(double));
    d->velocity_limit = friti_arena_array(d->memory, nv, sizeof(double));
    d->effort_limit = friti_arena_array(d->memory, nv, sizeof(double));
    d->damping = friti_arena_array(d->memory, nv, sizeof(double));
    d->friction = friti_arena_array(d->memory, nv, sizeof(double));
    d->moves_mass = friti_arena_array(d->memory, nv, sizeof(bool));
    d->tree = friti_arena_array(d->memory, friti_tree_length(bodies), sizeof(int32_t));
    d->joints = friti_arena_array(d->memory, FRIT_JOINT_NUMBERS * bodies, sizeof(double));
    d->inertias = friti_arena_array(d->memory, 10 * bodies, sizeof(double));
    d->drives = friti_arena_array(d->memory, FRIT_DRIVE_NUMBERS * nv, sizeof(double));
    d->gravity = friti_arena_array(d->memory, 3, sizeof(double));
    d->frame_bodies = friti_arena_array(d->memory, frames, sizeof(int32_t));
    d->frames = friti_arena_array(d->memory, frames, sizeof *d->frames);
    return friti_arena_status(d->memory);
}

frit_status friti_write_model(friti_assembly *assembly, friti_arena *memory,
                              frit_robot_model *model)
{
    const frit_robot_description *given = assembly->description;
    bool floats = assembly->base >= 0;
    int nq = assembly->nv + floats, frames = given->link_count + given->frame_count;
    int joints = assembly->nv - base_coordinates(assembly);
    friti_draft d = {.assembly = assembly, .memory = memory};
    FRITI_TRY(allocate(&d, nq, frames));

    for (int f = 0; f < frames; f++) {
        friti_named frame = assembly->frame_names[f];
        d.frame_names[frame.index] = friti_arena_string(memory, frame.name);
    }
    FRITI_TRY(friti_merge_links(&d));
    FRITI_TRY(fill_drives(&d));
    describe_coordinates(&d);
    narrow_leaders_limits(&d);
    find_moved_masses(&d);
    friti_write_tree(floats, d.bodies, d.shape, d.tree);
    memcpy(d.gravity, assembly->options->gravity, sizeof assembly->options->gravity);

    *model = (frit_robot_model){
        .name = friti_arena_string(memory, given->name ? given->name : ""),
        .floating_base = floats,
        .nq = nq,
        .nv = assembly->nv,
        .joint_count = joints,
        .mimic_count = d.bodies - floats - joints,
        .body_count = d.bodies,
        .frame_count = frames,
        .joint_names = d.joint_names,
        .body_names = d.body_names,
        .frame_names = d.frame_names,
        .lower = d.lower,
        .upper = d.upper,
        .velocity_limit = d.velocity_limit,
        .effort_limit = d.effort_limit,
        .damping = d.damping,
        .friction = d.friction,
        .moves_mass = d.moves_mass,
        .tree_length = friti_tree_length(d.bodies),
        .tree = d.tree,
        .joints = d.joints,
        .inertias = d.inertias,
        .drives = d.drives,
        .gravity = d.gravity,
        .frame_bodies = d.frame_bodies,
        .frames = d.frames[0],
    };
    return friti_arena_status(memory);
}
