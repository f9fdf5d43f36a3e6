/* A contest: the candidate placements of one workload, checked and timed against each other. */
#ifndef FRIT_TUNE_CONTEST_H
#define FRIT_TUNE_CONTEST_H

#include "stopwatch.h"

typedef struct {
    friti_placement placement;
    char name[FRITI_PLACEMENT_NAME];
    char failure[400]; /* empty if there was none */
    double compile_seconds;
    int registers, local_bytes;
    double microseconds[FRITI_MAX_BATCHES]; /* 0 where it was not timed */
    int compiled_by; /* the first entrant with the same source, who has the cubin */
    friti_cubin cubin;
    friti_kernel *kernel;
} friti_entrant;

typedef struct {
    const friti_workload *workload;
    friti_problem problem; /* at the largest batch; its kernels serve the others too */
    int count;
    friti_entrant *entrants;
    int modelled[FRITI_MAX_BATCHES]; /* the entrant that the model chooses */
    int winner[FRITI_MAX_BATCHES];   /* or FRITI_NONE */
} friti_contest;

/* Lists the entrants. Free the contest even if this fails. */
frit_status friti_contest_create(const friti_workload *workload, const friti_gpu *gpu,
                                 friti_contest *contest);

/* Compiles entrant i, unless an earlier one has its source. Several may be compiled at once. */
void friti_contest_compile(friti_contest *contest, int i, const friti_gpu *gpu);

/* Loads, checks and times entrant i. If that fails, the entrant is marked so and is out. */
frit_status friti_contest_heat(friti_contest *contest, int i, const friti_stopwatch *watch,
                               const friti_scratch *scratch);

/* Times the closest few again at each batch, more carefully, and settles the winners. */
frit_status friti_contest_final(friti_contest *contest, const friti_stopwatch *watch,
                                const friti_scratch *scratch);

void friti_contest_free(friti_contest *contest, friti_device *device);

#endif
