// Locks and parallel loops on POSIX threads.
#define _DARWIN_C_SOURCE // for _SC_NPROCESSORS_ONLN
#include "base/thread.h"

#include <stdatomic.h>
#include <unistd.h>

#ifdef NOVAC_NO_THREADS

void lock_init(Lock *lock) { (void)lock; }
void lock_init_recursive(Lock *lock) { (void)lock; }
void lock_acquire(Lock *lock) { (void)lock; }
void lock_release(Lock *lock) { (void)lock; }
void lock_destroy(Lock *lock) { (void)lock; }
uint32_t processor_count(void) { return 1; }

void parallel_for(uint32_t jobs, uint32_t count, ParallelTask *task, void *context) {
    (void)jobs;
    for (uint32_t item = 0; item < count; item++) task(context, 0, item);
}

#else

// Address space, not memory: only the pages that a recursion reaches are ever touched.
#define WORKER_STACK_SIZE ((size_t)(sizeof(void *) > 4 ? 256 : 32) << 20)

void lock_init(Lock *lock) { pthread_mutex_init(&lock->mutex, NULL); }

void lock_init_recursive(Lock *lock) {
    pthread_mutexattr_t attributes;
    pthread_mutexattr_init(&attributes);
    pthread_mutexattr_settype(&attributes, PTHREAD_MUTEX_RECURSIVE);
    pthread_mutex_init(&lock->mutex, &attributes);
    pthread_mutexattr_destroy(&attributes);
}

void lock_acquire(Lock *lock) { pthread_mutex_lock(&lock->mutex); }
void lock_release(Lock *lock) { pthread_mutex_unlock(&lock->mutex); }
void lock_destroy(Lock *lock) { pthread_mutex_destroy(&lock->mutex); }

uint32_t processor_count(void) {
    long count = sysconf(_SC_NPROCESSORS_ONLN);
    return count > 1 ? (uint32_t)count : 1;
}

typedef struct {
    ParallelTask *task;
    void *context;
    uint32_t count;
    atomic_uint next_item, next_worker;
} Loop;

static _Thread_local bool has_large_stack;

static void work(Loop *loop) {
    uint32_t worker = atomic_fetch_add(&loop->next_worker, 1);
    for (uint32_t item; (item = atomic_fetch_add(&loop->next_item, 1)) < loop->count;)
        loop->task(loop->context, worker, item);
}

static void *start_worker(void *loop) {
    has_large_stack = true;
    work(loop);
    return NULL;
}

void parallel_for(uint32_t jobs, uint32_t count, ParallelTask *task, void *context) {
    if (jobs > count) jobs = count;
    Loop loop = {.task = task, .context = context, .count = count};
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, WORKER_STACK_SIZE);
    pthread_t *threads = heap_resize(NULL, jobs * sizeof *threads);
    uint32_t started = 0;
    while (started + has_large_stack < jobs && pthread_create(&threads[started], &attributes, start_worker, &loop) == 0)
        started++;
    if (has_large_stack || started == 0) work(&loop);
    for (uint32_t i = 0; i < started; i++) pthread_join(threads[i], NULL);
    free(threads);
    pthread_attr_destroy(&attributes);
}

#endif
