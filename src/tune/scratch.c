#include "scratch.h"

#include "batch/error.h"

#include <stdlib.h>
#include <string.h>

/* Copies start at multiples of 64 items, and so of 256 bytes. */
static int64_t padded(int64_t batch)
{
    return (batch + 63) / 64 * 64;
}

static size_t largest_item(const friti_workload *workload)
{
    size_t bytes = sizeof(int32_t);
    for (int i = 0; i < workload->inputs + workload->outputs; i++)
        if (friti_slot_bytes(workload, i) > bytes) bytes = friti_slot_bytes(workload, i);
    return bytes;
}

int friti_scratch_copies(const friti_scratch *scratch, int64_t batch)
{
    size_t fit = scratch->budget / largest_item(scratch->samples.workload) / (size_t)batch;
    return fit < 1 ? 1 : fit > FRITI_MAX_COPIES ? FRITI_MAX_COPIES : (int)fit;
}

/* Fills items with the samples over and over, by doubling what is there. */
static frit_status repeat(const friti_scratch *scratch, void *data, const void *seed,
                          size_t item_bytes, int64_t items)
{
    size_t total = item_bytes * (size_t)items, period = item_bytes * (size_t)scratch->samples.count;
    for (size_t filled = 0; filled < total;) {
        size_t bytes = filled ? filled : period;
        if (bytes > total - filled) bytes = total - filled;
        FRITI_TRY(frit_memcpy(scratch->context, scratch->stream, (char *)data + filled,
                              filled ? data : seed, bytes));
        filled += bytes;
    }
    return FRIT_OK;
}

static frit_status place(const friti_scratch *scratch, const void *host, size_t item_bytes,
                         void **seed, void **data)
{
    size_t seed_bytes = item_bytes * (size_t)scratch->samples.count, bytes;
    if (__builtin_mul_overflow(item_bytes, (size_t)scratch->capacity, &bytes))
        return friti_fail(FRIT_ERROR_MEMORY, "the batch is larger than any memory");
    FRITI_TRY(frit_alloc(scratch->context, FRIT_MEMORY_DEVICE, seed_bytes, seed));
    FRITI_TRY(frit_alloc(scratch->context, FRIT_MEMORY_DEVICE, bytes, data));
    FRITI_TRY(frit_memcpy(scratch->context, scratch->stream, *seed, host, seed_bytes));
    return repeat(scratch, *data, *seed, item_bytes, scratch->capacity);
}

frit_status friti_scratch_create(frit_context *context, frit_stream stream, frit_context *cpu,
                                 const friti_workload *workload, size_t budget,
                                 friti_scratch *scratch)
{
    *scratch = (friti_scratch){.context = context, .stream = stream, .budget = budget};
    FRITI_TRY(friti_samples_create(cpu, workload, &scratch->samples));
    for (int b = 0; b < workload->batches; b++) {
        int64_t batch = workload->batch[b];
        int64_t items = friti_scratch_copies(scratch, batch) * padded(batch);
        if (items > scratch->capacity) scratch->capacity = items;
    }
    for (int i = 0; i < workload->inputs + workload->outputs; i++)
        if (workload->operand[i].present && workload->operand[i].over == FRITI_NONE)
            FRITI_TRY(place(scratch, scratch->samples.before[i], friti_slot_bytes(workload, i),
                            &scratch->seed[i], &scratch->data[i]));

    size_t bytes = largest_item(workload) * (size_t)scratch->samples.count;
    scratch->fetched = malloc(bytes);
    if (!scratch->fetched) return friti_fail(FRIT_ERROR_MEMORY, "out of memory for sample items");
    memset(scratch->fetched, 0x7f, bytes); /* as an info, a failure */
    FRITI_TRY(
        place(scratch, scratch->fetched, sizeof(int32_t), &scratch->info_seed, &scratch->info));
    return frit_stream_wait(context, stream);
}

void friti_scratch_free(friti_scratch *scratch)
{
    for (int i = 0; i < FRITI_MAX_OPERANDS; i++) {
        frit_free(scratch->context, FRIT_MEMORY_DEVICE, scratch->seed[i]);
        frit_free(scratch->context, FRIT_MEMORY_DEVICE, scratch->data[i]);
    }
    frit_free(scratch->context, FRIT_MEMORY_DEVICE, scratch->info_seed);
    frit_free(scratch->context, FRIT_MEMORY_DEVICE, scratch->info);
    free(scratch->fetched);
    friti_samples_free(&scratch->samples);
}

static bool can_fail(const friti_workload *workload)
{
    return !(workload->operation->flags & FRIT_OPERATION_INFALLIBLE);
}

friti_copy friti_scratch_copy(const friti_scratch *scratch, int64_t batch, int index)
{
    const friti_workload *workload = scratch->samples.workload;
    friti_copy copy = {.first = index * padded(batch), .items = batch};
    for (int i = 0; i < workload->inputs + workload->outputs; i++)
        if (workload->operand[i].over != FRITI_NONE)
            copy.data[i] = copy.data[workload->operand[i].over];
        else if (scratch->data[i])
            copy.data[i] =
                (char *)scratch->data[i] + (size_t)copy.first * friti_slot_bytes(workload, i);
    if (can_fail(workload)) copy.info = (int32_t *)scratch->info + copy.first;
    return copy;
}

frit_status friti_scratch_reset(const friti_scratch *scratch, int64_t batch, int copies,
                                bool poison)
{
    const friti_workload *workload = scratch->samples.workload;
    int64_t items = copies * padded(batch);
    for (int i = workload->inputs; i < workload->inputs + workload->outputs; i++) {
        const friti_slot *slot = &workload->operand[i];
        if (!slot->present || (slot->over == FRITI_NONE && !poison)) continue;
        int owner = slot->over == FRITI_NONE ? i : slot->over;
        FRITI_TRY(repeat(scratch, scratch->data[owner], scratch->seed[owner],
                         friti_slot_bytes(workload, owner), items));
    }
    if (!poison || !can_fail(workload)) return FRIT_OK;
    return repeat(scratch, scratch->info, scratch->info_seed, sizeof(int32_t), items);
}

static frit_status fetch(const friti_scratch *scratch, const void *data, size_t item_bytes,
                         int64_t from, int64_t items)
{
    FRITI_TRY(frit_memcpy(scratch->context, scratch->stream, scratch->fetched,
                          (const char *)data + (size_t)from * item_bytes,
                          (size_t)items * item_bytes));
    return frit_stream_wait(scratch->context, scratch->stream);
}

static frit_status check_items(const friti_scratch *scratch, const friti_copy *copy, int64_t from,
                               int64_t items, bool foreign)
{
    const friti_workload *workload = scratch->samples.workload;
    if (copy->info && !foreign) {
        const int32_t *info = scratch->fetched;
        FRITI_TRY(fetch(scratch, copy->info, sizeof *info, from, items));
        for (int64_t k = 0; k < items; k++)
            if (info[k] > 0)
                return friti_fail(FRIT_ERROR_DEVICE, "wrong result: the info of item %lld is %d",
                                  (long long)(copy->first + from + k), info[k]);
    }
    for (int i = workload->inputs; i < workload->inputs + workload->outputs; i++) {
        if (!copy->data[i] || (foreign && workload->operand[i].integer)) continue;
        size_t bytes = friti_slot_bytes(workload, i);
        FRITI_TRY(fetch(scratch, copy->data[i], bytes, from, items));
        for (int64_t k = 0; k < items; k++)
            FRITI_TRY(friti_samples_compare(&scratch->samples, i, copy->first + from + k,
                                            (char *)scratch->fetched + (size_t)k * bytes,
                                            !foreign));
    }
    return FRIT_OK;
}

frit_status friti_scratch_check(const friti_scratch *scratch, const friti_copy *copy, bool foreign)
{
    int64_t samples = scratch->samples.count;
    if (copy->items <= samples) return check_items(scratch, copy, 0, copy->items, foreign);
    FRITI_TRY(check_items(scratch, copy, 0, samples, foreign));
    return check_items(scratch, copy, copy->items - samples, samples, foreign);
}
