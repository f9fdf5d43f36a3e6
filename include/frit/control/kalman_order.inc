/* The order of the states on the careful route of the Kalman update.
 *
 * A row of P's factor holds one state and shares of those after it. The rounding of its product
 * with H is harmless, unless one of those shrinks by a far greater factor than the row's own state:
 * the result then loses the ratio of the two factors. So the states that shrink most must come
 * first. Only the update itself tells which they are, so it is done again if the order was poor.
 *
 * place[i] is the place of state i in the order. It is kept as a Real, since it is in workspace. */

/* What a poor order may lose, in roundings of a double: an eighth of what a plain route may. A
 * factor is allowed less, since a small pivot magnifies the errors in its column. */
FRIT_FN double PRIV(loss_by_order)(PRIV(kalman_step) step)
{
    const double of_factors = 256;
    if (step.has_factors) return of_factors;
    return PRIV(tolerable_loss)() * (double)EPSILON / FRITI_WIDE_ROUNDING;
}

/* Exchanges unknowns j and j + 1 of a form, and makes it triangular again by one rotation. */
FRIT_FN void PRIV(exchange_unknowns)(frit_team t, PRIV(squares) F, int j)
{
    double first = PRIV(squares_at)(F, j, j), second = PRIV(squares_at)(F, j + 1, j + 1);
    double u = PRIV(squares_at)(F, j, j + 1), sum = fma(first * u, u, second);
    double keep = sum == 0 ? 1 : second / sum, take = sum == 0 ? 0 : first * u / sum;
    frit_sync(t);
    FRITI_ROLLED
    FRIT_FOR (t, k, F.order) {
        if (k < j) {
            double left = PRIV(squares_at)(F, k, j);
            PRIV(set_square)(F, k, j, PRIV(squares_at)(F, k, j + 1));
            PRIV(set_square)(F, k, j + 1, left);
        } else if (k == j) {
            PRIV(set_square)(F, j, j, sum);
            PRIV(set_square)(F, j, j + 1, take);
            PRIV(set_square)(F, j + 1, j + 1, first * keep);
        } else if (k > j + 1) {
            double upper = PRIV(squares_at)(F, j, k), lower = PRIV(squares_at)(F, j + 1, k);
            PRIV(set_square)(F, j, k, fma(take, upper, keep * lower));
            PRIV(set_square)(F, j + 1, k, friti_difference(upper, u, lower));
        }
    }
    frit_sync(t);
}

/* Moves the last n unknowns of F to their places, as an insertion sort would. */
FRIT_FN void PRIV(move_states)(frit_team t, PRIV(squares) F, int n, const Real *place)
{
    FRITI_ROLLED
    for (int i = 1; i < n; i++) {
        int overtaken = 0;
        FRITI_ROLLED
        for (int j = 0; j < i; j++)
            overtaken += place[j] > place[i];
        FRITI_ROLLED
        for (int step = 0; step < overtaken; step++)
            PRIV(exchange_unknowns)(t, F, F.order - n + i - 1 - step);
    }
}

/* The share of state i's variance that the update has left, or -1 if the prior correlates it with
 * no other state, so that its place does not matter. */
FRIT_FN double PRIV(share_left)(PRIV(kalman_step) step, PRIV(squares) posterior, int i)
{
    bool is_correlated = false;
    double sum_of_squares = 0;
    FRITI_ROLLED
    for (int k = 0; k < posterior.order; k++) {
        double element = FN(get)(step.P, friti_max(i, k), friti_min(i, k));
        is_correlated |= k != i && element != 0;
        if (k <= i) sum_of_squares = fma(element, element, sum_of_squares);
    }
    double prior = step.has_factors ? sum_of_squares : (double)FRIT_AT(step.P, i, i);
    return is_correlated && prior > 0 ? fmin(PRIV(squares_hessian)(posterior, i, i) / prior, 1)
                                      : -1;
}

/* Returns whether the order that gave this posterior has lost too much, and if so makes a better
 * one. A variance of zero may be all that rounding has left of one, unless `trusts_zeros`. */
FRIT_FN bool PRIV(reorder_states)(frit_team t, PRIV(kalman_step) step, PRIV(squares) posterior,
                                  bool trusts_zeros, Real *place, Real *shares)
{
    double loss = PRIV(loss_by_order)(step);
    int n = posterior.order;
    FRITI_ROLLED
    FRIT_FOR (t, i, n)
        PRIV(set_wide)(shares, i, PRIV(share_left)(step, posterior, i));
    frit_sync(t);

    bool is_late = false;
    FRITI_ROLLED
    FRIT_FOR (t, i, n) {
        double own = PRIV(wide_at)(shares, i);
        if (own < 0 || (own == 0 && trusts_zeros)) continue;
        FRITI_ROLLED
        for (int j = 0; j < n; j++)
            is_late |= place[j] < place[i] && PRIV(wide_at)(shares, j) > own * loss * loss;
    }
    frit_sync(t);
    if (!frit_any(t, is_late)) return false;

    FRITI_ROLLED
    FRIT_FOR (t, i, n) {
        double own = PRIV(wide_at)(shares, i);
        int before = 0;
        FRITI_ROLLED
        for (int j = 0; j < n; j++)
            before += j < i ? PRIV(wide_at)(shares, j) <= own : PRIV(wide_at)(shares, j) < own;
        place[i] = (Real)before;
    }
    frit_sync(t);
    return true;
}
