/* The interior-point method of frit_lqr_constrained, which finds the active set from any start. It
 * is Mehrotra's predictor and corrector, with a proximal term on the multipliers as in Pougkakiotis
 * and Gondzio's IP-PMM. That keeps each weight below the row's stiffness, which f32 needs.
 *
 * Each finite bound is a *side*. With gap the distance of the row inside that bound,
 *
 *     gap = slack - excess,   slack * multiplier = mu,   excess * reserve = mu,
 *
 * where reserve = penalty - multiplier. A hard side has no excess. The equations in the states and
 * controls are linear, so the iterate stays at the end of the full step, and only these four
 * numbers take a shorter one. */

/* Arrays over the sides: first the upper ones of all rows, then the lower. */
typedef struct {
    Real *multiplier, *slack, *reserve, *excess;
    Real *weight;
    Real *slack_target, *excess_target; /* what the corrector aims each at, if its partner stays */
    int rows;
    bool has_penalties; /* otherwise there is no reserve, excess or target for that */
} PRIV(lq_sides);

FRIT_FN PRIV(lq_sides) PRIV(lq_sides_of)(const PRIV(lq_space) * s)
{
    int rows = s->rows * s->knots, count = 2 * rows;
    PRIV(lq_sides) b;
    b.multiplier = s->sides;
    b.slack = b.multiplier + count;
    b.weight = b.slack + count;
    b.slack_target = b.weight + count;
    b.has_penalties = s->has_penalties;
    b.reserve = s->soft_sides;
    b.excess = b.reserve + count * b.has_penalties;
    b.excess_target = b.excess + count * b.has_penalties;
    b.rows = rows;
    return b;
}

/* Goes through the sides of row e that take part. h is a side's index, and sign is 1 if it is the
 * upper one and else -1. */
#define FRITI_FOR_SIDES(b, e, h, sign)                                                             \
    FRITI_ALWAYS_UNROLL                                                                            \
    for (int sign = 1, h = (e); sign >= -1; sign -= 2, h += (b).rows)                              \
        if ((b).multiplier[h] > 0)

FRIT_FN bool PRIV(is_soft_side)(PRIV(lq_sides) b, int h)
{
    return b.has_penalties && b.excess[h] > 0;
}

FRIT_FN Real PRIV(lq_side_gap)(const PRIV(lq_space) * s, int e, int sign, Real value)
{
    return sign > 0 ? s->upper.data[e] - value : value - s->lower.data[e];
}

/* Writes the weights and forces of the predictor, which aims at mu = 0. */
FRIT_FN void PRIV(lq_aim_predictor)(frit_team t, const PRIV(lq_space) * s)
{
    PRIV(lq_sides) b = PRIV(lq_sides_of)(s);
    FRITI_FOR_ROWS (t, s, e) {
        Real weight = 0, force = s->stiffness.data[e] > 0 ? -s->multiplier.data[e] : 0;
        FRITI_FOR_SIDES (b, e, h, sign) {
            Real softness = PRIV(rough_ratio)(t, b.slack[h], b.multiplier[h]) +
                            PRIV(rough_ratio)(t, 1, s->stiffness.data[e]);
            if (PRIV(is_soft_side)(b, h))
                softness += PRIV(rough_ratio)(t, b.excess[h], b.reserve[h]);
            Real own = PRIV(rough_ratio)(t, 1, softness),
                 gap = PRIV(lq_side_gap)(s, e, sign, s->value.data[e]);
            b.weight[h] = own;
            weight += own;
            force += (Real)sign * FN(fma)(t, -own, gap, b.multiplier[h]);
        }
        s->weight.data[e] = weight;
        s->force.data[e] = force;
    }
    frit_sync(t);
}

/* What the predictor says of the active set. */
typedef struct {
    Real active, unsure; /* counts of sides */
    Real mu;             /* before the step */
} PRIV(lq_guess);

/* After the predictor, guesses each row's state, and writes the forces of the corrector.
 *
 * The predictor changes a multiplier by a share g of itself, and its slack by the share -1 - g. So
 * g tends to 0 on an active side, and to -1 on any other: the indicator of Tapia. */
FRIT_FN PRIV(lq_guess) PRIV(lq_aim_corrector)(frit_team t, const PRIV(lq_space) * s, Real products)
{
    const Scalar half = (Scalar)0.5, unsure_within = (Scalar)0.25, trusted_length = (Scalar)0.5;
    PRIV(lq_sides) b = PRIV(lq_sides_of)(s);
    View first_order = s->force, second_order = s->gradient;
    Real steepest = 1, active = 0, unsure = 0;
    FRITI_FOR_ROWS (t, s, e) {
        Real product = 0, curvature = 0, own_lag = 0, state = FRITI_ROW_INACTIVE, strongest = 0;
        FRITI_FOR_SIDES (b, e, h, sign) {
            Real change = -b.weight[h] * PRIV(lq_side_gap)(s, e, sign, s->value.data[e]);
            Real share = PRIV(rough_ratio)(t, change, b.multiplier[h]);
            own_lag +=
                PRIV(rough_ratio)(t, PRIV(abs)(change), s->stiffness.data[e]) * b.multiplier[h];
            bool is_active = share > -half, is_violated = false;
            steepest = PRIV(max)(steepest, PRIV(max)(-share, 1 + share));
            unsure += PRIV(abs)(share + half) < unsure_within;
            b.slack_target[h] = b.slack[h] * share * (1 + share);
            product = FN(fma)(t, b.slack[h], b.multiplier[h], product);
            curvature = FN(fma)(t, b.slack_target[h], b.multiplier[h], curvature);
            if (PRIV(is_soft_side)(b, h)) {
                share = PRIV(rough_ratio)(t, -change, b.reserve[h]);
                is_violated = share < -half;
                steepest = PRIV(max)(steepest, PRIV(max)(-share, 1 + share));
                unsure += PRIV(abs)(share + half) < unsure_within;
                b.excess_target[h] = b.excess[h] * share * (1 + share);
                product = FN(fma)(t, b.excess[h], b.reserve[h], product);
                curvature = FN(fma)(t, b.excess_target[h], b.reserve[h], curvature);
            }
            unsure += is_active && strongest > 0 && s->lower.data[e] < s->upper.data[e];
            if (is_active && b.multiplier[h] > strongest) {
                strongest = b.multiplier[h];
                state = (Real)(sign * (is_violated ? FRITI_ROW_ABOVE : FRITI_ROW_AT_UPPER));
            }
        }
        active += state != FRITI_ROW_INACTIVE;
        if (s->stiffness.data[e] > 0) s->state.data[e] = state;
        first_order.data[e] = product;
        s->step.data[e] = own_lag;
        second_order.data[e] = curvature;
    }
    frit_sync(t);
    Real length = 1 / FN(team_max)(t, steepest), total = FN(sum)(t, first_order);
    Real left = PRIV(max)(0, 1 - length - length * length * (FN(sum)(t, second_order) / total));

    /* The proximal term lags behind the bounds. If mu fell faster, the wrong sides would be caught.
     */
    Real lag = PRIV(min)(half, FN(sum)(t, s->step) / total);
    Real mu = total / products * PRIV(max)(left * left * left, lag);

    /* The second-order terms are those of the whole predictor, and mislead if little of it fits. */
    Real trust = PRIV(min)(1, length / trusted_length);
    frit_sync(t);
    FRITI_FOR_ROWS (t, s, e) {
        Real force = 0;
        FRITI_FOR_SIDES (b, e, h, sign) {
            b.slack_target[h] =
                FN(fma)(t, trust, b.slack_target[h], PRIV(rough_ratio)(t, mu, b.multiplier[h]));
            Real shift = b.slack_target[h];
            if (PRIV(is_soft_side)(b, h)) {
                b.excess_target[h] =
                    FN(fma)(t, trust, b.excess_target[h], PRIV(rough_ratio)(t, mu, b.reserve[h]));
                shift -= b.excess_target[h];
            }
            force = FN(fma)(t, (Real)sign * b.weight[h], shift, force);
        }
        s->force.data[e] = force;
    }
    frit_sync(t);
    PRIV(lq_guess) guess = {FN(team_sum)(t, active), FN(team_sum)(t, unsure), total / products};
    return guess;
}

/* The change of a side's numbers by the whole corrected step, each as a share of itself. */
typedef struct {
    Real multiplier, slack, reserve, excess;
} PRIV(side_shares);

FRIT_FN PRIV(side_shares) PRIV(lq_side_shares)(frit_team t, PRIV(lq_sides) b, int h, Real gap)
{
    bool is_soft = PRIV(is_soft_side)(b, h);
    Real change = b.weight[h] * (b.slack_target[h] - (is_soft ? b.excess_target[h] : 0) - gap);
    PRIV(side_shares) share = {PRIV(rough_ratio)(t, change, b.multiplier[h]), 0, 0, 0};
    share.slack = PRIV(rough_ratio)(t, b.slack_target[h], b.slack[h]) - 1 - share.multiplier;
    if (!is_soft) return share;
    share.reserve = PRIV(rough_ratio)(t, -change, b.reserve[h]);
    share.excess = PRIV(rough_ratio)(t, b.excess_target[h], b.excess[h]) - 1 - share.reserve;
    return share;
}

/* The share of the corrected step that keeps every side's numbers positive. */
FRIT_FN Real PRIV(lq_interior_length)(frit_team t, const PRIV(lq_space) * s)
{
    const Scalar to_boundary = (Scalar)0.99;
    PRIV(lq_sides) b = PRIV(lq_sides_of)(s);
    Real least = -to_boundary;
    FRITI_FOR_ROWS (t, s, e) {
        FRITI_FOR_SIDES (b, e, h, sign) {
            Real gap = PRIV(lq_side_gap)(s, e, sign, s->value.data[e]);
            PRIV(side_shares) share = PRIV(lq_side_shares)(t, b, h, gap);
            least = PRIV(min)(least, PRIV(min)(share.multiplier, share.slack));
            least = PRIV(min)(least, PRIV(min)(share.reserve, share.excess));
        }
    }
    return -to_boundary / FN(team_min)(t, least);
}

/* Whether the proximal term has kept a side of row e noticeably from where the step was aimed. That
 * happens where the other bounds, and not the cost, hold the controls. */
FRIT_FN bool PRIV(lq_is_held_back)(const PRIV(lq_space) * s, int e, Real weight, Real change,
                                   Real noticeable)
{
    const Scalar near_the_cap = 8;
    Real stiffness = s->stiffness.data[e];
    if (weight * near_the_cap < stiffness) return false;
    Real width = s->upper.data[e] - s->lower.data[e], size = PRIV(is_finite)(width) ? width : 0;
    size = PRIV(max)(size, PRIV(abs)(s->value.data[e]));
    if (!(PRIV(abs)(change) > noticeable * size * stiffness)) return false;
    FRITI_IN_EIGHTS
    for (int k = 0; k < s->knots; k++)
        size = PRIV(max)(size, PRIV(abs)(FRIT_AT(s->value, e % s->rows, k)));
    return PRIV(abs)(change) > noticeable * size * stiffness;
}

/* Moves the sides by a share of the corrected step. Writes the estimates, which are also the start
 * of any restart, and in the step's place the growth of the multipliers. A row that is held back by
 * more than the share `noticeable` of its size gets a greater stiffness. */
FRIT_FN void PRIV(lq_advance_interior)(frit_team t, const PRIV(lq_space) * s, Real length,
                                       Real noticeable)
{
    const Scalar release = 64;
    PRIV(lq_sides) b = PRIV(lq_sides_of)(s);
    FRITI_FOR_ROWS (t, s, e) {
        Real estimate = 0, growth = 0, weight = 0, greatest_change = 0;
        FRITI_FOR_SIDES (b, e, h, sign) {
            Real gap = PRIV(lq_side_gap)(s, e, sign, s->value.data[e]);
            PRIV(side_shares) share = PRIV(lq_side_shares)(t, b, h, gap);
            Real change = share.multiplier * b.multiplier[h];
            weight = PRIV(max)(weight, b.weight[h]);
            greatest_change = PRIV(max)(greatest_change, PRIV(abs)(change));
            if (change > 0) growth += (Real)sign * change;
            b.multiplier[h] *= FN(fma)(t, length, share.multiplier, 1);
            b.slack[h] *= FN(fma)(t, length, share.slack, 1);
            if (PRIV(is_soft_side)(b, h)) {
                b.reserve[h] *= FN(fma)(t, length, share.reserve, 1);
                b.excess[h] *= FN(fma)(t, length, share.excess, 1);
            }
            estimate += (Real)sign * b.multiplier[h];
        }
        if (weight > 0 && PRIV(lq_is_held_back)(s, e, weight, greatest_change, noticeable))
            s->stiffness.data[e] *= release;
        s->estimate.data[e] = s->start.data[e] = estimate;
        s->step.data[e] = growth;
    }
    frit_sync(t);
}
