/* A controller's work is a fixed list of planned calls on its own arrays. */
#ifndef FRIT_MPC_CALLS_H
#define FRIT_MPC_CALLS_H

#include <frit/mpc.h>

/* The array for a row's operand of this name, as arrays.h shapes it. */
typedef struct {
    const char *name;
    frit_array array;
} friti_binding;

/* A list of bindings, which ends with an empty one. */
#define FRITI_BIND(...) ((const friti_binding[]){__VA_ARGS__, {0}})

/* An operand that has no binding is the controller's field of its name, or its robot's table. If
 * there is none of those, it is left out. */
typedef struct {
    const frit_operation *row;
    const friti_binding *bindings;

    /* The batch has an axis for the knots, along which a field that has none is broadcast. */
    bool is_by_knot;

    /* The row is the caller's, so its names mean nothing here. The bindings are those of its inputs
     * and then of its outputs, in order. */
    bool is_by_position;

    const frit_options *options;
    frit_array infos;
} friti_mpc_call;

/* The calls between two of the trunk may form two branches, which a GPU runs side by side. Neither
 * may write what the other reads or writes. */
typedef enum { FRITI_TRUNK, FRITI_MAIN_BRANCH, FRITI_SIDE_BRANCH } friti_branch;

/* All zeros is an empty one. */
typedef struct {
    struct friti_mpc_planned_call *first, *last;
    friti_branch branch; /* of the calls that are added next */
} friti_call_list;

void friti_mpc_add(frit_mpc *mpc, friti_call_list *list, friti_mpc_call call);

/* Adds a call to `iterate` whose batch has an axis for the knots. */
void friti_mpc_add_by_knot(frit_mpc *mpc, const frit_operation *row, const friti_binding *bindings,
                           const frit_options *options);

/* Options whose parameters are these. */
frit_options friti_mpc_parameters(double first, double second, double third);

/* Plans the calls of all the controller's lists side by side, and allocates their workspace. */
frit_status friti_mpc_plan(frit_mpc *mpc);
void friti_mpc_destroy_plans(frit_mpc *mpc);

/* Queues all the calls in turn. */
frit_status friti_mpc_queue(const frit_mpc *mpc, const friti_call_list *list, frit_stream stream);

/* The same for a list of one call, with other memory for this input. If that is aligned worse, or
 * overlaps an output, nothing is queued. */
frit_status friti_mpc_queue_from(const friti_call_list *list, frit_stream stream, int input,
                                 const void *data);

/* As friti_mpc_queue, with the side branches on a stream of their own. */
frit_status friti_mpc_queue_branches(const frit_mpc *mpc, const friti_call_list *list,
                                     frit_stream stream, frit_stream side);

#endif
