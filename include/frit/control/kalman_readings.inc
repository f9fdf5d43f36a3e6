/* The order of the readings on the careful route of the Kalman update.
 *
 * A reading that barely sees a wide state moves it far. If a later one sees it well and moves it
 * back, the results are left with the rounding of that detour. So the readings are pivoted, as in a
 * Cholesky factorisation of S, each in units of the doubt that the update leaves in its terms. Only
 * the update itself tells that doubt, so it is done again if the order was poor. */

/* Unknown k of the joint factor is reading order[k], which is kept as a Real, since it is in
 * workspace. Those from `count` on are known to add nothing, and are left out. */
typedef struct {
    Real *order;
    int count;
} PRIV(readings);

FRIT_FN bool PRIV(is_missing)(PRIV(kalman_step) step, int j)
{
    Real variance = FRIT_AT(step.R, j, j);
    if (variance != 0) return variance > VAST;
    FRITI_ROLLED
    for (int i = 0; i < step.H.cols; i++)
        if (FRIT_AT(step.H, j, i) != 0) return false;
    FRITI_ROLLED
    for (int k = 0; k < j && step.has_factors; k++)
        if (FRIT_AT(step.R, j, k) != 0) return false;
    return true;
}

/* The reading that unknown k stands for, or -1 for a state or a reading that is left out. */
FRIT_FN int PRIV(reading_at)(PRIV(kalman_step) step, PRIV(readings) readings, int k)
{
    if (k >= readings.count) return -1;
    int j = (int)readings.order[k];
    return PRIV(is_missing)(step, j) ? -1 : j;
}

/* The unit of reading j: the deviations of its noise and of each term of H x after the update. */
FRIT_FN double PRIV(reading_unit)(PRIV(kalman_step) step, PRIV(squares) posterior, int j)
{
    const double least =
        1e-150; /* for an exact reading: about the least deviation with a variance */
    double noise = fabs((double)FRIT_AT(step.R, j, j));
    double unit = fmax(step.has_factors ? noise : sqrt(noise), least);
    FRITI_ROLLED
    for (int i = 0; i < posterior.order; i++) {
        double deviation = sqrt(PRIV(squares_hessian)(posterior, i, i));
        unit = fma(fabs((double)FRIT_AT(step.H, j, i)), deviation, unit);
    }
    return unit;
}

/* The deviation of unknown k, given those before `first`, in the unit that F's last column holds
 * for it. A reading that adds nothing has a unit of zero, and gets -1. */
FRIT_FN double PRIV(pivot_size)(PRIV(squares) F, int first, int k)
{
    double unit = PRIV(squares_at)(F, k, F.order);
    if (unit == 0) return -1;
    return sqrt(PRIV(squares_hessian)(PRIV(trailing_squares)(F, first), k - first, k - first)) /
           unit;
}

/* Of unknowns `first` to count - 1, the best pivot, or -1 if none adds anything. */
FRIT_FN int PRIV(best_pivot)(PRIV(squares) F, int first, int count)
{
    int best = -1;
    double greatest = -1;
    FRITI_ROLLED
    for (int k = first; k < count; k++) {
        double size = PRIV(pivot_size)(F, first, k);
        if (size > greatest) best = k, greatest = size;
    }
    return best;
}

/* Exchanges readings k and k + 1 in F and in the order, with their units. */
FRIT_FN void PRIV(exchange_readings)(frit_team t, PRIV(squares) F, Real *order, int k)
{
    PRIV(exchange_unknowns)(t, F, k);
    if (frit_rank(t) == 0) {
        Real reading = order[k];
        order[k] = order[k + 1];
        order[k + 1] = reading;
        double unit = PRIV(squares_at)(F, k, F.order);
        PRIV(set_square)(F, k, F.order, PRIV(squares_at)(F, k + 1, F.order));
        PRIV(set_square)(F, k + 1, F.order, unit);
    }
    frit_sync(t);
}

/* Returns whether the order that gave the joint factor F may have lost too much. If so it makes a
 * better one, which spoils F. The units take F's last column, which is otherwise unused. */
FRIT_FN bool PRIV(reorder_readings)(frit_team t, PRIV(kalman_step) step, PRIV(squares) F,
                                    PRIV(readings) * readings)
{
    /* The root of what the order of the states may lose, since the losses of pivots compound. */
    double loss = sqrt(PRIV(loss_by_order)(step));
    PRIV(squares) posterior = PRIV(trailing_squares)(F, step.H.rows);
    FRITI_ROLLED
    FRIT_FOR (t, k, readings->count) {
        bool counts = PRIV(squares_at)(F, k, k) != 0;
        double unit = counts ? PRIV(reading_unit)(step, posterior, (int)readings->order[k]) : 0;
        PRIV(set_square)(F, k, F.order, unit);
    }
    frit_sync(t);

    bool is_late = false;
    FRITI_ROLLED
    FRIT_FOR (t, j, readings->count) {
        double own = PRIV(pivot_size)(F, j, j);
        FRITI_ROLLED
        for (int k = j + 1; k < readings->count && own >= 0; k++)
            is_late |= PRIV(pivot_size)(F, j, k) > loss * own;
    }
    frit_sync(t);
    if (!frit_any(t, is_late)) return false;

    int placed = 0;
    FRITI_ROLLED
    for (; placed < readings->count; placed++) {
        int best = PRIV(best_pivot)(F, placed, readings->count);
        if (best < 0) break;
        FRITI_ROLLED
        for (int k = best - 1; k >= placed; k--)
            PRIV(exchange_readings)(t, F, readings->order, k);
    }
    frit_sync(t);
    readings->count = placed;
    return true;
}

/* Puts the readings of F back in the caller's order, by an insertion sort. Returns false instead if
 * F lacks the row of one that was left out for repeating others. */
FRIT_FN bool PRIV(restore_readings)(frit_team t, PRIV(kalman_step) step, PRIV(squares) F,
                                    PRIV(readings) readings)
{
    FRITI_ROLLED
    for (int k = readings.count; k < step.H.rows; k++)
        if (!PRIV(is_missing)(step, (int)readings.order[k])) return false;
    FRITI_ROLLED
    for (int next = 1; next < step.H.rows; next++) {
        FRITI_ROLLED
        for (int k = next - 1; k >= 0 && readings.order[k] > readings.order[k + 1]; k--)
            PRIV(exchange_readings)(t, F, readings.order, k);
    }
    return true;
}
