// When a library is loaded, its pool is fitted to the process's CPUs and readied for a fork.
// When it is unloaded, the threads end.

#include <pthread.h>
#include <sched.h>

#include "pool.h"

static void on_load(void) {
  pthread_atfork(NULL, NULL, hlox_pool_forget);
  cpu_set_t cpus;
  if (sched_getaffinity(0, sizeof cpus, &cpus) == 0) hlox_pool_set_limit(CPU_COUNT(&cpus));
}

// LLVM's C API would put constructors in the obsolete .ctors, which some linkers ignore.
[[gnu::used, gnu::section(".init_array")]] static void (*const load_hook)(void) = on_load;
[[gnu::used, gnu::section(".fini_array")]] static void (*const unload_hook)(void) = hlox_pool_stop;
