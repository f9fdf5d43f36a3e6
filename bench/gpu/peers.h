/* Other libraries' calls for the workloads that have BLAS and LAPACK names. */
#ifndef FRIT_BENCH_GPU_PEERS_H
#define FRIT_BENCH_GPU_PEERS_H

#include "bench.h"
#include "tune/scratch.h"

typedef struct {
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
} peer;

/* The last has no op. */
extern const peer peers[];

/* Readies the libraries, unless they are ready. */
void peers_open(cudaStream_t stream);

#endif
