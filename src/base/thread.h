// Locks and parallel loops. With NOVAC_NO_THREADS, locks do nothing and loops run on the calling thread.
#ifndef NOVAC_BASE_THREAD_H
#define NOVAC_BASE_THREAD_H
#include "base/base.h"

#ifdef NOVAC_NO_THREADS
typedef struct {
    char unused;
} Lock;
#else
#include <pthread.h>
typedef struct {
    pthread_mutex_t mutex;
} Lock;
#endif

// A lock must not move once it is initialised. The thread that holds a recursive one may take it again.
void lock_init(Lock *lock);
void lock_init_recursive(Lock *lock);
void lock_acquire(Lock *lock);
void lock_release(Lock *lock);
void lock_destroy(Lock *lock);

typedef void ParallelTask(void *context, uint32_t worker, uint32_t item);

// Runs `task` for each item below `count`, starting them in order, and returns when all are done. `worker` is below
// `jobs`, and no two tasks run with the same one at once. Even with one job, tasks run on a stack that is large
// enough for any phase to recurse to the nesting limit; serial work gets one with a `count` of 1. A task that
// starts a loop takes part in it, so a whole command is quickest as one task.
void parallel_for(uint32_t jobs, uint32_t count, ParallelTask *task, void *context);

// How many threads the machine runs at once; at least 1.
uint32_t processor_count(void);

#endif
