/* Changes of low rank to a Cholesky factor. */

/* The columns of L that are changed at a time: a line of the cache, if L is row-major. */
enum { CHANGED_COLUMNS = 16 };

static size_t change_work(const frit_item_shape *inputs)
{
    return room(inputs[0].rows, CHANGED_COLUMNS) + room(inputs[1].rows, inputs[1].cols);
}

/* Y = X, for a lower triangle on top of a rectangle. */
static void copy_trapezoid(worker w, View X, View Y)
{
    int width = X.cols;
    copy(w, rows_of(X, 0, width), FN(lower)(rows_of(Y, 0, width)));
    copy(w, rows_of(X, width, X.rows - width), rows_of(Y, width, X.rows - width));
}

/* Rotates x into such a panel. Returns the 1-based column of the first failure, or 0. */
static int rotate_into_panel(worker w, View panel, Real *x, bool down)
{
    for (int k = 0; k < panel.cols; k++) {
        Real *column = &FRIT_AT(panel, k, k);
        PRIV(factor_rotation) r = PRIV(rotation_into_factor)(frit_thread(), *column, x[k], down);
        if (r.failed) return k + 1;
        *column = r.root;
        kernels_of(w)->change(column + 1, x + k + 1, panel.rows - k - 1, r.c, r.s, down);
    }
    return 0;
}

/* PRIV(change_factor_into), with each panel of L taken through the workspace once for all of X. The
 * info is that of the first column of X to fail, so those before a failure go on. */
static int change_factor(worker w, View L, View X, bool down, View changed, Real *work)
{
    L = PRIV(as_lower)(L);
    changed = PRIV(as_lower)(changed);
    View spent = take(&work, X.rows, X.cols), space = take(&work, L.rows, CHANGED_COLUMNS);
    copy(w, X, spent);
    int info = 0;
    bool finite = true;
    for (int k = 0; k < L.rows; k += CHANGED_COLUMNS) {
        int rows = L.rows - k, width = friti_min(CHANGED_COLUMNS, rows);
        View panel = FN(sub)(space, 0, 0, rows, width);
        set_zero(rows_of(panel, 0, width));
        copy_trapezoid(w, FN(sub)(L, k, k, rows, width), panel);
        for (int j = 0; j < spent.cols; j++) {
            int failed = rotate_into_panel(w, panel, &FRIT_AT(spent, k, j), down);
            if (!failed) continue;
            info = k + failed;
            spent.cols = j;
        }
        finite &= all_finite(w, panel);
        copy_trapezoid(w, panel, FN(sub)(changed, k, k, rows, width));
    }
    return info == 0 && !finite ? FRIT_NOT_FINITE : info;
}
