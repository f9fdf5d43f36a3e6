/* The backward pass of the Riccati recursion (lqr.inc), by the plain formulas. */

/* The temporaries of the backward pass. A last coordinate of 1 makes everything linear, so that a
 * knot takes three products and one solve. The left factor of each product lies by columns. */
typedef struct {
    View value;    /* [P p], where the cost to go is x'P x / 2 + p'x */
    View dynamics; /* [B A d; 0 0 1] */
    View product;  /* of those two */
    View cost;     /* [Huu Hux hu; Hxu Hxx hx]: the cost to go from the next knot, in u and x */
    View law;      /* [gain feedforward] */

    /* The sizes of the terms that the rounding errors come from. */
    View peak;          /* the greatest that each diagonal element of Hxx has been */
    View control_peak;  /* the greatest that the control_terms have been */
    View carried;       /* by each diagonal element of P */
    View control_terms; /* of each diagonal element of Huu */
} PRIV(lqr_space);

/* The product is spent once the cost is formed, so what is made after that takes its place. */
FRIT_FN PRIV(lqr_space) PRIV(lqr_lay_out)(Real *work, int n, int m, View like)
{
    int width = m + n + 1;
    PRIV(lqr_space) s;
    s.value = FN(mat_like)(work, n, n + 1, like);
    s.dynamics = FN(trans)(FN(mat_like)(s.value.data + n * (n + 1), width, n + 1, like));
    s.cost = FN(mat_like)(s.dynamics.data + (n + 1) * width, m + n, width, like);
    s.peak = FN(mat_like)(s.cost.data + (m + n) * width, n, 1, like);
    s.control_peak = FN(mat_like)(s.peak.data + n, m, 1, like);
    s.product = FN(mat_like)(s.control_peak.data + m, n, width, like);
    s.law = FN(mat_like)(s.product.data, m, n + 1, like);
    s.carried = FN(mat_like)(s.law.data + m * (n + 1), n, 1, like);
    s.control_terms = FN(mat_like)(s.carried.data + n, m, 1, like);
    return s;
}

/* The value at knot k: its own cost plus [Hxx hx], made exactly symmetric. No barrier. */
FRIT_FN void PRIV(lqr_value)(frit_team t, FN(lq_full_problem) p, View diagonals, int k,
                             PRIV(lqr_space) s)
{
    int n = s.value.rows, m = s.law.rows;
    View Q = PRIV(as_lower)(FN(stack_at)(p.Q, k)), H = PRIV(block)(s.cost, m, m, n, n + 1);
    FRIT_FOR_2D (t, i, j, n, n)
        if (i >= j) {
            Real own = FRIT_AT(Q, i, j);
            if (diagonals.cols && i == j) own += FRIT_AT(diagonals, m + i, k);
            FRIT_AT(s.value, j, i) = FRIT_AT(s.value, i, j) = own + FRIT_AT(H, i, j);
        }
    FRIT_FOR (t, i, n) {
        FRIT_AT(s.value, i, n) = PRIV(element_or_zero)(p.q, i, k) + FRIT_AT(H, i, n);

        /* With S, the controls may take far more from Hxx than it held, and cancel Q. */
        FRIT_AT(s.peak, i, 0) = PRIV(max)(FRIT_AT(s.peak, i, 0), PRIV(abs)(FRIT_AT(H, i, i)));
    }
}

/* A diagonal element of P carries the errors of its peak. One that has fallen far below that has
 * cancelled, and raises *lost to the peak. Returns the size that it counts as in the pivots' terms,
 * which then takes it to have no digits at all. */
FRIT_FN Real PRIV(carried_size)(Real diagonal, Real peak, Real *lost)
{
    Mask cancelled = PRIV(has_cancelled)(diagonal, peak);
    *lost = PRIV(select)(cancelled, peak, *lost);
    return PRIV(select)(cancelled, peak * (1 / EPSILON), PRIV(max)(peak, PRIV(abs)(diagonal)));
}

/* Whether a loss that no pivot has felt still matters, given the greatest diagonal element of P
 * that has lasted to the first knot. It does not for a state on which the cost depends only through
 * the rounding of the data, such as the roll of an arm's last joint: that value is noise
 * throughout. */
FRIT_FN Mask PRIV(is_felt)(Real lost, Real lasting)
{
    return lost > lasting * EPSILON;
}

/* Writes s.carried, and raises this lane's *lost. The peak then takes in Hxx. */
FRIT_FN void PRIV(watch_value)(frit_team t, PRIV(lqr_space) s, Real *lost)
{
    int m = s.law.rows;
    FRIT_FOR (t, i, s.value.rows) {
        Real peak = FRIT_AT(s.peak, i, 0), own_lost = PRIV(real)(0);
        FRIT_AT(s.carried, i, 0) = PRIV(carried_size)(FRIT_AT(s.value, i, i), peak, &own_lost);
        *lost = PRIV(max)(*lost, own_lost);
        FRIT_AT(s.peak, i, 0) = PRIV(max)(peak, PRIV(abs)(FRIT_AT(s.cost, m + i, m + i)));
    }
}

/* The greatest lasting element for is_felt, after the last step.
 * The peak keeps the first knot's own cost out of it. */
FRIT_FN Real PRIV(lasting_value)(View value, View peak)
{
    Real lasting = PRIV(real)(0);
    for (int i = 0; i < value.rows; i++) {
        Real diagonal = PRIV(abs)(FRIT_AT(value, i, i));
        lasting = PRIV(max)(lasting, PRIV(min)(diagonal, FRIT_AT(peak, i, 0)));
    }
    return lasting;
}

/* Writes s.control_terms, and raises their peak. */
FRIT_FN void PRIV(size_controls)(frit_team t, View R, Real rho, PRIV(lqr_space) s,
                                 PRIV(lqr_extremes) * seen)
{
    FRIT_FOR (t, j, s.law.rows) {
        Real sum = PRIV(abs)(FRIT_AT(R, j, j)) + PRIV(abs)(rho), greatest_b = PRIV(real)(0);
        for (int i = 0; i < s.value.rows; i++) {
            Real b = FRIT_AT(s.dynamics, i, j);
            sum = FN(fma)(t, b * FRIT_AT(s.carried, i, 0), b, sum);
            greatest_b = PRIV(max)(greatest_b, PRIV(abs)(b));
        }
        FRIT_AT(s.control_terms, j, 0) = sum;
        FRIT_AT(s.control_peak, j, 0) = PRIV(max)(FRIT_AT(s.control_peak, j, 0), sum);
        PRIV(note_control)(t, sum, greatest_b, seen);
    }
}

/* Whether a pivot, or a diagonal element of P, has cancelled in the elimination of m controls. The
 * terms bound its error from far above, so they may be some times the tolerable loss: the mass
 * matrix of an arm of seven joints makes them 4000 times the pivot. */
FRIT_FN Mask PRIV(has_pivot_cancelled)(Real pivot, Real terms, int m)
{
    const Scalar overstatement = (Scalar)(2 + m);
    return PRIV(has_cancelled)(pivot * overstatement, terms) | (terms != terms);
}

/* Whether this lane sees a pivot of L, the factor of Huu, that has cancelled or is tiny. Pivot
 * j carries the errors of its own terms, and those of each earlier control by the square of the
 * multiplier that eliminated it. */
FRIT_FN Mask PRIV(watch_pivots)(frit_team t, View L, View control_terms, PRIV(lqr_extremes) * seen)
{
    Mask poor = PRIV(integer)(0);
    FRIT_FOR (t, j, L.rows) {
        Real pivot = FRIT_AT(L, j, j) * FRIT_AT(L, j, j), terms = FRIT_AT(control_terms, j, 0);
        for (int i = 0; i < L.cols; i++) {
            if (i >= j) continue;
            Real multiplier = FRIT_AT(L, j, i) / FRIT_AT(L, i, i);
            terms = FN(fma)(t, multiplier * FRIT_AT(control_terms, i, 0), multiplier, terms);
        }
        poor |= PRIV(has_pivot_cancelled)(pivot, terms, L.rows) | (pivot < PRIV(underflow_bound)());
        PRIV(note_pivot)(t, terms, pivot, seen);
    }
    return poor;
}

/* A diagonal element of P is the pivot that would come next, and so carries each control's errors
 * by the square of its gain. That is where the losses of one knot and the next multiply. Raises
 * this lane's *lost if it has cancelled. */
FRIT_FN void PRIV(watch_states)(frit_team t, PRIV(lqr_space) s, Real *lost,
                                PRIV(lqr_extremes) * seen)
{
    int m = s.law.rows;
    FRIT_FOR (t, i, s.value.rows) {
        Real terms = PRIV(real)(0);
        for (int j = 0; j < m; j++) {
            Real gain = FRIT_AT(s.law, j, i);
            terms = FN(fma)(t, gain * FRIT_AT(s.control_terms, j, 0), gain, terms);
            seen->gain = PRIV(max)(seen->gain, PRIV(abs)(gain));
        }
        Mask cancelled = PRIV(has_pivot_cancelled)(FRIT_AT(s.value, i, i), terms, m);
        *lost = PRIV(select)(cancelled, PRIV(max)(*lost, terms), *lost);
    }
}

/* The team with its ranks reversed, for FRIT_FOR alone. The last lanes of a wide team are idle
 * while the first factor Huu, so they can watch for cancellation at no cost. */
FRIT_FN frit_team PRIV(from_last_lane)(frit_team t)
{
    t.rank = frit_size(t) - 1 - frit_rank(t);
    return t;
}

/* From the value at knot k + 1, leaves the law of knot k, and [Hxx hx] under that law.
 * Returns whether this lane sees a failure or cancellation. */
FRIT_FN Mask PRIV(lqr_step_back)(frit_team t, FN(lq_full_problem) p, View diagonals, int k,
                                 PRIV(lqr_space) s, Real *lost, PRIV(lqr_extremes) * seen)
{
    int n = s.value.rows, m = s.law.rows;
    View Z = s.dynamics, H = s.cost, R = PRIV(as_lower)(FN(stack_at)(p.R, k));
    frit_team unsynced = frit_nosync(t);
    FN(copy)(unsynced, FN(trans)(FN(stack_at)(p.B, k)), FN(trans)(PRIV(block)(Z, 0, 0, n, m)));
    FN(copy)(unsynced, FN(trans)(FN(stack_at)(p.A, k)), FN(trans)(PRIV(block)(Z, 0, m, n, n)));
    FRIT_FOR (t, i, n)
        FRIT_AT(Z, i, m + n) = PRIV(element_or_zero)(p.d, i, k + 1);
    frit_sync(t);
    FN(gemm)(t, 1, s.value, Z, 0, s.product);
    FN(gemm)(t, 1, FN(trans)(PRIV(block)(Z, 0, 0, n, m + n)), s.product, 0, H);

    FRIT_FOR_2D (t, i, j, m, m)
        if (i >= j) {
            Real added = i == j ? p.rho + PRIV(element_or_zero)(diagonals, i, k) : PRIV(real)(0);
            FRIT_AT(H, i, j) += FRIT_AT(R, i, j) + added;
        }
    FRIT_FOR (t, i, m)
        FRIT_AT(H, i, m + n) += PRIV(element_or_zero)(p.r, i, k);
    FRIT_FOR_2D (t, i, j, m, p.S.count ? n : 0) {
        Real cross = FRIT_AT(FN(stack_at)(p.S, k), i, j);
        FRIT_AT(H, i, m + j) += cross;
        FRIT_AT(H, m + j, i) += cross;
    }
    frit_team watchers = PRIV(from_last_lane)(t);
    PRIV(watch_value)(watchers, s, lost);
    frit_sync(t);
    View Huu = PRIV(block)(H, 0, 0, m, m);
    PRIV(size_controls)(watchers, R, p.rho, s, seen);
    Mask doubt = PRIV(posv_many)(t, Huu, PRIV(block)(H, 0, m, m, n + 1), Huu, s.law) != 0;
    doubt |= PRIV(watch_pivots)(watchers, Huu, s.control_terms, seen);
    FN(gemm)(t, -1, PRIV(block)(H, m, 0, n, m), s.law, 1, PRIV(block)(H, m, m, n, n + 1));
    return doubt;
}

/* Stores the value at knot k, as far as it is wanted. */
FRIT_FN void PRIV(keep_knot_value)(frit_team t, View value, int k, Stack P, FN(lqr_solution) out)
{
    int n = value.rows;
    if (k < P.count) FN(copy)(frit_nosync(t), PRIV(block)(value, 0, 0, n, n), FN(stack_at)(P, k));
    FRIT_FOR (t, i, n)
        PRIV(keep_slope)(out, i, k, FRIT_AT(value, i, n));
}

/* The same for the law of knot k. */
FRIT_FN void PRIV(keep_knot_law)(frit_team t, PRIV(lqr_space) s, int k, FN(lqr_factors) f,
                                 View feedforward)
{
    int n = s.value.rows, m = s.law.rows;
    FN(copy)(frit_nosync(t), PRIV(block)(s.law, 0, 0, m, n), FN(stack_at)(f.gains, k));
    FRIT_FOR (t, j, feedforward.cols ? m : 0)
        FRIT_AT(feedforward, j, k) = FRIT_AT(s.law, j, n);
    FRIT_FOR_2D (t, i, j, m, f.cholesky.count ? m : 0)
        FRIT_AT(FN(stack_at)(f.cholesky, k), i, j) = i >= j ? FRIT_AT(s.cost, i, j) : PRIV(real)(0);
}

/* Writes the factors, the estimate, the feedforward and the slopes, which also go in the costates'
 * place. f.P may hold only the first knots. Returns whether all of that is in doubt. */
FRIT_FN Mask PRIV(lqr_back_plainly)(frit_team t, FN(lq_full_problem) p, View diagonals,
                                    FN(lqr_factors) f, FN(lqr_solution) out,
                                    PRIV(lqr_estimate) * estimate, Real *work)
{
    int n = p.B.first.rows, m = p.B.first.cols;
    PRIV(lqr_space) s = PRIV(lqr_lay_out)(work, n, m, p.B.first);
    FRIT_FOR (t, j, m + n + 1)
        FRIT_AT(s.dynamics, n, j) = PRIV(real)(j == m + n);
    FN(fill)(frit_nosync(t), PRIV(real)(0), s.peak);
    FN(fill)(frit_nosync(t), PRIV(real)(0), s.control_peak);
    FN(fill)(t, PRIV(real)(0), s.cost);
    *estimate = PRIV(new_lqr_estimate)(s.control_peak, s.peak, (int)(s.peak.data - work));

    Mask doubt = PRIV(integer)(0);
    Real lost = PRIV(real)(0);
    FRITI_ROLLED
    for (int k = p.Q.count - 1;; k--) {
        PRIV(lqr_value)(t, p, diagonals, k, s);
        frit_sync(t);
        PRIV(keep_knot_value)(t, s.value, k, f.P, out);
        if (k < p.R.count) PRIV(watch_states)(t, s, &lost, &estimate->own);
        if (k == 0) break;
        doubt |= PRIV(lqr_step_back)(t, p, diagonals, k - 1, s, &lost, &estimate->own);
        PRIV(keep_knot_law)(t, s, k - 1, f, out.feedforward);
    }
    PRIV(watch_value)(t, s, &lost);
    frit_sync(t);
    doubt |= PRIV(is_felt)(lost, PRIV(lasting_value)(s.value, s.peak));
    return PRIV(any)(t, doubt | PRIV(sees_not_finite)(t, s.value));
}
