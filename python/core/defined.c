/* The rows that frit.define makes. They follow frit's own in the table, and
 * frit/_define/registry.py decides how long they last. */
#include "core.h"

#include <stdatomic.h>
#include <stdlib.h>

#include "batch/definition.h"
#include "batch/error.h"
#include "batch/row.h"
#include "gpu/runtime/disk_cache.h"

enum { MAX_CHOICES = 32 };

typedef struct defined_row {
    frit_operation operation; /* first, so that each has the other's address */
    friti_definition definition;
    frit_option options[FRIT_MAX_PARAMETERS];
    const char *choices[FRIT_MAX_PARAMETERS][MAX_CHOICES + 1];
    PyObject *arguments; /* of core_define, which own the row's strings */
    PyObject *compile;
    int index;
    struct defined_row *_Atomic older;
    struct defined_row *next_removed;
} defined_row;

/* These lists change under the GIL, but XLA's threads use rows without it. So a row that has left
 * the table is freed only at a moment when they use none. */
static defined_row *_Atomic newest;
static defined_row *removed;
static atomic_int xla_users;

const frit_operation *operation_at(int index)
{
    const frit_operation *built_in = frit_operation_at(index);
    if (built_in) return built_in;
    const defined_row *row = newest;
    while (row && row->index != index)
        row = row->older;
    return row ? &row->operation : NULL;
}

static const frit_operation *defined_with_key(const char *key)
{
    const defined_row *row = newest;
    while (row && strcmp(row->definition.key, key) != 0)
        row = row->older;
    return row ? &row->operation : NULL;
}

static const frit_operation *restored(const char *key, PyObject *restore)
{
    PyGILState_STATE gil = PyGILState_Ensure();
    PyObject *function = PyObject_CallFunction(restore, "s", key);
    const frit_operation *operation = defined_with_key(key);
    PyErr_Clear();
    Py_XDECREF(function);
    PyGILState_Release(gil);
    return operation;
}

const frit_operation *hold_operation(const char *key, PyObject *restore)
{
    const frit_operation *operation = frit_operation_find(key);
    if (operation) return operation;
    xla_users++;
    operation = defined_with_key(key);
    if (!operation) operation = restored(key, restore);
    if (!operation) xla_users--;
    return operation;
}

void release_operation(const frit_operation *operation)
{
    if (operation && operation->definition) xla_users--;
}

PyObject *core_row_address(PyObject *Py_UNUSED(module), PyObject *arguments)
{
    int index;
    if (!PyArg_ParseTuple(arguments, "i", &index)) return NULL;
    return PyLong_FromVoidPtr((void *)operation_at(index));
}

bool has_precision(const frit_operation *operation, frit_dtype dtype)
{
    frit_dtype only = operation->definition ? operation->definition->only_dtype : 0;
    return !only || only == dtype;
}

/* ---- Compiling for the CPU ---- */

/* Turns the pending exception into the thread's last error. The caller may be XLA, and not Python.
 */
static frit_status fail_with_exception(void)
{
    bool interrupted = PyErr_ExceptionMatches(PyExc_KeyboardInterrupt);
    PyObject *type, *value, *traceback;
    PyErr_Fetch(&type, &value, &traceback);
    PyErr_NormalizeException(&type, &value, &traceback);
    PyObject *text = PyObject_Str(value);
    const char *message = text ? PyUnicode_AsUTF8AndSize(text, NULL) : NULL;
    frit_status status = friti_fail(FRIT_ERROR_COMPILE, "%s",
                                    message && *message ? message : "compiling was stopped");
    PyErr_Clear();
    Py_XDECREF(text);
    Py_XDECREF(type);
    Py_XDECREF(value);
    Py_XDECREF(traceback);
    if (interrupted) PyErr_SetInterrupt(); /* to be raised again once the call has returned */
    return status;
}

/* None, or for the inputs and for the outputs a tuple of (count, rows, cols, col_stride, step). */
static PyObject *describe_staged(const frit_operation *operation, const friti_staged_operand *x)
{
    if (!x) Py_RETURN_NONE;
    PyObject *parts[2];
    for (int part = 0; part < 2; part++) {
        int count = friti_count_operands(part ? operation->outputs : operation->inputs);
        parts[part] = PyTuple_New(count);
        for (int i = 0; i < count; i++, x++) {
            const int64_t sizes[] = {x->shape.count, x->shape.rows, x->shape.cols, x->col_stride,
                                     x->step};
            PyObject *tuple = parts[part] ? tuple_of(sizes, sizeof sizes / sizeof *sizes) : NULL;
            if (!tuple || PyTuple_SetItem(parts[part], i, tuple) < 0) Py_CLEAR(parts[part]);
        }
    }
    return Py_BuildValue("NN", parts[0], parts[1]);
}

static frit_status compile_for_cpu(const frit_operation *operation, friti_cpu_target target,
                                   void (**function)(void))
{
    const defined_row *row = (const defined_row *)operation;
    PyGILState_STATE gil = PyGILState_Ensure();
    PyObject *address = PyObject_CallFunction(row->compile, "siN", target.instruction_set,
                                              target.dtype == FRIT_F64 ? 64 : 32,
                                              describe_staged(operation, target.staged));
    *function = address ? (void (*)(void))PyLong_AsVoidPtr(address) : NULL;
    Py_XDECREF(address);
    frit_status status = PyErr_Occurred() ? fail_with_exception() : FRIT_OK;
    PyGILState_Release(gil);
    return status;
}

PyObject *core_cache_load(PyObject *Py_UNUSED(module), PyObject *arguments)
{
    const char *key;
    friti_cubin code;
    if (!PyArg_ParseTuple(arguments, "s", &key)) return NULL;
    if (!friti_cache_load(key, &code)) Py_RETURN_NONE;
    PyObject *bytes = PyBytes_FromStringAndSize(code.bytes, (Py_ssize_t)code.size);
    free(code.bytes);
    return bytes;
}

PyObject *core_cache_store(PyObject *Py_UNUSED(module), PyObject *arguments)
{
    const char *key;
    char *bytes;
    Py_ssize_t size;
    if (!PyArg_ParseTuple(arguments, "sy#", &key, &bytes, &size)) return NULL;
    friti_cache_store(key, &(friti_cubin){.bytes = bytes, .size = (size_t)size});
    Py_RETURN_NONE;
}

/* ---- Reading a row ---- */

static bool has_at_most(PyObject *tuple, int limit, const char *what)
{
    if (PyTuple_Size(tuple) > limit)
        PyErr_Format(PyExc_ValueError, "there may be at most %d %s", limit, what);
    return !PyErr_Occurred();
}

static bool read_operands(PyObject *tuple, const char *what, frit_operand *operands)
{
    if (!has_at_most(tuple, FRIT_MAX_OPERANDS, what)) return false;
    for (Py_ssize_t i = 0; i < PyTuple_Size(tuple); i++) {
        int optional, integer;
        if (!PyArg_ParseTuple(PyTuple_GetItem(tuple, i), "sspp", &operands[i].name,
                              &operands[i].shape, &optional, &integer))
            return false;
        if (optional) operands[i].flags |= FRIT_OPERAND_OPTIONAL;
        if (integer) operands[i].flags |= FRIT_OPERAND_INTEGER;
    }
    return true;
}

/* The kind of an option is that of its default. */
static bool read_option(PyObject *tuple, int i, defined_row *row)
{
    frit_option *option = &row->options[i];
    PyObject *value, *choices;
    int is_size;
    if (!PyArg_ParseTuple(tuple, "sOOp", &option->name, &value, &choices, &is_size) ||
        !has_at_most(choices, MAX_CHOICES, "choices"))
        return false;
    option->summary = "";
    option->offset = offsetof(frit_options, parameters) + (size_t)i * sizeof(double);
    option->kind = PyBool_Check(value)    ? FRIT_OPTION_FLAG
                   : PyLong_Check(value)  ? FRIT_OPTION_INTEGER
                   : PyFloat_Check(value) ? FRIT_OPTION_REAL
                                          : FRIT_OPTION_CHOICE;
    if (is_size) option->letter = option->name[0];
    option->choices = row->choices[i];
    for (Py_ssize_t k = 0; k < PyTuple_Size(choices); k++)
        if (!(row->choices[i][k] = PyUnicode_AsUTF8AndSize(PyTuple_GetItem(choices, k), NULL)))
            return false;
    row->operation.options[i] = option;
    return true;
}

static bool read_row(PyObject *arguments, defined_row *row)
{
    frit_operation *operation = &row->operation;
    PyObject *inputs, *outputs, *options, *precisions;
    unsigned long long sample;
    int one_thread;
    if (!PyArg_ParseTuple(arguments, "issssOOOzpKOO", &row->index, &operation->name,
                          &row->definition.key, &operation->summary, &operation->source, &inputs,
                          &outputs, &options, &operation->workspace, &one_thread, &sample,
                          &row->compile, &precisions) ||
        !read_operands(inputs, "inputs", operation->inputs) ||
        !read_operands(outputs, "outputs", operation->outputs) ||
        !has_at_most(options, FRIT_MAX_PARAMETERS, "options"))
        return false;
    for (int i = 0; i < PyTuple_Size(options); i++)
        if (!read_option(PyTuple_GetItem(options, i), i, row)) return false;
    if (PyTuple_Size(precisions) == 1)
        row->definition.only_dtype =
            PyLong_AsLong(PyTuple_GetItem(precisions, 0)) == 32 ? FRIT_F32 : FRIT_F64;
    operation->size = sizeof *operation;
    operation->flags = one_thread ? FRIT_OPERATION_ONE_THREAD : 0;
    operation->sample = (void (*)(const frit_item_shape *, double *const *))(uintptr_t)sample;
    operation->definition = &row->definition;
    row->definition.compile = compile_for_cpu;
    return succeeded(friti_check_row(operation));
}

PyObject *core_define(PyObject *Py_UNUSED(module), PyObject *arguments)
{
    defined_row *row = calloc(1, sizeof *row);
    if (!row) return PyErr_NoMemory();
    PyObject *description = read_row(arguments, row) ? describe_row(&row->operation) : NULL;
    if (!description) {
        free(row);
        return NULL;
    }
    static uint64_t rows_made;
    row->definition.serial = ++rows_made;
    row->arguments = Py_NewRef(arguments);
    row->older = newest;
    newest = row;
    return description;
}

static void free_removed_rows(void)
{
    while (removed && xla_users == 0) {
        defined_row *row = removed;
        removed = row->next_removed;
        Py_DECREF(row->arguments);
        free(row);
    }
}

PyObject *core_undefine(PyObject *Py_UNUSED(module), PyObject *arguments)
{
    int index;
    if (!PyArg_ParseTuple(arguments, "i", &index)) return NULL;
    defined_row *_Atomic *link = &newest;
    while (*link && (*link)->index != index)
        link = &(*link)->older;
    defined_row *row = *link;
    if (!row) return PyErr_Format(PyExc_IndexError, "no such operation");

    *link = row->older;
    row->next_removed = removed;
    removed = row;
    forget_recent_calls(); /* they know a row by its address, which may be used again */
    free_removed_rows();
    Py_RETURN_NONE;
}
