/* Applying an operator to columns on the host. A chunk passes five stages: into pinned memory, up,
 * through the operator, down, and out of pinned memory. At each step all five work on different
 * chunks, the middle three on streams of their own, so every buffer comes in a pair. */
#include "kind.h"

enum { UP, WORK, DOWN, STREAMS, CHUNK_BYTES = 2 << 20 };

typedef struct friti_pipeline {
    frit_stream streams[STREAMS];
    int64_t bytes;                       /* of each buffer */
    char *pinned[2][2], *resident[2][2]; /* for X and for Y */
} friti_pipeline;

static void destroy_stream(friti_engine *engine, void *stream)
{
    frit_stream_destroy(engine->context, stream);
}

static friti_pipeline *prepare(friti_job *job, frit_op *A, int64_t bytes)
{
    if (A->pipeline && A->pipeline->bytes >= bytes) return A->pipeline;
    friti_pipeline *p = friti_host_memory(job, &A->owned, 1, sizeof *p);
    for (int s = 0; s < STREAMS && !job->status; s++) {
        if (A->pipeline)
            p->streams[s] = A->pipeline->streams[s];
        else if (!(job->status = frit_stream_create(job->engine->context, &p->streams[s])))
            friti_own(job, &A->owned, p->streams[s], destroy_stream);
    }
    if (job->status) return NULL;
    p->bytes = MAX(bytes, A->pipeline ? 2 * A->pipeline->bytes : 0);
    for (int k = 0; k < 4; k++) {
        p->pinned[k / 2][k % 2] = friti_memory(job, &A->owned, FRIT_MEMORY_PINNED, p->bytes, 1);
        p->resident[k / 2][k % 2] = friti_memory(job, &A->owned, FRIT_MEMORY_DEVICE, p->bytes, 1);
    }
    return job->status ? NULL : (A->pipeline = p);
}

/* Chunk c of X, which has no columns if there is no such chunk. */
static friti_panel chunk_of(friti_panel X, int64_t chunk, int64_t c)
{
    bool exists = c >= 0 && c * chunk < X.cols;
    if (exists) X.data += c * chunk * X.ld * (int64_t)friti_width(X.dtype);
    X.cols = exists ? MIN(chunk, X.cols - c * chunk) : 0;
    return X;
}

static size_t bytes_of(friti_panel X)
{
    return (size_t)(X.rows * X.cols) * friti_width(X.dtype);
}

static void stream_through(friti_job *job, frit_op *A, friti_use use, int64_t chunk)
{
    int64_t column_bytes = MAX(A->rows, A->cols) * (int64_t)friti_width(A->dtype);
    chunk = MIN(chunk ? chunk : howmany(CHUNK_BYTES, column_bytes), use.X.cols);
    friti_pipeline *p = prepare(job, A, chunk * column_bytes);
    friti_job_wait(job);
    for (int64_t c = 0; c < howmany(use.X.cols, chunk) + 4 && !job->status; c++) {
        int even = c % 2, odd = !even; /* the buffers of chunks an even or odd distance behind */
        job->stream = p->streams[UP];
        friti_transfer(job, p->resident[0][odd], p->pinned[0][odd],
                       bytes_of(chunk_of(use.X, chunk, c - 1)));
        job->stream = p->streams[DOWN];
        friti_transfer(job, p->pinned[1][odd], p->resident[1][odd],
                       bytes_of(chunk_of(use.Y, chunk, c - 3)));

        job->stream = p->streams[WORK];
        friti_use work = {use.transpose, 1, chunk_of(use.X, chunk, c - 2), 0,
                          chunk_of(use.Y, chunk, c - 2)};
        work.X.data = p->resident[0][even];
        work.Y.data = p->resident[1][even];
        if (work.X.cols) friti_apply(job, A, work);

        friti_panel entering = chunk_of(use.X, chunk, c), leaving = chunk_of(use.Y, chunk, c - 4);
        memcpy(p->pinned[0][even], entering.data, bytes_of(entering));
        memcpy(leaving.data, p->pinned[1][even], bytes_of(leaving));
        for (int s = 0; s < STREAMS; s++) {
            job->stream = p->streams[s];
            friti_job_wait(job);
        }
    }
}

frit_status frit_op_apply_host(frit_op *A, bool transpose, int64_t columns, const void *X, void *Y,
                               int64_t chunk)
{
    friti_job job;
    if (friti_start_on(&job, A, NULL)->status) return friti_job_end(&job);
    int64_t in = transpose ? A->rows : A->cols, out = transpose ? A->cols : A->rows;
    friti_use use = {transpose, 1, friti_operand(&job, "X", X, A->dtype, in, columns, in), 0,
                     friti_operand(&job, "Y", Y, A->dtype, out, columns, out)};
    if (columns > 0 && friti_expect(&job, X != Y, "X and Y are the same memory") &&
        friti_expect(&job, chunk >= 0, "a chunk cannot have %lld columns", (long long)chunk)) {
        if (job.engine->gpu)
            stream_through(&job, A, use, chunk);
        else
            friti_apply(&job, A, use);
    }
    return friti_job_end(&job);
}
