/* Nonlinear model predictive control, for a batch of robots or of the caller's own systems.
 *
 *     frit_mpc_settings settings = FRIT_MPC_SETTINGS_INIT;
 *     settings.robot = frit_robot_model_of(robot);
 *     settings.dt = 0.01;
 *     settings.frame_count = 1;
 *     settings.frames = &hand;
 *     frit_mpc_create(context, &settings, &mpc);
 *     frit_mpc_set(mpc, NULL, "position_targets", &target);
 *     frit_mpc_set(mpc, NULL, "position_weights", &weight);
 *     frit_mpc_step(mpc, NULL, state, torques, &status);
 *
 * Over K knots, each item minimises a sum of weighted squares, w (value - target)^2 / 2, subject to
 * x_0 = the measured state, x_k+1 = f(x_k, u_k), and limits on x and u. A robot's state is q and
 * then v, and its control is tau. The last knot has no control. docs/mpc.md lists the terms.
 *
 * A controller is part of libfrit. It serves one thread at a time, and its calls must be ordered,
 * as they are on one stream. */
#ifndef FRIT_MPC_H
#define FRIT_MPC_H

#include <string.h>

#include "operation.h"
#include "robot.h"

typedef struct frit_mpc frit_mpc;

typedef enum {
    FRIT_MPC_SQP, /* Gauss-Newton steps with multiple shooting */
    FRIT_MPC_MPPI /* a weighted mean of random rollouts */
} frit_mpc_method;

/* A function of one knot, as a row of the caller's (frit/operation.h). Its inputs are the vectors x
 * and u and, if it has a third, the parameters. Its first output is a vector. A second and a third
 * are the Jacobians of that in x and in u, and without them frit takes central differences. The row
 * must outlive the controller. */
typedef struct {
    const frit_operation *operation; /* NULL for none */
    const frit_options *options;     /* or NULL */
} frit_mpc_function;

/* Start from FRIT_MPC_SETTINGS_INIT. New fields are only ever added at the end. */
typedef struct {
    size_t size; /* sizeof(frit_mpc_settings), as the caller was compiled */
    frit_dtype dtype;
    int batch;
    int knots; /* at least 2 */

    /* The model is a robot under torque control, which is stepped by semi-implicit Euler. */
    const frit_robot_model *robot;
    int frame_count; /* the frames that have targets */
    const int *frames;

    /* Or it is a function that gives the next state. */
    frit_mpc_function dynamics;
    int state_size, control_size;

    /* Further terms of the cost. At the last knot they are given a u of zeros. */
    frit_mpc_function residuals;
    int residual_size;
    int parameter_size; /* of the third input of either function */

    double dt;     /* the time from knot to knot; a robot needs it */
    double period; /* from step to step; 0 stands for dt, and only no_limits allows more */

    frit_mpc_method method;
    int iterations; /* in each step */

    /* The max_iterations of frit_batch_lqr_constrained, which bounds the time of an iteration. */
    int max_qp_iterations;

    bool no_limits;
    double limit_margin; /* the part of a state's range that a plan leaves free at each end */

    /* From 0 to 1: how much of each step's error of prediction joins the estimate of a constant
     * disturbance, such as a payload's weight. It needs SQP and a period of at most dt. */
    double disturbance_gain;

    /* For MPPI. */
    int samples;
    double noise; /* the standard deviation of the controls, or of a robot's accelerations */
    double noise_correlation; /* from knot to knot, from 0 to under 1 */

    /* A rollout that costs this much more has 1 / e of the weight. 0 follows the costs' spread. */
    double temperature;
    uint64_t seed;
} frit_mpc_settings;

/* The defaults: one item of 32 knots in f32, with one iteration of SQP a step and a margin of 1%.
 * MPPI has 1024 samples. All else is 0. */
static inline frit_mpc_settings frit_mpc_default_settings(void)
{
    frit_mpc_settings settings;
    memset(&settings, 0, sizeof settings);
    settings.size = sizeof settings;
    settings.dtype = FRIT_F32;
    settings.batch = 1;
    settings.knots = 32;
    settings.iterations = 1;
    settings.limit_margin = 0.01;
    settings.samples = 1024;
    return settings;
}
#define FRIT_MPC_SETTINGS_INIT frit_mpc_default_settings()

/* Allocates all that a controller needs and compiles its kernels, side by side. It keeps a copy of
 * the robot. Settings that do not fit are FRIT_ERROR_ARGUMENT, and give NULL for the controller. */
FRIT_API frit_status frit_mpc_create(frit_context *context, const frit_mpc_settings *settings,
                                     frit_mpc **mpc);

/* Frees a controller, once its work is done and before its context. */
FRIT_API void frit_mpc_destroy(frit_mpc *mpc);

/* Describes the controller's array of this name, such as "states" or "position_targets". It is
 * packed in C order, in the context's memory, and never moves. Its first axis is the batch, and a
 * vector has no axis for its one column. Kernels and frit_memcpy may read it between steps, and
 * write it if it is one that frit_mpc_set takes. */
FRIT_API frit_status frit_mpc_array(const frit_mpc *mpc, const char *name, frit_array *array);

/* Queues a change of targets, weights, limits, parameters or noise, or of the "states" and
 * "controls" to start from. values lie in the host's memory, in f32 or f64, and broadcast to the
 * shape that frit_mpc_array gives, as in NumPy. Negative weights are refused, and so are limits on
 * a floating base's pose. Nothing is compiled. New "controls" discard the planned states, so set
 * "states" after them. */
FRIT_API frit_status frit_mpc_set(frit_mpc *mpc, frit_stream stream, const char *name,
                                  const frit_array *values);

/* Refuses the values that frit_mpc_set would, and changes nothing. With it, a caller can make
 * several changes or none. */
FRIT_API frit_status frit_mpc_check_values(const frit_mpc *mpc, const char *name,
                                           const frit_array *values);

/* Queues one step: moves each plan on by the period, starts it from the measured state, improves it
 * by the settings' iterations, and gives its first control. state (batch, states), control (batch,
 * controls) and status (batch) are packed, in the controller's precision and in any memory that
 * frit_memcpy takes. Each may be NULL, and is then only the controller's array of that name.
 *
 * It neither allocates nor synchronises, and can be recorded as one graph. A control never
 * passes its limits. An item that fails has a positive status, and follows its last good plan. Any
 * other whose measured state or plan is beyond a limit has the warning FRIT_LIMITS_YIELDED. */
FRIT_API frit_status frit_mpc_step(frit_mpc *mpc, frit_stream stream, const void *state,
                                   void *control, int32_t *status);

/* As frit_mpc_step, but the plans are not moved on, and SQP iterates until each has converged: its
 * step and its defects are within the tolerance, relative to the plan's motion, or are down to
 * rounding. An item that has not after max_iterations has the warning FRIT_ITERATION_LIMIT, and one
 * that was forced into a limit's margin has FRIT_LIMITS_YIELDED. 0 stands for 200 iterations, and
 * for 1e-9 in f64 and 1e-4 in f32. It waits for the stream, so it cannot be recorded. */
FRIT_API frit_status frit_mpc_solve(frit_mpc *mpc, frit_stream stream, const void *state,
                                    double tolerance, int max_iterations, void *control,
                                    int32_t *status);

/* Queues the forgetting of the plans and disturbances of count items, or of all if items is NULL.
 * Their next step starts from a plan that stays at the measured state. */
FRIT_API frit_status frit_mpc_reset(frit_mpc *mpc, frit_stream stream, int count, const int *items);

/* ---- Derivatives ----
 *
 * A controller saves a solution. An adjoint, at any later time, turns the gradient of a loss in
 * that plan into its gradients in all that the plan depends on. It uses the Hessian of the
 * Lagrangian, with the active limits held, and works in f64. Its arguments are packed, in the
 * controller's precision and in any memory that frit_memcpy takes. */
typedef struct frit_mpc_adjoint frit_mpc_adjoint;

/* The bytes of a saved solution, which are a multiple of 4. */
FRIT_API size_t frit_mpc_saved_size(const frit_mpc *mpc);

/* Queues a copy of the plans that frit_mpc_solve has just left, and of all that was set. */
FRIT_API frit_status frit_mpc_save(const frit_mpc *mpc, frit_stream stream, void *saved);

/* As frit_mpc_create, from the controller's settings. It refuses MPPI, and a disturbance_gain with
 * a floating base. */
FRIT_API frit_status frit_mpc_adjoint_create(frit_context *context,
                                             const frit_mpc_settings *settings,
                                             frit_mpc_adjoint **adjoint);
FRIT_API void frit_mpc_adjoint_destroy(frit_mpc_adjoint *adjoint);

/* Queues the adjoint's solve, for a loss with these gradients in the "states" and the "controls" of
 * a saved solution. Neither it nor the next call can be recorded. */
FRIT_API frit_status frit_mpc_adjoint_solve(frit_mpc_adjoint *adjoint, frit_stream stream,
                                            const void *saved, size_t saved_size,
                                            const void *states_gradient,
                                            const void *controls_gradient);

/* Queues a copy of that loss's gradient in the controller's array of this name: the "state", the
 * "parameters", or any targets, weights or limits. It is 0 for an item that failed, or that the
 * loss does not depend on. It is NaN for one that did not converge to a strict minimum, or whose
 * limits or their margins yielded. */
FRIT_API frit_status frit_mpc_adjoint_gradient(frit_mpc_adjoint *adjoint, frit_stream stream,
                                               const char *name, void *gradient);

#endif
