#include "arrays.h"

#include <stdlib.h>

#include "batch/shapes.h"
#include "controller.h"

/* ---- Writing ---- */

int64_t friti_mpc_count(frit_array array)
{
    int64_t count = 1;
    for (int a = 0; a < array.axes; a++)
        count *= array.shape[a];
    return count;
}

size_t friti_mpc_bytes(const frit_array *packed)
{
    return (size_t)friti_mpc_count(*packed) * friti_dtype_bytes(packed->dtype);
}

/* Copies the first `known` bytes over the rest, doubling them each time. */
static frit_status repeat(frit_mpc *mpc, frit_stream stream, char *data, size_t known, size_t bytes)
{
    for (; known < bytes; known *= 2) {
        size_t more = bytes - known < known ? bytes - known : known;
        FRITI_TRY(frit_memcpy(mpc->context, stream, data + known, data, more));
    }
    return FRIT_OK;
}

static bool each_from(const frit_array *values, int axis, int64_t at,
                      bool (*visit)(double value, void *user), void *user)
{
    if (axis == values->axes)
        return visit(values->dtype == FRIT_F32 ? ((const float *)values->data)[at]
                                               : ((const double *)values->data)[at],
                     user);
    for (int64_t i = 0; i < values->shape[axis]; i++)
        if (!each_from(values, axis + 1, at + i * values->strides[axis], visit, user)) return false;
    return true;
}

bool friti_mpc_each(const frit_array *values, bool (*visit)(double value, void *user), void *user)
{
    return each_from(values, 0, 0, visit, user);
}

typedef struct {
    void *data;
    frit_dtype dtype;
    size_t count;
} host_buffer;

static bool append(double value, void *user)
{
    host_buffer *buffer = user;
    if (buffer->dtype == FRIT_F32) ((float *)buffer->data)[buffer->count] = (float)value;
    if (buffer->dtype == FRIT_F64) ((double *)buffer->data)[buffer->count] = value;
    if (buffer->dtype == FRIT_I32) ((int32_t *)buffer->data)[buffer->count] = (int32_t)value;
    buffer->count++;
    return true;
}

frit_status friti_mpc_write(frit_mpc *mpc, frit_stream stream, const frit_array *array,
                            const frit_array *values)
{
    frit_array whole = *array;
    whole.data = values->data;
    whole.dtype = values->dtype;
    for (int a = 0, given = values->axes - array->axes; a < array->axes; a++, given++)
        whole.strides[a] = given < 0 || values->shape[given] == 1 ? 0 : values->strides[given];

    /* What all items share crosses to the device once. */
    if (whole.strides[0] == 0) whole.shape[0] = 1;
    size_t bytes = (size_t)friti_mpc_count(whole) * friti_dtype_bytes(array->dtype);
    host_buffer buffer = {.data = malloc(bytes), .dtype = array->dtype};
    if (!buffer.data)
        return friti_fail(FRIT_ERROR_MEMORY, "out of memory for a controller's values");
    friti_mpc_each(&whole, append, &buffer);
    frit_status status = frit_memcpy(mpc->context, stream, array->data, buffer.data, bytes);
    free(buffer.data); /* a copy from ordinary memory has read it when it returns */
    FRITI_TRY(status);
    return repeat(mpc, stream, array->data, bytes, friti_mpc_bytes(array));
}

frit_status friti_mpc_fill(frit_mpc *mpc, frit_stream stream, frit_array array, double value)
{
    frit_array values = frit_packed(&value, FRIT_F64, FRITI_SHAPE(1));
    return friti_mpc_write(mpc, stream, &array, &values);
}

/* ---- Allocating ---- */

static frit_status allocate(frit_mpc *mpc, frit_array *array)
{
    const double most_numbers = 0x1p40; /* far beyond any memory, and far from overflow */
    double numbers = 1;
    for (int a = 0; a < array->axes; a++)
        numbers *= (double)array->shape[a];
    if (numbers == 0) return FRIT_OK;
    if (numbers > most_numbers)
        return friti_fail(FRIT_ERROR_LIMIT, "the controller would need an array of %.3g numbers",
                          numbers);

    friti_mpc_allocation *allocation = friti_arena_array(&mpc->memory, 1, sizeof *allocation);
    FRITI_TRY(friti_arena_status(&mpc->memory));
    size_t bytes = friti_mpc_bytes(array);
    FRITI_TRY(frit_alloc(mpc->context, FRIT_MEMORY_DEVICE, bytes, &allocation->data));
    allocation->next = mpc->allocations;
    mpc->allocations = allocation;
    *array = frit_packed(allocation->data, array->dtype, array->axes, array->shape);

    static const char zeros[4096];
    size_t known = bytes < sizeof zeros ? bytes : sizeof zeros;
    FRITI_TRY(frit_memcpy(mpc->context, mpc->stream, array->data, zeros, known));
    return repeat(mpc, mpc->stream, array->data, known, bytes);
}

frit_array friti_mpc_array(frit_mpc *mpc, frit_dtype dtype, int axes, const int64_t *shape)
{
    frit_array array = {.dtype = dtype, .axes = axes};
    memcpy(array.shape, shape, (size_t)axes * sizeof *shape);
    if (mpc->status == FRIT_OK) mpc->status = allocate(mpc, &array);
    return array;
}

frit_array friti_mpc_reals(frit_mpc *mpc, int axes, const int64_t *shape)
{
    return friti_mpc_array(mpc, mpc->settings.dtype, axes, shape);
}

frit_array friti_mpc_integers(frit_mpc *mpc, int axes, const int64_t *shape)
{
    return friti_mpc_array(mpc, FRIT_I32, axes, shape);
}

frit_array friti_mpc_reals_like(frit_mpc *mpc, frit_array like, int axes, const int64_t *shape)
{
    memcpy(like.shape + like.axes - 1, shape, (size_t)axes * sizeof *shape);
    return friti_mpc_array(mpc, like.dtype, like.axes - 1 + axes, like.shape);
}
