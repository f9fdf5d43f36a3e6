/* Operands to time a workload on: its samples, repeated through a device's memory. A run of calls
 * takes a fresh copy of the batch for each, so that none finds its operands in a cache. */
#ifndef FRIT_TUNE_SCRATCH_H
#define FRIT_TUNE_SCRATCH_H

#include "samples.h"

enum { FRITI_MAX_COPIES = 24 };

typedef struct {
    frit_context *context;
    frit_stream stream;
    friti_samples samples;
    size_t budget;    /* the bytes that the copies of an operand may fill */
    int64_t capacity; /* in items */
    void *seed[FRITI_MAX_OPERANDS], *data[FRITI_MAX_OPERANDS]; /* NULL for an output in place */
    void *info_seed, *info;
    void *fetched; /* on the host */
} friti_scratch;

/* Makes operands for each of the workload's batches. Free them even if this fails. */
frit_status friti_scratch_create(frit_context *context, frit_stream stream, frit_context *cpu,
                                 const friti_workload *workload, size_t budget,
                                 friti_scratch *scratch);
void friti_scratch_free(friti_scratch *scratch);

/* How many copies of a batch there are: from 1 to FRITI_MAX_COPIES. */
int friti_scratch_copies(const friti_scratch *scratch, int64_t batch);

/* One copy of a batch, aligned as a fresh allocation is. */
typedef struct {
    int64_t first, items;
    void *data[FRITI_MAX_OPERANDS]; /* the inputs, then the outputs; NULL if absent */
    int32_t *info;                  /* NULL if the operation cannot fail */
} friti_copy;

friti_copy friti_scratch_copy(const friti_scratch *scratch, int64_t batch, int index);

/* Queues the restoring of the inputs that get overwritten, in so many copies. With `poison`, other
 * outputs and the infos are made to fail the check until they are written. */
frit_status friti_scratch_reset(const friti_scratch *scratch, int64_t batch, int copies,
                                bool poison);

/* Waits for the stream, and holds both ends of a copy against the samples. Another library's result
 * is `foreign`: its infos, its pivots and the other halves of its triangles are its own affair. */
frit_status friti_scratch_check(const friti_scratch *scratch, const friti_copy *copy, bool foreign);

#endif
