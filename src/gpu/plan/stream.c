/* A GPU's streams, and recordings, which are CUDA graphs. */
#include <stdlib.h>

#include "parts.h"

typedef struct {
    frit_recording base;
    CUgraphExec graph;
} graph_recording;

/* Streams do not wait for the default one, so work there cannot invalidate a recording here. */
frit_status friti_cuda_stream_create(friti_device *device, frit_stream *stream)
{
    friti_visit visit;
    FRITI_TRY(friti_visit_begin(device, &visit));
    friti_cu_result result = friti_cu.stream_create(stream, FRITI_CU_STREAM_NON_BLOCKING);
    friti_visit_end(&visit);
    return friti_cu_check(result, "create a stream");
}

void friti_cuda_stream_destroy(friti_device *device, frit_stream stream)
{
    friti_visit visit;
    if (friti_visit_begin(device, &visit) != FRIT_OK) return;
    friti_cu.stream_destroy(stream);
    friti_visit_end(&visit);
}

bool friti_cuda_is_recording(friti_device *device, frit_stream stream)
{
    bool switched;
    if (!stream || friti_cuda_enter(device, &switched) != FRIT_OK) return false;
    unsigned status;
    friti_cu_result result = friti_cu.capture_status(stream, &status);
    friti_cuda_leave(switched);
    return !result && status != FRITI_CU_STREAM_CAPTURE_STATUS_NONE;
}

frit_status friti_cuda_stream_wait(friti_device *device, frit_stream stream)
{
    /* The driver would refuse too, but at the cost of the recording. */
    if (friti_cuda_is_recording(device, stream))
        return friti_fail(FRIT_ERROR_ARGUMENT, "cannot wait for a stream while it is recording");
    friti_visit visit;
    FRITI_TRY(friti_visit_begin(device, &visit));
    friti_cu_result result = friti_cu.stream_wait(stream);
    friti_visit_end(&visit);
    return friti_cu_check(result, "finish the stream's work");
}

frit_status friti_cuda_stream_follow(friti_device *device, frit_stream stream, frit_stream leader)
{
    friti_visit visit;
    CUevent event;
    FRITI_TRY(friti_visit_begin(device, &visit));
    friti_cu_result result = friti_cu.event_create(&event, FRITI_CU_EVENT_DISABLE_TIMING);
    if (!result) {
        result = friti_cu.event_record(event, leader);
        if (!result) result = friti_cu.stream_wait_event(stream, event, 0);
        friti_cu.event_destroy(event);
    }
    friti_visit_end(&visit);
    return friti_cu_check(result, "make one stream wait for another");
}

frit_status friti_cuda_record_begin(friti_device *device, frit_stream stream)
{
    if (friti_cuda_is_recording(device, stream))
        return friti_fail(FRIT_ERROR_ARGUMENT, "the stream is already recording");
    bool switched;
    FRITI_TRY(friti_cuda_enter(device, &switched));
    friti_cu_result result = friti_cu.capture_begin(stream, FRITI_CU_STREAM_CAPTURE_MODE_RELAXED);
    friti_cuda_leave(switched);
    return friti_cu_check(result, "begin recording");
}

static frit_status end_capture(friti_device *device, frit_stream stream, CUgraphExec *runnable)
{
    if (!friti_cuda_is_recording(device, stream))
        return friti_fail(FRIT_ERROR_ARGUMENT, "the stream is not recording");
    CUgraph graph;
    FRITI_TRY(friti_cu_check(friti_cu.capture_end(stream, &graph), "end the recording"));
    friti_cu_result result = friti_cu.graph_instantiate(runnable, graph, 0);
    friti_cu.graph_destroy(graph);
    return friti_cu_check(result, "make a graph of the recording");
}

frit_status friti_cuda_record_end(friti_device *device, frit_stream stream,
                                  frit_recording **recording)
{
    friti_visit visit;
    CUgraphExec graph;
    FRITI_TRY(friti_visit_begin(device, &visit));
    frit_status status = end_capture(device, stream, &graph);
    if (status == FRIT_OK) {
        graph_recording *made = malloc(sizeof *made);
        if (made) {
            *made = (graph_recording){{device}, graph};
            *recording = &made->base;
        } else {
            friti_cu.graph_exec_destroy(graph);
            status = friti_fail(FRIT_ERROR_MEMORY, "no memory for a recording");
        }
    }
    friti_visit_end(&visit);
    return status;
}

frit_status friti_cuda_replay(const frit_recording *recording, frit_stream stream)
{
    bool switched;
    FRITI_TRY(friti_cuda_enter(recording->device, &switched));
    friti_cu_result result =
        friti_cu.graph_launch(((const graph_recording *)recording)->graph, stream);
    friti_cuda_leave(switched);
    return friti_cu_check(result, "replay the recording");
}

void friti_cuda_recording_destroy(frit_recording *recording)
{
    friti_visit visit;
    if (friti_visit_begin(recording->device, &visit) == FRIT_OK) {
        friti_cu.graph_exec_destroy(((graph_recording *)recording)->graph);
        friti_visit_end(&visit);
    }
    free(recording);
}
