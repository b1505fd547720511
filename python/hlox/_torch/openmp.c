// `hlox_parallel` on PyTorch's own OpenMP threads. With two pools, each would spin on the cores
// while the other works.

#include <stdalign.h>
#include <stdatomic.h>

#include "float_mode.h"
#include "pool.h"

// GCC's interface, which the other OpenMP libraries have too.
void GOMP_parallel(void (*work)(void *), void *data, unsigned threads, unsigned flags);
int omp_get_thread_num(void);
int omp_get_max_threads(void);

typedef struct {
  alignas(128) _Atomic int64_t next;  // Apart from the others by a pair of cache lines.
  int64_t end;
} Share;

typedef struct {
  hlox_task *task;
  void *context;
  hlox_float_mode float_mode;
  int64_t workers;
  Share *shares;
} Job;

// Empties this thread's share, and then a few others, as in pool.c. The caller visits them all, so
// it does not matter how many threads the team has.
static void work(void *data) {
  const Job *job = data;
  int64_t me = omp_get_thread_num();
  if (me >= job->workers) return;
  hlox_float_mode own = hlox_set_float_mode(job->float_mode);
  if (!me) job->task(job->context, 0, 0);
  for (int64_t away = 0; away < job->workers; away += me && away ? (away + 1) / 2 : 1) {
    Share *share = &job->shares[(me + away) % job->workers];
    for (int64_t index; atomic_load_explicit(&share->next, memory_order_relaxed) < share->end &&
                        (index = atomic_fetch_add(&share->next, 1)) < share->end;)
      job->task(job->context, index, me);
  }
  hlox_set_float_mode(own);
}

void hlox_openmp_parallel(hlox_task *task, void *context, int64_t count, int64_t threads) {
  int64_t workers = omp_get_max_threads();
  if (threads < workers) workers = threads;
  if (count < workers) workers = count;
  if (workers < 2) {
    for (int64_t index = 0; index < count; index++) task(context, index, 0);
    return;
  }
  Share shares[workers];
  for (int64_t worker = 0; worker < workers; worker++) {
    atomic_init(&shares[worker].next, worker ? count * worker / workers : 1);
    shares[worker].end = count * (worker + 1) / workers;
  }
  Job job = {task, context, hlox_get_float_mode(), workers, shares};
  // The whole team, always: GCC's library ends the threads that a smaller one leaves out.
  GOMP_parallel(work, &job, 0, 0);
}
