/* Making and writing a controller's arrays. They are shaped as NumPy would shape them: a vector has
 * no axis for its one column. An array with no data stands for one that is left out. */
#ifndef FRIT_MPC_ARRAYS_H
#define FRIT_MPC_ARRAYS_H

#include "views.h"

/* A count of axes and their lengths, as two arguments. */
#define FRITI_SHAPE(...)                                                                           \
    (int)(sizeof((const int64_t[]){__VA_ARGS__}) / sizeof(int64_t)), (const int64_t[])             \
    {                                                                                              \
        __VA_ARGS__                                                                                \
    }

/* A packed array of zeros, which lasts as long as the controller does. One with no elements has no
 * data. Reals have the controller's precision. */
frit_array friti_mpc_array(frit_mpc *mpc, frit_dtype dtype, int axes, const int64_t *shape);
frit_array friti_mpc_reals(frit_mpc *mpc, int axes, const int64_t *shape);
frit_array friti_mpc_integers(frit_mpc *mpc, int axes, const int64_t *shape);

/* The same with the type and the shape of `like`, whose last axis is replaced by these. */
frit_array friti_mpc_reals_like(frit_mpc *mpc, frit_array like, int axes, const int64_t *shape);

/* An array's elements, and their bytes. */
int64_t friti_mpc_count(frit_array array);
size_t friti_mpc_bytes(const frit_array *packed);

/* Queues a copy of the host's values into a packed array, with NumPy's broadcasting and a change of
 * precision. The shapes must fit. */
frit_status friti_mpc_write(frit_mpc *mpc, frit_stream stream, const frit_array *array,
                            const frit_array *values);

/* Queues the setting of every element of a packed array. */
frit_status friti_mpc_fill(frit_mpc *mpc, frit_stream stream, frit_array array, double value);

/* Calls visit for each number of a real array in the host's memory, in C order, until it returns
 * false. Returns whether it never did. */
bool friti_mpc_each(const frit_array *values, bool (*visit)(double value, void *user), void *user);

#endif
