// Sleeping on an atomic 32-bit word, which is all that a lock needs from the system.
#ifndef NOVA_PARKING_H
#define NOVA_PARKING_H

#include <stddef.h>
#include <stdint.h>

// Sleeps until the word is unparked, unless it no longer holds `expected`.
void nv_park(const void *word, uint32_t expected);
// Wakes up to `count` threads, the longest sleeper first. The word is not read.
void nv_unpark(const void *word, uint32_t count);

#endif
