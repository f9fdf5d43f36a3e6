/* The calls that evaluate a controller's dynamics and cost, and their derivatives, on whole batches
 * of knots. Each adds to the list that it is given, or else to `iterate`, for the states x (...,
 * batch, knots, states) and the controls u of some trajectories. */
#ifndef FRIT_MPC_MODEL_H
#define FRIT_MPC_MODEL_H

#include "controller.h"

enum { FRITI_KNOTS = -2, FRITI_COORDINATES = -1 }; /* the axes of x and u */

/* Some knots of trajectories, from `first` on. */
typedef struct {
    frit_array x, u;
    int first;
    frit_array parameters; /* only for knots that are not in the plan's order */
} friti_mpc_knots;

typedef struct {
    frit_array in_x, in_u;
} friti_mpc_jacobians;

/* ---- functions.c: a caller's function, which is called as the row that it is ---- */

void friti_mpc_add_values(frit_mpc *mpc, friti_call_list *list, frit_mpc_function function,
                          friti_mpc_knots at, frit_array values);
friti_mpc_jacobians friti_mpc_add_values_and_jacobians(frit_mpc *mpc, frit_mpc_function function,
                                                       friti_mpc_knots at, frit_array values);

bool friti_mpc_lacks_jacobians(frit_mpc_function function);

/* ---- differences.c ---- */

/* Some knots, and room for them when they are moved in each direction. */
typedef struct {
    friti_mpc_knots at, moved;
    frit_array directions; /* (points, 1, 1, n + m) */
} friti_mpc_points;

friti_mpc_points friti_mpc_new_points(frit_mpc *mpc, friti_mpc_knots at, frit_array directions);

/* Moves the knots by the directions times the steps. */
void friti_mpc_add_points(frit_mpc *mpc, friti_call_list *list, const friti_mpc_points *points,
                          frit_array steps);

/* A function at some knots, and at the points ahead of them and behind in each coordinate. */
typedef struct {
    frit_mpc_function function;
    friti_mpc_points points;
    frit_array values;        /* at the knots, (batch, knots, size) */
    frit_array around;        /* at the points */
    frit_array ahead, behind; /* its two halves, (batch, knots, n + m, size) */
    friti_mpc_jacobians J;
} friti_mpc_stencil;

friti_mpc_stencil friti_mpc_new_stencil(frit_mpc *mpc, frit_mpc_function function,
                                        friti_mpc_knots at, frit_array values,
                                        friti_mpc_jacobians J);

void friti_mpc_add_values_around(frit_mpc *mpc, friti_call_list *list, const friti_mpc_stencil *s,
                                 frit_array steps);

/* Adds to `differentiate` the calls that write a stencil's values and Jacobians. */
void friti_mpc_add_differences(frit_mpc *mpc, const friti_mpc_stencil *s);

/* ---- steps.c ---- */

/* The calls that fit steps to every knot, in the memory that two knots need. */
typedef struct {
    friti_call_list survey;
    friti_call_list climb; /* for each two knots */
    frit_array knots;      /* their indices, (batch, 2) */
} friti_mpc_fitting;

/* The steps that suit differences of the caller's functions at the plan, as two of its knots show
 * them. Where there is no such function, it adds no call and returns no data. */
friti_mpc_steps friti_mpc_add_steps(frit_mpc *mpc, friti_call_list *list);

/* The same for second differences, which are `stride` steps long, as all the knots show them. With
 * `has_parameters`, the parameters follow as further coordinates. */
friti_mpc_steps friti_mpc_add_fitting(frit_mpc *mpc, friti_mpc_fitting *fitting, double stride,
                                      bool has_parameters);

/* Queues the calls that write those steps. */
frit_status friti_mpc_queue_fitting(frit_mpc *mpc, const friti_mpc_fitting *fitting,
                                    frit_stream stream);

/* ---- dynamics.c ---- */

/* The two parts of a robot's states. */
frit_array friti_mpc_q_of(const frit_mpc *mpc, frit_array x);
frit_array friti_mpc_v_of(const frit_mpc *mpc, frit_array x);

/* Where the dynamics takes each knot, at the place of the next. */
frit_array friti_mpc_add_arrivals(frit_mpc *mpc, frit_array x, frit_array u);

/* Writes the knots of x after the first, which holds the items' `start` already. */
void friti_mpc_add_rollout(frit_mpc *mpc, frit_array start, frit_array x, frit_array u);

/* tau = the efforts that give a robot the accelerations a at the states x. It goes to any list. */
void friti_mpc_add_efforts(frit_mpc *mpc, friti_call_list *list, frit_array x, frit_array a,
                           frit_array tau);

/* The Jacobians of the dynamics. Writes the defects d at the knots after the first. */
friti_mpc_jacobians friti_mpc_add_linear_dynamics(frit_mpc *mpc, frit_array x, frit_array u,
                                                  frit_array d);

/* ---- costs.c ---- */

/* Writes costs (..., batch, knots, FRITI_MPC_COST_NUMBERS). */
void friti_mpc_add_costs(frit_mpc *mpc, frit_array x, frit_array u, frit_array costs);

/* The linear-quadratic problem in the steps, as frit_batch_lqr_constrained takes it. */
typedef struct {
    frit_array A, B, Q, R, S, q, r, d;
    frit_array poses, frame_jacobians, residuals, residuals_dx, residuals_du; /* its sources */
} friti_mpc_expansion;

friti_mpc_expansion friti_mpc_add_expansion(frit_mpc *mpc, frit_array x, frit_array u);

#endif
