// A stand-in for the CosmoOS header of this name.
#ifndef STAND_IN_KERNEL_SPINLOCK_H
#define STAND_IN_KERNEL_SPINLOCK_H
#include <stdbool.h>
#include <stdint.h>

// A lock of zero bytes has no name, and so counts as uninitialised.
typedef struct spinlock {
    uint32_t holder;
    const char *name;
} spinlock_t;
#define SPINLOCK_INIT(label) \
    { .holder = 0, .name = (label) }

void spinlock_init(spinlock_t *lock, const char *name);
void spin_lock(spinlock_t *lock);
void spin_unlock(spinlock_t *lock);
bool spin_trylock(spinlock_t *lock);
bool spin_is_held(const spinlock_t *lock);

#endif
