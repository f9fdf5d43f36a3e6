#include "peers.h"

#include <cblas.h>
#include <f77blas.h>
#include <string.h>

enum { LARGEST = 128 };

static void factor(bool f64, int n, void *L)
{
    int info;
    if (f64)
        dpotrf_("L", &n, L, &n, &info);
    else
        spotrf_("L", &n, L, &n, &info);
}

/* Two calls of trsv take less time than potrs. */
static void substitute(bool f64, int n, const void *L, enum CBLAS_TRANSPOSE how, void *x)
{
    if (f64)
        cblas_dtrsv(CblasColMajor, CblasLower, how, CblasNonUnit, n, L, n, x, 1);
    else
        cblas_strsv(CblasColMajor, CblasLower, how, CblasNonUnit, n, L, n, x, 1);
}

bool run_openblas(const problem *p)
{
    static double L[LARGEST * LARGEST];
    int n = p->n;
    if (n > LARGEST) return false;
    openblas_set_num_threads(1);
    size_t vector = (size_t)n * (p->f64 ? 8 : 4), matrix = vector * (size_t)n;
    size_t step = p->op == MATMUL || p->op == CHOLESKY ? matrix : vector;
    for (size_t i = 0; i < (size_t)p->batch; i++) {
        const void *A = (const char *)p->a + i * matrix, *b = (const char *)p->b + i * step;
        void *x = (char *)p->result + i * step;
        if (p->op == SOLVE_SPD) {
            factor(p->f64, n, memcpy(L, A, matrix));
            substitute(p->f64, n, L, CblasNoTrans, memcpy(x, b, vector));
            substitute(p->f64, n, L, CblasTrans, x);
        } else if (p->op == CHOLESKY) {
            factor(p->f64, n, memcpy(x, A, matrix));
        } else if (p->op == MATMUL && p->f64) {
            cblas_dgemm(CblasColMajor, CblasNoTrans, CblasNoTrans, n, n, n, 1, A, n, b, n, 0, x, n);
        } else if (p->op == MATMUL) {
            cblas_sgemm(CblasColMajor, CblasNoTrans, CblasNoTrans, n, n, n, 1, A, n, b, n, 0, x, n);
        } else if (p->f64) {
            cblas_dgemv(CblasColMajor, CblasNoTrans, n, n, 1, A, n, b, 1, 0, x, 1);
        } else {
            cblas_sgemv(CblasColMajor, CblasNoTrans, n, n, 1, A, n, b, 1, 0, x, 1);
        }
    }
    return true;
}
