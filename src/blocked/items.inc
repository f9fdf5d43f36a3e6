/* The blocked counterparts of item functions (operations/items.inc), and the workspace of each. */

static size_t no_work(const frit_item_shape *inputs)
{
    (void)inputs;
    return 0;
}

static size_t matrix_work(const frit_item_shape *inputs)
{
    return room(inputs[0].rows, inputs[0].cols);
}

/* ---- Products ---- */

/* As PRIV(start_product). */
static Scalar start_product(worker w, Scalar beta, View addend, View output)
{
    if (addend.rows == 0) return 0;
    copy(w, addend, output);
    return beta;
}

static int blocked_matmul(worker w, PRIV(matmul_item) item)
{
    multiply(w, item.alpha, item.A, item.B, start_product(w, item.beta, item.addend, item.C),
             item.C);
    return 0;
}

static int blocked_matvec(worker w, PRIV(matvec_item) item)
{
    multiply(w, item.alpha, item.A, item.x, start_product(w, item.beta, item.addend, item.y),
             item.y);
    return 0;
}

/* ---- Triangular and positive definite ---- */

static int blocked_solve_triangular(worker w, PRIV(solve_triangular_item) item)
{
    copy(w, item.b, item.x);
    return trsm(w, item.unit_diagonal ? FN(unit)(item.A) : item.A, item.x);
}

static int factor_definite(worker w, View A, View L)
{
    copy(w, PRIV(as_lower)(A), PRIV(as_lower)(L));
    return potrf(w, PRIV(as_lower)(L));
}

/* x = (L L')^-1 b, unless the factor has failed. Returns the failure of either, or else info. */
static int solve_definite(worker w, int info, View L, View b, View x)
{
    if (info > 0) return info;
    copy(w, b, x);
    return PRIV(info_of_both)(potrs(w, PRIV(as_lower)(L), x), info);
}

static int blocked_cholesky(worker w, PRIV(cholesky_item) item)
{
    return factor_definite(w, item.A, item.L);
}

static int blocked_cholesky_update(worker w, PRIV(cholesky_update_item) item)
{
    return change_factor(w, item.L, item.x, false, item.updated, item.work);
}

static int blocked_cholesky_downdate(worker w, PRIV(cholesky_downdate_item) item)
{
    return change_factor(w, item.L, item.x, true, item.downdated, item.work);
}

static int blocked_cho_solve(worker w, PRIV(cho_solve_item) item)
{
    return solve_definite(w, 0, item.L, item.b, item.x);
}

static int blocked_solve_spd(worker w, PRIV(solve_spd_item) item)
{
    return solve_definite(w, factor_definite(w, item.A, item.L), item.L, item.b, item.x);
}

static int blocked_logdet(worker w, PRIV(logdet_item) item)
{
    View L = take(&item.work, item.A.rows, item.A.cols);
    int info = factor_definite(w, item.A, L);
    if (info == 0) FRIT_AT(item.logdet, 0, 0) = FN(potrf_logdet)(frit_thread(), L);
    return info;
}

static size_t inverse_work(const frit_item_shape *inputs)
{
    return matrix_work(inputs) + lu_work(inputs[0].rows, inputs[0].cols);
}

static int blocked_inv_spd(worker w, PRIV(inv_spd_item) item)
{
    return invert_definite(w, PRIV(as_lower)(item.A), item.inverse, item.work);
}

/* As frit_potrf_regularized, into L. A floor that would change a pivot is a hard case. */
static int factor_regularized(worker w, View A, View L, Scalar rho, int how, Real *work)
{
    View trial = FN(lower)(take(&work, A.rows, A.cols));
    bool floors = how == FRIT_PIVOT_FLOOR;
    copy(w, PRIV(as_lower)(A), trial);
    for (int k = 0; k < A.rows && !floors; k++)
        FRIT_AT(trial, k, k) += how == FRIT_SHIFT_DIAGONAL ? rho * FRIT_AT(trial, k, k) : rho;
    int info = potrf(w, trial);
    for (int k = 0; k < A.rows && floors; k++)
        if (info != 0 || FRIT_AT(trial, k, k) * FRIT_AT(trial, k, k) < rho) return FRITI_HARD_CASE;
    copy(w, trial, PRIV(as_lower)(L));
    return PRIV(info_of_both)(info, floors || rho == 0 ? 0 : FRIT_REGULARIZED);
}

static int blocked_cholesky_regularized(worker w, PRIV(cholesky_regularized_item) item)
{
    return factor_regularized(w, item.A, item.L, item.rho, item.regularization, item.work);
}

static int blocked_solve_spd_regularized(worker w, PRIV(solve_spd_regularized_item) item)
{
    int info = factor_regularized(w, item.A, item.L, item.rho, item.regularization, item.work);
    return solve_definite(w, info, item.L, item.b, item.x);
}

/* ---- LU ---- */

static size_t factors_work(const frit_item_shape *inputs)
{
    return lu_work(inputs[0].rows, inputs[0].cols);
}

typedef struct {
    View LU;
    int *pivots; /* NULL without pivoting */
    int info;
} lu_factors;

/* The factors of A, marks included, in factors_work. */
static lu_factors factor_general(worker w, View A, bool pivoting, bool keep_factor, Real *work)
{
    lu_factors f = {.LU = take(&work, A.rows, A.cols)};
    if (pivoting) f.pivots = (int *)take_vector(&work, A.rows);
    if (A.symmetric)
        copy_symmetric(w, A, f.LU);
    else
        copy(w, A, f.LU);
    f.info = getrf(w, f.LU, f.pivots, keep_factor, work);
    return f;
}

static void store_factors(worker w, lu_factors f, View LU, int *pivots)
{
    copy(w, f.LU, LU);
    for (int k = 0; k < friti_min(LU.rows, LU.cols); k++)
        pivots[k] = f.pivots ? f.pivots[k] : k;
}

static int solve_general(worker w, lu_factors f, View b, View x)
{
    if (f.info != 0) return f.info;
    copy(w, b, x);
    return getrs(w, f.LU, f.pivots, false, x);
}

static int blocked_lu(worker w, PRIV(lu_item) item)
{
    lu_factors f = factor_general(w, item.A, !item.no_pivoting, true, item.work);
    store_factors(w, f, item.LU, item.pivots);
    return f.info;
}

static int blocked_solve(worker w, PRIV(solve_item) item)
{
    bool keep_factor = item.wants_LU || item.wants_pivots;
    lu_factors f = factor_general(w, item.A, !item.no_pivoting, keep_factor, item.work);
    if (keep_factor) store_factors(w, f, item.LU, item.pivots);
    return solve_general(w, f, item.b, item.x);
}

static int blocked_solve_symmetric(worker w, PRIV(solve_symmetric_item) item)
{
    lu_factors f = factor_general(w, FN(symmetric)(item.A), !item.no_pivoting, false, item.work);
    return solve_general(w, f, item.b, item.x);
}

static int blocked_lu_solve(worker w, PRIV(lu_solve_item) item)
{
    copy(w, item.b, item.x);
    return getrs(w, item.LU, item.pivots, item.transpose, item.x);
}

static int blocked_inv(worker w, PRIV(inv_item) item)
{
    return invert(w, item.A, item.inverse, item.work);
}

static int blocked_slogdet(worker w, PRIV(slogdet_item) item)
{
    lu_factors f = factor_general(w, item.A, true, false, item.work);
    if (f.info == FRITI_HARD_CASE) return f.info;
    FRIT_AT(item.logabsdet, 0, 0) = FN(getrf_logdet)(frit_thread(), f.LU, f.pivots, item.sign.data);
    return f.info == 0 ? 0 : require_finite(w, PRIV(unless_pivot)(f.info), f.LU);
}

/* ---- LDL' ---- */

static size_t ldl_work(const frit_item_shape *inputs)
{
    return factors_work(inputs) + sytrf_work(inputs[0].rows);
}

static int blocked_ldl(worker w, PRIV(ldl_item) item)
{
    View LD = FN(lower)(take(&item.work, item.A.rows, item.A.cols));
    copy(w, PRIV(as_lower)(item.A), LD);
    int info = sytrf(w, LD, item.pivots, !item.no_pivoting, item.work);
    copy(w, LD, PRIV(as_lower)(item.LD));
    return info;
}

static int blocked_inertia(worker w, PRIV(inertia_item) item)
{
    View LD = FN(lower)(take(&item.work, item.A.rows, item.A.cols));
    int *pivots = (int *)take_vector(&item.work, LD.rows);
    copy(w, PRIV(as_lower)(item.A), LD);
    int info = PRIV(unless_pivot)(sytrf(w, LD, pivots, true, item.work));
    return PRIV(info_of_both)(info, FN(sytrf_inertia)(frit_thread(), LD, pivots, item.counts));
}

static size_t ldl_solve_work(const frit_item_shape *inputs)
{
    return sytrs_work(inputs[0].rows);
}

static int blocked_ldl_solve(worker w, PRIV(ldl_solve_item) item)
{
    copy(w, item.b, item.x);
    return sytrs(w, PRIV(as_lower)(item.LD), item.pivots, item.x, item.work);
}
