/* What the back ends may know about one of frit's own operations, beyond its operands. Hints choose
 * among ways to run it, or refuse a call, and never change an answer. A caller's own row has none.
 */
#ifndef FRIT_BATCH_HINTS_H
#define FRIT_BATCH_HINTS_H

#include <frit/operation.h>

/* The kind of work that takes most of the time, which decides the teams worth trying on a GPU. */
typedef enum {
    FRITI_WORK_UNKNOWN, /* so every team is tried */
    FRITI_WORK_GENERAL, /* the lanes share the elements of the largest operand */

    FRITI_WORK_PRODUCT,      /* output 0 is the product of inputs 0 and 1 */
    FRITI_WORK_CHOLESKY,     /* input 0 is factored, and any input 1 holds right-hand sides */
    FRITI_WORK_SUBSTITUTION, /* input 0 is triangular, and input 1 holds right-hand sides */

    FRITI_WORK_EIGENPAIRS,      /* of input 0 */
    FRITI_WORK_SINGULAR_VALUES, /* of input 0, with their vectors */

    /* Input 0 is factored by Householder reflections, and any input 1 holds right-hand sides. */
    FRITI_WORK_REFLECTIONS,

    FRITI_WORK_TREE,   /* a lane to each body of the tree in input 0, and column of input 1 */
    FRITI_WORK_SEARCH, /* its length depends on the numbers; the hint `lanes` gives the teams */
    FRITI_WORK_LOOPS,  /* short loops over many small operands; `lanes` gives the teams too */

    /* In the rest, input 0 is a stack with a matrix for each knot of a trajectory. */
    FRITI_WORK_KNOT_SWEEP,    /* the knots in turn, a lane to a row */
    FRITI_WORK_KNOT_PRODUCTS, /* the knots in turn, each with products of matrices */
    FRITI_WORK_KNOT_COLUMNS,  /* the same by the Riccati recursion; input 1 is the stack B */
    FRITI_WORK_KNOT_PARALLEL, /* all knots at once, in one pass */
    FRITI_WORK_KNOT_ITERATION /* all knots at once, in many passes */
} friti_work_kind;

/* Which body takes a large matrix by panels (frit/factor/panels.inc). */
typedef enum __attribute__((packed)) {
    FRITI_NO_PANELS,
    FRITI_PANELS_OF_LU,
    FRITI_PANELS_OF_INVERSE,
    FRITI_PANELS_OF_LDL,
    FRITI_PANELS_OF_LDL_SOLVE
} friti_panel_kind;

enum { FRITI_MAX_ROW_STAGES = 4, FRITI_MAX_SUBROUTINES = 8 };

/* The subroutines of a routine (frit/core/stage.h), by their private names. Row NAME needs
 *
 *     FRIT_FN PRIV(CONTEXT) PRIV(NAME_context)(frit_team *t, PRIV(NAME_item) item);
 *
 * which also makes the team the one that the subroutines are called with. */
typedef struct {
    const char *context;
    const char *names[FRITI_MAX_SUBROUTINES]; /* all that it may call, up to a NULL */

    /* If not 0, the most registers for each. A kernel takes those of its greediest function, so
     * this keeps one that seldom runs from crowding the multiprocessor. */
    int registers;
} friti_subroutines;

struct friti_problem;

/* Powers of two. */
typedef struct {
    int fewest, most;
} friti_lane_range;

typedef struct friti_hints {
    friti_work_kind kind;

    /* The row is frit's own, but is not in the table, and has its functions and its source as a
     * caller's does. That source is given the routines in its kernel's precision alone. */
    bool is_unlisted;

    /* If not NULL, the work is of that kind only while this flag is set, and otherwise general. */
    const frit_option *kind_needs;

    /* The item function branches on its numbers, so a CPU cannot vectorise it across the batch. */
    bool branches;

    /* Its operands are vectors of one length, and it treats each element on its own and cannot
     * fail. So a CPU may pass many items as the columns of one. */
    bool elementwise;

    /* It needs only products, triangular solves and Cholesky, and the CPU has it in every
     * instruction set. */
    bool basic;

    /* A CPU interleaves items only while they hold at most fixed + per_lane * lanes numbers. Where
     * both are 0, it does so at any size that its caches allow. Unless it is 0, in_a_matrix limits
     * each matrix too. */
    struct {
        int fixed, per_lane, in_a_matrix;
    } interleaving_limit;

    /* Like work of the kind FRITI_WORK_KNOT_COLUMNS, it runs the Riccati recursion with input 1 for
     * B, and on the whole team. Its kernels then leave out the body that they do not take. */
    bool has_riccati;

    /* The product may be cut into blocks of the output, each a problem of its own. */
    bool divisible;

    /* Given scratch, the product streams its factors through it. */
    bool streams;

    /* Its time goes to triangular solves or Cholesky of the order of input 0, on the whole team,
     * and so it can run in bands (frit/blas/band_layout.inc). */
    bool banded;

    /* Given a block and scratch, and if no optional output is wanted, the sweep becomes cyclic
     * reduction. */
    bool cyclic;

    /* Given a block with a thread for each row and column of input 0, and scratch, it eliminates
     * that matrix by panels. */
    friti_panel_kind panels;

    /* The body fills the registers that one large block may have. Unless it is told that one block
     * is enough, the compiler may halve them and spill. */
    bool fills_registers;

    /* It has a careful route, which takes many registers. Left to choose, the compiler aims at more
     * threads than shared memory holds, and spills on the plain route too. */
    bool has_careful_route;

    /* The most bodies, in f32, for which one lane has the registers for the whole workspace. A
     * large batch is then fastest with a lane to a robot. */
    int most_bodies_for_a_lane;

    /* For FRITI_WORK_LOOPS: one loop would wait for its loads after another, so all the inputs are
     * fetched first. */
    bool stages_inputs;

    /* Input 0 is reduced to a square matrix of its columns, so its rows need no lanes of their own.
     */
    bool reduces_rows;

    /* The outputs are several times the size of the input. */
    bool large_outputs;

    /* A solve with many right-hand sides is slow to compile when it is large. A GPU then calls
     * these in turn in place of the item function, each as a stage: PRIV(stage_NAME) takes the
     * team, the item and the info so far, and returns the new info. The list ends at the first
     * NULL. */
    const char *stages[FRITI_MAX_ROW_STAGES];

    /* What a GPU compiles apart from the item function, and beside it. */
    const friti_subroutines *subroutines;

    /* Given a bit for each output that is wanted, those that get no memory unless they are. The
     * item function sees them zeroed. */
    unsigned (*unused_outputs)(unsigned wanted);

    /* Refuses constant inputs that the item function cannot take, before a kernel is made. */
    frit_status (*check)(const struct friti_problem *problem);

    /* For FRITI_WORK_SEARCH and FRITI_WORK_LOOPS, the teams that the problem can keep busy. */
    friti_lane_range (*lanes)(const struct friti_problem *problem);

    /* The routine of NVIDIA's libmathdx that does the same, as `frit vendor` names it, or NULL. */
    const char *vendor_routine;
} friti_hints;

static inline bool friti_runs_riccati(const friti_hints *hints)
{
    return hints->kind == FRITI_WORK_KNOT_COLUMNS || hints->has_riccati;
}

/* The hints of a row, from their designated initialisers. */
#define FRITI_HINTS(...) (&(const friti_hints){__VA_ARGS__})

/* Where a row stands among frit's own (operations/table.c), or -1 if it is the caller's. */
int friti_operation_index(const frit_operation *operation);

/* Whether the row is frit's own, in the table or not. A caller's copy of a listed one is not. */
static inline bool friti_is_own(const frit_operation *operation)
{
    if (friti_operation_index(operation) >= 0) return true;
    return operation->hints && operation->hints->is_unlisted;
}

static inline const friti_hints *friti_hints_of(const frit_operation *operation)
{
    static const friti_hints none = {.kind = FRITI_WORK_UNKNOWN};
    return friti_is_own(operation) ? operation->hints : &none;
}

#endif
