/* The module, its contexts and its exceptions. */
#include "core.h"

#include <stdatomic.h>

#include "batch/error.h"

enum { MAX_GPUS = 64 };

frit_status context_of(int device, frit_context **context)
{
    static _Atomic(frit_context *) contexts[1 + MAX_GPUS];
    if (device >= MAX_GPUS)
        return friti_fail(FRIT_ERROR_LIMIT, "GPU %d is past the limit of %d", device, MAX_GPUS);
    _Atomic(frit_context *) *slot = &contexts[device - HOST];
    if ((*context = *slot)) return FRIT_OK;

    /* Threads may race to open one. A lock would be left held in a forked child. */
    char name[24] = "cpu";
    if (device != HOST) snprintf(name, sizeof name, "cuda:%d", device);
    frit_context *fresh;
    FRITI_TRY(frit_context_create(name, &fresh));
    if (atomic_compare_exchange_strong(slot, context, fresh))
        *context = fresh;
    else
        frit_context_destroy(fresh);
    return FRIT_OK;
}

bool succeeded(frit_status status)
{
    if (status == FRIT_OK) return true;
    bool refused = status == FRIT_ERROR_ARGUMENT || status == FRIT_ERROR_LIMIT;
    PyErr_Format(refused                       ? PyExc_ValueError
                 : status == FRIT_ERROR_MEMORY ? PyExc_MemoryError
                                               : PyExc_RuntimeError,
                 "%s%s", frit_last_error(),
                 status == FRIT_ERROR_NOT_PLANNED ? " (frit.prepare plans a call)" : "");
    return false;
}

PyObject *tuple_of(const int64_t *numbers, int count)
{
    PyObject *tuple = PyTuple_New(count);
    for (int i = 0; tuple && i < count; i++) {
        PyObject *number = PyLong_FromLongLong(numbers[i]);
        if (!number || PyTuple_SetItem(tuple, i, number) < 0) Py_CLEAR(tuple);
    }
    return tuple;
}

static PyObject *core_info_message(PyObject *Py_UNUSED(module), PyObject *arguments)
{
    int info;
    if (!PyArg_ParseTuple(arguments, "i", &info)) return NULL;
    if (info > 0 && info < FRIT_NOT_FINITE)
        return PyUnicode_FromFormat("%s (pivot %d)", frit_info_message(info), info);
    return PyUnicode_FromString(frit_info_message(info));
}

static int add_constants(PyObject *module)
{
    bool failed = PyModule_AddStringConstant(module, "version", frit_version()) ||
                  PyModule_AddIntConstant(module, "NOT_FINITE", FRIT_NOT_FINITE) ||
                  PyModule_AddIntConstant(module, "BREAKDOWN", FRIT_BREAKDOWN) ||
                  PyModule_AddIntConstant(module, "NOT_CONVERGED", FRIT_NOT_CONVERGED) ||
                  PyModule_AddIntConstant(module, "OUT_OF_DOMAIN", FRIT_OUT_OF_DOMAIN) ||
                  PyModule_AddIntConstant(module, "INFEASIBLE", FRIT_INFEASIBLE) ||
                  PyModule_AddIntConstant(module, "UNBOUNDED", FRIT_UNBOUNDED) ||
                  PyModule_AddIntConstant(module, "LIMITS_YIELDED", FRIT_LIMITS_YIELDED) ||
                  PyModule_AddIntConstant(module, "REGULARIZED", FRIT_REGULARIZED) ||
                  PyModule_AddIntConstant(module, "RANK_DEFICIENT", FRIT_RANK_DEFICIENT) ||
                  PyModule_AddIntConstant(module, "ITERATION_LIMIT", FRIT_ITERATION_LIMIT) ||
                  PyModule_AddIntConstant(module, "FALLBACK", FRIT_FALLBACK);
    return failed ? -1 : 0;
}

static PyMethodDef functions[] = {
    {"table", core_table, METH_NOARGS},
    {"define", core_define, METH_VARARGS},
    {"undefine", core_undefine, METH_VARARGS},
    {"row_address", core_row_address, METH_VARARGS},
    {"cache_load", core_cache_load, METH_VARARGS},
    {"cache_store", core_cache_store, METH_VARARGS},
    {"run", (PyCFunction)(void (*)(void))core_run, METH_FASTCALL},
    {"shortcut", (PyCFunction)(void (*)(void))core_shortcut, METH_FASTCALL},
    {"adopt_torch", core_adopt_torch, METH_VARARGS},
    {"watcher", core_watcher, METH_VARARGS},
    {"until_sigint", core_until_sigint, METH_VARARGS},
    {"infer", core_infer, METH_VARARGS},
    {"info_message", core_info_message, METH_VARARGS},
    {"pack_options", core_pack_options, METH_VARARGS},
    {"xla_handlers", core_xla_handlers, METH_O},
    {NULL},
};

static PyModuleDef_Slot slots[] = {{Py_mod_exec, add_constants}, {0}};

static PyModuleDef definition = {PyModuleDef_HEAD_INIT, .m_name = "frit._core",
                                 .m_methods = functions, .m_slots = slots};

PyMODINIT_FUNC PyInit__core(void)
{
    return PyModuleDef_Init(&definition);
}
