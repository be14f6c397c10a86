// A stand-in for the CosmoOS header of this name.
#ifndef STAND_IN_KERNEL_MUTEX_H
#define STAND_IN_KERNEL_MUTEX_H
#include "kernel/list.h"
#include <stdbool.h>

struct mutex {
    bool is_locked;
    struct list_node waiters;
    const char *name;
};
#define MUTEX_INIT_AT(self, label) \
    { .is_locked = false, .waiters = LIST_HEAD_INIT((self)->waiters), .name = (label) }

void mutex_init(struct mutex *mutex, const char *name);
void mutex_lock(struct mutex *mutex);
bool mutex_trylock(struct mutex *mutex);
void mutex_unlock(struct mutex *mutex);
bool mutex_is_locked(struct mutex *mutex);

#endif
