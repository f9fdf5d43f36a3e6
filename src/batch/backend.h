/* What the batch library asks of a device. */
#ifndef FRIT_BATCH_BACKEND_H
#define FRIT_BATCH_BACKEND_H

#include <stdatomic.h>

#include "problem.h"

typedef struct friti_backend friti_backend;

/* A back end's own structs begin with these. */

typedef struct {
    const friti_backend *backend;
    char name[16], description[160];
} friti_device;

typedef struct {
    friti_problem problem;
    size_t bytes; /* that it occupies itself */
    size_t workspace_bytes;
    atomic_bool captured; /* a CUDA graph refers to it, and may for as long as the context lives */
    bool needs_alignment; /* it relies on the layouts' `aligned` and `regular` */
    char placement[160];
} friti_kernel;

struct frit_recording {
    friti_device *device;
};

struct friti_backend {
    void (*close)(friti_device *device);

    /* Makes the kernel for a problem. May be slow, and is called from many threads at once. */
    frit_status (*prepare)(friti_device *device, const friti_problem *problem,
                           friti_kernel **kernel);
    void (*discard)(friti_device *device, friti_kernel *kernel);

    /* Queues a call of one item or more. Outside a recording it neither allocates nor locks. */
    frit_status (*run)(friti_device *device, const friti_kernel *kernel, frit_stream stream,
                       const friti_call *call);

    /* Memory for the work that is queued on a stream between these two calls, recorded or not. */
    frit_status (*borrow)(friti_device *device, frit_stream stream, size_t bytes, void **memory);
    void (*give_back)(friti_device *device, frit_stream stream, void *memory);

    bool (*is_recording)(friti_device *device, frit_stream stream);

    /* Makes a stream's later work wait for all that the leader has now. If the leader is recording,
     * the stream joins that recording, and the leader must follow it in turn before the end. NULL
     * for a device that gains nothing by running two calls at once. */
    frit_status (*stream_follow)(friti_device *device, frit_stream stream, frit_stream leader);

    /* Whether a kernel may read the memory at this address. NULL where a copy costs next to
     * nothing. */
    bool (*can_read)(friti_device *device, const void *memory);

    /* As the public functions of these names. */
    frit_status (*alloc)(friti_device *device, frit_memory kind, size_t bytes, void **memory);
    void (*free)(friti_device *device, frit_memory kind, void *memory);
    frit_status (*copy)(friti_device *device, frit_stream stream, void *to, const void *from,
                        size_t bytes);
    frit_status (*stream_create)(friti_device *device, frit_stream *stream);
    void (*stream_destroy)(friti_device *device, frit_stream stream);
    frit_status (*stream_wait)(friti_device *device, frit_stream stream);
    frit_status (*record_begin)(friti_device *device, frit_stream stream);
    frit_status (*record_end)(friti_device *device, frit_stream stream, frit_recording **recording);
    frit_status (*replay)(const frit_recording *recording, frit_stream stream);
    void (*recording_destroy)(frit_recording *recording);
};

frit_status friti_cpu_open(friti_device **device);
frit_status friti_cuda_open(int ordinal, friti_device **device);

/* Opens the first GPU, unless it has neither NVRTC nor a bundle. */
frit_status friti_cuda_open_usable(friti_device **device);

/* The device behind a context. */
friti_device *friti_context_device(const frit_context *context);

#endif
