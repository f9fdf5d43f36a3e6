/* A row of the operation table: all that frit needs to check, compile, place, tune and run an
 * operation over a batch. frit's own operations are rows, and so can a caller's function be. */
#ifndef FRIT_OPERATION_H
#define FRIT_OPERATION_H

#include "core/base.h"
#include "frit.h"

enum {
    FRIT_MAX_OPERANDS = 24,   /* inputs, and again outputs */
    FRIT_MAX_CONSTANTS = 1024 /* integers in all the constant inputs of one call */
};

/* Flags of an operand. */
enum {
    FRIT_OPERAND_OPTIONAL = 1 << 0,   /* may be left out */
    FRIT_OPERAND_INTEGER = 1 << 1,    /* a vector of int32, whose elements are adjacent */
    FRIT_OPERAND_TRIANGLE = 1 << 2,   /* only the half that the option `triangle` names counts */
    FRIT_OPERAND_SIDES = 1 << 3,      /* right-hand sides: a vector may stand for the matrix */
    FRIT_OPERAND_TIMES_BETA = 1 << 4, /* an input that is needed, and read, only if beta is not 0 */

    /* An input whose first size may be 1 and then stands for all, as one matrix does for every knot
     * of a trajectory. The function sees the full size, with a stride of 0. */
    FRIT_OPERAND_REPEATS = 1 << 5,

    /* An input of integers that are compiled into the kernel, such as the parents in a tree. It
     * lies in the host's memory and is the same for all items. It is read when a call or a plan is
     * made, and each set of values has a kernel of its own. See frit_input_constants. */
    FRIT_OPERAND_CONSTANT = 1 << 6,

    /* An input whose first size counts rows, such as constraints. Python and the command take an
     * array that has one axis too few for it as a single row. */
    FRIT_OPERAND_ROWS = 1 << 7
};

typedef struct {
    const char *name;

    /* Up to three sizes with commas between, as NumPy would see one item: "" is a number, "n" a
     * vector, "m,n" a matrix and "K,d,d" a stack. A size is an integer, a letter, or an expression
     * in these with + - * min(,) and max(,). Each letter stands alone in some input,
     * or is an option's. */
    const char *shape;

    unsigned flags;

    /* For an output, the name of an input of the same shape whose memory it may share. */
    const char *over;
} frit_operand;

typedef enum {
    FRIT_OPTION_REAL,    /* a double, which may change without a new kernel */
    FRIT_OPTION_INTEGER, /* an int that is not negative, likewise */
    FRIT_OPTION_FLAG,    /* an int, zero or not; a constant in the kernel */
    FRIT_OPTION_CHOICE   /* an int that indexes `choices`; a constant in the kernel */
} frit_option_kind;

/* The values that a real option accepts. A call with any other is refused. */
typedef enum {
    FRIT_RANGE_ANY,        /* NaN and infinity too */
    FRIT_RANGE_FINITE,     /* finite in the precision of the call */
    FRIT_RANGE_NONNEGATIVE /* finite, and 0 or more */
} frit_option_range;

typedef struct {
    const char *name, *summary;
    frit_option_kind kind;
    size_t offset;              /* of its field in frit_options; `parameters` serves every kind */
    const char *const *choices; /* ends with NULL; "" is a value without a name */
    bool required;              /* the value without a name is refused */
    frit_option_range range;    /* of a real option */

    /* If not 0, the letter by which shapes and `workspace` use the option's value. The option may
     * not be real, and is a constant in the kernel. */
    char letter;
} frit_option;

/* The sizes of one item of an operand. count is 1 but for a stack; one left out is all zeros. */
typedef struct {
    int count, rows, cols;
} frit_item_shape;

/* Flags of an operation. */
enum {
    FRIT_OPERATION_INFALLIBLE = 1 << 0,   /* the info is always 0 */
    FRIT_OPERATION_KEEPS_FAILED = 1 << 1, /* outputs are of use after a bad pivot, and stay */
    FRIT_OPERATION_ONE_THREAD = 1 << 2,   /* the function is for a team of one thread only */
    FRIT_OPERATION_LOCKSTEP = 1 << 3 /* it calls the same routines whatever the numbers: faster */
};

/* The function that does one problem (frit/core/item.inc). Writing one takes frit/device.h. */
typedef struct frit_item_f32 frit_item_f32;
typedef struct frit_item_f64 frit_item_f64;
typedef int frit_item_function_f32(frit_team t, const frit_item_f32 *item);
typedef int frit_item_function_f64(frit_team t, const frit_item_f64 *item);

/* Lists end at the first empty entry. A row must outlive the contexts it is used with, unchanged.
 */
struct frit_operation {
    size_t size; /* sizeof(frit_operation), as the caller was compiled */
    const char *name, *summary;
    unsigned flags;
    frit_operand inputs[FRIT_MAX_OPERANDS], outputs[FRIT_MAX_OPERANDS];
    const frit_option *options[FRIT_MAX_PARAMETERS];

    /* The numbers of workspace that one item needs. NULL means none. */
    size_t (*work)(const frit_item_shape *inputs);

    /* Fills one item's inputs, packed column-major, with numbers fit for tuning on. They arrive
     * random in [-1, 1), with square matrices symmetric and diagonally dominant, and integers
     * counting up from 0. NULL leaves them so. */
    void (*sample)(const frit_item_shape *shapes, double *const *inputs);

    /* For the CPU: the compiled function, in each precision that it has. */
    frit_item_function_f32 *f32;
    frit_item_function_f64 *f64;

    /* For a GPU: C source that defines NAME_f32, NAME_f64 or both, after frit/device.h. */
    const char *source;

    /* Further numbers of workspace, as a size such as "n*n+K*m", which may so depend on options.
     * NULL means none. */
    const char *workspace;

    /* Private. */
    const struct friti_hints *hints;
    const struct friti_definition *definition;
};

#endif
