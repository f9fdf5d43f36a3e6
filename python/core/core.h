/* frit._core: the one C extension, on Python's stable ABI. It uses NumPy's C API, knows the ABIs of
 * DLPack and XLA, and links to no framework. What returns false or NULL has set a Python exception,
 * unless it says otherwise. */
#ifndef FRIT_PYTHON_CORE_H
#define FRIT_PYTHON_CORE_H

#define PY_SSIZE_T_CLEAN
#include <Python.h>

#include <stdio.h>
#include <string.h>

#include "batch/kernel_cache.h"
#include "batch/numpy.h"
#include "cpu/interrupt.h"

enum { HOST = -1 }; /* a device is this, or a GPU's ordinal */

/* ---- module.c ---- */

/* The process's context for a device, opened on first use. Needs no GIL, and sets no exception. */
frit_status context_of(int device, frit_context **context);

/* Raises the exception that stands for a status, unless it is FRIT_OK. */
bool succeeded(frit_status status);

PyObject *tuple_of(const int64_t *numbers, int count);

/* ---- constants.c ---- */

/* A call's constant inputs, whose integers lie one after another. */
typedef struct {
    frit_array arrays[FRIT_MAX_OPERANDS]; /* by the input's place in the row */
    int count;
    int32_t values[FRIT_MAX_CONSTANTS];
} constants;

static inline bool is_constant(const frit_operand *operand)
{
    return operand->flags & FRIT_OPERAND_CONSTANT;
}

/* Gives a call a constant input, whose integers the caller then writes. Needs no GIL, and sets no
 * exception. */
frit_status add_constant(friti_numpy_call *call, int input, int64_t count, constants *held);

/* Gives a call the constant inputs in values[first:], and no other input. */
bool read_constants(friti_numpy_call *call, PyObject *values, int first, constants *held);

/* ---- table.c ---- */

/* table(): the operation table, in tuples that frit/_table.py names. */
PyObject *core_table(PyObject *module, PyObject *unused);

PyObject *describe_row(const frit_operation *row);

/* Starts a call from the operation's index in the table, and the values of its options and then of
 * its constant inputs. */
bool begin_call(friti_numpy_call *call, constants *held, PyObject *index, PyObject *values,
                PyObject *vector, PyObject *exact);

/* ---- defined.c; the arguments are in frit/_core.pyi ---- */

/* A row, frit's own or from frit.define, by its place in the table. Sets no exception. */
const frit_operation *operation_at(int index);

/* A row by its key, which lasts until it is released, or NULL. If there is none, restore(key) may
 * add it. Neither function needs the GIL or sets an exception. */
const frit_operation *hold_operation(const char *key, PyObject *restore);
void release_operation(const frit_operation *operation);

bool has_precision(const frit_operation *operation, frit_dtype dtype);

PyObject *core_define(PyObject *module, PyObject *arguments);
PyObject *core_undefine(PyObject *module, PyObject *arguments);
PyObject *core_cache_load(PyObject *module, PyObject *arguments);
PyObject *core_cache_store(PyObject *module, PyObject *arguments);

/* ---- dlpack.c and ndarray.c ---- */

/* An array's memory, for as long as the array and the capsule, if there is one, are held. Borrowing
 * raises TypeError or BufferError where a converted copy might serve. */
typedef struct {
    PyObject *capsule; /* the caller's to clear before, and to release after, even on failure */
    frit_array array;  /* in NumPy's terms */
    int device;
    bool read_only;
} borrowed;

/* `export` is a function from the array to its capsule, or its type's __dlpack_c_exchange_api__. */
bool borrow_dlpack(PyObject *export, PyObject *object, const char *name, borrowed *to);

/* Sets the type, which is 0 for one that frit lacks, and the number of axes. */
bool describe_elements(frit_array *array, frit_dtype dtype, int axes, const char *name);

/* Checks an address, into which strides in bytes may have been or-ed. */
bool check_alignment(const frit_array *array, uintptr_t address, const char *name);

/* The two functions after this one need it to have succeeded. */
bool open_numpy(void);
bool borrow_ndarray(PyObject *object, const char *name, borrowed *to);
PyObject *new_ndarray(const frit_array *array);

/* ---- tensor.c, whose other functions find no tensors until this one has been called ---- */

PyObject *core_adopt_torch(PyObject *module, PyObject *arguments);

/* frit._torch.direct.run, borrowed, for calls that AUTOGRAD watches. */
PyObject *runner_under_autograd(void);

/* PyTorch's Kind, borrowed, for a tensor or a parameter. For anything else, subclasses included,
 * NULL without an exception. */
PyObject *kind_of_tensor(PyObject *object);
bool is_torch(PyObject *kind);

/* Who has to see a call, or -1 with an exception. OTHERS are tracers, forward mode and subclasses.
 * frit/_torch/tensors.py has the same. */
enum { NOBODY, AUTOGRAD, OTHERS };
int watcher_of(PyObject *inputs, PyObject *out);
PyObject *core_watcher(PyObject *module, PyObject *arguments);

/* new_tensor serves only the CPU and PyTorch's current GPU. Not being one is no exception. */
bool is_current_device(int device);
PyObject *new_tensor(PyObject *shape, PyObject *strides, frit_dtype dtype, int device);

/* Tells autograd that a tuple of tensors has been overwritten. */
bool mark_written(PyObject *tensors);

/* ---- recent.c ---- */

/* With the options, all that decides the kernel of a call whose results are new and aligned. */
typedef struct {
    int slot;
    size_t bytes;
    int64_t words[3 + FRIT_MAX_OPERANDS * (1 + 2 * FRIT_MAX_AXES) + FRIT_MAX_CONSTANTS / 2];
} call_key;

/* A kernel that needs no workspace, and its arguments. */
typedef struct {
    friti_cached *held; /* or NULL */
    friti_call call;
} bound_call;

void make_key(const friti_numpy_call *call, const constants *held, int device, unsigned wanted,
              call_key *key);

/* If a call like this was remembered, sets its row, shapes and `vector`, and gives what it was
 * bound to, whose addresses are stale, with a hold on its kernel. `remember` takes a hold of its
 * own. Neither function sets an exception. */
bool recall(const call_key *key, friti_numpy_call *call, bound_call *bound);
void remember(const call_key *key, const friti_numpy_call *call, const bound_call *bound);
void forget_recent_calls(void);

/* ---- signals.c ---- */

typedef struct {
    friti_watcher watcher;
    PyThreadState *thread;
} released_gil;

/* Between these two, a long call on the CPU lets Python run its signal handlers, and stops if one
 * raises, as Ctrl-C's does. The second then returns false. */
void release_gil(released_gil *gil);
bool retake_gil(released_gil *gil);

/* Whether the pending exception is one that stopped a call. */
bool take_interruption(void);

/* until_sigint(function, arguments): calls a function of frit/op.h, which SIGINT makes fail. */
PyObject *core_until_sigint(PyObject *module, PyObject *arguments);

/* ---- call.c; the arguments are in frit/_core.pyi ---- */

PyObject *core_run(PyObject *module, PyObject *const *arguments, Py_ssize_t count);
PyObject *core_shortcut(PyObject *module, PyObject *const *arguments, Py_ssize_t count);

/* ---- shapes.c ---- */

bool infer_shapes(friti_numpy_call *call);
PyObject *core_infer(PyObject *module, PyObject *arguments);

/* ---- xla.c ---- */

/* row_address(index): the frit_operation, for the functions that are called through ctypes. */
PyObject *core_row_address(PyObject *module, PyObject *arguments);

/* pack_options(index, values, exact): the attribute `options` of a custom call. */
PyObject *core_pack_options(PyObject *module, PyObject *arguments);

/* xla_handlers(restore): capsules of the handlers for the CPU and for CUDA. */
PyObject *core_xla_handlers(PyObject *module, PyObject *restore);

#endif
