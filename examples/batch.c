/* The batch library from plain C: turns rotation vectors into matrices and back, on the GPU if
 * there is one and otherwise on the CPU. One item is bad, and is reported alone.
 *
 *     batch [DEVICE]
 */
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#include <frit/frit.h>

enum { COUNT = 1000, BAD = 7 };

typedef struct {
    float phi[COUNT][3], R[COUNT][3][3], back[COUNT][3];
    int32_t info[COUNT];
} rotations;

static void check(frit_status status)
{
    if (status == FRIT_OK) return;
    fprintf(stderr, "batch: %s\n", frit_last_error());
    exit(1);
}

int main(int argc, char **argv)
{
    frit_context *context;
    void *memory; /* mapped, so that both the host and the device can use it */
    check(frit_context_create(argc > 1 ? argv[1] : "auto", &context));
    check(frit_alloc(context, FRIT_MEMORY_MAPPED, sizeof(rotations), &memory));
    rotations *r = memory;
    for (int i = 0; i < 3 * COUNT; i++)
        r->phi[i / 3][i % 3] = i / 3 == BAD ? NAN : sinf((float)i);

    frit_array phi = frit_vectors(r->phi, FRIT_F32, COUNT, 3);
    frit_array R = frit_matrices_rm(r->R, FRIT_F32, COUNT, 3, 3);
    frit_array back = frit_vectors(r->back, FRIT_F32, COUNT, 3);
    check(frit_batch_so3_exp(context, NULL, &phi, &R, NULL, NULL));
    check(frit_batch_so3_log(context, NULL, &R, &back, r->info, NULL));
    check(frit_stream_wait(context, NULL));

    int right = 0;
    for (int p = 0; p < COUNT; p++) {
        float error = 0;
        for (int i = 0; i < 3; i++)
            error += fabsf(r->back[p][i] - r->phi[p][i]);
        right += error < 1e-5f;
        if (r->info[p]) printf("item %d: %s\n", p, frit_info_message(r->info[p]));
    }
    printf("%d of %d rotations came back on %s\n", right, COUNT, frit_context_device(context));
    frit_free(context, FRIT_MEMORY_MAPPED, memory);
    frit_context_destroy(context);
    return right != COUNT - 1;
}
