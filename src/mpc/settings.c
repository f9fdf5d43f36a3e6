/* Refusing settings that do not fit, with the cause. */
#include <math.h>

#include "batch/row.h"
#include "batch/shapes.h"
#include "batch/struct_size.h"
#include "controller.h"

/* A step's graph has a dozen nodes for each iteration. */
enum { MAX_ITERATIONS = 1000 };

#define REFUSE_UNLESS(condition, ...)                                                              \
    do {                                                                                           \
        if (!(condition)) return friti_fail(FRIT_ERROR_ARGUMENT, "MPC: " __VA_ARGS__);             \
    } while (0)

static bool is_positive(double value)
{
    return value > 0 && isfinite(value);
}

static frit_status check_count(const char *name, int value, int least, int most)
{
    if (value >= least && value <= most) return FRIT_OK;
    return friti_fail(value < least ? FRIT_ERROR_ARGUMENT : FRIT_ERROR_LIMIT,
                      "MPC: %s must be from %d to %d, not %d", name, least, most, value);
}

/* Planning its calls checks the sizes. */
static frit_status check_function(const char *role, const frit_operation *row, int parameter_size)
{
    FRITI_TRY(friti_check_row(row));
    int inputs = friti_count_operands(row->inputs), outputs = friti_count_operands(row->outputs);
    REFUSE_UNLESS(inputs == 2 || inputs == 3,
                  "the %s must take x, u and perhaps parameters, but %s has %d inputs", role,
                  row->name, inputs);
    REFUSE_UNLESS(outputs == 1 || outputs == 3,
                  "the %s must give a vector and perhaps both its Jacobians, but %s has %d outputs",
                  role, row->name, outputs);
    REFUSE_UNLESS(inputs == 2 || parameter_size > 0,
                  "%s takes parameters, so parameter_size must be given", row->name);
    for (int i = 0; i < inputs + outputs; i++) {
        const frit_operand *operand = i < inputs ? &row->inputs[i] : &row->outputs[i - inputs];
        int rank = i > inputs ? 2 : 1;
        REFUSE_UNLESS(friti_operand_rank(operand) == rank &&
                          !(operand->flags & FRIT_OPERAND_INTEGER),
                      "%s of %s must be a real %s", operand->name, row->name,
                      rank == 2 ? "matrix" : "vector");
    }
    return FRIT_OK;
}

static frit_status check_robot(const frit_mpc_settings *s)
{
    const frit_robot_model *robot = s->robot;
    REFUSE_UNLESS(is_positive(s->dt), "a robot needs a positive dt, not %g", s->dt);
    REFUSE_UNLESS(robot->joint_count > 0, "the robot has no joint to drive");
    int base = robot->nv - robot->joint_count;
    for (int i = 0; i < robot->nv; i++)
        REFUSE_UNLESS(robot->moves_mass[i],
                      FRITI_NAME " moves no mass, so the robot has no dynamics",
                      i < base ? "the floating base" : robot->joint_names[i - base]);
    bool has_motor = false;
    for (int i = base; i < robot->nv; i++)
        has_motor |= robot->effort_limit[i] != 0;
    REFUSE_UNLESS(has_motor || s->no_limits,
                  "every joint's effort limit is 0: give the robot its limits, or turn limits off");
    REFUSE_UNLESS(s->state_size == 0 && s->control_size == 0,
                  "a robot has its own state_size and control_size");
    return FRIT_OK;
}

static frit_status check_model(const frit_mpc_settings *s)
{
    REFUSE_UNLESS(!s->robot != !s->dynamics.operation,
                  "the model must be either a robot or a function of dynamics");
    FRITI_TRY(check_count("parameter_size", s->parameter_size, 0, FRIT_MAX_SIZE));
    if (s->residuals.operation) {
        FRITI_TRY(check_function("residuals", s->residuals.operation, s->parameter_size));
        FRITI_TRY(check_count("residual_size", s->residual_size, 1, FRIT_MAX_SIZE));
    } else {
        REFUSE_UNLESS(s->residual_size == 0, "residual_size is given without the residuals");
    }
    if (s->robot) return check_robot(s);

    REFUSE_UNLESS(s->frame_count == 0, "only a robot has frames");
    FRITI_TRY(check_function("dynamics", s->dynamics.operation, s->parameter_size));
    FRITI_TRY(check_count("state_size", s->state_size, 1, FRIT_MAX_SIZE));
    return check_count("control_size", s->control_size, 1, FRIT_MAX_SIZE);
}

static frit_status check_times(const frit_mpc_settings *s)
{
    REFUSE_UNLESS(s->dt == 0 || is_positive(s->dt), "dt must be positive, not %g", s->dt);
    REFUSE_UNLESS(s->period == 0 || s->dt > 0, "a period needs dt");
    REFUSE_UNLESS(s->period >= 0 && s->period <= s->dt * (s->knots - 1),
                  "the period must lie within the horizon of %g, not be %g", s->dt * (s->knots - 1),
                  s->period);
    REFUSE_UNLESS(s->period <= s->dt || s->no_limits,
                  "limits need a period of at most dt: a control that is planned for %g and held "
                  "for %g would break them",
                  s->dt, s->period);
    REFUSE_UNLESS(s->disturbance_gain >= 0 && s->disturbance_gain <= 1,
                  "disturbance_gain must be from 0 to 1, not %g", s->disturbance_gain);
    REFUSE_UNLESS(s->disturbance_gain == 0 || (s->method == FRIT_MPC_SQP && s->period <= s->dt),
                  "disturbance_gain needs SQP, and a period of at most dt");
    return FRIT_OK;
}

static frit_status check_mppi(const frit_mpc_settings *s)
{
    FRITI_TRY(check_count("samples", s->samples, 2, FRIT_MAX_SIZE));
    REFUSE_UNLESS(is_positive(s->noise),
                  "MPPI needs the noise, a positive standard deviation, not %g", s->noise);
    REFUSE_UNLESS(s->noise_correlation >= 0 && s->noise_correlation < 1,
                  "noise_correlation must be from 0 to under 1, not %g", s->noise_correlation);
    REFUSE_UNLESS(s->temperature == 0 || is_positive(s->temperature),
                  "the temperature must be positive, not %g", s->temperature);
    return FRIT_OK;
}

frit_status friti_mpc_read_settings(const frit_mpc_settings *given, frit_mpc *mpc)
{
    FRITI_TRY(friti_check_struct_size(given, sizeof *given, sizeof *given, "frit_mpc_settings",
                                      "FRIT_MPC_SETTINGS_INIT"));
    const frit_mpc_settings *s = given;
    REFUSE_UNLESS(s->dtype == FRIT_F32 || s->dtype == FRIT_F64,
                  "dtype must be FRIT_F32 or FRIT_F64");
    REFUSE_UNLESS(s->method == FRIT_MPC_SQP || s->method == FRIT_MPC_MPPI,
                  "the method must be FRIT_MPC_SQP or FRIT_MPC_MPPI");
    FRITI_TRY(check_count("batch", s->batch, 1, INT32_MAX));
    FRITI_TRY(check_count("knots", s->knots, 2, FRIT_MAX_SIZE));
    FRITI_TRY(check_count("iterations", s->iterations, 1, MAX_ITERATIONS));
    FRITI_TRY(check_count("max_qp_iterations", s->max_qp_iterations, 0, INT32_MAX));
    REFUSE_UNLESS(s->limit_margin >= 0 && s->limit_margin < 0.5,
                  "limit_margin must be from 0 to under 0.5, not %g", s->limit_margin);
    FRITI_TRY(check_model(s));
    FRITI_TRY(check_times(s));
    if (s->method == FRIT_MPC_MPPI) FRITI_TRY(check_mppi(s));

    mpc->settings = *s;
    mpc->states = s->robot ? s->robot->nq + s->robot->nv : s->state_size;
    mpc->tangents = s->robot ? 2 * s->robot->nv : s->state_size;
    mpc->controls = s->robot ? s->robot->nv : s->control_size;
    return FRIT_OK;
}
