/* What the files that write a kernel's text share. generate.c shows a sample of that text. */
#ifndef FRIT_GPU_CODEGEN_WRITER_H
#define FRIT_GPU_CODEGEN_WRITER_H

#include <inttypes.h>
#include <stdio.h>

#include "batch/hints.h"
#include "generate.h"
#include "storage.h"

typedef struct {
    FILE *text;
    const friti_problem *whole, *problem; /* an item, and one part of it */
    const friti_placement *placement;
    friti_storage storage;
    friti_launch_shape shape;
    int bits, operands;
    const char *real; /* "float" or "double" */
    bool has_stages;
    const friti_subroutines *subroutines; /* if the kernel calls any as stages */
} friti_writer;

#define FRITI_LINE(w, ...) (fprintf((w)->text, __VA_ARGS__), fputc('\n', (w)->text))

static inline bool friti_has_copy(const friti_store *store)
{
    return store->home == FRITI_IN_SHARED || store->home == FRITI_IN_WORKSPACE;
}

/* The function of kernel.inc that tells the compiler where a pointer leads. */
static inline const char *friti_memory_of(const friti_store *store)
{
    return store->home == FRITI_IN_SHARED ? "friti_in_shared" : "friti_in_global";
}

/* Whether the right-hand sides, if there are any, are one column. */
bool friti_has_one_side(const friti_problem *problem);

/* write_preamble.c: all that stands before the kernel, the operation's own source included. */
void friti_write_preamble(const friti_writer *w);

/* write_item.c: the team t; the item and the call of its function, which declares `info`; and the
 * functions from which a stage learns the same constants. */
void friti_write_team(const friti_writer *w);
void friti_write_call(const friti_writer *w);
void friti_write_item_constants(const friti_writer *w);

/* write_item.c: the item alone; the kernel's name for the data that it gives of operand i; and
 * whether those start at a multiple of 16 bytes. */
enum { FRITI_DATA_TEXT = 32 };
void friti_write_item(const friti_writer *w);
const char *friti_data_name(const friti_writer *w, int i, char text[FRITI_DATA_TEXT]);
bool friti_is_aligned(const friti_writer *w, int i);

/* write_subroutines.c: a stage for each subroutine, and the kernel's `addresses` that they take. */
void friti_write_subroutines(const friti_writer *w);
void friti_write_addresses(const friti_writer *w);

/* write_transfer.c: moves operand i to or from its copy, by the whole group or by each team. */
void friti_write_transfer(const friti_writer *w, int i, bool by_group);

enum { FRITI_STRIDE_TEXT = 48 };

/* The elements between neighbouring items of operand i, as an expression, in `text`. */
const char *friti_batch_stride(const friti_writer *w, int i, int axis,
                               char text[FRITI_STRIDE_TEXT]);

#endif
