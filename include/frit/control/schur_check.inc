/* A first-order estimate of the error that the route by multipliers leaves in a trajectory. It is
 * no bound: that would take another solve with S, and the residual of the caller's own.
 *
 * A variable is z = -(g + pull) / weight, where its `pull` is its element of E'lambda, and 1 /
 * weight is its diagonal element of G^-1. Let `terms` be the same element of |E'| |lambda|. In
 * units of epsilon, the error is the sum of two losses.
 *
 * 1. z has a rounding error of terms / weight, its `noise`. Forming S makes one as great in each
 *    equation of the dynamics, times z's coefficient there. That is a light weight's loss. A
 *    control's own noise counts only if it is light. Otherwise rounding B would move it as far.
 * 2. Those errors in S move the multipliers along themselves, by a relative error that is the
 *    cancellation in lambda'S lambda: the sum of terms^2 / weight, over that of pull^2 / weight.
 *    That moves z by so many times pull / weight. It is the loss of a heavy weight that can hardly
 *    be satisfied.
 *
 * The error is compared with the greatest state, or the greatest control. In the last steps of SQP
 * the gradient cancels in both alike. The problem itself is then that sensitive to g, so the error
 * may be greater by that factor. */

/* The greatest magnitudes that a lane has seen in the states, or in the controls. */
typedef struct {
    Real size, weighted; /* z, and z times its diagonal element of G */
    Real pull, pulled;   /* pull, and pull / weight */
    Real noise;
} PRIV(kkt_tally);

typedef struct {
    Real scale; /* multiplies lambda, and so terms and pull, to keep their squares in range */
    PRIV(kkt_tally) states, controls;
    Real of_terms, of_pulls; /* this lane's part in the sums of the second loss */
} PRIV(kkt_errors);

/* This lane's share of a knot's variables. An exact team leaves them all to its first lane, so that
 * the sums, and with them the info, do not depend on the team. */
#define FRITI_FOR_VARIABLES(t, i, n)                                                               \
    for (int i = (t).exact ? frit_rank(t) * (n) : frit_rank(t); i < (n);                           \
         i += (t).exact ? 1 : frit_size(t))

FRIT_FN PRIV(kkt_errors) PRIV(no_kkt_errors)(Real greatest_multiplier)
{
    Real zero = PRIV(real)(0);
    PRIV(kkt_tally) none = {zero, zero, zero, zero, zero};
    PRIV(kkt_errors) errors = {PRIV(unit_scale)(greatest_multiplier), none, none, zero, zero};
    return errors;
}

/* The least size by which a variable is judged. Below it, underflow costs digits. */
FRIT_FN Real PRIV(judged_size)(Real z)
{
    return PRIV(max)(PRIV(abs)(z), PRIV(real)(TINY / EPSILON));
}

/* Replaces the diagonal of L by its reciprocals. Returns whether some direction may be far lighter
 * than the pivots of W = L L' show. The product of the pivots' losses bounds that factor, and is at
 * most e otherwise. Ends on a barrier. */
FRIT_FN Mask PRIV(invert_pivots)(frit_team t, View W, View L)
{
    Real excess = PRIV(real)(0);
    FRITI_FOR_VARIABLES (t, i, W.rows) {
        Real inverse = FRIT_AT(L, i, i) = 1 / FRIT_AT(L, i, i);
        excess += FN(fma)(t, FRIT_AT(W, i, i) * inverse, inverse, PRIV(real)(-1));
    }
    frit_sync(t);
    return FN(team_sum)(t, excess) > 1;
}

/* The part of (L L')^-1 at (i, i) that pivot i does not show, after invert_pivots. Leaves column i
 * of L^-1 in row i of L, above the diagonal. */
FRIT_FN Real PRIV(inverse_beyond_pivot)(frit_team t, View L, int i)
{
    Real squares = PRIV(real)(0);
    FRITI_ROLLED
    for (int j = i + 1; j < L.rows; j++) {
        Real sum = PRIV(real)(0);
        FRITI_IN_FOURS
        for (int k = i; k < j; k++)
            sum = FN(fma)(t, FRIT_AT(L, j, k), FRIT_AT(L, i, k), sum);
        Real element = FRIT_AT(L, i, j) = -sum * FRIT_AT(L, j, j);
        squares = FN(fma)(t, element, element, squares);
    }
    return squares;
}

/* Adds the states or the controls z of knot k. Overwrites L, the factor of their weights. */
FRIT_FN void PRIV(note_kkt_errors)(frit_team t, FN(lq_problem) p, View multipliers, int k,
                                   bool are_states, View z, View L, PRIV(kkt_errors) * errors)
{
    const Scalar accumulation = 4; /* the states gather the errors of several equations */
    const Scalar light = 32;       /* a control's weight is so many times below next_weight */
    View W = FN(stack_at)(are_states ? p.Q : p.R, k);
    Stack dynamics = are_states ? p.A : p.B;
    PRIV(kkt_tally) *own = are_states ? &errors->states : &errors->controls;
    Mask may_hide = PRIV(invert_pivots)(t, W, L);
    FRITI_FOR_VARIABLES (t, i, L.rows) {
        Real pull = are_states ? FRIT_AT(multipliers, i, k) : PRIV(real)(0);
        Real terms = PRIV(abs)(pull), reach = PRIV(real)(are_states);
        Real next_weight = PRIV(real)(0); /* of a control: the weight of the states that it moves */
        for (int j = 0; j < dynamics.first.rows && k < dynamics.count; j++) {
            Real coefficient = FRIT_AT(FN(stack_at)(dynamics, k), j, i);
            Real multiplier = FRIT_AT(multipliers, j, k + 1);
            pull = FN(fma)(t, -coefficient, multiplier, pull);
            terms = FN(fma)(t, PRIV(abs)(coefficient), PRIV(abs)(multiplier), terms);
            reach = PRIV(max)(reach, PRIV(abs)(coefficient));
            if (are_states) continue;
            Real weighted = coefficient * FRIT_AT(FN(stack_at)(p.Q, k + 1), j, j);
            next_weight = FN(fma)(t, coefficient, weighted, next_weight);
        }
        terms *= errors->scale, pull *= errors->scale;
        Real inverse = FN(mul)(t, FRIT_AT(L, i, i), FRIT_AT(L, i, i));
        if (PRIV(ever)(may_hide))
            inverse += PRIV(select)(may_hide, PRIV(inverse_beyond_pivot)(t, L, i), PRIV(real)(0));

        Real size = PRIV(judged_size)(FRIT_AT(z, i, 0));
        Real noise = terms * inverse, pulled = pull * inverse;
        own->size = PRIV(max)(own->size, size);
        own->weighted = PRIV(max)(own->weighted, FRIT_AT(W, i, i) * size);
        own->pull = PRIV(max)(own->pull, PRIV(abs)(pull));
        own->pulled = PRIV(max)(own->pulled, PRIV(abs)(pulled));
        errors->of_terms = FN(fma)(t, terms, noise, errors->of_terms);
        errors->of_pulls = FN(fma)(t, pull, pulled, errors->of_pulls);
        errors->states.noise = PRIV(max)(errors->states.noise, accumulation * reach * noise);
        Mask is_light = next_weight * inverse > light;
        if (!are_states)
            own->noise = PRIV(select)(is_light, PRIV(max)(own->noise, noise), own->noise);
    }
}

/* The error of the states or of the controls, relative to the greatest of them. */
FRIT_FN Real PRIV(kkt_loss)(frit_team t, PRIV(kkt_tally) seen, Real cancellation, Real scale)
{
    Real noise = FN(team_max)(t, seen.noise), pulled = FN(team_max)(t, seen.pulled);
    Real size = FN(team_max)(t, seen.size);
    return FN(fma)(t, cancellation, pulled, noise) / PRIV(max)(scale * size, PRIV(real)(TINY));
}

/* The factor by which the gradient has cancelled, in g + pull. */
FRIT_FN Real PRIV(cancellation_of_gradient)(frit_team t, PRIV(kkt_tally) seen, Real scale)
{
    Real pull = FN(team_max)(t, seen.pull), weighted = FN(team_max)(t, seen.weighted);
    return pull / PRIV(max)(scale * weighted, PRIV(real)(TINY));
}

/* Whether the error is too great, told to all. */
FRIT_FN Mask PRIV(has_lost_trajectory)(frit_team t, PRIV(kkt_errors) errors, int knots)
{
    const Scalar greatest_loss = FRITI_BITS == 32 ? 65536 : (Scalar)4e10; /* 0.8%, and 1e-5 */
    const Scalar ordinary_cancellation = 4;
    const int short_horizon = 32; /* past which the second loss grows as a random walk does */
    Real horizons = PRIV(real)((Scalar)friti_max(knots, short_horizon) / (Scalar)short_horizon);
    Real of_terms = FN(team_sum)(t, errors.of_terms), of_pulls = FN(team_sum)(t, errors.of_pulls);
    Real cancellation = PRIV(sqrt)(horizons) * (of_terms / (of_pulls + TINY));
    Real of_states = PRIV(kkt_loss)(t, errors.states, cancellation, errors.scale);
    Real of_controls = PRIV(kkt_loss)(t, errors.controls, cancellation, errors.scale);
    Real excess = PRIV(max)(of_states, of_controls) / greatest_loss;
    Mask is_lost = excess > 1;
    if (PRIV(ever)(is_lost)) {
        Real in_states = PRIV(cancellation_of_gradient)(t, errors.states, errors.scale);
        Real in_controls = PRIV(cancellation_of_gradient)(t, errors.controls, errors.scale);
        is_lost &= ordinary_cancellation * excess > PRIV(min)(in_states, in_controls);
    }
    return is_lost;
}
