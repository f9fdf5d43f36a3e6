/* Inverse kinematics: Levenberg-Marquardt from one start, within the limits.
 *
 * A step is J'(J J' + lambda I)^-1 r. The damping lambda falls with the squared residual, after
 * Sugihara (2011), "Solvability-unconcerned inverse kinematics by the Levenberg-Marquardt method".
 * A step that does not lower the residual is halved. */

/* The place of unknown k in q. It may not be one of a floating base's. */
FRIT_FN int PRIV(place_in_q)(const PRIV(descent) * d, int k)
{
    return d->is_chain ? PRIV(coordinate_of)(d->model, d->chain[k]) : k + friti_floats(d->model);
}

FRIT_FN bool PRIV(moves_base)(const PRIV(descent) * d, int k)
{
    return !d->is_chain && friti_floats(d->model) && k < 6;
}

typedef struct {
    Real lower, upper;
} PRIV(interval);

/* The limits of a place in q. Those of f32 may have been rounded outwards, so they are drawn in. */
FRIT_FN PRIV(interval) PRIV(limits_at)(View limits, int place)
{
    PRIV(interval) given = {FRIT_AT(limits, place, 0), FRIT_AT(limits, place, 1)};
    if (FRITI_BITS == 64) return given;
    PRIV(interval)
    inner = {given.lower * (1 + PRIV(copysign)(EPSILON, given.lower)),
             given.upper * (1 - PRIV(copysign)(EPSILON, given.upper))};
    return inner.lower <= inner.upper ? inner : given;
}

FRIT_FN PRIV(interval) PRIV(limits_of)(const PRIV(descent) * d, int k)
{
    PRIV(interval) none = {-VAST, VAST};
    return PRIV(moves_base)(d, k) ? none : PRIV(limits_at)(d->limits, PRIV(place_in_q)(d, k));
}

FRIT_FN Real PRIV(clamp_to)(PRIV(interval) limits, Real x)
{
    return PRIV(min)(PRIV(max)(x, limits.lower), limits.upper);
}

FRIT_FN void PRIV(move_within_limits)(const PRIV(descent) * d, int k, Real value)
{
    PRIV(interval) limits = {d->lower[k], d->upper[k]};
    d->x[k] = PRIV(clamp_to)(limits, value);
}

FRIT_FN Real PRIV(jacobian_column_dot)(const PRIV(descent) * d, int k, const Real *y)
{
    Real sum = 0;
    FRITI_UNROLLED (i, 0, d->rows)
        sum += d->jacobian[k * d->rows + i] * y[i];
    return sum;
}

/* Takes unknown k out of the step if it is at a limit and would move beyond it. Returns whether. */
FRIT_FN bool PRIV(hold_at_limit)(const PRIV(descent) * d, int k, Real direction)
{
    bool is_held =
        (direction < 0 && d->x[k] <= d->lower[k]) || (direction > 0 && d->x[k] >= d->upper[k]);
    FRITI_UNROLLED (i, 0, d->rows)
        if (is_held) d->jacobian[k * d->rows + i] = 0;
    return is_held;
}

/* normal = the lower half of J J' + damping I, a lane to a row. Ends on a barrier. */
FRIT_FN void PRIV(form_normal_matrix)(const PRIV(descent) * d, Real damping)
{
    const Real above_rounding = 1 + 8 * EPSILON; /* keeps it definite where J has lost rank */
    int m = d->rows;
    FRIT_UNROLL
    FRIT_FOR (d->team, i, m) {
        FRITI_UNROLLED (j, 0, m) {
            if (j > i) continue;
            Real sum = 0;
            FRITI_FOR_ALL_UNKNOWNS (d, k)
                sum += d->jacobian[k * m + i] * d->jacobian[k * m + j];
            d->normal[j * m + i] = j == i ? sum * above_rounding + damping : sum;
        }
        d->multipliers[i] = d->residual[i];
    }
    frit_sync(d->team);
}

/* multipliers = normal^-1 multipliers, by L D L'. No pivot can truly be less than the damping, so
 * one that is gets raised, where frit_posv would fail. Each sum has one order in any team. Ends on
 * a barrier. */
FRIT_FN void PRIV(solve_damped)(const PRIV(descent) * d, Real damping)
{
    int m = d->rows;
    Real *A = d->normal, *y = d->multipliers;
    FRITI_UNROLLED (j, 0, m) {
        Real inverse = PRIV(quick_reciprocal)(PRIV(max)(A[j * m + j], damping));
        FRIT_UNROLL
        FRIT_FOR (d->team, i, m) {
            if (i <= j) continue;
            Real factor = A[j * m + i] * inverse;
            FRITI_UNROLLED (c, j + 1, m)
                if (c <= i) A[c * m + i] -= factor * A[j * m + c];
            y[i] -= factor * y[j];
            A[i * m + j] = factor; /* the upper half gets L' */
        }
        frit_sync(d->team);
    }
    FRIT_UNROLL
    FRIT_FOR (d->team, i, m)
        y[i] *= PRIV(quick_reciprocal)(PRIV(max)(A[i * m + i], damping));
    frit_sync(d->team);
    FRITI_UNROLLED (from_end, 0, m) {
        int j = m - 1 - from_end;
        FRIT_UNROLL
        FRIT_FOR (d->team, i, m)
            if (i < j) y[i] -= A[j * m + i] * y[j];
        frit_sync(d->team);
    }
}

/* Finds the step from x, in the unknowns' units. Ends on a barrier. */
FRIT_FN void PRIV(find_step)(const PRIV(descent) * d, Real cost)
{
    /* The cap lets a slide cover many reaches in a few steps. */
    const Real damping_per_cost = (Real)0.05, greatest_damping = (Real)0.2;
    const int most_passes = 2; /* the second is without the unknowns that the first holds */
    Real damping = PRIV(min)(damping_per_cost * cost, greatest_damping) + EPSILON * EPSILON;

    FRITI_FOR_UNKNOWNS (d, k)
        PRIV(hold_at_limit)(d, k, PRIV(jacobian_column_dot)(d, k, d->residual));
    FRITI_ROLLED
    for (int pass = 0; pass < most_passes; pass++) {
        frit_sync(d->team);
        PRIV(form_normal_matrix)(d, damping);
        PRIV(solve_damped)(d, damping);
        bool holds_more = false;
        FRITI_FOR_UNKNOWNS (d, k) {
            d->step[k] = PRIV(jacobian_column_dot)(d, k, d->multipliers);
            holds_more |= PRIV(hold_at_limit)(d, k, d->step[k]);
        }
        if (!frit_any(d->team, holds_more)) break;
    }
    frit_sync(d->team);
}

/* How a descent goes about it. */
typedef struct {
    Real longest_turn; /* of a joint in one step */
    int period;        /* it gives up after this many iterations, */
    Real decrease;     /* unless they have multiplied the cost by less than this */
    int iterations;    /* at most */
} PRIV(pace);

/* How far a descent has come. A cost is a squared residual. */
typedef struct {
    bool has_begun;
    int iteration;
    Real accepted_cost, period_cost; /* at `accepted`, and at the start of the period */
    Real slide_scale, turn_scale;    /* the parts of the step that are being tried */
} PRIV(progress);

FRIT_FN Real PRIV(residual_cost)(const PRIV(descent) * d)
{
    Real cost = 0;
    FRITI_UNROLLED (i, 0, d->rows)
        cost += d->residual[i] * d->residual[i];
    return cost;
}

/* Accepts x, whose residual and Jacobian have been formed, and finds a step from it. */
FRIT_FN void PRIV(accept_point)(const PRIV(descent) * d, PRIV(pace) pace, Real cost,
                                PRIV(progress) * progress)
{
    FRITI_FOR_UNKNOWNS (d, k)
        d->accepted[k] = d->x[k];
    PRIV(find_step)(d, cost);
    Real longest = pace.longest_turn;
    FRITI_FOR_ALL_UNKNOWNS (d, k)
        if (d->leverage[k] > 0) longest = PRIV(max)(longest, PRIV(abs)(d->step[k]));
    progress->accepted_cost = cost;
    progress->turn_scale = pace.longest_turn * PRIV(quick_reciprocal)(longest);

    /* Far from the target, slides do not wait for the turns. Near it, both scale alike. */
    const Real far_cost = 4; /* the cost of twice the reach */
    progress->slide_scale = cost > far_cost ? 1 : progress->turn_scale;
}

/* Moves x, which has this cost, to the next point to try. Returns false if the descent gives up. */
FRIT_FN bool PRIV(advance_descent)(const PRIV(descent) * d, PRIV(pace) pace, Real cost,
                                   PRIV(progress) * progress)
{
    bool is_first = progress->iteration == 0;
    bool is_better = is_first || cost < progress->accepted_cost;
    if (progress->iteration == pace.iterations) return false;
    if (progress->iteration++ % pace.period == 0) {
        Real least = is_better ? cost : progress->accepted_cost;
        if (!is_first && !(least < pace.decrease * progress->period_cost)) return false;
        progress->period_cost = least;
    }

    if (is_better) {
        PRIV(accept_point)(d, pace, cost, progress);
    } else {
        progress->slide_scale /= 2;
        progress->turn_scale /= 2;
    }
    FRITI_FOR_UNKNOWNS (d, k) {
        Real scale = d->leverage[k] > 0 ? progress->turn_scale : progress->slide_scale;
        Real moved = d->accepted[k] + scale * d->unit[k] * d->step[k];
        PRIV(move_within_limits)(d, k, moved);
    }
    return true;
}
