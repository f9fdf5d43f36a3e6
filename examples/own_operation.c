/* Your own function as a batched operation: frit builds the kernel around it, and runs it on the
 * GPU if there is one and otherwise on the CPU's threads.
 *
 *     own_operation [DEVICE [--tune]]      --tune first times every team size, and keeps the best
 */
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#include <frit/operation.h>
#include <frit/tune.h>

#include "damped_step.h"
#include "damped_step_source.h" /* from frit_embed_source, in CMakeLists.txt */

enum { ARMS = 1000, TASKS = 6, JOINTS = 7 };

static size_t normal_matrix(const frit_item_shape *inputs)
{
    return (size_t)inputs[0].cols * (size_t)inputs[0].cols;
}

static const frit_option lambda = {
    .name = "lambda",
    .kind = FRIT_OPTION_REAL,
    .offset = offsetof(frit_options, parameters[0]),
};

static const frit_operation damped_step = {
    .size = sizeof(frit_operation),
    .name = "damped_step",
    .inputs = {{"J", "m,n"}, {"e", "m"}},
    .outputs = {{"dq", "n"}},
    .options = {&lambda},
    .work = normal_matrix,
    .f32 = damped_step_f32,
    .source = damped_step_source,
};

typedef struct {
    float J[ARMS][TASKS][JOINTS], e[ARMS][TASKS], dq[ARMS][JOINTS];
} arms;

static void check(frit_status status)
{
    if (status == FRIT_OK) return;
    fprintf(stderr, "own_operation: %s\n", frit_last_error());
    exit(1);
}

static void print_trial(const frit_trial *trial, void *file)
{
    if (trial->failure)
        fprintf(file, "%-32s %s\n", trial->placement, trial->failure);
    else
        fprintf(file, "%-32s %8.2f us%s\n", trial->placement, trial->microseconds,
                trial->fastest ? ", the fastest" : "");
}

/* The largest element of J'(J dq - e) + lambda dq, which should be 0. */
static double worst_gradient(const arms *a, double damping)
{
    double worst = 0;
    for (int p = 0; p < ARMS; p++) {
        double gradient[JOINTS] = {0};
        for (int i = 0; i < TASKS; i++) {
            double residual = -a->e[p][i];
            for (int j = 0; j < JOINTS; j++)
                residual += a->J[p][i][j] * a->dq[p][j];
            for (int j = 0; j < JOINTS; j++)
                gradient[j] += a->J[p][i][j] * residual;
        }
        for (int j = 0; j < JOINTS; j++) {
            double size = fabs(gradient[j] + damping * a->dq[p][j]);
            worst = isnan(size) ? INFINITY : fmax(worst, size);
        }
    }
    return worst;
}

int main(int argc, char **argv)
{
    frit_context *context;
    void *memory;
    check(frit_context_create(argc > 1 ? argv[1] : "auto", &context));
    check(frit_alloc(context, FRIT_MEMORY_MAPPED, sizeof(arms), &memory));
    arms *a = memory;
    for (int p = 0; p < ARMS; p++)
        for (int i = 0; i < TASKS; i++) {
            a->e[p][i] = cosf((float)(p + 5 * i));
            for (int j = 0; j < JOINTS; j++)
                a->J[p][i][j] = sinf((float)(p + (i + 1) * (j + 2)));
        }

    frit_array J = frit_matrices_rm(a->J, FRIT_F32, ARMS, TASKS, JOINTS),
               e = frit_vectors(a->e, FRIT_F32, ARMS, TASKS),
               dq = frit_vectors(a->dq, FRIT_F32, ARMS, JOINTS);
    const frit_array *inputs[] = {&J, &e}, *outputs[] = {&dq};
    frit_options options = FRIT_OPTIONS_INIT;
    options.parameters[0] = 0.1;

    if (argc > 2)
        check(frit_tune(context, &damped_step, inputs, outputs, &options, print_trial, stdout));
    check(frit_run(context, NULL, &damped_step, inputs, outputs, NULL, &options));
    check(frit_stream_wait(context, NULL));

    double worst = worst_gradient(a, options.parameters[0]);
    printf("%d steps on %s; the worst gradient is %.1e\n", ARMS, frit_context_device(context),
           worst);
    frit_free(context, FRIT_MEMORY_MAPPED, memory);
    frit_context_destroy(context);
    return worst > 1e-3;
}
