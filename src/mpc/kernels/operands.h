/* The positions of the operands of the controller's kernels, whose names and shapes are in
 * ../rows.c. A state has p numbers and its tangent n: one fewer if it starts with a base's pose. */
#ifndef FRIT_MPC_KERNELS_OPERANDS_H
#define FRIT_MPC_KERNELS_OPERANDS_H

/* A limit this far out is none. Files and solvers write 1e16 or 1e30, which f32 cannot square. */
#define FRITI_MPC_NO_LIMIT 1e15

/* An item's `progress` through a step. */
enum {
    FRITI_MPC_IS_FINISHED, /* it has converged or failed, and further iterations leave it alone */
    FRITI_MPC_DRAWS,       /* the iterations since the controller was made, for the generator */
    FRITI_MPC_PROGRESS
};

/* What an item's `search` keeps from one iteration to the next. */
enum {
    FRITI_MPC_DAMPING,
    FRITI_MPC_LEAST_STEP, /* the length of a solve's shortest step after its first */
    FRITI_MPC_WHEN_LEAST, /* and its iteration */
    FRITI_MPC_SEARCH
};

/* How much of an item's plan is `known`. The rest is made from the next measured state. */
enum {
    FRITI_MPC_KNOWS_NOTHING,
    FRITI_MPC_KNOWS_CONTROLS, /* the caller has just set them */
    FRITI_MPC_KNOWS_STATES,   /* and these */
    FRITI_MPC_KNOWS_PLAN,     /* the controller's own, with its multipliers and its disturbance */
    FRITI_MPC_KNOWS_MOTION    /* a step has also given a control, and predicted where it leads */
};

/* A knot's `ends`, which are 1 or 0. */
enum { FRITI_MPC_IS_FIRST, FRITI_MPC_IS_LAST, FRITI_MPC_ENDS };

/* What a knot adds to the merit of a trajectory. Each size is that of the numbers which were
 * subtracted on the way, and so tells the rounding error. */
enum {
    FRITI_MPC_COST,
    FRITI_MPC_COST_SIZE,
    FRITI_MPC_COST_NUMBERS,
    FRITI_MPC_PENALTY = FRITI_MPC_COST_NUMBERS, /* of the defect and of broken limits */
    FRITI_MPC_PENALTY_SIZE,
    FRITI_MPC_DEFECT,      /* the greatest, relative to 1 + |x| */
    FRITI_MPC_REAL_DEFECT, /* the greatest beyond rounding, relative to 1 + the motion */
    FRITI_MPC_VIOLATION,   /* the greatest of the limits, relative to their ranges */
    FRITI_MPC_INTRUSION,   /* the greatest into their margins beyond rounding, likewise */
    FRITI_MPC_MERIT_NUMBERS
};

/* What the kernels that change a plan keep for each item: their first inputs, and their outputs. */
enum {
    FRITI_MPC_STATES,
    FRITI_MPC_CONTROLS,
    FRITI_MPC_STATUS,
    FRITI_MPC_ITERATIONS,
    FRITI_MPC_ITEM_PROGRESS,
    FRITI_MPC_PLAN_OPERANDS
};

enum {
    FRITI_BEGIN_DISTURBANCE = FRITI_MPC_PLAN_OPERANDS,
    FRITI_BEGIN_STATE_MULTIPLIERS,
    FRITI_BEGIN_WARM_START, /* SQP's multipliers of the controls, or MPPI's accelerations */
    FRITI_BEGIN_KNOWN,
    FRITI_BEGIN_FAILURES, /* the steps in a row that failed before this one */
    FRITI_BEGIN_DAMPING,
    FRITI_BEGIN_UNCERTAINTY, /* how far the disturbance has lately been from its estimate */
    FRITI_BEGIN_STATE,
    FRITI_BEGIN_PREDICTION,
    FRITI_BEGIN_STATE_LOWER,
    FRITI_BEGIN_STATE_UPPER,
    FRITI_BEGIN_CONTROL_LOWER,
    FRITI_BEGIN_CONTROL_UPPER,
    FRITI_BEGIN_TREE, /* these five are a robot's tables */
    FRITI_BEGIN_JOINTS,
    FRITI_BEGIN_INERTIAS,
    FRITI_BEGIN_DRIVES,
    FRITI_BEGIN_GRAVITY,
    FRITI_BEGIN_OUT_STATE = FRITI_BEGIN_STATE,
    FRITI_BEGIN_OUT_CONTROL
};
enum { FRITI_BEGIN_SHIFT, FRITI_BEGIN_GAIN, FRITI_BEGIN_DT };

enum {
    FRITI_ACCEPT_KNOWN = FRITI_MPC_PLAN_OPERANDS,
    FRITI_ACCEPT_CONTROL,
    FRITI_ACCEPT_PREDICTION,
    FRITI_ACCEPT_COST,
    FRITI_ACCEPT_DEFECT,
    FRITI_ACCEPT_VIOLATION,
    FRITI_ACCEPT_SEARCH,
    FRITI_ACCEPT_TRIAL_STATES,
    FRITI_ACCEPT_TRIAL_CONTROLS,
    FRITI_ACCEPT_TRIAL_MERITS,
    FRITI_ACCEPT_TRIAL_PREDICTIONS,
    FRITI_ACCEPT_STEP_INFO,
    FRITI_ACCEPT_STATE_STEPS,
    FRITI_ACCEPT_CONTROL_STEPS,
    FRITI_ACCEPT_STATE_CURVATURES,
    FRITI_ACCEPT_CONTROL_CURVATURES,
    FRITI_ACCEPT_TOLERANCE,
    FRITI_ACCEPT_CONTROL_LOWER,
    FRITI_ACCEPT_CONTROL_UPPER,
};
enum { FRITI_ACCEPT_FLOATS, FRITI_ACCEPT_HAS_NOISY_SLOPES };

/* The first inputs of the kernels that need the cost of a knot. Each term's targets are followed by
 * its weights. */
enum {
    FRITI_KNOT_X,
    FRITI_KNOT_U,
    FRITI_KNOT_ENDS,
    FRITI_KNOT_JOINT_TARGETS,
    FRITI_KNOT_STATE_TARGETS = FRITI_KNOT_JOINT_TARGETS + 2, /* for a robot, of its velocities */
    FRITI_KNOT_CONTROL_TARGETS = FRITI_KNOT_STATE_TARGETS + 2,
    FRITI_KNOT_RESIDUAL_TARGETS = FRITI_KNOT_CONTROL_TARGETS + 2,
    FRITI_KNOT_POSITION_TARGETS = FRITI_KNOT_RESIDUAL_TARGETS + 2,
    FRITI_KNOT_ORIENTATION_TARGETS = FRITI_KNOT_POSITION_TARGETS + 2,
    FRITI_KNOT_RESIDUALS = FRITI_KNOT_ORIENTATION_TARGETS + 2,
    FRITI_KNOT_POSES,

    FRITI_EXPAND_FRAME_JACOBIANS,
    FRITI_EXPAND_RESIDUALS_DX,
    FRITI_EXPAND_RESIDUALS_DU,
    FRITI_EXPAND_DAMPING
};

/* The inputs of the other kernels that have many. */
enum {
    FRITI_BOUNDS_STATES,
    FRITI_BOUNDS_CONTROLS,
    FRITI_BOUNDS_STATE_LOWER,
    FRITI_BOUNDS_STATE_UPPER,
    FRITI_BOUNDS_CONTROL_LOWER,
    FRITI_BOUNDS_CONTROL_UPPER,
    FRITI_BOUNDS_STATE_GRADIENTS,
    FRITI_BOUNDS_CONTROL_GRADIENTS,
    FRITI_BOUNDS_STATE_CURVATURES,
    FRITI_BOUNDS_CONTROL_CURVATURES,
    FRITI_BOUNDS_B,
    FRITI_BOUNDS_DEFECTS,
    FRITI_BOUNDS_TOLERANCE,
};

enum {
    FRITI_GUARD_CONTROL,
    FRITI_GUARD_PREDICTION,
    FRITI_GUARD_STATE,
    FRITI_GUARD_SIMULATED,
    FRITI_GUARD_MASS,
    FRITI_GUARD_DISTURBANCE,
    FRITI_GUARD_UNCERTAINTY,
    FRITI_GUARD_STATE_LOWER,
    FRITI_GUARD_STATE_UPPER,
    FRITI_GUARD_CONTROL_LOWER,
    FRITI_GUARD_CONTROL_UPPER,
    FRITI_GUARD_STATUS,
    FRITI_GUARD_HOLDING_CONTROL,
};

enum {
    FRITI_TRIAL_X,
    FRITI_TRIAL_U,
    FRITI_TRIAL_DX,
    FRITI_TRIAL_DU,
    FRITI_TRIAL_LENGTHS,
    FRITI_TRIAL_CONTROL_LOWER,
    FRITI_TRIAL_CONTROL_UPPER,
    FRITI_TRIAL_ENDS,
    FRITI_TRIAL_HESSIAN, /* the rest are only for lqr's results */
    FRITI_TRIAL_SLOPE,
    FRITI_TRIAL_NEW_GAIN,
    FRITI_TRIAL_GAIN,
    FRITI_TRIAL_STEP_INFO,
};
enum { FRITI_TRIAL_OUT_X, FRITI_TRIAL_OUT_U, FRITI_TRIAL_OUT_COSTATE, FRITI_TRIAL_OUT_GAIN };

enum {
    FRITI_INFEASIBILITY_X,
    FRITI_INFEASIBILITY_ENDS,
    FRITI_INFEASIBILITY_DISTURBANCE,
    FRITI_INFEASIBILITY_STATE_LOWER,
    FRITI_INFEASIBILITY_STATE_UPPER,
    FRITI_INFEASIBILITY_ARRIVAL,
    FRITI_INFEASIBILITY_COSTATE,
    FRITI_INFEASIBILITY_MULTIPLIERS,
    FRITI_INFEASIBILITY_PRICES,
    FRITI_INFEASIBILITY_STEP_INFO,
    FRITI_INFEASIBILITY_UNCLIPPED,
    FRITI_INFEASIBILITY_CONTROL_LOWER,
    FRITI_INFEASIBILITY_CONTROL_UPPER,
    FRITI_INFEASIBILITY_STEPS,
    FRITI_INFEASIBILITY_HINTED_STEPS,
    FRITI_INFEASIBILITY_START,
};

/* The survey's inputs come in groups: a trajectory, its weights and its two limits. The parameters
 * have only the first. */
enum { FRITI_SURVEY_X, FRITI_SURVEY_U, FRITI_SURVEY_PARAMETERS };
enum {
    FRITI_SURVEY_GROUP = 4,
    FRITI_SURVEY_VALUES = FRITI_SURVEY_PARAMETERS * FRITI_SURVEY_GROUP + 1,
    FRITI_SURVEY_TANGENT
};
enum { FRITI_SURVEY_OUT_KNOTS, FRITI_SURVEY_OUT_SIZES, FRITI_SURVEY_OUT_COORDINATES };

/* What it finds for each coordinate, and then what the ladders have shown so far. */
enum {
    FRITI_COORDINATE_SIZE,
    FRITI_COORDINATE_USUAL_STEP,
    FRITI_COORDINATE_HINTED_STEP,
    FRITI_COORDINATE_TOP_RUNG,
    FRITI_COORDINATE_LEAST_LOST,
    FRITI_COORDINATE_MOST_LOST,
    FRITI_COORDINATE_STRAIGHT,
    FRITI_COORDINATE_LONGEST,
    FRITI_COORDINATE_KINK,
    FRITI_COORDINATE_NUMBERS
};
enum { FRITI_MPC_RUNG_RATIO = 4 }; /* of each step of a ladder to the one below */

enum {
    FRITI_REFINE_X,
    FRITI_REFINE_U,
    FRITI_REFINE_VALUES,
    FRITI_REFINE_AHEAD,
    FRITI_REFINE_BEHIND,
    FRITI_REFINE_RUNG, /* these four are steps */
    FRITI_REFINE_LONGEST,
    FRITI_REFINE_ANCHOR,
    FRITI_REFINE_HINTED,
    FRITI_REFINE_DESCENTS,
};
enum {
    FRITI_REFINE_OUT_DESCENTS,
    FRITI_REFINE_OUT_IN_X,
    FRITI_REFINE_OUT_IN_U,
    FRITI_REFINE_OUT_GOES_ON
};
enum { FRITI_DESCENT_NUMBERS = 5 };

enum {
    FRITI_SAMPLE_STATES,
    FRITI_SAMPLE_NOMINAL,
    FRITI_SAMPLE_NOISE,
    FRITI_SAMPLE_LOWER,
    FRITI_SAMPLE_UPPER,
    FRITI_SAMPLE_SEED,
    FRITI_SAMPLE_PROGRESS,
    FRITI_SAMPLE_ITEM_INDEX,
    FRITI_SAMPLE_SAMPLE_INDEX,
};

#endif
