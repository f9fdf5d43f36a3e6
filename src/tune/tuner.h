/* The tuner: a contest for each of a list of workloads, whose winners go in the user's table. */
#ifndef FRIT_TUNE_TUNER_H
#define FRIT_TUNE_TUNER_H

#include "contest.h"

enum { FRITI_MAX_FAULTS = 256 };

/* A kernel that faults takes its process's CUDA context with it. This is what another process needs
 * to carry on without that candidate. It starts as zeros. */
typedef struct {
    int finished; /* workloads */
    int faults;
    struct {
        const frit_operation *operation;
        char placement[FRITI_PLACEMENT_NAME];
        char cause[160];
    } fault[FRITI_MAX_FAULTS];
} friti_progress;

typedef struct {
    const friti_workloads *workloads;
    int threads;     /* that compile; 0 is one for each core */
    double deadline; /* on the clock of friti_seconds; 0 is none */
    friti_progress *progress;

    /* Hears of each workload once its winners are saved, or of why it has none. */
    void (*report)(const friti_contest *contest, frit_status status, void *user);
    void *user;
} friti_tuning;

/* Tunes on a GPU's context until the workloads or the time run out. Fails only if it cannot go on.
 */
frit_status friti_tune(frit_context *context, const friti_tuning *tuning);

#endif
