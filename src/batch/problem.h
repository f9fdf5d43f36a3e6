/* A call, checked against its operation and split in two: what shapes a kernel, and what may change
 * from one run of that kernel to the next. */
#ifndef FRIT_BATCH_PROBLEM_H
#define FRIT_BATCH_PROBLEM_H

#include "hints.h"

enum {
    FRITI_MAX_OPERANDS = 2 * FRIT_MAX_OPERANDS,
    FRITI_MAX_BATCH_AXES = FRIT_MAX_AXES - 2,
    FRITI_NONE = -1
};

/* The most items in a batch, and the most elements between the ends of an axis. Offsets in bytes,
 * summed over all axes, then fit in 64 bits. */
#define FRITI_MAX_REACH (INT64_C(1) << 56)

/* How consecutive items lie along the last batch axis. */
typedef enum {
    FRITI_PITCH_ANY,
    FRITI_PITCH_ZERO, /* one item serves all */
    FRITI_PITCH_DENSE /* count * rows * cols elements apart */
} friti_pitch;

/* One item of one operand. Element (k, i, j) lies k * step + i * row_stride + j * col_stride
 * elements from its start; along an axis of length 1 or 0 the stride is 0. An input that is left
 * out is all zeros but for its indices. An output that is left out has its sizes, and no strides.
 */
typedef struct {
    int64_t step, row_stride, col_stride;
    frit_item_shape shape;
    bool present;
    bool integer;
    bool constant; /* its values are in the problem; it has a shape, but is not `present` */
    bool aligned;  /* the data lies at a multiple of 16 bytes */
    bool regular;  /* and so does every item */
    uint8_t pitch; /* a friti_pitch */
    uint8_t part;  /* a frit_part */
    int8_t over;   /* for an output: the input whose memory it may share, if that is present */
    bool in_place; /* it is that input: the same data and the same strides */
    bool deferred; /* for an output: it may be written only once the item function has returned,
                      because it is some other input too, or failed items are to be kept */
} friti_layout;

enum { FRITI_LAYOUT_WORDS = sizeof(friti_layout) / sizeof(int32_t) };

/* What shapes a kernel. It is zeroed before it is filled, so it can be hashed and compared as
 * bytes, up to its last operand or constant (friti_problem_bytes). */
typedef struct friti_problem {
    const frit_operation *operation;
    uint64_t serial; /* of its definition, or 0 */
    size_t work;     /* numbers of workspace for one item */
    frit_dtype dtype;
    frit_precision precision;
    int inputs, outputs, options;
    int batch_axes;                     /* at least 1, after merging those that can be */
    int batch_log2;                     /* of the number of items, rounded to the nearest */
    int constants[FRIT_MAX_PARAMETERS]; /* the values of friti_is_constant options; else 0 */
    bool exact, keep_failed, keep_other;
    int constant_count; /* integers in the constant inputs */
    union {
        friti_layout operand[FRITI_MAX_OPERANDS]; /* the inputs, then the outputs */

        /* The constant inputs' values follow the last operand (friti_constants_at). */
        int32_t words[FRITI_MAX_OPERANDS * FRITI_LAYOUT_WORDS + FRIT_MAX_CONSTANTS];
    };
} friti_problem;

/* What may change between runs. */
typedef struct {
    int64_t items; /* the product of the extents */
    int64_t extent[FRITI_MAX_BATCH_AXES];
    int32_t *info;                      /* may be NULL */
    void *workspace;                    /* of the kernel's workspace_bytes */
    double option[FRIT_MAX_PARAMETERS]; /* every option's value */
    struct {
        void *data;
        int64_t stride[FRITI_MAX_BATCH_AXES];
    } operand[FRITI_MAX_OPERANDS];
} friti_call;

static inline size_t friti_problem_bytes(const friti_problem *problem)
{
    return offsetof(friti_problem, operand) +
           (size_t)(problem->inputs + problem->outputs) * sizeof(friti_layout) +
           (size_t)problem->constant_count * sizeof(int32_t);
}

/* Where the values of constant input i begin in the problem's `words`. */
static inline int friti_constants_at(const friti_problem *problem, int i)
{
    int at = (problem->inputs + problem->outputs) * FRITI_LAYOUT_WORDS;
    for (int earlier = 0; earlier < i; earlier++)
        if (problem->operand[earlier].constant) at += problem->operand[earlier].shape.rows;
    return at;
}

static inline size_t friti_dtype_bytes(frit_dtype dtype)
{
    return dtype == FRIT_F64 ? 8 : 4;
}

/* Checks the arguments of frit_run and describes them. A plan keeps the first batch axis apart from
 * the others, and keeps the strides along it even if it is of length 1, because its length will
 * change. */
frit_status friti_bind(const frit_operation *operation, const frit_array *const *inputs,
                       const frit_array *const *outputs, const frit_options *options, bool for_plan,
                       friti_problem *problem, friti_call *call);

#endif
