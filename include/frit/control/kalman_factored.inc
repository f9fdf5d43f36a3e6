/* The careful route of the Kalman update factors the joint covariance of the m readings and the n
 * states,
 *
 *     [ H P H' + R   H P ]
 *     [ P H'         P   ],
 *
 * as a sum of squares (factored.inc), starting from the factors of R and P. The first m rows then
 * give the gain, and the others are the factor of the new P, which so cannot be indefinite. */

/* Sets F to diag(R, P), with zeros for missing readings and with the variances raised by the
 * given fractions. Returns whether all of it is finite. */
FRIT_FN bool PRIV(load_covariances)(frit_team t, PRIV(kalman_step) step, PRIV(readings) readings,
                                    PRIV(squares) F, double inflation_of_r, double inflation_of_p)
{
    int m = step.H.rows;
    bool is_finite = true;
    FRITI_ROLLED
    FRIT_FOR (t, j, F.order) {
        double inflation = j < m ? inflation_of_r : inflation_of_p;
        int column = PRIV(reading_at)(step, readings, j);
        FRITI_ROLLED
        for (int k = j; k <= F.order; k++) {
            Real given = 0;
            if (j >= m && k < F.order) given = FN(get)(step.P, k - m, j - m);
            int row = PRIV(reading_at)(step, readings, k);
            if (row >= 0 && column >= 0) given = FN(get)(step.R, row, column);
            is_finite &= PRIV(is_finite)(given);

            /* A variance may also have underflowed, where its covariances have not. */
            double raised = fma(inflation, (double)given + (double)(TINY / EPSILON), (double)given);
            PRIV(set_square)(F, j, k, k == j && given >= 0 ? raised : (double)given);
        }
    }
    frit_sync(t);
    return frit_all(t, is_finite);
}

/* The next fraction by which to raise the variances of a matrix that is not quite semidefinite:
 * first enough for the factorisation's own rounding, and then for that of the matrix. */
FRIT_FN double PRIV(next_inflation)(double last, int order)
{
    if (last == 0) return FRITI_WIDE_ROUNDING / 4;
    return last < order * FRITI_WIDE_ROUNDING ? 4 * last : fmax(4 * last, (double)EPSILON / 4);
}

/* Factors diag(R, P). Rounding may have left either a little indefinite, and its variances are then
 * raised just enough: that errs towards doubt, where clipping would leave the filter too sure. A
 * matrix that needs more than the root of epsilon is no covariance. */
FRIT_FN int PRIV(factor_covariances)(frit_team t, PRIV(kalman_step) step, PRIV(readings) readings,
                                     PRIV(squares) F, Real *added)
{
    double of_r = 0, of_p = 0;
    FRITI_ROLLED
    while (fmax(of_r, of_p) <= sqrt((double)EPSILON)) {
        if (!PRIV(load_covariances)(t, step, readings, F, of_r, of_p)) return FRIT_NOT_FINITE;
        PRIV(factor_squares)(t, F, added);
        int j = 0;
        FRITI_ROLLED
        while (j < F.order && PRIV(wide_at)(added, j) == 0)
            j++;
        frit_sync(t);
        if (j == F.order) return 0;
        if (j < step.H.rows)
            of_r = PRIV(next_inflation)(of_r, F.order);
        else
            of_p = PRIV(next_inflation)(of_p, F.order);
    }
    return FRIT_OUT_OF_DOMAIN;
}

/* Whether this lane sees a reading's deviation, or the whole of the states' factor, so small that
 * a double cannot hold its square. */
FRIT_FN bool PRIV(sees_squares_underflow)(frit_team t, PRIV(kalman_step) step)
{
    const double least = 1e-150;
    double greatest = 0;
    FRITI_ROLLED
    for (int i = 0; i < step.P.rows; i++)
        greatest = fmax(greatest, fabs((double)FRIT_AT(step.P, i, i)));
    bool underflows = greatest > 0 && greatest < least;
    FRITI_ROLLED
    FRIT_FOR (t, j, step.R.rows) {
        double deviation = fabs((double)FRIT_AT(step.R, j, j));
        underflows |= deviation > 0 && deviation < least;
    }
    return underflows;
}

/* factor_covariances where R and P are given as factors: each of their columns is a square. */
FRIT_FN int PRIV(load_factors)(frit_team t, PRIV(kalman_step) step, PRIV(readings) readings,
                               PRIV(squares) F, Real *term)
{
    int m = step.H.rows;
    bool is_finite = true;
    PRIV(clear_squares)(t, F);
    FRITI_ROLLED
    for (int j = F.order - 1; j >= 0; j--) {
        int first = j < m ? 0 : j;
        FRITI_ROLLED
        FRIT_FOR (t, after, F.order + 1 - first) {
            int k = first + after, row = PRIV(reading_at)(step, readings, k);
            Real given = 0;
            if (j >= m && k < F.order) given = FRIT_AT(step.P, k - m, j - m);
            if (row >= j) given = FRIT_AT(step.R, row, j);
            is_finite &= PRIV(is_finite)(given);
            PRIV(set_wide)(term, k, given);
        }
        frit_sync(t);
        PRIV(add_square)(t, F, 1, term, first);
    }
    if (!frit_all(t, is_finite)) return FRIT_NOT_FINITE;
    bool underflows = FRITI_BITS == 64 && frit_any(t, PRIV(sees_squares_underflow)(t, step));
    return underflows ? FRIT_NOT_CONVERGED : 0;
}

/* Row i of A times row k of the unit triangle of F. Column j of A belongs to unknown place[j] of F,
 * or to unknown j if place is NULL. */
FRIT_FN double PRIV(times_factor_row)(View A, int i, PRIV(squares) F, int k, const Real *place)
{
    double sum = 0;
    FRITI_ROLLED
    for (int j = 0; j < F.order; j++) {
        int unknown = place ? (int)place[j] : j;
        if (unknown < k) continue;
        sum = fma((double)FRIT_AT(A, i, j), unknown > k ? PRIV(squares_at)(F, k, unknown) : 1, sum);
    }
    return sum;
}

/* Takes P's factor out of F, into `spare`, and adds each of its rows l back as (H l, l). The states
 * that shrink most go first, since a heavy row that came late would cancel what the light ones had
 * left. */
FRIT_FN void PRIV(observe_prior)(frit_team t, PRIV(kalman_step) step, PRIV(readings) readings,
                                 PRIV(squares) F, const Real *place, Real *spare, Real *term)
{
    int m = step.H.rows, n = step.H.cols;
    PRIV(squares) states = PRIV(trailing_squares)(F, m), prior = PRIV(squares_in)(spare, n);
    FRITI_ROLLED
    FRIT_FOR (t, e, FRITI_SQUARES_WORK(n) / 2) {
        PRIV(set_wide)(prior.data, e, PRIV(wide_at)(states.data, e));
        PRIV(set_wide)(states.data, e, 0);
    }
    frit_sync(t);
    FRITI_ROLLED
    for (int k = 0; k < n; k++) {
        FRITI_ROLLED
        FRIT_FOR (t, e, m + n + 1) {
            int reading = PRIV(reading_at)(step, readings, e);
            int own = e >= m && e < m + n ? (int)place[e - m] : -1;
            double element = own > k ? PRIV(squares_at)(prior, k, own) : own == k;
            if (reading >= 0) element = PRIV(times_factor_row)(step.H, reading, prior, k, place);
            PRIV(set_wide)(term, e, element);
        }
        frit_sync(t);
        PRIV(add_square)(t, F, PRIV(squares_at)(prior, k, k), term, 0);
    }
}

/* Makes F the factor of the joint covariance, with the states in their own order. `place` is a
 * temporary of n + FRITI_SQUARES_WORK(n) numbers. Fails as factor_covariances does, or if no order
 * is accurate. */
FRIT_FN int PRIV(factor_jointly)(frit_team t, PRIV(kalman_step) step, PRIV(readings) readings,
                                 PRIV(squares) F, Real *place, Real *term)
{
    enum { MOST_ORDERS = 6 }; /* each tells apart factors of shrinkage that are 1e15 greater */
    int m = step.H.rows, n = step.H.cols;
    FRITI_ROLLED
    FRIT_FOR (t, i, n)
        place[i] = (Real)i;
    FRITI_ROLLED
    for (int tried = 1; tried <= MOST_ORDERS; tried++) {
        int info = step.has_factors ? PRIV(load_factors)(t, step, readings, F, term)
                                    : PRIV(factor_covariances)(t, step, readings, F, term);
        if (info) return info;
        PRIV(move_states)(t, F, n, place);
        PRIV(observe_prior)(t, step, readings, F, place, place + n, term);
        PRIV(squares) posterior = PRIV(trailing_squares)(F, m);
        if (!PRIV(reorder_states)(t, step, posterior, tried == MOST_ORDERS, place, term)) return 0;
    }
    return FRIT_NOT_CONVERGED;
}

/* Forward substitution of the innovation, which leaves minus the change of x in term[m...]. A
 * reading of no variance is already known exactly, and fails with its index if it disagrees. */
FRIT_FN int PRIV(weigh_innovation)(frit_team t, PRIV(kalman_step) step, PRIV(readings) readings,
                                   PRIV(squares) F, Real *term)
{
    int m = step.H.rows;
    bool is_finite = true;
    FRITI_ROLLED
    FRIT_FOR (t, e, F.order) {
        int reading = PRIV(reading_at)(step, readings, e);
        Real innovation = reading >= 0 ? FRIT_AT(step.innovation, reading, 0) : 0;
        PRIV(set_wide)(term, e, innovation);
        is_finite &= PRIV(is_finite)(innovation) && friti_is_finite_wide(PRIV(squares_at)(F, e, e));
    }
    frit_sync(t);
    if (!frit_all(t, is_finite)) return FRIT_NOT_FINITE;
    FRITI_ROLLED
    for (int j = 0; j < readings.count; j++) {
        double residual = PRIV(wide_at)(term, j);
        if (residual != 0 && PRIV(squares_at)(F, j, j) == 0) {
            int reading = (int)readings.order[j];
            double size = fabs((double)FRIT_AT(step.innovation, reading, 0));
            FRITI_ROLLED
            for (int i = 0; i < step.H.cols; i++) {
                double state =
                    fabs((double)FRIT_AT(step.x, i, 0)) + fabs(PRIV(wide_at)(term, m + i));
                size = fma(fabs((double)FRIT_AT(step.H, reading, i)), state, size);
            }
            frit_sync(t);
            if (!(fabs(residual) <= PRIV(tolerable_loss)() * (double)EPSILON * size))
                return reading + 1;
            continue;
        }
        FRITI_ROLLED
        FRIT_FOR (t, after, F.order - 1 - j) {
            int k = j + 1 + after;
            double share = PRIV(squares_at)(F, j, k);
            PRIV(set_wide)(term, k, fma(-residual, share, PRIV(wide_at)(term, k)));
        }
        frit_sync(t);
    }
    return 0;
}
