/* A first-order estimate of the error that the route by multipliers leaves in a trajectory.
 *
 * A variable is z = -(g + pull) / weight, where its `pull` is its element of E'lambda. Let `terms`
 * be the same element of |E'| |lambda|. Digits are lost in two ways.
 *
 * 1. z has a rounding error of epsilon times its `noise`, which is terms / weight. Forming S makes
 *    one as great in each equation of the dynamics, times z's coefficient there. These errors add
 *    up along the trajectory as independent ones do, and are compared with the greatest state or
 *    control. That is a light weight's loss.
 * 2. If S is ill-conditioned, the multipliers lie along its weakest direction. Their relative error
 *    is then epsilon times the cancellation in lambda'S lambda: the sum of terms^2 / weight, over
 *    that of pull^2 / weight. That is the loss of a heavy weight that can hardly be satisfied.
 *
 * In the last steps of SQP the gradient cancels in the states and the controls alike. The problem
 * itself is then that sensitive to g, so the first loss may be greater by that factor. */

/* What a lane has seen of the states, or of the controls. */
typedef struct {
    Real squared_noise;         /* a sum, in units of 1 / scale */
    Real size, terms, weighted; /* the greatest |z|, terms and |weight z| */
} PRIV(kkt_tally);

typedef struct {
    Real scale; /* keeps the squares in range */
    PRIV(kkt_tally) states, controls;
    Real cancellation; /* a sum, which is positive if the second loss is too great */
} PRIV(kkt_errors);

/* The loss that leaves about two digits in f32, and five in f64. */
FRIT_FN Scalar PRIV(greatest_kkt_loss)(void)
{
    return FRITI_BITS == 32 ? 20000 : (Scalar)1e10;
}

/* This lane's share of a knot's variables. An exact team leaves them all to its first lane, so that
 * the sums, and with them the info, do not depend on the team. */
#define FRITI_FOR_VARIABLES(t, i, n)                                                               \
    for (int i = (t).exact ? frit_rank(t) * (n) : frit_rank(t); i < (n);                           \
         i += (t).exact ? 1 : frit_size(t))

FRIT_FN PRIV(kkt_errors) PRIV(no_kkt_errors)(frit_team t, Stack Q, View multipliers)
{
    Real zero = PRIV(real)(0), noise = zero;
    FRIT_FOR_2D (t, i, k, Q.first.rows, Q.count) {
        Real weight = FRIT_AT(FN(stack_at)(Q, k), i, i);
        noise = PRIV(max)(noise, PRIV(abs)(FRIT_AT(multipliers, i, k) / weight));
    }
    PRIV(kkt_tally) none = {zero, zero, zero, zero};
    PRIV(kkt_errors) errors = {PRIV(unit_scale)(FN(team_max)(t, noise)), none, none, zero};
    return errors;
}

/* Whether some direction may be far lighter than the pivots of W = L L' show. The product of the
 * pivots' losses bounds that factor, and is at most e otherwise. */
FRIT_FN Mask PRIV(may_hide_light_direction)(frit_team t, View W, View L)
{
    Real excess = PRIV(real)(0);
    FRITI_FOR_VARIABLES (t, i, W.rows)
        excess += FRIT_AT(W, i, i) / FRIT_AT(L, i, i) / FRIT_AT(L, i, i) - 1;
    return FN(team_sum)(t, excess) > 1;
}

/* The part of (L L')^-1 at (i, i) that pivot i does not show. Leaves column i of L^-1 in row i of
 * L, above the diagonal. */
FRIT_FN Real PRIV(inverse_beyond_pivot)(frit_team t, View L, int i)
{
    Real first = 1 / FRIT_AT(L, i, i), squares = PRIV(real)(0);
    FRITI_ROLLED
    for (int j = i + 1; j < L.rows; j++) {
        Real sum = FN(mul)(t, FRIT_AT(L, j, i), first);
        FRITI_ROLLED
        for (int k = i + 1; k < j; k++)
            sum = FN(fma)(t, FRIT_AT(L, j, k), FRIT_AT(L, i, k), sum);
        Real element = FRIT_AT(L, i, j) = -sum / FRIT_AT(L, j, j);
        squares = FN(fma)(t, element, element, squares);
    }
    return squares;
}

/* Adds the states or the controls z of knot k, whose weights have the factor L. */
FRIT_FN void PRIV(note_kkt_errors)(frit_team t, FN(lq_problem) p, View multipliers, int k,
                                   bool are_states, View z, View L, PRIV(kkt_errors) * errors)
{
    const Scalar overstatement = 6; /* the roundings in lambda'S lambda do not all add up */
    View W = FN(stack_at)(are_states ? p.Q : p.R, k);
    Stack dynamics = are_states ? p.A : p.B;
    PRIV(kkt_tally) *own = are_states ? &errors->states : &errors->controls;
    Mask may_hide = PRIV(may_hide_light_direction)(t, W, L);
    FRITI_FOR_VARIABLES (t, i, L.rows) {
        Real pull = are_states ? FRIT_AT(multipliers, i, k) : PRIV(real)(0);
        Real terms = PRIV(abs)(pull), reach = PRIV(real)(are_states);
        for (int j = 0; j < dynamics.first.rows && k < dynamics.count; j++) {
            Real coefficient = FRIT_AT(FN(stack_at)(dynamics, k), j, i);
            Real term = FN(mul)(t, coefficient, FRIT_AT(multipliers, j, k + 1));
            pull -= term;
            terms += PRIV(abs)(term);
            reach = PRIV(max)(reach, PRIV(abs)(coefficient));
        }
        Real inverse = 1 / (FRIT_AT(L, i, i) * FRIT_AT(L, i, i));
        if (PRIV(ever)(may_hide))
            inverse += PRIV(select)(may_hide, PRIV(inverse_beyond_pivot)(t, L, i), PRIV(real)(0));

        Real size = PRIV(abs)(FRIT_AT(z, i, 0));
        own->size = PRIV(max)(own->size, size);
        own->terms = PRIV(max)(own->terms, terms);
        own->weighted = PRIV(max)(own->weighted, FRIT_AT(W, i, i) * size);

        terms *= errors->scale, pull *= errors->scale;
        Real noise = terms * inverse, in_dynamics = reach * noise;
        errors->states.squared_noise += in_dynamics * in_dynamics;
        if (!are_states) errors->controls.squared_noise += noise * noise;
        Real allowed = overstatement * PRIV(greatest_kkt_loss)() * (pull * inverse);
        errors->cancellation += terms * noise - pull * allowed;
    }
}

/* This lane's part in the square of the first loss. */
FRIT_FN Real PRIV(squared_kkt_loss)(frit_team t, PRIV(kkt_tally) seen, Real scale)
{
    Real size = scale * PRIV(max)(FN(team_max)(t, seen.size), PRIV(real)(TINY / EPSILON));
    return PRIV(select)(seen.squared_noise > 0, seen.squared_noise / size / size, PRIV(real)(0));
}

/* The factor by which the gradient has cancelled. */
FRIT_FN Real PRIV(cancellation_of_gradient)(frit_team t, PRIV(kkt_tally) seen)
{
    return FN(team_max)(t, seen.terms) / (FN(team_max)(t, seen.weighted) + TINY);
}

/* Whether either loss is too great, told to all. */
FRIT_FN Mask PRIV(has_lost_trajectory)(frit_team t, PRIV(kkt_errors) errors)
{
    const Scalar ordinary_cancellation = 8;
    Real of_states = PRIV(squared_kkt_loss)(t, errors.states, errors.scale);
    Real of_controls = PRIV(squared_kkt_loss)(t, errors.controls, errors.scale);
    Real excess = PRIV(sqrt)(FN(team_sum)(t, of_states + of_controls)) / PRIV(greatest_kkt_loss)();
    Mask is_lost = excess > 1;
    if (PRIV(ever)(is_lost)) {
        Real inherent = PRIV(cancellation_of_gradient)(t, errors.states);
        inherent = PRIV(min)(inherent, PRIV(cancellation_of_gradient)(t, errors.controls));
        is_lost &= ordinary_cancellation * excess > inherent;
    }
    return is_lost | (FN(team_sum)(t, errors.cancellation) > 0);
}
