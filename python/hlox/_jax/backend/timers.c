// The two ways to time a program. Its code counts each kernel's time and calls at the start of its
// workspace.

#include <Python.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "entry.h"

int32_t hlox_add_to_totals(Entry *entry, void **buffers, void *workspace, hlox_context *context) {
  int64_t *counters = workspace, count = 2 * entry->kernel_count;
  if (count) memset(counters, 0, count * sizeof *counters);
  int64_t start = hlox_nanoseconds(CLOCK_MONOTONIC);
  int32_t status = entry->main(buffers, workspace, context);
  entry->totals[0] += hlox_nanoseconds(CLOCK_MONOTONIC) - start;
  entry->totals[1] += 1;
  for (int64_t i = 0; i < count; i++) entry->totals[2 + i] += counters[i];
  return status;
}

// Read by traces.py.
typedef struct Call {
  struct Call *earlier;
  Entry *entry;
  int64_t thread, start, end;
  int64_t counters[];
} Call;

// As many as the profiler's viewer shows.
enum { MOST_EVENTS = 1'000'000 };
static _Atomic(Call *) latest;
static _Atomic int64_t events;

int32_t hlox_add_to_trace(Entry *entry, void **buffers, void *workspace, hlox_context *context) {
  int64_t bytes = 2 * entry->kernel_count * sizeof(int64_t);
  if (bytes) memset(workspace, 0, bytes);
  int64_t start = hlox_nanoseconds(CLOCK_REALTIME);
  int32_t status = entry->main(buffers, workspace, context);
  int64_t end = hlox_nanoseconds(CLOCK_REALTIME);
  Call *call = (events += 1 + entry->kernel_count) > MOST_EVENTS ? NULL : malloc(sizeof *call + bytes);
  if (!call) return status;
  *call = (Call){latest, entry, syscall(SYS_gettid), start, end};
  if (bytes) memcpy(call->counters, workspace, bytes);
  while (!atomic_compare_exchange_weak(&latest, &call->earlier, call)) continue;
  return status;
}

// The caller frees each.
Call *hlox_take_calls(void) {
  events = 0;
  return atomic_exchange(&latest, NULL);
}
