// The POSIX calls behind `Thread`.
#ifndef _POSIX_C_SOURCE
#define _POSIX_C_SOURCE 200809L
#endif
#include "nova/thread.h"

#include "nova/rt.h"

#include <pthread.h>
#include <stdlib.h>

enum { THREAD_STACK_SIZE = 8 << 20, THREAD_GUARD_SIZE = 64 << 10 };

typedef struct {
    pthread_t id;
    void (*entry)(void *);
    void *argument;
} Thread;

static void *thread_run(void *argument) {
    const Thread *thread = argument;
    nv_thread_begin();
    thread->entry(thread->argument);
    nv_thread_end();
    return NULL;
}

void *nv_thread_start(void (*entry)(void *), void *argument) {
    pthread_attr_t attributes;
    if (pthread_attr_init(&attributes) != 0) return NULL;
    pthread_attr_setstacksize(&attributes, THREAD_STACK_SIZE);
    pthread_attr_setguardsize(&attributes, THREAD_GUARD_SIZE);
    Thread *thread = malloc(sizeof *thread);
    if (thread) {
        *thread = (Thread){.entry = entry, .argument = argument};
        if (pthread_create(&thread->id, &attributes, thread_run, thread) != 0) {
            free(thread);
            thread = NULL;
        }
    }
    pthread_attr_destroy(&attributes);
    return thread;
}

bool nv_thread_join(void *thread) {
    // Only a thread that would wait for itself fails, and its result does not exist.
    if (pthread_join(((Thread *)thread)->id, NULL) != 0) return false;
    free(thread);
    return true;
}
