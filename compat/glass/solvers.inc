/* Factorisations, inverses and eigenproblems. scope.inc explains the capitals. */

/* ---- Every scope ---- */

template <typename T, CONSTANT(unsigned n) bool CHECK = false, bool TRAILING_SYNC = true>
FRIT_FN void potrf(GIVEN(unsigned n) T *A GROUP, int *fail = nullptr)
{
    auto L = MAT(A, n, n);
    friti::report(TEAM, CHECK, FRITI_SOLVER::potrf_into(TEAM, L, L), fail);
}

template <typename T, CONSTANT(unsigned n) bool TRAILING_SYNC = true>
FRIT_FN void inv(GIVEN(unsigned n) T *AI, T *s GROUP)
{
    friti::inv<FIXED>(TEAM, n, AI, s);
}

/* ---- All but groups ---- */

#if !IN('g')
#if FIXED
/* These have no flag, which would be taken for a count of right-hand sides. */
template <typename T, unsigned n> FRIT_FN void posv(T *A, T *x)
{
    int info = FRITI_SOLVER::posv_column(INNER, MAT(A, n, n), VEC(x, n));
    friti::invalidate_on_failure(INNER, info, VEC(x, n));
}

template <typename T, unsigned n> FRIT_FN void potrs(const T *L, T *x)
{
    FRITI_SOLVER::potrs_into(INNER, MAT(L, n, n), VEC(x, n), VEC(x, n));
}
#else
template <typename T, bool TRAILING_SYNC = true> FRIT_FN void posv(unsigned n, T *A, T *x)
{
    int info = FRITI_SOLVER::posv_column(TEAM, MAT(A, n, n), VEC(x, n));
    friti::invalidate_on_failure(TEAM, info, VEC(x, n));
}

template <typename T, bool TRAILING_SYNC = true> FRIT_FN void potrs(unsigned n, const T *L, T *x)
{
    FRITI_SOLVER::potrs_into(TEAM, MAT(L, n, n), VEC(x, n), VEC(x, n));
}
#endif

template <typename T, CONSTANT(unsigned n, unsigned nrhs) bool REGULARIZE = false,
          bool CHECK = false, bool REG_DIAG = false, bool TRAILING_SYNC = true>
FRIT_FN void posv(GIVEN(unsigned n, unsigned nrhs) T *A, T *B, T rho = 0, int *fail = nullptr)
{
    auto S = MAT(A, n, n), X = MAT(B, n, nrhs);
    frit_regularization shift = REG_DIAG ? FRIT_SHIFT_DIAGONAL : FRIT_SHIFT_IDENTITY;
    int info;
    if (REGULARIZE) {
        info = FRITI_SOLVER::posv_regularized(TEAM, S, X, rho, shift);
    } else if (nrhs == 1) {
        info = FRITI_SOLVER::posv_column(TEAM, S, X);
    } else { /* as two calls, which compile much sooner than frit_posv's one */
        info = FRITI_SOLVER::potrf_into(INNER, S, S);
        if (info == 0) info = FRITI_SOLVER::potrs_into(TEAM, S, X, X);
    }
    friti::report(TEAM, CHECK, info, fail, X);
}

template <typename T, CONSTANT(unsigned n, unsigned nrhs) bool TRAILING_SYNC = true>
FRIT_FN void potrs(GIVEN(unsigned n, unsigned nrhs) const T *L, T *B)
{
    FRITI_SOLVER::potrs_into(TEAM, MAT(L, n, n), MAT(B, n, nrhs), MAT(B, n, nrhs));
}

template <typename T, CONSTANT(unsigned n) bool TRAILING_SYNC = true>
FRIT_FN void ldlt_solve(GIVEN(unsigned n) const T *LD, T *x, const int *pivots = nullptr)
{
    auto F = MAT(LD, n, n), X = VEC(x, n);
    int info = pivots ? frit_sytrs(TEAM, F, INTEGERS(pivots), X) : frit_sytrs_nopiv(TEAM, F, X);
    friti::invalidate_on_failure(TEAM, info, X);
}
#endif

/* ---- Warps and threads ---- */

#if IN('w') || IN('t')
template <typename T, unsigned n, bool CHECK = false, bool TRAILING_SYNC = true>
FRIT_FN void ldlt(T *A, int *fail = nullptr, int *inertia = nullptr)
{
    int info = frit_sytrf_nopiv(INNER, MAT(A, n, n));
    if (inertia) frit_sytrf_inertia(TEAM, MAT(A, n, n), nullptr, INTEGERS(inertia));
    friti::report(TEAM, CHECK, info, fail);
}
#endif

/* ---- Blocks ---- */

#if IN('b')
template <typename T, CONSTANT(unsigned n) bool CHECK = false, bool TRAILING_SYNC = true>
FRIT_FN void ldlt(GIVEN(unsigned n) T *A, T *, bool pivot = false, int *pivots = nullptr,
                  int *fail = nullptr, int *inertia = nullptr)
{
    auto F = MAT(A, n, n);
    int info = pivot ? frit_sytrf(INNER, F, INTEGERS(pivots)) : frit_sytrf_nopiv(INNER, F);
    if (inertia) frit_sytrf_inertia(TEAM, F, pivot ? pivots : nullptr, INTEGERS(inertia));
    friti::report(TEAM, CHECK, info, fail);
}

template <typename T, CONSTANT(unsigned n) bool CHECK = false, bool TRAILING_SYNC = true>
FRIT_FN void getrf(GIVEN(unsigned n) T *A, unsigned *pivots, int *fail = nullptr)
{
    friti::report(TEAM, CHECK, frit_getrf(TEAM, MAT(A, n, n), INTEGERS(pivots)), fail);
}

template <typename T, CONSTANT(unsigned n, unsigned nrhs) bool TRANSPOSE = false,
          bool TRAILING_SYNC = true>
FRIT_FN void getrs(GIVEN(unsigned n, unsigned nrhs) const T *LU, const unsigned *pivots, T *B)
{
    if (TRANSPOSE)
        frit_getrs_trans(TEAM, MAT(LU, n, n), INTEGERS(pivots), MAT(B, n, nrhs));
    else
        frit_getrs(TEAM, MAT(LU, n, n), INTEGERS(pivots), MAT(B, n, nrhs));
}

template <typename T, CONSTANT(unsigned n, unsigned nrhs) bool CHECK = false,
          bool TRAILING_SYNC = true>
FRIT_FN void gesv(GIVEN(unsigned n, unsigned nrhs) T *A, unsigned *pivots, T *B,
                  int *fail = nullptr)
{
    int info = frit_gesv(TEAM, MAT(A, n, n), INTEGERS(pivots), MAT(B, n, nrhs));
    friti::report(TEAM, CHECK, info, fail, MAT(B, n, nrhs));
}

template <typename T, CONSTANT(unsigned n) bool TRAILING_SYNC = true>
FRIT_FN void inv_pivoted(GIVEN(unsigned n) T *AI, T *s)
{
    friti::inv<FIXED>(TEAM, n, AI, s);
}

template <typename T, CONSTANT(unsigned n) bool TRAILING_SYNC = true>
FRIT_FN void inv_dense(GIVEN(unsigned n) T *A, T *inverse, T *s)
{
    friti::invalidate_on_failure(INNER, frit_inv(INNER, MAT(A, n, n), INTEGERS(s)), MAT(A, n, n));
    frit_copy(TEAM, MAT(A, n, n), MAT(inverse, n, n));
}

template <typename T, CONSTANT(unsigned n) bool TRAILING_SYNC = true>
FRIT_FN void syev(GIVEN(unsigned n) const T *A, T *w, T *V, T *s)
{
    frit_syev(TEAM, MAT(A, n, n), VEC(w, n), MAT(V, n, n), s);
}

template <typename T, CONSTANT(unsigned n) bool TRAILING_SYNC = true>
FRIT_FN void eig_clamp(GIVEN(unsigned n) T *A, T least, T *s)
{
    frit_eig_clamp(TEAM, MAT(A, n, n), least, s);
}

#if FIXED
template <typename T, unsigned n, unsigned SWEEPS = eigh_sweeps<T>(), bool TRAILING_SYNC = true>
FRIT_FN void eigh(const T *A, T *w, T *V, T *s)
{
    syev<T, n, TRAILING_SYNC>(A, w, V, s);
}

template <typename T, unsigned n, unsigned SWEEPS = eigh_sweeps<T>(), bool TRAILING_SYNC = true>
FRIT_FN void psd_project(T *A, T least, T *s)
{
    eig_clamp<T, n, TRAILING_SYNC>(A, least, s);
}
#else
template <typename T, bool REVERSE = false, bool TRAILING_SYNC = true>
FRIT_FN void laswp(unsigned n, unsigned cols, T *A, const unsigned *pivots, unsigned first,
                   unsigned last)
{
    if (REVERSE)
        frit_laswp_reverse(TEAM, MAT(A, n, cols), INTEGERS(pivots), first, last);
    else
        frit_laswp(TEAM, MAT(A, n, cols), INTEGERS(pivots), first, last);
}

template <typename T, bool REVERSE = false, bool TRAILING_SYNC = true>
FRIT_FN void laswp(unsigned n, T *A, const unsigned *pivots, unsigned first, unsigned last)
{
    laswp<T, REVERSE, TRAILING_SYNC>(n, n, A, pivots, first, last);
}

/* The vector's length is not given, so any pivot counts as within it. */
template <typename T, bool REVERSE = false, bool TRAILING_SYNC = true>
FRIT_FN void laswp(const unsigned *pivots, unsigned first, unsigned last, T *x)
{
    laswp<T, REVERSE, TRAILING_SYNC>(0x7fffffff, 1, x, pivots, first, last);
}

/* ---- Several matrices at once, a warp to each. The unnamed size is the greatest. ---- */

template <typename T, bool TRAILING_SYNC = true>
FRIT_FN void inv(unsigned count, const unsigned *dims, unsigned, T *const *matrices, T *s)
{
    friti::by_warps(TEAM, count, [&](frit_team warp, int p) {
        T *own = s + inv_fused_scratch_bytes<T>(p, dims) / sizeof(T);
        friti::inv<false>(warp, dims[p], matrices[p], own);
    });
}

template <typename T, bool TRAILING_SYNC = true>
FRIT_FN void inv(unsigned a, unsigned b, unsigned most, T *A, T *B, T *s)
{
    unsigned dims[] = {a, b};
    T *matrices[] = {A, B};
    inv<T, TRAILING_SYNC>(2, dims, most, matrices, s);
}

template <typename T, bool TRAILING_SYNC = true>
FRIT_FN void inv(unsigned a, unsigned b, unsigned c, unsigned most, T *A, T *B, T *C, T *s)
{
    unsigned dims[] = {a, b, c};
    T *matrices[] = {A, B, C};
    inv<T, TRAILING_SYNC>(3, dims, most, matrices, s);
}

template <typename T, bool TRAILING_SYNC = true>
FRIT_FN void potrf(unsigned count, const unsigned *dims, unsigned, T *const *matrices)
{
    friti::by_warps(TEAM, count, [&](frit_team warp, int p) {
        auto L = MAT(matrices[p], dims[p], dims[p]);
        FRITI_SOLVER::potrf_into(warp, L, L);
    });
}

template <typename T, bool TRAILING_SYNC = true>
FRIT_FN void potrf(unsigned a, unsigned b, unsigned most, T *A, T *B)
{
    unsigned dims[] = {a, b};
    T *matrices[] = {A, B};
    potrf<T, TRAILING_SYNC>(2, dims, most, matrices);
}

template <typename T, bool TRAILING_SYNC = true>
FRIT_FN void potrf(unsigned a, unsigned b, unsigned c, unsigned most, T *A, T *B, T *C)
{
    unsigned dims[] = {a, b, c};
    T *matrices[] = {A, B, C};
    potrf<T, TRAILING_SYNC>(3, dims, most, matrices);
}
#endif
#endif
