#include "kernel_cache.h"

#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <unistd.h>

#include "environment.h"
#include "error.h"

/* Idle kernels may be charged LIMIT_BYTES in all. Each time that a quarter of it has been added,
 * they are trimmed to three quarters, so that the walk over all of them is rare. */
enum {
    LIMIT_BYTES = 64 << 20,
    TRIM_EVERY_BYTES = LIMIT_BYTES / 4,
    TRIMMED_BYTES = LIMIT_BYTES - TRIM_EVERY_BYTES,
    DEFAULT_MAX_KERNELS = 2048, /* more than a control program has shapes; 6 MiB on a CPU */
    BUCKETS = 1 << FRITI_CACHE_BITS
};

static _Atomic uint64_t kernels_made; /* the clock of `last_used` */

frit_status friti_cache_open(friti_cache *cache)
{
    int most = DEFAULT_MAX_KERNELS;
    FRITI_TRY(friti_read_count("FRIT_MAX_KERNELS", 4, 1 << 20, &most));
    cache->least_charge = LIMIT_BYTES / (size_t)most;
    return FRIT_OK;
}

/* ---- Finding ---- */

/* The batch size is left out of the hash, so that a problem has one bucket at all sizes. So is the
 * last of an odd number of constants, since what follows it in its word is not set. */
static uint64_t hash_of(const friti_problem *problem)
{
    const uint64_t golden = UINT64_C(0x9e3779b97f4a7c15);
    const char *bytes = (const char *)problem;
    uint64_t hash = (uintptr_t)problem->operation + problem->serial + problem->dtype;
    size_t end = friti_problem_bytes(problem);
    for (size_t at = offsetof(friti_problem, operand); at + sizeof hash <= end; at += sizeof hash) {
        uint64_t word;
        memcpy(&word, bytes + at, sizeof word);
        hash = (hash << 7 | hash >> 57) + word * golden;
    }
    return hash * golden;
}

static friti_cached *_Atomic *bucket_of(frit_context *context, uint64_t hash)
{
    return &context->cache.bucket[hash >> (64 - FRITI_CACHE_BITS)];
}

/* An entry's hash has the batch size in its low bits, so that a search holds only its match. */
enum { BATCH_BITS = 6 };

static uint64_t with_batch(uint64_t hash, const friti_problem *problem)
{
    return hash >> BATCH_BITS << BATCH_BITS | (uint64_t)problem->batch_log2;
}

static bool equal_but_for_batch(const friti_problem *a, const friti_problem *b)
{
    size_t before = offsetof(friti_problem, batch_log2), after = before + sizeof a->batch_log2;
    return memcmp(a, b, before) == 0 && memcmp((const char *)a + after, (const char *)b + after,
                                               friti_problem_bytes(a) - after) == 0;
}

/* Fails if the entry has no kernel. */
static bool try_hold(friti_cached *entry)
{
    int holders = entry->holders;
    while (holders > 0)
        if (atomic_compare_exchange_weak(&entry->holders, &holders, holders + 1)) return true;
    return false;
}

/* Gives up a hold that was only for a look, and does not count as a use. */
static void drop_hold(friti_cached *entry)
{
    entry->holders--;
}

/* The last hold is the cache's own, unless a plan has outlived its context. */
static void drop_hold_or_free(friti_cached *entry)
{
    if (atomic_fetch_sub(&entry->holders, 1) == 1) free(entry);
}

void friti_cache_release(friti_cached *entry)
{
    if (!entry) return;
    uint64_t now = atomic_load_explicit(&kernels_made, memory_order_relaxed);
    atomic_store_explicit(&entry->last_used, now, memory_order_relaxed);
    drop_hold_or_free(entry);
}

friti_cached *friti_cache_find(frit_context *context, const friti_problem *problem)
{
    uint64_t hash = with_batch(hash_of(problem), problem);
    for (friti_cached *e = *bucket_of(context, hash); e; e = e->next) {
        if (e->hash != hash || !try_hold(e)) continue;
        const friti_problem *other = &e->kernel->problem;
        if (other->batch_log2 == problem->batch_log2 && equal_but_for_batch(problem, other))
            return e;
        drop_hold(e);
    }
    return NULL;
}

friti_cached *friti_cache_find_nearest(frit_context *context, const friti_problem *problem)
{
    friti_cached *nearest = NULL;
    int least = 0;
    for (friti_cached *e = *bucket_of(context, hash_of(problem)); e; e = e->next) {
        if (!try_hold(e)) continue;
        friti_cached *passed_over = e;
        int distance = abs(e->kernel->problem.batch_log2 - problem->batch_log2);
        if ((!nearest || distance < least) && equal_but_for_batch(problem, &e->kernel->problem)) {
            passed_over = nearest;
            nearest = e;
            least = distance;
        }
        if (passed_over) drop_hold(passed_over);
    }
    return nearest;
}

void friti_cache_expire(frit_context *context, const frit_operation *operation)
{
    for (int i = 0; i < BUCKETS; i++)
        for (friti_cached *e = context->cache.bucket[i]; e; e = e->next) {
            if (!try_hold(e)) continue;
            if (e->kernel->problem.operation == operation) e->hash = 0;
            drop_hold(e);
        }
}

/* ---- Trimming ---- */

typedef struct {
    friti_cached *entry;
    uint64_t last_used;
    size_t charge;
} idle_kernel;

static size_t charge_for(const friti_cache *cache, const friti_kernel *kernel)
{
    return MAX(kernel->bytes, cache->least_charge);
}

static int newest_first(const void *a, const void *b)
{
    uint64_t first = ((const idle_kernel *)a)->last_used;
    uint64_t second = ((const idle_kernel *)b)->last_used;
    return (first < second) - (first > second);
}

/* Lists up to `room` kernels that only the cache holds, and counts them all. */
static size_t list_idle(friti_cache *cache, idle_kernel *idle, size_t room)
{
    size_t count = 0;
    for (int i = 0; i < BUCKETS; i++)
        for (friti_cached *e = cache->bucket[i]; e; e = e->next) {
            if (e->holders != 1 || !try_hold(e)) continue;
            if (!e->kernel->captured) {
                if (count < room)
                    idle[count] = (idle_kernel){e, e->last_used, charge_for(cache, e->kernel)};
                count++;
            }
            drop_hold(e);
        }
    return count;
}

static void discard_if_idle(friti_device *device, friti_cached *entry)
{
    int only_the_cache = 1;
    if (!atomic_compare_exchange_strong(&entry->holders, &only_the_cache, 0)) return;
    if (entry->kernel->captured) { /* since it was listed */
        entry->holders = 1;
        return;
    }
    device->backend->discard(device, entry->kernel);
    entry->taken = false;
}

static void trim(frit_context *context)
{
    size_t room = list_idle(&context->cache, NULL, 0);
    idle_kernel *idle = room ? malloc(room * sizeof *idle) : NULL;
    if (!idle) return;
    size_t count = list_idle(&context->cache, idle, room);
    count = MIN(count, room);
    qsort(idle, count, sizeof *idle, newest_first);

    size_t charged = 0;
    for (size_t i = 0; i < count; i++) {
        charged += idle[i].charge;
        if (charged > TRIMMED_BYTES) discard_if_idle(context->device, idle[i].entry);
    }
    free(idle);
}

/* ---- Adding ---- */

/* An entry of the bucket that has no kernel and is now the caller's, or NULL without memory. */
static friti_cached *take_entry(friti_cached *_Atomic *bucket)
{
    for (friti_cached *e = *bucket; e; e = e->next)
        if (!atomic_exchange(&e->taken, true)) return e;

    friti_cached *fresh = calloc(1, sizeof *fresh);
    if (!fresh) return NULL;
    fresh->taken = true;
    fresh->next = *bucket;
    while (!atomic_compare_exchange_weak(bucket, &fresh->next, fresh))
        continue;
    return fresh;
}

static frit_status add_kernel(frit_context *context, const friti_problem *problem,
                              friti_cached **entry)
{
    friti_device *device = context->device;
    friti_kernel *kernel;
    const friti_hints *hints = friti_hints_of(problem->operation);
    if (hints->check) FRITI_TRY(hints->check(problem));
    FRITI_TRY(device->backend->prepare(device, problem, &kernel));
    /* The key must match to the byte, and assigning a struct need not copy its padding. */
    memcpy(&kernel->problem, problem, sizeof *problem);

    /* Another thread may have made the same kernel meanwhile. If two still get in, the one that is
     * never found is trimmed away in time. */
    if ((*entry = friti_cache_find(context, problem))) {
        device->backend->discard(device, kernel);
        return FRIT_OK;
    }
    uint64_t hash = with_batch(hash_of(problem), problem);
    friti_cached *fresh = take_entry(bucket_of(context, hash));
    if (!fresh) {
        device->backend->discard(device, kernel);
        return friti_fail(FRIT_ERROR_MEMORY, "out of memory for the kernel cache");
    }
    fresh->kernel = kernel;
    fresh->hash = hash;
    fresh->last_used = ++kernels_made;
    fresh->holders = 2; /* the cache and the caller */
    *entry = fresh;

    friti_cache *cache = &context->cache;
    size_t charge = charge_for(cache, kernel);
    if (atomic_fetch_add(&cache->charged, charge) + charge >= TRIM_EVERY_BYTES) {
        cache->charged = 0;
        trim(context);
    }
    return FRIT_OK;
}

/* Returns once a claim has ended, or has lasted for longer than any kernel takes to compile. */
static void wait_out(const _Atomic uint64_t *slot, uint64_t claim)
{
    enum { FIRST_PAUSE_US = 20, LONGEST_PAUSE_US = 10000, LONGEST_WAIT_US = 60000000 };
    int pause = FIRST_PAUSE_US;
    for (int waited = 0; *slot == claim && waited < LONGEST_WAIT_US; waited += pause) {
        usleep((useconds_t)pause);
        pause = MIN(2 * pause, LONGEST_PAUSE_US);
    }
}

/* A claim only saves work. A thread makes the kernel itself if the slot holds the claim to another
 * kernel, or if the thread that it waited for has failed. */
frit_status friti_cache_get(frit_context *context, const friti_problem *problem,
                            friti_cached **entry)
{
    if ((*entry = friti_cache_find(context, problem))) return FRIT_OK;

    uint64_t hash = hash_of(problem), earlier = 0;
    uint64_t claim = with_batch(hash, problem) ^ (uint64_t)getpid() << BATCH_BITS;
    _Atomic uint64_t *slot = &context->cache.claims[hash >> (64 - FRITI_CLAIM_BITS)];
    bool is_first = atomic_compare_exchange_strong(slot, &earlier, claim);
    if (earlier == claim) wait_out(slot, claim);

    *entry = friti_cache_find(context, problem);
    frit_status status = *entry ? FRIT_OK : add_kernel(context, problem, entry);
    if (is_first) *slot = 0;
    return status;
}

void friti_cache_close(frit_context *context)
{
    friti_device *device = context->device;
    for (int i = 0; i < BUCKETS; i++)
        for (friti_cached *e = context->cache.bucket[i], *next; e; e = next) {
            next = e->next;
            if (e->holders == 0) {
                free(e);
                continue;
            }
            device->backend->discard(device, e->kernel);
            drop_hold_or_free(e);
        }
}
