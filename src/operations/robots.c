/* Batched kinematics and dynamics, on the tables of a robot. Part of frit/frit.h; arguments are as
 * for frit_run. frit/robot.h makes the tables from a URDF, and has these calls in a simpler form.
 *
 * tree, joints, inertias, drives and gravity are as in frit_multibody, for b bodies. frame_bodies
 * and frames (F, 7) give the body of each frame and its pose in that. tree and frame_bodies are
 * int32 in the host's memory, and the same for all items; the other tables may differ from item to
 * item. q is (nq, 1), and v, a and tau are (nv, 1). An item fails with FRIT_NOT_FINITE if its state
 * or result is not finite, and with FRIT_OUT_OF_DOMAIN if its base's quaternion is zero. */
#include "robot_samples.h"
#include "robots.h"

#include "batch/row.h"
#include "tree.h"

static const frit_option reference = {
    .name = "reference",
    .summary = "the axes of a frame's twist or wrench: the world's, by default, or its own",
    .kind = FRIT_OPTION_CHOICE,
    .offset = offsetof(frit_options, reference),
    .choices = (const char *const[]){"world", "local", NULL},
};

static const frit_option dt = {
    .name = "dt",
    .summary = "the length of a step of time",
    .kind = FRIT_OPTION_REAL,
    .offset = offsetof(frit_options, dt),
    .range = FRIT_RANGE_FINITE,
};

static const frit_option integrator = {
    .name = "integrator",
    .summary = "semi-implicit Euler, by default, or fourth-order Runge-Kutta",
    .kind = FRIT_OPTION_CHOICE,
    .offset = offsetof(frit_options, integrator),
    .choices = (const char *const[]){"euler", "rk4", NULL},
};

static frit_status check_frames(const friti_problem *problem, int bodies)
{
    const frit_operation *operation = problem->operation;
    int i = friti_find_input(operation, "frame_bodies"),
        forces = friti_find_input(operation, "forces");
    if (i == FRITI_NONE) return FRIT_OK;
    bool has_frames = problem->operand[i].constant && problem->operand[i + 1].present;
    if (forces != FRITI_NONE && problem->operand[forces].present && !has_frames)
        return friti_refuse(operation, "%s need frame_bodies and frames", "forces");

    const int32_t *body = &problem->words[friti_constants_at(problem, i)];
    for (int f = 0; f < problem->operand[i].shape.rows; f++)
        if (body[f] < -1 || body[f] >= bodies)
            return friti_refuse(operation, "frame %d is on body %d, and the bodies are -1 to %d", f,
                                body[f], bodies - 1);
    return FRIT_OK;
}

frit_status friti_check_robot(const friti_problem *problem)
{
    const int32_t *tree = &problem->words[friti_constants_at(problem, FRITI_ROBOT_TREE)];
    int bodies = problem->operand[FRITI_ROBOT_JOINTS].shape.cols;
    int nv = problem->operand[FRITI_ROBOT_DRIVES].shape.cols;
    if (!friti_is_tree(tree, problem->operand[FRITI_ROBOT_TREE].shape.rows, bodies, nv))
        return friti_refuse(problem->operation,
                            "tree is not that of a robot with %d bodies and %d coordinates", bodies,
                            nv);

    int nq = nv + tree[FRITI_TREE_FLOATS], given = problem->operand[FRITI_ROBOT_Q].shape.rows;
    if (given != nq)
        return friti_refuse(problem->operation, "q must have the robot's %d numbers, not %d", nq,
                            given);
    return check_frames(problem, bodies);
}

friti_robot_size friti_size_of_robot(const frit_item_shape *inputs)
{
    int bodies = inputs[FRITI_ROBOT_JOINTS].cols, nv = inputs[FRITI_ROBOT_DRIVES].cols;
    int slots = bodies + (inputs[FRITI_ROBOT_Q].rows > nv ? 5 : 0);
    return (friti_robot_size){
        .bodies = (size_t)bodies, .nv = (size_t)nv, .mimics = (size_t)friti_max(0, slots - nv)};
}

static size_t kinematics_work(const frit_item_shape *inputs)
{
    friti_robot_size size = friti_size_of_robot(inputs);
    return FRIT_KINEMATICS_WORK(size.bodies, size.nv, size.mimics);
}

static size_t inverse_dynamics_work(const frit_item_shape *inputs)
{
    friti_robot_size size = friti_size_of_robot(inputs);
    return FRIT_INVERSE_DYNAMICS_WORK(size.bodies, size.nv, size.mimics);
}

static size_t mass_matrix_work(const frit_item_shape *inputs)
{
    friti_robot_size size = friti_size_of_robot(inputs);
    return FRIT_MASS_MATRIX_WORK(size.bodies, size.nv, size.mimics);
}

static size_t forward_dynamics_work(const frit_item_shape *inputs)
{
    friti_robot_size size = friti_size_of_robot(inputs);
    return FRIT_FORWARD_DYNAMICS_WORK(size.bodies, size.nv, size.mimics);
}

static size_t inverse_dynamics_derivatives_work(const frit_item_shape *inputs)
{
    friti_robot_size size = friti_size_of_robot(inputs);
    return FRIT_INVERSE_DYNAMICS_DERIVATIVES_WORK(size.bodies, size.nv, size.mimics);
}

static size_t forward_dynamics_derivatives_work(const frit_item_shape *inputs)
{
    friti_robot_size size = friti_size_of_robot(inputs);
    return FRIT_FORWARD_DYNAMICS_DERIVATIVES_WORK(size.bodies, size.nv, size.mimics);
}

static size_t inertia_regressor_work(const frit_item_shape *inputs)
{
    friti_robot_size size = friti_size_of_robot(inputs);
    return FRIT_INERTIA_REGRESSOR_WORK(size.bodies, size.nv, size.mimics);
}

static size_t step_work(const frit_item_shape *inputs)
{
    friti_robot_size size = friti_size_of_robot(inputs);
    return FRIT_STEP_WORK(size.bodies, size.nv, size.mimics);
}

/* poses (F, 7) = the frames' poses in the world. */
const frit_operation friti_operation_robot_pose = {
    .size = sizeof(frit_operation),
    .name = "robot_pose",
    .sample = friti_sample_robot,
    .summary = "the poses of frames on a robot",
    .flags = FRIT_OPERATION_LOCKSTEP,
    .inputs = {{"tree", "t", FRIT_OPERAND_INTEGER | FRIT_OPERAND_CONSTANT},
               {"joints", "12,b"},
               {"inertias", "b,10"},
               {"drives", "2,n"},
               {"gravity", "3"},
               {"q", "p"},
               {"frame_bodies", "F", FRIT_OPERAND_INTEGER | FRIT_OPERAND_CONSTANT},
               {"frames", "F,7"}},
    .outputs = {{"poses", "F,7"}},
    .work = kinematics_work,
    .hints = FRITI_HINTS(.kind = FRITI_WORK_TREE, .check = friti_check_robot,
                         .most_bodies_for_a_lane = 32),
};

/* J (F, 6, nv) = the frames' Jacobians, linear then angular at each frame's origin. Option:
 * reference. */
const frit_operation friti_operation_robot_jacobian = {
    .size = sizeof(frit_operation),
    .name = "robot_jacobian",
    .sample = friti_sample_robot,
    .summary = "the Jacobians of frames on a robot, linear then angular",
    .flags = FRIT_OPERATION_LOCKSTEP,
    .inputs = {{"tree", "t", FRIT_OPERAND_INTEGER | FRIT_OPERAND_CONSTANT},
               {"joints", "12,b"},
               {"inertias", "b,10"},
               {"drives", "2,n"},
               {"gravity", "3"},
               {"q", "p"},
               {"frame_bodies", "F", FRIT_OPERAND_INTEGER | FRIT_OPERAND_CONSTANT},
               {"frames", "F,7"}},
    .outputs = {{"J", "F,6,n"}},
    .options = {&reference},
    .work = kinematics_work,
    .hints = FRITI_HINTS(.kind = FRITI_WORK_TREE, .check = friti_check_robot,
                         .most_bodies_for_a_lane = 8),
};

/* velocities and accelerations (F, 6) = J v and J a + (dJ/dt) v, for the frames' Jacobians J. An a
 * of NULL stands for 0, and gives the bias acceleration. Option: reference. */
const frit_operation friti_operation_robot_frame_motion = {
    .size = sizeof(frit_operation),
    .name = "robot_frame_motion",
    .sample = friti_sample_robot,
    .summary = "the twists of frames on a robot, and their rates",
    .flags = FRIT_OPERATION_LOCKSTEP,
    .inputs = {{"tree", "t", FRIT_OPERAND_INTEGER | FRIT_OPERAND_CONSTANT},
               {"joints", "12,b"},
               {"inertias", "b,10"},
               {"drives", "2,n"},
               {"gravity", "3"},
               {"q", "p"},
               {"v", "n"},
               {"frame_bodies", "F", FRIT_OPERAND_INTEGER | FRIT_OPERAND_CONSTANT},
               {"frames", "F,7"},
               {"a", "n", FRIT_OPERAND_OPTIONAL}},
    .outputs = {{"velocities", "F,6"}, {"accelerations", "F,6"}},
    .options = {&reference},
    .work = kinematics_work,
    .hints = FRITI_HINTS(.kind = FRITI_WORK_TREE, .check = friti_check_robot),
};

/* center (3, 1) = the centre of mass of the moving bodies, in the world. J (3, nv), unless NULL,
 * gets its Jacobian. Fails with FRIT_OUT_OF_DOMAIN if they have no mass. */
const frit_operation friti_operation_robot_center_of_mass = {
    .size = sizeof(frit_operation),
    .name = "robot_center_of_mass",
    .sample = friti_sample_robot,
    .summary = "a robot's centre of mass",
    .flags = FRIT_OPERATION_LOCKSTEP,
    .inputs = {{"tree", "t", FRIT_OPERAND_INTEGER | FRIT_OPERAND_CONSTANT},
               {"joints", "12,b"},
               {"inertias", "b,10"},
               {"drives", "2,n"},
               {"gravity", "3"},
               {"q", "p"}},
    .outputs = {{"center", "3"}, {"J", "3,n", FRIT_OPERAND_OPTIONAL}},
    .work = kinematics_work,
    .hints = FRITI_HINTS(.kind = FRITI_WORK_TREE, .check = friti_check_robot),
};

/* tau = M a + bias - J'forces. forces (F, 6), unless NULL, are a force and then a torque at each
 * frame's origin. Option: reference, which gives their axes. */
const frit_operation friti_operation_robot_inverse_dynamics = {
    .size = sizeof(frit_operation),
    .name = "robot_inverse_dynamics",
    .sample = friti_sample_robot,
    .summary = "the efforts that give a robot an acceleration",
    .flags = FRIT_OPERATION_LOCKSTEP,
    .inputs = {{"tree", "t", FRIT_OPERAND_INTEGER | FRIT_OPERAND_CONSTANT},
               {"joints", "12,b"},
               {"inertias", "b,10"},
               {"drives", "2,n"},
               {"gravity", "3"},
               {"q", "p"},
               {"v", "n"},
               {"a", "n"},
               {"frame_bodies", "F",
                FRIT_OPERAND_INTEGER | FRIT_OPERAND_CONSTANT | FRIT_OPERAND_OPTIONAL},
               {"frames", "F,7", FRIT_OPERAND_OPTIONAL},
               {"forces", "F,6", FRIT_OPERAND_OPTIONAL}},
    .outputs = {{"tau", "n"}},
    .options = {&reference},
    .work = inverse_dynamics_work,
    .hints = FRITI_HINTS(.kind = FRITI_WORK_TREE, .check = friti_check_robot,
                         .most_bodies_for_a_lane = 13),
};

/* M (nv, nv) = the mass matrix, in both halves. */
const frit_operation friti_operation_robot_mass_matrix = {
    .size = sizeof(frit_operation),
    .name = "robot_mass_matrix",
    .sample = friti_sample_robot,
    .summary = "a robot's mass matrix",
    .flags = FRIT_OPERATION_LOCKSTEP,
    .inputs = {{"tree", "t", FRIT_OPERAND_INTEGER | FRIT_OPERAND_CONSTANT},
               {"joints", "12,b"},
               {"inertias", "b,10"},
               {"drives", "2,n"},
               {"gravity", "3"},
               {"q", "p"}},
    .outputs = {{"M", "n,n"}},
    .work = mass_matrix_work,
    .hints = FRITI_HINTS(.kind = FRITI_WORK_TREE, .check = friti_check_robot,
                         .most_bodies_for_a_lane = 13, .large_outputs = true),
};

/* a = M^-1 (tau - bias + J'forces), with forces as for frit_batch_robot_inverse_dynamics. Fails
 * with the 1-based index of a coordinate that moves no mass. */
const frit_operation friti_operation_robot_forward_dynamics = {
    .size = sizeof(frit_operation),
    .name = "robot_forward_dynamics",
    .sample = friti_sample_robot,
    .summary = "a robot's acceleration under efforts",
    .flags = FRIT_OPERATION_LOCKSTEP,
    .inputs = {{"tree", "t", FRIT_OPERAND_INTEGER | FRIT_OPERAND_CONSTANT},
               {"joints", "12,b"},
               {"inertias", "b,10"},
               {"drives", "2,n"},
               {"gravity", "3"},
               {"q", "p"},
               {"v", "n"},
               {"tau", "n"},
               {"frame_bodies", "F",
                FRIT_OPERAND_INTEGER | FRIT_OPERAND_CONSTANT | FRIT_OPERAND_OPTIONAL},
               {"frames", "F,7", FRIT_OPERAND_OPTIONAL},
               {"forces", "F,6", FRIT_OPERAND_OPTIONAL}},
    .outputs = {{"a", "n"}},
    .options = {&reference},
    .work = forward_dynamics_work,
    .hints = FRITI_HINTS(.kind = FRITI_WORK_TREE, .check = friti_check_robot),
};

/* The derivatives (nv, nv) of inverse dynamics in q and in v. */
const frit_operation friti_operation_robot_inverse_dynamics_derivatives = {
    .size = sizeof(frit_operation),
    .name = "robot_inverse_dynamics_derivatives",
    .sample = friti_sample_robot,
    .summary = "the derivatives of inverse dynamics in q and v",
    .flags = FRIT_OPERATION_LOCKSTEP,
    .inputs = {{"tree", "t", FRIT_OPERAND_INTEGER | FRIT_OPERAND_CONSTANT},
               {"joints", "12,b"},
               {"inertias", "b,10"},
               {"drives", "2,n"},
               {"gravity", "3"},
               {"q", "p"},
               {"v", "n"},
               {"a", "n"}},
    .outputs = {{"dtau_dq", "n,n"}, {"dtau_dv", "n,n"}},
    .work = inverse_dynamics_derivatives_work,
    .hints =
        FRITI_HINTS(.kind = FRITI_WORK_TREE, .check = friti_check_robot, .large_outputs = true),
};

/* The derivatives (nv, nv) of forward dynamics in q, v and tau. a, unless NULL, gets the
 * acceleration. Fails as frit_batch_robot_forward_dynamics does. */
const frit_operation friti_operation_robot_forward_dynamics_derivatives = {
    .size = sizeof(frit_operation),
    .name = "robot_forward_dynamics_derivatives",
    .sample = friti_sample_robot,
    .summary = "the derivatives of forward dynamics in q, v and tau",
    .flags = FRIT_OPERATION_LOCKSTEP,
    .inputs = {{"tree", "t", FRIT_OPERAND_INTEGER | FRIT_OPERAND_CONSTANT},
               {"joints", "12,b"},
               {"inertias", "b,10"},
               {"drives", "2,n"},
               {"gravity", "3"},
               {"q", "p"},
               {"v", "n"},
               {"tau", "n"}},
    .outputs = {{"da_dq", "n,n"},
                {"da_dv", "n,n"},
                {"da_dtau", "n,n"},
                {"a", "n", FRIT_OPERAND_OPTIONAL}},
    .work = forward_dynamics_derivatives_work,
    .hints = FRITI_HINTS(.kind = FRITI_WORK_TREE, .check = friti_check_robot),
};

/* Y (nv, 10 b) = the derivative of inverse dynamics in the inertias, taken row by row. */
const frit_operation friti_operation_robot_inertia_regressor = {
    .size = sizeof(frit_operation),
    .name = "robot_inertia_regressor",
    .sample = friti_sample_robot,
    .summary = "the derivative of inverse dynamics in the inertias",
    .flags = FRIT_OPERATION_LOCKSTEP,
    .inputs = {{"tree", "t", FRIT_OPERAND_INTEGER | FRIT_OPERAND_CONSTANT},
               {"joints", "12,b"},
               {"inertias", "b,10"},
               {"drives", "2,n"},
               {"gravity", "3"},
               {"q", "p"},
               {"v", "n"},
               {"a", "n"}},
    .outputs = {{"Y", "n,10*b"}},
    .work = inertia_regressor_work,
    .hints = FRITI_HINTS(.kind = FRITI_WORK_TREE, .check = friti_check_robot),
};

/* moved = q moved by dq (nv, 1): a sum, but for a floating base. moved may be q. */
const frit_operation friti_operation_robot_integrate = {
    .size = sizeof(frit_operation),
    .name = "robot_integrate",
    .sample = friti_sample_robot,
    .summary = "a robot's configuration, moved along a tangent",
    .flags = FRIT_OPERATION_LOCKSTEP,
    .inputs = {{"tree", "t", FRIT_OPERAND_INTEGER | FRIT_OPERAND_CONSTANT},
               {"joints", "12,b"},
               {"inertias", "b,10"},
               {"drives", "2,n"},
               {"gravity", "3"},
               {"q", "p"},
               {"dq", "n"}},
    .outputs = {{"moved", "p", .over = "q"}},
    .hints = FRITI_HINTS(.kind = FRITI_WORK_TREE, .check = friti_check_robot),
};

/* The dq (nv, 1) by which frit_batch_robot_integrate takes q to end. */
const frit_operation friti_operation_robot_difference = {
    .size = sizeof(frit_operation),
    .name = "robot_difference",
    .sample = friti_sample_robot,
    .summary = "the tangent from one configuration of a robot to another",
    .flags = FRIT_OPERATION_LOCKSTEP,
    .inputs = {{"tree", "t", FRIT_OPERAND_INTEGER | FRIT_OPERAND_CONSTANT},
               {"joints", "12,b"},
               {"inertias", "b,10"},
               {"drives", "2,n"},
               {"gravity", "3"},
               {"q", "p"},
               {"end", "p"}},
    .outputs = {{"dq", "n"}},
    .hints = FRITI_HINTS(.kind = FRITI_WORK_TREE, .check = friti_check_robot),
};

/* The state after a time dt under tau, with forces as for frit_batch_robot_inverse_dynamics. next_q
 * and next_v may be q and v. Options: dt, integrator, reference. Fails as
 * frit_batch_robot_forward_dynamics does. */
const frit_operation friti_operation_robot_step = {
    .size = sizeof(frit_operation),
    .name = "robot_step",
    .sample = friti_sample_robot,
    .summary = "a robot's state after a step of time",
    .flags = FRIT_OPERATION_LOCKSTEP,
    .inputs = {{"tree", "t", FRIT_OPERAND_INTEGER | FRIT_OPERAND_CONSTANT},
               {"joints", "12,b"},
               {"inertias", "b,10"},
               {"drives", "2,n"},
               {"gravity", "3"},
               {"q", "p"},
               {"v", "n"},
               {"tau", "n"},
               {"frame_bodies", "F",
                FRIT_OPERAND_INTEGER | FRIT_OPERAND_CONSTANT | FRIT_OPERAND_OPTIONAL},
               {"frames", "F,7", FRIT_OPERAND_OPTIONAL},
               {"forces", "F,6", FRIT_OPERAND_OPTIONAL}},
    .outputs = {{"next_q", "p", .over = "q"}, {"next_v", "n", .over = "v"}},
    .options = {&dt, &integrator, &reference},
    .work = step_work,
    .hints = FRITI_HINTS(.kind = FRITI_WORK_TREE, .check = friti_check_robot,
                         .most_bodies_for_a_lane = 7),
};

/* Row k of qs (K + 1, nq) and of vs (K + 1, nv) is the state after k steps under the rows of tau
 * (K, nv). Options: dt, integrator. Fails as frit_batch_robot_forward_dynamics does. */
const frit_operation friti_operation_robot_rollout = {
    .size = sizeof(frit_operation),
    .name = "robot_rollout",
    .sample = friti_sample_robot,
    .summary = "a robot's states over a horizon of steps",
    .flags = FRIT_OPERATION_LOCKSTEP,
    .inputs = {{"tree", "t", FRIT_OPERAND_INTEGER | FRIT_OPERAND_CONSTANT},
               {"joints", "12,b"},
               {"inertias", "b,10"},
               {"drives", "2,n"},
               {"gravity", "3"},
               {"q", "p"},
               {"v", "n"},
               {"tau", "K,n"}},
    .outputs = {{"qs", "K+1,p"}, {"vs", "K+1,n"}},
    .options = {&dt, &integrator},
    .work = step_work,
    .hints = FRITI_HINTS(.kind = FRITI_WORK_TREE, .check = friti_check_robot),
};
