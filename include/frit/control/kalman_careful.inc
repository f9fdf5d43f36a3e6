/* The careful route of the Kalman update, from the factor of kalman_factored.inc to the results. */

#ifndef FRITI_PACKED

/* Writes the matrix that F stands for, and returns whether this lane's share is finite.
 *
 * Rounding could make it smaller in some direction, and the filter too sure of that one for good.
 * The variances are raised by as much as the rounding can take away. */
FRIT_FN bool PRIV(store_covariance)(frit_team t, PRIV(squares) F, View P)
{
    double inflation = 1 + (F.order - 1) * (double)(EPSILON / 2);
    bool is_finite = true;
    FRITI_ROLLED
    FRIT_FOR (t, i, F.order) {
        FRITI_ROLLED
        for (int j = 0; j <= i; j++) {
            Real covariance = (Real)(PRIV(squares_hessian)(F, j, i) * (i == j ? inflation : 1));
            if (FN(stores)(P, i, j)) FRIT_AT(P, i, j) = covariance;
            if (FN(stores)(P, j, i)) FRIT_AT(P, j, i) = covariance;
            is_finite &= PRIV(is_finite)(covariance);
        }
    }
    return is_finite;
}

/* The same for the leading rows and columns of that matrix's lower factor, as many as L has. */
FRIT_FN bool PRIV(store_factor)(frit_team t, PRIV(squares) F, View L)
{
    bool is_finite = true;
    FRITI_ROLLED
    FRIT_FOR (t, j, L.rows) {
        double root = sqrt(PRIV(squares_at)(F, j, j));
        FRITI_ROLLED
        for (int i = 0; i < L.rows; i++) {
            double share = i > j ? PRIV(squares_at)(F, j, i) : i == j;
            if (FN(stores)(L, i, j)) FRIT_AT(L, i, j) = (Real)(root * share);
            is_finite &= PRIV(is_finite)((Real)(root * share));
        }
    }
    return is_finite;
}

/* nis and log_likelihood, from what weigh_innovation has left of each reading. */
FRIT_FN bool PRIV(score_carefully)(PRIV(kalman_step) step, PRIV(squares) F, const Real *residuals)
{
    double nis = 0, logarithms = 0;
    FRITI_ROLLED
    for (int j = 0; j < step.H.rows; j++) {
        double variance = PRIV(squares_at)(F, j, j), residual = PRIV(wide_at)(residuals, j);
        if (variance == 0) continue;
        nis = fma(residual / variance, residual, nis);
        if (PRIV(is_reported)(step.report.log_likelihood))
            logarithms += log(variance) + FRITI_LOG_2_PI;
    }
    bool overflowed = PRIV(report_at)(step.report.nis, 0, 0, (Real)nis);
    overflowed |=
        PRIV(report_at)(step.report.log_likelihood, 0, 0, (Real)(-(nis + logarithms) / 2));
    return !overflowed;
}

/* Writes S and S_factor from an F that has the readings in the caller's order. Returns whether this
 * lane's share is finite where it should be. */
FRIT_FN bool PRIV(report_spread)(frit_team t, PRIV(kalman_step) step, PRIV(squares) F)
{
    FN(kalman_report) report = step.report;
    bool is_finite = PRIV(store_factor)(t, F, report.S_factor);
    FRITI_ROLLED
    FRIT_FOR (t, j, step.H.rows) {
        FRITI_ROLLED
        for (int i = 0; i < report.S.rows; i++) {
            double covariance = PRIV(squares_hessian)(F, friti_min(i, j), friti_max(i, j));
            is_finite &= !PRIV(report_at)(report.S, i, j, (Real)covariance);
        }
        if (!PRIV(is_unread)(step.R, j)) continue;
        PRIV(report_at)(report.S, j, j, PRIV(infinity)());
        PRIV(report_at)(report.S_factor, j, j, PRIV(infinity)());
    }
    return is_finite;
}

/* The same for the rest of the report, from an F that has the readings in the given order. */
FRIT_FN bool PRIV(report_carefully)(frit_team t, PRIV(kalman_step) step, const Real *order,
                                    PRIV(squares) F, const Real *residuals)
{
    View gain = step.report.gain;
    int m = step.H.rows;
    bool is_finite = true;
    if (PRIV(wants_scores)(step.report) && frit_rank(t) == 0)
        is_finite = PRIV(score_carefully)(step, F, residuals);
    if (!PRIV(is_reported)(gain)) return is_finite;
    PRIV(solve_squares)(t, F, m);
    FRITI_ROLLED
    FRIT_FOR (t, k, m) {
        FRITI_ROLLED
        for (int i = 0; i < gain.rows; i++)
            is_finite &=
                !PRIV(report_at)(gain, i, (int)order[k], (Real)PRIV(squares_at)(F, k, m + i));
    }
    return is_finite;
}

/* Whether reading j sees nothing of P but its rounding, and is precise enough for that to matter.
 * A covariance holds no direction that is narrower than its rounding, so P's last bits then decide
 * the gain. They do not matter to an exact reading. */
FRIT_FN bool PRIV(reads_rounding)(PRIV(kalman_step) step, int j)
{
    const double negligible = 1.0 / 64; /* the rounding, beside the reading's variance */
    int n = step.H.cols;
    double reach = 0, noise = FRIT_AT(step.R, j, j);
    FRITI_ROLLED
    for (int i = 0; i < n; i++)
        reach += PRIV(abs)(FRIT_AT(step.H, j, i)) * PRIV(sqrt)(PRIV(abs)(FRIT_AT(step.P, i, i)));
    double rounding = reach * (double)EPSILON;
    bool is_lost = noise > 0 && rounding * reach > negligible * noise;
    rounding *= 8 + n; /* with what store_covariance adds */
    FRITI_ROLLED
    for (int i = 0; i < n && is_lost; i++) {
        double seen = PRIV(wide_product)(step.P, i, FN(trans)(step.H), j);
        is_lost = seen * seen <= rounding * rounding * FRIT_AT(step.P, i, i);
    }
    return is_lost;
}

FRIT_FN int PRIV(kalman_update_carefully)(frit_team t, PRIV(kalman_step) step, Real *work)
{
    /* The caller's, one from units that may be poor, and one from good ones. */
    enum { MOST_ORDERS = 3 };
    int m = step.H.rows, n = step.H.cols;
    PRIV(squares) F = PRIV(squares_in)(work, m + n), posterior = PRIV(trailing_squares)(F, m);
    Real *term = PRIV(past_squares)(F), *order = work + FRITI_SQUARES_AND_TERM(m + n);
    PRIV(readings) readings = {order, m};
    bool is_widened = false;
    FRITI_ROLLED
    FRIT_FOR (t, j, m) {
        order[j] = (Real)j;
        is_widened |= !step.has_factors && PRIV(reads_rounding)(step, j);
    }
    frit_sync(t);

    bool is_finite = true;
    int tried = 1;
    FRITI_ROLLED
    for (;; tried++) {
        int info = PRIV(factor_jointly)(t, step, readings, F, order + m, term);
        if (info) return info;
        info = PRIV(weigh_innovation)(t, step, readings, F, term);
        if (info) return info;
        if (FRITI_WITH_OPTIONAL_OUTPUTS && tried == 1) is_finite = PRIV(report_spread)(t, step, F);
        if (tried == MOST_ORDERS || !PRIV(reorder_readings)(t, step, F, &readings)) break;
    }

    is_finite &= step.has_factors ? PRIV(store_factor)(t, posterior, step.new_P)
                                  : PRIV(store_covariance)(t, posterior, step.new_P);
    FRITI_ROLLED
    FRIT_FOR (t, i, n) {
        Real mean = (Real)(FRIT_AT(step.x, i, 0) - PRIV(wide_at)(term, m + i));
        FRIT_AT(step.new_x, i, 0) = mean;
        is_finite &= PRIV(is_finite)(mean);
    }
    if (FRITI_WITH_OPTIONAL_OUTPUTS) is_finite &= PRIV(report_carefully)(t, step, order, F, term);

    /* A pivoted factor gives a more accurate S_factor than the first one did. */
    if (FRITI_WITH_OPTIONAL_OUTPUTS && tried > 1 && PRIV(is_reported)(step.report.S_factor) &&
        PRIV(restore_readings)(t, step, F, readings))
        is_finite &= PRIV(report_spread)(t, step, F);
    if (!frit_all(t, is_finite)) return FRIT_NOT_FINITE;
    return frit_any(t, is_widened) ? FRIT_REGULARIZED : 0;
}

FRIT_FN int PRIV(kalman_update_on_spares)(frit_team t, PRIV(kalman_step) given, Real *work)
{
    int m = given.H.rows, n = given.H.cols;
    FN(kalman_report) report = given.report;
    int reported = m * (report.S.rows + report.gain.rows + report.S_factor.rows) + report.nis.rows +
                   report.log_likelihood.rows;
    int temporaries = FRITI_SQUARES_AND_TERM(m + n) + m + n + FRITI_SQUARES_WORK(n);
    int numbers = n * (n + 1) + m * (n + m + 1) + reported + temporaries;
    Real array[FRITI_CAREFUL_SPARE];
    PRIV(spares) spares = PRIV(spares_for)(t, given.H, numbers, array);
    PRIV(spares) in_place = spares; /* the new x and P take the spares of the old */
    PRIV(kalman_step) step = given;
    step.x = PRIV(careful_input)(&spares, given.x);
    step.P = PRIV(careful_input)(&spares, given.P);
    step.H = PRIV(careful_input)(&spares, given.H);
    step.R = PRIV(careful_input)(&spares, given.R);
    step.innovation = PRIV(careful_input)(&spares, given.innovation);
    step.new_x = PRIV(careful_output)(&in_place, given.new_x);
    step.new_P = PRIV(careful_output)(&in_place, given.new_P);
    step.report.S = PRIV(careful_output)(&spares, report.S);
    step.report.nis = PRIV(careful_output)(&spares, report.nis);
    step.report.log_likelihood = PRIV(careful_output)(&spares, report.log_likelihood);
    step.report.gain = PRIV(careful_output)(&spares, report.gain);
    step.report.S_factor = PRIV(careful_output)(&spares, report.S_factor);
    int info = PRIV(kalman_update_carefully)(t, step, PRIV(careful_work)(spares, work));
    if (info > 0) return info;
    PRIV(copy_spare)(spares, step.new_x, given.new_x, given.new_x);
    PRIV(copy_spare)(spares, step.new_P, given.new_P, given.new_P);
    PRIV(copy_spare)(spares, step.report.S, report.S, report.S);
    PRIV(copy_spare)(spares, step.report.nis, report.nis, report.nis);
    View likelihood = report.log_likelihood;
    PRIV(copy_spare)(spares, step.report.log_likelihood, likelihood, likelihood);
    PRIV(copy_spare)(spares, step.report.gain, report.gain, report.gain);
    PRIV(copy_spare)(spares, step.report.S_factor, report.S_factor, report.S_factor);
    return info;
}

#endif

/* Takes the careful route if the plain one, whose info this is, has asked for it. Then finishes. */
FRIT_FN Int PRIV(conclude_update)(frit_team t, Int info, PRIV(kalman_step) step, Real *work)
{
#ifdef FRITI_PACKED
    (void)step, (void)work;
#else
    if (FRITI_SELDOM(info == FRITI_HARD_CASE)) {
        frit_sync(t);
        info = PRIV(kalman_update_on_spares)(PRIV(diverted)(t), step, work);
    }
#endif
    frit_finish(t);
    return info;
}
