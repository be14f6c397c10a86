// The kernel port that simulates a kernel with POSIX threads, for tests.
//
// A thread with preemption or interrupts off owns one of 64 simulated CPUs; otherwise it owns none. A grace period
// ends when every CPU has been seen free. The variables are weak, so that the units of one program share them.
#ifndef NV_PORT_H
#define NV_PORT_H
#include <pthread.h>
#include <sched.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

#define NV_HOST_SHARED __attribute__((weak))
#define NV_HOST_SLOW __attribute__((noinline, cold, unused)) static
enum { NV_HOST_CPUS = 64 };

typedef struct {
    uint32_t cpu; // the one that the thread owns, or will try first
    uint32_t atomic_depth;
    bool has_started, interrupts_off, runs_callbacks;
} nv_host_thread_state;

typedef struct {
    _Alignas(64) uint32_t turns; // odd while a thread owns the CPU
} nv_host_cpu;

NV_HOST_SHARED _Thread_local nv_host_thread_state nv_host_thread;
NV_HOST_SHARED nv_host_cpu nv_host_cpus[NV_HOST_CPUS];
NV_HOST_SHARED uint32_t nv_host_threads_started;

NV_HOST_SLOW _Noreturn void nv_host_bug(const char *what) {
    fflush(stdout);
    fprintf(stderr, "kernel bug: %s\n", what);
    abort();
}

static inline bool nv_host_try_cpu(uint32_t cpu) {
    return !(__atomic_fetch_or(&nv_host_cpus[cpu].turns, 1, __ATOMIC_ACQ_REL) & 1);
}

// Threads start on different CPUs, so that ThreadSanitizer sees no order between them that a kernel would not give.
NV_HOST_SLOW void nv_host_find_cpu(void) {
    nv_host_thread.has_started = true;
    for (;;) {
        nv_host_thread.cpu = __atomic_fetch_add(&nv_host_threads_started, 1, __ATOMIC_RELAXED) % NV_HOST_CPUS;
        if (nv_host_try_cpu(nv_host_thread.cpu)) return;
        sched_yield();
    }
}

static inline void nv_port_preempt_disable(void) {
    if (nv_host_thread.atomic_depth++ != 0) return;
    if (!nv_host_thread.has_started || !nv_host_try_cpu(nv_host_thread.cpu)) nv_host_find_cpu();
}
static inline void nv_port_preempt_enable(void) {
    if (--nv_host_thread.atomic_depth == 0)
        __atomic_fetch_add(&nv_host_cpus[nv_host_thread.cpu].turns, 1, __ATOMIC_RELEASE);
}

// Like the hardware's, this is a flag and not a count.
static inline size_t nv_port_irq_save(void) {
    if (nv_host_thread.interrupts_off) return 0;
    nv_port_preempt_disable();
    nv_host_thread.interrupts_off = true;
    return 1;
}
static inline void nv_port_irq_restore(size_t were_on) {
    if (!were_on || !nv_host_thread.interrupts_off) return;
    nv_host_thread.interrupts_off = false;
    nv_port_preempt_enable();
}

static inline size_t nv_port_cpu_id(void) { return nv_host_thread.cpu; }
static inline bool nv_host_interrupts_enabled(void) { return !nv_host_thread.interrupts_off; }
static inline bool nv_host_preemptible(void) { return nv_host_thread.atomic_depth == 0; }
static inline void nv_port_might_sleep(void) {
    if (!nv_host_preemptible()) nv_host_bug("sleeping with preemption or interrupts off");
}

static inline void nv_port_log(uint32_t level, const char *line) {
    static const char *const levels[] = {"debug", "info", "warning", "error"};
    fprintf(stderr, "%s: %s\n", levels[level], line);
}

typedef struct {
    uint32_t holder; // its CPU plus one, or 0
} nv_port_spinlock;
// clang-format off
#define NV_PORT_SPINLOCK_INIT(label) {0}
// clang-format on

static inline bool nv_host_take(nv_port_spinlock *lock) {
    uint32_t nobody = 0;
    return __atomic_compare_exchange_n(&lock->holder, &nobody, nv_host_thread.cpu + 1, false, __ATOMIC_ACQUIRE,
                                       __ATOMIC_RELAXED);
}

// The holder may not be running, so a waiter yields.
NV_HOST_SLOW void nv_host_spin(nv_port_spinlock *lock) {
    if (__atomic_load_n(&lock->holder, __ATOMIC_RELAXED) == nv_host_thread.cpu + 1)
        nv_host_bug("a spin lock was taken twice on one CPU");
    while (!nv_host_take(lock)) sched_yield();
}

static inline void nv_port_spinlock_init(nv_port_spinlock *lock, const char *name) {
    (void)name;
    lock->holder = 0;
}
static inline void nv_port_spinlock_acquire(nv_port_spinlock *lock) {
    nv_port_preempt_disable();
    if (!nv_host_take(lock)) nv_host_spin(lock);
}
static inline bool nv_port_spinlock_try(nv_port_spinlock *lock) {
    nv_port_preempt_disable();
    if (nv_host_take(lock)) return true;
    nv_port_preempt_enable();
    return false;
}
static inline void nv_port_spinlock_release(nv_port_spinlock *lock) {
    __atomic_store_n(&lock->holder, 0, __ATOMIC_RELEASE);
    nv_port_preempt_enable();
}
static inline bool nv_port_spinlock_is_held(nv_port_spinlock *lock) {
    return __atomic_load_n(&lock->holder, __ATOMIC_RELAXED) != 0;
}

typedef struct {
    pthread_mutex_t lock;
    nv_host_thread_state *holder;
} nv_port_mutex;
// clang-format off
#define NV_PORT_MUTEX_INIT(self, label) {PTHREAD_MUTEX_INITIALIZER, NULL}
// clang-format on

static inline void nv_port_mutex_init(nv_port_mutex *mutex, const char *name) {
    (void)name;
    pthread_mutex_init(&mutex->lock, NULL);
    mutex->holder = NULL;
}
static inline void nv_port_mutex_acquire(nv_port_mutex *mutex) {
    nv_port_might_sleep();
    if (__atomic_load_n(&mutex->holder, __ATOMIC_RELAXED) == &nv_host_thread)
        nv_host_bug("a mutex was taken twice by one thread");
    pthread_mutex_lock(&mutex->lock);
    __atomic_store_n(&mutex->holder, &nv_host_thread, __ATOMIC_RELAXED);
}
static inline bool nv_port_mutex_try(nv_port_mutex *mutex) {
    if (pthread_mutex_trylock(&mutex->lock) != 0) return false;
    __atomic_store_n(&mutex->holder, &nv_host_thread, __ATOMIC_RELAXED);
    return true;
}
static inline void nv_port_mutex_release(nv_port_mutex *mutex) {
    __atomic_store_n(&mutex->holder, (nv_host_thread_state *)NULL, __ATOMIC_RELAXED);
    pthread_mutex_unlock(&mutex->lock);
}
static inline bool nv_port_mutex_is_held(nv_port_mutex *mutex) {
    return __atomic_load_n(&mutex->holder, __ATOMIC_RELAXED) != NULL;
}

typedef struct {
    pthread_mutex_t lock;
    pthread_cond_t changed;
    bool is_woken;
} nv_port_parker;

static inline void nv_port_parker_init(nv_port_parker *parker) {
    pthread_mutex_init(&parker->lock, NULL);
    pthread_cond_init(&parker->changed, NULL);
    parker->is_woken = false;
}
static inline void nv_port_park(nv_port_parker *parker) {
    nv_port_might_sleep();
    pthread_mutex_lock(&parker->lock);
    while (!parker->is_woken) pthread_cond_wait(&parker->changed, &parker->lock);
    pthread_mutex_unlock(&parker->lock);
    pthread_cond_destroy(&parker->changed);
    pthread_mutex_destroy(&parker->lock);
}
static inline void nv_port_unpark(nv_port_parker *parker) {
    pthread_mutex_lock(&parker->lock);
    parker->is_woken = true;
    pthread_cond_signal(&parker->changed);
    pthread_mutex_unlock(&parker->lock);
}

typedef struct nv_port_grace_head {
    struct nv_port_grace_head *next;
    void (*callback)(struct nv_port_grace_head *);
} nv_port_grace_head;

// The heads that wait for the thread that runs callbacks.
typedef struct {
    pthread_mutex_t lock;
    pthread_cond_t changed;
    nv_port_grace_head *queued;
    bool has_thread, is_running;
} nv_host_deferrals;
NV_HOST_SHARED nv_host_deferrals nv_host_deferred = {.lock = PTHREAD_MUTEX_INITIALIZER,
                                                     .changed = PTHREAD_COND_INITIALIZER};

// Adding zero writes, which orders what the caller has unpublished before the CPU's next read section.
static inline void nv_port_grace_wait(void) {
    nv_port_might_sleep();
    for (size_t cpu = 0; cpu < NV_HOST_CPUS; cpu++) {
        uint32_t seen = __atomic_fetch_add(&nv_host_cpus[cpu].turns, 0, __ATOMIC_ACQ_REL);
        while ((seen & 1) && __atomic_load_n(&nv_host_cpus[cpu].turns, __ATOMIC_ACQUIRE) == seen) sched_yield();
    }
}

static inline nv_port_grace_head *nv_host_next_batch(void) {
    pthread_mutex_lock(&nv_host_deferred.lock);
    nv_host_deferred.is_running = false;
    pthread_cond_broadcast(&nv_host_deferred.changed);
    while (!nv_host_deferred.queued) pthread_cond_wait(&nv_host_deferred.changed, &nv_host_deferred.lock);
    nv_port_grace_head *batch = nv_host_deferred.queued;
    nv_host_deferred.queued = NULL;
    nv_host_deferred.is_running = true;
    pthread_mutex_unlock(&nv_host_deferred.lock);
    return batch;
}

static inline void *nv_host_run_callbacks(void *unused) {
    nv_host_thread.runs_callbacks = true;
    for (nv_port_grace_head *head; (head = nv_host_next_batch()) != NULL;) {
        nv_port_grace_wait();
        for (nv_port_grace_head *next; head; head = next) {
            next = head->next;
            head->callback(head);
        }
    }
    return unused;
}

static inline void nv_port_grace_drain(void) {
    nv_port_might_sleep();
    if (nv_host_thread.runs_callbacks) nv_host_bug("a deferred destructor waits for itself");
    pthread_mutex_lock(&nv_host_deferred.lock);
    while (nv_host_deferred.queued || nv_host_deferred.is_running)
        pthread_cond_wait(&nv_host_deferred.changed, &nv_host_deferred.lock);
    pthread_mutex_unlock(&nv_host_deferred.lock);
}

// Keeps what is still deferred from being reported as a leak.
static inline void nv_host_drain_at_exit(void) {
    if (nv_host_preemptible() && !nv_host_thread.runs_callbacks) nv_port_grace_drain();
}

static inline void nv_port_grace_defer(nv_port_grace_head *head, void (*callback)(nv_port_grace_head *)) {
    pthread_mutex_lock(&nv_host_deferred.lock);
    if (!nv_host_deferred.has_thread) {
        pthread_t thread;
        if (pthread_create(&thread, NULL, nv_host_run_callbacks, NULL) != 0) nv_host_bug("cannot start a thread");
        pthread_detach(thread);
        atexit(nv_host_drain_at_exit);
        nv_host_deferred.has_thread = true;
    }
    head->callback = callback;
    head->next = nv_host_deferred.queued;
    nv_host_deferred.queued = head;
    pthread_cond_broadcast(&nv_host_deferred.changed);
    pthread_mutex_unlock(&nv_host_deferred.lock);
}

// The library builds this port's caches on its heap, and in a hosted program its heap on `SystemHeap`.
static inline void *nv_port_allocate(size_t size, size_t align) {
    if (align <= _Alignof(max_align_t) && size >= align) return malloc(size);
    return size > SIZE_MAX - align ? NULL : aligned_alloc(align, (size + align - 1) / align * align);
}
static inline void nv_port_free(void *block, size_t size, size_t align) {
    (void)size;
    (void)align;
    free(block);
}

#endif
