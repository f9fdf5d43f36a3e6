/* A context's kernels, found by their problem. The idle ones are kept up to a limit, past which
 * those that were used longest ago are discarded.
 *
 * There are no locks, so a forked child cannot inherit one that is held. Instead an entry is never
 * freed or unlinked while its context lives: it is emptied, and filled again later. So any thread
 * may walk a bucket at any time, and it looks at an entry's kernel only after it has raised
 * `holders` from above zero. A thread waits only for a kernel that another is making. */
#ifndef FRIT_BATCH_KERNEL_CACHE_H
#define FRIT_BATCH_KERNEL_CACHE_H

#include <stdatomic.h>

#include "backend.h"

enum { FRITI_CACHE_BITS = 12, FRITI_CLAIM_BITS = 8 };

typedef struct friti_cached {
    struct friti_cached *next;
    atomic_int holders;         /* the cache, plans and running calls; 0 while there is no kernel */
    atomic_bool taken;          /* it has a kernel, or a thread is putting one in or out */
    _Atomic uint64_t hash;      /* of the kernel's problem */
    _Atomic uint64_t last_used; /* how many kernels had been made by then */
    friti_kernel *kernel;
} friti_cached;

typedef struct {
    friti_cached *_Atomic bucket[1 << FRITI_CACHE_BITS];
    size_t least_charge;   /* the bytes that a small kernel counts as */
    atomic_size_t charged; /* for the kernels made since the cache was last trimmed */

    /* The kernels that are being made, each as its hash mixed with the process's id, or 0. So a
     * forked child waits for none of its parent's threads. */
    _Atomic uint64_t claims[1 << FRITI_CLAIM_BITS];
} friti_cache;

struct frit_context {
    friti_device *device;
    friti_cache cache;

    /* What the structured operators share, made by the first of them, and how it is freed. */
    struct friti_engine *_Atomic engine;
    void (*close_engine)(struct friti_engine *engine);

    /* Frees the tables that robots keep on the device. The first of them sets it. */
    void (*evict_robots)(frit_context *context);
};

/* Makes a zeroed cache ready. Reads FRIT_MAX_KERNELS. */
frit_status friti_cache_open(friti_cache *cache);

/* The next three give the caller a hold on an entry, whose kernel lives until it is released. */

/* The kernel made for this very problem, or NULL. */
friti_cached *friti_cache_find(frit_context *context, const friti_problem *problem);

/* The kernel made for this problem at the nearest batch size, or NULL. */
friti_cached *friti_cache_find_nearest(frit_context *context, const friti_problem *problem);

/* Finds the kernel for a problem, or makes it, or waits for the thread that is making it. */
frit_status friti_cache_get(frit_context *context, const friti_problem *problem,
                            friti_cached **entry);

/* A second hold on an entry that is held. */
static inline friti_cached *friti_cache_retain(friti_cached *entry)
{
    atomic_fetch_add_explicit(&entry->holders, 1, memory_order_relaxed);
    return entry;
}

/* Gives up a hold. NULL is ignored. */
void friti_cache_release(friti_cached *entry);

/* Makes later calls and plans of an operation choose their kernels afresh. A recording may still
 * take an old one. */
void friti_cache_expire(frit_context *context, const frit_operation *operation);

/* Discards every kernel, held or not. */
void friti_cache_close(frit_context *context);

#endif
