// The thread pool, which parallel kernels call.
#pragma once

#include <stdint.h>

enum { HLOX_MAX_THREADS = 256 };

typedef void hlox_task(void *context, int64_t index, int64_t worker);

// Runs `task` for each index below `count`, on up to `threads` threads, the caller's among them.
void hlox_parallel(hlox_task *task, void *context, int64_t count, int64_t threads);

// Caps the threads of every later job.
void hlox_pool_set_limit(int64_t threads);

// For the child of a fork, which has none of the threads and may have caught a job halfway.
void hlox_pool_forget(void);

// Ends the threads before their code is unmapped. The pool stays busy, so later calls run inline.
void hlox_pool_stop(void);
