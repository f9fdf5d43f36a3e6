/* In the shapes, p and n count a state and its tangent, m the controls, K the knots, F the frames,
 * e the residuals and L the trials. An option is the next of frit_options' parameters. */
#include "rows.h"

#include <frit/device.h>

#include "row_parts.h"
#include "teams.h"

#define FRITI_BODY "mpc/kernels/all.inc"
#define FRITI_BITS 32
#include <frit/core/instantiate.inc>
#undef FRITI_BITS
#define FRITI_BITS 64
#include <frit/core/instantiate.inc>

/* The same for a GPU, in the precision of the kernel alone. */
static const char source[] = "#include <mpc/kernels/operands.h>\n"
                             "#define FRITI_BODY <mpc/kernels/all.inc>\n"
                             "#define FRITI_BITS FRITI_KERNEL_BITS\n"
                             "#include <frit/core/instantiate.inc>\n"
                             "#undef FRITI_BITS\n"
                             "#undef FRITI_BODY\n";

/* The fields that follow from a kernel's name. */
#define KERNEL(name_)                                                                              \
    .size = sizeof(frit_operation), .name = #name_, .source = source, .f32 = name_##_f32,          \
    .f64 = name_##_f64

/* An array that is updated in place is an input and an output, at the same position. */
#define KEPT_INPUT(name, shape, flags)                                                             \
    {                                                                                              \
        name, shape, flags                                                                         \
    }
#define KEPT_OUTPUT(name, shape, flags)                                                            \
    {                                                                                              \
        name, shape, flags, name                                                                   \
    }

#define PLAN(KEPT)                                                                                 \
    [FRITI_MPC_STATES] = KEPT("states", "K,p", 0),                                                 \
    [FRITI_MPC_CONTROLS] = KEPT("controls", "K,m", 0),                                             \
    [FRITI_MPC_STATUS] = KEPT("status", "", INTEGER),                                              \
    [FRITI_MPC_ITERATIONS] = KEPT("iterations", "", INTEGER),                                      \
    [FRITI_MPC_ITEM_PROGRESS] = KEPT("progress", "2", INTEGER)

#define KEPT_BY_BEGIN(KEPT)                                                                        \
    PLAN(KEPT), [FRITI_BEGIN_DISTURBANCE] = KEPT("disturbance", "n", 0),                           \
                [FRITI_BEGIN_STATE_MULTIPLIERS] = KEPT("state_multipliers", "K,n", 0),             \
                [FRITI_BEGIN_WARM_START] = KEPT("warm_start", "K,m", 0),                           \
                [FRITI_BEGIN_KNOWN] = KEPT("known", "", INTEGER),                                  \
                [FRITI_BEGIN_FAILURES] = KEPT("failures", "", INTEGER),                            \
                [FRITI_BEGIN_DAMPING] = KEPT("damping", "", 0),                                    \
                [FRITI_BEGIN_UNCERTAINTY] = KEPT("uncertainty", "n", 0)

static size_t begin_work(const frit_item_shape *inputs)
{
    size_t knots = (size_t)inputs[FRITI_MPC_STATES].rows, p = (size_t)inputs[FRITI_MPC_STATES].cols;
    size_t n = (size_t)inputs[FRITI_BEGIN_DISTURBANCE].rows;
    size_t m = (size_t)inputs[FRITI_MPC_CONTROLS].cols;
    size_t bodies = (size_t)inputs[FRITI_BEGIN_JOINTS].cols, most_mimics = bodies;
    return knots * (p + n + 2 * m) + m + 2 * n + FRIT_INVERSE_DYNAMICS_WORK(bodies, m, most_mimics);
}

const frit_operation friti_mpc_begin = {
    KERNEL(friti_mpc_begin),
    TEAMS(friti_mpc_lanes_for_a_trajectory, .stages_inputs = true),
    .inputs = {KEPT_BY_BEGIN(KEPT_INPUT), [FRITI_BEGIN_STATE] = {"measured", "p"},
               [FRITI_BEGIN_PREDICTION] = {"prediction", "p"},
               [FRITI_BEGIN_STATE_LOWER] = {"state_lower", "p"},
               [FRITI_BEGIN_STATE_UPPER] = {"state_upper", "p"},
               [FRITI_BEGIN_CONTROL_LOWER] = {"control_lower", "m"},
               [FRITI_BEGIN_CONTROL_UPPER] = {"control_upper", "m"},
               [FRITI_BEGIN_TREE] = {"tree", "t", INTEGER | FRIT_OPERAND_CONSTANT | OPTIONAL},
               [FRITI_BEGIN_JOINTS] = {"joints", "12,b", OPTIONAL},
               [FRITI_BEGIN_INERTIAS] = {"inertias", "b,10", OPTIONAL},
               [FRITI_BEGIN_DRIVES] = {"drives", "2,m", OPTIONAL},
               [FRITI_BEGIN_GRAVITY] = {"gravity", "3", OPTIONAL}},
    .outputs = {KEPT_BY_BEGIN(KEPT_OUTPUT), [FRITI_BEGIN_OUT_STATE] = {"state", "p"},
                [FRITI_BEGIN_OUT_CONTROL] = {"control", "m"}},
    .options = {[FRITI_BEGIN_SHIFT] = OPTION("shift", FRIT_OPTION_REAL, FRITI_BEGIN_SHIFT),
                [FRITI_BEGIN_GAIN] = OPTION("gain", FRIT_OPTION_REAL, FRITI_BEGIN_GAIN),
                [FRITI_BEGIN_DT] = OPTION("dt", FRIT_OPTION_REAL, FRITI_BEGIN_DT)},
    .work = begin_work,
};

#define KEPT_BY_ACCEPT(KEPT)                                                                       \
    PLAN(KEPT), [FRITI_ACCEPT_KNOWN] = KEPT("known", "", INTEGER),                                 \
                [FRITI_ACCEPT_CONTROL] = KEPT("control", "m", 0),                                  \
                [FRITI_ACCEPT_PREDICTION] = KEPT("prediction", "p", 0),                            \
                [FRITI_ACCEPT_COST] = KEPT("cost", "", 0),                                         \
                [FRITI_ACCEPT_DEFECT] = KEPT("defect", "", 0),                                     \
                [FRITI_ACCEPT_VIOLATION] = KEPT("violation", "", 0),                               \
                [FRITI_ACCEPT_SEARCH] = KEPT("search", "3", 0)

const frit_operation friti_mpc_accept = {
    KERNEL(friti_mpc_accept),
    TEAMS(friti_mpc_lanes_for_a_trajectory, .stages_inputs = false),
    .inputs = {KEPT_BY_ACCEPT(KEPT_INPUT), [FRITI_ACCEPT_TRIAL_STATES] = {"trial_states", "L,K,p"},
               [FRITI_ACCEPT_TRIAL_CONTROLS] = {"trial_controls", "L,K,m"},
               [FRITI_ACCEPT_TRIAL_MERITS] = {"trial_merits", "L,K,8"},
               [FRITI_ACCEPT_TRIAL_PREDICTIONS] = {"trial_predictions", "L,p"},
               [FRITI_ACCEPT_STEP_INFO] = {"step_info", "", INTEGER | OPTIONAL},
               [FRITI_ACCEPT_STATE_STEPS] = {"state_steps", "K,n", OPTIONAL},
               [FRITI_ACCEPT_CONTROL_STEPS] = {"control_steps", "K-1,m", OPTIONAL},
               [FRITI_ACCEPT_STATE_CURVATURES] = {"state_curvatures", "K,n", OPTIONAL},
               [FRITI_ACCEPT_CONTROL_CURVATURES] = {"control_curvatures", "K-1,m", OPTIONAL},
               [FRITI_ACCEPT_TOLERANCE] = {"tolerance", ""},
               [FRITI_ACCEPT_CONTROL_LOWER] = {"control_lower", "m"},
               [FRITI_ACCEPT_CONTROL_UPPER] = {"control_upper", "m"}},
    .outputs = {KEPT_BY_ACCEPT(KEPT_OUTPUT)},
    .options = {OPTION("floats", FRIT_OPTION_FLAG, FRITI_ACCEPT_FLOATS),
                OPTION("has_noisy_slopes", FRIT_OPTION_FLAG, FRITI_ACCEPT_HAS_NOISY_SLOPES)},
    .workspace = "8*L",
};

static size_t cost_work(const frit_item_shape *inputs)
{
    return 12 * (size_t)inputs[FRITI_KNOT_POSES].rows;
}

static size_t expand_work(const frit_item_shape *inputs)
{
    frit_item_shape jacobians = inputs[FRITI_EXPAND_FRAME_JACOBIANS];
    return cost_work(inputs) + (size_t)jacobians.count * jacobians.rows * jacobians.cols +
           (size_t)inputs[FRITI_KNOT_RESIDUALS].rows;
}

const frit_operation friti_mpc_cost = {
    KERNEL(friti_mpc_cost),
    .flags = FRIT_OPERATION_LOCKSTEP,
    TEAMS(friti_mpc_lanes_for_vectors, .stages_inputs = false),
    .inputs = {KNOT},
    .outputs = {{"costs", "2"}},
    .work = cost_work,
};

const frit_operation friti_mpc_expand = {
    KERNEL(friti_mpc_expand),
    .flags = FRIT_OPERATION_LOCKSTEP,
    TEAMS(friti_mpc_lanes_for_matrices, .large_outputs = true),
    .inputs = {KNOT,
               [FRITI_EXPAND_FRAME_JACOBIANS] = {"frame_jacobians", "F,6,v", OPTIONAL},
               [FRITI_EXPAND_RESIDUALS_DX] = {"residuals_dx", "e,n", OPTIONAL},
               [FRITI_EXPAND_RESIDUALS_DU] = {"residuals_du", "e,m", OPTIONAL},
               [FRITI_EXPAND_DAMPING] = {"damping", ""},
               {"disturbance", "n"} /* which only tells the size */},
    .outputs = {{"Q", "n,n"}, {"R", "m,m"}, {"S", "m,n", OPTIONAL}, {"q", "n"}, {"r", "m"}},
    .work = expand_work,
};

const frit_operation friti_mpc_euler = {
    KERNEL(friti_mpc_euler),
    .flags = FRIT_OPERATION_LOCKSTEP,
    TEAMS(friti_mpc_lanes_for_matrices, .large_outputs = true),
    .inputs = {{"q", "c"},
               {"v", "v"},
               {"a", "v"},
               {"da_dq", "v,v"},
               {"da_dv", "v,v"},
               {"da_dtau", "v,v"},
               {"following", "c+v"},
               {"disturbance", "2*v"}},
    .outputs = {{"A", "2*v,2*v"}, {"B", "2*v,v"}, {"d", "2*v"}},
    .options = {OPTION("dt", FRIT_OPTION_REAL, 0)},
    .workspace = "c+v",
};

const frit_operation friti_mpc_defect = {
    KERNEL(friti_mpc_defect),
    .flags = FRIT_OPERATION_LOCKSTEP,
    TEAMS(friti_mpc_lanes_for_vectors, .stages_inputs = false),
    .inputs = {{"x", "p"}, {"arrival", "p"}, {"disturbance", "n"}},
    .outputs = {{"d", "n"}},
};

const frit_operation friti_mpc_perturb = {
    KERNEL(friti_mpc_perturb),
    .flags = FRIT_OPERATION_LOCKSTEP,
    TEAMS(friti_mpc_lanes_for_vectors, .stages_inputs = false),
    .inputs = {{"x", "p"}, {"u", "m"}, {"direction", "c"}, {"steps", "c", OPTIONAL}},
    .outputs = {{"moved_x", "p"}, {"moved_u", "m"}},
    .workspace = "c",
};

const frit_operation friti_mpc_slopes = {
    KERNEL(friti_mpc_slopes),
    .flags = FRIT_OPERATION_LOCKSTEP,
    TEAMS(friti_mpc_lanes_for_matrices, .large_outputs = true),
    .inputs =
        {{"x", "p"}, {"u", "m"}, {"ahead", "c,e"}, {"behind", "c,e"}, {"steps", "c", OPTIONAL}},
    .outputs = {{"in_x", "e,c-m"}, {"in_u", "e,m"}},
};

_Static_assert(FRITI_COORDINATE_NUMBERS == 9, "the shapes of `coordinates` and `coordinate`");

const frit_operation friti_mpc_survey = {
    KERNEL(friti_mpc_survey),
    .flags = FRIT_OPERATION_ONE_THREAD,
    .inputs = {{"states", "K,p"},
               {"state_weights", "K,p", OPTIONAL},
               {"state_lower", "p"},
               {"state_upper", "p"},
               {"controls", "K,m"},
               {"control_weights", "K,m"},
               {"control_lower", "m"},
               {"control_upper", "m"},
               {"parameters", "K,P", OPTIONAL},
               [FRITI_SURVEY_VALUES] = {"values", "K,e"},
               [FRITI_SURVEY_TANGENT] = {"disturbance", "n"},
               {"direction", "c"} /* these two only tell sizes */},
    .outputs = {[FRITI_SURVEY_OUT_KNOTS] = {"knots", "2", INTEGER},
                [FRITI_SURVEY_OUT_SIZES] = {"sizes", "e"},
                [FRITI_SURVEY_OUT_COORDINATES] = {"coordinates", "c,9"}},
    .options = {OPTION("first", FRIT_OPTION_REAL, 0)},
};

const frit_operation friti_mpc_pick_knots = {
    KERNEL(friti_mpc_pick_knots),
    .flags = FRIT_OPERATION_ONE_THREAD,
    .inputs = {{"states", "K,p"},
               {"controls", "K,m"},
               {"parameters", "K,P", OPTIONAL},
               {"knots", "2", INTEGER}},
    .outputs = {{"x", "2,p"}, {"u", "2,m"}, {"their_parameters", "2,P", OPTIONAL}},
};

const frit_operation friti_mpc_choose_step = {
    KERNEL(friti_mpc_choose_step),
    .flags = FRIT_OPERATION_ONE_THREAD,
    .inputs = {{"ahead", "K,L,e"}, {"behind", "K,L,e"}, {"sizes", "e"}, {"coordinate", "9"}},
    .outputs = {{"step", ""}, {"longest", ""}, KEPT_OUTPUT("coordinate", "9", 0)},
    .options = {OPTION("stride", FRIT_OPTION_REAL, 0)},
};

const frit_operation friti_mpc_refine = {
    KERNEL(friti_mpc_refine),
    TEAMS(friti_mpc_lanes_for_matrices, .large_outputs = true),
    .inputs = {[FRITI_REFINE_X] = {"x", "p"},
               [FRITI_REFINE_U] = {"u", "m"},
               [FRITI_REFINE_VALUES] = {"values", "e"},
               [FRITI_REFINE_AHEAD] = {"ahead", "c,e"},
               [FRITI_REFINE_BEHIND] = {"behind", "c,e"},
               [FRITI_REFINE_RUNG] = {"rung", "c"},
               [FRITI_REFINE_LONGEST] = {"longest", "c"},
               [FRITI_REFINE_ANCHOR] = {"anchor", "c"},
               [FRITI_REFINE_HINTED] = {"hinted", "c"},
               [FRITI_REFINE_DESCENTS] = {"descents", "5*c,e"}},
    .outputs = {[FRITI_REFINE_OUT_DESCENTS] = KEPT_OUTPUT("descents", "5*c,e", 0),
                [FRITI_REFINE_OUT_IN_X] = {"in_x", "e,c-m"},
                [FRITI_REFINE_OUT_IN_U] = {"in_u", "e,m"},
                [FRITI_REFINE_OUT_GOES_ON] = {"goes_on", "", INTEGER}},
    .options = {OPTION("good", FRIT_OPTION_REAL, 0)},
};

const frit_operation friti_mpc_next_rung = {
    KERNEL(friti_mpc_next_rung),
    .flags = FRIT_OPERATION_ONE_THREAD,
    .inputs = {{"rung", ""}},
    .outputs = {KEPT_OUTPUT("rung", "", 0)},
};

const frit_operation friti_mpc_bounds = {
    KERNEL(friti_mpc_bounds),
    TEAMS(friti_mpc_lanes_for_a_trajectory, .stages_inputs = true),
    .inputs = {[FRITI_BOUNDS_STATES] = {"states", "K,p"},
               [FRITI_BOUNDS_CONTROLS] = {"controls", "K,m"},
               [FRITI_BOUNDS_STATE_LOWER] = {"state_lower", "p"},
               [FRITI_BOUNDS_STATE_UPPER] = {"state_upper", "p"},
               [FRITI_BOUNDS_CONTROL_LOWER] = {"control_lower", "m"},
               [FRITI_BOUNDS_CONTROL_UPPER] = {"control_upper", "m"},
               [FRITI_BOUNDS_STATE_GRADIENTS] = {"q", "K,n"},
               [FRITI_BOUNDS_CONTROL_GRADIENTS] = {"r", "K-1,m"},
               [FRITI_BOUNDS_STATE_CURVATURES] = {"state_curvatures", "K,n"},
               [FRITI_BOUNDS_CONTROL_CURVATURES] = {"control_curvatures", "K-1,m"},
               [FRITI_BOUNDS_B] = {"B", "K-1,n,m"},
               [FRITI_BOUNDS_DEFECTS] = {"d", "K,n"},
               [FRITI_BOUNDS_TOLERANCE] = {"tolerance", ""}},
    .outputs = {{"x_lower", "K,n"},
                {"x_upper", "K,n"},
                {"x_penalty", "K,n"},
                {"u_lower", "K-1,m"},
                {"u_upper", "K-1,m"}},
    .options = {OPTION("margin", FRIT_OPTION_REAL, 0)},
};

const frit_operation friti_mpc_guard = {
    KERNEL(friti_mpc_guard),
    TEAMS(friti_mpc_lanes_for_matrices, .stages_inputs = true),
    .inputs = {[FRITI_GUARD_CONTROL] = {"control", "m"},
               [FRITI_GUARD_PREDICTION] = {"prediction", "p"},
               [FRITI_GUARD_STATE] = {"state", "p"},
               [FRITI_GUARD_SIMULATED] = {"next_v", "m"},
               [FRITI_GUARD_MASS] = {"M", "m,m"},
               [FRITI_GUARD_DISTURBANCE] = {"disturbance", "p"},
               [FRITI_GUARD_UNCERTAINTY] = {"uncertainty", "p"},
               [FRITI_GUARD_STATE_LOWER] = {"state_lower", "p"},
               [FRITI_GUARD_STATE_UPPER] = {"state_upper", "p"},
               [FRITI_GUARD_CONTROL_LOWER] = {"control_lower", "m"},
               [FRITI_GUARD_CONTROL_UPPER] = {"control_upper", "m"},
               [FRITI_GUARD_STATUS] = {"status", "", INTEGER},
               [FRITI_GUARD_HOLDING_CONTROL] = {"holding_control", "m"}},
    .outputs = {KEPT_OUTPUT("control", "m", 0), KEPT_OUTPUT("prediction", "p", 0)},
    .options = {OPTION("margin", FRIT_OPTION_REAL, 0), OPTION("shift", FRIT_OPTION_REAL, 1),
                OPTION("dt", FRIT_OPTION_REAL, 2), OPTION("is_in_doubt", FRIT_OPTION_FLAG, 3)},
    .workspace = "2*m",
};

const frit_operation friti_mpc_trial = {
    KERNEL(friti_mpc_trial),
    .flags = FRIT_OPERATION_LOCKSTEP,
    TEAMS(friti_mpc_lanes_for_matrices, .stages_inputs = false),
    .inputs = {[FRITI_TRIAL_X] = {"states", "p"},
               [FRITI_TRIAL_U] = {"controls", "m"},
               [FRITI_TRIAL_DX] = {"dx", "n"},
               [FRITI_TRIAL_DU] = {"du", "m"},
               [FRITI_TRIAL_LENGTHS] = {"lengths", "L"},
               [FRITI_TRIAL_CONTROL_LOWER] = {"control_lower", "m"},
               [FRITI_TRIAL_CONTROL_UPPER] = {"control_upper", "m"},
               [FRITI_TRIAL_ENDS] = {"ends", "2"},
               [FRITI_TRIAL_HESSIAN] = {"hessian", "n,n", OPTIONAL},
               [FRITI_TRIAL_SLOPE] = {"slope", "n", OPTIONAL},
               [FRITI_TRIAL_NEW_GAIN] = {"new_gain", "m,n", OPTIONAL},
               [FRITI_TRIAL_GAIN] = {"gain", "m,n", OPTIONAL},
               [FRITI_TRIAL_STEP_INFO] = {"step_info", "", INTEGER | OPTIONAL}},
    .outputs = {[FRITI_TRIAL_OUT_X] = {"x", "L,p"},
                [FRITI_TRIAL_OUT_U] = {"u", "L,m"},
                [FRITI_TRIAL_OUT_COSTATE] = {"costate", "n", OPTIONAL},
                [FRITI_TRIAL_OUT_GAIN] = KEPT_OUTPUT("gain", "m,n", OPTIONAL)},
};

const frit_operation friti_mpc_infeasibility = {
    KERNEL(friti_mpc_infeasibility),
    .flags = FRIT_OPERATION_LOCKSTEP,
    TEAMS(friti_mpc_lanes_for_vectors, .stages_inputs = false),
    .inputs = {[FRITI_INFEASIBILITY_X] = {"x", "p"},
               [FRITI_INFEASIBILITY_ENDS] = {"ends", "2"},
               [FRITI_INFEASIBILITY_DISTURBANCE] = {"disturbance", "n"},
               [FRITI_INFEASIBILITY_STATE_LOWER] = {"lower", "p", OPTIONAL},
               [FRITI_INFEASIBILITY_STATE_UPPER] = {"upper", "p", OPTIONAL},
               [FRITI_INFEASIBILITY_ARRIVAL] = {"arrival", "p", OPTIONAL},
               [FRITI_INFEASIBILITY_COSTATE] = {"costates", "n", OPTIONAL},
               [FRITI_INFEASIBILITY_MULTIPLIERS] = {"multipliers", "n", OPTIONAL},
               [FRITI_INFEASIBILITY_PRICES] = {"prices", "n", OPTIONAL},
               [FRITI_INFEASIBILITY_STEP_INFO] = {"step_info", "", INTEGER | OPTIONAL},
               [FRITI_INFEASIBILITY_UNCLIPPED] = {"unclipped", "m", OPTIONAL},
               [FRITI_INFEASIBILITY_CONTROL_LOWER] = {"control_lower", "m"},
               [FRITI_INFEASIBILITY_CONTROL_UPPER] = {"control_upper", "m"},
               [FRITI_INFEASIBILITY_STEPS] = {"steps", "n", OPTIONAL},
               [FRITI_INFEASIBILITY_HINTED_STEPS] = {"hinted_steps", "n", OPTIONAL},
               [FRITI_INFEASIBILITY_START] = {"state", "p"}},
    .outputs = {{"infeasibilities", "6"}},
    .options = {OPTION("margin", FRIT_OPTION_REAL, 0)},
    .workspace = "n",
};

const frit_operation friti_mpc_sample = {
    KERNEL(friti_mpc_sample),
    .inputs = {[FRITI_SAMPLE_STATES] = {"states", "K,p"},
               [FRITI_SAMPLE_NOMINAL] = {"nominal", "K,m"},
               [FRITI_SAMPLE_NOISE] = {"noise", "m"},
               [FRITI_SAMPLE_LOWER] = {"lower", "m", OPTIONAL},
               [FRITI_SAMPLE_UPPER] = {"upper", "m", OPTIONAL},
               [FRITI_SAMPLE_SEED] = {"seed", "2", INTEGER},
               [FRITI_SAMPLE_PROGRESS] = {"progress", "2", INTEGER},
               [FRITI_SAMPLE_ITEM_INDEX] = {"item_index", "", INTEGER},
               [FRITI_SAMPLE_SAMPLE_INDEX] = {"sample_index", "", INTEGER}},
    .outputs = {{"sample", "K,m"}, {"start", "p"}},
    .options = {OPTION("correlation", FRIT_OPTION_REAL, 0), OPTION("floats", FRIT_OPTION_FLAG, 1)},
};

const frit_operation friti_mpc_accelerate = {
    KERNEL(friti_mpc_accelerate),
    .inputs = {{"start", "p"}, {"a", "K,m"}},
    .outputs = {{"later", "K,p"}},
    .options = {OPTION("dt", FRIT_OPTION_REAL, 0)},
};

const frit_operation friti_mpc_average = {
    KERNEL(friti_mpc_average),
    .inputs = {{"states", "K,p"}, {"samples", "L,K,m"}, {"costs", "L,K"}, {"breaches", "L,K"}},
    .outputs = {{"mean", "K,m"}, {"start", "p"}},
    .options = {OPTION("temperature", FRIT_OPTION_REAL, 0)},
    .workspace = "2*L",
};
