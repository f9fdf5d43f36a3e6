#include "peers.h"

#include <cublas_v2.h>
#include <cusolverDn.h>
#include <stdlib.h>

enum { BLAS_WORKSPACE_BYTES = 32 << 20 };

static cublasHandle_t blas;
static cusolverDnHandle_t solver;

/* With their defaults, the Jacobi solvers sort and iterate to machine precision. */
static syevjInfo_t syevj_options;
static gesvdjInfo_t gesvdj_options;
static cusolverDnParams_t syev_options;

static bench_buffer work, spent;
static int work_numbers;
static size_t work_bytes, host_bytes;
static void *host_work;

static const float one_f32 = 1, zero_f32 = 0;
static const double one_f64 = 1, zero_f64 = 0;

void peers_open(cudaStream_t stream)
{
    if (blas) return;
    void *workspace;
    bench_cuda(cudaMalloc(&workspace, BLAS_WORKSPACE_BYTES));
    if (cublasCreate(&blas) || cublasSetStream(blas, stream) ||
        cublasSetWorkspace(blas, workspace, BLAS_WORKSPACE_BYTES) || cusolverDnCreate(&solver) ||
        cusolverDnSetStream(solver, stream) || cusolverDnCreateSyevjInfo(&syevj_options) ||
        cusolverDnCreateGesvdjInfo(&gesvdj_options) || cusolverDnCreateParams(&syev_options))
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

static bool gesv(const peer_call *c)
{
    int n = rows(c, 0), items = (int)c->copy.items, *pivots = c->copy.data[4], refused = 0;
    void *A = c->pointers[0], *b = c->pointers[1];
    if (is_f64(c))
        return !cublasDgetrfBatched(blas, n, A, n, pivots, c->copy.info, items) &&
               !cublasDgetrsBatched(blas, CUBLAS_OP_N, n, 1, A, n, pivots, b, n, &refused, items);
    return !cublasSgetrfBatched(blas, n, A, n, pivots, c->copy.info, items) &&
           !cublasSgetrsBatched(blas, CUBLAS_OP_N, n, 1, A, n, pivots, b, n, &refused, items);
}

static bool geqrf(const peer_call *c)
{
    int n = rows(c, 0), items = (int)c->copy.items, refused = 0;
    void *A = c->pointers[0], *tau = c->pointers[2];
    if (is_f64(c)) return !cublasDgeqrfBatched(blas, n, n, A, n, tau, &refused, items);
    return !cublasSgeqrfBatched(blas, n, n, A, n, tau, &refused, items);
}

/* ---- Eigenpairs and the SVD. A query that fails leaves no workspace, and the call is refused ----
 */

#define VECTORS_FROM_LOWER CUSOLVER_EIG_MODE_VECTOR, CUBLAS_FILL_MODE_LOWER

static void begin_syevj(const peer_call *c)
{
    int n = rows(c, 0), items = (int)c->copy.items;
    void *A = c->copy.data[0], *w = c->copy.data[1];
    work_numbers = 0;
    if (is_f64(c))
        cusolverDnDsyevjBatched_bufferSize(solver, VECTORS_FROM_LOWER, n, A, n, w, &work_numbers,
                                           syevj_options, items);
    else
        cusolverDnSsyevjBatched_bufferSize(solver, VECTORS_FROM_LOWER, n, A, n, w, &work_numbers,
                                           syevj_options, items);
    bench_reserve(c->stream, &work, (size_t)work_numbers * sizeof(double));
}

static bool syevj(const peer_call *c)
{
    int n = rows(c, 0), items = (int)c->copy.items, *info = c->copy.info;
    void *A = c->copy.data[0], *w = c->copy.data[1], *space = work.data;
    if (is_f64(c))
        return !cusolverDnDsyevjBatched(solver, VECTORS_FROM_LOWER, n, A, n, w, space, work_numbers,
                                        info, syevj_options, items);
    return !cusolverDnSsyevjBatched(solver, VECTORS_FROM_LOWER, n, A, n, w, space, work_numbers,
                                    info, syevj_options, items);
}

static void begin_syev(const peer_call *c)
{
    int n = rows(c, 0);
    cudaDataType type = is_f64(c) ? CUDA_R_64F : CUDA_R_32F;
    work_bytes = host_bytes = 0;
    cusolverDnXsyevBatched_bufferSize(solver, syev_options, VECTORS_FROM_LOWER, n, type,
                                      c->copy.data[0], n, type, c->copy.data[1], type, &work_bytes,
                                      &host_bytes, c->copy.items);
    bench_reserve(c->stream, &work, work_bytes);
    host_work = realloc(host_work, host_bytes + 1);
    if (!host_work) bench_die("XsyevBatched", "out of memory");
}

static bool syev(const peer_call *c)
{
    int n = rows(c, 0);
    cudaDataType type = is_f64(c) ? CUDA_R_64F : CUDA_R_32F;
    return !cusolverDnXsyevBatched(solver, syev_options, VECTORS_FROM_LOWER, n, type,
                                   c->copy.data[0], n, type, c->copy.data[1], type, work.data,
                                   work_bytes, host_work, host_bytes, c->copy.info, c->copy.items);
}

/* gesvdj destroys its matrices, so it gets a copy. */
static void restore_gesvdj(const peer_call *c)
{
    size_t bytes = (size_t)c->copy.items * friti_slot_bytes(c->workload, 0);
    bench_reserve(c->stream, &spent, bytes);
    bench_cuda(
        cudaMemcpyAsync(spent.data, c->copy.data[0], bytes, cudaMemcpyDeviceToDevice, c->stream));
}

static void begin_gesvdj(const peer_call *c)
{
    int n = rows(c, 0), items = (int)c->copy.items;
    void *A = c->copy.data[0], *U = c->copy.data[1], *s = c->copy.data[2], *V = c->copy.data[3];
    work_numbers = 0;
    if (is_f64(c))
        cusolverDnDgesvdjBatched_bufferSize(solver, CUSOLVER_EIG_MODE_VECTOR, n, n, A, n, s, U, n,
                                            V, n, &work_numbers, gesvdj_options, items);
    else
        cusolverDnSgesvdjBatched_bufferSize(solver, CUSOLVER_EIG_MODE_VECTOR, n, n, A, n, s, U, n,
                                            V, n, &work_numbers, gesvdj_options, items);
    bench_reserve(c->stream, &work, (size_t)work_numbers * sizeof(double));
    restore_gesvdj(c);
}

static bool gesvdj(const peer_call *c)
{
    int n = rows(c, 0), items = (int)c->copy.items, *info = c->copy.info;
    void *A = spent.data, *U = c->copy.data[1], *s = c->copy.data[2], *V = c->copy.data[3];
    void *space = work.data;
    if (is_f64(c))
        return !cusolverDnDgesvdjBatched(solver, CUSOLVER_EIG_MODE_VECTOR, n, n, A, n, s, U, n, V,
                                         n, space, work_numbers, info, gesvdj_options, items);
    return !cusolverDnSgesvdjBatched(solver, CUSOLVER_EIG_MODE_VECTOR, n, n, A, n, s, U, n, V, n,
                                     space, work_numbers, info, gesvdj_options, items);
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
    {"getrf_getrs", "column-major in-place", "cuBLAS", gesv, BENCH_VENDOR, .one_side = true},
    {"geqrf", "column-major in-place", "cuBLAS", geqrf, BENCH_VENDOR},
    {"syev", "column-major in-place", "syevjBatched", syevj, BENCH_VENDOR, .eager = true,
     .begin = begin_syevj},
    {"syev", "column-major in-place", "XsyevBatched", syev, BENCH_VENDOR, .eager = true,
     .begin = begin_syev},
    {"gesvd", "column-major", "gesvdjBatched", gesvdj, BENCH_VENDOR, .eager = true,
     .begin = begin_gesvdj, .restore = restore_gesvdj},
    {"riccati_fused", "column-major", "separate kernels", bench_separate, BENCH_SEPARATE,
     .begin = bench_separate_begin, .end = bench_separate_end},
    {NULL},
};
