// Between arrays of their run-time sizes and the same arrays laid out at their bounds.
#pragma once

#include <numpy/arrayobject.h>
#include <stdbool.h>
#include <string.h>

// `dynamic_axes` has a bit for each axis that may be shorter than its bound.
static bool fits_bounds(PyArrayObject *array, const npy_intp *bounds, uint64_t dynamic_axes) {
  for (int axis = 0; axis < PyArray_NDIM(array); axis++) {
    npy_intp size = PyArray_DIM(array, axis);
    if (dynamic_axes >> axis & 1 ? size > bounds[axis] : size != bounds[axis]) return false;
  }
  return true;
}

// Copies the axes from `axis` on, into a row-major block of `bytes`. No axis is empty.
static void copy_live(PyArrayObject *array, const npy_intp *bounds, int axis, const char *source,
                      char *target, int64_t bytes) {
  int64_t step = bytes / bounds[axis], expected = step;
  npy_intp size = PyArray_DIM(array, axis), stride = PyArray_STRIDE(array, axis);
  bool is_dense = true;
  for (int inner = axis + 1; inner < PyArray_NDIM(array); inner++) {
    expected /= bounds[inner];
    is_dense &= PyArray_DIM(array, inner) == bounds[inner] &&
                (bounds[inner] == 1 || PyArray_STRIDE(array, inner) == expected);
  }
  if (is_dense && stride == step) {
    memcpy(target, source, size * step);
    return;
  }
  for (npy_intp index = 0; index < size; index++, source += stride, target += step)
    if (is_dense)
      memcpy(target, source, step);
    else
      copy_live(array, bounds, axis + 1, source, target, step);
}

static void copy_to_bounds(PyArrayObject *array, const npy_intp *bounds, void *target,
                           int64_t bytes) {
  for (int axis = 0; axis < PyArray_NDIM(array); axis++)
    if (!PyArray_DIM(array, axis)) return;
  copy_live(array, bounds, 0, PyArray_DATA(array), target, bytes);
}

// A view of the part within `sizes`, of which there is one for each dynamic axis.
static PyObject *live_part(PyArrayObject *array, uint64_t dynamic_axes, const int32_t *sizes) {
  npy_intp dims[NPY_MAXDIMS];
  for (int axis = 0; axis < PyArray_NDIM(array); axis++) {
    npy_intp bound = PyArray_DIM(array, axis), size = dynamic_axes >> axis & 1 ? *sizes++ : bound;
    dims[axis] = size < 0 ? 0 : size > bound ? bound : size;
  }
  Py_IncRef((PyObject *)PyArray_DESCR(array));
  PyObject *view =
      PyArray_NewFromDescr(&PyArray_Type, PyArray_DESCR(array), PyArray_NDIM(array), dims,
                           PyArray_STRIDES(array), PyArray_DATA(array), NPY_ARRAY_WRITEABLE, NULL);
  if (!view) return NULL;
  Py_IncRef((PyObject *)array);
  if (PyArray_SetBaseObject((PyArrayObject *)view, (PyObject *)array) == 0) return view;
  Py_DecRef(view);
  return NULL;
}
