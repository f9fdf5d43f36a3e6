/* Inverse kinematics. */

#define FRIT_INVERSE_KINEMATICS_WORK(nv, frames)                                                   \
    (8 * (nv) + 6 * (frames) * (2 + (nv) + 6 * (frames)))

/* The info of inputs that no search could serve. */
FRIT_FN int PRIV(check_targets)(frit_team t, const PRIV(descent) * d)
{
    View poses = d->targets->poses, weights = d->targets->weights;
    bool not_finite = PRIV(sees_not_finite)(t, poses) | PRIV(sees_not_finite)(t, weights);
    bool is_outside = false;
    FRIT_FOR (t, f, poses.rows == 7 ? poses.cols : 0) {
        Real turn[4];
        PRIV(read_column)(poses, 3, f, 4, turn);
        is_outside |= FN(dot3)(turn, turn) + turn[3] * turn[3] < TINY;
    }
    FRIT_FOR (t, i, weights.rows * weights.cols)
        is_outside |= FRIT_AT(weights, i % 6, i / 6) < 0;
    FRIT_FOR (t, place, d->limits.rows) {
        if (friti_floats(d->model) && place < 7) continue;
        Real lower = FRIT_AT(d->limits, place, 0), upper = FRIT_AT(d->limits, place, 1);
        not_finite |= PRIV(is_nan)(lower) | PRIV(is_nan)(upper);
        is_outside |= lower > upper || lower > VAST || upper < -VAST;
    }
    if (frit_any(t, not_finite)) return FRIT_NOT_FINITE;
    if (frit_any(t, is_outside)) return FRIT_OUT_OF_DOMAIN;
    return d->q0.rows ? PRIV(state_info)(t, d->model, d->q0, 0) : 0;
}

FRIT_FN Real PRIV(greatest_weight)(const FN(targets) * targets)
{
    Real greatest = 0;
    FRITI_ROLLED
    for (int f = 0; f < targets->weights.cols; f++)
        FRITI_STRAIGHT (i, 0, 6)
            if (i < targets->poses.rows)
                greatest = PRIV(max)(greatest, FRIT_AT(targets->weights, i, f));
    return greatest;
}

/* How far frame f is from the origin of its body. */
FRIT_FN Real PRIV(frame_length)(const PRIV(descent) * d, int f)
{
    Real offset[3];
    PRIV(read_column)(d->targets->frames.placements, 0, f, 3, offset);
    return PRIV(sqrt)(FN(dot3)(offset, offset));
}

/* About how far a body can be from its parent. */
FRIT_FN Real PRIV(link_length)(const PRIV(descent) * d, int body)
{
    const Real longest_slide = 10; /* a range beyond this stands for no limits */
    Real offset[3];
    PRIV(read_column)(d->model->joints, FRIT_JOINT_PLACEMENT, body, 3, offset);
    Real length = PRIV(sqrt)(FN(dot3)(offset, offset));
    if (!PRIV(is_prismatic)(d->model, body)) return length;

    int place = PRIV(coordinate_of)(d->model, body) + friti_floats(d->model);
    Real travel = FRIT_AT(d->limits, place, 1) - FRIT_AT(d->limits, place, 0);
    return length + (travel <= longest_slide ? travel : 1);
}

/* About how far a target's frame can be from a joint that turns it, or 1 if that is negligible. */
FRIT_FN Real PRIV(reach_of)(const PRIV(descent) * d)
{
    Real reach = 0;
    FRITI_ROLLED
    for (int f = 0; f < d->targets->poses.cols; f++) {
        Real length = PRIV(frame_length)(d, f);
        FRITI_ROLLED
        for (int i = d->targets->frames.bodies[f]; i >= 0; i = PRIV(parent_of)(d->model, i)) {
            if (!PRIV(is_prismatic)(d->model, i)) reach = PRIV(max)(reach, length);
            length += PRIV(link_length)(d, i);
        }
    }
    return reach > d->position_tolerance ? reach : 1;
}

/* Notes that unknown k moves a target's frame through a joint, which has this lever if it turns. */
FRIT_FN void PRIV(note_joint)(const PRIV(descent) * d, int k, bool slides, Real multiplier,
                              Real lever)
{
    if (multiplier == 0) return;
    Real unit = (slides ? d->reach : 1) / PRIV(abs)(multiplier);
    d->unit[k] = d->unit[k] > 0 ? PRIV(min)(d->unit[k], unit) : unit;
    PRIV(interval) range = {EPSILON, 1};
    if (!slides)
        d->leverage[k] = PRIV(max)(d->leverage[k], PRIV(clamp_to)(range, lever / d->reach));
}

/* Notes the joints above frame f, unless all its weights are zero. */
FRIT_FN void PRIV(note_ancestors)(const PRIV(descent) * d, int f)
{
    const FN(multibody) *model = d->model;
    bool has_weight = false, has_orientation = true;
    FRITI_STRAIGHT (i, 0, 6) {
        bool counts = PRIV(target_weight)(d, i, f) > 0;
        has_weight |= counts;
        has_orientation &= counts || i < 3;
    }
    if (!has_weight) return;

    /* Any joint turns an orientation in full, however close it is. */
    Real lever = has_orientation ? d->reach : PRIV(frame_length)(d, f);
    if (d->is_chain) {
        FRITI_FOR_UNKNOWNS (d, k) {
            PRIV(note_joint)(d, k, PRIV(is_prismatic)(model, d->chain[k]), 1, lever);
            lever += PRIV(link_length)(d, d->chain[k]);
        }
        return;
    }
    int body = d->targets->frames.bodies[f];
    FRITI_ROLLED
    for (; PRIV(has_joint)(model, body); body = PRIV(parent_of)(model, body)) {
        int k = PRIV(coordinate_of)(model, body);
        bool slides = PRIV(is_prismatic)(model, body);
        PRIV(note_joint)(d, k, slides, PRIV(multiplier_of)(d, body), lever);
        lever += PRIV(link_length)(d, body);
    }
    for (int k = 0; k < 6 && body == 0; k++)
        PRIV(note_joint)(d, k, k < 3, 1, lever);
}

/* Searches with a descent whose arrays are in place, and writes q unless that fails. */
FRIT_FN int PRIV(solve_targets)(frit_team t, frit_team rivals, const PRIV(descent) * d,
                                frit_search_options options, View q)
{
    FRITI_FOR_UNKNOWNS (d, k)
        d->unit[k] = d->leverage[k] = 0;
    frit_sync(d->team);
    for (int f = 0; f < d->rows / 6 && frit_rank(d->team) == 0; f++)
        PRIV(note_ancestors)(d, f);
    frit_sync(d->team);

    bool has_won;
    int info = PRIV(search_starts)(rivals, d, options, &has_won);
    if (info > 0) return info;

    FRIT_FOR (t, place, d->is_chain ? q.rows : 0)
        FRIT_AT(q, place, 0) = PRIV(resting_value)(d->limits, d->q0, place);
    frit_sync(t);
    FRITI_FOR_UNKNOWNS (d, k)
        if (has_won && !PRIV(moves_base)(d, k)) FRIT_AT(q, PRIV(place_in_q)(d, k), 0) = d->best[k];
    if (PRIV(moves_base)(d, 0) && frit_rank(t) == 0) {
        Real pose[7];
        PRIV(copy_array)(3, d->best, pose);
        PRIV(base_orientation)(d, d->best, pose + 3);
        PRIV(write_column)(pose, 7, q, 0);
    }
    return info;
}

/* A lane to a start. */
FRIT_FN int PRIV(solve_chain)(frit_team t, PRIV(descent) d, frit_search_options options, View q)
{
    enum { most = FRITI_LONGEST_CHAIN };
    Real x[most], accepted[most], best[most], step[most], unit[most], leverage[most];
    Real lower[most], upper[most];
    Real residual[6], multipliers[6], jacobian[6 * most], normal[6 * 6];
    d.team = frit_thread();
    d.is_chain = true;
    d.capacity = most;
    d.rows = 6;
    d.x = x;
    d.accepted = accepted;
    d.best = best;
    d.step = step;
    d.lower = lower;
    d.upper = upper;
    d.unit = unit;
    d.leverage = leverage;
    d.residual = residual;
    d.multipliers = multipliers;
    d.jacobian = jacobian;
    d.normal = normal;

    int chain[most], body = d.targets->frames.bodies[0];
    d.chain = chain;
    d.unknowns = 0;
    FRITI_UNROLLED (k, 0, most) {
        chain[k] = body;
        d.unknowns += body >= 0;
        if (body >= 0) body = PRIV(parent_of)(d.model, body);
        x[k] = accepted[k] = best[k] = step[k] = 0;
    }
    return PRIV(solve_targets)(t, t, &d, options, q);
}

/* The whole team to each start in turn. */
FRIT_FN int PRIV(solve_tree)(frit_team t, PRIV(descent) d, frit_search_options options, View q,
                             Real *work)
{
    /* Hidden from the compiler, which would take minutes to unroll loops of these lengths. */
    volatile int unknowns = d.model->drives.cols, frames = d.targets->poses.cols;
    int n = unknowns, m = 6 * frames;
    PRIV(share)(t, FN(vec)(work, FRIT_INVERSE_KINEMATICS_WORK(n, m / 6)));
    d.team = t;
    d.is_chain = false;
    d.chain = NULL;
    d.unknowns = d.capacity = n;
    d.rows = m;
    d.x = work;
    d.accepted = d.x + n;
    d.best = d.accepted + n;
    d.step = d.best + n;
    d.unit = d.step + n;
    d.leverage = d.unit + n;
    d.lower = d.leverage + n;
    d.upper = d.lower + n;
    d.residual = d.upper + n;
    d.multipliers = d.residual + m;
    d.jacobian = d.multipliers + m;
    d.normal = d.jacobian + m * n;
    return PRIV(solve_targets)(t, frit_thread(), &d, options, q);
}

/* A q within the limits (nq x 2, lower then upper) that brings frames to their targets, by
 * Levenberg-Marquardt from one start after another. A frame has arrived when the components of its
 * error that have a weight are together within the tolerances. Given q0, which may be empty, it
 * descends from there in short steps, and tries other starts only if options.starts asks for them.
 * A joint that moves no target keeps q0, or else 0, brought within its limits.
 *
 * Any team gives the same answer. For one frame on a fixed base, each lane takes a start of its
 * own. Writes q, unless it fails. work holds FRIT_INVERSE_KINEMATICS_WORK(nv, frames) numbers.
 * Fails with FRIT_NOT_CONVERGED if no start arrives, or under options.best_attempt warns with
 * FRIT_ITERATION_LIMIT. Fails with FRIT_OUT_OF_DOMAIN for a zero quaternion, a negative weight, or
 * a lower limit above its upper one. */
FRIT_FN int FN(inverse_kinematics)(frit_team t, FN(multibody) model, View limits,
                                   FN(targets) targets, View q0, frit_search_options options,
                                   View q, Real *work)
{
    int frames = targets.frames.placements.cols;
    FRITI_ASSERT(q.rows == model.drives.cols + friti_floats(&model));
    FRITI_ASSERT(friti_has_shape(limits, q.rows, 2) && (q0.rows == 0 || q0.rows == q.rows));
    FRITI_ASSERT(friti_has_shape(targets.poses, 7, frames) ||
                 friti_has_shape(targets.poses, 3, frames));
    FRITI_ASSERT(frames > 0);
    FRITI_ASSERT(targets.weights.rows == 0 || friti_has_shape(targets.weights, 6, frames));
    PRIV(share)(t, q);

    PRIV(descent) d;
    d.model = &model;
    d.targets = &targets;
    d.limits = limits;
    d.q0 = q0;
    d.position_tolerance =
        (Real)(options.position_tolerance > 0 ? options.position_tolerance : 1e-4);
    d.rotation_tolerance =
        (Real)(options.rotation_tolerance > 0 ? options.rotation_tolerance : 1e-3);
    d.weight_scale = PRIV(greatest_weight)(&targets);
    d.reach = PRIV(reach_of)(&d);

    frit_team all = frit_synced(t);
    int info = PRIV(check_targets)(all, &d);
    if (info == 0 && friti_is_chain(model.tree, model.joints.cols, frames, targets.frames.bodies))
        info = PRIV(solve_chain)(all, d, options, q);
    else if (info == 0)
        info = PRIV(solve_tree)(all, d, options, q, work);
    frit_finish(t);
    return info;
}
