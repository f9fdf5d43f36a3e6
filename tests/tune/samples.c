/* What the tuner's check lets pass, on a caller's function whose answer can jump. */
#include <frit/device.h>
#include <frit/operation.h>

#include <float.h>

#include "../batch/check.h"
#include "tune/samples.h"

/* y = x[1], with the sign of x[0] - 1, or infinity if x[0] is 0. */
static int choose(frit_team t, const frit_item_f64 *item)
{
    (void)t;
    frit_view_f64 x = frit_input_f64(item, 0), y = frit_output_f64(item, 0);
    double side = FRIT_AT(x, 0, 0), value = FRIT_AT(x, 1, 0);
    FRIT_AT(y, 0, 0) = side == 0 ? INFINITY : side >= 1 ? value : -value;
    return 0;
}

static double odd_side;
static int drawn;

/* Every tenth item has x[0] = odd_side, and the rest are far from the jump. */
static void sample(const frit_item_shape *shapes, double *const *inputs)
{
    (void)shapes;
    inputs[0][0] = drawn++ % 10 == 0 ? odd_side : 2;
    inputs[0][1] += 2;
}

static const frit_operation chooser = {
    .size = sizeof(frit_operation),
    .name = "chooser",
    .inputs = {{"x", "2"}},
    .outputs = {{"y", ""}},
    .sample = sample,
    .f64 = choose,
};

static bool passes(const friti_samples *samples, int item, double found)
{
    return friti_samples_compare(samples, 1, item, &found, true) == FRIT_OK;
}

static void check_samples(frit_context *cpu, double side, bool jumps)
{
    frit_array x = frit_vectors(NULL, FRIT_F64, 3, 2), y = frit_vectors(NULL, FRIT_F64, 3, 1);
    friti_workload workload;
    friti_samples samples;
    odd_side = side;
    drawn = 0;
    OK(friti_workload_like(&chooser, ARRAYS(&x), ARRAYS(&y), NULL, &workload));
    OK(friti_samples_create(cpu, &workload, &samples));
    CHECK(samples.count > 100);

    for (int item = 0; item < 2 * samples.count; item++) {
        int original = item % samples.count;
        double right = ((const double *)samples.after[1])[original];
        CHECK(passes(&samples, item, right * (1 + DBL_EPSILON)));
        CHECK(!passes(&samples, item, NAN));
        CHECK(passes(&samples, item, -right) == (jumps && original % 10 == 0));
        if (original % 10) CHECK(!passes(&samples, item, right * (1 + 1e-9)));
    }
    friti_samples_free(&samples);
}

/* A symmetric matrix has no turn, so that any kernel which gave zeros would pass. */
static void check_rotations(frit_context *cpu)
{
    frit_array R = frit_matrices(NULL, FRIT_F64, 3, 3, 3), phi = frit_vectors(NULL, FRIT_F64, 3, 3);
    friti_workload workload;
    friti_samples samples;
    OK(friti_workload_like(frit_operation_find("so3_log"), ARRAYS(&R), ARRAYS(&phi), NULL,
                           &workload));
    OK(friti_samples_create(cpu, &workload, &samples));
    for (int item = 0; item < samples.count; item++)
        CHECK(friti_samples_compare(&samples, 1, item, (double[3]){0}, true) != FRIT_OK);
    friti_samples_free(&samples);
}

/* Samples that break their limits would make the operation fail, and so leave it untuned. */
static void check_hard_limits(frit_context *cpu)
{
    friti_workloads list = {0};
    friti_samples samples;
    OK(friti_parse_workloads("lqr_constrained:K=8:n=6:m=2:c=3:f32:"
                             "with=q,r,u_lower,u_upper,x_lower,x_upper,C,D,e,e_lower",
                             &list));
    OK(friti_samples_create(cpu, list.at, &samples));
    friti_samples_free(&samples);
    free(list.at);
}

int main(void)
{
    frit_context *cpu;
    OK(frit_context_create("cpu", &cpu));
    check_rotations(cpu);
    check_hard_limits(cpu);
    check_samples(cpu, 1 + 1e-9, false);
    check_samples(cpu, 1 + 3 * DBL_EPSILON, true);
    check_samples(cpu, 1, true); /* so near that it jumps while the tolerance is measured */
    check_samples(cpu, 0, false);
    frit_context_destroy(cpu);
    return 0;
}
