#ifndef FRIT_ROBOT_DRAFT_H
#define FRIT_ROBOT_DRAFT_H

#include "assembly.h"
#include "operations/tree.h"

/* A model while it can still be written. A table's row has a number for each body or coordinate. */
typedef struct {
    const friti_assembly *assembly;
    friti_arena *memory;
    int bodies; /* so far */
    friti_joint shape[FRIT_ROBOT_MAX_BODIES];
    const char **joint_names, **body_names, **frame_names;
    double *lower, *upper, *velocity_limit, *effort_limit, *damping, *friction;
    bool *moves_mass;
    int32_t *tree, *frame_bodies;
    double *joints, *inertias, *drives, *gravity;
    double (*frames)[7];
} friti_draft;

static inline double *friti_table_row(double *table, int index, int length)
{
    return table + (ptrdiff_t)index * length;
}

/* Writes the bodies' shapes, names, joints and inertias, and where each frame is on them. The
 * frames must have their names. */
frit_status friti_merge_links(friti_draft *d);

#endif
