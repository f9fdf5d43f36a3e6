#include <frit/frit.h>

/* Sizes that overflow are refused when the array is used, so here they may wrap. */
static int64_t times(int64_t a, int64_t b)
{
    return (int64_t)((uint64_t)a * (uint64_t)b);
}

frit_array frit_matrices(const void *data, frit_dtype dtype, int64_t count, int64_t rows,
                         int64_t cols)
{
    return (frit_array){(void *)data, dtype, 3, {count, rows, cols}, {times(rows, cols), 1, rows}};
}

frit_array frit_matrices_rm(const void *data, frit_dtype dtype, int64_t count, int64_t rows,
                            int64_t cols)
{
    return (frit_array){(void *)data, dtype, 3, {count, rows, cols}, {times(rows, cols), cols, 1}};
}

frit_array frit_vectors(const void *data, frit_dtype dtype, int64_t count, int64_t n)
{
    return frit_matrices(data, dtype, count, n, 1);
}

frit_array frit_packed(const void *data, frit_dtype dtype, int axes, const int64_t *shape)
{
    frit_array array = {(void *)data, dtype, axes};
    if (axes > FRIT_MAX_AXES) return array;
    int64_t stride = 1;
    for (int a = axes - 1; a >= 0; a--) {
        array.shape[a] = shape[a];
        array.strides[a] = stride;
        stride = times(stride, shape[a]);
    }
    return array;
}
