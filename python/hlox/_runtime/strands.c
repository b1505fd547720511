// Runs loops side by side so that a signal can still end them. Only the caller's thread can poll,
// so it goes on doing that while it waits, and the other threads ask it for the outcome.

#include <Python.h>
#include <pthread.h>
#include <sched.h>
#include <stdatomic.h>

#include "pool.h"
#include "runs.h"

enum {
  // A strand that ends sooner is not worth another thread, which may have to be woken.
  BRIEF_NANOSECONDS = 5'000,
  // After so many runs in a row without two longer strands, they run in turn until there are two.
  MOST_BRIEF_RUNS = 4,
  // A caller that has waited this long naps, each time for a small part of its wait so far.
  SPIN_NANOSECONDS = 2'000'000,
  WAIT_PER_NAP = 64,
  LONGEST_NAP_NANOSECONDS = 10'000'000,
};

typedef struct {
  hlox_context *context;
  pthread_t caller;
  hlox_task *strand;
  void **pointers;
  int64_t count;
  _Atomic int64_t next, finished, long_strands;
  _Atomic int32_t status;
} Strands;

int32_t hlox_poll_strand(Strands *all) {
  if (pthread_equal(pthread_self(), all->caller) && all->status == HLOX_OK)
    all->status = hlox_poll(all->context);
  return all->status;
}

static void await_others(Strands *all) {
  for (int64_t since = hlox_nanoseconds(CLOCK_MONOTONIC); all->finished < all->count;) {
    int64_t waited = hlox_nanoseconds(CLOCK_MONOTONIC) - since, nap = waited / WAIT_PER_NAP;
    if (waited < SPIN_NANOSECONDS) {
      sched_yield();
      continue;
    }
    nap = nap < LONGEST_NAP_NANOSECONDS ? nap : LONGEST_NAP_NANOSECONDS;
    nanosleep(&(struct timespec){.tv_nsec = nap}, NULL);
    hlox_poll_strand(all);
  }
}

// Each task takes strands until none is left, so the caller waits only for those that have begun.
static void take_strands(void *context, int64_t index, int64_t) {
  Strands *all = context;
  int64_t now = hlox_nanoseconds(CLOCK_MONOTONIC);
  for (int64_t number; (number = all->next++) < all->count; all->finished++) {
    int64_t start = now;
    if (all->status == HLOX_OK) all->strand(all->pointers, number, 0);
    now = hlox_nanoseconds(CLOCK_MONOTONIC);
    if (now - start > BRIEF_NANOSECONDS) all->long_strands++;
  }
  if (!index && all->finished < all->count) await_others(all);
}

// `context` is the place among `pointers` of what the strands poll with: so far, the run's context.
// `brief_runs` belongs to this place in the program.
int32_t hlox_call_strands(typeof(hlox_parallel) *parallel, hlox_task *strand, void **pointers,
                          int64_t count, int64_t threads, void **context,
                          _Atomic int64_t *brief_runs) {
  Strands all = {*context, pthread_self(), strand, pointers, count, 0, 0, 0, HLOX_OK};
  *context = &all;
  int64_t before = atomic_load_explicit(brief_runs, memory_order_relaxed);
  threads = before < MOST_BRIEF_RUNS ? threads : 1;
  parallel(take_strands, &all, threads, threads);
  atomic_store_explicit(brief_runs, all.long_strands < 2 ? before + 1 : 0, memory_order_relaxed);
  return all.status;
}
