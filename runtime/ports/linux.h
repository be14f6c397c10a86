// The kernel port for Linux modules. Its variables are weak, so that the units of one module share them.
#ifndef NV_PORT_H
#define NV_PORT_H
#include "nova/rt.h"
#include <linux/completion.h>
#include <linux/llist.h>
#include <linux/log2.h>
#include <linux/mutex.h>
#include <linux/percpu.h>
#include <linux/printk.h>
#include <linux/rcupdate.h>
#include <linux/sched.h>
#include <linux/slab.h>
#include <linux/smp.h>
#include <linux/spinlock.h>
#include <linux/workqueue.h>

static inline void nv_port_preempt_disable(void) { preempt_disable(); }
static inline void nv_port_preempt_enable(void) { preempt_enable(); }
static inline size_t nv_port_cpu_id(void) { return smp_processor_id(); }
static inline void nv_port_might_sleep(void) { might_sleep(); }

// Preemption comes back after interrupts, so that a thread woken meanwhile runs at once.
static inline size_t nv_port_irq_save(void) {
    unsigned long flags;
    local_irq_save(flags);
    preempt_disable();
    return flags;
}
static inline void nv_port_irq_restore(size_t state) {
    unsigned long flags = state;
    local_irq_restore(flags);
    preempt_enable();
}

__weak DEFINE_PER_CPU(nv_irq_nesting, nv_linux_irq_nesting);
static inline nv_irq_nesting *nv_port_irq_nesting(void) { return this_cpu_ptr(&nv_linux_irq_nesting); }

static inline void nv_port_log(uint32_t level, const char *line) {
    static const char *const levels[] = {KERN_DEBUG, KERN_INFO, KERN_WARNING, KERN_ERR};
    printk("%s" KBUILD_MODNAME ": %s\n", levels[level], line);
}

// Lockdep tells classes apart by the address of a static key, for which the lock's name serves.
#define NV_LINUX_CLASS(name) ((struct lock_class_key *)(name))

// A raw lock spins with preemption off in every configuration, as the library's guards promise.
typedef raw_spinlock_t nv_port_spinlock;
#define NV_PORT_SPINLOCK_INIT(label) __RAW_SPIN_LOCK_INITIALIZER(label)
static inline void nv_port_spinlock_init(nv_port_spinlock *lock, const char *name) {
    raw_spin_lock_init(lock);
    lockdep_set_class_and_name(lock, NV_LINUX_CLASS(name), name);
}
static inline void nv_port_spinlock_acquire(nv_port_spinlock *lock) { raw_spin_lock(lock); }
static inline bool nv_port_spinlock_try(nv_port_spinlock *lock) { return raw_spin_trylock(lock); }
static inline void nv_port_spinlock_release(nv_port_spinlock *lock) { raw_spin_unlock(lock); }
static inline bool nv_port_spinlock_is_held(nv_port_spinlock *lock) { return raw_spin_is_locked(lock); }

typedef struct mutex nv_port_mutex;
#define NV_PORT_MUTEX_INIT(self, label) __MUTEX_INITIALIZER((*(self)))
static inline void nv_port_mutex_init(nv_port_mutex *lock, const char *name) {
    __mutex_init(lock, name, NV_LINUX_CLASS(name));
}
static inline void nv_port_mutex_acquire(nv_port_mutex *lock) { mutex_lock(lock); }
static inline bool nv_port_mutex_try(nv_port_mutex *lock) { return mutex_trylock(lock); }
static inline void nv_port_mutex_release(nv_port_mutex *lock) { mutex_unlock(lock); }
static inline bool nv_port_mutex_is_held(nv_port_mutex *lock) { return mutex_is_locked(lock); }

// The idle state keeps a long wait out of the load average and the hung-task check.
typedef struct completion nv_port_parker;
static inline void nv_port_parker_init(nv_port_parker *parker) { init_completion(parker); }
static inline void nv_port_park(nv_port_parker *parker) { wait_for_completion_state(parker, TASK_IDLE); }
static inline void nv_port_unpark(nv_port_parker *parker) { complete(parker); }

// RCU calls back where nothing may sleep, so each head goes on to a work item.
typedef struct nv_port_grace_head {
    union {
        struct rcu_head waiting;
        struct llist_node ready;
    };
    void (*callback)(struct nv_port_grace_head *);
} nv_port_grace_head;

__weak struct llist_head nv_linux_ready_heads;
__weak atomic_long_t nv_linux_deferred_count;

static inline void nv_linux_run_callbacks(struct work_struct *work) {
    nv_port_grace_head *head, *following;
    llist_for_each_entry_safe(head, following, llist_del_all(&nv_linux_ready_heads), ready) {
        head->callback(head);
        atomic_long_dec(&nv_linux_deferred_count);
        cond_resched();
    }
}
__weak DECLARE_WORK(nv_linux_callback_work, nv_linux_run_callbacks);

static inline void nv_linux_grace_ended(struct rcu_head *waiting) {
    llist_add(&container_of(waiting, nv_port_grace_head, waiting)->ready, &nv_linux_ready_heads);
    schedule_work(&nv_linux_callback_work);
}

static inline void nv_port_grace_wait(void) { synchronize_rcu(); }
static inline void nv_port_grace_defer(nv_port_grace_head *head, void (*callback)(nv_port_grace_head *)) {
    head->callback = callback;
    atomic_long_inc(&nv_linux_deferred_count);
    call_rcu(&head->waiting, nv_linux_grace_ended);
}

// A callback may defer more. The last round begins with nothing deferred, so it waits out the module's own code.
static inline void nv_port_grace_drain(void) {
    bool was_empty;
    do {
        was_empty = atomic_long_read(&nv_linux_deferred_count) == 0;
        rcu_barrier();
        flush_work(&nv_linux_callback_work);
    } while (!was_empty);
}

// Beyond its minimum, kmalloc promises an alignment only for sizes that are powers of two.
static inline void *nv_linux_allocate(size_t size, size_t align, gfp_t flags) {
    if (size > KMALLOC_MAX_SIZE) return NULL;
    if (align > ARCH_KMALLOC_MINALIGN) size = roundup_pow_of_two(size < align ? align : size);
    return kmalloc(size, flags | __GFP_NOWARN);
}
static inline void *nv_port_allocate(size_t size, size_t align) { return nv_linux_allocate(size, align, GFP_ATOMIC); }
static inline void *nv_port_allocate_sleeping(size_t size, size_t align) {
    return nv_linux_allocate(size, align, GFP_KERNEL);
}
static inline void nv_port_free(void *block, size_t size, size_t align) { kfree(block); }

static inline void *nv_port_cache_create(const char *name, size_t size, size_t align) {
    if (size > KMALLOC_MAX_SIZE) return NULL;
    return kmem_cache_create(name, size < sizeof(void *) ? sizeof(void *) : size, align, 0, NULL);
}
static inline void nv_port_cache_destroy(void *cache) { kmem_cache_destroy(cache); }
static inline void *nv_port_cache_allocate(void *cache) { return kmem_cache_alloc(cache, GFP_KERNEL | __GFP_NOWARN); }
static inline void nv_port_cache_free(void *cache, void *object) { kmem_cache_free(cache, object); }

#endif
