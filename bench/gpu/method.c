/* One graph holds a call on each fresh copy of the operands. Before each replay the inputs are
 * restored and L2 is emptied by reading 128 MiB. The figure is the median of three replays, or one
 * that takes over 40 ms, divided by the number of calls. */
#include "bench.h"

#include <math.h>

enum { FLUSH_BYTES = 128 << 20, LONG_REPLAY_MS = 40 };

void bench_reserve(cudaStream_t stream, bench_buffer *memory, size_t bytes)
{
    if (bytes <= memory->bytes) return;
    bench_cuda(cudaFree(memory->data));
    bench_cuda(cudaMalloc((void **)&memory->data, bytes));
    bench_cuda(cudaMemsetAsync(memory->data, 0x5a, bytes, stream));
    memory->bytes = bytes;
}

static cudaGraphExec_t capture(bench *b, const bench_task *task)
{
    cudaGraph_t graph = NULL;
    cudaGraphExec_t executable = NULL;
    bool queued = true;
    bench_cuda(cudaStreamBeginCapture(b->stream, cudaStreamCaptureModeRelaxed));
    for (int copy = 0; queued && copy < task->copies; copy++)
        queued = task->call(task->user, copy);
    if (cudaStreamEndCapture(b->stream, &graph) != cudaSuccess) {
        cudaGetLastError();
        return NULL;
    }
    if (queued) {
        bench_cuda(cudaGraphInstantiateWithFlags(&executable, graph, 0));
        bench_cuda(cudaGraphUpload(executable, b->stream));
    }
    bench_cuda(cudaGraphDestroy(graph));
    return executable;
}

static float replay(bench *b, const bench_task *task, cudaGraphExec_t graph)
{
    static bench_buffer flush;
    static cudaEvent_t start, stop;
    if (!start) {
        bench_reserve(b->stream, &flush, FLUSH_BYTES);
        bench_cuda(cudaEventCreate(&start));
        bench_cuda(cudaEventCreate(&stop));
    }
    if (task->restore) task->restore(task->user);
    bench_stream(b->stream, flush.data, FLUSH_BYTES, flush.data, 0, 4);
    bench_cuda(cudaEventRecord(start, b->stream));
    if (graph)
        bench_cuda(cudaGraphLaunch(graph, b->stream));
    else if (!task->call(task->user, 0))
        bench_die("timing", "a call was accepted, and then refused");
    bench_cuda(cudaEventRecord(stop, b->stream));
    bench_cuda(cudaEventSynchronize(stop));
    float milliseconds;
    bench_cuda(cudaEventElapsedTime(&milliseconds, start, stop));
    return milliseconds;
}

double bench_time(bench *b, const bench_task *task)
{
    /* A first call loads code and may allocate, which a capture must not. */
    if (!task->call(task->user, 0)) return 0;
    cudaGraphExec_t graph = task->eager ? NULL : capture(b, task);
    if (!graph && !task->eager) return 0;

    double median = replay(b, task, graph);
    if (median <= LONG_REPLAY_MS) {
        double second = replay(b, task, graph), third = replay(b, task, graph);
        median = fmax(fmin(median, second), fmin(fmax(median, second), third));
    }
    if (!graph) return 1000 * median;
    bench_cuda(cudaGraphExecDestroy(graph));
    return 1000 * median / task->copies;
}

typedef struct {
    cudaStream_t stream;
    char *data;
    size_t read, written;
    int depth;
} streaming;

static size_t padded(size_t bytes)
{
    return (bytes / 256 + 1) * 256;
}

static bool stream_copy(void *user, int copy)
{
    const streaming *s = user;
    char *in = s->data + (size_t)copy * (padded(s->read) + padded(s->written));
    bench_stream(s->stream, in, s->read, in + padded(s->read), s->written, s->depth);
    return true;
}

/* Shallow threads are quicker on a few bytes, and deep ones on many. */
double bench_floor(bench *b, size_t read, size_t written, int copies)
{
    static bench_buffer memory;
    bench_reserve(b->stream, &memory, (size_t)copies * (padded(read) + padded(written)));
    streaming shallow = {b->stream, memory.data, read, written, 1}, deep = shallow;
    deep.depth = 4;
    return fmin(bench_time(b, &(bench_task){copies, stream_copy, NULL, &shallow}),
                bench_time(b, &(bench_task){copies, stream_copy, NULL, &deep}));
}
