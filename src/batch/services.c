#include "services.h"

#include "error.h"

const friti_service_table frit_private_services = {
    .set_error = friti_set_error,
    .device = friti_context_device,
    .gpu = friti_cuda_gpu,
    .enter = friti_cuda_enter,
    .leave = friti_cuda_leave,
    .driver = &friti_cu,
    .check = friti_cu_check,
    .compile = friti_compile_source,
    .find_library = friti_library_find,
};
