// CosmoOS's functions, played by the port `host`. Each aborts when a caller breaks one of the kernel's rules.
#define _POSIX_C_SOURCE 200809L // NOLINT(bugprone-reserved-identifier)
#include "stand_in.h"
#include "../../../runtime/ports/host.h"
#include "arch/irq.h"
#include "kernel/kmalloc.h"
#include "kernel/log.h"
#include "kernel/mutex.h"
#include "kernel/percpu.h"
#include "kernel/quiesce.h"
#include "kernel/spinlock.h"
#include "library_exports.h"
#include "nova/rt.h"
#include <stdarg.h>
#include <time.h>

#define RULE(condition) ((condition) ? (void)0 : nv_host_bug("broken rule: " #condition))

_Noreturn void nova_panic(nv_panic_kind kind, nv_loc loc) {
    fprintf(stderr, "nova panic: %s at %s:%u:%u\n", nova_panic_reason(kind), loc.file, loc.line, loc.column);
    abort();
}

void klog(enum klog_level level, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    printf("[%d] ", level);
    vprintf(format, arguments);
    putchar('\n');
    va_end(arguments);
}

// A state carries the depth of its save, so that a restore out of order shows.
static _Thread_local unsigned long saves;
arch_irq_state_t arch_irq_save(void) { return ++saves << 1 | nv_port_irq_save(); }
void arch_irq_restore(arch_irq_state_t state) {
    RULE(state >> 1 == saves--);
    nv_port_irq_restore(state & 1);
}
bool arch_irq_enabled(void) { return nv_host_interrupts_enabled(); }

void preempt_count_up(void) { nv_port_preempt_disable(); }
void preempt_enable(void) { nv_port_preempt_enable(); }
unsigned raw_cpu_id(void) {
    RULE(!nv_host_preemptible());
    return (unsigned)nv_port_cpu_id();
}

static nv_port_spinlock *host_lock(const spinlock_t *lock) {
    RULE(lock->name != NULL);
    return (nv_port_spinlock *)lock;
}
void spinlock_init(spinlock_t *lock, const char *name) { *lock = (spinlock_t)SPINLOCK_INIT(name); }
void spin_lock(spinlock_t *lock) { nv_port_spinlock_acquire(host_lock(lock)); }
void spin_unlock(spinlock_t *lock) { nv_port_spinlock_release(host_lock(lock)); }
bool spin_trylock(spinlock_t *lock) { return nv_port_spinlock_try(host_lock(lock)); }
bool spin_is_held(const spinlock_t *lock) { return nv_port_spinlock_is_held(host_lock(lock)); }

static bool *flag_of(struct mutex *mutex) {
    RULE(mutex->waiters.next == &mutex->waiters);
    return &mutex->is_locked;
}
void mutex_init(struct mutex *mutex, const char *name) { *mutex = (struct mutex)MUTEX_INIT_AT(mutex, name); }
bool mutex_trylock(struct mutex *mutex) { return !__atomic_exchange_n(flag_of(mutex), true, __ATOMIC_ACQUIRE); }
void mutex_lock(struct mutex *mutex) {
    nv_port_might_sleep();
    while (!mutex_trylock(mutex)) sched_yield();
}
void mutex_unlock(struct mutex *mutex) { __atomic_store_n(flag_of(mutex), false, __ATOMIC_RELEASE); }
bool mutex_is_locked(struct mutex *mutex) { return __atomic_load_n(flag_of(mutex), __ATOMIC_RELAXED); }

void synchronize_quiesce(void) {
    nv_port_grace_wait();
    sched_yield();
}

static void *run_callback(void *queued) {
    struct quiesce_head *head = queued;
    nv_port_grace_wait();
    head->callback(head);
    return NULL;
}
void call_quiesce(struct quiesce_head *head, void (*callback)(struct quiesce_head *)) {
    RULE(head->next == NULL && head->callback == NULL);
    head->callback = callback;
    pthread_detach((pthread_t)stand_in_start(run_callback, head));
}

static size_t live_blocks;
void *kmalloc(size_t size, unsigned flags) {
    RULE(size != 0 && flags == 0);
    if (size > KMALLOC_MAX_SIZE) return NULL;
    __atomic_fetch_add(&live_blocks, 1, __ATOMIC_RELAXED);
    return nv_port_allocate(size, KMALLOC_MIN_ALIGN);
}
void kfree(void *block) {
    RULE(block != NULL);
    free(block);
    __atomic_fetch_sub(&live_blocks, 1, __ATOMIC_RELAXED);
}

struct kmem_cache {
    size_t size;
};
struct kmem_cache *kmem_cache_create(const char *name, size_t size, size_t align) {
    if (!name || (align != 0 && align < KMALLOC_MIN_ALIGN) || size > KMALLOC_MAX_SLAB) return NULL;
    struct kmem_cache *cache = kmalloc(sizeof *cache, 0);
    cache->size = size;
    return cache;
}
void kmem_cache_destroy(struct kmem_cache *cache) { kfree(cache); }
void *kmem_cache_alloc(struct kmem_cache *cache, unsigned flags) { return kmalloc(cache->size, flags); }
void kmem_cache_free(struct kmem_cache *cache, void *object) {
    RULE(cache != NULL);
    kfree(object);
}

size_t stand_in_live_blocks(void) { return __atomic_load_n(&live_blocks, __ATOMIC_RELAXED); }
void stand_in_sleep(uint64_t millis) { nanosleep(&(struct timespec){.tv_nsec = (long)millis * 1000000}, NULL); }
void stand_in_join(size_t thread) { pthread_join((pthread_t)thread, NULL); }
size_t stand_in_start(void *(*body)(void *), void *argument) {
    pthread_t thread;
    RULE(pthread_create(&thread, NULL, body, argument) == 0);
    return (size_t)thread;
}

int main(void) { run_library_tests(); }
