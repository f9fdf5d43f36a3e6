/* What a front end adds to a row that it makes at run time, from a function's source alone. */
#ifndef FRIT_BATCH_DEFINITION_H
#define FRIT_BATCH_DEFINITION_H

#include <frit/operation.h>

/* An operand as the packed loop stages it, by columns. All zeros for an input that is left out. */
typedef struct {
    frit_item_shape shape;
    int col_stride, step;
} friti_staged_operand;

/* The function that one of the CPU's loops needs. */
typedef struct {
    const char *instruction_set; /* as FRIT_CPU_ISA spells it */
    frit_dtype dtype;

    /* For the packed loop, whose vectors hold a problem in each lane (cpu/packed.inc): the inputs
     * and then the outputs. NULL for the plain loop. */
    const friti_staged_operand *staged;
} friti_cpu_target;

typedef struct friti_definition {
    /* The row's name in tuning tables. It differs between rows that differ in anything. */
    const char *key;

    /* Above 0, and never given twice. It tells this row's kernels from those of a freed row that
     * lay at the same address, which stay in the cache until they are trimmed. */
    uint64_t serial;

    frit_dtype only_dtype; /* 0 if it has both precisions */

    /* Compiles the function, in place of the row's f32 and f64. Gives NULL, and no error, if it has
     * no packed form. May be called on any thread, and more than once for one target. */
    frit_status (*compile)(const frit_operation *operation, friti_cpu_target target,
                           void (**function)(void));
} friti_definition;

#endif
