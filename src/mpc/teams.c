#include "teams.h"

#include "batch/problem.h"

static int64_t numbers_of(const friti_problem *problem, int input)
{
    frit_item_shape shape = problem->operand[input].shape;
    return (int64_t)shape.rows * shape.cols;
}

friti_lane_range friti_mpc_lanes_for_a_trajectory(const friti_problem *problem)
{
    enum { MOST_LANES = 512, IDLE_TO_BUSY = 4 };
    int most = 2 * FRIT_WARP_SIZE;
    while (most < MOST_LANES && most < numbers_of(problem, 0))
        most *= 2;
    return (friti_lane_range){friti_max(FRIT_WARP_SIZE, most / IDLE_TO_BUSY), most};
}

friti_lane_range friti_mpc_lanes_for_vectors(const friti_problem *problem)
{
    enum { NUMBERS_TO_A_BUSY_LANE = 16 };
    int most = friti_tile_for((int)numbers_of(problem, 0));
    return (friti_lane_range){friti_max(1, most / NUMBERS_TO_A_BUSY_LANE), most};
}

friti_lane_range friti_mpc_lanes_for_matrices(const friti_problem *problem)
{
    int rows = friti_mpc_lanes_for_vectors(problem).most;
    return (friti_lane_range){friti_min(rows, FRIT_WARP_SIZE / 4), friti_tile_for(rows * rows)};
}
