/* A GPU's memory. Host and device share one address space, so a pointer tells its own kind. */
#include "parts.h"

/* What the pool keeps between calls. The driver's own pool keeps nothing, and would go back to the
 * operating system after every wait. */
enum { POOL_KEPT_BYTES = 256 << 20 };

static CUdeviceptr address(const void *pointer)
{
    return (uintptr_t)pointer;
}

static void *pointer(CUdeviceptr address)
{
    return (void *)(uintptr_t)address;
}

static frit_status check_allocation(friti_cu_result result, frit_memory kind, size_t bytes)
{
    size_t available, total;
    if (result != FRITI_CUDA_ERROR_OUT_OF_MEMORY) return friti_cu_check(result, "allocate memory");
    if (kind != FRIT_MEMORY_DEVICE || friti_cu.mem_info(&available, &total))
        return friti_fail(
            FRIT_ERROR_MEMORY,
            "no %s memory is left for %zu bytes: work in smaller batches, or free some",
            kind == FRIT_MEMORY_DEVICE ? "GPU" : "pinned", bytes);
    return friti_fail(FRIT_ERROR_MEMORY,
                      "the GPU has no room for %zu bytes, with %zu of its %zu MiB free: work in "
                      "smaller batches, or free some",
                      bytes, available >> 20, total >> 20);
}

frit_status friti_cuda_alloc(friti_device *device, frit_memory kind, size_t bytes, void **memory)
{
    friti_visit visit;
    FRITI_TRY(friti_visit_begin(device, &visit));
    friti_cu_result result;
    if (kind == FRIT_MEMORY_DEVICE) {
        CUdeviceptr start = 0;
        result = friti_cu.mem_alloc(&start, bytes);
        *memory = pointer(start);
    } else {
        unsigned mapped = kind == FRIT_MEMORY_MAPPED ? FRITI_CU_MEMHOSTALLOC_DEVICEMAP : 0;
        result = friti_cu.host_alloc(memory, bytes, FRITI_CU_MEMHOSTALLOC_PORTABLE | mapped);
    }
    frit_status status = check_allocation(result, kind, bytes);
    friti_visit_end(&visit);
    return status;
}

void friti_cuda_free(friti_device *device, frit_memory kind, void *memory)
{
    friti_visit visit;
    if (friti_visit_begin(device, &visit) != FRIT_OK) return;
    if (kind == FRIT_MEMORY_DEVICE)
        friti_cu.mem_free(address(memory));
    else
        friti_cu.host_free(memory);
    friti_visit_end(&visit);
}

bool friti_cuda_can_read(friti_device *device, const void *memory)
{
    bool switched;
    if (friti_cuda_enter(device, &switched) != FRIT_OK) return false;
    CUdeviceptr for_kernels = 0;
    friti_cu_result result = friti_cu.pointer_attribute(
        &for_kernels, FRITI_CU_POINTER_ATTRIBUTE_DEVICE_POINTER, address(memory));
    friti_cuda_leave(switched);
    return !result && for_kernels == address(memory);
}

frit_status friti_cuda_copy(friti_device *device, frit_stream stream, void *to, const void *from,
                            size_t bytes)
{
    bool switched;
    FRITI_TRY(friti_cuda_enter(device, &switched));
    friti_cu_result result = friti_cu.memcpy_async(address(to), address(from), bytes, stream);
    friti_cuda_leave(switched);
    return friti_cu_check(result, "copy");
}

void friti_cuda_create_pool(friti_cuda_device *device)
{
    const friti_pool_properties properties = {.allocation_type =
                                                  FRITI_CU_MEM_ALLOCATION_TYPE_PINNED,
                                              .location_type = FRITI_CU_MEM_LOCATION_TYPE_DEVICE,
                                              .device = device->handle};
    uint64_t kept = POOL_KEPT_BYTES;
    CUmemoryPool pool;

    friti_visit visit;
    if (friti_visit_begin(&device->base, &visit) != FRIT_OK) return;
    if (friti_cu.pool_create(&pool, (const struct CUmemPoolProps_st *)&properties) == 0) {
        friti_cu.pool_set_attribute(pool, FRITI_CU_MEMPOOL_ATTR_RELEASE_THRESHOLD, &kept);
        device->pool = pool;
    }
    friti_visit_end(&visit);
}

/* While a stream is being captured, the allocation and its release become nodes of the graph. */
frit_status friti_cuda_borrow(friti_device *device, frit_stream stream, size_t bytes, void **memory)
{
    CUmemoryPool pool = ((friti_cuda_device *)device)->pool;
    if (!pool)
        return friti_fail(FRIT_ERROR_UNAVAILABLE,
                          "this call needs workspace and the driver has no memory pools for this "
                          "GPU: make a plan, and pass it workspace");
    friti_visit visit;
    CUdeviceptr start = 0;
    FRITI_TRY(friti_visit_begin(device, &visit));
    frit_status status = check_allocation(friti_cu.pool_alloc(&start, bytes, pool, stream),
                                          FRIT_MEMORY_DEVICE, bytes);
    friti_visit_end(&visit);
    *memory = pointer(start);
    return status;
}

void friti_cuda_give_back(friti_device *device, frit_stream stream, void *memory)
{
    friti_visit visit;
    if (friti_visit_begin(device, &visit) != FRIT_OK) return;
    friti_cu.pool_free(address(memory), stream);
    friti_visit_end(&visit);
}
