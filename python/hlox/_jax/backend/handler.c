// The XLA FFI handler that runs a compiled program. One handler serves every program: when XLA
// loads a call of it, the call's `key` is looked up, and the entry found becomes the call's state.

#include <Python.h>
#include <linux/futex.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "entry.h"
#include "float_mode.h"
#include "xla/ffi/api/c_api.h"

// Lives as long as XLA's executable, and so outlives every call of it.
typedef struct State {
  Entry *entry;
  PyObject *owner;
  bool is_whole;  // Nothing else in the executable reads the results.
  struct State *next_dropped;
} State;

extern PyObject hlox_find_entry;      // key -> (owner, address of its Entry)
extern PyObject hlox_interpret;       // owner, address of the buffers -> None
extern PyObject hlox_describe_error;  // exception -> bytes
extern PyObject hlox_is_interruption;  // exception -> bool

// malloc maps a large block afresh each time, and its faults can take longer than the program.
static void ask_for_huge_pages(char *start, int64_t bytes) {
  enum { HUGE_PAGE = 2 << 20 };
  if (bytes < 2 * HUGE_PAGE) return;
  char *first = __builtin_align_up(start, HUGE_PAGE);
  madvise(first, __builtin_align_down(start + bytes, HUGE_PAGE) - first, MADV_HUGEPAGE);
}

// A result's size, or 0 for a rare type.
static int64_t bytes_of(const XLA_FFI_Buffer *buffer) {
#define TYPE(name) [XLA_FFI_DataType_##name]
  static const uint8_t sizes[] = {
      TYPE(PRED) = 1, TYPE(S8) = 1,   TYPE(U8) = 1,  TYPE(S16) = 2, TYPE(U16) = 2,
      TYPE(F16) = 2,  TYPE(BF16) = 2, TYPE(S32) = 4, TYPE(U32) = 4, TYPE(F32) = 4,
      TYPE(S64) = 8,  TYPE(U64) = 8,  TYPE(F64) = 8, TYPE(C64) = 8, TYPE(C128) = 16,
  };
  int64_t bytes = buffer->dtype < sizeof sizes ? sizes[buffer->dtype] : 0;
  for (int64_t axis = 0; axis < buffer->rank; axis++) bytes *= buffer->dims[axis];
  return bytes;
}

// Workspaces are shared by all programs, since thousands of those may be alive and few are running.
enum { ALIGNMENT = 64, SPARE_SLOTS = 64 };
typedef struct {
  int64_t capacity;
  _Alignas(ALIGNMENT) char bytes[];
} Workspace;
static _Atomic(Workspace *) spare[SPARE_SLOTS];

static Workspace *take_workspace(int64_t bytes) {
  Workspace *workspace = NULL;
  for (int i = 0; i < SPARE_SLOTS && !workspace; i++) workspace = atomic_exchange(&spare[i], NULL);
  if (workspace && workspace->capacity >= bytes) return workspace;
  free(workspace);
  int64_t capacity = (bytes + ALIGNMENT - 1) / ALIGNMENT * ALIGNMENT;
  workspace = aligned_alloc(ALIGNMENT, sizeof(Workspace) + capacity);
  if (!workspace) return NULL;
  workspace->capacity = capacity;
  ask_for_huge_pages(workspace->bytes, capacity);
  return workspace;
}

static void return_workspace(Workspace *workspace) {
  for (int i = 0; i < SPARE_SLOTS && workspace; i++)
    workspace = atomic_exchange(&spare[i], workspace);
  free(workspace);
}

static XLA_FFI_Error *failure(XLA_FFI_CallFrame *frame, XLA_FFI_Error_Code code, const char *text) {
  XLA_FFI_Error_Create_Args args = {XLA_FFI_Error_Create_Args_STRUCT_SIZE, NULL, text, code};
  return frame->api->XLA_FFI_Error_Create(&args);
}

static int raise_again(void *exception) {
  PyErr_Restore(PyObject_Type(exception), exception, PyException_GetTraceback(exception));
  return -1;
}

static bool is_interruption(int32_t status, PyObject *exception) {
  if (status == HLOX_SIGNAL_ERROR) return true;
  if (syscall(SYS_gettid) != getpid()) return false;  // Handlers run on the main thread.
  PyObject *answer = PyObject_CallFunctionObjArgs(&hlox_is_interruption, exception, NULL);
  PyErr_Clear();
  Py_DecRef(answer);
  return answer == Py_True;
}

// Takes over the reference to the exception. The GIL is held.
static XLA_FFI_Error *python_failure(XLA_FFI_CallFrame *frame, State *state, int32_t status,
                                     PyObject *exception) {
  // XLA can only raise errors of its own, so Python is told to raise a signal's when JAX returns.
  // That drops the results unread, and an error of XLA's would only hide it.
  if (is_interruption(status, exception) && !Py_AddPendingCall(raise_again, exception))
    return state->is_whole ? NULL : failure(frame, XLA_FFI_Error_Code_CANCELLED, "interrupted");
  PyObject *text = PyObject_CallFunctionObjArgs(&hlox_describe_error, exception, NULL);
  PyErr_Clear();
  XLA_FFI_Error *error = failure(
      frame, XLA_FFI_Error_Code_INTERNAL, text ? PyBytes_AsString(text) : "a callback failed");
  Py_DecRef(text);
  Py_DecRef(exception);
  return error;
}

static _Atomic(State *) dropped;
static atomic_bool release_is_pending;

// Lets go of the programs whose executables XLA has destroyed. The GIL is held.
int hlox_release_dropped(void *) {
  release_is_pending = false;
  for (State *state = atomic_exchange(&dropped, NULL), *next; state; state = next) {
    for (int i = 0; i < SPARE_SLOTS && state->entry->workspace_bytes; i++) {
      Workspace *workspace = atomic_exchange(&spare[i], NULL);
      if (!workspace) continue;
      if (workspace->capacity < state->entry->workspace_bytes + ALIGNMENT) free(workspace);
      else free(atomic_exchange(&spare[i], workspace));
    }
    next = state->next_dropped;
    Py_DecRef(state->owner);
    free(state);
  }
  return 0;
}

// XLA may call this on any thread and under its own locks, where waiting for the GIL could hang.
static void drop(void *pointer) {
  State *state = pointer;
  state->next_dropped = dropped;
  while (!atomic_compare_exchange_weak(&dropped, &state->next_dropped, state)) continue;
  if (Py_IsInitialized() && !atomic_exchange(&release_is_pending, true))
    Py_AddPendingCall(hlox_release_dropped, NULL);
}

XLA_FFI_TypeId hlox_state_id;
XLA_FFI_TypeInfo hlox_state_info = {XLA_FFI_TypeInfo_STRUCT_SIZE, NULL, drop};

static XLA_FFI_Error *instantiate(XLA_FFI_CallFrame *frame) {
  if (frame->attrs.size < 1 || frame->attrs.types[0] != XLA_FFI_AttrType_STRING)
    return failure(frame, XLA_FFI_Error_Code_INVALID_ARGUMENT, "a call of hlox needs a key");
  XLA_FFI_ByteSpan *key = frame->attrs.attrs[0];
  State *state = calloc(1, sizeof(State));
  if (!state) return failure(frame, XLA_FFI_Error_Code_RESOURCE_EXHAUSTED, "out of memory");
  state->is_whole = frame->attrs.size > 1;  // The attribute `whole` follows `key`.

  PyGILState_STATE gil = PyGILState_Ensure();
  PyObject *name = PyBytes_FromStringAndSize(key->ptr, key->len);
  PyObject *found = name ? PyObject_CallFunctionObjArgs(&hlox_find_entry, name, NULL) : NULL;
  if (found) state->entry = PyLong_AsVoidPtr(PyTuple_GetItem(found, 1));
  state->owner = found;
  Py_DecRef(name);
  PyErr_Clear();
  PyGILState_Release(gil);
  if (!found) {
    free(state);
    return failure(frame, XLA_FFI_Error_Code_NOT_FOUND,
                   "this executable calls code of hlox's that this process does not have; "
                   "store it with jax.experimental.serialize_executable, or compile it again");
  }
  XLA_FFI_State_Set_Args args = {XLA_FFI_State_Set_Args_STRUCT_SIZE, NULL, frame->ctx,
                                 XLA_FFI_ExecutionStage_INSTANTIATE, &hlox_state_id, state};
  return frame->api->XLA_FFI_State_Set(&args);
}

// Tokens order the call within XLA's program, and have no buffer in ours.
static void **collect(void **buffers, void **xla_buffers, int64_t count) {
  for (int64_t i = 0; i < count; i++) {
    XLA_FFI_Buffer *buffer = xla_buffers[i];
    if (buffer->dtype != XLA_FFI_DataType_TOKEN) *buffers++ = buffer->data;
  }
  return buffers;
}

// Programs may still be compiling when they are called.
static _Atomic int32_t announcements;
static _Atomic int64_t gates_opened, gates_reached;

void hlox_announce(void) {
  announcements++;
  syscall(SYS_futex, &announcements, FUTEX_WAKE_PRIVATE, INT32_MAX);
}

void hlox_open_gate(void) {
  gates_opened++;
  hlox_announce();
}

// Returns false if none can come any more. `seen` is from before the caller last looked.
static bool await_announcement(int32_t *seen) {
  struct timespec a_while = {.tv_nsec = 100'000'000};
  syscall(SYS_futex, &announcements, FUTEX_WAIT_PRIVATE, *seen, &a_while);
  *seen = announcements;
  return Py_IsInitialized();
}

static XLA_FFI_Error *interpret(XLA_FFI_CallFrame *frame, State *state, void **buffers) {
  if (!Py_IsInitialized()) return failure(frame, XLA_FFI_Error_Code_CANCELLED, "exiting");
  hlox_float_mode xlas = hlox_enter_float_mode(false);
  PyGILState_STATE gil = PyGILState_Ensure();
  PyObject *done = PyObject_CallFunction(&hlox_interpret, "On", state->owner, (Py_ssize_t)buffers);
  Py_DecRef(done);
  XLA_FFI_Error *error =
      done ? NULL : python_failure(frame, state, HLOX_PYTHON_ERROR, hlox_take_exception());
  PyGILState_Release(gil);
  hlox_set_float_mode(xlas);
  return error;
}

static XLA_FFI_Error *execute(XLA_FFI_CallFrame *frame) {
  XLA_FFI_State_Get_Args found = {XLA_FFI_State_Get_Args_STRUCT_SIZE, NULL, frame->ctx,
                                  XLA_FFI_ExecutionStage_INSTANTIATE, &hlox_state_id, NULL};
  XLA_FFI_Error *error = frame->api->XLA_FFI_State_Get(&found);
  if (error) return error;
  State *state = found.state;
  Entry *entry = state->entry;
  void *buffers[frame->args.size + frame->rets.size + 1];
  collect(collect(buffers, frame->args.args, frame->args.size), frame->rets.rets, frame->rets.size);
  for (int32_t seen = announcements; !entry->main;) {
    if (entry->is_interpreted) return interpret(frame, state, buffers);
    if (entry->failure) return failure(frame, XLA_FFI_Error_Code_INTERNAL, entry->failure);
    if (!await_announcement(&seen)) return failure(frame, XLA_FFI_Error_Code_CANCELLED, "exiting");
  }
  entry = entry->traced ?: entry;
  for (int64_t i = 0; i < frame->rets.size; i++) {
    XLA_FFI_Buffer *result = frame->rets.rets[i];
    ask_for_huge_pages(result->data, bytes_of(result));
  }

  Workspace *workspace = NULL;
  if (entry->workspace_bytes && !(workspace = take_workspace(entry->workspace_bytes)))
    return failure(frame, XLA_FFI_Error_Code_RESOURCE_EXHAUSTED, entry->out_of_memory);

  void *bytes = workspace ? workspace->bytes : NULL;
  hlox_run run = {
      .context.ffi_frame = frame,
      .overwrites_arguments = entry->holds_donated,
      .longest_earlier_run = entry->longest_run,
  };
  hlox_float_mode xlas = hlox_enter_float_mode(entry->flushes_denormals);
  int32_t status = entry->timer ? entry->timer(entry, buffers, bytes, &run.context)
                                : entry->main(buffers, bytes, &run.context);
  hlox_set_float_mode(xlas);
  return_workspace(workspace);
  if (status == HLOX_OK) {
    int64_t time = run.first_poll ? hlox_nanoseconds(CLOCK_MONOTONIC) - run.first_poll : 0;
    if (time > entry->longest_run) entry->longest_run = time;
    return NULL;
  }
  if (status == HLOX_FFI_ERROR) return run.context.error;
  if (status == HLOX_CANCELLED)
    return failure(frame, XLA_FFI_Error_Code_CANCELLED, "Ctrl-C stopped the call that computes this");
  PyGILState_STATE gil = PyGILState_Ensure();
  error = python_failure(frame, state, status, run.context.error);
  PyGILState_Release(gil);
  return error;
}

// XLA asks this of each handler as it is registered.
static bool answers_metadata(XLA_FFI_CallFrame *frame, XLA_FFI_TypeId state) {
  if (!frame->extension_start || frame->extension_start->type != XLA_FFI_Extension_Metadata)
    return false;
  XLA_FFI_Metadata *metadata = ((XLA_FFI_Metadata_Extension *)frame->extension_start)->metadata;
  metadata->api_version = (XLA_FFI_Api_Version){XLA_FFI_Api_Version_STRUCT_SIZE, NULL,
                                                XLA_FFI_API_MAJOR, XLA_FFI_API_MINOR};
  metadata->traits = 0;
  metadata->state_type_id = state;
  return true;
}

XLA_FFI_Error *hlox_handler(XLA_FFI_CallFrame *frame) {
  if (answers_metadata(frame, hlox_state_id)) return NULL;
  return frame->stage == XLA_FFI_ExecutionStage_INSTANTIATE ? instantiate(frame) : execute(frame);
}

XLA_FFI_Error *hlox_sink(XLA_FFI_CallFrame *frame) {
  answers_metadata(frame, (XLA_FFI_TypeId){});
  return NULL;
}

XLA_FFI_Error *hlox_gate(XLA_FFI_CallFrame *frame) {
  if (answers_metadata(frame, (XLA_FFI_TypeId){})) return NULL;
  int64_t number = ++gates_reached;
  for (int32_t seen = announcements; gates_opened < number && await_announcement(&seen);) continue;
  return NULL;
}
