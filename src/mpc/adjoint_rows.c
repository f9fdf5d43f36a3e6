/* The letters of the shapes are those of rows.c, with c for n + m and P for the parameters. The
 * gradient in an array has that array's name after "in_". */
#include "adjoint_rows.h"

#include <frit/device.h>

#include "kernels/adjoint_operands.h"
#include "row_parts.h"

#define FRITI_BODY "mpc/kernels/adjoint_all.inc"
#define FRITI_BITS 64
#include <frit/core/instantiate.inc>

static const char source[] = "#include <mpc/kernels/adjoint_operands.h>\n"
                             "#define FRITI_BODY <mpc/kernels/adjoint_all.inc>\n"
                             "#define FRITI_BITS 64\n"
                             "#include <frit/core/instantiate.inc>\n"
                             "#undef FRITI_BITS\n"
                             "#undef FRITI_BODY\n";

#define KERNEL(name_)                                                                              \
    .size = sizeof(frit_operation), .name = #name_, .source = source, .f64 = name_##_f64

/* The input `like` is not read: a row takes its precision from a real input. */
const frit_operation friti_mpc_widen = {
    KERNEL(friti_mpc_widen),
    .inputs = {{"single", "", INTEGER}, {"like", ""}},
    .outputs = {{"wide", ""}},
};

const frit_operation friti_mpc_narrow = {
    KERNEL(friti_mpc_narrow),
    .inputs = {{"wide", ""}},
    .outputs = {{"single", "", INTEGER}},
};

const frit_operation friti_mpc_lagrangian = {
    KERNEL(friti_mpc_lagrangian),
    .inputs =
        {{"A", "K-1,n,n"}, {"B", "K-1,n,m"}, {"q", "K,n"}, {"r", "K-1,m"}, {"costates", "K,n"}},
    .outputs = {{"lagrangian", "K,n+m"}},
};

#define AROUND_THE_SOLVE                                                                           \
    [FRITI_ADJOINT_DIFFERENCES] = {"differences", "K,c,c"}, [FRITI_ADJOINT_B] = {"B", "K-1,n,m"},  \
    [FRITI_ADJOINT_STATES_GRADIENT] = {"in_states", "K,p"},                                        \
    [FRITI_ADJOINT_CONTROLS_GRADIENT] = {"in_controls", "K,m"},                                    \
    [FRITI_ADJOINT_STATES] = {"states", "K,p"},                                                    \
    [FRITI_ADJOINT_STATE_LOWER] = {"state_lower", "p"},                                            \
    [FRITI_ADJOINT_STATE_UPPER] = {"state_upper", "p"}

const frit_operation friti_mpc_hold = {
    KERNEL(friti_mpc_hold),
    .inputs = {AROUND_THE_SOLVE, [FRITI_HOLD_STATE_MULTIPLIERS] = {"state_multipliers", "K,n"},
               [FRITI_HOLD_CONTROL_MULTIPLIERS] = {"warm_start", "K,m"},
               [FRITI_HOLD_CONTROL_LOWER] = {"control_lower", "m"},
               [FRITI_HOLD_CONTROL_UPPER] = {"control_upper", "m"}},
    .outputs = {[FRITI_HOLD_OUT_B] = {"free_B", "K-1,n,m"},
                [FRITI_HOLD_OUT_Q] = {"Q", "K,n,n"},
                [FRITI_HOLD_OUT_R] = {"R", "K-1,m,m"},
                [FRITI_HOLD_OUT_S] = {"S", "K-1,m,n"},
                [FRITI_HOLD_OUT_STATE_SLOPES] = {"q", "K,n"},
                [FRITI_HOLD_OUT_CONTROL_SLOPES] = {"r", "K-1,m"},
                [FRITI_HOLD_OUT_X_LOWER] = {"x_lower", "K,n"},
                [FRITI_HOLD_OUT_X_UPPER] = {"x_upper", "K,n"},
                [FRITI_HOLD_OUT_SIDES] = {"sides", "K,c"}},
    .options = {OPTION("stride", FRIT_OPTION_REAL, FRITI_ADJOINT_STRIDE)},
};

const frit_operation friti_mpc_release = {
    KERNEL(friti_mpc_release),
    .inputs =
        {AROUND_THE_SOLVE, [FRITI_RELEASE_A] = {"A", "K-1,n,n"},
         [FRITI_RELEASE_STATE_SLOPES] = {"q", "K,n"}, [FRITI_RELEASE_SIDES] = {"sides", "K,c"},
         [FRITI_RELEASE_DX] = {"dx", "K,n"}, [FRITI_RELEASE_DU] = {"du", "K,m"},
         [FRITI_RELEASE_DCOSTATES] = {"dcostates", "K,n"}, [FRITI_RELEASE_STATE] = {"state", "p"},
         [FRITI_RELEASE_STATUS] = {"status", "", INTEGER},
         [FRITI_RELEASE_PROGRESS] = {"progress", "2", INTEGER},
         [FRITI_RELEASE_INFO] = {"solve_info", "", INTEGER}},
    .outputs = {[FRITI_RELEASE_OUT_FACTOR] = {"factor", ""},
                [FRITI_RELEASE_OUT_STATE] = {"in_state", "p"},
                [FRITI_RELEASE_OUT_STATE_LIMITS] = {"in_state_lower", "p"},
                {"in_state_upper", "p"},
                [FRITI_RELEASE_OUT_CONTROL_LIMITS] = {"in_control_lower", "m"},
                {"in_control_upper", "m"}},
    .options = {OPTION("stride", FRIT_OPTION_REAL, FRITI_ADJOINT_STRIDE),
                OPTION("margin", FRIT_OPTION_REAL, FRITI_ADJOINT_MARGIN)},
};

static size_t pull_work(const frit_item_shape *inputs)
{
    const size_t vectors = 3; /* the frames' errors, weights and changes */
    frit_item_shape jacobians = inputs[FRITI_PULL_FRAME_JACOBIANS];
    return 6 * (size_t)inputs[FRITI_KNOT_POSES].rows * (vectors + (size_t)jacobians.cols) +
           (size_t)inputs[FRITI_KNOT_RESIDUALS].rows;
}

#define IN_TERM(input, name, shape, weights_shape)                                                 \
    TERM((input)-FRITI_KNOT_JOINT_TARGETS, "in_" name, shape, weights_shape)

const frit_operation friti_mpc_pull = {
    KERNEL(friti_mpc_pull),
    .inputs = {KNOT, [FRITI_PULL_FRAME_JACOBIANS] = {"frame_jacobians", "F,6,v", OPTIONAL},
               [FRITI_PULL_RESIDUALS_DX] = {"residuals_dx", "e,n", OPTIONAL},
               [FRITI_PULL_RESIDUALS_DU] = {"residuals_du", "e,m", OPTIONAL},
               [FRITI_PULL_DX] = {"dx", "n"}, [FRITI_PULL_DU] = {"du", "m"},
               [FRITI_PULL_FACTOR] = {"factor", ""}},
    .outputs = {IN_TERM(FRITI_KNOT_JOINT_TARGETS, "joint", "j", "j"),
                IN_TERM(FRITI_KNOT_STATE_TARGETS, "state", "s", "s"),
                IN_TERM(FRITI_KNOT_CONTROL_TARGETS, "control", "m", "m"),
                IN_TERM(FRITI_KNOT_RESIDUAL_TARGETS, "residual", "e", "e"),
                IN_TERM(FRITI_KNOT_POSITION_TARGETS, "position", "F,3", "F,3"),
                IN_TERM(FRITI_KNOT_ORIENTATION_TARGETS, "orientation", "F,4", "F,3")},
    .work = pull_work,
};

const frit_operation friti_mpc_vary = {
    KERNEL(friti_mpc_vary),
    .inputs = {{"saved_parameters", "K,P"}, {"direction", "P"}, {"steps", "P"}},
    .outputs = {{"parameters", "K,P"}},
};

const frit_operation friti_mpc_pull_parameters = {
    KERNEL(friti_mpc_pull_parameters),
    .inputs = {{"in_parameters", "K,P"},
               {"steps", "P"},
               {"direction", "P"},
               {"lagrangian", "K,c"},
               {"d", "K,n"},
               {"dx", "K,n"},
               {"du", "K,m"},
               {"dcostates", "K,n"},
               {"factor", ""}},
    .outputs = {{"in_parameters", "K,P", .over = "in_parameters"}},
};
