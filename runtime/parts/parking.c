// A table of sleeping threads, keyed by address, so that a lock is one movable word.
#ifndef _POSIX_C_SOURCE
#define _POSIX_C_SOURCE 200809L
#endif
#include "nova/parking.h"

#include <pthread.h>
#include <stdatomic.h>

typedef struct Sleeper {
    const void *word; // null once it is woken
    pthread_cond_t woken;
    struct Sleeper *next;
} Sleeper;

typedef struct {
    _Alignas(64) pthread_mutex_t lock;
    Sleeper *first;
    Sleeper **end;
} Bucket;

enum { BUCKET_BITS = 6, BUCKET_COUNT = 1 << BUCKET_BITS };

static Bucket buckets[BUCKET_COUNT];
static pthread_once_t buckets_ready = PTHREAD_ONCE_INIT;

static void buckets_init(void) {
    for (int i = 0; i < BUCKET_COUNT; i++) {
        pthread_mutex_init(&buckets[i].lock, NULL);
        buckets[i].end = &buckets[i].first;
    }
}

static Bucket *bucket_lock(const void *word) {
    pthread_once(&buckets_ready, buckets_init);
    Bucket *bucket = &buckets[((uint64_t)(uintptr_t)word * UINT64_C(0x9E3779B97F4A7C15)) >> (64 - BUCKET_BITS)];
    pthread_mutex_lock(&bucket->lock);
    return bucket;
}

void nv_park(const void *word, uint32_t expected) {
    Bucket *bucket = bucket_lock(word);
    if (atomic_load((const _Atomic uint32_t *)word) == expected) {
        Sleeper self = {.word = word, .woken = PTHREAD_COND_INITIALIZER};
        *bucket->end = &self;
        bucket->end = &self.next;
        while (self.word) pthread_cond_wait(&self.woken, &bucket->lock);
        pthread_cond_destroy(&self.woken);
    }
    pthread_mutex_unlock(&bucket->lock);
}

void nv_unpark(const void *word, uint32_t count) {
    Bucket *bucket = bucket_lock(word);
    for (Sleeper **link = &bucket->first; *link && count > 0;) {
        Sleeper *sleeper = *link;
        if (sleeper->word != word) {
            link = &sleeper->next;
            continue;
        }
        *link = sleeper->next;
        if (!*link) bucket->end = link;
        sleeper->word = NULL;
        pthread_cond_signal(&sleeper->woken);
        count--;
    }
    pthread_mutex_unlock(&bucket->lock);
}
