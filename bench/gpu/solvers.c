/* The solvers and decompositions beyond the sweep. */
#include "bench.h"

/* Blocks are column-major, and the vector of each knot is contiguous. */
#define TRIDIAGONAL ":K=32:d=14:column-major:transposed=b,x"

/* The cells that GLASS has block routines for. Only the result is stored. */
void bench_solvers(bench *b)
{
    static const bench_entry entries[] = {
        {"gesv", "solve:n=6,12,32:column-major"},
        {"ldlt_solve", "solve_symmetric:n=6,12,32:column-major:no_pivoting=1"},
        {"inv", "inv:n=6,12,32:column-major"},
        {"eigh", "eigh:n=6,12,32:column-major:in-place"},
        {"riccati_gain", "riccati_gain:n=14:m=7:column-major"},
        {"riccati_gain", "riccati_gain:n=36:m=18:column-major"},
        {"btd_solve", "solve_block_tridiagonal" TRIDIAGONAL},
        {"pcg20", "pcg" TRIDIAGONAL
                  ":with=P_diagonal,P_subdiagonal,iterations:max_iterations=20:rtol=1e-30"},
        {"svd3", "svd3:column-major"},
        {NULL},
    };
    bench_entries(b, entries);
}

/* The cells that cuBLAS and cuSOLVER have batched calls for. frit stores what they store. */
void bench_vendor(bench *b)
{
    static const bench_entry entries[] = {
        {"getrf_getrs", "solve:n=6,12,32:batch=8192:column-major:in-place:with=LU,pivots"},
        {"geqrf", "qr_raw:n=6,12,32:batch=8192:column-major:in-place"},
        {"syev", "eigh:n=6,12,32:batch=8192:column-major:in-place"},
        {"gesvd", "svd:n=6,12,32:batch=8192:column-major"},
        {NULL},
    };
    bench_entries(b, entries);
}
