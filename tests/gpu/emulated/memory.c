/* Each allocation is a mapping of its own that starts full of NaN and ends at a forbidden page. */
#include <sys/mman.h>

#include "stand_in.h"

enum { ALIGNMENT = 256, PAGE = 1 << 16, MOST_POISONED = 1 << 24 };

#define TOTAL_BYTES ((size_t)setting("EMULATED_MIB", 80 << 10) << 20)

typedef struct allocation {
    struct allocation *next;
    place where;
    char *mapping, *start;
    size_t mapped, bytes;
} allocation;

static allocation *allocations;
static size_t used_bytes;

static size_t round_up(size_t bytes, size_t multiple)
{
    return (bytes + multiple - 1) / multiple * multiple;
}

void *allocate(place where, size_t bytes)
{
    if (bytes > TOTAL_BYTES - used_bytes) return NULL;
    size_t mapped = round_up(bytes, PAGE);
    char *mapping =
        mmap(NULL, mapped + PAGE, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    if (mapping == MAP_FAILED) return NULL;
    char *start = mapping + mapped - round_up(bytes, ALIGNMENT);
    mprotect(mapping, mapped, PROT_READ | PROT_WRITE);
    if (bytes <= MOST_POISONED) memset(start, 0xff, bytes);
    if (where == DEVICE) mprotect(mapping, mapped, PROT_NONE);

    allocation *made = malloc(sizeof *made);
    *made = (allocation){allocations, where, mapping, start, mapped, bytes};
    allocations = made;
    used_bytes += bytes;
    return start;
}

bool release(place where, void *start)
{
    for (allocation **link = &allocations, *a; (a = *link); link = &a->next) {
        if (a->start != start || a->where != where) continue;
        *link = a->next;
        used_bytes -= a->bytes;
        munmap(a->mapping, a->mapped + PAGE);
        free(a);
        return true;
    }
    return false;
}

place place_of(const void *start, size_t bytes)
{
    for (const allocation *a = allocations; a; a = a->next) {
        size_t offset = (uintptr_t)start - (uintptr_t)a->start;
        if (offset < a->bytes) return bytes <= a->bytes - offset ? a->where : OVERRUN;
    }
    return PAGEABLE;
}

void expose_device_memory(bool exposed)
{
    for (const allocation *a = allocations; a; a = a->next)
        if (a->where == DEVICE)
            mprotect(a->mapping, a->mapped, exposed ? PROT_READ | PROT_WRITE : PROT_NONE);
}

friti_cu_result cuMemGetInfo_v2(size_t *available, size_t *total)
{
    ENTER;
    *available = TOTAL_BYTES - used_bytes;
    *total = TOTAL_BYTES;
    return 0;
}

friti_cu_result cuMemAlloc_v2(CUdeviceptr *start, size_t bytes)
{
    ENTER_UNSAFE;
    if (bytes == 0) return INVALID_VALUE;
    *start = (uintptr_t)allocate(DEVICE, bytes);
    return *start ? 0 : FRITI_CUDA_ERROR_OUT_OF_MEMORY;
}

friti_cu_result cuMemFree_v2(CUdeviceptr start)
{
    ENTER_UNSAFE;
    finish_all_streams();
    return release(DEVICE, (void *)(uintptr_t)start) ? 0 : INVALID_VALUE;
}

friti_cu_result cuMemHostAlloc(void **start, size_t bytes, unsigned flags)
{
    ENTER_UNSAFE;
    if (bytes == 0 || flags > 7) return INVALID_VALUE;
    *start = allocate(PINNED, bytes);
    return *start ? 0 : FRITI_CUDA_ERROR_OUT_OF_MEMORY;
}

friti_cu_result cuMemFreeHost(void *start)
{
    ENTER_UNSAFE;
    finish_all_streams();
    return release(PINNED, start) ? 0 : INVALID_VALUE;
}

friti_cu_result cuPointerGetAttribute(void *value, unsigned attribute, CUdeviceptr start)
{
    ENTER;
    place where = place_of((void *)(uintptr_t)start, 1);
    if (where == PAGEABLE) return INVALID_VALUE;
    if (attribute == FRITI_CU_POINTER_ATTRIBUTE_DEVICE_POINTER) {
        *(CUdeviceptr *)value = start;
        return 0;
    }
    if (attribute != FRITI_CU_POINTER_ATTRIBUTE_MEMORY_TYPE) return INVALID_VALUE;
    *(unsigned *)value = FRITI_CU_MEMORYTYPE_HOST + (where == DEVICE);
    return 0;
}

struct CUmemPoolHandle_st {
    uint64_t kept;
};

friti_cu_result cuMemPoolCreate(CUmemoryPool *pool, const struct CUmemPoolProps_st *properties)
{
    ENTER_UNSAFE;
    const friti_pool_properties usual = {FRITI_CU_MEM_ALLOCATION_TYPE_PINNED, 0,
                                         FRITI_CU_MEM_LOCATION_TYPE_DEVICE};
    if (memcmp(properties, &usual, sizeof usual) != 0) return INVALID_VALUE;
    *pool = calloc(1, sizeof **pool);
    return 0;
}

friti_cu_result cuMemPoolSetAttribute(CUmemoryPool pool, unsigned attribute, void *value)
{
    ENTER;
    if (attribute != FRITI_CU_MEMPOOL_ATTR_RELEASE_THRESHOLD) return INVALID_VALUE;
    pool->kept = *(uint64_t *)value;
    return 0;
}

friti_cu_result cuMemPoolDestroy(CUmemoryPool pool)
{
    ENTER_UNSAFE;
    free(pool);
    return 0;
}
