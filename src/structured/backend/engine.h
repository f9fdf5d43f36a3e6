/* The parts of an engine that only the back end sees. job.h has the engine itself. */
#ifndef FRIT_STRUCTURED_BACKEND_ENGINE_H
#define FRIT_STRUCTURED_BACKEND_ENGINE_H

#include "job.h"

/* ---- engine.c ---- */

/* Locks the context's engine, which is made on first use. NULL without memory. A fork waits until
 * no engine is locked, so its child finds the operators, and the libraries they call, at rest. */
friti_engine *friti_engine_lock(frit_context *context);
void friti_engine_unlock(friti_engine *engine);

/* Call after opening a library. It may prepare for a fork by stopping its threads, and the waiting
 * has to come before that. */
void friti_wait_first_at_fork(void);

/* ---- libraries.c ---- */

/* Opens BLAS, if it is there, in the process's first job on the CPU. A fork that begins just as
 * OpenBLAS is loading stops its threads under its first call, so that is best not left to an apply.
 */
void friti_open_blas_early(friti_engine *engine);

/* Stops OpenBLAS's threads, which start again when needed. It does so itself before a fork, but not
 * before one that was already waiting when a job opened it. No job may be running. */
void friti_stop_blas_threads(void);

/* ---- memory.c ---- */

typedef struct friti_allocation {
    struct friti_allocation *next;
    void *data;
    size_t bytes;
} friti_allocation;

/* Frees the memory that was kept for later jobs. */
void friti_free_spare_memory(friti_engine *engine);

/* Sets the bytes that a thing counts as in frit_op_memory. */
void friti_count_bytes(friti_engine *engine, friti_owned *owned, int64_t bytes);

/* ---- sequence.c ---- */

/* Work that is known to run in order, and so can share workspace. Each of the first few streams is
 * a sequence. All later streams make one more, in which each job waits for the last by an event.
 * Each stream of each captured graph is a sequence too, as the graph may be replayed anywhere. */
typedef struct friti_sequence {
    struct friti_sequence *next;
    enum { FRITI_ONE_STREAM, FRITI_OTHER_STREAMS, FRITI_CAPTURE } kind;
    unsigned long long id; /* the driver's, for the stream or the capture */
    uintptr_t branch;      /* which stream of the capture */
    CUevent last_job;      /* on the other streams */
    atomic_int owners;     /* the engine, and the graph for as long as it can run */
    void *cusolver;
} friti_sequence;

/* The sequence that the job's work belongs to. NULL once the job has failed. */
friti_sequence *friti_sequence_of(friti_job *job);

/* Called when a job has queued all its work. */
void friti_sequence_leave(friti_job *job);

#endif
