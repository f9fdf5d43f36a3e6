/* Levels 2 and 3. A transposed operand is a row-major one. scope.inc explains the capitals. */

/* ---- Every scope ---- */

template <typename T, CONSTANT(unsigned m, unsigned n) bool TRANSPOSE = false,
          bool ROW_MAJOR = false, bool TRAILING_SYNC = true>
FRIT_FN void gemv(GIVEN(unsigned m, unsigned n) T alpha, const T *A, const T *x, T beta, T *y GROUP)
{
    friti::gemv(TEAM, alpha, friti::trans_if(TRANSPOSE, MAT(A, m, n, ROW_MAJOR)), x, beta, y);
}

template <typename T, CONSTANT(unsigned m, unsigned n) bool TRANSPOSE = false,
          bool ROW_MAJOR = false, bool TRAILING_SYNC = true>
FRIT_FN void gemv(GIVEN(unsigned m, unsigned n) T alpha, const T *A, const T *x, T *y GROUP)
{
    friti::gemv(TEAM, alpha, friti::trans_if(TRANSPOSE, MAT(A, m, n, ROW_MAJOR)), x, T(0), y);
}

template <typename T, CONSTANT(unsigned m, unsigned n, unsigned k) bool TRANSPOSE_A = false,
          bool TRANSPOSE_B = false, bool ROW_MAJOR_C = false, bool TRAILING_SYNC = true>
FRIT_FN void gemm(GIVEN(unsigned m, unsigned n, unsigned k) T alpha, const T *A, const T *B, T beta,
                  T *C GROUP)
{
    frit_gemm(friti::for_product(TEAM), alpha, MAT(A, m, k, TRANSPOSE_A), MAT(B, k, n, TRANSPOSE_B),
              beta, MAT(C, m, n, ROW_MAJOR_C));
}

template <typename T, CONSTANT(unsigned m, unsigned n, unsigned k) bool TRANSPOSE_A = false,
          bool TRANSPOSE_B = false, bool ROW_MAJOR_C = false, bool TRAILING_SYNC = true>
FRIT_FN void gemm(GIVEN(unsigned m, unsigned n, unsigned k) T alpha, const T *A, const T *B,
                  T *C GROUP)
{
    frit_gemm(friti::for_product(TEAM), alpha, MAT(A, m, k, TRANSPOSE_A), MAT(B, k, n, TRANSPOSE_B),
              T(0), MAT(C, m, n, ROW_MAJOR_C));
}

template <typename T, CONSTANT(unsigned n, unsigned nrhs) FillMode FILL = FillMode::Lower,
          Diag DIAG = Diag::NonUnit, bool TRANSPOSE = false, bool TRAILING_SYNC = true>
FRIT_FN void trsm(GIVEN(unsigned n, unsigned nrhs) const T *A, T *B GROUP)
{
    frit_trsm(TEAM, friti::triangle(MAT(A, n, n), FILL, DIAG, TRANSPOSE), MAT(B, n, nrhs));
}

/* ---- All but groups ---- */

#if !IN('g')
template <typename T, CONSTANT(unsigned n) FillMode FILL = FillMode::Lower,
          Diag DIAG = Diag::NonUnit, bool TRANSPOSE = false, bool TRAILING_SYNC = true>
FRIT_FN void trsv(GIVEN(unsigned n) const T *A, T *x)
{
    frit_trsv(TEAM, friti::triangle(MAT(A, n, n), FILL, DIAG, TRANSPOSE), VEC(x, n));
}

template <typename T, CONSTANT(unsigned n, unsigned k) FillMode FILL = FillMode::Full,
          bool TRANSPOSE = false, bool ROW_MAJOR = false, bool TRAILING_SYNC = true>
FRIT_FN void syrk(GIVEN(unsigned n, unsigned k) T alpha, const T *A, T beta, T *C)
{
    friti::syrk(TEAM, alpha, MAT(A, n, k, TRANSPOSE != ROW_MAJOR), beta, MAT(C, n, n, ROW_MAJOR),
                FILL);
}

template <typename T, CONSTANT(unsigned n, unsigned k) FillMode FILL = FillMode::Full,
          bool TRANSPOSE = false, bool ROW_MAJOR = false, bool TRAILING_SYNC = true>
FRIT_FN void syrk(GIVEN(unsigned n, unsigned k) T alpha, const T *A, T *C)
{
    friti::syrk(TEAM, alpha, MAT(A, n, k, TRANSPOSE != ROW_MAJOR), T(0), MAT(C, n, n, ROW_MAJOR),
                FILL);
}

template <typename T, CONSTANT(unsigned n, unsigned k) FillMode FILL = FillMode::Full,
          bool TRANSPOSE = false, bool ROW_MAJOR = false, bool TRAILING_SYNC = true>
FRIT_FN void syr2k(GIVEN(unsigned n, unsigned k) T alpha, const T *A, const T *B, T beta, T *C)
{
    friti::syr2k(TEAM, alpha, MAT(A, n, k, TRANSPOSE != ROW_MAJOR),
                 MAT(B, n, k, TRANSPOSE != ROW_MAJOR), beta, MAT(C, n, n, ROW_MAJOR), FILL);
}

template <typename T, CONSTANT(unsigned n, unsigned k) FillMode FILL = FillMode::Full,
          bool TRANSPOSE = false, bool ROW_MAJOR = false, bool TRAILING_SYNC = true>
FRIT_FN void syr2k(GIVEN(unsigned n, unsigned k) T alpha, const T *A, const T *B, T *C)
{
    friti::syr2k(TEAM, alpha, MAT(A, n, k, TRANSPOSE != ROW_MAJOR),
                 MAT(B, n, k, TRANSPOSE != ROW_MAJOR), T(0), MAT(C, n, n, ROW_MAJOR), FILL);
}
#endif

/* ---- All but threads. frit decides for itself when lanes share a sum. ---- */

#if FIXED && !IN('t')
template <typename T, unsigned m, unsigned n, unsigned k, bool TRANSPOSE_A = false,
          bool TRANSPOSE_B = false, bool ROW_MAJOR_C = false, bool TRAILING_SYNC = true>
FRIT_FN void gemm_reduced(T alpha, const T *A, const T *B, T beta, T *C GROUP)
{
    frit_gemm(friti::for_product(TEAM), alpha, MAT(A, m, k, TRANSPOSE_A), MAT(B, k, n, TRANSPOSE_B),
              beta, MAT(C, m, n, ROW_MAJOR_C));
}

template <typename T, unsigned m, unsigned n, unsigned k, bool TRANSPOSE_A = false,
          bool TRANSPOSE_B = false, bool ROW_MAJOR_C = false, bool TRAILING_SYNC = true>
FRIT_FN void gemm_reduced(T alpha, const T *A, const T *B, T *C GROUP)
{
    frit_gemm(friti::for_product(TEAM), alpha, MAT(A, m, k, TRANSPOSE_A), MAT(B, k, n, TRANSPOSE_B),
              T(0), MAT(C, m, n, ROW_MAJOR_C));
}

template <typename T, unsigned m, unsigned n, bool TRANSPOSE = false, bool TRAILING_SYNC = true>
FRIT_FN void gemv_reduced(T alpha, const T *A, const T *x, T beta, T *y GROUP)
{
    friti::gemv(TEAM, alpha, friti::trans_if(TRANSPOSE, MAT(A, m, n)), x, beta, y);
}

template <typename T, unsigned m, unsigned n, bool TRANSPOSE = false, bool TRAILING_SYNC = true>
FRIT_FN void gemv_reduced(T alpha, const T *A, const T *x, T *y GROUP)
{
    friti::gemv(TEAM, alpha, friti::trans_if(TRANSPOSE, MAT(A, m, n)), x, T(0), y);
}

template <typename T, unsigned m, unsigned n, bool TRANSPOSE = false, bool TRAILING_SYNC = true>
FRIT_FN void syrk_reduced(T alpha, const T *A, T beta, T *C GROUP)
{
    auto X = friti::trans_if(TRANSPOSE, MAT(A, m, n));
    friti::syrk(TEAM, alpha, X, beta, MAT(C, X.rows, X.rows), FillMode::Full);
}

template <typename T, unsigned m, unsigned n, bool TRANSPOSE = false, bool TRAILING_SYNC = true>
FRIT_FN void syrk_reduced(T alpha, const T *A, T *C GROUP)
{
    auto X = friti::trans_if(TRANSPOSE, MAT(A, m, n));
    friti::syrk(TEAM, alpha, X, T(0), MAT(C, X.rows, X.rows), FillMode::Full);
}
#endif

/* ---- Blocks and groups ---- */

#if IN('b') || IN('g')
template <typename T, CONSTANT(unsigned m, unsigned n) bool TRAILING_SYNC = true>
FRIT_FN void ger(GIVEN(unsigned m, unsigned n) T alpha, const T *x, const T *y, T *A GROUP)
{
    frit_ger(friti::for_product(TEAM), alpha, VEC(x, m), VEC(y, n), MAT(A, m, n));
}
#endif

/* ---- Blocks ---- */

#if IN('b')
template <typename T, CONSTANT(unsigned n) FillMode FILL = FillMode::Lower,
          Diag DIAG = Diag::NonUnit, bool TRANSPOSE = false, bool TRAILING_SYNC = true>
FRIT_FN void trmv(GIVEN(unsigned n) const T *A, const T *x, T *y)
{
    friti::gemv(TEAM, T(1), friti::triangle(MAT(A, n, n), FILL, DIAG, TRANSPOSE), x, T(0), y);
}

/* An x that is not const selects the product in place. */
template <typename T, CONSTANT(unsigned n) FillMode FILL = FillMode::Lower,
          Diag DIAG = Diag::NonUnit, bool TRANSPOSE = false, bool TRAILING_SYNC = true>
FRIT_FN void trmv(GIVEN(unsigned n) const T *A, T *x, T *)
{
    frit_trmv(TEAM, friti::triangle(MAT(A, n, n), FILL, DIAG, TRANSPOSE), VEC(x, n));
}

template <typename T, CONSTANT(unsigned n, unsigned m) FillMode FILL = FillMode::Lower,
          Diag DIAG = Diag::NonUnit, bool TRANSPOSE = false, bool TRAILING_SYNC = true>
FRIT_FN void trmm(GIVEN(unsigned n, unsigned m) T alpha, const T *A, const T *B, T *C)
{
    frit_gemm(friti::for_product(TEAM), alpha, friti::triangle(MAT(A, n, n), FILL, DIAG, TRANSPOSE),
              MAT(B, n, m), T(0), MAT(C, n, m));
}

template <typename T, CONSTANT(unsigned n, unsigned m) FillMode FILL = FillMode::Lower,
          bool TRAILING_SYNC = true>
FRIT_FN void symm(GIVEN(unsigned n, unsigned m) T alpha, const T *A, const T *B, T beta, T *C)
{
    frit_symm(friti::for_product(TEAM), alpha, friti::part(MAT(A, n, n), FILL), MAT(B, n, m), beta,
              MAT(C, n, m));
}

template <typename T, CONSTANT(unsigned n, unsigned m) FillMode FILL = FillMode::Lower,
          bool TRAILING_SYNC = true>
FRIT_FN void symm(GIVEN(unsigned n, unsigned m) T alpha, const T *A, const T *B, T *C)
{
    frit_symm(friti::for_product(TEAM), alpha, friti::part(MAT(A, n, n), FILL), MAT(B, n, m), T(0),
              MAT(C, n, m));
}

template <typename T, CONSTANT(unsigned m, unsigned n) bool RIGHT = false,
          bool TRAILING_SYNC = true>
FRIT_FN void dimm(GIVEN(unsigned m, unsigned n) T alpha, const T *d, const T *B, T *C)
{
    frit_dgmm(TEAM, alpha, VEC(d, RIGHT ? n : m), friti::trans_if(RIGHT, MAT(B, m, n)),
              friti::trans_if(RIGHT, MAT(C, m, n)));
}

#if FIXED
template <typename T, unsigned m, unsigned n, unsigned pitch = m, bool TRAILING_SYNC = true>
FRIT_FN void gemv_strided(T alpha, const T *A, const T *x, T beta, T *y)
{
    friti::gemv(TEAM, alpha, friti::pitched(A, m, n, pitch), x, beta, y);
}

template <typename T, unsigned m, unsigned n, unsigned pitch = m, bool TRAILING_SYNC = true>
FRIT_FN void gemv_strided(T alpha, const T *A, const T *x, T *y)
{
    friti::gemv(TEAM, alpha, friti::pitched(A, m, n, pitch), x, T(0), y);
}

template <typename T, unsigned m, unsigned n, unsigned k, unsigned a_pitch = m,
          unsigned b_pitch = k, bool TRAILING_SYNC = true>
FRIT_FN void gemm_strided(T alpha, const T *A, const T *B, T beta, T *C)
{
    frit_gemm(friti::for_product(TEAM), alpha, friti::pitched(A, m, k, a_pitch),
              friti::pitched(B, k, n, b_pitch), beta, MAT(C, m, n));
}

template <typename T, unsigned m, unsigned n, unsigned k, unsigned a_pitch = m,
          unsigned b_pitch = k, bool TRAILING_SYNC = true>
FRIT_FN void gemm_strided(T alpha, const T *A, const T *B, T *C)
{
    frit_gemm(friti::for_product(TEAM), alpha, friti::pitched(A, m, k, a_pitch),
              friti::pitched(B, k, n, b_pitch), T(0), MAT(C, m, n));
}

template <typename T, unsigned m, unsigned n, unsigned pitch = m, bool FUSE_SCALED_ADD = false,
          bool TRANSPOSE = false, bool ATOMIC_Y = false, typename Index = int,
          bool TRAILING_SYNC = true>
FRIT_FN void gemv_segmented(unsigned count, const Index *a_at, const Index *x_at, const Index *y_at,
                            const T *A, const T *x, T *y, T alpha, T beta,
                            const Index *s_at = nullptr, const T *S = nullptr,
                            const T *scalar = nullptr)
{
    static_assert(!(FUSE_SCALED_ADD && ATOMIC_Y),
                  "gemv_segmented takes FUSE_SCALED_ADD or ATOMIC_Y");
    constexpr int rows = TRANSPOSE ? n : m, cols = TRANSPOSE ? m : n;
    friti::by_crews(
        TEAM, count, friti::crew_width(INNER, ATOMIC_Y, rows), [&](frit_team crew, int p) {
            auto Ap = friti::pitched(A + a_at[p], rows, cols, pitch, TRANSPOSE),
                 yp = VEC(y + y_at[p], rows);
            friti::crew_gemm(crew, ATOMIC_Y, alpha, Ap, VEC(x + x_at[p], cols), beta, yp);
            if (FUSE_SCALED_ADD) frit_axpy(crew, scalar[p], VEC(S + s_at[p], rows), yp);
        });
}

template <typename T, unsigned m, unsigned n, unsigned pitch = m, bool FUSE_SCALED_ADD = false,
          bool TRANSPOSE = false, bool ATOMIC_Y = false, typename Index = int,
          bool TRAILING_SYNC = true>
FRIT_FN void gemv_segmented(unsigned count, const Index *a_at, const Index *x_at, const Index *y_at,
                            const T *A, const T *x, T *y, T alpha, const Index *s_at = nullptr,
                            const T *S = nullptr, const T *scalar = nullptr)
{
    gemv_segmented<T, m, n, pitch, FUSE_SCALED_ADD, TRANSPOSE, ATOMIC_Y, Index, TRAILING_SYNC>(
        count, a_at, x_at, y_at, A, x, y, alpha, T(0), s_at, S, scalar);
}

template <typename T, unsigned n = 4, bool TRANSPOSE_A = false, bool TRANSPOSE_B = false,
          bool ATOMIC_C = false, typename Index = int, bool TRAILING_SYNC = true>
FRIT_FN void gemm_batched_indexed(unsigned count, const Index *a, const Index *b, const Index *c,
                                  const T *A, const T *B, T *C)
{
    friti::by_crews(
        TEAM, count, friti::crew_width(INNER, ATOMIC_C, n * n), [&](frit_team crew, int p) {
            friti::crew_gemm(crew, ATOMIC_C, T(1), MAT(A + a[p] * n * n, n, n, TRANSPOSE_A),
                             MAT(B + b[p] * n * n, n, n, TRANSPOSE_B), T(0),
                             MAT(C + c[p] * n * n, n, n));
        });
}
#else
template <typename T, int TILE = 8>
FRIT_FN void gemm_tiled(unsigned m, unsigned n, unsigned k, T alpha, const T *A, const T *B, T beta,
                        T *C, T *, T *)
{
    frit_gemm(INNER, alpha, MAT(A, m, k), MAT(B, k, n), beta, MAT(C, m, n));
}

template <typename T, int TILE = 8>
FRIT_FN void gemm_dispatch(unsigned m, unsigned n, unsigned k, T alpha, const T *A, const T *B,
                           T beta, T *C, T * = nullptr, T * = nullptr)
{
    frit_gemm(INNER, alpha, MAT(A, m, k), MAT(B, k, n), beta, MAT(C, m, n));
}
#endif
#endif
