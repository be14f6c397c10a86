// Atomic operations on values up to the size of a pointer. Once inlined, the size and the order are constants,
// and each function is the one instruction or loop that the target has for it.
#ifndef NOVA_ATOMIC_H
#define NOVA_ATOMIC_H

#include "nova/rt.h"

#ifdef __TINYC__
// Every update is a loop around the runtime's compare-and-exchange, and every order is the strongest.
#define NV_ATOMIC_DEFINE_LOOP(name, result)                                             \
    static inline uint64_t name(void *at, size_t size, uint64_t value, int32_t order) { \
        for (uint64_t old = 0, seen;; old = seen)                                       \
            if ((seen = nv_shared_replace(at, size, old, (result))) == old) return old; \
    }
NV_ATOMIC_DEFINE_LOOP(nv_atomic_swap, value)
NV_ATOMIC_DEFINE_LOOP(nv_atomic_add, old + value)
NV_ATOMIC_DEFINE_LOOP(nv_atomic_sub, old - value)
NV_ATOMIC_DEFINE_LOOP(nv_atomic_and, (old & value))
NV_ATOMIC_DEFINE_LOOP(nv_atomic_or, old | value)
NV_ATOMIC_DEFINE_LOOP(nv_atomic_xor, old ^ value)
#define nv_atomic_load(at, size, order) nv_shared_load(at, size)
#define nv_atomic_store nv_atomic_swap
#define nv_atomic_replace(at, size, expected, value, order) nv_shared_replace(at, size, expected, value)
#define nv_atomic_fence(order) nv_shared_fence()
#define nv_spin_hint() (void)0
#else
#define NV_ATOMIC static inline __attribute__((always_inline, unused))

// Runs `STEP(type, operation)` with the unsigned type of `size` bytes.
#define NV_ATOMIC_BY_SIZE(STEP, operation) \
    if (size == 1) {                       \
        STEP(uint8_t, operation);          \
    } else if (size == 2) {                \
        STEP(uint16_t, operation);         \
    } else if (size == 4) {                \
        STEP(uint32_t, operation);         \
    } else {                               \
        STEP(size_t, operation);           \
    }

// NOLINTBEGIN(bugprone-macro-parentheses)
#define NV_ATOMIC_LOAD(T, operation) return operation((T *)at, order)
#define NV_ATOMIC_STORE(T, operation) operation((T *)at, (T)value, order)
#define NV_ATOMIC_UPDATE(T, operation) return operation((T *)at, (T)value, order)
#define NV_ATOMIC_REPLACE(T, operation)                          \
    T seen = (T)expected;                                        \
    (void)operation((T *)at, &seen, (T)value, 0, order, failed); \
    return seen
// NOLINTEND(bugprone-macro-parentheses)

#define NV_ATOMIC_DEFINE_UPDATE(name, operation)                                    \
    NV_ATOMIC uint64_t name(void *at, size_t size, uint64_t value, int32_t order) { \
        NV_ATOMIC_BY_SIZE(NV_ATOMIC_UPDATE, operation)                              \
    }

NV_ATOMIC_DEFINE_UPDATE(nv_atomic_swap, __atomic_exchange_n)
NV_ATOMIC_DEFINE_UPDATE(nv_atomic_add, __atomic_fetch_add)
NV_ATOMIC_DEFINE_UPDATE(nv_atomic_sub, __atomic_fetch_sub)
NV_ATOMIC_DEFINE_UPDATE(nv_atomic_and, __atomic_fetch_and)
NV_ATOMIC_DEFINE_UPDATE(nv_atomic_or, __atomic_fetch_or)
NV_ATOMIC_DEFINE_UPDATE(nv_atomic_xor, __atomic_fetch_xor)

NV_ATOMIC uint64_t nv_atomic_load(void *at, size_t size,
                                  int32_t order){NV_ATOMIC_BY_SIZE(NV_ATOMIC_LOAD, __atomic_load_n)}

NV_ATOMIC void nv_atomic_store(void *at, size_t size, uint64_t value,
                               int32_t order){NV_ATOMIC_BY_SIZE(NV_ATOMIC_STORE, __atomic_store_n)}

// Stores `value` if `expected` is there, and returns what was there.
NV_ATOMIC uint64_t nv_atomic_replace(void *at, size_t size, uint64_t expected, uint64_t value, int32_t order) {
    int32_t failed = order;
    if (order == __ATOMIC_RELEASE) failed = __ATOMIC_RELAXED;
    if (order == __ATOMIC_ACQ_REL) failed = __ATOMIC_ACQUIRE;
    NV_ATOMIC_BY_SIZE(NV_ATOMIC_REPLACE, __atomic_compare_exchange_n)
}

NV_ATOMIC void nv_atomic_fence(int32_t order) { __atomic_thread_fence(order); }

NV_ATOMIC void nv_spin_hint(void) {
#if defined(__x86_64__) || defined(__i386__)
    __asm__ volatile("pause" ::: "memory");
#elif defined(__aarch64__)
    __asm__ volatile("yield" ::: "memory");
#else
    __asm__ volatile("" ::: "memory");
#endif
}

#endif
#endif
