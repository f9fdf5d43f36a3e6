/* Element by element. scope.inc explains the capitals. */

/* ---- Every scope ---- */

template <typename T, CONSTANT(unsigned n) bool TRAILING_SYNC = true>
FRIT_FN void axpy(GIVEN(unsigned n) T alpha, const T *x, T *y GROUP)
{
    frit_axpy(TEAM, alpha, VEC(x, n), VEC(y, n));
}

template <typename T, CONSTANT(unsigned n) bool TRAILING_SYNC = true>
FRIT_FN void copy(GIVEN(unsigned n) const T *x, T *y GROUP)
{
    frit_copy(TEAM, VEC(x, n), VEC(y, n));
}

template <typename T, CONSTANT(unsigned n) bool TRAILING_SYNC = true>
FRIT_FN void scal(GIVEN(unsigned n) T alpha, T *x GROUP)
{
    frit_scal(TEAM, alpha, VEC(x, n));
}

template <typename T, CONSTANT(unsigned n) bool TRAILING_SYNC = true>
FRIT_FN void symmetrize(GIVEN(unsigned n) T *A GROUP)
{
    frit_symmetrize(TEAM, MAT(A, n, n));
}

#if !IN('g')
template <typename T, CONSTANT(unsigned n) bool TRAILING_SYNC = true>
FRIT_FN void rot(GIVEN(unsigned n) T *x, T *y, T c, T s)
{
    frit_rot(TEAM, VEC(x, n), VEC(y, n), c, s);
}
#endif

#if FIXED && !IN('g')
template <typename T, unsigned m, unsigned n, unsigned y_pitch, unsigned x_pitch = m,
          bool TRAILING_SYNC = true>
FRIT_FN void axpy_strided(T alpha, const T *X, T *Y)
{
    frit_axpy(TEAM, alpha, friti::pitched(X, m, n, x_pitch), friti::pitched(Y, m, n, y_pitch));
}

template <typename T, unsigned m, unsigned n, unsigned y_pitch, unsigned x_pitch = m,
          bool TRAILING_SYNC = true>
FRIT_FN void copy_strided(T alpha, const T *X, T *Y)
{
    frit_axpby(TEAM, alpha, friti::pitched(X, m, n, x_pitch), T(0),
               friti::pitched(Y, m, n, y_pitch));
}
#endif

/* ---- Blocks and groups ---- */

#if IN('b') || IN('g')
template <typename T, CONSTANT(unsigned n) bool TRAILING_SYNC = true>
FRIT_FN void axpy(GIVEN(unsigned n) T alpha, const T *x, const T *y, T *z GROUP)
{
    frit_geam(TEAM, alpha, VEC(x, n), T(1), VEC(y, n), VEC(z, n));
}

template <typename T, CONSTANT(unsigned n) bool TRAILING_SYNC = true>
FRIT_FN void axpby(GIVEN(unsigned n) T alpha, const T *x, T beta, const T *y, T *z GROUP)
{
    frit_geam(TEAM, alpha, VEC(x, n), beta, VEC(y, n), VEC(z, n));
}

template <typename T, CONSTANT(unsigned n) bool TRAILING_SYNC = true>
FRIT_FN void copy(GIVEN(unsigned n) T alpha, const T *x, T *y GROUP)
{
    frit_axpby(TEAM, alpha, VEC(x, n), T(0), VEC(y, n));
}

template <typename T, CONSTANT(unsigned n) bool TRAILING_SYNC = true>
FRIT_FN void scal(GIVEN(unsigned n) T alpha, const T *x, T *y GROUP)
{
    frit_axpby(TEAM, alpha, VEC(x, n), T(0), VEC(y, n));
}

template <typename T, CONSTANT(unsigned n) bool TRAILING_SYNC = true>
FRIT_FN void swap(GIVEN(unsigned n) T *x, T *y GROUP)
{
    frit_swap(TEAM, VEC(x, n), VEC(y, n));
}

template <typename T, CONSTANT(unsigned n) bool TRAILING_SYNC = true>
FRIT_FN void clip(GIVEN(unsigned n) T *x, const T *lower, const T *upper GROUP)
{
    frit_clip(TEAM, VEC(x, n), VEC(lower, n), VEC(upper, n), VEC(x, n));
}

template <typename T, CONSTANT(unsigned n) bool TRAILING_SYNC = true>
FRIT_FN void set_const(GIVEN(unsigned n) T value, T *x GROUP)
{
    frit_fill(TEAM, value, VEC(x, n));
}

template <typename T, CONSTANT(unsigned n) bool TRAILING_SYNC = true>
FRIT_FN void set_identity(GIVEN(unsigned n) T *A GROUP)
{
    frit_set_identity(TEAM, MAT(A, n, n));
}

template <typename T, CONSTANT(unsigned n) bool TRAILING_SYNC = true>
FRIT_FN void add_identity(GIVEN(unsigned n) T *A, T alpha GROUP)
{
    frit_add_identity(TEAM, alpha, MAT(A, n, n));
}

template <typename T, CONSTANT(unsigned n, unsigned m) bool TRAILING_SYNC = true>
FRIT_FN void transpose(GIVEN(unsigned n, unsigned m) const T *A, T *B GROUP)
{
    frit_copy(TEAM, MAT(A, m, n, true), MAT(B, m, n));
}

template <typename T, CONSTANT(unsigned n) bool TRAILING_SYNC = true>
FRIT_FN void transpose(GIVEN(unsigned n) T *A GROUP)
{
    frit_transpose(TEAM, MAT(A, n, n));
}

template <typename T, CONSTANT(unsigned n) bool TRAILING_SYNC = true>
FRIT_FN void elementwise_abs(GIVEN(unsigned n) const T *x, T *z GROUP)
{
    frit_abs(TEAM, VEC(x, n), VEC(z, n));
}

template <typename T, CONSTANT(unsigned n) bool TRAILING_SYNC = true>
FRIT_FN void elementwise_not(GIVEN(unsigned n) const T *x, T *z GROUP)
{
    frit_elementwise_scalar(TEAM, FRIT_EQUAL, VEC(x, n), T(0), VEC(z, n));
}

#define FRITI_ELEMENTWISE(name, op)                                                                \
    template <typename T, CONSTANT(unsigned n) bool TRAILING_SYNC = true>                          \
    FRIT_FN void name(GIVEN(unsigned n) const T *x, const T *y, T *z GROUP)                        \
    {                                                                                              \
        frit_elementwise(TEAM, op, VEC(x, n), VEC(y, n), VEC(z, n));                               \
    }                                                                                              \
    template <typename T, CONSTANT(unsigned n) bool TRAILING_SYNC = true>                          \
    FRIT_FN void name##_scalar(GIVEN(unsigned n) const T *x, T y, T *z GROUP)                      \
    {                                                                                              \
        frit_elementwise_scalar(TEAM, op, VEC(x, n), y, VEC(z, n));                                \
    }

FRITI_ELEMENTWISE(elementwise_add, FRIT_ADD)
FRITI_ELEMENTWISE(elementwise_sub, FRIT_SUBTRACT)
FRITI_ELEMENTWISE(elementwise_mult, FRIT_MULTIPLY)
FRITI_ELEMENTWISE(elementwise_max, FRIT_MAXIMUM)
FRITI_ELEMENTWISE(elementwise_min, FRIT_MINIMUM)
FRITI_ELEMENTWISE(elementwise_less_than, FRIT_LESS)
FRITI_ELEMENTWISE(elementwise_less_than_or_eq, FRIT_LESS_EQUAL)
FRITI_ELEMENTWISE(elementwise_more_than, FRIT_GREATER)
FRITI_ELEMENTWISE(elementwise_and, FRIT_BOTH)
#undef FRITI_ELEMENTWISE
#endif

/* ---- Blocks ---- */

#if IN('b') && FIXED
template <typename T, unsigned n, unsigned count, bool TRAILING_SYNC = true>
FRIT_FN void add_identity_partial(T *A, T alpha)
{
    frit_add_identity(TEAM, alpha, MAT(A, n, count));
}
#elif IN('b')

template <typename T, bool TRAILING_SYNC = true>
FRIT_FN void add_identity_partial(unsigned n, T *A, T alpha, unsigned count)
{
    frit_add_identity(TEAM, alpha, MAT(A, n, count));
}

template <typename T, bool TRAILING_SYNC = true>
FRIT_FN void prefix_sum_inclusive(const T *x, T *y, int n)
{
    frit_cumsum(TEAM, VEC(x, n), VEC(y, n));
}

template <typename T, bool TRAILING_SYNC = true>
FRIT_FN void prefix_sum_exclusive(const T *x, T *y, int n)
{
    frit_cumsum_exclusive(TEAM, VEC(x, n), VEC(y, n));
}
#endif
