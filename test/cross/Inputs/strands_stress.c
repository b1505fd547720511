// Drives strands.c for ThreadSanitizer. Strands and polls use plain memory.

#include <pthread.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

#include "calls.h"
#include "pool.h"

enum { CALLERS = 3, ROUNDS = 200, MAX_COUNT = 12, MAX_THREADS = 6, TRIPS = 20, INTERRUPTED = -1 };

int32_t hlox_poll_strand(void *strands);
int32_t hlox_call_strands(typeof(hlox_parallel) *parallel, hlox_task *strand, void **pointers,
                          int64_t count, int64_t threads, void **context,
                          _Atomic int64_t *brief_runs);

typedef struct {
  hlox_context context;
  pthread_t caller;
  // The poll that is interrupted, if any. The last strand then runs until it hears of that.
  int count, polls, last_poll, trips[MAX_COUNT];
} Run;

static _Atomic long runs_by_others;

int32_t hlox_poll(hlox_context *context) {
  Run *run = (Run *)context;
  if (!pthread_equal(pthread_self(), run->caller)) abort();
  return ++run->polls == run->last_poll ? INTERRUPTED : HLOX_OK;
}

static void strand(void *argument, int64_t number, int64_t worker) {
  void **pointers = argument;
  Run *run = pointers[0];
  int is_endless = run->last_poll && number == run->count - 1;
  runs_by_others += !pthread_equal(pthread_self(), run->caller);
  while ((is_endless || run->trips[number] < TRIPS) && hlox_poll_strand(pointers[1]) == HLOX_OK) {
    run->trips[number]++;
    if (run->trips[number] % 10 == 0) sched_yield();
#ifdef RACE
    run->polls += number < 0;
#endif
  }
}

static void *call(void *seed) {
  static _Atomic int64_t brief_runs;  // All callers run the same program.
  unsigned state = (unsigned)(uintptr_t)seed;
  for (int round = 1; round <= ROUNDS; round++) {
    Run run = {.caller = pthread_self(), .count = 2 + rand_r(&state) % (MAX_COUNT - 1)};
    run.last_poll = round % 5 ? 0 : 1 + rand_r(&state) % (3 * TRIPS);
    void *pointers[] = {&run, &run.context};
    int32_t status = hlox_call_strands(hlox_parallel, strand, pointers, run.count,
                                       2 + rand_r(&state) % (MAX_THREADS - 1), &pointers[1],
                                       &brief_runs);
    if (status != (run.last_poll ? INTERRUPTED : HLOX_OK)) abort();
    for (int number = 0; number < run.count; number++)
      if (run.trips[number] != TRIPS && !run.last_poll) abort();
  }
  return NULL;
}

int main(void) {
  pthread_t callers[CALLERS];
  hlox_pool_widen(2 * MAX_THREADS);
  for (uintptr_t n = 0; n < CALLERS; n++) pthread_create(&callers[n], NULL, call, (void *)n);
  for (int n = 0; n < CALLERS; n++) pthread_join(callers[n], NULL);
  hlox_pool_stop();
  printf("%ld\n", runs_by_others);
}
