/* The calls that end a robot's step: simulations of the period, each with kernels/guard.inc. */
#include "model.h"
#include "rows.h"

void friti_mpc_add_guard(frit_mpc *mpc, double shift)
{
    int batch = mpc->settings.batch, nv = mpc->controls;
    frit_array x = friti_mpc_get(mpc, "state");
    frit_array next_q = friti_mpc_reals(mpc, FRITI_SHAPE(batch, nv));
    frit_array next_v = friti_mpc_reals(mpc, FRITI_SHAPE(batch, nv));
    frit_array M = friti_mpc_reals(mpc, FRITI_SHAPE(batch, nv, nv));
    frit_array no_acceleration = friti_mpc_reals(mpc, FRITI_SHAPE(nv));
    frit_array holding = friti_mpc_reals(mpc, FRITI_SHAPE(batch, nv));
    friti_mpc_add_efforts(mpc, &mpc->finish, x, no_acceleration, holding);
    const friti_binding *bindings =
        FRITI_BIND({"q", friti_mpc_q_of(mpc, x)}, {"v", friti_mpc_v_of(mpc, x)},
                   {"tau", friti_mpc_get(mpc, "control")}, {"next_q", next_q}, {"next_v", next_v},
                   {"M", M}, {"holding_control", holding});
    friti_mpc_add(mpc, &mpc->finish,
                  (friti_mpc_call){frit_operation_find("robot_mass_matrix"), bindings});

    /* A velocity may peak within the period. And a correction changes the error that it corrects,
     * and may leave a third of it, so the period's end has two. */
    static const double parts_of_the_period[] = {1, 0.5, 1};
    for (size_t i = 0; i < sizeof parts_of_the_period / sizeof *parts_of_the_period; i++) {
        double knots_ahead = parts_of_the_period[i] * shift;
        frit_options simulation = FRIT_OPTIONS_INIT;
        simulation.dt = mpc->settings.dt * knots_ahead;
        simulation.integrator = FRIT_RK4;
        frit_options options =
            friti_mpc_parameters(mpc->settings.limit_margin, knots_ahead, mpc->settings.dt);
        options.parameters[3] = mpc->settings.disturbance_gain > 0;
        friti_mpc_add(
            mpc, &mpc->finish,
            (friti_mpc_call){frit_operation_find("robot_step"), bindings, .options = &simulation});
        friti_mpc_add(mpc, &mpc->finish,
                      (friti_mpc_call){&friti_mpc_guard, bindings, .options = &options});
    }
}
