// The CPython builtin that calls a compiled program. One function serves every program: its `self`
// is a tuple whose first item is the address of a table, which call.py fills.

#include <Python.h>
#include <numpy/arrayobject.h>
#include <numpy/arrayscalars.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

#include "blocks.h"
#include "bounds.h"
#include "float_mode.h"
#include "runs.h"

typedef struct {
  PyArray_Descr *dtype;
  int64_t rank;
  const npy_intp *dims;
  int64_t bytes;
  PyTypeObject *scalar_type;  // Of a NumPy scalar that matches, if any does.
  int64_t donor;              // For a result, the argument whose buffer it is left in, or -1.
  uint64_t dynamic_axes;      // A bit for each. The leaves of their sizes follow this one.
  int64_t staging_offset;     // For an argument with such axes, its place in a staging block.
  bool may_be_unaligned;      // Only our kernels see it, and they only read it.
} Leaf;

typedef struct {
  hlox_main_function *main;
  const Leaf *leaves;  // Each argument, then each result, then the workspace.
  int64_t argument_count, result_count;
  bool has_donors;
  bool returns_tuple;  // And not its one item.
  bool releases_gil, flushes_denormals;
  bool hides_sizes;  // Sizes are not passed or returned, but are those of the arrays.
  int64_t argument_size_count, result_size_count;
  int64_t staging_bytes;
  PyObject *workspaces;  // The list of idle ones.
  PyObject *stagings;    // Likewise, of the blocks that short arguments are copied into.
  PyObject *fallback;    // What to call with arguments that do not match exactly.
} Table;

enum { STAGING_ALIGNMENT = 64 };

static PyObject *ResourceExhausted, *block_handler;

static void *data_of(PyObject *array) { return PyArray_DATA((PyArrayObject *)array); }

// The elements of a NumPy scalar or a row-major ndarray that fits the leaf; else NULL.
static void *matching_data(PyObject *object, const Leaf *leaf) {
  // Every scalar of NumPy's own holds its value at the same place.
  if (Py_TYPE(object) == leaf->scalar_type) return &((PyByteScalarObject *)object)->obval;
  if (!PyArray_CheckExact(object)) return NULL;
  PyArrayObject *array = (PyArrayObject *)object;
  int flags = leaf->may_be_unaligned ? NPY_ARRAY_C_CONTIGUOUS : NPY_ARRAY_CARRAY_RO;
  if (!PyArray_CHKFLAGS(array, flags) || PyArray_NDIM(array) != leaf->rank) return NULL;
  for (int axis = 0; axis < leaf->rank; axis++)
    if (PyArray_DIM(array, axis) != leaf->dims[axis]) return NULL;
  PyObject *dtype = (PyObject *)PyArray_DESCR(array);
  return PyObject_RichCompareBool(dtype, (PyObject *)leaf->dtype, Py_EQ) == 1 ? data_of(object)
                                                                              : NULL;
}

// An array that owns a block. It is given its handler directly: NumPy's way, through a context
// variable, would cost more than all the rest of a call.
static PyObject *new_array(const Leaf *leaf) {
  void *block = hlox_blocks.allocator.malloc(NULL, leaf->bytes);
  if (!block)
    return PyErr_Format(ResourceExhausted,
                        "out of memory for a result or the workspace, of %zd bytes", leaf->bytes);
  Py_IncRef((PyObject *)leaf->dtype);
  PyObject *array = PyArray_NewFromDescr(&PyArray_Type, leaf->dtype, leaf->rank, leaf->dims, NULL,
                                         block, NPY_ARRAY_CARRAY, NULL);
  if (!array) {
    hlox_blocks.allocator.free(NULL, block, leaf->bytes);
    return NULL;
  }
  PyArray_ENABLEFLAGS((PyArrayObject *)array, NPY_ARRAY_OWNDATA);
  ((PyArrayObject_fields *)array)->mem_handler = block_handler;
  Py_IncRef(block_handler);
  return array;
}

// NULL if the list is empty.
static PyObject *take_idle(PyObject *list) {
  Py_ssize_t idle = PyList_Size(list);
  if (!idle) return NULL;
  PyObject *last = PyList_GetItem(list, idle - 1);
  Py_IncRef(last);
  PyList_SetSlice(list, idle - 1, idle, NULL);
  return last;
}

static PyObject *take_workspace(const Table *table) {
  PyObject *idle = take_idle(table->workspaces);
  return idle ? idle : new_array(&table->leaves[table->argument_count + table->result_count]);
}

// It starts as zeros, because stray denormals in the padding would slow the arithmetic.
static PyObject *take_staging(const Table *table) {
  PyObject *block = take_idle(table->stagings);
  npy_intp bytes = table->staging_bytes + STAGING_ALIGNMENT;
  if (block || (block = PyArray_ZEROS(1, &bytes, NPY_UINT8, 0))) return block;
  return PyErr_Format(ResourceExhausted, "out of memory for bounded arguments, of %zd bytes", bytes);
}

// Returns false with an exception set.
static bool run(const Table *table, void **buffers) {
  PyObject *workspace = take_workspace(table);
  if (!workspace) return false;
  void *memory = data_of(workspace);
  PyThreadState *thread = table->releases_gil ? PyEval_SaveThread() : NULL;
  hlox_float_mode callers = hlox_enter_float_mode(table->flushes_denormals);
  hlox_run this = {.overwrites_arguments = table->has_donors};
  int32_t status = table->main(buffers, memory, &this.context);
  hlox_set_float_mode(callers);
  if (thread) PyEval_RestoreThread(thread);
  bool is_kept = PyList_Append(table->workspaces, workspace) == 0;
  Py_DecRef(workspace);
  if (status == HLOX_OK) return is_kept;
  PyObject *error = this.context.error;  // With no frame of XLA's, every error is Python's.
  PyErr_Restore(PyObject_Type(error), error, PyException_GetTraceback(error));
  return false;
}

typedef struct {
  uintptr_t start, end;
  int64_t slot;
} Span;

static int by_start(const void *first, const void *second) {
  uintptr_t a = ((const Span *)first)->start, b = ((const Span *)second)->start;
  return (a > b) - (a < b);
}

// Tells for each argument whether it shares a byte with another.
static void find_overlaps(const Table *table, void **buffers, bool *overlaps) {
  int64_t count = 0;
  Span spans[table->argument_count];
  for (int64_t slot = 0; slot < table->argument_count; slot++) {
    uintptr_t start = (uintptr_t)buffers[slot], end = start + table->leaves[slot].bytes;
    if (end > start) spans[count++] = (Span){start, end, slot};
    overlaps[slot] = false;
  }
  qsort(spans, count, sizeof *spans, by_start);
  for (int64_t next = 1, longest = 0; next < count; next++) {
    if (spans[next].start < spans[longest].end)
      overlaps[spans[next].slot] = overlaps[spans[longest].slot] = true;
    if (spans[next].end > spans[longest].end) longest = next;
  }
}

// A result that starts out with its donor's elements: the donor itself if that may be written.
static PyObject *taken_over(const Leaf *leaf, PyObject *donor, const void *data, bool overlaps) {
  if (overlaps || !PyArray_CheckExact(donor) || !PyArray_ISWRITEABLE((PyArrayObject *)donor)) {
    PyObject *copy = new_array(leaf);
    if (copy) memcpy(data_of(copy), data, leaf->bytes);
    return copy;
  }
  if (!matching_data(donor, leaf)) {
    PyArray_Dims dims = {(npy_intp *)leaf->dims, leaf->rank};
    return PyArray_Newshape((PyArrayObject *)donor, &dims, NPY_CORDER);
  }
  Py_IncRef(donor);
  return donor;
}

// Fills the tuple with the results' arrays, and their buffers with their elements.
static bool make_results(const Table *table, PyObject *arguments, PyObject *results,
                         void **buffers) {
  bool overlaps[table->argument_count + 1];
  if (table->has_donors) find_overlaps(table, buffers, overlaps);
  for (int64_t index = 0; index < table->result_count; index++) {
    int64_t slot = table->argument_count + index;
    const Leaf *leaf = &table->leaves[slot];
    int64_t donor = leaf->donor;
    PyObject *result = donor < 0 ? new_array(leaf)
                                 : taken_over(leaf, PyTuple_GetItem(arguments, donor),
                                              buffers[donor], overlaps[donor]);
    if (!result) return false;
    buffers[slot] = data_of(result);
    if (donor >= 0) buffers[donor] = buffers[slot];
    PyTuple_SetItem(results, index, result);
  }
  return true;
}

static bool take_arguments(const Table *table, PyObject *arguments, void **buffers) {
  if (PyTuple_Size(arguments) != table->argument_count) return false;
  for (int64_t slot = 0; slot < table->argument_count; slot++)
    if (!(buffers[slot] = matching_data(PyTuple_GetItem(arguments, slot), &table->leaves[slot])))
      return false;
  return true;
}

static int64_t hidden_sizes(const Table *table, const Leaf *leaf) {
  return table->hides_sizes ? __builtin_popcountll(leaf->dynamic_axes) : 0;
}

// An ndarray with any strides that fits the leaf's bounds.
static bool can_be_staged(PyObject *object, const Leaf *leaf) {
  if (!leaf->dynamic_axes || !PyArray_CheckExact(object)) return false;
  PyArrayObject *array = (PyArrayObject *)object;
  return PyArray_NDIM(array) == leaf->rank && fits_bounds(array, leaf->dims, leaf->dynamic_axes) &&
         PyObject_RichCompareBool((PyObject *)PyArray_DESCR(array), (PyObject *)leaf->dtype,
                                  Py_EQ) == 1;
}

// As `take_arguments`. It takes a staging block once it needs one, and may set an exception.
static bool take_bounded_arguments(const Table *table, PyObject *arguments, void **buffers,
                                   int32_t *sizes, PyObject **staging) {
  int64_t hidden = table->hides_sizes ? table->argument_size_count : 0;
  if (PyTuple_Size(arguments) != table->argument_count - hidden) return false;
  for (int64_t slot = 0, number = 0; slot < table->argument_count; slot++) {
    const Leaf *leaf = &table->leaves[slot];
    PyObject *argument = PyTuple_GetItem(arguments, number++);
    if (!(buffers[slot] = matching_data(argument, leaf))) {
      if (!can_be_staged(argument, leaf)) return false;
      if (!*staging && !(*staging = take_staging(table))) return false;
      char *block = __builtin_align_up((char *)data_of(*staging), STAGING_ALIGNMENT);
      buffers[slot] = block + leaf->staging_offset;
      copy_to_bounds((PyArrayObject *)argument, leaf->dims, buffers[slot], leaf->bytes);
    }
    for (int axis = 0; table->hides_sizes && axis < leaf->rank; axis++)
      if (leaf->dynamic_axes >> axis & 1) {
        *sizes = PyArray_DIM((PyArrayObject *)argument, axis);
        buffers[++slot] = sizes++;
      }
  }
  return true;
}

// Runs the program, and gives the tuple of its results, cut to their sizes if those are hidden.
static PyObject *bounded_results(const Table *table, void **buffers) {
  const Leaf *leaves = table->leaves + table->argument_count;
  void **own = buffers + table->argument_count;
  int32_t sizes[table->result_count + 1];
  int64_t count = table->result_count - (table->hides_sizes ? table->result_size_count : 0);
  PyObject *results = PyTuple_New(count);
  bool is_ok = results;
  for (int64_t slot = 0, number = 0; is_ok && number < count; slot++, number++) {
    PyObject *result = new_array(&leaves[slot]);
    if (!(is_ok = result)) break;
    PyTuple_SetItem(results, number, result);
    own[slot] = data_of(result);
    for (int64_t left = hidden_sizes(table, &leaves[slot]); left--;) {
      slot++;
      own[slot] = &sizes[slot];
    }
  }
  is_ok = is_ok && run(table, buffers);
  for (int64_t slot = 0, number = 0; is_ok && number < count; slot++, number++) {
    if (!hidden_sizes(table, &leaves[slot])) continue;
    PyArrayObject *whole = (PyArrayObject *)PyTuple_GetItem(results, number);
    PyObject *view = live_part(whole, leaves[slot].dynamic_axes, &sizes[slot + 1]);
    if ((is_ok = view)) PyTuple_SetItem(results, number, view);
    slot += hidden_sizes(table, &leaves[slot]);
  }
  if (is_ok) return results;
  Py_DecRef(results);
  return NULL;
}

static PyObject *call_bounded(const Table *table, PyObject *arguments) {
  void *buffers[table->argument_count + table->result_count];
  int32_t sizes[table->argument_size_count + 1];
  PyObject *staging = NULL, *answer = NULL;
  bool is_taken = take_bounded_arguments(table, arguments, buffers, sizes, &staging);
  PyObject *results = is_taken ? bounded_results(table, buffers) : NULL;
  if (staging && !PyErr_Occurred()) PyList_Append(table->stagings, staging);
  Py_DecRef(staging);
  if (!PyErr_Occurred()) {
    if (!is_taken) return PyObject_Call(table->fallback, arguments, NULL);
    answer = table->returns_tuple ? results : PyTuple_GetItem(results, 0);
    Py_IncRef(answer);
  }
  Py_DecRef(results);
  return answer;
}

static PyObject *call(PyObject *self, PyObject *arguments, PyObject *keywords) {
  const Table *table = PyLong_AsVoidPtr(PyTuple_GetItem(self, 0));
  if (table->argument_size_count + table->result_size_count && !table->has_donors && !keywords)
    return call_bounded(table, arguments);
  void *buffers[table->argument_count + table->result_count + 1];  // C has no empty arrays.
  if (keywords || !take_arguments(table, arguments, buffers))
    return PyObject_Call(table->fallback, arguments, keywords);
  PyObject *results = PyTuple_New(table->result_count), *answer = NULL;
  if (results && make_results(table, arguments, results, buffers) && run(table, buffers)) {
    answer = table->returns_tuple ? results : PyTuple_GetItem(results, 0);
    Py_IncRef(answer);
  }
  Py_DecRef(results);
  return answer;
}

PyMethodDef hlox_method = {"__call__", (PyCFunction)(void *)call, METH_VARARGS | METH_KEYWORDS, NULL};

// Comes before any call. It leaves an exception set if it fails.
void hlox_initialize(PyObject *resource_exhausted) {
  ResourceExhausted = resource_exhausted;
  if (_import_array() == 0 && !block_handler)
    block_handler = PyCapsule_New(&hlox_blocks, "mem_handler", NULL);
}
