/* Numbered jobs that run on all cores, in order, ahead of the thread that wants their results. */
#ifndef FRIT_TUNE_PIPELINE_H
#define FRIT_TUNE_PIPELINE_H

#include <frit/frit.h>

typedef struct friti_pipeline friti_pipeline;

/* Starts job(i, user) for i from 0 to count - 1, on so many threads, or on one a core if 0. */
frit_status friti_pipeline_start(int count, int threads, void (*job)(int i, void *user), void *user,
                                 friti_pipeline **pipeline);

/* Waits until job i is done. */
void friti_pipeline_wait(friti_pipeline *pipeline, int i);

/* Lets the running jobs finish, drops those that have not begun, and frees the pipeline. */
void friti_pipeline_stop(friti_pipeline *pipeline);

/* Seconds on a clock that never goes back. */
double friti_seconds(void);

#endif
