/* What frit is timed against. Matrices are n x n, packed and column-major. */
#ifndef BENCH_CPU_PEERS_H
#define BENCH_CPU_PEERS_H

#include <stdbool.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef enum { SOLVE_SPD, CHOLESKY, MATMUL, MATVEC, OPERATIONS } operation;

typedef struct {
    operation op;
    bool f64;
    int n, batch;
    const void *a, *b;
    void *result;
} problem;

/* Each does the batch and leaves a and b alone, or returns false if it cannot. */
bool run_openblas(const problem *p);
bool run_eigen(const problem *p);

#ifdef __cplusplus
}
#endif

#endif
