/* One iteration of SQP with multiple shooting (Bock and Plitt, 1984), which in real time is all
 * that a step takes (Diehl, Bock and Schloeder, 2005): expand the problem at every knot, solve for
 * the step by the Riccati recursion, try several of its lengths at once, and take one. */
#include "model.h"
#include "rows.h"
#include "trials.h"

/* The last is the plan as it stands, whose merit is so rounded as the others' are. */
static const double step_lengths[] = {1, 0.5, 0.2, 0.04, 0.004, 0};
enum { TRIALS = sizeof step_lengths / sizeof *step_lengths };

/* The bounds on a step. All are left out if there are no limits. */
typedef struct {
    frit_array x_lower, x_upper, x_penalty, u_lower, u_upper;
} bounds;

/* Without the last knot, which has no control. */
static frit_array stages_of(const frit_mpc *mpc, frit_array array)
{
    return friti_slice(array, 1, 0, mpc->settings.knots - 1);
}

static bounds add_bounds(frit_mpc *mpc, const friti_mpc_expansion *lq)
{
    bounds b;
    b.x_lower = friti_mpc_reals(mpc, lq->q.axes, lq->q.shape);
    b.x_upper = friti_mpc_reals(mpc, lq->q.axes, lq->q.shape);
    b.x_penalty = friti_mpc_reals(mpc, lq->q.axes, lq->q.shape);
    b.u_lower = friti_mpc_reals(mpc, lq->r.axes, lq->r.shape);
    b.u_upper = friti_mpc_reals(mpc, lq->r.axes, lq->r.shape);
    frit_options options = friti_mpc_parameters(mpc->settings.limit_margin, 0, 0);
    const friti_binding *bindings =
        FRITI_BIND({"B", lq->B}, {"d", lq->d}, {"q", lq->q}, {"r", lq->r},
                   {"state_curvatures", friti_diagonals(lq->Q)},
                   {"control_curvatures", friti_diagonals(lq->R)}, {"x_lower", b.x_lower},
                   {"x_upper", b.x_upper}, {"x_penalty", b.x_penalty}, {"u_lower", b.u_lower},
                   {"u_upper", b.u_upper});
    friti_mpc_add(mpc, &mpc->iterate,
                  (friti_mpc_call){&friti_mpc_bounds, bindings, .options = &options});
    return b;
}

/* Solves for the steps dx and du, from the last multipliers. An item that fails keeps those, and
 * its gains. */
static frit_array add_step(frit_mpc *mpc, const friti_mpc_expansion *lq, const bounds *b,
                           frit_array dx, frit_array du)
{
    frit_array x_multipliers = friti_mpc_get(mpc, "state_multipliers");
    frit_array u_multipliers = stages_of(mpc, friti_mpc_get(mpc, "warm_start"));
    const friti_binding *bindings = FRITI_BIND(
        {"A", lq->A}, {"B", lq->B}, {"Q", lq->Q}, {"R", lq->R}, {"S", lq->S}, {"q", lq->q},
        {"r", lq->r}, {"d", lq->d}, {"x_lower", b->x_lower}, {"x_upper", b->x_upper},
        {"x_penalty", b->x_penalty}, {"u_lower", b->u_lower}, {"u_upper", b->u_upper},
        {"x_multipliers0", x_multipliers}, {"x_multipliers", x_multipliers},
        {"u_multipliers0", u_multipliers}, {"u_multipliers", u_multipliers}, {"x", dx},
        {"u", stages_of(mpc, du)}, {"gains", stages_of(mpc, friti_mpc_get(mpc, "gains"))},
        {"iterations", friti_mpc_get(mpc, "qp_iterations")}, {"cost", {0}});
    frit_options options = FRIT_OPTIONS_INIT;
    options.keep_failed = true;

    /* Only at a limit that it was given does the solver hand over its last iterate, which the line
     * search can use. */
    const int usual_iterations = 100;
    int most = mpc->settings.max_qp_iterations;
    if (!mpc->settings.no_limits) options.max_iterations = most > 0 ? most : usual_iterations;
    frit_array infos = friti_mpc_integers(mpc, FRITI_SHAPE(mpc->settings.batch));

    const frit_operation *row =
        frit_operation_find(mpc->settings.no_limits ? "lqr_full" : "lqr_constrained");
    friti_mpc_add(mpc, &mpc->iterate,
                  (friti_mpc_call){row, bindings, .options = &options, .infos = infos});
    return infos;
}

static frit_array new_step_lengths(frit_mpc *mpc)
{
    frit_array lengths = friti_mpc_reals(mpc, FRITI_SHAPE(TRIALS, 1, 1));
    frit_array values = frit_packed(step_lengths, FRIT_F64, FRITI_SHAPE(TRIALS, 1, 1));
    if (mpc->status == FRIT_OK) mpc->status = friti_mpc_write(mpc, mpc->stream, &lengths, &values);
    return lengths;
}

void friti_mpc_add_sqp(frit_mpc *mpc)
{
    int batch = mpc->settings.batch, knots = mpc->settings.knots;
    friti_mpc_expansion lq =
        friti_mpc_add_expansion(mpc, friti_mpc_get(mpc, "states"), friti_mpc_get(mpc, "controls"));
    bounds b = mpc->settings.no_limits ? (bounds){0} : add_bounds(mpc, &lq);
    frit_array dx = friti_mpc_reals(mpc, FRITI_SHAPE(batch, knots, mpc->tangents));
    frit_array du = friti_mpc_reals(mpc, FRITI_SHAPE(batch, knots, mpc->controls));
    frit_array infos = add_step(mpc, &lq, &b, dx, du);

    friti_mpc_trials trials = friti_mpc_new_trials(mpc, TRIALS);
    const friti_binding *of_trial =
        FRITI_BIND({"dx", dx}, {"du", du}, {"length", new_step_lengths(mpc)}, {"x", trials.x},
                   {"u", trials.u});
    friti_mpc_add_by_knot(mpc, &friti_mpc_trial, of_trial, NULL);

    mpc->iterate.branch = FRITI_MAIN_BRANCH;
    trials.arrivals = friti_mpc_add_arrivals(mpc, trials.x, trials.u);
    friti_mpc_constraints constraints = {.arrivals = trials.arrivals,
                                         .prices = b.x_penalty,
                                         .step_infos = friti_with_axis(infos, 1)};
    if (b.x_penalty.data) constraints.multipliers = friti_mpc_get(mpc, "state_multipliers");
    friti_mpc_add_infeasibilities(mpc, &trials, constraints);
    mpc->iterate.branch = FRITI_SIDE_BRANCH;
    friti_mpc_add_trial_costs(mpc, &trials);
    mpc->iterate.branch = FRITI_TRUNK;
    friti_mpc_add_acceptance(mpc, &trials,
                             &(friti_mpc_step){infos, dx, stages_of(mpc, du), lq.Q, lq.R});
}
