/* Calling a caller's function at knots, and taking its Jacobians by differences if it has none. */
#include "batch/shapes.h"
#include "model.h"
#include "rows.h"

static friti_mpc_jacobians new_jacobians(frit_mpc *mpc, frit_array values)
{
    int64_t size = values.shape[values.axes - 1];
    return (friti_mpc_jacobians){
        friti_mpc_reals_like(mpc, values, FRITI_SHAPE(size, mpc->tangents)),
        friti_mpc_reals_like(mpc, values, FRITI_SHAPE(size, mpc->controls))};
}

static bool has_jacobians(frit_mpc_function function)
{
    return friti_count_operands(function.operation->outputs) == 3;
}

bool friti_mpc_lacks_jacobians(frit_mpc_function function)
{
    return function.operation && !has_jacobians(function);
}

static void add_call(frit_mpc *mpc, friti_call_list *list, frit_mpc_function function,
                     friti_mpc_knots at, frit_array values, friti_mpc_jacobians J)
{
    const frit_operation *row = function.operation;
    friti_binding bindings[6] = {{.array = at.x}, {.array = at.u}};
    int next = 2;
    if (!at.parameters.data)
        at.parameters = friti_slice(friti_mpc_get(mpc, "parameters"), FRITI_KNOTS, at.first,
                                    at.x.shape[at.x.axes + FRITI_KNOTS]);
    if (friti_count_operands(row->inputs) == 3) bindings[next++].array = at.parameters;
    bindings[next++].array = values;
    bindings[next++].array = J.in_x;
    bindings[next].array = J.in_u;
    friti_mpc_add(
        mpc, list,
        (friti_mpc_call){row, bindings, .is_by_position = true, .options = function.options});
}

void friti_mpc_add_values(frit_mpc *mpc, friti_call_list *list, frit_mpc_function function,
                          friti_mpc_knots at, frit_array values)
{
    const frit_operand *outputs = function.operation->outputs;
    bool needs_room =
        has_jacobians(function) && !(outputs[1].flags & outputs[2].flags & FRIT_OPERAND_OPTIONAL);
    add_call(mpc, list, function, at, values,
             needs_room ? new_jacobians(mpc, values) : (friti_mpc_jacobians){0});
}

/* The signed unit vectors of kernels/differences.inc, (2 columns, 1, 1, columns). */
static frit_array new_directions(frit_mpc *mpc, int columns)
{
    frit_array directions = friti_mpc_reals(mpc, FRITI_SHAPE(2 * (int64_t)columns, 1, 1, columns));
    for (int point = 0; point < 2 * columns && mpc->status == FRIT_OK; point++) {
        frit_array element = friti_slice(friti_slice(directions, 0, point, 1), -1, point / 2, 1);
        mpc->status = friti_mpc_fill(mpc, mpc->stream, element, point % 2 ? -1 : 1);
    }
    return directions;
}

/* Every other point, from `first`, as the rows of a matrix at each knot. */
static frit_array every_other(frit_array values, int first)
{
    values = friti_slice(values, 0, first, values.shape[0] / 2);
    values.strides[0] *= 2;
    return friti_move_first_axis(values, -2);
}

friti_mpc_knots friti_mpc_add_points(frit_mpc *mpc, friti_call_list *list, friti_mpc_knots at,
                                     frit_array directions, frit_array steps)
{
    frit_array points = friti_with_axis(at.x, 0);
    points.shape[0] = directions.shape[0];
    friti_mpc_knots moved = at;
    moved.x = friti_mpc_reals_like(mpc, points, FRITI_SHAPE(mpc->states));
    moved.u = friti_mpc_reals_like(mpc, points, FRITI_SHAPE(at.u.shape[at.u.axes - 1]));
    const friti_binding *bindings =
        FRITI_BIND({"x", at.x}, {"u", at.u}, {"direction", directions}, {"steps", steps},
                   {"moved_x", moved.x}, {"moved_u", moved.u});
    friti_mpc_add(mpc, list, (friti_mpc_call){&friti_mpc_perturb, bindings, .is_by_knot = true});
    return moved;
}

static void add_differences(frit_mpc *mpc, frit_mpc_function function, friti_mpc_knots at,
                            int64_t size, friti_mpc_jacobians J)
{
    frit_array directions = new_directions(mpc, mpc->tangents + mpc->controls);
    friti_mpc_knots moved =
        friti_mpc_add_points(mpc, &mpc->iterate, at, directions, mpc->steps.chosen);
    frit_array values = friti_mpc_reals_like(mpc, moved.x, FRITI_SHAPE(size));
    friti_mpc_add_values(mpc, &mpc->iterate, function, moved, values);
    friti_mpc_add_by_knot(mpc, &friti_mpc_slopes,
                          FRITI_BIND({"x", at.x}, {"u", at.u}, {"ahead", every_other(values, 0)},
                                     {"behind", every_other(values, 1)},
                                     {"steps", mpc->steps.chosen}, {"in_x", J.in_x},
                                     {"in_u", J.in_u}),
                          NULL);
}

friti_mpc_jacobians friti_mpc_add_values_and_jacobians(frit_mpc *mpc, frit_mpc_function function,
                                                       friti_mpc_knots at, frit_array values)
{
    friti_mpc_jacobians J = new_jacobians(mpc, values);
    if (has_jacobians(function)) {
        add_call(mpc, &mpc->iterate, function, at, values, J);
    } else {
        friti_mpc_add_values(mpc, &mpc->iterate, function, at, values);
        add_differences(mpc, function, at, values.shape[values.axes - 1], J);
    }
    return J;
}
