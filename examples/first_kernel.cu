// A first kernel: each warp solves one positive definite system, in place.
//
//     nvcc -std=c++17 -arch=native -Iinclude examples/first_kernel.cu
#include <cstdio>

#include <frit/device.h>

constexpr int n = 12, count = 1000;

__managed__ float matrices[count][n * n], vectors[count][n];
__managed__ int info[count];

__global__ void solve()
{
    frit_team t = frit_warp();
    long long p = frit_team_index(t);
    if (p < count) info[p] = frit_posv(t, FRIT_MAT(matrices[p], n, n), FRIT_VEC(vectors[p], n));
}

int main()
{
    if (cudaError_t error = cudaFree(nullptr)) {
        std::printf("first_kernel needs a GPU: %s\n", cudaGetErrorString(error));
        return 0;
    }
    for (int p = 0; p < count; p++) // A is all ones plus (p + 1) I, and the solution all ones
        for (int e = 0; e < n * n; e++) {
            matrices[p][e] = e % (n + 1) == 0 ? p + 2.0f : 1.0f;
            vectors[p][e % n] += matrices[p][e];
        }

    solve<<<(count + 3) / 4, 4 * FRIT_WARP_SIZE>>>();
    if (cudaDeviceSynchronize() != cudaSuccess) return 1;

    int right = 0;
    for (int i = 0; i < count * n; i++)
        right += info[i / n] == 0 && fabsf(vectors[i / n][i % n] - 1) < 1e-4f;
    std::printf("%d of %d unknowns are right\n", right, count * n);
    return right != count * n;
}
