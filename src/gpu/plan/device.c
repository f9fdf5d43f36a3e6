/* Opening a GPU, and making its context current. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "parts.h"
#include "gpu/runtime/rtc.h"

frit_status friti_cuda_enter(const friti_device *device, bool *switched)
{
    CUcontext ours = ((const friti_cuda_device *)device)->context, current;
    *switched = false;
    FRITI_TRY(friti_driver_open()); /* which fails after a fork */
    FRITI_TRY(friti_cu_check(friti_cu.context_current(&current), "find the current context"));
    if (current == ours) return FRIT_OK;
    FRITI_TRY(friti_cu_check(friti_cu.context_push(ours), "make the GPU's context current"));
    *switched = true;
    return FRIT_OK;
}

void friti_cuda_leave(bool switched)
{
    CUcontext ours;
    if (switched) friti_cu.context_pop(&ours);
}

frit_status friti_visit_begin(const friti_device *device, friti_visit *visit)
{
    FRITI_TRY(friti_cuda_enter(device, &visit->switched));
    visit->capture_mode = FRITI_CU_STREAM_CAPTURE_MODE_RELAXED;
    friti_cu.capture_exchange_mode(&visit->capture_mode);
    return FRIT_OK;
}

void friti_visit_end(friti_visit *visit)
{
    friti_cu.capture_exchange_mode(&visit->capture_mode);
    friti_cuda_leave(visit->switched);
}

static void free_device(friti_cuda_device *device)
{
    friti_bundle_close(device->bundle);
    free(device->record_path);
    free(device);
}

static void close_device(friti_device *base)
{
    friti_cuda_device *device = (friti_cuda_device *)base;
    friti_visit visit;
    if (friti_visit_begin(base, &visit) == FRIT_OK) {
        if (device->pool) friti_cu.pool_destroy(device->pool);
        friti_visit_end(&visit);
        friti_cu.primary_release(device->handle);
    }
    free_device(device);
}

static const friti_backend backend = {
    .close = close_device,
    .prepare = friti_cuda_plan,
    .discard = friti_cuda_discard,
    .run = friti_cuda_run,
    .borrow = friti_cuda_borrow,
    .give_back = friti_cuda_give_back,
    .is_recording = friti_cuda_is_recording,
    .stream_follow = friti_cuda_stream_follow,
    .can_read = friti_cuda_can_read,
    .alloc = friti_cuda_alloc,
    .free = friti_cuda_free,
    .copy = friti_cuda_copy,
    .stream_create = friti_cuda_stream_create,
    .stream_destroy = friti_cuda_stream_destroy,
    .stream_wait = friti_cuda_stream_wait,
    .record_begin = friti_cuda_record_begin,
    .record_end = friti_cuda_record_end,
    .replay = friti_cuda_replay,
    .recording_destroy = friti_cuda_recording_destroy,
};

const friti_gpu *friti_cuda_gpu(const friti_device *device)
{
    return device->backend == &backend ? &((const friti_cuda_device *)device)->gpu : NULL;
}

static frit_status describe_gpu(friti_cuda_device *device)
{
    friti_gpu *gpu = &device->gpu;
    int handle = device->handle, major, minor;
    const struct {
        unsigned attribute;
        int *value;
    } wanted[] = {
        {FRITI_CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR, &major},
        {FRITI_CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR, &minor},
        {FRITI_CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_X, &device->max_grid},
        {FRITI_CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT, &gpu->multiprocessors},
        {FRITI_CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK_OPTIN, &gpu->shared_per_block},
    };
    friti_cu_result result = friti_cu.device_name(gpu->name, sizeof gpu->name - 1, handle);
    for (size_t i = 0; i < sizeof wanted / sizeof *wanted && !result; i++)
        result = friti_cu.device_attribute(wanted[i].value, wanted[i].attribute, handle);
    FRITI_TRY(friti_cu_check(result, "read the GPU's attributes"));

    gpu->arch = 10 * major + minor;
    gpu->fast_f64 = gpu->arch == 70 || gpu->arch == 80 || gpu->arch == 90 || gpu->arch == 100;
    if (gpu->arch < 70)
        return friti_fail(FRIT_ERROR_UNAVAILABLE, "the %s is sm_%d, and frit needs sm_70 or later",
                          gpu->name, gpu->arch);
    return FRIT_OK;
}

static frit_status open_bundle(friti_cuda_device *device)
{
    const char *used = secure_getenv("FRIT_BUNDLE"),
               *recorded = secure_getenv("FRIT_RECORD_BUNDLE");
    bool uses = used && *used, records = recorded && *recorded;
    if (uses && records)
        return friti_fail(FRIT_ERROR_ARGUMENT,
                          "set FRIT_BUNDLE or FRIT_RECORD_BUNDLE, but not both");
    if (uses) device->bundle = friti_bundle_open(used, &device->gpu);
    if (records) device->record_path = strdup(recorded);
    if ((uses && !device->bundle) || (records && !device->record_path))
        return friti_fail(FRIT_ERROR_MEMORY, "no memory for a bundle");
    return FRIT_OK;
}

static frit_status attach(int ordinal, friti_cuda_device *device)
{
    FRITI_TRY(friti_cu_check(friti_cu.device_get(&device->handle, ordinal), "find the GPU"));
    FRITI_TRY(describe_gpu(device));
    FRITI_TRY(open_bundle(device));
    FRITI_TRY(friti_cu_check(friti_cu.primary_retain(&device->context, device->handle),
                             "open the GPU's context"));
    device->base.backend = &backend;
    snprintf(device->base.name, sizeof device->base.name, "cuda:%d", ordinal);
    snprintf(device->base.description, sizeof device->base.description, "%s, sm_%d",
             device->gpu.name, device->gpu.arch);
    friti_cuda_create_pool(device);
    return FRIT_OK;
}

frit_status friti_cuda_open(int ordinal, friti_device **opened)
{
    int count;
    FRITI_TRY(frit_cuda_device_count(&count));
    if (ordinal < 0 || ordinal >= count)
        return friti_fail(FRIT_ERROR_UNAVAILABLE, "there is no cuda:%d: CUDA sees %d GPU%s",
                          ordinal, count, count == 1 ? "" : "s");

    friti_cuda_device *device = calloc(1, sizeof *device);
    if (!device) return friti_fail(FRIT_ERROR_MEMORY, "no memory for a device");
    frit_status status = attach(ordinal, device);
    if (status == FRIT_OK) {
        *opened = &device->base;
    } else {
        free_device(device);
    }
    return status;
}

frit_status friti_cuda_check_kernels(const friti_device *base)
{
    const friti_cuda_device *device = (const friti_cuda_device *)base;
    int cuda_major;
    return device->bundle ? friti_bundle_check(device->bundle)
                          : friti_nvrtc_open(device->gpu.arch, &cuda_major);
}

/* A bundle was asked for, so one that is unusable is left to fail when it is needed. */
frit_status friti_cuda_open_usable(friti_device **device)
{
    FRITI_TRY(friti_cuda_open(0, device));
    if (((friti_cuda_device *)*device)->bundle) return FRIT_OK;
    frit_status status = friti_cuda_check_kernels(*device);
    if (status != FRIT_OK) close_device(*device);
    return status;
}
