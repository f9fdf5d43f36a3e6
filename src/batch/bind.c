/* friti_bind: where the arrays of a call lie, once their shapes are known to fit. */
#include <math.h>
#include <string.h>

#include "hints.h"
#include "definition.h"
#include "row.h"
#include "shapes.h"

/* A call being bound. Lists of operands hold the inputs, then the outputs. */
typedef struct {
    friti_shapes shapes;
    const frit_array *array[FRITI_MAX_OPERANDS]; /* NULL for one that is left out or dropped */
    int operands;
    bool for_plan;
    friti_problem *problem;
    friti_call *call;
} binding;

static const char *name_of(const binding *b, int i)
{
    return friti_operand_of(b->problem, i)->name;
}

static int batch_axes_of(const binding *b, int i)
{
    return b->array[i]->axes - friti_item_axes(b->shapes.rank[i]);
}

/* An output has the inputs' batch shape, give or take leading axes of length 1. */
static frit_status check_output_batch(const binding *b, int i)
{
    const int64_t *ours = b->array[i]->shape, *batch = b->shapes.batch;
    int axes = batch_axes_of(b, i), batch_axes = b->shapes.batch_axes;
    for (int back = 1; back <= axes || back <= batch_axes; back++)
        if ((back <= axes ? ours[axes - back] : 1) !=
            (back <= batch_axes ? batch[batch_axes - back] : 1))
            return friti_refuse(b->problem->operation, "the batch of %s must be %s, not %s",
                                name_of(b, i), friti_format_shape(batch_axes, batch).text,
                                friti_format_shape(axes, ours).text);
    return FRIT_OK;
}

static frit_status gather_arrays(binding *b, const frit_array *const *inputs,
                                 const frit_array *const *outputs)
{
    const frit_operation *operation = b->problem->operation;
    for (int i = 0; i < b->shapes.inputs; i++)
        b->array[i] = b->shapes.read >> i & 1 ? inputs[i] : NULL;

    if (!outputs) return friti_refuse(operation, "the list of %s is NULL", "outputs");
    for (int o = 0; o < b->shapes.outputs; o++) {
        int i = b->shapes.inputs + o;
        b->array[i] = outputs[o];
        if (outputs[o]) {
            FRITI_TRY(friti_check_output(operation, &b->shapes, o, outputs[o]));
            FRITI_TRY(check_output_batch(b, i));
        } else if (!(operation->outputs[o].flags & FRIT_OPERAND_OPTIONAL)) {
            return friti_refuse(operation, "the output %s is required", name_of(b, i));
        }
    }
    return FRIT_OK;
}

/* Whether no axis of an array reaches further than offsets can. */
static bool is_addressable(const frit_array *array)
{
    for (int a = 0; a < array->axes; a++) {
        int64_t reach = 0;
        if (array->shape[a] > 1 &&
            __builtin_mul_overflow(array->strides[a], array->shape[a] - 1, &reach))
            return false;
        if (reach > FRITI_MAX_REACH || reach < -FRITI_MAX_REACH) return false;
    }
    return true;
}

/* Describes one item of an operand. */
static frit_status lay_out_item(const binding *b, int i, frit_part triangle)
{
    const frit_operation *operation = b->problem->operation;
    const frit_operand *operand = friti_operand_of(b->problem, i);
    const frit_array *array = b->array[i];
    friti_layout *layout = &b->problem->operand[i];
    bool is_output = i >= b->shapes.inputs;

    int over = is_output ? friti_find_input(operation, operand->over) : FRITI_NONE;
    layout->over = (int8_t)(over != FRITI_NONE && b->array[over] ? over : FRITI_NONE);
    b->call->operand[i].data = array ? array->data : NULL;
    if (!array && !is_output) return FRIT_OK;

    frit_item_shape shape = layout->shape = b->shapes.item[i];
    layout->integer = operand->flags & FRIT_OPERAND_INTEGER;
    layout->part = operand->flags & FRIT_OPERAND_TRIANGLE ? triangle : FRIT_FULL;
    if (!array) return FRIT_OK;

    layout->present = true;
    layout->deferred = is_output && b->problem->keep_failed;
    layout->aligned = (uintptr_t)array->data % 16 == 0;
    if (friti_item_numbers(shape) == 0) return FRIT_OK;

    if (!is_addressable(array))
        return friti_fail(FRIT_ERROR_LIMIT, "%s: %s, with strides %s, is larger than any memory",
                          operation->name, operand->name,
                          friti_format_shape(array->axes, array->strides).text);
    const int64_t *end = array->strides + array->axes;
    const int64_t *length = array->shape + array->axes;
    layout->step = shape.count > 1 && length[-3] > 1 ? end[-3] : 0;
    layout->row_stride = length[-2] > 1 ? end[-2] : 0;
    layout->col_stride = length[-1] > 1 ? end[-1] : 0;
    return FRIT_OK;
}

/* Outputs that are not wanted, and of which the item function has no other use, lose their sizes.
 */
static void drop_unused_outputs(friti_problem *problem)
{
    friti_layout *outputs = &problem->operand[problem->inputs];
    unsigned wanted = 0;
    for (int o = 0; o < problem->outputs; o++)
        wanted |= (unsigned)outputs[o].present << o;
    if (wanted == (1u << problem->outputs) - 1) return;
    const friti_hints *hints = friti_hints_of(problem->operation);
    if (!hints->unused_outputs) return;
    unsigned unused = hints->unused_outputs(wanted) & ~wanted;
    for (int o = 0; o < problem->outputs; o++)
        if (unused >> o & 1) outputs[o].shape = (frit_item_shape){0, 0, 0};
}

/* Copies the values of a constant input into the problem. From then on it counts as left out. */
static frit_status absorb_constant(binding *b, int i)
{
    friti_problem *problem = b->problem;
    const frit_array *array = b->array[i];
    int count = b->shapes.item[i].rows;
    for (int a = 0; a < batch_axes_of(b, i); a++)
        if (array->shape[a] != 1)
            return friti_refuse(problem->operation, "%s is constant, so it cannot have a batch",
                                name_of(b, i));
    if (count > 0 && !array->data)
        return friti_refuse(problem->operation,
                            "%s is constant, so its data is needed even to plan", name_of(b, i));
    if (count > FRIT_MAX_CONSTANTS - problem->constant_count)
        return friti_fail(FRIT_ERROR_LIMIT, "%s: with %s, the constants pass the limit of %d",
                          problem->operation->name, name_of(b, i), FRIT_MAX_CONSTANTS);

    int32_t *values = &problem->words[friti_constants_at(problem, i)];
    for (int k = 0; k < count; k++)
        values[k] = ((const int32_t *)array->data)[k * array->strides[array->axes - 2]];
    problem->constant_count += count;
    problem->operand[i].shape = b->shapes.item[i];
    problem->operand[i].constant = true;
    problem->operand[i].over = FRITI_NONE;
    b->array[i] = NULL;
    b->call->operand[i].data = NULL;
    return FRIT_OK;
}

/* An operand's stride along a batch axis, counted from the last, which is 1. */
static int64_t batch_stride(const binding *b, int i, int back, int64_t extent)
{
    if (!b->array[i] || friti_item_numbers(b->shapes.item[i]) == 0) return 0;
    int a = batch_axes_of(b, i) - back;
    return a >= 0 && b->array[i]->shape[a] == extent ? b->array[i]->strides[a] : 0;
}

/* Whether the call's axis a runs on from the one before it, in every operand. */
static bool continues(const binding *b, int a)
{
    for (int i = 0; i < b->operands; i++) {
        const int64_t *stride = b->call->operand[i].stride;
        if (stride[a - 1] != stride[a] * b->call->extent[a]) return false;
    }
    return true;
}

/* Fills in the extents and the batch strides, with as few axes as keep the items in C order. */
static frit_status lay_out_batch(const binding *b)
{
    friti_call *call = b->call;
    const friti_shapes *shapes = &b->shapes;
    int axes = 0;
    int64_t bound = 1; /* the product of the extents that are not 0 */
    call->items = 1;
    for (int a = 0; a < shapes->batch_axes; a++) {
        int64_t extent = shapes->batch[a];
        if (extent > 0 &&
            (__builtin_mul_overflow(bound, extent, &bound) || bound > FRITI_MAX_REACH))
            return friti_fail(FRIT_ERROR_LIMIT, "%s: a batch of %s is larger than any memory",
                              b->problem->operation->name,
                              friti_format_shape(shapes->batch_axes, shapes->batch).text);
        call->items *= extent;
        if (extent == 1 && !(b->for_plan && a == 0)) continue;

        call->extent[axes] = extent;
        for (int i = 0; i < b->operands; i++)
            call->operand[i].stride[axes] = batch_stride(b, i, shapes->batch_axes - a, extent);
        if (axes > b->for_plan && continues(b, axes)) {
            call->extent[axes - 1] *= extent;
            for (int i = 0; i < b->operands; i++)
                call->operand[i].stride[axes - 1] = call->operand[i].stride[axes];
        } else {
            axes++;
        }
    }

    /* One item may claim any stride. The dense one shares a kernel with packed batches. */
    if (axes == 0) {
        call->extent[axes++] = 1;
        for (int i = 0; i < b->operands; i++)
            call->operand[i].stride[0] =
                b->array[i] && !b->for_plan ? friti_item_numbers(shapes->item[i]) : 0;
    }
    b->problem->batch_axes = axes;
    return FRIT_OK;
}

/* Notes how an operand's items follow each other. */
static void classify_pitch(const binding *b, int i)
{
    friti_layout *layout = &b->problem->operand[i];
    const int64_t *stride = b->call->operand[i].stride;
    int last = b->problem->batch_axes - 1;
    layout->pitch = stride[last] == friti_item_numbers(layout->shape) ? FRITI_PITCH_DENSE
                    : stride[last] == 0 && i < b->shapes.inputs       ? FRITI_PITCH_ZERO
                                                                      : FRITI_PITCH_ANY;
    uint64_t bytes = friti_dtype_bytes(b->array[i]->dtype);
    layout->regular = layout->aligned;
    for (int a = 0; a <= last; a++)
        layout->regular &= (uint64_t)stride[a] * bytes % 16 == 0;
}

/* Integers are adjacent, and an output's elements are apart. */
static frit_status check_strides(const binding *b, int i)
{
    const friti_layout *layout = &b->problem->operand[i];
    if (layout->integer && layout->shape.rows > 1 && layout->row_stride != 1)
        return friti_refuse(b->problem->operation, "the integers of %s must be adjacent",
                            name_of(b, i));
    if (i < b->shapes.inputs) return FRIT_OK;

    bool repeats = (layout->shape.count > 1 && layout->step == 0) ||
                   (layout->shape.rows > 1 && layout->row_stride == 0) ||
                   (layout->shape.cols > 1 && layout->col_stride == 0);
    for (int a = 0; a < b->problem->batch_axes; a++)
        repeats |= b->call->extent[a] > 1 && b->call->operand[i].stride[a] == 0;
    if (repeats)
        return friti_refuse(b->problem->operation,
                            "the output %s has a stride of 0, so its elements would collide",
                            name_of(b, i));
    return FRIT_OK;
}

/* Notes the operands before output o that start where it does. */
static frit_status check_aliases(const binding *b, int o)
{
    const friti_call *call = b->call;
    friti_layout *output = &b->problem->operand[o];
    for (int i = 0; call->operand[o].data && i < o; i++) {
        const friti_layout *other = &b->problem->operand[i];
        if (call->operand[i].data != call->operand[o].data || !friti_item_numbers(other->shape))
            continue;
        if (i >= b->shapes.inputs)
            return friti_refuse(b->problem->operation, "the outputs %s and %s are the same memory",
                                name_of(b, i), name_of(b, o));
        if ((call->items > 1 || b->for_plan) &&
            memcmp(call->operand[i].stride, call->operand[o].stride,
                   (size_t)b->problem->batch_axes * sizeof(int64_t)) != 0)
            return friti_refuse(b->problem->operation,
                                "the output %s overlaps the input %s, but not item for item",
                                name_of(b, o), name_of(b, i));
        if (i == output->over && other->step == output->step &&
            other->row_stride == output->row_stride && other->col_stride == output->col_stride)
            output->in_place = true;
        else
            output->deferred = true;
    }
    return FRIT_OK;
}

static int nearest_log2(int64_t items)
{
    if (items <= 1) return 0;
    int below = 63 - __builtin_clzll((uint64_t)items);
    return below + ((double)items > M_SQRT2 * (double)(INT64_C(1) << below));
}

/* Whether any run of the call would have items. */
static bool has_items(const binding *b)
{
    for (int a = b->for_plan; a < b->problem->batch_axes; a++)
        if (b->call->extent[a] == 0) return false;
    return true;
}

frit_status friti_bind(const frit_operation *operation, const frit_array *const *inputs,
                       const frit_array *const *outputs, const frit_options *options, bool for_plan,
                       friti_problem *problem, friti_call *call)
{
    friti_shapes shapes;
    FRITI_TRY(friti_infer_shapes(operation, inputs, options, &shapes));
    return friti_bind_inferred(operation, &shapes, inputs, outputs, options, for_plan, problem,
                               call);
}

frit_status friti_bind_inferred(const frit_operation *operation, const friti_shapes *shapes,
                                const frit_array *const *inputs, const frit_array *const *outputs,
                                const frit_options *options, bool for_plan, friti_problem *problem,
                                friti_call *call)
{
    binding b;
    frit_options space;
    FRITI_TRY(friti_complete_options(&options, &space));
    b.shapes = *shapes;
    b.operands = b.shapes.inputs + b.shapes.outputs;
    b.for_plan = for_plan;
    b.problem = problem;
    b.call = call;

    memset(problem, 0,
           offsetof(friti_problem, operand) + (size_t)b.operands * sizeof(friti_layout));
    problem->operation = operation;
    if (operation->definition) problem->serial = operation->definition->serial;
    problem->dtype = b.shapes.dtype;
    problem->inputs = b.shapes.inputs;
    problem->outputs = b.shapes.outputs;
    problem->work = b.shapes.work;
    call->info = NULL;
    call->workspace = NULL;

    frit_part triangle;
    FRITI_TRY(friti_bind_options(options, problem, call, &triangle));
    FRITI_TRY(gather_arrays(&b, inputs, outputs));
    for (int i = 0; i < b.operands; i++) {
        bool constant = b.array[i] && friti_operand_of(problem, i)->flags & FRIT_OPERAND_CONSTANT;
        FRITI_TRY(constant ? absorb_constant(&b, i) : lay_out_item(&b, i, triangle));
    }
    drop_unused_outputs(problem);
    FRITI_TRY(lay_out_batch(&b));
    problem->batch_log2 = nearest_log2(call->items);

    for (int i = 0; i < b.operands; i++) {
        if (!b.array[i]) continue;
        classify_pitch(&b, i);
        if (!has_items(&b) || friti_item_numbers(b.shapes.item[i]) == 0) continue;
        FRITI_TRY(check_strides(&b, i));
        if (i >= b.shapes.inputs) FRITI_TRY(check_aliases(&b, i));
    }
    return FRIT_OK;
}
