// The POSIX calls behind `Clock` and `Thread.sleep`.
#ifndef _POSIX_C_SOURCE
#define _POSIX_C_SOURCE 200809L
#endif
#ifndef NV_EMBEDDED
#include "nova/clock.h"
#endif

#include <errno.h>
#include <time.h>

static uint64_t read_nanos(clockid_t source) {
    struct timespec now = {0};
    clock_gettime(source, &now);
    return (uint64_t)now.tv_sec * 1000000000u + (uint64_t)now.tv_nsec;
}

uint64_t nv_clock_nanos(void) { return read_nanos(CLOCK_MONOTONIC); }

uint64_t nv_clock_unix_millis(void) { return read_nanos(CLOCK_REALTIME) / 1000000u; }

void nv_clock_sleep(uint64_t millis) {
    uint64_t seconds = millis / 1000;
    struct timespec left = {.tv_sec = (time_t)(seconds < INT32_MAX ? seconds : INT32_MAX),
                            .tv_nsec = (long)(millis % 1000) * 1000000};
    while (nanosleep(&left, &left) < 0 && errno == EINTR) continue;
}
