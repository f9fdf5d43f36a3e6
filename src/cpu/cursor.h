/* A walk through the items of a batch, in C order. */
#ifndef FRIT_CPU_CURSOR_H
#define FRIT_CPU_CURSOR_H

#include "batch/problem.h"

typedef struct {
    const friti_call *call;
    int operands, last_axis;
    int64_t index[FRITI_MAX_BATCH_AXES];
    int64_t offset[FRITI_MAX_OPERANDS]; /* of the item in each operand, in elements */
} friti_cursor;

static inline void friti_cursor_move(friti_cursor *c, int axis, int64_t steps)
{
    c->index[axis] += steps;
    for (int o = 0; o < c->operands; o++)
        c->offset[o] += steps * c->call->operand[o].stride[axis];
}

static inline void friti_cursor_start(friti_cursor *c, const friti_problem *problem,
                                      const friti_call *call, int64_t item)
{
    c->call = call;
    c->operands = problem->inputs + problem->outputs;
    c->last_axis = problem->batch_axes - 1;
    for (int o = 0; o < c->operands; o++)
        c->offset[o] = 0;
    for (int axis = c->last_axis; axis >= 0; axis--) {
        c->index[axis] = 0;
        if (item == 0) continue;
        friti_cursor_move(c, axis, item % call->extent[axis]);
        item /= call->extent[axis];
    }
}

/* How many items, this one included, are left along the last axis. */
static inline int64_t friti_cursor_room(const friti_cursor *c)
{
    return c->call->extent[c->last_axis] - c->index[c->last_axis];
}

/* Passes up to friti_cursor_room items. */
static inline void friti_cursor_advance(friti_cursor *c, int64_t items)
{
    friti_cursor_move(c, c->last_axis, items);
    for (int axis = c->last_axis; axis > 0 && c->index[axis] == c->call->extent[axis]; axis--) {
        friti_cursor_move(c, axis, -c->index[axis]);
        friti_cursor_move(c, axis - 1, 1);
    }
}

#endif
