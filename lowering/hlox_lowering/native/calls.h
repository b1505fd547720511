// Calls out of compiled code, and how a run ends early.
#pragma once

#include <stdint.h>

// What `hlox_main` returns, and then what `error` holds.
enum {
  HLOX_OK = 0,
  HLOX_PYTHON_ERROR = 1,  // An exception, which the caller now owns.
  HLOX_FFI_ERROR = 2,     // An XLA_FFI_Error, likewise.
  HLOX_CALL_FAILED = 3,   // A target's message. Only exports give this.
};

// The state of one run. The caller of `hlox_main` zeroes it, and sets `ffi_frame` if it has one.
typedef struct {
  const void *ffi_frame;
  void *error;
  int64_t next_poll, interrupts_before;
} hlox_context;

typedef int32_t hlox_main_function(void **buffers, void *workspace, hlox_context *context);

// A program names its call sites as the symbols hlox_site_0 and so on, so its code holds no
// address. It calls `run` with the operands' buffers and then the results'.
typedef struct hlox_site hlox_site;
typedef int32_t hlox_runner(hlox_context *, const hlox_site *, void **buffers, int64_t threads);
struct hlox_site {
  hlox_runner *run;
  void *target;
  const void *data;  // What it holds is for `run` to say.
  int64_t size;      // Of `data`.
  int64_t operands, results, returns_tuple;
};

// Calls a C function, with `data` as its opaque text.
hlox_runner hlox_call_c;

// Fails, with `data` as the message.
hlox_runner hlox_call_fail;

// Calls a LAPACK routine on each matrix of a batch.
hlox_runner hlox_call_lapack;

// Loops call this every few milliseconds. Any status but HLOX_OK ends the run.
int32_t hlox_poll(hlox_context *context);
