/* Teams from each kind of cooperative group. Every thread records its team's rank and size, less
 * the group's, and the sum of the team's thread numbers, found once by a collective and once
 * through memory across a barrier. */
#include <frit/groups.cuh>

namespace cg = cooperative_groups;

template <typename Group> static __device__ void record(const Group &group, float *results)
{
    __shared__ float numbers[256];
    frit_team t = frit_group(group);
    int thread = (int)cg::this_thread_block().thread_rank();
    float *mine = results + 4 * thread;
    mine[0] = (float)(frit_rank(t) - (int)group.thread_rank());
    mine[1] = (float)(frit_size(t) - (int)group.size());
    mine[2] = frit_team_sum(t, (float)thread);

    float *ours = numbers + frit_broadcast_int(t, thread, 0);
    ours[frit_rank(t)] = (float)thread;
    frit_sync(t);
    mine[3] = frit_sum(t, frit_vec(ours, frit_size(t)));
}

extern "C" __global__ void groups(int kind, float *results)
{
    __shared__ cg::block_tile_memory<256> tile_memory;
    cg::thread_block block = cg::this_thread_block(tile_memory);
    if (kind == 0) record(block, results);
    if (kind == 1) record(cg::tiled_partition<4>(block), results);
    if (kind == 2) record(cg::tiled_partition<64>(block), results);
    if (kind == 3) record<cg::thread_group>(block, results);
    if (kind == 4) record(cg::tiled_partition(block, 8), results);
    if (kind == 5) {
        bool taking_part = block.thread_rank() % 32 % 3 == 1;
        cg::coalesced_group some =
            cg::binary_partition(cg::tiled_partition<32>(block), taking_part);
        if (taking_part) record(some, results);
    }
}
