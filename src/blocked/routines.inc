/* What the device library's routines call for their large parts (frit/blas/blocked.inc). */

/* C = alpha A B + beta C, for a square A with marks. */
static void multiply_marked(worker w, Scalar alpha, View A, View B, Scalar beta, View C)
{
    enum { DIRECTLY = 48 };
    if (A.rows <= DIRECTLY) {
        Real numbers[DIRECTLY * DIRECTLY]; /* on the stack, so no helper may see them */
        numbers[0] = 0; /* or a build without inlining warns that the view reads them */
        View whole = FN(mat)(numbers, A.rows, A.cols);
        FN(copy)(frit_thread(), A, whole);
        multiply_alone(w, (product){.alpha = alpha, .A = whole, .B = B, .beta = beta, .C = C});
        return;
    }
    int half = first_half(A.rows), rest = A.rows - half;
    View top = rows_of(B, 0, half), bottom = rows_of(B, half, rest);
    View above = rows_of(C, 0, half), below = rows_of(C, half, rest);
    View corner = FN(sub)(PRIV(as_lower)(A), half, 0, rest, half);
    multiply_marked(w, alpha, diagonal_block(A, 0, half), top, beta, above);
    multiply_marked(w, alpha, diagonal_block(A, half, rest), bottom, beta, below);
    if (A.symmetric || A.part == FRIT_LOWER) multiply(w, alpha, corner, top, 1, below);
    if (A.symmetric || A.part == FRIT_UPPER)
        multiply(w, alpha, FN(trans)(corner), bottom, 1, above);
}

bool PRIV(blocked_gemm)(const void *w, Scalar alpha, View A, View B, Scalar beta, View C)
{
    product p = {.alpha = alpha, .A = A, .B = B, .beta = beta, .C = C};
    if (p.B.part != FRIT_FULL) p = transposed(p);
    bool marked_input = p.A.part != FRIT_FULL, marked_output = p.C.part != FRIT_FULL;
    if (marked_input && (marked_output || p.B.part != FRIT_FULL || p.A.rows != p.A.cols))
        return false;
    if (marked_output && (p.C.unit || p.C.rows != p.C.cols)) return false;
    if (marked_input)
        multiply_marked(w, alpha, p.A, p.B, beta, p.C);
    else
        multiply_shared(w, p);
    return true;
}

int PRIV(blocked_trsm)(const void *w, View A, View B)
{
    return trsm(w, PRIV(triangle)(A), B);
}

int PRIV(blocked_potrf)(const void *w, View L)
{
    return potrf(w, PRIV(as_lower)(L));
}
