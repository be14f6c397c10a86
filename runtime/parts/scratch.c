// The chunks that each thread keeps for its scratch frames. A kept chunk begins with the address of the next.
#include <pthread.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

uint8_t *nv_scratch_take(void);
bool nv_scratch_keep(uint8_t *chunk, void (*release)(void));

enum { MOST_KEPT = 64 };

static _Thread_local uint8_t *kept;
static _Thread_local size_t kept_count;
static _Thread_local void (*release_kept)(void);
static pthread_key_t exit_key;
static bool has_exit_key;

static void release_all(void) {
    if (release_kept) release_kept();
    release_kept = NULL;
}

static void thread_ended(void *unused) {
    (void)unused;
    release_all();
}

static void exit_hooks_create(void) {
    has_exit_key = pthread_key_create(&exit_key, thread_ended) == 0;
    atexit(release_all);
}

// A kept chunk, or null.
uint8_t *nv_scratch_take(void) {
    uint8_t *chunk = kept;
    if (!chunk) return NULL;
    memcpy(&kept, chunk, sizeof kept);
    kept_count--;
    return chunk;
}

// Keeps `chunk` if there is room. `release` is called when the thread ends, to take and free what is kept.
bool nv_scratch_keep(uint8_t *chunk, void (*release)(void)) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    if (kept_count == MOST_KEPT) return false;
    if (!release_kept) {
        pthread_once(&once, exit_hooks_create);
        if (!has_exit_key || pthread_setspecific(exit_key, &exit_key) != 0) return false;
        release_kept = release;
    }
    memcpy(chunk, &kept, sizeof kept);
    kept = chunk;
    kept_count++;
    return true;
}
