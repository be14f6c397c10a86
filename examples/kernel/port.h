// This kernel's port of the Nova kernel library. The kernel is itself Nova, so the port only forwards to its exports.
#ifndef NV_PORT_H
#define NV_PORT_H
#include "kernel_exports.h"
#include "machine.h"

#define nv_port_preempt_disable kernel_preempt_disable
#define nv_port_preempt_enable kernel_preempt_enable
#define nv_port_irq_save machine_irq_save
#define nv_port_irq_restore machine_irq_restore
#define nv_port_cpu_id machine_cpu_id
#define nv_port_might_sleep kernel_might_sleep
#define nv_port_log kernel_log

// Both kinds of lock are a word that is zero when the lock is free.
typedef struct {
    uint32_t word;
} nv_port_spinlock, nv_port_mutex;
// clang-format off
#define NV_PORT_SPINLOCK_INIT(name) {0}
#define NV_PORT_MUTEX_INIT(self, name) {0}
// clang-format on
#define nv_port_spinlock_init(lock, name) ((void)(name), (lock)->word = 0)
#define nv_port_spinlock_acquire(lock) kernel_spin_acquire(&(lock)->word)
#define nv_port_spinlock_try(lock) kernel_spin_try(&(lock)->word)
#define nv_port_spinlock_release(lock) kernel_spin_release(&(lock)->word)
#define nv_port_spinlock_is_held(lock) kernel_lock_is_held(&(lock)->word)
#define nv_port_mutex_init nv_port_spinlock_init
#define nv_port_mutex_acquire(lock) kernel_mutex_acquire(&(lock)->word)
#define nv_port_mutex_try(lock) kernel_lock_try(&(lock)->word)
#define nv_port_mutex_release(lock) kernel_mutex_release(&(lock)->word)
#define nv_port_mutex_is_held nv_port_spinlock_is_held

typedef struct Parker nv_port_parker;
#define nv_port_parker_init kernel_parker_init
#define nv_port_park kernel_park
#define nv_port_unpark kernel_unpark

typedef struct GraceHead nv_port_grace_head;
#define nv_port_grace_wait kernel_grace_wait
#define nv_port_grace_defer kernel_grace_defer

// The heap keeps blocks of each size apart, so a cache is only the size of its objects.
#define nv_port_allocate kernel_allocate
#define nv_port_free kernel_free
#define nv_port_cache_create(name, size, align) ((void)(name), (align) <= 4096 ? (void *)(size) : NULL)
#define nv_port_cache_destroy(cache) ((void)(cache))
#define nv_port_cache_allocate(cache) kernel_allocate((size_t)(cache), 1)
#define nv_port_cache_free(cache, object) kernel_free(object, (size_t)(cache), 1)

#endif
