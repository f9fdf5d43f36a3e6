/* Views of arrays, as NumPy takes them. An axis below 0 counts from the end. A view of an array
 * with no data has none either. */
#ifndef FRIT_MPC_VIEWS_H
#define FRIT_MPC_VIEWS_H

#include <frit/mpc.h>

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
