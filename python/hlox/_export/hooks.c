// When a library is loaded, its pool is fitted to the process's CPUs and readied for a fork.
// When it is unloaded, the threads end.

#include <pthread.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>

#include "library.h"
#include "pool.h"

// Leaves alone the numbers that the file does not start with.
static void read_numbers(const char *path, long *first, long *second) {
  FILE *file = fopen(path, "re");
  if (!file) return;
  (void)!fscanf(file, "%ld %ld", first, second);
  fclose(file);
}

// A container sees its own cgroup at the top. No quota is spelled `max` or -1.
static long cpu_quota(void) {
  long quota = 0, period = 0, unused;
  read_numbers("/sys/fs/cgroup/cpu/cpu.cfs_quota_us", &quota, &unused);
  read_numbers("/sys/fs/cgroup/cpu/cpu.cfs_period_us", &period, &unused);
  read_numbers("/sys/fs/cgroup/cpu.max", &quota, &period);
  return quota > 0 && period > 0 ? (quota - 1) / period + 1 : HLOX_MAX_THREADS;
}

static int default_threads(void) {
  const char *variable = getenv("HLOX_NUM_THREADS");
  if (variable && atoi(variable) > 0) return atoi(variable);
  cpu_set_t mask;
  long cpus = sched_getaffinity(0, sizeof mask, &mask) ? HLOX_MAX_THREADS : CPU_COUNT(&mask);
  long quota = cpu_quota();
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
