/* Whether frit_kkt_recover's trajectory has kept its digits.
 *
 * A variable is a difference of multipliers divided by its weight, so a light weight magnifies
 * their rounding. What the whole route loses shows as an error of that size in the dynamics. A
 * variable may also cancel because it is rightly near zero, as all do in the last steps of SQP. So
 * an equation of the dynamics fails only if its noise is great beside the best of its own
 * variables.
 *
 * An ill-conditioned system S magnifies that noise in turn, and its multipliers then lie along its
 * weakest direction. So lambda'S lambda, a sum over the variables, must not cancel either.
 *
 * Variables are numbered with the states first. Their *terms* are the greatest that their terms
 * are at any knot, in their own units, and their *size* is their own greatest magnitude. */

/* The loss that leaves about two digits in f32, and five in f64. */
FRIT_FN Scalar PRIV(greatest_kkt_loss)(void)
{
    return FRITI_BITS == 32 ? 16384 : (Scalar)1e10;
}

/* Raises the terms of variable i to `gradient` over its pivot in the factor L of the weights S. A
 * pivot that has cancelled shows a light direction, of which it sees only a part, and the less if
 * the pivot before has cancelled too. */
FRIT_FN void PRIV(note_kkt_terms)(Real *terms, int i, Real gradient, View S, View L)
{
    const Scalar usually_unseen = 64; /* several variables share the direction, unevenly */
    int j = friti_max(0, i - 1);
    Real inverse = 1 / (FRIT_AT(L, i, i) * FRIT_AT(L, i, i));
    Real earlier_loss = FRIT_AT(S, j, j) / (FRIT_AT(L, j, j) * FRIT_AT(L, j, j));
    Real unseen = PRIV(min)(FRIT_AT(S, i, i) * inverse, usually_unseen * earlier_loss);
    terms[i] = PRIV(max)(terms[i], gradient * inverse * unseen);
}

/* A variable's part in the terms of lambda'S lambda, less its part in the greatest multiple of that
 * form which they may be. `pull` is its element of E'lambda, and `gradient` the terms of that. */
FRIT_FN Real PRIV(excess_of_terms)(frit_team t, Real gradient, Real pull, Real weight)
{
    const Scalar overstatement = 8; /* the roundings of many terms do not all add up */
    Real allowed = FN(mul)(t, overstatement * PRIV(greatest_kkt_loss)() * (pull / weight), pull);
    return FN(fma)(t, gradient / weight, gradient, -allowed);
}

/* Whether this lane sees an equation that rounding has swamped. A state that is small beside the
 * greatest, such as a velocity just after rest, may lose more of its own digits. */
FRIT_FN Mask PRIV(sees_swamped_dynamics)(frit_team t, FN(lq_problem) p, const Real *terms,
                                         const Real *size)
{
    int n = p.B.first.rows, m = p.B.first.cols;
    const Scalar minor_part = (Scalar)1 / 16; /* of the greatest state, and of its own terms */
    Real minor = PRIV(real)(0);
    FRITI_ROLLED
    for (int v = 0; v < n; v++)
        minor = PRIV(max)(minor, minor_part * size[v]);

    Mask swamped = PRIV(integer)(0);
    FRITI_ROLLED
    FRIT_FOR_2D (t, i, k, n, p.B.count) {
        Real zero = PRIV(real)(0), noise = zero, scale = zero, best = zero;
        FRITI_ROLLED
        for (int term = -1; term < n + m; term++) { /* the first is the next state itself */
            int v = term < 0 ? i : term;
            Real coefficient = term < 0 ? PRIV(real)(1)
                               : v < n  ? PRIV(abs)(FRIT_AT(FN(stack_at)(p.A, k), i, v))
                                        : PRIV(abs)(FRIT_AT(FN(stack_at)(p.B, k), i, v - n));
            Real own = terms[v];
            if (v < n) own = PRIV(select)(size[v] < minor, minor_part * own, own);
            noise = PRIV(max)(noise, coefficient * own);
            scale = PRIV(max)(scale, coefficient * size[v]);
            Mask counts = (coefficient > 0) & (own > 0);
            best = PRIV(max)(best, PRIV(select)(counts, size[v] / own, zero));
        }
        swamped |= noise * PRIV(min)(best, PRIV(real)(1)) > PRIV(greatest_kkt_loss)() * scale;
    }
    return swamped;
}

/* `terms` holds those that `count` subteams have seen, `apart` numbers from each other. `size` is a
 * temporary of n + m numbers, which starts with each subteam's excess_of_terms likewise. */
FRIT_FN Mask PRIV(has_lost_trajectory)(frit_team t, FN(lq_problem) p, View x, View u, Real *terms,
                                       int count, int apart, Real *size)
{
    Real excess = PRIV(real)(0);
    for (int subteam = 0; subteam < count; subteam++)
        excess += size[subteam * apart];
    frit_sync(t);
    Mask suspect = PRIV(integer)(0), has_cancelled = excess > TINY / EPSILON;
    FRIT_FOR (t, v, x.rows + u.rows) {
        View values = v < x.rows ? FN(row)(x, v) : FN(row)(u, v - x.rows);
        Real greatest = PRIV(real)(0);
        for (int k = 0; k < values.rows; k++)
            greatest = PRIV(max)(greatest, PRIV(abs)(FRIT_AT(values, k, 0)));
        for (int other = 1; other < count; other++)
            terms[v] = PRIV(max)(terms[v], terms[other * apart + v]);
        size[v] = greatest;
        suspect |= terms[v] > PRIV(greatest_kkt_loss)() * greatest;
    }
    if (!PRIV(ever)(PRIV(any_lane)(t, suspect))) return has_cancelled;
    return has_cancelled | PRIV(any)(t, PRIV(sees_swamped_dynamics)(t, p, terms, size));
}
