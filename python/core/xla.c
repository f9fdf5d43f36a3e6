/* The custom call behind every operation in JAX. XLA calls it without the GIL.
 *
 * Its arguments are the inputs that are given, and its results the outputs that are wanted and then
 * the info, all packed and in NumPy's terms. Its attributes, which arrive sorted, are strings:
 *     operands: the operation's key, and the masks of the given inputs and of the wanted outputs;
 *     options: the bytes of a frit_options.
 * A call with constant inputs has a third, which sorts first:
 *     constants: int32s, which for each of them are its length, or -1 if it is left out, and it. */
#include "core.h"

#include "batch/error.h"
#include "xla.h"

static PyObject *restore_row; /* set before XLA has a handler */

static frit_status malformed(void)
{
    return friti_fail(FRIT_ERROR_ARGUMENT, "this call was not traced by frit %s", frit_version());
}

/* Copies the next integers of a string, and steps past them. False if it is too short. */
static bool take_integers(xla_string *text, int32_t count, void *to)
{
    size_t bytes = (size_t)count * sizeof(int32_t);
    if (bytes > text->length) return false;
    memcpy(to, text->bytes, bytes);
    text->bytes += bytes;
    text->length -= bytes;
    return true;
}

static frit_status unpack_constants(xla_string text, friti_numpy_call *call, constants *held)
{
    held->count = 0;
    for (int i = 0; i < friti_count_operands(call->operation->inputs); i++) {
        int32_t count;
        if (!is_constant(&call->operation->inputs[i])) continue;
        if (!take_integers(&text, 1, &count)) return malformed();
        if (count < 0) continue;
        FRITI_TRY(add_constant(call, i, count, held));
        if (!take_integers(&text, count, call->given[i]->data)) return malformed();
    }
    return FRIT_OK;
}

/* Python's mask of the given inputs has no bits for the constant ones. This has a 0 for each. */
static unsigned mask_in_row(const frit_operation *operation, unsigned mask)
{
    for (int i = 0; i < friti_count_operands(operation->inputs); i++)
        if (is_constant(&operation->inputs[i]))
            mask = mask >> i << (i + 1) | (mask & ((1u << i) - 1));
    return mask;
}

static frit_status read_attributes(const xla_attributes *attributes, friti_numpy_call *call,
                                   constants *held, unsigned *given, unsigned *wanted)
{
    int64_t count = attributes->count;
    if (count != 2 && count != 3) return malformed();
    for (int i = 0; i < count; i++)
        if (attributes->types[i] != XLA_STRING) return malformed();
    const xla_string *operands = attributes->values[count - 2];
    const xla_string *options = attributes->values[count - 1];
    char text[96] = "", name[64];
    if (operands->length >= sizeof text || options->length > sizeof call->options)
        return malformed();
    memcpy(text, operands->bytes, operands->length);
    memcpy(&call->options, options->bytes, options->length);
    if (sscanf(text, "%63s %u %u", name, given, wanted) != 3) return malformed();
    call->operation = hold_operation(name, restore_row);
    if (!call->operation) return malformed();
    *given = mask_in_row(call->operation, *given);
    const xla_string none = {"", 0}, *packed = count == 3 ? attributes->values[0] : &none;
    return unpack_constants(*packed, call, held);
}

/* Assigns `count` buffers to the operands whose bits are set. */
static frit_status read_buffers(xla_buffer **buffers, int64_t count, unsigned mask,
                                frit_array *arrays, const frit_array **list)
{
    if (count != __builtin_popcount(mask) || mask >> FRIT_MAX_OPERANDS) return malformed();
    for (int i = 0; mask >> i; i++) {
        if (!(mask >> i & 1)) continue;
        const xla_buffer *buffer = *buffers++;
        if (buffer->rank > FRIT_MAX_AXES)
            return friti_fail(FRIT_ERROR_LIMIT, "an array has more than %d axes", FRIT_MAX_AXES);
        frit_dtype dtype = buffer->dtype == XLA_F32   ? FRIT_F32
                           : buffer->dtype == XLA_F64 ? FRIT_F64
                                                      : FRIT_I32;
        if (dtype == FRIT_I32 && buffer->dtype != XLA_S32) return malformed();
        arrays[i] = frit_packed(buffer->data, dtype, (int)buffer->rank, buffer->dims);
        list[i] = &arrays[i];
    }
    return FRIT_OK;
}

/* Sets the row, or NULL, which the caller then releases. */
static frit_status run(const xla_frame *frame, int device, frit_stream stream,
                       const frit_operation **row)
{
    friti_numpy_call call = {.vector_spelling = "vector=True"};
    frit_array in[FRIT_MAX_OPERANDS], out[FRIT_MAX_OPERANDS];
    const frit_array *outputs[FRIT_MAX_OPERANDS] = {NULL};
    const xla_buffers *arguments = &frame->arguments, *results = &frame->results;
    constants held;
    unsigned given, wanted;
    frit_status status = read_attributes(&frame->attributes, &call, &held, &given, &wanted);
    *row = call.operation;
    if (status != FRIT_OK) return status;
    FRITI_TRY(read_buffers(arguments->buffers, arguments->count, given, in, call.given));
    FRITI_TRY(read_buffers(results->buffers, results->count - 1, wanted, out, outputs));
    friti_numpy_shorten(&call, wanted);
    FRITI_TRY(friti_numpy_infer(&call));
    for (int o = 0; o < call.shapes.outputs; o++)
        if (outputs[o]) friti_numpy_lift_output(&call, o, &out[o]);

    frit_context *context;
    FRITI_TRY(context_of(device, &context));
    return frit_run(context, stream, call.operation, call.inputs, outputs,
                    results->buffers[results->count - 1]->data, &call.options);
}

static xla_error *handle(const xla_frame *frame, bool on_gpu)
{
    /* XLA first asks for a version and for traits. frit claims none: as a first use compiles, the
     * call may not be put in a CUDA graph. */
    const xla_extension *extension = frame->head.extension;
    if (extension && extension->type == XLA_METADATA) {
        extension->metadata->version = (xla_version){{sizeof(xla_version)}, 0, 1};
        extension->metadata->traits = 0;
        return NULL;
    }

    xla_stream_request stream = {{sizeof stream}, frame->context, NULL};
    xla_ordinal_request ordinal = {{sizeof ordinal}, frame->context, HOST};
    xla_error *error;
    if (on_gpu && (error = frame->api->get_stream(&stream))) return error;
    if (on_gpu && (error = frame->api->get_ordinal(&ordinal))) return error;

    const frit_operation *row;
    frit_status status = run(frame, ordinal.ordinal, stream.stream, &row);
    release_operation(row);
    if (status == FRIT_OK) return NULL;
    bool refused = status == FRIT_ERROR_ARGUMENT || status == FRIT_ERROR_LIMIT;
    xla_error_request request = {
        {sizeof request}, frit_last_error(), refused ? XLA_INVALID_ARGUMENT : XLA_INTERNAL};
    return frame->api->create_error(&request);
}

static xla_error *handle_on_cpu(const xla_frame *frame)
{
    return handle(frame, false);
}

static xla_error *handle_on_gpu(const xla_frame *frame)
{
    return handle(frame, true);
}

PyObject *core_pack_options(PyObject *Py_UNUSED(module), PyObject *arguments)
{
    PyObject *index, *values, *exact;
    friti_numpy_call call;
    constants held;
    if (!PyArg_ParseTuple(arguments, "OOO", &index, &values, &exact) ||
        !begin_call(&call, &held, index, values, Py_False, exact))
        return NULL;
    return PyBytes_FromStringAndSize((const char *)&call.options, sizeof call.options);
}

PyObject *core_xla_handlers(PyObject *Py_UNUSED(module), PyObject *restore)
{
    restore_row = Py_NewRef(restore);
    return Py_BuildValue("NN", PyCapsule_New(handle_on_cpu, NULL, NULL),
                         PyCapsule_New(handle_on_gpu, NULL, NULL));
}
