/* The CUDA driver, opened at run time. These are our own declarations of the part that frit uses;
 * tests/gpu holds them against cuda.h, and they can be included beside it. */
#ifndef FRIT_GPU_RUNTIME_DRIVER_H
#define FRIT_GPU_RUNTIME_DRIVER_H

#include <frit/frit.h>

typedef struct CUctx_st *CUcontext;
typedef struct CUevent_st *CUevent;
typedef struct CUfunc_st *CUfunction;
typedef struct CUgraph_st *CUgraph;
typedef struct CUgraphExec_st *CUgraphExec;
typedef struct CUgraphNode_st *CUgraphNode;
typedef struct CUmemPoolHandle_st *CUmemoryPool;
typedef struct CUmod_st *CUmodule;
typedef struct CUstream_st *CUstream;
typedef struct CUuserObject_st *CUuserObject;
typedef unsigned long long CUdeviceptr;

/* CUresult, 0 for success. The driver's other enumerations are unsigned too. */
typedef unsigned friti_cu_result;

/* Each is FRITI_ and the driver's name. */
enum {
    FRITI_CUDA_ERROR_OUT_OF_MEMORY = 2,
    FRITI_CUDA_ERROR_NOT_INITIALIZED = 3,

    FRITI_CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_X = 5,
    FRITI_CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT = 16,
    FRITI_CU_DEVICE_ATTRIBUTE_L2_CACHE_SIZE = 38,
    FRITI_CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR = 75,
    FRITI_CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR = 76,
    FRITI_CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK_OPTIN = 97,

    FRITI_CU_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK = 0,
    FRITI_CU_FUNC_ATTRIBUTE_LOCAL_SIZE_BYTES = 3,
    FRITI_CU_FUNC_ATTRIBUTE_NUM_REGS = 4,
    FRITI_CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES = 8,

    FRITI_CU_MEMHOSTALLOC_PORTABLE = 1,
    FRITI_CU_MEMHOSTALLOC_DEVICEMAP = 2,
    FRITI_CU_POINTER_ATTRIBUTE_MEMORY_TYPE = 2,
    FRITI_CU_POINTER_ATTRIBUTE_DEVICE_POINTER = 3,
    FRITI_CU_MEMORYTYPE_HOST = 1,
    FRITI_CU_MEM_ALLOCATION_TYPE_PINNED = 1,
    FRITI_CU_MEM_LOCATION_TYPE_DEVICE = 1,
    FRITI_CU_MEMPOOL_ATTR_RELEASE_THRESHOLD = 4,

    FRITI_CU_EVENT_DISABLE_TIMING = 2,
    FRITI_CU_USER_OBJECT_NO_DESTRUCTOR_SYNC = 1,
    FRITI_CU_GRAPH_USER_OBJECT_MOVE = 1,

    FRITI_CU_STREAM_NON_BLOCKING = 1,
    FRITI_CU_STREAM_CAPTURE_MODE_RELAXED = 2,
    FRITI_CU_STREAM_CAPTURE_STATUS_NONE = 0
};

/* Passed where the driver takes a struct CUmemPoolProps_st. */
struct CUmemPoolProps_st;
typedef struct {
    unsigned allocation_type, handle_types, location_type;
    int device;
    uint64_t zeros[9];
} friti_pool_properties;

/* X(our name, the driver's symbol, parameters) */
#define FRITI_DRIVER_FUNCTIONS(X)                                                                  \
    X(init, cuInit, (unsigned flags))                                                              \
    X(version, cuDriverGetVersion, (int *))                                                        \
    X(error_string, cuGetErrorString, (friti_cu_result, const char **))                            \
    X(device_count, cuDeviceGetCount, (int *))                                                     \
    X(device_get, cuDeviceGet, (int *device, int ordinal))                                         \
    X(device_name, cuDeviceGetName, (char *, int bytes, int device))                               \
    X(device_attribute, cuDeviceGetAttribute, (int *, unsigned attribute, int device))             \
    X(primary_retain, cuDevicePrimaryCtxRetain, (CUcontext *, int device))                         \
    X(primary_release, cuDevicePrimaryCtxRelease_v2, (int device))                                 \
    X(context_current, cuCtxGetCurrent, (CUcontext *))                                             \
    X(context_push, cuCtxPushCurrent_v2, (CUcontext))                                              \
    X(context_pop, cuCtxPopCurrent_v2, (CUcontext *))                                              \
    X(module_load, cuModuleLoadData, (CUmodule *, const void *image))                              \
    X(module_unload, cuModuleUnload, (CUmodule))                                                   \
    X(module_function, cuModuleGetFunction, (CUfunction *, CUmodule, const char *name))            \
    X(function_attribute, cuFuncGetAttribute, (int *, unsigned attribute, CUfunction))             \
    X(function_set_attribute, cuFuncSetAttribute, (CUfunction, unsigned attribute, int))           \
    X(launch, cuLaunchKernel,                                                                      \
      (CUfunction, unsigned grid_x, unsigned grid_y, unsigned grid_z, unsigned block_x,            \
       unsigned block_y, unsigned block_z, unsigned shared_bytes, CUstream, void **arguments,      \
       void **extra))                                                                              \
    X(mem_info, cuMemGetInfo_v2, (size_t * available, size_t * total))                             \
    X(mem_alloc, cuMemAlloc_v2, (CUdeviceptr *, size_t))                                           \
    X(mem_free, cuMemFree_v2, (CUdeviceptr))                                                       \
    X(pool_create, cuMemPoolCreate, (CUmemoryPool *, const struct CUmemPoolProps_st *))            \
    X(pool_destroy, cuMemPoolDestroy, (CUmemoryPool))                                              \
    X(pool_set_attribute, cuMemPoolSetAttribute, (CUmemoryPool, unsigned attribute, void *))       \
    X(pool_alloc, cuMemAllocFromPoolAsync, (CUdeviceptr *, size_t, CUmemoryPool, CUstream))        \
    X(pool_free, cuMemFreeAsync, (CUdeviceptr, CUstream))                                          \
    X(host_alloc, cuMemHostAlloc, (void **, size_t, unsigned flags))                               \
    X(host_free, cuMemFreeHost, (void *))                                                          \
    X(pointer_attribute, cuPointerGetAttribute, (void *, unsigned attribute, CUdeviceptr))         \
    X(memcpy_async, cuMemcpyAsync, (CUdeviceptr to, CUdeviceptr from, size_t, CUstream))           \
    X(memset_async, cuMemsetD8Async, (CUdeviceptr, unsigned char, size_t, CUstream))               \
    X(stream_create, cuStreamCreate, (CUstream *, unsigned flags))                                 \
    X(stream_destroy, cuStreamDestroy_v2, (CUstream))                                              \
    X(stream_wait, cuStreamSynchronize, (CUstream))                                                \
    X(stream_wait_event, cuStreamWaitEvent, (CUstream, CUevent, unsigned flags))                   \
    X(capture_info, cuStreamGetCaptureInfo_v2,                                                     \
      (CUstream, unsigned *status, uint64_t *id, CUgraph *, const CUgraphNode **, size_t *))       \
    X(capture_status, cuStreamIsCapturing, (CUstream, unsigned *status))                           \
    X(capture_begin, cuStreamBeginCapture_v2, (CUstream, unsigned mode))                           \
    X(capture_end, cuStreamEndCapture, (CUstream, CUgraph *))                                      \
    X(capture_exchange_mode, cuThreadExchangeStreamCaptureMode, (unsigned *mode))                  \
    X(graph_instantiate, cuGraphInstantiateWithFlags,                                              \
      (CUgraphExec *, CUgraph, unsigned long long flags))                                          \
    X(graph_destroy, cuGraphDestroy, (CUgraph))                                                    \
    X(graph_launch, cuGraphLaunch, (CUgraphExec, CUstream))                                        \
    X(graph_exec_destroy, cuGraphExecDestroy, (CUgraphExec))                                       \
    X(user_object_create, cuUserObjectCreate,                                                      \
      (CUuserObject *, void *, void (*destroy)(void *), unsigned owners, unsigned flags))          \
    X(graph_retain_object, cuGraphRetainUserObject,                                                \
      (CUgraph, CUuserObject, unsigned count, unsigned flags))                                     \
    X(event_create, cuEventCreate, (CUevent *, unsigned flags))                                    \
    X(event_destroy, cuEventDestroy_v2, (CUevent))                                                 \
    X(event_record, cuEventRecord, (CUevent, CUstream))                                            \
    X(event_wait, cuEventSynchronize, (CUevent))                                                   \
    X(event_elapsed, cuEventElapsedTime, (float *milliseconds, CUevent start, CUevent end))

/* These are NULL in a driver from before CUDA 12. */
#define FRITI_LATER_DRIVER_FUNCTIONS(X)                                                            \
    X(stream_id, cuStreamGetId, (CUstream, unsigned long long *))

typedef struct {
#define FRITI_MEMBER(name, symbol, parameters) friti_cu_result(*name) parameters;
    FRITI_DRIVER_FUNCTIONS(FRITI_MEMBER)
    FRITI_LATER_DRIVER_FUNCTIONS(FRITI_MEMBER)
#undef FRITI_MEMBER
} friti_driver;

/* The driver's functions, once friti_driver_open has succeeded, as it has where a device is open.
 */
extern friti_driver friti_cu;

/* Opens and initialises the driver on first use. Fails in the child of a process that had. */
frit_status friti_driver_open(void);

/* The CUDA version that the driver supports, 13000 for 13.0, or 0 if it has not been opened. */
int friti_driver_version(void);

/* Turns a result into a status, with the message "cannot DOING: the driver's words". */
frit_status friti_cu_check(friti_cu_result result, const char *doing);

#endif
