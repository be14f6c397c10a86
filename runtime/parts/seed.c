// The secret seeds of hash tables.
#ifndef _DEFAULT_SOURCE
#define _DEFAULT_SOURCE
#endif
#include <stdint.h>
#include <sys/random.h>
#include <time.h>
#include <unistd.h>

uint64_t nv_hash_seed(void);

// Each thread asks the system once, and scrambles a counter from there.
uint64_t nv_hash_seed(void) {
    static _Thread_local uint64_t counter;
    if (counter == 0 && getentropy(&counter, sizeof counter) != 0)
        counter = (uint64_t)(uintptr_t)&counter ^ (uint64_t)time(NULL) << 32;
    uint64_t seed = counter += 0x9E3779B97F4A7C15U;
    seed = (seed ^ seed >> 30) * 0xBF58476D1CE4E5B9U;
    seed = (seed ^ seed >> 27) * 0x94D049BB133111EBU;
    return seed ^ seed >> 31;
}
