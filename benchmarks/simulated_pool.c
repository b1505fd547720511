// Stands in for a program's thread pool and its clock. See many_cores.py.
//
// A launch runs its tasks one by one, and times each. The clock then moves on by what they would
// take on the simulated cores, if each task went to the core that is free first.

#include <math.h>
#include <stdint.h>
#include <time.h>

typedef void Task(void *context, int64_t index, int64_t worker);

// With no cores, launches go to the real pool and the clock stands still.
int64_t cores;
void (*real_pool)(Task *, void *, int64_t, int64_t);
// In nanoseconds: a launch, for each doubling of its threads, and a reading of the real clock.
double launch_cost, reading_cost;

static double behind;

double simulated_now(void) {
  struct timespec time;
  clock_gettime(CLOCK_MONOTONIC, &time);
  behind += reading_cost;
  return time.tv_sec * 1e9 + time.tv_nsec - behind;
}

double measure_reading(int64_t readings) {
  reading_cost = 0;
  double start = simulated_now();
  for (int64_t n = 1; n < readings; n++) simulated_now();
  return (simulated_now() - start) / readings;
}

int simulated_clock(int, struct timespec *time) {
  *time = (struct timespec){0, cores ? simulated_now() : 0};
  return 0;
}

void simulated_pool(Task *task, void *context, int64_t count, int64_t threads) {
  if (!cores) return real_pool(task, context, count, threads);
  int64_t all = cores, workers = fmin(fmin(threads, count), cores);
  double busy[workers], start = simulated_now(), longest = 0;
  for (int64_t n = 0; n < workers; n++) busy[n] = 0;
  cores /= workers;  // What a launch inside a task gets.
  for (int64_t index = 0; index < count; index++) {
    int64_t worker = 0;
    for (int64_t n = 1; n < workers; n++)
      if (busy[n] < busy[worker]) worker = n;
    double before = simulated_now();
    task(context, index, 0);
    longest = fmax(longest, busy[worker] += simulated_now() - before);
  }
  cores = all;
  double late = simulated_now() - (start + longest + launch_cost * log2(workers));
  behind += late;
}
