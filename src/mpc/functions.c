/* Calling a caller's function at knots. */
#include "batch/shapes.h"
#include "model.h"
#include "refinement.h"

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

friti_mpc_jacobians friti_mpc_add_values_and_jacobians(frit_mpc *mpc, frit_mpc_function function,
                                                       friti_mpc_knots at, frit_array values)
{
    friti_mpc_jacobians J = new_jacobians(mpc, values);
    if (has_jacobians(function)) {
        add_call(mpc, &mpc->iterate, function, at, values, J);
    } else {
        friti_mpc_stencil stencil = friti_mpc_new_stencil(mpc, function, at, values, J);
        friti_mpc_add_differences(mpc, &stencil);
        friti_mpc_add_refinement(mpc, &stencil);
    }
    return J;
}
