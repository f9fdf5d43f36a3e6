#include "peers.h"

#include <cublas_v2.h>
#include <cusolverDn.h>

enum { BLAS_WORKSPACE_BYTES = 32 << 20 };

static cublasHandle_t blas;
static cusolverDnHandle_t solver;

static const float one_f32 = 1, zero_f32 = 0;
static const double one_f64 = 1, zero_f64 = 0;

void peers_open(cudaStream_t stream)
{
    if (blas) return;
    void *workspace;
    bench_cuda(cudaMalloc(&workspace, BLAS_WORKSPACE_BYTES));
    if (cublasCreate(&blas) || cublasSetStream(blas, stream) ||
        cublasSetWorkspace(blas, workspace, BLAS_WORKSPACE_BYTES) || cusolverDnCreate(&solver) ||
        cusolverDnSetStream(solver, stream))
        bench_die("cuBLAS or cuSOLVER did not start", "--no-peers does without them");
}

static bool is_f64(const peer_call *c)
{
    return c->workload->dtype == FRIT_F64;
}

static int rows(const peer_call *c, int operand)
{
    return c->workload->operand[operand].shape.rows;
}

static int cols(const peer_call *c, int operand)
{
    return c->workload->operand[operand].shape.cols;
}

static void *product(const peer_call *c)
{
    return c->copy.data[c->workload->inputs];
}

static bool cub_dot(const peer_call *c, bool block)
{
    bench_cub_dot(c->stream, block, c->workload->dtype, rows(c, 0), c->copy.data[0],
                  c->copy.data[1], product(c), (int)c->copy.items);
    return true;
}

static bool cub_warp_dot(const peer_call *c)
{
    return cub_dot(c, false);
}

static bool cub_block_dot(const peer_call *c)
{
    return cub_dot(c, true);
}

static bool gemv(const peer_call *c)
{
    int m = rows(c, 0), n = cols(c, 0), items = (int)c->copy.items;
    void *A = c->copy.data[0], *x = c->copy.data[1], *y = product(c);
    if (is_f64(c))
        return !cublasDgemvStridedBatched(blas, CUBLAS_OP_N, m, n, &one_f64, A, m, m * n, x, 1, n,
                                          &zero_f64, y, 1, m, items);
    return !cublasSgemvStridedBatched(blas, CUBLAS_OP_N, m, n, &one_f32, A, m, m * n, x, 1, n,
                                      &zero_f32, y, 1, m, items);
}

static bool gemm(const peer_call *c)
{
    int m = rows(c, 0), k = cols(c, 0), n = cols(c, 1), items = (int)c->copy.items;
    void *A = c->copy.data[0], *B = c->copy.data[1], *C = product(c);
    if (is_f64(c))
        return !cublasDgemmStridedBatched(blas, CUBLAS_OP_N, CUBLAS_OP_N, m, n, k, &one_f64, A, m,
                                          m * k, B, k, k * n, &zero_f64, C, m, m * n, items);
    return !cublasSgemmStridedBatched(blas, CUBLAS_OP_N, CUBLAS_OP_N, m, n, k, &one_f32, A, m,
                                      m * k, B, k, k * n, &zero_f32, C, m, m * n, items);
}

static bool trsm(const peer_call *c)
{
    int n = rows(c, 0), sides = cols(c, 1), items = (int)c->copy.items;
    void *L = c->pointers[0], *B = c->pointers[1];
    if (is_f64(c))
        return !cublasDtrsmBatched(blas, CUBLAS_SIDE_LEFT, CUBLAS_FILL_MODE_LOWER, CUBLAS_OP_N,
                                   CUBLAS_DIAG_NON_UNIT, n, sides, &one_f64, L, n, B, n, items);
    return !cublasStrsmBatched(blas, CUBLAS_SIDE_LEFT, CUBLAS_FILL_MODE_LOWER, CUBLAS_OP_N,
                               CUBLAS_DIAG_NON_UNIT, n, sides, &one_f32, L, n, B, n, items);
}

static bool potrf(const peer_call *c)
{
    int n = rows(c, 0), items = (int)c->copy.items, *info = c->copy.info;
    void *A = c->pointers[0];
    if (is_f64(c))
        return !cusolverDnDpotrfBatched(solver, CUBLAS_FILL_MODE_LOWER, n, A, n, info, items);
    return !cusolverDnSpotrfBatched(solver, CUBLAS_FILL_MODE_LOWER, n, A, n, info, items);
}

static bool potrs(const peer_call *c)
{
    int n = rows(c, 0), items = (int)c->copy.items, *info = c->copy.info;
    void *L = c->pointers[0], *b = c->pointers[1];
    if (is_f64(c))
        return !cusolverDnDpotrsBatched(solver, CUBLAS_FILL_MODE_LOWER, n, 1, L, n, b, n, info,
                                        items);
    return !cusolverDnSpotrsBatched(solver, CUBLAS_FILL_MODE_LOWER, n, 1, L, n, b, n, info, items);
}

static bool posv(const peer_call *c)
{
    return potrf(c) && potrs(c);
}

const peer peers[] = {
    {"dot", "column-major", "CUB's warp reduction", cub_warp_dot, BENCH_CUB_WARP},
    {"dot", "column-major", "CUB's block reduction", cub_block_dot, BENCH_CUB_BLOCK},
    {"gemv", "column-major", "cuBLAS", gemv, BENCH_VENDOR},
    {"gemm", "column-major", "cuBLAS", gemm, BENCH_VENDOR},
    {"trsv", "column-major in-place", "cuBLAS", trsm, BENCH_VENDOR},
    {"trsm", "column-major in-place", "cuBLAS", trsm, BENCH_VENDOR},
    {"potrf", "column-major in-place", "cuSOLVER", potrf, BENCH_VENDOR},
    {"potrs", "column-major in-place", "cuSOLVER", potrs, BENCH_VENDOR, .one_side = true},
    {"posv", "column-major in-place", "cuSOLVER", posv, BENCH_VENDOR, .one_side = true},
    {NULL},
};
