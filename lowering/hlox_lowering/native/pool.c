// The thread pool behind `hlox_parallel`.
//
// The caller is worker 0. It cuts the indices into one contiguous share per worker. A worker takes
// indices from the front of its own share, then from the back of the others'. So the caller needs
// nobody: if a worker is asleep, descheduled or lost in a fork, its share is taken from it.

#include "pool.h"

#include <pthread.h>
#include <sched.h>
#include <semaphore.h>
#include <signal.h>
#include <stdalign.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <string.h>
#include <time.h>

#include "float_mode.h"

enum {
  // Two cache lines, since CPUs fetch them in pairs.
  APART = 128,
  SPIN_NANOSECONDS = 300000,
  TURNS_PER_CLOCK_READ = 128,
  TURNS_PER_YIELD = 512,
  INDEX_BITS = 24,
  MAX_INDICES = (1 << INDEX_BITS) - 1,
};

typedef struct {
  hlox_task *task;
  void *context;
  int64_t base;  // What a share's indices count from.
  hlox_float_mode float_mode;
} Job;

typedef struct {
  // What is left, in one word that is claimed by compare-and-swap: from the lowest bit, the next
  // index, the end, and the number of workers in this job.
  alignas(APART) _Atomic uint64_t left;
  // Read only after a claim, which keeps the job from finishing.
  Job job;
} Share;

typedef struct {
  alignas(APART) atomic_bool asleep;
  pthread_t thread;
  sem_t alarm;
} Worker;

static struct {
  Share shares[HLOX_MAX_THREADS];
  Worker workers[HLOX_MAX_THREADS];
  alignas(APART) _Atomic uint64_t unfinished_tasks;
  alignas(APART) atomic_bool busy;
  alignas(APART) atomic_bool stopping;
  uint64_t started_threads;
} pool;

static _Atomic int64_t thread_limit = HLOX_MAX_THREADS;

static uint64_t next_of(uint64_t left) { return left & MAX_INDICES; }
static uint64_t end_of(uint64_t left) { return left >> INDEX_BITS & MAX_INDICES; }
static uint64_t workers_of(uint64_t left) { return left >> 2 * INDEX_BITS; }
static int64_t smaller(int64_t a, int64_t b) { return a < b ? a : b; }

// Whether indices are left, in a job that this worker belongs to.
static bool is_open(uint64_t left, uint64_t me) {
  return next_of(left) < end_of(left) && me < workers_of(left);
}

static int64_t nanoseconds(void) {
  struct timespec time;
  clock_gettime(CLOCK_MONOTONIC, &time);
  return time.tv_sec * 1000000000 + time.tv_nsec;
}

// One turn of a spin. A long one offers the core to whoever shares it, who may be the one awaited.
static void spin(uint64_t turn) {
#ifdef __x86_64__
  _mm_pause();
#else
  __isb(15);
#endif
  if (turn % TURNS_PER_YIELD == 0) sched_yield();
}

static void wake(uint64_t worker, uint64_t workers) {
  if (worker < workers && atomic_load(&pool.workers[worker].asleep)) {
    atomic_store(&pool.workers[worker].asleep, false);
    sem_post(&pool.workers[worker].alarm);
  }
}

static void drain(uint64_t me, uint64_t owner) {
  Share *share = &pool.shares[owner];
  uint64_t ran = 0, left;
  while (is_open(left = atomic_load_explicit(&share->left, memory_order_relaxed), me)) {
    uint64_t rest = me == owner ? left + 1 : left - (1 << INDEX_BITS);
    if (atomic_compare_exchange_weak_explicit(&share->left, &left, rest, memory_order_acquire,
                                              memory_order_relaxed)) {
      const Job *job = &share->job;
      if (me && !ran) hlox_set_float_mode(job->float_mode);
      job->task(job->context, job->base + (me == owner ? next_of(left) : end_of(rest)), me);
      ran++;
    }
  }
  if (ran) atomic_fetch_sub_explicit(&pool.unfinished_tasks, ran, memory_order_release);
}

// Wakes this worker's two children in a binary tree, then empties every share, its own first.
static void work(uint64_t me, uint64_t workers) {
  // Either a child sees its share, or we see that it sleeps.
  atomic_thread_fence(memory_order_seq_cst);
  wake(2 * me + 1, workers);
  wake(2 * me + 2, workers);
  uint64_t owner = me;
  do {
    drain(me, owner);
    owner = owner + 1 < workers ? owner + 1 : 0;
  } while (owner != me);
}

// Spins on this worker's share for a while. Returns the workers of the job that came, or 0.
static uint64_t await_job(uint64_t me) {
  int64_t since = nanoseconds();
  for (uint64_t turn = 1;; turn++) {
    uint64_t left = atomic_load_explicit(&pool.shares[me].left, memory_order_relaxed);
    if (is_open(left, me)) return workers_of(left);
    spin(turn);
    if (turn % TURNS_PER_CLOCK_READ == 0 && nanoseconds() - since > SPIN_NANOSECONDS) return 0;
  }
}

static void *serve(void *number) {
  uint64_t me = (uintptr_t)number;
  Worker *self = &pool.workers[me];
  for (;;) {
    for (uint64_t workers; (workers = await_job(me));) work(me, workers);
    atomic_store(&self->asleep, true);
    if (atomic_load(&pool.stopping)) return NULL;
    if (!is_open(atomic_load(&pool.shares[me].left), me)) sem_wait(&self->alarm);
    atomic_store_explicit(&self->asleep, false, memory_order_relaxed);
  }
}

// Starts the threads that are missing. Returns how many workers there are, up to `wanted`.
static uint64_t grow(uint64_t wanted) {
  for (uint64_t number; (number = pool.started_threads + 1) < wanted; pool.started_threads++) {
    Worker *worker = &pool.workers[number];
    sem_init(&worker->alarm, 0, 0);
    // The thread inherits a full mask, so signals go to the program's own threads.
    sigset_t all, before;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &before);
    int error = pthread_create(&worker->thread, NULL, serve, (void *)(uintptr_t)number);
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    if (error) return number;
  }
  return wanted;
}

// Hands out the shares, helps, and waits for the tasks that others have claimed.
static void run(Job job, uint64_t count, uint64_t workers) {
  atomic_store_explicit(&pool.unfinished_tasks, count, memory_order_relaxed);
  // Last first, so that a worker's children have their shares when it wakes them.
  for (uint64_t worker = workers, end = count; worker--;) {
    uint64_t first = count * worker / workers;
    uint64_t left = first | end << INDEX_BITS | workers << 2 * INDEX_BITS;
    pool.shares[worker].job = job;
    atomic_store_explicit(&pool.shares[worker].left, left, memory_order_release);
    end = first;
  }
  work(0, workers);
  for (uint64_t turn = 1; atomic_load_explicit(&pool.unfinished_tasks, memory_order_acquire);)
    spin(turn++);
}

void hlox_parallel(hlox_task *task, void *context, int64_t count, int64_t threads) {
  int64_t limit = atomic_load_explicit(&thread_limit, memory_order_relaxed);
  int64_t wanted = smaller(smaller(threads, limit), count);
  if (wanted < 2 || atomic_exchange_explicit(&pool.busy, true, memory_order_acquire)) {
    for (int64_t index = 0; index < count; index++) task(context, index, 0);
    return;
  }
  uint64_t workers = grow(wanted);
  Job job = {task, context, 0, hlox_get_float_mode()};
  for (; job.base < count; job.base += MAX_INDICES)
    run(job, smaller(count - job.base, MAX_INDICES), workers);
  atomic_store_explicit(&pool.busy, false, memory_order_release);
}

void hlox_pool_set_limit(int64_t threads) {
  atomic_store_explicit(&thread_limit, smaller(threads, HLOX_MAX_THREADS), memory_order_relaxed);
}

void hlox_pool_forget(void) { memset(&pool, 0, sizeof pool); }

void hlox_pool_stop(void) {
  // If it is busy, the process is exiting during a call.
  if (atomic_exchange_explicit(&pool.busy, true, memory_order_acquire)) return;
  atomic_store(&pool.stopping, true);
  for (uint64_t number = 1; number <= pool.started_threads; number++) {
    sem_post(&pool.workers[number].alarm);
    pthread_join(pool.workers[number].thread, NULL);
  }
}
