/* The order of the steps of frit_lqr_constrained. One loop takes every kind of step, so that the
 * Riccati recursion and the check are compiled once.
 *
 *     FREE --> ACTIVE --(settled and checked)--> the solution
 *               |  ^
 *    (no luck)  v  |  (a confident guess)
 *            PREDICT <--> CORRECT
 */

#if FRITI_ONCE
typedef enum { FRITI_LQ_FREE, FRITI_LQ_ACTIVE, FRITI_LQ_PREDICT, FRITI_LQ_CORRECT } friti_lq_phase;

enum { FRITI_LQ_GOES_ON = -100 }; /* in the place of an info */

enum { FRITI_LQ_EAGER_REFINEMENTS = 4 }; /* those that must leave lq_margin to spare */
#endif

/* The numbers that steer the methods were tuned on arms, legged robots and random problems. They
 * affect how soon a solution is found, and never what counts as one. */

/* An attempt by the active-set method. */
typedef struct {
    int changes;      /* of states, after the last step */
    int revisions;    /* the steps that have changed any */
    int last_changes; /* by the last of those */
    int refinements;  /* the checks since then */
    Real distance;    /* from the bounds at the last check, as lq_note_growth gives it */
    Real equations;   /* their error then */
    bool is_on_dynamics;
} PRIV(lq_attempt);

typedef struct {
    int steps, restarts;
    int attempts, next_attempt; /* how many guesses have been tried, and the step to wait for */
    Real products;              /* 0 until it has started */
    Real first_mu, checked_mu;  /* the second is the greatest since the last check */
    Real most_doubt; /* the unsure sides for each active one, at which a guess is worth a try */
    Real length, length_before; /* the shares of the last two steps that were taken */
    PRIV(lq_guess) guess;
} PRIV(lq_interior);

typedef struct {
    friti_lq_phase phase;
    int iterations, ridges;
    bool is_warm, has_moved, has_stiffness;
    bool has_factors; /* for the weights that are stored */
    bool is_doubtful; /* the factors without weights have failed, or lost too many digits */
    PRIV(lq_attempt) attempt;
    PRIV(lq_interior) interior;
} PRIV(lq_progress);

FRIT_FN PRIV(lq_progress) PRIV(lq_no_progress)(bool is_warm)
{
    const Scalar first_doubt = (Scalar)0.3;
    PRIV(lq_attempt) attempt = {0, 0, 0, 0, 0, 0, false};
    PRIV(lq_interior) interior = {0, 0, 0, 0, 0, 0, 0, first_doubt, 1, 1, {0, 0, 0}};
    PRIV(lq_progress)
    at = {FRITI_LQ_FREE, 0, 0, is_warm, false, false, false, false, attempt, interior};
    return at;
}

/* Takes the next ridge, as a subroutine (core/stage.h) whose state is the count of those taken. */
FRITI_DECLARE_SUBROUTINE(PRIV(lq_try_ridge));
FRIT_FN int PRIV(lq_try_ridge)(frit_team t, const PRIV(lq_space) * s, void *state)
{
    int *ridges = (int *)state;
    if (*ridges == 0 && !PRIV(lq_has_finite_data)(t, s)) return FRIT_NOT_FINITE;
    if (*ridges == FRITI_LQ_RIDGES) return FRIT_BREAKDOWN; /* or not convex, as lq_confirm finds */
    PRIV(lq_raise_ridge)(t, s, (*ridges)++);
    return FRITI_LQ_GOES_ON;
}

/* What to do after a failed factorisation. */
FRIT_FN int PRIV(lq_recover)(frit_team t, const PRIV(lq_space) * s, PRIV(lq_progress) * at)
{
    if (at->phase != FRITI_LQ_FREE) {
        PRIV(lq_soften)(t, s);
        return FRITI_LQ_GOES_ON;
    }
    int ridges = at->ridges, info = FRITI_CALL_SUBROUTINE(PRIV(lq_try_ridge), t, s, &ridges);
    at->ridges = ridges;
    return info;
}

/* Ends a step of the interior-point method. Returns whether to check the iterate, which clears it
 * of rounding and looks for a proof of infeasibility: now and then, and when the scale has changed.
 */
FRIT_FN bool PRIV(lq_after_corrector)(frit_team t, const PRIV(lq_space) * s, PRIV(lq_interior) * at)
{
    const int steps_to_a_check = 6;
    const Scalar coarse = (Scalar)0.01, great_fall = 1 / PRIV(sqrt)(EPSILON), great_rise = 4;
    at->length_before = at->length;
    at->length = PRIV(lq_interior_length)(t, s);
    PRIV(lq_advance_interior)(t, s, at->length, at->attempts ? s->rtol : coarse);
    Real mu = at->guess.mu;
    bool has_risen = at->steps > 0 && mu > great_rise * at->checked_mu;
    bool is_due =
        ++at->steps % steps_to_a_check == 0 || has_risen || mu * great_fall < at->checked_mu;
    at->checked_mu = is_due ? mu : PRIV(max)(mu, at->checked_mu);
    return is_due;
}

/* Takes in what a step has found. Returns whether to check the iterate. */
FRIT_FN bool PRIV(lq_after_step)(frit_team t, const PRIV(lq_space) * s, PRIV(lq_progress) * at)
{
    if (at->phase == FRITI_LQ_PREDICT) {
        at->interior.guess = PRIV(lq_aim_corrector)(t, s, at->interior.products);
        return false;
    }
    if (at->phase == FRITI_LQ_CORRECT) return PRIV(lq_after_corrector)(t, s, &at->interior);
    if (!at->has_moved) {
        PRIV(lq_save_iterate)(t, s);
        PRIV(lq_keep_start)(t, s);
        frit_sync(t);
        at->has_moved = true;
    }
    at->attempt.changes = PRIV(lq_review)(t, s);
    if (at->attempt.changes == 0) PRIV(lq_settle)(t, s);
    return at->attempt.changes == 0;
}

/* After a check that has failed with the right states. Raises the weights if the rows are slow to
 * reach their bounds, and lowers them if the factors are too poor to refine. Returns the first. */
FRIT_FN bool PRIV(lq_adapt_weights)(frit_team t, const PRIV(lq_space) * s, PRIV(lq_progress) * at,
                                    Real equations)
{
    const Scalar good_gain = 64, least_gain = 2; /* of the squared distance, and of the equations */
    PRIV(lq_attempt) *attempt = &at->attempt;
    bool is_held, can_adapt = attempt->refinements > 1 && at->has_stiffness;
    Real distance = PRIV(lq_note_growth)(t, s, &is_held);
    bool is_slow = can_adapt && !is_held && distance * good_gain > attempt->distance;
    bool is_inaccurate = can_adapt && is_held && equations * least_gain > attempt->equations;
    if (is_slow) PRIV(lq_stiffen)(t, s);
    if (is_inaccurate) PRIV(lq_soften)(t, s);
    if (is_slow || is_inaccurate) at->has_factors = false;
    attempt->distance = distance;
    attempt->equations = equations;
    return is_slow;
}

/* The info of an iterate that has met its tolerances. */
FRIT_FN int PRIV(lq_conclude)(frit_team t, const PRIV(lq_space) * s, const PRIV(lq_progress) * at,
                              friti_ray ray)
{
    bool changed;
    if (PRIV(lq_review_unreachable)(t, s, &changed)) return FRIT_INFEASIBLE;

    /* Far along a ray the terms are so large that the slope passes for their rounding. */
    bool may_fall = at->ridges && (at->attempt.refinements == 1 || ray != FRITI_NO_RAY);
    return changed || may_fall ? FRITI_LQ_GOES_ON : 0;
}

/* Checks the iterate on the original data. Returns the info, if that decides it. It is a subroutine
 * (core/stage.h), whose state is the progress. */
FRITI_DECLARE_SUBROUTINE(PRIV(lq_check));
FRIT_FN int PRIV(lq_check)(frit_team t, const PRIV(lq_space) * s, void *state)
{
    PRIV(lq_progress) *at = (PRIV(lq_progress) *)state;
    bool is_interior = at->phase == FRITI_LQ_CORRECT;
    bool is_refined = !is_interior && at->attempt.refinements > 0;
    friti_ray ray = FRITI_NO_RAY;
    if (is_refined && at->ridges) ray = PRIV(lq_follow_step)(t, s, at->attempt.is_on_dynamics);
    PRIV(lq_errors) errors = PRIV(lq_evaluate)(t, s, !is_refined, at->is_doubtful);
    if (!PRIV(is_finite)(errors.equations) || !PRIV(is_finite)(errors.bounds))
        return at->interior.steps ? FRIT_NOT_CONVERGED : FRIT_NOT_FINITE;

    int proofs = 2; /* to try: by the growth of the multipliers, and then by themselves */
    if (!is_interior) {
        at->attempt.changes = PRIV(lq_review)(t, s); /* with the new tolerances */
        if (at->attempt.changes) return FRITI_LQ_GOES_ON;
        at->attempt.refinements++;
        at->attempt.is_on_dynamics = errors.dynamics <= 1;
        if (errors.bounds <= 1 && ray == FRITI_ENDLESS_RAY) return FRIT_UNBOUNDED;
        Real margin = at->attempt.refinements <= FRITI_LQ_EAGER_REFINEMENTS ? PRIV(lq_margin)() : 1;
        Real error = errors.equations; /* which is enough for sound factors, if no bound acts */
        if (at->has_stiffness || at->is_doubtful) error = PRIV(max)(error, errors.step);
        if (margin * PRIV(max)(errors.bounds, error) <= 1) return PRIV(lq_conclude)(t, s, at, ray);
        proofs = PRIV(lq_adapt_weights)(t, s, at, error);
    }
    FRITI_ROLLED
    for (int proof = 0; proof < proofs; proof++)
        if (PRIV(lq_proves_infeasible)(t, s, proof == 0 ? s->step.data : s->estimate.data))
            return FRIT_INFEASIBLE;
    return FRITI_LQ_GOES_ON;
}

/* Whether the active-set method is worth another step. It is at first, unless its guess was far
 * off, and later while it changes ever fewer states. */
FRIT_FN bool PRIV(lq_is_promising)(const PRIV(lq_space) * s, const PRIV(lq_progress) * at)
{
    const int few = 8, many = 32 + s->knots, free_revisions = 3, most_refinements = 8;
    const Scalar few_wrong = 4, share_wrong = (Scalar)0.25;
    int changes = at->attempt.changes;
    bool is_guessed = at->interior.products > 0;
    if (changes == 0) return at->attempt.refinements < most_refinements;
    if (is_guessed && (Real)changes > few_wrong + share_wrong * at->interior.guess.active)
        return false;
    if (at->attempt.revisions == 0) return at->is_warm || is_guessed || changes <= few;
    if (changes > many) return false;
    return at->attempt.revisions < free_revisions || changes < at->attempt.last_changes;
}

/* Chooses what follows the active-set method's step. Returns the mu to start from, or 0. */
FRIT_FN Real PRIV(lq_move_on_from_active)(frit_team t, const PRIV(lq_space) * s,
                                          PRIV(lq_progress) * at)
{
    bool goes_on = PRIV(lq_is_promising)(s, at);
    at->phase = goes_on ? FRITI_LQ_ACTIVE : FRITI_LQ_PREDICT;
    if (!at->has_stiffness && (at->is_warm || at->is_doubtful || at->attempt.changes || !goes_on)) {
        FRITI_CALL_SUBROUTINE(PRIV(lq_find_stiffness), t, s, NULL);
        at->has_stiffness = true;
        at->has_factors = false;
    }
    if (at->attempt.changes) {
        at->attempt.revisions++;
        at->attempt.last_changes = at->attempt.changes;
        at->attempt.refinements = 0;
    }
    if (goes_on) return 0;
    PRIV(lq_restore_iterate)(t, s);
    if (at->interior.products > 0) return 0;
    return at->interior.first_mu = PRIV(lq_first_mu)(t, s);
}

/* The same after the corrector. Each guess that fails makes the next wait longer. A very short step
 * shows that the multipliers have far to grow, which is quickest from a start that exceeds them. */
FRIT_FN Real PRIV(lq_move_on_from_interior)(frit_team t, const PRIV(lq_space) * s,
                                            PRIV(lq_progress) * at)
{
    const Scalar long_step = (Scalar)0.5, short_step = (Scalar)0.05, short_pair = (Scalar)0.4;
    const Scalar growing_caution = 4, restart_growth = 256;
    const int most_restarts = 4;
    PRIV(lq_interior) *interior = &at->interior;
    bool is_sure = interior->guess.unsure <= interior->most_doubt * interior->guess.active;
    if (is_sure && interior->length > long_step && interior->steps > interior->next_attempt) {
        PRIV(lq_save_iterate)(t, s);
        interior->most_doubt /= growing_caution;
        interior->next_attempt = interior->steps + ++interior->attempts;
        at->attempt.revisions = at->attempt.refinements = 0;
        at->phase = FRITI_LQ_ACTIVE;
        return 0;
    }
    at->phase = FRITI_LQ_PREDICT;
    bool is_stalled =
        interior->length < short_step || interior->length + interior->length_before < short_pair;
    if (!is_stalled || interior->restarts == most_restarts) return 0;
    interior->restarts++;
    interior->length = 1;
    interior->first_mu = PRIV(min)(interior->first_mu, interior->guess.mu);
    return restart_growth * interior->guess.mu;
}

FRIT_FN void PRIV(lq_move_on)(frit_team t, const PRIV(lq_space) * s, PRIV(lq_progress) * at)
{
    if (at->phase == FRITI_LQ_PREDICT) {
        at->phase = FRITI_LQ_CORRECT;
        return;
    }
    Real mu = at->phase == FRITI_LQ_CORRECT ? PRIV(lq_move_on_from_interior)(t, s, at)
                                            : PRIV(lq_move_on_from_active)(t, s, at);
    if (mu > 0) at->interior.products = PRIV(lq_start_interior)(t, s, at->interior.first_mu, mu);
}

/* Takes steps until the iterate is the solution. Returns FRIT_ITERATION_LIMIT if that needs more
 * factorisations than `most`. The steps between two of them are bounded too. */
FRIT_FN int PRIV(lq_iterate)(frit_team t, const PRIV(lq_space) * s, PRIV(lq_progress) * at,
                             int most)
{
    int info = FRITI_LQ_GOES_ON;
    FRITI_ROLLED
    while (info == FRITI_LQ_GOES_ON) {
        /* Or every pass would keep its addresses in registers, from before the loop. */
        t.rank = (int)((unsigned)friti_hide(t.rank) % (unsigned)frit_size(t));
        if (at->phase == FRITI_LQ_ACTIVE && PRIV(lq_hold_active)(t, s, at->attempt.refinements > 0))
            at->has_factors = false;
        if (at->phase == FRITI_LQ_PREDICT) {
            PRIV(lq_aim_predictor)(t, s);
            at->has_factors = false;
        }
        if (!at->has_factors && at->iterations == most) return FRIT_ITERATION_LIMIT;
        at->iterations += !at->has_factors;
        bool is_free = at->phase == FRITI_LQ_FREE, has_cancelled = false;
        bool watches = is_free && !at->has_factors;
        View none = FN(mat)(NULL, 0, 0);
        PRIV(lqr_estimate) estimate = PRIV(new_lqr_estimate)(none, none, 0);
        int pivot = 0;
        PRIV(lq_pose_step)(t, s, !at->has_factors);
        if (at->has_factors)
            PRIV(lq_resolve_step)(t, s, at->phase != FRITI_LQ_CORRECT);
        else
            pivot = PRIV(lq_factor_step)(t, s, watches, &estimate, &has_cancelled);
        if (is_free) at->is_doubtful |= has_cancelled || pivot;
        at->has_factors = pivot == 0;
        if (pivot) {
            info = PRIV(lq_recover)(t, s, at);
            continue;
        }
        /* A warm start takes only the scales from the free problem, if it has a step to spare. */
        if (!is_free || !at->is_warm || at->iterations == most) {
            if (!PRIV(lq_step_forward)(t, s, watches, estimate, &at->is_doubtful))
                return at->has_moved ? FRIT_NOT_CONVERGED : FRIT_NOT_FINITE;
            if (PRIV(lq_after_step)(t, s, at)) {
                PRIV(lq_progress) checked = *at; /* a copy, so that *at stays in registers */
                info = FRITI_CALL_SUBROUTINE(PRIV(lq_check), t, s, &checked);
                *at = checked;
            }
        }
        if (info == FRITI_LQ_GOES_ON) PRIV(lq_move_on)(t, s, at);
    }
    return info;
}
