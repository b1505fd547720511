// What every function of an exported library does around its program.

#include <stdlib.h>
#include <string.h>

#include "float_mode.h"
#include "library.h"
#include "pool.h"

enum { ALIGNMENT = 64 };

typedef struct {
  int64_t slot, bound;
} Size;

// A result that the program leaves in an argument's memory.
typedef struct {
  int64_t result, argument;
} Alias;

typedef struct {
  hlox_main_function *main;
  int64_t workspace_bytes;
  int64_t argument_count;
  const int64_t *argument_bytes;
  int64_t size_count;
  const Size *sizes;
  int64_t alias_count;
  const Alias *aliases;
} Entry;

const char *hlox_mapped_weights;
int hlox_default_threads = 1;
static _Atomic int chosen_threads = 1;

// Keeps the message of a call that failed, in a library that makes calls.
void hlox_keep_failure(const char *message);

// The answer is kept, since CPUID takes microseconds in a virtual machine.
static bool cpu_is_enough(void) {
  static _Atomic bool is_known_enough;
  if (is_known_enough) return true;
  for (int64_t n = 0; n < hlox_library.requirement_count; n++)
    if (!hlox_cpu_has(&hlox_library.requirements[n])) return false;
  return is_known_enough = true;
}

static bool sizes_fit(const Entry *entry, void **buffers) {
  for (const Size *size = entry->sizes; size < entry->sizes + entry->size_count; size++)
    if (*(uint32_t *)buffers[size->slot] > size->bound) return false;
  return true;
}

// Whether updating a result in place would change this argument, and it is not the one to update.
static bool is_in_the_way(const Entry *entry, void **buffers, int64_t slot) {
  uintptr_t start = (uintptr_t)buffers[slot], end = start + entry->argument_bytes[slot];
  for (const Alias *alias = entry->aliases; alias < entry->aliases + entry->alias_count; alias++) {
    uintptr_t result = (uintptr_t)buffers[alias->result];
    bool overlaps = start < result + entry->argument_bytes[alias->argument] && result < end;
    if (overlaps && start < end && !(alias->argument == slot && start == result)) return true;
  }
  return false;
}

// Copies the arguments that are in the way, if there is a place for them. Returns their bytes.
static size_t set_aside(const Entry *entry, void **buffers, char *place) {
  size_t total = 0;
  for (int64_t slot = 0; entry->alias_count && slot < entry->argument_count; slot++) {
    if (!is_in_the_way(entry, buffers, slot)) continue;
    if (place) buffers[slot] = memcpy(place + total, buffers[slot], entry->argument_bytes[slot]);
    total += __builtin_align_up(entry->argument_bytes[slot], ALIGNMENT);
  }
  return total;
}

// The program updates its arguments, so it is given the results in their place.
static void move_into_results(const Entry *entry, void **buffers) {
  for (const Alias *alias = entry->aliases; alias < entry->aliases + entry->alias_count; alias++) {
    void *result = buffers[alias->result], **argument = &buffers[alias->argument];
    if (*argument != result)
      *argument = memcpy(result, *argument, entry->argument_bytes[alias->argument]);
  }
}

int hlox_run(const Entry *entry, void **buffers, char *workspace) {
  if (!cpu_is_enough()) return WRONG_CPU;
  if (hlox_library.weights_header && !hlox_mapped_weights) return NO_WEIGHTS;
  if (!sizes_fit(entry, buffers)) return BAD_SIZE;

  size_t aside = set_aside(entry, buffers, NULL);
  size_t needed = aside + (workspace ? 0 : entry->workspace_bytes);
  char *memory = needed ? malloc(needed + ALIGNMENT) : NULL;
  if (needed && !memory) return NO_MEMORY;
  char *aligned = __builtin_align_up(memory, ALIGNMENT);
  if (aside) set_aside(entry, buffers, aligned);
  workspace = workspace ? __builtin_align_up(workspace, ALIGNMENT) : aligned + aside;
  move_into_results(entry, buffers);

  hlox_context context = {0};
  hlox_float_mode callers = hlox_enter_float_mode(hlox_library.flushes_denormals);
  int status = entry->main(buffers, workspace, &context);
  hlox_set_float_mode(callers);
  if (status != HLOX_OK) hlox_keep_failure(context.error);
  if (memory) free(memory);
  return status;
}

int hlox_set_threads(int count) {
  if (count < 0) return BAD_SIZE;
  if (!count) count = hlox_default_threads;
  if (count > hlox_library.max_threads) count = hlox_library.max_threads;
  hlox_pool_set_limit(chosen_threads = count);
  return HLOX_OK;
}

int hlox_threads(void) { return chosen_threads; }
