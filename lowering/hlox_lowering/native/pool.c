// The thread pool behind `hlox_parallel`.
//
// A job hires a team: a range of workers that no other job has. Its members have ranks, the caller
// being 0, and each has a contiguous share of the indices. A member takes indices from the front of
// its own share, then from the back of a few others'.
//
// The ranks form a tree, down which the shares are dealt and up which finished tasks are counted.
// So starting, stealing and joining each take about the logarithm of the team's size.
//
// The caller needs nobody. While it waits it visits every share, and whoever first takes from a
// share deals those below it. So a worker may be asleep, descheduled or never started.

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
  // Stores to several shares overlap, but each child that sleeps costs its parent a system call.
  CHILDREN = 4,
  HOME_BITS = 7,
  INDEX_BITS = 23,
  MAX_INDICES = (1 << INDEX_BITS) - 1,
  UNDEALT_BIT = 2 * INDEX_BITS,
  TEAM_SHIFT = UNDEALT_BIT + 1,
};

typedef struct {
  hlox_task *task;
  void *context;
  int64_t base, count;  // The indices that a team has been given.
  hlox_float_mode float_mode;
} Job;

// The number of its first worker in 8 bits, and above them how many members it has.
typedef uint32_t Team;

typedef struct {
  // What is left, in one word that is claimed by compare-and-swap: from the lowest bit, the next
  // index, the end, whether the children's shares are still to be dealt, and the team.
  alignas(APART) _Atomic uint64_t left;
  // Read only after a claim, which keeps the job from finishing.
  Job job;
  // The tasks in the children's shares, and the children that wait for children of their own.
  alignas(APART) _Atomic int64_t unfinished;
} Share;

typedef struct {
  alignas(APART) atomic_bool asleep;
  bool is_started;
  pthread_t thread;
  sem_t alarm;
} Worker;

static struct {
  Worker workers[HLOX_MAX_THREADS];
  // A caller's share has the number of its team's first worker.
  Share shares[HLOX_MAX_THREADS], callers_shares[HLOX_MAX_THREADS];
  alignas(APART) atomic_bool stopping;
  // The threads that the running jobs would like, all together.
  alignas(APART) _Atomic int64_t demand;
  // Guards the rest.
  atomic_bool is_locked;
  // The teams at work, in the order of their workers.
  uint32_t team_count;
  Team teams[HLOX_MAX_THREADS];
  // By a hash of the caller, where its last team began. Those workers have its arrays cached.
  uint8_t homes[1 << HOME_BITS];
} pool;

static _Atomic int64_t thread_limit = HLOX_MAX_THREADS, pool_size = 1;

static int64_t smaller(int64_t a, int64_t b) { return a < b ? a : b; }
static uint64_t next_of(uint64_t left) { return left & MAX_INDICES; }
static uint64_t end_of(uint64_t left) { return left >> INDEX_BITS & MAX_INDICES; }
static bool is_open(uint64_t left) { return next_of(left) < end_of(left); }
static Team team_from(uint32_t first, uint32_t members) { return first | members << 8; }
static uint32_t first_of(Team team) { return team & 255; }
static uint32_t members_of(Team team) { return team >> 8; }
static uint32_t worker_of(Team team, uint32_t rank) { return first_of(team) + rank - 1; }
static uint32_t parent_of(uint32_t rank) { return rank ? (rank - 1) / CHILDREN : 0; }
static uint32_t first_child_of(uint32_t rank) { return CHILDREN * rank + 1; }

static Share *share_of(Team team, uint32_t rank) {
  return rank ? &pool.shares[worker_of(team, rank)] : &pool.callers_shares[first_of(team)];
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

static void *serve(void *number);

static void wake(uint32_t number) {
  Worker *worker = &pool.workers[number];
  if (!worker->is_started) {
    sem_init(&worker->alarm, 0, 0);
    // The thread inherits a full mask, so signals go to the program's own threads.
    sigset_t all, before;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &before);
    worker->is_started = !pthread_create(&worker->thread, NULL, serve, (void *)(uintptr_t)number);
    pthread_sigmask(SIG_SETMASK, &before, NULL);
  } else if (atomic_load(&worker->asleep)) {
    atomic_store(&worker->asleep, false);
    sem_post(&worker->alarm);
  }
}

// The word of a whole share. Even ranks come before odd ones, and so on within each half. So rank 1
// starts in the middle and rank 2 at a quarter, in a team of any size, and finds its data cached.
static uint64_t whole_share(Team team, uint32_t rank, uint64_t count) {
  uint32_t members = members_of(team), place = 0;
  for (uint32_t bits = rank, among = members; bits; bits /= 2) {
    uint32_t evens = (among + 1) / 2;
    place += bits % 2 * evens;
    among = bits % 2 ? among - evens : evens;
  }
  uint64_t next = (uint32_t)(count * place) / members;
  uint64_t end = (uint32_t)(count * (place + 1)) / members;
  uint64_t is_undealt = rank && first_child_of(rank) < members;
  return next | end << INDEX_BITS | is_undealt << UNDEALT_BIT | (uint64_t)team << TEAM_SHIFT;
}

static void give(Share *share, const Job *job, uint64_t left) {
  share->job = *job;
  atomic_store_explicit(&share->left, left, memory_order_release);
}

// A count may fall before it is raised. Back at zero, it is one thing less for the parent.
static void add_unfinished(Team team, uint32_t rank, int64_t amount) {
  for (;; rank = parent_of(rank), amount = -1) {
    _Atomic int64_t *unfinished = &share_of(team, rank)->unfinished;
    int64_t left = atomic_fetch_add_explicit(unfinished, amount, memory_order_acq_rel) + amount;
    if (left || !rank) return;
  }
}

// Gives a member's children their shares, and wakes them. Returns what it has to wait for.
static int64_t deal(Team team, uint32_t parent, const Job *job) {
  uint32_t first = first_child_of(parent), count = smaller(CHILDREN, members_of(team) - first);
  int64_t unfinished = 0;
  for (uint32_t rank = first; rank < first + count; rank++) {
    uint64_t left = whole_share(team, rank, job->count);
    give(share_of(team, rank), job, left);
    unfinished += end_of(left) - next_of(left) + (left >> UNDEALT_BIT & 1);
  }
  if (!parent) {  // The caller's first task is its own, and the others count as its children's do.
    uint64_t left = whole_share(team, 0, job->count) + 1;
    give(share_of(team, 0), job, left);
    unfinished += end_of(left) - next_of(left);
  }
  // Either a child sees its share, or we see that it sleeps.
  atomic_thread_fence(memory_order_seq_cst);
  for (uint32_t rank = first; rank < first + count; rank++) wake(worker_of(team, rank));
  return unfinished;
}

// A worker that is late may find another job here. If the team is the same, so is its rank.
// The caller keeps to itself what it would take from its own count, and this returns that.
static int64_t drain(Team team, uint32_t me, uint32_t owner) {
  Share *share = share_of(team, owner);
  int64_t ran = 0;
  uint64_t left;
  while (is_open(left = atomic_load_explicit(&share->left, memory_order_relaxed)) &&
         left >> TEAM_SHIFT == team) {
    uint64_t rest = (me == owner ? left + 1 : left - (1 << INDEX_BITS)) & ~(1ull << UNDEALT_BIT);
    if (!atomic_compare_exchange_weak_explicit(&share->left, &left, rest, memory_order_acquire,
                                               memory_order_relaxed))
      continue;
    const Job *job = &share->job;
    if (left >> UNDEALT_BIT & 1) add_unfinished(team, owner, deal(team, owner, job));
    if (me && !ran) hlox_set_float_mode(job->float_mode);
    job->task(job->context, job->base + (me == owner ? next_of(left) : end_of(rest)), me);
    ran++;
  }
  if (!me && !parent_of(owner)) return ran;
  if (ran) add_unfinished(team, parent_of(owner), -ran);
  return 0;
}

// Empties a worker's share, then those 1, 2, 3, 5, 8, 12... ranks on. So each share has about
// as many helpers as it has tasks.
static void work(Team team, uint32_t me) {
  uint32_t members = members_of(team);
  drain(team, me, me);
  for (uint32_t away = 1; away < members; away += (away + 1) / 2)
    drain(team, me, me + away < members ? me + away : me + away - members);
}

// Spins on a worker's share for a while. Returns the team of the job that came, or 0.
static Team await_job(const Share *share) {
  int64_t since = nanoseconds();
  for (uint64_t turn = 1;; turn++) {
    uint64_t left = atomic_load_explicit(&share->left, memory_order_relaxed);
    if (is_open(left)) return left >> TEAM_SHIFT;
    spin(turn);
    if (turn % TURNS_PER_CLOCK_READ == 0 && nanoseconds() - since > SPIN_NANOSECONDS) return 0;
  }
}

static void *serve(void *argument) {
  uint32_t number = (uintptr_t)argument;
  Worker *self = &pool.workers[number];
  const Share *share = &pool.shares[number];
  for (;;) {
    for (Team team; (team = await_job(share));) work(team, number + 1 - first_of(team));
    atomic_store(&self->asleep, true);
    if (atomic_load(&pool.stopping)) return NULL;
    if (!is_open(atomic_load(&share->left))) sem_wait(&self->alarm);
    atomic_store_explicit(&self->asleep, false, memory_order_relaxed);
  }
}

// The caller only reads its count, which just goes on falling, so that the line moves less often.
static void run(Team team, const Job *job) {
  const _Atomic int64_t *unfinished = &share_of(team, 0)->unfinished;
  int64_t when_done = atomic_load_explicit(unfinished, memory_order_relaxed);
  when_done -= deal(team, 0, job);
  job->task(job->context, job->base, 0);
  for (uint32_t turn = 0; atomic_load_explicit(unfinished, memory_order_acquire) != when_done;
       turn++) {
    when_done += drain(team, 0, turn % members_of(team));
    if (turn >= members_of(team)) spin(turn);
  }
}

static void lock(void) {
  for (uint64_t turn = 1; atomic_exchange_explicit(&pool.is_locked, true, memory_order_acquire);)
    while (atomic_load_explicit(&pool.is_locked, memory_order_relaxed)) spin(turn++);
}

static void unlock(void) { atomic_store_explicit(&pool.is_locked, false, memory_order_release); }

// Up to `wanted` idle workers of the first `all`: this caller's last ones, or the most in a row.
static Team hire(int64_t wanted, int64_t all) {
  uint64_t hash = (uintptr_t)pthread_self() * 0x9E3779B97F4A7C15;  // 2^64 over the golden ratio.
  uint8_t *home = &pool.homes[hash >> (64 - HOME_BITS)];
  lock();
  int64_t first = 0, hired = 0, place = 0;
  for (int64_t n = 0; n <= pool.team_count && !pool.stopping; n++) {
    int64_t start = n ? worker_of(pool.teams[n - 1], members_of(pool.teams[n - 1])) : 0;
    int64_t end = smaller(n < pool.team_count ? first_of(pool.teams[n]) : all, all);
    bool is_home = start <= *home && *home + wanted <= end;
    if (is_home || smaller(end - start, wanted) > hired)
      first = is_home ? *home : start, hired = smaller(end - start, wanted), place = n;
  }
  Team team = team_from(first, hired + 1);
  if (hired) {
    for (int64_t n = pool.team_count++; n > place; n--) pool.teams[n] = pool.teams[n - 1];
    pool.teams[place] = team;
    if (*home != first) *home = first;
  }
  unlock();
  return team;
}

static void dismiss(Team team) {
  lock();
  uint32_t n = 0;
  while (pool.teams[n] != team) n++;
  for (pool.team_count--; n < pool.team_count; n++) pool.teams[n] = pool.teams[n + 1];
  unlock();
}

void hlox_parallel(hlox_task *task, void *context, int64_t count, int64_t threads) {
  int64_t limit = atomic_load_explicit(&thread_limit, memory_order_relaxed);
  int64_t wanted = smaller(smaller(threads, limit), count);
  if (wanted < 2) {
    for (int64_t index = 0; index < count; index++) task(context, index, 0);
    return;
  }
  hlox_pool_widen(wanted);
  int64_t size = smaller(atomic_load_explicit(&pool_size, memory_order_relaxed), limit);
  atomic_fetch_add_explicit(&pool.demand, wanted, memory_order_relaxed);
  for (Job job = {task, context, 0, 0, hlox_get_float_mode()}; job.base < count;
       job.base += job.count) {
    // Jobs that want more than there is get it in proportion.
    int64_t demand = atomic_load_explicit(&pool.demand, memory_order_relaxed);
    int64_t fair = demand <= size ? wanted : (wanted * size + demand - 1) / demand;
    fair = smaller(fair, count - job.base);
    Team team = fair > 1 ? hire(fair - 1, size - 1) : team_from(0, 1);
    // A team that is far too small does a task each, and then asks again.
    int64_t members = members_of(team);
    bool is_enough = members > 1 && 2 * members > fair;
    job.count = is_enough ? smaller(count - job.base, MAX_INDICES) : members;
    if (members > 1) {
      run(team, &job);
      dismiss(team);
    } else {
      task(context, job.base, 0);
    }
  }
  atomic_fetch_sub_explicit(&pool.demand, wanted, memory_order_relaxed);
}

void hlox_pool_widen(int64_t threads) {
  int64_t size = atomic_load_explicit(&pool_size, memory_order_relaxed);
  while (size < threads && !atomic_compare_exchange_weak(&pool_size, &size, threads)) continue;
}

void hlox_pool_set_limit(int64_t threads) {
  atomic_store_explicit(&thread_limit, smaller(threads, HLOX_MAX_THREADS), memory_order_relaxed);
}

void hlox_pool_forget(void) { memset(&pool, 0, sizeof pool); }

void hlox_pool_stop(void) {
  lock();
  // If a team is at work, the process is exiting during a call.
  bool stops = !pool.team_count && !atomic_exchange(&pool.stopping, true);
  unlock();
  for (Worker *worker = pool.workers; stops && worker < pool.workers + HLOX_MAX_THREADS; worker++) {
    if (!worker->is_started) continue;
    sem_post(&worker->alarm);
    pthread_join(worker->thread, NULL);
  }
}
