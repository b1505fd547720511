// One run of a program in a Python process, and what lets a signal end it.
#pragma once

#include <Python.h>
#include <time.h>

#include "calls.h"

// Beside the statuses of calls.h.
enum {
  HLOX_SIGNAL_ERROR = -1,  // `error` is what a signal's handler raised, which the caller now owns.
  HLOX_CANCELLED = -2,     // Nobody waits for this run on XLA's thread any more.
};

// The caller sets the first three fields, and zeroes the rest. Times are in nanoseconds.
typedef struct {
  hlox_context context;
  // To stop it halfway would then lose the caller's data.
  bool overwrites_arguments;
  int64_t longest_earlier_run;
  // Both stay 0 in a run too short to poll.
  int64_t first_poll, deadline;
} hlox_run;

static inline int64_t hlox_nanoseconds(clockid_t clock) {
  struct timespec now;
  clock_gettime(clock, &now);
  return now.tv_sec * 1'000'000'000 + now.tv_nsec;
}

// The exception that is set, with its traceback. The caller owns it.
static inline PyObject *hlox_take_exception(void) {
  PyObject *type, *value, *traceback;
  PyErr_Fetch(&type, &value, &traceback);
  PyErr_NormalizeException(&type, &value, &traceback);
  if (traceback) PyException_SetTraceback(value, traceback);
  Py_DecRef(type);
  Py_DecRef(traceback);
  return value;
}
