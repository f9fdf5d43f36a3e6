#include "pipeline.h"

#include "batch/error.h"

#include <pthread.h>
#include <sched.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

enum { MAX_THREADS = 64 };

struct friti_pipeline {
    void (*job)(int i, void *user);
    void *user;
    int count, next, threads;
    pthread_mutex_t lock;
    pthread_cond_t finished;
    pthread_t thread[MAX_THREADS];
    bool done[];
};

static void *work(void *argument)
{
    friti_pipeline *pipeline = argument;
    pthread_mutex_lock(&pipeline->lock);
    while (pipeline->next < pipeline->count) {
        int i = pipeline->next++;
        pthread_mutex_unlock(&pipeline->lock);
        pipeline->job(i, pipeline->user);
        pthread_mutex_lock(&pipeline->lock);
        pipeline->done[i] = true;
        pthread_cond_broadcast(&pipeline->finished);
    }
    pthread_mutex_unlock(&pipeline->lock);
    return NULL;
}

static int cores(void)
{
    cpu_set_t set;
    return sched_getaffinity(0, sizeof set, &set) == 0 ? CPU_COUNT(&set) : 1;
}

frit_status friti_pipeline_start(int count, int threads, void (*job)(int i, void *user), void *user,
                                 friti_pipeline **started)
{
    friti_pipeline *pipeline = *started = calloc(1, sizeof *pipeline + (size_t)count);
    if (!pipeline) return friti_fail(FRIT_ERROR_MEMORY, "out of memory for %d jobs", count);
    pipeline->job = job;
    pipeline->user = user;
    pipeline->count = count;
    pthread_mutex_init(&pipeline->lock, NULL);
    pthread_cond_init(&pipeline->finished, NULL);

    if (threads <= 0) threads = cores();
    while (pipeline->threads < threads && pipeline->threads < MAX_THREADS) {
        int error = pthread_create(&pipeline->thread[pipeline->threads], NULL, work, pipeline);
        if (error) {
            friti_pipeline_stop(pipeline);
            *started = NULL;
            return friti_fail(FRIT_ERROR_MEMORY, "cannot start a thread: %s", strerror(error));
        }
        pipeline->threads++;
    }
    return FRIT_OK;
}

void friti_pipeline_wait(friti_pipeline *pipeline, int i)
{
    pthread_mutex_lock(&pipeline->lock);
    while (!pipeline->done[i])
        pthread_cond_wait(&pipeline->finished, &pipeline->lock);
    pthread_mutex_unlock(&pipeline->lock);
}

void friti_pipeline_stop(friti_pipeline *pipeline)
{
    if (!pipeline) return;
    pthread_mutex_lock(&pipeline->lock);
    pipeline->next = pipeline->count;
    pthread_mutex_unlock(&pipeline->lock);
    for (int i = 0; i < pipeline->threads; i++)
        pthread_join(pipeline->thread[i], NULL);
    pthread_cond_destroy(&pipeline->finished);
    pthread_mutex_destroy(&pipeline->lock);
    free(pipeline);
}

double friti_seconds(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}
