/* MPPI swings up a cart-pole and balances it, in closed loop. Each step is one kernel (mppi.h).
 *
 *     mppi [DEVICE [ROLLOUTS]] [--tune]
 */
#include "example.h"
#include "mppi.h"
#include "mppi_source.h"

enum { MOST_ROLLOUTS = 8192, STEPS = 240, SETTLED = 160 };

static const frit_option seed = {
    .name = "seed",
    .kind = FRIT_OPTION_REAL,
    .offset = offsetof(frit_options, parameters[0]),
};

static const frit_operation mppi = {
    .size = sizeof(frit_operation),
    .name = "mppi",
    .inputs = {{"state", "4"}, {"plan", "40"}, {"spread", "K"}},
    .outputs = {{"better", "40"}, {"weights", "K"}},
    .options = {&seed},
    .f32 = mppi_f32,
    .source = mppi_source,
};

int main(int argc, char **argv)
{
    static float spreads[MOST_ROLLOUTS], weights[MOST_ROLLOUTS];
    float x[4] = {0, 0, 3.14159f, 0}, forces[HORIZON] = {0};
    example e = start(argc, argv, 1024, MOST_ROLLOUTS);
    for (int k = 0; k < e.count; k++) /* bold rollouts find the swing, and timid ones the balance */
        spreads[k] = 12 * powf((float)k / (float)e.count, 2);

    frit_array state = on_device(e, 1, 4, 1), spread = on_device(e, 1, e.count, 1);
    frit_array plan = on_device(e, 1, HORIZON, 1), better = on_device(e, 1, HORIZON, 1);
    frit_array weight = on_device(e, 1, e.count, 1);
    frit_options options = FRIT_OPTIONS_INIT;
    call improve = {&mppi, {&state, &plan, &spread}, {&better, &weight}, &options};
    upload(e, x, &state);
    upload(e, forces, &plan);
    upload(e, spreads, &spread);
    double time = tune_and_time(e, &improve), lean = 0, weightless = 0;

    for (int step = 0; step < STEPS; step++) {
        options.parameters[0] = step;
        upload(e, x, &state);
        upload(e, forces, &plan);
        run(e, &improve);
        download(e, &better, forces);
        download(e, &weight, weights);
        for (int k = 0; k < e.count; k++)
            weightless += weights[k] == 0;

        advance(x, forces[0]);
        memmove(forces, forces + 1, sizeof forces - sizeof *forces);
        forces[HORIZON - 1] = 0;
        stop_if(!(fabsf(x[0]) <= TRACK), "mppi: the cart left the track");
        if (step >= SETTLED) lean = fmax(lean, fabsf(x[2]));
    }
    finish(e, &improve);

    printf("rollouts    %d of %d steps; %.0f%% diverged or were too costly to count\n", e.count,
           HORIZON, 100 * weightless / STEPS / e.count);
    printf("balance     within %.3f rad of upright from %.0f s to %.0f s\n", lean,
           SETTLED * TIME_STEP, STEPS * TIME_STEP);
    printf("speed       %.3f ms a step, %.3g rollouts per second\n", 1e3 * time, e.count / time);
    stop_if(lean > 0.1, "mppi: the pole is not balanced");
    return 0;
}
