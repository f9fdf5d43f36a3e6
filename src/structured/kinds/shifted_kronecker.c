/* The inverse of K + s I, for a Kronecker product K of symmetric factors. With Q and L the
 * Kronecker products of the factors' eigenvectors and eigenvalues, it is Q (L + s I)^-1 Q'. */
#include "factors.h"
#include "structured/backend/symmetric.h"

/* The largest order of a structured factor that is written out to find its eigenpairs: 0.5 GiB in
 * f64. With a larger one there is no direct route. */
enum { LARGEST_WRITTEN_OUT = 8192 };

/* A factor of order n counts as symmetric if it is so within this many times sqrt(n) units of
 * roundoff. Its antisymmetric part then changes the determinant only in the second order. */
enum { ASYMMETRY_UNITS = 32 };

/* A factor's eigenvalues have errors in proportion to the greatest. A dense LU does far better if
 * the diagonals span more than this, as they do in mixed units, so the inverse is then tested. */
enum { HARMLESS_GRADING = 64 };

/* `vectors` is NULL if there are none. `grading` is the product of the factors' grading_of. */
typedef struct {
    frit_op *vectors;
    friti_panel values;
    double grading;
} eigenpairs;

/* The ratio of the largest element on A's diagonal to the smallest, which may be infinite. */
static double grading_of(friti_job *job, friti_panel A)
{
    friti_panel diagonal = A;
    diagonal.rows = 1;
    diagonal.ld = A.ld + 1;
    friti_summary sizes = friti_summarize(job, diagonal);
    return sizes.largest > 0 ? sizes.largest / sizes.smallest : 1;
}

/* Writes the eigenpairs of A's symmetric part. Returns false if A is not close to that. */
static bool diagonalize(friti_job *job, friti_panel A, bool symmetric, friti_panel vectors,
                        friti_panel values)
{
    double size = friti_summarize(job, A).largest;
    if (isnan(size)) friti_job_fail(job, FRIT_ERROR_SINGULAR, "a Kronecker factor is not finite");
    double allowed = ASYMMETRY_UNITS * sqrt((double)A.rows) * friti_roundoff(A.dtype) * size;
    if (job->status || (!symmetric && friti_largest_difference(job, A, A, true) > allowed))
        return false;

    /* Near 1, the squares that the library forms stay in range. The scale is a power of two, and
     * both it and its reciprocal are normal numbers of the type. */
    int limit = A.dtype == FRIT_F64 ? 1000 : 120;
    double scale = size > 0 ? ldexp(1, MAX(-limit, MIN(ilogb(size), limit))) : 1;
    friti_combine(job, 0.5 / scale, A, 0, vectors);
    friti_transpose(job, 0.5 / scale, A, 1, vectors);
    friti_eigenpairs(job, vectors, values);
    friti_rescale(job, scale, values);
    return !job->status;
}

/* The Kronecker product of two columns. The first may be empty, and then stands for a 1. */
static friti_panel multiply_values(friti_job *job, friti_panel first, friti_panel second)
{
    if (first.rows == 0) return second;
    friti_panel product = friti_panel_new(job, first.dtype, second.rows, first.rows);
    friti_on(job)->gemm(
        job, &(friti_gemm){.transpose_b = true, .alpha = 1, .A = second, .B = first, .C = product});
    return friti_panel_at(product.data, first.dtype, first.rows * second.rows, 1);
}

static eigenpairs of_dense_factors(friti_job *job, const frit_op *K)
{
    friti_panel vectors = friti_panel_new(job, K->dtype, K->numbers[0].rows, 1), product = {0};
    double grading = 1;
    for (int64_t k = 0; k < K->integer_counts[0]; k++) {
        friti_panel factor = friti_kronecker_factor(K, K->numbers[0], k);
        friti_panel values = friti_panel_new(job, K->dtype, K->integers[0][k], 1);
        if (!diagonalize(job, factor, K->symmetric, friti_kronecker_factor(K, vectors, k), values))
            return (eigenpairs){0};
        product = multiply_values(job, product, values);
        grading *= grading_of(job, factor);
    }
    return (eigenpairs){friti_kronecker_like(job, K, vectors), product, grading};
}

static eigenpairs of_any_operator(friti_job *job, frit_op *A)
{
    int64_t n = A->rows;
    bool dense = A->kind == &friti_kind_dense;
    if (!dense && n > LARGEST_WRITTEN_OUT) return (eigenpairs){0};
    friti_panel matrix = A->numbers[0], values = friti_panel_new(job, A->dtype, n, 1);
    frit_op *Q = friti_dense_room(job, A->dtype, n, n);
    if (!Q) return (eigenpairs){0};
    if (!dense) {
        friti_panel unit = Q->numbers[0];
        matrix = friti_panel_new(job, A->dtype, n, n);
        friti_elements(job, FRITI_UNIT_VECTOR, (friti_use){.alpha = 1, .Y = unit}, NULL, 0);
        friti_apply(job, A, (friti_use){false, 1, unit, 0, matrix});
    }
    if (!diagonalize(job, matrix, A->symmetric, Q->numbers[0], values)) return (eigenpairs){0};
    return (eigenpairs){Q, values, grading_of(job, matrix)};
}

static eigenpairs eigenpairs_of(friti_job *job, frit_op *A)
{
    if (A->kind == &friti_kind_kronecker) return of_dense_factors(job, A);
    if (friti_is_diagonal(A)) {
        friti_panel ones = friti_panel_new(job, A->dtype, A->rows, 1);
        friti_panel values = friti_panel_new(job, A->dtype, A->rows, 1);
        friti_add_constant(job, 1, 0, ones);
        friti_apply(job, A, (friti_use){false, 1, ones, 0, values});
        return (eigenpairs){friti_identity(job, A->dtype, A->rows, 1), values, 1};
    }
    if (A->kind != &friti_kind_kronecker_of) return of_any_operator(job, A);

    frit_op *vectors[FRITI_MAX_KRONECKER_FACTORS];
    friti_panel product = {0};
    double grading = 1;
    for (int64_t k = 0; k < A->part_count; k++) {
        eigenpairs factor = eigenpairs_of(job, A->parts[k]);
        if (!(vectors[k] = factor.vectors)) return (eigenpairs){0};
        product = multiply_values(job, product, factor.values);
        grading *= factor.grading;
    }
    return (eigenpairs){friti_kronecker_of(job, A->part_count, vectors), product, grading};
}

/* K keeps them as its state, so that they serve every shift. NULL once the job has failed. */
static const eigenpairs *kept_eigenpairs(friti_job *job, frit_op *K)
{
    if (K->state) return K->state;
    eigenpairs found = eigenpairs_of(job, K);
    eigenpairs *kept = friti_host_memory(job, &K->owned, 1, sizeof *kept);
    if (kept && found.vectors) {
        void *values =
            friti_upload(job, &K->owned, found.values.data, K->rows, friti_width(K->dtype));
        kept->values = friti_panel_at(values, K->dtype, K->rows, 1);
        kept->vectors = friti_hold(job, K, found.vectors);
        kept->grading = found.grading;
    }
    return K->state = job->status ? NULL : kept;
}

frit_op *friti_shifted_kronecker_inverse(friti_job *job, frit_op *K, double shift,
                                         friti_determinant *det)
{
    const eigenpairs *pairs = kept_eigenpairs(job, K);
    frit_op *L = pairs && pairs->vectors ? friti_diagonal_room(job, K->dtype, K->rows) : NULL;
    if (!L) return NULL;
    friti_add_constant(job, shift, 0, L->numbers[0]);
    friti_combine(job, 1, pairs->values, 1, L->numbers[0]);

    frit_op *L_inverse = friti_inverse(job, L), *Q = pairs->vectors;
    if (job->status == FRIT_ERROR_SINGULAR)
        friti_set_error("the shifted Kronecker product is singular");
    friti_determinant_times(det, L->det, 1);
    frit_op *inverse =
        friti_lazy_product(job, Q, friti_lazy_product(job, L_inverse, friti_lazy_adjoint(job, Q)));
    if (inverse) inverse->stable = pairs->grading <= HARMLESS_GRADING;
    return inverse;
}
