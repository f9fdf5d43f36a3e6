/* Vectors of three numbers, and column-major 3x3 matrices. */

FRIT_FN void PRIV(copy_array)(int count, const Real *from, Real *to)
{
    FRITI_STRAIGHT (i, 0, count)
        to[i] = from[i];
}

/* a'b. */
FRIT_FN Real FN(dot3)(const Real a[3], const Real b[3])
{
    return a[0] * b[0] + a[1] * b[1] + a[2] * b[2];
}

/* A power of two that brings a's greatest element near 1. */
FRIT_FN Real PRIV(unit_scale3)(const Real a[3])
{
    Real greatest = PRIV(max)(PRIV(abs)(a[0]), PRIV(max)(PRIV(abs)(a[1]), PRIV(abs)(a[2])));
    return PRIV(unit_scale)(greatest);
}

/* |a|. It overflows or underflows only if the result does. */
FRIT_FN Real FN(norm3)(const Real a[3])
{
    Real square = FN(dot3)(a, a), norm = PRIV(sqrt)(square);
    Mask out_of_range = (square < TINY / EPSILON) | (square > VAST);
    if (PRIV(ever)(out_of_range)) {
        Real scale = PRIV(unit_scale3)(a);
        Real scaled[3] = {scale * a[0], scale * a[1], scale * a[2]};
        norm = PRIV(select)(out_of_range, PRIV(sqrt)(FN(dot3)(scaled, scaled)) / scale, norm);
    }
    return norm;
}

/* c = a x b. */
FRIT_FN void FN(cross3)(const Real a[3], const Real b[3], Real c[3])
{
    Real product[3] = {a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2],
                       a[0] * b[1] - a[1] * b[0]};
    PRIV(copy_array)(3, product, c);
}

/* c = a + b. */
FRIT_FN void FN(add3)(const Real a[3], const Real b[3], Real c[3])
{
    FRITI_STRAIGHT (i, 0, 3)
        c[i] = a[i] + b[i];
}

/* c = a - b. */
FRIT_FN void FN(sub3)(const Real a[3], const Real b[3], Real c[3])
{
    FRITI_STRAIGHT (i, 0, 3)
        c[i] = a[i] - b[i];
}

/* b = alpha a. */
FRIT_FN void FN(scale3)(Real alpha, const Real a[3], Real b[3])
{
    FRITI_STRAIGHT (i, 0, 3)
        b[i] = alpha * a[i];
}

/* c = alpha a + b. */
FRIT_FN void FN(axpy3)(Real alpha, const Real a[3], const Real b[3], Real c[3])
{
    FRITI_STRAIGHT (i, 0, 3)
        c[i] = alpha * a[i] + b[i];
}

FRIT_FN void PRIV(negate3)(const Real a[3], Real b[3])
{
    FN(scale3)(PRIV(real)(-1), a, b);
}

/* unit = a / |a|, or zero if |a| is zero or subnormal. NaN if |a| overflows. Returns |a|. */
FRIT_FN Real FN(normalize3)(const Real a[3], Real unit[3])
{
    Real norm = FN(norm3)(a);
    FN(scale3)(PRIV(select)(norm < TINY, PRIV(real)(0), 1 / norm + 0 * norm), a, unit);
    return norm;
}

/* S = [a], the matrix with S b = a x b. */
FRIT_FN void FN(skew)(const Real a[3], Real S[9])
{
    Real zero = PRIV(real)(0);
    Real matrix[9] = {zero, a[2], -a[1], -a[2], zero, a[0], a[1], -a[0], zero};
    PRIV(copy_array)(9, matrix, S);
}

/* y = A x. */
FRIT_FN void FN(mat3_apply)(const Real A[9], const Real x[3], Real y[3])
{
    Real product[3];
    FRITI_STRAIGHT (i, 0, 3)
        product[i] = A[i] * x[0] + A[3 + i] * x[1] + A[6 + i] * x[2];
    PRIV(copy_array)(3, product, y);
}

/* y = A'x. */
FRIT_FN void FN(mat3_apply_trans)(const Real A[9], const Real x[3], Real y[3])
{
    Real product[3] = {FN(dot3)(A, x), FN(dot3)(A + 3, x), FN(dot3)(A + 6, x)};
    PRIV(copy_array)(3, product, y);
}

/* C = A B. */
FRIT_FN void FN(mat3_mul)(const Real A[9], const Real B[9], Real C[9])
{
    Real product[9];
    FRITI_STRAIGHT (j, 0, 3)
        FN(mat3_apply)(A, B + 3 * j, product + 3 * j);
    PRIV(copy_array)(9, product, C);
}

/* B = A'. */
FRIT_FN void FN(mat3_transpose)(const Real A[9], Real B[9])
{
    Real transpose[9] = {A[0], A[3], A[6], A[1], A[4], A[7], A[2], A[5], A[8]};
    PRIV(copy_array)(9, transpose, B);
}

/* Writes factor B as block (i, j) of a 6x6 matrix. */
FRIT_FN void PRIV(put_block)(Scalar factor, const Real B[9], int i, int j, Real X[36])
{
    FRITI_STRAIGHT (e, 0, 9)
        X[3 * i + e % 3 + 6 * (3 * j + e / 3)] = factor == 0 ? PRIV(real)(0) : factor * B[e];
}

/* X = [diagonal, corner; 0, diagonal], or with the corner below. */
FRIT_FN void PRIV(block_triangle)(const Real diagonal[9], const Real corner[9], frit_part part,
                                  Real X[36])
{
    PRIV(put_block)(1, diagonal, 0, 0, X);
    PRIV(put_block)(part == FRIT_LOWER, corner, 1, 0, X);
    PRIV(put_block)(part == FRIT_UPPER, corner, 0, 1, X);
    PRIV(put_block)(1, diagonal, 1, 1, X);
}
