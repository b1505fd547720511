// The thread pool, which parallel kernels call.
#pragma once

#include <stdint.h>

enum { HLOX_MAX_THREADS = 256 };

typedef void hlox_task(void *context, int64_t index, int64_t worker);

// Runs `task` for each index below `count`, on up to `threads` threads. The caller is worker 0, and
// runs index 0. Any number of jobs can run at once, and a task can start one.
void hlox_parallel(hlox_task *task, void *context, int64_t count, int64_t threads);

// Lets jobs have at least so many threads between them. Otherwise they share those of the widest.
void hlox_pool_widen(int64_t threads);

// Caps the threads of every later job, and of all together.
void hlox_pool_set_limit(int64_t threads);

// For the child of a fork, which has none of the threads and may have caught a job halfway.
void hlox_pool_forget(void);

// Ends the threads before their code is unmapped. Later calls run inline.
void hlox_pool_stop(void);
