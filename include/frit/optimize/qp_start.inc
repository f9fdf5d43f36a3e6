/* How the QP solver starts, and starts again when its basis has worn out. */

/* Gives a side to the constraints that the start suggests: those with a multiplier or, if it has no
 * multipliers, those that its x all but touches. NaN suggests nothing. */
FRIT_FN void PRIV(qp_guess)(frit_team t, PRIV(qp) * s, FN(qp_solution) start, int equalities)
{
    bool by_x = start.z.rows == 0 && start.z_box.rows == 0;
    FRIT_FOR (t, i, start.x.rows)
        s->x[i] = FRIT_AT(start.x, i, 0);
    frit_sync(t);

    FRITI_ROLLED
    for (int c = equalities + frit_rank(t); c < s->constraints; c += frit_size(t)) {
        Real side = 0;
        if (by_x) {
            const Real near = PRIV(sqrt)(EPSILON);
            Real size, excess = PRIV(qp_excess)(t, s, c, -1, &size);
            if (PRIV(is_finite)(size) && PRIV(abs)(excess) <= near * size) side = -1;
            excess = PRIV(qp_excess)(t, s, c, 1, &size);
            if (PRIV(is_finite)(size) && PRIV(abs)(excess) <= near * size) side = 1;
        } else if (c < s->rows ? start.z.rows > 0 : start.z_box.rows > 0) {
            Real multiplier = c < s->rows ? FRIT_AT(start.z, c - equalities, 0)
                                          : FRIT_AT(start.z_box, c - s->rows, 0);
            side = multiplier > 0 ? 1 : multiplier < 0 ? -1 : 0;
        }
        if (PRIV(is_finite)(PRIV(qp_limit)(s, c, side))) s->side[c] = side;
    }
    frit_sync(t);
    FRIT_FOR (t, i, start.x.rows)
        s->x[i] = 0;
    frit_sync(t);
}

FRIT_FN bool PRIV(qp_zero_row_fails)(const PRIV(qp) * s, int c)
{
    bool fails = s->weight[c] == 0 && (s->lower[c] > 0 || s->upper[c] < 0);
    FRITI_ROLLED
    for (int i = 0; fails && i < s->n; i++)
        fails = PRIV(qp_element)(s, c, i) == 0;
    return fails;
}

/* A row of zeros has no terms to measure its limit by. Condensed MPC leaves such rows with limits
 * like -1e-17, so one that is a rounding error both beside 1 and beside the other
 * constraints' limits counts as 0. */
FRIT_FN int PRIV(qp_settle_zero_rows)(frit_team t, PRIV(qp) * s)
{
    bool fails = false;
    FRITI_ROLLED
    FRIT_FOR (t, c, s->rows)
        fails |= PRIV(qp_zero_row_fails)(s, c);
    if (!frit_any(t, fails)) return 0;

    Real noise = 2 * EPSILON * PRIV(min)(1, PRIV(qp_typical_limit)(t, s, false));
    frit_sync(t);
    fails = false;
    FRITI_ROLLED
    FRIT_FOR (t, c, s->rows) {
        if (!PRIV(qp_zero_row_fails)(s, c)) continue;
        fails |= PRIV(abs)(s->upper[c]) > noise;
        s->lower[c] = s->upper[c] = 0;
    }
    frit_sync(t);
    return frit_any(t, fails) ? FRIT_INFEASIBLE : 0;
}

#if FRITI_ONCE
/* The lengths of the parts of the list below, and the place of its first shift for all. */
enum {
    FRITI_QP_UNSHIFTED = 2,
    FRITI_QP_SHARES = 4,
    FRITI_QP_FIRST_FOR_ALL = FRITI_QP_UNSHIFTED + FRITI_QP_SHARES
};
#endif

/* Whether P is diagonal and not negative, and so plainly semidefinite. */
FRIT_FN bool PRIV(qp_is_separable)(frit_team t, const PRIV(qp) * s)
{
    bool is_separable = true;
    FRITI_ROLLED
    FRIT_FOR (t, i, s->n) {
        is_separable &= PRIV(qp_column)(s, s->P, i)[i] >= 0;
        FRITI_IN_PAIRS
        for (int j = 0; j < i; j++)
            is_separable &= PRIV(qp_column)(s, s->P, j)[i] == 0;
    }
    return frit_all(t, is_separable);
}

/* Makes a fresh basis for the working set. The more have been made before, the further it goes
 * along a list of shifts: none, twice; and then, over and over, some by each unknown's own
 * curvature and some for all. Fails with FRIT_OUT_OF_DOMAIN if none serves, as P is indefinite.
 * Those shifts would hide a saddle, so a P that has no factor must first have one with a shift that
 * covers only its rounding.
 *
 * The first share of each kind is small enough for proximal steps to be long, and large enough to
 * leave the basis a few digits. The later ones trade digits for longer steps. A `stiff` shift is
 * the other extreme, whose basis is the best at telling whether the constraints can be met. */
FRIT_FN int PRIV(qp_rebuild)(frit_team t, PRIV(qp) * s, int *made, bool stiff)
{
    enum { UNSHIFTED = FRITI_QP_UNSHIFTED, SHARES = FRITI_QP_SHARES, BITS_TO_A_SHARE = 4 };
    const Real first_share = FRITI_BITS == 32 ? (Real)0x1p-13 : (Real)0x1p-30;
    const Real worst_condition = 1 / (32 * EPSILON); /* beyond it, P may be singular */
    const Real rounding = (Real)friti_max(16, s->n) * (FRITI_BITS == 32 ? 1 : 16) * EPSILON;
    bool is_in_doubt = false;
    FRITI_ROLLED
    for (;;) {
        int place = stiff ? SHARES : *made - UNSHIFTED, later = place % SHARES;
        bool for_all = place / SHARES % 2;
        if (place >= 0) {
            Real share = stiff ? 1 : first_share / (Real)(1 << BITS_TO_A_SHARE * later);
            PRIV(qp_choose_shift)(t, s, is_in_doubt ? rounding : share, for_all || is_in_doubt);
        } else if (s->shifted) {
            FN(fill)(t, 0, FN(vec)(s->shift, s->n));
            s->shifted = false;
        }
        Real condition = PRIV(qp_factor)(t, s);
        if (is_in_doubt) {
            if (!PRIV(is_finite)(condition)) return FRIT_OUT_OF_DOMAIN;
            is_in_doubt = false;
            continue;
        }
        is_in_doubt = place < 0 && !PRIV(is_finite)(condition) && !PRIV(qp_is_separable)(t, s);
        if (place >= 0 ? PRIV(is_finite)(condition) : condition < worst_condition) break;
        if (for_all && later == 0) return FRIT_OUT_OF_DOMAIN;
        *made = place < 0 ? UNSHIFTED : *made + SHARES - later;
    }
    if (stiff) FN(fill)(t, 0, FN(vec)(s->x, s->n)); /* or it would hold x where it was lost */
    if (!stiff) ++*made;
    PRIV(qp_install)(t, s);
    return PRIV(qp_settle_zero_rows)(t, s);
}
