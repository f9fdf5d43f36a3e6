/* What a generated kernel does around its item function: it moves operands between the caller's
 * arrays and faster memory, and tidies the outputs. Everything here but pointers and indices is a
 * constant, and folds away. The text is also valid C for the emulator. */

#ifdef __CUDA_ARCH__

#define FRITI_KERNEL(...) extern "C" __global__ void __launch_bounds__(__VA_ARGS__)
#define FRITI_THREAD_X ((int)threadIdx.x)
#define FRITI_THREADS_X blockDim.x
#define FRITI_BLOCK_X ((long long)blockIdx.x)

extern __shared__ __align__(16) char friti_dynamic_shared[];

/* p, with the promise of where it leads, and of whether it is a multiple of 16. NVVM 13.0
 * takes __builtin_assume(__isShared(p)) for false in some stages, and then drops their code. */
FRIT_FN void *friti_in_shared(void *p, bool aligned)
{
    size_t address;
    asm("cvta.to.shared.u64 %0, %1;" : "=l"(address) : "l"(p));
    p = __cvta_shared_to_generic(address);
    return aligned ? __builtin_assume_aligned(p, 16) : p;
}

/* The block's shared memory, at an address that stays in a register. Otherwise sm_90's code may
 * read it from a special register, which takes as long as a load, wherever it is needed. */
FRIT_FN char *friti_pinned_shared(void)
{
    unsigned address = (unsigned)__cvta_generic_to_shared(friti_dynamic_shared);
    char *shared = (char *)__cvta_shared_to_generic((unsigned)friti_hide((int)address));
    __builtin_assume(shared != NULL);
    return shared;
}

FRIT_FN void *friti_in_global(void *p, bool aligned)
{
    size_t address;
    asm("cvta.to.global.u64 %0, %1;" : "=l"(address) : "l"(p));
    p = __cvta_global_to_generic(address);
    return aligned ? __builtin_assume_aligned(p, 16) : p;
}

#else

#define FRITI_KERNEL(...) void
#define FRITI_THREAD_X friti_thread_index()
#define FRITI_THREADS_X ((unsigned)friti_thread_count())
#define FRITI_BLOCK_X friti_block_index()

#define friti_dynamic_shared ((char *)frit_emulated_shared())
#define friti_pinned_shared() friti_dynamic_shared
#define friti_in_shared(p, aligned) (p)
#define friti_in_global(p, aligned) (p)

#endif

/* Strides in elements, between items and along the three axes of one. */
typedef struct {
    long long item, matrix, line, element;
} friti_strides;

/* A copy between an array and its stand-in, in lines along which the array is most compact. */
typedef struct {
    int bytes; /* of an element */
    int run;   /* elements moved at once */
    int items, matrices, lines, length;
    int part;  /* taking an element as the row and its line as the column */
    bool rare; /* not worth unrolling */
    friti_strides array, copy;
} friti_transfer;

/* Run number index of a transfer. Items from live on do not exist, and repeat the last that does.
 */
FRIT_FN void friti_transfer_run(friti_transfer x, bool inward, unsigned index, int live,
                                char *array, char *copy)
{
    unsigned runs = x.length / x.run;
    int i = (int)(index % runs) * x.run, j = (int)(index / runs % x.lines);
    int k = (int)(index / runs / x.lines % x.matrices);
    int item = x.items == 1 ? 0 : (int)(index / runs / x.lines / x.matrices);
    array += x.bytes * ((x.items == 1 ? 0 : friti_min(item, live - 1)) * x.array.item +
                        k * x.array.matrix + j * x.array.line + i * x.array.element);
    copy += x.bytes * (item * (int)x.copy.item + k * (int)x.copy.matrix + j * (int)x.copy.line +
                       i * (int)x.copy.element);

    bool first = friti_in_part(x.part, i, j), last = friti_in_part(x.part, i + x.run - 1, j);
    if (inward) {
        if (first || last) friti_start_move(copy, array, x.run * x.bytes);
    } else if (item < live) {
        if (first && last) friti_move(array, copy, x.run * x.bytes);
        if (first == last) return;
        FRITI_UNROLLED (e, 0, x.run)
            if (friti_in_part(x.part, i + e, j))
                friti_move(array + e * x.bytes, copy + e * x.bytes, x.bytes);
    }
}

/* The group makes the transfer, neighbouring lanes moving neighbouring runs. */
FRIT_FN void friti_transfer_all(frit_team group, friti_transfer x, bool inward, int live,
                                const void *array, void *copy)
{
    int total = x.items * x.matrices * x.lines * (x.length / x.run);
    int rounds = friti_ceil_div(total, group.lanes);

    /* A short transfer is unrolled whole, and a long one enough to keep the memory busy. */
    enum { MOST_UNROLLED = 16, IN_FLIGHT = 8 };
    int together = x.rare ? 1 : rounds <= MOST_UNROLLED ? rounds : IN_FLIGHT;
    FRITI_ROLLED
    for (int round = 0; round < rounds; round += together) {
        FRITI_UNROLLED (r, 0, together) {
            int index = group.rank + (round + r) * group.lanes;
            if (total % (together * group.lanes) == 0 || index < total)
                friti_transfer_run(x, inward, index, live, (char *)array, (char *)copy);
        }
    }
}
