// The calls out of compiled code that involve Python: its functions, its exceptions, its signals.

#include <Python.h>
#include <signal.h>
#include <stdatomic.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "float_mode.h"
#include "runs.h"

// Polling takes the GIL, which another thread may keep for 5 ms.
enum { POLL_NANOSECONDS = 100'000'000 };
// While JAX waits for a result, it looks for signals more often than this.
enum { JAX_SIGNAL_NANOSECONDS = 300'000'000 };
// A launcher passes on the Ctrl-C that the terminal has sent us too. A finger is slower than this.
enum { SAME_INTERRUPT_NANOSECONDS = 50'000'000 };
// After Ctrl-C, a run on XLA's thread has at least this long to finish.
enum { GRACE_NANOSECONDS = 2'000'000'000 };

static PyObject *Error;

// Moves the exception that is set into the context, since this thread's state may not last.
static int32_t take_exception(hlox_context *context) {
  context->error = hlox_take_exception();
  return HLOX_PYTHON_ERROR;
}

// The function is given copies, since it or a traceback may keep them after the run.
static PyObject *apply(const hlox_site *site, void **buffers, const int64_t *sizes) {
  PyObject *arguments = PyTuple_New(site->operands);
  for (int64_t n = 0; arguments && n < site->operands; n++) {
    PyObject *copy = PyByteArray_FromStringAndSize(buffers[n], sizes[n]);
    if (!copy) {
      Py_DecRef(arguments);
      return NULL;
    }
    PyTuple_SetItem(arguments, n, copy);
  }
  PyObject *results = arguments ? PyObject_CallObject(site->target, arguments) : NULL;
  Py_DecRef(arguments);
  return results;
}

// The target gives a list of the results' bytes, and `data` has the size of each buffer.
int32_t hlox_call_python(hlox_context *context, const hlox_site *site, void **buffers, int64_t) {
  const int64_t *sizes = site->data;
  PyGILState_STATE gil = PyGILState_Ensure();
  hlox_float_mode ours = hlox_enter_float_mode(false);
  PyObject *results = apply(site, buffers, sizes);
  for (int64_t n = 0; !PyErr_Occurred() && n < site->results; n++) {
    Py_buffer view;
    if (PyObject_GetBuffer(PyList_GetItem(results, n), &view, PyBUF_SIMPLE)) break;
    memcpy(buffers[site->operands + n], view.buf, sizes[site->operands + n]);
    PyBuffer_Release(&view);
  }
  int32_t status = PyErr_Occurred() ? take_exception(context) : HLOX_OK;
  Py_DecRef(results);
  hlox_set_float_mode(ours);
  PyGILState_Release(gil);
  return status;
}

// Ends the run with an hlox.Error.
static int32_t fail(hlox_context *context, const char *format, const char *first, const char *then) {
  PyGILState_STATE gil = PyGILState_Ensure();
  PyErr_Format(Error, format, first, then);
  int32_t status = take_exception(context);
  PyGILState_Release(gil);
  return status;
}

// The target's name follows the opaque text and its terminator.
int32_t hlox_call_c_or_raise(hlox_context *context, const hlox_site *site, void **buffers,
                             int64_t threads) {
  if (hlox_call_c(context, site, buffers, threads) == HLOX_OK) return HLOX_OK;
  const char *name = (const char *)site->data + site->size + 1;
  return fail(context, "%s failed: %s", name, context->error);
}

int32_t hlox_call_raise(hlox_context *context, const hlox_site *site, void **, int64_t) {
  return fail(context, "%s", site->data, NULL);
}

// Only Python's main thread is told of signals, and only by running their handlers. For runs that
// cannot have that, a handler in front of Python's counts the interrupts.
static _Atomic int64_t interrupts = 1, last_interrupt;
static struct sigaction pythons;

static void count_interrupt(int number) {
  int64_t now = hlox_nanoseconds(CLOCK_MONOTONIC);
  if (now - last_interrupt > SAME_INTERRUPT_NANOSECONDS) {
    last_interrupt = now;
    interrupts++;
  }
  pythons.sa_handler(number);
}

static void watch_interrupts(void) {
  static atomic_flag is_busy;
  if (atomic_flag_test_and_set(&is_busy)) return;
  struct sigaction now;
  sigaction(SIGINT, NULL, &now);
  bool is_plain = now.sa_handler != SIG_DFL && now.sa_handler != SIG_IGN;
  // Any other handler that came after ours may call ours, so ours must not call it.
  bool is_pythons = !pythons.sa_handler || pythons.sa_handler == now.sa_handler;
  if (is_plain && is_pythons && !(now.sa_flags & SA_SIGINFO)) {
    pythons = now;
    now.sa_handler = count_interrupt;
    sigaction(SIGINT, &now, NULL);
  }
  atomic_flag_clear(&is_busy);
}

static int64_t interrupts_during(hlox_run *run) {
  watch_interrupts();
  if (!run->context.interrupts_before) run->context.interrupts_before = interrupts;
  return interrupts - run->context.interrupts_before;
}

static PyObject *ask_if_interrupts_raise;

// Whether Ctrl-C raises KeyboardInterrupt. A program's own handler may want the work to go on.
static bool interrupts_raise(void) {
  PyGILState_STATE gil = PyGILState_Ensure();
  PyObject *answer = PyObject_CallFunctionObjArgs(ask_if_interrupts_raise, NULL);
  bool is_usual = answer == Py_True;
  Py_DecRef(answer);
  PyErr_Clear();
  PyGILState_Release(gil);
  return is_usual;
}

// The script already holds this run's results, perhaps in place of its state. So after one Ctrl-C,
// a run ends only if it takes far longer than it ever has, and never if it holds donated arrays.
static int32_t poll_from_xla(hlox_run *run, int64_t now) {
  if (!Py_IsInitialized()) return HLOX_CANCELLED;  // Even the handlers of `atexit` are done.
  int64_t count = interrupts_during(run);
  if (count && !run->deadline) {
    if (!interrupts_raise()) {
      run->context.interrupts_before += count;
      return HLOX_OK;
    }
    run->deadline = now + GRACE_NANOSECONDS + 2 * run->longest_earlier_run;
  }
  if (count < 2 && (!count || run->overwrites_arguments || now < run->deadline)) return HLOX_OK;
  // A thread that waits for the result then raises its own interrupt, and not this run's failure.
  nanosleep(&(struct timespec){.tv_nsec = JAX_SIGNAL_NANOSECONDS}, NULL);
  return HLOX_CANCELLED;
}

int32_t hlox_poll(hlox_context *context) {
  hlox_run *run = (hlox_run *)context;
  int64_t now = hlox_nanoseconds(CLOCK_MONOTONIC_COARSE), due = context->next_poll;
  if (now < due) return HLOX_OK;
  context->next_poll = now + POLL_NANOSECONDS;
  if (!due) run->first_poll = now;
  if (syscall(SYS_gettid) != getpid()) return context->ffi_frame ? poll_from_xla(run, now) : HLOX_OK;
  // A handler that saves the arguments must not find them half updated. JAX has deleted them.
  if (run->overwrites_arguments && !context->ffi_frame && interrupts_during(run) < 2) return HLOX_OK;
  if (!due) return HLOX_OK;  // The first poll only starts the clock.
  PyGILState_STATE gil = PyGILState_Ensure();
  bool has_raised = PyErr_CheckSignals();
  if (has_raised) take_exception(context);
  PyGILState_Release(gil);
  return has_raised ? HLOX_SIGNAL_ERROR : HLOX_OK;
}

void hlox_initialize_callouts(PyObject *error, PyObject *ask) {
  Error = error;
  ask_if_interrupts_raise = ask;
}
