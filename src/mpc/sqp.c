/* One iteration of SQP with multiple shooting (Bock and Plitt, 1984), which in real time is all
 * that a step takes (Diehl, Bock and Schloeder, 2005): expand the problem at every knot, solve for
 * the step by the Riccati recursion, try several of its lengths at once, and take one. */
#include "model.h"
#include "refinement.h"
#include "rows.h"
#include "trials.h"

/* The last is the plan as it stands, whose merit is so rounded as the others' are. */
static const double step_lengths[] = {1, 0.5, 0.2, 0.04, 0.004, 0};
enum { TRIALS = sizeof step_lengths / sizeof *step_lengths };

/* The bounds on a step. */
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

/* The solution of the linear-quadratic problem. All have K knots. */
typedef struct {
    frit_array infos, dx, du;
    frit_array hessians, slopes, gains; /* only from lqr, for kernels/search.inc to finish */
} steps;

/* It starts from the last multipliers. An item that fails keeps those, and its gains. */
static void add_constrained_solve(frit_mpc *mpc, const friti_mpc_expansion *lq, const bounds *b,
                                  const steps *s)
{
    frit_array x_multipliers = friti_mpc_get(mpc, "state_multipliers");
    frit_array u_multipliers = stages_of(mpc, friti_mpc_get(mpc, "warm_start"));
    const friti_binding *bindings = FRITI_BIND(
        {"A", lq->A}, {"B", lq->B}, {"Q", lq->Q}, {"R", lq->R}, {"S", lq->S}, {"q", lq->q},
        {"r", lq->r}, {"d", lq->d}, {"x_lower", b->x_lower}, {"x_upper", b->x_upper},
        {"x_penalty", b->x_penalty}, {"u_lower", b->u_lower}, {"u_upper", b->u_upper},
        {"x_multipliers0", x_multipliers}, {"x_multipliers", x_multipliers},
        {"u_multipliers0", u_multipliers}, {"u_multipliers", u_multipliers}, {"x", s->dx},
        {"u", stages_of(mpc, s->du)}, {"gains", stages_of(mpc, friti_mpc_get(mpc, "gains"))},
        {"iterations", friti_mpc_get(mpc, "qp_iterations")});
    frit_options options = FRIT_OPTIONS_INIT;
    options.keep_failed = true;

    /* Only at a limit that it was given does the solver hand over its last iterate, which the line
     * search can use. */
    const int usual_iterations = 100;
    int most = mpc->settings.max_qp_iterations;
    options.max_iterations = most > 0 ? most : usual_iterations;
    const frit_operation *row = frit_operation_find("lqr_constrained");
    friti_mpc_add(mpc, &mpc->iterate,
                  (friti_mpc_call){row, bindings, .options = &options, .infos = s->infos});
}

static void add_free_solve(frit_mpc *mpc, const friti_mpc_expansion *lq, steps *s)
{
    int n = mpc->tangents;
    s->hessians = friti_mpc_reals_like(mpc, s->dx, FRITI_SHAPE(n, n));
    s->slopes = friti_mpc_reals_like(mpc, s->dx, FRITI_SHAPE(n));
    s->gains = friti_mpc_reals_like(mpc, s->dx, FRITI_SHAPE(mpc->controls, n));
    const friti_binding *bindings = FRITI_BIND(
        {"A", lq->A}, {"B", lq->B}, {"Q", lq->Q}, {"R", lq->R}, {"S", lq->S}, {"q", lq->q},
        {"r", lq->r}, {"d", lq->d}, {"x", s->dx}, {"u", stages_of(mpc, s->du)},
        {"gains", stages_of(mpc, s->gains)}, {"hessians", s->hessians}, {"slopes", s->slopes},
        {"costates", {0}}, {"cost", {0}});
    friti_mpc_add(mpc, &mpc->iterate,
                  (friti_mpc_call){frit_operation_find("lqr_full"), bindings, .infos = s->infos});
}

static frit_array new_step_lengths(frit_mpc *mpc)
{
    frit_array lengths = friti_mpc_reals(mpc, FRITI_SHAPE(TRIALS));
    frit_array values = frit_packed(step_lengths, FRIT_F64, FRITI_SHAPE(TRIALS));
    if (mpc->status == FRIT_OK) mpc->status = friti_mpc_write(mpc, mpc->stream, &lengths, &values);
    return lengths;
}

static friti_mpc_trials add_trials(frit_mpc *mpc, const steps *s)
{
    const frit_array none = {0};
    bool is_free = mpc->settings.no_limits;
    friti_mpc_trials trials = friti_mpc_new_trials(mpc, TRIALS);
    const friti_binding *bindings = FRITI_BIND(
        {"dx", s->dx}, {"du", s->du}, {"lengths", new_step_lengths(mpc)},
        {"x", friti_move_first_axis(trials.x, -2)}, {"u", friti_move_first_axis(trials.u, -2)},
        {"hessian", s->hessians}, {"slope", s->slopes}, {"new_gain", s->gains},
        {"step_info", is_free ? friti_with_axis(s->infos, 1) : none},
        {"costate", is_free ? friti_mpc_get(mpc, "costates") : none},
        {"gain", is_free ? friti_mpc_get(mpc, "gains") : none});
    friti_mpc_add_by_knot(mpc, &friti_mpc_trial, bindings, NULL);
    return trials;
}

void friti_mpc_add_sqp(frit_mpc *mpc)
{
    frit_array x = friti_mpc_get(mpc, "states"), u = friti_mpc_get(mpc, "controls");
    mpc->steps = friti_mpc_add_steps(mpc, &mpc->differentiate);
    friti_mpc_open_refinement(mpc);
    friti_mpc_expansion lq = friti_mpc_add_expansion(mpc, x, u);
    friti_mpc_close_refinement(mpc);
    steps s = {.infos = friti_mpc_integers(mpc, FRITI_SHAPE(mpc->settings.batch))};
    s.dx = friti_mpc_reals_like(mpc, x, FRITI_SHAPE(mpc->tangents));
    s.du = friti_mpc_reals_like(mpc, x, FRITI_SHAPE(mpc->controls));
    friti_mpc_constraints constraints = {.step_infos = friti_with_axis(s.infos, 1)};
    if (mpc->settings.no_limits) {
        add_free_solve(mpc, &lq, &s);
    } else {
        bounds b = add_bounds(mpc, &lq);
        add_constrained_solve(mpc, &lq, &b, &s);
        constraints.multipliers = friti_mpc_get(mpc, "state_multipliers");
        constraints.prices = b.x_penalty;
    }

    friti_mpc_trials trials = add_trials(mpc, &s);
    mpc->iterate.branch = FRITI_MAIN_BRANCH;
    constraints.arrivals = trials.arrivals = friti_mpc_add_arrivals(mpc, trials.x, trials.u);
    friti_mpc_add_infeasibilities(mpc, &trials, constraints);
    mpc->iterate.branch = FRITI_SIDE_BRANCH;
    friti_mpc_add_trial_costs(mpc, &trials);
    mpc->iterate.branch = FRITI_TRUNK;
    friti_mpc_add_acceptance(mpc, &trials,
                             &(friti_mpc_step){s.infos, s.dx, stages_of(mpc, s.du), lq.Q, lq.R});
}
