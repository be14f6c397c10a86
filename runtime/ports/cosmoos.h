// The kernel port for CosmoOS.
#ifndef NV_PORT_H
#define NV_PORT_H
#include "arch/irq.h"
#include "kernel/kmalloc.h"
#include "kernel/log.h"
#include "kernel/mutex.h"
#include "kernel/percpu.h"
#include "kernel/quiesce.h"
#include "kernel/spinlock.h"
#if __has_include("arch/cpu.h")
#include "arch/cpu.h"
#endif

#ifdef CONFIG_MAX_CPUS
_Static_assert(CONFIG_MAX_CPUS <= 64, "Nova keeps per-CPU data for 64 CPUs");
#endif

static inline void nv_port_preempt_disable(void) { preempt_disable(); }
static inline void nv_port_preempt_enable(void) { preempt_enable(); }
static inline size_t nv_port_irq_save(void) { return arch_irq_save(); }
static inline void nv_port_irq_restore(size_t state) { arch_irq_restore(state); }
static inline size_t nv_port_cpu_id(void) { return raw_cpu_id(); }
static inline void nv_port_might_sleep(void) {}

static inline void nv_port_log(uint32_t level, const char *line) { klog((enum klog_level)level, "%s", line); }

typedef spinlock_t nv_port_spinlock;
#define NV_PORT_SPINLOCK_INIT(label) SPINLOCK_INIT(label)
static inline void nv_port_spinlock_init(nv_port_spinlock *lock, const char *name) { spinlock_init(lock, name); }
static inline void nv_port_spinlock_acquire(nv_port_spinlock *lock) { spin_lock(lock); }
static inline bool nv_port_spinlock_try(nv_port_spinlock *lock) { return spin_trylock(lock); }
static inline void nv_port_spinlock_release(nv_port_spinlock *lock) { spin_unlock(lock); }
static inline bool nv_port_spinlock_is_held(nv_port_spinlock *lock) { return spin_is_held(lock); }

typedef struct mutex nv_port_mutex;
#define NV_PORT_MUTEX_INIT(self, label) MUTEX_INIT_AT(self, label)
static inline void nv_port_mutex_init(nv_port_mutex *lock, const char *name) { mutex_init(lock, name); }
static inline void nv_port_mutex_acquire(nv_port_mutex *lock) { mutex_lock(lock); }
static inline bool nv_port_mutex_try(nv_port_mutex *lock) { return mutex_trylock(lock); }
static inline void nv_port_mutex_release(nv_port_mutex *lock) { mutex_unlock(lock); }
static inline bool nv_port_mutex_is_held(nv_port_mutex *lock) { return mutex_is_locked(lock); }

// A parked thread sleeps for one grace period at a time, which needs nothing of the kernel's scheduler.
typedef struct {
    uint32_t is_woken;
} nv_port_parker;
static inline void nv_port_parker_init(nv_port_parker *parker) { parker->is_woken = 0; }
static inline void nv_port_park(nv_port_parker *parker) {
    while (!__atomic_load_n(&parker->is_woken, __ATOMIC_ACQUIRE)) synchronize_quiesce();
}
static inline void nv_port_unpark(nv_port_parker *parker) { __atomic_store_n(&parker->is_woken, 1, __ATOMIC_RELEASE); }

typedef struct quiesce_head nv_port_grace_head;
static inline void nv_port_grace_wait(void) { synchronize_quiesce(); }
static inline void nv_port_grace_defer(nv_port_grace_head *head, void (*callback)(nv_port_grace_head *)) {
    call_quiesce(head, callback);
}

static inline void *nv_port_allocate(size_t size, size_t align) {
    (void)align;
    return kmalloc(size, 0);
}
// clang's analyzer cannot follow a count of references, and takes any of them for the last.
#ifdef __clang_analyzer__
void nv_port_free(void *block, size_t size, size_t align);
#else
static inline void nv_port_free(void *block, size_t size, size_t align) {
    (void)size;
    (void)align;
    kfree(block);
}
#endif

// The kernel refuses an alignment from 1 to 15.
static inline void *nv_port_cache_create(const char *name, size_t size, size_t align) {
    return kmem_cache_create(name, size, align < 16 ? 16 : align);
}
static inline void nv_port_cache_destroy(void *cache) { kmem_cache_destroy(cache); }
static inline void *nv_port_cache_allocate(void *cache) { return kmem_cache_alloc(cache, 0); }
static inline void nv_port_cache_free(void *cache, void *object) { kmem_cache_free(cache, object); }

#endif
