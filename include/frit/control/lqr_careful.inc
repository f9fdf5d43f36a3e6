/* The careful route of the Riccati recursion: the passes along the knots, in doubles, around the
 * steps of lqr_factored.inc. */

/* Stores the law of knot k, which solve_squares has left in cost.plus. Returns whether this lane's
 * share is finite. */
FRIT_FN bool PRIV(store_law)(frit_team t, PRIV(lqr_task) s, PRIV(factored_cost) cost, int k)
{
    int n = s.problem.B.first.rows, m = s.problem.B.first.cols;
    bool is_finite = true;
    FRITI_ROLLED
    FRIT_FOR (t, j, m) {
        const Real *row = PRIV(squares_row)(cost.plus, j), *law = row + 2 * m;
        FRITI_ROLLED
        for (int c = 0; c < n && s.writes_factors; c++) {
            Real gain = (Real)PRIV(wide_at)(law, c);
            FRIT_AT(FN(stack_at)(s.factors.gains, k), j, c) = gain;
            is_finite &= PRIV(is_finite)(gain);
        }
        if (s.factors.cholesky.count && s.writes_factors) {
            double root = sqrt(PRIV(wide_at)(row, j) - PRIV(squares_at)(cost.minus, j, j));
            FRITI_ROLLED
            for (int i = 0; i < m; i++) {
                Real element = (Real)(i < j ? 0 : i == j ? root : root * PRIV(wide_at)(row, i));
                FRIT_AT(FN(stack_at)(s.factors.cholesky, k), i, j) = element;
                is_finite &= PRIV(is_finite)(element);
            }
        }
        if (!s.out.feedforward.cols) continue;
        FRIT_AT(s.out.feedforward, j, k) = (Real)PRIV(wide_at)(law, n);
        is_finite &= PRIV(is_finite)(FRIT_AT(s.out.feedforward, j, k));
    }
    return is_finite;
}

/* Element i of the gradient of F at zero. */
FRIT_FN double PRIV(squares_slope)(PRIV(squares) F, int i)
{
    double sum = 0;
    FRITI_ROLLED
    for (int j = 0; j <= i; j++) {
        double pull = PRIV(squares_at)(F, j, j) * PRIV(squares_at)(F, j, F.order);
        sum = fma(pull, j == i ? 1 : PRIV(squares_at)(F, j, i), sum);
    }
    return sum;
}

/* Stores the value at knot k, as far as it is wanted. Returns whether this lane's share of P is
 * finite. */
FRIT_FN bool PRIV(store_value)(frit_team t, PRIV(lqr_task) s, PRIV(factored_cost) value, int k)
{
    int n = value.plus.order;
    bool is_finite = true;
    FRITI_ROLLED
    FRIT_FOR (t, e, s.writes_factors && k < s.factors.P.count ? n * n : 0) {
        int i = e % n, j = e / n, first = friti_min(i, j), second = friti_max(i, j);
        Real element = (Real)(PRIV(squares_hessian)(value.plus, first, second) -
                              PRIV(squares_hessian)(value.minus, first, second));
        View P = FN(stack_at)(s.factors.P, k);
        if (FN(stores)(P, i, j)) FRIT_AT(P, i, j) = element;
        is_finite &= PRIV(is_finite)(element);
    }
    FRITI_ROLLED
    FRIT_FOR (t, i, s.out.slopes.cols || s.out.costates.cols ? n : 0) {
        double slope = PRIV(squares_slope)(value.plus, i) - PRIV(squares_slope)(value.minus, i);
        PRIV(keep_slope)(s.out, i, k, (Real)(slope + PRIV(wide_at)(value.slope, i)));
    }
    return is_finite;
}

/* The backward pass, for the deviations from an origin. Fails as frit_lqr does. */
FRIT_FN int PRIV(lqr_back_carefully)(frit_team t, PRIV(lqr_task) s, PRIV(lqr_origin) origin)
{
    FN(lq_full_problem) p = s.problem;
    int n = p.B.first.rows, m = p.B.first.cols;
    PRIV(factored_space) space = PRIV(factored_space_in)(s.work, n, m);
    PRIV(factored_cost) cost = space.cost, value = space.value;
    bool is_finite = true;
    FRITI_ROLLED
    for (int k = p.Q.count - 1; k >= 0; k--) {
        FRITI_ROLLED
        FRIT_FOR (t, i, k < p.R.count ? n : 0)
            PRIV(set_wide)(space.defect, i, PRIV(defect_at)(p, origin, k + 1, i));
        if (!PRIV(factor_knot_cost)(t, p, origin, k, cost, space.added)) return FRIT_NOT_FINITE;
        PRIV(complete_cost)(t, p, k, space);
        if (k < p.R.count) {
            FRITI_ROLLED
            for (int j = 0; j < m; j++)
                if (!PRIV(isolate_control)(t, cost, j, space.term)) return k * m + j + 1;
            PRIV(solve_squares)(t, cost.plus, m);
            is_finite &= PRIV(store_law)(t, s, cost, k);
        }
        PRIV(keep_value)(t, cost, value);
        is_finite &= PRIV(store_value)(t, s, value, k);
    }
    frit_sync(t);
    return frit_all(t, is_finite) ? 0 : FRIT_NOT_FINITE;
}

/* start + row'vector. Adds the size of those products to *terms. */
FRIT_FN double PRIV(apply_row)(View row, const Real *vector, double start, double *terms)
{
    FRITI_ROLLED
    for (int i = 0; i < row.rows; i++) {
        double a = FRIT_AT(row, i, 0), b = PRIV(wide_at)(vector, i);
        start = fma(a, b, start);
        *terms = fma(fabs(a), fabs(b), *terms);
    }
    return start;
}

/* What a rollout has found of its own errors, which come from its rounded laws. */
typedef struct {
    bool controls_cancelled;
    bool gains_underflowed, controls_underflowed; /* by enough to matter to u, and to x */
    bool is_magnified;                            /* the errors of the controls, by B */
    Real control_terms;                           /* the greatest */
    bool has_moved;     /* so far from the origin that another round would gain */
    Real costate_terms; /* the greatest that the terms of a state were, times P */
} PRIV(rollout_losses);

/* The rollout of the deviations from the origin. Writes x and u, and completes the costates. A
 * control that changes by no more than control_noise has not moved. */
FRIT_FN PRIV(rollout_losses)
    PRIV(lqr_roll_out_carefully)(frit_team t, PRIV(lqr_task) s, PRIV(lqr_origin) origin,
                                 Real control_noise)
{
    FN(lq_full_problem) p = s.problem;
    int n = p.B.first.rows, m = p.B.first.cols;
    Real *control = s.work, *state = control + 2 * m, *next = state + 2 * n;
    Real control_terms = 0, control_change = 0, greatest_control = 0, costate_terms = 0;
    Real state_terms = 0, state_change = 0, greatest_state = 0, loop_gain = 0, greatest_reach = 0;
    FRITI_ROLLED
    for (int k = -1; k < p.Q.count; k++) {
        bool has_control = k >= 0 && k < p.R.count;
        FRITI_ROLLED
        FRIT_FOR (t, j, has_control ? m : 0) {
            View gain = FN(row)(FN(stack_at)(s.factors.gains, k), j);
            double terms = 0, offset = FRIT_AT(s.out.feedforward, j, k);
            double found = -PRIV(apply_row)(gain, state, offset, &terms);
            PRIV(set_wide)(control, j, found);
            control_terms = PRIV(max)(control_terms, (Real)terms);
            control_change = PRIV(max)(control_change, (Real)fabs(found));
            Real reach = PRIV(greatest_in_column)(FN(stack_at)(p.B, k), j);
            greatest_reach = PRIV(max)(greatest_reach, reach);
            state_terms = PRIV(max)(state_terms, reach * (Real)(terms + fabs(offset)));
            loop_gain = PRIV(max)(loop_gain, reach * PRIV(greatest_in_column)(gain, 0));
        }
        frit_sync(t);
        FRITI_ROLLED
        FRIT_FOR (t, i, k < p.R.count ? n : 0) {
            double terms = 0, sum = PRIV(defect_at)(p, origin, k + 1, i);
            if (k >= 0) sum = PRIV(apply_row)(FN(row)(FN(stack_at)(p.A, k), i), state, sum, &terms);
            if (k >= 0)
                sum = PRIV(apply_row)(FN(row)(FN(stack_at)(p.B, k), i), control, sum, &terms);
            PRIV(set_wide)(next, i, sum);
            if (!s.out.costates.cols) continue;
            double weight = FRIT_AT(FN(stack_at)(s.factors.P, k + 1), i, i);
            costate_terms = PRIV(max)(costate_terms, (Real)(fabs(weight) * fmax(terms, fabs(sum))));
        }
        frit_sync(t);
        FRITI_ROLLED
        FRIT_FOR (t, j, has_control ? m : 0) {
            FRIT_AT(s.out.u, j, k) =
                (Real)(PRIV(origin_at)(origin, m, k, j) + PRIV(wide_at)(control, j));
            greatest_control = PRIV(max)(greatest_control, PRIV(abs)(FRIT_AT(s.out.u, j, k)));
        }
        FRITI_ROLLED
        FRIT_FOR (t, i, k >= 0 ? n : 0) {
            double terms = 0, start = PRIV(element_or_zero)(origin.x, i, k);
            FRIT_AT(s.out.x, i, k) = (Real)(start + PRIV(wide_at)(state, i));
            state_change = PRIV(max)(state_change, (Real)fabs(PRIV(wide_at)(state, i)));
            greatest_state = PRIV(max)(greatest_state, PRIV(abs)(FRIT_AT(s.out.x, i, k)));
            if (!s.out.costates.cols) continue;
            View row = FN(row)(FN(stack_at)(s.factors.P, k), i);
            Real *costate = &FRIT_AT(s.out.costates, i, k);
            *costate = (Real)PRIV(apply_row)(row, state, *costate, &terms);
        }
        frit_sync(t);
        Real *spent = state;
        state = next;
        next = spent;
    }
    PRIV(rollout_losses) losses;
    losses.costate_terms = s.out.costates.cols ? FN(team_max)(t, costate_terms) : 0;
    losses.control_terms = FN(team_max)(t, control_terms);
    greatest_control = FN(team_max)(t, greatest_control);
    greatest_state = FN(team_max)(t, greatest_state);

    /* The closed loop and the gains act on the errors of the states too, so the losses multiply. */
    Real state_loss = FN(team_max)(t, state_terms) / PRIV(max)(greatest_state, TINY);
    Real magnification = PRIV(max)(1, state_loss) * PRIV(max)(1, FN(team_max)(t, loop_gain));
    losses.is_magnified = PRIV(has_cancelled)(1, magnification);
    Real inherited = losses.control_terms * magnification;
    losses.controls_cancelled = PRIV(has_cancelled)(greatest_control, inherited);

    /* What has underflowed is rounded as TINY is. A result that nearly has may lose digits. */
    Real control_size = PRIV(max)(greatest_control, TINY / EPSILON);
    Real state_size = PRIV(max)(greatest_state, TINY / EPSILON);
    losses.gains_underflowed = PRIV(has_cancelled)(control_size, TINY * greatest_state);
    losses.controls_underflowed =
        frit_any(t, PRIV(has_cancelled)(state_size, TINY * greatest_reach));

    /* A round leaves an error of about the square of its relative change. */
    const Real settled = (Real)1 / 64;
    bool has_moved = state_change > settled * greatest_state;
    if (origin.u.cols) has_moved |= control_change > settled * greatest_control + control_noise;
    losses.has_moved = frit_any(t, has_moved);
    return losses;
}

/* Whether the costates have the three digits in f32, or nine in f64, that the rest have. The
 * estimate is of one term of a sum, so it must meet half of that. */
FRIT_FN bool PRIV(are_costates_sound)(frit_team t, PRIV(lqr_task) s, PRIV(rollout_losses) losses)
{
    const Real tolerance = (Real)(FRITI_BITS == 32 ? 5e-4 : 5e-10);
    PRIV(costate_sizes) sizes = PRIV(size_costates)(t, s.problem, s.factors.P, s.out);
    return !(EPSILON * losses.costate_terms > tolerance * sizes.size);
}

/* frit_lqr_full, but for the check that the solution is finite. A barrier makes the gains and P so
 * large that their products with a rounded state can ruin the controls and the costates. So can
 * gains that underflow. Then a second round solves for the deviations from the first's trajectory,
 * which are small, and a third puts back the feedforward and the slopes. Where B magnifies the
 * rounding of the laws, or the gains are those of the plain formulas, the second round is repeated
 * until the trajectory settles. Fails with FRIT_BREAKDOWN if it does not, or if what has
 * underflowed is beyond any round. */
FRIT_FN int PRIV(lqr_carefully)(frit_team t, PRIV(lqr_task) s)
{
    enum { first, relative, restoring };
    enum { MOST_REPEATS = 4 }; /* a trajectory that needs more gains under a digit in each */
    const bool has_wider_sums = FRITI_BITS == 32;
    const bool has_plain_gains = !s.writes_factors && s.factors.stiff && !*s.factors.stiff;
    int repeats = 0;
    bool is_magnified = false;
    Real control_noise = 0;
    int costates = s.out.costates.cols;
    bool is_in_place = PRIV(coincide)(s.out.feedforward, s.out.u);
    FRITI_ROLLED
    for (int round = first;; round++) {
        PRIV(lqr_origin) origin = {s.out.x, s.out.u};
        origin.x.cols *= round == relative;
        origin.u.cols *= round == relative && !is_in_place;
        s.out.costates.cols = round == relative ? costates : 0;
        int info = PRIV(lqr_back_carefully)(t, s, origin);
        if (info || s.out.x.cols == 0 || round == restoring) return info;
        PRIV(rollout_losses) losses = PRIV(lqr_roll_out_carefully)(t, s, origin, control_noise);
        if (losses.controls_underflowed) return FRIT_BREAKDOWN;
        if (losses.gains_underflowed && !has_wider_sums) return FRIT_BREAKDOWN;
        if (round == first) {
            is_magnified = has_plain_gains || (has_wider_sums && losses.is_magnified);
            control_noise = EPSILON * losses.control_terms;
            if (costates || is_magnified || losses.gains_underflowed) continue;
            if (has_wider_sums && losses.controls_cancelled) continue;
            return 0;
        }
        if (is_magnified && losses.has_moved) {
            if (repeats++ == MOST_REPEATS) return FRIT_BREAKDOWN;
            round = first; /* so that the next is relative again */
            continue;
        }
        if (costates && !PRIV(are_costates_sound)(t, s, losses)) return FRIT_BREAKDOWN;
        if (is_in_place && !s.out.slopes.cols) return 0;
        if (is_in_place) s.out.feedforward.cols = 0;
    }
}

/* The whole careful route, as a subroutine (core/stage.h). It has no state. */
FRITI_DECLARE_SUBROUTINE(PRIV(lqr_start_over));
FRIT_FN int PRIV(lqr_start_over)(frit_team t, const PRIV(lqr_task) * task, void *state)
{
    (void)state;
    PRIV(lqr_task) s = *task;
    PRIV(spares) none = {NULL, false};
    s.problem.B.first = PRIV(careful_input)(&none, s.problem.B.first);
    frit_sync(t);
    t = PRIV(diverted)(t);
    int info = PRIV(lqr_carefully)(t, s);
    if (s.out.x.cols) info = PRIV(require_finite)(t, info, s.out.x);
    if (s.out.x.cols) info = PRIV(require_finite)(t, info, s.out.u);
    return info;
}
