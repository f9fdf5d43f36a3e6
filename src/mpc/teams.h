/* The teams that the controller's own kernels take on a GPU: the fewest lanes for a batch that
 * fills it, and the most for one that does not. */
#ifndef FRIT_MPC_TEAMS_H
#define FRIT_MPC_TEAMS_H

#include "batch/hints.h"

/* For a row whose input 0 is a trajectory. A small batch has a lane for each of its numbers. */
friti_lane_range friti_mpc_lanes_for_a_trajectory(const struct friti_problem *problem);

/* For a row whose input 0 is the state at a knot, and whose work is on vectors. */
friti_lane_range friti_mpc_lanes_for_vectors(const struct friti_problem *problem);

/* The same, with work on matrices of that order. */
friti_lane_range friti_mpc_lanes_for_matrices(const struct friti_problem *problem);

/* A row's hints, from one of those and from what it stages. */
#define TEAMS(lanes_, ...)                                                                         \
    .hints =                                                                                       \
        FRITI_HINTS(.kind = FRITI_WORK_LOOPS, .is_unlisted = true, .lanes = (lanes_), __VA_ARGS__)

#endif
