// Drives the pool for ThreadSanitizer. The tasks use plain memory, so it sees any missing order.

#include <pthread.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

#include "pool.h"

// So many threads make a tree of three levels.
enum { CALLERS = 3, ROUNDS = 400, MAX_COUNT = 300, MAX_THREADS = 24, INNER_COUNT = 5 };

typedef struct {
  int round, cells[MAX_COUNT], runs_by_worker[MAX_THREADS];
} Context;

static void inner_task(void *cells, int64_t index, int64_t worker) { ((int *)cells)[index]++; }

static void task(void *pointer, int64_t index, int64_t worker) {
  Context *context = pointer;
  if (!index && worker) abort();
  if (index % 97 == 7) {
    int cells[INNER_COUNT] = {0};
    hlox_parallel(inner_task, cells, INNER_COUNT, 3);
    for (int n = 0; n < INNER_COUNT; n++)
      if (cells[n] != 1) abort();
  }
  if (index % 31 == 0) sched_yield();  // On few cores, others would otherwise seldom get a task.
  context->cells[index] += context->round;
  context->runs_by_worker[worker]++;
#ifdef RACE
  context->runs_by_worker[MAX_THREADS - 1] += index < 0;
#endif
}

static _Atomic long runs_by_others;

static void *call(void *seed) {
  unsigned state = (unsigned)(uintptr_t)seed;
  for (int round = 1; round <= ROUNDS; round++) {
    Context context = {.round = round};
    int count = rand_r(&state) % MAX_COUNT, runs = 0;
    hlox_parallel(task, &context, count, 1 + rand_r(&state) % MAX_THREADS);
    for (int index = 0; index < MAX_COUNT; index++)
      if (context.cells[index] != (index < count ? round : 0)) abort();
    for (int worker = 0; worker < MAX_THREADS; worker++) runs += context.runs_by_worker[worker];
    if (runs != count) abort();
    runs_by_others += count - context.runs_by_worker[0];
    if (round % 50 == 0) nanosleep(&(struct timespec){0, 2000000}, NULL);  // Workers fall asleep.
    if (round % 100 == 0) hlox_pool_set_limit(2 + rand_r(&state) % (3 * MAX_THREADS));
  }
  return NULL;
}

int main(void) {
  pthread_t callers[CALLERS];
  hlox_pool_widen(2 * MAX_THREADS);
  for (uintptr_t n = 0; n < CALLERS; n++) pthread_create(&callers[n], NULL, call, (void *)n);
  for (int n = 0; n < CALLERS; n++) pthread_join(callers[n], NULL);
  hlox_pool_stop();
  printf("%ld\n", (long)runs_by_others);
}
