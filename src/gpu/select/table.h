/* Tuning tables: the placements that were measured to be the fastest on one GPU (docs/tuning.md).
 */
#ifndef FRIT_GPU_SELECT_TABLE_H
#define FRIT_GPU_SELECT_TABLE_H

#include "gpu/codegen/placement.h"

#include <limits.h>

typedef struct {
    char operation[64];
    char mode[24];                       /* "f32", "f64", "f32-tf32", "f64-exact" and so on */
    char layout[FRITI_MAX_OPERANDS + 2]; /* a letter for each operand, with ':' before outputs */
    int inputs;
    frit_item_shape shape[FRIT_MAX_OPERANDS];
    long long batch;
    friti_placement placement;
    double microseconds;
} friti_row;

typedef struct {
    int count;
    friti_row *rows;
} friti_table;

/* The row for a problem, with the problem's rounded batch and no placement. */
friti_row friti_row_of(const friti_problem *problem);

/* Whether two rows are for the same problem, at whatever batch. */
bool friti_same_problem(const friti_row *a, const friti_row *b);

/* The sizes of a row's inputs as one word, such as "8x8,8x1". */
enum { FRITI_SHAPES_TEXT = 36 * FRIT_MAX_OPERANDS };
void friti_shapes_text(const friti_row *row, char text[FRITI_SHAPES_TEXT]);

/* Where the user's table for a GPU is kept. */
frit_status friti_table_path(const friti_gpu *gpu, char path[PATH_MAX]);

/* Reads the user's table, which is empty if there is none. One that is damaged, or is for another
 * GPU, is an error and leaves the table empty too. The caller frees the rows. */
frit_status friti_user_table(const friti_gpu *gpu, friti_table *table);

/* Likewise all the tables that are built in for the GPU's architecture, as one. The GPU's own rows
 * come last, and so win a tie. */
frit_status friti_shipped_table(const friti_gpu *gpu, friti_table *table);

/* Merges rows into the user's table, atomically. An unusable table is first renamed to NAME.bad. */
frit_status friti_save_rows(const friti_gpu *gpu, const friti_row *rows, int count);

/* The placement for a problem: the one that FRIT_PLACEMENT names, or else a table's, or else the
 * model's. The text, for frit_plan_placement, has its name, its origin and any table that was
 * ignored. Fails only if FRIT_PLACEMENT names none that can serve. */
enum { FRITI_CHOICE_TEXT = 160 };
frit_status friti_choose(const friti_problem *problem, const friti_gpu *gpu,
                         friti_placement *placement, char text[FRITI_CHOICE_TEXT]);

#endif
