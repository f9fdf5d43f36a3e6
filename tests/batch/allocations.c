/* allocations DEVICE: with malloc interposed, running a plan allocates nothing. What a GPU's driver
 * allocates for itself is reported, and not held against frit. */
#include <dlfcn.h>
#include <errno.h>
#include <stdatomic.h>

#include "check.h"

enum { MAX_CALLERS = 1 << 16, COUNT = 2000 };

static atomic_bool watching;
static atomic_int allocations;
static void *callers[MAX_CALLERS];

static void *noted(void *memory, void *caller)
{
    if (watching) callers[allocations++ % MAX_CALLERS] = caller;
    return memory;
}

void *__libc_malloc(size_t), *__libc_calloc(size_t, size_t), *__libc_realloc(void *, size_t),
    *__libc_memalign(size_t, size_t);

#pragma GCC visibility push(default)

void *malloc(size_t size)
{
    return noted(__libc_malloc(size), __builtin_return_address(0));
}

void *calloc(size_t count, size_t size)
{
    return noted(__libc_calloc(count, size), __builtin_return_address(0));
}

void *realloc(void *memory, size_t size)
{
    return noted(__libc_realloc(memory, size), __builtin_return_address(0));
}

void *aligned_alloc(size_t alignment, size_t size)
{
    return noted(__libc_memalign(alignment, size), __builtin_return_address(0));
}

int posix_memalign(void **memory, size_t alignment, size_t size)
{
    *memory = noted(__libc_memalign(alignment, size), __builtin_return_address(0));
    return *memory ? 0 : ENOMEM;
}

#pragma GCC visibility pop

static void watch(void)
{
    allocations = 0;
    watching = true;
}

/* Stops watching, and counts the allocations that were not the driver's. */
static int allocations_seen(const char *during)
{
    watching = false;
    int ours = 0;
    for (int i = 0; i < allocations && i < MAX_CALLERS; i++) {
        Dl_info place;
        ours += !dladdr(callers[i], &place) || !strstr(place.dli_fname, "libcuda.so");
    }
    printf("%s: %d allocations, and %d by the driver\n", during, ours, allocations - ours);
    return ours;
}

static void check_size(frit_context *context, int n, int count)
{
    frit_array A = frit_matrices(NULL, FRIT_F64, count, n, n);
    frit_array b = frit_vectors(NULL, FRIT_F64, count, n);
    frit_plan *plan;
    watch();
    OK(frit_plan_create(context, frit_operation_find("solve_spd"), ARRAYS(&A, &b), ARRAYS(&b, NULL),
                        NULL, &plan));
    CHECK(allocations_seen("planning") > 0);

    void *memory, *workspace;
    size_t rows = (size_t)count * (size_t)n, numbers = rows * (size_t)(n + 2);
    OK(frit_alloc(context, FRIT_MEMORY_MAPPED, sizeof(double) * numbers, &memory));
    OK(frit_alloc(context, FRIT_MEMORY_DEVICE, frit_plan_workspace(plan), &workspace));
    double *x = memset(memory, 0, sizeof(double) * numbers), *sides = x + rows, *a = sides + rows;
    for (size_t row = 0; row < rows; row++)
        a[row * n + row % n] = sides[row] = 4;

    const void *inputs[] = {a, sides};
    void *outputs[] = {x, NULL};
    watch();
    OK(frit_plan_run(plan, NULL, count, inputs, outputs, NULL, workspace));
    OK(frit_plan_run(plan, NULL, 1, inputs, outputs, NULL, workspace));
    CHECK(allocations_seen("running") == 0);
    OK(frit_stream_wait(context, NULL));
    CHECK(x[rows - 1] > 0.999 && x[rows - 1] < 1.001);

    frit_free(context, FRIT_MEMORY_MAPPED, memory);
    frit_free(context, FRIT_MEMORY_DEVICE, workspace);
    frit_plan_destroy(plan);
}

int main(int argc, char **argv)
{
    CHECK(argc == 2);
    frit_context *context;
    OK(frit_context_create(argv[1], &context));
    check_size(context, 8, COUNT);
    check_size(context, 200, 4);
    frit_context_destroy(context);
    return 0;
}
