// When a library is loaded, its pool is fitted to the process's CPUs and readied for a fork.
// When it is unloaded, the threads end.

#include <pthread.h>
#include <sched.h>
#include <stdlib.h>

#include "library.h"
#include "pool.h"

// The kernel refuses a mask with fewer bits than it can have CPUs: at most 8,192 today.
enum { MOST_CPUS = 1 << 16 };

static int default_threads(void) {
  const char *variable = getenv("HLOX_NUM_THREADS");
  if (variable && atoi(variable) > 0) return atoi(variable);
  cpu_set_t mask[MOST_CPUS / CPU_SETSIZE];
  bool is_known = !sched_getaffinity(0, sizeof mask, mask);
  long cpus = is_known ? CPU_COUNT_S(sizeof mask, mask) : HLOX_MAX_THREADS;
  long quota = hlox_cpu_quota();
  return cpus < quota ? cpus : quota;
}

static void on_load(void) {
  pthread_atfork(NULL, NULL, hlox_pool_forget);
  hlox_default_threads = default_threads();
  hlox_set_threads(0);
}

// LLVM's C API would put constructors in the obsolete .ctors, which some linkers ignore. The number
// runs this one before the program's own, which may already call the library.
[[gnu::used, gnu::section(".init_array.101")]] static void (*const load_hook)(void) = on_load;
[[gnu::used, gnu::section(".fini_array")]] static void (*const unload_hook)(void) = hlox_pool_stop;
