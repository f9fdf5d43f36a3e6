/* Which problems take a blocked function, and what it needs. */

/* How the multiplications grow, for a first input of m x n, and r columns in any right-hand sides.
 */
typedef enum {
    MULTIPLYING, /* m n r */
    APPLYING,    /* likewise, but r is often 1, and so has no say in the order */
    FACTORING,   /* m n (min(m, n) / 2 + r) */
    ITERATING    /* ten times as many */
} cost;

typedef struct {
    const frit_operation *operation;
    friti_blocked_function *function;
    size_t (*work)(const frit_item_shape *inputs);
    cost cost;
    int alone_from, batch_from;
} entry;

#define BLOCKED(name, work, cost, alone_from, batch_from)                                          \
    extern const frit_operation friti_operation_##name;                                            \
    static int call_##name(worker w, const void *item)                                             \
    {                                                                                              \
        return blocked_##name(w, PRIV(name##_item_of)(item));                                      \
    }
#include "list.h"
#undef BLOCKED

static const entry entries[] = {
#define BLOCKED(name, ...) {&friti_operation_##name, call_##name, __VA_ARGS__},
#include "list.h"
};

static const entry *find_entry(const frit_operation *operation)
{
    for (size_t i = 0; i < sizeof entries / sizeof *entries; i++)
        if (entries[i].operation == operation) return &entries[i];
    return NULL;
}

/* Any other of frit's operations may have large parts (routines.inc), of sizes that it alone knows.
 */
static friti_blocked_plan plan_parts(const friti_problem *problem)
{
    enum { LEAST_ORDER = 96 };
    double products = 0;
    for (int o = 0; o < problem->inputs + problem->outputs; o++) {
        frit_item_shape shape = problem->operand[o].shape;
        products =
            fmax(products, (double)shape.rows * shape.cols * friti_min(shape.rows, shape.cols));
    }
    if (cbrt(products) < LEAST_ORDER - 0.5 || friti_operation_index(problem->operation) < 0)
        return (friti_blocked_plan){0};
    return (friti_blocked_plan){.scratch = scratch_for(FRIT_MAX_SIZE), .products = products};
}

/* Whether this is a vector times a matrix of many short lines, for which the item function has no
 * good loop. */
static bool is_thin_product(const friti_problem *problem)
{
    enum { LEAST_LINES = 256 };
    if (friti_hints_of(problem->operation)->kind != FRITI_WORK_PRODUCT) return false;
    const friti_layout *A = &problem->operand[0], *B = &problem->operand[1];
    if (A->shape.rows > 1 && B->shape.cols > 1) return false;
    const friti_layout *matrix = B->shape.cols > 1 ? B : A;
    bool tall = matrix->shape.rows > matrix->shape.cols;
    int lines = tall ? matrix->shape.rows : matrix->shape.cols;
    int length = tall ? matrix->shape.cols : matrix->shape.rows;
    return (tall ? matrix->col_stride : matrix->row_stride) == 1 && lines >= LEAST_LINES &&
           length > 1 && length <= SHORT_COLUMN;
}

friti_blocked_plan PRIV(plan_blocked)(const friti_problem *problem)
{
    const friti_blocked_plan none = {0};
    const entry *e = find_entry(problem->operation);
    if (problem->exact) return none;
    if (!e) return plan_parts(problem);

    frit_item_shape inputs[FRIT_MAX_OPERANDS] = {0};
    int longest = 0, sides = 1;
    for (int i = 0; i < problem->inputs; i++) {
        frit_item_shape shape = inputs[i] = problem->operand[i].shape;
        if (!problem->operand[i].present) continue;
        if (shape.rows == 0 || shape.cols == 0) return none;
        longest = friti_max(longest, friti_max(shape.rows, shape.cols));
        if (problem->operation->inputs[i].flags & FRIT_OPERAND_SIDES) sides = shape.cols;
    }

    /* The order is that of a square problem of as much work. */
    double elements = (double)inputs[0].rows * inputs[0].cols;
    double steps = e->cost >= FACTORING ? friti_min(inputs[0].rows, inputs[0].cols) : 0;
    double depth = e->cost == MULTIPLYING ? sides : e->cost == APPLYING ? sqrt(elements) : steps;
    int order = (int)lround(cbrt(elements * depth));
    if (order < e->alone_from && !is_thin_product(problem)) return none;
    return (friti_blocked_plan){
        .function = e->function,
        .work = e->work(inputs),
        .scratch = scratch_for(longest),
        .products = elements * (steps / 2 + sides) * (e->cost == ITERATING ? 10 : 1),
        .relative_order = (double)order / e->batch_from,
    };
}
