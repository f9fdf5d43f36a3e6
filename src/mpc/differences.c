/* The Jacobians of a caller's function by differences, as kernels/differences.inc takes them. */
#include "model.h"
#include "rows.h"

/* The signed unit vectors of kernels/differences.inc, (2 columns, 1, 1, columns). */
static frit_array new_directions(frit_mpc *mpc, frit_dtype dtype)
{
    int columns = mpc->tangents + mpc->controls;
    frit_array directions =
        friti_mpc_array(mpc, dtype, FRITI_SHAPE(2 * (int64_t)columns, 1, 1, columns));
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

friti_mpc_points friti_mpc_new_points(frit_mpc *mpc, friti_mpc_knots at, frit_array directions)
{
    friti_mpc_points points = {.at = at, .directions = directions, .moved = at};
    frit_array like = friti_with_axis(at.x, 0);
    like.shape[0] = directions.shape[0];
    points.moved.x = friti_mpc_reals_like(mpc, like, FRITI_SHAPE(mpc->states));
    points.moved.u = friti_mpc_reals_like(mpc, like, FRITI_SHAPE(at.u.shape[at.u.axes - 1]));
    return points;
}

void friti_mpc_add_points(frit_mpc *mpc, friti_call_list *list, const friti_mpc_points *points,
                          frit_array steps)
{
    const friti_binding *bindings =
        FRITI_BIND({"x", points->at.x}, {"u", points->at.u}, {"direction", points->directions},
                   {"steps", steps}, {"moved_x", points->moved.x}, {"moved_u", points->moved.u});
    friti_mpc_add(mpc, list, (friti_mpc_call){&friti_mpc_perturb, bindings, .is_by_knot = true});
}

friti_mpc_stencil friti_mpc_new_stencil(frit_mpc *mpc, frit_mpc_function function,
                                        friti_mpc_knots at, frit_array values,
                                        friti_mpc_jacobians J)
{
    friti_mpc_stencil s = {.function = function, .values = values, .J = J};
    s.points = friti_mpc_new_points(mpc, at, new_directions(mpc, at.x.dtype));
    s.around = friti_mpc_reals_like(mpc, s.points.moved.x, FRITI_SHAPE(values.shape[2]));
    s.ahead = every_other(s.around, 0);
    s.behind = every_other(s.around, 1);
    return s;
}

void friti_mpc_add_values_around(frit_mpc *mpc, friti_call_list *list, const friti_mpc_stencil *s,
                                 frit_array steps)
{
    friti_mpc_add_points(mpc, list, &s->points, steps);
    friti_mpc_add_values(mpc, list, s->function, s->points.moved, s->around);
}

void friti_mpc_add_differences(frit_mpc *mpc, const friti_mpc_stencil *s)
{
    friti_call_list *list = &mpc->differentiate;
    list->branch = mpc->iterate.branch;
    friti_mpc_add_values(mpc, list, s->function, s->points.at, s->values);
    friti_mpc_add_values_around(mpc, list, s, mpc->steps.chosen);
    const friti_binding *bindings = FRITI_BIND(
        {"x", s->points.at.x}, {"u", s->points.at.u}, {"ahead", s->ahead}, {"behind", s->behind},
        {"steps", mpc->steps.chosen}, {"in_x", s->J.in_x}, {"in_u", s->J.in_u});
    friti_mpc_add(mpc, list, (friti_mpc_call){&friti_mpc_slopes, bindings, .is_by_knot = true});
}
