/* A controller, and what the files that build one share.
 *
 * Building is a sequence of steps that each allocate arrays or add calls to a list. The first that
 * fails leaves its error in `status`, and the rest then do nothing. */
#ifndef FRIT_MPC_CONTROLLER_H
#define FRIT_MPC_CONTROLLER_H

#include "arrays.h"
#include "calls.h"
#include "robot/resident.h"

typedef enum {
    FRITI_FIELD_PRIVATE,
    FRITI_FIELD_RESULT,  /* the caller may read it */
    FRITI_FIELD_VALUES,  /* and may set it */
    FRITI_FIELD_WEIGHTS, /* to numbers that are not negative */
} friti_field_kind;

/* An array with a name, whose first axis is the batch. */
typedef struct friti_mpc_field {
    struct friti_mpc_field *next;
    const char *name;
    const char *operand; /* its name in the kernels' rows */
    friti_field_kind kind;
    bool has_knots; /* as its second axis */
    frit_array array;
} friti_mpc_field;

typedef struct friti_mpc_allocation {
    struct friti_mpc_allocation *next;
    void *data;
} friti_mpc_allocation;

/* The steps of the differences of a caller's functions, (batch, 1, coordinates). */
typedef struct {
    frit_array chosen;
    frit_array hinted;  /* by the cost's weights */
    frit_array longest; /* that a solve tries */
} friti_mpc_steps;

/* What improves the differences for a solve. */
typedef struct {
    friti_call_list start, descend, end; /* the second is for each rung */
    frit_dtype dtype;
    frit_array x, u, parameters; /* the plan in that precision, */
    friti_mpc_steps steps;       /* and its steps */
    frit_array rung;             /* the present steps */
    int functions;
    frit_array goes_on; /* (functions, batch, knots): whether a knot needs another rung */
    int32_t *on_host;   /* a copy of that */
} friti_mpc_refinement;

struct frit_mpc {
    frit_context *context;
    frit_mpc_settings settings; /* whose pointers are of use only while it is built */
    int states, tangents, controls;

    friti_mpc_field *fields;
    frit_robot robot; /* which holds the tables on the device */
    const frit_array *tables;
    friti_mpc_steps steps;

    /* An iteration is `differentiate`, for the functions that have no Jacobians, and `iterate`. A
     * step is `advance`, some iterations, and `finish`. A solve is `restart`, and then iterations
     * until it has converged, each with the refinement between its two lists. */
    friti_call_list advance, restart, differentiate, iterate, finish;
    friti_mpc_refinement refinement;
    frit_recording *recorded_step; /* on a GPU: all after `advance` */
    int32_t *host_progress;        /* for a solve */

    frit_status status;
    frit_stream stream; /* for building */
    friti_arena memory;
    friti_mpc_allocation *allocations;
    struct friti_mpc_planned_call *newest_call;
};

/* Whether the model is a robot with a floating base, whose quaternion lengthens its state. */
static inline bool friti_mpc_floats(const frit_mpc *mpc)
{
    return mpc->states > mpc->tangents;
}

/* settings.c: checks the caller's settings, and enters them and the sizes in the controller. */
frit_status friti_mpc_read_settings(const frit_mpc_settings *given, frit_mpc *mpc);

/* controller.c. Opening makes the stream, the robot's tables and the fields, once the settings are
 * read. Closing frees all that was made since, but not the struct. */
frit_status friti_mpc_open(frit_mpc *mpc);
void friti_mpc_close(frit_mpc *mpc);
bool friti_mpc_is_recording(const frit_mpc *mpc, frit_stream stream);

/* fields.c */
void friti_mpc_add_fields(frit_mpc *mpc);
const friti_mpc_field *friti_mpc_field_for(const frit_mpc *mpc, const char *operand);

/* The array of the field for this operand, which has no data if there is none. */
frit_array friti_mpc_get(const frit_mpc *mpc, const char *operand);

/* sqp.c and mppi.c fill `iterate`. */
void friti_mpc_add_sqp(frit_mpc *mpc);
void friti_mpc_add_mppi(frit_mpc *mpc);

/* guard.c fills `finish`, for a fixed base and a period of `shift` knots. */
void friti_mpc_add_guard(frit_mpc *mpc, double shift);

#endif
