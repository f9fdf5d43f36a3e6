/* The body copies its matrix to the workspace itself, so nothing is staged. Its steps are short and
 * end on barriers, and only other problems can fill the waits. So a multiprocessor takes as many as
 * its shared memory holds, and they divide its threads. */
#include "divide_conquer.h"

#include <math.h>

#include "gpu/codegen/storage.h"
#include "traits.h"

enum {
    LEAST_LANES = 64, /* a lone warp waits on its own divisions */
    MOST_LANES_PER_ROW = 4
};

static int64_t workspace_bytes(const friti_problem *problem)
{
    return (int64_t)(problem->work * friti_dtype_bytes(problem->dtype));
}

/* A workspace that is too large for shared memory leaves that to the scratch. */
static friti_placement make(const friti_problem *problem, const friti_gpu *gpu, int lanes)
{
    enum { ROUNDING_BYTES = 32 };
    return (friti_placement){
        .lanes = lanes,
        .threads = lanes,
        .registers = FRITI_CAPPED_REGISTERS,
        .row_parts = 1,
        .col_parts = 1,
        .scratch = workspace_bytes(problem) + ROUNDING_BYTES > gpu->shared_per_block,
    };
}

int friti_divide_conquer_candidates(const friti_problem *problem, const friti_gpu *gpu,
                                    friti_placement candidates[FRITI_MAX_CANDIDATES])
{
    int count = 0;
    for (int lanes = FRIT_WARP_SIZE; lanes <= FRITI_CAPPED_THREADS; lanes *= 2)
        if (friti_can_divide(friti_divided_order(problem), lanes))
            candidates[count++] = make(problem, gpu, lanes);
    return count;
}

friti_placement friti_divide_conquer_placement(const friti_problem *problem, const friti_gpu *gpu)
{
    friti_placement candidates[FRITI_MAX_CANDIDATES];
    int count = friti_divide_conquer_candidates(problem, gpu, candidates), best = 0;
    frit_item_shape A = problem->operand[0].shape;
    double together = ceil(exp2(problem->batch_log2) / gpu->multiprocessors);
    double room = fmax(1, floor((double)gpu->shared_per_block / (double)workspace_bytes(problem)));
    double most = MOST_LANES_PER_ROW * friti_max(A.rows, A.cols);
    double lanes = fmax(LEAST_LANES, fmin(most, FRITI_CAPPED_THREADS / fmin(together, room)));
    while (best + 1 < count && candidates[best].lanes < lanes)
        best++;
    return candidates[best];
}
