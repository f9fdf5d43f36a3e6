/* The standard sweep, and the shapes that lie off it. */
#include "bench.h"
#include "tune/workload.h"

/* Six operations, eleven sizes, two precisions and three batches. */
void bench_sweep(bench *b)
{
    bench_workloads(b, (const char *[]){FRITI_SWEEP, NULL});
}

/* What a tuned sweep could hide: sizes between the grid's, row-major matrices, thin products and
 * many right-hand sides. The grid is timed again, to hold them against. */
void bench_cliffs(bench *b)
{
    static const char *const words[] = {
        FRITI_SWEEP ":batch=8192",
        FRITI_SWEEP ":batch=8192:n=5,7,14,18,23,38,57,100",
        "gemv,gemm,potrf,trsv,posv:batch=8192:row-major",
        "gemm:batch=8192:m=6:k=7:n=6",
        "gemm:batch=8192:m=14:k=7:n=14",
        "gemm:batch=8192:m=3:k=64:n=3",
        "gemm:batch=8192:m=36:k=12:n=36",
        "trsm,potrs,posv:batch=8192:n=7,14:r=n",
        NULL,
    };
    bench_workloads(b, words);
}
