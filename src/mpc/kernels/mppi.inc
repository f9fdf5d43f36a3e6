/* Model predictive path integral control (Williams, Aldrich and Theodorou, 2017): the next plan is
 * the mean of random inputs around the last, weighted by exp(-cost / temperature). */

/* Philox4x32-10 (Salmon, Moraes, Dror and Shaw, Parallel random numbers: as easy as 1, 2, 3, 2011).
 * Replaces a counter by four random words. */
FRIT_FN void PRIV(mpc_philox)(unsigned key0, unsigned key1, unsigned words[4])
{
    FRITI_UNROLLED (round, 0, 10) {
        unsigned long long first = 0xD2511F53ULL * words[0], second = 0xCD9E8D57ULL * words[2];
        words[0] = (unsigned)(second >> 32) ^ words[1] ^ key0;
        words[1] = (unsigned)second;
        words[2] = (unsigned)(first >> 32) ^ words[3] ^ key1;
        words[3] = (unsigned)first;
        key0 += 0x9E3779B9U;
        key1 += 0xBB67AE85U;
    }
}

/* Four standard normal numbers from four random words, by Box and Muller's transform. */
FRIT_FN void PRIV(mpc_normals)(const unsigned words[4], Real normals[4])
{
    const Scalar unit = (Scalar)0x1p-24, turn = (Scalar)6.283185307179586;
    FRITI_UNROLLED (pair, 0, 2) {
        Real radius = PRIV(sqrt)(-2 * MATH(log)(unit * (Real)((words[2 * pair] >> 8) + 1)));
        Real angle = turn * unit * (Real)(words[2 * pair + 1] >> 8);
        normals[2 * pair] = radius * MATH(cos)(angle);
        normals[2 * pair + 1] = radius * MATH(sin)(angle);
    }
}

/* One sample's noise, a row for each knot. That of each input is a stationary first-order
 * autoregression. Sample 0 has none, and so is the plan itself. */
FRIT_FN void PRIV(mpc_draw)(frit_team t, const FN(item) * item, View noise)
{
    const int *seed = FN(input_integers)(item, FRITI_SAMPLE_SEED);
    unsigned draws = (unsigned)FN(input_integers)(item, FRITI_SAMPLE_PROGRESS)[FRITI_MPC_DRAWS];
    unsigned item_index = (unsigned)FN(input_integers)(item, FRITI_SAMPLE_ITEM_INDEX)[0];
    unsigned sample_index = (unsigned)FN(input_integers)(item, FRITI_SAMPLE_SAMPLE_INDEX)[0];
    Real correlation = FN(option_value)(item, 0);
    Real renewal = PRIV(sqrt)(1 - correlation * correlation);
    FRIT_FOR (t, j, noise.cols) {
        Real deviation =
            sample_index == 0 ? 0 : PRIV(mpc_weight)(FN(input)(item, FRITI_SAMPLE_NOISE), j, 0);
        Real wander = 0;
        for (int first = 0; first < noise.rows; first += 4) {
            unsigned place = (unsigned)(first / 4 * noise.cols + j);
            unsigned words[4] = {place, sample_index, item_index, draws};
            Real normals[4];
            PRIV(mpc_philox)((unsigned)seed[0], (unsigned)seed[1], words);
            PRIV(mpc_normals)(words, normals);
            FRITI_UNROLLED (i, 0, 4) {
                wander = first + i == 0 ? normals[i] : correlation * wander + renewal * normals[i];
                if (first + i < noise.rows) FRIT_AT(noise, first + i, j) = deviation * wander;
            }
        }
    }
    frit_sync(t);
}

/* The nearest number within limits that may be left out. */
FRIT_FN Real PRIV(mpc_within)(View lower, View upper, int j, Real value)
{
    return lower.rows ? PRIV(mpc_clip)(FRIT_AT(lower, j, 0), FRIT_AT(upper, j, 0), value) : value;
}

/* The inputs of one sample, and the state that its rollout starts from. */
FRIT_FN int PRIV(mpc_sample)(frit_team t, const FN(item) * item)
{
    t = frit_synced(t);
    View states = FN(input)(item, FRITI_SAMPLE_STATES),
         nominal = FN(input)(item, FRITI_SAMPLE_NOMINAL), sample = FN(output)(item, 0);
    int undriven = FN(option_value)(item, 1) != 0 ? PRIV(BASE_COORDINATES) : 0;
    PRIV(mpc_draw)(t, item, sample);
    FRIT_FOR_2D (t, j, k, sample.cols, sample.rows) {
        Real input = FRIT_AT(nominal, k, j) + FRIT_AT(sample, k, j);
        input = PRIV(mpc_within)(FN(input)(item, FRITI_SAMPLE_LOWER),
                                 FN(input)(item, FRITI_SAMPLE_UPPER), j, input);
        FRIT_AT(sample, k, j) = j < undriven || k == sample.rows - 1 ? 0 : input;
    }
    FN(copy)(t, FN(row)(states, 0), FN(output)(item, 1));
    return 0;
}

/* The states after the first of a robot with a fixed base, from its accelerations. */
FRIT_FN int PRIV(mpc_accelerate)(frit_team t, const FN(item) * item)
{
    View start = FN(input)(item, 0), accelerations = FN(input)(item, 1),
         later = FN(output)(item, 0);
    Real dt = FN(option_value)(item, 0);
    int nv = accelerations.cols;
    FRIT_FOR (t, j, nv) {
        Real q = FRIT_AT(start, j, 0), v = FRIT_AT(start, nv + j, 0);
        for (int k = 0; k < accelerations.rows; k++) {
            FRIT_AT(later, k, nv + j) = v += dt * FRIT_AT(accelerations, k, j);
            FRIT_AT(later, k, j) = q += dt * v;
        }
    }
    frit_sync(t);
    return 0;
}

/* A temperature in the costs' own units: a part of their typical excess over the least. That is a
 * geometric mean, which a few wild rollouts hardly move. */
FRIT_FN Real PRIV(mpc_temperature)(frit_team t, View totals, Real least)
{
    const Scalar part = (Scalar)0.1; /* which leaves the weight to a few rollouts in a hundred */
    Real logarithms = 0, count = 0;
    FRIT_FOR (t, s, totals.rows) {
        Real excess = FRIT_AT(totals, s, 0) - least;
        if (!(excess > 0 && excess < VAST)) continue;
        logarithms += MATH(log)(excess);
        count += 1;
    }
    logarithms = FN(team_sum)(t, logarithms);
    count = FN(team_sum)(t, count);
    return count > 0 ? PRIV(max)(TINY, part * MATH(exp)(logarithms / count)) : 1;
}

/* The weighted mean of one item's samples, and the state that its rollout starts from. A sample
 * that diverged has no weight. work holds two numbers for each sample. */
FRIT_FN int PRIV(mpc_average)(frit_team t, const FN(item) * item)
{
    t = frit_synced(t);
    View states = FN(input)(item, 0), costs = FN(input)(item, 2), breaches = FN(input)(item, 3);
    Stack samples = FN(input_stack)(item, 1);
    View mean = FN(output)(item, 0);
    Real temperature = FN(option_value)(item, 0);
    View totals = FN(mat_like)(FN(work)(item), samples.count, 1, costs);
    View weights = FN(mat_like)(totals.data + samples.count, samples.count, 1, costs);

    Real least = VAST;
    FRIT_FOR (t, s, samples.count) {
        Real total = 0;
        for (int k = 0; k < costs.cols; k++)
            total += FRIT_AT(costs, s, k);
        FRIT_AT(totals, s, 0) = total;
        if (total < least) least = total;
    }

    least = FN(team_min)(t, least);
    if (least == VAST) return FRIT_NOT_FINITE;
    if (temperature == 0) temperature = PRIV(mpc_temperature)(t, totals, least);

    /* Passing a limit by a thousandth of its range, at one knot, costs as much as the best rollout.
     */
    const Scalar ranges_per_cost = (Scalar)1e-3;
    Real price = (least + temperature) / ranges_per_cost;
    FRIT_FOR (t, s, samples.count) {
        Real total = FRIT_AT(totals, s, 0);
        for (int k = 0; k < breaches.cols; k++)
            total += price * FRIT_AT(breaches, s, k);
        FRIT_AT(totals, s, 0) = PRIV(is_finite)(total) ? total : PRIV(infinity)();
    }
    frit_sync(t);
    FN(softmax)(t, -1 / temperature, totals, weights);

    FRIT_FOR_2D (t, j, k, mean.cols, mean.rows) {
        Real sum = 0;
        for (int s = 0; s < samples.count; s++)
            sum += FRIT_AT(weights, s, 0) * FRIT_AT(FN(stack_at)(samples, s), k, j);
        FRIT_AT(mean, k, j) = sum;
    }
    FN(copy)(t, FN(row)(states, 0), FN(output)(item, 1));
    return 0;
}
