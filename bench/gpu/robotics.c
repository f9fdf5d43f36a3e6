/* The Lie maps beside the streaming floor, and the 3x3 decompositions where latency counts. */
#include "bench.h"

void bench_robotics(bench *b)
{
    static const char *const words[] = {
        "so3_exp,so3_log,so3_right_jacobian,so3_right_jacobian_inv:batch=1000000",
        "se3_exp,se3_log,se3_right_jacobian,se3_right_jacobian_inv:batch=1000000",
        "svd3,eig3,closest_rotation:column-major",
        NULL,
    };
    bench_workloads(b, words);
}
