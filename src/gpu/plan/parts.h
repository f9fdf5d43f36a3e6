/* The functions of the GPU's friti_backend, which device.c gathers, and what they share. */
#ifndef FRIT_GPU_PLAN_PARTS_H
#define FRIT_GPU_PLAN_PARTS_H

#include "batch/error.h"
#include "device.h"

/* launch.c */
frit_status friti_cuda_plan(friti_device *device, const friti_problem *problem,
                            friti_kernel **kernel);
void friti_cuda_discard(friti_device *device, friti_kernel *kernel);
frit_status friti_cuda_run(friti_device *device, const friti_kernel *kernel, frit_stream stream,
                           const friti_call *call);

/* memory.c */
void friti_cuda_create_pool(friti_cuda_device *device);
frit_status friti_cuda_borrow(friti_device *device, frit_stream stream, size_t bytes,
                              void **memory);
void friti_cuda_give_back(friti_device *device, frit_stream stream, void *memory);
frit_status friti_cuda_alloc(friti_device *device, frit_memory kind, size_t bytes, void **memory);
void friti_cuda_free(friti_device *device, frit_memory kind, void *memory);
bool friti_cuda_can_read(friti_device *device, const void *memory);
frit_status friti_cuda_copy(friti_device *device, frit_stream stream, void *to, const void *from,
                            size_t bytes);

/* stream.c */
frit_status friti_cuda_stream_create(friti_device *device, frit_stream *stream);
void friti_cuda_stream_destroy(friti_device *device, frit_stream stream);
frit_status friti_cuda_stream_wait(friti_device *device, frit_stream stream);
frit_status friti_cuda_stream_follow(friti_device *device, frit_stream stream, frit_stream leader);
bool friti_cuda_is_recording(friti_device *device, frit_stream stream);
frit_status friti_cuda_record_begin(friti_device *device, frit_stream stream);
frit_status friti_cuda_record_end(friti_device *device, frit_stream stream,
                                  frit_recording **recording);
frit_status friti_cuda_replay(const frit_recording *recording, frit_stream stream);
void friti_cuda_recording_destroy(frit_recording *recording);

#endif
