/* Other libraries' calls for the workloads that have BLAS and LAPACK names. */
#ifndef FRIT_BENCH_GPU_PEERS_H
#define FRIT_BENCH_GPU_PEERS_H

#include "bench.h"
#include "tune/scratch.h"

typedef struct {
    frit_context *context;
    cudaStream_t stream;
    const friti_workload *workload;
    friti_copy copy;
    void **pointers[FRITI_MAX_OPERANDS]; /* on the device: where each item of an operand lies */
} peer_call;

typedef struct {
    const char *op, *layout, *name;
    bool (*call)(const peer_call *call);
    bench_peer_column column;
    bool one_side; /* it takes only one right-hand side */
    bool eager;    /* as in bench_task */

    /* Untimed, and any may be NULL: before its first call, before each replay, after its last. */
    void (*begin)(const peer_call *call), (*restore)(const peer_call *call), (*end)(void);
} peer;

/* The last has no op. */
extern const peer peers[];

/* Readies the libraries, unless they are ready. */
void peers_open(cudaStream_t stream);

/* The Riccati gain as separate kernels. */
void bench_separate_begin(const peer_call *call);
bool bench_separate(const peer_call *call);
void bench_separate_end(void);

/* For QR, eigenpairs and the SVD, whose signs are each library's own affair: the greatest of
 * LAPACK's residual and orthogonality ratios over the last samples of a copy, or NaN. 0 for any
 * other operation. A `foreign` SVD holds V for Vh. */
double bench_error(const friti_scratch *scratch, const friti_copy *copy, bool foreign);

#endif
