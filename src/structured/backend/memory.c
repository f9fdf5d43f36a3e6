/* The memory of jobs and operators, and its count.
 *
 * A GPU's driver takes longer to allocate and free than a small operator takes to set up and solve,
 * so freed memory is kept for later jobs. It must then be idle. A job that allocates waits for its
 * stream before it ends, so its own temporaries are. But an apply, or a graph, may still be running
 * on any stream: the first memory to be freed after one goes back to the driver, which waits for
 * the whole device and, unlike an explicit wait, leaves other threads' captures valid. */
#include "engine.h"

enum { MAX_SPARE_BYTES = 256 << 20, MAX_SPARES = 256, DRIVER_GRANULE = 512 };

/* malloc gives large blocks back to the system, and their pages then fault again. */
enum { LEAST_HOST_SPARE_BYTES = 1 << 20 };

/* ---- The context's memory ---- */

static void free_allocation(friti_engine *engine, friti_allocation *allocation)
{
    frit_free(engine->context, FRIT_MEMORY_DEVICE, allocation->data);
    free(allocation);
}

/* Frees the spares that do not fit within the limits, of which the newest come first. */
static void trim_spares(friti_engine *engine, size_t bytes, int count)
{
    for (friti_allocation **link = &engine->spares; *link;) {
        friti_allocation *spare = *link;
        if (spare->bytes <= bytes && count > 0) {
            bytes -= spare->bytes;
            count--;
            link = &spare->next;
        } else {
            *link = spare->next;
            free_allocation(engine, spare);
        }
    }
}

void friti_free_spare_memory(friti_engine *engine)
{
    trim_spares(engine, 0, 0);
}

/* The smallest spare that is large enough, and at most a quarter larger. */
static friti_allocation *take_spare(friti_engine *engine, size_t bytes)
{
    friti_allocation **best = NULL;
    for (friti_allocation **link = &engine->spares; *link; link = &(*link)->next) {
        size_t size = (*link)->bytes;
        if (size >= bytes && size - bytes <= bytes / 4 && (!best || size < (*best)->bytes))
            best = link;
    }
    if (!best) return NULL;
    friti_allocation *spare = *best;
    *best = spare->next;
    return spare;
}

/* At least so many bytes of the context's memory, which no queued work uses unless it is this
 * job's. May be called while recording. NULL if it fails the job. */
static friti_allocation *allocate(friti_job *job, size_t bytes)
{
    friti_engine *engine = job->engine;
    job->must_wait |= !job->recording;
    if (engine->gpu && bytes <= MAX_SPARE_BYTES) bytes = roundup(MAX(bytes, 1), DRIVER_GRANULE);
    friti_allocation *allocation = take_spare(engine, bytes);
    if (allocation) return allocation;

    if (!(allocation = malloc(sizeof *allocation))) {
        friti_job_fail(job, FRIT_ERROR_MEMORY, "no host memory is left");
        return NULL;
    }
    allocation->bytes = bytes;
    job->status = frit_alloc(engine->context, FRIT_MEMORY_DEVICE, bytes, &allocation->data);
    if (job->status == FRIT_ERROR_MEMORY && engine->spares) {
        friti_free_spare_memory(engine);
        job->status = frit_alloc(engine->context, FRIT_MEMORY_DEVICE, bytes, &allocation->data);
    }
    if (!job->status) return allocation;
    free(allocation);
    return NULL;
}

static void deallocate(friti_engine *engine, friti_allocation *allocation)
{
    if (engine->gpu ? engine->may_be_busy : allocation->bytes < LEAST_HOST_SPARE_BYTES) {
        free_allocation(engine, allocation);
        engine->may_be_busy = false;
        return;
    }
    allocation->next = engine->spares;
    engine->spares = allocation;
    trim_spares(engine, MAX_SPARE_BYTES, MAX_SPARES);
}

/* ---- Owned memory ---- */

void friti_count_bytes(friti_engine *engine, friti_owned *owned, int64_t bytes)
{
    engine->held += bytes - owned->bytes;
    engine->peak = MAX(engine->peak, engine->held);
    owned->bytes = bytes;
}

static void free_host(friti_engine *engine, void *memory)
{
    (void)engine;
    free(memory);
}

static void free_device(friti_engine *engine, void *allocation)
{
    deallocate(engine, allocation);
}

static void free_pinned(friti_engine *engine, void *memory)
{
    frit_free(engine->context, FRIT_MEMORY_PINNED, memory);
}

static bool own_memory(friti_job *job, friti_owned **owner, void *thing, size_t bytes,
                       void (*release)(friti_engine *, void *))
{
    if (!friti_own(job, owner, thing, release)) return false;
    friti_count_bytes(job->engine, *owner, (int64_t)bytes);
    return true;
}

void *friti_host_memory(friti_job *job, friti_owned **owner, int64_t count, size_t each)
{
    if (!friti_may_plan(job)) return NULL;
    void *memory = calloc((size_t)MAX(count, 1), each);
    if (memory)
        return own_memory(job, owner, memory, (size_t)count * each, free_host) ? memory : NULL;
    friti_job_fail(job, FRIT_ERROR_MEMORY, "no host memory is left for %.0f bytes",
                   (double)count * (double)each);
    return NULL;
}

void *friti_memory(friti_job *job, friti_owned **owner, frit_memory kind, int64_t count,
                   size_t each)
{
    if (!friti_may_plan(job)) return NULL;
    size_t bytes = (size_t)count * each;
    if (kind == FRIT_MEMORY_DEVICE) {
        friti_allocation *allocation = allocate(job, MAX(bytes, each));
        bool owned = allocation && own_memory(job, owner, allocation, bytes, free_device);
        return owned ? allocation->data : NULL;
    }
    void *memory = NULL;
    job->status = frit_alloc(job->engine->context, kind, bytes, &memory);
    return !job->status && own_memory(job, owner, memory, bytes, free_pinned) ? memory : NULL;
}

/* ---- Workspace ---- */

/* A workspace's memory for one sequence. */
typedef struct friti_buffer {
    struct friti_buffer *next;
    const friti_sequence *sequence;
    friti_allocation *allocation; /* NULL if that failed */
    friti_owned *owned;           /* its place in its owner's list, which has its size */
} friti_buffer;

static void free_buffer(friti_engine *engine, void *thing)
{
    friti_buffer *buffer = thing;
    if (buffer->allocation) deallocate(engine, buffer->allocation);
    free(buffer);
}

static friti_buffer *add_buffer(friti_job *job, friti_owned **owner, friti_workspace *space)
{
    friti_buffer *buffer = calloc(1, sizeof *buffer);
    if (!buffer) friti_job_fail(job, FRIT_ERROR_MEMORY, "no host memory is left");
    if (!buffer || !friti_own(job, owner, buffer, free_buffer)) return NULL;
    *buffer = (friti_buffer){.next = space->buffers, .sequence = job->sequence, .owned = *owner};
    return space->buffers = buffer;
}

void *friti_workspace_of(friti_job *job, friti_owned **owner, friti_workspace *space, int64_t bytes)
{
    if (bytes == 0 || !friti_sequence_of(job)) return NULL;
    friti_buffer *buffer = space->buffers;
    while (buffer && buffer->sequence != job->sequence)
        buffer = buffer->next;
    int64_t had = buffer ? buffer->owned->bytes : 0;
    if (had >= bytes) return buffer->allocation->data;
    if (bytes > space->largest && !friti_may_plan(job)) return NULL;

    /* The graph that is being captured may refer to the buffer that it has outgrown. */
    if ((!buffer || job->recording) && !(buffer = add_buffer(job, owner, space))) return NULL;
    if (buffer->allocation) free_allocation(job->engine, buffer->allocation);
    bytes = MAX(bytes, had + had / 2); /* so that a run of growing sizes allocates seldom */
    buffer->allocation = allocate(job, (size_t)bytes);
    friti_count_bytes(job->engine, buffer->owned, buffer->allocation ? bytes : 0);
    if (!buffer->allocation) return NULL;
    space->largest = MAX(space->largest, bytes);
    return buffer->allocation->data;
}
