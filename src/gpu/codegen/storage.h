/* Where a kernel keeps each operand while the item function runs. */
#ifndef FRIT_GPU_CODEGEN_STORAGE_H
#define FRIT_GPU_CODEGEN_STORAGE_H

#include "placement.h"

typedef enum {
    FRITI_NOWHERE,  /* an input that is left out or constant, or nothing at all */
    FRITI_IN_ARRAY, /* where the caller has it */
    FRITI_IN_SHARED,
    FRITI_IN_WORKSPACE,
    FRITI_IN_REGISTERS /* a lone lane's own array */
} friti_home;

/* A team's copy of one item. The copies of a group's teams follow each other, pitch elements apart.
 */
typedef struct {
    friti_home home;
    int element_bytes;
    int64_t offset; /* in bytes, from the start of the group's memory */
    int64_t pitch, step, row_stride, col_stride;
} friti_store;

/* A group is the teams whose lanes copy together: the tiles of one warp, whose items are
 * neighbours in memory, or else a single team. */
typedef struct {
    friti_problem problem;                      /* of one part, where items are cut */
    int64_t part_stride[FRITI_MAX_OPERANDS][2]; /* elements between parts, down and across */
    friti_store operand[FRITI_MAX_OPERANDS], work, scratch;
    int group_teams;
    bool group_stores;                     /* otherwise each team stores its own outputs */
    int64_t group_shared, group_workspace; /* bytes */
} friti_storage;

/* Fails if the placement cannot serve the problem on this GPU. */
frit_status friti_arrange(const friti_problem *problem, const friti_placement *placement,
                          const friti_gpu *gpu, friti_storage *storage);

/* Whether the scratch is to be large enough for a product to stream through. */
bool friti_is_streamed(const friti_problem *problem, const friti_placement *placement);

/* Whether every triangular solve and Cholesky factorisation goes in bands through the scratch. */
bool friti_is_banded(const friti_problem *problem, const friti_placement *placement);

/* Whether a block-tridiagonal system is solved by cyclic reduction, with its fill in the scratch.
 */
bool friti_is_cyclic(const friti_problem *problem, const friti_placement *placement);

/* Whether input 0 is eliminated by panels, through the scratch. */
bool friti_has_panels(const friti_placement *placement);

/* Whether neighbours in a row lie closer than neighbours in a column. */
bool friti_is_row_major(frit_item_shape shape, int64_t row_stride, int64_t col_stride);

static inline int64_t friti_item_elements(const friti_layout *layout)
{
    return (int64_t)layout->shape.count * layout->shape.rows * layout->shape.cols;
}

/* Whether an input is a stack of one matrix over and over, whose copy then holds it once. */
static inline bool friti_is_copied_once(const friti_store *store)
{
    return store->step == 0;
}

/* Whether an item fills a stretch of memory with no gaps, in the order of the given major axis. */
bool friti_is_compact(const friti_layout *layout);

/* The order of the matrix that the problem takes apart by divide and conquer, or 0. */
int friti_divided_order(const friti_problem *problem);

#endif
