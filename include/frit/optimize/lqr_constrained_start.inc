/* Where the interior-point method of frit_lqr_constrained starts, and where it resumes. */

/* The active-set method may stray so far that rounding ruins the iterate. So that is saved before
 * each attempt, in arrays that are idle then, and restored after one that fails. */
FRIT_FN void PRIV(lq_save_iterate)(frit_team t, const PRIV(lq_space) * s)
{
    PRIV(lq_sides) b = PRIV(lq_sides_of)(s);
    FRITI_FOR_ROWS (t, s, e) {
        b.weight[e] = s->value.data[e];
        b.weight[b.rows + e] = s->multiplier.data[e];
        if (e < s->n * s->knots) b.slack_target[e] = s->costates.data[e];
    }
}

FRIT_FN void PRIV(lq_restore_iterate)(frit_team t, const PRIV(lq_space) * s)
{
    PRIV(lq_sides) b = PRIV(lq_sides_of)(s);
    FRITI_FOR_ROWS (t, s, e) {
        s->value.data[e] = b.weight[e];
        s->multiplier.data[e] = b.weight[b.rows + e];
        s->remainder.data[e] = s->residual.data[e] = 0;
        if (e >= s->n * s->knots) continue;
        s->costates.data[e] = b.slack_target[e];
        s->defects.data[e] = 0;
    }
    frit_sync(t);
}

/* Keeps the multipliers of the first iterate for the start. A poor warm start makes huge ones, so
 * they count only as far as they were foreseen. */
FRIT_FN void PRIV(lq_keep_start)(frit_team t, const PRIV(lq_space) * s)
{
    const Scalar surprise = 4;
    FRITI_FOR_ROWS (t, s, e) {
        Real multiplier = s->multiplier.data[e], most = surprise * PRIV(abs)(s->estimate.data[e]);
        s->start.data[e] = PRIV(copysign)(PRIV(min)(PRIV(abs)(multiplier), most), multiplier);
    }
}

/* The first mu: the mean, over the rows that were wrong at the start, of the work that would put
 * each right by itself: half the square of the multiplier's error, times the compliance. */
FRIT_FN Real PRIV(lq_first_mu)(frit_team t, const PRIV(lq_space) * s)
{
    Real wrong = 0;
    FRITI_FOR_ROWS (t, s, e) {
        Real value = s->value.data[e], multiplier = s->start.data[e];
        Real spring = s->stiffness.data[e] / PRIV(lq_relative_stiffness)(), work = 0;
        if (spring > 0) {
            Real penalty = PRIV(lq_penalty)(s, e);
            Real above = FN(fma)(t, spring, value - s->upper.data[e], multiplier);
            Real below = FN(fma)(t, spring, s->lower.data[e] - value, -multiplier);
            Real right =
                PRIV(min)(PRIV(max)(0, above), penalty) - PRIV(min)(PRIV(max)(0, below), penalty);
            work = (right - multiplier) / spring * (right - multiplier);
            wrong += right != 0 || multiplier != 0;
        }
        s->force.data[e] = work;
    }
    frit_sync(t);
    const Scalar share = (Scalar)0.5;
    Real mean = FN(sum)(t, s->force) / PRIV(max)(1, FN(team_sum)(t, wrong));
    return PRIV(max)(TINY / EPSILON, share * mean);
}

/* Moves the start inside the bounds. Each slack is at least as wide as first_mu makes natural, so a
 * greater mu raises the multipliers. Returns the number of products that mu is the mean of. */
FRIT_FN Real PRIV(lq_start_interior)(frit_team t, const PRIV(lq_space) * s, Real first_mu, Real mu)
{
    PRIV(lq_sides) b = PRIV(lq_sides_of)(s);
    Real products = 0;

    frit_sync(t);
    FRITI_FOR_ROWS (t, s, e) {
        Real value = s->value.data[e], start = s->start.data[e], penalty = PRIV(lq_penalty)(s, e);
        Real near =
            PRIV(sqrt)(first_mu) * PRIV(sqrt)(PRIV(lq_relative_stiffness)() / s->stiffness.data[e]);
        for (int sign = 1, h = e; sign >= -1; sign -= 2, h += b.rows) {
            Real gap = PRIV(lq_side_gap)(s, e, sign, value);
            b.multiplier[h] = 0;
            if (b.has_penalties) b.excess[h] = 0;
            if (!PRIV(is_finite)(gap) || s->stiffness.data[e] == 0) continue;
            Real multiplier = PRIV(max)((Real)sign * start, mu / PRIV(max)(gap, near));
            if (b.has_penalties && PRIV(is_finite)(penalty)) {
                Real least = PRIV(min)(penalty / 2, mu / PRIV(max)(-gap, near));
                b.reserve[h] = PRIV(max)(least, penalty - multiplier);
                b.excess[h] = mu / b.reserve[h];
                multiplier = PRIV(min)(multiplier, penalty - least);
                products += 1;
            }
            b.multiplier[h] = multiplier;
            b.slack[h] = PRIV(max)(gap, mu / multiplier);
            products += 1;
        }
    }
    frit_sync(t);
    return PRIV(max)(1, FN(team_sum)(t, products));
}
