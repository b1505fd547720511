// Calls any LAPACK routine over a batch, from a table of its arguments, which sites.py writes.

#include <pthread.h>

#include "calls.h"
#include "pool.h"

enum { MOST_ARGUMENTS = 18, CONSTANT = -1 };
// Up to here, OpenBLAS's threads cost more than they give: 10% to 60% on two Zen 3 cores.
enum { LARGEST_SERIAL_BYTES = 2 << 20 };
// Matrices take unequal times to converge, so a batch has more parts than threads.
enum { PARTS_PER_THREAD = 8 };

typedef struct {
  int64_t result;  // The buffer that it points into, or CONSTANT.
  int64_t per_matrix, per_worker;  // Steps in bytes.
  int64_t value;  // Little-endian, so it also reads as an int or a char.
} Argument;

typedef struct {
  int64_t matrices, matrix_bytes, workers, count;
  Argument arguments[];
} Table;

typedef struct {
  const hlox_site *site;
  char **results;
  int64_t parts;
} Job;

// Both of our ABIs let a function be given more arguments than it takes.
#define SIX void *, void *, void *, void *, void *, void *
typedef void Routine(SIX, SIX, SIX);

static void run_part(void *context, int64_t part, int64_t worker) {
  const Job *job = context;
  const Table *table = job->site->data;
  // After its arguments, Fortran passes the length of each text, which is 1.
  void *a[MOST_ARGUMENTS];
  for (int n = 0; n < MOST_ARGUMENTS; n++) a[n] = (void *)1;
  int64_t end = table->matrices * (part + 1) / job->parts;
  for (int64_t matrix = table->matrices * part / job->parts; matrix < end; matrix++) {
    for (int n = 0; n < table->count; n++) {
      const Argument *x = &table->arguments[n];
      a[n] = x->result == CONSTANT
                 ? (void *)&x->value
                 : job->results[x->result] + matrix * x->per_matrix + worker * x->per_worker;
    }
    ((Routine *)job->site->target)(a[0], a[1], a[2], a[3], a[4], a[5], a[6], a[7], a[8], a[9],
                                   a[10], a[11], a[12], a[13], a[14], a[15], a[16], a[17]);
  }
}

// OpenBLAS has one count of threads for the process. We lower it only while calls of ours run.
static int (*get_threads)(void);
static void (*set_threads)(int);
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static int running, usual_threads;

static void enter(int64_t threads) {
  pthread_mutex_lock(&lock);
  if (!running++) usual_threads = get_threads();
  if (threads < get_threads()) set_threads(threads);
  pthread_mutex_unlock(&lock);
}

static void leave(void) {
  pthread_mutex_lock(&lock);
  if (!--running && get_threads() != usual_threads) set_threads(usual_threads);
  pthread_mutex_unlock(&lock);
}

static void forget_other_threads(void) {
  lock = (pthread_mutex_t)PTHREAD_MUTEX_INITIALIZER;
  running = 0;
}

// Says how to limit the library's threads. Returns what the child of a fork must call.
void *hlox_lapack_limit_by(int (*get)(void), void (*set)(int)) {
  get_threads = get;
  set_threads = set;
  return forget_other_threads;
}

int32_t hlox_call_lapack(hlox_context *, const hlox_site *site, void **buffers, int64_t threads) {
  const Table *table = site->data;
  int64_t workers = threads < table->workers ? threads : table->workers;
  int64_t parts = workers * PARTS_PER_THREAD;
  if (parts > table->matrices) parts = table->matrices;
  Job job = {site, (char **)buffers + site->operands, parts};
  bool is_serial = table->workers > 1 || table->matrix_bytes <= LARGEST_SERIAL_BYTES;
  if (set_threads) enter(is_serial ? 1 : threads);
  hlox_parallel(run_part, &job, parts, workers);
  if (set_threads) leave();
  return HLOX_OK;
}
