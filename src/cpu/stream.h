/* The back end's functions that take a stream. On the CPU work is done at once, unless the stream
 * is recording. */
#ifndef FRIT_CPU_STREAM_H
#define FRIT_CPU_STREAM_H

#include "batch/backend.h"

frit_status friti_cpu_run(friti_device *device, const friti_kernel *kernel, frit_stream stream,
                          const friti_call *call);
frit_status friti_cpu_copy(friti_device *device, frit_stream stream, void *to, const void *from,
                           size_t bytes);
frit_status friti_cpu_borrow(friti_device *device, frit_stream stream, size_t bytes, void **memory);
void friti_cpu_give_back(friti_device *device, frit_stream stream, void *memory);

frit_status friti_cpu_stream_create(friti_device *device, frit_stream *stream);
void friti_cpu_stream_destroy(friti_device *device, frit_stream stream);
frit_status friti_cpu_stream_wait(friti_device *device, frit_stream stream);

bool friti_cpu_is_recording(friti_device *device, frit_stream stream);
frit_status friti_cpu_record_begin(friti_device *device, frit_stream stream);
frit_status friti_cpu_record_end(friti_device *device, frit_stream stream,
                                 frit_recording **recording);
frit_status friti_cpu_replay(const frit_recording *recording, frit_stream stream);
void friti_cpu_recording_destroy(frit_recording *recording);

#endif
