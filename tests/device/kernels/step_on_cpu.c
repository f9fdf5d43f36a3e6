/* step.cu as C, on emulated teams or, without FRIT_EMULATE, for its first arm alone. */
#define __global__ static
#include "step.cu"

typedef struct {
    const float *J, *e;
    float lambda, *dq;
    int *info, count;
} arguments;

static void kernel(void *given)
{
    const arguments *a = (const arguments *)given;
    step(a->J, a->e, a->lambda, a->dq, a->info, a->count);
}

void launch(const float *J, const float *e, float lambda, float *dq, int *info, int count)
{
    arguments a = {J, e, lambda, dq, info, count};
#ifdef FRIT_EMULATE
    frit_emulate(kernel, &a, (count + 31) / 32, 128, 0, 1);
#else
    kernel(&a);
#endif
}
