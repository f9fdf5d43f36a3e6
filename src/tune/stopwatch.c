#include "stopwatch.h"

#include "batch/error.h"

#include <math.h>

enum { FLUSH_LENGTH = 128 };

/* L2 is emptied by dot products over two and a half times its size. Copying would leave it full of
 * lines to write back, at the timed kernel's expense. */
static frit_status prepare_flush(friti_stopwatch *watch)
{
    friti_device *device = friti_context_device(watch->context);
    const friti_cuda_device *cuda = (const friti_cuda_device *)device;
    int cache_bytes;
    FRITI_TRY(friti_cu_check(friti_cu.device_attribute(&cache_bytes,
                                                       FRITI_CU_DEVICE_ATTRIBUTE_L2_CACHE_SIZE,
                                                       cuda->handle),
                             "learn the size of L2"));
    int64_t items = 5LL * cache_bytes / (4 * FLUSH_LENGTH * (int64_t)sizeof(float)) + 1;
    size_t numbers = (size_t)items * FLUSH_LENGTH, bytes = (2 * numbers + (size_t)items) * 4;
    FRITI_TRY(frit_alloc(watch->context, FRIT_MEMORY_DEVICE, bytes, &watch->flush_memory));
    float *memory = watch->flush_memory;
    FRITI_TRY(friti_cu_check(friti_cu.memset_async((CUdeviceptr)memory, 0, bytes, watch->stream),
                             "clear memory"));

    frit_array x = frit_vectors(memory, FRIT_F32, items, FLUSH_LENGTH),
               y = frit_vectors(memory + numbers, FRIT_F32, items, FLUSH_LENGTH),
               z = frit_vectors(memory + 2 * numbers, FRIT_F32, items, 1);
    friti_problem problem;
    FRITI_TRY(friti_bind(frit_operation_find("vecdot"), (const frit_array *[]){&x, &y, NULL},
                         (const frit_array *[]){&z}, NULL, false, &problem, &watch->flush_call));
    friti_placement placement = {.lanes = 32, .threads = 128, .row_parts = 1, .col_parts = 1};
    return friti_cuda_prepare(device, &problem, &placement, &watch->flush);
}

frit_status friti_stopwatch_create(frit_context *context, friti_stopwatch *watch)
{
    *watch = (friti_stopwatch){.context = context};
    FRITI_TRY(frit_stream_create(context, &watch->stream));
    FRITI_TRY(friti_cu_check(friti_cu.event_create(&watch->start, 0), "create an event"));
    FRITI_TRY(friti_cu_check(friti_cu.event_create(&watch->stop, 0), "create an event"));
    return prepare_flush(watch);
}

void friti_stopwatch_free(friti_stopwatch *watch)
{
    friti_device *device = friti_context_device(watch->context);
    if (watch->flush) device->backend->discard(device, watch->flush);
    if (watch->start) friti_cu.event_destroy(watch->start);
    if (watch->stop) friti_cu.event_destroy(watch->stop);
    frit_free(watch->context, FRIT_MEMORY_DEVICE, watch->flush_memory);
    frit_stream_destroy(watch->context, watch->stream);
}

static frit_status queue(const friti_stopwatch *watch, const friti_runner *runner,
                         const friti_copy *copy)
{
    const friti_workload *workload = runner->scratch->samples.workload;
    friti_arrays arrays;
    friti_problem problem;
    friti_call call;
    friti_workload_arrays(workload, copy->data, copy->items, &arrays);
    FRITI_TRY(friti_bind(workload->operation, arrays.inputs, arrays.outputs, &workload->options,
                         true, &problem, &call));
    call.info = copy->info;
    call.workspace = runner->workspace;
    friti_device *device = friti_context_device(watch->context);
    return device->backend->run(device, runner->kernel, watch->stream, &call);
}

/* The flush also keeps the GPU busy while the host queues what is to be timed. */
static frit_status start(const friti_stopwatch *watch)
{
    friti_device *device = friti_context_device(watch->context);
    FRITI_TRY(device->backend->run(device, watch->flush, watch->stream, &watch->flush_call));
    return friti_cu_check(friti_cu.event_record(watch->start, watch->stream), "start the clock");
}

static frit_status stop(const friti_stopwatch *watch, double *microseconds)
{
    float milliseconds;
    FRITI_TRY(friti_cu_check(friti_cu.event_record(watch->stop, watch->stream), "run the kernel"));
    FRITI_TRY(friti_cu_check(friti_cu.event_wait(watch->stop), "run the kernel"));
    FRITI_TRY(friti_cu_check(friti_cu.event_elapsed(&milliseconds, watch->start, watch->stop),
                             "read the clock"));
    *microseconds = 1000.0 * milliseconds;
    return FRIT_OK;
}

frit_status friti_time_once(const friti_stopwatch *watch, const friti_runner *runner, int64_t batch,
                            double *microseconds)
{
    friti_copy copy = friti_scratch_copy(runner->scratch, batch, 0);
    FRITI_TRY(friti_scratch_reset(runner->scratch, batch, 1, true));
    FRITI_TRY(start(watch));
    FRITI_TRY(queue(watch, runner, &copy));
    FRITI_TRY(stop(watch, microseconds));
    return friti_scratch_check(runner->scratch, &copy, false);
}

static frit_status record(const friti_stopwatch *watch, const friti_runner *runner, int64_t batch,
                          int copies, frit_recording **recording)
{
    FRITI_TRY(frit_record_begin(watch->context, watch->stream));
    frit_status status = FRIT_OK;
    for (int i = 0; status == FRIT_OK && i < copies; i++) {
        friti_copy copy = friti_scratch_copy(runner->scratch, batch, i);
        status = queue(watch, runner, &copy);
    }
    frit_status ended = frit_record_end(watch->context, watch->stream, recording);
    return status == FRIT_OK ? ended : status;
}

static frit_status replay(const friti_stopwatch *watch, const frit_recording *recording,
                          double *microseconds)
{
    FRITI_TRY(start(watch));
    FRITI_TRY(frit_replay(recording, watch->stream));
    return stop(watch, microseconds);
}

frit_status friti_time_replays(const friti_stopwatch *watch, const friti_runner *runner,
                               int64_t batch, int copies, int replays, double *microseconds)
{
    frit_recording *recording = NULL;
    frit_status status = record(watch, runner, batch, copies, &recording);
    *microseconds = INFINITY;
    for (int i = 0; status == FRIT_OK && i < replays; i++) {
        double total = INFINITY;
        status = friti_scratch_reset(runner->scratch, batch, copies, false);
        if (status == FRIT_OK) status = replay(watch, recording, &total);
        *microseconds = fmin(*microseconds, total / copies);
    }
    frit_recording_destroy(recording);
    return status;
}
