#include "views.h"

#include "batch/shapes.h"

frit_array friti_slice(frit_array array, int axis, int64_t first, int64_t count)
{
    if (!array.data) return array;
    if (axis < 0) axis += array.axes;
    array.data =
        (char *)array.data + first * array.strides[axis] * (int64_t)friti_dtype_bytes(array.dtype);
    array.shape[axis] = count;
    return array;
}

frit_array friti_pick(frit_array array, int axis, int64_t index)
{
    if (!array.data) return array;
    if (axis < 0) axis += array.axes;
    array = friti_slice(array, axis, index, 1);
    array.axes--;
    for (int a = axis; a < array.axes; a++) {
        array.shape[a] = array.shape[a + 1];
        array.strides[a] = array.strides[a + 1];
    }
    return array;
}

frit_array friti_with_axis(frit_array array, int axis)
{
    if (axis < 0) axis += array.axes + 1;
    for (int a = array.axes++; a > axis; a--) {
        array.shape[a] = array.shape[a - 1];
        array.strides[a] = array.strides[a - 1];
    }
    array.shape[axis] = array.strides[axis] = 1;
    return array;
}

frit_array friti_move_first_axis(frit_array array, int axis)
{
    if (!array.data) return array;
    frit_array moved = friti_with_axis(friti_pick(array, 0, 0), axis);
    if (axis < 0) axis += array.axes;
    moved.shape[axis] = array.shape[0];
    moved.strides[axis] = array.strides[0];
    return moved;
}

frit_array friti_merge_axes(frit_array array, int count)
{
    for (; array.data && count > 1; count--) {
        array.shape[1] *= array.shape[0];
        array = friti_pick(array, 0, 0);
    }
    return array;
}

frit_array friti_diagonals(frit_array array)
{
    if (!array.data) return array;
    array.axes--;
    array.strides[array.axes - 1] += array.strides[array.axes];
    return array;
}
