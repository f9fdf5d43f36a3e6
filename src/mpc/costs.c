/* The calls of a controller's cost, and of the linear-quadratic problem that approximates it. */
#include "model.h"
#include "rows.h"

/* A row's one output for all the frames, each of this shape, at the packed states x. A GPU stores
 * neighbouring items together only if the batch has one axis. */
static frit_array add_for_frames(frit_mpc *mpc, const char *name, frit_array x, int axes,
                                 const int64_t *shape)
{
    if (mpc->settings.frame_count == 0) return (frit_array){0};
    const frit_operation *row = frit_operation_find(name);
    frit_array result = friti_mpc_reals_like(mpc, x, axes, shape);
    int batch_axes = x.axes - 1;
    const friti_binding *bindings =
        FRITI_BIND({"q", friti_mpc_q_of(mpc, friti_merge_axes(x, batch_axes))},
                   {row->outputs[0].name, friti_merge_axes(result, batch_axes)});
    friti_mpc_add(mpc, &mpc->iterate, (friti_mpc_call){row, bindings});
    return result;
}

static frit_array add_poses(frit_mpc *mpc, frit_array x)
{
    return add_for_frames(mpc, "robot_pose", x, FRITI_SHAPE(mpc->settings.frame_count, 7));
}

void friti_mpc_add_costs(frit_mpc *mpc, frit_array x, frit_array u, frit_array costs)
{
    frit_array residuals = friti_mpc_reals_like(mpc, x, FRITI_SHAPE(mpc->settings.residual_size));
    if (residuals.data)
        friti_mpc_add_values(mpc, &mpc->iterate, mpc->settings.residuals, (friti_mpc_knots){x, u},
                             residuals);
    frit_array poses = add_poses(mpc, x);
    const friti_binding *bindings = FRITI_BIND({"x", x}, {"u", u}, {"residuals", residuals},
                                               {"poses", poses}, {"costs", costs});
    friti_mpc_add_by_knot(mpc, &friti_mpc_cost, bindings, NULL);
}

/* Fills in all but the dynamics. */
static void add_quadratic_cost(frit_mpc *mpc, frit_array x, frit_array u, friti_mpc_expansion *lq)
{
    const frit_mpc_settings *settings = &mpc->settings;
    int n = mpc->tangents, m = mpc->controls, stages = settings->knots - 1;
    lq->residuals = friti_mpc_reals_like(mpc, x, FRITI_SHAPE(settings->residual_size));
    if (lq->residuals.data) {
        friti_mpc_jacobians J = friti_mpc_add_values_and_jacobians(
            mpc, settings->residuals, (friti_mpc_knots){x, u}, lq->residuals);
        lq->residuals_dx = J.in_x;
        lq->residuals_du = J.in_u;

        /* Nothing else couples the state and the control. */
        lq->S = friti_mpc_reals_like(mpc, x, FRITI_SHAPE(m, n));
    }
    lq->poses = add_poses(mpc, x);
    lq->frame_jacobians =
        add_for_frames(mpc, "robot_jacobian", x, FRITI_SHAPE(settings->frame_count, 6, m));

    lq->Q = friti_mpc_reals_like(mpc, x, FRITI_SHAPE(n, n));
    lq->R = friti_mpc_reals_like(mpc, x, FRITI_SHAPE(m, m));
    lq->q = friti_mpc_reals_like(mpc, x, FRITI_SHAPE(n));
    lq->r = friti_mpc_reals_like(mpc, x, FRITI_SHAPE(m));
    const friti_binding *bindings =
        FRITI_BIND({"x", x}, {"u", u}, {"residuals", lq->residuals},
                   {"residuals_dx", lq->residuals_dx}, {"residuals_du", lq->residuals_du},
                   {"poses", lq->poses}, {"frame_jacobians", lq->frame_jacobians}, {"Q", lq->Q},
                   {"R", lq->R}, {"S", lq->S}, {"q", lq->q}, {"r", lq->r});
    friti_mpc_add_by_knot(mpc, &friti_mpc_expand, bindings, NULL);
    lq->R = friti_slice(lq->R, -3, 0, stages);
    lq->S = friti_slice(lq->S, -3, 0, stages);
    lq->r = friti_slice(lq->r, FRITI_KNOTS, 0, stages);
}

friti_mpc_expansion friti_mpc_add_expansion(frit_mpc *mpc, frit_array x, frit_array u)
{
    friti_mpc_expansion lq = {.d = friti_mpc_reals_like(mpc, x, FRITI_SHAPE(mpc->tangents))};
    mpc->iterate.branch = FRITI_MAIN_BRANCH;
    friti_mpc_jacobians of_dynamics = friti_mpc_add_linear_dynamics(mpc, x, u, lq.d);
    lq.A = of_dynamics.in_x;
    lq.B = of_dynamics.in_u;
    mpc->iterate.branch = FRITI_SIDE_BRANCH;
    add_quadratic_cost(mpc, x, u, &lq);
    mpc->iterate.branch = FRITI_TRUNK;
    return lq;
}
