/* What the library of operators needs from this one beyond its public interface. The two are built
 * and shipped together, so this may change with any version. */
#ifndef FRIT_BATCH_SERVICES_H
#define FRIT_BATCH_SERVICES_H

#include "cuda/device.h"
#include "cuda/library.h"

typedef struct {
    __attribute__((format(printf, 1, 2))) void (*set_error)(const char *format, ...);
    friti_device *(*device)(const frit_context *context);
    const friti_gpu *(*gpu)(const friti_device *device);
    frit_status (*enter)(const friti_device *device, bool *switched);
    void (*leave)(bool switched);
    const friti_driver *driver;
    frit_status (*check)(friti_cu_result result, const char *doing);
    frit_status (*compile)(const char *source, int arch, friti_cubin *cubin);
    void *(*find_library)(const char *soname);
} friti_service_table;

FRIT_API const friti_service_table frit_private_services;

#endif
