/* The calls of a controller's dynamics. A robot's are frit's own operations. */
#include "model.h"
#include "rows.h"

static friti_mpc_knots knots_of(frit_array x, frit_array u, int first, int count)
{
    return (friti_mpc_knots){friti_slice(x, FRITI_KNOTS, first, count),
                             friti_slice(u, FRITI_KNOTS, first, count), first};
}

static friti_mpc_knots with_controls(const frit_mpc *mpc, frit_array x, frit_array u)
{
    return knots_of(x, u, 0, mpc->settings.knots - 1);
}

static frit_array after_first(const frit_mpc *mpc, frit_array x)
{
    return friti_slice(x, FRITI_KNOTS, 1, mpc->settings.knots - 1);
}

frit_array friti_mpc_q_of(const frit_mpc *mpc, frit_array x)
{
    return friti_slice(x, FRITI_COORDINATES, 0, mpc->states - mpc->controls);
}

frit_array friti_mpc_v_of(const frit_mpc *mpc, frit_array x)
{
    return friti_slice(x, FRITI_COORDINATES, mpc->states - mpc->controls, mpc->controls);
}

static frit_options stepping(const frit_mpc *mpc)
{
    frit_options options = FRIT_OPTIONS_INIT;
    options.dt = mpc->settings.dt;
    return options;
}

void friti_mpc_add_efforts(frit_mpc *mpc, friti_call_list *list, frit_array x, frit_array a,
                           frit_array tau)
{
    const friti_binding *bindings = FRITI_BIND(
        {"q", friti_mpc_q_of(mpc, x)}, {"v", friti_mpc_v_of(mpc, x)}, {"a", a}, {"tau", tau});
    friti_mpc_add(mpc, list,
                  (friti_mpc_call){frit_operation_find("robot_inverse_dynamics"), bindings});
}

frit_array friti_mpc_add_arrivals(frit_mpc *mpc, frit_array x, frit_array u)
{
    frit_array arrivals = friti_mpc_reals_like(mpc, x, FRITI_SHAPE(mpc->states));
    frit_array next = after_first(mpc, arrivals);
    friti_mpc_knots at = with_controls(mpc, x, u);
    frit_options options = stepping(mpc);
    if (mpc->settings.robot)
        friti_mpc_add_by_knot(mpc, frit_operation_find("robot_step"),
                              FRITI_BIND({"q", friti_mpc_q_of(mpc, at.x)},
                                         {"v", friti_mpc_v_of(mpc, at.x)}, {"tau", at.u},
                                         {"next_q", friti_mpc_q_of(mpc, next)},
                                         {"next_v", friti_mpc_v_of(mpc, next)}),
                              &options);
    else
        friti_mpc_add_values(mpc, &mpc->iterate, mpc->settings.dynamics, at, next);
    return arrivals;
}

void friti_mpc_add_rollout(frit_mpc *mpc, frit_array start, frit_array x, frit_array u)
{
    if (!mpc->settings.robot) {
        for (int k = 0; k < mpc->settings.knots - 1; k++)
            friti_mpc_add_values(mpc, &mpc->iterate, mpc->settings.dynamics, knots_of(x, u, k, 1),
                                 friti_slice(x, FRITI_KNOTS, k + 1, 1));
        return;
    }
    frit_options options = stepping(mpc);
    const friti_binding *bindings =
        FRITI_BIND({"q", friti_mpc_q_of(mpc, start)}, {"v", friti_mpc_v_of(mpc, start)},
                   {"tau", with_controls(mpc, x, u).u}, {"qs", friti_mpc_q_of(mpc, x)},
                   {"vs", friti_mpc_v_of(mpc, x)});
    friti_mpc_add(
        mpc, &mpc->iterate,
        (friti_mpc_call){frit_operation_find("robot_rollout"), bindings, .options = &options});
}

static friti_mpc_jacobians add_linear_robot(frit_mpc *mpc, friti_mpc_knots at, frit_array following,
                                            frit_array d)
{
    int n = mpc->tangents, nv = mpc->controls;
    frit_array a = friti_mpc_reals_like(mpc, at.x, FRITI_SHAPE(nv));
    frit_array da_dq = friti_mpc_reals_like(mpc, at.x, FRITI_SHAPE(nv, nv));
    frit_array da_dv = friti_mpc_reals_like(mpc, at.x, FRITI_SHAPE(nv, nv));
    frit_array da_dtau = friti_mpc_reals_like(mpc, at.x, FRITI_SHAPE(nv, nv));
    friti_mpc_jacobians J = {friti_mpc_reals_like(mpc, at.x, FRITI_SHAPE(n, n)),
                             friti_mpc_reals_like(mpc, at.x, FRITI_SHAPE(n, nv))};
    const friti_binding *bindings = FRITI_BIND(
        {"q", friti_mpc_q_of(mpc, at.x)}, {"v", friti_mpc_v_of(mpc, at.x)}, {"tau", at.u}, {"a", a},
        {"da_dq", da_dq}, {"da_dv", da_dv}, {"da_dtau", da_dtau}, {"following", following},
        {"A", J.in_x}, {"B", J.in_u}, {"d", d});
    frit_options options = friti_mpc_parameters(mpc->settings.dt, 0, 0);
    friti_mpc_add_by_knot(mpc, frit_operation_find("robot_forward_dynamics_derivatives"), bindings,
                          NULL);
    friti_mpc_add_by_knot(mpc, &friti_mpc_euler, bindings, &options);
    return J;
}

friti_mpc_jacobians friti_mpc_add_linear_dynamics(frit_mpc *mpc, frit_array x, frit_array u,
                                                  frit_array d)
{
    friti_mpc_knots at = with_controls(mpc, x, u);
    frit_array following = after_first(mpc, x);
    d = after_first(mpc, d);
    if (mpc->settings.robot) return add_linear_robot(mpc, at, following, d);

    frit_array arrivals = friti_mpc_reals(mpc, following.axes, following.shape);
    friti_mpc_jacobians J =
        friti_mpc_add_values_and_jacobians(mpc, mpc->settings.dynamics, at, arrivals);
    friti_mpc_add_by_knot(mpc, &friti_mpc_defect,
                          FRITI_BIND({"x", following}, {"arrival", arrivals}, {"d", d}), NULL);
    return J;
}
