#include "squares.h"

#include <frit/device.h>
#include <stdio.h>

#define real float
#define FN(name) name##_f32
#include "structured/backend/kernels/squares.inc"
#undef real
#undef FN

#define real double
#define FN(name) name##_f64
#include "structured/backend/kernels/squares.inc"
#undef real
#undef FN

/* The largest orders that frit's own routines take. On a GPU a library's call works on one matrix,
 * so it wins early on one alone, and late on many. */
enum { OWN_ON_CPU = 16, OWN_ALONE_ON_GPU = 32, OWN_TOGETHER_ON_GPU = 256 };

/* On a GPU, the largest order that one thread takes, and that one warp factors. */
enum { THREAD_ORDER = 8, WARP_ORDER = 32, THREADS = 256 };

/* ---- Lists ---- */

friti_square_list friti_list_squares(friti_job *job, friti_owned **owner, int64_t count,
                                     const int64_t *orders)
{
    int64_t rows = 0, largest = 0;
    bool equal = true;
    for (int64_t k = 0; k < count; k++) {
        equal &= k == count - 1 ? orders[k] <= orders[0] : orders[k] == orders[0];
        largest = MAX(largest, orders[k]);
        rows += orders[k];
    }
    int order = (int)MAX(largest, 1);
    friti_square_layout layout = {.count = howmany(rows, order), .order = order, .rows = (int)rows};
    friti_square_list list = {layout, layout};
    friti_square *table = equal ? NULL : friti_host_memory(job, owner, count, sizeof *table);
    if (!table) return list;

    for (int64_t k = 0, offset = 0, top = 0; k < count; k++) {
        table[k] = (friti_square){.offset = offset, .top = (int)top, .order = (int)orders[k]};
        offset += orders[k] * orders[k];
        top += orders[k];
    }
    list.host.count = list.device.count = count;
    list.host.table = table;
    list.device.table = friti_upload(job, owner, table, count, sizeof *table);
    return list;
}

friti_square friti_square_at(const friti_square_list *list, int64_t k)
{
    return square_at(&list->host, k);
}

friti_panel friti_square_of(const friti_square_list *list, friti_panel numbers, int64_t k)
{
    friti_square square = friti_square_at(list, k);
    char *data = friti_panel_rows(numbers, square.offset, 0).data;
    return friti_panel_at(data, numbers.dtype, square.order, square.order);
}

/* ---- frit's own routines ---- */

static int largest_own(const friti_job *job, const friti_square_list *list)
{
    if (!job->engine->gpu) return OWN_ON_CPU;
    return list->host.count == 1 ? OWN_ALONE_ON_GPU : OWN_TOGETHER_ON_GPU;
}

static void run_tasks(friti_job *job, const friti_square_list *list, frit_dtype dtype,
                      friti_squares_argument a)
{
    if (job->status) return;
    a.layout = list->device;
    a.largest_own = largest_own(job, list);
    if (!job->engine->gpu) {
        for (int64_t k = 0; k < a.layout.count; k++)
            for (int64_t j = 0; j < a.columns; j++)
                (dtype == FRIT_F64 ? square_task_f64 : square_task_f32)(frit_thread(), &a, k, j);
        return;
    }
    int order = a.layout.order, team = order <= THREAD_ORDER ? 1 : FRIT_WARP_SIZE;
    if (a.action == FRITI_SQUARES_FACTOR && order > WARP_ORDER) team = THREADS;
    friti_launch launch = {.name = FRITI_KERNEL_SQUARES,
                           .dtype = dtype,
                           .blocks = howmany(a.layout.count * a.columns, THREADS / team),
                           .threads = THREADS};
    snprintf(launch.constants, sizeof launch.constants,
             "#include <frit/device.h>\nenum { TEAM = %d };", team);
    friti_launch_kernel(job, &launch, &a, sizeof a);
}

/* ---- With the libraries ---- */

/* The first square from k on that a library takes, or the count if there is none. */
static int64_t next_large(const friti_job *job, const friti_square_list *list, int64_t k)
{
    if (job->status || list->host.order <= largest_own(job, list)) return list->host.count;
    while (k < list->host.count && friti_square_at(list, k).order <= largest_own(job, list))
        k++;
    return k;
}

/* Each square has one integer to spare, for a library's info. */
static int *exchanges_of(const friti_square_list *list, int *exchanges, int64_t k)
{
    return exchanges + friti_square_at(list, k).top + k;
}

static bool has_small_squares(const friti_job *job, const friti_square_list *list)
{
    int last = friti_square_at(list, list->host.count - 1).order;
    return list->host.table || last <= largest_own(job, list);
}

void friti_factor_squares(friti_job *job, const friti_square_list *list, friti_panel numbers,
                          int *exchanges, friti_panel pivots)
{
    for (int64_t k = next_large(job, list, 0); k < list->host.count;
         k = next_large(job, list, k + 1)) {
        friti_on(job)->factor(job, friti_square_of(list, numbers, k),
                              exchanges_of(list, exchanges, k));
    }
    run_tasks(job, list, numbers.dtype,
              (friti_squares_argument){.action = FRITI_SQUARES_FACTOR,
                                       .numbers = numbers.data,
                                       .other = pivots.data,
                                       .pivots = exchanges,
                                       .columns = 1});
}

void friti_solve_squares(friti_job *job, const friti_square_list *list, friti_panel factors,
                         int *exchanges, bool transpose, friti_panel B)
{
    if (job->status || B.cols == 0) return;
    for (int64_t k = next_large(job, list, 0); k < list->host.count;
         k = next_large(job, list, k + 1)) {
        friti_square square = friti_square_at(list, k);
        friti_on(job)->substitute(job, friti_square_of(list, factors, k),
                                  exchanges_of(list, exchanges, k), transpose,
                                  friti_panel_rows(B, square.top, square.order));
    }
    if (!has_small_squares(job, list)) return;
    int action = transpose ? FRITI_SQUARES_SOLVE_TRANSPOSED : FRITI_SQUARES_SOLVE;
    run_tasks(job, list, B.dtype,
              (friti_squares_argument){.action = action,
                                       .numbers = factors.data,
                                       .other = B.data,
                                       .pivots = exchanges,
                                       .columns = B.cols,
                                       .ld = B.ld});
}

void friti_invert_squares(friti_job *job, const friti_square_list *list, friti_panel factors,
                          int *exchanges, friti_panel inverses)
{
    friti_rescale(job, 0, inverses);
    friti_add_to_diagonals(job, list, inverses, NULL, 1);
    for (int64_t k = next_large(job, list, 0); k < list->host.count;
         k = next_large(job, list, k + 1)) {
        friti_on(job)->substitute(job, friti_square_of(list, factors, k),
                                  exchanges_of(list, exchanges, k), false,
                                  friti_square_of(list, inverses, k));
    }
    if (job->status || !has_small_squares(job, list)) return;
    run_tasks(job, list, inverses.dtype,
              (friti_squares_argument){.action = FRITI_SQUARES_SOLVE,
                                       .numbers = factors.data,
                                       .other = inverses.data,
                                       .pivots = exchanges,
                                       .columns = MIN(list->host.order, largest_own(job, list))});
}

void friti_add_to_diagonals(friti_job *job, const friti_square_list *list, friti_panel numbers,
                            const void *diagonal, double shift)
{
    run_tasks(job, list, numbers.dtype,
              (friti_squares_argument){.action = FRITI_SQUARES_ADD_DIAGONAL,
                                       .numbers = numbers.data,
                                       .other = (void *)diagonal,
                                       .shift = shift,
                                       .columns = 1});
}

void friti_transpose_squares(friti_job *job, const friti_square_list *list, friti_panel from,
                             friti_panel to)
{
    run_tasks(job, list, from.dtype,
              (friti_squares_argument){.action = FRITI_SQUARES_TRANSPOSE,
                                       .numbers = from.data,
                                       .other = to.data,
                                       .columns = list->host.order});
}
