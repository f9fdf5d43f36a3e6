#include "numpy.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#include "row.h"

static bool is_vector(const frit_operand *operand, bool vector)
{
    return vector && operand->flags & FRIT_OPERAND_SIDES;
}

/* Adds the axes of length 1 that NumPy leaves out. Fails if too few or too many are there. */
static bool lift(frit_array *array, int rank, bool vector)
{
    int missing = friti_item_axes(rank) - rank + vector;
    if (array->axes < rank - vector || array->axes + missing > FRIT_MAX_AXES) return false;
    for (; missing > 0; missing--) {
        array->shape[array->axes] = 1;
        array->strides[array->axes++] = 1;
    }
    return true;
}

/* Puts an axis of length 1 in front. The array has fewer axes than an item, so there is room. */
static void make_one_row(frit_array *array)
{
    for (int a = array->axes++; a > 0; a--) {
        array->shape[a] = array->shape[a - 1];
        array->strides[a] = array->strides[a - 1];
    }
    array->shape[0] = array->strides[0] = 1;
}

static frit_status infer(friti_numpy_call *call, bool vector)
{
    const frit_operation *operation = call->operation;
    bool decided = false;
    for (int i = 0, count = friti_count_operands(operation->inputs); i < count; i++) {
        const frit_operand *operand = &operation->inputs[i];
        call->inputs[i] = call->given[i] ? &call->lifted[i] : NULL;
        if (!call->given[i]) continue;
        int rank = friti_operand_rank(operand), axes = call->given[i]->axes;
        if (operand->flags & FRIT_OPERAND_SIDES && !decided) {
            call->vector = vector |= axes < rank;
            decided = true;
        }
        call->lifted[i] = *call->given[i];
        if (operand->flags & FRIT_OPERAND_ROWS && axes == rank - 1) make_one_row(&call->lifted[i]);
        if (lift(&call->lifted[i], rank, is_vector(operand, vector))) continue;
        if (axes < rank) return FRIT_ERROR_ARGUMENT;
        return friti_fail(FRIT_ERROR_LIMIT, "%s: %s has more than %d batch axes", operation->name,
                          operand->name, FRIT_MAX_AXES - friti_item_axes(rank));
    }
    FRITI_TRY(friti_infer_shapes(operation, call->inputs, &call->options, &call->shapes));
    for (int o = 0; o < call->shapes.outputs; o++) {
        int room = FRIT_MAX_AXES - friti_item_axes(call->shapes.rank[call->shapes.inputs + o]);
        if (call->shapes.batch_axes > room)
            return friti_fail(FRIT_ERROR_LIMIT, "%s: %s would have more than %d batch axes",
                              operation->name, operation->outputs[o].name, room);
    }
    return FRIT_OK;
}

/* ---- Fuller rows ---- */

static const char fuller_suffix[] = "_full";

enum { NAME_BYTES = 64 }; /* more than any of frit's own rows needs */

const frit_operation *friti_fuller_row(const frit_operation *operation)
{
    char name[NAME_BYTES];
    snprintf(name, sizeof name, "%s%s", operation->name, fuller_suffix);
    const frit_operation *fuller = friti_is_built_in(operation) ? frit_operation_find(name) : NULL;
    return fuller ? fuller : operation;
}

const frit_operation *friti_shorter_row(const frit_operation *operation)
{
    const char *suffix = strrchr(operation->name, '_');
    if (!suffix || strcmp(suffix, fuller_suffix) != 0 || !friti_is_built_in(operation))
        return operation;
    char name[NAME_BYTES];
    snprintf(name, sizeof name, "%.*s", (int)(suffix - operation->name), operation->name);
    const frit_operation *shorter = frit_operation_find(name);
    return shorter ? shorter : operation;
}

static bool uses_additions(const friti_numpy_call *call, const frit_operation *shorter,
                           unsigned wanted)
{
    static const frit_options defaults = FRIT_OPTIONS_INIT;
    const frit_operation *fuller = call->operation;
    for (int i = friti_count_operands(shorter->inputs); i < friti_count_operands(fuller->inputs);
         i++)
        if (call->given[i]) return true;
    for (int i = 0; i < FRIT_MAX_PARAMETERS && fuller->options[i]; i++) {
        const frit_option *option = fuller->options[i];
        if (!shorter->options[i] &&
            friti_option_value(option, &call->options) != friti_option_value(option, &defaults))
            return true;
    }
    return wanted >> friti_count_operands(shorter->outputs) != 0;
}

void friti_numpy_shorten(friti_numpy_call *call, unsigned wanted)
{
    const frit_operation *fuller = call->operation, *shorter = friti_shorter_row(fuller);
    if (shorter == fuller || uses_additions(call, shorter, wanted)) return;

    /* The shorter row refuses an input that is left out or repeated, if only the fuller lets it. */
    call->operation = shorter;
    if (infer(call, call->vector) != FRIT_OK) call->operation = fuller;
}

/* ---- Messages ---- */

typedef struct {
    char text[2048];
} message;

__attribute__((format(printf, 2, 3))) static void append(message *m, const char *format, ...)
{
    size_t used = strlen(m->text);
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(m->text + used, sizeof m->text - used, format, arguments);
    va_end(arguments);
}

friti_shape_text friti_numpy_pattern(const frit_operand *operand, bool vector)
{
    friti_shape_text out = {"(..., "};
    size_t used = *operand->shape ? 6 : 4, last_comma = 4;
    int depth = 0;
    for (const char *c = operand->shape; *c && used + 4 < sizeof out.text; c++) {
        depth += (*c == '(') - (*c == ')');
        if (*c == ',' && depth == 0) last_comma = used;
        if (*c != ' ') out.text[used++] = *c;
        if (*c == ',') out.text[used++] = ' ';
    }
    strcpy(out.text + (is_vector(operand, vector) ? last_comma : used), ")");
    return out;
}

/* Lists the inputs that were given, with the shapes that they have or those that they should. */
static void append_inputs(message *m, const friti_numpy_call *call, bool expected)
{
    const char *joint = "";
    for (int i = 0; i < friti_count_operands(call->operation->inputs); i++) {
        const frit_operand *operand = &call->operation->inputs[i];
        const frit_array *array = call->given[i];
        if (!array || (call->sources && !call->sources[i])) continue;
        friti_shape_text shape = expected ? friti_numpy_pattern(operand, call->vector)
                                          : friti_format_shape(array->axes, array->shape);
        if (!expected && array->axes == 1) strcpy(strchr(shape.text, ')'), ",)");
        append(m, "%s%s %s", joint, !expected && call->sources ? call->sources[i] : operand->name,
               shape.text);
        joint = " and ";
    }
}

static frit_status explain(friti_numpy_call *call, frit_status status)
{
    const frit_operation *operation = call->operation, *named = friti_shorter_row(operation);
    const char *sides = NULL;
    int given = 0;
    for (int i = friti_count_operands(operation->inputs) - 1; i >= 0; i--) {
        unsigned flags = operation->inputs[i].flags;
        bool times_beta = flags & FRIT_OPERAND_TIMES_BETA;
        if (!call->given[i] &&
            (times_beta ? call->options.beta != 0 : !(flags & FRIT_OPERAND_OPTIONAL)))
            return friti_refuse(named, "the input %s is required%s", operation->inputs[i].name,
                                times_beta ? " when beta is not 0" : "");
        if (call->given[i] && flags & FRIT_OPERAND_SIDES) sides = operation->inputs[i].name;
        given += call->given[i] != NULL;
    }

    message m = {""};
    if (status == FRIT_ERROR_ARGUMENT) {
        append(&m, "%s: expected ", named->name);
        append_inputs(&m, call, true);
        if (given > 1) append(&m, ", with leading axes that broadcast");
    } else {
        append(&m, "%s", frit_last_error());
    }
    append(&m, "; got ");
    append_inputs(&m, call, false);
    if (sides && !call->vector && infer(call, true) == FRIT_OK)
        append(&m, "; if %s is a batch of vectors, pass %s", sides, call->vector_spelling);
    return friti_fail(status, "%s", m.text);
}

/* ---- Shapes ---- */

frit_status friti_numpy_infer(friti_numpy_call *call)
{
    frit_status status = infer(call, call->vector);
    return status == FRIT_OK ? FRIT_OK : explain(call, status);
}

static frit_array batch_of(const friti_shapes *shapes, frit_dtype dtype, int rank,
                           const int64_t *sizes)
{
    int64_t shape[FRIT_MAX_AXES];
    for (int a = 0; a < shapes->batch_axes; a++)
        shape[a] = shapes->batch[a];
    for (int a = 0; a < rank; a++)
        shape[shapes->batch_axes + a] = sizes[a];
    return frit_packed(NULL, dtype, shapes->batch_axes + rank, shape);
}

frit_array friti_numpy_output(const friti_numpy_call *call, int output)
{
    const friti_shapes *shapes = &call->shapes;
    const frit_operand *operand = &call->operation->outputs[output];
    int rank = shapes->rank[shapes->inputs + output];
    frit_item_shape item = shapes->item[shapes->inputs + output];
    const int64_t sizes[] = {item.count, item.rows, item.cols};
    return batch_of(shapes, operand->flags & FRIT_OPERAND_INTEGER ? FRIT_I32 : shapes->dtype,
                    rank - is_vector(operand, call->vector), sizes + (rank != 3));
}

frit_array friti_numpy_info(const friti_numpy_call *call)
{
    return batch_of(&call->shapes, FRIT_I32, 0, NULL);
}

void friti_numpy_lift_output(const friti_numpy_call *call, int output, frit_array *array)
{
    lift(array, call->shapes.rank[call->shapes.inputs + output],
         is_vector(&call->operation->outputs[output], call->vector));
}

bool friti_numpy_takes_vector(const frit_operation *operation)
{
    for (int i = 0; i < FRIT_MAX_OPERANDS; i++)
        if (operation->inputs[i].flags & FRIT_OPERAND_SIDES) return true;
    return false;
}

void friti_set_option(frit_options *options, const frit_option *option, double value)
{
    void *field = (char *)options + option->offset;
    bool is_parameter =
        option->offset - offsetof(frit_options, parameters) < sizeof options->parameters;
    if (option->kind == FRIT_OPTION_REAL || is_parameter)
        *(double *)field = value;
    else
        *(int *)field = (int)value;
}
