/* frit on one core, against loops over OpenBLAS and fixed-size Eigen. Prints a CSV whose times are
 * for the whole batch: the least of several runs, on the thread's own clock.
 *
 *     cpu_bench [OPERATION f32|f64 BATCH N...]
 *
 * Without arguments it times f32 solve_spd at every n from 4 to 128, and then a grid of the rest.
 */
#include "peers.h"

#include <frit/frit.h>

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

static const char *const names[OPERATIONS] = {"solve_spd", "cholesky", "matmul", "matvec"};

static frit_plan *plan;
static void *workspace;

static void require(bool holds, const char *message)
{
    if (holds) return;
    fprintf(stderr, "cpu_bench: %s\n", message);
    exit(1);
}

static void check(frit_status status)
{
    require(status == FRIT_OK, frit_last_error());
}

static int result_columns(const problem *p)
{
    return p->op == CHOLESKY || p->op == MATMUL ? p->n : 1;
}

/* Element (i, j) of an item of an array whose items have this many columns. */
static double at(const problem *p, const void *array, int cols, int item, int i, int j)
{
    size_t index = ((size_t)item * cols + j) * p->n + i;
    return p->f64 ? ((const double *)array)[index] : ((const float *)array)[index];
}

/* Symmetric, and diagonally dominant if square. */
static void *new_array(frit_context *context, const problem *p, int cols, int seed)
{
    void *array;
    size_t index = 0, count = (size_t)p->batch * cols * p->n;
    check(frit_alloc(context, FRIT_MEMORY_DEVICE, count * (p->f64 ? 8 : 4), &array));
    for (int item = 0; item < p->batch; item++)
        for (int j = 0; j < cols; j++)
            for (int i = 0; i < p->n; i++, index++) {
                unsigned hash = (unsigned)((i + 3) * (j + 3) + seed + item) * 2654435761u;
                double value = hash / 4294967296.0 / p->n + (i == j);
                if (p->f64)
                    ((double *)array)[index] = value;
                else
                    ((float *)array)[index] = (float)value;
            }
    return array;
}

/* Whether an item's result satisfies the equation that defines it. */
static bool is_right(const problem *p, int item)
{
    int n = p->n, cols = result_columns(p);
    for (int j = 0; j < cols; j++)
        for (int i = p->op == CHOLESKY ? j : 0; i < n; i++) {
            const void *factor = p->op == SOLVE_SPD ? p->result : p->b;
            const void *product = p->op == SOLVE_SPD ? p->b : p->op == CHOLESKY ? p->a : p->result;
            double rest = at(p, product, cols, item, i, j);
            for (int k = 0; k < (p->op == CHOLESKY ? j + 1 : n); k++)
                rest -= p->op == CHOLESKY
                            ? at(p, p->result, n, item, i, k) * at(p, p->result, n, item, j, k)
                            : at(p, p->a, n, item, i, k) * at(p, factor, cols, item, k, j);
            if (!(fabs(rest) < (p->f64 ? 1e-13 : 2e-5))) return false;
        }
    return true;
}

static bool run_frit(const problem *p)
{
    const void *inputs[] = {p->a, p->b, NULL};
    void *outputs[] = {p->result, NULL};
    check(frit_plan_run(plan, NULL, p->batch, inputs, outputs, NULL, workspace));
    return true;
}

static double now_us(void)
{
    struct timespec t;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &t);
    return (double)t.tv_sec * 1e6 + (double)t.tv_nsec / 1e3;
}

static double time_us(bool (*run)(const problem *), const problem *p, int calls)
{
    double start = now_us();
    for (int call = 0; call < calls; call++)
        run(p);
    return (now_us() - start) / calls;
}

/* The contenders take turns, so that a busy spell of the machine hurts all of them. */
static void race(const problem *p)
{
    bool (*const contenders[])(const problem *) = {run_frit, run_openblas,
#ifdef WITH_EIGEN
                                                   run_eigen
#endif
    };
    enum { COLUMNS = 3, CONTENDERS = sizeof contenders / sizeof *contenders };
    double best[COLUMNS] = {0};
    size_t bytes = (size_t)p->batch * result_columns(p) * p->n * (p->f64 ? 8 : 4);
    for (int c = 0; c < CONTENDERS; c++) {
        memset(p->result, 0, bytes);
        if (!contenders[c](p)) continue;
        require(is_right(p, 0) && is_right(p, p->batch / 3) && is_right(p, p->batch - 1),
                "a result is wrong");
        best[c] = INFINITY;
    }
    double start = now_us();
    for (int round = 0; round < 3 || now_us() - start < 40e3; round++)
        for (int c = 0; c < CONTENDERS; c++)
            if (best[c] > 0) {
                int calls = 1 + (int)(200 / best[c]);
                best[c] = fmin(best[c], time_us(contenders[c], p, calls));
            }
    printf("%s,%s,%d,%d", names[p->op], p->f64 ? "f64" : "f32", p->n, p->batch);
    for (int c = 0; c < COLUMNS; c++)
        printf(best[c] > 0 ? ",%.3f" : ",", best[c]);
    printf(",%s\n", frit_plan_placement(plan));
    fflush(stdout);
}

static void measure(frit_context *context, operation op, bool f64, int batch, int n)
{
    problem p = {op, f64, n, batch};
    int cols = result_columns(&p);
    void *a = new_array(context, &p, n, 1), *b = new_array(context, &p, cols, 77);
    p.a = a;
    p.b = b;
    p.result = new_array(context, &p, cols, 0);

    frit_dtype dtype = f64 ? FRIT_F64 : FRIT_F32;
    frit_array A = frit_matrices(a, dtype, batch, n, n),
               B = frit_matrices(b, dtype, batch, n, cols);
    frit_array X = frit_matrices(p.result, dtype, batch, n, cols);
    const frit_array *inputs[] = {&A, &B, NULL}, *outputs[] = {&X, NULL};
    check(frit_plan_create(context, frit_operation_find(names[op]), inputs, outputs, NULL, &plan));
    check(frit_alloc(context, FRIT_MEMORY_DEVICE, frit_plan_workspace(plan), &workspace));

    race(&p);

    frit_plan_destroy(plan);
    void *memory[] = {a, b, p.result, workspace};
    for (size_t i = 0; i < sizeof memory / sizeof *memory; i++)
        frit_free(context, FRIT_MEMORY_DEVICE, memory[i]);
}

static void measure_all(frit_context *context)
{
    static const int grid[] = {4, 6, 7, 8, 12, 14, 16, 24, 32, 48, 64, 96, 128};
    for (int n = 4; n <= 128; n++)
        measure(context, SOLVE_SPD, false, 4096, n);
    for (operation op = 0; op < OPERATIONS; op++)
        for (int f64 = 0; f64 < 2; f64++)
            for (size_t i = 0; i < sizeof grid / sizeof *grid; i++) {
                measure(context, op, f64, 1, grid[i]);
                measure(context, op, f64, 256, grid[i]);
            }
}

int main(int argc, char **argv)
{
    operation op = 0;
    while (argc > 1 && op < OPERATIONS && strcmp(argv[1], names[op]) != 0)
        op++;
    bool f64 = argc > 2 && strcmp(argv[2], "f64") == 0;
    require(argc == 1 || (argc > 4 && op < OPERATIONS && (f64 || strcmp(argv[2], "f32") == 0)),
            "usage: cpu_bench [solve_spd|cholesky|matmul|matvec f32|f64 BATCH N...]");
    for (int i = 3; i < argc; i++)
        require(atoi(argv[i]) > 0, "BATCH and N must be positive numbers");

    frit_context *context;
    setenv("FRIT_NUM_THREADS", "1", 1);
    check(frit_context_create("cpu", &context));
    puts("op,dtype,n,batch,frit_us,openblas_us,eigen_us,placement");
    if (argc == 1) measure_all(context);
    for (int i = 4; i < argc; i++)
        measure(context, op, f64, atoi(argv[3]), atoi(argv[i]));
    frit_context_destroy(context);
    return 0;
}
