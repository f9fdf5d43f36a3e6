/* A controller's arrays, and views of them. They are shaped as NumPy would shape them: a vector has
 * no axis for its one column. An array with no data stands for one that is left out. */
#ifndef FRIT_MPC_ARRAYS_H
#define FRIT_MPC_ARRAYS_H

#include <frit/mpc.h>

/* A count of axes and their lengths, as two arguments. */
#define FRITI_SHAPE(...)                                                                           \
    (int)(sizeof((const int64_t[]){__VA_ARGS__}) / sizeof(int64_t)), (const int64_t[])             \
    {                                                                                              \
        __VA_ARGS__                                                                                \
    }

/* A packed array of zeros in the controller's precision, which lasts as long as it does. One with
 * no elements has no data. */
frit_array friti_mpc_reals(frit_mpc *mpc, int axes, const int64_t *shape);
frit_array friti_mpc_integers(frit_mpc *mpc, int axes, const int64_t *shape);

/* The same with the shape of `like`, whose last axis is replaced by these. */
frit_array friti_mpc_reals_like(frit_mpc *mpc, frit_array like, int axes, const int64_t *shape);

size_t friti_mpc_bytes(const frit_array *packed);

/* Queues a copy of the host's values into a packed array, with NumPy's broadcasting and a change of
 * precision. The shapes must fit. */
frit_status friti_mpc_write(frit_mpc *mpc, frit_stream stream, const frit_array *array,
                            const frit_array *values);

/* Calls visit for each number of a real array in the host's memory, in C order, until it returns
 * false. Returns whether it never did. */
bool friti_mpc_each(const frit_array *values, bool (*visit)(double value, void *user), void *user);

/* In these views, an axis below 0 counts from the end. */

/* array[..., first : first + count, ...] */
frit_array friti_slice(frit_array array, int axis, int64_t first, int64_t count);

/* array[..., index, ...] */
frit_array friti_pick(frit_array array, int axis, int64_t index);

/* With a new axis of length 1 at this position. */
frit_array friti_with_axis(frit_array array, int axis);

/* With the first axis moved to this position. */
frit_array friti_move_first_axis(frit_array array, int axis);

/* A packed array with its first `count` axes as one. */
frit_array friti_merge_axes(frit_array array, int count);

/* The diagonals of the last two axes. */
frit_array friti_diagonals(frit_array array);

#endif
