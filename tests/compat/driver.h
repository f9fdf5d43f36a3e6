/* What surrounds one form, on a GPU or in the emulator. Its operands lie in shared memory, where
 * racecheck sees them, and are read back with no barrier but the form's own. */
#ifdef FRIT_EMULATE
/* The emulator has no CUDA, so its only group is the block. */
#define FRIT_GROUPS_CUH
#define __device__
#define __forceinline__ inline
#include <frit/device.h>

struct block_group {
    int thread_rank() const;
};

static frit_team frit_group(block_group)
{
    return frit_block();
}

#define ANY_GROUP block_group()
#define SHARED_MEMORY(name) char *name = (char *)frit_emulated_shared()
#else
#define ANY_GROUP cooperative_groups::thread_group(cooperative_groups::this_thread_block())
#define SHARED_MEMORY(name) extern __shared__ __align__(16) char name[]
#endif

#include <glass-cgrps.cuh>
#include <glass-nvidia.cuh>

using glass::BandSlot, glass::Diag, glass::ErrorFrame, glass::FillMode, glass::QuatLayout;
using glass::TensorAxis, glass::nvidia::layout;

#define DEVICE static __device__ __forceinline__

DEVICE int rank()
{
    return frit_rank(frit_block());
}

/* Stores a returned value as the last thread sees it. */
template <typename T, typename Value> DEVICE void tell(T *out, Value value)
{
    frit_team t = frit_block();
    if (rank() == frit_size(t) - 1) *out = (T)value;
    frit_sync(t);
}

/* This thread's part of a sum. */
template <typename T> DEVICE T share(const T *x, int n)
{
    T sum = 0;
    FRIT_FOR (frit_block(), i, n)
        sum += x[i];
    return sum;
}

template <void form(char *)> DEVICE void drive(const int *in, int *out, int words)
{
    SHARED_MEMORY(memory);
    frit_team t = frit_block();
    FRIT_FOR (t, i, words)
        memcpy(memory + 4 * i, in + i, 4);
    frit_sync(t);
    form(memory);
    FRIT_FOR (t, i, words)
        memcpy(out + words - 1 - i, memory + 4 * (words - 1 - i), 4);
}

#ifdef FRIT_EMULATE
struct launch {
    void (*kernel)(const int *, int *, int);
    const int *in;
    int *out, words;
};

extern "C" void emulate(void (*kernel)(const int *, int *, int), const int *in, int *out, int words,
                        int threads)
{
    launch l = {kernel, in, out, words};
    auto thread = [](void *p) {
        launch *given = (launch *)p;
        given->kernel(given->in, given->out, given->words);
    };
    frit_emulate(thread, &l, 1, threads, 4 * words, threads + words);
}
#define ENTRY extern "C"
#else
#define ENTRY extern "C" __global__ __launch_bounds__(256)
#endif

#define KERNEL(name, ...)                                                                          \
    ENTRY void name(const int *in, int *out, int words)                                            \
    {                                                                                              \
        drive<__VA_ARGS__>(in, out, words);                                                        \
    }
