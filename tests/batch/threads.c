/* threads DEVICE: many threads share a context, and race to make the same kernels. */
#include <math.h>
#include <pthread.h>

#include "check.h"

enum { THREADS = 8, ROUNDS = 30, COUNT = 600, LARGEST = 6 };

static frit_context *context;
static pthread_barrier_t start;

static void *solve_many(void *argument)
{
    double scale = *(double *)argument;
    frit_stream stream;
    void *memory;
    OK(frit_stream_create(context, &stream));
    OK(frit_alloc(context, FRIT_MEMORY_MAPPED, sizeof(double) * LARGEST * (LARGEST + COUNT),
                  &memory));
    double *a = memory, *x = a + LARGEST * LARGEST;

    for (int round = 0; round < ROUNDS; round++) {
        int n = LARGEST - round % 3;
        for (int i = 0; i < n * n; i++)
            a[i] = i % (n + 1) == 0 ? scale : 0;
        for (int i = 0; i < n * COUNT; i++)
            x[i] = scale * i;
        frit_array A = frit_matrices(a, FRIT_F64, 1, n, n), X = frit_vectors(x, FRIT_F64, COUNT, n);
        pthread_barrier_wait(&start);
        OK(frit_batch_solve_spd(context, stream, &A, &X, &X, NULL, NULL, NULL));
        OK(frit_stream_wait(context, stream));
        for (int i = 0; i < n * COUNT; i++)
            CHECK(fabs(x[i] - i) <= 1e-14 * i);
    }

    /* Each thread has its own last error. */
    char name[32];
    snprintf(name, sizeof name, "device %g", scale);
    frit_context *none;
    frit_status status = frit_context_create(name, &none);
    pthread_barrier_wait(&start);
    REFUSED(status, FRIT_ERROR_ARGUMENT, name);

    frit_free(context, FRIT_MEMORY_MAPPED, memory);
    frit_stream_destroy(context, stream);
    return NULL;
}

int main(int argc, char **argv)
{
    CHECK(argc == 2);
    OK(frit_context_create(argv[1], &context));
    pthread_barrier_init(&start, NULL, THREADS);
    pthread_t threads[THREADS];
    double scales[THREADS];
    for (int i = 0; i < THREADS; i++) {
        scales[i] = i + 1;
        CHECK(pthread_create(&threads[i], NULL, solve_many, &scales[i]) == 0);
    }
    for (int i = 0; i < THREADS; i++)
        pthread_join(threads[i], NULL);
    frit_context_destroy(context);
    return 0;
}
