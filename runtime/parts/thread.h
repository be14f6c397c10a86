// Starting and joining threads.
#ifndef NOVA_THREAD_H
#define NOVA_THREAD_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

void *nv_thread_start(void (*entry)(void *), void *argument); // null when the system has no room for it
bool nv_thread_join(void *thread);                            // false when the caller would wait for itself

#endif
