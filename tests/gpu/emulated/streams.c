/* Streams and graphs are lists of steps. */
#include <frit/emulator.h>

#include <pthread.h>
#include <time.h>

#include "gpu/codegen/generate.h"
#include "stand_in.h"

enum { CAPTURE_ACTIVE = 1, CAPTURE_INVALID, CAPTURE_MODE_GLOBAL = 0, CAPTURE_UNJOINED = 904 };

typedef struct {
    enum { LAUNCH, COPY, FILL, RELEASE, STAMP } kind;
    void *to, *from;
    bool staged; /* `from` is a copy, which the step owns */
    size_t bytes;
    int value;
    void (*entry)(void *);
    unsigned blocks, threads;
    uint64_t words[FRITI_MAX_ARGUMENT_WORDS];
} step;

typedef struct {
    step *at;
    size_t count;
} step_list;

struct CUuserObject_st {
    CUuserObject next;
    void (*destroy)(void *), *argument;
};

struct CUgraph_st {
    uint64_t id;
    CUuserObject objects;
    step_list steps;
    int users;
};

struct CUstream_st {
    CUstream next;
    unsigned long long id;
    step_list pending;
    CUgraph captured;
    unsigned capture_status, capture_mode;
    pthread_t capturer;
    bool is_unjoined; /* it is a branch of another's capture, with work that nothing waits for */
};

struct CUevent_st {
    CUstream pending_in;
    double milliseconds;
    CUstream captured_in;
};

static struct CUstream_st default_stream; /* and the head of the list of all */
static uint64_t last_id;
static _Thread_local unsigned thread_mode = CAPTURE_MODE_GLOBAL;

static CUstream resolve(CUstream stream)
{
    return (uintptr_t)stream <= 2 ? &default_stream : stream;
}

static void append(step_list *list, const step *added)
{
    list->at = reallocarray(list->at, list->count + 1, sizeof *added);
    list->at[list->count++] = *added;
}

static friti_cu_result queue(CUstream stream, const step *added)
{
    stream = resolve(stream);
    if (stream->capture_status == CAPTURE_INVALID) return CAPTURE_INVALIDATED;
    stream->is_unjoined = stream->captured != NULL;
    append(stream->captured ? &stream->captured->steps : &stream->pending, added);
    return 0;
}

static void perform(step *s)
{
    static unsigned seed;
    struct timespec now;
    switch (s->kind) {
    case LAUNCH:
        frit_emulate(s->entry, s->words, s->blocks, (int)s->threads, s->bytes, seed++);
        break;
    case COPY:
        memmove(s->to, s->from, s->bytes);
        if (s->staged) free(s->from);
        break;
    case FILL:
        memset(s->to, s->value, s->bytes);
        break;
    case RELEASE:
        if (!release(DEVICE, s->to)) abort();
        break;
    case STAMP:
        clock_gettime(CLOCK_MONOTONIC, &now);
        *(CUevent)s->to = (struct CUevent_st){NULL, 1e3 * now.tv_sec + 1e-6 * now.tv_nsec};
        break;
    }
}

static void finish(CUstream stream)
{
    if (stream->pending.count == 0) return;
    expose_device_memory(true);
    for (size_t i = 0; i < stream->pending.count; i++)
        perform(&stream->pending.at[i]);
    expose_device_memory(false);
    free(stream->pending.at);
    stream->pending = (step_list){0};
}

void finish_all_streams(void)
{
    for (CUstream stream = &default_stream; stream; stream = stream->next)
        finish(stream);
}

static friti_cu_result invalidate(CUstream stream)
{
    stream->capture_status = CAPTURE_INVALID;
    return CAPTURE_UNSUPPORTED;
}

bool invalidates_a_capture(void)
{
    if (thread_mode == FRITI_CU_STREAM_CAPTURE_MODE_RELAXED) return false;
    for (CUstream s = &default_stream; s; s = s->next) {
        if (!s->captured || s->capture_mode == FRITI_CU_STREAM_CAPTURE_MODE_RELAXED) continue;
        bool global = s->capture_mode == CAPTURE_MODE_GLOBAL && thread_mode == CAPTURE_MODE_GLOBAL;
        if (global || pthread_equal(s->capturer, pthread_self())) return invalidate(s);
    }
    return false;
}

/* ---- Streams ---- */

friti_cu_result cuStreamCreate(CUstream *stream, unsigned flags)
{
    ENTER;
    if (flags != FRITI_CU_STREAM_NON_BLOCKING) return INVALID_VALUE; /* the only kind emulated */
    *stream = calloc(1, sizeof **stream);
    (*stream)->id = ++last_id;
    (*stream)->next = default_stream.next;
    default_stream.next = *stream;
    return 0;
}

friti_cu_result cuStreamDestroy_v2(CUstream stream)
{
    ENTER;
    CUstream before = &default_stream;
    while (before->next != stream)
        before = before->next;
    before->next = stream->next;
    finish(stream);
    free(stream);
    return 0;
}

friti_cu_result cuStreamGetId(CUstream stream, unsigned long long *id)
{
    ENTER;
    *id = resolve(stream)->id;
    return resolve(stream)->captured ? invalidate(stream) : 0;
}

/* The stream becomes a branch of the leader's capture, or waits for a branch of its own. A graph
 * runs its steps in the order in which they were queued. */
static friti_cu_result follow_in_capture(CUstream stream, CUstream leader)
{
    if (stream->captured && stream->captured != leader->captured) return INVALID_VALUE;
    stream->captured = leader->captured;
    stream->capture_status = leader->capture_status;
    stream->capture_mode = leader->capture_mode;
    stream->capturer = leader->capturer;
    leader->is_unjoined = false;
    return 0;
}

friti_cu_result cuStreamWaitEvent(CUstream stream, CUevent event, unsigned flags)
{
    ENTER;
    if (flags) return INVALID_VALUE;
    if (event->captured_in) return follow_in_capture(resolve(stream), event->captured_in);
    if (resolve(stream)->captured) return INVALID_VALUE;
    if (event->pending_in) finish(event->pending_in);
    return 0;
}

friti_cu_result cuStreamSynchronize(CUstream stream)
{
    ENTER_UNSAFE;
    stream = resolve(stream);
    if (stream->captured) return invalidate(stream);
    finish(stream);
    return 0;
}

/* ---- Work ---- */

friti_cu_result cuLaunchKernel(CUfunction function, unsigned grid_x, unsigned grid_y,
                               unsigned grid_z, unsigned block_x, unsigned block_y,
                               unsigned block_z, unsigned shared_bytes, CUstream stream,
                               void **arguments, void **extra)
{
    ENTER;
    if (grid_x < 1 || grid_x > (unsigned)setting("EMULATED_GRID", INT32_MAX) || grid_y != 1 ||
        grid_z != 1 || block_x < 1 || block_y < 1 || (uint64_t)block_x * block_y > 1024 ||
        block_z != 1 || shared_bytes > (unsigned)function->shared_limit || extra)
        return INVALID_VALUE;
    if (block_x == (unsigned)setting("EMULATED_FAULTY_THREADS", 0)) faulted = true;
    step launch = {LAUNCH, .bytes = shared_bytes, .entry = function->entry, .blocks = grid_x,
                   .threads = block_x * block_y};
    memcpy(launch.words, arguments[0], sizeof launch.words);
    return queue(stream, &launch);
}

/* A copy has done with pageable memory when it returns, unless it is captured. */
friti_cu_result cuMemcpyAsync(CUdeviceptr to, CUdeviceptr from, size_t bytes, CUstream stream)
{
    ENTER;
    step copy = {COPY, (void *)(uintptr_t)to, (void *)(uintptr_t)from, .bytes = bytes};
    place target = place_of(copy.to, bytes), source = place_of(copy.from, bytes);
    if (target == OVERRUN || source == OVERRUN) return INVALID_VALUE;
    stream = resolve(stream);
    if (stream->captured) return queue(stream, &copy);

    copy.staged = source == PAGEABLE && target != PAGEABLE;
    if (copy.staged) copy.from = memcpy(malloc(bytes), copy.from, bytes);
    append(&stream->pending, &copy);
    if (target == PAGEABLE) finish(stream);
    return 0;
}

friti_cu_result cuMemsetD8Async(CUdeviceptr to, unsigned char value, size_t bytes, CUstream stream)
{
    ENTER;
    step fill = {FILL, (void *)(uintptr_t)to, .bytes = bytes, .value = value};
    return place_of(fill.to, bytes) == DEVICE ? queue(stream, &fill) : INVALID_VALUE;
}

friti_cu_result cuMemAllocFromPoolAsync(CUdeviceptr *start, size_t bytes, CUmemoryPool pool,
                                        CUstream stream)
{
    ENTER;
    if (!pool || bytes == 0) return INVALID_VALUE;
    if (resolve(stream)->capture_status == CAPTURE_INVALID) return CAPTURE_INVALIDATED;
    *start = (uintptr_t)allocate(DEVICE, bytes);
    return *start ? 0 : FRITI_CUDA_ERROR_OUT_OF_MEMORY;
}

friti_cu_result cuMemFreeAsync(CUdeviceptr start, CUstream stream)
{
    ENTER;
    return queue(stream, &(step){RELEASE, (void *)(uintptr_t)start});
}

/* ---- Graphs ---- */

friti_cu_result cuThreadExchangeStreamCaptureMode(unsigned *mode)
{
    unsigned before = thread_mode;
    thread_mode = *mode;
    *mode = before;
    return 0;
}

friti_cu_result cuStreamIsCapturing(CUstream stream, unsigned *status)
{
    ENTER;
    *status = resolve(stream)->capture_status;
    return 0;
}

friti_cu_result cuStreamGetCaptureInfo_v2(CUstream stream, unsigned *status, uint64_t *id,
                                          CUgraph *graph, const CUgraphNode **last, size_t *count)
{
    ENTER;
    stream = resolve(stream);
    *status = stream->capture_status;
    if (stream->captured) *id = (*graph = stream->captured)->id;
    return last || count ? INVALID_VALUE : 0;
}

friti_cu_result cuUserObjectCreate(CUuserObject *object, void *argument, void (*destroy)(void *),
                                   unsigned owners, unsigned flags)
{
    ENTER;
    if (owners != 1 || flags != FRITI_CU_USER_OBJECT_NO_DESTRUCTOR_SYNC) return INVALID_VALUE;
    *object = malloc(sizeof **object);
    **object = (struct CUuserObject_st){.destroy = destroy, .argument = argument};
    return 0;
}

friti_cu_result cuGraphRetainUserObject(CUgraph graph, CUuserObject object, unsigned count,
                                        unsigned flags)
{
    ENTER;
    if (count != 1 || flags != FRITI_CU_GRAPH_USER_OBJECT_MOVE) return INVALID_VALUE;
    object->next = graph->objects;
    graph->objects = object;
    return 0;
}

friti_cu_result cuStreamBeginCapture_v2(CUstream stream, unsigned mode)
{
    ENTER;
    if (resolve(stream) == &default_stream) return CAPTURE_UNSUPPORTED;
    if (stream->captured) return ILLEGAL_STATE;
    stream->captured = calloc(1, sizeof *stream->captured);
    stream->captured->id = ++last_id;
    stream->captured->users = 1;
    stream->capture_status = CAPTURE_ACTIVE;
    stream->capture_mode = mode;
    stream->capturer = pthread_self();
    return 0;
}

/* Memory that was released in a graph lasts as long as the graph. */
static void drop(CUgraph graph)
{
    if (--graph->users > 0) return;
    finish_all_streams();
    for (size_t i = 0; i < graph->steps.count; i++)
        if (graph->steps.at[i].kind == RELEASE) perform(&graph->steps.at[i]);
    for (CUuserObject object = graph->objects, next; object; object = next) {
        next = object->next;
        object->destroy(object->argument);
        free(object);
    }
    free(graph->steps.at);
    free(graph);
}

friti_cu_result cuStreamEndCapture(CUstream stream, CUgraph *graph)
{
    ENTER;
    stream = resolve(stream);
    if (!stream->captured) return ILLEGAL_STATE;
    CUgraph captured = stream->captured;
    friti_cu_result result = 0;
    for (CUstream s = &default_stream; s; s = s->next) {
        if (s->captured != captured) continue;
        if (s != stream && s->is_unjoined && !result) result = CAPTURE_UNJOINED;
        if (s->capture_status == CAPTURE_INVALID) result = CAPTURE_INVALIDATED;
        s->captured = NULL;
        s->capture_status = FRITI_CU_STREAM_CAPTURE_STATUS_NONE;
        s->is_unjoined = false;
    }
    *graph = result ? NULL : captured;
    if (result) drop(captured);
    return result;
}

friti_cu_result cuGraphInstantiateWithFlags(CUgraphExec *runnable, CUgraph graph,
                                            unsigned long long flags)
{
    ENTER;
    if (flags) return INVALID_VALUE;
    graph->users++;
    *runnable = (CUgraphExec)graph;
    return 0;
}

friti_cu_result cuGraphDestroy(CUgraph graph)
{
    ENTER;
    drop(graph);
    return 0;
}

friti_cu_result cuGraphExecDestroy(CUgraphExec runnable)
{
    return cuGraphDestroy((CUgraph)runnable);
}

friti_cu_result cuGraphLaunch(CUgraphExec runnable, CUstream stream)
{
    ENTER;
    stream = resolve(stream);
    if (stream->captured) return invalidate(stream);
    const step_list *steps = &((CUgraph)runnable)->steps;
    for (size_t i = 0; i < steps->count; i++)
        if (steps->at[i].kind != RELEASE) append(&stream->pending, &steps->at[i]);
    return 0;
}

/* ---- Events ---- */

friti_cu_result cuEventCreate(CUevent *event, unsigned flags)
{
    ENTER;
    if (flags & ~FRITI_CU_EVENT_DISABLE_TIMING) return INVALID_VALUE;
    *event = calloc(1, sizeof **event);
    return 0;
}

friti_cu_result cuEventRecord(CUevent event, CUstream stream)
{
    ENTER;
    stream = resolve(stream);

    /* In a capture an event only marks a place, and may be destroyed before the graph runs. */
    event->captured_in = stream->captured ? stream : NULL;
    event->pending_in = stream->captured ? NULL : stream;
    if (stream->captured)
        return stream->capture_status == CAPTURE_INVALID ? CAPTURE_INVALIDATED : 0;
    return queue(stream, &(step){STAMP, event});
}

friti_cu_result cuEventSynchronize(CUevent event)
{
    ENTER_UNSAFE;
    if (event->pending_in) finish(event->pending_in);
    return 0;
}

friti_cu_result cuEventElapsedTime(float *milliseconds, CUevent start, CUevent end)
{
    ENTER;
    if (start->pending_in || end->pending_in) return NOT_READY;
    *milliseconds = (float)(end->milliseconds - start->milliseconds);
    return 0;
}

friti_cu_result cuEventDestroy_v2(CUevent event)
{
    ENTER;
    if (event->pending_in) finish(event->pending_in);
    free(event);
    return 0;
}
