// A compiled program, as handler.py describes it.
#pragma once

#include "../../_runtime/runs.h"

typedef struct Entry Entry;
struct Entry {
  // One of these two is set last, once the program is compiled or has failed to.
  hlox_main_function *_Atomic main;
  const char *_Atomic failure;
  _Atomic bool is_interpreted;  // Until there is a `main`.
  int64_t workspace_bytes;
  const char *out_of_memory;  // What to say then.
  _Atomic int64_t longest_run;
  // While JAX's profiler traces, the entry to run in this one's place.
  Entry *_Atomic traced;
  // If it is not null, it calls `main`, which counts this many kernels.
  int32_t (*timer)(Entry *, void **buffers, void *workspace, hlox_context *);
  int64_t kernel_count;
  // For HLOX_PROFILE: the time and calls of the program, then those of each kernel.
  _Atomic int64_t *totals;
  bool flushes_denormals, holds_donated;
};
